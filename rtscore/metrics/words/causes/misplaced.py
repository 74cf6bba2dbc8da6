"""Wrong words that the hypothesis does have, at another time or from another speaker."""

import math
from collections.abc import Sequence

import numpy as np

from rtscore.metrics.words.blocks import Whole
from rtscore.metrics.words.causes.moved_turns import moved_turns
from rtscore.metrics.words.causes.sides import ANY_STREAM, Side
from rtscore.metrics.words.causes.written import Written
from rtscore.metrics.words.conventions import Grouping
from rtscore.model.arrays import changes
from rtscore.model.times import FOREVER, SECOND, Flags, Integers, microseconds

# By the number of words in a phrase, how far away its twin may be. Short phrases recur by chance.
_REACH = {4: FOREVER, 3: 30 * SECOND, 2: 10 * SECOND, 1: 2 * SECOND}
# Without times, a word is taken to last so long. The file may not be in spoken order, so three words reach anywhere.
_WORD, _UNTIMED_REACH = 4 * SECOND // 10, _REACH | {3: FOREVER}
# A word that is farther than this from its twin needs company: so many words of its speaker, itself among them,
# that stand within so many words of it and are as far from their twins, give or take the same time.
_ANYWAY, _COMPANY, _AROUND = 3 * SECOND, 5, 8
# Times within a segment are estimates, so an utterance that lies nearer than this has not moved.
_LEAST_LAG = 3 * SECOND // 2
# So many words at either end of an utterance are its edges.
_EDGE = 2
# Short turns such as `yeah ok` often recur by chance, so they count only where timing has this share of the errors.
_NOT_BY_CHANCE = 0.5
_HASH = 1_000_003


def _phrases(side: Side, free: Flags, size: int) -> tuple[Integers, Integers]:
    """The first row and a hash of each phrase in which at least half of the words are free, and of its recording."""
    first = np.arange(max(len(side) - size + 1, 0))
    before = np.append(0, free.cumsum())
    first = first[
        (side.stream[first] == side.stream[first + size - 1]) & (2 * (before[first + size] - before[first]) >= size)
    ]
    key = side.place[first]
    for offset in range(size):
        key = key * _HASH + side.word[first + offset]
    return first, key


def _is_whole_row(side: Side, first: Integers, size: int) -> Flags:
    row = np.concatenate(([-1], side.words.row[side.token], [-1]))
    return np.asarray((row[first] != row[first + 1]) & (row[first + size] != row[first + size + 1]))


def _nearest(keys: Integers, times: Integers, other_keys: Integers, other_times: Integers) -> Integers:
    """For each key, the nearest in time of the others that are equal to it, or -1."""
    every_key, every_time = np.append(keys, other_keys), np.append(times, other_times)
    order = np.lexsort((every_time, every_key))
    is_other = order >= len(keys)
    others, ours = np.append(order[is_other] - len(keys), -1), order[~is_other]
    following = is_other.cumsum()[~is_other]
    before, after = others[following - 1], others[following]
    since, until = (
        np.where((each >= 0) & (other_keys[each] == keys[ours]), np.abs(other_times[each] - times[ours]), FOREVER)
        for each in (before, after)
    )
    nearest = np.empty(len(keys), np.int64)
    nearest[ours] = np.where(np.minimum(since, until) == FOREVER, -1, np.where(since <= until, before, after))
    return nearest


def _twins(
    ours: Side, theirs: Side, free: list[Flags], times: list[Integers], reach: dict[int, int], per_word: int
) -> tuple[Integers, Integers]:
    """Rows of each side that are the same word, one to one. Longer phrases pair first, and leave the `free` rows.

    Within a phrase, a word has its twin even if the alignment paired one of the two with another word by chance.
    """
    our_free, their_free = free
    twin, is_taken = np.full(len(ours), -1), np.zeros(len(theirs), bool)
    for size, farthest in reach.items():
        (first, keys), (other, other_keys) = _phrases(ours, our_free, size), _phrases(theirs, their_free, size)
        if size < per_word:
            # So few letters recur by chance, unless they are all of a turn.
            is_whole = _is_whole_row(ours, first, size)
            first, keys = first[is_whole], keys[is_whole]
            is_wanted = np.isin(other_keys, keys)
            other, other_keys = other[is_wanted], other_keys[is_wanted]
        if not (len(first) and len(other)):
            continue
        nearest = _nearest(keys, times[0][first], other_keys, times[1][other])
        first, other = first[nearest >= 0], other[nearest[nearest >= 0]]
        apart = np.abs(times[0][first] - times[1][other])
        kept = np.flatnonzero(apart <= farthest)
        kept = kept[np.argsort(apart[kept], kind="stable")]
        said, heard = (np.add.outer(each[kept], np.arange(size)).ravel() for each in (first, other))
        is_open = (our_free[said] | their_free[heard]) & (twin[said] < 0) & ~is_taken[heard]
        is_open &= ours.word[said] == theirs.word[heard]
        said, heard = said[is_open], heard[is_open]
        once = np.sort(np.unique(said, return_index=True)[1])
        once = once[np.unique(heard[once], return_index=True)[1]]
        twin[said[once]], is_taken[heard[once]] = heard[once], True
        our_free[said[once]] = their_free[heard[once]] = False
    return np.flatnonzero(twin >= 0), twin[twin >= 0]


