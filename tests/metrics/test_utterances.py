"""Short texts that are counted without aligning have the counts that aligning each alone gives."""

import pickle
import random
from itertools import zip_longest

import jiwer
import pytest

import rtscore
from rtscore.align import loading
from rtscore.metrics.words import cpwer, utterances
from rtscore.metrics.words.alignments.deferred import Deferred
from rtscore.metrics.words.blocks import block_of
from tests import support
from tests.support import random_text, stm

PLAIN = ["a", "a", "b", "b", "c", "The", "the,", "it's", "21", "twenty", "one", "extraordinarily"]
ODD = ["[noise]", "你好，我", "カナ-a", "น้ำ", "É", "a\tb", "a\u3000b", "--", "th-", "there", "(uh)", "{ a / b c }"]
RULES = ";;\n[a b] => [ab] / [ ] __ [ ]\nordinar => -\nthe => { the / thee } / [c ] __ [ ]\n"


def random_texts(chance, count):
    return [random_text(chance, 0, 7, chance.choice([PLAIN[:5], PLAIN, PLAIN + ODD])) for _ in range(count)]


def with_files(options, write):
    contents = {"glm": RULES, "keywords": "a b\nthe\n", "severity": "word,weight\na,4\nthe,0.5\n"}
    return {name: write(f"{name}.txt", contents[name]) if name in contents else each for name, each in options.items()}


def alone(score):
    details = score.details
    return details.aligned.score_block(block_of(details.pairing, [details.index]), details.options).score(0)


@pytest.fixture(params=["in kernels", "one by one"])
def either_way(request, monkeypatch):
    for name in ("_WORTH_LOADING_KERNELS", "_WORTH_CALLING_KERNELS"):
        monkeypatch.setattr(loading, name, 0 if request.param == "in kernels" else 10**9)
    monkeypatch.setattr(utterances, "_BLOCK", 16)
    monkeypatch.setattr(utterances, "_COUNTED_AT_ONCE", 50)


