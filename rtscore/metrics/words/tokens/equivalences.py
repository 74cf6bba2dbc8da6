"""Runs of words that say the same on both sides, though they are written differently. Nothing is rewritten.

One side has a claim: a word that may be a compound, a number in digits, or a tagged entity. It lists the spellings that
it accepts. Wherever adjacent words of the other side spell one, both runs get a shortcut (`align/graph.py`), and the
aligner pairs the two if that is cheapest. So a run is right as a whole or not at all, and no word count changes.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Set
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, chain, compress, count, pairwise, product
from operator import add
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rtscore.align.graph import Shortcut
from rtscore.align.ragged import edges_by
from rtscore.metrics.words.options import WordOptions
from rtscore.metrics.words.tokens.phrases import Phrases
from rtscore.metrics.words.tokens.screening import (
    LONGEST_SPELLING,
    Side,
    Spellings,
    Utterances,
    may_have_equivalences,
    spelling_of,
)
from rtscore.metrics.words.tokens.tokenising import Tokens
from rtscore.model import limits
from rtscore.model.errors import LimitError
from rtscore.model.times import SECOND, Flags, Integers
from rtscore.text.lexicon import Word
from rtscore.text.normalizers import PAUSES

if TYPE_CHECKING:
    from rtscore.text.number_forms import Number

# Shortcuts' words are numbered from here, above any vocabulary.
_FIRST_WORD = 1 << 24
# Words of a run that are no farther apart than this stay together when speakers are merged by time.
_ONE_BREATH = 3 * SECOND // 2
# A silence as long as this in the reference parts two numbers, as punctuation does.
_SILENCE = 3 * SECOND
# Enough to rule out most forms of a number.
_LETTERS_OF_BEGINNING = 80
# Recordings of more words than this, on average, nearly all have something to search for.
_LONGEST_SCREENED = 200
# To the screen it is a word, but one that is in no number or compound.
_PARTING = " "
# Words that would make another number if they were joined: 1 2, 1. 5 or 1 ,000.
_ENDS_IN_NUMBER, _BEGINS_WITH_NUMBER = re.compile(r"\d\W*$").search, re.compile(r"\W*\d").match


class _Text(NamedTuple):
    """Words in an order in which they may be aligned. An empty one parts its neighbours."""

    words: list[Word]
    spellings: list[str]
    first_tokens: list[int]

    def tokens(self, first: int, last: int) -> tuple[int, ...]:
        words = zip(self.first_tokens[first:last], self.words[first:last], strict=True)
        return tuple(token for begin, word in words for token in range(begin, begin + word.tokens))

    def wording(self, first: int, last: int) -> tuple[str, ...]:
        return tuple(word.text for word in self.words[first:last])

    def is_parted(self, first: int, last: int, code: str | None) -> bool:
        """Whether punctuation parts two of these words, neither a filler, that no number runs on across.

        As in `5, million` and `at one point, seven`.
        """
        pairs = (pair for pair in pairwise(self.words[first:last]) if not any(each.is_filler for each in pair))
        parted = [(a.text, b.text) for a, b in pairs if a.written.endswith(PAUSES)]
        if not parted or code is None:
            return any(a[-1].isdigit() or b[0].isdigit() for a, b in parted)
        from rtscore.text.amounts import listed
        from rtscore.text.languages import LANGUAGES

        points, teens = listed(code, LANGUAGES[code].point), listed(code, LANGUAGES[code].end_of_teens)
        return any(a[-1].isdigit() or b[0].isdigit() or a in points or b in teens for a, b in parted)

    def settles_doubt(self, first: int, last: int, code: str) -> bool:
        """Whether these are not the one number that they spell, as `twenty, thirty` is not 2030."""
        from rtscore.text.languages import LANGUAGES

        words, language = self.words[first:last], LANGUAGES[code]
        if language.singular_mark:
            return any(
                language.singular_mark in word.written and re.match(language.lone_scale, word.text) for word in words
            )
        # The last point of U.S. is no pause.
        return any(
            a.written.endswith(PAUSES) and not (a.is_filler or b.is_filler or "." in a.text) for a, b in pairwise(words)
        )

    def _spelt_from(self, edge: int, step: int, longest: int) -> list[str]:
        """What more and more words spell, going one way from the gap before a word. Fillers are passed over."""
        found, first = [""], edge if step > 0 else edge - 1
        for index in range(first, first + step * limits.WORDS_IN_A_RUN, step):
            if not 0 <= index < len(self.words) or not (more := self.spellings[index]) or len(found[-1]) > longest:
                break
            if not self.words[index].is_filler:
                found.append(found[-1] + more if step > 0 else more + found[-1])
        return found[1:]

    def is_within(self, edge: int, forms: Set[str]) -> bool:
        """Whether the gap before a word lies inside one of these, and has no punctuation."""
        if not forms or not edge or self.words[edge - 1].written.endswith(PAUSES):
            return False
        longest = max(map(len, forms))
        halves = (self._spelt_from(edge, step, longest) for step in (-1, 1))
        return not forms.isdisjoint(map("".join, product(*halves)))


class _Beginnings:
    """How the runs of a side's words begin. They are listed when first asked for."""

    def __init__(self, texts: list[_Text]) -> None:
        self._texts = texts

    @cached_property
    def _listed(self) -> Spellings:
        found: set[str] = set()
        for text in self._texts:
            spellings = [each for each, word in zip(text.spellings, text.words, strict=True) if not word.is_filler]
            whole = "".join(spellings)
            found |= {whole[at : at + _LETTERS_OF_BEGINNING] for at in accumulate(map(len, spellings), initial=0)}
        return Spellings(found)

    def include(self, spelling: str) -> bool:
        return self._listed.begin_with(spelling[:_LETTERS_OF_BEGINNING])


