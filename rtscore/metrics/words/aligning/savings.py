"""How much cheaper each two streams are aligned than left unmapped."""

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from rtscore.align.graph import Graph, Reach, is_plain, is_unconstrained
from rtscore.align.matching import best_matching
from rtscore.align.paths import cheapest_reading
from rtscore.metrics.words.aligning.mapping import may_have_equals
from rtscore.metrics.words.options import WordOptions
from rtscore.metrics.words.tokens.tokenising import COSTS
from rtscore.model.times import Flags, Integers

# Up to this many pairs of streams, matching them again and again is quicker than aligning them all.
_FEW_PAIRS = 400


def _unpaired(streams: list[Graph]) -> Integers:
    return np.array([each["skip"][cheapest_reading(each)].sum() for each in streams], np.int64)


def _overlap_in_time(ours: list[Graph], theirs: list[Graph]) -> Flags:
    our_start, their_start = (np.array([each["start"].min() for each in side]) for side in (ours, theirs))
    our_end, their_end = (np.array([each["end"].max() for each in side]) for side in (ours, theirs))
    return np.asarray((their_start < our_end[:, None]) & (their_end > our_start[:, None]))


def _plain_words(streams: list[Graph], options: WordOptions) -> dict[int, list[int]]:
    """Of the streams whose cost is an edit distance, but for their times."""
    is_unit = options.costs == "unit"
    return {index: each["word"][1:].tolist() for index, each in enumerate(streams) if is_unit and is_plain(each)}


def _contenders(savings: Integers, is_open: Flags) -> list[tuple[int, int]]:
    """The pairs that are still overrated, and that stand in the way of a single best mapping."""
    weights = [(row, column, each) for row, line in enumerate(savings.tolist()) for column, each in enumerate(line)]
    mapping = best_matching(weights)
    if chosen := [pair for pair in mapping.items() if is_open[pair]]:
        return chosen
    # All pairs help to settle a tie.
    return [(row, column) for row, column in np.argwhere(is_open).tolist()] if may_have_equals(mapping, savings) else []


def savings_of(ours: list[Graph], theirs: list[Graph], options: WordOptions) -> Integers:
    """A pair that is in no best mapping may be overrated: by its edit distance, which times can only add to."""
    unpaired = _unpaired(ours)[:, None] + _unpaired(theirs)
    is_open = _overlap_in_time(ours, theirs)
    savings, reaches = unpaired * is_open, list(map(Reach, ours))

    def settle(row: int, column: int) -> None:
        from rtscore.align.pairwise import TIES, PairTable

        table = PairTable(ours[row], theirs[column], COSTS[options.costs], TIES[options.ties], reaches[row])
        savings[row, column], is_open[row, column] = unpaired[row, column] - table.cost, False

    is_untimed = all(map(is_unconstrained, filter(is_plain, ours + theirs)))
    is_rated = np.zeros_like(is_open)
    if is_untimed or savings.size <= _FEW_PAIRS:
        said, heard = _plain_words(ours, options), _plain_words(theirs, options)
        plain = np.ix_(list(said), list(heard))
        savings[plain] -= is_open[plain] * cdist(list(said.values()), list(heard.values()), scorer=Levenshtein.distance)
        is_rated[plain] = True
    for row, column in np.argwhere(is_open & ~is_rated).tolist():
        settle(row, column)
    while not is_untimed and is_open.any() and (pairs := _contenders(savings, is_open)):
        for row, column in pairs:
            settle(row, column)
    return savings
