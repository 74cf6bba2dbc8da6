"""The tables that show one result."""

from collections.abc import Iterator, Mapping

import numpy as np

from rtscore.analysis.standing import standing_in
from rtscore.metrics.metric import Offers
from rtscore.metrics.registry import metric_named
from rtscore.model.counts import Counts
from rtscore.model.facets import OVERLAP
from rtscore.model.lazy import Document
from rtscore.model.measures import LOWER, SECONDS
from rtscore.model.reading import Reading
from rtscore.model.result import Result
from rtscore.report.cause_tables import causes_grid, moments_grid
from rtscore.report.grid import Cell, Grid, cell, clock, interval_cell, shown, unit_of
from rtscore.scoring.job import job_options

_ALWAYS_STATED = ("collar", "normalize", "reference")
_LONGEST_LIST = 15
_WORST = 5
MEAN_OF_SLICES = "mean of slices"


def system_options(result: Result) -> dict[str, object]:
    """Those that describe the system: as given, or as the metric settled them."""
    declared = metric_named(result.metric).options.declared()
    settled = {
        name: result.overall[name] for name, each in declared.items() if each.of_system and name in result.overall
    }
    return {**result.overall.get("system_options", {}), **settled}


def as_flags(options: Mapping[str, object]) -> str:
    return ", ".join(name.replace("_", "-") + ("" if value is True else f" {value}") for name, value in options.items())


def signature_line(signature: Document, of_system: Mapping[str, object] | None = None) -> str:
    """The options that differ from the plain defaults, and those that are always worth stating."""
    declared = job_options(metric_named(signature["metric"]))
    stated = {
        name: value
        for name, value in signature.items()
        if value is not None and (name in _ALWAYS_STATED or (name in declared and value != declared[name].default))
    }
    return f"rtscore {signature.get('version')}: {as_flags({**stated, **(of_system or {})})}"


def settings_line(result: Result, of_system: bool = True) -> str:
    signature = {"metric": result.metric} | result.signature | result.overall.get("options_as_taken", {})
    return signature_line(signature, system_options(result) if of_system else None)


def coverage_line(result: Result) -> str:
    files = metric_named(result.metric).own_files
    return result.coverage.described(files.unit if files else "recording") + "."


def reading_lines(result: Result, sides: tuple[str, ...] = ("reference", "hypothesis")) -> list[str]:
    """How each side was read. A result that 0.1.0 saved does not say."""
    read = result.overall.get("reading", {})
    return [f"{side.capitalize()}: {Reading(**read[side])}." for side in sides if side in read]


def columns_of(result: Result) -> tuple[str, ...]:
    return metric_named(result.metric).shown(result.signed.get("protocol"))


def heading(result: Result, name: str, short: bool = False) -> str:
    metric, declared = metric_named(result.metric), result.total.declaration(name)
    if metric.headings is not None and (special := metric.headings(result).get(name)):
        return special.removeprefix("reference ") if short else special
    if name == metric.headline and metric.label:
        return metric.label
    return declared.short_label if short and declared.short_label else result.total.label(name)


def metric_name(result: Result) -> str:
    return heading(result, result.headline) if metric_named(result.metric).label else result.metric


def _counts_grid(result: Result, title: str, first: str, rows: Mapping[str, Counts] | list[tuple[str, Counts]]) -> Grid:
    names, listed = columns_of(result), rows.items() if isinstance(rows, Mapping) else rows
    return Grid(
        title,
        [first, *(heading(result, name) for name in names)],
        [[key, *(cell(counts, name) for name in names)] for key, counts in listed],
    )


def _worst(result: Result) -> list[tuple[str, Counts]]:
    """By the headline. Of equally bad ones, the largest come first."""
    size, better = metric_named(result.metric).size, result.total.declaration(result.headline).better or LOWER
    names, merits = list(result.recordings), better * result.of_each_recording(result.headline)
    # Silence must not hide a recording, though it leaves a measure such as RMSE undefined.
    if result.total.declaration(result.headline).answered:
        for index in np.flatnonzero(np.isnan(merits)).tolist():
            if standing_in(result.recordings[names[index]].counts, result.headline).answered_too_little:
                merits[index] = -np.inf
    sizes = np.nan_to_num(result.of_each_recording(size))
    worst = np.lexsort((-sizes, merits))[:_WORST]
    return [(names[index], result.recordings[names[index]].counts) for index in worst if not np.isnan(merits[index])]


def recordings_grid(result: Result, most: int | None = None) -> Grid:
    """Past `most` recordings, only the worst few."""
    rows, notes, count = [], [], len(result.recordings)
    if most is None or count <= most:
        rows = [(name, score.counts) for _, name, score in result.channels()]
    else:
        rows = _worst(result)
        worst = f"The worst {len(rows)} of {count:,} recordings. " if rows else ""
        notes = [f"{worst}--json and --table list every recording."]
    grid = _counts_grid(result, "", "recording" if count else "", [*rows, ("total", result.total)])
    return grid._replace(notes=notes)


