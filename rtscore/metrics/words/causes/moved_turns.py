"""Utterances that the hypothesis has whole, at another time. Other words may stand between theirs, as in a CTM."""

import numpy as np

from rtscore.metrics.words.causes.sides import Side
from rtscore.model.arrays import changes, ranges
from rtscore.model.times import SECOND, Flags, Floats, Integers

_FARTHEST, _MOST_EACH_WAY = 30 * SECOND, 16
# The words of one utterance have lags within two such bins.
_BIN = SECOND
_BINS = 2 * _FARTHEST // _BIN + 2
_WHOLE = 0.9
_MILLISECOND = SECOND // 1000


def _same_words(ours: Side, rows: Integers, theirs: Side, times: list[Integers]) -> tuple[Integers, Integers]:
    """Each of these rows of ours, once for each of theirs that has its word not too far away."""
    kinds = np.append(ours.place[rows] << 32 | ours.word[rows], theirs.place << 32 | theirs.word)
    when = np.append(times[0][rows], times[1]) // _MILLISECOND
    when, reach = when - when.min(), _FARTHEST // _MILLISECOND - 1
    keys = np.unique(kinds, return_inverse=True)[1] * (when.max() + 2 * reach) + when
    order = keys[len(rows) :].argsort(kind="stable")
    first, at, last = (keys[len(rows) :][order].searchsorted(keys[: len(rows)] + by) for by in (-reach, 0, reach))
    first, last = np.maximum(first, at - _MOST_EACH_WAY), np.minimum(last, at + _MOST_EACH_WAY)
    heard, owner = ranges(first, last - first)
    return rows[owner], order[heard]


def _at_best_lag(utterance: Integers, said: Integers, lag: Integers) -> Integers:
    """Those of the pairs whose lag suits most words of their utterance. Among equals, the least lag is best."""
    pair, window = np.tile(np.arange(len(said)), 2), np.add.outer([0, 1], (lag + _FARTHEST) // _BIN).ravel()
    key = utterance[said[pair]] * _BINS + window
    order = np.lexsort((said[pair], key))
    pair, key = pair[order], key[order]
    first = np.flatnonzero(changes(key))
    words = np.add.reduceat(changes(key, said[pair]), first, dtype=np.int64)
    ranked = first[np.lexsort((np.abs(key[first] % _BINS - _FARTHEST // _BIN), -words, key[first] // _BINS))]
    return pair[np.isin(key, key[ranked[changes(key[ranked] // _BINS)]])]


def _moved_as_far(
    ours: Side, theirs: Side, free: list[Flags], times: list[Integers], moved: Integers, lags: Floats
) -> tuple[Integers, Integers]:
    """One word recurs by chance, so it counts only at the lag of a longer utterance in its recording."""

    said, heard = _same_words(ours, np.flatnonzero(free[0]), theirs, times)
    # Each recording's lags lie clear of the others'.
    asked = ours.place[said] * 4 * _FARTHEST + times[1][heard] - times[0][said]
    known = np.sort(ours.place[moved] * 4 * _FARTHEST + lags)
    is_same = free[1][heard] & (known.searchsorted(asked - _BIN) < known.searchsorted(asked + _BIN))
    return said[is_same], heard[is_same]


def moved_turns(
    ours: Side, theirs: Side, free: list[Flags], times: list[Integers], least_lag: int
) -> tuple[Integers, Integers]:
    """Rows of each side that are the same word."""
    utterance = ours.words.rows.utterance_of_row()[ours.words.row[ours.token]].astype(np.int64)
    size = np.bincount(utterance)
    rows = np.flatnonzero(((np.bincount(utterance, free[0]) > 0) & (size > 1))[utterance])
    said, heard = _same_words(ours, rows, theirs, times) if len(rows) and free[1].any() else (rows[:0], rows[:0])
    # Only a lag at which some wrong words meet is worth trying.
    is_wanted = np.isin(utterance[said], utterance[said[free[0][said] & free[1][heard]]])
    if not is_wanted.any():
        return rows[:0], rows[:0]
    said, heard = said[is_wanted], heard[is_wanted]
    kept = _at_best_lag(utterance, said, times[1][heard] - times[0][said])
    said, heard = said[kept], heard[kept]
    own = utterance[said]

    def how_many(side_rows: Integers, is_counted: Flags) -> Integers:
        pairs = np.unique(own[is_counted] << 32 | side_rows[is_counted])
        return np.bincount(pairs >> 32, minlength=len(size))

    every = np.ones(len(said), bool)
    is_whole = np.minimum(how_many(said, every), how_many(heard, every)) >= _WHOLE * size
    # Words that are right there are somebody else's.
    is_whole &= 2 * how_many(heard, free[1][heard]) >= np.bincount(utterance, free[0])
    is_whole &= how_many(ours.word[said], every) > 1
    lag = np.bincount(own, times[1][heard] - times[0][said], len(size)) / np.bincount(own, minlength=len(size)).clip(1)
    # One that is on time is wrong on both sides if another of its speaker's has moved past it.
    is_whole &= (np.abs(lag) > least_lag) | (2 * how_many(said, free[0][said] & free[1][heard]) > size)
    is_moved = is_whole[own] & (np.abs(lag[own]) > least_lag)
    is_short = (np.bincount(utterance, changes(utterance, ours.word)) == 1)[utterance]
    more = _moved_as_far(ours, theirs, [free[0] & is_short, free[1]], times, said[is_moved], lag[own[is_moved]])
    return np.append(said[is_whole[own]], more[0]), np.append(heard[is_whole[own]], more[1])
