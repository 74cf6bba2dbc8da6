"""Metadata: a table of anything known about recordings or speakers."""

import os
from typing import NamedTuple

from rtscore.formats.source import Source
from rtscore.formats.tables.columns import as_text
from rtscore.formats.tables.data_frames import is_data_frame, named_columns
from rtscore.formats.tables.spreadsheet import read_any_sheet
from rtscore.model.errors import InputError, quoted


class Metadata(NamedTuple):
    origin: str
    lines: list[int]
    columns: dict[str, list[str]]

    def column_named(self, name: str) -> str | None:
        """Headers match in any letter case."""
        return (
            name
            if name in self.columns
            else next((each for each in self.columns if each.casefold() == name.casefold()), None)
        )


def load_metadata(value: object, encoding: str) -> Metadata:
    """From a CSV file, a workbook or a DataFrame."""
    if isinstance(value, str | os.PathLike):
        sheet = read_any_sheet(source := Source(os.fspath(value), encoding))
        origin, lines, columns = source.name, sheet.lines, list(sheet.columns())
    elif is_data_frame(value):
        origin, lines = "the metadata", list(range(1, len(value) + 1))
        columns = [(name, list(map(as_text, cells))) for name, cells in named_columns(value)]
    else:
        raise InputError(f"--metadata takes the path of a CSV file or a DataFrame, not a {type(value).__name__}")
    headers = [name for name, _ in columns if name]
    if repeated := [name for name in headers if headers.count(name) > 1]:
        raise InputError(f"two columns are headed {quoted(repeated[0])}. Rename one", origin)
    return Metadata(origin, lines, {name: cells for name, cells in columns if name})
