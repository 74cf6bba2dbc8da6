"""The sentence that says whether one system is better than another."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from rtscore.analysis.differences import gap_in_words
from rtscore.analysis.resampling import FEWEST_UNITS, Permutation
from rtscore.analysis.standing import Standing
from rtscore.model.counts import Counts

LEVEL = 0.05


class Verdict(NamedTuple):
    sentence: str
    # The system that the sentence calls better, if any.
    better: str | None = None


@dataclass(frozen=True)
class Finding:
    """One pair's permutation test, within its family."""

    test: Permutation
    pairs: int
    # These three have Holm's correction. The last two are the least that any outcome of this pair could give: with
    # endless resamples, and with those taken.
    p_value: float
    least_by_units: float
    least_p_value: float

    @property
    def out_of_reach(self) -> str:
        """Why no outcome could have been called real. Empty if one could."""
        if self.least_p_value < LEVEL:
            return ""
        test = self.test
        if self.least_by_units < LEVEL:
            cause, least = f"there are too few resamples ({test.resamples:,})", self.least_p_value
        elif test.differing_units < test.units:
            cause = f"they differ on too few independent units ({test.differing_units:,} of {test.units:,})"
            least = self.least_by_units
        else:
            cause, least = f"there are too few independent units ({test.units:,})", self.least_by_units
        corrected = f", with Holm's correction for {self.pairs:,} pairs" if self.pairs > 1 else ""
        return f"{cause} for any p to reach {LEVEL} (the least possible is {least:.3g}{corrected})"


def _weighed(
    standings: dict[str, Standing], finding: Finding | None, defined_units: int, doubt: Callable[[bool], str]
) -> Verdict:
    (a, first), (b, second) = standings.items()
    if reasons := [f"{name} {each.set_aside}" for name, each in standings.items() if each.set_aside]:
        return Verdict(f"{a} and {b} cannot be compared: {'; '.join(reasons)}.")
    if first.ties_with(second):
        return Verdict(f"{a} and {b} score the same.")
    ahead, behind = (a, b) if first.merit > second.merit else (b, a)
    size = gap_in_words(abs(first.merit - second.merit), first.measure.unit)
    lead = f"{ahead} is ahead of {behind} by {size}"
    if not standings[ahead].leads(standings[behind]):
        shares = f"{standings[ahead].answered} against {standings[behind].share:.2%}"
        return Verdict(f"{lead}, but answered for only {shares}, so the lead does not count.")
    seems_real = finding is not None and finding.p_value < LEVEL and defined_units >= FEWEST_UNITS
    if reason := doubt(seems_real):
        return Verdict(f"{lead}, but {reason}.")
    if finding is None:
        return Verdict(f"{lead}. These results have no counts by recording to test that on.")
    if finding.out_of_reach:
        return Verdict(f"{lead}, but {finding.out_of_reach}.")
    if defined_units < FEWEST_UNITS:
        return Verdict(f"{lead}, but there are too few independent units ({defined_units}) to tell if that is real.")
    p = "p < 0.001" if finding.p_value < 0.001 else f"p = {finding.p_value:.3f}"
    if finding.p_value < LEVEL:
        return Verdict(f"{ahead} is better than {behind} by {size}, and that is unlikely to be chance ({p}).", ahead)
    return Verdict(f"{lead}, but that could be chance ({p}).")


def _amount(value: float | None, unit: str) -> str:
    if value is None:
        return "n/a"
    return f"{value:.2%}" if unit == "%" else f"{round(value, 2):,} {unit}".strip()


def verdict_on(
    standings: dict[str, Standing],
    finding: Finding | None,
    defined_units: int,
    counts: Counts,
    doubt: Callable[[bool], str],
) -> Verdict:
    """On two systems. `counts` are either's, and give the units of what stands beside the measure.

    `doubt` gives a reason, if there is one, why a lead should name no winner. It is told if the lead seems real.
    """
    sentence, better = _weighed(standings, finding, defined_units, doubt)
    for name in next(iter(standings.values())).beside:
        unit = counts.declaration(name).unit or ""
        amounts = ", ".join(f"{system} {_amount(each.beside[name], unit)}" for system, each in standings.items())
        sentence += f" {name.replace('_', ' ').capitalize()}: {amounts}."
    return Verdict(sentence, better)
