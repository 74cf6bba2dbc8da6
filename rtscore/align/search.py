"""The best alignment of one sequence against several streams, with proof that it is the best.

A quick beam finds a first route. The sequence is then cut into windows at points on that route, and each is solved
alone: prices tighten the bound, and a widening beam looks for anything better. A cut is safe if no path through
the window does better even when credited with the most that its end state could be worth to the rest. An unsafe
cut is given up. Gains are integers, so a window is proved once its bound is below its best gain plus one.

Effort is budgeted in states, never in seconds, so that results repeat.
"""

from collections.abc import Sequence

import numpy as np

from rtscore.align import beam, paths
from rtscore.align.beam import ROUTE_PAIRED, ROUTE_POSITIONS, ROUTE_SCORE, SCORE_SHIFT, Memory
from rtscore.align.bound import open_window, tighten
from rtscore.align.graph import Costs, Graph, Path
from rtscore.align.problem import SCALE, lay_out, packed, sequence_links
from rtscore.model.times import Integers

# Subgradient steps, their boldness and the beam's width, for each try at a window.
_ROUNDS = ((8, 1.0, 16), (16, 1.0, 64), (40, 1.0, 256), (80, 0.7, 2048), (160, 0.5, 16384))
_FIRST_WIDTH = 6
# One cut is sought in every stretch of this many nodes, by trying a few on the nodes just after them.
_STRETCH, _CUTS_TRIED, _LOOKAHEAD = 64, 2, 32
# Beams wider than this are paid for from the budget, which grows with the length of the sequence.
_FREE_WIDTH, _BUDGET, _BUDGET_PER_NODE = 64, 8_000_000, 400
_STATE_CELLS_AT_ONCE = 24_000_000


def _gain(score: int) -> int:
    return -(-score >> SCORE_SHIFT)


