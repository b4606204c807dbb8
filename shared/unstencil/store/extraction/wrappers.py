"""Wrapper versions, kept as the text of their files, each with the pages that it was learnt from."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from sqlalchemy import ColumnElement, and_, bindparam, delete, insert, select, update
from sqlalchemy.sql import Executable

from unstencil.store.db.bulk import among
from unstencil.store.db.database import StoreScope
from unstencil.store.db.engines import now
from unstencil.store.db.schema import events, templates, wrappers
from unstencil.store.db.shards import Shards
from unstencil.store.grouping import planning
from unstencil.store.grouping.templates import with_aliases

Cause: TypeAlias = Literal["learning", "growth", "correction", "repair", "rollback", "replay"]

_w, _t = wrappers.c, templates.c
_SET_TEMPLATE = update(templates).where(
    templates.c.collection_id == bindparam("collection"), templates.c.id == bindparam("template")
)
_SET_WRAPPER = update(wrappers).where(
    _w.collection_id == bindparam("collection"), _w.template_id == bindparam("template"), _w.turn == bindparam("at")
)


class Request(NamedTuple):
    """A wrapper that is to be learnt from `sample`, when its template has `sampled` distinct pages."""

    template: str
    sample: list[int]
    sampled: int
    neighbours: Sequence[int] = ()
    cause: Cause = "learning"


class Stored(NamedTuple):
    """What came of a request: a wrapper file's `content`, or else a `failure` that says why not."""

    template: str
    turn: int
    version: int | None = None
    content: str | None = None
    failure: str | None = None
    learnt_turn: int | None = None
    """For a version that builds on another, the turn up to which the template's pages are taken to fit."""

    @property
    def trusted_turn(self) -> int:
        return self.learnt_turn or self.turn


class Learnt(NamedTuple):
    """A version, with all in it that may quote pages."""

    template: str
    turn: int
    content: str
    note: str | None
    sample: list[int]


def request(scope: StoreScope, requests: Sequence[Request], turn: int) -> None:
    shared = {"collection_id": scope.collection, "turn": turn, "created_at": now(scope.connection)}
    rows = [
        shared
        | {"cause": one.cause}
        | {"template_id": one.template, "sample": json.dumps(one.sample), "neighbours": json.dumps(one.neighbours)}
        for one in requests
    ]
    scope.execute_many(insert(wrappers), rows)
    asked = [_key(scope, one.template) | {"sampled": one.sampled, "learning_turn": turn} for one in requests]
    scope.execute_many(_SET_TEMPLATE, asked)


def close_requests(scope: StoreScope, template_ids: Sequence[str], turn: int) -> None:
    """A turn's learning is over, whatever came of it. A template that a later turn asked for is still being learnt."""
    statement = _SET_TEMPLATE.where(templates.c.learning_turn == turn)
    scope.execute_many(statement, [_key(scope, id) | {"learning_turn": None} for id in template_ids])


def being_learnt(scope: StoreScope, template_ids: Sequence[str]) -> set[str]:
    t = templates.c
    query = select(t.id).where(
        t.collection_id == scope.collection, t.id.in_(template_ids), t.learning_turn.is_not(None)
    )
    return set(scope.execute(query).scalars())


def samples(scope: StoreScope, template_ids: Sequence[str], turn: int) -> dict[str, list[int]]:
    return _page_lists(scope, _w.sample, template_ids, turn)


def neighbours(scope: StoreScope, template_ids: Sequence[str], turn: int) -> dict[str, list[int]]:
    return _page_lists(scope, _w.neighbours, template_ids, turn)


def last_sample(scope: StoreScope, stored: Stored) -> list[int]:
    """The pages of the latest version, up to this one, that was learnt from any and has been in use."""
    return _last_list(scope, _w.sample, stored)


def last_neighbours(scope: StoreScope, stored: Stored) -> list[int]:
    return _last_list(scope, _w.neighbours, stored)


def _last_list(scope: StoreScope, column: ColumnElement[str], stored: Stored) -> list[int]:
    query = select(column).where(_w.collection_id == scope.collection, _w.template_id == stored.template)
    query = query.where(_w.turn <= stored.turn, _w.content.is_not(None), _w.verdict.is_(None), column != "[]")
    ids: list[int] = json.loads(scope.execute(query.order_by(_w.turn.desc()).limit(1)).scalar() or "[]")
    return ids


def growing(scope: StoreScope, template_ids: Sequence[str], turn: int) -> dict[str, Cause]:
    """Those of a turn's requests that are for more of the same, and not for learning afresh, with their causes."""
    theirs = (_w.collection_id == scope.collection, _w.template_id.in_(template_ids), _w.turn == turn)
    query = select(_w.template_id, _w.cause).where(*theirs, _w.cause.in_(("growth", "replay")))
    return {row.template_id: row.cause for row in scope.execute(query)}


def _page_lists(
    scope: StoreScope, column: ColumnElement[str], template_ids: Sequence[str], turn: int
) -> dict[str, list[int]]:
    query = select(_w.template_id, column).where(
        _w.collection_id == scope.collection, _w.template_id.in_(template_ids), _w.turn == turn
    )
    return {template: json.loads(ids or "[]") for template, ids in scope.execute(query)}


