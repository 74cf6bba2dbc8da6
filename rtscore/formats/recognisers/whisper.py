"""JSON from Whisper and its many variants: segments, each perhaps with timed words or pieces of words."""

import math
import re
from collections.abc import Collection, Sequence
from itertools import accumulate

from rtscore.formats.captions.cue_speakers import with_named_speakers
from rtscore.formats.recognisers.json_text import Json, Record, as_list, as_records, at, refuse_interim_results
from rtscore.formats.recognisers.restarts import in_own_order
from rtscore.formats.recognisers.spoken import Spoken, as_transcript, close_open_ends, number_in, text_in, without_lines
from rtscore.formats.recognisers.tokens import is_token_list, joined_tokens, marks_starts, without_stray_spaces
from rtscore.formats.recognisers.word_pieces import (
    LONGEST_PAUSE,
    join_segments,
    letters,
    pieces_by_spaces,
    pieces_of_tokens,
    settle_text,
    spell_alike,
    whole_words,
)
from rtscore.formats.source import Origin
from rtscore.formats.tables.columns import as_text
from rtscore.formats.tables.headers import meaning_of
from rtscore.formats.transcripts.speaker_prefixes import speaker_called
from rtscore.model.errors import quoted
from rtscore.model.reading import WORD_DETAILS
from rtscore.model.transcript import Transcript

# As Whisper, Hugging Face's pipeline and whisper.cpp call the list of segments, and OpenAI that of words alone.
_LISTS = ("segments", "chunks", "transcription", "words")
_KEYS = {
    "start",
    "end",
    "timestamp",
    "text",
    "word",
    "words",
    "speaker",
    "confidence",
    "probability",
    "score",
    "emitted",
}
_OTHER_NAMES = {"times": ("start", "start|begin|offset$"), "speakers": ("speaker", "speaker|spk")}
# whisper.cpp lists these among a segment's tokens.
_CONTROL_TOKEN = re.compile(r"\[_[A-Z]+_\w*\]|<\|.*\|>")


def segments_of(document: Record) -> list[Record] | None:
    lists = [records for key in _LISTS if (records := as_records(document.get(key))) is not None]
    segments = next(filter(None, lists), [] if lists else None)
    # insanely-fast-whisper repeats its chunks with speakers, as far as the diarizer heard any.
    labelled = as_records(document.get("speakers"))
    if segments and labelled and all("timestamp" in each for each in labelled):
        length = sum(len(letters(str(each.get("text")))) for each in labelled)
        ends = accumulate(len(letters(str(each.get("text")))) for each in segments)
        return labelled + [each for each, end in zip(segments, ends, strict=True) if end > length]
    return segments


def has_its_own_marks(segments: Sequence[Record]) -> bool:
    """Whether segments have what no flat record has: timed words, or a pair of times under one key."""
    sample = next((each for each in segments if each.get("words")), segments[0])
    return (
        isinstance(at(sample, "words.0"), dict)
        or at(sample, "timestamps.from") is not None
        or len(as_list(sample.get("timestamp"))) == 2
        or (len(segments) > 1 and segments[-1].get("end", 0) is None and has_only_its_keys(segments))
    )


def has_only_its_keys(segments: Sequence[Record]) -> bool:
    """Whether segments say what they say under Whisper's names, unlike those with `speaker_id` or `start_ms`."""
    keys = {key for each in segments for key in each}
    return not any(meaning_of(str(key)) for key in keys - _KEYS - {"tokens"}) and bool(keys & {"start", "text", "word"})


def _spoken(origin: Origin, place: int, record: Record) -> Spoken:
    times: Sequence[Json] = as_list(record.get("timestamp"))
    if len(times) != 2:
        times = at(record, "start|start_time|timestamps.from|timestamp"), at(record, "end|end_time|timestamps.to")
    speaker = as_text(text_in(origin, place, at(record, "speaker|speaker_id")))
    return Spoken(
        place,
        text_in(origin, place, at(record, "word|text")),
        number_in(origin, place, times[0]),
        number_in(origin, place, times[1]),
        speaker_called(speaker),
        as_text(text_in(origin, place, record.get("channel"))),
        confidence=number_in(origin, place, at(record, "probability|score|confidence|p"), WORD_DETAILS),
        emitted=number_in(origin, place, record.get("emitted"), WORD_DETAILS),
    )


def _segment(origin: Origin, place: int, record: Record) -> Spoken:
    segment = _spoken(origin, place, record)
    if words := as_records(record.get("words")):
        segment.words = [_spoken(origin, place, word) for word in words]
        if any(word.text is None for word in segment.words):
            raise origin.error(place, 'one of its words has no "word" or "text". Correct it')
        settle_text(origin, segment)
    elif tokens := as_records(record.get("tokens")):
        pieces = [
            _spoken(origin, place, each) for each in tokens if not _CONTROL_TOKEN.fullmatch(str(each.get("text")))
        ]
        if all(piece.span for piece in pieces) and spell_alike(pieces, segment.text or ""):
            segment.words = pieces
    elif segment.text is None and "words" in record:
        untimed = as_list(record["words"]) or [record["words"] or ""]
        segment.text = joined_tokens([text_in(origin, place, word) or "" for word in untimed])
    segment.words = whole_words(segment.words, segment.text or "")
    return segment


