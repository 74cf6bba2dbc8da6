import gzip
import json
import random
import subprocess
import sys
import unicodedata

import numpy as np
import pandas as pd
import pytest
from pyannote.core import Annotation, Segment

import rtscore
from rtscore import InputError
from rtscore.model import limits
from rtscore.model.digests import row_digests
from tests.formats.samples import EVERY, FULL, HYPOTHESIS, ONLY_TURNS, ONLY_WORDS, SEGMENTS, TURNS
from tests.support import CASES, rttm


def scores(reference):
    return {name: result.value for name, result in rtscore.score(reference, HYPOTHESIS).items()}


@pytest.mark.parametrize("name", EVERY)
def test_every_format_gives_the_same_scores_by_name_or_by_content(name, write):
    found, expected = scores(write(name, EVERY[name])), scores(SEGMENTS)
    # Of 5.375 s of speech, 0.725 s is missed, 0.15 s is a false alarm and 2 s goes to the wrong speaker.
    assert (expected["der"], expected["wer"]) == (pytest.approx((0.725 + 0.15 + 2) / 5.375), 3 / 6)
    shared = expected if name in FULL else ["der", "sad", "jer"] if name in ONLY_TURNS else ["wer"]
    assert {each: found[each] for each in shared} == {each: expected[each] for each in shared}
    assert scores(write("nameless", EVERY[name])) == found


SAVED_AS = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no last newline": lambda text: text.rstrip("\n"),
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("name", EVERY)
def test_how_a_file_was_saved_changes_nothing(name, write):
    clean = rtscore.load(write(name, EVERY[name]))
    for way, save in SAVED_AS.items():
        other = rtscore.load(write(name + ".gz" * (way == "gzip"), save(EVERY[name])))
        assert (other.as_columns(), other.digest) == (clean.as_columns(), clean.digest), way


