"""Python objects as input: utterances, tokens, tuples, records, arrays, and pandas' and pyannote.core's types."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, is_dataclass
from numbers import Number
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeGuard, cast, runtime_checkable

import numpy as np

from rtscore.formats.characters import composed
from rtscore.formats.memory.plain_turns import COLUMNS, is_annotation, of_recordings, turns_in
from rtscore.formats.memory.tuple_order import other_order
from rtscore.formats.numbers import is_number, refuse_long_integer
from rtscore.formats.recognisers.tokens import (
    has_spaced_token,
    is_token_list,
    joined_tokens,
    marks_starts,
    without_stray_spaces,
)
from rtscore.formats.silence import silent_recording
from rtscore.formats.source import Origin
from rtscore.formats.tables.columns import as_text, from_headed, to_transcript
from rtscore.formats.tables.data_frames import columns_by_row, columns_of, is_data_frame
from rtscore.formats.tables.headers import known_headers
from rtscore.formats.tables.row_ids import head_a_table
from rtscore.formats.transcripts import utterances
from rtscore.model.arrays import Array
from rtscore.model.errors import InputError, quoted
from rtscore.model.frame_table import FrameTable
from rtscore.model.frames import Frames, is_sliding_window_feature
from rtscore.model.labels import Labels
from rtscore.model.table import Table
from rtscore.model.transcript import Kind, Transcript

if TYPE_CHECKING:
    import pandas as pd
    from pyannote.core import Segment, Timeline

Row = Sequence[object]

_ROWS = (tuple, list, np.ndarray)
_ACCEPTED = (
    "Give a path; a list of utterances or of (speaker, start, end[, text]) tuples; a dictionary of those by "
    "recording; a DataFrame; or a pyannote Annotation or Timeline"
)
_FRAMES = (
    "Frames of scores or decisions have no times, so this array cannot be scored. Wrap it as "
    "rtscore.Frames(scores, step=0.01), or for positions give a row of time, x, y and z for each moment, in order"
)


@runtime_checkable
class _ArrayLike(Protocol):
    def __array__(self) -> Array: ...


def _is_a(value: object, module: str, name: str) -> bool:
    """Whoever holds such an object has imported its library, so there is no need to."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


def _is_timeline(value: object) -> TypeGuard["Timeline"]:
    return _is_a(value, "pyannote.core", "Timeline")


def _is_segment(value: object) -> TypeGuard["Segment"]:
    return _is_a(value, "pyannote.core", "Segment")


def _is_series(value: object) -> TypeGuard["pd.Series"]:
    return _is_a(value, "pandas", "Series")


def _is_file(text: str) -> bool:
    try:
        return Path(text).is_file()
    except (OSError, ValueError):
        return False


def _cells_of(column: Array) -> list[object]:
    """NumPy gives a timedelta of nanoseconds as a bare integer."""
    cells: list[object] = (column.astype("timedelta64[us]") if column.dtype.kind == "m" else column).tolist()
    return cells


def _numbered(items: Sequence[object]) -> Array:
    return np.arange(1, len(items) + 1)


