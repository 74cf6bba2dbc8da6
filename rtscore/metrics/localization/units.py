"""The checks that both sides are in the unit that they are read in, with z up."""

import numpy as np

from rtscore.formats.tables.headers import MILLIMETRES
from rtscore.metrics.localization.coordinates import at_origin, reach_of, sample_of
from rtscore.metrics.localization.options import FrameOptions, PositionOptions, Triple
from rtscore.model.errors import InputError, UndecidedError
from rtscore.model.pairing import Pairing
from rtscore.model.positions import BULK, Positions
from rtscore.model.times import Floats

_UNITS_APART = {10: "mm and cm", 100: "cm and m", 1000: "mm and m"}
# From a seated child to a speaker on a stage.
_LOWEST_MOUTH_CM, _HIGHEST_MOUTH_CM = 80, 250
# In millimetres. Nodding moves a mouth by less than the first, and standing up by less than the second.
_NOD, _MOST_RISE = 100, 1000
# One axis is steadier than another if talkers move so many times as far along that.
_STEADIER = 1.5
# In centimetres, coordinates below this may be a hall's.
_LARGEST_HALL_CM = 5000


def refuse_other_kinds(pairing: Pairing[Positions], options: PositionOptions) -> None:
    """Of the two sides as they were read."""
    reference, hypothesis = pairing.reference, pairing.hypothesis
    if hypothesis.are_unit_vectors and not (options.unit and reference.are_unit_vectors):
        message = "these all have length 1, so they are directions and not positions. Use doa, or head them x (m)"
        raise UndecidedError(message, hypothesis.origin)
    if options.hyp_translation or options.fit in ("transform", "both"):
        # Once it has been moved, a hypothesis lies in the room whatever its unit.
        refuse_unlikely_room(hypothesis, options)
        if 0 < (reach := reach_of(sample_of(hypothesis, options))) < 50:
            message = f"hardly a coordinate exceeds {reach:g} mm, as with different units"
            raise InputError(f"{message}. Head them x (m), y (m) and z (m)", hypothesis.origin)


def check_units(ours: Positions, theirs: Positions, options: FrameOptions) -> None:
    """Of two sides in one frame."""
    unit = MILLIMETRES[options.unit or "mm"]
    reference, hypothesis = (sample_of(side, options) / unit for side in (ours, theirs))
    if len(reference) and len(hypothesis) and not (ours.header_unit.all() and theirs.header_unit.all()):
        _refuse_mixed_units(
            np.median(np.abs(reference), axis=0), np.median(np.abs(hypothesis), axis=0), unit, theirs.origin
        )
    refuse_unlikely_room(ours, options)
    _refuse_other_than_named(theirs, options)
    if options.hyp_translation and len(reference) and len(hypothesis):
        _refuse_translation_in_metres(
            unit * (np.median(reference, 0) - np.median(hypothesis, 0)), options.hyp_translation
        )
    refuse_centimetres(ours, options)
    # Where the reference's talkers are about as low, as they are from an array, such estimates are ordinary.
    if options.unit is None and len(reference) and np.median(reference[:, 2]) > 2 * _HIGHEST_MOUTH_CM:
        _refuse_heights_in_centimetres(theirs, "z")


def refuse_doubt_about_up(reference: Positions, options: FrameOptions) -> None:
    """For angles and floor plans. A distance in three dimensions is the same whichever axis is up."""
    if options.ref_axes is None and may_y_be_up(sample_of(reference, options)):
        raise InputError(
            "talkers move more along z than along y, or z is too large for a height, so y may be up. If it is, give "
            "--ref-axes x,-z,y, and --hyp-axes too if it is so in the hypothesis. If z is up, give --ref-axes x,y,z",
            reference.origin,
        )


def is_height(millimetres: Floats) -> bool:
    """Of mouths above the floor."""
    return bool(_LOWEST_MOUTH_CM <= np.median(millimetres) / 10 <= _HIGHEST_MOUTH_CM)


def _moves_along_z(points: Floats) -> float:
    """How far, if that is plainly more than along y. Strays do not count."""
    _, along_y, along_z = np.ptp(np.percentile(points, [100 - BULK, BULK], axis=0), axis=0)
    return float(along_z) if along_z > max(_STEADIER * along_y, _NOD) else 0


def may_y_be_up(points: Floats) -> bool:
    """As in much motion capture. Mouths move least up and down, and none is metres above the floor or an array."""
    # Zeros stand for no height, or for nobody.
    if not len(points := points[points[:, 2] != 0]):
        return False
    along_z, is_too_high = _moves_along_z(points), np.median(np.abs(points[:, 2])) > 10 * _HIGHEST_MOUTH_CM
    return bool(along_z > _MOST_RISE or (is_height(points[:, 1]) and (along_z or is_too_high)))


