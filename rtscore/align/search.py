"""The best alignment of one sequence against several streams, with proof that it is the best.

A quick beam finds a first route. Then, in rounds of growing width: prices tighten the bound, a beam looks for a better
route, and a search in stages finds the most that any path can gain. Where that drew away from the route, the route is
searched again. Gains are integers, so it is proved once no path can gain one more.

Effort is budgeted in states, never in seconds, so that results repeat.
"""

from collections.abc import Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

import numpy as np

from rtscore.align import beam
from rtscore.align.arrivals import pairs_within
from rtscore.align.beam import HOPELESS, NO_MARGIN, Entrants, Memory
from rtscore.align.bound import tabulate, tighten
from rtscore.align.graph import Bands, Costs, Graph, Graphs, Path, Task
from rtscore.align.lanes import lanes_of, weight_of_state
from rtscore.align.paths import unpaired_costs
from rtscore.align.problem import (
    SCALE,
    SCORE_SHIFT,
    Problem,
    fill_gains,
    first_prices,
    lay_out,
    pair_costs_of,
    sequence_links,
)
from rtscore.align.ragged import Ragged
from rtscore.align.routes import steps_of_routes
from rtscore.align.short import (
    FIRST_STEPS,
    FIRST_STRIDE,
    FIRST_WIDTH,
    MARGIN,
    SECOND_MARGIN,
    SECOND_WIDTH,
    TIE_STRETCH,
    TIE_WIDTH,
    WIDE,
    short_paths,
)
from rtscore.align.stages import Care, prove
from rtscore.align.windows import Route, Window, between, cuts, gain_of, possible_cuts, row_of
from rtscore.model.times import Flags


class _Round(NamedTuple):
    """One try at a proof."""

    # Runs of subgradient steps: how many, and how bold. 1 aims each step straight at the best gain known.
    steps: tuple[tuple[int, float], ...]
    # Of the beam that looks for a better route everywhere: its width, and how many units behind its best it follows.
    route_width: int
    margin: int
    # Of those that do so around a stage that was not proved.
    repair_width: int
    care: Care


# The numbers were tuned for time on NOTSOFAR-1. They cannot change a cost that is proved. They do decide which of
# several equal alignments is found, and how far the budget goes.
_ROUNDS = (
    _Round((), route_width=SECOND_WIDTH, margin=SECOND_MARGIN, repair_width=64, care=Care(128, depth=0.0, slack=0.7)),
    _Round(((25, 0.3), (20, 0.1)), route_width=32, margin=2, repair_width=256, care=Care(2048, depth=0.1, slack=0.4)),
    _Round(((40, 0.1),), route_width=64, margin=3, repair_width=256, care=Care(16384, depth=0.25, slack=0.4)),
    # What short stages could not prove may have been lost at their ends, so these are longer.
    _Round(((40, 0.1),), route_width=128, margin=3, repair_width=4096, care=Care(131072, depth=0.25, slack=2)),
    _Round(((40, 0.1),), route_width=128, margin=3, repair_width=4096, care=Care(131072, depth=0.5, slack=4)),
    _Round(((40, 0.1),), route_width=128, margin=3, repair_width=4096, care=Care(131072, depth=1.0, slack=9)),
)
# The work that all rounds together may do, in states. Filling this many cells of the table counts as making one.
_BUDGET, _BUDGET_PER_NODE, _CELLS_PER_STATE = 400_000, 450, 400
# Wide bands are narrowed at first so many times, each followed by this many steps.
_NARROWINGS, _NARROWING_STEPS = 3, 15
# The route is searched again from this many nodes before a doubtful stage to this many after it, or the next
# cuts, which are sought this far.
_BEFORE_DOUBT, _AFTER_DOUBT, _FARTHEST_CUT = 96, 32, 2000
# That takes so many steps.
_REPAIR_STEPS = 30
# Repairs lower the errors, and not only the gap, so they go on until this many times the budget is spent.
_REPAIR_OVERDRAFT = 1.5
# A window in which ties are settled begins so many nodes inside the one before.
_TIE_OVERLAP = 32
# Subgradient steps on the whole sequence, to give asclite's depth-first search a bound that prunes.
_STEPS_FOR_ASCLITE = 30
# And to show that a whole search would be in vain.
_STEPS_FOR_A_GUESS = 20


