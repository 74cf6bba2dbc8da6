"""Short ways to say a number match its own digits, and not its neighbours'. The texts are synthetic."""

import random

import pytest
from num2words import num2words

from tests.text.test_readings import misjudged


def only_their_own(code, written, spoken, values):
    """Each value's digits against each value's words. `spoken` is a pattern for its numbers in words."""
    said = {each: spoken.format(*(num2words(part, lang=code) for part in each)) for each in values}
    return misjudged(code, {(written.format(*one), said[other]): one != other for one in values for other in values})


@pytest.mark.parametrize(
    ("code", "written", "spoken"),
    [
        ("de", "es steht {}:{}", "es steht {} zu {}"),
        ("nl", "het is {}-{}", "het is {} tegen {}"),
        ("en", "by {}.{} million", "by {} million {}"),
        ("fr", "de {}.{}00.000", "de {} millions {}"),
        ("ru", "от 0,{} до 0,{}", "от ноль {} до ноль {}"),
        ("ru", "{} руб. {} коп.", "{} рублей {} копеек"),
        ("es", "de 0,{} a 0,0{}", "de {} décimas a {} centésimas"),
        ("en", "a {} year and a {} day loan", "a {}-year and a {}-day loan"),
    ],
)
def test_two_digits_are_said_each_in_its_place(code, written, spoken):
    one, other, third = random.Random(written).sample(range(2, 10), 3)
    assert not only_their_own(code, written, spoken, [(one, other), (other, one), (one, third)])


@pytest.mark.parametrize(
    ("code", "unit"), [("de", "Meter"), ("en", "metres"), ("es", "metros"), ("fr", "mètres"), ("ru", "метра")]
)
def test_metres_are_followed_by_their_hundredths(code, unit):
    tenths = random.Random(code).randrange(2, 10)
    values = [(2, tenths), (2, tenths * 10), (3, tenths * 10)]
    assert not only_their_own(code, "{}.{:02} " + ("м" if code == "ru" else "m"), f"{{}} {unit} {{}}", values)


@pytest.mark.parametrize(("code", "cue"), [("de", "bis"), ("en", "leaves at"), ("nl", "tot"), ("ru", "до")])
def test_a_likely_time_is_said_by_its_own_hour_of_the_afternoon(code, cue):
    hours = random.Random(code).sample(range(2, 12), 3)
    pairs = ((one, other) for one in hours for other in hours)
    assert not misjudged(code, {(f"{cue} {a + 12}.00", f"{cue} {num2words(b, lang=code)}"): a != b for a, b in pairs})


@pytest.mark.parametrize(("code", "percent"), [("de", "Prozent"), ("en", "percent"), ("nl", "procent")])
def test_a_guess_is_a_range_and_not_one_percentage(code, percent):
    chance, verdicts = random.Random(code), {}
    for low in chance.sample(range(11, 20), 4):
        high = chance.randrange(low + 1, 2 * low + 1)
        guess = f"{num2words(low, lang=code)} {num2words(high, lang=code)} {percent}"
        verdicts |= {(f"{low}-{high}%", guess): False, (f"{low}{high}%", guess): True}
        verdicts[f"{low}–{high}%", guess] = False
        to = {"de": "bis", "en": "to", "nl": "tot"}[code]
        verdicts[f"5-{low}{high}%", f"{num2words(5, lang=code)} {to} {guess}"] = True
    assert not misjudged(code, verdicts)


def test_an_arabic_short_dual_is_two_before_any_noun():
    chance, verdicts = random.Random("ar"), {}
    for size, word in ((10**3, "ألفا"), (10**6, "مليونا"), (10**9, "مليارا")):
        noun, link = chance.choice(["كتاب", "طالب", "سيارة", "لاجئ"]), chance.choice(["من", "في", "فقط"])
        for count in (1, 2):
            verdicts[f"{count * size} {noun}", f"{word} {noun}"] = count != 2
            verdicts[f"{count * size} {link}", f"{word} {link}"] = count != 1
            verdicts[f"{count * size} {noun}", f"{word}\u064b {noun}"] = count != 1
    assert not misjudged("ar", verdicts)
