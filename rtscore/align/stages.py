"""Proving how much any path can gain, a stage at a time.

Each place where streams vie for the same words leaves the bound a fraction too high, and over a recording these add up
to more than any beam can cover. So the sequence is searched in short stages, each against the route's own gain there.

A stage credits a path with an estimate of what its last positions are worth to the rest. All that the beam dropped
scores at most some ceiling, credit included. So at any positions, the ceiling less their credit is at least what a
dropped path could have gained by then. The next stage begins from the paths that came through, and from these
stand-ins. Any estimate gives a true bound. A good one leaves the stand-ins too far behind to matter.
"""

from bisect import bisect_left
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rtscore.align import beam
from rtscore.align.arrivals import tabulate_arrivals
from rtscore.align.beam import HOPELESS, NO_MARGIN, Entrants, Memory
from rtscore.align.bound import tabulate
from rtscore.align.lanes import weight_of_state
from rtscore.align.problem import GAIN_SHIFT, SCALE, SCORE_SHIFT, Cells, Problem
from rtscore.align.ragged import Ragged, edges_of
from rtscore.align.windows import Route, Window, cuts, gain_of, row_of
from rtscore.model.arrays import ranges
from rtscore.model.times import Flags, Integers

# The least and the most nodes in a stage.
_SHORTEST, _LONGEST = 16, 400
# Credit is a mean of two estimates: the bound on the rest and, with this weight, what it costs to get to a position.
_WEIGHT_OF_ARRIVAL = 0.875
# Stand-ins for each state of the beam's width.
_STAND_INS = 16
# A beam may be this many times as wide as could be afforded if all were full, and is never narrower than this.
_OVERBOOKING, _FREE_WIDTH = 6, 256


class Care(NamedTuple):
    """How thorough a proof is."""

    # The widest beam, and how many units behind the route it follows a path.
    width: int
    depth: float
    # A stage ends once the bound has drawn this many units away from the route.
    slack: float


class Proof(NamedTuple):
    # The most that any path gains, and the stages in which that drew away from the route.
    most: int
    doubts: list[Window]
    work: int


def _ends_of_stages(problem: Problem, route: Route, allowed: float) -> list[int]:
    """From the last node to 0."""
    nodes = cuts(problem, route, _SHORTEST)
    bounds = problem.income[nodes] + problem.table[problem.bands["offset"][nodes] + route.positions[nodes]].sum(axis=1)
    slack = (bounds - (route.scores.cumsum()[nodes] >> SCORE_SHIFT)).tolist()
    ends, slack_at_end = [int(nodes[-1])], slack[-1]
    for node, here in zip(nodes[-2::-1].tolist(), slack[-2::-1], strict=True):
        if slack_at_end - here >= allowed or ends[-1] - node >= _LONGEST or node == 0:
            ends.append(node)
            slack_at_end = here
    return ends


def _stages(problem: Problem, route: Route, slack: float) -> list[Window]:
    """The table must be filled for the whole sequence, and is overwritten."""
    ends = _ends_of_stages(problem, route, slack)
    onwards = [problem.table[row_of(problem, j)].copy() for j in ends[1:]]
    tabulate_arrivals(problem, problem.table)
    credits = [
        ((1 - _WEIGHT_OF_ARRIVAL) * row - _WEIGHT_OF_ARRIVAL * problem.table[row_of(problem, j)]).astype(np.int32)
        for j, row in zip(ends[1:], onwards, strict=True)
    ]
    return [
        Window(first, last, route.positions[last].copy(), route.positions[first].copy(), credit)
        for (last, first), credit in zip(pairwise(ends), credits, strict=True)
    ]


def _undominated(problem: Problem, j: int, credit: Cells) -> Flags:
    """Of a row's cells. A stand-in loses to its neighbour with a word more for no less, or with that word's worth."""
    row, highest = row_of(problem, j), problem.bands[j]["highest"]
    sizes = highest - problem.bands[j]["lowest"] + 1
    positions = np.arange(len(credit)) + (highest + 1 - sizes.cumsum()).repeat(sizes)
    are_neighbours = problem.streams["spine"][positions[:-1]]
    are_neighbours[sizes.cumsum()[:-1] - 1] = False
    rise, worth = np.diff(credit), (problem.worth[row][1:] >> GAIN_SHIFT).astype(np.int64) * SCALE
    loses = np.append(are_neighbours & (rise <= 0), False)
    loses[1:] |= are_neighbours & (rise > 0) & (rise >= worth)
    return ~loses


