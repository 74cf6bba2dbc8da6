"""Recordings are aligned a block at a time, since a step in NumPy costs about as much for many short ones as for one.

A block is a `Pairing` of its own. Each side's rows are in the order of its matches, and `rows.recording.codes` has the
number of each row's match. No step lets one recording's words affect another's, so each is scored as it is alone.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rtscore.align.ragged import edges_of
from rtscore.metrics.scoring import Scoring, Workers, few_warnings
from rtscore.metrics.words.alignments.transcription import Transcription
from rtscore.metrics.words.options import WordOptions
from rtscore.model.counts import Counts
from rtscore.model.errors import LimitError
from rtscore.model.labels import Labels
from rtscore.model.lazy import LazyList
from rtscore.model.pairing import Matches, Pairing, extents_of
from rtscore.model.result import Details, Score
from rtscore.model.runs import Spans
from rtscore.model.times import UNTIMED, Flags, Integers, Intervals
from rtscore.model.transcript import Kind, Transcript

Block = Pairing[Transcript]

# Of both sides. A block's nodes then stay in the processor's cache, and there are blocks for every core.
_CHARACTERS_AT_ONCE = 200_000
# Smaller blocks spend their time outside the kernels, where threads only get in each other's way.
_CHARACTERS_FOR_A_THREAD = 1000
# Twelve days. A block of longer recordings might not fit on one `Clock`.
_LONGEST = 1 << 40


class Whole(NamedTuple):
    """A block's alignments as one."""

    words: Transcription
    # By step.
    recording: Integers
    is_error: Flags
    # By recording, for a metric that has them.
    mappings: Sequence[dict[str, str]] | None = None
    assignments: Sequence[list[str]] | None = None


class Scored(NamedTuple):
    """A block's recordings, by their numbers in it."""

    counts: Sequence[Counts]
    details: Callable[[int], Details]
    warnings: Sequence[tuple[str, ...]]
    whole: Whole

    def score(self, recording: int) -> Score:
        return Score(self.counts[recording], self.details(recording), self.warnings[recording])


ScoreBlock = Callable[[Block, WordOptions], Scored]


def _rows_of(side: Transcript, spans: Spans) -> tuple[Transcript, Spans]:
    """The rows of some matches with their recordings numbered, and where each one's now lie."""
    rows, owner = spans.rows()
    side = side.take(spans.at(0) if len(spans.start) == 1 else rows).changed(is_among_confidences=side.has_confidences)
    edges = edges_of(spans.lengths)
    names = side.recording.take(edges[:-1].clip(max=len(rows) - 1)).tolist() if len(rows) else [""] * len(spans.start)
    return side.changed(recording=Labels(owner.astype(np.int32), names)), Spans(edges[:-1], edges[1:])


def block_of(pairing: Pairing[Transcript], chosen: Sequence[int]) -> Block:
    """Of some matches that may be aligned together. Any one may."""
    matches, indices = pairing.columns, np.array(chosen)
    reference, ours = _rows_of(pairing.reference, matches.reference.take(indices))
    hypothesis, theirs = _rows_of(pairing.hypothesis, matches.hypothesis.take(indices))
    recordings, channels = ([names[each] for each in chosen] for names in (matches.recordings, matches.channels))
    own = Matches(recordings, channels, ours, theirs, matches.region and matches.region.take(indices))
    return replace(pairing, reference=reference, hypothesis=hypothesis, matches=own)


class Clock(NamedTuple):
    """One on which a block's recordings follow each other, so that the times of all are compared at once."""

    # For each recording: from just before its first time to just after its last, and how far that is moved.
    extents: Intervals
    shift: Integers

    @classmethod
    def of(cls, block: Block) -> "Clock":
        earliest, latest = extents_of(block)
        extents = Intervals(earliest - 2, latest + 2)
        return cls(extents, edges_of(extents.end - extents.start + 1)[:-1] - extents.start)

    @property
    def starts(self) -> Integers:
        """Where each recording begins on it."""
        return self.extents.start + self.shift

    def time(self, recording: NDArray[np.integer], time: Integers) -> Integers:
        """A time outside its recording stays outside, but never reaches another."""
        return np.asarray(time.clip(self.extents.start[recording], self.extents.end[recording]) + self.shift[recording])

    def intervals(self, recording: NDArray[np.integer], intervals: Intervals) -> Intervals:
        return Intervals(*(self.time(recording, each) for each in intervals))

    def rows(self, side: Transcript) -> Transcript:
        start, end = self.intervals(side.recording.codes, side.intervals)
        return side.changed(start=start, end=end)

    def region(self, block: Block) -> Intervals | None:
        """The block's part of the UEM."""
        if block.uem is None or block.columns.region is None:
            return None
        rows, recording = block.columns.region.rows()
        return self.intervals(recording, Intervals(block.uem.start[rows], block.uem.end[rows]))


