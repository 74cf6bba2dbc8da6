"""A transcript in any layout gives its words, or is refused. Its times and labels are never scored."""

import itertools
import random
from contextlib import suppress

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
        "00:00:0{a},000 --> 00:00:0{b},000 Guest {who}\n{words}\n\n",
        "00:00:0{a},000 --> 00:00:0{b},000 A{who}: {words}\n\n",
        "Speaker {who}: 12:0{a}\n{words}\n\n",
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
    assert rtscore.wer(path, path, ref_format="lines", hyp_format="lines").reference_words == 6


@pytest.mark.parametrize(
    "beside",
    [
        "position:50%,line-left size:35% line:-1 vertical:rl region:top",
        "text-align:center id:3",
        "align: start",
        "X1: 40 X2:600",
        "A:middle L:10%",
        "conf=0.9",
        "SPEAKER_00",
        "[Speaker 1] align:start",
        "\nSpeaker 1",
    ],
)
def test_settings_and_a_lone_speaker_are_no_words(beside, write):
    path = write("a.vtt", written("00:0{a}.000 --> 00:0{b}.000 " + beside + "\n{words}\n\n"))
    assert rtscore.load(path).text.tolist() == [words for *_, words in TURNS]


def test_what_follows_a_cues_times_is_kept_whole(write):
    rows = rtscore.load(write("a.srt", "0:01 --> 0:02 A: the bottom line: pay\n\n0:02 --> 0:03 B: no\n\n"))
    assert (rows.speaker.tolist(), rows.text.tolist()) == (["A", "B"], ["the bottom line: pay", "no"])


def test_a_speaker_may_be_called_as_a_setting_is(write):
    rows = rtscore.load(write("a.srt", "0:01 --> 0:02 Line: go\n\n0:02 --> 0:03 Bo: no\n\n0:03 --> 0:04 Line: do\n"))
    assert (rows.speaker.tolist(), rows.text.tolist()) == (["Line", "Bo", "Line"], ["go", "no", "do"])


@pytest.mark.parametrize(
    ("beside", "mended", "words"), [("(2.0s)", "", 10), ("Ann{a}", "[Ann]:", 10), ("so", "\nso", 14)]
)
def test_anything_else_above_a_cues_text_is_refused_and_the_remedies_work(beside, mended, words, write):
    layout = "00:0{a}.000 --> 00:0{b}.000 %s\n{words}\n\n"
    with pytest.raises(rtscore.InputError, match=r"a.vtt:1: .* follows the times"):
        rtscore.wer(REFERENCE, write("a.vtt", written(layout % beside)))
    assert rtscore.load(write("a.vtt", written(layout % mended))).reading.words == words


def dialogue(texts, header="{name}:"):
    names = itertools.cycle(["Ann", "Bo"])
    return "".join(f"{header.format(name=next(names), n=n)} {text}\n" for n, text in enumerate(texts))


