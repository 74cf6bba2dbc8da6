"""No free lunch, and worse is worse."""

import pytest

import rtscore
from rtscore import InputError
from rtscore.model.measures import LOWER
from tests.laws.worlds import directed, every_metric, every_protocol, numbers, seeds
from tests.support import METRICS, stm
from tests.verdicts import table

# wder counts no word errors, and takes its alignment from wer.
WORD_METRICS = [metric for metric in METRICS.values() if "words" in metric.needs and metric.name != "wder"]
HEDGES = {
    "optional": lambda text: f"({text})",
    "fragments": lambda text: " ".join(f"{word[0]}-" for word in text.split()),
    "endings": lambda text: " ".join(f"x--{word[-1]}" for word in text.split()),
    "alternatives": lambda text: f"{{ {text} / @ / we start now / yes }}",
}
# These count what a system added, wherever it might have. Silence truly has none, and no headline is among them.
ONLY_OF_ADDING = {
    *("false_alarm", "false_alarms", "false_alarm_rate", "weighted_false_alarm", "false_positives"),
    *("insertions", "extra_speakers"),
    *("extra", "extra_rate"),
}


@pytest.mark.parametrize("metric", WORD_METRICS, ids=lambda metric: metric.name)
@pytest.mark.parametrize("hedge", HEDGES)
def test_markup_gains_a_hypothesis_nothing(world, hedge, write):
    def errors(dress):
        text = "".join(
            stm([(r["speaker"], r["start"], r["end"], dress(r["text"]))], r["recording"]) for r in world.damaged(0.5)
        )
        return getattr(rtscore, world.metric.name)(world.file(world.rows, "ref"), write("hyp.stm", text)).errors

    assert errors(HEDGES[hedge]) >= errors(str)


@pytest.mark.parametrize("metric", WORD_METRICS, ids=lambda metric: metric.name)
@pytest.mark.parametrize("dash", ["--", "---", "—", "–"])
def test_a_dash_leaves_no_fragment_on_either_side(metric, dash, write):
    dashed, other = (
        write(f"{n}.stm", stm([("A", 0, 4, text)])) for n, text in enumerate([f"wait{dash}no", "waiter piano"])
    )
    assert [getattr(rtscore, metric.name)(*sides).errors for sides in ((dashed, other), (other, dashed))] == [2, 2]


@pytest.mark.parametrize("metric", WORD_METRICS, ids=lambda metric: metric.name)
def test_equal_times_do_not_let_a_hypothesis_try_every_order(metric):
    hypothesis = [("x", 0, 3, word) for word in ("now", "start", "we")]
    assert getattr(rtscore, metric.name)([("A", 0, 3, "we start now")], hypothesis).errors == 2


@every_metric
@pytest.mark.parametrize("kept", [0, 0.03])
def test_silence_is_never_perfect_and_wins_on_nothing(world, kept):
    if not world.metric.reads_recordings:
        return  # Every trial must be answered.
    poor, shy = world.score(world.damaged(0.4)), world.score(world.rows[: round(kept * len(world.rows))])
    headline = poor.total.declaration(poor.headline)
    if not kept:
        assert shy.value != (0 if headline.better is LOWER else 1)
    for name in directed(poor.total).keys() - ONLY_OF_ADDING:
        if name in numbers(shy.total):
            comparison = rtscore.compare(poor.metric, None, {"shy": shy, "poor": poor}, measure=name, resamples=100)
            ranks = comparison.ranking or {}
            # Where both answered too little, neither has a rank.
            assert ranks.get("shy") is None or ranks["poor"] <= ranks["shy"], name


@every_metric
def test_among_systems_that_answered_next_to_nothing_none_wins_on_what_it_answered(world):
    if not world.metric.reads_recordings:
        return
    few = [row for row in world.rows if row.get("speaker") != ""][: max(1, len(world.rows) // 50)]
    systems, perfect = {"exact": world.score(few), "again": world.score(few)}, world.score(world.rows)
    for name, measure in directed(systems["exact"].total).items():
        is_flattered = systems["exact"].measured(name) == pytest.approx(perfect.measured(name), abs=1e-6)
        if is_flattered and measure.answered and measure.answered.least > 0.05:
            ranks = rtscore.compare(world.metric.name, None, systems, measure=name, resamples=100).ranking or {}
            assert not any(ranks.values()), name


@every_protocol
@seeds
def test_damage_worsens_the_headline(world, protocol):
    results = [world.score(world.damaged(share), protocol=protocol) for share in (0, 0.2, 0.7)]
    better = results[0].total.declaration(results[0].headline).better
    merits = [result.value * better for result in results]
    assert merits[0] > merits[1] > merits[2]


@every_metric
def test_nothing_ranks_damage_above_perfection(world):
    systems = {"damaged": world.score(world.damaged(0.3)), "perfect": world.score(world.rows)}
    for name in numbers(systems["perfect"].total):
        arguments = {"measure": name} | ({"resamples": 100} if world.metric.reads_recordings else {})
        if name in directed(systems["perfect"].total):
            assert rtscore.compare(world.metric.name, None, systems, **arguments).ranking["perfect"] == 1, name
        else:
            with pytest.raises(InputError, match="cannot be ranked"):
                rtscore.compare(world.metric.name, None, systems, **arguments)


@every_metric
def test_ranks_and_gates_agree_with_the_measure(world, write):
    perfect = world.score(world.rows)
    rule = "max_increase" if perfect.total.declaration(perfect.headline).better is LOWER else "max_decrease"
    plan = table("task", name="t", metric=perfect.metric, reference=str(world.file(world.rows, "ref")))
    for name, other, share in (("good", "bad", 0.1), ("bad", "good", 0.6)):
        plan += table("system", name=name, hypothesis=str(world.file(world.damaged(share))))
        plan += table("gate", task="t", system=name, baseline=other, **{rule: 0})
    evaluation = rtscore.evaluate(write("plan.toml", "resamples = 100\n" + plan))
    assert {each["system"]: each["rank"] for each in evaluation.ranking} == {"good": 1, "bad": 2}
    assert {check.system: check.passed for check in evaluation.gates} == {"good": True, "bad": False}
