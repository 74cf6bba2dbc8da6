"""No free lunch, and worse is worse, in `compare`."""

import itertools
import json
import random
from dataclasses import fields

import numpy as np
import pytest

import rtscore
from rtscore.analysis.options import Evidence
from rtscore.analysis.resampling import Units
from rtscore.analysis.standing import Standing, ranks
from rtscore.metrics.diarization.der import DerCounts
from rtscore.model.measures import HIGHER, LOWER, Answered, Measure
from tests.support import FIXTURES, METRICS
from tests.verdicts import positions, turns

LOCALIZERS = {"lazy": (10, 0.03), "lazier": (5, 0.02), "easy": (100, 0.55), "most": (150, 0.95), "full": (200, 1)}


@pytest.fixture
def localizers(write):
    def compare(*names, metric="sloc", **options):
        files = [write(f"{name}.csv", positions(*LOCALIZERS[name])) for name in names]
        return rtscore.compare(metric, write("ref.csv", positions()), *files, resamples=200, **options)

    return compare


@pytest.fixture
def diarizers(write):
    def compare(*missed, **options):
        files = [write(f"s{number}.rttm", turns(each)) for number, each in enumerate(missed)]
        return rtscore.compare("der", write("ref.rttm", turns([0] * len(missed[0]))), *files, **options)

    return compare


@pytest.mark.parametrize(
    "options", [{}, {"measure": "median_error"}, {"measure": "pcor"}, {"metric": "track", "measure": "motp"}], ids=str
)
def test_locating_little_never_wins(options, localizers):
    comparison = localizers("lazy", "full", **options)
    (pair,) = comparison.pairs
    assert list(comparison.ranking.items()) == [("full", 1), ("lazy", 2)]
    assert (pair.better, pair.p_value, pair.sign_p_value, pair.interval.low) == (None, None, None, None)
    assert "cannot be compared: lazy answered for only 3." in pair.verdict


def test_a_measure_in_a_nested_group_takes_its_share_from_the_whole(localizers):
    assert localizers("lazy", "full", measure="azimuth_error", array="0,0,0").ranking == {"full": 1, "lazy": 2}


def test_nobody_is_first_where_all_locate_little(localizers):
    assert localizers("lazy", "lazier").ranking == {"lazy": None, "lazier": None}


def test_a_lead_from_the_easy_half_does_not_count(localizers):
    comparison = localizers("easy", "full")
    assert list(comparison.ranking.items()) == [("full", 1), ("easy", 1)]
    assert comparison.pairs[0].better is None
    assert "so the lead does not count" in comparison.pairs[0].verdict


def test_a_lead_with_nearly_as_much_answered_counts(localizers):
    comparison = localizers("most", "full")
    assert (comparison.ranking, comparison.pairs[0].better) == ({"most": 1, "full": 2}, "most")
    assert "Deletion rate: most 4.75%, full 0.00%. False alarm rate:" in comparison.pairs[0].verdict
    assert comparison.as_dict()["beside"]["most"]["deletion_rate"] == pytest.approx(0.05 - 0.25 / 100, abs=1e-5)


@pytest.mark.parametrize("measure", ["rmse", "median_error"])
def test_saved_results_are_set_aside_too(measure, localizers, write):
    saved = write("saved.json", json.dumps(localizers("lazy", "full").as_dict()))
    assert rtscore.compare("sloc", saved, measure=measure).ranking == {"full": 1, "lazy": 2}


def test_results_of_the_first_release_are_set_aside_too():
    comparison = rtscore.compare("sloc", FIXTURES / "saved/sloc-comparison-0.1.0.json")
    assert comparison.ranking == {"full": 1, "lazy": 2}
    assert "Deletion rate: lazy 97.00%, full 0.00%" in comparison.pairs[0].verdict


def test_one_sure_claim_does_not_win_on_precision():
    systems = {"shy": [("A", 0, 1)], "useful": [("A", 0, 105)]}
    assert rtscore.compare("sad", [("A", 0, 100), ("A", 110, 120)], systems, measure="precision").ranking["shy"] == 2


def test_an_undefined_measure_never_shares_first_place():
    alone = [("A", 0, 10)]
    assert rtscore.compare("overlap", alone, {"a": alone, "b": alone}).ranking == {"a": None, "b": None}


def test_detecting_more_changes_wins():
    reference = [("A", 0, 10), ("B", 10, 20), ("A", 20, 30)]
    systems = {"deaf": [("A", 0, 30)], "right": reference}
    assert rtscore.compare("changes", reference, systems, measure="detected").ranking == {"right": 1, "deaf": 2}


def test_a_count_with_no_direction_is_not_ranked(diarizers):
    with pytest.raises(rtscore.InputError, match=r"neither a higher nor a lower scored is better.*error_rate"):
        diarizers([1], [2], measure="scored")


@pytest.mark.parametrize("metric", METRICS.values(), ids=METRICS)
def test_what_stands_beside_a_measure_exists_and_is_shown_with_it(metric):
    nested = (each.metadata["group"] for each in fields(metric.counts) if "group" in each.metadata)
    kinds = [metric.counts, *nested]
    known = {name for kind in kinds for name in (*kind.measures(), *kind.field_names())}
    shown = set(metric.shows)
    for kind in kinds:
        for name, measure in kind.measures().items():
            assert set(measure.beside) <= (shown if name in shown else known), name


