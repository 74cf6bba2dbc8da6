"""Keywords, entities and numbers.

An occurrence is a hit when the hypothesis has the same words, one after another, aligned to the reference's.
Both sides are read along each reference speaker, so another person's words never break a phrase. A pause does.
Entities are tagged only in the reference, so any other place where the hypothesis says an entity's words, and the
reference does not, is a false alarm.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from rtscore.metrics.words.alignments.beyond import Tally
from rtscore.metrics.words.alignments.beyond.detections import (
    Detections,
    EntityCounts,
    KeywordCounts,
    NumberCounts,
    Occurrence,
)
from rtscore.metrics.words.options import WordOptions
from rtscore.metrics.words.tokens.user_words import as_scored
from rtscore.model.alignment import Alignment, Codes, Operation, Words
from rtscore.model.arrays import run_starts
from rtscore.model.labels import Labels
from rtscore.model.times import SECOND, Flags, Integers

if TYPE_CHECKING:
    from rtscore.formats.word_lists import Keywords
    from rtscore.metrics.words.alignments.transcription import Transcription

Phrase = tuple[str, ...]
# The steps at which a phrase's words stand, and the phrase.
Found = tuple[tuple[int, ...], Phrase]
# Steps and their words. No phrase runs through a break, whose word is empty.
Stream = tuple[Integers, Labels]
_BREAK = -1

_LONGEST_PAUSE = 2 * SECOND
_NUMBER = re.compile(
    r".*\d.*|((zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(thir|four|fif|six|seven|eigh|nine)teen|"
    r"(twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|(m|b|tr)illion)-?)+",
    re.IGNORECASE,
)


def _in_stretches(words: Words, steps: Integers, tokens: Codes) -> Integers:
    """The steps in the order of their tokens, with a break wherever the speaker changes or pauses, and at the end."""
    order = np.argsort(tokens, kind="stable")
    rows, row = words.rows, words.row[tokens[order]]
    ends = rows.start[row[1:]] > rows.end[row[:-1]] + _LONGEST_PAUSE
    for labels in (rows.recording, rows.speaker):
        ends |= np.diff(labels.codes[row]) != 0
    return np.insert(steps[order], np.append(np.flatnonzero(ends) + 1, len(steps)), _BREAK)


def _stream(words: Words, tokens: Codes, steps: Integers) -> Stream:
    steps = steps[np.append(tokens, 0)[steps] >= 0]
    said = words.as_labels(tokens[steps[steps != _BREAK]])
    codes = np.full(len(steps), len(said.names), np.int32)
    codes[steps != _BREAK] = said.codes
    return steps, Labels(codes, [*said.names, ""])


def _as_heard(alignment: Alignment, steps: Integers) -> Stream:
    """The hypothesis's words, with the reference's spelling of each number or compound that it has right."""
    if alignment.equivalence is None:
        return _stream(alignment.hypothesis_words, alignment.hypothesis, steps)
    ours, theirs = alignment.reference_words, alignment.hypothesis_words
    said = np.where(alignment.reference >= 0, len(theirs) + alignment.reference, -1)
    both = replace(theirs, code=np.append(theirs.code, ours.code))
    return _stream(both, np.where(alignment.is_equivalent, said, alignment.hypothesis), steps)


def _sides(alignment: Alignment) -> list[Stream]:
    """Both sides' words, along the reference speakers they are charged to. Unpaired optional words are left out."""
    owner, counted = alignment.owning_token, alignment.operation != Operation.OPTIONAL
    owned, stray = np.flatnonzero(counted & (owner >= 0)), np.flatnonzero(counted & (owner < 0))
    steps = np.append(
        _in_stretches(alignment.reference_words, owned, owner[owned]),
        _in_stretches(alignment.hypothesis_words, stray, alignment.hypothesis[stray]),
    )
    return [_stream(alignment.reference_words, alignment.reference, steps), _as_heard(alignment, steps)]


def _find(stream: Stream, phrases: Mapping[Phrase, str]) -> set[Found]:
    lengths: dict[str, set[int]] = {}
    for phrase in phrases:
        lengths.setdefault(phrase[0], set()).add(len(phrase))
    steps, texts = stream[0].tolist(), stream[1].tolist()
    return {
        (tuple(steps[index : index + length]), phrase)
        for index in np.flatnonzero(stream[1].lookup(lengths.__contains__, bool)).tolist()
        for length in lengths[texts[index]]
        if (phrase := tuple(texts[index : index + length])) in phrases
    }


