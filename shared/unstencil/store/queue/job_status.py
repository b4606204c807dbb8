"""Jobs as their owners see them. A status is one row, so it is cheap to poll and its counts always add up."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypedDict, cast

from msgspec import Struct
from sqlalchemy import bindparam, select

from unstencil.errors import InvalidError, NotFoundError
from unstencil.model import PageLine
from unstencil.store import collections, ids
from unstencil.store.crawl.fetches import short_hash
from unstencil.store.db import schema
from unstencil.store.db.column_types import Timestamp, timestamp
from unstencil.store.db.database import Store
from unstencil.store.queue.jobs import UNFINISHED, Job, State
from unstencil.store.results.lines import LineReader

_j = schema.jobs.c
_name = schema.collections.c.name
_ALL = select(schema.jobs, _name).join_from(schema.jobs, schema.collections).where(_name.is_not(None))
_ONE = _ALL.where(_j.id == bindparam("job"))
_WITH_KEY = _ALL.where(_name == bindparam("name"), _j.idempotency_key == bindparam("key"))


class JobPages(TypedDict):
    """The other counts add up to `received`, which grows while the upload is being unpacked."""

    received: int
    pending: int
    extracted: int
    waiting: int
    failed: int
    cancelled: int


class JobStatus(Struct, frozen=True, omit_defaults=True):
    id: str
    collection: str
    state: State
    created_at: Timestamp
    pages: JobPages
    skipped: dict[str, int]
    """Inputs that are no pages, by kind."""
    code: str | None = None
    """Why the upload could not be read, or `undone`. Other jobs have no `code` and no `reason`."""
    reason: str | None = None
    files: tuple[str, ...] = ()
    """The names of the first 20 files that it was given, if they had any."""
    file_count: int = 0

    @classmethod
    def of(cls, job: Job, collection: str) -> JobStatus:
        pages = cast(JobPages, {name: getattr(job, name) for name in JobPages.__annotations__})
        id, created_at = ids.of_job(job.id), timestamp(job.created_at)
        rest = job.code, job.reason, job.files, job.file_count
        return cls(id, collection, job.state, created_at, pages, dict(job.skipped), *rest)

    @property
    def is_over(self) -> bool:
        return self.state not in UNFINISHED


def get(store: Store, job: str) -> JobStatus:
    return JobStatus.of(*find(store, job))


def find(store: Store, job: str) -> tuple[Job, str]:
    """The job that an id from a user stands for, and its collection's name."""
    with store.connect() as connection:
        row = connection.execute(_ONE, {"job": ids.job_number(job) or 0}).one_or_none()
    if row is None:
        raise NotFoundError(f"There is no job {job[:100]!r}.")
    return Job.from_row(row), row.name


def with_key(store: Store, collection: str, idempotency_key: str) -> JobStatus | None:
    with store.connect() as connection:
        row = connection.execute(_WITH_KEY, {"name": collection, "key": short_hash(idempotency_key)}).one_or_none()
    return JobStatus.of(Job.from_row(row), row.name) if row else None


def listing(
    store: Store,
    *,
    collection: str | None = None,
    state: str | None = None,
    cursor: str | None = None,
    limit: int = 100,
) -> tuple[list[JobStatus], str | None]:
    """Jobs, the newest first, and a cursor if there are more."""
    query = _ALL.order_by(_j.id.desc()).limit(limit + 1)
    if collection is not None:
        query = query.where(_j.collection_id == collections.find(store, collection))
    if state is not None:
        query = query.where(_j.state == state)
    if cursor is not None:
        if (before := ids.job_number(cursor)) is None:
            raise InvalidError("The cursor is not one that a list of jobs gave.")
        query = query.where(_j.id < before)
    with store.connect() as connection:
        found = [JobStatus.of(Job.from_row(row), row.name) for row in connection.execute(query)]
    return found[:limit], found[limit - 1].id if len(found) > limit else None


def lines(store: Store, job: str) -> Iterator[PageLine]:
    """In the job's order. A page that is pending, cancelled or deleted has none."""
    found, _ = find(store, job)
    return LineReader(store, found.collection).of_job(found.id)
