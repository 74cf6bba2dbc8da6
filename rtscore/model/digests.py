"""Fingerprints of rows and of plain values, for signatures."""

import zlib
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from rtscore.model.arrays import Array, is_constant
from rtscore.model.labels import Labels


def _checksum(text: str) -> int:
    return zlib.crc32(" ".join(text.split()).encode(errors="replace"))


def _checksums(texts: list[str]) -> Iterable[int]:
    """Texts mostly have single spaces already, and one look at them all is quicker than parting each into words."""
    whole = " ".join(["^", *filter(None, texts), "$"])
    return (
        map(zlib.crc32, map(str.encode, texts)) if whole.isprintable() and "  " not in whole else map(_checksum, texts)
    )


def row_digests(size: int, columns: Iterable[Labels | Array]) -> NDArray[np.uint64]:
    """A number for each row, which is equal for rows that say the same."""
    mixed = np.zeros(size, np.uint64)
    for values in columns:
        if isinstance(values, Labels):
            values = values.lookup(_checksum, np.uint64)
        elif values.dtype == object:
            texts = values[:1] if is_constant(values) else values
            values = np.fromiter(_checksums(texts.tolist()), np.uint64, len(texts))
        mixed += values.view(np.uint64) if values.itemsize == 8 else values.astype(np.uint64)
        mixed *= np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(29)
    return mixed


def digest_of(value: object) -> str:
    import hashlib

    return hashlib.sha256(repr(value).encode(errors="replace")).hexdigest()[:16]
