import random
import re
from itertools import permutations

import numpy as np
import pytest
from pyannote.core import Annotation, Segment, Timeline
from pyannote.metrics import detection, diarization, identification
from sklearn.metrics import mutual_info_score, normalized_mutual_info_score

import rtscore
from tests.support import random_turns, rttm, sctk, separate_turns


def md_eval(*arguments):
    found = dict(re.findall(r"^\s*([A-Z ]+?) =\s*([\d.]+) secs", sctk("md-eval", *arguments), re.MULTILINE))
    return {name: float(seconds) for name, seconds in found.items()}


def annotation(turns):
    made = Annotation()
    for track, (who, start, end) in enumerate(turns):
        made[Segment(start, end), track] = who
    return made


@pytest.mark.sctk
@pytest.mark.parametrize("seed", range(60))
def test_der_and_sad_equal_md_eval(seed, write):
    chance = random.Random(seed)
    # The last turn closes every zone, which keeps clear of md-eval's bug with zones that stay open.
    reference = rttm([*random_turns(chance, "ABCD", 9), ("A", 40, 45)])
    for kind, subtype, start in (
        ("NOSCORE", "<NA>", chance.uniform(1, 10)),
        ("NON-LEX", "laugh", chance.uniform(15, 30)),
    ):
        if chance.random() < 0.5:
            reference += f"{kind} m 1 {start:.4f} {chance.uniform(0.1, 2):.4f} <NA> {subtype} A <NA> <NA>\n"
    files = write("ref.rttm", reference), write("hyp.rttm", rttm(random_turns(chance, "vwxyz", 12, 45)))
    collar, skip_overlap = chance.choice([0, 0.25, 0.4]), chance.random() < 0.4
    uem = write("all.uem", "m 1 0 50\n" if skip_overlap else "m 1 0.5 13.5\nm 1 14 48\n") if seed % 2 else None
    protocol = "rt06s" if seed % 4 else "rt05s"
    options = {"collar": collar, "skip_overlap": skip_overlap, "uem": uem, "protocol": None if uem else protocol}

    theirs = md_eval(
        "-r", files[0], "-s", files[1], "-c", collar, *["-1"] * skip_overlap, *(["-u", uem] if uem else [])
    )
    der, sad = rtscore.der(*files, **options), rtscore.sad(*files, **options)
    ours = {
        "SCORED SPEAKER TIME": der.scored,
        "MISSED SPEAKER TIME": der.missed,
        "FALARM SPEAKER TIME": der.false_alarm,
        "SPEAKER ERROR TIME": der.confusion,
        "SCORED SPEECH": sad.scored,
        "MISSED SPEECH": sad.missed,
        "FALARM SPEECH": sad.false_alarm,
    }
    assert ours == pytest.approx({name: theirs[name] for name in ours}, abs=0.006)


@pytest.mark.parametrize("seed", range(30))
def test_measures_equal_pyannotes(seed):
    chance = random.Random(seed)
    ours, theirs = (
        annotation(separate_turns(chance, "ABC", 3)),
        annotation(separate_turns(chance, "ABxy"[: 2 + seed % 3], 3)),
    )
    uem, collar, skip = Timeline([Segment(0, 30)]), chance.choice([0, 0.25]), seed % 3 == 0
    options = {"uem": uem, "protocol": "pyannote", "collar": collar, "skip_overlap": skip}

    def peer(metric, **settings):
        return pytest.approx(metric(**settings)(ours, theirs, uem=uem), abs=1e-6)

    alike = {"collar": 2 * collar, "skip_overlap": skip}
    assert rtscore.der(ours, theirs, **options).error_rate == peer(diarization.DiarizationErrorRate, **alike)
    assert rtscore.der(ours, theirs, identify=True, **options).error_rate == peer(
        identification.IdentificationErrorRate, **alike
    )
    assert rtscore.jer(ours, theirs, **options).error_rate == peer(diarization.JaccardErrorRate, **alike)
    sad = rtscore.sad(ours, theirs, uem=uem)
    assert sad.error_rate == peer(detection.DetectionErrorRate)
    assert (sad.precision, sad.recall) == (peer(detection.DetectionPrecision), peer(detection.DetectionRecall))
    assert sad.detection_cost == peer(detection.DetectionCostFunction)
    clustering = rtscore.clustering(ours, theirs, uem=uem).total
    assert (clustering.purity, clustering.coverage) == (
        peer(diarization.DiarizationPurity),
        peer(diarization.DiarizationCoverage),
    )


