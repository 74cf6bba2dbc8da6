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
from rtscore.model.times import SECOND, Integers, Intervals

# How far a word may lie from where it seems to be.
MARGIN = 2 * SECOND
# A lag is the median over this many phrases in a row. One that is this far from it was said at another time.
_PHRASES, _COINCIDENCE = 15, 10 * SECOND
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


def _phrases_said_once(side: Tokens) -> dict[tuple[int, ...], int]:
    """Each run of three words that occurs only once, and its middle token."""
    tokens = _shortest_reading(side, side.in_order_of_onset).values
    words = side.nodes["word"][tokens].tolist()
    found: dict[tuple[int, ...], list[int]] = {}
    for index in range(1, len(words) - 1):
        found.setdefault(tuple(words[index - 1 : index + 2]), []).append(int(tokens[index]))
    return {phrase: each[0] for phrase, each in found.items() if len(each) == 1}


def _lag_of(reference: Tokens, hypothesis: Tokens) -> Integers:
    """How late each hypothesis token is, by the phrases around it that both sides say once. 0 where they are on time.

    A plain alignment would not do here: it scatters an excerpt's words over a hypothesis of the whole recording.
    """
    said, heard = _phrases_said_once(reference), _phrases_said_once(hypothesis)
    shared = [(token, heard[phrase]) for phrase, token in said.items() if phrase in heard]
    on_time = np.zeros(len(hypothesis.words), np.int64)
    if len(shared) < _PHRASES:
        return on_time
    ours, theirs = np.array(shared).T
    times = hypothesis.anchor[theirs]
    lag = times - reference.anchor[ours]
    # A lag that holds throughout shows however small it is. One that holds in places must clear the segments.
    overall = median if abs(median := int(np.median(lag))) > LEAST_LAG else 0
    gap = np.maximum(
        hypothesis.segment_start[theirs] - overall - reference.segment_end[ours],
        reference.segment_start[ours] - hypothesis.segment_end[theirs] + overall,
    )
    usual_lag, usual_gap = (
        np.median(sliding_window_view(np.pad(each, _PHRASES // 2, "reflect"), _PHRASES), axis=1) for each in (lag, gap)
    )
    genuine = np.flatnonzero(np.abs(lag - usual_lag) < _COINCIDENCE)
    if 2 * len(genuine) < len(shared):
        return on_time
    genuine = genuine[np.argsort(times[genuine], kind="stable")]
    lags = np.where(usual_gap > MARGIN, usual_lag, overall)[genuine]
    return np.interp(hypothesis.anchor, times[genuine], lags).astype(np.int64)


def when_said(reference: Tokens, hypothesis: Tokens) -> Integers:
    """Each hypothesis token's middle on the reference's clock, for choosing the words of one recording by time.

    A right word goes with the word that it matches, if that lies near its own time less its lag. So a choice does not
    part the two. Any other word goes by that time.
    """
    lag = _lag_of(reference, hypothesis)
    stream, partners = _best_plain_alignment(reference, hypothesis)
    tokens = stream.values
    is_right = (partners >= 0) & (reference.nodes["word"][partners] == hypothesis.nodes["word"][tokens])
    tokens, partners = tokens[is_right], partners[is_right]
    gap = np.maximum(
        (hypothesis.segment_start - lag)[tokens] - reference.segment_end[partners],
        reference.segment_start[partners] - (hypothesis.segment_end - lag)[tokens],
    )
    middle = hypothesis.anchor - lag
    middle[tokens[gap <= MARGIN]] = reference.anchor[partners[gap <= MARGIN]]
    # A set of alternatives stays together.
    return np.asarray(middle[hypothesis.block_starts()])
