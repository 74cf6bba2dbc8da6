"""Lost tracking is unscored and counted, and not silence, in every input that can show it. All are synthetic."""

import numpy as np
import pandas as pd
import pytest

import rtscore
from rtscore import InputError
from tests.metrics.test_pilot_files import table
from tests.metrics.test_pilots import ARRAY, OUTPUT, TRACKED, walk

IS_LOST = (TRACKED >= 10) & (TRACKED < 13)
HYPOTHESIS = np.column_stack([OUTPUT, walk(OUTPUT)])
FAULTS = {"sloc": ("rmse", "false_alarms"), "track": ("motp", "false_positives"), "doa": ("angle_error", "extra")}


def poses(points):
    return np.column_stack([TRACKED, points / 1000, np.tile([0, 0, 0, 1], (len(points), 1))])


def tum(path, points):
    np.savetxt(path, poses(points), "%.7f")
    return path


SAVED = {
    "tum": lambda folder, points: tum(folder / "a.tum", points),
    "array": lambda folder, points: poses(points),
    "poses": lambda folder, points: table(folder / "a.csv", "time,x (m),y,z,qx,qy,qz,qw", *poses(points).T),
    "speaking": lambda folder, points: table(folder / "a.csv", "time,x,y,z,speaking", TRACKED, *points.T, 1),
    "frame": lambda folder, points: rtscore.load(tum(folder / "a.tum", points)).to_dataframe(),
}


def scored(metric, reference, hypothesis=HYPOTHESIS, **options):
    return rtscore.run(metric, reference, hypothesis, **options, **({"array": ARRAY} if metric == "doa" else {}))


@pytest.mark.parametrize("mark", [np.nan, 0])
@pytest.mark.parametrize(("form", "metric"), [*((each, "sloc") for each in SAVED), ("tum", "track"), ("tum", "doa")])
def test_lost_tracking_is_counted_without_turns(tmp_path, form, metric, mark):
    reference = SAVED[form](tmp_path, np.where(IS_LOST[:, None], mark, walk(TRACKED)))
    found = rtscore.run(metric, reference, HYPOTHESIS, **({"array": ARRAY / 1000} if metric == "doa" else {}))
    assert [found.measured(each) for each in FAULTS[metric]] == pytest.approx([0, 0], abs=0.2)
    assert (found.total.lost_seconds, found.total.unscored_estimates) == pytest.approx((3, 15), abs=1)
    assert found.total.lost_seconds == pytest.approx(3)
    assert "tracking is lost for 3 s" in found.warnings[-1]


@pytest.mark.parametrize(("mark", "lost", "silent"), [(np.nan, 0, 3), (0, 3, 0)])
def test_among_plain_positions_an_empty_row_is_silence_and_zeros_are_lost(mark, lost, silent):
    found = scored("sloc", np.column_stack([TRACKED, np.where(IS_LOST[:, None], mark, walk(TRACKED))])).total
    assert (found.lost_seconds, found.silent_frames * 0.667) == pytest.approx((lost, silent))


def test_a_folder_of_talkers_that_is_read_as_recordings_names_its_format(tmp_path):
    for name in "ab":
        tum(tmp_path / f"{name}.tum", walk(TRACKED))
    named = [{"recording": "room", "time": 1, "x": 3000, "y": 3000, "z": 1500}]
    with pytest.raises(InputError, match=r"give --ref-format tum-talkers$"):
        rtscore.track(tmp_path, named)
    with pytest.raises(InputError, match=r"give --hyp-format tum-talkers$"):
        rtscore.track(named, tmp_path)
    with pytest.raises(InputError, match=r"give --ref-format tum-talkers --hyp-format tum-talkers$"):
        rtscore.track(tmp_path, tmp_path, speech=[{"recording": "room", "speaker": "a", "start": 0, "end": 9}])


def test_a_track_on_a_lost_talker_is_not_false_while_another_is_tracked(tmp_path):
    tum(tmp_path / "a.tum", np.where(IS_LOST[:, None], np.nan, walk(TRACKED)))
    tum(tmp_path / "b.tum", walk(TRACKED) + 2000)
    both = np.vstack([np.column_stack([TRACKED, 0 * TRACKED + who, walk(TRACKED) + 2000 * who]) for who in (0, 1)])
    found = rtscore.track(tmp_path, both, ref_format="tum-talkers")
    assert (found.mota, found.lost_seconds) == pytest.approx((1, 3))


@pytest.mark.parametrize("metric", FAULTS)
def test_a_body_that_is_never_tracked(metric):
    found = scored(metric, poses(walk(TRACKED) * np.nan))
    assert (found.measured(FAULTS[metric][0]), found.total.lost_seconds) == (None, pytest.approx(40))


def test_zeros_in_the_track_of_an_array_are_lost_too():
    track = np.column_stack([TRACKED, np.where(IS_LOST[:, None], 0, ARRAY)])
    directions = np.column_stack([OUTPUT, (away := walk(OUTPUT) - ARRAY) / np.linalg.norm(away, axis=1)[:, None]])
    found = rtscore.doa(np.column_stack([TRACKED, walk(TRACKED)]), directions, array_track=track)
    assert (found.angle_error, found.lost_seconds) == pytest.approx((0, 3), abs=0.01)


