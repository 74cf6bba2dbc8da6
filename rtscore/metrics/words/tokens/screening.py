"""Which of many pairs of utterances may have a number or a compound to match. It misses none that has.

What can be known of a word is found once for each distinct word, and the utterances are searched together.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from functools import cache
from itertools import accumulate, chain, islice, product
from typing import NamedTuple

import numpy as np

from rtscore.metrics.words.options import WordOptions
from rtscore.model.arrays import Array, ranges
from rtscore.model.runs import Spans
from rtscore.model.times import Flags, Integers
from rtscore.text.normalizers import POINT_OF_INITIALS

LONGEST_SPELLING = 400
# On average. With more, as among a, aa, aaa and so on, every pair is searched.
_MOST_SPLITS_OF_A_WORD = 50
# So is a pair that has more words than this in a row that may be parts of numbers.
_LONGEST_PHRASE = 8
# Those of -5, $-5 and 1e-5 are signs, and that of 5-6 parts two numbers.
_JOINING_HYPHEN = re.compile(r"(?<=[^-])-(?=[^\d.$€£¥₹₽₺-])|(?<=[^\W\d])(?<!\de)-(?=\d)")
_HYPHEN_IN_WORDS = re.compile(r"[^\d-]+(?:-[^\d-]+)+").fullmatch
_MAY_BE_NUMBER = re.compile(r"[\d¼-¾⅐-⅞]").search

Phrase = tuple[int, ...]


class Utterances(NamedTuple):
    """One side's words, as places in a vocabulary. Utterance i has those from `edges[i]` to `edges[i + 1]`."""

    words: Array
    edges: Integers

    def row_of(self, places: Integers) -> Integers:
        return self.edges.searchsorted(places, side="right") - 1

    def places_of(self, is_chosen: Flags) -> Integers:
        """`is_chosen` is of the vocabulary."""
        return np.flatnonzero(is_chosen.take(self.words)) if is_chosen.any() else np.zeros(0, np.int64)

    def without(self, places: Integers) -> "Utterances":
        return Utterances(np.delete(self.words, places), self.edges - places.searchsorted(self.edges))

    def pairs(self, first: Integers, size: int) -> tuple[Integers, Integers]:
        """The rows of those at these places that have a next word, and the two as digits to the base `size`."""
        row = self.row_of(first)
        has_next = first + 1 < self.edges[row + 1]
        first = first[has_next]
        return row[has_next], self.words[first].astype(np.int64) * size + self.words[first + 1]

    def rows_with(self, is_chosen: Flags) -> Flags:
        return flags_at(len(self.edges) - 1, self.row_of(self.places_of(is_chosen)))


class Side(NamedTuple):
    """A run may have fillers in it, or pass over them."""

    whole: Utterances
    without_fillers: Utterances

    def readings(self) -> list[Utterances]:
        return [self.whole] if len(self.whole.words) == len(self.without_fillers.words) else list(self)


def spelling_of(word: str, options: WordOptions) -> str:
    if options.language is None and options.normalize != "basic":
        return word
    if "." in word and options.language is not None:
        word = re.sub(POINT_OF_INITIALS, "", word)
    return _JOINING_HYPHEN.sub("", word) if "-" in word else word


def flags_at(size: int, chosen: Array) -> Flags:
    flags = np.zeros(size, bool)
    flags[chosen] = True
    return flags


def _first_two_parts(spellings: Sequence[str]) -> Iterator[tuple[int, int, int]]:
    """Two words, and one that they begin, if what is left of that may be more words."""
    places: dict[str, list[int]] = {}
    for place, spelling in enumerate(spellings):
        if 0 < len(spelling) <= LONGEST_SPELLING:
            places.setdefault(spelling, []).append(place)
    # The words that each text begins with.
    beginnings = cache(lambda text: list(filter(places.__contains__, accumulate(text))))
    for spelling, wholes in places.items():
        for first in filter(places.__contains__, accumulate(spelling[:-1])):
            for second in beginnings(rest := spelling[len(first) :]):
                if second == rest or beginnings(rest[len(second) :]):
                    yield from product(places[first], places[second], wholes)


def _rows_with_compounds(sides: tuple[Side, Side], spellings: Sequence[str]) -> Iterator[Integers]:
    size, uses = len(spellings), Counter(spellings)
    # Single words can differ in hyphens and points, which their spellings leave out.
    is_shared = np.array([bool(each) and uses[each] > 1 for each in spellings])
    yield np.flatnonzero(sides[0].whole.rows_with(is_shared) & sides[1].whole.rows_with(is_shared))
    most = _MOST_SPLITS_OF_A_WORD * size
    if len(splits := sorted(islice(_first_two_parts(spellings), most))) == most:
        yield np.arange(len(sides[0].whole.edges) - 1)
        return
    first, second, whole = np.array(splits, np.int64).reshape(-1, 3).T
    begun, is_first, is_second = first * size + second, flags_at(size, first), flags_at(size, second)
    for side, other in (sides, sides[::-1]):
        for parts in side.readings():
            at = parts.places_of(is_first)
            at = at[is_second.take(parts.words.take(at + 1, mode="clip"))]
            at = at[np.isin(parts.words[at].astype(np.int64) * size + parts.words.take(at + 1, mode="clip"), begun)]
            row, pair = parts.pairs(at, size)
            low, high = begun.searchsorted(pair), begun.searchsorted(pair, side="right")
            split, owner = ranges(low, high - low)
            there = other.whole.places_of(flags_at(size, whole[split]))
            has_whole = np.isin(
                row[owner] * size + whole[split], other.whole.row_of(there) * size + other.whole.words[there]
            )
            yield row[owner[has_whole]]


