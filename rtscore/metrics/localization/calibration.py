"""Estimating a hypothesis's clock offset and rigid transform from times at which one talker moves alone.

Each offset on a grid gets its best transform, and the best offset is then refined. Fits are reweighted, and the worst
fifth of the errors are left out of the cost, so that stray estimates do not pull them.
"""

import warnings
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypedDict

import numpy as np

from rtscore.metrics.localization.coordinates import in_region
from rtscore.metrics.localization.options import FrameOptions, Triple, point
from rtscore.metrics.localization.timeline import Placed, Timeline
from rtscore.model.arrays import changes
from rtscore.model.errors import InputError
from rtscore.model.options import flag
from rtscore.model.pairing import Pair
from rtscore.model.positions import Positions
from rtscore.model.times import SECOND, Floats, Integers, microseconds

Sides = Sequence[tuple[Pair[Positions], Timeline, Placed]]

# Offsets are tried this far around 0, and around those that make both sides begin or end together.
_REACH, _GRID = 10 * SECOND, SECOND // 10
_FEWEST, _COARSE, _FINE = 10, 300, 20_000
_MIRROR = np.diag([1.0, -1.0, 1.0])
_WALK = "Record one talker who walks an irregular path, changing direction and speed"


class Fitted(TypedDict, total=False):
    hyp_offset: float
    hyp_axes: str
    hyp_rotation: Triple
    hyp_translation: Triple


def as_flags(options: Mapping[str, object]) -> str:
    def text(value: object) -> str:
        return ",".join(map(str, value)) if isinstance(value, tuple | list) else str(value)

    return " ".join(f"{flag(name)} {text(value)}" for name, value in options.items())


class _Fit(NamedTuple):
    # The mean of all but the worst errors, in millimetres.
    cost: float
    matrix: Floats
    shift: Floats
    truth: Floats


def _rigid(truth: Floats, estimates: Floats, may_shift: bool, mirror: Floats) -> _Fit:
    from scipy.spatial.transform import Rotation

    weights, mirrored = np.ones(len(truth)), estimates @ mirror
    for _ in range(4):
        centres = [np.average(each, 0, weights) if may_shift else np.zeros(3) for each in (truth, mirrored)]
        with warnings.catch_warnings():
            # `fit` refuses such a rotation. All threads share the filters, so this one names its message.
            warnings.filterwarnings("ignore", "Optimal rotation is not uniquely")
            turn = Rotation.align_vectors(truth - centres[0], mirrored - centres[1], weights)[0].as_matrix()
        shift = centres[0] - turn @ centres[1]
        errors = np.linalg.norm(mirrored @ turn.T + shift - truth, axis=1)
        weights = 1 / (1 + (errors / (2 * np.median(errors) + 1e-6)) ** 2)
    return _Fit(_cost(errors), turn @ mirror, shift, truth)


def turned_onto(truth: Floats, directions: Floats) -> Floats:
    return directions @ _rigid(truth, directions, False, np.eye(3)).matrix.T


