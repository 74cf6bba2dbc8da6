"""Formats are told by evidence, and every remedy leads to the right number."""

import random
import re
import subprocess
import sys

import pytest

import rtscore
from rtscore import InputError
from rtscore.formats import registry
from rtscore.formats.format import Format
from rtscore.formats.transcripts.utterances import from_lines
from tests.formats.samples import EVERY, FULL, SEGMENTS, TURNS, zipped
from tests.support import rttm

VOCABULARIES = [
    "the time frame class start end from to speaker text word name x y z it takes about a I A NA token segment "
    "SPEAKER well-known (laughs) (1990) (B12) COVID-19 #1 ; yes, no. e-mail 1st [noise] - ... azimuth",
    "die Zeit beträgt etwa von bis Raum A B Preis, Ende. Straße",
    "время кадр класс около минут от до да, нет.",
    "今天 会议 开始 大约 分钟 好的。 第 时间，",
    "الوقت حوالي دقائق من إلى نعم،",
    "समय लगभग मिनट से तक हाँ।",
    "เวลา ประมาณ นาที",
]
NUMBERS = [
    lambda chance: str(chance.randrange(3)),
    lambda chance: str(chance.randrange(2000)),
    lambda chance: f"{chance.uniform(0, 99):.{chance.randint(1, 3)}f}",
    lambda chance: f"{chance.uniform(0, 99):.2f}".replace(".", ","),
    lambda chance: f"{chance.randrange(10**12):,}",
    lambda chance: f"{chance.randrange(24)}:{chance.randrange(60):02d}",
    lambda chance: chance.choice(["٣٤", "१२", "４５", "-3", "1e3", "5%", "3,", "nan"]),
]


def prose(chance):
    """Lines that often have their numbers in the same places, as lists of prices and scores do."""
    words, share = chance.choice(VOCABULARIES).split(), chance.choice([0, 0.2, 0.5, 0.9])
    kinds = chance.sample(NUMBERS, chance.randint(1, 3))

    def shape():
        return [chance.random() < share for _ in range(chance.randint(1, 9))]

    shapes = [shape()] if chance.random() < 0.5 else [shape() for _ in range(6)]
    return [
        " ".join(chance.choice(kinds)(chance) if is_number else chance.choice(words) for is_number in each)
        for each in chance.choices(shapes, k=chance.choice([1, 1, 2, 2, 3, 6]))
    ]


@pytest.mark.parametrize("seed", range(4))
def test_prose_is_scored_as_its_words_or_refused_by_name(seed, write):
    chance, refused = random.Random(seed), 0
    for _ in range(250):
        lines = prose(chance)
        path = write(chance.choice(["ref.txt", "ref", "text"]), "\n".join(lines) + "\n")
        try:
            result = rtscore.wer(path, lines, normalize="none")
        except InputError as error:
            assert "--ref-format lines" in str(error), lines
            refused += 1
            result = rtscore.wer(path, lines, normalize="none", ref_format="lines")
        assert (result.reference_words, result.errors) == (len(" ".join(lines).split()), 0), lines
    assert refused < 150


def test_everyday_sentences_are_not_refused(write):
    for text in ("what is the time frame for the classic model", "from here to there", "we met in 1990 (or so)", "42"):
        assert rtscore.wer(write("a.txt", text), [text]).errors == 0


@pytest.mark.parametrize("name", ["m.stm", "m.ctm", "m.csv", "m.trn", "m.rttm"])
def test_prose_after_a_format_is_refused(name, write):
    with pytest.raises(InputError, match=r"--ref-format lines"):
        rtscore.wer(write("a.txt", EVERY[name] + "and then, as we said, it rained, so, well, there, it is\n"), SEGMENTS)


def test_a_metric_without_words_needs_no_proof_against_prose(write):
    assert rtscore.der(write("a.txt", "0 4 Ann\n"), [("x", 0, 3)]).missed == 1
    with pytest.raises(InputError, match="could be lab or plain text"):
        rtscore.score(write("a.txt", "0 4 Ann\n"), [("x", 0, 3)])


def suggested(error, option):
    return re.findall(rf"{option} ([\w-]+)", str(error.value))


@pytest.mark.parametrize(
    ("content", "words"),
    [("m 1 Ann 0 2 good day\n", 2), ("0 1 good\n1 2 day\n", 2), ("good day (a1)\n", 2), ("m 1 0 1 good\n", 1)],
)
def test_the_format_that_a_refusal_names_reads_the_words(content, words, write):
    with pytest.raises(InputError) as error:
        rtscore.wer(path := write("a.txt", content), ["good day"])
    result = rtscore.wer(path, ["good day"], ref_format=suggested(error, "--ref-format")[0])
    assert (result.reference_words, result.errors) == (words, 2 - words)


@pytest.mark.parametrize("name", ["turns.rttm", "m.mdtm", "m.lab"])
def test_turns_are_never_offered_as_plain_text(name, write):
    with pytest.raises(InputError, match="has no words") as error:
        rtscore.wer(write(name, EVERY[name]), SEGMENTS)
    assert "lines" not in error.value.message


