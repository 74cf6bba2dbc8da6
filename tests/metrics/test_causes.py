"""One known fault at a time goes into a perfect hypothesis, and its cause must get at least 80% of the error."""

import math
import os
import random

import numpy as np
import pytest

import rtscore
from rtscore.metrics.diarization import end_to_end
from tests.metrics import faults, look_alikes

# Set RTSCORE_SEEDS to try more.
SEEDS = range(int(os.environ.get("RTSCORE_SEEDS", "2")))


def share(result, cause):
    assert sum(each.share for each in result.causes.values()) == pytest.approx(1)
    return result.causes[cause].share if cause in result.causes else 0


def rows(segments):
    return [{"speaker": who, "start": a, "end": b, "text": " ".join(words)} for who, a, b, words in segments]


def agreements(turns, heard, **options):
    """With the faults that are blamed, make the same hypothesis again. How far do the shares agree with what each adds?

    That is 1 if they are the same, and for one fault it is its cause's share. A person may also lose their label to
    somebody's second one, which adds no error to that split.
    """
    result = rtscore.der(turns, heard, **options)
    for causes in ([*result.causes], {*result.causes, "merged_speakers"}):
        for steps in look_alikes.makings(turns, heard, causes):
            rates = [rtscore.der(turns, each, **options).error_rate / result.error_rate for _, each in steps]
            added = np.diff(rates, prepend=0)
            yield sum(map(min, added, (share(result, cause) for cause, _ in steps)))


def is_rightly_blamed(cause, turns, heard, **options):
    """On its cause, or on other faults that make the same hypothesis."""
    result = rtscore.der(turns, heard, **options)
    if not result.error_rate or share(result, cause) >= 0.8:
        return True
    return any(each >= 0.8 for each in agreements(turns, heard, **options))


@pytest.mark.parametrize(("count", "collar"), [(150, 0), (150, 0.02), (30, 0), (6, 0)])
@pytest.mark.parametrize(("cause", "fault", "sizes"), faults.TURN_FAULTS)
def test_a_fault_of_diarization_gets_the_blame(cause, fault, sizes, count, collar):
    for seed in range(len(SEEDS) * (3 if count < 150 else 1)):
        for size in sizes:
            turns = faults.meeting(chance := random.Random(seed), count)
            assert is_rightly_blamed(cause, turns, fault(chance, turns, size), collar=collar), (seed, size)


def in_six_turns(fault, size, seed):
    turns = faults.meeting(chance := random.Random(seed), 6)
    return turns, faults.TURN_FAULTS[fault][1](chance, turns, size)


@pytest.mark.parametrize(
    ("fault", "size", "seed"),
    [
        pytest.param(5, 0.5, 13, id="short turns alone make no split"),
        pytest.param(5, 1, 130, id="nor does a label that has lost its own person"),
        pytest.param(7, 0.8, 7, id="somebody of short turns is merged with somebody who looks split"),
        pytest.param(7, 0.8, 195, id="a short turn that a merge leaves behind"),
        pytest.param(16, 0.5, 68, id="a swapped turn under its new label's own speech"),
        pytest.param(16, 0.5, 40042, id="a swap with somebody who had spoken only in overlap"),
        pytest.param(16, 0.5, 60159, id="the same, though the two also talk at once"),
        pytest.param(6, 0.5, 80155, id="a second label that is mapped to somebody who talks under it"),
        pytest.param(15, 1, 47, id="steps with three different lengths"),
        pytest.param(15, 0.5, 20178, id="steps that line up like a slight drift"),
        pytest.param(15, 1, 23, id="steps that are all even"),
    ],
)
def test_few_turns_can_show_a_fault(fault, size, seed):
    assert share(rtscore.der(*in_six_turns(fault, size, seed)), faults.TURN_FAULTS[fault][0]) == pytest.approx(1)


@pytest.mark.parametrize(
    ("fault", "size", "seed", "others"),
    [
        pytest.param(16, 0.5, 80, {"merged_speakers"}, id="a swap in which one speaks only over the other"),
        pytest.param(16, 0.5, 20189, {"merged_speakers"}, id="a swap after one of the two has finished"),
        pytest.param(7, 0.8, 49, {"split_speakers"}, id="a merge with somebody very quiet"),
        pytest.param(7, 1, 12, {"overlap", "short_turns"}, id="a merge of somebody who has no long turn alone"),
        pytest.param(12, -1, 25, {"overlap", "short_turns"}, id="the loss of such a person"),
        pytest.param(17, 2, 72, {"overlap", "confused_speakers"}, id="a turn given to whoever talks over it"),
        pytest.param(0, 0.5, 68, {"overlap", "boundaries"}, id="edges that move out of a brief overlap"),
        pytest.param(0, 0.5, 163, {"short_turns", "false_speech", "boundaries"}, id="an only turn that moves off"),
    ],
)
def test_other_faults_make_the_same_hypothesis_and_add_the_shares_that_are_shown(fault, size, seed, others):
    turns, heard = in_six_turns(fault, size, seed)
    assert set(rtscore.der(turns, heard).causes) == others
    assert any(each == pytest.approx(1, abs=0.001) for each in agreements(turns, heard))


