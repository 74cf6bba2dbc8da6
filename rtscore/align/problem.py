"""One sequence against several streams, laid out for the search.

The sequence is made of items, and an item pairs its words within one stream at most. For WER the sequence is the
hypothesis, an item is a word and the streams are the reference's speakers. For ORC-WER the sequence is the
reference, an item is an utterance and the streams are the hypothesis's.

Everything is measured as gain over leaving every word unpaired. Skipping a word is then free, pairing two gains
their skip costs less the cost of the pair, and taking a longer branch than necessary pays a toll.
"""

from typing import NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from rtscore.align.comparison import APART, FARTHEST, WRONG_SPEAKER, compare
from rtscore.align.graph import BAND, Bands, Costs, Graph, Graphs, Timed
from rtscore.align.kernels import helper, kernel
from rtscore.align.reach import REACH, Reach, find_partners, measure, widen
from rtscore.model import limits
from rtscore.model.errors import LimitError
from rtscore.model.times import Flags, Integers

# Prices are fractions of a cost, held as whole multiples of 1 / SCALE so that bounds are exact.
SCALE = 128
# An entry of `gains` is gain << GAIN_SHIFT | how the words compare, or negative if they may not pair.
GAIN_SHIFT = 2
OUTCOME_MASK = (1 << GAIN_SHIFT) - 1
# A score is a gain shifted left by this, less the penalties that settle ties.
SCORE_SHIFT = 31
# A longer sequence could overflow a table's 32 bits, and would leave no room for the penalties.
_LONGEST_SEQUENCE = 1 << 20
_MOST_IN_A_BYTE = np.iinfo(np.int8).max

Count = TypeVar("Count", int, Integers)

# What the search needs of a node.
LINK = np.dtype(
    [
        ("prev", np.int32),
        ("other", np.int32),
        # A join's tolls, times SCALE.
        ("toll", np.int32),
        ("other_toll", np.int32),
        # In the sequence: the node before this node's item, or -1 outside items.
        ("opens", np.int32),
        # In the sequence: the node itself between items, and `opens` inside one.
        ("home", np.int32),
        # As in the graph's nodes.
        ("middle", np.int32),
        ("earliest", np.int32),
        ("latest", np.int32),
        ("spine", np.bool_),
    ],
    align=True,
)
Links = NDArray[np.void]
# A value for each position in each band.
Cells = NDArray[np.int32]


# Scratch for `bound.tighten`, by the node that ends each item.
MARKET = np.dtype(
    [
        # Before it is rounded into `Problem.prices`.
        ("price", np.float64),
        ("direction", np.float64),
        ("best_price", np.int32),
        # The number of streams that take the item, less 1 if the sequence offers it.
        ("demand", np.int32),
    ],
    align=True,
)
Market = NDArray[np.void]


class Link(Timed, Protocol):
    """One record of LINK, as a kernel sees it."""

    prev: int
    other: int
    toll: int
    other_toll: int
    opens: int
    home: int
    spine: bool


class Problem(NamedTuple):
    sequence: Links
    # All streams end to end. A position is an index here.
    streams: Links
    # For sequence node j and stream k, the positions that matter, and where they lie in the next three tables.
    bands: Bands
    gains: NDArray[np.int8 | np.int16]
    # The best of the gains of a position with any sequence node up to this one.
    worth: NDArray[np.int8 | np.int16]
    # Each stream's best priced gain on its own, up to each sequence node and position: see `bound.py`.
    table: Cells
    # By the node that ends each item.
    prices: NDArray[np.int32]
    market: Market
    # The most that the prices of the items up to each node come to.
    income: Integers
    streams_are_chains: bool
    # The penalty for each step from SAME to DIFFERENT: as large as can be while all penalties come to less than a gain.
    penalty: int
    # Whether `distance` is a penalty too.
    by_time: bool = False


class _Room(NamedTuple):
    """For the bands of any one lane."""

    reach: Reach
    column: Bands


