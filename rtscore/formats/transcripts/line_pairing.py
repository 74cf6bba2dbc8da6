"""Pairing two plain texts, line by line."""

import numpy as np

from rtscore.formats.source import Origin
from rtscore.formats.transcripts.utterances import ASSUMED_PLAIN, are_keyed, keyed
from rtscore.model.errors import InputError, first_few
from rtscore.model.labels import Labels
from rtscore.model.reading import WHOLE_WORDS, Ids, IndexedRow
from rtscore.model.transcript import Transcript

_EVERY_LINE = np.iinfo(np.int32).max
_OF_UNEVEN_LINES = (
    "Keep a blank line for an utterance with no words, or use utterance ids. If the line breaks mean nothing, pass "
    "--ref-format document --hyp-format document"
)
_OF_UNEVEN_ROWS = (
    "If the numbers name utterances, head them 'utt_id' on both sides. If the rows are parts of one recording, remove "
    "the numbers"
)


def _has_default_index(side: Transcript) -> bool:
    return side.line_ids == tuple(map(str, range(len(side))))


def _pair_by_index(reference: Transcript, hypothesis: Transcript) -> bool:
    if not (reference.line_ids and hypothesis.line_ids):
        series, other = (reference, hypothesis) if reference.line_ids else (hypothesis, reference)
        if not series.line_ids or other.line_paired or not other.has_ids:
            return False
        return not _has_default_index(series) or not set(other.recording.names).isdisjoint(series.line_ids)
    if reference.line_ids != hypothesis.line_ids:
        return True
    return not _has_default_index(reference) and len(set(reference.line_ids)) == len(reference)


def _by_index(side: Transcript) -> Transcript:
    if not side.line_ids:
        return side
    rows = keyed(Origin(side.origin), zip(side.line.tolist(), side.line_ids, side.text.tolist(), strict=True))
    return rows.changed(origin=side.origin, remarks=side.remarks)


def _with_index_noted(side: Transcript, other: Transcript) -> Transcript:
    """Of a Series against a DataFrame, whose indexes may show that one was sorted."""
    if not (side.line_ids and other.remarks.indexed_rows):
        return side
    rows = tuple(IndexedRow("", "", *row) for row in zip(side.line_ids, side.text.tolist(), strict=False))
    return side.changed(remarks=side.remarks._replace(indexed_rows=rows))


def _refuse_ids_as_words(reference: Transcript, hypothesis: Transcript) -> None:
    """Ids that are spelt like words show only when two files are held against each other."""
    is_assumed = [ASSUMED_PLAIN in side.remarks.notes for side in (reference, hypothesis)]
    if not any(is_assumed) or len(reference.recording.names) > 1:
        return
    ours, theirs = ([text.split(None, 1) for text in side.text if text] for side in (reference, hypothesis))
    our_keys, their_keys = ([row[0] for row in rows] for rows in (ours, theirs))
    is_reordered = our_keys != their_keys and len(set(our_keys)) == len(ours) and set(our_keys) == set(their_keys)
    if all(is_assumed) and is_reordered and any(len(row) > 1 for row in ours):
        raise InputError(
            "its lines begin with the same different words as the reference's, in another order. Pass --ref-format "
            "kaldi if those are utterance ids, or --ref-format lines if the lines pair by number",
            hypothesis.origin,
        )
    if all(is_assumed):
        return
    # The format that one side was given must not turn the ids of the other into words.
    side, rows, other, option = (
        (reference, ours, theirs, "--ref-format") if is_assumed[0] else (hypothesis, theirs, ours, "--hyp-format")
    )
    if are_keyed(rows[:100]) and not are_keyed(other[:100]):
        raise InputError(
            f"each line may begin with an utterance id, unlike the other side's. Remove the ids, or if they are words "
            f"pass {option} lines",
            side.origin,
        )


def _line_ids(side: Transcript, several: bool) -> Labels:
    lines = side.line.tolist()
    ids = (
        [f"{name}:{line}" for name, line in zip(side.recording.tolist(), lines, strict=True)]
        if several
        else list(map(repr, lines))
    )
    return Labels(np.arange(len(ids), dtype=np.int32), ids)


