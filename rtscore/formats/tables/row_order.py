"""Without times, a recording's rows are taken to be in spoken order. Columns that were not read may show otherwise."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import product, repeat

import numpy as np
from rapidfuzz.distance import Indel

from rtscore.formats.evidence import is_nearly_all
from rtscore.formats.tables.headers import words_of
from rtscore.formats.tables.row_ids import may_name_rows
from rtscore.model.errors import UndecidedError, quoted
from rtscore.model.pairing import Pairing
from rtscore.model.transcript import Transcript

_FRACTION = re.compile(r"-?\d*[.,]\d+")
# The row of each id in each pair.
_Rows = dict[tuple[int, str], int]
_MOST_PARTNERS = 100


def ids_of_rows(columns: Mapping[str, Sequence[str]], recordings: Sequence[str]) -> list[object]:
    """For `Transcript.unread_ids`. A column may name rows by its header, or if nearly each has its own value."""

    def are_own(cells: Sequence[str]) -> bool:
        are_distinct = is_nearly_all(len(set(zip(recordings, cells, strict=True))), len(cells))
        return are_distinct and not any(map(_FRACTION.fullmatch, cells))

    if len(set(recordings)) == len(recordings):
        return []
    kept = {header: cells for header, cells in columns.items() if may_name_rows(header) or are_own(cells)}
    return list(zip(repeat(tuple(kept)), zip(*kept.values(), strict=True)))


def _rows_by_id(side: Transcript, spans: Iterable[slice]) -> dict[str, _Rows]:
    """For each header. An id that several rows of a pair share names none."""
    found, shared = defaultdict[str, _Rows](dict), set[tuple[str, tuple[int, str]]]()
    for pair, span in enumerate(spans):
        for row, ids in enumerate(side.unread_ids[span].tolist(), span.start):
            for header, cell in zip(*ids, strict=True):
                if found[header].setdefault((pair, cell), row) != row:
                    shared.add((header, (pair, cell)))
    for header, key in shared:
        del found[header][key]
    return found


def _are_same_ids(our_header: str, ours: _Rows, their_header: str, theirs: _Rows) -> bool:
    """Numbers can be the same by chance, as two columns of lengths have some in common."""
    are_numbers = all(cell.isdecimal() for _, cell in ours if cell)
    if words_of(our_header) != words_of(their_header):
        return may_name_rows(our_header) and may_name_rows(their_header) and not are_numbers
    return may_name_rows(our_header) or not are_numbers or theirs.keys() <= ours.keys() or ours.keys() <= theirs.keys()


def _runs_by_index(
    reference: Transcript, hypothesis: Transcript, by_speaker: bool
) -> Iterable[list[tuple[int, str, str]]]:
    """The rows whose order counts, in the hypothesis's order: each one's place in the reference, and both its texts."""
    sides = reference.remarks.indexed_rows, hypothesis.remarks.indexed_rows
    # Two sides of one recording each pair whatever its names.
    has_names = any(len({row.recording for row in rows}) > 1 for rows in sides)
    ours = defaultdict[object, list[tuple[int, str, str]]](list)
    for place, row in enumerate(sides[0]):
        ours[has_names and row.recording, row.label].append((place, row.text.casefold(), row.speaker))
    runs = defaultdict[object, list[tuple[int, str, str]]](list)
    for row in sides[1]:
        recording, heard = has_names and row.recording, row.text.casefold()
        # Frames that were concatenated have each label several times.
        if 0 < len(partners := ours.get((recording, row.label), ())) <= _MOST_PARTNERS:
            place, said, speaker = max(partners, key=lambda each: Indel.normalized_similarity(each[1], heard))
            runs[recording, by_speaker and (speaker, row.speaker)].append((place, said, heard))
    return runs.values()


def _require_same_index(reference: Transcript, hypothesis: Transcript, by_speaker: bool) -> None:
    """Either the index or the place of a row may tell its partner, so their words must show which."""
    labels = [[row.label for row in side.remarks.indexed_rows] for side in (reference, hypothesis)]
    for run in () if labels[0] == labels[1] else _runs_by_index(reference, hypothesis, by_speaker):
        if (in_order := sorted(run)) == run:
            continue
        fit_by_index, fit_by_place = (
            sum(Indel.normalized_similarity(ours[1], theirs[2]) for ours, theirs in zip(order, run, strict=True))
            for order in (run, in_order)
        )
        # Rows are partners only if they are mostly the same.
        if fit_by_index > max(fit_by_place, len(run) / 2):
            message = (
                "by its index, its rows are not in the reference's order. Put both in one order, as sort_index() does"
            )
            raise UndecidedError(message, hypothesis.origin)


def require_same_order(pairing: Pairing[Transcript], *, by_speaker: bool) -> None:
    reference, hypothesis = sides = pairing.reference, pairing.hypothesis
    _require_same_index(reference, hypothesis, by_speaker)
    # A column without a stride is constant, and so empty.
    if not all(side.unread_ids.strides[0] for side in sides) or all("times" in side.facts for side in sides):
        return
    our_place, their_place = (side.start if "times" in side.facts else np.arange(len(side)) for side in sides)
    our_ids = _rows_by_id(reference, pairing.columns.reference.slices())
    their_ids = _rows_by_id(hypothesis, pairing.columns.hypothesis.slices())
    for (our_header, ours), (header, theirs) in product(our_ids.items(), their_ids.items()):
        if not _are_same_ids(our_header, ours, header, theirs):
            continue
        shared = [(their_place[row], our_place[ours[key]], key) for key, row in theirs.items() if key in ours]
        last: dict[object, int] = {}
        for _, place, key in sorted(shared):
            stream = (key[0], reference.speaker[ours[key]], hypothesis.speaker[theirs[key]]) if by_speaker else key[0]
            if place < last.get(stream, place):
                column = f"the column {quoted(header)}" if header else "the column without a header"
                raise UndecidedError(
                    f"by {column}, its rows are not in the reference's order. Put both in spoken order, or to score "
                    "each row alone, head that column 'recording' in place of any other such",
                    *hypothesis.place(theirs[key]),
                )
            last[stream] = place
