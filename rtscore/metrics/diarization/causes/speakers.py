"""The cause of each error of who spoke when."""

import numpy as np

from rtscore.metrics.diarization.causes.mix_ups import Errors, mix_ups
from rtscore.metrics.diarization.causes.runs import (
    in_outage,
    is_displaced,
    is_imprecise,
    is_unheard,
    short_talkers,
    wrong_runs,
)
from rtscore.metrics.diarization.causes.why import SHORT_TURN, Judged, Why, first_that_fits
from rtscore.metrics.diarization.pieces import side_by_side
from rtscore.metrics.diarization.sweep import Sweep, running_total
from rtscore.model.times import Flags, Floats, Integers


def _easy_and_hard(sweep: Sweep, talkers: Integers) -> tuple[Floats, Floats]:
    """How long each person speaks alone in long turns, and how long otherwise."""
    side, alone = sweep.reference, running_total(np.diff(sweep.times) * (talkers == 1))
    length = sweep.times[side.last] - sweep.times[side.first]
    easy = (alone[side.last] - alone[side.first]) * (length >= SHORT_TURN)
    in_easy, in_all = (np.asarray(np.bincount(side.speaker, each, len(side.names)), float) for each in (easy, length))
    return in_easy, in_all - in_easy


def judge_speakers(sweep: Sweep) -> Judged:
    times, sides, duration = sweep.times, (sweep.reference, sweep.hypothesis), np.diff(sweep.times)
    meetings, mapped = sweep.meetings, np.flatnonzero(sweep.is_mapped_meeting)
    first, last, turns = meetings.first[mapped], meetings.last[mapped], [each[mapped] for each in meetings.turns]
    said, heard = (wrong_runs(side, times, turn, first, last) for side, turn in zip(sides, turns, strict=True))
    cell, (our_run, their_run) = side_by_side([said.cells(duration), heard.cells(duration)], len(duration))
    ours, theirs, time = said.speaker[our_run], heard.speaker[their_run], duration[cell]
    missed, confused = theirs < 0, (ours >= 0) & (theirs >= 0)

    talkers, claimed, brief = sweep.talkers(sides[0]), sweep.talkers(sides[1]), short_talkers(sweep)
    swapped, merged, absorbed, split, with_host, hidden = mix_ups(sweep, mapped, talkers, Errors(cell, ours, theirs))
    lost, late, is_crowded = said.is_lost[our_run], said.is_late[our_run], talkers > 1
    # Cells of no length would break a stretch of overlap in two.
    stretch = (~is_crowded & (duration > 0)).cumsum()
    was_noticed = (
        np.bincount(stretch[is_crowded & (claimed > 1) & (duration > 0)], minlength=len(times))[stretch[cell]] > 0
    )
    in_overlap = is_crowded[cell]
    masked = (ours >= 0) & in_overlap & (claimed[cell] > 0)
    mostly_masked = 2 * np.bincount(np.maximum(our_run, 0), time * masked, len(said.length)) >= said.length
    is_cut = is_imprecise(sweep, said, talkers)
    imprecise, is_stray = is_cut[our_run], heard.is_overrun | is_displaced(sweep, heard, said, is_cut)
    is_found = np.bincount(turns[0], times[last] - times[first], len(sides[0].first)) > 0
    undetected = running_total(duration * ((talkers == 1) & (claimed == 0)))
    unheard = missed & is_unheard(sweep, is_found, undetected)[said.turn][our_run]
    is_misgiven = np.bincount(our_run[with_host], minlength=len(said.length)) > 0
    rules = {
        Why.MERGED_SPEAKERS: merged | absorbed,
        Why.SPLIT_SPEAKERS: split,
        Why.OVERLAP: missed & masked & mostly_masked[our_run] & ~(late & was_noticed) & ~imprecise & ~unheard,
        Why.SHORT_TURNS: lost & ~late & ~imprecise & ~unheard & ~in_outage(sweep, claimed)[cell],
        Why.BOUNDARIES: late | imprecise | is_stray[their_run],
        Why.CONFUSED_SPEAKERS: confused | (hidden & is_misgiven[our_run]),
        Why.MISSED_SPEECH: missed,
    }
    cause = first_that_fits(rules, Why.FALSE_SPEECH)
    cause[swapped] = Why.CONFUSED_SPEAKERS
    overlap, is_brief = cause == int(Why.OVERLAP), cause == int(Why.SHORT_TURNS)
    recording = sweep.recording_of_boundary[cell]

    def error(chosen: Flags) -> Floats:
        rows = np.flatnonzero(chosen)
        return np.asarray(np.bincount(recording[rows], time[rows], len(sweep.begins)), float)

    def speech(speakers: Integers) -> Floats:
        return np.maximum(sweep.sum_by_recording(duration * speakers), 1.0)

    # A short turn in overlap has two excuses. They share it by how often each fails without the other.
    of_short = error(is_brief & ~in_overlap) / speech(brief * ~is_crowded)
    of_overlap = error(overlap & (brief[cell] == 0)) / speech((talkers - 1) * (is_crowded & (brief == 0)))
    to_short = of_short / np.maximum(of_short + of_overlap, 1e-12)

    # Both are to blame only for what they add to the rates at which that person is missed and confused anyway.
    easy, hard = _easy_and_hard(sweep, talkers)
    is_hard, excused = in_overlap | said.is_short[our_run], np.flatnonzero(overlap | is_brief)
    who, left, moved = ours[excused], np.ones(len(excused)), {}
    for why, could_be in ((Why.MISSED_SPEECH, missed), (Why.CONFUSED_SPEAKERS, confused | hidden)):
        plain, open_part = np.flatnonzero(cause == int(why)), left * could_be[excused]
        in_easy, in_hard = np.bincount(2 * ours[plain] + is_hard[plain], time[plain], 2 * len(easy)).reshape(-1, 2).T
        anyway = in_easy / np.maximum(easy, 1) * hard - in_hard
        at_stake = np.bincount(who, time[excused] * open_part, len(easy))
        runs = np.bincount(said.speaker[np.unique(our_run[plain[~is_hard[plain]]])], minlength=len(easy))
        by_chance = at_stake + in_hard <= (anyway + in_hard) * (np.sqrt(runs + 1) + 1) ** 2 / np.maximum(runs, 1)
        moved[why] = open_part * np.maximum((anyway / np.maximum(at_stake, 1)).clip(0, 1), by_chance)[who]
        left = left - moved[why]
    moved[Why.SHORT_TURNS] = left * (overlap & lost)[excused] * to_short[recording[excused]]
    part = np.ones(len(cell))
    part[excused] = left - moved[Why.SHORT_TURNS]
    judged = [Judged(cell, ours, theirs, cause, part, absorbed)]
    for why, parts in moved.items():
        rows = excused[some := np.flatnonzero(parts > 0)]
        causes = np.full(len(rows), int(why))
        judged.append(Judged(cell[rows], ours[rows], theirs[rows], causes, parts[some], absorbed[rows]))
    return Judged._make(map(np.concatenate, zip(*judged, strict=True)))