def _said_and_heard(alignment: Alignment, phrases: Mapping[Phrase, str]) -> tuple[set[Found], set[Found]]:
    said, heard = (_find(side, phrases) for side in _sides(alignment))
    # A phrase that the hypothesis got wrong is a false alarm even if its words are charged to several speakers.
    words, tokens, is_error = alignment.hypothesis_words, alignment.hypothesis, alignment.is_error
    steps = np.flatnonzero(tokens >= 0)
    as_written = _find(_stream(words, tokens, _in_stretches(words, steps, tokens[steps])), phrases)
    return said, heard | {found for found in as_written if is_error[list(found[0])].any()}


def _occurrences(ours: set[Found], theirs: set[Found], kinds: Mapping[Phrase, str]) -> list[tuple[int, Occurrence]]:
    return [(each[0][0], Occurrence(kinds.get(each[1], ""), each in ours, each in theirs)) for each in ours | theirs]


def keyword_tally(alignment: Alignment, keywords: "Keywords", options: WordOptions) -> Tally:
    phrases = {phrase: " ".join(phrase) for phrase in as_scored(keywords.phrases, options) if phrase}
    ours, theirs = _said_and_heard(alignment, phrases)
    return Detections.at_steps(KeywordCounts, _occurrences(ours, theirs, phrases), len(alignment))


@lru_cache(maxsize=1 << 16)
def _is_number(word: str) -> bool:
    return _NUMBER.fullmatch(word) is not None


def _numbers(stream: Stream) -> Iterator[Found]:
    places = np.flatnonzero(stream[1].lookup(_is_number, bool))
    steps, texts = stream[0][places].tolist(), stream[1].take(places).tolist()
    for first, last in pairwise([*run_starts(places - np.arange(len(places))).tolist(), len(places)]):
        yield tuple(steps[first:last]), tuple(texts[first:last])


def number_tally(alignment: Alignment) -> Tally:
    """A number is an unbroken run of words that hold a digit or are English cardinals."""
    ours, theirs = (set(_numbers(side)) for side in _sides(alignment))
    return Detections.at_steps(NumberCounts, _occurrences(ours, theirs, {}), len(alignment))


def entity_tally(alignment: Alignment) -> Tally | None:
    words = alignment.reference_words
    if not any(words.rows.entities.names):
        return None
    steps = np.flatnonzero((alignment.reference >= 0) & (alignment.operation != Operation.OPTIONAL))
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
    said, heard = _said_and_heard(alignment, kinds)
    is_error = alignment.is_error
    # An entity that is tagged across a pause is found on neither side.
    heard |= {found for found in tagged.keys() - said if not is_error[list(found[0])].any()}
    occurrences = [(found[0][0], Occurrence(kind, True, found in heard)) for found, kind in tagged.items()]
    occurrences += _occurrences(set(), heard - said - set(tagged), kinds)
    return Detections.at_steps(EntityCounts, occurrences, len(alignment))


def term_tallies(alignment: Alignment, options: WordOptions) -> dict[str, Tally]:
    """Those that the options ask for, by their fields in `WordCounts`."""
    found = {}
    if options.keywords is not None:
        found["keyword_counts"] = keyword_tally(alignment, options.keywords, options)
    if options.beyond:
        found["number_counts"] = number_tally(alignment)
        if entities := entity_tally(alignment):
            found["entity_counts"] = entities
    return found


def lost_to(words: "Transcription", is_excused: Flags) -> Callable[[Integers], dict[str, int]]:
    """What each count of terms would gain, in any steps, if the hypothesis had the reference's words at these."""
    alignment = words.alignment
    put_right = replace(
        alignment,
        operation=np.where(is_excused, np.int8(Operation.CORRECT), alignment.operation),
        equivalence=np.where(is_excused | alignment.is_equivalent, np.int32(0), np.int32(-1)),
    )
    tallies = term_tallies(put_right, words.options)

    def lost_in(steps: Integers) -> dict[str, int]:
        lost: dict[str, int] = {}
        for group, tally in tallies.items():
            after, before = vars(tally(steps)), vars(words.tallies[group](steps))
            lost |= {name: value - before[name] for name, value in after.items() if isinstance(value, int)}
        return lost

    return lost_in
