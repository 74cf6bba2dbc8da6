"""Loading a reference and a hypothesis, and checking that they serve a metric."""

import os
from collections import Counter
from collections.abc import Container
from typing import cast

import numpy as np

from rtscore.formats.faulty_times import require_word_order
from rtscore.formats.loading import load
from rtscore.formats.options import ReadingOptions
from rtscore.formats.silence import refuse_what_tools_take_for_a_speaker
from rtscore.formats.source import Source
from rtscore.formats.speaker_changes import split_at_speaker_changes
from rtscore.formats.swapped_columns import refuse_swapped
from rtscore.formats.tables.row_ids import require_conversations
from rtscore.formats.transcripts.said_names import require_unsaid
from rtscore.metrics.metric import AnyMetric, OwnFile
from rtscore.metrics.registry import metrics_that_may_suit
from rtscore.model.errors import InputError, first_few
from rtscore.model.facts import Fact
from rtscore.model.frame_table import FrameTable
from rtscore.model.pairing import Pairing, is_silent
from rtscore.model.reading import ENDS, SPEECH, WHOLE_WORDS, Ids
from rtscore.model.table import Table
from rtscore.model.times import SECOND, Flags, Integers
from rtscore.model.transcript import Kind, Transcript
from rtscore.scoring.job import Job

_MINUTE = 60 * SECOND
_MEANT_FOR_SECONDS = frozenset(("rttm", "stm", "ctm"))


def is_meant_to_be_silent(reference: Table, has_uem: bool) -> bool:
    """An empty file may be a mistake. One whose records say that nobody speaks is not, nor one that has a UEM."""
    return is_silent(reference) and (has_uem or bool(reference.line.any()))


def _read_own(file: OwnFile, path: object, job: Job) -> Table:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"{job.metric.name} takes the path of a file for its {file.name}, not a {type(path).__name__}")
    return file.read(Source(path, job.reading.encoding))


def reference_for(job: Job, value: object) -> Table:
    metric = job.metric
    if metric.own_files is not None:
        return _read_own(metric.own_files.reference, value, job)
    reference = load(value, "reference", job.reading, wants_words=Fact.WORDS in metric.needs, wanted=metric.needs)
    require_something(reference, metric.scores_silence, job.scope.uem is not None)
    return reference


def hypothesis_for(job: Job, reference: Table, value: object) -> tuple[Table, Table]:
    """Both sides, as `with_hypothesis` gives them."""
    if job.metric.own_files is not None:
        return reference, _read_own(job.metric.own_files.hypothesis, value, job)
    return with_hypothesis(reference, value, job.reading, Fact.WORDS in job.metric.needs, job.metric.needs)


def require_something(reference: Table, may_be_silent: bool, has_uem: bool) -> None:
    if reference.is_empty and not (may_be_silent and is_meant_to_be_silent(reference, has_uem)):
        message = "has no turns, words or positions to score against. Check that the reference comes first"
        if may_be_silent:
            message += ". If nobody speaks in these recordings, list them in --uem"
        raise InputError(message, reference.origin)


def with_hypothesis(
    ours: Table,
    hypothesis: object,
    reading: ReadingOptions,
    wants_words: bool | None = None,
    wanted: tuple[str, ...] = (),
) -> tuple[Table, Table]:
    """Both sides. Plain text on both comes back as a recording for each line."""
    if ours.origin == "standard input" and isinstance(hypothesis, str) and hypothesis == "-":
        raise InputError("only one side can come from standard input. Give the other as a file")
    theirs = load(hypothesis, "hypothesis", reading, wants_words=wants_words, wanted=wanted)
    if says_nothing(theirs) and type(theirs) is not type(ours):
        theirs = type(ours).build(0, origin=theirs.origin)
    if (
        isinstance(ours, Transcript)
        and isinstance(theirs, Transcript)
        and (ours.line_paired or theirs.line_paired or ours.ids is Ids.ROWS)
    ):
        from rtscore.formats.transcripts.line_pairing import pair_lines

        ours, theirs = pair_lines(ours, theirs)
    token = reading.speaker_change
    return split_at_speaker_changes(ours, token), split_at_speaker_changes(theirs, token)


def says_nothing(hypothesis: Table) -> bool:
    if isinstance(hypothesis, Transcript) and hypothesis.kinds == {Kind.SEGMENT}:
        return not any(hypothesis.text)
    return not len(hypothesis) or (isinstance(hypothesis, Transcript) and hypothesis.is_empty)


def _facts_of(side: Table) -> frozenset[str]:
    """Those at fault too, so that the fault is what gets reported."""
    return side.facts | {each.fact for each in side.remarks.faults}


def _lacking(metric: AnyMetric, reference: Table, hypothesis: Table) -> tuple[Fact, Table] | None:
    """A fact that the metric needs, and the side that lacks it. An empty hypothesis suits any metric."""
    sides = {"reference": reference}
    if not says_nothing(hypothesis):
        sides["hypothesis"] = hypothesis
    if metric.scores_silence:
        # Where nobody speaks, there is no speaker to name.
        sides = {role: side for role, side in sides.items() if not is_silent(side)}
    needed = ((fact, side) for role, side in sides.items() for fact in metric.facts_needed(role))
    return next(((fact, side) for fact, side in needed if fact not in _facts_of(side)), None)


