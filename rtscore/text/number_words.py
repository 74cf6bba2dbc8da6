"""Whole numbers in words, from num2words and from Unicode's CLDR, which adds Hindi, Mandarin, genders and cases."""

import re
from contextlib import suppress
from functools import lru_cache
from itertools import product

from num2words import num2words
from unicode_rbnf import RbnfEngine
from unicode_rbnf.engine import RbnfError

from rtscore.text.languages import LANGUAGES

# CLDR's names for the days of the lunar month, and the numerals of cheques.
_NOT_SPEECH = ("days", "financial")
# By CLDR's name for a case, the ending of a feminine adjective after one and after several.
_RUSSIAN_CASES = {
    "": ("ая", "ых"),
    "-accusative": ("ую", "ых"),
    "-genitive": ("ой", "ых"),
    "-dative": ("ой", "ым"),
    "-ablative": ("ой", "ыми"),
}
_COUNT_YEARS_IN_HUNDREDS = ("de", "en", "fr", "hi", "nl")
_RUSSIAN_PARTS = {1: "десят", 2: "сот", 3: "тысячн"}
_RUSSIAN_WHOLES = re.compile(r"(.+ цел\w+) (.+)")


@lru_cache
def _cldr(code: str) -> RbnfEngine:
    return RbnfEngine.for_language(code)


def _from_cldr(code: str, number: int, kind: str) -> set[str]:
    engine, found = _cldr(code), set()
    for name in engine.rulesets:
        if name.startswith(f"spellout-{kind}") and not name.endswith(_NOT_SPEECH):
            # Not every set of rules covers every number.
            with suppress(RbnfError):
                found.add(engine.format_number(number, ruleset_names=[name]).text)
    return {each.replace("\u00ad", "") for each in found}


def _from_num2words(code: str, number: int | str, kind: str) -> set[str]:
    # It has a different way to say that a number is out of range for each language.
    with suppress(ArithmeticError, LookupError, NotImplementedError, TypeError, ValueError):
        return {num2words(number, lang=code, to=kind).replace(",", "")} if LANGUAGES[code].in_num2words else set()
    return set()


def _with_colloquial(code: str, forms: set[str], others: tuple[tuple[str, str], ...] = ()) -> frozenset[str]:
    for pattern, replacement in (*others, *LANGUAGES[code].colloquial):
        forms = forms | {re.sub(pattern, replacement, each) for each in forms}
    return frozenset(each for each in forms if each and not re.search(r"\d", each))


@lru_cache(maxsize=1 << 12)
def cardinals(code: str, number: int) -> frozenset[str]:
    return _with_colloquial(code, _from_num2words(code, number, "cardinal") | _from_cldr(code, number, "cardinal"))


@lru_cache(maxsize=1 << 10)
def counting_names(code: str, number: int) -> frozenset[str]:
    """As in counting, without gender or case."""
    name = _cldr(code).format_number(number, ruleset_names=["spellout-numbering"]).text.replace("\u00ad", "")
    return _with_colloquial(code, {name} | (_from_num2words(code, number, "cardinal") if number > 9 else set()))


@lru_cache(maxsize=1 << 10)
def ordinals(code: str, number: int) -> frozenset[str]:
    # Outside these, the libraries give some ordinals the words of other numbers.
    if not 0 < number < 10**9:
        return frozenset()
    # Only the last group is an ordinal, though the libraries make others so too, or decline none.
    if code == "ru" and number > 1000 and (rest := number % 1000):
        heads = _with_colloquial(code, _from_num2words(code, number - rest, "cardinal"))
        return frozenset(map(" ".join, product(heads, ordinals(code, rest))))
    language, forms = LANGUAGES[code], _from_cldr(code, number, "ordinal")
    if language.ordinal_after_hundred and 100 < number < 200:
        forms |= set(map(language.ordinal_after_hundred.format, _from_cldr(code, number - 100, "ordinal")))
    # Its Arabic ordinals from 20 on are cardinals, and its Turkish ones lose digits.
    forms |= set() if code in ("ar", "tr") else _from_num2words(code, number, "ordinal")
    return _with_colloquial(code, forms, language.ordinal_variants)


