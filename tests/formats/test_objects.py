"""What people hold in Python."""

import dataclasses
from collections import namedtuple
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from pyannote.core import Annotation, Segment

import rtscore
from rtscore import InputError
from tests.formats.samples import HYPOTHESIS, SEGMENTS

COLUMNS = ["speaker", "start", "end", "text"]
FRAME = pd.DataFrame(SEGMENTS, columns=COLUMNS)


def annotation(uri, *turns):
    made = Annotation(uri=uri)
    for who, start, end in turns:
        made[Segment(start, end)] = who
    return made


def as_timedeltas(frame):
    times = {f"{name}_ms": pd.to_timedelta(frame[name], unit="s") for name in ("start", "end")}
    return frame.drop(columns=["start", "end"]).assign(**times)


SAME = {
    "records with lists of words": [
        {"speaker": w, "start": a, "end": b, "words": t.split()} for w, a, b, t in SEGMENTS
    ],
    "timedelta columns with a unit in their header": as_timedeltas(FRAME),
    "timedeltas": [(w, timedelta(seconds=a), timedelta(seconds=b), t) for w, a, b, t in SEGMENTS],
    "numpy's timedeltas": [(w, *(np.timedelta64(int(s * 1000), "ms") for s in (a, b)), t) for w, a, b, t in SEGMENTS],
    "times as text": [(w, str(a), str(b), t) for w, a, b, t in SEGMENTS],
    "named tuples": [namedtuple("Row", COLUMNS[::-1])(*row[::-1]) for row in SEGMENTS],
    "columns": FRAME.to_dict("list"),
    "an array of objects": FRAME.to_numpy(),
    "a structured array": FRAME.to_records(index=False),
    "an index of speakers": FRAME.set_index(["speaker", "start"]),
    "a Series of recordings": pd.Series({"m": SEGMENTS}),
    "Whisper's result": {"text": "", "language": "en", "segments": FRAME.to_dict("records")},
}


@pytest.mark.parametrize("name", SAME)
def test_the_container_changes_nothing(name):
    for metric in (rtscore.der, rtscore.tcpwer):
        assert metric(SAME[name], HYPOTHESIS).total == metric(SEGMENTS, HYPOTHESIS).total


def test_annotations_with_one_id_are_not_merged():
    with pytest.raises(InputError, match="two of these have the id 'm'"):
        rtscore.der([annotation("m", ("A", 0, 4)), annotation("m", ("B", 0, 4))], [("x", 0, 4)])


def test_a_recording_with_no_turns_has_its_errors_counted():
    hypothesis = {"m": [("x", 0, 4)], "n": [("x", 0, 3)]}
    for reference in ([annotation("m", ("A", 0, 4)), annotation("n")], {"m": [("A", 0, 4)], "n": []}):
        assert rtscore.der(reference, hypothesis).false_alarm == 3
    assert rtscore.wer({"m": ["a"], "n": []}, {"m": "a", "n": "b c"}).insertions == 2


CHANCE = np.random.default_rng(0)
FRAMES = {
    "scores": CHANCE.random((50, 3)),
    "of two": CHANCE.random((50, 2)),
    "of four": CHANCE.random((50, 4)),
    "of one": CHANCE.random(50),
    "logits": CHANCE.normal(size=(50, 3)) * 4,
    "decisions": np.tile([0, 0, 1], (50, 1)),
    "decisions of four": np.tile([0, 0, 1, 1], (50, 1)),
    "flags": CHANCE.random((50, 3)) > 0.5,
    "lists": np.tile([0, 0, 1], (50, 1)).tolist(),
}


@pytest.mark.parametrize("name", FRAMES)
def test_frames_are_not_taken_for_turns(name):
    with pytest.raises(InputError, match=r"rtscore\.Frames\(scores, step"):
        rtscore.der(SEGMENTS, FRAMES[name])


