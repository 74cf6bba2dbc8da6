"""Which layout JSON has, and the flat ones: SegLST and CHiME, Lhotse supervisions and NeMo manifests."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

from rtscore.formats.format import Format
from rtscore.formats.positions import odas
from rtscore.formats.recognisers import vendors, whisper
from rtscore.formats.recognisers.json_text import (
    Json,
    Record,
    as_list,
    as_records,
    at,
    read_json_records,
    refuse_interim_results,
)
from rtscore.formats.recognisers.vendor_layouts import LAYOUTS
from rtscore.formats.source import Origin, Source
from rtscore.formats.tables.columns import as_text, from_headed, to_transcript
from rtscore.formats.tables.data_frames import columns_by_row
from rtscore.formats.tables.headers import meaning_of
from rtscore.formats.tables.rival_columns import doubt_rivals
from rtscore.model.arrays import constant
from rtscore.model.errors import InputError, first_few, quoted
from rtscore.model.labels import Labels
from rtscore.model.table import Table
from rtscore.model.transcript import Kind, Transcript

Reader = Callable[[Origin, Sequence[int], Sequence[Record]], Table]

_ENDING = re.compile(r"\.[^./]+$")
# Of a time for each device, those that stand for the whole session in CHiME-5 and in DiPCo.
_SESSION_CLOCKS = "original|close-talk"
# All that OpenAI's API and Hugging Face's pipeline give when they are not asked for times.
_KEYS_OF_TEXT_ALONE = {"text", "usage", "logprobs", "language", "languages", "duration", "task", "segments", "words"}


def recognises(source: Source) -> bool:
    return re.match(r'\s*(```\w*\s*)?(\[\s*(\{\s*"|\]\s*$)|\{\s*"[^"\n]*"\s*:)', source.head) is not None


def _meaning(key: str) -> str | None:
    return found.meaning if (found := meaning_of(str(key))) else None


def _keys(records: Sequence[Record]) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(records)))


def _session_time(origin: Origin, line: int, times: Record) -> Json:
    if (time := at(times, _SESSION_CLOCKS)) is not None:
        origin.note("of the times for each device, the original or close-talk ones were used")
    elif len(set(map(str, times.values()))) == 1:
        time = next(iter(times.values()))
    else:
        origin.defer("times", line, f"the devices {first_few(list(times))} have different times. Keep those of one")
    return time


def _plain(origin: Origin, line: int, key: str, value: Json) -> Json:
    """A value that a column can hold."""
    if isinstance(value, dict) and _meaning(key) in ("start", "end"):
        value = _session_time(origin, line, value)
    if isinstance(value, list | tuple) and all(isinstance(item, str | int) for item in value):
        if _meaning(key) in ("text", "word"):
            return value
        return "+".join(map(str, value)) if key == "channel" else as_text(value)
    if isinstance(value, bool) and _meaning(key) == "activity":
        return str(value)
    if isinstance(value, dict | list | tuple | bool):
        origin.problem(line, f"{key!r} must be text or a number here. Correct the record")
        return None
    return value


def _column(origin: Origin, lines: Sequence[int], records: Sequence[Record], key: str) -> list[Json]:
    values = [record.get(key) for record in records]
    if set(map(type, values)) <= {str, int, float, type(None)}:
        return values
    return [_plain(origin, line, key, value) for line, value in zip(lines, values, strict=True)]


def _read_flat(origin: Origin, lines: Sequence[int], records: Sequence[Record]) -> Table:
    """SegLST, CHiME, or any other list of flat records."""
    refuse_interim_results(origin, records)
    keys = _keys(records)
    if "words" in keys:
        for line in (line for line, record in zip(lines, records, strict=True) if "words" not in record):
            origin.problem(line, 'this segment has no "words", though others do. Add "words": "" for silence')
    columns = (
        (key, _column(origin, lines, records, key) if _meaning(key) else [record.get(key) for record in records])
        for key in keys
    )
    table = from_headed(origin, lines, columns)
    if (
        isinstance(table, Transcript)
        and table.kinds == {Kind.SEGMENT}
        and "times" in table.facts
        and not any(table.text)
    ):
        # Diarization output written as SegLST has empty words throughout.
        return Transcript.join([table, replace(table, kind=constant(Kind.TURN, len(table), table.kind.dtype))])
    return table


def _doubt_other_keys(origin: Origin, records: Sequence[Record], read: str) -> None:
    unread = {str(key): [record.get(key) for record in records] for key in _keys(records) if key != read}
    doubt_rivals(origin, unread, [record.get(read) for record in records])


def _read_lhotse(origin: Origin, lines: Sequence[int], records: Sequence[Record]) -> Table:
    if "supervisions" in records[0]:
        raise InputError("these are Lhotse cuts, whose times are relative. Export the supervisions", origin.name, 1)
    origin.format = "lhotse"
    _doubt_other_keys(origin, records, "text")
    keys = {"recording": "recording_id", **{key: key for key in ("start", "duration", "channel", "speaker", "text")}}
    columns = {meaning: _column(origin, lines, records, key) for meaning, key in keys.items()}
    if not any(columns["text"]):
        del columns["text"]
    elif not all(columns["text"]):
        origin.note("supervisions without text are turns whose words are not known")
        columns["kind"] = [(Kind.SEGMENT if text else Kind.TURN).name for text in columns["text"]]
    return to_transcript(origin, lines, columns)


def _audio_names(paths: Sequence[Json]) -> list[str]:
    """File names without their endings. Equal names keep their folders."""
    plain = [_ENDING.sub("", str(path or "")) for path in paths]
    names = [path.rpartition("/")[2] for path in plain]
    if len(set(names)) == len(set(plain)):
        return names
    tidy = list(map(posixpath.normpath, plain))
    return tidy if len(set(names)) < len(set(tidy)) else names


def _read_nemo(origin: Origin, lines: Sequence[int], records: Sequence[Record], predicted: bool = False) -> Table:
    values = partial(_column, origin, lines, records)
    has_predictions = any("pred_text" in record for record in records)
    predicted |= has_predictions and origin.role == "hypothesis"
    origin.format = "nemo-predicted" if predicted else "nemo"
    if not predicted:
        _doubt_other_keys(origin, records, "text")
    texts = values("pred_text" if predicted else "text")
    has_words = any(text not in (None, "-") for text in texts)
    if not has_words and any(values("rttm_filepath")):
        raise InputError("this manifest only points to RTTM files. Score those files instead", origin.name, lines[0])
    speakers = (
        label if name in (None, "") else name for name, label in zip(values("speaker"), values("label"), strict=True)
    )
    columns: dict[str, Sequence[Json]] = {
        "recording": _audio_names(values("audio_filepath")),
        "speaker": ["" if speaker in ("infer", "UNK", None) else speaker for speaker in speakers],
    }
    if has_words:
        columns["text"] = texts
        for line in (line for line, text in zip(lines, texts, strict=True) if text is None):
            origin.problem(line, f"this entry has no {'pred_text' if predicted else 'text'}, though others do. Add it")
    if any(durations := values("duration")):
        columns |= {"start": [offset or 0 for offset in values("offset")], "duration": durations}
    if has_predictions and not predicted and origin.role == "input":
        origin.note("its text was read, not its pred_text. For that, name the format nemo-predicted")
    return to_transcript(origin, lines, columns)


def _read_nested(origin: Origin, _: Sequence[int], records: Sequence[Record]) -> Table:
    """A list of Whisper's segments, which may say what recording they are from."""
    key = next((key for key in _keys(records) if _meaning(key) == "recording"), None)
    if key is None:
        return whisper.read(origin, {}, records)
    recordings: defaultdict[str, list[Record]] = defaultdict(list)
    for record in records:
        recordings[as_text(record.get(key))].append(record)
    parts = {name: whisper.read(origin, {}, segments) for name, segments in recordings.items()}
    return Transcript.join(
        replace(part, recording=Labels.constant(name, len(part)), has_ids=True) for name, part in parts.items()
    )


