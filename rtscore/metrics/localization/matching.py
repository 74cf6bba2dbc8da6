"""One-to-one pairing at many times at once. Costs are flat: for each time in turn, its matrix row by row."""

import math
from itertools import permutations

import numpy as np

from rtscore.metrics.assignment import cheapest_assignment
from rtscore.metrics.localization.grouping import groups_of
from rtscore.model.times import Floats, Integers

# With no more ways to pair than this, trying each at all times together beats a solver at each time.
_FEW_WAYS = 120


def _cheapest_cells(costs: Floats, first: Integers, rows: int, columns: int) -> Integers:
    """For matrices of one shape that begin at `first`, a row of paired cells each."""
    cells = np.arange(rows * columns).reshape(rows, columns)
    cells = cells if rows <= columns else cells.T
    fewer, more = cells.shape
    if math.perm(more, fewer) > _FEW_WAYS:
        return np.array([start + cells[cheapest_assignment(costs[start + cells])] for start in first.tolist()])
    ways = np.array([cells[range(fewer), way] for way in permutations(range(more), fewer)])
    by_cell = [costs[first + cell] for cell in range(cells.size)]
    least, best = np.full(len(first), np.inf), np.zeros(len(first), np.int64)
    for number, way in enumerate(ways):
        total = sum(by_cell[cell] for cell in way)
        best[total < least] = number
        least = np.minimum(least, total)
    return np.asarray(first[:, None] + ways[best])


def cheapest_pairs(costs: Floats, rows: Integers, columns: Integers) -> Integers:
    """The cells of as many pairs as can be, at the least total cost. Each time has `rows` by `columns` cells."""
    cells = rows * columns
    first, is_paired = cells.cumsum() - cells, (cells == 1).repeat(cells)
    several = np.flatnonzero(cells > 1)
    for group in groups_of(rows[several] * (columns.max(initial=0) + 1) + columns[several]):
        times = several[group]
        is_paired[_cheapest_cells(costs, first[times], int(rows[times[0]]), int(columns[times[0]]))] = True
    return np.flatnonzero(is_paired)


def even_on_ties(angles: Floats) -> Floats:
    """Costs for pairing by least total angle, and then by least squares.

    Two tracks that lie to one side of two sources have the same total either way, and rounding would pick one.
    """
    return angles + 1e-7 * angles**2


def set_distances(
    distances: Floats, rows: Integers, columns: Integers, cutoff: float, order: float
) -> tuple[Floats, Floats]:
    """OSPA and GOSPA at each time."""
    costs = np.minimum(distances, cutoff) ** order
    time = np.arange(len(rows)).repeat(np.minimum(rows, columns))
    paired = np.bincount(time, costs[cheapest_pairs(costs, rows, columns)], len(rows))
    unpaired, larger = cutoff**order * np.abs(rows - columns), np.maximum(rows, columns).clip(1)
    return ((paired + unpaired) / larger) ** (1 / order), (paired + unpaired / 2) ** (1 / order)
