"""Estimating a hypothesis's clock offset and rigid transform from times at which one talker moves alone.

Each offset on a grid gets its best transform, and the best offset is then refined.
The worst fifth of the errors are left out of the cost, so that stray estimates do not pull it.
"""

import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, TypedDict, TypeVar

import numpy as np

from rtscore.metrics.localization import transforms
from rtscore.metrics.localization.coordinates import in_region
from rtscore.metrics.localization.options import FrameOptions, Triple, point
from rtscore.metrics.localization.timeline import Placed, Timeline
from rtscore.metrics.localization.transforms import MIRROR, PLAINLY, Fit
from rtscore.model.arrays import changes
from rtscore.model.errors import InputError
from rtscore.model.options import flag
from rtscore.model.pairing import Pair
from rtscore.model.positions import Positions
from rtscore.model.times import SECOND, Floats, Integers, microseconds

Sides = Sequence[tuple[Pair[Positions], Timeline, Placed]]
_Options = TypeVar("_Options", bound=FrameOptions)

# Offsets are tried this far around 0, and around those that make both sides begin or end together.
_REACH, _GRID = 10 * SECOND, SECOND // 10
_FEWEST, _COARSE, _FINE = 10, 300, 20_000
_WALK = "Record one talker who walks an irregular path, changing direction and speed"


class Fitted(TypedDict, total=False):
    hyp_offset: float
    hyp_axes: str
    hyp_rotation: Triple
    hyp_translation: Triple
    array_rotation: Triple


def with_fitted(options: _Options, fitted: Fitted) -> _Options:
    changed: dict[str, Any] = {**fitted}
    return replace(options, **changed)


def as_flags(options: Mapping[str, object]) -> str:
    def text(value: object) -> str:
        return ",".join(map(str, value)) if isinstance(value, tuple | list) else str(value)

    return " ".join(f"{flag(name)} {text(value)}" for name, value in options.items())