def refuse_centimetres(rows: Positions, options: FrameOptions) -> None:
    """Heights give them away, in z or else in y."""
    if options.unit is not None:
        return
    _refuse_heights_in_centimetres(rows, "z")
    if options.ref_axes is None and may_y_be_up(as_centimetres := 10 * sample_of(rows, options)):
        is_z_a_steady_height = is_height(as_centimetres[:, 2] / 10) and not _moves_along_z(as_centimetres)
        if not is_z_a_steady_height:
            _refuse_heights_in_centimetres(rows, "y")


def refuse_floor_plan_without_unit(rows: Positions, options: FrameOptions, *, trusts_zeros: bool) -> None:
    """Only heights tell a hall in centimetres from a room in millimetres. Zeros may only fill the column."""
    if options.unit or rows.header_unit.all() or (sample := sample_of(rows, options))[:, 2].any():
        return
    if 0 < (reach := reach_of(sample)) < (1000 if trusts_zeros and rows.gives("z") else _LARGEST_HALL_CM):
        raise InputError(
            f"hardly a coordinate exceeds {reach:g}, and there are no heights to show their unit. Name it with "
            "--unit cm or --unit mm",
            rows.origin,
        )


def _refuse_translation_in_metres(gap: Floats, translation: Triple) -> None:
    """`gap` is what is left between the two sides once it has been applied."""
    if (apart := np.linalg.norm(gap)) > 500 and np.linalg.norm(gap - np.multiply(translation, 999)) < apart / 3:
        raise InputError(
            "--hyp-translation is in millimetres whatever the files' unit, and this fits as metres. End it in m"
        )


def _refuse_heights_in_centimetres(rows: Positions, axis: str) -> None:
    heights = getattr(rows, axis)
    is_placed = ~np.isnan(heights) & (rows.header_unit == 0) & ~at_origin(rows)
    is_mouth = is_placed & (heights >= _LOWEST_MOUTH_CM) & (heights <= _HIGHEST_MOUTH_CM)
    if 2 * is_mouth.sum() > is_placed.sum():
        raise InputError(
            f"most values of {axis} lie between {_LOWEST_MOUTH_CM} and {_HIGHEST_MOUTH_CM}, as mouths' heights do "
            "in centimetres. Name the unit with --unit cm or --unit mm",
            *rows.place(int(is_mouth.argmax())),
        )


def _refuse_other_than_named(rows: Positions, options: FrameOptions) -> None:
    """Motion capture often gives millimetres, where a TUM trajectory has metres."""
    if rows.header_unit.max(initial=0) < MILLIMETRES["m"] or not len(sample := sample_of(rows, options) / 1000):
        return
    # Coordinates on a map are large too, but lie close together.
    if np.median(np.abs(sample).max(axis=1)) > 500 and (spread := np.ptp(sample, axis=0).max()) > 50:
        raise InputError(
            f"these are read as metres, and lie up to {spread:g} m apart, as with different units. Convert them, or "
            "give a table headed time, x (mm), y and z",
            rows.origin,
        )


def refuse_unlikely_room(reference: Positions, options: FrameOptions) -> None:
    if reference.header_unit.all():
        _refuse_other_than_named(reference, options)
        return
    unit, sample = MILLIMETRES[options.unit or "mm"], sample_of(reference, options)
    largest = float(np.abs(sample).max(initial=0)) / unit
    # In centimetres a room spans hundreds, which in millimetres would put every mouth below a metre.
    has_heights = bool(sample[:, 2].any()) or not reference.gives("z")
    if options.unit is None and 0 < (reach := reach_of(sample)) < (1000 if has_heights else 50):
        raise InputError(
            f"hardly a coordinate exceeds {reach:g}, which is too small for a room in mm. Name the unit with "
            "--unit m, --unit cm or --unit mm",
            reference.origin,
        )
    if options.unit in ("m", "cm") and largest * unit > 500_000:
        raise InputError(
            f"coordinates reach {largest:g}, too large for a room in {options.unit}. Check --unit", reference.origin
        )


def _refuse_mixed_units(reference: Floats, hypothesis: Floats, unit: int, origin: str) -> None:
    smaller, larger = sorted((reference, hypothesis), key=lambda point: float(np.linalg.norm(point)))
    small, large = float(np.linalg.norm(smaller)), float(np.linalg.norm(larger))
    # No system is this wrong, whichever way its estimates lie.
    beyond_any_room = (large > 200 * small and large > 1000) or (large > 35 * small and large * unit > 100_000)
    # A hall's centimetres run to thousands, but its heights do not.
    is_small = 0 < smaller.max() < (1000 if smaller[2] else _LARGEST_HALL_CM) or any(
        _LOWEST_MOUTH_CM <= height <= _HIGHEST_MOUTH_CM for height in smaller[1:]
    )
    for factor, units in _UNITS_APART.items():
        is_scaled = np.linalg.norm(smaller * factor - larger) < 0.55 * large
        if is_small and (is_scaled or (beyond_any_room and 1 / 3.2 < large / small / factor < 3.2)):
            raise InputError(
                f"coordinates are about {factor} times {'smaller' if smaller is hypothesis else 'larger'} than the "
                f"reference's, as with different units ({units}). Convert one file, so that --unit fits both, "
                "or name each one's in its header, as in x (m)",
                origin,
            )
