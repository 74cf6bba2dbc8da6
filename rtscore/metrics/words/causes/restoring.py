"""Numbers as they were before the English normaliser, which makes `330` of `three thirty` but `3 30` of `3:30`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise

import numpy as np
from rapidfuzz.distance import Indel

from rtscore.metrics.words.causes.written import Written, has_digit, texts_of_rows
from rtscore.model.alignment import Codes, Words
from rtscore.model.arrays import changes
from rtscore.model.table import Labels
from rtscore.model.times import Flags, Integers
from rtscore.text.english import tokens_alone, without_brackets
from rtscore.text.normalizers import NORMALIZERS


class _Restored(Written):
    """Words that the normaliser ran together have the same `first` row, and its rows are those of the first of them."""

    def steps_of(self, chosen: Flags) -> Integers:
        is_whole = np.bincount(self.first, ~chosen) == 0
        return super().steps_of(is_whole[self.first])


def _is_number(token: str) -> bool:
    """The normaliser writes every number in digits, but for 1."""
    return has_digit(token) or token in ("one", "ones")


def _but_for_numbers(word: str) -> Sequence[str]:
    """As the normaliser writes it, unless it is a number before or after."""
    tokens = tokens_alone(word)
    return [word] if any(map(has_digit, (word, *tokens))) else tokens


def _originals(words: Words, chosen: Codes) -> Iterator[list[str]]:
    for text in texts_of_rows(words, chosen):
        plain = (word for token in without_brackets(text).split() for word, _ in NORMALIZERS["basic"](token))
        yield [each for word in plain for each in _but_for_numbers(word)]


def _changes(after: Sequence[str], before: Sequence[str]) -> Iterator[tuple[int, int, Sequence[str]]]:
    """Each run of words with numbers that the normaliser made, and what it made them of."""
    # A number may be made of other words, so one that recurs is no sign that nothing changed. Nor are its joints.
    kept = [
        "" if _is_number(each) or each == "point" or (each == "and" and _is_number(last)) else each
        for last, each in pairwise(["", *after])
    ]
    *blocks, ends = Indel.editops(kept, before).as_matching_blocks()
    cuts = [(0, 0)]
    for done, read in ((same.a + count, same.b + count) for same in blocks for count in range(same.size + 1)):
        # Words that seem to come from nothing, or to leave nothing, belong with their neighbour.
        if cuts[-1][0] < done < ends.a and cuts[-1][1] < read < ends.b:
            cuts.append((done, read))
    for (start, first), (end, last) in pairwise([*cuts, (ends.a, ends.b)]):
        made, said = after[start:end], before[first:last]
        if said and made != said and any(map(_is_number, chain(made, *map(tokens_alone, said)))):
            yield start, end, said


def _restored(written: Written) -> Written:
    """In the rows that have a wrong number, each number is as it was written, spaces and all."""
    is_wanted = written.is_wrong & written.text.lookup(_is_number, bool)
    if not is_wanted.any():
        return written
    words, row, texts, opens = written.side.words, written.row, written.text.tolist(), np.ones(len(written), bool)
    edges = np.append(np.flatnonzero(changes(row)), len(row))
    chosen = np.flatnonzero(np.logical_or.reduceat(is_wanted, edges[:-1]))
    spans = zip(edges[chosen].tolist(), edges[chosen + 1].tolist(), strict=True)
    for (first, last), before in zip(spans, _originals(words, row[edges[chosen]]), strict=True):
        for start, end, said in _changes(texts[first:last], before):
            texts[first + start] = " ".join(said)
            opens[first + start + 1 : first + end] = False
    kept, word = np.flatnonzero(opens), opens.cumsum() - 1
    text, is_wrong = Labels.of([texts[each] for each in kept.tolist()]), np.logical_or.reduceat(written.is_wrong, kept)
    return Written(written.side, text, word[written.of_row], written.first[kept], is_wrong, written.step[kept])


def _with_neighbours(written: Written) -> Written:
    """A number counts as wrong beside a wrong word, as in `a 100` against `100`."""
    return replace(
        written, is_wrong=written.is_wrong | (written.is_beside_wrong & written.text.lookup(_is_number, bool))
    )


def _with_partners(sides: list[Written], steps: int) -> list[Written]:
    """A word counts as wrong if it is paired with one that does."""
    is_wrong = np.zeros(steps, bool)
    for each in sides:
        is_wrong[each.steps_of(each.is_wrong)] = True
    return [replace(each, is_wrong=np.bincount(each.of_row, is_wrong[each.side.step]) > 0) for each in sides]


def _word_by_word(written: Written) -> Written:
    """The words of a number share its step."""
    size = written.text.lookup(lambda text: text.count(" ") + 1, np.int64)
    text = Labels.of([word for text in written.text.tolist() for word in text.split(" ")])
    of_row, whole = (size.cumsum() - size)[written.of_row], np.arange(len(size)).repeat(size)
    return _Restored(written.side, text, of_row, written.first[whole], written.is_wrong[whole], written.step[whole])


def with_numbers_restored(reference: Written, hypothesis: Written, steps: int) -> list[Written]:
    sides = _with_partners([_with_neighbours(reference), _with_neighbours(hypothesis)], steps)
    sides = _with_partners([_restored(each) for each in sides], steps)
    # A run that was restored is one step, however many it took.
    beginnings = np.union1d(*(each.step for each in sides))
    return [_word_by_word(replace(each, step=beginnings.searchsorted(each.step))) for each in sides]
