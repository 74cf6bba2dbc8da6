import io
import json
import random
import subprocess

import meeteval
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rtscore
from rtscore import InputError
from rtscore.formats.writing.writers import rttm_line
from tests.formats.results import TIMED
from tests.formats.samples import FULL, HYPOTHESIS
from tests.support import CASES, FIXTURES, edits

names = st.text("abé中م_.-=+1/", min_size=1, max_size=4)
times = st.integers(0, 1_800_000_000_000_000).map(lambda each: each / 1e6)
words = st.text("abé中م'\",;=1", min_size=1, max_size=4).filter(lambda each: not each.startswith(";;"))
row = st.fixed_dictionaries(
    {
        "recording": names,
        "channel": st.sampled_from("12"),
        "speaker": names,
        "start": times,
        "duration": st.floats(0, 90),
        "word": words,
    }
)
CARRIED = {
    "rttm": lambda each: each | {"word_type": "lex"},
    "ctm": lambda each: {key: value for key, value in each.items() if key != "speaker"},
    **dict.fromkeys(
        ("stm", "json", "csv"), lambda each: {"text" if key == "word" else key: value for key, value in each.items()}
    ),
}


def words_of(table):
    """The rows that have words, in no particular order."""
    columns = {name: values for name, values in table.take(table.text != "").as_columns().items() if name != "kind"}
    return sorted(zip(*columns.values(), strict=True)), list(columns)


@pytest.mark.parametrize("ending", CARRIED)
@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(rows=st.lists(row, min_size=1, max_size=5, unique_by=lambda each: each["speaker"]))
def test_writing_then_reading_loses_nothing(ending, rows, tmp_path_factory):
    path, original = (
        tmp_path_factory.mktemp("written") / f"out.{ending}",
        rtscore.load(list(map(CARRIED[ending], rows)), time_unit="s"),
    )
    assert [note for note in rtscore.convert(original, path) if "cannot hold" in note] == []
    # Rows of a few microseconds could count days.
    assert words_of(rtscore.load(path, time_unit="s")) == words_of(original)


@pytest.mark.parametrize("ending", ["rttm", "stm", "json", "csv"])
def test_a_converted_meeting_scores_the_same(ending, tmp_path):
    notes = rtscore.convert(FIXTURES / "ref.rttm", path := tmp_path / f"ref.{ending}")
    assert any("times of words" in note for note in notes) == (ending in ("stm", "json"))
    for metric in (rtscore.der, rtscore.cpwer):
        assert metric(path, FIXTURES / "v1.rttm").value == metric(FIXTURES / "ref.rttm", FIXTURES / "v1.rttm").value


def test_markup_survives_between_nist_formats_and_is_said_to_be_lost_elsewhere(write, tmp_path):
    original = write(
        "a.stm", "m 1 A 0 4 <O,F> <unk> (uh) { a b / c / @ } th-\nm 1 A 4 5 IGNORE_TIME_SEGMENT_IN_SCORING\n"
    )
    assert any("invented" in note for note in rtscore.convert(original, tmp_path / "b.ctm"))
    rtscore.convert(tmp_path / "b.ctm", tmp_path / "c.stm")
    assert not any("cannot hold" in note for note in rtscore.convert(original, tmp_path / "d.stm"))
    for name in ("b.ctm", "c.stm", "d.stm"):
        assert edits(rtscore.wer(tmp_path / name, [("x", 0, 4, "<unk> c there")], normalize="case")) == (4, 0, 0, 0)
    notes = " ".join(rtscore.convert(original, tmp_path / "e.json"))
    assert all(lost in notes for lost in ("alternatives", "optional words", "labels", "unscored time"))


def test_positions_convert_to_csv(tmp_path):
    folder = CASES / "sloc-worked-example"
    rtscore.convert(folder / "ref.txt", tmp_path / "ref.csv")
    assert (
        rtscore.sloc(tmp_path / "ref.csv", folder / "hyp.txt").total
        == rtscore.sloc(folder / "ref.txt", folder / "hyp.txt").total
    )


def test_what_would_corrupt_the_target_is_refused_and_leaves_it_alone(write):
    target = write("out.rttm", "earlier")
    with pytest.raises(InputError, match=r"'Ann Lee' holds a space.*--replace-spaces"):
        rtscore.convert([("Ann Lee", 0, 1)], target)
    with pytest.raises(InputError, match="like another"):
        rtscore.convert([("Ann Lee", 0, 1), ("Ann_Lee", 1, 2)], target, replace_spaces=True)
    with pytest.raises(InputError, match="has no times"):
        rtscore.convert(["hello"], target)
    assert [(each.name, each.read_text()) for each in target.parent.iterdir()] == [("out.rttm", "earlier")]


