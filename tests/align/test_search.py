"""The bounded search against plain dynamic programming over the whole lattice, and against brute force."""

import itertools
import math
import random
from functools import cache

import pytest
from rapidfuzz.distance import Levenshtein

import rtscore
from rtscore.align import beam, lanes, pairwise, search, stages
from tests.support import ctm, random_segments, random_text, stm


def lattice_cost(streams, hypothesis, collar, costs=(1, 1, 0)):
    """Words are (text, start, end). Text in parentheses is optional, and a final hyphen marks a fragment."""
    substitution, skip, optional_skip = costs

    def cost_to_skip(word):
        return optional_skip if word[0].startswith("(") else skip

    def cost_to_pair(ours, theirs):
        said, heard = ours[0].strip("()"), theirs[0]
        return 0 if said == heard or (said.endswith("-") and heard.startswith(said[:-1])) else substitution

    # The lattice's points are numbered, so that a word of a stream moves on by that stream's stride.
    sizes = [len(each) + 1 for each in streams]
    strides = [math.prod(sizes[k + 1 :]) for k in range(len(sizes))]
    moves = [
        (at, at + stride, stream[place], cost_to_skip(stream[place]))
        for at, places in enumerate(itertools.product(*map(range, sizes)))
        for stream, place, stride in zip(streams, places, strides, strict=True)
        if place < len(stream)
    ]
    following = [0] + [math.inf] * (math.prod(sizes) - 1)
    for word in [*hypothesis, None]:
        layer = following
        for at, moved, _, cost in moves:
            if layer[at] + cost < layer[moved]:
                layer[moved] = layer[at] + cost
        if word:
            near = (
                ours for ours in itertools.chain(*streams) if max(ours[1] - word[2], word[1] - ours[2]) <= collar + 1e-9
            )
            pairs, following = {ours: cost_to_pair(ours, word) for ours in near}, [cost + skip for cost in layer]
            for at, moved, ours, _ in moves:
                if ours in pairs:
                    following[moved] = min(following[moved], layer[at] + pairs[ours])
    return layer[-1]


def streams_of(segments):
    speakers = {}
    for who, start, end, text in sorted(segments):
        speakers.setdefault(who, []).extend((word, start, end) for word in text.split())
    return list(speakers.values())


def readings(text):
    """Every way to read a text with flat alternations."""
    parts = text.replace("}", "{").split("{")
    choices = [[each.replace("@", "") for each in part.split("/")] if n % 2 else [part] for n, part in enumerate(parts)]
    return [" ".join(each) for each in itertools.product(*choices)]


def with_markup(chance, text):
    dressed = (
        chance.choice([w, w, w, f"({w})", f"{w}-", f"{{ {w} / {random_text(chance, 1, 2)} }}", f"{{ @ / {w} }}"])
        for w in text.split()
    )
    return " ".join(dressed)


@pytest.mark.parametrize("seed", range(1040, 1130))
def test_one_stream_in_a_band_equals_the_search(seed, write):
    """A second speaker, with nothing that must be said, sends the same words through the other algorithm."""
    chance = random.Random(seed)
    sides = [
        [(*each[:3], with_markup(chance, each[3])) for each in random_segments(chance, "A", 8, 9)] for _ in range(2)
    ]
    hypothesis = write("hyp.stm", stm(sides[1]))
    options = {"collar": [0, 1, 2, float("inf")][seed % 4], "protocol": "rt05s", "costs": "unit"}
    alone = rtscore.wer(write("ref.stm", stm(sides[0])), hypothesis, **options)
    searched = rtscore.wer(write("ref.stm", stm([*sides[0], ("B", 99, 100, "(z)")])), hypothesis, **options)
    assert alone.errors == searched.errors


def cost_of(result):
    if result.signature["costs"] == "unit":
        return result.errors
    optional = sum(pair.operation == "optional" for pair in result.recordings["m"].alignment)
    return 4 * result.substitutions + 3 * (result.deletions + result.insertions) + 2 * optional


@pytest.mark.parametrize("seed", range(150))
def test_markup_on_both_sides_is_aligned_optimally(seed, write):
    chance = random.Random(seed)
    segments = random_segments(chance, "ABC"[: chance.randint(1, 3)], 1, 3)
    segments = [(*each[:3], with_markup(chance, each[3]) if n < 2 else each[3]) for n, each in enumerate(segments)]
    words = [
        (start / 2, chance.choice(["a", "b", "c", "d", "ab", "cd"]))
        for start in sorted(chance.sample(range(60), chance.randint(1, 6)))
    ]
    at = chance.randrange(len(words))
    other = [(words[at][0], "e"), (words[at][0] + 0.2, "a")]
    block = f"m 1 * * <ALT_BEGIN>\n{ctm(words[at : at + 1])}m 1 * * <ALT>\n{ctm(other)}m 1 * * <ALT_END>\n"
    collar, costs = chance.choice([0, 2, 6, float("inf")]), chance.choice(["unit", "nist"])

    files = write("ref.stm", stm(segments)), write("hyp.ctm", ctm(words[:at]) + block + ctm(words[at + 1 :]))
    result = rtscore.wer(*files, collar=collar, costs=costs, protocol="rt05s")
    best = min(
        lattice_cost(
            streams_of([(*each[:3], text) for each, text in zip(segments, texts, strict=True)]),
            [(word, start, start + 0.2) for start, word in heard],
            collar,
            (1, 1, 0) if costs == "unit" else (4, 3, 2),
        )
        for texts in itertools.product(*(readings(each[3]) for each in segments))
        for heard in (words, [*words[:at], *other, *words[at + 1 :]])
    )
    assert (cost_of(result), result.unproven_groups) == (best, 0)


