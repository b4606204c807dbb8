"""What wrappers made of the pages that came after they were learnt, and what reviews remember between jobs."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from typing import Any, Literal, NamedTuple, TypeAlias

import msgspec
from sqlalchemy import Select, bindparam, delete, select, update

from unstencil.store.db.database import StoreScope
from unstencil.store.db.engines import replacing
from unstencil.store.db.schema import observations, pages, placements, templates, urls
from unstencil.store.extraction.wrappers import Stored
from unstencil.store.grouping.templates import row_of

Finding: TypeAlias = Literal["sound", "odd", "misfit"]
"""An `odd` page fits, but a usual field is not as usual."""

WINDOW = 200
"""So many of a template's latest pages are remembered, and so many again of each finding."""

_ANY = 2**62
_o, _p, _t = observations.c, placements.c, templates.c


class Observation(NamedTuple):
    finding: Finding
    tally: str


class Observed(NamedTuple):
    page: int
    turn: int
    digest: bytes
    size: int
    finding: Finding
    tally: str


class ReviewMemory(msgspec.Struct, frozen=True, omit_defaults=True):
    grown_at: int = 0
    """How many pages had come after the wrapper was learnt, when growth was last tried."""
    pages_before: int = 0
    """How many had come before."""
    false_leads: int = 0
    """How often odd pages have turned out to be ordinary variation."""
    tried_wrapper: int = 0
    """The turn of the wrapper whose repair was last tried."""
    tried_pages: int = 0
    tried_up_to: int = 0
    refusal: str | None = None


def save(scope: StoreScope, found: Mapping[int, tuple[str, Observation]]) -> None:
    rows = [
        {"page_id": page, "collection_id": scope.collection, "template_id": template, **one._asdict()}
        for page, (template, one) in found.items()
    ]
    scope.execute_bulk(replacing(scope.connection, observations), rows)


def latest(
    scope: StoreScope, stored: Stored, turn: int | None = None, finding: Finding | None = None, limit: int = WINDOW
) -> list[Observed]:
    """The newest first, of the pages placed by a turn. A fetch no longer counts once its URL has a later one."""
    values = {"template": stored.template, "trusted": stored.trusted_turn, "finding": finding, "limit": limit}
    rows = scope.execute(
        _latest(bool(finding)), collection=scope.collection, turn=_ANY if turn is None else turn, **values
    )
    return [Observed(*row) for row in rows.all()]


@cache
def _latest(of_one_finding: bool) -> Select[*tuple[Any, ...]]:
    query = (
        select(_o.page_id, _p.turn, pages.c.digest, pages.c.size, _o.finding, _o.tally)
        .join_from(observations, placements, (_p.page_id == _o.page_id) & (_p.template_id == _o.template_id))
        .join(pages, pages.c.id == _o.page_id)
        .join(urls, (urls.c.collection_id == pages.c.collection_id) & (urls.c.key == pages.c.url_key))
        .where(_o.collection_id == bindparam("collection"), _o.template_id == bindparam("template"))
        .where(_p.turn + 0 > bindparam("trusted"), _p.turn + 0 <= bindparam("turn"), pages.c.stored_at.is_not(None))
        .where(~_later_fetch().exists())
        .order_by(_o.page_id.desc())
        .limit(bindparam("limit"))
    )
    return query.where(_o.finding == bindparam("finding")) if of_one_finding else query


def _later_fetch() -> Select[Any]:
    later, placed = pages.alias("later"), placements.alias("placed")
    query = select(later.c.id).join_from(later, placed, placed.c.page_id == later.c.id)
    query = query.where(later.c.collection_id == pages.c.collection_id, later.c.url_key == pages.c.url_key)
    query = query.where(later.c.id > pages.c.id, urls.c.page_id != pages.c.id).correlate(pages, urls)
    return query.where(placed.c.turn + 0 <= bindparam("turn"))


def forget(scope: StoreScope, template: str, before: int, kept: list[int]) -> None:
    its = (_o.collection_id == scope.collection, _o.template_id == template)
    scope.execute(delete(observations).where(*its, _o.page_id < before, _o.page_id.not_in(kept)))


def progress(scope: StoreScope, template: str) -> ReviewMemory:
    text = scope.execute(select(_t.progress).where(row_of(scope, template))).scalar()
    return msgspec.json.decode(text or "{}", type=ReviewMemory)


def save_progress(scope: StoreScope, template: str, made: ReviewMemory) -> None:
    scope.execute(update(templates).where(row_of(scope, template)).values(progress=msgspec.json.encode(made).decode()))
