"""CSV, TSV and workbooks with a header, as a spreadsheet saves them."""

import csv
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from rtscore.formats.format import Format
from rtscore.formats.numbers import is_number, parse_number
from rtscore.formats.positions.long_tracks import read_long_track
from rtscore.formats.source import Source
from rtscore.formats.tables.columns import from_headed
from rtscore.formats.tables.headers import are_all_headers, known_headers, meaning_of
from rtscore.formats.transcripts.speaker_prefixes import without_emphasis
from rtscore.model import limits
from rtscore.model.errors import InputError
from rtscore.model.positions import Positions
from rtscore.model.transcript import Transcript

FENCE = "```"
SEPARATORS = (",", ";", "\t", "|", " ")
TITLE_ROWS = 30
_TOTAL_ROWS = 4
_LINES_OF_A_CELL = 100
# Such a cell would be run as a formula or skipped as a comment, so it is written with an apostrophe in front.
_FORMULA = re.compile(r"'*[=+\-@#\t\r]")
_QUOTED = re.compile(r'"([^"]|"")*"')
# The line below the header of a Markdown table.
_RULE = re.compile(r"\s*\|?(\s*:?-+:?\s*\|)+(\s*:?-+:?)?\s*")
_TOTAL = re.compile(r"((grand )?totals?|sum|mean|average|overall):?", re.IGNORECASE)


class Sheet(NamedTuple):
    header: list[str]
    lines: list[int]
    # Row after row. A list for each row would keep the garbage collector busy.
    cells: list[str]

    def rows(self) -> list[list[str]]:
        width = len(self.header)
        return [self.cells[first : first + width] for first in range(0, len(self.cells), width)]

    def columns(self) -> Iterator[tuple[str, list[str]]]:
        return ((name, self.cells[index :: len(self.header)]) for index, name in enumerate(self.header))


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
    for number, line in enumerate(head.rstrip("\n").split("\n", TITLE_ROWS)[:TITLE_ROWS], 1):
        for separator in (each for each in SEPARATORS if each in line or each == SEPARATORS[0]):
            cells = _cells(line, separator)
            # A sentence may well hold "from" and "to", so words that spaces separate must all be headers.
            if (score := likeness(cells)) > best and (separator != " " or are_all_headers(cells)):
                best, found = score, (number, separator)
    return found


def _quoted_row(lines: list[tuple[int, str]], width: int) -> tuple[list[str], int] | None:
    """A row with a tab or a line break between quotes, as spreadsheets save one, and how many lines it takes."""
    reader = csv.reader((text + "\n" for _, text in lines), delimiter="\t", strict=True)
    try:
        cells = [cell.strip() for cell in next(reader)]
    except csv.Error:
        return None
    is_ragged = any(text.count("\t") != width - 1 for _, text in lines[: reader.line_num])
    return (cells, reader.line_num) if is_ragged and len(cells) == width else None


def _tabbed_rows(lines: list[tuple[int, str]]) -> Iterator[tuple[int, list[str]]]:
    """Most programs write TSV without quoting, so a quote counts only around a whole cell."""
    width, index = lines[0][1].count("\t") + 1, 0
    while index < len(lines):
        number, text = lines[index]
        cells = [*map(str.strip, text.split("\t"))]
        if '"' not in text:
            yield number, cells
            index += 1
            continue
        is_open = any(cell[:1] == '"' and not _QUOTED.fullmatch(cell) for cell in cells)
        if is_open and (quoted := _quoted_row(lines[index : index + _LINES_OF_A_CELL], width)):
            yield number, quoted[0]
            index += quoted[1]
        else:
            yield number, [cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell for cell in cells]
            index += 1


def _is_markdown(source: Source, header_line: int) -> bool:
    return any(map(_RULE.fullmatch, source.head.split("\n", header_line + 1)[header_line : header_line + 1]))


def _markdown_rows(source: Source, lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, list[str]]]:
    """Quotes are text here, and a bar within a cell has a backslash."""
    for number, text in lines:
        if "|" not in text:
            source.left_out("lines outside the table", bool(text.strip()))
        elif not _RULE.fullmatch(text):
            cells = re.split(r"(?<!\\)\|", text.strip().removeprefix("|"))
            yield number, [without_emphasis(cell.replace("\\|", "|").replace("<br>", " ")).strip() for cell in cells]


def _rows(source: Source, first_line: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    lines = islice(source.lines(), first_line - 1, None)
    if separator == "|" and _is_markdown(source, first_line):
        yield from _markdown_rows(source, lines)
        return
    if separator == "\t":
        yield from _tabbed_rows(list(lines))
        return
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))
    reader = csv.reader((text + "\n" for _, text in lines), delimiter=separator, skipinitialspace=True, strict=True)
    line = first_line
    try:
        for row in reader:
            yield line, [*map(str.strip, row)]
            line = first_line + reader.line_num
    except csv.Error:
        message = 'a quoted cell is not closed properly. Quote the whole cell, and write a quote inside it as ""'
        raise InputError(message, source.name, line) from None


