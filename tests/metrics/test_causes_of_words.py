"""Word errors that look like one cause and are another."""

import random

import pytest
from num2words import num2words

import rtscore
from tests.metrics import faults


def shares(result):
    return {name: cause.share for name, cause in result.causes.items()}


def test_letters_that_recur_by_chance_are_not_mistimed_words():
    chance = random.Random(0)
    vocabulary = ["".join(chance.choices("etaoinshrd", k=chance.randint(2, 7))) for _ in range(300)]
    said = [("ABC"[turn % 3], 5 * turn, 5 * turn + 5, chance.choices(vocabulary, k=12)) for turn in range(30)]
    heard = [(*turn, [chance.choice(vocabulary) if chance.random() < 0.3 else w for w in ws]) for *turn, ws in said]
    reference, hypothesis = ([(*turn, " ".join(words)) for *turn, words in side] for side in (said, heard))
    result = rtscore.tcpwer(reference, hypothesis, characters=True)
    assert shares(result)["recognition"] > 0.9
    assert "character errors" in result.cause_notes[0]
    late = [(who, start + 200, end + 200, text) for who, start, end, text in reference]
    assert shares(rtscore.tcpwer(reference, late, characters=True))["timing"] > 0.9


@pytest.mark.parametrize(
    ("said", "heard", "cause"),
    [
        ("the quick brown fox", "the quick fox", "recognition"),
        ("the quick brown fox jumps over the lazy dog", "the dog", "dropped_passages"),
        ("我们今天的会议现在开始", "我们开始", "dropped_passages"),
    ],
)
def test_a_passage_of_characters_is_as_long_as_one_of_words(said, heard, cause):
    assert shares(rtscore.wer([said], [heard], characters=True)) == {cause: 1}


@pytest.mark.parametrize(
    ("said", "heard", "cause"),
    [
        ("from 1-2 people", "from 12 people", "recognition"),
        ("about 2030 people", "about 20-30 people", "recognition"),
        ("the- the cat", "the the cat", "recognition"),
        ("the covid-19 year", "the covid19 year", "compounds"),
        ("um that is the plan", "that is the plan", "fillers"),
        ("wir treffen uns um acht", "wir treffen uns acht", "recognition"),
        ("lights on", "", "dropped_passages"),
        ("", "thank you", "invented_passages"),
        ("uh", "", "fillers"),
    ],
)
def test_an_utterance_has_the_cause_that_a_reader_would_give(said, heard, cause):
    assert shares(rtscore.wer(["good morning", said], ["good morning", heard])) == {cause: 1}


def test_a_quotation_marks_the_words_that_it_skips():
    result = rtscore.wer(["one red big car"], ["won red big bar"])
    assert result.causes["recognition"].moments[0].note == '2 errors: "one ... car" as "won ... bar"'


def test_a_quotation_of_characters_keeps_the_right_ones_between():
    result = rtscore.wer(["table"], ["cabin"], characters=True)
    assert result.causes["recognition"].moments[0].note == '3 errors: "table" as "cabin"'


@pytest.mark.parametrize(
    ("said", "heard", "options", "expected"),
    [
        ("we sold 25", "we sold twenty five", {"characters": True}, {"numbers": 1}),
        ("it cost $5 million", "it cost five million dollars", {"characters": True}, {"numbers": 1}),
        ("up 5% today", "up 5 percent today", {"keep_latin": True}, {"numbers": 1}),
        ("我有21个", "我有二十一个", {"characters": True}, {"numbers": 1}),
        ("we sold 15", "we sold fifty", {"characters": True}, {"recognition": 1}),
        ("an e-mail now", "an email cow", {"characters": True}, {"compounds": 0.5, "recognition": 0.5}),
        ("a web site", "a website", {"count_spaces": True}, {"compounds": 1}),
    ],
)
def test_characters_are_blamed_for_the_spelling_of_their_words(said, heard, options, expected):
    assert shares(rtscore.wer([said], [heard], **options)) == expected


