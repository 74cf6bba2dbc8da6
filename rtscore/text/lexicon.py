"""Text to integer codes. Each distinct written token is normalised once."""

import re
import threading
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import compress, count, groupby
from operator import not_
from typing import NamedTuple, TypeVar

import numpy as np
import regex

from rtscore.model import alignment
from rtscore.model.alignment import IS_CHARACTER, IS_FRAGMENT, IS_OPTIONAL, WORD_SHIFT, Codes
from rtscore.model.times import Integers
from rtscore.model.transcript import OPEN, OPTIONAL, STRUCTURE
from rtscore.text.markup import has_marks
from rtscore.text.normalizers import DASHES, NORMALIZERS, SPACE, characters_of, is_unspaced

Cached = TypeVar("Cached")
# A word, how it was written, whether a space is scored before it, its scored pieces, and their codes' lowest bits.
_Scored = tuple[str, str, bool, list[str], int]

_MOST_CACHED = 1 << 20
_MARK_CODES = dict(
    zip(STRUCTURE, (alignment.OPEN_CODE, alignment.OR_CODE, alignment.CLOSE_CODE, alignment.NOTHING_CODE), strict=True)
)
_BEGINS_A_SENTENCE = regex.compile(r"-(?:\p{Lu}\p{Ll}|I\b)")
_LOWER_CASE_WORDS = re.compile("[a-z0-9 ]*")
# The ordinary letters of Han, kana and Thai, which no normaliser treats differently for having such a neighbour.
_BETWEEN_CHARACTERS = re.compile("(?<={0})(?={0})".format("[一-鿿ぁ-ゖァ-ヺ\u0e01-\u0e3a\u0e40-\u0e4e]"))
_MARKS = {
    mark: alignment.PUNCTUATION.index(name)
    for name, marks in (
        ("comma", ",，、،"),
        ("period", ".。।۔．"),
        ("question", "?？؟"),
        ("exclamation", "!！"),
        ("other", ";:…；：؛"),
    )
    for mark in marks
}


def _as_written(written: str) -> int:
    """The bits that record a word's punctuation and capitals."""
    mark = _MARKS.get(written.rstrip("\"')”’»」』）")[-1:], 0)
    if written.islower():
        return mark << alignment.PUNCTUATION_SHIFT
    capitals = [letter.isupper() for letter in written if letter.isupper() or letter.islower()]
    style = "" if not any(capitals) else "initial" if not any(capitals[1:]) else "all" if all(capitals) else "mixed"
    return mark << alignment.PUNCTUATION_SHIFT | alignment.CAPITALS.index(style) << alignment.CAPITALS_SHIFT


def _is_fragment(word: str) -> bool:
    """th- and -ing are fragments; -5 is a number."""
    return bool(word.strip("-")) and (
        word[-1] == "-" or (word[0] == "-" and not word[1:].removeprefix(".")[:1].isdigit())
    )


def _unpacked(encoded: list[bytes]) -> tuple[Codes, Integers]:
    return np.frombuffer(b"".join(encoded), np.int32), np.fromiter(map(len, encoded), np.int64, len(encoded)) // 4


class TokenCache(dict[str, Cached]):
    """What each written token becomes. It starts afresh when full, so that a scorer can run for ever."""

    def __init__(self, compute: Callable[[str], Cached]) -> None:
        self.compute = compute

    def __missing__(self, token: str) -> Cached:
        if len(self) >= _MOST_CACHED:
            self.clear()
        self[token] = value = self.compute(token)
        return value


class Word(NamedTuple):
    """A whole word, however it is scored. A mark has no text."""

    text: str
    written: str
    tokens: int
    # Whether it is optional only for being spelt like a filler.
    is_filler: bool = False
    # Whether a dash follows it, which is no word but may be said, as in `5 - 10`.
    has_dash: bool = False


_LONE_DASH = Word("", "-", 0)


