"""What is compared at each of a reference's times, as flat arrays."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from rtscore.metrics.localization.pictures import Path, Trace
from rtscore.metrics.localization.timeline import Placed, is_named
from rtscore.model.errors import InputError
from rtscore.model.positions import Positions
from rtscore.model.table import ranges
from rtscore.model.times import Floats, Integers

_BLOCK = 1 << 13
FOLLOWED_BY_NEARNESS = (
    "several estimates at one time have no ids, so each continues the nearest before it, and one that stops is not "
    "known again. Add a speaker column if the system tells talkers apart"
)


class Side(NamedTuple):
    """Who is where at each time: `size` entries of `placed`. Those without ids are numbered."""

    placed: Placed
    names: list[str]
    entries: Integers
    size: Integers

    @property
    def tracks(self) -> Integers:
        return self.placed.speaker[self.entries] + self.placed.number[self.entries] * len(self.names)

    @property
    def is_numbered(self) -> bool:
        return bool(self.placed.number.any() and self.placed.number[self.entries].any())

    def part(self, times: slice, entries: slice) -> "Side":
        return self._replace(entries=self.entries[entries], size=self.size[times])

    def taken(self, times: Integers) -> "Side":
        places, _ = ranges(self.size.cumsum()[times] - self.size[times], self.size[times])
        return self._replace(entries=self.entries[places], size=self.size[times])

    def traces(self, times: Integers) -> list[Path]:
        placed, numbers = self.placed, int(self.placed.number.max(initial=0)) + 1
        shown = np.unique(self.taken(times).entries)
        names = [name or f"#{number + 1}" for name in self.names for number in range(numbers)]
        return Trace(placed.time[shown], placed.track[shown], placed.position[shown]).by_name(names)


class Encounters(NamedTuple):
    times: Integers
    reference: Side
    hypothesis: Side
    # From talkers' entries to the tracks' beside them. Hours of distances are too many to keep.
    distances: Callable[[Integers, Integers], Floats]
    # The times at which a CHIL reference places only one of several talkers, so that they cannot be judged.
    overlapped: Integers
    # The times of estimates where the reference has no row.
    unscored: Integers
    # The time that no row of the reference covers.
    unscored_seconds: float


def refuse_two_places(rows: Positions, placed: Placed) -> None:
    if (twice := (placed.number > 0) & is_named(rows)[placed.row]).any():
        row = int(placed.row[twice.argmax()])
        raise InputError(f"{rows.speaker[row]} is in two places at this time. Give each talker an id", *rows.place(row))


def refuse_changes_without_ids(reference: Positions, changes: float) -> None:
    """A track that changes talker cannot be told from talkers whom we numbered wrongly."""
    if changes:
        message = "several talkers at one time have no ids, so a track's changes of talker cannot be counted"
        raise InputError(f"{message}. Add a speaker column", reference.origin)


def side_of(rows: Positions, placed: Placed, entries: Integers, size: Integers) -> Side:
    refuse_two_places(rows, placed)
    return Side(placed, rows.speaker.names, entries, size)


def blocks_of(*sizes: Integers) -> Iterator[tuple[slice, ...]]:
    """Some times at once, since work on them all takes many times the memory of its result.

    Each block is a slice of the times, and then one of each flat array that has these `sizes` at each time.
    """
    ends = [0] * len(sizes)
    for first in range(0, max(len(sizes[0]), 1), _BLOCK):
        times = slice(first, first + _BLOCK)
        starts, ends = ends, [end + int(each[times].sum()) for end, each in zip(ends, sizes, strict=True)]
        yield times, *map(slice, starts, ends)


def cells_of(reference: Side, hypothesis: Side) -> tuple[Integers, Integers]:
    """The talker's entry and the track's for each cell: at each time in turn, a row for each talker."""
    tracks = hypothesis.size
    track, talker = ranges((tracks.cumsum() - tracks).repeat(reference.size), tracks.repeat(reference.size))
    return reference.entries[talker], hypothesis.entries[track]
