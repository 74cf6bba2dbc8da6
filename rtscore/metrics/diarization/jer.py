"""Jaccard error rate.

Speakers are mapped one to one for the least sum of their errors. An unmapped reference speaker's error is 1.

    a speaker's error = 1 - time shared with their hypothesis speaker / time in which either speaks

    JER = the mean over all reference speakers of all recordings
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import fsum
from typing import NamedTuple

import numpy as np

from rtscore.metrics.diarization import NO_SPEECH, TOPIC
from rtscore.metrics.diarization.checks import check_turns
from rtscore.metrics.diarization.der import DerOptions
from rtscore.metrics.diarization.end_to_end import laid_end_to_end
from rtscore.metrics.diarization.options import SpeakerOptions
from rtscore.metrics.diarization.partners import Weights
from rtscore.metrics.diarization.saved_labels import names_silence
from rtscore.metrics.diarization.sweep import Sweep
from rtscore.metrics.diarization.together import Batch, one_of, scoring_of, stacked, sweep_counter
from rtscore.metrics.metric import Metric
from rtscore.metrics.scoring import Scoring, Workers
from rtscore.model.counts import Counts, count
from rtscore.model.facets import SPEAKER
from rtscore.model.facts import Fact
from rtscore.model.lazy import Document
from rtscore.model.measures import LOWER, measure, ratio
from rtscore.model.pairing import Pairing
from rtscore.model.result import Details
from rtscore.model.runs import Spans
from rtscore.model.times import Flags, Floats, Integers, microseconds
from rtscore.model.transcript import Transcript


@dataclass(frozen=True, eq=False)
class JerOptions(SpeakerOptions):
    frame: float = 0.0
    # dscore can leave out reference speakers who speak for fewer seconds than this.
    least_speaker_time: float = 0.0


@dataclass(frozen=True)
class JerCounts(Counts):
    reference_speakers: int = count()
    jaccard_errors: float = count(better=LOWER, default=0.0)

    @measure(NO_SPEECH, better=LOWER)
    def error_rate(self) -> float | None:
        return ratio(self.jaccard_errors, self.reference_speakers)


@dataclass(frozen=True, repr=False)
class SpeakerErrors(Details):
    mapping: dict[str, str]
    speakers: dict[str, JerCounts]

    def summary(self) -> Document:
        return {"mapping": self.mapping, "speakers": {name: each.as_dict() for name, each in self.speakers.items()}}

    def split(self, facets: Sequence[str]) -> dict[tuple[str, ...], JerCounts]:
        return {(name,) * len(facets): counts for name, counts in self.speakers.items()}


class _Speakers(NamedTuple):
    """The reference speakers of a sweep, in the order of their recordings."""

    of_recording: Spans
    names: list[str]
    # Each one's hypothesis speaker, as an index into `their_names`, or -1.
    partner: Integers
    their_names: list[str]
    is_counted: Flags
    error: Floats

    def counts(self) -> JerCounts:
        errors = np.where(self.is_counted, self.error, 0).tolist()
        sums = np.array([fsum(errors[own]) for own in self.of_recording.slices()])
        return stacked(JerCounts, self.of_recording.sums(self.is_counted), sums)

    def details(self, recording: int) -> SpeakerErrors:
        own = range(self.of_recording.start[recording], self.of_recording.stop[recording])
        return SpeakerErrors(
            {self.names[each]: self.their_names[self.partner[each]] for each in own if self.partner[each] >= 0},
            {self.names[each]: JerCounts(1, self.error.item(each)) for each in own if self.is_counted[each]},
        )


def _shared_as_for_der(sweep: Sweep, options: JerOptions) -> Weights:
    """Shared time in which a speaker's own overlaps count, by this sweep's numbers for the speakers."""
    rules = DerOptions(
        options.collar,
        options.skip_overlap,
        turns_only=options.turns_only,
        count_self_overlap=True,
        threshold=options.threshold,
    )
    other = sweep.under(rules)
    ours, theirs, time = other.shared(other.elapsed_scored)
    return Weights(
        other.reference.numbers_in(sweep.reference)[ours], other.hypothesis.numbers_in(sweep.hypothesis)[theirs], time
    )


def _speakers(sweep: Sweep, options: JerOptions) -> _Speakers:
    ours, theirs = (side.time_by_speaker(sweep.elapsed_scored) for side in (sweep.reference, sweep.hypothesis))
    speaks_enough = ours >= microseconds(options.least_speaker_time)
    shared = sweep.shared(sweep.elapsed_scored)
    shared = shared.take(speaks_enough[shared.reference])
    jaccard = shared.weight / (ours[shared.reference] + theirs[shared.hypothesis] - shared.weight)

    indices = shared._replace(weight=(jaccard * 2**52).astype(np.int64))
    if options.identify:
        partner = sweep.partner
    elif options.map_after_collar:
        # pyannote maps as for DER, by shared time; the Jaccard index then only breaks ties.
        partner = sweep.best_partners(_shared_as_for_der(sweep, options), tie_break=indices)
    else:
        partner = sweep.best_partners(indices)
    error, is_mapped = np.ones(len(ours)), partner[shared.reference] == shared.hypothesis
    error[shared.reference[is_mapped]] -= jaccard[is_mapped]

    is_present = ours > 0
    if options.frame and not is_present.all():
        # dscore counts a speaker whose speech falls between the starts of frames, as wholly missed.
        exact = sweep.under(replace(options, frame=0.0))
        is_present |= (
            exact.reference.time_by_speaker(exact.elapsed_scored)[sweep.reference.numbers_in(exact.reference)] > 0
        )
    speakers = sweep.count_by_recording(sweep.reference.recording)
    spans = Spans(speakers.cumsum() - speakers, speakers.cumsum())
    return _Speakers(spans, sweep.reference.names, partner, sweep.hypothesis.names, is_present & speaks_enough, error)


def _count_few(sweep: Sweep, options: JerOptions) -> JerCounts:
    return one_of(_speakers(sweep, options).counts(), 0)


def score_all(pairing: Pairing[Transcript], options: JerOptions, workers: Workers) -> Scoring:
    batches = []
    for laid in laid_end_to_end(pairing, options.collar + options.frame):
        speakers = _speakers(laid.sweep(options), options)
        batches.append(Batch(laid.matches, speakers.counts(), speakers.details))
    return scoring_of(batches)


def _is_outdated(saved: Document) -> bool:
    """0.1.0 followed neither dscore's nor pyannote's rules in full, and could map a label for silence."""
    return saved["signature"]["protocol"] is not None or names_silence(saved)


JER = Metric(
    name="jer",
    label="JER",
    summary="Jaccard error rate: diarization with every speaker weighing the same.",
    needs=(Fact.TIMES, Fact.SPEAKERS),
    options=JerOptions,
    counts=JerCounts,
    shows=("error_rate", "reference_speakers"),
    size="reference_speakers",
    score_all=score_all,
    turn_counter=partial(sweep_counter, _count_few),
    check=check_turns,
    protocols={
        **dict.fromkeys(("dihard", "dscore"), JerOptions(frame=0.01, reads_channels=False)),
        "pyannote": JerOptions(turns_only=True, map_after_collar=True, reads_channels=False),
    },
    aliases={"dscore": "dihard"},
    refused_under=dict.fromkeys(("dihard", "dscore"), ("collar", "skip_overlap")),
    is_outdated=_is_outdated,
    facets=(SPEAKER,),
    applies_uem=True,
    scores_silence=True,
    topic=TOPIC,
)
