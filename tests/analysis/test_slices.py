import pytest

import rtscore
from rtscore import InputError
from tests.support import FIXTURES

TURNS = FIXTURES / "ref.rttm", FIXTURES / "v1.rttm"
MEETINGS = FIXTURES / "meetings.csv"


def numbers(counts):
    return {name: value for name, value in vars(counts).items() if isinstance(value, int | float)}


@pytest.mark.parametrize(
    ("metric", "by"),
    [
        (metric, by)
        for metric in ("der", "sad", "wer", "tcpwer", "tcorcwer", "sawer")
        for by in ("room,speaker", "overlap,duration")
    ]
    + [
        ("jer", "speaker"),
        ("clustering", "room"),
        ("changes", "recording_duration"),
        ("sloc", "speaker"),
        ("track", "room"),
    ],
)
def test_slices_add_up_to_the_total(metric, by):
    files = (FIXTURES / "ref.csv", FIXTURES / "v1.csv") if metric in ("sloc", "track") else TURNS
    result = getattr(rtscore, metric)(*files, metadata=MEETINGS, by=by, resamples=100)
    parts = [each.counts for each in result.slices[by].values()]
    assert numbers(sum(parts[1:], parts[0])) == pytest.approx(numbers(result.total))


def test_two_columns_cross():
    slices = rtscore.der(*TURNS, metadata=MEETINGS, by=["ROOM", "speaker"]).slices
    assert list(slices) == ["ROOM", "speaker", "ROOM,speaker"]
    assert slices["ROOM,speaker"]["large, chair"].scored + slices["ROOM,speaker"][
        "small, chair"
    ].scored == pytest.approx(slices["speaker"]["chair"].scored)


def test_whose_an_insertion_or_a_false_alarm_is():
    reference = [("A", 0, 2, "a b"), ("B", 6, 8, "c d")]
    hypothesis = [("x", 0, 3, "a b e"), ("y", 5, 8, "f c d"), ("z", 20, 21, "g")]
    for metric, name, expected in (
        (rtscore.der, "false_alarm", (1, 1, 1)),
        (rtscore.cpwer, "insertions", (1, 1, 1)),
        (rtscore.wer, "insertions", (1, 2)),
    ):
        assert (
            tuple(
                getattr(each, name) for each in metric(reference, hypothesis, by="speaker").slices["speaker"].values()
            )
            == expected
        )


def test_rows_without_metadata_form_a_slice(write):
    metadata = write("speakers.csv", "Who took part\n\nname;sex\nCHAIR;F\ndesign;\n")
    slices = rtscore.der(*TURNS, metadata=metadata, by="sex").slices["sex"]
    assert list(slices)[:2] == ["F", "(no metadata)"]
    assert slices["F"].scored == rtscore.der(*TURNS, by="speaker").slices["speaker"]["chair"].scored


def test_stm_label_categories(write):
    header = ';; CATEGORY "1" "Sex" ""\n;; LABEL "F" "Female" ""\n;; LABEL "M" "Male" ""\n'
    reference = write("ref.stm", header + "m 1 A 0 1 <O,f> a b\nm 1 B 1 2 <O,M> c\nm 1 C 2 3 <O> d\n")
    slices = rtscore.wer(reference, [("x", 0, 3, "a x c d")], by="sex").slices["sex"]
    assert {name: each.error_rate for name, each in slices.items()} == {"F": 0.5, "M": 0, "(no label)": 0}


@pytest.mark.parametrize(
    ("table", "by", "message"),
    [
        ("id,twin,site\nm,n,a\nn,m,b\n", "site", "--metadata-key"),
        ("id,site\nm,a\nm,b\n", "site", r":3: this row's site is 'b'"),
        ("id,site\np,a\n", "site", "no column of id, site holds the ids"),
        ("id,site\nm,a\n", "sight", "no such column"),
    ],
)
def test_metadata_that_does_not_fit_is_refused(table, by, message, write):
    turns = {name: [("Ann", 0, 1)] for name in "mn"}
    with pytest.raises(InputError, match=message):
        rtscore.der(turns, turns, metadata=write("meta.csv", table), by=by)
