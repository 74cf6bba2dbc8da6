"""Recordings that are aligned together, against the same ones aligned alone."""

import random

import pytest

import rtscore
from rtscore.align import search
from rtscore.metrics.words import blocks
from rtscore.model import limits

METRICS = ["wer", "cpwer", "tcpwer", "orcwer", "tcorcwer", "dicpwer", "ditcpwer", "sawer", "wder"]
PLAIN = ["a", "b", "c", "the", "well"]
MARKED = [*PLAIN * 2, "(uh)", "th-", "{ a / b c / @ }", "@", "[noise]"]


def mixtures(seed, vocabulary, count=24):
    """Both sides' synthetic rows. Some hypotheses are late, and some are missing."""
    chance, said, heard = random.Random(seed), [], []
    for recording in range(count):
        late, is_heard = chance.choice([0, 0, 0.7, 200]), chance.random() < 0.9
        for speaker in range(chance.choice([1, 2, 2, 2, 3])):
            for start in chance.sample([0, 0, 1, 6], chance.choice([1, 1, 2])):
                words = chance.choices(vocabulary, k=chance.randint(0, 5))
                said.append((f"m{recording}", f"s{speaker}", start, start + 4, " ".join(words)))
                words = [each if chance.random() < 0.7 else chance.choice(vocabulary) for each in words]
                if is_heard:
                    who = f"h{speaker if chance.random() < 0.8 else 0}"
                    heard.append((f"m{recording}", who, start + late, start + late + 4, " ".join(words[1:])))
    return said, heard


def as_stm(rows):
    return "".join(f"{recording} 1 {who} {start} {end} {text}\n" for recording, who, start, end, text in rows)


def outcome(metric, sides, **options):
    result = rtscore.run(metric, *sides, **options)
    details = [getattr(each.details, "words", each.details) for each in result.recordings.values()]
    return result.as_dict(), [(list(each.alignment), each.error_places()) for each in details]


@pytest.fixture
def together_and_alone(monkeypatch):
    def outcomes(metric, sides, **options):
        together = outcome(metric, sides, **options)
        monkeypatch.setattr(blocks, "_CHARACTERS_AT_ONCE", 1)
        return together, outcome(metric, sides, **options)

    return outcomes


@pytest.mark.parametrize(
    ("vocabulary", "options"), [(PLAIN, {}), (MARKED, {"costs": "nist"}), (MARKED, {"count_spaces": True})], ids=str
)
@pytest.mark.parametrize("metric", METRICS)
def test_each_recording_is_scored_as_it_is_alone(metric, vocabulary, options, write, together_and_alone):
    said, heard = mixtures(f"{metric} {options}", vocabulary)
    together, alone = together_and_alone(
        metric, [write("a.stm", as_stm(said)), write("b.stm", as_stm(heard))], **options
    )
    assert together == alone


@pytest.mark.parametrize("metric", ["wer", "cpwer", "orcwer", "wder"])
def test_so_is_one_whose_hypothesis_has_no_times(metric, write, together_and_alone):
    said, heard = mixtures(metric, PLAIN)
    records = [{"session_id": recording, "speaker": who, "words": text} for recording, who, _, _, text in heard]
    together, alone = together_and_alone(metric, [write("a.stm", as_stm(said)), records])
    assert together == alone


def test_so_are_the_measures_beyond_wer(write, together_and_alone):
    said, heard = mixtures(0, ["A,", "b.", "c", "7"], count=12)
    sides = [write("a.stm", as_stm(said)), write("b.stm", as_stm(heard))]
    together, alone = together_and_alone("tcpwer", sides, beyond=True)
    assert together == alone


def test_a_tag_does_not_run_on_into_the_next_recording(write):
    words = write("a.ctm", "m1 1 0 1 a\nm1 1 1 1 [b\nm2 1 0 1 c]\nm2 1 1 1 d\n")
    assert rtscore.wer(words, words).reference_words == 4


def test_short_mixtures_need_no_search_of_their_own(write, monkeypatch):
    rows = as_stm((f"m{n // 2}", f"s{n % 2}", 0, 4, f"a{n} b{n}") for n in range(40))
    monkeypatch.delattr(search, "_Search")
    assert rtscore.orcwer(write("a.stm", rows), write("b.stm", rows)).errors == 0


def test_a_limit_names_the_recording_that_passes_it(write, monkeypatch):
    monkeypatch.setattr(limits, "WORD_PAIRS_WITHOUT_COLLAR", 20)
    rows = write("a.stm", as_stm((f"m{n // 2}", f"s{n % 2}", 0, 4, "a b c" if n == 3 else "a b") for n in range(6)))
    with pytest.raises(rtscore.InputError, match="recording m1: 5 words"):
        rtscore.dicpwer(rows, rows)
