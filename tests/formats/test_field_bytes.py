import random

import numpy as np
import pytest

from rtscore.formats.nist.field_bytes import FieldBytes
from rtscore.formats.positions.long_tracks import plain_columns


def test_columns_are_what_split_and_float_give():
    chance = random.Random(0)
    for _ in range(200):
        names = ["".join(chance.choices("ab<é說", k=chance.choice([1, 2, 7, 8, 9, 16, 17, 200]))) for _ in range(3)]
        digits = ["".join(chance.choices("0123456789", k=chance.randint(1, 15))) for _ in range(chance.randint(1, 30))]
        numbers = [
            each[: (at := chance.randint(0, len(each)))] + chance.choice([".", ""]) + each[at:] for each in digits
        ]
        numbers = [chance.choice(["", "-"] if len(each) < 16 else [""]) + each for each in numbers]
        rows = [(chance.choice(names), number) for number in numbers]
        gaps = [chance.choice([" ", "\t", "  \t "]) for _ in rows]
        columns = FieldBytes.of(
            "".join(f"{gap[1:]}{gap.join(row)}{gap[2:]}\n" for gap, row in zip(gaps, rows, strict=True))
        )
        assert list(zip(*columns, strict=True)) == rows
        assert columns.labels(0).tolist() == [name for name, _ in rows]
        assert columns.labels(0).names == list(dict.fromkeys(name for name, _ in rows))
        assert columns.numbers(1).tolist() == list(map(float, numbers))


@pytest.mark.parametrize(
    "text", ["a b\nc\n", "a b c\nd\n", "a\nb c d\n", "a b\n\nc d\n", "\n", "a\x1fb\n", "a\u2003b\n"]
)
def test_uneven_lines_and_other_spaces_are_left_alone(text):
    assert FieldBytes.of(text) is None


@pytest.mark.parametrize(
    "number", ["-", "1-", "--1", "+1", "1e3", "1,5", "1.2.3", ".", "1*", "<NA>", "1234567890123456", "１", "1:30"]
)
def test_other_numbers_are_left_alone(number):
    assert FieldBytes.of(f"1.5\n{number}\n").numbers(0) is None


@pytest.mark.parametrize("separator", [",", "\t"])
def test_a_block_of_a_long_track_has_the_cells_that_splitting_gives(separator):
    chance = random.Random(0)
    numbers, names = ["1", "-2.50", "0.125"] * 8 + ["", "1e3", " 4"], ["a", "bo"] * 8 + ["", "Mary Ann"]
    for _ in range(200):
        rows = [[chance.choice(each) for each in (numbers[:3], names, numbers, numbers)] for _ in range(3)]
        block = "".join(separator.join(row) + "\n" for row in rows)
        time, name, x, y = plain_columns(block, separator, [True, False, True, True])
        assert name.tolist() == [row[1] for row in rows]
        expected = [[float(row[at] or "nan") for row in rows] for at in (0, 2, 3)]
        np.testing.assert_array_equal([time, x, y], expected)
    assert plain_columns(separator.join(["1", "", "a", "2\n"]), separator, [True, False, True]) is None
