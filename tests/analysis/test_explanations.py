"""Causes in results, saved results, `score` and `compare`, and looking a recording up by time."""

import json
import pickle
import random
import subprocess
import sys

import pytest

import rtscore
from rtscore.report.layouts import as_text
from rtscore.report.tables import grids_of
from tests.metrics import faults
from tests.metrics.test_causes import positions
from tests.support import CORPORA, FIXTURES, METRICS, random_turns, rttm, stm

TURNS, PLACES = ([FIXTURES / f"{name}.{ending}" for name in ("ref", "v1", "v2")] for ending in ("rttm", "csv"))
EXPLAINED = [name for name, metric in METRICS.items() if metric.explains]


def inputs_of(metric):
    return (PLACES, {"array": "0,0,0"} if metric == "doa" else {}) if metric in ("sloc", "doa") else (TURNS, {})


def amounts(result):
    return sum(float(each.amount.sum()) for each in result.explanation.located.faults)


@pytest.mark.parametrize("metric", EXPLAINED)
def test_causes_divide_all_of_the_error_and_change_nothing(metric):
    files, options = inputs_of(metric)
    plain, explained = (rtscore.run(metric, *files[:2], **options, explain=each) for each in (False, True))
    document, shares = explained.as_dict(), [each.share for each in explained.causes.values()]
    assert sum(shares) == pytest.approx(1) and shares == sorted(shares, reverse=True)
    assert {key: value for key, value in document.items() if not key.startswith("cause")} == plain.as_dict()
    assert plain.causes == explained.causes == pickle.loads(pickle.dumps(plain)).causes
    if metric in ("der", "sad"):
        whole = plain.missed + plain.false_alarm + plain.confusion
    elif metric in ("sloc", "doa"):
        whole = plain.squared_error * 0.667 if metric == "sloc" else plain.angle_squares
    else:
        whole = plain.speaker_errors if metric == "wder" else plain.errors
    assert amounts(plain) == pytest.approx(whole, rel=1e-3 if metric == "sloc" else 1e-9)


@pytest.mark.parametrize("metric", EXPLAINED)
def test_every_protocol_is_explained(metric):
    files, options = inputs_of(metric)
    for protocol in METRICS[metric].protocols:
        result = rtscore.run(metric, *files[:2], **options, protocol=protocol)
        assert sum(each.share for each in result.causes.values()) == pytest.approx(1), protocol


@pytest.mark.parametrize("metric", ["der", "sad", "wer", "tcpwer", "sloc"])
def test_a_perfect_hypothesis_has_no_causes(metric):
    (reference, *_), _ = inputs_of(metric)
    result = rtscore.run(metric, reference, reference, explain=True)
    assert result.as_dict()["causes"] == {} and "Worst moments" not in as_text(grids_of(result))


@pytest.mark.parametrize("options", [{}, {"collar": 0.25}, {"skip_overlap": True}, {"protocol": "pyannote"}])
def test_recordings_have_the_same_causes_together_as_alone(options):
    chance = random.Random(0)
    ours, theirs = ({f"m{n}": random_turns(chance, names, 12) for n in range(12)} for names in ("ABC", "wxyz"))
    together = rtscore.der(ours, theirs, **options)
    alone = [rtscore.der({name: ours[name]}, {name: theirs[name]}, **options) for name in ours]
    assert amounts(together) == pytest.approx(together.missed + together.false_alarm + together.confusion)
    for name, cause in together.causes.items():
        parts = [(each.causes[name], amounts(each)) for each in alone if name in each.causes]
        assert cause.share * amounts(together) == pytest.approx(sum(part.share * whole for part, whole in parts))
        assert cause.moments[0] in [part.moments[0] for part, _ in parts]


def test_moments_and_bounds_of_a_worked_example():
    reference = [("A", 0, 10), ("B", 10, 20), ("A", 30, 34), ("B", 40, 50), ("A", 44, 47)]
    result = rtscore.der(reference, [("x", 0, 10.5), ("y", 10.5, 20), ("x", 23, 25), ("y", 40, 50)])
    # A is never found again after being missed alone, so overlap is no excuse for A's last 3 s.
    seconds = {"missed_speech": 4 + 3, "false_speech": 2, "boundaries": 0.5}
    assert {name: each.share * 9.5 for name, each in result.causes.items()} == pytest.approx(seconds)
    assert [each.moments[0][2:4] for each in result.causes.values()] == [(30, 34), (23, 25), (10, 10.5)]
    assert result.cause_measures == {"with_perfect_speech_detection": 3.5 / 37, "with_perfect_labels": 9 / 37}


