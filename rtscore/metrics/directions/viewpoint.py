"""The array's view. A position h, seen from an array at p that is turned by R, is the direction of Rᵀ (h - p)."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from rtscore.metrics.directions.conventions import angle_between
from rtscore.metrics.directions.options import DoaOptions
from rtscore.metrics.directions.sides import RADIUS
from rtscore.metrics.localization import coordinates, together
from rtscore.metrics.localization.dropouts import without_dropouts
from rtscore.metrics.localization.lost import without_rows, without_zeros
from rtscore.metrics.localization.options import PositionOptions
from rtscore.metrics.localization.speech import rows_for
from rtscore.metrics.localization.timeline import Timeline, holds_of, step_of, timeline_of
from rtscore.model.errors import InputError
from rtscore.model.pairing import Pair
from rtscore.model.positions import QUATERNION, Positions
from rtscore.model.reading import ORIENTATION
from rtscore.model.times import Floats, Integers, Intervals

if TYPE_CHECKING:
    from scipy.spatial.transform import Slerp


@dataclass(frozen=True)
class ArrayTrack:
    """Where the array is, in millimetres, and how it is turned if that is known. One that stands still has one row."""

    times: Integers
    positions: Floats
    quaternions: Floats | None
    # The exchange of axes that the reference had, and how the array sits on what is tracked.
    axes: Floats
    mounting: Floats

    @cached_property
    def _turns(self) -> "Slerp":
        from scipy.spatial.transform import Rotation, Slerp

        return Slerp(self.times - self.times[0], Rotation.from_quat(self.quaternions))

    def offsets(self, points: Floats, times: Integers) -> Floats:
        """From the array to each point at its time, in the array's axes."""
        elapsed = times.clip(self.times[0], self.times[-1]) - self.times[0]
        at = np.column_stack([np.interp(elapsed, self.times - self.times[0], axis) for axis in self.positions.T])
        offsets = points - at
        if self.quaternions is not None and len(times):
            offsets = self._turns(elapsed).apply(offsets @ self.axes, inverse=True) @ self.axes.T
        return np.asarray(offsets @ self.mounting)


def array_of(pair: Pair[Positions], options: DoaOptions, fixed: Floats | None) -> ArrayTrack | None:
    axes, mounting = coordinates.exchange(options.ref_axes), together.turning(options.array_rotation)
    if options.array_track is None:
        return None if fixed is None else ArrayTrack(np.zeros(1, np.int64), fixed[None], None, axes, mounting)
    if not isinstance(options.array_track, Positions) or not options.array_track.gives("z"):
        raise InputError(
            "--array-track takes times with x, y and z, as in a TUM trajectory", options.array_track.origin
        )
    options.array_track.require(ORIENTATION)
    plain = PositionOptions(unit=options.unit, repeats=options.repeats, speech=options.speech)
    rows = without_zeros(without_dropouts(rows_for(pair, options.array_track), plain), plain)
    rows = rows.take(~np.isnan(rows.z))
    times, first = np.unique(rows.time, return_index=True)
    if len(times) < 2 or len(rows.speaker.used()) > 1:
        raise InputError(
            "is not the track of one array. Give one body at two or more times, or use --array", rows.origin
        )
    quaternions = None
    if rows.gives("qw"):
        quaternions = np.column_stack([getattr(rows, name)[first] for name in QUATERNION]).astype(np.float64)
        if (faulty := ~(np.abs(np.linalg.norm(quaternions, axis=1) - 1) < 0.05)).any():
            raise InputError(
                "qx, qy, qz and qw are not a unit quaternion here. Correct them", *rows.place(first[faulty.argmax()])
            )
    positions = coordinates.millimetres(rows, plain, first) @ axes.T
    return ArrayTrack(times, positions, quaternions, axes, mounting)


def while_tracked(pair: Pair[Positions], array: ArrayTrack | None) -> tuple[Pair[Positions], float]:
    """The pair without the speech at which a moving array is not tracked, and the seconds of that."""
    rows = pair.reference
    if array is None or len(array.times) == 1 or not len(rows):
        return pair, 0.0
    stamps = Intervals(array.times, array.times)
    tracked, speaks = holds_of(stamps, step_of(stamps)).locate(rows.time) >= 0, ~np.isnan(rows.x)
    if not tracked.any():
        message = f"the array's track and {pair.recording} share no time: the files are on different clocks"
        raise InputError(f"{message}. Give the track on the reference's", rows.origin)
    return without_rows(pair, speaks & ~tracked)


@dataclass(frozen=True)
class View:
    """What the array can tell of one side's points."""

    # None if they point from the array already.
    array: ArrayTrack | None
    is_flat: bool
    fold: float | None

    def offsets(self, points: Floats, times: Integers) -> Floats:
        points = np.nan_to_num(points)
        return points if self.array is None else self.array.offsets(points, times)

    def directions(self, points: Floats, times: Integers) -> Floats:
        vectors = self.offsets(points, times)
        if self.is_flat:
            vectors[:, 2] = 0
        if self.fold is not None:
            front = np.array([-np.sin(np.radians(self.fold)), np.cos(np.radians(self.fold)), 0])
            vectors -= 2 * np.minimum(vectors @ front, 0)[:, None] * front
        # A point with no direction, such as one straight overhead where only azimuth counts, has azimuth 0.
        vectors[~vectors.any(axis=1), 0] = 1
        return np.asarray(vectors * (RADIUS / np.linalg.norm(vectors, axis=1, keepdims=True)))


@dataclass(frozen=True)
class Bearings(Timeline):
    """A reference whose talkers are seen from the array. Positions move in lines, and directions on great circles."""

    view: View
    has_distances: bool

    def between(self, start: Floats, end: Floats, fraction: Floats) -> Floats:
        if self.has_distances:
            return super().between(start, end, fraction)
        turns = angle_between(start, end)[:, None] / 180
        rest = 1 - fraction
        vectors = rest * np.sinc(rest * turns) * start + fraction * np.sinc(fraction * turns) * end
        # Between opposite directions there is no one great circle.
        return np.where(turns < 1 - 1e-9, vectors / np.sinc(turns), np.where(fraction < 0.5, start, end))

    def target_at(self, entries: Integers, times: Integers) -> Floats:
        return self.view.directions(self.position_at(entries, times), times)


def bearings_of(rows: Positions, options: PositionOptions, *, view: View, has_distances: bool) -> Bearings:
    timeline = timeline_of(rows, options)
    return Bearings(
        **{each.name: getattr(timeline, each.name) for each in fields(timeline)}, view=view, has_distances=has_distances
    )