@pytest.mark.parametrize("by_word", [False, True])
@pytest.mark.parametrize(
    ("said", "heard", "cause"),
    [
        ("three thirty", "3:30", "numbers"),
        ("uh three oh five", "3:05", "numbers"),
        ("one half", "1/2", "numbers"),
        ("ten a m", "10am", "numbers"),
        ("ten to fifteen", "10-15", "numbers"),
        ("two fifty", "$2.50", "numbers"),
        ("a hundred and five", "105", "numbers"),
        ("three thirty", "3:40", "recognition"),
        ("three thirty", "3", "recognition"),
        ("twenty five red", "25 bed", "recognition"),
        ("25 and 25", "and twenty five", "recognition"),
    ],
)
def test_numbers_are_read_as_they_were_before_the_english_normaliser(said, heard, cause, by_word):
    def timed(number):
        words = f"Now it's {number}, isn't it?".split()
        each = [{"start": n / 4, "end": (n + 1) / 4, "word": word} for n, word in enumerate(words)]
        return each if by_word else [" ".join(words)]

    for sides in ((said, heard), (heard, said)):
        result = rtscore.wer(*map(timed, sides), normalize="english")
        assert shares(result) == {cause: 1}
        assert ("instead of --normalize english" in result.causes[cause].sentence) == (cause == "numbers")


def test_a_common_phrase_far_away_is_no_mistimed_word():
    said = [("A", 0, 3, "i do not know"), ("A", 50, 53, "that is the plan then")]
    assert "timing" not in shares(rtscore.tcpwer(said, [said[1], ("A", 200, 203, said[0][3])]))
    assert shares(rtscore.tcpwer(said, [said[0], ("A", 200, 203, said[1][3])])) == {"timing": 1}


def test_the_same_digits_from_the_wrong_speaker_are_no_matter_of_spelling():
    said = [("A", 0, 9, "good morning to all of you here"), ("B", 9, 18, "thank you very much for having me")]
    result = rtscore.cpwer([*said, ("A", 20, 23, "we sold 25")], [*said, ("B", 20, 23, "we sold 25")])
    assert shares(result) == {"speakers": 1}


def test_a_passage_is_one_although_others_speak_between_its_words():
    said = [("A", 0, 6, " ".join(f"w{n}" for n in range(60))), ("B", 10, 11, "yes")]
    result = rtscore.tcpwer(said, [*said, ("B", 0, 6, "thank you for watching this video")], collar=1)
    assert "on 1 passage " in result.causes["invented_passages"].sentence


def test_a_narrow_collar_does_not_excuse_the_wrong_speaker():
    said = [("A", 0, 9, "good morning to all of you here"), ("B", 9, 18, "thank you very much for having me")]
    result = rtscore.tcpwer([*said, ("A", 20, 21, "quite so")], [*said, ("B", 21, 22, "quite so")], collar=0.25)
    assert shares(result) == {"speakers": 1}


@pytest.mark.parametrize("characters", [False, True])
def test_a_passage_is_not_broken_by_what_pairs_within_it_by_chance(characters):
    chance = random.Random(0)
    vocabulary = ["".join(chance.choices("etaoinshrd", k=chance.randint(3, 7))) for _ in range(12)]
    words = chance.choices(vocabulary, k=800)
    whole, cut = [" ".join(words)], [" ".join(word for n, word in enumerate(words) if n % 40 > 7)]
    assert shares(rtscore.wer(whole, cut, characters=characters))["dropped_passages"] >= 0.8
    assert shares(rtscore.wer(cut, whole, characters=characters))["invented_passages"] >= 0.8
    thinned = [" ".join(word for word in words if chance.random() > 0.15)]
    assert shares(rtscore.wer(whole, thinned, characters=characters))["recognition"] >= 0.8