@pytest.mark.parametrize(
    "turns",
    [
        [("a", 0, 8), ("a", 12, 20)],
        [(0, 8), (12, 20)],
        np.array([[0, 8.0], [12, 20]]),
        [{"start": 0, "end": 8}, {"start": 12, "end": 20}],
        pd.DataFrame({"start": [0, 12], "end": [8, 20]}),
        rtscore.Frames(np.repeat([0.9, 0.1, 0.9], [80, 40, 80]), step=0.1),
    ],
    ids=lambda each: type(each).__name__,
)
def test_speech_is_any_turns(turns, write):
    reference = poses(np.where(IS_LOST[:, None], np.nan, walk(TRACKED)))
    found, expected = (
        scored("sloc", reference, speech=each) for each in (turns, write("a.lab", "0 8 speech\n12 20 speech\n"))
    )
    assert (found.lost_seconds, found.false_alarms) == pytest.approx((0.99, expected.false_alarms), abs=0.02)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.stm", "m 1 a 0 10 hello\nm 1 a 10 20 IGNORE_TIME_SEGMENT_IN_SCORING\nm 1 a 20 40 again\n"),
        ("a.rttm", "SPEAKER m 1 0 40 <NA> <NA> a <NA> <NA>\nNOSCORE m 1 10 10 <NA> <NA> <NA> <NA> <NA>\n"),
    ],
)
def test_time_that_the_turns_do_not_score_is_neither_silence_nor_lost(name, text, write):
    found = scored("sloc", poses(np.where(IS_LOST[:, None], np.nan, walk(TRACKED))), speech=write(name, text)).total
    assert (found.silent_frames, found.lost_seconds, found.unscored_seconds) == pytest.approx((0, 0, 10))


def test_turns_labelled_0_and_1_are_not_talkers(write):
    reference, speech = np.column_stack([TRACKED, walk(TRACKED)]), write("a.lab", "0 5 1\n5 10 0\n10 40 1\n")
    with pytest.raises(rtscore.InputError, match="--speech-labels 1"):
        scored("sloc", np.insert(reference, 1, 0, axis=1), speech=speech)
    assert scored("sloc", reference, speech=speech, speech_labels="1").silent_frames * 0.667 == pytest.approx(5)


def talker(times, who):
    return np.column_stack([times, 0 * times + who, walk(times) + 2000 * who])


@pytest.mark.parametrize("step", [0.024, 0.04, 0.2])
def test_a_talker_who_is_tracked_more_slowly_is_not_silent_between_rows(step):
    slow = np.arange(10, 30, step).round(6)
    reference = np.vstack([talker(TRACKED, 0), talker(slow, 1)])
    hypothesis = np.vstack([talker(TRACKED, 0), talker(TRACKED[(TRACKED >= 10) & (slow[-1] >= TRACKED)], 1)])
    assert scored("track", reference, hypothesis).mota == pytest.approx(1, abs=0.005)
    found = scored("doa", reference, hypothesis)
    assert (found.speech, found.extra) == pytest.approx((60, 0), abs=0.05)
    assert scored("sloc", reference, talker(TRACKED, 0)).overlapped_frames * 0.667 == pytest.approx(20, abs=0.05)


def test_a_hole_in_one_talkers_trajectory_is_lost(tmp_path):
    np.savetxt(tmp_path / "a.tum", poses(walk(TRACKED))[~IS_LOST], "%.7f")
    tum(tmp_path / "b.tum", walk(TRACKED) + 2000)
    found = rtscore.track(tmp_path, np.vstack([talker(TRACKED, 0), talker(TRACKED, 1)]), ref_format="tum-talkers")
    assert (found.mota, found.lost_seconds) == pytest.approx((1, 3))


@pytest.mark.parametrize(
    ("header", "cells", "options"),
    [("speaking", [1], {}), ("qx,qy,qz,qw", [0, 0, 0, 1], {}), ("noises", [0], {"speech": [(0, 2.5)]})],
)
def test_a_few_typed_positions_may_begin_at_the_origin(tmp_path, header, cells, options):
    rows = np.array([[0, 0, 0, 0], [1, 1000, 0, 0], [2, 2000, 0, 0]])
    reference = table(tmp_path / "r.csv", f"time,x,y,z,{header}", *rows.T, *cells)
    assert rtscore.sloc(reference, rows, **options).total.unscored_estimates == 0


