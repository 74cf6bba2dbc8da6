"""An upper bound on what any state can still gain, by Lagrangian relaxation.

Only one rule couples the streams: an item goes to one of them. Charge a price for each item and drop the rule, and
every stream is an ordinary two-dimensional alignment. The streams' best priced gains, plus the prices, bound the
true gain from above at any prices. Subgradient steps then lower the bound: they raise the price of an item that
several streams take, and cut that of one that none takes.

Work is always on a window of the sequence, the nodes after `first` up to `last`.
"""

import math

import numpy as np

from rtscore.align.kernels import helper, kernel, large_helper
from rtscore.align.problem import Link, Market, Problem, scaled_gain
from rtscore.align.windows import Window
from rtscore.model.times import Integers

# The share of a step's direction that the next one keeps.
_MOMENTUM = 0.6
# While the bound does not fall, steps shrink by this factor: at the third such step, and then at every fourth.
_CAUTION, _PATIENCE = 0.6, 4
# Demand counts up to this. An item that hundreds of streams take would leave no step for the other prices.
_MOST_DEMAND = 7
# The share of a stride that the next one keeps.
_DECAY = 0.85


@helper
def entry(problem: Problem, j: int, k: int, position: int) -> int:
    """Stream k's best priced gain. Words past the band can no longer pair, so skipping to its edge loses nothing."""
    band = problem.bands[np.uint64(j), k]
    gain: int = problem.table[np.uint64(band.offset + min(position, band.highest))]
    return gain


@helper
def tolls_of_stream(join: Link) -> tuple[int, int]:
    """What a stream pays for each branch. Between items the choice is the sequence's, and `income` pays."""
    if join.opens < 0:
        return 0, 0
    return join.toll, join.other_toll


@helper
def _fill_row(problem: Problem, j: int, k: int) -> None:
    """Inside an item, a row assumes that this stream holds it."""
    table, node, band = problem.table, problem.sequence[j], problem.bands[j, k]
    row = band.offset
    if node.other >= 0:
        toll, other_toll = tolls_of_stream(node)
        for i in range(band.lowest, band.highest + 1):
            table[row + i] = max(entry(problem, node.prev, k, i) - toll, entry(problem, node.other, k, i) - other_toll)
    else:
        above, edge = problem.bands[node.prev, k].offset, problem.bands[node.prev, k].highest
        table[row + band.lowest] = table[above + min(band.lowest, edge)]
        for i in range(band.lowest + 1, band.highest + 1):
            word = problem.streams[i]
            if word.other >= 0:
                table[row + i] = max(table[row + word.prev] - word.toll, table[row + word.other] - word.other_toll)
            else:
                paired = table[above + min(word.prev, edge)] + scaled_gain(problem.gains[row + i])
                table[row + i] = max(table[row + word.prev], max(paired, table[above + min(i, edge)]))


@helper
def _fill_plain_row(problem: Problem, j: int, k: int, price: int) -> None:
    """`_fill_row` for a word and a stream without alternatives, with a price on a pair. Most time is spent here."""
    table, band, previous = problem.table, problem.bands[j, k], problem.bands[problem.sequence[j].prev, k]
    row, above, edge = band.offset, previous.offset, previous.highest
    table[row + band.lowest] = best = diagonal = table[above + min(band.lowest, edge)]
    for i in range(band.lowest + 1, band.highest + 1):
        # Unsigned indices spare the test for negative ones.
        upper, cell = table[np.uint64(above + min(i, edge))], np.uint64(row + i)
        table[cell] = best = max(best, max(upper, diagonal + scaled_gain(problem.gains[cell]) - price))
        diagonal = upper


@helper
def _close_item(problem: Problem, j: int, k: int) -> None:
    """At an item's end, a row is the better of paying for it and of passing it over."""
    table, price = problem.table, problem.prices[j]
    band, before = problem.bands[j, k], problem.bands[problem.sequence[j].opens, k]
    row, above, edge = band.offset, before.offset, before.highest
    for i in range(band.lowest, band.highest + 1):
        table[np.uint64(row + i)] = max(table[np.uint64(row + i)] - price, table[np.uint64(above + min(i, edge))])


