"""Precision, recall and F1 of anything that occurs in a transcript."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from rtscore.model.counts import Breakdown, Counts, breakdown, count
from rtscore.model.measures import HIGHER, Measure, precision_recall_f
from rtscore.model.times import Integers


def _measures(prefix: str, things: str) -> tuple[Measure[float | None], Measure[float | None], Measure[float | None]]:
    """Names begin with what is detected, so that several kinds can share one result."""
    return precision_recall_f(f"{prefix}_hits", f"{prefix}_in_reference", f"{prefix}_in_hypothesis", things, prefix)


def _by_kind(prefix: str) -> Breakdown:
    shows = tuple(f"{prefix}_{name}" for name in ("f1", "precision", "recall", "in_reference"))
    return Breakdown(f"{prefix} kinds", prefix, shows)


@dataclass(frozen=True)
class KeywordCounts(Counts):
    keyword_hits: int = count(better=HIGHER)
    keyword_in_reference: int = count()
    keyword_in_hypothesis: int = count()
    keyword_kinds: dict[str, "KeywordCounts"] = breakdown(_by_kind("keyword"))

    keyword_precision, keyword_recall, keyword_f1 = _measures("keyword", "keywords")


@dataclass(frozen=True)
class EntityCounts(Counts):
    entity_hits: int = count(better=HIGHER)
    entity_in_reference: int = count()
    entity_in_hypothesis: int = count()
    entity_kinds: dict[str, "EntityCounts"] = breakdown(_by_kind("entity"))

    entity_precision, entity_recall, entity_f1 = _measures("entity", "entities")


@dataclass(frozen=True)
class NumberCounts(Counts):
    number_hits: int = count(better=HIGHER)
    number_in_reference: int = count()
    number_in_hypothesis: int = count()
    number_kinds: dict[str, "NumberCounts"] = breakdown()

    number_precision, number_recall, number_f1 = _measures("number", "numbers")


@dataclass(frozen=True)
class PunctuationCounts(Counts):
    punctuation_hits: int = count(better=HIGHER)
    punctuation_in_reference: int = count()
    punctuation_in_hypothesis: int = count()
    punctuation_kinds: dict[str, "PunctuationCounts"] = breakdown(_by_kind("punctuation"))

    punctuation_precision, punctuation_recall, punctuation_f1 = _measures("punctuation", "punctuation")


@dataclass(frozen=True)
class CapitalCounts(Counts):
    capitalization_hits: int = count(better=HIGHER)
    capitalization_in_reference: int = count()
    capitalization_in_hypothesis: int = count()
    capitalization_kinds: dict[str, "CapitalCounts"] = breakdown()

    capitalization_precision, capitalization_recall, capitalization_f1 = _measures("capitalization", "capitals")


class Occurrence(NamedTuple):
    """Something found on one side or, if it is a hit, on both."""

    kind: str
    in_reference: bool
    in_hypothesis: bool


@dataclass(frozen=True)
class Detections:
    """An occurrence belongs to the step at which it begins. Steps that have equal ones may share a case."""

    # From hits, occurrences in the reference, occurrences in the hypothesis, and the same by kind.
    counts: Callable[..., Counts]
    # The first is that of the steps at which nothing begins.
    cases: Sequence[Sequence[Occurrence]]
    case_of_step: NDArray[np.int32]

    @classmethod
    def at_steps(cls, counts: Callable[..., Counts], found: Iterable[tuple[int, Occurrence]], steps: int) -> Self:
        at_step: dict[int, list[Occurrence]] = {}
        for step, occurrence in found:
            at_step.setdefault(step, []).append(occurrence)
        case_of_step = np.zeros(steps, np.int32)
        case_of_step[list(at_step)] = np.arange(1, len(at_step) + 1)
        return cls(counts, [[], *at_step.values()], case_of_step)

    def __call__(self, steps: Integers) -> Counts:
        by_kind: dict[str, list[int]] = {}
        cases = self.case_of_step[steps]
        for case, times in Counter(cases[cases > 0].tolist()).items():
            for kind, ours, theirs in self.cases[case]:
                hits, said, heard = by_kind.get(kind, (0, 0, 0))
                by_kind[kind] = [hits + times * (ours and theirs), said + times * ours, heard + times * theirs]
        kinds = {kind: self.counts(*each) for kind, each in sorted(by_kind.items()) if kind}
        return self.counts(*map(sum, zip([0, 0, 0], *by_kind.values(), strict=True)), kinds)
