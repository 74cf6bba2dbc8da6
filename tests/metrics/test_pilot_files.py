"""Synthetic pilots, in files and arrays as people save them."""

from dataclasses import astuple

import numpy as np
import pytest

import rtscore
from rtscore import InputError
from rtscore.metrics.localization import following, scenes
from tests.metrics.test_pilots import ARRAY, OUTPUT, REFERENCE, TRACKED, walk
from tests.support import run


def table(path, header, *columns):
    rows = zip(*(each.tolist() for each in np.broadcast_arrays(*columns)), strict=True)
    path.write_text(header + "\n" + "".join(",".join(map(str, row)) + "\n" for row in rows))
    return path


def seen(time):
    x, y, z = (walk(time) - ARRAY).T
    return np.degrees(np.arctan2(y, x)), np.degrees(np.arctan2(z, np.hypot(x, y)))


@pytest.mark.parametrize("answers", [(0.9, 0.1), (1, 0), ("True", "False"), ("speech", "silence")])
@pytest.mark.parametrize(("metric", "measure"), [("doa", "miss_rate"), ("sloc", "deletion_rate"), ("track", "misses")])
def test_a_row_that_is_not_active_places_nobody(tmp_path, metric, measure, answers):
    options, rows = ({"array": ARRAY} if metric == "doa" else {}), np.column_stack([OUTPUT, walk(OUTPUT)])
    marked = table(tmp_path / "h.csv", "time,x,y,z,activity", *rows.T, np.where(OUTPUT < 20, *answers))
    rows[OUTPUT >= 20, 1:] = np.nan
    found, expected = (rtscore.run(metric, REFERENCE, each, **options).total for each in (marked, rows))
    assert getattr(found, measure) == pytest.approx(getattr(expected, measure))


def test_an_activity_that_is_no_answer_is_only_a_label(tmp_path):
    reference = table(tmp_path / "r.csv", "time,speaker,x,y,z,activity", TRACKED, "a", *walk(TRACKED).T, "walking")
    assert rtscore.sloc(reference, REFERENCE).rmse == pytest.approx(0)


def test_a_reference_may_say_who_is_speaking(tmp_path):
    reference = table(tmp_path / "r.csv", "time,x,y,z,speaking", *REFERENCE.T, TRACKED < 20)
    assert rtscore.sloc(reference, REFERENCE).false_alarm_rate == pytest.approx(1)


@pytest.mark.parametrize("header", ["yaw,pitch,roll,frame", "q1,q2,q3,q0", "qx,qy,qz,w"])
def test_an_array_is_not_taken_to_keep_still_when_its_turning_is_unread(tmp_path, header):
    track = table(tmp_path / "a.csv", f"time,x,y,z,{header}", TRACKED, *ARRAY, 0, 0, 0.6, 0.8)
    with pytest.raises(InputError, match="give that as a quaternion"):
        rtscore.doa(REFERENCE, np.column_stack([OUTPUT, *seen(OUTPUT)]), array_track=track)


def test_other_spellings_of_headers(tmp_path):
    track = table(tmp_path / "a.csv", "time,x,y,z,quat_x,quat_y,quat_z,quat_w", TRACKED, *ARRAY, 0, 0, 1, 0)
    azimuth, elevation = seen(OUTPUT)
    header = "time,Track ID,doa,Elevation angle (rad)"
    hypothesis = table(tmp_path / "h.csv", header, OUTPUT, 7, azimuth + 180, np.radians(elevation + 3))
    hypothesis.write_text(hypothesis.read_text().replace("doa", "doa_est_deg"))
    assert rtscore.load(hypothesis).speaker.used() == ["7"]
    assert rtscore.doa(REFERENCE, hypothesis, array_track=track).angle_error == pytest.approx(3, abs=0.01)


@pytest.mark.parametrize(("metric", "measure"), [("sloc", "rmse"), ("doa", "angle_error")])
def test_zeros_are_lost_tracking(tmp_path, metric, measure):
    (speech := tmp_path / "s.lab").write_text("2 38 speech\n")
    reference, options = REFERENCE.copy(), {"array": ARRAY} if metric == "doa" else {}
    reference[(TRACKED >= 10) & (TRACKED < 13), 1:] = 0
    found = rtscore.run(metric, reference, REFERENCE, speech=speech, **options).total
    assert (getattr(found, measure), found.lost_seconds) == pytest.approx((0, 3), abs=0.03)


def test_a_mark_for_nobody_is_no_azimuth():
    hypothesis = np.column_stack([OUTPUT, np.where(OUTPUT < 20, seen(OUTPUT)[0], -999)])
    with pytest.raises(InputError, match="stand for nobody"):
        rtscore.doa(REFERENCE, hypothesis, array=ARRAY)


