"""Diarization as a clustering of time.

Every combination of speakers, silence included, is a class, and recordings share no classes. Let n[i, j] be
the time in reference class i and hypothesis class j, with row sums r[i], column sums h[j] and total N.

    B-cubed precision = Σ n² / h[j] / N        B-cubed recall = Σ n² / r[i] / N
    H(reference | hypothesis) = (Σ h log₂ h - Σ n log₂ n) / N
    MI = H(reference) - H(reference | hypothesis)        NMI = MI / √(H(reference) H(hypothesis))
    Goodman-Kruskal tau(reference → hypothesis) = (B-cubed recall - Σ h² / N²) / (1 - Σ h² / N²)

Purity and coverage are about speakers, not classes. Purity is the time that each hypothesis speaker shares with
their main reference speaker, over all the time that they speak. Coverage swaps the sides.

Classes have no names, so these formulas alone would find silence a perfect clustering of silence, or of a monologue.
A recording with no reference speech therefore adds only to purity, and one in which the hypothesis has under a tenth of
the reference's speech earns no B-cubed. dscore pools both like any other, and so does its protocol, unless that would
call an empty hypothesis perfect.
"""

from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rtscore.metrics.diarization import NO_SPEECH, TOPIC
from rtscore.metrics.diarization.cells import sums_by
from rtscore.metrics.diarization.checks import check_turns
from rtscore.metrics.diarization.end_to_end import laid_end_to_end
from rtscore.metrics.diarization.options import TimeOptions
from rtscore.metrics.diarization.partners import rank_in_recording
from rtscore.metrics.diarization.saved_labels import names_no_labels
from rtscore.metrics.diarization.sweep import Speech, Sweep
from rtscore.metrics.diarization.together import Batch, one_of, scoring_of, stacked, sweep_counter
from rtscore.metrics.metric import Metric
from rtscore.metrics.scoring import Scoring, Workers
from rtscore.model.arrays import Array, numbered
from rtscore.model.counts import Counts, count
from rtscore.model.facts import Fact
from rtscore.model.measures import HIGHER, LOWER, SECONDS, as_precision, measure, ratio
from rtscore.model.pairing import Pairing
from rtscore.model.times import SECOND, Flags, Floats, Integers
from rtscore.model.transcript import Transcript

_SILENT = "a side has no speech, or the hypothesis has next to none in a recording of one class"
_ONE_CLASS = f"a side has only one class, or {_SILENT}"

# Keeps 0 out of a logarithm or a denominator, and changes no other number.
_TINY = 1e-300
_CLAIMED = as_precision(lambda c: c.hypothesis_speech, lambda c: c.reference_speech, "the speech", "coverage")


def _only_if(condition: bool, denominator: float) -> float:
    """0 where the condition fails, which leaves a ratio undefined. A product also serves arrays of resamples."""
    return denominator * condition


def _clean(value: float) -> float:
    """Sums that cancel leave rounding noise, which must not pass for entropy."""
    return value * (value > 1e-9)


@dataclass(frozen=True, eq=False)
class ClusteringOptions(TimeOptions):
    frame: float = 0.0
    # dscore pools a recording in which a side has no speech like any other, as one class.
    pool_silent_sides: bool = False


