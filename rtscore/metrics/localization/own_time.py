"""The default of `sloc`: each estimate is judged against where the talker is at the estimate's own time.

`doa` weighs each talker's estimates by the same rules.
"""

from typing import NamedTuple

import numpy as np

from rtscore.metrics.localization import coordinates
from rtscore.metrics.localization.answers import answered_time, declined_time, overlap
from rtscore.metrics.localization.changeovers import subjects_of
from rtscore.metrics.localization.judgement import (
    LECTURER_FINE_MM,
    Errors,
    Judgement,
    Stretches,
    main_speaker,
    refuse_unplaced,
)
from rtscore.metrics.localization.options import PositionOptions
from rtscore.metrics.localization.paces import lasting_steps, paces_of
from rtscore.metrics.localization.pictures import trace_of
from rtscore.metrics.localization.speech import with_speech
from rtscore.metrics.localization.steps import FRAME, due_after, system_steps
from rtscore.metrics.localization.timeline import Placed, is_named, moment_of, moments_of, placed_rows, timeline_of
from rtscore.metrics.localization.unnamed import with_ids
from rtscore.model.errors import InputError
from rtscore.model.pairing import Pair, Pairing
from rtscore.model.positions import Positions
from rtscore.model.times import FOREVER, SECOND, Flags, Floats, Integers, Intervals

_USE_TRACK = "sloc scores one position at a time. Use track"


def refuse_nothing_but_overlap(pairing: Pairing[Positions], options: PositionOptions) -> None:
    """Several tracks against talkers who are never alone are a job for `track`, and would leave nothing to score."""
    if len(pairing.hypothesis.speaker.names) < 2:
        return
    overlaps = False
    for index in range(len(pairing.matches)):
        talkers = timeline_of(
            with_speech(pairing.pair(index), options, at_own_times=False)[0].reference, options
        ).talkers
        if (talkers == 1).any():
            return
        overlaps |= bool(talkers.any())
    if overlaps:
        raise InputError(f"no talker here ever speaks alone, and {_USE_TRACK}", pairing.reference.origin)


def _refuse_simultaneous_tracks(hypothesis: Positions, estimates: Placed, counted: Flags) -> None:
    """Only among the estimates that count, so that a reference with overlap can be scored against itself."""
    row = estimates.row[counted & is_named(hypothesis)[estimates.row]]
    moment = moment_of(hypothesis.time[row], moments_of(hypothesis))
    if (clash := (np.diff(moment) == 0) & (np.diff(hypothesis.speaker.codes[row]) != 0)).any():
        first, second = row[clash.argmax() :][:2].tolist()
        raise InputError(
            f"tracks {hypothesis.speaker[first]} and {hypothesis.speaker[second]} both give a position at this time, "
            f"and {_USE_TRACK}, or keep one of them",
            *hypothesis.place(second),
        )


def _nearest_in_turn(times: Integers, turn: Integers, stamps: Integers, stamp_turn: Integers) -> Integers:
    """For each time, the nearest of the sorted stamps that is in the same turn, or -1. A tie goes to the later."""
    after = np.searchsorted(stamps, times)
    stamps, stamp_turn = np.append(stamps, 0), np.append(stamp_turn, -1)
    since = np.where(stamp_turn[after - 1] == turn, times - stamps[after - 1], FOREVER)
    until = np.where(stamp_turn[after] == turn, stamps[after] - times, FOREVER)
    return np.where(np.minimum(since, until) == FOREVER, -1, np.where(since < until, after - 1, after))


class Weighing(NamedTuple):
    """The scored time, cut so that each piece has one fate, and the microseconds that each estimate stands for."""

    pieces: Intervals
    span: Integers
    located: Flags
    judged: Flags
    weight: Floats


def weigh(
    pair: Pair[Positions], spans: Intervals, turn: Integers, answered: Intervals, times: Integers, subject: Integers
) -> Weighing:
    """Share the answered time of each turn among the estimates whose `subject` it is. A span of turn -1 has none."""
    stamps, first, stamp, sharing = np.unique(times, return_index=True, return_inverse=True, return_counts=True)
    halfway = (stamps[:-1] + stamps[1:] + 1) // 2
    cuts = coordinates.distinct(np.concatenate([*spans, *answered, halfway, *(pair.region or ())]))
    span = spans.locate(cuts[:-1])
    kept = (span >= 0) & coordinates.in_region(pair, cuts[:-1])
    pieces, span = Intervals(cuts[:-1][kept], cuts[1:][kept]), span[kept]
    located = (turn[span] >= 0) & answered.holds(pieces.start)
    owner = np.full(len(span), -1)
    owner[located] = _nearest_in_turn(pieces.start[located], turn[span[located]], stamps, subject[first])
    judged = owner >= 0
    weight = np.bincount(owner[judged], (pieces.end - pieces.start)[judged], len(stamps)) / sharing
    return Weighing(pieces, span, located, judged, weight[stamp])


