"""The alignment of `wer` without a collar, in which timestamps cost nothing.

Against one speaker it is the plain alignment. Against several, trying every interleaving of a whole meeting is out of
reach, so each hypothesis word may pair within 2 s of where a plain alignment puts it on the reference's clock, or of
its own time. The result is never worse than the plain alignment, nor than that with a collar of 2 s, unless segments
are so long that such a collar would constrain nothing.
"""

from collections.abc import Sequence
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from rtscore.align.graph import Graphs, Path, Streams, Task
from rtscore.align.ragged import Ragged, edges_of, running_maximum
from rtscore.metrics.words.aligning import timing
from rtscore.metrics.words.aligning.clock import LEAST_LAG, MARGIN, Placing, lag_for_ties, less_lag, on_reference_clock
from rtscore.metrics.words.aligning.selection import Selection
from rtscore.metrics.words.aligning.streams import align, align_in_order
from rtscore.metrics.words.alignments.assembly import operations
from rtscore.metrics.words.options import WordOptions
from rtscore.metrics.words.tokens.tokenising import COSTS, Tokens
from rtscore.model.alignment import Operation
from rtscore.model.times import SECOND, Flags, Integers, Intervals
from rtscore.model.transcript import Transcript

# One search covers both clocks if that widens a word's span by no more than this on average, or this in all.
_CHEAP_WIDENING, _CHEAP_IN_ALL = 4 * SECOND, 1000 * SECOND
# A lag is the median over this many words.
_WORDS_FOR_A_LAG = 64
# A segment with more words and seconds than these says nothing of when each was said. Its words could otherwise pair
# with words that were said minutes away, and a system would gain by giving coarser times.
_COARSE_WORDS, _COARSE_TIME = 120, 45 * SECOND


def _with_margin(spans: Intervals) -> Intervals:
    return Intervals(spans.start - MARGIN, spans.end + MARGIN)


def _covering(own: Intervals, clock: Intervals) -> Intervals:
    """Each word's own span, stretched as far as its place on the reference's clock unless it reaches that already."""
    apart, other = (own.end < clock.start) | (own.start > clock.end), _with_margin(clock)
    return Intervals(
        np.where(apart, np.minimum(own.start, other.start), own.start),
        np.where(apart, np.maximum(own.end, other.end), own.end),
    )


def _is_coarse(hypothesis: Tokens) -> Flags:
    words = np.bincount(hypothesis.piece)[hypothesis.piece]
    return np.asarray((words > _COARSE_WORDS) & (hypothesis.segment_end - hypothesis.segment_start > _COARSE_TIME))


def usual_segment_seconds(hypothesis: Transcript) -> float:
    """The mean over words of their segments' lengths. One that says nothing of their times counts as 0."""
    words, time = np.array([len(text.split()) for text in hypothesis.text]), hypothesis.end - hypothesis.start
    return float(words @ (time * ((words <= _COARSE_WORDS) | (time <= _COARSE_TIME))) / max(words.sum(), 1) / SECOND)


def _own_spans(hypothesis: Tokens, clock: Placing) -> Intervals:
    is_coarse = _is_coarse(hypothesis)
    start = np.where(is_coarse, clock.span.start, hypothesis.segment_start)
    return _with_margin(Intervals(start, np.where(is_coarse, clock.span.end, hypothesis.segment_end)))


