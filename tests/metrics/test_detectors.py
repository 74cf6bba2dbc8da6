"""However a detector writes its answers, a perfect one and its inverse are told apart, or refused with the cause."""

import json

import pandas as pd
import pytest

import rtscore
from rtscore import InputError

REFERENCE = {"m": [("A", 0, 10), ("A", 20, 30)]}


def rows(yes, no, lost=(), length=0.5):
    return [(n / 2, n / 2 + length, no if 20 <= n < 40 else yes) for n in range(60) if n not in lost]


def csv(header, answers, before=""):
    return f"{header}\n" + "".join(f"{before}{start},{end},{value}\n" for start, end, value in answers)


def scored_rttm(answers):
    return "".join(f"SPEAKER m 1 {a} {b - a} <NA> <NA> speech {score} <NA>\n" for a, b, score in answers)


@pytest.mark.parametrize("answers", [(0.9, 0.1), (1, 0), ("True", "False"), ("speech", "nonspeech")])
@pytest.mark.parametrize("header", ["is_speech", "speech", "VAD", "p_speech", "P(speech)", "voiceActivity"])
@pytest.mark.parametrize("speaker", ["", "speaker,"])
def test_a_column_about_speech_is_read(header, answers, speaker, write):
    for values, error in ((answers, 0), (answers[::-1], 1.5)):
        text = csv(f"{speaker}start,end,{header}", rows(*values), speaker)
        assert rtscore.sad(REFERENCE, write("m.csv", text)).error_rate == error


def test_decisions_need_not_fill_the_time(write):
    records = [{"start": a, "end": b, "is_speech": said} for a, b, said in [(0, 10, True), (12, 14, False)]]
    for hypothesis in (records, pd.DataFrame(records), write("m.json", json.dumps(records))):
        assert rtscore.sad(REFERENCE, hypothesis).false_alarm == 0


def test_labels_that_are_scores_are_cut_in_any_format(write):
    for values, error in (((0.9, 0.1), 0), ((0.1, 0.9), 1.5)):
        as_rttm = "".join(f"SPEAKER m 1 {a} 0.5 <NA> <NA> {score} <NA> <NA>\n" for a, _, score in rows(*values))
        for hypothesis in (write("m.csv", csv("start,end,label", rows(*values))), write("m.rttm", as_rttm)):
            assert rtscore.sad(REFERENCE, hypothesis).error_rate == error


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("m.csv", csv("start,end,y_hat", rows(0.9, 0.1)), "unread column 'y_hat'"),
        ("m.csv", csv("start,end,p_nonspeech", rows(0.1, 0.9, [7])), "unread column 'p_nonspeech'"),
        ("m.csv", csv("speaker,start,end,label", rows(1, 0), "A,"), "unread column 'label'"),
        ("m.csv", csv("start,end,class", rows("talk", "silence")), "unread column 'class'"),
        ("m.csv", csv("start,end,label", rows(90, 10)), "labels may be scores"),
        ("m.csv", csv("start,end,label", rows(1, -1)), "--speech-labels 1"),
        ("m.csv", csv("start,end,label", rows(0.9, 0.1, [7])), "with holes.*--threshold"),
        ("m.rttm", scored_rttm(rows(0.9, 0.1, [7])), "with holes.*--threshold"),
        ("m.rttm", scored_rttm(rows(0.9, 0.1, range(3, 60, 4))), "with holes.*--threshold"),
        ("m.rttm", scored_rttm(rows(0.9, 0.1, length=0.25)), "with holes.*--threshold"),
        ("m.lab", "0 10 1\n10 20 0\n20 30 1\n", "--speech-labels 1"),
        ("m.lab", "".join(f"{a} {b} {said}\n" for a, b, said in rows(1, 0, [7])), "--speech-labels 1"),
    ],
    ids=lambda value: value[:20],
)
def test_what_may_be_a_detector_is_refused(name, text, cause, write):
    with pytest.raises(InputError, match=cause):
        rtscore.sad(REFERENCE, write(name, text))


def test_the_remedies_work(write):
    assert rtscore.sad(REFERENCE, write("m.rttm", scored_rttm(rows(0.9, 0.1, [7]))), threshold=0.5).missed == 0.5
    assert rtscore.sad(REFERENCE, write("m.lab", "0 10 1\n10 20 0\n20 30 1\n"), speech_labels="1").error_rate == 0


def test_speakers_and_their_other_columns_are_left_alone(write):
    assert rtscore.der(REFERENCE, {"m": [("1.1", 0, 10), ("1.2", 20, 30)]}).confusion == 10
    assert rtscore.sad(REFERENCE, write("m.csv", "start,end,snr\n0,10,12.5\n20,30,3\n")).error_rate == 0
    assert rtscore.sad(REFERENCE, write("m.csv", "start,end,n\n0,5,1\n5,10,2\n")).missed == 10


@pytest.mark.parametrize("answers", [(0.9, 0.1), (True, False)])
def test_an_unread_key_in_json_is_refused(answers, write):
    records = [{"start": a, "end": b, "y_hat": said} for a, b, said in rows(*answers)]
    for hypothesis in (records, write("m.json", json.dumps(records))):
        with pytest.raises(InputError, match="y_hat"):
            rtscore.sad(REFERENCE, hypothesis)


def test_unread_scores_for_each_speaker_stop_der_too():
    records = [{"speaker": who, "start": a, "end": b, "y_hat": said} for who in "AB" for a, b, said in rows(0.9, 0.1)]
    with pytest.raises(InputError, match="y_hat"):
        rtscore.der(REFERENCE, records)


@pytest.mark.parametrize(
    ("yes", "no", "step"),
    [
        *[(*each, 2) for each in [("active", "inactive"), ("Voice", "Non-voice"), ("talking", "pause"), ("on", "off")]],
        ("LABEL_1", "LABEL_0", 2),
        ("parole", "rien", 0.1),
        ("c2", "c7", 0.1),
    ],
)
def test_any_two_answers_that_fill_the_time_need_the_one_for_speech(yes, no, step):
    rows = [(yes if at // 4 % 2 else no, at * step, (at + 1) * step) for at in range(16)]
    reference = [("A", 4 * step, 8 * step), ("A", 12 * step, 16 * step)]
    with pytest.raises(InputError, match="--speech-labels"):
        rtscore.sad(reference, rows)
    assert rtscore.sad(reference, rows, speech_labels=[yes]).error_rate == 0


def test_two_speakers_in_frames_with_pauses_are_speakers():
    rows = [
        (who, at / 10, (at + 1) / 10) for who, first in (("Ann", 0), ("Bo", 200)) for at in range(first, first + 25)
    ]
    assert rtscore.sad([("A", 0, 2.5), ("B", 20, 22.5)], rows).error_rate == 0
