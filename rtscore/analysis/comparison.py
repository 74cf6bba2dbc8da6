"""Several systems on one metric: their ranking, and whether each difference is real."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import combinations
from typing import NamedTuple, cast

from rtscore.analysis import differences, paired
from rtscore.analysis.differences import CauseDifference
from rtscore.analysis.evidence import counts_by_recording
from rtscore.analysis.options import Evidence
from rtscore.analysis.resampling import METHOD, Permutation, Units, interval_of, pool_units
from rtscore.analysis.saved import SavedResult
from rtscore.analysis.standing import Standing, ranks, remarks, require_direction, standing_of
from rtscore.analysis.verdict import LEVEL, Finding, verdict_on
from rtscore.metrics.metric import Offers
from rtscore.metrics.registry import metric_named
from rtscore.model.behaviour import differing_behaviour
from rtscore.model.causes import Moment
from rtscore.model.counts import Counts
from rtscore.model.errors import first_few
from rtscore.model.frame_extents import NEGLIGIBLE_SPEECH, OUTSIDE_CHUNKS
from rtscore.model.lazy import Document, LazyDocument
from rtscore.model.result import FORMAT_VERSION, AnyResult, Interval, Result, interval_keys

_MOVERS = 5

# Two signatures' values, by the name under which they disagree.
Differing = dict[str, tuple[object, object]]


@dataclass(frozen=True, repr=False)
class Difference:
    """a less b. `p_value` is the paired permutation test's, with Holm's correction for all the pairs."""

    a: str
    b: str
    difference: float | None
    interval: Interval
    p_value: float | None
    moved_most: list[Document]
    verdict: str
    # The system that the verdict calls better, if any.
    better: str | None
    # The least `p_value` that any outcome of this pair could have given.
    least_p_value: float | None
    uncorrected_p_value: float | None
    # The two results, and what they are compared on.
    results: tuple[Result, Result] = field(compare=False)
    measure: str
    # On each unit's own score.
    a_lower: int
    a_higher: int
    sign_p_value: float | None
    wilcoxon_p_value: float | None
    # On alignments of words, where there are any.
    mapsswe_p_value: float | None = None
    mapsswe_z: float | None = None
    mapsswe_segments: int | None = None
    mcnemar_p_value: float | None = None

    def __repr__(self) -> str:
        return f"<Difference: {self.verdict}>"

    @cached_property
    def causes(self) -> dict[str, CauseDifference]:
        """Each cause's part of the difference, largest first. Empty unless both results have causes."""
        return differences.cause_differences(dict(zip((self.a, self.b), self.results, strict=True)), self.measure)

    @cached_property
    def regressions(self) -> list[Moment]:
        """The moments at which b is worse than a, worst first."""
        return differences.regressions(*self.results, self.measure)

    @cached_property
    def worse_recordings(self) -> list[Document]:
        """Every recording on which b is worse than a, worst first."""
        return differences.worse_recordings(*self.results, self.measure)

    @property
    def tests(self) -> dict[str, float | None]:
        """The tests besides `p_value` that were made."""
        names = ["uncorrected_p_value", *paired.RankTests.__annotations__]
        if self.mapsswe_segments is not None:
            names += paired.WordTests.__annotations__
        return {name: getattr(self, name) for name in names}

    def as_dict(self) -> Document:
        head = {"a": self.a, "b": self.b, "difference": self.difference} | interval_keys(self.interval)
        tests = {"p_value": self.p_value, "least_p_value": self.least_p_value, **self.tests}
        why = {
            "causes": {name: each._asdict() for name, each in self.causes.items()},
            "regressions": [each._asdict() for each in self.regressions],
            "worse_recordings": self.worse_recordings,
        }
        return head | tests | {"moved_most": self.moved_most, "verdict": self.verdict, "better": self.better} | why


