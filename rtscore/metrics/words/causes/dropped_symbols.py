"""Words with their symbols put back. `basic` makes `net` of `.NET`, and the English normaliser `r d` of `R&D`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, chain, pairwise
from operator import is_
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel

from rtscore.metrics.words.causes.symbols import NAMES, has_symbol
from rtscore.metrics.words.causes.written import Written, texts_of_rows
from rtscore.metrics.words.options import WordOptions
from rtscore.model.arrays import changes
from rtscore.model.table import Labels
from rtscore.model.transcript import OPTIONAL
from rtscore.text.lexicon import TokenCache

_SYMBOLS_OR_DIGITS = re.compile(f"([{re.escape(''.join(NAMES))}0-9]+)")
# Those that end a sentence or a fragment are not said.
_MAY_BE_SAID = re.compile(rf"[{re.escape(''.join(NAMES))}](?:\w|(?<![.:?-]))")
_AROUND = re.compile(rf"""^(?:[{OPTIONAL}"'“‘(]|\.\.+)+|["'”’),.;:?!…]+$""")


class _Restored(NamedTuple):
    """The text for `size` words from `first` on."""

    first: int
    size: int
    text: str
    # A symbol that stood alone left no word, and lies after `first` (1) or before it (-1).
    beside: int = 0


class _Tokens:
    """What the normaliser makes of each written token."""

    def __init__(self, options: WordOptions) -> None:
        self._options = options
        self.words, self.restored = TokenCache(self._words), TokenCache(self._restored)

    def _words(self, token: str) -> Sequence[str]:
        if self._options.normalize != "english":
            return [each.text for each in self._options.lexicon.whole_words([token], [False]) if not each.is_filler]
        from rtscore.text.english import tokens_alone

        return tokens_alone(token.removeprefix(OPTIONAL))

    def _restored(self, token: str) -> str | None:
        """None unless it lost a symbol. Its letters are normalised, as they are on the other side."""
        if not has_symbol(bare := _AROUND.sub("", token)):
            return None
        pieces = _SYMBOLS_OR_DIGITS.split(bare)
        pieces[::2] = ("".join(self.words[each]) if each else "" for each in pieces[::2])
        return None if (text := "".join(pieces)) in self.words[token] else text

    def lose_symbols(self, text: str) -> bool:
        return bool(_MAY_BE_SAID.search(text)) and any(map(self.restored.__getitem__, text.split()))

    def restored_in(self, text: str, scored: Sequence[str], first: int) -> Iterator[_Restored]:
        """Each token that lost a symbol, and that its neighbours did not change. `scored` begins at word `first`."""
        tokens = text.split()
        alone = [self.words[token] for token in tokens]
        blocks = Indel.editops(list(chain.from_iterable(alone)), scored).as_matching_blocks()
        scored_at = {same.a + count: first + same.b + count for same in blocks for count in range(same.size)}
        for token, (start, end) in zip(tokens, pairwise(accumulate(map(len, alone), initial=0)), strict=True):
            if not (restored := self.restored[token]):
                continue
            if start == end and (at := scored_at.get(max(start - 1, 0))) is not None:
                yield _Restored(at, 0, restored, 1 if start else -1)
            elif start in scored_at and scored_at.get(end - 1) == scored_at[start] + end - 1 - start:
                yield _Restored(scored_at[start], end - start, restored)


def _restorations(written: Written, tokens: _Tokens) -> Iterator[_Restored]:
    words, texts = written.side.words, written.side.words.rows.text.tolist()
    if not (any(map("".join(texts).__contains__, NAMES)) and any(map(tokens.lose_symbols, texts))):
        return
    scored, edges = written.text.tolist(), np.flatnonzero(changes(written.row))
    spans = pairwise([*edges.tolist(), len(written)])
    for (first, last), text in zip(spans, texts_of_rows(words, written.row[edges]), strict=True):
        if tokens.lose_symbols(text):
            yield from tokens.restored_in(text, scored[first:last], first)


def _pluses(written: Written) -> Iterator[_Restored]:
    """The English normaliser makes `+and` of `plus and`, and `+11` of `plus plus eleven`."""
    if not len(rows := written.rows_with(text for text in written.text.names if text.startswith("+"))):
        return
    for row, text in zip(rows.tolist(), texts_of_rows(written.side.words, written.row[rows]), strict=True):
        word = written.text[row][1:]
        is_double = word != "plus" and written.text[row - 1] != "+plus" and "plus plus" in text.lower()
        yield from [_Restored(row, 0, "plus", -1)] * (1 + is_double)
        yield _Restored(row, 1, word)


def _with(written: Written, restored: Sequence[_Restored]) -> Written:
    if not restored:
        return written
    texts, opens = written.text.tolist(), np.ones(len(written), bool)
    for first, size, text, _ in (each for each in restored if each.size):
        texts[first], opens[first + 1 : first + size] = text, False
    kept, word, lone = np.flatnonzero(opens), opens.cumsum() - 1, [each for each in restored if not each.size]
    source = np.append(kept, np.array([each.first for each in lone], np.int64))
    order = np.lexsort((np.append(np.zeros(len(kept)), [each.beside for each in lone]), source))
    labels = Labels.of([*map(texts.__getitem__, kept.tolist()), *(each.text for each in lone)]).take(order)
    is_wrong = np.append(np.bincount(word, written.is_wrong) > 0, np.ones(len(lone), bool))[order]
    of_row, source = order.argsort()[word[written.of_row]], source[order]
    return Written(written.side, labels, of_row, written.first[source], is_wrong, written.step[source])


def _judged_anew(sides: Sequence[Written], steps: int) -> list[Written]:
    """A word is wrong unless its partners read the same, and a lone symbol unless the other side has it there too."""
    text_of_step, lone = np.full((2, steps), "", object), []
    for side, own in zip(sides, text_of_step, strict=True):
        texts, step = np.array(side.text.tolist(), object), side.side.step
        own[step] = texts[side.of_row]
        rows = np.flatnonzero(np.bincount(side.of_row, minlength=len(side)) == 0)
        lone.append(dict(zip(zip(side.step[rows].tolist(), texts[rows], strict=True), rows.tolist(), strict=True)))
    differs, judged = text_of_step[0] != text_of_step[1], []
    for side, row_of in zip(sides, lone, strict=True):
        is_wrong = side.is_wrong | (np.bincount(side.of_row, differs[side.side.step], len(side)) > 0)
        is_wrong[[row_of[each] for each in lone[0].keys() & lone[1].keys()]] = False
        judged.append(replace(side, is_wrong=is_wrong))
    return judged


def with_symbols_restored(sides: Sequence[Written], options: WordOptions, steps: int) -> Sequence[Written]:
    tokens, restored = _Tokens(options), list(sides)
    if options.normalize == "english":
        restored = [_with(side, list(_pluses(side))) for side in restored]
    restored = [_with(side, list(_restorations(side, tokens))) for side in restored]
    return sides if all(map(is_, restored, sides)) else _judged_anew(restored, steps)
