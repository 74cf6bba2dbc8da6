"""Every row and word of an input is read, or counted as left out with the reason."""

import json
import os
import pickle

import pytest

import rtscore
from rtscore import InputError
from rtscore.formats.registry import formats
from rtscore.formats.tables.metadata import load_metadata
from tests.formats.samples import EVERY, KALDI_FOLDER, ONLY_TURNS, SEGMENTS, TURNS, workbook
from tests.support import rttm

# A sample of each format that the synthetic meeting is not saved in.
OTHERS = {
    "kaldi": "u1 a b\nu2 c\n",
    "lines": "a b\nc\n",
    "lab-words": "0 1 a\n1 2 sil\n",
    "uem": "m 1 0 9\n",
    "chil": "0.0 1 0 A 1000 1000 1500\n0.5 0 0 - - - -\n",
    "seld": "0,1,0,90,0,200\n1,1,0,45,10,210\n",
    "tum": "0.0 1.0 2.0 1.5 0 0 0 1\n0.1 1.0 2.0 1.5 0 0 0 1\n",
    "locata": "year\tmonth\tday\thour\tminute\tsecond\ttimestamps\tazimuth\n2017\t1\t1\t0\t0\t0\t0\t1.5\n",
    "document": "a b\nc\n",
    "transcript": "Ann: a b\nBo: c\nAnn: d\n",
}
ADDED = ["total 12\n", "# 1 hashtag\n", ";; checked\n", "Sum\n", "and so on\n", "Total,,,9\n", "7\n"]


def accounted(table):
    reading = table.reading
    return len(table), reading.words, sum(reading.left_out.values()), len(table.warnings)


# To Praat, whatever is neither quoted nor a number is no part of a TextGrid.
@pytest.mark.parametrize("name", [name for name in EVERY | OTHERS if name != "m.TextGrid"])
def test_an_added_line_is_read_or_counted_or_refused(name, write):
    content, options = (EVERY[name], {}) if name in EVERY else (OTHERS[name], {"format": name})
    clean = accounted(rtscore.load(write(name, content), **options))
    for line in ADDED:
        for changed in (line + content, content + line):
            try:
                table = rtscore.load(write(name, changed), **options)
            except InputError:
                continue
            assert accounted(table) != clean, changed


def test_every_format_of_lines_has_a_sample_here(write):
    """Other names for one reader need none, and JSON has no place for a stray line."""
    named = {each.name: each for each in formats()}
    read = {rtscore.load(write(name, content)).reading.format for name, content in EVERY.items()} | set(OTHERS)
    modules = {getattr(each.read, "func", each.read).__module__ for each in named.values()}
    sampled = {getattr(named[name].read, "func", named[name].read).__module__ for name in read}
    assert modules - sampled == {"rtscore.formats.nist.kaldi", "rtscore.formats.memory.arrays"}


@pytest.mark.parametrize("name", EVERY)
def test_the_summary_tells_the_meeting(name, write):
    reading = rtscore.load(write(name, EVERY[name])).reading
    assert (reading.recordings, reading.words) == (1, None if name in ONLY_TURNS else 6)
    assert reading.speakers == (None if name in ("m.ctm", "m.trn") else 2)
    assert (reading.start, reading.end) == ((None, None) if name == "m.trn" else (0.5, 66.125))
    assert pickle.loads(pickle.dumps(reading)) == reading
    assert json.loads(json.dumps(reading.as_dict())) == reading.as_dict()


def test_the_summary_is_one_line(write):
    table = "Minutes\n\nspeaker,start,end,text,room\nAnn,1,2,a b,x\nBo,2,4,c,x\nnoise,4,5,,x\nTotal,,,,\n"
    assert str(rtscore.load(write("a.csv", table)).reading) == (
        "csv, 1 recording, 2 speakers, 3 words, 1 to 4 s; left out: title rows (1), rows of totals (1), "
        "stretches labelled as silence (1); the columns room were not read"
    )


