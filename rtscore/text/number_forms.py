"""The ways to say a run of words that is a number, where it stands."""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import lru_cache, partial
from itertools import filterfalse
from typing import NamedTuple

from rtscore.text.amounts import (
    MOST_DIGITS,
    Amount,
    MayBeSaid,
    amount_of,
    digit_by_digit,
    in_a_row,
    in_pairs,
    joined,
    listed,
    names_of_amount,
    spelt,
    with_half_after,
    with_last_scale_unsaid,
    with_small_change,
    with_unit_inside,
)
from rtscore.text.clock_times import hours_meant, names_of_time
from rtscore.text.digit_groups import grouped_digits
from rtscore.text.larger_numbers import Larger, Neighbours
from rtscore.text.normalizers import is_unspaced
from rtscore.text.number_runs import COUNT, WITH_DASH, Reader, Reading
from rtscore.text.number_words import as_two_numbers, cardinals
from rtscore.text.ranges import COMMA, Joint, forms_of_guess, forms_of_range
from rtscore.text.readings import AMOUNT, DURATION, TIME, Said, Shape, forms_as
from rtscore.text.spoken_numbers import as_score, spoken_forms
from rtscore.text.surroundings import signs_by_name

_AND_A_HALF = re.compile("([1-9][0-9]{0,2})(?:[.,]50?| ?½| 1/2)")
_PART_OF_ONE = re.compile("0?[.,][0-9]{1,2}")
_TO_HUNDREDTHS = re.compile(rf"([0-9]{{1,{MOST_DIGITS}}})[.,]([0-9]{{1,2}})")
_SHORT_YEAR = re.compile("[0-9]{2}")
_LAST_HOUR = 24

# A number's forms, and those of them that are `Number.doubtful`.
_Sifted = tuple[frozenset[str], frozenset[str]]


class Number(NamedTuple):
    """Words [first, last) of a text."""

    first: int
    last: int
    forms: frozenset[str]
    # The same for every way to write one amount in digits. Another number accepts it by having it among its forms.
    value: str
    # Gives the spoken forms that it may not be cut out of: `twenty one` is one number, and so not `20 1` or `20 one`.
    larger_forms: Callable[[], Larger]
    # Those of its forms that are another number's if punctuation parts their words, or one has a `singular_mark`.
    doubtful: frozenset[str] = frozenset()


