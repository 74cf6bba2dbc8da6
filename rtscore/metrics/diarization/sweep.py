"""Recordings cut into cells at every boundary, so that nothing changes within a cell."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from rtscore.metrics.diarization import cells, regions
from rtscore.metrics.diarization.cells import Meetings, Turns, running_total
from rtscore.metrics.diarization.options import Extent, TurnRules
from rtscore.metrics.diarization.partners import Weights, best_partners, rank_in_recording
from rtscore.model.frame_table import FrameTable
from rtscore.model.pairing import Pair
from rtscore.model.runs import Spans
from rtscore.model.table import Labels, ranges
from rtscore.model.times import Floats, Integers, Intervals
from rtscore.model.transcript import Kind, Transcript

__all__ = ["Speech", "Sweep", "running_total"]

Value = TypeVar("Value")
_NO_TIME = Intervals(*np.empty((2, 0), np.int64))


def _joined(sets: list[Intervals]) -> Intervals:
    return Intervals(*map(np.concatenate, zip(*sets, strict=True))) if sets else _NO_TIME


class Speech(NamedTuple):
    """One side's `Turns`, and who its speakers are."""

    speaker: Integers
    first: Integers
    last: Integers
    layer: Integers
    codes: Integers
    # By speaker. Different recordings share none, though they may share names.
    names: list[str]
    recording: Integers

    @property
    def turns(self) -> Turns:
        return Turns(*self[:5])

    def time_by_speaker(self, elapsed: Integers) -> Floats:
        """`elapsed` is a running total of the cells' durations."""
        return cells.time_by(self.speaker, self.first, self.last, elapsed, len(self.names))

    def numbers(self) -> dict[tuple[int, str], int]:
        """Each speaker's, by recording and name."""
        return {who: number for number, who in enumerate(zip(self.recording.tolist(), self.names, strict=True))}

    def numbers_in(self, other: "Speech") -> Integers:
        """Of each speaker's namesake there, or -1."""
        numbers = other.numbers()
        return np.array([numbers.get(who, -1) for who in self.numbers()], np.int64)


