"""Punctuation and capitalisation, judged only on words that were recognised, so that word errors do not count twice.

A mark is a hit when the same kind follows the word on both sides. Capitals are a hit when the word has the same
style on both: an initial capital, all capitals, or a mixture.
"""

from collections.abc import Callable
from functools import cache
from itertools import product

import numpy as np

from rtscore.metrics.words.alignments.beyond import Tally
from rtscore.metrics.words.alignments.beyond.detections import CapitalCounts, Detections, Occurrence, PunctuationCounts
from rtscore.model.alignment import CAPITALS, CAPITALS_SHIFT, PUNCTUATION, PUNCTUATION_SHIFT, Alignment, Operation
from rtscore.model.counts import Counts


@cache
def _cases(kinds: tuple[str, ...]) -> list[list[Occurrence]]:
    """What is found for each kind in the reference, with each in the hypothesis. The first kind is none."""
    return [
        [Occurrence(kind, kind == said, kind == heard) for kind in {said, heard} if kind]
        for said, heard in product(kinds, repeat=2)
    ]


def _tally(counts: Callable[..., Counts], alignment: Alignment, shift: int, kinds: tuple[str, ...]) -> Tally:
    is_right = (alignment.operation == Operation.CORRECT) | (alignment.operation == Operation.SPEAKER_ERROR)
    mask = (1 << (len(kinds) - 1).bit_length()) - 1
    said, heard = (np.append(words.code, np.int32(0))[tokens] >> shift & mask for words, tokens in alignment.sides())
    return Detections(
        counts, _cases(kinds), np.where(is_right & ~alignment.is_equivalent, said * len(kinds) + heard, 0)
    )


def writing_tallies(alignment: Alignment) -> tuple[Tally, Tally]:
    return (
        _tally(PunctuationCounts, alignment, PUNCTUATION_SHIFT, PUNCTUATION),
        _tally(CapitalCounts, alignment, CAPITALS_SHIFT, CAPITALS),
    )