def _phrases(words: Utterances, is_part: Flags, is_number: Flags, is_asked: Flags) -> tuple[Integers, list[Phrase]]:
    """The longest runs of words that may be parts of numbers, where any has digits; and their rows."""
    at = words.places_of(is_part)
    row = words.row_of(at)
    first = np.flatnonzero((np.diff(at, prepend=-2) > 1) | (np.diff(row, prepend=-1) > 0))
    runs, parts = Spans(first, np.append(first[1:], len(at))[: len(first)]), words.words[at]
    runs, listed = runs.take((runs.sums(is_number[parts]) > 0) & is_asked[row[first]]), parts.tolist()
    return row[runs.start], [tuple(listed[each]) for each in runs.slices()]


class Spellings:
    """A set that also knows how its members begin."""

    def __init__(self, members: Set[str]) -> None:
        self.members, self._ordered = members, [*sorted(members), ""]

    def begin_with(self, spelt: str) -> bool:
        return self._ordered[bisect_left(self._ordered, spelt, 0, len(self.members))].startswith(spelt)


def _forms_of(phrases: set[Phrase], vocabulary: Sequence[str], code: str) -> dict[Phrase, Spellings]:
    """What each one's numbers accept in other words than their own. One that has an amount which is also written
    in another way is left out, as is one that is too long or has too many forms.
    """
    from rtscore.text.numbers import possible_numbers

    short = (phrase for phrase in phrases if len(phrase) <= _LONGEST_PHRASE)
    possible = {phrase: possible_numbers([vocabulary[word] for word in phrase], code) for phrase in short}
    numbers = {phrase: found for phrase, found in possible.items() if found is not None}
    wordings: dict[str, set[tuple[str, ...]]] = {}
    for wording, _, value in chain.from_iterable(numbers.values()):
        wordings.setdefault(value, set()).add(wording)
    return {
        phrase: Spellings(set().union(*(forms - {"".join(wording)} for wording, forms, _ in found)))
        for phrase, found in numbers.items()
        if all(wordings[value] == {wording} for wording, forms, _ in found for value in forms & wordings.keys())
    }


def _rows_with_numbers(
    sides: tuple[Side, Side], vocabulary: Sequence[str], spellings: Sequence[str], is_asked: Flags, code: str
) -> Iterator[int]:
    """The other side must have the same amount in other digits, a word that is a form, or two that begin one.

    Or it has a hyphenated word, of which a form may be a part.
    """
    size, is_number = len(vocabulary), np.array([_MAY_BE_NUMBER(each) is not None for each in vocabulary])
    if not any((side.whole.rows_with(is_number) & is_asked).any() for side in sides):
        return
    from rtscore.text.number_runs import may_be_in_a_number

    is_part = np.array([may_be_in_a_number(each, code) for each in vocabulary])
    found = [_phrases(side.without_fillers, is_part, is_number, is_asked) for side in sides]
    forms = _forms_of({phrase for _, phrases in found for phrase in phrases}, vocabulary, code)
    every = Spellings(set().union(*(each.members for each in forms.values())))
    is_form, is_first = (
        np.array(list(map(test, spellings))) for test in (every.members.__contains__, every.begin_with)
    )
    is_hyphenated = np.array([_HYPHEN_IN_WORDS(each) is not None for each in vocabulary])
    for (rows, phrases), other in zip(found, sides[::-1], strict=True):
        wanted: dict[int, list[Spellings]] = {}
        for row, phrase in zip(rows.tolist(), phrases, strict=True):
            if phrase in forms:
                wanted.setdefault(row, []).append(forms[phrase])
            else:
                yield row
        has_number, at = flags_at(len(is_asked), rows), other.whole.places_of(is_form)
        at = at[has_number[other.whole.row_of(at)]]
        yield from np.flatnonzero(has_number & other.whole.rows_with(is_hyphenated)).tolist()
        for row, word in zip(other.whole.row_of(at).tolist(), other.whole.words[at].tolist(), strict=True):
            if any(spellings[word] in each.members for each in wanted.get(row, ())):
                yield row
        for words in other.readings():
            at = words.places_of(is_first)
            in_row, pairs = words.pairs(at[has_number[words.row_of(at)]], size)
            spelt = {each: spellings[each // size] + spellings[each % size] for each in np.unique(pairs).tolist()}
            begins = np.isin(pairs, [pair for pair, each in spelt.items() if every.begin_with(each)])
            for row, pair in zip(in_row[begins].tolist(), pairs[begins].tolist(), strict=True):
                if any(each.begin_with(spelt[pair]) for each in wanted.get(row, ())):
                    yield row


def may_have_equivalences(
    sides: tuple[Side, Side], vocabulary: Sequence[str], is_asked: Flags, options: WordOptions
) -> Flags:
    """For each pair that `is_asked` about. Entities are not looked for."""
    if not (vocabulary and is_asked.any()):
        return np.zeros_like(is_asked)
    spellings = [spelling_of(each, options) for each in vocabulary]
    rows = list(_rows_with_compounds(sides, spellings))
    if options.language is not None:
        rows.append(np.fromiter(_rows_with_numbers(sides, vocabulary, spellings, is_asked, options.language), np.int64))
    return flags_at(len(is_asked), np.concatenate(rows)) & is_asked
