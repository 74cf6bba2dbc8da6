"""The rate of each track, where a system's tracks have different ones.

A track that comes at every other stamp may be a slower track, or a few stray estimates. It is the first if it is
*steady*: most of its spacings are alike, and no empty row lies in them.
"""

from typing import NamedTuple

import numpy as np

from rtscore.metrics.localization.following import cut_at_empty_rows
from rtscore.metrics.localization.grouping import groups_of
from rtscore.metrics.localization.steps import are_alike, system_step
from rtscore.metrics.localization.timeline import Placed, is_named
from rtscore.model.arrays import constant
from rtscore.model.positions import Positions
from rtscore.model.times import FOREVER, Flags, Integers, Intervals

# Fewer spacings than this may be alike by chance.
_FEWEST_ALIKE = 3


class Paces(NamedTuple):
    """For each estimate: whether its track is steady, and that track's step if so, or else the system's."""

    is_steady: Flags
    steps: Integers


def paces_of(hypothesis: Positions, estimates: Placed, in_speech: Flags, step: int) -> Paces:
    times = estimates.time
    if len(hypothesis.speaker.used()) < 2:
        return Paces(constant(False, len(times), bool), constant(step, len(times), np.int64))
    paces = Paces(np.zeros(len(times), bool), np.full(len(times), step))
    until = cut_at_empty_rows(Intervals(times, np.full(len(times), FOREVER)), estimates, hypothesis).end
    named = np.flatnonzero(is_named(hypothesis)[estimates.row])
    for track in (named[each] for each in groups_of(estimates.track[named]) if len(each) > _FEWEST_ALIKE):
        own, spacings = system_step(times[track], in_speech[track], step), np.diff(times[track])
        is_unbroken = until[track[:-1]] >= times[track[:-1]] + spacings // 2
        if (are_alike(spacings, own) & is_unbroken).sum() >= max(len(spacings) // 2 + 1, _FEWEST_ALIKE):
            paces.is_steady[track] = True
            paces.steps[track] = step if are_alike(own, step) else own
    return paces
