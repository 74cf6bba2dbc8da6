"""`doa` on synthetic inputs, against arithmetic, brute force and a simulated room."""

import itertools
import math

import numpy as np
import pytest

import rtscore
from rtscore import InputError
from rtscore.metrics.localization.matching import cheapest_pairs

TIMES = np.arange(0.05, 20, 0.1).round(6)


def angles(times, azimuth, elevation=None, who=""):
    columns = {"time": times, "speaker": who, "azimuth": azimuth} | (
        {} if elevation is None else {"elevation": elevation}
    )
    return [
        dict(zip(columns, row, strict=True))
        for row in zip(*(each.tolist() for each in np.broadcast_arrays(*columns.values())), strict=True)
    ]


def vectors(azimuth, elevation):
    around, up = np.radians(np.broadcast_arrays(azimuth, elevation))
    return np.column_stack([np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)])


def sweep(times):
    return 150 + 9 * times, 20 * np.sin(times / 4)


@pytest.mark.parametrize("seed", range(3))
def test_errors_equal_those_by_hand(seed):
    chance, (azimuth, elevation) = np.random.default_rng(seed), sweep(TIMES)
    off = chance.normal(0, 15, (2, len(TIMES)))
    given = azimuth + off[0], elevation + off[1]
    apart = np.degrees(np.arccos((vectors(azimuth, elevation) * vectors(*given)).sum(axis=1)))
    expected = [
        apart.mean(),
        np.sqrt((apart**2).mean()),
        *np.abs(off).mean(axis=1),
        (apart <= 20).mean(),
        np.median(apart),
    ]
    for hypothesis in (
        angles(TIMES, *given),
        np.column_stack([TIMES, *given]),
        np.column_stack([TIMES, vectors(*given)]),
    ):
        found = rtscore.doa(angles(TIMES, azimuth, elevation), hypothesis)
        names = "angle_error rms_angle_error azimuth_error elevation_error share_within_tolerance median_error"
        assert [found.measured(name) for name in names.split()] == pytest.approx(expected)


@pytest.mark.parametrize("step", [1, 0.3, 0.02])
def test_exact_directions_of_several_talkers_are_exact_at_any_rate(step):
    def scene(times, named):
        one, other = times[times < 12.3], times[(times > 7.2) & (times < 16.1)]
        return angles(one, 170 + 25 * one, who="a" * named) + angles(other, 100 + 25 * other, who="b" * named)

    rows = np.arange(0, 20, 0.5)
    reference = scene(rows, 1) + angles(rows[rows > 16.1], np.nan)
    found = rtscore.doa(reference, scene(np.arange(0.11, 20, step), 0))
    assert (found.missed, found.extra, found.false_alarms) == (0, 0, 0)
    # Only before a turn's first row and after its last does the reference stand still.
    assert (found.median_error, found.share_within_tolerance) == pytest.approx((0, 1), abs=1e-6)


def test_misses_false_alarms_and_extra_estimates():
    speech, silence = TIMES[:100], TIMES[100:]
    reference = angles(speech, 30, who="a") + angles(speech[:40], -90, who="b") + angles(silence, np.nan)
    found = rtscore.doa(reference, angles(TIMES[:150], 35) + angles(speech[80:], 120), by="speaker", resamples=100)
    assert (found.angle_error, found.miss_rate, found.false_alarm_rate, found.extra_rate) == pytest.approx(
        (5, 4 / 14, 0.5, 2 / 14)
    )
    assert [found.slices["speaker"][who].miss_rate for who in "ab"] == [0, 1]


@pytest.mark.parametrize(("start", "step"), [(0, 0.1), (0.03, 0.1), (0.01, 0.37), (0.011, 0.031)])
def test_a_false_track_is_extra_whatever_its_stamps(start, step):
    reference = angles(TIMES, sweep(TIMES)[0])
    false = angles(np.arange(5 + start, 15, step), 0, who="false")
    for row in false:
        row["azimuth"] = float(sweep(np.array(row["time"]))[0]) + 150
    found = rtscore.doa(reference, angles(TIMES, sweep(TIMES)[0] + 2, who="true") + false)
    assert (found.angle_error, found.miss_rate) == pytest.approx((2, 0))
    assert found.total.extra == pytest.approx(10, abs=0.4)