def _reader_of_records(records: Sequence[Record]) -> Reader | None:
    """None for flat records of no particular tool."""
    first = records[0]
    if "supervisions" in first or ({"recording_id", "start", "duration"} <= first.keys() and "words" not in first):
        return _read_lhotse
    if "audio_filepath" in first:
        return _read_nemo
    if vendors.layout_of_phrases(records):
        return vendors.read_phrases
    return _read_nested if whisper.has_its_own_marks(records) else None


def _from_result(origin: Origin, document: Record) -> Table | None:
    """What a recogniser gave for one recording."""
    if layout := vendors.layout_of(document):
        return vendors.read(origin, document, layout)
    if not document.keys().isdisjoint(("audio_filepath", "start", "start_time")):
        # One segment of a list.
        return None
    segments = whisper.segments_of(document)
    if segments is None:
        is_text_alone = isinstance(document.get("text"), str) and document.keys() <= _KEYS_OF_TEXT_ALONE
        return whisper.read(origin, document, []) if is_text_alone else None
    if segments and not (whisper.has_its_own_marks(segments) or whisper.has_only_its_keys(segments)):
        return _read_flat(origin.numbering("segment"), range(1, len(segments) + 1), segments)
    return whisper.read(origin, document, segments)


def from_parsed(value: object, origin: Origin) -> Table | None:
    """Read a recogniser's result, or a list of its segments, that is already in memory. None if it is neither."""
    if isinstance(value, dict):
        return _from_result(origin, value)
    if isinstance(value, list | tuple) and (records := as_records(value)) and (reader := _reader_of_records(records)):
        return reader(origin, range(1, len(records) + 1), records)
    return None


