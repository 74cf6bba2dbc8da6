"""The runs of a text's words that are numbers in digits, each with the ways to say it."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from functools import lru_cache, partial
from itertools import filterfalse, product
from typing import NamedTuple

from rtscore.text.amounts import (
    MOST_DIGITS,
    SIGN,
    Amount,
    MayBeSaid,
    amount_of,
    as_one_number,
    digit_by_digit,
    in_a_row,
    in_pairs,
    joined,
    listed,
    names_of_amount,
    powers,
    spelt,
    with_half_after,
    with_last_scale_unsaid,
    with_small_change,
    with_unit_inside,
)
from rtscore.text.clock_times import hours_meant, names_of_time
from rtscore.text.counting_words import number_spelt
from rtscore.text.digit_groups import GROUPS, grouped_digits, is_one_string
from rtscore.text.languages import LANGUAGES
from rtscore.text.lexicon import Word
from rtscore.text.normalizers import DASHES, is_unspaced
from rtscore.text.number_words import as_two_numbers, cardinals, is_common_fraction
from rtscore.text.ranges import Joint, forms_of_range
from rtscore.text.readings import AMOUNT, DURATION, NONE, TIME, Kind, Said, Sense, Shape, forms_as, shape_of
from rtscore.text.spoken_numbers import NUMBER_AND_UNIT, as_score, has_digit, spoken_forms
from rtscore.text.surroundings import AFTER_DIGITS, AnySurroundings, Surroundings, signs_by_name

_SIGN, _SCALE_AND_SIGN = re.compile(SIGN), re.compile(rf"[a-z]*{SIGN}(?:'\w+)?")
_FIRST_GROUP, _GROUP = re.compile(rf"[-+]?{SIGN}?[1-9][0-9]{{0,2}}"), re.compile(rf"[0-9]{{3}}(,[0-9]+)?{SIGN}?")
_THOUSANDS_WITH_COMMA = re.compile(r"[^0-9.,]*[1-9][0-9]{0,2},[0-9]{3}[^0-9]*")
_WHOLE = re.compile(rf"[0-9]{{1,{MOST_DIGITS}}}")
_COUNT = re.compile("[1-9][0-9]{0,2}")
_AND_A_HALF = re.compile("([1-9][0-9]{0,2})(?:[.,]50?| ?½| 1/2)")
_PART_OF_ONE = re.compile("0?[.,][0-9]{1,2}")
_TO_HUNDREDTHS = re.compile(rf"([0-9]{{1,{MOST_DIGITS}}})[.,]([0-9]{{1,2}})")
_SHORT_YEAR = re.compile("[0-9]{2}")
_RANGE = re.compile("[1-9][0-9]*-[1-9][0-9]*")
_FRACTION = re.compile("[1-9]/[1-9]0?|[¼-¾⅐-⅞]")
_HOUR, _MINUTE = re.compile("[0-2]?[0-9]"), re.compile("[0-5][0-9]")
_HALVES_OF_DAY = ("am", "a.m", "pm", "p.m")
# One word with the dash of a range in it or after it: 5-10, million-$10, q1-q3, and the 5- of `5- 10`. Not 1e-5.
_WITH_DASH = re.compile(rf"(?![0-9.]+e-[0-9]+$)(-?[^-~–—]+)(?:-to-|[-~–—])((?:{SIGN}|[a-z]{{1,2}})?[0-9][^-~–—]*|)")
_MOST_GROUPS, _LAST_HOUR = 19, 24
# How many words of a number that is spelt out are read, where it stands beside digits.
_WORDS_OF_NEIGHBOUR = 4
_FIRST_DIGITS, _LAST_DIGITS = re.compile("[0-9]+"), re.compile("[0-9]+(?=[^0-9]*$)")
# In capitals, these are millions and billions even without a currency.
_SCALE_IN_CAPITALS = re.compile(r"\W*[0-9.,]+[MB]\W*")

# A number's forms, and those of them that are `Number.doubtful`.
_Sifted = tuple[frozenset[str], frozenset[str]]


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
    # Those of its forms that are another number's if punctuation parts their words, or one has a `singular_mark`.
    doubtful: frozenset[str] = frozenset()


class _Reading(NamedTuple):
    """Words [first, last) as the text of one number, times a power of ten."""

    first: int
    last: int
    text: str
    power: int = 0
    # A word of the run that the text leaves out, and that a spoken form must have.
    word: str = ""
    # In `$5 to $10` the text is the second amount's. These are the first amount, and what is between them.
    low: "_Reading | None" = None
    joint: Joint = Joint()
    # Whether the text is digits in groups, as those of a telephone number are.
    is_grouped: bool = False
    # Whether `word` is a noun that is said inside the number or joined to it, as in `a year and a half`.
    is_split: bool = False
    # Of digits that have several readings, such as 9.50: their shape, which reading this is, and what shows it.
    shape: Shape | None = None
    kind: Kind = NONE
    sense: Sense = Sense(NONE, NONE)

    @property
    def amount(self) -> tuple[str, int]:
        return self.text, self.power


class _Reader:
    def __init__(self, around: Surroundings, may_be_said: MayBeSaid) -> None:
        self.around, self.may_be_said = around, may_be_said
        self.words, self.code, self.language = around.words, around.code, around.language

    def _next(self, reading: _Reading) -> str:
        return self.around.following(reading.last - 1)

    def _in_groups(self, reading: _Reading) -> Iterator[_Reading]:
        """Spaces part the thousands of 1 000 000. Where commas usually do, a group that begins with 0 must show it."""
        yield reading
        is_shown = self.language.decimal_mark == ","
        if _FIRST_GROUP.fullmatch(reading.text):
            while (
                reading.text[-1].isdigit()
                and len(reading.text) <= MOST_DIGITS
                and _GROUP.fullmatch(self._next(reading))
                and not self.around.ends_at_dash(reading.last - 1)
            ):
                is_shown |= self._next(reading).startswith("0")
                reading = _Reading(reading.first, reading.last + 1, reading.text + self._next(reading))
                if is_shown:
                    yield reading

    def _with_sign_before(self, reading: _Reading) -> Iterator[_Reading]:
        yield reading
        sign = self.around.text(reading.first - 1)
        if (_SIGN.fullmatch(sign) or sign == "+") and self.around.runs_on(reading.first - 1):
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
        sign, begun = self._next(reading), AFTER_DIGITS.findall(reading.text)[0]
        if _SIGN.fullmatch(sign) and sign[-1] in reading.text and self.words[reading.last].text.isalpha():
            # As in `$5 USD`.
            yield reading._replace(last=reading.last + 1, text=_SIGN.sub(sign, reading.text))
        elif sign and (_SCALE_AND_SIGN.fullmatch(sign) or begun + sign in self.language.units):
            longer = reading._replace(last=reading.last + 1, text=reading.text + sign)
            yield from [longer] if begun else self._with_sign_after(longer)

    def _of_each_kind(self, at: int, last: int, shape: Shape, sense: Sense, word: str = "") -> Iterator[_Reading]:
        for kind in Kind:
            if kind in sense.possible:
                text = f"{shape.whole}:{shape.part}" if kind in TIME | DURATION else shape.text
                yield _Reading(at, last, text, word=word, shape=shape, kind=kind, sense=sense)

    def _with_word_of_time(self, reading: _Reading) -> Iterator[_Reading]:
        """14:30 Uhr, 14.30 h, 9:00 am and 2:30 hours."""
        following, longer = self._next(reading), reading._replace(last=reading.last + 1)
        names = self.language.o_clock if reading.kind is TIME else self.language.hours
        if following in listed(self.code, names):
            yield longer._replace(word=following)
        if following == self.language.hour_mark:
            yield longer
        if reading.kind is TIME and self.language.has_halves_of_day and following in _HALVES_OF_DAY:
            yield _Reading(reading.first, longer.last, reading.text + following)

    def _with_hours_written(self, at: int) -> Iterator[_Reading]:
        """14h30, 14 h 30, 14h and 14 uur 30."""
        mark, text, following = self.language.hour_mark, self.around.text(at), self.around.following(at)
        hour, has_mark, minute = text.partition(mark)
        if not _HOUR.fullmatch(hour) or has_mark == ":":
            return
        word = following if not has_mark and following in listed(self.code, self.language.o_clock) else ""
        ends = {at + 1: minute or "00"} if has_mark else {at + 2: "00"} if following == mark else {}
        if not has_mark and (word or following == mark):
            ends[at + 3] = self.around.following(at + 1)
        for last, minute in ends.items():
            if _MINUTE.fullmatch(minute):
                yield from self._of_each_kind(
                    at, last, Shape(hour, ":", minute, mark), self.around.sense_of_hours(at), word
                )

    def _as_written(self, at: int) -> list[_Reading]:
        """The word by itself, once for each kind of number that it may be."""
        text = self.words[at].text.lower()
        if shape := shape_of(self.code, text):
            return list(self._of_each_kind(at, at + 1, shape, self.around.sense(at, shape)))
        # These are read with their hours, or end by end.
        ends = _WITH_DASH.fullmatch(text)
        is_range = ends and ends[2] and any(shape_of(self.code, each) for each in ends.groups())
        has_hours = any(each.last == at + 1 for each in self._with_hours_written(at))
        return [] if is_range or has_hours else [_Reading(at, at + 1, text)]

    def _with_fraction_or_noun(self, reading: _Reading) -> Iterator[_Reading]:
        """1 1/2, 1.5 years, 1,80m and 3 year."""
        first, last, text = reading.first, reading.last, reading.text
        following = self._next(reading)
        if text.isdigit() and _FRACTION.fullmatch(following):
            yield (mixed := _Reading(first, last + 1, f"{text} {following}"))
            yield from self._with_fraction_or_noun(mixed)
        is_amount = not reading.shape or (reading.kind is AMOUNT and AMOUNT in reading.sense.shown)
        if (found := NUMBER_AND_UNIT.fullmatch(text)) and found[2] in self.language.split_units:
            yield _Reading(first, last, found[1], word=found[2], is_split=True)
        if (
            _COUNT.fullmatch(text)
            and self.language.singulars.get(following) == following
            and not is_unspaced(following)
        ):
            yield _Reading(first, last + 1, text, word=following, is_split=True)
        if not is_amount or not following or text.isdecimal():
            return
        for end, noun in enumerate((following, f"{following}-{self.around.following(last)}"), last + 1):
            if noun in self.language.singulars or noun in self.language.split_units:
                yield _Reading(first, end, text, word=noun, is_split=True)

    def _times_and_fractions(self, at: int) -> Iterator[_Reading]:
        yield from self._with_hours_written(at)
        for reading in self._as_written(at):
            is_time = reading.kind in (TIME, DURATION)
            yield from self._with_word_of_time(reading) if is_time else self._with_fraction_or_noun(reading)

    def _amounts(self, at: int) -> list[_Reading]:
        found = [alone := _Reading(at, at + 1, self.words[at].text.lower())]
        may_be_grouped = self.language.may_group_with_comma and _THOUSANDS_WITH_COMMA.fullmatch(alone.text)
        if may_be_grouped and not self.around.is_percentage(at):
            found.append(alone._replace(text=alone.text.replace(",", ".")))
        for longer in (self._in_groups, self._with_sign_before, self._with_scale, self._with_sign_after):
            found = [each for reading in found for each in longer(reading)]
        return [each for reading in found for each in (self._as_written(at) if reading == alone else [reading])]

    def _amounts_from(self, first: int) -> list[_Reading]:
        """Those that begin with this word, which may be their sign, unless a pause comes before it."""
        at = first if has_digit(self.around.text(first)) else first + 1
        if not has_digit(self.around.text(at)) or not self.around.runs_on(first - 1):
            return []
        return [each for each in self._amounts(at) if each.first == first]

    def _with_lower_scales(self, reading: _Reading) -> Iterator[_Reading]:
        """$1 billion $275 million is one amount. The 5 of 3万5 may be thousands."""
        yield reading
        if not reading.power or not (high := amount_of(self.code, reading.text, reading.power)) or high.fraction:
            return
        for following in () if self.around.ends_at_dash(reading.last - 1) else self._amounts_from(reading.last):
            low = amount_of(self.code, following.text, following.power)
            if not (low and low.size and high.size) or low.polarity or len({high.sign, low.sign} - {""}) > 1:
                continue
            if 100 <= low.size < 10**reading.power and not low.size % 1:
                power = 0 if low.fraction else low.power
                text = f"{high.polarity}{high.sign or low.sign}{int(high.size + low.size) // 10**power}"
                yield from self._with_lower_scales(_Reading(reading.first, following.last, text, power))

    def _with_sign_named(self, reading: _Reading) -> Iterator[_Reading]:
        """As in `2.50 dollars`, the end of `5-10 dollars`, and `$5 dollars`, whose currency is said once."""
        yield reading
        name, may_be_amount = self._next(reading), reading.kind in (NONE, AMOUNT) and ":" not in reading.text
        if (sign := signs_by_name(self.code).get(name)) and may_be_amount and not _SIGN.search(reading.text):
            yield _Reading(reading.first, reading.last + 1, reading.text + sign, reading.power, name)
        name, length = self.around.currency_after(reading.last - 1)
        if name and signs_by_name(self.code)[name] in reading.text and not reading.word:
            yield reading._replace(last=reading.last + length, word=name)

    def _may_need_name(self, reading: _Reading) -> bool:
        """Whether its currency may be said otherwise than as the next word, which would match as any word does."""
        is_decimal = not (reading.power or reading.text.isdecimal())
        has_other_names = self.language.named_sums or self.language.spoken_currencies
        return bool(is_decimal or has_other_names or _SIGN.search(reading.text))

    def _joints(self, low: _Reading) -> Iterator[tuple[Joint, int]]:
        """What may join it to a second amount, and the word at which that then begins."""
        word = self._next(low)
        if word in listed(self.code, f"{self.language.to}|{self.language.and_or}"):
            yield Joint(word), low.last + 1
        said = word.replace(".", "")
        if said in listed(self.code, self.language.before_dash) and self.words[low.last].has_dash:
            yield Joint("|".join(said + each for each in sorted(Joint().said(self.code))), True), low.last + 1
        # Only `basic` drops a dash.
        is_word = bool(word) and not word.strip(DASHES)
        if is_word or self.words[low.last - 1].has_dash:
            yield Joint(is_dash=True), low.last + is_word
            if self.around.follows_between(low.first):
                yield Joint(self.language.and_or.partition("|")[0], True), low.last + is_word

    def _ends(self, low: _Reading, first: int) -> Iterator[_Reading]:
        """The first's currency is said after the second's scale, so `$5-10 million` does not end at its 10."""
        for high in self._amounts_from(first):
            # The first's currency makes the m of `$5-10m` a scale.
            scaled = NUMBER_AND_UNIT.fullmatch(high.text) if _SIGN.search(low.text.replace("%", "")) else None
            if scaled and not high.power and scaled[2] in self.language.money_scales:
                yield high._replace(text=scaled[1], power=self.language.money_scales[scaled[2]])
            elif not (_SIGN.search(low.text) and self._next(high) in powers(self.code, False)):
                yield from self._with_sign_named(high)
        if has_digit(self.around.text(first)) and self.around.runs_on(first - 1):
            yield from self._times_and_fractions(first)

    def ranges(self, at: int) -> Iterator[_Reading]:
        """$5 million to $10 million, 5% or 10%, and 9:30 - 11:00."""
        for low in (each for reading in self.readings(at) for each in self._with_sign_named(reading)):
            for joint, first in self._joints(low) if not low.is_grouped else ():
                for high in self._ends(low, first):
                    yield high._replace(first=low.first, low=low, joint=joint)

    def _has_more_groups(self, index: int) -> bool:
        """Whether this word's digits run on into the next one's."""
        ours, following = self.around.text(index), self.around.text(index + 1)
        return bool(GROUPS.fullmatch(following) and GROUPS.fullmatch(ours)) and self.around.runs_on(index)

    def _digit_groups(self, at: int) -> Iterator[_Reading]:
        """One word, or all those in a row that have only digits."""
        if not GROUPS.fullmatch(self.around.text(at)):
            return
        end, is_first = at + 1, not self.around.continues(at, GROUPS)
        while is_first and self._has_more_groups(end - 1) and end - at <= _MOST_GROUPS:
            end += 1
        for last in sorted({at + 1, end}):
            text = " ".join(map(self.around.text, range(at, last)))
            if is_one_string(text) and not (_RANGE.fullmatch(text) and self.around.is_measured(at)):
                yield _Reading(at, last, text, is_grouped=True)

    def _ends_mixed_number(self, at: int) -> bool:
        """The 1/2 of `1 1/2` is not read alone, or the two would be `one half`."""
        is_mixed = _FRACTION.fullmatch(self.around.text(at)) and re.fullmatch("[1-9]", self.around.text(at - 1))
        return bool(is_mixed) and self.around.runs_on(at - 1) and not self.words[at - 1].has_dash

    def readings(self, at: int) -> list[_Reading]:
        """The runs that may be one number with the word `at`."""
        if self._ends_mixed_number(at):
            return []
        amounts = [each for amount in self._amounts(at) for each in self._with_lower_scales(amount)]
        sums = filter(self._may_need_name, amounts)
        prices = [named for each in sums for named in self._with_sign_named(each) if named.word]
        return [*amounts, *prices, *self._times_and_fractions(at), *self._digit_groups(at)]

    def _may_be_ordinal(self, reading: _Reading) -> bool:
        if reading.power or not _WHOLE.fullmatch(reading.text):
            return False
        return self.around.may_be_ordinal(reading.first, reading.last, int(reading.text))

    def _prices(self, reading: _Reading) -> frozenset[str]:
        """Such as `two dollars fifty`, in which the currency's name is not last."""
        amount = None if reading.low else amount_of(self.code, *reading.amount)
        if not (amount and amount.size) or amount.power or amount.polarity or amount.sign == "%":
            return frozenset()
        if not amount.fraction:
            return listed(self.code, self.language.named_sums.get(amount.whole + amount.sign, ""))
        return spelt(self.code, with_small_change(self.code, amount.sign, amount.whole or "0", amount.fraction))

    def _forms_of_range(self, low: _Reading, high: _Reading) -> Said:
        """Ends that have several readings are said each as its own, and share a unit only as amounts."""
        are_amounts = all(
            not end.shape or (end.kind is AMOUNT and ":" not in end.text and AMOUNT in end.sense.shown)
            for end in (low, high)
        )
        forms, value = frozenset[str](), ""
        if are_amounts:
            are_ordinals = self._may_be_ordinal(high._replace(text=low.text))
            forms, value = forms_of_range(
                self.code, low.amount, high.joint, high.amount, are_ordinals, self.may_be_said
            )
        if high.joint == Joint(is_dash=True) and not (
            low.power or high.power or self.around.is_measured(high.last - 1)
        ):
            forms |= as_score(self.code, low.text, high.text)
        if low.shape or high.shape:
            ends = [self.forms(end._replace(low=None)) for end in (low, high)]
            value = value or high.joint.value_of(self.code, [value for _, value in ends])
            starts, stops = ({each for each in said if each[0] != "="} for said, _ in ends)
            # A dash may go unsaid, except where `20-1.50` would be `twenty one fifty`.
            is_rising = bool(low.shape) or self._size(low) < self._size(high._replace(low=None))
            joints = high.joint.said(self.code) | ({""} if is_rising else set())
            forms |= in_a_row([starts, joints, stops], self.may_be_said) if high.joint.is_dash else set()
            forms |= self._with_hours_said_once(low, high, stops) | ({value} - {""})
        return forms, value

    def _with_hours_said_once(self, low: _Reading, high: _Reading, stops: set[str]) -> set[str]:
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

    def _with_word_said(self, reading: _Reading, shape: Shape, forms: frozenset[str], value: str) -> Said:
        """The `Uhr` of `11.30 Uhr` is said, unless the time is `halb zwölf`. So 11:30 too may be said with it."""
        words = listed(self.code, self.language.hours) if reading.kind is DURATION else [reading.word]
        with_word = frozenset(each for each in forms if any(word in each for word in words))
        if self.language.has_o_clock_after_names:
            return with_word, ""
        named = forms & spelt(self.code, names_of_time(self.code, int(shape.whole), int(shape.part)))
        return (with_word | named | {value}, value) if with_word else (named, "")

    def _with_noun_inside(self, text: str, noun: str) -> Iterator[str]:
        """`dos años y medio`, `half a mile`, `ein Meter achtzig`, and `three-year`, which is one word."""
        if _COUNT.fullmatch(text):
            yield from joined(cardinals(self.code, int(text)), [noun])
        if (half := _AND_A_HALF.fullmatch(text)) and noun in self.language.singulars:
            yield from with_half_after(self.code, int(half[1]), noun)
        if _PART_OF_ONE.fullmatch(text) and noun in self.language.singulars:
            names = names_of_amount(self.code, Decimal(text.replace(",", ".")))
            yield from joined(names, [self.language.singulars[noun]])
        if (parts := _TO_HUNDREDTHS.fullmatch(text)) and noun in self.language.split_units:
            yield from with_unit_inside(self.code, int(parts[1]), parts[2], noun)

    def forms(self, reading: _Reading) -> Said:
        if reading.is_split:
            return spelt(self.code, () if reading.low else self._with_noun_inside(reading.text, reading.word)), ""
        if reading.is_grouped:
            return grouped_digits(self.code, reading.text, self.may_be_said)
        if reading.low:
            forms, value = self._forms_of_range(reading.low, reading)
        elif reading.shape:
            forms, value = forms_as(self.code, reading.shape, reading.kind, reading.sense)
            return self._with_word_said(reading, reading.shape, forms, value) if reading.word else (forms, value)
        else:
            forms, value = spoken_forms(self.code, reading.text, reading.power, self._may_be_ordinal(reading))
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

    def _whole_amounts(self, reading: _Reading) -> Iterator[Amount]:
        """It, or the ends of its range. The sign of `by 2025 to 30%` may not be its first number's."""
        if low := reading.low:
            ends = [low.amount, reading.amount] if reading.joint.is_dash else [reading.amount]
        else:
            found = _WITH_DASH.fullmatch(reading.text)
            ends = [(each, reading.power) for each in (found.groups() if found and found[2] else [reading.text])]
        amounts = [amount for end in ends if (amount := amount_of(self.code, *end))]
        sign = max((each.sign for each in amounts), default="")
        return (each._replace(sign=sign) for each in amounts if each.size and not each.fraction)

    def _sifted_in_pairs(self, reading: _Reading, forms: frozenset[str]) -> _Sifted:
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

    def _sifted_as_dual(self, reading: _Reading, amount: Amount, forms: frozenset[str]) -> _Sifted:
        """A scale with the dual's short ending is two before its noun, and one before any other word."""
        lone, ending = self.language.lone_scale, self.language.dual_ending
        has_noun = bool(amount.sign) or self.around.precedes_noun(reading.last - 1)
        # Before an `and` it is the singular, and before an `n` part of the dual's full ending.
        doubtful = frozenset(filter(re.compile(f"{lone}{ending}(?![نو])").search, forms))
        if has_noun is False:
            forms -= {each for each in doubtful if re.search(f"{lone}{ending}$", each)}
        singulars = {each + ending for each in filter(re.compile(f"{lone}$").search, forms) if not has_noun}
        return forms | singulars, doubtful

    def _short_forms(self, reading: _Reading, amount: Amount) -> frozenset[str]:
        """Before a unit, the last word would count that: `two million five years ago`."""
        if not amount.size or amount.polarity or amount.keeps_zeros or amount.sign == "%" or reading.word:
            return frozenset()
        forms = with_last_scale_unsaid(self.code, amount.size)
        return frozenset() if forms and self.around.precedes_unit(reading.last - 1) else forms

    def _sifted(self, reading: _Reading, forms: frozenset[str]) -> _Sifted:
        """The forms that it has where it stands."""
        if reading.is_grouped:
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

    def number(self, reading: _Reading) -> Number:
        forms, value = self.forms(reading)
        forms, doubtful = self._sifted(reading, forms)
        return Number(reading.first, reading.last, forms, value, partial(self.larger_forms, reading), doubtful)

    def _texts(self, reading: _Reading, digits: re.Pattern[str]) -> set[str]:
        """As one amount if it is one; and the digits at one of its ends, for such as 4:30 and `5 to 10`."""
        text = reading.low.text if reading.low and digits is _FIRST_DIGITS else reading.text
        amount = None if reading.low else amount_of(self.code, text, reading.power)
        return {amount.value.removeprefix("=") if amount else text, *digits.findall(text)[:1]}

    def _spelt_out(self, edge: int, step: int) -> list[int]:
        """The numbers that the words on one side of a reading spell, from the shortest. `edge` is its nearest word."""
        found, spelling = [], ""
        for index in range(edge + step, edge + step * (_WORDS_OF_NEIGHBOUR + 1), step):
            text = self.around.text(index)
            if not text or has_digit(text) or not self.around.runs_on(min(index, index - step)):
                break
            (word,) = spelt(self.code, [text])
            spelling = spelling + word if step > 0 else word + spelling
            if (number := number_spelt(self.code, spelling)) is not None:
                found.append(number)
        return found

    def _size(self, reading: _Reading) -> Decimal:
        amount = amount_of(self.code, *(reading.low or reading).amount)
        return (amount and amount.size) or Decimal()

    def _as_one(self, ones: Iterable[str], others: Iterable[str], may_be_ordinal: bool) -> Iterator[str]:
        """The forms of the one number that two would be without a pause."""
        for one, other in product(ones, others):
            texts = as_one_number(self.code, one, other)
            if _WHOLE.fullmatch(one) and _WHOLE.fullmatch(other) and is_common_fraction(int(one), int(other)):
                texts.append(f"{one}/{other}")
            for text in texts:
                forms, _ = spoken_forms(self.code, text, 0, may_be_ordinal and text.isdecimal())
                # Digits that are said one by one may be parted anywhere.
                yield from forms - spelt(self.code, digit_by_digit(self.code, text)) if text.isdecimal() else forms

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
            yield from self._as_one(ends, self._texts(following, _FIRST_DIGITS), self._may_be_ordinal(following))
            if self.language.decimal_mark in reading.text and not reading.power:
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


