"""Positions and directions in arrays of numbers, whose columns are told by how many there are."""

import re

import numpy as np

from rtscore.formats.nist.fields import sample_rows
from rtscore.formats.numbers import is_number, parse_number
from rtscore.formats.positions import tum
from rtscore.formats.source import Origin, Source
from rtscore.formats.tables.columns import to_positions
from rtscore.formats.tables.headers import known_headers, meaning_of, names_in
from rtscore.model.arrays import Array
from rtscore.model.facts import Fact
from rtscore.model.positions import Positions
from rtscore.model.reading import ELEVATION_ASSUMED

_POSITIONS = {4: ("time", "x", "y", "z"), 5: ("time", "speaker", "x", "y", "z"), len(tum.COLUMNS): tum.COLUMNS}
_DIRECTIONS = {2: ("time", "azimuth"), 3: ("time", "azimuth", "elevation")}
_FEWEST_ROWS = 10
_LARGEST_ROOM_M = 30
_NAME_THEM = "Name the columns, as in a DataFrame or a dictionary such as {'time': ..., 'azimuth': ...}"
_HEAD_THEM = "Add a header row, such as time,azimuth or time,speaker,azimuth,elevation or time,x,y,z"
TWO_AZIMUTHS = (
    "If the third column is another talker's azimuth, give rows of time and azimuth, one for each talker. If it is "
    "vertical, name the columns, as in {'time': ..., 'azimuth': ..., 'elevation': ...}"
)


def _are_ids(column: Array) -> bool:
    return bool(np.isin(column[~np.isnan(column)], range(20)).all())


def _may_be_other_angles(array: Array) -> bool:
    """Angles with an id or a distance are as wide as other layouts."""
    if len(array) < _FEWEST_ROWS or array.shape[1] not in (3, 4):
        return False
    sizes = np.abs(np.nan_to_num(array[:, 1:])).max(axis=0)
    if array.shape[1] == 3:
        return bool(_are_ids(array[:, 1]) and sizes[0] > 0 and (np.diff(array[:, 0]) == 0).any())
    with_id = _are_ids(array[:, 1]) and _LARGEST_ROOM_M < sizes[1] <= 360 and 0 < sizes[2] <= 90
    with_distance = _LARGEST_ROOM_M < sizes[0] <= 360 and sizes[1] <= 90 and 0 < sizes[2] < _LARGEST_ROOM_M
    return bool(with_id or with_distance)


def refuse_angles_as_turns(origin: Origin, array: Array) -> None:
    """Of rows that end in a start and an end. Times and angles would be turns that lie many deep."""
    if len(array) >= _FEWEST_ROWS and (np.diff(array[:, 0]) > 0).all():
        starts, ends = np.sort(array[:, -2:], axis=0).T
        if np.median(np.arange(len(array)) - np.searchsorted(ends, starts, side="right")) >= 5:
            raise origin.error(None, f"these may be times and angles, and not turns. {_NAME_THEM}")


def refuse_text_without_header(source: Source) -> None:
    """Of a file that should hold positions or directions. Only tracks and poses are known without a header."""
    if source.suffix == ".npz":
        raise source.error(None, "an archive is not read as positions or directions. Save one array with numpy.save")
    lines = [" ".join(row) for row in sample_rows(source.head, 1000)]
    # A comma among other separators is a decimal mark.
    rows = [re.split(r"\s*;\s*|,?\s+" if re.search(r"[;\s]", line) else ",", line) for line in lines]
    if not rows or not all(len(row) == len(rows[0]) > 1 and all(map(is_number, row)) for row in rows):
        return
    has_commas = re.split(r",\s*", lines[0]) == rows[0] and source.suffix != ".tum"
    for number, line in enumerate(source.head.split("\n", 30)[:30], 1):
        names = names_in(line)
        if line.startswith("#") and known_headers(names):
            if has_commas or ";" in lines[0]:
                return
            meanings = tuple(found.meaning if (found := meaning_of(name)) else "" for name in names)
            is_reordered = len(names) == len(rows[0]) == 4 and "time" in meanings and meanings[1:3] != ("x", "y")
            if "azimuth" in meanings or is_reordered:
                raise source.error(number, "this header is not read. Remove the #, and part its names as the rows are")
    if len(rows[0]) < 4 or has_commas or source.suffix == ".csv":
        raise source.error(1, f"no header row says what these {len(rows[0])} columns are. {_HEAD_THEM}")
    if Fact.DIRECTIONS in source.wanted and _may_be_other_angles(
        np.array([list(map(parse_number, row)) for row in rows])
    ):
        raise source.error(1, f"these may be angles with an id or a distance. {_HEAD_THEM}")


def are_wanted(origin: Origin) -> bool:
    return Fact.POSITIONS in origin.wanted or Fact.DIRECTIONS in origin.wanted


def look_like_positions(array: Array) -> bool:
    """Rows of time, x, y and z. No speaker's scores only rise, as times do."""
    if array.ndim != 2 or array.shape[1] != 4 or not len(array) or array.dtype.kind not in "iuf":
        return False
    steps = np.diff(array[:, 0].astype(np.float64))
    if ((array >= 0) & (array <= 1)).all():
        return bool((steps > 0).all())
    return bool(array[0, 0] >= 0 and (steps >= 0).all())


def from_array(origin: Origin, array: Array) -> Positions:
    """For where the metric is known to want them."""
    layouts = (_DIRECTIONS if Fact.DIRECTIONS in origin.wanted else {}) | _POSITIONS
    names = layouts.get(array.shape[1]) if array.ndim == 2 else None
    if names is None:
        choices = "; ".join(", ".join(each) for each in layouts.values())
        raise origin.error(None, f"this array's shape is {array.shape}. Give rows of one of these: {choices}")
    if _may_be_other_angles(array):
        raise origin.error(None, f"these may be angles with an id or a distance. {_NAME_THEM}")
    times = array[:, 0]
    if "speaker" in names:
        ids = np.nan_to_num(array[:, 1])
        # Whole millimetres change from each time to the next.
        moves = (np.diff(ids) != 0) & (np.diff(times) > 0)
        if (ids % 1).any() or (len(np.unique(ids)) > _FEWEST_ROWS and moves.mean() > 0.5 and ids.max() > 100):
            raise origin.error(None, f"the second of five columns numbers the talkers, and this does not. {_NAME_THEM}")
        times = times[array[:, 1] == array[0, 1]]
    if (np.diff(times) < 0).any():
        raise origin.error(None, f"the first column is not times in order. Give rows of {', '.join(names)}")
    if "elevation" in names:
        origin.note(ELEVATION_ASSUMED)
        if (np.isnan(array[:, 1]) != np.isnan(array[:, 2])).any():
            raise origin.error(None, f"some rows have one angle of the two. {TWO_AZIMUTHS}")
    lines = np.arange(1, len(array) + 1)
    if names is tum.COLUMNS:
        return tum.to_poses(origin, lines, list(array.T))
    columns = {
        name: column.tolist() if name == "speaker" else column for name, column in zip(names, array.T, strict=True)
    }
    return to_positions(origin, lines, columns)
