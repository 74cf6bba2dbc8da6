"""Overlap and shortness are to blame only for what they add to the errors that a person has anyway."""

from typing import NamedTuple

import numpy as np

from rtscore.metrics.diarization.causes.runs import Cells, Errors, Runs
from rtscore.metrics.diarization.causes.why import SHORT_TURN, Why
from rtscore.metrics.diarization.cells import sums_by
from rtscore.metrics.diarization.sweep import Sweep, running_total
from rtscore.model.times import Flags, Floats, Integers


def _spoken(sweep: Sweep, cells: Cells) -> tuple[Floats, Floats]:
    """By person: their easy time, and their hard time."""
    side, alone = sweep.reference, running_total(cells.duration * (cells.talkers == 1))
    length = sweep.times[side.last] - sweep.times[side.first]
    easy = sums_by(side.speaker, (alone[side.last] - alone[side.first]) * (length >= SHORT_TURN), len(side.names))
    return easy, sums_by(side.speaker, length, len(side.names)) - easy


class Tally(NamedTuple):
    """Errors by person or by recording. Time is hard if it is in overlap or in short turns, and otherwise easy."""

    easy: Floats
    hard: Floats
    # The easy time that is wrong, and in how many runs.
    in_easy: Floats
    runs: Floats
    # The hard time that is wrong with no excuse, and with one.
    in_hard: Floats
    excused: Floats

    @property
    def expected(self) -> Floats:
        return self.in_easy * self.hard / np.maximum(self.easy, 1)

    @property
    def is_chance(self) -> Flags:
        """A rate that rests on few runs may be far too low. This is about the top of a Poisson count's 95% interval."""
        runs = self.runs.clip(1)
        return np.asarray(self.excused + self.in_hard <= self.expected * (np.sqrt(runs + 1) + 1) ** 2 / runs)

    @property
    def anyway(self) -> Floats:
        """Which part of the excused time would be wrong without its excuse."""
        return np.where(self.is_chance, 1, ((self.expected - self.in_hard) / np.maximum(self.excused, 1)).clip(0, 1))


def _anyway(
    sweep: Sweep, said: Runs, plain: Errors, is_hard: Flags, spoken: tuple[Floats, Floats], excused: Floats
) -> Floats:
    """By person, which part of their `excused` time would be wrong at the rate of their `plain` errors."""
    people, recording = len(excused), sweep.reference.recording
    in_easy, in_hard = sums_by(2 * plain.reference + is_hard, plain.time, 2 * people).reshape(-1, 2).T
    is_easy_run = np.zeros(len(said.speaker), bool)
    is_easy_run[plain.run[~is_hard]] = True
    runs = np.bincount(said.speaker[is_easy_run], minlength=people).astype(float)
    own = Tally(*spoken, in_easy, runs, in_hard, excused)
    # A fault that strikes at random may spare one person's few long turns. Somebody who is mostly lost is a case apart.
    is_typical = 2 * own.in_easy <= own.easy
    together = Tally._make(sums_by(recording, each * is_typical, len(sweep.begins)) for each in own)
    return np.where(together.is_chance[recording] & is_typical, 1, own.anyway)


def _part_of_shortness(sweep: Sweep, cells: Cells, excused: Errors, is_overlap: Flags) -> Floats:
    """By recording. A short turn in overlap has two excuses, which share it by how often each fails alone."""
    recording, is_crowded, has_short = sweep.recording_of_boundary[excused.cell], cells.talkers > 1, cells.short > 0

    def rate(is_counted: Flags, fails: Flags, speakers: Integers) -> Floats:
        error = sums_by(recording, excused.time * (fails & is_counted[excused.cell]), len(sweep.begins))
        return error / np.maximum(sweep.sum_by_recording(cells.duration * speakers * is_counted), 1)

    of_short = rate(~is_crowded, ~is_overlap, cells.short)
    of_overlap = rate(is_crowded & ~has_short, is_overlap, cells.talkers - 1)
    return (of_short / np.maximum(of_short + of_overlap, 1e-12))[recording]


def shared_out(
    sweep: Sweep, cells: Cells, said: Runs, errors: Errors, cause: Integers, is_misgiven: Flags
) -> tuple[Integers, Integers, Floats]:
    """Each part of an error: the error's row, the part's cause, and how large a part it is."""
    rows = np.flatnonzero((cause == int(Why.OVERLAP)) | (cause == int(Why.SHORT_TURNS)))
    excused, is_overlap = errors.take(rows), cause[rows] == int(Why.OVERLAP)
    spoken, left, moved = _spoken(sweep, cells), np.ones(len(rows)), {}
    for why, could_be in ((Why.MISSED_SPEECH, excused.hypothesis < 0), (Why.CONFUSED_SPEAKERS, is_misgiven[rows])):
        plain, open_part = errors.take(np.flatnonzero(cause == int(why))), left * could_be
        is_hard = (cells.talkers[plain.cell] > 1) | said.is_short[plain.run]
        at_stake = sums_by(excused.reference, excused.time * open_part, len(sweep.reference.names))
        moved[why] = open_part * _anyway(sweep, said, plain, is_hard, spoken, at_stake)[excused.reference]
        left = left - moved[why]
    has_both = is_overlap & said.is_lost[excused.run]
    moved[Why.SHORT_TURNS] = left * has_both * _part_of_shortness(sweep, cells, excused, is_overlap)
    kept = np.ones(len(cause))
    kept[rows] = left - moved[Why.SHORT_TURNS]
    parts = [(np.arange(len(cause)), cause, kept)]
    for why, part in moved.items():
        some = np.flatnonzero(part > 0)
        parts.append((rows[some], np.full(len(some), int(why)), part[some]))
    every_row, causes, sizes = map(np.concatenate, zip(*parts, strict=True))
    return every_row, causes, sizes
