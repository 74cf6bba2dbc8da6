"""What the words around a number say of it: `4.30` may be a time or a decimal, and `5:00` a count that was misread."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

from rtscore.text.amounts import SIGN, SIGNS, listed, powers, spelt
from rtscore.text.languages import LANGUAGES
from rtscore.text.lexicon import Word
from rtscore.text.normalizers import PAUSES
from rtscore.text.spoken_numbers import has_digit

_SIGN = re.compile(SIGN)
CLOCK = re.compile(r"([0-2]?[0-9])[:.]([0-5][0-9])(?:'\w+)?")
AFTER_DIGITS = re.compile("[^0-9]*$")
# Of countries that write 15.00 in a language whose decimals usually have a comma.
_MONEY_WITH_POINTS = "franken|francs|pesos|soles"
_POINTS = "basis points|percentage points|prozentpunkte|prozentpunkten|procentpunt|procentpunten"
# These follow decimals, but also times and scores with a colon.
_AFTER_DECIMALS = ("chf", "sfr", "fr", "mxn", "points", "punkte", "punkten", "punten", "puntos")
_BEFORE_LABELS = "version|section|chapter|versie|versión|версия|sürüm"


@lru_cache
def signs_by_name(code: str) -> dict[str, str]:
    """Those that have one word."""
    names = {**LANGUAGES[code].currencies, "%": LANGUAGES[code].percent.replace("{} ", "")}
    return {name: sign for sign, words in names.items() for name in listed(code, words)}


@lru_cache
def _names_of_measures(code: str) -> tuple[str, ...]:
    """The shortest are other words too, such as `mal`."""
    language = LANGUAGES[code]
    names = [
        _MONEY_WITH_POINTS,
        _POINTS,
        *language.cents.values(),
        *language.currencies.values(),
        *language.scales.values(),
        *language.units.values(),
        language.percent,
    ]
    return tuple(each for each in listed(code, "|".join(names).replace("{}", "")) if len(each) > 3)


class Surroundings:
    def __init__(self, words: Sequence[Word], code: str) -> None:
        self.words, self.code, self.language = words, code, LANGUAGES[code]

    def _text(self, index: int) -> str:
        text = self.words[index].text.lower() if 0 <= index < len(self.words) else ""
        # An ending may follow, as in TL'ye.
        stem, apostrophe, ending = text.partition("'")
        return self.language.abbreviations.get(stem, stem) + apostrophe + ending

    def _runs_on(self, index: int) -> bool:
        """Into the next word. The full stop of an abbreviation is no pause, nor is that of `3. - 5.`"""
        word = self.words[index]
        if not word.written.endswith(PAUSES):
            return True
        return word.text.lower() in self.language.abbreviations or (word.has_dash and word.written.endswith("."))

    def _phrases_after(self, at: int) -> frozenset[str]:
        """The next word, the next two and the next three, as they are spelt."""
        texts = map(self._text, range(at + 1, at + 4)) if self._runs_on(at) else ()
        return spelt(self.code, accumulate(texts))

    def _has_measure(self, at: int) -> bool:
        """A sign, scale or unit, or the name of one."""
        text, before, phrases = self._text(at), self._text(at - 1), self._phrases_after(at)
        has_sign_before = _SIGN.fullmatch(before) or self.language.percent.startswith(before + " ")
        if _SIGN.search(text) or (has_sign_before and self._runs_on(at - 1)):
            return True
        if self._is_marked_as_time(at):
            return False
        # 10.30 hours may be a time of day, and `at 2:30 Miles joins` is one.
        if ":" not in text and not phrases.isdisjoint({*_AFTER_DECIMALS, *self.language.durations} - {"hours"}):
            return True
        if not phrases.isdisjoint(self.language.counted) and not (
            ":" in text and self.words[at + 1].written.startswith("Miles")
        ):
            return True
        names = _names_of_measures(self.code)
        signs = (*SIGNS, *self.language.units, *powers(self.code, False), *signs_by_name(self.code))
        # A Turkish name takes endings.
        has_ending = self.code == "tr" and any(each.startswith(names) for each in phrases)
        return has_ending or not phrases.isdisjoint((*names, *signs))

    def _is_marked_as_time(self, at: int) -> bool:
        """By what follows its digits, as in `14.30 Uhr`, `9 in the morning` and `11am`."""
        marks = listed(self.code, f"{self.language.o_clock}|{self.language.hour_mark}|{self.language.after_time}")
        return not marks.isdisjoint([*self._phrases_after(at), *spelt(self.code, AFTER_DIGITS.findall(self._text(at)))])

    def _follows_cue(self, at: int) -> bool:
        one, two = self._text(at - 1), f"{self._text(at - 2)} {self._text(at - 1)}"
        return not {one, two}.isdisjoint(self.language.before_time.split("|"))

    def _is_cued_clock(self, at: int) -> bool:
        return bool(CLOCK.fullmatch(self._text(at))) and self._follows_cue(at)

    def _other_end(self, at: int, by: int) -> int | None:
        """The word that a dash, `to` or `and` joins to this one, forwards or backwards."""
        if self._text(at + by) in listed(self.code, f"{self.language.to}|{self.language.and_or}"):
            return at + 2 * by if self._runs_on(at + min(by, 0)) else None
        first = at + min(by, 0)
        return at + by if first >= 0 and self.words[first].has_dash else None

    def _other_ends(self, at: int) -> list[int]:
        return [end for by in (-1, 1) if (end := self._other_end(at, by)) is not None and self._text(end)]

    def _is_amount(self, at: int) -> bool:
        """So it is no time, whatever its colon: `5:00 percent`, and both ends of `5:00 to 7:00 percent`."""
        end = self._other_end(at, 1)
        if end is None or not has_digit(self._text(end)) or not self._has_measure(end):
            return self._has_measure(at)
        # An `and` may join two clauses, as in `we opened by 9:30 and 20% had left`.
        is_and = self._text(at + 1) in listed(self.code, self.language.and_or.partition("|")[0])
        is_between = self._text(at - 1) in listed(self.code, self.language.between)
        return not is_and or is_between or bool(CLOCK.match(self._text(end))) or self._has_measure(at)

    def _is_time(self, at: int) -> bool:
        """In `4.30 pm`, `um 14.30` and `14.30'da`, and in a range with one of those."""
        ends = self._other_ends(at)
        clocks = [each for each in ends if CLOCK.fullmatch(self._text(each))]
        # Where decimals have a point, shares trade `at 14.30` too. Much of Spanish America writes them so.
        is_no_decimal = ":" in self._text(at) or self.language.decimal_mark == ","
        return (
            any(map(self._is_marked_as_time, [at, *ends]))
            or any((is_no_decimal and self._follows_cue(each)) or "'" in self._text(each) for each in [at, *clocks])
            or any(
                ":" in self._text(each) or (self.language.decimal_mark == "," and self.code != "es") for each in clocks
            )
        )

    def _is_surely_time(self, at: int) -> bool:
        """By more than that both ends of its range look like times, as those of `2.50 ile 3.50 metre` do."""
        ends = [at, *self._other_ends(at)]
        return self._is_time(at) and any(
            self._is_cued_clock(each) or self._is_marked_as_time(each) or not {":", "'"}.isdisjoint(self._text(each))
            for each in ends
        )

    def _may_be_count(self, at: int) -> bool:
        """A time that is said as `five to ten` is one only at the end of a phrase, or where its neighbours say so."""
        following = self._text(at + 1) if self._runs_on(at) else ""
        return following in self.language.durations or bool(following and not self._is_time(at))

    def _is_label(self, at: int) -> bool:
        """The 3.10 of `version 3.10` comes after 3.9."""
        return self._text(at - 1) in listed(self.code, _BEFORE_LABELS) and self._runs_on(at - 1)
