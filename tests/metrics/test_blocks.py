"""Recordings that are aligned together, against the same ones aligned alone."""

import json
import random

import numpy as np
import pytest

import rtscore
from rtscore.align import search, short
from rtscore.metrics.diarization import partners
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


@pytest.mark.parametrize("protocol", [None, "sclite"])
def test_so_are_confidences_that_only_some_recordings_have(protocol, write, together_and_alone):
    (said, heard), chance = mixtures(str(protocol), PLAIN), random.Random(0)
    words = "".join(
        f"{name} 1 {start + at / 2} 0.4 {word} {chance.choice([0.3, 0.9, 'NA']) if name < 'm3' else ''}\n"
        for name, _, start, _, text in heard
        for at, word in enumerate(text.split())
    )
    sides = [write("a.stm", as_stm(said)), write("b.ctm", words)]
    together, alone = together_and_alone("wer", sides, protocol=protocol)
    assert together == alone


def test_a_tag_does_not_run_on_into_the_next_recording(write):
    words = write("a.ctm", "m1 1 0 1 a\nm1 1 1 1 [b\nm2 1 0 1 c]\nm2 1 1 1 d\n")
    assert rtscore.wer(words, words).reference_words == 4


def test_short_mixtures_need_no_search_of_their_own(write, monkeypatch):
    rows = as_stm((f"m{n // 2}", f"s{n % 2}", 0, 4, f"a{n} b{n}") for n in range(40))
    monkeypatch.delattr(search, "_Search")
    assert rtscore.orcwer(write("a.stm", rows), write("b.stm", rows)).errors == 0


@pytest.mark.parametrize("metric", ["wer", "sawer", "orcwer"])
def test_mixtures_that_need_better_prices_get_them_in_the_kernel(metric, write, monkeypatch):
    """Few words, which both speakers say, leave the first beam in doubt."""
    chance, keys = random.Random(metric), [(f"m{n // 6}", f"s{n % 3}", n % 6, n % 6 + 3) for n in range(180)]
    rows = [[(*key, " ".join(chance.choices(PLAIN, k=3))) for key in keys] for _ in "ab"]
    sides, solve, searches = [write(f"{n}.stm", as_stm(rows[n])) for n in (0, 1)], search._Search.solve, []
    monkeypatch.setattr(search._Search, "solve", lambda self: searches.append(self) or solve(self))
    together, left = outcome(metric, sides), len(searches)
    monkeypatch.setattr(short, "_WORTH_A_KERNEL", 10**9)
    assert together == outcome(metric, sides)
    assert left <= 3


def test_a_limit_names_the_recording_that_passes_it(write, monkeypatch):
    monkeypatch.setattr(limits, "WORD_PAIRS_WITHOUT_COLLAR", 20)
    rows = write("a.stm", as_stm((f"m{n // 2}", f"s{n % 2}", 0, 4, "a b c" if n == 3 else "a b") for n in range(6)))
    with pytest.raises(rtscore.InputError, match="recording m1: 5 words"):
        rtscore.dicpwer(rows, rows)


SPELT = [*PLAIN, "uh", "um", "25", "twenty five", "setup", "set up", "don't", "[a", "b]"]
CHOICES = [
    ("wer", {"uem": True}),
    ("tcpwer", {"uem": True, "language": "en"}),
    ("wer", {"overlap_limit": 2, "ignore_gaps": True}),
    ("wder", {"overlap_limit": 1, "compounds": True}),
    ("orcwer", {"language": "en"}),
    ("wer", {"protocol": "rt05s", "glm": True}),
    ("sawer", {"protocol": "rt05s", "uem": True}),
    ("cpwer", {"normalize": "english", "glm": True}),
    ("wer", {"protocol": "sclite", "normalize": "english"}),
]