@lru_cache
def _words_beside_digits(code: str) -> frozenset[str]:
    language = LANGUAGES[code]
    # The c of 20° C too.
    units = {*language.units, *(each.removeprefix("°") for each in language.units)}
    others = listed(
        code, "|".join([language.o_clock, language.hours, language.hour_mark, language.to, language.and_or])
    )
    names = re.split("[| ]", "|".join([*language.currencies.values(), language.percent]))
    others |= {
        *signs_by_name(code),
        *filter(is_unspaced, "".join(names)),
        *spelt(code, names),
        *listed(code, language.before_dash),
        *(word for noun in language.singulars for word in noun.split("-")),
        *language.prefixes,
        *language.split_units,
        *_HALVES_OF_DAY,
        *DASHES,
    }
    return frozenset({"+", *language.abbreviations, *powers(code, True), *units, *others})


def may_be_in_a_number(word: str, code: str) -> bool:
    """Whether any reading may have this word."""
    word = word.lower().rstrip(DASHES) or "-"
    return bool(
        word.partition("'")[0] in _words_beside_digits(code) or has_digit(word) or _SCALE_AND_SIGN.fullmatch(word)
    )


def _cut_at_dashes(words: Sequence[Word], places: list[int]) -> tuple[list[Word], list[int]]:
    """Each end of a range in words of its own, and the word that each of those is part of."""
    pieces: list[Word] = []
    origins: list[int] = []
    done = 0
    for at in places:
        if found := _WITH_DASH.fullmatch((word := words[at]).text):
            low = word._replace(text=found[1], written=word.written[: found.end(1)], has_dash=True)
            cut = [low, word._replace(text=found[2], written=word.written[found.start(2) :])] if found[2] else [low]
            pieces += [*words[done:at], *cut]
            origins += [*range(done, at), *[at] * len(cut)]
            done = at + 1
    return [*pieces, *words[done:]], [*origins, *range(done, len(words))]


