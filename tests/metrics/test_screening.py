"""Under --language and --compounds, only the utterances that need it are aligned, and all count as they would alone."""

import random

import pytest

import rtscore
from rtscore.align import loading
from rtscore.metrics.words import utterances
from rtscore.metrics.words.tokens import equivalences
from tests.metrics.test_utterances import alone
from tests.support import random_text

PLAIN = ["a", "b", "c", "the", "of"]
GROUPS = [
    ["um", "uh", "Um,", "ER", "mm", "5", "A"],
    ["ab", "abc", "to", "day", "today", "um", "e-mail", "email", "p.m.", "p", "m", "aum"],
    ["20", "twenty", "one", "21", "uh", "2", "two", "100", "hundred", "1,000", "1000", "8:00", "8", "5M", "5,000,000"],
    ["$5", "$10", "to", "million", "5–10", "5-10", "five to ten dollars", "5", "%", "percent", "20°", "C", "20°C", "$"],
    ["May", "3", "3rd", "third", "1 1/2", "one and a half", "5%", "5 percent", "+", "plus", "km", "5km", "3."],
    ["$5", "10%", "-", "–", "5-", "million-$10", "to", "between", "and", "five to ten", "five and ten", "dollars", "5"],
    ["555", "555-1234", "1234", "5551234", "five five five", "twelve thirty four", "4.30", "pm", "four thirty", "-"],
    ["1", "1,", "1/2", "half", "one", "-", "100", "200", "100.200", "3.30", "€", "euro", "halb vier", "eins"],
    ["um", "9.50", "9:50", "9,5", "Uhr", "9", "h", "50", "9h50", "hours", "was", "nine fifty", "zehn vor zehn", "-"],
    ["(uh)", "(the)", "um", "th-", "there", "{ a / b c }", "[noise]", "你好", "嗯"],
]


def spy_on_aligning(monkeypatch):
    aligned, original = [], utterances._Block.count_by_aligning
    monkeypatch.setattr(
        utterances._Block, "count_by_aligning", lambda each: aligned.append(len(each)) or original(each)
    )
    return aligned


@pytest.mark.parametrize("least_for_kernels", [0, 10**9])
@pytest.mark.parametrize(
    "options",
    [
        {"language": "en"},
        {"language": "zh"},
        {"compounds": True},
        {"compounds": True, "normalize": "none"},
        {"language": "de", "costs": "nist"},
        {"language": "en", "protocol": "sclite"},
    ],
    ids=str,
)
def test_each_has_the_counts_of_its_alignment(options, least_for_kernels, monkeypatch, write):
    for name in ("_WORTH_LOADING_KERNELS", "_WORTH_CALLING_KERNELS"):
        monkeypatch.setattr(loading, name, least_for_kernels)
    chance = random.Random(f"{options} {least_for_kernels}")
    groups = chance.choices(GROUPS, k=100)
    said, heard = ([random_text(chance, 0, 5, PLAIN + group) for group in groups] for _ in "rh")
    reference = write("ref.trn", "".join(f"{text} (s_{n})\n" for n, text in enumerate(said)))
    result = rtscore.wer(reference, {f"s_{n}": text for n, text in enumerate(heard)}, **options)
    for name, score in result.recordings.items():
        number = int(name[2:])
        assert score.counts == alone(score).counts, (said[number], heard[number])


def mixtures(chance, speakers, groups):
    """Synthetic segments that overlap, so that merging speakers by time gives other neighbours."""
    return "".join(
        f"m{n} 1 {chance.choice(speakers)} {start} {start + 2} {random_text(chance, 0, 3, group)}\n"
        for n, group in enumerate(groups)
        for start in chance.sample([0, 0.5, 1, 7], 3)
    )


@pytest.mark.parametrize("is_timed", [True, False])
@pytest.mark.parametrize("options", [{"language": "en"}, {"language": "de"}, {"compounds": True}], ids=str)
def test_mixtures_are_screened_without_losing_a_match(options, is_timed, write, monkeypatch):
    chance = random.Random(f"{options} {is_timed}")
    groups = [chance.sample(group, 5) for group in chance.choices(GROUPS[:-1], k=80)] + [["to", "day", "today"]] * 20
    said, heard = write("a.stm", mixtures(chance, "AB", groups)), mixtures(chance, "xy", groups)
    rows = (line.split(" ", 5) for line in heard.splitlines())
    heard = (
        write("b.stm", heard) if is_timed else [{"session_id": a, "speaker": b, "words": c} for a, _, b, *_, c in rows]
    )
    found, find = [], equivalences._find

    def spy(sides, words, recording, options):
        before = len(sides[0].found)
        find(sides, words, recording, options)
        found.append(len(sides[0].found) - before)

    monkeypatch.setattr(equivalences, "_find", spy)
    screened, searches, matches = rtscore.wer(said, heard, **options).total, len(found), sum(found)
    found.clear()
    monkeypatch.setattr(equivalences, "_LONGEST_SCREENED", 0)
    assert (screened, matches) == (rtscore.wer(said, heard, **options).total, sum(found))
    assert matches and searches < len(found)


@pytest.mark.parametrize(
    ("code", "written", "spoken"),
    [
        ("fr", "de 1,5 %", "d'un virgule cinq pour cent"),
        ("fr", "14h à 16h", "quatorze à seize heures"),
        ("ar", "بـ 50", "بخمسين"),
        ("en", "0.5 percentage points", "half a percentage point"),
        ("en", "ABC123", "a b c 1 2 3"),
        ("es", "25,000", "25.000"),
        ("zh", "2.5年", "两年半"),
    ],
)
def test_the_screen_knows_each_word_that_a_number_may_take_in(code, written, spoken):
    assert rtscore.wer([written, "x"], [spoken, "x"], language=code).errors == 0
    assert rtscore.wer([spoken, "x"], [written, "x"], language=code).errors == 0


def test_only_those_that_may_match_are_aligned(monkeypatch):
    aligned = spy_on_aligning(monkeypatch)
    pairs = {
        ("in 2020 the web site made $5 million", "in 2020 the web site made $5 million"): 0,
        ("um so it was", "so uh it is"): 1,
        ("in 2020 we met seven", "in 2020 he met seven"): 1,
        ("in 2020 we met", "in 2021 we met"): 1,
        ("we made $7 million", "he made $7 million"): 1,
        ("the web site", "the web sight"): 1,
        ("the web site", "the website"): 0,
        ("in 2020", "in twenty twenty"): 0,
    }
    result = rtscore.wer(*map(list, zip(*pairs, strict=True)), language="en")
    assert ([each.errors for each in result.recordings.values()], sum(aligned)) == (list(pairs.values()), 2)


def test_words_that_split_in_every_way_are_all_searched():
    words = ["a" * length for length in range(1, 120)]
    assert rtscore.wer([*words, "b c"], [*words, "bc"], compounds=True).errors == 0
