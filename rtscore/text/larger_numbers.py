"""The one number that a number would be with its neighbour, as `20 1` would be `twenty one`."""

import re
from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

from rtscore.text.amounts import amount_of, as_one_number, digit_by_digit, spelt
from rtscore.text.counting_words import number_spelt
from rtscore.text.number_runs import WHOLE, Reader, Reading
from rtscore.text.number_words import is_common_fraction
from rtscore.text.spoken_numbers import has_digit, spoken_forms

# How many words of a number that is spelt out are read, where it stands beside digits.
_WORDS_OF_NEIGHBOUR = 4
_COMMAS = tuple(",，、،")
_FIRST_DIGITS, _LAST_DIGITS = re.compile("[0-9]+"), re.compile("[0-9]+(?=[^0-9]*$)")


class Larger(NamedTuple):
    """The forms of the one number that a number would be with that before it, and with that after it."""

    before: frozenset[str]
    after: frozenset[str]


class Neighbours:
    def __init__(self, reader: Reader) -> None:
        self.reader, self.around, self.code, self.language = reader, reader.around, reader.code, reader.language

    def _texts(self, reading: Reading, digits: re.Pattern[str]) -> set[str]:
        """As one amount if it is one; and the digits at one of its ends, for such as 4:30 and `5 to 10`."""
        text = reading.low.text if reading.low and digits is _FIRST_DIGITS else reading.text
        amount = None if reading.low else amount_of(self.code, text, reading.power)
        return {amount.value.removeprefix("=") if amount else text, *digits.findall(text)[:1]}

    def _runs_on(self, at: int) -> bool:
        return self.around.runs_on(at) or (
            self.language.keeps_numbers_whole and self.around.words[at].written.endswith(_COMMAS)
        )

    def _spelt_out(self, edge: int, step: int) -> list[int]:
        """The numbers that the words on one side of a reading spell, from the shortest. `edge` is its nearest word."""
        found, spelling = [], ""
        for index in range(edge + step, edge + step * (_WORDS_OF_NEIGHBOUR + 1), step):
            text = self.around.text(index)
            if not text or has_digit(text) or not self._runs_on(min(index, index - step)):
                break
            (word,) = spelt(self.code, [text])
            spelling = spelling + word if step > 0 else word + spelling
            if (number := number_spelt(self.code, spelling)) is not None:
                found.append(number)
        return found

    def _as_one(self, ones: Iterable[str], others: Iterable[str], may_be_ordinal: bool) -> Iterator[str]:
        """The forms of the one number that two would be without a pause."""
        for one, other in product(ones, others):
            texts = as_one_number(self.code, one, other)
            if WHOLE.fullmatch(one) and WHOLE.fullmatch(other) and is_common_fraction(int(one), int(other)):
                texts.append(f"{one}/{other}")
            for text in texts:
                forms, _ = spoken_forms(self.code, text, 0, may_be_ordinal and text.isdecimal())
                # Digits that are said one by one may be parted anywhere.
                yield from forms - spelt(self.code, digit_by_digit(self.code, text)) if text.isdecimal() else forms

    def _with_number_before(self, reading: Reading) -> Iterator[str]:
        """As in `twenty 1` and `two 100`. In `two hundred 5` the digits belong to the scale before them."""
        before = self._spelt_out(reading.first, -1)
        if before and (before[0] % 100 or before[0] <= self.reader.size(reading)):
            may_be_ordinal = not reading.low and self.reader.may_be_ordinal(reading)
            yield from self._as_one(map(str, before), self._texts(reading, _FIRST_DIGITS), may_be_ordinal)

    def _with_number_after(self, reading: Reading) -> Iterator[str]:
        """As in 20 1, `20 one`, 20 5% and 3.5 5. In `5 hundred` the word is a scale, which belongs to the digits."""
        ends = self._texts(reading, _LAST_DIGITS)
        precedes_digits = has_digit(self.around.text(reading.last)) and self._runs_on(reading.last - 1)
        for following in self.reader.readings(reading.last) if precedes_digits else ():
            yield from self._as_one(ends, self._texts(following, _FIRST_DIGITS), self.reader.may_be_ordinal(following))
            if self.language.decimal_mark in reading.text and not reading.power:
                yield from spoken_forms(self.code, reading.text + following.text, 0, False)[0]
        after = self._spelt_out(reading.last - 1, 1)
        if not after or (after == [1] and self.language.one_is_article):
            return
        is_scale = after[0] >= 100 and after[0] > self.reader.size(reading) and str(after[0]).rstrip("0") == "1"
        if not is_scale:
            # Not the `two` of `two hundred`.
            yield from self._as_one(ends, (each for each in map(str, after) if len(each) == len(str(after[-1]))), False)

    def larger_forms(self, reading: Reading) -> Larger:
        sides = self._with_number_before(reading), self._with_number_after(reading)
        return Larger(*(self.language.with_informal(frozenset(each)) for each in sides))
