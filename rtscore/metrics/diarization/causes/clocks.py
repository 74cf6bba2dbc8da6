"""How a hypothesis's clock is off: the shift, or the steady drift, that brings its turns' edges to the reference's.

A side's edges are a row of onsets and a row of offsets, each in order.
"""

from typing import NamedTuple

import numpy as np

from rtscore.metrics.diarization.causes.why import BOUNDARY, Why
from rtscore.metrics.diarization.sweep import Sweep
from rtscore.model.arrays import ranges, resorted
from rtscore.model.times import SECOND, Floats, Integers

_LONGEST_SHIFT, _NEAR = 600 * SECOND, SECOND // 10
# Whole seconds, so that times on a coarse grid stay on it.
_WRONG_TIME = 7 * SECOND
# How many turns vote, and how many votes a shift needs beyond those that chance could give it.
_VOTERS, _LEAST_LEAD = 100, 6
# A drift is sought from so many turns in a row, and must bring so many times more edges together than a shift does.
_FEWEST_DRIFTING, _IN_A_ROW, _LEAST_BETTER = 5, 64, 1.2
# Imprecise edges of a few turns can line up with a smaller one by chance.
_LEAST_DRIFT = BOUNDARY // 3
# None is sought where this share of the edges is close without it.
_MOST = 0.85
# A little more than 48 kHz over 8 kHz.
_GREATEST_RATE = 6.5
_BINS = 1 << 18


class Clock(NamedTuple):
    """The hypothesis's time is `rate` times the reference's, plus `shift`."""

    shift: float
    rate: float = 1

    @property
    def why(self) -> Why:
        if self.rate != 1:
            return Why.CLOCK_DRIFT
        return Why.CLOCK_SHIFT if abs(self.shift) > BOUNDARY else Why.BOUNDARIES

    def put_right(self, times: Integers) -> Integers:
        return np.rint((times - self.shift) / self.rate).astype(np.int64)


def _enough(voters: int | Integers, turns: int | Integers, span: int | Integers, width: int) -> Floats:
    """More of so many edges than could lie by chance in windows of this width, around those of our turns in a span."""
    chance = voters * (turns * width / np.maximum(span, SECOND))
    return np.asarray(_LEAST_LEAD + chance + 4 * np.sqrt(chance))


def _distances(ours: Integers, theirs: Integers) -> Integers:
    """From every edge of ours within reach to each of theirs."""
    first, last = (ours.searchsorted(theirs + by) for by in (-_LONGEST_SHIFT, _LONGEST_SHIFT))
    near, voter = ranges(first, last - first)
    return theirs[voter] - ours[near]


