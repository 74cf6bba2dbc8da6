"""The time constraint: which words are close enough to pair."""

import math
from typing import TypeGuard

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import LCSseq

from rtscore.metrics.words.aligning.selection import Selection
from rtscore.metrics.words.counts import WordCounts
from rtscore.metrics.words.options import WordOptions
from rtscore.metrics.words.tokens.tokenising import Tokens, shares
from rtscore.model.alignment import WORD_SHIFT
from rtscore.model.times import SECOND, Flags, Floats, Integers, Intervals, microseconds


def _constrained(side: Tokens, start: NDArray[np.number], end: NDArray[np.number]) -> Tokens:
    is_word = side.words.code >= 0
    return side.with_fields(start=np.where(is_word, start, np.inf), end=np.where(is_word, end, -np.inf))


def _constrains(collar: float | None, selection: Selection) -> TypeGuard[float]:
    return collar not in (None, math.inf) and all("times" in side.words.rows.facts for side in selection.sides)


def within_collar(selection: Selection, collar: float | None) -> Selection:
    """Words pair when their intervals lie within the collar. A word without times of its own has its segment's."""
    reference, hypothesis = selection.reference, selection.hypothesis
    if not _constrains(collar, selection):
        return selection
    margin = microseconds(collar)
    spans = Intervals(hypothesis.segment_start - margin, hypothesis.segment_end + margin)
    reference, hypothesis = within_spans(reference, hypothesis, spans)
    return selection._replace(reference=reference, hypothesis=hypothesis)


def within_spans(reference: Tokens, hypothesis: Tokens, spans: Intervals) -> tuple[Tokens, Tokens]:
    """Each hypothesis word pairs with the reference words whose intervals touch its span."""
    ours, theirs = (reference.origins[side.recording] for side in (reference, hypothesis))
    return (
        _constrained(reference, reference.segment_start - ours, reference.segment_end - ours),
        # Nodes hold open intervals, and the extra half microsecond closes them.
        _constrained(hypothesis, spans.start - theirs - 0.5, spans.end - theirs + 0.5),
    )


def _by_characters(side: Tokens, origins: Integers) -> tuple[Floats, Floats]:
    words, word = side.words, (side.words.code >> WORD_SHIFT).clip(0)
    letters = np.bincount(word).astype(np.float64)
    present = np.flatnonzero(letters) if words.vocabulary else word[:0]
    letters[present] = [len(words.vocabulary[each]) for each in present.tolist()]
    lengths, duration, origin = letters[word], side.segment_end - side.segment_start, origins[side.recording]
    start, end = (side.segment_start - origin + duration * share for share in shares(words.code, side.piece, lengths))
    return np.asarray(start, np.float64), np.asarray(end, np.float64)


def as_meeteval(selection: Selection, collar: float | None) -> Selection:
    """Words share their segment's time by length in characters.

    A hypothesis word's midpoint must then lie less than the collar from the reference word's interval.
    """
    reference, hypothesis = selection.reference, selection.hypothesis
    if not _constrains(collar, selection):
        return selection
    middle, margin = np.mean(_by_characters(hypothesis, reference.origins), axis=0), collar * SECOND
    # Both are rounded alike, so that a word exactly a collar away stays out.
    return selection._replace(
        reference=_constrained(reference, *np.round(_by_characters(reference, reference.origins), 3)),
        hypothesis=_constrained(hypothesis, *np.round([middle - margin, middle + margin], 3)),
    )


def is_mostly_wrong(counts: WordCounts) -> Flags:
    """The counts may be arrays, of many recordings."""
    heard = counts.reference_words - counts.deletions + counts.insertions
    return np.asarray(2 * (counts.correct + counts.speaker_errors) <= np.minimum(counts.reference_words, heard))


def clock_warnings(selection: Selection, counts: WordCounts, options: WordOptions) -> dict[int, str]:
    """For the recordings whose words are largely right and only their times are not. The counts are arrays."""
    constrained = options.collar is not None or selection.reference_group is not None
    if not (constrained and all("times" in side.words.rows.facts for side in selection.sides)):
        return {}
    suspects = np.flatnonzero(is_mostly_wrong(counts)).tolist()
    return {each: warning for each in suspects if (warning := _clock_warning(selection.sides, each, options))}


def _clock_warning(sides: tuple[Tokens, Tokens], recording: int, options: WordOptions) -> str | None:
    ours, theirs = (side.in_time_order[recording][:20_000] for side in sides)
    words = (side.nodes["word"][tokens].tolist() for side, tokens in zip(sides, (ours, theirs), strict=True))
    lags = [
        sides[1].anchor[theirs[block.b : block.b + block.size]] - sides[0].anchor[ours[block.a : block.a + block.size]]
        for block in LCSseq.editops(*words).as_matching_blocks()
    ]
    lag = np.concatenate(lags) / SECOND
    if len(lag) < max(0.4 * len(ours), 2) or abs(median := float(np.median(lag))) < max(options.collar or 0, 1):
        return None
    return (
        f"{sides[0].words.rows.recording.names[recording]}: the two sides seem to be on different clocks, with the "
        f"hypothesis about {abs(median):.1f} s {'late' if median > 0 else 'early'}. Correct the times, or use plain wer"
    )
