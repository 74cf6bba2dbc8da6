"""One reader for the JSON of speech services, each of which `vendor_layouts.py` describes."""

import math
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rtscore.formats.recognisers.json_text import Json, Record, as_list, as_records, at, refuse_interim_results
from rtscore.formats.recognisers.spoken import (
    Spoken,
    as_transcript,
    number_in,
    text_in,
    time_between_neighbours,
    without_lines,
)
from rtscore.formats.recognisers.vendor_layouts import LAYOUTS, LISTS_OF_PHRASES, POSITION, Entries, Layout
from rtscore.formats.recognisers.word_pieces import letters, settle_text, spell_alike, whole_words
from rtscore.formats.source import Origin
from rtscore.formats.tables.columns import as_text
from rtscore.model.errors import InputError, quoted
from rtscore.model.facts import Fact
from rtscore.model.labels import Labels
from rtscore.model.reading import WORD_DETAILS
from rtscore.model.transcript import Transcript

# The types of entries that are no words, and how they are counted.
_NOT_WORDS = {
    "spacing": "spaces between words",
    "audio_event": "audio events",
    "speaker_change": "marks of a new speaker",
}
_SENTENCE_MARKS = ".,?!;:…。、，？！；：،؟।"
_NUMBERED_CHANNEL = re.compile(r"(?:ch_|channel_)?(\d{1,4})")
# One speaker may say so many words just as the other did.
_MOST_ECHOED = 3

# An entry, then the objects around it from the inside out.
Nested = tuple[Record, ...]


def layout_of(document: Record) -> Layout | None:
    def holds(sign: str) -> bool:
        return (at(document, sign.removeprefix("!")) is None) == sign.startswith("!")

    return next((layout for layout in LAYOUTS if all(map(holds, layout.signs))), None)


def layout_of_phrases(records: Sequence[Record]) -> Layout | None:
    """The first few may be silence, and have no text."""
    found = {key for record in records[:10] for key in record}
    return next((layout for keys, layout in LISTS_OF_PHRASES.items() if found.issuperset(keys)), None)


def _walk(origin: Origin, around: Nested, path: str) -> Iterator[Nested]:
    outer, star, inner = path.partition(".*")
    found = at(around[0], outer) if outer else around[0]
    if found is None:
        return
    if star and not isinstance(found, list | tuple):
        raise InputError(f"{quoted(outer)} is not a list. Give the result as the service wrote it", origin.name)
    for position, item in enumerate(as_list(found) if star else [found]):
        if not isinstance(item, dict):
            raise InputError(f"{quoted(outer)} holds more than objects. Give it as the service wrote it", origin.name)
        nested = (item, *around, {POSITION: position}) if star else (item, *around)
        yield from _walk(origin, nested, inner[1:]) if inner else [nested]


def _entries(origin: Origin, around: Nested, entries: Entries) -> list[Nested]:
    found = (list(_walk(origin, around, path)) for path in entries.path.split("|"))
    return next(filter(None, found), [])


def _time(origin: Origin, place: int, value: Json) -> float | None:
    """Google writes a time as "1.5s", or as seconds and nanoseconds, each left out if it is zero."""
    if isinstance(value, dict):
        seconds, nanos = (number_in(origin, place, value.get(key)) or 0 for key in ("seconds", "nanos"))
        return seconds + nanos / 1e9
    return number_in(origin, place, value.removesuffix("s") if isinstance(value, str) else value)


def _spoken(origin: Origin, layout: Layout, entries: Entries, place: int, nested: Nested) -> Spoken:
    def inherited(path: str) -> str:
        values = (at(each, option) for each in nested for option in path.split("|"))
        return as_text(text_in(origin, place, next((value for value in values if value not in (None, "")), "")))

    entry = nested[0]
    start = _time(origin, place, at(entry, entries.start))
    end = _time(origin, place, at(entry, entries.duration or entries.end))
    if entries.duration and end is not None:
        end = None if start is None else start + end
    confidence = number_in(origin, place, at(entry, entries.confidence), WORD_DETAILS)
    if (logarithm := number_in(origin, place, at(entry, entries.log_probability), WORD_DETAILS)) is not None:
        confidence = math.exp(min(logarithm, 0))
    speaker, channel = inherited(entries.speaker), inherited(entries.channel)
    if numbered := _NUMBERED_CHANNEL.fullmatch(channel):
        channel = str(int(numbered[1]) + 1 - layout.first_channel)
    text = text_in(origin, place, at(entry, entries.text))
    return Spoken(place, text, start, end, "" if speaker == layout.nobody else speaker, channel, confidence)


