"""Pilots that could be read in two ways get the right number, or a refusal whose remedy gives it. All are synthetic."""

from functools import partial

import numpy as np
import pytest
from scipy.signal import lfilter

import rtscore
from rtscore import InputError
from rtscore.report.result_tables import settings_line
from tests.metrics.test_pilot_files import ESTIMATES, SCALAR_FIRST, seen, table
from tests.metrics.test_pilots import ARRAY, OUTPUT, REFERENCE, TRACKED, walk

EXACT = np.column_stack([OUTPUT, walk(OUTPUT)])


def azimuth_error(array):
    ours, theirs = (np.arctan2(*(each[:, 1:] - array).T[[1, 0]]) for each in (EXACT, ESTIMATES))
    return pytest.approx(np.degrees(np.abs(theirs - ours)).mean(), abs=0.02)


@pytest.mark.parametrize("metric", ["sloc", "doa"])
@pytest.mark.parametrize(
    ("typed", "meant", "of_files"),
    [
        ("3,1,0", "m", "mm"),
        ("3,0.5,1", "m", "mm"),
        ("0.2,0,0", "m", "mm"),
        ("3,1,0", "m", "cm"),
        ("300,100,80", "cm", "mm"),
        ("-300,0,120", "cm", "mm"),
        ("3000,1000,0", "mm", "cm"),
        ("100,0,0", "cm", "m"),
        ("5,5,0", "mm", "mm"),
        ("0,0,10", "cm", "mm"),
        ("50,-40,0", "cm", "mm"),
        ("500,500,0", "cm", "mm"),
    ],
)
def test_an_array_of_doubtful_unit_is_refused_until_it_names_one(metric, typed, meant, of_files):
    size = {"mm": 1, "cm": 10, "m": 1000}
    sides = [each / [1, *[size[of_files]] * 3] for each in (REFERENCE, ESTIMATES)]
    with pytest.raises(InputError, match=f"different units.*{typed}{meant}"):
        rtscore.run(metric, *sides, array=typed, unit=of_files)
    found = rtscore.run(metric, *sides, array=typed + meant, unit=of_files)
    assert found.measured("azimuth_error") == azimuth_error(np.array(typed.split(","), float) * size[meant])


@pytest.mark.parametrize("metric", ["sloc", "doa"])
@pytest.mark.parametrize(
    "array", [(0, 0, 0), (0.01, 0, 0), (500, 500, 750), (1000, 1000, 1500), (3000, 1000, 0), (0, 0, 1200)]
)
def test_an_array_whose_unit_is_plain_or_cannot_matter_is_scored(metric, array):
    found = rtscore.run(metric, REFERENCE, ESTIMATES, array=array)
    assert (found.measured("azimuth_error"), found.warnings) == (azimuth_error(array), ())


@pytest.mark.parametrize("metric", ["sloc", "doa"])
@pytest.mark.parametrize(
    ("array", "unit"), [((3000, 1000, 8000), "mm"), ((3, 1, 8), "m"), ((25, 10, 1), "m"), ((2500, 1500, 250), "mm")]
)
def test_an_array_in_a_hall_or_on_a_low_robot_is_scored(metric, array, unit):
    size = {"mm": 1, "m": 1000}[unit]
    found = rtscore.run(metric, *(each / [1, *[size] * 3] for each in (REFERENCE, ESTIMATES)), array=array, unit=unit)
    assert found.measured("azimuth_error") == azimuth_error(np.multiply(array, size))


@pytest.mark.parametrize(
    ("array", "talkers"),
    [((15, 13, 6), (10, 10)), ((12, -8, 1), (-9, 2)), ((1449, 747, 75), (20, 0)), ((3500, 2500, 0), (30, 20))],
)
def test_an_array_in_a_hall_is_refused_in_another_unit(array, talkers):
    sides = [each + np.array([0, *talkers, 0]) * 1000 for each in (REFERENCE, ESTIMATES)]
    with pytest.raises(InputError, match="different units"):
        rtscore.sloc(*sides, array=array)


