"""The pages that a deletion is about: those of a URL, of a site, or of one upload."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from sqlalchemy import delete, exists, func, or_, select

from unstencil.dom.addresses import host_of
from unstencil.model import page_name
from unstencil.store import ids
from unstencil.store.crawl import page_lookup
from unstencil.store.crawl import pages as stored
from unstencil.store.db.database import StoreScope
from unstencil.store.db.schema import job_pages, jobs, pages, placements, records, signatures, templates

_p = pages.c


def of_page(scope: StoreScope, name: str) -> list[int]:
    """One fetch by its id, or every fetch of a URL or path."""
    latest = page_lookup.fetches(scope, name)[0]
    if ids.page_key(name) and latest.id == name:
        return [stored.find(scope, name)]
    url_key = select(_p.url_key).where(_p.id == latest.row).scalar_subquery()
    return list(
        scope.execute(select(_p.id).where(_p.collection_id == scope.collection, _p.url_key == url_key)).scalars()
    )


def of_site(scope: StoreScope, host: str) -> list[int]:
    """By the host of a page's URL. A saved page that has none goes by the site that it claims to be of."""
    site = signatures.c.site
    query = select(_p.id, _p.url, _p.path, site).outerjoin_from(pages, signatures)
    query = query.where(_p.collection_id == scope.collection, or_(site == host, site.is_(None)))
    return [id for id, url, path, its in scope.stream(query) if (its or host_of(page_name(url, path))) == host]


def of_job(scope: StoreScope, job: int) -> list[int]:
    """Those that no other job brought. A page that is older than every job was brought by one that is forgotten."""
    others = job_pages.alias()
    is_shared = exists().where(others.c.page_id == _p.id, others.c.job_id != job)
    first = select(func.min(jobs.c.created_at)).where(jobs.c.collection_id == scope.collection).scalar_subquery()
    query = select(_p.id).distinct().join_from(job_pages, pages, job_pages.c.page_id == _p.id)
    is_recent = _p.arrived_at.is_(None) | (_p.arrived_at >= first)
    return list(scope.execute(query.where(job_pages.c.job_id == job, ~is_shared, is_recent)).scalars())


def count_of_job(scope: StoreScope, job: int) -> int:
    query = select(func.count(job_pages.c.page_id.distinct())).where(job_pages.c.job_id == job)
    return int(scope.execute(query).scalar_one())


def empty_job(scope: StoreScope, job: int) -> None:
    """The pages that are left belong to their other jobs alone."""
    scope.execute(delete(job_pages).where(job_pages.c.job_id == job))


def templates_of(scope: StoreScope, some: Sequence[int]) -> dict[int, str]:
    query = select(placements.c.page_id, placements.c.template_id).where(placements.c.page_id.in_(some))
    return {row[0]: row[1] for row in scope.execute(query)}


def extracted(scope: StoreScope, some: Sequence[int]) -> int:
    query = select(func.count()).where(records.c.page_id.in_(some), records.c.status == "extracted")
    return int(scope.execute(query).scalar_one())


def template_sizes(scope: StoreScope) -> Counter[str]:
    """Of those that have pages."""
    t = templates.c
    query = select(t.id, t.pages).where(t.collection_id == scope.collection, t.merged_into.is_(None), t.pages > 0)
    return Counter({row[0]: row[1] for row in scope.execute(query)})
