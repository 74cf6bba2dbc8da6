"""When a word was said. A hypothesis's own time for it tells that better than its share of a reference's segment."""

import numpy as np
from numpy.typing import NDArray

from rtscore.model.alignment import Alignment, Words
from rtscore.model.times import SECOND, UNTIMED, Flags, Intervals
from rtscore.model.transcript import Kind

# A partner that lies further than this outside a word's segment does not say when the word was said.
_NEAR = 2 * SECOND
# Nobody says so many tokens in a row at such a pace.
_CRAMPED_RUN, _SHORTEST = 5, SECOND // 10


def or_zero(spans: Intervals) -> Intervals:
    return Intervals(*(np.where(each == UNTIMED, 0, each) for each in spans))


def spans_of(words: Words, tokens: NDArray[np.integer]) -> Intervals:
    """0 where there is no token, or it has no time."""
    return or_zero(Intervals(*(np.append(each, 0)[tokens] for each in (words.start, words.end))))


def has_own_times(words: Words, tokens: NDArray[np.integer]) -> Flags:
    is_own = (words.rows.kind[words.row] == Kind.WORD) & (words.start != UNTIMED)
    return np.asarray(np.append(is_own, False)[tokens])


def _when_said(alignment: Alignment) -> Intervals:
    """For each reference token. One that has only a share of its segment takes the times of its partner, or without
    one a share of what lies between the partners of its neighbours."""
    ours, theirs = alignment.reference_words, alignment.hypothesis_words
    tokens, is_timed = np.arange(len(ours)), "times" in ours.rows.facts
    partner = np.full(len(ours) + 1, -1)
    partner[alignment.reference] = alignment.hypothesis
    own, heard = spans_of(ours, tokens), spans_of(theirs, partner[:-1])
    is_known = has_own_times(theirs, partner[:-1])
    if is_timed:
        row, opens, closes = ours.row, ours.rows.start[ours.row], ours.rows.end[ours.row]
        is_known &= (heard.end > opens - _NEAR) & (heard.start < closes + _NEAR)
    else:
        row, opens, closes = (np.full(len(ours), each) for each in (0, theirs.start.min(), theirs.end.max()))
    first, last = np.diff(row, prepend=-1) != 0, np.diff(row, append=-1) != 0

    def shares(is_anchor: Flags) -> Intervals:
        """Each token lies in a run between anchors, from `left` to `right`."""
        left = np.maximum.accumulate(np.where(first | np.roll(is_anchor, 1), tokens, 0))
        right = np.minimum.accumulate(np.where(last | np.roll(is_anchor, -1), tokens, len(ours))[::-1])[::-1]
        low = np.where(first[left], opens, heard.end[left - 1])
        high = np.where(last[right], closes, np.append(heard.start, 0)[right + 1])
        each = (high - low).clip(0) // (right - left + 1)
        return Intervals(low + each * (tokens - left), low + each * (tokens - left + 1))

    shared = shares(is_known)
    # Where a passage would not fit between two partners, one of them is paired by chance.
    is_cramped = ~is_known & (shared.end - shared.start < _SHORTEST)
    in_passage = np.convolve(is_cramped, np.ones(_CRAMPED_RUN))[: len(ours)] == _CRAMPED_RUN
    if (next_is_chance := np.roll(in_passage, 1) & is_known & ~first).any():
        run = np.cumsum(is_known)
        shared = shares(is_known & ~next_is_chance & ~np.isin(run, run[in_passage]))
    cases = [has_own_times(ours, tokens), is_known]
    return Intervals(*(np.select(cases, [own[at], heard[at]], shared[at]) for at in (0, 1)))


def either(condition: Flags, chosen: Intervals, other: Intervals) -> Intervals:
    return Intervals(np.where(condition, chosen.start, other.start), np.where(condition, chosen.end, other.end))


def when_said_by_step(alignment: Alignment) -> Intervals:
    """0 at a step without a reference word."""
    return Intervals(*(np.append(each, 0)[alignment.reference] for each in _when_said(alignment)))


def best_times(alignment: Alignment, times: Intervals) -> Intervals:
    """The steps' `times`, made better where only the hypothesis has times for its words."""
    ours, theirs = (words.rows for words, _ in alignment.sides())
    if Kind.SEGMENT not in ours.kinds or Kind.WORD not in theirs.kinds or "times" not in ours.facts & theirs.facts:
        return times
    return either(alignment.reference >= 0, when_said_by_step(alignment), times)
