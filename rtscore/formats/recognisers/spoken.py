"""Segments and their words as recognisers give them, and how they become rows."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise

import numpy as np

from rtscore.formats.characters import composed
from rtscore.formats.numbers import MISSING, Spellings, parse_number
from rtscore.formats.recognisers.json_text import Json
from rtscore.formats.source import Origin
from rtscore.formats.tables.columns import as_text, to_transcript
from rtscore.model.transcript import Kind, Transcript

_DECIMAL_OR_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")


@dataclass(slots=True)
class Spoken:
    """A word, a segment, or without text a turn. Times are in the input's own unit."""

    # Where it stands in the input, for messages.
    place: int
    text: str | None
    start: float | None = None
    end: float | None = None
    speaker: str = ""
    channel: str = ""
    confidence: float | None = None
    emitted: float | None = None
    words: list["Spoken"] = field(default_factory=list)

    @property
    def span(self) -> tuple[float, float] | None:
        return None if self.start is None or self.end is None else (self.start, self.end)


def text_in(origin: Origin, place: int, value: Json) -> str | None:
    """A value as text, with its spaces, since they may mark where words begin."""
    if value is None or isinstance(value, str):
        return value and composed(value)
    if isinstance(value, dict | list | tuple | bool):
        raise origin.error(place, "a word or a speaker is not text or a number. Correct it")
    return as_text(value)


def number_in(origin: Origin, place: int, value: Json, fact: str = "times") -> float | None:
    """A value as a number, or None if it is missing. One that cannot be read is a fault in `fact`, and NaN."""
    if isinstance(value, float):
        return None if math.isnan(value) else value
    if value is None or (text := str(value).strip()).lower() in MISSING:
        return None
    number = math.nan if _DECIMAL_OR_THOUSANDS.fullmatch(text) else parse_number(text)
    if math.isnan(number):
        origin.defer(fact, place, Spellings.fault("time" if fact == "times" else "value", text))
    return number


def close_open_ends(origin: Origin, segments: Sequence[Spoken]) -> None:
    """Whisper gives no end where the audio stops within a word. The next start stands in, or else the usual pace."""
    closed = [(span[1] - span[0], len(each.text or "")) for each in segments if (span := each.span)]
    letters = sum(length for _, length in closed)
    if not letters or 2 * len(closed) < len(segments):
        return
    pace = sum(time for time, _ in closed) / letters
    for before, segment in pairwise(segments):
        if segment.start is None and segment.end is not None:
            segment.start = before.end
    for segment, next_start in zip(segments, [*(each.start for each in segments[1:]), None], strict=True):
        if segment.start is not None and segment.end is None:
            segment.end = segment.start + pace * len(segment.text or "")
            if next_start is not None and next_start >= segment.start:
                segment.end = next_start
            origin.note("an open end was taken to be the next start, or to follow from the pace of the other speech")


def time_between_neighbours(words: Sequence[Spoken], start: float | None, end: float | None) -> None:
    """Words that lack a time share the gap between their neighbours. `start` and `end` bound them all."""
    # Each word's start and end, in one rising sequence.
    times = [start, *(time for word in words for time in (word.start, word.end)), end]
    known = [(index, time) for index, time in enumerate(times) if time is not None]
    if not known or None not in times[1:-1]:
        return
    # A word's end and the next one's start are one boundary.
    boundaries = np.interp(
        np.arange(len(words) + 1), [min(index // 2, len(words)) for index, _ in known], [time for _, time in known]
    ).tolist()
    for word, (first, last) in zip(words, pairwise(boundaries), strict=True):
        if word.start is None:
            word.start = min(first, last if word.end is None else word.end)
        if word.end is None:
            word.end = max(last, word.start)


def _in_turns(segment: Spoken) -> Iterator[tuple[Kind, Spoken]]:
    """A segment's turn passes on wherever one of its words has another speaker."""
    runs = [list(run) for _, run in groupby(segment.words, lambda word: word.speaker)]
    first, last = segment.span or (segment.words[0].start, segment.words[-1].end)
    changes = [run[0].start for run in runs[1:]]
    for run, start, end in zip(runs, [first, *changes], [*changes, last], strict=True):
        if start is not None and end is not None:
            yield Kind.TURN, Spoken(segment.place, None, start, max(start, end), run[0].speaker, segment.channel)
        yield from ((Kind.WORD, word) for word in run)


def _rows(segment: Spoken, has_turns: bool) -> list[tuple[Kind, Spoken]]:
    if not (words := segment.words):
        return [(Kind.TURN if segment.text is None else Kind.SEGMENT, segment)]
    speaker = segment.speaker or next((word.speaker for word in words if word.speaker), "")
    for word in words:
        word.channel = segment.channel
        # A word without times was never diarized, and does not take the turn from its neighbour.
        word.speaker = speaker = word.speaker or (segment.speaker if word.span else "") or speaker
    time_between_neighbours(words, segment.start, segment.end)
    return list(_in_turns(segment)) if has_turns else [(Kind.WORD, word) for word in words]


def as_transcript(
    origin: Origin, segments: Sequence[Spoken], loose_words: Sequence[Spoken] = (), unit: float | None = None
) -> Transcript:
    """`unit` is the seconds in a unit of time, where the format fixes it."""
    # Where only words have times, they stand in for turns, and the pauses between them are not speech.
    has_turns = any(segment.span for segment in segments)
    units = [*(_rows(segment, has_turns) for segment in segments), *([(Kind.WORD, word)] for word in loose_words)]
    if not units:
        return Transcript.build(0, has_ids=False)
    rows = [row for each in units for _, row in each]
    columns: dict[str, Sequence[object]] = {
        "kind": [kind.name for each in units for kind, _ in each],
        "text": [row.text for row in rows],
        "speaker": [row.speaker for row in rows],
        "channel": [row.channel for row in rows],
    }
    if any(row.end is not None for row in rows):
        columns |= {"start": [row.start for row in rows], "end": [row.end for row in rows]}
    elif any(row.start is not None for row in rows):
        # Ends made up from the next start would turn every pause into speech.
        origin.note("its times are starts without ends, so only the order of the words was used")
    if any(row.emitted is not None for row in rows):
        columns["emitted"] = [row.emitted for row in rows]
    if any(row.confidence is not None for row in rows):
        columns["confidence"] = [row.confidence for row in rows]
    stated = dict.fromkeys(("start", "end"), unit) if unit else {}
    table = to_transcript(origin, [row.place for row in rows], columns, stated)
    follows = np.array([index > 0 for each in units for index in range(len(each))])
    return replace(table, follows=follows)


def without_lines(table: Transcript) -> Transcript:
    """For rows whose places are not lines: the JSON decoder gives none for nested objects."""
    return replace(table, line=np.zeros(len(table), np.int32))