def as_two_numbers(code: str, number: int) -> set[str]:
    """Such as `twenty thirty`, which may also be a guess between the two."""
    hundreds, rest = divmod(number, 100)
    if number not in LANGUAGES[code].paired or rest < 10:
        return set()
    return {f"{a} {b}" for a in cardinals(code, hundreds) for b in cardinals(code, rest)}


def are_close(low: int, high: int) -> bool:
    """Whether the two may be the ends of a guess, as in `twenty thirty percent`."""
    return low < high <= 2 * low


def in_hundreds(code: str, number: int) -> set[str]:
    """Years, and sums such as `twelve hundred and fifty`."""
    if not 1000 < number < 10000:
        return set()
    forms, (hundreds, rest) = _from_num2words(code, number, "year"), divmod(number, 100)
    hundred = LANGUAGES[code].hundred
    if code in _COUNT_YEARS_IN_HUNDREDS and hundreds % 10:
        joints = ("", " and") if code == "en" and rest else ("",)
        ends = cardinals(code, rest) if rest else {""}
        forms |= {f"{a} {hundred}{joint} {b}" for a in cardinals(code, hundreds) for joint in joints for b in ends}
    forms |= as_two_numbers(code, number)
    if code == "fr" and not rest and hundreds % 10:
        forms |= {f"{a} cents" for a in cardinals(code, hundreds)}
    return forms


def _counted_in_russian(number: int, case: str, stem: str) -> set[str]:
    """A number and the feminine adjective that it counts, both in one case."""
    name = _cldr("ru").format_number(number, ruleset_names=[f"spellout-cardinal-feminine{case}"]).text
    one, several = _RUSSIAN_CASES[case]
    last = 0 if 10 < number % 100 < 20 else number % 10
    forms = {f"{name} {stem}{one if last == 1 else several}"}
    if last in (2, 3, 4) and case in ("", "-accusative"):
        forms.add(f"{name} {stem}ые")
    # A zero is often left undeclined.
    return forms if number else forms | {f"ноль {stem}ых", f"нуль {stem}ых"}


def named_fraction(code: str, whole: str, fraction: str) -> set[str]:
    """Russian says tenths and hundredths, and declines the common ones."""
    if code != "ru" or len(fraction) >= 7:
        return set()
    forms = _from_num2words(code, f"{whole}.{fraction}", "cardinal")
    for case in _RUSSIAN_CASES if len(fraction) in _RUSSIAN_PARTS and int(whole) < 1000 else ():
        parts = _counted_in_russian(int(fraction), case, _RUSSIAN_PARTS[len(fraction)])
        forms |= set(map(" ".join, product(_counted_in_russian(int(whole), case, "цел"), parts)))
        forms |= set() if int(whole) else parts
    # An `и` may follow the word for wholes, or stand for it.
    for found in filter(None, map(_RUSSIAN_WHOLES.fullmatch, sorted(forms))):
        forms |= {f"{each} и {found[2]}" for each in (found[1], *cardinals(code, int(whole)))}
    return forms


def fractions(code: str, above: int, below: int) -> set[str]:
    """Such as `three quarters` and `three over four`."""
    language, counts = LANGUAGES[code], cardinals(code, above)
    forms = {
        pattern.format(above=one, below=other)
        for pattern, one, other in product(language.over.split("|"), counts, cardinals(code, below))
    }
    if not is_common_fraction(above, below):
        return forms
    number = 0 if above == 1 else 1
    names = set(language.parts[below][number].split("|")) if below in language.parts else set()
    for ending, *replacements in language.parts_from_ordinals:
        names |= {
            re.sub(ending, replacements[number], each) for each in ordinals(code, below) if re.search(ending, each)
        }
    if above == 1 and language.article:
        counts |= {language.article}
    forms |= {f"{count} {name}" for count in counts for name in names}
    return forms | (set(language.named_fractions.get(f"{above}/{below}", "").split("|")) - {""})


def is_common_fraction(above: int, below: int) -> bool:
    """Others may be dates or scores, and their names are those of other numbers, as in `twenty fifths`."""
    return 0 < above < below <= 10
