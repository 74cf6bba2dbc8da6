"""What may be layout is never scored as words, and what may be speech is never dropped as a name."""

import io
import json
import random
import textwrap
import zipfile

import pandas as pd
import pytest

import rtscore
from rtscore import InputError
from tests.formats.samples import Clock, clock, workbook, zipped

pytestmark = pytest.mark.filterwarnings("ignore::rtscore.ScoringWarning")

LINES = ["shall we start now", "yes I sent it", "the totals look high", "let me check that", "they seem right to me"]
WORDS = " ".join(LINES).split()


def vtt(texts, length=1):
    cues = (f"{clock(at * length)} --> {clock((at + 1) * length)}\n{text}\n\n" for at, text in enumerate(texts))
    return "WEBVTT\n\n" + "".join(cues)


def words_of(path, **options):
    return " ".join(rtscore.load(path, **options).text).split()


def timed(turns):
    return [(who, at, at + 1, words) for at, (who, words) in enumerate(turns)]


@pytest.mark.parametrize("head", ["**Ann**", "__Ann__", "### Ann", "**Ann:**", "Speaker 1", "Ann  0:00"])
@pytest.mark.parametrize("is_repeated", [False, True])
def test_the_head_of_a_monologue_is_no_word(head, is_repeated, write):
    path = write("a.txt", f"{head}\n" + (f"\n\n{head}\n" if is_repeated else "\n").join(LINES))
    reference = timed(("Ann", line) for line in LINES)
    assert rtscore.cpwer(reference, path, hyp_format="transcript").errors == 0
    if not is_repeated or "*" in head:
        with pytest.raises(InputError, match="--hyp-format transcript"):
            rtscore.wer(reference, path)


@pytest.mark.parametrize(("first", "format"), [("so", None), ("so", "document"), ("[Bo]: so", "transcript")])
def test_a_bold_line_is_in_doubt_and_each_remedy_works(first, format, write):
    def text(line):
        return write("a.txt", f"{first}\n{line}\nthat is all\n{first}\n")

    with pytest.raises(InputError, match=r"a.txt:2: '\*\*next up\*\*' is marked as a title"):
        words_of(text("**next up**"), format=format)
    assert words_of(text(""), format=format) == ["so", "that", "is", "all", "so"]
    assert len(words_of(text("next up"), format=format)) == 7
    assert words_of(text("[Ann]:"), format="transcript")[-4:] == ["that", "is", "all", "so"]


@pytest.mark.parametrize("layout", ["{} - {}\n", "[00:0{at}] {} - {}\n", "00:0{at} | {} | {}\n"])
@pytest.mark.parametrize("name", ["Cy - Sales", "Cy | Acme", "Cy - sales team"])
def test_what_follows_the_name_of_one_turn_is_in_doubt(layout, name, write):
    def read(guest, words=LINES[2]):
        turns = zip(["Ann", "Bo", guest, "Ann", "Bo"], [*LINES[:2], words, *LINES[3:]], strict=True)
        text = "".join(layout.format(*turn, at=at) for at, turn in enumerate(turns))
        return words_of(write("a.txt", text), format="transcript")

    with pytest.raises(InputError, match=r"a.txt:3: .* may be part of the name 'Cy'"):
        read(name)
    assert read("Cy") == WORDS
    assert len(read("Cy", f"Sales {LINES[2]}")) == len(WORDS) + 1
    assert read("Cy", "I - I do")[8:12] == ["I", "-", "I", "do"]


def test_names_before_dashes_in_cues_are_no_words(write):
    texts = [f"{('Ann', 'Bo')[at % 2]} - {line}" for at, line in enumerate(LINES)]
    with pytest.raises(InputError, match="'Ann' may be a speaker"):
        words_of(write("a.vtt", vtt(texts)))
    assert words_of(write("a.vtt", vtt(text.replace(" -", ":") for text in texts))) == WORDS
    assert len(words_of(write("a.vtt", vtt(text.replace(" -", ",") for text in texts)))) == len(WORDS) + 5


def test_one_first_line_above_growing_words_is_in_doubt_and_both_remedies_work(write):
    def read(head):
        return rtscore.load(write("a.vtt", vtt(head + " ".join(WORDS[:last]) for last in range(1, 5))))

    with pytest.raises(InputError, match="'Good Morning' heads every cue"):
        read("Good Morning\n")
    assert " ".join(read("Good Morning ").text).split() == ["Good", "Morning", *WORDS[:4]]
    named = read("[Good Morning]:\n")
    assert (" ".join(named.text).split(), set(named.speaker)) == (WORDS[:4], {"Good Morning"})


