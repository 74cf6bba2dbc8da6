"""The cause of each error of who spoke when."""

import numpy as np

from rtscore.metrics.diarization.causes.excuses import shared_out
from rtscore.metrics.diarization.causes.mix_ups import mix_ups
from rtscore.metrics.diarization.causes.runs import (
    Cells,
    Errors,
    are_displaced,
    in_outage,
    in_silenced_overlap,
    is_imprecise,
    is_unheard,
    wrong_runs,
)
from rtscore.metrics.diarization.causes.why import Judged, Why, first_that_fits
from rtscore.metrics.diarization.pieces import side_by_side
from rtscore.metrics.diarization.sweep import Sweep, running_total
from rtscore.model.times import Flags


def _noticed(cells: Cells) -> Flags:
    """The cells of each stretch of overlap in which the system somewhere reports two people."""
    # Cells of no length would break a stretch in two.
    is_crowded, lasts = cells.talkers > 1, cells.duration > 0
    stretch, noticed = (~is_crowded & lasts).cumsum(dtype=np.int32), np.zeros(len(lasts) + 1, bool)
    noticed[stretch[np.flatnonzero(is_crowded & (cells.claimed > 1) & lasts)]] = True
    return np.asarray(noticed[stretch] & is_crowded)


def judge_speakers(sweep: Sweep, cells: Cells) -> Judged:
    sides, right = (sweep.reference, sweep.hypothesis), sweep.mapped_meetings
    said, heard = (
        wrong_runs(side, sweep.times, turn, other, right.first, right.last)
        for side, (turn, other) in zip(sides, (right.turns, right.turns[::-1]), strict=True)
    )
    cell, (run, their_run) = side_by_side([each.cells(cells.duration) for each in (said, heard)], len(cells.duration))
    errors = Errors(cell, said.speaker[run], heard.speaker[their_run], run, cells.duration[cell])
    missed, confused = errors.hypothesis < 0, (errors.reference >= 0) & (errors.hypothesis >= 0)
    swapped, merged, absorbed, split, hidden, may_be_hidden = mix_ups(sweep, cells, said, errors)

    # Overlap that is left out altogether is no sign that the system is deaf to anybody.
    is_answered = (cells.claimed > 0) | in_silenced_overlap(sweep, cells)
    cells = cells._replace(silence=running_total(cells.duration * ~is_answered))
    is_extra = np.zeros(len(heard.length), bool)
    is_extra[their_run[run < 0]] = True
    has_left, has_turned_up = are_displaced(sweep, said, heard, is_extra)
    noticed = _noticed(cells)
    is_cut, is_found = is_imprecise(sweep, cells, said, noticed) | has_left, np.zeros(len(sweep.reference.first), bool)
    is_found[right.turns[0][sweep.times[right.last] > sweep.times[right.first]]] = True
    unheard = missed & is_unheard(sweep, cells, is_found)[said.turn][run]
    late, imprecise, has_excuse = said.is_late[run], is_cut[run], ~(is_cut[run] | unheard)
    masked = ((cells.talkers > 1) & is_answered)[cell] & (run >= 0)
    mostly_masked = 2 * np.bincount(run.clip(0), errors.time * masked, len(said.length)) >= said.length
    rules = {
        Why.MERGED_SPEAKERS: merged | absorbed,
        Why.SPLIT_SPEAKERS: split,
        Why.OVERLAP: has_excuse & missed & masked & mostly_masked[run] & ~(late & noticed[cell]),
        Why.SHORT_TURNS: has_excuse & said.is_lost[run] & ~late & ~in_outage(sweep, cells)[cell],
        Why.BOUNDARIES: late | imprecise | (heard.is_overrun | has_turned_up)[their_run],
        Why.CONFUSED_SPEAKERS: confused | hidden,
        Why.MISSED_SPEECH: missed,
    }
    cause = first_that_fits(rules, Why.FALSE_SPEECH)
    cause[swapped] = Why.CONFUSED_SPEAKERS
    rows, cause, part = shared_out(sweep, cells, said, errors, cause, confused | may_be_hidden)
    return Judged(cell[rows], errors.reference[rows], errors.hypothesis[rows], cause, part, absorbed[rows])
