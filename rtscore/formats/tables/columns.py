"""Named columns, from a spreadsheet, JSON records or a DataFrame, into turns, words or positions."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from rtscore.formats.characters import composed, with_plain_spaces
from rtscore.formats.numbers import Cells, Lines, notice_marks, parse_number, read_numbers
from rtscore.formats.recognisers.tokens import joined_tokens, without_stray_spaces
from rtscore.formats.silence import is_yes
from rtscore.formats.source import Origin
from rtscore.formats.spans import checked_times, drop_starts, read_times, to_instants, to_spans
from rtscore.formats.tables import activity, row_ids
from rtscore.formats.tables.day_fractions import defer_days
from rtscore.formats.tables.headers import (
    OFFSET_RANK,
    POINT_NUMBERS,
    TRACK_HEADERS,
    Header,
    may_be_of_quaternion,
    meaning_of,
    words_of,
)
from rtscore.formats.tables.rival_columns import doubt_rivals, doubt_words_beside_text
from rtscore.formats.tables.row_order import ids_of_rows
from rtscore.model.errors import InputError, first_few, quoted
from rtscore.model.facts import Fact
from rtscore.model.labels import Labels
from rtscore.model.positions import ANGLES, QUATERNION, Positions
from rtscore.model.reading import ORIENTATION, WORD_DETAILS, Ids
from rtscore.model.runs import Spans
from rtscore.model.times import UNTIMED, Floats
from rtscore.model.transcript import Kind, Transcript

Columns = Mapping[str, Cells]
# For the columns that state one: a unit in seconds or in millimetres.
Units = Mapping[str, float]

# Turns have an activity too.
_ONLY_OF_POINTS = tuple(each for each in POINT_NUMBERS if each != "activity")
_COUNTERS = ("frame", "index", "seq", "id", "unnamed0")
_ERROR_CELLS = frozenset(
    {"#NAME?", "#VALUE!", "#REF!", "#N/A", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#ERROR!"}
    | {"#NOM?", "#¿NOMBRE?", "#NAAM?", "#NOME?", "#ИМЯ?", "#WERT!", "#NV", *(f"Err:{code}" for code in range(501, 540))}
)
_NAMES = ("channel", "speaker", "word_type", "labels", "entities")


def _unused_measurements(meanings: set[str]) -> tuple[str, ...]:
    """A table holds positions, or else angles, or else neither."""
    if meanings & {"x", "y"}:
        return ANGLES
    return () if "azimuth" in meanings and "start" not in meanings else _ONLY_OF_POINTS


def _chosen(origin: Origin, table: Iterable[tuple[str, Cells]]) -> tuple[dict[str, tuple[Header, Cells]], list[str]]:
    """The likeliest column for each meaning, and the headers of those that mean nothing here."""
    chosen: dict[str, tuple[Header, Cells]] = {}
    spelt: dict[str, str] = {}
    unknown, passed_over = [], []
    table = list(table)
    meanings = {found.meaning for name, _ in table if (found := meaning_of(name))}
    unused = _unused_measurements(meanings)
    for name, cells in table:
        header = _header(name, cells) if unused == _ONLY_OF_POINTS else _point_header(name, cells)
        if header is None or header.meaning in unused:
            unknown.append(name)
            continue
        if header.meaning in chosen:
            rival = chosen[header.meaning][0]
            # ELAN gives each time in several notations.
            is_notation = header.meaning in ("start", "end", "duration") and (
                name.casefold() != spelt[header.meaning].casefold()
            )
            if header.rank == rival.rank and not is_notation:
                first = spelt[header.meaning]
                both = (
                    f"are headed {quoted(name)}" if first == name else f"are headed {quoted(first)} and {quoted(name)}"
                )
                raise InputError(f"two columns {both}. Rename or remove one", origin.name)
            passed_over.append(name if header.rank >= rival.rank else spelt[header.meaning])
            if header.rank >= rival.rank:
                continue
        chosen[header.meaning], spelt[header.meaning] = (header, cells), name
    if "word" in chosen and "text" in chosen:
        # A sentence may stand beside its tokens, and a word beside its sentence.
        words = _as_texts(cells := chosen["word"][1])
        are_lists = all(str(cell).startswith(("['", '["')) for cell, text in zip(cells, words, strict=True) if text)
        if are_lists or 2 * sum(" " in text for text in words) > len(words):
            del chosen["word"]
            passed_over.append(spelt["word"])
        else:
            origin.note(f"the column {spelt['word']} was read, and not {spelt['text']}")
            doubt_words_beside_text(origin, (spelt["word"], spelt["text"]), words, _as_texts(chosen["text"][1]))
    if unread := list(filter(None, unknown + passed_over)):
        origin.note(f"the columns {first_few(unread, 10)} were not read")
        wording = chosen.get("word") or chosen.get("text")
        doubt_rivals(origin, {name: cells for name, cells in table if name in unread}, wording[1] if wording else None)
    if "start" not in chosen and "duration" in chosen and "end" in chosen and chosen["end"][0].rank == OFFSET_RANK:
        chosen["start"] = chosen.pop("end")
    return chosen, list(filter(None, unknown))


def _header(name: str, cells: Cells) -> Header | None:
    """Only its cells tell whether a column such as `vad` holds decisions, scores or labels."""
    header = meaning_of(name)
    if header is None or header.meaning != "activity" or activity.are_decisions(texts := _as_texts(cells)):
        return header
    # No other score is as sure to be about speech, and any other name is surer to be a speaker's.
    if activity.are_scores(texts):
        return Header("confidence", -1, 0)
    return None if any(" " in text for text in texts) else Header("speaker", 100, 0)


def _point_header(name: str, cells: Cells) -> Header | None:
    """Among positions and directions, scores of activity stay that."""
    if "".join(words_of(name)) in TRACK_HEADERS:
        return Header("speaker", 99, 0)
    header = _header(name, cells)
    return meaning_of(name) if header and header.meaning == "confidence" else header


def _header_of_talkers(table: list[tuple[str, Cells]]) -> str | None:
    if (header := next((name for name, _ in table if row_ids.is_bare_id(name)), None)) is None:
        return None
    columns = {found.meaning: cells for name, cells in table if (found := _point_header(name, cells))}
    if "speaker" in columns or "time" not in columns or columns.keys().isdisjoint({"x", "azimuth"}):
        return None
    ids = _as_texts(dict(table)[header])
    recordings = _as_texts(columns["recording"]) if "recording" in columns else [""] * len(ids)
    times = cells.tolist() if isinstance(cells := columns["time"], np.ndarray) else _as_texts(cells)
    return header if row_ids.are_talkers(ids, recordings, times) else None


def _possible_ids(table: list[tuple[str, Cells]]) -> dict[str, list[str]]:
    """With times, even a column of utterances' ids is not read, and may hide recordings."""
    return {
        name: _as_texts(cells)
        for name, cells in table
        if (found.meaning == "utterance_id" if (found := meaning_of(name)) else row_ids.may_identify(name))
    }


