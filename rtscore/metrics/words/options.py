"""The options of the word metrics."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

from rtscore.metrics.words.conventions import Grouping, Ties, WordConventions
from rtscore.model.options import Option, UserCode, option

if TYPE_CHECKING:
    from rtscore.formats.recognisers.rev_alternatives import Alternatives
    from rtscore.formats.word_lists import Keywords, Severities
    from rtscore.text.custom import UserNormalizer
    from rtscore.text.glm import Glm
    from rtscore.text.lexicon import Lexicon

_NORMALIZERS = ("none", "case", "basic", "english")
# The keys of `text.languages.LANGUAGES`, which is loaded only on use.
_LANGUAGES = ("ar", "de", "en", "es", "fr", "hi", "nl", "ru", "tr", "zh")


def _normalizer(given: object) -> object:
    if isinstance(given, UserCode):
        return given
    if isinstance(given, str) and given.lower() in _NORMALIZERS:
        return given.lower()
    if not (isinstance(given, str) or callable(given)):
        raise TypeError(given)
    from rtscore.text.custom import UserNormalizer

    return UserNormalizer(given)


def _read_alternatives(path: str, encoding: str) -> "Alternatives":
    from rtscore.formats.recognisers.rev_alternatives import read_alternatives

    return read_alternatives(path, encoding)


def _read_glm(path: str, encoding: str) -> "Glm":
    from rtscore.formats.nist.glm import read
    from rtscore.formats.source import Source

    return read(Source(path, encoding))


def _read_keywords(path: str, encoding: str) -> "Keywords":
    from rtscore.formats.source import Source
    from rtscore.formats.word_lists import read_keywords

    return read_keywords(Source(path, encoding))


def _read_severities(path: str, encoding: str) -> "Severities":
    from rtscore.formats.source import Source
    from rtscore.formats.word_lists import read_severities

    return read_severities(Source(path, encoding))


class _AnyWordsMayPair:
    """These keep their values unless a metric's options make them fields, which signs them."""

    collar: float | None = None
    grouping: Grouping = Grouping.NONE