@pytest.mark.parametrize("fault", [0, 4, 6, 7, 8, 16])
def test_in_a_long_meeting_no_other_fault_makes_the_same_hypothesis(fault):
    (cause, make, sizes), turns = faults.TURN_FAULTS[fault], faults.meeting(chance := random.Random(0), 30)
    heard = make(chance, turns, sizes[-1])
    # Dropped short turns are dropped speech too.
    others = set(look_alikes.FAULTS) - {cause, "missed_speech" if cause == "short_turns" else ""}
    assert not any(any(look_alikes.makings(turns, heard, [each])) for each in others)


@pytest.mark.parametrize(
    ("cause", "fault", "sizes"), [faults.TURN_FAULTS[each] for each in (0, 1, 2, 4, 8, 9, 10, 11, -1)]
)
def test_a_fault_of_speech_detection_gets_the_blame(cause, fault, sizes):
    for seed in SEEDS:
        for size in sizes:
            turns = faults.meeting(chance := random.Random(seed))
            assert share(rtscore.sad(turns, fault(chance, turns, size)), cause) >= 0.8, (seed, size)


@pytest.mark.parametrize(
    ("cause", "fault", "sizes", "metric"),
    [(*each, metric) for *each, metrics in faults.WORD_FAULTS for metric in metrics],
)
def test_a_fault_of_words_gets_the_blame(cause, fault, sizes, metric):
    for seed in SEEDS:
        for size in sizes:
            said = faults.transcript(chance := random.Random(seed))
            assert share(rtscore.run(metric, rows(said), rows(fault(chance, said, size))), cause) >= 0.8, (seed, size)


@pytest.mark.parametrize(
    ("cause", "fault", "sizes", "metric"),
    [
        (cause, fault, sizes, "cpwer" if cause == "speakers" else "wer")
        for cause, fault, sizes, _ in faults.WORD_FAULTS
        if cause not in ("overlap", "timing")
    ],
)
def test_a_fault_of_words_without_times_gets_the_blame(cause, fault, sizes, metric):
    def untimed(segments):
        if metric == "wer":
            return {f"u{a}": "" for _, a, _, _ in said} | {f"u{a}": " ".join(words) for _, a, _, words in segments}
        return [{"speaker": who, "text": " ".join(words)} for who, _, _, words in segments]

    for seed in SEEDS:
        said = faults.transcript(chance := random.Random(seed))
        assert share(rtscore.run(metric, untimed(said), untimed(fault(chance, said, sizes[0]))), cause) >= 0.8, seed


def positions(metric, timed):
    """From (time, speaker, point). Directions are as seen from the origin."""
    if metric == "sloc":
        return [{"time": time, "speaker": who, "x": x, "y": y, "z": z} for time, who, (x, y, z) in timed]
    return [
        {
            "time": time,
            "speaker": who,
            "azimuth": math.degrees(math.atan2(y, x)),
            "elevation": math.degrees(math.atan2(z, math.hypot(x, y))),
        }
        for time, who, (x, y, z) in timed
    ]


def located(metric, at, estimate, step=0.1):
    reference = positions(metric, [(n / 10, *at(n / 10)) for n in range(600)])
    hypothesis = positions(metric, [(n * step, "", estimate(round(n * step, 6))) for n in range(int(59.9 / step))])
    return rtscore.run(metric, reference, hypothesis, **({"unit": "m"} if metric == "sloc" else {}))


@pytest.mark.parametrize("metric", ["sloc", "doa"])
@pytest.mark.parametrize(("moving", "step"), [(True, 0.1), (True, 0.45), (False, 0.1)])
@pytest.mark.parametrize(("cause", "fault", "sizes"), faults.POSITION_FAULTS)
def test_a_fault_of_position_gets_the_blame(cause, fault, sizes, moving, step, metric):
    for seed in SEEDS:
        for size in sizes:
            at, chance = faults.walk(seed, moving=moving), random.Random(seed)
            result = located(metric, at, lambda time: fault(chance, at, time, size), step)  # noqa: B023
            assert not result.value or result.value < 1 or share(result, cause) >= 0.8, (seed, size)
            assert result.cause_measures["lag"] == pytest.approx(size if cause == "lag" else 0, abs=0.1), (seed, size)