def save(scope: StoreScope, outcomes: Sequence[Stored]) -> None:
    rows = [
        _key(scope, one.template)
        | {"at": one.turn, "version": one.version, "content": one.content, "failure": one.failure}
        | {"learnt_turn": one.learnt_turn}
        for one in outcomes
    ]
    scope.execute_many(_SET_WRAPPER, rows)


def save_samples(scope: StoreScope, used: Mapping[str, Sequence[int]], turn: int) -> None:
    """The pages that were learnt from, which need not be those that were drawn."""
    rows = [_key(scope, id) | {"at": turn, "sample": json.dumps(ids)} for id, ids in used.items()]
    scope.execute_many(_SET_WRAPPER, rows)


def set_sampled(scope: StoreScope, sampled: Mapping[str, int]) -> None:
    scope.execute_many(_SET_TEMPLATE, [_key(scope, id) | {"sampled": pages} for id, pages in sampled.items()])


def put_in_use(scope: StoreScope, chosen: Sequence[Stored]) -> None:
    scope.execute_many(_SET_TEMPLATE, [_key(scope, one.template) | {"wrapper_turn": one.turn} for one in chosen])


def add(scope: StoreScope, new: Stored, cause: Cause, *, note: str | None = None, sample: Sequence[int] = ()) -> None:
    """Keep a version that no settling asked for. It is not yet in use."""
    row = new._asdict() | {"collection_id": scope.collection, "sample": json.dumps(sample)}
    row |= {"cause": cause, "note": note, "created_at": now(scope.connection)}
    scope.execute_many(insert(wrappers), [{"template_id": row.pop("template"), **row}])


def retire(scope: StoreScope, aliases: Sequence[str]) -> None:
    """Note that the wrappers of templates which were merged away have nothing more to pass on."""
    scope.execute_many(_SET_TEMPLATE, [_key(scope, id) | {"wrapper_turn": None} for id in aliases])


def learnt(scope: StoreScope, template_ids: Sequence[str]) -> list[Learnt]:
    """Every version of these templates' wrappers, and of those of the templates that were merged into them."""
    theirs = (_w.collection_id == scope.collection, _w.template_id.in_(with_aliases(scope, template_ids)))
    query = select(_w.template_id, _w.turn, _w.content, _w.note, _w.sample).where(*theirs, _w.content.is_not(None))
    rows = scope.execute(query.order_by(_w.template_id, _w.turn))
    return [Learnt(template, turn, content, note, json.loads(sample)) for template, turn, content, note, sample in rows]


def rewrite(scope: StoreScope, changed: Sequence[Learnt]) -> None:
    rows = [_key(scope, one.template) | {"at": one.turn, "content": one.content, "note": one.note} for one in changed]
    scope.execute_many(_SET_WRAPPER, rows)


def erase(scope: StoreScope, template: str) -> None:
    """Forget all that a template has learnt, with its events. Pages that come to it later are learnt from afresh."""
    ids = with_aliases(scope, [template])
    for table in (wrappers, events):
        scope.execute(delete(table).where(table.c.collection_id == scope.collection, table.c.template_id.in_(ids)))
    blank = dict.fromkeys(("wrapper_turn", "pinned", "progress")) | {"sampled": 0}
    scope.execute_many(_SET_TEMPLATE, [_key(scope, id) | blank for id in ids])


_ITS_WRAPPER = and_(_w.collection_id == _t.collection_id, _w.template_id == _t.id, _w.turn == _t.wrapper_turn)
_IN_USE = (
    select(_t.merged_into, _w.template_id, _w.turn, _w.version, _w.content, _w.failure, _w.learnt_turn)
    .join_from(templates, wrappers, _ITS_WRAPPER)
    .where(_t.collection_id == bindparam("collection"))
)
_OF_SOME, _OF_MERGED = _IN_USE.where(among(_t.id, "ids")), _IN_USE.where(among(_t.merged_into, "ids"))
_OF_NEWLY_MERGED = _IN_USE.where(planning.UNSETTLED, _t.merged_into.is_not(None))


def in_use(scope: StoreScope, template_ids: Sequence[str]) -> dict[str, Stored]:
    return {stored.template: stored for _, stored in _in_use(scope, _OF_SOME, ids=list(template_ids))}


def in_use_by(scope: StoreScope, template: str) -> Stored | None:
    return in_use(scope, [template]).get(template)


def of_merged_into(scope: StoreScope, template_ids: Sequence[str]) -> list[tuple[str, Stored]]:
    """The wrappers, not yet retired, of the templates that were merged into these, each with the one it joined."""
    return _in_use(scope, _OF_MERGED, ids=list(template_ids))


def of_newly_merged(scope: StoreScope, own: Shards) -> list[tuple[str, Stored]]:
    return _in_use(scope, _OF_NEWLY_MERGED, shards=own)


def _in_use(scope: StoreScope, query: Executable, **values: object) -> list[tuple[str, Stored]]:
    rows = scope.execute(query, collection=scope.collection, **values).all()
    return sorted(((row[0], Stored(*row[1:])) for row in rows), key=lambda one: one[1].template)


def _key(scope: StoreScope, template: str) -> dict[str, Any]:
    return {"collection": scope.collection, "template": template}