class _Search:
    def __init__(
        self, sequence: Graph, streams: Sequence[Graph], costs: Costs, item_ends: Integers | None
    ) -> None:
        links = sequence_links(sequence, item_ends)
        self.lanes = packed(streams, sequence, links)
        self.problem, self.nodes, self.unit = lay_out(
            sequence, links, self.lanes, costs, item_ends is not None
        )
        self.end = len(sequence) - 1
        self.work = np.empty((4, len(sequence)))
        self.budget = _BUDGET + _BUDGET_PER_NODE * len(sequence)
        self.starts, self.ends = (
            self.problem.band[j, :, side].astype(np.int64) for j, side in ((0, 0), (-1, 1))
        )
        # A good first price is what an item would gain if all its words were substituted.
        lengths = 1 if item_ends is None else np.arange(len(sequence)) - links["opens"]
        self.problem.prices[:] = lengths * (2 * costs.skip - costs.substitution) * SCALE

        self.guide = np.zeros((len(sequence), ROUTE_POSITIONS + len(self.lanes)), np.int64)
        tighten(self.problem, 0, self.end, self.ends, 0, self.unit, 0, 1.0, self.work)
        self.first_try = self._beam(0, self.end, self.ends, self.starts, -1, _FIRST_WIDTH, self.guide)
        self.route, self.scratch = self.guide.copy(), np.empty_like(self.guide)

    def _beam(
        self, first: int, last: int, start: Integers, pivot: Integers, floor: int, width: int, route: Integers
    ) -> tuple[int, int, int]:
        steps, streams = last - first, len(self.lanes)
        states = min(2 * width * steps, _STATE_CELLS_AT_ONCE // (streams + beam.POSITIONS)) + 16 * steps + 1
        memory = Memory.reserve(self.end + 1, len(self.nodes), streams, width, states)
        best, dropped, through, used = beam.search(
            self.problem, memory, first, last, start, pivot, floor, width, route
        )
        self.budget -= used * (width > _FREE_WIDTH)
        return best, dropped, through

    def _positions(self, node: int) -> Integers:
        return self.guide[node, ROUTE_POSITIONS:] if node else self.starts

    def _guide_score(self, first: int, last: int) -> int:
        return int(self.guide[first, ROUTE_SCORE] - self.guide[last, ROUTE_SCORE])

    def _likely_cuts(self) -> list[int]:
        """Nodes between items, from last to first, where the first route is right and a short search finds no leak."""
        problem, links, nodes = self.problem, self.problem.sequence, np.arange(self.end + 1)
        if self.end < 2 * _STRETCH:
            return []
        possible = np.flatnonzero(
            links["spine"]
            & (links["home"] == nodes)
            & problem.streams["spine"][self.guide[:, ROUTE_POSITIONS:]].all(axis=1)
        )
        possible = possible[(possible > _LOOKAHEAD) & (possible < self.end - _LOOKAHEAD)]
        ahead = np.append(possible, self.end)[possible.searchsorted(possible + _LOOKAHEAD)]
        # A word that is left over can leak, and so can an unmatched word of the sequence while there are any.
        paired = self.guide[:, ROUTE_PAIRED]
        lane = self.starts.searchsorted(paired.clip(0), side="right") - 1
        matched = (paired >= 0) & (
            problem.gains[np.where(paired >= 0, problem.band[nodes, lane, 2] + paired, 0)] & 3 == 0
        )
        leftover = (problem.band[possible, :, 1] - self.guide[possible, ROUTE_POSITIONS:]).sum(axis=1)
        wrong = (~matched).cumsum()
        risk = (wrong[possible + 16] - wrong[possible] + 0.5) * (leftover + 4)
        cuts, tried = [], dict[int, int]()
        for index in np.lexsort([risk, -(possible // _STRETCH)]).tolist():
            first, last = int(possible[index]), int(ahead[index])
            if (tries := tried.get(first // _STRETCH, 0)) < _CUTS_TRIED:
                is_safe = self._seems_safe(first, last)
                tried[first // _STRETCH] = _CUTS_TRIED if is_safe else tries + 1
                cuts += [first] * is_safe
        return cuts

    def _seems_safe(self, first: int, last: int) -> bool:
        start, pivot = self._positions(last), self._positions(first)
        open_window(self.problem, first, pivot)
        tighten(self.problem, first, last, start, 0, self.unit, 0, 1.0, self.work)
        best, _, through = self._beam(
            first, last, start, pivot, self._guide_score(first, last), 8, self.scratch
        )
        return _gain(through) < _gain(best) + self.unit

    def _solve_window(self, first: int, last: int) -> tuple[int, int] | None:
        """The window's best gain and its bound; None if the cut at `first` is not safe."""
        start, pivot, score = self._positions(last), self._positions(first), self._guide_score(first, last)
        self.route[first + 1 : last + 1] = self.guide[first + 1 : last + 1]
        open_window(self.problem, first, pivot)
        for steps, boldness, width in _ROUNDS:
            bound = tighten(
                self.problem, first, last, start, _gain(score), self.unit, steps, boldness, self.work
            )
            if width > _FREE_WIDTH:
                width = max(min(width, self.budget // (last - first)), _FREE_WIDTH)
            score, dropped, through = self._beam(first, last, start, pivot, score, width, self.route)
            if _gain(through) >= _gain(score) + self.unit:
                return None
            bound = min(bound, _gain(dropped))
            if bound < _gain(score) + self.unit:
                break
        return _gain(score), max(bound, _gain(score))

    def solve(self) -> tuple[int, list[int]]:
        """The gain of `route`, and how far short of its bound each unproven window is, in costs."""
        score, dropped, _ = self.first_try
        if dropped <= score:
            return _gain(score), []
        cuts, last, total, gaps = [*self._likely_cuts(), 0], self.end, 0, []
        index, stride = 0, 1
        while last:
            first = cuts[min(index, len(cuts) - 1)]
            if (solved := self._solve_window(first, last)) is None:
                # Doubling keeps the time linear when many cuts in a row fail.
                index, stride = index + stride, 2 * stride
                continue
            gain, bound = solved
            if gap := (bound - gain) // self.unit:
                gaps.append(gap * self.unit // SCALE)
            total, last, index, stride = total + gain, first, index + 1, 1
        return total, gaps


def interleave(hypothesis: Graph, speakers: Sequence[Graph], costs: Costs, as_asclite: bool = False) -> Path:
    """One hypothesis stream against the best interleaving of the speakers' streams."""
    search = _Search(hypothesis, speakers, costs, None)
    gain, gaps = search.solve()
    if as_asclite and not gaps:
        from rtscore.align.asclite import preferred_path

        open_window(search.problem, 0, search.starts)
        tighten(search.problem, 0, search.end, search.ends, gain, search.unit // 2, 30, 1.0, search.work)
        if (
            path := preferred_path(search.problem, hypothesis, search.nodes, search.starts, gain)
        ) is not None:
            return path
    ours, theirs = paths.steps_of(hypothesis, search.lanes, search.route[:, ROUTE_PAIRED])
    return Path(theirs, ours, tuple(gaps))


def assign(utterances: Graph, utterance_ends: Integers, streams: Sequence[Graph], costs: Costs) -> Path:
    """Utterances, in order, each given to the hypothesis stream that makes the whole alignment cheapest."""
    search = _Search(utterances, streams, costs, utterance_ends)
    _, gaps = search.solve()
    return Path(*paths.steps_of(utterances, search.lanes, search.route[:, ROUTE_PAIRED]), tuple(gaps))
