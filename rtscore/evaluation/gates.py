"""Release gates. One that cannot be judged fails."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from rtscore.analysis.comparison import described, differing_settings, less, paired_units
from rtscore.analysis.evidence import counts_by_recording
from rtscore.analysis.resampling import Units, interval_of
from rtscore.analysis.standing import Standing, measure_named, standing_of
from rtscore.analysis.study import Study
from rtscore.evaluation.plan import Gate
from rtscore.model.counts import Counts
from rtscore.model.errors import InputError
from rtscore.model.facets import NO_SEGMENT, NOBODY, OVERLAP
from rtscore.model.measures import HIGHER, LOWER
from rtscore.model.result import Interval, Result, Slice

_ROUNDING = 1e-12


class Finding(NamedTuple):
    """The parts of a check's message, for a report that words it with labels and units."""

    # Empty for the number of recordings.
    measure: str
    # What was measured, or why it could not be.
    subject: str
    # What stands beside each value that it rests on, after the words that introduce it.
    beside: tuple[tuple[str, Mapping[str, float | None]], ...] = ()


class Check(NamedTuple):
    """One bar of one gate, on one system and slice. Gates are numbered from 1 in the plan's order."""

    gate: int
    task: str
    system: str
    where: str
    rule: str
    passed: bool
    message: str
    value: float | None = None
    limit: float | None = None
    # How far past the limit the value lies. Negative if there is room to spare.
    excess: float | None = None
    finding: Finding | None = None

    def as_dict(self) -> dict[str, object]:
        return {name: value for name, value in self._asdict().items() if name != "finding"}


def _shares(result: Result, by: str | None, value: str) -> Mapping[str, Counts]:
    part = result.slices.get(by, {}).get(value) if by else None
    return counts_by_recording(result) if by is None else part.recordings if part else {}


def _with_beside(check: Check, standings: Mapping[str, Standing]) -> Check:
    """The message, then what stands beside each value that it rests on. Each key introduces its values."""
    beside = tuple(
        (whose, each.beside)
        for whose, each in standings.items()
        if any(value is not None for value in each.beside.values())
    )
    if not beside or check.finding is None:
        return check
    said = "; ".join(
        whose + ", ".join(f"{name} {'n/a' if value is None else f'{value:.4g}'}" for name, value in each.items())
        for whose, each in beside
    )
    return check._replace(message=f"{check.message} ({said})", finding=check.finding._replace(beside=beside))


