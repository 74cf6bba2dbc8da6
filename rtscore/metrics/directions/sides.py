"""Each side as vectors, whether it gave angles, vectors or positions, and the checks on its kind and unit."""

from typing import NamedTuple

import numpy as np

from rtscore.formats.positions.point_arrays import TWO_AZIMUTHS
from rtscore.metrics.directions.conventions import angle_between, convention_for, vectors_of
from rtscore.metrics.directions.options import DoaOptions
from rtscore.metrics.localization import coordinates, units
from rtscore.metrics.localization.dropouts import without_dropouts
from rtscore.metrics.localization.lost import as_estimates
from rtscore.metrics.localization.options import PositionOptions
from rtscore.model.arrays import constant
from rtscore.model.errors import InputError, UndecidedError
from rtscore.model.pairing import Pairing
from rtscore.model.positions import ANGLES, Positions
from rtscore.model.reading import CONVENTION, ELEVATION_ASSUMED
from rtscore.model.times import Flags, Floats

# Directions lie on a sphere of this many millimetres, so that the rules for positions hold for them too.
RADIUS = 2000
_NO_ANGLE = 999
_FULL_TURN = 2 * np.pi + 0.01
# A vector that a network gives out may be anywhere in the unit cube.
_LONGEST_VECTOR = 3**0.5


class Seen(NamedTuple):
    """A side whose x, y and z are positions in the room, or else point from the array in its axes."""

    rows: Positions
    in_room: bool
    # Whether they say how far away the talker is.
    has_distances: bool

    @property
    def is_flat(self) -> bool:
        """Whether it has no elevations."""
        return self.rows.gives("x") and not self.rows.gives("z")


def _with_vectors(rows: Positions, vectors: Floats) -> Positions:
    x, y, z = vectors.T
    return rows.changed(x=x, y=y, z=z, header_unit=constant(1, len(rows), np.int64))


def _may_be_radians(rows: Positions, convention: str | None) -> bool:
    """Whether angles in no stated unit are nearly all small, and not all whole."""
    if convention_for(rows, convention).unit or not rows.gives("azimuth"):
        return False
    values = np.nan_to_num([getattr(rows, name)[~rows.in_degrees] for name in ANGLES if rows.gives(name)])
    return bool(coordinates.reach_of(values.T) <= _FULL_TURN and (values % 1).any())


def _radians_or_degrees(rows: Positions, option: str) -> InputError:
    return InputError(
        f"hardly an angle exceeds 2π, so these look like radians. Name their unit with {option} rad or {option} deg, "
        "or in the header, as in azimuth (rad)",
        rows.origin,
    )


def refuse_likely_radians(hypothesis: Positions, options: DoaOptions, truth: Floats) -> None:
    """Small angles are ordinary where the talkers are near azimuth 0."""
    if len(truth) and _may_be_radians(hypothesis, options.hyp_convention):
        ahead = np.column_stack([np.ones(len(truth)), np.zeros((len(truth), 2))])
        if np.percentile(angle_between(truth, ahead), 75) > 10:
            raise _radians_or_degrees(hypothesis, "--hyp-convention")


def _marks_for_nobody(azimuth: Floats) -> Flags:
    """999 where no other is near it, or -1 again and again among others that run from 0 to 180 or 360."""
    is_large, is_negative = np.abs(azimuth) == _NO_ANGLE, azimuth == -1
    others = azimuth[~is_large & ~is_negative & ~np.isnan(azimuth)]
    # A talker who is truly at -1 leaves estimates around it too.
    stands_out = is_negative.sum() > 3 * (others <= 10).sum()
    are_from_zero = len(others) >= 10 and others.min() >= 0 and (stands_out or others.max() > 180)
    return np.asarray(
        (is_large & (np.abs(others) <= 720).all()) | (is_negative & (are_from_zero and is_negative.sum() >= 3))
    )


