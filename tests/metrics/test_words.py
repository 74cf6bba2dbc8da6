import random

import pytest

import rtscore
from rtscore import InputError
from tests.support import CASES, FIXTURES, ctm, edits, random_text, random_turns, stm

TIMED = [rtscore.wer, rtscore.cpwer, rtscore.tcpwer, rtscore.orcwer, rtscore.tcorcwer, rtscore.sawer]


@pytest.mark.parametrize("metric", TIMED)
def test_names_order_and_clock_change_nothing(metric, write):
    chance = random.Random(0)
    vocabulary = ["a", "b", "c", "d", "(a)", "{ a / b c }", "{ d / @ }"]
    for _ in range(15):
        # A coarse grid makes ties of every kind common.
        sides = [
            [(*turn, random_text(chance, 1, 3, vocabulary)) for turn in random_turns(chance, "ABC", 5, 6, step=2)]
            for _ in range(2)
        ]
        sides[0].append((*sides[0][0][:3], "e"))
        renamed = dict(zip("ABC", chance.sample("xyz", 3), strict=True))
        changed = [
            [(renamed[who], a + 1.7e9, b + 1.7e9, text) for who, a, b, text in chance.sample(side, len(side))]
            for side in sides
        ]
        before, after = (
            metric(write("ref.stm", stm(ours)), write("hyp.stm", stm(theirs))) for ours, theirs in (sides, changed)
        )
        assert edits(before) == edits(after)


@pytest.mark.parametrize(
    ("reference", "hypothesis", "counts"),
    [
        ("a (uh) b", "a b", (3, 0, 0, 0)),
        ("a (uh) b", "a uh b", (3, 0, 0, 0)),
        ("a b", "a (uh) b", (2, 0, 0, 1)),
        ("(o k) a", "k a", (3, 0, 0, 0)),
        ("th- -ing", "there going", (2, 0, 0, 0)),
        ("th- a", "a", (2, 0, 1, 0)),
        ("-5", "25", (1, 1, 0, 0)),
        ("a { b c / e / @ } d", "a d", (2, 0, 0, 0)),
        ("a {b c/e} d", "a b c d", (4, 0, 0, 0)),
        ("{ a { b / c } / d } e", "a c e", (3, 0, 0, 0)),
        ("{ and/or / or }", "and/or", (1, 0, 0, 0)),
        ("{x} and/or", "{x} or", (2, 1, 0, 0)),
        ("{laugh} and/or", "or", (1, 1, 0, 0)),
        ("there going", "th- -ing", (2, 2, 0, 0)),
        ("b", "{ a / b }", (1, 1, 0, 0)),
        ("wait--no", "wait piano", (2, 1, 0, 0)),
        ("a b", "b c", (2, 0, 1, 1)),
    ],
)
def test_markup(reference, hypothesis, counts, write):
    files = (write(name, stm([("A", 0, 5, text)])) for name, text in (("ref.stm", reference), ("hyp.stm", hypothesis)))
    assert edits(rtscore.wer(*files)) == counts


def test_markup_is_text_outside_nist_formats():
    assert edits(rtscore.wer(["a (uh) th-"], ["a there"])) == (3, 1, 1, 0)


def test_an_open_brace_is_refused_by_line(write):
    reference = write("ref.stm", stm([("A", 0, 1, "a"), ("A", 1, 2, "{ a / b")]))
    with pytest.raises(InputError, match=r"ref\.stm:2: a \{ is never closed"):
        rtscore.wer(reference, [("A", 0, 1, "a")])


@pytest.mark.parametrize("metric", ["tcpwer", "tcorcwer"])
def test_a_word_exactly_a_collar_away_in_thirds_of_a_second_does_not_pair(metric):
    """The hypothesis's c has its middle at 6 2/3, and the reference's begins at 7 2/3. meeteval agrees."""
    assert rtscore.scorer(metric, collar=1)([("A", 7, 9, "a c b")], [("x", 5, 7, "x y c")]).correct == 0


def test_the_collar_includes_its_edge():
    reference = [("A", 0, 1, "a")]
    assert [rtscore.wer(reference, [("x", start, 4, "a")], collar=2).errors for start in (3, 3.001)] == [0, 2]
    assert rtscore.wer(reference, [("x", 300, 301, "a")], collar=float("inf")).errors == 0


def test_hard_groups_charge_lateness_unless_a_collar_is_given():
    files = CASES / "late-by-a-moment/ref.stm", CASES / "late-by-a-moment/hyp.ctm"
    assert rtscore.wer(*files, protocol="rt05s").errors == 6
    assert rtscore.wer(*files, protocol="rt05s", collar=1).errors == rtscore.wer(*files).errors == 0


