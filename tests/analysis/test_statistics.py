import itertools
import json
import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import rtscore
from rtscore.analysis.options import Evidence
from rtscore.analysis.paired import holm, rank_tests
from rtscore.analysis.resampling import Units
from rtscore.metrics.diarization.der import DerCounts
from tests.support import FIXTURES

REFERENCE, V1, V2 = (FIXTURES / f"{name}.rttm" for name in ("ref", "v1", "v2"))
QUICK = Evidence(resamples=1000)


def meetings(lengths, rates):
    return [DerCounts(scored=length, missed=length * rate) for length, rate in zip(lengths, rates, strict=True)]


@pytest.mark.parametrize(("units", "least"), [(16, 0.90), (50, 0.93)])
def test_intervals_cover_the_true_rate(units, least):
    """Lengths and rates are skewed, as meetings' are. Their true pooled rate is 0.2."""
    chance, covered = np.random.default_rng(0), 0
    for _ in range(600):
        interval = Units(
            "error_rate", meetings(chance.lognormal(7, 0.5, units), chance.gamma(5, 0.04, units))
        ).interval(QUICK)
        covered += interval.low <= 0.2 <= interval.high
    assert least <= covered / 600 <= 0.97


@pytest.mark.parametrize("units", [10, 30])
def test_equal_systems_differ_about_one_time_in_twenty(units):
    chance, found, covered = np.random.default_rng(0), 0, 0
    for _ in range(800):
        lengths, hardness = chance.lognormal(7, 0.5, units), chance.gamma(5, 0.04, units)
        pair = Units("error_rate", *(meetings(lengths, hardness * chance.lognormal(0, 0.2, units)) for _ in range(2)))
        found += pair.permutation(QUICK).p_value < 0.05
        covered += (interval := pair.interval(QUICK)).low <= 0 <= interval.high
    assert 0.03 <= found / 800 <= 0.07
    assert covered / 800 >= 0.9


def test_the_permutation_test_equals_trying_every_swap():
    comparison = rtscore.compare("der", REFERENCE, V1, V2)
    a, b = (
        np.array([each.error_rate * each.scored for each in result.recordings.values()])
        for result in comparison.systems.values()
    )
    swapped = [abs(np.dot(signs, a - b)) for signs in itertools.product((1, -1), repeat=10)]
    pair = comparison.pairs[0]
    assert pair.p_value == np.mean(np.array(swapped) >= abs((a - b).sum()) - 1e-9)
    assert pair.difference == comparison.systems["v1"].error_rate - comparison.systems["v2"].error_rate
    rates = ([each.error_rate for each in result.recordings.values()] for result in comparison.systems.values())
    assert pair.wilcoxon_p_value == stats.wilcoxon(*rates).pvalue
    assert (list(comparison.ranking), pair.verdict[:20]) == (["v2", "v1"], "v2 is better than v1")


def test_holm():
    assert holm([0.04, 0.01, 0.03]) == [0.06, 0.03, 0.06]


def test_ten_against_eleven_is_no_evidence():
    pair = rtscore.compare("wer", ["a"] * 21, ["a"] * 10 + ["b"] * 11, ["b"] * 10 + ["a"] * 11).pairs[0]
    assert (pair.sign_p_value, pair.mcnemar_p_value, pair.p_value) == (1, 1, 1)
    assert "could be chance" in pair.verdict


@pytest.mark.parametrize("options", [{}, {"beyond": True}], ids=["as a batch", "one by one"])
def test_matched_pairs(options):
    """Four stretches, with differences 1, 0, 1 and 2. One right word between errors does not part them."""
    reference = ["a b c d e f", "g h i j k l"]
    pair = rtscore.compare(
        "wer", reference, ["x b c x e f", "g y h i x k x"], ["a b c x e f", "g h i j k l"], **options
    ).pairs[0]
    assert (pair.mapsswe_segments, round(pair.mapsswe_z, 3), round(pair.mapsswe_p_value, 3)) == (4, 2.449, 0.014)


def test_too_few_units_give_a_reason_instead_of_an_interval():
    total = rtscore.der(REFERENCE, V1, metadata=FIXTURES / "meetings.csv", resample_by="room").as_dict()["total"]
    assert (total["interval"], total["interval_basis"]["reason"]) == (None, "only 2 of the 5 independent units needed")


