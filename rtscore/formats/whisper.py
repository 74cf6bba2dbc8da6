"""Whisper and WhisperX JSON: segments, each perhaps with timed words."""

from dataclasses import replace
from typing import Any

import numpy as np

from rtscore.formats.columns import to_transcript
from rtscore.formats.json_text import Record
from rtscore.formats.source import Origin, Source
from rtscore.model.errors import InputError
from rtscore.model.transcript import Kind, Transcript

_COLUMNS = ("kind", "speaker", "start", "end", "text", "confidence", "emitted")


def from_document(source: Source, lines: list[int], records: list[Record]) -> Transcript:
    segments = records[0].get("segments", records[0].get("chunks"))
    if segments is None:
        return from_segments(source, lines, records)
    if len(records) > 1 or not isinstance(segments, list) or not all(isinstance(each, dict) for each in segments):
        raise InputError('Whisper JSON is one object with a list of "segments". Give each its own file', source.name)
    return from_segments(source, lines, segments)


def _first(*values: Any) -> Any:
    return next((value for value in values if value is not None and value != "NaN"), None)


def _rows(segment: Record) -> list[tuple[Any, ...]]:
    # Hugging Face's pipeline writes "timestamp": [start, end].
    stamp = segment.get("timestamp")
    start, end = stamp if isinstance(stamp, list) and len(stamp) == 2 else (segment.get("start"), segment.get("end"))
    speaker, words = segment.get("speaker"), segment.get("words")
    if not (isinstance(words, list) and words and all(isinstance(word, dict) for word in words)):
        kind = Kind.SEGMENT if "text" in segment or "words" in segment else Kind.TURN
        text = _first(segment.get("text"), words or None)
        return [(kind.name, speaker, start, end, text, None, segment.get("emitted"))]
    speaker = _first(speaker, *(word.get("speaker") for word in words))
    rows = [(Kind.TURN.name, speaker, start, end, None, None, None)]
    for word in words:
        timed = _first(word.get("start")) is not None and _first(word.get("end")) is not None
        rows.append(
            (
                Kind.WORD.name,
                _first(word.get("speaker"), speaker),
                *((word["start"], word["end"]) if timed else (start, end)),
                _first(word.get("word"), word.get("text")),
                _first(word.get("probability"), word.get("score"), word.get("confidence")),
                word.get("emitted"),
            )
        )
    return rows


def from_segments(source: Source, _: list[int], segments: list[Record]) -> Transcript:
    numbered = [(number, row) for number, segment in enumerate(segments, 1) for row in _rows(segment)]
    if not numbered:
        return Transcript.build(0)
    numbers, rows = zip(*numbered, strict=True)
    # The decoder gives no line for a nested object, so problems name the segment instead.
    origin = Origin(source.name, [])
    origin.stem = source.stem
    for number, row in numbered:
        if any(isinstance(value, dict | list | bool) for value in row) or (row[0] == "WORD" and row[4] is None):
            raise InputError(
                f"segment {number}: a word, time or speaker is not text or a number. Correct it", source.name
            )
    table = to_transcript(origin, numbers, dict(zip(_COLUMNS, zip(*rows, strict=True), strict=True)))
    for problem in origin.problems or []:
        source.problem(None, f"segment {problem.line}: {problem.message}")
    follows = np.append(False, np.diff(numbers) == 0)
    return replace(table, follows=follows, line=np.zeros(len(table), np.int32))
