"""The unit of the array's position. It is the reference's unless it is named, and a doubt about that is refused."""

import numpy as np

from rtscore.formats.headers import MILLIMETRES
from rtscore.metrics.localization.coordinates import exchange, sample_of
from rtscore.metrics.localization.options import FrameOptions, Place
from rtscore.model.errors import InputError
from rtscore.model.positions import Positions
from rtscore.model.table import Table
from rtscore.model.times import Floats

# How far an array may be from the talkers, in millimetres: along the floor, and above or below them.
_ROOM, _HALL = (20_000, 4500), (30_000, 7500)
_NEARBY = 10_000
# A move of this share of the way to the talkers turns them by a third of a degree.
_NEGLIGIBLE = 1 / 200
_MOUTHS, _TABLE_TO_CEILING = (800, 2500), (500, 3000)


def _unit_of(rows: Positions, options: FrameOptions) -> int:
    return int(rows.header_unit.max(initial=0)) or MILLIMETRES[options.unit or "mm"]


def names_unit(array: Place | None) -> bool:
    return array is not None and len(array) > 3


def array_position(reference: Positions, array: Place, options: FrameOptions) -> Floats:
    """--array is in the axes of the reference's file."""
    unit = 1 if names_unit(array) else _unit_of(reference, options)
    return exchange(options.ref_axes) @ np.multiply(array[:3], unit, dtype=np.float64)


def unit_remedy(array: Place | None) -> str:
    """For --array, or for --array-track if there is none."""
    if array is None:
        return "Give it as a table whose header names its unit, as in x (m) or x (mm)"
    typed = ",".join(f"{each:.10g}" for each in array[:3])
    return f"Name its unit, as in --array {typed}m, {typed}cm or {typed}mm"


def _fits_in_another_unit(array: Floats, talkers: Floats, unit: int) -> bool:
    """Whether it is not in the talkers' room, or is near the origin and would be among them in a larger unit."""
    middle, distance = np.median(talkers, axis=0), np.median(np.linalg.norm(talkers, axis=1))
    extent = np.ptp(talkers, axis=0).max()

    def across(point: Floats) -> float:
        return float(np.linalg.norm((point - middle)[:2]))

    def is_within(limits: tuple[int, int], point: Floats) -> bool:
        return bool(across(point) <= max(limits[0], extent) and abs(point[2] - middle[2]) <= limits[1])

    size, as_metres, tenfold = np.linalg.norm(array), array * 1000 / unit, array * 10
    # What needs a hall in centimetres is in a room in millimetres.
    if not is_within(_ROOM if unit == 10 else _HALL, array):
        # The talkers may be far from an array that is the origin.
        return bool(size > distance / 4 or (size and (is_within(_HALL, as_metres) or is_within(_HALL, tenfold))))
    if unit < 1000 and size < distance / 10 and is_within(_HALL, as_metres):
        return bool(np.linalg.norm(as_metres - array) > _NEGLIGIBLE * distance)
    is_on_floor = _MOUTHS[0] <= middle[2] <= _MOUTHS[1] and _TABLE_TO_CEILING[0] <= tenfold[2] <= _TABLE_TO_CEILING[1]
    # A robot is that low too, but ten times its position is mostly far from everybody.
    return bool(unit == 1 and is_on_floor and across(tenfold) <= max(_NEARBY, extent, across(array)))


def refuse_doubtful_unit(
    places: Floats, array: Place | None, room: Positions, options: FrameOptions, track: Table | None = None
) -> None:
    """`places` has a row for each that the array takes, in millimetres. Its unit is not named."""
    if not len(talkers := sample_of(room, options)):
        return
    place = np.median(places, axis=0)
    unit = _unit_of(track if isinstance(track, Positions) else room, options)
    if _fits_in_another_unit(place, talkers, unit):
        ours, theirs = (", ".join(f"{each:.6g}" for each in point) for point in (place, np.median(talkers, 0).round()))
        raise InputError(
            f"the array is at ({ours}) mm and the talkers around ({theirs}) mm, as with different units. "
            + unit_remedy(array),
            room.origin,
        )