@pytest.mark.parametrize("is_cues", [False, True])
@pytest.mark.parametrize("phrase", ["Action item", "My question is", "Nächster Punkt", "Wait for it", "待办"])
def test_a_phrase_among_names_is_in_doubt_and_both_remedies_work(phrase, is_cues, write):
    def errors(head, turns):
        lines = [f"{who}: {line}" for who, line in zip(["Ann", "Bo", head, "Ann", head], LINES, strict=True)]
        path = write("a.vtt", vtt(lines)) if is_cues else write("a.txt", "\n".join(lines))
        return rtscore.cpwer(timed(turns), path).errors

    said = [(who, f"{phrase} " * (who == "c") + line) for who, line in zip("abcac", LINES, strict=True)]
    said = [(who.replace("c", "b"), words) for who, words in said]
    with pytest.raises(InputError, match=rf"Write \[{phrase}\]: if it is a speaker"):
        errors(phrase, said)
    assert errors(f"Bo: {phrase}", said) == 0
    assert errors(f"[{phrase.title()}]", zip("abcac", LINES, strict=True)) == 0
    assert errors(f"[{phrase}]", zip("abcac", LINES, strict=True)) == 0


def test_a_heading_of_minutes_is_no_speaker_though_both_sides_have_it(write):
    path = write("a.txt", "Ann: so\nAction item: pay\nBo: yes\nAction item: file it\nAnn: good\n")
    with pytest.raises(InputError, match=r"a.txt:2: 'Action item' may be a speaker or speech"):
        rtscore.wer(path, path)


def test_people_may_call_on_one_another(write):
    turns = [("Ann", "over to you Bo"), ("Bo", "thanks and back to Ann"), ("Ann", "now Cy"), ("Cy", "well then")]
    path = write("a.txt", "".join(f"{who}: {words}\n" for who, words in turns))
    assert rtscore.wer(path, [" ".join(words for _, words in turns)]).errors == 0


def grown(turns, step=1):
    return [" ".join(words[:last]) for words in map(str.split, turns) for last in range(step, len(words) + step, step)]


@pytest.mark.parametrize("seed", range(5))
def test_a_growing_screen_may_be_shown_again_unchanged(seed, write):
    chance = random.Random(seed)
    shown = [each for text in grown(LINES) for each in [text] * (1 + (" " in text and chance.random() < 0.3))]
    assert words_of(write("a.vtt", vtt(shown))) == WORDS


def test_a_screen_that_grows_by_threes_does_not_grow_from_one_word(write):
    turns = [" ".join(WORDS), "new", "new newly made", " ".join(WORDS[::-1])]
    assert words_of(write("a.vtt", vtt(grown(turns, 3)))) == " ".join(turns).split()


@pytest.mark.parametrize(
    "shown",
    [
        [text + "s" * (text == "they seem right") for text in grown(LINES)],
        [text + "s" * (text != " ".join(WORDS)) for text in grown([" ".join(WORDS)])],
        [*(text for line in LINES for text in [*grown([line]), line]), "yes", "yes"],
    ],
)
def test_a_screen_that_is_corrected_as_it_grows_is_refused(shown, write):
    with pytest.raises(InputError, match="keep one cue with all that was said"):
        words_of(write("a.vtt", vtt(shown)))
    assert words_of(write("a.vtt", vtt(LINES))) == WORDS


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("display", ["cue", "rolling", "sliding", "transcript", "document"])
def test_wrapping_at_hyphens_costs_no_word(display, seed, write):
    chance = random.Random(seed)
    words = [f"{chance.choice(['long', 'near', 'half'])}-term{at}" if at % 4 == 0 else f"word{at}" for at in range(80)]
    lines = textwrap.wrap(" ".join(words), chance.randint(35, 45))
    cues = {
        "cue": ["\n".join(lines)],
        "rolling": ["\n".join(lines[max(at - 1, 0) : at + 1]) for at in range(len(lines))],
        "sliding": [textwrap.fill(" ".join(words[:last][-9:]), 40) for last in range(1, 81)],
    }
    if display in cues:
        assert words_of(write("a.vtt", vtt(cues[display]))) == words
    else:
        assert (
            words_of(write("a.txt", "Ann:\n" * (display == "transcript") + "\n".join(lines)), format=display) == words
        )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("I th-\nthink so", "I th- think so"),
        ("pre-\nand post-war", "pre- and post-war"),
        ("we w- we go-\nto it", "we w- we go- to it"),
        ("the bud-\nget is a budget", "the budget is a budget"),
    ],
)
def test_other_hyphens_at_the_end_of_a_line(text, words, write):
    assert words_of(write("a.vtt", vtt([text]))) == words.split()


