"""Which time of a recording is evaluated, and which of that is scored. The rules are md-eval's."""

from typing import NamedTuple

import numpy as np

from rtscore.metrics.diarization.cells import between_gaps, lexical_order
from rtscore.metrics.diarization.options import Extent, TurnRules
from rtscore.model.frame_table import FrameTable
from rtscore.model.pairing import Pair
from rtscore.model.table import ranges
from rtscore.model.times import FOREVER, SECOND, UNTIMED, Floats, Integers, Intervals, microseconds
from rtscore.model.transcript import Kind, Transcript

# Where each recording begins, if there is only one: see `end_to_end.py`.
ONE_RECORDING = np.array([-FOREVER])
UNMOVED = np.zeros(1, np.int64)

_NON_LEX_MARGIN = SECOND // 2
_EXTENT = (Kind.TURN, Kind.SEGMENT, Kind.WORD, Kind.NON_LEX, Kind.OTHER, Kind.EXTENT)
_SILENCE = (Kind.GAP, Kind.SEGMENT)


def without_annotations(side: Transcript) -> Transcript:
    """The turns that have a length, and the STM segments that are ignored."""
    if isinstance(side, FrameTable):
        return side
    turns = side.turns
    return Transcript.join([turns.take(turns.end > turns.start), side.of_kind(Kind.IGNORED)])


def _extents(begins: Integers, *sides: Transcript) -> Intervals:
    """Each recording's first start and last end. One that has no rows ends before it starts."""
    start, end = np.full(len(begins), FOREVER), np.full(len(begins), -FOREVER)
    for side in sides:
        recording = begins.searchsorted(side.start, side="right") - 1
        np.minimum.at(start, recording, side.start)
        np.maximum.at(end, recording, side.end)
    return Intervals(start, end)


def evaluated_region(pair: Pair[Transcript], options: TurnRules, begins: Integers) -> Intervals | None:
    """The UEM's intervals, else the extent of the reference or of both sides. None if nothing lies outside."""
    if pair.region is not None:
        return pair.region
    is_of_both = options.region is Extent.BOTH_SIDES
    only_turns = pair.reference.kinds | pair.hypothesis.kinds <= {Kind.TURN}
    if is_of_both and only_turns and not (options.collar or options.frame):
        return None
    start, end = _extents(begins, _speech_and_noise(pair.reference))
    is_silent = start > end
    if is_silent.any():
        # Where nobody speaks, the silence that the reference states is all that tells how long the recording is.
        silence = pair.reference.of_kind(*_SILENCE)
        stated = _extents(begins, silence.take(silence.start != UNTIMED))
        start, end = np.where(is_silent, stated.start, start), np.where(is_silent, stated.end, end)
    if (with_hypothesis := is_silent | is_of_both).any():
        # Frames say how long they last, whichever are speech.
        claimed = _extents(
            begins, pair.hypothesis if isinstance(pair.hypothesis, FrameTable) else pair.hypothesis.turns
        )
        start = np.where(with_hypothesis, np.minimum(start, claimed.start), start)
        end = np.where(with_hypothesis, np.maximum(end, claimed.end), end)
    return Intervals(start[start <= end], end[start <= end])


def _speech_and_noise(reference: Transcript) -> Transcript:
    rows = reference.of_kind(*_EXTENT)
    return rows.take((rows.kind != Kind.SEGMENT) | (rows.text != "")) if Kind.SEGMENT in rows.kinds else rows


def excluded(reference: Transcript) -> list[Intervals]:
    """Time that counts neither for the speaker mapping nor for the score."""
    if reference.kinds.isdisjoint((Kind.NOSCORE, Kind.IGNORED)):
        return []
    return [reference.of_kind(Kind.NOSCORE, Kind.IGNORED).intervals]


def forgiven(pair: Pair[Transcript], options: TurnRules) -> list[Intervals]:
    """Time that counts for the speaker mapping but not for the score: collars, laughs and skipped overlap."""
    zones = [_around_non_lex(pair.reference)] if Kind.NON_LEX in pair.reference.kinds else []
    if not (options.collar or options.skip_overlap):
        return zones
    turns = pair.reference.turns
    spans = _as_dscore_sees(turns, pair.region) if options.merge_turns else turns.intervals
    if collar := microseconds(options.collar):
        zones.append(collars(spans, collar))
    if options.skip_overlap:
        keeps_repeats = options.merge_turns or options.turns_only
        zones.append(
            covered_twice(spans if keeps_repeats else without_repeats(spans, turns.speaker.codes.astype(np.int64)))
        )
    return zones


