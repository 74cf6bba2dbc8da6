"""The cause of each error of speech detection."""

import numpy as np

from rtscore.metrics.diarization.causes.excuses import Tally
from rtscore.metrics.diarization.causes.runs import (
    Cells,
    Runs,
    begin_stretches,
    in_outage,
    is_imprecise,
    is_unheard,
    wrong_runs,
)
from rtscore.metrics.diarization.causes.why import Judged, Why, first_that_fits
from rtscore.metrics.diarization.cells import sums_by
from rtscore.metrics.diarization.pieces import active
from rtscore.metrics.diarization.sweep import Speech, Sweep, running_total
from rtscore.model.arrays import ranges
from rtscore.model.times import Flags, Floats, Integers


def _stretches(chosen: Flags) -> tuple[Integers, Integers]:
    """The runs of cells [first, last) that are chosen."""
    edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False))
    return edges[::2], edges[1::2]


def _undetected(side: Speech, times: Integers, first: Integers, last: Integers) -> Runs:
    """The runs of a side's turns that lie outside the other side's stretches of speech [first, last)."""
    since = last.searchsorted(side.first, side="right")
    met, turn = ranges(since, first.searchsorted(side.last) - since)
    return wrong_runs(
        side, times, turn, met, np.maximum(first[met], side.first[turn]), np.minimum(last[met], side.last[turn])
    )


def _missed_anyway(sweep: Sweep, cells: Cells, wrong: Integers, cause: Integers) -> Floats:
    """By recording, which part of what short turns lose would be lost at the rate at which long turns are missed."""
    has_long, missed = cells.talkers > cells.short, wrong[cause == int(Why.MISSED_SPEECH)]
    easy, speech = (
        sweep.sum_by_recording(cells.duration * each).astype(float) for each in (has_long, cells.talkers > 0)
    )
    in_long = missed[has_long[missed]]

    def total(chosen: Integers, values: Integers | Flags) -> Floats:
        return sums_by(sweep.recording_of_boundary[chosen], values, len(sweep.begins))

    in_easy, in_hard, excused = (
        total(each, cells.duration[each])
        for each in (in_long, missed[~has_long[missed]], wrong[cause == int(Why.SHORT_TURNS)])
    )
    runs = total(in_long, begin_stretches(sweep.times, in_long))
    return Tally(easy, speech - easy, in_easy, runs, in_hard, excused).anyway


def judge_speech(sweep: Sweep, cells: Cells) -> Judged:
    """Speakers do not count, but the reference's turns still say where speech begins and ends."""
    duration, talkers, detected = cells.duration, cells.talkers, cells.claimed
    first, last = _stretches(detected > 0)
    said = _undetected(sweep.reference, sweep.times, first, last)
    cell, run = said.cells(duration)

    def cells_with(runs: Flags) -> Flags:
        return np.bincount(cell[runs[run]], minlength=len(duration)) > 0

    # Only the time that a turn has to itself can show that it was found.
    only_short = cells.short == talkers
    own_cell, turn = active(sweep.reference, only_short & (duration > 0))
    is_silent = np.bincount(turn, ((detected > 0) & (talkers == 1))[own_cell])[turn] == 0
    unheard = (np.bincount(own_cell[is_silent], minlength=len(duration)) > 0) & (detected == 0)

    as_one = sweep.hypothesis._replace(speaker=np.zeros(len(first), np.int64), first=first, last=last)
    heard = _undetected(as_one, sweep.times, *_stretches(talkers > 0))
    overrun = np.zeros(len(duration), bool)
    their_cell, their_run = heard.cells(duration)
    overrun[their_cell] = heard.is_overrun[their_run]
    imprecise = is_imprecise(sweep, cells, said, noticed=np.zeros(len(duration), bool))
    lost = only_short & (unheard | cells_with(said.is_lost & ~said.is_late)) & cells_with(~imprecise)
    found = running_total(duration * ((talkers == 1) & (detected > 0)))
    is_gone = is_unheard(sweep, cells, found[sweep.reference.last] > found[sweep.reference.first])[said.turn]
    rules = {
        Why.MISSED_SPEECH: cells_with((is_gone | (~said.is_short & ~said.is_late)) & ~imprecise),
        Why.SHORT_TURNS: lost & ~in_outage(sweep, cells),
        Why.BOUNDARIES: cells_with(said.is_late | imprecise) | overrun,
        Why.FALSE_SPEECH: talkers == 0,
    }
    wrong = np.flatnonzero(((talkers > 0) != (detected > 0)) & (duration > 0))
    cause = first_that_fits(rules, Why.MISSED_SPEECH)[wrong]
    part, short = np.ones(len(wrong)), np.flatnonzero(cause == int(Why.SHORT_TURNS))
    anyway = _missed_anyway(sweep, cells, wrong, cause)[sweep.recording_of_boundary[wrong[short]]]
    part[short] -= anyway
    wrong, cause = np.append(wrong, wrong[short]), np.append(cause, np.full(len(short), int(Why.MISSED_SPEECH)))
    ours, theirs = (np.where(each[wrong] > 0, 0, -1) for each in (talkers, detected))
    return Judged(wrong, ours, theirs, cause, np.append(part, anyway), np.zeros(len(wrong), bool))