@helper
def scaled_gain(entry: int) -> int:
    """The gain in an entry of `gains` or `worth`, times SCALE."""
    return (entry >> GAIN_SHIFT) * SCALE


def _links(graphs: Graphs, offset: Integers | int = 0) -> Links:
    """`offset` is added to each one's links."""
    nodes, links = graphs.values, np.zeros(len(graphs.values), LINK)
    for name in ("middle", "earliest", "latest", "spine"):
        links[name] = nodes[name]
    links["prev"] = nodes["prev"] + offset
    links["other"] = np.where(nodes["other"] >= 0, nodes["other"] + offset, -1)
    for each in graphs.counts(~nodes["spine"]).nonzero()[0].tolist():
        graph, own = graphs[each], links[graphs.edges[each] : graphs.edges[each + 1]]
        prev, other, cheapest = (graph[name].tolist() for name in ("prev", "other", "skip"))
        for node in range(1, len(graph)):
            cheapest[node] += min(cheapest[prev[node]], cheapest[other[node] if other[node] >= 0 else prev[node]])
        totals, joins = np.array(cheapest) * SCALE, graph["other"] >= 0
        own["toll"][joins] = (totals[graph["prev"]] - totals)[joins]
        own["other_toll"][joins] = (totals[graph["other"]] - totals)[joins]
    return links


def sequence_links(sequences: Graphs, ends_item: Flags | None) -> Links:
    """`ends_item` marks the spine nodes that end utterances. Without it, each word is an item."""
    links, node = _links(sequences), sequences.places()
    if ends_item is None:
        links["opens"], links["home"] = np.where(links["other"] >= 0, -1, links["prev"]), node
    else:
        links["home"] = node[np.maximum.accumulate(np.where(ends_item | (node == 0), np.arange(len(node)), 0))]
        links["opens"][1:] = links["home"][:-1]
        links["opens"][node == 0] = -1
    return links


@kernel
def fill_gains(
    problem: Problem, sequence: Graph, streams: Graph, pair_costs: Integers, sequence_is_reference: bool
) -> int:
    """Fill `gains` and `worth`. Gives the unit: the least difference of two gains, times SCALE."""
    bits = tolls = 0
    for links in (problem.sequence, problem.streams):
        for link in links:
            tolls |= link.toll | link.other_toll
    for j in range(len(sequence)):
        for k in range(problem.bands.shape[1]):
            node, band, above = sequence[j], problem.bands[j, k], problem.bands[j - 1, k]
            problem.gains[band.offset + band.lowest], problem.worth[band.offset + band.lowest] = -1, 0
            for i in range(band.lowest + 1, band.highest + 1):
                word, cell = streams[i], band.offset + i
                outcome = compare(node, word) if sequence_is_reference else compare(word, node)
                gain = -1 if outcome == APART else int(node.skip + word.skip) - pair_costs[outcome]
                if outcome == WRONG_SPEAKER and word.span:
                    gain -= ((node.span if sequence_is_reference else word.span) - 1) * pair_costs[outcome]
                problem.gains[cell] = gain << GAIN_SHIFT | outcome if gain >= 0 else -1
                earlier = problem.worth[above.offset + i] if i <= above.highest else 0
                problem.worth[cell] = problem.gains[cell] if gain > earlier >> GAIN_SHIFT else earlier
                bits |= max(gain, 0)
    return SCALE if bits & 1 or tolls & SCALE else 2 * SCALE


