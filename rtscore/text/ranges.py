"""The ways to say a range, or two amounts whose unit or scale may be written or said once or twice."""

import re
from collections.abc import Iterator, Set
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from rtscore.text.amounts import (
    MOST_SPELT_DIGITS,
    SIGNS,
    Amount,
    MayBeSaid,
    amount_of,
    as_one_number,
    as_one_spelling,
    in_a_row,
    listed,
    plain,
    powers,
    spelt,
    spelt_forms,
    split,
    with_small_change,
    with_unit,
)
from rtscore.text.languages import LANGUAGES
from rtscore.text.number_words import are_close, cardinals, ordinals
from rtscore.text.spoken_numbers import NUMBER_AND_UNIT, has_digit, spoken_forms, unless_said_for

# With any ending, as in 90-х.
_RANK = re.compile(r"([0-9]{1,9})(?:-?[^\W\d]+)?")


class Joint(NamedTuple):
    """What stands between two amounts: a word, or a dash that is said as this word or else as any for `to`."""

    word: str = ""
    is_dash: bool = False

    def said(self, code: str) -> frozenset[str]:
        return listed(code, self.word or LANGUAGES[code].to)

    def is_range(self, code: str) -> bool:
        return self.said(code) <= listed(code, LANGUAGES[code].to)

    def value_of(self, code: str, ends: list[str]) -> str:
        """A dash and every word for `to` give the same."""
        return f" {'' if self.is_range(code) else self.word} ".join(ends) if all(ends) else ""


COMMA = Joint(",")


@lru_cache(maxsize=1 << 10)
def _counted(code: str, count: Decimal) -> frozenset[str]:
    return spelt(code, plain(code, *split(count)))


def _with_scale_once(code: str, low: Amount, joint: Joint, high: Amount, ends: Set[str]) -> Iterator[list[Set[str]]]:
    """The first without its scale, a joint, and those `ends` that supply it: `three to four hundred million`."""
    if low.size is None or high.size is None or low.size >= high.size or low.polarity or high.polarity:
        return
    language = LANGUAGES[code]
    scales = {*powers(code, False), *listed(code, f"{language.hundred}|{language.ten}")}
    for power in range(1 if language.ten else 2, high.size.adjusted() + 1):
        counts = low.size.scaleb(-power), high.size.scaleb(-power)
        if counts[0] >= 1 and counts[1] < 1000 and all(len(split(each)[1]) <= 3 for each in counts):
            heads = tuple(each + scale for each in _counted(code, counts[1]) for scale in scales)
            if with_scale := {each for each in ends if each.startswith(heads)}:
                # A hyphen may stand for the scale, as in `zwei- bis dreitausend`.
                starts = {each + end for each in _counted(code, counts[0]) for end in ("", "-")}
                # Tens are not shared across a word: 二到三十 begins at two.
                if not (language.ten and power % 4 == 1):
                    yield [starts, joint.said(code), with_scale]
                # As in `two three thousand`. From ten on the two may be one number: `neunzehntausend`.
                if joint.is_dash and counts[1] == counts[0] + 1 < 10 and not counts[0] % 1:
                    yield [{each for each in starts if not has_digit(each)}, with_scale]


def _in_cents(code: str, amount: Amount, sign: str) -> Set[str]:
    """`ten cents`, or nothing if it is not just cents."""
    is_cents = amount.size and amount.size < 1 and len(amount.fraction) == 2 and not amount.polarity
    if is_cents and sign[-1:] in LANGUAGES[code].cents:
        return spelt(code, with_small_change(code, sign, "0", amount.fraction))
    return set()


def _as_meant(low: Amount, high: Amount) -> Amount:
    """The 5 of `5 to 10 million` is five million, but not the 500 of `500 to 1 million`."""
    scaled = low._replace(power=low.power or high.power)
    return scaled if (scaled.size or 0) < (high.size or 0) else low


def _power_meant(code: str, first: tuple[str, int], second: tuple[str, int]) -> int:
    """The power of ten by which to read the first's text."""
    low, high = amount_of(code, *first), amount_of(code, *second)
    return _as_meant(low, high).power if low and high and not low.power else first[1]


