"""Which errors come of two labels that are swapped, of one label for two people, and of two labels for one person."""

from typing import NamedTuple

import numpy as np

from rtscore.metrics.diarization.causes.runs import spells
from rtscore.metrics.diarization.cells import sorting_order
from rtscore.metrics.diarization.sweep import Speech, Sweep, running_total
from rtscore.metrics.ledger import changes
from rtscore.model.arrays import run_starts
from rtscore.model.times import Flags, Floats, Integers

# A merge is not blamed for a split that is so many times its size.
_LOPSIDED = 10
_IN_OVERLAP = 2.0**-20


class Errors(NamedTuple):
    """Each has a cell, and each side's speaker or -1."""

    cell: Integers
    reference: Integers
    hypothesis: Integers


class _Right(NamedTuple):
    """The runs of cells in which a person has their own label."""

    person: Integers
    label: Integers
    first: Integers
    last: Integers


class _Rivals(NamedTuple):
    """For each speaker of one side, the other side's with whom they are most confused, or -1. The last is nobody."""

    speaker: Integers
    time: Floats
    # Whether that is over half of their paired time.
    has_most: Flags


def _rivals(own: Integers, other: Integers, time: Floats, own_right: Floats, other_right: Floats) -> _Rivals:
    """Each pair of `own` and `other` is confused for `time`, and each side's speakers are right for so long."""
    order = np.lexsort((other, -time, own))
    most = order[changes(own[order])]
    rival, longest = np.full(len(own_right), -1), np.zeros(len(own_right))
    rival[own[most]], longest[own[most]] = other[most], time[most]
    is_most = 2 * longest > np.bincount(own, time, len(own_right)) + own_right
    # The rival must be right about somebody, or else the two are only misnamed.
    return _Rivals(rival, longest, is_most & (other_right[rival] > 0))


def _by_pair(
    ours: Integers, theirs: Integers, time: Integers, is_alone: Flags
) -> tuple[Integers, Integers, Floats, Floats]:
    """Each distinct pair of speakers, all of its time, and its time alone."""
    order = sorting_order(pair := ours * (theirs.max(initial=0) + 1) + theirs)
    first = run_starts(pair[order])
    in_all, alone = (np.add.reduceat(each[order], first).astype(float) for each in (time, time * is_alone))
    return ours[order[first]], theirs[order[first]], in_all, alone


def _speaks(side: Speech, speaker: Integers, cell: Integers) -> Flags:
    """Whether each speaker is in a turn at each cell."""
    onsets, offsets = (np.sort(np.append(side.speaker << 32 | edge, -1)) for edge in (side.first, side.last))
    asked = speaker << 32 | cell
    return np.asarray(offsets[onsets.searchsorted(asked, side="right") - 1] > asked)


def _are_swapped(cell: Integers, wronged: Integers, lender: Integers, finds: Integers) -> Flags:
    """A person has the label of `lender`. Does the lender have theirs too, before either has their own again?"""
    one, other = spells(wronged, cell, finds), spells(lender, cell, finds)
    lent, returned = one << 32 | other, np.sort(np.append(other << 32 | one, -1))
    return np.asarray(returned[returned.searchsorted(lent, side="right") - 1] == lent)


class MixUps(NamedTuple):
    """By error. A person's host is the wrong label that has most of their speech."""

    swapped: Flags
    merged: Flags
    # A split that comes of a merge, though its own person is not the one who was merged.
    absorbed: Flags
    split: Flags
    with_host: Flags
    # Missed while the host is reported: one label cannot speak twice where two people talk at once.
    hidden: Flags


def mix_ups(sweep: Sweep, mapped: Integers, talkers: Integers, errors: Errors) -> MixUps:
    """`mapped` are the sweep's meetings that are right."""
    (cell, ours, theirs), meetings = errors, sweep.meetings
    right = _Right(*(each[mapped] for each in (meetings.reference, meetings.hypothesis, meetings.first, meetings.last)))
    label, owner = (np.full(len(side.names) + 1, -1) for side in (sweep.reference, sweep.hypothesis))
    label[right.person], owner[right.label] = right.label, right.person

    def total(speaker: Integers, times: Integers, like: Integers) -> Floats:
        return np.asarray(np.bincount(speaker, times, len(like)), float)

    # Who is who was settled within the evaluated region, and so is who stands in for whom. In overlap a label is
    # right about people by chance, so that time only breaks ties.
    is_alone = talkers == 1
    alone, elapsed = running_total(sweep.evaluated * is_alone), sweep.elapsed_evaluated
    right_alone, shared = (each[right.last] - each[right.first] for each in (alone, elapsed))
    confused, swapped = (ours >= 0) & (theirs >= 0), np.zeros(len(cell), bool)
    finds = np.sort((right.person << 32 | right.first)[right_alone > 0])
    kept = total(right.person, right_alone, label)
    rows = np.flatnonzero(confused)
    rows = rows[(kept[owner] > 0)[theirs[rows]]]
    swapped[rows] = _are_swapped(cell[rows], ours[rows], owner[theirs[rows]], finds)
    confused &= ~swapped

    time, rows = sweep.evaluated[cell], np.flatnonzero(confused)
    our_right, their_right = total(right.person, shared, label), total(right.label, shared, owner)
    wronged, reported, in_all, by_themselves = _by_pair(ours[rows], theirs[rows], time[rows], is_alone[cell[rows]])
    host = _rivals(wronged, reported, by_themselves + _IN_OVERLAP * in_all, kept + _IN_OVERLAP * our_right, their_right)
    guest = _rivals(reported, wronged, in_all, their_right, our_right)
    with_host, hidden = confused & (host.speaker[ours] == theirs), (theirs < 0) & (host.time > 0)[ours]
    rows = np.flatnonzero(hidden)
    hidden[rows] = _speaks(sweep.hypothesis, host.speaker[ours[rows]], cell[rows])
    in_merge, is_second = host.has_most[ours], guest.has_most & (guest.time > 2 * their_right)
    merged = (with_host | hidden) & in_merge
    split = confused & is_second[theirs] & (guest.speaker[theirs] == ours) & ~merged

    # Where most of A goes to B's label, that label may be mapped to A, and then A's own looks like a second one.
    taken = total(host.speaker[ours[merged]], time[merged], owner)[label]
    strayed = total(ours[split], time[split], label)
    keeps_most = our_right > total(wronged, in_all, label)
    is_absorbed = strayed < np.where(keeps_most, _LOPSIDED * taken, taken)
    return MixUps(swapped, merged, split & is_absorbed[ours], split, with_host, hidden)
