"""The default of `track`: each hypothesis track is followed by itself, and its estimates judged at their own times.

A track lasts between estimates up to 1.5 of its steps apart, and for half a step beyond them. At each reference time
in that span, its nearest estimate stands for it. That estimate's distance from a talker is taken at the estimate's
own time. Interpolating the track instead would average its noise away, and charge it for the talker's turning.
"""

import numpy as np

from rtscore.metrics.localization import changeovers, coordinates
from rtscore.metrics.localization.changeovers import Subjects
from rtscore.metrics.localization.grouping import groups_of, ordered
from rtscore.metrics.localization.judgement import uncovered_seconds
from rtscore.metrics.localization.options import PositionOptions
from rtscore.metrics.localization.padding import Promises, padded_promises
from rtscore.metrics.localization.scenes import Encounters, side_of
from rtscore.metrics.localization.steps import ADJACENT, ON_TIME, is_in_time, output_step, slower_steps
from rtscore.metrics.localization.timeline import Placed, Timeline, placed_rows, timeline_of
from rtscore.metrics.localization.unnamed import with_ids
from rtscore.model.arrays import changes
from rtscore.model.pairing import Pair
from rtscore.model.positions import Positions
from rtscore.model.table import ranges
from rtscore.model.times import FOREVER, SECOND, Flags, Floats, Integers, Intervals

# High, so that irregular stamps do not break a track.
_STEP_PERCENTILE = 90
# Following takes many times the memory of its result.
_MOMENTS_AT_ONCE = 1 << 16


def _come_on_time(gaps: Integers, waits: Integers) -> Flags:
    return np.asarray(gaps <= np.maximum(waits[:-1], waits[1:]))


def spans_of(
    estimates: Placed,
    in_speech: Flags,
    reference_step: int,
    percentile: int = _STEP_PERCENTILE,
    padded: Promises | None = None,
) -> tuple[Intervals, Integers]:
    """The time that each estimate stands for, both ends included, and its track's step then."""
    # Estimates without ids share one step. Strays among them would otherwise pass for a slow track.
    ids = groups_of(estimates.speaker)
    slower = [slower_steps(estimates.time[each], in_speech[each], percentile) for each in ids]
    spacings = [np.diff(estimates.time[each])[slow[1:] == 0] for each, slow in zip(ids, slower, strict=True)]
    spacings = [each[each > 0] for each in spacings]
    pooled = np.concatenate([np.empty(0, np.int64), *spacings])
    # A track too short to show a step has the file's.
    usual = output_step(pooled, percentile) or (SECOND if len(pooled) else min(reference_step, SECOND))
    before, after, steps = np.zeros((3, len(estimates.time)), np.int64)
    for own, gaps, slow in zip(ids, spacings, slower, strict=True):
        steps[own] = np.where(slow, slow, output_step(gaps, percentile) or usual)
    for track in groups_of(estimates.track):
        step, gaps = steps[track], np.diff(estimates.time[track])
        lasts = gaps <= ADJACENT * np.maximum(step[:-1], step[1:])
        if padded is not None:
            lasts |= _come_on_time(gaps, padded.waits[track])
        before[track] = np.append(step[0], np.where(lasts, gaps, step[1:])) // 2
        after[track] = np.append(np.where(lasts, gaps, step[:-1]), step[-1]) // 2
    return Intervals(estimates.time - before, estimates.time + after), steps


def _fitted_to_turns(
    spans: Intervals, steps: Integers, times: Integers, subjects: Subjects, timeline: Timeline
) -> Intervals:
    """An estimate that is right at its own time stands for its talker's turn and nothing else.

    So it never becomes a false positive in the pause beside it. It always reaches the reference row that it answers
    to, and an end of the turn that comes before its track's next estimate is due. So no output rate causes misses.
    """
    holds, turns, (moment, subject) = timeline.holds, timeline.turns, subjects
    begins, ends = np.append(turns.start, -FOREVER)[subject], np.append(turns.end - 1, FOREVER)[subject]
    first, last = (np.append(each, FOREVER)[subject] for each in timeline.known(turns))
    in_own_row = (subject >= 0) & (moment >= 0)
    start = np.where(in_own_row, np.minimum(spans.start, holds.start[moment]), spans.start)
    end = np.where(in_own_row, np.maximum(spans.end, holds.end[moment] - 1), spans.end)
    return Intervals(
        np.where((subject >= 0) & is_in_time(times - begins, times - first, steps), begins, np.maximum(start, begins)),
        np.where((subject >= 0) & is_in_time(ends - times, last - times, steps), ends, np.minimum(end, ends)),
    )