def test_a_system_that_strays_under_another_id_is_wrong_and_not_extra():
    strays = np.arange(len(TIMES)) % 10 == 5
    found = rtscore.doa(angles(TIMES, 30), angles(TIMES[~strays], 30, who="a") + angles(TIMES[strays], 130, who="b"))
    assert (found.angle_error, found.extra_rate) == pytest.approx((10, 0))


@pytest.mark.parametrize(("step", "missed", "unjudged"), [(10, 0, 2.5), (1, 2.5, 0)])
def test_a_short_turn_is_missed_only_if_an_estimate_was_due(step, missed, unjudged):
    is_short = np.isin(np.arange(len(TIMES)) % 40, range(13, 18))
    reference = angles(TIMES[~is_short], 10, who="a") + angles(TIMES[is_short], 100, who="b")
    found = rtscore.doa(reference, angles(TIMES[::step][~is_short[::step]], 10)).total
    assert (found.missed, found.unjudged_seconds) == pytest.approx((missed, unjudged))


def test_pointing_everywhere_wins_nothing():
    reference = angles(TIMES, sweep(TIMES)[0])
    systems = {
        "hedged": [row for azimuth in range(0, 360, 30) for row in angles(TIMES, azimuth)],
        "honest": angles(TIMES, sweep(TIMES)[0] + 21),
    }
    for measure in ("angle_error", "share_within_tolerance"):
        assert rtscore.compare("doa", reference, systems, measure=measure).ranking["honest"] == 1


def test_withholding_elevation_is_not_ranked_with_giving_it():
    reference, systems = angles(TIMES, 40, 30), {"flat": angles(TIMES, 45), "full": angles(TIMES, 44, 20)}
    assert (
        rtscore.doa(reference, systems["flat"]).angle_error,
        rtscore.doa(reference, systems["flat"]).elevation_error,
    ) == (pytest.approx(5), None)
    assert "azimuth_only" in rtscore.compare("doa", reference, systems).withheld
    assert rtscore.compare("doa", reference, systems, azimuth_only=True).ranking["full"] == 1


def test_front_and_back_fold():
    assert [
        rtscore.doa(angles(TIMES, 60), angles(TIMES, 125), fold=axis).angle_error for axis in (None, 90, 270)
    ] == pytest.approx([65, 5, 5])


WRITTEN = {
    "locata": lambda azimuth, elevation: np.radians([(azimuth + 90) % 360 - 180, 90 - elevation]),
    "pyroomacoustics": lambda azimuth, elevation: np.radians([azimuth % 360, 90 - elevation]),
    "+y,clockwise": lambda azimuth, elevation: (90 - azimuth, elevation),
    "rad": lambda azimuth, elevation: np.radians([azimuth, elevation]),
}


@pytest.mark.parametrize("name", WRITTEN)
def test_conventions_are_named_and_never_guessed(name):
    ours, theirs = angles(TIMES, *sweep(TIMES)), angles(TIMES, *WRITTEN[name](*sweep(TIMES)))
    assert rtscore.doa(ours, theirs, hyp_convention=name).angle_error == pytest.approx(0, abs=1e-6)
    assert rtscore.doa(theirs, ours, ref_convention=name).angle_error == pytest.approx(0, abs=1e-6)
    if name != "+y,clockwise":
        for sides in ((ours, theirs), (theirs, theirs)):
            with pytest.raises(InputError, match="radians"):
                rtscore.doa(*sides)
    assert f"--hyp-convention {name} " in rtscore.doa(ours, theirs, hyp_convention="deg").warnings[0]


def test_exchanged_axes_are_named_and_noise_is_not():
    reference, (x, y, z) = angles(TIMES, *sweep(TIMES)), vectors(*sweep(TIMES)).T
    assert "--hyp-axes x,-z,y " in rtscore.doa(reference, np.column_stack([TIMES, x, z, -y])).warnings[0]
    assert not rtscore.doa(reference, angles(TIMES, np.random.default_rng(0).uniform(0, 360, 200), 0)).warnings


