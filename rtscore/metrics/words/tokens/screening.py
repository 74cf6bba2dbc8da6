"""Which of many pairs of utterances may have a number or a compound to match. It misses none that has.

What can be known of a word is found once for each distinct word, and the utterances are searched together.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from rtscore.metrics.words.options import WordOptions
from rtscore.model.arrays import Array, ranges
from rtscore.model.times import Flags, Integers
from rtscore.text.normalizers import POINT_OF_INITIALS

LONGEST_SPELLING = 400
# On average. With more, as among a, aa, aaa and so on, every pair is searched.
_MOST_SPLITS_OF_A_WORD = 50
# Those of -5, $-5 and 1e-5 are signs, and that of 5-6 parts two numbers.
_JOINING_HYPHEN = re.compile(r"(?<=[^-])-(?=[^\d.$€£¥₹₽₺-])|(?<=[^\W\d])(?<!\de)-(?=\d)")
_MAY_BE_NUMBER = re.compile(r"[\d¼-¾⅐-⅞]").search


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
    # Where the words end that each text begins with.
    ends: dict[str, list[int]] = {}

    def ends_in(text: str) -> list[int]:
        if text not in ends:
            ends[text] = [end for end in range(1, len(text) + 1) if text[:end] in places]
        return ends[text]

    for spelling, wholes in places.items():
        for cut in ends_in(spelling)[:-1]:
            for end in ends_in(rest := spelling[cut:]):
                if end == len(rest) or ends_in(rest[end:]):
                    yield from product(places[spelling[:cut]], places[rest[:end]], wholes)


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


def _rows_with_numbers(
    sides: tuple[Side, Side], vocabulary: Sequence[str], spellings: Sequence[str], is_asked: Flags, code: str
) -> Iterator[Integers]:
    """A number of one word needs the other side to begin one of its forms. Any of several words may have a match."""
    size, is_number = len(vocabulary), np.array([_MAY_BE_NUMBER(each) is not None for each in vocabulary])
    places = [side.without_fillers.places_of(is_number) for side in sides]
    places = [at[is_asked[side.without_fillers.row_of(at)]] for side, at in zip(sides, places, strict=True)]
    if not any(map(len, places)):
        return
    from rtscore.text.numbers import forms_alone, may_join_a_number

    joins = np.array([may_join_a_number(each, code) for each in vocabulary])
    rows, numbers = [], set()
    for side, at in zip(sides, places, strict=True):
        words, row = side.without_fillers, side.without_fillers.row_of(at)
        is_longer = np.zeros(len(at), bool)
        # The last may be the other end of a range.
        for near in (at - 1, at + 1, at + 2):
            is_in_row = (words.edges[row] <= near) & (near < words.edges[row + 1])
            is_longer |= is_in_row & joins[words.words.take(near, mode="clip")]
        yield row[is_longer]
        rows.append(flags_at(len(is_asked), row[~is_longer]))
        numbers |= set(words.words[at[~is_longer]].tolist())

    found = {number: forms_alone(vocabulary[number], code) for number in numbers}
    owners: dict[str, set[int]] = {}
    for number, (forms, _) in found.items():
        for form in forms:
            owners.setdefault(form, set()).add(number)
    is_form = np.array([bool(owners.get(each, set()) - {word}) for word, each in enumerate(spellings)])
    is_form[[number for number, (_, value) in found.items() if owners.get(value, set()) - {number}]] = True
    ordered = [*sorted(owners), ""]

    def begins_one(spelt: str) -> bool:
        return ordered[bisect_left(ordered, spelt, 0, len(owners))].startswith(spelt)

    is_first = np.array(list(map(begins_one, spellings)))
    for has_number, other in zip(rows, sides[::-1], strict=True):
        yield np.flatnonzero(has_number & other.whole.rows_with(is_form))
        for words in other.readings():
            row, pair = words.pairs(words.places_of(is_first), size)
            distinct, which = np.unique(pair[has_number[row]], return_inverse=True)
            begins = [begins_one(spellings[each // size] + spellings[each % size]) for each in distinct.tolist()]
            yield row[has_number[row]][np.array(begins, bool)[which]]


def may_have_equivalences(
    sides: tuple[Side, Side], vocabulary: Sequence[str], is_asked: Flags, options: WordOptions
) -> Flags:
    """For each pair that `is_asked` about. Entities are not looked for."""
    if not vocabulary:
        return np.zeros_like(is_asked)
    spellings = [spelling_of(each, options) for each in vocabulary]
    rows = list(_rows_with_compounds(sides, spellings))
    if options.language is not None:
        rows += _rows_with_numbers(sides, vocabulary, spellings, is_asked, options.language)
    return flags_at(len(is_asked), np.concatenate(rows)) & is_asked
