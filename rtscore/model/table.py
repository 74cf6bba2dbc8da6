"""Rows held as columns: the shape of every input once it has been read."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from functools import cache, cached_property, lru_cache
from operator import attrgetter, is_, itemgetter
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from rtscore.model import arrays
from rtscore.model.arrays import Array, Selection, ranges
from rtscore.model.digests import digest_of, row_digests
from rtscore.model.errors import InputError, UndecidedError
from rtscore.model.labels import Labels
from rtscore.model.reading import Ids, Reading, Remarks
from rtscore.model.runs import Channels, Runs
from rtscore.model.times import SECOND, UNTIMED

if TYPE_CHECKING:
    import pandas as pd
    from pyannote.core import Annotation

__all__ = ["Labels", "Table", "column", "digest_of", "ranges"]


class Column(NamedTuple):
    """A column's declaration."""

    default: object
    # The default for any number of rows, in the column's type. None for a column of `Labels`.
    filled: Array | None


def column(dtype: type, default: object) -> Any:
    """Declare a column of a table. `dtype` is a NumPy type or `Labels`."""
    filled = None if dtype is Labels else arrays.constant(default, arrays.ENDLESS, dtype)
    return field(metadata={"column": Column(default, filled)})


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Table:
    """Rows about any number of recordings. Subclasses add the columns of one kind of data."""

    # What these rows are, for messages.
    HOLDS: ClassVar[str] = "rows"

    recording: Labels = column(Labels, "")
    channel: Labels = column(Labels, "")
    file: Labels = column(Labels, "")
    line: NDArray[np.int32] = column(np.int32, 0)
    # The path, glob or kind of object that the rows came from.
    origin: str = ""
    # False where the input names no recording, so that its file name stands in.
    has_ids: bool = True
    ids: Ids = Ids.RECORDINGS
    # What the reader wants users to know about how it read the input.
    warnings: tuple[str, ...] = ()
    remarks: Remarks = Remarks()

    @classmethod
    @cache
    def columns(cls) -> dict[str, Column]:
        return {each.name: each.metadata["column"] for each in fields(cls) if each.metadata}

    @classmethod
    @cache
    def _fields_by_type(cls) -> tuple[list[str], list[str], list[str]]:
        """The names of the columns of numbers, of the columns of labels, and of the other fields."""
        labels = [name for name, declared in cls.columns().items() if declared.filled is None]
        others = [each.name for each in fields(cls) if not each.metadata]
        return [name for name in cls.columns() if name not in labels], labels, others

    @classmethod
    @lru_cache(maxsize=256)
    def _defaults(cls, size: int) -> dict[str, Any]:
        """Small tables of one size share these, since making them takes as long as reading a small file."""
        return {
            name: Labels.constant(str(default), size) if filled is None else filled[:size]
            for name, (default, filled) in cls.columns().items()
        }

    @classmethod
    def build(cls, size: int, /, **given: Any) -> Self:
        """A table of `size` rows. A column is a sequence, one value for all rows, or left to its default."""
        columns = cls.columns()
        for name in given.keys() & columns.keys():
            values, filled = given[name], columns[name].filled
            if filled is None:
                if not isinstance(values, Labels):
                    given[name] = Labels.constant(values, size) if isinstance(values, str) else Labels.of(values)
            elif isinstance(values, int | float | str | np.generic):
                given[name] = arrays.constant(values, size, filled.dtype)
            elif filled.dtype == object and isinstance(values, list):
                # Several times quicker than asarray, which looks inside each item for more dimensions.
                given[name] = np.fromiter(values, object, len(values))
            else:
                given[name] = np.asarray(values, filled.dtype)
        return cls(**cls._defaults(size) | given)

    @classmethod
    def join(cls, parts: Iterable[Self]) -> Self:
        """The rows of all parts, in order."""
        every = list(parts)
        parts = [part for part in every if len(part)]
        if len(parts) < 2:
            return (parts or every or [cls.build(0)])[0]
        joined: dict[str, Labels | Array] = {}
        sizes = list(map(len, parts))
        defaults = list(map(cls._defaults, sizes))
        for name, declared in cls.columns().items():
            pieces = list(map(attrgetter(name), parts))
            if all(map(is_, pieces, map(itemgetter(name), defaults))):
                joined[name] = cls._defaults(sum(sizes))[name]
            else:
                joined[name] = Labels.join(pieces) if declared.filled is None else arrays.join(pieces)
        warnings = tuple(warning for part in every for warning in part.warnings)
        ids = next((part.ids for part in parts if part.ids is not Ids.RECORDINGS), Ids.RECORDINGS)
        return parts[0].changed(has_ids=any(part.has_ids for part in parts), ids=ids, warnings=warnings, **joined)

    def __len__(self) -> int:
        return len(self.line)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self):,} rows from {self.origin}>"

    def take(self, rows: Selection) -> Self:
        """The rows chosen by a slice, a mask or indices."""
        # Bypassing __init__ matters: this runs several times for every recording.
        taken = object.__new__(type(self))
        mine, theirs, (numbers, labels, others) = vars(self), vars(taken), self._fields_by_type()
        if isinstance(rows, slice):
            for name in numbers:
                theirs[name] = mine[name][rows]
            for name in labels:
                theirs[name] = Labels(mine[name].codes[rows], mine[name].names)
        else:
            for name in numbers:
                theirs[name] = arrays.take(mine[name], rows)
            for name in labels:
                theirs[name] = mine[name].take(rows)
        for name in others:
            theirs[name] = mine[name]
        return taken

    def changed(self, **values: object) -> Self:
        """As `dataclasses.replace`, which takes longer than reading a few turns does."""
        copy, mine = object.__new__(type(self)), vars(self)
        vars(copy).update({name: mine[name] for name in self.__dataclass_fields__ if name in mine}, **values)
        return copy

    def place(self, row: int) -> tuple[str, int | None]:
        """The file and line that a row came from."""
        return self.file[row] or self.origin, int(self.line[row]) or None

    @property
    def facts(self) -> frozenset[str]:
        """What a metric can learn from these rows. Metrics name the facts that they need."""
        return frozenset({self.HOLDS})

    def require(self, *facts: str) -> None:
        """Raise the fault, if there is one, that keeps the input from giving one of these facts.

        A table whose times are at fault has none. The other facts are listed in `reading.py`.
        """
        for fault in self.remarks.faults:
            if fault.fact in facts:
                raise (UndecidedError if fault.is_undecided else InputError)(fault.message, fault.file, fault.line)

    @cached_property
    def reading(self) -> Reading:
        """How the input was read: what it holds, and what was left out of it."""
        return self.summarised()

    def summarised(self) -> Reading:
        """Subclasses add what their columns tell."""
        name, left_out = " and ".join(self.remarks.formats) or "table", dict(self.remarks.left_out)
        return Reading(name, len(self.recording.used()), None, None, None, None, left_out, self.remarks.notes)

    @property
    def is_empty(self) -> bool:
        return not len(self)

    @cached_property
    def in_runs(self) -> tuple[Self, Runs]:
        """The table with each channel's rows together, still in file order, and where they lie."""
        spelling: dict[str, str] = {}
        channel = self.channel.renamed(lambda name: spelling.setdefault(name.casefold(), name))
        key: Array = self.recording.codes
        if len(channel.names) > 1:
            key = key.astype(np.int64) * len(channel.names) + channel.codes
        table = self.changed(channel=channel)
        if (key[1:] < key[:-1]).any():
            order = np.argsort(key, kind="stable")
            table, key = table.take(order), key[order]
        return table, Runs.beginning_at(arrays.run_starts(key), table.recording, table.channel)

    @cached_property
    def by_recording(self) -> tuple[Self, dict[str, Channels]]:
        """The same, by the names of recordings and then of channels."""
        table, runs = self.in_runs
        found: dict[str, Channels] = {}
        recordings = table.recording.take(runs.rows.start).tolist()
        for recording, name, span in zip(recordings, runs.channel.tolist(), runs.rows.slices(), strict=True):
            found.setdefault(recording, {})[name] = span
        return table, found

    def as_columns(self) -> dict[str, list[object]]:
        """The columns that say anything, as plain values under the headers that the CSV reader knows."""
        plain: dict[str, list[object]] = {}
        for name, declared in self.columns().items():
            values, default = getattr(self, name).tolist(), declared.default
            if name in ("start", "end", "time", "emitted"):
                plain[name] = [None if time == UNTIMED else time / SECOND for time in values]
            elif name == "recording" or any(value != default and value == value for value in values):
                plain[name] = [value if value == value else None for value in values]
        internal = ("file", "line", "markup", "follows", "in_metres", "bare_text", "unread_ids")
        return {
            name: values
            for name, values in plain.items()
            if name not in internal and any(each is not None for each in values)
        }

    def to_dataframe(self) -> "pd.DataFrame":
        """The rows, with times in seconds. Every metric takes such a frame as input."""
        import pandas as pd

        return pd.DataFrame(self.as_columns())

    def to_annotations(self) -> dict[str, "Annotation"]:
        """The turns of each recording as a pyannote.core `Annotation`."""
        raise InputError(f"holds {self.HOLDS}, which an Annotation cannot. Use to_dataframe", self.origin)

    def digested_columns(self) -> Iterable[Labels | Array]:
        left_out = {"file", "line", "bare_text", "unread_ids"} | (set() if self.has_ids else {"recording"})
        return (getattr(self, name) for name in self.columns() if name not in left_out)

    @cached_property
    def digest(self) -> str:
        """A fingerprint of the rows that ignores their order and how the file was saved."""
        return f"{int(row_digests(len(self), self.digested_columns()).sum()):016x}"
