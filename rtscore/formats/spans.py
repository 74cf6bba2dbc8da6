"""Times in whatever unit they are written, and the signs that a column is not what it is taken for."""

import math
import re
from collections.abc import Mapping

import numpy as np

from rtscore.formats.numbers import MISSING, WHOLE_MINUTES, Cells, Lines, Spellings, plain_numbers, spelling
from rtscore.formats.source import Origin
from rtscore.model import limits
from rtscore.model.labels import Labels
from rtscore.model.reading import ENDS
from rtscore.model.runs import Spans
from rtscore.model.times import SECOND, UNTIMED, Flags, Floats, Integers
from rtscore.model.transcript import Kind, Transcript

_UNIT_NAMES = {
    1.0: "s sec secs second seconds",
    1e-2: "cs csec centiseconds",
    1e-3: "ms msec msecs millis millisec millisecond milliseconds",
    1e-6: "us µs μs usec micros microseconds",
    1e-9: "ns nanos nanoseconds",
    60.0: "min mins minutes",
    86400.0: "days",
}
SECONDS_IN = {name: seconds for seconds, names in _UNIT_NAMES.items() for name in names.split()}
# The unit of a column that counts samples or frames, whose length only the user knows.
COUNTED = -1.0
# The seconds past which whole numbers begin to look like a smaller unit, for a turn and for a segment with text.
LONG_TURN, _LONG_TEXT = 500, 15
_FEWEST_ENDS = 3

_WITH_UNIT = re.compile(rf"(.*\d)\s*({'|'.join(SECONDS_IN)})", re.IGNORECASE)
# As Python and pandas write a timedelta.
_DAYS_AND_CLOCK = re.compile(r"(\d{1,4}) days?,? (\d\d?:\d\d:[\d.]+)")
_LETTER = re.compile(r"[^\W\d]")
_NO_NAME = MISSING | {"inf", "-inf"}


def _unit_advice(origin: Origin) -> str:
    return f"Name their unit with {origin.option('time-unit')}: ms, cs, a sample rate such as 16000Hz, or s"


def _scale(origin: Origin, stated: float | None) -> float:
    if stated != COUNTED:
        return origin.seconds_per_unit(stated)
    if origin.time_unit is None:
        option = origin.option("time-unit")
        raise origin.error(None, f"these times count samples or frames. Name their rate, as in {option} 16000Hz")
    return origin.seconds_per_unit()


def _seconds(origin: Origin, labels: Labels, spellings: Spellings, stated: float | None) -> Floats:
    scale = _scale(origin, stated)

    def value(text: str) -> float:
        # NIST marks an estimated time with a star.
        text = text.rstrip("*")
        if days := _DAYS_AND_CLOCK.fullmatch(text):
            return int(days[1]) * SECONDS_IN["days"] + value(days[2])
        if origin.time_unit == SECONDS_IN["min"] and (minutes := WHOLE_MINUTES.fullmatch(text)):
            return (60 * int(minutes[1]) + int(minutes[2])) * scale
        if with_unit := _WITH_UNIT.fullmatch(text):
            return spellings.value(with_unit[1]) * origin.seconds_per_unit(SECONDS_IN[with_unit[2].lower()])
        return spellings.value(text) * (origin.seconds_per_unit(1.0) if ":" in text else scale)

    return labels.lookup(value, np.float64)


def read_times(
    origin: Origin,
    lines: Lines,
    columns: Mapping[str, Cells],
    units: Mapping[str, float] | None = None,
    *,
    optional: bool = False,
    hint: str = "",
    fact: str = "times",
) -> list[Floats]:
    """Columns of times in seconds. A bad one is NaN, and is deferred as a fault in `fact`.

    `units` has the seconds in the unit of each column that states one. A `hint` is for fields between spaces, where
    a word in place of a time means that all the others have shifted too, and so stops every metric.
    """
    units = units or {}
    if (values := plain_numbers(origin, columns.values())) is not None:
        return [column * _scale(origin, units.get(meaning)) for meaning, column in zip(columns, values, strict=True)]
    spelt = {meaning: Labels.of(list(map(spelling, column))) for meaning, column in columns.items()}
    texts = (text.rstrip("*ms ") for labels in spelt.values() for text in labels.names)
    spellings = Spellings(origin, texts, are_counts=any(_scale(origin, units.get(each)) < 1 for each in columns))
    values = [_seconds(origin, labels, spellings, units.get(meaning)) for meaning, labels in spelt.items()]
    for column, (meaning, labels) in zip(values, spelt.items(), strict=True):
        for row in np.flatnonzero(np.isnan(column)).tolist():
            text = labels[row]
            if hint and _LETTER.search(text) and text.lower() not in _NO_NAME:
                origin.problem(int(lines[row]), spellings.fault(meaning, text, hint))
            elif not (optional and text.lower() in MISSING):
                origin.defer(fact, int(lines[row]), spellings.fault(meaning, text, hint))
    return values


def to_instants(origin: Origin, lines: Lines, seconds: Floats, fact: str = "times") -> Integers:
    """Microseconds. NaN, and a time past the limit, is `UNTIMED`."""
    usable = np.abs(seconds) <= limits.SECONDS
    if usable.all():
        return np.rint(seconds * SECOND).astype(np.int64)
    for row in np.flatnonzero(~usable & ~np.isnan(seconds)).tolist():
        message = f"this time is past the limit of {limits.SECONDS:,} s. If the times are not seconds, name their unit"
        origin.defer(fact, int(lines[row]), f"{message} with {origin.option('time-unit')}")
    return np.where(usable, np.rint(np.where(usable, seconds, 0) * SECOND).astype(np.int64), UNTIMED)


