"""What `sloc` finds in one recording, in either way of scoring. Lengths and weights are in frames of 667 ms."""

from typing import NamedTuple

import numpy as np

from rtscore.metrics.localization.pictures import Trace
from rtscore.model.errors import InputError
from rtscore.model.pairing import Pair
from rtscore.model.positions import Positions
from rtscore.model.times import FOREVER, SECOND, Flags, Floats, Integers, Intervals

LECTURER_FINE_MM, AUDIENCE_FINE_MM = 500, 1000


class Stretches(NamedTuple):
    """The scored time, in pieces. `time` is the middle, and `speaker` -1 unless there is one talker."""

    time: Integers
    length: Floats
    talkers: Integers
    speaker: Integers
    # Speech that --skip-noise leaves out.
    skipped: Flags
    # One talker's speech is deleted, or has its weight in `Errors`, or neither.
    deleted: Flags
    judged: Flags
    # How much of what is judged the system's empty rows decline.
    declined: Floats
    estimates: Integers


class Errors(NamedTuple):
    """Each comparison of an estimate with the one talker, in millimetres."""

    time: Integers
    weight: Floats
    speaker: Integers
    reference: Floats
    estimate: Floats
    # The talker speaks from this time until that one.
    since: Integers
    until: Integers


class Judgement(NamedTuple):
    stretches: Stretches
    errors: Errors
    false_alarms: float
    # The times of the estimates that lie in silence.
    in_silence: Integers
    # The speaker who has the most time alone in the whole recording, or -1.
    main_speaker: int
    # The time that the reference's rows hold for, and the times of the estimates outside it.
    covered: Intervals
    unscored: Integers
    talkers: Trace
    estimates: Trace


def main_speaker(speaker: Integers, length: Integers) -> int:
    """Whoever has the most time alone; among equals, whoever speaks first."""
    alone, length = speaker[speaker >= 0], length[speaker >= 0]
    return int(alone[np.bincount(alone, length)[alone].argmax()]) if len(alone) else -1


def weighted_percentile(values: Floats, weights: Floats, percent: float) -> float | None:
    """The mean over a window as wide as the least weight. With equal weights, that is the usual linear percentile."""
    if not len(values):
        return None
    order = np.argsort(values)
    reached, width = weights[order].cumsum(), weights.min()
    start = (reached[-1] - width) * percent / 100
    inside = np.diff(reached.clip(start, start + width), prepend=start)
    return float(np.average(values[order], weights=inside))


def root(mean_square: float | None) -> float | None:
    return None if mean_square is None else mean_square**0.5


def refuse_unplaced(pair: Pair[Positions], times: Integers) -> None:
    """`times` are those at which the reference counts one talker and places none."""
    if len(times):
        message = f"the talker at {times[0] / SECOND:g} s has no position. Give it, or count no talker"
        raise InputError(message, pair.reference.place(0)[0])


def uncovered_seconds(covered: Intervals, region: Intervals | None) -> float:
    """Time with no reference row: within the UEM, or else between the first row and the last."""
    covered = covered.union()
    if region is None:
        return float((covered.start[1:] - covered.end[:-1]).sum() / SECOND)
    # A UEM that runs to infinity ends with the reference.
    end = np.where(region.end >= FOREVER, np.maximum(region.start, covered.end.max(initial=0)), region.end)
    cuts = np.unique(np.concatenate([*covered, region.start, end]))
    missing = Intervals(region.start, end).holds(cuts[:-1]) & ~covered.holds(cuts[:-1])
    return float(np.diff(cuts)[missing].sum() / SECOND)
