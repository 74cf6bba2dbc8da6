"""Writers of RTTM, STM, CTM, SegLST and CSV.

Each notes what its format cannot hold, and refuses what would corrupt it. Lines are laid out so that NIST's
validators take them, and meeteval too where one file can suit both. What the validators would dislike in the data
itself is kept, and noted.
"""

import json
import math
import re
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from operator import itemgetter

import numpy as np

from rtscore.formats.nist import ctm, stm
from rtscore.formats.writing.conversion import UNSCORED, Writer, each_row
from rtscore.formats.writing.output import as_csv
from rtscore.formats.writing.reshaping import (
    as_segments,
    crosses_unscored_time,
    in_spoken_order,
    spread,
    turns_with_words,
    with_optional_types_marked,
    with_turns,
    without_self_overlap,
)
from rtscore.model.errors import InputError, quoted
from rtscore.model.labels import group_rows
from rtscore.model.times import SECOND
from rtscore.model.transcript import CLOSE, OPEN, OPTIONAL_TYPES, Kind, Transcript
from rtscore.text import markup

_CTM_MARKS = {mark: name for name, mark in ctm.MARKS.items()}
_LEXEME_TYPES = {"lex", *OPTIONAL_TYPES, "alpha", "acronym", "interjection", "propernoun", "other"}
_RTTM_RECORDS = {
    Kind.TURN: "SPEAKER",
    Kind.SEGMENT: "SPEAKER",
    Kind.WORD: "LEXEME",
    Kind.NON_LEX: "NON-LEX",
    **dict.fromkeys(UNSCORED, "NOSCORE"),
}
# The channels that NIST's validators know.
_RTTM_CHANNEL, _CTM_CHANNEL = re.compile("[12]"), re.compile(r"\d+|[AB]")
# The only spelling that rttmValidator takes for a word of the type alpha.
_LETTER = re.compile(r"[A-Za-z]\.(?:'*s)?")
_PATTERN = re.compile(r"[()[*+?^$\\]|\{\d")
_SIDES_OF_A_CALL = {"A": "1", "B": "2"}


@lru_cache(maxsize=4096)
def seconds(time: int) -> str:
    """Exact, with at least three decimals."""
    whole, fraction = divmod(abs(time), SECOND)
    sign = "-" if time < 0 else ""
    return f"{sign}{whole}.{f'{fraction:06d}'.rstrip('0'):0<3}"


def _decimal(value: float) -> str:
    """NIST's tools read no exponents."""
    return np.format_float_positional(value, trim="0")


@lru_cache(maxsize=4096)
def _rttm_field(text: str) -> str:
    return "_".join(text.split()) or "<NA>"


def rttm_line(
    recording: str,
    channel: str,
    start: int,
    end: int,
    speaker: str,
    *,
    record: str = "SPEAKER",
    word: str = "",
    subtype: str = "",
    confidence: float = math.nan,
) -> str:
    """One line of RTTM, from times in microseconds. Spaces within a field become _, and an empty channel 1."""
    score = "" if math.isnan(confidence) else _decimal(confidence)
    fields = record, recording, channel or "1", seconds(start), seconds(end - start), word, subtype, speaker, score, ""
    return " ".join(map(_rttm_field, fields)) + "\n"


def _speaker_records(writer: Writer, rows: Transcript) -> list[str]:
    """NIST's validator wants every speaker declared, and uses the declared name as a regular expression."""
    speech = rows.take(~np.isin(rows.kind, UNSCORED))
    firsts = sorted(int(each[0]) for each in group_rows([speech.recording, speech.channel, speech.speaker]).values())
    writer.keep_invalid(
        "speakers with brackets, + or the like in their names", speech.speaker.lookup(_PATTERN.search, bool)
    )
    return [
        f"SPKR-INFO {' '.join(writer.place(speech, row))} <NA> <NA> <NA> unknown {writer.name(speech, row, 'speaker')} "
        "<NA> <NA>\n"
        for row in firsts
    ]


