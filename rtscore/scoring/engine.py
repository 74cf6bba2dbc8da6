"""Scoring every pair of two loaded inputs, and pooling the counts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from operator import attrgetter

from rtscore.metrics.scoring import Scoring, Workers
from rtscore.model.causes import Explainer
from rtscore.model.counts import Counts
from rtscore.model.errors import InputError, first_few
from rtscore.model.facts import Fact
from rtscore.model.frame_doubts import Doubts
from rtscore.model.frame_extents import (
    OUTSIDE_CHUNKS,
    on_real_frames,
    refuse_padding_of_one_side,
    speech_outside_chunks,
    step_warnings,
)
from rtscore.model.frame_table import FrameTable
from rtscore.model.frames import FrameOptions
from rtscore.model.lazy import Document, LazyDocument
from rtscore.model.pairing import Coverage, Matches, Pairing, pair_up
from rtscore.model.result import Result, Score, StackedScores
from rtscore.model.table import Table
from rtscore.scoring.inputs import (
    input_warnings,
    refuse_minutes_as_hours,
    refuse_smaller_unit,
    require_facts,
    require_sound_facts,
    require_spoken_order,
)
from rtscore.scoring.job import Job


class _Recordings(StackedScores):
    """Scores by recording, with channels pooled. They are fetched on demand, since a batch makes them so."""

    def __init__(self, matches: Matches, scores: Sequence[Score], stacked: Counts | None) -> None:
        self._matches, self._scores, self.stacked = matches, scores, stacked

    @cached_property
    def _first(self) -> dict[str, int]:
        names = self._matches.recordings
        first = dict.fromkeys(names, 0)
        first.update(zip(reversed(names), reversed(range(len(names))), strict=True))
        return first

    def __repr__(self) -> str:
        return f"<scores of {len(self):,} recordings: {first_few(list(self))}>"

    def __getitem__(self, recording: str) -> Score:
        first = last = self._first[recording]
        while last + 1 < len(self._matches) and self._matches.recordings[last + 1] == recording:
            last += 1
        if first == last:
            return self._scores[first]
        channels = {self._matches.channels[index]: self._scores[index] for index in range(first, last + 1)}
        counts = [score.counts for score in channels.values()]
        return Score(type(counts[0]).pool(counts), channels=channels)

    def __iter__(self) -> Iterator[str]:
        return iter(self._first)

    def __len__(self) -> int:
        return len(self._first)


def require_suitable(job: Job, reference: Table, hypothesis: Table) -> None:
    require_facts(job.metric, reference, hypothesis)
    if job.metric.reads_recordings and not isinstance(hypothesis, type(reference)):
        raise InputError(
            f"holds {hypothesis.HOLDS}, but the reference holds {reference.HOLDS}. Check the files", hypothesis.origin
        )
    require_sound_facts(job, reference, hypothesis)


def decided(job: Job, hypothesis: Table) -> Table:
    """Frame scores as turns. A metric that has no options for that takes those of the `Frames`."""
    if not isinstance(hypothesis, FrameTable):
        return hypothesis
    return hypothesis.cut(job.options.of_frames() if isinstance(job.options, FrameOptions) else {})


def _paired(job: Job, reference: Table, hypothesis: Table) -> Pairing[Table]:
    require_suitable(job, reference, hypothesis)
    if Fact.TIMES in job.metric.needs:
        # With a UEM one side may be an excerpt, and a protocol's tool takes NIST's formats as seconds.
        refuse_smaller_unit(reference, hypothesis, job.scope.uem is not None or job.scope.protocol is not None)
        if job.scope.uem is None:
            refuse_minutes_as_hours(reference, hypothesis)
    if job.metric.reads_recordings:
        pairing = pair_up(reference, decided(job, hypothesis), job.scope.uem, job.scope.merge_channels)
    else:
        pairing = Pairing.whole(reference, hypothesis)
    refuse_padding_of_one_side(pairing)
    Doubts().refuse_classes([pairing])
    return pairing


def _warnings(job: Job, pairing: Pairing[Table]) -> list[str]:
    return input_warnings(pairing, Fact.SPEAKERS in job.metric.needs) + step_warnings(pairing)


def paired(job: Job, reference: Table, hypothesis: Table) -> tuple[Pairing[Table], list[str]]:
    """With the warnings about the inputs."""
    pairing = _paired(job, reference, hypothesis)
    return on_real_frames(pairing), _warnings(job, pairing)


def _as_scored(pairing: Pairing[Table], applies_uem: bool) -> Pairing[Table]:
    if pairing.uem is None or applies_uem:
        return pairing
    from rtscore.scoring.cutting import cut_to_uem

    return cut_to_uem(pairing)


def count(job: Job, pairing: Pairing[Table], workers: Workers) -> Scoring:
    metric = job.metric
    require_spoken_order(metric, pairing)
    if metric.check is not None:
        metric.check(pairing, job.options)
    pairing = _as_scored(pairing, metric.applies_uem)
    if metric.score_all is not None:
        return metric.score_all(pairing, job.options, workers)
    assert metric.score is not None
    return workers.score_each(metric.score, pairing, job.options)


def _readings(reference: Table, hypothesis: Table) -> Document:
    return {"reference": reference.reading.as_dict(), "hypothesis": hypothesis.reading.as_dict()}


def _explainer(job: Job, pairing: Pairing[Table], scoring: Scoring) -> Explainer:
    if (explains := job.metric.explains) is None:
        return Explainer()
    return Explainer(partial(explains.explain, _as_scored(pairing, job.metric.applies_uem), job.options, scoring))


def cautions(job: Job, scoring: Scoring) -> list[str]:
    """What the counts warn of, such as a gap in a proof. It names the metric, since `score` pools its warnings."""
    return [f"{job.metric.name}: {each}" for each in scoring.total.cautions()]


def run(job: Job, reference: Table, hypothesis: Table, *, will_explain: bool = False) -> Result:
    metric, scope = job.metric, job.scope
    whole = _paired(job, reference, hypothesis)
    pairing, of_inputs = on_real_frames(whole), _warnings(job, whole)
    scoring = count(job, pairing, Workers(metric.name, scope.jobs, will_explain=will_explain))
    if isinstance(pairing.hypothesis, FrameTable):
        hypothesis = pairing.hypothesis
        scoring = replace(scoring, overall={**scoring.overall, **hypothesis.settings()})
    overall = {"reading": partial(_readings, reference, hypothesis), **scoring.overall}
    if outside := speech_outside_chunks(whole):
        overall[OUTSIDE_CHUNKS] = outside
        of_inputs.append(f"{outside:.2%} of the reference's speech lies in no chunk, and is not scored")
    if of_system := job.of_system():
        overall["system_options"] = of_system
    # Inputs that are scored whole have no recordings to list, and what was scored is what the metric counted.
    matches = pairing.columns if metric.reads_recordings else Matches.of([])
    stacked = scoring.stacked if len(matches) == pairing.coverage.scored else None
    return Result(
        metric=metric.name,
        headline=job.headline,
        signed=LazyDocument(
            {**job.signature(), "reference": partial(attrgetter("digest"), reference), **scoring.signed}
        ),
        total=scoring.total,
        recordings=_Recordings(matches, scoring.scores, stacked),
        coverage=pairing.coverage if matches else Coverage(int(scoring.total.value(metric.size) or 0)),
        warnings=(*of_inputs, *scoring.warnings, *cautions(job, scoring)),
        slices=scoring.slices,
        overall=LazyDocument(overall),
        explainer=_explainer(job, pairing, replace(scoring, jobs=scope.jobs)),
    )