def _words(origin: Origin, layout: Layout, entries: Entries, found: Sequence[Nested], segment: int = 0) -> list[Spoken]:
    """Punctuation clings to the word before it, unless it says otherwise."""
    words: list[Spoken] = []
    prefix, is_joined = "", False
    for number, nested in enumerate(found, 1):
        word, kind = _spoken(origin, layout, entries, segment or number, nested), str(nested[0].get("type"))
        if kind in _NOT_WORDS:
            origin.left_out(_NOT_WORDS[kind])
        elif word.text is None:
            raise origin.error(word.place, f"a word has no {quoted(entries.text)}. Give it as the service wrote it")
        elif kind == "punctuation" or not word.text.strip(_SENTENCE_MARKS):
            origin.left_out("punctuation marks, which are not words")
            side = nested[0].get("attaches_to") or "previous"
            if side == "next":
                prefix += word.text
            elif words:
                space = " " if side == "none" else ""
                words[-1].text, is_joined = f"{words[-1].text}{space}{word.text}", side == "both"
        elif is_joined:
            words[-1].text, words[-1].end, is_joined = f"{words[-1].text}{word.text}", word.end, False
        else:
            word.text, prefix = prefix + word.text, ""
            words.append(word)
    return words


def _segments(origin: Origin, layout: Layout, entries: Entries | None, document: Record) -> list[Spoken]:
    if entries is None:
        return []
    origin, segments = origin.numbering("segment"), []
    for place, nested in enumerate(_entries(origin, (document,), entries), 1):
        segments.append(segment := _spoken(origin, layout, entries, place, nested))
        if entries.words:
            segment.words = _words(origin, layout, entries.words, _entries(origin, nested, entries.words), place)
        for word in segment.words:
            word.channel = segment.channel
    return segments


def _without_googles_habits(origin: Origin, results: Sequence[Spoken]) -> list[Spoken]:
    """Google omits a start of 0, writes 0 for what is not set, and gives speakers by repeating all words so far."""
    is_diarized = any(word.speaker not in ("", "0") for result in results for word in result.words)
    channels: defaultdict[str, list[Spoken]] = defaultdict(list)
    for result in results:
        result.confidence = result.confidence or None
        for word in result.words:
            word.confidence = word.confidence or None
            word.start = 0 if word.start is None and word.end is not None else word.start
            word.speaker = word.speaker if is_diarized else ""
            # A Japanese word comes with its reading, after a bar.
            word.text, _, reading = (word.text or "").partition("|")
            origin.left_out("readings of Japanese words", bool(reading))
        # The result that repeats the others may leave their channel out.
        earlier = channels[next(iter(channels)) if len(channels) == 1 and not result.channel else result.channel]
        if earlier and _repeats(origin.numbering("segment"), result, earlier):
            origin.left_out("words that a later result repeats", sum(len(each.words) for each in earlier))
            earlier.clear()
            result.text = " ".join(word.text or "" for word in result.words)
        if result.text or result.words:
            earlier.append(result)
    return [result for each in channels.values() for result in each]


def _spelling(result: Spoken) -> str:
    return letters("".join(each.text or "" for each in result.words or [result]))


def _repeats(origin: Origin, result: Spoken, earlier: Sequence[Spoken]) -> bool:
    words, first_words = result.words, earlier[0].words
    if not words or not words[0].speaker:
        return False
    if first_words and words[0].span:
        return words[0].span == first_words[0].span
    # Without times, only the words tell. A result of its own has a transcript of just its words.
    speaker = first_words[0].speaker if first_words else ""
    if result.text and spell_alike(words, result.text):
        if _spelling(result) != "".join(map(_spelling, earlier)) or (speaker and len(words) <= _MOST_ECHOED):
            return False
        if speaker not in ("", "0") and len(earlier) == len({word.speaker for word in words}) == 1:
            if speaker != words[0].speaker:
                return False
            message = "this result has the words of the one before, and no times. Delete that one if this repeats it"
            origin.doubt(result.place, f"{message}, or else ask for the words' times", Fact.WORDS)
        return True
    if result.text or earlier[0].text:
        return _spelling(result).startswith(_spelling(earlier[0])) or (speaker in ("", "0") and not result.text)
    return speaker in ("", "0") and _spelling(result).startswith(_spelling(earlier[0]))


