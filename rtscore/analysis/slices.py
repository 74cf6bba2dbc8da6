"""Slices of a result. They come from its one alignment or mapping, so they add up to its total."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from rtscore.analysis.lookup import Lookup, crossed
from rtscore.metrics.metric import AnyMetric
from rtscore.model.counts import Counts
from rtscore.model.errors import InputError, SliceError, first_few
from rtscore.model.facets import DURATION, LABEL, OVERLAP, SPEAKER, bins
from rtscore.model.positions import EVENT_FRAME, Events, Positions
from rtscore.model.reading import ENDS
from rtscore.model.result import Result, Slice
from rtscore.model.table import Table
from rtscore.model.times import SECOND, Integers
from rtscore.model.transcript import Transcript

RECORDING_DURATION = "recording_duration"
SPEAKER_COUNT = "speaker_count"
_RECORDING_MINUTES = (0, 1, 5, 15, 30, 60)


class _Column(NamedTuple):
    """A slice's value, from the recording and, where it varies within one, from the value of a facet."""

    facet: str | None
    value: Callable[[str, str], str]


def rows_by_recording(reference: Table, result: Result) -> dict[str, Table]:
    """The reference's rows for each scored recording."""
    table, recordings = reference.by_recording
    if len(recordings) == len(result.recordings) == 1:
        return dict.fromkeys(result.recordings, table)
    spans = {name: list(recordings.get(name, {"": slice(0, 0)}).values()) for name in result.recordings}
    return {name: table.take(slice(each[0].start, each[-1].stop)) for name, each in spans.items()}


def _times(rows: Table) -> Integers:
    if isinstance(rows, Transcript):
        return np.concatenate(rows.turns.intervals)
    if isinstance(rows, Events):
        return rows.frame * EVENT_FRAME
    return rows.time if isinstance(rows, Positions) else np.empty(0, np.int64)


def _recording_lengths(reference: Table, result: Result) -> dict[str, str]:
    lengths = [
        np.ptp(times) if len(times) else 0 for times in map(_times, rows_by_recording(reference, result).values())
    ]
    return dict(
        zip(result.recordings, bins(np.array(lengths), _RECORDING_MINUTES, 60 * SECOND, "min").tolist(), strict=True)
    )


def speakers_in(rows: Table) -> list[str]:
    if isinstance(rows, Transcript):
        return rows.turns.speaker.used()
    return rows.speaker.used() if isinstance(rows, Positions) else []


def _speaker_counts(reference: Table, result: Result) -> dict[str, str]:
    if not any(speakers_in(reference)):
        raise SliceError("the reference names no speakers, which --by speaker_count needs. Slice by another column")
    # Among positions, a row without a name says that nobody speaks.
    nobody = {""} if isinstance(reference, Positions) else set()
    return {
        name: str(len(set(speakers_in(rows)) - nobody)) for name, rows in rows_by_recording(reference, result).items()
    }


def _column(name: str, metric: AnyMetric, result: Result, reference: Table, lookup: Lookup | None) -> _Column:
    categories = [title for title, _ in (reference.categories if isinstance(reference, Transcript) else ()) if title]
    built_in = {
        each.casefold(): each
        for each in (*categories, SPEAKER, OVERLAP, DURATION, LABEL, RECORDING_DURATION, SPEAKER_COUNT)
    }
    header = lookup.metadata.column_named(name) if lookup and name.casefold() != SPEAKER else None
    if not header and built_in.get(name.casefold()) in (DURATION, RECORDING_DURATION):
        reference.require("times")
    if lookup and header:
        if (values := lookup.of_recordings(header)) is not None:
            return _Column(None, lambda recording, _: values[recording])
        column = _Column(SPEAKER, lookup.of_speakers(header))
    elif (facet := built_in.get(name.casefold())) is None:
        known = [*(lookup.metadata.columns if lookup else ()), *built_in.values()]
        raise InputError(
            f"--by {name}: there is no such column. Give --metadata that has it, or choose from {first_few(known, 30)}"
        )
    elif (
        facet in (DURATION, RECORDING_DURATION) and isinstance(reference, Transcript) and "times" not in reference.facts
    ):
        reference.require(ENDS)
        raise InputError(
            f"has no times, which --by {facet} needs. Slice by a metadata column instead", reference.origin
        )
    elif facet == SPEAKER_COUNT:
        speakers = _speaker_counts(reference, result)
        return _Column(None, lambda recording, _: speakers[recording])
    elif facet == RECORDING_DURATION:
        lengths = _recording_lengths(reference, result)
        return _Column(None, lambda recording, _: lengths[recording])
    else:
        column = _Column(facet, lambda _, value: value)
    if (LABEL if column.facet in categories else column.facet) not in metric.facets:
        raise SliceError(
            f"{metric.name} cannot be sliced by {name}, which varies within a recording. Slice by a column of "
            "recordings"
        )
    return column


def _in_natural_order(name: str) -> tuple[bool, list[int | str]]:
    """Numbers by value, and the leftovers in parentheses last."""
    return name.startswith("("), [
        int(part) if index % 2 else part for index, part in enumerate(re.split(r"([0-9]{1,18})", name))
    ]


def _sliced(result: Result, columns: Sequence[_Column]) -> dict[str, Slice]:
    facets = list(dict.fromkeys(column.facet for column in columns if column.facet))
    shares: dict[str, dict[str, list[Counts]]] = {}
    for recording, _, score in result.channels():
        for values, counts in (score.details.split(facets) if facets and score.details else {(): score.counts}).items():
            of_facet = dict(zip(facets, values, strict=True))
            name = ", ".join(column.value(recording, of_facet.get(column.facet or "", "")) for column in columns)
            shares.setdefault(name, {}).setdefault(recording, []).append(counts)
    pool = type(result.total).pool
    by_recording = {
        name: {each: pool(parts) for each, parts in shares[name].items()}
        for name in sorted(shares, key=_in_natural_order)
    }
    return {name: Slice(pool(parts.values()), parts) for name, parts in by_recording.items()}


def slices_of(
    result: Result, metric: AnyMetric, by: Sequence[str], reference: Table, lookup: Lookup | None
) -> dict[str, dict[str, Slice]]:
    """`a,b` crosses two columns. So does giving exactly two, after each on its own."""
    wanted = list(dict.fromkeys(by))
    if len(wanted) == 2 and not any("," in each for each in wanted):
        wanted.append(",".join(wanted))
    sliced = {}
    for name in wanted:
        parts = crossed(name, lookup)
        sliced[name] = _sliced(result, [_column(each, metric, result, reference, lookup) for each in parts])
    return sliced
