"""Bodies: compressed, addressed by hash, and stored once however many pages have them.

Only `put` and `get` know where blobs live, and neither takes part in a caller's transaction, so an
object store can take the table's place. A blob is put before any row names it.
"""

from __future__ import annotations

import hashlib
import threading
from collections.abc import Collection, Mapping

import zstandard
from sqlalchemy import select

from unstencil.errors import StoreError
from unstencil.store.database import Store
from unstencil.store.engines import upsert
from unstencil.store.schema import blobs


class _Codecs(threading.local):
    """Costly to make, and not to be shared between threads."""

    def __init__(self) -> None:
        self.compressor = zstandard.ZstdCompressor(level=3, write_checksum=True)
        self.decompressor = zstandard.ZstdDecompressor()


_codecs = _Codecs()


def digest(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


def compress(data: bytes) -> bytes:
    return _codecs.compressor.compress(data)


def decompress(data: bytes) -> bytes:
    try:
        return _codecs.decompressor.decompress(data)
    except zstandard.ZstdError as error:
        raise StoreError(f"The store is damaged: {error}.") from error


def put(store: Store, bodies: Mapping[bytes, bytes]) -> None:
    """Keep each body under its digest."""
    with store.connect() as connection:
        known = set(connection.scalars(select(blobs.c.digest).where(blobs.c.digest.in_(list(bodies)))))
    # Sorted, so that two writers with the same bodies cannot deadlock.
    if rows := [{"digest": key, "data": compress(bodies[key])} for key in sorted(bodies.keys() - known)]:
        with store.transaction() as connection:
            connection.execute(upsert(connection, blobs).on_conflict_do_nothing(), rows)


def get(store: Store, digests: Collection[bytes]) -> dict[bytes, bytes]:
    with store.connect() as connection:
        rows = connection.execute(select(blobs).where(blobs.c.digest.in_(list(digests)))).all()
    if len(rows) < len(set(digests)):
        raise StoreError(f"The store {store.name} is damaged: a page's body is missing.")
    return {row.digest: decompress(row.data) for row in rows}