def _speakers_from_turns(words: Sequence[Spoken], turns: Sequence[Spoken]) -> None:
    """A word without a speaker has that of the last turn to begin before its middle."""
    starts = sorted((turn.start, turn.speaker) for turn in turns if turn.start is not None and turn.speaker)
    for word in words if starts else ():
        if not word.speaker and (span := word.span):
            word.speaker = starts[max(bisect_right(starts, sum(span) / 2, key=lambda each: each[0]) - 1, 0)][1]


def _as_turns(origin: Origin, segments: Sequence[Spoken], words: Sequence[Spoken]) -> list[Spoken]:
    _speakers_from_turns(words, segments)
    channels, has_speakers = {word.channel for word in words}, any(word.speaker for word in words)
    turns = [
        replace(each, text=None, confidence=None)
        for each in segments
        if each.span and (each.speaker or not has_speakers) and (len(channels) == 1 or each.channel in channels)
    ]
    origin.left_out("turns without times, a speaker or a channel", len(segments) - len(turns))
    return turns


def _tell_channels_apart(rows: Sequence[Spoken]) -> None:
    """Where channels share speakers' names, or have none, the channel is part of who speaks."""
    voices = {(row.channel, row.speaker) for row in rows}
    if len({channel for channel, _ in voices}) == 1:
        for row in rows:
            row.channel = ""
    elif len({speaker for _, speaker in voices}) < len(voices):
        for row in rows:
            row.speaker = f"channel{row.channel}_{row.speaker}".removesuffix("_")


def read(origin: Origin, document: Record, layout: Layout) -> Transcript:
    origin.format = layout.name
    refuse_interim_results(origin, as_records(document.get("results")) or ())
    by_word = origin.numbering("word")
    words = _words(by_word, layout, layout.words, _entries(origin, (document,), layout.words)) if layout.words else []
    segments = _segments(origin, layout, layout.segments, document)
    if layout.name == "google":
        segments = _without_googles_habits(origin, segments)
    if words:
        time_between_neighbours(words, None, None)
        segments = _as_turns(origin, segments, words)
    else:
        segments = [each for each in segments if each.text or each.words]
        segments = segments or _segments(origin, layout, layout.whole, document)
        if any(each.text is None and not each.words for each in segments):
            status = f" (its status is {quoted(str(document['status']))})" if "status" in document else ""
            raise InputError(f"this {layout.name} result has no transcript{status}. Fetch it when done", origin.name)
    for segment in segments:
        if segment.words:
            settle_text(origin, segment)
            segment.words = whole_words(segment.words, segment.text or "")
    _tell_channels_apart([*words, *segments, *(word for each in segments for word in each.words)])
    numbered = by_word if words else origin.numbering("segment")
    table = without_lines(as_transcript(numbered, segments, words, layout.seconds_per_unit))
    if name := text_in(origin, 0, at(document, layout.recording)):
        return replace(table, recording=Labels.constant(name, len(table)), has_ids=True)
    return table


def read_phrases(origin: Origin, lines: Sequence[int], records: Sequence[Record]) -> Transcript:
    """A result for each phrase of one recording. Those of several recordings would each begin near 0."""
    layout, document = layout_of_phrases(records), {"recognizedPhrases": list(records)}
    assert layout is not None
    reached: dict[tuple[str, str], float] = {}
    for line, phrase in zip(lines, _segments(Origin(origin.name), layout, layout.segments, document), strict=True):
        if (phrase.text or phrase.words) and (span := phrase.span):
            if sum(span) / 2 < reached.get(voice := (phrase.channel, phrase.speaker), 0):
                message = "the times begin again here. Give each recording its own file, with its phrases in order"
                raise origin.error(line, message)
            reached[voice] = span[1]
    return read(origin, document, layout)
