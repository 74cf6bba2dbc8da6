"""One input file as text, and the problems found in it."""

import codecs
import gzip
import io
import math
import sys
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from functools import cache, cached_property
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Self, TypeVar, cast

import webencodings

from rtscore.formats.characters import composed
from rtscore.model import limits
from rtscore.model.errors import InputError, LimitError
from rtscore.model.reading import BrokenWord, EdgeNumbers, IndexedRow

# Small enough that a block's fields stay in the processor's cache.
_BLOCK_BYTES = 1 << 17
HEAD_CHARACTERS = _BLOCK_BYTES // 4
WORKBOOK_ENDINGS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
# How zip archives and the older files of Microsoft Office begin.
_CONTAINERS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_DOCUMENTS = {
    b"%PDF-": "this is a PDF. Save its text as plain text (.txt), in UTF-8, without page numbers or headings",
    b"{\\rtf": "this is a rich-text document. Save it as plain text (.txt), in UTF-8",
}
_SIDES = ("reference", "hypothesis")

Finding = TypeVar("Finding")


class Origin:
    """Where records come from, and where a reader reports what is wrong with them, left out or assumed.

    Given a list of `problems`, reading goes on past a bad record, so that `validate` can name them all. `role` is
    "reference", "hypothesis", "UEM" or "input". `time_unit` is the seconds in a unit of time, if the user named one.
    """

    def __init__(
        self, name: str, problems: list[InputError] | None = None, role: str = "", time_unit: float | None = None
    ) -> None:
        self.name, self.problems, self.role, self.time_unit = name, problems, role, time_unit
        # The recording id of records that name none.
        self.stem = "recording"
        # The facts that the metric needs, where it is known. They tell what the columns of a bare array are.
        self.wanted: tuple[str, ...] = ()
        # What the input was read as. A reader of several layouts puts the one that it found here.
        self.format = ""
        # The decimal marks that numbers have shown so far, and whether the layout suggests a comma, as semicolons do.
        self.decimal_marks: set[str] = set()
        self.has_decimal_commas = False
        # A spreadsheet saves numbers as it shows them, perhaps with marks between thousands.
        self.may_group_thousands = False
        # Whether times have been read whose unit the input or the user stated.
        self.has_stated_unit = False
        self.omissions: Counter[str] = Counter()
        self.notes: list[str] = []
        # The prefixes that were taken for speakers' names, though prose could begin so.
        self.assumed_names: dict[str, None] = {}
        # The names that no brackets mark, and no time follows.
        self.bare_names: dict[str, None] = {}
        # Those of them that come once, in a clip in which none recurs.
        self.lone_names: list[str] = []
        self.broken_words: list[BrokenWord] = []
        self.edge_numbers: list[EdgeNumbers] = []
        self.indexed_rows: list[IndexedRow] = []
        # In a dictionary by recording, the key of what is being read.
        self.key = ""
        # The first deferred fault in each fact.
        self.faults: dict[str, InputError] = {}
        self._numbered = ""
        # The origin that this one is a part of.
        self._whole: Origin | None = None

    def numbering(self, what: str) -> Self:
        """The same origin, for records that have no lines: 3 then stands for, say, "segment 3"."""
        nested = copy(self)
        nested._numbered, nested._whole = what, self._whole or self
        return nested

    def error(self, line: int | None, message: str) -> InputError:
        if self._numbered and line:
            return InputError(f"{self._numbered} {line}: {message}", self.name)
        return InputError(message, self.name, line)

    def problem(self, line: int | None, message: str) -> None:
        """A fault that stops every metric."""
        if self.problems is None:
            raise self.error(line, message)
        self.problems.append(self.error(line, message))

    def defer(self, fact: str, line: int | None, message: str) -> None:
        """A fault that stops only the metrics that use `fact`. For "times", leave the row's end `UNTIMED`.

        `columns.to_transcript` and `spans.read_spans` do both for the times that they are given.
        """
        if self.problems is not None:
            self.problem(line, message)
        elif fact not in self.faults:
            self.faults[fact] = self.error(line, message)

    def doubt(self, line: int | None, message: str, *facts: str) -> None:
        """Two readings that differ in `facts`. That stops every metric that may use one of them."""
        if not self.wanted or any(fact in self.wanted for fact in facts):
            self.problem(line, message)

    def left_out(self, what: str, count: int = 1) -> None:
        """Count what is not read as data. `what` is a plural that gives the reason, such as "rows of totals"."""
        if count:
            self.omissions[what] += int(count)

    def note(self, text: str) -> None:
        """Say what was assumed, in a clause such as "the row below the header gives units"."""
        if text not in self.notes:
            self.notes.append(text)

    def option(self, name: str) -> str:
        """This side's option for "format", "time-unit" or "encoding", for a remedy."""
        return f"--hyp-{name}" if self.role == "hypothesis" else f"--ref-{name}"

    def seconds_per_unit(self, stated: float | None = None) -> float:
        """What to multiply times by. `stated` is the unit that the input or its format fixes, if either does.

        `columns.to_transcript` and `spans.read_spans` apply it themselves.
        """
        if stated and self.time_unit and not math.isclose(stated, self.time_unit):
            raise self.error(None, f"its times state a unit of their own. Leave out {self.option('time-unit')}")
        if stated or self.time_unit:
            self.has_stated_unit = (self._whole or self).has_stated_unit = True
        return stated or self.time_unit or 1.0


