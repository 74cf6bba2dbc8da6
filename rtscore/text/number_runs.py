"""Which runs of a text's words may be one number in digits."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from rtscore.text.amounts import MOST_DIGITS, SIGN, amount_of, listed, powers, spelt
from rtscore.text.digit_groups import GROUPS, is_one_string
from rtscore.text.languages import LANGUAGES
from rtscore.text.normalizers import DASHES, is_unspaced
from rtscore.text.ranges import COMMA, Joint
from rtscore.text.readings import AMOUNT, DURATION, NONE, TIME, Kind, Sense, Shape, shape_of
from rtscore.text.spoken_numbers import NUMBER_AND_UNIT, has_digit
from rtscore.text.surroundings import AFTER_DIGITS, Surroundings, signs_by_name

_SIGN, _SCALE_AND_SIGN = re.compile(SIGN), re.compile(rf"[a-z]*{SIGN}(?:'\w+)?")
_FIRST_GROUP, _GROUP = re.compile(rf"[-+]?{SIGN}?[1-9][0-9]{{0,2}}"), re.compile(rf"[0-9]{{3}}(,[0-9]+)?{SIGN}?")
_THOUSANDS_WITH_COMMA = re.compile(r"[^0-9.,]*[1-9][0-9]{0,2},[0-9]{3}[^0-9]*")
WHOLE = re.compile(rf"[0-9]{{1,{MOST_DIGITS}}}")
COUNT = re.compile("[1-9][0-9]{0,2}")
_RANGE = re.compile("[1-9][0-9]*-[1-9][0-9]*")
_FRACTION = re.compile(f"(?:[1-9]/[1-9]0?|[¼-¾⅐-⅞]){SIGN}?")
_BEFORE_FRACTION, _DIGIT_BEFORE_FRACTION = (re.compile(f"[-+±]?{SIGN}?{digits}") for digits in ("[0-9]+", "[1-9]"))
_CENTS = re.compile("([0-9]{1,2})([^0-9]*)")
_HOUR, _MINUTE = re.compile("[0-2]?[0-9]"), re.compile("[0-5][0-9]")
_HALVES_OF_DAY = ("am", "a.m", "pm", "p.m")
# One word with the dash of a range in it or after it: 5-10, million-$10, q1-q3, and the 5- of `5- 10`. Not 1e-5.
# Either end may have a Russian ending, as in 80-90-х.
WITH_DASH = re.compile(
    r"(?![0-9.]+e-[0-9]+$)(-?[^-~–—]+(?:-[а-я]{1,3})?)(?:-to-|[-~–—])"
    rf"((?:{SIGN}|[a-z]{{1,2}})?[0-9][^-~–—]*(?:-[а-я]{{1,3}})?|)"
)
_MOST_GROUPS = 19
# In capitals, these are millions and billions even without a currency.
_SCALE_IN_CAPITALS = re.compile(r"\W*[0-9.,]+[MB]\W*")
_LONE_SCALE_IN_CAPITALS = re.compile(r"(?:M(?i:ds?)?|B)\W*")


class Reading(NamedTuple):
    """Words [first, last) as the text of one number, times a power of ten."""

    first: int
    last: int
    text: str
    power: int = 0
    # A word of the run that the text leaves out, and that a spoken form must have.
    word: str = ""
    # In `$5 to $10` the text is the second amount's. These are the first amount, and what is between them.
    low: "Reading | None" = None
    joint: Joint = Joint()
    # Whether the text is digits in groups, as those of a telephone number are.
    is_grouped: bool = False
    # Whether `word` is a noun that is said inside the number or joined to it, as in `a year and a half`.
    is_split: bool = False
    # Whether it matches only other digits.
    is_only_written: bool = False
    # Of digits that have several readings, such as 9.50: their shape, which reading this is, and what shows it.
    shape: Shape | None = None
    kind: Kind = NONE
    sense: Sense = Sense(NONE, NONE)

    @property
    def amount(self) -> tuple[str, int]:
        return self.text, self.power


class Reader:
    def __init__(self, around: Surroundings) -> None:
        self.around = around
        self.words, self.code, self.language = around.words, around.code, around.language

    def next_word(self, reading: Reading) -> str:
        return self.around.following(reading.last - 1)

    def _in_groups(self, reading: Reading) -> Iterator[Reading]:
        """Spaces part the thousands of 1 000 000. Where commas usually do, a group that begins with 0 must show it."""
        yield reading
        is_shown = self.language.decimal_mark == ","
        if _FIRST_GROUP.fullmatch(reading.text):
            while (
                reading.text[-1].isdigit()
                and len(reading.text) <= MOST_DIGITS
                and _GROUP.fullmatch(self.next_word(reading))
                and not self.around.ends_at_dash(reading.last - 1)
            ):
                is_shown |= self.next_word(reading).startswith("0")
                reading = Reading(reading.first, reading.last + 1, reading.text + self.next_word(reading))
                if is_shown:
                    yield reading

    def _with_fraction(self, reading: Reading) -> Iterator[Reading]:
        """1 1/2, $2 1/2 and 2 1/2%."""
        yield reading
        following = self.next_word(reading)
        is_mixed = _FRACTION.fullmatch(following) and _BEFORE_FRACTION.fullmatch(reading.text)
        if is_mixed and not self.around.ends_at_dash(reading.last - 1):
            yield Reading(reading.first, reading.last + 1, f"{reading.text} {following}")

    def _with_sign_before(self, reading: Reading) -> Iterator[Reading]:
        yield reading
        sign = self.around.text(reading.first - 1)
        if (_SIGN.fullmatch(sign) or sign in ("+", "±")) and self.around.runs_on(reading.first - 1):
            yield Reading(reading.first - 1, reading.last, sign + reading.text)

    def _with_scale(self, reading: Reading) -> Iterator[Reading]:
        """A unit is said after the scale, so the $5 of `$5 million` is no `five dollars`."""
        is_in_capitals = _SCALE_IN_CAPITALS.fullmatch(self.words[reading.last - 1].written)
        if is_in_capitals and reading.text[-1] in self.language.money_scales:
            yield reading._replace(text=reading.text[:-1], power=self.language.money_scales[reading.text[-1]])
        lone = self.language.money_scales.get(self.next_word(reading))
        if lone and _LONE_SCALE_IN_CAPITALS.fullmatch(self.words[reading.last].written):
            yield reading._replace(last=reading.last + 1, power=lone)
        is_money = bool(_SIGN.search(reading.text.replace("%", "")))
        while (power := powers(self.code, is_money).get(self.next_word(reading), 0)) > reading.power:
            # A lone letter may begin the next word, as in `$5 t shirt`.
            if not is_money or (self.next_word(reading).isascii() and len(self.next_word(reading)) == 1):
                yield reading
            reading = reading._replace(last=reading.last + 1, power=reading.power + power)
        yield reading

    def _with_sign_after(self, reading: Reading) -> Iterator[Reading]:
        """Or with a unit, which may be in two words: 5 %, 5 M€, 20 °C and 20° C."""
        yield reading
        sign, begun = self.next_word(reading), AFTER_DIGITS.findall(reading.text)[0]
        if reading.power and sign and sign == self.language.of and _SIGN.fullmatch(self.around.following(reading.last)):
            yield reading._replace(last=reading.last + 2, text=reading.text + self.around.text(reading.last + 1))
        elif _SIGN.fullmatch(sign) and sign[-1] in reading.text and self.words[reading.last].text.isalpha():
            # As in `$5 USD`.
            yield reading._replace(last=reading.last + 1, text=_SIGN.sub(sign, reading.text))
        elif sign and (_SCALE_AND_SIGN.fullmatch(sign) or begun + sign in self.language.units):
            longer = reading._replace(last=reading.last + 1, text=reading.text + sign)
            yield from [longer] if begun else self._with_sign_after(longer)

    def _of_each_kind(self, at: int, last: int, shape: Shape, sense: Sense, word: str = "") -> Iterator[Reading]:
        for kind in Kind:
            if kind in sense.possible:
                text = f"{shape.whole}:{shape.part}" if kind in TIME | DURATION else shape.text
                yield Reading(at, last, text, word=word, shape=shape, kind=kind, sense=sense)

    def _with_word_of_time(self, reading: Reading) -> Iterator[Reading]:
        """14:30 Uhr, 14.30 h, 9:00 am and 2:30 hours."""
        following, longer = self.next_word(reading), reading._replace(last=reading.last + 1)
        names = self.language.o_clock if reading.kind is TIME else self.language.hours
        if following in listed(self.code, names):
            yield longer._replace(word=following)
        if following == self.language.hour_mark:
            yield longer
        if reading.kind is TIME and self.language.has_halves_of_day and following in _HALVES_OF_DAY:
            yield Reading(reading.first, longer.last, reading.text + following)

    def _with_hours_written(self, at: int) -> Iterator[Reading]:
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

    def _as_written(self, at: int) -> list[Reading]:
        """The word by itself, once for each kind of number that it may be."""
        text = self.words[at].text.lower()
        if shape := shape_of(self.code, text):
            return list(self._of_each_kind(at, at + 1, shape, self.around.sense(at, shape)))
        # These are read with their hours, or end by end.
        ends = WITH_DASH.fullmatch(text)
        is_range = ends and ends[2] and any(shape_of(self.code, each) for each in ends.groups())
        has_hours = any(each.last == at + 1 for each in self._with_hours_written(at))
        return [] if is_range or has_hours else [Reading(at, at + 1, text)]

    def _with_noun(self, reading: Reading) -> Iterator[Reading]:
        """1 1/2 years, 1.5 years, 1,80m and 3 year."""
        first, last, text = reading.first, reading.last, reading.text
        following = self.next_word(reading)
        is_amount = not reading.shape or (reading.kind is AMOUNT and AMOUNT in reading.sense.shown)
        if (found := NUMBER_AND_UNIT.fullmatch(text)) and found[2] in self.language.split_units:
            yield Reading(first, last, found[1], word=found[2], is_split=True)
        if COUNT.fullmatch(text) and self.language.singulars.get(following) == following and not is_unspaced(following):
            yield Reading(first, last + 1, text, word=following, is_split=True)
        if not is_amount or not following or text.isdecimal():
            return
        for end, noun in enumerate((following, f"{following}-{self.around.following(last)}"), last + 1):
            if noun in self.language.singulars or noun in self.language.split_units:
                yield Reading(first, end, text, word=noun, is_split=True)

    def _times_and_fractions(self, at: int) -> Iterator[Reading]:
        yield from self._with_hours_written(at)
        for reading in self._as_written(at):
            if reading.kind in (TIME, DURATION):
                yield from self._with_word_of_time(reading)
            else:
                yield from (each for whole in self._with_fraction(reading) for each in self._with_noun(whole))

    def _amounts(self, at: int) -> list[Reading]:
        found = [alone := Reading(at, at + 1, self.words[at].text.lower())]
        may_be_grouped = self.language.may_group_with_comma and _THOUSANDS_WITH_COMMA.fullmatch(alone.text)
        if may_be_grouped and not self.around.is_percentage(at):
            found.append(alone._replace(text=alone.text.replace(",", ".")))
        for longer in (
            self._in_groups,
            self._with_fraction,
            self._with_sign_before,
            self._with_scale,
            self._with_sign_after,
        ):
            found = [each for reading in found for each in longer(reading)]
        return [each for reading in found for each in (self._as_written(at) if reading == alone else [reading])]

    def _amounts_from(self, first: int, may_follow_pause: bool = False) -> list[Reading]:
        """Those that begin with this word, which may be their sign, unless a pause comes before it."""
        at = first if has_digit(self.around.text(first)) else first + 1
        if not has_digit(self.around.text(at)) or not (may_follow_pause or self.around.runs_on(first - 1)):
            return []
        return [each for each in self._amounts(at) if each.first == first]

    def _with_lower_scales(self, reading: Reading) -> Iterator[Reading]:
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
                yield from self._with_lower_scales(Reading(reading.first, following.last, text, power))

    def _with_sign_named(self, reading: Reading) -> Iterator[Reading]:
        """As in `2.50 dollars`, the end of `5-10 dollars`, and `$5 dollars`, whose currency is said once."""
        yield reading
        name, may_be_amount = self.next_word(reading), reading.kind in (NONE, AMOUNT) and ":" not in reading.text
        if (sign := signs_by_name(self.code).get(name)) and may_be_amount and not _SIGN.search(reading.text):
            yield Reading(reading.first, reading.last + 1, reading.text + sign, reading.power, name)
        name, length = self.around.currency_after(reading.last - 1)
        if name and signs_by_name(self.code)[name] in reading.text and not reading.word:
            yield reading._replace(last=reading.last + length, word=name)
        elif length == 2 and reading.power and not _SIGN.search(reading.text):
            # As in `2,5 millones de euros`.
            text = reading.text + signs_by_name(self.code)[name]
            yield Reading(reading.first, reading.last + length, text, reading.power, name)

    def _may_precede_cents(self, reading: Reading) -> bool:
        """Its currency and an `and` may come between."""
        return not reading.power and any(
            word.text[:1].isdigit() for word in self.words[reading.last : reading.last + 3]
        )

    def _with_cents(self, reading: Reading) -> Iterator[Reading]:
        """`100 руб. 50 коп.` is one sum. Its words are said one by one, so it has only a value."""
        at = reading.last + (self.next_word(reading) in listed(self.code, self.language.and_cents))
        if not (cents := _CENTS.fullmatch(self.around.following(at - 1))):
            return
        name = cents[2] or self.around.following(at)
        amount = amount_of(self.code, *reading.amount)
        if amount and not (amount.fraction or amount.power) and name in _names_of_cents(self.code, amount.sign[-1:]):
            text = f"{amount.polarity}{amount.sign}{amount.whole}{self.language.decimal_mark}{cents[1]:0>2}"
            yield Reading(reading.first, at + 1 + (not cents[2]), text, is_only_written=True)

    def _may_need_name(self, reading: Reading) -> bool:
        """Whether its currency may be said otherwise than as the next word, which would match as any word does."""
        is_decimal = not (reading.power or reading.text.isdecimal())
        has_other_names = self.language.named_sums or self.language.spoken_currencies
        return bool(is_decimal or has_other_names or _SIGN.search(reading.text) or (reading.power and self.language.of))

    def _joints(self, low: Reading) -> Iterator[tuple[Joint, int]]:
        """What may join it to a second amount, and the word at which that then begins."""
        word = self.next_word(low)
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

    def _ends(self, low: Reading, first: int) -> Iterator[Reading]:
        """The first's currency is said after the second's scale, so `$5-10 million` does not end at its 10."""
        # 1-1/2 is one and a half, since no range falls from a whole number to a fraction.
        is_whole = _BEFORE_FRACTION.fullmatch(low.text) and self.size(low) and not low.power
        if is_whole and first == low.last and _FRACTION.fullmatch(self.around.text(first)):
            return
        for high in self._amounts_from(first):
            # The first's currency makes the m of `$5-10m` a scale.
            scaled = NUMBER_AND_UNIT.fullmatch(high.text) if _SIGN.search(low.text.replace("%", "")) else None
            if scaled and not high.power and scaled[2] in self.language.money_scales:
                yield high._replace(text=scaled[1], power=self.language.money_scales[scaled[2]])
            elif not (_SIGN.search(low.text) and self.next_word(high) in powers(self.code, False)):
                yield from self._with_sign_named(high)
        if has_digit(self.around.text(first)) and self.around.runs_on(first - 1):
            yield from self._times_and_fractions(first)

    def ranges(self, at: int) -> Iterator[Reading]:
        """$5 million to $10 million, 5% or 10%, `10%, 15%` and 9:30 - 11:00."""
        lows = (each for each in self.readings(at) if not each.is_only_written)
        for low in (each for reading in lows for each in self._with_sign_named(reading)):
            for joint, first in self._joints(low) if not low.is_grouped else ():
                for high in self._ends(low, first):
                    yield high._replace(first=low.first, low=low, joint=joint)
            if self.words[low.last - 1].written.endswith(",") and _SIGN.search(low.text) and not low.word:
                for high in self._amounts_from(low.last, may_follow_pause=True):
                    yield high._replace(first=low.first, low=low, joint=COMMA)

    def _has_more_groups(self, index: int) -> bool:
        """Whether this word's digits run on into the next one's."""
        ours, following = self.around.text(index), self.around.text(index + 1)
        return bool(GROUPS.fullmatch(following) and GROUPS.fullmatch(ours)) and self.around.runs_on(index)

    def _digit_groups(self, at: int) -> Iterator[Reading]:
        """One word, or all those in a row that have only digits."""
        if not GROUPS.fullmatch(self.around.text(at)):
            return
        end, is_first = at + 1, not self.around.continues(at, GROUPS)
        while is_first and self._has_more_groups(end - 1) and end - at <= _MOST_GROUPS:
            end += 1
        for last in sorted({at + 1, end}):
            text = " ".join(map(self.around.text, range(at, last)))
            if is_one_string(text) and not (_RANGE.fullmatch(text) and self.around.is_measured(at)):
                yield Reading(at, last, text, is_grouped=True)

    def _ends_mixed_number(self, at: int) -> bool:
        """The 1/2 of `1 1/2` is not read alone, or the two would be `one half`."""
        is_mixed = _FRACTION.fullmatch(self.around.text(at)) and _DIGIT_BEFORE_FRACTION.fullmatch(
            self.around.text(at - 1)
        )
        return bool(is_mixed) and self.around.runs_on(at - 1) and not self.words[at - 1].has_dash

    def readings(self, at: int) -> list[Reading]:
        """The runs that may be one number with the word `at`."""
        if self._ends_mixed_number(at):
            return []
        amounts = [each for amount in self._amounts(at) for each in self._with_lower_scales(amount)]
        sums = filter(self._may_need_name, amounts)
        prices = [named for each in sums for named in self._with_sign_named(each) if named.word]
        whole = (named for each in amounts if self._may_precede_cents(each) for named in self._with_sign_named(each))
        with_cents = [each for units in whole for each in self._with_cents(units)]
        return [*amounts, *prices, *with_cents, *self._times_and_fractions(at), *self._digit_groups(at)]

    def may_be_ordinal(self, reading: Reading) -> bool:
        if reading.power or not WHOLE.fullmatch(reading.text):
            return False
        return self.around.may_be_ordinal(reading.first, reading.last, int(reading.text))

    def size(self, reading: Reading) -> Decimal:
        amount = amount_of(self.code, *(reading.low or reading).amount)
        return (amount and amount.size) or Decimal()


@lru_cache
def _names_of_cents(code: str, sign: str) -> frozenset[str]:
    """In full and in short."""
    language = LANGUAGES[code]
    names = listed(code, language.cents.get(sign, ""))
    short = {unit for unit, said in language.units.items() if names & listed(code, said)}
    return names | short | ({"¢"} if sign == "$" else set())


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
        *listed(code, "|".join([language.of, language.and_cents, *language.cents.values()])),
        *language.prefixes,
        *language.split_units,
        *_HALVES_OF_DAY,
        *DASHES,
    }
    return frozenset({"+", "±", *language.abbreviations, *powers(code, True), *units, *others})


def may_be_in_a_number(word: str, code: str) -> bool:
    """Whether any reading may have this word."""
    word = word.lower().rstrip(DASHES) or "-"
    return bool(
        word.partition("'")[0] in _words_beside_digits(code) or has_digit(word) or _SCALE_AND_SIGN.fullmatch(word)
    )
