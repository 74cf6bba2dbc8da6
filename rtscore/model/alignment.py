"""The one alignment type that every word metric gives, and that slices, lists and reports read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from rtscore.model.labels import Labels
from rtscore.model.times import SECOND, UNTIMED, Flags, Integers, Intervals
from rtscore.model.transcript import Transcript

if TYPE_CHECKING:
    import pandas as pd

Codes = NDArray[np.int32]

# A token's code is its word's number in the vocabulary, above these bits. Negative codes are markup.
WORD_SHIFT = 8
IS_OPTIONAL, IS_FRAGMENT = 1, 2
# A character of a script without spaces, which `basic` counts as a word.
IS_CHARACTER = 128
# How the word was written before it was normalised: the index in PUNCTUATION, and in CAPITALS.
PUNCTUATION_SHIFT, PUNCTUATION = 2, ("", "comma", "period", "question", "exclamation", "other")
CAPITALS_SHIFT, CAPITALS = 5, ("", "initial", "all", "mixed")
# The codes of the marks in `transcript.STRUCTURE`.
OPEN_CODE, OR_CODE, CLOSE_CODE, NOTHING_CODE = -1, -2, -3, -4


@dataclass(frozen=True, repr=False)
class Words:
    """One side's tokens after normalisation, speaker by speaker, each in spoken order."""

    rows: Transcript
    vocabulary: list[str]
    code: Codes
    # The row that each token came from, which gives its speaker, labels and confidence.
    row: Codes
    # The token's own times, or its even share of its segment's.
    start: Integers
    end: Integers
    # The texts that the lexicon made these tokens of, and whether each may have markup.
    source: tuple[Sequence[str], Sequence[bool]]

    def __len__(self) -> int:
        return len(self.code)

    def part(self, rows: Transcript, first_row: int, tokens: slice, texts: slice) -> "Words":
        """Those of one recording among several, with its own `rows`."""
        columns = self.code[tokens], self.row[tokens] - np.int32(first_row), self.start[tokens], self.end[tokens]
        return Words(rows, self.vocabulary, *columns, (self.source[0][texts], self.source[1][texts]))

    def texts(self, tokens: NDArray[np.integer]) -> list[str]:
        return list(map(self.vocabulary.__getitem__, (self.code[tokens] >> WORD_SHIFT).tolist()))

    def as_labels(self, tokens: NDArray[np.integer]) -> Labels:
        """The same, with each distinct word once."""
        numbers = self.code[tokens] >> WORD_SHIFT
        used = np.flatnonzero(np.bincount(numbers))
        place = np.empty(numbers.max(initial=0) + 1, np.int32)
        place[used] = np.arange(len(used))
        return Labels(place[numbers], list(map(self.vocabulary.__getitem__, used.tolist())))

    def speakers(self, tokens: NDArray[np.integer]) -> list[str]:
        return self.rows.speaker.take(self.row[tokens]).tolist()

    def midpoints(self, tokens: NDArray[np.integer]) -> Integers:
        return np.asarray((self.start[tokens] + self.end[tokens]) >> 1)


class Operation(IntEnum):
    CORRECT = 0
    SUBSTITUTION = 1
    DELETION = 2
    INSERTION = 3
    # The right word from the wrong speaker. Only sawer tells this from CORRECT.
    SPEAKER_ERROR = 4
    # An optional word that has no partner. In the reference, it counts as correct.
    OPTIONAL = 5
    # A further word of a number or a compound that the other side writes in fewer. It counts as OPTIONAL does.
    JOINED = 6


class AlignedPair(NamedTuple):
    """One step of an alignment. Times are in seconds. A side that takes no part is None throughout."""

    operation: str
    reference: str | None
    reference_speaker: str | None
    reference_start: float | None
    reference_end: float | None
    hypothesis: str | None
    hypothesis_speaker: str | None
    hypothesis_start: float | None
    hypothesis_end: float | None