class _Reader:
    """Where a message would give a line, it gives the position in the list, counting from 1."""

    def __init__(self, origin: Origin, wants_words: bool | None) -> None:
        self.origin, self.wants_words = origin, wants_words

    def read(self, value: object) -> Table:
        if isinstance(value, list | tuple):
            return self._list(value)
        if isinstance(value, Table):
            return value
        if isinstance(value, Frames) or is_sliding_window_feature(value):
            from rtscore.formats.memory.arrays import from_frames

            self.origin.format = "frames"
            return from_frames(value if isinstance(value, Frames) else Frames(value), self.origin, self.origin.stem)
        if isinstance(value, Mapping):
            return self._mapping(value)
        if is_annotation(value):
            self.origin.format = "Annotation"
            return self._named(self._list(turns_in(value)), value.uri)
        if _is_timeline(value):
            return self._named(self._list(list(value)), value.uri)
        if _is_segment(value):
            return self._list([value])
        if is_data_frame(value):
            return from_headed(self.origin, _numbered(value), columns_of(value, self.origin))
        if _is_series(value):
            return self._series(value)
        if isinstance(value, _ArrayLike) and not isinstance(value, np.generic):
            return self._array(value)
        if isinstance(value, str | bytes | set | frozenset) or not isinstance(value, Iterable):
            raise self.origin.error(None, f"a {type(value).__name__} cannot be scored here. {_ACCEPTED}")
        return self._list(list(value))

    def _parsed(self, value: Mapping[object, object] | Sequence[object]) -> Table | None:
        """What a recogniser returns, as Whisper's `transcribe` does."""
        from rtscore.formats.recognisers.json_formats import from_parsed

        return from_parsed(value, self.origin)

    def _named(self, table: Table, recording: object) -> Table:
        """A recording of the reference that has a name and no turns is one in which nobody speaks."""
        if recording is None:
            return table
        if not len(table) and self.origin.role in ("reference", "input"):
            table = silent_recording("")
        if isinstance(table, FrameTable) and table.is_batch:
            return table.within(as_text(recording))
        if len(table.recording.used()) > 1:
            raise self.origin.error(None, f"{quoted(str(recording))} holds several recordings. Give each its own key")
        return table.changed(recording=Labels.constant(as_text(recording), len(table)), has_ids=True)

    def _joined(self, parts: list[Table]) -> Table:
        parts = [part for part in parts if len(part)] or [Transcript.build(0)]
        if any(not isinstance(part, Transcript) for part in parts):
            parts = [part for part in parts if not part.is_empty]
        elif any("times" not in part.facts for part in parts):
            # Among words without times, silence is an utterance that has none.
            nothing = Transcript.build(1, kind=Kind.SEGMENT)
            parts = [nothing.changed(recording=part.recording) if part.is_empty else part for part in parts]
        if len({type(part) for part in parts}) > 1 or (len(parts) > 1 and not all(part.has_ids for part in parts)):
            raise self.origin.error(None, "give each recording an id, and the same kind of data")
        seen: set[str] = set()
        for names in (part.recording.used() for part in parts):
            if shared := seen.intersection(names):
                message = f"two of these have the id {quoted(min(shared))}, so they would be scored as one recording"
                raise self.origin.error(None, f"{message}. Give each its own, or a dictionary by id")
            seen.update(names)
        table = type(parts[0]).join(parts)
        return table.changed(line_paired=False, line_ids=()) if isinstance(table, Transcript) else table

    def _mapping(self, value: Mapping[object, object]) -> Table:
        keys, parts = list(map(as_text, value)), list(value.values())
        if parts and all(map(_is_series, parts)) and head_a_table(keys, bool(self.wants_words)):
            return self.read(self._side_by_side(value))
        if by_row := columns_by_row(keys, parts, self.origin, bool(self.wants_words)):
            return from_headed(self.origin, _numbered(by_row[0][1]), by_row)
        texts = _utterances(parts)
        if (not texts or "text" in value) and (parsed := self._parsed(value)) is not None:
            return parsed
        if texts:
            return utterances.keyed(self.origin, zip(range(1, len(keys) + 1), keys, texts, strict=True))
        if (turns := self._together(keys, parts)) is not None:
            return turns
        columns = [list(part) for part in parts if isinstance(part, _ROWS)]
        if (
            len(columns) == len(keys)
            and len(set(map(len, columns))) == 1
            and head_a_table(keys, bool(self.wants_words))
        ):
            return from_headed(self.origin, _numbered(columns[0]), zip(keys, columns, strict=True))
        return self._joined(list(map(self._under_key, keys, self._whole_words(parts))))

    def _side_by_side(self, columns: Mapping[object, object]) -> object:
        """A DataFrame, in which the Series meet by their index."""
        try:
            return sys.modules["pandas"].DataFrame(dict(columns))
        except ValueError:
            raise self.origin.error(None, "these Series have different indexes. Give a DataFrame") from None

    def _under_key(self, key: str, part: object) -> Table:
        self.origin.key = key
        return self._named(self.read([part] if self._is_one_utterance(part) else part), key)

    def _together(self, ids: list[str], parts: Sequence[Any]) -> Table | None:
        """The turns of several recordings in one go, if they are plain."""
        if parts and is_annotation(parts[0]) and all(map(is_annotation, parts)):
            self.origin.format, parts = "Annotation", list(map(turns_in, parts))
        return of_recordings(self.origin, ids, parts, self.wants_words)

    def _whole_words(self, parts: list[object]) -> list[object]:
        """Whisper's tokens as their text. The spaces of all recordings together tell whether they are that."""
        parts = [part.tolist() if isinstance(part, np.ndarray) and part.dtype.kind in "OU" else part for part in parts]
        if not any(map(has_spaced_token, parts)):
            return parts
        tokens = {index: part for index, part in enumerate(parts) if _are_single_words(part)}
        for index, each in zip(tokens, without_stray_spaces(list(tokens.values()), self.origin.name), strict=True):
            parts[index] = as_text(each) if _are_whispers_tokens(each) else each
        return parts

    def _is_one_utterance(self, value: object) -> bool:
        """A string, or for a word metric a row of integer ids."""
        if isinstance(value, np.ndarray):
            value = value.tolist()
        if self.wants_words and isinstance(value, list | tuple) and value:
            return all(isinstance(item, int | np.integer) for item in value)
        return isinstance(value, str)

    def _series(self, series: "pd.Series") -> Table:
        """Against another Series it pairs by its index, and against a list by position."""
        ids = tuple(map(as_text, series.index))
        items = series.astype(object).where(series.notna(), "").tolist()
        if series.index.nlevels > 1:
            ids = tuple("/".join(map(as_text, levels)) for levels in series.index)
        is_numbered = series.index.dtype.kind in "iu"
        are_words = all(
            isinstance(item, str) or (isinstance(item, _ROWS) and _utterances(item) is not None) for item in items
        )
        if are_words or is_numbered:
            table = self._list(items)
            return table.changed(line_ids=ids) if isinstance(table, Transcript) and table.line_paired else table
        if not series.index.is_unique:
            raise self.origin.error(None, "this Series has the same id twice in its index. Give each recording its own")
        return self._mapping(dict(zip(ids, items, strict=True)))

    def _array(self, value: _ArrayLike) -> Table:
        try:
            array = np.atleast_1d(np.asarray(value))
        except (TypeError, ValueError, RuntimeError):
            raise self.origin.error(None, f"this {type(value).__name__} is no plain array. {_ACCEPTED}") from None
        if array.dtype.kind == "c":
            raise self.origin.error(None, "this array holds complex numbers. Give real ones")
        if array.dtype.kind in "iuf" and np.ma.is_masked(value):
            array = np.where(np.ma.getmaskarray(np.ma.asarray(value)), np.nan, array)
        if array.dtype.names:
            columns = ((name, _cells_of(array[name])) for name in array.dtype.names)
            return from_headed(self.origin, np.arange(1, array.size + 1), columns)
        if array.size and (array.dtype.kind in "bf" or (array.dtype.kind in "iu" and not self.wants_words)):
            return self._numbers(array.astype(np.float64))
        return self._list(array.tolist())

    def _numbers(self, array: Array) -> Table:
        """Rows of (start, end), (speaker, start, end) or (time, x, y, z), if they cannot be frames of scores."""
        from rtscore.formats.positions.point_arrays import (
            are_wanted,
            from_array,
            look_like_positions,
            refuse_angles_as_turns,
        )

        if are_wanted(self.origin) or look_like_positions(array):
            return from_array(self.origin, array)
        width = array.shape[1] if array.ndim == 2 else 0
        could_be_frames = len(array) > 1 and bool(((array >= 0) & (array <= 1)).all())
        if width in (2, 3) and (not could_be_frames or (width == 2 and (np.diff(array.ravel()) > 0).all())):
            are_speakers = width == 2 or not (array[:, 0] % 1).any()
            if are_speakers and (array[:, -2] <= array[:, -1]).mean() > 0.9 and (array[:, -1] >= 0).all():
                if not self.origin.wanted:
                    refuse_angles_as_turns(self.origin, array)
                return self._tuples(array.tolist())
        raise self.origin.error(None, _FRAMES)

    def _list(self, items: Sequence[object]) -> Table:
        if not items:
            return Transcript.build(0, has_ids=False)
        first = items[0]
        if isinstance(first, str) and (texts := _utterances(items)):
            if "." in first[-9:] and len(first) < 256 and Path(first).suffix and all(map(_is_file, texts)):
                raise self.origin.error(
                    None, "strings in a list are utterances, but these name files. Wrap them in Path()"
                )
            if first.startswith(" ") and _are_whispers_tokens(items) and any(str(item)[:1].strip() for item in items):
                raise self.origin.error(
                    None,
                    "strings in a list are utterances, but these look like one utterance's tokens, with pieces of "
                    "words. Put them in a list of their own if they are, or else strip their spaces",
                )
            return utterances.from_lines(self.origin, texts)
        if isinstance(first, _ROWS):
            if set(map(type, items)) <= {tuple, list}:
                return self._rows(cast(list[Row], list(items)))
            return self._rows([self._checked_row(line, item) for line, item in enumerate(items, 1)])
        if len(records := [item for item in items if isinstance(item, Mapping)]) == len(items):
            keys = dict.fromkeys(key for record in records for key in record)
            columns = ((str(key), [record.get(key) for record in records]) for key in keys)
            parsed = self._parsed(items)
            return from_headed(self.origin, _numbered(items), columns) if parsed is None else parsed
        if len(segments := [(item.start, item.end) for item in items if _is_segment(item)]) == len(items):
            return self._tuples(segments)
        ids = [as_text(item.uri) for item in items if is_annotation(item) and item.uri is not None]
        if len(ids) == len(items) and (turns := self._together(ids, items)) is not None:
            return turns
        if all(isinstance(item, Table) or is_annotation(item) or _is_timeline(item) for item in items):
            return self._joined(list(map(self.read, items)))
        if isinstance(first, Frames) or is_sliding_window_feature(first):
            raise self.origin.error(None, "Frames have no ids, so a list of them cannot pair. Give a dictionary by id")
        if all(map(is_dataclass, items)) and len(set(map(type, items))) == 1 and not isinstance(first, type):
            return self._list([asdict(cast(Any, item)) for item in items])
        if all(isinstance(item, Number) for item in items) and not self.wants_words:
            raise self.origin.error(None, _FRAMES)
        raise self._unlike(next((line for line, item in enumerate(items, 1) if type(item) is not type(first)), 1))

    def _unlike(self, line: int) -> InputError:
        return self.origin.error(line, f"this item cannot be read, or is unlike the first. {_ACCEPTED}")

    def _checked_row(self, line: int, item: object) -> Row:
        if isinstance(item, tuple | list):
            return item
        if isinstance(item, np.ndarray) and item.ndim > 1 and item.dtype.kind in "biuf":
            raise self.origin.error(None, _FRAMES)
        if isinstance(item, np.ndarray) and item.ndim == 1:
            return list(item)
        raise self._unlike(line)

    def _rows(self, rows: list[Row]) -> Table:
        first = rows[0]
        if isinstance(first, tuple) and known_headers(names := getattr(first, "_fields", ())):
            self._require_width(rows, len(names))
            return from_headed(self.origin, _numbered(rows), zip(names, zip(*rows, strict=True), strict=True))
        if all(isinstance(cell, str) for row in rows for cell in row):
            return self._tokens(rows) if self._are_tokens(rows) else self._tuples(rows)
        if self.wants_words and all(isinstance(cell, int | np.integer) for row in rows for cell in row):
            return self._tokens(rows)
        # Tuples are turns whatever their values, unless a number stands where the words would.
        if (not isinstance(first, tuple) or len(first) > 3) and all(
            isinstance(cell, Number | np.bool_) for row in rows for cell in row
        ):
            self._require_width(rows, len(first))
            try:
                numbers = np.array(rows, np.float64)
            except (OverflowError, TypeError):
                raise self.origin.error(None, "a number is complex, or too large for a float. Correct it") from None
            return self._numbers(numbers)
        return self._tuples(rows)

    def _are_tokens(self, rows: list[Row]) -> bool:
        """Strings may be tokens, or the cells of turns whose times are still text."""
        width = len(rows[0])
        if self.wants_words is False:
            return False
        if width not in COLUMNS or any(len(row) != width for row in rows):
            return True
        if width < 4 and any(len(str(row[-1]).split()) > 1 for row in rows):
            raise self.origin.error(
                None,
                "these could be tokens, or texts with an id or a speaker before them. Give {id: text}, or "
                "[{'speaker': ..., 'text': ...}, ...], or join each utterance's tokens into a string",
            )
        times = [str(cell) for row in rows for cell in (row[1:3] if width > 2 else row)]
        if not all(map(is_number, times)) or (self.wants_words and width < 4):
            return True
        if any(" " in str(cell).strip() for row in rows for cell in row):
            return False
        if all(map(str.isdigit, times)) and (isinstance(rows[0], list) or (self.wants_words and len(rows) == 1)):
            return True
        if not self.wants_words:
            return False
        raise self.origin.error(
            None,
            "these could be tokens, or (speaker, start, end, text) with times as text. Give times as numbers, or "
            "join each utterance's tokens into a string",
        )

    def _tokens(self, rows: list[Row]) -> Table:
        lists = without_stray_spaces([list(map(str, row)) for row in rows], self.origin.name)
        return utterances.from_lines(self.origin, [as_text(joined_tokens(cast(list[str], each))) for each in lists])

    def _require_width(self, rows: Sequence[Row], width: int) -> None:
        for line, row in enumerate(rows, 1):
            if len(row) != width:
                raise self._unlike(line)

    def _tuples(self, rows: Sequence[Row]) -> Table:
        if (width := len(rows[0])) not in COLUMNS:
            raise self._unlike(1)
        self._require_width(rows, width)
        columns = dict(zip(COLUMNS[width], zip(*rows, strict=True), strict=True))
        if sign := other_order(columns, self.wants_words):
            raise self.origin.error(
                None,
                f"these rows are read as ({', '.join(columns)}), but {sign}. Put them in that order, with a "
                "dictionary by recording if there are several. If they are in it, give records, as in {'start': ...}",
            )
        table = to_transcript(self.origin, _numbered(rows), columns)
        if "text" in columns and marks_starts(each for each in columns["text"] if isinstance(each, str)):
            from rtscore.formats.recognisers.whisper_tables import as_spoken

            return as_spoken(self.origin, table, columns["text"])
        return table


def _utterances(items: Iterable[object]) -> list[str] | None:
    """The items, if all are strings."""
    try:
        texts: list[str] = list(map(str.strip, items))  # type: ignore[arg-type]
    except TypeError:
        return None
    joined = ("".join(texts[first : first + 1024]) for first in range(0, len(texts), 1024))
    return texts if all(composed(each) == each for each in joined) else [composed(text).strip() for text in texts]


def _are_single_words(items: object) -> TypeGuard[Sequence[str]]:
    return is_token_list(items) and all(len(item.split()) <= 1 for item in items)


def _are_whispers_tokens(items: object) -> bool:
    return has_spaced_token(items) and _are_single_words(items) and marks_starts(items)


def from_object(value: object, origin: Origin, wants_words: bool | None = None) -> Table:
    try:
        return _Reader(origin, wants_words).read(value)
    except ValueError as error:
        refuse_long_integer(error, origin.name)
        raise
