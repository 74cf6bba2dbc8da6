"""Every problem in some files, not just the first."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from rtscore.formats.loading import load, load_regions
from rtscore.formats.options import ReadingOptions
from rtscore.formats.tables.row_order import require_same_order
from rtscore.formats.transcripts.line_pairing import pair_lines
from rtscore.model.errors import InputError
from rtscore.model.facts import Fact
from rtscore.model.frame_table import FrameTable
from rtscore.model.lazy import Document
from rtscore.model.pairing import Pairing, pair_up
from rtscore.model.positions import Positions
from rtscore.model.reading import SPEECH
from rtscore.model.result import FORMAT_VERSION
from rtscore.model.table import Labels, Table
from rtscore.model.transcript import Kind, Regions, Transcript
from rtscore.scoring.inputs import (
    input_warnings,
    is_meant_to_be_silent,
    refuse_minutes_as_hours,
    require_sound_words,
    says_nothing,
    supported,
)
from rtscore.scoring.options import Scope
from rtscore.text import markup


class Problem(NamedTuple):
    """An error stops scoring. A warning does not, but may not be what was meant."""

    severity: str
    file: str | None
    line: int | None
    message: str

    def __str__(self) -> str:
        return str(InputError(f"{self.severity}: {self.message}", self.file, self.line))


@dataclass(frozen=True, repr=False)
class Validation:
    problems: list[Problem]

    def __repr__(self) -> str:
        return f"<Validation: {self.summary}>"

    @property
    def summary(self) -> str:
        errors = sum(problem.severity == "error" for problem in self.problems)
        return (
            f"{'valid' if self.valid else 'not valid'}: {errors:,} error(s), {len(self.problems) - errors:,} warning(s)"
        )

    @property
    def valid(self) -> bool:
        return all(problem.severity != "error" for problem in self.problems)

    def as_dict(self) -> Document:
        return {
            "format_version": FORMAT_VERSION,
            "valid": self.valid,
            "problems": [each._asdict() for each in self.problems],
        }


def _error(error: InputError) -> Problem:
    return Problem("error", error.file, error.line, error.message)


def _markup_problems(rows: Transcript) -> Iterator[Problem]:
    for row in np.flatnonzero(rows.markup & (rows.kind == Kind.SEGMENT)).tolist():
        try:
            markup.recognise(rows.text[row])
        except InputError as error:
            yield Problem("error", *rows.place(row), error.message)


def _oddities(rows: Transcript) -> Iterator[Problem]:
    speech = rows.of_kind(Kind.TURN, Kind.SEGMENT, Kind.WORD)
    odd = {
        "this confidence lies outside 0 to 1, so NCE will be undefined": (speech.kind == Kind.WORD)
        & (np.abs(speech.confidence - 0.5) > 0.501)
    }
    if "times" in rows.facts and len(speech):
        who: list[NDArray[np.integer]] = [
            speech.kind,
            speech.speaker.codes,
            speech.channel.codes,
            speech.recording.codes,
        ]
        keys: list[NDArray[np.integer]] = [Labels.of(speech.text.tolist()).codes, speech.end, speech.start, *who]
        order = np.lexsort(keys)
        repeats, overlaps = np.zeros((2, len(speech)), bool)
        repeats[order[1:]] = np.all([np.diff(key[order]) == 0 for key in keys], axis=0)
        overlaps[order[1:]] = np.all([np.diff(key[order]) == 0 for key in who], axis=0) & (
            speech.start[order[1:]] < speech.end[order[:-1]]
        )
        # Until they are cut, the rows of frame scores stand for whole arrays.
        is_turn = (speech.kind == Kind.TURN) & (not isinstance(speech, FrameTable))
        odd |= {
            "this turn has no length": is_turn & (speech.start == speech.end),
            "this turn is a duplicate, and counts once": repeats & is_turn,
            "these words are a duplicate, and count twice": repeats & (speech.text != "") & ~speech.follows,
            "this turn overlaps another of the same speaker, and that time counts once": overlaps & ~repeats & is_turn,
            "this begins before time 0": speech.start < 0,
        }
    for message, marked in odd.items():
        for row in np.flatnonzero(marked).tolist():
            yield Problem("warning", *speech.place(row), message)


def _read(value: object, role: str, reading: ReadingOptions, scope: Scope) -> tuple[Table | None, list[Problem]]:
    errors: list[InputError] = []
    try:
        table = load(value, role, reading, problems=errors)
    except InputError as error:
        return None, list(map(_error, [*errors, error]))
    problems = list(map(_error, errors))
    if isinstance(table, Transcript):
        faulty = {(each.file, each.line) for each in problems}
        problems += [
            *_markup_problems(table),
            *(each for each in _oddities(table) if (each.file, each.line) not in faulty),
        ]
        # The metrics of speakers can still score it.
        problems += [
            Problem("warning", each.file, each.line, each.message)
            for each in table.remarks.faults
            if each.fact == SPEECH
        ]
        if table.line_paired and len(table):
            problems.append(
                Problem("warning", table.origin, None, "is in no known format, so it was read as plain text")
            )
    if says_nothing(table) and not errors:
        if is_meant_to_be_silent(table, role == "reference" and scope.uem is not None):
            problems.append(Problem("warning", table.origin, None, "has no speech"))
        else:
            severity = "error" if role == "reference" else "warning"
            problems.append(Problem(severity, table.origin, None, "has no records"))
    return table, sorted(problems, key=lambda each: (each.file or "", each.line or 0))


def _frozen_tracks(pairing: Pairing[Positions]) -> Iterator[Problem]:
    """An option of the metric settles them, so the file itself is valid."""
    from rtscore.metrics.localization.dropouts import without_dropouts
    from rtscore.metrics.localization.options import FrameOptions

    try:
        without_dropouts(pairing.reference, FrameOptions(), pairing)
    except InputError as error:
        yield Problem("warning", error.file, error.line, error.message)


def _together(reference: Table, hypothesis: Table, reading: ReadingOptions, scope: Scope) -> Iterator[Problem]:
    uem = None if scope.uem is None else load_regions(scope.uem, reading)
    if isinstance(hypothesis, Regions):
        uem, hypothesis = hypothesis, reference
    if says_nothing(hypothesis) or (reference.is_empty and not is_meant_to_be_silent(reference, uem is not None)):
        return
    if not supported(reference, hypothesis) or not isinstance(hypothesis, type(reference)):
        raise InputError("no metric suits both this and the reference. Check the files", hypothesis.origin)
    if isinstance(reference, Transcript) and isinstance(hypothesis, Transcript):
        reference, hypothesis = pair_lines(reference, hypothesis)
    if uem is None:
        refuse_minutes_as_hours(reference, hypothesis)
    errors: list[InputError] = []
    pairing = pair_up(reference, hypothesis, uem, scope.merge_channels, errors)
    yield from map(_error, errors)
    yield from (Problem("warning", None, None, warning) for warning in input_warnings(pairing, needs_speakers=False))
    if type(reference) is type(hypothesis) is Transcript and Fact.WORDS in reference.facts & hypothesis.facts:
        require_same_order(cast(Pairing[Transcript], pairing), by_speaker=False)
        require_sound_words(reference, hypothesis)
    elif isinstance(reference, Positions):
        yield from _frozen_tracks(cast(Pairing[Positions], pairing))


def validate(inputs: Sequence[object], reading: ReadingOptions, scope: Scope, together: bool) -> Validation:
    """With `together`, the two inputs are a reference and a hypothesis."""
    read = [
        _read(each, "reference" if together and not index else "hypothesis", reading, scope)
        for index, each in enumerate(inputs)
    ]
    problems = [problem for _, found in read for problem in found]
    if not together:
        problems += [
            Problem("warning", None, None, each) for table, _ in read if table is not None for each in table.warnings
        ]
    elif (reference := read[0][0]) is not None and (hypothesis := read[1][0]) is not None:
        try:
            problems.extend(_together(reference, hypothesis, reading, scope))
        except InputError as error:
            problems.append(_error(error))
    return Validation(problems)
