"""Words from a user's list, made comparable with a transcript's."""

import numpy as np

from rtscore.align.paths import all_deleted
from rtscore.metrics.words.options import WordOptions
from rtscore.metrics.words.tokens.tokenising import tokenise
from rtscore.model.transcript import Kind, Transcript
from rtscore.text.normalizers import SPACE


def _as_scored(entries: tuple[str, ...], options: WordOptions) -> list[tuple[str, ...]]:
    rows = Transcript.build(len(entries), kind=Kind.SEGMENT, text=entries)
    side = tokenise(rows, Transcript.build(0), options)[0]
    graph = side.graph(np.arange(len(side.words)))
    tokens = all_deleted(graph).reference
    phrases: list[list[str]] = [[] for _ in entries]
    for row, word in zip(side.words.row[tokens].tolist(), side.words.texts(tokens), strict=True):
        phrases[row].append(word)
    return [tuple(each[1:] if each[:1] == [SPACE] else each) for each in phrases]


def as_scored(entries: tuple[str, ...], options: WordOptions) -> list[tuple[str, ...]]:
    """Each entry's words, after the rules and the normaliser that the reference goes through."""
    known = options.lexicon.lists
    if entries not in known:
        known[entries] = _as_scored(entries, options)
    return known[entries]
