"""Speaker time taken apart: for each scored cell, who is right, missed, confused or a false alarm."""

from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rtscore.metrics.diarization.cells import ranks
from rtscore.metrics.diarization.sweep import Speech, Sweep
from rtscore.model.facets import share_out
from rtscore.model.result import Details
from rtscore.model.table import Labels, ranges
from rtscore.model.times import SECOND, Flags, Integers
from rtscore.model.transcript import Kind, Transcript

if TYPE_CHECKING:
    from rtscore.model.happenings import Happenings, Index


class Fate(IntEnum):
    CORRECT = 0
    MISSED = 1
    FALSE_ALARM = 2
    CONFUSION = 3


class ErrorInterval(NamedTuple):
    """A stretch of one error, in seconds. `kind` is missed, false_alarm or confusion."""

    kind: str
    start: float
    end: float
    reference_speaker: str | None
    hypothesis_speaker: str | None


class Pieces(NamedTuple):
    """One entry for each cell and speaker. A speaker of -1 is nobody."""

    cell: Integers
    reference: Integers
    hypothesis: Integers
    fate: Integers


def active(side: Speech, counted: Flags) -> tuple[Integers, Integers]:
    """(cell, turn) for all speech in the counted cells."""
    cell, turn = ranges(side.first, side.last - side.first)
    kept = np.flatnonzero(counted[cell])
    return cell[kept], turn[kept]


def order_of_beginning(side: Speech, times: Integers) -> Integers:
    """Of turns that begin together, the speaker who appeared first comes first, whatever the order of rows."""
    onsets = times[side.first]
    return np.argsort((np.diff(onsets, prepend=onsets[:1]) > 0).cumsum() << 32 | side.speaker, kind="stable")


def _left_over(
    side: Speech, times: Integers, counted: Flags, right_cells: Integers, right_turns: Integers
) -> tuple[Integers, Integers]:
    """(cell, speaker) for the speech in the counted cells that is not right, by cell and then by who began first."""
    order = order_of_beginning(side, times)
    lengths = (side.last - side.first)[order]
    cell, turn = ranges(side.first[order], lengths)
    is_left = counted[cell]
    is_left[(lengths.cumsum()[ranks(order)] - side.last)[right_turns] + right_cells] = False
    kept = np.flatnonzero(is_left)
    kept = kept[np.argsort(cell[kept], kind="stable")]
    return cell[kept], side.speaker[order[turn[kept]]]


def side_by_side(left_over: Sequence[tuple[Integers, Integers]], cells: int) -> tuple[Integers, Integers]:
    """Each side's (cell, value) in order of cell, paired up: the pairs' cells, and each side's values or -1."""
    counts = [np.bincount(cell, minlength=cells) for cell, _ in left_over]
    seats = np.maximum(*counts)
    cell = np.arange(cells).repeat(seats)
    seated = np.full((2, len(cell)), -1)
    for row, count, (own_cell, values) in zip(seated, counts, left_over, strict=True):
        empty = seats - count
        row[(empty.cumsum() - empty)[own_cell] + np.arange(len(own_cell))] = values
    return cell, seated


def take_apart(sweep: Sweep) -> Pieces:
    """Speakers who are left over in a cell are confused with one another in the order in which they began."""
    meetings, counted = sweep.mapped_meetings, sweep.scored > 0
    cell, meeting = ranges(meetings.first, meetings.last - meetings.first)
    cell, meeting = cell[counted[cell]], meeting[counted[cell]]
    right = [turns[meeting] for turns in meetings.turns]

    left_over = [
        _left_over(side, sweep.times, counted, cell, turns)
        for side, turns in zip((sweep.reference, sweep.hypothesis), right, strict=True)
    ]
    wrong_cell, seated = side_by_side(left_over, len(counted))
    wrong = np.where(seated[1] < 0, Fate.MISSED, np.where(seated[0] < 0, Fate.FALSE_ALARM, Fate.CONFUSION))
    return Pieces(
        np.concatenate([cell, wrong_cell]),
        np.concatenate([sweep.reference.speaker[right[0]], seated[0]]),
        np.concatenate([sweep.hypothesis.speaker[right[1]], seated[1]]),
        np.concatenate([np.full(len(cell), Fate.CORRECT), wrong]),
    )