def test_how_an_rttm_was_typed_changes_nothing(write):
    typed = (
        "# comment\n\nspeaker\tm\tA\t6.4e1\t2,1250\t<NA>\t<NA>\tAnn\n;; more\n"
        "Speaker M 1 2 1.50 <NA> <NA> Zoë <NA> ;; late\n".replace(" M 1", " m A")
        + "SPEAKER m a .5 1.75 <NA> <NA> Ann\n" * 2
    )
    options = {"collar": 0.1, "skip_overlap": True}
    assert (
        rtscore.der(write("typed.rttm", typed), HYPOTHESIS, **options).total
        == rtscore.der(SEGMENTS, HYPOTHESIS, **options).total
    )


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "a.rttm",
            TURNS + "SPEAKER m 1 nan 1 <NA> <NA> A <NA> <NA>",
            r"a\.rttm:4: the start 'nan' is not a finite number",
        ),
        ("a.rttm", "SPEAKER m 1 0 1 <NA> <NA> Ann Lee <NA>", r":1: .*space inside"),
        ("a.rttm", "SPEAKER m 1 0 1 <NA> <NA> Speaker 1 <NA>", r":1: .*space inside"),
        ("a.rttm", "SPEAKER room 2 1 0 1 <NA> <NA> A <NA>", r":1: .*space inside"),
        ("a.rttm", "SPEAKER m 1 1,500 2,250 <NA> <NA> A", r"decimal or a thousands comma"),
        ("a.rttm", "SPEAKER m 1 1700000000000 1 <NA> <NA> A", r":1: this time is past the limit"),
        ("a.rttm", FULL["m.stm"].replace("start", "start a b"), r"looks like stm: try --ref-format stm"),
        ("a.rttm", ";; nothing\n", r"has no turns, words or positions"),
        ("a.stm", "m 1 Speaker 1 5.0 8.0 hello", r":1: three numbers follow the speaker"),
        ("a.stm", FULL["m.stm"].encode("cp1252"), r"a\.stm:2: .*--ref-encoding"),
        ("a.stm", FULL["m.stm"].encode("utf-16-le"), r"--ref-encoding"),
        ("a.ctm", "room 2 1 0.2 0.4 hello", r":1: .*space inside"),
        ("a.ctm", "m 1 * * <ALT_BEGIN>\nm 1 0 1 a\n", r":1: this <ALT_BEGIN> is never closed"),
        (
            "a.json",
            '[{"start_time": 0, "end_time": 1, "words": "a"},\n{"start_time": 1, "words": "b"}]',
            r"a\.json:2: the end",
        ),
        ("a.json", FULL["seglst.json"][:-9], r"not valid JSON"),
        ("a.csv", "start,end,text\n0,1,yes, please\n", r":2: this row has more cells"),
        ("a.csv", 'start,end,text\n0,1,"yes\n1,2,no\n', r":2: a quoted cell is not closed"),
        ("a.tsv", "start\tend\ttext\n0\t2500\thello there\n", r"--ref-time-unit: ms"),
        ("a.vtt", "WEBVTT\n\n00:01.000 -> 00:02.000\nhello\n", r":3: this timing cannot be read"),
        ("a.vtt", "WEBVTT\n\nhello\n", r":3: this cue has no timing line"),
        ("a.TextGrid", FULL["m.TextGrid"][:-60], r"cut short"),
        ("a.csv", "speaker,start,end\nA,0,2\n#B,2,4\n", r":3: this row may be commented out"),
        ("a.stm", "m 1 Speaker 1 10.5 12 hello\nm 1 Ann 12 14 yes", r":1: three numbers follow"),
        ("a.txt", "u1 a b\nu2 c\nu2 d\n", r"--ref-format kaldi"),
        ("a.trn", "a (u-1)\nb (u-1)\n", r":2: the id 'u-1' is also on line 1"),
        ("a.txt", "utt1 hello there\nutt2 good day\n", r"--ref-format kaldi"),
        ("a.rttm.gz", gzip.compress(TURNS.encode(), mtime=0)[:-12], r"damaged or cut short"),
        ("a.json", "[" * 100_000, r"nested past the limit"),
        ("a.stm", "m 1 A 0 1 " + "{ " * 1000, r"limit of 32"),
        ("a.stm", "a" * (limits.LINE_CHARACTERS + 1), r":1: this line is past the limit"),
        ("a.json.gz", gzip.compress(b" " * (40 << 20), 6, mtime=0), r"unpacks past the limit"),
        ("a.rttm", rttm((n, n, n + 1) for n in range(limits.SPEAKERS_PER_RECORDING + 1)), r"20,001 speakers"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_is_refused_with_its_place_and_cause(name, content, message, write):
    with pytest.raises(InputError, match=message):
        rtscore.score(write(name, content), HYPOTHESIS)


def test_a_legacy_encoding_can_be_named(write):
    assert rtscore.wer(write("a.stm", FULL["m.stm"].encode("cp1252")), SEGMENTS, encoding="latin-1").errors == 0


def test_plain_text(write):
    keyed = write("ref.txt", "u1 a b\nu2 c\n"), write("hyp.txt", "u2 c\nu1 a\n")
    assert rtscore.wer(*keyed, ref_format="kaldi").deletions == 1
    assert rtscore.wer(write("ref/text", "u1 a b\nu2 c\n"), write("hyp/text", "u2\nu1 a b\n")).deletions == 1
    assert (
        rtscore.wer(
            write("digits.txt", "1 2 3 4 5\n6 7 8 9 0\n"), write("heard.txt", "1 2 3 4 5\n6 7 8 9\n\n")
        ).error_rate
        == 0.1
    )
    with pytest.raises(InputError, match="has 1 lines and the reference 2"):
        rtscore.wer(["a", "b"], ["a"])
    with pytest.raises(InputError, match="A string is always a path"):
        rtscore.wer("see you soon", "see you")


def test_a_nemo_manifest_can_be_both_sides(write):
    manifest = write(
        "m.json", json.dumps({"audio_filepath": "a.wav", "duration": 2, "text": "a b", "pred_text": "a c"})
    )
    assert rtscore.wer(manifest, manifest).substitutions == 1


def test_folders_and_globs(write, tmp_path):
    for name in "mn":
        write(f"ref/{name}.rttm", rttm([("A", 0, 4)], name))
        write(f"hyp/{name}.lab", "0 3 x\n")
    write("ref/README.md", "About these files")
    assert rtscore.der(tmp_path / "ref", str(tmp_path / "hyp/*.lab")).missed == 2
    write("ref/copy.rttm", rttm([("A", 1, 4)], "m"))
    with pytest.raises(InputError, match="would count twice"):
        rtscore.der(tmp_path / "ref", tmp_path / "hyp")


def test_objects_in_and_out():
    annotation = Annotation(uri="m")
    annotation[Segment(0, 4)], annotation[Segment(3, 6)] = "A", "B"
    assert rtscore.der(annotation, [("spk0", 0.0, 4.2)]).missed == pytest.approx(2.8)
    assert rtscore.load(annotation).to_annotations()["m"].chart() == annotation.chart()
    frame = pd.DataFrame(SEGMENTS, columns=["Speaker", "Start", "End", "Text"])
    assert scores(frame) == scores(rtscore.load(frame).to_dataframe()) == scores(SEGMENTS)
    assert list(rtscore.der(annotation, annotation).to_dataframe().loc["m", ["scored", "error_rate"]]) == [7, 0]


POSITIONS = {path.name: path.read_text() for path in (CASES / "sloc-worked-example").glob("ref.*")} | {
    "seld.csv": "0,1,0,90,0,200\n1,1,0,45,10,210\n"
}


@pytest.mark.parametrize("name", EVERY | POSITIONS)
def test_a_damaged_file_gives_a_score_or_a_clear_error(name, write):
    chance, clean = random.Random(name), (EVERY | POSITIONS)[name].encode()
    damage = [
        b"",
        b" ",
        b"\n",
        b"-",
        b"9" * 30,
        b"1e308",
        b"nan",
        b"null",
        b"\xff",
        b'"',
        b"{",
        b"}",
        b"[]",
        b",",
        b";",
        b"(",
        b"<",
        b"*",
        b"/",
    ]
    original = write(f"clean/{name}", clean)
    for _ in range(24):
        damaged = clean
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(damaged) + 1)
            damaged = damaged[:at] + chance.choice(damage) + damaged[at + chance.choice([0, 1, 1, 5, 40, 999]) :]
        path = write(name, damaged)
        report = rtscore.validate(path)
        try:
            json.dumps(rtscore.score(*chance.sample([path, original], 2)).as_dict(), allow_nan=False)
        except InputError as error:
            assert error.message
        else:
            assert report.valid, damaged


