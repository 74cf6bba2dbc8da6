"""Empty rows that only pad a steady output to a faster clock. They say nothing until an estimate is due."""

from typing import NamedTuple

import numpy as np

from rtscore.metrics.localization.coordinates import distinct
from rtscore.metrics.localization.grouping import groups_of
from rtscore.metrics.localization.steps import FEWEST_ALIKE, ON_TIME, steady_slower_steps, usual
from rtscore.metrics.localization.timeline import Placed
from rtscore.model.arrays import changes
from rtscore.model.positions import Positions
from rtscore.model.times import SECOND, Flags, Integers

# A steady rate that is rounded to a faster clock has two spacings, so one of them is about half of all.
_STEADY_SHARE, _JITTER = 0.45, 1 / 8
# Rows are skipped to a beat if it shows this many times, and holds for this share of them.
_FEWEST_BEATS, _ON_BEAT = 8, 0.9


class Promises(NamedTuple):
    """For each estimate: the step of its output, and how long the next may take and be on time."""

    steps: Integers
    waits: Integers


def tick_of(hypothesis: Positions) -> int:
    return usual(np.diff(distinct(hypothesis.time)), 50)


def _beating_step(spacings: Integers, counts: Flags, tick: int) -> int:
    """The step of an output that is a little slower than its clock, or 0.

    It skips single rows at even intervals, which a system that declines now and then does not.
    """
    late = np.flatnonzero(~counts | (spacings > 1.5 * tick))
    skips_one = counts[late] & (spacings[late] < 2.5 * tick)
    beats = np.diff(late)[skips_one[:-1] & skips_one[1:]]
    if len(beats) < _FEWEST_BEATS or skips_one.sum() < _ON_BEAT * (counts[late] & (spacings[late] < SECOND)).sum():
        return 0
    beat = float(beats.mean())
    return round(tick * (1 + 1 / beat)) if np.mean(np.abs(beats - beat) < max(1, beat / 4)) >= _ON_BEAT else 0


def promises_of(times: Integers, run: Integers, tick: int) -> Promises:
    """At distinct times, each in a `run` of speech or -1. An output that is not steady has the `tick` of its rows."""
    slower, spacings = steady_slower_steps(times), np.diff(times)
    counts, in_one_run = slower[1:] == 0, (run[1:] >= 0) & (run[1:] == run[:-1])
    if (counts & in_one_run).any():
        counts &= in_one_run
    step = usual(counted := spacings[counts], 50) or SECOND
    alike = np.count_nonzero(np.abs(counted - step) <= _JITTER * step)
    if alike < max(_STEADY_SHARE * len(counted), min(FEWEST_ALIKE, len(counted))):
        step = tick
    beating = _beating_step(spacings, counts, tick) if step <= ON_TIME * tick else 0
    steps = np.where(slower, slower, step)
    # Rounding to the rows' clock can make an estimate one row late.
    late = np.where((steps > ON_TIME * tick) | (beating > 0), steps + 1.1 * tick, 0)
    return Promises(np.where(slower, slower, beating or step), np.maximum(ON_TIME * steps, late).astype(np.int64))


def padded_promises(hypothesis: Positions, estimates: Placed, run: Integers) -> Promises | None:
    """Those of each id whose output is slower than the rows, and 0 for the rest. None if nothing is padded."""
    if not np.isnan(hypothesis.x).any():
        return None
    tick, padded = tick_of(hypothesis), Promises(*np.zeros((2, len(run)), np.int64))
    for own in groups_of(estimates.speaker):
        times = estimates.time[own]
        spacings = np.diff(times)
        if np.count_nonzero((spacings > ON_TIME * tick) & (spacings <= ON_TIME * SECOND)) >= FEWEST_ALIKE:
            first = changes(times)
            steps, waits = (each[first.cumsum() - 1] for each in promises_of(times[first], run[own[first]], tick))
            is_padded = (waits > 2 * tick) & (steps <= ON_TIME * SECOND)
            padded.steps[own], padded.waits[own] = steps * is_padded, waits * is_padded
    return padded if padded.steps.any() else None
