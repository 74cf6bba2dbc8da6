"""CLEAR 2007's rule for `track`: each reference time takes the nearest hypothesis line in [t - 0.5 s, t + 0.5 s)."""

import numpy as np

from rtscore.metrics.localization import coordinates
from rtscore.metrics.localization.judgement import uncovered_seconds
from rtscore.metrics.localization.options import PositionOptions
from rtscore.metrics.localization.scenes import Encounters, Side, side_of
from rtscore.metrics.localization.timeline import holds_of, placed_rows, step_of
from rtscore.model.pairing import Pair
from rtscore.model.positions import Positions
from rtscore.model.table import ranges
from rtscore.model.times import SECOND, Floats, Integers, Intervals

_REACH = SECOND // 2


def _moments(rows: Positions) -> Integers:
    """The distinct times. Talkers written a row each are often stamped a moment apart, and share the first stamp."""
    times = np.unique(rows.time)
    if len(talkers := np.unique(rows.speaker.codes)) < 2:
        return times
    own_steps = [np.diff(np.unique(rows.time[rows.speaker.codes == each])) for each in talkers]
    steps = np.concatenate(own_steps)
    jitter = min(int(steps.min()) // 4, SECOND // 10) if len(steps) else 0
    moments: list[int] = []
    for time in times.tolist():
        if not moments or time - moments[-1] > jitter:
            moments.append(time)
    return np.array(moments, np.int64)


def _side(rows: Positions, options: PositionOptions, moments: Integers, taken: Integers) -> Side:
    """Who is there at each of the moments that are taken. Nobody is at -1."""
    moment = np.searchsorted(moments, rows.time, "right") - 1
    placed = placed_rows(rows.changed(time=moments[moment]), options)
    size = np.bincount(moment[placed.row], minlength=len(moments) + 1)
    return side_of(rows, placed, ranges((size.cumsum() - size)[taken], size[taken])[0], size[taken])


def compare(pair: Pair[Positions], options: PositionOptions) -> Encounters:
    times, their_times = _moments(pair.reference), _moments(pair.hypothesis)
    taken, unscored = np.full(len(times), -1), pair.hypothesis.time[~np.isnan(pair.hypothesis.x)]
    if len(their_times) and len(times):
        taken = coordinates.nearest_time(times, their_times, ties_later=False)
        offset = their_times[taken] - times
        taken[(offset < -_REACH) | (offset >= _REACH)] = -1
        unscored = unscored[
            np.abs(times[coordinates.nearest_time(unscored, times, ties_later=False)] - unscored) > _REACH
        ]

    talkers = np.zeros(len(times), np.int64)
    np.maximum.at(talkers, np.searchsorted(times, pair.reference.time, "right") - 1, pair.reference.talkers)
    everyone = _side(pair.reference, options, times, np.arange(len(times)))
    all_placed = talkers <= everyone.size
    scored = all_placed & coordinates.in_region(pair, times)
    ours = everyone._replace(entries=everyone.entries[scored.repeat(everyone.size)], size=everyone.size[scored])
    theirs = _side(pair.hypothesis, options, their_times, taken[scored])

    def distances(talker: Integers, track: Integers) -> Floats:
        return np.asarray(np.linalg.norm(ours.placed.position[talker] - theirs.placed.position[track], axis=1).round(6))

    stamps = Intervals(times, times)
    uncovered = uncovered_seconds(holds_of(stamps, step_of(stamps)), pair.region)
    return Encounters(times[scored], ours, theirs, distances, times[~all_placed], unscored, uncovered)
