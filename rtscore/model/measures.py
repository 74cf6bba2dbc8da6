"""What a count or a measure says about itself, and the arithmetic that measures share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import Any, Generic, NamedTuple, Self, TypeVar, overload

import numpy as np

from rtscore.model.times import Floats

Value = TypeVar("Value", covariant=True)
# From counts, a number. Each is written for one class of counts, which is often still being defined.
Formula = Callable[[Any], Value]

# A fraction, which tables show as a percentage.
PERCENT = "%"
SECONDS = "s"


class FineSeconds(str):
    """The unit of a time that is often a frame or two long, and so is shown to the millisecond."""


FINE_SECONDS = FineSeconds(SECONDS)


def ratio(numerator: float, denominator: float) -> float | None:
    """A rate, or None where the denominator is 0.

    Resampling puts whole arrays in the fields of a `Counts`; their undefined rates are NaN.
    """
    if isinstance(denominator, np.ndarray):
        return numerator / np.where(denominator == 0, np.nan, denominator)
    return numerator / denominator if denominator else None


def f_score(hits: float, reference_total: float, hypothesis_total: float) -> float | None:
    """The harmonic mean of precision and recall."""
    return ratio(2 * hits, reference_total + hypothesis_total)


def percentile(samples: Floats, percent: float) -> float | None:
    return float(np.percentile(samples, percent)) if len(samples) else None


class Better(IntEnum):
    """Which way a value improves. One that declares no direction cannot be ranked."""

    LOWER = -1
    HIGHER = 1


LOWER, HIGHER = Better.LOWER, Better.HIGHER


class ErrorKind(StrEnum):
    """The parts of an error rate. Each has one colour and one pattern, whatever a metric calls it."""

    MISSED = "missed"
    EXTRA = "extra"
    CONFUSED = "confused"
    SPEAKER = "speaker"


class Answered(NamedTuple):
    """Marks a measure that is taken only where the system answered, so that saying less can flatter it."""

    # From the metric's whole counts, how much the system answered, as a share of what there was to answer.
    share: Formula[float | None]
    # What that is a share of, as in "the speech".
    of: str
    # What must be shown beside the measure.
    beside: tuple[str, ...]
    # Below this share the measure says nothing about the system.
    least: float = 0.5
    # The share that seems answered in the other measures, but that the system's empty rows decline.
    declined: Formula[float | None] = lambda _: None


def as_precision(claimed: Formula[float], expected: Formula[float], of: str, recall: str) -> Answered:
    """Careful systems trade much recall for precision, so only one that says next to nothing is set aside."""
    return Answered(lambda counts: ratio(claimed(counts), expected(counts)), of, (recall,), least=0.1)


@dataclass(frozen=True)
class Measure(Generic[Value]):
    """A value derived from counts, or a count standing as one."""

    compute: Formula[Value]
    # Why it would be None.
    undefined: str = ""
    better: Better | None = None
    # None for a plain count, and "" for any other number without a unit.
    unit: str | None = PERCENT
    answered: Answered | None = None
    # Its heading, where that is not its name with spaces; and a shorter one for a crowded line.
    label: str = ""
    short_label: str = ""
    # The part of the error rate that this count is.
    error: ErrorKind | None = None
    # If given, tables have a line for this count whenever it is not 0, with this note.
    note: str | None = None
    # Counts that it sets against each other, which may come from different recordings: speech and non-speech.
    contrasts: tuple[str, ...] = ()

    @property
    def beside(self) -> tuple[str, ...]:
        """The measures that must be shown with this one."""
        return self.answered.beside if self.answered else ()

    @overload
    def __get__(self, counts: None, owner: type | None = None) -> Self: ...

    @overload
    def __get__(self, counts: object, owner: type | None = None) -> Value: ...

    def __get__(self, counts: object, owner: type | None = None) -> Self | Value:
        return self if counts is None else self.compute(counts)


Measures = Mapping[str, Measure[object]]


def measure(
    undefined: str = "",
    *,
    better: Better | None = None,
    unit: str = PERCENT,
    answered: Answered | None = None,
    label: str = "",
    short_label: str = "",
    contrasts: tuple[str, ...] = (),
) -> Callable[[Formula[Value]], Measure[Value]]:
    """Mark a method of a `Counts` as a measure. `undefined` says why it would be None."""
    return lambda compute: Measure(compute, undefined, better, unit, answered, label, short_label, contrasts=contrasts)


def precision_recall_f(
    hits: str, expected: str, claimed: str, things: str, prefix: str = ""
) -> tuple[Measure[float | None], Measure[float | None], Measure[float | None]]:
    """From the names of three counts: what was found, what the reference has and what the hypothesis has.

    With a `prefix`, the measures are to be named as in keyword_precision, keyword_recall and keyword_f1.
    """
    answered = as_precision(
        lambda counts: counts.value(claimed),
        lambda counts: counts.value(expected),
        f"the {things}",
        f"{prefix}_recall" if prefix else "recall",
    )
    precision = Measure(
        lambda counts: ratio(getattr(counts, hits), getattr(counts, claimed)),
        f"the hypothesis has no {things}",
        HIGHER,
        answered=answered,
    )
    recall = Measure(
        lambda counts: ratio(getattr(counts, hits), getattr(counts, expected)), f"the reference has no {things}", HIGHER
    )
    f = Measure(
        lambda counts: f_score(getattr(counts, hits), getattr(counts, expected), getattr(counts, claimed)),
        f"neither side has {things}",
        HIGHER,
        label=f"{prefix} F1" if prefix else "F",
    )
    return precision, recall, f
