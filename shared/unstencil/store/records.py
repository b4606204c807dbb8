"""Writing records: what became of each page. A change gets a new revision and a new place in the feed."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import bindparam, select, update

from unstencil.model import Row, Status
from unstencil.store import collections
from unstencil.store.database import Scope
from unstencil.store.engines import upsert
from unstencil.store.schema import records


class Values(msgspec.Struct, omit_defaults=True):
    fields: Row = {}
    lists: dict[str, list[Row]] = {}
    typed: dict[str, Any] = {}

    def to_json(self) -> str:
        return msgspec.json.encode(self).decode()


class Record(NamedTuple):
    """A record, ready to be written. Each `content` is the JSON of some `Values`."""

    status: Status
    template_id: str | None = None
    wrapper_version: int | None = None
    code: str | None = None
    reason: str | None = None
    content: str = "{}"
    full_content: str | None = None
    """With noise fields too. It is no part of the feed, so adding it makes no revision."""


_COLUMNS = [records.c[name] for name in Record._fields]


def save(scope: Scope, new: Mapping[int, Record]) -> None:
    """Write records, by page. Writing the same again changes nothing."""
    if not new:
        return
    query = select(records.c.page_id, records.c.revision, *_COLUMNS[:-1]).where(records.c.page_id.in_(list(new)))
    old = {row[0]: row for row in scope.execute(query)}
    same = {id for id, row in old.items() if row[2:] == new[id][:-1]}
    _revise(scope, [(id, old[id].revision + 1 if id in old else 1, new[id]) for id in new if id not in same])
    scope.execute_many(
        update(records).where(records.c.page_id == bindparam("page")),
        [{"page": id, "full_content": full} for id in same if (full := new[id].full_content)],
    )


def _revise(scope: Scope, revised: list[tuple[int, int, Record]]) -> None:
    if not revised:
        return
    positions = collections.next_feed_positions(scope, len(revised))
    rows = [
        {"page_id": id, "collection_id": scope.collection, "revision": revision, "position": position}
        | record._asdict()
        for (id, revision, record), position in zip(revised, positions, strict=True)
    ]
    statement = upsert(scope.connection, records)
    changes = {name: statement.excluded[name] for name in ("revision", "position", *Record._fields)}
    scope.execute_many(statement.on_conflict_do_update(index_elements=[records.c.page_id], set_=changes), rows)


def failed_with(scope: Scope, ids: Sequence[int], codes: Collection[str]) -> dict[int, str | None]:
    """Those of these pages that failed with one of these codes, each with its template if it has one."""
    query = select(records.c.page_id, records.c.template_id).where(
        records.c.page_id.in_(ids), records.c.code.in_(codes)
    )
    return {row.page_id: row.template_id for row in scope.execute(query)} if ids else {}
