"""The readings of digits such as `9.50` and `9:50`, and the spoken forms that belong to each.

A reading is a kind and a value. Its forms that may be another number's count only where the kind is shown.
"""

import re
from enum import Flag, auto
from functools import lru_cache
from typing import NamedTuple

from rtscore.text.amounts import amount_of, in_pairs, joined, keeps_zeros, spelt, whole_number
from rtscore.text.clock_times import as_a_range, duration, named_time
from rtscore.text.languages import LANGUAGES
from rtscore.text.number_words import cardinals
from rtscore.text.spoken_numbers import as_score, dotted, spoken_forms, unless_said_for

_SHAPE = re.compile(r"([0-9]{1,15})([.,:])([0-9]{2,15})('\w+|[hu])?")
_LAST_HOUR, _MINUTES = 24, 60
_QUARTERS = (15, 30, 45)

Said = tuple[frozenset[str], str]


class Kind(Flag):
    TIME = auto()
    DURATION = auto()
    AMOUNT = auto()
    # A version or a section, in which 3.10 comes after 3.9.
    LABEL = auto()


TIME, DURATION, AMOUNT, LABEL = Kind.TIME, Kind.DURATION, Kind.AMOUNT, Kind.LABEL
NONE, ANY = Kind(0), TIME | DURATION | AMOUNT | LABEL


class Sense(NamedTuple):
    """The kinds that a number may be where it stands, and those that something shows it to be."""

    possible: Kind
    shown: Kind
    # Whether the words for a whole number may be taken for that here: `one seventy five tablets` are 175.
    may_count: bool = False
    # Whether it follows a word such as `at`, so that `ten to eleven` is more likely a time than a range.
    is_cued: bool = False
    # Whether it may be a score or a ratio, such as 21:19.
    may_be_score: bool = False


class Shape(NamedTuple):
    """Digits on both sides of a mark, and any ending, as in `9.50'de` and `9.50u`."""

    whole: str
    mark: str
    part: str
    ending: str = ""

    @property
    def text(self) -> str:
        return "".join(self)

    @property
    def is_clock(self) -> bool:
        has_two = len(self.whole) <= 2 and len(self.part) == 2
        is_hour = self.mark == ":" or (self.mark == "." and int(self.whole) <= _LAST_HOUR)
        return has_two and is_hour and int(self.part) < _MINUTES

    @property
    def is_half(self) -> bool:
        return self.part == "50"

    @property
    def may_be_label(self) -> bool:
        return self.mark == "." and len(self.whole) <= 2 and len(self.part) == 2 and self.part != "00"


@lru_cache(maxsize=1 << 12)
def shape_of(code: str, text: str) -> Shape | None:
    """None unless the word is a time with a colon, or a decimal of two places or more."""
    if not (found := _SHAPE.fullmatch(text)):
        return None
    shape = Shape(*found.groups(""))
    if len(shape.ending) == 1 and shape.ending != LANGUAGES[code].hour_mark:
        return None
    if shape.mark == ":":
        return shape if shape.is_clock else None
    amount = amount_of(code, shape._replace(ending="").text)
    return shape if amount and amount.fraction else None


def _unlike_amounts(code: str, shape: Shape, forms: frozenset[str]) -> frozenset[str]:
    """14.30 may be `half past two`. But `two thirty` may be 2.30, and `dos y media` 2.5."""
    hour, mark = int(shape.whole), LANGUAGES[code].decimal_mark
    short = (hour - 1) % 12 + 1
    decimals = [f"{each}{mark}{part}" for each in {hour, short} for part in (25, 5, 75)]
    others = set(whole_number(code, shape.whole + shape.part)) if shape.part == "00" else set()
    if short != hour:
        others |= joined(cardinals(code, short), ["", *whole_number(code, shape.part)])
    return frozenset(unless_said_for(code, set(forms), decimals) - spelt(code, others))


def _as_time(code: str, shape: Shape, sense: Sense) -> Said:
    hour, minute = int(shape.whole), int(shape.part)
    ending = shape.ending if "'" in shape.ending else ""
    # `9h` is not `neuf`, since its word for hours is written.
    mark = shape.ending if shape.ending and not ending else ":"
    forms, value = spoken_forms(code, f"{shape.whole}{mark}{shape.part}{ending}")
    if shape.mark == ":" and not shape.ending and sense.may_be_score:
        forms |= as_score(code, shape.whole, shape.part, may_be_time=hour <= _LAST_HOUR)
    if not sense.is_cued:
        # In digits, as `5 to 10`, it is a range even where the time is shown.
        forms -= {each for each in as_a_range(code, hour, minute) if TIME not in sense.shown or each[0].isdigit()}
    if TIME not in sense.shown:
        if shape.mark == ".":
            forms = _unlike_amounts(code, shape, forms)
        if sense.may_count and not minute:
            forms -= spelt(code, whole_number(code, str(hour)) | cardinals(code, (hour - 1) % 12 + 1))
    return forms | spelt(code, dotted(code, shape.text)), value


def _as_duration(code: str, shape: Shape) -> Said:
    value = f"={int(shape.whole)}:{shape.part}"
    forms = duration(code, int(shape.whole), int(shape.part))
    if int(shape.part):
        forms |= _in_pairs(code, shape)
    elif not shape.ending:
        forms |= {str(int(shape.whole)), *cardinals(code, int(shape.whole))}
    return spelt(code, forms) | {value}, value


def _in_pairs(code: str, shape: Shape) -> set[str]:
    """As in `fourteen ninety nine`. Mandarin says no number so."""
    is_pair = len(shape.part) == 2 and int(shape.part) and not LANGUAGES[code].tenths
    return in_pairs(code, shape.whole, shape.part) if is_pair and "'" not in shape.ending else set()


def _as_decimal(code: str, shape: Shape, may_drop_zeros: bool, may_count: bool) -> Said:
    forms, value = spoken_forms(code, shape.text)
    digits = shape.part.rstrip("0")
    # Three zeros are more often a thousand with another country's mark.
    if digits != shape.part and (digits or len(shape.part) != 3) and not keeps_zeros(code, shape.whole, shape.part):
        shorter, its_value = spoken_forms(code, shape._replace(part=digits or "0").text)
        forms = forms | ({its_value} - {""}) if may_drop_zeros else forms - shorter
    pairs = _in_pairs(code, shape)
    if may_count:
        pairs -= spelt(code, whole_number(code, shape.whole + shape.part))
    return forms | pairs, value


@lru_cache(maxsize=1 << 12)
def forms_as(code: str, shape: Shape, kind: Kind, sense: Sense) -> Said:
    """The forms and value of one reading. The values that it accepts are among the forms."""
    if kind is TIME:
        return _as_time(code, shape, sense)
    if kind is DURATION:
        return _as_duration(code, shape)
    if shape.mark != ":":
        return _as_decimal(code, shape, kind is AMOUNT and AMOUNT in sense.shown, sense.may_count)
    # The 5:00 of `5:00 percent` is a count that was misread. But no count is called `half past four`.
    time = int(shape.whole), int(shape.part)
    names = (each for each in named_time(code, *time) if time[1] in _QUARTERS and not each.lstrip()[0].isdigit())
    return spelt(code, names) - as_a_range(code, *time), ""
