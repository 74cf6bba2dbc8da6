"""Searching the settings that cut frame scores into turns.

The best score of a search flatters, since its setting was chosen on the same recordings. So they are also dealt into
folds, each fold is scored with the setting that is best on the others, and those counts are pooled.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from itertools import product
from random import Random
from typing import TYPE_CHECKING, NamedTuple, TypedDict, cast

import numpy as np

from rtscore.analysis.evidence import counts_by_recording
from rtscore.analysis.resampling import pool_units
from rtscore.analysis.standing import require_direction, standing_in
from rtscore.analysis.study import Study, options_of
from rtscore.metrics.metric import AnyMetric
from rtscore.model.counts import Counts
from rtscore.model.errors import InputError, LimitError
from rtscore.model.frame_table import FrameTable
from rtscore.model.frames import USUAL_THRESHOLD, FrameOptions
from rtscore.model.lazy import Document
from rtscore.model.options import Given, Option, checked, flag
from rtscore.model.result import FORMAT_VERSION, Result
from rtscore.model.table import Table
from rtscore.model.transcript import Transcript
from rtscore.scoring import engine, inputs
from rtscore.scoring.job import Job

if TYPE_CHECKING:
    import pandas as pd

SEARCHED = ("threshold", "median", "min_on", "min_off")
FOLDS = Option(int, "Folds of recordings for the cross-validated score.", 5, minimum=2, maximum=1000)
_USUAL_THRESHOLDS = [each / 20 for each in range(1, 20)]
_MOST_SETTINGS = 10_000
_ABOVE_EVERY_SCORE = math.inf
_WITHOUT_EFFECT = ("explain", "by", "intervals", "resamples")


class Setting(TypedDict, total=False):
    """Keywords for a metric or for `Frames`."""

    threshold: float
    median: int
    min_on: float
    min_off: float


class Point(NamedTuple):
    setting: Setting
    value: float | None
    counts: Counts


class Fold(NamedTuple):
    """Recordings that were held out, the setting that was best without them, and their value under it."""

    recordings: list[str]
    setting: Setting
    value: float | None


@dataclass(frozen=True, repr=False)
class Tuning:
    metric: str
    measure: str
    # Of equally good settings, the first.
    best: Setting
    value: float
    # None for a single recording.
    cross_validated: float | None
    curve: list[Point]
    folds: list[Fold]
    signature: Document
    warnings: tuple[str, ...]

    def __repr__(self) -> str:
        honest = "none" if self.cross_validated is None else f"{self.cross_validated:.4g}"
        return f"<Tuning of {self.metric}: {self.measure} {self.value:.4g} at {self.best}, cross-validated {honest}>"

    def as_dict(self) -> Document:
        return {
            "format_version": FORMAT_VERSION,
            "metric": self.metric,
            "measure": self.measure,
            "signature": self.signature,
            "best": self.best,
            "value": self.value,
            "cross_validated": self.cross_validated,
            "folds": [fold._asdict() for fold in self.folds],
            "curve": [{**point.setting, "value": point.value} for point in self.curve],
            "warnings": list(self.warnings),
        }

    def to_dataframe(self) -> "pd.DataFrame":
        """The curve, with a row for each setting."""
        import pandas as pd

        return pd.DataFrame([{**point.setting, self.measure: point.value} for point in self.curve])


def tuning_options(metric: AnyMetric) -> dict[str, Option]:
    """The metric's, but for those that are searched."""
    if not issubclass(metric.options, FrameOptions):
        raise InputError(f"{metric.name} has no threshold to tune. Choose a diarization metric, such as der or sad")
    return {name: each for name, each in options_of(metric).items() if name not in (*SEARCHED, *_WITHOUT_EFFECT)}


def command_options(metrics: Sequence[AnyMetric]) -> dict[str, Option]:
    searched = {
        name: Option(
            str,
            f"Values of a metric's {flag(name)} to try, between commas or as a range.",
            metavar="A,B|FIRST:LAST:STEP",
        )
        for name in SEARCHED
    }
    measure = Option(str, "Tune for this JSON key, such as f_score, instead of the headline.", metavar="KEY")
    fixed = {name: each for metric in metrics for name, each in tuning_options(metric).items()}
    return searched | {"measure": measure, "folds": FOLDS} | fixed


