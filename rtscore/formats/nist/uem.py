"""UEM: `recording channel start end`."""

from rtscore.formats.format import Format
from rtscore.formats.nist.fields import SHIFTED, Records, mostly, names_recordings, read_records, throughout
from rtscore.formats.numbers import is_number
from rtscore.formats.source import Source
from rtscore.formats.spans import read_spans
from rtscore.model.transcript import Regions


def _fits(row: list[str]) -> bool:
    return len(row) == 4 and len(row[1]) <= 2 and all(map(is_number, row[2:]))


def recognises(source: Source) -> bool:
    return throughout(source.head, _fits) and names_recordings(source.head, 2)


def resembles(source: Source) -> bool:
    return mostly(source.head, _fits)


def read(source: Source) -> Regions:
    return Regions.join(map(_read_batch, read_records(source, 4, 4)))


def _read_batch(records: Records) -> Regions:
    records = records.with_widths(4, 4, "UEM, which has recording, channel, start and end")
    start, end = read_spans(records.source, records.lines, records[2], records[3], durations=False, hint=SHIFTED)
    return Regions.build(
        len(records), recording=records[0], channel=records[1], start=start, end=end, line=records.lines
    )


FORMATS = (Format("uem", read, ("ids", "scoring regions"), (".uem",), recognises, resembles),)