SPELT_TWO_WAYS = [
    ("twelve", "12"),
    ("two thousand nineteen", "2019"),
    ("seventy five thousand", "75,000"),
    ("six point four percent", "6.4%"),
    ("nine forty five", "9:45"),
    ("ten to fifteen", "10-15"),
    ("one point five million dollars", "$1.5 million"),
    ("the twenty first", "the 21st"),
]


@pytest.mark.parametrize("characters", [False, True])
@pytest.mark.parametrize("normalize", ["basic", "english"])
def test_numbers_side_by_side_take_the_blame_for_the_words_between_them(normalize, characters):
    chance, said, heard = random.Random(0), [], []
    for _ in range(60):
        one, other = (chance.sample(each, 2) for each in chance.sample(SPELT_TWO_WAYS, 2))
        before, between, after = chance.choices(["", "one", "and", "a", "it's"], k=3)
        for side, first, second in zip((said, heard), one, other, strict=True):
            side.append(f"well {before} {first} {between} {second} {after} then")
    assert shares(rtscore.wer(said, heard, normalize=normalize, characters=characters))["numbers"] > 0.98


@pytest.mark.parametrize(
    ("said", "heard", "normalize", "expected"),
    [
        ("this one twelve", "this one 12", "english", {"numbers": 1}),
        ("this one twelve", "this 12", "english", {"recognition": 1}),
        ("25 red red", "twenty five red", "basic", {"numbers": 0.5, "recognition": 0.5}),
        ("nevertheless the end", "never the less the end", "basic", {"compounds": 1}),
        ("the nevertheless", "the never the less", "basic", {"compounds": 1}),
    ],
)
def test_a_spelling_is_blamed_for_a_neighbour_only_if_both_sides_have_it(said, heard, normalize, expected):
    for one, other in ((said, heard), (heard, said)):
        assert shares(rtscore.wer([one], [other], normalize=normalize)) == pytest.approx(expected)


@pytest.mark.parametrize("characters", [False, True])
@pytest.mark.parametrize("moved", [1, 2])
def test_without_times_the_order_of_turns_shows_a_few_words_of_the_wrong_speaker(moved, characters):
    words = [each[3] for each in faults.transcript(random.Random(0)) if len(each[3]) > 5]
    late = [before[-moved:] + own[:-moved] for before, own in zip([[], *words], words, strict=False)]
    late[-1] += words[-1][-moved:]

    def turns(texts):
        return [{"speaker": "ABC"[number % 3], "text": " ".join(each)} for number, each in enumerate(texts)]

    assert shares(rtscore.cpwer(turns(words), turns(late), characters=characters))["speakers"] >= 0.8


def test_a_run_of_errors_that_reaches_a_little_out_of_overlap_is_overlap():
    said = [("A", 0, 10, "a b c d e f g h i j"), ("B", 7, 17, "k l m n o p q r s t")]
    assert shares(rtscore.cpwer(said, [said[0], ("B", 11, 17, "o p q r s t")])) == {"overlap": 1}


def test_a_single_right_letter_does_not_break_a_passage():
    result = rtscore.wer(["we start x now"], ["we start subtitles by extra volunteers now"], characters=True)
    assert shares(result) == {"invented_passages": 1}


def misheard_in_mixtures(seed, mixtures, alone, in_overlap):
    """Ten words of each mixture are spoken alone and ten in overlap. The rates are of substitutions."""
    chance, reference, hypothesis = random.Random(seed), {}, {}
    for name in map(str, range(mixtures)):
        turns = [("A", 0, 4, 10, alone), ("A", 5, 7, 5, in_overlap), ("B", 5, 7, 5, in_overlap)]
        reference[name], hypothesis[name] = [], []
        for who, start, end, count, rate in turns:
            words = [f"{who}{chr(97 + start)}{chr(97 + n)}" for n in range(count)]
            reference[name].append((who, start, end, " ".join(words)))
            heard = [word + "x" * (chance.random() < rate) for word in words]
            hypothesis[name].append((who, start, end, " ".join(heard)))
    causes = rtscore.cpwer(reference, hypothesis).causes
    return causes["overlap"].share if "overlap" in causes else 0