def test_a_turned_array_and_one_that_moves(write):
    talker = {"time": [0, 10], "x (m)": [3, 3], "y": [4, 4], "z": [1, 1]}
    times = np.arange(0.25, 10, 0.5)
    turned = rtscore.doa(talker, angles(times, 15, 0), array="1,2,1", array_rotation=30)
    assert turned.angle_error == pytest.approx(0, abs=1e-6)
    # It goes along x at 0.2 m/s, and turns left at 8° a second.
    poses = [(t, 0.2 * t, 0, 1, 0, 0, math.sin(math.radians(4 * t)), math.cos(math.radians(4 * t))) for t in range(11)]
    seen = angles(times, np.degrees(np.arctan2(4, 3 - 0.2 * times)) - 8 * times, 0)
    track = write("array.tum", "".join(" ".join(map(str, pose)) + "\n" for pose in poses))
    assert rtscore.doa(talker, seen, array_track=track).angle_error == pytest.approx(0, abs=1e-4)

    y_up = write("up.tum", "".join(f"{t} {x} {z} {-y} 0 {qz} 0 {qw}\n" for t, x, y, z, _, _, qz, qw in poses[:8]))
    talker = {"time": range(11), "x (m)": [3] * 11, "y": [1] * 11, "z": [-4] * 11}
    found = rtscore.doa({name: list(each) for name, each in talker.items()}, seen, array_track=y_up, ref_axes="x,-z,y")
    assert (found.median_error, found.lost_seconds) == pytest.approx((0, 3), abs=1e-4)


ROOM = {"time": [0, 1], "x": [3000, 3000], "y": [3000, 3000], "z": [1500, 1500]}


@pytest.mark.parametrize(
    ("metric", "reference", "hypothesis", "options", "cause"),
    [
        ("doa", ROOM, angles([0, 1], 45), {}, "--array"),
        ("doa", ROOM, angles([0, 1], 27), {"array": "1,2,1.5"}, "different units"),
        ("doa", angles([0, 1], 45), angles([0, 1], 45), {"array": "0,0,0"}, "cannot act"),
        ("doa", angles([0, 1], 45), angles([900, 901], 45), {}, "different clocks.*--hyp-offset"),
        ("doa", angles([0, 1], 45), angles([0, 1], 45, 120), {}, "colatitude"),
        ("doa", angles([0, 1], 45), angles([0, 1], 45), {"hyp_convention": "rad"}, "several turns"),
        ("doa", angles([0, 1], 45), angles([0, 1], 45), {"hyp_convention": "north"}, "takes"),
        ("doa", angles([0, 1], 45), angles([0, 1], 45), {"hyp_rotation": "0,30,0"}, "tilted"),
        ("doa", angles([0, 1], 45), [("A", 0, 1)], {}, "no directions"),
        ("sloc", ROOM, angles([0, 1], 45), {}, "no positions.*doa"),
        ("track", ROOM, np.array([[0, 0.6, 0.8, 0]]), {"unit": "mm"}, "directions and not positions"),
    ],
)
def test_mismatches_are_refused_with_their_cause(metric, reference, hypothesis, options, cause):
    with pytest.raises(InputError, match=cause):
        rtscore.run(metric, reference, hypothesis, **options)


def test_score_offers_doa_only_for_directions():
    assert list(rtscore.score(ROOM, ROOM)) == ["sloc", "track"]
    for hypothesis in (angles([0, 1], 45), np.array([[0, 0.6, 0.8, 0], [1, 0.6, 0.8, 0]])):
        assert list(rtscore.score(ROOM, hypothesis, array="0,0,1500")) == ["doa"]


@pytest.mark.parametrize("seed", range(5))
def test_pairing_at_many_times_equals_brute_force(seed):
    chance = np.random.default_rng(seed)
    rows, columns = chance.integers(0, 7, (2, 25))
    matrices = [chance.random(shape) for shape in zip(rows, columns, strict=True)]
    costs = np.concatenate([each.ravel() for each in matrices])
    wide = [each if each.shape[0] <= each.shape[1] else each.T for each in matrices]
    least = sum(
        min(
            sum(each[cell] for cell in enumerate(way))
            for way in itertools.permutations(range(each.shape[1]), len(each))
        )
        for each in wide
    )
    assert costs[cheapest_pairs(costs, rows, columns)].sum() == pytest.approx(least)


