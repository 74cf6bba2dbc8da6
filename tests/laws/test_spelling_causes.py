"""What is right in another spelling, what is misheard, and what is cut short each get their own cause, either way."""

import random

import pytest
from num2words import num2words

import rtscore

CARRIERS = ["please call {} before the end", "{} is what they gave us", "the last thing on the slide was {}"]
SITES = ["example", "bigdata", "roomtest", "talks"]


def by_digit(digits):
    return " ".join(num2words(int(each)) for each in digits)


def telephone(chance):
    """Ways to write it, and the same ways with another last digit."""
    digits = str(chance.randrange(2 * 10**9, 10**10))

    def ways(own):
        groups = own[:3], own[3:6], own[6:]
        return [own, "-".join(groups), " ".join(groups), " ".join(own), by_digit(own)]

    return ways(digits), ways(digits[:-1] + str((int(digits[-1]) + 1) % 10)), {"numbers"}


def amount(chance):
    def ways(own):
        return [str(own), f"{own:,}", num2words(own).replace(",", "").replace("-", " ")]

    number = chance.randrange(10**5, 10**9)
    return ways(number), ways(number + chance.choice([1, 10])), {"numbers"}


def address(chance):
    form = chance.choice(["www.{}.com/news", "ann.lee@{}.org", "https://{}.com/a_b", "{}2.net"])
    names = {".": " dot ", "/": " slash ", "@": " at ", ":": " colon ", "_": " underscore ", "2": " two"}

    def ways(site):
        spoken = form.format(site).translate(str.maketrans(names))
        return [form.format(site), spoken.replace("www", "w w w").replace("https", "h t t p s")]

    return *map(ways, chance.sample(SITES, 2)), {"symbols", "compounds"}


def letters(chance):
    name = "".join(chance.sample("bcdfghjklmnpqrstvxz", chance.randint(3, 12)))
    other = name[:-1] + "y"
    return [name, " ".join(name)], [other, " ".join(other)], {"compounds"}


def causes(chance, one, other):
    carrier = chance.choice(CARRIERS)
    sides = [carrier.format(one)], [carrier.format(other)]
    return [{name: cause.share for name, cause in rtscore.wer(*each).causes.items()} for each in (sides, sides[::-1])]


@pytest.mark.parametrize("kind", [telephone, amount, address, letters])
@pytest.mark.parametrize("seed", range(10))
def test_another_spelling_has_its_own_cause_and_a_mishearing_is_no_passage(kind, seed):
    chance = random.Random(seed)
    right, wrong, expected = kind(chance)
    one, other = chance.sample(range(len(right)), 2)
    for found in causes(chance, right[one], right[other]):
        assert found
        assert found.keys() <= expected, (right[one], right[other])
    for found in causes(chance, right[one], wrong[other]):
        assert "recognition" in found, (right[one], wrong[other])
        assert not any("passages" in name for name in found), (right[one], wrong[other])


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("is_misheard", [False, True])
def test_digits_that_are_cut_short_are_a_passage(seed, is_misheard):
    chance = random.Random(seed)
    digits = "".join(chance.sample("123456789", 9)) + "0"
    kept = digits[:3] + ("0" if is_misheard else digits[3])
    dropped, invented = causes(chance, by_digit(digits), kept)
    assert min(dropped["dropped_passages"], invented["invented_passages"]) >= 0.6


NORMALISED = [{}, {"normalize": "english"}, {"language": "en"}, {"characters": True}]
SYMBOLS = {".": "dot", "/": "slash", "@": "at", ":": "colon", "_": "underscore", "-": "dash", "&": "and"}
SYMBOLS |= {"+": "plus", "#": "hash", "*": "star"}
FORMS = ["{}&{}", "{} & {}", "{}++ {}", "{}# {}", "{}* {}", ".{} {}", "#{} {}", "@{} {}", "/{} {}", "--{} {}"]
FORMS += ["{}.com/{}", "https://{}-{}.co.uk", "{}_{}@mail.org", "{}+ and {}"]


def by_name(written):
    return "".join(f" {SYMBOLS[each]} " if each in SYMBOLS else each for each in written)


def either_way(one, other, options, as_ctm=False):
    sides = [
        [{"recording": "a", "start": at, "end": at + 1, "text": word} for at, word in enumerate(each.split())]
        if as_ctm
        else [each]
        for each in (one, other)
    ]
    return [set(rtscore.wer(*each, **options).causes) for each in (sides, sides[::-1])]


@pytest.mark.parametrize("options", NORMALISED)
@pytest.mark.parametrize("form", FORMS)
def test_symbols_that_are_said_are_the_cause_unless_a_word_is_misheard(form, options):
    chance = random.Random(form)
    first, second, third = chance.sample(SITES, 3)
    carrier, as_ctm = chance.choice(CARRIERS), chance.random() < 0.5
    written = carrier.format(form.format(first, second))
    assert either_way(written, by_name(written), options, as_ctm) == [{"symbols"}] * 2
    # A symbol that stands alone is right whatever its neighbours are.
    expected = {"recognition", "symbols"} if " & " in form else {"recognition"}
    for found in either_way(written, by_name(written.replace(first, third)), options, as_ctm):
        assert "recognition" in found
        assert "characters" in options or found == expected


