"""Many streams as few lanes. A state has a position in each lane, so the search's work grows with their number.

A stream is cut wherever all the items that can reach its words so far come before all that can reach the rest. No
choice in one such piece limits those in another, so each is as good as a stream. Pieces that no item can reach both of
then share a lane, one after the other.
"""

from heapq import heappop, heappush
from typing import NamedTuple

import numpy as np

from rtscore.align.graph import Graph, Graphs
from rtscore.align.kernels import kernel
from rtscore.align.problem import Links, Problem
from rtscore.align.ragged import Ragged, edges_of, running_maximum
from rtscore.align.reach import REACH, Reach, measure
from rtscore.model.times import Integers

# Up to this many streams each keep a lane of their own.
FEW_STREAMS = 8
# In the budget, a state counts once for every so many lanes.
_LANES_OF_A_STATE = 16


class Lanes(NamedTuple):
    graphs: Graphs
    # For each position, where its node lies among those of the streams.
    source: Integers


@kernel
def _measure(graph: Graph, reach: Reach) -> None:
    measure(graph, reach)


def _items_in_reach(streams: Graphs, sequence: Graph, links: Links) -> tuple[Integers, Integers]:
    """For each node, the first item that can reach its stream from there on, and the last that can up to there."""
    reach = np.empty(len(sequence), REACH)
    _measure(sequence, reach)
    ends = np.flatnonzero((links["home"] == np.arange(len(links))) & links["spine"])
    first = ends.searchsorted(reach["latest_end"].searchsorted(streams.values["start"], side="right"))
    last = ends.searchsorted(reach["earliest_start"].searchsorted(streams.values["end"]) - 1)
    return -running_maximum(-first[::-1], -streams.owner[::-1])[::-1], running_maximum(last, streams.owner)


def _lane_of_each(first: Integers, last: Integers) -> Integers:
    """Of pieces in order of their `first` items. Lanes are as few as can be."""
    lanes, taken_until = [], list[tuple[int, int]]()
    for begins, finishes in zip(first.tolist(), last.tolist(), strict=True):
        lanes.append(heappop(taken_until)[1] if taken_until and taken_until[0][0] < begins else len(taken_until))
        heappush(taken_until, (finishes, lanes[-1]))
    return np.array(lanes, np.int64)


def lanes_of(streams: Graphs, sequence: Graph, links: Links) -> Lanes:
    if len(streams) <= FEW_STREAMS:
        return Lanes(streams, np.arange(len(streams.values)))
    (first, last), place = _items_in_reach(streams, sequence, links), streams.places()
    # Starts are in no piece: each lane has one of its own.
    nodes = np.flatnonzero(place)
    begins_piece = (place[nodes] == 1) | (streams.values["spine"][nodes - 1] & (last[nodes - 1] < first[nodes]))
    pieces = Ragged(nodes, np.append(np.flatnonzero(begins_piece), len(nodes)))
    first, last = first[nodes[pieces.edges[:-1]]], last[nodes[pieces.edges[1:] - 1]]
    by_time = np.lexsort((last, first))
    lane = _lane_of_each(first[by_time], last[by_time])
    sizes = np.bincount(lane.repeat(pieces.sizes[by_time]), minlength=1)
    source = np.insert(pieces.take(by_time[lane.argsort(kind="stable")]).values, edges_of(sizes)[:-1], 0)

    graphs = Ragged(streams.values.take(source), edges_of(sizes + 1))
    moved = graphs.places() - place[source]
    graphs.values["prev"] += moved
    graphs.values["other"] += np.where(graphs.values["other"] >= 0, moved, 0)
    return Lanes(graphs, source)


def weight_of_state(problem: Problem) -> int:
    """How many ordinary states take as long to make as one of this problem's."""
    return max(int(problem.bands.shape[1]) // _LANES_OF_A_STATE, 1)
