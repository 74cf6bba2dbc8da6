"""Lines of fields separated by white space, read a column at a time."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress, islice, zip_longest

import numpy as np

from rtscore.formats.characters import NO_BREAK_SPACE, with_plain_spaces
from rtscore.formats.nist.field_bytes import FieldBytes
from rtscore.formats.numbers import Cells, is_decimal
from rtscore.formats.source import HEAD_CHARACTERS, Source
from rtscore.model.labels import Labels
from rtscore.model.times import Flags, Integers

COMMENT_MARKS = (";", "#")
SHIFTED = "A space inside an id or a name shifts the columns: replace it with _"

_BLOCK_CHARACTERS = 1 << 20
_LINE = re.compile(".+")
_CHANNEL = re.compile(r"\d{1,2}|[A-Z]|<NA>")
_ID = re.compile(r"\w_\w|[A-Za-z]-?\d")


@dataclass(frozen=True)
class Records:
    """Some lines of a file. Fields that a line lacks are empty."""

    source: Source
    lines: Integers
    widths: Integers
    columns: Sequence[Sequence[str]]

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, index: int) -> Sequence[str]:
        return self.columns[index] if index < len(self.columns) else [""] * len(self)

    def labels(self, index: int) -> Labels:
        if isinstance(self.columns, FieldBytes):
            return self.columns.labels(index) if index < len(self.columns) else Labels.constant("", len(self))
        return Labels.of(self[index])

    def numbers(self, index: int) -> Cells:
        """Read already where that is plain, and otherwise as they are written."""
        # Beside a decimal comma, a point needs a closer look.
        is_plain = "," not in self.source.decimal_marks and not self.source.may_group_thousands
        if is_plain and isinstance(self.columns, FieldBytes) and index < len(self.columns):
            numbers = self.columns.numbers(index)
            return self[index] if numbers is None else numbers
        return self[index]

    def numbers_with_zeros(self, index: int, is_zero: Flags) -> Cells:
        """For a field in which some lines have no number."""
        return np.where(is_zero, "0", np.array(self[index], object)).tolist() if is_zero.any() else self.numbers(index)

    def keep(self, kept: Flags) -> "Records":
        if kept.all():
            return self
        columns = [list(compress(column, kept.tolist())) for column in self.columns]
        return Records(self.source, self.lines[kept], self.widths[kept], columns)

    def report(self, bad: Flags, message: Callable[[int], str]) -> None:
        for row in np.flatnonzero(bad).tolist():
            self.source.problem(int(self.lines[row]), message(row))

    def with_widths(self, fewest: int, most: int, layout: str) -> "Records":
        """The lines that have a possible number of fields. The others are reported."""
        bad = (self.widths < fewest) | (self.widths > most)
        self.report(
            bad,
            lambda row: (
                f"this line has {'too many' if self.widths[row] > most else 'too few'} fields for {layout}. "
                + (SHIFTED if self.widths[row] > most else "Complete it, or begin it with ;; if it is a comment")
            ),
        )
        return self.keep(~bad)


def awaits_a_number(speaker: str) -> bool:
    """Whether a name is the first half of one like "Speaker 1"."""
    return speaker.lower() in ("speaker", "spk", "spkr", "guest", "participant", "person", "talker", "user", "voice")


def _even_columns(block: str, most: int) -> FieldBytes | None:
    """The columns of a block whose lines all have the same few fields: many times faster than line by line."""
    columns = None if any(mark in block for mark in COMMENT_MARKS) else FieldBytes.of(block)
    return columns if columns and len(columns) <= most else None


def _large_blocks(source: Source) -> Iterator[tuple[int, str]]:
    """Each step over a block takes a time of its own, whatever the block's size."""
    pieces: list[str] = []
    line, size = 1, 0
    for first, block in source.blocks():
        if size >= _BLOCK_CHARACTERS:
            yield line, "".join(pieces)
            line, size, pieces = first, 0, []
        pieces.append(block)
        size += len(block)
    if pieces:
        yield line, "".join(pieces)


