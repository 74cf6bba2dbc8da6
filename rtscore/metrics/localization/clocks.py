"""The check that both sides use one clock."""

import numpy as np

from rtscore.metrics.localization.coordinates import SAMPLE, distinct, nearest_time, typical_step
from rtscore.model.errors import InputError
from rtscore.model.pairing import Pair
from rtscore.model.positions import Positions
from rtscore.model.times import SECOND, Integers

# Three times that are printed to the millisecond can be this far out.
_PRINTING_SECONDS = 0.002


def _refuse_other_pace(pair: Pair[Positions], ours: Integers, theirs: Integers) -> None:
    """Frame numbers that were read as seconds, or hops as samples. Both sides begin alike, but one lasts far longer."""
    for times, others, side, option in (
        (theirs, ours, pair.hypothesis, "--hyp-time-unit"),
        (ours, theirs, pair.reference, "--ref-time-unit"),
    ):
        if min(len(times), len(others)) < 50:
            return
        step, share = typical_step(times), np.ptp(times) / np.ptp(others)
        are_frames = step == SECOND > 2 * typical_step(others) and share > 4 and not (times % SECOND).any()
        if pair.region is None and (are_frames or (step < SECOND // 2000 and share < 1 / 20)):
            raise InputError(
                f"times in {pair.recording} are {step / SECOND:g} s apart and span {np.ptp(times) / SECOND:g} s, and "
                f"the other side's span {np.ptp(others) / SECOND:g} s: the files are on different clocks. If these "
                f"count frames, give their rate, as in {option} 10Hz. If not, name the time to score with --uem",
                side.place(0)[0],
            )


def refuse_other_epoch(pair: Pair[Positions], offset: float) -> None:
    """A LOCATA row gives its time twice. Nothing tells which is right where they differ, unless `offset` does."""
    ours, theirs = pair.reference, pair.hypothesis
    if not (ours.gives("epoch") and theirs.gives("epoch")):
        return
    later = theirs.epoch - ours.epoch[0]
    if (differs := np.minimum(np.abs(later), np.abs(later - offset)) > _PRINTING_SECONDS).any():
        row = int(differs.argmax())
        stamp = theirs.time[row] / SECOND
        raise InputError(
            f"timestamps gives {stamp:.3f} s here, but the columns year to second give {stamp + later[row]:.3f} s "
            "after the first row of required_time.txt. Count timestamps from that row, or remove those six columns "
            "if they are wrong",
            *theirs.place(row),
        )


def refuse_different_clocks(pair: Pair[Positions]) -> None:
    ours, theirs = distinct(pair.reference.time), distinct(pair.hypothesis.time)
    if not (len(ours) and len(theirs)):
        return

    def share_near(times: Integers, others: Integers) -> float:
        times = times[:: len(times) // SAMPLE + 1]
        return float(np.mean(np.abs(others[nearest_time(times, others, ties_later=True)] - times) <= 5 * SECOND))

    finer, coarser = sorted((typical_step(ours), typical_step(theirs)))
    rescaled = (
        coarser > 30 * SECOND
        and coarser > 100 * finer > 0
        and max(np.ptp(ours), np.ptp(theirs)) > 20 * min(np.ptp(ours), np.ptp(theirs))
    )
    if rescaled or (share_near(theirs, ours) < 0.1 and share_near(ours, theirs) < 0.5):
        raise InputError(
            f"times in {pair.recording} run from {theirs[0] / SECOND:.10g} to {theirs[-1] / SECOND:.10g} s, and the "
            f"reference's from {ours[0] / SECOND:.10g} to {ours[-1] / SECOND:.10g} s: the files are on different "
            "clocks. Give both in seconds from the same moment, or add the difference with --hyp-offset, or name "
            "another unit, as in --hyp-time-unit ms",
            pair.hypothesis.place(0)[0],
        )
    _refuse_other_pace(pair, ours, theirs)
