"""`rtscore sclite` and `rtscore asclite` against NIST's own, on synthetic and real words."""

import random
import re

import pytest

import rtscore
from rtscore import InputError
from rtscore.compat.sctk import sentences
from rtscore.metrics.words import blocks
from tests.support import CORPORA, ctm, random_text, sctk, separate_turns, stm

WORDS = ["a", "b", "B", "the", "th-", "(uh)", "uh", "e-mail", "你好", "école"]


def rows_of(printed, columns=4):
    """The fields of a table's rows as awk finds them, without NCE unless `columns` is 5."""
    rows = (line.split("|") for line in printed.splitlines() if line.count("|") > 3)
    return ["|".join(row[:columns]).split() for row in rows]


def dump_of(printed):
    return printed[printed.index("\t\tDUMP") :]


@pytest.mark.sctk
@pytest.mark.parametrize(("name", "flags"), [("sclite", "-F"), ("sclite", "-c NOASCII -F"), ("asclite", "-F")])
def test_the_end_of_a_number_is_a_fragment(name, flags, tool, write):
    reference, hypothesis = (
        write("r", "a -5 b2 7 (s_1)\nc 25 1- (s_2)\n"),
        write("h", "a 25 B2 8 (s_1)\nc -5 12 (s_2)\n"),
    )
    arguments = *flags.split(), "-r", reference, "trn", "-h", hypothesis, "trn", "-i", "spu_id", "-o", "rsum", "stdout"
    assert rows_of(tool(name, *arguments).out)[:3] == rows_of(sctk(name, *arguments))[:3]


def trn_files(chance, write, words=WORDS):
    ids = [f"{speaker}-{number}" for number in range(12) for speaker in ("Spk_a", "b", "cc")]
    reference = "".join(f"{random_text(chance, 0, 8, words)} ({each})\n" for each in ids)
    hypothesis = "".join(f"{random_text(chance, 0, 8, words)} ({each})\n" for each in chance.sample(ids, len(ids)))
    return write("ref", reference), write("hyp", hypothesis)


@pytest.mark.sctk
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "flags", ["", "-F", "-D", "-F -D -s", "-e utf-8 -c", "-e utf-8 -c NOASCII DH -D", "-e utf-8 -c NOASCII -F"]
)
def test_trn(seed, flags, tool, write):
    reference, hypothesis = trn_files(random.Random(seed), write)
    ids = ["rm", "wsj", "spu_id"][seed % 3]
    arguments = [
        "-r",
        reference,
        "trn",
        "-h",
        hypothesis,
        "trn",
        "v1",
        "-i",
        ids,
        *flags.split(),
        "-o",
        "all",
        "stdout",
    ]
    ours, theirs = tool("sclite", *arguments).out, sctk("sclite", *arguments)
    assert rows_of(ours) == rows_of(theirs)
    assert dump_of(ours) == dump_of(theirs)


@pytest.mark.sctk
def test_files_are_sclites_to_the_byte(tool, write, tmp_path):
    reference, hypothesis = trn_files(random.Random(0), write)
    arguments = "-r", reference, "-h", hypothesis, "trn", "v1", "-i", "rm", "-o", "all"
    tool("sclite", *arguments)
    tool("sclite", *arguments, "-O", write("ours/x", "").parent, "-n", "result")
    sctk("sclite", *arguments, "-n", "theirs")
    for ending in ("sys", "raw", "pra"):
        theirs = (tmp_path / f"theirs.{ending}").read_text()
        assert (tmp_path / f"hyp.{ending}").read_text() == (tmp_path / f"ours/result.{ending}").read_text() == theirs


def tables_of(printed):
    return [line for line in printed.splitlines() if line.endswith(("|", "-.", "-'"))]


