"""Same facts, same score: however a dialogue is headed or ordered, it is perfect against itself, or else refused."""

import random
from contextlib import suppress
from itertools import permutations, product

import pytest

import rtscore

pytestmark = pytest.mark.filterwarnings("ignore::rtscore.ScoringWarning")

CASTS = [
    ["Ann", "Bo", "Cy"],
    ["Ann Lee", "Bo van Dam", "Cy Ray"],
    ["Ann B.", "Bo C.", "Cy D."],
    ["guest one", "guest two", "the host"],
    ["ann", "bo", "cy"],
    ["Speaker 1", "Speaker 2", "Speaker 3"],
]
WORDS = [
    "we",
    "should",
    "look",
    "at",
    "the",
    "budget",
    "again",
    "before",
    "anybody",
    "signs",
    "it",
    "so",
    "let",
    "us",
    "start",
    "now",
]
HEADERS = ["{who}  {time}", "{who} {time}", "**{who}** ({time})", "{who} - {time}", "{who} [{time}]"]
DAYS = ["Gestern", "Montag", "Hier", "Ayer", "Вчера", "Yesterday", "Friday", "14.3."]


def dialogue(chance, cast, size):
    return [
        (cast[at % 3], 2 * at, 2 * at + 2, " ".join(chance.sample(WORDS, chance.randint(3, 7)))) for at in range(size)
    ]


def written(turns, header, gap, heading=lambda who, at: who):
    return "".join(
        f"{header.format(who=heading(who, at), time=f'10:{10 + at}')}\n{words}\n{gap}"
        for at, (who, _, _, words) in enumerate(turns)
    )


def assert_perfect_or_refused(metrics, reference, hypothesis, **options):
    for metric in metrics:
        with suppress(rtscore.InputError):
            assert metric(reference, hypothesis, **options).error_rate == 0


@pytest.mark.parametrize("seed", range(30))
def test_a_day_in_any_language_splits_nobody(seed, write):
    chance = random.Random(seed)
    turns, header, gap = (
        dialogue(chance, chance.choice(CASTS[:2]), 9),
        chance.choice(HEADERS),
        chance.choice(["", "\n"]),
    )
    assert rtscore.cpwer(turns, write("a.txt", written(turns, header, gap)), hyp_format="transcript").errors == 0
    days, change = [chance.choice(DAYS[:4]), chance.choice(["", *DAYS[4:]])], chance.randint(2, 7)
    text = written(turns, header, gap, lambda who, at: f"{who} {days[at >= change]}".strip())
    assert_perfect_or_refused([rtscore.wer, rtscore.cpwer], turns, write("a.txt", text), hyp_format="transcript")


@pytest.mark.parametrize("seed", range(30))
def test_a_time_that_was_said_out_of_order_heads_no_turn(seed, write):
    chance = random.Random(seed)
    turns, at = dialogue(chance, chance.choice(CASTS[:2]), 7), chance.randrange(6)
    said = chance.choice(["Maybe 11:00", "At 12:30", "Around 9:15", "Next Tuesday 11:45"])
    lines = [turns[at][3], "if that works"]
    lines.insert(chance.randrange(3), said)
    turns[at] = (*turns[at][:3], "\n".join(lines))
    path = write("a.txt", written(turns, chance.choice(HEADERS), chance.choice(["", "\n"])))
    assert_perfect_or_refused([rtscore.wer, rtscore.cpwer], turns, path, hyp_format="transcript")


def test_the_remedies_settle_that_a_header_is_somebodys(write):
    for names, times in ((["Ann", "Bo", "Ann Lee", "Bo"], "1234"), (["Ann", "Cy", "Ann", "Bo"], "1523")):
        turns = [(who, at, at + 1, "and so on") for at, who in enumerate(names)]
        text = "".join(f"{who} 1:{time}0\nand so on\n" for who, time in zip(names, times, strict=True))
        with pytest.raises(rtscore.InputError, match=r"write ('Ann_Lee'|\[Cy\])"):
            rtscore.cpwer(turns, write("a.txt", text), hyp_format="transcript")
        mended = text.replace("Ann Lee", "Ann_Lee").replace("Cy", "[Cy]")
        assert rtscore.cpwer(turns, write("a.txt", mended), hyp_format="transcript").errors == 0


