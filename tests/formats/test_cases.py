"""Small awkward inputs, modelled on public bug reports of other scorers."""

import pytest

import rtscore
from tests.support import CASES

SAME_TURNS = {"scored": 20, "missed": 1, "false_alarm": 0, "confusion": 2}


def scored(case, metric):
    folder = CASES / case
    reference, hypothesis = (next(folder.glob(f"{side}.*")) for side in ("ref", "hyp"))
    return getattr(rtscore, metric)(reference, hypothesis, uem=next(folder.glob("*.uem"), None))


@pytest.mark.parametrize(
    ("case", "metric", "expected"),
    [
        ("blank-lines-shift-utterances", "wer", {"reference_words": 6, "errors": 5}),
        ("brace-inside-word", "wer", {"reference_words": 4, "errors": 1}),
        ("byte-order-mark", "der", SAME_TURNS),
        ("ctm-recording-missing", "wer", {"reference_words": 7, "errors": 4}),
        ("eight-field-rttm", "der", SAME_TURNS),
        ("sad-overlap-counted-once", "sad", {"scored": 10, "missed": 1, "false_alarm": 2}),
        ("self-overlap-in-reference", "der", SAME_TURNS),
        ("silent-recording-false-alarm", "der", SAME_TURNS | {"false_alarm": 3}),
        ("spkr-info-and-comment-lines", "der", SAME_TURNS),
        ("stm-ignore-segment", "wer", {"reference_words": 4, "errors": 1}),
        ("stm-label-field", "wer", {"reference_words": 4, "errors": 1}),
        ("tabs-crlf-blank-unsorted", "der", SAME_TURNS),
        ("uem-dotted-recording-id", "der", {"scored": 15, "missed": 0, "false_alarm": 0, "confusion": 2}),
        ("whisperx-word-without-time", "cpwer", {"reference_words": 6, "errors": 1}),
        ("word-crosses-speaker-boundary", "cpwer", {"reference_words": 5, "errors": 2}),
        ("zero-duration-turn", "der", SAME_TURNS),
    ],
)
def test_scored(case, metric, expected):
    result = scored(case, metric)
    assert {name: getattr(result, name) for name in expected} == expected


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ("negative-duration", r"hyp\.rttm:2: the duration -7 is negative"),
        ("space-in-recording-id", r"ref\.rttm:1: .*space inside an id"),
        ("uem-id-matches-nothing", r"lists m1, .*m1_far"),
    ],
)
def test_refused(case, message):
    with pytest.raises(rtscore.InputError, match=message):
        scored(case, "der")
