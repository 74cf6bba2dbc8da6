"""NIST's global mapping rules: `from => to / left __ right`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, filterfalse, groupby, starmap
from operator import itemgetter
from typing import NamedTuple

from rtscore.model.digests import digest_of
from rtscore.model.transcript import STRUCTURE
from rtscore.text.english import Rewrite
from rtscore.text.lexicon import TokenCache
from rtscore.text.normalizers import words_and_punctuation

_INNER_HYPHEN = re.compile(r"(?<=[^\s\-\ufdd4])-(?=[^\s\-])")
_UP_TO_A_SPACE = re.compile("[^ ]* |[^ ]+")
# Stands for a word whose output only its phrase can tell. No word holds white space.
IN_CONTEXT = "\t"
_KEY_LENGTH = 4
# Longer beginnings would seldom tell more, and make the pattern slower to compile.
_SOUGHT_LENGTH = 9


class Rule(NamedTuple):
    source: str
    # With its markup already recognised.
    target: str
    left: str = ""
    right: str = ""
    # A pattern for the formats (ctm, stm) or roles (ref, hyp) to which the rule is confined. Empty for all.
    applies_to: str = ""


def split_at_hyphens(text: str) -> str:
    """As csrfilt -dh: th- and -ing keep theirs."""
    return _INNER_HYPHEN.sub(" ", text) if "-" in text else text


def _any_of(texts: Iterable[str]) -> str:
    """A pattern for the beginning of any of these. Beginnings that they share are tried once."""
    ordered = sorted({text[:_SOUGHT_LENGTH] for text in texts})
    if not ordered or not ordered[0]:
        return "" if ordered else "(?!)"
    branches = [
        re.escape(first) + _any_of(text[1:] for text in alike) for first, alike in groupby(ordered, itemgetter(0))
    ]
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"


def _in_first_word(rule: Rule) -> str:
    """What a word between spaces must hold for the rule to begin in it, or at the space before it."""
    sought = rule.source + rule.right
    word, space, _ = sought[1:].partition(" ")
    return ("" if sought[0] == " " else rule.left[-1:]) + sought[0] + word + space


def _stays_in_one_word(rule: Rule) -> bool:
    return " " not in rule.left[1:] + rule.source + rule.right[:-1]


class Scanner:
    """The rules for one format and role. Patterns find where one may fit, so most text is passed over quickly."""

    def __init__(self, rules: list[Rule], folds_case: bool, copy_no_hit: bool, whole: frozenset[str] | None) -> None:
        """With `whole`, punctuation stands apart from any word but these."""
        if folds_case:
            rules = [Rule(_upper(rule.source), rule.target, _upper(rule.left), _upper(rule.right)) for rule in rules]
        self._rules, self._folds_case, self._copy_no_hit, self._whole = rules, folds_case, copy_no_hit, whole
        # The rules' places in the file, by how their sources begin.
        self._places: dict[str, list[int]] = {}
        after: dict[str, list[str]] = {}
        for place, rule in enumerate(rules):
            self._places.setdefault(rule.source[:_KEY_LENGTH], []).append(place)
            after.setdefault(rule.left[-1:], []).append(rule.source + rule.right)
        sought = (f"(?<={re.escape(left)}){_any_of(texts)}" for left, texts in after.items())
        self._candidate = re.compile("|".join(sought) or _any_of([]))
        self._first_word = re.compile(_any_of(map(_in_first_word, filterfalse(_stays_in_one_word, rules))))
        self.pieces, self.output_of = TokenCache(self._pieces), TokenCache(self._output_of)

    def _pieces(self, word: str) -> list[str]:
        """A word as the rules see it."""
        is_kept = self._whole is None or word in STRUCTURE or word.casefold() in self._whole
        return [word] if is_kept else words_and_punctuation(word)

    def _output_of(self, word: str) -> str:
        """What a word becomes, unless a rule for several words may begin in it or in another of its phrase."""
        text = " ".join(self.pieces[word])
        if not self._copy_no_hit or self._first_word.search(self._as_scanned(f" {text} ")):
            return IN_CONTEXT
        return self._scanned_whole(text) or IN_CONTEXT

    def _as_scanned(self, text: str) -> str:
        return _upper(text) if self._folds_case else text

    def _rule_at(self, scanned: str, position: int) -> Rule | None:
        keys = (scanned[position : position + length] for length in range(1, _KEY_LENGTH + 1))
        for place in sorted(place for key in keys for place in self._places.get(key, ())):
            rule = self._rules[place]
            if scanned.startswith(rule.source + rule.right, position) and scanned.endswith(rule.left, 0, position):
                return rule
        return None

    def _stretches(self, text: str) -> list[tuple[str, Rule | None]]:
        """The text in parts, each with the rule that it fits, if any."""
        scanned = self._as_scanned(text)
        stretches: list[tuple[str, Rule | None]] = []
        position = done = 0
        while found := self._candidate.search(scanned, position):
            start, position = found.start(), found.start() + 1
            if rule := self._rule_at(scanned, start):
                position = start + len(rule.source)
                stretches += [(text[done:start], None), (text[start:position], rule)]
                done = position
        return [*stretches, (text[done:], None)]

    def _output(self, source: str, rule: Rule | None) -> str:
        return rule.target if rule else source if self._copy_no_hit else " " * source.count(" ")

    def _scanned_whole(self, text: str) -> str:
        return text and " ".join("".join(starmap(self._output, self._stretches(f" {text} "))).split())

    def applied(self, phrase: str) -> str:
        """What a phrase becomes, with single spaces."""
        output = " ".join(map(self.output_of.__getitem__, words := phrase.split()))
        if IN_CONTEXT not in output:
            return output
        return self._scanned_whole(" ".join(chain.from_iterable(map(self.pieces.__getitem__, words))))

    def rewrite(self, words: list[str]) -> Iterator[Rewrite]:
        """What `applied` gives for words that are already in `pieces`, and which of them each part came from."""
        text = f" {' '.join(words)} "
        output: list[str] = []
        position = first = done = 0
        for stretch, rule in self._stretches(text):
            for source in [stretch] if rule else _UP_TO_A_SPACE.findall(stretch):
                output.append(target := self._output(source, rule))
                done += text.count(" ", max(position, 1), position + len(source))
                position += len(source)
                at_boundary = source[-1] == " " and (target[-1:] == " " or position == len(text))
                if at_boundary and done > first:
                    yield first, done, "".join(output)
                    first, output = done, []


@dataclass(frozen=True)
class Glm:
    """Text is scanned once from left to right. At each character the first rule in file order that fits wins.

    Rules match characters, not words. Contexts test the input, and output is not scanned again.
    """

    rules: tuple[Rule, ...]
    case_sensitive: bool = True
    copy_no_hit: bool = True
    _scanners: dict[tuple[str, str, object], Scanner] = field(default_factory=dict, compare=False, repr=False)

    @cached_property
    def digest(self) -> str:
        return digest_of((self.rules, self.case_sensitive, self.copy_no_hit))

    @cached_property
    def source_words(self) -> frozenset[str]:
        return frozenset(word.casefold() for rule in self.rules for word in rule.source.split())

    def scanner(self, layout: str, role: str, normalize: object) -> Scanner:
        """Letter case that the normaliser is about to ignore, the rules ignore too.

        Punctuation that it is about to drop stands apart, unless a rule asks for it.
        """
        if (key := (layout, role, normalize)) not in self._scanners:
            rules = [
                rule
                for rule in self.rules
                if any(re.search(rule.applies_to, each, re.IGNORECASE) for each in (layout, role[:3]))
            ]
            whole = self.source_words if normalize in ("basic", "english") else None
            self._scanners[key] = Scanner(
                rules, normalize != "none" or not self.case_sensitive, self.copy_no_hit, whole
            )
        return self._scanners[key]


def _upper(text: str) -> str:
    """Upper case of the same length, so that positions still agree."""
    upper = text.upper()
    return upper if len(upper) == len(text) else "".join(c.upper() if len(c.upper()) == 1 else c for c in text)
