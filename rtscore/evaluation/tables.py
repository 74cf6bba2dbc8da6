"""A plan's tables for a paper: who is best in each column, and whether clearly so.

As in the ranking, primary systems compete within their condition. The best is clearly better if it leads every rival
and the paired permutation test says so at 0.05, with Holm's correction for all the column's pairs.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple

from rtscore.analysis.comparison import paired_units
from rtscore.analysis.evidence import counts_by_recording
from rtscore.analysis.paired import holm
from rtscore.analysis.resampling import Units, permutation_of_mean
from rtscore.analysis.standing import Standing, measure_named, ranks, remarks, standing_of
from rtscore.analysis.study import Study
from rtscore.analysis.verdict import LEVEL
from rtscore.evaluation.plan import PaperTable
from rtscore.evaluation.ranking import by_condition
from rtscore.model.counts import Counts
from rtscore.model.lazy import Document
from rtscore.model.result import Result

if TYPE_CHECKING:
    from rtscore.evaluation.results import Submission


class Entry(NamedTuple):
    value: float | None
    is_best: bool = False
    # Only of the best: whether it is not clearly better than some rival.
    is_unclear: bool = False


@dataclass(frozen=True)
class Column:
    task: str
    measure: str
    # The task, condition or slice that it is for. Empty for a mean.
    name: str
    # By row. One that has no score here is absent.
    entries: dict[str, Entry]

    def as_dict(self) -> Document:
        entries = {row: each._asdict() for row, each in self.entries.items()}
        return {"task": self.task, "measure": self.measure, "name": self.name or None, "entries": entries}


@dataclass(frozen=True)
class Table:
    asked: PaperTable
    # Each with its condition, where rows are systems.
    rows: dict[str, str]
    columns: list[Column]
    remarks: list[str]

    def as_dict(self) -> Document:
        columns = [each.as_dict() for each in self.columns]
        return {"name": self.asked.name, "rows": list(self.rows), "columns": columns, "remarks": self.remarks}


class _Source(NamedTuple):
    """What one column is taken from: by row, a result, and perhaps one slice of each."""

    task: str
    name: str
    results: Mapping[str, Result]
    by: str | None = None

    def standing(self, row: str, measure: str) -> Standing:
        return standing_of(self.results[row], measure, self.by, self.name)

    def recordings(self, row: str) -> Mapping[str, Counts]:
        if self.by is None:
            return counts_by_recording(self.results[row])
        part = self.results[row].slices[self.by].get(self.name)
        return part.recordings if part else {}


def _mean(standings: Sequence[Standing]) -> Standing:
    """It has answered as little as the least of them."""
    values = [each.value for each in standings if each.value is not None]
    shares = [each.share for each in standings if each.share is not None]
    value = fmean(values) if len(values) == len(standings) else None
    return replace(standings[0], value=value, share=min(shares, default=None))


@dataclass(frozen=True)
class _Tabulator:
    asked: PaperTable
    systems: Mapping[str, "Submission"]
    studies: Mapping[str, Study]
    remarks: list[str]

    def row_of(self, name: str) -> str:
        return self.systems[name].system.site if self.asked.rows == "site" else name

    def shown(self, condition: str | None = None) -> list[str]:
        """The systems of one condition or of all. A site is represented by its primary one."""
        conditions = by_condition({name: each.system for name, each in self.systems.items()})
        return [
            name
            for each, systems in conditions.items()
            for name, system in systems.items()
            if condition in (None, each) and (system.primary or self.asked.rows == "system")
        ]

    def results(self, task: str, condition: str | None = None) -> dict[str, Result]:
        scored = (name for name in self.shown(condition) if task in self.systems[name].tasks)
        return {self.row_of(name): self.systems[name].tasks[task] for name in scored}

    def sources(self, task: str) -> list[_Source]:
        by, results = self.asked.columns, self.results(task)
        if by == "task":
            found = [_Source(task, task, results)]
        elif by == "condition":
            conditions = by_condition({name: each.system for name, each in self.systems.items()})
            found = [_Source(task, each or "(no condition)", self.results(task, each)) for each in conditions]
        else:
            size = self.studies[task].metric.size
            slices = ((name, part) for each in results.values() for name, part in each.slices[by].items())
            names = dict.fromkeys(name for name, part in slices if part.counts.value(size))
            found = [_Source(task, name, results, by) for name in names]
        return [each for each in found if each.results]

    def rivals(self) -> list[list[str]]:
        """The groups of rows that compete."""
        primary = {name: each.system for name, each in self.systems.items() if each.system.primary}
        if self.asked.rows == "site":
            return [list(dict.fromkeys(map(self.row_of, primary)))]
        return [list(each) for each in by_condition(primary).values()]

    def p_value(self, a: str, b: str, measure: str, sources: Sequence[_Source]) -> float:
        study, columns = self.studies[sources[0].task], []
        for source in sources:
            ours, theirs = source.recordings(a), source.recordings(b)
            unit_of = self.studies[source.task].units(source.results[a])
            names = list(dict.fromkeys(unit_of[each] if unit_of else each for each in {**ours, **theirs}))
            columns.append((names, paired_units(ours, theirs, unit_of)))
        if len(columns) > 1:
            return permutation_of_mean(measure, columns, study.evidence)
        test = Units(measure, *columns[0][1]).permutation(study.evidence)
        return test.p_value if test else 1.0

    def column(self, name: str, measure: str, sources: Sequence[_Source]) -> Column:
        rows = [row for row in sources[0].results if all(row in each.results for each in sources)]
        for result in sources[0].results.values():
            measure_named(measure, result)
        standings = {row: _mean([each.standing(row, measure) for each in sources]) for row in rows}
        entries = {row: Entry(each.value) for row, each in standings.items()}
        for group in self.rivals():
            rivals = {row: standings[row] for row in group if row in standings}
            if name:
                self.remarks.extend(f"{name}, {measure}: {row} {said}." for row, said in remarks(rivals).items())
            if len(rivals) < 2 or any(each.measure.better is None for each in rivals.values()):
                continue
            pairs = list(combinations((row for row, each in rivals.items() if not each.set_aside), 2))
            p_values = holm([self.p_value(a, b, measure, sources) for a, b in pairs])
            for best in (row for row, rank in ranks(rivals).items() if rank == 1):
                is_clear = all(
                    p_value < LEVEL and rivals[best].leads(rivals[b if a == best else a])
                    for (a, b), p_value in zip(pairs, p_values, strict=True)
                    if best in (a, b)
                )
                entries[best] = Entry(standings[best].value, is_best=True, is_unclear=not is_clear)
        return Column(sources[0].task, measure, name, entries)

    def columns(self, headlines: Mapping[str, str]) -> Iterator[Column]:
        """Means come last. One is over the tasks of one metric, or over one task's conditions or slices."""
        alike: dict[tuple[str, str], list[_Source]] = {}
        for task in self.asked.tasks or headlines:
            for source in self.sources(task):
                asked, result = self.asked.measures_of(task) or [headlines[task]], next(iter(source.results.values()))
                # A measure such as RMSE is never shown without those that say how much it covers.
                beside = [each for measure in asked for each in measure_named(measure, result).beside]
                for measure in dict.fromkeys([*asked, *beside]):
                    group = self.studies[task].metric.name if self.asked.columns == "task" else task
                    alike.setdefault((group, measure), []).append(source)
                    yield self.column(source.name, measure, [source])
        for (_, measure), sources in alike.items():
            if self.asked.mean and len(sources) > 1:
                yield self.column("", measure, sources)


def table_of(
    asked: PaperTable, systems: Mapping[str, "Submission"], studies: Mapping[str, Study], headlines: Mapping[str, str]
) -> Table:
    tabulator = _Tabulator(asked, systems, studies, [])
    columns = list(tabulator.columns(headlines))
    rows = {
        tabulator.row_of(name): systems[name].system.condition if asked.rows == "system" else ""
        for name in tabulator.shown()
        if any(tabulator.row_of(name) in each.entries for each in columns)
    }
    return Table(asked, rows, columns, tabulator.remarks)