@pytest.mark.parametrize("offset", [(0.05, 0, 0), (-0.3, 0.2, 0.1), (1.5, -1, 0)])
def test_an_offset_of_position_is_measured(offset):
    at = faults.walk(0)
    result = located("sloc", at, lambda time: [a + b for a, b in zip(at(time)[1], offset, strict=True)])
    assert share(result, "offset") > 0.99
    assert result.cause_measures == {"offset": pytest.approx([1000 * each for each in offset], abs=1), "lag": 0}


@pytest.mark.parametrize("degrees", [3, -25, 179])
def test_an_offset_of_direction_is_measured(degrees):
    at, chance = faults.walk(1), random.Random(1)
    reference = positions("doa", [(n / 10, *at(n / 10)) for n in range(600)])
    turned = [row | {"azimuth": (row["azimuth"] + degrees + chance.gauss(0, 1) + 180) % 360 - 180} for row in reference]
    result = rtscore.doa(reference, turned)
    assert share(result, "offset") >= 0.8
    assert result.cause_measures["offset"] == pytest.approx([degrees, 0], abs=0.3)


def test_all_faults_of_position_at_once_are_told_apart():
    at, chance = faults.walk(2), random.Random(2)

    def estimate(time):
        x, y, z = (each + chance.gauss(0, 0.05) for each in at(time - 0.4)[1])
        return x + 0.2, y + (2 if 30 <= time < 31 else 0), z

    result = located("sloc", at, estimate)
    assert result.cause_measures == {"offset": pytest.approx([200, 0, 0], abs=10), "lag": pytest.approx(0.4, abs=0.02)}
    worst = result.causes["outliers"].moments[0]
    assert (worst.start, worst.end) == pytest.approx((30, 30.9))
    assert share(result, "jitter") * result.rmse**2 == pytest.approx(3 * 50**2, rel=0.25)


def test_who_is_merged_or_split_is_judged_inside_the_uem():
    two = {"r": [("A", 0, 100), ("B", 100, 200), ("A", 200, 220), ("B", 220, 230)]}
    one_at_last = {"r": [("x", 0, 100), ("y", 100, 200), ("x", 200, 230)]}
    uem = {"r": [(200, 230)]}
    assert share(rtscore.der(two, one_at_last, uem=uem), "merged_speakers") == 1
    assert share(rtscore.der(one_at_last, two, uem=uem), "split_speakers") == 1


@pytest.mark.parametrize("metric", ["der", "sad"])
@pytest.mark.parametrize("options", [{}, {"collar": 0.25}, {"uem": {name: [(20, 150)] for name in "abc"}}])
def test_each_recording_has_its_own_clock_shift(metric, options):
    said = {name: faults.meeting(random.Random(name), 40) for name in "abc"}
    shifts = {"a": 2.5, "b": 0, "c": -4}
    heard = {name: [(w, a + shifts[name], b + shifts[name]) for w, a, b in said[name]] for name in said}
    heard["b"] = [each for each in said["b"] if each[2] - each[1] < 9]
    result = rtscore.run(metric, said, heard, **options)
    errors = {name: each.missed + each.false_alarm + each.confusion for name, each in result.recordings.items()}
    assert result.cause_measures["clock_shifts"] == {"a": 2.5, "c": -4}
    assert result.cause_notes[0] == "The whole hypothesis is between 4 s early and 2.5 s late in 2 of 3 recordings."
    assert share(result, "clock_shift") == pytest.approx(1 - errors["b"] / sum(errors.values()))


def test_a_clock_shift_shows_among_times_that_are_whole_seconds():
    said = [(who, round(a), round(b) + 1) for who, a, b in faults.meeting(random.Random(0))]
    assert share(rtscore.der(said, [(who, a + 2, b + 2) for who, a, b in said]), "clock_shift") == 1


def test_unrelated_turns_are_not_taken_for_a_clock_shift():
    said, heard = ({n: faults.meeting(random.Random(seed + n), 5 + n) for n in range(60)} for seed in (0, 100))
    assert not {"clock_shifts", "clock_rates"} & rtscore.der(said, heard).cause_measures.keys()


@pytest.mark.parametrize("metric", ["sloc", "doa"])
def test_what_a_fit_leaves_is_not_listed_as_a_cause(metric):
    at, chance = (lambda _: ("A", (3, 1, 1))), random.Random(0)
    result = located(metric, at, lambda time: [each + 0.3 + chance.gauss(0, 0.001) for each in at(time)[1]])
    assert list(result.causes) == ["offset"]


