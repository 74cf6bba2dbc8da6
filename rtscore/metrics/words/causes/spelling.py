"""Wrong words that the other side has in another spelling: numbers and compounds. Also fillers."""

import re
import zlib
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, takewhile
from typing import NamedTuple, TypeVar

import numpy as np

from rtscore.metrics.words.alignments.transcription import Transcription
from rtscore.metrics.words.causes.written import Written, has_digit
from rtscore.model.alignment import Alignment, Codes, Operation
from rtscore.model.arrays import changes
from rtscore.model.times import Flags, Integers
from rtscore.text.languages import LANGUAGES
from rtscore.text.lexicon import TokenCache, Word

# How many steps of the alignment may lie between the two spellings.
_NEAR = 8
_LONGEST_NUMBER, _LONGEST_COMPOUND = 16, 4
# How far a number may reach from its digits, as in `$ 1 000 million`.
_BEFORE, _AFTER = 1, 4
# Unless English reads most of the wrong numbers, every language is tried on so many of them.
_SAMPLE = 50
_FILLERS = frozenset(word for language in LANGUAGES.values() for word in language.fillers.split())
# These are words in some languages, so they are fillers only beside `uh`, or if they are English's in English text.
_ALSO_WORDS = frozenset({"um", "er", "em", "ee", "eh", "ah", "mm", "hum"})
_ENGLISH_FILLERS = frozenset(LANGUAGES["en"].fillers.split())
# Several in a hundred words of English are among these.
_ENGLISH = frozenset({"the", "and", "you", "that"})
# Not a minus, the end of a fragment such as `the-`, or the dash of a range such as `1-2`.
_JOINING_HYPHEN = re.compile(r"(?<=\D)-(?=.)|(?<=.)-(?=\D)")

_WEIGHT_OF_BYTE = [pow(byte + 2, 11, 1_000_003) for byte in range(256)]

Found = TypeVar("Found")


class _Match(NamedTuple):
    ours: range
    theirs: range


def _traits(text: str) -> tuple[int, bool, bool]:
    """A number such that those of a compound's parts add up to its own, and whether it has a digit, and a hyphen."""
    weight = sum(map(_WEIGHT_OF_BYTE.__getitem__, text.replace("-", "").encode(errors="ignore")))
    return weight, has_digit(text), "-" in text


class _Spelt:
    """One side's words without their hyphens, and which of them have been accounted for."""

    def __init__(self, words: Written, traits: TokenCache[tuple[int, bool, bool]]) -> None:
        self.words, self.free = words, words.is_wrong.copy()
        row_of_step = np.full(words.step.max(initial=-1) + 1, -1)
        row_of_step[words.step] = np.arange(len(words))
        # Single values are read faster through these views.
        self.stream, self.step, self.place = words.stream.data, words.step.data, words.place.data
        self.is_free, self.row_of_step = self.free.data, row_of_step.data
        # The `_traits` of each text that is wrong somewhere.
        wrong = np.flatnonzero(np.bincount(words.text.codes[np.flatnonzero(words.is_wrong)]))
        known = chain.from_iterable(map(traits.__getitem__, map(words.text.names.__getitem__, wrong.tolist())))
        by_text = np.zeros((len(words.text.names), 3), np.int64)
        by_text[wrong] = np.fromiter(known, np.int64).reshape(-1, 3)
        self.weight, self.has_digit, self.has_hyphen = by_text.T

    def free_rows(self) -> tuple[Integers, Codes]:
        """With the text of each."""
        rows = np.flatnonzero(self.free)
        return rows, self.words.text.codes[rows]

    @cached_property
    def texts(self) -> list[str]:
        return self._each(self.words.text.names)

    @cached_property
    def spellings(self) -> list[str]:
        return self._each([_JOINING_HYPHEN.sub("", text) if "-" in text else text for text in self.words.text.names])

    def _each(self, by_text: Sequence[str]) -> list[str]:
        each: list[str] = np.array(by_text, object)[self.words.text.codes].tolist()
        return each

    def near(self, step: int, place: int) -> list[int]:
        """The rows around a step, nearest first."""
        rows = (row for row in self.row_of_step[max(step - _NEAR, 0) : step + _NEAR + 1] if row >= 0)
        return sorted((row for row in rows if self.place[row] == place), key=lambda row: abs(self.step[row] - step))

    def runs_from(self, first: int, most: int) -> Iterator[tuple[range, str]]:
        """Longer and longer runs of words, each with what it spells."""
        spelt = ""
        for row in range(first, min(first + most, len(self.step))):
            # Two numbers side by side are not one.
            if self.stream[row] != self.stream[first] or (spelt[-1:].isdigit() and self.spellings[row][0].isdigit()):
                return
            spelt += self.spellings[row]
            yield range(first, row + 1), spelt

    def free_beside(self, row: int, by: int) -> Iterator[int]:
        """The free rows that go on from this one without a break, forwards or backwards."""
        for each in range(row + by, row + by * (_NEAR + 1), by):
            if not (0 <= each < len(self.step) and self.is_free[each] and self.stream[each] == self.stream[row]):
                return
            yield each

    def around(self, row: int) -> list[int]:
        """The rows that a number with this word may take in."""
        rows = range(max(row - _BEFORE, 0), min(row + _AFTER + 1, len(self.step)))
        return [each for each in rows if self.stream[each] == self.stream[row]]


