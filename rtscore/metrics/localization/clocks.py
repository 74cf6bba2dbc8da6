"""The check that both sides use one clock."""

from dataclasses import replace

import numpy as np

from rtscore.metrics.localization.coordinates import SAMPLE, distinct, nearest_time, typical_step
from rtscore.metrics.localization.grouping import groups_of
from rtscore.model.errors import InputError
from rtscore.model.pairing import Pair, Pairing
from rtscore.model.positions import Positions
from rtscore.model.times import SECOND, Floats, Integers

# Three times that are printed to the millisecond can be this far out.
_PRINTING_SECONDS = 0.002
# Unix seconds in a float are about this exact.
_SAME_DIGITS = 1e-5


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


def _last_digit(seconds: Floats, coarsest: float) -> Floats:
    """The unit to which each time may have been rounded or cut."""
    units = np.zeros(len(seconds))
    for unit in (0.001, 0.01, 0.1, 1):
        if unit <= coarsest:
            units[np.abs(seconds - np.rint(seconds / unit) * unit) < _SAME_DIGITS] = unit
    return units


def _agreed_times(theirs: Positions, epoch: float, offset: float) -> Integers:
    """One track's times, from the finer of its two clocks. Where they disagree, only `offset` can tell why."""
    later, stamps = theirs.epoch - epoch, theirs.time / SECOND
    errors = min(later, later - offset, key=lambda each: float(np.abs(each).max()))
    of_stamps, of_dates = _last_digit(stamps, 0.1), _last_digit(theirs.epoch + stamps, 1)
    # Rounding errs differently from row to row. Round times that all differ alike are on another clock.
    if (differs := np.abs(errors) > _PRINTING_SECONDS + np.minimum(of_stamps + of_dates, np.ptp(errors))).any():
        row = int(differs.argmax())
        raise InputError(
            f"timestamps gives {stamps[row]:.3f} s here, but the columns year to second give "
            f"{stamps[row] + later[row]:.3f} s after the first row of required_time.txt. Count timestamps from that "
            "row, or remove those six columns if they are wrong",
            *theirs.place(row),
        )
    if np.median(of_dates) < min(np.median(of_stamps), np.ptp(errors) - _SAME_DIGITS):
        return theirs.time + np.rint(errors * SECOND).astype(np.int64)
    return theirs.time


def on_one_clock(pairing: Pairing[Positions], offset: float) -> Pairing[Positions]:
    """A LOCATA row gives its time twice, as `timestamps` and as a date. Either may be rounded."""
    ours, theirs = pairing.reference, pairing.hypothesis
    if not (ours.gives("epoch") and theirs.gives("epoch")):
        return pairing
    times = theirs.time.copy()
    for match in pairing.matches:
        if np.isfinite(epoch := ours.epoch[match.reference][:1]).any():
            dated = match.hypothesis.start + np.flatnonzero(np.isfinite(theirs.epoch[match.hypothesis]))
            for track in groups_of(theirs.speaker.codes[dated].astype(np.int64)):
                times[dated[track]] = _agreed_times(theirs.take(dated[track]), float(epoch[0]), offset)
    return replace(pairing, hypothesis=theirs.changed(time=times))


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