def test_overlap_is_not_blamed_for_errors_that_fall_in_it_by_chance():
    assert sum(misheard_in_mixtures(seed, 12, 0.1, 0.1) > 0.2 for seed in range(20)) <= 1
    # Of four errors in a mixture, two are beyond the rate of the words that are spoken alone.
    assert misheard_in_mixtures(0, 200, 0.1, 0.3) == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize(
    ("said", "heard"), [("one one", "one 1"), ("five five five one two one two ninety nine cents", "555-1212 $0.99")]
)
def test_numbers_that_the_english_normaliser_runs_together(said, heard):
    assert list(rtscore.wer([f"we have {said} today"], [f"we have {heard} today"], normalize="english").causes) == [
        "numbers"
    ]


PILED = [
    *SPELT_TWO_WAYS,
    *[("one", "1"), ("two", "2"), ("one half", "1/2"), ("three quarters", "3/4"), ("zero point two five", "0.25")],
    *[("one hundred and five", "105"), ("five five five one two one two", "555-1212"), ("minus four", "-4")],
]


@pytest.mark.parametrize("characters", [False, True])
@pytest.mark.parametrize("normalize", ["basic", "english"])
def test_every_error_in_a_pile_of_numbers_that_both_sides_have_is_one_of_spelling(normalize, characters):
    chance, said, heard = random.Random(0), [], []
    for _ in range(200):
        numbers = [chance.sample(each, 2) for each in chance.choices(PILED, k=chance.randint(2, 4))]
        joints = chance.choices(["", "", "one", "and", "oh", "uh", "point", "percent", "[noise]"], k=len(numbers))
        # Before `percent`, a time would be a wrong number.
        joints[1:] = [
            "" if (each, "9:45" in last) == ("percent", True) else each
            for last, each in zip(numbers, joints[1:], strict=False)
        ]
        for side, own in zip((said, heard), zip(*numbers, strict=True), strict=True):
            side.append(f"well {' '.join(map(' '.join, zip(joints, own, strict=True)))} then")
    assert shares(rtscore.wer(said, heard, normalize=normalize, characters=characters)) == {"numbers": 1}


@pytest.mark.parametrize(
    ("said", "heard", "normalize", "expected"),
    [
        ("2 two", "two 2", "basic", {"numbers": 1}),
        ("2 3/4", "2 three quarters", "basic", {"numbers": 1}),
        ("555-1212 or 555-1212", " or ".join(["five five five one two one two"] * 2), "basic", {"numbers": 1}),
        ("(laughs) 3:30", "three thirty", "english", {"numbers": 1}),
        # The 25 that is right has its partner, and cannot excuse other words too.
        ("25 red", "25 twenty five", "basic", {"recognition": 1}),
        ("red 12 or 25", "twelve or twenty five bed", "basic", {"numbers": 0.6, "recognition": 0.4}),
    ],
)
def test_a_number_excuses_only_what_would_be_right_in_one_spelling(said, heard, normalize, expected):
    for one, other in ((said, heard), (heard, said)):
        assert shares(rtscore.wer([f"at {one} now"], [f"at {other} now"], normalize=normalize)) == pytest.approx(
            expected
        )


@pytest.mark.parametrize("last", [10, 12, 20])
def test_a_long_count_is_numbers_though_the_normaliser_makes_one_word_of_it(last):
    counts = [" ".join(["count", *map(spell, range(1, last + 1)), "done"]) for spell in (num2words, str)]
    for said, heard in (counts, counts[::-1]):
        assert list(rtscore.wer([said], [heard], normalize="english").causes) == ["numbers"]


def test_numbers_are_found_beside_the_commas_that_no_normaliser_took():
    said, heard = "scores of 21, 121, 122, 101 overall", "scores of " + " ".join(map(num2words, (21, 121, 122, 101)))
    assert rtscore.wer([said], [heard + " overall"], normalize="none").causes["numbers"].share == 1
    assert "numbers" not in rtscore.wer([said], [said.replace(",", "")], normalize="none").causes


