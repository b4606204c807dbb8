"""Compression dictionaries: each is a copy of one body, or of one record, that others like it are compressed against.

A dictionary is `open` to new users, or `closed` to them. It is `retired` once its original has been deleted:
its users are then compressed anew and it is dropped, so that nothing of the original stays in the store.
"""

from __future__ import annotations

import secrets
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import ColumnElement, Connection, bindparam, case, delete, insert, select, update

from unstencil.errors import StoreError
from unstencil.store.bodies import codecs, plain
from unstencil.store.bodies.codecs import DictionaryGone, Item
from unstencil.store.db.bulk import among
from unstencil.store.db.engines import now
from unstencil.store.db.schema import dictionaries

T = TypeVar("T")

MOST_USES = 4096
"""Bounds the work that a deletion causes, and keeps dictionaries fresh as a site changes."""
MOST_OPEN = 64
"""In one family. Bounds the cost of choosing one."""
LARGEST = 2 << 20
"""zstd looks no further back."""
_READS = 5

_d = dictionaries.c
_OPEN = (
    select(_d.id, _d.family, _d.sketch)
    .where(_d.state == "open", among(_d.family, "families"))
    .order_by(_d.used_at.desc())
)
_DATA = select(_d.id, _d.data).where(among(_d.id, "ids"))
_USABLE = select(_d.id).where(among(_d.id, "ids"), _d.state != "retired")
_USES = _d.uses + bindparam("more")
_USE = (
    update(dictionaries)
    .where(_d.id == bindparam("dictionary"))
    .values(uses=_USES, used_at=bindparam("moment"), state=case((_USES >= MOST_USES, "closed"), else_=_d.state))
)


@dataclass(frozen=True, slots=True)
class New:
    """A dictionary that is not stored yet. Its original is the body with `digest`, or the record of `page`."""

    id: int
    family: bytes
    content: bytes
    data: bytes
    sketch: bytes | None
    digest: bytes | None
    page: int | None

    @classmethod
    def of(
        cls,
        family: bytes,
        content: bytes,
        *,
        sketch: bytes | None = None,
        digest: bytes | None = None,
        page: int | None = None,
    ) -> New:
        content = content[:LARGEST]
        return cls(secrets.randbits(63), family, content, plain.compress(content), sketch, digest, page)


class Open(NamedTuple):
    id: int
    sketch: bytes | None


class Retired(NamedTuple):
    id: int
    collection: int
    family: bytes
    is_of_body: bool


def open_in(connection: Connection, families: Collection[bytes]) -> defaultdict[bytes, list[Open]]:
    """By family, the most recently used first."""
    found = defaultdict(list)
    for id, family, sketch in connection.execute(_OPEN, {"families": list(families)}) if families else ():
        found[family].append(Open(id, sketch))
    return found


def usable(connection: Connection, ids: Collection[int]) -> set[int]:
    return set(connection.scalars(_USABLE, {"ids": list(ids)})) if ids else set()


def add(connection: Connection, collection: int, new: Sequence[New]) -> None:
    if not new:
        return
    shared = {"collection_id": collection, "state": "open", "uses": 0, "used_at": now(connection)}
    rows = [
        {"id": one.id, "family": one.family, "digest": one.digest, "page_id": one.page}
        | {"sketch": one.sketch, "data": one.data, **shared}
        for one in new
    ]
    connection.execute(insert(dictionaries), rows)
    families = open_in(connection, {one.family for one in new}).values()
    if surplus := [one.id for members in families for one in members[MOST_OPEN:]]:
        connection.execute(update(dictionaries).where(_d.id.in_(surplus)).values(state="closed", sketch=None))


def count_uses(connection: Connection, ids: Iterable[int | None]) -> None:
    if uses := Counter(id for id in ids if id is not None):
        moment = now(connection)
        connection.execute(_USE, [{"dictionary": id, "more": more, "moment": moment} for id, more in uses.items()])


def compress(connection: Connection, items: Sequence[Item], new: Sequence[New]) -> list[bytes]:
    unstored = {one.id: one.content for one in new}

    def load(ids: Collection[int]) -> dict[int, bytes]:
        stored = _load(connection, [id for id in ids if id not in unstored])
        return stored | {id: unstored[id] for id in ids if id in unstored}

    return codecs.compress(items, load)


def decompress(connection: Connection, items: Sequence[Item]) -> list[bytes]:
    return codecs.decompress(items, partial(_load, connection))


def persistently(read: Callable[[], T]) -> T:
    """For work without a lock: a dictionary may go between the reading of its id and of its content."""
    for _ in range(_READS):
        try:
            return read()
        except DictionaryGone:
            continue
    raise StoreError("The store is damaged: a compression dictionary is missing.")


def _load(connection: Connection, ids: Collection[int]) -> dict[int, bytes]:
    rows: Iterable[Any] = connection.execute(_DATA, {"ids": list(ids)}) if ids else ()
    return {id: plain.decompress(data) for id, data in rows}


def retire_of_bodies(connection: Connection, digests: Collection[bytes]) -> None:
    _retire(connection, _d.digest.in_(list(digests)))


def retire_of_records(connection: Connection, pages: Collection[int]) -> None:
    _retire(connection, _d.page_id.in_(list(pages)))


def _retire(connection: Connection, which: ColumnElement[bool]) -> None:
    connection.execute(update(dictionaries).where(which).values(state="retired", sketch=None))


def retired(connection: Connection, limit: int) -> list[Retired]:
    query = select(_d.id, _d.collection_id, _d.family, _d.digest.is_not(None)).where(_d.state == "retired")
    return [Retired(*row) for row in connection.execute(query.limit(limit))]


def drop(connection: Connection, id: int) -> None:
    connection.execute(delete(dictionaries).where(_d.id == id))