@pytest.fixture
def many_cuts(monkeypatch):
    """Poor prices, narrow beams and the shortest stages, so that small inputs meet every path."""
    hasty = search._Round(
        steps=((1, 1.0),), route_width=1, margin=3, repair_width=4, care=stages.Care(width=2, depth=0.0, slack=0.4)
    )
    monkeypatch.setattr(search, "_ROUNDS", (hasty, hasty, *search._ROUNDS[1:]))
    monkeypatch.setattr(search, "FIRST_WIDTH", 1)
    monkeypatch.setattr(search, "FIRST_STEPS", 1)
    monkeypatch.setattr(search, "WIDE", 0)
    monkeypatch.setattr(search, "_NARROWING_STEPS", 1)
    monkeypatch.setattr(stages, "_SHORTEST", 2)
    monkeypatch.setattr(stages, "_LONGEST", 4)


def dense_talk(chance, speakers, segments, words):
    return [
        (who, 3 * n + (lag := chance.random()), 3 * n + lag + 1.9, random_text(chance, 1, words, "abcdefg"))
        for who in speakers
        for n in range(segments)
    ]


@pytest.mark.parametrize("seed", range(20))
def test_cuts_lose_nothing(seed, many_cuts, write):
    chance = random.Random(seed)
    segments = dense_talk(chance, "AB", 7, 4) + dense_talk(chance, "C", 2, 2)
    segments[3] = (*segments[3][:3], "(a) { b c / d } e")
    words = [(start / 4, chance.choice("abcdefg")) for start in sorted(chance.sample(range(84), 36))]
    result = rtscore.wer(write("ref.stm", stm(segments)), write("hyp.ctm", ctm(words)), collar=1)
    heard = [(word, start, start + 0.2) for start, word in words]
    rounded = [(who, round(start, 3), round(end, 3), text) for who, start, end, text in segments]
    best = min(
        lattice_cost(streams_of([*rounded[:3], (*rounded[3][:3], text), *rounded[4:]]), heard, 1)
        for text in readings(segments[3][3])
    )
    assert (result.errors, result.unproven_groups) == (best, 0)


@pytest.mark.parametrize("seed", range(40))
def test_orc_is_the_best_of_all_assignments(seed, many_cuts, write):
    chance = random.Random(seed)
    utterances = [("AB"[n % 2], n, n + 1, random_text(chance, 1, 4)) for n in range(7)]
    utterances[2] = ("A", 2, 3, "a { b c / @ }")
    streams = [random_text(chance, 1, 8).split() for _ in range(chance.randint(2, 3))]

    @cache
    def distance(text, k):
        return Levenshtein.distance(text.split(), streams[k])

    best = min(
        sum(
            distance(" ".join(text for text, given in zip(texts, assignment, strict=True) if given == k), k)
            for k in range(len(streams))
        )
        for texts in itertools.product(*(readings(each[3]) for each in utterances))
        for assignment in itertools.product(range(len(streams)), repeat=len(utterances))
    )
    result = rtscore.orcwer(
        write("ref.stm", stm(utterances)), [(f"s{k}", 0, 7, " ".join(words)) for k, words in enumerate(streams)]
    )
    assert (result.errors, result.unproven_groups) == (best, 0)


def test_a_spent_budget_is_reported_and_its_gap_holds_the_optimum(monkeypatch):
    chance = random.Random(1)
    reference = [(f"s{k}", 0, 10, random_text(chance, 20, 20, "abcdefgh")) for k in range(5)]
    hypothesis = [("x", 0, 10, random_text(chance, 90, 90, "abcdefgh"))]
    exact = rtscore.wer(reference, hypothesis)
    monkeypatch.setattr(search, "_ROUNDS", (search._Round(((1, 1.0),), 2, 3, 8, stages.Care(2, 0.0, 0.4)),))
    hurried = rtscore.wer(reference, hypothesis)
    assert (exact.unproven_groups, hurried.unproven_groups, hurried.reference_words) == (0, 1, 100)
    assert hurried.errors - hurried.cost_gap <= exact.errors <= hurried.errors
    assert any(warning.startswith("wer: ") and "not proved" in warning for warning in hurried.warnings)