class Lexicon:
    """The vocabulary of one run, shared by its threads."""

    def __init__(
        self,
        normalize: str,
        characters: bool = False,
        keep_latin: bool = False,
        count_spaces: bool = False,
        language: str | None = None,
    ) -> None:
        self.vocabulary: list[str] = []
        # Users' lists of words, each entry as it is scored.
        self.lists: dict[tuple[str, ...], list[tuple[str, ...]]] = {}
        self._numbers: dict[str, int] = {}
        self._lock = threading.Lock()
        self._normalize, self._splits, self._keep_latin = normalize, characters or keep_latin, keep_latin
        self._counts_spaces, self._language = count_spaces, language
        self._splits |= count_spaces
        self._parts_characters = (normalize == "basic" or self._splits) and not count_spaces and language is None
        # Without markup, and with it.
        self._codes = [TokenCache(partial(self._coded, markup=markup)) for markup in (False, True)]
        self._plain = [TokenCache(partial(self._spelt, markup=markup)) for markup in (False, True)]
        self._whole = [TokenCache(partial(self._whole_words, markup=markup)) for markup in (False, True)]

    def __reduce__(self) -> tuple[type["Lexicon"], tuple[object, ...]]:
        """A copy starts afresh. Codes that were given out keep their own reference to the vocabulary."""
        return Lexicon, (self._normalize, self._splits, self._keep_latin, self._counts_spaces, self._language)

    def _number(self, word: str) -> int:
        with self._lock:
            if self._numbers.setdefault(word, len(self.vocabulary)) == len(self.vocabulary):
                self.vocabulary.append(word)
            return self._numbers[word]

    def _normalised(self, token: str) -> list[tuple[str, str, bool]]:
        """A written token's words, each with the text that it was made from, and whether it is a filler."""
        normalize = NORMALIZERS[self._normalize]
        if self._language is None:
            return [(word, written, False) for word, written in normalize(token)]
        from rtscore.text.languages import LANGUAGES

        language = LANGUAGES[self._language]
        token = token if self._normalize == "none" else language.before_normalising(token)
        words = ((language.fold(word), written) for word, written in normalize(token))
        return [(word, written, language.is_filler(word)) for word, written in words if word]

    def _scored(self, token: str, markup: bool) -> Iterator[_Scored]:
        follows_space = self._counts_spaces
        for word, written, is_filler in self._normalised(token.removeprefix(OPTIONAL)):
            optional = IS_OPTIONAL if is_filler or token[0] == OPTIONAL else 0
            # The hyphen of -Yes is the dash of a dialogue. So is that of -yes, where it cannot mark a fragment.
            is_dashed = word[0] == "-" and word[1:2].isalpha() and self._normalize == "basic"
            if is_dashed and (not markup or _BEGINS_A_SENTENCE.match(written)):
                word = word[1:]
            # The English normaliser writes "minus one" as -one.
            fragment = markup and _is_fragment(word) and not (self._normalize == "english" and word[0] == "-")
            pieces = characters_of(word, self._keep_latin) if self._splits else [word]
            if fragment and len(pieces) > 1:
                pieces, fragment = characters_of(word.strip("-"), self._keep_latin), False
            has_space = follows_space or (self._counts_spaces and not (is_unspaced(word) or is_unspaced(token[0])))
            follows_space = False
            yield word, written, has_space, pieces, optional | (IS_FRAGMENT if fragment else 0)

    def _whole_words(self, token: str, markup: bool) -> list[Word]:
        if token in _MARK_CODES:
            return [Word("", "", 1)]
        words = []
        for word, written, has_space, pieces, kind in self._scored(token, markup):
            is_filler = token[0] != OPTIONAL and bool(kind & IS_OPTIONAL)
            words.append(Word(word, written, has_space + len(pieces), is_filler, written[-1:] in tuple(DASHES)))
        # A dash that begins a word, and is not its minus, is dropped too.
        has_lost_dash = token[0] in DASHES and not (words and words[0].text[0] in DASHES)
        return [_LONE_DASH, *words] if has_lost_dash else words

    def _coded(self, token: str, markup: bool) -> bytes:
        if token in _MARK_CODES:
            return array("i", [_MARK_CODES[token]]).tobytes()
        codes = array("i")
        for word, written, has_space, pieces, kind in self._scored(token, markup):
            if has_space:
                codes.append(self._number(SPACE) << WORD_SHIFT | kind & IS_OPTIONAL)
            kind |= IS_CHARACTER if self.characters_among([word]) else 0
            for index, piece in enumerate(pieces, 1):
                as_written = (
                    written if len(pieces) == 1 else written[index - 1 : None if index == len(pieces) else index]
                )
                codes.append(self._number(piece) << WORD_SHIFT | kind | _as_written(as_written))
        return codes.tobytes()

    def _spelt(self, token: str, markup: bool) -> str:
        """Its words between spaces, or OPEN if it needs more than comparing for equality."""
        if token in _MARK_CODES:
            return OPEN
        # Sentences without spaces hardly recur, but their characters do.
        may_part = self._parts_characters and not token.isascii() and not (markup and "-" in token)
        if may_part and len(parts := _BETWEEN_CHARACTERS.split(token)) > 1:
            return " ".join(map(self._plain[markup].__getitem__, parts))
        words: list[str] = []
        for _, _, has_space, pieces, kind in self._scored(token, markup):
            if kind:
                return OPEN
            words += [SPACE, *pieces] if has_space else pieces
        return " ".join(words)

    def characters_among(self, words: list[str]) -> int:
        """How many are single characters of a script without spaces, which `basic` counts as words."""
        return sum(map(is_unspaced, words)) if self._normalize == "basic" and not self._splits else 0

    def spelt(self, text: str, markup: bool) -> str:
        """A text's words between single spaces or more. OPEN stands for any mark, optional word or fragment."""
        return " ".join(map(self._plain[markup].__getitem__, text.split()))

    def leaves_alone(self, text: str, markup: bool) -> bool:
        """Whether it is plain, at a glance, that the text's words are those between its spaces."""
        if self._splits or self._language is not None or (markup and "-" in text):
            return False
        if self._normalize in ("none", "english"):
            return not has_marks(text)
        return _LOWER_CASE_WORDS.fullmatch(text) is not None

    def plain_words(self, text: str, markup: bool) -> list[str] | None:
        """A text's words, or None if it has marks, optional words or fragments."""
        if self.leaves_alone(text, markup):
            return text.split()
        spelt = self.spelt(text, markup)
        # Every word has a space before it, which is one too many.
        return None if OPEN in spelt else spelt.split()[self._counts_spaces :]

    def whole_words(self, texts: Iterable[str], markup: Iterable[bool]) -> list[Word]:
        """The words whose tokens `encode` gives."""
        pairs = zip(texts, markup, strict=True)
        words = [word for text, marked in pairs for token in text.split() for word in self._whole[marked][token]]
        is_word = [word is not _LONE_DASH for word in words]
        for index in compress(count(), map(not_, is_word[1:])):
            words[index] = words[index]._replace(has_dash=True)
        return list(compress(words, is_word))

    def encode(self, texts: Sequence[str], markup: Iterable[bool]) -> tuple[Codes, Integers]:
        """The codes of all texts, end to end, and how many each text has. Fragments exist only with `markup`."""
        encoded: list[bytes] = []
        for marked, run in groupby(markup):
            codes_of = self._codes[marked].__getitem__
            encoded += [
                b"".join(map(codes_of, text.split())) for text in texts[len(encoded) : len(encoded) + len(list(run))]
            ]
        return _unpacked(encoded)

    def encode_tokens(self, tokens: Sequence[str], markup: bool) -> tuple[Codes, Integers]:
        """The same, for texts that have no white space."""
        return _unpacked(list(map(self._codes[markup].__getitem__, tokens)))
