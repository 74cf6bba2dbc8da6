"""Tokens, whose spaces may mark where words begin, as Whisper's do, or may be strays."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import TypeGuard

from rtscore.model.errors import InputError, quoted
from rtscore.model.transcript import Transcript

_BARE_LINE = re.compile(r"\n\S")
# How Unicode's names begin in the scripts that are written without spaces.
_UNSPACED = ("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "HALFWIDTH KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR")
# How tokenisers mark their pieces: SentencePiece's ▁gaz, byte-level BPE's Ġgaz, WordPiece's ##cho, subword-nmt's gaz@@.
# Ġ is also a letter of Maltese, so it is plainly a mark only before the bytes of another script.
_PLAIN_MARKS = {"▁": "▁", "Ġ": "Ġ[Â-ï][¡-Ń]", "##": r"(?<!\S)##[^\W\d]", "@@": r"\w@@(?!\S)"}
# What stands between words that are spelt out, as in wav2vec's "h i | y o u".
_WORD_BREAKS = ("|", "_", "<space>")
_WORD = re.compile(r"[\w▁#@]+")
_FIRST_ROWS, _FIRST_CHARACTERS = 30, 1000
_TAG_OR_NOTHING = re.compile(r"<.+>|\[.+\]|")
_CHARACTERS = (
    "these tokens are a text's characters, whose spaces may or may not count. Join them into the text. To score by "
    "character, add characters=True, and count_spaces=True if spaces count"
)
STRAY_OR_PIECES = (
    "only some tokens or lines begin with a space, so the others may be pieces of words, as Whisper's are. Join "
    "them with nothing between if they are, or else strip the spaces"
)


def is_unspaced(character: str) -> bool:
    return not character.isascii() and unicodedata.name(character, "").startswith(_UNSPACED)


def has_whispers_spaces(lines: str) -> bool:
    """Whether some lines begin with one space, not an indent, and others with none. Each has "\\n" before it."""
    spaced = lines.count("\n ")
    return spaced > 0 and spaced > 2 * lines.count("\n  ") and _BARE_LINE.search(lines) is not None


def marks_starts(tokens: Iterable[str]) -> bool:
    """Whisper's tokens have a space before each word, so those without one are pieces: " gaz", "pacho"."""
    return any(token.startswith(" ") and not token.isspace() for token in tokens)


def are_pieces(utterances: Iterable[Sequence[str]]) -> bool | None:
    """Whether the spaces in all of an input's lists of tokens mark the starts of words, or are strays. None in doubt.

    One space proves nothing: " hello", "world" looks just like " gaz", "pacho".
    """
    lists = [tokens for tokens in utterances if tokens]
    if not (spaced := sum(token[:1] == " " and not token.isspace() for tokens in lists for token in tokens)):
        return False
    seams = sum(
        bool(before[-1:].strip()) and token[:1].isalnum() and not (is_unspaced(before[-1]) or is_unspaced(token[0]))
        for tokens in lists
        for before, token in pairwise(tokens)
    )
    begin_spaced = 2 * sum(marks_starts(tokens[:1]) for tokens in lists) > len(lists)
    if not seams or (spaced > 1 and (begin_spaced or spaced > seams)):
        return True
    return False if 10 * spaced < seams else None


def has_spaced_token(value: object) -> bool:
    """Whether it is a list of strings, some of which begin with a space. This is quick, since few lists are."""
    try:
        return isinstance(value, list | tuple) and "\n " in "\n" + "\n".join(value)
    except TypeError:
        return False


def _are_letters(tokens: Iterable[str]) -> bool:
    """Whether words are spelt out: single characters, apart from tags, with two letters in a row."""
    spelt = [token for token in tokens if token in _WORD_BREAKS or not _TAG_OR_NOTHING.fullmatch(token)]
    are_letters = [token.isalpha() and not is_unspaced(token[0]) for token in spelt]
    return all(len(token) == 1 or token in _WORD_BREAKS for token in spelt) and (True, True) in pairwise(are_letters)


