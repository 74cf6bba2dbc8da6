"""The turn and shift that bring estimates onto the truth. Fits are reweighted, so that strays do not pull them."""

import warnings
from typing import NamedTuple

import numpy as np

from rtscore.model.errors import InputError
from rtscore.model.times import Floats

MIRROR = np.diag([1.0, -1.0, 1.0])
# Errors that are close in time are alike, so a lead is tested over this many stretches, and must be so many sigmas.
_STRETCHES, _SIGMAS = 16, 4
# A fit is plainly better, without that test, than another that costs this many times as much.
PLAINLY = 1.25
# The cosine of the greatest tilt, 45°, at which a frame is upright.
_UPRIGHT = 0.5**0.5


class Fit(NamedTuple):
    matrix: Floats
    shift: Floats
    truth: Floats
    estimates: Floats
    # In millimetres.
    errors: Floats

    @property
    def cost(self) -> float:
        return float(_cost(self.errors))


def _cost(errors: Floats) -> Floats:
    """The mean of all but the worst fifth."""
    return np.asarray(np.sort(errors)[..., : errors.shape[-1] * 4 // 5].mean(axis=-1))


def _weights(errors: Floats) -> Floats:
    return np.asarray(1 / (1 + (errors / (2 * np.median(errors) + 1e-6)) ** 2))


def unmoved(truth: Floats, estimates: Floats) -> Fit:
    return Fit(np.eye(3), np.zeros(3), truth, estimates, np.linalg.norm(estimates - truth, axis=1))


def _rigid(truth: Floats, estimates: Floats, may_shift: bool, mirror: Floats) -> Fit:
    from scipy.spatial.transform import Rotation

    weights, mirrored = np.ones(len(truth)), estimates @ mirror
    for _ in range(4):
        centres = [np.average(each, 0, weights) if may_shift else np.zeros(3) for each in (truth, mirrored)]
        with warnings.catch_warnings():
            # Calibration refuses such a rotation. All threads share the filters, so this one names its message.
            warnings.filterwarnings("ignore", "Optimal rotation is not uniquely")
            turn = Rotation.align_vectors(truth - centres[0], mirrored - centres[1], weights)[0].as_matrix()
        shift = centres[0] - turn @ centres[1]
        errors = np.linalg.norm(mirrored @ turn.T + shift - truth, axis=1)
        weights = _weights(errors)
    return Fit(turn @ mirror, shift, truth, estimates, errors)


def turned_onto(truth: Floats, directions: Floats) -> Floats:
    return directions @ _rigid(truth, directions, False, np.eye(3)).matrix.T


def of_either_hand(truth: Floats, estimates: Floats, *, may_shift: bool) -> Fit:
    return min((_rigid(truth, estimates, may_shift, each) for each in (np.eye(3), MIRROR)), key=lambda fit: fit.cost)


def _is_plainly_better(one: Fit, other: Fit) -> bool:
    if PLAINLY * one.cost + 1 < other.cost:
        return True
    # Gains are relative, or the few stretches in which the wrong hand errs most would pass for scatter.
    gains = (other.errors**2 - one.errors**2) / (other.errors**2 + one.errors**2 + 1)
    means = np.array([each.mean() for each in np.array_split(gains, min(len(gains), _STRETCHES))])
    return bool(means.mean() > _SIGMAS * means.std(ddof=1) / len(means) ** 0.5 + 1e-3)


def of_the_right_hand(truth: Floats, estimates: Floats, *, may_shift: bool, is_hand_given: bool) -> Fit:
    """A walk in one plane fits its mirror image too, once that is turned over. Away from the plane, the two differ."""
    proper, mirrored = (_rigid(truth, estimates, may_shift, each) for each in (np.eye(3), MIRROR))
    heights = estimates[:, 2] - estimates[0, 2] * may_shift
    if np.abs(heights).max() < 1e-3:
        # Estimates that have no heights come out the same either way.
        return max(proper, mirrored, key=lambda fit: fit.matrix[2, 2])
    if _is_plainly_better(mirrored, proper):
        return mirrored
    if _is_plainly_better(proper, mirrored) or is_hand_given or proper.matrix[2, 2] > _UPRIGHT:
        return proper
    raise InputError(
        "the talker keeps to one plane, where a mirror image fits as well as a frame that is turned over. Record one "
        "who also moves up and down, or give the system's axes with --hyp-axes: x,y,z will do if both frames are "
        "right-handed, and x,-y,z if one is left-handed"
    )


def of_linear_array(truth: Floats, estimates: Floats, *, fold: float) -> Fit:
    """The turn about z of an array that tells only how far a direction is from its axis, at the azimuth `fold`."""
    axis, across = np.radians(fold), np.hypot(truth[:, 0], truth[:, 1])

    def wrapped(angles: Floats) -> Floats:
        return np.asarray((angles + np.pi) % (2 * np.pi) - np.pi)

    bearings, given = (np.arctan2(each[:, 1], each[:, 0]) - axis for each in (truth, estimates))
    given, yaws = np.abs(wrapped(given)), np.radians(np.arange(0, 360, 5))
    yaw = yaws[_cost(np.abs(np.abs(wrapped(bearings - yaws[:, None])) - given)).argmin()]
    for _ in range(8):
        seen = wrapped(bearings - yaw)
        misses = seen - np.copysign(given, seen)
        yaw += np.average(misses, weights=_weights(np.abs(misses)))
    around = axis + np.abs(wrapped(bearings - yaw))
    folded = np.column_stack([across * np.cos(around), across * np.sin(around), truth[:, 2]])
    turn = np.array([[np.cos(yaw), -np.sin(yaw), 0], [np.sin(yaw), np.cos(yaw), 0], [0, 0, 1]])
    return unmoved(folded, estimates)._replace(matrix=turn)
