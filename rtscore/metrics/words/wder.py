"""Word diarization error rate.

The words are aligned as for `wer`, which ignores speakers and needs no times. Speakers are then mapped one to one, so
that as many paired words as possible have the right one. Deleted and inserted words play no part.

    WDER = paired words with the wrong speaker / (correct + substituted words)
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rtscore.align.matching import best_matching
from rtscore.align.ragged import Ragged
from rtscore.metrics.metric import Explains, Metric
from rtscore.metrics.scoring import Scoring, Workers
from rtscore.metrics.words import wer
from rtscore.metrics.words.alignments.assembly import Aligned, gaps_of
from rtscore.metrics.words.alignments.transcription import Transcription
from rtscore.metrics.words.blocks import Block, Blocks, Scored, WordScoring, score_in_blocks
from rtscore.metrics.words.conventions import Ties
from rtscore.metrics.words.counts import WordCounts
from rtscore.metrics.words.declaration import MORE_ERRORS, check_alternatives, for_ids, is_free_of_time
from rtscore.metrics.words.options import WderOptions, WordOptions
from rtscore.metrics.words.signing import with_normalizer_signed
from rtscore.model.alignment import WORD_SHIFT, AlignedPair, Alignment, Codes, Operation, Words
from rtscore.model.causes import Explanation
from rtscore.model.counts import Counts, count
from rtscore.model.facets import EVERY_FACET
from rtscore.model.facts import Fact
from rtscore.model.lazy import Document
from rtscore.model.measures import LOWER, Answered, ErrorKind, measure, ratio
from rtscore.model.pairing import Pairing
from rtscore.model.result import Details
from rtscore.model.times import Flags, Integers
from rtscore.model.transcript import Transcript

if TYPE_CHECKING:
    from rtscore.model.happenings import Happenings, Index

_PAIRED = Answered(lambda c: ratio(c.paired_words, c.reference_words), "the words", ("paired_words", "reference_words"))


@dataclass(frozen=True)
class WderCounts(Counts):
    reference_words: int = count(short_label="words")
    paired_words: int = count(short_label="paired")
    speaker_errors: int = count(better=LOWER, error=ErrorKind.SPEAKER, answered=_PAIRED)
    # As in `WordCounts`.
    unproven_groups: int = count(note="")
    cost_gap: int = count(note="")
    skipped_words: int = count(note="")

    def cautions(self) -> list[str]:
        of_words = WordCounts(
            unproven_groups=self.unproven_groups, cost_gap=self.cost_gap, skipped_words=self.skipped_words
        )
        return of_words.cautions()

    @measure("no word was correct or substituted", better=LOWER, answered=_PAIRED)
    def error_rate(self) -> float | None:
        return ratio(self.speaker_errors, self.paired_words)


@dataclass(frozen=True, repr=False)
class Attributed(Details):
    words: Transcription
    # Reference speaker to hypothesis speaker.
    mapping: dict[str, str]
    # For each step of the alignment.
    is_paired: Flags
    is_wrong: Flags

    def count(self, steps: Integers) -> WderCounts:
        has_word = self.words.alignment.reference >= 0
        return WderCounts(*(int(each[steps].sum()) for each in (has_word, self.is_paired, self.is_wrong)))

    def split(self, facets: Sequence[str]) -> dict[tuple[str, ...], WderCounts]:
        return {values: self.count(steps) for values, steps in self.words.steps_by(facets).items()}

    @cached_property
    def _index(self) -> "Index[AlignedPair]":
        from rtscore.metrics.words.alignments.by_time import index_of

        return index_of(self.words.alignment, self.is_wrong)

    def between(self, start: float, end: float) -> "Happenings[AlignedPair]":
        """The words of the wrong speaker, the turns and all words between two times in seconds."""
        found = self._index.between(start, end)
        return found._replace(errors=[each._replace(operation="speaker_error") for each in found.errors])

    def summary(self) -> Document:
        return {"mapping": self.mapping}


def _said_at_once(alignment: Alignment, recording: Integers, is_wrong: Flags) -> list[list[int]]:
    """Groups of steps, some of them wrong, at which several people say the same word at the same time."""
    words, groups = alignment.reference_words, list[list[int]]()
    steps = np.flatnonzero((alignment.operation == Operation.CORRECT) & ~alignment.is_equivalent)
    tokens = alignment.reference[steps]
    said = recording[steps] << 32 | words.code[tokens] >> WORD_SHIFT
    chosen = np.isin(said, said[is_wrong[steps]])
    columns = (said, words.start[tokens], words.end[tokens], steps)
    latest, reach = -1, 0
    for word, start, end, step in sorted(zip(*(each[chosen].tolist() for each in columns), strict=True)):
        if word != latest or start >= reach:
            groups.append([])
            latest, reach = word, end
        groups[-1].append(step)
        reach = max(reach, end)
    return [each for each in groups if len(each) > 1 and is_wrong[each].any()]


def _forgive_ties(alignment: Alignment, recording: Integers, mappings: list[dict[str, str]], is_wrong: Flags) -> None:
    """Which of two such words the alignment took for which is chance, so each may have either's partner."""
    for steps in _said_at_once(alignment, recording, is_wrong):
        mapping = mappings[recording[steps[0]]]
        heard = Counter(alignment.hypothesis_words.speakers(alignment.hypothesis[steps]))
        for step, said in zip(steps, alignment.reference_words.speakers(alignment.reference[steps]), strict=True):
            is_wrong[step] = said not in mapping or not heard[mapping[said]]
            if not is_wrong[step]:
                heard[mapping[said]] -= 1


