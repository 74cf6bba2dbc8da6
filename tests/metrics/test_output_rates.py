"""Rates that change, rows that are left empty, and what `track` draws and counts, on synthetic walks."""

import numpy as np
import pytest

import rtscore
from rtscore.analysis.standing import standing_of
from tests.metrics.test_pilots import walk

ARRAY = {"array": "3000,500,1000mm"}
TRACKED = np.arange(0, 600) / 10


def rows(times, is_given=True):
    return np.column_stack([times, np.where(np.reshape(is_given, (-1, 1)), walk(times), np.nan)]).round(6)


def at_rates(*rates):
    length = 60 / len(rates)
    return np.concatenate([n * length + np.arange(0, length, 1 / rate) for n, rate in enumerate(rates)])


@pytest.mark.parametrize("rates", [(20, 2), (1, 100), (50, 5, 1), (30, 1.5, 30)])
def test_a_steady_change_of_rate_is_no_error(rates):
    times = at_rates(*rates)
    times[:-1] += np.diff(times) * np.random.default_rng(0).uniform(0, 0.1, len(times) - 1)
    assert rtscore.track(rows(TRACKED), rows(times)).mota == 1
    reference = rows(TRACKED, TRACKED % 10 < 7)
    located, pointed = rtscore.sloc(reference, rows(times)), rtscore.doa(reference, rows(times), **ARRAY)
    assert (located.deletions, pointed.missed) == (0, 0)
    for start in (0, 50):
        is_given = (times % 10 < 6.95) | ((times > start) & (times < start + 10))
        for metric, options in (("sloc", {}), ("doa", ARRAY)):
            found = rtscore.run(metric, reference, rows(times[is_given]), **options)
            assert found.false_alarm_rate == pytest.approx(1 / 6, abs=0.03)


@pytest.mark.parametrize("seed", range(3))
def test_dropouts_stay_misses_and_bursts_change_nothing(seed):
    chance, times = np.random.default_rng(seed), at_rates(20, 2)
    dropped = np.concatenate([[start + n for n in range(chance.integers(2, 12))] for start in range(31, 580, 60)])
    is_missed = np.isin(TRACKED, times[dropped].round(6))
    bursts = np.add.outer(chance.choice(times[610:-5], 2), np.arange(1, 30) / 1000).ravel()
    assert rtscore.track(rows(TRACKED), rows(np.sort([*np.delete(times, dropped), *bursts]))).misses == pytest.approx(
        is_missed.sum(), abs=2
    )


def share(metric, hypothesis, **options):
    result = rtscore.run(metric, rows(TRACKED, TRACKED % 10 < 7), hypothesis, **options)
    return standing_of(result, result.headline).share


METRICS = [("sloc", {}), ("doa", ARRAY), ("sloc", {"protocol": "rt05s"})]
CLOCK = np.arange(6000) / 100


@pytest.mark.parametrize(("metric", "options"), METRICS)
@pytest.mark.parametrize("kept", [0.03, 0.4, 0.8])
def test_empty_rows_answer_for_nothing(metric, options, kept):
    is_given = np.random.default_rng(0).random(len(CLOCK)) < kept
    assert share(metric, rows(CLOCK, is_given), **options) == pytest.approx(kept, abs=0.04)


@pytest.mark.parametrize(("metric", "options"), METRICS[:2])
@pytest.mark.parametrize("rates", [(1,), (3,), (30,), (40,), (20, 2)])
def test_padding_declines_nothing(metric, options, rates):
    is_given = np.isin(np.arange(len(CLOCK)), np.floor(at_rates(*rates) * 100 + 1e-6)) & (CLOCK % 10 < 6.95)
    assert share(metric, rows(CLOCK, is_given), **options) == pytest.approx(
        share(metric, rows(CLOCK[is_given]), **options), abs=0.002
    )


def padded(hop, tick, is_given):
    clock = np.arange(0, 60, tick)
    is_due = np.isin(np.arange(len(clock)), np.rint(np.arange(0, 60, hop) / tick))
    return rows(clock, is_due & is_given(clock))


