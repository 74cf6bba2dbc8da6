"""What subtitles and aligners show, beside what was said."""

import random

import pytest

import rtscore
from tests.formats.results import grid
from tests.formats.samples import clock


def vtt(*texts):
    """Each cue lasts a second, or as long as the number beside it says."""
    time, cues = 0, ["WEBVTT\n"]
    for each in texts:
        text, length = (each, 1) if isinstance(each, str) else each
        cues.append(f"{clock(time)} --> {clock(time + length)}\n{text}\n")
        time += length
    return "\n".join(cues)


@pytest.fixture
def turns(write):
    def read(*texts):
        table = rtscore.load(write("a.vtt", vtt(*texts)))
        return [(who, text) for who, text in zip(table.speaker.tolist(), table.text, strict=True) if text]

    return read


def youtube(said):
    for before, line in zip([" ", *said], said, strict=False):
        first, *more = line.split()
        yield f"{before}\n{first}" + "".join(f"<00:00:01.000><c> {word}</c>" for word in more)
        yield f"{line}\n ", 0.01


def rolled_up(said):
    return ("\n".join(said[max(n - 2, 0) : n + 1]) for n in range(len(said)))


def highlighted(said, opening="<u>", closing="</u>", pauses=True):
    for words in map(str.split, said):
        for n, word in enumerate(words):
            if n and pauses:
                yield " ".join(words)
            yield " ".join([*words[:n], opening + word + closing, *words[n + 1 :]])


def growing(said):
    return (" ".join(words[: n + 1]) for words in map(str.split, said) for n in range(len(words)))


DISPLAYS = {
    "plain": list,
    "italics": lambda said: [f"<i>{line}</i>" for line in said],
    "youtube": youtube,
    "roll-up": rolled_up,
    "whisper": highlighted,
    "stable-ts": lambda said: highlighted(said, '<font color="#00ff00">', "</font>", pauses=False),
    "growing": growing,
}


@pytest.mark.parametrize("display", DISPLAYS)
def test_words_count_as_often_as_they_were_said(display, turns):
    chance = random.Random(display)
    for _ in range(50):
        # So few phrases that speakers often repeat themselves.
        said = [
            "we begin with this",
            *chance.choices(["no", "no no no", "go on then", "yes I see"], k=5),
            "that is all",
            "bye for now",
        ]
        if display == "growing":
            said = [line for line in said if line != "no"]
        assert " ".join(text for _, text in turns(*DISPLAYS[display](said))) == " ".join(said)


@pytest.mark.parametrize(
    "texts",
    [
        ["go\ngo"] * 4,
        ["I think", "I think so"],
        ["no " * n + "no" for n in range(5)],
        ["one\ntwo", "two\nthree", "four\nfive"],
    ],
)
def test_repetition_that_is_not_the_screens_survives(texts, turns):
    assert [text for _, text in turns(*texts)] == [text.replace("\n", " ") for text in texts]


def test_what_was_only_shown_is_counted(write):
    table = rtscore.load(write("a.vtt", vtt(*youtube(["the kettle is on", "bring mugs"]))))
    assert table.remarks.left_out == (("words shown again by rolling captions", 4 + 4 + 2),)


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["<ruby>東京<rt>とうきょう</rt></ruby>へ<ruby>行<rp>(</rp><rt>い</ruby>く"], [("", "東京へ行く")]),
        (["(speaker 0) hi", "(speaker ?) there"], [("speaker 0", "hi"), ("", "there")]),
        (["[SPEAKER_00]: hi"], [("SPEAKER_00", "hi")]),
        (["well", "so", "[SPEAKER_01]: hi"], [("", "well"), ("", "so"), ("SPEAKER_01", "hi")]),
        (["注意事项：关门", "记住：浇花"], [("", "注意事项：关门"), ("", "记住：浇花")]),
        (["他说：走吧", "他说：快点"], [("", "他说：走吧"), ("", "他说：快点")]),
        (["主持人：开始", "嘉宾：好", "主持人：请"], [("主持人", "开始"), ("嘉宾", "好"), ("主持人", "请")]),
        (["a follow\n-up at 3", ".30 sharp"], [("", "a follow-up at 3.30"), ("", "sharp")]),
        (["SPEAKER_00 hi", "Speaker 2 is loud"], [("SPEAKER_00", "hi"), ("SPEAKER_00", "Speaker 2 is loud")]),
        (["[S1] hi [S2] yes"], [("S1", "hi"), ("S2", "yes")]),
        (["Ann: hi", "Bo: so", "Ann (laughing): no"], [("Ann", "hi"), ("Bo", "so"), ("Ann", "no")]),
        (["张三：一", "张三：二", "张三：三", "张三：四"], [("张三", word) for word in "一二三四"]),
        (["-are you in\n-yes"], [("", "are you in yes")]),
        ([" We", " had", " gaz", "pa", "cho", "."], [("", "We"), ("", "had"), ("", "gazpacho.")]),
        ([" so", "it", "goes", "on", "and", "on"], [("", word) for word in ("so", "it", "goes", "on", "and", "on")]),
    ],
)
def test_prefixes_readings_and_pieces(texts, expected, turns):
    assert turns(*texts) == expected