@pytest.mark.parametrize("size", [2, 3, 8])
@pytest.mark.parametrize("cast", CASTS)
def test_tuples_in_any_order(cast, size):
    turns, metrics = dialogue(random.Random(size), cast, size), [rtscore.wer, rtscore.cpwer, rtscore.der]
    assert [metric(turns, turns).error_rate for metric in metrics] == [0] * 3
    # Times in the other order are a fault of their own.
    for order in (each for each in permutations(range(4)) if each.index(1) < each.index(2)):
        reordered = [tuple(turn[at] for at in order) for turn in turns]
        assert_perfect_or_refused(metrics, turns, reordered)
        assert_perfect_or_refused(metrics, reordered, turns)
    assert_perfect_or_refused([rtscore.der], turns, [("meeting", start, end, who) for who, start, end, _ in turns])


@pytest.mark.parametrize("cast", CASTS)
def test_a_table_whose_headers_are_exchanged(cast):
    turns = dialogue(random.Random(0), cast, 2)
    exchanged = [dict(zip(("text", "start", "end", "speaker"), turn, strict=True)) for turn in turns]
    renamed = [(f"s{at}", *rest) for at, (_, *rest) in enumerate(turns)]
    for reference in (turns, renamed):
        with pytest.raises(rtscore.InputError):
            rtscore.wer(reference, exchanged)


def test_names_in_last_place_need_not_recur_or_be_the_references():
    with pytest.raises(rtscore.InputError, match="looks like a speaker"):
        rtscore.der([("a", 0, 2), ("b", 2, 4)], [("meeting", 0, 2, "Ann"), ("meeting", 2, 4, "Bo")])


LAYOUTS = [
    *(f"{header}\n{{words}}\n{gap}" for header in HEADERS for gap in ("", "\n")),
    *(f"{header} {{words}}\n" for header in ("[{time}] {who}:", "{who}:", ">> {who}:", "{who} ({time}):", "{who} -")),
    *(
        f"{header}\n{{words}}\n\n"
        for header in ("{time} {who}", "{who}\n{time}", "{time}\n{who}", "{who}:", "### {who}")
    ),
    *(f"00:{{time}},000 --> 00:{{time}},900\n{{who}}{mark}{{words}}\n\n" for mark in (": ", "\n")),
]


def with_names(layout, names, order, write):
    chance, cast = random.Random(order), dict(zip("ABX", names, strict=True))
    turns = [(who, 5 * at, 5 * at + 1, " ".join(chance.sample(WORDS, 6))) for at, who in enumerate(order)]
    text = "".join(layout.format(who=cast[who], time=f"00:{at:02}", words=words) for who, at, _, words in turns)
    return turns, write("a.srt" if "-->" in layout else "a.txt", text)


def every_pair(names, layouts, orders):
    """Each name in each layout, and both in each order, without every three together."""
    return [
        (name, layout, orders[(row + column) % len(orders)])
        for (row, name), (column, layout) in product(enumerate(names), enumerate(layouts))
    ]


def assert_never_misread(layout, names, order, write):
    inputs = with_names(layout, names, order, write)
    for metric in (rtscore.wer, rtscore.cpwer):
        try:
            assert metric(*inputs).error_rate == 0
        except rtscore.InputError:
            if "-->" not in layout:
                assert_perfect_or_refused([metric], *inputs, hyp_format="transcript")


@pytest.mark.parametrize(
    ("name", "layout", "order"),
    every_pair(
        ["john smith", "Cy's iPhone", "Ali al-Rashid", "Omar Said", "Tip", "张道", "cy", "john d.", "Acme Inc."],
        LAYOUTS,
        ["ABXAXBAB", "ABAXABAB", "AXAXAXAX", "XABABABA", "ABABABAX"],
    ),
)
def test_a_name_is_never_scored_as_words_however_it_is_spelt(name, layout, order, write):
    assert_never_misread(layout, ["Ann Lee", "Bo Chan", name], order, write)


