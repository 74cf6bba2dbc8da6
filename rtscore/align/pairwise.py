"""One reference stream against one hypothesis stream: the textbook table, within a band.

Row j and column i hold the least cost of reaching hypothesis node j and reference node i. Long tables are kept
only at checkpoints and filled again on the way back, so memory stays small at any length.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rtscore.align.comparison import APART, DIFFERENT, FARTHEST, WRONG_SPEAKER, compare, distance
from rtscore.align.graph import BAND, Band, Bands, Costs, Graph, Graphs, Node, Path, are_unconstrained
from rtscore.align.kernels import helper, kernel, large_helper
from rtscore.align.ragged import Ragged
from rtscore.align.reach import REACH, Reach, find_partners, measure, widen
from rtscore.model import limits
from rtscore.model.errors import LimitError
from rtscore.model.times import Flags, Floats, Integers

PAIR, INSERT, DELETE = 0, 1, 2
_CELLS_AT_ONCE = 1 << 23
# A reference this short is quicker to tabulate in full than to find a diagonal for.
_SHORT = 50
# In place of a number of spare diagonals: the band is that of the words' times.
_BY_TIME = -1
# An untimed table that has more cells than this is narrowed to its corridor first.
_WIDE = 1 << 21
# In the costs of a pair, after those by outcome: what each step of nearness in time takes off.
_NEARNESS = 3

# One step of a path: the token that it takes from each side, or -1.
STEP = np.dtype([("reference", np.int32), ("hypothesis", np.int32)], align=True)
Steps = NDArray[np.void]


class Ties(NamedTuple):
    """Which of several equally cheap alignments is taken."""

    # The steps tried first when tracing back from the end. Among alternatives, the first written wins.
    preference: tuple[int, int, int]
    # And then the words nearest in time.
    fewest_substitutions: bool = False
    # sclite sums in single precision, and its rounding of the 0.001 for an `@` decides some ties.
    single_precision: bool = False


TIES = {
    "fewest-substitutions": Ties((PAIR, INSERT, DELETE), fewest_substitutions=True),
    "asclite": Ties((PAIR, INSERT, DELETE)),
    "sclite": Ties((PAIR, INSERT, DELETE), single_precision=True),
    "meeteval": Ties((INSERT, DELETE, PAIR)),
}


class Table(NamedTuple):
    """What the kernels work on. There is a band for each hypothesis node, and a cell outside it costs infinity."""

    reference: Graph
    hypothesis: Graph
    bands: Bands
    cells: Floats
    pair_costs: Floats
    ties: Ties


@helper
def _cell(cells: Floats, band: Band, i: int) -> float:
    # An unsigned index spares the test for a negative one.
    return cells[np.uint64(band.offset + i)] if band.lowest <= i <= band.highest else np.inf


@helper
def _plus(cost: float, more: float, single_precision: bool) -> float:
    return np.float64(np.float32(cost) + np.float32(more)) if single_precision else cost + more


@helper
def _pair_cost(ours: Node, theirs: Node, pair_costs: Floats) -> float:
    outcome = compare(ours, theirs)
    if outcome == APART:
        return np.inf
    # Each word of a shortcut can be the wrong speaker's.
    cost = pair_costs[outcome] * max(ours.span, 1) if outcome == WRONG_SPEAKER else pair_costs[outcome]
    return float(cost - pair_costs[_NEARNESS] * (FARTHEST - distance(ours, theirs)) if pair_costs[_NEARNESS] else cost)


@kernel
def fill(table: Table, first: int, last: int) -> None:
    """Fill rows `first` to `last`, given those before. A cell is the least cost of any path to it within the bands."""
    cells, single = table.cells, table.ties.single_precision
    for j in range(first, last + 1):
        theirs, row = table.hypothesis[j], table.bands[j]
        above = table.bands[max(theirs.prev, 0)]
        # Along a chain, the cells to the left of this one and of the one above are still at hand.
        cost, upper = np.inf, _cell(cells, above, row.lowest - 1)
        for i in range(row.lowest, row.highest + 1):
            ours, left, diagonal, upper = table.reference[np.uint64(i)], cost, upper, _cell(cells, above, i)
            if ours.prev != i - 1:
                left, diagonal = _cell(cells, row, ours.prev), _cell(cells, above, ours.prev)
            # At the band's edge a join's branches lie outside, and it is reached from above.
            if ours.other >= 0 and i > row.lowest:
                cost = min(left, _cell(cells, row, ours.other))
            elif theirs.other >= 0 and i <= above.highest:
                cost = min(upper, _cell(cells, table.bands[theirs.other], i))
            elif j > 0 and theirs.other < 0:
                paired = _plus(diagonal, _pair_cost(ours, theirs, table.pair_costs), single)
                cost = min(min(_plus(upper, theirs.skip, single), paired), _plus(left, ours.skip, single))
            else:
                cost = 0.0 if i == j == 0 else _plus(left, ours.skip, single)
            cells[np.uint64(row.offset + i)] = cost


@kernel
def trace(table: Table, first: int, j: int, i: int, steps: Steps, at: int) -> tuple[int, int]:
    """Walk back from (j, i) to row `first`, or to the very start, by steps that account exactly for each cell's cost.

    Steps are written backwards, from just before `steps[at]`. Gives the column reached and the index of the earliest.
    """
    cells, bands = table.cells, table.bands
    while j > first or (j == 0 and i > 0):
        ours, theirs, cost = table.reference[i], table.hypothesis[j], _cell(cells, bands[j], i)
        if ours.other >= 0 and i > bands[j].lowest:
            i = ours.prev if _cell(cells, bands[j], ours.prev) == cost else ours.other
            continue
        if theirs.other >= 0 and i <= bands[theirs.prev].highest:
            j = theirs.prev if _cell(cells, bands[theirs.prev], i) == cost else theirs.other
            continue
        for step in table.ties.preference:
            if step == PAIR:
                row, column, more = theirs.prev, ours.prev, _pair_cost(ours, theirs, table.pair_costs)
            elif step == INSERT:
                row, column, more = theirs.prev, i, theirs.skip
            else:
                row, column, more = j, ours.prev, ours.skip
            if row < 0 or column < 0:
                continue
            if _plus(_cell(cells, bands[row], column), more, table.ties.single_precision) == cost:
                at -= 1
                steps[at].reference = -1 if step == INSERT else ours.token
                steps[at].hypothesis = -1 if step == DELETE else theirs.token
                j, i = row, column
                break
    return i, at


def pair_costs_of(costs: Costs, ties: Ties, nodes: int) -> Floats:
    """Ties are settled by fractions of a cost: too small to add up to one, and large enough to be summed exactly."""
    pair_costs = np.array([0, costs.speaker, costs.substitution, 0], np.float64)
    if ties.fewest_substitutions:
        bits = (costs.substitution * nodes).bit_length()
        pair_costs[WRONG_SPEAKER] += 2.0 ** (-bits - 3)
        pair_costs[DIFFERENT] += 2.0 ** (-bits - 2)
        pair_costs[_NEARNESS] = 2.0 ** (bits - 53)
    return pair_costs


def _only_words_matter(references: Graphs, hypotheses: Graphs, rows: Integers, columns: Integers) -> Flags:
    """For each pair of them, whether neither times nor speakers do."""
    is_free = are_unconstrained(hypotheses)[columns]
    for graphs, chosen in ((references, rows), (hypotheses, columns)) if is_free.any() else ():
        is_free &= graphs.counts(graphs.values["speaker"] != 0)[chosen] == 0
    return is_free


def _loose_nodes(graphs: Graphs) -> Integers:
    """How many of each one's nodes can be passed for less than a skip: optional words and those of alternatives."""
    nodes = graphs.values
    return graphs.counts(~nodes["spine"] | nodes["optional"] | (nodes["word"] < 0)) - 1


