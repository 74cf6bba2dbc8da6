"""Diarization error rate.

Speakers are mapped one to one so as to share the most time. At any moment let R reference and H hypothesis
speakers be active, K of them as mapped pairs. Integrated over the scored time:

    scored = R    missed = max(R - H, 0)    false alarm = max(H - R, 0)    confusion = min(R, H) - K

    DER = (missed + false alarm + confusion) / scored
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from rtscore.metrics.diarization import NO_SPEECH, TOPIC
from rtscore.metrics.diarization.checks import check_turns
from rtscore.metrics.diarization.end_to_end import laid_end_to_end, placed
from rtscore.metrics.diarization.options import Extent, SpeakerOptions
from rtscore.metrics.diarization.pieces import (
    ErrorInterval,
    ErrorsInTime,
    Fate,
    Pieces,
    by_facets,
    error_intervals,
    take_apart,
)
from rtscore.metrics.diarization.saved_labels import may_hide_silence, names_silence
from rtscore.metrics.diarization.sweep import Sweep
from rtscore.metrics.diarization.together import Batch, scoring_of, stacked
from rtscore.metrics.metric import Explains, Metric, Offers
from rtscore.metrics.scoring import Scoring, Workers
from rtscore.model.arrays import run_starts
from rtscore.model.causes import Explanation
from rtscore.model.counts import Counts, count, group
from rtscore.model.facets import EVERY_FACET, NOBODY, SPEAKER
from rtscore.model.facts import Fact
from rtscore.model.lazy import Document
from rtscore.model.measures import HIGHER, LOWER, SECONDS, Answered, ErrorKind, measure, ratio
from rtscore.model.pairing import Pair, Pairing
from rtscore.model.result import Result
from rtscore.model.times import SECOND, Flags, Floats, Integers, Intervals
from rtscore.model.transcript import Transcript

if TYPE_CHECKING:
    from pyannote.core import Annotation

    from rtscore.metrics.diarization.causes.explaining import SpeakerAccount
    from rtscore.metrics.diarization.few_turns import TurnCounter

_DETECTED = Answered(lambda c: ratio(c.scored - c.missed, c.scored), "the speech", ("missed",))


@dataclass(frozen=True, eq=False)
class DerOptions(SpeakerOptions):
    region: Extent = Extent.BOTH_SIDES
    merge_turns: bool = False
    count_self_overlap: bool = False


@dataclass(frozen=True)
class SpeakerCounts(Counts):
    reference_speakers: int = 0
    hypothesis_speakers: int = 0
    miscounted_speakers: int = count(better=LOWER)
    channels_scored: int = 0
    exact_counts: int = count(better=HIGHER, may_be_unsaved=True)
    inexact_counts: int = count(better=LOWER, may_be_unsaved=True)

    @measure("nothing was scored", better=LOWER, unit="")
    def speaker_count_error(self) -> float | None:
        """The mean absolute difference between the two sides' numbers of speakers."""
        return ratio(self.miscounted_speakers, self.channels_scored)

    @measure("nothing was scored", better=HIGHER)
    def speaker_count_accuracy(self) -> float | None:
        """The share of recordings in which the two sides have equally many speakers."""
        return ratio(self.exact_counts, self.exact_counts + self.inexact_counts)


