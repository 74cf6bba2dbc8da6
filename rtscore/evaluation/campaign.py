"""Running a plan: every system on its tasks, then the ranking and the gates."""

import os
from collections.abc import Iterator
from dataclasses import replace
from typing import cast

from rtscore.analysis.comparison import compare_results
from rtscore.analysis.saved import saved_result
from rtscore.analysis.standing import require_direction, standing_of
from rtscore.analysis.study import Study, options_of
from rtscore.evaluation.gates import Check, Judge
from rtscore.evaluation.plan import Gate, PlanFile
from rtscore.evaluation.ranking import by_condition, places_in
from rtscore.evaluation.results import Contest, Evaluation, Submission
from rtscore.evaluation.tables import table_of
from rtscore.formats.speaker_changes import split_at_speaker_changes
from rtscore.metrics.registry import metric_named
from rtscore.model.errors import InputError
from rtscore.model.frame_extents import NEGLIGIBLE_SPEECH, OUTSIDE_CHUNKS
from rtscore.model.lazy import Document
from rtscore.model.result import AnyResult, Result
from rtscore.model.table import digest_of
from rtscore.scoring.inputs import require_facts


def _ranking(systems: dict[str, Submission], measures: dict[str, str]) -> Iterator[Document]:
    standings = {
        task: {name: standing_of(each.tasks[task], measure) for name, each in systems.items() if task in each.tasks}
        for task, measure in measures.items()
    }
    for entrants in by_condition({name: each.system for name, each in systems.items()}).values():
        for place in places_in(entrants, standings):
            yield {**place, **entrants[place["system"]].about()}


def _contests(
    systems: dict[str, Submission], task: str, measure: str, study: Study, file: PlanFile
) -> Iterator[Contest]:
    """Systems of different conditions heard different audio, so neither is called better than the other."""
    for condition, entrants in by_condition({name: each.system for name, each in systems.items()}).items():
        scored = {name: systems[name].tasks[task] for name in entrants if task in systems[name].tasks}
        if len(scored) > 1:
            comparison = compare_results(scored, measure, study.evidence, study.units(next(iter(scored.values()))))
            if withheld := comparison.withheld:
                raise InputError(f"for {task}, {withheld}. Have every system answer the same trials", file.origin)
            yield Contest(task, condition, comparison)


def _complete(result: Result, origin: str) -> AnyResult:
    if (outside := result.overall.get(OUTSIDE_CHUNKS, 0)) > NEGLIGIBLE_SPEECH:
        remedy = "Cover the recordings, or give the task a UEM of the time to score"
        raise InputError(f"its chunks leave out {outside:.2%} of the reference's speech. {remedy}", origin)
    return cast(AnyResult, result)


def _require_ranked_measure(systems: dict[str, Submission], index: int, measure: str, file: PlanFile) -> None:
    for submission in systems.values():
        if (result := submission.tasks.get(file.plan.task[index].name)) is not None:
            try:
                require_direction(measure, result)
            except InputError as error:
                message = f"{error.message}. A [[gate]] can have a measure of its own"
                raise file.fault(message, "task", index, "measure") from None


def _without_messages(result: AnyResult) -> AnyResult:
    """The format that a system writes can give it away too."""
    withheld = "warning(s) withheld, since they may name the system. Run without anonymising to see them"
    reading = {"reference": result.overall["reading"]["reference"]}
    warnings = (f"{len(result.warnings)} {withheld}",) if result.warnings else ()
    hidden: dict[str, object] = {"reading": reading} | (
        {"system_options": {}} if "system_options" in result.overall else {}
    )
    return replace(result, warnings=warnings, overall=result.overall | hidden)


def _anonymous(systems: dict[str, Submission], file: PlanFile) -> dict[str, Submission]:
    """Numbered in an order that gives nothing away. Messages name files and ids, so only their number is kept."""
    order = sorted(systems, key=lambda name: digest_of((name, file.text)))
    sites = list(dict.fromkeys(systems[name].system.site for name in order if systems[name].system.site))
    hidden = {}
    for number, name in enumerate(order, 1):
        system, tasks = systems[name].system, systems[name].tasks
        site = system.site and f"site {sites.index(system.site) + 1}"
        hidden[name] = Submission(
            system.model_copy(
                update={
                    "name": f"system {number}",
                    "site": site,
                    "hypothesis": dict.fromkeys([*tasks, *systems[name].errors], ""),
                }
            ),
            {task: _without_messages(each) for task, each in tasks.items()},
            dict.fromkeys(systems[name].errors, "run without anonymising to see why"),
        )
    return hidden


