import numpy as np
import pytest

from rtscore.align.ragged import order_within


@pytest.mark.parametrize("scale", [1, 1 << 55, 1 << 60])
def test_values_are_ordered_within_their_parts_however_large(scale):
    chance = np.random.default_rng(0)
    values, owner = chance.integers(-3, 4, 200) * scale, chance.integers(0, 30, 200)
    assert order_within(values, owner).tolist() == sorted(range(200), key=lambda at: (owner[at], values[at]))
