"""What shows late in an input, or only against the other side, counts as what shows at once."""

import json
import random
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import rtscore
from rtscore import InputError
from tests.formats.samples import lines
from tests.formats.test_pieces import LAYOUTS, in_a_row, wrapped
from tests.formats.test_transcripts import TIMED_LINES

TABLES = ["chunks.json", "texts.json", "quoted.csv"]


def said(table):
    return " ".join(table.text).split()


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("label", ["Speaker 1:", "[SPEAKER_00]:", "(speaker 0)", "SPEAKER_00", "[Ann]:"])
def test_a_late_label_is_no_word(name, label, write):
    table = rtscore.load(write(name, LAYOUTS[name](in_a_row(*["go on"] * 60, f"{label} stop"))))
    assert (said(table), table.reading.speakers) == (["go", "on"] * 60 + ["stop"], 1)


@pytest.mark.parametrize("more", [{}, {"recording": "m"}])
def test_names_count_though_the_first_row_has_none(more):
    texts = ["well", "Ann: hi", "Bo: yes", "Ann: so", "Bo: no"]
    table = rtscore.load([{"start": a, "end": b, "text": text, **more} for a, b, text in in_a_row(*texts)])
    assert table.speaker.tolist() == ["", "Ann", "Bo", "Ann", "Bo"]


def test_a_speaker_does_not_go_on_into_another_recording():
    rows = [("m", "Speaker 1: hi"), ("n", "so"), ("n", "Speaker 2: no"), ("m", "yes")]
    table = rtscore.load([{"recording": name, "text": text} for name, text in rows])
    assert table.speaker.tolist() == ["Speaker 1", "", "Speaker 2", "Speaker 1"]


@pytest.mark.parametrize("end", ["Speaker 1: stop\n", "**Speaker 1:** stop\n", "```\n", "Ann: hi\nBo: yes\n" * 400])
def test_what_would_put_plain_text_in_doubt_does_so_at_its_end(end, write):
    path = write("a.txt", f"{'go on and on ' * 4}\n" * 3000 + end)
    with pytest.raises(InputError, match="--ref-format lines"):
        rtscore.load(path)


@pytest.mark.parametrize(
    ("name", "line", "last"), [("text", "utt_{} go on", "and on"), ("a.txt", "go on (utt_{})", "and on (laughs)")]
)
def test_a_late_line_without_an_id_gives_up_no_word(name, line, last, write):
    with pytest.raises(InputError, match="--ref-format lines"):
        rtscore.load(write(name, "\n".join([*map(line.format, range(120)), last])))


def test_spaces_within_quotes_count_wherever_they_begin(write):
    rows = in_a_row("好" * 50_000, " we", " had", " gaz", "pacho")
    assert said(rtscore.load(write("a.csv", LAYOUTS["quoted.csv"](rows))))[-1] == "gazpacho"


def spoken_tokens(chance, most_tokens):
    words = [
        ["".join(chance.choices("abcdefghij", k=chance.randint(2, 4))) for _ in range(chance.randint(1, most_tokens))]
        for _ in range(200)
    ]
    return [token for first, *rest in words for token in (f" {first}", *rest)], " ".join(map("".join, words))


@pytest.mark.parametrize("limit", [1, 16, 42])
@pytest.mark.parametrize("most_tokens", [2, 4, 14])
def test_whisper_cpps_plain_text_is_joined_or_refused(limit, most_tokens, write):
    tokens, text = spoken_tokens(random.Random(limit), most_tokens)
    path, reference = write("a.txt", "\n".join(wrapped(tokens, limit)) + "\n"), [("A", 0, 99, text)]
    with pytest.raises(InputError, match="--hyp-format document"):
        rtscore.wer(reference, path, hyp_format="lines")
    if most_tokens > 4 and limit > 1:
        with pytest.raises(InputError, match="Join them"):
            rtscore.wer(reference, path, hyp_format="document")
    else:
        assert rtscore.wer(reference, path, hyp_format="document").errors == 0


def test_whisper_cpps_plain_text_with_speakers_is_joined(write):
    tokens = [(0, " we"), (0, " had"), (0, " gaz"), (0, "pacho"), (1, " in"), (1, "deed")]
    path = write("a.txt", lines(lambda who, token: f"(speaker {who}){token}", tokens))
    assert rtscore.cpwer([("A", 0, 1, "we had gazpacho"), ("B", 1, 2, "indeed")], path).errors == 0


