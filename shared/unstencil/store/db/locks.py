"""The locks of a write transaction on PostgreSQL. SQLite has one writer at a time, and needs none.

They are always taken in this order, so that no two transactions wait for each other:

1. The collection: alone for a user's change, or shared with other stages.
2. The shards whose templates and records a stage changes, or the names of the pages that it adds.
3. The collection's row, last and briefly. It guards what all sites share: feed positions, turns, the counts of jobs,
   the bodies' dictionaries, and the release of waiting work.
"""

from __future__ import annotations

from collections.abc import Iterable
from zlib import crc32

from sqlalchemy import Connection, bindparam, select

from unstencil.store.db import engines, shards
from unstencil.store.db.schema import collections
from unstencil.store.db.shards import Shards

_c = collections.c
_LIVE = select(_c.linked_shards).where(_c.id == bindparam("id"), _c.name.is_not(None)).with_for_update(key_share=True)

# The table's own number keeps apart the stores in several schemas of one database.
_KEY = "((c.tableoid::bigint * 1000003 + c.id) %% 2147483647)::int"
_COLLECTION = f"SELECT {engines.BEGINNING}, {{}}({_KEY}, -1) FROM collections c WHERE c.id = %s"
_ALONE, _SHARED = map(_COLLECTION.format, ("pg_advisory_xact_lock", "pg_advisory_xact_lock_shared"))
_SHARDS = f"""
    SELECT c.linked_shards, (
        SELECT count(pg_advisory_xact_lock({_KEY}, n)) FROM generate_series(0, {shards.COUNT - 1}) n
        WHERE (asked | CASE WHEN asked & c.linked_shards <> 0 THEN c.linked_shards ELSE 0 END) >> n & 1 = 1
    ) FROM collections c, CAST(%s AS bigint) asked WHERE c.id = %s AND c.name IS NOT NULL
"""
_NAMES = "SELECT count(pg_advisory_xact_lock(key)) FROM unnest(%s::bigint[]) key"
_ROW = "SELECT 1 FROM collections WHERE id = %s FOR NO KEY UPDATE"


def begin(connection: Connection, collection: int, wanted: Shards | None) -> Shards | None:
    """Begin a transaction with some shards, or with None alone. Gives the linked shards, or None if it is deleted."""
    linked: Shards | None
    engines.begin_writing(connection, _ALONE if wanted is None else _SHARED, (collection,))
    # A second statement, so that it sees what was committed while the first one waited.
    if wanted is None or engines.is_sqlite(connection):
        linked = connection.scalar(_LIVE, {"id": collection})
    else:
        linked = connection.exec_driver_sql(_SHARDS, (wanted, collection)).scalar()
    return linked


def lock_row(connection: Connection, collection: int) -> None:
    connection.exec_driver_sql(_ROW, (collection,))


def lock_names(connection: Connection, collection: int, names: Iterable[str]) -> None:
    connection.exec_driver_sql(_NAMES, (sorted({_key(collection, name) for name in names}),))


def try_name(connection: Connection, collection: int, name: str) -> bool:
    return bool(connection.exec_driver_sql("SELECT pg_try_advisory_xact_lock(%s)", (_key(collection, name),)).scalar())


def _key(collection: int, name: str) -> int:
    return (collection % 2**20) << 32 | crc32(name.encode("utf-8", "surrogatepass"))
