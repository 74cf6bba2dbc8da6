"""In `wer`, timestamps are not word errors. They only choose among equal alignments."""

import random
from dataclasses import replace

import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein

import rtscore
from rtscore import InputError
from rtscore.model.times import SECOND, UNTIMED
from tests.support import CORPORA, ctm, random_segments, random_text, stm


def in_onset_order(segments):
    return " ".join(text for *_, text in sorted(segments, key=lambda each: each[1:3]))


def plain_errors(reference, hypothesis):
    return Levenshtein.distance(in_onset_order(reference).split(), in_onset_order(hypothesis).split())


def moved(segments, clock):
    return [(who, clock(start), clock(end), text) for who, start, end, text in segments]


@pytest.mark.parametrize("seed", range(40))
def test_against_one_speaker_it_is_plain_wer(seed):
    chance = random.Random(seed)
    reference, hypothesis = (random_segments(chance, "A", chance.randint(1, 12), 9) for _ in range(2))
    for clock in (lambda time: time, lambda time: time / 9 + 500, lambda time: 0):
        assert rtscore.wer(reference, moved(hypothesis, clock)).errors == plain_errors(reference, hypothesis)


@pytest.mark.parametrize("seed", range(150))
def test_it_lies_between_no_constraint_and_both_a_collar_and_plain_wer(seed):
    chance = random.Random(seed)
    stretch, lag = chance.choice([1, 1, 5, 30]), chance.choice([0, 0, 3, 60])
    reference = moved(random_segments(chance, "ABC", 3), lambda time: time * stretch)
    hypothesis = moved(random_segments(chance, "x", 8), lambda time: time * stretch + lag)
    free, default, collared = (rtscore.wer(reference, hypothesis, collar=each).errors for each in (np.inf, None, 2))
    assert free <= default <= min(collared, plain_errors(reference, hypothesis))


def test_a_wrong_label_within_a_long_turn_costs_nothing_though_no_plain_order_fits():
    reference = [("A", 0, 10, "a b c d e f g h i j"), ("B", 2, 3, "k l"), ("B", 5, 7, "m n")]
    reference += [("A", 20, 22, "p q"), ("B", 20.1, 22, "r s")]
    hypothesis = [("x", *reference[0][1:]), ("x", 2, 3, "k l"), ("y", 5, 7, "m n"), ("x", 20, 22, "p r q s")]
    assert rtscore.wer(reference, hypothesis).errors == 0


def test_own_times_still_count_when_the_plain_alignment_is_misled():
    """The plain alignment puts the hypothesis on the last speaker, and loses little by it."""
    reference = [("A", 0, 4, "a b c d"), ("B", 1, 4, "e f g h"), ("C", 300, 304, "a e b f c x y z")]
    assert rtscore.wer(reference, [("x", 0, 4, "a e b f c g d h")]).errors == 8


def test_a_long_alternative_far_from_its_neighbours_costs_no_more_than_in_plain_wer(write):
    """The clock comes from the shortest reading, in which those four words have no place."""
    reference = write("a.stm", stm([("A", 0, 4, "{ a b c d / @ }"), ("B", 100, 104, "p"), ("A", 200, 204, "q")]))
    assert rtscore.wer(reference, [("x", 200, 204, "a b c d p q")]).errors == 0


def test_a_hypothesis_without_times_is_scored_against_overlap():
    reference = [
        each for n in range(0, 900, 9) for each in (("A", n, n + 4, f"a{n} b{n}"), ("B", n + 1, n + 5, f"c{n} d{n}"))
    ]
    result = rtscore.wer(reference, [" ".join(f"a{n} c{n} b{n} d{n}" for n in range(0, 900, 9))])
    assert (result.errors, result.cost_gap) == (0, 0)


def test_a_collar_is_not_escaped_by_leaving_out_times():
    with pytest.raises(InputError, match="the hypothesis: has no times, so the collar cannot act"):
        rtscore.wer([("A", 0, 1, "a")], ["a"], collar=2)


