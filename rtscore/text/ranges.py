"""The ways to say two amounts that share a unit or a scale, which is then said once."""

from collections.abc import Iterator, Set
from itertools import chain, islice, product

from rtscore.text.amounts import (
    Amount,
    amount_of,
    joined,
    listed,
    plain,
    powers,
    spelt,
    split,
    with_small_change,
    with_unit,
)
from rtscore.text.languages import LANGUAGES

_MOST_FORMS = 5000


def _with_scale_once(code: str, low: Amount, high: Amount, ends: Set[str]) -> Iterator[tuple[set[str], Set[str]]]:
    """The first without its scale, and those `ends` that supply it: `three to four hundred million`."""
    if low.size is None or high.size is None or low.size >= high.size or low.polarity or high.polarity:
        return
    scales = powers(code, False)
    for power in range(2, high.size.adjusted() + 1):
        counts = low.size.scaleb(-power), high.size.scaleb(-power)
        if counts[0] >= 1 and counts[1] < 1000 and all(len(split(each)[1]) <= 3 for each in counts):
            heads = tuple(spelt(code, joined(plain(code, *split(counts[1])), scales)))
            if with_scale := {each for each in ends if each.startswith(heads)}:
                yield plain(code, *split(counts[0])), with_scale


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


def range_of(code: str, first: tuple[str, int], joint: str, second: tuple[str, int]) -> tuple[set[str], str]:
    """The spelt forms and value of two texts, each times ten to a power. The joint is a word, or empty for a dash."""
    low, high, to = amount_of(code, *first), amount_of(code, *second), listed(code, LANGUAGES[code].to)
    if not (low and high):
        return set(), ""
    # A sign before the first serves both, and so does the second's.
    sign = high.sign or ("" if first[0].endswith(low.sign) else low.sign)
    if low.sign not in ("", sign):
        return set(), ""
    values = [each._replace(sign=sign).value for each in (_as_meant(low, high), high)]
    value = f" {'' if joint in to else joint} ".join(values) if all(values) else ""
    # Where the word for percent comes first, it does so for both.
    ends = spelt(code, high._replace(sign="" if sign == "%" else sign).said(code))
    choices = list(_with_scale_once(code, _as_meant(low, high), high, ends))
    # `five to ten cents` begins at five cents, and never at $5.
    if (cents := _in_cents(code, high, sign)) and _in_cents(code, low, sign):
        choices.append((plain(code, low.fraction.lstrip("0"), ""), cents))
    # Otherwise the two are right one by one.
    if low.sign or not joint:
        choices.insert(0, (low._replace(sign="").said(code), ends - cents))
    joints = [joint] if joint else sorted(to)
    each = (product(sorted(spelt(code, starts)), joints, sorted(ends)) for starts, ends in choices)
    forms = set(map("".join, chain.from_iterable(islice(some, _MOST_FORMS) for some in each)))
    return set(spelt(code, with_unit(code, forms, sign))) if sign == "%" else forms, value
