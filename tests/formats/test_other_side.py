"""Layout that was read as words, and that only the other side gives away."""

import random
import textwrap

import pytest

import rtscore
from rtscore import InputError

LINES = ["hello there everybody", "we sold 40 units in 3 weeks", "7 more than before", "then we can go on", "bring 2"]
PROSE = (
    "the committee reviewed several proposals before choosing which prototype deserved another month of careful testing"
    " because nobody wanted further delays during the winter when suppliers usually close their factories for repairs"
)


def spoken(lines):
    return [("A", at, at + 1, line) for at, line in enumerate(lines)]


@pytest.mark.parametrize("stamps", [[12, 15], [12, 15, 21, 26, 30], ["0:05"], ["1:05", "1:30", "1:42"]])
@pytest.mark.parametrize(
    ("layout", "format"),
    [
        ("{0} {1}", None),
        ("{0} {1}", "document"),
        ("{1} ({0})", None),
        ("{0}\n{1}", "document"),
        ("Ann: {1} {0}", "transcript"),
    ],
)
def test_stamps_that_the_other_side_does_not_say_are_refused(stamps, layout, format, write):
    path = write("a.txt", "\n".join(map(layout.format, stamps, LINES)))
    said = spoken(LINES[: len(stamps)])
    with pytest.raises(InputError, match=r"a\.txt"):
        rtscore.wer(said, path, hyp_format=format)
    with pytest.raises(InputError, match=r"a\.txt"):
        rtscore.wer(path, said, ref_format=format)


def test_stamps_show_through_errors_and_beside_numbers_that_were_said(write):
    path = write("a.txt", "12 hello there all\n40 units were sold\n15 how are you\n21 quite well thanks\n")
    heard = write("b.txt", "yellow there all\nforty units were sold\nwho are you\nquite well thanks\n")
    with pytest.raises(InputError, match=r"a\.txt:1: '12' stands where a time stamp does.*--ref-format lines"):
        rtscore.wer(path, heard, ref_format="document", hyp_format="document")
    assert rtscore.wer(path, heard, ref_format="lines").reference_words == 16


@pytest.mark.parametrize("heard", ["12 people came 15 more left", "twelve people came fifteen more left", "", "left"])
def test_numbers_that_were_said_or_missed_with_the_rest_are_words(heard, write):
    path = write("a.txt", "12 people came along to see it all today\n15 more left\n")
    heard = heard.replace("came", "came along to see it all today")
    assert rtscore.wer(path, spoken([heard]), ref_format="document").reference_words == 12


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("format", [None, "document", "transcript"])
def test_a_fixed_width_is_refused_and_a_wrap_at_spaces_is_not(format, seed, write):
    chance = random.Random(seed)
    text, width = " ".join(chance.choices(PROSE.split(), k=60)), chance.randint(30, 80)
    whole = "Ann: " * (format == "transcript") + text
    # Text below the last turn may be a remark.
    last, text = ("\nBo: yes", f"{text} yes") if format == "transcript" else ("", text)
    folded = write("a.txt", "\n".join(whole[at : at + width] for at in range(0, len(whole), width)) + last)
    with pytest.raises(InputError, match="fold -s"):
        rtscore.wer(spoken([text]), folded, hyp_format=format)
    wrapped = write("b.txt", textwrap.fill(whole, width).replace("\n", " \n") + last)
    assert rtscore.wer(spoken([text]), wrapped, hyp_format=format).errors == 0


def test_a_word_at_a_hyphen_that_neither_side_settles_is_refused(write):
    path = write("a.txt", "we saw the bud-\nget today")
    with pytest.raises(InputError, match=r"a\.txt:1: neither side shows whether 'bud- get' is one word or two"):
        rtscore.wer(path, ["we saw the fudge today"], ref_format="document")
    assert rtscore.wer(path, ["we saw the bud- get today"], ref_format="document").errors == 0


def test_wrapped_verbatim_text_has_a_remedy_among_the_options(write):
    path, said = write("a.txt", "so th- the follow-\nup is due"), ["so th- the follow-up is due"]
    with pytest.raises(InputError, match="--normalize english"):
        rtscore.wer(path, said, ref_format="document")
    result = rtscore.wer(path, said, ref_format="document", normalize="english")
    assert (result.errors, result.reference_words) == (0, rtscore.wer(said, said, normalize="english").reference_words)


def problems(*files):
    return [(each.severity, each.line, each.message) for each in rtscore.validate(*files).problems]