@pytest.mark.parametrize("normalize", ["basic", "english"])
@pytest.mark.parametrize(
    ("said", "heard"),
    [
        ("from 15 to 50 units", "from fifty to fifteen units"),
        ("in 2019 and 2020", "in twenty twenty and twenty nineteen"),
        ("from 5 points to six", "from 6 points to five"),
    ],
)
def test_numbers_that_changed_places_are_misrecognised(said, heard, normalize):
    assert list(rtscore.wer([said], [heard], normalize=normalize).causes) == ["recognition"]


@pytest.mark.parametrize("number", [1_234_567, 123_456_789, 987_654_321_987])
@pytest.mark.parametrize("normalize", ["basic", "none"])
def test_a_number_of_many_words_is_no_invented_passage(number, normalize):
    in_words = num2words(number).replace(",", "").replace("-", " ")
    sides = [[f"we sold {each} units last year"] for each in (f"{number:,}", in_words)]
    for said, heard in (sides, sides[::-1]):
        assert list(rtscore.wer(said, heard, normalize=normalize).causes) == ["numbers"]


@pytest.mark.parametrize("options", [{}, {"language": "en"}, {"normalize": "none"}])
def test_a_long_number_that_is_misheard_is_no_passage(options):
    def causes(digits, words):
        sides = [[f"we sold {each} units last year"] for each in (digits, words)]
        return [list(rtscore.wer(*each, **options).causes) for each in (sides, sides[::-1])]

    wrong = num2words(123_456_785).replace(",", "")
    assert causes("123,456,789", wrong) == [["recognition"]] * 2
    for digits, words in (("7", wrong), ("123,456,789", "five thanks for watching and please do subscribe")):
        assert [each[0] for each in causes(digits, words)] == ["invented_passages", "dropped_passages"]


@pytest.mark.parametrize(
    ("said", "heard", "cause"),
    [
        (
            "we had 1,250 in Q1, 1,340 in Q2, 1,410 in Q3 and 1,520 in Q4 overall",
            "we had 1,215 overall",
            "dropped_passages",
        ),
        ("so at one point a year or two ago we grew", "so 2020 we grew", "dropped_passages"),
        ("call 4155550132 okay then", "call " + "zero " * 28 + "okay then", "invented_passages"),
        (
            "in twenty nineteen twenty twenty twenty twenty one twenty twenty two we grew",
            "in 2019 we grew",
            "dropped_passages",
        ),
    ],
)
def test_a_passage_of_numbers_beside_digits_is_still_one(said, heard, cause):
    assert rtscore.wer([said], [heard]).causes[cause].share > 0.7


@pytest.mark.parametrize("code", ["es", "fr", "ru"])
def test_a_misheard_number_is_no_passage_where_nothing_else_shows_its_language(code):
    sides = [f"x {num2words(923_456, lang=code).replace('-', ' ')} y"], ["x 923457 y"]
    assert [list(rtscore.wer(*each).causes) for each in (sides, sides[::-1])] == [["recognition"]] * 2


@pytest.mark.parametrize(
    ("spoken", "written", "options"),
    [
        ("two one two seven three six five oh one nine", "(212) 736-5018", {}),
        ("trois cent quarante sept mille cinq cent soixante deux", "347 572", {}),
        ("one hundred twenty three thousand four hundred fifty six twelve percent", "123,457 12%", {}),
        ("a hundred and four point 2 million", "104.1 million", {}),
        ("six y trescientas cuarenta y siete mil quinientas sesenta y dos", "6 y 347572", {}),
        ("one thousand two hundred and twenty third", "1224th", {"characters": True}),
        ("shop dot example dot com slash book slash new", "shop.example.com/books/new", {}),
        ("4 1 5 5 5 5 0 1 3 3", "4155550132", {}),
        ("jon dot smyth at example dot com", "john.smith@example.com", {}),
    ],
)
def test_what_is_spelt_out_is_no_passage_though_a_part_of_it_is_right(spoken, written, options):
    sides = [f"it is {spoken} today"], [f"it is {written} today"]
    for each in (sides, sides[::-1]):
        assert set(rtscore.wer(*each, **options).causes) <= {"recognition", "numbers"}


