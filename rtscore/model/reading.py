"""How an input was read, and what was left out of it."""

from dataclasses import asdict, dataclass, replace
from enum import Enum, auto
from typing import NamedTuple

from rtscore.model.times import SECOND, Integers

# Beside "times", the facts whose faults stop only the metrics that use them: see `Table.require`.
# Ends, where an input gives starts alone. It then has no times, and nothing is wrong with it.
ENDS = "ends"
# Some ends, which are the end of the audio. The latest time that is known stands in, and serves only to order words.
OPEN_ENDS = "open ends"
# The order in which all of a channel's words were said.
ORDER = "order"
# The order in which each speaker said their own.
SPEAKER_ORDER = "order within speakers"
# Which turns are speech, where labels such as 0 and 1 may say so instead of naming speakers.
SPEECH = "speech"
# The confidences and emission times of words.
WORD_DETAILS = "word details"
# How a tracked body is turned, where columns that were not understood may say so.
ORIENTATION = "orientation"
# That angles are in their format's own convention, where they are out of its range.
CONVENTION = "convention"
# Where words end, in plain text whose lines may cut them.
WHOLE_WORDS = "whole words"
# That both sides have the same words, where a column that was not read has others.
SAME_WORDS = "same words"
# Which recording each row of positions is of, where a column that was read otherwise may say so.
RECORDINGS = "recordings"

# The notes of a reader that had only the layout to go by. A metric may find that it does not hold.
METRES_ASSUMED = "positions were taken to be in metres"
QW_ASSUMED_LAST = "quaternions were taken to end in qw"
ELEVATION_ASSUMED = "the third column was taken for elevation"

LABELLED_SILENCE = "stretches labelled as silence"


def on_side(fact: str, role: str) -> str:
    """A fact that is at fault only if the input turns out to be the "reference", or the "hypothesis"."""
    return f"{fact} of a {role}"


class Ids(Enum):
    """What an input's ids were taken to name."""

    RECORDINGS = auto()
    # Each stands alone, as a recording does.
    UTTERANCES = auto()
    # Utterances too, under a header that does not say so, and with ids that only count them.
    ROWS = auto()
    # Among positions and directions.
    TALKERS = auto()


class Fault(NamedTuple):
    """Why an input cannot give a fact that it seems to hold."""

    fact: str
    message: str
    file: str | None
    line: int | None
    # Whether the input is valid all the same, so that `score` goes on with the other metrics.
    is_undecided: bool = False


class BrokenWord(NamedTuple):
    """What the halves at the end of a line may make, though they were not read so, and the words beside them."""

    last: str
    word: str
    following: str
    file: str
    line: int
    # Whether a fixed width cut it, and no hyphen.
    is_folded: bool = False
    # The halves, if the text gave no reason to keep them apart.
    undecided: tuple[str, ...] = ()


class EdgeNumbers(NamedTuple):
    """The numbers that begin lines of a file, or those that end them, which were read as words."""

    # Each after the number of its line.
    numbers: tuple[tuple[int, str], ...]
    # How much was looked at.
    lines: int
    words: int
    file: str
    remedy: str


class IndexedRow(NamedTuple):
    """Of a DataFrame whose rows of text have no ids and no times."""

    recording: str
    speaker: str
    label: str
    text: str


class Remarks(NamedTuple):
    """What readers said of an input, beyond its rows."""

    formats: tuple[str, ...] = ()
    # What was not read as data, with how many of each.
    left_out: tuple[tuple[str, int], ...] = ()
    # What was assumed.
    notes: tuple[str, ...] = ()
    faults: tuple[Fault, ...] = ()
    # Prefixes that were read as speakers, though none of them recurs.
    lone_names: tuple[str, ...] = ()
    # Whether the input or the user named the unit of its times.
    has_stated_unit: bool = False
    # Of frames of targets: how many columns were taken for speakers, and whether exactly one is on throughout.
    undeclared_columns: int = 0
    is_one_hot: bool = False
    # Or until a silence that lasts to the end, which may be padding.
    is_one_hot_until_silent: bool = False
    target_step: float = 0
    has_lengths: bool = False
    # Speakers that only a colon or their place marks, so that they may be speech.
    bare_names: tuple[str, ...] = ()
    broken_words: tuple[BrokenWord, ...] = ()
    edge_numbers: tuple[EdgeNumbers, ...] = ()
    indexed_rows: tuple[IndexedRow, ...] = ()


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@dataclass(frozen=True)
class Reading:
    """A summary of one input. None stands for what it does not hold."""

    format: str
    recordings: int
    # Distinct names.
    speakers: int | None
    # As written, between spaces: before normalising, and with every alternative.
    words: int | None
    # The earliest and the latest time in any recording, in seconds.
    start: float | None
    end: float | None
    left_out: dict[str, int]
    notes: tuple[str, ...]

    def __str__(self) -> str:
        held = [self.format, _counted(self.recordings, "recording")]
        if self.speakers is not None:
            held.append(_counted(self.speakers, "speaker"))
        if self.words is not None:
            held.append(_counted(self.words, "word"))
        if self.start is not None and self.end is not None:
            held.append(f"{round(self.start, 2):.12g} to {round(self.end, 2):.12g} s")
        clauses = [", ".join(held)]
        if self.left_out:
            clauses.append("left out: " + ", ".join(f"{what} ({count:,})" for what, count in self.left_out.items()))
        return " ".join("; ".join([*clauses, *self.notes]).split())

    def spanning(self, starts: Integers, ends: Integers) -> "Reading":
        if not len(starts):
            return self
        return replace(self, start=int(starts.min()) / SECOND, end=int(ends.max()) / SECOND)

    def as_dict(self) -> dict[str, object]:
        return asdict(self) | {"notes": list(self.notes)}