def _sums_up(number: float, column: list[float]) -> bool:
    """Whether a number is, as rounded, the sum or the mean of a column."""
    total = math.fsum(column)
    return any(math.isclose(number, each, rel_tol=1e-4, abs_tol=0.0051) for each in (total, total / len(column)))


def _is_total(row: list[str], above: list[list[str]]) -> bool:
    """A name does not make a row of totals: one that has times of its own is data, since people are called Sum."""
    (place, label), *others = [(index, cell) for index, cell in enumerate(row) if cell]
    if not all(is_number(cell) for _, cell in others) or any(each[place] == label for each in above):
        return False
    columns = ([parse_number(cell) for cell in column if cell] for column in zip(*above, strict=True))
    numeric = {index: column for index, column in enumerate(columns) if column and not any(map(math.isnan, column))}
    numbers = {index: parse_number(cell) for index, cell in others}
    if place in numeric or len(numbers) < min(2, len(numeric)):
        return True
    sums_up = all(index in numeric and _sums_up(number, numeric[index]) for index, number in numbers.items())
    return len(above) > 1 and bool(numbers) and sums_up


def is_named_total(row: list[str]) -> bool:
    return _TOTAL.fullmatch(next(filter(None, row), "")) is not None


def _ends_in_a_total(sheet: Sheet) -> bool:
    """Its figures may be those of all rows above, or of all but other totals, as when a mean stands below a sum."""
    rows = sheet.rows() if is_named_total(sheet.cells[-len(sheet.header) :]) else []
    end = len(rows) - 1
    while end > 0 and len(rows) - end <= _TOTAL_ROWS and is_named_total(rows[end]):
        if _is_total(rows[-1], rows[:end]):
            return True
        end -= 1
    return False


def _with_units(header: list[str], cells: list[str]) -> list[str] | None:
    """The header with the units that a row gives, if the row is nothing but units and dashes."""
    if len(cells) != len(header):
        return None
    named = [
        name if cell in ("", "-") or name.endswith((f"_{cell}", f"({cell})")) else f"{name} ({cell})"
        for name, cell in zip(header, cells, strict=True)
    ]
    changed = [meaning_of(new) for name, new in zip(header, named, strict=True) if new != name]
    has_numbers = any((found := meaning_of(name)) and found.meaning in ("start", "time") for name in header)
    return named if has_numbers and all(found and found.unit for found in changed) else None


def read_sheet(source: Source, header_line: int, separator: str) -> Sheet:
    """The rows below a header, padded to its width. Empty rows, comments, repeated headers and a total are left out."""
    # Spreadsheets turn to semicolons where the comma is the decimal mark.
    source.has_decimal_commas |= separator == ";"
    source.may_group_thousands = not source.is_workbook
    titles = source.head.split("\n", header_line)[: header_line - 1]
    source.left_out("title rows", sum(bool(line.strip(f' "{separator}')) for line in titles))
    rows = _rows(source, header_line, separator)
    sheet = Sheet(next(rows)[1], [], [])
    header, lines, kept = sheet
    while header and not header[-1]:
        header.pop()
    width = len(header)
    begins_with_words = (first := meaning_of(header[0])) is not None and first.meaning in ("text", "word")
    # An id alone is an utterance without words, or a recording of which nothing is known.
    needs_cells = width > 2 and bool(known_headers(header))
    for line, cells in rows:
        # Nearly every row is full, begins with a name or a number of its own, and has no cell that is guarded.
        is_full = len(cells) == width and cells[0][:1].isalnum()
        if is_full and kept and cells[0] != header[0] and "'" not in "".join(cells):
            lines.append(line)
            kept += cells
            continue
        if not any(cells) or cells[:width] == header:
            source.left_out("repeated headers", any(cells))
            continue
        if cells[0].startswith(FENCE) and len(cells) == 1:
            source.left_out("Markdown fences")
            continue
        if not kept and (with_units := _with_units(header, cells)):
            source.note("the row below the header gives units")
            header[:] = with_units
            continue
        if cells[0].startswith(("#", ";;")) and (
            len(cells) < width or (cells[0][1:2] == " " and not begins_with_words)
        ):
            source.left_out("comments")
            continue
        if cells[0][:1] == "#" and not begins_with_words:
            source.problem(line, "this row may be commented out. Delete it, or write '# if the name begins so")
        elif len(cells) == 1 and needs_cells and not _TOTAL.fullmatch(cells[0]):
            source.problem(line, "this row has one cell. If it goes on from the row above, put quotes round their cell")
        elif any(cells[width:]):
            source.problem(
                line, f"this row has more cells than the header's {width}. Quote any cell that holds {separator!r}"
            )
        else:
            lines.append(line)
            kept += [*map(_unguarded, cells[:width]), *[""] * (width - len(cells))]
    # In a list of words, "total" is one.
    while _ends_in_a_total(sheet) and not (begins_with_words and kept[-width].islower()):
        source.left_out("rows of totals")
        del lines[-1], kept[-width:]
    return sheet