@dataclass(frozen=True, repr=False)
class Comparison:
    metric: str
    measure: str
    systems: Mapping[str, AnyResult]
    # Each system's rank, best first. None if they were not scored alike, and then `withheld` says how.
    ranking: dict[str, int | None] | None = None
    pairs: list[Difference] = field(default_factory=list)
    withheld: str = ""
    # Each system's `Interval` for a measure other than the headline, whose own is in its result.
    intervals: LazyDocument = field(default_factory=LazyDocument)

    def __repr__(self) -> str:
        order = first_few(list(self.ranking), 10) if self.ranking else "the ranking is withheld"
        return f"<Comparison of {len(self.systems):,} systems on {self.metric} {self.measure}: {order}>"

    @property
    def standings(self) -> dict[str, Standing]:
        return {name: standing_of(result, self.measure) for name, result in self.systems.items()}

    @property
    def warnings(self) -> tuple[str, ...]:
        said = [f"{name}: {warning}" for name, result in self.systems.items() for warning in result.warnings]
        if len(versions := sorted({str(result.signature.get("version")) for result in self.systems.values()})) > 1:
            said.append(
                f"these results come from rtscore {first_few(versions)}. The changelog says if that can move a score"
            )
        if self.withheld:
            said.append(self.withheld)
        return tuple(said)

    def as_dict(self) -> Document:
        return {
            "format_version": FORMAT_VERSION,
            "metric": self.metric,
            "measure": self.measure,
            "ranking": self.ranking,
            "intervals": {name: interval_keys(each) for name, each in self.intervals.items()},
            "beside": {name: each.beside for name, each in self.standings.items() if each.beside},
            "remarks": remarks(self.standings) if self.ranking else {},
            "withheld": self.withheld or None,
            "pairs": [pair.as_dict() for pair in self.pairs],
            "warnings": list(self.warnings),
            "systems": {name: result.as_dict() for name, result in self.systems.items()},
        }


def _protocol_meant(signature: Document) -> str:
    name: str = signature.get("protocol") or ""
    return metric_named(signature["metric"]).aliases.get(name, name)


def differing_signatures(a: Document, b: Document) -> Differing:
    """Where two signatures disagree on anything but the version, or which of its names a protocol was given by."""
    ignored = ("version", "protocol") if _protocol_meant(a) == _protocol_meant(b) else ("version",)
    return {key: (a.get(key), b.get(key)) for key in {**a, **b} if key not in ignored and a.get(key) != b.get(key)}


def _differing_chunks(a: Result, b: Result) -> Differing:
    """Chunks that leave out speech are another test set. A last, partial chunk that is dropped hardly is."""
    ours, theirs = (each.overall.get(OUTSIDE_CHUNKS, 0) for each in (a, b))
    if ours == theirs or max(ours, theirs) <= NEGLIGIBLE_SPEECH:
        return {}
    return {"the speech that lies in no chunk": (f"{ours:.2%}", f"{theirs:.2%}")}


def differing_settings(a: Result, b: Result) -> Differing:
    """Results of one release compare as they were signed, and others in today's terms."""
    signed = (a.signature, b.signature) if a.signature["version"] == b.signature["version"] else (a.basis, b.basis)
    differing = differing_signatures(*signed) or differing_behaviour(a.overall, b.overall) or _differing_chunks(a, b)
    if "definition" in differing:
        first, second = (release or "today" for release in differing["definition"])
        differing["definition"] = f"that of {first}", f"that of {second}"
    return differing


def described(differing: Differing) -> str:
    return ", ".join(f"{key} ({first} against {second})" for key, (first, second) in differing.items())


def paired_units(
    a: Mapping[str, Counts], b: Mapping[str, Counts], unit_of: Mapping[str, str] | None
) -> tuple[list[Counts], list[Counts]]:
    """Both systems' counts on the same units. A slice may hold nothing of a recording for one of them."""
    if len(a) == len(b) == 1:
        return list(a.values()), list(b.values())
    every = {**a, **b}
    first, second = (
        pool_units({name: side.get(name) or type(counts)() for name, counts in every.items()}, unit_of)
        for side in (a, b)
    )
    return list(first.values()), list(second.values())


def less(a: float | None, b: float | None) -> float | None:
    return None if a is None or b is None else a - b


def moved_most(a: Result, b: Result, measure: str) -> list[Document]:
    return differences.by_recording(a, b, measure)[:_MOVERS]


