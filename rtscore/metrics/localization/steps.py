"""How often a file gives a position, whatever its bursts and pauses."""

import numpy as np

from rtscore.model.arrays import changes, constant
from rtscore.model.times import SECOND, Flags, Integers

# RT-05S's frame, which is also the unit in which `sloc` counts time.
FRAME = 667_000
# Rows up to this many steps apart follow one another. Further apart, one is missing.
ADJACENT = 1.5
# A row may come this many steps after the last and still be on time.
ON_TIME = 1.25

# A spacing shorter than this counts for its length alone, so that a burst counts as little as it lasts.
_BURST = SECOND // 20
# A rate is sustained once it has lasted this long, and for this many spacings.
_SUSTAINED, _SUSTAINED_SPACINGS = 3 * SECOND, 8
# Fewer spacings than this may be alike by chance.
FEWEST_ALIKE = 3
# Random dropouts seldom leave this many spacings in a row without one at the full rate.
_IRREGULAR_SPACINGS = 16


def usual(spacings: Integers, percent: float) -> int:
    """A percentile of the positive spacings, or 0 if there are none."""
    spacings = np.sort(spacings[spacings > 0])
    if not len(spacings):
        return 0
    reached = np.minimum(spacings, _BURST).cumsum()
    return int(spacings[np.searchsorted(reached, (reached[-1] - reached[0]) * percent / 100, side="right")])


def is_in_time(from_edge: Integers, from_row: Integers, step: Integers | int) -> Flags:
    """Whether no estimate was due between one and an end of a turn.

    The turn may truly end anywhere beyond its last row. So either the edge of that row's hold is on time, or the row
    itself is less than a step away.
    """
    return (from_edge <= ON_TIME * step) | (from_row < step)


def due_after(steps: Integers) -> Integers:
    """How long after each estimate the next may come."""
    return np.asarray(np.rint(ON_TIME * steps), np.int64)


def are_alike(spacings: Integers | int, step: Integers | int) -> Flags:
    return np.asarray(np.abs(spacings - step) <= (ON_TIME - 1) * step)


def output_step(spacings: Integers, percent: float) -> int:
    """The step of a track, at most 1 s. Spacings too long for that are pauses. 0 if the rest are a mere burst."""
    spacings = spacings[spacings <= ON_TIME * SECOND]
    return min(usual(spacings, percent), SECOND) if spacings.sum() >= _BURST else 0


