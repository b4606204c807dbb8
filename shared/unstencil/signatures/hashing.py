"""Hashes that are the same in every process, which is why signatures need no shared state."""

from __future__ import annotations

from hashlib import blake2b
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Codes: TypeAlias = NDArray[np.uint64]
Floats: TypeAlias = NDArray[np.float64]

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio
_HALF = np.uint64(32)


def code(text: str) -> int:
    """64 bits that stand for a text."""
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), "little")


def scramble(codes: Codes) -> Codes:
    """Other codes, so that `a + scramble(b)` stands for the ordered pair."""
    product: Codes = codes * _MULTIPLIER
    product ^= product >> _HALF
    return product


def fold(codes: Codes, values: Floats, rows: NDArray[np.intp], size: int) -> Floats:
    """Add each value in its row, at the place and with the sign that its code picks. Collisions cancel on average."""
    places = rows * size + (codes % np.uint64(size)).astype(np.intp)
    signed = np.where(codes.view(np.int64) < 0, -values, values)
    sums = np.bincount(places.ravel(), signed.ravel(), (rows.max() + 1) * size)
    return sums.astype(np.float64, copy=False).reshape(-1, size)
