"""GLM rules and the English normaliser, which work on whole phrases, applied so that words keep their times."""

from collections.abc import Callable, Iterable
from itertools import pairwise

import numpy as np

from rtscore.metrics.settings import WordSettings
from rtscore.metrics.words.phrases import Phrases, recognised
from rtscore.model.times import SECOND, Flags
from rtscore.model.transcript import STRUCTURE, Kind, Transcript
from rtscore.text import markup
from rtscore.text.english import Rewrite, rewrite_english
from rtscore.text.glm import Glm, split_at_hyphens

_PAUSE = SECOND


def _begins_phrase(phrases: Phrases, rows: Transcript, reference: Transcript) -> Flags:
    """Segments are phrases. Single words run on until the speaker changes, or the reference's segment does.

    That gives a CTM the phrases of the STM that it is scored against. Where the reference has no segments, a
    pause ends a phrase.
    """
    segments = reference.of_kind(Kind.SEGMENT).intervals.union(join_touching=False)
    is_word = (rows.kind[phrases.row] == Kind.WORD) & ~np.isin(np.array(phrases.text, object), STRUCTURE)
    continues = is_word[1:] & is_word[:-1] & (np.diff(rows.speaker.codes[phrases.row]) == 0)
    middle = (phrases.start + phrases.end) >> 1
    if "times" in reference.facts and len(segments.start):
        continues &= np.diff(np.searchsorted((segments.end[:-1] + segments.start[1:]) >> 1, middle, side="right")) == 0
    else:
        continues &= phrases.start[1:] - phrases.end[:-1] <= _PAUSE
    return np.append(True, ~continues)


def _rewritten(phrases: Phrases, begins: Flags, rewrite: Callable[[list[str], int], Iterable[Rewrite]]) -> Phrases:
    """Output takes the first row and the whole span of the words that it replaces."""
    first_pieces: list[int] = []
    last_pieces: list[int] = []
    texts: list[str] = []
    for first, last in pairwise([*np.flatnonzero(begins).tolist(), len(phrases.text)]):
        split = [(piece, word) for piece in range(first, last) for word in phrases.text[piece].split()]
        if not split:
            continue
        for begin, end, text in rewrite([word for _, word in split], int(phrases.row[first])):
            if last_pieces and split[begin][0] <= last_pieces[-1]:
                texts[-1] += " " + text
                last_pieces[-1] = max(last_pieces[-1], split[end - 1][0])
            else:
                first_pieces.append(split[begin][0])
                last_pieces.append(split[end - 1][0])
                texts.append(text)
    start = phrases.start[first_pieces]
    return Phrases(
        phrases.row[first_pieces], texts, start, np.maximum(phrases.end[last_pieces], phrases.end[first_pieces])
    )


def _by_rules(
    glm: Glm, rows: Transcript, settings: WordSettings, role: str
) -> Callable[[list[str], int], Iterable[Rewrite]]:
    def rewrite(words: list[str], row: int) -> Iterable[Rewrite]:
        layout = "ctm" if rows.kind[row] == Kind.WORD else "stm" if "times" in rows.facts else "trn"
        # Rules see the word inside a mark or before its punctuation, so those stand apart meanwhile.
        pieces = [
            (index, piece) for index, word in enumerate(words) for piece in markup.set_apart(word, settings.normalize)
        ]
        for first, last, text in glm.rewrite(
            [piece for _, piece in pieces], layout, role[:3], settings.normalize != "none"
        ):
            yield pieces[first][0], pieces[last - 1][0] + 1, text

    return rewrite


def rewrite(phrases: Phrases, rows: Transcript, reference: Transcript, settings: WordSettings, role: str) -> Phrases:
    if settings.glm is not None and phrases.text:
        begins = np.ones(len(phrases.text), bool) if settings.csrfilt else _begins_phrase(phrases, rows, reference)
        phrases = _rewritten(phrases, begins, _by_rules(settings.glm, rows, settings, role))
        for index, text in enumerate(phrases.text):
            text = split_at_hyphens(text) if settings.csrfilt else text
            phrases.text[index] = (
                recognised(rows, int(phrases.row[index]), text, settings, braces=True)
                if markup.has_markup(text)
                else text
            )
    if settings.normalize == "english" and phrases.text:
        begins = _begins_phrase(phrases, rows, reference)
        phrases = _rewritten(
            phrases, begins, lambda words, row: rewrite_english(words, settings.markup and bool(rows.markup[row]))
        )
    return phrases
