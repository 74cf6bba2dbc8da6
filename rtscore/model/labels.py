"""Columns of names, such as recordings and speakers."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import DTypeLike, NDArray

from rtscore.model import arrays
from rtscore.model.arrays import Array, Selection

_ZEROS = arrays.constant(0, arrays.ENDLESS, np.int32)


@dataclass(slots=True, eq=False)
class Labels:
    """A column of names, each stored once. Not every name need be in use."""

    codes: NDArray[np.int32]
    names: list[str]

    @classmethod
    def of(cls, values: Sequence[str]) -> "Labels":
        if values and values[0] == values[-1] and values.count(values[0]) == len(values):
            return cls.constant(values[0], len(values))
        index: defaultdict[str, int] = defaultdict(count().__next__)
        return cls(np.fromiter(map(index.__getitem__, values), np.int32, len(values)), list(index))

    @classmethod
    def constant(cls, name: str, size: int) -> "Labels":
        return cls(_ZEROS[:size], [name])

    @classmethod
    def join(cls, parts: Sequence["Labels"]) -> "Labels":
        index: defaultdict[str, int] = defaultdict(count().__next__)
        if len(parts) > 1 and all(len(part.names) == 1 for part in parts):
            numbers, sizes = [index[part.names[0]] for part in parts], [len(part.codes) for part in parts]
            if len(index) == 1:
                return cls.constant(parts[0].names[0], sum(sizes))
            return cls(np.array(numbers, np.int32).repeat(sizes), list(index))
        codes = [part.lookup(index.__getitem__, np.int32) for part in parts]
        return cls(arrays.join(codes), list(index))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: int) -> str:
        return self.names[int(self.codes[row])]

    def take(self, rows: Selection) -> "Labels":
        return Labels(arrays.take(self.codes, rows), self.names)

    def lookup(self, value_of: Callable[[str], object], dtype: DTypeLike) -> Array:
        """A column of `value_of(name)`, which is called once for each name."""
        values = np.array([value_of(name) for name in self.names], dtype)
        return arrays.constant(values[0], len(self), dtype) if len(values) == 1 else values[self.codes]

    def renamed(self, new_name: Callable[[str], str]) -> "Labels":
        """Names that become equal merge."""
        return Labels.join([Labels(self.codes, [new_name(name) for name in self.names])])

    def used(self) -> list[str]:
        return [self.names[code] for code in np.flatnonzero(np.bincount(self.codes)).tolist()]

    def tolist(self) -> list[str]:
        if len(self.names) == 1:
            return self.names * len(self)
        if len(self.names) < len(self) // 4:
            names: list[str] = np.array(self.names, object).take(self.codes).tolist()
            return names
        return list(map(self.names.__getitem__, self.codes.tolist()))


def group_rows(columns: Sequence[Labels]) -> dict[tuple[str, ...], NDArray[np.int64]]:
    """The rows that have each combination of names."""
    columns = [Labels.join([each]) for each in columns]
    order = np.lexsort([each.codes for each in columns])
    changes = np.any([np.diff(each.codes[order], prepend=-1) != 0 for each in columns], axis=0)
    groups = np.split(order, np.flatnonzero(changes))[1:]
    return {tuple(each[rows[0]] for each in columns): rows for rows in groups}
