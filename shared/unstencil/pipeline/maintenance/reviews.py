"""Planning reviews. `scheduling` says when one is due, and `stages.review` does it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import groupby

from unstencil.errors import NotFoundError
from unstencil.maintenance.drift import MIN_PAGES
from unstencil.pipeline import scheduling
from unstencil.pipeline.applying import load_wrapper
from unstencil.pipeline.batches import BATCH_PAGES, batched
from unstencil.pipeline.maintenance import health
from unstencil.pipeline.maintenance.health import Window
from unstencil.store.db import shards
from unstencil.store.db.database import Store, StoreScope
from unstencil.store.db.engines import now
from unstencil.store.extraction import observations, wrappers
from unstencil.store.grouping import planning
from unstencil.store.grouping.planning import Changed
from unstencil.store.queue import work
from unstencil.store.queue.work import NO_JOB, Subject, Ticket, Work

_TEMPLATES_A_PIECE = 4
_OVERDUE_AT_ONCE = 64
"""In one transaction, which has the collection to itself."""


def plan(scope: StoreScope, job: int, turn: int, due: Iterable[Changed], *, all_fields: bool = False) -> None:
    """Have templates reviewed for the pages that joined them since their last review, up to a turn."""
    due = sorted(due, key=lambda one: (one.review_turn, one.shard, one.id))
    for since, alike in groupby(due, lambda one: one.review_turn):
        for some in batched(alike, lambda _one: (BATCH_PAGES // _TEMPLATES_A_PIECE, 0)):
            ids, own = tuple(one.id for one in some), shards.union(one.shard for one in some)
            work.add(scope, "review", job, turn, [Subject((), ids, all_fields, since=since, shards=own)], held=True)
    planning.mark_reviewed(scope, {one.id: turn for one in due})


def plan_if_changed(scope: StoreScope, piece: Work, template: str) -> None:
    """For a template with odd pages that no review is planned for. Most sites have some, so it takes a drift."""
    stored = wrappers.in_use_by(scope, template)
    assert stored
    recent = observations.latest(scope, stored, limit=health.RECENT)
    if sum(one.finding != "sound" for one in recent) < MIN_PAGES:
        return
    if Window(recent, [], []).drifts(load_wrapper(stored.content or ""), since=0):
        facts = planning.facts(scope, template)
        plan(scope, piece.job, facts.settled_turn, [facts], all_fields=piece.subject.all_fields)


def follow(scope: StoreScope, templates: Sequence[str], turn: int) -> list[Ticket]:
    """Have templates reviewed once their pages have been extracted with a version that a user has put in use."""
    subjects = [Subject(templates=(id,), since=turn, shards=planning.facts(scope, id).shard) for id in templates]
    work.add(scope, "review", NO_JOB, turn, subjects, held=True)
    return scheduling.release(scope)


def plan_overdue(store: Store, *, at: float | None = None) -> list[Ticket]:
    """For the templates whose few new pages have waited long enough, by default by the store's clock."""
    with store.connect() as connection:
        moment = (now(connection) if at is None else at) - scheduling.REVIEW_SECONDS
    tickets = []
    for collection in planning.collections_unreviewed_since(store, moment):
        with suppress(NotFoundError):
            while (more := _plan_some(store, collection, moment)) is not None:
                tickets += more
    return tickets


def _plan_some(store: Store, collection: int, moment: float) -> list[Ticket] | None:
    with store.write(collection) as scope:
        if not (due := planning.unreviewed_since(scope, moment, _OVERDUE_AT_ONCE)):
            return None
        for one in due:
            plan(scope, NO_JOB, one.settled_turn, [one])
        return scheduling.release(scope)
