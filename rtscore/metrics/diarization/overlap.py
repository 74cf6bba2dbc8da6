"""Overlap detection.

Overlap is time in which two or more of a side's speakers are active. What both sides call overlap is detected.

    precision = detected / hypothesis overlap    recall = detected / reference overlap    F = their harmonic mean
"""

from dataclasses import dataclass
from functools import partial

from rtscore.metrics.diarization import TOPIC
from rtscore.metrics.diarization.checks import check_turns
from rtscore.metrics.diarization.end_to_end import laid_end_to_end
from rtscore.metrics.diarization.options import CollarOptions
from rtscore.metrics.diarization.saved_labels import names_no_labels
from rtscore.metrics.diarization.sweep import Sweep
from rtscore.metrics.diarization.together import Batch, one_of, scoring_of, stacked, sweep_counter
from rtscore.metrics.metric import Metric
from rtscore.metrics.scoring import Scoring, Workers
from rtscore.model.counts import Counts, count
from rtscore.model.facts import Fact
from rtscore.model.measures import HIGHER, SECONDS, precision_recall_f
from rtscore.model.pairing import Pairing
from rtscore.model.times import SECOND
from rtscore.model.transcript import Transcript


@dataclass(frozen=True)
class OverlapCounts(Counts):
    reference_overlap: float = count(unit=SECONDS)
    hypothesis_overlap: float = count(unit=SECONDS)
    detected: float = count(unit=SECONDS, better=HIGHER)

    precision, recall, f_score = precision_recall_f("detected", "reference_overlap", "hypothesis_overlap", "overlap")


def _counted(sweep: Sweep) -> OverlapCounts:
    ours, theirs = sweep.talkers(sweep.reference) > 1, sweep.talkers(sweep.hypothesis) > 1
    times = (sweep.sum_by_recording(sweep.scored * cells) / SECOND for cells in (ours, theirs, ours & theirs))
    return stacked(OverlapCounts, *times)


def _count_few(sweep: Sweep, options: CollarOptions) -> OverlapCounts:
    return one_of(_counted(sweep), 0)


def score_all(pairing: Pairing[Transcript], options: CollarOptions, workers: Workers) -> Scoring:
    batches = laid_end_to_end(pairing, options.collar)
    return scoring_of([Batch(laid.matches, _counted(laid.sweep(options))) for laid in batches])


OVERLAP = Metric(
    name="overlap",
    summary="Detection of time in which several people speak.",
    needs=(Fact.TIMES, Fact.SPEAKERS),
    options=CollarOptions,
    counts=OverlapCounts,
    shows=("f_score", "precision", "recall"),
    size="reference_overlap",
    score_all=score_all,
    turn_counter=partial(sweep_counter, _count_few),
    check=check_turns,
    is_outdated=names_no_labels,
    applies_uem=True,
    scores_silence=True,
    topic=TOPIC,
)
