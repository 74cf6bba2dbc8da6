"""From the paths of an alignment to the scores of a block's recordings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise, repeat, starmap
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rtscore.align.graph import Path
from rtscore.align.ragged import edges_by, order_within, running_maximum
from rtscore.align.sameness import same_word
from rtscore.align.steps import Steps, steps_of
from rtscore.metrics.words.aligning.selection import Selection
from rtscore.metrics.words.aligning.timing import clock_warnings
from rtscore.metrics.words.alignments.transcription import Transcription, counted_operations
from rtscore.metrics.words.blocks import Scored, Whole
from rtscore.metrics.words.counts import NOT_COUNTED, WordCounts, counts_of
from rtscore.metrics.words.options import WordOptions
from rtscore.metrics.words.tokens.tokenising import Tokens
from rtscore.model.alignment import IS_CHARACTER, Alignment, Codes, Operation, Words
from rtscore.model.arrays import Array
from rtscore.model.pairing import Matches
from rtscore.model.times import FOREVER, UNTIMED, Flags, Integers
from rtscore.model.transcript import Kind, Transcript
from rtscore.text.normalizers import SPACE


def operations(reference: Tokens, hypothesis: Tokens, ours: Codes, theirs: Codes) -> NDArray[np.int8]:
    """The `Operation` of each step that takes these tokens."""

    def field(name: str) -> tuple[Array, Array]:
        """Whole nodes are many times slower to take."""
        return reference.nodes[name][ours], hypothesis.nodes[name][theirs]

    is_same = np.equal(*field("word"))
    with_fragment = np.flatnonzero(np.logical_or(*field("fragment")))
    is_same[with_fragment] = same_word(reference.nodes[ours[with_fragment]], hypothesis.nodes[theirs[with_fragment]])
    cases = {
        Operation.OPTIONAL: ((ours < 0) | (theirs < 0)) & np.logical_or(*field("optional")),
        Operation.INSERTION: ours < 0,
        Operation.DELETION: theirs < 0,
        Operation.SUBSTITUTION: ~is_same,
        Operation.SPEAKER_ERROR: np.not_equal(*field("speaker")),
    }
    # The first case that applies is written last.
    found = np.full(len(ours), Operation.CORRECT.value, np.int8)
    for operation, applies in reversed(cases.items()):
        found[applies] = operation.value
    return found


def _owners(reference: Tokens, ours: Codes, path: Integers, time: Integers) -> Integers:
    """An insertion goes to the previous or next reference word on its path, whichever's segment is nearer in time."""
    owner, inserted, with_word = np.arange(len(ours)), np.flatnonzero(ours < 0), np.flatnonzero(ours >= 0)
    if not len(with_word):
        return np.full(len(ours), -1)
    at, neighbours = inserted - np.arange(len(inserted)), np.append(with_word, -1)
    previous, following, when = neighbours[at - 1], neighbours[at], time[inserted]

    def distance(step: Integers) -> Integers:
        start, end = reference.segment_start[ours[step]], reference.segment_end[ours[step]]
        is_near = (step >= 0) & (path[step] == path[inserted])
        return np.where(is_near, np.maximum(start - when, when - end).clip(0), 4 * FOREVER)

    before, after = distance(previous), distance(following)
    nearer = np.where(before <= after, previous, following)
    owner[inserted] = np.where(np.minimum(before, after) == 4 * FOREVER, -1, nearer)
    return owner


def _drop_first_spaces(reference: Tokens, hypothesis: Tokens, ours: Codes, theirs: Codes, path: Integers) -> None:
    """Every word was aligned with a space before it, which is one too many for each stream.

    The first pair of spaces goes, which leaves the errors as they were. Where none pair, each side's first goes.
    """

    def first_of_each_path(is_chosen: Flags) -> Integers:
        steps = np.flatnonzero(is_chosen)
        return np.asarray(steps[np.diff(path[steps], prepend=-1) != 0])

    said, heard = np.zeros((2, len(path)), bool)
    for is_space, side, tokens in ((said, reference, ours), (heard, hypothesis, theirs)):
        is_space[tokens >= 0] = [text == SPACE for text in side.words.texts(tokens[tokens >= 0])]
    paired = first_of_each_path(said & heard)
    is_left = ~np.isin(path, path[paired])
    for is_space, tokens in ((said, ours), (heard, theirs)):
        tokens[paired] = tokens[first_of_each_path(is_space & is_left)] = -1


