"""The cause of each error of who spoke when."""

import numpy as np

from rtscore.metrics.diarization.causes.excuses import shared_out
from rtscore.metrics.diarization.causes.mix_ups import mix_ups
from rtscore.metrics.diarization.causes.runs import (
    Cells,
    Errors,
    in_outage,
    is_displaced,
    is_imprecise,
    is_unheard,
    wrong_runs,
)
from rtscore.metrics.diarization.causes.why import Judged, Why, first_that_fits
from rtscore.metrics.diarization.pieces import side_by_side
from rtscore.metrics.diarization.sweep import Sweep
from rtscore.model.times import Flags, Integers


def _was_noticed(cells: Cells, chosen: Integers) -> Flags:
    """Whether the system reports two people somewhere in the stretch of overlap that has each chosen cell."""
    # Cells of no length would break a stretch in two.
    is_crowded, lasts = cells.talkers > 1, cells.duration > 0
    stretch, noticed = (~is_crowded & lasts).cumsum(dtype=np.int32), np.zeros(len(lasts) + 1, bool)
    noticed[stretch[np.flatnonzero(is_crowded & (cells.claimed > 1) & lasts)]] = True
    return np.asarray(noticed[stretch[chosen]])


def judge_speakers(sweep: Sweep, cells: Cells) -> Judged:
    sides, right = (sweep.reference, sweep.hypothesis), sweep.mapped_meetings
    said, heard = (
        wrong_runs(side, sweep.times, turn, right.first, right.last)
        for side, turn in zip(sides, right.turns, strict=True)
    )
    cell, (run, their_run) = side_by_side([each.cells(cells.duration) for each in (said, heard)], len(cells.duration))
    errors = Errors(cell, said.speaker[run], heard.speaker[their_run], run, cells.duration[cell])
    missed, confused = errors.hypothesis < 0, (errors.reference >= 0) & (errors.hypothesis >= 0)
    swapped, merged, absorbed, split, hidden = mix_ups(sweep, cells, said, errors)

    is_cut, is_found = is_imprecise(sweep, cells, said), np.zeros(len(sweep.reference.first), bool)
    is_found[right.turns[0][sweep.times[right.last] > sweep.times[right.first]]] = True
    unheard = missed & is_unheard(sweep, cells, is_found)[said.turn][run]
    late, imprecise, has_excuse = said.is_late[run], is_cut[run], ~(is_cut[run] | unheard)
    masked = ((cells.talkers > 1) & (cells.claimed > 0))[cell] & (run >= 0)
    mostly_masked = 2 * np.bincount(run.clip(0), errors.time * masked, len(said.length)) >= said.length
    rules = {
        Why.MERGED_SPEAKERS: merged | absorbed,
        Why.SPLIT_SPEAKERS: split,
        Why.OVERLAP: has_excuse & missed & masked & mostly_masked[run] & ~(late & _was_noticed(cells, cell)),
        Why.SHORT_TURNS: has_excuse & said.is_lost[run] & ~late & ~in_outage(sweep, cells)[cell],
        Why.BOUNDARIES: late | imprecise | (heard.is_overrun | is_displaced(sweep, heard, said, is_cut))[their_run],
        Why.CONFUSED_SPEAKERS: confused | hidden,
        Why.MISSED_SPEECH: missed,
    }
    cause = first_that_fits(rules, Why.FALSE_SPEECH)
    cause[swapped] = Why.CONFUSED_SPEAKERS
    rows, cause, part = shared_out(sweep, cells, said, errors, cause, confused | hidden)
    return Judged(cell[rows], errors.reference[rows], errors.hypothesis[rows], cause, part, absorbed[rows])