@dataclass(frozen=True)
class DerCounts(Counts):
    """Speaker time."""

    scored: float = count(unit=SECONDS)
    missed: float = count(unit=SECONDS, better=LOWER, error=ErrorKind.MISSED)
    false_alarm: float = count(unit=SECONDS, better=LOWER, error=ErrorKind.EXTRA)
    confusion: float = count(unit=SECONDS, better=LOWER, error=ErrorKind.CONFUSED, answered=_DETECTED)
    scored_in_overlap: float = count(unit=SECONDS)
    errors_in_overlap: float = count(unit=SECONDS, better=LOWER)
    speaker_counts: SpeakerCounts | None = group(SpeakerCounts)

    @measure(NO_SPEECH, better=LOWER)
    def error_rate(self) -> float | None:
        return ratio(self.missed + self.false_alarm + self.confusion, self.scored)

    @measure(NO_SPEECH, better=LOWER, label="miss")
    def miss_rate(self) -> float | None:
        return ratio(self.missed, self.scored)

    @measure(NO_SPEECH, better=LOWER, label="FA")
    def false_alarm_rate(self) -> float | None:
        """Of the reference's speaker time, like the other two, so that the three add up to the DER."""
        return ratio(self.false_alarm, self.scored)

    @measure(NO_SPEECH, better=LOWER, label="conf.", answered=_DETECTED._replace(beside=("miss_rate",)))
    def confusion_rate(self) -> float | None:
        return ratio(self.confusion, self.scored)

    @measure("no overlapping speech was scored", better=LOWER)
    def error_rate_in_overlap(self) -> float | None:
        return ratio(self.errors_in_overlap, self.scored_in_overlap)

    @measure("no speech outside overlap was scored", better=LOWER)
    def error_rate_outside_overlap(self) -> float | None:
        errors = self.missed + self.false_alarm + self.confusion
        return ratio(abs(errors - self.errors_in_overlap), self.scored - self.scored_in_overlap)


_Split = dict[tuple[str, ...], DerCounts]


def speaker_times(
    time: Integers, reference: Integers, hypothesis: Integers, correct: Integers, in_overlap: Flags
) -> list[Integers]:
    """The times of `DerCounts` for stretches that last `time`, and have R, H and K speakers."""
    spoken, claimed, right = time * reference, time * hypothesis, time * correct
    paired = np.minimum(spoken, claimed)
    wrong = np.maximum(spoken, claimed) - right
    return [spoken, spoken - paired, claimed - paired, paired - right, spoken * in_overlap, wrong * in_overlap]


def speaker_counts(ours: Integers, theirs: Integers) -> SpeakerCounts:
    exact = (ours == theirs).astype(np.int64)
    return stacked(SpeakerCounts, ours, theirs, abs(ours - theirs), np.ones_like(exact), exact, 1 - exact)


def _counted(sweep: Sweep) -> DerCounts:
    reference, hypothesis = sweep.talkers(sweep.reference), sweep.talkers(sweep.hypothesis)
    by_cell = speaker_times(sweep.scored, reference, hypothesis, sweep.correct_talkers(), reference > 1)
    ours, theirs = map(sweep.speakers_by_recording, (sweep.reference, sweep.hypothesis))
    speakers = speaker_counts(ours, theirs)
    return stacked(DerCounts, *(sweep.sum_by_recording(each) / SECOND for each in by_cell), speakers)


def score_all(pairing: Pairing[Transcript], options: DerOptions, workers: Workers) -> Scoring:
    batches, account = [], _account(pairing) if workers.will_explain else None
    for laid in laid_end_to_end(pairing, options.collar, to_explain=workers.will_explain):
        errors = _Errors(pairing, options, laid.matches, laid.begins, laid.shift)
        batches.append(Batch(laid.matches, _counted(sweep := laid.sweep(options)), partial(Diarization, errors)))
        if account:
            account.add(laid, sweep)
    return replace(scoring_of(batches), explanation=account.explanation()) if account else scoring_of(batches)


def _turn_counter(options: DerOptions, region: Intervals | None) -> "TurnCounter | None":
    if options.merge_turns or options.of_frames():
        return None
    from rtscore.metrics.diarization.few_turns import TurnCounter

    return TurnCounter(options, region)


def count_thresholds(pair: Pair[Transcript], options: DerOptions, thresholds: Floats) -> list[DerCounts]:
    from rtscore.metrics.diarization import every_threshold

    times = every_threshold.speaker_times(Sweep(pair, options), thresholds) / SECOND
    return [DerCounts(*row) for row in times.tolist()]


