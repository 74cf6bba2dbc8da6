"""cpWER where each speaker has one short plain text, as in mixtures of sentences. It is counted without aligning."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from rtscore.metrics.scoring import Scoring, Workers
from rtscore.metrics.words.aligning.mapping import best_mapping, may_have_equals
from rtscore.metrics.words.alignments.assembly import has_word_facts
from rtscore.metrics.words.alignments.deferred import Deferred
from rtscore.metrics.words.blocks import Blocks, ScoreBlock, WordScoring, score_in_blocks
from rtscore.metrics.words.counts import WordCounts, counts_of
from rtscore.metrics.words.declaration import align_each, with_findings
from rtscore.metrics.words.edits import Counting, edits_between, least_cost
from rtscore.metrics.words.options import WordOptions
from rtscore.metrics.words.tokens.tokenising import COSTS, prepare, prepared_text
from rtscore.model.arrays import run_starts
from rtscore.model.counts import Counts
from rtscore.model.labels import Labels
from rtscore.model.pairing import Pairing
from rtscore.model.result import Score
from rtscore.model.runs import Spans
from rtscore.model.times import UNTIMED
from rtscore.model.transcript import Kind, Transcript
from rtscore.text.tags import TAG

# The most characters that a side may have.
_SHORT = 4000


class _Said(NamedTuple):
    """One speaker's prepared text."""

    text: str
    start: int = UNTIMED
    markup: bool = False
    unheeded_markup: int = 0


def _streams(speakers: Sequence[_Said], options: WordOptions) -> list[list[str]] | None:
    """Their words, in the order of `Tokens.speakers`, which decides ties. None unless all are short and plain."""
    streams, size = [], 0
    for row, (text, start, markup, _) in enumerate(speakers):
        if (size := size + len(text)) > _SHORT or (words := options.lexicon.plain_words(text, markup)) is None:
            return None
        if words:
            streams.append((start, row if options.file_order else 0, words))
    return [words for _, _, words in sorted(streams)]


def _count(reference: Sequence[_Said], hypothesis: Sequence[_Said], options: WordOptions) -> WordCounts | None:
    ours, theirs = _streams(reference, options), _streams(hypothesis, options)
    if ours is None or theirs is None:
        return None
    counting, skip = Counting.of(options, is_untimed_wer=False), COSTS[options.costs].skip
    said, heard = list(map(len, ours)), list(map(len, theirs))
    saved = [skip * (len(one) + len(other)) - least_cost(one, other, counting) for one in ours for other in theirs]
    savings = np.array(saved, np.int64).reshape(len(ours), len(theirs))
    mapping = best_mapping(savings, said, heard, options)
    is_timed = mapping and UNTIMED not in (reference[0].start, hypothesis[0].start)
    if is_timed and may_have_equals(mapping, savings):
        # Shared time chooses among them, and only the alignment knows it.
        return None
    correct = substitutions = right_speakers = 0
    for row, column in mapping.items():
        if (edits := edits_between(ours[row], theirs[column], counting)) is None:
            return None
        correct, substitutions = correct + edits[0], substitutions + edits[1]
        right_speakers += ours[row] == theirs[column]
    steps = correct, substitutions, sum(said) - correct - substitutions, sum(heard) - correct - substitutions
    # Each speaker is an utterance. As in `assembly.py`, one untimed text also answers for words that are given to none.
    is_one_text = len(reference) == 1 and reference[0].start == UNTIMED
    utterances = (1, int(any(steps[1:]))) if is_one_text else (len(ours), len(ours) - right_speakers)
    written, given = "".join([each.text for each in reference]), "".join([each.text for each in hypothesis])
    characters = 0 if written.isascii() else options.lexicon.characters_among(list(chain(*ours)))
    of_text = characters, written.count(TAG), given.count(TAG), sum([each.unheeded_markup for each in hypothesis])
    return counts_of(utterances + steps + of_text, (len(ours), len(theirs)))


def _has_texts_apart(options: WordOptions) -> bool:
    """Rules cut a hypothesis where the whole reference shows them to, and counted spaces take part in the mapping."""
    return options.needs_only_edits and not (options.rewrites or options.count_spaces)


def count_speakers(said: Sequence[str], heard: Sequence[str], options: WordOptions) -> Counts | None:
    """From each speaker's text, which has no markup and no times. None if they need an alignment."""
    if not _has_texts_apart(options):
        return None
    reference = [_Said(prepared_text(text, "reference", options) or "") for text in said]
    return _count(reference, [_Said(prepared_text(text, "hypothesis", options) or "") for text in heard], options)


def _of_each_recording(rows: Transcript, spans: Spans, role: str, options: WordOptions) -> Iterator[list[_Said] | None]:
    """None where a speaker has several segments."""
    # Without times and names, rows are prepared in the order in which they stand.
    untimed, nameless = np.full(len(rows), UNTIMED), Labels.constant("", len(rows))
    apart = rows.changed(start=untimed, end=untimed, speaker=nameless, recording=nameless)
    prepared, markup = prepare(apart, apart, role, False, options), rows.markup & options.has_fragments
    columns = prepared.of_each_row(), rows.start.tolist(), markup.tolist(), prepared.unheeded_markup.tolist()
    said, speakers = list(map(_Said, *columns)), rows.speaker.codes.tolist()
    return (said[span] if len(set(speakers[span])) == len(said[span]) else None for span in spans.slices())


def _count_each(pairing: Pairing[Transcript], options: WordOptions) -> list[WordCounts | None]:
    ours = _of_each_recording(pairing.reference, pairing.columns.reference, "reference", options)
    theirs = _of_each_recording(pairing.hypothesis, pairing.columns.hypothesis, "hypothesis", options)
    sides = zip(ours, theirs, strict=True)
    return [_count(said, heard, options) if said and heard is not None else None for said, heard in sides]


def _may_have_some(pairing: Pairing[Transcript], options: WordOptions) -> bool:
    """Whether this is worth trying: most recordings have no more segments than speakers."""
    reference, hypothesis = pairing.reference, pairing.hypothesis
    if pairing.uem is not None or len(pairing.matches) == 1 or not _has_texts_apart(options):
        return False
    if not (reference.kinds | hypothesis.kinds) <= {Kind.SEGMENT} or has_word_facts(hypothesis):
        return False
    speakers = np.sort(reference.recording.codes.astype(np.int64) << 32 | reference.speaker.codes)
    return len(reference) < 2 * len(run_starts(speakers))


def score_short_speakers(
    score_block: ScoreBlock, pairing: Pairing[Transcript], options: WordOptions, workers: Workers
) -> Scoring:
    """Recordings that are not of this kind are aligned."""
    if workers.will_explain or not _may_have_some(pairing, options):
        return align_each(score_block, pairing, options, workers)
    blocks = Blocks(score_block, pairing, options)
    scores = {
        index: Score(counts, Deferred(blocks, index))
        for index, counts in enumerate(_count_each(pairing, options))
        if counts is not None
    }
    warnings: tuple[str, ...] = ()
    if left := [index for index in range(len(pairing.matches)) if index not in scores]:
        others = replace(pairing, matches=[pairing.matches[index] for index in left])
        aligned = score_in_blocks(Blocks(score_block, others, options), workers)
        scores, warnings = scores | dict(zip(left, aligned.scores, strict=True)), aligned.warnings
    in_order = [scores[index] for index in range(len(scores))]
    total = type(in_order[0].counts).pool(each.counts for each in in_order)
    return with_findings(WordScoring(total, in_order, warnings, blocks=blocks), pairing, options)
