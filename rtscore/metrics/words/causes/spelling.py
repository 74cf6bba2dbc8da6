"""Wrong words that the other side has in another spelling: numbers and compounds. Also fillers."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TypeVar

import numpy as np

from rtscore.metrics.words.alignments.transcription import Transcription
from rtscore.metrics.words.causes.interruptions import uninterrupted
from rtscore.metrics.words.causes.numbers import LONGEST_NUMBER, Digits
from rtscore.metrics.words.causes.spelt import NEAR, Found, Match, Spelt, account_for, found_in, traits_of
from rtscore.metrics.words.causes.stretches import Candidates, Stretches
from rtscore.metrics.words.causes.written import Written, has_digit
from rtscore.model.times import Integers
from rtscore.text.languages import LANGUAGES
from rtscore.text.lexicon import TokenCache
from rtscore.text.lookalikes import differ_by_a_space

# A name may be spelt letter by letter.
_LONGEST_COMPOUND = 16
# Unless English reads most of the wrong numbers, every language is tried on so many of them.
_SAMPLE = 50
_FILLERS = frozenset(word for language in LANGUAGES.values() for word in language.fillers.split())
# These are words in some languages, so they are fillers only beside `uh`, or if they are English's in English text.
_ALSO_WORDS = frozenset({"um", "er", "em", "ee", "eh", "ah", "mm", "hum"})
_ENGLISH_FILLERS = frozenset(LANGUAGES["en"].fillers.split())
# Several in a hundred words of English are among these.
_ENGLISH = frozenset({"the", "and", "you", "that"})

Outcome = TypeVar("Outcome")


def _is_in_words(digits: Digits, matches: Iterable[Match]) -> bool:
    """Digits against digits tell nothing about the language."""
    theirs = digits.theirs
    return any(not has_digit(theirs.texts[run[0]]) and theirs.words.is_wrong[run].any() for _, run in matches)


def _exchanged(sides: tuple[Digits, Digits], candidates: Sequence[Candidates]) -> set[tuple[int, int]]:
    """The side and row of each number that has changed places with the next: `15 to 50` and `fifty to fifteen`."""
    found = []
    for side, (digits, own) in enumerate(zip(sides, candidates, strict=True)):
        for row, matches in own.items():
            # A number that is said in two places may be in order at either.
            is_said_once = max(each.theirs[0] for each in matches) <= min(each.theirs[-1] for each in matches)
            if digits.ours.is_free[row] and is_said_once:
                said, heard = matches[0][::-1] if side else matches[0]
                found.append((said[0], said[-1], heard[0], heard[-1], (side, row)))
    reference, hypothesis = sides[0].ours.stream, sides[1].ours.stream
    return {
        each
        for (_, said, heard, _, one), (next_said, _, _, next_heard, other) in pairwise(sorted(found))
        if said < next_said <= said + NEAR and heard - NEAR <= next_heard < heard
        if (reference[said], hypothesis[heard]) == (reference[next_said], hypothesis[next_heard])
        for each in (one, other)
    }


@dataclass
class Spellings:
    """Finds them in one alignment after another, with numbers in one language."""

    language: str
    # The wrong numbers that have a wrong word without digits nearby, and how many of them were found in words.
    tried: int = 0
    read: int = 0
    # Whether the hypothesis has several people's words in one stream, near its errors.
    is_interrupted: bool = False
    # Some that were tried, chosen by a hash of their wording, so that the order of recordings does not matter.
    _sample: dict[int, tuple[Spelt, int, Spelt, list[int]]] = field(default_factory=dict)
    _traits: TokenCache[tuple[int, bool, bool]] = field(default_factory=lambda: TokenCache(traits_of))

    @property
    def possible_languages(self) -> list[str]:
        """Its own comes first."""
        return list(dict.fromkeys([self.language, *LANGUAGES]))

    def best_language(self) -> str:
        """Its own if that read most of the numbers, or else the one that reads most of the sample."""

        def read_in(language: str) -> int:
            read = 0
            for ours, row, theirs, near in self._sample.values():
                digits = Digits(ours, theirs, language)
                read += _is_in_words(digits, digits.matches(row, near))
            return read

        if 2 * self.read > self.tried:
            return self.language
        return max(self.possible_languages, key=read_in)

    def _note(self, digits: Digits, row: int, near: list[int], free: list[int]) -> None:
        ours, theirs = digits.ours, digits.theirs
        wording = [ours.texts[each] for each in (row, *digits.around(row))], [theirs.texts[each] for each in free]
        self._sample[zlib.crc32(ascii(wording).encode())] = ours, row, theirs, near
        if len(self._sample) > _SAMPLE:
            del self._sample[max(self._sample)]

    def _candidates(self, digits: Digits) -> Iterator[tuple[int, list[Match]]]:
        """Each doubtful word with digits, and what may say its number."""
        ours, theirs = digits.ours, digits.theirs
        for row in ours.doubtful[ours.has_digit[ours.words.text.codes[ours.doubtful]] > 0].tolist():
            near = theirs.near(ours, row)
            free = [each for each in near if theirs.is_free[each]]
            # What says it may begin before the words that are near.
            starts = [*near, *theirs.free_beside(min(near), -1, LONGEST_NUMBER - NEAR)] if near else []
            matches = list(digits.matches(row, starts)) if free or ours.is_free[row] else []
            matches = matches if any(each.theirs[-1] >= min(near) for each in matches) else []
            if ours.is_free[row] and not all(has_digit(theirs.texts[each]) for each in free):
                self.tried, self.read = self.tried + 1, self.read + _is_in_words(digits, matches)
                self._note(digits, row, starts, free)
            if matches:
                yield row, matches

    def _numbers(self, reference: Spelt, hypothesis: Spelt) -> None:
        sides = Digits(reference, hypothesis, self.language), Digits(hypothesis, reference, self.language)
        candidates = [dict(self._candidates(each)) for each in sides]
        for side, row in _exchanged(sides, candidates):
            del candidates[side][row]
        if any(candidates):
            Stretches(*sides).excuse(candidates)
        for digits, own in zip(sides, candidates, strict=True):
            for row, matches in own.items():
                if digits.ours.is_free[row] and (match := digits.longest(matches)):
                    account_for(match, digits.ours, digits.theirs)

    def found(self, words: Transcription, reference: Written, hypothesis: Written) -> tuple[Found, Found]:
        """The numbers that the other side writes differently, and then those and the compounds too."""
        if words.options.normalize == "english":
            from rtscore.metrics.words.causes.restoring import with_numbers_restored

            reference, hypothesis = with_numbers_restored(reference, hypothesis, len(words.alignment))
        sides = [Spelt(each, self._traits) for each in uninterrupted((reference, hypothesis))]
        self.is_interrupted |= sides[1].words is not hypothesis
        self._numbers(*sides)
        in_numbers = found_in(sides)
        for one, other in (sides, sides[::-1]):
            for match in _compounds(one, other):
                ours, theirs = one.texts[match.ours.start : match.ours.stop], [other.texts[match.theirs[0]]]
                if not differ_by_a_space(self.language, ours, theirs):
                    account_for(match, one, other)
        return in_numbers, found_in(sides)


def in_best_language(find: Callable[[Spellings], Outcome], given: str | None = None) -> Outcome:
    """What is found with numbers in English, or else anew in a language that reads more of them."""
    if given is not None:
        return find(Spellings(given))
    found = find(english := Spellings("en"))
    language = english.best_language()
    return found if language == english.language else find(Spellings(language))


def _may_begin_compounds(ours: Spelt, theirs: Spelt) -> Integers:
    """Our rows from which a run of free words has the letters of a free word of theirs in the same recording."""
    (rows, text), (their_rows, their_text) = ours.free_rows(), theirs.free_rows()
    wanted = np.sort(np.append((theirs.words.place[their_rows] << 32) + theirs.weight[their_text], -1))
    begins, weight = np.zeros(len(rows), bool), ours.weight[text]
    first, key = np.arange(len(rows)), ours.words.place[rows] << 32
    goes_on = np.diff(rows, append=-1) == 1
    for extra in range(_LONGEST_COMPOUND):
        key += weight[first + extra]
        # A single word is a compound only by its hyphens.
        tried = slice(None) if extra else np.flatnonzero(ours.has_hyphen[text])
        begins[first[tried]] |= wanted[wanted.searchsorted(key[tried], side="right") - 1] == key[tried]
        first, key = first[longer := goes_on[first + extra]], key[longer]
    return rows[begins]


def _compounds(ours: Spelt, theirs: Spelt) -> Iterator[Match]:
    """Runs of our wrong words that spell one wrong word of theirs."""
    for first in _may_begin_compounds(ours, theirs).tolist():
        # A long run of wrong words may have its few partners at either end.
        ends = [each for by in (-1, 1) for each in list(ours.free_beside(first, by, 2 * _LONGEST_COMPOUND))[-1:]]
        near = [other for row in (first, *ends) for other in theirs.near(ours, row)]
        for run, spelt in ours.runs_from(first, _LONGEST_COMPOUND):
            if not ours.is_free[row := run[-1]]:
                break
            for other in near:
                differs = row > first or ours.texts[row] not in (spelt, theirs.texts[other])
                if theirs.is_free[other] and theirs.spellings[other] == spelt and differs:
                    yield Match(run, range(other, other + 1))
                    break


def fillers(reference: Written, hypothesis: Written, text: Integers) -> list[Integers]:
    """Each side's steps in wrong fillers. What is one depends on the `text` that a step is in."""

    def texts_of(side: Written, rows: Integers) -> Integers:
        return text[side.side.step[side.first[rows]]]

    def how_many(side: Written, words: Iterable[str]) -> Integers:
        return np.bincount(texts_of(side, side.rows_with(words)), minlength=size)

    def steps(side: Written) -> Integers:
        is_filler = np.zeros(len(side), bool)
        is_filler[side.rows_with(_FILLERS - _ALSO_WORDS)] = True
        for words, in_text in ((_FILLERS, has_uh), (_ENGLISH_FILLERS, is_english)):
            rows = side.rows_with(words)
            is_filler[rows] |= in_text[texts_of(side, rows)]
        return side.steps_of(is_filler & side.is_wrong)

    size = text[-1] + 1
    has_uh = how_many(reference, {"uh"}) + how_many(hypothesis, {"uh"}) > 0
    is_english = 50 * how_many(reference, _ENGLISH) > np.bincount(
        text[reference.side.step[reference.first]], minlength=size
    )
    return [steps(reference), steps(hypothesis)]