def _number_at(ours: _Spelt, row: int, theirs: _Spelt, near: list[int], usable: Flags, language: str) -> _Match | None:
    """The longest run of the other side, from a `near` row and with a `usable` one, that says this word's number."""
    from rtscore.text.numbers import numbers_in

    rows, fold, found = ours.around(row), LANGUAGES[language].fold, []
    for number in numbers_in([Word(ours.texts[each], ours.texts[each], 1) for each in rows], language):
        if row not in (own := range(rows[number.first], rows[number.last - 1] + 1)):
            continue
        initials = {form[:1] for form in number.forms}
        for start in near:
            spelling = theirs.spellings[start]
            if spelling[0].isdigit() or fold(spelling.lower())[:1] in initials:
                runs = theirs.runs_from(start, _LONGEST_NUMBER)
                found += [_Match(own, run) for run, spelt in runs if fold(spelt.lower()) in number.forms]
    found = [each for each in found if any(usable[row] for row in each.theirs)]
    best = max(
        found,
        key=lambda each: (len(each.ours) + len(each.theirs), len(list(_same_beside(each, ours, theirs)))),
        default=None,
    )
    # The same words are wrong for some other reason, such as their speaker.
    if best is None or [ours.texts[each] for each in best.ours] == [theirs.texts[each] for each in best.theirs]:
        return None
    return best


def _is_in_words(match: _Match | None, theirs: _Spelt) -> bool:
    """Digits against digits tell nothing about the language."""
    return match is not None and not has_digit(theirs.texts[match.theirs[0]])


