"""The unit and the axes of the array's position. A doubt about either is refused."""

from dataclasses import replace

import numpy as np

from rtscore.formats.tables.headers import MILLIMETRES
from rtscore.metrics.localization.coordinates import exchange, sample_of
from rtscore.metrics.localization.options import ArrayOptions, FrameOptions, Place
from rtscore.metrics.localization.together import movement_of_hypothesis
from rtscore.metrics.scoring import Scoring
from rtscore.model.errors import InputError
from rtscore.model.positions import BULK, Positions
from rtscore.model.times import Floats

# How far an array may be from the talkers, in millimetres: along the floor, and above or below them.
_ROOM, _HALL = (10_000, 4500), (30_000, 7500)
# A move of this share of the way to the talkers turns them by a third of a degree.
_NEGLIGIBLE = 1 / 200


def unit_of(rows: Positions, options: FrameOptions) -> int:
    return int(rows.header_unit.max(initial=0)) or MILLIMETRES[options.unit or "mm"]


def names_unit(array: Place | None) -> bool:
    return array is not None and len(array) > 3


def in_millimetres(array: Place, reference: Positions, options: FrameOptions) -> Place:
    x, y, z = (each * (1 if names_unit(array) else unit_of(reference, options)) for each in array[:3])
    return x, y, z, "mm"


def array_position(array: Place, options: ArrayOptions, is_with_hypothesis: bool = False) -> Floats:
    """Of one in millimetres, in the axes that are scored. It is given with the reference, or with the hypothesis."""
    turn, shift = movement_of_hypothesis(options) if is_with_hypothesis else (exchange(options.ref_axes), np.zeros(3))
    given = np.array(array[:3], np.float64)
    if options.array_axes is None and not np.allclose(turn @ given + shift, given):
        raise InputError(
            "--array may be in the axes of the file, or in those that the options take the file to. Say which, with "
            "--array-axes file or --array-axes exchanged"
        )
    if options.array_axes and np.array_equal(turn, np.eye(3)) and not shift.any():
        raise InputError("the positions keep their axes, so --array-axes cannot act. Leave it out")
    return given if options.array_axes == "exchanged" else turn @ given + shift


def _typed(array: Place) -> str:
    return ",".join(f"{each:.10g}" for each in array[:3])


def with_array(scoring: Scoring, array: Place | None) -> Scoring:
    """The result says where the array was taken to be, given that in millimetres."""
    if array is None:
        return scoring
    return replace(scoring, overall={**scoring.overall, "options_as_taken": {"array": f"{_typed(array)}mm"}})


def unit_remedy(array: Place | None) -> str:
    """For --array, or for --array-track if there is none."""
    if array is None:
        return "Give it as a table whose header names its unit, as in x (m) or x (mm)"
    typed = _typed(array)
    return f"Name its unit, as in --array {typed}m, {typed}cm or {typed}mm"


def _may_be_in_another_unit(array: Floats, talkers: Floats, unit: int) -> bool:
    """Whether it is too far from the talkers, or would be among them in a larger unit."""
    low, middle, high = np.percentile(talkers, [100 - BULK, 50, BULK], axis=0)
    extent = (high - low).max()

    def remoteness(point: Floats, limits: tuple[int, int]) -> float:
        """Up to 1 within the limits."""
        return float(
            max(np.linalg.norm((point - middle)[:2]) / max(limits[0], extent), abs(point - middle)[2] / limits[1])
        )

    # What needs a hall in centimetres is in a room in millimetres. Talkers may be far from an array near the origin.
    limits = _ROOM if unit == MILLIMETRES["cm"] else _HALL
    if remoteness(array, limits) > max(1, 2 * remoteness(np.zeros(3), limits)):
        return True
    for larger, limits in ((MILLIMETRES["cm"], _ROOM), (MILLIMETRES["m"], _HALL)):
        other = array * larger / unit
        matters = np.linalg.norm(other - array) > _NEGLIGIBLE * np.median(np.linalg.norm(talkers - array, axis=1))
        if larger > unit and matters and remoteness(other, limits) <= max(1, remoteness(array, limits) / 2):
            return True
    return False


def doubt_of_unit(places: Floats, unit: int, room: Positions, options: ArrayOptions) -> InputError | None:
    """`places` has a row for each that the array takes, in millimetres. Its `unit` was assumed."""
    place, talkers = np.median(places, axis=0), sample_of(room, options)
    # Only metres are so far from the other units that the array's place tells them apart.
    told = MILLIMETRES[options.unit or "mm"]
    if options.array and place.any() and unit not in (told, MILLIMETRES["m"]):
        named = "cm" if unit == MILLIMETRES["cm"] else "mm"
        message = f"its header names {named} and --unit is {options.unit or 'mm'}, so --array may be in either"
        return InputError(f"{message}. {unit_remedy(options.array)}", room.origin)
    if not (len(talkers) and _may_be_in_another_unit(place, talkers, unit)):
        return None
    ours, theirs = (", ".join(f"{each:.6g}" for each in point) for point in (place, np.median(talkers, 0).round()))
    message = f"the array is at ({ours}) mm and the talkers around ({theirs}) mm, as with different units"
    return InputError(f"{message}. {unit_remedy(options.array)}", room.origin)
