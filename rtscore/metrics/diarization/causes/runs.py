"""The runs of cells in which a turn is wrong, and what their lengths and places say."""

from typing import NamedTuple

import numpy as np

from rtscore.metrics.diarization.causes.why import BOUNDARY, SHORT_TURN
from rtscore.metrics.diarization.cells import ranks
from rtscore.metrics.diarization.sweep import Speech, Sweep, running_total
from rtscore.metrics.ledger import changes
from rtscore.model.arrays import ranges
from rtscore.model.times import FOREVER, Flags, Integers

# It takes so many edges of turns to show what is usual, and so many turns to show that times are on a grid.
_FEWEST_EDGES, _FEWEST_ON_GRID = 4, 10
_LOW_BITS = (1 << 32) - 1


class Runs(NamedTuple):
    """One side's unbroken runs of wrong cells [first, last), turn by turn. An empty one at the end is nobody's."""

    speaker: Integers
    first: Integers
    last: Integers
    length: Integers
    # At how many of its two ends the turn carries on.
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
        both = np.sort((cell << 32 | run)[duration[cell] > 0])
        return both >> 32, both & _LOW_BITS


def wrong_runs(side: Speech, times: Integers, turn: Integers, first: Integers, last: Integers) -> Runs:
    """What is left of a side's turns, given the runs of cells [first, last) in which each `turn` is right."""
    # Of turns that begin together, the speaker who appeared first comes first, whatever the order of rows.
    order = np.argsort(changes(times[side.first]).cumsum() << 32 | side.speaker, kind="stable")
    own, lasts = ranks(order) << 32, np.flatnonzero(times[last] > times[first])
    turn, first, last = own[turn[lasts]], first[lasts], last[lasts]
    opens = np.sort(np.concatenate([own | side.first, turn | last]))
    closes = np.sort(np.concatenate([own | side.last, turn | first]))
    turn, first, last = opens >> 32, opens & _LOW_BITS, closes & _LOW_BITS
    kept = np.flatnonzero(times[last] > times[first])
    turn, first, last = order[turn[kept]], first[kept], last[kept]
    start, end, onset, offset = times[first], times[last], times[side.first[turn]], times[side.last[turn]]
    is_short = offset - onset < SHORT_TURN
    is_lost = is_short & (2 * np.bincount(turn, end - start)[turn] > offset - onset)
    neighbours, reach = (start > onset).astype(np.int64) + (end < offset), np.minimum(end - onset, offset - start)
    columns = side.speaker[turn], first, last, end - start, neighbours, turn, reach
    nobody = Runs(*np.array([[-1], [0], [0], [0], [0], [0], [FOREVER]]), *np.zeros((2, 1), bool))
    return Runs._make(map(np.concatenate, zip((*columns, is_short, is_lost), nobody, strict=True)))


def short_talkers(sweep: Sweep) -> Integers:
    """How many of each cell's reference speakers are in a short turn."""
    first, last = sweep.reference.first, sweep.reference.last
    is_short = sweep.times[last] - sweep.times[first] < SHORT_TURN
    return sweep.depth(first[is_short], last[is_short])


def in_outage(sweep: Sweep, detected: Integers) -> Flags:
    """The cells of each stretch in which the system reports nobody, and so misses the whole of a long turn."""
    first, last = sweep.reference.first, sweep.reference.last
    heard = np.append(0, (np.diff(sweep.times) * (detected > 0)).cumsum())
    is_unheard = (heard[first] == heard[last]) & (sweep.times[last] - sweep.times[first] >= SHORT_TURN)
    if not is_unheard.any():
        return np.zeros(len(detected), bool)
    stretch = changes(heard[:-1], sweep.recording_of_boundary[:-1]).cumsum()
    return np.asarray(
        (np.bincount(stretch[first[is_unheard]], minlength=stretch[-1] + 1) > 0)[stretch] & (detected == 0)
    )


def _usual_cut(sweep: Sweep, said: Runs, talkers: Integers) -> Integers:
    """By recording, a long turn's median late start plus its median early end, where nobody else is talking."""
    side, times, recordings = sweep.reference, sweep.times, np.arange(len(sweep.begins) + 1) << 32
    onset, offset, late = times[side.first], times[side.last], np.flatnonzero(said.is_late)
    long, turn = np.flatnonzero(offset - onset >= SHORT_TURN), said.turn[late]
    usual = np.zeros(len(sweep.begins), np.int64)
    # Each long turn's first cell that has a length, and its last.
    lasting, before = np.flatnonzero(lasts := np.diff(times) > 0), running_total(lasts.astype(np.int64))
    opening, closing = lasting[before[side.first[long]]], lasting[before[side.last[long]] - 1]
    for edge, run_edge, cell in ((onset, said.first, opening), (offset, said.last, closing)):
        cut, at_edge = np.zeros(len(edge), np.int64), times[run_edge[late]] == edge[turn]
        cut[turn[at_edge]] = said.length[late[at_edge]]
        ordered = np.sort((sweep.recording_of_boundary[cell] << 32 | cut[long])[talkers[cell] == 1])
        bounds = ordered.searchsorted(recordings)
        enough = np.diff(bounds) >= _FEWEST_EDGES
        usual[enough] += ordered[(bounds[:-1] + bounds[1:] - 1)[enough] // 2] & _LOW_BITS
    return usual


def _time_step(sweep: Sweep) -> Integers:
    """By recording, the step of up to 1 s of which all the hypothesis's lengths are multiples, or 0."""
    onsets, offsets = sweep.times[sweep.hypothesis.first], sweep.times[sweep.hypothesis.last]
    first = onsets.searchsorted(sweep.begins)
    step = np.gcd.reduceat(np.append(offsets - onsets, 0), first)
    return np.where((np.diff(first, append=len(onsets)) >= _FEWEST_ON_GRID) & (step <= BOUNDARY), step, 0)


def is_imprecise(sweep: Sweep, said: Runs, talkers: Integers) -> Flags:
    """The runs that the system's times would cost any turn. A turn that is no longer than that vanishes."""
    reach = np.maximum(_usual_cut(sweep, said, talkers), _time_step(sweep) - 1)
    return np.asarray(said.reach <= np.append(reach[sweep.recording_of_boundary[said.first[:-1]]], 0))
