"""The speech that a system answered for: what lies near its estimates, less what its empty rows decline."""

import numpy as np

from rtscore.metrics.localization.coordinates import distinct
from rtscore.metrics.localization.following import cut_at_empty_rows
from rtscore.metrics.localization.padding import promises_of, tick_of
from rtscore.metrics.localization.steps import ON_TIME, is_in_time
from rtscore.metrics.localization.timeline import Placed, Timeline
from rtscore.model.arrays import changes
from rtscore.model.positions import Positions
from rtscore.model.times import FOREVER, SECOND, Floats, Integers, Intervals


def _run_of(timeline: Timeline, speech: Intervals, moment: Integers) -> Integers:
    """The stretch of this speech, a union, that each of these moments is in, or -1."""
    during = np.full(len(moment), -1)
    during[moment >= 0] = speech.locate(timeline.holds.start[moment[moment >= 0]])
    return during


def _until_due(
    timeline: Timeline, speech: Intervals, times: Integers, during: Integers, steps: Integers, reach: Integers | int
) -> Intervals:
    """Until its next estimate is due, a system has missed nothing: between two, or at either end of the speech."""
    start, end = times - reach, times + reach
    on_time = np.flatnonzero(np.diff(times) <= ON_TIME * np.maximum(steps[:-1], steps[1:]))
    end[on_time] = np.maximum(end[on_time], times[on_time + 1])
    known, inside = timeline.known(speech), np.flatnonzero(during >= 0)
    time, run, step = times[inside], during[inside], steps[inside]
    opens = inside[is_in_time(time - speech.start[run], time - known.start[run], step)]
    closes = inside[is_in_time(speech.end[run] - time, known.end[run] - time, step)]
    start[opens] = np.minimum(start[opens], speech.start[during[opens]])
    end[closes] = np.maximum(end[closes], speech.end[during[closes]])
    return Intervals(start, end).union()


def answered_time(
    timeline: Timeline, speech: Intervals, times: Integers, moment: Integers, steps: Integers
) -> Intervals:
    """The time in which this speech is not deleted, given the estimates' sorted times, their moments and steps."""
    stamps, holds, speech = timeline.stamps, timeline.holds, speech.union()
    reach = int(np.maximum(stamps.end - holds.start, holds.end - stamps.start).max(initial=SECOND // 2))
    return _until_due(timeline, speech, times, _run_of(timeline, speech, moment), steps, reach)


def declined_time(
    hypothesis: Positions, estimates: Placed, timeline: Timeline, speech: Intervals, moment: Integers
) -> Intervals:
    """The part of this speech that is nearer to an empty row than to one of these estimates, and for which one was due.

    So the empty rows that pad a steady, slow output to a faster clock decline nothing.
    """
    times = estimates.time
    if not (len(times) and np.isnan(hypothesis.x).any()):
        return Intervals(times[:0], times[:0])
    speech, stamps = speech.union(), times[first := changes(times)]
    halfway, stamp = np.concatenate([[-FOREVER], (stamps[:-1] + stamps[1:]) // 2, [FOREVER]]), first.cumsum() - 1
    nearest = cut_at_empty_rows(Intervals(halfway[stamp], halfway[stamp + 1]), estimates, hypothesis)
    during = _run_of(timeline, speech, moment[first])
    steps, waits = promises_of(stamps, during, tick_of(hypothesis))
    not_due = _until_due(timeline, speech, stamps, during, np.rint(waits / ON_TIME).astype(np.int64), steps // 2)
    kept = Intervals(*map(np.append, nearest, not_due)).union()
    cuts = distinct(np.concatenate([*speech, *kept]))
    is_declined = (speech.locate(cuts[:-1]) >= 0) & (kept.locate(cuts[:-1]) < 0)
    return Intervals(cuts[:-1][is_declined], cuts[1:][is_declined])


def overlap(pieces: Intervals, spans: Intervals) -> Floats:
    """How much of each piece lies within the spans, which are sorted and apart."""
    if not len(spans.start):
        return np.zeros(len(pieces.start))
    reached = np.append(0, (spans.end - spans.start).cumsum())

    def until(times: Integers) -> Integers:
        over = np.searchsorted(spans.end, times, side="right")
        return np.asarray(reached[over] + (times - np.append(spans.start, FOREVER)[over]).clip(0))

    return (until(pieces.end) - until(pieces.start)).astype(np.float64)