@large_helper
def fill_table(problem: Problem, first: int, last: int, start: Integers) -> int:
    """Fill `table` and `income` for the present prices, and give the bound on the whole window."""
    income = problem.income
    income[first] = 0
    for j in range(first + 1, last + 1):
        node = problem.sequence[j]
        if node.opens < 0:
            income[j] = max(income[node.prev] - node.toll, income[node.other] - node.other_toll)
        elif node.home == j:
            income[j] = income[node.opens] + problem.prices[j]
        ends_item, is_plain = node.opens >= 0 and node.home == j, problem.streams_are_chains and node.other < 0
        # An item of one word is paid for in the same pass.
        is_paid = is_plain and ends_item and node.opens == node.prev
        for k in range(len(start)):
            if is_plain:
                _fill_plain_row(problem, j, k, problem.prices[j] if is_paid else 0)
            else:
                _fill_row(problem, j, k)
            if ends_item and not is_paid:
                _close_item(problem, j, k)
    bound: int = income[last]
    for k in range(len(start)):
        bound += entry(problem, last, k, start[k])
    return bound


@helper
def _count_takers(problem: Problem, first: int, last: int, k: int, i: int, market: Market) -> None:
    """Add 1 to the demand for each item that stream k takes on its own best path from position i."""
    j = last
    while j > first:
        node = problem.sequence[j]
        i = min(i, problem.bands[j, k].highest)
        value, charge = entry(problem, j, k, i), 0
        if node.opens >= 0 and node.home == j:
            if value <= entry(problem, node.opens, k, i):
                j = node.opens
                continue
            charge = problem.prices[j]
            market[j].demand += 1
        if node.other >= 0:
            toll, _ = tolls_of_stream(node)
            j = node.prev if entry(problem, node.prev, k, i) - toll == value + charge else node.other
            continue
        # Go back along the row to where the path came into it, from above or by a pair.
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
def _count_offers(problem: Problem, first: int, last: int, market: Market) -> None:
    """Take 1 from the demand for each item on the sequence's path of most income."""
    j = last
    while j > first:
        node = problem.sequence[j]
        if node.opens >= 0:
            market[j].demand -= 1
            j = node.opens
        else:
            j = node.prev if problem.income[node.prev] - node.toll == problem.income[j] else node.other


@helper
def _move_prices(problem: Problem, first: int, last: int, market: Market, fall: float, stride: float) -> None:
    """Follow the demand by a `stride`, or if that is 0, as far as would lower the bound by `fall`, were it linear.

    A longer item is worth more, and strides further. No price goes below 0.
    """
    squared_length = 0.0
    for j in range(first + 1, last + 1):
        item = market[j]
        demand = min(item.demand, _MOST_DEMAND)
        item.direction = 0.0 if item.price <= 0 and demand <= 0 else demand + _MOMENTUM * item.direction
        item.demand = 0
        squared_length += item.direction**2
    for j in range(first + 1, last + 1):
        item = market[j]
        size = stride * math.sqrt(j - problem.sequence[j].opens) if stride else fall / max(squared_length, 1.0)
        item.price = max(item.price + size * item.direction, 0.0)
        problem.prices[j] = int(item.price + 0.5)


@kernel
def tighten(
    problem: Problem, window: Window, achieved: int, unit: int, steps: int, boldness: float, stride: float
) -> int:
    """Take up to `steps` steps, keep the best prices met, and give their bound with the table filled for them.

    Steps have momentum. They are Polyak's, towards the `achieved` gain, or else shrink steadily from a first `stride`.
    They stop once the bound leaves no room for a `unit` more than that gain.
    """
    first, last, start, market = window.first, window.last, window.start, problem.market
    leftmost = problem.bands[first, 0]
    for cell in range(len(window.credit)):
        problem.table[leftmost.offset + leftmost.lowest + cell] = window.credit[cell]
    for j in range(first + 1, last + 1):
        market[j].price, market[j].direction, market[j].demand = problem.prices[j], 0.0, 0
    best = bound = 1 << 62
    stalled = 0
    for step in range(steps + 1):
        bound = fill_table(problem, first, last, start)
        if bound < best:
            best, stalled = bound, 0
            for j in range(first + 1, last + 1):
                market[j].best_price = problem.prices[j]
        else:
            stalled += 1
        if best < achieved + unit or step == steps:
            break
        if stalled % _PATIENCE == _PATIENCE - 1:
            boldness *= _CAUTION
        for k in range(len(start)):
            _count_takers(problem, first, last, k, start[k], market)
        _count_offers(problem, first, last, market)
        _move_prices(problem, first, last, market, boldness * (bound - achieved), stride)
        stride *= _DECAY
    if bound > best:
        for j in range(first + 1, last + 1):
            problem.prices[j] = market[j].best_price
        fill_table(problem, first, last, start)
    return best


def tabulate(problem: Problem, window: Window) -> int:
    """Fill the table for the prices as they are, and give their bound."""
    return tighten(problem, window, 0, 0, 0, 0.0, 0.0)
