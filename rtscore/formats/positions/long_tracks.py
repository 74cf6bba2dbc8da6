"""Hours of motion capture, read a block at a time so that no cell outlives its block as a string."""

from collections.abc import Iterator, Sequence
from itertools import compress, islice

import numpy as np

from rtscore.formats.nist.field_bytes import FieldBytes
from rtscore.formats.numbers import Cells, notice_marks
from rtscore.formats.source import HEAD_CHARACTERS, Source
from rtscore.formats.tables.columns import as_text, from_headed
from rtscore.formats.tables.headers import POINT_NUMBERS, meaning_of
from rtscore.formats.tables.row_ids import defer_doubt_about_talkers, is_bare_id
from rtscore.model.labels import Labels
from rtscore.model.positions import Positions
from rtscore.model.reading import Ids
from rtscore.model.times import Floats

# How a cell may begin that the reader of spreadsheets would not take as it stands.
_SPECIAL = ('"', "#", "'", ";;")
# Stands in an empty cell. It reads as NaN, and nobody writes it.
_EMPTY = "+nAn"
_BLOCKS_AT_ONCE = 8


def long_blocks(source: Source) -> Iterator[tuple[int, str]]:
    blocks = source.blocks()
    while some := list(islice(blocks, _BLOCKS_AT_ONCE)):
        yield some[0][0], "".join(block for _, block in some)


def _short_cells(block: str, separator: str, are_numbers: Sequence[bool]) -> list[Floats | Labels] | None:
    """Twice as quick as NumPy's reader, where no cell is empty or has a space, and no number is long."""
    if any(blank in block for blank in " \t".replace(separator, "")):
        return None
    fields = FieldBytes.of(block.replace(separator, " "))
    if not fields or len(fields) != len(are_numbers) or block.count(separator) != fields.lines * (len(fields) - 1):
        return None
    columns: list[Floats | Labels] = []
    for index, is_number in enumerate(are_numbers):
        if (column := fields.numbers(index) if is_number else fields.labels(index)) is None:
            return None
        columns.append(column)
    return columns


def plain_columns(block: str, separator: str, are_numbers: Sequence[bool]) -> list[Floats | Labels] | None:
    """The columns of a block of lines, with NaN for an empty number. None unless all are as a program writes them."""
    if any(mark in block for mark in _SPECIAL) or block.isspace():
        return None
    if short := _short_cells(block, separator, are_numbers):
        return short
    for before, after in ((separator, separator), (separator, separator), (separator, "\n")):
        block = block.replace(before + after, before + _EMPTY + after) if separator != " " else block
    lines = block[:-1].split("\n")
    layout = np.dtype([("", np.float64 if is_number else object) for is_number in are_numbers])
    try:
        rows = np.loadtxt(lines, layout, delimiter=separator, comments=None, ndmin=1)
    except ValueError:
        return None
    columns = [rows[name] for name in layout.names or ()]
    if len(rows) != len(lines) or any(np.isinf(each).any() for each in compress(columns, are_numbers)):
        return None
    return [
        each.copy() if is_number else Labels.of(each.tolist()).renamed(lambda name: "" if name == _EMPTY else name)
        for each, is_number in zip(columns, are_numbers, strict=True)
    ]


def _block(source: Source, first: int, block: str, header: list[str], separator: str) -> Positions | None:
    meanings = [found.meaning if (found := meaning_of(name)) else None for name in header]
    if not (columns := plain_columns(block, separator, [each in ("time", *POINT_NUMBERS) for each in meanings])):
        return None
    table: list[Cells] = []
    for meaning, column in zip(meanings, columns, strict=True):
        if isinstance(column, np.ndarray):
            if meaning == "time" and np.isnan(column).any():
                return None
            table.append(column)
        elif meaning == "recording" and not all(map(as_text, column.names)):
            return None
        else:
            table.append(column.tolist())
    rows = from_headed(source, np.arange(first, first + len(columns[0])), zip(header, table, strict=True))
    assert isinstance(rows, Positions)
    return rows


def read_long_track(source: Source, header_line: int, separator: str) -> Positions | None:
    """A long table of positions or directions, as a program wrote it. None leaves any other to the usual reader."""
    if len(source.head) < HEAD_CHARACTERS or header_line > 1 or source.is_workbook or source.problems is not None:
        return None
    title, _, below = source.head.partition("\n")
    header = [name.strip() for name in title.split(separator)]
    meanings = {found.meaning for found in map(meaning_of, header) if found}
    if '"' in title or "time" not in meanings or meanings.isdisjoint({"x", "azimuth"}):
        return None
    # Until a number shows that the point begins decimals, 1.204 may group thousands.
    notice_marks(source, below.replace("\n", separator).split(separator)[:-1])
    if "," in source.decimal_marks or ("." in below and not source.decimal_marks):
        return None
    parts: list[Positions] = []
    for first, block in long_blocks(source):
        if first == 1:
            first, block = 2, block.partition("\n")[2]
        if block := block.rstrip("\n"):
            if (part := _block(source, first, block + "\n", header, separator)) is None:
                return None
            if part.ids is Ids.TALKERS:
                if parts:
                    # The blocks before it were read without talkers.
                    return None
                # A short last block could not show it.
                header = ["speaker" if is_bare_id(name) else name for name in header]
            parts.append(part)
            # Memory that small arrays have used is not given back, so they join the rest once they add a quarter to it.
            if 4 * sum(map(len, parts[1:])) > len(parts[0]):
                parts = [Positions.join(parts)]
    if not parts:
        return None
    defer_doubt_about_talkers(source, rows := Positions.join(parts))
    return rows.changed(warnings=rows.warnings[:1])
