"""Known faults in real references, whose turns are shorter and more crowded than synthetic ones."""

import random
from functools import cache

import pytest

import rtscore
from tests.metrics import faults
from tests.metrics.test_causes import is_rightly_blamed, rows, share
from tests.support import CORPORA

pytestmark = [pytest.mark.corpora, pytest.mark.filterwarnings("ignore::rtscore.ScoringWarning")]
NOTSOFAR = CORPORA / "notsofar1"


@cache
def segments(path, every):
    """Of a few recordings: (speaker, start, end, words), with speakers named as in `faults`."""
    found, names = {}, {}
    for fields in map(str.split, path.read_text().splitlines()):
        if path.suffix == ".rttm":
            fields = [fields[1], "", fields[7], fields[3], float(fields[3]) + float(fields[4])]
        name, _, who, start, end, *words = fields
        known = names.setdefault(name, {})
        who = known.setdefault(who, "ABCDFGHIJKLMNOP"[len(known)])
        found.setdefault(name, []).append((who, 100 + float(start), 100 + float(end), words))
    return {name: sorted(found[name], key=lambda each: each[1]) for name in sorted(found)[::every]}


def _shorter_than(_, turns, seconds):
    return [each for each in turns if each[2] - each[1] >= seconds]


TURN_FAULTS = [*faults.TURN_FAULTS, ("short_turns", _shorter_than, (0.5, 1, 2))]
OF_SPEAKERS = ("overlap", "split_speakers", "merged_speakers", "confused_speakers")


@pytest.mark.parametrize(("path", "every"), [("ami/ref.rttm", 8), ("notsofar1/ref.stm", 20)])
@pytest.mark.parametrize(("cause", "fault", "sizes"), TURN_FAULTS)
def test_a_fault_of_turns_gets_the_blame(cause, fault, sizes, path, every):
    said = {name: [each[:3] for each in own] for name, own in segments(CORPORA / path, every).items()}
    for size in sizes:
        chance = random.Random(0)
        heard = {name: [t for t in fault(chance, turns, size) if t[2] > t[1]] for name, turns in said.items()}
        for metric in ["der"] if cause in OF_SPEAKERS or fault is faults.absorbed else ["der", "sad"]:
            result = rtscore.run(metric, said, heard)
            if result.value and share(result, cause) < 0.8:
                # Every second turn may be most of what a person says, which is a merge.
                assert (cause, size) == ("confused_speakers", 2), (metric, size)
                assert all(is_rightly_blamed(cause, said[name], heard[name]) for name in said)


@pytest.mark.parametrize(
    ("cause", "fault", "size", "metric"),
    [
        (cause, fault, size, "tcpwer" if "tcpwer" in metrics else metrics[0])
        for cause, fault, sizes, metrics in faults.WORD_FAULTS
        if cause in ("timing", "speakers", "dropped_passages", "invented_passages")
        for size in sizes
    ],
)
def test_a_fault_of_words_gets_the_blame(cause, fault, size, metric):
    said, chance = segments(NOTSOFAR / "ref.stm", 60), random.Random(0)
    heard = {name: rows(fault(chance, own, size)) for name, own in said.items()}
    assert share(rtscore.run(metric, {name: rows(own) for name, own in said.items()}, heard), cause) >= 0.8


def _late(seconds):
    return lambda _, said: [(who, start + seconds, end + seconds, words) for who, start, end, words in said]


def _with_short_turns_of_others(chance, said):
    people = sorted({each[0] for each in said})
    return [
        (chance.choice([each for each in people if each != who]), *turn, words)
        if len(words) < 3 and chance.random() < 0.5
        else (who, *turn, words)
        for who, *turn, words in said
    ]


def _with_a_phrase_under_others(chance, said):
    under = [(a, b) for _, a, b, words in said if len(words) > 12 and b - a > 4]
    phrase = "thanks for watching and please subscribe to the channel"
    return [*said, *(("Z", start + 0.5, start + 3.5, phrase.split()) for start, _ in chance.sample(under, 4))]