@pytest.mark.parametrize("seed", range(12))
def test_directions_show_whether_an_array_is_in_the_unit_of_the_files(seed):
    chance, size = np.random.default_rng(seed), {"mm": 1, "cm": 10, "m": 1000}
    array = (chance.uniform(0.5, 1, 3) * [900, -900, 300] * chance.choice([1, 6])).round(-1)
    x, y, _ = (walk(OUTPUT) - array).T
    errors, unit = chance.normal(0, 1, len(OUTPUT)), list(size)[seed % 3]
    sides = EXACT / [1, *[size[unit]] * 3], np.column_stack([OUTPUT, np.degrees(np.arctan2(y, x)) + errors])
    for meant, millimetres in size.items():
        typed = ",".join(f"{each:g}" for each in array / millimetres)
        if meant != unit:
            with pytest.raises(InputError, match=f"different units.*{typed}{meant}"):
                rtscore.doa(*sides, array=typed, unit=unit)
        found = rtscore.doa(*sides, array=typed + meant * (meant != unit), unit=unit)
        assert found.angle_error == pytest.approx(np.abs(errors).mean(), abs=0.02)


@pytest.mark.parametrize("array", [(0, 0, 10), (50, -40, 0), (500, 500, 0)])
def test_directions_settle_a_doubt_unless_they_are_poor_or_fitted(array):
    x, y, z = (walk(OUTPUT) - array).T
    exact = np.column_stack([OUTPUT, *np.degrees([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))])])
    assert rtscore.doa(EXACT, exact, array=array).angle_error == pytest.approx(0, abs=1e-4)
    for hypothesis, fit in ((exact + np.array([0, 100, 0]), None), (exact, "transform")):
        with pytest.raises(InputError, match="Name its unit"):
            rtscore.doa(EXACT, hypothesis, array=array, fit=fit)


@pytest.mark.parametrize("metric", ["sloc", "doa"])
def test_a_result_says_where_it_took_the_array_to_be(metric):
    sides = [each / [1, 10, 10, 10] for each in (REFERENCE, ESTIMATES)]
    assert "array 3000,500,1000mm" in settings_line(rtscore.run(metric, *sides, array=(300, 50, 100), unit="cm"))


@pytest.mark.parametrize("array", [(0, 0, 50), (0, 0, 400)])
def test_a_doubt_of_an_array_that_changes_no_azimuth_is_none(array):
    x, y, _ = walk(OUTPUT).T
    hypothesis = np.column_stack([OUTPUT, np.degrees(np.arctan2(y, x)) + 3])
    assert rtscore.doa(EXACT, hypothesis, array=array).angle_error == pytest.approx(3)


@pytest.mark.parametrize("metric", ["sloc", "doa"])
@pytest.mark.parametrize("seed", range(6))
def test_an_array_beside_exchanged_axes_must_say_its_own(metric, seed):
    x, y, z = np.random.default_rng(seed).integers(500, 2500, 3).tolist()
    expected = rtscore.run(metric, REFERENCE, ESTIMATES, array=f"{x},{y},{z}mm").total.as_dict()
    score = partial(rtscore.run, metric, REFERENCE[:, [0, 1, 3, 2]] * [1, 1, 1, -1], ESTIMATES, ref_axes="x,-z,y")
    with pytest.raises(InputError, match="--array-axes file or --array-axes exchanged"):
        score(array=f"{x},{y},{z}mm")
    for axes, array in {"exchanged": f"{x},{y},{z}mm", "file": f"{x},{z},{-y}mm"}.items():
        found = score(array=array, array_axes=axes)
        assert (found.total.as_dict(), found.signature["array_axes"]) == (expected, axes)
    assert score(array=(x, 0, 0)).signature["array_axes"] is None
    with pytest.raises(InputError, match="acts only with --array"):
        score(array_axes="file")


@pytest.mark.parametrize("fit", [None, "transform"])
@pytest.mark.parametrize(("said", "meant"), [("file", "exchanged"), ("exchanged", "file")])
def test_an_array_whose_other_axes_plainly_fit_is_refused(said, meant, fit):
    x, y, _ = (walk(OUTPUT) - [500, 2500, 1200]).T
    sides = REFERENCE[:, [0, 1, 3, 2]] * [1, 1, 1, -1], np.column_stack([OUTPUT, np.degrees(np.arctan2(y, x))])
    array = {"exchanged": "500,2500,1200mm", "file": "500,1200,-2500mm"}[meant]
    with pytest.raises(InputError, match=f"with --array-axes {meant}$"):
        rtscore.doa(*sides, ref_axes="x,-z,y", array=array, array_axes=said, fit=fit)
    assert rtscore.doa(*sides, ref_axes="x,-z,y", array=array, array_axes=meant, fit=fit).angle_error < 0.02


