import json

import pytest

import rtscore
from rtscore.report.outcome_tables import campaign_grid
from rtscore.report.tables import grids_of
from tests.verdicts import positions, table, turns


@pytest.fixture
def campaign(write):
    """A system gives the seconds that it misses for `der` and `sad`, and its error and share for `sloc`."""

    def campaign(tasks, measure=None, **systems):
        write("ref.rttm", turns([0] * 6))
        write("ref.csv", positions())
        text = ""
        for task in tasks:
            text += table("task", name=task, metric=task, reference="ref.csv" if task == "sloc" else "ref.rttm")
            text += f'measure = "{measure}"\n' if measure else ""
        for name, keys in systems.items():
            files = {
                task: write(f"{name}.csv", positions(*keys[task])).name
                if task == "sloc"
                else write(f"{name}-{task}.rttm", turns([keys[task]] * 6)).name
                for task in tasks
                if task in keys
            }
            text += table("system", name=name, hypothesis=files, **{k: v for k, v in keys.items() if k not in tasks})
        return rtscore.evaluate(write("plan.toml", text))

    return campaign


def places(evaluation):
    return {each["system"]: (each["rank"], each["task_ranks"]) for each in evaluation.as_dict()["ranking"]}


def test_skipping_a_task_costs_nothing_on_the_others(campaign):
    evaluation = campaign(["der", "sad"], best={"der": 1}, a={"der": 5, "sad": 5}, b={"der": 9, "sad": 9})
    assert places(evaluation) == {
        "a": (1, {"der": 2, "sad": 1}),
        "b": (2, {"der": 3, "sad": 2}),
        "best": (None, {"der": 1}),
    }
    grid = campaign_grid(evaluation)
    row = dict(zip(grid.header, grid.rows[2], strict=True))
    assert [row[key] for key in ("rank", "der rank", "note")] == ["-", "1", "not every task"]
    assert "sad rank" not in row, "it would only repeat the overall rank"


def test_a_partial_entry_does_not_move_the_overall_ranks(campaign):
    evaluation = campaign(["der", "sad"], a={"der": 1, "sad": 9}, b={"der": 9, "sad": 1}, between={"der": 5})
    assert [(each["rank"], each["mean_rank"]) for each in evaluation.ranking] == [(1, 1.5), (1, 1.5), (None, None)]


def test_a_system_that_could_not_be_scored_on_a_task_has_no_overall_rank(campaign):
    evaluation = campaign(["der", "sad"], broken={"der": 1, "sad": 200}, a={"der": 5, "sad": 5})
    assert places(evaluation) == {"a": (1, {"der": 2, "sad": 1}), "broken": (None, {"der": 1})}


def test_conditions_are_ranked_and_tested_apart(campaign):
    """Six recordings are enough for one pair, and would not be for all six."""
    evaluation = campaign(
        ["der"],
        a={"der": 1, "condition": "IHM"},
        c={"der": 8, "condition": "MDM"},
        b={"der": 2, "condition": "ihm"},
        d={"der": 9, "condition": "MDM"},
    )
    assert [(each["system"], each["rank"]) for each in evaluation.ranking] == [("a", 1), ("b", 2), ("c", 1), ("d", 2)]
    pairs = evaluation.as_dict()["pairs"]["der"]
    assert [(each["condition"], each["better"], each["b"], each["p_value"]) for each in pairs] == [
        ("IHM", "a", "b", 2 / 64),
        ("MDM", "c", "d", 2 / 64),
    ]
    assert grids_of(evaluation)[-1].notes[1].startswith("der (MDM): c is better than d")


def test_locating_little_is_not_first_even_alone(campaign):
    assert places(campaign(["sloc"], lazy={"sloc": (10, 0.03)})) == {"lazy": (None, {"sloc": None})}


def test_locating_little_is_last_and_shown_with_its_deletions(campaign):
    evaluation = campaign(["der", "sloc"], lazy={"der": 1, "sloc": (10, 0.03)}, full={"der": 5, "sloc": (200, 1)})
    assert places(evaluation) == {"full": (1, {"der": 2, "sloc": 1}), "lazy": (None, {"der": 1, "sloc": 2})}
    assert evaluation.ranking[1]["beside"]["sloc"]["deletion_rate"] == pytest.approx(0.97, abs=0.01)
    grid = campaign_grid(evaluation)
    assert {"sloc deletion rate", "sloc false alarm rate"} <= set(grid.header)
    assert grid.notes[1].startswith("sloc: lazy answered for only 3.")


def test_a_task_needs_a_measure_with_a_direction(campaign):
    with pytest.raises(rtscore.InputError, match=r"plan\.toml:5: neither a higher nor a lower scored is better"):
        campaign(["der"], measure="scored", a={"der": 1})


@pytest.fixture
def adjudicated(write):
    def adjudicated(document):
        saved = write("saved.json", json.dumps(document))
        return rtscore.adjudicate(saved, saved)

    return adjudicated


def test_adjudication_sets_aside_what_the_campaign_did(campaign, adjudicated):
    adjudication = adjudicated(campaign(["sloc"], lazy={"sloc": (10, 0.03)}, full={"sloc": (200, 1)}).as_dict())
    assert [(each["rank_before"], each["rank_after"]) for each in adjudication.moves] == [(2, 2), (1, 1)]
    assert adjudication.moves[0]["beside"]["deletion_rate"]["after"] == pytest.approx(0.97, abs=0.01)
    assert [row[2] for row in grids_of(adjudication)[0].rows[:3]] == ["RMSE", "deletion rate", "false alarm rate"]


def test_adjudication_needs_a_measure_with_a_direction(campaign, adjudicated):
    with pytest.raises(rtscore.InputError, match=r"saved\.json: neither a higher nor a lower scored"):
        adjudicated(campaign(["der"], a={"der": 1}).as_dict() | {"measures": {"der": "scored"}})


def test_adjudication_does_not_rank_what_compare_withheld(adjudicated):
    results = [rtscore.der([("A", 0, 10)], [("A", 0, 9)], collar=collar) for collar in (0, 0.25)]
    assert [each["rank_after"] for each in adjudicated(rtscore.compare("der", *results).as_dict()).moves] == [None] * 2


def test_adjudication_ranks_as_the_campaign_does(campaign, adjudicated):
    evaluation = campaign(
        ["der"], oracle={"der": 0, "primary": False}, headsets={"der": 1, "condition": "IHM"}, a={"der": 5}
    )
    assert [each["rank_after"] for each in adjudicated(evaluation.as_dict()).moves] == [None, 1, 1]


def test_scores_that_differ_only_by_rounding_tie():
    reference = {"a": [("A", 0, 1)], "b": [("A", 0, 1)]}
    systems = {
        "split": {"a": [("x", 0.1, 1)], "b": [("x", 0.2, 1)]},
        "whole": {"a": [("x", 0.3, 1)], "b": [("x", 0, 1)]},
    }
    comparison = rtscore.compare("der", reference, systems)
    assert comparison.ranking == {"split": 1, "whole": 1}
    assert "score the same" in comparison.pairs[0].verdict
