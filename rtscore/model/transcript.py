"""Turns and words: what every diarization and transcription format is read into."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from rtscore.model.arrays import Array, run_starts
from rtscore.model.labels import Labels, group_rows
from rtscore.model.reading import LABELLED_SILENCE, Reading
from rtscore.model.table import Table, column
from rtscore.model.times import SECOND, UNTIMED, Flags, Floats, Integers, Intervals

if TYPE_CHECKING:
    from pyannote.core import Annotation

# Markup inside text once it has been recognised. Unicode sets these code points aside for such private use.
OPEN, OR, CLOSE, NOTHING, OPTIONAL = "\ufdd0\ufdd1\ufdd2\ufdd3\ufdd4"
STRUCTURE = (OPEN, OR, CLOSE, NOTHING)
# Filled pauses, fragments, unintelligible and foreign words.
OPTIONAL_TYPES = frozenset({"fp", "frag", "un-lex", "for-lex"})


def in_first_branch(tokens: Iterable[str]) -> list[bool]:
    """Which tokens are words that remain when every set of alternatives is read as its first."""
    kept, later_branch = [], []
    for token in tokens:
        if token == OPEN:
            later_branch.append(False)
        elif token == OR:
            later_branch[-1] = True
        elif token == CLOSE:
            later_branch.pop()
        kept.append(token not in STRUCTURE and not any(later_branch))
    return kept


class Kind(IntEnum):
    """What a row says."""

    TURN = 0  # someone speaks; the words are unknown or are rows of their own
    SEGMENT = 1  # someone says this text, its words untimed; silence if there is none
    WORD = 2  # one word with its own times
    GAP = 3  # an STM inter_segment_gap
    IGNORED = 4  # an STM segment that is not to be scored
    NOSCORE = 5  # RTTM time that is not to be scored
    NON_LEX = 6  # a laugh, cough or breath
    OTHER = 7  # another timed RTTM record, which only widens md-eval's default region
    NOTE = 8  # only shows that the recording exists
    EXTENT = 9  # how long a reference that was given as frames lasts


_NOT_SPEECH = {
    Kind.GAP: LABELLED_SILENCE,
    Kind.IGNORED: "segments marked to be ignored",
    Kind.NOSCORE: "NOSCORE records",
    Kind.NON_LEX: "laughs and other sounds",
    Kind.OTHER: "records of other types",
}
_NOT_WORDS = frozenset({*STRUCTURE, "{", "/", "}", "@"})
_MAY_HAVE_MARKS = re.compile(f"[{''.join(_NOT_WORDS)}]")


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Transcript(Table):
    """Who spoke when and what they said, as far as the input tells. Times are microseconds."""

    HOLDS = "turns or words"

    kind: NDArray[np.int8] = column(np.int8, Kind.TURN)
    # Empty where the input names no speaker.
    speaker: Labels = column(Labels, "")
    start: Integers = column(np.int64, UNTIMED)
    end: Integers = column(np.int64, UNTIMED)
    # As written. A CTM's alternatives are WORD rows with OPEN, OR and CLOSE rows around them.
    text: NDArray[np.object_] = column(object, "")
    # The text without the punctuation that a column of its own added to it. Empty where none did.
    bare_text: NDArray[np.object_] = column(object, "")
    confidence: Floats = column(np.float64, np.nan)
    # Whether the text is from a NIST format, where (uh), th- and { a / b } are markup.
    markup: Flags = column(bool, False)
    # Whether the row stays right after the one before it, whatever their times.
    follows: Flags = column(bool, False)
    # lex, fp, frag and so on, in lower case.
    word_type: Labels = column(Labels, "")
    # An STM segment's labels, separated by commas.
    labels: Labels = column(Labels, "")
    # The entities that the row's words belong to, as "id:TYPE", separated by commas.
    entities: Labels = column(Labels, "")
    # When a streaming system gave the word out.
    emitted: Integers = column(np.int64, UNTIMED)
    # Of a table's columns that were not read and may name rows: their headers, and this row's cells.
    unread_ids: NDArray[np.object_] = column(object, "")
    # An STM's label categories: each title with its labels.
    categories: tuple[tuple[str, tuple[str, ...]], ...] = ()
    # Plain text, whose rows pair with the other side's by line number.
    line_paired: bool = False
    # The index of a pandas Series, by which its lines pair with another's.
    line_ids: tuple[str, ...] = ()
    # Whether these rows were cut from an input that has confidences. They may have none themselves.
    is_among_confidences: bool = False

    @classmethod
    def join(cls, parts: Iterable[Self]) -> Self:
        parts = list(parts)
        categories = dict.fromkeys(category for part in parts for category in part.categories)
        return super().join(parts).changed(categories=tuple(categories))

    @property
    def intervals(self) -> Intervals:
        return Intervals(self.start, self.end)

    @cached_property
    def kinds(self) -> frozenset[int]:
        # Kinds are single bytes, and a constant column has no stride.
        return frozenset(self.kind[: None if self.kind.strides[0] else 1].tobytes())

    @cached_property
    def has_confidences(self) -> bool:
        return not np.isnan(self.confidence).all()

    def of_kind(self, *kinds: Kind) -> Self:
        if self.kinds.issubset(kinds):
            return self
        wanted = np.zeros(len(Kind), bool)
        wanted[list(kinds)] = True
        return self.take(wanted[self.kind])

    @property
    def turns(self) -> Self:
        """The rows that say who speaks when. Words stand in where there is nothing else."""
        if self.kinds <= {Kind.TURN}:
            return self
        spoken = (self.kind == Kind.TURN) | ((self.kind == Kind.SEGMENT) & (self.text != ""))
        if Kind.TURN in self.kinds or Kind.WORD not in self.kinds:
            return self.take(spoken)
        return self.take(spoken | (self.kind == Kind.WORD))

    @property
    def is_empty(self) -> bool:
        return not self.kinds & {Kind.TURN, Kind.SEGMENT, Kind.WORD}

    @cached_property
    def facts(self) -> frozenset[str]:
        speech = self.of_kind(Kind.TURN, Kind.SEGMENT, Kind.WORD)
        known = {
            "times": bool((speech.start != UNTIMED).all()),
            "speakers": bool(speech.speaker.lookup(bool, bool).any()),
            "words": bool(self.kinds & {Kind.SEGMENT, Kind.WORD}),
        }
        return frozenset(fact for fact, present in known.items() if present)

    def summarised(self) -> Reading:
        speech, reading = self.of_kind(Kind.TURN, Kind.SEGMENT, Kind.WORD), super().summarised()
        for kind, what in _NOT_SPEECH.items():
            if kind in self.kinds:
                reading.left_out[what] = reading.left_out.get(what, 0) + int((self.kind == kind).sum())
        if "speakers" in self.facts:
            reading = replace(reading, speakers=sum(map(bool, speech.speaker.used())))
        if "words" in self.facts:
            texts = speech.text[speech.markup].tolist()
            has_marks = any(map("".join(texts).__contains__, _NOT_WORDS))
            marked = filter(_MAY_HAVE_MARKS.search, texts) if has_marks else ()
            marks = sum(word in _NOT_WORDS for text in marked for word in text.split())
            reading = replace(reading, words=sum(map(len, map(str.split, speech.text))) - marks)
        return reading.spanning(speech.start, speech.end) if "times" in self.facts else reading

    def unit_of_row(self) -> Integers:
        """For each row, the first of the rows that it stays together with."""
        return np.maximum.accumulate(np.where(self.follows, 0, np.arange(len(self))))

    def utterance_of_row(self) -> Integers:
        """The first row of each row's utterance: a segment, the turn that holds a word, or a speaker's run of words."""
        who = [self.recording, self.channel, self.speaker]
        changes = np.zeros(len(self), bool)
        for each in who:
            changes[run_starts(each.codes)] = True
        first = np.maximum(self.unit_of_row(), np.maximum.accumulate(np.where(changes, np.arange(len(self)), 0)))
        middle, is_loose = (self.start + self.end) >> 1, (self.kind == Kind.WORD) & ~self.follows
        for rows in group_rows(who).values() if Kind.TURN in self.kinds and is_loose.any() else ():
            turns, words = rows[self.kind[rows] == Kind.TURN], rows[is_loose[rows]]
            if len(turns):
                turns = turns[np.argsort(self.start[turns], kind="stable")]
                turn = turns[(self.start[turns].searchsorted(middle[words], side="right") - 1).clip(0)]
                inside = (self.start[turn] <= middle[words]) & (middle[words] <= self.end[turn])
                first[words[inside]] = turn[inside]
        return first

    def as_columns(self) -> dict[str, list[object]]:
        """Of a CTM's alternatives, only the first is kept."""
        rows = self.first_alternatives().of_kind(*(kind for kind in Kind if kind != Kind.NOTE))
        columns = Table.as_columns(rows)
        columns.pop("kind", None)
        if not rows.kinds <= {Kind.TURN}:
            columns["text"] = rows.text.tolist()
        if len(rows.kinds) > 1 or not rows.kinds <= {Kind.TURN, Kind.SEGMENT}:
            columns["kind"] = [Kind(kind).name.lower() for kind in rows.kind.tolist()]
        return columns

    def first_alternatives(self) -> Self:
        if not self.follows.any():
            return self
        return self.take(np.array(in_first_branch(self.text.tolist()), bool))

    def to_annotations(self) -> dict[str, "Annotation"]:
        """The turns of each recording as a pyannote.core `Annotation`."""
        from pyannote.core import Annotation, Segment

        turns, annotations = self.turns, {name: Annotation(uri=name) for name in self.recording.used()}
        for row in np.flatnonzero(turns.end > turns.start).tolist():
            segment = Segment(int(turns.start[row]) / SECOND, int(turns.end[row]) / SECOND)
            annotations[turns.recording[row]][segment, row] = turns.speaker[row] or "speech"
        return annotations

    def digested_columns(self) -> Iterable[Labels | Array]:
        yield from super().digested_columns()
        if "times" not in self.facts:
            # Without times, the order of a recording's rows is part of what they say.
            order = np.argsort(self.recording.codes, kind="stable")
            codes = self.recording.codes[order]
            yield (np.arange(len(self)) - np.searchsorted(codes, codes))[np.argsort(order)]


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Regions(Table):
    """The time that is to be scored: a UEM."""

    HOLDS = "scoring regions"

    start: Integers = column(np.int64, 0)
    end: Integers = column(np.int64, 0)

    def summarised(self) -> Reading:
        return super().summarised().spanning(self.start, self.end)