def test_an_array_in_the_hypothesis_s_file_moves_with_it():
    sides = np.column_stack([TRACKED, *seen(TRACKED)]), EXACT - [0, *ARRAY]
    score = partial(rtscore.doa, *sides, hyp_translation=ARRAY)
    assert score(array=(0, 0, 0), array_axes="file").angle_error < 0.02
    assert score(array="3,0.5,1m", array_axes="exchanged").angle_error < 0.02


def test_an_array_goes_with_the_hypothesis_if_only_that_has_positions():
    sides = np.column_stack([TRACKED, *seen(TRACKED)]), EXACT[:, [0, 1, 3, 2]] * [1, 1, 1, -1]
    score = partial(rtscore.doa, *sides, hyp_axes="x,-z,y")
    with pytest.raises(InputError, match="--array-axes file or"):
        score(array="3,1,-0.5m")
    assert score(array="3,1,-0.5m", array_axes="file").angle_error < 0.02
    assert score(array="3,0.5,1m", array_axes="exchanged").angle_error < 0.02


@pytest.mark.parametrize("metric", ["sloc", "doa"])
def test_an_array_must_name_its_unit_where_a_header_and_the_options_differ(metric, tmp_path):
    reference = table(tmp_path / "r.csv", "time,x (cm),y (cm),z (cm)", *(REFERENCE / [1, 10, 10, 10]).T)
    with pytest.raises(InputError, match="may be in either"):
        rtscore.run(metric, reference, ESTIMATES, array=(300, 200, 150))
    found, expected = (rtscore.run(metric, each, ESTIMATES, array="300,200,150mm") for each in (reference, REFERENCE))
    assert found.value == pytest.approx(expected.value)


def with_strays(rows, seed, values):
    """With one of these values in a coordinate of up to 3% of the rows."""
    chance, rows = np.random.default_rng(seed), rows.copy()
    count = chance.integers(1, 0.03 * len(rows))
    rows[chance.choice(len(rows), count), chance.integers(1, rows.shape[1], count)] = chance.choice(values, count)
    return rows


@pytest.mark.parametrize("seed", range(4))
def test_strays_do_not_hide_what_a_file_holds(seed):
    x, y, z = (offsets := walk(OUTPUT) - ARRAY).T
    radians = np.column_stack([OUTPUT, np.arctan2(y, x)])
    with pytest.raises(InputError, match="look like radians"):
        rtscore.doa(EXACT, with_strays(radians, seed, [6.4, 7]), array=ARRAY)
    metres, centimetres = (EXACT / [1, size, size, size] for size in (1000, 10))
    vectors = np.column_stack([OUTPUT, offsets / np.hypot(np.hypot(x, y), z)[:, None]])
    with pytest.raises(InputError, match="directions and not positions"):
        rtscore.sloc(metres, with_strays(vectors, seed, [0, 1.5]), unit="m")
    with pytest.raises(InputError, match="vectors or positions"):
        rtscore.doa(metres, with_strays(vectors * [1, 0.8, 0.8, 0.8], seed, [2]), unit="m", array="3,0.5,1m")
    named = dict(zip(("time", *"xyz"), with_strays(metres, seed, [99]).T, strict=True))
    with pytest.raises(InputError, match="Head them x"):
        rtscore.sloc(EXACT, named, hyp_translation=(3000, 3000, 1500), unit="mm")
    with pytest.raises(InputError, match="Name its unit"):
        rtscore.sloc(with_strays(centimetres, seed, [9999]), centimetres, unit="cm", array=(3000, 1000, 0))
    zeroed = with_strays(REFERENCE, seed, [75])
    zeroed[IS_FROZEN, 1:] = 0
    assert rtscore.sloc(zeroed, EXACT).total.lost_seconds == pytest.approx(3, abs=0.03)


