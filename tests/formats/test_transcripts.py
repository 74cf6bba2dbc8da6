"""Transcripts as people and language models write them, and prose that only looks like one."""

import random

import pytest

import rtscore
from rtscore import InputError
from tests.formats.results import UNTIMED
from tests.formats.samples import SEGMENTS, clock, lines

THREE_TURNS = [("Ann", "hi"), ("Bo", "yes"), ("Ann", "so")]


@pytest.fixture
def turns(write):
    def read(text, **options):
        table = rtscore.load(write("a.txt", text), **options)
        return list(zip(table.speaker.tolist(), table.text, strict=True))

    return read


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ann: at 10:30\nBo: note this: no\nAnn: ok", [("Ann", "at 10:30"), ("Bo", "note this: no"), ("Ann", "ok")]),
        ("Ann: see\nPlan B: wait\n\nBo: no\n\nAnn: ok", [("Ann", "see Plan B: wait"), ("Bo", "no"), ("Ann", "ok")]),
        ("甲：你好\n乙：好\n甲：走吧", [("甲", "你好"), ("乙", "好"), ("甲", "走吧")]),
        ("doctor: hi\npatient: hello\ndoctor: so", [("doctor", "hi"), ("patient", "hello"), ("doctor", "so")]),
        ("Speaker 1: hi\nSpeaker 2: yes", [("Speaker 1", "hi"), ("Speaker 2", "yes")]),
        ("Speaker\u00a01:\u00a0hi\nSpeaker 2: yes", [("Speaker 1", "hi"), ("Speaker 2", "yes")]),
        ("```\n**Speaker A**: hi\n\n*Speaker B:* **yes**\n```", [("Speaker A", "hi"), ("Speaker B", "yes")]),
        ("[SPEAKER_00]: hi\n[SPEAKER_01]: yes", [("SPEAKER_00", "hi"), ("SPEAKER_01", "yes")]),
        ("Ann:\nhi\n\nBo:\nyes\n\nand no\n\nAnn:\nso", [("Ann", "hi"), ("Bo", "yes and no"), ("Ann", "so")]),
        ("Date: Monday\n\n[00:01] Ann: hi\n[00:02] Bo: yes\n[00:03] Ann: so", THREE_TURNS),
        ("[00:01] Ann - hi\n[00:02] Bo - yes\n[00:03] Ann - so", THREE_TURNS),
        ("[00:01] Ann\nhi\n[00:02] Bo\nyes\n[00:03] Ann\nso", THREE_TURNS),
        ("Ann\n00:01\nhi\n\nBo\n00:02\nyes\n\nAnn\n00:03\nso", THREE_TURNS),
        ("00:01\nAnn\nhi\n\n00:02\nBo\nyes\n\n00:03\nAnn\nso", THREE_TURNS),
        ("# Minutes of today\n### Ann\nhi\n\n### Bo\nyes\n\n### Ann\nso", THREE_TURNS),
        ("**Ann**\nhi\n\n**Bo**\nyes\n\n**Ann**\nso", THREE_TURNS),
        ("Review\n31m 2s\nAnn started transcription\nAnn   0:03\nhi\nBo   0:09\nyes\nAnn   0:19\nso", THREE_TURNS),
        ("\x1b[32mAnn: hi\x1b[0m\nBo:yes\nAnn:\tso", THREE_TURNS),
        ("Ann: hi\n[laughter]\nBo: yes\nAnn: so", [("Ann", "hi [laughter]"), *THREE_TURNS[1:]]),
        ("Ann: hi\nthe host: yes\nAnn: so", [("Ann", "hi"), ("the host", "yes"), ("Ann", "so")]),
        ("Speaker 1: hi Speaker 2: yes [00:04] sure", [("Speaker 1", "hi"), ("Speaker 2", "yes sure")]),
        ("[0s -> 1s] hi\n[1s -> 2s]  there", [("", "hi"), ("", "there")]),
        ("[0s -> 1s]  Speaker 1: hi\n[1s -> 2s]  there", [("Speaker 1", "hi"), ("Speaker 1", "there")]),
        ("Ann: [00:01] hi\nBo: [00:02] yes", [("Ann", "hi"), ("Bo", "yes")]),
        ("[00:01] Speaker 1\nhi\n[00:02] Speaker 2\nyes", [("Speaker 1", "hi"), ("Speaker 2", "yes")]),
        ("0:00\nhi there\n0:04\nyes\n0:09\nso", [("", "hi there"), ("", "yes"), ("", "so")]),
        ("[0.00s -> 2.00s]  hi\n[2.00s -> 3.00s]  yes", [("", "hi"), ("", "yes")]),
        ("[00:00.000 --> 00:01.000]  Rule: wait\n[00:01.000 --> 00:02.000]  ok", [("", "Rule: wait"), ("", "ok")]),
        ("[00:00 --> 00:01]   a\n[00:01 --> 00:02]   gaz\n[00:02 --> 00:03]  pacho", [("", "a"), ("", "gazpacho")]),
        ("[00:00.000 --> 00:01.000]  hi\n[00:01.000 --> 00:02.000]  there", [("", "hi"), ("", "there")]),
        ("[00:00.000 --> 00:01.000] hi\n[00:01.000 --> 00:02.000] -5 there", [("", "hi"), ("", "-5 there")]),
    ],
)
def test_headers_are_not_words(text, expected, turns):
    assert turns(text) == expected


