"""Keywords, entities and numbers.

An occurrence is a hit when the hypothesis has the same words, one after another, aligned to the reference's.
Entities are tagged only in the reference, so any other place where the hypothesis says an entity's words, and the
reference does not, is a false alarm.
"""

import re
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from rtscore.metrics.settings import WordSettings
from rtscore.metrics.words.beyond import Tally
from rtscore.metrics.words.beyond.detections import Detections, EntityCounts, KeywordCounts, NumberCounts, Occurrence
from rtscore.metrics.words.listed import as_scored
from rtscore.model.alignment import Alignment, Codes, Words

if TYPE_CHECKING:
    from rtscore.formats.word_lists import Keywords

Phrase = tuple[str, ...]
# The steps at which a phrase's words stand, and the phrase.
Found = tuple[tuple[int, ...], Phrase]

_NUMBER = re.compile(
    r".*\d.*|((zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(thir|four|fif|six|seven|eigh|nine)teen|"
    r"(twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|(m|b|tr)illion)-?)+",
    re.IGNORECASE,
)


def _streams(words: Words, tokens: Codes) -> Iterator[tuple[list[int], list[str]]]:
    """Each speaker's steps and words, in spoken order."""
    steps = np.flatnonzero(tokens >= 0)
    speaker = words.rows.speaker.codes[words.row[tokens[steps]]]
    for mine in (steps[speaker == each] for each in np.unique(speaker)):
        mine = mine[np.argsort(tokens[mine])]
        yield mine.tolist(), words.texts(tokens[mine])


def _find(words: Words, tokens: Codes, phrases: Mapping[Phrase, str]) -> set[Found]:
    lengths: dict[str, set[int]] = {}
    for phrase in phrases:
        lengths.setdefault(phrase[0], set()).add(len(phrase))
    return {
        (tuple(steps[index : index + length]), phrase)
        for steps, texts in _streams(words, tokens)
        for index, text in enumerate(texts)
        for length in lengths.get(text, ())
        if (phrase := tuple(texts[index : index + length])) in phrases
    }


def _occurrences(ours: set[Found], theirs: set[Found], kinds: Mapping[Phrase, str]) -> list[Occurrence]:
    return [Occurrence(each[0][0], kinds.get(each[1], ""), each in ours, each in theirs) for each in ours | theirs]


def keyword_tally(alignment: Alignment, keywords: "Keywords", settings: WordSettings) -> Tally:
    phrases = {phrase: " ".join(phrase) for phrase in as_scored(keywords.phrases, settings) if phrase}
    ours, theirs = (_find(words, tokens, phrases) for words, tokens in alignment.sides())
    return Detections(KeywordCounts, _occurrences(ours, theirs, phrases))


def _numbers(words: Words, tokens: Codes) -> Iterator[Found]:
    for steps, texts in _streams(words, tokens):
        for is_number, run in groupby(zip(steps, texts, strict=True), lambda each: bool(_NUMBER.fullmatch(each[1]))):
            if is_number:
                yield tuple(zip(*run, strict=True))  # type: ignore[misc]


def number_tally(alignment: Alignment) -> Tally:
    """A number is an unbroken run of words that hold a digit or are English cardinals."""
    ours, theirs = (set(_numbers(words, tokens)) for words, tokens in alignment.sides())
    return Detections(NumberCounts, _occurrences(ours, theirs, {}))


def entity_tally(alignment: Alignment) -> Tally | None:
    words = alignment.reference_words
    if not any(words.rows.entities.names):
        return None
    steps = np.flatnonzero(alignment.reference >= 0)
    steps = steps[np.argsort(alignment.reference[steps])]
    steps_of: dict[str, list[int]] = {}
    for step, tags in zip(
        steps.tolist(), words.rows.entities.take(words.row[alignment.reference[steps]]).tolist(), strict=True
    ):
        for tag in filter(None, tags.split(",")):
            steps_of.setdefault(tag, []).append(step)
    tagged: dict[Found, str] = {}
    for tag, mine in steps_of.items():
        # Rev tags some words twice, once without a type. They are one entity.
        found = tuple(mine), tuple(words.texts(alignment.reference[mine]))
        if tagged.get(found, "ENTITY") == "ENTITY":
            tagged[found] = tag.partition(":")[2] or "ENTITY"
    kinds = {phrase: kind for (_, phrase), kind in tagged.items()}
    said, heard = (_find(side, tokens, kinds) for side, tokens in alignment.sides())
    occurrences = [Occurrence(found[0][0], kind, True, found in heard) for found, kind in tagged.items()]
    return Detections(EntityCounts, occurrences + _occurrences(set(), heard - said - set(tagged), kinds))
