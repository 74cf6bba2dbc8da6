"""Each protocol gives its tool's number or is refused."""

import json
import random

import numpy as np
import pytest
from pyannote.core import Segment, Timeline
from pyannote.metrics import detection, diarization, identification
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import mutual_info_score

import rtscore
from rtscore import InputError
from tests.metrics.test_diarization import annotation
from tests.support import DIARIZATION, FIXTURES, PROTOCOLS, random_turns, rttm

# rt05s and rt06s are compared with md-eval in test_diarization.py.
DEFINED = {
    "rt05s": {"der", "sad"},
    "rt06s": {"der", "sad"},
    "md-eval": {"der", "sad"},
    "dihard": {"der", "jer", "clustering"},
    "dscore": {"der", "jer", "clustering"},
    "pyannote": {"der", "jer", "sad"},
}
SIDES = [("A", 0, 4), ("B", 3, 8)], [("x", 0.2, 5), ("y", 4, 7.9)]


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("metric", DIARIZATION)
def test_a_metric_that_the_tool_lacks_is_refused(protocol, metric):
    if metric in DEFINED.get(protocol, ()):
        assert getattr(rtscore, metric)(*SIDES, protocol=protocol).signature["protocol"] == protocol
        return
    with pytest.raises(InputError, match=f"does not define {metric}"):
        getattr(rtscore, metric)(*SIDES, protocol=protocol)
    if protocol in DEFINED:
        assert rtscore.score(*SIDES, protocol=protocol)[metric].signature == rtscore.score(*SIDES)[metric].signature


@pytest.mark.parametrize("option", [{"collar": 0.25}, {"skip_overlap": True}])
def test_dihard_keeps_collar_and_overlap_for_der(option):
    given, plain = rtscore.score(*SIDES, protocol="dihard", **option), rtscore.score(*SIDES, protocol="dihard")
    assert [name for name in given if given[name].total != plain[name].total] == ["der"]
    for metric in (rtscore.jer, rtscore.clustering):
        with pytest.raises(InputError, match="does not apply"):
            metric(*SIDES, protocol="dihard", **option)


@pytest.mark.parametrize("protocol", ["dihard", "pyannote"])
def test_channels_that_the_tool_would_merge_are_refused(protocol):
    turns = [{"channel": name, "speaker": name, "start": 0, "end": 5} for name in "ab"]
    with pytest.raises(InputError, match="--merge-channels"):
        rtscore.der(turns, turns, protocol=protocol)
    assert rtscore.der(turns, turns, protocol=protocol, merge_channels=True).error_rate == 0


def on_frames(turns, first, last):
    """Frames by speakers: 10 ms each, whole, and active where a turn holds their start."""
    times = 0.01 * np.arange(int(last / 0.01))
    times = times[times >= first]
    active = {who: np.zeros(len(times), int) for who, start, end in turns if start < last and end > first}
    for who, start, end in turns:
        if who in active:
            active[who] |= (start <= times) & (times < end)
    return np.column_stack(list(active.values()))


@pytest.mark.parametrize("seed", range(40))
def test_dihard_equals_a_count_of_whole_frames(seed):
    chance = random.Random(seed)
    step = chance.choice([0.001, 0.01])
    sides = [*random_turns(chance, "ABC", 6, step=step), ("D", 3.001, 3.008)], random_turns(chance, "xy", 6, step=step)
    as_read = [[(who, a, a + round(b - a, 3)) for who, a, b in side] for side in sides]
    times = [time for side in as_read for _, *span in side for time in span]
    region = (0.29, round(chance.uniform(25, 30), 3)) if seed % 2 else (min(times), max(times))
    ours, theirs = (on_frames(side, *region) for side in as_read)

    scores = rtscore.score(*sides, protocol="dihard", uem=[region] if seed % 2 else None)
    shared = ours.T @ theirs
    jaccard = shared / (ours.sum(0)[:, None] + theirs.sum(0) - shared)
    best = jaccard[linear_sum_assignment(jaccard, maximize=True)].sum()
    assert scores["jer"].value == pytest.approx(1 - best / ours.shape[1], abs=1e-9)
    classes = (side @ 2 ** np.arange(side.shape[1]) for side in (ours, theirs))
    assert scores["clustering"].mi == pytest.approx(mutual_info_score(*classes) / np.log(2), abs=1e-9)


@pytest.mark.filterwarnings("ignore:'uem' was approximated")
@pytest.mark.parametrize("seed", range(40))
def test_pyannote_on_speakers_who_overlap_themselves_among_other_records(seed, write):
    chance = random.Random(seed)
    sides = random_turns(chance, "ABC", 9), random_turns(chance, "ABx", 9)
    sides = [*sides[0], sides[0][0], ("A", 20, 20)], sides[1]
    others = "NOSCORE m 1 5 2 <NA> <NA> <NA> <NA> <NA>\nNON-LEX m 1 12 30 <NA> laugh A <NA> <NA>\n"
    files = write("ref.rttm", rttm(sides[0]) + others), write("hyp.rttm", rttm(sides[1]))
    uem, collar, skip = (Timeline([Segment(1, 28)]) if seed % 2 else None), chance.choice([0, 0.25]), seed % 3 == 0
    options = {"protocol": "pyannote", "uem": uem, "collar": collar, "skip_overlap": skip}

    def peer(metric):
        return pytest.approx(metric(collar=2 * collar, skip_overlap=skip)(*map(annotation, sides), uem=uem), abs=1e-6)

    der, sad = rtscore.der(*files, by="speaker", **options), rtscore.sad(*files, **options)
    assert der.value == peer(diarization.DiarizationErrorRate)
    assert rtscore.der(*files, identify=True, **options).value == peer(identification.IdentificationErrorRate)
    assert rtscore.jer(*files, **options).value == peer(diarization.JaccardErrorRate)
    assert (sad.value, sad.detection_cost) == (
        peer(detection.DetectionErrorRate),
        peer(detection.DetectionCostFunction),
    )
    for name in ("scored", "missed", "false_alarm", "confusion"):
        parts = der.slices["speaker"].values()
        assert sum(getattr(part, name) for part in parts) == pytest.approx(getattr(der, name))


@pytest.mark.parametrize("seed", range(30))
def test_pyannotes_jer_when_speakers_begin_together_and_overlap_themselves(seed):
    chance = random.Random(seed)
    ours, theirs = (
        [(who, 0, chance.uniform(1, 5)) for who in names] + random_turns(chance, names, 6, 8)
        for names in ("ABC", "xyz")
    )
    expected = diarization.JaccardErrorRate()(annotation(ours), annotation(theirs), uem=Timeline([Segment(0, 99)]))
    assert rtscore.jer(ours, theirs, protocol="pyannote").value == pytest.approx(expected, abs=1e-5)


SAVED = FIXTURES / "cases" / "diarization-saved-by-0.1.0"


@pytest.mark.parametrize(("protocol", "unchanged"), [(None, {"der", "jer"}), ("dihard", {"der"}), ("pyannote", set())])
def test_results_of_the_first_release_rank_only_where_they_mean_the_same(protocol, unchanged):
    path = SAVED / f"{protocol or 'default'}.json"
    new = rtscore.score(SAVED / "ref.rttm", SAVED / "hyp.rttm", protocol=protocol)
    for name, document in json.loads(path.read_text())["metrics"].items():
        old = rtscore.load_result(path, name)
        assert old.as_dict() == document
        assert (rtscore.compare(name, old, new[name]).ranking is not None) == (name in unchanged)
        if name in unchanged:
            assert new[name].signature == old.basis | {"version": rtscore.__version__}