def _rttm(writer: Writer, declares_speakers: bool = False) -> str:
    """meeteval fails on the lines that declare speakers, and md-eval does without them."""
    rows = writer.timed_transcript()
    writer.lose("alternatives: the first of each is kept", rows.text == OPEN)
    rows = in_spoken_order(writer, rows.first_alternatives())
    writer.lose_columns(
        rows, "speakers", "confidences", "word types", "unscored time", "laughs and other non-lexical sounds"
    )
    rows = rows.take(np.isin(rows.kind, list(_RTTM_RECORDS)) & ((rows.kind != Kind.SEGMENT) | (rows.text != "")))
    writer.lose("words that have no times of their own: only their turns are written", rows.kind == Kind.SEGMENT)
    if set(rows.channel.used()) == set(_SIDES_OF_A_CALL):
        writer.lose("the channels A and B: they become 1 and 2")
        rows = replace(rows, channel=rows.channel.renamed(lambda name: _SIDES_OF_A_CALL.get(name, name)))
    rows = without_self_overlap(writer, writer.with_known_channels(with_turns(rows), _RTTM_CHANNEL))
    writer.keep_invalid("negative times", rows.start < 0)
    writer.keep_invalid("confidences outside 0 to 1", (rows.confidence < 0) | (rows.confidence > 1))
    writer.keep_invalid("speech that runs into unscored time", crosses_unscored_time(rows))
    lines, has_words = _speaker_records(writer, rows) if declares_speakers else [], turns_with_words(rows)
    for row in each_row(rows):
        recording, channel = writer.place(rows, row.number)
        line = partial(
            rttm_line,
            recording,
            channel,
            speaker=writer.name(rows, row.number, "speaker"),
            record=_RTTM_RECORDS[Kind(row.kind)],
            confidence=float(rows.confidence[row.number]),
        )
        if row.kind != Kind.WORD:
            lines.append(line(row.start, row.end, subtype="other" if row.kind == Kind.NON_LEX else ""))
            if has_words[row.number]:
                # NIST's validator wants every word in a sentence unit.
                lines.append(line(row.start, row.end, record="SU", subtype="unannotated", confidence=math.nan))
            continue
        subtype = rows.word_type[row.number] or "lex"
        if subtype not in _LEXEME_TYPES or (subtype == "alpha" and not _LETTER.fullmatch(row.text)):
            writer.lose(f"the word type {quoted(subtype)}: it becomes other")
            subtype = "other"
        for start, end, word in spread(writer, rows, row):
            lines.append(line(start, end, word=markup.spelt_out(word), subtype=subtype))
    return "".join(lines)


def _ctm(writer: Writer) -> str:
    """Five or six fields: meeteval reads no more, and NIST's validator takes no NA before a type and a speaker."""
    rows = writer.timed_transcript()
    if "words" not in rows.facts and len(rows):
        raise InputError("has no words, and CTM holds nothing else. Convert to RTTM", rows.origin)
    writer.lose_columns(rows, "confidences")
    writer.lose("turns", Kind.TURN in rows.kinds)
    rows = in_spoken_order(writer, with_optional_types_marked(rows)).of_kind(Kind.SEGMENT, Kind.WORD)
    rows = writer.with_known_channels(rows, _CTM_CHANNEL)
    writer.keep_invalid("negative times or confidences", (rows.start < 0) | (rows.confidence < 0))
    writer.keep_invalid(
        "ids with more than ASCII letters, digits, - and _",
        rows.recording.lookup(lambda name: not re.fullmatch(r"[\w\s-]+", name, re.ASCII), bool),
    )
    # NIST's scorers want the words in order of time. A set of alternatives stays together.
    blocks: list[tuple[tuple[str, str, int], list[str]]] = []
    depth, words = 0, set()
    for row in each_row(rows):
        recording, channel = writer.place(rows, row.number)
        confidence = [] if math.isnan(value := rows.confidence[row.number]) else [_decimal(value)]
        for start, end, token in spread(writer, rows, row):
            if not depth:
                blocks.append(((recording, channel, start), []))
            depth += (token == OPEN) - (token == CLOSE)
            if token in _CTM_MARKS:
                fields = ["*", "*", _CTM_MARKS[token]]
                writer.notes["meeteval cannot read a CTM with alternatives. For that, convert to SegLST"] = None
            else:
                words.add(word := markup.spelt_out(token))
                fields = [seconds(start), seconds(end - start), word, *confidence]
            blocks[-1][1].append(" ".join([recording, channel, *fields]) + "\n")
    writer.keep_spelling(words)
    return "".join(line for _, lines in sorted(blocks, key=itemgetter(0)) for line in lines)


