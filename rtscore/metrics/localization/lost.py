"""Lost tracking: a talker may be speaking, and the reference does not know where. That time is not scored."""

from dataclasses import replace

import numpy as np

from rtscore.metrics.localization import coordinates
from rtscore.metrics.localization.dropouts import FEWEST_TRACKED, NEAR_ORIGIN_MM, never_seen, on_the_floor
from rtscore.metrics.localization.grouping import groups_of
from rtscore.metrics.localization.judgement import uncovered_seconds
from rtscore.metrics.localization.options import USUAL_ACTIVITY, PositionOptions
from rtscore.metrics.localization.timeline import holds_of, is_named, moment_of, moments_of, step_of
from rtscore.model.errors import InputError
from rtscore.model.pairing import Pair
from rtscore.model.positions import Positions
from rtscore.model.times import Flags, Intervals


def seconds_of(pair: Pair[Positions], spans: Intervals, covered: Intervals | None = None) -> float:
    """The time of these spans that is within the UEM and not covered."""
    spans = spans.union()
    cuts = np.unique(np.concatenate([*spans, *(pair.region or ())]))
    kept = spans.holds(cuts[:-1]) & coordinates.in_region(pair, cuts[:-1])
    return uncovered_seconds(covered or Intervals(cuts[:0], cuts[:0]), Intervals(cuts[:-1][kept], cuts[1:][kept]))


def _stand_ins(rows: Positions, options: PositionOptions) -> Flags:
    """Some trackers write 0, 0, 0 for a body that they have lost. One that is truly there has also been near it."""
    is_zero = coordinates.at_origin(rows)
    if is_zero.any():
        for own in groups_of(rows.speaker.codes.astype(np.int64)):
            elsewhere = coordinates.millimetres(rows, options, own[~is_zero[own] & ~np.isnan(rows.x[own])])
            apart = np.linalg.norm(np.nan_to_num(elsewhere), axis=1)
            if len(own) < FEWEST_TRACKED or not len(apart) or apart.min() < NEAR_ORIGIN_MM:
                is_zero[own] = False
    return is_zero


def _without(rows: Positions, is_none: Flags) -> Positions:
    if not is_none.any():
        return rows
    return rows.changed(**{axis: np.where(is_none, np.nan, getattr(rows, axis)) for axis in "xyz"})


def without_zeros(rows: Positions, options: PositionOptions) -> Positions:
    """With no position where 0, 0, 0 stands for none."""
    return _without(rows, _stand_ins(rows, options))


def as_estimates(rows: Positions, options: PositionOptions) -> Positions:
    """A system's lost pose is no estimate. Other zeros may be wrong estimates, so they are not dropped unasked."""
    is_unseen = never_seen(on_the_floor(coordinates.at_origin(rows), rows, options, options.hyp_axes), rows)
    if rows.gives("qw"):
        return _without(rows, is_unseen | _stand_ins(rows, options))
    if (is_zero := is_unseen | on_the_floor(_stand_ins(rows, options), rows, options, options.hyp_axes)).any():
        message = "a position of 0, 0, 0 seems to stand for nobody. Leave such cells empty, or leave the rows out"
        raise InputError(message, *rows.place(int(is_zero.argmax())))
    return rows


def lost_rows(rows: Positions, options: PositionOptions) -> Flags:
    """An empty row is silence, unless it says that its talker speaks, or is the pose of a tracked body."""
    if not (rows.gives("qw") or rows.gives("activity")):
        # Only a mouth that drops to the floor shows that 0, 0, 0 stands for none. The rows are upright by now.
        return on_the_floor(_stand_ins(rows, options), rows, options, None)
    is_expected = rows.activity >= USUAL_ACTIVITY
    if rows.gives("qw"):
        is_expected |= np.isnan(rows.activity) & (is_named(rows) | (rows.speaker.used() == [""]))
    return is_expected & (np.isnan(rows.x) | _stand_ins(rows, options))


def without_rows(pair: Pair[Positions], is_lost: Flags) -> tuple[Pair[Positions], float]:
    """The pair without the times of these reference rows, whoever else is placed then, and the seconds of those."""
    rows = pair.reference
    if not is_lost.any():
        return pair, 0.0
    moments = moments_of(rows)
    holds, lost = holds_of(moments, step_of(moments)), moment_of(rows.time[is_lost], moments)
    spans = Intervals(holds.start[lost], holds.end[lost]).union()
    kept = rows.take(spans.locate(rows.time) < 0)
    # Where so many rows are lost that the rest are a slower track, those cover the time.
    moments = moments_of(kept)
    return replace(pair, reference=kept), seconds_of(pair, spans, holds_of(moments, step_of(moments)))
