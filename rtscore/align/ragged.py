"""Many arrays as one, so that NumPy and the kernels go over all of them in one call."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from rtscore.model.arrays import Scalar, ranges
from rtscore.model.times import Flags, Floats, Integers

Other = TypeVar("Other", bound=np.generic)


def edges_of(sizes: Sequence[int] | NDArray[np.integer]) -> Integers:
    """Where parts of these sizes begin when they lie end to end, and where the last one ends."""
    edges = np.zeros(len(sizes) + 1, np.int64)
    np.add.accumulate(sizes, dtype=np.int64, out=edges[1:])
    return edges


def edges_by(owner: NDArray[np.integer], parts: int) -> Integers:
    """The same, from each value's part. Those are in order."""
    return owner.searchsorted(np.arange(parts + 1, dtype=owner.dtype))


@dataclass(frozen=True)
class Ragged(Generic[Scalar]):
    """Part i is `values[edges[i] : edges[i + 1]]`."""

    values: NDArray[Scalar]
    edges: Integers

    @classmethod
    def of(cls, parts: Sequence[NDArray[Scalar]]) -> "Ragged[Scalar]":
        return Ragged(parts[0] if len(parts) == 1 else np.concatenate(parts), edges_of(list(map(len, parts))))

    def __len__(self) -> int:
        return len(self.edges) - 1

    def __getitem__(self, part: int) -> NDArray[Scalar]:
        return self.values[self.edges[part] : self.edges[part + 1]]

    def __iter__(self) -> Iterator[NDArray[Scalar]]:
        return (self.values[first:last] for first, last in pairwise(self.edges.tolist()))

    @cached_property
    def sizes(self) -> Integers:
        return self.edges[1:] - self.edges[:-1]

    @cached_property
    def owner(self) -> Integers:
        """Each value's part."""
        return np.arange(len(self)).repeat(self.sizes)

    def places(self) -> Integers:
        """Each value's index in its part."""
        return np.arange(len(self.values)) - self.edges[:-1].repeat(self.sizes)

    def indices(self, parts: Integers) -> Integers:
        """Where the values of these parts lie."""
        return ranges(self.edges[parts], self.sizes[parts])[0]

    def take(self, parts: Integers) -> "Ragged[Scalar]":
        return Ragged(self.values.take(self.indices(parts)), edges_of(self.sizes[parts]))

    def counts(self, is_counted: Flags) -> Integers:
        """How many values of each part have this flag."""
        before = is_counted.nonzero()[0].searchsorted(self.edges)
        return before[1:] - before[:-1]

    def medians(self: "Ragged[np.int64]") -> Floats:
        """Of each part, or 0 for an empty one."""
        in_order = np.append(self.values[order_within(self.values, self.owner)], [0]).astype(np.float64)
        lower, upper = (in_order[self.edges[:-1] + each // 2] for each in (self.sizes - 1, self.sizes))
        return np.where(self.sizes > 0, (lower + upper) / 2, 0.0)

    def looked_up(self: "Ragged[np.int64]", column: NDArray[Other]) -> "Ragged[Other]":
        """Of values that are indices into the column."""
        return Ragged(column[self.values], self.edges)

    def lists(self) -> list[list[int]]:
        numbers = self.values.tolist()
        return [numbers[first:last] for first, last in pairwise(self.edges.tolist())]


def order_within(values: Integers, owner: Integers) -> Integers:
    """By part, and then by value. Equal ones keep their order."""
    span = int(values.max(initial=0)) - int(values.min(initial=0)) + 1
    if span * (int(owner.max(initial=0)) + 1) >= 1 << 63:
        return np.lexsort((values, owner))
    # One key is several times quicker to sort than two, since it is mostly in order already.
    return (owner * span + values).argsort(kind="stable")


def running_maximum(values: Integers, owner: Integers) -> Integers:
    """Within each part. `owner` has each value's part, and is in order."""
    if not ((values[1:] < values[:-1]) & (owner[1:] == owner[:-1])).any():
        return values
    # Each part is raised above those before it. Ranks cannot overflow, as times could.
    order, rank, raised = values.argsort(kind="stable"), np.empty(len(values), np.int64), owner * len(values)
    rank[order] = np.arange(len(values))
    return np.asarray(values[order[np.maximum.accumulate(rank + raised) - raised]])
