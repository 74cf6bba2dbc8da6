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
        rtscore.sad([(start, start + 200)] * 2, write("hyp.csv", "start,end\n" + saved))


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
