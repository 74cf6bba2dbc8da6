"""The steps of a sweep, as functions of arrays. Cell i runs from times[i] to times[i + 1].

They keep to the part of NumPy that Numba knows, since `few_turns.py` compiles them as they stand.
"""

from math import frexp
from typing import NamedTuple

import numpy as np

from rtscore.model.arrays import ranges
from rtscore.model.times import FOREVER, Flags, Floats, Integers, Intervals

_GAP, _ZERO = np.ones(1, np.bool_), np.zeros(1, np.int64)
_MIXER = 0x2545F4914F6CDD1D


class Turns(NamedTuple):
    """One side's turns in order of onset, each speaker's own overlaps merged. A turn covers cells [first, last)."""

    # Speakers are numbered in order of first appearance, so that their names cannot decide a tie.
    speaker: Integers
    first: Integers
    last: Integers
    # 0, unless a speaker's own overlaps count: then layer n is where they have more than n turns at once.
    layer: Integers
    # By speaker: the code that they came with.
    codes: Integers


class Meetings(NamedTuple):
    """Every run of cells [first, last) in which a reference turn and a hypothesis turn are both active."""

    # The two turns' speakers, and their places in each side's `Turns`.
    reference: Integers
    hypothesis: Integers
    turns: tuple[Integers, Integers]
    first: Integers
    last: Integers


def bits_for(count: int) -> int:
    return frexp(count + 1.0)[1]


def sorting_order(values: Integers) -> Integers:
    """Equal values keep their order."""
    bits = bits_for(len(values))
    if len(values) < 200 or values.max() - (least := values.min()) >= 1 << (63 - bits):
        return values.argsort(kind="stable")
    # Sorting many values with their indices in the low bits is several times faster than argsort.
    order: Integers = (values - least) << bits | np.arange(len(values))
    order.sort()
    order &= (1 << bits) - 1
    return order


def lexical_order(keys: tuple[Integers, ...]) -> Integers:
    """By the first key, then by the second, and so on."""
    return np.lexsort(keys[::-1])


def ranks(order: Integers) -> Integers:
    """Where each item stands in an order."""
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order))
    return rank


def running_total(values: Integers) -> Integers:
    """total[i] is the sum of the values before index i."""
    return np.concatenate((_ZERO, values)).cumsum()


def cut(starts: Integers, ends: Integers) -> tuple[Integers, Integers, Integers]:
    """The times of all boundaries, and each start's and each end's own index. Among equal times, starts come first."""
    times = np.concatenate((starts, ends))
    order = sorting_order(times)
    index = ranks(order)
    return times[order] if len(times) else np.zeros(1, np.int64), index[: len(starts)], index[len(starts) :]


def depth(times: Integers, first: Integers, last: Integers) -> Integers:
    """How many of the runs of cells [first, last) cover each cell. No two may share an index."""
    steps = np.zeros(len(times), np.int64)
    steps[first] = 1
    steps[last] = -1
    return steps[:-1].cumsum()


def cut_up(
    turns: Intervals, region: Intervals, is_bounded: bool, excluded: Intervals, forgiven: Intervals
) -> tuple[Integers, Integers, Integers, Integers, Integers]:
    """The times of all boundaries, each turn's cells [first, last), and how long each cell is evaluated and scored.

    Evaluated time is not `excluded`, and lies in the `region` if it `is_bounded`. Scored time is not `forgiven` either.
    """
    times, first, last = cut(
        np.concatenate((turns.start, excluded.start, forgiven.start, region.start)),
        np.concatenate((turns.end, excluded.end, forgiven.end, region.end)),
    )
    spoken = slice(0, len(turns.start))
    left_out = slice(spoken.stop, spoken.stop + len(excluded.start))
    let_off = slice(left_out.stop, left_out.stop + len(forgiven.start))
    evaluated = times[1:] - times[:-1]
    if is_bounded:
        evaluated = evaluated * (depth(times, first[let_off.stop :], last[let_off.stop :]) > 0)
    if len(excluded.start):
        evaluated = evaluated * (depth(times, first[left_out], last[left_out]) == 0)
    scored = evaluated * (depth(times, first[let_off], last[let_off]) == 0) if len(forgiven.start) else evaluated
    return times, first[spoken], last[spoken], evaluated, scored