@pytest.mark.parametrize("clock", [lambda time: time, lambda time: time + 60, lambda time: 0.8 * time])
def test_ignored_time_is_ignored_whatever_the_clock(clock, write):
    spoken = [("A", 4 * n, 4 * n + 3, f"a{n} b{n} c{n} d{n}") for n in range(90)]
    ignored = [("gap", start, start + 119.5, "IGNORE_TIME_SEGMENT_IN_SCORING") for start in (-0.5, 239.5)]
    result = rtscore.wer(write("ref.stm", stm([*spoken[30:60], *ignored])), moved(spoken, clock))
    assert (result.reference_words, result.deletions, result.substitutions) == (120, 0, 0)
    # Beyond the scored words no phrase is shared, so a drifting clock may let in the segment next to them.
    assert result.insertions <= 4


@pytest.mark.corpora
@pytest.mark.parametrize(
    ("folder", "name"), [("notsofar1", "hyp.stm"), ("rt04s", "hyp.ctm"), ("rt-meeting", "hyp.rttm")]
)
def test_on_real_meetings_other_times_move_little(folder, name):
    sides = [rtscore.load(each) for each in (next((CORPORA / folder).glob("ref.*")), CORPORA / folder / name)]
    chosen = set(sides[0].recording.names[:: 16 if folder == "notsofar1" else 2])
    reference, hypothesis = (side.take(side.recording.lookup(chosen.__contains__, bool)) for side in sides)
    others = [replace(hypothesis, start=hypothesis.start + 60 * SECOND, end=hypothesis.end + 60 * SECOND)]
    if folder != "rt04s":
        nowhen = np.full(len(hypothesis), UNTIMED)
        others.append(replace(hypothesis.take(np.argsort(hypothesis.start, kind="stable")), start=nowhen, end=nowhen))
    errors = rtscore.wer(reference, hypothesis).errors
    for other in others:
        result = rtscore.wer(reference, other)
        assert (result.errors, result.cost_gap) == (pytest.approx(errors, rel=0.03), 0)


@pytest.mark.parametrize("seed", range(12))
def test_an_echoed_phrase_goes_to_whoever_said_it_then(seed, write):
    """Long enough to be cut into windows, some in the middle of a phrase."""
    chance, reference, heard, errors = random.Random(seed), [], [], {"A": 0, "B": 0}
    for start in range(0, 600, 10):
        phrase, speakers = [f"w{start}x{n}" for n in range(chance.randint(1, 9))], chance.sample("AB", 2)
        reference += [(who, start + 2.2 * n, start + 2.2 * n + 2, " ".join(phrase)) for n, who in enumerate(speakers)]
        turn = chance.randrange(2)
        heard += [(start + 2.2 * turn + 0.2 * n, "wrong" if n == 1 else word) for n, word in enumerate(phrase)]
        errors[speakers[turn]] += len(phrase) > 1
        errors[speakers[1 - turn]] += len(phrase)
    result = rtscore.wer(reference, write("hyp.ctm", ctm(heard)), by="speaker")
    assert {who: part.errors for who, part in result.slices["speaker"].items()} == errors


@pytest.mark.parametrize("metric", [rtscore.wer, rtscore.cpwer, rtscore.tcpwer, rtscore.orcwer, rtscore.sawer])
@pytest.mark.parametrize("start", [0, 1, 2])
def test_one_speakers_repeated_word_pairs_with_the_nearest(metric, start):
    result = metric([("A", n, n + 1, "yes") for n in range(3)], [("x", start, start + 1, "yes")])
    assert [pair.reference_start for pair in result.recordings["recording"].alignment if pair.hypothesis] == [start]


def test_fewest_substitutions_come_before_time():
    chance = random.Random(0)
    for _ in range(100):
        said, heard = random_text(chance, 1, 12), random_text(chance, 1, 12)
        near, far = (rtscore.wer([("A", 0, 9, said)], [("x", at, at + 9, heard)]) for at in (0, 900))
        assert near.substitutions == far.substitutions


