"""Rows that hold a position, and yet show that the tracker had none: it froze, or never saw the body."""

import numpy as np

from rtscore.metrics.localization import coordinates
from rtscore.metrics.localization.grouping import groups_of
from rtscore.metrics.localization.options import USUAL_ACTIVITY, FrameOptions, PositionOptions
from rtscore.metrics.localization.steps import ADJACENT
from rtscore.metrics.localization.timeline import JUMP_MM_PER_SECOND
from rtscore.metrics.localization.units import is_height
from rtscore.model.errors import InputError
from rtscore.model.pairing import Pairing
from rtscore.model.positions import ANGLES, BULK, Positions
from rtscore.model.times import SECOND, Flags, Floats, Integers, Intervals
from rtscore.model.transcript import Transcript

NEAR_ORIGIN_MM = 200
# Fewer rows than this were typed, and not tracked.
FEWEST_TRACKED = 10
# The repeats that show a freeze, before a jump and without one.
_FEWEST_REPEATS, _MANY_REPEATS = 2, 5
# A jump is this many times as long as the usual move.
_SUDDEN = 4
# In rows further apart than this, a talker's own moves look like shaking.
_LONGEST_STEP = SECOND // 4
# Shaking this small is taken for noise even if a filter has smoothed it.
_TREMOR_MM = 2
_ROWS_LOOKED_AT = 20_000
_HELD = (
    "from here a track that otherwise moves repeats its position exactly. Pass --repeats lost if the tracker froze, "
    "or --repeats still if nothing moved"
)


def _are_above_the_floor(points: Floats) -> bool:
    """In millimetres. Distances need no axes, so y may be up without anybody saying so."""
    if not len(points):
        return False
    is_y_a_height = points[:, 2].any() and is_height(points[:, 1])
    return any(100 * np.mean(points[:, axis] >= NEAR_ORIGIN_MM) >= BULK for axis in ((2, 1) if is_y_a_height else (2,)))


def _tracks(rows: Positions) -> list[Integers]:
    keys = rows.recording.codes.astype(np.int64) * len(rows.speaker.names) + rows.speaker.codes
    return [each for each in groups_of(keys) if len(each) >= FEWEST_TRACKED]


def on_the_floor(is_zero: Flags, rows: Positions, options: FrameOptions, axes: str | None) -> Flags:
    """These rows of 0, 0, 0, if the other positions are well above that."""
    if not is_zero.any():
        return is_zero
    others = coordinates.sample_of(rows.take(~is_zero), options)
    return is_zero & _are_above_the_floor(others @ coordinates.exchange(axes).T)


def never_seen(is_zero: Flags, rows: Positions) -> Flags:
    """Tracks that have only these rows throughout a recording."""
    found = np.zeros(len(rows), bool)
    for own in _tracks(rows) if is_zero.any() else ():
        found[own] = is_zero[own] & (is_zero[own] | np.isnan(rows.x[own])).all()
    return found


def _jitters(times: Integers, points: Floats, has_moved: Flags) -> bool:
    """Whether the track shakes from row to row by more than rounding explains, as only a measured one does."""
    first = np.flatnonzero(np.convolve(has_moved & (np.diff(times) > 0), np.ones(5), "valid") == 5)[:_ROWS_LOOKED_AT]
    if len(first) < FEWEST_TRACKED:
        return False
    # Fourth differences are nearly 0 for any smooth path, and change their sign at most rows for noise.
    windows = first[:, None] + np.arange(6)
    by_row = by_time = points[windows]
    for order in range(1, 5):
        spans = times[windows[:, order:]] - times[windows[:, :-order]]
        # A path that is sampled at uneven times is smooth only over time.
        by_row, by_time = np.diff(by_row, axis=1), np.diff(by_time, axis=1) * (spans.mean() / spans)[:, :, None]
    resolution = np.percentile(np.diff(np.unique(np.append(np.abs(by_row).round(3), [0, 0.001]))), 75)
    return all(np.median(-(each[:, 0] * each[:, 1]).sum(axis=1)) > 20 * resolution**2 for each in (by_row, by_time))


