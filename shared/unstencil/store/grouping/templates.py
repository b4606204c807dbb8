"""Templates. Each keeps its id for good; one that is merged away stays as an alias of its survivor."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, Select, bindparam, func, select, update
from sqlalchemy.sql import Executable

from unstencil.errors import NotFoundError
from unstencil.signatures import Signature
from unstencil.signatures.projection import FINGERPRINT_BYTES, fingerprints
from unstencil.store.crawl.fetches import short_hash
from unstencil.store.db import shards
from unstencil.store.db.bulk import among
from unstencil.store.db.database import Store, StoreScope
from unstencil.store.db.engines import upsert
from unstencil.store.db.schema import placements, templates
from unstencil.store.grouping import decisions
from unstencil.store.grouping.signatures import pack, unpack
from unstencil.store.ids import TEMPLATE

MergeCause: TypeAlias = Literal["alike", "adopted", "redesign", "hand"]

_t = templates.c
_HERE = _t.collection_id == bindparam("collection")


@dataclass(frozen=True, slots=True, eq=False)
class Shape:
    """What grouping keeps of a template."""

    id: str
    partition: bytes
    total: Signature = field(repr=False)
    pages: int
    is_html: bool
    site: str | None = None


class Listed(NamedTuple):
    id: str
    site: str | None
    pages: int


class Update(NamedTuple):
    """Templates of one kind that have changed, in columns, since there may be very many."""

    ids: list[str]
    fingerprints: NDArray[np.uint8]
    pages: list[int]
    sites: list[str | None]


def row_of(scope: StoreScope, id: str) -> ColumnElement[bool]:
    """The condition that picks one template."""
    return (_t.collection_id == scope.collection) & (_t.id == id)


def _shaped(totals: Sequence[Signature]) -> list[dict[str, bytes]]:
    """The columns that follow from each sum."""
    pairs = zip(totals, fingerprints(totals), strict=True) if totals else ()
    return [{"total": pack(total), "fingerprint": bits.tobytes()} for total, bits in pairs]


def _sited(site: str | None) -> dict[str, Any]:
    return {"site": site, "site_key": site and short_hash(site)}


def save(scope: StoreScope, shapes: Sequence[Shape], turn: int) -> None:
    """Add or update templates. A template's site is the first that any of its pages had."""
    shared = {"collection_id": scope.collection, "turn": turn, "sampled": 0}
    rows = [
        shared
        | shaped
        | _sited(one.site)
        | {"id": one.id, "partition_key": one.partition, "pages": one.pages, "is_html": one.is_html}
        | {"shard": shards.of(one.partition)}
        for one, shaped in zip(shapes, _shaped([one.total for one in shapes]), strict=True)
    ]
    if (dialect := scope.connection.dialect.name) not in _SAVE:
        _SAVE[dialect] = _saving(upsert(scope.connection, templates))
    scope.execute_many(_SAVE[dialect], rows)


_SAVE: dict[str, Executable] = {}
"""By dialect. The statement costs more to build than to run."""


def _saving(statement: Any) -> Any:
    new = statement.excluded
    changes = {name: new[name] for name in ("turn", "pages", "total", "fingerprint")}
    changes |= {name: func.coalesce(_t[name], new[name]) for name in ("site", "site_key")}
    return statement.on_conflict_do_update(index_elements=[_t.collection_id, _t.id], set_=changes)


def reshape(scope: StoreScope, totals: Mapping[str, Signature], turn: int) -> None:
    """Change templates' sums, but not their counts of pages."""
    pairs = zip(totals, _shaped(list(totals.values())), strict=True)
    _change(scope, [shaped | {"template": id, "turn": turn} for id, shaped in pairs])


def recount(scope: StoreScope, gained: Mapping[str, int], turn: int) -> None:
    """Change templates' counts of pages, but not their sums."""
    _change(scope, [{"template": id, "gained": pages, "turn": turn} for id, pages in gained.items()], _RECOUNT)


_CHANGE = update(templates).where(_HERE, _t.id == bindparam("template"))
_RECOUNT = _CHANGE.values(pages=_t.pages + bindparam("gained"))


def _change(scope: StoreScope, rows: list[dict[str, Any]], statement: Executable = _CHANGE) -> None:
    scope.execute_many(statement, [row | {"collection": scope.collection} for row in rows])


