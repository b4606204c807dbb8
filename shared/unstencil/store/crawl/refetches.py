"""URLs that were fetched more than once, which tie a site's pages after a change to those before it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Select, and_, bindparam, func, or_, select, update

from unstencil.model import MIN_PAGES_TO_LEARN
from unstencil.store.db.database import StoreScope
from unstencil.store.db.schema import pages, placements, templates, urls
from unstencil.store.db.shards import Shards
from unstencil.store.grouping import planning
from unstencil.store.grouping.templates import row_of

_p, _t = placements.c, templates.c
_earlier, _was = pages.alias("earlier"), placements.alias("was")
_SAME_URL = and_(
    _earlier.c.collection_id == pages.c.collection_id, _earlier.c.url_key == pages.c.url_key, _earlier.c.id < pages.c.id
)
_REFETCHES = placements.join(pages).join(_earlier, _SAME_URL).join(_was, _was.c.page_id == _earlier.c.id)


_MOVES = (
    select(_p.template_id, _was.c.template_id)
    .select_from(_REFETCHES.join(templates, and_(_t.collection_id == _p.collection_id, _t.id == _p.template_id)))
    .where(planning.UNSETTLED_PAGES, _p.template_id != _was.c.template_id)
    .distinct()
)


def unsettled_moves(scope: StoreScope, own: Shards) -> set[tuple[str, str]]:
    """Pairs of templates: a page has just joined the first, and an earlier fetch of its URL is in the second."""
    return {(now, before) for now, before in scope.execute(_MOVES, **planning.of_unsettled_pages(scope, own))}


def origins(scope: StoreScope, template: str) -> Counter[str]:
    """How many of a template's pages have URLs that each other template had before."""
    query = select(_was.c.template_id, func.count(_p.page_id.distinct())).select_from(_REFETCHES)
    query = query.where(_p.collection_id == scope.collection, _p.template_id == template)
    rows = scope.execute(query.where(_was.c.template_id != template).group_by(_was.c.template_id))
    return Counter(dict(sorted((id, count) for id, count in rows)))


def earlier(scope: StoreScope, among: Sequence[int], template: str) -> dict[int, list[int]]:
    """For those of these pages that have any, the earlier fetches that a template holds, the latest first."""
    query = select(_p.page_id, _earlier.c.id).select_from(_REFETCHES).order_by(_earlier.c.id.desc())
    found: dict[int, list[int]] = {}
    its = (_was.c.template_id == template, _earlier.c.stored_at.is_not(None))
    for page, before in scope.execute(query.where(_p.page_id.in_(among), *its)):
        found.setdefault(page, []).append(before)
    return found


def _displaced() -> Select[*tuple[Any, ...]]:
    here, template = bindparam("collection", type_=_t.collection_id.type), bindparam("template", type_=_t.id.type)
    is_no_redesign = or_(_t.stands_in.is_(True), _t.sampled < MIN_PAGES_TO_LEARN)
    partition = select(_t.partition_key).where(_t.collection_id == here, _t.id == template).scalar_subquery()
    others = select(_t.id).where(_t.collection_id == here, _t.partition_key == partition, is_no_redesign)
    return (
        select(_p.template_id, func.count(_p.page_id.distinct()))
        .select_from(_REFETCHES.join(urls, and_(urls.c.collection_id == here, urls.c.key == pages.c.url_key)))
        .where(_p.collection_id == here, _p.template_id.in_(others))
        .where(or_(_p.page_id > bindparam("page"), _p.turn > bindparam("turn")))
        .where(_p.template_id != template, _was.c.template_id == template, urls.c.page_id == pages.c.id)
        .group_by(_p.template_id)
    )


_DISPLACED = _displaced()


def displaced(scope: StoreScope, template: str, after_page: int, after_turn: int) -> Counter[str]:
    """How many of a template's URLs lately gave a page of each stand-in, or of one too small to be judged."""
    rows = scope.execute(_DISPLACED, collection=scope.collection, template=template, page=after_page, turn=after_turn)
    return Counter(dict(sorted((id, count) for id, count in rows)))


def stands_in(scope: StoreScope, template: str) -> bool | None:
    """Whether it took over URLs without being a redesign, as error pages do. None until that has been tried."""
    found: bool | None = scope.execute(select(_t.stands_in).where(row_of(scope, template))).scalar()
    return found


def judge(scope: StoreScope, template: str, *, stands_in: bool) -> None:
    scope.execute(update(templates).where(row_of(scope, template)).values(stands_in=stands_in))