def _stretches(tokens: Streams) -> Integers:
    """For each token, its stretch among all. A recording's are about equally long, the longer ones first."""
    count = np.maximum(tokens.sizes // _WORDS_FOR_A_LAG, 1)
    size, longer = (each[tokens.owner] for each in np.divmod(tokens.sizes, count))
    place = tokens.places()
    return np.asarray(edges_of(count)[tokens.owner] + np.maximum(place // (size + 1), (place - longer) // size))


def _seeming_lag(hypothesis: Tokens, clock: Placing) -> Integers:
    """How late the words around each are, by the plain alignment. That may have chosen the wrong one of two echoes."""
    tokens, stretch = hypothesis.in_time_order.values, _stretches(hypothesis.in_time_order)
    lags = Ragged((hypothesis.anchor - clock.middle)[tokens], edges_of(np.bincount(stretch)))
    lag: Integers = np.zeros(len(hypothesis.words), np.int64)
    lag[tokens] = lags.medians()[stretch]
    lag[np.abs(lag) <= 2 * LEAST_LAG] = 0
    return lag


def _graphs(reference: Tokens, hypothesis: Tokens) -> tuple[Graphs, Graphs]:
    return reference.graphs(reference.speakers.streams), hypothesis.graphs(hypothesis.in_time_order)


class _Candidates:
    """For each recording, the alignments that have been tried, each with its cost."""

    def __init__(self, reference: Tokens, hypothesis: Tokens, options: WordOptions) -> None:
        self.reference, self.hypothesis, self.options = reference, hypothesis, options
        self.found: dict[int, list[tuple[int, list[Path]]]] = {}

    def _costs(self, alignments: list[list[Path]]) -> list[int]:
        ours, theirs = (np.concatenate([path[side] for paths in alignments for path in paths]) for side in (0, 1))
        skipped = self.reference.nodes["skip"][ours] * (theirs < 0) + self.hypothesis.nodes["skip"][theirs] * (ours < 0)
        is_wrong = operations(self.reference, self.hypothesis, ours, theirs) == Operation.SUBSTITUTION
        owner = np.arange(len(alignments)).repeat([sum(len(path.reference) for path in paths) for paths in alignments])
        costs = np.bincount(owner, skipped + is_wrong * COSTS[self.options.costs].substitution, len(alignments))
        return list(map(int, costs.tolist()))

    def add(
        self, graphs: tuple[Graphs, Graphs], tasks: Sequence[Task], first: bool = False, untimed: bool = False
    ) -> None:
        self.keep([task.sequence for task in tasks], align(*graphs, tasks, self.options, untimed), first)

    def keep(self, recordings: list[int], alignments: list[list[Path]], first: bool = False) -> None:
        """Among equals, the first is taken."""
        costs = self._costs(alignments) if alignments else []
        for recording, cost, paths in zip(recordings, costs, alignments, strict=True):
            tried = self.found.setdefault(recording, [])
            tried.insert(0 if first else len(tried), (cost, paths))

    def add_plain(self, references: Graphs, hypotheses: Graphs, recordings: list[int]) -> None:
        """One stream against another, where that could be cheaper than what has been found."""
        from rtscore.align.corridor import could_cost_less

        bars = {recording: self.least_cost(recording) for recording in recordings}
        hopeful = could_cost_less(references, hypotheses, COSTS[self.options.costs], bars)
        self.add((references, hypotheses), [Task(each, (each,)) for each in hopeful], untimed=True)

    def least_cost(self, recording: int) -> int:
        return min(cost for cost, _ in self.found[recording])

    def best(self, recording: int) -> list[Path]:
        """Its gap is to the least that any of the searches left possible."""
        if len(self.found[recording]) == 1:
            return self.found[recording][0][1]
        best, (first, *others) = min(self.found[recording], key=itemgetter(0))
        least = min(cost - sum(sum(path.gaps) for path in paths) for cost, paths in self.found[recording])
        return [first._replace(gaps=(best - least,) if best > least else ()), *others]


class _Spans(NamedTuple):
    # For each word: how late it is; its span by its own times, and less that lag; and one that covers both clocks.
    lag: Integers
    own: Intervals
    punctual: Intervals
    both: Intervals
    # For each recording: whether its own times say anything, whether one search can cover both clocks, and whether
    # that search takes in the times as they are written too.
    is_timed: Flags
    is_covered: Flags
    covers_own: Flags


def _spans(reference: Tokens, hypothesis: Tokens, clock: Placing) -> _Spans:
    own, tokens, recording = _own_spans(hypothesis, clock), hypothesis.in_time_order, hypothesis.recording
    is_coarse = _is_coarse(hypothesis)
    is_timed = (tokens.counts(~is_coarse[tokens.values]) > 0) & ("times" in hypothesis.words.rows.facts)
    seeming, lag = _seeming_lag(hypothesis, clock), lag_for_ties(reference, hypothesis) * is_timed[recording]
    punctual = Intervals(*(each - lag * ~is_coarse for each in (own.start, own.end)))

    def is_cheap(spans: Intervals) -> Flags:
        wider = (spans.end - spans.start) - (own.end - own.start)
        widening = np.bincount(tokens.owner, wider[tokens.values], len(tokens))
        return np.asarray(is_timed & (widening <= np.maximum(_CHEAP_WIDENING * tokens.sizes, _CHEAP_IN_ALL)))

    wide = _covering(Intervals(own.start - seeming.clip(min=0), own.end - seeming.clip(max=0)), clock.span)
    # Room for both its own time and its true one would reward a hypothesis for being late. A phrase may be shared by
    # chance, so the plain alignment must show the lag too.
    is_late = (np.abs(lag) > MARGIN // 2) & (np.abs(seeming - lag) < MARGIN // 2)
    covers_own = is_cheap(wide) & (tokens.counts(is_late[tokens.values]) == 0)
    narrow = _covering(punctual, clock.span)
    both = Intervals(
        np.where(covers_own[recording], wide.start, narrow.start), np.where(covers_own[recording], wide.end, narrow.end)
    )
    return _Spans(lag, own, punctual, both, is_timed, is_cheap(both), covers_own)


def _searched(selection: Selection, tasks: list[Task], candidates: _Candidates) -> Selection:
    """Within reach of either clock. Among equals, a word goes to whoever said it at its time less its lag."""
    from rtscore.align.search import could_cost

    reference, hypothesis = selection.sides
    clock, costs = on_reference_clock(reference, hypothesis), COSTS[candidates.options.costs]
    lag, own, punctual, both, is_timed, is_covered, covers_own = _spans(reference, hypothesis, clock)
    hypothesis = less_lag(reference, hypothesis, lag)
    ours, theirs = reference, hypothesis
    if covered := [task for task in tasks if is_covered[task.sequence]]:
        candidates.add(_graphs(*timing.within_spans(reference, hypothesis, both)), covered)
    if apart := [task for task in tasks if not is_covered[task.sequence]]:
        is_apart = np.zeros(reference.recordings, bool)
        is_apart[[task.sequence for task in apart]] = True
        ours = reference.with_fields(is_apart[reference.recording], **reference.own_placing(reference.origins))
        placing = hypothesis.placing(clock.middle, clock.span, reference.origins)
        theirs = hypothesis.with_fields(is_apart[hypothesis.recording], **placing)
        candidates.add(_graphs(*timing.within_spans(ours, theirs, _with_margin(clock.span))), apart)
    is_late = np.bincount(hypothesis.recording, lag != 0, reference.recordings) > 0
    # The times as written are tried too, so that the result is never worse than with a collar.
    for spans, is_untried, first in ((punctual, ~is_covered, True), (own, is_late & ~covers_own, False)):
        if untried := [task for task in tasks if is_timed[task.sequence] and is_untried[task.sequence]]:
            speakers, streams = _graphs(*timing.within_spans(reference, hypothesis, spans))
            hopeful = [
                Task(each, said)
                for each, said in untried
                if could_cost(streams[each], speakers.take(np.array(said)), costs, candidates.least_cost(each))
            ]
            candidates.add((speakers, streams), hopeful, first)
    return selection._replace(reference=ours, hypothesis=theirs)


def _holds_words_back(hypothesis: Tokens) -> Flags:
    """For each recording, whether a segment lies within another of its label, so that its words come out of time."""
    tokens = hypothesis.in_time_order
    said = hypothesis.anchor[tokens.values]
    return tokens.counts(running_maximum(said, tokens.owner) - said > MARGIN) > 0


def _has_two_orders(hypothesis: Tokens) -> Flags:
    """Where two labels' segments overlap, their words may have been said in turn, or one segment after the other."""
    by_time = hypothesis.in_time_order
    return by_time.counts(by_time.values != hypothesis.in_order_of_onset.values) > 0


def align_with_untimed_reference(selection: Selection, options: WordOptions) -> list[list[Path]]:
    """The plain alignment, in whichever of the hypothesis's two orders is cheaper."""
    reference, hypothesis = selection.sides
    found = align_in_order(reference, hypothesis, options)
    if twice := np.flatnonzero(_has_two_orders(hypothesis)).tolist():
        candidates = _Candidates(reference, hypothesis, options)
        candidates.keep(twice, [found[recording] for recording in twice])
        by_onset = hypothesis.graphs(hypothesis.in_order_of_onset)
        candidates.add_plain(reference.graphs(reference.in_time_order), by_onset, twice)
        for recording in twice:
            found[recording] = candidates.best(recording)
    return found


def align_without_collar(selection: Selection, options: WordOptions) -> tuple[Selection, list[list[Path]]]:
    """The reference must have times. The selection comes back on the clock that was used."""
    reference, hypothesis = selection.sides
    speakers, streams = _graphs(reference, hypothesis)
    has_two_orders = _has_two_orders(hypothesis).tolist()
    plain, reordered, overlapping = list[Task](), list[Task](), list[Task]()
    for task, nodes in zip(selection.groups()[2], streams.sizes.tolist(), strict=True):
        if len(task.streams) > 1 and nodes > 1:
            overlapping.append(task)
        else:
            (reordered if task.streams and has_two_orders[task.sequence] else plain).append(task)
    alignments = align(speakers, streams, plain, options) if plain else []
    found = {task.sequence: paths for task, paths in zip(plain, alignments, strict=True)}
    if overlapping or reordered:
        candidates = _Candidates(reference, hypothesis, options)
        candidates.add((speakers, streams), reordered)
        on_its_clock = _searched(selection, overlapping, candidates) if overlapping else selection
        is_tangled = _holds_words_back(hypothesis).tolist()
        if tangled := [task for task in overlapping if is_tangled[task.sequence] and has_two_orders[task.sequence]]:
            _searched(selection._replace(hypothesis=hypothesis.segment_by_segment()), tangled, candidates)
        selection = on_its_clock
        segments = reference.graphs(reference.in_order_of_onset)
        candidates.add_plain(segments, streams, list(candidates.found))
        if twice := [recording for recording in candidates.found if has_two_orders[recording]]:
            candidates.add_plain(segments, hypothesis.graphs(hypothesis.in_order_of_onset), twice)
        found |= {recording: candidates.best(recording) for recording in candidates.found}
    return selection, [found[recording] for recording in range(len(found))]