def _from_angles(rows: Positions, text: str | None, option: str) -> Floats:
    if not text:
        rows.require(CONVENTION)
    convention = convention_for(rows, text)
    azimuth, elevation = convention.angles(rows)
    if (beyond := np.abs(azimuth) > 1080).any():
        unit = "radians" if convention.unit == "rad" or rows.in_degrees.any() else "degrees"
        message = f"this azimuth is several turns in {unit}. Check its unit, and name it in the header or with {option}"
        raise InputError(message, *rows.place(int(beyond.argmax())))
    if (is_marked := _marks_for_nobody(rows.azimuth)).any():
        mark = rows.azimuth[is_marked][0]
        raise InputError(
            f"an azimuth of {mark:g} seems to stand for nobody. Leave such cells empty, or write {mark % 360:g} if it "
            "is a direction in degrees",
            *rows.place(int(is_marked.argmax())),
        )
    if (beyond := np.abs(elevation) > 90.5).any():
        other = f". {TWO_AZIMUTHS}" if ELEVATION_ASSUMED in rows.remarks.notes else ""
        raise InputError(
            "this vertical angle is out of range: an elevation runs from -90° to 90°, and a colatitude from 0° to "
            f"180°. Say which it is, and its unit, as in {option} colatitude,deg{other}",
            *rows.place(int(beyond.argmax())),
        )
    return vectors_of(azimuth, elevation)


def _are_positions(rows: Positions, options: DoaOptions, is_reference: bool) -> bool:
    has_array = options.array is not None or options.array_track is not None
    if rows.gives("from_array") or not rows.gives("x"):
        return False
    # A talker may well be a metre from the origin.
    if rows.are_unit_vectors and not (is_reference and has_array and options.unit):
        return False
    if not (is_reference or rows.header_unit.any()):
        lengths = np.linalg.norm(np.nan_to_num(rows.xyz), axis=1, keepdims=True)
        if not has_array and lengths.max() <= _LONGEST_VECTOR:
            return False
        if has_array and coordinates.reach_of(lengths) <= _LONGEST_VECTOR:
            raise InputError(
                "these could be vectors or positions in metres. Scale vectors to length 1, or head positions x (m)",
                rows.origin,
            )
    if not has_array:
        raise UndecidedError(
            "holds positions, and doa scores directions. Say where the array is with --array X,Y,Z (0,0,0 if they are "
            "measured from it) or --array-track",
            rows.origin,
        )
    return True


def seen_of(pairing: Pairing[Positions], options: DoaOptions, *, is_reference: bool) -> Seen:
    rows = pairing.reference if is_reference else pairing.hypothesis
    text, option = (
        (options.ref_convention, "--ref-convention") if is_reference else (options.hyp_convention, "--hyp-convention")
    )
    if rows.gives("x") and rows.gives("azimuth") and not rows.gives("from_array"):
        raise InputError("has both angles and x, y, z. Give one kind", rows.origin)
    if rows.gives("x") and text and not rows.gives("azimuth"):
        raise InputError(f"has no angles for {option} to act on. Leave it out", rows.origin)
    if is_reference and _may_be_radians(rows, text):
        raise _radians_or_degrees(rows, option)
    least = None if is_reference else options.min_activity
    if least is not None and rows.gives("x") | rows.gives("azimuth") and not rows.gives("activity"):
        raise InputError("has no activity for --min-activity to act on. Leave it out", rows.origin)

    in_room = _are_positions(rows, options, is_reference)
    has_distances = in_room or (rows.gives("from_array") and bool(rows.header_unit.any()))
    if not has_distances:
        vectors = _from_angles(rows, text, option) if rows.gives("azimuth") else rows.xyz
        lengths = np.linalg.norm(np.nan_to_num(vectors), axis=1, keepdims=True)
        rows = _with_vectors(rows, vectors * (RADIUS / np.where(lengths > 0, lengths, np.nan)))
    if is_reference and (has_distances or rows.gives("azimuth")):
        rows = without_dropouts(rows, options, pairing)
    if not (is_reference and options.speech is not None):
        rows = coordinates.while_active(rows, least)
    if rows.gives("z") and (flat := np.isnan(rows.z) & ~np.isnan(rows.x)).any():
        message = "there is no elevation here, though there is elsewhere. Give it everywhere or nowhere"
        raise InputError(message, *rows.place(int(flat.argmax())))
    if in_room:
        units.refuse_unlikely_room(rows, options)
        rows = (
            rows if is_reference else as_estimates(rows, PositionOptions(unit=options.unit, hyp_axes=options.hyp_axes))
        )
    return Seen(rows, in_room, has_distances)
