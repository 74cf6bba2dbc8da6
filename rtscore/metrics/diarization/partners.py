"""Mapping the speakers of many recordings at once.

A short recording has few speakers, so all its mappings can be tried, side by side with every other recording's. Where
one of them is the only best, that is the answer. Ties and larger recordings go to `best_mapping`.
"""

from itertools import permutations
from typing import NamedTuple

import numpy as np

from rtscore.metrics.mapping import best_mapping
from rtscore.model.times import Flags, Integers

FEW = 4
# A table of FEW × FEW weights is laid out row by row. In a column for each mapping: which place it takes in each row,
# and whether it takes each place.
_MAPPINGS = np.ascontiguousarray((np.array(list(permutations(range(FEW)))) + FEW * np.arange(FEW)).T)
_TAKES = (np.arange(FEW * FEW)[:, None, None] == _MAPPINGS).any(axis=1)
# With fewer, `best_mapping` alone is quicker.
_MANY_RECORDINGS = 6


class Weights(NamedTuple):
    """The pairs of a reference and a hypothesis speaker that have a weight, in the order of the speakers."""

    reference: Integers
    hypothesis: Integers
    weight: Integers

    def take(self, chosen: Flags) -> "Weights":
        return Weights(self.reference[chosen], self.hypothesis[chosen], self.weight[chosen])

    def by_pair(self) -> dict[tuple[int, int], int]:
        pairs = zip(self.reference.tolist(), self.hypothesis.tolist(), strict=True)
        return dict(zip(pairs, self.weight.tolist(), strict=True))


def totals_of_mappings(tables: Integers) -> Integers:
    """A row for each mapping, given a column for each table."""
    totals: Integers = tables[_MAPPINGS[0]] + tables[_MAPPINGS[1]] + tables[_MAPPINGS[2]] + tables[_MAPPINGS[3]]
    return totals


def best_totals(totals: Integers) -> tuple[Integers, Integers]:
    """The best mapping of each table, and its total."""
    return totals.argmax(axis=0), totals.max(axis=0)


def only_best(tables: Integers) -> tuple[Flags, Flags]:
    """Which places of each table a best mapping takes, and whether no other mapping is as good."""
    totals = totals_of_mappings(tables)
    best, total = best_totals(totals)
    is_taken = _TAKES[:, best] & (tables > 0)
    # With a slight handicap on each of its pairs, it loses to any other that was as good.
    handicaps = totals_of_mappings(is_taken.astype(np.int64))
    return is_taken, best_totals(2 * FEW * totals - handicaps)[1] == 2 * FEW * total - best_totals(handicaps)[1]


def sole_partners(weights: Weights, ours: Integers, theirs: Integers, recordings: int) -> tuple[Integers, Flags]:
    """`best_partners` in the recordings that have few speakers and only one best mapping, and which those are."""
    partner, recording = np.full(len(ours), -1), ours[weights.reference]
    row, column = rank_in_recording(ours)[weights.reference], rank_in_recording(theirs)[weights.hypothesis]
    fits = (row < FEW) & (column < FEW)
    place = np.where(fits, row * FEW + column, 0)
    tables = np.zeros((FEW * FEW, recordings), np.int64)
    tables[place, recording] = weights.weight
    is_taken, is_settled = only_best(tables)
    is_settled[recording[~fits]] = False
    taken = is_taken[place, recording] & is_settled[recording]
    partner[weights.reference[taken]] = weights.hypothesis[taken]
    return partner, is_settled


def best_partners(weights: Weights, tie_break: Weights | None, ours: Integers, theirs: Integers) -> Integers:
    """Each reference speaker's hypothesis speaker, or -1. Speakers are in the order of their recordings, `ours` and
    `theirs`."""
    partner = np.full(len(ours), -1)
    if len(ours) and (recordings := int(ours[-1]) + 1) >= _MANY_RECORDINGS:
        partner, is_settled = sole_partners(weights, ours, theirs, recordings)
        weights = weights.take(~is_settled[ours[weights.reference]])
        tie_break = tie_break and tie_break.take(~is_settled[ours[tie_break.reference]])
    mapping = best_mapping(weights.by_pair(), tie_break.by_pair() if tie_break else {})
    partner[list(mapping)] = list(mapping.values())
    return partner


def rank_in_recording(recording: Integers) -> Integers:
    """Each speaker's number among those of their own recording."""
    return np.arange(len(recording)) - recording.searchsorted(recording)