WORDS = [(0, 1, "open"), (1, 2, "the"), (2, 3, "shed")]
UTTERANCE = [(0, 3, "Open the shed.")]


@pytest.mark.parametrize(
    ("tiers", "expected"),
    [
        ({"utterances": UTTERANCE, "words": WORDS, "phones": [(0, 1, "ow")]}, {"": "open the shed"}),
        ({"words": WORDS, "Ann": UTTERANCE, "Bo": [(1, 2, "the what")]}, {"Ann": "open the shed", "Bo": "the what"}),
        ({"Ann": UTTERANCE, "mots": WORDS}, {"Ann": "open the shed"}),
        ({"phrase": [*UTTERANCE, (4, 5, "now")], "word": WORDS}, {"": "now open the shed"}),
        ({"Ann": UTTERANCE, "Ann - words": WORDS[:2]}, {"Ann": "Open the shed."}),
        ({"utterances": UTTERANCE, "words": [*WORDS[:2], (2, 3, "<unk>")]}, {"": "Open the shed."}),
        ({"utterances": [(0, 3, "Open [cough] the shed")], "words": WORDS}, {"": "open the shed"}),
        ({"Ann": [(0, 1, "open")], "Bo": WORDS}, {"Ann": "open", "Bo": "open the shed"}),
        ({"Ann": UTTERANCE, "Phone": [(1, 2, "hello")]}, {"Ann": "Open the shed.", "Phone": "hello"}),
        ({"word": WORDS, "phone": [(0, 1, "OW1"), (1, 2, "ə")]}, {"": "open the shed"}),
        ({"Ann": UTTERANCE, "Bo": UTTERANCE}, {"Ann": "Open the shed.", "Bo": "Open the shed."}),
        ({"Ann - words": WORDS, "Bo": UTTERANCE}, {"Ann": "open the shed", "Bo": "Open the shed."}),
    ],
)
def test_an_aligners_second_tier_is_not_a_second_speaker(tiers, expected, write):
    table, said = rtscore.load(write("a.TextGrid", grid(tiers))), {}
    for who, text in zip(table.speaker.tolist(), table.text, strict=True):
        said[who] = f"{said.get(who, '')} {text}".strip()
    assert said == expected


def test_substations_styles_drawings_and_layers_are_not_speech(write):
    events = [
        r"Dialogue: 0,0:00:01.00,0:00:02.50,Default,,0,0,0,,{\k20}well,\hyes\Nand{a remark} no",
        r"Dialogue: 1,0:00:01.00,0:00:02.50,Shadow,,0,0,0,,{\k20}well,\hyes\Nand no",
        r"Comment: 0,0:00:02.00,0:00:03.00,Default,,0,0,0,,check this",
        r"Dialogue: 0,0:00:03.00,0:00:04.00,Default,,0,0,0,,{\p1}m 0 0 l 9 9{\p0}",
        r"Dialogue: 0,0:00:04.00,0:00:05.00,Default,,0,0,0,,{\u1}go{\u0} on",
        r"Dialogue: 0,0:00:05.00,0:00:06.00,Default,,0,0,0,,go {\u1}on{\u0}",
    ]
    table = rtscore.load(write("a.ssa", "[Script Info]\n[Events]\n" + "\n".join(events)))
    assert (table.text.tolist(), table.end.tolist()) == (["well, yes and no", "go on"], [2_500_000, 6_000_000])


def test_revs_punctuation_is_no_part_of_a_word_unless_it_is_read_out(write):
    rows = "".join(f"{token}|1|||{mark}||\n" for token, mark in (("22", "-"), ("well", "…"), ("15", "%.")))
    path = write("a.nlp", "token|speaker|ts|endTs|punctuation|case|tags\n" + rows)
    assert rtscore.wer([("A", 0, 1, "22 well 15%")], path).errors == 0


@pytest.mark.parametrize(("window", "step"), [(3, 1), (4, 2), (6, 1), (6, 4), (8, 3)])
@pytest.mark.parametrize(("name", "end", "gap"), [("", 999, " "), ("", 700, "\n"), ("[SPEAKER_00]: ", 999, " ")])
def test_a_window_that_moves_on_word_by_word_shows_each_once(window, step, name, end, gap, write):
    words = [f"word{chr(97 + at)}" if at % 5 else "the" for at in range(24)]
    shown = (words[max(last - window, 0) : last] for last in range(step, 25, step))
    cues = "".join(
        f"00:{at:02}.000 --> 00:{at:02}.{end}\n{name}{' '.join(own[:5])}{gap}{' '.join(own[5:])}\n\n"
        for at, own in enumerate(shown)
    )
    assert " ".join(rtscore.load(write("a.vtt", "WEBVTT\n\n" + cues)).text).split() == words


