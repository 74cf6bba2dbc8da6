"""TUM trajectories: `time tx ty tz qx qy qz qw`, in seconds and metres, for one body.

A pose with no position is lost tracking, and not silence.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from rtscore.formats.format import Format
from rtscore.formats.nist.fields import COMMENT_MARKS, sample_rows
from rtscore.formats.numbers import MISSING, Cells, Lines, is_number, parse_number
from rtscore.formats.positions.long_tracks import long_blocks, plain_columns
from rtscore.formats.source import Origin, Source
from rtscore.formats.tables.columns import to_positions, unread_turning
from rtscore.formats.tables.headers import (
    MILLIMETRES,
    Header,
    known_headers,
    may_be_of_quaternion,
    meaning_of,
    names_in,
)
from rtscore.model.labels import Labels
from rtscore.model.positions import QUATERNION, Positions
from rtscore.model.reading import METRES_ASSUMED, ORIENTATION, QW_ASSUMED_LAST

COLUMNS = ("time", "x", "y", "z", *QUATERNION)
_USUAL = tuple(Header(name, 0, 0) for name in COLUMNS)


def _is_pose(row: list[str]) -> bool:
    if len(row) != len(COLUMNS) or not is_number(row[0]):
        return False
    if all(cell.lower() in MISSING for cell in row[1:4]):
        return True
    return all(map(is_number, row)) and abs(sum(parse_number(cell) ** 2 for cell in row[4:]) - 1) < 0.05


def recognises(source: Source) -> bool:
    """Rows that end in a unit quaternion."""
    rows = sample_rows(source.head, 100)
    return len(rows) > 1 and all(map(_is_pose, rows))


def _headers(source: Source) -> Sequence[Header]:
    """TUM's own, unless a header or a comment gives those columns another order or unit."""
    found: Sequence[Header] = _USUAL
    for line in source.head.split("\n", 30)[:30]:
        names = names_in(line)
        named = list(filter(None, map(meaning_of, names)))
        if sorted(each.meaning for each in named) == sorted(COLUMNS):
            return named
        if tuple(each.meaning for each in named[:4]) == COLUMNS[:4]:
            found = (*named[:4], *found[4:])
        if len(names) >= len(COLUMNS) and all(map(may_be_of_quaternion, names[-4:])):
            # In a pose, rx or rot_w can only be a part of the quaternion, and its last letter says which.
            last = [each for each in (meaning_of(f"q{name[-1]}") for name in names[-4:]) if each]
            if sorted(each.meaning for each in last) == sorted(QUATERNION):
                found = (*found[:4], *last)
            else:
                source.faults[ORIENTATION] = unread_turning(source, names[-4:])
    return found


def to_poses(origin: Origin, lines: Lines, columns: list[Cells], headers: Sequence[Header] = _USUAL) -> Positions:
    units = {each.meaning: each.unit for each in headers if each.unit}
    assumed = [QW_ASSUMED_LAST] if headers[-1] is _USUAL[-1] else []
    if units.keys().isdisjoint("xyz"):
        units["x"] = MILLIMETRES["m"]
        assumed.append(METRES_ASSUMED)
    if origin.role == "input":
        for each in assumed:
            origin.note(each)
    rows = to_positions(origin, lines, dict(zip((each.meaning for each in headers), columns, strict=True)), units)
    if ORIENTATION in origin.faults:
        return rows.as_poses(is_turned=True)
    return rows if rows.gives("qw") else rows.as_poses(is_turned=False)


def _block(source: Source, first: int, block: str) -> Positions:
    headers = _headers(source)
    if columns := plain_columns(block, " ", [True] * len(COLUMNS)):
        numbers: list[Cells] = [each for each in columns if isinstance(each, np.ndarray)]
        return to_poses(source, np.arange(first, first + len(numbers[0])), numbers, headers)
    lines, rows = [], []
    for number, line in enumerate(block.split("\n"), first):
        if len(row := line.split()) == 1:
            row = row[0].split(",")
        if not row or row[0].startswith(COMMENT_MARKS) or known_headers(row):
            source.left_out("comments", bool(row))
        elif len(row) == len(COLUMNS):
            lines.append(number)
            rows.append(row)
        else:
            source.problem(number, f"this line has {len(row)} fields. Give 8: time tx ty tz qx qy qz qw")
    return to_poses(source, lines, [[row[index] for row in rows] for index in range(len(COLUMNS))], headers)


def read(source: Source, *, is_talker: bool = False) -> Positions:
    """A file is a recording. If it `is_talker`, it is named for that talker, and its folder for the recording."""
    rows = Positions.join(_block(source, first, block) for first, block in long_blocks(source))
    if not is_talker:
        return rows
    recording, speaker = (
        Labels.constant(name, len(rows)) for name in (source.path.absolute().parent.name, source.stem)
    )
    return rows.changed(recording=recording, speaker=speaker, has_ids=True)


FORMATS = (
    Format("tum", read, ("positions", "directions"), (".tum",), recognises),
    Format("tum-talkers", partial(read, is_talker=True), ("ids", "positions", "directions")),
)
