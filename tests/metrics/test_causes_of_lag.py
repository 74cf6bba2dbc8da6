"""A lag is measured where there is one. Where one lag or offset is not the truth, none is claimed."""

import numpy as np
import pandas as pd
import pytest

import rtscore

TIMES = np.arange(5, 45, 0.1)


def walk(recording="a", lag=0.0, offset=0.0, noise=0.0):
    then = TIMES - lag
    path = np.c_[3000 + 1500 * np.sin(then / 3), 2500 + 1200 * np.cos(then / 4.3), np.full(len(then), 1600)]
    path += offset + np.random.default_rng(ord(recording)).normal(0, noise, path.shape)
    return pd.DataFrame(path, columns=list("xyz")).assign(time=TIMES, recording=recording)


def scored(**recordings):
    return rtscore.sloc(
        pd.concat(map(walk, recordings)), pd.concat(walk(name, **fault) for name, fault in recordings.items())
    )


@pytest.mark.parametrize("lags", [(0.2, 1.5), (0, 0, 0, 1), (-1, 0.4, 0.8, 1.2, 2)])
def test_recordings_may_each_have_their_own_lag(lags):
    result = scored(**{name: {"lag": lag, "noise": 10} for name, lag in zip("abcde", lags, strict=False)})
    assert result.causes["lag"].share > 0.9
    assert result.cause_measures["lag"] is None
    assert f"between {min(lags):g} and {max(lags):g} s" in result.cause_notes[1]


def test_noise_gives_no_recording_a_lag_of_its_own():
    result = scored(**{name: {"lag": 0.5, "noise": 150} for name in "abcde"})
    assert result.cause_measures["lag"] == pytest.approx(0.5, abs=0.05)


def test_the_end_of_the_search_is_not_given_as_the_lag():
    result = scored(a={"lag": 5})
    assert result.cause_measures["lag"] is None
    assert "over 3 s" in result.causes["lag"].sentence


def test_opposite_offsets_are_not_said_to_be_none():
    assert "differs between recordings" in scored(a={"offset": 200}, b={"offset": -200}).cause_notes[0]


def test_a_few_estimates_are_not_said_to_scatter():
    assert "too few" in rtscore.sloc(walk()[:6], walk(offset=200)[:6]).causes["jitter"].sentence


def meeting(times, metric, *, seated, pause, named=False):
    """Turns of 3 to 8 s that end in a pause, by three people who sit, or by one who walks on in silence."""
    chance = np.random.default_rng(1)
    ends, who = chance.uniform(3, 8, 30).cumsum(), chance.integers(1, 3, 30).cumsum() % 3
    turn = ends.searchsorted(times)
    seats = np.array([[-1000, -1000], [1000, -800], [0, 1500]])
    x, y = seats[who[turn]].T if seated else (1500 * np.sin(times / 4), 2500 + 1000 * np.cos(times / 2.7))
    columns = {"x": x, "y": y, "z": 1200} if metric == "sloc" else {"azimuth": np.degrees(np.arctan2(y, x))}
    rows = pd.DataFrame(columns | ({"speaker": np.array(list("ABC"))[who[turn]]} if named else {}))
    return rows.where(pd.Series(ends[turn] - times > pause), axis=0)


@pytest.mark.parametrize("metric", ["sloc", "doa"])
@pytest.mark.parametrize("step", [0.1, 0.667])
@pytest.mark.parametrize(
    ("seated", "pause", "named"), [(True, 0, True), (True, 0, False), (True, 0.4, True), (False, 2, False)]
)
def test_a_lag_is_measured_between_estimates_and_across_pauses(seated, pause, named, step, metric):
    dense, sparse = np.arange(0, 120, 0.05), np.arange(2, 118, step)
    reference = meeting(dense, metric, seated=seated, pause=pause, named=named).assign(time=dense)
    for lag in (0.8, 1.2, -0.5):
        estimates = meeting(sparse - lag, metric, seated=seated, pause=pause).assign(time=sparse).dropna()
        result = rtscore.run(metric, reference, estimates)
        assert result.causes["lag"].share >= 0.8
        assert result.cause_measures["lag"] == pytest.approx(lag, abs=0.1)


def test_what_a_fast_talker_did_in_a_pause_makes_no_outliers_of_a_lag():
    def fast(times):
        path = pd.DataFrame({"x": 1500 * np.sin(times / 1.6), "y": 1000 * np.cos(times / 1.1), "z": 1200})
        return path.where(meeting(times, "sloc", seated=False, pause=2).notna())

    dense, sparse = np.arange(0, 120, 0.05), np.arange(2, 118, 0.667)
    result = rtscore.sloc(fast(dense).assign(time=dense), fast(sparse - 0.8).assign(time=sparse).dropna())
    assert result.causes["lag"].share >= 0.8


def test_the_first_recording_is_judged_as_any_other():
    times = np.arange(0, 60, 0.1)
    reference, late = (
        pd.DataFrame({"time": times, "x": 60 * (times - lag).clip(0), "y": 1000, "z": 1600}) for lag in (0, 1.2)
    )
    still = reference.assign(x=500, recording="still")

    def shares(order):
        sides = (pd.concat([each.assign(recording="moving"), still][::order]) for each in (reference, late))
        return {name: cause.share for name, cause in rtscore.sloc(*sides).causes.items()}

    assert shares(1) == pytest.approx(shares(-1))