def _header_of_clips(table: list[tuple[str, Cells]]) -> str | None:
    columns = {found.meaning: cells for name, cells in table if (found := meaning_of(name))}
    if any(parse_number(as_text(cell)) != 0 for cell in columns["start"]):
        return None
    speakers = _as_texts(columns.get("speaker", [""] * len(columns["start"])))
    less_likely = {name: _as_texts(cells) for name, cells in table if row_ids.may_name_rows(name)}
    return row_ids.of_clips(_possible_ids(table), speakers) or row_ids.of_clips(less_likely, speakers)


def _with_ids_named(origin: Origin, table: list[tuple[str, Cells]]) -> tuple[list[tuple[str, Cells]], Ids]:
    """The table with its column of ids under the header of what they name, as `row_ids` judges."""
    meanings = {found.meaning for name, _ in table if (found := meaning_of(name))}
    is_timed = "start" in meanings and bool(meanings & {"end", "duration"})
    if header := _header_of_talkers(table):
        origin.note("the column id was read as the talker")
        meaning, ids = "speaker", Ids.TALKERS
    elif is_timed and "recording" not in meanings and (header := _header_of_clips(table)):
        origin.note(f"the column {header} names clips, which all begin at 0")
        meaning, ids = "recording", Ids.UTTERANCES
    elif is_timed or meanings & {"recording", "utterance_id"} or not meanings & {"text", "word"}:
        return table, Ids.RECORDINGS
    elif header := row_ids.of_utterances(origin, candidates := _possible_ids(table), meanings):
        origin.note(f"the column {header} names the utterances")
        meaning, ids = "utterance_id", Ids.ROWS if row_ids.only_count(candidates[header]) else Ids.UTTERANCES
    else:
        return table, Ids.RECORDINGS
    return [(meaning if name == header else name, cells) for name, cells in table], ids