def test_arrays_of_turns_and_of_positions():
    assert rtscore.der([("A", 0, 4), ("B", 4, 9)], np.array([[7, 0, 4], [8, 4, 8]])).missed == 1
    assert rtscore.sad([("A", 0, 4)], np.array([[0.0, 3.0]])).missed == 1
    assert rtscore.sad([[0, 0.5], [0.75, 1]], [(0, 0.5)]).missed == 0.25
    track = np.array([[time, 1000, 2000, 1500] for time in np.arange(0, 5, 0.5)])
    moved = track + np.array([0, 30, 40, 0])
    assert rtscore.sloc(track, moved).value == rtscore.sloc(track, list(map(tuple, moved))).value == pytest.approx(50)


@pytest.mark.parametrize(
    "tokens",
    [
        [["room", "1", "2", "please"]],
        [("room", "1", "2", "please")],
        [["room", "1", "2", "please"], ["gate", "3", "4", "now"]],
        [["room", "1", "2"], [], ["a"]],
        [[7, 1, 2], [3, 4, 5]],
        np.array([[7, 1, 2], [3, 4, 5]]),
    ],
)
def test_lists_of_tokens(tokens):
    result = rtscore.wer(tokens, [" ".join(map(str, each)) for each in tokens])
    assert (result.reference_words, result.errors) == (sum(map(len, tokens)), 0)


def test_tokens_or_segments_is_not_guessed():
    with pytest.raises(InputError, match="could be tokens"):
        rtscore.wer([["A", "0.5", "2.0", "yes"]], ["yes"])


def test_words_that_are_not_text_are_refused():
    with pytest.raises(InputError, match="not text"):
        rtscore.wer([{"recording": "m", "text": {"a": 1}}], ["a"])


@pytest.mark.parametrize("index", [["u", "v", "w"], [7, 3, 5], None])
def test_two_series_pair_by_id_and_a_list_by_position(index):
    series = pd.Series(["a b", "c", "d e f"], index=index)
    backwards = series.iloc[::-1]
    assert rtscore.wer(series, backwards).errors == rtscore.wer(backwards, series).errors == 0
    assert rtscore.wer(backwards, list(backwards)).errors == 0
    assert rtscore.wer(backwards, series.to_dict()).errors == rtscore.wer(series.to_dict(), backwards).errors == 0


def test_a_missing_value_in_a_series_is_an_empty_utterance():
    assert rtscore.wer(pd.Series(["a", "b"]), pd.Series(["a", None])).deletions == 1


def test_an_index_keeps_recordings_apart():
    both = pd.concat({"m": FRAME, "n": FRAME})
    with pytest.raises(InputError, match="Name it 'recording'"):
        rtscore.load(both)
    assert rtscore.load(both.rename_axis(["recording", None])).reading.recordings == 2


def test_integer_ids_by_recording():
    assert rtscore.wer({"u": [1, 2], "v": np.array([3])}, {"v": [3], "u": [1, 4]}).errors == 1


def test_a_lone_number_is_refused():
    with pytest.raises(InputError):
        rtscore.wer(["a"], np.array(3.0))


@pytest.mark.parametrize("before", [("u1",), ("meeting", "Ann")])
def test_a_name_before_a_text_is_not_scored_as_a_word(before):
    with pytest.raises(rtscore.InputError, match="an id or a speaker before them"):
        rtscore.wer([(*before, "good morning")], [(*before, "good evening")])


def test_dataclasses_are_records_as_faster_whisper_yields_them():
    word = dataclasses.make_dataclass("Word", ["start", "end", "word", "probability"])
    segment = dataclasses.make_dataclass("Segment", ["id", "seek", "start", "end", "text", "tokens", "words"])
    pieces = [word(0.0, 0.5, " gaz", 0.9), word(0.5, 1.0, "pacho", 0.9), word(1.0, 2.0, " now", 0.8)]
    for words in (pieces, None):
        segments = (each for each in [segment(1, 0, 0.0, 2.0, " gazpacho now", [5, 6, 7], words)])
        result = rtscore.wer([("Ann", 0.0, 2.0, "gazpacho right now")], segments)
        assert (result.errors, result.deletions) == (1, 1)