def _judged(
    gate: Gate, number: int, study: Study, measure: str, systems: dict[str, Submission], file: PlanFile
) -> Iterator[Check]:
    """`systems` are by their names in the plan."""
    entrants = [
        name for name, each in systems.items() if each.system.entry(gate.task) is not None and name != gate.baseline
    ]
    if not (names := [gate.system] if gate.system is not None else entrants):
        yield Check(number, gate.task, "", "total", "", False, "cannot be judged: no system enters this task")
    for name in names:
        shown, result = systems[name].system.name, systems[name].tasks.get(gate.task)
        baseline: Result | None = None
        if gate.baseline in systems:
            baseline = systems[gate.baseline].tasks.get(gate.task)
        elif gate.baseline is not None:
            baseline = saved_result(file.path(gate.baseline), study.metric.name, gate.task, name)
        if result is None or (baseline is None and gate.baseline is not None):
            who = "the system" if result is None else "its baseline"
            yield Check(
                number, gate.task, shown, "total", "", False, f"cannot be judged: {who} has no score on this task"
            )
            continue
        try:
            yield from Judge(gate, number, study, shown, gate.measure or measure, result, baseline).checks()
        except InputError as error:
            raise file.fault(error.message, "gate", number - 1) from None


def run_plan(
    path: str | os.PathLike[str], anonymise: bool | None = None, jobs: int | None = None, allow_imports: bool = False
) -> Evaluation:
    file = PlanFile(path, allow_imports)
    plan, inputs = file.plan, [os.fspath(path)]
    systems = {system.name: Submission(system) for system in plan.system}
    studies, measures = {}, {}
    for index, task in enumerate(plan.task):
        metric, options = metric_named(task.metric), file.options(task)
        studies[task.name] = study = Study(
            metric, options | ({"jobs": jobs} if jobs and "jobs" in options_of(metric) else {})
        )
        reference, measures[task.name] = (
            study.load_reference(file.path(task.reference)),
            task.measure or study.job.headline,
        )
        inputs += [
            file.path(task.reference),
            *(value for value in options.values() if isinstance(value, str) and os.path.isfile(value)),
        ]
        streams = split_at_speaker_changes(reference, study.job.reading.speaker_change)
        require_facts(metric, streams, streams)
        for submission in systems.values():
            if (entry := submission.system.entry(task.name)) is not None:
                try:
                    own = study.for_system(file.system_options(submission.system, task))
                    others = (each.tasks[task.name] for each in systems.values() if task.name in each.tasks)
                    submission.tasks[task.name] = _complete(
                        own.run(reference, file.path(entry), others), file.path(entry)
                    )
                    inputs.append(file.path(entry))
                except InputError as error:
                    submission.errors[task.name] = str(error)
                    inputs += [error.file] if error.file and os.path.isfile(error.file) else []
        _require_ranked_measure(systems, index, measures[task.name], file)

    if plan.anonymise if anonymise is None else anonymise:
        systems = _anonymous(systems, file)
    gates = [
        check
        for number, gate in enumerate(plan.gate, 1)
        for check in _judged(gate, number, studies[gate.task], measures[gate.task], systems, file)
    ]
    inputs += [
        file.path(gate.baseline) for gate in plan.gate if gate.baseline is not None and gate.baseline not in systems
    ]
    shown = {each.system.name: each for each in systems.values()}
    contests = [each for name, study in studies.items() for each in _contests(shown, name, measures[name], study, file)]
    tables = []
    for index, asked in enumerate(plan.table):
        try:
            tables.append(table_of(asked, shown, studies, measures))
        except InputError as error:
            raise file.fault(error.message, "table", index, "measures") from None
    ranking = list(_ranking(shown, measures))
    return Evaluation(plan.name, plan.owner, measures, shown, ranking, contests, gates, inputs, tables)