def test_a_named_unit_is_signed_alike_however_it_is_spelt():
    spellings = "3,1,0m", "3m, 1m, 0m", "300,100,0 CM", (3000, 1000, 0, "mm")
    signed = [rtscore.sloc(REFERENCE, ESTIMATES, array=each).signature["array"] for each in spellings]
    assert signed == [[3000, 1000, 0, "mm"]] * 4
    with pytest.raises(InputError, match="--array takes"):
        rtscore.sloc(REFERENCE, ESTIMATES, array="3m,1cm,0mm")


def test_the_track_of_an_array_names_its_unit_in_its_header(tmp_path):
    directions = np.column_stack([OUTPUT, *seen(OUTPUT)])
    bare, headed = (
        table(tmp_path / f"{at}.csv", f"time,{x},y,z", TRACKED, *ARRAY / 1000) for at, x in enumerate(("x", "x (m)"))
    )
    with pytest.raises(InputError, match="header names its unit"):
        rtscore.doa(REFERENCE, directions, array_track=bare)
    assert rtscore.doa(REFERENCE, directions, array_track=headed).angle_error == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize("names", ["q0 q1 q2 q3", "q1 q2 q3 q4", "quat_0 quat_1 quat_2 quat_3"])
@pytest.mark.parametrize(("file", "mark"), [("a.tum", "# "), ("a.txt", "# "), ("a.tum", ""), ("a.csv", "")])
def test_a_numbered_quaternion_is_refused_only_where_it_is_used(tmp_path, names, file, mark):
    def saved(rows, names):
        gap = "," if file == "a.csv" else " "
        np.savetxt(tmp_path / file, rows, "%.6f", gap, header=f"time x_m y z {names}".replace(" ", gap), comments=mark)
        return tmp_path / file

    turned = np.column_stack([OUTPUT, *seen(OUTPUT)]) - np.degrees(np.sin(OUTPUT / 5))[:, None] * [0, 1, 0]
    with pytest.raises(InputError, match="headed qw, qx, qy and qz"):
        rtscore.doa(REFERENCE, turned[:4], array_track=saved(SCALAR_FIRST, names))
    assert rtscore.doa(REFERENCE, turned, array_track=saved(SCALAR_FIRST, "qw qx qy qz")).angle_error < 0.01
    poses = np.column_stack([TRACKED, walk(TRACKED) / 1000, SCALAR_FIRST[:, 4:]])
    poses[500:650, 1:4] = np.nan
    found = rtscore.sloc(saved(poses, names), EXACT)
    assert (found.total.lost_seconds, found.false_alarm_rate, len(found.warnings)) == (pytest.approx(3), None, 1)


def test_a_quaternion_keeps_its_order_beside_other_names_for_the_position(tmp_path):
    np.savetxt(tmp_path / "a.tum", SCALAR_FIRST, "%.6f", header="timestamp p_x p_y p_z q_w q_x q_y q_z")
    assert rtscore.load(tmp_path / "a.tum").qw[0] == 1


@pytest.mark.parametrize("names", ["w qx qy qz", "rw rx ry rz", "rot_w rot_x rot_y rot_z"])
def test_a_quaternion_of_a_trajectory_may_show_its_order_by_letters(tmp_path, names):
    np.savetxt(tmp_path / "a.tum", SCALAR_FIRST, "%.6f", header=f"timestamp tx ty tz {names}")
    turned = np.column_stack([OUTPUT, *seen(OUTPUT)]) - np.degrees(np.sin(OUTPUT / 5))[:, None] * [0, 1, 0]
    assert rtscore.doa(REFERENCE, turned, array_track=tmp_path / "a.tum").angle_error < 0.01


IS_FROZEN = (TRACKED >= 10) & (TRACKED < 13)


def frozen(noise, decimals=6):
    points = (walk(TRACKED) + np.random.default_rng(0).normal(0, noise, (len(TRACKED), 3))).round(decimals)
    points[IS_FROZEN] = points[IS_FROZEN.argmax() - 1]
    return np.column_stack([TRACKED, points])


