"""Options that describe one system's output may differ within a ranking, and are recorded."""

import pytest

import rtscore
from rtscore import InputError
from tests.support import rttm, run_here, run_json
from tests.verdicts import table


@pytest.fixture
def files(write):
    turns = [("A", 0.5, 4), ("B", 5, 9)]
    in_ms = [(who, 1000 * start, 1000 * end) for who, start, end in turns]
    return write("ref.rttm", rttm(turns)), write("a.rttm", rttm(turns[:1])), write("b.rttm", rttm(in_ms))


def test_in_compare(files):
    comparison = rtscore.compare("der", *files, per_system={"b": {"hyp_time_unit": "ms"}})
    assert (comparison.ranking, comparison.systems["b"].value) == ({"b": 1, "a": 2}, 0)
    printed = run_json("compare", "der", *files, "--system-option", "b:hyp-time-unit=ms")
    assert printed["systems"]["b"]["system_options"] == {"hyp_time_unit": "ms"}
    assert "system_options" not in printed["systems"]["a"]
    assert "b: hyp-time-unit ms." in run_here("compare", "der", *files, "--system-option", "b:hyp-time-unit=ms").stdout


@pytest.mark.parametrize(
    ("given", "message"), [({"b": {"collar": 1}}, "cannot differ"), ({"c": {"hyp_format": "rttm"}}, "given for c")]
)
def test_what_would_be_unfair_or_unused_is_refused(files, given, message):
    with pytest.raises(InputError, match=message):
        rtscore.compare("der", *files, per_system=given)


def test_in_a_plan(files, write):
    plan = table("task", name="t", metric="der", reference="ref.rttm") + table("system", name="a", hypothesis="a.rttm")
    evaluation = rtscore.evaluate(
        write("plan.toml", plan + table("system", name="b", hypothesis="b.rttm", hyp_time_unit="ms"))
    )
    assert [(each["system"], each["scores"]["t"] == 0) for each in evaluation.ranking] == [("b", True), ("a", False)]
    with pytest.raises(InputError, match=r"plan.toml:8: unknown key 'collar'"):
        rtscore.evaluate(write("plan.toml", plan + "collar = 1\n"))
