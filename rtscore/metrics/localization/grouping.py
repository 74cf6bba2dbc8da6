"""Sorting, grouping and chaining rows."""

import heapq

import numpy as np
from numpy.typing import NDArray

from rtscore.model.arrays import changes
from rtscore.model.times import Integers


def ordered(key: Integers, *ties: NDArray[np.generic]) -> Integers:
    """As `np.lexsort((*ties, key))`, but several times quicker where few rows share a key."""
    order = np.argsort(key, kind="stable")
    first = np.flatnonzero(changes(key[order]))
    sizes = np.diff(first, append=len(key))
    for size in np.unique(sizes[sizes > 1]).tolist():
        places = first[sizes == size, None] + np.arange(size)
        rows = order[places]
        order[places] = np.take_along_axis(rows, np.lexsort([each[rows] for each in ties]), axis=1)
    return order


def groups_of(keys: Integers) -> list[Integers]:
    """The indices that have each key, in order."""
    order = np.argsort(keys, kind="stable")
    return np.split(order, np.flatnonzero(changes(keys[order])))[1:]


def last_of_chains(following: Integers) -> Integers:
    """Where each index ends up by going to the one `following` it. The last of a chain follows itself."""
    while ((further := following[following]) != following).any():
        following = further
    return following


def lowest_free(start: Integers, end: Integers) -> Integers:
    """For spans in the order of their starts, the lowest number that no span which is still open has."""
    numbers: list[int] = []
    free: list[int] = []
    taken: list[tuple[int, int]] = []
    for first, last in zip(start.tolist(), end.tolist(), strict=True):
        while taken and taken[0][0] < first:
            heapq.heappush(free, heapq.heappop(taken)[1])
        numbers.append(heapq.heappop(free) if free else len(taken))
        heapq.heappush(taken, (last, numbers[-1]))
    return np.array(numbers, np.int64)
