"""Which errors come of two labels that are swapped, of one label for two people, and of two labels for one person."""

from typing import NamedTuple

import numpy as np

from rtscore.metrics.diarization.causes.runs import Cells, Errors, Runs, spells
from rtscore.metrics.diarization.causes.why import SHORT_TURN
from rtscore.metrics.diarization.cells import sorting_order, sums_by
from rtscore.metrics.diarization.sweep import Speech, Sweep, running_total
from rtscore.model.arrays import changes, numbered, resorted, run_starts
from rtscore.model.times import Flags, Floats, Integers

# A merge is not blamed for a split that is so many times its size.
_LOPSIDED = 10
# What time in overlap weighs beside time alone.
_TIE_BREAK = 2.0**-20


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
    onsets, offsets = (resorted(np.append(-1, side.speaker << 32 | edge)) for edge in (side.first, side.last))
    asked = speaker << 32 | cell
    return np.asarray(offsets[onsets.searchsorted(asked, side="right") - 1] > asked)


def _are_swapped(errors: Errors, lender: Integers, is_long: Flags, finds: Integers) -> Flags:
    """In each, a person has the label of a `lender`. Has the lender theirs too, before either has their own again?

    Short turns alone, which often go to whoever spoke before, make no swap.
    """
    one, other = spells(errors.reference, errors.cell, finds), spells(lender, errors.cell, finds)
    group = numbered(np.minimum(one, other) << 32 | np.maximum(one, other))
    has = np.zeros((3, len(group)), bool)
    for row, chosen in zip(has, (one < other, one > other, is_long), strict=True):
        row[group[np.flatnonzero(chosen)]] = True
    return np.asarray((has[0] & has[1] & has[2])[group])


def _coincide(sweep: Sweep, shared: Integers) -> Flags:
    """Whether the time that is `shared` in each right meeting is over nine tenths of both its turns."""
    sides = zip((sweep.reference, sweep.hypothesis), sweep.mapped_meetings.turns, strict=True)
    ours, theirs = (sweep.times[side.last[turn]] - sweep.times[side.first[turn]] for side, turn in sides)
    return np.asarray(shared > 0.9 * np.maximum(ours, theirs))


class MixUps(NamedTuple):
    """By error. A person's host is the wrong label that has most of their speech."""

    swapped: Flags
    merged: Flags
    # A split that comes of a merge, though its own person is not the one who was merged.
    absorbed: Flags
    split: Flags
    # Missed while the host is busy, in a turn or of a person that goes to the host: one label cannot speak twice.
    hidden: Flags
    # The same, or in any turn that is missed whole: it would look no different if it had gone to the host.
    may_be_hidden: Flags


def mix_ups(sweep: Sweep, cells: Cells, said: Runs, errors: Errors) -> MixUps:
    """Who is who was settled within the evaluated region, and so is who stands in for whom."""
    right, ours, theirs, time = sweep.mapped_meetings, errors.reference, errors.hypothesis, sweep.evaluated[errors.cell]
    label, owner = (np.full(len(side.names) + 1, -1) for side in (sweep.reference, sweep.hypothesis))
    label[right.reference], owner[right.hypothesis] = right.hypothesis, right.reference
    people, labels, is_alone = len(label), len(owner), cells.talkers == 1
    elapsed = sweep.elapsed_evaluated, running_total(sweep.evaluated * is_alone)
    shared, shared_alone = (each[right.last] - each[right.first] for each in elapsed)
    our_right, their_right = sums_by(right.reference, shared, people), sums_by(right.hypothesis, shared, labels)
    # In overlap a label is right about people by chance, so only their time alone shows that they have it.
    right_alone = sums_by(right.reference, shared_alone, people)
    # Or else turns that are all but the same as the label's, if those are over a third of the turns that meet.
    has_label = (right_alone > 0) | (sums_by(right.reference, 3 * _coincide(sweep, shared) - 1, people) > 0)
    found, is_found = np.flatnonzero(shared_alone), np.zeros(len(sweep.reference.first) + 1, bool)
    finds, is_found[right.turns[0][found]] = np.sort(right.reference[found] << 32 | right.first[found]), True

    confused, swapped = (ours >= 0) & (theirs >= 0), np.zeros(len(ours), bool)
    is_at_edge = said.is_late & is_found[said.turn]
    rows = np.flatnonzero(confused & (time > 0) & has_label[owner][theirs] & ~is_at_edge[errors.run])
    swapped[rows] = _are_swapped(errors.take(rows), owner[theirs[rows]], ~said.is_short[errors.run[rows]], finds)
    confused &= ~swapped

    rows = np.flatnonzero(confused)
    wronged, reported, in_all, alone = _by_pair(ours[rows], theirs[rows], time[rows], is_alone[errors.cell[rows]])
    host = _rivals(wronged, reported, alone + _TIE_BREAK * in_all, right_alone + _TIE_BREAK * our_right, their_right)
    guest = _rivals(reported, wronged, in_all, their_right, our_right)
    keeps_most = our_right > sums_by(wronged, in_all, people)
    # A label that has most of its own person, and not only in short turns, is nobody's second one.
    is_own = keeps_most & (np.bincount(right.reference[shared_alone >= SHORT_TURN], minlength=people) > 0)
    is_second = guest.has_most & (guest.time > 2 * their_right) & ~is_own[owner]
    under_second = confused & is_second[theirs] & (guest.speaker[theirs] == ours)

    # Short turns often go to whoever spoke before. Alone they make no split, unless there are labels to spare,
    # and no merge, unless it is with somebody who is split.
    in_long = rows[~said.is_short[errors.run[rows]]]
    has_spare = sweep.speakers_by_recording(sweep.hypothesis) > sweep.speakers_by_recording(sweep.reference)
    could_split = np.append(has_spare[sweep.hypothesis.recording], False)
    could_split[theirs[in_long]] = True
    split, could_merge = under_second & could_split[theirs], np.zeros(people, bool)
    could_merge[ours[in_long]] = True
    is_merged = host.has_most & (could_merge | np.isin(owner[host.speaker], ours[split]))
    # A spare label that is mapped to somebody by chance is not theirs.
    is_merged[:-1] &= has_label[owner[host.speaker[:-1]]] | ~has_spare[sweep.reference.recording]

    with_host, goes_to_host = confused & (host.speaker[ours] == theirs), is_merged[said.speaker]
    goes_to_host[errors.run[with_host | swapped]] = True
    host_of_run = host.speaker[said.speaker]
    host_of_run[errors.run[swapped]] = theirs[swapped]
    could_go = goes_to_host | ((said.neighbours == 0) & (host_of_run >= 0))
    rows = np.flatnonzero(may_be_hidden := (theirs < 0) & could_go[errors.run])
    may_be_hidden[rows] = _speaks(sweep.hypothesis, host_of_run[errors.run[rows]], errors.cell[rows])
    hidden = may_be_hidden & goes_to_host[errors.run]
    merged = (with_host | hidden) & is_merged[ours]

    # Where most of A goes to B's label, that label may be mapped to A, and then A's own looks like a second one.
    taken = sums_by(host.speaker[ours[merged]], time[merged], labels)[label]
    is_crossed = confused & is_merged[owner][theirs] & (host.speaker[owner][theirs] == label[ours])
    under_second = (under_second | is_crossed) & ~merged
    split_off = sums_by(ours[under_second], time[under_second], people)
    is_absorbed = split_off < np.where(keeps_most, _LOPSIDED * taken, taken)
    return MixUps(swapped, merged, under_second & is_absorbed[ours], split & ~merged, hidden, may_be_hidden)
