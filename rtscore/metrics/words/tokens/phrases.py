"""A side's rows of text in spoken order, with markup recognised, ready to be turned into tokens."""

from itertools import permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rtscore.metrics.words.options import WordOptions
from rtscore.model.errors import InputError
from rtscore.model.times import Flags, Integers
from rtscore.model.transcript import CLOSE, OPEN, OPTIONAL, OPTIONAL_TYPES, OR, STRUCTURE, Kind, Transcript
from rtscore.text import markup
from rtscore.text.tags import TAG, mark_tags

_MOST_TIED_ROWS = 4


class Phrases(NamedTuple):
    """Pieces of text, by recording and speaker. Rules may split or join rows, so each piece has times of its own."""

    row: Integers
    text: list[str]
    start: Integers
    end: Integers

    def take(self, chosen: Integers) -> "Phrases":
        return Phrases(
            self.row[chosen], [self.text[each] for each in chosen.tolist()], self.start[chosen], self.end[chosen]
        )


def _spoken_order(rows: Transcript, options: WordOptions, by_speaker: bool) -> Integers:
    unit = rows.unit_of_row()
    keys: list[NDArray[np.integer]] = [rows.start[unit]] if options.file_order else [rows.end[unit], rows.start[unit]]
    order = np.lexsort(
        [*keys, rows.speaker.codes, rows.recording.codes] if by_speaker else [*keys, rows.recording.codes]
    )
    if rows.kinds <= {Kind.SEGMENT, Kind.WORD}:
        return np.asarray(order)
    return np.asarray(order[(rows.kind[order] == Kind.SEGMENT) | (rows.kind[order] == Kind.WORD)])


def _has_same_speaker(rows: Transcript, order: Integers) -> Flags:
    """For each of these rows but the first: as the one before, and in the same recording."""
    return np.asarray((np.diff(rows.speaker.codes[order]) == 0) & (np.diff(rows.recording.codes[order]) == 0))


def _recognised(rows: Transcript, row: int, text: str, options: WordOptions, role: str, *, braces: bool) -> str:
    parentheses = options.reference_parentheses if role == "reference" else options.hypothesis_parentheses
    try:
        return markup.recognise(
            text,
            braces=braces,
            parentheses=parentheses,
            literal_phrases=options.literal_phrases and options.glm is None,
        )
    except InputError as error:
        raise type(error)(error.message, *rows.place(row)) from None


def _marked_texts(rows: Transcript, order: Integers, options: WordOptions, role: str) -> list[str]:
    is_as_read = len(order) == len(rows) and bool((order[1:] > order[:-1]).all())
    texts: list[str] = (rows.text if is_as_read else rows.text[order]).tolist()
    if options.bare_tokens:
        texts = [bare or text for bare, text in zip(rows.bare_text[order].tolist(), texts, strict=True)]
    if options.markup and rows.markup.any() and markup.has_markup("".join(texts)):
        for index, text in enumerate(texts):
            if markup.has_markup(text) and rows.markup[row := order[index]]:
                texts[index] = _recognised(rows, row, text, options, role, braces=rows.kind[row] != Kind.WORD)
    return texts


def without_hedging(texts: list[str], recording: NDArray[np.integer]) -> tuple[list[str], Integers]:
    """A hypothesis's texts as plain words, and how many optional words and sets of alternatives each had."""
    joined = "".join(texts)
    if OPEN not in joined and OPTIONAL not in joined:
        return texts, np.zeros(len(texts), np.int64)
    hedges = np.array([text.count(OPEN) + text.count(OPTIONAL) for text in texts])
    has_hedged = (np.bincount(recording, hedges) > 0)[recording].tolist()
    both = zip(markup.as_plain_words(texts), texts, has_hedged, strict=True)
    return [plain if hedged else text for plain, text, hedged in both], hedges


def without_tags(
    texts: list[str], rows: Transcript, order: Integers, options: WordOptions
) -> tuple[list[str], Integers]:
    """The texts as the normaliser is to see them, and how many tags each had. One may span a speaker's words."""
    marked = texts
    if options.normalize == "basic":
        is_word, runs_on = rows.kind[order] == Kind.WORD, np.zeros(len(texts), bool)
        runs_on[:-1] = is_word[1:] & is_word[:-1] & _has_same_speaker(rows, order)
        marked = mark_tags(texts, runs_on.tolist())
    if marked is texts:
        return texts, np.zeros(len(texts), np.int64)
    return marked, np.array([text.count(TAG) for text in marked])


def phrases_of(rows: Transcript, options: WordOptions, role: str, by_speaker: bool) -> Phrases:
    order = _spoken_order(rows, options, by_speaker)
    texts = _marked_texts(rows, order, options, role)
    if any(rows.word_type.names):
        types_are_markup = options.markup and options.typed_words_are_optional
        for index, word_type in enumerate(rows.word_type.take(order).tolist()):
            if texts[index] in STRUCTURE or word_type in ("", "lex"):
                continue
            if options.lexical_only and role == "hypothesis":
                texts[index] = ""
            elif word_type in OPTIONAL_TYPES and role == "reference" and types_are_markup:
                texts[index] = markup.all_optional(texts[index])
    phrases = Phrases(order, texts, rows.start[order], rows.end[order])
    # A hypothesis must choose its order, or it could hedge by giving words the same times.
    if role == "hypothesis" or options.file_order or "times" not in rows.facts:
        return phrases
    return _in_any_order(phrases, rows)


def _in_any_order(phrases: Phrases, rows: Transcript) -> Phrases:
    """A speaker's rows with the very same times have no order, so each order becomes an alternative.

    Longer runs are words that all carry their segment's times, and stay in file order.
    """
    tied: Flags = (phrases.start[1:] == phrases.start[:-1]) & (phrases.end[1:] == phrases.end[:-1])
    if not tied.any():
        return phrases
    alone = ~(rows.follows | np.append(rows.follows[1:], False))[phrases.row]
    tied &= _has_same_speaker(rows, phrases.row) & alone[1:] & alone[:-1]
    edges = np.flatnonzero(np.diff(tied, prepend=False, append=False)).reshape(-1, 2)
    chosen: list[int] = []
    marks: dict[int, str] = {}
    done = 0
    for first, last in edges.tolist():
        run = sorted((each for each in range(first, last + 1) if phrases.text[each]), key=phrases.text.__getitem__)
        if len(run) > _MOST_TIED_ROWS or len({phrases.text[each] for each in run}) < 2:
            continue
        chosen += range(done, first)
        for index, arrangement in enumerate(permutations(run)):
            marks[len(chosen)] = OR if index else OPEN
            chosen += [first, *arrangement]
        marks[len(chosen)] = CLOSE
        chosen.append(first)
        done = last + 1
    arranged = phrases.take(np.array([*chosen, *range(done, len(phrases.text))], np.int64))
    for index, mark in marks.items():
        arranged.text[index] = mark
    return arranged
