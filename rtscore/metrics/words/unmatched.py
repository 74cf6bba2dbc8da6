"""Counting without aligning under --language and --compounds, for the utterances in which nothing can match.

Fillers are left out and then counted as correct. That gives the alignment's counts, since one is free to skip, and of
equal alignments the one with the fewest substitutions is taken.
"""

import numpy as np

from rtscore.metrics.words.conventions import Ties
from rtscore.metrics.words.edits import Counted, Counting, count_spans
from rtscore.metrics.words.options import WordOptions
from rtscore.metrics.words.tokens.fillers import MILLIMETRES
from rtscore.metrics.words.tokens.screening import Side, Utterances, flags_at, may_have_equivalences
from rtscore.metrics.words.tokens.tokenising import encoded_in_bulk
from rtscore.model.alignment import CAPITALS, CAPITALS_SHIFT, IS_CHARACTER, IS_FRAGMENT, IS_OPTIONAL, WORD_SHIFT
from rtscore.model.times import Flags, Integers
from rtscore.model.transcript import OPTIONAL

_STYLE, _ALL_CAPITALS = (len(CAPITALS) - 1) << CAPITALS_SHIFT, CAPITALS.index("all") << CAPITALS_SHIFT


def can_be_screened(options: WordOptions) -> bool:
    needs_alignment = options.chooses_by_time or options.asks_beyond_wer or options.by_character
    return options.has_equivalences and options.alternatives is None and not needs_alignment


def _count_in_rows(codes: Utterances, is_counted: Flags) -> Integers:
    return np.diff(np.flatnonzero(is_counted).searchsorted(codes.edges))


def _doubtful_fillers(codes: Utterances, fillers: Integers, vocabulary: list[str]) -> Integers:
    """The rows in which a word that is spelt like a filler may be none (`fillers.py`)."""
    words = codes.words[fillers] >> WORD_SHIFT
    is_unit = np.isin(words, [each for each in np.unique(words).tolist() if vocabulary[each] in MILLIMETRES])
    before = codes.words[fillers[is_unit] - 1].clip(0) >> WORD_SHIFT
    is_unit[is_unit] = [not vocabulary[each].isalpha() for each in before.tolist()]
    in_capitals = codes.row_of(fillers[codes.words[fillers] & _STYLE == _ALL_CAPITALS])
    if len(in_capitals):
        in_capitals = in_capitals[_count_in_rows(codes, codes.words & _STYLE == 0)[in_capitals] > 0]
    return np.append(codes.row_of(fillers[is_unit]), in_capitals)


def _side(texts: list[str], markup: Flags, options: WordOptions) -> tuple[Side, Flags, Integers]:
    """Its words, the utterances that must be aligned whatever they face, and each one's `characters_among`."""
    code, lengths = encoded_in_bulk(options.lexicon, texts, markup.tolist())
    codes = Utterances(code, np.append(0, lengths.cumsum()))
    # The codes of marks are negative.
    special = np.flatnonzero(code & (IS_OPTIONAL | IS_FRAGMENT | np.iinfo(np.int32).min))
    is_filler = (code[special] >= 0) & (code[special] & IS_FRAGMENT == 0)
    is_filler &= options.language is not None and options.follows_jiwer
    is_left = flags_at(len(texts), codes.row_of(special[~is_filler]))
    if len(fillers := special[is_filler]):
        is_left[_doubtful_fillers(codes, fillers, options.lexicon.vocabulary)] = True
        if OPTIONAL in "".join(texts):
            is_left |= [OPTIONAL in text for text in texts]
    whole = codes._replace(words=code.clip(0) >> WORD_SHIFT)
    side = Side(whole, whole.without(fillers) if len(fillers) else whole)
    return side, is_left, _count_in_rows(codes, (code & IS_CHARACTER).astype(bool))


def count_unmatched_pairs(
    said: list[str], heard: list[str], markup: Flags, options: WordOptions, counting: Counting
) -> Counted:
    """What `count_pairs` gives."""
    size = len(said)
    ours, is_left, characters = _side(said, markup[:size], options)
    theirs, is_theirs_left, _ = _side(heard, markup[size:], options)
    is_left |= is_theirs_left
    fillers = [np.diff(side.whole.edges - side.without_fillers.edges) for side in (ours, theirs)]
    has_fillers = fillers[0] + fillers[1] > 0

    (our_words, our_edges), (their_words, their_edges) = ours.without_fillers, theirs.without_fillers
    words, their_edges = np.append(our_words, their_words), their_edges + len(our_words)
    spans = np.array([our_edges[:-1], our_edges[1:], their_edges[:-1], their_edges[1:]])
    counts = np.zeros((5, size), np.int64)
    for is_chosen, ties in ((~has_fillers, counting.ties), (has_fillers, Ties.FEWEST_SUBSTITUTIONS)):
        if len(chosen := np.flatnonzero(is_chosen & ~is_left)):
            counts[:4, chosen], is_left[chosen] = count_spans(
                words, spans.take(chosen, 1), counting._replace(ties=ties)
            )
    counts[0] += fillers[0]
    counts[4] = characters
    has_errors = counts[1:4].any(axis=0) & ~is_left
    return Counted(
        counts, is_left | may_have_equivalences((ours, theirs), options.lexicon.vocabulary[:], has_errors, options)
    )