@pytest.mark.parametrize("metric", ["sloc", "track", "doa"])
def test_frame_numbers_are_not_seconds(metric):
    hypothesis, options = np.column_stack([np.arange(200), walk(np.arange(200) / 5)]), {}
    if metric == "doa":
        options = {"array": ARRAY}
    for wrong in (None, "16000Hz"):
        with pytest.raises(InputError, match="different clocks"):
            rtscore.run(metric, REFERENCE, hypothesis, hyp_time_unit=wrong, **options)
    assert rtscore.run(metric, REFERENCE, hypothesis, hyp_time_unit="5Hz", **options).total.unscored_estimates == 0


@pytest.mark.parametrize(
    ("header", "sign", "remedy"), [("elevation", -1, "--hyp-axes x,y,-z"), ("inclination", 1, "headed elevation")]
)
def test_a_vertical_angle_in_another_sense_is_named(tmp_path, header, sign, remedy):
    azimuth, elevation = seen(OUTPUT)
    hypothesis = table(tmp_path / "h.csv", f"time,azimuth,{header}", OUTPUT, azimuth, sign * elevation)
    assert remedy in rtscore.doa(REFERENCE, hypothesis, array=ARRAY).warnings[0]


def test_a_scorer_reads_arrays_as_its_metric_does():
    reference = np.column_stack([OUTPUT, seen(OUTPUT)[0]])
    assert rtscore.scorer("doa")(reference, reference + np.array([0, 4])).angle_error == pytest.approx(4)


def test_angles_are_not_taken_for_turns():
    angles = np.column_stack([OUTPUT, seen(OUTPUT)[0]])
    with pytest.raises(InputError, match="times and angles"):
        rtscore.score(angles, angles)


@pytest.mark.parametrize("layout", ["id az el", "az el distance", "id az"])
def test_angles_with_other_columns_are_not_misread(layout):
    time = OUTPUT.repeat(2)
    values = {"id": np.arange(len(time)) % 2, "az": seen(time)[0] / 2, "el": seen(time)[1], "distance": time * 0 + 2}
    array = np.column_stack([time, *(values[name] for name in layout.split())])
    with pytest.raises(InputError, match="an id or a distance"):
        rtscore.doa(REFERENCE / [1, 1000, 1000, 1000], array, array=ARRAY / 1000, unit="m")


@pytest.mark.parametrize("protocol", [None, "clear"])
def test_blocks_of_time_do_not_change_tracking(monkeypatch, protocol):
    chance = np.random.default_rng(0)
    reference, hypothesis = (
        np.vstack([np.column_stack([time, time * 0 + who, walk(time + who)]) for who in range(3)])
        for time in (TRACKED[:500], OUTPUT[:40])
    )
    hypothesis[:, 2:] += chance.normal(0, 250, (len(hypothesis), 3))
    whole = rtscore.track(reference, hypothesis, protocol=protocol).total
    monkeypatch.setattr(scenes, "_BLOCK", 37)
    monkeypatch.setattr(following, "_MOMENTS_AT_ONCE", 23)
    assert whole.mismatches > 0
    assert astuple(rtscore.track(reference, hypothesis, protocol=protocol).total) == pytest.approx(astuple(whole))


def test_a_uem_serves_an_empty_hypothesis_too(tmp_path):
    (uem := tmp_path / "a.uem").write_text("meeting 1 0 20\n")
    assert rtscore.doa(REFERENCE, [], array=ARRAY, uem=uem).total.missed == pytest.approx(20)


POSES = np.column_stack([TRACKED, walk(TRACKED) / 1000, np.tile([0, 0, 0, 1], (len(TRACKED), 1))])
ESTIMATES = np.column_stack([OUTPUT, walk(OUTPUT) + np.array([100, 0, 0])])
IS_LATE = OUTPUT[:, None] > 20
EPOCH = np.array([1.7e9, 0, 0, 0])