@dataclass(frozen=True, repr=False)
class Alignment:
    """Steps in order of time, as far as each speaker's order allows. Iterating and indexing give `AlignedPair`s."""

    reference_words: Words
    hypothesis_words: Words
    operation: NDArray[np.int8]
    # Indices of tokens; -1 where a side takes no part.
    reference: Codes
    hypothesis: Codes
    # The step whose reference word each step is charged to: itself, or for an insertion a neighbour. -1: none.
    owner: Codes
    # For a step among words that are right only as a whole, the first such step. Otherwise -1. None if there are none.
    equivalence: Codes | None = None

    def __len__(self) -> int:
        return len(self.operation)

    def __repr__(self) -> str:
        return f"<Alignment of {len(self):,} steps, {self.is_error.sum():,} of them errors>"

    def part(self, steps: slice, ours: tuple[Words, int], theirs: tuple[Words, int]) -> "Alignment":
        """One recording's among several. Each side is its `Words.part`, and how many tokens come before that."""
        equivalence = None if self.equivalence is None else _less(self.equivalence[steps], steps.start)
        return Alignment(
            ours[0],
            theirs[0],
            self.operation[steps],
            _less(self.reference[steps], ours[1]),
            _less(self.hypothesis[steps], theirs[1]),
            _less(self.owner[steps], steps.start),
            equivalence if equivalence is not None and (equivalence >= 0).any() else None,
        )

    @property
    def is_error(self) -> Flags:
        return np.asarray((self.operation != Operation.CORRECT) & (self.operation < Operation.OPTIONAL))

    @property
    def is_equivalent(self) -> Flags:
        return np.zeros(len(self), bool) if self.equivalence is None else self.equivalence >= 0

    def last_in_equivalence(self, values: Codes) -> Codes:
        """For each step, the greatest of the steps' `values` in its equivalence, or its own if it is in none."""
        if self.equivalence is None:
            return values
        greatest = np.full(len(self) + 1, -1, np.int32)
        np.maximum.at(greatest, self.equivalence, values)
        return np.where(self.is_equivalent, greatest[self.equivalence], values)

    @property
    def owning_token(self) -> Codes:
        """The reference token that each step is charged to, or -1."""
        return np.asarray(np.append(self.reference, -1)[self.owner])

    def sides(self) -> tuple[tuple[Words, Codes], tuple[Words, Codes]]:
        return (self.reference_words, self.reference), (self.hypothesis_words, self.hypothesis)

    def times(self, recording: Integers | None = None) -> Intervals:
        """Each step's reference word's, or else its hypothesis word's, or else the gap between its neighbours.

        Where the steps are those of several recordings, `recording` has each one's.
        """
        start, end = np.full((2, len(self)), UNTIMED)
        for words, tokens in reversed(self.sides()):
            if "times" in words.rows.facts:
                present = tokens >= 0
                start[present], end[present] = words.start[tokens[present]], words.end[tokens[present]]
        known, unknown = np.flatnonzero(start != UNTIMED), np.flatnonzero(start == UNTIMED)
        if len(known) and len(unknown):
            following = known.searchsorted(unknown)
            before, after = known[np.maximum(following - 1, 0)], known[np.minimum(following, len(known) - 1)]
            if recording is not None:
                before = np.where(recording[before] == recording[unknown], before, after)
                after = np.where(recording[after] == recording[unknown], after, before)
                has_neighbour = recording[before] == recording[unknown]
                unknown, before, after = unknown[has_neighbour], before[has_neighbour], after[has_neighbour]
            since, until = end[before], start[after]
            start[unknown], end[unknown] = np.minimum(since, until), np.maximum(since, until)
        return Intervals(start, end)

    def to_dataframe(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(list(self), columns=AlignedPair._fields)

    def __iter__(self) -> Iterator[AlignedPair]:
        return self._pairs(slice(None))

    @overload
    def __getitem__(self, steps: int) -> AlignedPair: ...
    @overload
    def __getitem__(self, steps: slice) -> list[AlignedPair]: ...
    def __getitem__(self, steps: int | slice) -> AlignedPair | list[AlignedPair]:
        if isinstance(steps, slice):
            return list(self._pairs(steps))
        step = range(len(self))[steps]
        return next(self._pairs(slice(step, step + 1)))

    def _pairs(self, steps: slice) -> Iterator[AlignedPair]:
        names = [each.name.lower() for each in Operation]
        ours, theirs = (_described(words, tokens[steps]) for words, tokens in self.sides())
        for operation, reference, hypothesis in zip(self.operation[steps].tolist(), ours, theirs, strict=True):
            yield AlignedPair(names[operation], *reference, *hypothesis)


def _less(indices: Codes, before: int) -> Codes:
    """-1 stands for none, and stays."""
    return np.maximum(indices - before, -1)


def _described(words: Words, tokens: Codes) -> Iterator[tuple[str | None, str | None, float | None, float | None]]:
    present = tokens[tokens >= 0]
    times = (
        [None if time == UNTIMED else time / SECOND for time in each[present].tolist()]
        for each in (words.start, words.end)
    )
    described = zip(words.texts(present), words.speakers(present), *times, strict=True)
    return (next(described) if token >= 0 else (None, None, None, None) for token in tokens.tolist())
