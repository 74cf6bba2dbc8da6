"""What every word metric counts."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

from rtscore.metrics.words.alignments.beyond.confidence import ConfidenceCounts, LatencyCounts
from rtscore.metrics.words.alignments.beyond.detections import (
    CapitalCounts,
    EntityCounts,
    KeywordCounts,
    NumberCounts,
    PunctuationCounts,
)
from rtscore.metrics.words.alignments.beyond.segments import EditingCounts, SemanticCounts
from rtscore.metrics.words.alignments.beyond.severity import SeverityCounts
from rtscore.metrics.words.shared_measures import HEARD, NO_WORDS
from rtscore.model.counts import Counts, count, group
from rtscore.model.measures import HIGHER, LOWER, ErrorKind, measure, ratio

# In a tally, for the utterances of a reference that has words outside them.
NOT_COUNTED = -1


@dataclass(frozen=True)
class UtteranceCounts(Counts):
    utterances: int = 0
    wrong_utterances: int = count(better=LOWER)

    @measure("no utterance was scored", better=LOWER)
    def sentence_error_rate(self) -> float | None:
        return ratio(self.wrong_utterances, self.utterances)


@dataclass(frozen=True)
class SpeakerCounts(Counts):
    reference_speakers: int = 0
    missed_speakers: int = count(better=LOWER, note="")
    extra_speakers: int = count(better=LOWER, note="")

    @classmethod
    def among(cls, reference: int, hypothesis: int) -> Self:
        """From how many speakers each side has."""
        return cls(reference, max(reference - hypothesis, 0), max(hypothesis - reference, 0))


@dataclass(frozen=True)
class TextCounts(Counts):
    """What was met on the way from text to words. The group is absent where there was none of it."""

    reference_characters: int = count(note="each counts as a word, since its script has no spaces")
    reference_tags: int = count(note="not speech, so dropped")
    hypothesis_tags: int = count(note="not speech, so dropped")
    # Optional words, fragments and sets of alternatives.
    hypothesis_markup: int = count(note="read as plain words")

    @classmethod
    def if_any(cls, *counts: int) -> Self | None:
        return cls(*counts) if any(counts) else None


@dataclass(frozen=True)
class WordCounts(Counts):
    """With --characters, a word is a character."""

    reference_words: int = count(short_label="words")
    errors: int = count(better=LOWER)
    correct: int = count(better=HIGHER)
    substitutions: int = count(better=LOWER, short_label="sub", error=ErrorKind.CONFUSED, answered=HEARD)
    deletions: int = count(better=LOWER, short_label="del", error=ErrorKind.MISSED)
    insertions: int = count(better=LOWER, short_label="ins", error=ErrorKind.EXTRA)
    speaker_errors: int = count(better=LOWER, error=ErrorKind.SPEAKER, answered=HEARD)
    # Stretches whose alignment was not proved optimal, and by how much the cost could at most be lower.
    unproven_groups: int = count(note="")
    cost_gap: int = count(note="")
    # Reference words that --overlap-limit left out.
    skipped_words: int = count(note="")
    utterance_counts: UtteranceCounts | None = group(UtteranceCounts)
    speaker_counts: SpeakerCounts | None = group(SpeakerCounts)
    text_counts: TextCounts | None = group(TextCounts)
    confidence_counts: ConfidenceCounts | None = group(ConfidenceCounts)
    latency_counts: LatencyCounts | None = group(LatencyCounts)
    keyword_counts: KeywordCounts | None = group(KeywordCounts)
    entity_counts: EntityCounts | None = group(EntityCounts)
    number_counts: NumberCounts | None = group(NumberCounts)
    severity_counts: SeverityCounts | None = group(SeverityCounts)
    punctuation_counts: PunctuationCounts | None = group(PunctuationCounts)
    capital_counts: CapitalCounts | None = group(CapitalCounts)
    editing_counts: EditingCounts | None = group(EditingCounts)
    semantic_counts: SemanticCounts | None = group(SemanticCounts)

    @classmethod
    def of_steps(
        cls, correct: int, substitutions: int, deletions: int, insertions: int, speaker_errors: int = 0, **groups: Any
    ) -> Self:
        """From how many steps of an alignment there are of each `Operation`."""
        wrong = substitutions + deletions + speaker_errors
        return cls(
            correct + wrong, wrong + insertions, correct, substitutions, deletions, insertions, speaker_errors, **groups
        )

    def cautions(self) -> list[str]:
        said = {
            f"{self.unproven_groups:,} stretch(es) were not proved optimal within the search's budget. The true "
            f"cost is at most {self.cost_gap:,} lower": self.unproven_groups,
            f"--overlap-limit left out {self.skipped_words:,} reference word(s)": self.skipped_words,
        }
        return [message for message, applies in said.items() if applies]

    @measure(NO_WORDS, better=LOWER)
    def error_rate(self) -> float | None:
        return ratio(self.errors, self.reference_words)

    @measure("neither side has words", better=LOWER, label="MER")
    def mer(self) -> float | None:
        """Match error rate."""
        return ratio(self.errors, self.errors + self.correct)

    @measure("a side has no words", better=LOWER, label="WIL")
    def wil(self) -> float | None:
        """Word information lost: 1 - (correct / reference words) × (correct / hypothesis words)."""
        product = self.reference_words * (self.reference_words - self.deletions + self.insertions)
        return ratio(product - self.correct**2, product)


@lru_cache(maxsize=1 << 14)
def counts_of(tally: tuple[int, ...], speakers: tuple[int, int] | None = None, speaker_errors: int = 0) -> WordCounts:
    """From the `UtteranceCounts`, the four kinds of step and the `TextCounts`, and how many speakers each side has.

    Short texts have few distinct ones, and making the object takes as long as counting.
    """
    utterances, wrong, correct, substitutions, deletions, insertions, *of_text = tally
    return WordCounts.of_steps(
        correct,
        substitutions,
        deletions,
        insertions,
        speaker_errors,
        utterance_counts=None if utterances == NOT_COUNTED else UtteranceCounts(utterances, wrong),
        speaker_counts=speakers and SpeakerCounts.among(*speakers),
        text_counts=TextCounts.if_any(*of_text),
    )
