"""Whole passages that a system leaves out or makes up."""

import numpy as np

from rtscore.metrics.words.blocks import Clock
from rtscore.metrics.words.causes.sides import Side
from rtscore.model.arrays import changes, ranges
from rtscore.model.causes import Faults
from rtscore.model.times import SECOND, UNTIMED, Flags, Integers

PASSAGE = 5
# A loop says the same few words at least this often, and has at least twice `PASSAGE` words.
_LONGEST_PERIOD, _REPEATS = 8, 3
# The words of running speech are seldom farther apart than this.
_PACE = 6 * SECOND // 10


def _in_long_runs(stream: Integers, chosen: Flags, excused: Flags, per_word: int) -> Flags:
    """Those chosen in runs within a stream that are long enough, and of which at most half is excused."""
    found, rows = np.zeros(len(chosen), bool), np.flatnonzero(chosen)
    run = changes(rows - np.arange(len(rows)), stream[rows]).cumsum()
    length = np.bincount(run)
    found[rows] = ((length >= PASSAGE * per_word) & (2 * np.bincount(run, excused[rows]) <= length))[run]
    return found


def paired_by_chance(side: Side, unpaired: Flags, per_word: int) -> Flags:
    """Rows in gaps of up to a word between unpaired ones, if unpaired rows nearby have the same tokens.

    The alignment could as well have paired those, and left the passage whole.
    """
    found, rows = np.zeros(len(side), bool), np.flatnonzero(unpaired)
    size = np.diff(rows) - 1
    gaps = np.flatnonzero((size > 0) & (size <= per_word))
    within, gap = ranges(rows[gaps] + 1, size[gaps])
    recurs, reach = np.zeros(len(within), bool), 2 * PASSAGE * per_word
    for by in range(-reach, reach + 1):
        other = (within + by).clip(0, len(side) - 1)
        recurs |= (
            unpaired[other] & (side.word[other] == side.word[within]) & (side.stream[other] == side.stream[within])
        )
    # A letter or two are all but sure to find a partner, if only in somebody else's words.
    found[within] = ((np.bincount(gap, ~recurs | side.is_wrong[within]) == 0) | (2 * size[gaps] <= per_word))[gap]
    return found


def _said_meanwhile(side: Side, unpaired: Flags) -> Flags:
    """Where people share a stream: right rows between `unpaired` steps that follow each other at the pace of speech."""
    found, rows = np.zeros(len(side), bool), np.flatnonzero(unpaired[side.step])
    if side.is_timed and "speakers" not in side.words.rows.facts:
        gaps = np.flatnonzero(np.diff(side.words.midpoints(side.token[rows])) <= _PACE)
        found[ranges(rows[gaps] + 1, np.diff(rows)[gaps] - 1)[0]] = True
    return found & ~side.is_wrong


def _passages(side: Side, place: Integers, unpaired: Flags, excused: Flags, skipped: Flags, per_word: int) -> Flags:
    """Runs of `unpaired` steps: of one speaker whatever others say meanwhile, or of anybody. `skipped` is by row."""
    found = _in_long_runs(place, unpaired, excused, per_word)
    rows = np.flatnonzero(~skipped & ~paired_by_chance(side, unpaired[side.step], per_word))
    steps = side.step[rows]
    found[steps[_in_long_runs(side.stream[rows], unpaired[steps], excused[steps], per_word)]] = True
    return found


def invented(side: Side, place: Integers, inserted: Flags, per_word: int) -> Flags:
    return _passages(side, place, inserted, np.zeros(len(place), bool), _said_meanwhile(side, inserted), per_word)


def dropped(side: Side, place: Integers, deleted: Flags, drowned: Flags, per_word: int) -> Flags:
    return _passages(side, place, deleted, drowned, np.zeros(len(side), bool), per_word)


def is_one_sided(other: Side, place: Integers) -> Flags:
    """The steps of recordings in which the other side has no words at all."""
    return np.isin(place, other.place[changes(other.place)], invert=True)


def of_unheard_people(side: Side, deleted: Flags, is_easy: Flags, per_word: int) -> Flags:
    """The `deleted` steps of people of whose easy words, a passage or more, over four in five are deleted."""
    found = np.zeros(len(deleted), bool)
    if len(side) and "speakers" in side.words.rows.facts:
        person = np.unique(side.place << 32 | side.speaker, return_inverse=True)[1]
        easy, gone = (np.bincount(person, each[side.step]) for each in (is_easy, is_easy & deleted))
        found[side.step] = ((gone >= PASSAGE * per_word) & (5 * gone > 4 * easy))[person]
    return found & deleted


def is_near_words(place: Integers, times: Integers, side: Side, clock: Clock) -> Flags:
    """Whether this side has words within a second both before and after each time. Without times: any at all."""
    if not side.is_timed:
        return ~is_one_sided(side, place)
    spoken = np.sort(clock.time(side.place, side.words.midpoints(side.token)))
    before, now, after = (spoken.searchsorted(clock.time(place, times + each)) for each in (-SECOND, 0, SECOND))
    return np.asarray((before < now) & (now < after))


def loops(side: Side, steps: int, per_word: int) -> Flags:
    """The steps of words that say the same thing over and over, where most of them are wrong."""
    found = np.zeros(steps, bool)
    for period in range(1, min(_LONGEST_PERIOD * per_word + 1, len(side))):
        repeats = np.flatnonzero(side.word[period:] == side.word[:-period])
        repeats = repeats[side.stream[repeats + period] == side.stream[repeats]]
        opens = np.flatnonzero(changes(repeats - np.arange(len(repeats))))
        first = repeats[opens]
        last = first + np.diff(opens, append=len(repeats)) + period
        is_long = last - first >= max(_REPEATS * period, 2 * PASSAGE * per_word)
        for start, end in zip(first[is_long].tolist(), last[is_long].tolist(), strict=True):
            found[side.step[start:end]] |= side.is_wrong[start:end].mean() > 0.5
    return found


def joined_across_speakers(part: Integers, steps: Integers, faults: Faults, gap: int) -> Integers:
    """A passage may run from a speaker into the next. Each step has the number of its speaker's `part` of one."""
    leader, links = list(range(part.max() + 1)), list[tuple[int, int]]()
    for order in (steps.argsort(), np.lexsort((faults.start, faults.cause, faults.place))):
        one, other = order[:-1], order[1:]
        apart = np.maximum(faults.start[other] - faults.end[one], faults.start[one] - faults.end[other])
        # Parts meet in the alignment, or else in time, where speakers take turns.
        is_next = np.diff(steps[order]) == 1
        meet = np.where(is_next, apart <= gap, (apart <= _PACE) & (faults.start[one] != UNTIMED))
        meet &= ~changes(faults.place[order], faults.cause[order])[1:] & (part[one] != part[other])
        links += zip(part[one[meet]].tolist(), part[other[meet]].tolist(), strict=True)

    def first_of(number: int) -> int:
        while leader[number] != number:
            number = leader[number]
        return number

    for first, second in links:
        leader[first_of(second)] = first_of(first)
    return np.array(list(map(first_of, range(len(leader)))))[part]