def unread_turning(origin: Origin, names: list[str]) -> InputError:
    return InputError(
        f"the columns {first_few(names, 10)} are not understood. If they say how the array is turned, give that as a "
        "quaternion, headed qw, qx, qy and qz in its own order. Otherwise remove them",
        origin.name,
    )


def _with_unread_turning(origin: Origin, rows: Positions, unknown: list[str]) -> Positions:
    """The track of an array that turns would be taken for one that does not."""
    if unread := [name for name in unknown if "".join(words_of(name)) not in _COUNTERS]:
        origin.faults[ORIENTATION] = unread_turning(origin, unread)
    is_pose = rows.gives("x") and sum(map(may_be_of_quaternion, unread)) == len(QUATERNION)
    return rows.as_poses(is_turned=True) if is_pose else rows


def _unread_ids(table: list[tuple[str, Cells]], columns: Columns) -> Cells:
    """With times the order is known, so only plain ids are kept, for a side without."""
    is_timed = not columns.keys().isdisjoint({"start", "time"})
    read = [cells for meaning, cells in columns.items() if meaning not in ("utterance_id", "speaker")]
    others = {
        name: _as_texts(cells)
        for name, cells in table
        if not any(cells is each for each in read)
        and (row_ids.may_name_rows(name) or (not is_timed and cells is not columns.get("speaker")))
    }
    if not others:
        return ()
    return ids_of_rows(others, _as_texts(columns.get("recording", [""] * len(table[0][1]))))


def from_headed(origin: Origin, lines: Lines, table: Iterable[tuple[str, Cells]]) -> Transcript | Positions:
    """Read columns by their headers."""
    table, ids = _with_ids_named(origin, list(table))
    chosen, unknown = _chosen(origin, table)
    columns = {meaning: cells for meaning, (_, cells) in chosen.items()}
    if "recording" not in columns and "start" not in columns and "utterance_id" in columns:
        # With times, utterances are parts of a recording. Without, each stands alone.
        columns["recording"] = columns["utterance_id"]
        ids = Ids.UTTERANCES if ids is Ids.RECORDINGS else ids
    units = {meaning: header.unit for meaning, (header, _) in chosen.items() if header.unit}
    _share_units(origin, columns, units)
    read = to_positions if columns.keys() & {"x", "y", "azimuth"} else to_transcript
    if ids is Ids.RECORDINGS and columns.keys() & {"text", "word"} and (unread_ids := _unread_ids(table, columns)):
        columns["unread_ids"] = unread_ids
    try:
        rows = read(origin, lines, columns, units).changed(ids=ids)
    except InputError as error:
        if error.line or not unknown:
            raise
        raise InputError(f"{error.message} (not understood: {first_few(unknown, 10)})", error.file) from None
    defer_days(origin, rows)
    if isinstance(rows, Transcript) and "text" not in columns and "word" not in columns:
        if "activity" in columns:
            rows = activity.with_decisions(rows, _as_texts(columns["activity"]))
        elif unread := {name: cells for name, cells in table if all(cells is not each for each in columns.values())}:
            activity.defer_unread(origin, rows, {name: _as_texts(cells) for name, cells in unread.items()})
    elif isinstance(rows, Transcript) and _is_as_written(rows, columns):
        from rtscore.formats.recognisers.whisper_tables import as_spoken

        rows = as_spoken(origin, rows, columns["word" if "word" in columns else "text"])
    elif isinstance(rows, Positions) and "qw" not in columns:
        rows = _with_unread_turning(origin, rows, unknown + [each for each in QUATERNION if each in columns])
        unknown = [name for name in unknown if not (rows.gives("qw") and may_be_of_quaternion(name))]
    if isinstance(rows, Positions):
        row_ids.defer_doubt_about_talkers(origin, rows)
    elif "recording" not in columns and "times" in rows.facts:
        row_ids.refuse_several_recordings(origin, rows, _possible_ids(table))
    if "recording" in columns or not unknown:
        return rows
    if isinstance(rows, Positions):
        row_ids.doubt_unread_groups(origin, rows, ((name, _names(cells)) for name, cells in table if name in unknown))
    warning = (
        f"{origin.name}: read as one recording, without the columns {first_few(unknown)}. "
        "If one of them tells recordings apart, head it 'recording'"
    )
    if isinstance(rows, Positions) and "speaker" not in columns:
        warning += "; if it tells talkers apart, 'speaker'"
    return rows.changed(warnings=(warning,))