@pytest.mark.parametrize(
    ("last_rows", "scored"),
    [
        ("Sum,10,20", 20),
        ("Total,10,20", 20),
        ("Sum,10,20\nMean,20,21", 21),
        ("Sum,10,20\nTotal,14,34", 20),
        ("Total,4,14", 10),
        ("Total,4,14\nMean,2,7", 10),
        ("Total,,10", 10),
        (",Total,14", 10),
    ],
)
def test_a_row_with_times_of_its_own_is_data_whatever_its_name(last_rows, scored, write):
    path = write("a.csv", f"speaker,start,end\nAnn,0,4\nBo,4,10\n{last_rows}\n")
    assert rtscore.der(path, path).scored == scored


def test_a_folder_counts_the_files_that_it_passes_over(write, tmp_path):
    for name in ("ref/a.rttm", "elsewhere/b.rttm"):
        write(name, rttm([("A", 0, 4)], name[-6]))
    for name in ("a.wav", "README.md", ".DS_Store"):
        write(f"ref/{name}", "x")
    (tmp_path / "ref/linked").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "ref/loop").symlink_to(tmp_path / "ref")
    (tmp_path / "ref/gone.rttm").symlink_to(tmp_path / "nowhere")
    reading = rtscore.load(tmp_path / "ref").reading
    assert reading.recordings == 2
    assert reading.left_out == {
        "hidden files, READMEs and licences": 2,
        "files of other kinds": 1,
        "files or folders that cannot be read": 1,
    }


def test_a_subfolder_that_cannot_be_read_is_named(write, tmp_path, monkeypatch):
    def scandir(path, real=os.scandir):
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied", path)
        return real(path)

    write("ref/a.rttm", TURNS), write("ref/locked/b.rttm", TURNS)
    monkeypatch.setattr(os, "scandir", scandir)
    assert any("locked: cannot be read" in each for each in rtscore.der(tmp_path / "ref", SEGMENTS).warnings)


def test_a_kaldi_folder_and_a_workbook_are_summarised(write, tmp_path):
    for name, content in KALDI_FOLDER.items():
        write(f"data/{name}", content)
    assert str(rtscore.load(tmp_path / "data").reading) == (
        "kaldi-folder, 1 recording, 2 speakers, 6 words, 0.5 to 66.12 s; left out: files of other kinds (1)"
    )
    book = workbook([["old"]], [["These turns were marked in the spring"]], [["start", "end"], [0, 1]], hidden=[1])
    assert rtscore.load(write("a.xlsx", book)).reading.left_out == {"hidden sheets": 1, "sheets of notes": 1}


def test_a_label_that_is_a_word_stays(write):
    path = write("a.lab", "0 1 the\n1 2 sil\n2 3 silence\n3 4 [noise]\n4 5 music\n")
    assert rtscore.wer(path, ["the silence music"], ref_format="lab-words").errors == 0


def test_a_detectors_only_answer_is_not_taken_for_a_speaker(write):
    path = write("a.lab", "0 3 0\n")
    with pytest.raises(InputError, match="--speech-labels 1"):
        rtscore.sad([(1, 2)], path)
    assert rtscore.sad([(1, 2)], path, speech_labels="1").total.missed == 1
    assert rtscore.sad([(1, 2)], path, speech_labels="0").total.false_alarm == 2


def test_a_row_that_groups_the_columns_is_no_header(write):
    assert load_metadata(write("a.csv", "Who,Traits,\nspeaker,age,accent\nA,30,x\n"), "utf-8").columns["age"] == ["30"]
    assert load_metadata(write("a.csv", ",age,accent\nA,30,x\n"), "utf-8").columns["age"] == ["30"]
    with pytest.raises(InputError, match="two rows"):
        load_metadata(write("a.csv", "speaker,Traits,\n,age,accent\nA,30,x\n"), "utf-8")
