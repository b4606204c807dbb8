"""Writing records: what became of each page. A change gets a new revision and a new place in the feed."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import bindparam, func, select, update

from unstencil.model import Item, Row, Status
from unstencil.store import collections
from unstencil.store.db.bulk import among
from unstencil.store.db.database import StoreScope
from unstencil.store.db.engines import replacing
from unstencil.store.db.schema import deletions, job_pages, pages, records
from unstencil.store.results import record_values
from unstencil.store.results.record_values import Plain
from unstencil.store.totals import counts
from unstencil.store.totals.counts import PENDING, Move


class Values(msgspec.Struct, omit_defaults=True):
    fields: Row = {}
    lists: dict[str, list[Row]] = {}
    typed: dict[str, Any] = {}
    schema: str | None = None
    item: Item | None = None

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


class Retry(NamedTuple):
    """A failed page that is to be tried again. It has a template if it had been placed."""

    id: int
    template: str | None
    code: str


_r = records.c
_OUTCOME = Record._fields.index("content")
"""So many of a record's fields come before its values."""
_CONTENTS = select(_r.page_id, _r.dictionary_id, _r.content).where(among(_r.page_id, "pages"))
_STATUSES = select(_r.page_id, _r.status, _r.retrying).where(among(_r.page_id, "pages"))
_ONE_PAGE = update(records).where(_r.page_id == bindparam("page"))
# A page that was deleted and has come again carries on from the revision of its deletion.
_AS_THEY_STAND = (
    select(pages.c.id, func.coalesce(_r.revision, deletions.c.revision, 0).label("revision"), _r.retrying)
    .add_columns(*(_r[name] for name in Record._fields[:_OUTCOME]))
    .outerjoin_from(pages, records)
    .outerjoin(deletions, (deletions.c.collection_id == pages.c.collection_id) & (deletions.c.key == pages.c.key))
    .where(among(pages.c.id, "pages"))
)


def save(scope: StoreScope, new: Mapping[int, Record]) -> None:
    """Write records, by page. Writing the same again changes nothing, nor does writing for a page that has gone."""
    if not new:
        return
    old = _as_they_stand(scope, list(new))
    if scope.has_rivals and any(row.status == "failed" for row in old.values()):
        scope.lock_counters()  # A job that brings a failed page again makes it pending, without its shard's lock.
        old = _as_they_stand(scope, list(new))
    new = {id: record for id, record in new.items() if id in old}
    same = _unchanged(scope, {id: one for id, one in new.items() if old[id][3:] == one[:_OUTCOME]})
    _revise(scope, [(id, old[id].revision + 1, new[id]) for id in new if id not in same])
    record_values.replace(scope, {id: _plain(new[id]) for id in same if new[id].full_content})
    scope.execute_many(_ONE_PAGE, [{"page": id, "retrying": False} for id in same if old[id].retrying])
    counts.move(scope, {id: Move(_counted_as(old[id]), one.status, one.code) for id, one in new.items()})


def _as_they_stand(scope: StoreScope, ids: list[int]) -> dict[int, Any]:
    return {row.id: row for row in scope.execute(_AS_THEY_STAND, pages=ids).all()}


def save_if_pending(scope: StoreScope, new: Mapping[int, Record]) -> None:
    save(scope, {id: new[id] for id, status in statuses(scope, list(new)).items() if status == PENDING})


def _unchanged(scope: StoreScope, new: Mapping[int, Record]) -> set[int]:
    """Those whose values are as they are stored."""
    rows = scope.execute(_CONTENTS, pages=list(new)).all() if new else []
    stored = record_values.unpack(scope.connection, [(dictionary, data) for _, dictionary, data in rows])
    return {row[0] for row, data in zip(rows, stored, strict=True) if data == new[row[0]].content.encode()}


def _plain(record: Record) -> Plain:
    wrapper = (record.template_id, record.wrapper_version) if record.status == "extracted" else None
    return Plain(record.content.encode(), record.full_content.encode() if record.full_content else None, wrapper)


def _revise(scope: StoreScope, revised: list[tuple[int, int, Record]]) -> None:
    if not revised:
        return
    packed = record_values.pack(scope, {id: _plain(record) for id, _, record in revised})
    positions = collections.next_feed_positions(scope, len(revised))
    rows = [
        {"page_id": id, "collection_id": scope.collection, "revision": revision, "position": position}
        | {"retrying": False, **record._asdict(), **packed[id]}
        for (id, revision, record), position in zip(revised, positions, strict=True)
    ]
    scope.execute_bulk(replacing(scope.connection, records), rows)


def statuses(scope: StoreScope, ids: Sequence[int]) -> dict[int, str]:
    """What each of these pages is counted as."""
    found = {row.page_id: _counted_as(row) for row in scope.execute(_STATUSES, pages=ids)} if ids else {}
    return {id: found.get(id, PENDING) for id in ids}


def revised_outside(scope: StoreScope, job: int, position: int) -> int:
    """How many pages that are not the job's have been extracted anew since a position in the feed."""
    is_its_own = select(job_pages).where(job_pages.c.page_id == _r.page_id, job_pages.c.job_id + 0 == job).exists()
    since = select(func.count()).where(_r.collection_id == scope.collection, _r.position > position)
    return int(scope.execute(since.where(_r.status == "extracted", _r.revision > 1, ~is_its_own)).scalar_one())


def _counted_as(row: Any) -> str:
    return PENDING if row.status is None or row.retrying else str(row.status)


def reopen(scope: StoreScope, ids: Sequence[int], codes: Collection[str] | None = None) -> list[Retry]:
    """Make pending again those of these pages that have a body and failed, if given with one of `codes`."""
    if not ids:
        return []
    query = (
        select(_r.page_id, _r.template_id, _r.code)
        .join_from(records, pages)
        .where(_r.page_id.in_(ids), _r.status == "failed", ~_r.retrying, pages.c.digest.is_not(None))
        .order_by(_r.page_id)
    )
    found = [Retry(*row) for row in scope.execute(query) if codes is None or row.code in codes]
    scope.execute_many(_ONE_PAGE, [{"page": one.id, "retrying": True} for one in found])
    counts.move(scope, {one.id: Move("failed", PENDING) for one in found})
    return found
