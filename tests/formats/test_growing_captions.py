"""A screen that grows is told by its chains of cues, however many short replies lie between them."""

import random

import pytest

import rtscore
from rtscore import InputError
from tests.formats.samples import clock

REPLIES = ["yeah", "okay", "no", "no no", "yes", "so", "mm"]
SENTENCES = [
    "so we should probably list all of the things that are missing before anyone orders more parts",
    "no I would rather keep the old case because it has never once broken in a whole year",
]


def by_words(step, final=False):
    def show(text):
        words = text.split()
        guesses = [" ".join(words[: at + step]) for at in range(0, len(words), step)]
        return [*guesses, f"{text.capitalize()}."] if final else guesses

    return show


def by_letters(text):
    return [text[: at + 4] for at in range(0, len(text), 4)]


@pytest.fixture
def read(write):
    def words(series, pause=2):
        time, cues = 0, ["WEBVTT\n"]
        for texts in series:
            for text in texts:
                cues.append(f"{clock(time)} --> {clock(time + 1)}\n{text}\n")
                time += 1
            time += pause
        path = write("a.vtt", "\n".join(cues))
        # Only a metric of words is stopped by a doubt about them.
        rtscore.wer(["yes"], path)
        return " ".join(rtscore.load(path).text).split()

    return words


@pytest.mark.parametrize(
    "show", [by_words(1), by_words(3), by_words(5), by_words(1, final=True), by_words(3, final=True), by_letters]
)
def test_what_grows_among_replies_is_read_as_it_was_said(show, read):
    chance = random.Random(0)
    for _ in range(10):
        said = [*chance.sample(SENTENCES, chance.randint(1, 2)), *chance.choices(REPLIES, k=chance.randint(0, 40))]
        chance.shuffle(said)
        series = list(map(show, said))
        assert read(series) == " ".join(texts[-1] for texts in series).split()


def test_a_final_cue_ends_its_sentence_without_a_pause(read):
    series = list(map(by_words(2, final=True), ["no", "no no", "no we go on", "no"]))
    assert " ".join(read(series, pause=0)) == "No. No no. No we go on. No."


@pytest.mark.parametrize(
    "said",
    [
        ["no", "no no", "no no no", "no no no no", "yes"],
        ["yes", "Yes.", "no", "we can go on then"],
        ["so", "so we", "that is what I said", "yes", "yes okay", "and then we left"],
    ],
)
def test_repeats_in_speech_stay(said, read):
    assert read([said]) == " ".join(said).split()


@pytest.mark.parametrize(
    "series",
    [
        [["yes"], ["what is the size of", "what is the size of it"], ["no"]],
        [["yes"], ["or", "or not"], ["no"], ["okay"]],
        [by_words(1)("we go on then"), *([text] for text in SENTENCES * 2)],
        [["we...", "we go...", "we go on...", "we go on then"], *([text] for text in REPLIES * 2)],
        [by_words(5)(SENTENCES[0]), ["who are we"], ["who are we to say"]],
        [[*by_words(5)(SENTENCES[0]), "so", "so if"]],
        [*map(by_words(3, final=True), SENTENCES), ["they seam", "They seem right."], ["no", "No."]],
    ],
)
def test_a_chain_that_may_be_speech_is_refused(series, read):
    with pytest.raises(InputError, match="keep one cue with all that was said"):
        read(series)