@pytest.mark.parametrize(
    ("names", "layout"),
    [
        *product(
            [["Ann Lee", "Omar Said", "Cy's iPhone"], ["Ann", "Bo", "The Acme Holdings Ltd. Sales Desk"]], LAYOUTS[:-2]
        ),
        *product([["ann lee", "the host", "guest one"]], [*LAYOUTS[:10], "{who}: {words}\n"]),
    ],
)
def test_names_that_come_again_are_read_however_they_are_spelt(names, layout, write):
    turns, path = with_names(layout, names, "ABXAXBAB", write)
    assert rtscore.cpwer(turns, path, hyp_format="transcript").errors == 0
    assert set(rtscore.load(path, format="transcript").speaker) == set(names)


@pytest.mark.parametrize(
    "guests",
    [
        ("Council Member Diaz", "Council Member Park"),
        ("Mr. Smith", "Mr. Jones"),
        ("Jan van der Berg", "Jan van der Meer"),
    ],
)
def test_guests_who_follow_one_another_are_two(guests, write):
    order = ["Mrs. Smith", guests[0]] * 2 + ["Mrs. Smith", guests[1]] * 2
    order[2::4] = ["The Chair"] * 2
    turns = [(who, at, at + 1, "and so on") for at, who in enumerate(order)]
    assert rtscore.cpwer(turns, write("a.txt", written(turns, HEADERS[0], "\n"))).errors == 0


def test_an_excerpt_may_begin_late_and_a_turn_before_the_one_above(write):
    turns = dialogue(random.Random(0), CASTS[0], 12)
    late = "".join(f"{who}: 12:{10 + start} {words}\n" for who, start, _, words in turns)
    assert rtscore.cpwer(turns, write("a.txt", late)).errors == 0
    turns[5] = ("Di", *turns[5][1:])
    early = "".join(f"{who} (12:{10 + start - 3 * (who == 'Di')})\n{words}\n\n" for who, start, _, words in turns)
    assert rtscore.cpwer(turns, write("a.txt", early)).errors == 0


def test_words_in_capitals_are_no_speakers():
    turns = [("Ann", 0, 1, "YES"), ("Ann", 1, 2, "HELLO THERE"), ("Bo", 2, 3, "GOOD MORNING")]
    assert rtscore.der(turns, turns).error_rate == 0


@pytest.mark.parametrize(
    "layout",
    [
        "{who}: {words}\n",
        "[{time}] {who}: {words}\n",
        "[{time}] {who} - {words}\n",
        "{time}\n{who}\n{words}\n",
        LAYOUTS[-1],
    ],
)
@pytest.mark.parametrize(
    "phrases", [("set a reminder", "play some music"), ("breathe in", "breathe out"), ("THE MAN SAID", "THE GIRL SAID")]
)
def test_a_phrase_that_comes_again_is_no_speaker(phrases, layout, write):
    turns, path = with_names(layout, [*phrases, ""], "ABABABAB", write)
    said = " ".join(f"{phrases[who == 'B']} {words}" for who, _, _, words in turns)
    if phrases[0].islower() or ":" in layout.replace("00:", ""):
        with suppress(rtscore.InputError):
            assert " ".join(rtscore.load(path).text).replace(":", "").replace(" -", "") == said


