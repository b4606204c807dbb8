"""Pages: one row for each fetch, tied to the jobs that brought it and to its URL."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, delete, exists, func, insert, select, update

from unstencil.errors import NotFoundError, StoreError
from unstencil.model import Gone, Page
from unstencil.store import ids
from unstencil.store.bodies import blobs, dictionaries
from unstencil.store.crawl import urls
from unstencil.store.crawl.fetches import Fetch
from unstencil.store.db.bulk import among
from unstencil.store.db.database import Store, StoreScope
from unstencil.store.db.engines import now
from unstencil.store.db.schema import job_pages, pages, records
from unstencil.store.queue.jobs import Job


class Added(NamedTuple):
    id: int
    is_new: bool


class _Stored(NamedTuple):
    id: int
    digest: bytes
    is_text: bool
    url: str | None
    content_type: str | None
    fetched_at: str | None
    path: str | None
    request_key: str | None


_STORED = select(*(pages.c[name] for name in _Stored._fields)).where(among(pages.c.id, "pages"))
_EXISTING = select(pages.c.id).where(among(pages.c.id, "pages"))
_IDS = select(pages.c.key, pages.c.id).where(
    pages.c.collection_id == bindparam("collection"), among(pages.c.key, "keys")
)
_REPEATS = (
    select(job_pages.c.fetch_key, func.count())
    .where(job_pages.c.job_id == bindparam("job"), among(job_pages.c.fetch_key, "keys"))
    .group_by(job_pages.c.fetch_key)
)
_ADD, _JOIN = insert(pages), insert(job_pages)
_CHANGE = update(pages).where(pages.c.id == bindparam("page"))


def add(scope: StoreScope, batch: Sequence[tuple[Job, Sequence[Fetch]]]) -> dict[int, list[Added]]:
    """Append fetches to their jobs. One that an earlier job brought is that same page, not a second one."""
    fetches = [fetch for _, its in batch for fetch in its]
    keys = [key for job, its in batch for key in _page_keys(scope, job, its)]
    known = _ids(scope, keys)
    moment = now(scope.connection)
    rows = [_row(scope, fetch, key, moment) for fetch, key in zip(fetches, keys, strict=True)]
    new = {row["key"]: row for row in rows if row["key"] not in known}
    _learn_requests(scope, fetches)
    scope.execute_bulk(_ADD, list(new.values()))
    _renew_bodies(scope, {known[row["key"]]: row for row in rows if row["key"] in known})
    found = _ids(scope, keys) if new else known
    owners = (job.id for job, its in batch for _ in its)
    urls.note_sent(scope, [(next(owners), row["url_key"], found[row["key"]], row["fetched_at"]) for row in rows])
    each = (Added(found[key], new.pop(key, None) is not None) for key in keys)
    added = {job.id: list(islice(each, len(its))) for job, its in batch}
    members = [
        {"job_id": job.id, "position": position, "page_id": page.id, "fetch_key": fetch.key}
        for job, its in batch
        for position, (fetch, page) in enumerate(zip(its, added[job.id], strict=True), job.received)
    ]
    scope.execute_bulk(_JOIN, members)
    return added


def find(scope: StoreScope, page: str) -> int:
    """The row of the page whose lines carry this `id`."""
    if (key := ids.page_key(page)) and (found := _ids(scope, [key])):
        return found[key]
    raise NotFoundError(f"The collection has no page {page[:100]!r}.")


def load(store: Store, wanted: Sequence[int]) -> dict[int, Page]:
    """These pages with their bodies, in the order asked for. Those that are deleted or expired are left out."""
    if not wanted:
        return {}
    with store.connect() as connection:
        rows = _with_bodies(connection, wanted)
        bodies = blobs.get(connection, {row.digest for row in rows.values()})
        lacking = [id for id, row in rows.items() if row.digest not in bodies]
        # It takes a second look to tell damage from a deletion that came between the two reads.
        if lacking and _with_bodies(connection, lacking):
            raise StoreError(f"The store {store.name} is damaged: a page's body is missing.")
    return {id: _page(row, bodies[row.digest]) for id in wanted if (row := rows.get(id)) and row.digest in bodies}


def existing(scope: StoreScope, ids: Sequence[int]) -> set[int]:
    return set(scope.execute(_EXISTING, pages=ids).scalars().all())


def any_gone(scope: StoreScope, ids: Sequence[int]) -> bool:
    return bool(ids) and existing(scope, ids) != set(ids)


def some(scope: StoreScope, limit: int) -> list[int]:
    """Those whose bodies came last, so that a dictionary's original goes after its users."""
    query = select(pages.c.id).where(pages.c.collection_id == scope.collection).order_by(pages.c.stored_at.desc())
    return list(scope.execute(query.limit(limit)).scalars())


