"""An alignment seen from each side: its words in spoken order, and what became of each."""

import unicodedata
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rtscore.model.alignment import WORD_SHIFT, Alignment, Codes, Operation, Words
from rtscore.model.arrays import changes, ranges
from rtscore.model.times import Flags, Integers

_LETTERS_IN_A_WORD = 4
ANY_STREAM, NO_STREAM = -1, 0


class Reach(NamedTuple):
    """By word: the other side's stream that it may pair with, and the times that a partner's must touch."""

    partner: Integers
    start: Integers
    end: Integers


@dataclass(frozen=True)
class Side:
    """A row for each word that was aligned."""

    words: Words
    token: Codes
    step: Integers
    is_wrong: Flags
    # The number in its block of the recording that the word is in.
    place: Integers
    reach: Reach | None = None

    def __len__(self) -> int:
        return len(self.token)

    @property
    def is_timed(self) -> bool:
        return "times" in self.words.rows.facts

    @cached_property
    def word(self) -> Integers:
        """Its number in the vocabulary that both sides share."""
        return (self.words.code[self.token] >> WORD_SHIFT).astype(np.int64)

    @cached_property
    def speaker(self) -> Codes:
        return self.words.rows.speaker.codes[self.words.row[self.token]]

    @cached_property
    def stream(self) -> Integers:
        """Words follow one another only while this stays the same."""
        return changes(self.place, self.speaker).cumsum()


def tokens_per_word(sides: tuple[Side, Side], text: Integers) -> Integers:
    """Where characters are scored, how many say as much as a word. A wide one, as in Chinese, says about that much.

    It is by step, and is judged from a sample of the step's `text`.
    """
    lead = np.zeros(text[-1] + 1)
    for side in sides:
        own = text[side.step]
        rows = np.flatnonzero((np.arange(len(own)) - own.searchsorted(own)) % (np.bincount(own) // 100 + 1)[own] == 0)
        is_letter = side.words.as_labels(side.token[rows]).lookup(_is_letter, bool)
        lead += np.bincount(own[rows], np.where(is_letter, 1, -1), len(lead))
    return np.where(lead > 0, _LETTERS_IN_A_WORD, 1)[text]


def _is_letter(token: str) -> bool:
    return len(token) == 1 and unicodedata.east_asian_width(token) != "W"


def _by_first_step(step: Integers, opens: Flags) -> Integers:
    """Streams in the order in which they are first aligned. Their tokens follow the order of the file's speakers."""
    first = np.flatnonzero(opens)
    if (step[first[1:]] > step[first[:-1]]).all():
        return step
    order = step[first].argsort()
    return step[ranges(first[order], np.diff(first, append=len(step))[order])[0]]


def sides_of(alignment: Alignment, place: Integers) -> tuple[Side, Side]:
    """`place` is by step. An optional word without a partner is no error, and interrupts nothing."""
    takes_part, is_error, sides = alignment.operation != Operation.OPTIONAL, alignment.is_error, []
    for words, tokens in alignment.sides():
        step = np.flatnonzero((tokens >= 0) & takes_part)
        step = step[np.argsort(tokens[step], kind="stable")]
        step = _by_first_step(step, changes(place[step], words.rows.speaker.codes[words.row[tokens[step]]]))
        sides.append(Side(words, tokens[step], step, is_error[step], place[step]))
    return sides[0], sides[1]
