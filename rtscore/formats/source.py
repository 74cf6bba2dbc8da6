"""One input file as text, and the problems found in it."""

import codecs
import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import nullcontext
from functools import cached_property
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

import webencodings

from rtscore.model import limits
from rtscore.model.errors import InputError, LimitError
from rtscore.model.table import composed

# Small enough that a block's fields stay in the processor's cache.
_BLOCK_BYTES = 1 << 17


class Origin:
    """Where records come from, and where their faults are reported.

    Given a list of `problems`, reading goes on past a bad record, so that `validate` can name them all.
    """

    def __init__(self, name: str, problems: list[InputError] | None = None) -> None:
        self.name, self.problems = name, problems
        # The recording id of records that name none.
        self.stem = "recording"
        # Whether anything so far has shown a comma in a number to be its decimal mark.
        self.has_decimal_commas = False

    def problem(self, line: int | None, message: str) -> None:
        error = InputError(message, self.name, line)
        if self.problems is None:
            raise error
        self.problems.append(error)


class Source(Origin):
    """A file, or standard input as "-", read once. Text comes out with composed accents and "\\n" line ends."""

    def __init__(
        self,
        path: str | PathLike[str],
        encoding: str = "utf-8",
        problems: list[InputError] | None = None,
        role: str = "",
    ) -> None:
        self.role = role
        self.path = Path(path)
        self.is_standard_input = str(path) == "-"
        super().__init__("standard input" if self.is_standard_input else str(path), problems)
        try:
            "".encode(encoding)
            self._encoding = webencodings.Encoding(encoding, codecs.lookup(encoding))
        except LookupError:
            raise InputError(f"--encoding {encoding} is not known. Try utf-8, cp1252 or gb18030") from None
        self._pieces = self._decoded()
        plain = self.path.with_suffix("") if self.path.suffix.lower() == ".gz" else self.path
        self.suffix = plain.suffix.lower()
        self.stem = composed(plain.stem)

    def _bytes(self) -> Iterator[bytes]:
        raw: Any
        with nullcontext(sys.stdin.buffer) if self.is_standard_input else self.path.open("rb") as raw:
            if raw.peek(2)[:2] != b"\x1f\x8b":
                yield from iter(lambda: raw.read(_BLOCK_BYTES), b"")
                return
            packed = raw if raw.seekable() else io.BytesIO(raw.read())
            with gzip.GzipFile(fileobj=packed) as stream:
                while block := stream.read(_BLOCK_BYTES):
                    plausible = max(limits.COMPRESSION_RATIO_FROM_BYTES, limits.COMPRESSION_RATIO * packed.tell())
                    if stream.tell() > min(plausible, limits.DECOMPRESSED_BYTES):
                        raise LimitError(
                            f"unpacks past the limit of {limits.DECOMPRESSED_BYTES >> 30} GB, or of "
                            f"{limits.COMPRESSION_RATIO} times its size. If it is what you meant, gunzip it first",
                            self.name,
                        )
                    yield block

    def _decoded(self) -> Iterator[str]:
        line = 1
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        remedy = "Save it as UTF-8, or name its encoding, as in --encoding cp1252"
        try:
            for piece in webencodings.iter_decode(self._bytes(), self._encoding, errors="strict")[0]:
                text = newlines.decode(piece)
                if "\0" in text:
                    line += text.count("\n", 0, text.index("\0"))
                    raise InputError(f"this is not a text file, or it is UTF-16. {remedy}", self.name, line)
                line += text.count("\n")
                yield text
            yield newlines.decode("", final=True)
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                line += error.object.count(b"\n", 0, error.start)
            raise InputError(f"this is not {self._encoding.name} text. {remedy}", self.name, line) from None
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise InputError("the gzip data is damaged or cut short. Fetch the file again", self.name) from None
        except OSError as error:
            raise InputError(f"cannot be read: {error.strerror}. Check the path", self.name) from None

    @cached_property
    def head(self) -> str:
        """The beginning of the text, by which formats are recognised. Its last line may be cut short."""
        head = ""
        for piece in self._pieces:
            head += piece
            if len(head) >= _BLOCK_BYTES // 4:
                break
        return head

    def text(self) -> str:
        """The whole file, for formats that are not made of lines."""
        return composed("".join(chain([self.head], self._pieces)))

    def blocks(self) -> Iterator[tuple[int, str]]:
        """Runs of whole lines, each line ending in "\\n", with the number of the first."""
        line, pending = 1, ""
        for piece in chain([self.head], self._pieces):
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

    def lines(self) -> Iterator[tuple[int, str]]:
        """Every line with its number, blank ones included."""
        for first, block in self.blocks():
            yield from enumerate(block[:-1].split("\n"), first)