def test_many_speakers_share_lanes():
    reference = [(f"s{n}", 2 * n, 2 * n + 3, f"a{n} b{n}") for n in range(300)]
    hypothesis = [("x", 2 * n, 2 * n + 3, f"a{n} b{n}" if n % 10 else "c") for n in range(300)]
    assert rtscore.wer(reference, hypothesis).errors == rtscore.tcorcwer(hypothesis, reference).errors == 60


def scattered_labels(chance, segments, labels):
    """As from a diarizer that fails to cluster: each label comes back now and then."""
    return [(f"s{chance.randrange(labels)}", 3 * n, 3 * n + 4, random_text(chance, 1, 6)) for n in range(segments)]


@pytest.mark.parametrize("seed", range(10))
def test_cutting_streams_into_shared_lanes_changes_no_cost_and_keeps_each_speakers_order(seed, monkeypatch, write):
    chance = random.Random(seed)
    many, few = scattered_labels(chance, 30, 12), scattered_labels(chance, 30, 2)
    # Words in a silence of the other side have no pairs to keep them in order.
    del few[10:20]
    marked = write("ref.stm", stm([(*each[:3], with_markup(chance, each[3])) for each in many]))

    def costs():
        results = (
            rtscore.wer(marked, write("hyp.stm", stm(few)), collar=1),
            rtscore.tcorcwer(few, many, collar=1),
            rtscore.ditcpwer(many, few, collar=1),
        )
        return [(each.errors, each.cost_gap) for each in results]

    shared = costs()
    pairs = rtscore.wer(many, few, collar=1).recordings["recording"].alignment
    for speaker in {each[0] for each in many}:
        said = " ".join(text for who, _, _, text in many if who == speaker).split()
        assert [each.reference for each in pairs if each.reference and each.reference_speaker == speaker] == said
    monkeypatch.setattr(lanes, "FEW_STREAMS", 99)
    assert shared == costs()


@pytest.fixture
def positions(monkeypatch):
    """How many each beam writes: one for each lane in each state."""
    written, run = [], beam.search

    def counted(problem, *given):
        dropped, states, finishers = run(problem, *given)
        written.append(states * problem.bands.shape[1])
        return dropped, states, finishers

    monkeypatch.setattr(beam, "search", counted)
    return written


def test_labels_that_come_back_cost_no_more_than_those_who_speak_at_once(positions):
    chance = random.Random(0)
    result = rtscore.tcorcwer(scattered_labels(chance, 600, 3), scattered_labels(chance, 600, 200))
    assert (result.cost_gap, sum(positions) < 1_000_000) == (0, True)


def test_the_budget_counts_a_state_by_its_lanes(positions, monkeypatch):
    monkeypatch.setattr(search, "_BUDGET", 0)
    chance = random.Random(0)
    result = rtscore.orcwer(scattered_labels(chance, 150, 3), scattered_labels(chance, 150, 1000))
    assert sum(positions) < 2 * 16 * search._BUDGET_PER_NODE * result.reference_words


def test_checkpoints_give_the_same_alignment(monkeypatch, write):
    chance = random.Random(2)
    reference = write("ref.stm", stm([("A", 0, 9, with_markup(chance, random_text(chance, 80, 80)))]))
    hypothesis = write("hyp.stm", stm([("A", 0, 9, with_markup(chance, random_text(chance, 80, 80)))]))
    options = {"protocol": "rt05s", "collar": 2}
    whole = list(rtscore.wer(reference, hypothesis, **options).recordings["m"].alignment)
    monkeypatch.setattr(pairwise, "_CELLS_AT_ONCE", 500)
    assert list(rtscore.wer(reference, hypothesis, **options).recordings["m"].alignment) == whole


@pytest.fixture
def work(monkeypatch):
    """The states that each beam makes."""
    made, run = [], beam.search

    def counted(*given):
        dropped, states, finishers = run(*given)
        made.append(states)
        return dropped, states, finishers

    monkeypatch.setattr(beam, "search", counted)
    return made


def crowd(chance, seconds):
    """Five people who never pause, and a hypothesis that has only their vocabulary in common with them."""
    starts = range(0, seconds, 4)
    reference = [
        (who, start, start + 4, random_text(chance, 8, 8, "abcdefghijkl")) for who in "ABCDE" for start in starts
    ]
    return reference, [("x", start, start + 4, random_text(chance, 36, 36, "abcdefghijkl")) for start in starts]


def test_the_work_on_a_hopeless_input_is_in_proportion_to_it(work, monkeypatch):
    monkeypatch.setattr(search, "_BUDGET", 0)
    result = rtscore.wer(*crowd(random.Random(0), 40), collar=2)
    assert result.cost_gap > 0
    assert sum(work) < 3 * search._BUDGET_PER_NODE * 360


def test_a_loop_of_two_words_is_proved_with_little_work(work):
    chance = random.Random(0)
    reference = [(who, n, n + 5, random_text(chance, 6, 6, "abcdefgh")) for n, who in enumerate("ABC" * 20)]
    result = rtscore.wer(reference, [*reference, ("A", 20, 50, "a b " * 500)])
    assert (result.cost_gap, sum(work) < 300_000) == (0, True)