def test_an_input_is_never_overwritten(write, tmp_path):
    source = write("in/m.stm", FULL["m.stm"])
    (tmp_path / "link.stm").symlink_to(source)
    for given_as, target in ((source, source), (source.parent, source), (source, tmp_path / "link.stm")):
        with pytest.raises(InputError, match="never overwritten"):
            rtscore.convert(given_as, target)


def test_a_failed_write_leaves_the_earlier_file(write, monkeypatch):
    target = write("report.html", "earlier")

    def fill_the_disk(path, data):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("pathlib.Path.write_bytes", fill_the_disk)
    with pytest.raises(InputError, match="No space left"):
        rtscore.write_report(rtscore.der(HYPOTHESIS, HYPOTHESIS), target)
    assert [(each.name, each.read_text()) for each in target.parent.iterdir()] == [("report.html", "earlier")]


# Without -p, rttmValidator wants SPKR-INFO lines, which meeteval cannot read.
VALIDATORS = {"rttm": ["rttmValidator", "-p"], "stm": ["stmValidator"], "ctm": ["ctmValidator"]}
AWKWARD = [
    {"recording": "m", "channel": "0", "speaker": who, "start": start, "end": end, "word": word, "confidence": 1e-7}
    for who, start, end, word in [("A", 2, 3, "on"), ("A", 0, 2.5, "go"), ("B", 1, 2, "yes"), ("A", 5, 5, "now")]
]


def sources(write):
    spoken = [
        write(name, TIMED[name].replace("caf\\u00e9", "cafe").replace("Caf\\u00e9", "cafe"))
        for name in ("google-version-1.json", "deepgram-utterances.json", "whisper-whisperx.json")
    ]
    typed = write("typed.ctm", "m A 0 1 uh NA fp A\nm A 1 1 so NA lex A\nm A 2 1 laugh NA non-lex A\n")
    return [FIXTURES / "ref.rttm", FIXTURES / "v1.rttm", AWKWARD, *spoken, typed]


@pytest.mark.sctk
@pytest.mark.parametrize("ending", VALIDATORS)
def test_nists_validators_accept_what_is_written(ending, write, tmp_path):
    # The parentheses of an optional word are not English to ctmValidator.
    for source, language in zip(sources(write), [*["english"] * 6, "any"], strict=True):
        notes = rtscore.convert(source, path := tmp_path / f"out.{ending}")
        options = ["-l", language] if ending == "ctm" else []
        done = subprocess.run(["sctk", *VALIDATORS[ending], *options, "-i", path], capture_output=True, text=True)
        assert (done.returncode, [note for note in notes if "will object" in note]) == (0, []), (
            source,
            done.stdout[-500:],
        )


def is_valid_by_default(path):
    return subprocess.run(["sctk", "rttmValidator", "-i", path], capture_output=True).returncode == 0


@pytest.mark.sctk
def test_an_rttm_for_nist_needs_no_flag_of_the_validator(write, tmp_path):
    for source in sources(write):
        rtscore.convert(source, path := tmp_path / "out.rttm", to="rttm-nist")
        assert is_valid_by_default(path)


@pytest.mark.sctk
@pytest.mark.parametrize("name", ["Dr.X", "Zoë", "", "A+B", "Bo(2)", "a|b", "[A]", "x]", "who?"])
def test_speakers_are_declared_and_a_name_that_the_validator_misreads_is_noted(name, tmp_path):
    notes = " ".join(rtscore.convert([(name, 0, 1), ("C", 1, 2)], path := tmp_path / "out.rttm", to="rttm-nist"))
    assert is_valid_by_default(path) == ("will object" not in notes)
    assert rtscore.der([(name, 0, 1), ("C", 1, 2)], path).value == 0


@pytest.mark.parametrize("ending", ["rttm", "stm", "ctm", "json"])
def test_meeteval_reads_what_is_written_and_it_scores_the_same(ending, write, tmp_path):
    for source in sources(write):
        rtscore.convert(source, path := tmp_path / f"out.{ending}")
        assert len(meeteval.io.load(path))
        for metric in [rtscore.wer] if ending == "ctm" else [rtscore.cpwer, rtscore.der]:
            assert metric(source, path).value == 0, (source, metric)