def read_any_sheet(source: Source) -> Sheet:
    """A sheet whose headers are the user's own. The header is the first row that is nearly as full as most."""
    lines = [(number, line) for number, line in enumerate(source.head.split("\n")[: TITLE_ROWS * 2], 1) if line.strip()]
    best = (0, 0), (0, "")
    for separator in "\t" if source.is_workbook else SEPARATORS[:-1]:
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
    (_, width), (header, separator) = best
    text = dict(lines)
    # A comma with a space after it, among commas without, is part of a value. The real header is then the row above.
    if re.search(r",\S.*, |, .*,\S", text[header]) and len(_cells(text.get(header - 1, "-"), ",")) == width - 1 > 1:
        raise InputError(
            "this row has more cells than the header. Quote any value that holds a comma", source.name, header
        )
    return read_sheet(source, _lower_header(source, text, header, separator), separator)


def _names_ids(cells: list[str]) -> bool:
    meanings = {found.meaning for found in map(meaning_of, cells) if found}
    return bool(meanings & {"recording", "utterance_id", "speaker"}) or "id" in map(str.lower, cells)


def _lower_header(source: Source, text: dict[int, str], header: int, separator: str) -> int:
    """A row that groups the columns may stand above their names. It has gaps, where its cells were merged."""
    upper, lower = (_cells(text.get(number, ""), separator) for number in (header, header + 1))
    if len(upper) != len(lower) or not any(below and not above for above, below in zip(upper, lower, strict=True)):
        return header
    if _names_ids(lower[:1]) and not _names_ids(upper[:1]):
        return header + 1
    if upper[0] and not lower[0]:
        raise InputError(
            "the header seems to take two rows. Give each column one name, in one row", source.name, header
        )
    return header


def _known_header(source: Source) -> tuple[int, str] | None:
    return find_header(source.head, known_headers)


def likeliest_header(head: str) -> tuple[int, str] | None:
    """If no line makes turns, words or positions, the one with most known names."""
    return find_header(head, known_headers) or find_header(head, lambda cells: sum(map(bool, map(meaning_of, cells))))


def resembles(source: Source) -> bool:
    has_a_rule = "---" in source.head and any(map(_RULE.fullmatch, source.head.split("\n")[:TITLE_ROWS]))
    return has_a_rule or source.once(_known_header) is not None


def recognises(source: Source) -> bool:
    """A header whose cells no space follows, as one would a comma in a sentence, above rows of its width."""
    if (found := source.once(_known_header)) is None:
        return False
    number, separator = found
    if separator == "|" and _is_markdown(source, number):
        return True
    header, *below = source.head.split("\n")[number - 1 : number + 20]
    rows = [_cells(line, separator) for line in below[: -1 if len(below) > 1 else None] if line.strip()]
    width = len(_cells(header, separator))
    fit = sum(len(row) == width for row in rows)
    return separator != " " and f"{separator} " not in header and 2 * fit >= max(len(rows), 1)


def _restore_spaces(source: Source, sheet: Sheet, separator: str) -> None:
    """A space may mark the start of a word: within quotes, as whisper.cpp writes it, or in a column of words."""
    openings = {"text": f'{separator}" ', "word": f"{separator} "}
    for column, header in enumerate(map(meaning_of, sheet.header)):
        if header and header.meaning in openings and separator != " ":
            marks = {openings["text"], openings[header.meaning]}
            blocks = (block.replace("\n", separator) for _, block in source.blocks())
            if any(mark in separator + block for block in blocks for mark in marks):
                written = dict(source.lines())
                for line, place in zip(sheet.lines, range(column, len(sheet.cells), len(sheet.header)), strict=True):
                    cell = sheet.cells[place]
                    beginning = cell.partition('"')[0]
                    if cell and any(mark + beginning in separator + written[line] for mark in marks):
                        sheet.cells[place] = f" {cell}"


def read(source: Source) -> Transcript | Positions:
    found = source.once(_known_header) or likeliest_header(source.head)
    if found is None:
        raise InputError(
            "no header row was found. Add one, such as recording,speaker,start,end,text or time,x,y,z", source.name, 1
        )
    if (track := read_long_track(source, *found)) is not None:
        return track
    sheet = read_sheet(source, *found)
    _restore_spaces(source, sheet, found[1])
    if source.is_workbook:
        source.format = "workbook"
    return from_headed(source, sheet.lines, sheet.columns())


_CARRIES = ("ids", "times", "speakers", "words", "positions", "directions")
FORMATS = (Format("csv", read, _CARRIES, (), recognises, resembles), Format("tsv", read, _CARRIES))
