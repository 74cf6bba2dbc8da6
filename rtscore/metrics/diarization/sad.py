"""Speech activity detection.

Speech is the union of a side's turns, whoever speaks. Missed speech is reference speech without hypothesis
speech; a false alarm is the reverse.

    error rate     = (missed + false alarm) / reference speech
    detection cost = miss weight × missed / speech + false-alarm weight × false alarm / non-speech

Where every hypothesis turn has a confidence, each moment takes the highest that covers it, and is speech if that
reaches the threshold. Frame scores have a default threshold, and other turns all count: see `frame_scores.py`.
Raising a threshold through all the confidences traces a DET curve, and gives the measures of `ranked_time.py`.
`delays.py` defines the delays.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Self

import numpy as np

from rtscore.metrics import ranked_time
from rtscore.metrics.diarization import NO_SPEECH, TOPIC
from rtscore.metrics.diarization.cells import sums_by
from rtscore.metrics.diarization.checks import check_reference
from rtscore.metrics.diarization.delays import DelayCounts, delays
from rtscore.metrics.diarization.end_to_end import alone, laid_end_to_end
from rtscore.metrics.diarization.frame_pieces import frame_pieces, time_reaching
from rtscore.metrics.diarization.frame_scores import threshold_for
from rtscore.metrics.diarization.options import Extent, TimeOptions
from rtscore.metrics.diarization.pieces import (
    ErrorInterval,
    ErrorsInTime,
    active,
    by_facets,
    error_intervals,
    speech_apart,
)
from rtscore.metrics.diarization.saved_labels import names_no_labels
from rtscore.metrics.diarization.sweep import Sweep
from rtscore.metrics.diarization.together import Batch, one_of, scoring_of, stacked, sweep_counter
from rtscore.metrics.metric import Explains, Metric, Offers
from rtscore.metrics.scoring import Scoring, Workers, few_warnings
from rtscore.model.arrays import Array
from rtscore.model.causes import Explanation
from rtscore.model.counts import Counts, count, group, samples
from rtscore.model.errors import UndecidedError
from rtscore.model.facets import EVERY_FACET
from rtscore.model.facts import Fact
from rtscore.model.frame_table import FrameTable
from rtscore.model.frames import USUAL_THRESHOLD
from rtscore.model.lazy import Document
from rtscore.model.measures import HIGHER, LOWER, SECONDS, ErrorKind, measure, precision_recall_f, ratio
from rtscore.model.options import option
from rtscore.model.pairing import Pair, Pairing
from rtscore.model.times import SECOND, Flags, Floats, Integers
from rtscore.model.transcript import Kind, Transcript

_UNRANKED = np.array([[np.nan, 0, 0]])
_CLASSES = ("scored", "non_speech")
_NO_SCORES = "it needs a score for every turn or frame, and both speech and non-speech in the reference"


@dataclass(frozen=True, eq=False)
class SadOptions(TimeOptions):
    miss_weight: float = option(0.75, "Weight of the miss rate in the detection cost.", metavar="WEIGHT")
    false_alarm_weight: float = option(0.25, "Weight of the false-alarm rate in the detection cost.", metavar="WEIGHT")
    region: Extent = Extent.BOTH_SIDES
    turns_only: bool = False
    # Where frame scores are cut if no threshold is given. None: they need one.
    frame_score_threshold: float | None = USUAL_THRESHOLD


@dataclass(frozen=True)
class SadCounts(Counts):
    """`scored` is the reference's speech."""

    scored: float = count(unit=SECONDS)
    missed: float = count(unit=SECONDS, better=LOWER, error=ErrorKind.MISSED)
    false_alarm: float = count(unit=SECONDS, better=LOWER, error=ErrorKind.EXTRA)
    confusion: float = count(unit=SECONDS, better=LOWER)
    non_speech: float = count(unit=SECONDS)
    weighted_missed: float = count(unit=SECONDS, better=LOWER)
    weighted_false_alarm: float = count(unit=SECONDS, better=LOWER)
    # Rows of (confidence, seconds of speech, seconds of non-speech). -inf: no turn. NaN: turns with no confidence.
    confidences: Floats = samples(np.empty((0, 3)))
    delays: DelayCounts | None = group(DelayCounts)

    @property
    def detected(self) -> float:
        return self.scored - self.missed

    @property
    def claimed(self) -> float:
        return self.detected + self.false_alarm

    @measure(NO_SPEECH, better=LOWER)
    def error_rate(self) -> float | None:
        return ratio(self.missed + self.false_alarm, self.scored)

    @measure(NO_SPEECH, better=LOWER)
    def miss_rate(self) -> float | None:
        return ratio(self.missed, self.scored)

    @measure("no non-speech was scored", better=LOWER)
    def false_alarm_rate(self) -> float | None:
        return ratio(self.false_alarm, self.non_speech)

    precision, recall, f_score = precision_recall_f("detected", "scored", "claimed", "speech")

    @measure("it needs both speech and non-speech in the reference", better=LOWER, contrasts=_CLASSES)
    def detection_cost(self) -> float | None:
        weighted = self.weighted_missed * self.non_speech + self.weighted_false_alarm * self.scored
        return ratio(weighted, self.scored * self.non_speech)

    @measure(_NO_SCORES, better=HIGHER, label="ROC-AUC", contrasts=_CLASSES)
    def roc_auc(self) -> float | None:
        return ranked_time.roc_auc(self.confidences) if ranked_time.is_ranked(self.confidences) else None

    @measure(_NO_SCORES, better=HIGHER, contrasts=_CLASSES)
    def average_precision(self) -> float | None:
        return ranked_time.average_precision(self.confidences) if ranked_time.is_ranked(self.confidences) else None

    @measure(
        f"{_NO_SCORES}, and a threshold at which misses do not exceed false alarms", better=LOWER, contrasts=_CLASSES
    )
    def equal_error_rate(self) -> float | None:
        if not ranked_time.is_ranked(self.confidences):
            return None
        return ranked_time.det_curve(self.confidences).equal_error_rate()

    @classmethod
    def weighing(cls, systems: Sequence[Sequence[Self]]) -> Callable[[Sequence[Integers]], Self]:
        """Sorting hours of frames again for each resample would take hours."""
        scales, tables = zip(
            *(ranked_time.by_rank([each.confidences for each in units]) for units in systems), strict=True
        )

        def rows(weights: Sequence[Integers]) -> Floats:
            times = np.sum([each @ table for each, table in zip(weights, tables, strict=True)], axis=0)
            return np.column_stack([scales[0], times.reshape(-1, 2)])

        return lambda weights: cls(confidences=rows(weights))