def _share_out(origin: Origin, words: list[Spoken], segments: Sequence[Spoken]) -> None:
    """OpenAI's API lists words beside the segments, and without their punctuation."""
    lengths = [len(letters(word.text or "")) for word in words]
    taken = 0
    for segment in segments:
        first, wanted = taken, len(letters(segment.text or ""))
        while wanted > 0 and taken < len(words):
            wanted -= lengths[taken]
            taken += 1
        if not spell_alike(words[first:taken], segment.text or ""):
            break
        segment.words = whole_words(words[first:taken], segment.text or "")
    else:
        first = taken
    origin.left_out("times of words that the segments spell otherwise", len(words) - first)


def _is_from_the_server(whole: Json) -> bool:
    """whisper.cpp's server puts a line break after each segment of its text, even within a word."""
    return isinstance(whole, str) and whole.startswith(" ") and whole.endswith("\n")


def _with_whole_words(origin: Origin, document: Record, segments: Sequence[Spoken]) -> list[Spoken]:
    """A segment that begins without a space either goes on with a word, or was trimmed."""
    texts, whole = [segment.text or "" for segment in segments], document.get("text")
    pause = LONGEST_PAUSE / (origin.time_unit or 1)
    pieces: Collection[int] = ()
    if _is_from_the_server(whole):
        pieces = pieces_by_spaces(origin, segments, pause, is_untrimmed=True)
    elif isinstance(whole, str) and whole.strip():
        if marks_starts(texts) and whole.split() == "".join(texts).split():
            # The recogniser's own text settles it, whatever the times.
            pieces, pause = range(len(segments)), math.inf
    elif "transcription" in document:
        # whisper.cpp trims nothing.
        pieces = pieces_by_spaces(origin, segments, pause, is_untrimmed=True)
    elif all(len(text.split()) <= 1 for text in texts):
        pieces = pieces_of_tokens(origin, segments)
    else:
        pieces = pieces_by_spaces(origin, segments, pause)
    return join_segments(origin, segments, pieces, pause)


def _refuse_half_reading(origin: Origin, records: Sequence[Record], table: Transcript) -> None:
    """Other tools nest words in segments too, but have other names for times and speakers."""
    keys = {key for record in records for each in (record, *(as_records(record.get("words")) or ())) for key in each}
    for key in sorted(map(str, keys - _KEYS - {"start_time", "speaker_id", "speaker_turn_next"})):
        for fact, (name, pattern) in _OTHER_NAMES.items():
            if fact not in table.facts and re.match(pattern, key, re.IGNORECASE):
                message = f"this JSON has no known layout: found {quoted(key)} where Whisper has {name!r}. Rename it"
                raise origin.error(None, message)


def _tokens_of(record: Record) -> list[Json]:
    words = as_list(record.get("words"))
    return [word.get("word", word.get("text")) if isinstance(word, dict) else word for word in words]


def _with_texts(origin: Origin, records: Sequence[Record]) -> list[Record]:
    """A segment that has only words takes its text from them. All such together tell whether they are pieces."""
    tokens = [None if record.get("text") else _tokens_of(record) for record in records]
    return [
        {**record, "text": joined_tokens(each)} if each and is_token_list(each) else record
        for record, each in zip(records, without_stray_spaces(tokens, origin.name), strict=True)
    ]


def _read(origin: Origin, document: Record, records: Sequence[Record]) -> Transcript:
    whole = text_in(origin, 0, document.get("text"))
    loose_words = as_records(document.get("words"))
    if loose_words and not any(document.get(key) for key in _LISTS if key != "words"):
        (record,) = _with_texts(origin, [{"text": whole, "words": list(loose_words)}])
        return as_transcript(origin, [_segment(origin, 1, record)])
    segments = [_segment(origin, place, record) for place, record in enumerate(_with_texts(origin, records), 1)]
    if whole and not any(segment.text for segment in segments):
        if segments:
            raise origin.error(1, 'the file has a "text", but its segments have none. Give each its words')
        segments = [Spoken(place, line) for place, line in enumerate(whole.splitlines(), 1) if line]
    if loose_words and not any(segment.words for segment in segments):
        _share_out(origin, [_spoken(origin, 0, word) for word in loose_words], segments)
    close_open_ends(origin, segments)
    is_clock = any("timestamps" in record for record in records)
    is_in_order = bool(whole) and spell_alike(segments, whole or "")
    table = as_transcript(origin, _with_whole_words(origin, document, segments), unit=1 if is_clock else None)
    table = with_named_speakers(origin, table)
    return in_own_order(origin, table, is_recognisers=True, text_gives_order=is_in_order)


def read(origin: Origin, document: Record, records: Sequence[Record]) -> Transcript:
    """`records` are the segments, and `document` whatever holds them."""
    origin.format = "whisper"
    refuse_interim_results(origin, records)
    table = without_lines(_read(origin.numbering("segment"), document, records))
    if not {"times", "speakers"} <= table.facts:
        _refuse_half_reading(origin, records, table)
    return table