def supported(reference: Table, hypothesis: Table) -> list[AnyMetric]:
    candidates = metrics_that_may_suit(_facts_of(reference))
    candidates = [each for each in candidates if each.suits is None or each.suits(reference, hypothesis)]
    return [each for each in candidates if each.reads_recordings and _lacking(each, reference, hypothesis) is None]


def require_of_hypothesis(metric: AnyMetric, hypothesis: Table) -> None:
    """For where the reference says nothing, and so lacks nothing."""
    for fact in metric.needs:
        if fact not in hypothesis.facts:
            raise InputError(f"has no {fact}, which {metric.name} needs. Give {fact} too", hypothesis.origin)


def require_facts(metric: AnyMetric, reference: Table, hypothesis: Table) -> None:
    if (lacking := _lacking(metric, reference, hypothesis)) is None:
        return
    fact, side = lacking
    if fact == "times":
        side.require(ENDS)
    others = [each.name for each in supported(reference, hypothesis)]
    remedy = (
        f"These two inputs support {first_few(others, 12)}"
        if others
        else "No metric suits both inputs: check the files, or name their formats with --ref-format and --hyp-format"
    )
    if fact == Fact.SPEAKERS and isinstance(side, FrameTable):
        remedy = f"Give frames × speakers, or for one speaker scores[:, None]. {remedy}"
    plain = " (it was read as plain text)" if isinstance(side, Transcript) and side.line_paired else ""
    raise InputError(f"has no {fact}{plain}, which {metric.name} needs. {remedy}", side.origin)


def require_sound_facts(job: Job, reference: Table, hypothesis: Table) -> None:
    """Raise the faults that reading put off, where this job would use what they spoil."""
    metric = job.metric
    uses_times = metric.only_orders_by_time is None or not metric.only_orders_by_time(job.options)
    uses_times = uses_times or job.scope.uem is not None
    for side in (reference, hypothesis):
        if uses_times:
            side.require(Fact.TIMES)
        side.require(Fact.SPEAKERS if Fact.SPEAKERS in metric.needs else SPEECH)
        if metric.scores_silence and job.scope.protocol:
            refuse_what_tools_take_for_a_speaker(side, job.scope.protocol, job.reading.speech_labels)
        side.require(WHOLE_WORDS)
    if isinstance(reference, Transcript) and isinstance(hypothesis, Transcript):
        if Fact.SPEAKERS in metric.needs or Fact.WORDS in metric.needs:
            refuse_swapped(hypothesis, reference)
            refuse_swapped(reference, hypothesis)
        if Fact.SPEAKERS in metric.needs:
            require_conversations(reference, hypothesis)
        if Fact.WORDS in metric.needs:
            speakers = [role for role in ("reference", "hypothesis") if Fact.SPEAKERS in metric.facts_needed(role)]
            require_sound_words(reference, hypothesis, speakers, getattr(job.options, "normalize", None))
    if not uses_times:
        assert isinstance(reference, Transcript) and isinstance(hypothesis, Transcript)
        require_word_order(reference, hypothesis, by_speaker=Fact.SPEAKERS in metric.needs)


def require_sound_words(
    reference: Transcript, hypothesis: Transcript, need_speakers: Container[str] = (), normalize: object = None
) -> None:
    """What was read as words, and only the other side can show to be something else."""
    from rtscore.formats.recognisers.tokens import require_same_units
    from rtscore.formats.tables.rival_columns import refuse_copies
    from rtscore.formats.transcripts.hyphens import require_no_broken_word
    from rtscore.formats.transcripts.stray_numbers import require_said_numbers

    refuse_copies(reference, hypothesis)
    for role, one, other in (("reference", reference, hypothesis), ("hypothesis", hypothesis, reference)):
        require_unsaid(one, other, needs_speakers=role in need_speakers)
        require_same_units(one, other)
        require_said_numbers(one, other)
        require_no_broken_word(one, other, parts_at_hyphens=normalize == "english")


def require_spoken_order(metric: AnyMetric, pairing: Pairing[Table]) -> None:
    if Fact.WORDS in metric.needs and all(type(side) is Transcript for side in (pairing.reference, pairing.hypothesis)):
        from rtscore.formats.tables.row_order import require_same_order

        require_same_order(cast(Pairing[Transcript], pairing), by_speaker=Fact.SPEAKERS in metric.needs)


def _dwarfs(length: Integers, other: Integers) -> Flags:
    """As a side in centiseconds, or in any smaller unit, does one in seconds."""
    return np.asarray(length > np.maximum(90 * other, 100 * SECOND))