def test_word_errors_inside_diarization_errors_are_counted(tmp_path):
    (tmp_path / "r.stm").write_text(stm([("A", 0, 4, "a b c d"), ("B", 10, 12, "e f")]))
    (tmp_path / "h.stm").write_text(stm([("x", 0, 4, "a b c z")]))
    result = rtscore.cpwer(tmp_path / "r.stm", tmp_path / "h.stm")
    assert result.cause_notes[0].startswith("2 of the 3 word errors (66.7%) fall inside diarization errors")


@pytest.mark.parametrize(
    ("said", "heard", "cause"),
    [
        ("we sold 15 cars", "we sold fifteen cars", "numbers"),
        ("we sold 15 cars", "we sold fifty cars", "recognition"),
        ("it cost five million dollars", "it cost $5 million", "numbers"),
        ("up 5% today", "up 5 percent today", "numbers"),
        ("in 1 2 steps", "in 12 steps", "recognition"),
        ("我有21个", "我有二十一个", "numbers"),
        ("a well-known fact", "a well known fact", "compounds"),
        ("send an e-mail now", "send an email now", "compounds"),
        ("so uh we um left", "so we left", "fillers"),
        ("er kommt um acht", "kommt acht", "recognition"),
    ],
)
def test_only_the_same_words_in_another_spelling_are_excused(said, heard, cause):
    assert list(rtscore.wer([said], [heard]).causes) == [cause]


def test_an_utterance_in_a_later_block_is_named():
    said = [f"word{number} and more" for number in range(5000)]
    result = rtscore.wer(dict(enumerate(said)), dict(enumerate([*said[:-1], "word4999 or more"])))
    assert result.causes["recognition"].moments == [("4999", "", None, None, 1, '1 error: "and" as "or"', 1)]


def test_a_moment_names_its_channel_only_among_several(tmp_path):
    both = rttm([("A", 0, 9)]) + rttm([("B", 0, 9)]).replace(" m 1 ", " m 2 ")
    (tmp_path / "r.rttm").write_text(both)
    (tmp_path / "h.rttm").write_text(both.replace("m 2 0.000 9.000", "m 2 0.000 5.000"))
    assert rtscore.der(tmp_path / "r.rttm", tmp_path / "h.rttm").causes["missed_speech"].moments[0][:4] == (
        "m",
        "2",
        5,
        9,
    )


def test_a_metric_without_causes_has_none_and_refuses_to_explain():
    assert rtscore.jer(*TURNS[:2]).causes == {}
    with pytest.raises(rtscore.InputError, match="Leave out --explain"):
        rtscore.jer(*TURNS[:2], explain=True)


def test_score_always_explains():
    scores = rtscore.score(*TURNS[:2])
    assert {name for name, each in scores.as_dict()["metrics"].items() if "causes" in each} == {*scores} & {*EXPLAINED}
    assert "Causes of DER" in as_text(grids_of(scores))


