"""What a system says about its own words: how sure it is, and when it gave them out.

With n words of which a share p is right, and confidences c kept within 1e-7 of 0 and 1:

    H = -n (p log₂ p + (1 - p) log₂ (1 - p))        NCE = (H + Σright log₂ c + Σwrong log₂ (1 - c)) / H

Calibration error sorts words into ten bins of confidence, and is the mean gap between a bin's confidence and its
accuracy, weighted by its words. Latency is the time from the end of a reference word to the emission of the
hypothesis word that matches it.
"""

from dataclasses import dataclass

import numpy as np

from rtscore.metrics.words.alignments.beyond import Tally
from rtscore.metrics.words.options import WordOptions
from rtscore.metrics.words.shared_measures import HEARD
from rtscore.model.alignment import Alignment, Operation
from rtscore.model.counts import Counts, samples
from rtscore.model.lazy import Document
from rtscore.model.measures import HIGHER, LOWER, SECONDS, measure, percentile, ratio
from rtscore.model.times import SECOND, UNTIMED, Floats, Integers
from rtscore.model.transcript import Kind

_BINS = 10
_NO_MATCHES = "no matched word has an emission time"


def _entropy(*parts: float) -> float:
    total = sum(parts)
    bits = sum(part * np.log2(np.maximum(total, 1) / np.maximum(part, 1)) for part in parts)
    return bits if np.ndim(bits) else float(bits)


@dataclass(frozen=True)
class ConfidenceCounts(Counts):
    confident_right: int = 0
    confident_wrong: int = 0
    # Confidences outside [0, 1], such as log-probabilities. They can still be ranked.
    improper_confidences: int = 0
    log_likelihood: float = 0.0
    # Rows of (confidence, 1 if the word is right).
    judged: Floats = samples(np.empty((0, 2)))

    @measure(
        "it needs right and wrong words, with confidences from 0 to 1",
        better=HIGHER,
        unit="",
        answered=HEARD,
        label="NCE",
    )
    def nce(self) -> float | None:
        entropy = _entropy(self.confident_right, self.confident_wrong)
        return ratio(entropy + self.log_likelihood, entropy * (self.improper_confidences == 0))

    @measure("it needs confidences from 0 to 1", better=LOWER, answered=HEARD)
    def calibration_error(self) -> float | None:
        gaps = sum(abs(each["confidence"] - each["accuracy"]) * each["words"] for each in self.reliability())
        return None if self.improper_confidences else ratio(gaps, len(self.judged))

    def reliability(self) -> list[Document]:
        confidence, right = self.judged.T
        bins = (confidence.clip(0, 1) * _BINS).astype(int).clip(0, _BINS - 1)
        return [
            {
                "confidence": float(confidence[mine].mean()),
                "accuracy": float(right[mine].mean()),
                "words": int(mine.sum()),
            }
            for mine in (bins == each for each in np.unique(bins))
        ]

    def abstention(self) -> list[Document]:
        """The share of wrong words among those kept, as the system keeps fewer and fewer of its least sure."""
        confidence, right = self.judged[np.argsort(-self.judged[:, 0])].T
        wanted = np.ceil(np.linspace(0.05, 1, 20).round(2) * len(right)).astype(int) - 1
        kept = np.unique(np.searchsorted(-confidence, -confidence[wanted], side="right"))
        wrong = np.cumsum(1 - right)
        return [
            {
                "threshold": float(confidence[count - 1]),
                "coverage": count / len(right),
                "error": float(wrong[count - 1] / count),
            }
            for count in kept[::-1].tolist()
        ]


def confidence_tally(alignment: Alignment, options: WordOptions) -> Tally | None:
    words = alignment.hypothesis_words
    # Where a missing confidence has a value, a recording without any is judged like the others.
    if not (words.rows.has_confidences or (words.rows.is_among_confidences and options.missing_confidence is not None)):
        return None
    confidence = np.append(words.rows.confidence[words.row], np.nan)[alignment.hypothesis]
    if options.missing_confidence is not None:
        confidence[np.isnan(confidence) & (alignment.hypothesis >= 0)] = options.missing_confidence
    if options.language is not None:
        # A filler that pairs with nothing is free, so it is neither right nor wrong.
        confidence[alignment.operation == Operation.OPTIONAL] = np.nan
    omitted = (alignment.operation == Operation.OPTIONAL) & (alignment.hypothesis < 0) & options.omitted_words_are_right
    is_right = ~alignment.is_error | (alignment.operation == Operation.SPEAKER_ERROR)

    def tally(steps: Integers) -> ConfidenceCounts:
        judged = steps[~np.isnan(confidence[steps])]
        given, right = confidence[judged], is_right[judged]
        clamped = given.clip(1e-7, 1 - 1e-7)
        return ConfidenceCounts(
            confident_right=int(right.sum() + omitted[steps].sum()),
            confident_wrong=int((~right).sum()),
            improper_confidences=int(((given < 0) | (given > 1.001)).sum()),
            log_likelihood=float(np.log2(np.where(right, clamped, 1 - clamped)).sum()),
            judged=np.column_stack([given, right]),
        )

    return tally


@dataclass(frozen=True)
class LatencyCounts(Counts):
    emitted_words: int = 0
    latencies: Floats = samples(np.empty(0))

    @measure(_NO_MATCHES, better=LOWER, unit=SECONDS, answered=HEARD)
    def latency_p50(self) -> float | None:
        return percentile(self.latencies, 50)

    @measure(_NO_MATCHES, better=LOWER, unit=SECONDS, answered=HEARD)
    def latency_p90(self) -> float | None:
        return percentile(self.latencies, 90)

    @measure(_NO_MATCHES, better=LOWER, unit=SECONDS, answered=HEARD)
    def latency_p99(self) -> float | None:
        return percentile(self.latencies, 99)


def latency_tally(alignment: Alignment) -> Tally | None:
    """Where the reference has no word times, the hypothesis word's own end stands in."""
    ours, theirs = alignment.reference_words, alignment.hypothesis_words
    if (theirs.rows.emitted == UNTIMED).all():
        return None
    matched = np.flatnonzero(alignment.operation == Operation.CORRECT)
    reference, hypothesis = alignment.reference[matched], alignment.hypothesis[matched]
    has_own_times = (ours.rows.kind[ours.row[reference]] == Kind.WORD) & (ours.end[reference] != UNTIMED)
    spoken = np.where(has_own_times | (theirs.end[hypothesis] == UNTIMED), ours.end[reference], theirs.end[hypothesis])
    emitted = theirs.rows.emitted[theirs.row[hypothesis]]
    latency = np.full(len(alignment), np.nan)
    latency[matched] = np.where((emitted != UNTIMED) & (spoken != UNTIMED), (emitted - spoken) / SECOND, np.nan)
    known = ~np.isnan(latency)
    return lambda steps: LatencyCounts(int(known[steps].sum()), latency[steps[known[steps]]])