def _times(
    time: Array, speech: Flags, detected: Flags, options: SadOptions, add: Callable[[Array], Array]
) -> list[Array]:
    """Those of `SadCounts`, for stretches that last `time`."""
    scored, missed, false_alarm, non_speech = (
        add(time * cells) / SECOND for cells in (speech, speech & ~detected, ~speech & detected, ~speech)
    )
    weighted = options.miss_weight * missed, options.false_alarm_weight * false_alarm
    return [scored, missed, false_alarm, np.zeros_like(scored), non_speech, *weighted]


def _counts(time: Floats, speech: Flags, detected: Flags, options: SadOptions) -> SadCounts:
    return SadCounts(*(each.item() for each in _times(time, speech, detected, options, np.sum)))


def _counted(sweep: Sweep, options: SadOptions, confidences: list[Floats]) -> SadCounts:
    speech, detected = sweep.talkers(sweep.reference) > 0, sweep.talkers(sweep.hypothesis) > 0
    times = _times(sweep.scored, speech, detected, options, sweep.sum_by_recording)
    lateness = delays(sweep, speech, detected, is_silent_beyond=sweep.ends_with_the_turns)
    return stacked(SadCounts, *times, np.fromiter(confidences, object), lateness)


def _time_by_confidence(sweep: Sweep) -> list[Floats]:
    """For each recording."""
    speech = sweep.talkers(sweep.reference) > 0
    turns, (first, last) = sweep.hypothesis_turns, sweep.hypothesis_cells
    if isinstance(turns, FrameTable):
        pieces = frame_pieces(sweep)
        time, speech = pieces.time(sweep.scored) / SECOND, speech[pieces.cell]
        scores = pieces.scores.max(axis=0, initial=-np.inf)
        return [ranked_time.merged(np.column_stack([scores, time * speech, time * ~speech]))]
    recording, has_none = sweep.recording_of_boundary, np.isnan(turns.confidence) | (turns.kind == Kind.WORD)
    is_unranked = sweep.count_by_recording(recording[first[has_none]]) > 0
    if is_unranked.all():
        return [_UNRANKED] * len(is_unranked)
    # Each turn's rank among the confidences, with 0 for no turn.
    levels, rank = np.unique(np.append(-np.inf, np.where(has_none, -np.inf, turns.confidence)), return_inverse=True)
    highest, order = np.zeros(len(speech), np.int64), rank[1:].argsort()
    for begin, end, level in zip(first[order].tolist(), last[order].tolist(), rank[1:][order].tolist(), strict=True):
        highest[begin:end] = level
    keys, row = np.unique(recording[:-1] * len(levels) + highest, return_inverse=True)
    times = (sums_by(row, sweep.scored * cells, len(keys)) / SECOND for cells in (speech, ~speech))
    rows = np.column_stack([levels[keys % len(levels)], *times])
    edges = keys.searchsorted(np.arange(len(is_unranked) + 1) * len(levels)).tolist()
    return [
        _UNRANKED if unranked else rows[start:stop]
        for unranked, (start, stop) in zip(is_unranked.tolist(), pairwise(edges), strict=True)
    ]


