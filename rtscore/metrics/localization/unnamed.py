"""Estimates without ids that show themselves to be several tracks, so that leaving out ids gains nothing.

Each estimate leads to the next that is near it. Such a chain is a track of its own if it comes evenly, either between
the stamps of others or in silence where chains differ in rate. Estimates that only take turns in one even stream
are that stream.
"""

import numpy as np

from rtscore.metrics.localization.coordinates import distinct
from rtscore.metrics.localization.grouping import groups_of, last_of_chains, lowest_free
from rtscore.metrics.localization.steps import ON_TIME, are_alike, output_step
from rtscore.metrics.localization.timeline import Placed, Timeline, is_named
from rtscore.model.labels import Labels
from rtscore.model.positions import Positions
from rtscore.model.times import FOREVER, SECOND, Flags, Floats, Integers

# In millimetres. The second parts tracks that run close together.
_NEAR = (600, 200)
_WALKING_MM_PER_SECOND = 1500
_MOST_BETWEEN = 256
# Fewer spacings than this may be alike by chance.
_FEWEST_EVEN = 8
# Estimates closer together than this are a burst, and have no rate.
_SHORTEST_STEP = SECOND // 200


def _next_near(times: Integers, points: Floats, left: Integers, among: Integers, near: float, speed: float) -> Integers:
    """For each estimate of `left`, the next of `among` that is near, once it has moved at this speed. Else itself."""
    waiting, following, axes = np.arange(len(left)), left.copy(), np.ascontiguousarray(points.T)
    at, end = (np.searchsorted(times[among], times[left] + each, side="right") for each in (0, round(ON_TIME * SECOND)))
    is_open = at < end
    for _ in range(_MOST_BETWEEN):
        if not is_open.any():
            break
        waiting, at = waiting[is_open], at[is_open]
        one, other = left[waiting], among[at]
        reach = near + speed * (times[other] - times[one]) / SECOND
        is_near = sum((axis[other] - axis[one]) ** 2 for axis in axes) <= reach**2
        following[waiting[is_near]] = other[is_near]
        at += 1
        is_open = ~is_near & (at < end[waiting])
    return following


def _chains(times: Integers, points: Floats, near: float) -> Integers:
    """For each estimate, the last of its chain."""
    every = np.arange(len(times))
    following = _next_near(times, points, every, every, near, 0)
    # A slow track that moves is in pieces by now. Joining only an end to a beginning keeps it out of other chains.
    is_reached = np.bincount(following[following != every], minlength=len(every)) > 0
    ends, beginnings = every[following == every], every[~is_reached]
    following[ends] = _next_near(times, points, ends, beginnings, near, _WALKING_MM_PER_SECOND)
    # So wide a reach would join strays too, but they do not pass over as many stamps each time.
    stamp, before = np.searchsorted(distinct(times), times), np.zeros(len(times), np.int64)
    hop = stamp[following] - stamp
    np.maximum.at(before, following, hop)
    strays = ends[(hop[ends] != before[ends]) & (hop[ends] != hop[following[ends]])]
    following[strays] = strays
    return last_of_chains(following)


def _steady_chains(
    times: Integers, chain: Integers, next_gap: Integers, is_apart: Flags, is_silent: Flags, step: int
) -> list[Integers]:
    """The estimates of each that needs an id. Those that are `is_apart` can show a chain to be a track of its own."""
    order, size = np.argsort(chain, kind="stable"), np.bincount(chain)
    spacings, of = np.diff(times[order]), chain[order[1:]]

    def count(flags: Flags) -> Floats:
        return np.bincount(of, flags, len(size)).astype(np.float64)

    is_even = (np.diff(chain[order]) == 0) & (spacings >= _SHORTEST_STEP) & are_alike(np.roll(spacings, 1), spacings)
    shows, is_interleaved = is_even & is_apart[order[:-1]], spacings != next_gap[order[:-1]]
    enough = np.maximum(0.6 * size, _FEWEST_EVEN)
    is_own = count(shows & (is_interleaved | ~are_alike(spacings, step))) >= enough
    is_track = is_own.any() & (count(is_even) >= enough)
    if not (is_own & (count(shows & is_interleaved) >= np.maximum(size / 10, _FEWEST_EVEN))).any():
        # With nothing beside it, a chain that follows a talker is the same stream at another rate.
        is_track &= 2 * count(is_silent[order[1:]]) > size
    chosen = np.flatnonzero(is_track[chain])
    return [chosen[each] for each in groups_of(chain[chosen])] if len(chosen) else []


