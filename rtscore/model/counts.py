"""Counts that add. Totals, slices, resampling and gates all rest on this arithmetic."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cache
from operator import attrgetter
from typing import Any, NamedTuple, Self, TypeVar, cast

import numpy as np

from rtscore.model.lazy import Document
from rtscore.model.measures import Answered, Better, ErrorKind, Measure, Measures, measure, ratio
from rtscore.model.times import Integers

__all__ = ["Breakdown", "Counts", "breakdown", "count", "group", "measure", "ratio", "samples"]

Item = TypeVar("Item")

_UNDECLARED: Measure[None] = Measure(lambda _: None, unit=None)


def count(
    *,
    unit: str | None = None,
    better: Better | None = None,
    label: str = "",
    short_label: str = "",
    error: ErrorKind | None = None,
    note: str | None = None,
    answered: Answered | None = None,
    default: float = 0,
    may_be_unsaved: bool = False,
) -> int:
    """Declare a count: see `Measure`. `may_be_unsaved` marks one that an earlier release did not have."""
    declared = Measure(_UNDECLARED.compute, "", better, unit, answered, label, short_label, error, note)
    metadata = {"declared": declared, "may_be_unsaved": may_be_unsaved}
    return cast(int, field(default=float(default) if unit else default, metadata=metadata))


def group(counts: "type[Item]") -> Item | None:
    """Declare an optional group of counts within others."""
    return field(default=None, metadata={"group": counts})


def samples(empty: Item) -> Item:
    """Declare an array with a row for each sample. Such arrays join, and are not saved."""
    return field(default_factory=lambda: empty, compare=False, repr=False)


class Breakdown(NamedTuple):
    """How tables show a dictionary of counts. Without `shows`, as the metric's other tables do."""

    title: str
    heading: str
    shows: tuple[str, ...] = ()
    # Whether measures are taken from its entries, and can take arrays there. Intervals are then far quicker.
    is_resampled: bool = False


def breakdown(
    table: Breakdown | None = None, *, of: "type[Counts] | None" = None, key: Callable[[str], object] = str
) -> dict[Any, Any]:
    """Declare counts by kind. They are `of` their owner's class, unless told."""
    return field(default_factory=dict, metadata={"breakdown": table, "of": of, "key": key})


_NUMPY_SCALARS = (np.number, np.bool_)


def _plain(value: object) -> object:
    return value.item() + 0 if isinstance(value, _NUMPY_SCALARS) else value


def _pool_values(values: Sequence[Any]) -> object:
    values = [value for value in values if value is not None]
    if not values:
        return None
    first = values[0]
    if isinstance(first, Counts):
        return type(first).pool(values)
    if isinstance(first, np.ndarray):
        return np.concatenate(values)
    if isinstance(first, dict):
        by_key: dict[str, list[object]] = {}
        for value in values:
            for key, item in value.items():
                by_key.setdefault(key, []).append(item)
        return {key: _pool_values(by_key[key]) for key in sorted(by_key)}
    total = sum(values)
    # fsum is exact, so that the order of the recordings cannot change a total.
    return math.fsum(values) if isinstance(total, float) else total


