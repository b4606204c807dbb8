"""Templates. Each keeps its id for good; one that is merged away stays as an alias of its survivor."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Select, Update, and_, bindparam, func, select, update

from unstencil.signatures import Signature
from unstencil.store import decisions
from unstencil.store.database import Scope, Store
from unstencil.store.engines import upsert
from unstencil.store.schema import placements, templates
from unstencil.store.signatures import pack, unpack

_t = templates.c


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


class Changed(NamedTuple):
    id: str
    sampled: int


class Sized(NamedTuple):
    id: str
    pages: int
    sampled: int
    has_changed: bool


def save(scope: Scope, shapes: Iterable[Shape], turn: int) -> None:
    """Add or update templates. A template's site is the first that any of its pages had."""
    statement = upsert(scope.connection, templates)
    new = statement.excluded
    statement = statement.on_conflict_do_update(
        index_elements=[_t.collection_id, _t.id],
        set_={
            "turn": new.turn,
            "pages": new.pages,
            "total": new.total,
            "site": func.coalesce(_t.site, new.site),
        },
    )
    shared = {"collection_id": scope.collection, "turn": turn, "sampled": 0}
    rows = [
        shared
        | {"id": one.id, "partition_key": one.partition, "total": pack(one.total)}
        | {"pages": one.pages, "is_html": one.is_html, "site": one.site}
        for one in shapes
    ]
    scope.execute_many(statement, rows)


def reshape(scope: Scope, totals: Mapping[str, Signature], turn: int) -> None:
    """Change templates' sums, but not their counts of pages."""
    rows = [{"template": id, "total": pack(total), "turn": turn} for id, total in totals.items()]
    scope.execute_many(_one(scope), rows)


def recount(scope: Scope, gained: Mapping[str, int], turn: int) -> None:
    """Change templates' counts of pages, but not their sums."""
    statement = _one(scope).values(pages=_t.pages + bindparam("gained"), turn=turn)
    scope.execute_many(statement, [{"template": id, "gained": pages} for id, pages in gained.items()])


def _one(scope: Scope) -> Update:
    return update(templates).where(_t.collection_id == scope.collection, _t.id == bindparam("template"))


def absorb(scope: Scope, absorbed: str, survivor: str, turn: int) -> None:
    """Move a template's pages to another. Every alias names a live template, so there are no chains."""
    here = _t.collection_id == scope.collection
    site = scope.execute(select(_t.site).where(here, _t.id == absorbed)).scalar()
    scope.execute(update(templates).where(here, _t.id == survivor, _t.site.is_(None)).values(site=site))
    for gone in (_t.merged_into == absorbed, _t.id == absorbed):
        scope.execute(update(templates).where(here, gone).values(merged_into=survivor, turn=turn, pages=0))
    moved = (placements.c.collection_id == scope.collection, placements.c.template_id == absorbed)
    scope.execute(update(placements).where(*moved).values(template_id=survivor, turn=turn))


def subtract(scope: Scope, id: str, vectors: Sequence[Signature], turn: int) -> None:
    """Take out the signatures of pages that have gone. With none left it keeps its direction, for pages to come."""
    this = (_t.collection_id == scope.collection, _t.id == id)
    row = scope.execute(select(_t.total, _t.pages).where(*this)).one()
    total, left = unpack(row.total), row.pages - len(vectors)
    if id not in decisions.load(scope).pinned:  # Else its sum is not that of the pages which it holds.
        total = total - np.sum(vectors, axis=0) if left else total / np.linalg.norm(total)
    scope.execute(update(templates).where(*this).values(total=pack(total), pages=left, turn=turn))


def reconsider(scope: Scope, sampled: Mapping[str, int], turn: int) -> None:
    """Have the next settling look at templates as if they had last been learnt from so many pages."""
    rows = [{"template": id, "sampled": pages, "turn": turn} for id, pages in sampled.items()]
    scope.execute_many(_one(scope), rows)


_RESOLVE = select(func.coalesce(_t.merged_into, _t.id)).where(
    _t.collection_id == bindparam("collection"), _t.id == bindparam("id")
)