def _is_as_written(rows: Transcript, columns: Columns) -> bool:
    """Whether the rows are all speech, in the order of the input. Starts without ends have sorted them."""
    are_sorted = columns.keys() & {"start", "time"} and (rows.end == UNTIMED).all()
    return "kind" not in columns and not are_sorted


def _share_units(origin: Origin, columns: Columns, units: dict[str, float]) -> None:
    """A start and an end are on one clock. A duration need not be."""
    if "start" in columns and "end" in columns:
        if unit := units.get("start", units.get("end")):
            units.update({each: units.get(each, unit) for each in ("start", "end")})
    elif "start" in columns and "duration" in columns and origin.time_unit is None:
        stated = [units[each] for each in ("start", "duration") if each in units]
        if len(stated) == 1 and stated[0] != 1:
            message = "only one of start and duration names its unit. Name both, as in start_ms and duration_s"
            raise InputError(message, origin.name)


def as_text(value: object) -> str:
    if isinstance(value, str):
        return with_plain_spaces(composed(value)).strip()
    if isinstance(value, list | tuple | np.ndarray):
        items = np.atleast_1d(value) if isinstance(value, np.ndarray) else value
        return as_text(joined_tokens([item if isinstance(item, str) else as_text(item) for item in items]))
    if isinstance(value, bytes):
        return as_text(value.decode(errors="replace"))
    if value is None or str(value) in ("nan", "<NA>", "NaT"):
        return ""
    # pandas holds a column of whole numbers as floats once it has a gap.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _as_texts(cells: Cells) -> list[str]:
    """Plain ASCII, which most columns are, has no other spelling."""
    texts = [cell for cell in cells if type(cell) is str]
    if len(texts) == len(cells) and (joined := "".join(texts)).isascii() and composed(joined) is joined:
        return list(map(str.strip, texts))
    return list(map(as_text, cells))


def _names(cells: Cells) -> Labels:
    if isinstance(cells, list | tuple) and len(cells) > 100 and set(map(type, cells)) in ({str}, {int}):
        # In a long column, each name comes many times.
        labels = Labels.of(cells)
        return labels if _as_texts(labels.names) == labels.names else labels.renamed(as_text)
    return Labels.of(_as_texts(cells))


def _recordings(origin: Origin, lines: Lines, columns: Columns) -> dict[str, object]:
    if "recording" not in columns or (recording := _names(columns["recording"])).names == [""]:
        return {"recording": origin.stem, "has_ids": False, "line": lines}
    for row in np.flatnonzero(~recording.lookup(bool, bool)).tolist():
        origin.problem(int(lines[row]), "this record names no recording, though others do. Fill it in")
    return {"recording": recording, "line": lines}


def _texts(origin: Origin, lines: Lines, cells: Cells) -> list[str]:
    if set(map(type, cells)) <= {str}:
        return _as_texts(cells)
    values = [np.atleast_1d(cell).tolist() if isinstance(cell, np.ndarray) else cell for cell in cells]
    for row, value in enumerate(values):
        items = value if isinstance(value, list | tuple) else [value]
        if any(isinstance(item, Mapping | set | list | tuple) for item in items):
            origin.problem(int(lines[row]), "these words are not text. Give a string, or a list of strings")
    return _as_texts(without_stray_spaces(values, origin.name))