def _noise(points: Floats, apart: int = 1) -> float:
    """The size of the white noise that would explain the fourth differences of rows this far apart."""
    for _ in range(4):
        points = points[apart:] - points[:-apart]
    return float(np.median(np.linalg.norm(points, axis=1)) / 70**0.5)


def _is_own_motion(points: Floats, noise: float) -> bool:
    """Whether the shaking is the talker's. Noise is as large between rows however far apart, unless it is filtered."""
    if noise > _TREMOR_MM and not 0.7 * noise <= _noise(points, 2) <= 1.25 * noise:
        return True
    # A random walk strays with the root of the time, at every scale.
    scales = [apart for apart in (2, 4, 8, 16) if 8 * apart < len(points)]
    return bool(scales) and all(0.7 * noise < _noise(points, apart) / apart**0.5 < 1.3 * noise for apart in scales)


def _cannot_be_rests(points: Floats, moves: Floats, first: Integers, last: Integers) -> Flags:
    """Of a track that shakes: whether each run of repeats is too long for a talker who is measured while keeping still.

    Rounding or a dead band hides all moves below some size, so the track's least move is at least that.
    """
    moved = np.flatnonzero(moves > 0)
    shaken, least = points[moved[:_ROWS_LOOKED_AT]], moves[moved].min()
    if _is_own_motion(shaken, noise := _noise(shaken)):
        return np.zeros(len(first), bool)
    hides_noise, is_least = least > noise, moves < 2 * least
    if len(usual := (last - first)[is_least[last] | (last - first < _MANY_REPEATS)]) >= 3:
        # It often repeats, until the next measurement or the least move. Noise soon makes that, unless it is hidden.
        return np.asarray(~hides_noise & (last - first >= 10 * np.percentile(usual, 75)))
    came_to_rest = hides_noise & is_least[first - 1] & (moves[first - 1] < np.median(moves[moved]) / 2)
    return np.asarray(~came_to_rest & (last - first >= _MANY_REPEATS))


def _interrupt_a_walk(times: Integers, points: Floats, first: Integers, last: Integers) -> Flags:
    """Whether each run of repeats has moves just before it and just after its end."""
    before = times.searchsorted(times[first] - _LONGEST_STEP)
    resumed = np.minimum(last + 1, len(times) - 1)
    after = times.searchsorted(times[resumed] + _LONGEST_STEP, side="right") - 1
    moves_on = (points[after] != points[resumed]).any(axis=1)
    return np.asarray(moves_on & (points[before] != points[first]).any(axis=1))


def _frozen(times: Integers, points: Floats, angles: list[Floats], is_one_body: bool, is_told: bool) -> Flags:
    """Of one track, in order. Two rows: the exact repeats that show a freeze, and those that may be a rest.

    More are taken for the second kind if it `is_told` that the tracker froze.
    """
    moves, found = np.linalg.norm(np.diff(points, axis=0), axis=1), np.zeros((2, len(times)), bool)
    first, last = np.flatnonzero(np.diff(moves == 0, prepend=False, append=False)).reshape(-1, 2).T
    # Rows that share their times are several talkers.
    if not len(first) or not (step := np.median(np.diff(times))):
        return found
    # Rounding shows only in the numbers as they were written.
    shakes = _jitters(times, np.column_stack(angles) if angles else points, moves > 0)
    if not (shakes or (moves.any() and not angles)):
        return found
    # There is no move after the last row, nor before the first.
    moves, spacings = np.append(moves, np.nan), np.append(np.diff(times), np.inf)
    is_unusual = moves > _SUDDEN * np.median(moves[moves > 0])
    is_sudden = is_unusual & (moves > JUMP_MM_PER_SECOND * spacings / SECOND)
    follows = (spacings > 0) & (spacings <= ADJACENT * step)
    jumps = (follows & is_sudden)[last] & ~is_sudden[first - 1] & (last - first >= _FEWEST_REPEATS)
    if shakes:
        is_frozen = jumps | (step <= _LONGEST_STEP and _cannot_be_rests(points, moves, first, last))
    else:
        is_long = (times[last] - times[first] >= 2 * _LONGEST_STEP) & (first > 0) & ~is_sudden[first - 1]
        ends_unseen = ((follows & is_unusual)[last] | (last == len(times) - 1)) & is_told
        is_frozen = is_long & (ends_unseen | (jumps & _interrupt_a_walk(times, points, first, last)))
    if not is_one_body:
        # Repeats that a gap or a jump parts from the rows on both sides may be another talker's, who is seated.
        is_joined = follows & ~is_sudden
        is_frozen &= is_joined[first - 1] | is_joined[last]
    for run in np.flatnonzero(is_frozen).tolist():
        found[0 if shakes and jumps[run] else 1, first[run] + 1 : last[run] + 1] = True
    return found


