"""The runs of cells in which a turn is wrong, and what their lengths and places say."""

from typing import NamedTuple

import numpy as np

from rtscore.metrics.diarization.causes.why import BOUNDARY, SHORT_TURN
from rtscore.metrics.diarization.cells import ranks, sums_by
from rtscore.metrics.diarization.pieces import order_of_beginning
from rtscore.metrics.diarization.sweep import Speech, Sweep, running_total
from rtscore.model.arrays import changes, ranges, resorted
from rtscore.model.times import FOREVER, Flags, Integers

# It takes so many edges of turns to show what is usual, and so many turns to show that times are on a grid.
_FEWEST_EDGES, _FEWEST_ON_GRID = 2, 4
_LITTLE = 0.1
_LOW_BITS = (1 << 32) - 1


class Cells(NamedTuple):
    """What the rules ask of each cell."""

    duration: Integers
    # How many people speak, how many of them in a short turn, and how many the system reports.
    talkers: Integers
    short: Integers
    claimed: Integers
    # A running total of the time in which it reports nobody.
    silence: Integers

    @classmethod
    def of(cls, sweep: Sweep) -> "Cells":
        side, duration, claimed = sweep.reference, np.diff(sweep.times), sweep.talkers(sweep.hypothesis)
        short = np.flatnonzero(sweep.times[side.last] - sweep.times[side.first] < SHORT_TURN)
        in_short = sweep.depth(side.first[short], side.last[short])
        return cls(duration, sweep.talkers(side), in_short, claimed, running_total(duration * (claimed == 0)))


class Errors(NamedTuple):
    """Each has a cell, each side's speaker or -1, the reference's run or -1, and the cell's duration."""

    cell: Integers
    reference: Integers
    hypothesis: Integers
    run: Integers
    time: Integers

    def take(self, rows: Integers) -> "Errors":
        return Errors._make(each[rows] for each in self)


class Runs(NamedTuple):
    """One side's unbroken runs of wrong cells [first, last), turn by turn. An empty one at the end is nobody's."""

    speaker: Integers
    first: Integers
    last: Integers
    length: Integers
    # At how many of its two ends the turn carries on. A moment that is right only because the other side's turn runs
    # on into it, or begins early, does not count.
    neighbours: Integers
    # Which turn it is in, and how far into that it reaches from the nearer end.
    turn: Integers
    reach: Integers
    # Whether its turn is short, and whether less than half of such a turn is right.
    is_short: Flags
    is_lost: Flags

    @property
    def is_late(self) -> Flags:
        """Of the reference: the turn is found, but without a little of its beginning or its end."""
        return np.asarray((self.length <= BOUNDARY) & (self.neighbours == 1))

    @property
    def is_overrun(self) -> Flags:
        """Of the hypothesis: the turn goes on a little too long, or bridges a pause."""
        return (self.length <= BOUNDARY) & (self.neighbours > 0)

    def cells(self, duration: Integers) -> tuple[Integers, Integers]:
        """(cell, run), by cell and then by whose turn began first."""
        cell, run = ranges(self.first, self.last - self.first)
        both = resorted((cell << 32 | run)[duration[cell] > 0])
        return both >> 32, both & _LOW_BITS


def _borrowed(turns: int, turn: Integers, other: Integers, start: Integers, end: Integers) -> Flags:
    """By turn, whether its beginning is right only as part of something that began with another turn, and its end."""
    borrowed = np.zeros((2, turns), bool)
    for row, time in zip(borrowed, (start, -end), strict=True):
        np.minimum.at(outermost := np.full(other.max(initial=0) + 1, FOREVER), other, time)
        row[turn[time > outermost[other]]] = True
    return borrowed


