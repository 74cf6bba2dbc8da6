"""OpenAI's English normaliser from Whisper, on whole phrases, keeping track of which words became which.

Plain text gets exactly OpenAI's tokens, so nothing is done to it before or after.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import groupby

from rapidfuzz.distance import Levenshtein

from rtscore.model.errors import InputError
from rtscore.model.transcript import CLOSE, NOTHING, OPEN, OPTIONAL, OR, STRUCTURE

# Input words [first, last) became this text.
Rewrite = tuple[int, int, str]

# These rules are all that sets whisper-normalizer 0.1.12 to 0.1.15 apart from openai/whisper at commit c0d2f62.
# Compare the two again before allowing a later release.
_ADDED_BY_THE_PACKAGE = ("cause", "dunno", "kinda", "sorta")

_FRAGMENT = re.compile(r"((?:\w[\w']*-)+)[.,;:!?]*$")
_OPENER = re.compile(r"[<\[(]")
# Square and angle brackets close each other, and are dropped before parentheses are looked for.
_TAG = re.compile(r"[<\[][^>\]]*[>\]]")
_ASIDE = re.compile(r"\([^)]+\)")
_MOST_WORD_ROWS_IN_BRACKETS = 8


@cache
def _normalizer() -> Callable[[str], str]:
    from whisper_normalizer.english import EnglishTextNormalizer

    normalizer = EnglishTextNormalizer()
    for word in _ADDED_BY_THE_PACKAGE:
        normalizer.replacers.pop(rf"\b{word}\b", None)
    as_openai: Callable[[str], str] = normalizer
    return as_openai


def normalized(text: str) -> list[str]:
    try:
        return _normalizer()(text).split()
    except (AssertionError, ValueError):
        # Python refuses to convert numbers of thousands of digits.
        raise InputError("the English normaliser cannot read a number this long. Use --normalize basic") from None


@lru_cache(maxsize=1 << 16)
def tokens_alone(word: str) -> tuple[str, ...]:
    """What a word becomes without its neighbours."""
    return tuple(normalized(word))


def without_brackets(text: str) -> str:
    """What the normaliser keeps of it."""
    return _ASIDE.sub("", _TAG.sub("", text))


def _leaves_open(text: str) -> bool:
    rest = _TAG.sub("", text)
    return "[" in rest or "<" in rest or rest.rfind("(") > rest.rfind(")")


def open_brackets(texts: list[str], runs_on: list[bool]) -> Iterator[tuple[int, int | None]]:
    """Each text that leaves a bracket open, with the later text that closes it, if any does.

    `runs_on` says which texts are words of one segment with the text before. Another opener, or a long wait, shows
    that a bracket was never closed.
    """
    for first, text in enumerate(texts):
        if not (_OPENER.search(text) and _leaves_open(text)):
            continue
        closer = None
        for last in range(first + 1, min(first + _MOST_WORD_ROWS_IN_BRACKETS, len(texts))):
            if not runs_on[last] or _OPENER.search(texts[last]):
                break
            if not _leaves_open(" ".join(texts[first : last + 1])):
                closer = last
                break
        yield first, closer


def _is_optional(word: str) -> bool:
    """An optional filler vanishes like any other, and so leaves `twenty (uh) five` one number."""
    return word[0] == OPTIONAL and bool(tokens_alone(word[1:]))


def _fragment(word: str) -> str | None:
    found = _FRAGMENT.match(word.removeprefix(OPTIONAL))
    return found[1].lower() if found else None


def markup_runs(words: list[str], markup: bool) -> Iterator[range]:
    """The parts of a phrase that are normalised apart: a mark, a fragment, optional words, or plain words."""

    def part(index: int) -> tuple[int | None, bool]:
        stands_alone = words[index] in STRUCTURE or (markup and _fragment(words[index]))
        return index if stands_alone else None, _is_optional(words[index])

    for _, group in groupby(range(len(words)), part):
        indexes = list(group)
        yield range(indexes[0], indexes[-1] + 1)


def _phrase(words: list[str], offset: int) -> Iterator[Rewrite]:
    """Where the phrase's output equals that of a word on its own, it is that word's; the rest spans what is between."""
    output = normalized(" ".join(words))
    singly = [(offset + index, token) for index, word in enumerate(words) for token in tokens_alone(word)]
    done = taken = 0
    for block in Levenshtein.editops([token for _, token in singly], output).as_matching_blocks():
        if block.b > done:
            sources = singly[taken : block.a] or singly[max(taken - 1, 0) : taken + 1][:1] or [(offset, "")]
            yield sources[0][0], sources[-1][0] + 1, " ".join(output[done : block.b])
        for index, token in singly[block.a : block.a + block.size]:
            yield index, index + 1, token
        taken, done = block.a + block.size, block.b + block.size


def _fragment_or_word(fragment: str, mark: str) -> str:
    """`st-` may be the beginning of `start`, or what the other side's `st-` has become as plain text: `saint`."""
    tokens = tokens_alone(fragment)
    if tokens == (fragment[:-1],):
        return mark + fragment
    return f"{OPEN} {mark}{fragment} {OR} {' '.join(mark + token for token in tokens) or NOTHING} {CLOSE}"


def rewrite_english(words: list[str], markup: bool) -> Iterator[Rewrite]:
    """Finished tokens. Marks, optional words and fragments interrupt a phrase, and keep their meaning."""
    for run in markup_runs(words, markup):
        word = words[run.start]
        if word in STRUCTURE:
            yield run.start, run.stop, word
        elif markup and (fragment := _fragment(word)):
            yield run.start, run.stop, _fragment_or_word(fragment, OPTIONAL if word[0] == OPTIONAL else "")
        else:
            mark = OPTIONAL if _is_optional(word) else ""
            for first, last, text in _phrase([words[each].removeprefix(OPTIONAL) for each in run], run.start):
                yield first, last, " ".join(mark + token for token in text.split())