def speech_apart(sweep: Sweep, counted: Flags) -> Pieces:
    """Speech against non-speech: on each side, all speech is speaker 0's."""
    speech, detected = sweep.talkers(sweep.reference) > 0, sweep.talkers(sweep.hypothesis) > 0
    cell = np.flatnonzero(counted & (speech | detected))
    fate = np.select([~detected[cell], ~speech[cell]], [Fate.MISSED, Fate.FALSE_ALARM], Fate.CORRECT)
    return Pieces(cell, np.where(speech[cell], 0, -1), np.where(detected[cell], 0, -1), fate)


def error_intervals(sweep: Sweep, pieces: Pieces, names_speakers: bool = True) -> list[list[ErrorInterval]]:
    """For each recording, in order of time."""
    wrong = np.flatnonzero(pieces.fate != Fate.CORRECT)
    wrong = wrong[np.lexsort((pieces.cell[wrong], pieces.hypothesis[wrong], pieces.reference[wrong]))]
    cell, ours, theirs, fate = (column[wrong] for column in pieces)
    start, end = sweep.times[cell], sweep.times[cell + 1]
    apart = np.ones(len(cell) + 1, bool)
    apart[1:-1] = (start[1:] != end[:-1]) | (np.diff(ours) != 0) | (np.diff(theirs) != 0)
    first, last = np.flatnonzero(apart[:-1]), np.flatnonzero(apart[1:])
    order = np.lexsort((end[last], start[first]))
    first, last = first[order], last[order]
    recording = sweep.recording_of_boundary[cell[first]]
    start, end = ((each - sweep.shift[recording]) / SECOND for each in (start[first], end[last]))
    our_names, their_names = [*sweep.reference.names, None], [*sweep.hypothesis.names, None]
    if not names_speakers:
        our_names = their_names = [None]
    kinds = [each.name.lower() for each in Fate]
    columns = (fate[first], start, end, ours[first], theirs[first])
    errors = [
        ErrorInterval(kinds[kind], begin, finish, our_names[reference], their_names[hypothesis])
        for kind, begin, finish, reference, hypothesis in zip(*(each.tolist() for each in columns), strict=True)
    ]
    edges = recording.searchsorted(np.arange(len(sweep.begins) + 1)).tolist()
    return [errors[since:until] for since, until in pairwise(edges)]


class ErrorsInTime(Details):
    """Details that have their errors as stretches of time."""

    def sides(self) -> tuple[Transcript, Transcript]:
        raise NotImplementedError

    @property
    def error_intervals(self) -> list[ErrorInterval]:
        raise NotImplementedError

    @cached_property
    def _index(self) -> "Index[ErrorInterval]":
        from rtscore.model.happenings import Index, spoken_in

        turns, words = spoken_in(self.sides(), Kind.TURN, Kind.SEGMENT), spoken_in(self.sides(), Kind.WORD)
        return Index(((each.start, each.end, each) for each in self.error_intervals), turns, words)

    def between(self, start: float, end: float) -> "Happenings[ErrorInterval]":
        """The errors, turns and words between two times in seconds."""
        return self._index.between(start, end)


def by_facets(
    sweep: Sweep, facets: Sequence[str], cell: Integers, speaker: Integers, owner: Integers
) -> dict[tuple[str, ...], Integers]:
    """Group entries by facets. `speaker` is the reference speaker who is talking; `owner`, the one who is charged."""
    turns, cuts = sweep.reference_turns, len(sweep.times)
    first, by_code = sweep.reference_cells[0], sweep.reference.codes.argsort()
    onsets = (
        by_code[sweep.reference.codes[by_code].searchsorted(sweep.speaker_codes(turns.speaker, first))] * cuts + first
    )
    order = np.argsort(onsets)
    latest = np.searchsorted(onsets[order], speaker * cuts + cell, side="right") - 1
    rows = np.where(speaker >= 0, np.append(order, -1)[latest], -1)
    owners = Labels(owner.astype(np.int32), sweep.reference.names)
    return share_out(facets, turns, rows, owners, sweep.talkers(sweep.reference)[cell])
