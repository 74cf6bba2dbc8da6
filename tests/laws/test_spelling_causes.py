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


@pytest.mark.parametrize("options", [{}, {"normalize": "english"}, {"language": "en"}, {"characters": True}])
@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("R&D", "r and d"),
        ("C++", "c plus plus"),
        ("C#", "c sharp"),
        ("example.com/help", "example dot com slash help"),
        ("salt & pepper", "salt and pepper"),
    ],
)
def test_symbols_that_are_said_are_found_under_any_options(written, spoken, options):
    sides = [CARRIERS[0].format(written)], [CARRIERS[0].format(spoken)]
    for each in (sides, sides[::-1]):
        assert list(rtscore.wer(*each, **options).causes) == ["symbols"]
    assert list(rtscore.wer(["it ends. Then we go"], ["it ends dot then we go"], **options).causes) == ["recognition"]


def test_a_lead_that_rests_on_initials_names_no_winner():
    said = [f"sales in the U.S. and the U.K. grew by a lot in month {chr(97 + at)}" for at in range(20)]
    systems = {"right": [each.replace(".", "") for each in said], "sloppy": [each.replace("lot", "") for each in said]}
    assert rtscore.compare("wer", said, systems).pairs[0].better is None
    assert rtscore.compare("wer", said, systems, language="en").pairs[0].better == "right"
