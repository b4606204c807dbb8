"""Short stand-ins for signatures, by which to find the few that are worth comparing in full.

Fingerprints are stored, so changing anything here calls for a new `SIGNATURE_VERSION`.
"""

from __future__ import annotations

import math
from functools import cache
from hashlib import shake_256

import numpy as np
from numpy.typing import ArrayLike, NDArray

from unstencil.signatures.format import DIMENSIONS

FINGERPRINT_BITS = 512
FINGERPRINT_BYTES = FINGERPRINT_BITS // 8

_ROWS, _COLUMNS = 32, 64
# Whole numbers in a vector this long keep every sum under 2**24, where float32 is exact. So the result is the same
# on every machine and in a batch of any size, in whatever order BLAS adds them up.
_LENGTH = 8000


def projected(vectors: ArrayLike) -> NDArray[np.float32]:
    """Each vector's direction, turned at random and cut to `FINGERPRINT_BITS` numbers of variance 1.

    The turn is two rounds of sign flips and a Hadamard transform, which costs a fifth of a random matrix's product.
    """
    rows = np.asarray(vectors, np.float32).reshape(-1, DIMENSIONS)
    lengths = np.sqrt(np.square(rows).sum(axis=1, keepdims=True))
    turned = np.rint(rows * (_LENGTH / lengths)).reshape(-1, _ROWS, _COLUMNS)
    for signs, kept in zip(_signs(), (_ROWS, FINGERPRINT_BITS // _COLUMNS), strict=True):
        turned = _hadamard(_ROWS)[:kept] @ (turned * signs) @ _hadamard(_COLUMNS)
    result: NDArray[np.float32] = turned.reshape(-1, FINGERPRINT_BITS) / (_LENGTH * math.sqrt(DIMENSIONS))
    return result


def fingerprints(vectors: ArrayLike) -> NDArray[np.uint8]:
    """A row of bits for each vector. The share of bits in which two differ is about their angle over pi."""
    return np.packbits(projected(vectors) > 0, axis=1)


def bits_apart(similarity: float, deviations: float) -> int:
    """In how many bits the fingerprints of two vectors this similar differ, at so many standard deviations too many."""
    share = math.acos(similarity) / math.pi
    return math.ceil(FINGERPRINT_BITS * share + deviations * math.sqrt(FINGERPRINT_BITS * share * (1 - share)))


@cache
def _hadamard(size: int) -> NDArray[np.float32]:
    numbers = np.arange(size)
    return np.where(np.bitwise_count(numbers[:, None] & numbers) % 2, -1, 1).astype(np.float32)


@cache
def _signs() -> NDArray[np.float32]:
    """From a hash, which unlike NumPy's generators will be the same in every release."""
    bits = np.unpackbits(np.frombuffer(shake_256(b"fingerprint").digest(2 * DIMENSIONS // 8), np.uint8))
    return bits.reshape(2, _ROWS, _COLUMNS).astype(np.float32) * 2 - 1