def _partly_unscored(sweep: Sweep) -> Integers:
    """How many turns have no confidence, in each recording where others do."""
    recording, has_none = (
        sweep.recording_of_boundary[sweep.hypothesis_cells[0]],
        np.isnan(sweep.hypothesis_turns.confidence),
    )
    return sweep.count_by_recording(recording[has_none]) * (sweep.count_by_recording(recording[~has_none]) > 0)


def _details(pairing: Pairing[Transcript], options: SadOptions, matches: Integers, place: int) -> "SpeechActivity":
    return SpeechActivity(pairing.pair(int(matches[place])), options)


def _scoring(pairing: Pairing[Transcript], options: SadOptions) -> Scoring:
    layout = laid_end_to_end(pairing, options.collar)
    if isinstance(pairing.hypothesis, FrameTable):
        # Their scores cannot be moved as their turns can.
        layout = (alone(pairing, index) for index in range(len(pairing.matches)))
    batches, unscored = [], np.zeros(len(pairing.matches), np.int64)
    for laid in layout:
        sweep = laid.sweep(options)
        counts = _counted(sweep, options, _time_by_confidence(sweep))
        batches.append(Batch(laid.matches, counts, partial(_details, pairing, options, laid.matches)))
        unscored[laid.matches] = _partly_unscored(sweep)
    warnings = (
        f"{pairing.columns.recordings[index]}: {unscored[index]:,} turn(s) lack a confidence, so there is no DET curve"
        for index in np.flatnonzero(unscored).tolist()
    )
    scoring = scoring_of(batches)
    assert isinstance(scoring.stacked, SadCounts)
    without_samples = replace(scoring.stacked, confidences=SadCounts().confidences)
    return replace(scoring, stacked=without_samples, warnings=few_warnings(warnings))


def _det(total: SadCounts, options: SadOptions) -> Document:
    curve = ranked_time.det_curve(total.confidences)
    det: Document = {
        "equal_error_rate": curve.equal_error_rate(),
        "minimum": curve.cheapest(options.miss_weight, options.false_alarm_weight),
        "actual": {"cost": total.detection_cost, "miss": total.miss_rate, "false_alarm": total.false_alarm_rate},
        "curve": curve.points(),
    }
    if det["equal_error_rate"] is None:
        det["undefined"] = {"equal_error_rate": "misses exceed false alarms at every threshold"}
    return det


def _refuse_classes(frames: FrameTable) -> None:
    """A softmax has a column for non-speech, which would be taken for a speaker."""
    if frames.is_softmax:
        raise UndecidedError(
            "the probabilities of every frame add up to 1, so one column may be for non-speech. Give only the column "
            "for speech, or name the other, as in speakers=['nonspeech', 'speech']. If all are people, say "
            "columns='speakers'",
            frames.origin,
        )


def _refuse_padding(frames: FrameTable, *, has_targets: bool) -> None:
    """Silent padding costs no error, but flatters every rate of false alarms. Outside training it may be silence."""
    for padding in (padding for each in frames.arrays if each.was_batch or has_targets for padding in each.paddings):
        if padding.fills_frames:
            raise padding.refusal("count as non-speech that was rightly found", frames.origin)


def _count_few(sweep: Sweep, options: SadOptions) -> SadCounts | None:
    """Plain turns have no confidences. A hypothesis without any turns lacks none, and goes the usual way."""
    return one_of(_counted(sweep, options, [_UNRANKED]), 0) if len(sweep.hypothesis.first) else None