@dataclass(frozen=True, eq=False, kw_only=True)
class WordOptions(_AnyWordsMayPair, WordConventions):
    normalize: "str | UserNormalizer" = option(
        "basic",
        "How words are made comparable: by name, or by a function of your own.",
        metavar="NAME|module:function",
        choices=_NORMALIZERS,
        parse=_normalizer,
    )
    language: str | None = option(
        None,
        "Accept this language's spoken numbers, fillers, compounds and variants.",
        metavar="CODE",
        choices=_LANGUAGES,
    )
    compounds: bool = option(False, "Let adjacent words match the one word that they spell.")
    alternatives: "Alternatives | None" = option(
        None,
        "Accept the spoken forms in this folder of Rev's .norm.json files.",
        metavar="FOLDER",
        read=_read_alternatives,
    )
    glm: "Glm | None" = option(None, "Rewrite both sides by these NIST mapping rules.", read=_read_glm)
    characters: bool = option(False, "Score characters instead of words.")
    keep_latin: bool = option(False, "Score characters, but keep Latin words and numbers whole.")
    count_spaces: bool = option(False, "Score characters, and the spaces between words too.")
    costs: str = option(
        "unit", "Substitution, deletion and insertion cost 1, 1, 1, or for nist 4, 3, 3.", choices=("unit", "nist")
    )
    overlap_limit: int | None = option(
        None, "Leave out chains of overlapping segments with more speakers than this.", type=int, metavar="N", minimum=1
    )
    ignore_gaps: bool = option(False, "Leave out hypothesis words that fall between reference segments.")
    keywords: "Keywords | None" = option(None, "Score these words and phrases, one to a line.", read=_read_keywords)
    severity: "Severities | None" = option(
        None, "Weight errors by this table of word and weight.", read=_read_severities
    )
    beyond: bool = option(False, "Also score entities, numbers, punctuation, capitals and editing burden.")
    semantic_model: str | None = option(
        None, "Measure semantic distance with this sentence-embedding model.", metavar="NAME|FOLDER", may_be_folder=True
    )

    @property
    def groups(self) -> Grouping:
        """A collar and a protocol's groups are two answers to one question, and the user's collar wins."""
        return self.grouping if self.collar is None else Grouping.NONE

    @property
    def has_fragments(self) -> bool:
        return self.markup and self.fragments

    @cached_property
    def rewrites(self) -> bool:
        """Whether anything works on whole phrases."""
        return self.glm is not None or self.normalize == "english" or not isinstance(self.normalize, str)

    @property
    def by_character(self) -> bool:
        return self.characters or self.keep_latin or self.count_spaces

    @cached_property
    def has_equivalences(self) -> bool:
        """Whether runs of words may match that are written differently."""
        has_spoken_forms = self.alternatives is not None and not self.alternatives_are_branches
        return self.language is not None or self.compounds or has_spoken_forms

    def with_ties(self, ties: Ties) -> Self:
        """A copy that shares the lexicon."""
        changed = replace(self, ties=ties)
        vars(changed)["lexicon"] = self.lexicon
        return changed

    @cached_property
    def asks_beyond_wer(self) -> bool:
        return self.beyond or any(each is not None for each in (self.keywords, self.severity, self.semantic_model))

    @cached_property
    def chooses_by_time(self) -> bool:
        """Whether the user has asked that times choose words, or which may pair."""
        return bool(self.overlap_limit or self.ignore_gaps or self.collar is not None)

    @cached_property
    def needs_only_edits(self) -> bool:
        """Whether plain words can be counted without being aligned."""
        return not (self.chooses_by_time or self.has_equivalences or self.asks_beyond_wer)

    @cached_property
    def follows_jiwer(self) -> bool:
        """Whether plain text without times breaks ties as RapidFuzz does, so that MER and WIL are jiwer's."""
        return self.costs == "unit" and self.ties is Ties.FEWEST_SUBSTITUTIONS

    @cached_property
    def lexicon(self) -> "Lexicon":
        """The words met under these options, each normalised once."""
        from rtscore.text.lexicon import Lexicon

        # A user's normaliser has done its work before, on whole phrases.
        normalize = self.normalize if isinstance(self.normalize, str) else "none"
        made = Lexicon(normalize, self.characters, self.keep_latin, self.count_spaces, self.language)
        # Two threads can get here at once. Both must take the first one's, or one word would have two numbers.
        first: Lexicon = vars(self).setdefault("lexicon", made)
        return first


def collar_option(default: float | None, help: str) -> float | None:
    return option(default, help, type=float, metavar="SECONDS", maximum=math.inf, name_in_score="word_collar")


@dataclass(frozen=True, eq=False, kw_only=True)
class WerOptions(WordOptions):
    collar: float | None = collar_option(None, "How far apart two words may lie and still pair (times cost nothing).")
    grouping: Grouping = Grouping.NONE


@dataclass(frozen=True, eq=False, kw_only=True)
class TimeConstrainedOptions(WordOptions):
    collar: float | None = collar_option(5.0, "How far apart two words may lie and still pair.")


# These only say how wrong the words are.
_OF_WORD_ERRORS = {
    *("keywords", "severity", "beyond", "semantic_model"),
    *("missing_confidence", "omitted_words_are_right", "optional_hypothesis_words_count"),
}


@dataclass(frozen=True, eq=False, kw_only=True)
class WderOptions(WordOptions):
    @classmethod
    def declared(cls) -> dict[str, Option]:  # type: ignore[override]
        return {name: each for name, each in WordOptions.declared().items() if name not in _OF_WORD_ERRORS}

    @classmethod
    def conventions(cls) -> dict[str, object]:  # type: ignore[override]
        return {name: each for name, each in WordOptions.conventions().items() if name not in _OF_WORD_ERRORS}