@pytest.mark.parametrize(
    ("texts", "header"),
    [
        (["10:30 suits me", "9:45 is better", "11:00 then", "8:15 is out"], "{name}:"),
        (["can we do 9:30", "no", "then 10:00", "rather 10:30", "fine", "lunch at 12:15", "back at 13:30"], "{name}:"),
        ([f"the train at {hour}:15 is late" for hour in range(9, 15)], "[00:0{n}] {name}:"),
        (["when?", "10:30 Eastern.", "too early", "11:15 I suppose.", "good", "bye"], "{name}:"),
        (["the [inaudible 00:01:12] by Monday", "yes [crosstalk 00:02:40]", "a [noise 00:03:00]", "bye"], "{name}:"),
        (["it starts at 00:00 and ends by 02:30", "good"], ""),
        (["we grew 2.5% and then 3.5%", "that is $4.50 or $5.50", "version 6.1.2", "7.25 in all"], ""),
        (["it rose from 1.25 to 1.40 and so on.", "we expect 1.55 to 1.70."], ""),
        (["the old one took 1.5s and the new one takes 2.5s.", "good", "yes", "bye"], "{name}:"),
        (["we had 1,200", "then 1,500", "then 2,300", "now 4,000"], ""),
        (["10:30 works for me, or 11:00, or 11:30."], ""),
        (["so [00:01:12 inaudible] then", "yes", "good", "bye"], "{name}:"),
        (["[inaudible 00:05:12] that is fine", "yes", "[crosstalk 00:06:00] no", "[noise 00:07:00]"], "{name}:"),
        (["how much?", "12.5.", "and that?", *["go on"] * 20, "25.5."], "{name}:"),
        ([f"we expect {n},200-{n},500 guests." for n in range(1, 5)], "{name}:"),
        ([f"in 2019 {n},200 people came, at ${n}0,000-{n}5,000." for n in range(1, 5)], "{name}:"),
        ([f"wake me at {hour}:30 please" for hour in range(4, 10)], ""),
        ([f"we read John 3:{verse}." for verse in range(12, 18)], ""),
    ],
)
def test_talk_about_times_is_speech(texts, header, write):
    assert rtscore.load(write("a.txt", dialogue(texts, header))).text.tolist() == texts


@pytest.mark.parametrize("count", [3, 5, 9])
def test_turns_that_all_begin_with_a_time_that_can_be_said_are_in_doubt(count, write):
    texts = [f"10:{30 + minute} suits me" for minute in range(count)]
    with pytest.raises(rtscore.InputError, match="a table keeps them"):
        rtscore.load(write("a.txt", dialogue(texts)), format="transcript")
    assert rtscore.load(write("a.csv", "speaker,text\n" + dialogue(texts[:3], "{name},"))).reading.words == 9


def test_naming_the_format_keeps_a_few_times_between_sentences(write):
    texts = ["When?", "9:30 Eastern.", "No.", "Well. 10:15 I suppose.", "No.", "Then? 11:00 Monday.", "Good.", "Bye."]
    with pytest.raises(rtscore.InputError, match="format transcript keeps them"):
        rtscore.load(path := write("a.txt", dialogue(texts)))
    assert rtscore.load(path, format="transcript").text.tolist() == texts


@pytest.mark.parametrize(("text", "header"), [("so we {n}:05 go on", ""), ("go on 12:1{n}", "[12:0{n}] {name}:")])
def test_running_times_among_the_words_are_refused(text, header, write):
    with pytest.raises(rtscore.InputError, match="time stamps"):
        rtscore.load(write("a.txt", dialogue([text.format(n=n) for n in range(6)], header)))


def test_times_on_lines_of_their_own_are_refused_however_long_the_turns(write):
    with pytest.raises(rtscore.InputError, match="time stamps"):
        rtscore.load(write("a.txt", written("00:00:0{a}:00 - 00:00:0{b}:00\n" + "{words}\n" * 6)))


@pytest.mark.parametrize("rows", ["0\t1\tA\tgo\n1\t2\tB\t\n2\t3\tA\ton\n", "0 1 A 0.9\n1 2 B 0.8\n2 3 A 0.7\n"])
def test_a_further_column_may_have_gaps_or_be_a_score(rows, write):
    with pytest.raises(rtscore.InputError, match="more columns"):
        rtscore.load(write("a.lab", rows))


def test_a_label_track_with_a_further_column_is_refused_and_the_remedy_works(write):
    rows = written("{a}.0\t{b}.0\ts{who}\t{words}\n")
    for name in ("lab", "lab-words"):
        with pytest.raises(rtscore.InputError, match="more columns"):
            rtscore.load(write("a.txt", rows), format=name)
    assert rtscore.cpwer(REFERENCE, write("a.tsv", "start\tend\tspeaker\ttext\n" + rows)).errors == 0


