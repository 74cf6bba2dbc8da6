"""Which words are scored at all, and how NIST's tools divide them into groups that are aligned apart."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np

from rtscore.align.graph import Streams, Task
from rtscore.align.ragged import Ragged, edges_by
from rtscore.metrics.words.aligning.clock import lag_for_ties, less_lag, when_said
from rtscore.metrics.words.blocks import Block, Clock
from rtscore.metrics.words.conventions import Grouping, Ties
from rtscore.metrics.words.options import WordOptions
from rtscore.metrics.words.tokens.tokenising import Tokens, tokenise
from rtscore.model.arrays import numbered, run_starts
from rtscore.model.errors import InputError
from rtscore.model.reading import ENDS
from rtscore.model.times import FOREVER, SECOND, Flags, Integers, Intervals
from rtscore.model.transcript import Kind, Transcript

_IN_A_GAP = -1


class Selection(NamedTuple):
    """Both sides with only the words to be scored, and each token's group if a protocol has groups."""

    block: Block
    reference: Tokens
    hypothesis: Tokens
    reference_group: Integers | None = None
    hypothesis_group: Integers | None = None
    # For each recording, the reference words that --overlap-limit left out.
    skipped: Integers | None = None
    # By recording.
    warnings: Mapping[int, str] | None = None
    # For NIST's reports: the reference row that sclite allots each hypothesis token to, and the rows in skipped chains.
    segment_of_hypothesis: Integers | None = None
    skipped_rows: Flags | None = None

    @property
    def sides(self) -> tuple[Tokens, Tokens]:
        return self.reference, self.hypothesis

    @property
    def skipped_words(self) -> list[int]:
        return [0] * self.reference.recordings if self.skipped is None else list(self.skipped.tolist())

    def warnings_of_each(self) -> list[tuple[str, ...]]:
        warnings = self.warnings or {}
        return [(warnings[each],) if each in warnings else () for each in range(self.reference.recordings)]

    def within(self, spans: Intervals, clock: Clock, inside: bool) -> "Selection":
        """Only the words whose midpoints are inside the spans, or only those outside. The spans are on the clock."""
        reference, hypothesis = (side.keeping(spans.holds(_middles(side, clock)) == inside) for side in self.sides)
        return self._replace(reference=reference, hypothesis=hypothesis)

    def lag(self) -> Integers:
        """Of each hypothesis token. A collar or a protocol takes times as they are written."""
        options, is_timed = self.reference.options, all("times" in side.words.rows.facts for side in self.sides)
        if is_timed and options.collar is None and options.ties is Ties.FEWEST_SUBSTITUTIONS:
            return lag_for_ties(*self.sides)
        return np.zeros(len(self.hypothesis.words), np.int64)

    def punctual(self) -> "Selection":
        return self._replace(hypothesis=less_lag(*self.sides, self.lag()))

    def groups(self) -> tuple[Streams, Streams, list[Task], Integers]:
        """Speakers' streams, hypothesis streams, which of them are aligned together, and where each recording's begin.

        That is those of a recording, or else of a group. Gaps are groups with no speaker.
        """
        speakers, heard, size = self.reference.speakers, self.hypothesis.in_time_order, self.reference.recordings
        if self.reference_group is None or self.hypothesis_group is None:
            return speakers.streams, heard, list(starmap(Task, enumerate(speakers.of_recordings))), np.arange(size + 1)
        said = speakers.streams
        ours = speakers.recording[said.owner] << 32 | self.reference_group[said.values]
        theirs = heard.owner << 32 | self.hypothesis_group[heard.values]
        # A recording without words has one empty group.
        silent = np.flatnonzero(np.bincount(np.append(ours, theirs) >> 32, minlength=size) == 0)
        groups = np.unique(np.concatenate([ours, theirs, silent << 32]))
        our_order, their_order = ours.argsort(kind="stable"), theirs.argsort(kind="stable")
        ours, theirs = groups.searchsorted(ours[our_order]), groups.searchsorted(theirs[their_order])
        first = run_starts(ours << 32 | said.owner[our_order])
        return (
            Ragged(said.values[our_order], np.append(first, len(ours))),
            Ragged(heard.values[their_order], edges_by(theirs, len(groups))),
            list(starmap(Task, enumerate(starmap(range, pairwise(edges_by(ours[first], len(groups)).tolist()))))),
            edges_by(groups >> 32, size),
        )


def _middles(side: Tokens, clock: Clock) -> Integers:
    return clock.time(side.recording, side.anchor)


class _Chains(NamedTuple):
    """Overlapping reference segments, chained. Touching does not link, but a segment without words does."""

    spans: Intervals
    of_row: Integers
    speakers: Integers
    ignored: Flags