@kernel
def _lay_bands(
    sequences: Graph, nodes: Integers, lanes: Graph, positions: Integers, by_time: bool, room: _Room, bands: Bands
) -> int:
    """Around the pairs that are near enough in time, or else around those in `bands`. Gives the most cells of a search.

    `nodes` and `positions` are the edges of the sequences and of the lanes.
    """
    most, streams = 0, bands.shape[1]
    for search in range(len(nodes) - 1):
        sequence, own = sequences[nodes[search] : nodes[search + 1]], bands[nodes[search] : nodes[search + 1]]
        for k in range(streams):
            lane = lanes[positions[search * streams + k] : positions[search * streams + k + 1]]
            start = positions[search * streams + k] - positions[search * streams]
            reach, column = room.reach[: len(lane)], room.column[: len(own)]
            measure(lane, reach)
            if by_time:
                find_partners(reach, sequence, column)
            else:
                for j in range(len(own)):
                    column[j].lowest, column[j].highest = own[j, k].lowest - start, own[j, k].highest - start
            widen(reach, column)
            for j in range(len(own)):
                own[j, k].lowest, own[j, k].highest = column[j].lowest + start, column[j].highest + start
        cells = 0
        for j in range(len(own)):
            for k in range(streams):
                own[j, k].offset = cells - own[j, k].lowest
                cells += own[j, k].highest - own[j, k].lowest + 1
        most = max(most, cells)
    return most


def _bands(sequences: Graphs, lanes: Graphs, pairs: Bands | None) -> tuple[Bands, int]:
    """The bands, and the most cells that those of one search have."""
    streams, longest = len(lanes) // len(sequences), int(sequences.sizes.max())
    if 4 * longest * streams <= limits.ALIGNMENT_CELLS and longest < _LONGEST_SEQUENCE:
        bands = np.empty((len(sequences.values), streams), BAND) if pairs is None else pairs
        room = _Room(np.empty(lanes.sizes.max(), REACH), np.empty(longest, BAND))
        cells = _lay_bands(sequences.values, sequences.edges, lanes.values, lanes.edges, pairs is None, room, bands)
        if cells <= limits.ALIGNMENT_CELLS:
            return bands, cells
    raise LimitError(
        f"aligning these would take more than the limit of {limits.ALIGNMENT_CELLS:,} pairs of words. "
        + limits.ALIGN_LESS
    )


def penalty_for(nodes: Count) -> Count:
    """The `Problem.penalty` of a sequence."""
    return ((1 << SCORE_SHIFT) // nodes - FARTHEST) // 2


def pair_costs_of(costs: Costs) -> Integers:
    """By how the words compare."""
    return np.array([0, costs.speaker, costs.substitution])


def lay_out(sequences: Graphs, links: Links, lanes: Graphs, pairs: Bands | None = None) -> Problem:
    """The problem, with its gains still to be filled. The bands hold the pairs that times allow, or else `pairs`.

    Several searches with equally many lanes lie end to end, each with its own indices, and take turns at the cells.
    """
    bands, cells = _bands(sequences, lanes, pairs)
    starts = lanes.edges[:-1].reshape(len(sequences), -1)
    streams = _links(lanes, (starts - starts[:, :1]).ravel().repeat(lanes.sizes))
    # Only long shortcuts gain more than a byte holds.
    is_small = int(sequences.values["skip"].max() + lanes.values["skip"].max()) << GAIN_SHIFT <= _MOST_IN_A_BYTE
    entry = np.int8 if is_small else np.int16
    return Problem(
        sequence=links,
        streams=streams,
        bands=bands,
        gains=np.empty(cells, entry),
        worth=np.empty(cells, entry),
        table=np.empty(cells, np.int32),
        prices=np.zeros(len(links), np.int32),
        market=np.empty(len(links), MARKET),
        income=np.zeros(len(links), np.int64),
        streams_are_chains=bool(streams["spine"].all()),
        penalty=penalty_for(len(links)),
    )


def first_prices(sequences: Graphs, links: Links, of_utterances: bool, costs: Costs) -> Integers:
    """A good first price is what an item would gain if all its words were substituted."""
    lengths = sequences.places() - links["opens"] if of_utterances else np.ones(len(links), np.int64)
    return np.asarray(lengths * (2 * costs.skip - costs.substitution) * SCALE)