def test_only_words_formats_cannot_serve_der(write):
    with pytest.raises(InputError, match="has no times"):
        rtscore.der(write("m.trn", ONLY_WORDS["m.trn"]), HYPOTHESIS)


def spoken(path, **options):
    columns = rtscore.load(path, **options).turns.as_columns()
    return list(
        zip(
            *(columns.get(name, [""] * len(columns["recording"])) for name in ("speaker", "start", "end", "text")),
            strict=True,
        )
    )


def cues(*texts):
    return "WEBVTT\n\n" + "".join(f"00:0{n}.000 --> 00:0{n + 1}.000\n{text}\n\n" for n, text in enumerate(texts))


@pytest.mark.parametrize(
    ("name", "content", "rows"),
    [
        (
            "a.vtt",
            cues("[Ann]: hi", "there", "[Bo]: yes", "sure"),
            [("Ann", 0, 1, "hi"), ("Ann", 1, 2, "there"), ("Bo", 2, 3, "yes"), ("Bo", 3, 4, "sure")],
        ),
        (
            "a.vtt",
            cues("- Ann: hi\nthere\n- Bo: yes", "Ann: so"),
            [("Ann", 0, 1, "hi there"), ("Bo", 0, 1, "yes"), ("Ann", 1, 2, "so")],
        ),
        (
            "a.vtt",
            cues("ANN: hi", "there", "BO: yes", "ANN: so"),
            [("ANN", 0, 1, "hi"), ("ANN", 1, 2, "there"), ("BO", 2, 3, "yes"), ("ANN", 3, 4, "so")],
        ),
        (
            "a.vtt",
            cues("[SPEAKER_00] hi", "Ann [Acme]: yes", "张：好", "张：走"),
            [("SPEAKER_00", 0, 1, "hi"), ("Ann [Acme]", 1, 2, "yes"), ("张", 2, 3, "好"), ("张", 3, 4, "走")],
        ),
        ("a.vtt", cues("The plan is this: we wait"), [("", 0, 1, "The plan is this: we wait")]),
        ("a.vtt", cues("Note: this", " \n>> -5 now"), [("", 0, 1, "Note: this"), ("", 1, 2, "-5 now")]),
        (
            "a.stm",
            "m 1 A 0 1 <male> hi ;; checked\nm 1 A 1 2 <uh> so <uh>\n",
            [("A", 0, 1, "hi"), ("A", 1, 2, "<uh> so <uh>")],
        ),
        ("a.csv", "label,start,end\nspeech,0,6\nnon-speech,6,9\n# later\nTotal,6,15\n", [("speech", 0, 6, "")]),
        ("a.csv", "Tier,Begin Time - ss.msec,End (h:mm:ss)\nA,1.5,0:01:00\n", [("A", 1.5, 60, "")]),
        ("a.csv", "speaker;offset;duration\nA;1,500;2,250\n", [("A", 1.5, 3.75, "")]),
        (
            "a.tsv",
            'start\tend\ttext\n0\t1\t"go now\n1\t2\tthen" he said\n',
            [("", 0, 1, '"go now'), ("", 1, 2, 'then" he said')],
        ),
        ("a.json", '{"chunks": [{"timestamp": [4, 5], "text": "bye"}]}', [("", 4, 5, "bye")]),
        (
            "a.json",
            '{"transcription": [{"timestamps": {"from": "00:00:01,000", "to": "00:00:02,500"}, "text": "hi"}]}',
            [("", 1, 2.5, "hi")],
        ),
    ],
)
def test_files_as_tools_and_people_write_them(name, content, rows, write):
    assert spoken(write(name, content)) == rows