def _segments(rows: Transcript, *kinds: Kind) -> Integers:
    """The rows that are segments. A word that lies in none is one by itself."""
    is_segment = np.isin(rows.kind, [Kind.TURN, Kind.SEGMENT, Kind.IGNORED, *kinds])
    spans = Intervals(rows.start[is_segment], rows.end[is_segment] + 1)
    return np.flatnonzero(is_segment | ((rows.kind == Kind.WORD) & ~spans.holds((rows.start + rows.end) >> 1)))


def _chains(rows: Transcript) -> _Chains:
    segments = _segments(rows)
    spans = Intervals(rows.start[segments], rows.end[segments]).union(join_touching=False)
    # The last chain to have begun by a row's middle; but a segment of no length belongs to the first it touches.
    middle = (rows.start + rows.end) >> 1
    of_row = np.where(
        (rows.end > rows.start) | (rows.kind == Kind.WORD),
        spans.start.searchsorted(middle, side="right") - 1,
        spans.end.searchsorted(middle),
    )
    members = np.unique(of_row[segments] << 32 | rows.speaker.codes[segments])
    ignored = np.isin(np.arange(len(spans.start)), of_row[rows.kind == Kind.IGNORED])
    return _Chains(spans, of_row, np.bincount(members >> 32, minlength=len(ignored)), ignored)


def _by_block(side: Tokens, group_of_row: Integers) -> Integers:
    """Each token's group. Alternatives that span rows stay together."""
    return group_of_row[side.words.row[side.block_starts()]]


def _allotted(hypothesis: Tokens, end: Integers, recording: Integers) -> Integers:
    """Each token's segment. The segments are given in order, by their ends on their own recordings' clocks."""
    # sclite holds segment ends in single precision, which decides where a midpoint on a boundary goes.
    ends, words, tokens = end / SECOND, hypothesis.words, hypothesis.in_time_order
    ends = np.where(np.abs(ends) < 1e5, ends.astype(np.float32), ends)
    own = words.start / SECOND + (words.end - words.start) / SECOND / 2
    middles = np.where(hypothesis.anchor == (words.start + words.end) >> 1, own, hypothesis.anchor / SECOND)
    # Times become their ranks, since moving them would change how they round.
    moments = np.append(recording, tokens.owner) << 32 | numbered(np.append(ends, middles[tokens.values]))
    closed, reached = map(np.maximum.accumulate, np.split(moments, [len(ends)]))
    segment, last = np.zeros(len(words), np.int64), edges_by(recording, len(tokens))[1:] - 1
    segment[tokens.values] = np.minimum(closed.searchsorted(reached, side="right"), last[tokens.owner])
    return segment[hypothesis.block_starts()]


def _as_sclite(selection: Selection, clock: Clock) -> Selection:
    """Each segment in turn takes words until a midpoint reaches its end; the last takes the rest.

    sclite would also do so where speakers overlap, charging right words as errors. Those segments are one group.
    """
    block, hypothesis = selection.block, selection.hypothesis
    rows = clock.rows(block.reference)
    segments = _segments(rows, Kind.GAP)
    segments = segments[np.argsort(rows.start[segments], kind="stable")]
    start, end, speaker = rows.start[segments], rows.end[segments], rows.speaker.codes[segments]
    is_speech = (rows.kind[segments] == Kind.TURN) | (rows.text[segments] != "")
    reach = np.maximum.accumulate(np.where(is_speech, end, -FOREVER))
    holder = np.maximum.accumulate(np.where(is_speech & (end == reach), np.arange(len(end)), 0))
    joins = np.zeros(len(end), bool)
    for index in np.flatnonzero(
        is_speech[1:] & (start[1:] < reach[:-1]) & (speaker[1:] != speaker[holder[:-1]])
    ).tolist():
        joins[holder[index] + 1 : index + 2] = True
    group, recording = np.cumsum(~joins) - 1, rows.recording.codes[segments].astype(np.int64)
    segment = _allotted(hypothesis, block.reference.end[segments], recording)

    of_row = group[(start.searchsorted((rows.start + rows.end) >> 1, side="right") - 1).clip(0)]
    of_row[segments] = group
    warning = "speakers overlap. Their segments are aligned together, where sclite would misplace words"
    return selection._replace(
        hypothesis=hypothesis.keeping(rows.kind[segments][segment] != Kind.IGNORED),
        reference_group=_by_block(selection.reference, of_row),
        hypothesis_group=group[segment],
        segment_of_hypothesis=segments[segment],
        warnings={each: f"{block.columns.recordings[each]}: {warning}" for each in recording[joins].tolist()},
    )