@cache
def _encoding_named(name: str) -> webencodings.Encoding:
    try:
        "".encode(name)
        return webencodings.Encoding(name, codecs.lookup(name))
    except LookupError:
        raise InputError(f"the encoding {name} is not known. Try utf-8, cp1252 or gb18030") from None


class Source(Origin):
    """A file, or standard input as "-". Text comes out with composed accents and "\\n" line ends, as often as asked."""

    def __init__(
        self,
        path: str | PathLike[str],
        encoding: str = "utf-8",
        problems: list[InputError] | None = None,
        role: str = "",
        time_unit: float | None = None,
    ) -> None:
        self.path = path if isinstance(path, Path) else Path(path)
        self.is_standard_input = str(path) == "-"
        super().__init__("standard input" if self.is_standard_input else str(path), problems, role, time_unit)
        self._encoding = _encoding_named(encoding)
        self.format_was_named = False
        self._sheet: str | None = None
        self._findings: dict[object, object] = {}
        # All that a pipe holds, since it can be read only once.
        self._piped: bytes | None = None
        plain = self.path.with_suffix("") if self.path.suffix.lower() == ".gz" else self.path
        self.suffix = plain.suffix.lower()
        self.stem = composed(plain.stem)

    def _opened(self) -> io.FileIO | io.BytesIO:
        if self._piped is None and self.is_standard_input:
            if sys.stdin is None or sys.stdin.closed:
                raise self.error(None, "is closed. Give a file instead")
            self._piped = sys.stdin.buffer.read()
        if self._piped is None:
            if (file := io.FileIO(self.path)).seekable():
                return file
            with file:
                self._piped = file.readall()
        return io.BytesIO(self._piped)

    def once(self, find: Callable[["Source"], Finding]) -> Finding:
        """What `find` makes of this file. A recogniser and a reader often ask the same."""
        if find not in self._findings:
            self._findings[find] = find(self)
        return cast(Finding, self._findings[find])

    def beside(self, name: str) -> "Source":
        """Another file of the same folder, which reports to the same place."""
        other = Source(self.path.with_name(name), self._encoding.name, self.problems, self.role, self.time_unit)
        other.omissions, other.notes, other.faults, other._whole = self.omissions, self.notes, self.faults, self
        return other

    @property
    def is_workbook(self) -> bool:
        """A workbook's text is its one sheet, with tabs between the cells."""
        return self.head is self._sheet

    def _read_workbook(self, data: bytes) -> None:
        from rtscore.formats.tables.workbook import as_text

        self._sheet, other_sheets = as_text(data, self.name)
        self.omissions |= Counter(other_sheets)

    def _bytes(self) -> Iterator[bytes]:
        with self._opened() as packed:
            beginning = packed.read(5)
            packed.seek(0)
            if beginning in _DOCUMENTS:
                raise self.error(None, _DOCUMENTS[beginning])
            if beginning.startswith(_CONTAINERS):
                self._read_workbook(packed.read())
                return
            if not beginning.startswith(b"\x1f\x8b"):
                yield from iter(lambda: packed.read(_BLOCK_BYTES), b"")
                return
            with gzip.GzipFile(fileobj=packed) as stream:
                while block := stream.read(_BLOCK_BYTES):
                    if stream.tell() > limits.unpacked_bytes(packed.tell()):
                        message = (
                            f"unpacks past the limit of {limits.UNPACKED}. If it is what you meant, gunzip it first"
                        )
                        raise LimitError(message, self.name)
                    yield block

    def _decoded(self) -> Iterator[str]:
        line = 1
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        # A legacy encoding takes almost any bytes, so it would garble a file in UTF-8 without an error.
        files, option = (
            ("file of this side", self.option("encoding")) if self.role in _SIDES else ("input", "--encoding")
        )
        remedy = f"Save it as UTF-8. Only if every {files} is in the same other encoding, name that, as in {option}"
        try:
            for piece in webencodings.iter_decode(self._bytes(), self._encoding, errors="strict")[0]:
                text = newlines.decode(piece)
                if "\0" in text:
                    line += text.count("\n", 0, text.index("\0"))
                    raise InputError(f"this is not a text file, or it is UTF-16. {remedy} utf-16-le", self.name, line)
                line += text.count("\n")
                yield text
            yield newlines.decode("", final=True)
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                line += error.object.count(b"\n", 0, error.start)
            raise InputError(f"this is not {self._encoding.name} text. {remedy} cp1252", self.name, line) from None
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise InputError("the gzip data is damaged or cut short. Fetch the file again", self.name) from None
        except OSError as error:
            raise InputError(f"cannot be read: {error.strerror}. Check the path", self.name) from None

    @cached_property
    def _beginning(self) -> tuple[str, bool]:
        """The head, and whether it is the whole text."""
        head = ""
        for piece in self._decoded():
            head += piece
            if len(head) >= HEAD_CHARACTERS:
                return head, False
        return head if self._sheet is None else self._sheet, True

    @cached_property
    def head(self) -> str:
        """The beginning of the text, for a first look. Its last line may be cut short."""
        return self._beginning[0]

    def _pieces(self) -> Iterable[str]:
        head, is_whole = self._beginning
        return [head] if is_whole else self._decoded()

    def text(self) -> str:
        """The whole file, for formats that are not made of lines."""
        return composed("".join(self._pieces()))

    def blocks(self) -> Iterator[tuple[int, str]]:
        """Runs of whole lines, each line ending in "\\n", with the number of the first."""
        line, pending = 1, ""
        for piece in self._pieces():
            cut = piece.rfind("\n") + 1
            if len(pending) + (piece.find("\n") if cut else len(piece)) > limits.LINE_CHARACTERS:
                raise LimitError(
                    f"this line is past the limit of {limits.LINE_CHARACTERS:,} characters. Put each record "
                    "on a line of its own",
                    self.name,
                    line,
                )
            if cut:
                yield line, composed(pending + piece[:cut])
                line, pending = line + piece.count("\n"), ""
            pending += piece[cut:]
        if pending:
            yield line, composed(pending + "\n")

    @cached_property
    def all_lines(self) -> str:
        """Every line, with "\\n" before and after it: a search is quickest for a pattern that begins with that."""
        return "".join(["\n", *(block for _, block in self.blocks())])

    def lines(self) -> Iterator[tuple[int, str]]:
        """Every line with its number, blank ones included."""
        return chain.from_iterable(enumerate(block[:-1].split("\n"), first) for first, block in self.blocks())