def _as_utterances(side: Transcript, ids: Labels) -> Transcript:
    """No word goes on from one utterance to the next."""
    faults = tuple(fault for fault in side.remarks.faults if fault.fact != WHOLE_WORDS)
    return side.changed(recording=ids, has_ids=True, remarks=side.remarks._replace(faults=faults))


def _numbered(reference: Transcript, hypothesis: Transcript, several: bool) -> tuple[Transcript, Transcript]:
    """Each line as a recording. Among `several` files, its id begins with its file's."""
    ours = _line_ids(reference, several)
    theirs = ours if not several and np.array_equal(reference.line, hypothesis.line) else _line_ids(hypothesis, several)
    return _as_utterances(reference, ours), _as_utterances(hypothesis, theirs)


def _uneven(hypothesis: Transcript, what: str, ours: int, theirs: int, remedy: str, name: str = "") -> InputError:
    counts = f"{name} has {theirs:,} {what} and the reference {ours:,}".lstrip()
    return InputError(f"{counts}, so they cannot be paired by number. {remedy}", hypothesis.origin)


def _refuse_lines_against_ids(lines: Transcript, other: Transcript, option: str) -> None:
    """A plain text that is named for one of the other side's recordings is that one."""
    if not lines.line_paired or lines.has_ids or "times" in other.facts or not any(lines.text):
        return
    ids = other.recording.used()
    if len(ids) > 1 and lines.recording[0].casefold() not in map(str.casefold, ids):
        by_id = f"Begin each line with its id and pass {option} kaldi" if lines.file[0] else "Give a dictionary by id"
        raise InputError(
            f"has no ids, so its lines cannot be paired with the utterances of {other.origin} ({first_few(ids, 3)}). "
            f"{by_id}, or give both sides as plain lines in the same order",
            lines.origin,
        )


def pair_lines(reference: Transcript, hypothesis: Transcript) -> tuple[Transcript, Transcript]:
    """Make each line of two plain texts a recording of its own, named by its number.

    Against anything else, a plain text is one recording. Two pandas Series pair by their indexes. The rows of two
    tables that merely number them must be as many, since each side may have cut one talk in its own way.
    """
    if _pair_by_index(reference, hypothesis):
        return _by_index(reference), _by_index(hypothesis)
    reference, hypothesis = _with_index_noted(reference, hypothesis), _with_index_noted(hypothesis, reference)
    if reference.ids is hypothesis.ids is Ids.ROWS and len(reference) != len(hypothesis):
        raise _uneven(hypothesis, "numbered rows", len(reference), len(hypothesis), _OF_UNEVEN_ROWS)
    if not (reference.line_paired and (hypothesis.line_paired or not len(hypothesis))):
        _refuse_lines_against_ids(reference, hypothesis, "--ref-format")
        _refuse_lines_against_ids(hypothesis, reference, "--hyp-format")
        return reference, hypothesis
    _refuse_ids_as_words(reference, hypothesis)
    several = len(reference.recording.names) > 1 or len(hypothesis.recording.names) > 1

    if not several and len(reference) == len(hypothesis) and not reference.file.names[0]:
        return _numbered(reference, hypothesis, several)

    def extents(side: Transcript) -> dict[str, tuple[int, int]]:
        """For each file, its number of lines and its last line with words."""
        codes, spoken = side.recording.codes, side.text != ""
        last = np.zeros(len(side.recording.names), side.line.dtype)
        np.maximum.at(last, codes[spoken], side.line[spoken])
        files = zip(side.recording.names, np.bincount(codes).tolist(), last.tolist(), strict=False)
        return {name if several else "": (lines, last_line) for name, lines, last_line in files if lines}

    references, hypotheses = extents(reference), extents(hypothesis)
    kept: dict[str, int] = {}
    for name, (lines, last) in references.items():
        other_lines, other_last = hypotheses.get(name, (lines, 0))
        # Blank lines at the end are the only difference that cannot shift an utterance.
        if (needed := max(last, other_last)) > min(lines, other_lines):
            raise _uneven(hypothesis, "lines", lines, other_lines, _OF_UNEVEN_LINES, name)
        kept[name] = lines if lines == other_lines and not reference.file.names[0] else needed

    reference, hypothesis = (
        side.take(side.line <= side.recording.lookup(lambda name: kept.get(name * several, _EVERY_LINE), int))
        for side in (reference, hypothesis)
    )
    return _numbered(reference, hypothesis, several)
