"""CTM: `recording channel start duration word [confidence [type [speaker]]]`."""

import numpy as np

from rtscore.formats.format import Format
from rtscore.formats.nist.fields import (
    SHIFTED,
    Records,
    mostly,
    names_recordings,
    read_records,
    sample_rows,
    throughout,
)
from rtscore.formats.numbers import MISSING, is_number, read_numbers
from rtscore.formats.source import Source
from rtscore.formats.spans import checked_times, read_spans
from rtscore.model import limits
from rtscore.model.errors import LimitError
from rtscore.model.labels import Labels
from rtscore.model.times import UNTIMED, Flags, Floats
from rtscore.model.transcript import CLOSE, OPEN, OR, STRUCTURE, Kind, Transcript

MARKS = {"<ALT_BEGIN>": OPEN, "<ALT>": OR, "<ALT_END>": CLOSE}


def recognises(source: Source) -> bool:
    rows = sample_rows(source.head)
    has_words = any(len(row) > 4 and not is_number(row[4]) for row in rows)
    return (
        has_words
        and throughout(source.head, _fits)
        and (any(row[2] == "*" for row in rows) or names_recordings(source.head, 2))
    )


def resembles(source: Source) -> bool:
    # An STM whose speakers are numbers has its end where a word would be.
    return mostly(source.head, lambda row: _fits(row) and not (row[2].isdigit() and is_number(row[4])))


def _fits(row: list[str]) -> bool:
    if not 5 <= len(row) <= 8:
        return False
    scored = len(row) == 5 or is_number(row[5]) or row[5].lower() in MISSING
    return row[4].upper() in MARKS or (is_number(row[2]) and is_number(row[3]) and scored)


def read(source: Source) -> Transcript:
    words = Transcript.join(map(_read_batch, read_records(source, 5, 8)))
    is_mark = np.zeros(len(words), bool)
    untimed = np.flatnonzero(words.start == UNTIMED)
    is_mark[untimed] = [text in STRUCTURE for text in words.text[untimed]]
    return checked_times(source, _with_alternatives(words, is_mark, source) if is_mark.any() else words, durations=True)


def _read_batch(records: Records) -> Transcript:
    records = records.with_widths(5, 8, "CTM, which has 5 to 8")
    source, lines = records.source, records.lines
    word = records.labels(4)
    is_mark = word.lookup(lambda text: text.upper() in MARKS, bool)
    begin, duration = (records.numbers_with_zeros(index, is_mark) for index in (2, 3))
    start, end = read_spans(source, lines, begin, duration, durations=True, hint=SHIFTED)
    confidence: Floats | float = np.nan
    if records.widths.max(initial=0) > 5:
        (confidence,) = read_numbers(source, lines, {"confidence": records.numbers(5)}, optional=True, hint=SHIFTED)
    return Transcript.build(
        len(records),
        kind=Kind.WORD,
        recording=records.labels(0),
        channel=records.labels(1),
        start=np.where(is_mark, UNTIMED, start),
        end=np.where(is_mark, UNTIMED, end),
        text=word.lookup(lambda text: MARKS.get(text.upper(), text), object),
        confidence=confidence,
        markup=True,
        word_type=records.labels(6).renamed(lambda name: "" if name.lower() in MISSING else name.lower()),
        speaker=records.labels(7).renamed(lambda name: "" if name.lower() in {*MISSING, "unknown"} else name),
        line=lines,
    )


def _with_alternatives(words: Transcript, is_mark: Flags, source: Source) -> Transcript:
    """Tie each block of alternatives together, and give its marks the block's span and speaker."""
    start, end, speaker = words.start.copy(), words.end.copy(), words.speaker.codes.copy()
    follows, kept = np.zeros(len(words), bool), ~is_mark
    opened: list[int] = []
    for row in np.flatnonzero(is_mark).tolist():
        mark, line = words.text[row], int(words.line[row])
        if mark == OPEN:
            opened.append(row)
            if len(opened) > limits.ALTERNATION_DEPTH:
                message = f"alternatives are nested past the limit of {limits.ALTERNATION_DEPTH}. Flatten them"
                raise LimitError(message, source.name, line)
        elif not opened:
            source.problem(line, "this mark has no <ALT_BEGIN> before it. Add one, or remove the mark")
        elif mark == CLOSE and (first := opened.pop()) >= 0 and not opened:
            block = np.arange(first, row + 1)
            timed, marks = block[kept[block]], block[~kept[block]]
            if any(len(labels.take(block).used()) > 1 for labels in (words.recording, words.channel)):
                source.problem(line, "these alternatives span several recordings or channels. Close each block")
            elif len(timed):
                start[marks], end[marks] = start[timed].min(), end[timed].max()
                speaker[block], follows[block[1:]], kept[block] = speaker[timed[0]], True, True
    for row in opened:
        source.problem(int(words.line[row]), "this <ALT_BEGIN> is never closed. Add <ALT_END>")
    return words.changed(start=start, end=end, follows=follows, speaker=Labels(speaker, words.speaker.names)).take(kept)


FORMATS = (Format("ctm", read, ("ids", "times", "speakers", "words"), (".ctm",), recognises, resembles),)
