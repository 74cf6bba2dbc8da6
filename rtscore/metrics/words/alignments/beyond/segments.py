"""Measures of whole segments: each reference segment beside the hypothesis words that were aligned to it.

Where the reference has single words instead, a segment is a speaker's words up to the end of a sentence, a pause
of a second, or 40 words.

Editing burden is the character edits that turn the one into the other, for every 100 reference words. Semantic
distance is 1 less the cosine of their sentence embeddings, and 1 if the hypothesis has nothing.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from rtscore.metrics.words.alignments.beyond import Tally
from rtscore.metrics.words.options import WordOptions
from rtscore.metrics.words.shared_measures import NO_WORDS
from rtscore.model.alignment import PUNCTUATION, PUNCTUATION_SHIFT, Alignment, Operation
from rtscore.model.arrays import run_starts
from rtscore.model.counts import Counts, count
from rtscore.model.measures import LOWER, measure, ratio
from rtscore.model.times import SECOND, Integers
from rtscore.model.transcript import Kind
from rtscore.text.joining import joined

_LONGEST_RUN = 40
_SENTENCE_ENDS = [PUNCTUATION.index(name) for name in ("period", "question", "exclamation")]


class Segments(NamedTuple):
    """Each segment's first step, how many words its reference has, and the text of its two sides."""

    first_step: Integers
    words: Integers
    reference: list[str]
    hypothesis: list[str]


def _segment_of_token(alignment: Alignment) -> Integers:
    words, rows = alignment.reference_words, alignment.reference_words.rows
    begins = np.ones(len(words), bool)
    is_word = rows.kind[words.row] == Kind.WORD
    runs_on = (
        is_word[1:]
        & is_word[:-1]
        & (np.diff(rows.speaker.codes[words.row]) == 0)
        & (words.start[1:] - words.end[:-1] < SECOND)
        & (("times" in rows.facts) | (np.diff(words.row) == 1))
        & ~np.isin(words.code[:-1] >> PUNCTUATION_SHIFT & 7, _SENTENCE_ENDS)
    )
    begins[1:] = (np.diff(words.row) != 0) & ~runs_on
    since = np.arange(len(words)) - np.maximum.accumulate(np.where(begins, np.arange(len(words)), 0))
    return np.cumsum(begins | (is_word & (since % _LONGEST_RUN == 0)))


def aligned_segments(alignment: Alignment, space: str) -> Segments:
    """Insertions that belong to no reference word make one segment together. Words that match are spelt alike."""
    ours, theirs, operation = alignment.reference_words, alignment.hypothesis_words, alignment.operation
    recording = np.append(theirs.rows.recording.codes[theirs.row], 0)[alignment.hypothesis]
    owner = alignment.owning_token
    number = np.where(owner >= 0, np.append(_segment_of_token(alignment), 0)[owner], -1 - recording)
    steps = np.flatnonzero(operation != Operation.OPTIONAL)
    steps = steps[np.argsort(number[steps], kind="stable")]
    first = run_starts(number[steps])
    # The reference's tokens are numbered on from the hypothesis's.
    both = replace(theirs, code=np.append(theirs.code, ours.code))
    said = np.where(alignment.reference >= 0, len(theirs) + alignment.reference, -1)
    heard = np.where(np.isin(operation, (Operation.CORRECT, Operation.JOINED)), said, alignment.hypothesis)
    texts, lengths = [], []
    for tokens in (said[steps], heard[steps]):
        words = both.as_labels(tokens[tokens >= 0])
        edges = np.append(np.flatnonzero(tokens >= 0).searchsorted(first), len(words))
        texts.append(joined(words.names, words.codes, edges, space))
        lengths.append(np.diff(edges))
    return Segments(steps[first], lengths[0], *texts)


@dataclass(frozen=True)
class EditingCounts(Counts):
    segments: int = 0
    edited_segments: int = count(better=LOWER)
    segment_words: int = 0
    character_edits: int = count(better=LOWER)

    @measure(NO_WORDS, better=LOWER, unit="")
    def edits_per_100_words(self) -> float | None:
        return ratio(100 * self.character_edits, self.segment_words)

    @measure("no segment was scored", better=LOWER)
    def share_of_segments_edited(self) -> float | None:
        return ratio(self.edited_segments, self.segments)


def editing_tally(alignment: Alignment, options: WordOptions) -> Tally:
    segments = aligned_segments(alignment, "" if options.characters or options.count_spaces else " ")
    edits = np.fromiter(map(Levenshtein.distance, segments.reference, segments.hypothesis), np.int64)
    table = np.column_stack([np.ones_like(edits), edits > 0, segments.words, edits])
    segment_at = np.full(len(alignment), -1, np.int32)
    segment_at[segments.first_step] = np.arange(len(table))

    def tally(steps: Integers) -> EditingCounts:
        begun = segment_at[steps]
        return EditingCounts(*table[begun[begun >= 0]].sum(axis=0).tolist())

    return tally


@dataclass(frozen=True)
class SemanticCounts(Counts):
    compared_segments: int = 0
    semantic_distance_sum: float = 0.0

    @measure("no segment was scored", better=LOWER, unit="")
    def semantic_distance(self) -> float | None:
        return ratio(self.semantic_distance_sum, self.compared_segments)


def semantic_tally(alignment: Alignment, model: str) -> Tally:
    from rtscore.text.embeddings import embedder

    embed, segments = embedder(model), aligned_segments(alignment, " ")
    distance = np.full(len(alignment), np.nan)
    for step, _, reference, hypothesis in zip(*segments, strict=True):
        if reference == hypothesis or not (reference and hypothesis):
            distance[step] = reference != hypothesis
        else:
            distance[step] = 1 - embed(reference) @ embed(hypothesis)
    return lambda steps: SemanticCounts(int((~np.isnan(distance[steps])).sum()), float(np.nansum(distance[steps])))
