"""What can be read from one recording's alignment: counts, slices and lists of errors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from rtscore.metrics.words.alignments import beyond
from rtscore.metrics.words.alignments.beyond import Tally
from rtscore.metrics.words.counts import WordCounts
from rtscore.metrics.words.options import WordOptions
from rtscore.metrics.words.tokens.tokenising import advances
from rtscore.model.alignment import AlignedPair, Alignment, Codes, Operation
from rtscore.model.facets import DURATION, OVERLAP, SPEAKER, share_out
from rtscore.model.lazy import Document
from rtscore.model.result import Details
from rtscore.model.table import Labels
from rtscore.model.times import FOREVER, Integers, Intervals
from rtscore.model.transcript import Kind, Transcript

if TYPE_CHECKING:
    from rtscore.model.happenings import Happenings, Index

# A reference word and the hypothesis word that it became. None is the other half of a deletion or an insertion.
Mistake = tuple[str | None, str | None]


class WordDetails(Details):
    """What every word metric keeps about a recording."""

    if TYPE_CHECKING:

        @property
        def alignment(self) -> Alignment: ...

        @property
        def options(self) -> WordOptions: ...

    @cached_property
    def _index(self) -> "Index[AlignedPair]":
        from rtscore.metrics.words.alignments.by_time import index_of

        return index_of(self.alignment, self.alignment.is_error)

    def between(self, start: float, end: float) -> "Happenings[AlignedPair]":
        """The errors, turns and words between two times in seconds."""
        return self._index.between(start, end)

    def by_speaker(self) -> Document:
        return {"speakers": {name: counts.as_dict() for (name,), counts in self.split([SPEAKER]).items()}}

    def mistakes(self) -> list[Mistake]:
        raise NotImplementedError

    def error_places(self) -> list[tuple[int, int]]:
        """Each error's utterance, and its place in the reference: 2n + 1 at word n, or 2n for an insertion before it.

        Places mean the same for every system that is scored against this reference.
        """
        raise NotImplementedError


def counted_operations(alignment: Alignment, options: WordOptions) -> NDArray[np.int8]:
    """Each step's operation, with an optional or joined word that counts as a correct one made so."""
    counts = (alignment.reference >= 0) & (alignment.operation >= Operation.OPTIONAL)
    # A language's fillers are optional too, and must not lengthen the reference.
    if options.optional_hypothesis_words_count and options.language is None:
        counts |= alignment.operation == Operation.OPTIONAL
    return np.where(counts, np.int8(Operation.CORRECT), alignment.operation)


