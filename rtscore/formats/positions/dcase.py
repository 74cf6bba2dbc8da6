"""DCASE SELD rows: `frame,class[,source]`, then `azimuth[,elevation]` or `x,y,z`, then perhaps a distance."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from rtscore.formats.format import Format
from rtscore.formats.numbers import is_number, parse_number, read_numbers
from rtscore.formats.source import Source
from rtscore.formats.tables.headers import DEGREES_IN, MILLIMETRES_IN, words_of
from rtscore.formats.tables.spreadsheet import FENCE
from rtscore.model.errors import first_few, quoted
from rtscore.model.positions import Events
from rtscore.model.times import Floats

Columns = dict[str, Floats]

# What follows frame and class in a row without a header, by the row's width and the layout's name.
_LAYOUTS = {
    4: {"seld-polar": "azimuth elevation"},
    5: {
        "seld-source": "source azimuth elevation",
        "seld-distance": "azimuth elevation distance",
        "seld-cartesian": "x y z",
    },
    6: {
        "seld-polar": "source azimuth elevation distance",
        "seld-cartesian": "source x y z",
        "seld-stereo": "source azimuth distance onscreen",
    },
    7: {"seld-cartesian": "source x y z distance"},
}
_HEADERS = {
    "frame": "frame frames frameindex frameidx",
    "class": "class classindex classidx classid event",
    "source": "source track instance src sourceid",
    "azimuth": "azimuth az azi azim",
    "elevation": "elevation el ele elev",
    "distance": "distance dist range",
    "onscreen": "onscreen",
    **{axis: axis for axis in "xyz"},
}
_MEANINGS = {header: meaning for meaning, headers in _HEADERS.items() for header in headers.split()}
_ANGLES = ("azimuth", "elevation")
# A vector that a network gives out is not quite of length 1.
_LONGEST_VECTOR = 2


def _cells(line: str) -> list[str]:
    separator = next((each for each in ";\t" if each in line), ",")
    return [cell.strip().strip('"') for cell in line.strip().rstrip(separator).split(separator)]


def _is_row(cells: list[str]) -> bool:
    return len(cells) in _LAYOUTS and all(map(is_number, cells))


def _meaning(header: str) -> str | None:
    words = words_of(header)
    return _MEANINGS.get("".join(words)) or (_MEANINGS.get(words[0]) if words else None)


def _is_header(cells: list[str]) -> bool:
    if len(cells) < 3:
        return False
    meanings = set(map(_meaning, cells))
    return {"frame", "class"} <= meanings and ("azimuth" in meanings or {"x", "y", "z"} <= meanings)


def _head_rows(source: Source) -> list[list[str]]:
    return [_cells(line) for line in source.head.split("\n", 30)[:30] if line.strip() and line[0] != "#"]


def recognises(source: Source) -> bool:
    rows = _head_rows(source)
    if rows and _is_header(rows[0]):
        return all(map(_is_row, rows[1:])) and all(len(words_of(cell)) <= 3 for cell in rows[0])
    # Commas in 1,000,000,000 and in "1, 2, 3, 4" part no cells.
    is_written_out = re.search(r", |,0\d", source.head) is not None
    return len(rows) > 2 and not is_written_out and all(_is_row(row) and len(row) == len(rows[0]) for row in rows)


def resembles(source: Source) -> bool:
    rows = _head_rows(source)
    first = next((index for index, cells in enumerate(rows) if _is_row(cells)), len(rows))
    if any(map(_is_header, rows[:first])):
        return True
    titles = " ".join(cell for cells in rows[:first] for cell in cells).lower()
    if 2 * sum(map(_is_row, rows)) < max(len(rows), 1) or re.search(r"\b(time|start|onset)", titles):
        return False
    return all(":" not in cell and parse_number(cell) % 1 == 0 for cell in rows[first][:2])


def _is_whole(*columns: Floats) -> bool:
    return not any((column % 1).any() for column in columns)


def _could_be(columns: Columns) -> bool:
    """Whether values could be what a layout takes them for."""
    source, elevation, distance, onscreen = (
        columns.get(each) for each in ("source", "elevation", "distance", "onscreen")
    )
    if source is not None and not (_is_whole(source) and source.min() >= 0):
        return False
    if "x" in columns:
        lengths = np.linalg.norm([np.clip(columns[axis], -1e100, 1e100) for axis in "xyz"], axis=0)
        is_whole = _is_whole(*(columns[axis] for axis in "xyz"))
        return bool((lengths == 1).all() if is_whole else lengths.max() <= _LONGEST_VECTOR)
    if onscreen is not None and not (np.isin(onscreen, (0, 1)).all() and columns["distance"].min() > 0):
        return False
    in_range = np.abs(columns["azimuth"]).max() <= 360 and (elevation is None or np.abs(elevation).max() <= 90)
    return bool(in_range and (distance is None or distance.min() >= 0))


def _is_far_fetched(name: str, columns: Columns) -> bool:
    """Whether a layout that the values allow should still give way to another."""
    if "x" in columns:
        return False
    angles = [columns[each] for each in _ANGLES if each in columns]
    if not _is_whole(*angles) and max(np.abs(each).max() for each in angles) <= _LONGEST_VECTOR:
        return True
    if name == "seld-stereo":
        return not columns["onscreen"].any()
    if name == "seld-distance":
        # Small whole azimuths are the source numbers of DCASE's own references.
        azimuth = columns["azimuth"]
        is_whole = _is_whole(*angles, columns["distance"])
        return not azimuth.any() or bool(is_whole and azimuth.min() >= 0 and azimuth.max() < 10)
    return False


def _by_layout(source: Source, values: Sequence[Floats], named: str | None) -> Columns:
    layouts = {
        name: dict(zip(("frame", "class", *after.split()), values, strict=True))
        for name, after in _LAYOUTS[len(values)].items()
    }
    if named == "seld-polar" and len(values) == 5:
        del layouts["seld-cartesian"]
    elif named:
        if named not in layouts:
            raise source.error(None, f"{len(values)} columns do not fit {named}. Name {' or '.join(layouts)}")
        return layouts[named]
    possible = {name: columns for name, columns in layouts.items() if _could_be(columns)}
    likely = {name: columns for name, columns in possible.items() if not _is_far_fetched(name, columns)}
    if len(candidates := likely or possible or layouts) > 1:
        choices = ", or ".join(f"{name} for {', '.join(list(each)[2:])}" for name, each in candidates.items())
        remedy = f"Add a header, or name the layout with {source.option('format')}: {choices}"
        raise source.error(None, f"the columns after frame and class could be read in several ways. {remedy}")
    (columns,) = candidates.values()
    source.note(f"the columns were taken for {', '.join(columns)}")
    return columns


def _unit(source: Source, header: str, meaning: str) -> float | None:
    """In degrees or metres, if the header names one."""
    words = [word for word in words_of(header.replace("°", " deg"))[1:] if word not in ("in", "angle")]
    if not words or meaning not in (*_ANGLES, "distance"):
        return None
    if meaning in _ANGLES and words[-1] in DEGREES_IN:
        return DEGREES_IN[words[-1]]
    if meaning == "distance" and words[-1] in MILLIMETRES_IN:
        return MILLIMETRES_IN[words[-1]] / 1000
    raise source.error(None, f"the unit of {quoted(header)} is not known. Use deg or rad, and m, cm or mm")


def _numbers(source: Source, lines: list[int], cells: Mapping[str, Sequence[str]]) -> list[Floats]:
    return [np.nan_to_num(column) for column in read_numbers(source, lines, cells)]


def _by_header(source: Source, header: list[str], lines: list[int], rows: list[list[str]]) -> tuple[Columns, set[str]]:
    """The columns in degrees and metres, and those whose unit is named."""
    if len(header) != len(rows[0]):
        raise source.error(lines[0], f"this row has {len(rows[0])} cells and the header {len(header)}. Make them agree")
    meanings = list(map(_meaning, header))
    if len(set(filter(None, meanings))) < len(list(filter(None, meanings))):
        raise source.error(None, "two columns have headers that mean the same. Rename or remove one")
    if unknown := [cell for cell, meaning in zip(header, meanings, strict=True) if not meaning]:
        if "elevation" not in meanings and "z" not in meanings:
            remedy = "Head a vertical angle elevation, measured up from the horizontal, and remove other columns"
            raise source.error(None, f"the columns {first_few(unknown)} are not known, and none is elevation. {remedy}")
        source.note(f"the columns {first_few(unknown)} were not read")
    places = {meaning: place for place, meaning in enumerate(meanings) if meaning}
    values = _numbers(source, lines, {meaning: [row[place] for row in rows] for meaning, place in places.items()})
    units = {meaning: unit for meaning, place in places.items() if (unit := _unit(source, header[place], meaning))}
    if angle_unit := units.get("azimuth", units.get("elevation")):
        units = dict.fromkeys(_ANGLES, angle_unit) | units
    return {meaning: column * units.get(meaning, 1) for meaning, column in zip(places, values, strict=True)}, set(units)


def _refuse_radians(source: Source, columns: Columns) -> None:
    azimuth, elevation = np.abs(columns["azimuth"]), np.abs(columns.get("elevation", 0))
    if 1.5 < azimuth.max() <= 2 * math.pi and elevation.max() <= math.pi / 2 and len(set(azimuth % 1)) >= 10:
        remedy = "Add a header that names their unit, as in frame,class,azimuth (rad),elevation (rad), or with (deg)"
        raise source.error(None, f"these angles are as small as radians are. {remedy}")


def _rows(source: Source) -> tuple[list[str], list[int], list[list[str]]]:
    """The header, if there is one, and the rows with their lines."""
    header: list[str] = []
    lines: list[int] = []
    rows: list[list[str]] = []
    for number, line in source.lines():
        if not any(cells := _cells(line)) or cells == header:
            continue
        if not rows and _is_header(cells):
            header = cells
        elif cells[0].startswith(("#", FENCE)) and not (cells[0][1:2].isalpha() and _is_row(["0", *cells[1:]])):
            source.left_out("comments")
        elif not rows and sum(map(is_number, cells)) < 3:
            if any(word in DEGREES_IN for cell in cells for word in words_of(cell)[1:]) and len(cells) > 3:
                source.problem(number, "this header is not known. Use frame, class, azimuth and elevation")
            source.left_out("title rows")
        elif len(cells) == len(rows[0]) if rows else len(cells) in _LAYOUTS or len(cells) == len(header):
            lines.append(number)
            rows.append(cells)
        else:
            source.problem(number, f"this row has {len(cells)} cells. Give every row the same layout of 4 to 7")
    return header, lines, rows


def _directions(columns: Columns) -> Floats:
    if "azimuth" not in columns:
        return np.array([columns[axis] for axis in "xyz"])
    azimuth = np.radians(columns["azimuth"])
    elevation = np.radians(columns.get("elevation", np.zeros(len(azimuth))))
    return np.array([np.cos(azimuth) * np.cos(elevation), np.sin(azimuth) * np.cos(elevation), np.sin(elevation)])


def read(source: Source, layout: str | None = None) -> Events:
    header, lines, rows = _rows(source)
    if not rows:
        return Events.build(0)
    if header:
        columns, stated = _by_header(source, header, lines, rows)
    else:
        cells = {f"value in column {index}": column for index, column in enumerate(zip(*rows, strict=True), 1)}
        columns, stated = _by_layout(source, _numbers(source, lines, cells), layout), set()
    if "azimuth" in columns and "azimuth" not in stated:
        _refuse_radians(source, columns)
    if "azimuth" in columns and "elevation" not in columns:
        source.note("there are no elevations, so all directions are level")

    towards = _directions(columns)
    length = np.linalg.norm(np.clip(towards, -1e100, 1e100), axis=0)
    indices = np.array([columns["frame"], columns["class"]])
    is_no_index = ((indices < 0) | (indices > 1e12) | (indices % 1 != 0)).any(axis=0)
    is_too_steep = np.abs(columns.get("elevation", length * 0)).round(2) > 90
    faults = {
        "frame and class are whole numbers from 0. Correct them": is_no_index,
        "this vector has no direction. Remove the row": length == 0,
        "an elevation lies from -90 to 90 degrees. Add a header that says what the columns are": is_too_steep,
        "onscreen is 0 or 1. Correct it": ~np.isin(columns.get("onscreen", length * 0), (0, 1)),
    }
    for message, bad in faults.items():
        for row in np.flatnonzero(bad).tolist():
            source.problem(lines[row], message)
    x, y, z = towards / np.where(length == 0, 1, length)
    frame, sound_class = np.clip(indices, 0, 1e12)
    return Events.build(
        len(rows),
        recording=source.stem,
        has_ids=False,
        line=lines,
        frame=frame,
        sound_class=sound_class,
        x=x,
        y=y,
        z=z,
        distance=columns.get("distance", np.nan),
        in_metres="distance" in stated,
        onscreen=columns.get("onscreen", np.nan),
    )


_NAMES = dict.fromkeys(name for layouts in _LAYOUTS.values() for name in layouts)
FORMATS = (
    Format("seld", read, ("events",), (), recognises, resembles),
    *(Format(name, partial(read, layout=name), ("events",)) for name in _NAMES),
)