def test_nothing_is_loaded_until_causes_are_read():
    program = (
        f"import rtscore, sys; rtscore.der(*{list(map(str, TURNS[:2]))}).as_dict();"
        "print([each for each in sys.modules if 'intervaltree' in each or 'ledger' in each])"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "[]\n"


@pytest.mark.parametrize("metric", ["der", "tcpwer", "sloc", "doa"])
def test_the_causes_of_a_difference_add_up_to_it(metric):
    files, options = inputs_of(metric)
    comparison = rtscore.compare(metric, *files, **options, resamples=100)
    old, new = (each.measured(METRICS[metric].explains.measure) for each in comparison.systems.values())
    assert sum(each.difference for each in comparison.pairs[0].causes.values()) == pytest.approx(old - new)
    assert json.loads(json.dumps(comparison.as_dict(), allow_nan=False))["pairs"][0]["causes"]


def test_a_better_system_is_shown_where_it_is_worse():
    said = {name: [("A", 0, 100), ("B", 100, 300)] for name in "mn"}
    old = {"m": [("A", 0, 100)], "n": [("A", 0, 100), ("B", 100, 280)]}
    new = {"m": said["m"], "n": [("A", 0, 33), ("A", 58, 100), ("B", 100, 280)]}
    (pair,) = rtscore.compare("der", said, {"old": old, "new": new}).pairs
    assert pair.regressions == [("n", "", 33, 58, pytest.approx(25), "25.0 s more error, mainly missed speech", None)]
    assert [each["recording"] for each in pair.worse_recordings] == ["n"]
    assert pair.causes["missed_speech"].sentence == "old loses 29.17 points more than new to missed speech."


def test_where_higher_is_better_the_lower_recording_is_the_worse():
    said = {name: [("A", 0, 10)] for name in "mn"}
    systems = {"old": {"m": [("A", 0, 5)], "n": said["n"]}, "new": {"m": said["m"], "n": [("A", 0, 8)]}}
    (pair,) = rtscore.compare("sad", said, systems, measure="recall").pairs
    assert pair.causes == {} and pair.regressions == [
        ("n", "", None, None, pytest.approx(0.2), "worse by 20.00 points", None)
    ]


@pytest.mark.parametrize("explain", [False, True])
def test_saved_results_compare_with_or_without_causes(explain, tmp_path):
    results = [rtscore.der(TURNS[0], each, explain=explain) for each in (TURNS[2], TURNS[1])]
    for name, result in zip("ab", results, strict=True):
        (tmp_path / f"{name}.json").write_text(json.dumps(result.as_dict()))
    saved = rtscore.compare("der", tmp_path / "a.json", tmp_path / "b.json")
    fresh = rtscore.compare("der", None, dict(zip("ab", results, strict=True)))
    assert saved.systems["a"].causes == (results[0].causes if explain else {})
    assert saved.pairs[0].causes == (fresh.pairs[0].causes if explain else {})
    assert saved.pairs[0].regressions[0].recording == saved.pairs[0].worse_recordings[0]["recording"]


def two_spellers(misheard):
    said = {f"u{n}": "we sold 1984 cars and 21 vans in that year" for n in range(14)}
    spelt = "we sold one thousand nine hundred and eighty four cars and twenty one vans in that year"
    return said, {"digits": dict.fromkeys(said, misheard), "words": dict.fromkeys(said, spelt)}


def saved(folder, said, systems, without=(), **options):
    for name, heard in systems.items():
        document = rtscore.wer(said, heard, **options).as_dict()
        (folder / f"{name}.json").write_text(json.dumps({k: v for k, v in document.items() if k not in without}))
    return [folder / f"{name}.json" for name in systems]


@pytest.mark.parametrize(
    ("measure", "options"),
    [
        *(("error_rate", {each: True}) for each in ("characters", "count_spaces")),
        ("error_rate", {}),
        ("wil", {}),
        ("correct", {}),
    ],
)
def test_a_lead_that_rests_on_spelling_names_no_winner(measure, options, tmp_path):
    inputs = two_spellers("we told 1984 cars and 21 vans in that year")
    fresh = rtscore.compare("wer", *inputs, measure=measure, resamples=200, **options)
    restored = rtscore.compare("wer", *saved(tmp_path, *inputs, **options), measure=measure, resamples=200)
    for (pair,) in (fresh.pairs, restored.pairs):
        assert pair.better is None
        assert "are written: without those errors, words is ahead" in pair.verdict and "--language" in pair.verdict


def test_a_language_settles_the_spelling(tmp_path):
    inputs = two_spellers("we told 1984 cars and 21 vans in that year")
    assert rtscore.compare("wer", *saved(tmp_path, *inputs, language="en")).pairs[0].better == "words"


def test_utterances_that_are_wrong_only_in_spelling_decide_nothing():
    inputs = two_spellers("we sold 1984 cars and 21 vans in that year")
    (pair,) = rtscore.compare("wer", *inputs, measure="sentence_error_rate").pairs
    assert pair.better is None and "they score the same" in pair.verdict


def test_saved_results_name_a_winner_only_if_their_spelling_errors_were_saved(tmp_path):
    said, systems = two_spellers("we sold 1984 cars and 21 vans in that year")
    systems["words"] = {name: text.replace("we sold", "he told") for name, text in said.items()}
    assert rtscore.compare("wer", *saved(tmp_path, said, systems)).pairs[0].better == "digits"
    (pair,) = rtscore.compare("wer", *saved(tmp_path, said, systems, without=["spelling_errors"])).pairs
    assert pair.better is None and "not saved for digits and words" in pair.verdict


def test_a_lead_that_does_not_rest_on_spelling_stands():
    said, systems = two_spellers("we sold 1984 cars and 21 vans in that year")
    systems["words"] = {name: text.replace("we sold", "he told") for name, text in systems["words"].items()}
    assert rtscore.compare("wer", said, systems).pairs[0].better == "digits"


@pytest.mark.parametrize(("misheard_in", "better"), [(14, "digits"), (2, None)])
def test_what_is_left_of_a_lead_is_tested_without_the_noise_of_spelling(misheard_in, better, tmp_path):
    said, systems = two_spellers("we sold 1984 cars and 21 vans in that year")
    for number, name in enumerate(said):
        text = systems["words" if number % 2 else "digits"][name]
        systems["words"][name] = text.replace("sold", "told") if number < misheard_in else text
    for inputs in ((said, systems), saved(tmp_path, said, systems)):
        (pair,) = rtscore.compare("wer", *inputs, resamples=200).pairs
        assert pair.p_value < 0.05 and pair.better == better


@pytest.mark.parametrize(
    ("misheard", "keyword", "measure", "better"),
    [
        ("we told 1984 cars and 21 vans in that year", "sold", "keyword_f1", "words"),
        ("we sold 1984 cars and 21 vans in that year", "21 vans", "keyword_f1", None),
        ("he told 1984 bars or 21 fans on a pier uh so it is all a b c d e f", "sold", "number_f1", None),
    ],
)
def test_a_lead_in_terms_goes_by_their_own_spelling(misheard, keyword, measure, better, tmp_path):
    (tmp_path / "keywords.txt").write_text(keyword)
    inputs, options = two_spellers(misheard), {"keywords": tmp_path / "keywords.txt", "beyond": True}
    fresh = rtscore.compare("wer", *inputs, measure=measure, resamples=200, **options)
    restored = rtscore.compare("wer", *saved(tmp_path, *inputs, **options), measure=measure, resamples=200)
    for (pair,) in (fresh.pairs, restored.pairs):
        assert pair.p_value < 0.05 and pair.better == better


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("spelt", ["he told twenty one vans", "we sold twenty one fans", "we told twenty one fans"])
def test_spelling_errors_beside_others_are_of_the_kinds_that_a_language_takes_away(spelt, order):
    inputs = [["we sold 21 vans"], [spelt]][::order]
    plain, spoken = (rtscore.wer(*inputs, **options).as_dict() for options in ({}, {"language": "en"}))
    for kind in ("substitutions", "deletions", "insertions"):
        assert plain["total"][kind] - plain["spelling_errors"][kind] == spoken["total"][kind]


def test_spelling_excuses_nothing_in_the_utterance_before():
    result = rtscore.wer(["we sold vans", "5 cars"], ["we sold", "five more cars"])
    assert result.causes["numbers"].share == pytest.approx(1 / 3)


@pytest.mark.corpora
def test_the_vendors_of_earnings21_have_no_winner_without_a_language():
    folder = CORPORA / "earnings21-eval10"
    (pair,) = rtscore.compare("wer", *(folder / each for each in ("ref", "google", "microsoft")), resamples=100).pairs
    assert pair.better is None and "--language" in pair.verdict and next(iter(pair.causes)) == "numbers"


@pytest.mark.parametrize("metric", ["der", "sad"])
def test_between_gives_what_a_scan_would(metric):
    turns = faults.meeting(chance := random.Random(0), 40)
    heard = random_turns(chance, "xy", 60, length=200)
    (score,) = rtscore.run(metric, turns, heard).recordings.values()
    for start in range(0, 200, 7):
        found = score.between(start, end := start + chance.choice([0.5, 12]))
        assert found.errors == [each for each in score.error_intervals if each.start < end and each.end > start]
        for side, spoken in (("reference", turns), ("hypothesis", heard)):
            wanted = sorted(each for each in spoken if each[1] < end and each[2] > start)
            assert sorted(each[1:4] for each in found.turns if each.side == side) == wanted


def test_between_gives_words_and_their_errors(tmp_path):
    (tmp_path / "r.stm").write_text(stm([("A", 0, 4, "a b c d"), ("B", 10, 12, "e f")]))
    (tmp_path / "h.stm").write_text(stm([("x", 0, 4, "a b z d")]))
    score = rtscore.wer(tmp_path / "r.stm", tmp_path / "h.stm").recordings["m"]
    errors, turns, words = score.between(2.5, 2.5)
    assert [(each.reference, each.hypothesis) for each in errors] == [("c", "z")]
    assert [each.text for each in turns] == ["a b c d", "a b z d"]
    assert words == [("reference", "A", 2, 3, "c"), ("hypothesis", "x", 2, 3, "z")]
    assert len(score.between(float("-inf"), float("inf")).errors) == 3


def test_between_refuses_bad_times_and_untimed_words():
    score = rtscore.der(*TURNS[:2]).recordings["meeting01"]
    for times in ((5, 1), ("0:10", 20), (float("nan"), 1)):
        with pytest.raises(rtscore.InputError, match="two times in seconds"):
            score.between(*times)
    with pytest.raises(rtscore.InputError, match="no times"):
        rtscore.wer({"u": "a"}, {"u": "b"}).recordings["u"].between(0, 1)


def test_between_gives_the_words_of_the_wrong_speaker():
    said = [("A", 0, 4, "a b c d"), ("B", 10, 14, "e f g h")]
    heard = [("x", 0, 4, "a b z d"), ("x", 10, 11, "e"), ("y", 11, 14, "f g h")]
    (score,) = rtscore.wder(said, heard).recordings.values()
    assert [each[:3] for each in score.between(0, 20).errors] == [("speaker_error", "e", "B")]
    errors, turns, words = score.between(2.5, 2.5)
    assert (errors, len(turns), [each.text for each in words]) == ([], 2, ["c", "z"])


@pytest.mark.parametrize(
    ("metric", "options", "size"),
    [("sloc", {"unit": "m"}, 2000), ("doa", {}, 45), ("doa", {"protocol": "locata", "tolerance": 50}, 45)],
)
def test_between_gives_errors_of_position_misses_and_false_alarms(metric, options, size):
    said = positions(metric, [(n / 10, "A", (2, 0, 0)) for n in range(300)])
    heard = positions(metric, [(n / 10, "", (2, 2 * (n == 50), 0)) for n in range(300) if not 100 <= n < 200])
    (score,) = rtscore.run(metric, said, heard, **options).recordings.values()
    errors, turns, words = score.between(4.85, 5.15)
    assert [each[:4] for each in errors] == [("located", time, time, "A") for time in (4.9, 5, 5.1)]
    assert [each.size for each in errors] == pytest.approx([0, size, 0], abs=1e-4)
    assert [each.speaker for each in turns] == ["A"] and words == []
    (missed,) = score.between(12, 12.5).errors
    assert missed[:3] == ("missed", pytest.approx(10, abs=0.6), pytest.approx(20, abs=0.6))


@pytest.mark.parametrize("metric", ["sloc", "doa"])
def test_between_gives_estimates_in_silence(metric, tmp_path):
    rows = positions(metric, [(n / 10, "A", (2, 0, 0)) for n in range(300)])
    (tmp_path / "speech.lab").write_text("0 10 speech\n")
    options = {"speech": tmp_path / "speech.lab"} | ({"unit": "m"} if metric == "sloc" else {})
    (score,) = rtscore.run(metric, rows, rows, **options).recordings.values()
    assert score.between(19.95, 20.05) == ([("false_alarm", 20, 20, None, None, None, None)], [], [])
