"""The review stage, after extraction: report drift, and repair or grow the wrappers that were used.

A review waits for all its shards' work of its turn and of earlier ones, and looks only at pages placed by then. So it
sees the same whatever the timing, and holds up no later job. Its suspect pages stay pending until it ends.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import msgspec

from unstencil.pipeline import scheduling
from unstencil.pipeline.applying import load_wrapper
from unstencil.pipeline.failures import Failure
from unstencil.pipeline.maintenance import growth, health, notices, proposals, repair_policy
from unstencil.pipeline.maintenance.growth import Grown
from unstencil.pipeline.maintenance.health import Window
from unstencil.pipeline.maintenance.repair_policy import Attempt, Case
from unstencil.pipeline.stages import extract
from unstencil.store import collections
from unstencil.store.crawl import pages, refetches
from unstencil.store.db.database import Store, StoreScope
from unstencil.store.extraction import events, observations, versions, wrappers
from unstencil.store.extraction.wrappers import Cause, Stored
from unstencil.store.grouping import placements, templates
from unstencil.store.queue import work
from unstencil.store.queue.work import Ticket, Work
from unstencil.wrappers import Wrapper

ATTEMPTS_WITH_LEARNING = 3
MAX_ATTEMPTS = ATTEMPTS_WITH_LEARNING + 2
"""The last attempts only report, since a page may be what killed the others."""

_ROUNDS = 3
"""After a repair the pages are reviewed again, for they may hold a further layout, or error pages."""


class _Outcome(NamedTuple):
    case: Case
    displaced: Counter[str]
    attempt: Attempt
    grown: Grown


def run(store: Store, piece: Work) -> list[Ticket]:
    while True:
        outcomes = [one for id in piece.subject.templates if (one := _examine(store, piece, id))]
        if (tickets := _commit(store, piece, outcomes)) is not None:
            return tickets


def give_up(store: Store, piece: Work, _failure: Failure) -> list[Ticket]:
    return _commit(store, piece, []) or []


def _examine(store: Store, piece: Work, template: str) -> _Outcome | None:
    with store.read(piece.collection) as scope:
        stored = wrappers.in_use_by(scope, template)
        if not stored or not stored.content or templates.resolve(scope, template) != template:
            return None
        window = Window.of(scope, stored, piece.turn)
        progress, history = observations.progress(scope, template), versions.of_template(scope, template)
        is_pinned = bool(versions.pinned(scope, [template]))
        lately = window.pages[health.LATELY :]
        displaced = refetches.displaced(scope, template, lately[0].page if lately else 0, piece.subject.since)
    wrapper = load_wrapper(stored.content)
    drifts = window.drifts(wrapper, piece.subject.since)
    case = Case(piece.collection, stored, wrapper, window, drifts, progress, history, is_pinned)
    if piece.attempt > ATTEMPTS_WITH_LEARNING or piece.subject.round >= _ROUNDS:
        return _Outcome(case, displaced, Attempt(progress), Grown(progress))
    attempt = repair_policy.attempt(store, case)
    grown = Grown(attempt.progress) if attempt.repair else growth.attempt(store, case, attempt.progress, piece.turn)
    return _Outcome(case, displaced, attempt, grown)


def _commit(store: Store, piece: Work, outcomes: Sequence[_Outcome]) -> list[Ticket] | None:
    """None if a user has changed one of the wrappers or deleted a page meanwhile, so that the review must restart."""
    with store.write(piece.collection, piece.subject.shards) as scope:
        ids = piece.subject.templates
        in_use, pinned = wrappers.in_use(scope, ids), versions.pinned(scope, ids)
        for case in (one.case for one in outcomes):
            if (in_use.get(id := case.stored.template), id in pinned) != (case.stored, case.is_pinned):
                return None
        if pages.any_gone(scope, [id for one in outcomes for id in (*one.attempt.pages_read, *one.grown.sample)]):
            return None
        if not work.finish(scope, piece):
            return []
        revised = [one.case.stored.template for one in outcomes if _carry_out(scope, one)]
        if repaired := tuple(one.case.stored.template for one in outcomes if one.attempt.is_automatic):
            again = msgspec.structs.replace(piece.subject, templates=repaired, round=piece.subject.round + 1)
            work.add(scope, "review", piece.job, piece.turn, [again], held=True)
        members = list(placements.settled(scope, revised)) if revised else []
        members += placements.pending(scope, [id for id in ids if id not in revised], piece.subject.since, piece.turn)
        tickets = extract.plan(scope, piece.job, piece.turn, members, all_fields=piece.subject.all_fields)
        return tickets + scheduling.release(scope)


def _carry_out(scope: StoreScope, outcome: _Outcome) -> bool:
    """Whether the template's pages are all to be extracted again."""
    case, displaced, attempt, grown = outcome
    template, window = case.stored.template, case.window
    observations.save_progress(scope, template, grown.progress)
    if len(window.pages) == observations.WINDOW:
        suspects = [one.page for one in (*window.misfits, *window.odd)]
        observations.forget(scope, template, window.pages[-1].page, suspects)
    shown = notices.of_drifts(case.drifts, attempt.progress.refusal, displaced)
    opened = events.reconcile(scope, template, case.stored.version, shown)
    if grown.wrapper:
        wrapper = replace(grown.wrapper, mapping=case.wrapper.mapping, kind_seen=case.wrapper.kind_seen)
        _record_growth(scope, _add(scope, case.stored, wrapper, "growth", grown.sample), grown.altered)
    elif attempt.repair:
        _record_repair(scope, case.stored, attempt)
    has_grown = bool(grown.wrapper and not grown.altered)
    return has_grown or attempt.is_automatic or any(one.kind in health.WITHHELD for one in opened)


def _record_growth(scope: StoreScope, new: Stored, altered: Sequence[str]) -> None:
    assert new.version
    if altered:
        proposals.propose(scope, new.template, new.version, notices.would_alter(new.version, altered))
    else:
        wrappers.put_in_use(scope, [new])


def _record_repair(scope: StoreScope, old: Stored, attempt: Attempt) -> None:
    assert attempt.repair
    repair, template = attempt.repair, old.template
    new = _add(scope, old, repair.wrapper, "repair", attempt.sample, notices.note(repair))
    assert new.version
    if not attempt.is_automatic:
        proposals.propose(scope, template, new.version, notices.proposed(repair, new.version))
        return
    proposals.withdraw(scope, template)
    wrappers.put_in_use(scope, [new])
    events.resolve(scope, template, (*events.DRIFTS, "gone"))
    events.add(scope, template, new.version, [notices.repaired(repair, new.version)], is_open=False)
    events.add(scope, template, new.version, notices.gone(repair.gone))
    observations.save_progress(scope, template, msgspec.structs.replace(attempt.progress, false_leads=0, grown_at=0))


def _add(
    scope: StoreScope, old: Stored, wrapper: Wrapper, cause: Cause, sample: Sequence[int], note: str | None = None
) -> Stored:
    number = versions.next_number(scope, old.template)
    content = replace(wrapper, version=number).to_json()
    new = Stored(old.template, collections.next_turn(scope), number, content, learnt_turn=old.trusted_turn)
    wrappers.add(scope, new, cause, note=note, sample=sample)
    return new
