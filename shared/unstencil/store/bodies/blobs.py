"""Bodies: compressed, addressed by hash, and stored once however many pages, of any collections, have them.

Only this module knows where blobs live. One comes and goes in the transaction that adds the first page to
name it, or removes the last.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, delete, exists, func, select, update

from unstencil.store.bodies import dictionaries, sketches
from unstencil.store.bodies.codecs import Item
from unstencil.store.bodies.dictionaries import New, Retired
from unstencil.store.bodies.sketches import Sketch
from unstencil.store.db.bulk import among
from unstencil.store.db.database import Store, StoreScope
from unstencil.store.db.engines import inserting_new, is_sqlite
from unstencil.store.db.schema import blobs, pages

_BLOB_LOCK = int.from_bytes(b"unsblob")
_SMALL = 1024
"""A dictionary's own row would cost more than it saves on a body of fewer bytes."""
_BYTES_AT_ONCE = 2 << 20
_b = blobs.c
_KNOWN = select(_b.digest).where(among(_b.digest, "digests"))
_SOME = select(blobs).where(among(_b.digest, "digests"))
_SHARED_LOCK = select(func.pg_advisory_xact_lock_shared(_BLOB_LOCK))


class Body(NamedTuple):
    data: bytes
    family: bytes
    """Only bodies of one family, such as a collection's from one host, share a dictionary."""


class Packed(NamedTuple):
    """Compressed bodies by digest, and the dictionaries that were made for them."""

    items: dict[bytes, Item]
    made: list[New]


def pack_new(store: Store, bodies: Mapping[bytes, Body]) -> Packed:
    """The slow part of `put`, to be done before the lock is taken."""
    with store.connect() as connection:
        new = set(_missing(connection, bodies))
        return dictionaries.persistently(lambda: _pack(connection, {k: one for k, one in bodies.items() if k in new}))


def _pack(connection: Connection, bodies: Mapping[bytes, Body]) -> Packed:
    chosen, made = _choose(connection, bodies)
    originals = {one.digest: (one.id, b"") for one in made if one.digest and one.content == bodies[one.digest].data}
    others = [key for key in bodies if key not in originals]
    packed = dictionaries.compress(connection, [(chosen.get(key), bodies[key].data) for key in others], made)
    return Packed({key: (chosen.get(key), data) for key, data in zip(others, packed, strict=True)} | originals, made)


def _choose(connection: Connection, bodies: Mapping[bytes, Body]) -> tuple[dict[bytes, int], list[New]]:
    """Each body's dictionary. One that is like none in its family becomes a dictionary itself."""
    bodies = {key: one for key, one in bodies.items() if len(one.data) >= _SMALL}
    families = {one.family for one in bodies.values()}
    stored = dictionaries.open_in(connection, families)
    ids = {family: [one.id for one in stored[family]] for family in families}
    known = {family: [Sketch.from_bytes(one.sketch or b"") for one in stored[family]] for family in families}
    chosen, made = {}, []
    for key, (data, family) in bodies.items():
        if (nearest := sketches.nearest(data, known[family])) is None:
            known[family].append(sketch := Sketch.of(data[: dictionaries.LARGEST]))
            made.append(New.of(family, data, sketch=sketch.to_bytes(), digest=key))
            ids[family].append(made[-1].id)
        chosen[key] = ids[family][-1 if nearest is None else nearest]
    return chosen, made


def put(scope: StoreScope, bodies: Mapping[bytes, Body], packed: Packed) -> None:
    """Keep each body under its digest."""
    connection = scope.connection
    if not is_sqlite(connection):
        scope.execute(_SHARED_LOCK)
    if not (new := _missing(connection, bodies)):
        return
    if not _still_serves(connection, packed, new):
        packed = _pack(connection, {key: bodies[key] for key in new})
    rows = [{"digest": key, "dictionary_id": packed.items[key][0], "data": packed.items[key][1]} for key in new]
    scope.execute_bulk(inserting_new(connection, blobs), rows)
    _note_dictionaries(scope, packed)


def _still_serves(connection: Connection, packed: Packed, new: Sequence[bytes]) -> bool:
    """Bodies and dictionaries may have come and gone before the lock was taken."""
    counted_on = {id for id, _ in packed.items.values() if id is not None} - {one.id for one in packed.made}
    return packed.items.keys() == set(new) and dictionaries.usable(connection, counted_on) == counted_on


def _note_dictionaries(scope: StoreScope, packed: Packed) -> None:
    scope.lock_counters()
    dictionaries.add(scope.connection, scope.collection, packed.made)
    dictionaries.count_uses(scope.connection, (id for id, _ in packed.items.values()))


def _missing(connection: Connection, bodies: Collection[bytes]) -> list[bytes]:
    """Sorted, so that two writers with the same bodies cannot deadlock."""
    return sorted(set(bodies) - set(connection.scalars(_KNOWN, {"digests": list(bodies)})))


def get(connection: Connection, digests: Collection[bytes]) -> dict[bytes, bytes]:
    """Those of these bodies that are still there."""
    wanted = {"digests": list(digests)}
    return dictionaries.persistently(lambda: _unpacked(connection, connection.execute(_SOME, wanted).all()))


def _unpacked(connection: Connection, rows: Sequence[Any]) -> dict[bytes, bytes]:
    found = dictionaries.decompress(connection, [(dictionary, data) for _, dictionary, data in rows])
    return {row[0]: body for row, body in zip(rows, found, strict=True)}


def release(scope: StoreScope, digests: Collection[bytes]) -> None:
    """Delete those of these bodies that no page has. It waits for each `put` that may be counting on one."""
    _lock_out_others(scope.connection)
    unused = delete(blobs).where(_b.digest.in_(list(digests)), ~exists().where(pages.c.digest == _b.digest))
    dictionaries.retire_of_bodies(scope.connection, scope.execute(unused.returning(_b.digest)).scalars().all())


def move_off(scope: StoreScope, old: Retired, limit: int) -> bool:
    """Compress anew some of the bodies that use a retired dictionary. False if none was left."""
    _lock_out_others(connection := scope.connection)
    if not (found := get(connection, list(_users(connection, old.id, limit)))):
        return False
    packed = _pack(connection, {key: Body(body, old.family) for key, body in found.items()})
    _note_dictionaries(scope, packed)
    changes = [{"key": key, "dictionary_id": id, "data": data} for key, (id, data) in packed.items.items()]
    connection.execute(update(blobs).where(_b.digest == bindparam("key")), changes)
    return True


def _users(connection: Connection, dictionary: int, limit: int) -> Iterator[bytes]:
    """In the order of hashes: the first may become a dictionary, and should not be the next to expire."""
    query = select(_b.digest, func.length(_b.data)).where(_b.dictionary_id == dictionary).order_by(_b.digest)
    total = 0
    for key, size in connection.execute(query.limit(limit)).all():
        yield key
        if (total := total + size) > _BYTES_AT_ONCE:
            return


def _lock_out_others(connection: Connection) -> None:
    if not is_sqlite(connection):
        connection.execute(select(func.pg_advisory_xact_lock(_BLOB_LOCK)))
