"""An upper bound on what any state can still gain, by Lagrangian relaxation.

Only one rule couples the streams: an item goes to one of them. Charge a price for each item and drop the rule, and
every stream is an ordinary two-dimensional alignment. The streams' best priced gains, plus the prices, bound the
true gain from above at any prices. Subgradient steps then lower the bound: they raise the price of an item that
several streams take, and cut that of one that none takes.

Work is always on a window of the sequence, the nodes after `first` up to `last`.
"""

from typing import Any

import numpy as np

from rtscore.align.kernels import helper, kernel
from rtscore.align.problem import GAIN_SHIFT, SCALE

_MOMENTUM = 0.6


@helper
def entry(problem: Any, j: int, k: int, position: int) -> Any:
    """Words past the band can no longer pair, so skipping to its edge loses nothing."""
    return problem.table[problem.band[j, k, 2] + min(position, problem.band[j, k, 1])]


@helper
def _fill_row(problem: Any, j: int, k: int) -> None:
    """Inside an item a row assumes that this stream holds it. At the item's end it is the better of that and not."""
    table, node = problem.table, problem.sequence[j]
    lo, hi, at = problem.band[j, k, 0], problem.band[j, k, 1], problem.band[j, k, 2]
    if node.other >= 0:
        # Between items the choice of branch is the sequence's, and `income` pays its toll.
        toll, other_toll = (node.toll * (node.opens >= 0), node.other_toll * (node.opens >= 0))
        for i in range(lo, hi + 1):
            table[at + i] = max(entry(problem, node.prev, k, i) - toll, entry(problem, node.other, k, i) - other_toll)
    else:
        above, edge = problem.band[node.prev, k, 2], problem.band[node.prev, k, 1]
        table[at + lo] = table[above + min(lo, edge)]
        for i in range(lo + 1, hi + 1):
            word = problem.streams[i]
            if word.other >= 0:
                best = max(table[at + word.prev] - word.toll, table[at + word.other] - word.other_toll)
            else:
                paired = table[above + min(word.prev, edge)] + (problem.gains[at + i] >> GAIN_SHIFT) * SCALE
                best = max(table[at + word.prev], max(paired, table[above + min(i, edge)]))
            table[at + i] = best
    if node.opens >= 0 and node.home == j:
        price, before, edge = (problem.prices[j], problem.band[node.opens, k, 2], problem.band[node.opens, k, 1])
        for i in range(lo, hi + 1):
            table[at + i] = max(table[at + i] - price, table[before + min(i, edge)])


@helper
def _fill_plain_rows(problem: Any, j: int) -> None:
    """`_fill_row` in one pass, for an item of one word and streams without alternatives. Most time is spent here."""
    table, band, prev, price = problem.table, problem.band, problem.sequence[j].prev, problem.prices[j]
    for k in range(band.shape[1]):
        lo, at, above, edge = band[j, k, 0], band[j, k, 2], band[prev, k, 2], band[prev, k, 1]
        table[at + lo] = best = diagonal = table[above + min(lo, edge)]
        for i in range(lo + 1, band[j, k, 1] + 1):
            # Unsigned indices spare the test for negative ones.
            upper, cell = table[np.uint64(above + min(i, edge))], np.uint64(at + i)
            table[cell] = best = max(best, max(upper, diagonal + (problem.gains[cell] >> GAIN_SHIFT) * SCALE - price))
            diagonal = upper


@helper
def _tabulate(problem: Any, first: int, last: int, start: Any) -> int:
    income = problem.income
    income[first] = 0
    for j in range(first + 1, last + 1):
        node = problem.sequence[j]
        if node.opens < 0:
            income[j] = max(income[node.prev] - node.toll, income[node.other] - node.other_toll)
        elif node.home == j:
            income[j] = income[node.opens] + problem.prices[j]
        if problem.streams_are_chains and node.opens == node.prev and node.home == j and node.other < 0:
            _fill_plain_rows(problem, j)
        else:
            for k in range(len(start)):
                _fill_row(problem, j, k)
    bound: int = income[last]
    for k in range(len(start)):
        bound += entry(problem, last, k, start[k])
    return bound


