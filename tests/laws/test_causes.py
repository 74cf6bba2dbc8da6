"""Causes depend neither on the order of rows nor on speakers' names."""

import random

import pytest

import rtscore
from tests.laws.test_sameness import renamed
from tests.laws.worlds import seeds
from tests.support import METRICS

EXPLAINING = [each for each in METRICS.values() if each.explains]
explaining = pytest.mark.parametrize("metric", EXPLAINING, ids=lambda metric: metric.name)


def account(result):
    """Each cause's share and moments, but for their notes, which name speakers."""
    return {
        name: (round(cause.share, 9), [(*each[:4], round(each.amount, 6)) for each in cause.moments])
        for name, cause in result.causes.items()
    }


@explaining
@seeds
@pytest.mark.parametrize("change", [renamed, "order"])
def test_names_and_order_change_no_cause(world, change):
    def changed(rows):
        return world.chance.sample(rows, len(rows)) if change == "order" else list(map(change, rows))

    hypothesis = world.damaged(0.3)
    assert account(world.score(changed(hypothesis), changed(world.rows))) == account(world.score(hypothesis))


def crowded(chance, speakers):
    """Many turns begin together. Lengths differ, so that no two speakers are alike."""
    return [
        {"recording": f"m{number}", "speaker": who, "start": start, "end": start + round(chance.uniform(0.3, 2.9), 3)}
        | {"text": " ".join(chance.choices("abcdef", k=3))}
        for number in range(25)
        for who in speakers
        for start in chance.sample(range(0, 12, 3), chance.randint(1, 3))
    ]


@pytest.mark.parametrize(
    "metric", [each.name for each in EXPLAINING if not {"positions", "directions"} & {*each.needs}]
)
@pytest.mark.parametrize("change", [renamed, "order"])
def test_nor_where_turns_begin_together(metric, change):
    chance = random.Random(0)
    sides = crowded(chance, "ABC"), crowded(chance, "ABCZ")
    changed = (chance.sample(rows, len(rows)) if change == "order" else list(map(change, rows)) for rows in sides)
    assert account(rtscore.run(metric, *changed)) == account(rtscore.run(metric, *sides))


def test_nor_who_is_confused_with_whom():
    sides = crowded(chance := random.Random(0), "ABC"), crowded(chance, "ABCZ")
    forwards, backwards = (rtscore.der(*(rows[::step] for rows in sides)).recordings for step in (1, -1))
    for name, score in forwards.items():
        assert score.as_dict() == backwards[name].as_dict()
        assert set(score.error_intervals) == set(backwards[name].error_intervals)
