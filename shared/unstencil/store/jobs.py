"""Jobs: the pages that were handed over together, in their order."""

from __future__ import annotations

import json
from collections import Counter
from dataclasses import dataclass

from sqlalchemy import exists, func, insert, select, update

from unstencil.model import Summary
from unstencil.store.database import Scope
from unstencil.store.engines import now
from unstencil.store.schema import job_pages, jobs, records


@dataclass(frozen=True, slots=True)
class Job:
    """A job as it stood when it was read."""

    id: int
    collection: int
    all_fields: bool
    batches: int
    received: int
    skipped: Counter[str]
    last_turn: int | None
    """None until the job is sealed: more pages may come."""


def create(scope: Scope, *, all_fields: bool = False) -> Job:
    new = insert(jobs).values(
        collection_id=scope.collection,
        created_at=now(scope.connection),
        all_fields=all_fields,
        batches=0,
        received=0,
        skipped="{}",
    )
    return get(scope, scope.insert(new))


def get(scope: Scope, id: int) -> Job:
    row = scope.execute(select(jobs).where(jobs.c.id == id)).one()
    skipped = Counter[str](json.loads(row.skipped))
    return Job(row.id, row.collection_id, row.all_fields, row.batches, row.received, skipped, row.last_turn)


def count_batch(scope: Scope, job: Job, pages: int, skipped: Counter[str]) -> None:
    counts = {
        "batches": job.batches + 1,
        "received": job.received + pages,
        "skipped": json.dumps(job.skipped + skipped),
    }
    scope.execute(update(jobs).where(jobs.c.id == job.id).values(counts))


def seal(scope: Scope, job: Job, turn: int) -> None:
    scope.execute(update(jobs).where(jobs.c.id == job.id).values(last_turn=turn))


def summary(scope: Scope, id: int) -> Summary:
    """The job's pages as they now stand. Those with no record yet count as `pending`."""
    counts = (
        select(records.c.status, records.c.code, func.count())
        .select_from(job_pages.outerjoin(records, records.c.page_id == job_pages.c.page_id))
        .where(job_pages.c.job_id == id)
        .group_by(records.c.status, records.c.code)
        .order_by(records.c.status, records.c.code)
    )
    result = Summary(skipped=get(scope, id).skipped)
    for status, code, pages in scope.execute(counts):
        result.count(status or "pending", code, pages)
    return result


def has_pending(scope: Scope, id: int) -> bool:
    answered = exists().where(records.c.page_id == job_pages.c.page_id)
    pending = select(job_pages.c.position).where(job_pages.c.job_id == id, ~answered).limit(1)
    return scope.execute(pending).first() is not None
