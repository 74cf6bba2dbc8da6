"""A false track costs the time that it lasts, whatever its rate and its stamps. All inputs are synthetic."""

import numpy as np
import pytest

import rtscore
from tests.metrics.test_pilots import walk

TIMES = np.arange(0.05, 40, 0.1).round(6)
SPEECH, SILENCE = TIMES[:200], TIMES[200:]
ARRAY = {"array": (0, 0, 1500)}


def at(times, azimuth, who):
    x, y = 3000 * np.cos(np.radians(azimuth)), 3000 * np.sin(np.radians(azimuth))
    return [{"time": time, "speaker": who, "x": x, "y": y, "z": 1500 + 0 * x} for time in times.tolist()]


REFERENCE = at(SPEECH, 30, "a") + at(SILENCE, np.nan, "")


@pytest.mark.parametrize("azimuth", [45, 170])
@pytest.mark.parametrize("late", [0, 0.03])
@pytest.mark.parametrize(("true", "false"), [(1, 1), (1, 2), (1, 5), (2, 1), (5, 1), (2, 3), (2, 2)])
def test_a_false_track_in_speech_and_in_silence(true, false, late, azimuth):
    """Each track takes every so many of the stamps. The false one lasts for 12 s of the speech and 9 of the silence."""
    hypothesis = at(SPEECH[::true], 32, "true") + at(TIMES[80:290:false] + late, azimuth, "false")
    found = rtscore.doa(REFERENCE, hypothesis, **ARRAY).total
    assert (found.extra, found.false_alarms) == pytest.approx((12, 9), abs=0.45)
    assert (found.angle_error, found.missed) == pytest.approx((2, 0))
    assert rtscore.track(REFERENCE, hypothesis).false_positives == pytest.approx(210, abs=3)


@pytest.mark.parametrize(("true", "false"), [(1, 2), (1, 5), (2, 1), (5, 1)])
@pytest.mark.parametrize("names", [("true", "false"), ("", "")])
def test_a_false_track_of_sloc(true, false, names):
    hypothesis = at(SPEECH[::true], 30, names[0]) + at(SILENCE[50:150:false], 170, names[1])
    assert rtscore.sloc(REFERENCE, hypothesis).false_alarm_rate == pytest.approx(0.5)


@pytest.mark.parametrize("azimuth", [45, 170])
@pytest.mark.parametrize("late", [0, 0.03])
@pytest.mark.parametrize("names", [("", ""), ("true", ""), ("", "false")])
@pytest.mark.parametrize(("true", "false"), [(1, 1), (1, 2), (1, 5), (2, 1), (2, 3)])
def test_a_false_track_costs_the_same_without_ids(true, false, names, late, azimuth):
    hypothesis = at(SPEECH[::true], 32, names[0]) + at(TIMES[80:290:false] + late, azimuth, names[1])
    found = rtscore.doa(REFERENCE, hypothesis, **ARRAY).total
    assert (found.extra, found.false_alarms) == pytest.approx((12, 9), abs=0.45)
    assert (found.angle_error, found.missed) == pytest.approx((2, 0))
    tracked = rtscore.track(REFERENCE, hypothesis)
    assert (tracked.false_positives, tracked.mismatches) == (pytest.approx(210, abs=3), 0)


@pytest.mark.parametrize("every", [2, 5, 10])
@pytest.mark.parametrize(("noise", "jitter"), [(30, 0), (150, 0), (30, 0.03)])
def test_a_periodic_reflection_of_a_walking_talker_costs_the_same_without_ids(every, noise, jitter):
    """A track's rate from 1 Hz up is no error, and no gain: it is false throughout."""
    chance = np.random.default_rng(every)
    times = TIMES + chance.uniform(-jitter, jitter, len(TIMES))
    talker = np.column_stack([times, 0 * times, walk(times) + chance.normal(0, noise, (len(times), 3))])
    named = np.vstack([talker, talker[::every] * [1, 1, -1, 1, 1] + [0, 1, 0, 0, 0]])
    named, reference = named[np.argsort(named[:, 0])], np.column_stack([TIMES, walk(TIMES)])
    for metric, measure, whole, options in (("doa", "extra_rate", 1, ARRAY), ("track", "false_positives", 400, {})):
        with_ids, without = (
            rtscore.run(metric, reference, each, **options).measured(measure)
            for each in (named, np.delete(named, 1, 1))
        )
        assert without == pytest.approx(with_ids, rel=0.005)
        assert without == pytest.approx(whole, rel=0.05)


