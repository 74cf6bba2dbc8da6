"""Numbers as they were before the English normaliser, which makes `330` of `three thirty` but `3 30` of `3:30`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from rapidfuzz.distance import Indel

from rtscore.metrics.words.causes.written import Written, has_digit
from rtscore.model.alignment import Words
from rtscore.model.arrays import changes, ranges
from rtscore.model.table import Labels
from rtscore.model.times import Flags, Integers
from rtscore.text.english import tokens_alone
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


def _originals(words: Words, chosen: Integers) -> Iterator[list[str]]:
    """The words of each chosen row, and of the speaker's next rows if the normaliser merged those into it."""
    rows = words.rows
    order = np.lexsort((rows.start, rows.speaker.codes, rows.recording.codes))
    ends = np.append(np.flatnonzero(np.isin(order, words.row)), len(order))
    first = order.argsort()[chosen]
    for start, end in zip(first.tolist(), ends[ends.searchsorted(first, side="right")].tolist(), strict=True):
        tokens = " ".join(rows.text[order[start:end]].tolist()).split()
        plain = (word for token in tokens for word, _ in NORMALIZERS["basic"](token))
        yield [each for word in plain for each in _but_for_numbers(word)]


def _changes(after: Sequence[str], before: Sequence[str]) -> Iterator[tuple[int, int, Sequence[str]]]:
    """Each run of words with numbers that the normaliser made, and what it made them of."""
    done = read = 0
    for same in Indel.editops(after, before).as_matching_blocks():
        if same.b > read and any(map(_is_number, after[done : same.a])):
            yield done, same.a, before[read : same.b]
        done, read = same.a + same.size, same.b + same.size


def _restored(written: Written) -> Written:
    """In the rows that have a wrong number, each number is as it was written, spaces and all."""
    is_wanted = written.is_wrong & written.text.lookup(_is_number, bool)
    if not is_wanted.any():
        return written
    words, texts, opens = written.side.words, written.text.tolist(), np.ones(len(written), bool)
    row = words.row[written.side.token[written.first]]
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
    follows, is_wrong = ~changes(written.stream), written.is_wrong
    is_beside = (follows & np.roll(is_wrong, 1)) | np.roll(follows & is_wrong, -1)
    return replace(written, is_wrong=is_wrong | (is_beside & written.text.lookup(_is_number, bool)))


def _with_partners(sides: list[Written], steps: int) -> list[Written]:
    """A word counts as wrong if it is paired with one that does."""
    is_wrong = np.zeros(steps, bool)
    for each in sides:
        is_wrong[each.steps_of(each.is_wrong)] = True
    return [replace(each, is_wrong=np.bincount(each.of_row, is_wrong[each.side.step]) > 0) for each in sides]


def _word_by_word(sides: list[Written], steps: int) -> Iterator[Written]:
    """Each step widens to hold the words of either side."""
    sizes, width = [each.text.lookup(lambda text: text.count(" ") + 1, np.int64) for each in sides], np.ones(steps, int)
    for side, size in zip(sides, sizes, strict=True):
        np.maximum.at(width, side.step, size)
    for side, size in zip(sides, sizes, strict=True):
        step, whole = ranges((width.cumsum() - width)[side.step], size)
        text = Labels.of([word for text in side.text.tolist() for word in text.split(" ")])
        of_row = (size.cumsum() - size)[side.of_row]
        yield _Restored(side.side, text, of_row, side.first[whole], side.is_wrong[whole], step)


def with_numbers_restored(reference: Written, hypothesis: Written, steps: int) -> list[Written]:
    sides = _with_partners([_with_neighbours(reference), _with_neighbours(hypothesis)], steps)
    return list(_word_by_word(_with_partners([_restored(each) for each in sides], steps), steps))