class _Search:
    """One problem as it is being solved. `route` always holds the best path known."""

    def __init__(
        self,
        sequence: Graph,
        streams: Graphs,
        costs: Costs,
        ends_item: Flags | None,
        is_reference: bool = False,
        may_narrow: bool = True,
    ) -> None:
        self.sequence, self.costs, self.is_reference = Ragged.of([sequence]), costs, is_reference
        self.links = sequence_links(self.sequence, ends_item)
        self.streams = streams
        self.lanes, self.source = lanes_of(streams, sequence, self.links)
        self.problem, self.unit = self._laid_out()
        self.problem.prices[:] = first_prices(self.sequence, self.links, ends_item is not None, costs)
        self.route = Route.blank(self.problem)
        self.whole = between(self.problem, self.route, 0, len(sequence) - 1)
        self.may_narrow, self.work = may_narrow, 0

    def _laid_out(self, pairs: Bands | None = None) -> tuple[Problem, int]:
        problem, pair_costs = lay_out(self.sequence, self.links, self.lanes, pairs), pair_costs_of(self.costs)
        return problem, fill_gains(problem, self.sequence.values, self.lanes.values, pair_costs, self.is_reference)

    def gain(self, window: Window | None = None) -> int:
        return gain_of(self.route.score_within(window or self.whole))

    def tighten(self, window: Window, steps: int, boldness: float = 1.0, stride: float = 0.0) -> int:
        cells = row_of(self.problem, window.last).stop - row_of(self.problem, window.first).stop
        self.work += steps * cells // _CELLS_PER_STATE
        return tighten(self.problem, window, self.gain(window), self.unit, steps, boldness, stride)

    def _beam(
        self, window: Window, width: int, floor: int, margin: int = NO_MARGIN, memory: Memory | None = None
    ) -> int:
        """Reroute by a path that scores above `floor`, if one is found. Gives the most that a dropped one gains."""
        weight = weight_of_state(self.problem)
        width = -(-width // weight)
        memory = memory or Memory.reserve(self.problem, window.last - window.first, width, 1)
        root = Entrants(np.zeros(1, np.int64), window.start[None])
        dropped, states, _ = beam.search(self.problem, memory, window, root, floor, width, margin)
        beam.take_best(memory, window, floor, self.route)
        self.work += states * weight
        return gain_of(dropped) // self.unit * self.unit

    def _improve(self, window: Window, width: int, margin: int = MARGIN) -> int:
        """Look for a path that gains more than the route. Gives the most that any can."""
        floor = (self.gain(window) + self.unit - 1) << SCORE_SHIFT
        return max(self._beam(window, width, floor, margin * self.unit << SCORE_SHIFT), self.gain(window))

    def _is_wide(self) -> bool:
        return self.may_narrow and len(self.problem.table) - self.problem.bands.size >= WIDE * self.whole.last

    def _narrow(self) -> bool:
        """Shrink the bands to the pairs of the paths that could equal the route.

        False if no pair can be ruled out, since the bound's slack is more than any one stream gains.
        """
        slack, ends = tabulate(self.problem, self.whole) - self.gain(), self.problem.bands[-1]
        if slack >= self.problem.table[ends["offset"] + ends["highest"]].max():
            return False
        narrower, _ = self._laid_out(pairs_within(self.problem, slack))
        self.problem = narrower._replace(prices=self.problem.prices)
        self.route.positions.clip(self.problem.bands["lowest"], self.problem.bands["highest"], self.route.positions)
        self.whole = between(self.problem, self.route, 0, self.whole.last)
        return True

    def _narrow_in_turns(self) -> None:
        """Better prices give a better route, and both give narrower bands."""
        for _ in range(_NARROWINGS):
            if self._is_wide():
                self._improve(self.whole, _ROUNDS[0].route_width)
                # Few streams may yet be narrowed at better prices. Among hundreds, that is too far off.
                if not self._narrow() and weight_of_state(self.problem) > 1:
                    return
                self.tighten(self.whole, _NARROWING_STEPS, 0.5)

    def _repair(self, doubts: list[Window], width: int, budget: float) -> None:
        """A stage in which the proof drew away from the route may have met a better path.

        The prices that are found there stay. Steps over the whole sequence are too small to mend one hard place.
        """
        for stage in takewhile(lambda _: self.work < budget, doubts):
            nodes = possible_cuts(self.problem, self.route, stage.first - _FARTHEST_CUT, stage.last + _FARTHEST_CUT)
            first = nodes[nodes <= stage.first - _AFTER_DOUBT].max(initial=0)
            last = nodes[nodes >= stage.last + _BEFORE_DOUBT].min(initial=self.whole.last)
            window = between(self.problem, self.route, int(first), int(last))
            self.tighten(window, _REPAIR_STEPS, 0.5)
            self._improve(window, width)

    def _try(self, effort: _Round, budget: int) -> int:
        """Gives the most that any path can gain."""
        for steps, boldness in effort.steps:
            if self._is_wide():
                self._narrow()
            self.tighten(self.whole, steps, boldness)
        most = self._improve(self.whole, effort.route_width, effort.margin)
        if most == self.gain() or self.work >= budget:
            return most
        proof = prove(self.problem, self.route, self.unit, effort.care, budget - self.work)
        self.work += proof.work
        self._repair(proof.doubts, effort.repair_width, _REPAIR_OVERDRAFT * budget)
        return min(most, proof.most)

    def _prove(self, most: int) -> int:
        """Lower `most`, and raise the route's gain, until they meet or the budget is spent."""
        budget = self.work + _BUDGET + _BUDGET_PER_NODE * self.whole.last
        for effort in _ROUNDS:
            before = self.work
            most = min(most, self._try(effort, budget))
            # A round with less to spend than the last would prove nothing new.
            needed = 0 if effort is _ROUNDS[0] else self.work - before
            if most == self.gain() or budget - self.work < needed:
                break
        return most

    def _settle_ties(self) -> None:
        """Among the route's equals, take the one with fewest substitutions, and then with words nearest in time.

        This follows the proof, which it would slow several times. Windows overlap, so that a tie across a cut lies
        within one.
        """
        self.problem = self.problem._replace(by_time=True)
        nodes = cuts(self.problem, self.route, TIE_STRETCH).tolist()
        memory = Memory.reserve(self.problem, int(np.diff(nodes).max(initial=0)) + _TIE_OVERLAP, TIE_WIDTH, 1)
        for cut, first in pairwise(reversed(nodes)):
            last = possible_cuts(self.problem, self.route, cut, cut + _TIE_OVERLAP + 1).max(initial=cut)
            window = between(self.problem, self.route, first, int(last))
            tabulate(self.problem, window)
            # The floor allows for the distances that the route's score leaves out.
            self._beam(window, TIE_WIDTH, self.route.score_within(window) - (self.problem.penalty - 1), memory=memory)

    def solve(self) -> tuple[int, ...]:
        """Fill `route`. Unless that is proved the best, give how much more another could gain, in costs."""
        tabulate(self.problem, self.whole)
        # A long sequence is seldom proved at once. A short one gets the beam that it would in `short.py`.
        margin = MARGIN if self.whole.last < TIE_STRETCH else _ROUNDS[0].margin
        most = self._beam(self.whole, FIRST_WIDTH, HOPELESS, margin * self.unit << SCORE_SHIFT)
        if most > self.gain():
            self.tighten(self.whole, FIRST_STEPS, stride=FIRST_STRIDE * self.costs.skip * SCALE)
            self._narrow_in_turns()
            most = self._prove(most)
        self._settle_ties()
        return ((most - self.gain()) // SCALE,) if most > self.gain() else ()

    def path(self, gaps: tuple[int, ...]) -> Path:
        """With the sequence's tokens first."""
        paired = np.where(self.route.paired > 0, self.source[self.route.paired.clip(min=0)], 0)
        return Path(*steps_of_routes(self.sequence, self.streams, paired)[0], gaps)


def _turned(path: Path) -> Path:
    return Path(path.hypothesis, path.reference, path.gaps)


def _as_asclite(hypothesis: Graph, speakers: Graphs, costs: Costs) -> Path:
    from rtscore.align.asclite import preferred_path

    # asclite's path is sought among all pairs.
    search = _Search(hypothesis, speakers, costs, None, may_narrow=False)
    if not (gaps := search.solve()):
        search.tighten(search.whole, _STEPS_FOR_ASCLITE)
        path = preferred_path(search.problem, hypothesis, search.lanes.values, search.whole.pivot, search.gain())
        if path is not None:
            return path
    return _turned(search.path(gaps))


def assign(
    sequences: Graphs, ends_item: Flags | None, streams: Graphs, tasks: Sequence[Task], costs: Costs, of_reference: bool
) -> list[Path]:
    """For each task, its items in order, each given to the stream that makes the whole alignment cheapest.

    A path has the sequence's tokens first, whichever side that is. Without `ends_item`, each word is an item.
    """
    short = short_paths(sequences, ends_item, streams, tasks, costs, of_reference)

    def searched(task: Task) -> Path:
        ends = None if ends_item is None else Ragged(ends_item, sequences.edges)[task.sequence]
        search = _Search(sequences[task.sequence], streams.take(np.array(task.streams)), costs, ends, of_reference)
        return search.path(search.solve())

    return [short.get(index) or searched(task) for index, task in enumerate(tasks)]


def interleave(
    hypotheses: Graphs, speakers: Graphs, tasks: Sequence[Task], costs: Costs, most_as_asclite: int = 0
) -> list[Path]:
    """For each task, one hypothesis stream against the best interleaving of the speakers' streams.

    asclite's choice among ties is followed where there are at most so many speakers.
    """
    others = [task for task in tasks if len(task.streams) > most_as_asclite]
    paths = map(_turned, assign(hypotheses, None, speakers, others, costs, of_reference=False))
    return [
        next(paths)
        if len(said) > most_as_asclite
        else _as_asclite(hypotheses[heard], speakers.take(np.array(said)), costs)
        for heard, said in tasks
    ]


def could_cost(hypothesis: Graph, speakers: Graphs, costs: Costs, cost: int) -> bool:
    """False if the bound soon shows that `interleave`'s alignment costs more."""
    search = _Search(hypothesis, speakers, costs, None)
    needed = (int(unpaired_costs(search.sequence).sum() + unpaired_costs(speakers).sum()) - cost) * SCALE
    return tighten(search.problem, search.whole, needed - 2 * SCALE, 2 * SCALE, _STEPS_FOR_A_GUESS, 1.0, 0.0) >= needed
