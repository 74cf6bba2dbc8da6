"""Labels, Kaldi folders, workbooks, SELD's layouts, and the corners of NIST's formats."""

import math

import pytest

import rtscore
from rtscore import InputError
from tests.formats.samples import HYPOTHESIS, KALDI_FOLDER, SEGMENTS, Clock, workbook
from tests.support import rttm


def totals(reference, **options):
    return {name: result.total for name, result in rtscore.score(reference, HYPOTHESIS, **options).items()}


def tiles(labels, edges=(0, 6, 10, 14, 20)):
    return list(zip(labels.split(), edges, edges[1:], strict=False))


@pytest.mark.parametrize(
    ("yes", "no"), [("1", "0"), ("1.0", "0.0"), ("True", "False"), ("S", "NS"), ("speech", "rest")]
)
@pytest.mark.parametrize("ending", ["lab", "rttm", "csv"])
def test_two_answers_are_not_two_speakers(yes, no, ending, write):
    rows = tiles(f"{yes} {no} {yes} {no}")
    texts = {
        "lab": "".join(f"{a} {b} {label}\n" for label, a, b in rows),
        "rttm": rttm(rows),
        "csv": "label,start,end\n" + "".join(f"{label},{a},{b}\n" for label, a, b in rows),
    }
    files = [("Ann", 0, 5), ("Bo", 10, 16)], write(f"a.{ending}", texts[ending])
    with pytest.raises(InputError, match="--speech-labels") as error:
        rtscore.sad(*files)
    label = error.value.message.split("--speech-labels ")[1].split(",")[0]
    result = rtscore.sad(*files, speech_labels=label)
    assert (result.scored, result.missed, result.false_alarm) == (11, 2, 1)
    assert rtscore.sad(*files, speech_labels=f"{yes},{no}").false_alarm == 9


def test_speakers_may_be_called_0_and_1():
    assert rtscore.der(tiles("A B A B"), tiles("0 1 0 1")).error_rate == 0
    with pytest.raises(InputError, match="may be speakers"):
        rtscore.sad([("0", 0, 4), ("1", 3, 9)], tiles("1 0"), speech_labels="1")
    with pytest.raises(InputError, match="Name one of them"):
        rtscore.sad([("A", 0, 4)], tiles("1 0"), speech_labels="one")


def test_a_detector_that_found_nothing_misses_everything():
    assert rtscore.sad([("A", 0, 4)], [("0", 0, 9)], speech_labels="1").missed == 4


def test_speech_labels_act_on_an_input_that_is_already_loaded():
    assert rtscore.sad([("A", 0, 6)], rtscore.load(tiles("1 0")), speech_labels="1").false_alarm == 0


@pytest.mark.parametrize("label", ["noEnergy", "music", "[noise]", "NO_SPEECH"])
def test_what_detectors_call_the_rest(label):
    assert rtscore.sad([("A", 0, 6), ("A", 10, 14)], tiles(f"male {label} female")).false_alarm == 0


def kaldi(write, **changes):
    paths = [write(f"data/{name}", text) for name, text in (KALDI_FOLDER | changes).items() if text is not None]
    return paths[0].parent


def test_a_kaldi_folder_gives_the_same_scores(write):
    assert totals(kaldi(write)) == totals(SEGMENTS)


def test_a_kaldi_folder_may_lack_segments(write):
    folder = kaldi(write, segments=None)
    assert rtscore.wer(folder, folder).reference_words == 6
    with pytest.raises(InputError, match="any speaker's label would be right"):
        rtscore.cpwer(folder, folder)
    assert list(rtscore.wer(folder, folder / "text").recordings) == ["Ann-0.5", "Ann-64.0", "Zoë-2.0"]