@pytest.mark.sctk
@pytest.mark.parametrize("seed", range(12))
def test_tables_are_sclites_to_the_byte_whatever_their_width(seed, tool, write):
    """Recipes take a field by its number, and a long path or a large count moves the spaces beside the bars."""
    chance = random.Random(seed)
    names = chance.choice([["a", "b"], ["spk1", "spk22"], ["a_long_speaker", "éé"]])
    lengths = [chance.choice([0, 3, 40]), chance.choice([2, 150])]
    texts = [(name, "a b " * length) for name, length in zip(names, lengths, strict=True) for _ in range(40)]
    reference = write("r", "".join(f"{text} ({name}-{row})\n" for row, (name, text) in enumerate(texts)))
    hypothesis = write("h", reference.read_text().replace("a b  (", "c (", 50))
    title = "exp/" + chance.choice(["", "x//"]) + "d" * (50 + 4 * seed)
    arguments = "-r", reference, "-h", hypothesis, "trn", title, "-i", "rm", "-o", "sum", "rsum", "stdout"
    arguments += ("-c",) if seed % 4 == 0 else ()
    assert tables_of(tool("sclite", *arguments).out) == tables_of(sctk("sclite", *arguments))


def timed_words(chance, recording, count, words):
    starts = sorted(chance.sample(range(0, 32_000, 250), count))
    return ctm(
        [(start / 1000 + 0.0004, chance.choice(words), chance.randint(1, 9) / 10) for start in starts], recording
    )


@pytest.mark.sctk
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("flags", ["", "-F -D", "-e utf-8 -c NOASCII"])
def test_stm_and_ctm(seed, flags, tool, write):
    chance, reference, hypothesis = random.Random(seed), "", ""
    for recording in ("Ma", "Mb"):
        texts = ["IGNORE_TIME_SEGMENT_IN_SCORING", "", "<O,F> { a / b the / @ } b"]
        texts += [random_text(chance, 1, 6, WORDS) for _ in range(6)]
        spans = separate_turns(chance, "A", len(texts))
        chance.shuffle(texts)
        segments = [(chance.choice("AB"), *span[1:], text) for span, text in zip(spans, texts, strict=True)]
        reference, hypothesis = (
            reference + stm(segments, recording),
            hypothesis + timed_words(chance, recording, 40, WORDS),
        )
    arguments = "-r", write("r", reference), "stm", "-h", write("h", hypothesis), "ctm", "v1", *flags.split()
    ours, theirs = (
        tool("sclite", *arguments, "-o", "all", "stdout").out,
        sctk("sclite", *arguments, "-o", "all", "stdout"),
    )
    assert rows_of(ours, 5) == rows_of(theirs, 5)
    assert dump_of(ours) == dump_of(theirs)


@pytest.mark.sctk
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("flags", ["", "-uem UEM", "-uem UEM -F -D", "-noisg -D ref -s", "-uem UEM -overlap-limit 2"])
def test_asclite(seed, flags, tool, write):
    chance, words = random.Random(seed), WORDS[:-2]
    turns = sorted(separate_turns(chance, "A", 6) + separate_turns(chance, "BC", 6)[::4], key=lambda turn: turn[1])
    reference = write("r", stm([(*turn, random_text(chance, 1, 4, words)) for turn in turns]))
    # Without a UEM, asclite finds gaps only if the number of words is odd.
    hypothesis = write("h", timed_words(chance, "m", 31, [each for each in words if each != "(uh)"]))
    flags = flags.replace("UEM", str(write("a.uem", "m 1 0 40\n")))
    arguments = "-r", reference, "stm", "-h", hypothesis, "ctm", *flags.split(), "-o", "sum", "rsum", "stdout"
    assert rows_of(tool("asclite", *arguments).out) == rows_of(sctk("asclite", *arguments))


@pytest.mark.sctk
def test_asclite_on_trn(tool, write):
    reference, hypothesis = trn_files(random.Random(1), write, WORDS[:-2])
    arguments = "-r", reference, "trn", "-h", hypothesis, "trn", "-i", "spu_id", "-o", "sum", "rsum", "stdout"
    assert rows_of(tool("asclite", *arguments).out) == rows_of(sctk("asclite", *arguments))


@pytest.mark.sctk
@pytest.mark.corpora
@pytest.mark.parametrize("flags", ["", "-F -D"])
def test_real_calls(flags, tool):
    files = "-r", CORPORA / "callhome/ref.stm", "stm", "-h", CORPORA / "callhome/hyp.ctm", "ctm"
    arguments = *files, *flags.split(), "-o", "sum", "rsum", "stdout"
    assert rows_of(tool("sclite", *arguments).out, 5) == rows_of(sctk("sclite", *arguments), 5)