def between_gaps(is_gap: Flags) -> Flags:
    """With a gap before the first item and one after the last."""
    return np.concatenate((_GAP, is_gap, _GAP))


def merged(onsets: Integers, offsets: Integers) -> tuple[Integers, Integers, Integers]:
    """The union of sorted onsets and offsets, as one layer. It has a gap where an onset passes an offset."""
    apart = between_gaps(onsets[1:] > offsets[:-1])[: len(onsets) + 1]
    onsets = onsets[apart[:-1]]
    return onsets, offsets[apart[1:]], np.zeros(len(onsets), np.int64)


def layered(onsets: Integers, offsets: Integers) -> tuple[Integers, Integers, Integers]:
    """Each sorted onset opens the layer above those that are open, and each offset closes the top one."""
    rank = np.arange(len(onsets))
    opens, closes = rank - np.searchsorted(offsets, onsets), np.searchsorted(onsets, offsets) - rank - 1
    return onsets, offsets[sorting_order(closes)[ranks(sorting_order(opens))]], opens


def turns_of(times: Integers, codes: Integers, first: Integers, last: Integers, count_self_overlap: bool) -> Turns:
    # Sorting a speaker's onsets and offsets apart keeps how many of their turns cover each cell.
    bits = bits_for(len(times))
    onsets, offsets = codes << bits | first, codes << bits | last
    onsets.sort()
    offsets.sort()
    onsets, offsets, layer = layered(onsets, offsets) if count_self_overlap else merged(onsets, offsets)
    codes, first, last = onsets >> bits, onsets & (1 << bits) - 1, offsets & (1 << bits) - 1
    is_new = between_gaps(codes[1:] != codes[:-1])[: len(codes)]
    person, debut = is_new.cumsum() - 1, first[is_new]
    onset = times[debut]
    # Of speakers who begin together, the sum of their turns' ends decides, then a hash, and not the order of rows.
    start, end = times[first] - onset[person], times[last] - onset[person]
    ends = np.minimum(sums_by(person, end, len(debut)), FOREVER).astype(np.int64)
    hashes = sums_by(person, (start * _MIXER + end) * (end | 1) * _MIXER >> 40, len(debut)).astype(np.int64)
    by_appearance, order = lexical_order((onset, ends, hashes, debut)), sorting_order(first)
    return Turns(
        ranks(by_appearance)[person[order]], first[order], last[order], layer[order], codes[is_new][by_appearance]
    )


def sums_by(group: Integers, values: Integers | Floats | Flags, groups: int) -> Floats:
    return np.bincount(group, values, groups).astype(np.float64)


def begun_inside(times: Integers, outer: Turns, inner: Turns) -> tuple[Integers, Integers]:
    """Each inner turn that begins inside an outer one, and beside it that one."""
    begun = np.zeros(len(times), np.int64)
    begun[inner.first] = 1
    begun = begun.cumsum()
    since = begun[outer.first]
    return ranges(since, begun[outer.last] - since)


def meetings_of(times: Integers, reference: Turns, hypothesis: Turns) -> Meetings:
    """Two turns meet when either begins inside the other."""
    later, earlier = begun_inside(times, reference, hypothesis), begun_inside(times, hypothesis, reference)
    ours, theirs = np.concatenate((later[1], earlier[0])), np.concatenate((later[0], earlier[1]))
    return Meetings(
        reference.speaker[ours],
        hypothesis.speaker[theirs],
        (ours, theirs),
        np.maximum(reference.first[ours], hypothesis.first[theirs]),
        np.minimum(reference.last[ours], hypothesis.last[theirs]),
    )


def time_by(group: Integers, first: Integers, last: Integers, elapsed: Integers, groups: int) -> Floats:
    """How long each group's runs of cells last. `elapsed` is a running total of the cells' durations."""
    return sums_by(group, elapsed[last] - elapsed[first], groups)


def are_mapped(meetings: Meetings, reference: Turns, hypothesis: Turns, partner: Integers) -> Flags:
    """`partner` has each reference speaker's hypothesis speaker, or -1."""
    same_layer = reference.layer[meetings.turns[0]] == hypothesis.layer[meetings.turns[1]]
    mapped: Flags = (partner[meetings.reference] == meetings.hypothesis) & same_layer
    return mapped