def _talking(turns: Transcript, recording: Codes, time: Integers) -> Integers:
    """How many speakers have a turn at each of these times, in the recording beside it."""
    # Times become their ranks, so that all speakers fit on one clock, and all recordings on another.
    moments = np.sort(np.append(turns.start, turns.end))
    start, end, asked = (moments.searchsorted(each, side="right") for each in (turns.start, turns.end, time))
    own, clock = turns.recording.codes.astype(np.int64), len(moments) + 1
    _, first, voice = np.unique(own << 32 | turns.speaker.codes, return_index=True, return_inverse=True)
    spans = Intervals(voice * clock + start, voice * clock + end).union()
    begun, ended = (np.sort(own[first[each // clock]] * clock + each % clock) for each in spans)
    asked += recording.astype(np.int64) * clock
    return np.asarray(begun.searchsorted(asked, side="right") - ended.searchsorted(asked, side="right"))


@dataclass(frozen=True, repr=False)
class Transcription(WordDetails):
    alignment: Alignment
    options: WordOptions
    # Reference speaker to hypothesis speaker, for a metric that maps them.
    mapping: dict[str, str] | None = None
    # The hypothesis stream of each reference utterance, for a metric that assigns them.
    assignment: list[str] | None = None

    @cached_property
    def tallies(self) -> dict[str, Tally]:
        """The measures of `beyond/`, by their fields in `WordCounts`."""
        return beyond.tallies(self.alignment, self.options)

    @cached_property
    def _operations(self) -> NDArray[np.int8]:
        return counted_operations(self.alignment, self.options)

    def __reduce__(self) -> tuple[type["Transcription"], tuple[object, ...]]:
        """Tallies are closures, so a copy makes its own."""
        return Transcription, (self.alignment, self.options, self.mapping, self.assignment)

    def measures(self, steps: Integers | None = None) -> dict[str, Any]:
        """The groups of `WordCounts` that `beyond/` gives for some steps, or for all."""
        chosen = np.arange(len(self.alignment)) if steps is None else steps
        return {name: tally(chosen) for name, tally in self.tallies.items()}

    def count(self, steps: Integers) -> WordCounts:
        by_operation = np.bincount(self._operations[steps], minlength=len(Operation))
        return WordCounts.of_steps(*by_operation[: Operation.OPTIONAL].tolist(), **self.measures(steps))

    def talkers(self) -> Integers:
        """How many reference speakers are talking at the middle of each step's word. Without times, one."""
        alignment, ours, theirs = (self.alignment, self.alignment.reference_words, self.alignment.hypothesis_words)
        if "times" not in ours.rows.facts:
            return np.ones(len(alignment), np.int64)
        has_word = alignment.reference >= 0
        time = np.append((ours.start + ours.end) >> 1, FOREVER)[alignment.owning_token]
        if "times" in theirs.rows.facts:
            time[~has_word] = theirs.midpoints(alignment.hypothesis[~has_word])
        recording = np.full(len(alignment), ours.rows.recording.codes.max(initial=0))
        if len(ours.rows.recording.used()) > 1:
            # It is a block, whose two sides number their recordings alike.
            for words, tokens in alignment.sides():
                recording[tokens >= 0] = words.rows.recording.codes[words.row[tokens[tokens >= 0]]]
        return np.asarray(np.maximum(_talking(ours.rows.turns, recording, time), has_word))

    def steps_by(self, facets: Sequence[str]) -> Mapping[tuple[str, ...], Integers]:
        words = self.alignment.reference_words
        rows = np.append(words.row, -1)[self.alignment.owning_token]
        speakers = Labels(np.append(words.rows.speaker.codes, -1)[rows], words.rows.speaker.names)
        if DURATION in facets:
            rows = np.append(words.rows.utterance_of_row(), -1)[rows]
        talkers = self.talkers() if OVERLAP in facets else rows
        return share_out(facets, words.rows, rows, speakers, talkers)

    def split(self, facets: Sequence[str]) -> dict[tuple[str, ...], WordCounts]:
        return {values: self.count(steps) for values, steps in self.steps_by(facets).items()}

    def summary(self) -> Document:
        found: Document = {"mapping": self.mapping, "assignment": self.assignment}
        if "speakers" in self.alignment.reference_words.rows.facts:
            found |= self.by_speaker()
        return {name: value for name, value in found.items() if value is not None}

    def mistakes(self) -> list[Mistake]:
        wrong = self.alignment.is_error & (self.alignment.operation != Operation.SPEAKER_ERROR)
        sides = []
        for words, tokens in self.alignment.sides():
            texts = iter(words.texts(tokens[wrong & (tokens >= 0)]))
            sides.append([next(texts) if token >= 0 else None for token in tokens[wrong].tolist()])
        return list(zip(*sides, strict=True))

    def error_places(self) -> list[tuple[int, int]]:
        alignment, words = self.alignment, self.alignment.reference_words
        steps = np.flatnonzero(alignment.is_error)
        token = alignment.owning_token[steps]
        ordinal = np.append(advances(words.code, np.ones(len(words))).cumsum() - 1, 0).astype(np.int64)
        # Words that lie in no turn have no utterances but their speakers.
        is_loose = words.rows.kinds.isdisjoint((Kind.TURN, Kind.SEGMENT))
        utterance = words.rows.speaker.codes if is_loose else words.rows.utterance_of_row()
        places = 2 * ordinal[token] + 1 + np.sign(steps - alignment.owner[steps])
        return list(zip(np.append(utterance[words.row], -1)[token].tolist(), places.tolist(), strict=True))
