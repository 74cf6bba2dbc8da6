"""Which of a graph's nodes a word at a given time can pair with."""

import numpy as np
from numpy.typing import NDArray

from rtscore.align.graph import Bands, Graph
from rtscore.align.kernels import helper, large_helper

# For each node of a graph. The times go over it and all before it, and over it and all after it.
REACH = np.dtype(
    [("latest_end", np.float64), ("earliest_start", np.float64), ("spine_before", np.int32), ("spine_after", np.int32)],
    align=True,
)
Reach = NDArray[np.void]


@large_helper
def measure(graph: Graph, reach: Reach) -> None:
    """Fill `reach`, which is as long as the graph."""
    latest, earliest, before, after = -np.inf, np.inf, 0, 0
    for i in range(len(graph)):
        latest, before = max(latest, graph[i].end), i if graph[i].spine else before
        reach[i].latest_end, reach[i].spine_before = latest, before
    for i in range(len(graph) - 1, -1, -1):
        earliest, after = min(earliest, graph[i].start), i if graph[i].spine else after
        reach[i].earliest_start, reach[i].spine_after = earliest, after


@helper
def _nodes_before(reach: Reach, time: float, ended: bool) -> int:
    """How many nodes have all `ended` by then, or else come before those that all start then or later."""
    low, high = 0, len(reach)
    while low < high:
        middle = (low + high) >> 1
        is_before = reach[middle].latest_end <= time if ended else reach[middle].earliest_start < time
        low, high = (middle + 1, high) if is_before else (low, middle)
    return low


@large_helper
def find_partners(reach: Reach, words: Graph, bands: Bands) -> None:
    """Give each of `words` a band such that it pairs only in (lowest, highest]."""
    for j in range(len(words)):
        bands[j].lowest = _nodes_before(reach, words[j].start, True) - 1
        bands[j].highest = _nodes_before(reach, words[j].end, False) - 1


@large_helper
def widen(reach: Reach, bands: Bands) -> None:
    """Out to spine nodes, and so that neither edge ever decreases: a path that has passed `lowest` never looks back."""
    lowest, highest = len(reach) - 1, 0
    for j in range(len(bands)):
        if bands[j].highest > bands[j].lowest:
            highest = max(highest, bands[j].highest)
        else:
            bands[j].lowest = len(reach) - 1
        bands[j].highest = highest
    for j in range(len(bands) - 1, -1, -1):
        lowest = min(lowest, bands[j].lowest)
        bands[j].lowest = reach[max(min(lowest, bands[j].highest), 0)].spine_before
        bands[j].highest = reach[bands[j].highest].spine_after
