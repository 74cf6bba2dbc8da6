"""A side's words as they are spelt, and which of the wrong ones the other side has in another spelling."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, product, takewhile
from typing import NamedTuple

import numpy as np

from rtscore.metrics.words.causes.sides import ANY_STREAM
from rtscore.metrics.words.causes.written import Written, has_digit
from rtscore.model.alignment import Codes
from rtscore.model.times import Integers
from rtscore.text.lexicon import TokenCache

# How many steps of the alignment may lie between the two spellings.
NEAR = 8
# The English normaliser may run any number of words into one step.
_MOST_NEAR = 32
# Not a minus, the end of a fragment such as `the-`, or the dash of a range such as `1-2`.
_JOINING_HYPHEN = re.compile(r"(?<=\D)-(?=.)|(?<=.)-(?=\D)")

_WEIGHT_OF_BYTE = [pow(byte + 2, 11, 1_000_003) for byte in range(256)]


class Match(NamedTuple):
    ours: range
    theirs: range


class Found(NamedTuple):
    """Steps of words that the other side has in another spelling."""

    # By side, those that accepting the spelling would mend.
    excused: list[Integers]
    # Those that would stay errors.
    mistimed: Integers
    misattributed: Integers


def traits_of(text: str) -> tuple[int, bool, bool]:
    """A number such that those of a compound's parts add up to its own, and whether it has a digit, and a hyphen."""
    weight = sum(map(_WEIGHT_OF_BYTE.__getitem__, text.replace("-", "").encode(errors="ignore")))
    return weight, has_digit(text), "-" in text