@pytest.mark.parametrize(
    ("metric", "reference", "hypothesis", "options", "cause"),
    [
        ("sloc", REFERENCE + EPOCH, (ESTIMATES + EPOCH).astype(np.float32), {}, "32-bit"),
        (
            "sloc",
            REFERENCE,
            np.column_stack([OUTPUT, walk(OUTPUT).round(), 0 * OUTPUT + 0.9]),
            {},
            "numbers the talkers",
        ),
        ("sloc", REFERENCE, ESTIMATES.astype(complex), {}, "complex"),
        ("track", REFERENCE, np.where(IS_LATE, ESTIMATES * [1, 0, 0, 0], ESTIMATES), {}, "stand for nobody"),
        ("doa", REFERENCE, np.where(IS_LATE, ESTIMATES * [1, 0, 0, 0], ESTIMATES), {"array": ARRAY}, "for nobody"),
        (
            "doa",
            REFERENCE,
            np.column_stack([OUTPUT, np.where(OUTPUT > 20, -1, seen(OUTPUT)[0])]),
            {"array": ARRAY},
            "-1 seems",
        ),
        ("sloc", REFERENCE, ESTIMATES, {"array": ARRAY / 1000}, "different units"),
        ("sloc", POSES, ESTIMATES, {"array": ARRAY}, "different units"),
        ("sloc", POSES * [1, 1e3, 1e3, 1e3, 1, 1, 1, 1], ESTIMATES, {}, "read as metres"),
        ("track", REFERENCE, POSES * [1, 1e3, 1e3, 1e3, 1, 1, 1, 1], {}, "read as metres"),
        ("sloc", REFERENCE, ESTIMATES - [0, *ARRAY], {"hyp_translation": ARRAY / 1000}, "fits as metres"),
        ("sloc", REFERENCE, ESTIMATES, {"speech": [(10, 8000), (12000, 20000)]}, "different clocks"),
    ],
)
def test_what_would_be_misread_is_refused(metric, reference, hypothesis, options, cause):
    with pytest.raises(InputError, match=cause):
        rtscore.run(metric, reference, hypothesis, **options)


def test_masked_estimates_are_none():
    masked = np.ma.masked_array(np.where(IS_LATE, ESTIMATES * [1, 2, 2, 2], ESTIMATES), IS_LATE * [0, 1, 1, 1])
    assert rtscore.sloc(REFERENCE, masked).rmse == pytest.approx(100, abs=0.1)


@pytest.mark.parametrize("metric", ["sloc", "doa"])
def test_the_array_is_in_the_unit_that_the_reference_names(metric):
    found = rtscore.run(metric, POSES, ESTIMATES / [1, 10, 10, 10], array=ARRAY / 1000, unit="cm")
    x, y, _ = (ESTIMATES[:, 1:] - ARRAY).T
    assert found.azimuth_error == pytest.approx(np.abs(np.degrees(np.arctan2(y, x)) - seen(OUTPUT)[0]).mean(), abs=0.02)


def test_positions_that_are_measured_from_the_array_are_named():
    with pytest.raises(InputError, match="--hyp-translation 3000,500,1000"):
        rtscore.doa(REFERENCE, ESTIMATES - [0, *ARRAY], array=ARRAY)
    errors = [
        rtscore.doa(REFERENCE, ESTIMATES - [0, *ARRAY], array=ARRAY, hyp_translation=each).angle_error
        for each in ("3,0.5,1m", "0,0,0")
    ]
    assert errors[0] == pytest.approx(rtscore.doa(REFERENCE, ESTIMATES, array=ARRAY).angle_error)
    assert errors[1] > 30
    assert not rtscore.doa(REFERENCE, ESTIMATES, array=ARRAY).warnings


def test_locata_says_why_a_slow_system_misses():
    assert "Interpolate" in rtscore.doa(REFERENCE, REFERENCE[::10], array=ARRAY, protocol="locata").warnings[0]


@pytest.mark.parametrize(("name", "mark"), [("a.txt", "# "), ("a.tum", "# "), ("a.tum", "")])
def test_the_header_of_a_trajectory_gives_its_order_and_unit(tmp_path, name, mark):
    rows = np.column_stack([TRACKED, np.tile([*ARRAY / 10, 0.8, 0, 0, 0.6], (len(TRACKED), 1))])
    np.savetxt(tmp_path / name, rows, "%.3f", header="time x (cm) y (cm) z (cm) qw qx qy qz", comments=mark)
    hypothesis = np.column_stack([OUTPUT, *seen(OUTPUT)]) - [0, 2 * np.degrees(np.arccos(0.8)), 0]
    assert rtscore.doa(REFERENCE, hypothesis, array_track=tmp_path / name).angle_error == pytest.approx(0, abs=0.01)


def test_a_comment_that_names_other_columns_is_not_passed_over(tmp_path):
    np.savetxt(path := tmp_path / "a.txt", ESTIMATES, "%.3f", header="t x y z")
    assert rtscore.sloc(REFERENCE, path).rmse == pytest.approx(100, abs=0.1)
    for header in ("time x z y", "time id x y"):
        np.savetxt(path, ESTIMATES, "%.3f", header=header)
        with pytest.raises(InputError, match="Remove the #"):
            rtscore.sloc(REFERENCE, path)


def test_minus_one_for_nobody_at_a_linear_array():
    truth = np.column_stack([OUTPUT, np.linspace(0, 170, len(OUTPUT))])
    with pytest.raises(InputError, match="write 359 if it is a direction"):
        rtscore.doa(truth, np.where(IS_LATE * [0, 1], -1, truth))
    assert rtscore.doa(truth, np.column_stack([OUTPUT, (truth[:, 1] / 5).round() * 5 - 1])).angle_error < 2