def other_measures(result: Result) -> Grid:
    total, left_out = result.total, columns_of(result)
    unit = unit_of(total, result.headline)
    rows: list[list[Cell]] = []
    if result.interval is not None:
        basis = f"{result.interval.method} over {result.interval.units:,} {result.interval.unit}s"
        rows.append(
            [
                f"{heading(result, result.headline)} interval",
                shown(None)._replace(text=interval_cell(result.interval, unit)),
                result.interval.reason or basis,
            ]
        )
    if result.interval is not None or len(result.recordings) > 1:
        rows.append(["mean of recordings", shown(result.mean_of_recordings, unit), "unweighted, not pooled"])
    for group in total.groups():
        for name, measure in group.measures().items():
            if result.measured(name) is None and (name in left_out or group is not total):
                rows.append([total.label(name), shown(None), measure.undefined])
            elif name not in left_out and result.measured(name) is not None:
                rows.append([total.label(name), shown(result.measured(name), measure.unit), ""])
    for group in total.groups():
        for name, declared in group.declarations().items():
            if declared.note is not None and group.value(name):
                rows.append([group.label(name), cell(group, name), declared.note])
    if "det" in result.overall:
        det = result.overall["det"]
        threshold = (
            "accept nothing" if det["minimum"]["threshold"] is None else f"at threshold {det['minimum']['threshold']:g}"
        )
        if result.measured("equal_error_rate") is None:
            rows.append(["equal error rate", shown(det["equal_error_rate"], "%"), ""])
        rows.append(["least cost", shown(det["minimum"]["cost"], "%"), threshold])
    if "correction_times" in result.overall:
        spent = result.overall["correction_times"]["total"]
        rows.append(
            ["correction time per 100 words", shown(spent["seconds_per_100_words"], "s"), "measured, from the metadata"]
        )
    return Grid("", ["measure", "value", "note"], rows)


def _mean_of_slices(result: Result, by: str) -> list[Cell]:
    """Counts have no mean worth showing."""
    measures = {name for group in result.total.groups() for name in group.measures()}
    means = (
        shown(result.mean_of_slices(by, name), unit_of(result.total, name)) if name in measures else ""
        for name in columns_of(result)
    )
    return [MEAN_OF_SLICES, *means]


def slice_grids(result: Result) -> Iterator[Grid]:
    unit = unit_of(result.total, result.headline)
    for by, parts in result.slices.items():
        grid = _counts_grid(
            result, f"{metric_name(result)} by {by}", by, {name: part.counts for name, part in parts.items()}
        )
        if any(part.interval for part in parts.values()):
            rows: list[list[Cell]] = [
                [*row, shown(part.interval.units if part.interval else None), interval_cell(part.interval, unit)]
                for row, part in zip(grid.rows, parts.values(), strict=True)
            ]
            units = next(part.interval.unit for part in parts.values() if part.interval)
            rows.append([*_mean_of_slices(result, by), "", ""])
            grid = grid._replace(header=[*grid.header, f"{units}s", "95% interval"], rows=rows)
        yield grid


def _counts_anything(counts: Counts) -> bool:
    return any(isinstance(value, int | float) and value for value in vars(counts).values())


def _kinds(result: Result) -> Iterator[Grid]:
    """Counts that are broken down by something of the metric's own."""
    for (title, first, names, _), kinds in result.total.breakdowns():
        if names and kinds:
            commonest = sorted(kinds.items(), key=lambda item: -(item[1].value(names[-1]) or 0))[:_LONGEST_LIST]
            rows: list[list[Cell]] = [
                [str(kind), *(cell(counts, name) for name in names)] for kind, counts in commonest
            ]
            yield Grid(title, [first, *map(result.total.label, names)], rows)
        elif kinds and all(_counts_anything(each) for each in kinds.values()):
            yield _counts_grid(result, title, first, [(str(kind), counts) for kind, counts in kinds.items()])


def _listed_cell(value: str | list[str] | float | None, unit: str | None) -> Cell:
    if isinstance(value, str | list):
        return value if isinstance(value, str) else " / ".join(value)
    if value is None and unit in (None, SECONDS):
        return ""
    return clock(value) if unit == SECONDS else shown(value, unit)


def detail_grids(result: Result) -> Iterator[Grid]:
    found = result.overall
    if (
        Offers.OVERLAP_TABLE in metric_named(result.metric).offers
        and "by_overlap" in found
        and OVERLAP not in result.slices
        and max(map(int, found["by_overlap"]), default=0) > 1
    ):
        restore = type(result.total).restore
        yield _counts_grid(
            result,
            f"{metric_name(result)} by simultaneous speakers",
            "speakers",
            {key: restore(each) for key, each in found["by_overlap"].items()},
        )
    yield from _kinds(result)
    for key, title, columns in metric_named(result.metric).listings:
        if key in found:
            rows = [[_listed_cell(entry[column.key], column.unit) for column in columns] for entry in found[key]]
            yield Grid(title, [column.heading for column in columns], rows)


def common_error_grids(result: Result, most: int) -> Iterator[Grid]:
    errors: Document = result.overall.get("common_errors", {})
    for kind, entries in errors.items():
        rows = [[each["reference"] or "", each["hypothesis"] or "", shown(each["count"])] for each in entries[:most]]
        yield Grid(f"Commonest {kind}", ["reference", "hypothesis", "count"], rows)


def result_grids(result: Result, most: int | None = None) -> list[Grid]:
    grids = [recordings_grid(result, most), other_measures(result), *slice_grids(result), *detail_grids(result)]
    if result.is_explained:
        grids += [causes_grid(result, metric_name(result)), moments_grid(result)]
    return [
        *(each for each in grids if each.rows),
        Grid("", [], [], [*reading_lines(result), coverage_line(result), settings_line(result)]),
    ]