@pytest.mark.parametrize("options", NORMALISED)
@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("it ends. Then we go", "it ends dot then we go"),
        ("we use C++ plus Python", "we use C++ Python"),
        ("Disney+ plus Hulu is good", "Disney+ Hulu is good"),
        ("sales & and marketing", "sales & marketing"),
        ("sales & marketing will go see", "sales marketing will go and see"),
    ],
)
def test_a_word_that_only_sounds_like_a_symbol_is_recognition(one, other, options):
    assert either_way(one, other, options) == [{"recognition"}] * 2


@pytest.mark.parametrize(
    ("written", "spoken", "options"),
    [
        ("C++11 is new", "C plus plus eleven is new", {"normalize": "english"}),
        ("open the .gitignore", "open the dot git ignore", {"language": "en"}),
        ("see um.edu now", "see um dot edu now", {"language": "en"}),
    ],
)
def test_symbols_are_found_beside_what_an_option_rewrites(written, spoken, options):
    assert either_way(written, spoken, options) == [{"symbols"}] * 2


def test_a_lead_that_rests_on_initials_names_no_winner():
    said = [f"sales in the U.S. and the U.K. grew by a lot in month {chr(97 + at)}" for at in range(20)]
    systems = {"right": [each.replace(".", "") for each in said], "sloppy": [each.replace("lot", "") for each in said]}
    assert rtscore.compare("wer", said, systems).pairs[0].better is None
    assert rtscore.compare("wer", said, systems, language="en").pairs[0].better == "right"


SPELLINGS = {
    "symbols": ("R&D", "r and d"),
    "compounds": ("healthcare", "health care"),
    "numbers": ("25", "twenty five"),
}
OPENING = [
    ("A", 0, 4, "hello and welcome to the call that we have a lot to get through in"),
    ("B", 4, 8, "thanks " * 14),
]
TURN = "I think that the {} budget should go up again next year"


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize(
    ("metric", "moved", "cause"),
    [("cpwer", ("B", 9, 13), "speakers"), ("tcpwer", ("B", 9, 13), "speakers"), ("tcpwer", ("A", 29, 33), "timing")],
)
@pytest.mark.parametrize("language", [None, "en"])
def test_no_spelling_excuses_words_from_the_wrong_speaker_or_time(spelling, metric, moved, cause, language):
    written, spoken = map(TURN.format, SPELLINGS[spelling])
    reference, hypothesis = [*OPENING, ("A", 9, 13, written)], [*OPENING, (*moved, spoken)]
    causes = rtscore.run(metric, reference, hypothesis, language=language).causes
    assert spelling not in causes
    assert causes[cause].share >= (1 if cause == "speakers" else 0.85)
    sides = [dict.fromkeys("abcdefghij", each) for each in (reference, reference, hypothesis)]
    assert rtscore.compare(metric, sides[0], {"right": sides[1], "moved": sides[2]}).pairs[0].better == "right"


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_nor_does_another_persons_word_hide_one(spelling):
    written, spoken = map(TURN.format, SPELLINGS[spelling])
    heard = [("x", at, at + 0.4, word) for at, word in enumerate(spoken.split())]
    sides = [("A", 0, 14, written), ("B", 4.5, 4.9, "yeah")], [*heard, ("x", 4.5, 4.9, "yeah")]
    causes = rtscore.wer(*sides).causes
    assert list(causes) == [spelling]
    assert list(rtscore.wer(*sides, language="en").causes) == [spelling]


@pytest.mark.parametrize(
    ("written", "spoken", "options", "expected"),
    [
        ("see example.com now", "see example dot-com now", {}, {"symbols"}),
        ("see acme.com now", "see acme dot uh com now", {}, {"symbols", "fillers"}),
        ("press *1 now", "press star one now", {}, {"symbols"}),
        ("en I+D hoy", "en i más d hoy", {"language": "es"}, {"symbols"}),
        ("mail bob007@aol.com", "mail bob zero zero seven at aol dot com", {"normalize": "english"}, {"symbols"}),
        ("see 1800flowers.com now", "see one eight hundred and flowers dot com now", {}, {"recognition"}),
    ],
)
def test_symbols_as_people_say_them(written, spoken, options, expected):
    assert either_way(written, spoken, options) == [expected] * 2


def test_an_amount_is_found_though_another_person_speaks_after_its_scale():
    text = "it was five million yeah dollars then"
    heard = [("x", at, at + 0.4, word) for at, word in enumerate(text.split())]
    (cause,) = rtscore.wer([("A", 0, 7, "it was $5 million then"), ("B", 4, 4.4, "yeah")], heard).causes.values()
    assert "--language en accepts them, unless another person's words come between" in cause.sentence


def test_a_note_quotes_both_spellings_whole():
    causes = rtscore.wer(["up 28% year-over-year now"], ["up twenty eight percent year over year now"]).causes
    assert all('"28% year-over-year" as "twenty eight percent year' in each.moments[0].note for each in causes.values())
    rows = [("A", 0, 2, "it was 125 then"), ("B", 2, 9, "and so we went on")]
    (moment,) = (
        rtscore.wder(rows, [("B", 0, 2, "it was one hundred twenty five then"), rows[1]], language="en")
        .causes["speakers"]
        .moments
    )
    assert moment.note == '4 errors: "it was 125 then" as "it was one hundred twenty five ..."'


@pytest.mark.parametrize("options", [{}, {"language": "nl"}])
def test_a_fraction_that_is_heard_as_an_ordinal_is_misheard(options):
    assert either_way("het steeg 0,5 procent", "het steeg vijftiende procent", options) == [{"recognition"}] * 2