def spare_diagonals(
    references: Graphs, hypotheses: Graphs, rows: Integers, columns: Integers, costs: Costs
) -> Integers:
    """How far each pair's best path can stray. A step off the diagonal costs a skip, and so does the way back."""
    from rapidfuzz.distance import Levenshtein

    spare, is_long = np.full(len(rows), _BY_TIME), references.sizes[rows] > _SHORT
    if not is_long.any() or not (chosen := is_long & _only_words_matter(references, hypotheses, rows, columns)).any():
        return spare
    rows, columns = rows[chosen], columns[chosen]
    loose = _loose_nodes(references)[rows] + _loose_nodes(hypotheses)[columns]
    errors = loose + [
        Levenshtein.distance(references[row]["word"].tolist(), hypotheses[column]["word"].tolist())
        for row, column in zip(rows.tolist(), columns.tolist(), strict=True)
    ]
    excess = np.abs(references.sizes[rows] - hypotheses.sizes[columns])
    spare[chosen] = (errors * costs.substitution // costs.skip + loose - excess) // 2 + 1
    return spare


@large_helper
def _join_rows(hypothesis: Graph, columns: int, bands: Bands) -> None:
    """Rows run on to where the next begins, and the branches of an alternation share their columns."""
    rows, has_alternatives = len(hypothesis), False
    for j in range(rows):
        bands[j].highest = bands[j + 1].highest if j + 1 < rows else columns - 1
        has_alternatives |= not hypothesis[j].spine
    spine = 0
    for j in range(1, rows if has_alternatives else 0):
        if hypothesis[j].spine:
            for row in range(spine, j):
                bands[row].lowest, bands[row].highest = bands[spine].lowest, bands[j].highest
            spine = j


@kernel
def lay_rows(reference: Graph, hypothesis: Graph, spare: int, reach: Reach, bands: Bands) -> None:
    """The columns that each row needs. Offsets are left to whoever lays out the cells."""
    measure(reference, reach)
    if spare == _BY_TIME:
        find_partners(reach, hypothesis, bands)
        widen(reach, bands)
    else:
        excess = len(reference) - len(hypothesis)
        for j in range(len(hypothesis)):
            bands[j].lowest = reach[max(j + min(excess, 0) - spare, 0)].spine_before
            bands[j].highest = reach[min(j + max(excess, 0) + spare, len(reference) - 1)].spine_after
    _join_rows(hypothesis, len(reference), bands)


def _row_ends(bands: Bands) -> Integers:
    return np.asarray((bands["highest"] - bands["lowest"] + 1).cumsum(dtype=np.int64))


class _Checkpoint(NamedTuple):
    row: int
    # None for row 0, which needs nothing before it.
    cells: Floats | None


class PairTable:
    """The table of one reference and one hypothesis. `cost` is that of their best alignment."""

    def __init__(self, reference: Graph, hypothesis: Graph, costs: Costs, ties: Ties, spare: int | None = None) -> None:
        """`spare` is what `spare_diagonals` gives, if that is known."""
        self.reference, self.hypothesis, self.ties = reference, hypothesis, ties
        self.pair_costs = pair_costs_of(costs, ties, len(reference) + len(hypothesis))
        pair = Ragged.of([reference]), Ragged.of([hypothesis]), np.zeros(1, np.int64), np.zeros(1, np.int64)
        self.bands = np.empty(len(hypothesis), BAND)
        spare = spare_diagonals(*pair, costs).item() if spare is None else spare
        lay_rows(reference, hypothesis, spare, np.empty(len(reference), REACH), self.bands)
        self.row_ends = _row_ends(self.bands)
        if self.row_ends[-1] > 50 * limits.ALIGNMENT_CELLS:
            raise LimitError(
                f"aligning these would take more than the limit of {50 * limits.ALIGNMENT_CELLS:,} steps. "
                + limits.ALIGN_LESS
            )
        if self.row_ends[-1] > _WIDE and _only_words_matter(*pair).item():
            self._narrow(costs)

        self.checkpoints = [_Checkpoint(0, None)]
        while (last := self._fill_from(self.checkpoints[-1])) < len(hypothesis) - 1:
            self.checkpoints.append(_Checkpoint(last, self._row(last).copy()))
        self.cost = round(self._row(last)[-1])

    def _narrow(self, costs: Costs) -> None:
        from rtscore.align.corridor import corridor

        if columns := corridor(self.reference, self.hypothesis, costs):
            self.bands["lowest"], self.bands["highest"] = columns
            self.row_ends = _row_ends(self.bands)

    def _row(self, j: int) -> Floats:
        lowest, highest, offset = self.bands[j].item()
        return self.table.cells[offset + lowest : offset + highest + 1]

    def _fill_from(self, checkpoint: _Checkpoint) -> int:
        """Fill as many rows as fit at once, ending on the spine, and give the last."""
        first = checkpoint.row
        before = int(self.row_ends[first - 1]) if first else 0
        last = min(max(int(self.row_ends.searchsorted(before + _CELLS_AT_ONCE)), first + 1), len(self.row_ends) - 1)
        last += int(self.hypothesis["spine"][last:].argmax())
        size = self.row_ends[last] - before
        if size > limits.ALIGNMENT_CELLS // 2:
            raise LimitError(
                f"aligning one set of alternatives would pass the limit of {limits.ALIGNMENT_CELLS // 2:,} cells. "
                "Write it as several shorter sets"
            )
        rows = slice(first, last + 1)
        self.bands["offset"][rows] = self.row_ends[rows] - before - self.bands["highest"][rows] - 1
        self.table = Table(self.reference, self.hypothesis, self.bands, np.empty(size), self.pair_costs, self.ties)
        if checkpoint.cells is None:
            fill(self.table, first, last)
        else:
            self._row(first)[:] = checkpoint.cells
            fill(self.table, first + 1, last)
        return last

    def path(self) -> Path:
        steps = np.empty(len(self.reference) + len(self.hypothesis), STEP)
        j, i, at = len(self.hypothesis) - 1, len(self.reference) - 1, len(steps)
        for checkpoint in reversed(self.checkpoints):
            if len(self.checkpoints) > 1:
                self._fill_from(checkpoint)
            i, at = trace(self.table, checkpoint.row, j, i, steps, at)
            j = checkpoint.row
        return Path(steps["reference"][at:], steps["hypothesis"][at:])
