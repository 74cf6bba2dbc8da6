"""Normalisers of one written token. Each gives its words, with the text from which each was made."""

import string
import unicodedata
from collections.abc import Callable
from functools import lru_cache

import regex

from rtscore.text.tags import TAG

Normalizer = Callable[[str], list[tuple[str, str]]]

# Stands before each word where spaces are counted.
SPACE = "␣"
# The punctuation after a word that parts it from the next.
PAUSES = tuple(",.;:?!…，、。；？！،؛؟।")
# What may stand between the ends of a range.
DASHES = "-‐‑‒–—―−－~～〜"
# A pattern for the point before a lone letter, as in p.m. and Ph.D., which is not said.
POINT_OF_INITIALS = r"(?<=[^\W\d])\.(?=[^\W\d]\b)"

_VARIANTS = str.maketrans(dict.fromkeys("’‘ʼ`´＇", "'") | dict.fromkeys("‐‑−־֊", "-"))
# Direction marks, soft hyphens, zero-width spaces, variation selectors, and the Armenian marks that stand inside a
# word. Joiners stay: they spell Persian and Indic words.
_INVISIBLE = regex.compile(r"[\p{Bidi_Control}\p{Variation_Selector}\u00ad\u200b\u2060\u055b\u055c\u055e]")
# The full-width comma and tilde are Chinese punctuation, even beside ASCII digits.
_OTHER_WIDTH = regex.compile(r"(?V1)(?:[[！-ﾟ]--[，～]]|(?<=[０-９])，(?=[０-９]))+")
# Of ASCII, only what ends, quotes or brackets a sentence. Beyond it, everything but signs that are read out or spell a
# word. Captions and Whisper mark singing with notes.
_PUNCTUATION = rf"""[!?;.,:"()\[\]～♩♪♫♬🎵🎶{TAG}[\p{{P}}--[\x00-\x7f%‰‱٪؉؊§′″׳״]]]"""
# Scripts that are written without spaces. The last few marks are shared by both kana, so they have no script.
_UNSPACED = r"[[[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]--\p{P}]ー〆\u3099-\u309c]"


def _word(letter: str) -> str:
    """Two hyphens are a dash. Some punctuation stays between letters: 1.5, 1,000, 4:05, zagg.com and col·legi."""
    inner = rf"(?<=\d)[,:٫٬](?=\d)|(?<=[\w&&{letter}])\.(?=[\w&&{letter}])|(?<=\p{{Latin}})·(?=\p{{Latin}})"
    # The point of .5 stays too, also after a sign or within quotes.
    point = r"""(?<=^|[\s("“]|(?<![\w-])[-+]|(?<!\d)\p{Sc})\.(?=\d)"""
    return rf"(?:[{letter}--\-]|(?<!-)-(?!-)|{inner}|{point})+"


_WORD = regex.compile("(?V1)" + _word(rf"[^\s{_PUNCTUATION}]"))
_CHARACTER = regex.compile("(?V1)" + _UNSPACED)
_CHARACTER_OR_WORD = regex.compile(f"(?V1){_UNSPACED}|" + _word(rf"[^\s{_PUNCTUATION}{_UNSPACED}]"))
# A caption's mark for a new speaker, and the tilde that draws out a syllable. One in ~5 or 3~5 is read out.
_UNSAID = regex.compile(r"^>{2,}|~+(?![\d\p{Sc}])")
_OUTER_APOSTROPHES = regex.compile("^'+|'+$")
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_LATIN_RUN_OR_CHARACTER = regex.compile("[!-~\u00a1-\u024f\u0300-\u036f\u1e00-\u1eff]+|.")


def _fold(text: str) -> str:
    return unicodedata.normalize("NFC", text.casefold())


def _unified(token: str) -> str:
    """One spelling for characters that differ only in how they are drawn."""
    token = _INVISIBLE.sub("", token.translate(_VARIANTS))
    return _OTHER_WIDTH.sub(lambda found: unicodedata.normalize("NFKC", found[0]), token)


def _basic(token: str) -> list[tuple[str, str]]:
    if token.isascii() and token.isalnum():
        return [(token.lower(), token)]
    token = _UNSAID.sub(TAG, _unified(token))
    found = [each for each in _CHARACTER_OR_WORD.finditer(token) if each[0].strip("'-\u200c\u200d")]
    ends = [*(each.start() for each in found[1:]), len(token)]
    # Unicode folds İ to an i with a second dot, which nobody types.
    words = [_fold(each[0].strip("'")).replace("i\u0307", "i") for each in found]
    # Between two words of one token a hyphen only joins them, as in U.S.-led. At its edge it may mark a fragment.
    words[1:] = (word if word[1:2].isdigit() else word.removeprefix("-") for word in words[1:])
    words[:-1] = (word.removesuffix("-") for word in words[:-1])
    return [
        (word, token[each.start() : end].replace(TAG, "")) for word, each, end in zip(words, found, ends, strict=False)
    ]


def words_and_punctuation(token: str) -> list[str]:
    """A token cut where `basic` finds punctuation, which is kept, as is letter case."""
    if token.isascii() and token.isalnum():
        return [token]
    token = _UNSAID.sub(r" \g<0> ", _unified(token))
    return _WORD.sub(lambda found: _OUTER_APOSTROPHES.sub(r" \g<0> ", found[0]).join("  "), token).split()


NORMALIZERS: dict[str, Normalizer] = {
    "none": lambda token: [(token, token)],
    "case": lambda token: [(_fold(token), token)],
    # sclite folds no letter beyond ASCII.
    "ascii-case": lambda token: [(token.translate(_ASCII_LOWER), token)],
    "basic": _basic,
    # The work is done before, on whole phrases: see `english.py`.
    "english": lambda token: [(token, token)],
}


@lru_cache(maxsize=1 << 16)
def is_unspaced(word: str) -> bool:
    """Whether this is one character of a script that is written without spaces."""
    return not word.isascii() and _CHARACTER.fullmatch(word) is not None


def characters_of(word: str, keep_latin: bool) -> list[str]:
    return _LATIN_RUN_OR_CHARACTER.findall(word) if keep_latin else list(word)
