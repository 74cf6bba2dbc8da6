"""Turns as lists of (speaker, start, end), with numbers for times: what a training loop holds.

Reading a list takes longer than scoring it if the list is short. So the lists of many recordings are read as one, and
those of a scorer's call are only checked. Whatever is not plain is left to `objects.py`, which says what is wrong.
"""

import sys
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, compress
from operator import itemgetter
from typing import TYPE_CHECKING, TypeGuard

import numpy as np

from rtscore.formats.false_speakers import is_sentence
from rtscore.formats.memory.tuple_order import other_order
from rtscore.formats.numbers import Cells, is_number
from rtscore.formats.recognisers.tokens import marks_starts
from rtscore.formats.silence import is_silence, may_not_be_speech, silent_recording
from rtscore.formats.source import Origin
from rtscore.formats.spans import LONG_TURN
from rtscore.formats.tables.columns import as_text, to_transcript
from rtscore.model import limits
from rtscore.model.labels import Labels
from rtscore.model.runs import Spans
from rtscore.model.times import Floats
from rtscore.model.transcript import Transcript

if TYPE_CHECKING:
    from pyannote.core import Annotation

COLUMNS = {2: ("start", "end"), 3: ("speaker", "start", "end"), 4: ("speaker", "start", "end", "text")}
_LISTS = frozenset({list, tuple})
_TIMES = frozenset({float, int, np.float64, np.float32, np.int64})
_NUMBERED = frozenset({int, np.int64})
# Each speaker, start and end, in seconds; and how many of the rows are the reference's.
FewTurns = tuple[Floats, int]
MOST_TURNS = 200
# In seconds. A longer turn keeps a length when its times are rounded to microseconds.
_SHORTEST = 1e-5


def is_annotation(value: object) -> TypeGuard["Annotation"]:
    """Whoever holds one has imported pyannote.core, so there is no need to."""
    return "pyannote.core" in sys.modules and isinstance(value, sys.modules["pyannote.core"].Annotation)


def turns_in(annotation: "Annotation") -> list[tuple[str, float, float]]:
    return [(str(label), turn.start, turn.end) for turn, _, label in annotation.itertracks(yield_label=True)]


def _columns(rows: list[Sequence[object]], wants_words: bool | None) -> dict[str, Cells] | None:
    """None if the rows could be anything but turns, such as tokens or positions."""
    kinds = set(map(type, rows))
    if not kinds <= _LISTS or len(widths := set(map(len, rows))) != 1 or (width := widths.pop()) not in COLUMNS:
        return None
    columns: dict[str, Cells] = {name: list(map(itemgetter(at), rows)) for at, name in enumerate(COLUMNS[width])}
    types = {name: set(map(type, cells)) for name, cells in columns.items()}
    are_numbers = kinds == {tuple} and not wants_words and types.get("speaker", set()) <= _NUMBERED
    if not (are_numbers or types.get("speaker") == {str}) or types.get("text", {str}) != {str}:
        return None
    if marks_starts(map(str, columns.get("text", ()))):
        return None
    if not types["start"] | types["end"] <= _TIMES or (width == 4 and other_order(columns, wants_words)):
        return None
    try:
        times = {name: np.fromiter(columns[name], np.float64, len(rows)) for name in ("start", "end")}
    except OverflowError:
        return None
    return columns | times if all(np.isfinite(each).all() for each in times.values()) else None


def of_recordings(
    origin: Origin, ids: list[str], lists: Sequence[Sequence[Sequence[object]]], wants_words: bool | None
) -> Transcript | None:
    """One table of them all. Lines count within each list."""
    if not set(map(type, lists)) <= _LISTS or len(set(ids)) < len(ids):
        return None
    if (columns := _columns(list(chain.from_iterable(lists)), wants_words)) is None:
        return None
    sizes = np.fromiter(map(len, lists), np.int64, len(lists))
    parts = Spans(sizes.cumsum() - sizes, sizes.cumsum())
    rows, recording = parts.rows()
    turns = to_transcript(origin, rows - parts.start[recording] + 1, columns, parts=parts)
    if not sizes.all() and origin.role in ("reference", "input"):
        silent = np.flatnonzero(sizes == 0)
        recording = np.append(recording, silent)
        order = recording.argsort(kind="stable")
        turns = Transcript.join([turns, silent_recording("").take(np.zeros_like(silent))]).take(order)
        recording = recording[order]
    elif not sizes.all():
        ids, recording = list(compress(ids, sizes.tolist())), ((sizes > 0).cumsum() - 1)[recording]
    return turns.changed(recording=Labels(recording.astype(np.int32), ids), has_ids=True)


@lru_cache(maxsize=4096, typed=True)
def _plain_name(speaker: object) -> str | None:
    """None for a label that may say something else than who speaks, as silence, scores and sentences do."""
    if type(speaker) is not str and type(speaker) not in _NUMBERED:
        return None
    name = as_text(speaker)
    if not name or is_silence(name) or is_sentence(name):
        return None
    return name if name.isdigit() or not is_number(name.replace(",", ".")) else None


@lru_cache(maxsize=4096)
def _may_not_be_speech(speakers: frozenset[object]) -> bool:
    return may_not_be_speech(set(map(as_text, speakers)))


def few_turns(reference: object, hypothesis: object, needs_speakers: bool) -> FewTurns | None:
    """Two short lists, with speakers as numbers. None if reading them would refuse, assume or leave out anything."""
    if type(reference) is not list and is_annotation(reference):
        reference = turns_in(reference)
    if type(hypothesis) is not list and is_annotation(hypothesis):
        hypothesis = turns_in(hypothesis)
    if type(reference) is not list or type(hypothesis) is not list or len(reference) + len(hypothesis) > MOST_TURNS:
        return None
    numbers: dict[str | None, int] = {}
    values: list[float] = []
    try:
        for turn in reference + hypothesis:
            speaker, start, end = turn
            is_turn = type(turn) is tuple or (type(turn) is list and type(speaker) is str)
            if not (is_turn and type(start) in _TIMES and type(end) in _TIMES):
                return None
            if not (start >= 0 and end <= limits.SECONDS and _SHORTEST < end - start < LONG_TURN):
                return None
            values += numbers.setdefault(_plain_name(speaker), len(numbers)), start, end
    except (TypeError, ValueError, OverflowError):
        return None
    if None in numbers:
        return None
    if not needs_speakers and any(
        _may_not_be_speech(frozenset(map(itemgetter(0), each))) for each in (reference, hypothesis)
    ):
        return None
    return np.array(values, np.float64), len(reference)
