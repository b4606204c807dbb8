"""Events: what reviews have noticed about templates. One stays open until its cause ends."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Literal, NamedTuple, TypeAlias

from msgspec import Struct
from sqlalchemy import func, insert, select, update

from unstencil.store import ids
from unstencil.store.db import schema
from unstencil.store.db.column_types import Timestamp, timestamp
from unstencil.store.db.database import Store, StoreScope
from unstencil.store.db.engines import now
from unstencil.store.db.schema import collections, events
from unstencil.store.db.shards import Shards
from unstencil.store.grouping import planning

Kind: TypeAlias = Literal[
    "emptied", "changed_kind", "constant", "moved", "crowded", "misfit", "blocked", "proposed", "repaired", "gone"
]

DRIFTS: tuple[Kind, ...] = ("emptied", "changed_kind", "constant", "moved", "crowded", "misfit", "blocked")
"""The kinds that a template's recent pages show. The others tell of a repair."""

_e = events.c


class Notice(NamedTuple):
    kind: Kind
    field: str | None
    """None if it is about whole pages."""
    message: str


class Event(Struct, frozen=True):
    id: str
    template: str
    kind: Kind
    field: str | None
    """Null if it is about whole pages."""
    message: str
    """For people."""
    wrapper_version: int | None
    created_at: Timestamp
    resolved_at: Timestamp | None
    """Null while it is open."""

    @property
    def is_open(self) -> bool:
        return self.resolved_at is None


def listing(
    scope: StoreScope,
    *,
    templates: Sequence[str] | None = None,
    is_open: bool | None = None,
    after: int = 0,
    limit: int | None = None,
) -> list[Event]:
    """The oldest first."""
    columns = (_e.id, _e.template_id, _e.kind, _e.field, _e.message, _e.wrapper_version, _e.created_at, _e.resolved_at)
    query = select(*columns).where(_e.collection_id == scope.collection, _e.id > after).order_by(_e.id).limit(limit)
    if templates is not None:
        query = query.where(_e.template_id.in_(templates))
    if is_open is not None:
        query = query.where(_e.resolved_at.is_(None) if is_open else _e.resolved_at.is_not(None))
    return [
        Event(ids.of_event(id), template, kind, field, message, version, timestamp(began), ended and timestamp(ended))
        for id, template, kind, field, message, version, began, ended in scope.execute(query)
    ]


def open_by_kind(store: Store) -> Counter[str]:
    """Over all collections."""
    query = select(_e.kind, func.count()).join_from(events, collections)
    query = query.where(_e.resolved_at.is_(None), collections.c.name.is_not(None)).group_by(_e.kind)
    with store.connect() as connection:
        return Counter({row[0]: row[1] for row in connection.execute(query)})


def add(
    scope: StoreScope, template: str, version: int | None, notices: Iterable[Notice], *, is_open: bool = True
) -> None:
    if not (notices := list(notices)):
        return
    scope.lock_counters()  # So that events are committed in the order of their ids, and a reader skips none.
    moment = now(scope.connection)
    shared = {"collection_id": scope.collection, "template_id": template, "wrapper_version": version}
    times = {"created_at": moment, "resolved_at": None if is_open else moment}
    scope.execute_many(insert(events), [{**shared, **times, **one._asdict()} for one in notices])


def resolve(scope: StoreScope, template: str, kinds: Collection[Kind], *, but_of: Collection[str] = ()) -> None:
    """The events about the fields `but_of` stay open."""
    still_open = listing(scope, templates=[template], is_open=True)
    _close(scope, [one.id for one in still_open if one.kind in kinds and one.field not in but_of])


def reconcile(scope: StoreScope, template: str, version: int | None, drifts: Iterable[Notice]) -> list[Notice]:
    """Make these the template's open drifts, and give those that are new. The others stay the same events."""
    shown = {(one.kind, one.field): one for one in drifts}
    known = {
        (one.kind, one.field): one.id
        for one in listing(scope, templates=[template], is_open=True)
        if one.kind in DRIFTS
    }
    _close(scope, [id for key, id in known.items() if key not in shown])
    add(scope, template, version, new := [one for key, one in shown.items() if key not in known])
    return new


def resolve_of_aliases(scope: StoreScope, own: Shards) -> None:
    """A template that has just been merged away gets no further review."""
    t = schema.templates.c
    aliases = select(t.id).where(planning.UNSETTLED, t.merged_into.is_not(None))
    theirs = (_e.collection_id == scope.collection, _e.resolved_at.is_(None), _e.template_id.in_(aliases))
    closing = update(events).where(*theirs).values(resolved_at=now(scope.connection))
    scope.execute(closing, collection=scope.collection, shards=own)


def _close(scope: StoreScope, closed: Sequence[str]) -> None:
    if numbers := list(map(ids.event_number, closed)):
        scope.execute(update(events).where(_e.id.in_(numbers)).values(resolved_at=now(scope.connection)))