def test_the_result_says_that_names_were_taken_for_speakers(write):
    assert rtscore.load(write("a.txt", UNTIMED["names.txt"])).remarks.notes == (
        "Name: prefixes were read as speakers (Ann, Zoë)",
    )


@pytest.mark.parametrize(
    "form",
    [
        "[S{}]",
        "[SPEAKER_0{}]:",
        "(speaker {})",
        "Speaker {}:",
        "**Speaker {}:**",
        "<spk:{}>",
        "[00:0{0}] Speaker {0}:",
        "Speaker {0} (00:0{0}):",
        "说话人{}：",
        "[Guest {}]:",
    ],
)
def test_the_speaker_may_change_anywhere_in_a_line(form, write):
    chance = random.Random(form)
    for _ in range(10):
        spoken = [(n % 3, n, n + 1, chance.choice(["see you at 5", "fine", "well -", "go (now)"])) for n in range(5)]
        text = "".join(f"{form.format(who)} {words}{chance.choice([' ', ' ', chr(10)])}" for who, *_, words in spoken)
        table = rtscore.load(write("a.txt", text))
        assert (table.text.tolist(), table.speaker.codes.tolist()) == ([row[3] for row in spoken], [0, 1, 2, 0, 1])


@pytest.mark.parametrize(
    "text",
    [
        "[0:00 --> 0:01] SPEAKER_00 hi\n[0:01 --> 0:02] SPEAKER_01 yes\n[0:02 --> 0:03] SPEAKER_00 so",
        "[00:00.000 --> 00:02.000] [S1] hi [S2] yes\n[00:02.000 --> 00:03.000] [S1] so",
        "SPEAKER_00 hi\nSPEAKER_01 yes\nSPEAKER_00 so",
        "[00:00] [Ann] hi\n[00:01] [Bo] yes\n[00:02] [Ann] so",
        "Ann (laughing): hi\nBo: yes\nAnn: so",
        "Ann (laughing): hi\nBo: yes\nAnn (sighing): so",
        "Bo (Sales): hi\nBo (Legal): yes\nBo (Sales): so",
        "Speaker 1 (Ann): hi\nSpeaker 2 (Bo): yes\nSpeaker 1: so",
        "[00:00] Ann: hi\nBo: yes\n[00:02] Ann: so",
        "Meeting: Weekly sync\nRoom: 4\nDate: 5 May\nScribe: Bo\n\nAnn: hi\nBo: yes\nAnn: so",
        "Title: Weekly sync\n\nDate: 5 May\nAnn: hi\nBo: yes\nAnn: so",
        "Date: 5 May\n\nSpeaker 1: hi\nSpeaker 2: yes\nSpeaker 1: so",
        "Speaker 0    00:00:00    hi\nSpeaker 1    00:00:01    yes\nSpeaker 0    00:00:02    so",
        "Ann\t0:00\thi\nBo\t0:01\tyes\nAnn\t0:02\tso",
        "[0:00] SPEAKER_00 hi\n[0:01] SPEAKER_01: yes\n[0:02] SPEAKER_00 so",
        "Weekly sync\nDate: 5 May\nAttendees: Ann, Bo\n\nAnn: hi\nBo: yes\nAnn: so",
        '| Speaker | Text |\n|---|---|\n| Ann | "hi" |\n| Bo | yes |\n| Ann | so |\n\nAnything else?',
        "1. Ann: hi\n2. Bo: yes\n3. Ann: so",
    ],
)
def test_ordinary_transcripts_score_as_their_turns(text, write):
    spoken = [(who, n, n + 1, words) for n, (who, words) in enumerate(THREE_TURNS)]
    path = write("a.txt", text)
    assert (rtscore.cpwer(spoken, path).errors, rtscore.wer(spoken, path).errors) == (0, 0)