def wrong_runs(side: Speech, times: Integers, turn: Integers, other: Integers, first: Integers, last: Integers) -> Runs:
    """What is left of a side's turns, given the cells [first, last) in which a `turn` rightly meets an `other`."""
    order = order_of_beginning(side, times)
    own, lasts = ranks(order) << 32, np.flatnonzero(times[last] > times[first])
    borrowed = _borrowed(len(order), turn[lasts], other[lasts], times[first[lasts]], times[last[lasts]])
    turn, first, last = own[turn[lasts]], first[lasts], last[lasts]
    opens = resorted(np.concatenate([own | side.first, turn | last]))
    closes = resorted(np.concatenate([own | side.last, turn | first]))
    turn, first, last = opens >> 32, opens & _LOW_BITS, closes & _LOW_BITS
    kept = np.flatnonzero(times[last] > times[first])
    turn, first, last = order[turn[kept]], first[kept], last[kept]
    start, end, onset, offset = times[first], times[last], times[side.first[turn]], times[side.last[turn]]
    is_short = offset - onset < SHORT_TURN
    is_lost = is_short & (2 * np.bincount(turn, end - start)[turn] > offset - onset)
    neighbours, reach = (start > onset).astype(np.int64) + (end < offset), np.minimum(end - onset, offset - start)
    is_near = np.array([end - onset, offset - start]) <= BOUNDARY
    neighbours -= (neighbours == 2) & (is_near & borrowed[:, turn]).any(axis=0)
    columns = side.speaker[turn], first, last, end - start, neighbours, turn, reach
    nobody = Runs(*np.array([[-1], [0], [0], [0], [0], [-1], [FOREVER]]), *np.zeros((2, 1), bool))
    return Runs._make(map(np.concatenate, zip((*columns, is_short, is_lost), nobody, strict=True)))


def in_outage(sweep: Sweep, cells: Cells) -> Flags:
    """The cells of each stretch in which the system reports nobody, and so misses the whole of a long turn."""
    first, last = sweep.reference.first, sweep.reference.last
    length = sweep.times[last] - sweep.times[first]
    is_missed = (cells.silence[last] - cells.silence[first] == length) & (length >= SHORT_TURN)
    if not is_missed.any():
        return np.zeros(len(cells.duration), bool)
    stretch = changes((sweep.times - cells.silence)[:-1], sweep.recording_of_boundary[:-1]).cumsum()
    has_missed = np.bincount(stretch[first[is_missed]], minlength=stretch[-1] + 1) > 0
    return np.asarray(has_missed[stretch] & (cells.claimed == 0))


def begin_stretches(times: Integers, chosen: Integers) -> Flags:
    """Of some cells in order, those that do not carry on from the one before."""
    return np.asarray(times[chosen] > np.append(-FOREVER, times[chosen + 1])[:-1])


def in_silenced_overlap(sweep: Sweep, cells: Cells) -> Flags:
    """The cells of each stretch of undetected speech that is overlap and little else."""
    rows = np.flatnonzero((cells.claimed == 0) & (cells.talkers > 0) & (cells.duration > 0))
    stretch = begin_stretches(sweep.times, rows).cumsum()
    alone, in_all = (np.bincount(stretch, cells.duration[rows] * each) for each in (cells.talkers[rows] == 1, 1))
    silenced = np.zeros(len(cells.duration), bool)
    silenced[rows] = (alone < _LITTLE * in_all)[stretch]
    return silenced


