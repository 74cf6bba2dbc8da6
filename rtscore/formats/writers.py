"""Writers of RTTM, STM, CTM, SegLST and CSV.

Each notes what its format cannot hold, and refuses what would corrupt it.
"""

import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from rtscore.formats import ctm, stm
from rtscore.formats.fields import COMMENT_MARKS
from rtscore.formats.output import as_csv
from rtscore.model.errors import InputError, quoted
from rtscore.model.table import Table
from rtscore.model.times import SECOND, UNTIMED
from rtscore.model.transcript import CLOSE, OPEN, OPTIONAL_TYPES, OR, Kind, Transcript, in_first_branch
from rtscore.text import markup

_UNSCORED = (Kind.IGNORED, Kind.NOSCORE)
_CTM_MARKS = {mark: name for name, mark in ctm.MARKS.items()}


def seconds(time: int) -> str:
    """Exact, with at least three decimals."""
    whole, fraction = divmod(abs(time), SECOND)
    return f"{'-' * (time < 0)}{whole}.{f'{fraction:06d}'.rstrip('0'):0<3}"


class _Row(NamedTuple):
    number: int
    kind: int
    start: int
    end: int
    text: str


class Writer:
    """One conversion. `notes` collects what was lost."""

    def __init__(self, table: Table, target: str, replace_spaces: bool = False) -> None:
        self.table, self.target, self.replace_spaces = (
            table,
            target.upper().replace("SEGLST", "SegLST"),
            replace_spaces,
        )
        self.notes: dict[str, None] = {}
        self._written_as: dict[tuple[str, str], str] = {}

    def transcript(self) -> Transcript:
        if not isinstance(self.table, Transcript):
            raise InputError(f"holds {self.table.HOLDS}, which {self.target} cannot. Convert to CSV", self.table.origin)
        return self.table

    def lose(self, what: str, present: Any = True) -> None:
        if np.any(present):
            self.notes[f"{self.target} cannot hold {what}"] = None

    def lose_columns(self, rows: Transcript, *held: str) -> None:
        present = {
            "speakers": rows.speaker.lookup(bool, bool),
            "confidences": ~np.isnan(rows.confidence),
            "word types": rows.word_type.lookup(lambda name: name not in ("", "lex"), bool),
            "segment labels": rows.labels.lookup(bool, bool),
            "entity tags": rows.entities.lookup(bool, bool),
            "emission times": rows.emitted != UNTIMED,
            "unscored time": np.isin(rows.kind, _UNSCORED),
            "laughs and other non-lexical sounds": rows.kind == Kind.NON_LEX,
            "other RTTM records": np.isin(rows.kind, (Kind.OTHER, Kind.NOTE)),
            "recordings in which nobody speaks": len(rows.turns.recording.used()) < len(rows.recording.used()),
        }
        for what, where in present.items():
            self.lose(what, what not in held and where)

    def require_times(self, rows: Transcript) -> None:
        if "times" not in rows.facts:
            raise InputError(f"has no times, which {self.target} needs. Convert to SegLST or CSV", rows.origin)

    def name(self, rows: Transcript, row: int, column: str, absent: str = "<NA>") -> str:
        """An id or a name as one field."""
        value = getattr(rows, column)[row]
        field = "_".join(value.split()) or absent
        if field != (value or absent) and not self.replace_spaces:
            fault = "holds a space, which would shift the columns. Pass --replace-spaces to write _ instead"
        elif (column == "recording" and field.startswith(COMMENT_MARKS)) or field.startswith(";;"):
            fault = "would be read as a comment. Rename it"
        elif value.lower() in ("<na>", stm.GAP_SPEAKER) and rows.kind[row] != Kind.GAP:
            fault = f"has a meaning of its own in {self.target}. Rename it"
        elif self._written_as.setdefault((column, field), value) != value:
            fault = f"would be written as {field}, like another. Rename one"
        else:
            return field
        raise InputError(f"the {column} {quoted(value)} {fault}", *rows.place(row))

    def place(self, rows: Transcript, row: int) -> str:
        return f"{self.name(rows, row, 'recording')} {self.name(rows, row, 'channel', '1')}"

    def marked(self, rows: Transcript, row: _Row) -> str:
        """A row's text with its markup recognised, as the NIST format that it is going into will read it."""
        try:
            text = markup.recognise(row.text, braces=row.kind != Kind.WORD)
        except InputError as error:
            raise InputError(f"in {self.target}, {error.message}", *rows.place(row.number)) from None
        words = text.split()
        if any(word.upper() in (stm.IGNORE, "<NA>", *ctm.MARKS) or word.startswith(";;") for word in words):
            raise InputError(
                f"a word here has a meaning of its own in {self.target}. Remove it", *rows.place(row.number)
            )
        if not rows.markup[row.number] and (text != row.text or any(word.strip("-") != word for word in words)):
            self.notes[f"{self.target} will read (words), braces, @ and fragments such as th- as markup"] = None
        return text

    def without_markup(self, rows: Transcript) -> Transcript:
        """For formats in which markup would be mere text."""
        self.lose("alternatives: the first of each is kept", rows.text == OPEN)
        rows = rows.first_alternatives()
        texts = rows.text.copy()
        for row in _rows(rows):
            if rows.markup[row.number] and row.text:
                words = self.marked(rows, row).split()
                self.lose("alternatives: the first of each is kept", OPEN in words)
                texts[row.number] = text = markup.spelt_out(" ".join(compress(words, in_first_branch(words))))
                self.lose("optional words and fragments: they become ordinary words", "(" in text or "- " in text + " ")
        return replace(rows, text=texts)


