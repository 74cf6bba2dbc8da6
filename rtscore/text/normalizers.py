"""Normalisers of one written token. Each gives its words, with the text from which each was made."""

import re
import string
import unicodedata
from collections.abc import Callable

Normalizer = Callable[[str], list[tuple[str, str]]]

_APOSTROPHES = str.maketrans(dict.fromkeys("’‘ʼ`´＇", "'") | dict.fromkeys("‐‑", "-"))
# Direction marks, soft hyphens and zero-width spaces. Joiners stay: they spell Persian and Indic words.
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\u061c]")
_SENTENCE_PUNCTUATION = (
    '!?;"()…“”„‚«»‹›¿¡–—―'
    "。，、！？；：．「」『』（）《》〈〉【】"  # CJK
    "،؛؟۔"  # Arabic
    "।॥"  # Indic
    "։።፣፤፧။၊។៕"  # Armenian, Ethiopic, Burmese, Khmer
)
# Points, commas and colons are kept between digits (1.5, 1,000, 4:05), and a lone point inside a word (zagg.com).
_WORD = re.compile(rf"(?:(?<!\S)\.(?=\d))?(?:(?!--)[^\s.,:{_SENTENCE_PUNCTUATION}]|(?<=\d)[,:](?=\d)|(?<=\w)\.(?=\w))+")
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_LATIN_RUN_OR_CHARACTER = re.compile("[!-~\u00a1-\u024f\u0300-\u036f\u1e00-\u1eff]+|.")


def _fold(text: str) -> str:
    return unicodedata.normalize("NFC", text.casefold())


def _basic(token: str) -> list[tuple[str, str]]:
    token = _INVISIBLE.sub("", token.translate(_APOSTROPHES))
    found = [each for each in _WORD.finditer(token) if each[0].strip("'-")]
    ends = [*(each.start() for each in found[1:]), len(token)]
    return [(_fold(each[0].strip("'")), token[each.start() : end]) for each, end in zip(found, ends, strict=False)]


def words_and_punctuation(token: str) -> list[str]:
    """A token cut where `basic` cuts it, with its letter case and its punctuation kept."""
    token = _INVISIBLE.sub("", token.translate(_APOSTROPHES))
    return _WORD.sub(lambda found: re.sub("^'+|'+$", r" \g<0> ", found[0]).join("  "), token).split()


NORMALIZERS: dict[str, Normalizer] = {
    "none": lambda token: [(token, token)],
    "case": lambda token: [(_fold(token), token)],
    # sclite folds no letter beyond ASCII.
    "ascii-case": lambda token: [(token.translate(_ASCII_LOWER), token)],
    "basic": _basic,
    # The real work is done before, on whole phrases: see `english.py`.
    "english": _basic,
}


def characters_of(word: str, keep_latin: bool) -> list[str]:
    return _LATIN_RUN_OR_CHARACTER.findall(word) if keep_latin else list(word)