class _Claim(NamedTuple):
    """Equal claims share their shortcuts' word."""

    wording: tuple[str, ...]
    accepts: frozenset[str]
    doubtful: frozenset[str] = frozenset()


# A run of words [first, last) in a text.
Run = tuple[_Text, int, int]
Larger = tuple[frozenset[str], frozenset[str]]
# The runs that make each claim, each with any `Number.larger_forms`.
Claims = dict[_Claim, list[tuple[Run, Callable[[], Larger] | None]]]
Found = dict[tuple[tuple[int, ...], int], None]


class _Side:
    def __init__(self, tokens: Tokens, phrases: Phrases, is_hypothesis: bool) -> None:
        rows, options = tokens.words.rows, tokens.options
        self.tokens, self.phrases, self.is_hypothesis = tokens, phrases, is_hypothesis
        self.words = options.lexicon.whole_words(
            phrases.text, (rows.markup[phrases.row] & options.has_fragments).tolist()
        )
        texts = [word.text for word in self.words]
        self.spellings = list(map({each: spelling_of(each, options) for each in set(texts)}.__getitem__, texts))
        lengths = np.array([word.tokens for word in self.words], np.int64)
        self.first_token = lengths.cumsum() - lengths
        self.row = tokens.words.row[self.first_token]
        self.recording = tokens.recording[self.first_token]
        self.is_timed = "times" in rows.facts
        # Each run that has a shortcut, with the shortcut's word.
        self.found: Found = {}
        if options.language is not None:
            self._heed_neighbours()

    def _heed_neighbours(self) -> None:
        """The mm of 5 mm is no filler. A hypothesis's silences are not heeded, since its times must cost nothing."""
        words, tokens, first = self.words, self.tokens, self.first_token
        for index in compress(count(), (word.is_filler for word in words)):
            if not tokens.nodes["optional"][first[index]]:
                words[index] = words[index]._replace(is_filler=False)
        if self.is_timed and not self.is_hypothesis:
            silences = tokens.segment_start[first[1:]] - tokens.segment_end[first[:-1]]
            for index in np.flatnonzero((silences >= _SILENCE) & (np.diff(self.recording) == 0)).tolist():
                if not words[index].written.endswith(PAUSES):
                    words[index] = words[index]._replace(written=words[index].written + "…")

    def _text(self, words: Integers, parts_speakers: bool) -> _Text:
        chosen = words.tolist()
        text = _Text(
            [self.words[each] for each in chosen],
            [self.spellings[each] for each in chosen],
            self.first_token[words].tolist(),
        )
        speakers = self.tokens.words.rows.speaker
        if parts_speakers and len(speakers.names) > 1:
            for index in (np.flatnonzero(np.diff(speakers.codes[self.row[words]])) + 1)[::-1].tolist():
                text.words.insert(index, Word("", "", 0))
                text.spellings.insert(index, "")
                text.first_tokens.insert(index, 0)
        return text

    @cached_property
    def _place_in_time(self) -> Integers:
        return np.asarray(np.argsort(self.tokens.in_time_order.values)[self.first_token])

    def texts(self, words: Integers, recording: int) -> list[_Text]:
        """Speaker by speaker. A hypothesis may also be aligned as one stream, whoever it credits with each word."""
        texts = [self._text(words, parts_speakers=self.is_timed or not self.is_hypothesis)]
        has_speakers = self.is_timed and len(self.tokens.words.rows.speaker.names) > 1
        if self.is_hypothesis and has_speakers and len(self.tokens.speakers.of_recordings[recording]) > 1:
            texts.append(self._text(words[np.argsort(self._place_in_time[words])], parts_speakers=False))
        return texts

    def end_to_end(self) -> Utterances:
        """Each recording's `texts` as one, by the words' places. -1 parts two speakers, or two texts."""
        rows, words = self.tokens.words.rows, np.arange(len(self.words))
        stream = rows.speaker.codes[self.row] * (self.is_timed or not self.is_hypothesis)
        if self.is_hypothesis and self.is_timed:
            has_speakers = np.bincount(self.tokens.speakers.recording, minlength=self.tokens.recordings) > 1
            merged = np.argsort(self._place_in_time)
            words = np.append(words, merged[has_speakers[self.recording[merged]]])
            order = np.argsort(self.recording[words], kind="stable")
            words, stream = words[order], np.append(stream, np.full(len(words) - len(stream), -1))[order]
        recording, cuts = self.recording[words], np.flatnonzero(np.diff(stream)) + 1
        edges = edges_by(np.insert(recording, cuts, recording[cuts]), self.tokens.recordings)
        return Utterances(np.insert(words, cuts, -1), edges)

    def refuse_long_chains(self, other: "_Side") -> None:
        """No alignment can be split within a chain of runs that overlap."""
        if not self.found:
            return
        words, matches = self.tokens.words, Counter(word for _, word in other.found)
        # For each token, the most runs of the other side that could match it together with the next.
        partners = [0] * len(words)
        for run, word in self.found:
            for token in run[:-1]:
                partners[token] = max(partners[token], matches[word])
        starts = np.append(0, np.flatnonzero(np.equal(partners[:-1], 0)) + 1)
        lengths = np.diff(starts, append=len(words))
        is_refused = lengths > limits.WORDS_IN_A_CHAIN
        for at in np.flatnonzero(np.add.reduceat(partners, starts) > limits.PAIRS_IN_A_CHAIN).tolist():
            is_own = words.rows.recording.codes == self.tokens.recording[starts[at]]
            is_refused[at] |= len(words.rows.speaker.take(is_own).used()) > 1
        if is_refused.any():
            raise LimitError(
                f"{lengths[is_refused][0]:,} words in a row join in more overlapping ways than the limit allows. "
                "Leave out --compounds and --language",
                *words.rows.place(int(words.row[starts[is_refused][0]])),
            )

    def with_shortcuts(self) -> Tokens:
        shortcuts: dict[int, list[Shortcut]] = {}
        anchor, keeps_up = self.tokens.anchor, np.zeros(len(self.tokens.words), bool)
        speaker = self.tokens.words.rows.speaker.codes[self.tokens.words.row]
        for number, (run, word) in enumerate(self.found):
            shortcuts.setdefault(run[-1], []).append(Shortcut(list(run), number, word, self.is_hypothesis))
            for before, token in pairwise(run) if self.is_timed else ():
                is_next = token == before + 1 and speaker[token] == speaker[before]
                keeps_up[token] |= is_next and anchor[token] - anchor[before] <= _ONE_BREATH
        return replace(self.tokens, shortcuts=shortcuts, keeps_up=keeps_up if keeps_up.any() else None)