class _Errors:
    """What is known of a batch's recordings beyond their counts. Once asked for one, it is worked out for all."""

    def __init__(
        self, pairing: Pairing[Transcript], options: DerOptions, matches: Integers, begins: Integers, shift: Integers
    ) -> None:
        self.pairing, self.options, self.matches, self._layout = pairing, options, matches, (begins, shift)
        self._splits: dict[tuple[str, ...], list[_Split]] = {}

    def sweep(self) -> Sweep:
        return placed(self.pairing, self.matches, *self._layout).sweep(self.options)

    @cached_property
    def mappings(self) -> list[dict[str, str]]:
        return self.sweep().named_mappings()

    @cached_property
    def intervals(self) -> list[list[ErrorInterval]]:
        return error_intervals(sweep := self.sweep(), take_apart(sweep))

    def splits(self, facets: tuple[str, ...]) -> list[_Split]:
        if facets not in self._splits:
            self._splits[facets] = _splits(sweep := self.sweep(), take_apart(sweep), facets)
        return self._splits[facets]

    @cached_property
    def summaries(self) -> list[tuple[dict[str, str], dict[str, DerCounts], dict[str, dict[str, float]]]]:
        """Each recording's mapping, counts by speaker, and seconds of confusion by pair of speakers."""
        pieces = take_apart(sweep := self.sweep())
        confused = pieces.fate == Fate.CONFUSION
        pairs, which = np.unique(pieces.reference[confused] << 32 | pieces.hypothesis[confused], return_inverse=True)
        seconds = np.bincount(which, sweep.scored[pieces.cell[confused]]) / SECOND
        confusions = {divmod(key, 1 << 32): time for key, time in zip(pairs.tolist(), seconds.tolist(), strict=True)}
        splits, speakers = _splits(sweep, pieces, [SPEAKER]), [dict[str, DerCounts]() for _ in sweep.begins]
        # In order of appearance, whichever other recordings are in the batch.
        for recording, name in (*sweep.reference.numbers(), *enumerate([NOBODY] * len(splits))):
            if counts := splits[recording].get((name or NOBODY,)):
                speakers[recording][name or NOBODY] = counts
        return list(zip(sweep.named_mappings(), speakers, sweep.by_recording(confusions), strict=True))


@dataclass(frozen=True, repr=False)
class Diarization(ErrorsInTime):
    """One recording's mapping, and its errors one by one. They are worked out when asked for."""

    batch: _Errors
    place: int

    @property
    def options(self) -> DerOptions:
        return self.batch.options

    @property
    def channel(self) -> str:
        return self.batch.pairing.columns.channels[int(self.batch.matches[self.place])]

    @property
    def pair(self) -> Pair[Transcript]:
        return self.batch.pairing.pair(int(self.batch.matches[self.place]))

    @property
    def mapping(self) -> dict[str, str]:
        """Reference speaker to hypothesis speaker."""
        return self.batch.mappings[self.place]

    def sides(self) -> tuple[Transcript, Transcript]:
        return self.pair.reference, self.pair.hypothesis

    @property
    def error_intervals(self) -> list[ErrorInterval]:
        return list(self.batch.intervals[self.place])

    def to_annotation(self) -> "Annotation":
        """The errors as a pyannote.core `Annotation`, labelled (kind, reference speaker, hypothesis speaker)."""
        from pyannote.core import Annotation, Segment

        annotation = Annotation(uri=self.pair.recording)
        for track, (kind, start, end, *speakers) in enumerate(self.error_intervals):
            annotation[Segment(start, end), track] = (kind, *speakers)
        return annotation

    def split(self, facets: Sequence[str]) -> _Split:
        return self.batch.splits(tuple(facets))[self.place]

    def summary(self) -> Document:
        mapping, speakers, confusions = self.batch.summaries[self.place]
        return {
            "mapping": dict(mapping),
            "speakers": {name: counts.as_dict() for name, counts in speakers.items()},
            "confusions": {name: dict(times) for name, times in confusions.items()},
        }


