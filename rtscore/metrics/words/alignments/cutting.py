"""One utterance's alignment, cut from that of many. Aligning it again would take ten times as long."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rtscore.model.alignment import Alignment, Words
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
    part = words.part(own, row, slice(first, last), slice(row, row + len(own)))
    shift = own.start[0] - words.rows.start[row] if len(own) else 0
    return replace(part, start=part.start + shift, end=part.end + shift), first


def cut_out(whole: Alignment, row: int, steps: Integers, pair: Pair[Transcript]) -> Alignment | None:
    """`steps` are those of the row that `pair` became on each side. None if rules have parted or dropped any row."""
    if any(len(words.source[0]) != len(words.rows) for words, _ in whole.sides()):
        return None
    ours = _words_of(whole.reference_words, row, pair.reference)
    theirs = _words_of(whole.hypothesis_words, row, pair.hypothesis)
    # A row's steps follow one another.
    before = int(steps[0]) if len(steps) else 0
    return whole.part(slice(before, before + len(steps)), ours, theirs)
