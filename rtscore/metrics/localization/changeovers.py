"""Which reference row each estimate answers to.

Between two rows, a reference does not know when a talker began, stopped or gave way to another. An estimate there
answers to the nearer row, unless it is right about a talker of the other row and fits that one better. A track that is
still wrong once the nearer row has settled the matter was late or early, and gets no such benefit.
"""

from typing import NamedTuple

import numpy as np

from rtscore.metrics.localization.timeline import Placed, Timeline
from rtscore.model.arrays import changes
from rtscore.model.table import ranges
from rtscore.model.times import Flags, Floats, Integers

# Distances take many times the memory of their result.
_BLOCK = 1 << 14


class Subjects(NamedTuple):
    """For each estimate: its moment, or -1 where no row holds, and the turn that it is right about, or -1."""

    moment: Integers
    turn: Integers


def distances(timeline: Timeline, entries: Integers, estimates: Placed, chosen: Integers) -> Floats:
    """From each chosen estimate to the talker of the entry beside it, at the estimate's own time."""
    found = np.empty(len(chosen))
    for block in (slice(first, first + _BLOCK) for first in range(0, len(chosen), _BLOCK)):
        offsets = estimates.position[chosen[block]] - timeline.target_at(entries[block], estimates.time[chosen[block]])
        found[block] = np.linalg.norm(offsets, axis=1).round(6)
    return found


def _nearest_talker(
    timeline: Timeline, moment: Integers, estimates: Placed, chosen: Integers, limit: float
) -> tuple[Floats, Integers]:
    """The distance from each chosen estimate to the nearest talker of its moment, and that turn if within the limit."""
    entries, index = ranges(timeline.first[moment], timeline.size[moment])
    apart = distances(timeline, entries, estimates, chosen[index])
    # A talker who is counted but not placed may be anywhere.
    least = np.where(timeline.talkers[moment] > timeline.size[moment], limit, np.inf)
    np.minimum.at(least, index, apart)
    nearest = np.flatnonzero((apart == least[index]) & (apart <= limit))
    nearest = nearest[changes(index[nearest])]
    turn = np.full(len(moment), -1)
    turn[index[nearest]] = timeline.turn[entries[nearest]]
    return least, turn


def _stays_wrong(estimates: Placed, chosen: Integers, stamps: Integers, is_wrong: Flags, due: Integers | int) -> Flags:
    """Whether the track of each chosen estimate is wrong at once on the far side of the stamp beside it."""
    track, times, size = estimates.track, estimates.time, len(estimates.time)
    order, forwards = np.argsort(track, kind="stable"), times[chosen] < stamps
    beyond = np.where(forwards, np.searchsorted(times, stamps), np.searchsorted(times, stamps, side="right"))
    found = np.searchsorted(track[order] * size + order, track[chosen] * size + beyond) - ~forwards
    other = order[found.clip(0, size - 1)]
    is_near = np.abs(times[other] - stamps) <= np.broadcast_to(due, size)[chosen]
    return np.asarray((found >= 0) & (found < size) & (track[other] == track[chosen]) & is_near & is_wrong[other])


def subjects_of(estimates: Placed, timeline: Timeline, limit: float, due: Integers | int) -> Subjects:
    """An estimate is right within `limit`. `due` is how long after one estimate the next may come."""
    holds, stamps, times = timeline.holds, timeline.stamps, estimates.time
    moment = holds.locate(times)
    if not len(holds.start):
        return Subjects(moment, moment)
    own = np.searchsorted(holds.end[:-1] + holds.start[1:], 2 * times, side="right")
    least, turn = _nearest_talker(timeline, own, estimates, np.arange(len(times)), limit)

    touches = np.concatenate([[False], holds.end[:-1] == holds.start[1:], [False]])
    is_early, is_late = (times < stamps.start[own]) & touches[own], (times > stamps.end[own]) & touches[own + 1]
    between = np.flatnonzero(is_early | is_late)
    other = (own + is_late - is_early)[between]
    other_least, other_turn = _nearest_talker(timeline, other, estimates, between, limit)
    is_wrong = least > limit
    is_wrong[between] &= other_least > limit

    better = np.flatnonzero((other_least <= limit) & (other_least < least[between]))
    settled = np.where(is_early, stamps.start[own], stamps.end[own])[between[better]]
    moved = better[~_stays_wrong(estimates, between[better], settled, is_wrong, due)]
    moment[between[moved]], turn[between[moved]] = other[moved], other_turn[moved]
    return Subjects(moment, turn)
