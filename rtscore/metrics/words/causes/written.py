"""Both sides of an alignment as whole words, whether words or characters were scored."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np

from rtscore.metrics.words.alignments.transcription import Transcription
from rtscore.metrics.words.causes.passages import paired_by_chance
from rtscore.metrics.words.causes.sides import Side
from rtscore.model.alignment import Codes, Words
from rtscore.model.arrays import changes
from rtscore.model.table import Labels
from rtscore.model.times import Flags, Integers


@dataclass(frozen=True)
class Written:
    """A row for each word of a side."""

    side: Side
    text: Labels
    # The word that each of the side's rows is part of, and each word's first row.
    of_row: Integers
    first: Integers
    is_wrong: Flags
    # Where it stands in the alignment, counted in words.
    step: Integers

    def __len__(self) -> int:
        return len(self.step)

    @cached_property
    def place(self) -> Integers:
        return self.side.place[self.first]

    @cached_property
    def row(self) -> Codes:
        """In the transcript."""
        return self.side.words.row[self.side.token[self.first]]

    @cached_property
    def stream(self) -> Integers:
        return self.side.stream[self.first]

    @property
    def is_beside_wrong(self) -> Flags:
        follows = ~changes(self.stream)
        return np.asarray((follows & np.roll(self.is_wrong, 1)) | np.roll(follows & self.is_wrong, -1))

    @cached_property
    def _codes(self) -> dict[str, int]:
        return dict(zip(self.text.names, count()))

    def rows_with(self, texts: Iterable[str]) -> Integers:
        is_wanted = np.zeros(len(self._codes), bool)
        is_wanted[[self._codes[each] for each in texts if each in self._codes]] = True
        return np.flatnonzero(is_wanted[self.text.codes] if is_wanted.any() else [])

    def steps_of(self, chosen: Flags) -> Integers:
        """The steps of the alignment that lie in the chosen words."""
        return self.side.step[chosen[self.of_row]]


def texts_of_rows(words: Words, chosen: Codes) -> Iterator[str]:
    """Each chosen row before it was normalised, with the speaker's next rows if those gave no word of their own."""
    rows = words.rows
    order = np.lexsort((rows.start, rows.speaker.codes, rows.recording.codes))
    ends = np.append(np.flatnonzero(np.isin(order, words.row)), len(order))
    first, texts = order.argsort()[chosen], rows.text[order].tolist()
    for start, end in zip(first.tolist(), ends[ends.searchsorted(first, side="right")].tolist(), strict=True):
        yield " ".join(texts[start:end])


def has_digit(text: str) -> bool:
    return not text.isalpha() and any(map(str.isdigit, text))


def _as_scored(side: Side) -> Written:
    """A word that is right by chance may be part of a compound: `never the less the` against `nevertheless the`."""
    text, is_wrong = side.words.as_labels(side.token), side.is_wrong | paired_by_chance(side, side.is_wrong, 1)
    return Written(side, text, rows := np.arange(len(side)), rows, is_wrong, side.step)


def written_words(words: Transcription, sides: tuple[Side, Side]) -> tuple[Written, Written]:
    """Of characters, a word is right only if its partners are all right and spell the same word."""
    if not words.options.by_character:
        return _as_scored(sides[0]), _as_scored(sides[1])
    opens, texts = [], []
    text_of_step = np.full((2, len(words.alignment)), "", object)
    for side, own in zip(sides, text_of_step, strict=True):
        whole = words.options.lexicon.whole_words(*side.words.source)
        word = np.arange(len(whole)).repeat([each.tokens for each in whole])[side.token]
        own[side.step] = np.array([each.text for each in whole], object)[word]
        opens.append(changes(word))
        texts.append(Labels.of(own[side.step[opens[-1]]].tolist()))
    differs = words.alignment.is_error | (text_of_step[0] != text_of_step[1])
    beginnings = np.union1d(*(side.step[each] for side, each in zip(sides, opens, strict=True)))

    def written(side: Side, opens: Flags, text: Labels) -> Written:
        of_row = opens.cumsum() - 1
        is_wrong = np.bincount(of_row, differs[side.step]) > 0
        return Written(side, text, of_row, np.flatnonzero(opens), is_wrong, beginnings.searchsorted(side.step[opens]))

    return written(sides[0], opens[0], texts[0]), written(sides[1], opens[1], texts[1])