@pytest.mark.parametrize("header", ["[00:{at:02}] Speaker {who}: ", "[SPEAKER_0{who}]: "])
def test_a_clause_among_labels_is_in_doubt_and_the_remedy_works(header, write):
    lines = [header.format(who=at % 2, at=at) + "and so on\n" for at in range(20)]
    lines.insert(10, "[00:09] " * ("Speaker" in header) + "My question is: who pays\n")
    turns = [(f"s{at % 2}", at, at + 1, "and so on" + " my question is who pays" * (at == 9)) for at in range(20)]
    with pytest.raises(rtscore.InputError, match="a comma and no colon"):
        rtscore.cpwer(turns, write("a.txt", "".join(lines)), hyp_format="transcript")
    mended = write("a.txt", "".join(lines).replace("is:", "is,"))
    assert rtscore.cpwer(turns, mended, hyp_format="transcript").errors == 0


@pytest.mark.parametrize("header", ["{time} {who}", "{time}\n{who}", "{who}\n{time}", "### {who}"])
@pytest.mark.parametrize("names", [["Ann Lee", "Bo Chan | Acme Corp.", "Cy"], ["Acme - Ann", "Acme - Bo", "Zed - Cy"]])
def test_what_always_follows_a_name_is_no_speech(names, header, write):
    inputs = with_names(header + "\n{words}\n\n", names, "ABXAXBAB", write)
    assert rtscore.cpwer(*inputs, hyp_format="transcript").errors == 0


@pytest.mark.parametrize(
    "names",
    [
        ["Ann Lee Montag", "Ann Lee Dienstag", "Bo Chan", "Cy Do", "Bo Chan"],
        ["Von Ann An Alle", "Von Ann An Bo", "Von Ann An Alle", "Von Bo An Alle"],
    ],
)
def test_tails_that_no_other_name_has_may_split_a_person_too(names, write):
    text = written([(who, 0, 1, "and so on") for who in names], HEADERS[0], "\n")
    with pytest.raises(rtscore.InputError, match="may be one person"):
        rtscore.load(write("a.txt", text))


@pytest.mark.parametrize(
    ("name", "layout", "order"),
    every_pair(
        ["Cy Ray", "Acme Inc.", "john smith", "Cy (she/her)", "Cy | Acme"],
        [
            *LAYOUTS,
            "[{who}] {words}\n",
            "[{time}] [{who}] {words}\n",
            "00:{time},000 --> 00:{time},900\n[{who}] {words}\n\n",
        ],
        ["ABXAXBAB", "ABAXABAB", "XABABABA"],
    ),
)
def test_one_label_may_have_been_renamed(name, layout, order, write):
    assert_never_misread(layout, ["Speaker 1", "Speaker 2", name], order, write)


@pytest.mark.parametrize("layout", ["{who}  {time}\n{words}\n\n", "[{time}] {who}: {words}\n"])
def test_a_long_name_may_come_only_once(layout, write):
    inputs = with_names(layout, ["Ann", "Bo", "Maria del Carmen Garcia de la Torre"], "ABAXABAB", write)
    assert_perfect_or_refused([rtscore.wer, rtscore.cpwer], *inputs)


@pytest.mark.parametrize(
    ("names", "layout", "order"),
    every_pair(
        [["Ann Lee", "Bo", "john smith"], ["Ann Lee - Acme", "Bo - Acme", "Cy - Zed"]],
        LAYOUTS,
        ["AAABBBXXX", "AAAXXX", "AAAAA"],
    ),
)
def test_nobody_need_answer_back(names, layout, order, write):
    assert_never_misread(layout, names, order, write)


def test_a_name_with_a_dash_may_come_once_among_others(write):
    inputs = with_names("**{who}**\n{words}\n\n", ["Ann - CEO", "Bo - CFO", "Cy - Sales"], "XABABAB", write)
    assert rtscore.cpwer(*inputs, hyp_format="transcript").errors == 0


def test_a_heading_that_comes_again_is_no_speech_and_a_stutter_is(write):
    parts = "".join(f"### Transcript\n[00:{at}0] and so\n[00:{at}5] on\n\n" for at in range(4))
    assert rtscore.load(write("a.txt", parts)).reading.words == 12
    said = "Ann: did you\nBo: Yes - I think so\nAnn: when\nBo: Yes - in May\n"
    assert rtscore.load(write("a.txt", said)).text[3] == "Yes - in May"
