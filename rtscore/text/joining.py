"""Texts from numbered words, without a step in Python for each text."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray


def joined(words: Sequence[str], numbers: NDArray[np.integer], edges: NDArray[np.integer], space: str) -> list[str]:
    """Text i has the words `numbers[edges[i] : edges[i + 1]]`. No word may hold a line break."""
    # A text's last word has no space after it, and an empty text is its line break alone.
    spellings = np.array([*(word + space for word in words), *words, "\n"], object)
    places = numbers.astype(np.intp)
    places[edges[1:][np.diff(edges) > 0] - 1] += len(words)
    return "".join(spellings[np.insert(places, edges[1:], -1)].tolist()).split("\n")[:-1]
