"""A long number or an address has many words on one side and few on the other, and so looks like a passage."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np

from rtscore.metrics.words.causes.passages import PASSAGE
from rtscore.metrics.words.causes.spelling import runs_of_errors
from rtscore.metrics.words.causes.written import Written, has_digit
from rtscore.model.times import Flags, Integers
from rtscore.text.languages import LANGUAGES

# As in `nine hundred thousand`.
_MOST_WORDS_TO_A_DIGIT = 3
_MARK = re.compile(r"\w[./@_]\w")
_NAMES_OF_MARKS = {"slash", "colon", "at", "underscore", "dash", "hyphen", "double", "u"}.union(
    *(each.dot.lower().split("|") for each in LANGUAGES.values())
)


def _words_by_run(words: Written, run: Integers, is_wanted: Flags, excused: Integers) -> defaultdict[int, list[str]]:
    """The wrong ones in the wanted runs, but for those that the other side has in another spelling."""
    steps, found = words.side.step[words.first], defaultdict(list)
    rows = np.flatnonzero(words.is_wrong & is_wanted[run[steps]])
    rows = rows[~np.isin(steps[rows], excused)]
    for own, text in zip(run[steps[rows]].tolist(), words.text.take(rows).tolist(), strict=True):
        found[own].append(text.lower())
    return found


def _number_words(spoken: Sequence[str], code: str) -> int:
    """A point or an article counts only before a number, and digits only after a point or one by one."""
    from rtscore.text.amounts import listed, spelt
    from rtscore.text.counting_words import number_spelt

    language = LANGUAGES[code]
    words, points = ["".join(spelt(code, [each])) for each in spoken], listed(code, f"{language.point}|{language.dot}")

    def is_number(before: str, word: str) -> bool:
        if has_digit(word):
            return before in points or len(word) == 1
        # Arabic writes its `and` as part of the next word.
        stems = {word.removeprefix(each) for each in ("", *listed(code, language.and_or))}
        return any(not stem or number_spelt(code, stem) is not None for stem in stems)

    are_numbers = list(map(is_number, ["", *words], words))
    leading = (word in points or word == language.article for word in compress(words, are_numbers[1:]))
    return sum(are_numbers) + sum(leading)


def _leave_no_passage(count: int, words: Sequence[str]) -> bool:
    """Whether too few words are left without so many of them."""
    return len(words) - count < min(PASSAGE, count)


def _say_a_number(spoken: Sequence[str], written: Sequence[str], languages: Iterable[str]) -> bool:
    most = _MOST_WORDS_TO_A_DIGIT * sum(map(str.isdigit, "".join(written)))
    counts = (_number_words(spoken, code) for code in languages)
    return 0 < most > len(spoken) - PASSAGE and any(each <= most and _leave_no_passage(each, spoken) for each in counts)


def _say_an_address(spoken: Sequence[str], written: Sequence[str]) -> bool:
    if not _MARK.search(address := " ".join(written)) or not any(map(str.isalpha, address)):
        return False
    pieces = [word for word in spoken if word in address or word in _NAMES_OF_MARKS]
    return len(pieces) <= len(address) and _leave_no_passage(len(pieces), spoken)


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
        found[each] = _say_an_address(spoken, written) or _say_a_number(spoken, written, languages)
    return np.asarray(is_passage & found[run])