@pytest.mark.parametrize(
    "text",
    [
        "0:00 shall we start 0:03 yes please 0:07 the budget\n",
        "Speaker 1: 0:00 shall we start 0:03 yes please 0:07 the budget\nSpeaker 2: good\n",
        "".join(f"{n}:00 shall we\n" + "and so on\n" * 9 for n in range(3)),
    ],
)
def test_times_within_one_line_or_on_few_lines_are_refused(text, write):
    with pytest.raises(rtscore.InputError, match=r"a.txt:1: .* time stamps"):
        rtscore.load(write("a.txt", text))


def test_an_excerpt_on_one_line_is_refused_though_each_of_its_times_could_be_said(write):
    with pytest.raises(rtscore.InputError, match="time stamps"):
        rtscore.load(write("a.txt", " ".join(f"12:{10 + 4 * n} and so on" for n in range(12)) + "\n"))
    assert (
        rtscore.load(write("b.txt", "trains leave at " + " and ".join(f"{n}:15" for n in range(6, 12)))).reading.words
        == 14
    )


@pytest.mark.parametrize("seed", range(40))
def test_stamps_outside_sentences_are_never_words(seed, write):
    """However few there are, wherever the excerpt begins, and in a transcript as in plain text."""
    chance = random.Random(seed)
    style, begins = chance.choice(["{}:{:02}", "({}:{:02})", "00:{:02}:{:02}"]), chance.choice([0, 200, 723])
    stamps = [style.format(*divmod(begins + 4 * n, 60)) for n in range(chance.choice([2, 3, 12]))]
    sentences = [
        "Shall we start?",
        *(f"{stamp} {chance.choice(['Yes, go on.', 'Ça va!', '好的。'])}" for stamp in stamps),
    ]
    lines = [" ".join(sentences), *["That is all."] * chance.randint(2, 9)]
    path = write("a.txt", dialogue(lines, chance.choice(["", "{name}:"])))
    try:
        texts = rtscore.load(path).text.tolist()
    except rtscore.InputError as refusal:
        assert "time stamps" in str(refusal)
    else:
        assert not any(character.isdigit() for text in texts for character in text)


@pytest.mark.parametrize("stamp", ["00:05:00", "#00:05:00-2#", "(0:45)"])
def test_one_stamp_that_nobody_says_is_refused_however_late(stamp, write):
    path = write("a.txt", "and so on\n" * 300 + f"so we {stamp} go on\n")
    with pytest.raises(rtscore.InputError, match=r"a.txt:301: .* time stamps.* pass --ref-format lines"):
        rtscore.wer(path, path)
    assert rtscore.wer(path, path, ref_format="lines", hyp_format="lines").reference_words == 905


def test_ten_clocks_in_a_turn_are_refused_though_the_next_turn_has_a_later_one(write):
    texts = [" ".join(f"12:{10 + n} go on" for n in range(12)), "12:30 yes please", "fine", "good"]
    with pytest.raises(rtscore.InputError, match="time stamps"):
        rtscore.load(write("a.txt", dialogue(texts)))


IN_SECONDS = [
    *(
        "{a:.2f} - {b:.2f} {words}",
        "({a:.2f}s - {b:.2f}s) {words}",
        "{words} ({a:.2f}s - {b:.2f}s)",
        "{a:.1f}s {words}",
    ),
    *("From {a:.2f} to {b:.2f}: {words}", "{words} (start: {a:.2f}, end: {b:.2f})", "{words} | {a:.2f} | {b:.2f}"),
    *("Start: {a:.2f}\nEnd: {b:.2f}\nText: {words}\n", "({a}m {b}s) {words}", "{words} (00.0{a})"),
    *("[00:0{a}](https://example.org/v?t={a}) {words}", "[00:0{a}](talk.mp3#t={a}) {words}"),
    *("{a:.2f} {b:.2f}" + "\n{words}" * 9, "{words} by 13.4 percent. {a:.2f} {b:.2f}"),
    *("{a},250 --> {b},100 {words}", "{a},250s - {b},100s\n{words}", "({a},250 to {b},100): {words}"),
    *("{a},250 - {b},100 {words}", "Ann\t{a},250\t{b},100\t{words}", "Ann [00:00:0{a} to 00:00:0{b}]: {words}"),
]


