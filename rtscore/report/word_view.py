"""A recording's alignment for the page's Words view: a column for each fact of a step. Times are centiseconds."""

import numpy as np
from numpy.typing import NDArray

from rtscore.metrics.words.alignments.transcription import WordDetails
from rtscore.metrics.words.alignments.when_said import either, has_own_times, or_zero, spans_of, when_said_by_step
from rtscore.model.alignment import Alignment, Words
from rtscore.model.lazy import Document
from rtscore.model.table import Labels
from rtscore.model.times import SECOND, Flags, Integers, Intervals
from rtscore.text.lexicon import Lexicon
from rtscore.text.normalizers import SPACE, is_unspaced

_CENTISECOND = SECOND // 100


def centiseconds(times: Integers) -> Integers:
    return (times + _CENTISECOND // 2) // _CENTISECOND


def _continues_word(words: Words, lexicon: Lexicon) -> Flags:
    """For tokens that are characters, whether each was written in one word with the last. Then one more, for -1."""
    lengths = [word.tokens for word in lexicon.whole_words(*words.source)]
    is_letter = words.code >= 0
    is_letter[is_letter] = [not (text == SPACE or is_unspaced(text)) for text in words.texts(np.flatnonzero(is_letter))]
    continues = np.zeros(len(words) + 1, bool)
    continues[1:-1] = (np.diff(np.arange(len(lengths)).repeat(lengths)) == 0) & is_letter[1:] & is_letter[:-1]
    return continues


def _times(alignment: Alignment) -> dict[str, Intervals]:
    """`time` places a step. Where the hypothesis has words' own times, `said` and `heard` are what its sides play."""
    said, heard, theirs = alignment.reference, alignment.hypothesis, alignment.hypothesis_words
    time, when_heard = or_zero(alignment.times()), spans_of(theirs, heard)
    if not (is_own := has_own_times(theirs, heard)).any():
        return {"time": time}
    when_said = either(said >= 0, when_said_by_step(alignment), when_heard)
    return {"time": time, "said": when_said, "heard": either(is_own, when_heard, when_said)}


def _compact(spans: Intervals) -> tuple[list[int], list[int]]:
    """How long after the last each begins, and its length."""
    start, end = map(centiseconds, spans)
    return np.diff(start, prepend=0).tolist(), (end - start).tolist()


def _texts(words: Words, tokens: NDArray[np.integer]) -> list[str]:
    texts = np.full(len(tokens), "", object)
    texts[tokens >= 0] = words.texts(tokens[tokens >= 0])
    return list(texts.tolist())


def _speakers(words: Words, tokens: NDArray[np.integer]) -> Labels:
    return Labels.of([words.rows.speaker[row] if row >= 0 else "" for row in np.append(words.row, -1)[tokens].tolist()])


def words_view(details: WordDetails) -> Document:
    alignment = details.alignment
    vocabulary = Labels.of(["", *(text for side in alignment.sides() for text in _texts(*side))])
    ours, theirs = vocabulary.codes[1:].reshape(2, -1)
    speakers = _speakers(alignment.reference_words, alignment.owning_token)
    voices = _speakers(alignment.hypothesis_words, alignment.hypothesis)
    # Three places for each reference token: before it, at it and after it.
    place = 3 * alignment.owning_token + 1 + np.sign(np.arange(len(alignment)) - alignment.owner)
    view = {
        "timed": ["times" in words.rows.facts for words, _ in alignment.sides()],
        "vocabulary": vocabulary.names,
        "speakers": speakers.names,
        "voices": voices.names,
        "operation": alignment.operation.tolist(),
        "reference": ours.tolist(),
        # -1: the same word as the reference's.
        "hypothesis": np.where(ours == theirs, -1, theirs).tolist(),
        "speaker": speakers.codes.tolist(),
        "voice": voices.codes.tolist(),
        "place": np.diff(place, prepend=0).tolist(),
        **{name: _compact(spans) for name, spans in _times(alignment).items()},
    }
    if details.options.by_character:
        lexicon, sides = details.options.lexicon, alignment.sides()
        view["continues"] = [_continues_word(words, lexicon)[tokens].astype(int).tolist() for words, tokens in sides]
    return view
