import random
from itertools import pairwise

import numpy as np
import pytest

from rtscore.text.joining import joined


@pytest.mark.parametrize("space", [" ", ""])
def test_texts_are_as_if_joined_one_by_one(space):
    chance, words = random.Random(0), ["a", "bc", "two words", "你"]
    for _ in range(100):
        edges = np.cumsum([0, *chance.choices(range(4), k=chance.randrange(6))])
        numbers = np.array(chance.choices(range(4), k=edges[-1]), np.int32)
        expected = [space.join(words[each] for each in numbers[first:last]) for first, last in pairwise(edges)]
        assert joined(words, numbers, edges, space) == expected