def _bare_numbers(
    kind: type[Surroundings], words: Sequence[Word], code: str, may_be_said: MayBeSaid
) -> Iterator[Number]:
    """Of words that have no fillers among them."""
    not_letters = [at for at, word in enumerate(words) if not word.text.isalpha()]
    pieces, origins = _cut_at_dashes(words, not_letters)
    whole, cut = _Reader(kind(words, code), may_be_said), _Reader(kind(pieces, code), may_be_said)
    for at in (at for at in not_letters if has_digit(words[at].text)):
        yield from map(whole.number, whole.readings(at))
        for reading in cut.ranges(bisect_left(origins, at)):
            first, last = origins[reading.first], origins[reading.last - 1] + 1
            if (bisect_left(origins, first), bisect_left(origins, last)) == (reading.first, reading.last):
                yield cut.number(reading)._replace(first=first, last=last)


def _marked_singulars(words: Sequence[Word], code: str) -> Iterator[Number]:
    """A lone scale with the `singular_mark` is one whatever follows, which the other side's digits cannot know."""
    language, scales = LANGUAGES[code], powers(code, False)
    for at, word in enumerate(words) if language.singular_mark else ():
        power = language.singular_mark in word.written and scales.get(word.text.removesuffix(language.dual_ending))
        before = words[at - 1].text if at else ""
        if power and not has_digit(before) and number_spelt(code, before) is None:
            yield Number(at, at + 1, frozenset({f"={10**power}"}), "", lambda: Larger(frozenset(), frozenset()))