@pytest.mark.parametrize("longest", [6, 40, 600])
def test_the_kinds_of_error_are_jiwers(longest, either_way):
    chance = random.Random(longest)
    said = [random_text(chance, 1, longest, "abc") for _ in range(max(6000 // longest, 40))]
    heard = [
        " ".join(
            chance.choices([word, "", "b", f"{word} a"], [chance.choice([1, 20]), 1, 1, 1])[0] for word in text.split()
        )
        for text in said
    ]
    for score, *pair in zip(rtscore.wer(said, heard).recordings.values(), said, heard, strict=True):
        theirs = jiwer.process_words(*pair)
        assert support.edits(score)[1:] == (theirs.substitutions, theirs.deletions, theirs.insertions)


@pytest.mark.parametrize("longest", [6, 40, 700])
def test_the_same_words_are_wrong_as_in_jiwer(longest, either_way):
    chance = random.Random(longest)
    count = max(3000 // longest, 20)
    said, heard = ([random_text(chance, least, longest, "abc") for _ in range(count)] for least in (1, 0))
    for score, *pair in zip(rtscore.wer(said, heard).recordings.values(), said, heard, strict=True):
        ours, theirs = (text.split() for text in pair)
        chunks = (each for each in jiwer.process_words(*pair).alignments[0] if each.type != "equal")
        runs = (
            (ours[each.ref_start_idx : each.ref_end_idx], theirs[each.hyp_start_idx : each.hyp_end_idx])
            for each in chunks
        )
        assert score.mistakes() == [mistake for run in runs for mistake in zip_longest(*run)]


@pytest.mark.parametrize("options", [{}, {"characters": True}, {"language": "en"}], ids=str)
def test_kernels_and_threads_change_no_explanation(options, monkeypatch):
    monkeypatch.setattr(utterances, "_BLOCK", 16)
    chance, found = random.Random(0), []
    sides = [random_texts(chance, 150) for _ in range(2)]
    for least, jobs in ((10**9, 1), (0, 2)):
        for name in ("_WORTH_LOADING_KERNELS", "_WORTH_CALLING_KERNELS"):
            monkeypatch.setattr(loading, name, least)
        result = rtscore.wer(*sides, jobs=jobs, **options)
        found.append((result.causes, dict(result.overall)))
    assert found[0][0]
    assert found[0] == found[1]


@pytest.mark.parametrize("options", [{"costs": "nist"}, {"protocol": "sclite"}, {"protocol": "meeteval"}], ids=str)
def test_other_costs_and_ties_split_errors_as_their_alignments_do(options, either_way):
    chance = random.Random(0)
    sides = ([random_text(chance, 0, chance.choice([5, 12, 90]), "abc") for _ in range(120)] for _ in range(2))
    for score in rtscore.wer(*sides, **options).recordings.values():
        assert score.counts == alone(score).counts


@pytest.mark.parametrize(
    "options",
    [{}, {"normalize": "none"}, {"characters": True}, {"count_spaces": True}, {"glm": 1}, {"normalize": str.upper}],
    ids=str,
)
def test_markup_other_scripts_and_odd_spaces(options, either_way, write):
    """Only the reference's format has markup, so th- is read in two ways."""
    chance, options = random.Random(0), with_files(options, write)
    reference = write("ref.trn", "".join(f"{text} (s_{n})\n" for n, text in enumerate(random_texts(chance, 70))))
    result = rtscore.wer(reference, {f"s_{n}": text for n, text in enumerate(random_texts(chance, 68))}, **options)
    counts = [score.counts for score in result.recordings.values()]
    assert counts == [alone(score).counts for score in result.recordings.values()]
    assert result.total == sum(counts)


@pytest.mark.parametrize("timed", ["reference", "hypothesis", "both", "neither"])
@pytest.mark.parametrize(
    "options", [{}, {"protocol": "sclite"}, {"language": "en"}, {"beyond": True, "keywords": 1, "severity": 1}], ids=str
)
def test_single_segments_with_or_without_times(timed, options, write, monkeypatch):
    monkeypatch.setattr(utterances, "_BLOCK", 16)
    chance, options, files = random.Random(1), with_files(options, write), []
    for role, count in (("reference", 40), ("hypothesis", 39)):
        texts = enumerate(random_texts(chance, count))
        if timed in (role, "both"):
            lines = (stm([("A", start := chance.choice([0, 1.37]), start + 3, text)], f"s_{n}") for n, text in texts)
            files.append(write(f"{role}.stm", "".join(lines)))
        else:
            files.append(write(f"{role}.trn", "".join(f"{text} (s_{n})\n" for n, text in texts)))
    result = rtscore.wer(*files, **options)
    each = [alone(score) for score in result.recordings.values()]
    for score, expected in zip(result.recordings.values(), each, strict=True):
        assert score.counts == expected.counts
        assert (score.mistakes(), score.error_places()) == (expected.mistakes(), expected.error_places())
    assert result.total == sum(score.counts for score in each)
    if "by_overlap" in result.overall:
        parts = [score.split(["overlap"]).get(("1",)) for score in each]
        assert result.overall["by_overlap"]["1"] == sum(filter(None, parts)).as_dict()


@pytest.mark.parametrize("timed", ["reference", "hypothesis", "both", "neither"])
@pytest.mark.parametrize(
    "options",
    [{}, {"protocol": "sclite"}, {"language": "en"}, {"count_spaces": True}, {"glm": 1}, {"beyond": True}],
    ids=str,
)
def test_alignments_and_slices_need_no_second_aligning(timed, options, write, monkeypatch):
    monkeypatch.setattr(utterances, "_BLOCK", 16)
    chance, files = random.Random(2), []
    for role, count in (("reference", 40), ("hypothesis", 38)):
        texts = list(enumerate(random_texts(chance, count)))
        chance.shuffle(texts)
        if timed in (role, "both"):
            starts = ((n, text, chance.choice([0, 1.37, 20])) for n, text in texts)
            lines = (
                f"s_{n} 1 {chance.choice(['A', 'B', '<NA>'])} {start} {start + n % 7 + 1} <{'FM'[n % 2]}> {text}\n"
                for n, text, start in starts
            )
            files.append(write(f"{role}.stm", "".join(lines)))
        else:
            files.append(write(f"{role}.trn", "".join(f"{text} (s_{n})\n" for n, text in texts)))
    for score in rtscore.wer(*files, **with_files(options, write)).recordings.values():
        details, expected = score.details, alone(score).details
        assert list(details.alignment) == list(expected.alignment)
        assert details.alignment.owner.tolist() == expected.alignment.owner.tolist()
        assert details.alignment.is_equivalent.tolist() == expected.alignment.is_equivalent.tolist()
        assert details.summary() == expected.summary()
        for facets in (["speaker"], ["duration", "label"], ["overlap", "speaker"]):
            assert details.split(facets) == expected.split(facets)
        assert "alone" not in vars(details)


@pytest.mark.parametrize("options", [{}, {"normalize": "none"}, {"protocol": "nbest"}], ids=str)
def test_rules_act_on_many_texts_as_on_each(options, either_way, write):
    rules = RULES + "b => x-y / [ ] __ [ ]\ntwenty => \n21 => twenty one\nit => that / [ ] __ [']\n"
    chance, options = random.Random(3), options | {"glm": write("rules.glm", rules)}
    sides = [write(f"{n}.trn", "".join(f"{t} (s_{i})\n" for i, t in enumerate(random_texts(chance, 90)))) for n in "rh"]
    for score in rtscore.wer(*sides, **options).recordings.values():
        assert list(score.alignment) == list(alone(score).alignment)


@pytest.mark.parametrize("options", [{"language": "en"}, {"compounds": True}], ids=str)
def test_no_number_or_compound_is_passed_over(options):
    chance = random.Random(0)
    words = ["x", "y", "ice", "cream", "ice cream", "icecream", "ice-cream", "ice uh cream", "uh"]
    words += ["21", "twenty one", "p.m.", "pm"]
    sides = ([random_text(chance, 1, 2, words) for _ in range(250)] for _ in range(2))
    for score in rtscore.wer(*sides, **options).recordings.values():
        assert score.counts == alone(score).counts


def test_terms_that_spelling_costs_are_charged_to_their_own_utterances():
    result = rtscore.wer(["a b", "twenty one cats", "c", "five"], ["a x", "21 cats", "c", "5"], beyond=True)
    by_recording = result.overall["spelling_errors"]["recordings"]
    assert {name: own["lost_number_hits"] for name, own in by_recording.items()} == {"2": 1, "4": 1}


def test_a_single_segment_on_another_clock_is_still_named(write):
    said = stm([("A", 0, 4, "a b c d e")], "m") + stm([("A", 0, 4, "a b c d e")], "n")
    heard = stm([("A", 0, 4, "a b c d e")], "m") + stm([("A", 5, 9, "a b x y z")], "n")
    (warning,) = rtscore.wer(write("r.stm", said), write("h.stm", heard), protocol="sclite").warnings
    assert warning.startswith("n: the two sides seem to be on different clocks")


def test_causes_are_found_at_the_segments_own_times(write):
    files = (
        write(name, stm([("A", 70, 72, "a")], "m") + stm([("A", 50, 52, word)], "n"))
        for name, word in (("r.stm", "b"), ("h.stm", "c"))
    )
    (moment,) = rtscore.wer(*files).causes["recognition"].moments
    assert (moment.recording, moment.start, moment.end) == ("n", 50, 52)


@pytest.mark.parametrize("options", [{}, {"costs": "nist"}, {"protocol": "meeteval"}, {"characters": True}], ids=str)
def test_mixtures_of_short_speakers(options, write):
    chance, files = random.Random(0), []
    for name in ("ref.stm", "hyp.stm"):
        segments = (
            stm([(who, start := chance.choice([0, 0, 1]), start + 3, *random_texts(chance, 1))], f"m{number}")
            for number in range(60)
            for who in chance.sample("ABCA", chance.randint(1, 3))
        )
        files.append(write(name, "".join(segments)))
    result = rtscore.cpwer(*files, **options)
    counted = [score for score in result.recordings.values() if isinstance(score.details, Deferred)]
    assert 10 < len(counted) < 60
    for score in counted:
        assert (score.counts, score.mapping) == (alone(score).counts, alone(score).mapping)
    assert result.total == sum(score.counts for score in result.recordings.values())


@pytest.mark.parametrize("options", [{}, {"costs": "nist"}, {"protocol": "meeteval"}], ids=str)
def test_a_scorer_of_speakers_counts_as_it_does_from_their_records(options):
    chance, scorer = random.Random(0), rtscore.scorer("cpwer", **options)
    for _ in range(100):
        sides = [dict(zip("CAB", random_texts(chance, chance.randint(1, 3)), strict=False)) for _ in range(2)]
        records = ([{"speaker": who, "text": text} for who, text in side.items()] for side in sides)
        assert scorer(*sides) == scorer(*records)


def test_short_speakers_are_not_aligned(monkeypatch):
    monkeypatch.delattr(cpwer, "selected_words")
    assert support.edits(rtscore.scorer("cpwer")({"A": "a b c", "B": "d"}, {"x": "d e", "y": "a x"})) == (4, 1, 1, 1)


@pytest.mark.parametrize("options", [{}, {"glm": 1}, {"beyond": True}], ids=str)
def test_a_result_outlives_its_lists_and_a_pickle(options, either_way, write):
    chance, options = random.Random(0), with_files(options, write)
    said, heard = random_texts(chance, 40), random_texts(chance, 40)
    expected = rtscore.wer(list(said), list(heard), **options).as_dict()
    result = rtscore.wer(said, heard, **options)
    said[:], heard[:] = ["changed"], []
    assert pickle.loads(pickle.dumps(result)).as_dict() == result.as_dict() == expected


def test_colours_are_dropped_from_a_list_as_from_one_text():
    assert rtscore.wer(["see you"], ["\x1b[38;5;71msee\x1b[0m you"], normalize="none").errors == 0


def test_rules_do_not_shorten_the_longest_tag(write):
    said = f"[{'a ' * 55}b] hello"
    assert rtscore.wer([said], ["hello"], glm=write("a.glm", ";;\nx => y\n")).errors == 0