@pytest.mark.sctk
@pytest.mark.corpora
def test_a_real_meeting(tool, write):
    name = "CMU_20030109-1530_D_NONE"
    reference, hypothesis = (
        write(each, "".join(re.findall(f"^{name}.*\n", (CORPORA / "rt04s" / each).read_text(), re.MULTILINE)))
        for each in ("ref.stm", "hyp.ctm")
    )
    arguments = "-r", reference, "stm", "-h", hypothesis, "ctm", "-F", "-D", "-noisg", "-overlap-limit", 2
    arguments += ("-o", "rsum", "stdout")
    assert rows_of(tool("asclite", *arguments).out) == rows_of(sctk("asclite", *arguments))


@pytest.fixture
def pair(write):
    return "-r", write("r", "a b (s-1)\nc d (s-2)\n"), "-h", write("h", "a b (s-1)\n"), "-i", "rm"


def test_a_missing_utterance_is_deleted_and_named(pair, tool):
    printed = tool("sclite", *pair)
    assert re.search(r"Sum/Avg *\| +2 +4 +\| +50.0 +0.0 +50.0", printed.out)
    assert "s-2: no hypothesis" in printed.err


@pytest.mark.sctk
@pytest.mark.parametrize(("name", "ids"), [("sclite", "u1 u2 a_1 a-b_2"), ("asclite", "a-b_1 a-b_2 a_b-3 a-4 c")])
def test_speakers_are_cut_from_ids_as_the_tool_cuts_them(name, ids, tool, write):
    reference = write("r", "".join(f"{'a ' * row}b ({each})\n" for row, each in enumerate(ids.split())))
    hypothesis = write("h", reference.read_text().replace("b (", "c ("))
    arguments = "-r", reference, "trn", "-h", hypothesis, "trn", "-i", "spu_id", "-o", "sum", "stdout"
    assert rows_of(tool(name, *arguments).out) == rows_of(sctk(name, *arguments))


@pytest.mark.sctk
def test_asclite_charges_an_insertion_to_the_word_before_it_if_they_touch(tool, write):
    reference = write("r", stm([("A", 0, 2, "a"), ("B", 1, 5, "b")]))
    hypothesis = write("h", "m 1 0.5 0.2 a\nm 1 2 1 x\nm 1 4 0.2 b\n")
    arguments = "-r", reference, "stm", "-h", hypothesis, "ctm", "-noisg", "-o", "rsum", "stdout"
    assert rows_of(tool("asclite", *arguments).out) == rows_of(sctk("asclite", *arguments))


# Spaces that are letters to NIST's tools, capitals that they do not fold, and accents that they do not compose.
LITERAL = ["a", "b", "a\xa0b", "\u3000", "b\u2009", "École", "école", "e\u0301cole", "\u0958", "\u0915\u093c"]


@pytest.mark.sctk
@pytest.mark.parametrize("flags", ["", "-e utf-8 -s", "-e utf-8 -c", "-e utf-8 -c NOASCII DH"])
def test_words_are_compared_as_sclite_compares_them(flags, tool, write):
    reference, hypothesis = trn_files(random.Random(0), write, LITERAL)
    arguments = "-r", reference, "-h", hypothesis, "-i", "rm", *flags.split(), "-o", "all", "stdout"
    ours, theirs = tool("sclite", *arguments).out, sctk("sclite", *arguments)
    assert rows_of(ours) == rows_of(theirs)
    assert dump_of(ours) == dump_of(theirs)


@pytest.mark.sctk
@pytest.mark.parametrize(("name", "flags", "more"), [("sclite", [], []), ("asclite", ["-noisg"], ["@"])])
def test_timed_words_are_compared_as_the_tool_compares_them(name, flags, more, tool, write):
    chance = random.Random(0)
    segments = [("AB"[n % 2], 4 * n, 4 * n + 4, random_text(chance, 4, 9, LITERAL)) for n in range(8)]
    reference, hypothesis = write("r", stm(segments)), write("h", timed_words(chance, "m", 81, LITERAL + more))
    arguments = "-r", reference, "stm", "-h", hypothesis, "ctm", *flags, "-o", "rsum", "stdout"
    assert rows_of(tool(name, *arguments).out) == rows_of(sctk(name, *arguments))