def test_copies_of_a_recording_do_not_narrow_an_interval_that_knows_of_them():
    once = {f"m{n}": [("A", 0, 10 - n)] for n in range(8)}
    thrice = {f"{name}{copy}": turns for name, turns in once.items() for copy in "abc"}
    metadata = pd.DataFrame({"id": list(thrice), "meeting": [name[:-1] for name in thrice]})

    def width(hypothesis, **options):
        interval = rtscore.der(
            dict.fromkeys(hypothesis, (("A", 0, 10),)), hypothesis, intervals=True, **options
        ).interval
        return interval.high - interval.low

    assert width(thrice) < 0.6 * width(once)
    assert width(thrice, metadata=metadata, resample_by="meeting") == pytest.approx(width(once))


def test_a_median_can_be_compared_too():
    pair = rtscore.compare(
        "sloc", *(FIXTURES / f"{name}.csv" for name in ("ref", "v1", "v2")), measure="median_error", resamples=200
    ).pairs[0]
    assert 0 < pair.interval.low < pair.difference < pair.interval.high


@pytest.mark.parametrize("metric", ["der", "clustering", "tcpwer", "sloc"])
def test_saved_results_compare_as_the_files_did(metric, write):
    files = [path.with_suffix(".csv") if metric == "sloc" else path for path in (REFERENCE, V1, V2)]
    saved = [
        write(f"{each.stem}.json", json.dumps(getattr(rtscore, metric)(files[0], each).as_dict())) for each in files[1:]
    ]
    fresh, restored = rtscore.compare(metric, *files).pairs[0], rtscore.compare(metric, *saved).pairs[0]
    assert (restored.difference, restored.interval, restored.p_value) == (
        fresh.difference,
        fresh.interval,
        fresh.p_value,
    )


def test_results_that_were_scored_differently_are_not_ranked():
    comparison = rtscore.compare("der", rtscore.der(REFERENCE, V1), rtscore.der(REFERENCE, V2, collar=0.25))
    assert (comparison.ranking, comparison.pairs) == (None, [])
    assert "collar (0.0 against 0.25)" in comparison.withheld


def test_format_1_opens_whole():
    path = FIXTURES / "saved/format-1.json"
    result = rtscore.load_result(path, "der")
    assert result.as_dict() == json.loads(path.read_text())["metrics"]["der"]
    assert (result.error_rate, result.recordings["m1"].confusion, result.slices["speaker"]["B"].missed) == (0.15, 2, 1)


def test_a_later_format_is_refused(write):
    with pytest.raises(rtscore.InputError, match="from a later rtscore"):
        rtscore.load_result(write("new.json", '{"format_version": 99}'))


@pytest.mark.parametrize("size", range(9))
def test_wilcoxon_on_a_few_tied_units_is_exact_without_scipys_slow_search(size, monkeypatch):
    values = np.random.default_rng(size).choice([-2.0, -1, 1, 2, 3], size)
    ranks = stats.rankdata(np.abs(values))
    sums = np.array([np.dot(chosen, ranks) for chosen in itertools.product((0, 1), repeat=size)])
    observed = ranks[values > 0].sum()
    monkeypatch.delattr(stats, "wilcoxon")
    tail = min(np.mean(sums <= observed), np.mean(sums >= observed))
    assert rank_tests([0, *values])["wilcoxon_p_value"] == min(2 * tail, 1)


def test_on_many_units_the_interval_and_p_are_the_normal_ones():
    """Each clip has 1 s of speech, so the error rate is a mean. A fifth of the clips are alike."""
    missed = np.random.default_rng(0).uniform(0, 0.5, (2, 2000)).round(4)
    missed[:, ::5] = [[0.2], [0.21]]
    reference = {str(clip): [("A", 0, 1)] for clip in range(2000)}
    systems = {
        name: {str(n): [("x", each, 1)] for n, each in enumerate(row)} for name, row in zip("ab", missed, strict=True)
    }
    (pair,) = rtscore.compare("sad", reference, systems, resamples=4000).pairs
    gaps = missed[0] - missed[1]
    error = gaps.std() / 2000**0.5
    assert [pair.interval.low, pair.interval.high] == pytest.approx(
        gaps.mean() + np.array([-1.96, 1.96]) * error, abs=error / 5
    )
    assert pair.p_value == pytest.approx(math.erfc(abs(gaps.sum()) / (2 * (gaps**2).sum()) ** 0.5), abs=0.03)
