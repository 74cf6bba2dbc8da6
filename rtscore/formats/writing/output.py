"""Writing a file whole or not at all."""

import csv
import io
import os
import secrets
import shutil
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from rtscore.formats.listing import expand
from rtscore.formats.tables.spreadsheet import guarded
from rtscore.model.errors import InputError


def refuse_overwriting(target: str | os.PathLike[str], inputs: Sequence[object]) -> None:
    """`inputs` are whatever was given to be read: files, folders and globs, or objects."""
    if os.path.exists(target):
        paths = [
            *inputs,
            *(each for value in inputs if isinstance(value, list | tuple) for each in value if isinstance(each, Path)),
        ]
        for file in (
            file for path in paths if isinstance(path, str | os.PathLike) and path != "-" for file in expand(path)
        ):
            if file.samefile(target):
                raise InputError(
                    "is one of the inputs, which are never overwritten. Choose another name", os.fspath(target)
                )


def write_atomically(target: str | os.PathLike[str], content: str | bytes) -> None:
    """A failure leaves any earlier file as it was."""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    path = Path(os.path.realpath(target))
    draft = path.with_name(f".{path.name[:100]}.{secrets.token_hex(4)}.tmp")
    try:
        if Path(target).exists() and not Path(target).is_file():
            # A pipe or a device has no earlier content to keep, and must not be replaced.
            Path(target).write_bytes(data)
            return
        try:
            draft.write_bytes(data)
            if path.exists():
                shutil.copymode(path, draft)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}. Choose another place", os.fspath(target)) from None


def print_as_utf8(text: str) -> None:
    """Data keeps its letters whatever the locale, in which a message would show "é" as an escape."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.flush()
        sys.stdout.buffer.write(text.encode(errors="replace"))
    else:
        print(text, end="")


def as_csv(rows: Iterable[Sequence[object]]) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front, which the CSV reader takes off."""
    text, guard = io.StringIO(), cache(guarded)
    csv.writer(text).writerows([guard(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return text.getvalue()
