"""Utterances aligned together against the same ones aligned alone."""

import random

import numpy as np
import pytest

from rtscore.align.graph import build_graph, build_graphs
from rtscore.align.many import costs_of_each, paths_of_each
from rtscore.align.pairwise import TIES, PairTable
from rtscore.align.ragged import Ragged
from tests.align.streams import NIST, UNIT, nodes_of, random_tokens


def random_side(chance, lengths, costs, kind):
    utterances = [random_tokens(chance, length, chance.choice([0, 0, 0.3])) for length in lengths]
    nodes = nodes_of([token for each in utterances for token in each], costs)
    sizes = np.array([len(each) for each in utterances])
    spans = np.column_stack([sizes.cumsum() - sizes, sizes.cumsum()])
    words = np.flatnonzero(nodes["word"] >= 0)
    time = (np.arange(sizes.sum()) - spans[:, 0].repeat(sizes))[words] + chance.choices(range(3), k=len(words))
    if kind != "untimed":
        nodes["middle"][words], nodes["earliest"][words], nodes["latest"][words] = time, time - 1, time + 1
    if kind == "collar":
        nodes["start"][words], nodes["end"][words] = time - 1, time + 1
    if kind == "speakers":
        nodes["speaker"][words] = chance.choices(range(2), k=len(words))
    return nodes, Ragged.of([np.arange(*span) for span in spans])


def steps(path):
    return list(zip(path.reference.tolist(), path.hypothesis.tolist(), strict=True))


@pytest.mark.parametrize("kind", ["untimed", "timed", "collar", "speakers"])
@pytest.mark.parametrize("keeps_nothing", [False, True])
@pytest.mark.parametrize("costs", [UNIT, NIST])
@pytest.mark.parametrize("ties", TIES)
def test_each_path_is_that_of_its_own_table(ties, costs, keeps_nothing, kind):
    chance = random.Random(f"{ties} {costs} {keeps_nothing} {kind}")
    sides = [random_side(chance, [*chance.choices(range(9), k=60), 70, 60, 200, 3], costs, kind) for _ in range(2)]
    graphs, pairs = [build_graphs(nodes, streams, keeps_nothing) for nodes, streams in sides], np.arange(64)
    alone = ([build_graph(nodes, tokens, keeps_nothing) for tokens in streams] for nodes, streams in sides)
    tables = [PairTable(ours, theirs, costs, TIES[ties]) for ours, theirs in zip(*alone, strict=True)]
    assert costs_of_each(*graphs, pairs, pairs, costs, TIES[ties]).tolist() == [each.cost for each in tables]
    found = paths_of_each(*graphs, pairs, pairs, costs, TIES[ties])
    assert list(map(steps, found)) == [steps(each.path()) for each in tables]


def test_pairs_may_repeat_and_come_in_any_order():
    reference = build_graphs(nodes_of(["a", "b", "c"]), Ragged.of([np.arange(2), np.arange(1, 3)]))
    hypothesis = build_graphs(nodes_of(["b", "c"]), Ragged.of([np.arange(2), np.arange(1)]))
    found = paths_of_each(reference, hypothesis, np.array([1, 0, 1]), np.array([0, 1, 1]), UNIT, TIES["sclite"])
    assert list(map(steps, found)) == [[(1, 0), (2, 1)], [(0, -1), (1, 0)], [(1, 0), (2, -1)]]


def test_no_pairs_have_no_paths():
    graphs, nothing = build_graphs(nodes_of([]), Ragged.of([np.arange(0)])), np.arange(0)
    assert paths_of_each(graphs, graphs, nothing, nothing, UNIT, TIES["sclite"]) == []