def _in_speech(rows: Positions, chosen: Integers, options: FrameOptions) -> Integers:
    """Those of a track's rows at which its talker, or else anybody, speaks. Where a silent one stands is not scored."""
    if len(chosen) and isinstance(options.speech, Transcript):
        turns, talker = options.speech.turns, rows.speaker[chosen[0]].casefold()
        is_own = turns.speaker.lookup(lambda name: name.casefold() == talker, bool)
        turns = turns.take(is_own) if talker and is_own.any() else turns
        return chosen[Intervals(turns.start, turns.end).holds(rows.time[chosen])]
    return chosen[~(rows.activity[chosen] < USUAL_ACTIVITY)]


def _scored(chosen: Integers, pairing: Pairing[Positions] | None) -> Integers:
    """Those of a reference's rows that no UEM leaves out."""
    if pairing is None or not len(chosen):
        return chosen
    is_scored = np.zeros(len(chosen), bool)
    for index, match in enumerate(pairing.matches):
        if (own := (match.reference.start <= chosen) & (chosen < match.reference.stop)).any():
            is_scored[own] = coordinates.in_region(pairing.pair(index), pairing.reference.time[chosen[own]])
    return chosen[is_scored]


def without_dropouts(rows: Positions, options: FrameOptions, pairing: Pairing[Positions] | None = None) -> Positions:
    """Of a pairing's reference, or an array's track. Those rows get no position, and are marked as lacking one."""
    # They repeat too, but are known to be lost tracking.
    is_zero = on_the_floor(coordinates.at_origin(rows), rows, options, options.ref_axes)
    is_lost, plain = never_seen(is_zero, rows), PositionOptions(unit=options.unit)
    for own in _tracks(rows):
        own = own[~np.isnan(rows.x[own]) & ~is_zero[own]]
        own = own[np.argsort(rows.time[own], kind="stable")]
        if np.count_nonzero(np.diff(rows.x[own]) == 0) >= _FEWEST_REPEATS:
            points = coordinates.millimetres(rows, plain, own)
            points[:, 2] = np.nan_to_num(points[:, 2])
            angles = [getattr(rows, name)[own] for name in ANGLES if rows.gives(name)]
            is_one_body = rows.gives("qw") or bool(rows.speaker[own[0]])
            jumped, held = _frozen(rows.time[own], points, angles, is_one_body, options.repeats == "lost")
            if options.repeats is None and len(doubtful := _scored(_in_speech(rows, own[held], options), pairing)):
                raise InputError(_HELD, *rows.place(int(doubtful[0])))
            is_lost[own] |= jumped | (held & (options.repeats == "lost"))
    if not is_lost.any():
        return rows
    return rows.changed(
        activity=np.where(np.isnan(rows.activity) & ~np.isnan(rows.x), 1, rows.activity),
        **{axis: np.where(is_lost, np.nan, getattr(rows, axis)) for axis in "xyz"},
    )
