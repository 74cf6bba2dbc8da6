"""Positions in any unit, with y or z up, give the error that was put in, or a refusal whose remedy does."""

import itertools

import numpy as np
import pytest

import rtscore
from rtscore import InputError

pytestmark = pytest.mark.filterwarnings("ignore::rtscore.ScoringWarning")

PER_METRE = {"mm": 1000, "cm": 100, "m": 1}
TIMES = np.arange(0, 20, 0.5)
# In metres. It is level, so it is the same in two dimensions and in three.
OFF = np.array([0.18, 0.24, 0])


def talker(chance, walks):
    """In metres with z up, in a room or a hall whose origin is in a corner or the middle."""
    size = chance.choice([5, 9, 14, 40]) * np.array([1, 0.7])
    corner = -size / 2 * chance.integers(2)
    ends = corner + chance.uniform(0.1, 0.9, (2, 2)) * size
    floor = (np.linspace(*ends, len(TIMES)) if walks else ends[0]) + chance.normal(0, 0.06, (len(TIMES), 2))
    return np.column_stack([floor, chance.uniform(1.1, 1.8) + chance.normal(0, 0.02, len(TIMES))])


def written(points, unit, up):
    x, y, z = (points * PER_METRE[unit]).T
    return {"time": TIMES, "x": x} | {"z": {"y": y, "z": z}, "y": {"y": z, "z": -y}, None: {"y": y}}[up]


def with_remedies(score, unit, up, /, **options):
    """Each option is given only once a refusal names it."""
    axes = {"ref_axes": "x,-z,y", "hyp_axes": "x,-z,y"} if up == "y" else {"ref_axes": "x,y,z"}
    try:
        return score(**options)
    except InputError as error:
        remedy = {"unit": unit} if "--unit" in str(error) else axes if "--ref-axes" in str(error) else {}
        if remedy.keys() <= options.keys():
            raise
    return with_remedies(score, unit, up, **options, **remedy)


@pytest.mark.parametrize(("unit", "walks"), list(itertools.product(PER_METRE, [False, True])))
@pytest.mark.parametrize(("up", "dimensions"), [("z", 2), ("z", 3), ("y", 2), ("y", 3), (None, 2)])
def test_no_unit_or_upright_axis_gives_another_number(unit, walks, up, dimensions):
    chance = np.random.default_rng([PER_METRE[unit], walks, dimensions])
    for metric, measure in [(rtscore.sloc, "rmse"), (rtscore.track, "motp")] * 3:
        points = talker(chance, walks)
        sides = written(points, unit, up), written(points + OFF, unit, up)
        result = with_remedies(lambda **given: metric(*sides, **given), unit, up, dimensions=dimensions)  # noqa: B023
        assert getattr(result, measure) == pytest.approx(300)


@pytest.mark.parametrize("walks", [False, True])
@pytest.mark.parametrize("floor", [0, 1.45, 2.9], ids=["from the floor", "from an array", "from the ceiling"])
def test_millimetres_with_z_up_need_no_axes(walks, floor):
    chance = np.random.default_rng(walks)
    for _ in range(12):
        points = talker(chance, walks) - [0, 0, floor]
        sides = written(points, "mm", "z"), written(points + OFF, "mm", "z")
        assert rtscore.sloc(*sides, dimensions=2, unit="mm").rmse == pytest.approx(300)


@pytest.mark.parametrize("metric", [rtscore.sloc, rtscore.doa])
def test_azimuths_are_not_taken_about_a_level_axis(metric):
    points = talker(np.random.default_rng(0), walks=True)
    sides = written(points, "mm", "y"), written(points + OFF, "mm", "y")
    with pytest.raises(InputError, match="--ref-axes x,-z,y"):
        metric(*sides, array="0,0,0m")


def seats(*places):
    """Each talker in turn, in metres with z up, with no noise at all."""
    return np.repeat(places, len(TIMES) // len(places), axis=0)


@pytest.mark.parametrize("unit", PER_METRE)
@pytest.mark.parametrize(
    "points",
    [seats((2, -2.5, 1.6), (12, -6.5, 1.6)), seats((2, -0.2, 1.6), (3, -1, 1.6)), seats((3, -1, 2.4), (5, -9, 1.2))],
    ids=["a hall at one height", "a room at one height", "a stage"],
)
def test_nor_does_y_up_in_a_simulation(points, unit):
    sides = written(points, unit, "y"), written(points + OFF, unit, "y")
    for dimensions in (2, 3):
        result = with_remedies(lambda **given: rtscore.sloc(*sides, **given), unit, "y", dimensions=dimensions)
        assert result.rmse == pytest.approx(300)


def test_a_hall_with_y_up_is_not_scored_in_two_units():
    points = seats((12, -5, 1.6), (14, -11, 1.6))
    with pytest.raises(InputError, match="different units"):
        rtscore.sloc(written(points, "mm", "y"), written(points + OFF, "cm", "y"))


@pytest.mark.parametrize(("unit", "up"), [("cm", "z"), ("mm", "y"), ("cm", "y"), ("mm", "z")])
@pytest.mark.parametrize("seed", range(4))
def test_nor_do_they_change_an_error_of_azimuth(unit, up, seed):
    chance = np.random.default_rng(seed)
    points = np.linspace(*chance.uniform([10, 2, 1.5], [14, 9, 1.6], (2, 3)), len(TIMES))
    estimates = {"time": TIMES, "azimuth": np.degrees(np.arctan2(points[:, 1], points[:, 0] - 9)) + 2}
    result = with_remedies(
        lambda hyp_axes=None, **given: rtscore.doa(written(points, unit, up), estimates, array="9,0,0m", **given),
        unit,
        up,
    )
    assert result.angle_error == pytest.approx(2)
