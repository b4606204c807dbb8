"""Which template each page is in, and since when."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, and_, bindparam, func, insert, select, update

from unstencil.model import page_name
from unstencil.store.db import shards
from unstencil.store.db.bulk import among
from unstencil.store.db.database import StoreScope
from unstencil.store.db.schema import pages, placements, records, signatures, templates
from unstencil.store.db.shards import Shards
from unstencil.store.grouping import planning
from unstencil.store.grouping.template_names import SAMPLED_PAGES, PageAddress, SiteSection

_p = placements.c
# By the time of its body, since a test of the digest would tempt a planner to walk every page in that order.
_HAS_BODY = pages.c.stored_at.is_not(None)
_HAS_LINE = records.c.retrying.is_(False)
_ITS_TEMPLATE = and_(templates.c.collection_id == _p.collection_id, templates.c.id == _p.template_id)
# Adding 0 keeps SQLite on a template's pages, rather than walking the whole collection by turn.
_HAS_SETTLED = _p.turn + 0 <= templates.c.settled_turn
_ADD = insert(placements)
_IS_LEARNING = templates.c.learning_turn.is_not(None)


class Member(NamedTuple):
    """A page, with the size of its body."""

    id: int
    size: int
    has_line: bool = False
    shard: Shards = shards.ALL


class Standing(NamedTuple):
    """Where a page stands: its template, when it joined, and which of the template's wrappers is in use."""

    template: str
    joined_turn: int
    wrapper_turn: int | None
    is_learning: bool
    is_unreviewed: bool
    """Whether it has settled with no review planned for it."""


def save(scope: StoreScope, template_of: Mapping[int, str], turn: int) -> None:
    rows = [
        {"page_id": page, "collection_id": scope.collection, "template_id": template, "turn": turn}
        for page, template in template_of.items()
    ]
    scope.execute_bulk(_ADD, rows)


def move(scope: StoreScope, template_of: Mapping[int, str], turn: int) -> None:
    statement = update(placements).where(_p.page_id == bindparam("page"))
    scope.execute_many(statement, [{"page": page, "template_id": id, "turn": turn} for page, id in template_of.items()])


def names(scope: StoreScope, template: str) -> Iterator[tuple[int, str]]:
    """Each of a template's pages, with its name."""
    return _named(scope, (_p.collection_id == scope.collection) & (_p.template_id == template))


def names_of(scope: StoreScope, ids: Sequence[int]) -> Iterator[tuple[int, str]]:
    return _named(scope, _p.page_id.in_(ids))


def _named(scope: StoreScope, which: ColumnElement[bool]) -> Iterator[tuple[int, str]]:
    query = select(_p.page_id, pages.c.url, pages.c.path).join_from(placements, pages).where(which)
    return ((id, page_name(url, path)) for id, url, path in scope.stream(query))


_ADDRESSES = (
    select(pages.c.url, pages.c.path, signatures.c.site)
    .join_from(placements, pages)
    .join(signatures, signatures.c.page_id == _p.page_id)
    .where(_p.collection_id == bindparam("collection"), _p.template_id == bindparam("template"))
    .order_by(_p.page_id)
    .limit(SAMPLED_PAGES)
)


def site_section(scope: StoreScope, template: str) -> SiteSection:
    return SiteSection.of(addresses(scope, template))


def addresses(scope: StoreScope, template: str) -> list[PageAddress]:
    rows = scope.connection.execute(_ADDRESSES, {"collection": scope.collection, "template": template})
    return [PageAddress(page_name(url, path), site) for url, path, site in rows]


_STANDINGS = (
    select(_p.page_id, _p.template_id, _p.turn, templates.c.wrapper_turn, _IS_LEARNING)
    .add_columns((_p.turn > templates.c.review_turn) & _HAS_SETTLED)
    .join_from(placements, templates, _ITS_TEMPLATE)
    .where(among(_p.page_id, "pages"))
)


def standings(scope: StoreScope, ids: Sequence[int]) -> dict[int, Standing]:
    return {row[0]: Standing(*row[1:]) for row in scope.execute(_STANDINGS, pages=list(ids)).all()}


def outcomes(scope: StoreScope, template_ids: Sequence[str]) -> dict[str, Counter[tuple[str, str | None]]]:
    """Each template's pages, counted by status and code."""
    groups = (_p.template_id, records.c.status, records.c.code, records.c.retrying)
    query = (
        select(*groups, func.count())
        .outerjoin_from(placements, records, records.c.page_id == _p.page_id)
        .where(_p.collection_id == scope.collection, _p.template_id.in_(template_ids))
        .group_by(*groups)
    )
    found = {id: Counter[tuple[str, str | None]]() for id in template_ids}
    for template, status, code, retrying, count in scope.execute(query):
        found[template][(status, code) if status and not retrying else ("pending", None)] += count
    return found


