"""Putting hypothesis words on the reference's clock by what they say, whatever times they carry."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from rapidfuzz.distance import Levenshtein

from rtscore.align.graph import Streams
from rtscore.align.paths import readings
from rtscore.align.ragged import Ragged, edges_by
from rtscore.metrics.words.edits import unpaired_as_jiwer
from rtscore.metrics.words.tokens.tokenising import Tokens
from rtscore.model.arrays import changes
from rtscore.model.times import SECOND, Floats, Integers, Intervals

# How far a word may lie from where it seems to be.
MARGIN = 2 * SECOND
# A lag is the median over this many phrases in a row. One that is this far from it was said at another time.
_PHRASES, _COINCIDENCE = 15, 10 * SECOND
# So many phrases may come nearer to their segments under a wrong lag.
_BY_CHANCE = 4
# Words share their segment's time evenly, which can pass for a lag as small as this.
LEAST_LAG = SECOND // 4


class Placing(NamedTuple):
    """For each hypothesis token, when it was probably said, and the segments that it was probably said in."""

    middle: Integers
    span: Intervals


def _shortest_reading(side: Tokens, streams: Streams) -> Streams:
    if side.words.code.min(initial=0) >= 0:
        return streams
    graphs = side.graphs(streams)
    return side.by_recording(graphs.values["token"][readings(graphs)].astype(np.int64))


def _plain_errors(reference: Tokens, ours: Streams, hypothesis: Tokens, theirs: Streams) -> Integers:
    said = _shortest_reading(reference, ours).looked_up(reference.nodes["word"]).lists()
    heard = _shortest_reading(hypothesis, theirs).looked_up(hypothesis.nodes["word"]).lists()
    pairs = zip(said, heard, strict=True)
    return np.array([Levenshtein.distance(one, other, score_hint=len(one) // 4) for one, other in pairs])


def _best_plain_alignment(reference: Tokens, hypothesis: Tokens) -> tuple[Streams, Integers]:
    """The hypothesis's tokens in order, and each one's partner in the reference, or -1.

    Where people talk at once, a system writes either segment after segment or word by word. Both are tried.
    """
    by_onset = _plain_errors(reference, reference.in_order_of_onset, hypothesis, hypothesis.in_order_of_onset)
    is_by_time = _plain_errors(reference, reference.in_time_order, hypothesis, hypothesis.in_time_order) < by_onset

    def in_best_order(side: Tokens) -> Streams:
        timed, whole = side.in_time_order, side.in_order_of_onset
        return Ragged(np.where(is_by_time[timed.owner], timed.values, whole.values), timed.edges)

    tokens = in_best_order(hypothesis)
    said, heard = _shortest_reading(reference, in_best_order(reference)), _shortest_reading(hypothesis, tokens)
    is_deleted, is_inserted = unpaired_as_jiwer(
        said.looked_up(reference.nodes["word"]), heard.looked_up(hypothesis.nodes["word"])
    )
    partner = np.full(len(hypothesis.words), -1)
    partner[heard.values[~is_inserted]] = said.values[~is_deleted]
    return tokens, partner[tokens.values]


def on_reference_clock(reference: Tokens, hypothesis: Tokens) -> Placing:
    """A word is where its partner in a plain alignment is, or else between its neighbours' partners."""
    tokens, partners = _best_plain_alignment(reference, hypothesis)
    # In a recording that has no pairs, it is where the reference's first token is.
    before = edges_by(reference.recording, reference.recordings).clip(max=len(reference.words) - 1)[
        hypothesis.recording
    ]
    after, paired = before.copy(), np.flatnonzero(partners >= 0)
    edges = paired.searchsorted(tokens.edges)
    places = np.flatnonzero((edges[:-1] < edges[1:])[tokens.owner])
    first, last = edges[tokens.owner[places]], edges[tokens.owner[places] + 1] - 1
    before[tokens.values[places]] = partners[paired[np.maximum(paired.searchsorted(places, side="right") - 1, first)]]
    after[tokens.values[places]] = partners[paired[np.minimum(paired.searchsorted(places), last)]]
    start, end = reference.segment_start, reference.segment_end
    return Placing(
        (reference.anchor[before] + reference.anchor[after]) >> 1,
        Intervals(np.minimum(start[before], start[after]), np.maximum(end[before], end[after])),
    )