def _without_eight_words(_, said):
    def is_alone(who, start, end):
        return not any(other != who and a < (start + end) / 2 < b for other, a, b, _ in said)

    return [(*turn, words[:3] + words[11:] if len(words) > 14 and is_alone(*turn) else words) for *turn, words in said]


def _in_ctm(said, path):
    words = sorted(
        (name, start + (n + 0.5) * (end - start) / len(words), word)
        for name, own in said.items()
        for _, start, end, words in own
        for n, word in enumerate(words)
    )
    path.write_text("".join(f"{name} 1 {time - 0.05:.2f} 0.1 {word}\n" for name, time, word in words))
    return path


@pytest.mark.parametrize(
    ("cause", "fault", "metric", "options", "least"),
    [
        ("invented_passages", _with_a_phrase_under_others, "wer", {}, 0.8),
        ("timing", _late(20), "wer", {"protocol": "rt05s"}, 0.9),
        ("timing", _late(8), "tcpwer", {"characters": True}, 0.9),
        ("speakers", _with_short_turns_of_others, "cpwer", {"characters": True}, 0.8),
        ("dropped_passages", _without_eight_words, "cpwer", {"characters": True}, 0.8),
    ],
)
def test_a_fault_gets_the_blame_among_letters_and_in_one_stream(cause, fault, metric, options, least, tmp_path):
    said, chance = segments(NOTSOFAR / "ref.stm", 83), random.Random(0)
    heard = {name: fault(chance, own) for name, own in said.items()}
    hypothesis = _in_ctm(heard, tmp_path / "h.ctm") if metric == "wer" else {n: rows(own) for n, own in heard.items()}
    assert share(rtscore.run(metric, {n: rows(own) for n, own in said.items()}, hypothesis, **options), cause) >= least


@pytest.mark.parametrize("metric", ["wer", "cpwer", "tcorcwer"])
def test_a_quiet_person_who_is_left_out_is_not_put_down_to_overlap(metric):
    said = segments(NOTSOFAR / "ref.stm", 30)
    heard = {name: rows(faults.without_a_person(None, own, -1)) for name, own in said.items()}
    result = rtscore.run(metric, {name: rows(own) for name, own in said.items()}, heard)
    assert share(result, "dropped_passages") >= 0.95


def test_timing_is_no_more_than_the_collar_costs():
    said, heard = (
        {name: rows(own) for name, own in segments(NOTSOFAR / file, 16).items()} for file in ("ref.stm", "hyp.stm")
    )
    constrained, free = rtscore.tcpwer(said, heard), rtscore.cpwer(said, heard)
    assert share(constrained, "timing") * constrained.errors <= constrained.errors - free.errors


def test_a_real_system_on_another_clock_keeps_its_own_errors():
    said, heard = (
        {name: [each[:3] for each in own] for name, own in segments(CORPORA / "ami" / file, 8).items()}
        for file in ("ref.rttm", "pyannote31.rttm")
    )
    on_time = rtscore.der(said, heard)
    late = rtscore.der(said, {name: [(who, a + 7, b + 7) for who, a, b in own] for name, own in heard.items()})
    assert "clock_shifts" not in on_time.cause_measures
    assert late.cause_measures["clock_shifts"] == pytest.approx(dict.fromkeys(said, 7), abs=0.1)
    assert share(late, "clock_shift") * late.value == pytest.approx(late.value - on_time.value, abs=0.01)


@pytest.mark.parametrize("rate", [0.99, 2])
def test_a_real_system_at_another_sample_rate_keeps_its_own_errors(rate):
    said, heard = (
        {name: [each[:3] for each in own] for name, own in segments(CORPORA / "ami" / file, 8).items()}
        for file in ("ref.rttm", "pyannote31.rttm")
    )
    right = rtscore.der(said, heard)
    wrong = rtscore.der(said, {name: faults.stretched(None, own, rate) for name, own in heard.items()})
    assert wrong.cause_measures["clock_rates"] == pytest.approx(dict.fromkeys(said, rate), rel=1e-4)
    assert share(wrong, "clock_drift") * wrong.value == pytest.approx(wrong.value - right.value, abs=0.01)
