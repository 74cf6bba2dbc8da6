"""Numbers that one side has in digits, and the other in words or in other digits."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from rtscore.metrics.words.causes.spelt import Match, Spelt, same_beside
from rtscore.metrics.words.causes.written import has_digit
from rtscore.text.languages import LANGUAGES
from rtscore.text.lexicon import Word

LONGEST_NUMBER = 32
# How far a number may reach from its digits, as in `$ 1 000 million`.
_BEFORE, _AFTER = 1, 4


def _bare(text: str) -> str:
    """Without the punctuation that `--normalize none` leaves on a number."""
    return (text.rstrip(",.;:?!") or text) if has_digit(text) else text


class Digits:
    """The numbers of one side, in one language."""

    def __init__(self, ours: Spelt, theirs: Spelt, language: str) -> None:
        self.ours, self.theirs, self.language = ours, theirs, language
        self._numbers: dict[int, list[tuple[range, list[str]]]] = {}

    def around(self, row: int) -> list[int]:
        """The rows that a number with this word may take in."""
        return self.ours.within(range(row - _BEFORE, row + _AFTER + 1), row)

    def _read(self, row: int) -> Iterator[tuple[range, list[str]]]:
        """The rows of each number with this word, and its forms."""
        from rtscore.text.numbers import numbers_in

        # Alone too, since the 3/4 of `2 3/4` is read only with its 2.
        follows_digits = row > 0 and has_digit(self.ours.texts[row - 1])
        for rows in [self.around(row), [row]][: 1 + follows_digits]:
            words = [Word(_bare(self.ours.texts[each]), self.ours.texts[each], 1) for each in rows]
            for number in numbers_in(words, self.language):
                if row in (own := range(rows[number.first], rows[number.last - 1] + 1)):
                    yield own, sorted(number.forms)

    def matches(self, row: int, starts: Sequence[int]) -> Iterator[Match]:
        """The runs of the other side, from one of `starts`, that say a number with this word."""
        if row not in self._numbers:
            self._numbers[row] = list(self._read(row))
        for (own, forms), start in product(self._numbers[row], starts):
            yield from (Match(own, run) for run in self._runs_among(forms, start))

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