@pytest.mark.parametrize(("noise", "decimals"), [(0.05, 6), (0.2, 1), (1, 0)])
@pytest.mark.parametrize("speech", [None, [(0, 40)]])
@pytest.mark.parametrize(("metric", "measure"), [("sloc", "rmse"), ("track", "motp"), ("doa", "angle_error")])
def test_a_frozen_tracker_is_lost(metric, measure, speech, noise, decimals):
    options = {"array": ARRAY} if metric == "doa" else {}
    found = rtscore.run(metric, frozen(noise, decimals), EXACT, speech=speech, **options)
    assert found.total.lost_seconds == pytest.approx(3, abs=0.03)
    assert found.measured(measure) < 2 * noise + 0.1


def test_a_freeze_is_lost_only_while_its_talker_speaks(tmp_path):
    reference = table(tmp_path / "r.csv", "time,x,y,z,speaking", *frozen(0.3).T, TRACKED < 12)
    assert rtscore.sloc(reference, EXACT).total.lost_seconds == pytest.approx(2, abs=0.03)


@pytest.mark.parametrize("lost", [(10, 13), (16, 20), (10, 20), (10, 10.2), (19.8, 20)])
@pytest.mark.parametrize("rate", [1, 10])
@pytest.mark.parametrize("phase", [0.15, 0.85])
def test_exact_tracks_are_perfect_beside_lost_tracking(lost, rate, phase):
    reference, times = REFERENCE.copy(), np.arange(phase / rate, 10, 1 / rate)
    reference[slice(*np.searchsorted(TRACKED, lost)), 1:] = np.nan
    times = np.append(10 + times, 25 + times)
    assert rtscore.track(reference, np.column_stack([times, walk(times)]), speech=[(10, 20), (25, 35)]).mota == 1


def test_the_frozen_track_of_an_array_is_lost():
    track = frozen(0.3) - [0, 0, 3000, 0]
    x, y, _ = (np.array([3000, 3000, 1500]) - walk(OUTPUT) + [0, 3000, 0]).T
    reference = np.column_stack(np.broadcast_arrays(TRACKED, 3000, 3000, 1500))
    found = rtscore.doa(reference, np.column_stack([OUTPUT, np.degrees(np.arctan2(y, x))]), array_track=track)
    assert (found.total.lost_seconds, found.angle_error) == pytest.approx((3, 0), abs=0.03)


@pytest.mark.parametrize(("noise", "decimals"), [(0, 6), (0, 1), (0.1, 0), (0.3, -1)])
def test_a_smooth_or_rounded_walk_that_is_held_and_then_jumps_is_in_doubt(noise, decimals):
    with pytest.raises(InputError, match="--repeats lost"):
        rtscore.sloc(frozen(noise, decimals), EXACT)
    lost, still = (rtscore.sloc(frozen(noise, decimals), EXACT, repeats=each) for each in ("lost", "still"))
    assert (lost.total.lost_seconds, still.total.lost_seconds) == pytest.approx((3, 0), abs=0.05)
    assert lost.rmse < 10 < 100 < still.rmse


def test_a_smooth_track_is_lost_at_a_low_rate_and_at_its_end_if_the_user_says_so():
    ended = frozen(0)[TRACKED < 13]
    assert rtscore.sloc(ended, EXACT).total.lost_seconds == 0
    assert rtscore.sloc(ended, EXACT, repeats="lost").total.lost_seconds == pytest.approx(3, abs=0.05)
    fast = np.column_stack([times := np.arange(0, 20, 1 / 3), 1000 + 200 * times, 2000 + 0 * times, 1500 + 0 * times])
    held = np.where(
        (times[:, None] > 9.9) & (times[:, None] < 12.9), fast * [1, 0, 1, 1] + [0, fast[29, 1], 0, 0], fast
    )
    assert rtscore.sloc(held, fast, repeats="lost").rmse < 50 < rtscore.sloc(held, fast).rmse


def test_repeats_in_silence_raise_no_doubt(tmp_path):
    tracks = [(name, *row) for name, rows in {"A": frozen(0), "B": REFERENCE}.items() for row in rows.tolist()]
    two = table(tmp_path / "two.csv", "speaker,time,x,y,z", *zip(*tracks, strict=True))
    assert rtscore.sloc(two, EXACT, speech=[("A", 0, 9), ("B", 9, 20)]).rmse < 1
    array = frozen(0) - [0, 0, 3000, 0]
    assert rtscore.doa(REFERENCE, EXACT, array_track=array, speech=[(0, 9), (14, 40)]).angle_error < 0.1
    assert rtscore.sloc(frozen(0), EXACT, speech=[(0, 9), (14, 40)]).rmse < 1
    reference = table(tmp_path / "r.csv", "time,x,y,z,speaking", *frozen(0).T, TRACKED > 14)
    assert rtscore.sloc(reference, EXACT).rmse < 1