class Spelt:
    """One side's words without their hyphens, and which of them have been accounted for."""

    def __init__(self, words: Written, traits: TokenCache[tuple[int, bool, bool]]) -> None:
        self.words, self.free, self.in_stretch = words, words.is_wrong.copy(), np.zeros(len(words), bool)
        # Those that the other side has in another spelling, but at the wrong time, and from the wrong speaker.
        self.is_astray = np.zeros((2, len(words)), bool)
        by_step = words.step.argsort(kind="stable")
        # Single values are read faster through these views.
        self.stream, self.step, self.place = words.stream.data, words.step.data, words.place.data
        self.is_free, reach = self.free.data, words.side.reach
        self._reach = reach and [each[words.first].data for each in reach]
        self._by_step, self._steps = by_step.data, words.step[by_step].data
        # A word beside a wrong one may be right only by chance.
        self.doubtful = np.flatnonzero(words.is_wrong | words.is_beside_wrong)
        # The traits of each text that is doubtful somewhere.
        wrong = np.flatnonzero(np.bincount(words.text.codes[self.doubtful]))
        known = chain.from_iterable(map(traits.__getitem__, map(words.text.names.__getitem__, wrong.tolist())))
        by_text = np.zeros((len(words.text.names), 3), np.int64)
        by_text[wrong] = np.fromiter(known, np.int64).reshape(-1, 3)
        self.weight, self.has_digit, self.has_hyphen = by_text.T

    def excused_steps(self) -> Integers:
        return self.words.steps_of((self.words.is_wrong & ~self.free & ~self.is_astray.any(axis=0)) | self.in_stretch)

    def free_rows(self) -> tuple[Integers, Codes]:
        """With the text of each."""
        rows = np.flatnonzero(self.free)
        return rows, self.words.text.codes[rows]

    @cached_property
    def texts(self) -> list[str]:
        return self._each(self.words.text.names)

    @cached_property
    def spellings(self) -> list[str]:
        return self._each([_JOINING_HYPHEN.sub("", text) if "-" in text else text for text in self.words.text.names])

    def _each(self, by_text: Sequence[str]) -> list[str]:
        each: list[str] = np.array(by_text, object)[self.words.text.codes].tolist()
        return each

    def has_speaker_of(self, row: int, theirs: "Spelt", other: int) -> bool:
        if self._reach is None or theirs._reach is None:
            return True
        partner, their_partner = self._reach[0][row], theirs._reach[0][other]
        return partner in (ANY_STREAM, theirs.stream[other]) or their_partner in (ANY_STREAM, self.stream[row])

    def may_pair(self, row: int, theirs: "Spelt", other: int) -> bool:
        """Whether the metric could have paired the two, had they been spelt alike."""
        if self._reach is None or theirs._reach is None:
            return True
        (_, start, end), (_, their_start, their_end) = self._reach, theirs._reach
        is_in_time = self.step[row] == theirs.step[other] or (
            start[row] <= their_end[other] and their_start[other] <= end[row]
        )
        return is_in_time and self.has_speaker_of(row, theirs, other)

    def is_same(self, row: int, theirs: "Spelt", other: int) -> bool:
        """A word from the wrong speaker or at the wrong time is not."""
        return self.texts[row] == theirs.texts[other] and self.may_pair(row, theirs, other)

    def near(self, theirs: "Spelt", other: int) -> list[int]:
        """The rows around one of theirs, nearest first."""
        step, place = theirs.step[other], theirs.place[other]
        first, at, last = (bisect_left(self._steps, step + by) for by in (-NEAR, 0, NEAR + 1))
        rows = self._by_step[max(first, at - _MOST_NEAR) : min(last, at + _MOST_NEAR)]
        return sorted((row for row in rows if self.place[row] == place), key=lambda row: abs(self.step[row] - step))

    def free_around(self, theirs: "Spelt", other: int, most: int) -> list[int]:
        """The free rows among those, and the ones that go on from them."""
        if not (near := [row for row in self.near(theirs, other) if self.is_free[row]]):
            return []
        return [*near, *self.free_beside(min(near), -1, most), *self.free_beside(max(near), 1, most)]

    def runs_from(self, first: int, most: int) -> Iterator[tuple[range, str]]:
        """Longer and longer runs of words, each with what it spells."""
        spelt = ""
        for row in range(first, min(first + most, len(self.step))):
            # Two numbers side by side are not one.
            if self.stream[row] != self.stream[first] or (spelt[-1:].isdigit() and self.spellings[row][0].isdigit()):
                return
            spelt += self.spellings[row]
            yield range(first, row + 1), spelt

    def within(self, rows: range, row: int) -> list[int]:
        """Those that are in this row's stream."""
        return [each for each in rows if 0 <= each < len(self.step) and self.stream[each] == self.stream[row]]

    def goes_on(self, row: int, by: int) -> bool:
        """Whether its stream has a next word, forwards or backwards."""
        return 0 <= row + by < len(self.step) and self.stream[row + by] == self.stream[row]

    def free_beside(self, row: int, by: int, most: int = NEAR) -> Iterator[int]:
        """The free rows that go on from this one without a break, forwards or backwards."""
        for each in range(row + by, row + by * (most + 1), by):
            if not (self.goes_on(each - by, by) and self.is_free[each]):
                return
            yield each


def same_beside(match: Match, ours: Spelt, theirs: Spelt) -> Iterator[tuple[int, int]]:
    """The same words beside it on both sides, which the spelling pushed out of line or ran into the number."""
    for end, by in ((0, -1), (-1, 1)):
        beside = zip(ours.free_beside(match.ours[end], by), theirs.free_beside(match.theirs[end], by), strict=False)
        yield from takewhile(lambda pair: ours.is_same(pair[0], theirs, pair[1]), beside)


def is_in_reach(match: Match, ours: Spelt, theirs: Spelt) -> bool:
    return any(ours.may_pair(row, theirs, other) for row, other in product(*match))


def account_for(match: Match, ours: Spelt, theirs: Spelt) -> None:
    for one, other in list(same_beside(match, ours, theirs)):
        ours.is_free[one] = theirs.is_free[other] = False
    is_astray = not is_in_reach(match, ours, theirs)
    has_other_speaker = not ours.has_speaker_of(match.ours[0], theirs, match.theirs[0])
    for side, rows in zip((ours, theirs), match, strict=True):
        side.free[rows.start : rows.stop] = False
        side.is_astray[int(has_other_speaker), rows.start : rows.stop] = is_astray


def found_in(sides: Sequence[Spelt]) -> Found:
    """What has been accounted for so far."""
    mistimed, misattributed = (
        np.concatenate([side.words.steps_of(side.is_astray[how]) for side in sides]) for how in range(2)
    )
    return Found([side.excused_steps() for side in sides], mistimed, misattributed)