def _has_company(ours: Side, said: Integers, heard: Integers, lag: Integers, counts: Flags, per_word: int) -> Flags:
    """Common phrases recur by chance, but words that were really moved were moved together.

    `said` rises, and only twins that `counts` marks are company.
    """
    company = counts.astype(np.int64)
    for by in range(1, min(_AROUND * per_word + 1, len(said))):
        is_beside = (said[by:] - said[:-by] <= _AROUND * per_word) & (ours.stream[said[by:]] == ours.stream[said[:-by]])
        together = is_beside & (np.abs(lag[by:] - lag[:-by]) <= _ANYWAY) & (heard[by:] > heard[:-by])
        company[by:] += together & counts[:-by]
        company[:-by] += together & counts[by:]
    return company >= _COMPANY * per_word


def _carried_along(
    ours: Side, theirs: Side, free: list[Flags], times: list[Integers], said: Integers, lag: Integers, per_word: int
) -> tuple[Integers, Integers]:
    """More twins, near the `said` that moved by `lag`. A word alone will do if it moved as far."""
    rows = np.flatnonzero(free[0])
    nearest = _nearest(ours.place[rows], times[0][rows], ours.place[said], times[0][said])
    is_near = (nearest >= 0) & (np.abs(times[0][said[nearest]] - times[0][rows]) <= _ANYWAY)
    near, expected = np.zeros(len(ours), bool), times[0].copy()
    near[rows[is_near]] = True
    expected[rows[is_near]] += lag[nearest[is_near]]
    return _twins(ours, theirs, [near, free[1]], [expected, times[1]], {1: _REACH[1]}, 1)


def _strays(side: Side, rows: Integers, streams: Integers) -> Flags:
    """Whether these words were aligned with other streams than those."""
    assert side.reach is not None
    return np.asarray((side.reach.partner[rows] != ANY_STREAM) & (side.reach.partner[rows] != streams))


def _in_order_of_rows(side: Side) -> tuple[Integers, Integers]:
    """The side's words as they stand in the file, whoever says them, and how many of its recording precede each."""
    order = np.lexsort((side.token, side.words.row[side.token], side.place))
    return order, np.arange(len(side)) - side.place[order].searchsorted(side.place[order])


