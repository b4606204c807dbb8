"""What a job was sent, kept in chunks from the moment it is accepted until it has been unpacked."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from sqlalchemy import bindparam, delete, insert, select

from unstencil.store.db.bulk import among
from unstencil.store.db.database import Store, StoreScope
from unstencil.store.db.schema import uploads

CHUNK_BYTES = 1 << 20

_u = uploads.c
_AT_ONCE = 8
_NEXT = (
    select(_u.part, _u.name, _u.content_type, _u.data)
    .where(_u.job_id == bindparam("job"), _u.number >= bindparam("start"))
    .order_by(_u.number)
    .limit(_AT_ONCE)
)
_THEIRS = among(_u.job_id, "jobs")
_OF_JOBS = select(_u.job_id, _u.part, _u.name, _u.content_type, _u.data).where(_THEIRS).order_by(_u.job_id, _u.number)
_ADD, _DROP = insert(uploads), delete(uploads).where(_THEIRS)


class Chunk(NamedTuple):
    """A compressed stretch of the upload's file number `part`."""

    part: int
    name: str
    content_type: str | None
    data: bytes


def put(scope: StoreScope, job: int, chunks: Iterable[Chunk]) -> None:
    for number, chunk in enumerate(chunks):
        scope.execute(_ADD, job_id=job, number=number, **chunk._asdict())


def get(store: Store, job: int) -> Iterator[Chunk]:
    """In order. They end early if the upload is dropped meanwhile."""
    start = 0
    while True:
        with store.connect() as connection:
            rows = connection.execute(_NEXT, {"job": job, "start": start}).all()
        yield from (Chunk(*row) for row in rows)
        if len(rows) < _AT_ONCE:
            return
        start += _AT_ONCE


def of_small(store: Store, jobs: Sequence[int]) -> dict[int, list[Chunk]]:
    """By job, all of some small uploads. One that has been dropped is left out."""
    found = defaultdict(list)
    with store.connect() as connection:
        for job, *chunk in connection.execute(_OF_JOBS, {"jobs": list(jobs)}).all():
            found[job].append(Chunk(*chunk))
    return {job: found[job] for job in jobs if job in found}


def is_kept(scope: StoreScope, job: int) -> bool:
    return scope.execute(select(_u.number).where(_u.job_id == job).limit(1)).first() is not None


def drop(scope: StoreScope, *jobs: int) -> None:
    scope.execute(_DROP, jobs=list(jobs))
