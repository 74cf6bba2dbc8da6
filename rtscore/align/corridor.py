"""The few columns of each row that any cheapest alignment of two long untimed graphs can pass.

The lengths of the two sides say little about where the diagonal lies, least of all with alternatives. So whole costs
are swept twice, keeping no table. The sweep from the start finds the least cost, and the least with which each row can
be reached. The sweep from the end then drops each cell whose cost to the end, with that least, is more than the best.
No cell of a cheapest path is ever dropped, so the corridor gives the alignment that the whole table would.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from rtscore.align.comparison import SAME, compare
from rtscore.align.graph import Costs, Graph, Graphs, are_plain, is_plain
from rtscore.align.kernels import kernel
from rtscore.align.paths import cheapest_reading
from rtscore.align.ragged import Ragged
from rtscore.model.times import Integers

Small = NDArray[np.int32]

_NEVER = 1 << 28
# The most cells of the rows that a sweep must hold at once.
_MOST_HELD = 1 << 25

# A way from one node to a later one, by a word or into a join. `wrong` is its share of the cost of a substitution.
EDGE = np.dtype(
    [(name, np.uint32) for name in ("source", "target")]
    + [(name, np.int32) for name in ("word", "skip", "wrong", "node")]
    + [("fragment", np.bool_)],
    align=True,
)


class _Side(NamedTuple):
    """A graph as edges in order of their targets, read in either direction."""

    graph: Graph
    edges: NDArray[np.void]
    # For each node: where the edges into it begin, and the farthest target of an edge from it or from any before it.
    first_edge: Integers
    farthest: Integers


def _side(graph: Graph, substitution: int, no_word: int, backwards: bool) -> _Side:
    joins = np.flatnonzero(graph["other"] >= 0)
    node = np.append(np.arange(1, len(graph)), joins)
    source, target = np.append(graph["prev"][1:], graph["other"][joins]), node
    if backwards:
        source, target = len(graph) - 1 - target, len(graph) - 1 - source
    edges, is_word = np.zeros(len(node), EDGE), graph["word"][node] >= 0
    edges["source"], edges["target"], edges["node"] = source, target, node
    edges["word"], edges["skip"] = np.where(is_word, graph["word"][node], no_word), graph["skip"][node]
    edges["wrong"] = np.where(is_word & (graph["span"][node] == 0), substitution, _NEVER)
    edges["fragment"] = graph["fragment"][node]
    edges, farthest = edges[np.argsort(target, kind="stable")], np.arange(len(graph))
    np.maximum.at(farthest, source, target)
    first_edge = edges["target"].searchsorted(np.arange(len(graph) + 1))
    return _Side(graph, edges, first_edge, np.maximum.accumulate(farthest))


@kernel
def _sweep(
    ours: _Side, theirs: _Side, held: Small, allowed: Integers, least: Integers, lowest: Integers, highest: Integers
) -> int:
    """Give the last cell's cost. For each row, note its least cost, and the first and last columns within `allowed`.

    `held` has the latest rows, in turn. A row is `_NEVER` outside its columns.
    """
    last_column = held.shape[1] - 1
    for j in range(len(least)):
        row = held[j % len(held)]
        if j >= len(held):
            row[lowest[j - len(held)] : highest[j - len(held)] + 1] = _NEVER
        low, high = last_column + 1, -1
        if j == 0:
            row[0], low, high = 0, 0, 0
        edges = theirs.edges[theirs.first_edge[j] : theirs.first_edge[j + 1]]
        for heard in edges:
            if lowest[heard.source] <= highest[heard.source]:
                low, high = min(low, lowest[heard.source]), max(high, ours.farthest[highest[heard.source]])
        for heard in edges[: len(edges) if low <= high else 0]:
            word, skip, wrong, fragment = heard.word, heard.skip, heard.wrong, heard.fragment
            above = held[heard.source % len(held)]
            row[low] = min(row[low], above[low] + skip)
            for said in ours.edges[ours.first_edge[low + 1] : ours.first_edge[high + 1]]:
                pair = 0 if said.word == word else max(said.wrong, wrong)
                if (fragment | said.fragment) and compare(ours.graph[said.node], theirs.graph[heard.node]) == SAME:
                    pair = 0
                from_above = min(above[said.source] + pair, above[said.target] + skip)
                row[said.target] = min(min(from_above, row[said.target]), row[said.source] + said.skip)
        # Deletions run on beyond the columns that the rows above reach.
        reach = ours.farthest[high] if high >= 0 else -1
        while high < reach:
            high += 1
            for said in ours.edges[ours.first_edge[high] : ours.first_edge[high + 1]]:
                row[high] = min(row[high], row[said.source] + said.skip)
            if row[high] <= allowed[j]:
                reach = ours.farthest[high]
        while low <= high and row[low] > allowed[j]:
            row[low], low = _NEVER, low + 1
        while low <= high and row[high] > allowed[j]:
            row[high], high = _NEVER, high - 1
        lowest[j], highest[j], cheapest = low, high, np.int32(_NEVER)
        for cost in row[low : high + 1]:
            cheapest = min(cheapest, cost)
        least[j] = cheapest
    return int(held[(len(least) - 1) % len(held), last_column])


class _Swept(NamedTuple):
    cost: int
    least: Integers
    lowest: Integers
    highest: Integers


def _swept(reference: Graph, hypothesis: Graph, costs: Costs, allowed: Integers, backwards: bool) -> _Swept:
    ours, theirs = _side(reference, costs.substitution, -1, backwards), _side(hypothesis, 0, -2, backwards)
    held = np.full((_rows_held(hypothesis), len(reference)), _NEVER, np.int32)
    least, lowest, highest = np.zeros((3, len(hypothesis)), np.int64)
    return _Swept(_sweep(ours, theirs, held, allowed, least, lowest, highest), least, lowest, highest)


def _rows_held(hypothesis: Graph) -> int:
    earliest = np.where(
        hypothesis["other"] >= 0, np.minimum(hypothesis["prev"], hypothesis["other"]), hypothesis["prev"]
    )
    return int((np.arange(len(hypothesis)) - earliest).max()) + 1


def _cost_of_some_alignment(reference: Graph, hypothesis: Graph, costs: Costs) -> int:
    ours, theirs = (each[cheapest_reading(each)] for each in (reference, hypothesis))
    our_skips, their_skips = ours["skip"].tolist(), theirs["skip"].tolist()
    cost = 0
    for edit in Levenshtein.editops(ours["word"].tolist(), theirs["word"].tolist()):
        kind, said, heard = edit.tag, edit.src_pos, edit.dest_pos
        cost += costs.substitution if kind == "replace" else our_skips[said] if kind == "delete" else their_skips[heard]
    return round(cost)


def _can_sweep(reference: Graph, hypothesis: Graph) -> bool:
    """Costs must be whole, and no set of alternatives too long to hold."""
    are_whole = not any((each["skip"] % 1).any() for each in (reference, hypothesis))
    return are_whole and _rows_held(hypothesis) * len(reference) <= _MOST_HELD


def could_cost_less(references: Graphs, hypotheses: Graphs, costs: Costs, bars: Mapping[int, int]) -> list[int]:
    """Of some pairs of graphs, all but those that cannot cost less than their bar, whatever the times and speakers."""
    is_edit_distance = are_plain(references) & are_plain(hypotheses) & (costs.substitution == costs.skip == 1)
    said, heard = (Ragged(each.values["word"], each.edges).lists() for each in (references, hypotheses))

    def could(pair: int, bar: int) -> bool:
        if is_edit_distance[pair]:
            return Levenshtein.distance(said[pair], heard[pair], score_cutoff=bar) < bar
        reference, hypothesis = references[pair], hypotheses[pair]
        if not _can_sweep(reference, hypothesis):
            return True
        return _swept(reference, hypothesis, costs, np.full(len(hypothesis), bar - 1), backwards=False).cost < bar

    return [pair for pair, bar in bars.items() if could(pair, bar)]


def corridor(reference: Graph, hypothesis: Graph, costs: Costs) -> tuple[Integers, Integers] | None:
    """Each row's first and last column, if the graphs can be swept."""
    if not _can_sweep(reference, hypothesis):
        return None
    # Alternatives may save most of the plain cost, and a sweep that is allowed too little soon dies out.
    at_most = _cost_of_some_alignment(reference, hypothesis, costs)
    for allowed in (
        (at_most,) if is_plain(reference) and is_plain(hypothesis) else (at_most // 64, at_most // 8, at_most)
    ):
        forwards = _swept(reference, hypothesis, costs, np.full(len(hypothesis), allowed), backwards=False)
        if forwards.cost <= allowed:
            break
    backwards = _swept(reference, hypothesis, costs, forwards.cost - forwards.least[::-1], backwards=True)
    lowest, highest = (len(reference) - 1 - each[::-1] for each in (backwards.highest, backwards.lowest))
    # A row that no cheapest path passes keeps one cell. The table reads a join only within its first branch's columns.
    unused = lowest > highest
    lowest[unused] = highest[unused] = 0
    for join in np.flatnonzero(hypothesis["other"] >= 0)[::-1].tolist():
        before = hypothesis["prev"][join]
        if unused[before] and not unused[join]:
            lowest[before], unused[before] = highest[join], False
        highest[before] = max(highest[before], highest[join])
    return lowest, highest
