"""The bounds that the search proves, against the whole lattice, from routes and prices that are far from the best."""

import random
from functools import cache

import numpy as np
import pytest

from rtscore.align import search, stages
from rtscore.align.beam import HOPELESS
from rtscore.align.bound import tabulate
from rtscore.align.graph import build_graph
from rtscore.align.paths import cheapest_reading
from rtscore.align.problem import SCALE
from rtscore.align.ragged import Ragged
from rtscore.align.sameness import same_word
from tests.align.streams import NIST, UNIT, nodes_of, random_tokens


def graph_of(chance, length, alternatives, costs, collar):
    tokens = random_tokens(chance, length, alternatives)
    nodes = nodes_of(tokens, costs)
    is_word, time = nodes["token"] >= 0, np.linspace(0, 1, len(nodes))
    nodes["start"][is_word], nodes["end"][is_word] = time[is_word] - collar, time[is_word] + collar
    return build_graph(nodes, np.arange(len(tokens)))


def least_cost(sequence, streams, costs, item_ends):
    """By recursion over a node of every graph, and the stream that holds the item in hand."""
    ours, *theirs = (
        [dict(zip(graph.dtype.names, node, strict=True)) for node in graph.tolist()] for graph in (sequence, *streams)
    )

    @cache
    def pair_cost(j, k, i):
        if theirs[k][i]["start"] >= ours[j]["end"] or ours[j]["start"] >= theirs[k][i]["end"]:
            return np.inf
        return 0 if same_word(streams[k][i : i + 1], sequence[j : j + 1])[0] else costs.substitution

    def ways_back(node):
        return [(node["prev"], 0), (node["other"], 0)] if node["other"] >= 0 else [(node["prev"], node["skip"])]

    @cache
    def cost(j, at, holder):
        if holder is not None and (item_ends is None or j in item_ends):
            return cost(j, at, None)
        found = [cost(before, at, holder) + skip for before, skip in ways_back(ours[j]) if j]
        for k, i in enumerate(at):
            for before, skip in ways_back(theirs[k][i]) if i else ():
                moved = (*at[:k], before, *at[k + 1 :])
                found.append(cost(j, moved, holder) + skip)
                if j and holder in (None, k) and pair_cost(j, k, i) < np.inf:
                    found.append(cost(ours[j]["prev"], moved, k) + pair_cost(j, k, i))
        return min(found, default=0)

    return cost(len(ours) - 1, tuple(len(each) - 1 for each in theirs), None)


def case(seed):
    """A search with a poor route and random prices, and the most that any path gains."""
    chance = random.Random(seed)
    costs, alternatives, collar = chance.choice([UNIT, NIST]), chance.choice([0, 0.2]), chance.choice([0.1, 0.3, 9])
    sequence = graph_of(chance, 12, alternatives, costs, collar)
    streams = [graph_of(chance, 5, alternatives, costs, collar) for _ in range(chance.randint(2, 3))]
    ends = [j for j in np.flatnonzero(sequence["spine"])[1:-1].tolist() if chance.random() < 0.5] + [len(sequence) - 1]
    item_ends = chance.choice([None, ends])
    found = search._Search(sequence, Ragged.of(streams), costs, item_ends and np.isin(range(len(sequence)), ends))
    found.problem.prices[:] = [chance.randrange(3 * costs.skip * SCALE) for _ in sequence]
    unpaired = sum(each["skip"][cheapest_reading(each)].sum() for each in (sequence, *streams))
    return found, round(unpaired - least_cost(sequence, streams, costs, item_ends)) * SCALE


@pytest.fixture(autouse=True)
def short_stages(monkeypatch):
    monkeypatch.setattr(stages, "_SHORTEST", 1)
    monkeypatch.setattr(stages, "_LONGEST", 3)


@pytest.mark.parametrize("seed", range(40))
def test_no_path_gains_more_than_is_proved_however_narrow_the_beam(seed):
    found, best = case(seed)
    tabulate(found.problem, found.whole)
    found._beam(found.whole, 1, HOPELESS)

    def most(width, depth):
        tabulate(found.problem, found.whole)
        return stages.prove(
            found.problem, found.route, found.unit, stages.Care(width, depth, slack=0.4), allowance=10**9
        ).most

    assert min(most(width, depth) for width in (1, 2, 8, 64) for depth in (0, 1)) >= best
    assert most(4096, 99) == best


@pytest.mark.parametrize("seed", range(40))
def test_narrowed_bands_keep_the_best_path(seed, monkeypatch):
    monkeypatch.setattr(search, "WIDE", 0)
    monkeypatch.setattr(search, "FIRST_WIDTH", 1)
    found, best = case(seed)
    assert (found.solve(), found.gain()) == ((), best)