@pytest.mark.parametrize("ending", ["stm", "json"])
def test_meeteval_gives_our_score_on_what_is_written(ending, tmp_path):
    paths = [tmp_path / f"{name}.{ending}" for name in ("ref", "v2")]
    for path in paths:
        rtscore.convert(FIXTURES / f"{path.stem}.rttm", path)
    theirs = sum(meeteval.wer.cpwer(*map(meeteval.io.load, paths)).values())
    assert theirs.errors == rtscore.cpwer(*paths, normalize="none").errors > 0


def test_seglst_always_has_what_meeteval_needs(tmp_path):
    for rows in ([("A", 0, 1)], [{"start": 0, "end": 1, "text": "hi"}]):
        rtscore.convert(rows, path := tmp_path / "out.json")
        assert json.loads(path.read_text())[0].keys() == {"session_id", "speaker", "start_time", "end_time", "words"}


def test_words_keep_their_order_though_their_times_do_not(write, tmp_path):
    words = [{"word": word, "start": start, "end": start + 1} for word, start in (("a", 2), ("b", 1), ("c", 3))]
    source = write("a.json", json.dumps({"segments": [{"start": 0, "end": 5, "words": words}]}))
    for ending in ("ctm", "rttm"):
        rtscore.convert(source, path := tmp_path / f"a.{ending}")
        assert rtscore.wer([("A", 0, 5, "a b c")], path).errors == 0


def test_what_a_validator_would_dislike_in_the_data_is_noted(tmp_path):
    notes = rtscore.convert([("A", -1, 1)], tmp_path / "out.rttm")
    assert notes == ["NIST's validator will object to negative times, written as in the input"]


@pytest.mark.sctk
@pytest.mark.parametrize("ending", ["stm", "ctm"])
def test_the_option_that_makes_a_validator_take_digits_and_punctuation_is_named(ending, tmp_path):
    notes = rtscore.convert([("A", 0, 1, "Well, 10 cafés?")], path := tmp_path / f"out.{ending}")
    assert any(f"{ending}Validator with -l any" in note for note in notes)
    assert subprocess.run(["sctk", *VALIDATORS[ending], "-l", "any", "-i", path], capture_output=True).returncode == 0


def test_a_line_of_rttm():
    assert rttm_line("m 1", "", 500_000, 2_000_001, "") == "SPEAKER m_1 1 0.500 1.500001 <NA> <NA> <NA> <NA> <NA>\n"


def is_valid(path, *options):
    command = ["sctk", *VALIDATORS[path.suffix[1:]], *options, "-i", path]
    return subprocess.run(command, capture_output=True).returncode == 0


@pytest.mark.sctk
@pytest.mark.parametrize("ending", ["stm", "ctm"])
def test_the_warnings_say_what_the_validator_will_take(ending, tmp_path):
    words = "it's ma'am o'clock 'em a. a.m. (uh) th- -ing x-ray %hesitation %uh 10 é $850 [laugh] <unk> & (5)"
    for word in words.split():
        notes = " ".join(rtscore.convert([("A", 0, 1, f"so {word}")], path := tmp_path / f"out.{ending}"))
        assert is_valid(path) == ("alidator" not in notes), word
        assert is_valid(path, "-l", "any") == ("will object" not in notes), word


@pytest.mark.sctk
def test_rttm_is_valid_unless_a_warning_says_otherwise(write, tmp_path):
    chance, verdicts = random.Random(1), set()
    for _ in range(20):
        text = f"NOSCORE m 1 {chance.choice([3, 10, 40])} 20 <NA> <NA> <NA> <NA>\n"
        for start in (0, 5, 10):
            who = chance.choice("AB")
            text += f"SPEAKER m 1 {start} {chance.choice([4, 5])} <NA> <NA> {who} <NA>\n"
            for offset in chance.sample(range(4), chance.randrange(3)):
                kind = chance.choice(["lex", "alpha"])
                text += f"LEXEME m 1 {start + offset} {chance.choice([0, 1])} go {kind} {who} <NA>\n"
        notes = " ".join(rtscore.convert(write("in.rttm", text), path := tmp_path / "out.rttm"))
        verdicts.add(verdict := is_valid(path))
        assert verdict == ("will object" not in notes), text
    assert verdicts == {True, False}


def test_standard_output_is_utf8_in_any_locale(monkeypatch):
    monkeypatch.setattr("sys.stdout", stream := io.TextIOWrapper(io.BytesIO(), "ascii", "backslashreplace"))
    rtscore.convert([("A", 0, 1, "café")], "-", to="stm")
    assert stream.buffer.getvalue().endswith("café\n".encode())
