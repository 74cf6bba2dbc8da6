"""Why speaker time is wrong. Each error goes to the first of these that fits it.

    clock_shift        what goes if the whole hypothesis is moved by over 1 s; by less, it counts as boundaries
    clock_drift        what goes if its times are stretched, as by a wrong sample rate
    confused_speakers  two people have each other's labels for a while
    merged_speakers    most of what a person says alone has the label of another; with it, a split of that other
    split_speakers     most of what a label covers is a person who already has another label
    boundaries         no more of a turn is wrong than the system's times cost any turn, even if that is all of it
    missed_speech      a person is lost for a spell, even where they speak alone in a long turn
    overlap            speech is missed while the system reports someone else who is talking, or nobody just then
    short_turns        less than half of a turn of under 2 s is right, unless the system reports nobody for long
    boundaries         a turn that was found begins or ends up to 1 s early or late
    confused_speakers, missed_speech, false_speech    the rest, by kind

Overlap and short turns are blamed only for what they add to the errors of that person's long turns outside overlap.
Errors are judged on all of the time, and then count for as much as is scored, so a collar changes no error's cause.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from rtscore.model.times import SECOND, Flags, Floats, Integers

BOUNDARY, SHORT_TURN = SECOND, 2 * SECOND


class Why(IntEnum):
    """In the order in which they are tried."""

    CLOCK_SHIFT = 0
    CLOCK_DRIFT = 1
    MERGED_SPEAKERS = 2
    SPLIT_SPEAKERS = 3
    OVERLAP = 4
    SHORT_TURNS = 5
    BOUNDARIES = 6
    CONFUSED_SPEAKERS = 7
    MISSED_SPEECH = 8
    FALSE_SPEECH = 9


def first_that_fits(rules: dict[Why, Flags], otherwise: Why) -> Integers:
    cause = np.full(len(next(iter(rules.values()))), int(otherwise), np.int8)
    for why, fits in reversed(rules.items()):
        # Many times faster than choosing with `np.where`.
        cause += fits * (np.int8(why) - cause)
    return cause.astype(np.int64)


class Judged(NamedTuple):
    """An error in a cell: who is wronged and who is reported, or -1, and how much of it a cause gets."""

    cell: Integers
    reference: Integers
    hypothesis: Integers
    cause: Integers
    part: Floats
    # Whether its person is not among those whom the cause is said to affect.
    is_bystander: Flags
