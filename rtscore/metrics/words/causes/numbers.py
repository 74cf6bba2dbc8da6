"""Numbers that one side has in digits, and the other in words or in other digits."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import filterfalse, product, takewhile
from typing import TYPE_CHECKING

from rtscore.metrics.words.causes.spelt import Match, Spelt, same_beside
from rtscore.metrics.words.causes.written import has_digit
from rtscore.text.languages import LANGUAGES
from rtscore.text.lexicon import Word
from rtscore.text.lookalikes import differ_by_a_space

if TYPE_CHECKING:
    from rtscore.text.numbers import Number

LONGEST_NUMBER = 32
# How far a number may reach from its digits, as in `$ 1 000 million`.
_BEFORE, _AFTER = 1, 4


def _bare(text: str) -> str:
    """Without the punctuation that `--normalize none` leaves on a number."""
    return (text.rstrip(",.;:?!") or text) if has_digit(text) else text


def _numbers_at(side: Spelt, rows: Sequence[int], language: str) -> Iterator[tuple[range, "Number"]]:
    from rtscore.text.numbers import numbers_in

    for number in numbers_in([Word(_bare(side.texts[each]), side.texts[each], 1) for each in rows], language):
        yield range(rows[number.first], rows[number.last - 1] + 1), number


class Digits:
    """The numbers of one side, in one language."""

    def __init__(self, ours: Spelt, theirs: Spelt, language: str) -> None:
        self.ours, self.theirs, self.language = ours, theirs, language
        self._numbers: dict[int, list[tuple[range, list[str]]]] = {}
        self._their_values: dict[int, list[tuple[range, str]]] = {}

    def around(self, row: int) -> list[int]:
        """The rows that a number with this word may take in."""
        return self.ours.within(range(row - _BEFORE, row + _AFTER + 1), row)

    def _read(self, row: int) -> Iterator[tuple[range, list[str]]]:
        """The rows of each number with this word, and its forms."""
        # Alone too, since the 3/4 of `2 3/4` is read only with its 2.
        follows_digits = row > 0 and has_digit(self.ours.texts[row - 1])
        for rows in [self.around(row), [row]][: 1 + follows_digits]:
            for own, number in _numbers_at(self.ours, rows, self.language):
                if row in own:
                    yield own, sorted(number.forms)

    def _in_digits(self, start: int) -> list[tuple[range, str]]:
        """The rows and value of each number that the other side has in digits from this row on."""
        if start not in self._their_values:
            rows = self.theirs.within(range(start, start + LONGEST_NUMBER), start)
            found = takewhile(lambda each: each[0][0] == start, _numbers_at(self.theirs, rows, self.language))
            self._their_values[start] = [(own, number.value) for own, number in found]
        return self._their_values[start]

    def matches(self, row: int, starts: Sequence[int]) -> Iterator[Match]:
        """The runs of the other side, from one of `starts`, that say a number with this word."""
        if row not in self._numbers:
            self._numbers[row] = list(self._read(row))
        for (own, forms), start in product(self._numbers[row], starts):
            runs = (Match(own, run) for run in self._runs_among(forms, start))
            yield from filterfalse(self._only_looks_alike, runs)
            if self.theirs.is_free[start] and has_digit(self.theirs.texts[start]):
                yield from (Match(own, run) for run, value in self._in_digits(start) if value in forms)

    def _only_looks_alike(self, match: Match) -> bool:
        ours, theirs = (
            [side.texts[row] for row in rows] for side, rows in zip((self.ours, self.theirs), match, strict=True)
        )
        return differ_by_a_space(self.language, ours, theirs)

    def _runs_among(self, forms: Sequence[str], start: int) -> Iterator[range]:
        """The forms are sorted, so a run ends as soon as none begins as it does."""
        for run, spelt in self.theirs.runs_from(start, LONGEST_NUMBER):
            at = bisect_left(forms, folded := LANGUAGES[self.language].fold(spelt.lower()))
            if at == len(forms) or not forms[at].startswith(folded):
                return
            if forms[at] == folded:
                yield run

    def differs(self, match: Match) -> bool:
        """The same words are wrong for some other reason, such as their speaker."""
        ours, theirs = (
            [_bare(side.texts[row]) for row in rows] for side, rows in zip((self.ours, self.theirs), match, strict=True)
        )
        return ours != theirs

    def longest(self, matches: Iterable[Match]) -> Match | None:
        def size(match: Match) -> tuple[int, int]:
            return len(match.ours) + len(match.theirs), len(list(same_beside(match, self.ours, self.theirs)))

        usable = (each for each in matches if any(self.theirs.is_free[row] for row in each.theirs))
        best = max(usable, key=size, default=None)
        return best if best and self.differs(best) else None

    def past_a_number(self, row: int, other: int, by: int) -> Iterator[tuple[int, int]]:
        """The far end of each number that both sides have from these rows on, forwards or backwards."""
        near, far = (0, -1) if by > 0 else (-1, 0)
        rows = range(row, row + _BEFORE + 1) if by > 0 else range(row - _AFTER, row + 1)
        for digits in (each for each in self.ours.within(rows, row) if has_digit(self.ours.texts[each])):
            starts = [other] if by > 0 else self.theirs.within(range(other + 1 - LONGEST_NUMBER, other + 1), other)
            for match in self.matches(digits, starts):
                if (match.ours[near], match.theirs[near]) == (row, other):
                    yield match.ours[far], match.theirs[far]
