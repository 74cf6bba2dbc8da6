"""The tables that show each kind of outcome."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from rtscore.analysis.bundle import Scores
from rtscore.model.result import Result
from rtscore.report.grid import Cell, Grid, cell, interval_cell, label, p_cell, shown, unit_of
from rtscore.report.result_tables import columns_of, coverage_line, heading, result_grids, settings_line, slice_grids

if TYPE_CHECKING:
    from rtscore.analysis.comparison import Comparison
    from rtscore.evaluation.adjudication import Adjudication
    from rtscore.evaluation.campaign import Evaluation
    from rtscore.metrics.language.confusability import Confusability

_TESTS = {
    "sign": "sign_p_value",
    "Wilcoxon": "wilcoxon_p_value",
    "MAPSSWE": "mapsswe_p_value",
    "McNemar": "mcnemar_p_value",
}


def _scores(scores: Scores) -> Iterator[Grid]:
    has_intervals = any(result.interval for result in scores.values())
    rows: list[list[Cell]] = []
    for name, result in scores.items():
        total, (first, *others) = result.total, columns_of(result)
        parts = ", ".join(f"{label(each)} {cell(total, each).text}" for each in others if each != "errors")
        why = total.measures()[first].undefined if result.value is None else ""
        interval = [interval_cell(result.interval, unit_of(total, first))] * has_intervals
        rows.append([name, heading(result, first), cell(total, first), *interval, why or _abbreviated(parts)])
    notes = list(dict.fromkeys(map(coverage_line, scores.values())))
    if split := scores.attribution:
        whole, recognition, attribution = (
            shown(split[key], "%").text for key in ("total", "recognition", "speaker_attribution")
        )
        notes += [
            f"Of {whole} speaker-attributed word error, {recognition} is recognition and {attribution} is "
            "speaker attribution.",
            split["definition"],
        ]
    yield Grid("", ["metric", "measure", "score", *["95% interval"] * has_intervals, "detail"], rows, notes)
    yield from (grid for result in scores.values() for grid in slice_grids(result))


def _abbreviated(parts: str) -> str:
    for word, short in (
        ("reference words", "words"),
        ("substitutions", "sub"),
        ("deletions", "del"),
        ("insertions", "ins"),
        ("B³ ", ""),
    ):
        parts = parts.replace(word, short)
    return parts


def pairs_grid(comparison: "Comparison", title: str) -> Grid:
    unit = unit_of(next(iter(comparison.systems.values())).total, comparison.measure)
    tests = {name: key for name, key in _TESTS.items() if any(key in pair.tests for pair in comparison.pairs)}
    rows: list[list[Cell]] = [
        [
            f"{pair.a} - {pair.b}",
            shown(pair.difference, unit, signed=True),
            interval_cell(pair.interval, unit),
            p_cell(pair.p_value),
            *(p_cell(pair.tests.get(key)) for key in tests.values()),
        ]
        for pair in comparison.pairs
    ]
    notes = []
    for pair in comparison.pairs:
        moved = ", ".join(
            f"{each['recording']} {shown(each['difference'], unit, signed=True).text}" for each in pair.moved_most[:3]
        )
        notes += [pair.verdict, *[f"  Moved most: {moved}"] * (len(pair.moved_most) > 1)]
    return Grid(title, ["pair", "difference", "95% interval", "p (Holm)", *tests], rows, notes)


def _comparison(comparison: "Comparison") -> Iterator[Grid]:
    first, measure = next(iter(comparison.systems.values())), comparison.measure
    unit = unit_of(first.total, measure)
    rows: list[list[Cell]] = []
    for name in comparison.ranking or comparison.systems:
        result = comparison.systems[name]
        rank = [str(comparison.ranking[name])] if comparison.ranking else []
        more: list[Cell] = (
            [interval_cell(result.interval, unit), shown(result.mean_of_recordings, unit)]
            if measure == first.headline
            else []
        )
        rows.append([name, *rank, shown(result.measured(measure), unit), *more])
    header = [
        "system",
        *["rank"] * bool(comparison.ranking),
        heading(first, measure),
        *["95% interval", "mean of recordings"] * (measure == first.headline),
    ]
    yield Grid(
        comparison.metric,
        header,
        rows,
        [comparison.withheld] if comparison.withheld else [coverage_line(first), settings_line(first)],
    )
    for by in first.slices if measure != first.headline else ():
        values = dict.fromkeys(value for result in comparison.systems.values() for value in result.slices.get(by, ()))
        rows = [
            [value, *(shown(result.measured(measure, by, value), unit) for result in comparison.systems.values())]
            for value in values
        ]
        yield Grid(f"{heading(first, measure)} by {by}", [by, *comparison.systems], rows)
    for name, result in comparison.systems.items():
        yield from (grid._replace(title=f"{name}: {grid.title}") for grid in slice_grids(result))
    if comparison.pairs:
        yield pairs_grid(comparison, "differences")


def campaign_grid(evaluation: "Evaluation") -> Grid:
    entries, results = (
        evaluation.ranking,
        {task: each for system in evaluation.systems.values() for task, each in system.tasks.items()},
    )
    tasks = [task for task in evaluation.measures if task in results]
    about: dict[str, list[Cell]] = {
        "site": [each["site"] for each in entries],
        "condition": [each["condition"] for each in entries],
        "real-time factor": [
            "" if each["real_time_factor"] is None else shown(each["real_time_factor"]) for each in entries
        ],
        "note": [
            ", ".join(
                ["contrastive"] * (not each["primary"])
                + ["late"] * each["late"]
                + ["not scored in full"] * bool(evaluation.systems[each["system"]].errors)
            )
            for each in entries
        ],
    }
    about = {name: cells for name, cells in about.items() if any(cells)}
    rows = [
        [
            each["system"],
            str(each["rank"] or ""),
            *(
                shown(each["scores"].get(task), unit_of(results[task].total, evaluation.measures[task]))
                for task in tasks
            ),
            *(cells[index] for cells in about.values()),
        ]
        for index, each in enumerate(entries)
    ]
    measures = "; ".join(f"{task}: {heading(results[task], evaluation.measures[task])}" for task in tasks)
    title = " ".join(filter(None, [evaluation.name, evaluation.owner and f"({evaluation.owner})"]))
    return Grid(
        title, ["system", "rank", *tasks, *about], rows, [f"{measures}. Ranks are by mean rank over the tasks."]
    )


def gates_grid(evaluation: "Evaluation") -> Grid:
    rows = [
        [str(each.gate), "passed" if each.passed else "FAILED", each.task, each.system, each.where, each.message]
        for each in evaluation.gates
    ]
    return Grid("gates", ["gate", "result", "task", "system", "where", "detail"], rows)


def _evaluation(evaluation: "Evaluation") -> Iterator[Grid]:
    yield campaign_grid(evaluation)
    for name, system in evaluation.systems.items():
        for task, result in system.tasks.items():
            yield from (grid._replace(title=f"{name}: {task} by {grid.header[0]}") for grid in slice_grids(result))
    if verdicts := [f"{task}: {pair.verdict}" for task, each in evaluation.comparisons.items() for pair in each.pairs]:
        yield Grid("", [], [], verdicts)
    if evaluation.gates:
        yield gates_grid(evaluation)


def _adjudication(adjudication: "Adjudication") -> Iterator[Grid]:
    rows: list[list[Cell]] = [
        [
            each["system"],
            each["task"],
            label(each["measure"]),
            *(shown(each[key], each["unit"], signed=key == "change") for key in ("before", "after", "change")),
            f"{each['rank_before']} -> {each['rank_after']}",
            ", ".join(moved["recording"] for moved in each["moved_most"][:3]),
        ]
        for each in adjudication.moves
    ]
    yield Grid("", ["system", "task", "measure", "before", "after", "change", "rank", "moved most"], rows)


def _confusability(menu: "Confusability") -> Iterator[Grid]:
    for name, node in menu.nodes.items():
        notes = [f"{len(node.risky_pairs):,} pair(s) of {len(node.words):,} words lie closer than {menu.threshold:g}."]
        if node.drop:
            notes.append(
                f"Drop{'' if node.proved_smallest else ' (not proved to be the fewest)'}: {', '.join(node.drop)}"
            )
        if node.unresolved:
            notes.append(
                f"{len(node.unresolved):,} pair(s) remain, since each service must keep a word. List synonyms "
                "as 'service: word word'."
            )
        rows: list[list[Cell]] = [
            [pair.a, pair.b, shown(pair.distance), "risky" * (pair.distance < menu.threshold)]
            for pair in max(node.risky_pairs, node.closest_pairs, key=len)
        ]
        yield Grid(name, ["word", "other word", "distance", "verdict"], rows, notes)


def grids_of(outcome: Any, most: int | None = None) -> list[Grid]:
    """`most` limits the rows of the long tables, for a terminal."""
    if isinstance(outcome, Result):
        grids = result_grids(outcome, most)
    else:
        # By name, so that showing a score does not import everything else.
        makers: dict[str, Any] = {
            "Scores": _scores,
            "Comparison": _comparison,
            "Evaluation": _evaluation,
            "Adjudication": _adjudication,
            "Confusability": _confusability,
        }
        grids = list(makers[type(outcome).__name__](outcome))
    return grids if most is None else [shortened(each, most + 1) for each in grids]


def shortened(grid: Grid, most: int) -> Grid:
    if len(grid.rows) <= 2 * most or grid.title == "gates":
        return grid
    return grid._replace(
        rows=grid.rows[:most],
        notes=[f"... and {len(grid.rows) - most:,} more rows, which --json and --table list.", *grid.notes],
    )