def refuse_smaller_unit(reference: Table, hypothesis: Table, trusts_nist_files: bool) -> None:
    """A file of a few whole numbers may be in seconds, and only the other side can show that it is not."""
    if not (type(reference) is type(hypothesis) is Transcript and min(len(reference), len(hypothesis)) > 1):
        return
    for side, other, option in ((reference, hypothesis, "--ref-time-unit"), (hypothesis, reference, "--hyp-time-unit")):
        if side.remarks.has_stated_unit or (trusts_nist_files and _MEANT_FOR_SECONDS.issuperset(side.remarks.formats)):
            continue
        if not side.file[0] or side.end[0] % SECOND:
            continue
        ours, theirs = (each.end.max() - each.start.min() for each in (side, other))
        if _dwarfs(ours, theirs) and not ((side.start % SECOND).any() or (side.end % SECOND).any()):
            raise InputError(
                f"these times are whole numbers, and as seconds span {ours // SECOND:,} against the other side's "
                f"{theirs / SECOND:g}. Name their unit with {option}: ms, cs, a sample rate such as 16000Hz, or s",
                side.origin,
            )


def refuse_minutes_as_hours(reference: Table, hypothesis: Table) -> None:
    """A spreadsheet takes a typed 1:30 for an hour and a half, and saves it as 01:30:00."""
    if not (type(reference) is type(hypothesis) is Transcript and min(len(reference), len(hypothesis)) > 1):
        return
    for side, other in ((reference, hypothesis), (hypothesis, reference)):
        if side.end[-1] % _MINUTE or not side.remarks.has_stated_unit or "csv" not in side.remarks.formats:
            continue
        # From 24:00 on it does so, whatever it made of the earlier ones.
        times, last = np.append(side.start, side.end), other.end.max()
        late = np.unique(times[times > 2 * last])
        if len(late) > 1 and not (late % _MINUTE).any() and late.max() > 15 * last > 0:
            raise InputError(
                f"these times go on to {late.max() / _MINUTE / 60:.1f} hours in whole minutes, and the other side's to "
                f"{last / _MINUTE:.1f} minutes. A spreadsheet may have taken m:ss for hours. Write them as seconds",
                side.origin,
            )


def input_warnings(pairing: Pairing[Table], needs_speakers: bool) -> list[str]:
    reference, hypothesis = pairing.reference, pairing.hypothesis
    warnings = [*reference.warnings, *hypothesis.warnings]
    if is_silent(reference) and len(reference):
        warnings.append(f"nobody speaks in {reference.origin}, so it was scored as silence")
    if says_nothing(hypothesis):
        if not is_silent(reference):
            warnings.append(f"{hypothesis.origin} is empty: everything counts as missed")
    elif "times" in reference.facts & hypothesis.facts and not isinstance(hypothesis, FrameTable):
        warnings += _clock_warnings(cast(Pairing[Transcript], pairing))
    for side in (reference, hypothesis):
        if not (needs_speakers and isinstance(side, Transcript)):
            continue
        if "" in side.speaker.names:
            speech = side.of_kind(Kind.TURN, Kind.SEGMENT, Kind.WORD)
            if unnamed := int((speech.speaker.codes == side.speaker.names.index("")).sum()):
                warnings.append(f"{side.origin}: {unnamed:,} record(s) name no speaker, and count as one more speaker")
        if len({name.casefold() for name in side.speaker.names}) < len(side.speaker.names):
            uses = Counter(name.casefold() for name in side.speaker.names)
            alike = sorted(name for name in side.speaker.names if uses[name.casefold()] > 1)
            warnings.append(
                f"{side.origin}: {first_few(alike)} differ only in letter case, and count as different speakers"
            )
    return warnings + pairing.coverage.warnings()


def _clock_warnings(pairing: Pairing[Transcript]) -> list[str]:
    """Name the recordings whose two sides hardly share any stretch of time."""
    matches = pairing.columns
    on_both = np.flatnonzero((matches.reference.stop > 0) & (matches.hypothesis.stop > 0))
    if not len(on_both):
        return []
    extents = []
    for side, spans in ((pairing.reference, matches.reference), (pairing.hypothesis, matches.hypothesis)):
        start, end = side.start, side.end
        if not side.kinds <= {Kind.TURN, Kind.SEGMENT, Kind.WORD}:
            speech = side.kind <= Kind.WORD
            start, end = np.where(speech, start, end.max()), np.where(speech, end, start.min())
        extents.append(spans.take(on_both).extents(start, end))
    (our_start, our_end), (their_start, their_end) = extents
    apart = np.maximum(our_start, their_start) - np.minimum(our_end, their_end)
    ours, theirs = our_end - our_start, their_end - their_start
    # One short row beside a long side is a system that said little. Short sides of more rows suggest another unit.
    is_one_row = matches.hypothesis.lengths[on_both] == 1
    other_unit = _dwarfs(theirs, ours) | (_dwarfs(ours, theirs) & ~is_one_row)
    plainly = (ours > 0) & (theirs > 0) & ((apart > 10 * SECOND) | other_unit)
    if not plainly.any():
        return []
    first = np.flatnonzero(plainly)
    times = [f"{each[first[0]] / SECOND:.10g}" for each in (our_start, our_end, their_start, their_end)]
    names = first_few([matches.recordings[index] for index in on_both[first]])
    return [
        f"{names}: the two sides seem to be on different clocks. "
        f"The reference runs from {times[0]} to {times[1]} s, the hypothesis from {times[2]} to {times[3]} s"
    ]
