"""Telling from the errors that a hypothesis is in another convention, or the array misread. Nothing is changed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rtscore.formats.tables.headers import MILLIMETRES
from rtscore.metrics.directions.conventions import angle_between, convention_for, every_convention, name_for, vectors_of
from rtscore.metrics.directions.options import DoaOptions
from rtscore.metrics.directions.viewpoint import ArrayTrack, Bearings, View
from rtscore.metrics.localization import coordinates
from rtscore.metrics.localization.array_unit import unit_remedy
from rtscore.metrics.localization.coordinates import exchange
from rtscore.metrics.localization.timeline import Placed
from rtscore.metrics.localization.together import turning
from rtscore.metrics.localization.transforms import turned_onto
from rtscore.metrics.localization.units import is_height, may_y_be_up
from rtscore.model.errors import InputError
from rtscore.model.positions import Positions
from rtscore.model.reading import QW_ASSUMED_LAST
from rtscore.model.table import ranges
from rtscore.model.times import Floats, Integers

_MOST_ESTIMATES, _FEWEST_ESTIMATES = 200, 5
_OTHER_AXES, _Y_UP = "--array-axes", "--ref-axes"
# Readings of the array that turn the talkers by fewer degrees than this are the same.
_NEGLIGIBLE = 0.1


class Sample(NamedTuple):
    """Some rows of the hypothesis, each once for every talker at its time, with that talker's direction."""

    rows: Integers
    truth: Floats
    # The talker's direction if the array were read otherwise, by what would then be wrong.
    otherwise: dict[str, Floats]


def _other_arrays(
    array: ArrayTrack, times: Integers, unit: int, options: DoaOptions
) -> Iterator[tuple[str, ArrayTrack]]:
    """The readings that nobody has ruled out. Each holds only at these times."""
    after, last = np.searchsorted(array.times, times), len(array.times) - 1
    near: Integers = np.unique(np.concatenate([after - 1, after, [0, last]]).clip(0, last))
    turns = None if array.quaternions is None else array.quaternions[near]
    array = replace(array, times=array.times[near], positions=array.positions[near], quaternions=turns)
    if not options.names_array_unit:
        for name in ("mm", "cm", "m"):
            positions = array.positions * MILLIMETRES[name] / unit
            # From outside any room, an array sees everybody in one direction.
            if MILLIMETRES[name] != unit and np.abs(positions).max() < 50_000:
                fault = f"the array's coordinates in {name}, as with different units. {unit_remedy(options.array)}"
                yield fault, replace(array, positions=positions)
    if options.array_axes:
        other, back = ("exchanged", array.axes) if options.array_axes == "file" else ("file", array.axes.T)
        yield f"{_OTHER_AXES} {other}", replace(array, positions=array.positions @ back)
    if turns is not None and options.array_track is not None and QW_ASSUMED_LAST in options.array_track.remarks.notes:
        fault = "the array's quaternions read with qw first. Head the columns qw, qx, qy and qz in their order"
        yield fault, replace(array, quaternions=np.roll(turns, -1, axis=1))


def _with_y_up(view: View, points: Floats, times: Integers) -> dict[str, Floats]:
    """With elevations, other axes of the hypothesis would fit as well, so the talkers themselves must show it."""
    assert view.array is not None
    if not (may_y_be_up(np.nan_to_num(points)) or (view.is_flat and is_height(points[:, 1]))):
        return {}
    found = {}
    for name in ("x,-z,y", "x,z,y"):
        axes = exchange(name)
        array = replace(view.array, positions=view.array.positions @ axes.T, axes=axes)
        found[f"{_Y_UP} {name}"] = replace(view, array=array).directions(points @ axes.T, times)
    return found


def sample_of(timeline: Bearings, estimates: Placed, array_unit: int, options: DoaOptions) -> Sample:
    moment = timeline.holds.locate(estimates.time)
    chosen = np.flatnonzero(np.append(timeline.size, 0)[moment])
    if len(chosen) > _MOST_ESTIMATES:
        chosen = np.sort(np.random.default_rng(0).choice(chosen, _MOST_ESTIMATES, replace=False))
    entries, index = ranges(timeline.first[moment[chosen]], timeline.size[moment[chosen]])
    times, view = estimates.time[chosen[index]], timeline.view
    points = timeline.position_at(entries, times)
    arrays = _other_arrays(view.array, times, array_unit, options) if view.array else ()
    otherwise = {fault: replace(view, array=array).directions(points, times) for fault, array in arrays}
    if view.array and options.ref_axes is None and len(points):
        otherwise |= _with_y_up(view, points, times)
    return Sample(estimates.row[chosen[index]], view.directions(points, times), otherwise)


def joined(samples: Sequence[Sample], first_rows: Sequence[int]) -> Sample:
    """Of several recordings, whose hypotheses begin at these rows."""
    return Sample(
        np.concatenate([each.rows + first for each, first in zip(samples, first_rows, strict=True)]),
        np.concatenate([each.truth for each in samples]),
        {
            fault: np.concatenate([each.otherwise.get(fault, each.truth) for each in samples])
            for fault in samples[0].otherwise
        },
    )


