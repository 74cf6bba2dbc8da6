"""How much cheaper each two streams are aligned than left unmapped."""

from collections.abc import Sequence
from itertools import compress, product
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from rtscore.align.graph import Graphs, are_plain, word_nodes
from rtscore.align.matching import best_matching
from rtscore.align.paths import unpaired_costs
from rtscore.align.ragged import Ragged, edges_of
from rtscore.metrics.words.aligning.mapping import may_have_equals
from rtscore.metrics.words.options import WordOptions
from rtscore.metrics.words.tokens.tokenising import COSTS
from rtscore.model.times import Flags, Floats, Integers

# Up to this many pairs of streams, matching them again and again is quicker than aligning them all.
_FEW_PAIRS = 400
# A recording with up to this many pairs of words has all its pairs of streams aligned, together with other such.
_FEW_CELLS = 1 << 14


class _Side(NamedTuple):
    """What is known of each stream."""

    graphs: Graphs
    unpaired: Integers
    # Whether its cost is an edit distance, but for its times.
    is_plain: Flags
    start: Floats
    end: Floats

    @classmethod
    def of(cls, graphs: Graphs, options: WordOptions) -> "_Side":
        start, end = (
            reduce.reduceat(graphs.values[name], graphs.edges[:-1])
            for name, reduce in (("start", np.minimum), ("end", np.maximum))
        )
        is_plain = are_plain(graphs) & (options.costs == "unit")
        return cls(graphs, unpaired_costs(graphs), is_plain, start, end)

    def words(self, streams: Integers) -> list[list[int]]:
        return word_nodes(self.graphs, streams).looked_up(self.graphs.values["word"]).lists()


def _exact(ours: _Side, theirs: _Side, rows: Integers, columns: Integers, options: WordOptions) -> Integers:
    if not len(rows):
        return rows
    from rtscore.align.many import costs_of_each
    from rtscore.align.pairwise import TIES

    costs = costs_of_each(ours.graphs, theirs.graphs, rows, columns, COSTS[options.costs], TIES[options.ties])
    return ours.unpaired[rows] + theirs.unpaired[columns] - costs


def _contenders(savings: Integers, is_open: Flags) -> list[tuple[int, int]]:
    """The pairs that are still overrated, and that stand in the way of a single best mapping."""
    weights = [(row, column, each) for row, line in enumerate(savings.tolist()) for column, each in enumerate(line)]
    mapping = best_matching(weights)
    if chosen := [pair for pair in mapping.items() if is_open[pair]]:
        return chosen
    # All pairs help to settle a tie.
    return [(row, column) for row, column in np.argwhere(is_open).tolist()] if may_have_equals(mapping, savings) else []


def _overrated(ours: _Side, theirs: _Side, rows: Integers, columns: Integers, options: WordOptions) -> Integers:
    """A pair that is in no best mapping may be overrated: by its edit distance, which times can only add to."""
    from rapidfuzz.process import cdist

    is_open = (theirs.start[columns] < ours.end[rows, None]) & (theirs.end[columns] > ours.start[rows, None])
    savings: Integers = (ours.unpaired[rows, None] + theirs.unpaired[columns]) * is_open

    def settle(row: Integers, column: Integers) -> None:
        savings[row, column], is_open[row, column] = _exact(ours, theirs, rows[row], columns[column], options), False

    said, heard = np.flatnonzero(ours.is_plain[rows]), np.flatnonzero(theirs.is_plain[columns])
    is_untimed = np.isinf(ours.end[rows]).all() and np.isinf(theirs.end[columns]).all()
    is_rated = np.zeros_like(is_open)
    if is_untimed or savings.size <= _FEW_PAIRS:
        plain, words = np.ix_(said, heard), (ours.words(rows[said]), theirs.words(columns[heard]))
        savings[plain] -= is_open[plain] * cdist(*words, scorer=Levenshtein.distance)
        is_rated[plain] = True
    settle(*np.nonzero(is_open & ~is_rated))
    while not is_untimed and is_open.any() and (pairs := _contenders(savings, is_open)):
        settle(*np.array(pairs).T)
    return savings


def savings_of(
    references: Graphs, hypotheses: Graphs, recordings: Sequence[tuple[range, range]], options: WordOptions
) -> list[Integers]:
    """A table for each recording, given its streams on each side."""
    ours, theirs = _Side.of(references, options), _Side.of(hypotheses, options)
    said, heard = references.edges.tolist(), hypotheses.edges.tolist()
    is_short = [
        (said[rows.stop] - said[rows.start]) * (heard[columns.stop] - heard[columns.start]) <= _FEW_CELLS
        for rows, columns in recordings
    ]
    short = list(compress(recordings, is_short))
    pairs = np.array([pair for each in short for pair in product(*each)], np.int64).reshape(-1, 2)
    exact = _exact(ours, theirs, pairs[:, 0], pairs[:, 1], options)
    tables = iter(Ragged(exact, edges_of([len(rows) * len(columns) for rows, columns in short])))
    return [
        next(tables).reshape(len(rows), len(columns))
        if is_exact
        else _overrated(ours, theirs, np.array(rows), np.array(columns), options)
        for (rows, columns), is_exact in zip(recordings, is_short, strict=True)
    ]
