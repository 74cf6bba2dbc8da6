"""One utterance's alignment, cut from that of many. Aligning it again would take ten times as long."""

from collections.abc import Sequence

import numpy as np

from rtscore.model.alignment import Alignment, Codes, Words
from rtscore.model.facets import share_out
from rtscore.model.pairing import Pair
from rtscore.model.times import Integers
from rtscore.model.transcript import Transcript


class RowFacets:
    """The values of facets for a reference's rows, which are found for all rows at once."""

    def __init__(self, reference: Transcript) -> None:
        self._reference = reference
        self._values: dict[tuple[str, ...], dict[int, tuple[str, ...]]] = {}

    def values(self, facets: Sequence[str], row: int) -> tuple[str, ...]:
        if (key := tuple(facets)) not in self._values:
            rows = np.arange(len(self._reference))
            groups = share_out(facets, self._reference, rows, self._reference.speaker, np.ones_like(rows))
            self._values[key] = {each: values for values, members in groups.items() for each in members.tolist()}
        return self._values[key][row]


def _words_of(words: Words, row: int, own: Transcript) -> tuple[Words, int]:
    """A row's words at their `own` times, and how many tokens come before them."""
    first, last = words.row.searchsorted(np.array([row, row + 1], words.row.dtype)).tolist()
    tokens, pieces = slice(first, last), slice(row, row + len(own))
    shift = own.start[0] - words.rows.start[row] if len(own) else 0
    start, end = words.start[tokens] + shift, words.end[tokens] + shift
    source = words.source[0][pieces], words.source[1][pieces]
    return Words(own, words.vocabulary, words.code[tokens], words.row[tokens] - row, start, end, source), first


def _less(indices: Codes, before: int) -> Codes:
    """-1 stands for none, and stays."""
    return np.maximum(indices - before, -1)


def cut_out(whole: Alignment, row: int, steps: Integers, pair: Pair[Transcript]) -> Alignment | None:
    """`steps` are those of the row that `pair` became on each side. None if rules have parted or dropped any row."""
    if any(len(words.source[0]) != len(words.rows) for words, _ in whole.sides()):
        return None
    ours, said_before = _words_of(whole.reference_words, row, pair.reference)
    theirs, heard_before = _words_of(whole.hypothesis_words, row, pair.hypothesis)
    # A row's steps follow one another.
    before = int(steps[0]) if len(steps) else 0
    equivalence = None if whole.equivalence is None else _less(whole.equivalence[steps], before)
    return Alignment(
        ours,
        theirs,
        whole.operation[steps],
        _less(whole.reference[steps], said_before),
        _less(whole.hypothesis[steps], heard_before),
        _less(whole.owner[steps], before),
        equivalence if equivalence is not None and (equivalence >= 0).any() else None,
    )