@pytest.mark.parametrize(
    "cues",
    [
        ["but I thought-", "maybe you did not"],
        ["we should-\nwe must go"],
        ["I rem-\nthe thing is", "I-I know I-", "I know"],
        ["it is in-\nto be put into it"],
        ["the predi-\npresidency th- then"],
    ],
)
def test_a_word_that_was_broken_off_stays_so_among_hyphens(cues, write):
    cues, path = [*cues, "uh-huh mm-hmm a well-known thing"], "a.vtt"
    assert words_of(write(path, vtt(cues))) == " ".join(cues).split()
    assert rtscore.wer([" ".join(" ".join(cues).split())], write(path, vtt(cues))).errors == 0


def test_the_same_word_in_another_place_is_no_sign_of_a_break(write):
    assert rtscore.wer(write("a.vtt", vtt(["so I-\nI think", "but I know"])), ["so I I think but I-I know"]).errors == 2


def test_the_texts_own_spelling_decides(write):
    assert words_of(write("a.vtt", vtt(["a follow-", "up on the follow-up"]))).count("follow-up") == 2
    assert words_of(write("a.vtt", vtt(["the bud-\nget", "a well-known long-term budget"]))).count("budget") == 2


@pytest.mark.parametrize(
    ("shown", "word"),
    [
        ("I th- think long-\nterm", "long-term"),
        ("non-\nGAAP", "non-GAAP"),
        ("a bye-\nbye", "bye-bye"),
        ("a-b c-d the bud-\nget", "budget"),
    ],
)
def test_a_break_is_refused_once_the_other_side_has_its_word_and_the_remedy_works(shown, word, write):
    whole = " ".join([*shown.split()[:-2], word])
    said = write("said.txt", whole + "\n")
    for sides in ((said, write("a.vtt", vtt([shown]))), (write("b.vtt", vtt([shown])), said)):
        with pytest.raises(InputError, match=f"vtt:.*the other side has '{word}'"):
            rtscore.wer(*sides)
    assert rtscore.wer(said, write("a.vtt", vtt([whole]))).errors == 0


@pytest.mark.parametrize("step", [1, 2, 3])
@pytest.mark.parametrize(
    "turns", [["我们今天讨论预算问题", "这个方案还需要修改"], ["今日は予算について話します", "はい、分かりました"]]
)
def test_a_screen_may_grow_by_characters(turns, step, write):
    shown = [turn[:end] for turn in turns for end in range(step, len(turn) + step, step)]
    assert "".join(words_of(write("a.vtt", vtt(shown)))) == "".join(turns)


@pytest.mark.parametrize("step", [1, 2, 5, 8])
def test_or_by_letters(step, write):
    shown = [line[:end] for line in LINES for end in range(step, len(line) + step, step)]
    assert words_of(write("a.vtt", vtt(shown))) == WORDS


@pytest.mark.parametrize(
    "shown",
    [
        ["我们", "我们今天", "我们今天逃论", "我们今天讨论预", "我们今天讨论预算"],
        ["我们今天讨论预算问题这个方案还需要修改"[at : at + 8] for at in range(0, 12, 2)],
    ],
)
def test_characters_that_are_corrected_or_slide_are_refused(shown, write):
    with pytest.raises(InputError, match="keep one cue with all that was said"):
        words_of(write("a.vtt", vtt(shown)))


@pytest.mark.parametrize(
    "said",
    [
        "你去不去 去啊 你吃不吃 吃一点 好不好 好的",
        "おはよう おはようございます ありがとう ありがとうございます はい はいはい",
        "おはよう おはようございます ありがとう ありがとうございます おやすみ おやすみなさい",
        "どうも どうもありがとう どうもありがとうございます おはよう おはようございます",
        "1 10 100 1000 10000",
        "help helpful helpfully care careful carefully",
    ],
)
def test_cues_that_only_begin_alike_are_all_said(said, write):
    assert words_of(write("a.vtt", vtt(said.split()))) == said.split()


