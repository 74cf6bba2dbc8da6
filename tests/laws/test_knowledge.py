"""Same knowledge, same score: how often a localizer answers, and how a recogniser labels, cuts and times its words."""

import random

import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein

import rtscore
from rtscore.model.measures import LOWER
from tests.laws.worlds import kind_of, seeds
from tests.support import METRICS, random_text

LOCALIZERS = [each for each in METRICS.values() if kind_of(each) in ("positions", "directions")]
# The others score speakers or times, by their definitions.
OF_WORDS_ALONE = [each for each in METRICS.values() if tuple(each.needs) == ("words",)]


@pytest.mark.parametrize("metric", LOCALIZERS, ids=lambda metric: metric.name)
@pytest.mark.parametrize("rate", [1, 1.37, 4, 60])
@seeds
def test_a_localizers_rate_is_no_error(metric, rate, seed):
    speed = random.Random(seed).uniform(-200, 200)

    def rows(rate):
        times = np.arange(0, 20.001, 1 / rate).round(6).tolist()
        if kind_of(metric) == "directions":
            return [{"time": time, "azimuth": 10 + speed * time / 50, "elevation": 0} for time in times]
        return [{"time": time, "x": 5000 + speed * time, "y": 2000, "z": 1600} for time in times]

    result = getattr(rtscore, metric.name)(rows(100), rows(rate))
    assert result.value == pytest.approx(
        0 if result.total.declaration(result.headline).better is LOWER else 1, abs=1e-3
    )


def conversation(chance, speakers):
    """Segments in order of onset. Different people's overlap, and may lie within each other."""
    segments, free_from, time = [], dict.fromkeys(speakers, 0.0), 0.0
    for _ in range(12):
        who, text = chance.choice(speakers), random_text(chance, 1, 12, "abcdefghijklmnop")
        time = max(time + chance.uniform(0.1, 2), free_from[who])
        free_from[who] = time + 0.6 * len(text.split())
        segments.append((who, round(time, 2), round(free_from[who], 2), text))
    return segments


def words_of(segments):
    return " ".join(text for *_, text in segments).split()


CLOCKS = [lambda time: time, lambda time: time + 60, lambda time: time / 9 + 500]


@pytest.mark.parametrize("metric", OF_WORDS_ALONE, ids=lambda metric: metric.name)
@pytest.mark.parametrize("speakers", ["A", "AB", "ABC"])
@pytest.mark.parametrize("seed", range(10))
def test_labels_and_times_never_cost_more_than_the_plain_errors(metric, speakers, seed):
    chance = random.Random(seed)
    reference = conversation(chance, speakers)
    for wrong in (0, 0.3):
        clock, stretch = chance.choice(CLOCKS), chance.choice([0, 3])
        hypothesis = [
            (chance.choice("xyz"), clock(start), clock(end + stretch), f"{text} z" if chance.random() < wrong else text)
            for _, start, end, text in reference
        ]
        plain = Levenshtein.distance(words_of(reference), words_of(hypothesis))
        assert getattr(rtscore, metric.name)(reference, hypothesis).errors == plain
        assert rtscore.wer([" ".join(words_of(reference))], hypothesis).errors == plain
