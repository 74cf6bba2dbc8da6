"""Many recordings as one, so that a single sweep scores them all.

They are laid one after another on one clock, too far apart for a collar to reach, and share no speakers.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rtscore.metrics.diarization.options import TurnRules
from rtscore.metrics.diarization.regions import ONE_RECORDING, UNMOVED
from rtscore.metrics.diarization.sweep import Sweep
from rtscore.model.arrays import run_starts
from rtscore.model.pairing import Pair, Pairing, extents_of
from rtscore.model.runs import Spans
from rtscore.model.times import FOREVER, SECOND, UNTIMED, Flags, Integers, Intervals, microseconds
from rtscore.model.transcript import Kind, Transcript

# A batch's columns then stay in the processor's cache.
_ROWS_AT_ONCE = 16384
_LONGEST_CLOCK = FOREVER // 4


class EndToEnd(NamedTuple):
    # Which of the pairing's matches these are, and the time on the common clock from which each has it alone.
    matches: Integers
    begins: Integers
    pair: Pair[Transcript]
    # What was added to each one's times.
    shift: Integers = UNMOVED

    def sweep(self, options: TurnRules) -> Sweep:
        return Sweep(self.pair, options, self.begins, self.shift)


def alone(pairing: Pairing[Transcript], index: int) -> EndToEnd:
    return EndToEnd(np.array([index]), ONE_RECORDING, pairing.pair(index))


def _have(side: Transcript, rows: Spans, kind: Kind) -> Flags:
    return rows.sums(side.kind == kind) > 0


def _manner(pairing: Pairing[Transcript]) -> Integers:
    """A number that differs between matches where a sweep would decide something for its table as a whole.

    That is whether words stand in for turns, and whether the reference says how long it lasts.
    """
    matches = pairing.columns
    manner = np.zeros(len(matches), np.int64)
    for side, rows in ((pairing.reference, matches.reference), (pairing.hypothesis, matches.hypothesis)):
        if {Kind.TURN, Kind.WORD} <= side.kinds:
            manner = 2 * manner + _have(side, rows, Kind.TURN)
    if Kind.EXTENT in pairing.reference.kinds:
        manner = 2 * manner + _have(pairing.reference, matches.reference, Kind.EXTENT)
    return manner


def _moved(side: Transcript, rows: Spans, shift: Integers) -> Transcript:
    are_adjacent = (rows.start[1:] == rows.stop[:-1]).all()
    side = side.take(slice(rows.start[0], rows.stop[-1]) if are_adjacent else rows.rows()[0])
    moves = shift.repeat(rows.lengths)
    if not side.kinds <= {Kind.TURN}:
        moves[side.start == UNTIMED] = 0
    return side.changed(start=side.start + moves, end=side.end + moves)


def placed(pairing: Pairing[Transcript], chosen: Integers, begins: Integers, shift: Integers) -> EndToEnd:
    """Some matches, moved as has been settled."""
    if len(chosen) == 1:
        return alone(pairing, int(chosen[0]))
    matches, region = pairing.columns, None
    if pairing.uem is not None and matches.region is not None:
        parts, owner = matches.region.take(chosen).rows()
        region = Intervals(pairing.uem.start[parts] + shift[owner], pairing.uem.end[parts] + shift[owner]).union()
    reference = _moved(pairing.reference, matches.reference.take(chosen), shift)
    hypothesis = _moved(pairing.hypothesis, matches.hypothesis.take(chosen), shift)
    return EndToEnd(chosen, begins, Pair("", "", reference, hypothesis, region), shift)


def _laid(pairing: Pairing[Transcript], extents: Intervals, chosen: Integers, margin: int) -> Iterator[EndToEnd]:
    earliest = extents.start[chosen] - margin
    lengths = extents.end[chosen] - earliest + 2 * margin
    if len(chosen) > 1 and lengths.sum(dtype=float) > _LONGEST_CLOCK:
        for half in np.array_split(chosen, 2):
            yield from _laid(pairing, extents, half, margin)
    else:
        begins = lengths.cumsum() - lengths
        yield placed(pairing, chosen, begins, begins - earliest)


def laid_end_to_end(pairing: Pairing[Transcript], reach: float, to_explain: bool = False) -> Iterator[EndToEnd]:
    """Every match, in batches, or alone if it is long.

    `reach` is the seconds that a collar or the like may extend beyond a recording.
    """
    if len(pairing.matches) == 1:
        yield alone(pairing, 0)
        return
    matches, extents, manner = pairing.columns, extents_of(pairing), _manner(pairing)
    order = manner.argsort(kind="stable")
    sizes = (matches.reference.lengths + matches.hypothesis.lengths + 1)[order]
    # Explaining takes many more steps than counting, so it pays to take more at once.
    at_once = 4 * _ROWS_AT_ONCE if to_explain else _ROWS_AT_ONCE
    # Moving a long recording would cost more than it saves.
    weights = np.where(sizes > at_once // 4, 2 * at_once, sizes)
    batch = (weights.cumsum() - weights // 2) // at_once + manner[order]
    for chosen in np.split(order, run_starts(batch)[1:]):
        yield from _laid(pairing, extents, chosen, microseconds(reach) + SECOND)
