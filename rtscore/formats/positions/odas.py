"""ODAS's output: one JSON object for each hop, with `timeStamp` and a fixed number of slots in `src`.

A tracked slot has `id`, a unit vector and `activity`, and id 0 is an empty slot. An untracked one has a vector and `E`.
"""

from collections.abc import Sequence

from rtscore.formats.recognisers.json_text import Json, Record, as_records
from rtscore.formats.source import Origin
from rtscore.formats.tables.columns import to_positions
from rtscore.model.positions import Positions

_COLUMNS = ("time", "speaker", "x", "y", "z", "activity")


def is_hop(record: Record) -> bool:
    return "timeStamp" in record and "src" in record


def read(origin: Origin, lines: Sequence[int], records: Sequence[Record]) -> Positions:
    origin.format = "odas"
    if origin.time_unit is None:
        raise origin.error(
            None,
            "ODAS's timeStamp counts hops, whose length is only in its configuration. Name their rate, fS / hopSize: "
            f"for 16000 / 128, {origin.option('time-unit')} 125Hz",
        )
    places, has_energies = [], False
    rows: list[tuple[Json, ...]] = []
    for line, record in zip(lines, records, strict=True):
        slots = as_records(record.get("src"))
        if slots is None or not is_hop(record) or not all(slot.keys() >= set("xyz") for slot in slots):
            origin.problem(line, 'this is not a hop of ODAS. Give "timeStamp", and x, y and z in each slot of "src"')
            continue
        has_energies |= any("E" in slot for slot in slots)
        found: list[tuple[Json, ...]] = [
            (slot.get("id"), slot["x"], slot["y"], slot["z"], slot.get("activity", slot.get("E")))
            for slot in slots
            if slot.get("id") != 0
        ]
        rows += [(record["timeStamp"], *each) for each in found or [(None,) * 5]]
        places += [line] * max(len(found), 1)
    table = to_positions(origin, places, {name: [row[at] for row in rows] for at, name in enumerate(_COLUMNS)})
    warnings = []
    if has_energies:
        warnings.append(f"{origin.name}: these are untracked sources, so --min-activity is a limit on their energy E")
    return table.as_directions().changed(warnings=tuple(warnings))