@pytest.mark.parametrize("layout", IN_SECONDS)
@pytest.mark.parametrize("header", ["", "Speaker {who}: ", "Speaker {who}\n"])
def test_seconds_in_any_layout_are_read_or_refused(layout, header, write):
    path = write("a.txt", written(f"{header}{layout}\n"))
    with suppress(rtscore.InputError):
        assert not any(map(str.isdigit, "".join(rtscore.load(path).text)))


@pytest.mark.parametrize("formats", [{"ref_format": "lines"}, {"ref_format": "document", "hyp_format": "document"}])
@pytest.mark.parametrize("layout", ["{words} 00:00:0{a}\n", "{words} {a:.2f}s\n"])
def test_certain_stamps_are_refused_in_a_document_and_beside_a_side_of_lines(formats, layout, write):
    with pytest.raises(rtscore.InputError, match="time stamps"):
        rtscore.wer(write("a.txt", written("{words}\n")), write("b.txt", written(layout)), **formats)


def test_a_bar_after_a_label_is_no_word(write):
    path = write("a.txt", written("[{a:.2f}s -> {b:.2f}s] SPEAKER_0{who} | {words}\n"))
    assert rtscore.cpwer(REFERENCE, path).errors == 0


def test_prose_that_names_the_units_of_time_is_no_table(write):
    text = "Wait a second, give me a minute, for this year we lose an hour a day every month."
    assert rtscore.load(write("a.txt", text)).text.tolist() == [text]


@pytest.mark.parametrize(
    "header", ["10:00:0{a} - 10:00:0{b}\n", "12:3{a} - 12:3{b}\n", "From {a:.2f} to {b:.2f}\n", "{a},250 - {b},100\n"]
)
def test_a_stamp_in_every_turn_is_no_word_though_the_format_is_named(header, write):
    with suppress(rtscore.InputError):
        rows = rtscore.load(write("a.txt", written(header + "Speaker {who}: {words}\n")), format="transcript")
        assert not any(map(str.isdigit, "".join(rows.text)))


@pytest.mark.parametrize("stamp", ["[00:00:0{a}.000 --> 00:00:0{b}.000]", "[{a:.2f}s -> {b:.2f}s]", "<|{a:.2f}|>"])
def test_stamps_in_brackets_are_tags_in_a_document(stamp, write):
    sides = write("a.txt", written("{words} ")), write("b.txt", written(stamp + " {words}\n"))
    assert rtscore.wer(*sides, ref_format="document", hyp_format="document").errors == 0


def test_a_name_and_a_time_in_brackets_before_each_line_are_no_tag(write):
    with pytest.raises(rtscore.InputError, match="time stamps"):
        rtscore.load(write("a.txt", written("[Ann 00:00:0{a}] {words}\n")))


def test_one_stamp_that_nobody_says_is_refused_in_a_turn(write):
    with pytest.raises(rtscore.InputError, match="time stamps"):
        rtscore.load(write("a.txt", dialogue(["so we 00:05:00 go on", "yes", "good", "bye"])))


def test_a_transcript_that_has_to_be_named_keeps_no_doubtful_stamps(write):
    path = write("a.txt", "Ann: Shall we? 12:03 Yes. 12:07 The budget. 12:09 Good.\nBo: Fine.\n")
    with pytest.raises(rtscore.InputError, match="time stamps"):
        rtscore.load(path, format="transcript")