def absorb(scope: StoreScope, absorbed: str, survivor: str, turn: int, cause: MergeCause) -> None:
    """Move a template's pages to another. Every alias names a live template, so there are no chains."""
    here = _t.collection_id == scope.collection
    if site := scope.execute(select(_t.site).where(here, _t.id == absorbed)).scalar():
        scope.execute(update(templates).where(here, _t.id == survivor, _t.site.is_(None)).values(_sited(site)))
    alias = {"merged_into": survivor, "turn": turn, "pages": 0}
    scope.execute(update(templates).where(here, _t.merged_into == absorbed).values(alias))
    _change(scope, [alias | {"template": absorbed, "merge_cause": cause}])
    _change(scope, [{"template": survivor, "turn": turn}])
    moved = (placements.c.collection_id == scope.collection, placements.c.template_id == absorbed)
    scope.execute(update(placements).where(*moved).values(template_id=survivor, turn=turn))


def subtract(scope: StoreScope, id: str, vectors: Sequence[Signature], turn: int) -> int:
    """Take out the signatures of pages that have gone, and say how many pages are left.

    With none left it keeps its direction, for pages to come.
    """
    row = scope.execute(select(_t.total, _t.pages).where(row_of(scope, id))).one()
    total, left = unpack(row.total), row.pages - len(vectors)
    if id not in decisions.load(scope).regrouped:  # Else its sum is not that of the pages which it holds.
        total = total - np.sum(vectors, axis=0) if left else total / np.linalg.norm(total)
    scope.execute(update(templates).where(row_of(scope, id)).values(**_shaped([total])[0], pages=left, turn=turn))
    return int(left)


def with_aliases(scope: StoreScope, ids: Sequence[str]) -> list[str]:
    """These templates, and those that were merged into them."""
    aliases = select(_t.id).where(_t.collection_id == scope.collection, _t.merged_into.in_(ids))
    return [*ids, *scope.execute(aliases).scalars()]


def reconsider(scope: StoreScope, sampled: Mapping[str, int], turn: int) -> None:
    """Have their next settling look at templates as if they had last been learnt from so many pages."""
    _change(scope, [{"template": id, "sampled": pages, "turn": turn} for id, pages in sampled.items()])


_RESOLVE = select(func.coalesce(_t.merged_into, _t.id)).where(_HERE, _t.id == bindparam("id"))


def resolve(scope: StoreScope, id: str) -> str | None:
    """The live template that an id stands for, or None if there never was one."""
    found: str | None = scope.connection.scalar(_RESOLVE, {"collection": scope.collection, "id": id})
    return found


_UPDATES = select(_t.id, _t.fingerprint, _t.pages, _t.site, _t.is_html, _t.merged_into).where(
    _HERE, _t.turn > bindparam("turn")
)
_UPDATES_OF_PARTITION = _UPDATES.where(_t.partition_key == bindparam("partition"))


_LAST_TURNS = (
    select(_t.partition_key, func.max(_t.turn))
    .where(_HERE, among(_t.partition_key, "partitions"))
    .group_by(_t.partition_key)
)


def last_turns(scope: StoreScope, partitions: Sequence[bytes]) -> dict[bytes, int]:
    """When each of some partitions last changed. It looks at all their templates, so they should be small."""
    return {row[0]: row[1] for row in scope.execute(_LAST_TURNS, collection=scope.collection, partitions=partitions)}


def find(scope: StoreScope, id: str) -> Listed:
    """The live template that an id from a user stands for."""
    live = resolve(scope, id) if TEMPLATE.fullmatch(id) else None
    if live and (found := get(scope, live)):
        return found
    raise NotFoundError(f"The collection has no template {id[:100]!r}.")


def updates(
    scope: StoreScope, turn: int, partition: bytes | None = None, kept: Container[str] = ()
) -> tuple[dict[bool, Update], list[str]]:
    """What changed after a turn: the templates by `is_html`, and those merged away unless they are `kept`."""
    query = _UPDATES if partition is None else _UPDATES_OF_PARTITION
    ids, pages, sites, gone = defaultdict(list), defaultdict(list), defaultdict(list), []
    bits = defaultdict[bool, bytearray](bytearray)
    for rows in scope.execute(query, collection=scope.collection, turn=turn, partition=partition).partitions(512):
        for id, fingerprint, count, site, is_html, merged_into in rows:
            if merged_into is None or id in kept:
                ids[is_html].append(id)
                bits[is_html] += fingerprint
                pages[is_html].append(count)
                sites[is_html].append(site and sys.intern(site))
            else:
                gone.append(id)
    matrices = {kind: np.frombuffer(data, np.uint8).reshape(-1, FINGERPRINT_BYTES) for kind, data in bits.items()}
    return {kind: Update(ids[kind], matrices[kind], pages[kind], sites[kind]) for kind in ids}, gone


