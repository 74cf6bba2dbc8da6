"""Results that a release saved open whole, and rank against new ones only where their numbers mean the same."""

import json

import pytest

import rtscore
from tests.support import CASES, FIXTURES

WORDS = CASES / "late-by-a-moment/ref.stm", CASES / "late-by-a-moment/ref.stm"
POSITIONS = CASES / "sloc-worked-example/ref.txt", CASES / "sloc-worked-example/hyp.txt"
FRAME_SCORES = CASES / "frame-scores/ref.rttm", CASES / "frame-scores/perfect.rttm"
# By the task's name in the saved file: the metric, its inputs and options, and whether it still means the same.
TASKS = {
    "wer": ("wer", WORDS, {}, False),
    "wer with a collar": ("wer", WORDS, {"collar": 2}, False),
    "cpwer as written": ("cpwer", WORDS, {"normalize": "none"}, False),
    "sclite": ("wer", WORDS, {"protocol": "sclite"}, False),
    "sclite in English": ("wer", WORDS, {"protocol": "sclite", "normalize": "english"}, False),
    "meeteval": ("tcpwer", WORDS, {"protocol": "meeteval"}, False),
    "sloc": ("sloc", POSITIONS, {}, False),
    "rt05s": ("sloc", POSITIONS, {"protocol": "rt05s"}, True),
    "track": ("track", POSITIONS, {}, False),
    "clear": ("track", POSITIONS, {"protocol": "clear"}, True),
    "frame scores": ("sad", FRAME_SCORES, {}, False),
}


@pytest.mark.parametrize("task", TASKS)
def test_a_first_release_result(task, write):
    metric, files, options, means_the_same = TASKS[task]
    document = json.loads((FIXTURES / "saved/tasks-0.1.0.json").read_text())[task]
    old = rtscore.load_result(write("old.json", json.dumps(document)))
    new = getattr(rtscore, metric)(*files, **options)
    assert (old.as_dict(), old.signature) == (document, document["signature"])
    assert rtscore.compare(metric, None, {"a": old, "b": old}).withheld == ""
    comparison = rtscore.compare(metric, None, {"old": old, "new": new})
    if means_the_same:
        assert comparison.pairs[0].difference == pytest.approx(0)
    else:
        assert comparison.ranking is None


MOVED = CASES / "moved-since-0.1.0"
# By metric and files, the options under which 0.1.0 saved a result.
SAVED_UNDER = {
    "tcpwer edge": {"protocol": "meeteval"},
    "tcorcwer edge": {"protocol": "meeteval"},
    "wer tie": {"protocol": "sclite", "by": "speaker"},
    "wer ignored": {"protocol": "sclite"},
    "orcwer twice": {"protocol": "meeteval", "by": "speaker"},
    "sloc cm": {"protocol": "rt05s", "unit": "mm", "array": "100,100,120cm"},
    "der brief": {},
}


def numbers_of(result):
    by_speaker = {who: part.errors for who, part in result.slices.get("speaker", {}).items()}
    return result.measured("azimuth_error" if result.metric == "sloc" else "error_rate"), by_speaker


@pytest.mark.parametrize(("task", "options"), SAVED_UNDER.items())
def test_numbers_that_have_moved_are_not_ranked(task, options, write):
    metric, files = task.split()
    old = rtscore.load_result(write("old.json", json.dumps(json.loads((MOVED / "results.json").read_text())[task])))
    hypothesis, reference = sorted(MOVED.glob(f"{files}-*"))
    new = getattr(rtscore, metric)(reference, hypothesis, **options)
    assert numbers_of(old) != numbers_of(new)
    assert rtscore.compare(metric, old, new).ranking is None


SILENCE = CASES / "silence-saved-by-0.1.0"


@pytest.mark.parametrize(("task", "document"), json.loads((SILENCE / "results.json").read_text()).items())
def test_an_old_result_ranks_only_if_its_own_files_still_score_the_same(task, document, write):
    metric, system = task.split()
    today = getattr(rtscore, metric)(SILENCE / "ref.rttm", SILENCE / f"{system}.rttm").as_dict()["total"]
    is_unchanged = all(today[name] == pytest.approx(value) for name, value in document["total"].items())
    without_such_labels = getattr(rtscore, metric)(SILENCE / "ref.rttm", SILENCE / "hyp.rttm")
    comparison = rtscore.compare(metric, write("old.json", json.dumps(document)), without_such_labels)
    # Only these name the labels that they met.
    assert (comparison.ranking is not None) == (is_unchanged and metric in ("der", "jer"))


@pytest.mark.parametrize("metric", ["sad", "changes", "overlap", "clustering"])
def test_an_old_result_that_cannot_show_its_labels_is_not_ranked(metric):
    folder = CASES / "diarization-saved-by-0.1.0"
    new = getattr(rtscore, metric)(folder / "ref.rttm", folder / "hyp.rttm")
    assert "that of 0.1.0" in rtscore.compare(metric, folder / "default.json", new).withheld


def test_a_new_hypothesis_may_label_silence(write):
    folder = CASES / "diarization-saved-by-0.1.0"
    turns = (folder / "hyp.rttm").read_text()
    labelled = write("hyp.rttm", turns + f"SPEAKER {turns.split()[1]} 1 0 1 <NA> <NA> nonspeech <NA> <NA>\n")
    comparison = rtscore.compare("der", folder / "default.json", rtscore.der(folder / "ref.rttm", labelled))
    assert comparison.pairs[0].difference == pytest.approx(0)


def test_an_old_definition_is_set_against_todays():
    folder = CASES / "diarization-saved-by-0.1.0"
    new = rtscore.der(folder / "ref.rttm", folder / "hyp.rttm", protocol="pyannote")
    withheld = rtscore.compare("der", folder / "pyannote.json", new).withheld
    assert "definition (that of 0.1.0 against that of today)" in withheld


@pytest.mark.parametrize("metric", json.loads((FIXTURES / "saved/metrics-0.2.0.json").read_text()))
def test_a_result_of_the_second_release(metric, write):
    document = json.loads((FIXTURES / "saved/metrics-0.2.0.json").read_text())[metric]
    old = rtscore.load_result(write("old.json", json.dumps(document)))
    assert (old.as_dict(), old.value) == (document, pytest.approx(document["total"][old.headline]))
    assert rtscore.compare(metric, None, {"a": old, "b": old}).ranking == {"a": 1, "b": 1}