def _rows(rows: Transcript) -> Iterator[_Row]:
    return map(_Row, range(len(rows)), *(each.tolist() for each in (rows.kind, rows.start, rows.end, rows.text)))


def _confidence(rows: Transcript, row: int, absent: str) -> str:
    return absent if np.isnan(value := float(rows.confidence[row])) else repr(value)


def _rttm(writer: Writer) -> str:
    rows = writer.transcript()
    writer.require_times(rows)
    writer.lose("alternatives: the first of each is kept", rows.text == OPEN)
    rows = rows.first_alternatives()
    writer.lose_columns(
        rows, "speakers", "confidences", "word types", "unscored time", "laughs and other non-lexical sounds"
    )
    types = {
        Kind.TURN: "SPEAKER",
        Kind.SEGMENT: "SPEAKER",
        Kind.WORD: "LEXEME",
        Kind.NON_LEX: "NON-LEX",
        **dict.fromkeys(_UNSCORED, "NOSCORE"),
    }
    lines = []
    for row in _rows(rows):
        if row.kind not in types or (row.kind == Kind.SEGMENT and not row.text):
            continue
        writer.lose("words that have no times of their own: only their turns are written", row.kind == Kind.SEGMENT)
        head, speaker = (
            f"{types[Kind(row.kind)]} {writer.place(rows, row.number)}",
            writer.name(rows, row.number, "speaker"),
        )
        tail = f"{speaker} {_confidence(rows, row.number, '<NA>')} <NA>"
        if row.kind != Kind.WORD:
            subtype = "other" if row.kind == Kind.NON_LEX else "<NA>"
            lines.append(f"{head} {seconds(row.start)} {seconds(row.end - row.start)} <NA> {subtype} {tail}\n")
        else:
            subtype = writer.name(rows, row.number, "word_type", "lex")
            lines += [
                f"{head} {times} {markup.spelt_out(word)} {subtype} {tail}\n"
                for times, word in _spread(writer, rows, row)
            ]
    return "".join(lines)


def _spread(writer: Writer, rows: Transcript, row: _Row) -> Iterator[tuple[str, str]]:
    """A row's tokens, each with an even share of its time as `start duration`."""
    tokens = writer.marked(rows, row).split()
    count, done = sum(token not in (OPEN, OR, CLOSE) for token in tokens), 0
    writer.lose("segments: their words are spread evenly, so those times are invented", count > 1)
    for token in tokens:
        start = row.start + (row.end - row.start) * done // max(count, 1)
        done += token not in (OPEN, OR, CLOSE)
        yield (f"{seconds(start)} {seconds(row.start + (row.end - row.start) * done // max(count, 1) - start)}", token)


def _ctm(writer: Writer) -> str:
    rows = writer.transcript()
    writer.require_times(rows)
    if "words" not in rows.facts and len(rows):
        raise InputError("has no words, and CTM holds nothing else. Convert to RTTM", rows.origin)
    is_typed = any(rows.word_type.names)
    writer.lose_columns(rows, "confidences", "word types", *["speakers"] * is_typed)
    writer.lose("turns", Kind.TURN in rows.kinds)
    lines = []
    for row in _rows(rows):
        tail = [_confidence(rows, row.number, "NA" * is_typed)]
        if is_typed:
            tail += [
                writer.name(rows, row.number, "word_type", "lex"),
                writer.name(rows, row.number, "speaker", "unknown"),
            ]
        for times, token in _spread(writer, rows, row) if row.kind in (Kind.SEGMENT, Kind.WORD) else ():
            fields = ["* *", _CTM_MARKS[token]] if token in _CTM_MARKS else [times, markup.spelt_out(token), *tail]
            lines.append(" ".join([writer.place(rows, row.number), *fields]).rstrip() + "\n")
    return "".join(lines)


