"""Many utterances at once, with the counts that each would have alone. An utterance is a recording of one segment.

Counting comes first. Text is prepared for all of them together. Where that leaves plain words, their edits are counted
directly (`edits.py`); the rest are aligned a block at a time. Lists of errors align a block when they are asked for.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rtscore.align.graph import TICK
from rtscore.align.loading import load_if_worthwhile
from rtscore.metrics.scoring import Scoring, few_warnings
from rtscore.metrics.words.aligning.streams import steps_in_order
from rtscore.metrics.words.aligning.timing import is_mostly_wrong
from rtscore.metrics.words.alignments.assembly import assembled, count_steps, count_text, has_word_facts
from rtscore.metrics.words.alignments.cutting import RowFacets, cut_out
from rtscore.metrics.words.alignments.deferred import Deferred
from rtscore.metrics.words.alignments.summaries import by_overlap, common_errors
from rtscore.metrics.words.alignments.transcription import Mistake, Transcription
from rtscore.metrics.words.blocks import Blocks, ScoreBlock, Whole, WordScoring
from rtscore.metrics.words.conventions import Grouping
from rtscore.metrics.words.counts import WordCounts, counts_of
from rtscore.metrics.words.edits import Counting, count_pair, count_pairs
from rtscore.metrics.words.options import WordOptions
from rtscore.metrics.words.tokens.tokenising import Tokens, prepare, prepared_text, tokenise, words_before_rows
from rtscore.metrics.words.unmatched import can_be_screened, count_unmatched_pairs
from rtscore.model.alignment import Alignment
from rtscore.model.arrays import Selection
from rtscore.model.counts import Counts
from rtscore.model.facets import OVERLAP
from rtscore.model.lazy import Document, LazyList
from rtscore.model.pairing import Pairing
from rtscore.model.result import Score
from rtscore.model.runs import Spans
from rtscore.model.table import Labels
from rtscore.model.times import SECOND, UNTIMED, Integers
from rtscore.model.transcript import Kind, Transcript
from rtscore.text.tags import TAG

# How many are aligned at once, and how many counted.
_BLOCK, _COUNTED_AT_ONCE = 4096, 1 << 17
# How far from its start an utterance's times may lie.
_LONGEST = 600 * SECOND


def count_texts(said: str, heard: str, options: WordOptions) -> Counts | None:
    """For two texts that have no markup. None if they need an alignment."""
    if not options.needs_only_edits:
        return None
    ours, theirs = prepared_text(said, "reference", options), prepared_text(heard, "hypothesis", options)
    if ours is None or theirs is None:
        return None
    if (edits := count_pair(ours, theirs, options.lexicon, Counting.of(options, True))) is None:
        return None
    return counts_of((1, int(any(edits[1:4])), *edits, ours.count(TAG), theirs.count(TAG), 0))


def _row_of_step(alignment: Alignment) -> Integers:
    ours, theirs = (np.append(words.row, -1)[tokens] for words, tokens in alignment.sides())
    return np.asarray(np.maximum(ours, theirs), np.int64)


def _is_timed(rows: Transcript) -> bool:
    return bool(len(rows) and rows.start[0] != UNTIMED)


def _apart(reference: Transcript, hypothesis: Transcript) -> Iterator[Transcript]:
    """Each row as a nameless recording. Both sides of one are moved alike, to a time after the one before."""
    size = len(reference)
    recording = Labels(np.arange(size, dtype=np.int32), [""] * size)
    for rows in (reference, hypothesis):
        rows = rows.changed(recording=recording, speaker=Labels.constant("", size))
        if _is_timed(rows):
            # Whole ticks, so that ties fall as they would alone.
            starts = np.arange(size) * (3 * _LONGEST // TICK * TICK)
            shift = starts - (reference if _is_timed(reference) else hypothesis).start
            rows = rows.changed(start=rows.start + shift, end=rows.end + shift)
        yield rows


@dataclass(frozen=True)
class _Block:
    """Row i of one side is scored against row i of the other."""

    reference: Transcript
    hypothesis: Transcript
    options: WordOptions

    def __len__(self) -> int:
        return len(self.reference)

    def take(self, rows: Selection) -> "_Block":
        reference, hypothesis = _apart(self.reference.take(rows), self.hypothesis.take(rows))
        return _Block(reference, hypothesis, self.options)

    def part(self, size: int, number: int) -> "_Block":
        return self.take(slice(number * size, (number + 1) * size))

    def parts(self, size: int) -> Sequence["_Block"]:
        return LazyList(partial(self.part, size), -(-len(self) // size))

    def timed_sides(self) -> list[Transcript]:
        return [side for side in (self.reference, self.hypothesis) if _is_timed(side)]

    def aligned(self) -> tuple[Tokens, Tokens, Alignment]:
        ours, theirs = tokenise(self.reference, self.hypothesis, self.options, by_speaker=False)
        return (
            ours,
            theirs,
            assembled(ours, theirs, steps_in_order(ours, theirs, self.options), np.arange(len(self)))[0],
        )

    def count_by_aligning(self, is_kept: bool = False) -> Integers:
        """A column for each utterance: its reference tokens, its steps of the four kinds, and its `TextCounts`."""
        ours, theirs, alignment = self.aligned()
        if is_kept:
            # It is about to be read, so it need not be made again.
            vars(self)["transcription"] = Transcription(alignment, self.options)
        row = _row_of_step(alignment)
        said = np.bincount(row[alignment.reference >= 0], minlength=len(self))
        steps = count_steps(alignment, row, len(self), self.options)
        return np.array([said, *steps[:4], *count_text(ours, theirs, alignment)])

    def count(self) -> NDArray[np.int32]:
        """The same, aligning only those that are not plain."""
        options = self.options
        said = prepare(self.reference, self.reference, "reference", False, options)
        heard = prepare(self.hypothesis, self.reference, "hypothesis", False, options)
        markup = np.append(self.reference.markup, self.hypothesis.markup) & options.has_fragments
        counting = Counting.of(options, not _is_timed(self.reference))
        count = count_unmatched_pairs if options.has_equivalences else count_pairs
        edits, is_left = count(said.of_each_row(), heard.of_each_row(), markup, options, counting)
        tallies = np.array([edits[:3].sum(axis=0), *edits, said.tags, heard.tags, heard.unheeded_markup], np.int32)
        left = np.flatnonzero(is_left)
        for first in range(0, len(left), _BLOCK):
            tallies[:, left[first : first + _BLOCK]] = self.take(left[first : first + _BLOCK]).count_by_aligning()
        return tallies

    @cached_property
    def transcription(self) -> Transcription:
        return Transcription(self.aligned()[2], self.options)

    @cached_property
    def steps(self) -> list[Integers]:
        """Each utterance's."""
        row = _row_of_step(self.transcription.alignment)
        return np.split(np.argsort(row, kind="stable"), np.bincount(row, minlength=len(self)).cumsum()[:-1])

    @cached_property
    def errors(self) -> list[tuple[list[Mistake], list[tuple[int, int]]]]:
        """Each utterance's mistakes, and their places as if it stood alone."""
        whole = self.transcription
        row = _row_of_step(whole.alignment)[whole.alignment.is_error]
        before = (2 * words_before_rows(whole.alignment.reference_words))[row].tolist()
        errors: list[tuple[list[Mistake], list[tuple[int, int]]]] = [([], []) for _ in range(len(self))]
        for utterance, mistake, place, shift in zip(
            row.tolist(), whole.mistakes(), whole.error_places(), before, strict=True
        ):
            errors[utterance][0].append(mistake)
            # An insertion in an empty utterance belongs to none, and has the same place everywhere.
            errors[utterance][1].append(place if place[0] < 0 else (0, place[1] - shift))
        return errors


