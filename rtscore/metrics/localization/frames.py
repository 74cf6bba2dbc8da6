"""RT-05S's rule for `sloc`: estimates are averaged within each 667 ms frame, and each frame is judged as a whole.

With one talker, a frame without an estimate is a deletion. With none, a frame with an estimate is a false alarm.
"""

from typing import NamedTuple

import numpy as np

from rtscore.metrics.localization.answers import declined_time, overlap
from rtscore.metrics.localization.coordinates import in_region, millimetres, nearest_time, typical_step
from rtscore.metrics.localization.judgement import Errors, Judgement, Stretches, main_speaker, refuse_unplaced
from rtscore.metrics.localization.options import PositionOptions
from rtscore.metrics.localization.pictures import Trace
from rtscore.metrics.localization.steps import FRAME
from rtscore.metrics.localization.timeline import placed_rows, timeline_of
from rtscore.model.arrays import changes
from rtscore.model.pairing import Pair
from rtscore.model.positions import Positions
from rtscore.model.times import SECOND, Floats, Integers, Intervals


class Frames(NamedTuple):
    """`speaker` and `position` mean something only where there is one talker."""

    time: Integers
    talkers: Integers
    noises: Integers
    speaker: Integers
    position: Floats


def frame_of(times: Integers, centres: Integers) -> Integers:
    """The frame whose window [centre - 333.5 ms, centre + 333.5 ms) holds each time, or -1."""
    if not len(centres):
        return np.full(len(times), -1)
    frame = nearest_time(times, centres, ties_later=True)
    offset = 2 * (times - centres[frame])
    return np.where((offset >= -FRAME) & (offset < FRAME), frame, -1)


def mean_by_frame(frame: Integers, positions: Floats, frames: int) -> Floats:
    """NaN for a frame with none. Positions whose frame is -1 are left out."""
    frame, positions = frame[frame >= 0], positions[frame >= 0]
    count = np.bincount(frame, minlength=frames)
    sums = np.column_stack([np.bincount(frame, axis, frames) for axis in positions.T])
    return np.asarray(sums / np.where(count, count, np.nan)[:, None])


def _samples(reference: Positions, options: PositionOptions) -> Frames:
    """One entry for each distinct time. A repeated row counts once."""
    time, sample = np.unique(reference.time, return_inverse=True)
    position = millimetres(reference, options)
    placed = np.flatnonzero(~np.isnan(position[:, 0]))
    identity = np.column_stack([sample, reference.speaker.codes, position])[placed]
    placed = placed[np.unique(identity, axis=0, return_index=True)[1]]
    talkers, noises = np.bincount(sample[placed], minlength=len(time)), np.zeros(len(time), np.int64)
    np.maximum.at(talkers, sample, reference.talkers)
    np.maximum.at(noises, sample, reference.noises)
    speaker = np.full(len(time), -1)
    speaker[sample[placed]] = reference.speaker.codes[placed]
    return Frames(time, talkers, noises, speaker, mean_by_frame(sample[placed], position[placed], len(time)))


def frames_of(reference: Positions, options: PositionOptions) -> Frames:
    """The reference's own times if they are a frame apart, else frames laid from its first time.

    A laid frame takes its talkers from the nearest sample. Its position is the mean of that talker's samples
    in the window, just as estimates are averaged, or else that of the nearest sample.
    """
    samples = _samples(reference, options)
    steps, step = np.diff(samples.time), typical_step(samples.time)
    in_frames = steps / FRAME
    if abs(step - FRAME) < FRAME // 50 or (np.abs(in_frames - np.maximum(in_frames.round(), 1)) < 0.02).all():
        return samples
    near_samples = ((samples.time - samples.time[0]) // FRAME)[:, None] + np.arange(-2, 4)
    time = samples.time[0] + FRAME * np.unique(near_samples.clip(0))
    source = nearest_time(time, samples.time, ties_later=True)
    # A longer gap is time that the reference does not cover.
    covered = 2 * np.abs(time - samples.time[source]) <= max(FRAME, min(step, 2 * SECOND))
    time, source = time[covered], source[covered]
    frame = frame_of(samples.time, time)
    agrees = (samples.talkers == 1) & (samples.speaker == samples.speaker[source][frame])
    mean = mean_by_frame(np.where(agrees, frame, -1), samples.position, len(time))
    position = np.where(np.isnan(mean), samples.position[source], mean)
    return Frames(time, samples.talkers[source], samples.noises[source], samples.speaker[source], position)


def _declined(pair: Pair[Positions], options: PositionOptions) -> Intervals:
    if not np.isnan(pair.hypothesis.x).any():
        return Intervals.between(0, 0)
    timeline, estimates = timeline_of(pair.reference, options), placed_rows(pair.hypothesis, options)
    return declined_time(pair.hypothesis, estimates, timeline, timeline.turns, timeline.holds.locate(estimates.time))


def judge(pair: Pair[Positions], options: PositionOptions, skip_noise: bool) -> Judgement:
    frames = frames_of(pair.reference, options)
    refuse_unplaced(pair, frames.time[(frames.talkers == 1) & np.isnan(frames.position[:, 0])])
    estimates = pair.hypothesis.take(~np.isnan(pair.hypothesis.x))
    frame = frame_of(estimates.time, frames.time)
    mean = mean_by_frame(frame, millimetres(estimates, options), len(frames.time))

    kept = in_region(pair, frames.time)
    skipped = (frames.noises > 0) & (frames.talkers > 0) & skip_noise
    given = np.where(kept & ~skipped, np.bincount(frame[frame >= 0], minlength=len(frames.time)), 0)
    speaker, whole = np.where(frames.talkers == 1, frames.speaker, -1), np.ones(len(frames.time))
    alone, answered = kept & ~skipped & (frames.talkers == 1), given > 0
    located = alone & answered
    covered = Intervals(frames.time - FRAME // 2, frames.time + FRAME // 2)
    declined = located * overlap(covered, _declined(pair, options)) / FRAME
    stretches = Stretches(
        frames.time, whole, frames.talkers, speaker, skipped, alone & ~answered, located, declined, given
    )
    opens = changes(speaker)
    opens[1:] |= np.diff(frames.time) > 1.5 * FRAME
    turn = (each[opens.cumsum() - 1] for each in (covered.start[opens], covered.end[np.roll(opens, -1)]))
    return Judgement(
        Stretches._make(each[kept] for each in stretches),
        Errors._make(each[located] for each in (frames.time, whole, speaker, frames.position, mean, *turn)),
        float((answered & (frames.talkers == 0)).sum()),
        frames.time[answered & (frames.talkers == 0)],
        main_speaker(speaker, np.ones_like(speaker)),
        covered,
        estimates.time[(frame < 0) & in_region(pair, estimates.time)],
        Trace(frames.time[alone], speaker[alone], frames.position[alone]),
        Trace(frames.time[answered], speaker[answered], mean[answered]),
    )
