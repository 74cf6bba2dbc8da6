"""Calibration where a wrong answer fits nearly as well as the right one, on synthetic walks."""

import numpy as np
import pytest

import rtscore
from rtscore import InputError
from tests.metrics.test_pilots import OUTPUT, TRACKED, turn, walk

ARRAY = np.array([3000, 500, 1500])
UPSIDE_DOWN, LEFT_Y_UP, LEFT = np.diag([1, -1, -1]), np.eye(3)[[0, 2, 1]], np.diag([1, -1, 1])


def level(time, bob):
    return walk(time) * [1, 1, 0] + np.outer(1500 + bob * np.sin(time), [0, 0, 1])


def sides(metric, frame, bob, noise, seed=0):
    points = (level(OUTPUT, bob) + np.random.default_rng(seed).normal(0, noise, (len(OUTPUT), 3)) - ARRAY) @ frame.T
    points = points / np.linalg.norm(points, axis=1, keepdims=True) if metric == "doa" else points + 4000
    return np.column_stack([TRACKED, level(TRACKED, bob)]), np.column_stack([OUTPUT, points])


def calibrated(metric, *files, **options):
    common = {"array": "3000,500,1500mm"} if metric == "doa" else {}
    return rtscore.calibrate(metric, *files, **{"fit": "transform", **common, **options})


@pytest.mark.parametrize("metric", ["sloc", "doa"])
@pytest.mark.parametrize(("seed", "frame"), list(enumerate([UPSIDE_DOWN, LEFT_Y_UP, LEFT, turn(70, 0, 90)])))
def test_a_nearly_level_walk_shows_the_hand(metric, seed, frame):
    found = calibrated(metric, *sides(metric, frame, 50, 42, seed)).options
    assert turn(*found["hyp_rotation"]) @ (LEFT if "hyp_axes" in found else np.eye(3)) == pytest.approx(
        frame.T, abs=0.05
    )


@pytest.mark.parametrize("metric", ["sloc", "doa"])
@pytest.mark.parametrize(("frame", "axes"), [(UPSIDE_DOWN, "x,y,z"), (LEFT_Y_UP, "x,-y,z"), (LEFT, "x,-y,z")])
def test_a_level_walk_needs_the_hand_unless_it_is_upright(metric, frame, axes):
    with pytest.raises(InputError, match="moves up and down"):
        calibrated(metric, *sides(metric, frame, 0, 50))
    found = calibrated(metric, *sides(metric, frame, 0, 50), hyp_axes=axes).options
    assert turn(*found["hyp_rotation"]) @ (LEFT if "-" in axes else np.eye(3)) == pytest.approx(frame.T, abs=0.05)
    assert "hyp_axes" not in calibrated(metric, *sides(metric, turn(130), 0, 50)).options


@pytest.mark.parametrize("frame", [LEFT, np.diag([1, 1, -1]), UPSIDE_DOWN])
@pytest.mark.parametrize(("below", "noise"), [(500, 100), (700, 30), (250, 30)])
def test_a_level_walk_shows_the_hand_to_an_array_below_it(frame, below, noise):
    def wandering(time):
        x = 3000 + 1500 * np.sin(time / 4.1) + 400 * np.sin(time / 1.3)
        return np.column_stack([x, 3000 + 1200 * np.cos(time / 5.7) + 300 * np.sin(time / 2.1), 1500 + 0 * time])

    times = np.arange(600) / 10
    path = wandering(times) + np.random.default_rng(below).normal(0, noise, (len(times), 3))
    points = (path - ARRAY + [0, 0, below]) @ frame.T
    estimates = np.column_stack([times, points / np.linalg.norm(points, axis=1, keepdims=True)])
    reference = np.column_stack([times, wandering(times)])
    found = calibrated("doa", reference, estimates, array=f"3000,500,{1500 - below}mm").options
    assert turn(*found["hyp_rotation"]) @ (LEFT if "hyp_axes" in found else np.eye(3)) == pytest.approx(
        frame.T, abs=0.05
    )


def angles(yaw):
    x, y, z = ((walk(OUTPUT) - [3000, 500, 1000]) @ turn(yaw)).T
    noise = np.random.default_rng(yaw).normal(0, 1, (2, len(x)))
    return np.degrees([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))]) + noise


@pytest.mark.parametrize(("yaw", "fit"), [(0, "offset"), (40, "transform")])
def test_a_colatitude_is_named(yaw, fit):
    azimuth, elevation = angles(yaw)
    files = np.column_stack([TRACKED, walk(TRACKED)]), np.column_stack([OUTPUT, azimuth, 90 - elevation.clip(1)])
    with pytest.raises(InputError, match="--hyp-convention fn-ssl"):
        calibrated("doa", *files, array="3000,500,1000mm", fit=fit)
    assert calibrated("doa", *files, array="3000,500,1000mm", fit=fit, hyp_convention="fn-ssl").result.value < 2


@pytest.mark.parametrize(("yaw", "fold"), [(35, 0), (80, 0), (200, 90), (310, 20)])
def test_a_linear_array_s_turn_is_fitted(yaw, fold):
    azimuth = fold + np.abs((angles(yaw)[0] - fold + 180) % 360 - 180)
    files = np.column_stack([TRACKED, walk(TRACKED)]), np.column_stack([OUTPUT, azimuth])
    found = calibrated("doa", *files, array="3000,500,1000mm", fold=fold)
    assert found.options["array_rotation"][0] % 360 == pytest.approx(yaw, abs=0.5)
    assert rtscore.doa(*files, array="3000,500,1000mm", fold=fold, **found.options).value == found.result.value < 1