def _splits(sweep: Sweep, pieces: Pieces, facets: Sequence[str]) -> list[_Split]:
    """For each recording. A false alarm belongs to the reference speaker to whom its hypothesis speaker is mapped."""
    partner = np.full(len(sweep.hypothesis.names) + 1, -1)
    partner[list(sweep.mapping.values())] = list(sweep.mapping)
    owner = np.where(pieces.reference >= 0, pieces.reference, partner[pieces.hypothesis])
    by_piece = speaker_times(
        sweep.scored[pieces.cell],
        (pieces.reference >= 0).astype(np.int64),
        (pieces.hypothesis >= 0).astype(np.int64),
        (pieces.fate == Fate.CORRECT).astype(np.int64),
        sweep.talkers(sweep.reference)[pieces.cell] > 1,
    )
    times, recording = np.column_stack(by_piece), sweep.recording_of_boundary[pieces.cell]
    splits: list[_Split] = [{} for _ in sweep.begins]
    for values, entries in by_facets(sweep, facets, pieces.cell, pieces.reference, owner).items():
        entries = entries[recording[entries].argsort()]
        first = run_starts(recording[entries])
        sums = np.add.reduceat(times[entries], first) / SECOND
        for own, row in zip(recording[entries[first]].tolist(), sums.tolist(), strict=True):
            splits[own][values] = DerCounts(*row)
    return splits


def _account(pairing: Pairing[Transcript]) -> "SpeakerAccount":
    from rtscore.metrics.diarization.causes.explaining import SpeakerAccount

    return SpeakerAccount(pairing)


def _explain(pairing: Pairing[Transcript], options: DerOptions, scoring: Scoring) -> Explanation:
    if scoring.explanation is not None:
        return scoring.explanation
    account = _account(pairing)
    for laid in laid_end_to_end(pairing, options.collar, to_explain=True):
        account.add(laid, laid.sweep(options))
    return account.explanation()


def _headings(result: Result) -> dict[str, str]:
    return {"error_rate": "IER"} if result.signature["identify"] else {}


def _is_outdated(saved: Document) -> bool:
    """0.1.0 did not follow pyannote's rules in full, and knew no labels for silence in most formats."""
    return saved["signature"]["protocol"] == "pyannote" or names_silence(saved) or may_hide_silence(saved)


DER = Metric(
    name="der",
    label="DER",
    summary="Diarization error rate: who spoke when.",
    needs=(Fact.TIMES, Fact.SPEAKERS),
    options=DerOptions,
    counts=DerCounts,
    shows=(
        "error_rate",
        "miss_rate",
        "false_alarm_rate",
        "confusion_rate",
        "scored",
        "missed",
        "false_alarm",
        "confusion",
    ),
    size="scored",
    score_all=score_all,
    turn_counter=_turn_counter,
    count_thresholds=count_thresholds,
    explains=Explains(_explain, "{:,.1f} s more error"),
    check=check_turns,
    protocols={
        "rt05s": DerOptions(collar=0.25, skip_overlap=True, region=Extent.REFERENCE),
        "rt06s": DerOptions(collar=0.25, region=Extent.REFERENCE),
        "md-eval": DerOptions(region=Extent.REFERENCE),
        **dict.fromkeys(("dihard", "dscore"), DerOptions(merge_turns=True, reads_channels=False)),
        "pyannote": DerOptions(turns_only=True, map_after_collar=True, count_self_overlap=True, reads_channels=False),
    },
    aliases={"rt05s": "md-eval", "rt06s": "md-eval", "dscore": "dihard"},
    is_outdated=_is_outdated,
    headings=_headings,
    facets=EVERY_FACET,
    offers=Offers.ERROR_INTERVALS | Offers.TIMELINE,
    applies_uem=True,
    scores_silence=True,
    topic=TOPIC,
)