def test_validate_reports_the_order_of_rows_as_scoring_does(write):
    said = write("a.csv", "recording,utt,text\nm,u1,a b\nm,u2,c d\n")
    heard = write("b.csv", "recording,utt,text\nm,u2,c d\nm,u1,a b\n")
    with pytest.raises(InputError) as error:
        rtscore.wer(said, heard)
    assert problems(said, heard) == [("error", 3, error.value.message)]


def test_validate_reports_a_frozen_track_as_scoring_does(write):
    places = [1000 + 50 * at for at in range(60)]
    places[30:40] = [places[29]] * 10
    path = write(
        "a.csv", "time,x_mm,y_mm,z_mm\n" + "".join(f"{at / 10},{x},2000,1500\n" for at, x in enumerate(places))
    )
    with pytest.raises(InputError, match="--repeats") as error:
        rtscore.sloc(path, path)
    assert problems(path, path) == [("warning", error.value.line, error.value.message)]


def test_each_file_of_a_folder_is_held_against_its_own_recording(write):
    write("a.txt", "12 people came\n15 more left\n")
    folder = write("b.txt", "12 hello there\n15 how are you\n").parent
    said = {"b": spoken(["hello there how are you"]), "a": spoken(["12 people came 15 more left"])}
    with pytest.raises(InputError, match=r"b\.txt:1: '12' stands"):
        rtscore.wer(said, folder, hyp_format="document")


@pytest.mark.parametrize("format", [None, "document"])
def test_one_folded_line_is_refused_if_the_other_side_has_its_word(format, write):
    path = write("a.txt", f"{PROSE[:60]}\n{PROSE[60:80]}\nyes\n")
    with pytest.raises(InputError, match=r"a\.txt:1: .*'which'"):
        rtscore.wer(spoken([PROSE[:80], "yes"]), path, hyp_format=format)
    assert rtscore.wer(spoken([PROSE[:60], PROSE[60:80], "yes"]), path, hyp_format=format).errors == 0


@pytest.mark.parametrize("layout", ["{text}\t{number}", "{number}\t{text}", "{text}\t{number}\t"])
@pytest.mark.parametrize("numbers", [["0.91", "0.77", "0.85"], ["91%", "7%", "85%"], ["-1,5", "-2e-3", "0"], ["12"]])
@pytest.mark.parametrize("format", [None, "document"])
def test_a_column_of_numbers_is_refused_and_its_remedies_work(layout, numbers, format, write):
    lines = [layout.format(text=text, number=number) for text, number in zip(LINES, numbers, strict=False)]
    path = write("a.txt", "\n".join(lines))
    with pytest.raises(InputError, match=r"a\.txt:1: a tab sets off"):
        rtscore.wer(spoken(LINES[: len(numbers)]), path, hyp_format=format)
    assert rtscore.wer(spoken(lines), path, hyp_format="lines").errors == 0
    spaced = write("b.txt", "\n".join(lines).replace("\t", " "))
    assert rtscore.wer(spoken(lines), spaced, hyp_format="document").errors == 0


def test_a_column_of_numbers_is_refused_after_turns_and_beside_a_named_format(write):
    turns = write("a.txt", "Ann: good morning\t0.9\nBo: hello\t0.7\nAnn: shall we\t0.8\n")
    with pytest.raises(InputError, match="a tab sets off"):
        rtscore.wer(["good morning hello shall we"], turns)
    with pytest.raises(InputError, match="a tab sets off"):
        rtscore.wer(write("b.txt", "yes\nno\n"), write("c.txt", "yes\t0.9\nno\t0.7\n"), ref_format="lines")


@pytest.mark.parametrize("text", ["we expect growth in\n2020", "17\nthat is the price", "so\t12\nwe go\non\nand on"])
def test_a_number_among_lines_of_prose_is_a_word(text, write):
    assert rtscore.wer(text.split("\n"), write("a.txt", text)).errors == 0


def test_a_number_that_begins_many_lines_and_is_missed_in_one_is_no_stamp(write):
    said = ["0 yes", "0 I see", "well then", "0 right", "0 dear", "4 or so", "that is all"]
    heard = ["0 yes", "I see", "well then", "0 right", "0 dear", "or so", "that is all"]
    assert rtscore.wer(write("a.txt", "\n".join(said)), write("b.txt", "\n".join(heard))).errors == 2


def test_whole_numbers_before_a_tab_may_be_ids(write):
    with pytest.raises(InputError, match="--hyp-format kaldi"):
        rtscore.wer(["yes", "no"], write("a.txt", "7\tyes\n4\tno\n"))