def resolve(scope: Scope, id: str) -> str | None:
    """The live template that an id stands for, or None if there never was one."""
    found: str | None = scope.connection.scalar(_RESOLVE, {"collection": scope.collection, "id": id})
    return found


def shapes_since(scope: Scope, partition: bytes, turn: int, kept: Container[str]) -> Iterator[tuple[str, Shape | None]]:
    """A partition's templates that changed after a turn, with None for those merged away unless they are `kept`."""
    query = select(templates).where(_t.collection_id == scope.collection, _t.partition_key == partition, _t.turn > turn)
    for row in scope.execute(query):
        yield row.id, _shape(row) if row.merged_into is None or row.id in kept else None


def shape(scope: Scope, id: str) -> Shape:
    return _shape(scope.execute(select(templates).where(_t.collection_id == scope.collection, _t.id == id)).one())


def _shape(row: Any) -> Shape:
    return Shape(row.id, row.partition_key, unpack(row.total), row.pages, row.is_html, row.site)


def in_changed_partitions(scope: Scope, turn: int) -> Iterator[tuple[bytes, list[Sized]]]:
    """The templates that have pages, by id, for each partition in which any changed after a turn."""
    here = _t.collection_id == scope.collection
    changed = select(_t.partition_key).where(here, _t.turn > turn)
    query = select(_t.partition_key, _t.id, _t.pages, _t.sampled, _t.turn > turn)
    rows = sorted(map(tuple, scope.execute(query.where(here, _t.pages > 0, _t.partition_key.in_(changed)))))
    for partition, members in groupby(rows, itemgetter(0)):
        yield partition, [Sized(*row[1:]) for row in members]


def changed_since(scope: Scope, turn: int) -> list[Changed]:
    """The live templates that gained pages after a turn, by id."""
    query = select(_t.id, _t.sampled).where(
        _t.collection_id == scope.collection, _t.turn > turn, _t.merged_into.is_(None)
    )
    return sorted(Changed(*row) for row in scope.execute(query))


def largest_of_same_site(scope: Scope, id: str, limit: int) -> list[str]:
    """The site's other templates, the largest first. None if the site is not known."""
    own = templates.alias("own")
    query = (
        select(_t.id)
        .join_from(own, templates, and_(*(_t[key] == own.c[key] for key in ("collection_id", "partition_key", "site"))))
        .where(own.c.collection_id == scope.collection, own.c.id == id, _t.id != id, _t.pages > 0)
        .order_by(_t.pages.desc(), _t.id)
        .limit(limit)
    )
    return list(scope.execute(query).scalars())


def sampled(scope: Scope, id: str) -> int:
    query = select(_t.sampled).where(_t.collection_id == scope.collection, _t.id == id)
    return int(scope.execute(query).scalar() or 0)


def _with_pages(collection: int) -> Select[*tuple[Any, ...]]:
    """Aliases have none."""
    return select(_t.id, _t.site, _t.pages).where(_t.collection_id == collection, _t.pages > 0)


def largest_first(scope: Scope) -> list[Listed]:
    listed = (Listed(*row) for row in scope.execute(_with_pages(scope.collection)))
    return sorted(listed, key=lambda one: (-one.pages, one.id))


def after(scope: Scope, id: str, limit: int) -> list[Listed]:
    query = _with_pages(scope.collection).where(_t.id > id).order_by(_t.id).limit(limit)
    return [Listed(*row) for row in scope.execute(query)]


def get(scope: Scope, id: str) -> Listed | None:
    query = select(_t.id, _t.site, _t.pages).where(_t.collection_id == scope.collection, _t.id == id)
    return Listed(*row) if (row := scope.execute(query).one_or_none()) else None


def scan(store: Store, collection: int, is_html: bool) -> Iterator[tuple[Listed, Signature]]:
    """Each template of one kind, with the sum of its signatures."""
    query = _with_pages(collection).add_columns(_t.total).where(_t.is_html == is_html)
    return ((Listed(*row[:3]), unpack(row[3])) for row in store.scan(query, _t.id, ""))
