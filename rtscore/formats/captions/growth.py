"""The evidence that a screen grows, by words or by letters: chains of cues, each of which extends the one before."""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from rtscore.formats.evidence import is_nearly_all

# In seconds. A live recogniser shows its next guess sooner.
LIVE_PAUSE = 1
# People say something and then more of it, but not so often.
FEWEST_STEPS = 3


class Change(NamedTuple):
    """From one cue to the next, in words or in characters."""

    before: int
    after: int
    # Whether the next begins with all of the one before, and whether it then adds something new.
    extends: bool
    is_new: bool


class Growth(NamedTuple):
    """A short reply looks the same on any screen, so it counts neither for growth nor against it."""

    # The places of the changes that are steps.
    steps: list[int]
    most_in_a_row: int
    # The most that a step adds or a chain starts with.
    at_once: int
    # Cues that come whole, though they are longer than that.
    exceptions: int

    @property
    def is_sure(self) -> bool:
        steps = len(self.steps)
        return steps >= FEWEST_STEPS and is_nearly_all(steps, steps + self.exceptions)


def longest_run(flags: Iterable[bool]) -> int:
    return max((len(list(run)) for each, run in groupby(flags) if each), default=0)


def growth_of(changes: Iterable[Change]) -> Growth:
    at_once, goes_on, is_step, whole = 0, False, [], []
    for before, after, extends, is_new in changes:
        # A screen gains about as much as it starts with. Who says "yes" and then a sentence with it adds more.
        is_step.append(extends and is_new and (goes_on or after <= 2 * before))
        if is_step[-1]:
            at_once = max(at_once, after - before, 0 if goes_on else before)
        elif not (extends and goes_on):
            whole.append(after - before * extends)
        goes_on = extends and (goes_on or after > before)
    steps = [at for at, each in enumerate(is_step) if each]
    return Growth(steps, longest_run(is_step), at_once, sum(size > at_once for size in whole))
