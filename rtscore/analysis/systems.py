"""From what `compare` is given, files or saved results, to results that can be compared."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import cast

from rtscore.analysis.comparison import Comparison, compare_results, differing_signatures
from rtscore.analysis.saved import is_saved, saved_result, saved_systems
from rtscore.analysis.study import Study, options_of
from rtscore.metrics.metric import AnyMetric
from rtscore.model.errors import InputError, first_few
from rtscore.model.options import Given, flag
from rtscore.model.result import Result
from rtscore.model.table import Table
from rtscore.scoring.job import job_options


def _system_names(systems: Sequence[object]) -> list[str]:
    """File names without their endings, or as much more as tells them apart."""
    paths = [
        Path(each) if isinstance(each, str | os.PathLike) else Path(f"system{n}") for n, each in enumerate(systems, 1)
    ]
    for name_of in (lambda path: path.stem, lambda path: path.name, str):
        if len(set(names := list(map(name_of, paths)))) == len(paths) and all(each.strip("*") for each in names):
            return names
    return [f"{path.stem}#{number}" for number, path in enumerate(paths, 1)]


def _refuse_other_basis(name: str, result: Result, study: Study, reference: Table | None) -> None:
    """A saved result keeps the units, reference and options that it was scored with."""
    if result.interval and result.interval.unit != "recording" and study.evidence.resample_by is None:
        raise InputError(f"{name} was resampled by {result.interval.unit}. Give --metadata and --resample-by again")
    if reference is not None and study.metric.reads_recordings:
        asked = study.job.signature() | {"reference": reference.digest}
        if differing := differing_signatures(asked, result.basis):
            raise InputError(
                f"{name} was saved with another {', '.join(differing)}. Score its files again, or leave out the "
                "reference and the options"
            )


def _refuse_scoring_options(metric: AnyMetric, options: Given) -> None:
    """For results that are all saved."""
    signed = [name for name, each in job_options(metric).items() if each.signed]
    for name in (*metric.options.declared(), *signed, "by"):
        if options.get(name) is not None:
            raise InputError(
                f"{flag(name)} cannot change results that are already saved. Leave it out, or score the files again"
            )


def compare_systems(
    metric: AnyMetric,
    reference: object,
    hypotheses: tuple[object, ...],
    measure: str | None,
    per_system: Mapping[str, Given],
    options: Given,
) -> Comparison:
    study = Study(metric, ({"intervals": True} if "intervals" in options_of(metric) else {}) | dict(options))
    if reference is not None and is_saved(reference):
        hypotheses = (reference, *hypotheses)
        reference = None
    only = hypotheses[0] if len(hypotheses) == 1 else None
    systems: Mapping[str, object]
    if isinstance(only, Mapping):
        systems = only
    elif reference is None and isinstance(only, str | os.PathLike) and is_saved(only):
        systems = saved_systems(only, metric.name)
    else:
        systems = dict(zip(_system_names(hypotheses), hypotheses, strict=True))
    if len(systems) < 2:
        raise InputError("compare needs a reference and at least two hypotheses, or at least two saved results")
    loaded = None if reference is None else study.load_reference(reference)
    if loaded is None:
        _refuse_scoring_options(metric, options)

    results: dict[str, Result] = {}
    saved = {name for name, system in systems.items() if is_saved(system)}
    if unknown := [name for name in per_system if name not in systems or name in saved]:
        scored = first_few([name for name in systems if name not in saved], 20) or "none, since all are saved results"
        raise InputError(f"options are given for {unknown[0]}, but the systems to be scored are {scored}. Name one")
    for name, system in systems.items():
        if name in saved:
            results[name] = system if isinstance(system, Result) else saved_result(cast(str, system), metric.name)
        elif loaded is None:
            raise InputError(f"{name} is not a saved result, so it needs a reference. Give that first")
        else:
            results[name] = study.for_system(per_system.get(name, {})).run(loaded, system, results.values())
        if results[name].metric != metric.name:
            raise InputError(f"{name} is a result of {results[name].metric}, not of {metric.name}. Score it again")
        _refuse_other_basis(name, results[name], study, loaded if len(saved) == len(systems) else None)
    return compare_results(results, measure, study.evidence, study.units(next(iter(results.values()))))