def _voted_shift(ours: Integers, theirs: Integers) -> int:
    """0 if none stands out."""
    theirs = theirs[:, :: theirs.shape[1] // _VOTERS + 1]
    distances = list(map(_distances, ours, theirs))
    bins = np.bincount((np.concatenate(distances) + _LONGEST_SHIFT) // _NEAR, minlength=3)
    votes = bins[:-2] + bins[1:-1] + bins[2:]
    if votes.max() < _enough(theirs.size, ours.shape[1], int(np.ptp(ours)), 3 * _NEAR):
        return 0
    peak = min((np.flatnonzero(votes == votes.max()) + 1.5) * _NEAR - _LONGEST_SHIFT, key=abs)
    # Turns that are too long at both ends are not shifted, so onsets and offsets weigh the same.
    close = [each[np.abs(each - peak) <= 3 * _NEAR] for each in distances]
    return round(np.mean([np.median(each) for each in close])) if all(map(len, close)) else 0


def _nearest(ours: Integers, theirs: Integers) -> Integers:
    """To each of their edges, ours of the same kind."""
    return np.array(
        [said[((said[1:] + said[:-1]) // 2).searchsorted(heard)] for said, heard in zip(ours, theirs, strict=True)]
    )


def _edges_met(ours: Integers, theirs: Integers, clock: Clock, within: int = _NEAR) -> int:
    moved = clock.put_right(theirs)
    return int(np.count_nonzero(np.abs(_nearest(ours, moved) - moved) <= within))


def _followed(ours: Integers, theirs: Integers, clock: Clock) -> Clock:
    """From a clock that fits their middle turns, a line through ever more of the edges that lie close."""
    middle, reach = theirs.shape[1] // 2, _IN_A_ROW // 2
    while reach < 4 * theirs.shape[1]:
        heard = theirs[:, max(middle - reach, 0) : middle + reach]
        said = _nearest(ours, moved := clock.put_right(heard))
        is_close = np.abs(said - moved) <= 2 * _NEAR
        if not is_close.any() or np.ptp(said[is_close]) < SECOND:
            break
        said, heard, reach = said[is_close], heard[is_close], 2 * reach
        spread = said - said.mean()
        rate = float(spread @ (heard - heard.mean()) / (spread @ spread))
        if not 1 / _GREATEST_RATE < rate < _GREATEST_RATE:
            break
        clock = Clock(float(heard.mean() - rate * said.mean()), rate)
    return clock


def _voted_time(guesses: Floats) -> float:
    """The middle of the three steps of `_NEAR` that have most guesses."""
    steps = (guesses.ravel() * (1 / _NEAR)).astype(np.int64)
    # Times that are hours apart share a bin, so that a long recording needs no more of them.
    bins = np.bincount(folded := (steps - steps.min()) & _BINS - 1, minlength=3)
    peak = (bins[:-2] + bins[1:-1] + bins[2:]).argmax()
    close = np.sort(guesses.ravel()[(folded >= peak) & (folded <= peak + 2)])
    return float(close[len(close) // 2])


def _drifts(ours: Integers, theirs: Integers) -> list[Clock]:
    """Their middle turns vote on where the middle lies: as if they were only shifted, and as if only stretched."""
    middle = theirs.shape[1] // 2
    voters, at = theirs[:, max(middle - _IN_A_ROW // 2, 0) : middle + _IN_A_ROW // 2, None], float(theirs[0, middle])
    seeds, guesses = [Clock(at - _voted_time(ours[:, None] + (at - voters)))], ours[:, None] * (at / voters.clip(1))
    guesses = guesses[(guesses > at / _GREATEST_RATE) & (guesses < min(at * _GREATEST_RATE, ours[1, -1]))]
    if len(guesses):
        seeds.append(Clock(0, at / _voted_time(guesses)))
    return [_followed(ours, theirs, each) for each in seeds]


def _clocks(ours: Integers, theirs: Integers) -> list[Clock]:
    shifted = Clock(_voted_shift(ours, theirs))
    shifts = [shifted] if abs(shifted.shift) >= _NEAR else []
    if theirs.shape[1] < _FEWEST_DRIFTING or _edges_met(ours, theirs, shifted, 2 * _NEAR) > _MOST * theirs.size:
        return shifts
    met, drifting = max((_edges_met(ours, theirs, each), each) for each in _drifts(ours, theirs))
    anyway = _LEAST_BETTER * _edges_met(ours, theirs, shifted) + _LEAST_LEAD
    if met < anyway or met < _enough(theirs.size, ours.shape[1], int(np.ptp(ours)), 2 * _NEAR):
        return shifts
    at_first, at_last = (drifting.shift + (drifting.rate - 1) * float(each) for each in (ours[0, 0], ours[1, -1]))
    if max(abs(at_first), abs(at_last)) < _LEAST_DRIFT:
        return shifts
    # Clocks that begin farther apart than they drift have a shift too.
    if min(abs(drifting.shift), abs(at_first)) > abs(at_last - at_first):
        return [Clock(round(at_first)), drifting]
    return [drifting]


def likely_clocks(sweep: Sweep) -> dict[int, list[Clock]]:
    """By recording in the sweep, clocks to try in turn. Only a better score can confirm one."""
    if not (len(sweep.reference.first) and len(sweep.hypothesis.first)):
        return {}
    ours, theirs = (
        sweep.times[np.array([side.first, resorted(side.last)])] for side in (sweep.reference, sweep.hypothesis)
    )
    said, heard = (np.append(each[0].searchsorted(sweep.begins), each.shape[1]) for each in (ours, theirs))
    # A drift shows late in a recording, and a shift anywhere.
    size = np.minimum(np.diff(heard), np.maximum(np.diff(heard) // 3, _VOTERS))
    late, recording = ranges(heard[1:] - size, size)

    def meeting(edge: int, by: int) -> Integers:
        """How many of each recording's late onsets, or offsets, lie at one of the reference's when moved by so much."""
        moved = theirs[edge][late] + by
        is_met = np.abs(ours[edge].take(ours[edge].searchsorted(moved - _NEAR), mode="clip") - moved) <= _NEAR
        return sweep.count_by_recording(recording[is_met])

    # Where edges meet much more often than they do at a wrong time, the clock is right and there is no need to vote.
    chance = meeting(0, _WRONG_TIME)
    is_suspect = np.minimum(meeting(0, 0), meeting(1, 0)) <= chance + np.minimum(chance, 3 * chance**0.5) + _LEAST_LEAD
    # Nor is there in a clip where chance could explain it even if every edge met.
    span = ours[1].take(said[1:] - 1, mode="clip") - ours[0].take(said[:-1], mode="clip")
    edges = 2 * np.diff(heard)
    is_suspect &= (2 * np.diff(said) > _LEAST_LEAD) & (edges >= _enough(edges, np.diff(said), span, 2 * _NEAR))
    return {
        each: _clocks(
            ours[:, said[each] : said[each + 1]] - sweep.shift[each],
            theirs[:, heard[each] : heard[each + 1]] - sweep.shift[each],
        )
        for each in np.flatnonzero(is_suspect).tolist()
    }
