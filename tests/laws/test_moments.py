"""A fault that is put in at a known place is the moment that is shown, whichever inputs name the recording."""

import itertools
import random

import pytest

import rtscore

WORDS = [first + second for first in "bdfgklmnpr" for second in ("ab", "ek", "ip", "on", "ul", "yx")]
SECONDS_A_WORD = 0.5


def meeting(chance):
    """A row for each word, in turns of two speakers that follow one another."""
    speakers = [who for who in "ABABABABABABABABABAB" for _ in range(chance.randint(3, 9))]
    return [
        {"speaker": who, "start": at * SECONDS_A_WORD, "end": (at + 1) * SECONDS_A_WORD, "text": word}
        for at, (who, word) in enumerate(zip(speakers, chance.sample(WORDS, len(WORDS)), strict=False))
    ]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("metric", ["wer", "cpwer", "tcpwer"])
def test_a_passage_is_one_moment_with_its_own_times(metric, seed):
    chance = random.Random(seed)
    rows, first = meeting(chance), chance.randrange(10, 30)
    # It takes in whole turns, and so goes on from one speaker into the next.
    turns = [list(turn) for _, turn in itertools.groupby(rows[first:], lambda row: row["speaker"])]
    passage = [row for turn in turns[1 : 4 + chance.randrange(2)] for row in turn]
    rest = [row for row in rows if row not in passage]
    for cause, sides in (("dropped_passages", (rows, rest)), ("invented_passages", (rest, rows))):
        causes = rtscore.run(metric, *sides).causes
        assert list(causes) == [cause]
        moments = [(each.start, each.end, each.amount) for each in causes[cause].moments]
        assert moments == [(passage[0]["start"], passage[-1]["end"], len(passage))]


@pytest.mark.parametrize("metric", ["wer", "cpwer", "der", "sad"])
@pytest.mark.parametrize("are_named", list(itertools.product([False, True], repeat=3)))
@pytest.mark.parametrize("is_scored_apart", [False, True])
def test_a_regression_is_where_the_systems_differ_whichever_inputs_have_ids(metric, are_named, is_scored_apart):
    chance = random.Random(f"{metric}{are_named}")
    rows, shared, own = meeting(chance), chance.randrange(2, 10), chance.randrange(30, 45)
    old = rows[:shared] + rows[shared + 6 :]
    new = [row for row in old if row not in rows[own : own + 2]]
    reference, *systems = (
        [row | ({"recording": "call"} if is_named else {}) for row in side]
        for side, is_named in zip((rows, old, new), are_named, strict=True)
    )
    if is_scored_apart:
        comparison = rtscore.compare(metric, *(rtscore.run(metric, reference, each) for each in systems))
    else:
        comparison = rtscore.compare(metric, reference, *systems)
    (pair,) = comparison.pairs
    assert len(pair.worse_recordings) == 1
    assert [(each.start, each.end) for each in pair.regressions] == [(rows[own]["start"], rows[own + 1]["end"])]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("options", [{"collar": 2}, {"protocol": "rt05s"}])
def test_late_turns_are_timing_though_other_words_come_between(seed, options):
    chance = random.Random(seed)
    turns = [("AB"[at % 2], 2 * at, 2 * at + 2, chance.sample(WORDS, 1 if at == 12 else 4)) for at in range(30)]
    late = [12, *chance.sample([0, 6, 18, 24], 2)]
    heard = [
        ("x", start + 8.25 * (at in late) + count / 2, start + 8.25 * (at in late) + count / 2 + 0.2, word)
        for at, (_, start, _, words) in enumerate(turns)
        for count, word in enumerate(words)
    ]
    said = [(*turn[:3], " ".join(turn[3])) for turn in turns]
    assert list(rtscore.wer(said, heard, **options).causes) == ["timing"]


def by_word(turns):
    rows = []
    for _, start, end, text in turns:
        each = (end - start) / len(text.split())
        rows += [("x", start + at * each, start + (at + 1) * each, word) for at, word in enumerate(text.split())]
    return rows


@pytest.mark.parametrize("options", [{}, {"characters": True}])
@pytest.mark.parametrize(
    ("said", "heard"),
    [("central park", "central park"), ("our healthcare plan costs less now", "our health care plan costs less now")],
    ids=["said rightly nearby", "with another spelling"],
)
def test_a_late_turn_is_timing_whatever_else_is_true_of_it(said, heard, options):
    others = [("B", 4, 6, "yes central park"), ("B", 10, 16, "which was just before lunch if I remember")]
    result = rtscore.wer(
        [("A", 0, 2, said), *others], by_word([("A", 11.1, 13.1, heard), *others]), collar=2, **options
    )
    # The words that are spelt differently are too far apart to be found.
    assert result.causes["timing"].share >= (1 if said == heard else 0.6)


def test_a_short_turn_that_recurs_among_many_errors_does_so_by_chance():
    said = [("A", 0, 1, "i think"), ("A", 20, 30, " ".join(WORDS[:20]))]
    heard = [("x", 10, 11, "i think"), ("x", 20, 30, " ".join(WORDS[20:40]))]
    assert "timing" not in rtscore.wer(said, heard, collar=2).causes


def test_turns_that_cross_in_time_are_timing():
    said = [("A", 0, 2, "we all like that"), ("A", 2, 4, "so it stays here")]
    heard = by_word([("A", 0.6, 2.6, said[0][3]), ("A", 1.9, 3.9, said[1][3])])
    assert list(rtscore.wer(said, heard, collar=2).causes) == ["timing"]
