"""Utterances that the hypothesis has whole, at another time. Other words may stand between theirs, as in a CTM."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rtscore.metrics.words.causes.written import Written
from rtscore.model.arrays import changes, ranges
from rtscore.model.table import Labels
from rtscore.model.times import SECOND, Flags, Floats, Integers

_FARTHEST, _MOST_EACH_WAY = 60 * SECOND, 16
# The words of one utterance have lags within two such bins.
_BIN = SECOND
_BINS = 2 * _FARTHEST // _BIN + 2
# Nearly all of an utterance must recur. Most of it will do, if that is so many words that are wrong on both sides.
_NEARLY_ALL, _MOST, _ENOUGH = 0.9, 0.6, 3
# So many such words do not recur by chance.
_BEYOND_CHANCE = 5
_MILLISECOND = SECOND // 1000


class Twins(NamedTuple):
    """Rows of each side that are the same word."""

    said: Integers
    heard: Integers
    is_sure: Flags


class _Words(NamedTuple):
    place: Integers
    # Its number among the words of both sides.
    word: Integers
    time: Integers
    step: Integers
    is_free: Flags


def _words_of(sides: Sequence[Written], free: Flags) -> list[_Words]:
    shared = Labels.of([*sides[0].text.names, *sides[1].text.names]).codes.astype(np.int64)
    return [
        _Words(
            side.place,
            numbers[side.text.codes],
            side.side.words.midpoints(side.side.token[side.first]),
            side.step,
            np.bincount(side.of_row, free[side.side.step], len(side)) > 0,
        )
        for side, numbers in zip(sides, np.split(shared, [len(sides[0].text.names)]), strict=True)
    ]


def _same_words(ours: _Words, rows: Integers, theirs: _Words) -> tuple[Integers, Integers]:
    """Each of these rows of ours, once for each of theirs that has its word not too far away."""
    kinds = np.append(ours.place[rows] << 32 | ours.word[rows], theirs.place << 32 | theirs.word)
    when = np.append(ours.time[rows], theirs.time) // _MILLISECOND
    when, reach = when - when.min(), _FARTHEST // _MILLISECOND - 1
    asked, keys = np.split(np.unique(kinds, return_inverse=True)[1] * (when.max() + 2 * reach) + when, [len(rows)])
    order = keys.argsort(kind="stable")
    first, at, last = (keys[order].searchsorted(asked + by) for by in (-reach, 0, reach))
    first, last = np.maximum(first, at - _MOST_EACH_WAY), np.minimum(last, at + _MOST_EACH_WAY)
    heard, owner = ranges(first, last - first)
    return rows[owner], order[heard]


def _at_best_lag(utterance: Integers, said: Integers, lag: Integers, is_open: Flags) -> Integers:
    """Those of the pairs whose lag suits most words of their utterance. Among equals, the least lag is best.

    A pair counts double if it `is_open`: if the hypothesis's word is not another's right partner.
    """
    pair, window = np.tile(np.arange(len(said)), 2), np.add.outer([0, 1], (lag + _FARTHEST) // _BIN).ravel()
    key = utterance[said[pair]] * _BINS + window
    order = np.lexsort((~is_open[pair], said[pair], key))
    pair, key = pair[order], key[order]
    first = np.flatnonzero(changes(key))
    votes = np.add.reduceat(changes(key, said[pair]) * (1 + is_open[pair]), first)
    ranked = first[np.lexsort((np.abs(key[first] % _BINS - _FARTHEST // _BIN), -votes, key[first] // _BINS))]
    return pair[np.isin(key, key[ranked[changes(key[ranked] // _BINS)]])]


def _moved_as_far(
    ours: _Words, rows: Integers, theirs: _Words, moved: Integers, lags: Floats
) -> tuple[Integers, Integers]:
    """One word recurs by chance, so it counts only at the lag of a longer utterance in its recording."""
    said, heard = _same_words(ours, rows, theirs)
    # Each recording's lags lie clear of the others'.
    asked = ours.place[said] * 4 * _FARTHEST + theirs.time[heard] - ours.time[said]
    known = np.sort(ours.place[moved] * 4 * _FARTHEST + lags)
    is_same = theirs.is_free[heard] & (known.searchsorted(asked - _BIN) < known.searchsorted(asked + _BIN))
    return said[is_same], heard[is_same]


def moved_turns(sides: Sequence[Written], free: Flags, least_lag: int) -> Twins:
    """`free` is by step."""
    ours, theirs = _words_of(sides, free)
    nothing = Twins(ours.step[:0], ours.step[:0], ours.is_free[:0])
    if not (ours.is_free.any() and theirs.is_free.any()):
        return nothing
    utterance = sides[0].side.words.rows.utterance_of_row()[sides[0].row].astype(np.int64)
    size, wrong = np.bincount(utterance), np.bincount(utterance, ours.is_free)
    is_one_word = (np.bincount(utterance, changes(utterance, ours.word)) == 1)[utterance]
    said, heard = _same_words(ours, np.flatnonzero((wrong > 0)[utterance] & ~is_one_word), theirs)
    # Only an utterance whose wrong words meet some of theirs is worth trying.
    is_wanted = np.isin(utterance[said], utterance[said[ours.is_free[said] & theirs.is_free[heard]]])
    if not is_wanted.any():
        return nothing
    said, heard = said[is_wanted], heard[is_wanted]
    is_open = theirs.is_free[heard] | (ours.step[said] == theirs.step[heard])
    kept = _at_best_lag(utterance, said, theirs.time[heard] - ours.time[said], is_open)
    said, heard, own = said[kept], heard[kept], utterance[said[kept]]

    def how_many(values: Integers, is_counted: Flags | slice = slice(None)) -> Integers:
        """Distinct ones, by utterance."""
        return np.bincount(np.unique(own[is_counted] << 32 | values[is_counted]) >> 32, minlength=len(size))

    lag = np.bincount(own, theirs.time[heard] - ours.time[said], len(size)) / np.bincount(
        own, minlength=len(size)
    ).clip(1)
    found, is_far = np.minimum(how_many(said), how_many(heard)), np.abs(lag) > least_lag
    wrong_on_both = how_many(said, ours.is_free[said] & theirs.is_free[heard])
    is_whole = (found >= _NEARLY_ALL * size) | (is_far & (found >= _MOST * size) & (wrong_on_both >= _ENOUGH))
    # Words that are right there are somebody else's.
    is_whole &= 2 * how_many(heard, theirs.is_free[heard]) >= np.minimum(wrong, found)
    # One that is on time is wrong on both sides if another of its speaker's has moved past it.
    is_whole &= is_far | (2 * wrong_on_both > size)
    is_moved = (is_whole & is_far)[own]
    more = _moved_as_far(ours, np.flatnonzero(ours.is_free & is_one_word), theirs, said[is_moved], lag[own[is_moved]])
    said, heard, own = (each[is_whole[own]] for each in (said, heard, own))
    is_sure = (found >= _NEARLY_ALL * size) & (wrong_on_both >= _BEYOND_CHANCE)
    return Twins(np.append(said, more[0]), np.append(heard, more[1]), np.pad(is_sure[own], (0, len(more[0]))))