@pytest.mark.parametrize("stamp", ["[ 1m1s200ms - 1m2s5ms ]", "61.2s - 62.005s :"])
def test_times_with_their_units(stamp, write):
    table = rtscore.load(write("a.txt", f"{stamp} hi\n"))
    assert (table.text[0], table.start[0], table.end[0]) == ("hi", 61_200_000, 62_005_000)


def test_a_speakers_name_within_anothers_turn_is_refused(turns):
    with pytest.raises(InputError, match="'Bo:' stands within"):
        turns("Ann: hi Bo: yes\nAnn: so\nBo: no")


def test_a_markdown_table_of_unknown_columns_is_no_prose(turns):
    with pytest.raises(InputError, match="csv or plain text"):
        turns("| Who | Said |\n|---|---|\n| Ann | hi |")


def test_unknown_headings_above_a_dialogue_are_refused(turns):
    with pytest.raises(InputError, match="Datum, Ort may be headings"):
        turns("Datum: 5. Mai\nOrt: Bonn\n\nAnn: hi\nBo: yes\nAnn: so")


@pytest.mark.parametrize("clause", ["我觉得", "专家指出", "結論", "总而言之", "그녀가 말했다", "الخلاصة"])
def test_a_clause_that_comes_again_is_no_dialogue(clause, write):
    said = [f"{clause}：这个不错", f"{clause}：那个也行"]

    def cues(texts):
        return lines(lambda n, text: f"1\n{clock(n)} --> {clock(n + 1)}\n{text}\n", enumerate(texts))

    timed = lines(lambda n, text: f"[{clock(n)}] {text}", enumerate(said))
    for name, text in [("a.txt", "\n".join(said)), ("b.txt", timed), ("a.srt", cues(said))]:
        assert rtscore.load(write(name, text)).text.tolist() == said
    assert rtscore.load(write("a.srt", cues([*said, *"好走吧了"]))).text.tolist()[:2] == said


@pytest.mark.parametrize(
    "text", ["Rule: never run\nRule: walk", "结论：走\n结论：停\n原因：累", "Ann - hi\nBo - yes\nAnn - so"]
)
def test_prefixes_that_may_be_prose_are_refused_and_both_remedies_work(text, turns):
    with pytest.raises(InputError, match="transcript or plain text"):
        turns(text)
    assert [words for _, words in turns(text, format="lines")] == text.split("\n")
    assert all(who and who not in words for who, words in turns(text, format="transcript"))


@pytest.mark.parametrize("metric", [rtscore.der, rtscore.sad, rtscore.tcpwer])
def test_starts_alone_serve_no_metric_that_needs_ends(metric, write):
    with pytest.raises(InputError, match="no times"):
        metric(SEGMENTS, write("a.txt", UNTIMED["starts.txt"]))


@pytest.mark.parametrize(
    "text",
    [
        "Minutes\nAnn: hi there\nBo: yes\nAnn: so",
        "Ann: hi\nthere\nBo: yes\nAnn: so",
        "Speaker 1: hi\n\nthere\n\nSpeaker 2: yes\n\nSpeaker 1: so",
    ],
)
def test_in_doubt_the_option_is_named_and_gives_the_right_words(text, write):
    path, spoken = write("a.txt", text), [("A", 0, 1, "hi there"), ("B", 1, 2, "yes"), ("A", 2, 3, "so")]
    with pytest.raises(InputError, match="--hyp-format transcript"):
        rtscore.cpwer(spoken, path)
    assert rtscore.cpwer(spoken, path, hyp_format="transcript").errors == 0