def test_locata_by_hand():
    """Each second: a speaks at 0 to 4 and 7 to 9, and b at 2 to 4. The tracks exchange them at 4."""
    reference = angles([0, 1, 2, 3, 4, 7, 8, 9], 0, who="a") + angles([2, 3, 4], 90, who="b") + angles([5, 6], np.nan)
    one = angles([1, 2, 3, 4, 5, 8, 9], [10, 10, 45, 92, 0, 4, 4], who="1")
    other = angles([2, 3, 4], [94, 96, 1], who="2")
    found = rtscore.doa(reference, one + other, protocol="locata")
    expected = {
        "azimuth_error": ((10 + 10 + 1) / 3 + 4 + (4 + 6 + 2) / 3) / 3,
        "detection_probability": (3 / 5 + 2 / 3 + 1) / 3,
        "false_estimates": 2 / 9,
        "false_estimates_in_speech": (1 / 4 + 0) / 2,
        "latency": (1 + 0) / 2,
        "swap_rate": ((1 / 4 + 1 / 2) / 2 + 1 / 2) / 2,
        "fragmentation_rate": ((3 / 4 + 2 / 2) / 2 + 1 / 2) / 2,
        "ospa_1": (30 + 10 + 7 + 18 + 1.5 + 30 + 30 + 4 + 4) / 9,
        "ospa_2": (90 + 10 + 58**0.5 + 468**0.5 + 2.5**0.5 + 8) / 9,
    }
    assert {name: found.measured(name) for name in expected} == pytest.approx(expected)
    alone = rtscore.doa(angles([0, 1, 2], 0), angles([0, 1, 2], [10, 20, 60]), protocol="locata")
    assert (alone.azimuth_error, alone.ungated_azimuth_error) == pytest.approx((15, 30))
    with pytest.raises(InputError, match="not at the reference's times"):
        rtscore.doa(reference, one, protocol="locata", hyp_offset=0.2)


def test_srp_phat_in_a_simulated_room_gets_the_errors_that_numpy_computes():
    import pyroomacoustics as pra

    rate, centre, times = 16_000, np.array([3.0, 2.0, 1.2]), np.arange(12) / 4
    microphones = np.vstack([pra.circular_2D_array(centre[:2], 6, 0, 0.05), np.full(6, centre[2])])

    def talker(time):
        return np.stack([1 + 1.3 * time, 3.4 - 0.1 * time**2, 1.2 + 0 * time], axis=-1)

    locator, found = pra.doa.SRP(microphones[:2], rate, 256, n_grid=120), []
    for time, noise in zip(times, np.random.default_rng(0).normal(size=(len(times), 2048)), strict=True):
        room = pra.ShoeBox([6, 4, 3], fs=rate, max_order=2)
        room.add_source(talker(time), signal=noise).add_microphone_array(microphones).simulate()
        locator.locate_sources(pra.transform.stft.analysis(room.mic_array.signals.T, 256, 128).transpose(2, 1, 0))
        found.append(locator.azimuth_recon[0])

    x, y, _ = (talker(times) - centre).T
    errors = np.degrees(np.abs(np.angle(np.exp(1j * (np.array(found) - np.arctan2(y, x))))))
    tracked = np.arange(-0.12, 2.875, 0.01)
    reference, hypothesis = np.column_stack([tracked, talker(tracked)]), np.column_stack([times, found])
    result = rtscore.doa(reference, hypothesis, unit="m", array=centre, hyp_convention="pyroomacoustics", tolerance=2)
    assert 0.1 < errors.mean() < 10
    assert (
        result.angle_error,
        result.rms_angle_error,
        result.share_within_tolerance,
        result.miss_rate,
    ) == pytest.approx((errors.mean(), np.sqrt(np.mean(errors**2)), np.mean(errors <= 2), 0), abs=1e-6)


@pytest.mark.parametrize(
    ("metric", "hypothesis", "options", "labels"),
    [
        (
            "doa",
            angles([0, 1], 50),
            {"array": "0,0,1500"},
            ["azimuth (°)", "angle error (°)", "distance from the array"],
        ),
        ("doa", [], {"array": "0,0,1500"}, ["no estimate"]),
        ("sloc", ROOM, {}, ["y (m)", "time (s)", "the talker's x"]),
        ("track", ROOM, {}, ["OSPA (mm)", "the talker's x"]),
    ],
)
def test_one_recording_is_drawn_as_tracks(metric, hypothesis, options, labels, tmp_path):
    rtscore.write_report(rtscore.run(metric, ROOM, hypothesis, **options), tmp_path / "a.svg")
    assert [each for each in labels if each not in (tmp_path / "a.svg").read_text()] == []