@pytest.mark.parametrize(("metric", "options"), CHOICES, ids=str)
def test_words_are_chosen_and_rewritten_as_they_are_alone(metric, options, write, together_and_alone):
    said, heard = mixtures(f"{metric} {options}", SPELT, count=16)
    said += [(f"m{n}", "x", 4.5, 7, "ignore_time_segment_in_scoring") for n in range(0, 16, 3)]
    files = {
        "uem": write("a.uem", "".join(f"m{n} 1 {n % 3} {(5, 300)[n % 2]}\n" for n in range(16))),
        "glm": write("a.glm", ";; rules\ndon't => do not / [ ] __ [ ]\n[a b] => ab / [ ] __ [ ]\n"),
    }
    options = {name: files.get(name, value) for name, value in options.items()}
    sides = [write("a.stm", as_stm(said)), write("b.stm", as_stm(heard))]
    together, alone = together_and_alone(metric, sides, **options)
    assert together == alone


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("metric", ["orcwer", "tcorcwer", "dicpwer"])
def test_numbers_that_utterances_cut_are_given_out_as_they_are_alone(metric, seed, write, together_and_alone):
    """In some recordings each utterance is one word, and in some there is one stream."""
    chance, said, heard = random.Random(f"{metric} {seed}"), [], []
    for recording in range(30):
        size, streams = chance.choice([1, 1, 2]), chance.choice([1, 2, 2])
        spoken = " ".join(chance.choices(["twenty five", "set up", "twenty a five", "b"], k=3)).split()
        said += [
            (f"m{recording}", f"s{chance.random() < 0.2}", at, at + size, " ".join(spoken[at : at + size]))
            for at in range(0, len(spoken), size)
        ]
        heard += [
            (f"m{recording}", f"h{at % streams}", at, at + 3, chance.choice(["25", "setup", "b"])) for at in range(3)
        ]
    sides = [write("a.stm", as_stm(said)), write("b.stm", as_stm(heard))]
    together, alone = together_and_alone(metric, sides[:: -1 if metric == "dicpwer" else 1], language="en")
    assert together == alone


@pytest.mark.parametrize("has_confidences", [False, True])
def test_sclite_allots_words_as_it_does_alone(has_confidences, write, together_and_alone):
    """Midpoints fall on the ends of segments, which single precision moves either way."""
    chance, said, words = random.Random(has_confidences), [], ""
    for recording in range(24):
        ends = [round(chance.uniform(1, 3) + 3 * n, 1) for n in range(chance.randint(1, 3))]
        said += [(f"m{recording}", f"s{end}", max(end - chance.choice([1, 4]), 0), end, "a b") for end in ends]
        for start in [*(end - 0.5 for end in ends), 20]:
            confidence = chance.random() if has_confidences and recording % 4 else ""
            words += f"m{recording} 1 {start:.1f} 1 {chance.choice('ab')} {confidence}\n"
    together, alone = together_and_alone(
        "wer", [write("a.stm", as_stm(said)), write("b.ctm", words)], protocol="sclite"
    )
    assert together == alone


@pytest.mark.parametrize("options", [{}, {"protocol": "fstalign"}], ids=str)
def test_each_recording_has_its_own_alternatives(options, write, tmp_path, sizes_of_blocks):
    """All tag an entity 0, and only the even ones allow what was heard."""
    for folder in ("said", "heard", "forms"):
        (tmp_path / folder).mkdir()
    head = "token|speaker|ts|endTs|punctuation|case|tags\n"
    for n in range(6):
        write(f"said/m{n}.nlp", f"{head}7|1||||LC|['0:CARDINAL']\n")
        write(f"heard/m{n}.nlp", f"{head}seven|1||||LC|[]\n")
        forms = {"0": {"candidates": [{"verbalization": [("seven", "sieben")[n % 2]]}], "class": "CARDINAL"}}
        write(f"forms/m{n}.norm.json", json.dumps(forms))
    result = rtscore.wer(tmp_path / "said", tmp_path / "heard", alternatives=tmp_path / "forms", **options)
    assert [each.counts.errors for each in result.recordings.values()] == [0, 1] * 3
    assert sizes_of_blocks == [6]


