"""Words that belong to a number on one side only. num2words says the numbers, and the texts are synthetic."""

import random

import pytest
from num2words import num2words

from tests.text.test_readings import misjudged


def _said(number, code="en", **options):
    return num2words(number, lang=code, **options).replace(",", "")


def _ordinals(low, high):
    return " ".join(_said(each, "ru", to="ordinal") for each in (low, high))


# For each kind: its language, and how a count is written and said.
KINDS = {
    "ordinals": ("ru", lambda n: f"{n}-{n + 1} этаж", lambda n: f"{_ordinals(n, n + 1)} этаж"),
    "de": ("es", lambda n: f"{n},2 millones de votos", lambda n: f"{_said(n * 10**6 + 200_000, 'es')} votos"),
    "elided de": ("fr", lambda n: f"{n},3 millions d'avis", lambda n: f"{n} 300 000 avis"),
    "thousands": ("nl", lambda n: f"{n}.000 tot 90.000", lambda n: f"{_said(n, 'nl')}- tot negentigduizend"),
    "hundreds": ("de", lambda n: f"{n % 7 + 2}00-900", lambda n: f"{_said(n % 7 + 2, 'de')} bis neunhundert"),
    "part of a cent": ("en", lambda n: f"$0.{n:02}5", lambda n: f"{_said(n)} and a half cents"),
    "fraction": ("en", lambda n: f"{n} 2/3%", lambda n: f"{_said(n)} and two thirds percent"),
    "plus or minus": ("en", lambda n: f"±{n}", lambda n: f"plus or minus {_said(n)}"),
    "informal": ("ar", lambda n: f"{n}%", lambda n: f"{_said(n, 'ar')} بالمئة".replace("ة", "ه")),
    "compound": ("en", lambda n: f"{n} seat bus", lambda n: f"{_said(n)}-seat bus"),
    "cents in digits": ("ru", lambda n: f"7,{n:02} руб.", lambda n: f"7 руб. {n} коп."),
    "places": ("en", lambda n: f"3.{n:02}1", lambda n: f"3 point {' '.join(f'{n:02}1')}"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_only_the_same_count_matches(kind):
    code, written, said = KINDS[kind]
    counts = random.Random(kind).sample(range(2, 80), 5)
    verdicts = {(written(count), said(count + off)): bool(off) for count in counts for off in (0, 1, 10)}
    assert not misjudged(code, verdicts)
