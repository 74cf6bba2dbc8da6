"""Tables as pandas, Praat and spreadsheets hand them on."""

import pandas as pd
import pytest

import rtscore
from rtscore import InputError

SAID = pd.DataFrame({"text": ["good morning all", "shall we start", "yes please"]})
TURNS = pd.DataFrame([("A", 0, 90), ("B", 90, 200), ("A", 200, 310)], columns=["speaker", "start", "end"])
SHAPES = {
    "frame": lambda frame, _: frame,
    "series": lambda frame, _: frame.text,
    "dictionary of series": lambda frame, _: frame.to_dict("series"),
    "json": lambda frame, save: save(frame.to_json()),
}


@pytest.mark.parametrize("ours", SHAPES)
@pytest.mark.parametrize("theirs", SHAPES)
def test_rows_in_another_order_pair_by_index_or_are_refused_in_every_container(ours, theirs, write):
    def score(heard):
        reference = SHAPES[ours](SAID, lambda text: write("ref.json", text))
        return rtscore.wer(reference, SHAPES[theirs](heard, lambda text: write("hyp.json", text))).errors

    assert score(SAID) == 0
    if ours == theirs == "series":
        assert score(SAID[::-1]) == 0
    else:
        with pytest.raises(InputError, match="sort_index"):
            score(SAID[::-1])


def test_columns_as_series_and_records_of_nanoseconds_keep_their_times():
    timed = TURNS.assign(**{each: TURNS[each].astype("timedelta64[s]").astype("m8[ns]") for each in ("start", "end")})
    for hypothesis in (TURNS.to_dict("series"), timed.to_records(index=False)):
        result = rtscore.der(TURNS, hypothesis)
        assert (result.error_rate, result.scored) == (0, 310)


@pytest.mark.parametrize(
    ("start", "saved"), [(0, "00:00:00,01:30:00\n01:30:00,03:20:00\n"), (1380, "23:00,24:30:00\n24:30:00,26:20:00\n")]
)
def test_minutes_that_a_spreadsheet_saved_as_hours_are_refused(start, saved, write):
    with pytest.raises(InputError, match="m:ss for hours"):
        rtscore.sad(*(sides := ([(start, start + 200)] * 2, write("hyp.csv", "start,end\n" + saved))))
    assert not rtscore.validate(*sides).valid


def test_blank_labels_between_the_others_are_not_speech(write):
    reference = [("A", 1, 4), ("B", 6, 9)]
    assert rtscore.sad(reference, write("a.lab", "0\t1\t\n1\t4\tspeech\n4\t6\t\n6\t9\tspeech\n")).error_rate == 0
    tier = [("", 0, 1), reference[0], ("", 4, 6), reference[1]]
    for metric in (rtscore.sad, rtscore.der):
        with pytest.raises(InputError, match="may be silence"):
            metric(reference, tier)
        assert metric(reference, tier, speech_labels="A,B").error_rate == 0


def test_validate_tells_of_labels_that_sad_would_refuse(write):
    (problem,) = rtscore.validate(write("a.csv", "start,end,label\n0,1,0\n1,4,1\n4,6,0\n")).problems
    assert "--speech-labels 1" in problem.message


@pytest.mark.parametrize("name", ["F", "other", "sp"])
def test_one_speaker_whose_name_could_be_an_answer_speaks(name):
    assert rtscore.sad([("A", 0, 9)], [(name, 0, 9)]).error_rate == 0


@pytest.mark.parametrize(("length", "lost"), [(0.1, {7, 31}), (0.2, set()), (0.09, set())])
def test_a_detectors_frames_may_overlap_or_lack_a_few(length, lost):
    rows = [("fg" if at // 10 % 2 else "bg", at / 10, at / 10 + length) for at in range(60) if at not in lost]
    with pytest.raises(InputError, match="--speech-labels"):
        rtscore.sad([("A", 1, 2)], rows)


@pytest.mark.parametrize(("format", "blanks"), [("kaldi", ()), (None, (1, 3))])
def test_a_column_of_confidences_is_no_word(format, blanks, write):
    lines = [f"{f'u{at} ' if format else ''}we go on\t{'' if at in blanks else 0.9}\n" for at in range(6)]
    with pytest.raises(InputError, match="column of numbers"):
        rtscore.wer(path := write("a.txt", "".join(lines)), path, ref_format=format, hyp_format=format)


def test_words_that_are_read_back_are_no_final_cues(write):
    said = ["At nine o'clock?", "At nine o'clock.", "In the big room?", "In the big room."]
    cues = [f"{at + 1}\n00:00:0{2 * at},000 --> 00:00:0{2 * at + 1},900\n{text}\n" for at, text in enumerate(said)]
    assert rtscore.wer([("A", 0, 8, " ".join(said))], write("a.srt", "\n".join(cues))).errors == 0


def test_a_locata_track_whose_times_were_rounded_onto_each_other_is_refused(write):
    rows = "".join(f"{at / 120:.2f}\t0.5\n" for at in range(12))
    with pytest.raises(InputError, match="more decimals"):
        rtscore.load(write("source_1.txt", "timestamps\tazimuth\n" + rows))