def cut_at_empty_rows(
    spans: Intervals, estimates: Placed, hypothesis: Positions, spoken: Intervals | None = None
) -> Intervals:
    """A row without coordinates ends a track halfway to it: the track that it names, or else all of them.

    `spoken` is the first and last stamp of the turn that each estimate is right about. An empty row outside that is
    right too, and the turn's own end is the cut.
    """
    start, end = spans.start.copy(), spans.end.copy()
    empty = np.flatnonzero(np.isnan(hypothesis.x))
    of_speaker = {int(estimates.speaker[each[0]]): each for each in groups_of(estimates.speaker)}
    for group in groups_of(hypothesis.speaker.codes[empty].astype(np.int64)):
        rows = empty[group]
        if hypothesis.speaker[rows[0]]:
            ended = of_speaker.get(int(hypothesis.speaker.codes[rows[0]]), rows[:0])
        else:
            ended = np.arange(len(start))
        times, stops = estimates.time[ended], np.concatenate([[-FOREVER], np.sort(hypothesis.time[rows]), [FOREVER]])
        before, after = stops[np.searchsorted(stops, times) - 1], stops[np.searchsorted(stops, times, side="right")]
        if spoken is not None:
            before[before < spoken.start[ended]], after[after > spoken.end[ended]] = -FOREVER, FOREVER
        start[ended] = np.maximum(start[ended], (before + times) // 2 + 1)
        end[ended] = np.minimum(end[ended], (times + after) // 2)
    return Intervals(start, end)


def _but_for_padding(
    cut: Intervals, whole: Intervals, estimates: Placed, padded: Promises, spoken: Intervals
) -> Intervals:
    """Give back what empty rows cut off before an estimate was due: between two, or at either end of a turn."""
    times, (steps, waits) = estimates.time, padded
    opens, closes = spoken.start > times - waits, spoken.end < times + waits
    for track in groups_of(estimates.track):
        on_time = _come_on_time(np.diff(times[track]), waits[track])
        opens[track[1:]] |= on_time
        closes[track[:-1]] |= on_time
    start = np.where(opens, whole.start, np.maximum(whole.start, times - steps // 2 + 1))
    end = np.where(closes, whole.end, np.minimum(whole.end, times + steps // 2))
    return Intervals(
        np.where(steps, np.minimum(cut.start, start), cut.start), np.where(steps, np.maximum(cut.end, end), cut.end)
    )


def _standing(
    spans: Intervals, fitted: Intervals, estimates: Placed, subject: Integers, stamps: Intervals
) -> tuple[Integers, Integers]:
    """Each moment, once for each track that is there, and beside it the estimate that stands for the track."""
    near = np.flatnonzero(
        (fitted.end >= stamps.start.min(initial=FOREVER)) & (fitted.start <= stamps.end.max(initial=-FOREVER))
    )
    first = np.searchsorted(stamps.end, fitted.start[near])
    moment, index = ranges(first, (np.searchsorted(stamps.start, fitted.end[near], side="right") - first).clip(0))
    estimate = near[index]
    apart = np.abs(2 * estimates.time[estimate] - (stamps.start + stamps.end)[moment])
    stretched = (stamps.start[moment] > spans.end[estimate]) | (stamps.end[moment] < spans.start[estimate])
    track, about = estimates.track[estimate], subject[estimate]
    kept = ordered(moment * (track.max(initial=0) + 1) + track, estimate, apart, stretched)
    kept = kept[changes(moment[kept], track[kept])]
    # A track is stretched past its own span only to a talker who would otherwise have none.
    is_doubtful = np.isin(moment[kept], moment[kept[stretched[kept]]], kind="table")
    rivals = kept[is_doubtful]
    rivals = rivals[np.lexsort([each[rivals] for each in (estimate, apart, stretched, about, moment)])]
    rivals = rivals[changes(moment[rivals], about[rivals]) | ~stretched[rivals]]
    kept = np.concatenate([kept[~is_doubtful], rivals])
    rank = np.argsort(np.lexsort(estimates.position[near].T))
    kept = kept[np.argsort(moment[kept] * len(rank) + rank[index[kept]], kind="stable")]
    return moment[kept], estimate[kept]


def _followed(
    timeline: Timeline, hypothesis: Positions, estimates: Placed, max_distance: float, has_lost: bool
) -> tuple[Integers, Integers]:
    """The estimates that stand for the tracks at each moment in turn, and how many each moment has."""
    times, ends = timeline.stamps
    run = timeline.turns.union().locate(estimates.time)
    padded = padded_promises(hypothesis, estimates, run)
    spans, steps = spans_of(estimates, run >= 0, timeline.step, padded=padded)
    subjects = changeovers.subjects_of(estimates, timeline, max_distance, (ON_TIME * steps).astype(np.int64))
    subject, known = subjects.turn, timeline.known(timeline.turns)
    fitted = _fitted_to_turns(spans, steps, estimates.time, subjects, timeline) if len(times) else spans
    spoken = Intervals(np.append(known.start, -FOREVER)[subject], np.append(known.end, FOREVER)[subject])
    cut = cut_at_empty_rows(fitted, estimates, hypothesis, spoken)
    fitted = cut if padded is None else _but_for_padding(cut, fitted, estimates, padded, spoken)
    if has_lost:
        # While tracking is lost an estimate may well be right, so it must not reach into the pause beside that time.
        fitted.end[(subjects.moment < 0) & (subject < 0)] = -FOREVER
    standing, sizes = [], []
    for first in range(0, max(len(times), 1), _MOMENTS_AT_ONCE):
        block = slice(first, first + _MOMENTS_AT_ONCE)
        moment, estimate = _standing(spans, fitted, estimates, subject, Intervals(times[block], ends[block]))
        # There is one for each row of a dense reference, so narrower integers save much memory.
        standing.append(estimate.astype(np.int32))
        sizes.append(np.bincount(moment, minlength=len(times[block])))
    return np.concatenate(standing), np.concatenate(sizes)


def compare(pair: Pair[Positions], options: PositionOptions, max_distance: float, *, has_lost: bool) -> Encounters:
    """`has_lost` says that the reference has no rows where its tracking is lost."""
    timeline = timeline_of(pair.reference, options)
    hypothesis, estimates = with_ids(
        pair.hypothesis, placed_rows(pair.hypothesis, options), timeline, but_the_main=True
    )
    times, uncovered = timeline.stamps.start, uncovered_seconds(timeline.holds, pair.region)
    estimate, size = _followed(timeline, hypothesis, estimates, max_distance, has_lost)
    is_unscored = timeline.holds.locate(estimates.time) < 0
    is_unscored[estimate] = False

    all_placed = timeline.talkers == timeline.size
    scored = all_placed & coordinates.in_region(pair, times)
    ours = side_of(pair.reference, timeline.placed, np.flatnonzero(scored.repeat(timeline.size)), timeline.size[scored])
    if not scored.all():
        estimate, size = estimate[scored.repeat(size)], size[scored]
    theirs = side_of(hypothesis, estimates, estimate, size)

    def distances(entries: Integers, chosen: Integers) -> Floats:
        # Against a dense reference, an estimate meets the same turn at many moments in a row, at one distance.
        key = chosen.astype(np.int64) * len(timeline.turns.start) + timeline.turn[entries]
        _, kept, place = np.unique(key, return_index=True, return_inverse=True)
        return changeovers.distances(timeline, entries[kept], estimates, chosen[kept])[place]

    unscored = estimates.time[is_unscored]
    return Encounters(times[scored], ours, theirs, distances, times[~all_placed], unscored, uncovered)
