"""From the pairs that a search chose to every step of the alignment."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from rtscore.align.graph import Graphs
from rtscore.align.kernels import kernel
from rtscore.align.paths import readings
from rtscore.model.alignment import Codes
from rtscore.model.times import Integers

# A word that a path passes: its node, its time, and the sequence node that it pairs with, or 0.
_WORD = np.dtype([("node", np.int64), ("time", np.int64), ("mate", np.int64)], align=True)
_Words = NDArray[np.void]


@kernel
def _place_unpaired(
    visited: _Words, visited_edges: Integers, nodes: Integers, words: _Words, word_edges: Integers, places: Integers
) -> None:
    """For each of the lanes' words, the sequence node after which it goes if it has no mate.

    That is where its time suggests, as far as its lane's order allows. `nodes` are the edges of the sequences.
    """
    lanes = (len(word_edges) - 1) // (len(nodes) - 1)
    for lane in range(len(word_edges) - 1):
        search, first, last = lane // lanes, word_edges[lane], word_edges[lane + 1]
        after, at = nodes[search], visited_edges[search]
        for index in range(first, last):
            while at < visited_edges[search + 1] and visited[at].time < words[index].time:
                after, at = max(after, visited[at].node), at + 1
            places[index] = after = max(after, words[index].mate)
        before = nodes[search + 1]
        for index in range(last - 1, first - 1, -1):
            before = words[index].mate or before
            places[index] = min(places[index], before - 1)


def _words_through(graphs: Graphs, mate: Integers) -> tuple[_Words, Integers]:
    nodes = readings(graphs, mate > 0).nonzero()[0]
    words = np.empty(len(nodes), _WORD)
    words["node"], words["time"], words["mate"] = nodes, graphs.values["time"][nodes], mate[nodes]
    return words, nodes.searchsorted(graphs.edges)


def steps_of_routes(sequences: Graphs, lanes: Graphs, paired: Integers) -> list[tuple[Codes, Codes]]:
    """For each search, the sequence's token and the streams' token of each step. All have equally many lanes.

    `paired` is their `Route.paired`, end to end.
    """
    first_position = lanes.edges[: -1 : len(lanes) // len(sequences)].repeat(sequences.sizes)
    partner, mate = np.where(paired > 0, paired + first_position, 0), np.zeros(len(lanes.values), np.int64)
    mate[partner[partner > 0]] = np.flatnonzero(partner)
    (visited, visited_edges), (words, word_edges) = _words_through(sequences, partner), _words_through(lanes, mate)
    after = np.empty(len(words), np.int64)
    _place_unpaired(visited, visited_edges, sequences.edges, words, word_edges, after)

    is_alone = words["mate"] == 0
    places = np.concatenate([2 * visited["node"], 2 * after[is_alone] + 1])
    order = places.argsort(kind="stable")
    # Position 0, like the start of any graph, has no token.
    nodes = np.concatenate([visited["node"], np.zeros(len(places) - len(visited), np.int64)])
    positions = np.concatenate([visited["mate"], words["node"][is_alone]])
    ours, theirs = sequences.values["token"][nodes[order]], lanes.values["token"][positions[order]]
    edges = places[order].searchsorted(2 * sequences.edges).tolist()
    return [(ours[first:last], theirs[first:last]) for first, last in pairwise(edges)]