def _cost(errors: Floats) -> float:
    return float(np.sort(errors)[: len(errors) * 4 // 5].mean())


class _Problem:
    def __init__(self, sides: Sides, fits_transform: bool, may_shift: bool, most: int) -> None:
        self.fits_transform, self.may_shift = fits_transform, may_shift
        self.sides: list[tuple[Pair[Positions], Timeline, Integers, Floats]] = []
        every = sum(len(estimates.time) for *_, estimates in sides) // most + 1
        for pair, timeline, estimates in sides:
            is_first = changes(estimates.time)
            alone = np.flatnonzero(is_first & np.roll(is_first, -1))[::every]
            if len(timeline.size):
                self.sides.append((pair, timeline, estimates.time[alone], estimates.position[alone]))

    def at(self, offset: int) -> _Fit | None:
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
        if len(truth) < _FEWEST:
            return None
        if not self.fits_transform:
            return _Fit(_cost(np.linalg.norm(estimates - truth, axis=1)), np.eye(3), np.zeros(3), truth)
        proper, mirrored = (_rigid(truth, estimates, self.may_shift, each) for each in (np.eye(3), _MIRROR))
        # In one plane, a mirror image fits as well as a frame turned upside down, and is the likelier.
        is_upright = mirrored.matrix[2, 2] > proper.matrix[2, 2] + 1 and mirrored.cost < 1.5 * proper.cost + 1e-3
        return mirrored if is_upright or mirrored.cost < proper.cost / 1.5 - 1e-3 else proper


def _too_few() -> InputError:
    return InputError(f"fewer than {_FEWEST} single estimates meet a talker who is alone, too few to fit. {_WALK}")


def _offset(coarse: _Problem, fine: _Problem) -> int:
    from scipy.optimize import minimize_scalar

    anchors = [0]
    for _, timeline, times, _ in coarse.sides[:1]:
        if len(times) and len(known := timeline.placed.time):
            anchors += [known[0] - times[0], known[-1] - times[-1]]
    grid = np.unique(np.add.outer(np.array(anchors) // _GRID * _GRID, np.arange(-_REACH, _REACH + 1, _GRID)))
    fits = {offset: found for offset in grid.tolist() if (found := coarse.at(offset))}
    if not fits:
        raise _too_few()
    # A short overlap can fit by chance.
    most = max(len(each.truth) for each in fits.values())
    costs = {offset: each.cost for offset, each in fits.items() if len(each.truth) >= 0.6 * most}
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


def _refuse_loose(found: _Fit, may_shift: bool) -> None:
    centred = found.truth - found.truth.mean(axis=0)
    spreads = np.linalg.svd(centred if may_shift else found.truth, compute_uv=False) / len(centred) ** 0.5
    if found.cost > 0.6 * np.linalg.norm(spreads):
        raise InputError("no rigid transform brings the estimates near the talker. Check the units and the clocks")
    if spreads[1] < found.cost + 1:
        raise InputError(f"the talker keeps to one line, which does not show the rotation. {_WALK}")


def _transform(found: _Fit, options: FrameOptions, may_shift: bool) -> Fitted:
    from scipy.spatial.transform import Rotation

    fitted, turn = Fitted(), found.matrix
    if np.linalg.det(turn) < 0:
        x, y, z = (options.hyp_axes or "x,y,z").split(",")
        fitted["hyp_axes"], turn = f"{x},-{y},{z}".replace("--", ""), turn @ _MIRROR
    with warnings.catch_warnings():
        # At a pitch of 90 degrees SciPy warns that other angles would do too.
        warnings.filterwarnings("ignore", "Gimbal lock")
        angles = Rotation.from_matrix(turn).as_euler("ZYX", degrees=True)
    fitted["hyp_rotation"] = point(angles.round(2) + 0.0)
    if may_shift:
        fitted["hyp_translation"] = point(found.shift.round(1) + 0.0)
    return fitted


def fit(sides: Sides, options: FrameOptions, *, may_shift: bool) -> Fitted:
    """The options that `options.fit` asks for, over all recordings together. The estimates have had the given ones."""
    fits_transform = options.fit != "offset"
    if fits_transform and (options.hyp_rotation or options.hyp_translation):
        raise InputError("the transform is to be fitted, so leave out --hyp-rotation and --hyp-translation")
    coarse, fine = (_Problem(sides, fits_transform, may_shift, most) for most in (_COARSE, _FINE))
    fitted, offset = Fitted(), 0
    if options.fit != "transform":
        offset = _offset(coarse, fine)
        fitted["hyp_offset"] = round((offset + microseconds(options.hyp_offset)) / SECOND, 3) + 0.0
    if (found := fine.at(offset)) is None:
        raise _too_few()
    if fits_transform:
        _refuse_loose(found, may_shift)
        fitted |= _transform(found, options, may_shift)
    return fitted