def _fields(line: str, fewest: int, most: int) -> list[str]:
    """A no-break space belongs to its name or word, unless the line is parted by them, as one from a web page is."""
    if not NO_BREAK_SPACE.search(line):
        return line.split(None, most)
    fields = re.split(r"[ \t]+", re.sub(r"\s*[ \t]\s*", " ", line.strip()), maxsplit=most)
    is_parted_by_them = NO_BREAK_SPACE.search(fields[0]) and len(fields[0].split()) > 2
    if len(fields) < fewest or is_parted_by_them:
        return line.split(None, most)
    return list(map(with_plain_spaces, fields))


def _records(source: Source, lines: Integers, rows: list[list[str]]) -> Records:
    widths = np.fromiter(map(len, rows), np.int64, len(rows))
    return Records(source, lines, widths, list(zip_longest(*rows, fillvalue="")))


def read_records(
    source: Source,
    fewest: int,
    most: int,
    *,
    ends_in_text: bool = False,
    comments: list[str] | None = None,
    separator: str | None = None,
) -> Iterator[Records]:
    """Every line but blanks and comments, in batches. What follows `most` fields stays together as one more."""
    for first, block in _large_blocks(source):
        if separator:
            block = block.replace(separator, " ").replace('"', "")
        if not ends_in_text and (columns := _even_columns(block, most)):
            size = columns.lines
            yield Records(source, np.arange(first, first + size), np.full(size, len(columns)), columns)
            continue
        is_plain = block.isascii() or not NO_BREAK_SPACE.search(block)
        if is_plain and not any(mark in block for mark in COMMENT_MARKS):
            rows = [line.split(None, most) for line in block[:-1].split("\n")]
            if all(rows):
                yield _records(source, np.arange(first, first + len(rows)), rows)
                continue
        numbers, rows = [], []
        for number, line in enumerate(block.split("\n"), first):
            if not ends_in_text and " ;;" in line.strip():
                line = line.partition(" ;;")[0]
                source.left_out("comments", not line.lstrip().startswith(COMMENT_MARKS))
            if not (row := line.split(None, most) if is_plain else _fields(line, fewest, most)):
                continue
            if not row[0].startswith(COMMENT_MARKS):
                numbers.append(number)
                rows.append(row)
                continue
            source.left_out("comments")
            if comments is not None:
                comments.append(line)
        if rows:
            yield _records(source, np.array(numbers), rows)


@lru_cache(maxsize=2)
def sample_rows(head: str, most: int = 20) -> list[list[str]]:
    """The fields of the first lines that are neither blank nor comments. Every format asks, so none may change them."""
    end = head.rfind("\n") if len(head) >= HEAD_CHARACTERS and "\n" in head else len(head)
    rows = (line[0].split() for line in _LINE.finditer(head, 0, end))
    return list(islice((row for row in rows if row and not row[0].startswith(COMMENT_MARKS)), most))


def mostly(head: str, fits: Callable[[list[str]], bool]) -> bool:
    """Whether most of the first lines fit a format. A few bad ones are for its reader to report."""
    rows = sample_rows(head)
    return bool(rows) and 2 * sum(map(fits, rows)) >= len(rows) + (len(rows) > 2)


def throughout(head: str, fits: Callable[[list[str]], bool]) -> bool:
    """Whether all the first lines fit a format. Its reader refuses any later one that does not."""
    rows = sample_rows(head, 100)
    return bool(rows) and all(map(fits, rows))


def names_recordings(head: str, first_time: int) -> bool:
    """Whether lines that fit STM, CTM or UEM show more than sentences with two numbers in them do.

    Every line has a channel, and a recording recurs or is spelt like an id, with times that have fractions.
    """
    rows = sample_rows(head, 100)
    if not all(_CHANNEL.fullmatch(row[1]) for row in rows):
        return False
    recurs = len({tuple(row[:2]) for row in rows}) < len(rows)
    has_ids = all(_ID.search(row[0]) for row in rows)
    has_fractions = all(any(map(is_decimal, row[first_time : first_time + 2])) for row in rows)
    return (has_ids or has_fractions) if recurs else (has_ids and has_fractions and len(rows) > 2)