PROSE = {
    "latin": ["we", "Meet", "Ann", "at", "the", "speaker", "Speakers", "Room", "Note", "said"],
    "cyrillic": ["мы", "Встреча", "Анна", "в", "зале", "сказал"],
    "arabic": ["نحن", "اجتماع", "في", "الغرفة", "قال"],
    "devanagari": ["हम", "बैठक", "में", "कमरा", "कहा"],
    "han": ["今天", "要做", "两件事", "记住", "他说", "扫地"],
    "thai": ["วันนี้", "ประชุม", "ที่", "ห้อง"],
}
NUMBERS = [
    "10:30",
    "3:16",
    "2.5",
    "(2.5)",
    "(10:30)",
    "1,204",
    "7",
    "9:00-9:30",
    "[1]",
    "[noise]",
    "-",
    "2:1",
    "1:23.45",
    "2:03:59",
    "[2.5-3.5]",
]


@pytest.mark.parametrize("script", PROSE)
def test_prose_is_read_as_its_words_or_refused_by_name(script, write):
    chance, refused = random.Random(script), 0
    for _ in range(300):
        said, clauses = [], set()
        for _ in range(chance.randint(1, 6)):
            words = chance.choices(PROSE[script], k=chance.randint(1, 5))
            for _ in range(chance.randint(0, 2)):
                words.insert(chance.randint(0, len(words)), chance.choice(NUMBERS))
            # A short clause that recurs before a colon is a name, as far as any reader could tell.
            if chance.random() < 0.5 and words[0] not in clauses and words[0] != "speaker" and words[0] not in NUMBERS:
                clauses.add(words[0])
                words[chance.randrange(len(words))] += "：" if script == "han" else ":"
            said.append(" ".join(words))
        text = chance.choice(["\n", "\n\n"]).join(said)
        try:
            table = rtscore.load(write("a.txt", text))
        except InputError as error:
            assert "-format" in error.message, text
            refused += 1
        else:
            assert " ".join(table.text).split() == text.split(), text
    assert refused < 45


@pytest.mark.parametrize(
    "text", ["Note: shut it\nNote: lock it", "He said: go\nHe said: now", "他说：走\n他说：快", "John 3:16\nis a verse"]
)
def test_what_prose_often_puts_before_a_colon_is_speech(text, turns):
    assert turns(text) == [("", line) for line in text.split("\n")]


def test_documents_are_whole_whatever_their_line_breaks(write):
    reference, hypothesis = write("r.txt", "Ann: open the\nshed now\n"), write("h.txt", "Ann: open\n\nthe shed\nnew")
    result = rtscore.wer(reference, hypothesis, ref_format="document", hyp_format="document")
    assert (result.reference_words, result.errors) == (5, 1)


TIMED_LINES = {
    "a.srt": lambda texts: lines(lambda n, text: f"1\n{clock(n)} --> {clock(n + 1)}\n{text}\n", enumerate(texts)),
    "a.txt": lambda texts: lines(lambda n, text: f"[{clock(n)} --> {clock(n + 1)}] {text}", enumerate(texts)),
}


def test_a_clip_in_which_nobody_speaks_twice_has_speakers(write):
    assert rtscore.wer(["hi yes"], write("a.srt", TIMED_LINES["a.srt"](["Ann: hi", "Bo: yes"]))).errors == 0
    full_names = write("b.srt", TIMED_LINES["a.srt"](["Ann Lee: hi", "Bo Li: yes"]))
    assert rtscore.der([("A", 0, 1), ("B", 1, 2)], full_names).error_rate == 0


