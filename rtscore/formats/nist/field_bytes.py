"""Lines that all have the same number of fields, cut up with NumPy so that hardly any strings are made."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import overload

import numpy as np
from numpy.typing import NDArray

from rtscore.model.arrays import Array
from rtscore.model.labels import Labels
from rtscore.model.times import Floats, Integers

_LONGEST = 128
_OTHER_SPACE = re.compile(r"[^\S \t\n]")
# Row n keeps the first n bytes of a field.
_KEEP = (np.arange(_LONGEST) < np.arange(_LONGEST + 1)[:, None]) * np.uint8(0xFF)
# Up to here a double holds the digits exactly, so that one division rounds as `float` does.
_MOST_DIGITS = 15
_POWERS_OF_TEN = np.array([10**power for power in range(_MOST_DIGITS + 1)], np.float64)


class FieldBytes(Sequence[list[str]]):
    """The columns of some lines."""

    def __init__(self, text: str, data: NDArray[np.uint8], edges: Integers) -> None:
        """`edges` has a row for each line, with the places in `data` where each field begins and ends."""
        self._text, self._data, self._edges = text, data, edges
        self.lines = len(edges)

    @classmethod
    def of(cls, text: str) -> "FieldBytes | None":
        """None unless all lines have equally many fields, between spaces or tabs. The last must end in a line break."""
        if not text.isascii() and _OTHER_SPACE.search(text):
            return None
        padded = np.frombuffer(b"".join([b" ", text.encode(), b" " * _LONGEST]), np.uint8)
        data, is_space = padded[1:], padded <= ord(" ")
        edges, controls = np.flatnonzero(is_space[1:] != is_space[:-1]), np.flatnonzero(data < ord(" "))
        breaks, tabs = controls[data[controls] == ord("\n")], np.count_nonzero(data[controls] == ord("\t"))
        if len(breaks) + tabs < len(controls) or not len(edges) or len(edges) % (2 * len(breaks)):
            return None
        by_line = edges.reshape(len(breaks), -1)
        are_even = (by_line[:, -1] <= breaks).all() and (by_line[1:, 0] > breaks[:-1]).all()
        return cls(text, data, by_line) if are_even else None

    def __len__(self) -> int:
        return int(self._edges.shape[1]) // 2

    @cached_property
    def _strings(self) -> list[str]:
        return self._text.split()

    @overload
    def __getitem__(self, index: int) -> list[str]: ...

    @overload
    def __getitem__(self, index: slice) -> list[list[str]]: ...

    def __getitem__(self, index: int | slice) -> list[str] | list[list[str]]:
        chosen = range(len(self))[index]
        return self._strings[chosen :: len(self)] if isinstance(chosen, int) else [self[each] for each in chosen]

    def _words(self, index: int) -> NDArray[np.uint64] | None:
        """A row for each line, with the field's bytes and then zeros, eight to a word. None if one is too long."""
        start = self._edges[:, 2 * index].copy()
        lengths = self._edges[:, 2 * index + 1] - start
        if (longest := int(lengths.max())) > _LONGEST:
            return None
        size = 8 * -(-longest // 8)
        from_each_byte = np.ndarray(len(self._data) - size + 1, f"V{size}", self._data, strides=(1,))
        words = from_each_byte[start].view(np.uint64).reshape(self.lines, -1)
        keep = np.ascontiguousarray(_KEEP[:, :size]).view(np.uint64)
        words &= keep[longest] if lengths.min() == longest else keep.take(lengths, axis=0)
        return words

    def labels(self, index: int) -> Labels:
        if (words := self._words(index)) is None:
            return Labels.of(self[index])
        is_new = np.zeros(self.lines, bool)
        is_new[0] = True
        for column in words.T:
            is_new[1:] |= column[1:] != column[:-1]
        first, texts = np.flatnonzero(is_new), words.view(f"S{8 * words.shape[1]}").ravel()
        if len(first) == 1:
            return Labels.constant(texts[0].decode(), self.lines)
        runs = Labels.of(texts[first].tolist())
        names = list(map(bytes.decode, runs.names))  # type: ignore[arg-type]
        return Labels(runs.codes.repeat(np.diff(first, append=self.lines)), names)

    def numbers(self, index: int) -> Floats | None:
        """None unless each is a few digits with at most one point, and perhaps a minus before them."""
        if (words := self._words(index)) is None or words.shape[1] > 2:
            return None
        characters = np.ascontiguousarray(words.view(np.uint8).T)
        digits = characters - np.uint8(ord("0"))
        is_digit, is_point = digits < 10, characters == ord(".")
        points, figures = is_point.sum(axis=0, dtype=np.uint8), is_digit.sum(axis=0, dtype=np.uint8)
        is_known, is_negative = is_digit | is_point | (characters == 0), characters[0] == ord("-")
        is_known[0] |= is_negative
        if not is_known.all() or points.max() > 1 or figures.min() == 0 or figures.max() > _MOST_DIGITS:
            return None
        # Neighbours join, two and two, into ever wider integers. `scale` is 10 to the number of digits in each.
        whole, scale = digits * is_digit, is_digit * np.uint8(9) + np.uint8(1)
        for wider in (np.uint8, np.uint16, np.uint32, np.uint64)[: 2 + words.shape[1]]:
            shift: Array = scale[1::2].astype(wider)
            whole, scale = whole[::2] * shift + whole[1::2], scale[::2] * shift
        before_point = (is_point * np.arange(len(is_point), dtype=np.uint8)[:, None]).sum(axis=0, dtype=np.uint8)
        numbers: Floats = whole[0] / _POWERS_OF_TEN.take((figures + is_negative - before_point) * points)
        numbers[is_negative] *= -1
        return numbers
