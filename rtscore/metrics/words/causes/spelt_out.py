"""A long number, an address or a spelt name has many words on one side only, and so looks like a passage."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from rtscore.metrics.words.causes.passages import PASSAGE
from rtscore.metrics.words.causes.sparing import runs_of_errors
from rtscore.metrics.words.causes.symbols import NAMES
from rtscore.metrics.words.causes.written import Written, has_digit
from rtscore.model.times import Flags, Integers
from rtscore.text.languages import LANGUAGES

# As in `nine hundred thousand`.
_MOST_WORDS_TO_A_DIGIT = 3
_MARK = re.compile(r"\w[./@_]\w")
_NAMES_OF_MARKS = {"double", "u"}.union(*(NAMES[each].split("|") for each in "./:_-@"))


def _words_by_run(words: Written, run: Integers, is_wanted: Flags, excused: Integers) -> defaultdict[int, list[str]]:
    """The wrong ones in the wanted runs, but for those that the other side has in another spelling."""
    steps, found = words.side.step[words.first], defaultdict(list)
    rows = np.flatnonzero(words.is_wrong & is_wanted[run[steps]])
    rows = rows[~np.isin(steps[rows], excused)]
    for own, text in zip(run[steps[rows]].tolist(), words.text.take(rows).tolist(), strict=True):
        found[own].append(text.lower())
    return found


def _number_words(spoken: Sequence[str], code: str) -> list[int]:
    """The value of each word that is part of a number, or -1.

    A point or an article counts only before a number, and digits only after a point or one by one.
    """
    from rtscore.text.amounts import listed, spelt
    from rtscore.text.counting_words import number_spelt

    language = LANGUAGES[code]
    words, points = ["".join(spelt(code, [each])) for each in spoken], listed(code, f"{language.point}|{language.dot}")

    def value(before: str, word: str) -> int | None:
        if has_digit(word):
            return 0 if before in points or len(word) == 1 else None
        # Arabic writes its `and` as part of the next word.
        stems = (word.removeprefix(each) for each in ("", *sorted(listed(code, language.and_or))))
        return next((each for stem in stems if (each := number_spelt(code, stem) if stem else -1) is not None), None)

    values = list(map(value, ["", *words], words))
    leading = (word for word, after in zip(words, values[1:], strict=False) if after is not None)
    return [each for each in values if each is not None] + [
        -1 for each in leading if each in {*points, language.article}
    ]


def _leave_no_passage(count: int, words: Sequence[str]) -> bool:
    """Whether too few words are left without so many of them."""
    return len(words) - count < min(PASSAGE, count)


def _say_a_number(spoken: Sequence[str], written: Sequence[str], languages: Iterable[str]) -> bool:
    digits = sum(map(str.isdigit, "".join(written)))
    if not 0 < (most := _MOST_WORDS_TO_A_DIGIT * digits) > len(spoken) - PASSAGE:
        return False
    for numbers in (_number_words(spoken, code) for code in languages):
        is_digit_by_digit = all(0 <= each <= 9 for each in numbers)
        if len(numbers) <= (digits + PASSAGE - 1 if is_digit_by_digit else most) and _leave_no_passage(
            len(numbers), spoken
        ):
            return True
    return False


def _spell_a_word(spoken: Sequence[str], written: Sequence[str], languages: Iterable[str]) -> bool:
    """An address piece by piece, or any word letter by letter."""
    if not any(map(str.isalpha, text := " ".join(written))):
        return False
    if _MARK.search(text):
        pieces = sum(word in text or word in _NAMES_OF_MARKS for word in spoken)
        pieces += max(len(_number_words(spoken, code)) for code in languages) if has_digit(text) else 0
    else:
        pieces = sum(len(word) == 1 and word in text for word in spoken)
    return pieces <= len(text) and _leave_no_passage(pieces, spoken)


def spelt_out(
    sides: tuple[Written, Written],
    place: Integers,
    is_passage: Flags,
    excused: Sequence[Integers],
    languages: list[str],
) -> Flags:
    """Those of the steps in passages. `excused` has each side's steps in numbers that were found on the other."""
    # Letters that are right by chance do not part a run.
    is_wrong = np.zeros(len(place), bool)
    for side in sides:
        is_wrong[side.steps_of(side.is_wrong)] = True
    run = runs_of_errors(is_wrong, place)
    is_wanted = np.bincount(run, is_passage) > 0
    ours, theirs = (_words_by_run(side, run, is_wanted, own) for side, own in zip(sides, excused, strict=True))
    found = np.zeros_like(is_wanted)
    for each in ours.keys() & theirs.keys():
        written, spoken = sorted((ours[each], theirs[each]), key=len)
        found[each] = _spell_a_word(spoken, written, languages) or _say_a_number(spoken, written, languages)
    return np.asarray(is_passage & found[run])