@pytest.mark.parametrize("seed", range(10))
def test_clustering_equals_a_count_of_frames(seed):
    chance = random.Random(seed)
    sides = [{name: random_turns(chance, "ABC", 6, step=0.5) for name in "mn"} for _ in range(2)]
    ours, theirs = (
        np.array(
            [
                name + "".join(sorted({who for who, a, b in side[name] if a <= time < b}))
                for name in "mn"
                for time in np.arange(0.25, 36, 0.5)
            ]
        )
        for side in sides
    )
    result = rtscore.clustering(*sides, uem={name: [(0, 36)] for name in "mn"})
    same_class, same_cluster = ours[:, None] == ours, theirs[:, None] == theirs
    assert result.b3_precision == pytest.approx(((same_class & same_cluster).sum(1) / same_cluster.sum(1)).mean())
    assert result.b3_recall == pytest.approx(recall := ((same_class & same_cluster).sum(1) / same_class.sum(1)).mean())
    assert result.tau_reference_to_hypothesis == pytest.approx(1 - (1 - recall) / (1 - same_cluster.mean()))
    assert result.mi == pytest.approx(mutual_info_score(ours, theirs) / np.log(2))
    assert result.entropy_reference_given_hypothesis == pytest.approx(
        mutual_info_score(ours, ours) / np.log(2) - result.mi
    )
    assert result.nmi == pytest.approx(normalized_mutual_info_score(ours, theirs, average_method="geometric"))


@pytest.mark.parametrize(
    "metric", [rtscore.der, rtscore.sad, rtscore.jer, rtscore.clustering, rtscore.overlap, rtscore.changes]
)
def test_names_order_and_clock_change_nothing(metric):
    chance = random.Random(0)
    options = {"collar": 0.25} if metric is not rtscore.changes else {}
    for _ in range(60):
        # A coarse grid makes ties common.
        sides = [random_turns(chance, "ABC", 6, 10, step=1) for _ in range(2)]
        renamed = dict(zip("ABC", chance.sample("xyz", 3), strict=True))
        changed = [
            [(renamed[who], a + 1.7e9, b + 1.7e9) for who, a, b in chance.sample(side, len(side))] for side in sides
        ]
        assert metric(*changed, **options).value == pytest.approx(metric(*sides, **options).value, abs=1e-12)


def test_the_order_of_rows_does_not_settle_a_tied_mapping():
    # x shares 2 s with each, but only A's are all in overlap.
    reference, hypothesis = [("A", 0, 2), ("B", 0, 1), ("B", 4, 5), ("C", 1, 2)], [("x", 0, 5)]
    assert len({rtscore.der(list(each), hypothesis).errors_in_overlap for each in permutations(reference)}) == 1


@pytest.mark.parametrize(
    ("reference", "hypothesis", "options", "rates"),
    [
        ([("A", 2, 8)], [("x", 0, 10)], {}, {None: 66.67, "rt06s": 0, "pyannote": 66.67, "dihard": 66.67}),
        (
            [("A", 0, 1), ("A", 2, 3), ("A", 4, 5), ("A", 6, 8.5)],
            [("x", 0, 5), ("y", 6, 8.5)],
            {"collar": 0.25},
            {None: 85.71, "pyannote": 71.43},
        ),
        ([("A", 0, 6), ("A", 4, 10)], [("x", 0, 9)], {"collar": 0.25}, {None: 8.82, "dihard": 7.89}),
        ([("A", 0, 10)], [("x", 0, 4)], {"collar": 0.25, "uem": [(2, 8)]}, {None: 66.67, "dihard": 68.18}),
        ([("A", 0, 1), ("A", 2, 3), ("A", 4, 6)], [("x", 0, 3), ("y", 4, 6)], {"collar": 0.25}, {None: 60}),
        (
            [("A", 0, 10), ("B", 2, 4), ("C", 4, 7)],
            [("x", 0, 10)],
            {"skip_overlap": True, "uem": [(0, 4), (6, 10)]},
            {None: 0},
        ),
    ],
)
def test_conventions_on_which_scorers_differ(reference, hypothesis, options, rates):
    assert {
        each: round(100 * rtscore.der(reference, hypothesis, protocol=each, **options).error_rate, 2) for each in rates
    } == rates


