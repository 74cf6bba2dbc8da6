"""A recording's alignment for the page's Words view: a column for each fact of a step. Times are centiseconds."""

import numpy as np
from numpy.typing import NDArray

from rtscore.metrics.words.alignments.transcription import WordDetails
from rtscore.model.alignment import Alignment, Words
from rtscore.model.lazy import Document
from rtscore.model.table import Labels
from rtscore.model.times import SECOND, UNTIMED, Flags, Integers, Intervals
from rtscore.model.transcript import Kind
from rtscore.text.lexicon import Lexicon
from rtscore.text.normalizers import SPACE, is_unspaced

_CENTISECOND = SECOND // 100
# A partner that lies further than this outside a word's segment does not say when the word was said.
_NEAR = 2 * SECOND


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


def _or_zero(spans: Intervals) -> Intervals:
    return Intervals(*(np.where(each == UNTIMED, 0, each) for each in spans))


def _spans(words: Words, tokens: NDArray[np.integer]) -> Intervals:
    """0 where there is no token, or it has no time."""
    return _or_zero(Intervals(*(np.append(each, 0)[tokens] for each in (words.start, words.end))))


def _has_own_times(words: Words, tokens: NDArray[np.integer]) -> Flags:
    is_own = (words.rows.kind[words.row] == Kind.WORD) & (words.start != UNTIMED)
    return np.asarray(np.append(is_own, False)[tokens])


def _when_said(alignment: Alignment) -> Intervals:
    """For each reference token. One that has only a share of its segment takes the times of its partner, or without
    one a share of what lies between the partners of its neighbours."""
    ours, theirs = alignment.reference_words, alignment.hypothesis_words
    tokens, is_timed = np.arange(len(ours)), "times" in ours.rows.facts
    partner = np.full(len(ours) + 1, -1)
    partner[alignment.reference] = alignment.hypothesis
    own, heard = _spans(ours, tokens), _spans(theirs, partner[:-1])
    is_known = _has_own_times(theirs, partner[:-1])
    if is_timed:
        row, opens, closes = ours.row, ours.rows.start[ours.row], ours.rows.end[ours.row]
        is_known &= (heard.end > opens - _NEAR) & (heard.start < closes + _NEAR)
    else:
        row, opens, closes = (np.full(len(ours), each) for each in (0, theirs.start.min(), theirs.end.max()))
    first, last = np.diff(row, prepend=-1) != 0, np.diff(row, append=-1) != 0
    # Each token lies in a run of unknown ones, from `left` to `right`.
    left = np.maximum.accumulate(np.where(first | np.roll(is_known, 1), tokens, 0))
    right = np.minimum.accumulate(np.where(last | np.roll(is_known, -1), tokens, len(ours))[::-1])[::-1]
    low = np.where(first[left], opens, heard.end[left - 1])
    high = np.where(last[right], closes, np.append(heard.start, 0)[right + 1])
    each = (high - low).clip(0) // (right - left + 1)
    shared = Intervals(low + each * (tokens - left), low + each * (tokens - left + 1))
    cases = [_has_own_times(ours, tokens), is_known]
    return Intervals(*(np.select(cases, [own[at], heard[at]], shared[at]) for at in (0, 1)))


def _either(condition: Flags, chosen: Intervals, other: Intervals) -> Intervals:
    return Intervals(np.where(condition, chosen.start, other.start), np.where(condition, chosen.end, other.end))


def _times(alignment: Alignment) -> dict[str, Intervals]:
    """`time` places a step. Where the hypothesis has words' own times, `said` and `heard` are what its sides play."""
    said, heard, theirs = alignment.reference, alignment.hypothesis, alignment.hypothesis_words
    time, when_heard = _or_zero(alignment.times()), _spans(theirs, heard)
    if not (is_own := _has_own_times(theirs, heard)).any():
        return {"time": time}
    by_step = Intervals(*(np.append(each, 0)[said] for each in _when_said(alignment)))
    when_said = _either(said >= 0, by_step, when_heard)
    return {"time": time, "said": when_said, "heard": _either(is_own, when_heard, when_said)}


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
