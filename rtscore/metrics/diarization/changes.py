"""Speaker-change detection.

A change is a moment at which someone begins to speak who was not speaking just before, or just before the
preceding silence. The first speech is no change. Changes pair one to one when they lie within the tolerance.

    precision = pairs / hypothesis changes    recall = pairs / reference changes    F = their harmonic mean
"""

from dataclasses import dataclass

import numpy as np

from rtscore.metrics.diarization import TOPIC
from rtscore.metrics.diarization.checks import check_turns
from rtscore.metrics.diarization.end_to_end import laid_end_to_end
from rtscore.metrics.diarization.options import TurnRules
from rtscore.metrics.diarization.saved_labels import names_no_labels
from rtscore.metrics.diarization.sweep import Speech, Sweep, running_total
from rtscore.metrics.diarization.together import Batch, scoring_of, stacked
from rtscore.metrics.metric import Metric
from rtscore.metrics.scoring import Scoring, Workers
from rtscore.model.arrays import run_starts
from rtscore.model.counts import Counts, count
from rtscore.model.facts import Fact
from rtscore.model.frames import FrameOptions
from rtscore.model.measures import HIGHER, precision_recall_f
from rtscore.model.options import option
from rtscore.model.pairing import Pairing
from rtscore.model.times import Integers, microseconds
from rtscore.model.transcript import Transcript


@dataclass(frozen=True, eq=False)
class ChangeOptions(TurnRules, FrameOptions):
    tolerance: float = option(
        0.5, "How far a speaker change may lie from the reference's.", metavar="SECONDS", maximum=1e6
    )


@dataclass(frozen=True)
class ChangeCounts(Counts):
    reference_changes: int = count()
    hypothesis_changes: int = count()
    detected: int = count(better=HIGHER)

    precision, recall, f_score = precision_recall_f(
        "detected", "reference_changes", "hypothesis_changes", "speaker changes"
    )


def _changes(sweep: Sweep, side: Speech) -> Integers:
    # On a clock that runs only during speech, someone who resumes after silence begins exactly where they stopped.
    clock = running_total(np.diff(sweep.times) * (sweep.talkers(side) > 0))
    turns = np.flatnonzero(sweep.times[side.last] > sweep.times[side.first])
    turns = turns[np.argsort(side.speaker[turns], kind="stable")]
    speaker, first, last = side.speaker[turns], side.first[turns], side.last[turns]
    resumes = np.zeros(len(turns), bool)
    resumes[1:] = (speaker[1:] == speaker[:-1]) & (clock[first[1:]] == clock[last[:-1]])
    opening = clock[sweep.cells_by_recording.start[side.recording[speaker]]]
    times = np.sort(sweep.times[first[~resumes & (clock[first] > opening)]])
    times = times[run_starts(times)]
    return np.asarray(times[sweep.evaluated[np.searchsorted(sweep.times, times, side="right") - 1] > 0])


def _detected(ours: list[int], theirs: list[int], tolerance: int) -> list[int]:
    """On a line, giving each change the earliest partner that is still free pairs the most."""
    detected, free = [], 0
    for time in ours:
        while free < len(theirs) and theirs[free] < time - tolerance:
            free += 1
        if free < len(theirs) and theirs[free] <= time + tolerance:
            detected.append(time)
            free += 1
    return detected


def _counted(sweep: Sweep, tolerance: int) -> ChangeCounts:
    ours, theirs = _changes(sweep, sweep.reference), _changes(sweep, sweep.hypothesis)
    detected = np.array(_detected(ours.tolist(), theirs.tolist(), tolerance), np.int64)
    recordings = (sweep.begins.searchsorted(times, side="right") - 1 for times in (ours, theirs, detected))
    return stacked(ChangeCounts, *map(sweep.count_by_recording, recordings))


def score_all(pairing: Pairing[Transcript], options: ChangeOptions, workers: Workers) -> Scoring:
    batches, tolerance = laid_end_to_end(pairing, options.tolerance), microseconds(options.tolerance)
    return scoring_of([Batch(laid.matches, _counted(laid.sweep(options), tolerance)) for laid in batches])


CHANGES = Metric(
    name="changes",
    summary="Detection of speaker changes.",
    needs=(Fact.TIMES, Fact.SPEAKERS),
    options=ChangeOptions,
    counts=ChangeCounts,
    shows=("f_score", "precision", "recall", "reference_changes"),
    size="reference_changes",
    score_all=score_all,
    check=check_turns,
    is_outdated=names_no_labels,
    applies_uem=True,
    scores_silence=True,
    topic=TOPIC,
)
