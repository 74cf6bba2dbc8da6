"""The Hungarian method, for mapping speakers.

SciPy's takes longer to import than a DER takes to score, needs a dense matrix, and works in floats. This one
reads only the pairs that have a weight, and Python's integers let a weight carry its tie-breakers exactly.
"""

from collections.abc import Iterable
from heapq import heappop, heappush

_UNMATCHED = -1


def best_matching(weighted_pairs: Iterable[tuple[int, int, int]]) -> dict[int, int]:
    """The one-to-one map from rows to columns of greatest total weight, given (row, column, weight).

    Rows join one at a time along a shortest augmenting path. Throughout, profit[row] + price[column] is at
    least the pair's weight, with equality for matched pairs, which proves the matching optimal.
    """
    weights: dict[int, dict[int, int]] = {}
    for row, column, weight in weighted_pairs:
        if weight > 0:
            weights.setdefault(row, {})[column] = weight
    favourites = {row: max(choices, key=choices.__getitem__) for row, choices in weights.items()}

    profit: dict[int, int] = {}
    price: dict[int, int] = {}
    column_of: dict[int, int] = {}
    row_of: dict[int, int] = {}
    for newcomer, choices in weights.items():
        column = favourites[newcomer]
        if column not in row_of:
            # A column has a price only once it is matched, so nothing could be better.
            profit[newcomer], column_of[newcomer], row_of[column] = choices[column], column, newcomer
            continue
        profit[newcomer] = max(0, *(weight - price.get(column, 0) for column, weight in choices.items()))
        row_distances: dict[int, int] = {}
        reached: dict[int, tuple[int, int]] = {}
        frontier: list[tuple[int, int, int]] = []
        row, distance = newcomer, 0
        while True:
            row_distances[row] = distance
            heappush(frontier, (distance + profit[row], _UNMATCHED, row))
            for column, weight in weights[row].items():
                if column not in reached:
                    heappush(frontier, (distance + profit[row] + price.get(column, 0) - weight, column, row))
            distance, column, row = heappop(frontier)
            while column in reached:
                distance, column, row = heappop(frontier)
            if column not in row_of:
                break
            reached[column] = distance, row
            row = row_of[column]

        for visited, at in row_distances.items():
            profit[visited] -= distance - at
        for visited, (at, _) in reached.items():
            price[visited] = price.get(visited, 0) + distance - at
        while True:
            released = column_of.pop(row, _UNMATCHED)
            if column != _UNMATCHED:
                column_of[row], row_of[column] = column, row
            if row == newcomer:
                break
            column, row = released, reached[released][1]
    return column_of