class Sweep:
    """Cell i runs from times[i] to times[i + 1]. Boundaries that coincide leave cells of no length.

    If the pair is several recordings that were laid end to end, `begins` says where each does, and `shift` how far its
    times were moved.
    """

    def __init__(
        self,
        pair: Pair[Transcript],
        options: TurnRules,
        begins: Integers = regions.ONE_RECORDING,
        shift: Integers = regions.UNMOVED,
    ) -> None:
        if options.turns_only:
            reference, hypothesis = map(regions.without_annotations, (pair.reference, pair.hypothesis))
            pair = replace(pair, reference=reference, hypothesis=hypothesis)
        self.pair, self.options, self.begins, self.shift = pair, options, begins, shift
        self.reference_turns, self.hypothesis_turns = pair.reference.turns, pair.hypothesis.turns
        region = regions.evaluated_region(pair, options, begins)
        turns = [self.reference_turns.intervals, self.hypothesis_turns.intervals]
        sets = [_joined(each) for each in (turns, regions.excluded(pair.reference), regions.forgiven(pair, options))]
        if options.frame and region is not None:
            frames = regions.FrameGrid(options.frame, begins, shift)
            sets, region = list(map(frames.beginning_within, sets)), frames.whole_within(pair, region)
        # The last two are durations of the cells, with 0 for those that do not count.
        self.times, first, last, self.evaluated, self.scored = cells.cut_up(
            sets[0], _NO_TIME if region is None else region, region is not None, *sets[1:]
        )
        if region is None and len(begins) > 1:
            starts = self.cells_by_recording.start
            between = starts[(starts > 0) & (self.times[starts] >= begins)] - 1
            self.evaluated[between] = self.scored[between] = 0
        size = len(turns[0].start)
        self.reference_cells, self.hypothesis_cells = (first[:size], last[:size]), (first[size:], last[size:])
        self.reference = self._speech(self.reference_turns.speaker, *self.reference_cells)
        self.hypothesis = self._speech(*self._accepted())

    def _accepted(self) -> tuple[Labels, Integers, Integers]:
        """The hypothesis turns that reach the threshold. The others still cut cells and set the region."""
        turns, (first, last) = self.hypothesis_turns, self.hypothesis_cells
        if self.options.threshold is None or isinstance(turns, FrameTable):
            return turns.speaker, first, last
        accepted = turns.confidence >= self.options.threshold
        return turns.speaker.take(accepted), first[accepted], last[accepted]

    def speaker_codes(self, speakers: Labels, first: Integers) -> Integers:
        """For turns that begin at these cells. Namesakes in different recordings get different codes."""
        codes = speakers.codes.astype(np.int64)
        return codes if len(self.begins) == 1 else codes + self.recording_of_boundary[first] * len(speakers.names)

    def _speech(self, speakers: Labels, first: Integers, last: Integers) -> Speech:
        codes, names = self.speaker_codes(speakers, first), speakers.names
        turns = cells.turns_of(self.times, codes, first, last, self.options.count_self_overlap)
        recording, code = np.divmod(turns.codes, len(names))
        return Speech(*turns, list(map(names.__getitem__, code.tolist())), recording)

    def under(self, options: TurnRules) -> "Sweep":
        return Sweep(self.pair, options, self.begins, self.shift)

    @cached_property
    def ends_with_the_turns(self) -> bool:
        """Whether the region is just what both sides' turns span, since nothing says how long the recording is."""
        pair = self.pair
        has_frames = isinstance(pair.hypothesis, FrameTable) or Kind.EXTENT in pair.reference.kinds
        return pair.region is None and self.options.region is Extent.BOTH_SIDES and not has_frames

    @cached_property
    def elapsed_evaluated(self) -> Integers:
        return running_total(self.evaluated)

    @cached_property
    def elapsed_scored(self) -> Integers:
        return self.elapsed_evaluated if self.scored is self.evaluated else running_total(self.scored)

    @cached_property
    def recording_of_boundary(self) -> Integers:
        """And so of the cell that it begins."""
        if len(self.begins) == 1:
            return np.zeros(len(self.times), np.int64)
        edges = np.concatenate(([0], self.times.searchsorted(self.begins[1:]), [len(self.times)]))
        return np.arange(len(self.begins)).repeat(edges[1:] - edges[:-1])

    @cached_property
    def cells_by_recording(self) -> Spans:
        first = self.times[:-1].searchsorted(self.begins)
        return Spans(first, np.concatenate((first[1:], [len(self.times) - 1])))

    def sum_by_recording(self, by_cell: Integers) -> Integers:
        if len(self.begins) == 1:
            return np.asarray(by_cell.sum(keepdims=True))
        spans, sums = self.cells_by_recording, np.zeros(len(self.begins), by_cell.dtype)
        has_cells = spans.start < spans.stop
        sums[has_cells] = np.add.reduceat(by_cell, spans.start[has_cells])
        return sums

    def count_by_recording(self, recording: Integers) -> Integers:
        return np.bincount(recording, minlength=len(self.begins))

    def speakers_by_recording(self, side: Speech) -> Integers:
        """How many speak in the evaluated time."""
        return self.count_by_recording(side.recording[side.time_by_speaker(self.elapsed_evaluated) > 0])

    def depth(self, first: Integers, last: Integers) -> Integers:
        return cells.depth(self.times, first, last)

    def talkers(self, side: Speech) -> Integers:
        return self.depth(side.first, side.last)

    @cached_property
    def meetings(self) -> Meetings:
        return cells.meetings_of(self.times, self.reference.turns, self.hypothesis.turns)

    @cached_property
    def _pairs(self) -> tuple[Integers, Integers, Integers]:
        """The pairs of speakers who may meet, in order, and which of them each meeting is."""
        meetings, columns = self.meetings, self.count_by_recording(self.hypothesis.recording)
        width = columns[self.reference.recording]
        if width.sum() > 4 * len(meetings.first) + 10_000:
            pairs, which = np.unique(meetings.reference << 32 | meetings.hypothesis, return_inverse=True)
            return pairs >> 32, pairs & 0xFFFFFFFF, which
        # Sorting is spared by taking every pair within a recording.
        theirs, ours = ranges((columns.cumsum() - columns)[self.reference.recording], width)
        column = rank_in_recording(self.hypothesis.recording)
        return ours, theirs, (width.cumsum() - width)[meetings.reference] + column[meetings.hypothesis]

    def shared(self, elapsed: Integers) -> Weights:
        """How long each reference speaker and hypothesis speaker talk together, where they do."""
        ours, theirs, which = self._pairs
        time = cells.time_by(which, self.meetings.first, self.meetings.last, elapsed, len(ours))
        return Weights(ours, theirs, time.astype(np.int64)).take(time > 0)

    def shared_time(self, elapsed: Integers) -> dict[tuple[int, int], int]:
        return self.shared(elapsed).by_pair()

    def best_partners(self, weights: Weights, tie_break: Weights | None = None) -> Integers:
        return best_partners(weights, tie_break, self.reference.recording, self.hypothesis.recording)

    @cached_property
    def partner(self) -> Integers:
        """Each reference speaker's hypothesis speaker, or -1: most shared time before collars, then most after them."""
        if self.options.identify:
            return self.reference.numbers_in(self.hypothesis)
        after = self.shared(self.elapsed_scored)
        if self.options.map_after_collar or self.scored is self.evaluated:
            return self.best_partners(after)
        return self.best_partners(self.shared(self.elapsed_evaluated), tie_break=after)

    @cached_property
    def mapping(self) -> dict[int, int]:
        return {ours: theirs for ours, theirs in enumerate(self.partner.tolist()) if theirs >= 0}

    def named(self, mapping: dict[int, int]) -> dict[str, str]:
        """Within one recording."""
        return {self.reference.names[ours]: self.hypothesis.names[theirs] for ours, theirs in sorted(mapping.items())}

    def by_recording(self, pairs: Mapping[tuple[int, int], Value]) -> list[dict[str, dict[str, Value]]]:
        """Values for pairs of speakers, in each recording by the reference's name and then the hypothesis's."""
        found: list[dict[str, dict[str, Value]]] = [{} for _ in self.begins]
        recording = self.reference.recording.tolist()
        for (ours, theirs), value in pairs.items():
            found[recording[ours]].setdefault(self.reference.names[ours], {})[self.hypothesis.names[theirs]] = value
        return found

    def named_mappings(self) -> list[dict[str, str]]:
        """For each recording."""
        mappings: list[dict[int, int]] = [{} for _ in self.begins]
        for ours, theirs in self.mapping.items():
            mappings[self.reference.recording[ours]][ours] = theirs
        return list(map(self.named, mappings))

    @cached_property
    def mapped_meetings(self) -> Meetings:
        """Those of a reference speaker and their mapped hypothesis speaker."""
        ours, theirs, turns, first, last = meetings = self.meetings
        rows = np.flatnonzero(cells.are_mapped(meetings, self.reference.turns, self.hypothesis.turns, self.partner))
        return Meetings(ours[rows], theirs[rows], (turns[0][rows], turns[1][rows]), first[rows], last[rows])

    def correct_talkers(self) -> Integers:
        """How many reference speakers are active in each cell together with their mapped hypothesis speaker."""
        return self.depth(self.mapped_meetings.first, self.mapped_meetings.last)
