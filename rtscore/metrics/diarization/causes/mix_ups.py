"""Which errors come of one label for two people, and which of two labels for one person."""

from typing import NamedTuple

import numpy as np

from rtscore.metrics.diarization.cells import sorting_order
from rtscore.metrics.diarization.sweep import Speech, Sweep, running_total
from rtscore.metrics.ledger import changes
from rtscore.model.arrays import run_starts
from rtscore.model.times import Flags, Floats, Integers

# Two labels are swapped if the time of each person under each is at least a tenth of the confusion.
_LOPSIDED = 10


class _Rivals(NamedTuple):
    """For each speaker of one side, the other side's with whom they are most confused, or -1. The last is nobody."""

    speaker: Integers
    time: Floats
    # Whether that is over half of their paired time.
    has_most: Flags


def _rivals(own: Integers, other: Integers, time: Integers, own_right: Floats, other_right: Floats) -> _Rivals:
    """Each pair of `own` and `other` is confused for `time`, and each side's speakers are right for so long."""
    order = np.lexsort((other, -time, own))
    most = order[changes(own[order])]
    rival, longest = np.full(len(own_right), -1), np.zeros(len(own_right))
    rival[own[most]], longest[own[most]] = other[most], time[most]
    is_most = 2 * longest > np.bincount(own, time, len(own_right)) + own_right
    # The rival must be right about somebody, or else the two are only misnamed.
    return _Rivals(rival, longest, is_most & (other_right[rival] > 0))


def _by_pair(ours: Integers, theirs: Integers, time: Integers) -> tuple[Integers, Integers, Integers]:
    """Each distinct pair of speakers, and all of its time."""
    order = sorting_order(pair := ours * (theirs.max(initial=0) + 1) + theirs)
    first = run_starts(pair[order])
    return ours[order[first]], theirs[order[first]], np.add.reduceat(time[order], first)


def _speaks(side: Speech, speaker: Integers, cell: Integers) -> Flags:
    """Whether each speaker is in a turn at each cell."""
    onsets, offsets = (np.sort(np.append(side.speaker << 32 | edge, -1)) for edge in (side.first, side.last))
    asked = speaker << 32 | cell
    return np.asarray(offsets[onsets.searchsorted(asked, side="right") - 1] > asked)


class MixUps(NamedTuple):
    """By error. A person's host is the wrong label that has most of their speech."""

    merged: Flags
    # A split that comes of a merge, though its own person is not the one who was merged.
    absorbed: Flags
    split: Flags
    with_host: Flags
    # Missed while the host is reported: one label cannot speak twice where two people talk at once.
    hidden: Flags


def mix_ups(
    sweep: Sweep, mapped: Integers, talkers: Integers, cell: Integers, ours: Integers, theirs: Integers
) -> MixUps:
    """Each error has a cell and each side's speaker, or -1. `mapped` are the sweep's meetings that are right."""
    first, last = sweep.meetings.first[mapped], sweep.meetings.last[mapped]
    person, partner = sweep.meetings.reference[mapped], sweep.meetings.hypothesis[mapped]
    label, owner = (np.full(len(side.names) + 1, -1) for side in (sweep.reference, sweep.hypothesis))
    label[person], owner[partner] = partner, person

    def total(speaker: Integers, times: Integers, like: Integers) -> Floats:
        return np.asarray(np.bincount(speaker, times, len(like)), float)

    # Who is who was settled within the evaluated region, and so is who stands in for whom.
    time, shared = sweep.evaluated[cell], sweep.elapsed_evaluated[last] - sweep.elapsed_evaluated[first]
    our_right, their_right = total(person, shared, label), total(partner, shared, owner)
    confused = (ours >= 0) & (theirs >= 0)
    rows = np.flatnonzero(confused)
    wronged, reported, how_long = _by_pair(ours[rows], theirs[rows], time[rows])
    host = _rivals(wronged, reported, how_long, our_right, their_right)
    guest = _rivals(reported, wronged, how_long, their_right, our_right)
    with_host, hidden = confused & (host.speaker[ours] == theirs), (theirs < 0) & (host.time > 0)[ours]
    rows = np.flatnonzero(hidden)
    hidden[rows] = is_hidden = _speaks(sweep.hypothesis, host.speaker[ours[rows]], cell[rows])
    is_merged = host.has_most & (host.time + total(ours[rows], time[rows] * is_hidden, label) > 2 * our_right)
    is_second = guest.has_most & (guest.time > 2 * their_right)
    if not (is_merged.any() or is_second.any()):
        none = np.zeros(len(cell), bool)
        return MixUps(none, none, none, with_host, hidden)

    # In overlap a label is right about people by chance, so only their time alone shows that it covers them.
    alone, other = running_total(sweep.evaluated * (talkers == 1)), owner[host.speaker]
    kept = total(person, alone[last] - alone[first], label)
    least = np.minimum.reduce([host.time[other], kept[other], kept])
    is_swapped = (host.speaker[other] == label) & (_LOPSIDED * least >= host.time)
    in_merge = (is_merged & ~is_swapped)[ours]
    merged = with_host & in_merge
    split = confused & is_second[theirs] & (guest.speaker[theirs] == ours) & ~(with_host & is_swapped[ours])
    # Where most of A goes to B's label, that label may be mapped to A, and then A's own looks like a second one.
    taken, strayed = total(theirs[merged], time[merged], owner), total(ours[split], time[split], label)
    merged |= hidden & in_merge
    return MixUps(merged, split & (strayed < taken[label])[ours] & ~merged, split, with_host, hidden)
