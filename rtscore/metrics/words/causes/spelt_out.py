"""A long number that is misheard. Its words stand against one word in digits, and so look like a passage."""

from collections.abc import Sequence

import numpy as np

from rtscore.metrics.words.causes.passages import PASSAGE
from rtscore.metrics.words.causes.written import Written
from rtscore.model.times import Flags, Integers
from rtscore.text.languages import LANGUAGES

# As in `nine hundred thousand`.
_MOST_WORDS_TO_A_DIGIT = 3


def _wrong_words(words: Written, run: Integers, is_wanted: Flags) -> tuple[Integers, list[str]]:
    """The run and the text of those in the wanted runs."""
    own = run[words.side.step[words.first]]
    rows = np.flatnonzero(words.is_wrong & is_wanted[own])
    return own[rows], words.text.take(rows).tolist()


def _is_number_word(text: str, language: str) -> bool:
    from rtscore.text.amounts import listed, spelt
    from rtscore.text.counting_words import number_spelt

    (word,) = spelt(language, [text.lower()]) or ("",)
    # Arabic writes its `and` as part of the next word.
    stems = {word.removeprefix(each) for each in ("", *listed(language, LANGUAGES[language].and_or))}
    return any(not stem or number_spelt(language, stem) is not None for stem in stems)


def _only_numbers(
    in_digits: Written, in_words: Written, run: Integers, is_wanted: Flags, languages: Sequence[str]
) -> Flags:
    """By run: whether too little is left for a passage, without the words that the digits would take to say."""
    runs, texts = _wrong_words(in_digits, run, is_wanted)
    digits = np.bincount(runs, [sum(map(str.isdigit, text)) for text in texts], len(is_wanted))
    if not digits.any():
        return np.zeros_like(is_wanted)
    runs, texts = _wrong_words(in_words, run, digits > 0)
    words, found = np.bincount(runs, minlength=len(is_wanted)), np.zeros_like(is_wanted)
    # The others are too long to be numbers in any language.
    is_open = (words > 0) & (words < _MOST_WORDS_TO_A_DIGIT * digits + PASSAGE)
    for language in languages:
        if not (rows := np.flatnonzero((is_open & ~found)[runs]).tolist()):
            break
        numbers = np.bincount(runs[rows], [_is_number_word(texts[row], language) for row in rows], len(is_wanted))
        others = words - numbers
        found |= (others < PASSAGE) & (others < numbers) & (numbers <= _MOST_WORDS_TO_A_DIGIT * digits)
    return found


def misheard_numbers(
    sides: tuple[Written, Written], run: Integers, is_passage: Flags, languages: Sequence[str]
) -> Flags:
    """Those of the steps in passages, in any of the languages. `run` numbers each run of errors."""
    is_wanted = np.bincount(run, is_passage) > 0
    one, other = (_only_numbers(ours, theirs, run, is_wanted, languages) for ours, theirs in (sides, sides[::-1]))
    return np.asarray(is_passage & (one | other)[run])
