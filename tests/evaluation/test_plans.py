import json
import shutil

import pytest

import rtscore
from tests.support import FIXTURES, run_here

PLAN = """metadata = "meetings.csv"

[[task]]
name = "who"
metric = "der"
reference = "ref.rttm"

[[system]]
name = "v1"
hypothesis = "v1.rttm"
site = "north"

[[system]]
name = "v2"
hypothesis = "v2.rttm"
site = "south"
"""
V2 = rtscore.der(FIXTURES / "ref.rttm", FIXTURES / "v2.rttm", metadata=FIXTURES / "meetings.csv", by="room")
ROOMS = sorted(each.error_rate for each in V2.slices["room"].values())


@pytest.fixture
def plan(write, tmp_path):
    for name in ("ref.rttm", "v1.rttm", "v2.rttm", "meetings.csv"):
        shutil.copy(FIXTURES / name, tmp_path)
    return lambda more="", text=PLAN: write("plan.toml", text + more)


def gate(*lines):
    return "\n".join(['\n[[gate]]\ntask = "who"\nsystem = "v2"', *lines])


@pytest.mark.parametrize(
    ("lines", "passes"),
    [
        ([f"max = {V2.error_rate}"], True),
        ([f"max = {V2.error_rate - 1e-6}"], False),
        ([f"max = {V2.error_rate}", "interval = true"], False),
        ([f"max = {V2.interval.high}", "interval = true"], True),
        ([f"max = {V2.error_rate}", 'by = "room"'], False),
        ([f"max = {ROOMS[1]}", 'by = "room"'], True),
        (["max = 1", 'by = "speaker"'], True),
        (["max = 1", 'by = "room"', 'slice = "attic"'], False),
        ([f"max_gap = {ROOMS[1] - ROOMS[0] + 1e-6}", 'by = "room"'], True),
        ([f"max_gap = {ROOMS[1] - ROOMS[0] - 1e-6}", 'by = "room"'], False),
        (["min_recordings = 5", 'by = "room"'], True),
        (["min_recordings = 6", 'by = "room"'], False),
        (["min_size = 1000"], False),
        (['baseline = "v1"', "max_increase = -0.08"], True),
        (['baseline = "v1"', "max_increase = -0.08", "interval = true"], False),
        (['measure = "confusion"', "max = 11"], True),
    ],
)
def test_gates(lines, passes, plan):
    assert rtscore.evaluate(plan(gate(*lines))).passed == passes


def test_a_failed_gate_exits_1_and_says_where_and_by_how_much(plan):
    done = run_here("evaluate", plan(gate("max = 0.1")))
    assert done.returncode == 1
    assert (
        f"gate 1 failed: who, v2, total: error_rate is {V2.error_rate:.4g}, over max 0.1 by {V2.error_rate - 0.1:.4g}"
        in done.stderr
    )


def test_a_saved_baseline_must_have_been_scored_alike(plan, write):
    for collar, passes in ((0, True), (0.25, False)):
        write("old.json", json.dumps(rtscore.der(FIXTURES / "ref.rttm", FIXTURES / "v1.rttm", collar=collar).as_dict()))
        evaluation = rtscore.evaluate(plan(gate('baseline = "old.json"', "max_increase = 0", "interval = true")))
        assert evaluation.passed == passes
    assert "differ in collar" in evaluation.gates[0].message


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLAN.replace('site = "south"', 'sight = "south"'), r"plan\.toml:16: unknown key 'sight'"),
        (PLAN.replace('metric = "der"', 'metric = "der"\ncolar = 1'), r"plan\.toml:6: der has no option 'colar'"),
        (PLAN.replace('"v2"', '"v1"'), r":14: another system is called 'v1'"),
        (PLAN.replace('reference = "ref.rttm"', ""), r":3: this \[\[task\]\] has no reference"),
        (PLAN + gate('baseline = "v1"'), "give baseline together with"),
        (PLAN + gate("min = 0.1"), "would pass anything worse"),
        (PLAN + gate("max = 1", 'measure = "wer"'), "no measure 'wer'"),
        (PLAN + "[[", "not valid TOML"),
    ],
    ids=lambda value: value[-25:],
)
def test_a_bad_plan_is_refused_by_line(text, message, plan):
    with pytest.raises(rtscore.InputError, match=message):
        rtscore.evaluate(plan(text=text))


