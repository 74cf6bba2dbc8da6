"""The runs of a text's words that are numbers in digits, each with the ways to say it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from functools import lru_cache, partial
from itertools import product
from typing import NamedTuple

from rtscore.text.amounts import MOST_DIGITS, SIGN, amount_of, as_one_number, listed, powers, spelt
from rtscore.text.counting_words import number_spelt
from rtscore.text.languages import LANGUAGES
from rtscore.text.lexicon import Word
from rtscore.text.normalizers import PAUSES
from rtscore.text.number_words import is_common_fraction
from rtscore.text.spoken_numbers import forms_of_range, has_digit, spoken_forms

_SIGN, _SCALE_AND_SIGN = re.compile(SIGN), re.compile(f"[a-z]*{SIGN}")
_FIRST_GROUP, _GROUP = re.compile(rf"[-+]?{SIGN}?[1-9][0-9]{{0,2}}"), re.compile(rf"[0-9]{{3}}(,[0-9]+)?{SIGN}?")
_WHOLE = re.compile(rf"[0-9]{{1,{MOST_DIGITS}}}")
_FRACTION = re.compile("[1-9]/[1-9]0?|[¼-¾⅐-⅞]")
_HOUR, _MINUTE = re.compile("[0-2]?[0-9]"), re.compile("[0-5][0-9]")
_CLOCK = re.compile("[0-2]?[0-9][:.][0-5][0-9]")
# How many words from its month a day may be, as in `3 of May`.
_NEAR_MONTH = 2
# How many words of a number that is spelt out are read, where it stands beside digits.
_WORDS_OF_NEIGHBOUR = 4
_FIRST_DIGITS, _LAST_DIGITS = re.compile("[0-9]+"), re.compile("[0-9]+(?=[^0-9]*$)")
_AFTER_DIGITS = re.compile("[^0-9]*$")
# In capitals, these are millions and billions even without a currency.
_SCALE_IN_CAPITALS = re.compile(r"\W*[0-9.,]+[MB]\W*")


class Larger(NamedTuple):
    """The forms of the one number that a number would be with that before it, and with that after it."""

    before: frozenset[str]
    after: frozenset[str]


class Number(NamedTuple):
    """Words [first, last) of a text."""

    first: int
    last: int
    forms: frozenset[str]
    # The same for every way to write one amount in digits. Another number accepts it by having it among its forms.
    value: str
    # Gives the spoken forms that it may not be cut out of: `twenty one` is one number, and so not `20 1` or `20 one`.
    larger_forms: Callable[[], Larger]


class _Reading(NamedTuple):
    """Words [first, last) as the text of one number, times a power of ten."""

    first: int
    last: int
    text: str
    power: int = 0
    # A word of the run that the text leaves out, and that a spoken form must have.
    word: str = ""
    # In `$5 to $10` the text is the second amount's. These are the first amount, and the word between them.
    low: tuple[str, int] | None = None
    joint: str = ""


class _Reader:
    """Of words that have no fillers among them."""

    def __init__(self, words: Sequence[Word], code: str) -> None:
        self.words, self.code, self.language = words, code, LANGUAGES[code]

    def _text(self, index: int) -> str:
        text = self.words[index].text.lower() if 0 <= index < len(self.words) else ""
        return self.language.abbreviations.get(text, text)

    def _runs_on(self, index: int) -> bool:
        """Into the next word. The full stop of an abbreviation is no pause."""
        word = self.words[index]
        return not word.written.endswith(PAUSES) or word.text.lower() in self.language.abbreviations

    def _next(self, reading: _Reading) -> str:
        return self._text(reading.last) if self._runs_on(reading.last - 1) else ""

    def _with_dash(self, reading: _Reading) -> Iterator[_Reading]:
        """The normaliser parts 5–10 at its dash."""
        yield reading
        if self.words[reading.first].written.endswith("–") and has_digit(following := self._next(reading)):
            yield _Reading(reading.first, reading.last + 1, f"{reading.text}-{following}")

    def _in_groups(self, reading: _Reading) -> Iterator[_Reading]:
        """Spaces part the thousands of 1 000 000."""
        yield reading
        if self.language.decimal_mark == "," and _FIRST_GROUP.fullmatch(reading.text):
            while (
                reading.text[-1].isdigit()
                and len(reading.text) <= MOST_DIGITS
                and _GROUP.fullmatch(self._next(reading))
            ):
                reading = _Reading(reading.first, reading.last + 1, reading.text + self._next(reading))
                yield reading

    def _with_sign_before(self, reading: _Reading) -> Iterator[_Reading]:
        yield reading
        sign = self._text(reading.first - 1)
        if (_SIGN.fullmatch(sign) or sign == "+") and self._runs_on(reading.first - 1):
            yield _Reading(reading.first - 1, reading.last, sign + reading.text)

    def _with_scale(self, reading: _Reading) -> Iterator[_Reading]:
        """A unit is said after the scale, so the $5 of `$5 million` is no `five dollars`."""
        is_in_capitals = _SCALE_IN_CAPITALS.fullmatch(self.words[reading.last - 1].written)
        if is_in_capitals and reading.text[-1] in self.language.money_scales:
            yield reading._replace(text=reading.text[:-1], power=self.language.money_scales[reading.text[-1]])
        is_money = bool(_SIGN.search(reading.text.replace("%", "")))
        while (power := powers(self.code, is_money).get(self._next(reading), 0)) > reading.power:
            # A lone letter may begin the next word, as in `$5 t shirt`.
            if not is_money or (self._next(reading).isascii() and len(self._next(reading)) == 1):
                yield reading
            reading = reading._replace(last=reading.last + 1, power=reading.power + power)
        yield reading

    def _with_sign_after(self, reading: _Reading) -> Iterator[_Reading]:
        """Or with a unit, which may be in two words: 5 %, 5 M€, 20 °C and 20° C."""
        yield reading
        sign, begun = self._next(reading), _AFTER_DIGITS.findall(reading.text)[0]
        if sign and (_SCALE_AND_SIGN.fullmatch(sign) or begun + sign in self.language.units):
            longer = reading._replace(last=reading.last + 1, text=reading.text + sign)
            yield from [longer] if begun else self._with_sign_after(longer)

    def _times_and_fractions(self, reading: _Reading) -> Iterator[_Reading]:
        """1 1/2, 14 h 30, and 14:30 Uhr."""
        first, last, text = reading.first, reading.last, reading.text
        following = self._next(reading)
        if text.isdigit() and _FRACTION.fullmatch(following):
            yield _Reading(first, last + 1, f"{text} {following}")
        if _CLOCK.fullmatch(text) and following in listed(self.code, self.language.o_clock):
            yield _Reading(first, last + 1, text.replace(".", ":"), word=following)
        if _HOUR.fullmatch(text) and following == self.language.hour_mark:
            yield (hour := _Reading(first, last + 1, text + following))
            if _MINUTE.fullmatch(minute := self._next(hour)):
                yield _Reading(first, last + 2, hour.text + minute)

    def _amounts(self, at: int) -> list[_Reading]:
        found = [_Reading(at, at + 1, self.words[at].text.lower())]
        for longer in (
            self._with_dash,
            self._in_groups,
            self._with_sign_before,
            self._with_scale,
            self._with_sign_after,
        ):
            found = [each for reading in found for each in longer(reading)]
        return found

    def _amounts_from(self, first: int) -> list[_Reading]:
        """Those that begin with this word, which may be their sign, unless a pause comes before it."""
        at = first if has_digit(self._text(first)) else first + 1
        if not has_digit(self._text(at)) or not self._runs_on(first - 1):
            return []
        return [each for each in self._amounts(at) if each.first == first]

    def _with_lower_scales(self, reading: _Reading) -> Iterator[_Reading]:
        """$1 billion $275 million is one amount. The 5 of 3万5 may be thousands."""
        yield reading
        if not reading.power or not (high := amount_of(self.code, reading.text, reading.power)) or high.fraction:
            return
        for following in self._amounts_from(reading.last):
            low = amount_of(self.code, following.text, following.power)
            if not (low and low.size and high.size) or low.polarity or len({high.sign, low.sign} - {""}) > 1:
                continue
            if 100 <= low.size < 10**reading.power and not low.size % 1:
                power = 0 if low.fraction else low.power
                text = f"{high.polarity}{high.sign or low.sign}{int(high.size + low.size) // 10**power}"
                yield from self._with_lower_scales(_Reading(reading.first, following.last, text, power))

    def _ranges(self, low: _Reading) -> Iterator[_Reading]:
        """$5 million to $10 million, and 5% or 10%."""
        joint = self._next(low)
        if joint in listed(self.code, f"{self.language.to}|{self.language.and_or}"):
            for high in self._amounts_from(low.last + 1):
                yield high._replace(first=low.first, low=(low.text, low.power), joint=joint)

    def readings(self, at: int) -> list[_Reading]:
        """The runs that may be one number with the word `at`."""
        amounts = [each for amount in self._amounts(at) for each in self._with_lower_scales(amount)]
        alone = _Reading(at, at + 1, self.words[at].text.lower())
        return [*amounts, *(each for low in amounts for each in self._ranges(low)), *self._times_and_fractions(alone)]

    def _may_be_ordinal(self, reading: _Reading) -> bool:
        if reading.power or not _WHOLE.fullmatch(reading.text):
            return False
        if self.language.has_ordinal_dot and self.words[reading.last - 1].written.endswith("."):
            return True
        if int(reading.text) > self.language.bare_ordinals:
            return False
        months = listed(self.code, self.language.months)
        near = range(reading.first - _NEAR_MONTH, reading.last + _NEAR_MONTH)
        return not months or not months.isdisjoint(map(self._text, near))

    def forms(self, reading: _Reading) -> tuple[frozenset[str], str]:
        if reading.low:
            return forms_of_range(self.code, reading.low, reading.joint, (reading.text, reading.power))
        forms, value = spoken_forms(self.code, reading.text, reading.power, self._may_be_ordinal(reading))
        return (frozenset(each for each in forms if reading.word in each), "") if reading.word else (forms, value)

    def _texts(self, reading: _Reading, digits: re.Pattern[str]) -> set[str]:
        """As one amount if it is one; and the digits at one of its ends, for such as 4:30 and `5 to 10`."""
        text = reading.low[0] if reading.low and digits is _FIRST_DIGITS else reading.text
        amount = None if reading.low else amount_of(self.code, text, reading.power)
        return {amount.value.removeprefix("=") if amount else text, *digits.findall(text)[:1]}

    def _spelt_out(self, edge: int, step: int) -> list[int]:
        """The numbers that the words on one side of a reading spell, from the shortest. `edge` is its nearest word."""
        found, spelling = [], ""
        for index in range(edge + step, edge + step * (_WORDS_OF_NEIGHBOUR + 1), step):
            text = self._text(index)
            if not text or has_digit(text) or not self._runs_on(min(index, index - step)):
                break
            (word,) = spelt(self.code, [text])
            spelling = spelling + word if step > 0 else word + spelling
            if (number := number_spelt(self.code, spelling)) is not None:
                found.append(number)
        return found

    def _size(self, reading: _Reading) -> Decimal:
        amount = amount_of(self.code, *(reading.low or (reading.text, reading.power)))
        return (amount and amount.size) or Decimal()

    def _as_one(self, ones: Iterable[str], others: Iterable[str], may_be_ordinal: bool) -> Iterator[str]:
        """The forms of the one number that two would be without a pause."""
        for one, other in product(ones, others):
            texts = as_one_number(self.code, one, other)
            if _WHOLE.fullmatch(one) and _WHOLE.fullmatch(other) and is_common_fraction(int(one), int(other)):
                texts.append(f"{one}/{other}")
            for text in texts:
                yield from spoken_forms(self.code, text, 0, may_be_ordinal and text.isdecimal())[0]

    def _with_number_before(self, reading: _Reading) -> Iterator[str]:
        """As in `twenty 1` and `two 100`. In `two hundred 5` the digits belong to the scale before them."""
        before = self._spelt_out(reading.first, -1)
        if before and (before[0] % 100 or before[0] <= self._size(reading)):
            may_be_ordinal = not reading.low and self._may_be_ordinal(reading)
            yield from self._as_one(map(str, before), self._texts(reading, _FIRST_DIGITS), may_be_ordinal)

    def _with_number_after(self, reading: _Reading) -> Iterator[str]:
        """As in 20 1, `20 one`, 20 5% and 3.5 5. In `5 hundred` the word is a scale, which belongs to the digits."""
        ends = self._texts(reading, _LAST_DIGITS)
        for following in self.readings(reading.last) if has_digit(self._next(reading)) else ():
            may_be_ordinal = not following.low and self._may_be_ordinal(following)
            yield from self._as_one(ends, self._texts(following, _FIRST_DIGITS), may_be_ordinal)
            if self.language.decimal_mark in reading.text and not (reading.power or following.low):
                yield from spoken_forms(self.code, reading.text + following.text, 0, False)[0]
        after = self._spelt_out(reading.last - 1, 1)
        if not after or (after == [1] and self.language.one_is_article):
            return
        is_scale = after[0] >= 100 and after[0] > self._size(reading) and str(after[0]).rstrip("0") == "1"
        if not is_scale:
            # Not the `two` of `two hundred`.
            yield from self._as_one(ends, (each for each in map(str, after) if len(each) == len(str(after[-1]))), False)

    def larger_forms(self, reading: _Reading) -> Larger:
        return Larger(frozenset(self._with_number_before(reading)), frozenset(self._with_number_after(reading)))


@lru_cache
def _words_beside_digits(code: str) -> frozenset[str]:
    language = LANGUAGES[code]
    # The c of 20° C too.
    units = {*language.units, *(each.removeprefix("°") for each in language.units)}
    others = listed(code, "|".join([language.o_clock, language.hour_mark, language.to, language.and_or]))
    return frozenset({"+", *language.abbreviations, *powers(code, True), *units, *others})


def may_be_in_a_number(word: str, code: str) -> bool:
    """Whether any reading may have this word."""
    word = word.lower()
    return bool(word in _words_beside_digits(code) or has_digit(word) or _SCALE_AND_SIGN.fullmatch(word))


class _LenientReader(_Reader):
    def _may_be_ordinal(self, reading: _Reading) -> bool:
        if reading.power or not _WHOLE.fullmatch(reading.text):
            return False
        return self.language.has_ordinal_dot or int(reading.text) <= self.language.bare_ordinals


def possible_numbers(texts: Sequence[str], code: str) -> Iterator[tuple[tuple[str, ...], frozenset[str], str]]:
    """The words, forms and value of all that these words may hold, whatever their capitals and punctuation."""
    words = [Word(text, text.upper() + "–", 1) for text in texts]
    for reader in (_LenientReader(words[:last], code) for last in range(1, len(words) + 1)):
        for at in (at for at, word in enumerate(reader.words) if has_digit(word.text)):
            for reading in reader.readings(at):
                yield tuple(texts[reading.first : reading.last]), *reader.forms(reading)


def numbers_in(words: Sequence[Word], code: str) -> Iterator[Number]:
    """Each word that has digits, and each run such as `$5 million`, `5 %` or `1 000`. A filler parts none."""
    places = [index for index, word in enumerate(words) if not word.is_filler]
    reader = _Reader([words[each] for each in places], code)
    for at, word in enumerate(reader.words):
        for reading in reader.readings(at) if has_digit(word.text) else ():
            forms, value = reader.forms(reading)
            if forms:
                first, last = places[reading.first], places[reading.last - 1] + 1
                yield Number(first, last, forms, value, partial(reader.larger_forms, reading))
