"""Each URL's latest fetch."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from sqlalchemy import bindparam, delete, func, or_, select

from unstencil.store.crawl.fetches import time_of
from unstencil.store.db.bulk import among
from unstencil.store.db.database import StoreScope
from unstencil.store.db.engines import upsert
from unstencil.store.db.schema import job_pages, pages, urls

# Adding 0 keeps a query planner on the page's own rows, rather than walking all jobs from the last.
_LAST_JOB = select(func.max(job_pages.c.job_id + 0)).where(job_pages.c.page_id == urls.c.page_id).scalar_subquery()
_STANDING = select(urls.c.key, _LAST_JOB, urls.c.fetch_time).where(
    urls.c.collection_id == bindparam("collection"), among(urls.c.key, "keys")
)


def note_sent(scope: StoreScope, fetches: Sequence[tuple[int, bytes, int, str | None]]) -> None:
    """As `note_latest`, with each fetch's job first. Jobs may be unpacked in another order than they were sent in."""
    standing = scope.execute(_STANDING, collection=scope.collection, keys=[key for _, key, _, _ in fetches])
    sent = {key: (job or 0, time) for key, job, time in standing.all()}

    def is_superseded(job: int, key: bytes, fetched_at: str | None) -> bool:
        other_job, other_time = sent.get(key, (0, None))
        if other_job <= job:
            return False
        time = time_of(fetched_at)
        return time is None or other_time is None or time <= other_time

    note_latest(scope, [(key, page, time) for job, key, page, time in fetches if not is_superseded(job, key, time)])


def note_latest(scope: StoreScope, fetches: Iterable[tuple[bytes, int, str | None]]) -> None:
    """Takes each fetch's URL key, page and `fetched_at`. The later of two says so by its time, or else came last."""
    rows = [
        {"collection_id": scope.collection, "key": key, "page_id": page, "fetch_time": time_of(fetched_at)}
        for key, page, fetched_at in fetches
    ]
    scope.execute_bulk(_keeping_later(upsert(scope.connection, urls)), rows)


@cache
def _keeping_later(insert: Any) -> Any:
    new, old = insert.excluded, urls.c
    return insert.on_conflict_do_update(
        index_elements=[old.collection_id, old.key],
        set_={"page_id": new.page_id, "fetch_time": new.fetch_time},
        where=or_(new.fetch_time.is_(None), old.fetch_time.is_(None), new.fetch_time >= old.fetch_time),
    )


def pass_over(scope: StoreScope, gone: Sequence[int]) -> None:
    """Where one of these pages is its URL's latest fetch, the latest of the others takes its place."""
    p = pages.c
    theirs = list(scope.execute(select(p.url_key).where(p.id.in_(gone))).scalars())
    dropped = delete(urls).where(
        urls.c.collection_id == scope.collection, urls.c.key.in_(theirs), urls.c.page_id.in_(gone)
    )
    keys = list(scope.execute(dropped.returning(urls.c.key)).scalars())
    others = select(p.url_key, p.id, p.fetched_at).where(
        p.collection_id == scope.collection, p.url_key.in_(keys), p.id.not_in(gone)
    )
    note_latest(scope, sorted(((key, id, time) for key, id, time in scope.execute(others)), key=lambda one: one[1]))