@pytest.mark.parametrize("name", TIMED_LINES)
@pytest.mark.parametrize("more", [[], ["so"], ["Problem: late", "so"]])
def test_titles_are_no_speakers_and_both_remedies_work(name, more, write):
    texts = ["Problem: no time", "Next Steps: hurry", *more]
    path = write(name, TIMED_LINES[name](texts))
    with pytest.raises(InputError, match=r"only once before a colon .*Next Steps"):
        rtscore.wer([" ".join(texts)], path)
    assert rtscore.sad([("A", 0, len(texts))], path).value == 0
    spoken = write(name, TIMED_LINES[name](text.replace(":", "") for text in texts))
    assert rtscore.wer([" ".join(texts)], spoken).errors == 0
    named = write(name, TIMED_LINES[name](f"[{text.replace(':', ']:')}" if ":" in text else text for text in texts))
    assert rtscore.load(named).text.tolist() == [text.rpartition(": ")[2] for text in texts]


DIALOGUES = [
    ["Speaker 1: hi", "Speaker 2: yes", "Speaker 1: so"],
    ["[00:01] Ann: hi", "[00:02] Bo: yes", "[00:03] Ann: so"],
    ["**Ann:** hi", "**Bo:** yes", "**Ann:** so"],
    ["Ann (00:01):\nhi", "Bo (00:02):\nyes", "Ann (00:03):\nso"],
]
CLOSINGS = [
    "\n\nLet me know if you need more.",
    "\nSag Bescheid!",
    "\n---\n*Note: some of it was unclear.*",
    "\n\n(Some parts of the audio were unclear.)",
    "\n\n**Key Points:**\n- a greeting",
]


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize("dialogue", DIALOGUES)
def test_a_models_remarks_are_counted_or_refused(dialogue, gap, turns, write):
    text = gap.join(dialogue)
    table = rtscore.load(write("a.txt", f"Sure! Here is the transcript:\n\n{text}\n\n[music]"), format="transcript")
    assert table.text.tolist() == ["hi", "yes", "so [music]"]
    assert table.reading.left_out == {"lines before the first turn": 1}
    for closing in CLOSINGS:
        with pytest.raises(InputError, match=r"may be a remark|only once"):
            turns(text + closing, format="transcript")


@pytest.mark.parametrize("dialogue", DIALOGUES[::2])
@pytest.mark.parametrize("form", ["Sure: here it is.\n\n{}", "{}\n\nDisclaimer: it was noisy."])
def test_a_remark_with_a_colon_is_no_speaker(dialogue, form, turns):
    text = form.format("\n".join(dialogue))
    with pytest.raises(InputError, match="may be a remark"):
        turns(text, format="transcript")
    named = text.replace("Sure:", "[Cy]:").replace("Disclaimer:", "[Cy]:")
    assert "Cy" in dict(turns(named, format="transcript"))


def test_speech_is_not_left_out_with_an_opening_remark(turns):
    with pytest.raises(InputError, match="'Ann:' stands within"):
        turns("Here is the transcript: Ann: hi\nBo: yes\nAnn: so", format="transcript")


@pytest.mark.parametrize(
    "text",
    [
        "{}\n\n## Summary\n\n- **Speaker 1:** greets\n- **Speaker 2:** agrees",
        "{}\n\n**Summary**\n- Speaker 1: greets",
        "{}\n\nIn short:\n- Speaker 1: greets",
        "- Speaker 1: the host\n- Speaker 2: a guest\n\nTranscript:\n\n{}",
        "{}\n\nI hope this helps! Speaker 2: was faint.",
        "{}\n\n(End of audio)",
    ],
)
def test_a_summary_or_a_list_of_speakers_is_not_scored(text, turns):
    with pytest.raises(InputError, match="may be a remark"):
        turns(text.format("\n".join(DIALOGUES[0])), format="transcript")


