"""Positions in millimetres, and their times."""

from collections.abc import Iterator
from itertools import permutations, product

import numpy as np

from rtscore.formats.tables.headers import MILLIMETRES
from rtscore.metrics.localization.options import USUAL_ACTIVITY, FrameOptions, PositionOptions
from rtscore.model.arrays import is_constant, resorted
from rtscore.model.errors import InputError
from rtscore.model.pairing import Pair, Pairing
from rtscore.model.positions import BULK, Positions
from rtscore.model.reading import RECORDINGS
from rtscore.model.times import Flags, Floats, Integers

SAMPLE = 100_000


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
    if len(placed) > SAMPLE:
        placed = np.sort(np.random.default_rng(0).choice(placed, SAMPLE))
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


def refuse_missing_heights(pairing: Pairing[Positions], options: PositionOptions) -> None:
    for side in (pairing.reference, pairing.hypothesis):
        if options.dimensions == 3 and (flat := np.isnan(side.z) & ~np.isnan(side.x)).any():
            raise InputError("there is no z here. Add it, or pass --dimensions 2", *side.place(int(flat.argmax())))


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
