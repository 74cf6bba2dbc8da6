"""An option that describes a system's output reaches only the output that it describes."""

import shutil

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
        ("hyp_format = 'lines'", "different inputs"),
        ("threshold = {wer = 0.6}", "cannot act on 'wer'"),
        ("median = {sad = 'wide'}", "median"),
    ],
)
def test_one_that_may_reach_another_output_is_refused(line, cause, evaluate):
    with pytest.raises(rtscore.InputError, match=f"plan.toml:6: .*{cause}"):
        evaluate(line)


@pytest.mark.usefixtures("evaluate")
@pytest.mark.parametrize("metric", ["sad", "der"])
@pytest.mark.parametrize("frames", ["frames.npz", "out.dev", "out.dev/*"])
def test_it_goes_by_the_files_themselves(metric, frames, write, tmp_path):
    for folder in ("out.dev", "out.eval"):
        (tmp_path / folder).mkdir()
        shutil.copy(tmp_path / "frames.npz", tmp_path / folder)
    plan = PLAN.replace("frames.npz", frames).replace('metric = "sad"', f'metric = "{metric}"') + "threshold = 0.6"
    with pytest.raises(rtscore.InputError, match="different inputs"):
        rtscore.evaluate(write("plan.toml", plan))
    alike = rtscore.evaluate(write("plan.toml", plan.replace("turns.rttm", "out.eval").replace('"der", r', '"sad", r')))
    assert [each.value for each in alike.systems["ours"].tasks.values()] == [0, 0]
