"""How far a hypothesis's clock is off: the one distance that many of its turns' edges have from the reference's."""

import numpy as np

from rtscore.metrics.diarization.sweep import Sweep
from rtscore.model.arrays import ranges
from rtscore.model.times import FOREVER, SECOND, Integers

_LONGEST_SHIFT, _NEAR = 600 * SECOND, SECOND // 10
# Whole seconds, so that times on a coarse grid stay on it.
_WRONG_TIME = 7 * SECOND
# How many turns vote, and how many votes a shift needs beyond those that chance could give it.
_VOTERS, _LEAST_LEAD = 100, 6


def _distances(ours: Integers, theirs: Integers) -> Integers:
    """From every edge of ours within reach to each of theirs. Ours are sorted."""
    first, last = (ours.searchsorted(theirs + by) for by in (-_LONGEST_SHIFT, _LONGEST_SHIFT))
    near, voter = ranges(first, last - first)
    return theirs[voter] - ours[near]


def _voted(ours: Integers, theirs: Integers) -> int:
    """Each side has a row of onsets and a row of offsets. 0 if no shift stands out."""
    theirs = theirs[:, :: theirs.shape[1] // _VOTERS + 1]
    distances = [_distances(np.sort(said), heard) for said, heard in zip(ours, theirs, strict=True)]
    bins = np.bincount((np.concatenate(distances) + _LONGEST_SHIFT) // _NEAR, minlength=3)
    votes = bins[:-2] + bins[1:-1] + bins[2:]
    chance = theirs.size * ours.shape[1] * 3 * _NEAR / max(np.ptp(ours), SECOND)
    if votes.max() < _LEAST_LEAD + chance + 4 * chance**0.5:
        return 0
    peak = min((np.flatnonzero(votes == votes.max()) + 1.5) * _NEAR - _LONGEST_SHIFT, key=abs)
    # Turns that are too long at both ends are not shifted, so onsets and offsets weigh the same.
    close = [each[np.abs(each - peak) <= 3 * _NEAR] for each in distances]
    return round(np.mean([np.median(each) for each in close])) if all(map(len, close)) else 0


def likely_shifts(sweep: Sweep) -> dict[int, int]:
    """How late the hypothesis seems to be, by recording in the sweep. Only a better score can confirm it."""
    ours, theirs = (sweep.times[np.array([side.first, side.last])] for side in (sweep.reference, sweep.hypothesis))
    if not (ours.size and theirs.size):
        return {}
    said, heard = (np.append(each[0].searchsorted(sweep.begins), each.shape[1]) for each in (ours, theirs))
    sorted_edges = np.column_stack([np.sort(ours), np.full(2, FOREVER)])

    def meeting(edge: int, by: int) -> Integers:
        """How many of each recording's onsets, or offsets, lie at one of the reference's when moved by so much."""
        moved = theirs[edge] + by
        is_met = sorted_edges[edge][sorted_edges[edge].searchsorted(moved - _NEAR)] <= moved + _NEAR
        return np.asarray(np.diff(np.append(0, is_met.cumsum())[heard]))

    # Where edges meet much more often than they do at a wrong time, the clock is right and there is no need to vote.
    is_suspect = np.minimum(meeting(0, 0), meeting(1, 0)) <= 2 * meeting(0, _WRONG_TIME) + _LEAST_LEAD
    is_suspect &= 2 * np.minimum(np.diff(said), np.diff(heard)) > _LEAST_LEAD
    shifts = {
        each: _voted(ours[:, said[each] : said[each + 1]], theirs[:, heard[each] : heard[each + 1]])
        for each in np.flatnonzero(is_suspect).tolist()
    }
    return {each: shift for each, shift in shifts.items() if abs(shift) >= _NEAR}
