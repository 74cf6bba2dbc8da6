"""An option that describes a system's output reaches only the output that it describes."""

import numpy as np
import pytest

import rtscore

PLAN = """
task = [{name = "sad", metric = "sad", reference = "ref.rttm"}, {name = "der", metric = "der", reference = "ref.rttm"}]
[[system]]
name = "ours"
hypothesis = {sad = "frames.npz", der = "turns.rttm"}
"""


@pytest.fixture
def evaluate(write, tmp_path):
    np.savez(tmp_path / "frames.npz", step=1.0, m=np.array([0.9, 0.9, 0.55, 0.1]))
    turns = "SPEAKER m 1 0 1 <NA> <NA> A 0.9 <NA>\nSPEAKER m 1 1 1 <NA> <NA> A 0.55 <NA>\n"
    write("ref.rttm", turns), write("turns.rttm", turns)
    return lambda line: rtscore.evaluate(write("plan.toml", PLAN + line))


@pytest.mark.parametrize(
    ("line", "errors"),
    [
        ("hyp_encoding = 'latin-1'", [0.5, 0]),
        ("threshold = {sad = 0.6}", [0, 0]),
        ("threshold = {der = 0.6}", [0.5, 0.5]),
    ],
)
def test_it_may_be_given_by_task(line, errors, evaluate):
    assert [each.value for each in evaluate(line).systems["ours"].tasks.values()] == errors


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("threshold = 0.6", "as in threshold = {TASK = 0.6}"),
        ("hyp_time_unit = 'ms'", "different inputs"),
        ("threshold = {wer = 0.6}", "cannot act on 'wer'"),
        ("median = {sad = 'wide'}", "median"),
    ],
)
def test_one_that_may_reach_another_output_is_refused(line, cause, evaluate):
    with pytest.raises(rtscore.InputError, match=f"plan.toml:6: .*{cause}"):
        evaluate(line)


def test_folders_may_hold_different_kinds_too(write):
    plan = PLAN.replace("frames.npz", "frames").replace("turns.rttm", "turns")
    with pytest.raises(rtscore.InputError, match="different inputs"):
        rtscore.evaluate(write("plan.toml", plan + "threshold = 0.6"))


def test_so_may_two_tasks_of_one_metric(write):
    with pytest.raises(rtscore.InputError, match="different inputs"):
        rtscore.evaluate(write("plan.toml", PLAN.replace('metric = "sad"', 'metric = "der"') + "threshold = 0.6"))
