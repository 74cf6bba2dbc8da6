"""The numbers that go in a paper: parts of DER, speaker counts, means, and a plan's tables."""

import json

import pandas as pd
import pytest

import rtscore
from rtscore import InputError
from rtscore.report.layouts import as_text
from rtscore.report.tables import grids_of
from tests.support import CASES, rttm
from tests.verdicts import table


def printed(outcome):
    return [" ".join(line.split()) for line in as_text(grids_of(outcome, 30)).splitlines()]


def test_the_parts_of_der_add_up_and_are_shown_as_percentages():
    result = rtscore.der([("A", 0, 10), ("B", 10, 20)], [("x", 1, 13), ("y", 13, 22)])
    assert (result.miss_rate, result.false_alarm_rate, result.confusion_rate) == (0.05, 0.1, 0.15)
    assert "total 30.00% 5.00% 10.00% 15.00% 20.00 s 1.00 s 2.00 s 3.00 s" in printed(result)


def test_an_old_result_has_the_parts_but_no_share_of_exact_counts():
    saved = rtscore.load_result(CASES / "diarization-saved-by-0.1.0/default.json", "der")
    assert saved.measured("miss_rate") == saved.missed / saved.scored
    assert saved.measured("speaker_count_accuracy") is None


def test_speaker_counts_and_means():
    two = [("A", 0, 5), ("B", 5, 10)]
    reference = {"a": [("A", 0, 40)], "b": two, "c": two}
    result = rtscore.der(reference, {"a": [("x", 0, 36)], "b": two, "c": [("x", 0, 10)]}, by="speaker_count")
    parts = result.slices["speaker_count"]
    assert {name: (each.error_rate, each.speaker_count_accuracy) for name, each in parts.items()} == {
        "1": (0.1, 1),
        "2": (0.25, 0.5),
    }
    assert result.speaker_count_accuracy == 2 / 3
    assert result.as_dict()["mean_of_slices"] == {"speaker_count": pytest.approx(0.175)}
    assert "mean of slices 17.50% 5.00% 0.00% 12.50%" in printed(result)
    with pytest.raises(InputError, match="names no speakers"):
        rtscore.sad([(0, 1)], [(0, 1)], by="speaker_count")


def test_many_recordings_show_the_worst_and_their_mean():
    reference = {f"m{n}": [("A", 0, 1000)] for n in range(200)}
    hypothesis = {f"m{n}": [("A", n * 7 % 200, 1000)] for n in range(200)}
    worst = sorted(range(200), key=lambda n: -(n * 7 % 200))[:5]
    for metric in (rtscore.der, rtscore.clustering):
        assert [line.split()[0] for line in printed(metric(reference, hypothesis))[2:8]] == [
            *(f"m{n}" for n in worst),
            "total",
        ]
    assert any(line.startswith("mean of recordings 9.95%") for line in printed(rtscore.der(reference, hypothesis)))


def test_the_worst_and_the_mean_are_shown_for_any_number_of_recordings():
    heard = ["a b c d"] * 10_001
    heard[77], heard[9000] = "a b c x", "x"
    lines = printed(rtscore.wer(["a b c d"] * 10_001, heard))
    assert [line.split()[1] for line in lines[2:5]] == ["100.00%", "25.00%", "0.00%"]
    assert any(line.startswith("mean of recordings 0.01%") for line in lines)


@pytest.mark.filterwarnings("ignore::rtscore.ScoringWarning")
def test_the_mean_is_that_of_the_recordings_in_which_the_measure_is_defined():
    turns = {"b": [("A", 0, 4)], "a": [("A", 0, 10)], "c": [("nonspeech", 0, 5)]}
    assert rtscore.der(turns, {"a": [("x", 0, 9)], "c": [("x", 0, 1)]}).mean_of_recordings == pytest.approx(0.55)
    assert rtscore.wer(["a b", "", "a b c d"], ["a", "x", "a b c"]).mean_of_recordings == 0.375