def _with_equivalences(alignment: Alignment, first: Codes, reference: Tokens, hypothesis: Tokens) -> Alignment:
    """`first` is the `equivalence` of each step. All the reference words of one are right, or the wrong speaker's."""
    alignment = replace(alignment, equivalence=first)
    steps, operation, owner = np.flatnonzero(first >= 0), alignment.operation.copy(), alignment.owner.copy()
    said, heard = (tokens[steps] >= 0 for _, tokens in alignment.sides())
    ours, theirs = (alignment.last_in_equivalence(tokens)[steps] for _, tokens in alignment.sides())
    is_misattributed = said & (reference.nodes["speaker"][ours] != hypothesis.nodes["speaker"][theirs])
    operation[steps] = np.select(
        [is_misattributed, said & heard], [Operation.SPEAKER_ERROR, Operation.CORRECT], Operation.JOINED
    )
    owner[steps[~said]] = alignment.last_in_equivalence(np.where(alignment.reference >= 0, owner, -1))[steps[~said]]
    return replace(alignment, operation=operation, owner=owner)


def assembled(
    reference: Tokens, hypothesis: Tokens, steps: Steps, recording_of_path: Integers
) -> tuple[Alignment, Integers]:
    """Also each step's recording."""
    ours, theirs, within, path = steps
    if reference.options.count_spaces:
        _drop_first_spaces(reference, hypothesis, ours, theirs, path)
    is_step = (ours >= 0) | (theirs >= 0)
    # Equivalences are numbered, since steps are about to move.
    number = np.where(within >= 0, np.cumsum(within == 0), 0)[is_step]
    ours, theirs, path = ours[is_step], theirs[is_step], path[is_step]
    time = np.where(theirs >= 0, hypothesis.nodes["time"][theirs], reference.nodes["time"][ours])
    owner = _owners(reference, ours, path, time)
    recording = recording_of_path[path]
    if (recording_of_path[1:] == recording_of_path[:-1]).any():
        # A recording's paths are merged by time, each staying in its own order.
        order = order_within(running_maximum(time, path), recording)
        ours, theirs, owner = ours[order], theirs[order], np.append(np.argsort(order), -1)[owner[order]]
        number = number[order]
    operation = operations(reference, hypothesis, ours, theirs)
    alignment = Alignment(reference.words, hypothesis.words, operation, ours, theirs, owner.astype(np.int32))
    if not number.any():
        return alignment, recording
    _, first, which = np.unique(number, return_index=True, return_inverse=True)
    equivalence = np.where(number, first[which], -1).astype(np.int32)
    return _with_equivalences(alignment, equivalence, reference, hypothesis), recording


def _utterances(alignment: Alignment, recording: Integers, size: int) -> tuple[Integers, Integers]:
    """How many each recording has, and how many of them are wrong."""
    words = alignment.reference_words
    rows, owned = words.rows, alignment.owner >= 0
    owning_row = words.row[alignment.reference[alignment.owner[owned]]]
    said, wrong = (
        np.bincount(rows.recording.codes[np.flatnonzero(np.bincount(each))], minlength=size)
        for each in (owning_row, owning_row[alignment.is_error[owned]])
    )
    if Kind.WORD in rows.kinds:
        said[:] = NOT_COUNTED
    if "times" not in rows.facts:
        # One untimed text also answers for words that are charged to none.
        is_one_text = np.bincount(rows.recording.codes, minlength=size) <= 1
        has_errors = np.bincount(recording[alignment.is_error], minlength=size) > 0
        said[is_one_text], wrong[is_one_text] = 1, has_errors[is_one_text]
    return said, wrong


def count_steps(alignment: Alignment, recording: Integers, size: int, options: WordOptions) -> Integers:
    """A column for each recording: how many steps it has of each `Operation` that counts."""
    cell = recording * len(Operation) + counted_operations(alignment, options)
    return np.bincount(cell, minlength=size * len(Operation)).reshape(size, -1).T[: Operation.OPTIONAL]


def count_text(reference: Tokens, hypothesis: Tokens, alignment: Alignment) -> list[Integers]:
    """Each of the `TextCounts`, by recording."""
    said, size = alignment.reference[alignment.reference >= 0], reference.recordings
    characters = np.bincount(reference.recording[said[reference.words.code[said] & IS_CHARACTER > 0]], minlength=size)
    met = (reference, reference.tags), (hypothesis, hypothesis.tags), (hypothesis, hypothesis.unheeded_markup)
    return [characters, *(np.bincount(side.words.rows.recording.codes, each, size).astype(int) for side, each in met)]


def has_word_facts(hypothesis: Transcript) -> bool:
    """Confidences and emission times are judged on an alignment."""
    return hypothesis.has_confidences or hypothesis.is_among_confidences or bool((hypothesis.emitted != UNTIMED).any())