@dataclass(frozen=True)
class ClusteringCounts(Counts):
    """The sums in the definitions, with time in seconds."""

    scored: float = count(unit=SECONDS)
    precision_sum: float = 0.0
    recall_sum: float = 0.0
    reference_squares: float = 0.0
    hypothesis_squares: float = 0.0
    reference_log_sum: float = 0.0
    hypothesis_log_sum: float = 0.0
    joint_log_sum: float = 0.0
    reference_speech: float = count(unit=SECONDS)
    hypothesis_speech: float = count(unit=SECONDS)
    pure: float = count(unit=SECONDS)
    covered: float = count(unit=SECONDS)
    # The time of recordings that have one reference class and are missed. The sums show no fault there.
    missed_unseen: float = count(unit=SECONDS, may_be_unsaved=True)

    def _b3(self, credit: float) -> float | None:
        return ratio(credit, _only_if(self.reference_speech > 0, self.scored))

    def _informative(self, numerator: float, denominator: float) -> float | None:
        """A ratio, where the classes of both sides tell of speech."""
        tells = (self.reference_speech > 0) & (self.hypothesis_speech > 0) & (self.missed_unseen == 0)
        return ratio(numerator, _only_if(tells, denominator))

    @measure(NO_SPEECH, better=HIGHER, answered=_CLAIMED, label="B³ precision", short_label="precision")
    def b3_precision(self) -> float | None:
        return self._b3(self.precision_sum)

    @measure("a side has no speech", better=HIGHER, answered=_CLAIMED, label="B³ recall", short_label="recall")
    def b3_recall(self) -> float | None:
        has_speech = (self.reference_speech > 0) & (self.hypothesis_speech > 0)
        return ratio(self.recall_sum, _only_if(has_speech, self.scored))

    @measure(NO_SPEECH, better=HIGHER, answered=_CLAIMED, label="B³ F1")
    def b3_f1(self) -> float | None:
        return self._b3(2 * self.precision_sum * self.recall_sum / (self.precision_sum + self.recall_sum + _TINY))

    @measure("the hypothesis has no speech", better=HIGHER, answered=_CLAIMED)
    def purity(self) -> float | None:
        return ratio(self.pure, self.hypothesis_speech)

    @measure("the reference has no speech", better=HIGHER)
    def coverage(self) -> float | None:
        return ratio(self.covered, self.reference_speech)

    @property
    def speaker_coverage(self) -> float | None:
        """`coverage`, under a name that a result has free: its own `coverage` lists the recordings."""
        return self.coverage

    @measure(_ONE_CLASS, better=HIGHER, unit="", answered=_CLAIMED)
    def tau_reference_to_hypothesis(self) -> float | None:
        return self._informative(
            self.recall_sum * self.scored - self.hypothesis_squares, _clean(self.scored**2 - self.hypothesis_squares)
        )

    @measure(_ONE_CLASS, better=HIGHER, unit="")
    def tau_hypothesis_to_reference(self) -> float | None:
        return self._informative(
            self.precision_sum * self.scored - self.reference_squares, _clean(self.scored**2 - self.reference_squares)
        )

    @measure(_SILENT, better=LOWER, unit="bits")
    def entropy_reference_given_hypothesis(self) -> float | None:
        return self._informative(_clean(self.hypothesis_log_sum - self.joint_log_sum), self.scored)

    @measure(_SILENT, better=LOWER, unit="bits", answered=_CLAIMED)
    def entropy_hypothesis_given_reference(self) -> float | None:
        return self._informative(_clean(self.reference_log_sum - self.joint_log_sum), self.scored)

    def _information(self, log_sum: float) -> float:
        """N times the entropy of the classes whose Σ n log₂ n is given."""
        logarithm = np.log2(np.maximum(self.scored, _TINY))
        return _clean(self.scored * (logarithm if np.ndim(logarithm) else float(logarithm)) - log_sum)

    def _mutual(self) -> float:
        return self._information(self.reference_log_sum + self.hypothesis_log_sum - self.joint_log_sum)

    @measure(_SILENT, better=HIGHER, unit="bits", label="MI")
    def mi(self) -> float | None:
        return self._informative(self._mutual(), self.scored)

    @measure(_ONE_CLASS, better=HIGHER, unit="", label="NMI")
    def nmi(self) -> float | None:
        both = self._information(self.reference_log_sum) * self._information(self.hypothesis_log_sum)
        return self._informative(self._mutual(), both**0.5)


class _Classes(NamedTuple):
    # Each scored cell's class; and each class's recording and seconds.
    of_cell: Integers
    recording: Integers
    time: Floats

    @classmethod
    def by(cls, of_cell: Integers, recording: Integers, time: Integers) -> "_Classes":
        """Given each scored cell's class, recording and duration."""
        seconds = np.bincount(of_cell, time) / SECOND
        own = np.empty(len(seconds), np.int64)
        own[of_cell] = recording
        return cls(of_cell, own, seconds)

    def time_of(self, wider: "_Classes") -> Floats:
        """For each class, that of the wider one that it lies in."""
        time = np.empty(len(self.time))
        time[self.of_cell] = wider.time[wider.of_cell]
        return time


@cache
def _random_bits(speakers: int) -> NDArray[np.uint64]:
    return np.random.default_rng(0).integers(0, 1 << 64, speakers, np.uint64)


def _speaker_sets(sweep: Sweep, side: Speech, is_scored: Flags, recording: Integers) -> Integers:
    """A number for each scored cell's set of speakers, from the sum of 64 random bits for each of them."""
    is_alone = len(sweep.begins) == 1
    rank = side.speaker if is_alone else rank_in_recording(side.recording)[side.speaker]
    bits = _random_bits(1 << len(side.names).bit_length())[rank]
    steps = np.zeros(len(sweep.times), np.uint64)
    steps[side.first], steps[side.last] = bits, -bits
    sets = numbered(steps.cumsum()[:-1][is_scored])
    # Recordings share no classes.
    return sets if is_alone else numbered(recording * len(sets) + sets)