def _by_chains(selection: Selection, clock: Clock, options: WordOptions) -> Selection:
    rows, middles = clock.rows(selection.block.reference), _middles(selection.hypothesis, clock)
    chains, reference, hypothesis = _chains(rows), selection.reference, selection.hypothesis
    ours, theirs = _by_block(reference, chains.of_row), chains.spans.locate(middles)
    crowded = chains.speakers > (options.overlap_limit or np.inf)
    dropped = crowded | (chains.ignored & (options.groups is Grouping.CHAINS))
    is_skipped = reference.kept & crowded[ours] & (reference.words.code >= 0)
    selection = selection._replace(
        reference=reference.keeping(~dropped[ours]),
        hypothesis=hypothesis.keeping(~np.append(dropped, options.ignore_gaps)[theirs]),
        skipped=np.bincount(reference.recording[is_skipped], minlength=reference.recordings),
        skipped_rows=np.append(dropped, False)[chains.of_row] & (rows.kind != Kind.GAP),
    )
    if options.groups is not Grouping.CHAINS:
        return selection
    gap = 2 * chains.spans.start.searchsorted(middles, side="right")
    return selection._replace(
        reference_group=2 * ours + 1, hypothesis_group=np.where(theirs == _IN_A_GAP, gap, 2 * theirs + 1)
    )


def _rows_of_kind(block: Block, clock: Clock, *kinds: Kind) -> Intervals:
    rows = block.reference.of_kind(*kinds)
    return clock.intervals(rows.recording.codes, rows.intervals)


def _without_times(selection: Selection, clock: Clock, options: WordOptions) -> Selection:
    """What can only be done by time must change nothing, or else be refused."""
    block = selection.block
    region, excluded = clock.region(block), _rows_of_kind(block, clock, Kind.NOSCORE, Kind.IGNORED)
    for side, rows in zip(selection.sides, (block.reference, block.hypothesis), strict=True):
        if "times" not in rows.facts:
            untimed = rows
        elif region is not None and not region.holds(_middles(side, clock)).all():
            excluded = region
    if len(excluded.start) or options.overlap_limit or options.ignore_gaps:
        untimed.require(ENDS)
        cause = "--overlap-limit or --ignore-gaps" if not len(excluded.start) else "the UEM or an ignored segment"
        raise InputError(
            f"has no times, so {cause} cannot be applied to it. Score it whole, or give it times", untimed.origin
        )
    warnings = dict.fromkeys(range(len(block.matches)), "there are no times, so the UEM only chooses recordings")
    return selection._replace(warnings=warnings) if region is not None else selection


def _within_chosen_time(selection: Selection, clock: Clock, excluded: Intervals, options: WordOptions) -> Selection:
    if (region := clock.region(selection.block)) is not None:
        selection = selection.within(region, clock, True)
    if len(excluded.start):
        selection = selection.within(excluded, clock, False)
    if options.groups is Grouping.CHAINS or options.overlap_limit or options.ignore_gaps:
        selection = _by_chains(selection, clock, options)
    return selection


def selected_words(
    block: Block, options: WordOptions, *, by_speaker: bool = True, trusts_clock: bool = True
) -> Selection:
    """Words count if their midpoints lie in the UEM and outside ignored time.

    Without `trusts_clock`, hypothesis words are first put on the reference's clock.
    """
    rows = block.reference
    selection = Selection(block, *tokenise(rows, block.hypothesis, options, by_speaker))
    is_asked = block.uem is not None or options.overlap_limit or options.ignore_gaps
    if not is_asked and options.groups is Grouping.NONE and rows.kinds.isdisjoint((Kind.NOSCORE, Kind.IGNORED)):
        return selection
    clock = Clock.of(block)
    if "times" not in rows.facts & block.hypothesis.facts:
        return _without_times(selection, clock, options)
    # The protocols with groups have their own rules for an ignored segment.
    left_out = (Kind.NOSCORE, Kind.IGNORED) if options.groups is Grouping.NONE else (Kind.NOSCORE,)
    excluded = _rows_of_kind(block, clock, *left_out)
    if trusts_clock:
        selection = _within_chosen_time(selection, clock, excluded, options)
    else:
        own = selection.hypothesis
        corrected = replace(own, anchor=when_said(selection.reference, own))
        selection = _within_chosen_time(selection._replace(hypothesis=corrected), clock, excluded, options)
        selection = selection._replace(hypothesis=own.keeping(selection.hypothesis.kept))
    if options.groups is Grouping.SEGMENTS and (not rows.is_empty or rows.kinds & {Kind.IGNORED, Kind.GAP}):
        return _as_sclite(selection, clock)
    return selection
