"""Words with symbols that the other side says by name or leaves out: `example.com`, `R&D` and `U.S.A.`"""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import accumulate, filterfalse

import numpy as np

from rtscore.metrics.words.causes.spelt import Match, Spelt, account_for, traits_of
from rtscore.metrics.words.causes.written import Written
from rtscore.model.times import Integers
from rtscore.text.languages import LANGUAGES
from rtscore.text.lexicon import TokenCache, Word
from rtscore.text.normalizers import POINT_OF_INITIALS

_MOST_WORDS = 48
_HAS_SYMBOL = re.compile(r"\w[./:@_&+=]+\w|\w[#+]+$")
_INITIALS = re.compile(POINT_OF_INITIALS)
NAMES = {
    ".": "|".join(each.dot.lower() for each in LANGUAGES.values()),
    "/": "slash|forwardslash|barra|barre|schrägstrich|слэш",
    ":": "colon|doppelpunkt|dubbelepunt|deuxpoints|dospuntos",
    "_": "underscore|unterstrich|guionbajo",
    "-": "dash|hyphen|minus|bindestrich|streepje|tiret|guion",
    "@": "at|arroba|arobase|apenstaartje|собака",
    "&": "and|ampersand|und|en|et|y",
    # The English normaliser makes one word of `plus plus`.
    "+": "plus|+plus",
    "=": "equals",
    "#": "sharp|hash",
}
# These only part words, unless they stand between digits.
_SILENT = "./:_-"
_AT_ENDS = "#+"
_PIECES = re.compile("[0-9]+|.")
_LONGEST = 200


@lru_cache(maxsize=1 << 10)
def _ways_to_say(text: str, language: str) -> list[set[str]]:
    """For each character, or run of digits."""
    from rtscore.text.numbers import numbers_in

    def ways(before: str, piece: str, after: str) -> Iterator[str]:
        yield piece
        yield from NAMES.get(piece, piece).split("|")
        if piece in _SILENT and not (before + after).isdigit():
            yield ""
        if piece == "w":
            yield from ("doubleu", "doubleyou")
        if piece.isdigit():
            yield from (form for each in numbers_in([Word(piece, piece, 1)], language) for form in each.forms)

    # The normaliser takes the colon of https:// for punctuation.
    pieces = _PIECES.findall(":" + text if text.startswith("//") else text)
    return list(map(set, map(ways, [" ", *pieces], pieces, [*pieces[1:], " "])))


def _has_symbol(text: str) -> bool:
    if text in NAMES:
        return text not in _SILENT
    return len(text) <= _LONGEST and bool(_HAS_SYMBOL.search(text)) and any(map(str.isalpha, text))


def _are_initials(text: str) -> bool:
    return _INITIALS.sub("", text).isalpha()


def _said(row: int, ours: Spelt, theirs: Spelt, language: str) -> Iterator[range]:
    """The runs of their wrong words that say it."""
    text = ours.texts[row].lower()
    for first in theirs.free_around(ours.step[row], ours.place[row], _MOST_WORDS):
        words = [theirs.texts[each].lower() for each in (first, *theirs.free_beside(first, 1, _MOST_WORDS))]
        spelt, ends = "".join(words), {0}
        for ways in _ways_to_say(text, language):
            if not (ends := {at + len(way) for at in ends for way in ways if spelt.startswith(way, at)}):
                break
        for size, end in enumerate(accumulate(map(len, words)), 1):
            if end in ends and words[:size] != [text]:
                yield range(first, first + size)


def _found(sides: tuple[Written, Written], is_wanted: Callable[[str], bool], language: str) -> list[Integers]:
    rows = [side.rows_with(filter(is_wanted, filterfalse(str.isalnum, side.text.names))) for side in sides]
    rows = [own[side.is_wrong[own]] for own, side in zip(rows, sides, strict=True)]
    if not any(map(len, rows)):
        return rows
    traits = TokenCache(traits_of)
    spelt = [Spelt(each, traits) for each in sides]
    for own, (ours, theirs) in zip(rows, (spelt, spelt[::-1]), strict=True):
        for row in own.tolist():
            if ours.is_free[row] and (run := max(_said(row, ours, theirs, language), key=len, default=None)):
                account_for(Match(range(row, row + 1), run), ours, theirs)
    return [each.excused_steps() for each in spelt]


def symbols(reference: Written, hypothesis: Written, language: str) -> list[Integers]:
    """Each side's steps in such words, and in those that say them."""
    return _found((reference, hypothesis), _has_symbol, language)


def initials(reference: Written, hypothesis: Written) -> list[Integers]:
    """Those of them that --language accepts."""
    return _found((reference, hypothesis), _are_initials, "en")


def _stood_after(side: Written, row: int, symbol: str) -> bool:
    """Whether the symbol was written between this word and the next, or at its end, before it was normalised."""
    words, following = side.side.words, min(row + 1, len(side) - 1)
    first, last = words.row[side.side.token[side.first[[row, following]]]]
    written = " ".join(words.rows.text[first : last + 1].tolist()).lower()
    # A full stop is no dot.
    space = "" if symbol in _SILENT else " ?"
    pieces = (side.text[row], symbol) if symbol in _AT_ENDS else (side.text[row], symbol, side.text[following])
    return re.search(space.join(map(re.escape, pieces)), written) is not None


def names_of_dropped_symbols(reference: Written, hypothesis: Written) -> list[Integers]:
    """The English normaliser drops symbols, so only their names are left, on the side that says them."""
    found = []
    for ours, theirs in ((reference, hypothesis), (hypothesis, reference)):
        by_step, is_name = theirs.step.argsort(kind="stable"), np.zeros(len(ours), bool)
        for symbol in "./@&=" + _AT_ENDS:
            rows = ours.rows_with(NAMES[symbol].split("|"))
            rows = rows[ours.is_wrong[rows]]
            for row, after in zip(rows, theirs.step.searchsorted(ours.step[rows], "right", by_step), strict=True):
                is_name[row] |= after > 0 and _stood_after(theirs, by_step[after - 1], symbol)
        found.append(ours.steps_of(is_name))
    return found