class _Talkers(NamedTuple):
    """One side's speakers of paired words. They are numbered as they first speak, so that names decide no tie."""

    # By pair of words.
    number: Integers
    # By speaker.
    names: list[str]
    recording: list[int]

    @classmethod
    def of(cls, words: Words, tokens: Codes, recording: Integers) -> "_Talkers":
        speaker = recording << 32 | words.rows.speaker.codes[words.row[tokens]]
        _, first, which = np.unique(speaker, return_index=True, return_inverse=True)
        debuts = np.sort(first)
        return cls(debuts.searchsorted(first)[which], words.speakers(tokens[debuts]), recording[debuts].tolist())


def _partners(ours: _Talkers, theirs: _Talkers) -> Integers:
    """Each reference speaker's hypothesis speaker, or -1. Recordings share no speakers, so one matching serves all."""
    _, first, words = np.unique(ours.number << 32 | theirs.number, return_index=True, return_counts=True)
    order = first.argsort()
    columns = ours.number[first[order]], theirs.number[first[order]], words[order]
    matching = best_matching(zip(*(each.tolist() for each in columns), strict=True))
    return np.array([matching.get(each, -1) for each in range(len(ours.names))], np.int64)


class _Attribution(NamedTuple):
    """Of a block. The flags are for each step."""

    words: Aligned
    mappings: list[dict[str, str]]
    is_paired: Flags
    is_wrong: Flags

    def details(self, recording: int) -> Attributed:
        steps = self.words.steps(recording)
        words, mapping = self.words.transcription(recording), self.mappings[recording]
        return Attributed(words, mapping, self.is_paired[steps], self.is_wrong[steps])


def _attributed(words: Aligned) -> _Attribution:
    alignment = words.alignment
    # Reference words that the hypothesis writes as one all have that one for a partner.
    last = alignment.last_in_equivalence(alignment.hypothesis)
    partners = np.where(alignment.hypothesis >= 0, alignment.hypothesis, last)
    is_paired = (alignment.reference >= 0) & (partners >= 0)
    recording = Ragged(is_paired, words.edges).owner
    ours = _Talkers.of(alignment.reference_words, alignment.reference[is_paired], recording[is_paired])
    theirs = _Talkers.of(alignment.hypothesis_words, partners[is_paired], recording[is_paired])
    mapped, mappings = _partners(ours, theirs), [dict[str, str]() for _ in range(len(words.matches))]
    for own, name, other in zip(ours.recording, ours.names, mapped.tolist(), strict=True):
        if other >= 0:
            mappings[own][name] = theirs.names[other]
    is_wrong = np.zeros(len(alignment), bool)
    is_wrong[is_paired] = mapped[ours.number] != theirs.number
    if "times" in alignment.reference_words.rows.facts:
        _forgive_ties(alignment, recording, mappings, is_wrong)
    return _Attribution(words, mappings, is_paired, is_wrong)


def score(block: Block, options: WordOptions) -> Scored:
    # Without times to choose among equal alignments, the choice is DiarizationLM's, which is also meeteval's.
    is_untimed = "times" not in block.reference.facts and options.ties is Ties.FEWEST_SUBSTITUTIONS
    selection, paths = wer.aligned(block, options.with_ties(Ties.MEETEVAL) if is_untimed else options)
    found = _attributed(words := Aligned.of(selection, paths))
    flags = words.alignment.reference >= 0, found.is_paired, found.is_wrong
    counted = zip(*(Ragged(each, words.edges).counts(each).tolist() for each in flags), strict=True)
    counts = [
        WderCounts(said, paired, wrong, len(gaps), sum(gaps), skipped)
        for (said, paired, wrong), gaps, skipped in zip(
            counted, map(gaps_of, paths), selection.skipped_words, strict=True
        )
    ]
    return Scored(counts, found.details, selection.warnings_of_each(), words.whole()._replace(is_error=found.is_wrong))


def score_all(pairing: Pairing[Transcript], options: WordOptions, workers: Workers) -> Scoring:
    return with_normalizer_signed(score_in_blocks(Blocks(score, pairing, options), workers), pairing, options)


def _explain(pairing: Pairing[Transcript], options: WordOptions, scoring: Scoring) -> Explanation:
    from rtscore.metrics.words.causes.explaining import explain_attribution

    assert isinstance(scoring, WordScoring)
    return explain_attribution(scoring.blocks)


WDER: Metric[WordOptions, Transcript] = Metric(
    name="wder",
    label="WDER",
    summary="The share of correct or substituted words that have the wrong speaker.",
    needs=(Fact.WORDS, Fact.SPEAKERS),
    only_orders_by_time=is_free_of_time,
    options=WderOptions,
    counts=WderCounts,
    shows=("error_rate", "reference_words", "paired_words", "speaker_errors"),
    size="reference_words",
    score_all=score_all,
    check=check_alternatives,
    explains=Explains(_explain, MORE_ERRORS),
    for_ids=for_ids,
    applies_uem=True,
    reads_one_stream=True,
    topic="What was said",
    facets=EVERY_FACET,
    only_by_name=True,
)