def _estimated_times(ours: Side, theirs: Side, steps: int, per_word: int) -> list[Integers]:
    """Our words follow each other at a steady pace, and theirs go on so from the last of them that are right."""
    (our_order, our_count), (order, count) = _in_order_of_rows(ours), _in_order_of_rows(theirs)
    said, heard = np.zeros((2, steps), np.int64)
    said[ours.step[our_order]] = our_count
    step, is_right = theirs.step[order], ~theirs.is_wrong[order]
    ahead = said[step] - count
    # A word alone may be right by chance, far from its place.
    is_sure = is_right & np.roll(is_right, per_word) & (ahead == np.roll(ahead, per_word)) & (count >= per_word)
    last = np.maximum.accumulate(np.arange(len(order)) * (is_sure | (count == 0)))
    heard[step] = count + np.where(is_sure, ahead, 0)[last]
    return [each * _WORD // per_word for each in (said[ours.step], heard[theirs.step])]


def _is_at_an_edge(side: Side, per_word: int) -> Flags:
    """Of its utterance, where another of its speaker's follows or goes before."""
    utterance = side.words.rows.utterance_of_row()[side.words.row[side.token]]
    edges, rows = np.flatnonzero(changes(utterance) & ~changes(side.stream)), np.arange(len(side))
    return edges.searchsorted(rows - _EDGE * per_word, "right") < edges.searchsorted(rows + _EDGE * per_word, "right")


def _in_moved_turns(written: Sequence[Written], free: Flags, collar: int) -> Flags:
    """By step, in two rows: those that are sure, and all. From another speaker, a word that is near is not late."""
    *twins, is_sure = moved_turns(written, free, max(collar // 2, _LEAST_LAG))
    ours, theirs = (each.side for each in written)
    said, heard = (side.first[rows] for side, rows in zip(written, twins, strict=True))
    apart = np.abs(ours.words.midpoints(ours.token[said]) - theirs.words.midpoints(theirs.token[heard]))
    is_other = _strays(ours, said, theirs.stream[heard]) | _strays(theirs, heard, ours.stream[said])
    is_late, steps = ~is_other | (apart > max(collar, _ANYWAY)), np.zeros((2, len(free)), bool)
    for own, chosen in zip(steps, (is_late & is_sure, is_late), strict=True):
        for side, rows in zip(written, twins, strict=True):
            own[side.steps_of(np.bincount(rows[chosen], minlength=len(side)) > 0)] = True
    return steps


def misplaced(whole: Whole, written: Sequence[Written], free: Flags, per_word: int) -> tuple[Flags, Flags]:
    """Among the `free` steps, those with a word that is only mistimed, and those with one of the wrong speaker."""
    (ours, theirs), options, place = (each.side for each in written), whole.words.options, whole.recording
    is_timed = ours.is_timed and theirs.is_timed
    has_collar = is_timed and options.collar not in (None, math.inf)
    has_groups = is_timed and options.groups is not Grouping.NONE
    timing, speakers = np.zeros((2, len(free)), bool)
    if ours.reach is None:
        return timing, speakers
    if is_timed:
        times, reach = [side.words.midpoints(side.token) for side in (ours, theirs)], _REACH
    else:
        times, reach = _estimated_times(ours, theirs, len(free), per_word), _UNTIMED_REACH
    reach = {size * per_word: far for size, far in reach.items()}
    reach |= dict.fromkeys(range(per_word - 1, 1, -1), _REACH[1])
    said, heard = _twins(ours, theirs, [free[ours.step], free[theirs.step]], times, reach, per_word)
    if is_timed:
        is_far = np.abs(lag := times[1][heard] - times[0][said]) > _ANYWAY
        both_wrong = free[ours.step[said]] & free[theirs.step[heard]]
        is_moved = ~is_far | _has_company(ours, said, heard, lag, both_wrong, per_word)
        said, heard, lag, is_far = said[is_moved], heard[is_moved], lag[is_moved], is_far[is_moved]
        if is_far.any():
            left = [free[ours.step], free[theirs.step]]
            left[0][said] = left[1][heard] = False
            more = _carried_along(ours, theirs, left, times, said[is_far], lag[is_far], per_word)
            said, heard = np.append(said, more[0]), np.append(heard, more[1])
    apart = np.abs(times[1][heard] - times[0][said])
    is_other = _strays(ours, said, theirs.stream[heard]) | _strays(theirs, heard, ours.stream[said])
    is_late = ~is_other & has_groups
    if has_collar:
        # Words' times within a segment are estimates, so half the collar will do where the speaker is right.
        # Where it is not, a wider collar would not help a word that is near.
        collar = microseconds(options.collar or 0)
        is_late = apart > np.where(is_other, max(collar, _ANYWAY), collar / 2)
    for steps, chosen in ((timing, is_late), (speakers, is_other & ~is_late)):
        steps[ours.step[said[chosen]]] = steps[theirs.step[heard[chosen]]] = True
    if has_collar or has_groups:
        sure, likely = _in_moved_turns(written, free, microseconds(options.collar or 0) if has_collar else 0)
        # Two turns of one speaker that cross in time put their edges out of order.
        crossed = ~is_other & free[ours.step[said]] & free[theirs.step[heard]] & _is_at_an_edge(ours, per_word)[said]
        likely[ours.step[said[crossed]]] = likely[theirs.step[heard[crossed]]] = True
        is_common = np.bincount(place, (timing | likely) & free) >= _NOT_BY_CHANCE * np.bincount(place, free)
        timing |= sure | (likely & is_common[place])
    return timing, speakers