@dataclass(frozen=True, repr=False)
class Counts:
    """What a metric counted. Every field has a default that counts nothing.

    Numbers add; arrays of samples join; dictionaries and nested counts add entry by entry. A nested
    `Counts` is an optional group of measures, None when not asked for, and its values show among its owner's.
    """

    def __init_subclass__(cls) -> None:
        # `dataclass` leaves a class's own repr alone, and would otherwise write one of every field.
        cls.__repr__ = vars(cls).get("__repr__", Counts.__repr__)  # type: ignore[method-assign]

    def __repr__(self) -> str:
        first_measure = [f"{name}={self.value(name)!r}" for name in list(self.measures())[:1]]
        counted = [
            f"{name}={value:.10g}" for name, value in vars(self).items() if isinstance(value, int | float) and value
        ]
        return f"{type(self).__name__}({', '.join([*first_measure, *counted])})"

    @classmethod
    def pool(cls, items: Iterable[Self]) -> Self:
        items = list(items)
        if len(items) < 2:
            return items[0] if items else cls()
        return cls(**{name: _pool_values(list(map(attrgetter(name), items))) for name in cls.field_names()})

    @classmethod
    def weighing(cls, systems: Sequence[Sequence[Self]]) -> Callable[[Sequence[Integers]], Self]:
        """For resampling a measure of samples: what pools each system's units, each as often as its weight says."""

        return lambda weights: cls.pool(
            each
            for units, row in zip(systems, weights, strict=True)
            for each, times in zip(units, row, strict=True)
            for _ in range(times)
        )

    def __add__(self, other: Self) -> Self:
        if type(other) is not type(self):
            return NotImplemented
        # A frozen class's __init__ would take longer than scoring a sentence does.
        total, theirs = object.__new__(type(self)), vars(other)
        added = vars(total)
        for name, ours in vars(self).items():
            if ours is None or theirs[name] is None:
                added[name] = theirs[name] if ours is None else ours
            elif isinstance(ours, (int, float, Counts)):
                added[name] = ours + theirs[name]
            else:
                added[name] = _pool_values([ours, theirs[name]])
        return total

    def __radd__(self, start: int) -> Self:
        """`sum` starts from 0."""
        return self if start == 0 else NotImplemented

    @classmethod
    @cache
    def field_names(cls) -> tuple[str, ...]:
        return tuple(each.name for each in fields(cls))

    @classmethod
    @cache
    def measures(cls) -> Measures:
        members = (item for base in reversed(cls.__mro__) for item in vars(base).items())
        return {name: value for name, value in members if isinstance(value, Measure)}

    @classmethod
    @cache
    def declarations(cls) -> Measures:
        """The measures, and then each count standing as one."""
        counted = {
            each.name: replace(each.metadata.get("declared", _UNDECLARED), compute=attrgetter(each.name))
            for each in fields(cls)
            if isinstance(each.default, int | float)
        }
        return {**cls.measures(), **counted}

    @classmethod
    def restore(cls, values: Document) -> Self:
        """The counts that `as_dict` wrote, but for their samples."""
        restored: dict[str, object] = {}
        for each in fields(cls):
            if nested := each.metadata.get("group"):
                restored[each.name] = nested.restore(values) if nested.field_names()[0] in values else None
            elif "breakdown" in each.metadata:
                kind, key = each.metadata["of"] or cls, each.metadata["key"]
                restored[each.name] = {key(name): kind.restore(part) for name, part in values[each.name].items()}
            elif isinstance(each.default, int | float) and (
                each.name in values or not each.metadata.get("may_be_unsaved")
            ):
                restored[each.name] = values[each.name] + 0
        return cls(**restored)

    def with_plain_numbers(self) -> Self:
        """NumPy's scalars as Python's, which JSON can hold and whose sums neither overflow nor stop at True."""
        plain = {name: _plain(value) for name, value in vars(self).items() if isinstance(value, _NUMPY_SCALARS)}
        return replace(self, **plain) if plain else self

    def cautions(self) -> list[str]:
        """Warnings that a total with these counts must carry."""
        return []

    def groups(self) -> list["Counts"]:
        """These counts and those nested in them."""
        return [self, *(value for value in vars(self).values() if isinstance(value, Counts))]

    def breakdowns(self) -> list[tuple[Breakdown, Mapping[object, "Counts"]]]:
        """The counts by kind that tables show, nested ones included."""
        return [
            (table, getattr(counts, each.name))
            for counts in self.groups()
            for each in fields(counts)
            if (table := each.metadata.get("breakdown"))
        ]

    def holder_of(self, name: str) -> "Counts | None":
        """The group that has a measure, a field or a property of this name."""
        if name in self.declarations():
            return self
        for each in self.groups():
            if name in vars(each) or isinstance(getattr(type(each), name, None), (Measure, property)):
                return each
        return None

    def declaration(self, name: str) -> Measure[object]:
        """What a measure or a count declares, nested ones included. One that is not here declares nothing."""
        holder = self.holder_of(name)
        return _UNDECLARED if holder is None else holder.declarations().get(name, _UNDECLARED)

    def label(self, name: str) -> str:
        return self.declaration(name).label or name.replace("_", " ")

    def value(self, name: str) -> float | None:
        """A measure or a count by name, nested ones included; None if there is no such thing."""
        holder = self.holder_of(name)
        return None if holder is None else cast(float | None, getattr(holder, name))

    def as_dict(self) -> Document:
        """Measures and counts for JSON, with the reason for each undefined one. Samples are left out."""
        values: Document = {}
        undefined: dict[str, str] = {}
        for counts in map(Counts.with_plain_numbers, self.groups()):
            for name, declared in counts.measures().items():
                values[name] = _plain(declared.compute(counts))
                if values[name] is None:
                    undefined[name] = declared.undefined
            for name, value in vars(counts).items():
                if isinstance(value, dict):
                    values[name] = {
                        str(k): v.as_dict() if isinstance(v, Counts) else _plain(v) for k, v in value.items()
                    }
                elif isinstance(value, int | float):
                    values[name] = value
        return values | {"undefined": undefined} if undefined else values