@pytest.mark.parametrize(
    "text",
    [
        "<think>\nSpeaker 1: may say hi\n</think>\nSpeaker 1: hi\nSpeaker 2: yes\nSpeaker 1: so",
        "Speaker 1: hi\n---\nSpeaker 2: yes\n---\nSpeaker 1: so",
        "[0:01] Ann: hi\n[0:02] Bo: yes\n\n## Part 2\n[0:03] Ann: so",
        "Speaker 1 - hi\nSpeaker 2 - yes\nSpeaker 3 - so",
        "system_info: n_threads = 4\n\nmain: processing 'a.wav'\n\n[0:01] hi\n[0:02] yes\n[0:03] so\n\nggml_free: ok",
        "```srt\n" + TIMED_LINES["a.srt"](["hi", "yes", "so"]).rstrip() + "\n```",
    ],
)
def test_what_tools_put_around_turns_is_left_out(text, turns):
    assert [words for _, words in turns(text)] == ["hi", "yes", "so"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Here you go:\n\n" + TIMED_LINES["a.srt"](["hi", "yes", "so"]), "delete it if it is no speech"),
        (TIMED_LINES["a.srt"](["hi"]).rstrip() + "\n```\nAnything else?", "delete it if it is no speech"),
        ('Here you go:\n```json\n[{"speaker": "A", "text": "hi"}]\n```', "fence of Markdown"),
        (TIMED_LINES["a.srt"](["hi"]).rstrip() + "\n2\n00:00:01,000 -> 00:00:02,000\nyes", "timing cannot be read"),
    ],
)
def test_remarks_and_timings_are_no_words_in_other_formats(text, message, turns):
    with pytest.raises(InputError, match=message):
        turns(text)


def test_line_breaks_and_styles_of_other_subtitles_are_no_words(write):
    table = rtscore.load(write("a.srt", TIMED_LINES["a.srt"](["hi<br/>there", "{y:i}go\\Non"])))
    assert table.text.tolist() == ["hi there", "go on"]
    assert len(rtscore.load(write("a.sbv", "0:00:01.000,0:00:02.000\nhi\n0:00:04.000, 0:00:06.000\nyes\n"))) == 2


@pytest.mark.parametrize("form", ["[SPEAKER_0{}]: ", "SPEAKER_0{} ", "Guest {}: ", "(Guest {}) "])
def test_speakers_within_the_text_of_timed_rows_are_no_words(form, write):
    rows = [(n, n + 1, form.format(n % 2) + words) for n, (_, words) in enumerate(THREE_TURNS)]
    inputs = [(write("a.srt", TIMED_LINES["a.srt"](text for *_, text in rows)), None)]
    if "(" not in form:
        segments = [{"start": start, "end": end, "text": text} for start, end, text in rows]
        table = lines(lambda start, end, text: f"{start}\t{end}\t{text}", rows)
        inputs += [({"segments": segments}, None), (segments, None), (write("a.lab", table), "lab-words")]
        inputs.append((write("a.tsv", "start\tend\ttext\n" + table), None))
    spoken = [(who, n, n + 1, words) for n, (who, words) in enumerate(THREE_TURNS)]
    for given, format in inputs:
        assert rtscore.cpwer(spoken, given, hyp_format=format).errors == 0


@pytest.mark.parametrize("name", TIMED_LINES)
def test_scattered_names_and_names_within_a_cue_are_in_doubt(name, write):
    for texts, message in [
        (["so", "Ann: hi", "and", "so", "Bo: yes", "on", "and", "Ann: no", "more"], "here and there"),
        (["Ann: hi Bo: yes", "Bo: so", "Ann: no"], "'Bo:' stands within"),
    ]:
        with pytest.raises(InputError, match=message):
            rtscore.load(write(name, TIMED_LINES[name](texts)))


def test_captions_name_speakers_in_capitals_from_any_cue_on(write):
    texts = ["[music]", "ANN: hi", "and", "so", "BO: yes", "on", "ANN: no", "more"]
    table = rtscore.load(write("a.srt", TIMED_LINES["a.srt"](texts)))
    assert table.speaker.tolist() == ["", "ANN", "ANN", "ANN", "BO", "BO", "ANN", "ANN"]


@pytest.mark.parametrize("again", ["SPEAKER 1", "speaker_1", "Speaker1"])
def test_a_name_is_the_same_in_any_case_and_spacing(again, turns, write):
    texts = ["Speaker 1: hi (00:00 - 00:02)", "Speaker 2: yes", f"{again}: so (0:12)"]
    assert turns("\n".join(texts)) == [("Speaker 1", "hi"), ("Speaker 2", "yes"), ("Speaker 1", "so")]
    assert rtscore.load(write("a.srt", TIMED_LINES["a.srt"](texts))).reading.speakers == 2


