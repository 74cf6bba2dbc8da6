"""The rate of each track, where a system's tracks have different ones.

A track that comes at every other stamp may be a slower track, or a few stray estimates. It is the first if it is
*steady*: most of its spacings are alike, and no empty row lies in them.
"""

from typing import NamedTuple

import numpy as np

from rtscore.metrics.localization.following import cut_at_empty_rows
from rtscore.metrics.localization.grouping import groups_of
from rtscore.metrics.localization.steps import FEWEST_ALIKE, are_alike, system_steps
from rtscore.metrics.localization.timeline import Placed, is_named
from rtscore.model.arrays import constant
from rtscore.model.positions import Positions
from rtscore.model.times import FOREVER, Flags, Integers, Intervals


class Paces(NamedTuple):
    """For each estimate: whether its track is steady, and that track's step if so, or else the system's."""

    is_steady: Flags
    steps: Integers


def lasting_steps(hypothesis: Positions, estimates: Placed, steps: Integers) -> Integers:
    """An estimate between two empty rows does not last for a slower step: they say that nobody is there."""
    if (steps == steps[:1]).all():
        return steps
    around = Intervals(estimates.time - steps // 3, estimates.time + steps // 3)
    cut = cut_at_empty_rows(around, estimates, hypothesis)
    return np.where((cut.start > around.start) & (cut.end < around.end), steps.min(), steps)


def paces_of(hypothesis: Positions, estimates: Placed, in_speech: Flags, steps: Integers) -> Paces:
    times = estimates.time
    if len(hypothesis.speaker.used()) < 2:
        return Paces(constant(False, len(times), bool), steps)
    paces = Paces(np.zeros(len(times), bool), steps.copy())
    until = cut_at_empty_rows(Intervals(times, np.full(len(times), FOREVER)), estimates, hypothesis).end
    named = np.flatnonzero(is_named(hypothesis)[estimates.row])
    for track in (named[each] for each in groups_of(estimates.track[named]) if len(each) > FEWEST_ALIKE):
        own, spacings = system_steps(times[track], in_speech[track], steps[track]), np.diff(times[track])
        is_unbroken = until[track[:-1]] >= times[track[:-1]] + spacings // 2
        if (are_alike(spacings, own[1:]) & is_unbroken).sum() >= max(len(spacings) // 2 + 1, FEWEST_ALIKE):
            paces.is_steady[track] = True
            paces.steps[track] = np.where(are_alike(own, steps[track]), steps[track], own)
    return paces