@pytest.mark.parametrize(("b_speaks", "merged"), [(300, 1), (50, 1), (10, 1 / 21)])
def test_a_split_goes_with_a_merge_unless_it_is_ten_times_as_large(b_speaks, merged):
    said = [("A", 0, 800), ("A", 900, 1100), ("B", 1200, 1200 + b_speaks)]
    heard = [("y", 0, 800), ("x", 900, 1100), ("y", 1200, 1200 + b_speaks)]
    assert share(rtscore.der(said, heard), "merged_speakers") == pytest.approx(merged)


def test_short_turns_alone_make_no_merge():
    said = [("A", 0, 7), ("B", 8, 8.6), ("A", 10, 15)]
    assert share(rtscore.der(said, [("x", a, b) for _, a, b in said]), "short_turns") == 1


def test_a_label_that_has_its_own_person_is_no_second_label():
    said = [("A", 0, 8), ("B", 9, 12), ("A", 13, 23)]
    assert share(rtscore.der(said, [("y", 0, 8), ("y", 9, 12), ("x", 13, 23)]), "confused_speakers") == 1


def test_a_turn_under_the_label_that_its_person_is_confused_with_may_be_confused_too():
    said = [("A", 0, 4), ("B", 5, 15), ("A", 8, 10.4), ("A", 16, 22)]
    assert share(rtscore.der(said, [("B", 0, 4), ("B", 5, 15), ("A", 16, 22)]), "confused_speakers") == 1


@pytest.mark.parametrize(
    ("cause", "change"), [("clock_drift", lambda time: 2 * time), ("boundaries", lambda time: round(2 * time) / 2)]
)
def test_six_turns_show_a_wrong_rate_or_a_coarse_step(cause, change):
    said = faults.meeting(random.Random(1005), 6)
    assert share(rtscore.der(said, [(who, change(a), change(b)) for who, a, b in said]), cause) > 0.99


def test_a_person_whose_split_goes_with_a_merge_is_not_counted_as_merged():
    said = [("A", 0, 80), ("A", 90, 110), ("B", 120, 150)]
    heard = [("y", 0, 80), ("x", 90, 110), ("y", 120, 150)]
    causes = rtscore.der(said, heard).causes
    assert causes["merged_speakers"].sentence.startswith("One label covers two people, for 1 speaker (")


@pytest.mark.parametrize("metric", ["der", "sad"])
def test_causes_do_not_depend_on_the_order_of_turns_that_begin_together(metric):
    chance = random.Random(0)

    def turns():
        starts = chance.choices(range(8), k=chance.randint(2, 8))
        # Lengths differ, so that no two speakers are alike.
        return [(chance.choice("ABC"), at, at + round(chance.uniform(0.3, 5), 3)) for at in starts]

    sides = [{f"r{number}": turns() for number in range(300)} for _ in range(2)]
    backwards = [{name: own[::-1] for name, own in side.items()} for side in sides]
    assert rtscore.run(metric, *sides).causes == rtscore.run(metric, *backwards).causes


def test_nor_where_the_ends_of_two_speakers_turns_add_up_alike():
    said, heard = [("A", 3, 9), ("B", 3, 5), ("B", 6, 7), ("C", 0, 7)], [("x", 1, 1.5), ("x", 2, 6.5), ("y", 2, 3.5)]
    assert rtscore.der(said, heard).causes == rtscore.der(said[::-1], heard).causes


@pytest.mark.parametrize("metric", ["der", "sad"])
def test_causes_are_the_same_whether_asked_for_at_once_or_later(metric, monkeypatch):
    monkeypatch.setattr(end_to_end, "_ROWS_AT_ONCE", 100)
    said = {f"r{seed}": faults.meeting(random.Random(seed), 40) for seed in range(12)}
    heard = {
        name: [(who, a + number % 3 * 2, b + number % 3 * 2) for who, a, b in own if b - a < 8]
        for number, (name, own) in enumerate(said.items())
    }
    one, two = (rtscore.run(metric, said, heard, explain=each) for each in (False, True))
    assert one.total == two.total
    assert len(one.cause_measures["clock_shifts"]) == 8
    assert (two.causes, two.cause_notes, two.cause_measures) == (one.causes, one.cause_notes, one.cause_measures)