@pytest.mark.parametrize("word", ["a;b", "f**k", "a\\b", "{breath}"])
def test_a_word_that_sclite_would_cut_is_named(word, tool, write):
    text = write("r", f"a {word} (s-1)\n")
    assert "are read whole" in tool("sclite", "-r", text, "-h", text, "-i", "rm").err


def test_an_at_sign_in_a_word_is_a_character_and_is_named(tool, write):
    reference, hypothesis = write("r", "a@b (s-1)\n"), write("h", "ab (s-1)\n")
    printed = tool("sclite", "-r", reference, "-h", hypothesis, "-i", "rm", "-c", "-o", "pra", "stdout")
    assert "(#C #S #D #I) 2 0 1 0" in printed.out
    assert "words with @ are read whole" in printed.err


def test_characters_beyond_ascii_need_their_encoding_named(tool, write):
    text = write("r", "你好 (s-1)\n")
    with pytest.raises(InputError, match="Add -e utf-8"):
        tool("sclite", "-r", text, "-h", text, "-i", "rm", "-c")


@pytest.mark.sctk
@pytest.mark.parametrize(
    ("seed", "flags"), list(enumerate(["", "-F -D", "-s", "-e utf-8 -D", "-e utf-8 -c", "-e utf-8 -c NOASCII DH"]))
)
def test_the_detailed_report_is_sclites_to_the_byte(seed, flags, tool, write, tmp_path):
    reference, hypothesis = trn_files(random.Random(seed), write, [*WORDS, "a\xa0b", "e\u0301"])
    arguments = "-r", reference, "-h", hypothesis, "-i", "rm", *flags.split(), "-o", "dtl"
    tool("sclite", *arguments)
    sctk("sclite", *arguments, "-n", "theirs")
    assert (tmp_path / "hyp.dtl").read_text() == (tmp_path / "theirs.dtl").read_text()


@pytest.mark.sctk
@pytest.mark.parametrize(("said", "heard"), [("", "a"), ("a", "a"), ("a " * 16, "b " * 33), ("a " * 16, "a " * 15)])
def test_the_detailed_report_at_its_edges(said, heard, tool, write):
    arguments = "-r", write("r", f"{said} (s-1)\n"), "-h", write("h", f"{heard} (s-1)\n"), "-i", "rm", "-f", 0
    arguments += ("-o", "dtl", "stdout")
    assert tool("sclite", *arguments).out == sctk("sclite", *arguments)


@pytest.mark.sctk
@pytest.mark.corpora
def test_the_detailed_report_of_real_calls(tool):
    files = "-r", CORPORA / "callhome/ref.stm", "stm", "-h", CORPORA / "callhome/hyp.ctm", "ctm"
    arguments = *files, "-F", "-D", "-f", 0, "-o", "dtl", "stdout"
    assert tool("sclite", *arguments).out.splitlines() == sctk("sclite", *arguments).splitlines()


def test_long_alignments_are_wrapped(pair, tool):
    assert "REF:  a \nHYP:  a \nEval:   \n\n>> REF:  b \n" in tool("sclite", *pair, "-l", 9, "-o", "pra", "stdout").out


def test_a_report_that_is_not_written_is_named(pair, tool):
    printed = tool("sclite", *pair, "-o", "sum", "prf", "stdout")
    assert "Sum/Avg" in printed.out
    assert "prf is not written" in printed.err


@pytest.mark.parametrize(
    ("name", "flags"),
    [("sclite", "-T"), ("sclite", "-o lur"), ("sclite", "-e utf-8 babel_turkish"), ("asclite", "-adaptive-cost")],
)
def test_what_is_not_supported_is_refused_by_name(name, flags, pair, tool):
    with pytest.raises(InputError, match=f"does not support {flags}"):
        tool(name, *pair, *flags.split())