def _shared_phrases(reference: Tokens, hypothesis: Tokens) -> tuple[Integers, Integers]:
    """Each side's tokens, in three rows, of the runs that both say once in a recording, as the reference goes."""
    phrases, keys = [], []
    for side in (reference, hypothesis):
        tokens, recording = (streams := _shortest_reading(side, side.in_order_of_onset)).values, streams.owner
        at, words = np.flatnonzero(recording[:-2] == recording[2:]), side.nodes["word"][tokens].astype(np.int64)
        phrases.append(tokens[at + np.arange(3)[:, None]])
        keys.append([recording[at] << 32 | words[at], words[at + 1] << 32 | words[at + 2]])
    columns = np.concatenate(keys, axis=1)
    order = np.lexsort(columns)
    runs = np.flatnonzero(changes(*columns[:, order]))
    twice = runs[np.diff(runs, append=len(order)) == 2]
    ours, theirs = order[twice], order[twice + 1] - phrases[0].shape[1]
    shared = np.flatnonzero((ours < phrases[0].shape[1]) & (theirs >= 0))
    shared = shared[ours[shared].argsort()]
    return phrases[0][:, ours[shared]], phrases[1][:, theirs[shared]]


def _gaps(reference: Tokens, ours: Integers, hypothesis: Tokens, theirs: Integers, lag: Integers | int) -> Integers:
    """Between the segments of pairs of tokens, less the lag. It is negative where they overlap."""
    return np.maximum(
        hypothesis.segment_start[theirs] - lag - reference.segment_end[ours],
        reference.segment_start[ours] - hypothesis.segment_end[theirs] + lag,
    )


def _lag_of(reference: Tokens, hypothesis: Tokens, ours: Integers, theirs: Integers) -> Integers:
    """How late each hypothesis token is, by the middle tokens of the shared phrases around it.

    A plain alignment would not do here: it scatters an excerpt's words over a hypothesis of the whole recording.
    """
    size = reference.recordings
    lag, recording = hypothesis.anchor[theirs] - reference.anchor[ours], reference.recording[ours]
    shared = Ragged(lag, edges_by(recording, size))
    chosen, overall = np.flatnonzero(shared.sizes >= _PHRASES), shared.medians().astype(np.int64)
    # A lag that holds throughout shows however small it is. One that holds in places must clear the segments.
    overall[np.abs(overall) <= LEAST_LAG] = 0
    gap = _gaps(reference, ours, hypothesis, theirs, overall[recording])
    found, tokens = np.zeros(len(hypothesis.words), np.int64), edges_by(hypothesis.recording, size)
    for each in chosen[((overall != 0) | (shared.counts(gap > MARGIN) > 0))[chosen]].tolist():
        own, heard = (slice(*edges[each : each + 2]) for edges in (shared.edges, tokens))
        times = hypothesis.anchor[theirs[own]]
        found[heard] = _lag_at(hypothesis.anchor[heard], times, lag[own], gap[own], overall[each])
    return found


