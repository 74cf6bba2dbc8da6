"""Speaker-change detection.

A change is a moment at which someone begins to speak who was not speaking just before, or just before the
preceding silence. The first speech is no change. Changes pair one to one when they lie within the tolerance.

    precision = pairs / hypothesis changes    recall = pairs / reference changes    F = their harmonic mean
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from rtscore.metrics.diarization import TOPIC
from rtscore.metrics.diarization.cells import between_gaps, depth, running_total, sorting_order
from rtscore.metrics.diarization.checks import check_turns
from rtscore.metrics.diarization.end_to_end import laid_end_to_end
from rtscore.metrics.diarization.options import TurnRules
from rtscore.metrics.diarization.saved_labels import names_no_labels
from rtscore.metrics.diarization.sweep import Sweep
from rtscore.metrics.diarization.together import Batch, scoring_of, stacked, sweep_counter
from rtscore.metrics.metric import Metric
from rtscore.metrics.scoring import Scoring, Workers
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


def moments_of_change(
    times: Integers, evaluated: Integers, speaker: Integers, first: Integers, last: Integers, opening: Integers
) -> Integers:
    """Of one side's turns. `opening` is the first cell of each speaker's recording. `few_turns.py` compiles this."""
    # On a clock that runs only during speech, someone who resumes after silence begins exactly where they stopped.
    clock = running_total((times[1:] - times[:-1]) * (depth(times, first, last) > 0))
    turns = np.flatnonzero(times[last] > times[first])
    turns = turns[sorting_order(speaker[turns])]
    speaker, first, last = speaker[turns], first[turns], last[turns]
    is_new = between_gaps((speaker[1:] != speaker[:-1]) | (clock[first[1:]] != clock[last[:-1]]))[: len(turns)]
    moments = np.sort(times[first[is_new & (clock[first] > clock[opening[speaker]])]])
    moments = moments[between_gaps(moments[1:] != moments[:-1])[: len(moments)]]
    inside: Integers = moments[evaluated[np.searchsorted(times, moments, side="right") - 1] > 0]
    return inside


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
    ours, theirs = (
        moments_of_change(sweep.times, sweep.evaluated, *side[:3], sweep.cells_by_recording.start[side.recording])
        for side in (sweep.reference, sweep.hypothesis)
    )
    detected = np.array(_detected(ours.tolist(), theirs.tolist(), tolerance), np.int64)
    recordings = (sweep.begins.searchsorted(times, side="right") - 1 for times in (ours, theirs, detected))
    return stacked(ChangeCounts, *map(sweep.count_by_recording, recordings))


def _count_few(sweep: Sweep, options: ChangeOptions) -> ChangeCounts:
    from rtscore.metrics.diarization import few_turns

    # In the only recording, number 0, each speaker's first cell is 0 too.
    ours, theirs = (
        few_turns.moments_of_change(sweep.times, sweep.evaluated, *side[:3], side.recording).tolist()
        for side in (sweep.reference, sweep.hypothesis)
    )
    return ChangeCounts(len(ours), len(theirs), len(_detected(ours, theirs, microseconds(options.tolerance))))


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
    turn_counter=partial(sweep_counter, _count_few),
    check=check_turns,
    is_outdated=names_no_labels,
    applies_uem=True,
    scores_silence=True,
    topic=TOPIC,
)