def test_different_clocks_are_named():
    reference = [("A", 2 * n, 2 * n + 1, f"w{n}") for n in range(30)]
    late = [(who, start + 9, end + 9, text) for who, start, end, text in reference]
    assert "about 9.0 s late" in rtscore.wer(reference, late, collar=2).warnings[0]
    assert rtscore.wer(reference, reference).warnings == ()


def test_the_overlap_limit_says_what_it_left_out():
    reference = [("A", 0, 2, "a"), ("B", 1, 4, "b b"), ("C", 3, 6, "c"), ("A", 7, 8, "d")]
    result = rtscore.wer(reference, [("x", 1, 2, "z"), ("x", 7, 8, "d")], overlap_limit=2)
    assert (result.reference_words, result.errors, result.skipped_words) == (1, 0, 4)
    assert "4 reference word(s)" in result.warnings[0]


def test_a_uem_takes_words_by_their_midpoints():
    assert edits(rtscore.wer([("A", 0, 4, "a b c d")], [("x", 0, 4, "a b x y")], uem=[(0, 2.4)])) == (2, 0, 0, 0)
    with pytest.raises(InputError, match="has no times, so the UEM"):
        rtscore.wer([{"text": "a b"}], [("x", 0, 4, "a b")], uem=[(0, 2)])


def test_errors_by_simultaneous_speakers():
    result = rtscore.wer(
        [("A", 0, 4, "a b c d"), ("B", 2, 4, "e f")], [("x", 0, 4, "a b c d"), ("x", 9, 10, "z")], collar=2
    )
    counts = {
        talkers: (each["reference_words"], each["errors"]) for talkers, each in result.overall["by_overlap"].items()
    }
    assert counts == {"0": (0, 1), "1": (2, 0), "2": (4, 2)}


def test_the_alignment_has_words_speakers_and_times():
    result = rtscore.sawer([("A", 0, 2, "a b"), ("B", 2, 5, "c")], [("x", 0, 1, "a"), ("y", 1, 5, "b d")])
    assert list(result.recordings["recording"].alignment) == [
        ("correct", "a", "A", 0, 1, "a", "x", 0, 1),
        ("speaker_error", "b", "A", 1, 2, "b", "y", 1, 3),
        ("substitution", "c", "B", 2, 5, "d", "y", 3, 5),
    ]
    assert (result.errors, result.speaker_errors) == (2, 1)
    assert result.overall["common_errors"]["substitutions"] == [{"reference": "c", "hypothesis": "d", "count": 1}]


def test_words_that_all_carry_their_segments_times_keep_their_order(write):
    words = ["the", "quick", "brown", "fox", "jumps", "over"]
    reference = write("ref.stm", stm([("A", 0, 1, " ".join(words))]))
    assert rtscore.wer(reference, write("hyp.ctm", ctm((0, word) for word in words))).errors == 0


def test_speakers_whose_turns_have_no_length_are_still_mapped():
    assert rtscore.sawer([("A", 1, 1, "hello there")], [("x", 1, 1, "hello there")]).errors == 0


def test_typed_rows(write):
    reference, hypothesis = (
        write("ref.stm", stm([("A", 0, 3, "a")])),
        write("hyp.ctm", ctm([(0, "a", 1, "lex"), (1, "uh", 1, "fp"), (2, "[cough]", 1, "non-lex")])),
    )
    assert [rtscore.wer(reference, hypothesis, protocol=each).insertions for each in ("rt05s", "nbest", "sclite")] == [
        0,
        0,
        2,
    ]


def test_nbest_keeps_case_and_sclite_folds_only_ascii():
    assert [rtscore.wer(["Ab École"], ["ab école"], protocol=each).errors for each in (None, "sclite", "nbest")] == [
        0,
        1,
        2,
    ]


def test_the_sclite_protocol_does_not_misplace_overlapped_words(write):
    result = rtscore.wer(
        write("ref.stm", stm([("A", 0, 10, "a b"), ("B", 2, 4, "c")])),
        write("hyp.ctm", ctm([(1, "a"), (3, "c"), (8, "b")])),
        protocol="sclite",
    )
    assert result.errors == 0
    assert "speakers overlap" in result.warnings[0]


@pytest.mark.parametrize("metric", TIMED)
def test_characters(metric):
    sides = [("A", 0, 2, "你好，世界 email")], [("x", 0, 2, "你 好世间 mail")]
    assert edits(metric(*sides, characters=True)) == (9, 1, 1, 0)
    assert edits(metric(*sides, keep_latin=True)) == (5, 2, 0, 0)


@pytest.mark.parametrize("metric", TIMED)
def test_an_empty_hypothesis_is_all_deleted(metric, write):
    result = metric(FIXTURES / "ref.rttm", write("hyp.ctm", ""))
    assert result.deletions == result.reference_words == 960
    assert "is empty" in result.warnings[0]


