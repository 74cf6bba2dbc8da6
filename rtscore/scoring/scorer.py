"""Scoring one recording at a time, for training loops, rewards and sweeps."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from functools import cached_property
from typing import Generic, TypeVar, cast

from rtscore.formats.memory.one_recording import AS_TEXT_OR_SPEAKERS, as_recording, as_speakers, as_text
from rtscore.formats.memory.plain_turns import few_turns
from rtscore.formats.numbers import refuse_long_integer
from rtscore.formats.recognisers.tokens import may_differ_in_units
from rtscore.formats.speaker_changes import split_at_speaker_changes
from rtscore.metrics.metric import AnyMetric
from rtscore.metrics.scoring import Workers
from rtscore.model.counts import Counts
from rtscore.model.errors import InputError, ScoringWarning
from rtscore.model.facts import Fact
from rtscore.model.frame_doubts import Doubts
from rtscore.model.frame_extents import on_real_frames, refuse_padding_of_one_side, step_warnings
from rtscore.model.frames import FrameOptions, Frames
from rtscore.model.options import Given, refuse_unknown
from rtscore.model.pairing import Pairing, pair_up
from rtscore.model.table import Table
from rtscore.model.times import Floats, Intervals
from rtscore.model.transcript import Regions
from rtscore.scoring import engine
from rtscore.scoring.inputs import require_of_hypothesis, says_nothing
from rtscore.scoring.job import Job

CountsType = TypeVar("CountsType", bound=Counts, covariant=True)

# The engine's options that mean something for one recording in memory.
_SCOPE = ("protocol", "uem", "merge_channels", "speaker_change")


def _regions_of(uem: Regions, *sides: Table) -> Regions:
    """The recording's own. A UEM of one recording serves any."""
    if len(uem.recording.used()) == 1:
        return uem
    named = {name for side in sides if side.has_ids for name in side.recording.used()}
    if len(named) != 1 or not len(own := uem.take(uem.recording.lookup(named.__contains__, bool))):
        raise InputError("does not list this recording. Give the recording one of its ids, as a uri does", uem.origin)
    return own


def _references_of(reference: object, batch: Frames) -> Sequence[object]:
    """One for each chunk, by position."""
    each = reference.chunks() if isinstance(reference, Frames) and reference.is_batch else reference
    if isinstance(each, Mapping):
        by_number = {str(number): chunk for number, chunk in each.items()}
        each = [by_number[str(at)] for at in range(len(each)) if str(at) in by_number]
    if not isinstance(each, list | tuple) or len(each) != batch.shape[0]:
        raise InputError(
            f"a batch of {batch.shape[0]:,} chunks needs as many references: a list of them, or Frames of the "
            "targets. If they are chunks of one recording, give Frames a start for each"
        )
    return each