def _even_rates(spacings: Integers) -> list[int]:
    """The steps of the long runs of like spacings, slowest first. One stands for all that are nearly the same."""
    first = np.flatnonzero(np.append(True, ~are_alike(spacings[1:], spacings[:-1])))
    sizes, lengths = np.diff(first, append=len(spacings)), np.add.reduceat(spacings, first)
    steps = np.sort((lengths // sizes)[(sizes > FEWEST_ALIKE) & (lengths >= _SUSTAINED)])[::-1]
    rates = []
    while len(steps):
        same = np.count_nonzero(ON_TIME * steps >= steps[0])
        rates.append(int(steps[same // 2]))
        steps = steps[same:]
    return rates


def _at_rate(spacings: Integers, is_open: Flags, step: int) -> Flags:
    """The stretches of spacings that keep to this step, with their pauses and bursts. None unless it is sustained."""
    is_pause, is_slow = spacings > ON_TIME * SECOND, is_open & (spacings >= (2 - ON_TIME) * step)
    stretch = changes(is_slow).cumsum() - 1
    alike = np.bincount(stretch, is_slow & are_alike(spacings, step))
    is_steady = (alike >= FEWEST_ALIKE) & (3 * alike >= 2 * np.bincount(stretch, ~is_pause))
    # Irregular spacings are alike now and then too, but seldom for long.
    if 2 * alike[is_steady & (alike >= _SUSTAINED_SPACINGS)].sum() <= alike[is_steady].sum():
        return np.zeros(len(spacings), bool)
    between = changes(is_steady[stretch]).cumsum() - 1
    is_burst = np.bincount(between, np.where(is_pause, 0, spacings)) < _SUSTAINED
    return np.asarray(is_open & (is_steady[stretch] | is_burst[between]))


def _steady_steps(spacings: Integers) -> Integers:
    """For each spacing, the step of a sustained, steady rate that is slower than the fastest. Else 0."""
    steps = np.zeros(len(spacings), np.int64)
    within = spacings[spacings <= ON_TIME * SECOND]
    for step in _even_rates(within) if len(within) else ():
        if spacings.sum(where=spacings < (2 - ON_TIME) * step) < _SUSTAINED:
            break
        at_rate = _at_rate(spacings, steps == 0, step)
        if at_rate.any() and 0 < output_step(spacings[(steps == 0) & ~at_rate], 50) < (2 - ON_TIME) * step:
            steps[at_rate] = min(step, SECOND)
    return steps


def _slow_stretches(spacings: Integers, in_speech: Flags) -> Flags:
    """The long stretches in which the fast rate never occurs. They must show in speech, or strays would make one."""
    counts, none = in_speech & (spacings <= ON_TIME * SECOND), np.zeros(len(spacings), bool)
    # An even track is spared the sorting.
    if spacings.max(where=counts, initial=0) <= ON_TIME * spacings.min(initial=SECOND):
        return none
    is_slow = spacings > ON_TIME * output_step(spacings, 25)
    counts &= is_slow
    if counts.sum() < _IRREGULAR_SPACINGS or spacings.sum(where=~is_slow) < _SUSTAINED:
        return none
    stretch = changes(is_slow).cumsum() - 1
    sizes, lengths = (np.bincount(stretch, each) for each in (counts, counts * spacings))
    return np.asarray(((sizes >= _IRREGULAR_SPACINGS) & (lengths >= _SUSTAINED))[stretch])


def _slower_steps(spacings: Integers, in_speech: Flags, percent: float) -> Integers:
    steps = _steady_steps(spacings)
    if (is_slow := _slow_stretches(spacings, in_speech)).any():
        # These stretches have the steps that they would have as a track of their own.
        own = _slower_steps(spacings[is_slow], in_speech[is_slow], percent)
        own[own == 0] = output_step(spacings[is_slow][own == 0], percent)
        steps[is_slow] = np.maximum(steps[is_slow], own)
    return steps


def _at_times(steps: Integers, is_later: Flags) -> Integers:
    """Each time takes the longer step of the two spacings beside it. Equal times have no spacing between them."""
    return np.asarray(np.maximum(np.append(0, steps), np.append(steps, 0))[np.append(0, is_later.cumsum())])


def steady_slower_steps(times: Integers) -> Integers:
    """For each sorted time, the step of a sustained, steady rate that is slower than the track's fastest. Else 0."""
    spacings = np.diff(times)
    steps = _steady_steps(spacings[is_later := spacings > 0])
    return _at_times(steps, is_later) if steps.any() else constant(0, len(times), np.int64)


def slower_steps(times: Integers, in_speech: Flags, percent: float) -> Integers:
    """Also those of irregular slower rates, whose step is this percentile of their spacings."""
    spacings = np.diff(times)
    is_later = spacings > 0
    steps = _slower_steps(spacings[is_later], (in_speech[1:] & in_speech[:-1])[is_later], percent)
    return _at_times(steps, is_later) if steps.any() else constant(0, len(times), np.int64)


def system_steps(times: Integers, in_speech: Flags, otherwise: Integers | int) -> Integers:
    """At each time, the system's slower step, or else its median one while somebody speaks, if that can be seen."""
    spacings, slower = np.diff(times), slower_steps(times, in_speech, 50)
    in_speech = in_speech & (slower == 0)
    step = output_step(spacings[in_speech[1:] & in_speech[:-1]], 50) or output_step(spacings[slower[1:] == 0], 50)
    steps = np.broadcast_to(step or otherwise, len(times))
    return np.where(slower, slower, steps) if slower.any() else steps
