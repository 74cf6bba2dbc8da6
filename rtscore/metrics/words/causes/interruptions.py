"""Words that stand within a spelling and are no part of it, as another person's `yeah` in `example yeah dot com`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from rtscore.metrics.words.causes.sides import ANY_STREAM
from rtscore.metrics.words.causes.spelt import NEAR
from rtscore.metrics.words.causes.written import Written
from rtscore.model.arrays import changes
from rtscore.model.times import Flags


def _of_other_speakers(ours: Written, theirs: Written) -> Flags:
    """Our right words whose partner is not from the speaker of their nearest wrong word."""
    wrong = np.flatnonzero(theirs.is_wrong)
    # One stream holds several people's words only in a recording where the metric does not tell speakers apart.
    reach = ours.side.reach
    is_mixed = ~np.isin(ours.place, [] if reach is None else ours.side.place[reach.partner != ANY_STREAM])
    if not (is_mixed.any() and len(wrong) and (changes(theirs.stream) & ~changes(theirs.place)).any()):
        return np.zeros(len(ours), bool)
    wrong = wrong[theirs.step[wrong].argsort(kind="stable")]
    steps = theirs.step[wrong]
    nearest = wrong[((steps[1:] + steps[:-1]) / 2).searchsorted(ours.step)]
    partner = np.zeros(max(ours.step.max(initial=0), theirs.step.max()) + 1, np.int64)
    partner[theirs.step] = theirs.stream
    is_near = (np.abs(theirs.step[nearest] - ours.step) <= NEAR) & (theirs.place[nearest] == ours.place)
    return np.asarray(is_mixed & ~ours.is_wrong & is_near & (partner[ours.step] != theirs.stream[nearest]))


def _put_aside(side: Written, is_aside: Flags) -> Written:
    """With these words at the end of their stream."""
    if not is_aside.any():
        return side
    order = np.lexsort((is_aside, side.stream))
    columns = {name: getattr(side, name)[order] for name in ("first", "is_wrong", "step")}
    return replace(side, text=side.text.take(order), of_row=order.argsort()[side.of_row], **columns)


def uninterrupted(sides: Sequence[Written], fillers: Iterable[str] = ()) -> list[Written]:
    """With other people's words out of the way, and these fillers."""
    found = []
    for ours, theirs in (sides, sides[::-1]):
        is_aside = _of_other_speakers(ours, theirs)
        is_aside[ours.rows_with(fillers)] = True
        found.append(_put_aside(ours, is_aside))
    return found
