"""A wrong number is never forgiven. The texts are synthetic."""

import random
from itertools import product

import pytest
from num2words import num2words

from rtscore.text.languages import LANGUAGES
from rtscore.text.spoken_numbers import spoken_forms
from tests.text.test_numbers import wrong_ways
from tests.text.test_ranges import UNITS, name


@pytest.mark.parametrize("code", LANGUAGES)
def test_no_two_amounts_share_a_form(code):
    wholes = {a * 10**high + b * 10**low for a, b, high, low in product((1, 2), (0, 5), range(7), range(6))}
    halves = {f"{10**power * 2}{LANGUAGES[code].decimal_mark}5" for power in range(7)}
    owner = {}
    for text in sorted({*map(str, wholes), *halves}):
        for form in spoken_forms(code, text)[0]:
            assert owner.setdefault(form, text) == text, form


@pytest.mark.parametrize("code", LANGUAGES)
def test_two_numbers_with_a_dash_are_not_one_that_they_would_make(code):
    chance, pairs = random.Random(code), []
    for low, high in chance.sample(list(product((2, 5, 20, 100, 300), (5, 10, 200, 10_000))), 8):
        for other in sorted({low + high, low * high, low * 1000 + high} - {low, high}):
            written, spoken = chance.choice(UNITS[code][:2])
            words = num2words(other, lang=code).replace(",", "") if LANGUAGES[code].in_num2words else name(code, other)
            pairs.append(f"{spoken.format(words)}={written.format(f'{low}-{high}')}")
            pairs.append(f"{words}={low} - {high}")
    assert not [pair for pair, errs in wrong_ways(code, ";".join(pairs)).items() if not errs[0]]


def test_a_dutch_ordinal_is_no_count_of_tenths():
    pairs = (f"0,{count}={num2words(10 + count, lang='nl', to='ordinal')}" for count in range(1, 10))
    assert all(map(all, wrong_ways("nl", ";".join(pairs)).values()))


def test_a_russian_decade_or_century_is_no_decimal():
    counts = random.Random("ru").sample(range(2, 10), 5)
    pairs = (
        f"0,{count:0{places}}={num2words(count * 10**places, lang='ru', to='ordinal')[:-2]}ых"
        for count, places in product(counts, (1, 2, 3))
    )
    assert all(map(all, wrong_ways("ru", ";".join(pairs)).values()))