def test_lines_that_pair_by_number_and_indented_prose_join_nothing(write):
    assert rtscore.wer(["yes", "no", "up"], write("a.txt", " yes\nno\n up\n")).errors == 0
    prose = "  we go on\nand on it\n  goes so\nfar away"
    assert said(rtscore.load(write("b.txt", prose), format="document")) == prose.split()


TOKEN_FORMS = {
    "lists": lambda tokens: [tokens],
    "by id": lambda tokens: {"u": tokens},
    "array by id": lambda tokens: {"u": np.array(tokens)},
    "series": lambda tokens: pd.Series([tokens]),
    "record": lambda tokens: [{"speaker": "A", "words": tokens}],
    "frame": lambda tokens: pd.DataFrame({"speaker": ["A"], "text": [np.array(tokens)]}),
    "words": lambda tokens: {
        "segments": [{"words": [{"word": w, "start": a, "end": b} for a, b, w in in_a_row(*tokens)]}]
    },
    "chunks": lambda tokens: {"chunks": [{"text": w, "timestamp": [a, b]} for a, b, w in in_a_row(*tokens)]},
}


@pytest.mark.parametrize("form", TOKEN_FORMS)
@pytest.mark.parametrize("place", [0, 1, 3])
def test_a_stray_space_joins_nothing(form, place):
    def heard(count):
        return TOKEN_FORMS[form]([" go" if n == place else "go" for n in range(count)])

    assert said(rtscore.load(heard(20))) == ["go"] * 20
    with pytest.raises(InputError, match="strip the spaces"):
        rtscore.load(heard(4))
    assert said(rtscore.load(TOKEN_FORMS[form]([" we", " had", " gaz", "pacho"]))) == ["we", "had", "gazpacho"]


def test_a_scorer_and_a_file_take_a_stray_space_alike(write):
    tokens = ["go", " go", *["go"] * 18]
    assert rtscore.scorer("wer")("go " * 20, tokens).errors == 0
    assert said(rtscore.load(write("a.json", json.dumps([{"speaker": "A", "words": tokens}])))) == ["go"] * 20
    with pytest.raises(InputError, match="strip the spaces"):
        rtscore.scorer("wer")("go go go", tokens[:3])


def test_the_other_utterances_show_that_a_lone_space_is_whispers():
    tokens = {"a": [" gaz", "pacho"], "b": [" yes", " please"]}
    assert said(rtscore.load(tokens)) == said(rtscore.load(list(tokens.values()))) == ["gazpacho", "yes", "please"]


@pytest.mark.parametrize("number", [10**400, Fraction(10**400), 1j])
def test_a_number_that_no_float_holds_is_refused(number):
    for rows in ([[0, number]], [(0, number, 1, 1)], {"m": [[1, 0, number]]}, np.array([[0, number]], object)):
        with pytest.raises(InputError, match="too large for a float"):
            rtscore.der(rows, rows)


@pytest.mark.parametrize("name", TIMED_LINES)
def test_a_clips_lone_names_are_refused_where_they_may_have_been_said(name, write):
    clip = write(name, TIMED_LINES[name](["Problem: no time", "Solution: hurry"]))
    for other in (["problem no time solution hurry"], ["problem no time"], ["problems no time solutions hurry"]):
        for sides in ((other, clip), (clip, other)):
            with pytest.raises(InputError, match=r"only once before a colon \(Problem, Solution\)"):
                rtscore.wer(*sides)
    spoken = [("A", 0, 2, "problem no time solution hurry")]
    with pytest.raises(InputError, match="only once before a colon"):
        rtscore.cpwer(spoken, clip)
    assert rtscore.wer(spoken, write(name, TIMED_LINES[name](["Problem no time", "Solution hurry"]))).errors == 0


def test_a_clips_lone_names_stand_where_the_other_side_bears_them_out(write):
    clip = write("a.srt", TIMED_LINES["a.srt"](["Ann: hi Bo", "Bo: yes"]))
    assert rtscore.wer(clip, ["hi Bo yes"]).errors == rtscore.cpwer(clip, clip).errors == 0
    assert rtscore.wer([("Ann", 0, 1, "oh well hi Bo"), ("Bo", 1, 2, "yes")], clip).errors == 2


