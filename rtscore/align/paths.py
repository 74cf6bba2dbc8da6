"""The ways through one graph: which of its alternatives are read."""

import numpy as np

from rtscore.align.graph import Graph, Graphs, Path
from rtscore.model.times import Flags, Integers


def _nodes_through(graph: Graph, paired: Flags) -> Integers:
    """The word nodes of the cheapest path that passes all the paired ones."""
    if graph["spine"].all():
        return np.flatnonzero(graph["token"] >= 0)
    prev, other = graph["prev"].tolist(), graph["other"].tolist()
    # A reward that no detour can outweigh draws the path through the paired nodes.
    cost = np.where(paired, -1 - graph["skip"].sum(), graph["skip"]).tolist()
    for node in range(1, len(graph)):
        if other[node] >= 0 and cost[other[node]] < cost[prev[node]]:
            prev[node] = other[node]
        cost[node] += cost[prev[node]]
    path = [len(graph) - 1]
    while path[-1]:
        path.append(prev[path[-1]])
    nodes = np.array(path[::-1])
    return np.asarray(nodes[graph["token"][nodes] >= 0])


def cheapest_reading(graph: Graph) -> Integers:
    """The word nodes of the path that costs least to leave unpaired."""
    return _nodes_through(graph, np.zeros(len(graph), bool))


def readings(graphs: Graphs, paired: Flags | None = None) -> Flags:
    """Which nodes are words on each graph's cheapest path, or on the cheapest that passes all the `paired` ones."""
    is_read: Flags = graphs.values["token"] >= 0
    for each in graphs.counts(~graphs.values["spine"]).nonzero()[0].tolist():
        graph, nodes = graphs[each], slice(*graphs.edges[each : each + 2])
        is_read[nodes] = False
        is_read[nodes][cheapest_reading(graph) if paired is None else _nodes_through(graph, paired[nodes])] = True
    return is_read


def unpaired_costs(graphs: Graphs) -> Integers:
    """The least that it costs to leave each one unpaired."""
    return np.bincount(graphs.owner, graphs.values["skip"] * readings(graphs), len(graphs)).astype(np.int64)


def all_deleted(reference: Graph) -> Path:
    tokens = reference["token"][cheapest_reading(reference)]
    return Path(tokens, np.full_like(tokens, -1))


def all_inserted(hypothesis: Graph) -> Path:
    tokens = hypothesis["token"][cheapest_reading(hypothesis)]
    return Path(np.full_like(tokens, -1), tokens)