def _with_main_partners(sweep: Sweep, side: Speech, speaker: Integers, shared: Integers) -> Floats:
    """The seconds that one side's speakers share with their main speaker on the other, by recording."""
    longest = np.zeros(len(side.names), np.int64)
    np.maximum.at(longest, speaker, shared)
    return sums_by(side.recording, longest, len(sweep.begins)) / SECOND


def _sums(sweep: Sweep) -> dict[str, Array]:
    recording, time = sweep.recording_of_boundary[:-1][is_scored := sweep.scored > 0], sweep.scored[is_scored]
    ours, theirs = (
        _Classes.by(_speaker_sets(sweep, side, is_scored, recording), recording, time)
        for side in (sweep.reference, sweep.hypothesis)
    )
    joint = _Classes.by(numbered(ours.of_cell * len(time) + theirs.of_cell), recording, time)
    shared = sweep.shared(sweep.elapsed_scored)

    def over(classes: _Classes, terms: Floats) -> Floats:
        return sums_by(classes.recording, terms, len(sweep.begins))

    return {
        "scored": sweep.sum_by_recording(sweep.scored) / SECOND,
        "precision_sum": over(joint, joint.time**2 / joint.time_of(theirs)),
        "recall_sum": over(joint, joint.time**2 / joint.time_of(ours)),
        "reference_squares": over(ours, ours.time**2),
        "hypothesis_squares": over(theirs, theirs.time**2),
        "reference_log_sum": over(ours, ours.time * np.log2(ours.time)),
        "hypothesis_log_sum": over(theirs, theirs.time * np.log2(theirs.time)),
        "joint_log_sum": over(joint, joint.time * np.log2(joint.time)),
        "reference_speech": sweep.sum_by_recording(sweep.scored * sweep.talkers(sweep.reference)) / SECOND,
        "hypothesis_speech": sweep.sum_by_recording(sweep.scored * sweep.talkers(sweep.hypothesis)) / SECOND,
        "pure": _with_main_partners(sweep, sweep.hypothesis, shared.hypothesis, shared.weight),
        "covered": _with_main_partners(sweep, sweep.reference, shared.reference, shared.weight),
        "reference_classes": sweep.count_by_recording(ours.recording),
    }


def _counted(sweep: Sweep, pool_silent_sides: bool) -> ClusteringCounts:
    sums = _sums(sweep)
    spoken, claimed = sums["reference_speech"], sums["hypothesis_speech"]
    is_missed = (claimed == 0) & (spoken > 0) if pool_silent_sides else claimed < _CLAIMED.least * spoken
    is_unseen = is_missed & (sums.pop("reference_classes") == 1)
    sums["missed_unseen"] = np.where(is_unseen, sums["scored"], 0.0)
    for credit in ("precision_sum", "recall_sum"):
        sums[credit][is_unseen if pool_silent_sides else is_missed] = 0
    if not (pool_silent_sides or spoken.all()):
        sums = {name: np.where(spoken > 0, each, 0.0) for name, each in sums.items()} | {"hypothesis_speech": claimed}
    return stacked(ClusteringCounts, **sums)


def _count_few(sweep: Sweep, options: ClusteringOptions) -> ClusteringCounts:
    return one_of(_counted(sweep, options.pool_silent_sides), 0)


def score_all(pairing: Pairing[Transcript], options: ClusteringOptions, workers: Workers) -> Scoring:
    batches = laid_end_to_end(pairing, options.collar + options.frame)
    return scoring_of(
        [Batch(laid.matches, _counted(laid.sweep(options), options.pool_silent_sides)) for laid in batches]
    )


CLUSTERING = Metric(
    name="clustering",
    summary="B-cubed, purity, coverage and information measures of a diarization.",
    needs=(Fact.TIMES, Fact.SPEAKERS),
    options=ClusteringOptions,
    counts=ClusteringCounts,
    shows=("b3_f1", "b3_precision", "b3_recall", "purity", "coverage", "nmi"),
    size="scored",
    score_all=score_all,
    turn_counter=partial(sweep_counter, _count_few),
    check=check_turns,
    protocols=dict.fromkeys(
        ("dihard", "dscore"), ClusteringOptions(frame=0.01, pool_silent_sides=True, reads_channels=False)
    ),
    aliases={"dscore": "dihard"},
    refused_under=dict.fromkeys(("dihard", "dscore"), ("collar", "skip_overlap")),
    is_outdated=names_no_labels,
    applies_uem=True,
    scores_silence=True,
    topic=TOPIC,
)
