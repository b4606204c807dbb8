"""How far each template has been settled and reviewed. Sites go at their own pace, so no one turn tells it for all."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from sqlalchemy import BigInteger, and_, bindparam, func, select, update

from unstencil.store.db.database import Store, StoreScope
from unstencil.store.db.schema import placements, templates
from unstencil.store.db.shards import Shards

_t, _p = templates.c, placements.c
_HERE = _t.collection_id == bindparam("collection")

UNSETTLED = and_(_HERE, _t.turn > _t.settled_turn, _t.shard.bitwise_and(bindparam("shards", type_=BigInteger)) != 0)
"""Picks the templates, of some `shards` of a `collection`, that have changed since they last settled."""


class Changed(NamedTuple):
    id: str
    partition: bytes
    pages: int
    sampled: int
    is_pinned: bool
    """Whether a user has pinned its wrapper."""
    shard: Shards
    settled_turn: int
    """Nothing has yet been planned for the pages that joined after this."""
    review_turn: int
    """Nor has a review, for those that joined after this."""
    is_alias: bool


_FACTS = select(_t.id, _t.partition_key, _t.pages, _t.sampled, _t.pinned.is_(True), _t.shard).add_columns(
    _t.settled_turn, _t.review_turn, _t.merged_into.is_not(None)
)
_CHANGED = _FACTS.where(UNSETTLED)
_ONE = _FACTS.where(_HERE, _t.id == bindparam("id"))


def unsettled(scope: StoreScope, shards: Shards) -> list[Changed]:
    """By id, with those that have been merged away."""
    return sorted(Changed(*row) for row in scope.execute(_CHANGED, collection=scope.collection, shards=shards).all())


def changed(scope: StoreScope, shards: Shards) -> list[Changed]:
    """Only the live ones."""
    return [one for one in unsettled(scope, shards) if not one.is_alias]


def facts(scope: StoreScope, id: str) -> Changed:
    return Changed(*scope.execute(_ONE, collection=scope.collection, id=id).one())


_ITS_PAGES = (_p.collection_id == _t.collection_id, _p.template_id == _t.id)
_ITS_FIRST = select(func.min(_p.turn)).where(*_ITS_PAGES, _p.turn > _t.settled_turn).scalar_subquery()
_FIRST_UNSETTLED = select(func.min(_ITS_FIRST)).select_from(templates).where(UNSETTLED)

UNSETTLED_PAGES = and_(UNSETTLED, _p.turn > _t.settled_turn, _p.turn >= bindparam("first"))
"""Picks the placements, joined to their templates, that have not settled. `of_unsettled_pages` gives its values."""


def of_unsettled_pages(scope: StoreScope, shards: Shards) -> dict[str, int]:
    """Their `first` turn changes no result. It keeps a query planner from walking the whole collection."""
    values = {"collection": scope.collection, "shards": shards}
    return values | {"first": scope.execute(_FIRST_UNSETTLED, **values).scalar() or 2**62}


_ITS_UNREVIEWED = (*_ITS_PAGES, _p.turn > _t.review_turn)
_UNREVIEWED = select(_t.id, select(func.count()).where(*_ITS_UNREVIEWED).scalar_subquery()).where(UNSETTLED)


def unreviewed_pages(scope: StoreScope, shards: Shards) -> dict[str, int]:
    """For each template that has changed, the pages for which no review has been planned."""
    return {row[0]: row[1] for row in scope.execute(_UNREVIEWED, collection=scope.collection, shards=shards)}


_MARK_SETTLED = (
    update(templates)
    .where(UNSETTLED)
    .values(settled_turn=bindparam("at"), unreviewed_since=func.coalesce(_t.unreviewed_since, bindparam("moment")))
)
_MARK_REVIEWED = update(templates).where(_HERE, _t.id == bindparam("template"))


def mark_settled(scope: StoreScope, shards: Shards, turn: int, moment: float) -> None:
    scope.execute(_MARK_SETTLED, collection=scope.collection, shards=shards, at=turn, moment=moment)


def mark_reviewed(scope: StoreScope, turns: Mapping[str, int]) -> None:
    """Each template's pages up to a turn have a review planned, or need none."""
    shared = {"collection": scope.collection, "unreviewed_since": None}
    scope.execute_bulk(_MARK_REVIEWED, [shared | {"template": id, "review_turn": turn} for id, turn in turns.items()])


def collections_unreviewed_since(store: Store, moment: float) -> Iterable[int]:
    # Adding 0 keeps SQLite on the templates that wait, rather than walking all in the order of their collections.
    query = select(_t.collection_id + 0).where(_t.unreviewed_since < moment).distinct()
    with store.connect() as connection:
        return connection.scalars(query).all()


def unreviewed_since(scope: StoreScope, moment: float, limit: int) -> list[Changed]:
    """The templates with pages that have waited for a review since before a time."""
    query = _FACTS.where(_t.collection_id + 0 == scope.collection, _t.unreviewed_since < moment).limit(limit)
    return sorted(Changed(*row) for row in scope.execute(query))
