"""Jobs: the pages that were handed over together, in their order."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cache
from typing import Any, Literal, TypeAlias

from sqlalchemy import bindparam, delete, exists, func, insert, select, update

from unstencil.errors import NotFoundError
from unstencil.model import Summary
from unstencil.store.crawl.fetches import short_hash
from unstencil.store.db.bulk import among
from unstencil.store.db.database import StoreScope
from unstencil.store.db.engines import inserting_new, now
from unstencil.store.db.schema import job_pages, jobs, records, work
from unstencil.store.db.schema import pages as all_pages

State: TypeAlias = Literal["queued", "running", "done", "failed", "cancelled"]
UNFINISHED: tuple[State, ...] = ("queued", "running")

_FILES_NAMED = 20
_LONGEST_NAME = 300
_SOME = select(jobs).where(among(jobs.c.id, "jobs")).order_by(jobs.c.id)
_ADD = insert(jobs)
_SAVE = update(jobs).where(jobs.c.id == bindparam("job"))


@dataclass(frozen=True, slots=True)
class Job:
    """A job as it stood when it was read."""

    id: int
    collection: int
    created_at: float
    all_fields: bool = False
    batches: int = 0
    received: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    last_turn: int | None = None
    """None until the job is sealed: more pages may come."""
    extracted: int = 0
    waiting: int = 0
    failed: int = 0
    cancelled: int = 0
    ending: Literal["failed", "cancelled"] | None = None
    """What it will end as, if it was cut short."""
    code: str | None = None
    reason: str | None = None
    files: tuple[str, ...] = ()
    """The first of those that it was given."""
    file_count: int = 0

    @classmethod
    def from_row(cls, row: Any) -> Job:
        count, *names = json.loads(row.files or "[0]")
        decoded = {"collection": row.collection_id, "skipped": Counter(json.loads(row.skipped))}
        decoded |= {"files": tuple(names), "file_count": count}
        return cls(**{name: getattr(row, name) for name in _PLAIN}, **decoded)

    @property
    def pending(self) -> int:
        return self.received - self.extracted - self.waiting - self.failed - self.cancelled

    @property
    def state(self) -> State:
        if self.last_turn is not None and not self.pending:
            return self.ending or "done"
        return "running" if self.batches else "queued"


_PLAIN = [one.name for one in fields(Job) if one.name not in ("collection", "skipped", "files", "file_count")]


def create(scope: StoreScope, *, all_fields: bool = False) -> Job:
    new = Job(0, scope.collection, now(scope.connection), all_fields)
    return replace(new, id=scope.insert(_ADD, _columns(new) | {"collection_id": scope.collection}))


def create_once(scope: StoreScope, key: str) -> Job | None:
    """None if the idempotency key has a job already. Of two that race, the second waits for the first to commit."""
    new = Job(0, scope.collection, now(scope.connection))
    row = _columns(new) | {"collection_id": scope.collection, "idempotency_key": short_hash(key)}
    id = scope.execute(_giving_id(inserting_new(scope.connection, jobs)), **row).scalar()
    return replace(new, id=id) if id else None


@cache
def _giving_id(statement: Any) -> Any:
    return statement.returning(jobs.c.id)


_BEFORE = select(jobs.c.created_at).where(jobs.c.collection_id == bindparam("collection"), jobs.c.id < bindparam("job"))
_PREVIOUS = _BEFORE.order_by(jobs.c.id.desc()).limit(1)


def seconds_since_previous(scope: StoreScope, job: Job) -> float:
    return float(job.created_at - (scope.execute(_PREVIOUS, collection=scope.collection, job=job.id).scalar() or 0))


def note_files(scope: StoreScope, job: Job, names: Sequence[str]) -> Job:
    first = tuple(name[-_LONGEST_NAME:] for name in names[:_FILES_NAMED])
    scope.execute(_SAVE, job=job.id, files=json.dumps([len(names), *first]))
    return replace(job, files=first, file_count=len(names))


def _columns(job: Job) -> dict[str, Any]:
    plain = {name: getattr(job, name) for name in _PLAIN if name != "id"}
    return plain | {"skipped": json.dumps(job.skipped), "state": job.state}


def get(scope: StoreScope, id: int) -> Job:
    if found := several(scope, [id]):
        return found[0]
    raise NotFoundError("The job's collection has been deleted.")


def several(scope: StoreScope, ids: Collection[int]) -> list[Job]:
    return [Job.from_row(row) for row in scope.execute(_SOME, jobs=list(ids))] if ids else []


def save(scope: StoreScope, changed: Iterable[Job]) -> None:
    """Each must have been read with the counters locked, and since the last write of a record."""
    scope.execute_many(_SAVE, [{"job": job.id} | _columns(job) for job in changed])


def pending_pages(scope: StoreScope, job: int, after: int, limit: int) -> dict[int, int]:
    """Those beyond a position in the job, by position."""
    return _pages(scope, job, records.c.page_id.is_(None) | records.c.retrying, after, limit)


def failed_pages(scope: StoreScope, job: int, after: int, limit: int) -> dict[int, int]:
    """Those beyond a position in the job, by position."""
    return _pages(scope, job, records.c.status == "failed", after, limit)


_WITH_RECORDS = job_pages.outerjoin(records, records.c.page_id == job_pages.c.page_id)


def can_retry(scope: StoreScope, job: int) -> bool:
    failed = select(records.c.page_id).select_from(_WITH_RECORDS.join(all_pages, all_pages.c.id == records.c.page_id))
    its = job_pages.c.job_id == job, records.c.collection_id == scope.collection
    query = failed.where(*its, records.c.status == "failed", all_pages.c.digest.is_not(None))
    return scope.execute(query.limit(1)).first() is not None


def _pages(scope: StoreScope, job: int, which: Any, after: int, limit: int) -> dict[int, int]:
    m = job_pages.c
    query = select(m.position, m.page_id).select_from(_WITH_RECORDS).where(m.job_id == job, m.position > after, which)
    return {row.position: row.page_id for row in scope.execute(query.order_by(m.position).limit(limit))}


def let_go(scope: StoreScope, job: int, pages: dict[int, int]) -> list[int]:
    """Take pages, given by position, out of a job. Returns those that no other job has, and that never had a line."""
    m = job_pages.c
    scope.execute(delete(job_pages).where(m.job_id == job, m.position.in_(list(pages))))
    ids = list(pages.values())
    shared = select(m.page_id).where(m.page_id.in_(ids))
    answered = select(records.c.page_id).where(records.c.page_id.in_(ids))
    return sorted(set(ids) - set(scope.execute(shared.union(answered)).scalars()))


def over_before(scope: StoreScope, moment: float) -> int | None:
    """A job that began before a time, and has nothing left to do."""
    has_work = exists().where(work.c.collection_id == scope.collection, work.c.job_id == jobs.c.id)
    is_over = jobs.c.state.not_in(UNFINISHED) & ~has_work
    # Ids rise with time, so only the first need be looked at.
    query = select(jobs.c.id, jobs.c.created_at).where(jobs.c.collection_id == scope.collection, is_over)
    first = scope.execute(query.order_by(jobs.c.id).limit(1)).first()
    return first.id if first and first.created_at < moment else None


def forget(scope: StoreScope, job: int, limit: int) -> None:
    """Delete a job, or if it has more than `limit` pages, so much of its list of them. The pages stay."""
    m = job_pages.c
    positions = select(m.position).where(m.job_id == job).order_by(m.position)
    if (end := scope.execute(positions.offset(limit).limit(1)).scalar()) is None:
        scope.execute(delete(jobs).where(jobs.c.id == job))
    else:
        scope.execute(delete(job_pages).where(m.job_id == job, m.position < end))


def summary(scope: StoreScope, id: int) -> Summary:
    """The job's pages as they now stand. Those with no record yet count as `pending`."""
    counts = (
        select(records.c.status, records.c.code, func.count())
        .select_from(_WITH_RECORDS)
        .where(job_pages.c.job_id == id)
        .group_by(records.c.status, records.c.code)
        .order_by(records.c.status, records.c.code)
    )
    result = Summary(skipped=get(scope, id).skipped)
    for status, code, pages in scope.execute(counts):
        result.count(status or "pending", code, pages)
    return result
