"""Rows that hold a position, and yet show that the tracker had none: it froze, or never saw the body."""

import numpy as np

from rtscore.metrics.localization import coordinates
from rtscore.metrics.localization.grouping import groups_of
from rtscore.metrics.localization.options import FrameOptions, PositionOptions
from rtscore.metrics.localization.timeline import JUMP_MM_PER_SECOND
from rtscore.model.positions import ANGLES, Positions
from rtscore.model.times import SECOND, Flags, Floats, Integers

NEAR_ORIGIN_MM = 200
# Fewer rows than this were typed, and not tracked.
FEWEST_TRACKED = 10
_FEWEST_REPEATS = 2
# A jump is this many times as long as the moves before and after it.
_SUDDEN = 4
_ROWS_LOOKED_AT = 20_000


def at_origin(rows: Positions) -> Flags:
    is_zero: Flags = (rows.x == 0) & (rows.y == 0)
    is_zero[is_zero] = np.nan_to_num(rows.z[is_zero]) == 0
    return is_zero


def _tracks(rows: Positions) -> list[Integers]:
    keys = rows.recording.codes.astype(np.int64) * len(rows.speaker.names) + rows.speaker.codes
    return [each for each in groups_of(keys) if len(each) >= FEWEST_TRACKED]


def never_seen(rows: Positions, options: FrameOptions, axes: str | None) -> Flags:
    """Tracks that are 0, 0, 0 throughout a recording, where all other positions are well above the floor."""
    is_zero, found = at_origin(rows), np.zeros(len(rows), bool)
    if is_zero.any():
        heights = coordinates.sample_of(rows.take(~is_zero), options) @ coordinates.exchange(axes)[2]
        for own in _tracks(rows) if len(heights) and heights.min() >= NEAR_ORIGIN_MM else ():
            found[own] = is_zero[own] & (is_zero[own] | np.isnan(rows.x[own])).all()
    return found


def _jitters(points: Floats, has_moved: Flags) -> bool:
    """Whether the track shakes from row to row by more than rounding explains, as only a measured one does."""
    # Fourth differences are nearly 0 for any smooth path, and change their sign at most rows for noise.
    first = np.flatnonzero(np.convolve(has_moved, np.ones(5), "valid") == 5)[:_ROWS_LOOKED_AT]
    if len(first) < FEWEST_TRACKED:
        return False
    windows = points[first[:, None] + np.arange(6)]
    shakes, moves = np.diff(windows, 4, axis=1), np.abs(np.diff(windows, axis=1))
    resolution = float(np.percentile(np.diff(np.unique(np.append(moves.round(3), [0, 0.001]))), 75))
    return bool(np.median(-(shakes[:, 0] * shakes[:, 1]).sum(axis=1)) > 20 * resolution**2)


def _frozen(times: Integers, points: Floats, written: Floats, is_one_body: bool) -> Flags:
    """Of one track's rows, in order: exact repeats that begin with no jump, and end in one that nobody can make."""
    moves, found = np.linalg.norm(np.diff(points, axis=0), axis=1), np.zeros(len(times), bool)
    first, last = np.flatnonzero(np.diff(moves == 0, prepend=False, append=False)).reshape(-1, 2).T
    # A row beside a gap or an end has no move.
    moves, seconds = np.append(moves, [np.nan, np.nan]), np.append(np.diff(times), 0) / SECOND
    beside = np.nan_to_num(np.fmax(moves[first - 1], moves[last + 1]))
    is_jump = moves[last] > np.maximum(JUMP_MM_PER_SECOND * seconds[last], _SUDDEN * beside)
    is_frozen = is_jump & (last - first >= _FEWEST_REPEATS) & (seconds[last] > 0)
    if not is_one_body:
        # Repeats that begin after a gap may be a seated talker's, and the jump a change of talker.
        is_frozen &= ~np.isnan(moves[first - 1])
    # Rows that share their times are several talkers.
    if is_frozen.any() and np.median(seconds) > 0 and _jitters(written, moves[:-2] > 0):
        for start, end in zip(first[is_frozen].tolist(), last[is_frozen].tolist(), strict=True):
            found[start + 1 : end + 1] = True
    return found


def without_dropouts(rows: Positions, options: FrameOptions) -> Positions:
    """Of a reference or an array's track. Those rows get no position, and are marked as ones that should have one."""
    is_lost, plain = never_seen(rows, options, options.ref_axes), PositionOptions(unit=options.unit)
    for own in _tracks(rows):
        own = own[np.argsort(rows.time[own], kind="stable")]
        if np.count_nonzero(np.diff(rows.x[own]) == 0) >= _FEWEST_REPEATS:
            points = coordinates.millimetres(rows, plain, own)
            points[:, 2] = np.nan_to_num(points[:, 2])
            # Rounding shows only in the numbers as they were written.
            angles = [getattr(rows, name)[own] for name in ANGLES if rows.gives(name)]
            is_one_body = rows.gives("qw") or bool(rows.speaker[own[0]])
            is_lost[own] |= _frozen(rows.time[own], points, np.column_stack(angles) if angles else points, is_one_body)
    if not is_lost.any():
        return rows
    return rows.changed(
        activity=np.where(np.isnan(rows.activity) & ~np.isnan(rows.x), 1, rows.activity),
        **{axis: np.where(is_lost, np.nan, getattr(rows, axis)) for axis in "xyz"},
    )