def _medians(group: Integers, values: Integers, otherwise: Integers) -> Integers:
    """By group. One that has too few values keeps what it has `otherwise`."""
    ordered, size = np.sort(np.append(group << 32 | values, FOREVER)), np.bincount(group, minlength=len(otherwise))
    return np.where(size >= _FEWEST_EDGES, ordered[size.cumsum() - size // 2 - 1] & _LOW_BITS, otherwise)


def _usual_cut(sweep: Sweep, cells: Cells, said: Runs, noticed: Flags) -> Integers:
    """By person, the median late start plus the median early end of turns that are found, where nobody else talks.

    Somebody who has few such turns goes by their edges in cells of `noticed` overlap, or else by the whole recording.
    """
    side, times = sweep.reference, sweep.times
    onset, offset, late = times[side.first], times[side.last], np.flatnonzero(said.is_late)
    is_found, turn, usual = offset > onset, said.turn[late], np.zeros(len(side.names), np.int64)
    is_found[said.turn[:-1][said.neighbours[:-1] == 0]] = False
    found = np.flatnonzero(is_found)
    # Each one's first cell that has a length, and its last.
    opening, closing = side.first[found], side.last[found] - 1
    begins_empty, ends_empty = (np.flatnonzero(cells.duration[each] == 0) for each in (opening, closing))
    opening[begins_empty] = times.searchsorted(times[opening[begins_empty]], side="right") - 1
    closing[ends_empty] = times.searchsorted(times[closing[ends_empty]]) - 1
    depths = times[said.last[late]] - onset[turn], offset[turn] - times[said.first[late]]
    for depth, cell in zip(depths, (opening, closing), strict=True):
        cut = np.zeros(len(onset), np.int64)
        np.maximum.at(cut, turn, depth * (depth == said.reach[late]))
        clear, crowded = found[cells.talkers[cell] == 1], found[noticed[cell]]
        median = _medians(side.recording[side.speaker[clear]], cut[clear], np.zeros_like(sweep.begins))[side.recording]
        for turns in (crowded, clear):
            median = _medians(side.speaker[turns], cut[turns], median)
        usual += median
    return usual


def _time_step(sweep: Sweep) -> Integers:
    """By recording, the step of up to 1 s of which all the hypothesis's lengths are multiples, or 0.

    That shows nothing unless several of the reference's lengths are not.
    """
    ours, theirs = (sweep.times[side.last] - sweep.times[side.first] for side in (sweep.reference, sweep.hypothesis))
    first = sweep.times[sweep.hypothesis.first].searchsorted(sweep.begins)
    step, turns = np.gcd.reduceat(np.append(theirs, 0), first), np.diff(first, append=len(theirs))
    step = np.where(step > BOUNDARY, np.gcd(step, BOUNDARY), step)
    recording = sweep.reference.recording[sweep.reference.speaker]
    lengths = np.sort((recording << 32 | ours & _LOW_BITS)[ours % step.clip(1)[recording] > 0])
    different = sweep.count_by_recording(lengths[changes(lengths)] >> 32)
    return np.where(np.minimum(turns, different) >= _FEWEST_ON_GRID, step, 0)


def is_imprecise(sweep: Sweep, cells: Cells, said: Runs, noticed: Flags) -> Flags:
    """The runs that the system's times would cost any turn. A turn that is no longer than that vanishes."""
    reach = np.maximum(_usual_cut(sweep, cells, said, noticed), _time_step(sweep)[sweep.reference.recording] - 1)
    return np.asarray(said.reach <= np.append(reach, 0)[said.speaker])


def are_displaced(sweep: Sweep, said: Runs, heard: Runs, is_extra: Flags) -> tuple[Flags, Flags]:
    """Of each side, brief turns that are all wrong and begin within 1 s of such a turn of their person's on the other.

    The hypothesis's must be an extra one, or it may be somebody else's under the wrong label.
    """
    labels = np.append(sweep.partner, -1)[said.speaker], heard.speaker
    ours, theirs = (
        (each.neighbours == 0) & (each.length <= BOUNDARY) & (label >= 0)
        for each, label in zip((said, heard), labels, strict=True)
    )
    theirs &= is_extra
    onsets = labels[0][ours] << 32 | said.first[ours], labels[1][theirs] << 32 | heard.first[theirs]
    for displaced, own, others in zip((ours, theirs), onsets, map(np.sort, onsets[::-1]), strict=True):
        label, onset = own & ~_LOW_BITS, sweep.times[own & _LOW_BITS]
        since, until = (
            others.searchsorted(label | sweep.times.searchsorted(onset + by)) for by in (-BOUNDARY, BOUNDARY)
        )
        displaced[np.flatnonzero(displaced)] = until > since
    return ours, theirs


def spells(speaker: Integers, cell: Integers, finds: Integers) -> Integers:
    """A number for each person's time between two of their `finds`, which are `person << 32 | cell` in order."""
    return finds.searchsorted(speaker << 32 | cell) + speaker


def is_unheard(sweep: Sweep, cells: Cells, is_found: Flags) -> Flags:
    """By turn, and last for nobody's: whether it is in a spell in which its person is never found, and nobody at all is
    reported for over 1 s of their long turns."""
    side, lost, unheard = sweep.reference, np.flatnonzero(~is_found), np.zeros(len(is_found) + 1, bool)
    first, last = side.first[lost], side.last[lost]
    silence = (cells.silence[last] - cells.silence[first]) * (sweep.times[last] - sweep.times[first] >= SHORT_TURN)
    # Few people are ever lost so, and only their spells are worked out.
    may_be = sums_by(side.speaker[lost], silence, len(side.names)) > BOUNDARY
    finds = np.sort((side.speaker << 32 | side.first)[is_found & may_be[side.speaker]])
    rows = np.flatnonzero(may_be[side.speaker[lost]])
    spell = spells(side.speaker[lost[rows]], first[rows], finds)
    unheard[lost[rows]] = (np.bincount(spell, silence[rows]) > BOUNDARY)[spell]
    return unheard