@pytest.mark.parametrize("metric", ["der", "sad"])
def test_short_turns_are_not_blamed_where_the_system_has_stopped(metric):
    turns = [("A", 0, 1), ("B", 2, 12), ("A", 13, 14), ("B", 15, 20), ("A", 21, 22)]
    said, heard = dict.fromkeys("mn", turns), {"m": turns[:2], "n": turns[1:]}
    result = rtscore.run(metric, said, heard)
    assert share(result, "missed_speech") == pytest.approx(7 / 8)
    assert [each[:4] for each in result.causes["short_turns"].moments] == [("n", "", 0, 1)]


@pytest.mark.parametrize(("lost_alone", "missed"), [(20, 60 / 120), (1, 1)])
def test_overlap_is_blamed_only_for_what_it_adds_beyond_chance(lost_alone, missed):
    # A quarter of B's time alone is missed, and so a quarter of the rest would be. One turn proves no such rate.
    alone = [("B", 1000 + 10 * n, 1002 + 10 * n) for n in range(4 * lost_alone)]
    under, floor = [("B", 100, 100 + 4 * lost_alone)], [("A", 0, 500)]
    found = [each for n, each in enumerate(alone) if n % 4 != 2]
    result = rtscore.der(floor + under + alone, floor + found)
    # With 20 turns: 40 s alone, and 20 of the 80 s in overlap.
    assert share(result, "missed_speech") == pytest.approx(missed)


def test_a_person_who_only_speaks_in_overlap_is_lost_to_it():
    assert share(rtscore.der([("A", 0, 100), ("B", 10, 18)], [("A", 0, 100)]), "overlap") == 1


@pytest.mark.parametrize("metric", ["der", "sad"])
def test_a_lost_turn_is_a_boundary_error_only_if_any_turn_loses_as_much(metric):
    long = [("A", 10 * n, 10 * n + 5 + n / 100) for n in range(6)]
    result = rtscore.run(metric, [*long, ("B", 7, 7.3), ("B", 17, 17.5)], [(w, a + 0.4, b) for w, a, b in long])
    assert share(result, "short_turns") == pytest.approx(0.5 / 3.2)
    assert share(result, "boundaries") == pytest.approx(2.7 / 3.2)


def test_swapped_labels_are_no_split_even_if_one_person_says_much_more():
    said = [("A", 0, 100), ("B", 100, 120), ("A", 120, 200), ("B", 200, 215)]
    heard = [("x", 0, 100), ("y", 100, 200), ("x", 200, 215)]
    assert share(rtscore.der(said, heard), "confused_speakers") == 1


def test_a_swap_with_somebody_who_hardly_speaks_is_no_split():
    said = [("A", 0, 100), ("B", 101, 102), ("A", 103, 190), ("B", 191, 192)]
    swapped = [("x", 0, 100), ("y", 101, 102), ("y", 103, 190), ("x", 191, 192)]
    assert share(rtscore.der(said, swapped), "confused_speakers") == 1
    # Here B only ever gets whichever label A has at the time.
    said += [("A", 193, 400), ("B", 401, 402), ("A", 403, 500)]
    following = [("x" if start < 193 else "y", start, end) for _, start, end in said]
    assert share(rtscore.der(said, following), "split_speakers") > 0.98


@pytest.mark.parametrize("metric", ["der", "sad"])
@pytest.mark.parametrize("options", [{}, {"collar": 0.25}, {"uem": {name: [(20, 200)] for name in "abc"}}])
def test_each_recording_has_its_own_clock_rate(metric, options):
    said = {name: faults.meeting(random.Random(name), 40) for name in "abc"}
    rates = {"a": 16 / 44.1, "b": 1, "c": 1.04}
    result = rtscore.run(
        metric, said, {name: faults.stretched(None, said[name], rates[name]) for name in said}, **options
    )
    assert result.cause_measures["clock_rates"] == {"a": 0.36281, "c": 1.04}
    assert "clock_shifts" not in result.cause_measures
    assert result.cause_notes[0].startswith("The hypothesis's times are between 0.36281 and 1.04 times the reference's")
    assert share(result, "clock_drift") == pytest.approx(1, abs=1e-4)


def test_a_clock_that_is_late_and_drifts_has_both_causes():
    said = faults.meeting(random.Random(0), 300)
    result = rtscore.der(said, [(who, a * 1.001 + 30, b * 1.001 + 30) for who, a, b in said])
    (rate,), (shift,) = (result.cause_measures[each].values() for each in ("clock_rates", "clock_shifts"))
    assert (rate, shift) == (1.001, pytest.approx(30, abs=0.02))
    assert list(result.causes)[:2] == ["clock_shift", "clock_drift"]
    assert share(result, "clock_shift") + share(result, "clock_drift") == pytest.approx(1, abs=1e-4)