def is_whole_result(record: Record) -> bool:
    """Whether it is a recogniser's result with segments of its own, and not one segment."""
    return bool(vendors.layout_of(record) or whisper.segments_of(record))


def _holds_a_list(value: Json) -> bool:
    """Whether objects are listed here or one level down, as words or segments would be."""
    inner = value.values() if isinstance(value, dict) else ()
    return any(isinstance(item, dict) for each in (value, *inner) for item in as_list(each)[:1])


def _refuse_unknown(origin: Origin, line: int, record: Record) -> None:
    """A record with more to it than flat columns would be half read."""
    meanings = set(map(_meaning, record))
    lists = [key for key, value in record.items() if _holds_a_list(value)]
    is_segment = "start" in meanings or ("recording" in meanings and "text" in meanings)
    if meanings & {"start", "text", "word", "x"} and (is_segment or not lists):
        return
    if is_whole_result(record):
        raise origin.error(line, "this is a whole result among others. Give each recording its own file")
    raise origin.error(
        line,
        f"this JSON has no known layout: found {first_few([quoted(key) for key in record], 10) or 'no keys'}. "
        'Give a list of segments with "speaker", "start", "end" and "text"',
    )


def _read_any(origin: Origin, lines: Sequence[int], records: Sequence[Record]) -> Table:
    if odas.is_hop(records[0]):
        return odas.read(origin, lines, records)
    if len(records) == 1 and (table := _from_result(origin, records[0])) is not None:
        return table
    if len(records) == 1 and (columns := columns_by_row(list(records[0]), list(records[0].values()), origin, False)):
        return from_headed(origin.numbering("row"), range(1, len(columns[0][1]) + 1), columns)
    reader = _reader_of_records(records)
    if reader is None or (vendors.layout_of(records[0]) and reader is not vendors.read_phrases):
        _refuse_unknown(origin, lines[0], records[0])
    return (reader or _read_flat)(origin, lines, records)


def _read_whisper(origin: Origin, lines: Sequence[int], records: Sequence[Record]) -> Table:
    if len(records) == 1 and (segments := whisper.segments_of(records[0])) is not None:
        return whisper.read(origin, records[0], segments)
    if not whisper.has_its_own_marks(records):
        _refuse_unknown(origin, lines[0], records[0])
    return _read_nested(origin, lines, records)


def _read_vendor(name: str, origin: Origin, lines: Sequence[int], records: Sequence[Record]) -> Table:
    if (layout := vendors.layout_of_phrases(records)) and layout.name == name:
        return vendors.read_phrases(origin, lines, records)
    layout = vendors.layout_of(records[0])
    if len(records) > 1 or layout is None or layout.name != name:
        found = first_few([quoted(key) for key in records[0]], 10)
        raise origin.error(lines[0], f"this is not one result from {name}: found {found}. Leave out the format")
    return vendors.read(origin, records[0], layout)


def _read(reader: Reader, source: Source) -> Table:
    lines, records = read_json_records(source)
    return reader(source, lines, records) if records else Transcript.build(0)


_OF_ONE_RECORDING = ("times", "speakers", "words")
_EVERYTHING = ("ids", *_OF_ONE_RECORDING)
FORMATS = (
    Format("json", partial(_read, _read_any), _EVERYTHING, (".json", ".jsonl", ".seglst"), recognises),
    Format("seglst", partial(_read, _read_flat), _EVERYTHING),
    Format("chime", partial(_read, _read_flat), _EVERYTHING),
    Format("whisper", partial(_read, _read_whisper), _OF_ONE_RECORDING),
    Format("odas", partial(_read, odas.read), ("directions",)),
    Format("lhotse", partial(_read, _read_lhotse), _EVERYTHING),
    Format("nemo", partial(_read, _read_nemo), _EVERYTHING),
    Format("nemo-predicted", partial(_read, partial(_read_nemo, predicted=True)), _EVERYTHING),
    *(
        Format(name, partial(_read, partial(_read_vendor, name)), _EVERYTHING if has_ids else _OF_ONE_RECORDING)
        for name, has_ids in {layout.name: bool(layout.recording) for layout in LAYOUTS}.items()
    ),
)