def test_the_tiers_of_chat_are_no_speakers(turns):
    with pytest.raises(InputError, match="this is CHAT"):
        turns("*PAR:\thi .\n%mor:\tco|hi\n*INV:\tyes .\n%mor:\tco|yes\n*PAR:\tso .\n")


@pytest.mark.parametrize(("head", "name"), [("", "Lee, Ann"), ("Format: Layer, Start, End, Style, Text\n", "Ann")])
def test_shifted_fields_of_substation_are_no_words(head, name, write):
    with pytest.raises(InputError, match="too many fields"):
        rtscore.load(write("a.ass", f"[Events]\n{head}Dialogue: 0,0:00:01.00,0:00:02.00,Default,{name},0,0,0,,hi\n"))


@pytest.mark.parametrize("name", TIMED_LINES)
def test_a_name_given_in_full_at_first_stops_only_metrics_of_speakers(name, write):
    texts = ["Ann Lee: a", "b", "Bo Li: c", "Ann: d", "Bo: e", "f", "Ann: g", "Bo: h"]
    spoken = [(who, n, n + 1, word) for n, (who, word) in enumerate(zip("AABABBAB", "abcdefgh", strict=True))]
    path = write(name, TIMED_LINES[name](texts))
    assert rtscore.wer(spoken, path).errors == 0
    with pytest.raises(InputError, match=r"may be 'Ann'\. Write both alike"):
        rtscore.cpwer(spoken, path)
    alike = write(name, TIMED_LINES[name](text.replace(" Lee", "").replace(" Li", "") for text in texts))
    assert rtscore.cpwer(spoken, alike).errors == 0


@pytest.mark.parametrize("form", ["Speaker {}: {}", "(speaker {}) {}"])
def test_labels_in_records_are_no_words_with_or_without_times(form, write):
    texts = [form.format(*turn) for turn in [(1, "hi"), (2, "yes"), (1, "so")]]
    spoken = [("A", 0, 1, "hi"), ("B", 1, 2, "yes"), ("A", 2, 3, "so")]
    assert rtscore.cpwer(spoken, {"text": "\n".join(texts)}).errors == 0
    assert rtscore.cpwer(spoken, [{"recording": "recording", "text": text} for text in texts]).errors == 0
    for record in ({"recording": "recording"}, {"start": 0, "end": 3}):
        with pytest.raises(InputError, match="label stands within"):
            rtscore.wer(spoken, [{**record, "text": " ".join(texts)}])
    assert rtscore.cpwer(spoken, write("a.txt", "\n".join(texts))).errors == 0


@pytest.mark.parametrize("name", TIMED_LINES)
@pytest.mark.parametrize("names", [("Ann Lee", "+1 555 555 0100"), ("Ann", "1555****100"), ("1", "2")])
def test_a_number_may_name_a_speaker(name, names, write):
    spoken = [(names[n % 2], n, n + 1, word) for n, word in enumerate(["hi", "yes", "so", "no"])]
    path = write(name, TIMED_LINES[name](f"{who}: {word}" for who, _, _, word in spoken))
    assert rtscore.cpwer(spoken, path).errors == 0


def test_the_hour_of_a_time_names_nobody(turns):
    said = ["10：30开会", "11：00休息", "10：45提问"]
    assert turns("\n".join(said)) == [("", line) for line in said]


def test_whisperxs_first_line_is_speech_though_it_has_no_speaker(write):
    labelled = "[SPEAKER_00]: hi\n[SPEAKER_01]: yes\n[SPEAKER_00]: so\n"
    table = rtscore.load(write("a.txt", f"we begin\n{labelled}"))
    assert (table.text.tolist(), table.reading.left_out) == (["we begin", "hi", "yes", "so"], {})
    for title in ("Weekly meeting\n", "Sure! Here is the transcript:"):
        assert rtscore.load(write("b.txt", f"{title}\n{labelled}")).text.tolist() == ["hi", "yes", "so"]


def test_labels_in_a_tables_text_are_speakers_though_the_first_row_has_none(write):
    path = write("a.csv", "start,end,text\n0,1,so\n1,2,Speaker 1: hi\n2,3,Speaker 2: yes\n")
    assert rtscore.wer(["so hi yes"], path).errors == 0
