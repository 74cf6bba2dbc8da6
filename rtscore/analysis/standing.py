"""How a system stands on one measure, and the ranks that follow.

Some measures, such as RMSE, are taken only where the system answered, so that saying less can flatter them. Two
rules hold for every verdict, rank and gate:

1. A value is set aside if it is undefined, or if the system answered less than the measure's least share.
2. A lead does not count against a system that answered much more: the leader needs nine tenths of its share.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from rtscore.model.counts import Counts
from rtscore.model.errors import InputError, first_few
from rtscore.model.measures import Measure
from rtscore.model.result import Result

COMPARABLE_SHARE = 0.9
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Standing:
    measure: Measure[object]
    value: float | None
    # How much the system answered, from 0 to 1, if the measure is taken only there.
    share: float | None
    # The values that must be shown with this one.
    beside: dict[str, float | None]
    declined: float | None = None

    @property
    def answered(self) -> str:
        """The share in words, as in "55.00% of the speech"."""
        why = f" (its empty rows decline {self.declined:.2%})" if round(self.declined or 0, 4) else ""
        return f"{self.share or 0:.2%} of {self.measure.answered.of}{why}" if self.measure.answered else ""

    @property
    def answered_too_little(self) -> bool:
        declared = self.measure.answered
        return declared is not None and self.share is not None and self.share < declared.least - _ROUNDING

    @property
    def set_aside(self) -> str:
        """Why the value says nothing about the system, in words that follow its name. Empty if the value counts."""
        declared = self.measure.answered
        if declared and self.answered_too_little:
            return f"answered for only {self.answered}, under the {declared.least:.0%} needed"
        if self.value is None:
            return f"has no value, since {self.measure.undefined or 'the measure is undefined'}"
        if declared and self.share is None:
            return f"had none of {declared.of} to answer for"
        return ""

    def answered_much_less_than(self, other: "Standing") -> bool:
        if self.share is None or other.share is None:
            return False
        return self.share < COMPARABLE_SHARE * other.share - _ROUNDING

    @property
    def merit(self) -> float:
        """The value, signed so that more is better."""
        assert self.value is not None and self.measure.better is not None, "only a value that counts is ranked"
        return self.value * self.measure.better

    def ties_with(self, other: "Standing") -> bool:
        """Sums of the same seconds differ in their last digit by their order."""
        return math.isclose(self.merit, other.merit, rel_tol=_ROUNDING)

    def leads(self, other: "Standing") -> bool:
        return self.merit > other.merit and not self.ties_with(other) and not self.answered_much_less_than(other)


def _standing(
    measure: Measure[object], value: float | None, counts: Counts | None, beside: dict[str, float | None]
) -> Standing:
    if not (counts and measure.answered) or (share := measure.answered.share(counts)) is None:
        return Standing(measure, value, None, beside)
    # Claiming more than there is does not answer more of it.
    return Standing(measure, value, min(share, 1.0), beside, measure.answered.declined(counts))


def standing_of(result: Result, name: str, by: str | None = None, value: str = "") -> Standing:
    """Of the total, or of one slice."""
    measure = result.total.declaration(name)
    part = None if by is None else result.slices.get(by, {}).get(value)
    counts = result.total if by is None else part.counts if part else None
    # The result gives the values, since a saved one's counts have lost their samples.
    beside = {each: result.measured(each, by, value) for each in measure.beside}
    return _standing(measure, result.measured(name, by, value), counts, beside)


def standing_in(counts: Counts, name: str) -> Standing:
    """Of one recording."""
    measure = counts.declaration(name)
    beside = {each: counts.value(each) for each in measure.beside}
    return _standing(measure, counts.value(name), counts, beside)


def measure_named(name: str, result: Result) -> Measure[object]:
    """A count can stand as a measure too."""

    def is_one_number(name: str) -> bool:
        return isinstance(result.measured(name), int | float | None)

    if result.total.holder_of(name) is None or not is_one_number(name):
        known = [each for group in result.total.groups() for each in group.measures() if is_one_number(each)]
        raise InputError(
            f"this {result.metric} result has no measure {name!r} that is one number. Choose from "
            f"{first_few(known, 40)}, or give the option that adds it"
        )
    return result.total.declaration(name)


def require_direction(name: str, result: Result) -> None:
    if measure_named(name, result).better is None:
        groups = result.total.groups()
        directed = [each for group in groups for each, declared in group.measures().items() if declared.better]
        raise InputError(
            f"neither a higher nor a lower {name} is better, so systems cannot be ranked on it. Choose from "
            f"{first_few(directed, 40)}"
        )


def ranks(standings: Mapping[str, Standing]) -> dict[str, int | None]:
    """One more than the number of systems that lead it, directly or through others. Best first.

    Those set aside come last. If all are, none has a rank.
    """
    counted = {name: each for name, each in standings.items() if not each.set_aside}
    ahead_of: dict[str, set[str]] = {}
    for name in sorted(counted, key=lambda each: -counted[each].merit):
        leaders = {other for other in ahead_of if counted[other].leads(counted[name])}
        ahead_of[name] = leaders.union(*(ahead_of[other] for other in leaders))
    order = sorted(counted, key=lambda name: (len(ahead_of[name]), -(counted[name].share or 0)))
    places: dict[str, int | None] = {name: 1 + len(ahead_of[name]) for name in order}
    return places | {name: len(standings) if counted else None for name in standings if name not in counted}


def remarks(standings: Mapping[str, Standing]) -> dict[str, str]:
    """For each system whose value cannot be read as it stands, why."""
    said = {}
    for name, each in standings.items():
        if each.set_aside:
            said[name] = each.set_aside
        elif any(map(each.answered_much_less_than, standings.values())):
            said[name] = f"answered for only {each.answered}"
    return said
