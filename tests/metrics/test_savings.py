"""cpWER's shortcuts to a mapping, against every permutation and against aligning every pair."""

import itertools
import random

import pytest
from rapidfuzz.distance import Levenshtein

import rtscore
from rtscore.align import many
from rtscore.metrics.words.aligning import mapping, savings
from tests.support import random_segments, random_text


@pytest.mark.parametrize("protocol", [{}, {"protocol": "meeteval"}], ids=str)
def test_overrated_pairs_change_no_count_or_mapping(protocol, monkeypatch):
    chance = random.Random(0)
    cases = [[random_segments(chance, who, 3, 4) for who in ("ABC", "wxyz")] for _ in range(40)]

    def outcomes():
        results = [rtscore.tcpwer(*each, collar=2, **protocol) for each in cases]
        return [(each.total, [score.details.mapping for score in each.recordings.values()]) for each in results]

    exact = outcomes()
    monkeypatch.setattr(savings, "_FEW_CELLS", 0)
    assert outcomes() == exact
    monkeypatch.setattr(savings, "_FEW_PAIRS", 0)
    assert outcomes() == exact


def test_speakers_who_plainly_differ_are_not_aligned(monkeypatch):
    tables, find = [], many.costs_of_each
    monkeypatch.setattr(savings, "_FEW_CELLS", 0)
    monkeypatch.setattr(many, "costs_of_each", lambda *given: tables.extend(given[2]) or find(*given))
    segments = [(f"s{n}", 0, 9, f"a{n} b{n} c{n}") for n in range(6)]
    assert rtscore.tcpwer(segments, segments).errors == 0
    assert len(tables) == len(segments)


@pytest.mark.parametrize("seed", range(10))
def test_the_solver_for_many_labels_finds_the_best_permutation(seed, monkeypatch):
    monkeypatch.setattr(mapping, "_MANY_PAIRS", 0)
    chance = random.Random(seed)
    said, heard = ([random_text(chance, 1, 9) for _ in range(count)] for count in (5, 3))
    best = min(
        sum(
            Levenshtein.distance(ours.split(), theirs.split())
            for ours, theirs in zip(order, [*heard, "", ""], strict=True)
        )
        for order in itertools.permutations(said)
    )
    sides = ([(f"s{n}", 0, 9, text) for n, text in enumerate(side)] for side in (said, heard))
    assert rtscore.cpwer(*sides).errors == best
