"""LOCATA's folders, `taskN/recordingM/ARRAY/`.

A reference is `required_time.txt` with the files beside it: the positions of the array and of each source, row for
row, and each source's activity at 48 kHz. A system's output is a `source_K.txt` for each track, in radians, with
azimuth 0 along +y and "elevation" down from +z. Both become directions in the array's axes.
"""

import re
from datetime import date
from pathlib import Path

import numpy as np

from rtscore.formats.format import Format
from rtscore.formats.listing import LOCATA_TIMES, LOCATA_TRACK
from rtscore.formats.numbers import read_numbers
from rtscore.formats.source import Source
from rtscore.formats.spans import to_instants
from rtscore.formats.tables.headers import MILLIMETRES, words_of
from rtscore.formats.tables.spreadsheet import find_header, read_sheet
from rtscore.model.positions import Positions
from rtscore.model.reading import CONVENTION
from rtscore.model.times import Flags, Floats, Integers

_CLOCK = ("year", "month", "day", "hour", "minute", "second")
_ROTATION = tuple(f"rotation_{row}{column}" for row in "123" for column in "123")
_SAMPLE_RATE = 48_000
_RECORDING = re.compile(r".*/(task\d+/recording\d+/[^/]+)/")


def _header(source: Source) -> tuple[int, str] | None:
    """The reader of spreadsheets takes spaces for separators only between headers that it knows."""
    return find_header(source.head, lambda cells: len({*_CLOCK, "timestamps", "azimuth"} & set(map(str.lower, cells))))


def recognises(source: Source) -> bool:
    first = re.findall(r"\w+", source.head.partition("\n")[0].lower())
    is_named = source.path.name == LOCATA_TIMES or LOCATA_TRACK.fullmatch(source.path.name) is not None
    return set(first[: len(_CLOCK)]) == set(_CLOCK) or (is_named and _header(source) is not None)


def _table(source: Source, needed: tuple[str, ...], optional: tuple[str, ...] = ()) -> tuple[Integers, Floats]:
    """Each row's line, and the columns in the order asked for. Those that are optional may be NaN."""
    if (found := _header(source)) is None:
        raise source.error(1, f"no header row was found. Give one with {', '.join(needed)}, between tabs")
    sheet = read_sheet(source, *found)
    # These tables come from MATLAB, where 1.204 is never 1204.
    source.may_group_thousands = False
    cells = {"_".join(words_of(name)): column for name, column in sheet.columns()}
    if missing := [name for name in needed if name not in cells]:
        raise source.error(found[0], f"there is no column {missing[0]}, which LOCATA's tables have. Add it")
    absent = [""] * len(sheet.lines)
    columns = read_numbers(source, sheet.lines, {name: cells[name] for name in needed if name not in optional})
    columns += read_numbers(source, sheet.lines, {name: cells.get(name, absent) for name in optional}, optional=True)
    return np.array(sheet.lines, np.int64), np.array(columns)


def _elapsed(source: Source, lines: Integers, clock: Floats, *, since_1970: bool = False) -> Floats:
    """Seconds since the first row, unless `since_1970`."""
    dates, which = np.unique(np.nan_to_num(clock[:3], nan=1).T, axis=0, return_inverse=True)
    try:
        days = np.array([date(*map(int, each)).toordinal() for each in dates])[which.ravel()]
    except (ValueError, OverflowError):
        raise source.error(int(lines[0]), "year, month and day are not a date here or below. Correct them") from None
    parts = np.vstack([days, clock[3:]])
    start = np.array([[date(1970, 1, 1).toordinal()], [0], [0], [0]]) if since_1970 else parts[:, :1]
    return np.asarray(np.array([86400, 3600, 60, 1]) @ (parts - start))


def _beside(source: Source, pattern: str) -> list[Source]:
    if not (found := sorted(source.path.parent.glob(pattern))):
        raise source.error(None, f"there is no {pattern} beside this. Give a folder of LOCATA that has ground truth")
    return [source.beside(path.name) for path in found]


def _poses(source: Source, names: tuple[str, ...], rows: int) -> Floats:
    lines, columns = _table(source, names, (*names, *_CLOCK))
    if len(lines) != rows:
        raise source.error(None, f"has {len(lines):,} rows, and {LOCATA_TIMES} {rows:,}. Give one for each time")
    poses, clock = columns[: len(names)], columns[len(names) :]
    if (is_earlier := np.diff(_elapsed(source, lines, clock)) < 0).any():
        message = f"this row is earlier than the one above. Keep the rows in the order of {LOCATA_TIMES}"
        raise source.error(int(lines[is_earlier.argmax() + 1]), message)
    if (is_partial := np.isnan(poses[:3]).any(axis=0) & ~np.isnan(poses[:3]).all(axis=0)).any():
        message = "a coordinate is missing. Give them all, or none where tracking is lost"
        raise source.error(int(lines[is_partial.argmax()]), message)
    return poses.T


