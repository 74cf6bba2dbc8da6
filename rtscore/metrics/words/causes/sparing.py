"""Which errors would go if the words that another spelling excuses were right."""

from collections.abc import Sequence

import numpy as np

from rtscore.model.alignment import Alignment, Operation
from rtscore.model.arrays import changes
from rtscore.model.times import Flags, Integers


def runs_of_errors(is_wrong: Flags, place: Integers) -> Integers:
    """A number for each run of wrong steps. None goes on into the next utterance."""
    return np.cumsum(~is_wrong | changes(place))


def _parts(run: Integers, excused: Flags) -> Integers:
    """For each side, 0 at a step before the excused words of its run, 1 among them, and 2 after them."""
    so_far = np.pad(excused.cumsum(axis=1), ((0, 0), (1, 0)))
    bounds = run.searchsorted(np.arange(run[-1] + 2))
    before, in_all = so_far[:, bounds[:-1]][:, run], so_far[:, bounds[1:]][:, run]
    has_both = (in_all > before).all(axis=0)
    return np.asarray(has_both * ((so_far[:, 1:] > before).astype(np.int64) + (so_far[:, 1:] == in_all)))


def spared(alignment: Alignment, place: Integers, excused_steps: Sequence[Integers], would_pair: bool = True) -> Flags:
    """The steps to blame, given those at which each side's word is excused.

    A run of errors keeps as many as its longer side has words left, since those would still be wrong. If the excused
    words `would_pair` with each other, what is left before them cannot pair with what is left after them. A letter
    of an excused word may be right by chance, and its partner is then free to pair with one of those that are left.
    """
    is_error, excused = alignment.is_error, np.zeros((2, len(alignment)), bool)
    if not any(map(len, excused_steps)):
        return np.asarray(excused[0])
    excused[0, excused_steps[0]] = excused[1, excused_steps[1]] = True
    is_excused = excused[0] | excused[1]
    others = [(tokens >= 0) & ~each for (_, tokens), each in zip(alignment.sides(), excused, strict=True)]
    left, freed = [is_error & each for each in others], [~is_error & is_excused & each for each in others]
    run: Integers = runs_of_errors(is_error | is_excused, place)
    part, size = 3 * run + _parts(run, excused) * would_pair, 3 * (run[-1] + 1)
    ours, theirs = (
        np.abs(np.bincount(part[side], left[side], size) - np.bincount(part[1 - side], freed[1 - side], size))
        for side in (0, 1)
    )
    kept, excused_in_run = np.maximum(ours, theirs).reshape(-1, 3).sum(axis=1), np.bincount(run, is_excused)
    room = np.minimum(np.bincount(run, is_error) - kept, excused_in_run)
    steps, is_partly = np.flatnonzero(is_error & (excused_in_run > 0)[run]), left[0] | left[1]
    steps = steps[np.lexsort((is_partly[steps], ~is_excused[steps], run[steps]))]
    is_spared = np.zeros(len(alignment), bool)
    is_spared[steps] = np.arange(len(steps)) - run[steps].searchsorted(run[steps]) < room[run[steps]]
    return is_spared


def spared_edits(
    alignment: Alignment, place: Integers, excused_steps: Sequence[Integers], is_spared: Flags
) -> Integers:
    """By step, the kind of edit that goes with it.

    A spared substitution may leave one of its words behind. If the other side has a word over in the same run, the two
    are a substitution again, and what goes is that deletion or insertion.
    """
    operation, run = alignment.operation, runs_of_errors(alignment.is_error, place)
    edits = operation.astype(np.int64)
    for steps, unpaired in zip(excused_steps, (Operation.INSERTION, Operation.DELETION), strict=True):
        over = np.bincount(run, (operation == unpaired) & ~is_spared)
        behind = np.setdiff1d(np.flatnonzero(is_spared & (edits == Operation.SUBSTITUTION)), steps)
        edits[behind[np.arange(len(behind)) - run[behind].searchsorted(run[behind]) < over[run[behind]]]] = unpaired
    return edits


def left_unpaired(alignment: Alignment, excused_steps: Sequence[Integers]) -> Integers:
    """By step, the operation. A word whose partner is excused is inserted or deleted, as its neighbours may be."""
    edits = alignment.operation.astype(np.int64)
    for steps, unpaired in zip(excused_steps, (Operation.INSERTION, Operation.DELETION), strict=True):
        edits[steps[edits[steps] == Operation.SUBSTITUTION]] = unpaired
    return edits
