"""What the words around a number say of it: `4.30` may be a time of day, a duration, an amount or a label."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache
from itertools import accumulate, takewhile

from rtscore.text.amounts import SIGN, SIGNS, Amount, listed, powers, spelt
from rtscore.text.cues import CUES, SOFTWARE, SOFTWARE_BY_CAPITAL
from rtscore.text.languages import LANGUAGES
from rtscore.text.lexicon import Word
from rtscore.text.normalizers import PAUSES
from rtscore.text.number_words import are_close
from rtscore.text.readings import AMOUNT, ANY, DURATION, LABEL, NONE, TIME, Sense, Shape, shape_of
from rtscore.text.spoken_numbers import has_digit

_SIGN = re.compile(SIGN)
AFTER_DIGITS = re.compile("[^0-9]*$")
# These follow decimals, but also times and scores with a colon.
_AFTER_DECIMALS = ("chf", "sfr", "fr", "mxn", "points", "punkte", "punkten", "punten", "puntos")
# Units that are also people.
_NAMES = ("Miles",)
_YEAR = re.compile(r"(?:19|20)\.[0-9]{2}")
# How many words a cue may have. Mandarin's are characters.
_WORDS_OF_CUE, _WORDS_OF_IDIOM = 4, 6
# How many words from its month a day may be, as in `3 of May`.
_NEAR_MONTH = 2
_MOST_HOURS_OF_HALF_DAY = 12
# A guess that is not round is between small neighbours, as in `eight ten` and `twelve fifteen`.
_MOST_OF_SMALL_GUESS, _WIDEST_SMALL_GUESS = 15, 3
_CENTURIES = (19, 20)


class _Sequel(Enum):
    """What follows a number."""

    # 5 %, 5 million, 5 weeks.
    MEASURE = auto()
    # 5 minutes, 5 Stunden.
    TIME_UNIT = auto()
    # 5 pm, 5 Uhr.
    TIME_MARK = auto()
    # 5 hours and 5 uur, which may be either of the last two.
    HOURS = auto()
    # 5 people.
    COUNTED = auto()
    # 5 each, and other words that are surely not counted.
    LINK = auto()
    OTHER = auto()
    PAUSE = auto()


@lru_cache
def signs_by_name(code: str) -> dict[str, str]:
    """Those that have one word."""
    names = {**LANGUAGES[code].currencies, "%": LANGUAGES[code].percent.replace("{} ", "")}
    return {name: sign for sign, words in names.items() for name in listed(code, words)}


@lru_cache
def _measures(code: str) -> frozenset[str]:
    language = LANGUAGES[code]
    tables = language.cents, language.currencies, language.scales, language.units
    names = listed(code, "|".join([*(each for table in tables for each in table.values()), language.percent]))
    # The shortest names are other words too, such as `mal`.
    long_names = {name for each in names if len(name := each.replace("{}", "")) > 3}
    nouns = {*language.counted, *language.counted.values(), *listed(code, CUES[code].measures)}
    return frozenset({*long_names, *nouns, *SIGNS, *language.units, *powers(code, False), *signs_by_name(code)})


@lru_cache
def _sequels(code: str) -> dict[str, _Sequel]:
    """A word that is in two lists belongs to the later."""
    language, cues = LANGUAGES[code], CUES[code]
    lists = {
        _Sequel.LINK: listed(code, cues.after_price),
        _Sequel.COUNTED: listed(code, cues.counted),
        _Sequel.MEASURE: _measures(code),
        _Sequel.TIME_UNIT: listed(code, f"{language.hours}|{language.minutes}|{cues.seconds}"),
        _Sequel.TIME_MARK: listed(code, f"{language.o_clock}|{cues.after_time}"),
        _Sequel.HOURS: listed(code, cues.after_time_or_hours),
        _Sequel.OTHER: listed(code, cues.idioms),
    }
    return {phrase: sequel for sequel, phrases in lists.items() for phrase in phrases}


def _pair(digits: str) -> tuple[int, int]:
    """The two numbers that it would be said as, before any scale: `thirty forty` and `five ten thousand`."""
    return divmod(int(digits if len(digits) <= 4 else f"{int(digits):,}".partition(",")[0]), 100)


class Surroundings:
    """Of words that have no fillers among them. Each question is about the word at an index."""

    def __init__(self, words: Sequence[Word], code: str) -> None:
        self.words, self.code, self.language, self._cues = words, code, LANGUAGES[code], CUES[code]
        self._senses: dict[int, Sense] = {}

    def text(self, at: int) -> str:
        """In small letters, and not abbreviated. It is empty beyond the ends."""
        text = self.words[at].text.lower() if 0 <= at < len(self.words) else ""
        # An ending may follow, as in TL'ye.
        stem, apostrophe, ending = text.partition("'")
        return self.language.abbreviations.get(stem, stem) + apostrophe + ending

    def runs_on(self, at: int) -> bool:
        """Into the next word. The full stop of an abbreviation is no pause, nor is that of `3. - 5.`"""
        word = self.words[at]
        if not word.written.endswith(PAUSES):
            return True
        return word.text.lower() in self.language.abbreviations or (word.has_dash and word.written.endswith("."))

    def following(self, at: int) -> str:
        """The next word, unless a pause comes first."""
        return self.text(at + 1) if self.runs_on(at) else ""

    def ends_at_dash(self, at: int) -> bool:
        """No amount runs on over one: `100 - 200` is not 100 200."""
        return self.words[at].has_dash

    def follows_between(self, at: int) -> bool:
        before = self.text(at - 1)
        return not listed(self.code, self.language.between).isdisjoint([before, self.text(at - 2) + before])

    def continues(self, at: int, pattern: re.Pattern[str]) -> bool:
        """Whether it and the word before both have this pattern, with no pause between them."""
        return bool(pattern.fullmatch(self.text(at)) and pattern.fullmatch(self.text(at - 1))) and self.runs_on(at - 1)

    def may_be_ordinal(self, first: int, last: int, number: int) -> bool:
        """Of words [first, last), which have no ending."""
        if self.language.has_ordinal_dot and self.words[last - 1].written.endswith("."):
            return True
        if number > self.language.bare_ordinals:
            return False
        months = listed(self.code, self.language.months)
        if not months:
            return True
        # One month serves both ends of `March 5 to 6`.
        start, end = self._other_end(first, -1), self._other_end(last - 1, 1)
        first = start if start is not None and has_digit(self.text(start)) else first
        last = end + 1 if end is not None and has_digit(self.text(end)) else last
        return not months.isdisjoint(map(self.text, range(first - _NEAR_MONTH, last + _NEAR_MONTH)))

    def may_be_short_year(self, at: int) -> bool:
        return self.following(at) in listed(self.code, self._cues.after_short_year)

    def currency_after(self, at: int) -> tuple[str, int]:
        """The name of any sign that the next word or two spell, and how many they are."""
        first = self.following(at)
        if first in signs_by_name(self.code):
            return first, 1
        both = first and first + self.following(at + 1)
        return (both, 2) if both in signs_by_name(self.code) else ("", 0)

    def _sign_after(self, at: int) -> str:
        following = self.following(at)
        return following if _SIGN.fullmatch(following) else signs_by_name(self.code).get(self.currency_after(at)[0], "")

    def is_percentage(self, at: int) -> bool:
        """Or the start of a range of them."""
        ends = (each for each in (at, self._other_end(at, 1)) if each is not None)
        return any("%" in self.text(each) or self._sign_after(each) == "%" for each in ends)

    def may_be_said_in_pairs(self, first: int, last: int, amount: Amount) -> bool:
        """Of an amount in words [first, last). `twenty thirty percent` is a guess between two numbers, not 2030%."""
        sign, (low, high) = amount.sign or self._sign_after(last - 1), _pair(amount.whole)
        has_thousands_mark = not any(amount.whole in self.text(each) for each in range(first, last))
        if self.language.pairs_only_years and (amount.sign or amount.power or amount.polarity or has_thousands_mark):
            return False
        if self.language.pairs_only_years and self.precedes_unit(last - 1):
            return self._has_cue(first, self._cues.before_year)
        if not are_close(low, high) or sign:
            return not (are_close(low, high) and sign == "%")
        is_round, is_small = (
            low % 5 == high % 5 == 0,
            high <= _MOST_OF_SMALL_GUESS and high - low <= _WIDEST_SMALL_GUESS and not low % (high - low),
        )
        if has_thousands_mark:
            is_count = len(amount.whole) > 4 or self._sequel(last - 1) not in (_Sequel.LINK, _Sequel.PAUSE)
            return not (is_round or (is_small and is_count))
        return not ((is_round or is_small) and self._precedes_plural(last - 1)) or self._is_year(first, last, low)

    def _is_year(self, first: int, last: int, century: int) -> bool:
        """Of words [first, last), which a plural follows."""
        cues, has_unit = self._cues, self.precedes_unit(last - 1)
        if century not in _CENTURIES:
            return not has_unit and self._has_cue(first, cues.before_year)
        if cues.before_guess and not has_unit:
            return not self._has_cue(first, cues.before_guess)
        return self._has_cue(first, f"{cues.before_year}|{cues.maybe_before_year}|{self.language.months}")

    def _precedes_plural(self, at: int) -> bool:
        following = self.following(at)
        if following and self.language.has_capital_nouns and self.words[at + 1].written.istitle():
            return True
        return following in self.language.counted or self._sequel(at) in (_Sequel.COUNTED, _Sequel.TIME_UNIT)

    def precedes_unit(self, at: int) -> bool:
        return _sequels(self.code).get(self.following(at)) in (_Sequel.MEASURE, _Sequel.TIME_UNIT)

    def precedes_counted(self, at: int) -> bool:
        """Whether a listed noun follows."""
        return self._sequel(at) is _Sequel.COUNTED or self.following(at) in self.language.singulars

    def may_count_next_word(self, at: int) -> bool:
        """No list has every noun, so any word may be one unless it is known not to be."""
        following, others = self.following(at), listed(self.code, self._cues.after_price)
        # Where each character is a token, a word is two.
        return bool(following) and following not in others and following + self.following(at + 1) not in others

    def precedes_noun(self, at: int) -> bool | None:
        """Whether the next word is what it counts. None if either may be so."""
        following = self.following(at)
        if self.precedes_unit(at):
            return True
        if following in listed(self.code, self._cues.after_price):
            return False
        return None if not following or re.search(self._cues.maybe_no_noun, following) else True

    def lacks_second_end(self, first: int, last: int) -> bool:
        """Whether words [first, last) follow `between`, and no `and` or dash comes soon after them."""
        if not self.follows_between(first):
            return False
        joints = listed(self.code, f"{self.language.to}|{self.language.and_or}")
        near = self.words[last - 1 : last + _WORDS_OF_IDIOM]
        return not any(word.has_dash or word.text.lower() in joints for word in near)

    def is_measured(self, at: int) -> bool:
        """Whether it has a sign, scale or unit, or its range has."""
        return self._shared_sequel(at) in (_Sequel.MEASURE, _Sequel.TIME_UNIT)

    def sense_of_hours(self, at: int) -> Sense:
        """Of a number that is written with its hours, as `1h30` and `1 uur 30` are."""
        if any(self._follows(each, self._cues.before_duration) for each in self._with_start(at)):
            return Sense(DURATION, DURATION)
        is_time = self._follows(at, self._cues.before_time)
        return Sense(TIME if is_time else TIME | DURATION, TIME)

    def sense(self, at: int, shape: Shape) -> Sense:
        """Of digits on both sides of a point, comma or colon. A kind is ruled out only where that is sure."""
        if at not in self._senses:
            self._senses[at] = self._sense_of_colon(at) if shape.mark == ":" else self._sense_of_decimal(at, shape)
        return self._senses[at]

    def _sense_of_colon(self, at: int) -> Sense:
        sequel, is_cued = self._shared_sequel(at), self._has_cue(at, self._cues.before_time)
        if sequel is _Sequel.MEASURE:
            return Sense(AMOUNT, AMOUNT)
        if sequel is _Sequel.TIME_UNIT:
            return Sense(DURATION | (TIME if is_cued else NONE), DURATION)
        if sequel is _Sequel.HOURS:
            return self.sense_of_hours(at)
        if is_cued or sequel is _Sequel.TIME_MARK or self._is_beside_time(at):
            return Sense(TIME, TIME, is_cued=is_cued)
        may_count = sequel is _Sequel.COUNTED and not self._may_follow_time_cue(at)
        return Sense(TIME, TIME if sequel is _Sequel.PAUSE else NONE, may_count, may_be_score=True)

    def _sense_of_decimal(self, at: int, shape: Shape) -> Sense:
        sequel = self._shared_sequel(at)
        if sequel is _Sequel.HOURS and shape.is_clock:
            return self._sense_before_hours(at, shape)
        if sequel in (_Sequel.MEASURE, _Sequel.TIME_UNIT, _Sequel.HOURS):
            return Sense(AMOUNT, AMOUNT, may_count=not self._is_beside_money(at))
        if sequel is _Sequel.TIME_MARK and shape.is_clock:
            return Sense(TIME, TIME)
        # The sign of `$2.25-2.75` serves both.
        if any(_SIGN.match(self.text(each)) for each in self._with_start(at)):
            return Sense(AMOUNT, AMOUNT, may_count=not self._is_beside_money(at))
        if shape.mark == "." and any(map(self._follows_name, self._with_start(at))):
            return Sense(LABEL, LABEL)
        if shape.is_clock and self._is_shown_time(at, shape):
            return Sense(TIME | AMOUNT, TIME)
        # As in `the version is 3.10`, and the date of `am 3.10.`
        may_be_date = self.language.has_ordinal_dot and self.words[at].written.endswith(".")
        is_near_version = not shape.is_half and self._leads_on(at - 1) and self._follows(at - 1, self._cues.version)
        shown = NONE if shape.may_be_label and (may_be_date or is_near_version) else AMOUNT
        if _YEAR.fullmatch(self.text(at)) and self._follows(at, self._cues.before_year):
            return Sense(AMOUNT, shown, may_count=True)
        may_be_time = shape.is_clock and (sequel is not _Sequel.COUNTED or self._may_follow_time_cue(at))
        if shape.is_clock and sequel is not _Sequel.COUNTED and self._is_likely_time(at):
            shown |= TIME
        may_count, is_cued = sequel in (_Sequel.COUNTED, _Sequel.OTHER), self._has_cue(at, self._cues.before_time)
        return Sense(AMOUNT | (TIME if may_be_time else NONE), shown, may_count, is_cued)

    def _sense_before_hours(self, at: int, shape: Shape) -> Sense:
        """`9.50 uur` may be ten to ten, or nine and a half hours."""
        # Where decimals have a comma, a point is the usual way to write hours and minutes.
        has_comma = self.language.decimal_mark == ","
        if self._has_cue(at, self._cues.before_duration):
            may_be_minutes = has_comma and shape.part not in ("25", "50")
            return Sense(AMOUNT | (DURATION if may_be_minutes else NONE), AMOUNT, may_count=True)
        is_cued = self._may_follow_time_cue(at)
        if has_comma and (is_cued or self._clocks_beside(at)):
            return Sense(TIME, TIME)
        is_of_whole_day = int(shape.whole) > _MOST_HOURS_OF_HALF_DAY or shape.whole[:-1] == "0"
        if self._has_cue(at, self._cues.before_time) or (has_comma and is_of_whole_day):
            return Sense(TIME | AMOUNT, TIME | (AMOUNT if shape.is_half else NONE), may_count=True)
        if has_comma:
            return Sense(TIME | AMOUNT, TIME | AMOUNT, may_count=True)
        return Sense(AMOUNT | (TIME if is_cued or is_of_whole_day else NONE), AMOUNT, may_count=True)

    def _is_shown_time(self, at: int, shape: Shape) -> bool:
        if shape.ending.startswith("'") or self._is_beside_time(at):
            return True
        # Shares trade `at 14.30` too, and much of Spanish America writes its decimals so.
        if self.code != "en" and self._has_cue(at, self._cues.before_time):
            return True
        return self.language.decimal_mark == "," and self.code != "es" and bool(self._clocks_beside(at))

    def _is_likely_time(self, at: int) -> bool:
        """But not in `start at 14.30 a month`."""
        return self._has_cue(at, self._cues.often_before_time) and self.following(at) not in listed(
            self.code, self._cues.per
        )

    def _is_beside_time(self, at: int) -> bool:
        """Whether the other end of its range has a mark or ending of a time, or a colon that this one lacks."""
        return any(
            self._sequel(end) is _Sequel.TIME_MARK
            or (end in self._clocks_beside(at) and ("'" in self.text(end) or ":" in self.text(end)))
            for end in self._other_ends(at)
            if ":" not in self.text(at) or ":" not in self.text(end)
        )

    def _clocks_beside(self, at: int) -> list[int]:
        return [
            end for end in self._other_ends(at) if (shape := shape_of(self.code, self.text(end))) and shape.is_clock
        ]

    def _leads_on(self, at: int) -> bool:
        """No cue reaches across a pause, but a colon introduces what follows: `version: 3.10`."""
        return at >= 0 and (self.runs_on(at) or self.words[at].written.endswith(":"))

    def _follows(self, at: int, cues: str) -> bool:
        texts = map(self.text, takewhile(self._leads_on, range(at - 1, at - 1 - _WORDS_OF_CUE, -1)))
        phrases = spelt(self.code, accumulate(texts, lambda later, earlier: earlier + later))
        return not phrases.isdisjoint(listed(self.code, cues))

    def _follows_name(self, at: int) -> bool:
        """That of a label."""
        is_software = at > 0 and self.words[at - 1].written in SOFTWARE_BY_CAPITAL
        return is_software or self._follows(at, f"{self._cues.version}|{self._cues.before_label}|{SOFTWARE}")

    def _with_start(self, at: int) -> list[int]:
        """It, and the start of any range that it ends."""
        start = self._other_end(at, -1)
        return [at, start] if start is not None and has_digit(self.text(start)) else [at]

    def _has_cue(self, at: int, cues: str) -> bool:
        return any(self._follows(each, cues) for each in self._with_start(at))

    def _may_follow_time_cue(self, at: int) -> bool:
        cues = self._cues
        return self._has_cue(at, f"{cues.before_time}|{cues.often_before_time}|{cues.maybe_before_time}")

    def _other_end(self, at: int, by: int) -> int | None:
        """The word that a dash, `to` or `and` joins to this one, forwards or backwards."""
        if self.text(at + by) in listed(self.code, f"{self.language.to}|{self.language.and_or}"):
            return at + 2 * by if self.runs_on(at + min(by, 0)) and self.text(at + 2 * by) else None
        first = at + min(by, 0)
        return at + by if first >= 0 and self.words[first].has_dash and self.text(at + by) else None

    def _other_ends(self, at: int) -> list[int]:
        return [end for by in (-1, 1) if (end := self._other_end(at, by)) is not None]

    def _is_beside_money(self, at: int) -> bool:
        """In a range of prices, such as `9.99 to $14.99`, but not `1.75 to $2 million`."""
        if self._sequel(at) not in (_Sequel.LINK, _Sequel.OTHER, _Sequel.PAUSE):
            return False
        ends = self._other_ends(at)
        has_scale = any(self.following(each) in powers(self.code, True) for each in ends)
        return not has_scale and any(_SIGN.search(self.text(each).replace("%", "")) for each in ends)

    def _shared_sequel(self, at: int) -> _Sequel:
        """That of the end of its range, as in `5:00 to 7:00 percent`, or else its own."""
        own, end = self._sequel(at), self._other_end(at, 1)
        if own not in (_Sequel.LINK, _Sequel.OTHER) or end is None or not has_digit(self.text(end)):
            return own
        # An `and` may join two clauses, as in `we opened by 9:30 and 20% had left`.
        is_and = self.text(at + 1) in listed(self.code, self.language.and_or.partition("|")[0])
        if is_and and not (self.follows_between(at) or shape_of(self.code, self.text(end))):
            return own
        return _Sequel.LINK if (shared := self._sequel(end)) is _Sequel.PAUSE else shared

    def _sequel(self, at: int) -> _Sequel:
        text, before, sequels = self.text(at), self.text(at - 1), _sequels(self.code)
        has_sign_before = _SIGN.fullmatch(before) or self.language.percent.startswith(before + " ")
        if _SIGN.search(text) or (has_sign_before and self.runs_on(at - 1)):
            return _Sequel.MEASURE
        # As in 11am and 14.30h.
        for ending in spelt(self.code, AFTER_DIGITS.findall(text)) & sequels.keys():
            return sequels[ending]
        if not (following := self.following(at)):
            return _Sequel.PAUSE
        if ":" in text and self.words[at + 1].written.startswith(_NAMES) and self._may_follow_time_cue(at):
            return _Sequel.OTHER
        # A singular is less sure: `1:00 week` is a count, but not `at 9:30 day one`.
        if ":" in text and following in self.language.counted.values() and following not in self.language.counted:
            return _Sequel.COUNTED
        phrases = spelt(self.code, accumulate(map(self.text, range(at + 1, at + 1 + _WORDS_OF_IDIOM))))
        if known := phrases & sequels.keys():
            return sequels[max(known, key=len)]
        # A Turkish name takes endings.
        has_ending = self.code == "tr" and any(following.startswith(each) for each in _measures("tr") if len(each) > 3)
        if has_ending or (":" not in text and following in _AFTER_DECIMALS):
            return _Sequel.MEASURE
        return _Sequel.OTHER


class AnySurroundings(Surroundings):
    """For words whose neighbours and punctuation are unknown. It allows all that any would."""

    def ends_at_dash(self, at: int) -> bool:
        return False

    def follows_between(self, at: int) -> bool:
        return bool(self.language.between)

    def continues(self, at: int, pattern: re.Pattern[str]) -> bool:
        return False

    def may_be_ordinal(self, first: int, last: int, number: int) -> bool:
        return self.language.has_ordinal_dot or number <= self.language.bare_ordinals

    def may_be_short_year(self, at: int) -> bool:
        return bool(self._cues.after_short_year)

    def is_percentage(self, at: int) -> bool:
        return False

    def may_be_said_in_pairs(self, first: int, last: int, amount: Amount) -> bool:
        return True

    def precedes_unit(self, at: int) -> bool:
        return False

    def precedes_counted(self, at: int) -> bool:
        return False

    def may_count_next_word(self, at: int) -> bool:
        return False

    def precedes_noun(self, at: int) -> bool | None:
        return None

    def lacks_second_end(self, first: int, last: int) -> bool:
        return False

    def is_measured(self, at: int) -> bool:
        return False

    def sense_of_hours(self, at: int) -> Sense:
        return Sense(TIME | DURATION, ANY)

    def sense(self, at: int, shape: Shape) -> Sense:
        return Sense(ANY if shape.is_clock else AMOUNT | LABEL, ANY, is_cued=True, may_be_score=True)