def _tracks(estimates: Placed, unnamed: Integers, timeline: Timeline) -> list[Integers]:
    if len(unnamed) <= _FEWEST_EVEN:
        return []
    stamps, times = distinct(estimates.time), estimates.time[unnamed]
    gaps = np.concatenate([[FOREVER], np.diff(stamps), [FOREVER]])
    step, stamp = output_step(gaps[1:-1], 50), np.searchsorted(stamps, times)
    is_shared = np.bincount(np.searchsorted(stamps, estimates.time))[stamp] > 1
    is_apart = is_shared | ~(are_alike(gaps[stamp], step) & are_alike(gaps[stamp + 1], step))
    next_gap = gaps[stamp + 1]
    if len(unnamed) < len(estimates.time):
        # Beside tracks that have ids, a steady chain is another whatever its rate.
        is_apart[:], next_gap[:] = True, 0
    for near in _NEAR if is_apart.sum() >= _FEWEST_EVEN else ():
        chain = _chains(times, estimates.position[unnamed], near)
        is_silent = np.append(timeline.talkers, 0)[timeline.holds.locate(times)] == 0
        if found := _steady_chains(times, chain, next_gap, is_apart, is_silent, step):
            return [unnamed[each] for each in found]
    return []


def with_ids(
    hypothesis: Positions, estimates: Placed, timeline: Timeline, *, but_the_main: bool = False
) -> tuple[Positions, Placed]:
    """Both with ids for such tracks. Those of one rate that follow one another share an id.

    `but_the_main` leaves out the commonest id if it outnumbers the rest, so that it stays one track with them.
    """
    unnamed = np.flatnonzero(~is_named(hypothesis)[estimates.row])
    if not (tracks := _tracks(estimates, unnamed, timeline)):
        return hypothesis, estimates
    tracks.sort(key=lambda each: each[0])
    start, end = (estimates.time[[each[at] for each in tracks]] for at in (0, -1))
    steps = np.array([np.median(np.diff(estimates.time[each])) for each in tracks])
    ids, count = np.zeros(len(tracks), np.int64), 0
    for alike in groups_of(np.rint(2 * np.log2(steps.clip(1) / steps.max())).astype(np.int64)):
        ids[alike] = count + lowest_free(start[alike], end[alike])
        count = int(ids.max()) + 1
    sizes = np.bincount(ids, list(map(len, tracks)))
    main = sizes.argmax() if but_the_main and sizes.max() > len(unnamed) - sizes.sum() else -1
    names, codes = hypothesis.speaker.names, hypothesis.speaker.codes.copy()
    speaker, number = estimates.speaker.copy(), estimates.number.copy()
    for track, own in zip(tracks, ids.tolist(), strict=True):
        if own != main:
            codes[estimates.row[track]] = speaker[track] = len(names) + own
    for own in np.unique(speaker).tolist():
        # Those that still share an id and a stamp are numbered anew.
        times = estimates.time[chosen := np.flatnonzero(speaker == own)]
        number[chosen] = np.arange(len(times)) - np.searchsorted(times, times)
    is_twice = (number > 0) & (speaker >= len(names))
    codes[estimates.row[is_twice]] = speaker[is_twice] = names.index("")
    labels = Labels(codes, [*names, *(f"(track {own + 1})" for own in range(count))])
    return hypothesis.changed(speaker=labels), estimates._replace(speaker=speaker, number=number)
