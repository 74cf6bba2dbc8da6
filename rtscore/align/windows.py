"""Stretches of the sequence that are searched one at a time, and where to cut between them."""

from typing import NamedTuple

import numpy as np

from rtscore.align.beam import ROUTE_PAIRED, ROUTE_POSITIONS, ROUTE_SCORE, SCORE_SHIFT
from rtscore.align.comparison import SAME
from rtscore.align.problem import Problem
from rtscore.model.times import Integers

_NEARBY = 16


def gain_of(score: int) -> int:
    return -(-score >> SCORE_SHIFT)


class Window(NamedTuple):
    """The sequence nodes after `first` up to `last`, entered at the positions `start` and left behind `pivot`."""

    first: int
    last: int
    start: Integers
    pivot: Integers
    # Of the best path known.
    score: int
    # For each cell of row `first`, a limit on what the rest could gain from there beyond its gain from the pivot.
    ceiling: Integers


class Guide:
    """A window that is about to be cut, with its best route and its table as they stand. Rows count from `first`."""

    def __init__(self, problem: Problem, window: Window, route: Integers) -> None:
        rows = slice(window.first, window.last + 1)
        self.problem, self.origin = problem, window.first
        self.route, self.income = route[rows].copy(), problem.income[rows].copy()
        self.scores, self.positions = self.route[:, ROUTE_SCORE], self.route[:, ROUTE_POSITIONS:]
        self.scores[0] = self.scores[-1] + window.score
        self.positions[0], self.positions[-1] = window.pivot, window.start
        lo, self.hi, at = problem.band[rows].transpose(2, 0, 1)
        self.widths, self.at = self.hi - lo + 1, at - (at[0, 0] + lo[0, 0])
        self.row_starts = np.append(0, self.widths.sum(axis=1).cumsum())
        self.table = problem.table[at[0, 0] + lo[0, 0] :][: self.row_starts[-1]].copy()
        # The most that can be gained from the route's state at each row to the window's beginning.
        self.at_route = self.table[self.at + self.positions.clip(lo, self.hi)]
        self.bounds = self.income + self.at_route.sum(axis=1)

    def part(self, first: int, last: int) -> Window:
        """The window between two rows. Its ceiling is the table's bound, less what the route is known to achieve."""
        slack = self.bounds[first] - gain_of(int(self.scores[0] - self.scores[first]))
        cells = self.table[self.row_starts[first] : self.row_starts[first + 1]]
        ceiling = cells + (slack - self.at_route[first]).repeat(self.widths[first])
        score = int(self.scores[first] - self.scores[last])
        return Window(
            self.origin + first, self.origin + last, self.positions[last], self.positions[first], score, ceiling
        )

    def possible_cuts(self) -> tuple[Integers, Integers]:
        """The rows between items at which no alternative is open, and a guess at how badly each would leak."""
        problem, nodes, paired = (self.problem, self.origin + np.arange(len(self.route)), self.route[:, ROUTE_PAIRED])
        links = problem.sequence[nodes]
        possible = links["spine"] & (links["home"] == nodes) & problem.streams["spine"][self.positions].all(axis=1)
        rows = np.flatnonzero(possible[_NEARBY:-_NEARBY]) + _NEARBY
        # Leaks come from stream words that are left over, and from wrong words just after the cut.
        lane = problem.band[0, :, 0].searchsorted(paired.clip(0), side="right") - 1
        wrong = np.cumsum(problem.gains[np.where(paired >= 0, problem.band[nodes, lane, 2] + paired, 0)] & 3 != SAME)
        leftover = (self.hi[rows] - self.positions[rows]).sum(axis=1)
        return rows, (2 * (wrong[rows + _NEARBY] - wrong[rows]) + 1) * (leftover + 4)
