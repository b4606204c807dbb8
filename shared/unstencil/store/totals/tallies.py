"""Running totals, so that no figure needs a scan of the pages. They change with the collection's counters locked."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cache
from typing import Any, Literal, TypeAlias

from sqlalchemy import Connection, delete, func, select

from unstencil.store.db.database import StoreScope
from unstencil.store.db.engines import upsert
from unstencil.store.db.schema import tallies

TallyKind: TypeAlias = Literal["standing", "received", "reached", "failure", "latency", "milliseconds"]
"""`standing` is the pages that have each status now. The others only ever rise."""
Key: TypeAlias = tuple[TallyKind, str]

_t = tallies.c
_DELETED_COLLECTIONS = 0


def add(scope: StoreScope, amounts: Mapping[Key, int]) -> None:
    rows = [
        {"collection_id": scope.collection, "kind": kind, "label": label, "value": value}
        for (kind, label), value in sorted(amounts.items())
        if value
    ]
    scope.execute_bulk(_adding(upsert(scope.connection, tallies)), rows)


@cache
def _adding(insert: Any) -> Any:
    total = {"value": _t.value + insert.excluded.value}
    return insert.on_conflict_do_update(index_elements=[_t.collection_id, _t.kind, _t.label], set_=total)


def standing(scope: StoreScope) -> Counter[str]:
    query = select(_t.label, _t.value).where(_t.collection_id == scope.collection, _t.kind == "standing")
    return Counter({row.label: row.value for row in scope.execute(query)})


def overall(connection: Connection) -> defaultdict[TallyKind, Counter[str]]:
    """The sums over all collections."""
    found: defaultdict[TallyKind, Counter[str]] = defaultdict(Counter)
    query = select(_t.kind, _t.label, func.sum(_t.value)).group_by(_t.kind, _t.label)
    for kind, label, value in connection.execute(query):
        found[kind][label] = int(value)
    return found


def retire(scope: StoreScope) -> None:
    """Add a deleted collection's totals to the one set of rows that all deleted collections share."""
    rows = scope.execute(delete(tallies).where(_t.collection_id == scope.collection).returning(tallies)).all()
    history = {(row.kind, row.label): row.value for row in rows if row.kind != "standing"}
    add(StoreScope(scope.connection, _DELETED_COLLECTIONS), history)