def test_whispers_pieces_are_whole_words_and_its_words_speakers_take_turns(write):
    pieces = [(" A", "x"), (" follow", "x"), ("-up", "x"), (" at", "y"), (" 3", "y"), (".30", "y")]
    words = [{"word": word, "speaker": who, "start": n, "end": n + 1} for n, (word, who) in enumerate(pieces)]
    for document in (
        {"segments": [{"start": 0, "end": 6, "speaker": "x", "words": words}]},
        {"text": "", "words": words},
    ):
        found = rtscore.score(
            [("A", 0, 3, "a follow-up"), ("B", 3, 6, "at 3.30")], write("a.json", json.dumps(document))
        )
        assert (found["der"].value, found["cpwer"].value) == (0, 0)


def test_timed_utterances_are_parts_of_one_recording(write):
    table = "utterance_id,speaker,start,end\n1,A,0,2\n2,{},2,4\n"
    assert rtscore.der(write("ref.csv", table.format("B")), write("hyp.csv", table.format("A"))).error_rate == 0.5


@pytest.mark.parametrize("names", [("m1", "m2"), ("s1/turns", "s2/turns"), ("a", "license-board")])
def test_each_file_of_a_folder_is_its_own_recording_even_if_empty(names, write, tmp_path):
    for side, order in (("ref", names), ("hyp", names[::-1])):
        write(f"{side}/{order[0]}.lab", "0 2 A\n"), write(f"{side}/{order[1]}.lab", "")
    result = rtscore.der(tmp_path / "ref", tmp_path / "hyp")
    assert (tuple(result.recordings), result.missed, result.false_alarm) == (names, 2, 2)


def test_a_pipe_is_read_once_however_often_its_text_is_needed():
    lines = [f"see you soon {n}" for n in range(20_000)]
    script = "print(*(f'see you soon {n}' for n in range(20_000)), sep='\\n')"
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as writer:
        assert rtscore.load(f"/dev/fd/{writer.stdout.fileno()}").text.tolist() == lines


@pytest.mark.parametrize("spaced", ["a  b", " a b", "a b ", "a\tb", "a\u00a0b"])
def test_spacing_does_not_change_a_rows_digest(spaced):
    plain, other = (row_digests(3, [np.array([text, "", text], object)]) for text in ("a b", spaced))
    assert plain.tolist() == other.tolist()