_AMONG = among(_t.id, "ids")
_TOTALS = select(_t.id, _t.total).where(_HERE, _AMONG)


def totals(scope: StoreScope, ids: Sequence[str]) -> list[Signature]:
    found = {id: total for id, total in scope.execute(_TOTALS, collection=scope.collection, ids=ids)}  # noqa: C416
    return [unpack(found[id]) for id in ids]


def shape(scope: StoreScope, id: str) -> Shape:
    row = scope.execute(select(templates).where(row_of(scope, id))).one()
    return Shape(row.id, row.partition_key, unpack(row.total), row.pages, row.is_html, row.site)


_OF_SITE = select(_t.id, _t.pages).where(
    _HERE,
    _t.partition_key == bindparam("partition"),
    _t.site_key == bindparam("site"),
    _t.sampled >= bindparam("sampled"),
)
_LARGEST = _OF_SITE.where(_t.pages > 0).order_by(_t.pages.desc()).limit(bindparam("limit"))
_OF_SIZE = _OF_SITE.where(_t.pages == bindparam("pages")).order_by(_t.id).limit(bindparam("limit"))


def largest_of_site(scope: StoreScope, partition: bytes, site: str, limit: int, sampled: int = 0) -> list[str]:
    """Of those that were learnt from at least so many pages. The largest come first, and then the lowest ids."""
    values = {"collection": scope.collection, "partition": partition, "site": short_hash(site)}
    values |= {"limit": limit, "sampled": sampled}
    found = {(-pages, id) for id, pages in scope.execute(_LARGEST, **values)}
    if len(found) == limit:  # One query would sort all that tie for the last place, which may be all there are.
        found |= {(-pages, id) for id, pages in scope.execute(_OF_SIZE, pages=-max(found)[0], **values)}
    return [id for _, id in sorted(found)[:limit]]


_WHERE = select(_t.partition_key, _t.site).where(_HERE, _t.id == bindparam("id"))


def largest_of_same_site(scope: StoreScope, id: str, limit: int) -> list[str]:
    """The site's other templates, the largest first. None if the site is not known."""
    partition, site = scope.execute(_WHERE, collection=scope.collection, id=id).one()
    return (
        [other for other in largest_of_site(scope, partition, site, limit + 1) if other != id][:limit] if site else []
    )


def sampled(scope: StoreScope, id: str) -> int:
    return int(scope.execute(select(_t.sampled).where(row_of(scope, id))).scalar() or 0)


def _with_pages(collection: int) -> Select[*tuple[Any, ...]]:
    """Aliases have none."""
    return select(_t.id, _t.site, _t.pages).where(_t.collection_id == collection, _t.pages > 0)


def largest_first(scope: StoreScope) -> list[Listed]:
    listed = (Listed(*row) for row in scope.execute(_with_pages(scope.collection)))
    return sorted(listed, key=lambda one: (-one.pages, one.id))


def after(scope: StoreScope, id: str, limit: int) -> list[Listed]:
    query = _with_pages(scope.collection).where(_t.id > id).order_by(_t.id).limit(limit)
    return [Listed(*row) for row in scope.execute(query)]


def get(scope: StoreScope, id: str) -> Listed | None:
    query = select(_t.id, _t.site, _t.pages).where(row_of(scope, id))
    return Listed(*row) if (row := scope.execute(query).one_or_none()) else None


def with_totals(scope: StoreScope, ids: Sequence[str]) -> list[tuple[Listed, Signature]]:
    """Those of these templates that have pages, each with the sum of its signatures."""
    query = _with_pages(scope.collection).add_columns(_t.total).where(_AMONG)
    return [(Listed(*row[:3]), unpack(row[3])) for row in scope.execute(query, ids=ids)]


def scan(store: Store, collection: int, is_html: bool) -> Iterator[tuple[Listed, Signature]]:
    """Each template of one kind, with the sum of its signatures."""
    query = _with_pages(collection).add_columns(_t.total).where(_t.is_html == is_html)
    return ((Listed(*row[:3]), unpack(row[3])) for row in store.scan(query, _t.id, ""))