@pytest.mark.parametrize("ids", [("utt-a", "utt-b"), ("alpha", "beta"), ("a.wav", "b.wav"), ("1", "2")])
def test_ids_need_no_digits(ids, write):
    first, second = f"{ids[0]} see you soon\n", f"{ids[1]} good night\n"
    files = write("ref.txt", first + second), write("hyp.txt", second + first)
    with pytest.raises(InputError, match="--ref-format kaldi"):
        rtscore.wer(*files)
    result = rtscore.wer(*files, ref_format="kaldi")
    assert (result.reference_words, result.errors) == (5, 0)


def test_calling_one_side_plain_does_not_make_words_of_the_others_ids(write):
    files = write("ref.txt", "see you\ngood night\n"), write("hyp.txt", "u1 see you\nu2 good night\n")
    with pytest.raises(InputError, match="--hyp-format lines"):
        rtscore.wer(*files, ref_format="lines")


def test_the_glob_that_is_suggested_takes_every_file_of_its_kind(write, tmp_path):
    for name in ("a", "deep/b"):
        write(f"ref[1]/{name}.rttm", rttm([("A", 0, 4)], name[-1]))
    write("ref[1]/c.stm", FULL["m.stm"])
    with pytest.raises(InputError, match="several kinds") as error:
        rtscore.load(tmp_path / "ref[1]")
    assert rtscore.load(re.search("'(.*)'", error.value.message)[1]).reading.recordings == 2


def test_the_sides_own_encoding_is_suggested(write):
    with pytest.raises(InputError, match="--ref-encoding utf-16-le"):
        rtscore.wer(path := write("a.stm", "m 1 A 0 1 hi\n".encode("utf-16-le")), ["hi"])
    assert rtscore.wer(path, ["hi"], ref_encoding="utf-16-le").errors == 0


@pytest.mark.parametrize(
    ("encoding", "word"), [("latin-1", "café"), ("cp1251", "да"), ("gb18030", "你好"), ("utf-16-le", "yes")]
)
def test_the_remedy_for_one_sides_encoding_does_not_garble_the_other(encoding, word, write):
    # The word lies past the head of the file.
    text = "so it is\n" * 4000 + f"{word}\n"
    old, new = write("old.txt", text.encode(encoding)), write("new.txt", text)
    with pytest.raises(InputError, match="--ref-encoding"):
        rtscore.wer(old, new)
    assert rtscore.wer(old, new, ref_encoding=encoding).errors == 0
    assert rtscore.wer(new, old, hyp_encoding=encoding).errors == 0
    assert rtscore.wer(old, new, encoding=encoding, hyp_encoding="utf-8").errors == 0
    assert rtscore.wer(old, write("marked.txt", text.encode("utf-8-sig")), encoding=encoding).errors == 0


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.docx", zipped({"word/document.xml": "<w/>"}), r"Word file\. Save it as plain text"),
        ("a.doc", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "Save a document as plain text"),
        ("a.pdf", b"%PDF-1.7\n", r"PDF\. Save its text as plain text"),
        ("a.rtf", b"{\\rtf1 hello}", "Save it as plain text"),
        ("a.zip", zipped({"a.rttm": TURNS}), "unpack an archive"),
        ("a.eaf", '<?xml version="1.0"?>\n<a>hello</a>', "XML or HTML"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_documents_say_what_to_save_them_as(name, content, message, write):
    with pytest.raises(InputError, match=message):
        rtscore.wer(write(name, content), ["hello"])


def test_a_format_from_outside(write, monkeypatch):
    def read(source):
        source.left_out("banners")
        return from_lines(source, [source.text().removeprefix("!shout").lower()])

    monkeypatch.setattr(registry, "_registered", [])
    shout = Format("shout", read, ("words",), (".shout",), lambda source: source.head.startswith("!shout"))
    registry.register_format(shout)
    for name in ("a.shout", "nameless"):
        assert rtscore.wer(write(name, "!shout HI THERE"), ["hi there"], normalize="none").errors == 0
    assert rtscore.load(write("a.shout", "!shout HI")).reading.left_out == {"banners": 1}
    for clash in (shout, Format("stm", read, ()), Format("other", read, (), (".rttm",)), Format("Loud", read, ())):
        with pytest.raises(InputError, match=r"already|lower case"):
            registry.register_format(clash)


def test_names_and_endings_are_each_declared_once():
    for values in (
        [each.name for each in registry.formats()],
        [e for each in registry.formats() for e in each.endings],
    ):
        assert len(set(values)) == len(values)


def test_scoring_rttm_imports_no_other_reader(write):
    path = write("a.rttm", TURNS)
    code = f"import sys, rtscore; rtscore.der({str(path)!r}, {str(path)!r}); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    readers = {each.read.__module__ for each in registry.formats()} - {"functools"}
    assert readers & set(modules) == {"rtscore.formats.nist.rttm"}


@pytest.mark.parametrize("name", EVERY)
def test_a_format_carries_what_it_declares(name, write):
    table = rtscore.load(write(name, EVERY[name]))
    carries = registry.format_named(table.reading.format).carries
    assert table.facts | ({"ids"} if table.has_ids else set()) <= set(carries)