CAMPAIGN = """
[[system]]
name = "oracle"
hypothesis = "ref.rttm"
primary = false

[[system]]
name = "headsets"
hypothesis = "v1.rttm"
condition = "IHM"
late = true
real_time_factor = 0.5

[[system]]
name = "broken"
hypothesis = "broken.rttm"
"""


def test_a_campaign_ranks_primary_systems_and_survives_a_bad_submission(plan, write):
    write("broken.rttm", "SPEAKER meeting01 1 0 -1 <NA> <NA> A\n")
    done = run_here("evaluate", plan(CAMPAIGN), "--json")
    assert (done.returncode, "broken.rttm:1" in done.stderr) == (2, True)
    ranking = [(each["system"], each["rank"]) for each in json.loads(done.stdout)["ranking"]]
    assert ranking == [("v2", 1), ("v1", 2), ("oracle", None), ("broken", None), ("headsets", 1)]


def test_anonymising_hides_names_everywhere(plan, tmp_path):
    done = run_here(
        "evaluate",
        plan(CAMPAIGN + gate('baseline = "v1"', "max_increase = -1")),
        "--anonymise",
        "--json",
        "--html",
        tmp_path / "page.html",
    )
    everything = done.stdout + done.stderr + (tmp_path / "page.html").read_text()
    assert [name for name in ("v1", "v2", "north", "south", "oracle", "headsets", "broken") if name in everything] == []


def test_adjudication_shows_how_each_system_moved(plan, write):
    before = write("before.json", json.dumps(rtscore.evaluate(plan()).as_dict()))
    write("ref.rttm", (FIXTURES / "v1.rttm").read_text())
    after = write("after.json", json.dumps(rtscore.evaluate(plan()).as_dict()))
    moves = rtscore.adjudicate(before, after).moves
    assert [(each["system"], each["rank_before"], each["rank_after"]) for each in moves] == [("v1", 2, 1), ("v2", 1, 2)]
    assert (moves[0]["after"], moves[0]["change"], moves[1]["before"]) == (0, -moves[0]["before"], V2.error_rate)


def test_adjudication_uses_the_measure_of_the_task(plan, write):
    text = PLAN.replace('metric = "der"', 'metric = "der"\nmeasure = "missed"')
    saved = write("saved.json", json.dumps(rtscore.evaluate(plan(text=text)).as_dict()))
    assert [(each["measure"], each["after"]) for each in rtscore.adjudicate(saved, saved).moves][1] == (
        "missed",
        V2.missed,
    )


def test_a_saved_baseline_must_have_been_sliced_alike(plan, write):
    write("old.json", json.dumps(V2.as_dict()))
    path = plan(gate('baseline = "old.json"', "max_increase = 1", 'by = "room"'))
    assert rtscore.evaluate(path).passed
    write("meetings.csv", (FIXTURES / "meetings.csv").read_text().replace("large", "small", 1))
    assert all("metadata has changed" in check.message for check in rtscore.evaluate(path).gates)


def test_a_bar_in_percent_is_refused(plan):
    with pytest.raises(rtscore.InputError, match=r"write 0\.25"):
        rtscore.evaluate(plan(gate("max = 25")))


def test_saved_results_keep_their_independent_units(write):
    options = {"metadata": FIXTURES / "meetings.csv", "resample_by": "room"}
    scored = [rtscore.der(FIXTURES / "ref.rttm", FIXTURES / f"{name}.rttm", **options) for name in ("v1", "v2")]
    saved = [write(f"{number}.json", json.dumps(each.as_dict())) for number, each in enumerate(scored)]
    with pytest.raises(rtscore.InputError, match="resampled by room"):
        rtscore.compare("der", *saved)
    assert "too few independent units (2)" in rtscore.compare("der", *saved, **options).pairs[0].verdict


def test_changed_metadata_is_noticed_under_a_header_with_a_comma(plan, write):
    rows = (FIXTURES / "meetings.csv").read_text().replace("room", '"room,size"', 1)
    path = plan(gate('baseline = "old.json"', "max_increase = 1", 'by = "room,size"'))
    old = rtscore.der(FIXTURES / "ref.rttm", FIXTURES / "v2.rttm", metadata=write("meetings.csv", rows), by="room,size")
    write("old.json", json.dumps(old.as_dict()))
    assert rtscore.evaluate(path).passed
    write("meetings.csv", rows.replace("large", "small", 1))
    assert not rtscore.evaluate(path).passed
