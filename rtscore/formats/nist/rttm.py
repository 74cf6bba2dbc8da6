"""RTTM: `type recording channel start duration word subtype speaker [confidence [look-ahead]]`."""

import numpy as np
from numpy.typing import NDArray

from rtscore.formats.format import Format
from rtscore.formats.nist.fields import SHIFTED, Records, awaits_a_number, mostly, read_records
from rtscore.formats.numbers import is_number, read_numbers
from rtscore.formats.source import Source
from rtscore.formats.spans import checked_times, read_spans
from rtscore.model.errors import quoted
from rtscore.model.labels import Labels
from rtscore.model.times import Floats, Integers
from rtscore.model.transcript import Kind, Transcript

_KINDS = {
    "SPEAKER": Kind.TURN,
    "LEXEME": Kind.WORD,
    "NOSCORE": Kind.NOSCORE,
    "NON-LEX": Kind.NON_LEX,
    **dict.fromkeys(("SEGMENT", "SU", "EDIT", "FILLER", "IP", "CB", "A/P"), Kind.OTHER),
    **dict.fromkeys(("SPKR-INFO", "NON-SPEECH", "NO_RT_METADATA"), Kind.NOTE),
}


def _fits(row: list[str]) -> bool:
    return (
        len(row) >= 8
        and row[0].upper() in _KINDS
        and all(each.upper() == "<NA>" or is_number(each.rstrip("*")) for each in row[3:5])
    )


def recognises(source: Source) -> bool:
    return mostly(source.head, lambda row: len(row) >= 8 and row[0].upper() in _KINDS and "<NA>" in map(str.upper, row))


def resembles(source: Source) -> bool:
    return mostly(source.head, _fits)


def read(source: Source) -> Transcript:
    return checked_times(source, rows_of(source), durations=True)


def rows_of(source: Source) -> Transcript:
    rows = Transcript.join(map(_read_batch, read_records(source, 8, 10)))
    if Kind.NOTE in rows.kinds:
        source.left_out("SPKR-INFO and NON-SPEECH records", int((rows.kind == Kind.NOTE).sum()))
        rows = _with_notes_on_real_channels(rows)
    return rows


def _with_notes_on_real_channels(rows: Transcript) -> Transcript:
    """SPKR-INFO describes a speaker, and its channel is often a placeholder. It must not add one to the recording."""
    is_info = (rows.kind == Kind.NOTE) & rows.speaker.lookup(bool, bool)
    recording, channel = rows.recording.codes, rows.channel.codes
    place = recording.astype(np.int64) << 32 | channel
    if not (strays := is_info & ~np.isin(place, place[~is_info])).any():
        return rows
    # A real channel of each recording wins, since it is written last.
    usual = np.zeros(len(rows.recording.names), np.int32)
    usual[recording[is_info]] = channel[is_info]
    usual[recording[~is_info]] = channel[~is_info]
    return rows.changed(channel=Labels(np.where(strays, usual[recording], channel), rows.channel.names))


def _unless_na(name: str) -> str:
    return "" if name.upper() == "<NA>" else name


def _spans(records: Records, kind: NDArray[np.int8]) -> tuple[Integers, Integers]:
    """Some types of record have no times, or no duration."""
    is_untimed = is_instant = kind == Kind.NOTE
    if (is_other := kind == Kind.OTHER).any():
        is_instant = is_untimed | (is_other & ~records.labels(4).lookup(lambda text: is_number(text.rstrip("*")), bool))
    start, duration = records.numbers_with_zeros(3, is_untimed), records.numbers_with_zeros(4, is_instant)
    return read_spans(records.source, records.lines, start, duration, durations=True, hint=SHIFTED)


def _read_batch(records: Records) -> Transcript:
    records = records.with_widths(8, 10, "RTTM, which has 8 to 10")
    kind = records.labels(0).lookup(lambda name: _KINDS.get(name.upper(), -1), np.int8)
    records.report(
        kind < 0,
        lambda row: (
            f"{quoted(records[0][row])} is not an RTTM record type, such as SPEAKER or LEXEME. "
            f"Correct it, or name the file's real format with {records.source.option('format')}"
        ),
    )
    if (kind < 0).any():
        records, kind = records.keep(kind >= 0), kind[kind >= 0]
    source, lines = records.source, records.lines

    word, speaker, confidence = map(records.labels, (5, 7, 8))
    if "<NA>" not in word.names or len(word.names) > 1:
        records.report(
            (kind == Kind.TURN) & word.lookup(is_number, bool),
            lambda row: f"the sixth field of a SPEAKER line is <NA>, not {quoted(word[row])}. {SHIFTED}",
        )
    scores: Floats | float = np.nan
    if confidence.names not in (["<NA>"], [""]):
        (scores,) = read_numbers(source, lines, {"confidence": records.numbers(8)}, optional=True, hint=SHIFTED)
        numbered = speaker.lookup(awaits_a_number, bool)
        records.report(
            (kind == Kind.TURN) & confidence.lookup(str.isdigit, bool) & (numbered | (scores > 1)),
            lambda row: (
                f"{quoted(speaker[row] + ' ' + confidence[row])} looks like one name. {SHIFTED}. "
                "If the number is a confidence, write it with a decimal point"
            ),
        )

    start, end = _spans(records, kind)
    words = {}
    if (is_word := kind == Kind.WORD).any():
        words = {
            "text": np.where(is_word, word.lookup(_unless_na, object), ""),
            "markup": is_word,
            "word_type": Labels.of(np.where(is_word, records.labels(6).lookup(_word_type, object), "").tolist()),
        }
    return Transcript.build(
        len(records),
        kind=kind,
        recording=records.labels(1),
        channel=records.labels(2).renamed(_unless_na),
        speaker=speaker.renamed(_unless_na),
        start=start,
        end=end,
        confidence=scores,
        line=lines,
        **words,
    )


def _word_type(name: str) -> str:
    return _unless_na(name).lower()


FORMATS = (Format("rttm", read, ("ids", "times", "speakers", "words"), (".rttm",), recognises, resembles),)