def test_a_kaldi_folder_can_be_read_by_utterance(write):
    folder = kaldi(write)
    assert rtscore.wer(folder, folder / "text", ref_format="kaldi").errors == 0


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"text": "Ann-0.5 a\n"}, r"segments:3: 'Zoë-2.0' is not in text"),
        ({"text": KALDI_FOLDER["text"] + "more a\n"}, r"text:4: 'more' is not in segments"),
        ({"segments": KALDI_FOLDER["segments"].replace("66.125", "-1")}, r"segments:2: an end of -1"),
        ({"segments": KALDI_FOLDER["segments"] * 2}, r"segments:4: the id"),
        ({"text": None, "utt2spk": "Ann-0.5 m\nAnn-64.0 m\nZoë-2.0 m\n"}, "has no speakers"),
    ],
)
def test_a_kaldi_folder_whose_files_disagree_is_refused(changes, message, write):
    with pytest.raises(InputError, match=message):
        rtscore.der(kaldi(write, **changes), HYPOTHESIS)


def test_a_workbook_gives_the_same_scores(write):
    for time in (float, Clock):
        rows = [["", "Minutes"], [], ["", "Speaker", "Start", "End", "Text"]]
        rows += [["", who, time(a), time(b), text.replace(" ", "\n")] for who, a, b, text in SEGMENTS]
        assert totals(write("a.xlsx", workbook(rows))) == totals(write("nameless", workbook(rows))) == totals(SEGMENTS)


def test_a_merged_speaker_is_that_of_each_row_and_merged_words_count_once(write):
    rows = [
        ["", "Duration:", "10 min"],
        ["", "Speaker", "Start", "End", "Text"],
        ["", "Ann", 0, 1, "so"],
        ["", "", 1, 2, "go on"],
    ]
    rows += [["", "Bo", 2, 3, "yes"], ["", "Bo", 3, 4, ""]]
    read = rtscore.load(write("a.xlsx", workbook(rows, merged=["B3:B4", "E5:E6"])))
    assert list(zip(read.speaker, read.text, strict=True)) == [
        ("Ann", "so"),
        ("Ann", "go on"),
        ("Bo", "yes"),
        ("Bo", ""),
    ]


def test_a_spreadsheets_error_is_no_word_and_no_speaker(write):
    head, turns = ["speaker", "start", "end", "text"], [("Ann", 0, 1, "so"), ("Bo", 1, 2, "go on")]
    path = write("a.csv", "speaker,start,end,text\nAnn,0,1,so\nBo,1,2,#NAME?\n")
    with pytest.raises(InputError, match=r":3: #NAME\? is a spreadsheet's error"):
        rtscore.wer(turns, path)
    assert rtscore.der(turns, path).error_rate == 0
    for row, column in ((["Bo", 1, 2, "=go on to MP3"], "D"), (["Bo", "=C2", 2, "go on"], "B")):
        with pytest.raises(InputError, match=f":3: the formula in column {column} has no value"):
            rtscore.wer(turns, write("a.xlsx", workbook([head, turns[0], row])))
    sheets = [["x"], ["=B1"]], [head, *turns, ["Total", "", "", "=ROWS(D2:D3)"]]
    assert rtscore.wer(turns, write("a.xlsx", workbook(*sheets, hidden=[1]))).errors == 0
    with pytest.raises(InputError, match="#ERROR!"):
        rtscore.wer(turns, write("a.csv", "speaker,text\nAnn,#ERROR!\n"))
    with pytest.raises(InputError, match="#N/A"):
        rtscore.der(turns, write("a.csv", "start,end,speaker\n0,1,Ann\n1,2,#N/A\n"))


def test_a_formulas_0_is_no_value_where_all_are_0_and_wait_to_be_worked_out(write):
    def starts(second, settings):
        rows = [["speaker", "start", "end"], ["Ann", "=E2/1000=0", 1], ["Bo", f"=E3/1000={second}", 2]]
        return rtscore.load(write("a.xlsx", workbook(rows, settings=settings))).start.tolist()

    pending = '<calcPr fullCalcOnLoad="1"/>'
    assert (starts(1, pending), starts(0, "")) == ([0, 1_000_000], [0, 0])
    with pytest.raises(InputError, match="has no value yet"):
        starts(0, pending)