@pytest.fixture
def evaluated(write):
    """Two corpora of seven recordings. A system misses the given seconds of each ten."""

    def turns(corpus, missed):
        return "".join(rttm([("A", each, 10)], f"{corpus}{n}") for n, each in enumerate(missed))

    def run(systems, tables, **top):
        plan = "".join(f"{name} = {json.dumps(value)}\n" for name, value in top.items())
        for corpus in ("east", "west"):
            write(f"{corpus}.rttm", turns(corpus, [0] * 7))
            plan += table("task", name=corpus, metric="der", reference=f"{corpus}.rttm")
        for name, (east, west, about) in systems.items():
            write(f"east-{name}.rttm", turns("east", east))
            write(f"west-{name}.rttm", turns("west", west))
            plan += table("system", name=name, **about)
            plan += f'hypothesis = {{ east = "east-{name}.rttm", west = "west-{name}.rttm" }}\n'
        return rtscore.evaluate(write("plan.toml", "resamples = 200\n" + plan + tables))

    return run


TWO = {"a_1": ([1] * 7, [3] * 6 + [1], {"site": "North"}), "b": ([2] * 7, [2] * 6 + [5], {"site": "South"})}


def test_systems_against_corpora_in_every_layout(evaluated, tmp_path):
    evaluation = evaluated(TWO, table("table", name="Main", measures=["error_rate", "scored"]))
    assert "a_1 10.00%* 70.00 s 27.14% 70.00 s 18.57%*† 70.00 s" in printed(evaluation)
    for ending, wanted in {
        "md": [
            "| system | east DER | east scored | west DER",
            r"| a\_1 | **10.00%** | 70.00 s | 27.14% |",
            "**24.29%**†",
        ],
        "tex": [r"a\_1 & \textbf{10.00\%} & 70.00 s", r"\textbf{24.29\%}$^\dagger$"],
        "html": ["<strong>10.00%</strong></td>", "<strong>24.29%</strong>†"],
        "csv": [],
    }.items():
        rtscore.write_report(evaluation, tmp_path / f"out.{ending}")
        assert all(each in (tmp_path / f"out.{ending}").read_text() for each in wanted), ending
    cells = pd.read_csv(tmp_path / "out.csv").set_index(["table", "row", "column"])
    assert cells.loc["Main", "a_1", "east DER"].tolist() == [0.1, "10.00%", True, False]
    assert cells.loc["Main", "a_1", "mean DER"].is_unclear


def test_a_lead_over_several_rivals_is_clear_only_after_holms_correction(evaluated):
    """Seven recordings that all agree give p = 2 / 2**7. Six pairs make that 0.094, and three 0.047."""
    systems = {name: ([missed] * 7, [0] * 7, {}) for missed, name in enumerate("abcd", 1)}
    assert "a 10.00%*†" in printed(evaluated(systems, table("table", tasks=["east"])))
    del systems["d"]
    assert "a 10.00%*" in printed(evaluated(systems, table("table", tasks=["east"])))


def test_several_tables_load_from_csv_as_one_and_pivot_back(evaluated, tmp_path):
    evaluation = evaluated(TWO, table("table") + table("table", measures=["miss_rate"]))
    rtscore.write_report(evaluation, tmp_path / "out.csv")
    cells = pd.read_csv(tmp_path / "out.csv")
    assert (cells.value.dtype, cells.is_best.dtype) == (float, bool)
    for title, expected in zip(["systems by task", "systems by task (2)"], evaluation.tables, strict=True):
        wide = cells[cells.table == title].pivot(index="row", columns="column", values="value")
        for row in expected.rows:
            assert sorted(wide.loc[row]) == pytest.approx(sorted(each.entries[row].value for each in expected.columns))