def _manner(rows: Transcript, spans: Spans) -> Integers:
    """A number that differs between matches where a step would decide something for a side's rows as a whole."""
    manner = (spans.sums((rows.start == UNTIMED) & (rows.kind <= Kind.WORD)) > 0).astype(np.int64)
    # Rules go another way through a recording of one row.
    manner = 2 * manner + (spans.lengths == 1)
    manner = 2 * manner + (spans.sums(rows.speaker.lookup(bool, bool) & (rows.kind <= Kind.WORD)) > 0)
    for is_given in (~np.isnan(rows.confidence), rows.emitted != UNTIMED):
        manner = 2 * manner + (spans.sums(is_given) > 0)
    for kind in rows.kinds:
        manner = 2 * manner + (spans.sums(rows.kind == kind) > 0)
    return np.asarray(manner)


def _characters(rows: Transcript, spans: Spans) -> Integers:
    return spans.sums(np.fromiter(map(len, rows.text), np.int64, len(rows)) + 1)


def in_blocks(pairing: Pairing[Transcript]) -> list[list[int]]:
    """The matches of each block. The largest go first, so that no core is left to finish one alone."""
    if len(pairing.matches) == 1:
        return [[0]]
    sides = (pairing.reference, pairing.columns.reference), (pairing.hypothesis, pairing.columns.hypothesis)
    sizes = _characters(*sides[0]) + _characters(*sides[1])
    manner = _manner(*sides[0]) << len(Kind) + 5 | _manner(*sides[1])
    extents = extents_of(pairing)
    manner = np.where(extents.end - extents.start > _LONGEST, -1 - np.arange(len(manner)), manner)
    order, left = np.lexsort((-sizes, manner)), int(sizes.sum())
    blocks: list[list[int]] = []
    latest, room = None, 0
    for index, size, own in zip(order.tolist(), sizes[order].tolist(), manner[order].tolist(), strict=True):
        if own != latest or size > room:
            blocks.append([])
            # The last are ever smaller, so that the cores finish together.
            latest, room = own, min(max(left // 3, _CHARACTERS_AT_ONCE // 4), _CHARACTERS_AT_ONCE)
        blocks[-1].append(index)
        room, left = room - size, left - size
    return [sorted(each) for each in sorted(blocks, key=lambda each: -sizes[each[0]])]


def _scored(score: ScoreBlock, pairing: Pairing[Transcript], options: WordOptions, chosen: list[int]) -> Scored:
    try:
        return score(block_of(pairing, chosen), options)
    except LimitError as error:
        if len(chosen) == 1:
            recording = pairing.matches[chosen[0]].recording
            raise LimitError(f"recording {recording}: {error.message}", error.file, error.line) from None
        # Find the one to name.
        for index in chosen:
            _scored(score, pairing, options, [index])
        raise


@dataclass(frozen=True, eq=False, repr=False)
class Blocks:
    """A pairing's recordings in blocks, each of which is aligned when it is first read."""

    score_block: ScoreBlock
    pairing: Pairing[Transcript]
    options: WordOptions
    _done: dict[int, Scored] = field(default_factory=dict, init=False)

    @cached_property
    def matches(self) -> list[list[int]]:
        return in_blocks(self.pairing)

    @cached_property
    def _places(self) -> dict[int, tuple[int, int]]:
        """Each match's block, and its number there."""
        return {index: (block, at) for block, chosen in enumerate(self.matches) for at, index in enumerate(chosen)}

    def scored(self, block: int) -> Scored:
        if block not in self._done:
            self._done[block] = _scored(self.score_block, self.pairing, self.options, self.matches[block])
        return self._done[block]

    def place(self, index: int) -> tuple[Scored, int]:
        block, recording = self._places[index]
        return self.scored(block), recording

    def score(self, index: int) -> Score:
        scored, recording = self.place(index)
        return scored.score(recording)

    def wholes(self) -> Iterator[tuple[Whole, list[int]]]:
        """Each with its matches, in the order of their first ones."""
        for block in sorted(range(len(self.matches)), key=self.matches.__getitem__):
            yield self.scored(block).whole, self.matches[block]


@dataclass(frozen=True, kw_only=True)
class WordScoring(Scoring):
    """However the words were counted, this is where their alignments are."""

    blocks: Blocks


def _stacked(counts: Sequence[Counts]) -> Counts:
    """Without their groups."""
    names = [name for name, value in vars(counts[0]).items() if isinstance(value, int)]
    columns = {name: np.fromiter(map(attrgetter(name), counts), np.int64, len(counts)) for name in names}
    return replace(type(counts[0])(), **columns)


def score_in_blocks(blocks: Blocks, workers: Workers) -> WordScoring:
    """Counts are made at once, and a recording's details when its score is read."""
    pairing, size = blocks.pairing, len(blocks.matches)
    if workers.jobs is None and sum(map(len, pairing.reference.text)) < _CHARACTERS_FOR_A_THREAD * size:
        workers = replace(workers, jobs=1)
    workers.each(blocks.scored, range(size), in_kernels=True)
    scored, order = list(map(blocks.scored, range(size))), np.concatenate(blocks.matches).argsort().tolist()
    counted, warned = [own for each in scored for own in each.counts], [own for each in scored for own in each.warnings]
    counts = [counted[each] for each in order]
    warnings = few_warnings(warning for each in order for warning in warned[each])
    scores = LazyList(blocks.score, len(order))
    return WordScoring(type(counts[0]).pool(counts), scores, warnings, stacked=_stacked(counts), blocks=blocks)