def _entity_claims(side: _Side, text: _Text, options: WordOptions) -> Iterator[tuple[int, int, frozenset[str]]]:
    from rtscore.metrics.words.tokens.entities import entities_in

    assert options.alternatives is not None
    places = [index for index, word in enumerate(text.words) if word.tokens]
    pieces = side.tokens.piece[[text.first_tokens[each] for each in places]].tolist()
    own = slice(pieces[0], pieces[-1] + 1) if pieces else slice(0, 0)
    for first, last, spoken in entities_in(side.phrases, side.tokens.words.rows, options.alternatives, own):
        if mine := places[bisect_left(pieces, first) : bisect_left(pieces, last)]:
            forms = (options.lexicon.whole_words([each], [False]) for each in spoken)
            yield (
                mine[0],
                mine[-1] + 1,
                frozenset("".join(spelling_of(word.text, options) for word in each) for each in forms),
            )


def _numbers(text: _Text, others: list[_Text], code: str, may_be_said: Callable[[str], bool]) -> Iterator["Number"]:
    from rtscore.text.joined_words import Compounds
    from rtscore.text.numbers import numbers_in

    if numbers := list(numbers_in(text.words, code, may_be_said)):
        compounds = Compounds((word.text for word in others[0].words), code)
        for number in numbers:
            yield number
            yield from compounds.around(number, text.words)