def score_all(pairing: Pairing[Transcript], options: SadOptions, workers: Workers) -> Scoring:
    hypothesis, threshold = pairing.hypothesis, options.threshold
    if not isinstance(hypothesis, FrameTable):
        threshold = threshold_for(hypothesis, options.threshold, options.frame_score_threshold)
    scoring = _scoring(pairing, replace(options, threshold=threshold))
    total, warnings = scoring.total, scoring.warnings
    assert isinstance(total, SadCounts)
    if isinstance(hypothesis, FrameTable) and total.non_speech:
        _refuse_classes(hypothesis)
        _refuse_padding(hypothesis, has_targets=bool(pairing.reference.remarks.target_step))
    overall: dict[str, object] = {} if threshold is None else {"threshold": threshold}
    if ranked_time.is_ranked(total.confidences):
        total = replace(total, confidences=ranked_time.merged(total.confidences))
        overall["det"] = partial(_det, total, options)
        overall["precision_recall"] = partial(ranked_time.precision_recall_curve, total.confidences)
    if threshold != options.threshold:
        cut = f"{hypothesis.origin} holds frame scores, cut at threshold {threshold:g}. --threshold sets another"
        warnings = (cut, *warnings)
    return replace(scoring, total=total, overall=overall, warnings=warnings)


def count_thresholds(pair: Pair[Transcript], options: SadOptions, thresholds: Floats) -> list[SadCounts]:
    sweep = Sweep(pair, options)
    pieces = frame_pieces(sweep)
    speech, time = (sweep.talkers(sweep.reference) > 0)[pieces.cell], pieces.time(sweep.scored)
    levels = pieces.levels(thresholds).max(axis=0, initial=0)
    found, false = (time_reaching(levels, time * cells, len(thresholds)) for cells in (speech, ~speech))
    spoken, silent = time @ speech, time @ ~speech
    # The four cells of the table of speech against detection.
    is_speech, is_detected = np.array([[True, True, False, False], [True, False, True, False]])
    times = np.column_stack([found, spoken - found, false, silent - false])
    return [_counts(row, is_speech, is_detected, options) for row in times]


@dataclass(frozen=True, repr=False)
class SpeechActivity(ErrorsInTime):
    pair: Pair[Transcript]
    options: SadOptions

    def sides(self) -> tuple[Transcript, Transcript]:
        return self.pair.reference, self.pair.hypothesis

    @property
    def error_intervals(self) -> list[ErrorInterval]:
        sweep = Sweep(self.pair, self.options)
        return error_intervals(sweep, speech_apart(sweep, sweep.scored > 0), names_speakers=False)[0]

    def split(self, facets: Sequence[str]) -> dict[tuple[str, ...], SadCounts]:
        """People who speak at once share that time equally. Non-speech belongs to nobody."""
        sweep = Sweep(self.pair, self.options)
        talkers, detected = sweep.talkers(sweep.reference), sweep.talkers(sweep.hypothesis) > 0
        cell, turn = active(sweep.reference, sweep.scored > 0)
        silent = np.flatnonzero((talkers == 0) & (sweep.scored > 0))
        cell, speaker = np.append(cell, silent), np.append(sweep.reference.speaker[turn], np.full(len(silent), -1))
        time = sweep.scored[cell] / np.maximum(talkers[cell], 1)
        return {
            values: _counts(time[entries], speaker[entries] >= 0, detected[cell[entries]], self.options)
            for values, entries in by_facets(sweep, facets, cell, speaker, speaker).items()
        }


def _explain(pairing: Pairing[Transcript], options: SadOptions, scoring: Scoring) -> Explanation:
    from rtscore.metrics.diarization.causes.explaining import explain_speech

    # These options have the threshold that scoring settled on.
    details = scoring.scores[0].details
    assert isinstance(details, SpeechActivity)
    return explain_speech(pairing, details.options)


# These tools take every turn for speech, whatever its confidence.
_MD_EVAL = SadOptions(collar=0.25, region=Extent.REFERENCE, frame_score_threshold=None)
_PYANNOTE = SadOptions(turns_only=True, reads_channels=False, frame_score_threshold=None)

SAD = Metric(
    name="sad",
    label="SAD error",
    summary="Speech activity error: speech against non-speech.",
    needs=(Fact.TIMES,),
    options=SadOptions,
    counts=SadCounts,
    shows=("error_rate", "scored", "missed", "false_alarm", "f_score", "detection_cost"),
    size="scored",
    score_all=score_all,
    turn_counter=partial(sweep_counter, _count_few),
    count_thresholds=count_thresholds,
    explains=Explains(_explain, "{:,.1f} s more error"),
    check=check_reference,
    protocols={"rt05s": _MD_EVAL, "rt06s": _MD_EVAL, "md-eval": replace(_MD_EVAL, collar=0.0), "pyannote": _PYANNOTE},
    aliases={"rt05s": "md-eval", "rt06s": "md-eval"},
    is_outdated=names_no_labels,
    facets=EVERY_FACET,
    offers=Offers.TIMELINE,
    applies_uem=True,
    scores_silence=True,
    topic=TOPIC,
)