@pytest.mark.parametrize("step", [0.1, 0.5])
def test_a_reference_may_go_on_at_a_slower_rate(step):
    slow = np.arange(20, 40, step).round(6)
    reference = np.vstack([talker(TRACKED[TRACKED < 20], 0), talker(slow, 1)])
    reference[(reference[:, 0] >= 20) & (reference[:, 0] < 25), 1:] = np.nan
    late = OUTPUT[(OUTPUT > 25) | (OUTPUT < 22)]
    points = walk(late) + np.where(late[:, None] > 25, [2300, 2000, 2000], 0)
    found = rtscore.sloc(reference, np.column_stack([late, points]), uem=[(2, 38)]).total
    assert found.rmse == pytest.approx(300 * (13 / 31) ** 0.5, rel=0.02)
    assert (found.false_alarm_rate, found.unscored_seconds) == pytest.approx((0.4, 0), abs=0.03)


@pytest.mark.parametrize("step", [0.5, 1])
def test_a_seated_talker_may_be_placed_now_and_then(step):
    def both(times):
        return np.vstack([talker(TRACKED, 0), np.column_stack([times, np.tile([1, 900, 800, 1200], (len(times), 1))])])

    found = rtscore.track(both(np.arange(0, 40.01, step)), both(TRACKED))
    assert (found.mota, found.lost_seconds) == pytest.approx((1, 0), abs=0.001)


def test_zeros_are_lost_tracking_in_a_short_clip_too():
    clip = HYPOTHESIS[:30]
    reference = np.column_stack([clip / [1, 1000, 1000, 1000], np.tile([0, 0, 0, 1], (30, 1))])
    reference[10:20, 1:4] = 0
    found = rtscore.sloc(reference, clip).total
    assert (found.rmse, found.lost_seconds) == pytest.approx((0, clip[20, 0] - clip[10, 0]), abs=1e-3)


@pytest.mark.parametrize(("first", "last", "extra"), [(0, 20, 0), (0.8, 20, 0), (0, 15, 549)])
def test_a_slow_talker_stays_if_no_row_is_due_before_the_recording_ends(first, last, extra):
    fast = np.arange(2000) / 100

    def both(times):
        return np.vstack([talker(fast, 0), np.column_stack([times, np.tile([1, 900, 800, 1200], (len(times), 1))])])

    found = rtscore.track(both(np.arange(first, last)), both(fast)).total
    assert (found.misses, found.lost_seconds) == (0, 0)
    assert found.false_positives == pytest.approx(extra, rel=0.01)


@pytest.mark.parametrize("step", [1.5, 2, 5])
def test_a_talker_with_rare_rows_is_never_there_only_at_those(step):
    fast = np.arange(1000) / 50

    def both(times):
        return np.vstack([talker(fast, 0), np.column_stack([times, np.tile([1, 900, 800, 1200], (len(times), 1))])])

    with pytest.raises(rtscore.InputError, match="only now and then"):
        rtscore.track(both(np.arange(0, 20, step)), both(fast))
    found = rtscore.track(both(np.arange(0, 20, step)), both(fast), speech=[("0", 0, 20), ("1", 0, 20)])
    assert (found.misses, found.false_positives) == (0, 0)


def test_zeros_are_lost_tracking_where_they_are_most_of_a_clip():
    clip = HYPOTHESIS[:20]
    reference = np.column_stack([clip / [1, 1000, 1000, 1000], np.tile([0, 0, 0, 1], (20, 1))])
    reference[4:16, 1:4] = 0
    assert rtscore.sloc(reference, clip).rmse == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize("metric", [rtscore.sloc, rtscore.track, rtscore.doa])
def test_repeats_outside_the_uem_are_no_question(metric):
    times = np.arange(600) / 10
    points = (
        np.array([3000, 2000, 1500]) + np.outer(times, [40, 0, 0]) + np.random.default_rng(0).normal(0, 1, (600, 3))
    )
    points[500:] = points[500]
    track, options = np.column_stack([times, points]), {"array": "0,0,0"} if metric is rtscore.doa else {}
    for end in (55, 45):
        inputs, options["uem"] = ({"a": track}, {"a": track}), {"a": [(0, end)]}
        if end > 50:
            with pytest.raises(rtscore.InputError, match="--repeats"):
                metric(*inputs, **options)
        else:
            assert metric(*inputs, **options).value == metric(*inputs, **options, repeats="lost").value


@pytest.mark.parametrize("speaker", [{}, {"speaker": ["Ann"] * 400}])
@pytest.mark.parametrize("is_y_up", [False, True])
def test_zeros_in_a_named_track_are_lost_without_asking(speaker, is_y_up):
    times = np.arange(400) / 100
    points = np.column_stack([1 + times / 9, 2 + times / 3, 1.6 + times / 90]) + np.random.default_rng(0).normal(
        0, 1e-4, (400, 3)
    )
    points = points[:, [0, 2, 1]] * [1, 1, -1] if is_y_up else points
    tracked = np.where((times >= 1)[:, None] & (times < 2)[:, None], 0, points)
    sides = [
        {"time": times, **dict(zip("xyz", each.T, strict=True)), **speaker}
        for each in (tracked, points + np.array([0.3, 0, 0]))
    ]
    result = rtscore.sloc(*sides, unit="m")
    assert (result.rmse, result.lost_seconds) == pytest.approx((300, 1))
