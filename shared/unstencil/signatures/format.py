"""What a signature is, and how it is stored."""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from unstencil.errors import StoreError

Signature: TypeAlias = NDArray[np.float32]
"""A unit vector of `DIMENSIONS` numbers. The dot product of two is their similarity."""

SIGNATURE_VERSION = 1
"""Signatures of different versions cannot be compared: compute the older ones again from their pages."""

DIMENSIONS = 1024

_HEADER = SIGNATURE_VERSION.to_bytes(4, "little")
_STORED = np.dtype("<f4")


def to_bytes(vector: Signature) -> bytes:
    """A signature, or a sum of signatures, in a form that is the same on every machine and loses nothing."""
    return _HEADER + vector.astype(_STORED, copy=False).tobytes()


def from_bytes(data: bytes) -> Signature:
    """Read what `to_bytes` wrote, or raise `StoreError`."""
    if len(data) != len(_HEADER) + DIMENSIONS * _STORED.itemsize or not data.startswith(_HEADER):
        raise StoreError(f"A stored signature is damaged, or is not of version {SIGNATURE_VERSION}.")
    return np.frombuffer(data, _STORED, offset=len(_HEADER)).astype(np.float32, copy=False)