def _from_text(name: str, text: str) -> list[object]:
    """Numbers between commas, or FIRST:LAST:STEP."""
    declared = FrameOptions.declared()[name]
    if ":" not in text:
        return [declared.from_text(each.strip()) for each in text.split(",")]
    try:
        first, last, step = map(declared.type, text.split(":"))
        count = math.floor((last - first) / step + 1e-9) + 1
    except (ValueError, ZeroDivisionError, OverflowError):
        raise InputError(f"{flag(name)} takes numbers between commas, or FIRST:LAST:STEP, not {text!r}") from None
    return [round(first + index * step, 12) for index in range(min(count, _MOST_SETTINGS + 1))]


def _values(name: str, given: object) -> list[float]:
    values = _from_text(name, given) if isinstance(given, str) else given if isinstance(given, Iterable) else [given]
    if not (numbers := {cast(float, FrameOptions.declared()[name].checked(name, each)) for each in values}):
        raise InputError(f"{flag(name)} has no values to try. Give at least one")
    return sorted(numbers)


def _grid(searched: Given, hypothesis: Table) -> dict[str, list[float]]:
    grid = {name: _values(name, searched[name]) for name in SEARCHED if searched.get(name) is not None}
    if math.prod(map(len, grid.values())) > _MOST_SETTINGS:
        raise LimitError(f"these values make more than {_MOST_SETTINGS:,} settings. Give fewer")
    for median in grid.get("median", ()):
        FrameOptions(median=int(median))
    if isinstance(hypothesis, FrameTable):
        scores = np.array([each.limits for each in hypothesis.arrays])
    else:
        scores = cast(Transcript, hypothesis).turns.confidence
        if np.isnan(scores).all():
            raise InputError("has no scores to cut. Give frame scores, or turns with confidences", hypothesis.origin)
    if not grid and ((scores < 0) | (scores > 1)).any():
        raise InputError("its scores are not probabilities. Give the thresholds to try", hypothesis.origin)
    return grid or {"threshold": _USUAL_THRESHOLDS}


def _with(job: Job, setting: Given) -> Job:
    changed = copy(job)
    changed.options = replace(job.options, **setting)
    return changed


def _without_samples(counts: Counts) -> Counts:
    """Every setting's copy of every frame's score would fill the memory."""
    blank = vars(type(counts)())
    return replace(counts, **{name: each for name, each in blank.items() if isinstance(each, np.ndarray)})


def _at_thresholds(
    job: Job, reference: Table, hypothesis: Table, thresholds: Sequence[float] | None, measure: str
) -> Iterator[dict[str, Counts]]:
    """Counts by recording, for each threshold."""
    at_once = job.metric.count_thresholds
    if (
        at_once is not None
        and thresholds is not None
        and measure in job.metric.counts.declarations()
        and isinstance(hypothesis, FrameTable)
        and not any(each.options.min_on or each.options.min_off for each in hypothesis.arrays)
    ):
        pairing, _ = engine.paired(_with(job, {"threshold": _ABOVE_EVERY_SCORE}), reference, hypothesis)
        channels: dict[str, list[Sequence[Counts]]] = {}
        for index, match in enumerate(pairing.matches):
            counted = at_once(pairing.pair(index), job.options, np.array(thresholds))
            channels.setdefault(match.recording, []).append(counted)
        for index in range(len(thresholds)):
            yield {name: job.metric.counts.pool(each[index] for each in rows) for name, rows in channels.items()}
        return
    one_by_one: Sequence[float | None] = thresholds or [None]
    for threshold in one_by_one:
        result = engine.run(_with(job, {"threshold": threshold}), reference, hypothesis)
        yield {name: _without_samples(each) for name, each in counts_by_recording(result).items()}


def _counted(
    job: Job, reference: Table, hypothesis: Table, grid: Mapping[str, list[float]], measure: str
) -> Iterator[tuple[Setting, dict[str, Counts]]]:
    """The median changes slowest, since each filters the scores anew."""
    thresholds, others = grid.get("threshold"), [name for name in grid if name != "threshold"]
    for values in product(*(grid[name] for name in others)):
        setting = dict(zip(others, values, strict=True))
        if isinstance(hypothesis, FrameTable):
            hypothesis = hypothesis.with_options(setting)
        counted = _at_thresholds(_with(job, setting), reference, hypothesis, thresholds, measure)
        for index, counts in enumerate(counted):
            yield cast(Setting, ({"threshold": thresholds[index]} if thresholds else {}) | setting), counts