@dataclass
class Spellings:
    """Finds them in one alignment after another, with numbers in one language."""

    language: str
    # The wrong numbers that have a wrong word without digits nearby, and how many of them were found in words.
    tried: int = 0
    read: int = 0
    # Some of those, chosen by a hash of their wording, so that the order of recordings does not matter.
    _sample: dict[int, tuple[_Spelt, int, _Spelt, list[int]]] = field(default_factory=dict)
    _traits: TokenCache[tuple[int, bool, bool]] = field(default_factory=lambda: TokenCache(_traits))

    def best_language(self) -> str:
        """Its own if that read most of the numbers, or else the one that reads most of the sample."""

        def read_in(language: str) -> int:
            return sum(
                _is_in_words(_number_at(ours, row, theirs, near, theirs.words.is_wrong, language), theirs)
                for ours, row, theirs, near in self._sample.values()
            )

        if 2 * self.read > self.tried:
            return self.language
        return max(dict.fromkeys([self.language, *LANGUAGES]), key=read_in)

    def _note(self, ours: _Spelt, row: int, theirs: _Spelt, near: list[int], free: list[int]) -> None:
        wording = [ours.texts[each] for each in (row, *ours.around(row))], [theirs.texts[each] for each in free]
        self._sample[zlib.crc32(ascii(wording).encode())] = ours, row, theirs, near
        if len(self._sample) > _SAMPLE:
            del self._sample[max(self._sample)]

    def _numbers(self, ours: _Spelt, theirs: _Spelt) -> None:
        (rows, text), last = ours.free_rows(), None
        for row in rows[ours.has_digit[text] > 0].tolist():
            near = theirs.near(ours.step[row], ours.place[row]) if ours.is_free[row] else []
            if near and last and last.ours.stop == row:
                # A long number in words pushes the next one far out of line.
                near = list(dict.fromkeys([*theirs.near(theirs.step[last.theirs[-1]], ours.place[row]), *near]))
            if not (free := [each for each in near if theirs.is_free[each]]):
                continue
            if match := _number_at(ours, row, theirs, near, theirs.free, self.language):
                _account_for(last := match, ours, theirs)
            if not all(has_digit(theirs.texts[each]) for each in free):
                self.tried, self.read = self.tried + 1, self.read + _is_in_words(match, theirs)
                self._note(ours, row, theirs, near, free)

    def excused(self, words: Transcription, reference: Written, hypothesis: Written) -> list[list[Integers]]:
        """Each side's steps in numbers that the other side writes differently, and then in compounds too."""
        if words.options.normalize == "english":
            from rtscore.metrics.words.causes.restoring import with_numbers_restored

            reference, hypothesis = with_numbers_restored(reference, hypothesis, len(words.alignment))
        sides = _Spelt(reference, self._traits), _Spelt(hypothesis, self._traits)
        self._numbers(*sides)
        self._numbers(*sides[::-1])
        in_numbers = [each.words.steps_of(~each.free) for each in sides]
        if words.options.compounds:
            return [in_numbers]
        for one, other in (sides, sides[::-1]):
            for match in _compounds(one, other):
                _account_for(match, one, other)
        return [in_numbers, [each.words.steps_of(~each.free) for each in sides]]


def in_best_language(find: Callable[[Spellings], Found]) -> Found:
    """What is found with numbers in English, or else anew in a language that reads more of them."""
    found = find(english := Spellings("en"))
    language = english.best_language()
    return found if language == english.language else find(Spellings(language))


def _same_beside(match: _Match, ours: _Spelt, theirs: _Spelt) -> Iterator[tuple[int, int]]:
    """The same words beside it on both sides, which the spelling pushed out of line or ran into the number."""
    for end, by in ((0, -1), (-1, 1)):
        beside = zip(ours.free_beside(match.ours[end], by), theirs.free_beside(match.theirs[end], by), strict=False)
        yield from takewhile(lambda pair: ours.texts[pair[0]] == theirs.texts[pair[1]], beside)


def _account_for(match: _Match, ours: _Spelt, theirs: _Spelt) -> None:
    for one, other in list(_same_beside(match, ours, theirs)):
        ours.is_free[one] = theirs.is_free[other] = False
    ours.free[match.ours.start : match.ours.stop] = False
    theirs.free[match.theirs.start : match.theirs.stop] = False


def _may_begin_compounds(ours: _Spelt, theirs: _Spelt) -> Integers:
    """Our rows from which a run of free words has the letters of a free word of theirs in the same recording."""
    (rows, text), (their_rows, their_text) = ours.free_rows(), theirs.free_rows()
    wanted = np.sort(np.append((theirs.words.place[their_rows] << 32) + theirs.weight[their_text], -1))
    key, weight = ours.words.place[rows] << 32, ours.weight[text]
    begins = np.zeros(len(rows), bool)
    for size in range(1, min(_LONGEST_COMPOUND, len(rows)) + 1):
        key = key[: len(rows) - size + 1] + weight[size - 1 :]
        # A single word is a compound only by its hyphens.
        first = np.flatnonzero(ours.has_hyphen[text] if size == 1 else rows[size - 1 :] - rows[: len(key)] == size - 1)
        begins[first] |= wanted[wanted.searchsorted(key[first], side="right") - 1] == key[first]
    return rows[begins]