def test_a_passage_beside_an_address_is_one_and_its_step_is_an_index():
    result = rtscore.wer(["see example.com now"], ["see example dot com thanks for watching and please subscribe now"])
    alignment = next(iter(result.recordings.values())).alignment
    step = result.causes["invented_passages"].moments[0].step
    assert alignment[step].operation == "insertion"
    assert [alignment[-1], *alignment[1:4]] == [list(alignment)[-1], *list(alignment)[1:4]]


def test_a_misheard_arabic_number_is_no_passage():
    said = "تسعمائة وثلاثة وعشرون ألف وأربعمائة وستة وخمسون"
    assert list(rtscore.wer([said], ["923457"], language="ar").causes) == ["recognition"]


def test_a_moment_is_when_the_hypothesis_has_the_word_and_not_its_share_of_the_segment(write):
    words = ["we", "should", "look", "at", "the", "budget", "again"]
    reference = write("a.stm", "".join(f"{name} 1 A 0 20 {' '.join(words)}\n" for name in "ab"))
    heard = {"a": words, "b": [*words[:1], "could", *words[2:4], *words[5:]]}
    lines = (f"{name} 1 {12 + at} 0.5 {word}\n" for name, own in heard.items() for at, word in enumerate(own))
    result = rtscore.wer(reference, write("a.ctm", "".join(lines)))
    (moment,) = result.causes["recognition"].moments
    assert (moment.recording, moment.start, moment.end) == ("b", 13, 16)
    errors, _, spoken = result.recordings["b"].between(13.1, 13.4)
    assert [each.hypothesis for each in errors] == ["could"] and {each.text for each in spoken} == {"should", "could"}


def test_a_word_that_is_paired_by_chance_does_not_place_a_passage(write):
    reference = write("a.stm", "m 1 A 0 14 so a plan is that we look at costs again before the board meets\n")
    hypothesis = write("a.ctm", "m 1 0 0.4 so\nm 1 1 0.4 the\nm 1 12 0.4 board\nm 1 13 0.4 meets\n")
    (moment,) = rtscore.wer(reference, hypothesis).causes["dropped_passages"].moments
    assert moment.start < 2 and 9 < moment.end <= 12


def test_a_passage_that_runs_from_one_speaker_into_the_next_is_one():
    said = [("A", 0, 4, "we are done here thanks a lot"), ("B", 4, 8, "and I do hope you stay well")]
    cause = rtscore.wer(said, [("x", 0, 8, "we are done here you stay well")]).causes["dropped_passages"]
    assert [each.amount for each in cause.moments] == [7]


def test_two_letters_that_pair_by_chance_do_not_hide_a_passage():
    said = "our website www.acme.com has a copy of the release and the slides thanks"
    result = rtscore.wer([said], ["our website www.acme.org thanks"], characters=True)
    assert result.causes["dropped_passages"].share > 0.8


def test_one_outage_in_a_dialogue_is_one_passage_but_a_long_silence_parts_two():
    kept = [("A", 0, 4, "we should start with the budget"), ("A", 400, 404, "please open page number four")]
    turns = ["which budget exactly", "marketing mostly yes", "not sales then", "no maybe later", "fine by me"]
    lost = [("BA"[at % 2], 5 + at, 6 + at, text) for at, text in enumerate(turns)] + [("A", 300, 301, "okay bye")]
    moments = rtscore.wer(kept + lost, kept).causes["dropped_passages"].moments
    assert [(each.start, each.end, each.amount) for each in moments] == [(5, 10, 15), (300, 301, 2)]
