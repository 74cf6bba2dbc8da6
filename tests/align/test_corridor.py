"""The corridor changes how much of a table is filled, and never its result."""

import random

import numpy as np
import pytest

import rtscore
from rtscore.align import pairwise
from rtscore.align.corridor import could_cost_less
from rtscore.align.graph import build_graph
from rtscore.align.ragged import Ragged
from tests.align.streams import NIST, UNIT, nodes_of, random_tokens

PIECES = ["a", "b", "c", "d", "ab", "cd", "(a)", "{ a / b c / @ }", "{ d { a / c } / b }", "a-"]


@pytest.mark.parametrize(
    "options", [{}, {"compounds": True}, {"costs": "nist", "compounds": True}, {"protocol": "rt05s"}], ids=str
)
def test_it_gives_the_alignment_of_the_whole_table(options, write, monkeypatch):
    chance, sides = random.Random(0), ["", ""]
    for number in range(60):
        said = chance.choices(PIECES, k=chance.randint(1, 60))
        heard = [chance.choice(PIECES) if chance.random() < number / 60 else each for each in said]
        start = chance.randint(0, len(heard))
        heard[start : start + chance.randint(0, 15)] = chance.choices(PIECES, k=chance.randint(1, 15))
        sides = [
            f"{side}m{number} 1 A 0 9 {' '.join(words)}\n" for side, words in zip(sides, (said, heard), strict=True)
        ]
    files = write("a.stm", sides[0]), write("b.stm", sides[1])

    def alignments():
        return [list(each.alignment) for each in rtscore.wer(*files, **options).recordings.values()]

    whole = alignments()
    monkeypatch.setattr(pairwise, "_WIDE", 0)
    assert alignments() == whole


@pytest.mark.parametrize("costs", [UNIT, NIST])
@pytest.mark.parametrize("seed", range(20))
def test_a_cheaper_alignment_is_ruled_out_exactly_up_to_the_best_cost(seed, costs):
    chance = random.Random(seed)
    sides = [random_tokens(chance, 20, 0.2) if seed % 2 else chance.choices("abc", k=20) for _ in range(2)]
    graphs = [build_graph(nodes_of(tokens, costs), np.arange(len(tokens))) for tokens in sides]
    best = pairwise.PairTable(*graphs, costs, pairwise.TIES["asclite"]).cost
    assert could_cost_less(*(Ragged.of([each] * 3) for each in graphs), costs, {0: 0, 1: best, 2: best + 1}) == [2]