def test_jer_maps_for_its_own_sum_unless_as_pyannote():
    sides = [("A", 0, 10)], [("x", 0, 6), ("x", 10, 30), ("y", 6, 10)]
    assert rtscore.jer(*sides).error_rate == pytest.approx(0.6)
    assert rtscore.jer(*sides, protocol="pyannote").error_rate == pytest.approx(0.8)


def test_errors_are_listed_and_broken_down():
    result = rtscore.der([("A", 0, 10), ("B", 8, 14)], [("x", 0, 11), ("y", 11, 15), ("z", 20, 21)])
    recording = result.recordings["recording"]
    assert recording.mapping == {"A": "x", "B": "y"}
    assert recording.error_intervals == [
        ("missed", 8, 10, "B", None),
        ("confusion", 10, 11, "B", "x"),
        ("false_alarm", 14, 15, None, "y"),
        ("false_alarm", 20, 21, None, "z"),
    ]
    summary = recording.as_dict()
    assert summary["confusions"] == {"B": {"x": 1}}
    assert {name: each["error_rate"] for name, each in summary["speakers"].items()} == {
        "A": 0,
        "B": 4 / 6,
        "(no speaker)": None,
    }
    assert (result.error_rate_in_overlap, result.error_rate_outside_overlap, result.speaker_count_error) == (
        2 / 4,
        3 / 12,
        1,
    )
    assert recording.to_annotation().get_timeline().duration() == 5


def test_overlap_and_changes():
    reference, hypothesis = (
        [("A", 0, 5), ("B", 4, 8), ("B", 9, 10), ("A", 10, 12)],
        [("x", 0, 6), ("y", 4.4, 11), ("x", 11, 12)],
    )
    overlap = rtscore.overlap(reference, hypothesis)
    assert (overlap.precision, overlap.recall) == pytest.approx((0.6 / 1.6, 0.6))
    changes = rtscore.changes(reference, hypothesis)
    assert (changes.reference_changes, changes.hypothesis_changes, changes.detected) == (2, 2, 1)
    assert rtscore.changes(reference, hypothesis, tolerance=1).f_score == 1


def test_confidences_give_a_det_curve(write):
    turns = [(0, 6, 0.9), (6, 4, 0.4), (10, 2, 0.6), (12, 8, 0.1)]
    hypothesis = write("hyp.rttm", "".join(f"SPEAKER m 1 {a} {b} <NA> <NA> speech {c} <NA>\n" for a, b, c in turns))
    det = rtscore.sad(write("ref.rttm", rttm([("A", 0, 10)])), hypothesis).overall["det"]
    assert det["curve"] == {
        "threshold": [None, 0.9, 0.6, 0.4, 0.1],
        "miss": [1, 0.4, 0.4, 0, 0],
        "false_alarm": [0, 0, 0.2, 0.2, 1],
    }
    assert det["equal_error_rate"] == pytest.approx(0.2)
    assert (det["minimum"]["threshold"], det["minimum"]["cost"]) == (0.4, 0.25 * 0.2)


def test_an_undefined_rate_is_null_with_a_reason():
    total = rtscore.der([("A", 0, 0.4)], [("x", 0, 5)], collar=0.25).as_dict()["total"]
    assert (total["error_rate"], total["undefined"]["error_rate"]) == (None, "no reference speech was scored")


def test_five_thousand_hypothesis_speakers():
    hypothesis = [(f"s{n}", n, n + 1) for n in range(5000)]
    assert rtscore.der([("A", 0, 2500), ("B", 2500, 5000)], hypothesis).confusion == 4998
    assert rtscore.der(hypothesis, hypothesis).error_rate == 0