def conversation(chance, turns=60):
    """Three people who often talk at once. No word is said twice."""
    spoken, start = [], 0
    for turn in range(turns):
        words = chance.randint(3, 8)
        spoken.append(("ABC"[turn % 3], start, start + 0.4 * words, " ".join(f"w{turn}x{n}" for n in range(words))))
        start += 0.4 * words * chance.choice([0.5, 1.1, 2])
    return spoken


def word_by_word(spoken):
    words = [
        ("x", start + 0.4 * n, start + 0.4 * (n + 1), word)
        for _, start, _, text in spoken
        for n, word in enumerate(text.split())
    ]
    return sorted(words, key=lambda word: word[1])


@pytest.mark.parametrize(
    "choice", [{}, {"overlap_limit": 1}, {"ignore_gaps": True}, {"uem": {"recording": [(31, 92)]}}]
)
@pytest.mark.parametrize("lag", [0.5, 1, 1.5, 3, 60])
def test_a_perfect_transcript_that_is_a_little_late_stays_perfect(lag, choice):
    spoken = conversation(random.Random(1))
    assert rtscore.wer(spoken, moved(word_by_word(spoken), lambda time: time + lag), **choice).errors == 0


def test_among_equal_speakers_far_apart_the_own_time_decides():
    reference = [("B", 0, 1, "ok sure"), ("C", 30, 31, "ok sure")]
    for start, errors in ((30, {"B": 2, "C": 0}), (0, {"B": 0, "C": 2})):
        result = rtscore.wer(reference, [("x", start, start + 1, "ok sure")], by="speaker")
        assert {who: part.errors for who, part in result.slices["speaker"].items()} == errors


def test_one_long_segment_gains_nothing_over_no_times():
    """Given the freedom of the whole meeting, the second speaker's words could all wait for the first's."""
    spoken = [("AB"[n % 2], 4 * n, 4 * n + 3, f"a{n} b{n} c{n} d{n}") for n in range(40)]
    sorted_by_speaker = " ".join(text for *_, text in sorted(spoken))
    untimed = rtscore.wer(spoken, [sorted_by_speaker]).errors
    assert rtscore.wer(spoken, [("x", 0, 160, sorted_by_speaker)]).errors == untimed > 40


def test_a_short_right_hypothesis_is_not_said_to_be_on_another_clock():
    """Without times, its words could as well be the first speaker's."""
    spoken, hypothesis = [("A", 0, 1, "ok sure"), ("B", 30, 31, "ok sure")], [("x", 30, 31, "ok sure")]
    assert not [each for each in rtscore.wer(spoken, hypothesis, collar=2).warnings if "clock" in each]


@pytest.mark.parametrize("metric", [rtscore.cpwer, rtscore.tcpwer])
@pytest.mark.parametrize("seed", range(30))
def test_equal_speaker_mappings_charge_the_speaker_whose_words_went_wrong(metric, seed):
    rng = random.Random(seed)
    spoken = [(rng.choice("ABC"), 2 * n, 2 * n + 1, rng.choice(["yes", "okay"])) for n in range(rng.randint(2, 5))]
    heard = [(who.lower(), *rest) for who, *rest in spoken]
    who, start, end, text = heard.pop(rng.randrange(len(heard)))
    if seed % 2:
        heard.append((who, start, end, f"{text} hm"))
    slices = metric(spoken, heard, by="speaker").slices["speaker"]
    assert {name: part.errors for name, part in slices.items() if part.errors} == {who.upper(): 1}


def test_short_mixtures_choose_among_equal_mappings_as_each_does_alone():
    """x saves two errors with either speaker: by one right word, or by two wrong ones."""
    spoken = [("A", 0, 1, "yes"), ("B", 5, 6, "go on")]
    heard = {"early": [("x", 0, 1, "yes please")], "late": [("x", 5, 6, "yes please")]}
    batch = rtscore.cpwer(dict.fromkeys(heard, spoken), heard)
    assert {name: each.counts.substitutions for name, each in batch.recordings.items()} == {"early": 0, "late": 2}