def _floor_for(keys: Integers, losses: Integers, floor: int, most: int) -> int:
    """The lowest floor, from `floor` up, above which lie at most so many differences of a key and a sorted loss."""

    def is_enough(higher: int) -> bool:
        return bool(losses.searchsorted(keys - higher).sum() <= most)

    if len(keys) * len(losses) <= most or is_enough(floor):
        return floor
    return floor + bisect_left(range(floor, keys.max()), True, key=is_enough)


def _stand_ins(
    problem: Problem, previous: Window, ceiling: int, floor: int, most: int, unit: int
) -> tuple[Entrants, int]:
    """Those whose keys are above `floor`, best first, and that floor as it was raised to make them few enough.

    The table must be filled for the next stage. A key is a sum over streams, so they are chosen a stream at a time.
    """
    j, credit, row = previous.first, previous.credit, row_of(problem, previous.first)
    net = np.where(_undominated(problem, j, credit), problem.table[row].astype(np.int64) - credit, HOPELESS)
    lowest = problem.bands[j]["lowest"]
    nets = Ragged(net, edges_of(problem.bands[j]["highest"] - lowest + 1))
    # Each stream's cells, from the best down.
    cells = np.lexsort((-net, nets.owner))
    best = cells[nets.edges[:-1]]
    losses, positions_of = Ragged(net[best][nets.owner] - net[cells], nets.edges), lowest[nets.owner] + nets.places()
    keys = np.array([ceiling + int(problem.income[j]) + int(net[best].sum())])
    choices = []
    # Most streams have only their best position above the floor.
    for k in np.flatnonzero(losses.counts(losses.values < keys[0] - floor) > 1).tolist():
        floor = _floor_for(keys, losses[k], floor, most)
        choice, earlier = ranges(np.full(len(keys), nets.edges[k]), losses[k].searchsorted(keys - floor))
        keys = keys[earlier] - losses.values[choice]
        choices.append((k, cells[choice], earlier))
    chosen, path = np.tile(best, (len(keys), 1)), np.arange(len(keys))
    for k, cell, earlier in reversed(choices):
        chosen[:, k], path = cell[path], earlier[path]
    gains, positions = ceiling - credit[chosen].sum(axis=1, dtype=np.int64), positions_of[chosen]
    # A real path gains whole units.
    keys, gains = keys - gains % unit, gains - gains % unit
    order = np.argsort(-keys, kind="stable")[: np.count_nonzero(keys > floor)]
    return Entrants(gains[order] << SCORE_SHIFT, positions[order]), floor


def _width(stage: Window, widest: int, allowance: int) -> int:
    """The stage's share of the states that are left. Few beams are full, so most stages leave theirs to the others."""
    affordable = min(_OVERBOOKING * allowance // stage.last, allowance // (stage.last - stage.first))
    return min(max(affordable, _FREE_WIDTH), widest)


def prove(problem: Problem, route: Route, unit: int, care: Care, allowance: int) -> Proof:
    """In about `allowance` of work. The table must be filled for the whole sequence, and is overwritten."""
    roots = Entrants(np.zeros(1, np.int64), route.positions[-1:])
    score = excess = work = 0
    weight = weight_of_state(problem)
    ceiling, doubts, previous = HOPELESS, [], None
    for stage in _stages(problem, route, care.slack * unit):
        tabulate(problem, stage)
        width = -(-_width(stage, care.width, allowance - work) // weight)
        score += route.score_within(stage)
        at_pivot = int(problem.table[problem.bands["offset"][stage.first] + stage.pivot].sum())
        floor = gain_of(score) + excess + at_pivot + (-int(care.depth * unit) if stage.first else unit - 1)
        if previous is not None:
            stand_ins, floor = _stand_ins(problem, previous, ceiling, floor, _STAND_INS * width, unit)
            roots = Entrants(*map(np.concatenate, zip(roots, stand_ins, strict=True)))
        memory = Memory.reserve(problem, stage.last - stage.first, width, len(roots.scores))
        dropped, used, finishers = beam.search(problem, memory, stage, roots, floor << SCORE_SHIFT, width, NO_MARGIN)
        ceiling, previous, work = max(floor, gain_of(dropped)), stage, work + used * weight
        roots = memory.survivors(finishers, ceiling << SCORE_SHIFT)
        on_route = roots.scores[(roots.positions >= stage.pivot).all(axis=1)]
        best = max(ceiling - at_pivot, gain_of(int(on_route.max(initial=HOPELESS)))) // unit * unit
        if best > gain_of(score) + excess:
            excess = best - gain_of(score)
            doubts.append(stage)
    return Proof(gain_of(score) + excess, doubts, work)