def test_a_recording_in_which_nothing_is_heard_needs_no_alternatives(write, tmp_path, sizes_of_blocks):
    for n in range(2):
        write(f"said/m{n}.nlp", "token|speaker|ts|endTs|punctuation|case|tags\n7|1||||LC|['0:CARDINAL']\n")
    write("forms/m0.norm.json", json.dumps({"0": {"candidates": [{"verbalization": ["seven"]}], "class": "CARDINAL"}}))
    heard = write("b.trn", "seven (m0)\n. (m1)\n")
    result = rtscore.wer(tmp_path / "said", heard, alternatives=tmp_path / "forms")
    assert [each.counts.errors for each in result.recordings.values()] == [0, 1]
    assert sizes_of_blocks == [2]


@pytest.mark.parametrize("protocol", ["sclite", "rt05s"])
def test_a_number_is_cut_only_between_its_own_recordings_segments(protocol, write):
    """In the first, a segment ends between `twenty` and `five`. In the second, none does."""
    said = write("a.stm", "m1 1 s 0 2 a twenty\nm1 1 s 2 4 five b\nm2 1 s 0 1 a\nm2 1 s 1 4 25 b\n")
    words = list(enumerate(["a", "twenty", "five", "b"]))
    heard = write("b.ctm", "".join(f"{name} 1 {at} 1 {word}\n" for name in ("m1", "m2") for at, word in words))
    result = rtscore.wer(said, heard, protocol=protocol, normalize="english")
    assert (result.reference_words, result.errors) == (7, 0)


@pytest.fixture
def sizes_of_blocks(monkeypatch):
    sizes, block_of = [], blocks.block_of
    monkeypatch.setattr(blocks, "block_of", lambda every, chosen: sizes.append(len(chosen)) or block_of(every, chosen))
    return sizes


@pytest.mark.parametrize(
    ("metric", "options"),
    [
        ("wer", {"protocol": "rt05s"}),
        ("wer", {"protocol": "sclite"}),
        ("wer", {"language": "en"}),
        ("wer", {"normalize": "english"}),
        ("wer", {"protocol": "rt05s", "normalize": "english"}),
        ("wer", {"ignore_gaps": True}),
        ("orcwer", {"language": "en"}),
        ("dicpwer", {"compounds": True}),
    ],
    ids=str,
)
def test_those_options_take_one_block(metric, options, write, sizes_of_blocks):
    rows = write("a.stm", as_stm((f"m{n // 2}", f"s{n % 2}", 0, 4, f"a b{n}") for n in range(40)))
    assert rtscore.run(metric, rows, rows, **options).total.errors == 0
    assert sizes_of_blocks == [20]


@pytest.mark.parametrize("metric", ["tcpwer", "sawer"])
def test_a_sole_best_mapping_is_the_one_that_the_matching_finds(metric, write, monkeypatch):
    sides = [write(f"{n}.stm", as_stm(rows)) for n, rows in enumerate(mixtures(metric, PLAIN, count=60))]
    found, only_best = outcome(metric, sides), partners.only_best
    monkeypatch.setattr(partners, "only_best", lambda tables: (only_best(tables)[0], np.zeros(tables.shape[1], bool)))
    assert repr(found) == repr(outcome(metric, sides))


def test_a_lag_is_each_recordings_own(write):
    """The UEM keeps the first 20 words of each. By their own times, the late ones would all lie outside it."""
    lags = {"m1": 0, "m2": 100, "m3": 50}
    said = [(name, "s", n, n + 1, f"w{n}") for name in lags for n in range(40)]
    heard = [(name, who, start + lags[name], end + lags[name], text) for name, who, start, end, text in said]
    uem = write("a.uem", "".join(f"{name} 1 0 20\n" for name in lags))
    result = rtscore.wer(write("a.stm", as_stm(said)), write("b.stm", as_stm(heard)), uem=uem)
    assert (result.reference_words, result.errors) == (60, 0)


def test_a_number_does_not_run_on_into_the_next_recording(write):
    said = write("a.ctm", "m1 1 0 1 a\nm1 1 1 1 25\nm2 1 0 1 b\nm2 1 1 1 c\n")
    heard = write("b.ctm", "m1 1 0 1 a\nm1 1 1 1 twenty\nm2 1 0 1 five\nm2 1 1 1 c\n")
    assert rtscore.wer(said, heard, language="en").errors == 2
    assert rtscore.wer(said, heard, normalize="english").errors == 2


