"""The ways to say any word that has digits: an amount, a range, an ordinal, a time, a date, a fraction or a name."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice, product

from rtscore.text.amounts import (
    DIGITS,
    MOST_SPELT_DIGITS,
    SIGN,
    SIGNS,
    amount_of,
    and_a_half,
    as_one_number,
    digit_by_digit,
    joined,
    listed,
    spelt,
    whole_number,
)
from rtscore.text.languages import LANGUAGES
from rtscore.text.number_words import cardinals, fractions, is_common_fraction, ordinals
from rtscore.text.ranges import range_of

# Of a word that mixes letters and numbers, such as 10-K or 9/11.
_MOST_NUMBERS_IN_A_WORD, _MOST_MIXED_FORMS = 3, 2000
_NUMBER = re.compile(rf"([{SIGNS}]?[0-9](?:{DIGITS})?[{SIGNS}]?)")
_DECADE = re.compile(r"([^0-9]*)([0-9]{1,3}0)'?s")
_RANGE = re.compile(rf"({SIGN}?{DIGITS}[^-–0-9]*)[-–]({SIGN}?{DIGITS}[^-–0-9]*)")
_DATE = re.compile(r"([0-3]?[0-9])\.([01]?[0-9])\.([12][0-9]{3})")
_DIGITS_AND_ENDING = re.compile(r"([0-9]{1,15})([^0-9]+)")
_NUMBER_AND_UNIT = re.compile(rf"([-+]?{DIGITS})([^0-9]+)")
_FRACTION = re.compile(r"(?:([1-9][0-9]{0,5})[ -])?([1-9][0-9]{0,2})/([1-9][0-9]{0,2})")
_FRACTION_SIGN = re.compile("[¼-¾⅐-⅞]")
has_digit = re.compile("[0-9¼-¾⅐-⅞]").search


def _unless_said_for(code: str, forms: set[str], others: Iterable[str]) -> set[str]:
    """Without the forms of other numbers: 20-1 is not `twenty one`."""
    return set(spelt(code, forms).difference(*(spoken_forms(code, each)[0] for each in others)))


def _time(code: str, text: str) -> tuple[set[str], str] | None:
    language = LANGUAGES[code]
    found = re.fullmatch(rf"([0-9]{{1,2}})(?:[:{language.hour_mark}]([0-5][0-9])|(?!:){language.hour_mark})", text)
    if not found:
        return None
    hours, minute, o_clock = cardinals(code, int(found[1])), found[2] or "00", language.o_clock.split("|")
    value = f"={int(found[1])}:{minute}"
    if minute == "00":
        return joined({*hours, found[1]}, ["", *o_clock] if ":" in text else o_clock), value
    minutes = digit_by_digit(code, minute) if code == "en" and minute[0] == "0" else whole_number(code, minute)
    forms = {pattern.format(*each) for pattern in language.clock.split("|") for each in product(hours, minutes)}
    forms |= {pattern.format(found[1], minute) for pattern in language.clock.split("|") if pattern != "{} {}"}
    if minute in language.named_times:
        coming = cardinals(code, int(found[1]) % 12 + 1)
        named = product(language.named_times[minute].split("|"), hours, coming)
        forms |= {pattern.format(hour, coming=following) for pattern, hour, following in named}
    # Mandarin has one word for a point and for o'clock.
    others = [*as_one_number(code, found[1], minute), *([f"{found[1]}.{minute[1]}"] if minute[0] == "0" else [])]
    return _unless_said_for(code, forms, others), value


def _date(code: str, text: str) -> set[str]:
    """3.10.1990, number by number."""
    if not (found := _DATE.fullmatch(text)):
        return set()
    day, month, year = (spelt(code, whole_number(code, each)) for each in found.groups())
    ranked = (sorted(spelt(code, ordinals(code, int(each)))) for each in found.groups()[:2])
    return joined(day, month, year) | set(map(" ".join, islice(product(*ranked, sorted(year)), _MOST_MIXED_FORMS)))


def _range(code: str, text: str, power: int) -> tuple[set[str], str]:
    found = _RANGE.fullmatch(text)
    return range_of(code, (found[1], 0), "", (found[2], power)) if found else (set(), "")


def _fraction(code: str, text: str) -> tuple[set[str], str] | None:
    text = _FRACTION_SIGN.sub(lambda sign: " " + unicodedata.normalize("NFKC", sign[0]), text)
    if not (found := _FRACTION.fullmatch(" ".join(text.replace("⁄", "/").split()))):
        return None
    whole, above, below = found[1], int(found[2]), int(found[3])
    forms = fractions(code, above, below)
    if not is_common_fraction(above, below):
        return None if whole else (forms | _mixed(code, text), "")
    if whole:
        forms = joined(cardinals(code, int(whole)), LANGUAGES[code].and_fraction.split("|"), forms)
        forms |= and_a_half(code, int(whole)) if (above, below) == (1, 2) else set()
    return forms, f"={whole or 0}+{above}/{below}"


def _with_numbers_joined(code: str, text: str) -> Iterator[str]:
    """5-100-1 gives 500-1, 5-101 and 501."""
    pieces = _NUMBER.split(text)
    for gap in range(2, len(pieces) - 1, 2):
        for number in as_one_number(code, pieces[gap - 1], pieces[gap + 1]):
            yield (shorter := "".join([*pieces[: gap - 1], number, *pieces[gap + 2 :]]))
            yield from _with_numbers_joined(code, shorter)


def _mixed(code: str, text: str) -> set[str]:
    """Letters stay as they are, and what only parts two numbers is not said, unless they are a range."""
    pieces = _NUMBER.split(text)
    # The letters of US$5 are not said first.
    if len(pieces) > 2 * _MOST_NUMBERS_IN_A_WORD + 1 or re.search(r"[a-z]\$", text):
        return set()
    choices = []
    for index, piece in enumerate(pieces):
        if piece == "-" and index == 2 and len(pieces) == 5:
            choices.append(["", *LANGUAGES[code].to.split("|")])
        elif piece == "+":
            choices.append(LANGUAGES[code].plus.split("|"))
        elif piece == "#" and index == 0:
            choices.append([piece, LANGUAGES[code].number_sign])
        elif piece == "-" and index == 0:
            choices.append(LANGUAGES[code].minus.split("|"))
        elif not index % 2:
            choices.append(["" if piece in ("/", ":") else piece.removeprefix("'") if code == "tr" else piece])
        elif amount := amount_of(code, piece):
            in_words = (each for each in spelt(code, amount.said(code)) if not has_digit(each))
            choices.append(sorted(in_words, key=lambda each: (len(each), each)))
        else:
            return set()
    forms = set(map(" ".join, islice(product(*choices), _MOST_MIXED_FORMS)))
    return _unless_said_for(code, forms, _with_numbers_joined(code, text))


def _with_ending(code: str, number: int, written: str) -> set[str]:
    """Those that agree with the ending, so that `1re` is not `premier`."""
    language, forms = LANGUAGES[code], set()
    for endings, in_words in ((language.ordinal_endings, ordinals), (language.cardinal_endings, cardinals)):
        for pattern, spoken in endings.items():
            if found := re.fullmatch(pattern, written):
                agrees = re.compile(f"(?:{found.expand(spoken)})$").search
                forms |= set(filter(agrees, spelt(code, in_words(code, number))))
    return forms


def _measure(code: str, text: str) -> set[str]:
    """Such as 50p and 20°C."""
    found = _NUMBER_AND_UNIT.fullmatch(text)
    if not found or found[2] not in (units := LANGUAGES[code].units) or not (amount := amount_of(code, found[1])):
        return set()
    return joined(amount.said(code), units[found[2]].split("|"))


def _in_words(code: str, text: str, power: int) -> tuple[set[str], str]:
    if amount := amount_of(code, text, power):
        # The k of 5k may be said as it stands.
        as_written = _mixed(code, text) if amount.power > power and not amount.sign else set()
        return amount.said(code) | as_written, amount.value
    forms, value = _range(code, text, power)
    if power:
        return forms, value
    if code == "en" and (found := _DECADE.fullmatch(text)):
        decades = {re.sub("y$", "ie", each) + "s" for each in whole_number(code, found[2])}
        return joined([found[1]], decades) | _mixed(code, text), ""
    return _time(code, text) or _fraction(code, text) or (forms | _mixed(code, text) | _date(code, text), value)


@lru_cache(maxsize=1 << 12)
def spoken_forms(code: str, text: str, power: int = 0, may_be_ordinal: bool = False) -> tuple[frozenset[str], str]:
    """Those of a number times ten to the power, and its value. The values that it accepts are among the forms."""
    if len(text) > 2 * MOST_SPELT_DIGITS:
        return frozenset(), ""
    measured = set() if power else _measure(code, text)
    if (found := _DIGITS_AND_ENDING.fullmatch(text)) and (forms := _with_ending(code, int(found[1]), found[2])):
        # It does not accept its own value, since 1re is not 1er.
        return spelt(code, () if power else forms | measured), f"=#{int(found[1])}"
    forms, value = _in_words(code, text, power)
    if may_be_ordinal:
        forms = forms | ordinals(code, int(text)) | {f"=#{int(text)}"}
    return spelt(code, forms | measured) | ({value} if value else set()), value


@lru_cache(maxsize=1 << 10)
def forms_of_range(code: str, low: tuple[str, int], joint: str, high: tuple[str, int]) -> tuple[frozenset[str], str]:
    """The same for two numbers with a word between them. `$100 and $5,000` is not 105,000 dollars."""
    if max(len(low[0]), len(high[0])) > 2 * MOST_SPELT_DIGITS:
        return frozenset(), ""
    forms, value = range_of(code, low, joint, high)
    ends = [amount.value.removeprefix("=") for each in (low, high) if (amount := amount_of(code, *each))]
    if forms and joint in listed(code, LANGUAGES[code].and_or):
        forms = _unless_said_for(code, forms, as_one_number(code, ends[0].rstrip(SIGNS), ends[1]))
    return frozenset(forms | ({value} if value else set())), value
