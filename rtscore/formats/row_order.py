"""Without times, a recording's rows are taken to be in spoken order. Columns that were not read may show otherwise."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import product, repeat

import numpy as np

from rtscore.formats.evidence import is_nearly_all, words_in
from rtscore.formats.headers import words_of
from rtscore.formats.row_ids import may_name_rows
from rtscore.model.errors import UndecidedError, quoted
from rtscore.model.pairing import Pairing
from rtscore.model.transcript import Transcript

_FRACTION = re.compile(r"-?\d*[.,]\d+")
# The row of each id in each pair.
_Rows = dict[tuple[int, str], int]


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


def _require_same_index(reference: Transcript, hypothesis: Transcript) -> None:
    """Either the index or the place of a row may tell its partner, so their words must show which."""
    ours, theirs = (dict(side.remarks.text_by_index) for side in (reference, hypothesis))
    if ours.keys() != theirs.keys() or list(ours) == list(theirs):
        return

    def shared_words(heard: Iterable[str]) -> int:
        return sum((words_in(one) & words_in(other)).total() for one, other in zip(ours.values(), heard, strict=True))

    if shared_words(map(theirs.__getitem__, ours)) > shared_words(theirs.values()):
        message = "by its index, its rows are not in the reference's order. Put both in order with sort_index()"
        raise UndecidedError(message, hypothesis.origin)


def require_same_order(pairing: Pairing[Transcript], *, by_speaker: bool) -> None:
    reference, hypothesis = sides = pairing.reference, pairing.hypothesis
    _require_same_index(reference, hypothesis)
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