def _shared_sign(first: str, low: Amount, high: Amount, is_dash: bool) -> str:
    """A sign before the first serves both, and so does the second's. In `up 5% to 10`, that of the first does not."""
    return high.sign or (low.sign if is_dash or not first.endswith(low.sign) else "")


def _with_sign_or_scale_shared(
    code: str, first: tuple[str, int], joint: Joint, second: tuple[str, int], may_be_said: MayBeSaid
) -> tuple[set[str], str]:
    """The spelt forms and value of two texts, each times ten to a power. Each as it stands is left to the caller."""
    low, high = amount_of(code, *first), amount_of(code, *second)
    if not (low and high) or low.sign not in ("", sign := _shared_sign(first[0], low, high, joint.is_dash)):
        return set(), ""
    meant, joints = _as_meant(low, high), joint.said(code)
    whole = meant._replace(sign=sign), high._replace(sign=sign)
    # Where the word for percent comes first, it does so for both.
    ends = spelt_forms(code, high._replace(sign="" if sign == "%" else sign))
    choices = list(_with_scale_once(code, meant, joint, high, ends))
    # `five to ten cents` begins at five cents, and never at $5.
    if (cents := _in_cents(code, high, sign)) and _in_cents(code, low, sign):
        choices.append([_counted(code, Decimal(low.fraction)), joints, cents])
    if sign or meant != low:
        choices += [[spelt_forms(code, each._replace(sign="")), joints, ends - cents] for each in {low, meant}]
    forms = set[str]().union(*(in_a_row(parts, may_be_said) for parts in choices))
    if sign == "%":
        forms = set(spelt(code, with_unit(code, forms, sign)))
    # What is written once may be said twice, though not in `2019 and 5%`.
    if sign and whole != (low, high) and (joint.is_range(code) or (meant.size or 0) < (high.size or 0)):
        forms |= in_a_row([spelt_forms(code, whole[0]), joints, spelt_forms(code, whole[1])], may_be_said)
    return forms, joint.value_of(code, [each.value for each in whole])


def _said(code: str, text: str, power: int, may_be_ordinal: bool = False) -> frozenset[str]:
    forms, _ = spoken_forms(code, text, power, may_be_ordinal and text.isdecimal())
    return frozenset(each for each in forms if not each.startswith("="))


def _with_unit_shared(code: str, low: str, joint: Joint, high: str, may_be_said: MayBeSaid) -> tuple[set[str], str]:
    """5-10 km, and 20°C to 25°C."""
    found = NUMBER_AND_UNIT.fullmatch(high)
    if not found or found[2] not in LANGUAGES[code].units or not amount_of(code, low := low.removesuffix(found[2])):
        return set(), ""
    starts = _said(code, low, 0) | _said(code, low + found[2], 0)
    _, value = _with_sign_or_scale_shared(code, (low, 0), joint, (found[1], 0), may_be_said)
    forms = in_a_row([starts, joint.said(code), _said(code, high, 0)], may_be_said)
    if found[2] in LANGUAGES[code].ranked_units and low.isdecimal():
        # An ordinal ends its number, so the dash after one may go unsaid.
        joints = joint.said(code) | ({""} if joint.is_dash else set())
        forms |= in_a_row([spelt(code, ordinals(code, int(low))), joints, _said(code, high, 0)], may_be_said)
    return forms, value and value + found[2]


def _with_dash_unsaid(code: str, low: tuple[str, int], high: tuple[str, int], may_be_said: MayBeSaid) -> set[str]:
    """5-6 million may be `five six million`, but 2-100 million is not `two hundred million`."""
    one, other = amount_of(code, *low), amount_of(code, *high)
    if not (one and other and one.size and other.size) or one.polarity or other.polarity or one.size >= other.size:
        return set()
    if one.fraction or other.fraction or one.power or len(other.whole) > max(len(one.whole), 2):
        return set()
    sign = other.sign or one.sign
    ends = spelt_forms(code, other._replace(sign="" if sign == "%" else sign))
    starts = spelt(code, cardinals(code, int(one.whole)))
    forms = in_a_row([starts, {each for each in ends if each[0].isalpha()}], may_be_said)
    numbers = as_one_spelling(code, one.whole, other.whole)
    if not are_close(int(one.whole), int(other.whole)):
        numbers.append(one.whole + other.whole)
    others = (_said(code, sign + each, other.power) for each in numbers)
    return set(spelt(code, with_unit(code, forms, sign) if sign == "%" else forms).difference(*others))


