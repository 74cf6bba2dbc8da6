"""Positions in millimetres, and the checks that both sides use one unit and one clock."""

from collections.abc import Iterator
from itertools import permutations, product

import numpy as np

from rtscore.formats.headers import MILLIMETRES
from rtscore.metrics.localization.options import USUAL_ACTIVITY, FrameOptions, PositionOptions, Triple
from rtscore.model.arrays import is_constant, resorted
from rtscore.model.errors import InputError, UndecidedError
from rtscore.model.pairing import Pair, Pairing
from rtscore.model.positions import BULK, Positions
from rtscore.model.reading import RECORDINGS
from rtscore.model.times import SECOND, Flags, Floats, Integers

_UNITS_APART = {10: "mm and cm", 100: "cm and m", 1000: "mm and m"}
# From a seated child to a speaker on a stage.
_LOWEST_MOUTH_CM, _HIGHEST_MOUTH_CM = 80, 250
_SAMPLE = 100_000
# In centimetres, coordinates below this may be a hall's.
_LARGEST_HALL_CM = 5000


def millimetres(rows: Positions, options: PositionOptions, chosen: Integers | slice = slice(None)) -> Floats:
    """A row of 2 or 3 coordinates for each position; NaN for nobody."""
    points = np.column_stack([axis[chosen] for axis in (rows.x, rows.y, rows.z)[: options.dimensions]])
    points *= scale_of(rows, options)[chosen]
    return points


def scale_of(rows: Positions, options: FrameOptions) -> Integers:
    """--unit is for rows whose header names none."""
    named = rows.header_unit[:1] if is_constant(rows.header_unit) else rows.header_unit
    return np.broadcast_to(np.where(named, 1, MILLIMETRES[options.unit or "mm"])[:, None], (len(rows), 1))


def at_origin(rows: Positions) -> Flags:
    is_zero: Flags = (rows.x == 0) & (rows.y == 0)
    is_zero[is_zero] = np.nan_to_num(rows.z[is_zero]) == 0
    return is_zero


def while_active(rows: Positions, least: float | None = None) -> Positions:
    """A row whose activity is too low places nobody."""
    if not rows.gives("activity"):
        return rows
    is_quiet = rows.activity < (USUAL_ACTIVITY if least is None else least)
    return rows.changed(**{axis: np.where(is_quiet, np.nan, getattr(rows, axis)) for axis in "xyz"})


def exchange(axes: str | None) -> Floats:
    """The matrix for an exchange of axes such as x,-z,y."""
    rows = [np.eye(3)["xyz".index(axis[-1])] * (-1 if "-" in axis else 1) for axis in (axes or "x,y,z").split(",")]
    return np.array(rows)


def every_exchange() -> Iterator[str]:
    for order, signs in product(permutations("xyz"), product(("", "-"), repeat=3)):
        yield ",".join(sign + axis for sign, axis in zip(signs, order, strict=True))


def distinct(times: Integers) -> Integers:
    """As `np.unique`, but quick for times that are nearly in order."""
    times = resorted(times)
    return times[np.diff(times, prepend=times[:1] - 1) > 0]


def sample_of(rows: Positions, options: FrameOptions) -> Floats:
    """Enough of the positions, in millimetres, to tell their size."""
    placed = np.flatnonzero(~np.isnan(rows.x))
    if len(placed) > _SAMPLE:
        placed = np.sort(np.random.default_rng(0).choice(placed, _SAMPLE))
    return np.nan_to_num(millimetres(rows, PositionOptions(unit=options.unit), placed))


def reach_of(points: Floats) -> float:
    """The size that the bulk of these rows' numbers do not exceed. Rows of zeros show no unit."""
    sizes = np.abs(points).max(axis=1, initial=0)
    return float(np.percentile(sizes[sizes > 0], BULK, method="higher")) if sizes.any() else 0