def to_spans(
    origin: Origin, lines: Lines, start: Floats, last: Floats, *, durations: bool
) -> tuple[Integers, Integers]:
    """Start and end in microseconds, from seconds. `last` holds ends or durations. NaN was reported before.

    A row at fault has an `UNTIMED` end, and as its start whichever of its times could be read.
    """
    begin, given = to_instants(origin, lines, start), to_instants(origin, lines, last)
    end = begin + given if durations else given
    if not (faulty := (end < begin) | (begin == UNTIMED)).any():
        return begin, end
    for row in np.flatnonzero(faulty & (begin != UNTIMED) & (given != UNTIMED)).tolist():
        fault = (
            f"the duration {last[row]:g} is negative. Give the start, then the length"
            if durations
            else f"the end {last[row]:g} is before the start {start[row]:g}: a negative duration. Correct the times"
        )
        origin.defer("times", int(lines[row]), fault)
    return begin if durations else np.where(begin == UNTIMED, given, begin), np.where(faulty, UNTIMED, end)


def read_spans(
    origin: Origin, lines: Lines, start: Cells, last: Cells, *, durations: bool, hint: str = ""
) -> tuple[Integers, Integers]:
    """Start and end in microseconds, from columns of text."""
    begin, end = read_times(origin, lines, {"start": start, "duration" if durations else "end": last}, hint=hint)
    return to_spans(origin, lines, begin, end, durations=durations)


def drop_starts(origin: Origin, place: int) -> None:
    """Say that an input has starts alone. Ends made up from them would turn every pause into speech."""
    origin.note("its times are starts without ends, so only the order of the words was used")
    if origin.problems is None:
        remedy = "Give ends, or score only the words, as wer and cpwer do without a collar"
        origin.defer(ENDS, place, f"has starts but no ends, and this needs both. {remedy}")


def checked_times(origin: Origin, rows: Transcript, *, durations: bool, parts: Spans | None = None) -> Transcript:
    """The rows, once it has been reported if their times as a whole are plainly something else.

    With `parts`, they are several inputs, each of which is judged by itself.
    """
    if parts is not None:
        for part in parts.take(_may_be_doubted(rows, parts, durations)).slices():
            checked_times(origin, rows.take(part), durations=durations)
        return rows
    speech = rows.of_kind(Kind.TURN, Kind.SEGMENT, Kind.WORD)
    if not len(speech) or origin.role == "UEM" or (speech.end == UNTIMED).any():
        return rows
    if not (durations and _report_ends_as_durations(origin, speech)) and not origin.has_stated_unit:
        _report_smaller_unit(origin, speech)
    return rows


def _may_be_doubted(rows: Transcript, parts: Spans, durations: bool) -> Flags:
    """False for the parts in which neither check below could find anything."""
    is_speech, lengths = rows.kind <= Kind.WORD, rows.end - rows.start
    may_be_ends = (parts.sums(is_speech & (lengths < rows.start)) == 0) & (parts.lengths >= _FEWEST_ENDS) & durations
    are_whole = parts.sums(is_speech & ((rows.start % SECOND > 0) | (rows.end % SECOND > 0))) == 0
    return np.asarray(may_be_ends | (are_whole & (parts.sums(lengths >= _LONG_TEXT * SECOND) > 0)))


def _report_smaller_unit(origin: Origin, speech: Transcript) -> None:
    """Whisper's TSV counts milliseconds, TIMIT samples and HTK 100 ns, and none of them says so."""
    if speech.end.max() < 20 * SECOND or (speech.start % SECOND).any() or (speech.end % SECOND).any():
        return
    seconds = (speech.end - speech.start) / SECOND
    are_many = len(speech) >= 5 * len(speech.recording.used())
    if paces := [length / len(text) for length, text in zip(seconds.tolist(), speech.text, strict=True) if text]:
        pace, typical = np.median(paces), np.median(seconds)
        is_too_long = (pace > 15 and typical >= 100) or (are_many and pace > 3 and typical >= _LONG_TEXT)
    else:
        is_too_long = np.median(seconds) > (LONG_TURN if are_many else 50_000)
    if is_too_long:
        fault = "these times are whole numbers, and far too long for what is said if they are seconds"
        origin.defer("times", None, f"{fault}. {_unit_advice(origin)}")


def _interruptions(rows: Transcript, end: Integers) -> int:
    """How many rows begin before the one before them ends."""
    order = np.lexsort((rows.start, rows.kind, rows.channel.codes, rows.recording.codes))
    is_alike = np.all([np.diff(key[order]) == 0 for key in (rows.kind, rows.channel.codes, rows.recording.codes)], 0)
    return int((is_alike & (rows.start[order[1:]] < end[order[:-1]])).sum())


def _report_ends_as_durations(origin: Origin, speech: Transcript) -> bool:
    """Every duration could be an end, and read so, the rows would not run into each other as they do."""
    lengths = speech.end - speech.start
    if len(speech) < _FEWEST_ENDS or (lengths < speech.start).any():
        return False
    as_durations, as_ends = _interruptions(speech, speech.end), _interruptions(speech, lengths)
    if are_ends := as_durations - as_ends >= max(2, math.ceil(as_durations / 3)):
        origin.defer(
            "times",
            int(speech.line[speech.start.argmax()]),
            "every duration is greater than its start, so these look like end times. Write each as the end minus "
            "the start",
        )
    return are_ends
