"""CSV and TSV with a header, as a spreadsheet saves them."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from rtscore.formats.columns import from_headed, meaning_of
from rtscore.formats.source import Source
from rtscore.model import limits
from rtscore.model.errors import InputError
from rtscore.model.positions import Positions
from rtscore.model.transcript import Transcript

SEPARATORS = (",", ";", "\t", "|", " ")
_TITLE_ROWS = 30
# A spreadsheet would run such a cell as a formula, so it is written with an apostrophe in front.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


class Sheet(NamedTuple):
    header: list[str]
    lines: list[int]
    rows: list[list[str]]

    def columns(self) -> Iterator[tuple[str, list[str]]]:
        return ((name, [row[index] for row in self.rows]) for index, name in enumerate(self.header))


def guarded(cell: str) -> str:
    return "'" + cell if _FORMULA.match(cell) else cell


def _unguarded(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell


def _cells(line: str, separator: str) -> list[str]:
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]
    except csv.Error:
        return []


def find_header(head: str, likeness: Callable[[list[str]], float]) -> tuple[int, str] | None:
    """The line number and separator of the first line that is most like a header, below any title."""
    best, found = 0.0, None
    for number, line in enumerate(head.split("\n")[:_TITLE_ROWS], 1):
        for separator in SEPARATORS:
            if (score := likeness(_cells(line, separator))) > best:
                best, found = score, (number, separator)
    return found


def read_sheet(source: Source, header_line: int, separator: str) -> Sheet:
    """The rows below a header, padded to its width. Empty rows, comments and repeats of the header are left out."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))
    text = (line + "\n" for _, line in islice(source.lines(), header_line - 1, None))
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True)
    line = header_line
    try:
        sheet = Sheet([cell.strip() for cell in next(reader)], [], [])
        while sheet.header and not sheet.header[-1]:
            sheet.header.pop()
        width = len(sheet.header)
        line = header_line + reader.line_num
        for cells in reader:
            row = [_unguarded(cell.strip()) for cell in cells]
            is_comment = bool(row) and row[0].startswith(("#", ";;")) and len(row) < width
            if any(row[width:]) and not is_comment:
                message = f"this row has more cells than the header's {width}. Quote any cell that holds {separator!r}"
                source.problem(line, message)
            elif any(row) and not is_comment and row[:width] != sheet.header:
                sheet.lines.append(line)
                sheet.rows.append(row[:width] + [""] * (width - len(row)))
            line = header_line + reader.line_num
    except csv.Error:
        message = 'a quoted cell is not closed properly. Quote the whole cell, and write a quote inside it as ""'
        raise InputError(message, source.name, line) from None
    return sheet


def read_any_sheet(source: Source) -> Sheet:
    """A sheet whose headers are the user's own. The header is the first row that is nearly as full as most."""
    lines = [
        (number, line) for number, line in enumerate(source.head.split("\n")[: _TITLE_ROWS * 2], 1) if line.strip()
    ]
    best = (0, 0), (0, "")
    for separator in SEPARATORS[:-1]:
        rows = [(number, _cells(line, separator)) for number, line in lines if not line.startswith(("#", "sep="))]
        widths = Counter(len(cells) for _, cells in rows if len(cells) > 1)
        if widths:
            agreeing, width = max((count, width) for width, count in widths.items())
            fullest = max(sum(map(bool, cells)) for _, cells in rows if len(cells) == width)
            full = (
                number for number, cells in rows if len(cells) == width and sum(map(bool, cells)) >= max(fullest - 1, 2)
            )
            best = max(best, ((agreeing, width), (next(full, 0), separator)))
    if not best[1][0]:
        raise InputError(
            "no table was found. Give a header row, then a column of ids and at least one more", source.name
        )
    return read_sheet(source, *best[1])


def _known_headers(cells: list[str]) -> int:
    meanings = {found[0] for found in map(meaning_of, cells) if found}
    timed = "start" in meanings and meanings & {"end", "duration"}
    usable = timed or {"x", "y"} <= meanings or (meanings & {"text", "word"} and meanings & {"recording", "speaker"})
    return len(meanings) if usable else 0


def recognises(head: str) -> bool:
    # A sentence may well hold "from" and "to", so words that spaces separate must all be headers.
    found = find_header(head, _known_headers)
    if found is None or found[1] != " ":
        return found is not None
    return all(map(meaning_of, cells := head.split("\n")[found[0] - 1].split())) and len(cells) > 2


def read(source: Source) -> Transcript | Positions:
    found = find_header(source.head, _known_headers) or find_header(
        source.head, lambda cells: sum(map(bool, map(meaning_of, cells)))
    )
    if found is None:
        raise InputError(
            "no header row was found. Add one, such as recording,speaker,start,end,text or time,x,y,z", source.name, 1
        )
    sheet = read_sheet(source, *found)
    return from_headed(source, sheet.lines, sheet.columns())