def _may_cut_numbers(side: _Side, code: str) -> bool:
    """A reference's digits settle what was said: its `2020 one of` can only be `twenty twenty one of`."""
    from rtscore.text.languages import LANGUAGES

    return not (side.is_hypothesis or LANGUAGES[code].keeps_numbers_whole)


def _claims(
    side: _Side, texts: list[_Text], others: list[_Text], options: WordOptions
) -> tuple[Claims, dict[str, list[Run]]]:
    """Those of numbers and entities, with their runs. Also the runs of each amount, by its value."""
    claims: Claims = {}
    amounts: dict[str, list[Run]] = {}
    may_be_said = _Beginnings(others).include
    for text in texts if options.language is not None else ():
        may_cut = _may_cut_numbers(side, options.language or "")
        for first, last, forms, value, larger, doubtful in _numbers(text, others, options.language or "", may_be_said):
            claimant = (text, first, last), None if may_cut else larger
            claims.setdefault(_Claim(text.wording(first, last), forms, doubtful), []).append(claimant)
            amounts.setdefault(value, []).append((text, first, last))
    if options.alternatives is not None and not options.alternatives_are_branches and not side.is_hypothesis:
        for first, last, forms in _entity_claims(side, texts[0], options):
            claims.setdefault(_Claim(texts[0].wording(first, last), forms), []).append(((texts[0], first, last), None))
    amounts.pop("", None)
    return claims, amounts


def _longer_runs(wanted: Set[str], text: _Text, joins_digits: bool) -> Iterator[tuple[str, Run]]:
    """The runs of two words or more that spell any of these, as they are or without the fillers inside them."""
    begins_one, spellings = Spellings(wanted).begin_with, text.spellings
    is_filler = [word.is_filler for word in text.words]

    def beginning_at(first: int, skips_fillers: bool) -> Iterator[tuple[str, Run]]:
        spelt, counts = spellings[first], not skips_fillers
        for index in range(first + 1, min(first + limits.WORDS_IN_A_RUN, len(spellings))):
            if skips_fillers and is_filler[index]:
                counts = True
                continue
            if is_filler[index]:
                near_fillers.add(first)
            more = spellings[index]
            if not (spelt and more):
                break
            # Only a form that has this space too, as `abc1 2 3` does, can match digits side by side.
            if not joins_digits and _BEGINS_WITH_NUMBER(more) and _ENDS_IN_NUMBER(spelt):
                spelt += " "
            spelt += more
            if len(spelt) > LONGEST_SPELLING or not begins_one(spelt):
                break
            if counts and spelt in wanted:
                yield spelt, (text, first, index + 1)

    starts = list(compress(count(), map(begins_one, map(add, spellings, spellings[1:]))))
    # A run that passes over a filler begins just before one, or reaches one as it stands.
    near_fillers = set(compress(count(), is_filler[1:]))
    for first in starts:
        yield from beginning_at(first, skips_fillers=False)
    for first in sorted(near_fillers):
        if not is_filler[first]:
            yield from beginning_at(first, skips_fillers=True)


def _single_words(wanted: Set[str], text: _Text) -> Iterator[tuple[str, Run]]:
    for index in compress(count(), map(wanted.__contains__, text.spellings)):
        yield text.spellings[index], (text, index, index + 1)


def _by_spelling(*found: Iterable[tuple[str, Run]]) -> dict[str, list[Run]]:
    runs: dict[str, list[Run]] = {}
    for spelling, run in chain(*found):
        runs.setdefault(spelling, []).append(run)
    return runs


def _without_lookalikes(wording: tuple[str, ...], runs: list[Run], code: str | None) -> list[Run]:
    if code is None:
        return runs
    from rtscore.text.lookalikes import differ_by_a_space

    return [run for run in runs if not differ_by_a_space(code, wording, run[0].wording(*run[1:]))]


