"""Templates. Each keeps its id for good; one that is merged away stays as an alias of its survivor."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import bindparam, func, select, update

from unstencil.signatures import Signature
from unstencil.store.database import Scope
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


def absorb(scope: Scope, absorbed: str, survivor: str, turn: int) -> None:
    """Move a template's pages to another. Every alias names a live template, so there are no chains."""
    here = _t.collection_id == scope.collection
    site = scope.execute(select(_t.site).where(here, _t.id == absorbed)).scalar()
    scope.execute(update(templates).where(here, _t.id == survivor, _t.site.is_(None)).values(site=site))
    for gone in (_t.merged_into == absorbed, _t.id == absorbed):
        scope.execute(update(templates).where(here, gone).values(merged_into=survivor, turn=turn, pages=0))
    moved = (placements.c.collection_id == scope.collection, placements.c.template_id == absorbed)
    scope.execute(update(placements).where(*moved).values(template_id=survivor, turn=turn))


_RESOLVE = select(func.coalesce(_t.merged_into, _t.id)).where(
    _t.collection_id == bindparam("collection"), _t.id == bindparam("id")
)


def resolve(scope: Scope, id: str) -> str | None:
    """The live template that an id stands for, or None if there never was one."""
    found: str | None = scope.connection.scalar(_RESOLVE, {"collection": scope.collection, "id": id})
    return found


def shapes_since(scope: Scope, partition: bytes, turn: int) -> Iterator[tuple[str, Shape | None]]:
    """A partition's templates that changed after a turn, with None for those that were merged away."""
    query = select(templates).where(_t.collection_id == scope.collection, _t.partition_key == partition, _t.turn > turn)
    for row in scope.execute(query):
        live = row.merged_into is None
        yield (
            row.id,
            Shape(row.id, partition, unpack(row.total), row.pages, row.is_html, row.site) if live else None,
        )


def changed_since(scope: Scope, turn: int) -> list[Changed]:
    """The live templates that gained pages after a turn, by id."""
    query = select(_t.id, _t.sampled).where(
        _t.collection_id == scope.collection, _t.turn > turn, _t.merged_into.is_(None)
    )
    return sorted(Changed(*row) for row in scope.execute(query))


def sampled(scope: Scope, id: str) -> int:
    query = select(_t.sampled).where(_t.collection_id == scope.collection, _t.id == id)
    return int(scope.execute(query).scalar() or 0)


def largest_first(scope: Scope) -> list[Listed]:
    query = select(_t.id, _t.site, _t.pages).where(_t.collection_id == scope.collection, _t.merged_into.is_(None))
    return sorted((Listed(*row) for row in scope.execute(query)), key=lambda one: (-one.pages, one.id))
