"""Whisper and WhisperX JSON: segments, each perhaps with timed words."""

from dataclasses import replace
from typing import Any

import numpy as np

from rtscore.formats.columns import to_transcript
from rtscore.formats.json_text import Record
from rtscore.formats.source import Origin, Source
from rtscore.model.errors import InputError
from rtscore.model.transcript import Kind, Transcript

# As Whisper, Hugging Face's pipeline and whisper.cpp call it.
SEGMENT_LISTS = ("segments", "chunks", "transcription")
_COLUMNS = ("kind", "speaker", "start", "end", "text", "confidence", "emitted")


def from_document(source: Source, lines: list[int], records: list[Record]) -> Transcript:
    segments = next((records[0][key] for key in SEGMENT_LISTS if key in records[0]), None)
    if segments is None:
        return from_segments(source, lines, records)
    if len(records) > 1 or not isinstance(segments, list) or not all(isinstance(each, dict) for each in segments):
        raise InputError('Whisper JSON is one object with a list of "segments". Give each its own file', source.name)
    return from_segments(source, lines, segments)


def _first(*values: Any) -> Any:
    return next((value for value in values if value is not None and value != "NaN"), None)


def _times(item: Record) -> tuple[Any, Any]:
    if isinstance(stamp := item.get("timestamp"), list) and len(stamp) == 2:
        # Hugging Face leaves the last chunk's end open.
        return stamp[0], _first(stamp[1], stamp[0])
    if isinstance(stamps := item.get("timestamps"), dict):
        return tuple(str(stamps.get(key)).replace(",", ".") for key in ("from", "to"))  # type: ignore[return-value]
    return _first(item.get("start")), _first(item.get("end"))


def _whole_words(pieces: list[Record]) -> list[Record]:
    """Whisper marks the start of a word with a space, and gives " follow" and "-up" times of their own."""
    texts = [_first(piece.get("word"), piece.get("text")) for piece in pieces]
    marks_starts = all(isinstance(text, str) for text in texts) and any(text[:1] == " " for text in texts)
    words: list[Record] = []
    for piece, text in zip(pieces, texts, strict=True):
        if words and marks_starts and text[:1] != " ":
            words[-1] |= {"word": words[-1]["word"] + text, "end": _first(piece.get("end"), words[-1].get("end"))}
        else:
            words.append(piece | {"word": text})
    return words


def _rows(segment: Record) -> list[tuple[Any, ...]]:
    (start, end), speaker, words = _times(segment), segment.get("speaker"), segment.get("words")
    if not (isinstance(words, list) and words and all(isinstance(word, dict) for word in words)):
        kind = Kind.SEGMENT if "text" in segment or "words" in segment else Kind.TURN
        text = _first(segment.get("text"), words or None)
        return [(kind.name, speaker, start, end, text, None, segment.get("emitted"))]

    words = _whole_words(words)
    speaker = _first(speaker, *(word.get("speaker") for word in words))
    start, end = _first(start, words[0].get("start")), _first(end, words[-1].get("end"))
    turns: list[list[Any]] = []
    rows = []
    for word in words:
        who, times = _first(word.get("speaker"), speaker), _times(word)
        # The segment's turn passes on wherever a timed word has another speaker.
        if not turns or (who != turns[-1][0] and None not in times):
            turns.append([who, times[0] if turns else start, end])
            for earlier in turns[-2:-1]:
                earlier[2] = times[0]
        confidence = _first(word.get("probability"), word.get("score"), word.get("confidence"))
        times = (start, end) if None in times else times
        rows.append((Kind.WORD.name, who, *times, word["word"], confidence, word.get("emitted")))
    return [*((Kind.TURN.name, *turn, None, None, None) for turn in turns), *rows]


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