def _matches(
    claims: Claims, own: _Text, others: list[_Text], amounts: dict[str, list[Run]], options: WordOptions
) -> Iterator[tuple[list[Run], list[Run]]]:
    """For each claim of one side, its runs and the other side's runs that it accepts."""
    forms = set[str]().union(*(claim.accepts for claim in claims)) - {""}
    words = set(own.spellings) - {""} if options.compounds or options.language is not None else set()
    # Single words can differ only in hyphens and points, which their spellings leave out.
    hyphenated = words & {
        spelling
        for text in (own, others[0])
        for word, spelling in zip(text.words, text.spellings, strict=True)
        if word.text != spelling
    }
    # Only the Open ASR Leaderboard's way to score, on text as it stands, takes 1 2 for 12.
    joins_digits = options.normalize == "none" and options.language is None
    longer = (_longer_runs(forms | words, text, joins_digits) for text in others)
    runs = _by_spelling(_single_words(forms | hyphenated, others[0]), *longer)
    for claim, claimants in claims.items():
        theirs = [
            (text, first, last)
            for form in sorted(claim.accepts & runs.keys())
            for text, first, last in runs[form]
            if not (form in claim.doubtful and text.settles_doubt(first, last, options.language or ""))
        ]
        theirs = [
            (text, first, last) for text, first, last in theirs if not text.is_parted(first, last, options.language)
        ]
        theirs = _without_lookalikes(claim.wording, theirs, options.language)
        theirs += [run for value in claim.accepts & amounts.keys() for run in amounts[value]]
        theirs = [(text, first, last) for text, first, last in theirs if text.wording(first, last) != claim.wording]
        by_neighbours: dict[Larger, list[Run]] = {}
        for run, larger_forms in claimants if theirs else ():
            by_neighbours.setdefault(larger_forms() if larger_forms else (frozenset(), frozenset()), []).append(run)
        for larger, alike in by_neighbours.items():
            yield alike, [run for run in theirs if not any(map(run[0].is_within, run[1:], larger))]
    for spelling, ours in _by_spelling(_single_words(words & runs.keys(), own)).items():
        wordings = {own.wording(first, last) for _, first, last in ours}
        theirs = [
            (text, first, last) for text, first, last in runs[spelling] if {text.wording(first, last)} != wordings
        ]
        for wording in wordings:
            theirs = _without_lookalikes(wording, theirs, options.language)
        yield ours, theirs


def _find(sides: tuple[_Side, _Side], words: tuple[Integers, Integers], recording: int, options: WordOptions) -> None:
    texts = [side.texts(each, recording) for side, each in zip(sides, words, strict=True)]
    claims, amounts = zip(*(_claims(sides[one], texts[one], texts[1 - one], options) for one in (0, 1)), strict=True)
    # No two recordings share a shortcut's word.
    word, room = _FIRST_WORD + len(sides[0].found), limits.shortcuts(sum(map(len, words)))
    for one, other in ((0, 1), (1, 0)):
        for ours, theirs in _matches(claims[one], texts[one][0], texts[other], amounts[other], options):
            if not theirs:
                continue
            word, room = word + 1, room - len(ours) - len(theirs)
            if room < 0:
                raise LimitError("words join in more ways than the limit allows. Leave out --compounds and --language")
            for side, runs in ((sides[one], ours), (sides[other], theirs)):
                side.found |= dict.fromkeys((text.tokens(first, last), word) for text, first, last in runs)


def _worth_searching(sides: tuple[_Side, _Side], has_words: Flags, options: WordOptions) -> Flags:
    places, numbered = {_PARTING: 0}, []
    for side in sides:
        words, edges = side.end_to_end()
        numbers = np.array([*(places.setdefault(word.text, len(places)) for word in side.words), 0], np.int64)
        is_filler = np.array([*(word.is_filler for word in side.words), False])
        whole = Utterances(numbers[words], edges)
        numbered.append(Side(whole, whole.without(np.flatnonzero(is_filler[words]))))
    return may_have_equivalences((numbered[0], numbered[1]), list(places), has_words, options)


def with_equivalences(ours: Tokens, said: Phrases, theirs: Tokens, heard: Phrases) -> tuple[Tokens, Tokens]:
    sides, size = (_Side(ours, said, is_hypothesis=False), _Side(theirs, heard, is_hypothesis=True)), ours.recordings
    edges: list[list[int]] = [edges_by(side.recording, size).tolist() for side in sides]
    is_searched = (np.diff(edges[0]) > 0) & (np.diff(edges[1]) > 0)
    if size > 1 and len(ours.words) < _LONGEST_SCREENED * size and ours.options.alternatives is None:
        is_searched = _worth_searching(sides, is_searched, ours.options)
    for at in np.flatnonzero(is_searched).tolist():
        _find(sides, (np.arange(*edges[0][at : at + 2]), np.arange(*edges[1][at : at + 2])), at, ours.options)
    sides[0].refuse_long_chains(sides[1])
    sides[1].refuse_long_chains(sides[0])
    return sides[0].with_shortcuts(), sides[1].with_shortcuts()