def erase(scope: StoreScope, gone: Sequence[int]) -> None:
    """Delete pages, with the rows that are theirs alone and the bodies that no other page has."""
    digests = set(scope.execute(delete(pages).where(pages.c.id.in_(gone)).returning(pages.c.digest)).scalars())
    scope.execute(delete(job_pages).where(job_pages.c.page_id.in_(gone)))
    dictionaries.retire_of_records(scope.connection, gone)
    blobs.release(scope, digests - {None})


def expire_bodies(scope: StoreScope, before: float, limit: int) -> int:
    """Drop up to `limit` bodies that came before a time, and say how many. A pending page keeps its body."""
    answered = exists().where(records.c.page_id == pages.c.id, ~records.c.retrying)
    old = select(pages.c.id, pages.c.digest).where(
        pages.c.collection_id == scope.collection, pages.c.stored_at < before, answered
    )
    if found := {row.id: row.digest for row in scope.execute(old.limit(limit))}:
        scope.execute(update(pages).where(pages.c.id.in_(list(found))).values(digest=None, stored_at=None))
        blobs.release(scope, set(found.values()))
    return len(found)


def _with_bodies(connection: Connection, ids: Sequence[int]) -> dict[int, _Stored]:
    rows = map(_Stored._make, connection.execute(_STORED, {"pages": ids}).all())
    return {row.id: row for row in rows if row.digest}


def _learn_requests(scope: StoreScope, fetches: Sequence[Fetch]) -> None:
    """A page that was stored before requests were kept comes again with its request: the two share one table row."""
    if url_keys := {fetch.key_without_request: fetch.url_key for fetch in fetches if fetch.key_without_request}:
        stored = scope.execute(_IDS.where(pages.c.request_key == ""), collection=scope.collection, keys=list(url_keys))
        if moved := {id: url_keys[key] for key, id in stored.all()}:
            urls.pass_over(scope, list(moved))
            scope.execute_bulk(_CHANGE, [{"page": id, "url_key": key} for id, key in moved.items()])


def _renew_bodies(scope: StoreScope, rows: dict[int, dict[str, Any]]) -> None:
    """A page that comes again has its body for as long as a new one, even if it had expired."""
    changes = [{"page": id, "digest": row["digest"], "stored_at": row["stored_at"]} for id, row in rows.items()]
    scope.execute_bulk(_CHANGE, changes)


def _page(row: _Stored, body: bytes) -> Page:
    content = body.decode("utf-8", "surrogatepass") if row.is_text else body
    return Page(content, row.url, row.content_type, row.fetched_at, row.path, row.request_key or None)


def _page_keys(scope: StoreScope, job: Job, fetches: Sequence[Fetch]) -> list[bytes]:
    """A fetch that one job brings twice is two pages. Numbering them lets a rerun find both again."""
    earlier = scope.execute(_REPEATS, job=job.id, keys=[fetch.key for fetch in fetches]) if job.received else ()
    repeats = Counter({row[0]: row[1] for row in earlier})
    keys = []
    for fetch in fetches:
        keys.append(fetch.page_key(repeats[fetch.key]))
        repeats[fetch.key] += 1
    return keys


def _ids(scope: StoreScope, keys: list[bytes]) -> dict[bytes, int]:
    return {row[0]: row[1] for row in scope.execute(_IDS, collection=scope.collection, keys=keys).all()}


def _row(scope: StoreScope, fetch: Fetch, key: bytes, moment: float) -> dict[str, Any]:
    page = fetch.input
    if isinstance(page, Gone):
        page = Page(b"", fetched_at=page.fetched_at, path=page.name, request_key=page.request_key)
    elif not isinstance(page, Page):
        page = Page(b"", path=page.name)
    return {
        "collection_id": scope.collection,
        "key": key,
        "url_key": fetch.url_key,
        "address_key": fetch.address_key,
        "arrived_at": moment,
        "url": page.url,
        "path": page.path,
        "request_key": page.request_key,
        "content_type": page.content_type,
        "fetched_at": page.fetched_at,
        "digest": fetch.digest,
        "is_text": isinstance(page.body, str),
        "size": len(fetch.body),
        "stored_at": moment if fetch.digest else None,
    }
