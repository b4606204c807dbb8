"""Pages: one row for each fetch, tied to the jobs that brought it and to its URL."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import func, insert, or_, select

from unstencil.model import Page
from unstencil.store import blobs
from unstencil.store.database import Scope, Store
from unstencil.store.engines import upsert
from unstencil.store.fetches import Fetch
from unstencil.store.jobs import Job
from unstencil.store.schema import job_pages, pages, urls


class Added(NamedTuple):
    id: int
    is_new: bool


def add(scope: Scope, job: Job, fetches: Sequence[Fetch]) -> list[Added]:
    """Append fetches to a job. One that an earlier job brought is that same page, not a second one."""
    keys = _page_keys(scope, job, fetches)
    known = _ids(scope, keys)
    new = [_row(scope, fetch, key) for fetch, key in zip(fetches, keys, strict=True) if key not in known]
    scope.execute_many(insert(pages), new)
    ids = _ids(scope, keys) if new else known
    members = [(fetch, ids[key]) for fetch, key in zip(fetches, keys, strict=True)]
    _join_job(scope, job, members)
    _note_latest(scope, members)
    return [Added(ids[key], key not in known) for key in keys]


def load(store: Store, ids: Sequence[int]) -> dict[int, Page]:
    """These pages with their bodies, in the order asked for."""
    with store.connect() as connection:
        rows = {row.id: row for row in connection.execute(select(pages).where(pages.c.id.in_(ids)))}
    bodies = blobs.get(store, {row.digest for row in rows.values()})
    return {id: _page(row, bodies[row.digest]) for id in ids if (row := rows.get(id))}


def _page(row: Any, body: bytes) -> Page:
    content = body.decode("utf-8", "surrogatepass") if row.is_text else body
    return Page(content, row.url, row.content_type, row.fetched_at, row.path)


def _page_keys(scope: Scope, job: Job, fetches: Sequence[Fetch]) -> list[bytes]:
    """A fetch that one job brings twice is two pages. Numbering them lets a rerun find both again."""
    earlier = (
        select(job_pages.c.fetch_key, func.count())
        .where(job_pages.c.job_id == job.id, job_pages.c.fetch_key.in_([fetch.key for fetch in fetches]))
        .group_by(job_pages.c.fetch_key)
    )
    repeats = Counter({row[0]: row[1] for row in scope.execute(earlier)})
    keys = []
    for fetch in fetches:
        keys.append(fetch.page_key(repeats[fetch.key]))
        repeats[fetch.key] += 1
    return keys


def _ids(scope: Scope, keys: list[bytes]) -> dict[bytes, int]:
    found = select(pages.c.key, pages.c.id).where(pages.c.collection_id == scope.collection, pages.c.key.in_(keys))
    return {row.key: row.id for row in scope.execute(found)}


def _row(scope: Scope, fetch: Fetch, key: bytes) -> dict[str, Any]:
    page = fetch.input if isinstance(fetch.input, Page) else Page(b"", path=fetch.input.name)
    return {
        "collection_id": scope.collection,
        "key": key,
        "url_key": fetch.url_key,
        "url": page.url,
        "path": page.path,
        "content_type": page.content_type,
        "fetched_at": page.fetched_at,
        "digest": fetch.digest,
        "is_text": isinstance(page.body, str),
        "size": len(fetch.body),
    }


def _join_job(scope: Scope, job: Job, members: list[tuple[Fetch, int]]) -> None:
    rows = [
        {"job_id": job.id, "position": position, "page_id": id, "fetch_key": fetch.key}
        for position, (fetch, id) in enumerate(members, job.received)
    ]
    scope.execute_many(insert(job_pages), rows)


def _note_latest(scope: Scope, members: list[tuple[Fetch, int]]) -> None:
    """The later of two fetches is the one whose time says so, or else the one that arrived last."""
    statement = upsert(scope.connection, urls)
    new, old = statement.excluded, urls.c
    statement = statement.on_conflict_do_update(
        index_elements=[old.collection_id, old.key],
        set_={"page_id": new.page_id, "fetch_time": new.fetch_time},
        where=or_(new.fetch_time.is_(None), old.fetch_time.is_(None), new.fetch_time >= old.fetch_time),
    )
    rows = [
        {"collection_id": scope.collection, "key": fetch.url_key, "page_id": id, "fetch_time": fetch.time}
        for fetch, id in members
    ]
    scope.execute_many(statement, rows)