def test_a_missing_utterance_is_deleted(write):
    result = rtscore.wer(write("ref.trn", "a b (u-1)\nc (u-2)\n"), write("hyp.trn", "c (u-2)\n"))
    assert (edits(result), result.coverage.without_hypothesis) == ((3, 0, 2, 0), ["u-1"])


def test_a_refusal_names_the_metrics_that_would_work():
    with pytest.raises(InputError, match=r"has no speakers, which cpwer needs\. These two inputs support sad, wer"):
        rtscore.cpwer(CASES / "late-by-a-moment/ref.stm", CASES / "late-by-a-moment/hyp.ctm")


def test_score_tells_recognition_from_attribution():
    reference = [("A", 0, 4, "a b c d"), ("B", 4, 8, "e f g h")]
    split = rtscore.score(reference, [("x", 0, 5, "a b c z e"), ("y", 5, 8, "f g h")]).attribution
    assert (split["total"], split["recognition"], split["speaker_attribution"]) == (2 / 8, 1 / 8, 1 / 8)


def test_late_words_are_neither_recognition_nor_attribution():
    reference = [("A", 0, 20, "a b c d"), ("B", 20, 40, "e f g h")]
    split = rtscore.score(reference, [("x", 0, 20, "a b c z"), ("y", 20, 39, "e f g"), ("y", 50, 51, "h")]).attribution
    assert [split[part] for part in ("total", "recognition", "timing", "speaker_attribution")] == [
        3 / 8,
        1 / 8,
        2 / 8,
        0,
    ]


def test_recognition_is_wer_however_wrong_the_speakers_are():
    reference = [{"speaker": "A", "text": "a b c d"}, {"speaker": "B", "text": "e f g h"}]
    hypothesis = [{"speaker": "xy"[n % 2], "text": word} for n, word in enumerate("abcdefgz")]
    scores = rtscore.score(reference, hypothesis)
    assert scores.attribution["recognition"] == 1 / 8 < scores["orcwer"].error_rate


def test_markup_in_a_hypothesis_is_counted_and_honoured_only_by_nist(write):
    alternatives = f"m 1 * * <ALT_BEGIN>\n{ctm([(3, 'x')])}m 1 * * <ALT>\n{ctm([(3, 'd')])}m 1 * * <ALT_END>\n"
    files = (
        write("ref.stm", stm([("A", 0, 5, "a bee d")])),
        write("hyp.ctm", ctm([(0, "a"), (1, "(uh)"), (2, "b-")]) + alternatives),
    )
    result = rtscore.wer(*files)
    assert (result.errors, result.hypothesis_markup) == (3, 3)
    assert rtscore.wer(*files, protocol="rt05s").errors == 0


def test_a_batch_counts_what_it_met_as_single_utterances_do(write):
    reference, hypothesis = (
        write("ref.trn", "[noise] 你好 a (u-1)\nb (u-2)\n"),
        write("hyp.trn", "<unk> a (u-1)\n(b) <x> (u-2)\n"),
    )
    batch, singly = rtscore.wer(reference, hypothesis), rtscore.wer(reference, hypothesis, costs="nist")
    assert (batch.reference_characters, batch.reference_tags, batch.hypothesis_tags, batch.hypothesis_markup) == (
        2,
        1,
        2,
        1,
    )
    assert batch.total == singly.total


def test_the_english_minus_sign_makes_no_fragment(write):
    assert rtscore.wer(write("ref.trn", "minus one (u)\n"), {"u": "someone"}, normalize="english").errors == 1


def test_prose_about_frames_and_classes_is_words(write):
    path = write("a.txt", "the time frame for the classic model\n")
    assert edits(rtscore.wer([("A", 0, 1, "the time frame for the classic model")], path)) == (7, 0, 0, 0)


def test_score_leaves_out_untimed_orc_on_a_long_meeting_and_says_so():
    spoken = [("AB"[n % 2], n, n + 1, f"a{n} b{n} c{n}") for n in range(700)]
    short, long = (rtscore.score(each, each) for each in (spoken[:600], spoken))
    assert set(short) - set(long) == {"orcwer"}
    assert any("orcwer was left out" in each for each in long.warnings)


def test_the_dashes_of_a_dialogue_are_no_part_of_its_words():
    plain, dashed = ["are you coming yes I am"], ["-Are you coming? -Yes, I am."]
    assert rtscore.wer(plain, dashed).errors == rtscore.wer(dashed, plain).errors == 0


def test_nor_do_they_make_fragments_of_a_references_words(write):
    assert rtscore.wer(write("a.stm", "m 1 A 0 4 -Yes. -No.\n"), [("x", 0, 4, "eyes piano")]).errors == 2
