"""Words that cues and chunks cut apart or leave whole, and clocks that start again."""

import json
import random

import numpy as np
import pandas as pd
import pytest
from rapidfuzz.distance import Levenshtein

import rtscore
from rtscore import InputError
from rtscore.formats.memory.one_recording import as_text
from tests.formats.results import cpp
from tests.formats.samples import clock, lines


def flat(key):
    return lambda rows: json.dumps([{key: text, "start": a, "end": b} for a, b, text in rows])


# Each takes rows of (start, end, text).
LAYOUTS = {
    "a.srt": lambda rows: lines(lambda a, b, text: f"1\n{clock(a, ',')} --> {clock(b, ',')}\n{text}\n", rows),
    "console.txt": lambda rows: lines(lambda a, b, text: f"[{clock(a)} --> {clock(b)}]  {text}", rows),
    "chunks.json": lambda rows: json.dumps({"chunks": [{"timestamp": [a, b], "text": text} for a, b, text in rows]}),
    "cpp.json": lambda rows: json.dumps({"transcription": [cpp("", *row) for row in rows]}),
    "words.json": flat("word"),
    "texts.json": flat("text"),
    "quoted.csv": lambda rows: "start,end,text\n" + lines(lambda a, b, text: f'{a},{b},"{text}"', rows),
    "words.csv": lambda rows: "word,start,end\n" + lines(lambda a, b, text: f"{text},{a},{b}", rows),
}


def in_a_row(*texts, pause=0):
    return [(n * (1 + pause), n * (1 + pause) + 1, text) for n, text in enumerate(texts)]


@pytest.fixture
def said(write):
    return lambda name, rows: " ".join(rtscore.load(write(name, LAYOUTS[name](rows))).text)


@pytest.mark.parametrize("name", LAYOUTS)
def test_pieces_are_joined_and_counted(name, write):
    table = rtscore.load(write(name, LAYOUTS[name](in_a_row(" gaz", "pacho", " follow", "-up"))))
    assert (table.text.tolist(), table.end.tolist()) == (["gazpacho", "follow-up"], [2_000_000, 4_000_000])
    assert table.reading.left_out == {"breaks within words, whose pieces were joined": 2}


@pytest.mark.parametrize("name", LAYOUTS)
@pytest.mark.parametrize("texts", [[" so", " hello", "my"], ["it was 3", ".5 is next"], ["are you coming", "-yes"]])
def test_no_word_spans_a_pause(name, texts, said):
    assert len(said(name, in_a_row(*texts, pause=9)).split()) == len(" ".join(texts).split())