@pytest.mark.parametrize("better", [LOWER, HIGHER])
def test_ranks_keep_their_laws(better):
    chance = random.Random(0)
    measure = Measure(float, better=better, answered=Answered(float, "the speech", ()))

    def ranked(systems):
        return ranks({name: Standing(measure, *each, {}) for name, each in systems.items()})

    for _ in range(1000):
        systems = {
            name: (chance.choice([None, 1, 2, 3, 4, 5]), chance.choice([0.03, 0.49, 0.5, 0.55, 0.85, 0.92, 1]))
            for name in "abcde"[: chance.randint(1, 5)]
        }
        places = ranked(systems)
        counted = [name for name, (value, share) in systems.items() if value is not None and share >= 0.5]
        assert {name for name in places if places[name] == 1} <= set(counted)
        assert (1 in places.values()) == bool(counted)
        assert ranked(dict(reversed(systems.items()))) == places
        for a, b in itertools.permutations(counted, 2):
            if systems[a][0] * better > systems[b][0] * better:
                assert places[a] < places[b] or systems[a][1] < 0.9 * systems[b][1]
        for name in counted:
            value, share = systems[name]
            assert ranked(systems | {name: (value - better * 1.5, share)})[name] >= places[name]


def test_holm_turns_a_marginal_win_into_chance(diarizers):
    """Each system is worse than the one before on seven recordings of eight, and a little better on the last."""
    comparison = diarizers(*([10 * step] * 7 + [10 - 3 * step] for step in range(3)))
    assert [pair.uncorrected_p_value for pair in comparison.pairs] == [4 / 256] * 3
    assert [pair.p_value for pair in comparison.pairs] == [12 / 256] * 3
    comparison = diarizers(*([10 * step] * 7 + [10 - 3 * step] for step in range(4)))
    assert [(pair.p_value, pair.better) for pair in comparison.pairs] == [(24 / 256, None)] * 6
    assert all("could be chance (p = 0.094)" in pair.verdict for pair in comparison.pairs)


def test_a_system_that_is_set_aside_does_not_enlarge_holms_family(localizers):
    assert localizers("most", "full", "lazy").pairs[0].p_value == 2 / 256


@pytest.mark.parametrize(
    ("missed", "options", "reason", "least"),
    [
        ([[1], [9]], {}, "too few independent units (1)", 1),
        ([[1] * 5, [9] * 5], {}, "too few independent units (5)", 2 / 32),
        ([[1] * 4 + [10], [9] * 5], {}, "too few independent units (5)", 2 / 32),
        ([[1] * 6, [5] * 6, [9] * 6], {}, "Holm's correction for 3 pairs", 3 * 2 / 64),
        ([[1] * 12, [9] * 4 + [1] * 8], {}, "differ on too few independent units (4 of 12)", 2 / 16),
        ([[1] * 40, [9] * 5 + [1] * 35], {}, "differ on too few independent units (5 of 40)", 2 / 32),
        ([[step] * 30 for step in range(4)], {"resamples": 100}, "too few resamples (100)", 6 / 101),
    ],
)
def test_a_p_that_is_out_of_reach_is_not_called_chance(missed, options, reason, least, diarizers):
    pair = diarizers(*missed, **options).pairs[0]
    assert reason in pair.verdict
    assert "for any p to reach 0.05" in pair.verdict
    assert pair.least_p_value == pytest.approx(least)


def test_six_units_are_enough(diarizers):
    assert diarizers([1] * 6, [9] * 6).pairs[0].better == "s0"


def test_lucky_resamples_cannot_make_five_units_enough(diarizers):
    for seed in range(20):
        assert diarizers([1] * 20, [9] * 5 + [1] * 15, resamples=100, seed=seed).pairs[0].p_value >= 2 / 32


def test_the_least_p_is_the_least_over_every_outcome():
    """Units with the same errors of other kinds do not differ."""
    chance, evidence = np.random.default_rng(0), Evidence()
    for _ in range(20):
        units = [
            (DerCounts(scored=10.0, missed=float(a)), DerCounts(scored=10.0, confusion=float(b)))
            for a, b in chance.integers(0, 3, (6, 2))
        ]
        outcomes = itertools.product(*((unit, unit[::-1]) for unit in units))
        tests = [Units("error_rate", *zip(*outcome, strict=True)).permutation(evidence) for outcome in outcomes]
        assert {test.least_p_value for test in tests} == {min(test.p_value for test in tests)}


def test_one_sure_keyword_does_not_win_on_precision(write):
    systems = {"shy": ["alpha"], "useful": ["alpha " * 21]}
    options = {"keywords": write("keywords.txt", "alpha\n"), "measure": "keyword_precision"}
    assert rtscore.compare("wer", ["alpha " * 20], systems, **options).ranking == {"useful": 1, "shy": 2}


def test_a_refused_measure_is_not_answered_with_another_that_would_be_refused():
    result = rtscore.sloc(FIXTURES / "ref.csv", FIXTURES / "v2.csv")
    with pytest.raises(rtscore.InputError, match=r"Choose from .*rmse") as refusal:
        rtscore.compare("sloc", None, {"a": result, "b": result}, measure="bias")
    assert "bias_fine" not in str(refusal.value)
