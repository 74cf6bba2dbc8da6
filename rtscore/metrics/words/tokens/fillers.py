"""Words that are spelt like fillers, but that their neighbours show to be none."""

from collections.abc import Sequence

import numpy as np

from rtscore.model.alignment import IS_OPTIONAL, Codes
from rtscore.model.times import Integers
from rtscore.model.transcript import Kind, Transcript
from rtscore.text.lexicon import Word

MILLIMETRES = ("mm", "мм", "مم")


def _is_word(word: Word, before: Word | None, after: Word | None) -> bool:
    """The unit of `5 mm`, or capitals among small letters, as in `the ER`."""
    if word.text in MILLIMETRES and before and before.written[-1:].isdigit():
        return True
    is_in_capitals = len(word.text) > 1 and word.written.isupper()
    return is_in_capitals and any(each and each.written.islower() for each in (before, after))


def with_only_true_fillers(code: Codes, words: Sequence[Word], row: Integers, rows: Transcript) -> Codes:
    """`row` is each token's. Neighbours share a segment, or are single words of one speaker."""
    lengths = np.array([word.tokens for word in words], np.int64)
    first = lengths.cumsum() - lengths
    row = row[first]
    are_single_words = (rows.kind[row[1:]] == Kind.WORD) & (rows.kind[row[:-1]] == Kind.WORD)
    for labels in (rows.recording, rows.speaker):
        are_single_words &= np.diff(labels.codes[row]) == 0
    follows = [False, *((np.diff(row) == 0) | are_single_words).tolist(), False]
    code = code.copy()
    for at, word in enumerate(words):
        if word.is_filler and _is_word(
            word, words[at - 1] if follows[at] else None, words[at + 1] if follows[at + 1] else None
        ):
            code[first[at] : first[at] + word.tokens] &= ~IS_OPTIONAL
    return code
