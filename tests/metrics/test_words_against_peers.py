import random
import re

import jiwer
import meeteval
import pytest

import rtscore
from tests.support import ctm, edits, random_segments, random_text, sctk, stm


def nist_counts(report):
    """Words, substitutions, deletions and insertions from the Sum row of a raw summary."""
    _, words, _, *errors = re.search(r"\|\s*Sum\s*\|(.*)", report)[1].replace("|", " ").split()[:6]
    return int(words), *map(int, errors)


def marked(chance, text, kinds):
    forms = {
        "optional": "({})",
        "fragment": "{}-",
        "ending": "-{}",
        "choice": "{{ {} / b c }}",
        "nothing": "{{ {} / @ }}",
    }
    return " ".join(forms.get(chance.choice(["", "", "", *kinds]), "{}").format(word) for word in text.split())


@pytest.mark.sctk
@pytest.mark.parametrize("seed", range(12))
def test_sclite_protocol_equals_sclite_on_segments(seed, write):
    chance = random.Random(seed)
    kinds, segments, lines = ["optional", "fragment", "ending", "choice", "nothing"], [], ""
    for n in range(40):
        text = "IGNORE_TIME_SEGMENT_IN_SCORING" if n % 13 == 5 else marked(chance, random_text(chance, 0, 6), kinds)
        segments.append(("AB"[n % 2], 3 * n + 0.1, 3 * n + chance.choice([2.1, 2.3, 3.1]), text))
    for start in sorted(chance.sample(range(310), 130)):
        word = ctm(
            [(start * 0.4, chance.choice(["a", "b", "c", "d", "ab", "ba", "A", "(a)"]), round(chance.random(), 2))]
        )
        other = ctm([(start * 0.4, "c", 0.5), (start * 0.4 + 0.2, "e", 0.5)])
        lines += (
            word if chance.random() < 0.9 else f"m 1 * * <ALT_BEGIN>\n{word}m 1 * * <ALT>\n{other}m 1 * * <ALT_END>\n"
        )
    files = write("ref.stm", stm(segments)), write("hyp.ctm", lines)
    report = sctk("sclite", "-F", "-D", "-r", files[0], "stm", "-h", files[1], "ctm", "-o", "rsum", "stdout")
    assert edits(rtscore.wer(*files, protocol="sclite")) == nist_counts(report)


@pytest.mark.sctk
def test_nce_equals_sclites(write):
    chance = random.Random(0)
    segments = [
        ("A", 3 * n, 3 * n + 3, marked(chance, random_text(chance, 2, 6, "abc"), ["optional"])) for n in range(40)
    ]
    words = [
        (start * 0.4, chance.choice("abc"), round(chance.uniform(0.05, 0.95), 2))
        for start in sorted(chance.sample(range(290), 130))
    ]
    files = write("ref.stm", stm(segments)), write("hyp.ctm", ctm(words))
    report = sctk("sclite", "-F", "-D", "-r", files[0], "stm", "-h", files[1], "ctm", "-o", "sum", "stdout")
    theirs = float(re.search(r"Sum/Avg.*\|\s*(-?[\d.]+)\s*\|", report)[1])
    assert rtscore.wer(*files, protocol="sclite").nce == pytest.approx(theirs, abs=6e-4)


@pytest.mark.sctk
@pytest.mark.parametrize("seed", range(5))
def test_sclite_protocol_equals_sclite_on_utterances(seed, write):
    chance = random.Random(seed)
    reference = "".join(
        f"{marked(chance, random_text(chance, 1, 8), ['optional', 'choice', 'nothing'])} (a_{n})\n" for n in range(200)
    )
    files = (
        write("ref.trn", reference),
        write("hyp.trn", "".join(f"{random_text(chance, 0, 8)} (a_{n})\n" for n in range(200))),
    )
    report = sctk(
        "sclite", "-F", "-D", "-r", files[0], "trn", "-h", files[1], "trn", "-i", "spu_id", "-o", "rsum", "stdout"
    )
    assert edits(rtscore.wer(*files, protocol="sclite")) == nist_counts(report)


@pytest.mark.sctk
@pytest.mark.parametrize("seed", range(15))
def test_rt05s_equals_asclite(seed, write):
    chance = random.Random(seed)
    segments = [
        (who, 40 * n + start + 1, 40 * n + end + 1, marked(chance, text, ["optional", "fragment"]))
        for n in range(8)
        for who, start, end, text in random_segments(chance, "ABCD"[: chance.randint(1, 4)], 2, 3)
    ]
    words = [
        (start * 0.4, chance.choice(["a", "b", "c", "d", "ab"])) for start in sorted(chance.sample(range(790), 110))
    ]
    files = write("ref.stm", stm(sorted(segments, key=lambda each: each[1]))), write("hyp.ctm", ctm(words))
    # A UEM keeps clear of asclite's bug with gaps.
    uem, limit, gaps = write("all.uem", "m 1 0 330\n"), chance.randint(2, 4), seed % 2 == 0
    report = sctk(
        *("asclite", "-F", "-D", "-uem", uem, "-overlap-limit", limit, *["-noisg"] * gaps),
        *("-r", files[0], "stm", "-h", files[1], "ctm", "-o", "rsum", "stdout"),
    )
    assert edits(rtscore.wer(*files, protocol="rt05s", overlap_limit=limit, ignore_gaps=gaps)) == nist_counts(report)


@pytest.mark.parametrize("seed", range(60))
def test_speaker_attributed_rates_equal_meetevals(seed):
    chance = random.Random(seed)
    vocabulary = ["a", "bb", "ccc", "dddd", "E"]
    sides = [random_segments(chance, names[: chance.randint(1, 4)], 2, 5, vocabulary) for names in ("ABCD", "wxyz")]
    for side in sides:
        chance.shuffle(side)
    seglsts = [
        meeteval.io.SegLST(
            [
                {"session_id": "m", "speaker": who, "start_time": a, "end_time": b, "words": text}
                for who, a, b, text in side
            ]
        )
        for side in sides
    ]
    for name, options in (("cpwer", {}), ("tcpwer", {"collar": 2}), ("orcwer", {}), ("tcorcwer", {"collar": 2})):
        theirs = getattr(meeteval.wer, name)(*seglsts, **options)["m"]
        ours = getattr(rtscore, name)(*sides, protocol="meeteval", **options)
        assert (ours.reference_words, ours.errors) == (theirs.length, theirs.errors), name
        assert getattr(rtscore, name)(*sides, normalize="none", **options).errors == theirs.errors, name
        if name in ("cpwer", "tcpwer"):
            assert edits(ours) == (theirs.length, theirs.substitutions, theirs.deletions, theirs.insertions), name
            assert (ours.missed_speakers, ours.extra_speakers) == (theirs.missed_speaker, theirs.falarm_speaker)


@pytest.mark.parametrize("options", [{}, {"beyond": True}], ids=["as a batch", "one by one"])
def test_plain_utterances_equal_jiwer(options):
    chance = random.Random(0)
    sides = [random_text(chance, 1, 12) for _ in range(300)], [random_text(chance, 0, 12) for _ in range(300)]
    ours, theirs = rtscore.wer(*sides, **options), jiwer.process_words(*sides)
    assert edits(ours)[1:] == (theirs.substitutions, theirs.deletions, theirs.insertions)
    assert (ours.error_rate, ours.mer, ours.wil) == pytest.approx((theirs.wer, theirs.mer, theirs.wil))
    assert ours.sentence_error_rate == sum(a != b for a, b in zip(*sides, strict=True)) / 300