class _Edges(NamedTuple):
    """Where each recording begins among one side's tokens, and among its pieces of text."""

    tokens: list[int]
    pieces: list[int]

    @classmethod
    def of(cls, side: Tokens) -> "_Edges":
        return cls(*(edges_by(each, side.recordings).tolist() for each in (side.recording, side.recording_of_piece)))

    def part(self, words: Words, rows: slice, recording: int) -> tuple[Words, int]:
        tokens, pieces = (slice(*each[recording : recording + 2]) for each in self)
        return words.part(words.rows.take(rows), rows.start, tokens, pieces), tokens.start


@dataclass(frozen=True)
class Aligned:
    """A block's alignment, from which each recording's is cut when it is asked for."""

    matches: Matches
    options: WordOptions
    alignment: Alignment
    # Where each recording's steps begin.
    edges: Integers
    sides: tuple[_Edges, _Edges]
    # For a metric that has them.
    mappings: Sequence[dict[str, str]] | None = None
    assignments: Sequence[list[str]] | None = None

    @classmethod
    def of(cls, selection: Selection, paths: Sequence[Sequence[Path]]) -> "Aligned":
        """From each recording's paths."""
        reference, hypothesis = selection.sides
        recording_of_path = np.arange(len(paths)).repeat(list(map(len, paths)))
        alignment, recording = assembled(reference, hypothesis, steps_of(list(chain(*paths))), recording_of_path)
        sides = _Edges.of(reference), _Edges.of(hypothesis)
        return cls(selection.block.columns, reference.options, alignment, edges_by(recording, len(paths)), sides)

    def whole(self) -> Whole:
        words, recording = Transcription(self.alignment, self.options), np.arange(len(self.matches))
        return Whole(
            words, recording.repeat(np.diff(self.edges)), self.alignment.is_error, self.mappings, self.assignments
        )

    def steps(self, recording: int) -> slice:
        return slice(*self.edges[recording : recording + 2].tolist())

    def _alignment(self, recording: int) -> Alignment:
        whole, match = self.alignment, self.matches[recording]
        ours = self.sides[0].part(whole.reference_words, match.reference, recording)
        theirs = self.sides[1].part(whole.hypothesis_words, match.hypothesis, recording)
        return whole.part(self.steps(recording), ours, theirs)

    def transcription(self, recording: int) -> Transcription:
        mapping = None if self.mappings is None else self.mappings[recording]
        assignment = None if self.assignments is None else self.assignments[recording]
        alignment = self.alignment if len(self.matches) == 1 else self._alignment(recording)
        return Transcription(alignment, self.options, mapping, assignment)


def gaps_of(paths: Sequence[Path]) -> list[int]:
    return [gap for path in paths for gap in path.gaps]


def conclude(
    selection: Selection,
    paths: Sequence[Sequence[Path]],
    options: WordOptions,
    *,
    mappings: Sequence[dict[str, str]] | None = None,
    assignments: Sequence[list[str]] | None = None,
    speakers: Sequence[tuple[int, int]] | None = None,
) -> Scored:
    """All sequences go by recording. `speakers` is how many each side has, for a metric that counts them."""
    reference, hypothesis, size = *selection.sides, len(paths)
    aligned = replace(Aligned.of(selection, paths), mappings=mappings, assignments=assignments)
    whole = aligned.whole()
    alignment, recording = aligned.alignment, whole.recording
    steps = count_steps(alignment, recording, size, options)
    columns = *_utterances(alignment, recording, size), *steps[:-1], *count_text(reference, hypothesis, alignment)
    tallies = zip(*(each.tolist() for each in columns), strict=True)
    counts = list(map(counts_of, tallies, speakers or repeat(None), steps[-1].tolist()))

    details: Callable[[int], Transcription] = aligned.transcription
    if options.asks_beyond_wer:
        # These keep what they work out for their measures.
        transcriptions = list(map(aligned.transcription, range(size)))
        counts = [replace(each, **words.measures()) for each, words in zip(counts, transcriptions, strict=True)]
        details = transcriptions.__getitem__
    elif has_word_facts(selection.block.hypothesis):
        own_steps = starmap(np.arange, pairwise(aligned.edges.tolist()))
        counts = [replace(each, **whole.words.measures(own)) for each, own in zip(counts, own_steps, strict=True)]
    for index, (own, skipped) in enumerate(zip(paths, selection.skipped_words, strict=True)):
        if (gaps := gaps_of(own)) or skipped:
            counts[index] = replace(counts[index], unproven_groups=len(gaps), cost_gap=sum(gaps), skipped_words=skipped)
    warnings = selection.warnings_of_each()
    for index, warning in clock_warnings(selection, WordCounts.of_steps(*steps), options).items():
        warnings[index] += (warning,)
    return Scored(counts, details, warnings, whole)
