"""What the word metrics find over all recordings together."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from rtscore.align.ragged import Ragged, edges_by
from rtscore.metrics.words.alignments.assembly import has_word_facts
from rtscore.metrics.words.alignments.beyond.severity import severe_errors
from rtscore.metrics.words.alignments.transcription import Transcription, WordDetails
from rtscore.metrics.words.blocks import Blocks, WordScoring
from rtscore.metrics.words.counts import UtteranceCounts, WordCounts
from rtscore.metrics.words.options import WordOptions
from rtscore.model.counts import Counts
from rtscore.model.facets import OVERLAP
from rtscore.model.lazy import Document
from rtscore.model.pairing import Match, Pairing
from rtscore.model.result import Details, Score
from rtscore.model.transcript import Transcript

_LISTED = 50
SPELLING_ERRORS = "spelling_errors"
Terms = TypeVar("Terms", bound=Counts)


def _details(scores: Sequence[Score], index: int) -> WordDetails:
    details = scores[index].details
    assert isinstance(details, WordDetails)
    return details


def common_errors(recordings: Iterable[WordDetails]) -> dict[str, list[Document]]:
    counted = Counter(mistake for details in recordings for mistake in details.mistakes())
    lists: dict[str, list[Document]] = {"substitutions": [], "deletions": [], "insertions": []}
    for (ours, theirs), count in sorted(
        counted.items(), key=lambda item: (-item[1], item[0][0] or "", item[0][1] or "")
    ):
        kind = lists["insertions" if ours is None else "deletions" if theirs is None else "substitutions"]
        if len(kind) < _LISTED:
            kind.append({"reference": ours, "hypothesis": theirs, "count": count})
    return lists


def _pooled(splits: Iterable[Mapping[tuple[str, ...], Counts]]) -> Document:
    parts: dict[int, list[Counts]] = {}
    for split in splits:
        for (talkers,), counts in split.items():
            parts.setdefault(int(talkers), []).append(counts)
    return {str(talkers): type(each[0]).pool(each).as_dict() for talkers, each in sorted(parts.items())}


def by_overlap(recordings: Iterable[WordDetails]) -> Document:
    return _pooled(details.split([OVERLAP]) for details in recordings)


def _common_errors_in(blocks: Blocks) -> Document:
    return common_errors(whole.words for whole, _ in blocks.wholes())


def _by_overlap_in(blocks: Blocks) -> Document:
    """Any division of the steps will do, but the measures beyond WER are made for one recording at a time."""
    if not (blocks.options.asks_beyond_wer or has_word_facts(blocks.pairing.hypothesis)):
        return by_overlap(whole.words for whole, _ in blocks.wholes())
    splits: dict[int, dict[tuple[str, ...], Counts]] = {}
    for whole, matches in blocks.wholes():
        edges = edges_by(whole.recording, len(matches))
        for index, first, talkers in zip(matches, edges[:-1], Ragged(whole.words.talkers(), edges), strict=True):
            words: Details | None = whole.words
            if blocks.options.asks_beyond_wer:
                words, first = blocks.score(index).details, 0
            assert isinstance(words, Transcription)
            splits[index] = {
                (str(each),): words.count(first + np.flatnonzero(talkers == each)) for each in set(talkers.tolist())
            }
    return _pooled(splits[index] for index in sorted(splits))


def _severe_errors(scores: Sequence[Score], matches: Sequence[Match], options: WordOptions) -> list[Document]:
    assert options.severity is not None
    found = [
        {"recording": match.recording} | error
        for index, match in enumerate(matches)
        if scores[index].counts.value("severe_errors")
        for error in severe_errors(_details(scores, index).alignment, options.severity, options)
    ]
    return sorted(found, key=lambda error: -error["weight"])


def _spelling_errors(scoring: WordScoring) -> Document:
    from rtscore.metrics.words.causes.explaining import spelling_errors

    return spelling_errors(scoring)


def _regained(terms: Terms | None, errors: Counter[str]) -> Terms | None:
    if terms is None:
        return None
    return type(terms)(
        **{name: count + errors[f"lost_{name}"] for name, count in vars(terms).items() if isinstance(count, int)}
    )


def without_spelling_errors(total: Counts, counted: Document) -> WordCounts:
    """Of the groups of counts, only those stay that follow from what is `counted` or that spelling does not move."""
    assert isinstance(total, WordCounts)
    errors = Counter(counted)
    edits = WordCounts.of_steps(
        total.correct + errors["substitutions"] + errors["deletions"],
        total.substitutions - errors["substitutions"],
        total.deletions - errors["deletions"],
        total.insertions - errors["insertions"],
        total.speaker_errors,
    )
    said = total.utterance_counts
    return replace(
        edits,
        utterance_counts=said and UtteranceCounts(said.utterances, said.wrong_utterances - errors["wrong_utterances"]),
        keyword_counts=_regained(total.keyword_counts, errors),
        entity_counts=_regained(total.entity_counts, errors),
        number_counts=_regained(total.number_counts, errors),
        speaker_counts=total.speaker_counts,
        latency_counts=total.latency_counts,
        punctuation_counts=total.punctuation_counts,
        capital_counts=total.capital_counts,
    )


def summaries(scoring: WordScoring, pairing: Pairing[Transcript], options: WordOptions) -> dict[str, object]:
    """Each is a function, which is called if anyone asks."""
    total, scores = scoring.total, scoring.scores
    assert isinstance(total, WordCounts)
    readers = {
        "common_errors": partial(_common_errors_in, scoring.blocks),
        "by_overlap": partial(_by_overlap_in, scoring.blocks),
        **scoring.overall,
    }
    found = {"common_errors": readers["common_errors"]}
    if options.language is None:
        found[SPELLING_ERRORS] = partial(_spelling_errors, scoring)
    if {"times", "speakers"} <= pairing.reference.facts:
        found["by_overlap"] = readers["by_overlap"]
    if options.severity is not None:
        found["severe_errors"] = partial(_severe_errors, scores, pairing.matches, options)
    if (confidences := total.confidence_counts) is not None and len(confidences.judged):
        found["abstention"] = confidences.abstention
        if not confidences.improper_confidences:
            found["reliability"] = confidences.reliability
    return found