class FrameGrid(NamedTuple):
    """dscore's frames, which count from each recording's own time 0.

    It places times on them in floating point, which moves its published figures in the second decimal.
    """

    step: float
    begins: Integers
    shift: Integers

    def _recordings(self, spans: Intervals) -> Integers:
        return self.begins.searchsorted(spans.start, side="right") - 1

    def _seconds(self, spans: Intervals) -> Floats:
        """Starts and ends, each end being the sum of a start and a duration."""
        start = (spans.start - self.shift[self._recordings(spans)]) / SECOND
        return np.array([start, start + (spans.end - spans.start) / SECOND])

    def _next_frames(self, seconds: Floats) -> Integers:
        closest = np.rint(seconds / self.step)
        return (closest + (closest * self.step < seconds)).astype(np.int64) * microseconds(self.step)

    def beginning_within(self, spans: Intervals) -> Intervals:
        return Intervals(*self._next_frames(self._seconds(spans)) + self.shift[self._recordings(spans)])

    def whole_within(self, pair: Pair[Transcript], region: Intervals) -> Intervals:
        """The frames that begin within the region, short of a last one that the recording does not fill."""
        recording = self._recordings(region)
        seconds = (np.array(region) - self.shift[recording]) / SECOND
        is_last = np.diff(recording, append=-1) != 0
        end, as_added = np.full(len(self.begins), -FOREVER), np.full(len(self.begins), -np.inf)
        end[recording[is_last]] = region.end[is_last]
        if pair.region is None:
            for turns in (pair.reference.turns.intervals, pair.hypothesis.turns.intervals):
                own = self._recordings(turns)
                np.maximum.at(as_added, own, np.where(turns.end == end[own], self._seconds(turns)[1], -np.inf))
        np.copyto(seconds[1], as_added[recording], where=is_last & np.isfinite(as_added[recording]))
        last = np.zeros(len(self.begins), np.int64)
        last[recording[is_last]] = (seconds[1, is_last] / self.step).astype(np.int64) * microseconds(self.step)
        return Intervals(*np.minimum(self._next_frames(seconds), last[recording]) + self.shift[recording])


def without_repeats(spans: Intervals, speaker: Integers) -> Intervals:
    order = lexical_order((spans.start, spans.end, speaker))
    start, end, speaker = spans.start[order], spans.end[order], speaker[order]
    is_new = between_gaps((start[1:] != start[:-1]) | (end[1:] != end[:-1]) | (speaker[1:] != speaker[:-1]))
    return Intervals(start[is_new[: len(start)]], end[is_new[: len(end)]])


def covered_twice(spans: Intervals) -> Intervals:
    """Like md-eval, this counts turns rather than speakers."""
    start, end = np.sort(spans.start)[1:], np.sort(spans.end)[:-1]
    return Intervals(start[start < end], end[start < end])


def collars(spans: Intervals, collar: int) -> Intervals:
    boundaries = np.concatenate((spans.start, spans.end))
    return Intervals(boundaries - collar, boundaries + collar)


def _as_dscore_sees(turns: Transcript, region: Intervals | None) -> Intervals:
    start, end, speaker = turns.start, turns.end, turns.speaker.codes
    if region is not None:
        first = np.searchsorted(region.end, start, side="right")
        part, turn = ranges(first, np.maximum(np.searchsorted(region.start, end) - first, 0))
        start, end = np.maximum(start[turn], region.start[part]), np.minimum(end[turn], region.end[part])
        speaker = speaker[turn]
    # With each speaker in a lane of their own, one union merges them all.
    times, rank = np.unique(np.concatenate([start, end]), return_inverse=True)
    lane = speaker.astype(np.int64) * len(times)
    merged = Intervals(lane + rank[: len(start)], lane + rank[len(start) :]).union(join_touching=False)
    return Intervals(times[merged.start % len(times)], times[merged.end % len(times)])


def _around_non_lex(reference: Transcript) -> Intervals:
    """A laugh or cough takes up to half a second more on each side, but stops at any word or turn boundary."""
    sounds, words = reference.of_kind(Kind.NON_LEX), reference.of_kind(Kind.WORD).intervals
    stops = np.sort(np.concatenate([[-FOREVER, FOREVER], *reference.turns.intervals, *words]))
    before = stops[np.searchsorted(stops, sounds.start, side="right") - 1]
    after = stops[np.searchsorted(stops, sounds.end)]
    return Intervals(
        np.where(words.holds(sounds.start), sounds.start, np.maximum(sounds.start - _NON_LEX_MARGIN, before)),
        np.where(words.holds(sounds.end), sounds.end, np.minimum(sounds.end + _NON_LEX_MARGIN, after)),
    )