@pytest.mark.parametrize("name", [name for name in LAYOUTS if name != "cpp.json"])
def test_stray_spaces_before_phrases_join_nothing(name, said):
    chance = random.Random(name)
    for count in range(2, 12):
        spaced = {0, *chance.sample(range(1, count), chance.randrange(count // 2))}
        texts = [" go on" if n in spaced else "go on" for n in range(count)]
        assert said(name, in_a_row(*texts)).split() == ["go", "on"] * count


@pytest.mark.parametrize("tag", ["<v Ann>", "<i>", "{\\an8}", "<v Ann><b>"])
def test_a_space_after_a_tag_marks_nothing(tag, said):
    assert said("a.srt", in_a_row(f"{tag} Hello", f"{tag}there", f"{tag} you")) == "Hello there you"


def test_dashes_of_dialogue_are_no_hyphens(said):
    assert said("a.srt", in_a_row("are you in", "-yes I am", "and you", "-no")) == "are you in yes I am and you no"


def test_spelling_joins_whispers_tsv_but_no_corpus(write):
    assert rtscore.load(write("a.tsv", "start\tend\ttext\n0\t2\tfollow\n2\t3\t-up\n")).text.tolist() == ["follow-up"]
    assert len(rtscore.load(write("a.csv", "recording,start,end,text\nm,0,2,follow\nm,2,3,-up\n"))) == 2


def test_a_results_own_text_joins_across_a_pause():
    chunks = [{"timestamp": [0, 1], "text": " follow"}, {"timestamp": [3, 4], "text": "-up"}]
    assert rtscore.wer(["follow-up"], {"text": " follow-up", "chunks": chunks}).errors == 0


RESTARTED = [(0, 20, " hello"), (20, 29, " there"), (0, 5, " my"), (5, 9, " friend")]
MEETING = [("A", 0, 29, "hello there"), ("B", 30, 39, "my friend")]


@pytest.mark.parametrize("name", LAYOUTS)
@pytest.mark.parametrize(
    "rows",
    [RESTARTED, [RESTARTED[0], (20, 0, " there"), *RESTARTED[2:]], [(0, 29, " hello there"), (0, 9, " my friend")]],
)
def test_a_clock_that_starts_again_keeps_the_order_and_serves_no_times(name, rows, write):
    path = write(name, LAYOUTS[name](rows))
    result = rtscore.wer(MEETING, path)
    assert (result.errors, "start again" in str(rtscore.load(path).reading)) == (0, True)
    for metric, options in [(rtscore.sad, {}), (rtscore.wer, {"collar": 5})]:
        with pytest.raises(InputError, match=r"times go back|collar cannot act"):
            metric(MEETING, path, **options)


@pytest.mark.parametrize("name", LAYOUTS)
def test_shuffled_rows_keep_their_times(name, write):
    path = write(name, LAYOUTS[name]([(20, 29, " there"), (0, 20, " hello")]))
    assert rtscore.wer([("A", 0, 29, "hello there")], path, collar=1).errors == 0


def test_a_word_that_slips_back_keeps_its_place_and_the_times():
    chunks = [{"timestamp": [a, a + 0.5], "text": text} for a, text in [(40, " a"), (39.8, " b"), (41, " c")]]
    assert rtscore.wer([("A", 39, 42, "a b c")], {"chunks": chunks}, collar=2).errors == 0


def test_output_appended_twice_is_no_restart(write):
    with pytest.raises(InputError, match="appended twice"):
        rtscore.load(write("a.txt", LAYOUTS["console.txt"]([(0, 2, "a b"), (2, 4, "c d")] * 2)))


def wrapped(tokens, limit):
    """Whenever a token would pass the limit, whisper.cpp begins a segment."""
    texts = [""]
    for token in tokens:
        if len(texts[-1] + token) > limit:
            texts.append("")
        texts[-1] += token
    return texts


PHRASES = [name for name in LAYOUTS if name != "words.csv"]


@pytest.mark.parametrize("name", PHRASES)
@pytest.mark.parametrize("most_tokens", [2, 4])
def test_wrapped_phrases_are_joined_where_they_were_cut(name, most_tokens, said):
    chance = random.Random(name)
    for limit in (20, 42, 72):
        words = [
            [
                "".join(chance.choices("abcdefghij", k=chance.randint(2, 4)))
                for _ in range(chance.randint(1, most_tokens))
            ]
            for _ in range(300)
        ]
        tokens = [token for first, *rest in words for token in (f" {first}", *rest)]
        assert said(name, in_a_row(*wrapped(tokens, limit))).split() == list(map("".join, words))


@pytest.mark.parametrize("name", PHRASES)
def test_a_phrase_that_lacks_its_space_is_not_joined(name, said, write):
    texts = [" we begin with the budget for next year", " and then", "staff matters", " if time allows"]
    with pytest.raises(InputError, match=r"'staff' has no space before it.* rest of 'then'"):
        said(name, in_a_row(*texts))
    assert rtscore.sad([("A", 0, 4)], write(name, LAYOUTS[name](in_a_row(*texts)))).value == 0
    assert "then staff" in said(name, in_a_row(*texts, pause=0.2))
    assert "then Staff" in said(name, in_a_row(*(text.replace("staff", "Staff") for text in texts)))


def test_one_full_cue_shows_no_wrapping(said):
    with pytest.raises(InputError, match="no space before it"):
        said("a.srt", in_a_row(" so we start", " with the budget", "and then", " we stop"))


@pytest.mark.parametrize("name", ["a.srt", "console.txt"])
def test_a_word_after_a_dash_is_no_piece(name, said):
    assert said(name, in_a_row(" are", " you", " - yes", " gaz", "pacho")) == "are you yes gazpacho"


@pytest.mark.parametrize(
    ("tokens", "text"), [([" gaz", "pacho", " now"], "gazpacho now"), (["gaz", "pacho"], "gaz pacho")]
)
def test_a_list_of_tokens_is_joined_as_its_spaces_say(tokens, text, write):
    record = {"recording": "m", "words": tokens}
    files = [
        write(f"{n}.json", json.dumps(each)) for n, each in enumerate([[record], {"segments": [{"words": tokens}]}])
    ]
    for given in ([tokens], [np.array(tokens)], pd.Series([tokens]), [record], pd.DataFrame([record]), *files):
        assert " ".join(rtscore.load(given).text) == text
    assert rtscore.wer({"m": text}, {"m": tokens}).errors == 0
    assert as_text(tokens).text == text


@pytest.mark.parametrize("name", LAYOUTS)
def test_the_first_token_needs_no_space(name, said):
    assert said(name, in_a_row("Gaz", "pacho", " is", " a", " soup")) == "Gazpacho is a soup"


def test_segments_without_their_whole_text_are_joined_like_chunks():
    texts = wrapped([" gaz", "pacho", " is", " a", " cold", " soup"] * 9, 20)
    segments = [{"start": start, "end": end, "text": text} for start, end, text in in_a_row(*texts)]
    assert "pacho" in [text.split()[0] for text in texts]
    assert rtscore.wer(["".join(texts)], {"segments": segments}).errors == 0


def test_pieces_in_tuples_are_joined_and_a_bare_list_of_them_is_refused():
    spoken, tokens = [("A", 0, 3, "gazpacho now")], [" gaz", "pacho", " now"]
    assert rtscore.wer(spoken, [("A", *row) for row in in_a_row(*tokens)]).errors == 0
    with pytest.raises(InputError, match="list of their own"):
        rtscore.wer(spoken, tokens)
    assert rtscore.wer(spoken, [tokens]).errors == 0
    assert rtscore.wer(["yes", "", "no"], [" yes", "", " no"]).errors == 0


@pytest.mark.parametrize("is_verbose", [False, True])
def test_the_server_of_whisper_cpp_breaks_lines_within_words(is_verbose):
    phrases = [[" we", " could", " order", " the", " gaz"], ["pa", "cho", " again", "."], [" Yes", "."]]
    texts = list(map("".join, phrases))
    result = {"text": "".join(f"{text}\n" for text in texts)}
    if is_verbose:
        result["segments"] = [
            {
                "text": text,
                "start": n,
                "end": n + 1,
                "words": [{"word": word, "start": n + k / 5, "end": n + (k + 1) / 5} for k, word in enumerate(words)],
            }
            for n, (text, words) in enumerate(zip(texts, phrases, strict=True))
        ]
    assert rtscore.wer(["we could order the gazpacho again yes"], result).errors == 0


IN_CONTAINERS = [
    lambda reference, hypothesis, **options: rtscore.wer([reference], [hypothesis], **options),
    lambda reference, hypothesis, **options: rtscore.wer({"u": reference}, {"u": hypothesis}, **options),
    lambda *sides, **options: rtscore.wer(*([{"utt_id": "u", "words": each}] for each in sides), **options),
    lambda reference, hypothesis, **options: rtscore.scorer("wer", **options)(reference, hypothesis),
]


@pytest.mark.parametrize("scored", IN_CONTAINERS)
@pytest.mark.parametrize("more", [[], ["<unk>"], [""]])
def test_a_texts_characters_are_refused_and_the_remedy_gives_their_edit_distance(scored, more):
    with pytest.raises(rtscore.InputError, match="a text's characters"):
        scored(list("go on now"), [*"go no now", *more])
    counts = scored("go on now", "gono now", characters=True, count_spaces=True)
    assert (counts.errors, counts.reference_words) == (Levenshtein.distance("go on now", "gono now"), 9)


@pytest.mark.parametrize("scored", IN_CONTAINERS)
@pytest.mark.parametrize(("text", "tokens"), [("go on", ["go", " ", "on"]), ("我们开会吧", list("我们 开会 吧"))])
def test_spaces_between_words_in_a_list_are_no_tokens(scored, text, tokens):
    assert scored(text, tokens).errors == 0


@pytest.mark.parametrize("scored", IN_CONTAINERS)
@pytest.mark.parametrize("spelt", ["g o | o n |", "g o _ o n", "g o <space> o n <unk>"])
def test_letters_against_words_are_refused(scored, spelt):
    for sides in (("go on", spelt), (spelt, "go on")):
        with pytest.raises(rtscore.InputError, match="spells its words out"):
            scored(*sides)
    assert scored(spelt, spelt).errors == 0
    assert scored("tʃ i | z u", "t i | z u").errors == 1


@pytest.mark.parametrize("layout", ["{text}\n", "[00:00:0{n}.000 --> 00:00:0{end}.000]  {text}\n"])
@pytest.mark.parametrize("side", "01?")
@pytest.mark.parametrize(
    "texts", [[" So it", "'s a soup that we", " like very much", " and so on"], [" gaz", "pacho", " is", " a", " soup"]]
)
def test_a_word_is_whole_whichever_side_whisper_cpp_hears_its_pieces_on(texts, side, layout, write):
    sides = ["0", side, "1", "1", "0"]
    lines = (layout.format(n=n, end=n + 1, text=f"(speaker {sides[n]}){text}") for n, text in enumerate(texts))
    assert " ".join(rtscore.load(write("a.txt", "".join(lines))).text).split() == "".join(texts).split()


def test_the_other_sides_dash_is_no_piece(write):
    path = write("a.txt", "(speaker 0) are you well\n(speaker 1)- yes I am\n(speaker 0) that is good\n")
    assert rtscore.load(path).text[0] == "are you well"
