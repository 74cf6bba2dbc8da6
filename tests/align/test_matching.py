import random

import numpy as np
from scipy.optimize import linear_sum_assignment

from rtscore.align.matching import best_matching


def test_weight_equals_scipys():
    chance = random.Random(0)
    for _ in range(500):
        shape = chance.randint(1, 9), chance.randint(1, 9)
        weights = np.array(
            [chance.choice([0, 0, 1, 2, 3, chance.randint(0, 40)]) for _ in range(np.prod(shape))]
        ).reshape(shape)
        mapping = best_matching((row, column, int(weight)) for (row, column), weight in np.ndenumerate(weights))
        assert len(set(mapping.values())) == len(mapping)
        assert (
            sum(weights[pair] for pair in mapping.items())
            == weights[linear_sum_assignment(weights, maximize=True)].sum()
        )


def test_tie_breakers_beyond_a_floats_precision_count():
    big = 1 << 100
    assert best_matching([(0, 0, big), (0, 1, big + 1), (1, 0, big), (1, 1, big)]) == {0: 1, 1: 0}
