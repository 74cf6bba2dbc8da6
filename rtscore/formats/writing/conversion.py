"""What every writer needs: to note what its format loses, and to refuse values that would corrupt it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import compress, filterfalse
from typing import NamedTuple

import numpy as np

from rtscore.formats.nist import ctm, stm
from rtscore.formats.nist.fields import COMMENT_MARKS
from rtscore.model.errors import InputError, quoted
from rtscore.model.frame_table import FrameTable
from rtscore.model.labels import Labels, group_rows
from rtscore.model.reading import ENDS
from rtscore.model.table import Table
from rtscore.model.times import UNTIMED, Flags
from rtscore.model.transcript import OPEN, Kind, Transcript, in_first_branch
from rtscore.text import markup

UNSCORED = (Kind.IGNORED, Kind.NOSCORE)
# What NIST's validators take for an English word, in any letter case.
_STM_WORD = r"[a-z-]*[a-z](?:'(?:[dstm]|re|ll|ve)?)?|[a-z]+\.(?:'?s)*|[a-z]+-|%(?:hesitation|bcn?ack)"
_ENGLISH = {
    "STM": re.compile(rf"{_STM_WORD}|\((?:{_STM_WORD})\)|o'.+|d'etre|[{{}}/@]", re.IGNORECASE | re.ASCII),
    "CTM": re.compile(r"[a-z'-]+|[a-z]\..*|.*(?:@|%hesitation|%bcn?ack).*", re.IGNORECASE | re.ASCII),
}
# In other languages, stmValidator refuses a word that begins with one of these, unless it is markup.
_STM_SYMBOLS = r"!@#$^&*()`~_+={\[}"
_IN_ANY_LANGUAGE = re.compile(rf"\(?[^{_STM_SYMBOLS}].*|[{{}}@]")


class Row(NamedTuple):
    number: int
    kind: int
    start: int
    end: int
    text: str


class Writer:
    """One conversion. `notes` collects what was lost."""

    def __init__(self, table: Table, target: str, replace_spaces: bool = False) -> None:
        self.table, self.replace_spaces = table, replace_spaces
        self.target = target.upper().replace("SEGLST", "SegLST").removesuffix("-NIST")
        self.notes: dict[str, None] = {}
        self._written_as: dict[tuple[str, str], str] = {}
        self.has_frames = isinstance(table, FrameTable)
        self.lose("frame scores: only the turns that they were cut into are written", self.has_frames)

    def transcript(self) -> Transcript:
        if not isinstance(self.table, Transcript):
            raise InputError(f"holds {self.table.HOLDS}, which {self.target} cannot. Convert to CSV", self.table.origin)
        return self.table

    def lose(self, what: str, present: bool | Flags = True) -> None:
        if present is not False and np.any(present):
            self.notes[f"{self.target} cannot hold {what}"] = None

    def keep_invalid(self, what: str, present: bool | Flags) -> None:
        if np.any(present):
            self.notes[f"NIST's validator will object to {what}, written as in the input"] = None

    def keep_spelling(self, words: Iterable[str]) -> None:
        """Taking punctuation off, or spelling numbers out, would change the scores that count them."""
        foreign = sorted(filterfalse(_ENGLISH[self.target].fullmatch, set(words)))
        if self.target == "STM" and (refused := list(filterfalse(_IN_ANY_LANGUAGE.fullmatch, foreign))):
            self.keep_invalid(f"words that begin with a symbol, such as {quoted(refused[0])}", True)
        elif foreign:
            self.notes[
                f"words are written as in the input, so run {self.target.lower()}Validator with -l any: "
                f"its English has no {quoted(foreign[0])}"
            ] = None

    def lose_columns(self, rows: Transcript, *held: str) -> None:
        present: dict[str, bool | Flags] = {
            "speakers": rows.speaker.lookup(bool, bool),
            "confidences": ~np.isnan(rows.confidence),
            "word types": rows.word_type.lookup(lambda name: name not in ("", "lex"), bool),
            "segment labels": rows.labels.lookup(bool, bool),
            "entity tags": rows.entities.lookup(bool, bool),
            "emission times": rows.emitted != UNTIMED,
            "unscored time": np.isin(rows.kind, UNSCORED),
            "laughs and other non-lexical sounds": rows.kind == Kind.NON_LEX,
            "other RTTM records": not self.has_frames and np.isin(rows.kind, (Kind.OTHER, Kind.NOTE)),
            "recordings in which nobody speaks": len(rows.turns.recording.used()) < len(rows.recording.used()),
        }
        for what, where in present.items():
            self.lose(what, what not in held and where)

    def timed_transcript(self) -> Transcript:
        rows = self.transcript()
        if "times" not in rows.facts:
            rows.require(ENDS)
            raise InputError(f"has no times, which {self.target} needs. Convert to SegLST or CSV", rows.origin)
        return rows

    def with_known_channels(self, rows: Transcript, known: re.Pattern[str]) -> Transcript:
        """A recording's only channel pairs whatever its name, so it can be called 1. Several pair by name."""
        unknown = rows.channel.lookup(lambda name: not known.fullmatch(name or "1"), bool)
        if not unknown.any():
            return rows
        channels = Counter(recording for recording, _ in group_rows([rows.recording, rows.channel]))
        is_alone = rows.recording.lookup(lambda name: channels[name] == 1, bool)
        self.keep_invalid("the names of the channels", unknown & ~is_alone)
        self.lose("the name of the channel: it becomes 1", unknown & is_alone)
        names = np.where(unknown & is_alone, "1", rows.channel.lookup(str, object))
        return replace(rows, channel=Labels.of(names.tolist()))

    def name(self, rows: Transcript, row: int, column: str, absent: str = "<NA>") -> str:
        """An id or a name as one field."""
        value = {"recording": rows.recording, "channel": rows.channel, "speaker": rows.speaker}[column][row]
        field = "_".join(value.split()) or absent
        if field != (value or absent) and not self.replace_spaces:
            fault = "holds a space, which would shift the columns. Pass --replace-spaces to write _ instead"
        elif (column == "recording" and field.startswith(COMMENT_MARKS)) or field.startswith(";;"):
            fault = "would be read as a comment. Rename it"
        elif value.lower() in ("<na>", stm.GAP_SPEAKER) and rows.kind[row] != Kind.GAP:
            fault = f"has a meaning of its own in {self.target}. Rename it"
        elif self._written_as.setdefault((column, field), value or absent) != (value or absent):
            fault = f"would be written as {field}, like another. Rename one"
        else:
            return field
        raise InputError(f"the {column} {quoted(value)} {fault}", *rows.place(row))

    def place(self, rows: Transcript, row: int) -> tuple[str, str]:
        return self.name(rows, row, "recording"), self.name(rows, row, "channel", "1")

    def marked(self, rows: Transcript, row: Row) -> str:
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
        for row in each_row(rows):
            if rows.markup[row.number] and row.text:
                words = self.marked(rows, row).split()
                self.lose("alternatives: the first of each is kept", OPEN in words)
                texts[row.number] = text = markup.spelt_out(" ".join(compress(words, in_first_branch(words))))
                self.lose("optional words and fragments: they become ordinary words", "(" in text or "- " in text + " ")
        return replace(rows, text=texts)


def each_row(rows: Transcript) -> Iterator[Row]:
    return map(Row, range(len(rows)), *(each.tolist() for each in (rows.kind, rows.start, rows.end, rows.text)))
