"""Many short searches in one call of a kernel.

Nearly all are proved by the first beam of `search.py` or, at better prices, by its second, and have their ties settled
in one window. Those steps are run here, which saves the work in Python for each. Any that they leave in doubt gets the
whole search.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rtscore.align import beam
from rtscore.align.beam import HOPELESS, NO_MARGIN, Entrants, Memory
from rtscore.align.bound import tighten
from rtscore.align.graph import Costs, Graph, Graphs, Path, Task
from rtscore.align.kernels import helper, kernel
from rtscore.align.lanes import FEW_STREAMS
from rtscore.align.problem import (
    SCALE,
    SCORE_SHIFT,
    Cells,
    Problem,
    fill_gains,
    first_prices,
    lay_out,
    pair_costs_of,
    penalty_for,
    sequence_links,
)
from rtscore.align.routes import steps_of_routes
from rtscore.align.windows import Route, Window, gain_of
from rtscore.model.times import Flags, Integers

# A beam that looks for a route keeps states no more than this many units behind the best. The first keeps this many.
MARGIN, FIRST_WIDTH = 3, 6
# Prices begin with so many steps of set sizes, the first by this share of a skip's cost. While the route is poor, these
# do as much as 40 of Polyak's.
FIRST_STEPS, FIRST_STRIDE = 24, 0.44
# The beam that follows those steps. Its narrow margin misses some better routes, which the repairs then find.
SECOND_MARGIN, SECOND_WIDTH = 1, 16
# Bands with more cells than this for each node are narrowed before it.
WIDE = 200
# Ties are settled in windows of about this many nodes, by a beam this wide.
TIE_STRETCH, TIE_WIDTH = 96, 128
# Fewer searches than this do not repay laying them out twice, or compiling another kernel.
_WORTH_A_KERNEL = 8

_gain_of = helper(gain_of)


class _Searches(NamedTuple):
    # As `lay_out` gives them, and their routes likewise.
    problems: Problem
    routes: Route
    sequences: Graph
    lanes: Graph
    # Where each one's sequence nodes begin, and its positions.
    nodes: Integers
    positions: Integers
    penalties: Integers


class _Room(NamedTuple):
    """For any one search."""

    first_beam: Memory
    second_beam: Memory
    tie_beam: Memory
    root: Entrants
    pivot: Integers
    credit: Cells


@kernel
def _problem(searches: _Searches, search: int, by_time: bool) -> Problem:
    """It is no helper, since arrays that are returned need their references counted."""
    every, nodes = searches.problems, slice(searches.nodes[search], searches.nodes[search + 1])
    return Problem(
        every.sequence[nodes],
        every.streams[searches.positions[search] : searches.positions[search + 1]],
        every.bands[nodes],
        every.gains,
        every.worth,
        every.table,
        every.prices[nodes],
        every.market,
        every.income,
        every.streams_are_chains,
        searches.penalties[search],
        # A literal would be a type of its own, with its own copy of every kernel.
        bool(by_time),
    )


@helper
def _score(route: Route) -> int:
    score = 0
    for each in route.scores:
        score += each
    return score


@kernel
def _solve_each(
    searches: _Searches, pair_costs: Integers, is_reference: bool, stride: float, room: _Room, is_proved: Flags
) -> None:
    routes, start = searches.routes, room.root.positions[0]
    for search in range(len(is_proved)):
        problem, nodes = (_problem(searches, search, False), slice(searches.nodes[search], searches.nodes[search + 1]))
        lanes, last = searches.lanes[searches.positions[search] :], len(problem.sequence) - 1
        unit = fill_gains(problem, searches.sequences[nodes], lanes, pair_costs, is_reference)
        # The first row has one cell for each stream.
        for k in range(len(start)):
            room.pivot[k], start[k] = problem.bands[0, k].lowest, problem.bands[last, k].highest
        whole = Window(0, last, start, room.pivot, room.credit)
        route = Route(routes.paired[nodes], routes.scores[nodes], routes.positions[nodes])

        tighten(problem, whole, 0, 0, 0, 0.0, 0.0)
        margin = MARGIN * unit << SCORE_SHIFT
        dropped, _, _ = beam.search(problem, room.first_beam, whole, room.root, HOPELESS, FIRST_WIDTH, margin)
        beam.take_best(room.first_beam, whole, HOPELESS, route)
        gain = _gain_of(_score(route))
        # With so few positions, no band is wide.
        if _gain_of(dropped) // unit * unit > gain and len(problem.streams) <= WIDE:
            tighten(problem, whole, gain, unit, FIRST_STEPS, 1.0, stride)
            floor, margin = (gain + unit - 1) << SCORE_SHIFT, SECOND_MARGIN * unit << SCORE_SHIFT
            dropped, _, _ = beam.search(problem, room.second_beam, whole, room.root, floor, SECOND_WIDTH, margin)
            beam.take_best(room.second_beam, whole, floor, route)
        is_proved[search] = _gain_of(dropped) // unit * unit <= _gain_of(_score(route))
        if is_proved[search]:
            problem, floor = _problem(searches, search, True), _score(route) - (problem.penalty - 1)
            beam.search(problem, room.tie_beam, whole, room.root, floor, TIE_WIDTH, NO_MARGIN)
            beam.take_best(room.tie_beam, whole, floor, route)


def _solved(
    sequences: Graphs, ends_item: Flags | None, lanes: Graphs, costs: Costs, is_reference: bool
) -> list[Path | None]:
    """They have equally many lanes."""
    links, streams = sequence_links(sequences, ends_item), len(lanes) // len(sequences)
    problems = lay_out(sequences, links, lanes)
    problems.prices[:] = first_prices(sequences, links, ends_item is not None, costs)
    routes, positions, penalties = Route.blank(problems), lanes.edges[::streams].copy(), penalty_for(sequences.sizes)
    room = _Room(
        Memory.reserve(problems, TIE_STRETCH, FIRST_WIDTH, 1),
        Memory.reserve(problems, TIE_STRETCH, SECOND_WIDTH, 1),
        Memory.reserve(problems, TIE_STRETCH, TIE_WIDTH, 1),
        Entrants(np.zeros(1, np.int64), np.empty((1, streams), np.int64)),
        np.empty(streams, np.int64),
        np.zeros(streams, np.int32),
    )
    searches = _Searches(problems, routes, sequences.values, lanes.values, sequences.edges, positions, penalties)
    is_proved = np.empty(len(sequences), bool)
    _solve_each(searches, pair_costs_of(costs), is_reference, FIRST_STRIDE * costs.skip * SCALE, room, is_proved)
    steps = steps_of_routes(sequences, lanes, routes.paired)
    return [Path(*each) if proved else None for each, proved in zip(steps, is_proved.tolist(), strict=True)]


def short_paths(
    sequences: Graphs, ends_item: Flags | None, streams: Graphs, tasks: Sequence[Task], costs: Costs, is_reference: bool
) -> dict[int, Path]:
    """What `search.assign` gives, for those tasks that are short and soon proved. They go by their indices."""
    sizes, by_streams = sequences.sizes.tolist(), dict[int, list[int]]()
    for index, task in enumerate(tasks):
        if sizes[task.sequence] <= TIE_STRETCH and len(task.streams) <= FEW_STREAMS:
            by_streams.setdefault(len(task.streams), []).append(index)
    found: dict[int, Path] = {}
    for alike in by_streams.values():
        if len(alike) >= _WORTH_A_KERNEL:
            chosen = np.array([tasks[index].sequence for index in alike])
            lanes = streams.take(np.array([each for index in alike for each in tasks[index].streams]))
            ends = None if ends_item is None else ends_item[sequences.indices(chosen)]
            paths = _solved(sequences.take(chosen), ends, lanes, costs, is_reference)
            found |= {index: path for index, path in zip(alike, paths, strict=True) if path is not None}
    return found