@helper
def _count_takers(problem: Any, first: int, last: int, k: int, i: int, demand: Any) -> None:
    """Add 1 to the demand for each item that stream k takes on its own best path."""
    j, holds = last, False
    while j > first:
        node = problem.sequence[j]
        i = min(i, problem.band[j, k, 1])
        value, charge = entry(problem, j, k, i), 0
        if node.opens >= 0 and node.home == j:
            holds, charge = value > entry(problem, node.opens, k, i), problem.prices[j]
            if not holds:
                j = node.opens
                continue
            demand[j] += 1
        if node.other >= 0:
            j = (
                node.prev
                if entry(problem, node.prev, k, i) - node.toll * (node.opens >= 0) == value + charge
                else node.other
            )
            continue
        while entry(problem, node.prev, k, i) != value + charge:
            word = problem.streams[i]
            if word.other >= 0:
                i = word.prev if entry(problem, j, k, word.prev) - word.toll == value else word.other
                value = entry(problem, j, k, i)
                continue
            i = word.prev
            if entry(problem, j, k, i) != value:
                break
        j = node.prev


@helper
def _open(problem: Any, first: int, pivot: Any, earlier: Any, slack: int) -> None:
    """Fill row `first` with the most that the rest could gain from each position, beyond its gain from the pivot.

    A word left over for the rest is worth at most its best pair there. A path that has gone past the pivot leaves
    the rest no better off, but for the tolls that it has paid on the way into a branch. An `earlier` row
    of bounds, with its `slack`, is another such limit. Since the first holds from any state, each stream may take the
    lower of the two.
    """
    table, band = problem.table, problem.band
    for k in range(len(pivot)):
        lo, hi, at = band[first, k, 0], band[first, k, 1], band[first, k, 2]
        for i in range(lo, pivot[k] + 1):
            table[at + i] = 0 if problem.streams[i].spine else 1 << 20
        for i in range(pivot[k], lo, -1):
            word = problem.streams[i]
            table[at + word.prev] = min(table[at + word.prev], table[at + i] + word.toll)
            if word.other >= 0:
                table[at + word.other] = min(table[at + word.other], table[at + i] + word.other_toll)
        for i in range(pivot[k] + 1, hi + 1):
            table[at + i] = table[at + i - 1] + (problem.worth[at + i] >> GAIN_SHIFT) * SCALE
        origin = band[first, 0, 2] + band[first, 0, 0]
        for i in range(lo, hi + 1):
            table[at + i] = min(table[at + i], earlier[at + i - origin] - earlier[at + pivot[k] - origin] + slack)


@kernel
def tighten(problem: Any, window: Any, achieved: int, unit: int, steps: int, boldness: float, work: Any) -> int:
    """Take up to `steps` steps, keep the best prices met, and give their bound with the table filled for them.

    Steps are Polyak's, towards the `achieved` gain, with momentum. `work` is four rows of scratch.
    """
    first, last, start = window.first, window.last, window.start
    _open(problem, first, window.pivot, window.earlier, window.slack)
    prices, best_prices, demand, direction = work[0], work[1], work[2], work[3]
    for j in range(first + 1, last + 1):
        prices[j] = problem.prices[j]
        direction[j] = 0
    best = bound = 1 << 62
    stalled = 0
    for step in range(steps + 2):
        if step > steps:
            if bound == best:
                break
            for j in range(first + 1, last + 1):
                problem.prices[j] = best_prices[j]
        bound = _tabulate(problem, first, last, start)
        stalled = 0 if bound < best else stalled + 1
        if bound < best:
            best = bound
            for j in range(first + 1, last + 1):
                best_prices[j] = problem.prices[j]
        if best < achieved + unit:
            break
        if step >= steps:
            continue
        if stalled % 4 == 3:
            boldness *= 0.6

        for j in range(first + 1, last + 1):
            demand[j] = 0
        for k in range(len(start)):
            _count_takers(problem, first, last, k, start[k], demand)
        j = last
        while j > first:
            node = problem.sequence[j]
            if node.opens >= 0:
                demand[j] -= 1
                j = node.opens
            else:
                j = node.prev if problem.income[node.prev] - node.toll == problem.income[j] else node.other
        length = 0.0
        for j in range(first + 1, last + 1):
            direction[j] = 0.0 if prices[j] <= 0 and demand[j] <= 0 else demand[j] + _MOMENTUM * direction[j]
            length += direction[j] ** 2
        size = boldness * (bound - achieved) / max(length, 1.0)
        for j in range(first + 1, last + 1):
            prices[j] = max(prices[j] + size * direction[j], 0.0)
            problem.prices[j] = int(prices[j] + 0.5)
    return best