def _ranked_with_dash_unsaid(code: str, low: str, high: str, may_be_said: MayBeSaid) -> set[str]:
    """`в 3-4 квартале`. An ordinal ends its number, but a count before one may be a fraction: `две третьих`."""
    first, second = (_RANK.fullmatch(each) for each in (low, high))
    if not (first and second):
        return set()
    starts, ends = ({each for each in _said(code, text, 0, True) if not has_digit(each)} for text in (low, high))
    if not len(first[1]) == len(second[1]) > 1:
        starts, ends = (
            said & spelt(code, ordinals(code, int(found[1]))) for said, found in ((starts, first), (ends, second))
        )
    others = (_said(code, each, 0, True) for each in as_one_spelling(code, first[1], second[1]))
    return in_a_row([starts, ends], may_be_said).difference(*others)


def forms_of_guess(code: str, low: tuple[str, int], high: tuple[str, int], may_be_said: MayBeSaid) -> frozenset[str]:
    """`10%, 15%` is how `ten fifteen percent` is often written. No word for a dash is said."""
    one, other = amount_of(code, *low), amount_of(code, *high)
    if not (one and other and one.size and other.size) or one.sign != other.sign:
        return frozenset()
    if not one.size < other.size <= 2 * one.size:
        return frozenset()
    ends = spelt_forms(code, other._replace(sign="" if other.sign == "%" else other.sign))
    choices = (parts for parts in _with_scale_once(code, one, Joint(is_dash=True), other, ends) if len(parts) == 2)
    forms = set[str]().union(*(in_a_row(parts, may_be_said) for parts in choices))
    forms = with_unit(code, forms, "%") if other.sign == "%" else forms
    return spelt(code, forms) | _with_dash_unsaid(code, low, high, may_be_said)


def forms_of_range(
    code: str, low: tuple[str, int], joint: Joint, high: tuple[str, int], may_be_ordinal: bool, may_be_said: MayBeSaid
) -> tuple[frozenset[str], str]:
    """The forms and value of two numbers that a dash or a word joins. `$100 and $5,000` is not 105,000 dollars."""
    if max(len(low[0]), len(high[0])) > 2 * MOST_SPELT_DIGITS:
        return frozenset(), ""
    forms, value = _with_sign_or_scale_shared(code, low, joint, high, may_be_said)
    if not (value or low[1] or high[1]):
        forms, value = _with_unit_shared(code, low[0], joint, high[0], may_be_said)
    value = value or joint.value_of(code, [spoken_forms(code, *each)[1] for each in (low, high)])
    # With a word between them, they are right one by one.
    if joint.is_dash:
        starts = _said(code, low[0], _power_meant(code, low, high), may_be_ordinal)
        forms |= in_a_row([starts, joint.said(code), _said(code, *high, may_be_ordinal)], may_be_said)
        forms |= _with_dash_unsaid(code, low, high, may_be_said)
        if (may_be_ordinal or spoken_forms(code, *low)[1].startswith("=#")) and not (low[1] or high[1]):
            forms |= _ranked_with_dash_unsaid(code, low[0], high[0], may_be_said)
    ends = [amount.value.removeprefix("=") for each in (low, high) if (amount := amount_of(code, *each))]
    if forms and len(ends) == 2 and joint.word in listed(code, LANGUAGES[code].and_or):
        forms = unless_said_for(code, forms, as_one_number(code, ends[0].rstrip(SIGNS), ends[1]))
    return frozenset(forms | ({value} if value else set())), value
