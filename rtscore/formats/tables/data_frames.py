"""pandas DataFrames as named columns."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat
from typing import TYPE_CHECKING, TypeGuard, cast

import numpy as np

from rtscore.formats.source import Origin
from rtscore.formats.tables.headers import meaning_of
from rtscore.formats.tables.row_ids import head_a_table, may_name_rows
from rtscore.model.reading import IndexedRow

if TYPE_CHECKING:
    import pandas as pd

Columns = list[tuple[str, list[object]]]


def is_data_frame(value: object) -> TypeGuard["pd.DataFrame"]:
    """Whoever holds one has imported pandas, so there is no need to."""
    return "pandas" in sys.modules and isinstance(value, sys.modules["pandas"].DataFrame)


def _cells(column: "pd.Series | pd.Index") -> list[object]:
    return [None if is_missing else cell for cell, is_missing in zip(column.tolist(), column.isna(), strict=True)]


def named_columns(frame: "pd.DataFrame") -> Columns:
    """The named levels of the index, and then the columns."""
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    index = [(str(name), _cells(frame.index.get_level_values(name))) for name in levels]
    return index + [(str(name), _cells(column)) for name, column in frame.items()]


def _may_name_recordings(index: Sequence[object], headers: Sequence[str]) -> bool:
    meanings = {found.meaning for found in map(meaning_of, headers) if found}
    if meanings & {"recording", "utterance_id"} or not index:
        return False
    if isinstance(index[0], tuple):
        return len({row[0] if isinstance(row, tuple) else row for row in index}) > 1
    # Names that are all different, beside times, name rows and not recordings.
    names = set(index)
    are_rows = len(names) == len(index) and bool(meanings & {"start", "time"})
    return len(names) > 1 and not are_rows and not all(isinstance(row, int | np.integer) for row in names)


def _note_index(columns: Columns, index: Iterable[object], origin: Origin) -> None:
    """Of rows of text that nothing else puts in order. It may show that one side was sorted."""
    by_meaning = {found.meaning: cells for name, cells in columns if (found := meaning_of(name))}
    is_ordered = by_meaning.keys() & {"start", "time", "utterance_id"} or any(
        may_name_rows(name) for name, _ in columns
    )
    if "text" in by_meaning and not is_ordered:
        recordings, speakers = (
            by_meaning.get("recording", repeat(origin.key or origin.stem)),
            by_meaning.get("speaker", repeat("")),
        )
        rows = zip(recordings, speakers, index, by_meaning["text"], strict=False)
        origin.indexed_rows += (IndexedRow(*map(str, row)) for row in rows)


def columns_of(frame: "pd.DataFrame", origin: Origin) -> Columns:
    """For scoring, where an index that has no name may be all that tells recordings apart."""
    columns = named_columns(frame)
    if frame.index.names[0] is None and _may_name_recordings(frame.index.tolist(), [name for name, _ in columns]):
        raise origin.error(
            None,
            "its index has no name, and may tell recordings apart. Name it 'recording' if so, or else drop it with "
            "reset_index(drop=True)",
        )
    if frame.index.names == [None]:
        _note_index(columns, frame.index, origin)
    return columns


def columns_by_row(
    headers: Sequence[str], parts: Sequence[object], origin: Origin, wants_words: bool
) -> Columns | None:
    """What `to_dict()` makes of a DataFrame: {row: cell} under each header. None for any other dictionary."""
    if not (all(isinstance(part, Mapping) for part in parts) and head_a_table(headers, wants_words)):
        return None
    columns = cast(Sequence[Mapping[object, object]], parts)
    index = list(columns[0])
    are_records = any(isinstance(row, str) and meaning_of(row) for row in index)
    are_nested = any(isinstance(cell, Mapping) for column in columns for cell in column.values())
    if are_records or are_nested or any(column.keys() != columns[0].keys() for column in columns):
        return None
    # JSON makes text of the numbers of rows.
    if not all(isinstance(row, str) and row.isdecimal() for row in index) and _may_name_recordings(index, headers):
        raise origin.error(
            None,
            "the keys of its rows may tell recordings apart. If so, make them a column, as df.reset_index(names="
            "'recording') does. Otherwise give each column as a list, as df.to_dict('list') does",
        )
    table = [(header, [column[row] for row in index]) for header, column in zip(headers, columns, strict=True)]
    _note_index(table, index, origin)
    return table