class Speller:
    def __init__(self, reader: Reader, may_be_said: MayBeSaid) -> None:
        self.reader, self.neighbours, self.may_be_said = reader, Neighbours(reader), may_be_said
        self.around, self.code, self.language = reader.around, reader.code, reader.language
        if self.language.informal:
            self.may_be_said = lambda form: any(map(may_be_said, self.language.with_informal(frozenset([form]))))

    def _prices(self, reading: Reading) -> frozenset[str]:
        """Such as `two dollars fifty`, in which the currency's name is not last."""
        amount = None if reading.low else amount_of(self.code, *reading.amount)
        if not (amount and amount.size) or amount.power or amount.polarity or amount.sign == "%":
            return frozenset()
        if not amount.fraction:
            return listed(self.code, self.language.named_sums.get(amount.whole + amount.sign, ""))
        return spelt(self.code, with_small_change(self.code, amount.sign, amount.whole or "0", amount.fraction))

    def _may_be_score(self, low: Reading, high: Reading) -> bool:
        at = high.last - 1
        if high.joint != Joint(is_dash=True) or low.power or high.power:
            return False
        if self.around.is_measured(at) or self.around.precedes_counted(at):
            return False
        # Too many characters are measure words to list, so before any of them a pair that rises is a range.
        may_be_counted = is_unspaced(self.around.following(at)) and self.around.may_count_next_word(at)
        return not (may_be_counted and 0 < self.reader.size(low) < self.reader.size(high._replace(low=None)))

    def _forms_of_range(self, low: Reading, high: Reading) -> Said:
        """Ends that have several readings are said each as its own, and share a unit only as amounts."""
        are_amounts = all(
            not end.shape or (end.kind is AMOUNT and ":" not in end.text and AMOUNT in end.sense.shown)
            for end in (low, high)
        )
        forms, value = frozenset[str](), ""
        if are_amounts:
            are_ordinals = self.reader.may_be_ordinal(high._replace(text=low.text))
            forms, value = forms_of_range(
                self.code, low.amount, high.joint, high.amount, are_ordinals, self.may_be_said
            )
        if self._may_be_score(low, high):
            forms |= as_score(self.code, low.text, high.text)
        if low.shape or high.shape:
            ends = [self.forms(end._replace(low=None)) for end in (low, high)]
            value = value or high.joint.value_of(self.code, [value for _, value in ends])
            starts, stops = ({each for each in said if each[0] != "="} for said, _ in ends)
            # A dash may go unsaid, except where `20-1.50` would be `twenty one fifty`.
            is_rising = bool(low.shape) or self.reader.size(low) < self.reader.size(high._replace(low=None))
            joints = high.joint.said(self.code) | ({""} if is_rising else set())
            forms |= in_a_row([starts, joints, stops], self.may_be_said) if high.joint.is_dash else set()
            forms |= self._with_hours_said_once(low, high, stops) | ({value} - {""})
        return forms, value

    def _with_hours_said_once(self, low: Reading, high: Reading, stops: set[str]) -> set[str]:
        """`14h à 16h` is `quatorze à seize heures`, but `20h et 1h` is not `vingt et une heures`."""
        mark, is_range = self.language.hour_mark, high.joint.is_range(self.code)
        if not (low.shape and high.shape and low.shape.ending == high.shape.ending == mark and low.shape.part == "00"):
            return set()
        if not (is_range or self.around.follows_between(low.first)):
            return set()
        hours = hours_meant(int(low.shape.whole)) if low.kind is TIME else {int(low.shape.whole)}
        starts = spelt(self.code, (each for hour in hours for each in (str(hour), *cardinals(self.code, hour))))
        written = f"{high.shape.whole}{mark}{high.shape.part.removesuffix('00')}"
        return in_a_row([starts, high.joint.said(self.code), stops | {written}], self.may_be_said)

    def _with_word_said(self, reading: Reading, shape: Shape, forms: frozenset[str], value: str) -> Said:
        """The `Uhr` of `11.30 Uhr` is said, unless the time is `halb zwölf`. So 11:30 too may be said with it."""
        words = listed(self.code, self.language.hours) if reading.kind is DURATION else [reading.word]
        with_word = frozenset(each for each in forms if any(word in each for word in words))
        if self.language.has_o_clock_after_names:
            return with_word, ""
        named = forms & spelt(self.code, names_of_time(self.code, int(shape.whole), int(shape.part)))
        return (with_word | named | {value}, value) if with_word else (named, "")

    def _with_noun_inside(self, text: str, noun: str) -> Iterator[str]:
        """`dos años y medio`, `half a mile`, `ein Meter achtzig`, and `three-year`, which is one word."""
        if COUNT.fullmatch(text):
            yield from joined(cardinals(self.code, int(text)), [noun])
        if (half := _AND_A_HALF.fullmatch(text)) and noun in self.language.singulars:
            yield from with_half_after(self.code, int(half[1]), noun)
        if _PART_OF_ONE.fullmatch(text) and noun in self.language.singulars:
            names = names_of_amount(self.code, Decimal(text.replace(",", ".")))
            yield from joined(names, [self.language.singulars[noun]])
        if (parts := _TO_HUNDREDTHS.fullmatch(text)) and noun in self.language.split_units:
            yield from with_unit_inside(self.code, int(parts[1]), parts[2], noun)

    def forms(self, reading: Reading) -> Said:
        if reading.is_split:
            return spelt(self.code, () if reading.low else self._with_noun_inside(reading.text, reading.word)), ""
        if reading.is_only_written:
            return frozenset(), spoken_forms(self.code, reading.text)[1]
        if reading.is_grouped:
            return grouped_digits(self.code, reading.text, self.may_be_said)
        if reading.low and reading.joint == COMMA:
            return forms_of_guess(self.code, reading.low.amount, reading.amount, self.may_be_said), ""
        if reading.low:
            forms, value = self._forms_of_range(reading.low, reading)
        elif reading.shape:
            forms, value = forms_as(self.code, reading.shape, reading.kind, reading.sense)
            return self._with_word_said(reading, reading.shape, forms, value) if reading.word else (forms, value)
        else:
            forms, value = spoken_forms(self.code, reading.text, reading.power, self.reader.may_be_ordinal(reading))
            if (
                _SHORT_YEAR.fullmatch(reading.text)
                and not reading.power
                and self.around.may_be_short_year(reading.first)
            ):
                forms |= spelt(self.code, digit_by_digit(self.code, reading.text))
        if (name := reading.word or (reading.low.word if reading.low else "")) in signs_by_name(self.code):
            # Others accept its value, but `5-10 yen` does not accept that of `5-10 yuan`.
            names = name, *listed(self.code, self.language.spoken_currencies.get(name, ""))
            return frozenset(each for each in forms if each.endswith(names)) | self._prices(reading), value
        return forms, value

    def _whole_amounts(self, reading: Reading) -> Iterator[Amount]:
        """It, or the ends of its range. The sign of `by 2025 to 30%` may not be its first number's."""
        if low := reading.low:
            ends = [low.amount, reading.amount] if reading.joint.is_dash else [reading.amount]
        else:
            found = WITH_DASH.fullmatch(reading.text)
            ends = [(each, reading.power) for each in (found.groups() if found and found[2] else [reading.text])]
        amounts = [amount for end in ends if (amount := amount_of(self.code, *end))]
        sign = max((each.sign for each in amounts), default="")
        return (each._replace(sign=sign) for each in amounts if each.size and not each.fraction)

    def _sifted_in_pairs(self, reading: Reading, forms: frozenset[str]) -> _Sifted:
        doubtful = frozenset[str]()
        for amount in self._whole_amounts(reading):
            if not (pairs := _pairs(self.code, int(amount.whole))):
                continue
            if not self.around.may_be_said_in_pairs(reading.first, reading.last, amount):
                forms = frozenset(each for each in forms if not any(pair in each for pair in pairs))
            elif reading.low or "-" in reading.text[1:]:
                # A pause may stand for a dash that goes unsaid, as in `twenty twenty, twenty thirty`.
                joints = reading.joint.said(self.code)
                pairs = spelt(self.code, joined(joints, pairs) | joined(pairs, joints))
            doubtful |= {each for each in forms if any(pair in each for pair in pairs)}
        return forms, doubtful

    def _sifted_as_dual(self, reading: Reading, amount: Amount, forms: frozenset[str]) -> _Sifted:
        """A scale with the dual's short ending is two before its noun, and one before any other word."""
        lone, ending = self.language.lone_scale, self.language.dual_ending
        has_noun = bool(amount.sign) or self.around.precedes_noun(reading.last - 1)
        # Before an `and` it is the singular, and before an `n` part of the dual's full ending.
        doubtful = frozenset(filter(re.compile(f"{lone}{ending}(?![نو])").search, forms))
        if has_noun is False:
            forms -= {each for each in doubtful if re.search(f"{lone}{ending}$", each)}
        singulars = {each + ending for each in filter(re.compile(f"{lone}$").search, forms) if not has_noun}
        return forms | singulars, doubtful

    def _short_forms(self, reading: Reading, amount: Amount) -> frozenset[str]:
        """Before a noun, the last word would count that: `two million five years ago`."""
        if not amount.size or amount.polarity or amount.keeps_zeros or amount.sign == "%" or reading.word:
            return frozenset()
        if not (forms := with_last_scale_unsaid(self.code, amount.size)):
            return forms
        # A last word that counted the noun would have no `de` after it.
        following, elided = self.reader.next_word(reading), self.language.elided_of
        if (elided and following.startswith(elided)) or (reading.power and following == self.language.of):
            return forms
        # A sum of money counts nothing else.
        may_count = self.around.precedes_unit if amount.sign else self.around.may_count_next_word
        return frozenset() if may_count(reading.last - 1) else forms

    def _sifted(self, reading: Reading, forms: frozenset[str]) -> _Sifted:
        """The forms that it has where it stands."""
        if reading.is_grouped or reading.is_only_written:
            return forms, frozenset()
        amount = None if reading.low else amount_of(self.code, *reading.amount)
        forms, doubtful = self._sifted_in_pairs(reading, forms)
        if reading.shape and not reading.low:
            doubtful |= forms & _in_one_breath(self.code, reading.shape.whole, reading.shape.part)
        elif amount and amount.size and amount.whole:
            doubtful |= forms & _in_one_breath(self.code, amount.whole, amount.fraction)
        if amount and (short := self._short_forms(reading, amount)):
            forms, doubtful = forms | short, doubtful | short
        if amount and self.language.lone_scale:
            forms, doubtful = self._sifted_as_dual(reading, amount, forms)
        if amount and self.language.needless_and and self.around.lacks_second_end(reading.first, reading.last):
            forms = frozenset(filterfalse(re.compile(self.language.needless_and).search, forms))
        return forms, doubtful

    def number(self, reading: Reading) -> Number:
        forms, value = self.forms(reading)
        # Only now, so that no spelling escapes being known as another number's.
        forms, doubtful = map(self.language.with_informal, self._sifted(reading, forms))
        return Number(
            reading.first, reading.last, forms, value, partial(self.neighbours.larger_forms, reading), doubtful
        )


@lru_cache(maxsize=1 << 12)
def _pairs(code: str, number: int) -> frozenset[str]:
    """Those of the number, and of the count of its largest scale, as in `five ten thousand`."""
    count = int(f"{number:,}".partition(",")[0])
    return spelt(code, as_two_numbers(code, number) | as_two_numbers(code, count))


@lru_cache(maxsize=1 << 12)
def _in_one_breath(code: str, whole: str, part: str) -> frozenset[str]:
    """The forms of a time or a price that are other words if a pause parts them: `ten, fifteen` and `half, four`."""
    if len(part) != 2:
        return frozenset()
    names = names_of_time(code, int(whole), int(part)) if part == "30" and int(whole) <= _LAST_HOUR else ()
    return spelt(code, {*names, *in_pairs(code, whole, part)})