def _as_segments(writer: Writer, rows: Transcript) -> Transcript:
    """Words go into the turns that hold them. Alternatives in rows of their own become one segment."""
    if Kind.WORD not in rows.kinds:
        return rows
    segment = rows.utterance_of_row()
    texts, kinds, ends = rows.text.copy(), rows.kind.copy(), rows.end.copy()
    words = np.flatnonzero(rows.kind == Kind.WORD)
    words = words[np.argsort(rows.start[rows.unit_of_row()[words]], kind="stable")]
    spoken: dict[int, list[str]] = {}
    for word in words.tolist():
        optional = rows.word_type[word] in OPTIONAL_TYPES and rows.markup[word] and texts[word][:1] != "("
        spoken.setdefault(int(segment[word]), []).append(f"({texts[word]})" if optional else texts[word])
    for first, parts in spoken.items():
        texts[first], kinds[first] = " ".join(map(markup.spelt_out, parts)), Kind.SEGMENT
    np.maximum.at(
        ends, segment[words], np.where(rows.kind[segment[words]] == Kind.WORD, rows.end[words], ends[segment[words]])
    )
    writer.lose("the times of words within a turn", "times" in rows.facts and (segment[words] != words).any())
    flags = np.isin(np.arange(len(rows)), segment[words[rows.markup[words]]]) | rows.markup
    return replace(rows, text=texts, kind=kinds, end=ends, markup=flags).take(kinds != Kind.WORD)


def _stm(writer: Writer) -> str:
    rows = writer.transcript()
    writer.require_times(rows)
    if "words" not in rows.facts and len(rows):
        raise InputError(
            "has no words, and an STM row without words is silence. Convert to RTTM or SegLST", rows.origin
        )
    writer.lose_columns(
        rows, "speakers", "segment labels", "unscored time", "word types", "recordings in which nobody speaks"
    )
    rows = _as_segments(writer, rows)
    lines = [
        line
        for number, (title, labels) in enumerate(rows.categories)
        for line in (
            f';; CATEGORY "{number}" "{title}" ""\n',
            *(f';; LABEL "{label}" "{label}" ""\n' for label in labels),
        )
    ]
    for row in _rows(rows):
        writer.lose("turns without words: they become silence", row.kind == Kind.TURN)
        if row.kind in (Kind.NON_LEX, Kind.OTHER, Kind.NOTE):
            continue
        text = stm.IGNORE if row.kind in _UNSCORED else markup.spelt_out(writer.marked(rows, row))
        labels = rows.labels[row.number].replace(" ", "_") or "O" * text.startswith("<")
        speaker = stm.GAP_SPEAKER if row.kind == Kind.GAP else writer.name(rows, row.number, "speaker")
        fields = [
            writer.place(rows, row.number),
            speaker,
            seconds(row.start),
            seconds(row.end),
            labels and f"<{labels}>",
            text,
        ]
        lines.append(" ".join(filter(None, fields)) + "\n")
    return "".join(lines)


def _seglst(writer: Writer) -> str:
    rows = writer.transcript()
    writer.lose_columns(rows, "speakers", "confidences", "emission times")
    rows = writer.without_markup(_as_segments(writer, rows)).of_kind(Kind.TURN, Kind.SEGMENT)
    writer.lose("turns without words: they become silence", len(rows.kinds) > 1)
    columns = rows.as_columns()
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
        writer.lose("other RTTM records", Kind.NOTE in table.kinds)
        writer.lose("the categories of labels", bool(table.categories))
        table = writer.without_markup(table)
    elif table.HOLDS == "events":
        raise InputError("holds sound events, which are CSV already", table.origin)
    columns = table.as_columns()
    return as_csv([list(columns), *zip(*columns.values(), strict=True)]) if columns else ""


WRITERS: dict[str, Callable[[Writer], str]] = {"rttm": _rttm, "stm": _stm, "ctm": _ctm, "seglst": _seglst, "csv": _csv}