@pytest.mark.parametrize("metric", [rtscore.wer, rtscore.cpwer, rtscore.orcwer, rtscore.dicpwer])
@pytest.mark.parametrize(("words", "lag"), [(4, 60), (4, -60), (7, 3), (30, 1), (30, 3), (30, -3), (30, 60), (30, 900)])
def test_a_word_goes_to_whoever_said_it_on_a_clock_that_is_off(metric, words, lag):
    chance, reference, heard, lost = random.Random(words + lag), [], [], {"A": 0, "B": 0, "C": 0}
    for turn in range(2 if metric is rtscore.cpwer or words < 9 else 9):
        start = 100 + 16 * turn
        own = ("C", start, start + 10, " ".join(f"w{turn}x{n}" for n in range(words)))
        echoes = [("A", start + 10.2, start + 10.6, f"yes{turn}"), ("B", start + 13, start + 13.5, f"yes{turn}")]
        if metric is not rtscore.cpwer or not turn:
            chance.shuffle(echoes)
        else:
            echoes.sort(key=lambda each: each[0] != heard[1][0])
        reference += [own, *echoes]
        heard += [own, echoes[0]]
        lost[echoes[1][0]] += 1
    hypothesis = [("c" if who == "C" else "x", *rest) for who, *rest in moved(heard, lambda time: time + lag)]
    slices = metric(reference, hypothesis, by="speaker").slices["speaker"]
    assert {who: part.errors for who, part in slices.items()} == lost


@pytest.mark.parametrize("start", [1.2, 4.3])
def test_a_label_between_two_speakers_who_said_its_word_maps_to_the_nearer(start):
    result = rtscore.cpwer([("A", 0, 1, "yes"), ("B", 5, 6, "yes")], [("x", start, start + 0.5, "yes")], by="speaker")
    assert result.slices["speaker"]["A"].errors == (start > 3)


@pytest.mark.parametrize("metric", [rtscore.cpwer, rtscore.tcpwer])
@pytest.mark.parametrize("heard", ["A", "B"])
def test_of_two_who_say_a_word_at_once_a_label_maps_to_the_one_with_its_times(metric, heard):
    turns = {"A": (1, 2, "yeah"), "B": (1.2, 2.2, "yeah")}
    result = metric([(who, *turn) for who, turn in turns.items()], [("x", *turns[heard])], by="speaker")
    assert result.slices["speaker"][heard].errors == 0


@pytest.mark.parametrize("rate", [0.99, 1.003, 1.01, 48 / 44.1])
def test_a_word_goes_to_whoever_said_it_on_a_clock_that_drifts(rate):
    heard = [("C", n, n + 4, " ".join(f"w{n}{each}" for each in "abcdefgh")) for n in range(0, 600, 10)]
    heard += [("A", n + 5, n + 5.4, "yeah") for n in range(0, 600, 10)]
    reference = heard + [("B", n + 6, n + 6.4, "yeah") for n in range(0, 600, 10)]
    result = rtscore.wer(reference, [("x", *rest) for _, *rest in moved(heard, rate.__mul__)], by="speaker")
    assert {who: part.errors for who, part in result.slices["speaker"].items()} == {"A": 0, "B": 60, "C": 0}


def test_words_that_share_a_long_segment_evenly_show_no_lag():
    said = [("A", 0, 2.25, "a b c d"), ("A", 2.42, 3.83, "e f g h"), ("B", 3.54, 6.96, "i j k l m n o p q r s t")]
    said += [("C", 3.9, 4.38, "ok"), ("A", 4.46, 4.98, "ok")]
    heard = [("x", 0, 6.96, "a b d e f g h i j k l m n p q r s t"), ("x", 3.9, 4.38, "ok")]
    assert rtscore.wer(said, heard, by="speaker").slices["speaker"]["C"].errors == 0


def test_the_times_as_written_are_tried_beside_a_lag():
    text = " ".join(f"w{n}" for n in range(30))
    reference = [("A", 0, 30, text), ("A", 60, 61, "a"), ("B", 66, 67, "b"), ("C", 72, 73, "c")]
    hypothesis = [("x", 10, 40, text), ("x", 60, 73, "c b a")]
    assert rtscore.wer(reference, hypothesis).errors == rtscore.wer(reference, hypothesis, collar=2).errors == 0