def _compounds(ours: _Spelt, theirs: _Spelt) -> Iterator[_Match]:
    """Runs of our wrong words that spell one wrong word of theirs."""
    for first in _may_begin_compounds(ours, theirs).tolist():
        near = theirs.near(ours.step[first], ours.place[first])
        for run, spelt in ours.runs_from(first, _LONGEST_COMPOUND):
            if not ours.is_free[row := run[-1]]:
                break
            for other in near:
                differs = row > first or ours.texts[row] not in (spelt, theirs.texts[other])
                if theirs.is_free[other] and theirs.spellings[other] == spelt and differs:
                    yield _Match(run, range(other, other + 1))
                    break


def fillers(reference: Written, hypothesis: Written, text: Integers) -> list[Integers]:
    """Each side's steps in wrong fillers. What is one depends on the `text` that a step is in."""

    def how_many(side: Written, words: Container[str]) -> Integers:
        return np.bincount(text[side.side.step[side.first[side.text.lookup(words.__contains__, bool)]]], minlength=size)

    def steps(side: Written) -> Integers:
        own = text[side.side.step[side.first]]
        return side.steps_of(
            side.text.lookup((_FILLERS - _ALSO_WORDS).__contains__, bool)
            | (side.text.lookup(_FILLERS.__contains__, bool) & has_uh[own])
            | (side.text.lookup(_ENGLISH_FILLERS.__contains__, bool) & is_english[own])
        )

    size = text[-1] + 1
    has_uh = how_many(reference, {"uh"}) + how_many(hypothesis, {"uh"}) > 0
    is_english = 50 * how_many(reference, _ENGLISH) > np.bincount(
        text[reference.side.step[reference.first]], minlength=size
    )
    return [steps(reference), steps(hypothesis)]


def _runs(is_wrong: Flags, place: Integers) -> Integers:
    """A number for each run of wrong steps. None goes on into the next utterance."""
    return np.cumsum(~is_wrong | changes(place))


def spared(alignment: Alignment, place: Integers, excused_steps: Sequence[Integers]) -> Flags:
    """The steps to blame, given those at which each side's word is excused.

    A run of errors keeps as many as its longer side has words left, since those would still be wrong. A letter
    of an excused word may be right by chance, and its partner is then free to pair with one of those that are left.
    """
    is_error, excused = alignment.is_error, np.zeros((2, len(alignment)), bool)
    if not any(map(len, excused_steps)):
        return np.asarray(excused[0])
    excused[0, excused_steps[0]] = excused[1, excused_steps[1]] = True
    is_excused = excused[0] | excused[1]
    left = [is_error & (tokens >= 0) & ~each for (_, tokens), each in zip(alignment.sides(), excused, strict=True)]
    freed = [~is_error & is_excused & ~each for each in excused]
    run: Integers = _runs(is_error | is_excused, place)
    ours, theirs = (np.abs(np.bincount(run, left[side]) - np.bincount(run, freed[1 - side])) for side in (0, 1))
    excused_in_run = np.bincount(run, is_excused)
    room = np.minimum(np.bincount(run, is_error) - np.maximum(ours, theirs), excused_in_run)
    steps, is_partly = np.flatnonzero(is_error & (excused_in_run > 0)[run]), left[0] | left[1]
    steps = steps[np.lexsort((is_partly[steps], ~is_excused[steps], run[steps]))]
    is_spared = np.zeros(len(alignment), bool)
    is_spared[steps] = np.arange(len(steps)) - run[steps].searchsorted(run[steps]) < room[run[steps]]
    return is_spared


def spared_edits(
    alignment: Alignment, place: Integers, excused_steps: Sequence[Integers], is_spared: Flags
) -> Integers:
    """By step, the kind of edit that goes with it.

    A spared substitution may leave one of its words behind. If the other side has a word over in the same run, the two
    are a substitution again, and what goes is that deletion or insertion.
    """
    operation, run = alignment.operation, _runs(alignment.is_error, place)
    edits = operation.astype(np.int64)
    for steps, unpaired in zip(excused_steps, (Operation.INSERTION, Operation.DELETION), strict=True):
        over = np.bincount(run, (operation == unpaired) & ~is_spared)
        behind = np.setdiff1d(np.flatnonzero(is_spared & (edits == Operation.SUBSTITUTION)), steps)
        edits[behind[np.arange(len(behind)) - run[behind].searchsorted(run[behind]) < over[run[behind]]]] = unpaired
    return edits