def test_lone_names_are_judged_beside_labels_and_by_recording(write):
    clip = write("a/m.srt", TIMED_LINES["a.srt"](["[SPEAKER_00]: so", "Problem: late"]))
    write("a/n.srt", TIMED_LINES["a.srt"](["Ann: hi", "Bo: a problem"]))
    with pytest.raises(InputError, match=r"m.srt.*\(Problem\)"):
        rtscore.wer({"m": "so problem late", "n": "hi a problem"}, clip.parent)
    assert rtscore.wer({"m": "so late", "n": "hi a problem"}, clip.parent).errors == 0


def test_speakers_and_recordings_may_be_called_x_and_y():
    for names in ("xy", "XY", ("tx", "ty")):
        ours, theirs = (dict(zip(names, ids, strict=True)) for ids in ([[1, 2], [3, 4]], [[1, 2], [3, 5]]))
        assert rtscore.scorer("cpwer")(ours, theirs).errors == rtscore.wer(ours, theirs).errors == 1
    columns = {"speaker": [1, 2], "start": [0, 1], "end": [1, 2]}
    with pytest.raises(InputError, match="has no words"):
        rtscore.scorer("cpwer")(columns, columns)


def test_whole_numbers_under_t_x_y_and_z_are_positions():
    track = {"t": [0, 1, 2], "x": [1000] * 3, "y": [2000] * 3, "z": [1500] * 3}
    floats = {name: list(map(float, values)) for name, values in track.items()}
    assert rtscore.scorer("sloc")(track, track) == rtscore.scorer("sloc")(floats, floats)


def test_two_clips_with_the_same_lone_names_have_speakers(write):
    ours, theirs = (write(f"{last}/a.srt", TIMED_LINES["a.srt"](["Ann: no time", f"Bo: {last}"])) for last in "xy")
    assert rtscore.wer(ours, theirs).error_rate == 1 / 3


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("text", ["Speaker? No, microphone.", "Speaker-A is off"])
def test_a_sentence_may_begin_with_the_word_speaker(name, text, write):
    assert said(rtscore.load(write(name, LAYOUTS[name](in_a_row("go on", text))))) == ["go", "on", *text.split()]


@pytest.mark.parametrize(
    "pieces", ["▁we ▁had ▁gaz pa cho", "we Ġhad Ġgaz pa cho", "we had gaz ##pa ##cho", "gaz@@ pa@@ cho"]
)
def test_a_tokenisers_pieces_are_never_held_against_words(pieces):
    for sides in ((["we had gazpacho"], [pieces.split()]), ([pieces], ["we had gazpacho"])):
        with pytest.raises(InputError, match="Decode them"):
            rtscore.wer(*sides)
    assert rtscore.wer([pieces.split()], [pieces.split()[:-1]]).errors == 1


@pytest.mark.parametrize(
    ("words", "pieces"),
    [
        ("yes", "▁yes"),
        ("il ġurnata kienet", "▁il ▁ġur nata ▁kien et"),
        ("il ġurnata kienet", "il ĠÄ¡ur nata Ġkien et"),
        ("we had gazpacho", "we had gazpa ##cho"),
        ("we had gaz ##pa ##cho", "▁we ▁had ▁gaz pacho"),
        ("да нет да", "Ð´Ð° ĠÐ½ÐµÑĤ ĠÐ´Ð°"),
    ],
)
def test_neither_few_pieces_nor_a_mark_on_the_other_side_hide_them(words, pieces):
    with pytest.raises(InputError, match="Decode them"):
        rtscore.wer([words], [pieces])


@pytest.mark.parametrize("mark", "▁Ġ")
def test_pieces_on_both_sides_are_scored_however_long_their_words(mark):
    assert rtscore.wer([f"{mark}c a t a s"], [f"{mark}a {mark}a"]).errors == 5
    assert rtscore.wer([f"{mark}a {mark}a"], [""]).errors == 2


@pytest.mark.parametrize(("heard", "errors"), [("ġanni u ġorġ", 0), ("Gianni u Giorgio", 2), ("Ganni u Gorg", 2)])
def test_a_letter_of_maltese_is_no_mark(heard, errors):
    said = "Ġanni u Ġorġ"
    assert rtscore.wer([said], [heard]).errors == rtscore.scorer("wer")(heard, said).errors == errors


@pytest.mark.parametrize(
    "value", [lambda n: [[n, 1]], lambda n: {n: "a"}, lambda n: [("A", 0, n, "a")], lambda n: [{"id": n, "text": "a"}]]
)
def test_an_integer_too_long_to_write_is_refused(value):
    for score in (rtscore.wer, rtscore.scorer("cpwer")):
        with pytest.raises(InputError, match="thousands of digits"):
            score(value(10**5000), value(10**5000))