@pytest.mark.sctk
@pytest.mark.parametrize("segment", ["s 0 2 ignore_time_segment_in_scoring", "inter_segment_gap 0 2"])
def test_a_recording_without_speech_has_its_words_allotted_too(segment, tool, write):
    said = write("a.stm", f"m1 1 s 0 2 a\nm2 1 {segment}\n")
    heard = write("b.ctm", "m1 1 0 1 a\nm2 1 0 1 b\nm2 1 5 1 c\n")
    arguments = "-r", said, "stm", "-h", heard, "ctm", "-o", "rsum", "stdout"
    ours, theirs = (
        next(row for row in rows_of(each) if row[1:2] == ["Sum"])
        for each in (tool("sclite", *arguments).out, sctk("sclite", *arguments))
    )
    assert ours == theirs
    assert rtscore.wer(said, heard, protocol="sclite").errors == int(theirs[-2])


@pytest.mark.sctk
@pytest.mark.parametrize("heard", ["", "m1 1 1 1 d\n", "m1 1 1 1 x\nm1 1 2 1 d\n"])
def test_a_recording_without_confidences_has_its_part_in_nce(heard, tool, write):
    said = write("a.stm", "m1 1 s 0 5 (uh) d\nm2 1 s 0 5 a b c\n")
    heard = write("b.ctm", f"{heard}m2 1 1 1 a 0.9\nm2 1 2 1 x 0.3\n")
    arguments = "-r", said, "stm", "-h", heard, "ctm", "-D", "-o", "rsum", "stdout"
    theirs = rows_of(sctk("sclite", *arguments), 5)
    assert rows_of(tool("sclite", *arguments).out, 5) == theirs
    assert f"{rtscore.wer(said, heard, protocol='sclite').total.value('nce'):.3f}" == theirs[2][-1]


@pytest.mark.sctk
def test_a_ctms_alternatives_are_no_text_beyond_ascii(tool, write):
    heard = "m 1 * * <ALT_BEGIN>\nm 1 2 1 cut\nm 1 * * <ALT>\nm 1 2 1 dog\nm 1 * * <ALT_END>\n"
    arguments = "-r", write("r", "m 1 s 0 5 cat\n"), "stm", "-h", write("h", heard), "ctm", "-c", "-o", "rsum", "stdout"
    assert rows_of(tool("sclite", *arguments).out) == rows_of(sctk("sclite", *arguments))


def short_recordings(chance, write, has_confidences):
    """Synthetic ones, with overlap, empty and ignored segments, words between segments, and some of them unheard."""
    said, heard, uem = "", "", ""
    for name in (f"m{n // 2:02} {'AB'[n % 2]}" for n in range(40)):
        for start in sorted(chance.sample(range(1, 9), chance.randint(1, 3))):
            text = random_text(chance, 0, 3, WORDS) if chance.random() < 0.9 else "ignore_time_segment_in_scoring"
            said += f"{name} {chance.choice('xyz')} {start} {start + chance.choice([0, 2, 2, 2])} {text}\n"
        for start in sorted(chance.sample(range(24), chance.randint(0, 6))):
            heard += f"{name} {start / 2} 0.4 {chance.choice(WORDS)} {chance.random() if has_confidences else ''}\n"
        uem += f"{name} {chance.randint(0, 3)} 5\n{name} {chance.randint(5, 7)} 10\n"
    return write("a.stm", said), write("b.ctm", heard), write("a.uem", uem)


@pytest.mark.parametrize("has_confidences", [False, True])
@pytest.mark.parametrize("command", ["sclite -D -o all dtl", "asclite -o rsum", "asclite -noisg -uem UEM -o rsum"])
def test_short_recordings_are_reported_in_blocks_as_they_are_alone(command, has_confidences, tool, write, monkeypatch):
    said, heard, uem = short_recordings(random.Random(f"{command} {has_confidences}"), write, has_confidences)
    name, *flags = (uem if each == "UEM" else each for each in command.split())
    arguments, sizes = ("-r", said, "stm", "-h", heard, "ctm", *flags, "stdout"), []
    monkeypatch.setattr(
        sentences, "block_of", lambda every, chosen: sizes.append(len(chosen)) or blocks.block_of(every, chosen)
    )
    together = tool(name, *arguments)
    assert max(sizes) > 10
    monkeypatch.setattr(blocks, "_CHARACTERS_AT_ONCE", 1)
    assert together == tool(name, *arguments)
