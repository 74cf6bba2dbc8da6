"""A system's option in a plan acts as it does in a call, on that system and that task alone."""

import json

import pytest

import rtscore
from rtscore.analysis.study import system_options_of
from tests.laws.test_options import VALUES
from tests.laws.worlds import numbers, same_numbers
from tests.support import METRICS

# The others need frames or a detector's scores, which the tests of plans' options give them.
MOVING = ("hyp_offset", "hyp_axes", "hyp_rotation", "hyp_translation", "hyp_convention")
CASES = [
    pytest.param(metric, option, value, id=f"{name}-{option}")
    for name, metric in METRICS.items()
    for option, value in [*((each, VALUES[each]) for each in MOVING), ("hyp_time_unit", "2Hz")]
    if option in system_options_of(metric) and metric.reads_recordings and name != "seld"
    # Directions cannot be moved.
    if (name, option) != ("doa", "hyp_translation")
]


@pytest.mark.filterwarnings("ignore::rtscore.ScoringWarning")
@pytest.mark.parametrize(("metric", "option", "value"), CASES)
def test_it_reaches_one_system_in_one_task(world, option, value, write):
    name, files = world.metric.name, (world.file(world.rows, "ref"), world.file(world.damaged(0.2)))
    plan = "".join(f'[[task]]\nname = "{task}"\nmetric = "{name}"\nreference = "{files[0].name}"\n' for task in "ab")
    for system, line in (("given", f"{option} = {{a = {json.dumps(value)}}}\n"), ("plain", "")):
        plan += f'[[system]]\nname = "{system}"\nhypothesis = "{files[1].name}"\n{line}'
    score = getattr(rtscore, name)
    given, plain = score(*files, **{option: value}).total, score(*files).total
    assert numbers(given) != numbers(plain) or option == "hyp_time_unit"
    systems = rtscore.evaluate(write("plan.toml", plan)).systems
    found = [numbers(systems[system].tasks[task].total) for system in ("given", "plain") for task in "ab"]
    assert found == [same_numbers(given), *[same_numbers(plain)] * 3]