@pytest.mark.corpora
def test_on_real_meetings_a_lag_neither_gains_words_nor_moves_speakers():
    sides = [rtscore.load(CORPORA / "notsofar1" / name) for name in ("ref.stm", "hyp.stm")]
    chosen = set(sides[0].recording.names[::24])
    reference, heard = (side.take(side.recording.lookup(chosen.__contains__, bool)) for side in sides)
    nearly, late = (replace(heard, start=heard.start + lag, end=heard.end + lag) for lag in (SECOND // 5, 3 * SECOND))
    assert rtscore.wer(reference, late).errors == pytest.approx(rtscore.wer(reference, heard).errors, rel=0.004)
    assert rtscore.wder(reference, nearly).value == pytest.approx(rtscore.wder(reference, heard).value, rel=0.02)


def test_a_phrase_that_is_pieced_together_across_a_missed_echo_shows_no_lag():
    said = [("A", 1, 2.2, "four five six"), ("B", 3, 4.2, "four five six"), ("A", 5, 5.4, "right")]
    heard = [("x", at, at + 0.4, word) for at, word in ((1, "four"), (1.4, "five"), (1.8, "six"), (5, "right"))]
    assert rtscore.wer(said, heard, by="speaker").slices["speaker"]["A"].errors == 0


def test_one_phrase_that_is_slightly_early_shows_no_lag():
    said = [("C", 1, 1.6, "a b c"), ("A", 3, 3.3, "ok"), ("B", 3.35, 3.65, "ok")]
    heard = [("x", 0.7, 0.85, "a"), ("x", 0.85, 1.05, "b"), ("x", 1.05, 1.6, "c"), ("x", 3, 3.3, "ok")]
    assert rtscore.wer(said, heard, by="speaker").slices["speaker"]["A"].errors == 0


@pytest.mark.parametrize("seed", range(30))
def test_a_turn_given_word_for_word_with_its_own_times_keeps_its_words(seed):
    rng = random.Random(seed)
    words = ["yeah", *(f"w{n}" for n in range(rng.randint(2, 8)))]
    start = 1 + rng.randrange(20) / 10
    turn = (start, start + 0.3 * len(words), " ".join(words))
    # The other's word has the same middle, and begins first.
    slices = rtscore.wer([("A", *turn), ("B", start - 0.1, start + 0.4, "yeah")], [("x", *turn)], by="speaker").slices
    assert (slices["speaker"]["A"].errors, slices["speaker"]["B"].deletions) == (0, 1)


def in_chunks(segments, seconds):
    chunks = {}
    for _, start, _, text in segments:
        chunks.setdefault(start // seconds * seconds, []).append(text)
    return [("x", start, start + seconds, " ".join(texts)) for start, texts in chunks.items()]


def test_the_same_words_do_not_win_by_coming_in_chunks():
    chance, reference, own, sloppy = random.Random(0), {}, {}, {}
    for name in "abcdefgh":
        said = [("ABC"[at % 3], 2 * at, 2 * at + 1.9, random_text(chance, 5, 5, "abcdefgh")) for at in range(29)]
        # One word is left out early in a chunk, and one is added late.
        reference[name] = [("D", 0, 0.5, "yeah"), *said]
        own[name] = [("x", start, end, " ".join(["zz"] * 3 + text.split()[3:])) for _, start, end, text in said]
        own[name][12] = (*own[name][12][:3], own[name][12][3] + " yeah")
        sloppy[name] = [(*each[:3], "zz " * 5) for each in own[name]]
    chunks = {name: in_chunks(each, 30) for name, each in own.items()}
    (pair,) = rtscore.compare("wer", reference, {"own": own, "chunks": chunks}).pairs
    assert (pair.difference > 0, pair.better) == (True, None)
    assert "coarser times of chunks" in pair.verdict
    assert rtscore.compare("wer", reference, {"sloppy": sloppy, "chunks": chunks}).pairs[0].better == "chunks"
