"""Columns as NumPy arrays. A column of one value takes no memory per row."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from rtscore.model.times import Flags, Integers

# An array whose type is chosen at run time.
Array = NDArray[Any]
Selection = slice | Flags | NDArray[np.integer]
Scalar = TypeVar("Scalar", bound=np.generic)

# Slicing a constant column of this length is many times faster than making a new one.
ENDLESS = 1 << 40


def constant(value: object, size: int, dtype: DTypeLike) -> Array:
    single = np.array(value, dtype)
    if single.dtype.hasobject or single.ndim:
        return np.broadcast_to(single, size)
    # The same, several times quicker.
    return np.ndarray(size, single.dtype, single.tobytes(), strides=(0,))


def is_constant(column: Array) -> bool:
    return column.strides[0] == 0


def take(column: NDArray[Scalar], rows: Selection) -> NDArray[Scalar]:
    if isinstance(rows, slice) or not is_constant(column):
        return column[rows]
    size = int(np.count_nonzero(rows)) if rows.dtype == bool else len(rows)
    return column[:size] if size <= len(column) else np.broadcast_to(column[:1], size)


def join(columns: Sequence[NDArray[Scalar]]) -> NDArray[Scalar]:
    first = columns[0][:1]
    if all(is_constant(column) and column[:1].tobytes() == first.tobytes() for column in columns):
        return np.broadcast_to(first, (sum(map(len, columns)), *first.shape[1:]))
    return np.concatenate(columns)


def changes(*columns: Array) -> Flags:
    """True for the first row, and wherever any column differs from the row before."""
    differs = np.zeros(len(columns[0]), bool)
    differs[:1] = True
    for column in columns:
        differs[1:] |= column[1:] != column[:-1]
    return differs


def run_starts(values: Array) -> Integers:
    """Where each run of equal values begins."""
    is_new = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=is_new[1:])
    return is_new.nonzero()[0]


def numbered(keys: Array) -> Integers:
    """Each key's rank among the distinct ones. On a few keys, `np.unique` takes several times as long."""
    order, number = keys.argsort(), np.zeros(len(keys), np.int64)
    ordered = keys[order]
    number[order[1:]] = (ordered[1:] != ordered[:-1]).cumsum()
    return number


def ranges(first: NDArray[np.integer], lengths: NDArray[np.integer]) -> tuple[Integers, Integers]:
    """Every index in each range [first, first + length), and beside it the number of its range."""
    owner = np.arange(len(first)).repeat(lengths)
    return np.arange(len(owner)) + (first + lengths - lengths.cumsum())[owner], owner


def resorted(values: Integers) -> Integers:
    """Sorts values that are nearly in order. The default sort does not merge their runs."""
    return np.sort(values, kind="stable")
