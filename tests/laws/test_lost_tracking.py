"""However a tracker shows that it lost a talker, that time is counted and the rest scores as it would have."""

import numpy as np
import pytest

import rtscore

pytestmark = pytest.mark.filterwarnings("ignore::rtscore.ScoringWarning")

STEP, OFF = 0.1, np.array([180, 240, 0])
TIMES = np.arange(200) * STEP
WAYS = {"empty": lambda _: np.nan, "zeros": lambda _: 0, "frozen": lambda last_seen: last_seen}


def table(points, up, **columns):
    x, y, z = points.T
    return {"time": TIMES, "x": x} | ({"y": y, "z": z} if up == "z" else {"y": z, "z": -y}) | columns


@pytest.mark.parametrize(("metric", "error"), [("sloc", "rmse"), ("track", "motp")])
@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("up", ["z", "y"])
@pytest.mark.parametrize("speech", ["activity", "turns"])
def test_lost_time_is_counted_and_changes_no_error(metric, error, way, up, speech):
    chance = np.random.default_rng(list(f"{metric}{way}{up}{speech}".encode()))
    walk = np.linspace([1000, 1000, 1600], [9000, 7000, 1600], len(TIMES)) + chance.normal(0, 2, (len(TIMES), 3))
    first, rows = chance.integers(20, 120), chance.integers(20, 50)
    tracked = walk.copy()
    tracked[first : first + rows] = WAYS[way](walk[first - 1])
    columns = {"activity": np.ones(len(TIMES))} if speech == "activity" else {}
    options = {"speech": [("ann", -1, 21)]} if speech == "turns" else {}
    reference = table(tracked, up, speaker=["ann"] * len(TIMES), **columns)
    result = rtscore.run(metric, reference, table(walk + OFF, up), **options)
    assert getattr(result, error) == pytest.approx(300)
    assert result.lost_seconds - rtscore.run(
        metric, reference | table(walk, up), table(walk + OFF, up), **options
    ).lost_seconds == pytest.approx(rows * STEP)
    assert (result.deletion_rate if metric == "sloc" else result.mota - 1) == 0
