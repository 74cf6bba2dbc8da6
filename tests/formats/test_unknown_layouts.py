"""A transcript in any layout gives its words, or is refused. Its times and labels are never scored."""

import itertools

import pytest

import rtscore

TURNS = [(1, 0, 2, "shall we start"), (2, 2, 4, "yes please"), (1, 5, 7, "the budget comes first"), (2, 7, 9, "good")]
REFERENCE = [(f"s{who}", start, end, words) for who, start, end, words in TURNS]


def written(layout):
    return "".join(layout.format(who=who, a=start, b=end, words=words) for who, start, end, words in TURNS)


@pytest.mark.parametrize(
    "layout",
    [
        "Speaker {who}: 00:0{a}\n{words}\n\n",
        "Speaker {who}: 00:00:0{a} {words}\n",
        "Guest{who}: {words} #00:00:0{b}-0#\n\n",
        "SPEAKER: S{who}\n{words}\n",
        "SPEAKER: S{who}\n{words}\n\n",
        "00:00:0{a},000 --> 00:00:0{b},000 [Speaker {who}]\n{words}\n\n",
        "00:00:0{a},000 --> 00:00:0{b},000 align:start Speaker {who}: {words}\n\n",
    ],
)
def test_these_layouts_give_their_speakers_and_words(layout, write):
    result = rtscore.cpwer(REFERENCE, write("a.txt", written(layout)))
    assert (result.errors, result.reference_words) == (0, 10)


TIMES = [
    "00:00:0{a}:00 - 00:00:0{b}:00",
    "00;00;0{a};00",
    "<00:0{a}>",
    "{{0:0{a}}}",
    "{a}.0\t{b}.0\t2.0",
    "@00:00:0{a}",
]


@pytest.mark.parametrize("time", TIMES)
@pytest.mark.parametrize("gap", [" ", "\t", "\n"])
def test_times_in_any_place_are_never_scored_as_words(time, gap, write):
    for parts in (*itertools.permutations([time, "Speaker {who}:", "{words}"]), (time, "{words}"), ("{words}", time)):
        if "{words}" in parts[:1] and len(parts) > 2:
            continue
        try:
            rows = rtscore.load(write("a.txt", written(gap.join(parts) + "\n")))
        except rtscore.InputError:
            continue
        assert "words" not in rows.facts or not any(map(str.isdigit, "".join(rows.text))), parts


def test_times_that_were_said_are_words(write):
    assert rtscore.load(write("a.txt", "we meet at 9:30\nor at 10:30\n")).reading.words == 7
    assert rtscore.load(write("b.txt", "Ann: 9:30 suits me\nBo: no\nAnn: 10:30 then\n")).reading.words == 6
    path = write("c.txt", "it took 1:02:03\nand then 1:04:05\n")
    with pytest.raises(rtscore.InputError, match=r"c.txt:1: .* pass --ref-format lines"):
        rtscore.wer(path, path)
    assert rtscore.wer(path, path, ref_format="lines").reference_words == 6


def test_a_label_track_with_a_further_column_is_refused_and_the_remedy_works(write):
    rows = written("{a}.0\t{b}.0\ts{who}\t{words}\n")
    for name in ("lab", "lab-words"):
        with pytest.raises(rtscore.InputError, match="more columns"):
            rtscore.load(write("a.txt", rows), format=name)
    assert rtscore.cpwer(REFERENCE, write("a.tsv", "start\tend\tspeaker\ttext\n" + rows)).errors == 0