def _with_prefixes(numbers: Iterable[Number], words: Sequence[Word], code: str) -> Iterator[Number]:
    """Each, and each with the word before it where the two are said as one: `de 1 %` is `d'un pour cent`."""
    language = LANGUAGES[code]
    for number in numbers:
        yield number
        if number.first and (prefix := language.prefixes.get(words[number.first - 1].text.lower())):
            forms = (each for each in number.forms if each.startswith(language.after_prefix) and each[0] != "=")
            joined_on, doubtful = (frozenset(prefix + each for each in some) for some in (forms, number.doubtful))
            yield number._replace(first=number.first - 1, forms=joined_on, value="", doubtful=doubtful)


def _numbers(kind: type[Surroundings], words: Sequence[Word], code: str, may_be_said: MayBeSaid) -> Iterator[Number]:
    yield from _with_prefixes(_bare_numbers(kind, words, code, may_be_said), words, code)
    yield from _marked_singulars(words, code)


class _TooManyFormsError(Exception):
    pass


def _unknown(spelling: str) -> bool:
    raise _TooManyFormsError


def possible_numbers(texts: Sequence[str], code: str) -> list[tuple[tuple[str, ...], frozenset[str], str]] | None:
    """The words, forms and value of all that these words may hold, whatever their capitals and punctuation.

    None if the forms are too many to list without knowing what was said.
    """
    words = [Word(text, text.upper(), 1, has_dash=True) for text in texts]
    found = (each for end in range(len(words)) for each in _numbers(AnySurroundings, words[: end + 1], code, _unknown))
    try:
        return [(tuple(texts[each.first : each.last]), each.forms, each.value) for each in found]
    except _TooManyFormsError:
        return None


def numbers_in(words: Sequence[Word], code: str, may_be_said: MayBeSaid = bool) -> Iterator[Number]:
    """Each word that has digits, and each run such as `$5 million`, `5 %` or `1 000`. A filler parts none."""
    places = [index for index, word in enumerate(words) if not word.is_filler]
    for number in _numbers(Surroundings, [words[each] for each in places], code, may_be_said):
        if number.forms or number.value:
            yield number._replace(first=places[number.first], last=places[number.last - 1] + 1)