def test_other_hyphens_break_a_word_too(write):
    assert words_of(write("a.vtt", vtt(["the bud\u00ad\nget"]))) == ["the", "budget"]
    assert (
        rtscore.wer(
            ["a follow-up to the follow-up"], write("a.vtt", vtt(["a follow\u2010\nup to the follow\u2010up"]))
        ).errors
        == 0
    )


def test_like_sentences_with_pauses_between_them_do_not_grow(write):
    said = ["turn on the light", "turn on the kitchen light", "turn off the fan", "turn off the bedroom fan"]
    said += ["set a timer", "set a timer for ten minutes", "what time is it"]
    cues = "".join(f"00:{4 * at:02}.000 --> 00:{4 * at + 2:02}.000\n{text}\n\n" for at, text in enumerate(said))
    assert words_of(write("a.vtt", "WEBVTT\n\n" + cues)) == " ".join(said).split()


@pytest.mark.parametrize(
    "title",
    [
        "**Part 2:** Budget",
        "*2. Budget*",
        "***Budget***",
        "**📌 Budget**",
        "**Budget** (10 min)",
        "- **Budget**",
        "_Бюджет_",
    ],
)
def test_no_title_in_stars_joins_the_turn_above(title, write):
    text = f"[00:00] Ann: shall we\n[00:03] Bo: yes\n\n{title}\n\n[00:08] Ann: good\n[00:12] Bo: fine\n"
    with pytest.raises(InputError):
        words_of(write("a.txt", text), format="transcript")


def test_a_sound_in_bold_is_no_title(write):
    text = "**Speaker 1:** shall we\n\n**[Laughter]**\n\n**Speaker 2:** yes\n\n**Speaker 1:** good\n"
    assert rtscore.wer(write("said.txt", "shall we yes good\n"), write("a.txt", text)).errors == 0


@pytest.mark.parametrize(("header", "text"), [("id", "text"), ("ID", "sentence"), ("audio_path", "transcription")])
@pytest.mark.parametrize("orient", ["list", "dict"])
def test_ids_and_text_in_a_dictionary_are_columns(header, text, orient):
    said = pd.DataFrame({header: ["u1", "u2"], text: ["hello there", "good morning"]})
    heard = pd.DataFrame({header: ["u2", "u1"], text: ["good evening", "hello there"]})
    assert rtscore.wer(said.to_dict(orient), heard.to_dict(orient)).error_rate == 1 / 4


@pytest.mark.parametrize("given", [pd.DataFrame, pd.DataFrame.to_dict])
def test_an_index_shows_that_one_side_was_sorted(given):
    said = pd.DataFrame({"text": ["hello there", "good morning", "shall we"]})
    with pytest.raises(InputError, match="not in the reference's order"):
        rtscore.wer(given(said), given(said.sort_values("text")))
    assert rtscore.wer(given(said.sort_values("text")), given(said.sort_values("text"))).errors == 0
    assert rtscore.wer(given(said), given(said.sort_values("text").sort_index())).errors == 0
    shuffled = said.sort_values("text")
    result = rtscore.wer(given(shuffled), given(shuffled.reset_index(drop=True)))
    assert (result.errors, result.warnings) == (0, ())


NOTATIONS = [
    lambda time: f"{time // 60}:{time % 60:02}",
    lambda time: f"{time}s",
    lambda time: f"{time}.4",
    lambda time: f"({time})",
    lambda time: f"@{time // 60}:{time % 60:02}",
    lambda time: f"({time // 60} min {time % 60} s)",
]


@pytest.mark.parametrize("notation", range(len(NOTATIONS)))
@pytest.mark.parametrize("format", [None, "document", "transcript", "vtt"])
def test_stamps_that_keep_pace_with_the_speech_are_no_words(notation, format, write):
    chance = random.Random(notation)
    lines = [chance.sample(WORDS, 12) for _ in range(80)]
    for at in range(16, 80, 6):
        lines[at].insert(chance.randint(2, 10), NOTATIONS[notation](5 * at + chance.randrange(5)))
    texts = [("Ann: ", "Bo: ")[at % 2] * (format == "transcript") + " ".join(line) for at, line in enumerate(lines)]
    with pytest.raises(InputError, match="time stamps"):
        rtscore.load(write("a.txt", vtt(texts, 5) if format == "vtt" else "\n".join(texts)), format=format)


