"""Position tracks without a header.

CHIL reference: `time talkers noises id x y z`. CHIL hypothesis: `time x y z`. CLEAR: `time [id x y z]...`.
"""

from rtscore.formats.format import Format
from rtscore.formats.nist.fields import COMMENT_MARKS, mostly, sample_rows
from rtscore.formats.numbers import is_decimal, is_number, parse_number
from rtscore.formats.source import Source
from rtscore.formats.tables.columns import to_positions
from rtscore.model.positions import Positions

_COLUMNS = ("time", "talkers", "noises", "speaker", "x", "y", "z")
_NOBODY = ("", "", "", "")


def _layout(row: list[str]) -> str | None:
    return {4: "time x y z", 7: "time talkers noises id x y z"}.get(
        len(row), "time [id x y z]..." if len(row) % 4 == 1 else None
    )


def _fits(row: list[str]) -> bool:
    if len(row) == 7:
        return is_number(row[0]) and row[1].isdigit() and row[2].isdigit() and (row[1] != "1" or is_number(row[6]))
    coordinates = row[1:] if len(row) == 4 else [value for index, value in enumerate(row) if index % 4 != 1]
    return _layout(row) is not None and is_number(row[0]) and all(map(is_number, coordinates))


def recognises(source: Source) -> bool:
    """Several lines of measurements, at times that go on."""
    rows = sample_rows(source.head, 100)
    if len(rows) < 3 or not all(map(_fits, rows)) or all(len(row) == 1 for row in rows):
        return False
    times = [parse_number(row[0]) for row in rows]
    return times == sorted(times) and 2 * sum(is_decimal(row[0]) for row in rows) >= len(rows)


def resembles(source: Source) -> bool:
    """A bare time fits any layout, so it takes a position too."""
    return mostly(source.head, _fits) and any(len(row) > 1 and _fits(row) for row in sample_rows(source.head, 1000))


def _entries(row: list[str]) -> list[tuple[str, ...]]:
    if len(row) == 4:
        return [(row[0], "", "", "", *row[1:])]
    if len(row) == 7:
        placed = row[1] != "0" and (row[1] == "1" or all(map(is_number, row[4:])))
        return [(*row[:3], *(row[3:] if placed else _NOBODY))]
    return [(row[0], "", "", *row[index : index + 4]) for index in range(1, len(row), 4)] or [
        (row[0], "", "", *_NOBODY)
    ]


def read(source: Source) -> Positions:
    lines, entries = [], []
    layout = None
    for number, line in source.lines():
        if not (row := line.split()) or row[0].startswith(COMMENT_MARKS):
            source.left_out("comments", bool(row))
            continue
        # A bare time means nobody in any layout.
        layout = layout or (_layout(row) if len(row) > 1 else None)
        if len(row) > 1 and (layout is None or _layout(row) != layout):
            wanted = layout or "time x y z, or time talkers noises id x y z, or time [id x y z]..."
            source.problem(number, f"this line's {len(row)} fields do not fit the layout {wanted}. Correct the line")
        elif len(row) == 7 and not (row[1].isdigit() and row[2].isdigit()):
            source.problem(number, "the second and third fields count talkers and noises. Give whole numbers")
        else:
            found = _entries(row)
            entries += found
            lines += [number] * len(found)
    return to_positions(
        source, lines, {name: [entry[index] for entry in entries] for index, name in enumerate(_COLUMNS)}
    )


_CARRIES = ("positions", "directions")
FORMATS = (Format("chil", read, _CARRIES, (), recognises, resembles), Format("clear", read, _CARRIES))
