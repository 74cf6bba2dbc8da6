"""Workbooks as tab-separated text, a row to a line, so that whatever reads a CSV reads them too."""

import io
import posixpath
import re
import zipfile
from collections.abc import Mapping, Sequence
from datetime import date, time, timedelta
from functools import reduce
from statistics import median
from xml.etree.ElementTree import fromstring

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum

from rtscore.formats.tables.headers import meaning_of
from rtscore.formats.tables.spreadsheet import TITLE_ROWS, is_named_total, likeliest_header
from rtscore.model import limits
from rtscore.model.errors import InputError, LimitError, first_few

_NOTES = re.compile(r"read ?me|notes?|about|info|instructions", re.IGNORECASE)
_NAMES = ("recording", "channel", "speaker")
# Its column, row, formula and saved value, unless that is text, which may well be empty. A shared formula is blank.
_FORMULA = re.compile(
    rb'<c r="([A-Z]+)(\d+)"(?![^>]* t="str")[^>]*><f\b[^>/]*(?:/>|>([^<]*)</f>)(?:<v ?/>|<v>([^<]*)</v>)?</c>'
)
# Fewer times than this may be whole minutes by chance.
_FEW_MINUTES = 4


def _refuse_other_archives(data: bytes, name: str) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members, size = archive.namelist(), sum(member.file_size for member in archive.infolist())
    if any(member.startswith("word/") for member in members):
        raise InputError("this is a Word file. Save it as plain text (.txt), in UTF-8", name)
    if size > limits.unpacked_bytes(len(data)):
        raise LimitError(f"unpacks past the limit of {limits.UNPACKED}. If it is what you meant, save it as CSV", name)


def _seconds(cell: object) -> float | None:
    if isinstance(cell, time):
        return cell.hour * 3600 + cell.minute * 60 + cell.second + cell.microsecond / 1e6
    return cell.total_seconds() if isinstance(cell, timedelta) else None


def _have_seconds(times: Sequence[float]) -> bool:
    """A typed 2:06.5 is stored as minutes and seconds, though 2:06 beside it is not, and so lies far beyond it."""
    minutes, others = ([each for each in times if bool(each % 60) == has_seconds] for has_seconds in (False, True))
    return bool(others) and (len(minutes) < max(_FEW_MINUTES, len(others) / 2) or max(others) >= median(minutes))


def _text(cell: object, has_seconds: bool) -> str:
    if (seconds := _seconds(cell)) is not None:
        hours, minutes = divmod(int(seconds // 60), 60)
        if not (has_seconds or seconds % 60):
            # A spreadsheet takes 1:30 for an hour and a half, whatever was meant. So spelt, it is no time to score by.
            return f"{hours}h{minutes:02d}" if seconds else "0"
        return f"{hours}:{minutes:02d}:{seconds % 60:09.6f}".rstrip("0").rstrip(".")
    if isinstance(cell, CellError):
        return cell.value
    if isinstance(cell, date):
        return cell.isoformat()
    if isinstance(cell, float):
        return f"{cell:.15g}"
    text = " ".join(str(cell).split())
    return '"' + text.replace('"', '""') + '"' if text[:1] == '"' else text


def _is_notes(sheet: CalamineSheet) -> bool:
    """Whether a sheet is a single column that says it is notes, or holds sentences."""
    if sheet.width > 1:
        return False
    return _NOTES.fullmatch(sheet.name) is not None or any(len(str(cell).split()) > 5 for (cell,) in sheet.to_python())


def _fill_merged_names(sheet: CalamineSheet, rows: list[list[str]], header: int, meanings: Mapping[int, str]) -> None:
    """A name that is merged over several rows is that of each. Words would count again, so they stay in the first."""
    _, left = sheet.start or (0, 0)
    for (first, column), (last, _) in sheet.merged_cell_ranges or ():
        if meanings.get(column) in _NAMES and first > header:
            for row in rows[first + 1 : last + 1]:
                row[column - left] = rows[first][column - left]


def _unsaved_formulas(data: bytes, sheet: str) -> list[tuple[int, str, bytes]]:
    """The row, column and text of each. A program that is no spreadsheet leaves them to be worked out later."""
    if not data.startswith(b"PK"):
        return []
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return []
        book = archive.read("xl/workbook.xml")
        (entry,) = (
            each for each in fromstring(book).iter() if each.tag.endswith("sheet") and each.get("name") == sheet
        )
        links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        link = next(value for key, value in entry.items() if key.endswith("}id"))
        target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
        cells = _FORMULA.findall(archive.read(posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")))
    # Some write 0 for every value, and ask for all to be worked out.
    are_zeros = b"fullCalcOnLoad" in book and all(value in (b"", b"0") for *_, value in cells)
    return [(int(row) - 1, column.decode(), text) for column, row, text, value in cells if are_zeros or not value]


def _refuse_unsaved_formulas(
    formulas: list[tuple[int, str, bytes]], rows: list[list[str]], meanings: Mapping[int, str], name: str
) -> None:
    """They would be read as nothing, or as 0. Those in a row of totals or in a duration beside an end do no harm."""
    harmless = (None, "duration") if "end" in meanings.values() else (None,)
    for row, letters, formula in formulas:
        cells = rows[row] if row < len(rows) else []
        column = reduce(lambda number, letter: 26 * number + ord(letter) - ord("A") + 1, letters, 0) - 1
        # People are called Sum too, but their cells add up no range.
        is_total = is_named_total(cells) and (b":" in formula or not formula)
        if meanings.get(column) not in harmless and cells and not is_total:
            remedy = "Open the workbook in a spreadsheet and save it, or if this is text, type it after a '"
            raise InputError(f"the formula in column {letters} has no value yet. {remedy}", name, row + 1)


def _joined(rows: list[list[str]]) -> str:
    return "".join("\t".join(row) + "\n" for row in rows)


def as_text(data: bytes, name: str) -> tuple[str, dict[str, int]]:
    """The one sheet that shows data, and how many others were left out for each reason."""
    try:
        if data.startswith(b"PK"):
            _refuse_other_archives(data, name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        shown = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
        filled = [sheet for each in shown if (sheet := book.get_sheet_by_name(each, load_merged_cells=True)).height]
    except (CalamineError, zipfile.BadZipFile):
        raise InputError(
            "this is a document, an archive or a workbook that cannot be opened. Save a document as plain text "
            "(.txt) and a workbook as CSV, and unpack an archive",
            name,
        ) from None
    sheets = [sheet for sheet in filled if not _is_notes(sheet)] or filled
    left_out = {"hidden sheets": len(book.sheet_names) - len(shown), "sheets of notes": len(filled) - len(sheets)}
    if len(sheets) > 1:
        names = first_few([sheet.name for sheet in sheets])
        raise InputError(f"this workbook has several sheets ({names}). Hide all but one, or give each a file", name)
    if not sheets:
        return "", left_out
    cells, (top, left) = sheets[0].to_python(preserve_errors=True), sheets[0].start or (0, 0)
    has_seconds = _have_seconds([seconds for row in cells for cell in row if (seconds := _seconds(cell))])
    rows = [[""]] * top + [[_text(cell, has_seconds) for cell in row] for row in cells]
    line, _ = likeliest_header(_joined(rows[:TITLE_ROWS])) or (1, "")
    meanings = {column: found.meaning for column, found in enumerate(map(meaning_of, rows[line - 1]), left) if found}
    _fill_merged_names(sheets[0], rows, line - 1, meanings)
    _refuse_unsaved_formulas(_unsaved_formulas(data, sheets[0].name), rows, meanings, name)
    return _joined(rows), left_out