def _lag_at(asked: Integers, times: Integers, lag: Integers, gap: Integers, overall: int) -> Floats:
    """In one recording, from its shared phrases."""
    usual_lag, usual_gap = (
        np.median(sliding_window_view(np.pad(each, _PHRASES // 2, "reflect"), _PHRASES), axis=1) for each in (lag, gap)
    )
    genuine = np.flatnonzero(np.abs(lag - usual_lag) < _COINCIDENCE)
    if 2 * len(genuine) < len(lag):
        return np.zeros(len(asked))
    genuine = genuine[np.argsort(times[genuine], kind="stable")]
    lags = np.where(usual_gap > MARGIN, usual_lag, overall)[genuine]
    return np.asarray(np.interp(asked, times[genuine], lags))


def _drift(hypothesis: Tokens, lags: Streams, times: Integers) -> Integers:
    """For each token, the lag on the line through the medians of its recording's first and last half of the phrases."""
    halves = np.insert(lags.edges, np.arange(1, len(lags.edges)), lags.edges[:-1] + lags.sizes // 2)
    (early, late), (first, last) = (
        Ragged(each, halves).medians().reshape(-1, 2).T[:, hypothesis.recording] for each in (lags.values, times)
    )
    is_known = (lags.sizes > 1)[hypothesis.recording] & (last > first)
    rate = (late - early) / np.where(is_known, last - first, 1)
    return np.where(is_known, early + rate * (hypothesis.anchor - first), 0).astype(np.int64)


def lag_for_ties(reference: Tokens, hypothesis: Tokens) -> Integers:
    """For each token. It is 0 in a recording unless it brings most shared phrases that it moves nearer their segments.

    A few phrases will do, since the times as written are always tried too.
    """
    ours, theirs = _shared_phrases(reference, hypothesis)
    # A phrase that joins two turns may have been pieced together from their echoes.
    is_whole = np.ptp(hypothesis.anchor[theirs] - reference.anchor[ours], axis=0) < SECOND
    ours, theirs = ours[1, is_whole], theirs[1, is_whole]
    said, heard, recording = reference.anchor[ours], hypothesis.anchor[theirs], reference.recording[ours]
    shared = Ragged(heard - said, edges_by(recording, reference.recordings))
    of_few = np.where(shared.sizes < _PHRASES, shared.medians(), 0).astype(np.int64)[hypothesis.recording]
    # So few phrases cannot tell a small lag from imprecise times.
    of_few[np.abs(of_few) <= 2 * LEAST_LAG] = 0
    our_start, our_end = reference.segment_start[ours], reference.segment_end[ours]
    their_start, their_end = hypothesis.segment_start[theirs], hypothesis.segment_end[theirs]

    def misfit(lag: Integers) -> Integers:
        """How far the word of the shorter segment, whose time is the surer, lies outside the longer."""
        outside = np.where(
            our_end - our_start >= their_end - their_start,
            np.maximum(our_start - (heard - lag), (heard - lag) - our_end),
            np.maximum(their_start - (said + lag), (said + lag) - their_end),
        )
        return np.asarray(outside.clip(min=0))

    best: Integers = np.zeros(len(hypothesis.words), np.int64)
    steady, drifting = _lag_of(reference, hypothesis, ours, theirs) + of_few, _drift(hypothesis, shared, heard)
    for lag, margin in ((steady, 0), (drifting, _BY_CHANCE)):
        change = misfit(lag[theirs]) - misfit(best[theirs])
        is_better = shared.counts(change < 0) > 3 * shared.counts(change > 0) + margin
        best = np.where(is_better[hypothesis.recording], lag, best)
    return best


def less_lag(reference: Tokens, hypothesis: Tokens, lag: Integers) -> Tokens:
    """The hypothesis, with the times that settle ties put back by the lag."""
    if not lag.any():
        return hypothesis
    spans = Intervals(hypothesis.segment_start - lag, hypothesis.segment_end - lag)
    return hypothesis.with_fields(lag != 0, **hypothesis.placing(hypothesis.anchor - lag, spans, reference.origins))


def when_said(reference: Tokens, hypothesis: Tokens) -> Integers:
    """Each hypothesis token's middle on the reference's clock, for choosing words by time.

    A right word goes with the word that it matches, if that lies near its own time less its lag. So a choice does not
    part the two. Any other word goes by that time.
    """
    ours, theirs = _shared_phrases(reference, hypothesis)
    lag = _lag_of(reference, hypothesis, ours[1], theirs[1])
    stream, partners = _best_plain_alignment(reference, hypothesis)
    tokens = stream.values
    is_right = (partners >= 0) & (reference.nodes["word"][partners] == hypothesis.nodes["word"][tokens])
    tokens, partners = tokens[is_right], partners[is_right]
    gap = _gaps(reference, partners, hypothesis, tokens, lag[tokens])
    middle = hypothesis.anchor - lag
    middle[tokens[gap <= MARGIN]] = reference.anchor[partners[gap <= MARGIN]]
    # A set of alternatives stays together.
    return np.asarray(middle[hypothesis.block_starts()])
