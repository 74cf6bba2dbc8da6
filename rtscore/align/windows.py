"""The best path known, and the stretches of the sequence that are searched one at a time."""

from typing import NamedTuple, Self

import numpy as np

from rtscore.align.problem import SCORE_SHIFT, Cells, Problem
from rtscore.model.times import Integers

# In `Route.paired`, a node on a branch that the route does not take.
UNVISITED = -2
# A credit that no gain makes up for.
_BARRED = -(1 << 24)


def gain_of(score: int) -> int:
    """Penalties take a score to just below its gain, so this rounds up."""
    return -(-score >> SCORE_SHIFT)


class Window(NamedTuple):
    """The sequence nodes after `first` up to `last`. The route enters at positions `start` and leaves at `pivot`."""

    first: int
    last: int
    start: Integers
    pivot: Integers
    # What a path is given for leaving at each position, laid out as row `first` of the table.
    credit: Cells


class Route(NamedTuple):
    """A path, by sequence node. It runs from the last node to the first."""

    # The position paired with the node, or -1, or UNVISITED.
    paired: Integers
    # What the node adds to the score, and a row of the streams' positions on arriving there.
    scores: Integers
    positions: Integers

    @classmethod
    def blank(cls, problem: Problem) -> Self:
        """Only its two ends are known."""
        nodes, positions = len(problem.sequence), np.zeros(problem.bands.shape, np.int64)
        positions[0], positions[-1] = problem.bands["lowest"][0], problem.bands["highest"][-1]
        return cls(np.zeros(nodes, np.int64), np.zeros(nodes, np.int64), positions)

    def score_within(self, window: Window) -> int:
        return int(self.scores[window.first + 1 : window.last + 1].sum())


def row_of(problem: Problem, j: int) -> slice:
    """The cells of one sequence node."""
    (lowest, _, first), (_, highest, last) = problem.bands[j, 0].item(), problem.bands[j, -1].item()
    return slice(first + lowest, last + highest + 1)


def between(problem: Problem, route: Route, first: int, last: int) -> Window:
    """The window for paths that leave the route at one node and meet it again at another."""
    bands, pivot = problem.bands[first], route.positions[first].copy()
    credit = np.zeros(row_of(problem, first).stop - row_of(problem, first).start, np.int32)
    edge = 0
    for (lowest, highest, _), position in zip(bands.tolist(), pivot.tolist(), strict=True):
        credit[edge : edge + position - lowest] = _BARRED
        edge += highest - lowest + 1
    return Window(first, last, route.positions[last].copy(), pivot, credit)


def possible_cuts(problem: Problem, route: Route, first: int, last: int) -> Integers:
    """The nodes from `first` to just before `last` that lie between items, where no alternative is open."""
    nodes = np.arange(max(first, 0), min(last, len(problem.sequence)))
    is_between_items = problem.sequence["spine"][nodes] & (problem.sequence["home"][nodes] == nodes)
    return np.asarray(nodes[is_between_items & problem.streams["spine"][route.positions[nodes]].all(axis=1)])


def cuts(problem: Problem, route: Route, stretch: int) -> Integers:
    """Possible cuts about `stretch` apart, from node 0 to the last."""
    last = len(problem.sequence) - 1
    nodes = possible_cuts(problem, route, 0, last)
    return np.append(nodes[np.diff(nodes // stretch, prepend=-1) > 0], last)