def other_vertical(rows: Positions, options: DoaOptions) -> tuple[str, tuple[Floats, Floats]]:
    """What would read an elevation as a colatitude, or the reverse, and the azimuth and elevation that it gives."""
    given = convention_for(rows, options.hyp_convention)
    if rows.gives("colatitude"):
        renamed = rows.changed(elevation=rows.colatitude, colatitude=rows.elevation)
        return "the vertical angle headed elevation", given._replace(vertical="elevation").angles(renamed)
    other = given._replace(vertical="colatitude" if given.vertical == "elevation" else "elevation")
    return f"--hyp-convention {name_for(rows, other)}", other.angles(rows)


def _readings(rows: Positions, options: DoaOptions) -> Iterator[tuple[str, Floats]]:
    """Each other option that could have been given, with the vectors that it makes of the rows as they were read."""
    if rows.gives("azimuth"):
        for convention in every_convention():
            vectors = np.nan_to_num(vectors_of(*convention.angles(rows)))
            yield f"--hyp-convention {name_for(rows, convention)}", vectors @ exchange(options.hyp_axes).T
        if not (rows.gives("elevation") or rows.gives("colatitude")):
            return
        fault, angles = other_vertical(rows, options)
        yield fault, vectors_of(*angles) @ exchange(options.hyp_axes).T
        x, y, z = vectors_of(*convention_for(rows, options.hyp_convention).angles(rows)).T
        rows = rows.changed(x=x, y=y, z=z)
    for axes in coordinates.every_exchange():
        yield f"--hyp-axes {axes}", np.nan_to_num(rows.xyz) @ exchange(axes).T


def _is_plainly_less(error: float, other: float) -> bool:
    """Of two errors in degrees. One of over 30° is no fit at all."""
    return error < min(other / 2 - 0.5, 30)


def other_convention(
    read: Positions, scored: Positions, sample: Sample, view: View, options: DoaOptions, doubt: InputError | None
) -> tuple[str, ...]:
    """A warning, if one plainly fits. An array is refused if it was plainly misread, or if a `doubt` of it remains.

    `read` is the hypothesis as it was read, and `scored` as it was scored.
    """
    if not len(first := np.flatnonzero(np.diff(sample.rows, prepend=-1))):
        return ()

    def error(vectors: Floats, truth: Floats = sample.truth) -> float:
        angles = angle_between(view.directions(vectors, sample.rows), truth)
        return float(np.percentile(np.minimum.reduceat(angles, first), 75))

    now = error(given := scored.take(sample.rows).xyz)
    # A fitted rotation makes up for much of a misread array, so each other reading gets its own.
    is_fitted = options.fit in ("transform", "both")
    otherwise = {
        fault: error(turned_onto(truth, view.directions(given, sample.rows)) if is_fitted else given, truth)
        for fault, truth in sample.otherwise.items()
        if angle_between(truth, sample.truth).max() > _NEGLIGIBLE
    }
    rival = min(
        (each for fault, each in otherwise.items() if not fault.startswith((_OTHER_AXES, _Y_UP))), default=np.inf
    )
    if doubt and not _is_plainly_less(now, rival):
        raise doubt
    then, fault = min(((each, fault) for fault, each in otherwise.items()), default=(np.inf, ""))
    if len(first) < _FEWEST_ESTIMATES or (now < 15 and not _is_plainly_less(then, now)):
        return ()
    turn = turning(options.hyp_rotation).T
    errors = {name: round(error(vectors @ turn), 3) for name, vectors in _readings(read.take(sample.rows), options)}
    best = min(errors, key=errors.__getitem__)
    if _is_plainly_less(then, now) and not _is_plainly_less(errors[best], then):
        raise InputError(f"three in four errors are within {now:.1f}°, but would be within {then:.1f}° with {fault}")
    if now < 15 or errors[best] > min(now / 4, 20):
        return ()
    return (
        f"the two sides seem to follow different conventions: three in four errors are within {now:.1f}°, but with "
        f"{best} they would be within {errors[best]:.1f}°",
    )


def refuse_measured_from_the_array(
    reference: Positions, hypothesis: Positions, array: Floats, options: DoaOptions
) -> None:
    """A hypothesis of positions that lies about as far from the talkers as the origin does from the array."""
    ours, theirs = (coordinates.sample_of(each, options) for each in (reference, hypothesis))
    if not (len(ours) and len(theirs)):
        return
    gap = np.median(ours, axis=0) - np.median(theirs, axis=0)
    if np.linalg.norm(gap) >= max(500.0, 4 * float(np.linalg.norm(gap - array))):
        remedy = "--hyp-translation " + ",".join(f"{each:g}" for each in array)
        message = f"these positions seem to be measured from the array. If so, add {remedy}; if not, give it as 0,0,0"
        raise InputError(message, hypothesis.origin)