def test_a_workbook_serves_wherever_a_csv_does(write):
    tables = {
        "metadata": [["recording", "room"], ["m", "a, b"], ["n", 2]],
        "severity": [["word", "weight"], ["budget", 1.125]],
        "keywords": [["budget"]],
    }
    sides = {"m": "the budget", "n": "a budget"}, {"m": "the bucket", "n": "a budget"}
    books = {name: write(f"{name}.xlsx", workbook(rows)) for name, rows in tables.items()}
    texts = {
        name: write(f"{name}.tsv", "\n".join("\t".join(map(str, row)) for row in rows)) for name, rows in tables.items()
    }
    result = rtscore.wer(*sides, by="room", **books).as_dict()
    assert result == rtscore.wer(*sides, by="room", **texts).as_dict()
    assert "a, b" in str(result["slices"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (workbook([["start", "end"], [0, 1]], [["start", "end"], [1, 2]]), r"several sheets \(Sheet1, Sheet2\)"),
        (workbook([["start", "end"], [Clock(60), Clock(5400)]]), r":2: the start '0h01'"),
        (workbook([["start", "end"], ["0,5", 1.204]]), r":2: the end '1\.204' could hold"),
        (workbook([["start", "end"], [0, 1]])[:-40], "cannot be opened"),
    ],
    ids=range(4),
)
def test_a_workbook_that_could_be_misread_is_refused(content, message, write):
    with pytest.raises(InputError, match=message):
        rtscore.load(write("a.xlsx", content))


def test_a_speakers_note_makes_no_channel(write):
    reference = "SPKR-INFO m 0 <NA> <NA> <NA> unknown A <NA> <NA>\n" + rttm([("A", 0, 4)])
    assert rtscore.der(write("a.rttm", reference), write("b.rttm", "SPEAKER m 0 0 4 <NA> <NA> x\n")).error_rate == 0


def test_no_break_spaces(write):
    assert rtscore.wer(["10 000 euros"], write("a.ctm", "m 1 0 1 10\u00a0000\nm 1 1 1 euros\u00a0\n")).errors == 0
    for name, content in {
        "a.stm": "m 1 Speaker\u00a01 0 2 a\u00a0b\n",
        "b.stm": "m\u00a01\u00a0A\u00a00\u00a02\u00a0a b c d e f\n",
        "a.rttm": "SPEAKER m 1 0 2 <NA> <NA> Speaker\u00a01 <NA> <NA>\n",
        "a.csv": "speaker,start\u00a0time,end\nAnn\u00a0Lee,0,1\nAnn Lee,1,2\n",
    }.items():
        reading = rtscore.load(write(name, content)).reading
        assert (reading.speakers, reading.start, reading.end) == (1, 0, 2), name


@pytest.mark.parametrize("header", ["CASE_SENSITIVE : 'F'", 'case_sensitive="F"', "case_sensitive: false"])
def test_a_glm_header_in_any_notation(header, write):
    glm = write("a.glm", f";;\n* {header}\nGREY => gray / [ ] __ [ ]\n")
    assert rtscore.wer(["a grey shed"], ["a gray shed"], glm=glm, normalize="none").errors == 0
    with pytest.raises(InputError, match=r"a\.glm:2: this header is neither"):
        rtscore.wer(["a"], ["a"], glm=write("a.glm", ";;\n* case_sensitive = 'maybe'\n"))


def test_mdtm_has_turns_among_other_records(write):
    table = rtscore.load(write("a.mdtm", "m 1 0 4 speaker NA unknown A\nm 1 1 1 filler NA filled_pause\n"))
    assert (len(table), table.reading.left_out) == (1, {"records of other types": 1})


REFERENCE = "0,1,0,40,10,200\n"
X, Y, Z = (
    math.cos(math.radians(40)) * math.cos(math.radians(10)),
    math.sin(math.radians(40)) * math.cos(math.radians(10)),
    math.sin(math.radians(10)),
)