@pytest.mark.parametrize(("window", "name"), [(2, ""), (4, "Speaker {}: ")])
def test_a_window_may_be_tiny_or_start_again_with_each_speaker(window, name, write):
    turns = [[f"{who}{at}" for at in range(6)] for who in "abab"]
    shown = [
        name.format(at % 2) + " ".join(own[: last + 1][-window:]) for at, own in enumerate(turns) for last in range(6)
    ]
    cues = "".join(f"00:{at:02}.000 --> 00:{at + 1:02}.000\n{text}\n\n" for at, text in enumerate(shown))
    read = rtscore.load(write("a.vtt", "WEBVTT\n\n" + cues))
    assert " ".join(read.text).split() == [word for own in turns for word in own]


def as_cues(texts, pauses=()):
    def clock(time):
        return f"{time // 60:02}:{time % 60:02}.000"

    starts = [at + sum(at >= each for each in pauses) for at in range(len(texts))]
    return "WEBVTT\n\n" + "".join(
        f"{clock(start)} --> {clock(start + 1)}\n{text}\n\n" for start, text in zip(starts, texts, strict=True)
    )


@pytest.mark.parametrize("name", ["{}: ", "[{}] ", "{}\n", "<v {}>"])
@pytest.mark.parametrize("window", [4, 999])
def test_a_turn_may_grow_long_and_begin_with_the_last_word_of_another(window, name, write):
    turns = [
        ("Ann", [f"a{at}" for at in range(250)]),
        ("Bo", ["a249", "is", "good"]),
        ("Bo" if window > 4 else "Ann", ["good", "then"]),
    ]
    shown = [
        name.format(who) + " ".join(words[:last][-window:]) for who, words in turns for last in range(2, len(words) + 1)
    ]
    reference = [(who, at, at + 1, " ".join(words)) for at, (who, words) in enumerate(turns)]
    assert rtscore.cpwer(reference, write("a.vtt", as_cues(shown))).errors == 0


def test_lines_that_roll_may_each_have_a_name(write):
    turns = [("ABBA"[at % 4] + "ee", at, at + 1, "not" if at % 3 else f"so it is {at}") for at in range(12)]
    lines = [f"{who}: {words}" for who, _, _, words in turns]
    shown = ["\n".join(lines[max(at - 1, 0) : at + 1]) for at in range(12)]
    result = rtscore.cpwer(turns, path := write("a.vtt", as_cues(shown)))
    assert result.errors == 0 == rtscore.der(turns, path).error_rate


def test_a_word_that_another_speaker_takes_up_is_said_again(write):
    said = ["Ann: yeah", "Bo: yeah I agree", "Cy: okay", "Ann: okay thanks", "Bo: bye", "Cy: bye see you"]
    assert rtscore.load(write("a.vtt", as_cues(said))).reading.words == 11


def test_a_sound_may_begin_the_one_cue_without_a_name(write):
    said = ["Ann: yes", "Bo: no", "[clears throat] so", "Ann: well", "Bo: right"]
    assert rtscore.wer(["yes no so well right"], write("a.vtt", as_cues(said))).errors == 0


def test_a_screen_that_is_cleared_at_pauses_keeps_no_words_over_one(write):
    turns = ["so we can go on", "and then", "and then we go home", "that is all for now", "thank you all"]
    shown = [" ".join(turn.split()[: at + 1]) for turn in turns for at in range(len(turn.split()))]
    del shown[7:9]
    read = rtscore.load(write("a.vtt", as_cues(shown, pauses=[5, 7, 10, 15])))
    assert " ".join(read.text).split() == " ".join(turns).split()


def test_lines_may_roll_below_a_name(write):
    lines = [f"line {at} of it" for at in range(8)]
    shown = ["\n".join(["Ann" if at // 2 % 2 else "Bo", *lines[max(at - 1, at // 2 * 2) : at + 1]]) for at in range(8)]
    assert " ".join(rtscore.load(write("a.vtt", as_cues(shown))).text).split() == " ".join(lines).split()


def test_a_screen_keeps_its_words_over_gaps_shorter_than_those_that_clear_it(write):
    turns = [[f"{who}{at}" for at in range(5)] for who in "abcde"]
    shown = [" ".join(turn[: at + 1]) for turn in turns for at in range(5)]
    read = rtscore.load(write("a.vtt", as_cues(shown, pauses=[6, *[5, 10, 15, 20] * 3])))
    assert " ".join(read.text).split() == [word for turn in turns for word in turn]