def test_a_timetable_that_is_read_aloud_is_a_document(write):
    path = write("a.txt", " ".join(f"Then the train at {hour}:15 leaves." for hour in range(7, 19)))
    assert rtscore.load(path, format="document").reading.words == 72


@pytest.mark.parametrize("mark", ".,")
def test_a_name_and_seconds_above_each_of_a_few_turns_are_refused(mark, write):
    with pytest.raises(rtscore.InputError, match="time stamps"):
        rtscore.load(write("a.txt", "Ann 0.250\nhello there\nBo 3.250\ngood\nAnn 6.250\nso\n".replace(".", mark)))


LONG_TALK = [(("Ann", "Bo")[n % 2], 3.25 + 4.5 * n, TURNS[n % 4][3]) for n in range(8)]


@pytest.mark.parametrize(
    "notation", ["{ms}", "{ms} ms", "{whole}", "{whole}s", "{comma}", "{whole} sec", "{ms} - {end}"]
)
@pytest.mark.parametrize(
    "layout",
    [
        "{who} {time}\n{words}\n\n",
        "{who} ({time}): {words}\n",
        "{who}\t{time}\t{words}\n",
        "{time}\t{who}\t{words}\n",
        "{time} {who}: {words}\n",
        "{who}: {words} ({time})\n",
        "{who}: {time} {words}\n",
    ],
)
def test_stamps_in_any_notation_are_never_scored_as_words(layout, notation, write):
    def time(at):
        return notation.format(
            ms=int(1000 * at), end=int(1000 * at) + 900, whole=int(at), comma=str(at).replace(".", ",")
        )

    text = "".join(layout.format(who=who, time=time(at), words=words) for who, at, words in LONG_TALK)
    reference = [(who, at, at + 1, words) for who, at, words in LONG_TALK]
    try:
        errors = rtscore.wer(reference, write("a.txt", text)).errors
    except rtscore.InputError as error:
        assert "a.txt" in str(error)
    else:
        assert errors == 0


@pytest.mark.parametrize("numbers", [range(1, 9), range(1990, 2022, 4), [7, 3, 40, 12, 5, 90, 2, 61]])
def test_counts_years_and_amounts_at_the_same_place_are_words(numbers, write):
    path = write("a.txt", dialogue([f"we had {number}" for number in numbers]))
    assert rtscore.load(path).reading.words == 3 * 8


@pytest.mark.parametrize(
    "layout",
    [
        "{low}\t{ms}\t{end}\t{words}\n",
        "{n}\t{ms}\t{end}\t{words}\n",
        "{n} {ms} {end} {words}\n",
        "{low}\t{whole}\t{words}\n",
        "rec1 {who} {ms} {end} {words}\n",
        "agent{n} {ms} {end} {words}\n",
        "*{who}:\t{words} . \x15{ms}_{end}\x15\n",
        "{who} [{ms}]: {words}\n",
        "Speaker {n} @ {whole}s: {words}\n",
        "{who} 0'{whole:02}\" {words}\n",
    ],
)
def test_stamps_after_columns_or_between_marks_are_refused(layout, write):
    lines = (
        layout.format(
            who=who,
            low=who.lower(),
            n=len(who),
            ms=int(1000 * at),
            end=int(1000 * at) + 900,
            whole=int(at),
            words=words,
        )
        for who, at, words in LONG_TALK
    )
    with pytest.raises(rtscore.InputError, match="time stamps"):
        rtscore.wer([" ".join(words for *_, words in LONG_TALK)], write("a.txt", "".join(lines)))


def test_stamps_in_whole_seconds_may_repeat(write):
    lines = (f"{who}\t{3 * (2 * n // 3)}\t{words}\n" for n, (who, _, words) in enumerate(LONG_TALK))
    with pytest.raises(rtscore.InputError, match="time stamps"):
        rtscore.wer(["shall we start"], write("a.txt", "".join(lines)))