def _stm(writer: Writer) -> str:
    rows = writer.timed_transcript()
    if "words" not in rows.facts and len(rows):
        raise InputError(
            "has no words, and an STM row without words is silence. Convert to RTTM or SegLST", rows.origin
        )
    writer.lose_columns(
        rows, "speakers", "segment labels", "unscored time", "word types", "recordings in which nobody speaks"
    )
    words: set[str] = set()
    rows = as_segments(writer, rows)
    # NIST's scorers want the segments in order of time.
    keys = list(zip(rows.recording.tolist(), rows.channel.tolist(), rows.start.tolist(), strict=True))
    rows = rows.take(np.array(sorted(range(len(rows)), key=keys.__getitem__), np.int64))
    lines = [
        line
        for number, (title, labels) in enumerate(rows.categories)
        for line in (
            f';; CATEGORY "{number}" "{title}" ""\n',
            *(f';; LABEL "{label}" "{label}" ""\n' for label in labels),
        )
    ]
    for row in each_row(rows):
        writer.lose("turns without words: they become silence", row.kind == Kind.TURN)
        if row.kind in (Kind.NON_LEX, Kind.OTHER, Kind.NOTE):
            continue
        text = stm.IGNORE if row.kind in UNSCORED else markup.spelt_out(writer.marked(rows, row))
        words.update(() if row.kind in UNSCORED else text.split())
        # Without labels before it, a first word such as <unk> would be read as one.
        labels = rows.labels[row.number].replace(" ", "_") or ("O" if text.startswith("<") else "")
        speaker = stm.GAP_SPEAKER if row.kind == Kind.GAP else writer.name(rows, row.number, "speaker")
        fields = [
            *writer.place(rows, row.number),
            speaker,
            seconds(row.start),
            seconds(row.end),
            labels and f"<{labels}>",
            text,
        ]
        lines.append(" ".join(filter(None, fields)) + "\n")
    writer.keep_spelling(words)
    return "".join(lines)


def _seglst(writer: Writer) -> str:
    rows = writer.transcript()
    writer.lose_columns(rows, "speakers", "confidences", "emission times")
    rows = writer.without_markup(as_segments(writer, rows)).of_kind(Kind.TURN, Kind.SEGMENT)
    writer.lose("turns without words: they become silence", len(rows.kinds) > 1)
    # meeteval needs a speaker and words in every segment.
    columns = {"speaker": rows.speaker.tolist(), "text": rows.text.tolist()} | rows.as_columns()
    keys = {
        "recording": "session_id",
        "channel": "channel",
        "speaker": "speaker",
        "start": "start_time",
        "end": "end_time",
        "text": "words",
        "confidence": "confidence",
        "emitted": "emitted",
    }
    records = [{key: columns[name][row] for name, key in keys.items() if name in columns} for row in range(len(rows))]
    return json.dumps(records, ensure_ascii=False, indent=1) + "\n"


def _csv(writer: Writer) -> str:
    table = writer.table
    if isinstance(table, Transcript):
        writer.lose("other RTTM records", Kind.NOTE in table.kinds and not writer.has_frames)
        writer.lose("the categories of labels", bool(table.categories))
        table = writer.without_markup(table)
    elif table.HOLDS == "events":
        raise InputError("holds sound events, which are CSV already", table.origin)
    columns = table.as_columns()
    return as_csv([list(columns), *zip(*columns.values(), strict=True)]) if columns else ""


WRITERS: dict[str, Callable[[Writer], str]] = {
    "rttm": _rttm,
    "rttm-nist": partial(_rttm, declares_speakers=True),
    "stm": _stm,
    "ctm": _ctm,
    "seglst": _seglst,
    "csv": _csv,
}
