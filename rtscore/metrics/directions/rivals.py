"""Tracks that have stamps or a rate of their own. Between its estimates, such a track still competes for talkers."""

from typing import NamedTuple

import numpy as np

from rtscore.metrics.directions.conventions import angle_between
from rtscore.metrics.localization.following import cut_at_empty_rows, spans_of
from rtscore.metrics.localization.paces import Paces
from rtscore.metrics.localization.timeline import Placed, is_named
from rtscore.model.arrays import changes
from rtscore.model.positions import Positions
from rtscore.model.table import ranges
from rtscore.model.times import FOREVER, Flags, Integers, Intervals

# Tracks that point closer together than this many degrees may be one source whose id flickers.
_APART = 20


class Tracks(NamedTuple):
    """For each estimate: the time for which it stands and competes, and whether its track is followed, and steady."""

    spans: Intervals
    reach: Intervals
    is_followed: Flags
    is_steady: Flags


def _have_own_stamps(estimates: Placed, spans: Intervals) -> Flags:
    """Whether each estimate's track falls between another's stamps more often than on one."""
    times, speaker, opens = estimates.time, estimates.speaker, changes(estimates.time)
    is_alone = opens & np.roll(opens, -1)
    present = np.searchsorted(np.sort(spans.start), times, side="right") - np.searchsorted(np.sort(spans.end), times)
    return np.asarray(np.bincount(speaker, is_alone & (present > 1)) > np.bincount(speaker, ~is_alone))[speaker]


def _until_due(estimates: Placed, steps: Integers) -> Intervals:
    """A step each way, or half the way to the track's next. A slow track has not given up a talker before then."""
    order = np.argsort(estimates.track, kind="stable")
    gaps = np.where(changes(estimates.track[order]), FOREVER, np.diff(estimates.time[order], prepend=0))
    before, after = np.empty((2, len(order)), np.int64)
    before[order], after[order] = gaps // 2, np.roll(gaps, -1) // 2
    return Intervals(estimates.time - np.minimum(before, steps - 1), estimates.time + np.minimum(after, steps))


def tracks_of(hypothesis: Positions, estimates: Placed, in_speech: Flags, paces: Paces, steps: Integers) -> Tracks:
    times = estimates.time
    if (estimates.speaker == estimates.speaker[:1]).all():
        return Tracks(Intervals(times, times), Intervals(times, times), np.zeros(len(times), bool), paces.is_steady)
    # The median step, so that a system which gives one id at a time does not seem to give both.
    spans = cut_at_empty_rows(spans_of(estimates, in_speech, int(steps[0]), percentile=50)[0], estimates, hypothesis)
    followed = is_named(hypothesis)[estimates.row] & _have_own_stamps(estimates, spans)
    if (paces.steps != steps).any():
        followed |= paces.is_steady
    # A track that only comes now and then, at the others' stamps, is not there in between.
    lasts = followed | (paces.is_steady & followed.any())
    reach = spans = Intervals(*(np.where(lasts, each, times) for each in spans))
    if (is_slow := paces.steps > steps).any():
        due = cut_at_empty_rows(_until_due(estimates, paces.steps), estimates, hypothesis)
        reach = Intervals(*(np.where(is_slow, far, near) for far, near in zip(due, spans, strict=True)))
    return Tracks(spans, reach, followed, paces.is_steady)


def _is_there(estimates: Placed, spans: Intervals, track: Integers, other: Integers) -> Flags:
    """Whether each track lasts over the time of the estimate beside it."""
    tracks, size, times = estimates.track, len(estimates.time), estimates.time[other]
    order = np.argsort(tracks, kind="stable")
    after = np.searchsorted(tracks[order] * size + order, track * size + other)
    nearest = order[np.clip([after - 1, after], 0, size - 1)]
    return np.asarray(
        ((tracks[nearest] == track) & (spans.start[nearest] <= times) & (times <= spans.end[nearest])).any(0)
    )


def rivals_of(estimates: Placed, tracks: Tracks, members: Integers, first: Integers) -> tuple[Integers, Integers]:
    """The groups that have a rival, and beside each the estimate that stands for it.

    A group is estimates that are given together: the `members` from one `first` to the next, in order of time.
    """
    times, sizes = estimates.time[members[first]], np.diff(first, append=len(members))
    begins, ends = (np.searchsorted(times, each) for each in tracks.reach)
    group, rival = ranges(begins, (ends - begins).clip(0))
    place, index = ranges(first[group], sizes[group])
    member, other, track = members[place], rival[index], estimates.track
    competes = (track[member] != track[other]) & (tracks.is_followed[member] | tracks.is_followed[other])
    near = np.flatnonzero(competes & (angle_between(estimates.position[member], estimates.position[other]) <= _APART))
    # Two steady tracks that run side by side are two, however near.
    are_steady = tracks.is_steady[member[near]] & tracks.is_steady[other[near]]
    competes[near] = are_steady & _is_there(estimates, tracks.reach, track[member[near]], other[near])
    kept = np.bincount(index[~competes], minlength=len(group)) == 0
    return group[kept], rival[kept]