class _Problem:
    def __init__(self, sides: Sides, solve: Callable[[Floats, Floats], Fit], most: int) -> None:
        self.solve = solve
        self.sides: list[tuple[Pair[Positions], Timeline, Integers, Floats]] = []
        every = sum(len(estimates.time) for *_, estimates in sides) // most + 1
        for pair, timeline, estimates in sides:
            is_first = changes(estimates.time)
            alone = np.flatnonzero(is_first & np.roll(is_first, -1))[::every]
            if len(timeline.size):
                self.sides.append((pair, timeline, estimates.time[alone], estimates.position[alone]))

    def at(self, offset: int) -> Fit | None:
        truths, given = [np.empty((0, 3))], [np.empty((0, 3))]
        for pair, timeline, times, positions in self.sides:
            moment = timeline.holds.locate(times := times + offset)
            kept = (
                (moment >= 0) & (timeline.talkers[moment] == 1) & (timeline.size[moment] == 1) & in_region(pair, times)
            )
            padding = (0, 0), (0, 3 - positions.shape[1])
            truths.append(np.pad(timeline.target_at(timeline.first[moment[kept]], times[kept]), padding))
            given.append(np.pad(positions[kept], padding))
        truth, estimates = np.concatenate(truths), np.concatenate(given)
        return self.solve(truth, estimates) if len(truth) >= _FEWEST else None

    @cached_property
    def costs(self) -> dict[int, float]:
        """Of each offset on the grid."""
        anchors = [0]
        for _, timeline, times, _ in self.sides[:1]:
            if len(times) and len(known := timeline.placed.time):
                anchors += [known[0] - times[0], known[-1] - times[-1]]
        grid = np.unique(np.add.outer(np.array(anchors) // _GRID * _GRID, np.arange(-_REACH, _REACH + 1, _GRID)))
        fits = {offset: (len(found.truth), found.cost) for offset in grid.tolist() if (found := self.at(offset))}
        # A short overlap can fit by chance.
        most = max((size for size, _ in fits.values()), default=0)
        return {offset: cost for offset, (size, cost) in fits.items() if size >= 0.6 * most}


def _too_few() -> InputError:
    return InputError(f"fewer than {_FEWEST} single estimates meet a talker who is alone, too few to fit. {_WALK}")


def _offset(coarse: _Problem, fine: _Problem) -> int:
    from scipy.optimize import minimize_scalar

    if not (costs := coarse.costs):
        raise _too_few()
    best = min(costs, key=costs.__getitem__)
    rival = min((offset for offset in costs if abs(offset - best) > SECOND), key=costs.__getitem__, default=None)
    if rival is not None and costs[rival] < 1.2 * costs[best] + 1:
        raise InputError(
            f"these data do not show the offset: two that are {abs(rival - best) / SECOND:g} s apart fit about equally "
            f"well. {_WALK}. If the clocks may be over 10 s apart, give a rough --hyp-offset"
        )

    def cost(change: float) -> float:
        there = fine.at(best + round(change))
        return there.cost if there else np.inf

    return int(best + round(minimize_scalar(cost, bounds=(-2 * _GRID, 2 * _GRID), options={"xatol": 50}).x))


def _refuse_loose(found: Fit, may_shift: bool) -> None:
    centred = found.truth - found.truth.mean(axis=0)
    spreads = np.linalg.svd(centred if may_shift else found.truth, compute_uv=False) / len(centred) ** 0.5
    if found.cost > 0.6 * np.linalg.norm(spreads):
        raise InputError("no rigid transform brings the estimates near the talker. Check the units and the clocks")
    if spreads[1] < found.cost + 1:
        raise InputError(f"the talker keeps to one line, which does not show the rotation. {_WALK}")


def _transform(found: Fit, options: FrameOptions, may_shift: bool) -> Fitted:
    from scipy.spatial.transform import Rotation

    fitted, turn = Fitted(), found.matrix
    if np.linalg.det(turn) < 0:
        x, y, z = (options.hyp_axes or "x,y,z").split(",")
        fitted["hyp_axes"], turn = f"{x},-{y},{z}".replace("--", ""), turn @ MIRROR
    with warnings.catch_warnings():
        # At a pitch of 90 degrees SciPy warns that other angles would do too.
        warnings.filterwarnings("ignore", "Gimbal lock")
        angles = Rotation.from_matrix(turn).as_euler("ZYX", degrees=True)
    fitted["hyp_rotation"] = point(angles.round(2) + 0.0)
    if may_shift:
        fitted["hyp_translation"] = point(found.shift.round(1) + 0.0)
    return fitted


class _Reading:
    """The estimates as one set of options reads them. A linear array's are folded, and its talkers are not."""

    def __init__(self, sides: Sides, parts: str | None, may_shift: bool, fold: float | None) -> None:
        self.fits_offset, self.fits_transform, self.may_shift = parts != "transform", parts != "offset", may_shift
        solve: Callable[[Floats, Floats], Fit] = transforms.unmoved
        if self.fits_transform and fold is not None:
            solve = partial(transforms.of_linear_array, fold=fold)
        elif self.fits_transform:
            solve = partial(transforms.of_either_hand, may_shift=may_shift)
        self.coarse, self.fine = (_Problem(sides, solve, most) for most in (_COARSE, _FINE))

    @property
    def least_cost(self) -> float:
        if self.fits_offset:
            return min(self.coarse.costs.values(), default=np.inf)
        return found.cost if (found := self.fine.at(0)) else np.inf

    def solved(self) -> tuple[int, Fit]:
        offset = _offset(self.coarse, self.fine) if self.fits_offset else 0
        if (found := self.fine.at(offset)) is None:
            raise _too_few()
        if self.fits_transform:
            _refuse_loose(found, self.may_shift)
        return offset, found

    def beats(self, other: "_Reading") -> bool:
        if PLAINLY * self.least_cost + 1 < other.least_cost:
            with suppress(InputError):
                return bool(self.solved())
        return False


def _refuse_other_readings(given: _Reading, others: Mapping[str, _Reading]) -> None:
    for fault, other in others.items():
        if other.beats(given):
            raise InputError(
                f"the two sides seem to follow different conventions: the estimates fit far better with {fault}"
            )


def fit(
    sides: Sides,
    options: FrameOptions,
    *,
    may_shift: bool,
    fold: float | None = None,
    otherwise: Mapping[str, Sides] | None = None,
) -> Fitted:
    """The options that `options.fit` asks for, over all recordings together. The estimates have had the given ones.

    `otherwise` has the sides as other options would read them, where no rotation makes up for the difference.
    """
    if options.fit != "offset" and (options.hyp_rotation or options.hyp_translation):
        raise InputError("the transform is to be fitted, so leave out --hyp-rotation and --hyp-translation")

    def readings(parts: str | None) -> tuple[_Reading, dict[str, _Reading]]:
        others = {fault: _Reading(each, parts, may_shift, fold) for fault, each in (otherwise or {}).items()}
        return _Reading(sides, parts, may_shift, fold), others

    given, others = readings(options.fit)
    _refuse_other_readings(given, others)
    try:
        offset, found = given.solved()
    except InputError as error:
        if not given.fits_transform and fold is not None:
            raise InputError(f"{error.message}. If the array may be turned, use --fit both") from None
        if not given.fits_transform:
            turned, others = readings("both")
            _refuse_other_readings(turned, others)
            if turned.beats(given):
                message = "the offset does not show while the two frames differ. Give the transform, or use --fit both"
                raise InputError(message) from None
        raise
    fitted = Fitted()
    if given.fits_offset:
        fitted["hyp_offset"] = round((offset + microseconds(options.hyp_offset)) / SECOND, 3) + 0.0
    if given.fits_transform and fold is not None:
        fitted["array_rotation"] = _transform(found, options, may_shift)["hyp_rotation"]
    elif given.fits_transform:
        found = transforms.of_the_right_hand(
            found.truth, found.estimates, may_shift=may_shift, is_hand_given=options.hyp_axes is not None
        )
        fitted |= _transform(found, options, may_shift)
    return fitted