YAW = np.sin(TRACKED / 5)
SCALAR_FIRST = np.column_stack(np.broadcast_arrays(TRACKED, *ARRAY / 1000, np.cos(YAW / 2), 0, 0, np.sin(YAW / 2)))


@pytest.mark.parametrize(
    ("array", "turns", "cause"),
    [
        ({"array": ARRAY / 10}, 0, "as with different units"),
        ({"array": ARRAY * 10}, 0, "as with different units"),
        ({"array_track": SCALAR_FIRST}, np.degrees(np.sin(OUTPUT / 5)), "qw first"),
    ],
)
def test_an_array_that_the_errors_show_to_be_misread_is_refused(array, turns, cause):
    noise, (azimuth, elevation) = np.random.default_rng(0).normal(0, 2, len(OUTPUT)), seen(OUTPUT)
    with pytest.raises(InputError, match=cause):
        rtscore.doa(REFERENCE, np.column_stack([OUTPUT, azimuth - turns + noise, elevation]), **array)


@pytest.mark.parametrize("metric", ["sloc", "track"])
@pytest.mark.parametrize(("order", "signs", "axes"), [([0, 2, 1, 3], 1, "y,x,z"), ([0, 1, 3, 2], -1, "x,-z,y")])
def test_other_axes_of_positions_are_named(metric, order, signs, axes):
    hypothesis = ESTIMATES[:, order] * [1, 1, 1, signs] + [100, 0, 0, 0]
    assert f"--hyp-axes {axes} " in rtscore.run(metric, REFERENCE, hypothesis, hyp_offset=-100).warnings[0]
    assert not rtscore.run(metric, REFERENCE, hypothesis, hyp_offset=-100, hyp_axes=axes).warnings
    assert not rtscore.run(metric, REFERENCE, ESTIMATES + np.array([0, 900, 900, 0])).warnings


def test_calibrate_warns_as_other_commands_do(tmp_path):
    np.save(tmp_path / "r.npy", REFERENCE[TRACKED < 30])
    np.save(tmp_path / "h.npy", ESTIMATES)
    assert run("calibrate", "sloc", tmp_path / "r.npy", tmp_path / "h.npy").stderr.startswith("warning: r: ")


@pytest.mark.parametrize("protocol", [None, "dcase2023", "dcase2025"])
def test_one_recording_of_events_is_drawn_over_time(tmp_path, protocol):
    frames, header = np.arange(21), "frame,class,source,azimuth,distance,onscreen"
    reference = table(tmp_path / "r.csv", header, frames, 3, 0, frames, 200, 1)
    hypothesis = table(tmp_path / "h.csv", header, frames[:10], np.where(frames[:10] < 9, 3, 4), 0, 30, 200, 1)
    (score,) = rtscore.seld(reference, hypothesis, protocol=protocol).recordings.values()
    picture = score.details.picture()
    assert picture.errors == pytest.approx(30 - frames[:9], abs=0.001)
    assert picture.places[:, 0] == pytest.approx(frames[:9])
    assert [times[0] for _, times in picture.marks] == [950_000, 950_000]


def test_a_system_that_is_poor_at_elevation_alone_gets_its_score():
    turn = OUTPUT / 5
    reference = np.column_stack([OUTPUT, 1800 * np.cos(turn), 1800 * np.sin(turn), 1300 + 0 * turn])
    found = rtscore.doa(reference, np.column_stack([OUTPUT, np.degrees(turn) % 360, 0 * turn]), array="0,0,120mm")
    assert found.angle_error == pytest.approx(np.degrees(np.arctan2(1180, 1800)))


def test_the_errors_show_an_array_in_metres_whatever_its_height():
    below = np.array([0, 0, ARRAY[2]])
    sides = REFERENCE - [0, *below], np.column_stack([OUTPUT, *seen(OUTPUT)])
    with pytest.raises(InputError, match=r"different units.*3,0\.5,0m"):
        rtscore.doa(*sides, array=(ARRAY - below) / 1000)
    assert rtscore.doa(*sides, array="3,0.5,0m").angle_error == pytest.approx(0, abs=0.01)


def test_a_unit_in_a_comment_is_heeded_whatever_the_quaternion_is_called(tmp_path):
    rows = np.column_stack([REFERENCE / [1, 10, 10, 10], np.tile([0, 0, 0, 1], (len(REFERENCE), 1))])
    np.savetxt(tmp_path / "r.txt", rows, "%.6f", header="time x_cm y_cm z_cm q1 q2 q3 q4")
    assert rtscore.sloc(tmp_path / "r.txt", REFERENCE).rmse == pytest.approx(0, abs=1e-3)