@pytest.mark.parametrize(
    "text",
    [
        "We called at 10:12 and nobody came, so by 10:19 we left, and until 10:31 we sat, and around 10:44 it rained.",
        "Sales grew 2.5 percent here and then 4.1 percent over there, later 6.3 percent in all and 8.2 percent now.",
        "Music of the 50s was fine, but that of the 60s was better than in the 70s or indeed in the 80s.",
    ],
)
def test_times_and_amounts_that_sentences_lead_up_to_are_words(text, write):
    assert words_of(write("a.txt", text)) == text.split()


@pytest.mark.parametrize("seed", range(5))
def test_an_open_end_in_a_kaldi_folder_stops_only_what_needs_it(seed, write):
    chance = random.Random(seed)
    turns = [(f"s{at % 3}", 2 * at, 2 * at + 3, " ".join(chance.sample(WORDS, 4))) for at in range(6)]
    heard = [("x", start, end, " ".join(chance.sample(words.split(), 3))) for _, start, end, words in turns]
    ends = [-1 if at == 3 + seed % 3 else end for at, (_, _, end, _) in enumerate(turns)]
    write("data/segments", "".join(f"u{at} m {turn[1]} {ends[at]}\n" for at, turn in enumerate(turns)))
    write("data/utt2spk", "".join(f"u{at} {turn[0]}\n" for at, turn in enumerate(turns)))
    folder = write("data/text", "".join(f"u{at} {turn[3]}\n" for at, turn in enumerate(turns))).parent
    assert rtscore.wer(folder, heard).errors == rtscore.wer(turns, heard).errors
    for options in ({"collar": 1}, {"overlap_limit": 1}, {"by": "duration"}):
        with pytest.raises(InputError, match="an end of -1"):
            rtscore.wer(folder, heard, **options)


@pytest.mark.parametrize("columns", [["speaker", "start", "end", "text"], ["speaker", "text"], ["text"]])
def test_a_data_frames_dictionary_is_read_as_the_frame(columns, write):
    frame = pd.DataFrame(timed(zip("ababa", LINES, strict=True)), columns=["speaker", "start", "end", "text"])[columns]
    for same in (frame.to_dict(), json.loads(frame.to_json()), write("a.json", frame.to_json())):
        read = rtscore.load(same)
        assert (read.text.tolist(), read.facts) == (LINES, rtscore.load(frame).facts)


def test_the_keys_of_rows_may_be_ids_and_both_remedies_work():
    frame = pd.DataFrame({"speaker": ["a", "b"], "text": LINES[:2]}, index=["u1", "u2"])
    with pytest.raises(InputError, match="may tell recordings apart"):
        rtscore.load(frame.to_dict())
    assert rtscore.load(frame.reset_index(names="recording").to_dict()).reading.recordings == 2
    assert rtscore.load(frame.to_dict("list")).reading.recordings == 1


@pytest.mark.parametrize(("speaker", "formula"), [("Sum", "<f>F3</f>"), ("Bo", '<f t="shared" si="0"/>')])
def test_no_formula_without_a_value_is_read_as_silence(speaker, formula, write):
    rows = [["speaker", "start", "end", "text"], ["Ann", 0, 1, "so"], [speaker, 1, 2, "=F3"]]
    with zipfile.ZipFile(io.BytesIO(workbook(rows))) as book:
        members = {name: book.read(name).decode().replace("<f>F3</f>", formula) for name in book.namelist()}
    with pytest.raises(InputError, match=r"a.xlsx:3: the formula in column D has no value yet"):
        rtscore.load(write("a.xlsx", zipped(members)))


def test_one_time_with_seconds_does_not_make_hours_of_the_typed_minutes_beside_it(write):
    typed = [Clock(3600 * hours + 60 * minutes) for hours, minutes in ((0, 1), (0, 4), (1, 9), (2, 6))]
    rows = [["speaker", "start", "end"], ["Ann", *typed[:2]], ["Bo", *typed[2:]]]
    path = write("a.xlsx", workbook([*rows, ["Bo", Clock(126.5), Clock(128.2)]]))
    with pytest.raises(InputError, match="typed m:ss"):
        rtscore.der([("Ann", 1, 4)], path)


