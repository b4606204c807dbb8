"""Reading what is known of one page, for whoever asks why it went where it did."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, and_, or_, select

from unstencil.errors import NotFoundError
from unstencil.model import page_name
from unstencil.signatures import Signature
from unstencil.store import ids
from unstencil.store.crawl.fetches import short_hash
from unstencil.store.db.database import StoreScope
from unstencil.store.db.schema import pages, placements, signatures, templates, urls
from unstencil.store.grouping.signatures import unpack

_p, _t = pages.c, templates.c
_FETCHES_LISTED = 10


class Fetched(NamedTuple):
    row: int
    id: str
    name: str
    fetched_at: str | None
    is_latest: bool
    """Among the fetches of its URL."""


class Placed(NamedTuple):
    template: str
    partition: bytes
    is_html: bool
    vector: Signature


class Candidate(NamedTuple):
    """A template that a page can be compared with. One that was merged away keeps the sum that it had then."""

    id: str
    pages: int
    merged_into: str | None
    merge_cause: str | None
    total: Signature


def fetches(scope: StoreScope, name: str) -> list[Fetched]:
    """The page with this id, or the latest fetch of this URL or path; then the newest of its URL's other fetches."""
    for which in _ways_to_name(name):
        if found := _fetches(scope, which, 1):
            others = (_p.url_key == found[0].url_key) & (_p.id != found[0].id)
            return [_fetched(row) for row in (*found, *_fetches(scope, others, _FETCHES_LISTED))]
    part = name.rstrip("/")
    near = _fetches(scope, or_(*(one.contains(part, autoescape=True) for one in (_p.url, _p.path))), 1) if part else []
    hint = f" Did you mean {_fetched(near[0]).name!r}?" if near else ""
    raise NotFoundError(f"The collection has no page {name[:200]!r}.{hint}")


def _ways_to_name(name: str) -> Iterator[ColumnElement[bool]]:
    """Those with an index first."""
    if key := ids.page_key(name):
        yield _p.key == key
    for spelling in dict.fromkeys((name, f"https://{name}", f"http://{name}", os.path.normpath(name))):
        yield _p.url_key == short_hash(spelling)
    yield or_(_p.path == name, _p.url == name)


def _fetches(scope: StoreScope, which: ColumnElement[bool], limit: int) -> list[Any]:
    latest = and_(urls.c.collection_id == _p.collection_id, urls.c.key == _p.url_key, urls.c.page_id == _p.id)
    is_latest = urls.c.page_id.is_not(None).label("is_latest")
    query = select(_p.id, _p.key, _p.url_key, _p.url, _p.path, _p.fetched_at, is_latest).outerjoin(urls, latest)
    query = query.where(_p.collection_id == scope.collection, which).order_by(is_latest.desc(), _p.id.desc())
    return list(scope.execute(query.limit(limit)))


def _fetched(row: Any) -> Fetched:
    return Fetched(row.id, ids.of_page(row.key), page_name(row.url, row.path), row.fetched_at, bool(row.is_latest))


def placed(scope: StoreScope, page: int) -> Placed | None:
    s = signatures.c
    query = select(placements.c.template_id, s.partition_key, s.is_html, s.vector)
    query = query.join_from(placements, signatures, s.page_id == placements.c.page_id).where(s.page_id == page)
    row = scope.execute(query).one_or_none()
    return Placed(row.template_id, row.partition_key, row.is_html, unpack(row.vector)) if row else None


def candidates(scope: StoreScope, page: Placed) -> Iterator[Candidate]:
    """The page's template, those that were merged into it, and the others that the page could have joined."""
    could_join = and_(_t.partition_key == page.partition, _t.is_html == page.is_html, _t.pages > 0)
    query = select(_t.id, _t.pages, _t.merged_into, _t.merge_cause, _t.total).where(
        _t.collection_id == scope.collection, or_(could_join, _t.id == page.template, _t.merged_into == page.template)
    )
    for id, its_pages, merged_into, cause, total in scope.stream(query):
        yield Candidate(id, its_pages, merged_into, cause, unpack(total))