class Scorer(Generic[CountsType]):
    """Call it with one recording's reference and hypothesis. It gives their counts, which add, and keeps none."""

    def __init__(self, metric: AnyMetric, options: Given) -> None:
        if not metric.reads_recordings:
            raise InputError(f"{metric.name} scores whole files, so it has no scorer. Call rtscore.{metric.name}")
        refuse_unknown(options, [*metric.options.declared(), *_SCOPE], f"a scorer of {metric.name}")
        self._job = Job(metric, options)
        self._workers = Workers(metric.name, may_start_threads=False)
        self._needs_speakers = Fact.SPEAKERS in metric.needs
        is_whole = self._job.scope.uem is None and self._job.reading.speaker_change is None
        self._count_texts = metric.count_texts if is_whole else None
        self._count_speakers = metric.count_speakers if is_whole else None
        # It decides refusals, and never a count.
        self._doubts = Doubts()

    def __repr__(self) -> str:
        return f"<Scorer of {self._job.metric.name}>"

    @property
    def zero(self) -> CountsType:
        """The counts of nothing. A `sum` that starts from them is counts even when empty, as type checkers require."""
        return cast(CountsType, self._job.metric.counts())

    @cached_property
    def _job_for_ids(self) -> Job:
        job = copy(self._job)
        if job.metric.for_ids is not None:
            job.options = job.metric.for_ids(job.options)
        return job

    @cached_property
    def _count_turns(self) -> Callable[[Floats, int], Counts | None] | None:
        """Made on first use, since it loads Numba."""
        job, uem = self._job, self._job.scope.uem
        if (
            job.metric.turn_counter is None
            or job.reading.speaker_change
            or (uem is not None and len(uem.recording.used()) != 1)
        ):
            return None
        return job.metric.turn_counter(job.options, None if uem is None else Intervals(uem.start, uem.end).union())

    def _job_for(self, *are_ids: bool) -> Job:
        """Given whether each side that says anything is ids."""
        if not any(are_ids):
            return self._job
        if not all(are_ids):
            raise InputError("one side is ids and the other is text. Give both alike")
        return self._job_for_ids

    def _paired(self, reference: Table, hypothesis: Table) -> Pairing[Table]:
        scope = self._job.scope
        uem = None if scope.uem is None else _regions_of(scope.uem, reference, hypothesis)
        if scope.merge_channels or all(len(side.channel.names) < 2 for side in (reference, hypothesis)):
            return Pairing.whole(reference, hypothesis, uem)
        return pair_up(reference, hypothesis, uem)

    def _by_speakers(self, reference: object, hypothesis: object) -> Counts | None:
        if not (self._count_speakers and (said := as_speakers(reference, "reference"))):
            return None
        heard = as_speakers(hypothesis, "hypothesis")
        if not heard or len(are_ids := {each.is_ids for each in said + heard if each.text}) > 1:
            return None
        if may_differ_in_units(" ".join([each.text for each in said]), " ".join([each.text for each in heard])):
            return None
        options = self._job_for(*are_ids).options
        return self._count_speakers([each.text for each in said], [each.text for each in heard], options)

    def __call__(self, reference: object, hypothesis: object) -> CountsType:
        try:
            return self._count(reference, hypothesis)
        except ValueError as error:
            refuse_long_integer(error)
            raise

    def _count(self, reference: object, hypothesis: object) -> CountsType:
        turns = few_turns(reference, hypothesis, self._needs_speakers) if self._job.metric.turn_counter else None
        if turns and self._count_turns and (counts := self._count_turns(*turns)) is not None:
            return cast(CountsType, counts)

        if self._count_texts and (said := as_text(reference)) and (heard := as_text(hypothesis)):
            job = self._job
            if said.is_ids or heard.is_ids:
                job = self._job_for(*(each.is_ids for each in (said, heard) if each.text))
            are_words = not may_differ_in_units(said.text, heard.text)
            if are_words and (counts := self._count_texts(said.text, heard.text, job.options)) is not None:
                return cast(CountsType, counts)
        if (counts := self._by_speakers(reference, hypothesis)) is not None:
            return cast(CountsType, counts)

        if isinstance(hypothesis, Frames) and hypothesis.is_batch:
            prepared = list(map(self._prepared, _references_of(reference, hypothesis), hypothesis.chunks()))
        else:
            prepared = [self._prepared(reference, hypothesis)]
        for _, pairing in prepared:
            refuse_padding_of_one_side(pairing)
        self._doubts.refuse_classes([pairing for _, pairing in prepared])
        counted = []
        for job, pairing in prepared:
            scoring = engine.count(job, on_real_frames(pairing), self._workers)
            of_inputs = *pairing.reference.warnings, *step_warnings(pairing)
            for warning in (*of_inputs, *scoring.warnings, *engine.cautions(job, scoring)):
                warnings.warn(warning, ScoringWarning, stacklevel=3)
            counted.append(scoring.total)
        return cast(CountsType, counted[0] if len(counted) == 1 else type(counted[0]).pool(counted))

    def _prepared(self, reference: object, hypothesis: object) -> tuple[Job, Pairing[Table]]:
        wanted = self._job.metric.needs
        sides = as_recording(reference, "reference", wanted), as_recording(hypothesis, "hypothesis", wanted)
        keys = sides[1].speakers_by_key
        if self._job.metric.reads_one_stream and len(keys) > 1 and keys != sides[0].speakers_by_key:
            cause = f"{self._job.metric.name} needs the words in spoken order, which a dictionary's keys do not give"
            raise InputError(f"{cause}. {AS_TEXT_OR_SPEAKERS}", "the hypothesis")
        if isinstance(self._job.options, FrameOptions) and any(
            side.is_ids and not says_nothing(side.rows) for side in sides
        ):
            raise InputError("frames of decisions have no times. Wrap them as rtscore.Frames(decisions, step=0.01)")
        job = self._job_for(*(side.is_ids for side in sides if not says_nothing(side.rows)))
        ours, theirs = (split_at_speaker_changes(side.rows, self._job.reading.speaker_change) for side in sides)
        # A side that says nothing is the same in every kind of data.
        if type(ours) is not type(theirs) and says_nothing(theirs):
            theirs = type(ours).build(0, origin=theirs.origin)
        elif not isinstance(theirs, type(ours)) and says_nothing(ours):
            ours = type(theirs).build(0, origin=ours.origin)
        if not says_nothing(ours):
            engine.require_suitable(job, ours, theirs)
        elif not says_nothing(theirs):
            require_of_hypothesis(job.metric, theirs)
        return job, self._paired(ours, engine.decided(job, theirs))
