"""Laws that `sloc`, `track` and `seld` keep on random synthetic inputs, and the rules behind them on small ones."""

import itertools
import json
import math
import random

import numpy as np
import pytest

import rtscore
from rtscore import InputError
from rtscore.analysis.saved import saved_result
from tests.support import CASES, FIXTURES

SEEDS = range(25)
FRAME = 0.667
HERE = (2000, 2000, 1500)


def row(time, who=None, point=(None, None, None), **more):
    return {"time": round(time, 6), "speaker": who, **dict(zip("xyz", point, strict=True)), **more}


def still(times, off=0, who="a"):
    return [row(time, who, (HERE[0], HERE[1] + off, HERE[2])) for time in times]


def silent(times):
    return [row(time) for time in times]


def every(step, start, end):
    return np.arange(start, end - 1e-9, step).tolist()


def numbers(counts):
    return {name: value for name, value in vars(counts).items() if isinstance(value, int | float)}


def wander(who, time):
    """Talkers are metres apart, and never go straight."""
    return 1500 + 2500 * "abc".index(who) + 600 * math.sin(time), 2000 + 600 * math.cos(1.3 * time), 1500


def ragged(chance, groups=("", "a", "b", "c", "ab", "abc")):
    """Any rate, with jitter, holes, turns as short as one row, and talkers stamped together or in turn."""
    step, jitter = chance.choice([0.008, 0.1, FRAME, 1, 3]), chance.choice([0, 0.2, 0.9])
    lag, change = chance.choice([0, 0, 0.01, 0.3]) * (1 - jitter), chance.choice([0.1, 0.5, 1])
    rows, time, talking = [row(0, "a", wander("a", 0))], 5 * step, "a"
    for _ in range(chance.choice([0, 1, 3, 80, 80])):
        talking = chance.choice(groups) if chance.random() < change else talking
        rows += [row(time + n * lag * step, who, wander(who, time)) for n, who in enumerate(talking)] or [row(time)]
        time += step * (chance.uniform(1 - jitter, 1 + jitter) if chance.random() < 0.95 else 7)
    return rows


def meeting(chance):
    """A reference at 10 Hz, with turns and pauses of over a second. Also who speaks, and where, at any time."""
    talking = "".join(who * chance.randint(12, 40) for who in ["-", "a", *chance.choices("aabc-", k=9)])
    reference = [row(n / 10) if who == "-" else row(n / 10, who, wander(who, n / 10)) for n, who in enumerate(talking)]

    def exact(time):
        at = math.floor(time * 10 + 0.5)
        if not 0 <= at < len(talking) or talking[at] == "-":
            return []
        near = [n for n in (at - 1, at, at + 1) if 0 <= n < len(talking) and talking[n] == talking[at]]
        point = [float(np.interp(time * 10, near, [reference[n][axis] for n in near])) for axis in "xyz"]
        return [row(time, talking[at].upper(), point)]

    return reference, lambda step: [
        each for time in every(step, chance.random() * step + 1e-4, len(talking) / 10) for each in exact(round(time, 6))
    ]


def noisy(rows, chance, spread=250):
    return [each | {"y": each["y"] + chance.gauss(0, spread)} for each in rows if each["y"] is not None]


@pytest.mark.parametrize("seed", range(100))
def test_a_reference_is_perfect_against_itself(seed):
    chance = random.Random(seed)
    reference = ragged(chance)
    if seed % 4 == 0:
        reference = [each | {"speaker": None} for each in ragged(chance, ("", "a", "b", "c"))]
    placed = [each for each in reference if each["x"] is not None]
    for hypothesis in (reference, placed):
        located, tracked = rtscore.sloc(reference, hypothesis), rtscore.track(reference, hypothesis)
        assert (located.rmse, located.deletions, located.false_alarms, located.share_within_radius) == (0, 0, 0, 1)
        assert (tracked.mota, tracked.motp, tracked.ospa, tracked.reference_positions) == (1, 0, 0, len(placed))