@pytest.mark.parametrize(
    "said", ["we are a park at an end to the town then there", "好 好的 是 是的 对 对的 行 走 去 去啊"]
)
def test_a_name_before_every_cue_is_no_sign_that_they_grow(said, write):
    cues = [f"[Ann]: {word}" for word in said.split()]
    assert words_of(write("a.vtt", vtt(cues))) == said.split()


def test_typed_cues_may_have_names(write):
    turns = {"Ann": "我们今天讨论预算", "Bo": "我们今天讨论预算问题"}
    cues = [f"[{who}]: {text[:end]}" for who, text in turns.items() for end in range(2, len(text) + 1)]
    assert words_of(write("a.vtt", vtt(cues))) == list(turns.values())


def timed_vtt(cues):
    return "WEBVTT\n\n" + "".join(f"00:{a:06.3f} --> 00:{b:06.3f}\n{text}\n\n" for a, b, text in cues)


def test_a_typed_series_lasts_as_long_as_it_grows_and_stops_at_a_pause(write):
    text = "对我同意这个方案"
    grown = [(11 + end / 2, 11.5 + end / 2, text[:end]) for end in range(1, len(text))]
    rows = rtscore.load(write("a.vtt", timed_vtt([(0, 1, "对"), *grown, (15, 40, text)])))
    assert (rows.text.tolist(), rows.end.tolist()) == (["对", text], [1_000_000, 15_500_000])


@pytest.mark.parametrize(
    "said",
    [
        "I work|I worked hard|I play|I played well|I talk|I talked more",
        "打开客厅的灯|打开客厅空调|打开客厅窗帘|打开客厅电视",
    ],
)
def test_drills_and_commands_are_not_typed(said, write):
    assert words_of(write("a.vtt", vtt(said.split("|")))) == said.replace("|", " ").split()


def test_three_cues_to_a_sentence_and_two_lines_with_names_are_typed(write):
    first, second = "我们今天讨论预算的问题", "这个方案还需要再修改"
    assert words_of(write("a.vtt", vtt([each[:end] for each in (first, second) for end in (4, 8, 99)]))) == [
        first,
        second,
    ]
    cues = [f"<v Ann>{first[:end]}" for end in (2, 4, 6, 99)] + [
        f"<v Ann>{first}\n<v Bo>{second[:end]}" for end in (2, 4, 6, 99)
    ]
    assert words_of(write("b.vtt", vtt(cues))) == [first, second]


def test_an_index_counts_only_where_the_order_of_rows_does():
    rows = pd.DataFrame({"speaker": ["B", "A", "B"], "text": ["我们今天讨论预算", "好的没有问题", "那就这样决定"]})
    by_speaker, by_file = rows.sort_values("speaker", kind="stable"), rows.assign(file=["c.wav", "b.wav", "a.wav"])
    assert rtscore.cpwer(rows, by_speaker).errors == rtscore.wer(by_file, by_file.sort_values("file")).errors == 0
    for sides in ((rows, by_speaker), (rows, rows[::-1][:2]), ({"a": rows, "b": rows}, {"a": by_speaker, "b": rows})):
        with pytest.raises(InputError, match="sort_index"):
            rtscore.wer(*sides)


def test_recordings_may_be_called_words_and_sounds_may_be_in_italics(write):
    said = {"words": ["a b", "c d"], "sentences": ["e f", "g h"]}
    assert rtscore.wer(said, said).reference_words == 8
    path = write("a.txt", "так да\n*смеётся*\n*笑*\n")
    assert rtscore.wer(path, path).errors == 0


def test_windows_of_half_a_minute_in_a_workbook_are_true_times(write):
    rows = [["speaker", "start", "end"], *(["Ann", Clock(30 * at), Clock(30 * at + 30)] for at in range(8))]
    assert rtscore.der([("Ann", 0, 240)], write("a.xlsx", workbook(rows))).value == 0


def test_typed_cues_may_share_their_start_and_go_on_after_a_hesitation(write):
    text = "我们今天讨论预算"
    rows = rtscore.load(write("a.vtt", timed_vtt([(1, 1 + end / 2, text[:end]) for end in range(2, 9)])))
    assert (rows.text.tolist(), rows.end.tolist()) == ([text], [5_000_000])
    starts = {end: end / 2 + 2 * (end > 4) for end in range(2, 9)}
    assert words_of(write("b.vtt", timed_vtt([(at, at + 0.5, text[:end]) for end, at in starts.items()]))) == [text]


