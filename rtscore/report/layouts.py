"""Tables as terminal text, Markdown, LaTeX and CSV. Users' text stays text in each."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from rtscore.report.grid import UNCLEAR, Cell, Grid, Number, text_of

# Control characters could drive the terminal, and direction overrides could reorder the rest of a line.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}
_LATEX |= {mark: "\\" + mark for mark in "&%$#_{}"} | {
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "³": r"\textsuperscript{3}",
    "°": r"\textdegree{}",
    UNCLEAR: r"\dag{}",
}


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: repr(found[0])[1:-1], text)


def width_of(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.category(each) in ("Mn", "Me", "Cf") else 1 + (unicodedata.east_asian_width(each) in "WF")
        for each in text
    )


def padded(text: str, width: int, right: bool = False) -> str:
    padding = " " * (width - width_of(text))
    return padding + text if right else text + padding


def _marked(cell: Cell, text: str, bold: str, unclear: str = UNCLEAR) -> str:
    """`bold` has a %s for the cell's text."""
    if not (isinstance(cell, Number) and cell.is_best):
        return text
    return bold % text + (unclear if cell.is_unclear else "")


def _starred(grid: Grid) -> list[list[str]]:
    """Marks stand in a margin of their own, so that digits still line up."""
    cells = [grid.header, *grid.rows]
    marks = [[_marked(each, "", "%s*") for each in row] for row in cells if any(row)]
    margins = [max(map(len, column)) for column in zip(*marks, strict=True)]
    return [
        [printable(text_of(each)) + mark.ljust(margin) for each, mark, margin in zip(row, own, margins, strict=True)]
        for row, own in zip(filter(any, cells), marks, strict=True)
    ]


def as_text(grids: Sequence[Grid]) -> str:
    blocks = []
    for grid in grids:
        rows = _starred(grid)
        widths = [max(map(width_of, column)) for column in zip(*rows, strict=True)]
        numeric = [grid.is_numeric(column) for column in range(len(widths))]
        lines = ["  ".join(map(padded, row, widths, numeric)).rstrip() for row in rows]
        if any(grid.header):
            lines.insert(1, "  ".join("-" * width for width in widths))
        if grid.title:
            lines.insert(0, printable(grid.title))
        blocks.append("\n".join([*lines, *map(printable, grid.notes)]))
    return "\n\n".join(blocks) + "\n"


def _markdown(cell: Cell) -> str:
    return _marked(cell, re.sub(r"([\\`*_\[\]<>|~&$#!@:])", r"\\\1", printable(text_of(cell))), "**%s**")


def as_markdown(grids: Sequence[Grid]) -> str:
    blocks: list[str] = []
    for grid in grids:
        rule = ["--:" if grid.is_numeric(column) else ":--" for column in range(len(grid.header))]
        rows = [list(map(_markdown, grid.header)), rule, *(list(map(_markdown, row)) for row in grid.rows)]
        table = "\n".join(f"| {' | '.join(row)} |" for row in rows) if grid.rows else ""
        blocks += filter(None, [grid.title and f"### {_markdown(grid.title)}", table, *map(_markdown, grid.notes)])
    return "\n\n".join(blocks) + "\n"


def _latex(cell: Cell) -> str:
    text = "".join(_LATEX.get(character, character) for character in printable(text_of(cell)))
    return _marked(cell, text, r"\textbf{%s}", r"$^\dagger$")


def as_latex(grids: Sequence[Grid]) -> str:
    """Plain `tabular` environments, which need no package."""
    blocks = []
    for grid in (each for each in grids if each.rows):
        columns = "".join("r" if grid.is_numeric(column) else "l" for column in range(len(grid.header)))
        header, *rows = (" & ".join(map(_latex, row)) + r" \\" for row in (grid.header, *grid.rows))
        comments = [f"% {printable(each)}" for each in (grid.title, *grid.notes) if each]
        blocks.append(
            "\n".join(
                [
                    *comments,
                    rf"\begin{{tabular}}{{{columns}}}",
                    r"\hline",
                    header,
                    r"\hline",
                    *rows,
                    r"\hline",
                    r"\end{tabular}",
                ]
            )
        )
    return "\n\n".join(blocks) + "\n"


def _distinct(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """A name that recurs is numbered, so that nothing is lost under another's key."""
    seen, distinct = Counter(taken), []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return distinct


def as_one_csv(grids: Sequence[Grid]) -> str:
    """All tables under one header, with numbers unrounded and rates as fractions. `table` says where a row is from."""
    from rtscore.formats.writing.output import as_csv

    records = []
    for grid in grids:
        for row in grid.rows:
            names = _distinct([grid.header[0] if isinstance(row[0], Number) else "name", *grid.header[1:]], ["table"])
            values = (each if isinstance(each, str) else each.value for each in row)
            records.append({"table": grid.title} | dict(zip(names, values, strict=True)) | _best_in(names, row))
    header = list(dict.fromkeys(name for record in records for name in record))
    return as_csv([header, *([record.get(name) for name in header] for record in records)])


def _best_in(names: Sequence[str], row: Sequence[Cell]) -> dict[str, str]:
    """The headings under which a row is marked, so that its numbers stay numbers."""
    best = [name for name, each in zip(names, row, strict=True) if isinstance(each, Number) and each.is_best]
    return {"best in": "; ".join(best)} if best else {}


def as_csv_of_cells(grids: Sequence[Grid]) -> str:
    """A row for each cell, for tables that have no columns in common. Each column of the CSV holds one type."""
    from rtscore.formats.writing.output import as_csv

    records: list[Sequence[object]] = [("table", "row", "column", "value", "text", "is_best", "is_unclear")]
    grids = [grid for grid in grids if grid.rows]
    for title, grid in zip(_distinct(grid.title or "ranking" for grid in grids), grids, strict=True):
        columns = _distinct(grid.header[1:])
        for name, row in zip(_distinct(text_of(row[0]) for row in grid.rows), grid.rows, strict=True):
            for column, cell in zip(columns, row[1:], strict=True):
                if isinstance(cell, Number):
                    records.append((title, name, column, cell.value, cell.text, cell.is_best, cell.is_unclear))
                elif cell:
                    records.append((title, name, column, None, cell, False, False))
    return as_csv(records)