def typical_step(times: Integers) -> int:
    """The median distance between sorted, distinct times; 0 if there is only one."""
    steps = np.sort(np.diff(times))
    return int(steps[(len(steps) - 1) // 2]) if len(steps) else 0


def nearest_time(times: Integers, among: Integers, *, ties_later: bool) -> Integers:
    """For each time, the index of the nearest of the sorted times `among`."""
    return np.searchsorted(among[:-1] + among[1:], 2 * times, side="right" if ties_later else "left")


def refuse_ids_of_recordings(pairing: Pairing[Positions]) -> None:
    """Recordings pair by id. So a column may name them only if both sides have one, with no other names in it."""
    ours, theirs = (set(side.speaker.used()) for side in (pairing.reference, pairing.hypothesis))
    if theirs <= ours and any(each.fact == RECORDINGS for each in pairing.hypothesis.remarks.faults):
        pairing.reference.require(RECORDINGS)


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


def refuse_missing_heights(pairing: Pairing[Positions], options: PositionOptions) -> None:
    for side in (pairing.reference, pairing.hypothesis):
        if options.dimensions == 3 and (flat := np.isnan(side.z) & ~np.isnan(side.x)).any():
            raise InputError("there is no z here. Add it, or pass --dimensions 2", *side.place(int(flat.argmax())))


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
    if options.unit is None:
        _refuse_heights_in_centimetres(ours)
        # Where the reference's talkers are about as low, as they are from an array, such estimates are ordinary.
        if len(reference) and np.median(reference[:, 2]) > 2 * _HIGHEST_MOUTH_CM:
            _refuse_heights_in_centimetres(theirs)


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


def _refuse_heights_in_centimetres(rows: Positions) -> None:
    is_placed = ~np.isnan(rows.z) & (rows.header_unit == 0) & ~at_origin(rows)
    is_mouth = is_placed & (rows.z >= _LOWEST_MOUTH_CM) & (rows.z <= _HIGHEST_MOUTH_CM)
    if 2 * is_mouth.sum() > is_placed.sum():
        raise InputError(
            f"most heights lie between {_LOWEST_MOUTH_CM} and {_HIGHEST_MOUTH_CM}, as a mouth's do in centimetres. "
            "Name the unit with --unit cm or --unit mm",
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
    is_small = (
        0 < smaller.max() < (1000 if smaller[2] else _LARGEST_HALL_CM)
        or _LOWEST_MOUTH_CM <= smaller[2] <= _HIGHEST_MOUTH_CM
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


def _refuse_other_pace(pair: Pair[Positions], ours: Integers, theirs: Integers) -> None:
    """Frame numbers that were read as seconds, or hops as samples. Both sides begin alike, but one lasts far longer."""
    for times, others, side, option in (
        (theirs, ours, pair.hypothesis, "--hyp-time-unit"),
        (ours, theirs, pair.reference, "--ref-time-unit"),
    ):
        if min(len(times), len(others)) < 50:
            return
        step, share = typical_step(times), np.ptp(times) / np.ptp(others)
        are_frames = step == SECOND > 2 * typical_step(others) and share > 4 and not (times % SECOND).any()
        if pair.region is None and (are_frames or (step < SECOND // 2000 and share < 1 / 20)):
            raise InputError(
                f"times in {pair.recording} are {step / SECOND:g} s apart and span {np.ptp(times) / SECOND:g} s, and "
                f"the other side's span {np.ptp(others) / SECOND:g} s: the files are on different clocks. If these "
                f"count frames, give their rate, as in {option} 10Hz. If not, name the time to score with --uem",
                side.place(0)[0],
            )


def refuse_different_clocks(pair: Pair[Positions]) -> None:
    ours, theirs = distinct(pair.reference.time), distinct(pair.hypothesis.time)
    if not (len(ours) and len(theirs)):
        return

    def share_near(times: Integers, others: Integers) -> float:
        times = times[:: len(times) // _SAMPLE + 1]
        return float(np.mean(np.abs(others[nearest_time(times, others, ties_later=True)] - times) <= 5 * SECOND))

    finer, coarser = sorted((typical_step(ours), typical_step(theirs)))
    rescaled = (
        coarser > 30 * SECOND
        and coarser > 100 * finer > 0
        and max(np.ptp(ours), np.ptp(theirs)) > 20 * min(np.ptp(ours), np.ptp(theirs))
    )
    if rescaled or (share_near(theirs, ours) < 0.1 and share_near(ours, theirs) < 0.5):
        raise InputError(
            f"times in {pair.recording} run from {theirs[0] / SECOND:.10g} to {theirs[-1] / SECOND:.10g} s, and the "
            f"reference's from {ours[0] / SECOND:.10g} to {ours[-1] / SECOND:.10g} s: the files are on different "
            "clocks. Give both in seconds from the same moment, or add the difference with --hyp-offset, or name "
            "another unit, as in --hyp-time-unit ms",
            pair.hypothesis.place(0)[0],
        )
    _refuse_other_pace(pair, ours, theirs)


def in_region(pair: Pair[Positions], times: Integers) -> Flags:
    return np.ones(len(times), bool) if pair.region is None else pair.region.holds(times)


def unreferenced(pair: Pair[Positions], count: int, lost_seconds: float) -> tuple[str, ...]:
    """A warning for time and estimates about which the reference says nothing."""
    if lost_seconds:
        unscored = f"that time and {count:,} estimate(s) are not scored"
        return (f"{pair.recording}: tracking is lost for {lost_seconds:g} s of speech, so {unscored}",)
    message = (
        f"{pair.recording}: {count:,} estimate(s) lie where the reference has no row, and are not scored. "
        "Give silence rows of its own to count them as false alarms"
    )
    return (message,) if count else ()