def _doubt_error_cells(origin: Origin, lines: Lines, cells: Sequence[str], fact: Fact) -> None:
    """A spreadsheet takes text that begins with = or - for a formula."""
    if not _ERROR_CELLS.isdisjoint(cells):
        row = next(row for row, cell in enumerate(cells) if cell in _ERROR_CELLS)
        origin.doubt(int(lines[row]), f"{cells[row]} is a spreadsheet's error. Type the text again, after a '", fact)


def _kinds(columns: Columns, wording: str | None) -> Kind | NDArray[np.int8]:
    if wording is None:
        return Kind.TURN
    named = _names(columns["kind"]) if "kind" in columns else None
    if named is not None and all(name.upper() in Kind.__members__ for name in named.names):
        return named.lookup(lambda name: Kind[name.upper()], np.int8)
    return Kind.WORD if wording == "word" else Kind.SEGMENT


def _in_order_of_starts(origin: Origin, rows: Transcript, starts: Cells, unit: float | None) -> Transcript:
    """Starts without ends are no times to score by, but they do put the words in order."""
    drop_starts(origin, int(rows.line[0]))
    # Any unit gives the same order.
    (seconds,) = read_times(origin, rows.line, {"start": starts}, {"start": unit} if unit and unit > 0 else {})
    order = np.lexsort((seconds, rows.recording.codes))
    if not np.isnan(seconds).any():
        return rows.take(order)
    sound = order[~np.isnan(seconds[order])]
    is_out_of_order = (np.diff(sound) < 0) & (np.diff(rows.recording.codes[sound]) == 0)
    if is_out_of_order.any() and (fault := origin.faults.get("times")):
        raise fault
    return rows


def _details(origin: Origin, lines: Lines, columns: Columns, units: Units, *, of_words: bool) -> dict[str, object]:
    """Confidences and emission times. Only a turn's confidence can decide whether it is speech."""
    details: dict[str, object] = {}
    if "confidence" in columns:
        cells = {"confidence": columns["confidence"]}
        (details["confidence"],) = read_numbers(
            origin, lines, cells, optional=True, fact=WORD_DETAILS if of_words else None
        )
    if "emitted" in columns and any(map(as_text, columns["emitted"])):
        (emitted,) = read_times(origin, lines, {"emitted": columns["emitted"]}, units, optional=True, fact=WORD_DETAILS)
        details["emitted"] = to_instants(origin, lines, emitted, WORD_DETAILS)
    return details


def to_transcript(
    origin: Origin, lines: Lines, columns: Columns, units: Units | None = None, *, parts: Spans | None = None
) -> Transcript:
    """`parts` says where the rows of each input lie, if they are those of several."""
    units = units or {}
    wording = "word" if "word" in columns else "text" if "text" in columns else None
    last = "end" if "end" in columns else "duration" if "duration" in columns else None
    if wording and last == "duration" and "start" not in columns:
        origin.note("durations without starts were not read")
        last = None
    if (last and "start" not in columns) or not (last or wording):
        raise InputError(
            f"found the columns {first_few(list(columns), 10) or 'of no known name'}. Turns need start and end (or "
            "duration), words need text, and positions need time, x, y and z, or else time and azimuth. "
            "Rename the headers",
            origin.name,
        )
    values = _recordings(origin, lines, columns) | {each: _names(columns[each]) for each in _NAMES if each in columns}
    if wording:
        values["text"] = texts = _texts(origin, lines, columns[wording])
        values["unread_ids"] = columns.get("unread_ids", "")
        _doubt_error_cells(origin, lines, texts, Fact.WORDS)
    if isinstance(speakers := values.get("speaker"), Labels) and not _ERROR_CELLS.isdisjoint(speakers.names):
        _doubt_error_cells(origin, lines, speakers.tolist(), Fact.SPEAKERS)
    is_timed = last is not None and any(map(as_text, columns[last]))
    if last and is_timed:
        start, stop = read_times(origin, lines, {"start": columns["start"], last: columns[last]}, units)
        values["start"], values["end"] = to_spans(origin, lines, start, stop, durations=last == "duration")
    elif len(lines) and wording is None:
        origin.problem(int(lines[0]), "these turns have no ends. Fill in start and end")
    values |= _details(origin, lines, columns, units, of_words=wording is not None)
    rows = Transcript.build(len(lines), kind=_kinds(columns, wording), **values)
    if is_timed:
        return checked_times(origin, rows, durations=last == "duration", parts=parts)
    first = "start" if "start" in columns else "time"
    if wording and any(map(as_text, columns.get(first, ()))):
        return _in_order_of_starts(origin, rows, columns[first], units.get(first))
    return rows