@pytest.mark.parametrize("turn", [SPEECH[120::2], SPEECH[140::3]])
def test_a_stream_that_slows_down_is_one_track(turn):
    first = SPEECH[: np.searchsorted(SPEECH, turn[0])]
    hypothesis = at(first, 30, "") + at(turn, 90, "")
    reference = at(first, 30, "a") + at(SPEECH[len(first) :], 90, "b")
    found = rtscore.track(reference, hypothesis)
    # Its one track passes from the first talker to the second.
    assert (found.mismatches, found.misses, found.false_positives) == (1, 0, 0)


@pytest.mark.parametrize("every", [2, 3, 10])
def test_outliers_in_one_even_stream_are_no_track(every):
    is_wrong = np.arange(len(SPEECH)) % every == 0
    found = rtscore.doa(REFERENCE, at(SPEECH[~is_wrong], 30, "") + at(SPEECH[is_wrong], 130, ""), **ARRAY)
    assert (found.extra_rate, found.angle_error) == pytest.approx((0, 100 * is_wrong.mean()))


@pytest.mark.parametrize("who", ["false", ""])
@pytest.mark.parametrize("share", [0.03, 0.2, 0.5])
def test_strays_under_one_id_cost_a_step_each(share, who):
    strays = TIMES[np.random.default_rng(0).random(len(TIMES)) < share]
    found = rtscore.doa(REFERENCE, at(SPEECH, 30, who and "true") + at(strays, 170, who), **ARRAY).total
    assert (found.extra, found.false_alarms) == pytest.approx(((strays < 20).sum() / 10, (strays > 20).sum() / 10))


@pytest.mark.parametrize("share", [0.05, 0.15, 0.3])
def test_second_peaks_without_ids_are_one_false_positive_each(share):
    chance = np.random.default_rng(0)
    peaks = np.flatnonzero(chance.random(len(SPEECH)) < share)
    strays = [row for each in peaks for row in at(SPEECH[[each]], chance.uniform(90, 330), "")]
    found = rtscore.track(REFERENCE, at(SPEECH, 30, "") + strays)
    assert (found.false_positives, found.misses, found.mismatches) == (len(peaks), 0, 0)


def test_second_peaks_all_over_a_room_are_no_slow_tracks():
    times = np.arange(0, 600, 0.1)
    reference = np.column_stack([times, walk(times / 10)])
    hypothesis = reference.repeat(2, axis=0)
    hypothesis[1::2, 1:] = np.random.default_rng(0).uniform(0, 6000, (len(times), 3))
    found = rtscore.track(reference, hypothesis)
    assert (found.false_positives, found.mismatches) == (len(times), 0)


def test_empty_rows_say_that_a_track_is_not_there_in_between():
    hypothesis = at(SPEECH, 30, "true") + at(TIMES[::2], 170, "false") + at(TIMES[1::2], np.nan, "false")
    found = rtscore.doa(REFERENCE, hypothesis, **ARRAY).total
    assert (found.extra, found.false_alarms) == pytest.approx((10, 10), abs=0.1)


@pytest.mark.parametrize("share", [0.1, 0.5])
def test_an_id_that_flickers_is_one_source(share):
    is_other = np.random.default_rng(1).random(len(SPEECH)) < share
    found = rtscore.doa(REFERENCE, at(SPEECH[~is_other], 34, "1") + at(SPEECH[is_other], 31, "2"), **ARRAY)
    assert (found.extra_rate, found.angle_error) == pytest.approx((0, 4 - 3 * is_other.mean()))


@pytest.mark.parametrize("every", [2, 10])
def test_a_false_track_does_not_take_a_talker_before_a_slow_one_is_due(every):
    hypothesis = at(SPEECH[::every], 32, "true") + at(SPEECH, 170, "false")
    assert rtscore.doa(REFERENCE, hypothesis, **ARRAY).angle_error == pytest.approx(2)