def explained(metric, sides, **options):
    result = rtscore.run(metric, *sides, explain=True, **options)
    causes = {
        name: (round(each.share, 9), each.sentence, [each._replace(amount=0) for each in each.moments])
        for name, each in result.causes.items()
    }
    return causes, result.explanation.measures


@pytest.mark.parametrize(
    ("metric", "is_timed", "options"),
    [
        ("wer", True, {}),
        ("wer", False, {}),
        ("cpwer", False, {}),
        ("tcpwer", True, {"characters": True}),
        ("tcorcwer", True, {}),
        ("wder", True, {}),
    ],
    ids=str,
)
def test_causes_are_those_of_each_recording_alone(metric, is_timed, options, write, monkeypatch):
    said, heard = mixtures(metric, [*SPELT, "会议 会议 会议 会议", "a a a a a a"], count=40)
    records = [{"session_id": recording, "speaker": who, "words": text} for recording, who, _, _, text in heard]
    sides = [write("a.stm", as_stm(said)), write("b.stm", as_stm(heard)) if is_timed else records]
    together = explained(metric, sides, **options)
    monkeypatch.setattr(blocks, "_CHARACTERS_AT_ONCE", 1)
    assert together == explained(metric, sides, **options)


def test_a_quote_of_characters_has_none_for_markup(write):
    said, heard = write("a.stm", "m 1 s 0 4 ab { c / c } d zz\n"), write("b.stm", "m 1 s 0 4 zz\n")
    (cause,) = rtscore.wer(said, heard, characters=True).causes.values()
    assert set(cause.moments[0].note.split('"')[1]) == set("abcd")


def test_one_sides_wrong_numbers_do_not_hide_the_language_of_the_others(write):
    pairs = [("zwölf", "12")] * 3 + [("7", "haus")] * 10
    said, heard = (
        as_stm((f"m{n:02}", "s", 0, 4, f"a {each[side]}") for n, each in enumerate(pairs)) for side in (0, 1)
    )
    result = rtscore.cpwer(write("a.stm", said), write("b.stm", heard))
    assert result.causes["numbers"].share == pytest.approx(3 / 13)


def test_a_users_normaliser_sees_the_phrases_that_it_would_alone(write, together_and_alone):
    """The second reference has no words to cut its hypothesis by, so pauses do."""
    said = write("a.stm", "m1 1 s 0 9 a b\nm2 1 s 0 9\n")
    heard = write("b.ctm", "".join(f"{name} 1 0 1 a\n{name} 1 5 1 b\n" for name in ("m1", "m2")))
    together, alone = together_and_alone("wer", [said, heard], normalize=lambda text: text.replace(" ", ""))
    assert together == alone
    assert together[0]["total"]["insertions"] == 2


@pytest.mark.parametrize("is_timed", [True, False])
@pytest.mark.parametrize(
    ("language", "first", "numbers"),
    [
        ("de", [("7", "haus")] * 10, [("12", "zwölf"), ("zwanzig", "20")] * 2),
        ("es", [("3", "three")] * 3, [("12", "doce"), ("veinte", "20")] * 2),
        ("nl", [], [("8", "acht"), ("11", "elf"), ("4", "vier"), ("12", "twaalf")]),
    ],
    ids=["after wrong numbers", "after English ones", "after some that German shares"],
)
def test_the_language_of_numbers_does_not_depend_on_the_order_of_recordings(language, first, numbers, is_timed, write):
    for pairs in (first + numbers, (first + numbers)[::-1]):
        sides = [[f"a {each[side]}" for each in pairs] for side in (0, 1)]
        if is_timed:
            rows = [[(f"m{n:02}", "s", 0, 4, text) for n, text in enumerate(side)] for side in sides]
            sides = [write("a.stm", as_stm(rows[0])), write("b.stm", as_stm(rows[1]))]
        cause = rtscore.wer(*sides).causes["numbers"]
        assert cause.share == pytest.approx(len(numbers) / len(pairs))
        assert f"--language {language} " in cause.sentence