@pytest.mark.parametrize(
    "notation", ["{at}", "{ms}", "PT{at}S", "{min} min {sec} s", "{min} minutes {sec} seconds", "{min}'{sec:02}\""]
)
@pytest.mark.parametrize(
    "layout",
    [
        "m1 {who} {time} {words}\n",
        "m1 1 {who} {time} {words}\n",
        "{who}: {time} {words}\n",
        "{who}: start={time} end={time} {words}\n",
        "{who}: {{{time}}} {words}\n",
        "{who}: start: {time} {words}\n",
        "{who}: {words} start_time_in_ms={time}\n",
        "{who} [{time}]: {words}\n",
        "{who}: {words} ({time})\n",
    ],
)
def test_stamps_after_a_recording_a_key_or_in_units_are_no_words(layout, notation, write):
    def time(at):
        return notation.format(at=at, ms=int(1000 * at), min=int(at // 60), sec=int(at % 60))

    text = "".join(layout.format(who=who, time=time(3 * at), words=words) for who, at, words in LONG_TALK)
    with suppress(rtscore.InputError):
        assert rtscore.wer([" ".join(words for *_, words in LONG_TALK)], write("a.txt", text)).errors == 0


@pytest.mark.parametrize(
    "clock", ["{hour}:{minute:02}:00 {half}M", "{hour}:{minute:02} {half}M", "{hour}:{minute:02}{low}m"]
)
@pytest.mark.parametrize(
    "header",
    ["{who} [{time}]: ", "{who}: {time} ", "{time} {who}: ", "[{time}] {who}: ", "{who}  {time}\n", "{who} ({time}): "],
)
@pytest.mark.parametrize("first", [11 * 60 + 55, 12 * 60 + 55])
def test_times_of_day_head_turns_across_noon_and_one(first, header, clock, write):
    text = ""
    for n, (who, _, words) in enumerate(LONG_TALK):
        hour, minute = divmod(first + n, 60)
        half = "AP"[hour // 12]
        time = clock.format(hour=(hour - 1) % 12 + 1, minute=minute, half=half, low=half.lower())
        text += header.format(who=who, time=time) + words + "\n"
    if header == "{who}: {time} " and ":00" not in clock:
        # So placed, it can have been said.
        with pytest.raises(rtscore.InputError, match="time stamps"):
            rtscore.load(write("a.txt", text))
        return
    rows = rtscore.load(write("a.txt", text))
    assert list(zip(rows.speaker, rows.text, strict=True)) == [(who, words) for who, _, words in LONG_TALK]


def test_am_is_a_word_after_one_stamp_and_in_a_time_that_was_said(write):
    for lines in (
        ["01:12 Ann: am I late", "01:14 Bo: no", "01:16 Ann: good"],
        ["[01:12] am I late", "[01:14] no", "[01:16] good"],
    ):
        assert rtscore.load(write("a.txt", "\n".join(lines))).reading.words == 5
    texts = ["10:30 AM suits me", "no", "then 11:00 AM", "good"]
    assert rtscore.load(write("a.txt", dialogue(texts))).text.tolist() == texts


def test_a_stamp_with_a_word_is_no_tag_before_a_colon(write):
    with pytest.raises(rtscore.InputError, match="time stamps"):
        rtscore.load(write("a.txt", "".join(f"{who} [10:{int(at):02} CET]: {words}\n" for who, at, words in LONG_TALK)))


def test_dates_that_begin_sentences_are_words(write):
    lines = [f"On March {day}, 2020 we met" for day in (3, 9, 15, 21, 25, 30)]
    assert rtscore.load(write("a.txt", "\n".join(lines))).reading.words == 36


def test_milliseconds_in_angle_brackets_after_a_name_are_tags(write):
    text = "".join(f"{who}: <{int(1000 * at)}> {words}\n" for who, at, words in LONG_TALK)
    assert rtscore.wer([" ".join(words for *_, words in LONG_TALK)], write("a.txt", text)).errors == 0


@pytest.mark.parametrize(
    ("header", "parts"),
    [
        ("{who} — {part} {time}", ["03/14/2024", "03/15/2024"]),
        ("{who} — {part} at {time}", ["Yesterday", "Today"]),
        ("{who} {part}{time}", ["Yesterday ", ""]),
        ("{who} {part} {time}", ["3/14", "3/15"]),
        ("{who}, {part} {time}", ["Mon", "Tue"]),
        ("{who}, {part}, {time}", ["Mar 14", "Mar 15"]),
        ("{who}, {part} {time}", ["4 March 2024", "Mar 5 2024"]),
        ("{who} {part} {time}", ["Mon", "Tue, Mar 5"]),
        ("{time} From {who}{part} :", ["", " to Cy Dam(Privately)"]),
        ("From {who} to {part} {time}", ["Everyone", "Cy van Dam"]),
        ("{time} From {who} to {part}:", ["Everyone", "Me"]),
    ],
)
@pytest.mark.parametrize("clock", ["10:0{} AM", "10:0{}"])
def test_a_day_or_a_recipient_is_no_part_of_a_name(header, parts, clock, write):
    turns = [(f"{who} Sun", words) for who, _, words in LONG_TALK]
    lines = (
        f"{header.format(who=who, part=parts[n // 4], time=clock.format(n))}\n{words}\n"
        for n, (who, words) in enumerate(turns)
    )
    rows = rtscore.load(write("a.txt", "".join(lines)))
    assert list(zip(rows.speaker, rows.text, strict=True)) == turns


def test_later_messages_may_have_a_time_without_its_half_of_the_day(write):
    text = "".join(f"{who}  [1:0{n} PM]\n{words}\n[1:0{n}]\nand so on\n" for n, (who, _, words) in enumerate(LONG_TALK))
    reference = [(who, at, at + 1, f"{words} and so on") for who, at, words in LONG_TALK]
    path = write("a.txt", text)
    assert rtscore.wer(reference, path).errors == rtscore.cpwer(reference, path).errors == 0


@pytest.mark.parametrize("said", ["At 3:00", "At 3:00 p.m.", "Maybe Monday at 10:30", "Next Tuesday at 3:00 p.m."])
@pytest.mark.parametrize("header", ["{who}  0:0{n}", "{who}:", "[00:0{n}] {who}:"])
@pytest.mark.parametrize("before", ["", "let me see\n"])
def test_a_line_of_speech_that_ends_in_a_time_is_no_header(before, header, said, write):
    turns = [("Ann", "when can we meet"), ("Bo", before + said), ("Ann", "that is early"), ("Bo", "fine")]
    text = "".join(f"{header.format(who=who, n=n)}\n{words}\n\n" for n, (who, words) in enumerate(turns))
    rows = rtscore.load(write("a.txt", text))
    assert list(zip(rows.speaker, rows.text, strict=True)) == [(who, " ".join(words.split())) for who, words in turns]


@pytest.mark.parametrize(
    "names",
    [("Joe", "Joe Friday"), ("Speaker 1/2", "Speaker 2/2"), ("Ann Sun", "Bo Sun"), ("Mary Ann", "Mary Ann Sun")],
)
def test_names_that_end_like_a_day_stay_apart(names, write):
    path = write("a.txt", "".join(f"{names[n % 2]}  0:0{n}\nand so on\n\n" for n in range(4)))
    assert tuple(rtscore.load(path).speaker) == names * 2


def test_somebody_who_speaks_once_may_follow_a_title(write):
    turns = "".join(f"{who} 0:0{n}\nand so on\n" for n, who in enumerate(["Cy", "Ann", "Bo", "Ann", "Bo"]))
    rows = rtscore.load(write("a.txt", "Minutes:\n" + turns), format="transcript")
    assert ("Cy", "and so on") in zip(rows.speaker, rows.text, strict=True)


@pytest.mark.parametrize("header", ["[{}] 10:02:0{}", "{} 1:0{}", "{} 1:0{} PM", "**{}** (1:0{})"])
@pytest.mark.parametrize("gap", ["", "\n"])
def test_somebody_who_speaks_once_may_follow_an_empty_turn(header, gap, write):
    turns = [("Ann", "shall we"), ("Bo", "soon"), ("Ann", ""), ("Cy", "I am new"), ("Bo", "good")]
    text = "".join(f"{header.format(who, n)}\n{words}\n{gap}" for n, (who, words) in enumerate(turns))
    reference = [(who, n, n + 1, words) for n, (who, words) in enumerate(turns)]
    assert rtscore.cpwer(reference, write("a.txt", text), hyp_format="transcript").errors == 0


@pytest.mark.parametrize("said", ["let me see\nMaybe 3:00\nif that works", "At 3:00"])
def test_a_time_out_of_order_within_a_turn_is_speech(said, write):
    turns = [("Ann", "when"), ("Bo", said), ("Ann", "fine"), ("Bo", "good")]
    rows = rtscore.load(write("a.txt", "".join(f"{who}  0:0{n}\n{words}\n\n" for n, (who, words) in enumerate(turns))))
    assert rows.text[1] == " ".join(said.split())


@pytest.mark.parametrize(
    ("names", "half", "people"),
    [
        (["Ann Monday", "Bo Monday", "Ann Yesterday", "Bo", "Ann"], "", 2),
        (["Joe", "Joe Friday", "Joe", "Joe Friday"], " AM", 2),
        (["Ann Monday", "Bo", "Ann Tuesday", "Bo"], "", 2),
        (["Li", "Li Sun", "Wei Sun", "Li", "Li Sun"], " AM", 3),
    ],
)
def test_a_weekday_is_no_part_of_a_name_in_a_chat(names, half, people, write):
    text = "".join(f"{name}  10:0{n}{half}\nand so on\n\n" for n, name in enumerate(names))
    assert len(set(rtscore.load(write("a.txt", text)).speaker)) == people


def test_two_empty_turns_in_order_are_turns(write):
    path = write("a.txt", "Ann 1:05\nshall we\nBo 1:15\nCy 1:25\nAnn 1:35\ngo on\nBo 1:45\nAt 3:00\n")
    assert " ".join(rtscore.load(path, format="transcript").text).split() == ["shall", "we", "go", "on", "At", "3:00"]


def test_somebody_who_writes_on_one_day_loses_it_too(write):
    names = ["Ann Monday", "Bo Monday", "Ann Tuesday"]
    path = write("a.txt", "".join(f"{name}  10:0{n} AM\nand so on\n\n" for n, name in enumerate(names)))
    assert list(rtscore.load(path).speaker) == ["Ann", "Bo", "Ann"]


@pytest.mark.parametrize("header", ["\n{} 1:0{}", "[{}] 10:01:0{}", "{} 1:0{} PM", "**{}** (1:0{})", "{} - 1:0{}"])
def test_a_time_out_of_order_and_laid_out_otherwise_is_speech(header, write):
    turns = [("Ann", "when"), ("Bo", "let me see\nMaybe 3:00\nif that works"), ("Ann", "fine"), ("Bo", "good")]
    text = "".join(f"{header.format(who, n)}\n{words}\n" for n, (who, words) in enumerate(turns))
    assert rtscore.load(write("a.txt", text), format="transcript").text[1] == "let me see Maybe 3:00 if that works"


def test_stamps_in_units_within_an_id_are_refused(write):
    text = "".join(
        f"m1_{who}_0 min {3 * n} s_0 min {3 * n + 3} s {words}\n" for n, (who, _, words) in enumerate(LONG_TALK)
    )
    with pytest.raises(rtscore.InputError, match="time stamps"):
        rtscore.load(write("a.txt", text))