class _Tested(NamedTuple):
    """What one pair shows on its own."""

    interval: Interval
    permutation: Permutation | None
    by_units: paired.RankTests
    by_words: paired.WordTests | None = None


def _tested(a: Result, b: Result, measure: str, evidence: Evidence, unit_of: Mapping[str, str] | None) -> _Tested:
    if any(standing_of(each, measure).set_aside for each in (a, b)):
        # A small p here would only certify that saying less pays.
        interval = Interval(None, None, METHOD, 0, evidence.resample_by or "recording", "a value is set aside")
        return _Tested(interval, None, paired.rank_tests([]))
    ours, theirs = paired_units(counts_by_recording(a), counts_by_recording(b), unit_of)
    units = Units(measure, ours, theirs)
    each_unit = (less(first.value(measure), second.value(measure)) for first, second in zip(ours, theirs, strict=True))
    by_units, by_words = paired.rank_tests([each for each in each_unit if each is not None]), None
    is_saved = isinstance(a, SavedResult) or isinstance(b, SavedResult)
    if Offers.ALIGNMENT in metric_named(a.metric).offers and measure == a.headline and not is_saved:
        by_words = paired.word_tests(a, b)
    return _Tested(units.interval(evidence), units.permutation(evidence), by_units, by_words)


def _is_real(
    evidence: Evidence,
    unit_of: Mapping[str, str] | None,
    measure: str,
    a: Mapping[str, Counts],
    b: Mapping[str, Counts],
) -> bool:
    test = Units(measure, *paired_units(a, b, unit_of)).permutation(evidence)
    return test is not None and test.p_value < LEVEL


def _findings(family: Sequence[Permutation]) -> list[Finding]:
    """Each test with Holm's correction for them all."""
    p_values = [test.p_value for test in family]

    def corrected(index: int, p_value: float) -> float:
        return paired.holm([*p_values[:index], p_value, *p_values[index + 1 :]])[index]

    return [
        Finding(test, len(family), p_value, corrected(index, test.least_by_units), corrected(index, test.least_p_value))
        for index, (test, p_value) in enumerate(zip(family, paired.holm(p_values), strict=True))
    ]


def compare_results(
    results: Mapping[str, Result], measure: str | None, evidence: Evidence, unit_of: Mapping[str, str] | None
) -> Comparison:
    systems = cast(Mapping[str, AnyResult], results)
    first = next(iter(systems.values()))
    measure = measure or first.headline
    for one, other in combinations(systems, 2):
        if differing := differing_settings(systems[one], systems[other]):
            withheld = f"the ranking is withheld, because {one} and {other} differ in {described(differing)}"
            return Comparison(first.metric, measure, systems, withheld=withheld)
    for result in systems.values():
        require_direction(measure, result)
    standings = {name: standing_of(result, measure) for name, result in systems.items()}
    tested = {(a, b): _tested(systems[a], systems[b], measure, evidence, unit_of) for a, b in combinations(systems, 2)}
    family = {names: each.permutation for names, each in tested.items() if each.permutation}
    findings = dict(zip(family, _findings(list(family.values())), strict=True))
    pairs = []
    for (a, b), (interval, permutation, by_units, by_words) in tested.items():
        finding = findings.get((a, b))
        doubt = partial(
            differences.doubt_about_lead, {a: systems[a], b: systems[b]}, measure, partial(_is_real, evidence, unit_of)
        )
        verdict = verdict_on({a: standings[a], b: standings[b]}, finding, interval.units, first.total, doubt)
        pairs.append(
            Difference(
                a,
                b,
                less(standings[a].value, standings[b].value),
                interval,
                finding.p_value if finding else None,
                moved_most(systems[a], systems[b], measure),
                verdict.sentence,
                verdict.better,
                finding.least_p_value if finding else None,
                permutation.p_value if permutation else None,
                (systems[a], systems[b]),
                measure,
                **by_units,
                **(by_words or {}),
            )
        )
    intervals = {
        name: partial(interval_of, measure, counts_by_recording(result), unit_of, evidence)
        for name, result in systems.items()
        if measure != first.headline and not standings[name].set_aside
    }
    return Comparison(first.metric, measure, systems, ranks(standings), pairs, intervals=LazyDocument(intervals))