def test_an_index_is_minded_whatever_the_capitals_labels_and_order_of_keys():
    said = pd.DataFrame(
        {"speaker": list("ABAB"), "text": ["HELLO THERE", "GOOD MORNING", "SHALL WE START", "YES PLEASE"]}
    )
    heard = pd.DataFrame({"speaker": list("1212"), "text": said.text.str.lower()})
    for metric in (rtscore.wer, rtscore.cpwer):
        with pytest.raises(InputError, match="sort_index"):
            metric(said, heard[::-1])
    assert rtscore.wer({"a": said, "b": said[::-1]}, {"b": heard[::-1], "a": heard}).errors == 0


def test_sentences_beside_any_other_column_are_a_table():
    said = {"lang": ["en", "en"], "sentence": ["hello there", "good morning"]}
    assert rtscore.wer(said, said).reference_words == 4


def test_half_of_each_sentence_before_the_whole_is_in_doubt(write):
    said = ["我们今天讨论预算的问题", "这个方案还需要再修改", "下周一以前给大家答复"]
    with pytest.raises(InputError, match="keep one cue with all that was said"):
        words_of(write("a.vtt", vtt([each[:end] for each in said for end in (5, 99)] + ["好的", "对"])))
    assert words_of(write("a.vtt", vtt(said))) == said


def test_an_index_is_minded_in_concatenated_frames_and_beside_a_named_recording():
    said = pd.DataFrame({"text": ["hello there", "good morning", "shall we start"]})
    both = pd.concat([said, pd.DataFrame({"text": ["yes please", "a moment", "now then"]})])
    for reference, hypothesis in ((both, both), ({"a": said}, said), (said.assign(recording="a"), said)):
        assert rtscore.wer(reference, hypothesis).errors == 0
        with pytest.raises(InputError, match="sort_index"):
            rtscore.wer(reference, hypothesis.sort_values("text"))
    assert rtscore.wer(*[{"Text": ["a b", "c d"], "gender": ["m", "f"]}] * 2).reference_words == 4


def test_a_typed_sentence_that_comes_again_after_a_pause_counts_once_and_a_reply_long_before_it_too(write):
    text = "好的我们今天讨论预算"
    grown = [(30 + end / 2, 30.5 + end / 2, text[:end]) for end in range(3, 11)]
    assert words_of(write("a.vtt", timed_vtt([(0, 1, "好的"), *grown, (38, 39, text)]))) == ["好的", text]


@pytest.mark.parametrize("sound", ["*ドアが閉まる*", "*يضحك الجميع*", "_문이 닫힌다_"])
def test_italics_without_capitals_are_a_title_only_where_a_paragraph_begins(sound, write):
    assert words_of(write("a.txt", f"はい\n{sound}\nどうぞ\n")) == ["はい", *sound.split(), "どうぞ"]
    for above in ("", "はい\n\n"):
        with pytest.raises(InputError, match="marked as a title"):
            words_of(write("a.txt", f"{above}{sound}\nどうぞ\n"))


@pytest.mark.parametrize(
    "phrase",
    [
        lambda at, text: {"RecognitionStatus": "Success", "Offset": at * 10**7, "Duration": 10**7, "DisplayText": text},
        lambda at, text: {"offsetInTicks": at * 1e7, "durationInTicks": 1e7, "nBest": [{"display": text}]},
    ],
)
def test_a_list_of_azures_phrases_is_one_recording_if_their_times_go_on(phrase, write):
    phrases = [phrase(*each) for each in enumerate(LINES)]
    path = write("a.json", json.dumps(phrases))
    for rows in (rtscore.load(phrases), rtscore.load(path), rtscore.load(path, format="azure")):
        assert (rows.text.tolist(), rows.end.max()) == (LINES, 5_000_000)
    with pytest.raises(InputError, match="the times begin again"):
        rtscore.load([phrase(0, line) for line in LINES])


def test_score_leaves_out_only_what_needs_the_end_of_the_audio(write):
    files = {"segments": "a m 0 2\nb m 2 -1\n", "text": "a hello there\nb good day\n", "utt2spk": "a A\nb B\n"}
    (folder,) = {write(name, text).parent for name, text in files.items()}
    scores = rtscore.score(folder, [("A", 0, 2, "hello there"), ("B", 2, 4, "good bye")])
    assert (scores["wer"].errors, scores["cpwer"].errors, "der" in scores) == (1, 1, False)