def _activity(source: Source, seconds: Floats) -> Flags:
    """Each time takes the sample just before it."""
    samples = source.text().split()
    if samples and samples[0][0].isalpha():
        del samples[0]
    if not samples or not set(samples) <= {"0", "1"}:
        raise source.error(None, "this is not voice activity. Give a 0 or a 1 on each line")
    if abs(len(samples) / _SAMPLE_RATE - seconds[-1]) > 1 + seconds[-1] / 10:
        lengths = f"{len(samples) / _SAMPLE_RATE:g} s at 48 kHz, and the recording {seconds[-1]:g} s"
        raise source.error(None, f"this lasts {lengths}. Give a line for each sample of the audio")
    index = (np.ceil((seconds * _SAMPLE_RATE).round(4)) - 1).clip(0, len(samples) - 1).astype(np.int64)
    return np.array([samples[each] == "1" for each in index.tolist()])


def _recording(path: Path) -> dict[str, object]:
    """Outside LOCATA's tree, an id is needed only to keep a folder's tracks together."""
    if found := _RECORDING.match(path.absolute().as_posix()):
        return {"recording": found[1]}
    tracks = sum(LOCATA_TRACK.fullmatch(each.name) is not None for each in path.parent.iterdir())
    return {"recording": path.absolute().parent.name, "has_ids": tracks > 1}


def _reference(source: Source) -> Positions:
    lines, columns = _table(source, (*_CLOCK, "valid_flag"))
    if not len(lines):
        return Positions.build(0)
    seconds, is_valid = _elapsed(source, lines, columns[:6]), columns[6] == 1
    arrays = _beside(source, "position_array_*.txt")
    own = [each for each in arrays if each.stem == f"position_array_{source.path.absolute().parent.name}"] or arrays
    if len(own) > 1:
        raise source.error(None, "there are several arrays beside this. Name the folder for the one to score")
    array, pose = own[0].stem.removeprefix("position_array_"), _poses(own[0], (*"xyz", *_ROTATION), len(lines))
    sources = {each.stem.removeprefix("position_source_"): each for each in _beside(source, "position_source_*.txt")}
    offsets = np.array([_poses(each, (*"xyz",), len(lines)) for each in sources.values()]) - pose[:, :3]
    seen = np.einsum("tji,stj->sti", pose[:, 3:].reshape(-1, 3, 3), offsets) * MILLIMETRES["m"]
    active = np.array([_activity(_beside(source, f"VAD_{array}_{name}.txt")[0], seconds) for name in sources])
    source.left_out("times that are not flagged as valid", int((~is_valid).sum()))

    # A last source, who has no name and no position, stands for nobody.
    row, who = np.nonzero((np.vstack([active, ~active.any(axis=0)]) & is_valid).T)
    x, y, z = np.concatenate([seen, np.full_like(seen[:1], np.nan)])[who, row].T
    return Positions.build(
        len(row),
        time=to_instants(source, lines, seconds)[row],
        speaker=np.array([*sources, ""])[who].tolist(),
        line=lines[row],
        # An active source with no position is lost.
        activity=who < len(sources),
        header_unit=MILLIMETRES["m"],
        epoch=_elapsed(source, lines, columns[:6, :1], since_1970=True)[0],
        **{"x": x, "y": y, "z": z, "from_array": True, **_recording(source.path)},
    )


def _track(source: Source) -> Positions:
    lines, columns = _table(source, ("timestamps", "azimuth"), ("azimuth", "elevation", *_CLOCK))
    seconds, (azimuth, down) = columns[0] * source.seconds_per_unit(1.0), columns[1:3]
    remedy = "Convert them, or name theirs to doa, as in --hyp-convention"
    if (too_large := np.fmax(np.abs(azimuth), np.abs(down)) > 2 * np.pi + 0.01).any():
        message = f"LOCATA's angles are radians, and this is not. {remedy} locata,deg"
        source.defer(CONVENTION, int(lines[too_large.argmax()]), message)
    if (upwards := down < -0.01).any():
        message = f"LOCATA's elevation runs down from +z, 0 to pi. {remedy} locata,elevation"
        source.defer(CONVENTION, int(lines[upwards.argmax()]), message)
    dates = _elapsed(source, lines, columns[3:], since_1970=True)
    if (is_repeat := np.diff(seconds) == 0).any() and not (np.diff(dates) > 0).all():
        message = "this row has the time of the one before, and a track has one direction at a time. Give more decimals"
        raise source.error(int(lines[is_repeat.argmax() + 1]), message)
    across = np.where(np.isnan(down), 1, np.sin(down))
    x, y, z = -np.sin(azimuth) * across, np.cos(azimuth) * across, np.where(np.isnan(azimuth), np.nan, np.cos(down))
    return Positions.build(
        len(lines),
        time=to_instants(source, lines, seconds),
        epoch=dates - seconds,
        azimuth=azimuth,
        elevation=np.where(np.isnan(azimuth), np.nan, down),
        speaker=source.stem,
        line=lines,
        **{"x": x, "y": y, "z": z, "from_array": True, **_recording(source.path)},
    )


def read(source: Source) -> Positions:
    if source.path.name.startswith(("position_", "audio_")):
        raise source.error(None, "this is one of the files of a LOCATA recording. Give its folder")
    is_reference = source.path.name == LOCATA_TIMES or "valid_flag" in source.head.lower()
    return _reference(source) if is_reference else _track(source)


FORMATS = (Format("locata", read, ("ids", "directions"), (), recognises),)