@dataclass(frozen=True, repr=False)
class _Utterance(Deferred):
    """Its alignment and errors come from its block's."""

    blocks: Sequence[_Block]
    facets: RowFacets

    @cached_property
    def transcription(self) -> Transcription:
        block, row = self.blocks[self.index // _BLOCK], self.index % _BLOCK
        own = cut_out(block.transcription.alignment, row, block.steps[row], self.pairing.pair(self.index))
        return self.alone if own is None else Transcription(own, self.options)

    def split(self, facets: Sequence[str]) -> dict[tuple[str, ...], WordCounts]:
        """If the reference has words, every step is charged to its one row."""
        block = self.blocks[self.index // _BLOCK]
        whole, steps = block.transcription, block.steps[self.index % _BLOCK]
        if OVERLAP in facets or not len(steps) or whole.alignment.owner[steps[0]] < 0:
            return super().split(facets)
        return {self.facets.values(facets, self.pairing.matches[self.index].reference.start): whole.count(steps)}

    def summary(self) -> Document:
        reference = self.pairing.reference
        if "speakers" not in reference.facts:
            return {}
        rows = self.pairing.matches[self.index].reference
        return self.by_speaker() if rows.stop > rows.start and reference.speaker[rows.start] else {}

    def mistakes(self) -> list[Mistake]:
        return self.blocks[self.index // _BLOCK].errors[self.index % _BLOCK][0]

    def error_places(self) -> list[tuple[int, int]]:
        return self.blocks[self.index // _BLOCK].errors[self.index % _BLOCK][1]


def aligned_blocks(scoring: Scoring, needs_times: bool) -> Iterator[tuple[Whole, Integers]] | None:
    """Each block's alignment, with its matches. None unless utterances were counted in blocks.

    Blocks move times, so timed ones are of no use to whoever `needs_times`.
    """
    first = scoring.scores[0].details
    if not isinstance(first, _Utterance) or (needs_times and first.blocks[0].timed_sides()):
        return None

    def aligned(number: int) -> tuple[Whole, Integers]:
        block = first.blocks[number]
        words = block.transcription
        return Whole(words, _row_of_step(words.alignment), words.alignment.is_error), number * _BLOCK + np.arange(
            len(block)
        )

    return scoring.in_order(aligned, range(len(first.blocks)))


def _one_row_each(rows: Transcript, spans: Spans, stand_in: Transcript | None = None) -> Transcript:
    """A row for each span of rows. Where it has none the text is empty, and the times are those of `stand_in`."""
    first, is_absent = spans.start, spans.lengths == 0
    if not len(rows):
        return Transcript.build(len(first), kind=Kind.SEGMENT)
    if not is_absent.any():
        return rows if np.array_equal(first, np.arange(len(rows))) else rows.take(first)
    taken = rows.take(first)
    taken = taken.changed(text=np.where(is_absent, "", taken.text))
    if stand_in is None or not (_is_timed(taken) and _is_timed(stand_in)):
        return taken
    start, end = (np.where(is_absent, stand_in.start, each) for each in taken.intervals)
    return taken.changed(start=start, end=end)


def _as_one_block(pairing: Pairing[Transcript], options: WordOptions) -> _Block | None:
    """None unless each recording has at most one segment on each side."""
    if not (pairing.reference.kinds | pairing.hypothesis.kinds) <= {Kind.SEGMENT}:
        return None
    ours, theirs = pairing.columns.reference, pairing.columns.hypothesis
    if max(ours.lengths.max(), theirs.lengths.max()) > 1:
        return None
    reference = _one_row_each(pairing.reference, ours)
    return _Block(reference, _one_row_each(pairing.hypothesis, theirs, reference), options)


def _times_cannot_count(block: _Block) -> bool:
    """Between two short segments they settle only ties, unless asclite's groups go by them."""
    timed = block.timed_sides()
    if timed and (len(block) == 1 or block.options.groups is Grouping.CHAINS):
        return False
    return all(np.abs(each - timed[0].start).max() <= _LONGEST for side in timed for each in side.intervals)


def _with_measures(counts: WordCounts, measured: WordCounts) -> WordCounts:
    """With the groups of `beyond/`, which are counted from an alignment's steps."""
    groups: dict[str, Any] = {name: each for name, each in vars(measured).items() if isinstance(each, Counts)}
    return replace(counts, **groups)


@dataclass(frozen=True)
class Utterances:
    """All that were counted, in the order of the pairing's matches."""

    pairing: Pairing[Transcript]
    options: WordOptions
    blocks: Sequence[_Block]
    # A column for each: what `counts_of` takes.
    tallies: Integers
    facets: RowFacets

    def steps(self, index: int) -> tuple[Alignment, Integers]:
        """Its block's alignment, and its own steps in that."""
        block = self.blocks[index // _BLOCK]
        return block.transcription.alignment, block.steps[index % _BLOCK]

    def counts(self, index: int) -> WordCounts:
        counts = counts_of(tuple(self.tallies[:, index].tolist()))
        if not self.options.asks_beyond_wer:
            return counts
        return _with_measures(counts, self.blocks[index // _BLOCK].transcription.count(self.steps(index)[1]))

    def total(self) -> WordCounts:
        total = counts_of(tuple(self.tallies.sum(axis=1).tolist()))
        if not self.options.asks_beyond_wer:
            return total
        wholes = (block.transcription for block in self.blocks)
        return _with_measures(total, WordCounts.pool(each.count(np.arange(len(each.alignment))) for each in wholes))

    def common_errors(self) -> Document:
        return common_errors(block.transcription for block in self.blocks)

    def by_overlap(self) -> Document:
        return by_overlap(block.transcription for block in self.blocks)

    def score(self, aligned: Blocks, index: int) -> Score:
        return Score(self.counts(index), _Utterance(aligned, index, self.blocks, self.facets))

    def warnings(self, aligned: Blocks) -> tuple[str, ...]:
        """Under a protocol's groups, a recording that is mostly wrong may be found to be on another clock."""
        if self.options.groups is Grouping.NONE or len(self.blocks[0].timed_sides()) < 2:
            return ()
        suspects = np.flatnonzero(is_mostly_wrong(WordCounts.of_steps(*self.tallies[2:6]))).tolist()
        return few_warnings(warning for each in map(aligned.score, suspects) for warning in each.warnings)

    def scoring(self, score_block: ScoreBlock) -> WordScoring:
        aligned = Blocks(score_block, self.pairing, self.options)
        scores = LazyList(partial(self.score, aligned), len(self.pairing.matches))
        stacked = WordCounts.of_steps(*self.tallies[2:6])
        overall = {"common_errors": self.common_errors, "by_overlap": self.by_overlap}
        return WordScoring(self.total(), scores, self.warnings(aligned), overall, stacked=stacked, blocks=aligned)


def count_utterances(
    pairing: Pairing[Transcript], options: WordOptions, will_explain: bool = False
) -> Utterances | None:
    """None unless all recordings are utterances, and nothing is asked that needs each to be aligned alone."""
    # An entity's words are sought only in its own recording, and a model takes far longer than aligning does.
    is_judged_alone = (options.beyond and any(pairing.reference.entities.names)) or options.semantic_model is not None
    if pairing.uem is not None or options.chooses_by_time or is_judged_alone or has_word_facts(pairing.hypothesis):
        return None
    if (every := _as_one_block(pairing, options)) is None or not _times_cannot_count(every):
        return None
    blocks = every.parts(_BLOCK)
    # The causes of timed ones are read from alignments that keep their times.
    will_be_read = options.asks_beyond_wer or (will_explain and not every.timed_sides())
    if not will_be_read and (options.needs_only_edits or can_be_screened(options)):
        counted = np.hstack([part.count() for part in every.parts(_COUNTED_AT_ONCE)])
    else:
        load_if_worthwhile(len(every))
        counted = np.hstack([block.count_by_aligning(will_be_read) for block in blocks])
    # A timed segment without words is silence, and no utterance.
    is_utterance = (counted[0] > 0) | (not _is_timed(every.reference))
    tallies = np.vstack([is_utterance, is_utterance & counted[2:5].any(axis=0), counted[1:]], dtype=np.int64)
    return Utterances(pairing, options, blocks, tallies, RowFacets(pairing.reference))
