"""Words with symbols that the other side says by name or leaves out: `example.com`, `R&D` and `U.S.A.`"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, filterfalse

from rtscore.metrics.words.causes.interruptions import uninterrupted
from rtscore.metrics.words.causes.spelt import Found, Match, Spelt, account_for, found_in, traits_of
from rtscore.metrics.words.causes.written import Written
from rtscore.model.times import Integers
from rtscore.text.languages import LANGUAGES
from rtscore.text.lexicon import TokenCache, Word
from rtscore.text.normalizers import POINT_OF_INITIALS

_MOST_WORDS = 48
_INITIALS = re.compile(POINT_OF_INITIALS)
NAMES = {
    ".": "|".join(each.dot.lower() for each in LANGUAGES.values()),
    "/": "slash|forwardslash|barra|barre|schrägstrich|слэш",
    ":": "colon|doppelpunkt|dubbelepunt|deuxpoints|dospuntos",
    "_": "underscore|unterstrich|guionbajo",
    "-": "dash|hyphen|minus|bindestrich|streepje|tiret|guion",
    "@": "at|arroba|arobase|apenstaartje|собака",
    "&": "and|ampersand|und|en|et|y",
    "+": "plus|más|плюс|artı",
    "=": "equals",
    "#": "sharp|hash|hashtag|pound|number|raute|hekje|dièse|almohadilla",
    "*": "star|asterisk|times",
    "\\": "backslash",
    "?": "questionmark",
}
_HAS_SYMBOL = re.compile(rf"[{re.escape(''.join(NAMES))}]\w|\w[#+*]+$")
# These only part words, unless they stand between digits.
_SILENT = "./:_-\\?"
# These only mark a tag or a handle, when they begin a word.
_SILENT_AT_FIRST = "#@"
# Others, such as `er` and `mm`, may be pieces of an address.
_HESITATIONS = ("uh", "um", "uhm", "erm", "äh", "ähm", "euh")
_NUMBER = re.compile(r"\+?[^a-z*#=&@+\x80-\U0010ffff]*", re.IGNORECASE)
_PIECES = re.compile("[0-9]+|.")
_LONGEST = 200


@lru_cache(maxsize=1 << 10)
def _ways_to_say(text: str, language: str) -> list[set[str]]:
    """For each character, or run of digits."""
    from rtscore.text.numbers import numbers_in

    def ways(before: str, piece: str, after: str) -> Iterator[str]:
        yield piece
        yield from NAMES.get(piece, piece).split("|")
        if (piece in _SILENT and not (before + after).isdigit()) or (piece in _SILENT_AT_FIRST and before == " "):
            yield ""
        if piece == "w":
            yield from ("doubleu", "doubleyou")
        if piece.isdigit():
            yield from (form for each in numbers_in([Word(piece, piece, 1)], language) for form in each.forms)

    pieces = _PIECES.findall(text)
    return list(map(set, map(ways, [" ", *pieces], pieces, [*pieces[1:], " "])))


def has_symbol(text: str) -> bool:
    if text in NAMES:
        return text not in _SILENT
    return len(text) <= _LONGEST and bool(_HAS_SYMBOL.search(text)) and not _NUMBER.fullmatch(text)


def _are_initials(text: str) -> bool:
    return _INITIALS.sub("", text).isalpha()


def _is_in_its_place(row: int, other: int, ours: Spelt, theirs: Spelt) -> bool:
    """Whether two words are paired, or have the same neighbour."""
    beside = (by for by in (-1, 1) if ours.goes_on(row, by) and theirs.goes_on(other, by))
    return ours.step[row] == theirs.step[other] or any(
        ours.texts[row + by] == theirs.texts[other + by] for by in beside
    )


def _said(row: int, ours: Spelt, theirs: Spelt, language: str) -> Iterator[range]:
    """The runs of their wrong words that say it."""
    text = ours.texts[row].lower()
    for first in theirs.free_around(ours, row, _MOST_WORDS):
        # Any `and` nearby would say a lone `&`.
        if text in NAMES and not _is_in_its_place(row, first, ours, theirs):
            continue
        rows = first, *theirs.free_beside(first, 1, _MOST_WORDS)
        words = [theirs.spellings[each].lower() for each in rows]
        spelt, ends = "".join(words), {0}
        for ways in _ways_to_say(text, language):
            if not (ends := {at + len(way) for at in ends for way in ways if spelt.startswith(way, at)}):
                break
        for size, end in enumerate(accumulate(map(len, words)), 1):
            if end in ends and (size > 1 or theirs.texts[first].lower() != text):
                yield range(first, first + size)


def _found(sides: Sequence[Written], is_wanted: Callable[[str], bool], language: str) -> Found:
    def wanted(side: Written) -> Integers:
        rows = side.rows_with(filter(is_wanted, filterfalse(str.isalnum, side.text.names)))
        return rows[side.is_wrong[rows]]

    if not any(map(len, rows := list(map(wanted, sides)))):
        return Found(rows, *rows)
    sides = uninterrupted(sides, _HESITATIONS)
    traits = TokenCache(traits_of)
    spelt = [Spelt(each, traits) for each in sides]
    for ours, theirs in (spelt, spelt[::-1]):
        for row in wanted(ours.words).tolist():
            if ours.is_free[row] and (run := max(_said(row, ours, theirs, language), key=len, default=None)):
                account_for(Match(range(row, row + 1), run), ours, theirs)
    return found_in(spelt)


def symbols(sides: Sequence[Written], language: str) -> Found:
    """Such words, and those that say them."""
    return _found(sides, has_symbol, language)


def initials(sides: Sequence[Written]) -> Found:
    """Those of them that --language accepts."""
    return _found(sides, _are_initials, "en")