@pytest.mark.parametrize("seed", range(20))
def test_directions_are_perfect_against_themselves_and_add_up_whatever_the_estimates(seed, write):
    chance = random.Random(seed)
    reference = ragged(chance)
    for protocol in (None, "locata"):
        found = rtscore.doa(reference, reference, array="3000,0,0", protocol=protocol)
        assert (found.angle_error, found.missed, found.extra, found.false_alarms) == (0, 0, 0, 0)
        options = {"array": "3000,0,0", "protocol": protocol, "uem": write("a.uem", f"recording 1 0.5 {seed + 1}\n")}
        some = noisy(chance.sample(reference, len(reference) // 2), chance, 900)
        totals = [rtscore.doa(reference, each, **options).total for each in (reference, some, [])]
        speech = [each.speech + each.unjudged_seconds for each in totals]
        assert speech == pytest.approx([speech[0]] * 3)


@pytest.mark.parametrize("seed", SEEDS)
def test_exact_estimates_are_exact_at_any_rate(seed):
    reference, sampled = meeting(random.Random(seed))
    for step in (1, 0.73, 0.25, 0.1, 0.016):
        located, tracked = (metric(reference, sampled(step)) for metric in (rtscore.sloc, rtscore.track))
        assert (located.rmse, located.deletions, located.false_alarms) == (pytest.approx(0, abs=1e-3), 0, 0)
        assert (tracked.mota, tracked.motp) == (1, pytest.approx(0, abs=1e-3))


def seated(changes, talking, times, late=0.0):
    """Talkers 3 m apart, who change at any time. An empty row stands for nobody."""
    speakers = [talking[np.searchsorted(changes, time - late)] for time in times]
    return [
        row(time) if who == "-" else still([time], 3000 * "ab".index(who), who)[0]
        for time, who in zip(times, speakers, strict=True)
    ]


@pytest.mark.parametrize("seed", range(12))
def test_exact_estimates_are_exact_wherever_between_two_rows_talkers_change(seed):
    chance = random.Random(seed)
    changes, talking = (
        np.cumsum([chance.uniform(1.3, 4) for _ in range(12)]),
        "a" + "".join(chance.choices("ab-", k=11)) + "-",
    )
    reference = seated(changes, talking, every(chance.choice([0.1, FRAME, 1]), 0, 50))
    for step in (1, 0.5, 0.1, 0.02):
        written = seated(changes, talking, every(step, chance.random() * step, 50))
        for hypothesis in (written, [each for each in written if each["speaker"]]):
            located, tracked = rtscore.sloc(reference, hypothesis), rtscore.track(reference, hypothesis)
            assert (located.rmse, located.deletions, located.false_alarms, tracked.mota) == (0, 0, 0, 1)


@pytest.mark.parametrize("late", [-2, -0.5, 0.7, 2])
def test_a_system_that_is_late_or_early_gains_no_more_than_the_time_between_two_rows(late):
    def scored(talking):
        sides = seated([10.1], talking, every(FRAME, 0, 20)), seated([10.1], talking, every(0.02, 0, 20), late)
        return rtscore.sloc(*sides)

    assert scored("ab").gross * FRAME == pytest.approx(abs(late + 10.1 - 15.5 * FRAME), abs=0.03)
    assert scored("a-" if late > 0 else "-a").false_alarms * FRAME == pytest.approx(
        abs(late + 10.1 - 15.5 * FRAME), abs=0.1
    )


@pytest.mark.parametrize("step", [1, 0.1, 0.01])
def test_noise_is_not_averaged_away(step):
    times = every(step, step / 2, 20)
    reference, hypothesis = still(every(0.1, 0, 20)), still(times[::2], 300) + still(times[1::2], -300)
    assert rtscore.sloc(reference, hypothesis).rmse == pytest.approx(300)
    assert rtscore.track(reference, hypothesis).motp == pytest.approx(300)


@pytest.mark.parametrize("seed", range(10))
def test_bursts_weigh_no_more(seed):
    chance = random.Random(seed)
    reference, sampled = meeting(chance)
    reference += silent(every(0.1, reference[-1]["time"] + 0.1, 60))
    hypothesis = noisy(sampled(chance.choice([1, 0.2])), chance) + still([50, 55], who="stray")
    repeated = [*chance.sample(hypothesis, 5), hypothesis[-1]]
    bursts = [each | {"time": each["time"] + n / 1e6} for each in repeated for n in range(1, 200)]
    for metric, names in (
        (rtscore.sloc, ("rmse", "pcor", "deletion_rate", "false_alarm_rate")),
        (rtscore.track, ("mota", "motp")),
    ):
        plain, bursty = metric(reference, hypothesis), metric(reference, hypothesis + bursts)
        assert [bursty.measured(each) for each in names] == pytest.approx(
            [plain.measured(each) for each in names], 0.01
        )


@pytest.mark.parametrize("seed", SEEDS)
def test_shifts_names_and_row_order_change_nothing(seed):
    chance = random.Random(seed)
    reference = ragged(chance)
    hypothesis = [each | {"time": each["time"] + 0.03} for each in noisy(reference, chance) if chance.random() < 0.8]
    shift = chance.randrange(10**9) / 1000

    def changed(rows):
        rows = [each | {"time": each["time"] + shift} for each in chance.sample(rows, len(rows))]
        return [each | {"speaker": {"a": "z", "b": "y", "c": "x"}.get(each["speaker"])} for each in rows]

    for metric, estimates in (
        (rtscore.track, hypothesis),
        (rtscore.sloc, [each | {"speaker": None} for each in hypothesis]),
    ):
        estimates = estimates or reference[:1]
        expected = numbers(metric(reference, estimates).total)
        assert numbers(metric(changed(reference), changed(estimates)).total) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("protocol", [None, "rt05s"])
def test_parts_add_up(seed, protocol, write):
    chance = random.Random(seed)
    reference = [each | {"noises": int(chance.random() < 0.2)} for each in ragged(chance)]
    reference[0]["noises"], reference[-1]["noises"] = 0, 1
    end = reference[-1]["time"] + 1
    hypothesis = noisy(still(sorted(chance.uniform(0, end) for _ in range(100)), who=None), chance)
    uem = write("scored.uem", f"m 1 0 {end / 3}\nm 1 {end / 2} {end}\n")
    result = rtscore.sloc(
        reference, hypothesis, protocol=protocol, uem=uem, skip_noise=True, array="0,0,0", by="speaker", resamples=100
    )
    total = result.total
    whole = type(total).pool(each.counts for each in result.slices["speaker"].values())
    roles = type(total).pool(total.roles.values())
    assert numbers(whole) == pytest.approx(numbers(total))
    for name in ("rmse", "deletion_rate", "median_error", "p95_error", "bias", "azimuth_error"):
        assert [whole.value(name), roles.value(name)] == [pytest.approx(total.value(name))] * 2
    assert total.speech_frames + total.silent_frames + total.overlapped_frames == pytest.approx(total.frames)
    if protocol is None:
        assert (total.frames + total.noisy_frames) * FRAME + total.unscored_seconds == pytest.approx(
            end * 5 / 6, abs=1e-5
        )


@pytest.mark.parametrize("seed", range(10))
def test_weights_equal_a_count_by_the_millisecond(seed):
    chance = random.Random(seed)
    times = np.array(sorted(chance.sample(range(0, 20_000, 2), 60))) / 1000
    times = times[(times < 8) | (times > 11)]
    times = np.concatenate([every(0.02, 0.001, 3), times[times > 3]])
    offsets = np.array([chance.gauss(100, 300) for _ in times])
    hypothesis = [still([time], off)[0] for time, off in zip(times.tolist(), offsets.tolist(), strict=True)]
    result = rtscore.sloc(still(every(0.1, 0.05, 20)), hypothesis)
    apart = np.abs(np.arange(0.00025, 20, 0.0005)[:, None] - times)
    located = apart.min(axis=1) <= 0.5
    errors = offsets[apart.argmin(axis=1)][located]
    assert (result.deletion_rate, result.rmse, result.pcor, result.bias[1]) == pytest.approx(
        (1 - located.mean(), np.sqrt(np.mean(errors**2)), np.mean(abs(errors) <= 500), errors.mean())
    )
    assert [result.median_error, result.p95_error] == pytest.approx(np.percentile(abs(errors), [50, 95]), 0.03)


def test_one_stray_estimate_costs_one_step():
    files = (CASES / "one-stray-estimate" / name for name in ("ref.csv", "hyp.csv"))
    assert rtscore.sloc(*files).false_alarm_rate == pytest.approx(1 / 30)


@pytest.mark.parametrize("step", [1, 0.1, 0.01])
def test_a_system_that_never_stops_has_every_false_alarm(step):
    reference = still(every(0.1, 0.05, 10)) + silent(every(0.1, 10.05, 20))
    assert rtscore.sloc(reference, still(every(step, step / 3, 20))).false_alarm_rate == pytest.approx(1)
    assert rtscore.sloc(reference, still(every(step, step / 3, 15))).false_alarm_rate == pytest.approx(0.5)


def test_a_dense_system_that_starts_late_has_deletions():
    assert rtscore.sloc(still(every(0.1, 0.05, 10)), still(every(0.1, 0.9, 10))).deletion_rate == pytest.approx(0.04)


def test_time_that_no_row_covers_is_counted_and_not_scored():
    reference = still(every(0.1, 0, 2) + every(0.1, 5, 7))
    result = rtscore.sloc(reference, reference + still([3, 4], 5000))
    assert (result.rmse, result.unscored_seconds, result.unscored_estimates) == (0, 3, 2)
    assert rtscore.track(reference, reference + still([3, 4], 5000, "b")).unscored_estimates == 2


def test_errors_outside_the_uem_or_in_noise_are_not_judged(write):
    reference = [each | {"noises": int(each["time"] >= 5)} for each in still(every(0.1, 0, 10))]
    hypothesis = still(every(0.1, 0, 5), 100) + still(every(0.1, 5, 10), 900)
    assert rtscore.sloc(reference, hypothesis).rmse == pytest.approx(math.sqrt((100**2 + 900**2) / 2))
    assert rtscore.sloc(reference, hypothesis, skip_noise=True).rmse == pytest.approx(100)
    assert rtscore.sloc(reference, hypothesis, uem=write("a.uem", "m 1 0 4.99\n")).rmse == pytest.approx(100)
    with pytest.raises(InputError, match="nothing to skip"):
        rtscore.sloc(hypothesis, hypothesis, skip_noise=True)


def test_talkers_without_ids_are_not_interpolated_into_each_other():
    reference = still(every(0.1, 0, 2), who=None) + still(every(0.1, 2, 4), 3000, None)
    hypothesis = still(every(0.01, 0, 1.95), who=None) + still(every(0.01, 1.95, 3.9), 3000, None)
    assert rtscore.sloc(reference, hypothesis).rmse == 0


@pytest.mark.parametrize("lag", [0, 0.001, 0.04, 0.05])
def test_sloc_leaves_simultaneous_tracks_to_track(lag):
    one, other = still(every(0.1, 0, 5)), still(every(0.1, lag, 4.99 + lag), 2000, "b")
    for reference in (one, one + other):
        with pytest.raises(InputError, match="Use track"):
            rtscore.sloc(reference, one + other)


@pytest.mark.parametrize("lag", [0.001, 0.04, 0.05])
def test_tracks_need_not_share_their_stamps(lag):
    together = still(every(0.1, 0, 5)) + still(every(0.1, 0, 5), 2000, "b")
    apart = still(every(0.1, 0, 5)) + still(every(0.1, lag, 4.99 + lag), 2000, "b")
    stray = still(every(0.1, 1, 3), 4000, "c")
    assert rtscore.track(together, apart).mota == 1
    assert rtscore.track(apart, together + stray).false_positives == pytest.approx(20, abs=1)


def test_each_track_has_its_own_rate():
    reference = still(every(0.1, 0, 10)) + still(every(0.1, 0, 10), 2000, "b")
    assert rtscore.track(reference, still(every(0.02, 0, 10)) + still(every(1, 0.3, 10), 2000, "b")).mota == 1


@pytest.mark.parametrize("step", [1, 0.1, 0.01])
def test_a_false_track_costs_its_time_at_any_rate(step):
    reference = still(every(0.1, 0.05, 10))
    assert rtscore.track(reference, reference + still(every(step, 2 + step / 2, 6), 2000, "b")).false_positives == 40


def test_a_gap_or_an_empty_row_ends_a_track():
    reference = still(every(0.1, 0, 10))
    assert rtscore.track(reference, reference[:40] + reference[45:]).misses == 5
    assert rtscore.track(reference, still(every(1, 0, 10)) + silent([4.5])).misses == 5
    assert rtscore.track(reference, [*still(every(1, 0, 10)), row(4.5, "b")]).misses == 0


def test_a_change_of_id_between_two_reference_times_costs_one_mismatch():
    result = rtscore.track(still(range(10)), still(every(0.1, 0, 4.8)) + still(every(0.1, 4.8, 9.1), who="b"))
    assert (result.misses, result.false_positives, result.mismatches) == (0, 0, 1)


def test_clear_takes_the_nearest_line():
    files = (CASES / "tracks-stamped-apart" / name for name in ("ref.csv", "hyp.csv"))
    assert rtscore.track(*files, protocol="clear", dimensions=3).mota == 0.5


@pytest.mark.parametrize("metric", [rtscore.sloc, rtscore.track])
def test_heights_give_centimetres_away(metric):
    def hall(*heights, scale=1):
        return [row(time, "a", (1500 * scale, 900 * scale, height * scale)) for time, height in enumerate(heights)]

    with pytest.raises(InputError, match=r"between 80 and 250.*--unit"):
        metric(hall(80, 250), hall(80, 250))
    for unit in (None, "mm"):
        with pytest.raises(InputError, match="different units"):
            metric(hall(160, 170, scale=10), hall(160, 170), unit=unit)
    with pytest.raises(InputError, match="--unit"):
        metric(hall(160, 170, scale=10), [row(0, "a", (100, 2500, 160))])
    for heights, unit in (((80, 250), "cm"), ((80, 250), "mm"), ((0, 0), None), ((-160, -90), None), ((79, 160), None)):
        assert metric(hall(*heights), hall(160, 160), unit=unit).value is not None


@pytest.mark.parametrize("metric", [rtscore.sloc, rtscore.track])
@pytest.mark.parametrize(("height", "metres"), list(itertools.product([{}, {"z": 0}], [4, 14, 45])))
def test_a_floor_plan_in_centimetres_needs_its_unit(metric, height, metres):
    def walk(off, per_metre):
        steps = np.linspace(metres / 2, metres, 30)
        return [{"time": at, "x": (x + off) * per_metre, "y": per_metre, **height} for at, x in enumerate(steps)]

    with pytest.raises(InputError, match="--unit cm"):
        metric(walk(0, 100), walk(0.4, 100), dimensions=2)
    with pytest.raises(InputError, match="unit"):
        metric(walk(0, 1000), walk(0.4, 100), dimensions=2)
    if height and metres < 10:
        with pytest.raises(InputError, match="--unit cm"):
            metric(walk(0, 100), walk(0.4, 100))
    for per_metre, unit in ((100, "cm"), (1000, "mm" if metres < 5 else None)):
        result = metric(walk(0, per_metre), walk(0.4, per_metre), dimensions=2, unit=unit)
        assert (result.rmse if metric is rtscore.sloc else result.motp) == pytest.approx(400)


@pytest.mark.parametrize("metric", [rtscore.sloc, rtscore.track])
@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("unit", "size", "strays"), [("cm", 10, [-5, 0, 75, 260, 1600]), ("m", 1000, [1000, 9999])])
def test_strays_do_not_pass_another_unit_for_millimetres(metric, seed, unit, size, strays):
    chance = np.random.default_rng(seed)
    points = chance.uniform([10_500, 500, 1100], [12_000, 8000, 1800]) + chance.normal(0, 10, (200, 3))
    reference = np.column_stack([np.arange(200) / 10, points / size])
    hypothesis = reference + np.array([0, 300 / size, 0, 0])
    reference[chance.choice(200, seed + 1), 3] = chance.choice(strays, seed + 1)
    with pytest.raises(InputError, match=f"--unit {unit}"):
        metric(reference, hypothesis)


def share_answered(result, name):
    return result.total.declaration(name).answered.share(result.total)


def test_fine_errors_answer_only_for_fine_speech():
    result = rtscore.sloc(still(range(10)), still([0], 10) + still(range(1, 10), 2000))
    assert (share_answered(result, "rmse"), share_answered(result, "rmse_fine")) == pytest.approx((1, 0.1))


@pytest.mark.parametrize("metric", ["sloc", "track"])
def test_results_without_the_newer_counts_open(metric, write):
    result = getattr(rtscore, metric)(FIXTURES / "ref.csv", FIXTURES / "v1.csv")
    newer = ("unjudged_frames", "noisy_frames", "unscored_seconds", "unscored_estimates")
    older = json.loads(
        json.dumps(result.as_dict()), object_pairs_hook=lambda pairs: {k: v for k, v in pairs if k not in newer}
    )
    assert saved_result(write("a.json", json.dumps(older)), metric).total.value(result.headline) == result.value


def events(write, name, rows):
    lines = (",".join(map(str, each)) for each in rows)
    return write(name, "frame,class,azimuth,elevation,distance\n" + "\n".join(lines) + "\n")


@pytest.mark.parametrize("seed", range(10))
def test_seld_is_perfect_against_itself_in_any_order(seed, write):
    chance = random.Random(seed)
    rows = [
        (chance.randrange(9), chance.randrange(3), chance.choice([-180, 7, 180]), chance.choice([3, 90]), distance)
        for distance in chance.sample(range(50, 500), 60)
    ]
    result = rtscore.seld(events(write, "a.csv", rows), events(write, "b.csv", chance.sample(rows, len(rows))))
    assert (result.f_score, result.macro_f_score, result.angle_error, result.distance_error) == (1, 1, 0, 0)


def test_seld_gains_nothing_by_withholding_distances(write):
    reference = write("ref/a.csv", "0,1,0,90,0,200\n").parent
    write("ref/b.csv", "0,1,0,90,0,200\n")
    hypothesis = write("hyp/a.csv", "0,1,0,90,0,210\n").parent
    without = write("hyp/b.csv", "0,1,0,90,0\n")
    result = rtscore.seld(reference, hypothesis, max_distance_error=0.2)
    assert (result.hits, share_answered(result, "distance_error")) == (1, 0.5)
    for files in ((reference / "b.csv", without), (without, reference / "b.csv")):
        with pytest.raises(InputError, match="no distances"):
            rtscore.seld(*files, max_distance_error=0.2)


def test_seld_macro_errors_answer_only_for_the_classes_found(write):
    rows = [(frame, 0, 10, 0, 200) for frame in range(19)]
    result = rtscore.seld(events(write, "a.csv", [*rows, (0, 1, 50, 0, 200)]), events(write, "b.csv", rows))
    assert (share_answered(result, "angle_error"), share_answered(result, "macro_angle_error")) == (0.95, 0.5)
    assert saved_result(write("a.json", json.dumps(result.as_dict())), "seld").total == result.total


@pytest.mark.parametrize("height", [{}, {"z": 0}])
def test_a_floor_plan_needs_its_unit_beside_an_array_that_names_one(height):
    plan = [{"time": at, "x": 200 + 100 * at, "y": 1100, **height} for at in range(12)]
    seen = [{"time": at, "azimuth": np.degrees(np.arctan2(10, at)) + 3} for at in range(12)]
    with pytest.raises(InputError, match="--unit cm"):
        rtscore.doa(plan, seen, array="2,1,0m")
    assert rtscore.doa(plan, seen, array="2,1,0m", unit="cm").angle_error == pytest.approx(3)
