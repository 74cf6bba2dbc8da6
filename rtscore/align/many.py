"""Many pairs of streams in one call of a kernel.

The recurrence is that of `pairwise.py`. What is saved is the work in Python for each table, which for a sentence takes
far longer than filling it.
"""

from typing import NamedTuple

import numpy as np

from rtscore.align.graph import BAND, Bands, Costs, Graph, Graphs, Path
from rtscore.align.kernels import kernel
from rtscore.align.pairwise import (
    STEP,
    PairTable,
    Steps,
    Table,
    Ties,
    fill,
    lay_rows,
    pair_costs_of,
    spare_diagonals,
    trace,
)
from rtscore.align.ragged import edges_of
from rtscore.align.reach import REACH, Reach
from rtscore.model.times import Floats, Integers

# A larger table is left to a `PairTable`, which keeps it in parts.
_MOST_CELLS = 1 << 18
_LEFT = -1


class _Side(NamedTuple):
    """Where each pair's graph lies among the nodes."""

    nodes: Graph
    first: Integers
    size: Integers


class _Room(NamedTuple):
    """For any one table."""

    reach: Reach
    bands: Bands
    cells: Floats


class _Found(NamedTuple):
    """By pair. One whose table is too large is `_LEFT` in `costs`."""

    costs: Floats
    # Each path is written so that it ends at its `ends`. Without room for steps, none is traced.
    steps: Steps
    starts: Integers
    ends: Integers


@kernel
def _align_each(
    ours: _Side, theirs: _Side, spare: Integers, pair_costs: Floats, ties: Ties, room: _Room, found: _Found
) -> None:
    for pair in range(len(spare)):
        columns, rows = ours.size[pair], theirs.size[pair]
        reference, hypothesis = ours.nodes[ours.first[pair] :][:columns], theirs.nodes[theirs.first[pair] :][:rows]
        bands = room.bands[:rows]
        lay_rows(reference, hypothesis, spare[pair], room.reach[:columns], bands)
        cells = 0
        for band in bands:
            band.offset = cells - band.lowest
            cells += band.highest - band.lowest + 1
        if cells > len(room.cells):
            continue
        table = Table(reference, hypothesis, bands, room.cells, pair_costs[pair], ties)
        fill(table, 0, rows - 1)
        found.costs[pair] = room.cells[cells - 1]
        if len(found.steps):
            _, found.starts[pair] = trace(table, 0, rows - 1, columns - 1, found.steps, found.ends[pair])


def _pair_costs_of_each(costs: Costs, ties: Ties, nodes: Integers) -> Floats:
    sizes = nodes.tolist()
    number = {size: index for index, size in enumerate(set(sizes))}
    return np.array([pair_costs_of(costs, ties, size) for size in number])[[number[size] for size in sizes]]


def _tabulated(
    references: Graphs, hypotheses: Graphs, rows: Integers, columns: Integers, costs: Costs, ties: Ties, traces: bool
) -> _Found:
    ours = _Side(references.values, references.edges[rows], references.sizes[rows])
    theirs = _Side(hypotheses.values, hypotheses.edges[columns], hypotheses.sizes[columns])
    spare, nodes = spare_diagonals(references, hypotheses, rows, columns, costs), ours.size + theirs.size
    ends = edges_of(nodes)[1:]
    found = _Found(np.full(len(rows), float(_LEFT)), np.empty(ends[-1] if traces else 0, STEP), ends.copy(), ends)
    room = _Room(np.empty(ours.size.max(), REACH), np.empty(theirs.size.max(), BAND), np.empty(_MOST_CELLS))
    _align_each(ours, theirs, spare, _pair_costs_of_each(costs, ties, nodes), ties, room, found)
    for pair in np.flatnonzero(found.costs == _LEFT).tolist():
        table = PairTable(references[rows[pair]], hypotheses[columns[pair]], costs, ties, spare[pair])
        found.costs[pair] = table.cost
        if traces:
            path = table.path()
            found.starts[pair] -= len(path.reference)
            steps = found.steps[found.starts[pair] : ends[pair]]
            steps["reference"], steps["hypothesis"] = path.reference, path.hypothesis
    return found


def costs_of_each(
    references: Graphs, hypotheses: Graphs, rows: Integers, columns: Integers, costs: Costs, ties: Ties
) -> Integers:
    """The least cost of each reference among `rows` against the hypothesis beside it in `columns`."""
    if not len(rows):
        return np.empty(0, np.int64)
    return _tabulated(references, hypotheses, rows, columns, costs, ties, traces=False).costs.round().astype(np.int64)


def paths_of_each(
    references: Graphs, hypotheses: Graphs, rows: Integers, columns: Integers, costs: Costs, ties: Ties
) -> list[Path]:
    """The paths of those alignments."""
    if not len(rows):
        return []
    _, steps, starts, ends = _tabulated(references, hypotheses, rows, columns, costs, ties, traces=True)
    taken, given = steps["reference"], steps["hypothesis"]
    return [Path(taken[start:end], given[start:end]) for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