def without_stray_spaces(values: Sequence[object], origin: str) -> Sequence[object]:
    """An input's values, whose lists of tokens keep only those spaces that mark the starts of words."""
    if not (spaced := [each for each in values if has_spaced_token(each) and is_token_list(each)]):
        return values
    if any(" " in each and _are_letters(each) for each in spaced):
        raise InputError(_CHARACTERS, origin)
    if verdict := are_pieces(filter(is_token_list, values)):
        return values
    if verdict is None:
        raise InputError(STRAY_OR_PIECES, origin)
    return [[token.lstrip(" ") or token for token in each] if is_token_list(each) else each for each in values]


def is_token_list(value: object) -> TypeGuard[Sequence[str]]:
    return isinstance(value, list | tuple) and all(isinstance(item, str) for item in value)


def joined_tokens(tokens: Sequence[str]) -> str:
    return ("" if marks_starts(tokens) else " ").join(tokens)


def _may_have_pieces(text: str) -> bool:
    return "▁" in text or "Ġ" in text or "##" in text or "@@" in text


def _is_spelt_out_against(text: str, other: str) -> bool:
    """Whether it has single characters with breaks between words, where the other has words and no such breaks."""
    for mark in _WORD_BREAKS:
        if mark in text and mark in (tokens := text.split()) and mark not in (theirs := other.split()):
            return _are_letters(tokens) and any(token.isalpha() and len(token) > 1 for token in theirs)
    return False


def may_differ_in_units(text: str, other: str) -> bool:
    """A quick look, after which `require_same_units` judges."""
    both = text + other
    if _may_have_pieces(both):
        return True
    has_breaks = any(map(both.__contains__, _WORD_BREAKS))
    return has_breaks and (_is_spelt_out_against(text, other) or _is_spelt_out_against(other, text))


def _decoded(text: str, mark: str) -> str:
    if mark in "▁Ġ":
        return text.replace(" ", "").replace(mark, " ")
    return text.replace(" ##" if mark == "##" else "@@ ", "")


def _letters_of_known_words(text: str, known: set[str]) -> int:
    return sum(len(word) for word in _WORD.findall(text.casefold()) if word in known)


def _are_pieces_against(text: str, other: str, mark: str) -> bool:
    """If the marks are plain and many, or decoding gives more words of the other side, which must hardly have any."""
    tokens, plain = len(text.split()), _PLAIN_MARKS[mark]
    if len(re.findall(plain, text)) >= max(1 if mark == "▁" else 2, tokens / 20) and not re.search(plain, other):
        return True
    if other.count(mark) >= len(other.split()) * min(1 / 20, text.count(mark) / tokens / 4):
        return False
    known = set(_WORD.findall(other.casefold()))
    return _letters_of_known_words(_decoded(text, mark), known) > _letters_of_known_words(text, known)


def _head(side: Transcript) -> str:
    return " ".join(text[:_FIRST_CHARACTERS] for text in side.text[:_FIRST_ROWS])


def require_same_units(side: Transcript, other: Transcript) -> None:
    """Two sides in a tokeniser's pieces give an error rate of tokens. Pieces against words give nothing."""
    head = _head(side)
    if _is_spelt_out_against(head, _head(other)):
        raise InputError(
            "spells its words out, as in 'g o | o n', unlike the other side. Join the letters", side.origin
        )
    if not _may_have_pieces(head):
        return
    theirs = " ".join(other.text)
    for mark in _PLAIN_MARKS:
        if mark in head and theirs.strip() and _are_pieces_against(head, theirs, mark):
            piece = quoted(next(token for token in head.split() if mark in token))
            message = f"holds a tokeniser's pieces, such as {piece}, unlike the other side. Decode them first"
            raise InputError(message, side.origin)
