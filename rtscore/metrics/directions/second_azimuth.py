"""An array of a time and two angles is read as azimuth and elevation. The other side may show it to be two talkers."""

import numpy as np

from rtscore.formats.positions.point_arrays import TWO_AZIMUTHS
from rtscore.metrics.directions.conventions import angles_of, convention_of
from rtscore.metrics.directions.options import DoaOptions
from rtscore.metrics.directions.viewpoint import Bearings
from rtscore.metrics.localization.coordinates import nearest_time
from rtscore.metrics.localization.timeline import Placed
from rtscore.model.errors import InputError
from rtscore.model.pairing import Pair
from rtscore.model.positions import Positions
from rtscore.model.reading import ELEVATION_ASSUMED
from rtscore.model.times import SECOND, Floats, Integers

_NEAR_DEGREES = 15
_MOST_COMPARED = 2000


def _refuse_if_shown(rows: Positions, convention: str | None, times: Integers, others: Floats) -> None:
    """`others` is the other side's azimuth and elevation at each of its times."""
    rows = rows.take(~np.isnan(rows.x))
    if not len(rows):
        return
    order = np.argsort(rows.time, kind="stable")
    rows = rows.take(order[nearest_time(times, rows.time[order], ties_later=True)])
    is_close, angles = np.abs(rows.time - times) <= SECOND // 2, convention_of(convention).angles
    (first, elevation), second = angles(rows), angles(rows.changed(azimuth=rows.elevation))[0]
    to_first, to_second = (np.abs((each - others[:, 0] + 180) % 360 - 180)[is_close] for each in (first, second))
    by_first = (to_first <= _NEAR_DEGREES) & (to_first <= to_second)
    by_second = (to_second <= _NEAR_DEGREES) & ~by_first
    if min(by_first.sum(), by_second.sum()) < max(2, len(by_first) / 10) or by_second.sum() < 0.6 * (~by_first).sum():
        return
    # An elevation may happen to equal an azimuth. It then fits as an elevation too, or is only loosely near the talker.
    fits = others[:, 1].any() and np.median(np.abs(elevation - others[:, 1])[is_close][by_first]) <= _NEAR_DEGREES / 2
    # Of two talkers' azimuths, each is far off while the other is right.
    far = min(np.median(to_first[by_second]), np.median(to_second[by_first]))
    if not fits and far > max(_NEAR_DEGREES, 4 * np.median(to_second[by_second])):
        raise InputError(f"the third column points at a talker whom the second does not. {TWO_AZIMUTHS}", rows.origin)


def _sample(placed: Placed) -> Integers:
    count = len(placed.time)
    return np.random.default_rng(0).choice(count, min(count, _MOST_COMPARED), replace=False)


def refuse_second_azimuth(pair: Pair[Positions], timeline: Bearings, estimates: Placed, options: DoaOptions) -> None:
    if ELEVATION_ASSUMED in pair.hypothesis.remarks.notes:
        times = timeline.placed.time[chosen := _sample(timeline.placed)]
        _refuse_if_shown(pair.hypothesis, options.hyp_convention, times, angles_of(timeline.target_at(chosen, times)))
    if ELEVATION_ASSUMED in pair.reference.remarks.notes:
        times = estimates.time[chosen := _sample(estimates)]
        _refuse_if_shown(pair.reference, options.ref_convention, times, angles_of(estimates.position[chosen]))