@pytest.mark.parametrize(
    ("hop", "tick"), [(0.1, 0.05), (0.1, 0.01), (0.5, 0.02), (0.064, 0.05), (0.128, 0.1), (0.04, 1 / 30), (0.106, 0.1)]
)
def test_padding_is_no_miss(hop, tick):
    hypothesis = padded(hop, tick, lambda time: time % 10 < 6.95)
    assert rtscore.track(rows(CLOCK, CLOCK % 10 < 6.95), hypothesis).mota == pytest.approx(1, abs=0.005)
    for metric, options in METRICS[:2]:
        assert share(metric, hypothesis, **options) == pytest.approx(1, abs=0.005)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("away", [0, 2000])
def test_padding_leaves_pauses_dropouts_and_false_tracks_as_they_are(seed, away):
    is_given = (np.random.default_rng(seed).random(300) < 0.8) & (np.arange(300) % 50 < 40)
    plain, longer = (
        rtscore.track(
            rows(CLOCK[1::2]),
            padded(0.2, tick, lambda time: is_given[(time * 5 + 0.01).astype(int)]) + away * np.eye(4)[1],
        )
        for tick in (0.2, 0.02)
    )
    assert plain.misses > 900
    assert (longer.misses, longer.false_positives) == pytest.approx((plain.misses, plain.false_positives), abs=5)


@pytest.mark.parametrize("kept", [0.6, 0.7, 0.8, 0.95])
def test_rows_that_are_declined_at_random_are_not_padding(kept):
    is_given = np.random.default_rng(1).random(len(TRACKED)) < kept
    assert rtscore.track(rows(TRACKED), rows(TRACKED, is_given)).misses == (~is_given).sum()


@pytest.mark.parametrize("seed", range(3))
def test_an_irregular_slower_rate_scores_as_it_does_alone(seed):
    slow = 30 + np.random.default_rng(seed).uniform(0.25, 0.75, 90).cumsum()
    times = np.append(np.arange(601) / 20, slow[slow < 60])
    alone = rtscore.track(rows(TRACKED[300:]), rows(times[600:]))
    assert rtscore.track(rows(TRACKED), rows(times)).misses == alone.misses == 0


def test_strays_in_silence_are_not_a_slower_rate():
    strays = 31 + np.tile([0.3, 0.9, 0.5, 1.1], 6).cumsum()
    found = rtscore.track(rows(TRACKED, TRACKED < 30), rows(np.append(TRACKED[:300], strays)))
    assert found.false_positives == len(strays)


@pytest.mark.parametrize(
    ("metric", "measure"),
    [("sloc", "rmse"), ("sloc", "share_within_radius"), ("doa", "angle_error"), ("doa", "share_within_tolerance")],
)
def test_keeping_only_the_best_estimates_does_not_win(metric, measure):
    noise = np.random.default_rng(0).normal(0, 600, (len(CLOCK), 3))
    sizes, noise = np.linalg.norm(noise, axis=1), np.pad(noise, ((0, 0), (1, 0)))
    systems = {"all": rows(CLOCK) + noise, "best": rows(CLOCK, sizes < np.percentile(sizes, 3)) + noise}
    found = rtscore.compare(metric, rows(TRACKED), systems, measure=measure, **ARRAY)
    assert "its empty rows decline" in standing_of(found.systems["best"], measure).set_aside


@pytest.mark.parametrize("protocol", [None, "clear"])
def test_track_counts_a_hole_in_the_reference(protocol):
    reference = rows(np.delete(TRACKED, slice(100, 150)))
    assert rtscore.track(reference, rows(TRACKED), protocol=protocol).unscored_seconds == pytest.approx(5)


def test_track_maps_each_talker_s_error_where_they_stood():
    def standing(**places):
        return [
            {"time": time, "speaker": who, "x": x, "y": 2000, "z": 1500}
            for time in range(5)
            for who, x in places.items()
        ]

    (score,) = rtscore.track(standing(a=1000, b=5000, c=8000), standing(p=5400, q=1000)).recordings.values()
    picture = score.details.picture()
    assert set(zip(picture.places[:, 0], picture.own_errors, strict=True)) == {(1000, 0), (5000, 400), (8000, 500)}
