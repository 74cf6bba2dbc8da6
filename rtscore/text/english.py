"""Whisper's English normaliser, on whole phrases, keeping track of which words became which."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import groupby

from rapidfuzz.distance import Indel

from rtscore.model.transcript import OPTIONAL, STRUCTURE

# Input words [first, last) became this text.
Rewrite = tuple[int, int, str]


@cache
def _normalizer() -> Callable[[str], str]:
    from whisper_normalizer.english import EnglishTextNormalizer

    normalizer: Callable[[str], str] = EnglishTextNormalizer()
    return normalizer


def _normalized(text: str) -> list[str]:
    # The library expands contractions only at a plain apostrophe.
    return _normalizer()(text.replace("’", "'")).split()


@cache
def _alone(word: str) -> list[str]:
    return _normalized(word)


def _phrase(words: list[str], offset: int) -> Iterator[Rewrite]:
    """Where the phrase's output equals that of a word on its own, it is that word's; the rest spans what is between."""
    output = _normalized(" ".join(words))
    singly = [(offset + index, token) for index, word in enumerate(words) for token in _alone(word)]
    done = taken = 0
    for block in Indel.editops([token for _, token in singly], output).as_matching_blocks():
        if block.b > done:
            sources = singly[taken : block.a] or singly[max(taken - 1, 0) : taken + 1][:1] or [(offset, "")]
            yield sources[0][0], sources[-1][0] + 1, " ".join(output[done : block.b])
        for index, token in singly[block.a : block.a + block.size]:
            yield index, index + 1, token
        taken, done = block.a + block.size, block.b + block.size


def rewrite_english(words: list[str], markup: bool) -> Iterator[Rewrite]:
    """Marks, optional words and fragments interrupt a phrase, and keep their meaning."""

    def is_special(numbered: tuple[int, str]) -> bool:
        word = numbered[1]
        return word in STRUCTURE or word[0] == OPTIONAL or (markup and len(word) > 1 and word[-1] == "-")

    for special, group in groupby(enumerate(words), is_special):
        run = list(group)
        if not special:
            yield from _phrase([word for _, word in run], run[0][0])
            continue
        for index, word in run:
            plain = word[0] == OPTIONAL and word[-1] != "-"
            yield (index, index + 1, " ".join(OPTIONAL + token for token in _alone(word[1:])) if plain else word)