_BY_DIGEST = (
    select(func.min(pages.c.id), func.min(pages.c.size))
    .join_from(placements, pages)
    .where(_p.collection_id == bindparam("collection"), _p.template_id == bindparam("template"), _HAS_BODY)
    .group_by(pages.c.digest)
    .order_by(pages.c.digest)
    .limit(bindparam("limit"))
)


def distinct_by_digest(
    scope: StoreScope, template: str, limit: int, *, up_to: int | None = None, but_code: str | None = None
) -> list[Member]:
    """One page for each of a template's first `limit` bodies, in the order of their hashes.

    If asked, only of the pages that had joined by a turn, and whose line does not have some code.
    """
    query = _BY_DIGEST if up_to is None else _BY_DIGEST.where(_p.turn + 0 <= up_to)
    if but_code:
        query = query.outerjoin(records, records.c.page_id == _p.page_id).where(_lacks_code(but_code))
    rows = scope.connection.execute(query, {"collection": scope.collection, "template": template, "limit": limit})
    return [Member(*row) for row in rows]


def _lacks_code(code: str) -> ColumnElement[bool]:
    """A line that another template gave says nothing."""
    return records.c.code.is_distinct_from(code) | (records.c.template_id != _p.template_id)


def unsettled(scope: StoreScope, own: Shards) -> Iterator[Member]:
    """The pages in some shards for which nothing has been planned yet."""
    return _streamed(scope, _UNSETTLED, **planning.of_unsettled_pages(scope, own))


def settled(scope: StoreScope, template_ids: Sequence[str], but_code: str | None = None) -> Iterator[Member]:
    """The other pages, of some templates."""
    theirs = _p.template_id.in_(template_ids) & _HAS_SETTLED
    return _members(scope, theirs & _lacks_code(but_code) if but_code else theirs)


def joined_by(scope: StoreScope, template_ids: Sequence[str], turn: int) -> Iterator[Member]:
    return _members(scope, _p.template_id.in_(template_ids) & (_p.turn <= turn))


def pending(scope: StoreScope, template_ids: Sequence[str], after: int, up_to: int) -> Iterator[Member]:
    """Those with no line, of the pages that joined these templates between two turns."""
    return _streamed(scope, _PENDING, ids=list(template_ids), after=after, up_to=up_to)


def count_between(scope: StoreScope, template: str, after: int, up_to: int) -> int:
    """How many pages joined a template between two turns."""
    its = (_p.collection_id == scope.collection, _p.template_id == template, _p.turn > after, _p.turn <= up_to)
    return int(scope.execute(select(func.count()).where(*its)).scalar_one())


def lacking_noise_fields(scope: StoreScope) -> Iterator[Member]:
    """The pages whose records were extracted without `all_fields`."""
    return _members(scope, (records.c.status != "failed") & records.c.full_content.is_(None))


# A page whose body has expired is left out. So is one whose template is being learnt: its turn comes after that.
_MEMBERS = (
    select(_p.page_id, pages.c.size, _HAS_LINE, templates.c.shard)
    .join_from(placements, pages)
    .join(templates, _ITS_TEMPLATE)
    .outerjoin(records, records.c.page_id == _p.page_id)
    .where(_p.collection_id == bindparam("collection"), _HAS_BODY, ~_IS_LEARNING)
    .order_by(_HAS_LINE.desc(), _p.template_id, _p.page_id)
)
_UNSETTLED = _MEMBERS.where(planning.UNSETTLED_PAGES)
_PENDING = _MEMBERS.where(
    among(_p.template_id, "ids"),
    (_p.turn > bindparam("after")) & (_p.turn <= bindparam("up_to")),
    records.c.page_id.is_(None) | records.c.retrying,
)


def _members(scope: StoreScope, which: ColumnElement[bool]) -> Iterator[Member]:
    return _streamed(scope, _MEMBERS.where(which))


def _streamed(scope: StoreScope, query: Select[*tuple[Any, ...]], **values: object) -> Iterator[Member]:
    """Pages to extract: first those that have a line, and a template's together."""
    return (Member(*row) for row in scope.stream(query, **values | {"collection": scope.collection}))
