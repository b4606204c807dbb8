"""Bodies: compressed, addressed by hash, and stored once however many pages, of any collections, have them.

Only this module knows where blobs live. One comes and goes in the transaction that adds the first page to
name it, or removes the last.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping

from sqlalchemy import Connection, bindparam, delete, exists, func, select

from unstencil.store.bodies import compress as compress
from unstencil.store.bodies import decompress as decompress
from unstencil.store.bodies import digest as digest
from unstencil.store.database import Scope, Store
from unstencil.store.engines import is_sqlite, upsert
from unstencil.store.schema import blobs, pages

_BLOB_LOCK = int.from_bytes(b"unsblob")
_KNOWN = select(blobs.c.digest).where(blobs.c.digest.in_(bindparam("digests")))


def compress_new(store: Store, bodies: Mapping[bytes, bytes]) -> dict[bytes, bytes]:
    """The slow part of `put`, to be done before the lock is taken."""
    with store.connect() as connection:
        new = _missing(connection, bodies)
    return {key: compress(bodies[key]) for key in new}


def put(scope: Scope, bodies: Mapping[bytes, bytes], compressed: Mapping[bytes, bytes]) -> None:
    """Keep each body under its digest."""
    if not is_sqlite(scope.connection):
        scope.execute(select(func.pg_advisory_xact_lock_shared(_BLOB_LOCK)))
    new = _missing(scope.connection, bodies)
    rows = [{"digest": key, "data": compressed.get(key) or compress(bodies[key])} for key in new]
    scope.execute_many(upsert(scope.connection, blobs).on_conflict_do_nothing(), rows)


def _missing(connection: Connection, bodies: Mapping[bytes, bytes]) -> list[bytes]:
    """Sorted, so that two writers with the same bodies cannot deadlock."""
    return sorted(bodies.keys() - set(connection.scalars(_KNOWN, {"digests": list(bodies)})))


def get(store: Store, digests: Collection[bytes]) -> dict[bytes, bytes]:
    """Those of these bodies that are still there."""
    with store.connect() as connection:
        rows = connection.execute(select(blobs).where(blobs.c.digest.in_(list(digests)))).all()
    return {row.digest: decompress(row.data) for row in rows}


def release(scope: Scope, digests: Collection[bytes]) -> None:
    """Delete those of these bodies that no page has. It waits for each `put` that may be counting on one."""
    if not is_sqlite(scope.connection):
        scope.execute(select(func.pg_advisory_xact_lock(_BLOB_LOCK)))
    in_use = exists().where(pages.c.digest == blobs.c.digest)
    scope.execute(delete(blobs).where(blobs.c.digest.in_(list(digests)), ~in_use))
