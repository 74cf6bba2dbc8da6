"""Language detection files.

KEY: `segment language [duration]`. TRIALS: `target segment T|F score`, or NIST's `test target condition segment T|F
score`. Commas or semicolons may stand for the spaces.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from rtscore.formats.nist.fields import SHIFTED, Records, read_records
from rtscore.formats.numbers import read_numbers
from rtscore.formats.source import Source
from rtscore.model.errors import quoted
from rtscore.model.labels import Labels
from rtscore.model.table import Table, column
from rtscore.model.times import Flags, Floats

_DECISIONS = {"t": 1, "true": 1, "f": 0, "false": 0}


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Key(Table):
    """A segment is a `recording`."""

    language: Labels = column(Labels, "")
    duration: Labels = column(Labels, "")


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Trials(Table):
    target: Labels = column(Labels, "")
    # NIST's "closed-set" or "open-set", in lower case. Empty in the short layout.
    condition: Labels = column(Labels, "")
    accepted: Flags = column(bool, False)
    score: Floats = column(np.float64, 0.0)


def _records(source: Source, fewest: int, most: int, is_header: frozenset[str]) -> Iterator[Records]:
    """Without a header and whatever stands above it."""
    last = source.head.rstrip().split("\n")[-2:][0]
    separator = next((each for each in ";," if each in last and len(last.replace(each + " ", each).split()) == 1), None)
    for index, records in enumerate(read_records(source, fewest, most, separator=separator)):
        first_rows = list(zip(*(each[:30] for each in records.columns), strict=True)) if index == 0 else []
        headers = [
            row
            for row, cells in enumerate(first_rows)
            if is_header <= {cell.lower().partition("_")[0] for cell in cells}
        ]
        yield records.keep(np.arange(len(records)) > headers[0]) if headers else records


def _key_batch(records: Records) -> Key:
    records = records.with_widths(2, 3, "a key, which has segment, language and perhaps duration")
    given = Labels.of(records[2]).lookup(lambda text: text.lower().removesuffix("s"), object).tolist()
    (seconds,) = read_numbers(records.source, records.lines, {"duration": given}, optional=True, hint=SHIFTED)
    duration = ["" if each != each else f"{each:g}" for each in seconds.tolist()]
    return Key.build(
        len(records),
        recording=records[0],
        language=Labels.of(records[1]).renamed(str.lower),
        duration=duration,
        line=records.lines,
    )


def read_key(source: Source) -> Key:
    return replace(
        Key.join(map(_key_batch, _records(source, 2, 3, frozenset({"segment", "language"})))), origin=source.name
    )


def _trial_batch(records: Records) -> Trials:
    records = records.with_widths(4, 6, "a trial, which has target, segment, T or F, and score")
    width = 6 if len(records) and records.widths[0] == 6 else 4
    records = records.with_widths(width, width, f"trials of {width} fields")
    decision = Labels.of(records[width - 2]).lookup(lambda text: _DECISIONS.get(text.lower(), -1), np.int8)
    records.report(
        decision < 0, lambda row: f"the decision is T or F, not {quoted(records[width - 2][row])}. {SHIFTED}"
    )
    (score,) = read_numbers(records.source, records.lines, {"score": records[width - 1]})
    return Trials.build(
        len(records),
        recording=records[width - 3],
        target=Labels.of(records[1 if width == 6 else 0]).renamed(str.lower),
        condition=Labels.of(records[2]).renamed(str.lower) if width == 6 else "",
        accepted=decision == 1,
        score=score,
        line=records.lines,
    )


def read_trials(source: Source) -> Trials:
    return replace(
        Trials.join(map(_trial_batch, _records(source, 4, 6, frozenset({"target", "score"})))), origin=source.name
    )
