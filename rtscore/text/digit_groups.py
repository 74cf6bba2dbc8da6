"""The ways to say a telephone number, or other digits in groups that are no amount."""

import re
from functools import lru_cache

from rtscore.text.amounts import MayBeSaid, as_one_spelling, digit_by_digit, in_a_row, joined, listed, spelt
from rtscore.text.languages import LANGUAGES
from rtscore.text.number_words import counting_names

_FEWEST_DIGITS, _MOST_DIGITS = 7, 19
# With fewer, hyphens or points may part a date.
_FEWEST_WITHOUT_PREFIX = 9
# Where only spaces part the groups, these lengths tell a telephone or a card from a few numbers in a row.
_LENGTHS = ("334", "1334", "333", "3222", "3322", "13322", "344", "4444")
# A point may be a decimal mark if it stands alone, or beside a dash.
GROUPS = re.compile(r"\+?[0-9]+(?:(?:[-/][0-9]+)*|(?:\.[0-9]+){2,})")
_LOCAL = re.compile(r"[0-9]{3}-(?:[0-9]{4}(?<!00)|0[0-9]{3}|[0-9]{2}-[0-9]{2})")
# Such as 250-1250. It is said as a telephone number may be, but is not the same as other digits.
_ROUND_RANGE = re.compile("[1-9][0-9]0-[1-9][0-9]{2}0")
_ONE_BY_ONE = re.compile(rf"[0-9](?:[- ][0-9]){{3,{_MOST_DIGITS}}}")
# Thousands, or an address such as 192.168.10.110, whose points are said.
_DOTTED = re.compile(r"[0-9]{1,3}(?:\.[0-9]{1,3}){2,3}")


def is_one_string(text: str) -> bool:
    """Whether it is the digits that count, and not where they are parted. 1990-1995 is two numbers."""
    if _ONE_BY_ONE.fullmatch(text):
        return True
    groups = re.findall("[0-9]+", text)
    digits = sum(map(len, groups))
    if not _FEWEST_DIGITS <= digits <= _MOST_DIGITS or _DOTTED.fullmatch(text):
        return False
    if text[0] in "+0" or len(groups) in (1, digits) or _LOCAL.fullmatch(text):
        return True
    if text.replace(" ", "").isdecimal():
        return "".join(str(len(each)) for each in groups) in _LENGTHS
    return len(groups) > 2 and digits >= _FEWEST_WITHOUT_PREFIX and min(map(len, groups[1:])) > 1


@lru_cache(maxsize=1 << 10)
def _as_number(code: str, digits: str) -> frozenset[str]:
    """Any zeros come first."""
    rest = digits.lstrip("0")
    counted = counting_names(code, int(rest)) if rest else [""]
    return spelt(code, joined(digit_by_digit(code, digits.removesuffix(rest)), counted))


def _group(code: str, digits: str, may_be_said: MayBeSaid) -> set[str]:
    """Digit by digit, in pairs, or if it is short as a number. The 4 20 of 420 must not spell 80, as in French."""
    pairs = (digits[max(end - 2, 0) : end] for end in range(2 - len(digits) % 2, len(digits) + 1, 2))
    forms = in_a_row([_as_number(code, each) for each in pairs], may_be_said)
    for other in as_one_spelling(code, digits[0], digits[1:3]) if len(digits) % 2 else ():
        forms = {each for each in forms if not each.startswith(tuple(_as_number(code, other)))}
    forms |= spelt(code, digit_by_digit(code, digits))
    return forms | _as_number(code, digits) if len(digits) <= 4 else forms


def grouped_digits(code: str, text: str, may_be_said: MayBeSaid) -> tuple[frozenset[str], str]:
    """The forms and value of a text that `is_one_string`."""
    groups, plus = re.findall("[0-9]+", text), "+" if text[0] == "+" else ""
    # One that is an amount is said only as amounts are.
    is_amount = text.isdecimal() and text[0] != "0"
    forms = set() if is_amount else in_a_row([_group(code, each, may_be_said) for each in groups], may_be_said)
    if _ONE_BY_ONE.fullmatch(text):
        forms.add("".join(groups))
    if plus:
        forms = in_a_row([listed(code, LANGUAGES[code].plus), forms], may_be_said)
    value = f"=digits {text if _ROUND_RANGE.fullmatch(text) else plus + ''.join(groups)}"
    return frozenset(forms | {value}), value