@pytest.mark.parametrize("task", ["table", "name", "rank"])
def test_a_task_named_like_a_column_of_the_csv_overwrites_nothing(task, write, tmp_path):
    write("r.rttm", rttm([("A", 0, 10)]))
    write("h.rttm", rttm([("x", 0, 8)]))
    plan = table("task", name=task, metric="der", reference="r.rttm") + table("system", name="v1", hypothesis="h.rttm")
    rtscore.write_report(rtscore.evaluate(write("plan.toml", plan)), tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv", keep_default_na=False).iloc[0].tolist() == ["", "v1", 1, 0.2]


def test_marks_agree_with_compare_and_a_mean_can_be_clear(evaluated):
    systems = {"a": ([1] * 4 + [2] * 3, [1] * 4 + [2] * 3, {}), "b": ([2] * 7, [2] * 7, {})}
    evaluation = evaluated(systems, table("table"))
    east, west, mean = (each["entries"]["a"] for each in evaluation.as_dict()["tables"][0]["columns"])
    assert evaluation.comparisons["east"].pairs[0].better is None
    # Four recordings differ in each corpus, so p is 2/16 there, and 2/256 for the mean.
    assert (east["is_unclear"], west["is_unclear"], mean["is_best"], mean["is_unclear"]) == (True, True, True, False)


def test_sites_against_conditions(evaluated):
    systems = {
        name: ([missed] * 7, [0] * 7, {"site": site, "condition": condition, "primary": name != "x"})
        for name, site, condition, missed in [
            ("a", "North", "MDM", 1),
            ("b", "South", "mdm", 2),
            ("c", "North", "SDM", 5),
            ("d", "South", "SDM", 3),
            ("e", "Far", "SDM", 4),
            ("x", "South", "MDM", 0),
        ]
    }
    tables = table("table", rows="site", columns="condition", tasks=["east"]) + table("table", tasks=["east"])
    lines = printed(evaluated(systems, tables))
    assert {"site MDM DER SDM DER mean DER", "North 10.00%* 50.00% 30.00%", "Far 40.00%"} <= set(lines)
    assert {"South 20.00% 30.00%* 25.00%*", "a MDM 10.00%*", "d SDM 30.00%*", "x MDM 0.00%"} <= set(lines)
    assert "North" not in "".join(printed(evaluated(systems, tables, anonymise=True)))


def test_slices_as_columns(evaluated, write):
    write(
        "rooms.csv",
        "recording,room\n"
        + "".join(f"{c}{n},{'big' if n < 6 else 'small'}\n" for c in ("east", "west") for n in range(7)),
    )
    evaluation = evaluated(TWO, table("table", columns="room", tasks=["west"]), metadata="rooms.csv")
    assert {"a_1 30.00% 10.00%*† 20.00%*†", "b 20.00%* 50.00% 35.00%"} <= set(printed(evaluation))


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"tasks": ["north"]}, "no task 'north'"),
        ({"measures": ["eror_rate"]}, "no measure 'eror_rate'"),
        ({"columns": "condition"}, 'needs rows = "site"'),
        ({"colums": "task"}, "nearest is 'columns'"),
        ({"rows": "site"}, "would share a cell"),
    ],
)
def test_mistakes_are_refused_at_their_line(evaluated, keys, cause):
    systems = {name: (east, west, {"site": "North"}) for name, (east, west, _) in TWO.items()}
    with pytest.raises(InputError, match=rf"plan.toml:\d+: .*{cause}"):
        evaluated(systems, table("table", **keys))


def test_rmse_is_never_shown_without_deletions_and_false_alarms(write):
    rows = [f"{at / 2},{2000 + at},3000,1600\n" for at in range(20)]
    write("ref.csv", "time,x,y,z\n" + "".join(rows))
    write("shy.csv", "time,x,y,z\n" + rows[0])
    plan = 'task = [{name = "s", metric = "sloc", reference = "ref.csv"}]\ntable = [{name = "Paper"}]\n'
    plan += 'system = [{name = "all", hypothesis = "ref.csv"}, {name = "shy", hypothesis = "shy.csv"}]\n'
    (paper,) = rtscore.evaluate(write("plan.toml", plan)).tables
    assert [each.measure for each in paper.columns] == ["rmse", "deletion_rate", "false_alarm_rate"]
    assert paper.columns[1].entries["shy"].value > 0.9
