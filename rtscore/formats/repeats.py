"""Rows that would count twice: output appended to itself, and two versions of it in one folder."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from rtscore.formats.source import Origin
from rtscore.model import arrays
from rtscore.model.digests import row_digests
from rtscore.model.errors import InputError
from rtscore.model.labels import Labels
from rtscore.model.positions import Events, Positions
from rtscore.model.table import Table
from rtscore.model.times import FOREVER, Flags, Integers, Intervals
from rtscore.model.transcript import Kind, Transcript

# So many rows in a row that repeat earlier ones, times and all, are no accident.
_REPEATED_RUN = 3


def _repeats(digests: NDArray[np.uint64]) -> tuple[Flags, Flags]:
    """Which rows repeat an earlier one, and which have an equal anywhere."""
    _, first, kind_of_row, counts = np.unique(digests, return_index=True, return_inverse=True, return_counts=True)
    return first[kind_of_row] != np.arange(len(digests)), counts[kind_of_row] > 1


def _first_of_a_repeated_run(is_repeat: Flags, when: Integers) -> int | None:
    """Words that share their segment's times may well be equal, so only rows at different times count."""
    edges = np.flatnonzero(np.diff(is_repeat, prepend=False, append=False)).reshape(-1, 2)
    for first, last in edges[edges[:, 1] - edges[:, 0] >= _REPEATED_RUN].tolist():
        if len(np.unique(when[first:last])) >= _REPEATED_RUN:
            return int(first)
    return None


def _first_repeated_words(rows: Transcript) -> int | None:
    is_timed = "times" in rows.facts
    who_and_when: list[Labels | arrays.Array] = [rows.recording, rows.channel, rows.speaker, rows.start, rows.end]
    if len(rows.recording.names) == len(rows) or (not is_timed and len(rows.recording.names) < 2):
        return None
    if np.diff(np.sort(row_digests(len(rows), who_and_when))).all():
        return None
    is_repeat, has_equal = _repeats(row_digests(len(rows), [*who_and_when, rows.text]))
    if not is_timed:
        return int(is_repeat.argmax()) if has_equal.all() else None
    if (first := _first_of_a_repeated_run(is_repeat, rows.start)) is not None:
        return first
    # A short recording, all of which is there twice.
    codes = rows.recording.codes
    earliest = np.full(len(rows.recording.names), FOREVER)
    np.minimum.at(earliest, codes, rows.start)
    is_telling = (rows.start > earliest[codes]) | np.array([" " in text for text in rows.text])
    doubled = is_repeat & is_telling & (rows.text != "") & (np.bincount(codes, ~has_equal)[codes] == 0)
    return int(doubled.argmax()) if doubled.any() else None


def report_appended_twice(origin: Origin, table: Table) -> None:
    """A job that ran twice with >> would have every word counted as an insertion. Turns count once anyway."""
    first = None
    if isinstance(table, Transcript):
        table = table.of_kind(Kind.SEGMENT, Kind.WORD)
        first = _first_repeated_words(table) if len(table) > 1 else None
    elif isinstance(table, Events):
        first = _first_of_a_repeated_run(_repeats(row_digests(len(table), table.digested_columns()))[0], table.frame)
    if first is not None:
        origin.problem(
            int(table.line[first]) or None,
            "from here, rows repeat earlier ones exactly, as if the output had been appended twice, so they would "
            "count twice. Remove the repeats",
        )


def _extents(part: Table) -> tuple[Table, list[Labels], Intervals] | None:
    """The rows that would count twice, whose they are, and when."""
    if isinstance(part, Transcript):
        rows = part.of_kind(Kind.TURN, Kind.SEGMENT, Kind.WORD)
        return rows, [rows.recording, rows.channel, rows.speaker], rows.intervals
    if isinstance(part, Positions):
        return part, [part.recording, part.channel, part.speaker], Intervals(part.time, part.time)
    if isinstance(part, Events):
        return part, [part.recording, part.channel], Intervals(part.frame, part.frame)
    return None


def refuse_repeated_files(parts: Sequence[Table]) -> None:
    """Two versions of one output in a folder would be scored as if everything had been said twice."""
    recordings = [name for part in parts for name in part.recording.names]
    if len(set(recordings)) == len(recordings):
        return
    seen: dict[tuple[str, ...], list[tuple[int, int, str]]] = {}
    for rows, who, when in filter(None, map(_extents, parts)):
        key = np.ravel_multi_index([each.codes for each in who], [len(each.names) or 1 for each in who])
        order = np.argsort(key, kind="stable")
        first = np.flatnonzero(np.diff(key[order], prepend=-1))
        if not len(first):
            continue
        spans = np.minimum.reduceat(when.start[order], first), np.maximum.reduceat(when.end[order], first)
        for row, start, end in zip(order[first].tolist(), *(each.tolist() for each in spans), strict=True):
            earlier = seen.setdefault(tuple(each[row] for each in who), [])
            for other_start, other_end, file in earlier:
                if (start, end) == (other_start, other_end) or max(start, other_start) < min(end, other_end):
                    raise InputError(
                        f"covers the same part of recording {rows.recording[row]} as {file}, so it would count "
                        "twice. Give only one of them, or if they are different recordings, give them different ids",
                        *rows.place(row),
                    )
            earlier.append((start, end, rows.file[row]))