def _best(totals: Sequence[Counts], measure: str) -> int | None:
    """Under the rules of `standing.py`: a setting does not win by saying too little."""
    standings = [standing_in(each, measure) for each in totals]
    counted = [index for index, each in enumerate(standings) if not each.set_aside]
    return max(counted, key=lambda index: round(standings[index].merit, 12), default=None)


def _dealt(study: Study, result: Result, folds: int) -> dict[str, str]:
    """Each recording's fold. Those of one independent unit stay together."""
    unit_of = study.units(result) or {name: name for name in result.recordings}
    units = sorted(set(unit_of.values()))
    Random(study.evidence.seed).shuffle(units)
    fold_of = {unit: str(index % folds) for index, unit in enumerate(units)}
    return {name: fold_of[unit] for name, unit in unit_of.items()}


def _cross_validated(
    by_fold: Sequence[Mapping[str, Counts]], settings: Sequence[Setting], fold_of: Mapping[str, str], measure: str
) -> tuple[float | None, list[Fold]]:
    folds, held_out = [], []
    pool = type(next(iter(by_fold[0].values()))).pool
    for fold in sorted(by_fold[0], key=int):
        rest = [pool(counts for name, counts in each.items() if name != fold) for each in by_fold]
        if len(by_fold[0]) < 2 or (chosen := _best(rest, measure)) is None:
            return None, []
        held_out.append(by_fold[chosen][fold])
        recordings = [name for name, each in fold_of.items() if each == fold]
        folds.append(Fold(recordings, settings[chosen], held_out[-1].value(measure)))
    return pool(held_out).value(measure), folds


def tuned(
    metric: AnyMetric, reference: object, hypothesis: object, measure: str | None, folds: int, options: Given
) -> Tuning:
    fixed = {name: value for name, value in options.items() if name not in SEARCHED}
    checked(fixed, tuning_options(metric), f"tuning {metric.name}")
    FOLDS.checked("folds", folds)
    study, measure = Study(metric, fixed), measure or metric.headline
    ours, theirs = inputs.hypothesis_for(study.job, study.load_reference(reference), hypothesis)
    engine.require_suitable(study.job, ours, theirs)
    if isinstance(theirs, FrameTable) and isinstance(study.job.options, FrameOptions):
        theirs = theirs.with_options(study.job.options.of_frames())
        # Classes are refused before their thresholds are asked for.
        engine.paired(_with(study.job, {"threshold": USUAL_THRESHOLD}), ours, theirs)
    grid = _grid(options, theirs)
    # One run that accepts nothing makes the metric's checks, and costs little.
    silent = engine.run(_with(study.job, {"threshold": _ABOVE_EVERY_SCORE}), ours, theirs)
    require_direction(measure, silent)
    warnings = list(silent.warnings)
    thresholds = grid.get("threshold", [])
    fold_of = _dealt(study, silent, folds)

    settings, by_fold = [], []
    for setting, counts in _counted(study.job, ours, theirs, grid, measure):
        settings.append(setting)
        by_fold.append(pool_units(counts, fold_of))
    totals = [metric.counts.pool(each.values()) for each in by_fold]
    curve = [Point(setting, total.value(measure), total) for setting, total in zip(settings, totals, strict=True)]
    if (best := _best(totals, measure)) is None:
        if silent.measured(measure) is not None and all(point.value is None for point in curve):
            raise InputError(f"{measure} is taken over all thresholds, so there is none to tune. Choose another")
        raise InputError(f"at every setting the system {standing_in(totals[0], measure).set_aside}. Try other values")
    cross_validated, held_out = _cross_validated(by_fold, settings, fold_of, measure)

    if cross_validated is None:
        warnings.append("too few recordings have a score to cross-validate, so the best score flatters")
    if len(thresholds) > 2 and len({point.value for point in curve}) > 1:
        ties = {point.setting["threshold"] for point in curve if point.value == curve[best].value}
        if ties in ({thresholds[0]}, {thresholds[-1]}):
            warnings.append("the best threshold is at an end of those tried, so a better one may lie beyond")
    value = cast(float, curve[best].value)
    return Tuning(
        metric.name, measure, settings[best], value, cross_validated, curve, held_out, silent.signature, tuple(warnings)
    )