@pytest.mark.parametrize(
    ("content", "name", "distance_error"),
    [
        ("0,1,40,10", None, None),
        ("0,1,0,40,10", None, None),
        ("0,1,3,40,10", None, None),
        ("0,1,40,10,3.0", "seld-distance", 0.5),
        (f"0,1,{X},{Y},{Z}", None, None),
        (f"0,1,0,{X},{Y},{Z}", None, None),
        (f"0,1,0,{X},{Y},{Z},3", None, 0.5),
        (f"frame,class,azimuth (rad),elevation\n0,1,{math.radians(40)},{math.radians(10)}", None, None),
        ("class;frame;Elevation [°];Azimuth [°];distance_mm\n1;0;10;40;3000", None, 0.5),
        ("frame,class,azimuth,elevation,distance (m)\n0,1,40,10,200", None, 99),
        ("frame,class,azimuth,elevation,distance (cm)\n0,1,40,10,20", None, 0.9),
    ],
)
def test_seld_layouts_give_one_direction(content, name, distance_error, write):
    files = write("ref.csv", REFERENCE), write("hyp.csv", content)
    if name:
        with pytest.raises(InputError, match=f"--hyp-format: .*{name} for azimuth, elevation, distance"):
            rtscore.seld(*files)
    result = rtscore.seld(*files, hyp_format=name)
    assert result.angle_error == pytest.approx(0, abs=1e-4)
    assert result.distance_error == pytest.approx(distance_error)


def test_stereo_has_no_elevation(write):
    reference = write("ref.csv", "frame,class,source,azimuth,distance,onscreen\n0,1,0,30,85,1\n")
    assert rtscore.seld(reference, write("hyp.csv", "0,1,0,-30,185,1\n")).angle_error == pytest.approx(60)
    with pytest.raises(InputError, match="seld-stereo"):
        rtscore.seld(reference, hypothesis := write("hyp.csv", "0,1,0,-30,85,1\n"))
    assert rtscore.seld(reference, hypothesis, hyp_format="seld-stereo").angle_error == pytest.approx(60)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("".join(f"{n},1,{n / 7:.3f},0.1\n" for n in range(20)).replace("0,1,0.000", "0,1,0.013"), "as radians"),
        ("frame,class,azimuth,colatitude\n0,1,40,80\n", "none is elevation"),
        ("frame,class,azimuth (gon),elevation\n0,1,40,10\n", "unit of 'azimuth"),
    ],
)
def test_seld_angles_that_could_be_misread_are_refused(content, message, write):
    with pytest.raises(InputError, match=message):
        rtscore.load(write("a.csv", content))


def test_seld_rows_among_other_things(write):
    reference = write("ref.csv", REFERENCE)
    for content in ("```csv\nframe,class,azimuth,elevation,note\n0,1,40,10,checked\n```\n", "0e0,1.0E+00,40,10\n"):
        assert rtscore.seld(reference, write("hyp.csv", content)).f_score == 1
    with pytest.raises(InputError, match=r":2: .*'#DIV/0!'"):
        rtscore.load(write("a.csv", REFERENCE + "#DIV/0!,1,0,40,10,200\n"))


@pytest.mark.parametrize("cell", ['"a b\nc"', '"a\tb c"', '"a\n\nb\tc"'])
def test_a_quoted_cell_of_a_tsv_may_hold_tabs_and_line_breaks(cell, write):
    path = write("a.tsv", f"```\nspeaker\tstart\tend\ttext\nA\t0\t1\t{cell}\nA\t1\t2\td\n```\n")
    result = rtscore.wer(path, ["a b c d"])
    assert (result.errors, result.warnings) == (0, ())


def test_the_rest_of_a_broken_row_is_not_taken_for_a_speaker(write):
    with pytest.raises(InputError, match=":3: this row has one cell"):
        rtscore.wer(write("a.csv", "speaker,start,end,text\nA,0,1,a b\nc\n"), ["a b c"])


def test_a_total_of_weights_is_no_word(write):
    def cost(rows):
        return rtscore.wer(["the total"], ["the"], severity=write("a.csv", f"word,weight\na,1\nb,2\n{rows}")).total

    assert cost("Total,3") == cost("") != cost("total,3")


@pytest.mark.parametrize("content", ["", "\n", ";; rules\n* case_sensitive = 'F'\n"])
def test_a_glm_without_rules_is_refused(content, write):
    with pytest.raises(InputError, match=r"a\.glm: holds no rules"):
        rtscore.wer(["a"], ["a"], glm=write("a.glm", content))
