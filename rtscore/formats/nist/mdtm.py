"""MDTM: `recording channel start duration type confidence subtype [speaker]`. Rows of the type `speaker` are turns."""

from rtscore.formats.format import Format
from rtscore.formats.nist.fields import SHIFTED, Records, mostly, read_records, throughout
from rtscore.formats.numbers import is_number, read_numbers
from rtscore.formats.source import Source
from rtscore.formats.spans import checked_times, read_spans
from rtscore.model.errors import quoted
from rtscore.model.labels import Labels
from rtscore.model.transcript import Transcript

_OTHER_TYPES = frozenset({"su", "edit", "filler", "ip", "cb", "a/p", "non-speech", "non-lex", "segment"})


def _fits(row: list[str]) -> bool:
    return len(row) in (7, 8) and is_number(row[2]) and is_number(row[3]) and row[4].lower() == "speaker"


def recognises(source: Source) -> bool:
    return throughout(source.head, lambda row: _fits(row) and row[5].upper() in ("NA", "<NA>"))


def resembles(source: Source) -> bool:
    return mostly(source.head, _fits)


def read(source: Source) -> Transcript:
    return checked_times(source, Transcript.join(map(_read_batch, read_records(source, 7, 8))), durations=True)


def _read_batch(records: Records) -> Transcript:
    records = records.with_widths(7, 8, "MDTM, which has 7 or 8")
    types = Labels.of(records[4]).renamed(str.lower)
    is_turn, is_other = types.lookup("speaker".__eq__, bool), types.lookup(_OTHER_TYPES.__contains__, bool)
    records.report(
        ~is_turn & ~is_other,
        lambda row: f"the fifth field is a type such as speaker, not {quoted(types[row])}. {SHIFTED}",
    )
    source = records.source
    source.left_out("records of other types", int(is_other.sum()))
    records = records.keep(is_turn)
    start, end = read_spans(source, records.lines, records[2], records[3], durations=True, hint=SHIFTED)
    (confidence,) = read_numbers(source, records.lines, {"confidence": records[5]}, optional=True, hint=SHIFTED)
    return Transcript.build(
        len(records),
        recording=records[0],
        channel=records[1],
        speaker=Labels.of(records[7]).renamed(lambda name: "" if name.upper() == "<NA>" else name),
        start=start,
        end=end,
        confidence=confidence,
        line=records.lines,
    )


FORMATS = (Format("mdtm", read, ("ids", "times", "speakers"), (".mdtm",), recognises, resembles),)
