"""Times as integer microseconds, so that ties at boundaries are exact, and sets of intervals."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

SECOND = 1_000_000
# Later than any time that can be read, yet safe to add to one.
FOREVER = 1 << 60
UNTIMED = -FOREVER


def microseconds(seconds: float) -> int:
    return FOREVER if seconds * SECOND >= FOREVER else round(seconds * SECOND)


class Intervals(NamedTuple):
    """Half-open stretches of time, [start, end)."""

    start: Integers
    end: Integers

    @classmethod
    def between(cls, start: int, end: int) -> Self:
        return cls(np.array([start], np.int64), np.array([end], np.int64))

    def union(self, *, join_touching: bool = True) -> "Intervals":
        """The same time as sorted intervals that do not overlap."""
        if not len(self.start):
            return self
        order = np.lexsort((self.end, self.start))
        start, reach = self.start[order], np.maximum.accumulate(self.end[order])
        apart = start[1:] > reach[:-1] if join_touching else start[1:] >= reach[:-1]
        return Intervals(start[np.append(True, apart)], reach[np.append(apart, True)])

    def locate(self, times: Integers) -> Integers:
        """The index of the interval that holds each time, or -1. The intervals must be a union."""
        index = np.searchsorted(self.start, times, side="right") - 1
        return np.where(times < np.append(self.end, UNTIMED)[index], index, -1)

    def holds(self, times: Integers) -> Flags:
        return self.union().locate(times) >= 0