@dataclass(frozen=True)
class Judge:
    gate: Gate
    number: int
    study: Study
    system: str
    measure: str
    result: Result
    baseline: Result | None

    def _check(self, value: str, rule: str, passed: bool, message: str, finding: Finding) -> Check:
        where = (
            "total"
            if self.gate.by is None
            else f"{self.gate.by} = {value}"
            if value
            else f"between slices of {self.gate.by}"
        )
        return Check(self.number, self.gate.task, self.system, where, rule, passed, message, finding=finding)

    def _against(self, value: str, rule: str, what: str, measured: float | None, why_not: str = "") -> Check:
        limit = getattr(self.gate, rule)
        measure = {"min_size": self.study.metric.size, "min_recordings": ""}.get(rule, self.measure)
        if measured is None:
            return self._check(value, rule, False, f"cannot be judged: {why_not}", Finding(measure, why_not))
        excess = limit - measured if rule.startswith("min") else measured - limit
        verdict = (
            f"{'under' if rule.startswith('min') else 'over'} {rule} {limit:g} by {excess:.4g}"
            if excess > _ROUNDING
            else f"within {rule} {limit:g}"
        )
        message = f"{what} is {measured:.4g}, {verdict}"
        check = self._check(value, rule, excess <= _ROUNDING, message, Finding(measure, what))
        return check._replace(value=measured, limit=limit, excess=excess)

    @cached_property
    def _unit_of(self) -> dict[str, str] | None:
        return self.study.units(self.result)

    def _interval(self, value: str, relative: bool) -> Interval:
        ours, unit_of = _shares(self.result, self.gate.by, value), self._unit_of
        if not relative or self.baseline is None:
            return interval_of(self.measure, ours, unit_of, self.study.evidence)
        if not (theirs := _shares(self.baseline, self.gate.by, value)):
            return Interval(None, None, "", 0, "", "a saved result does not keep each recording's share of a slice")
        return Units(self.measure, *paired_units(ours, theirs, unit_of)).interval(self.study.evidence)

    def _standing(self, result: Result, value: str) -> Standing:
        return standing_of(result, self.measure, self.gate.by, value)

    def _why_not(self, value: str, ours: Standing, theirs: Standing | None) -> str:
        """Why a bar cannot be judged, if so. `theirs` is the baseline's standing, for a bar on the change from it."""
        if theirs is not None and self.baseline is not None:
            if differing := differing_settings(self.result, self.baseline):
                return f"it and its baseline differ in {described(differing)}"
            if self._slices_changed():
                return "the metadata has changed since its baseline was saved"
        if self.gate.by is not None and value not in self._slices():
            return "the slice is empty"
        if ours.set_aside:
            return f"it {ours.set_aside}"
        if theirs is None:
            return ""
        if theirs.value is None:
            return f"the baseline has no {self.measure} here"
        if theirs.set_aside:
            return f"the baseline {theirs.set_aside}"
        if ours.answered_much_less_than(theirs):
            return f"it answered for only {ours.answered}, against the baseline's {theirs.share:.2%}"
        return ""

    def _bar(self, value: str, rule: str) -> Check:
        ours, theirs = self._standing(self.result, value), None
        measured, what, standings = ours.value, self.measure, {"": ours}
        if rule in ("max_increase", "max_decrease") and self.baseline is not None:
            standings["baseline: "] = theirs = self._standing(self.baseline, value)
            measured, what = less(ours.value, theirs.value), f"the {rule.removeprefix('max_')} in {what}"
        if why_not := self._why_not(value, ours, theirs):
            measured = None
        elif self.gate.interval:
            interval = self._interval(value, relative=theirs is not None)
            measured = interval.high if rule in ("max", "max_increase") else interval.low
            what, why_not = f"the worse end of the interval of {what}", interval.reason
        if measured and rule == "max_decrease":
            measured = -measured
        return _with_beside(self._against(value, rule, what, measured, why_not), standings)

    def _gap(self, values: list[str]) -> Check:
        standings = {value: self._standing(self.result, value) for value in values}
        for value, each in standings.items():
            if each.set_aside and value in self._slices():
                check = self._against("", "max_gap", "", None, f"in {value} it {each.set_aside}")
                return _with_beside(check, {"": each})
        measured = {value: each.value for value, each in standings.items() if each.value is not None}
        if len(measured) < 2:
            return self._against("", "max_gap", "", None, "it needs at least two slices, none of them empty")
        low, *_, high = sorted(measured, key=measured.__getitem__)
        what = f"the gap in {self.measure} from {low} to {high}"
        check = self._against("", "max_gap", what, measured[high] - measured[low])
        return _with_beside(check, {f"{value}: ": standings[value] for value in (low, high)})

    def _slices_changed(self) -> bool:
        if self.baseline is None:
            return False
        now, then = (
            each.overall.get("metadata_digests", {}).get(self.gate.by) for each in (self.result, self.baseline)
        )
        return bool(now and then and now != then)

    def _slices(self) -> Mapping[str, Slice]:
        return self.result.slices.get(self.gate.by or "", {})

    def _refuse_mistakes(self) -> None:
        gate, declared = self.gate, measure_named(self.measure, self.result)
        for rule in ("max", "max_increase", "max_decrease", "max_gap"):
            if declared.unit == "%" and (limit := getattr(gate, rule) or 0) >= 2:
                raise InputError(f"{rule} = {limit:g} means {limit:.0%}. Rates are fractions: write {limit / 100:g}")
        for better, wrong, right in (
            (HIGHER, (gate.max, gate.max_increase), "min or max_decrease"),
            (LOWER, (gate.min, gate.max_decrease), "max or max_increase"),
        ):
            if declared.better is better and any(limit is not None for limit in wrong):
                raise InputError(
                    f"a {better.name.lower()} {self.measure} is better, so this gate would pass anything worse. "
                    f"Use {right}"
                )

    def checks(self) -> Iterator[Check]:
        self._refuse_mistakes()
        gate, size = self.gate, self.study.metric.size
        # Errors where nobody speaks have no reference to be a rate of. They count in the total.
        unowned = {NOBODY, NO_SEGMENT}
        if OVERLAP in (gate.by or "").lower().replace(" ", "").split(","):
            unowned.add("0")
        owned = [
            name
            for name in self._slices()
            if unowned.isdisjoint(name.split(", ")) or self.result.measured(size, gate.by, name)
        ]
        values = [""] if gate.by is None else [gate.slice] if gate.slice is not None else owned or ["(any)"]
        for value in values:
            yield from (
                self._bar(value, rule)
                for rule in ("max", "min", "max_increase", "max_decrease")
                if getattr(gate, rule) is not None
            )
            if gate.min_size is not None:
                yield self._against(value, "min_size", size, self.result.measured(size, gate.by, value) or 0)
            if gate.min_recordings is not None:
                shares = _shares(self.result, gate.by, value).values()
                measured_on = sum(each.value(self.measure) is not None for each in shares)
                yield self._against(value, "min_recordings", "the number of recordings", measured_on)
        if gate.max_gap is not None:
            yield self._gap(values)