def worth_of(times: Integers, in_speech: Flags, located: float, steps: Integers) -> Floats:
    """The time that each estimate is worth: how long its track takes to give one in the speech that is located."""
    # One that comes less than a step after the last counts for that part of one, so that a burst is one estimate.
    worth = np.minimum(np.diff(times, prepend=times[:1] - steps[:1]), steps)
    spent = float(worth[in_speech].sum())
    return np.asarray(worth * np.minimum(located / spent if spent else 1, np.maximum(SECOND / steps, 1)))


def judge(pair: Pair[Positions], options: PositionOptions, skip_noise: bool) -> Judgement:
    timeline, estimates = timeline_of(pair.reference, options), placed_rows(pair.hypothesis, options)
    refuse_unplaced(pair, timeline.stamps.start[(timeline.talkers == 1) & (timeline.size == 0)])
    # For each moment, and last for time that no row covers.
    talkers = np.append(timeline.talkers, -1)
    skipped = (talkers > 0) & np.append(timeline.noises > 0, False) & skip_noise
    entry = np.where(talkers == 1, np.append(timeline.first, -1), -1)
    turn = np.append(timeline.turn, -1)[entry]

    while_spoken = talkers[timeline.holds.locate(estimates.time)] > 0
    steps = system_steps(estimates.time, while_spoken, timeline.step)
    moment = subjects_of(estimates, timeline, LECTURER_FINE_MM, due_after(steps)).moment
    in_region = coordinates.in_region(pair, estimates.time)
    counted = in_region & (moment >= 0) & ~skipped[moment]
    in_speech, in_silence = counted & (talkers[moment] == 1), counted & (talkers[moment] == 0)
    _refuse_simultaneous_tracks(pair.hypothesis, estimates, in_speech | in_silence)
    times, entries = estimates.time[in_speech], entry[moment[in_speech]]

    spans, first = timeline.runs(np.arange(len(timeline.size)), talkers[:-1], turn[:-1], skipped[:-1])
    speaker = np.append(timeline.placed.speaker, -1)[entry[first]]
    speech = Intervals(
        *(np.append(turns, each[talkers[first] > 0]) for turns, each in zip(timeline.turns, spans, strict=True))
    )
    answered = answered_time(timeline, speech, estimates.time, moment, steps)
    declined = declined_time(pair.hypothesis, estimates, timeline, speech, moment)
    pieces, span, located, judged, weight = weigh(
        pair, spans, np.where(skipped[first], -1, turn[first]), answered, times, timeline.turn[entries]
    )
    at, length = first[span], pieces.end - pieces.start
    stretches = Stretches(
        pieces.start + length // 2,
        length / FRAME,
        talkers[at],
        speaker[span],
        skipped[at],
        (talkers[at] == 1) & ~skipped[at] & ~located,
        judged,
        judged * overlap(pieces, declined) / FRAME,
        np.bincount(pieces.locate(estimates.time[counted]), minlength=len(at)),
    )
    errors = Errors(
        times,
        weight / FRAME,
        timeline.placed.speaker[entries],
        timeline.position_at(entries, times),
        estimates.position[in_speech],
        *(each[timeline.turn[entries]] for each in timeline.turns),
    )
    steps = lasting_steps(pair.hypothesis, estimates, steps)
    steps = paces_of(*with_ids(pair.hypothesis, estimates, timeline), while_spoken, steps).steps
    false_alarms = worth_of(estimates.time, in_speech, float(length[located].sum()), steps)[in_silence].sum()
    shown = entry[(talkers == 1) & ~skipped]
    shown = shown[coordinates.in_region(pair, timeline.placed.time[shown])]
    return Judgement(
        stretches,
        # An estimate that answers to the further row may be the nearest to none of that talker's speech.
        Errors._make(each[weight > 0] for each in errors),
        float(false_alarms) / FRAME,
        estimates.time[in_silence],
        main_speaker(speaker, spans.end - spans.start),
        spans,
        estimates.time[in_region & (moment < 0)],
        trace_of(timeline.placed, shown),
        trace_of(estimates, np.flatnonzero(counted)),
    )