def test_still_talkers_and_typed_references_are_not_frozen():
    other_talker = np.where(IS_FROZEN[:, None], REFERENCE * [1, 0, 0, 0] + [0, 900, 900, 1200], frozen(0.3))
    held = np.column_stack([TRACKED, frozen(0.3)[::25, 1:].repeat(25, axis=0)])
    seats = np.column_stack([TRACKED, walk(TRACKED // 3 * 3)])
    for reference in (seats, other_talker, held):
        assert rtscore.sloc(reference, reference).total.lost_seconds == 0
    assert rtscore.sloc(REFERENCE, frozen(0.3)).rmse > 100


def lost_seconds(points, times=TRACKED, repeats=None):
    return rtscore.sloc(np.column_stack([times, points]), EXACT, repeats=repeats).total.lost_seconds


def shaken(points, noise):
    return points + np.random.default_rng(0).normal(0, noise, points.shape)


@pytest.mark.parametrize(("noise", "decimals"), [(0.05, 6), (0.2, 1), (1, 0), (10, 0)])
@pytest.mark.parametrize("pace", [1, 0.02, 0])
@pytest.mark.parametrize(("until", "gap", "lost"), [(33, 0, 3), (40, 0, 10), (33, 2, 3), (38, 2, 6)])
def test_repeats_without_a_jump_are_what_the_user_says(noise, decimals, pace, until, gap, lost):
    """It begins at 30 s. The track goes on from the same place, or ends, and may have empty rows from 33 s."""
    points = shaken(walk(pace * (TRACKED - (TRACKED - 30).clip(0, until - 30))), noise).round(decimals)
    points[30 * 50 : until * 50] = points[30 * 50 - 1]
    points[33 * 50 : (33 + gap) * 50] = np.nan
    with pytest.raises(InputError, match="--repeats lost if the tracker froze, or --repeats still"):
        lost_seconds(points)
    assert lost_seconds(points, repeats="lost") == pytest.approx(lost, abs=0.07)
    assert lost_seconds(points, repeats="still") == 0


# A talker slows down, sits from 14 s to 30 s, and walks on.
SITS = walk((np.abs(TRACKED - 22) - 8).clip(0, 1).cumsum() / 50)


@pytest.mark.parametrize("noise", [0, 0.1, 0.3, 1])
@pytest.mark.parametrize("least", [1, 5, 20])
def test_a_seated_talker_is_scored_when_rounded_or_in_a_dead_band(noise, least):
    points = shaken(SITS, noise)
    assert lost_seconds((points / least).round() * least) == 0
    for row in range(1, len(points)):
        if np.linalg.norm(points[row] - points[row - 1]) < least:
            points[row] = points[row - 1]
    assert lost_seconds(points) == 0


def test_a_rest_in_a_simulated_or_labelled_track_is_scored():
    chance, is_walking = np.random.default_rng(0), np.abs(TRACKED - 22) > 8
    assert lost_seconds(3000 + (chance.normal(0, 20, (len(TRACKED), 3)) * is_walking[:, None]).cumsum(axis=0)) == 0
    uneven = TRACKED + chance.uniform(0, 0.008, len(TRACKED))
    assert lost_seconds(walk(uneven - (uneven - 14).clip(0, 16)), uneven) == 0
    clicked = np.where(TRACKED[:, None] < 25, shaken(walk(0 * TRACKED), 50), walk(np.zeros(1)))
    assert lost_seconds(clicked[::50], TRACKED[::50]) == 0


@pytest.mark.parametrize("stride", [0.2, 1, 2])
def test_a_rest_in_a_slow_random_walk_is_scored(stride):
    steps = shaken(np.zeros((len(TRACKED), 3)), stride) * (np.abs(TRACKED - 22) > 8)[:, None]
    assert lost_seconds(3000 + steps.cumsum(axis=0)) == 0


def test_a_rest_in_a_simulated_gait_at_a_low_rate_is_scored():
    walked = TRACKED - (TRACKED - 14).clip(0, 16)
    assert lost_seconds((walk(walked) + np.outer(np.sin(12 * walked), [0, 0, 25]))[::10], TRACKED[::10]) == 0


def test_a_track_that_is_written_faster_than_its_uneven_measurements_is_scored():
    rows = np.arange(len(TRACKED))
    latest = np.maximum.accumulate(rows * (np.random.default_rng(1).random(len(rows)) < 0.6))
    assert lost_seconds(shaken(walk(0 * TRACKED), 1)[latest]) == 0


@pytest.mark.parametrize("decay", [0.5, 0.8])
def test_a_freeze_in_filtered_noise_is_lost(decay):
    points = walk(0 * TRACKED) + lfilter([1 - decay], [1, -decay], shaken(np.zeros((len(TRACKED), 3)), 1), axis=0)
    points[IS_FROZEN] = points[IS_FROZEN.argmax() - 1]
    assert lost_seconds(points, repeats="lost") == pytest.approx(3, abs=0.03)


def test_a_seated_talker_who_gives_way_to_a_tracked_one_is_not_frozen():
    reference = frozen(0.3)
    reference[IS_FROZEN, 1:] = 900, 900, 1200
    reference[(TRACKED >= 9) & (TRACKED < 10), 1:] = np.nan
    assert rtscore.sloc(reference, reference).total.lost_seconds == 0
    # With an id it is one body, which cannot jump.
    assert rtscore.sloc(np.insert(reference, 1, 7, axis=1), reference).total.lost_seconds == pytest.approx(3, abs=0.03)


@pytest.mark.parametrize(("noise", "decimals", "lost"), [(0, 0, 0), (0.1, 3, 3)])
def test_directions_that_are_only_rounded_do_not_shake(noise, decimals, lost):
    azimuth = (75.5 * TRACKED % 360 + np.random.default_rng(0).normal(0, noise, len(TRACKED))).round(decimals)
    azimuth[IS_FROZEN] = azimuth[IS_FROZEN.argmax() - 1]
    reference = np.column_stack([TRACKED, azimuth])
    assert rtscore.doa(reference, reference).total.lost_seconds == pytest.approx(lost, abs=0.03)


LEFT, RIGHT = 50 + 20 * np.sin(OUTPUT), -30 + 20 * np.cos(OUTPUT / 2)
A_ROW_EACH = np.column_stack([OUTPUT.repeat(2), np.column_stack([LEFT, RIGHT]).ravel()])


@pytest.mark.parametrize("other", [A_ROW_EACH, np.column_stack([OUTPUT, np.where(OUTPUT < 20, LEFT, RIGHT)])])
@pytest.mark.parametrize("is_level", [False, True])
def test_two_azimuths_are_not_azimuth_and_elevation(other, is_level):
    wide = np.column_stack([OUTPUT, LEFT + 2, RIGHT + 2])
    named = {"time": other[:, 0], "azimuth": other[:, 1]} | ({"elevation": 0 * other[:, 0]} if is_level else {})
    for sides in ((named, wide), (wide, named)):
        with pytest.raises(InputError, match="one for each talker"):
            rtscore.doa(*sides)
    assert rtscore.doa(named, A_ROW_EACH + np.array([0, 2])).angle_error == pytest.approx(2)


@pytest.mark.parametrize("second", [RIGHT + 150, np.where(OUTPUT < 20, RIGHT, np.nan)])
def test_a_third_column_that_can_be_no_elevation_gets_the_same_remedy(second):
    wide = np.column_stack([OUTPUT, LEFT, second])
    with pytest.raises(InputError, match="one for each talker"):
        rtscore.doa(wide, wide)


def test_an_elevation_that_equals_a_talkers_azimuth_is_one():
    reference = {"time": A_ROW_EACH[:, 0], "azimuth": A_ROW_EACH[:, 1], "elevation": RIGHT.repeat(2)}
    found = rtscore.doa(reference, np.column_stack([OUTPUT, LEFT, RIGHT]))
    assert (found.angle_error, found.miss_rate) == pytest.approx((0, 0.5), abs=1e-6)


@pytest.mark.parametrize("seed", range(10))
def test_a_noisy_elevation_is_no_azimuth_of_a_talker_in_front(seed):
    errors, elevation = np.random.default_rng(seed).normal(0, [[30], [15]], (2, len(OUTPUT)))
    azimuth = 10 * np.sin(OUTPUT / 3)
    found = rtscore.doa(np.column_stack([OUTPUT, azimuth]), np.column_stack([OUTPUT, azimuth + errors, elevation]))
    assert found.angle_error == pytest.approx(np.abs(errors).mean(), rel=0.02)


def test_talkers_without_ids_are_not_interpolated_into_each_other():
    def both(times):
        return np.column_stack([times.repeat(2), (np.array([30, 150]) + 4 * np.sin(times)[:, None]).ravel()])

    found = rtscore.doa(both(np.arange(0, 40, 0.5)), both(OUTPUT))
    assert (found.angle_error < 0.1, found.warnings) == (True, ())


def test_changes_of_talker_are_not_counted_against_a_reference_without_ids():
    rows = np.vstack([placed(0, np.arange(4), (3000, 3000, 1500)), placed(1, np.array([0, 1, 4, 5]))])
    rows = rows[np.argsort(rows[:, 0], kind="stable")]
    with pytest.raises(InputError, match="Add a speaker column"):
        rtscore.track(np.delete(rows, 1, axis=1), rows)
    assert rtscore.track(rows, rows).mota == 1


@pytest.mark.parametrize(
    ("order", "speakers"),
    [(np.arange(18), ["", ""]), (np.arange(18), ["a", "b"]), (np.arange(18).reshape(2, 9).T.ravel(), ["", ""])],
)
def test_recordings_that_an_unread_column_tells_apart_are_not_merged(order, speakers):
    def trials(header, azimuths):
        columns = {header: [1, 2], "speaker": speakers, "azimuth": azimuths}
        return {name: np.repeat(each, 9)[order] for name, each in columns.items()} | {"time": order % 9}

    with pytest.raises(InputError, match="Head it 'recording'"):
        rtscore.doa(trials("trial", [20, 90]), trials("trial", [90, 20]))
    assert rtscore.doa(trials("recording", [20, 90]), trials("recording", [90, 20])).angle_error == pytest.approx(70)


def placed(who, times, point=(900, 800, 1200)):
    return np.column_stack(np.broadcast_arrays(times, who, *point)).astype(float)


@pytest.mark.parametrize(
    ("fast", "rare"),
    [
        (0.02, [0, 19.98]),
        (0.02, [0]),
        (0.02, [0, 2, 4, 8, 10, 12, 14, 16, 18]),
        (0.02, [0, 3, 4, 11, 19]),
        (0.5, range(0, 20, 2)),
        (1, [0, 19]),
    ],
)
def test_rare_rows_are_refused_however_they_are_spaced(fast, rare):
    times = np.arange(0, 20, fast)
    first = placed(0, times, (3000, 3000, 1500))
    sides = np.vstack([first, placed(1, np.array(rare))]), np.vstack([first, placed(1, times)])
    with pytest.raises(InputError, match="only now and then"):
        rtscore.track(*sides)
    assert rtscore.track(*sides, speech=[("0", 0, 20), ("1", 0, 20)]).mota == 1


def test_short_turns_at_even_intervals_are_turns():
    times = np.arange(100)
    rows = np.vstack([placed(0, times[times % 20 != 5], (3000, 3000, 1500)), placed(1, times[times % 20 == 5])])
    assert rtscore.track(rows, rows).mota == 1


def test_a_body_that_is_zeros_throughout_was_never_seen():
    seen_body, unseen = placed(0, OUTPUT), placed(1, OUTPUT, (0, 0, 0))
    found = rtscore.track(np.vstack([seen_body, unseen]), seen_body, speech=[("0", 3, 37), ("1", 10, 13)]).total
    assert (found.misses, found.lost_seconds) == pytest.approx((0, 3), abs=0.03)
    with pytest.raises(InputError, match="stand for nobody"):
        rtscore.track(seen_body, np.vstack([seen_body, unseen]))
    on_the_floor = np.vstack([placed(0, OUTPUT, (2000, 0, 0)), unseen])
    assert rtscore.track(on_the_floor, on_the_floor).total.pairs == 2 * len(OUTPUT)