def _coordinates(origin: Origin, lines: Lines, columns: Columns, axes: Iterable[str]) -> dict[str, Floats]:
    cells = {axis: columns[axis] for axis in axes if axis in columns}
    values = np.array(read_numbers(origin, lines, cells, optional=True))
    given = (~np.isnan(values)).sum(axis=0)
    for row in np.flatnonzero((given > 0) & (given < len(cells))).tolist():
        origin.problem(int(lines[row]), "a coordinate is missing. Give them all, or none where nobody speaks")
    for row in np.flatnonzero((np.abs(values) > 1e9).any(axis=0)).tolist():
        origin.problem(int(lines[row]), "a coordinate is past the limit of 1e9. Correct it")
    return dict(zip(cells, values, strict=True))


def _activities(cells: Cells) -> Cells:
    """Yes and no, in any spelling, are 1 and 0."""
    if isinstance(cells, np.ndarray) and cells.dtype.kind == "f":
        return cells
    texts = _as_texts(cells)
    answers = {text: str(int(is_yes(text))) for text in set(texts) if text and activity.are_decisions([text])}
    return [answers.get(text, text) for text in texts]


def _refuse_rounded_times(origin: Origin, seconds: Floats) -> None:
    """In 32 bits, seconds since 1970 are rounded to 128 s."""
    is_coarse = len(seconds) >= 10 and 2**24 < seconds.min() <= seconds.max() < 2**40
    if is_coarse and (seconds.astype(np.float32) == seconds).all() and 5 * len(np.unique(seconds)) < len(seconds):
        message = "these times were rounded to 32-bit floats, so that many are the same. Keep them as float64"
        raise InputError(message, origin.name)


def to_positions(origin: Origin, lines: Lines, columns: Columns, units: Units | None = None) -> Positions:
    units = units or {}
    are_angles = "azimuth" in columns
    axes = ANGLES if are_angles else ("x", "y", "z")
    if missing := [meaning for meaning in ("time", *axes[: 1 if are_angles else 2]) if meaning not in columns]:
        needs = (
            "directions need the columns time and azimuth"
            if are_angles
            else "positions need the columns time, x, y and z"
        )
        raise InputError(f"{needs}; {missing[0]} is missing. Add it", origin.name)
    if "elevation" in columns and "colatitude" in columns:
        raise InputError("there is both an elevation and a colatitude. Remove one", origin.name)
    if origin.may_group_thousands:
        # Whether 1.204 is a fraction may show only in another column.
        cells = (cell for each in ("time", *axes) for cell in columns.get(each, ()))
        notice_marks(origin, {cell for cell in cells if isinstance(cell, str) and "," in cell})
    (seconds,) = read_times(origin, lines, {"time": columns["time"]}, units)
    _refuse_rounded_times(origin, seconds)
    coordinates = _coordinates(origin, lines, columns, axes)
    header_unit = next((units[axis] for axis in coordinates if axis in units), 0)
    details: dict[str, object] = {"in_degrees": bool(header_unit)} if are_angles else {"header_unit": header_unit}
    if "activity" in columns:
        columns = {**columns, "activity": _activities(columns["activity"])}
    if further := {each: columns[each] for each in ("activity", *QUATERNION) if each in columns}:
        details.update(zip(further, read_numbers(origin, lines, further, optional=True), strict=True))
    for meaning, default in (("talkers", -1), ("noises", 0)):
        if meaning in columns:
            (number,) = read_numbers(origin, lines, {meaning: columns[meaning]}, optional=True)
            details[meaning] = np.clip(np.nan_to_num(number, nan=default), -1, 1000).astype(np.int64)
    return Positions.build(
        len(lines),
        time=to_instants(origin, lines, seconds),
        **{each: _names(columns[each]) for each in ("speaker", "channel") if each in columns},
        **{axis: values * units.get(axis, header_unit or 1) for axis, values in coordinates.items()},
        **_recordings(origin, lines, columns),
        **details,
    )
