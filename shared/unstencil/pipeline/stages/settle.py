"""The settling stage, at the end of a job: plan what to learn, what to extract and what to review.

Every choice is made here, from the pages placed so far and in the order of the jobs. The stages that follow only carry
the choices out, so their timing does not change the result. Uploads settle by shard, and several may settle at once.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from unstencil.model import MIN_PAGES_TO_LEARN
from unstencil.pipeline import sampling, scheduling
from unstencil.pipeline.batches import batched
from unstencil.pipeline.failures import Failure
from unstencil.pipeline.grouping import adoption, merging, redesign_detection
from unstencil.pipeline.grouping.redesign_detection import Candidate
from unstencil.pipeline.grouping.second_look import LARGEST_PAGE
from unstencil.pipeline.maintenance import corrections, reviews
from unstencil.pipeline.stages import extract
from unstencil.store import collections
from unstencil.store.db import shards
from unstencil.store.db.database import Store, StoreScope
from unstencil.store.db.engines import now
from unstencil.store.db.shards import Shards
from unstencil.store.extraction import events, wrappers
from unstencil.store.extraction.wrappers import Cause, Request
from unstencil.store.grouping import placements, planning, templates
from unstencil.store.grouping.decisions import Decision
from unstencil.store.grouping.planning import Changed
from unstencil.store.queue import work
from unstencil.store.queue.jobs import Job
from unstencil.store.queue.work import Stage, Subject, Ticket, Work
from unstencil.store.results import records
from unstencil.store.results.records import Record
from unstencil.wrappers import NEIGHBOURS, SAMPLE_SIZE, missing_items

_ATTEMPTS_WITH_TRIALS = 2


class _SizedRequest(NamedTuple):
    request: Request
    size: int
    """The bytes of its sample."""
    shard: Shards


def request(
    scope: StoreScope,
    job: Job,
    decisions: Iterable[Decision] = (),
    replayed: Iterable[str] = (),
    own: Shards = shards.ALL,
) -> tuple[int, list[Ticket]]:
    """Have the templates settle once the pages so far are placed. Gives the turn in which they will."""
    turn = collections.next_turn(scope)
    subject = Subject(templates=tuple(replayed), all_fields=job.all_fields, decisions=tuple(decisions), shards=own)
    work.add(scope, "settle", job.id, turn, [subject], held=True)
    return turn, scheduling.release(scope)


def reconsider(scope: StoreScope, job: Job, sampled: Mapping[str, int], own: Shards = shards.ALL) -> list[Ticket]:
    """Settle again, drawing new samples for templates as if they had last been learnt from so many pages."""
    turn, tickets = request(scope, job, own=own)
    templates.reconsider(scope, sampled, turn)
    return tickets


def run(store: Store, piece: Work) -> list[Ticket]:
    with store.read(piece.collection) as scope:
        own = shards.widened(piece.subject.shards, collections.linked(scope))
        changed = planning.changed(scope, own)
        candidates, lost_urls = redesign_detection.candidates(scope, own, changed)
        awaited, waiting = _awaited(scope, piece, changed, candidates)
    if waiting:
        with store.write(piece.collection, shards.NONE) as scope:
            return scheduling.put_off(scope, piece, waiting, awaited)
    # Trying wrappers reads pages, one of which may be what killed an earlier attempt.
    is_trying = piece.attempt <= _ATTEMPTS_WITH_TRIALS
    adopted = adoption.find_hosts(store, piece, changed) if is_trying else {}
    candidates = [one for one in candidates if is_trying and one.template.id not in adopted]
    verdicts = redesign_detection.judge(store, piece.collection, candidates)
    with store.write(piece.collection, own) as scope:
        if not work.finish(scope, piece):
            return []
        adoption.adopt(scope, adopted, piece.turn)
        redesign_detection.carry_out(scope, verdicts, piece.turn)
        merging.carry_out(scope, piece.subject.decisions, piece.turn)
        return _plan(scope, piece, own, lost_urls) + scheduling.release(scope)


def _plan(scope: StoreScope, piece: Work, own: Shards, lost_urls: set[str]) -> list[Ticket]:
    changed = planning.unsettled(scope, own)
    if any(one.is_alias for one in changed):
        corrections.pass_on(scope, own, piece.turn)
        events.resolve_of_aliases(scope, own)
        changed = planning.unsettled(scope, own)
    live = [one for one in changed if not one.is_alias]
    reviewed = {one.id: one for one in _to_review(scope, piece, own, live)}
    reviewed |= {id: planning.facts(scope, id) for id in lost_urls - reviewed.keys()}
    tickets = _plan_learning(scope, piece, live)
    ready = placements.unsettled(scope, own)
    tickets += extract.plan(scope, piece.job, piece.turn, ready, all_fields=piece.subject.all_fields)
    _mark_settled(scope, piece, own)
    reviews.plan(scope, piece.job, piece.turn, reviewed.values(), all_fields=piece.subject.all_fields)
    without_fields = (one.id for one in changed if one.is_alias or one.sampled < MIN_PAGES_TO_LEARN)
    planning.mark_reviewed(scope, dict.fromkeys(without_fields, piece.turn))
    return tickets


def _mark_settled(scope: StoreScope, piece: Work, own: Shards) -> None:
    planning.mark_settled(scope, own, piece.turn, now(scope.connection))
    collections.mark_settled(scope, piece.turn)


def _to_review(scope: StoreScope, piece: Work, own: Shards, changed: Iterable[Changed]) -> list[Changed]:
    with_fields = [one for one in changed if one.sampled >= MIN_PAGES_TO_LEARN]
    if not with_fields or not piece.subject.by_site:
        return with_fields
    new_pages = planning.unreviewed_pages(scope, own)
    return [one for one in with_fields if scheduling.is_review_due(one, new_pages[one.id])]


def _awaited(
    scope: StoreScope, piece: Work, changed: Sequence[Changed], candidates: Sequence[Candidate]
) -> tuple[tuple[Stage, ...], Shards]:
    """The stages whose earlier work may still change a wrapper that this settling tries out or builds on, and where.

    Extraction is among them because it calls for a review when it meets odd pages.
    """
    stages: tuple[Stage, ...] = ("induce", "extract", "review")
    tried = shards.union(one.template.shard for one in candidates)
    if waiting := tried and tried & scheduling.busy_shards(scope, stages, piece.turn):
        return stages, waiting
    if piece.subject.decisions or piece.subject.templates:
        return stages[1:], scheduling.busy_shards(scope, stages[1:], piece.turn)
    due = [one for one in changed if sampling.is_due(one.sampled, one.pages)]
    reviewing = scheduling.busy_shards(scope, ["review"], piece.turn) if due else shards.NONE
    waiting = shards.NONE
    for some in batched((one for one in due if one.shard & reviewing), lambda _one: (1, 0)):
        in_use = wrappers.in_use(scope, [one.id for one in some])
        waiting |= shards.union(one.shard for one in some if one.id in in_use)
    return ("review",), waiting


def give_up(store: Store, piece: Work, _failure: Failure) -> list[Ticket]:
    """The pages that it was to plan for fail as `not_learnt`, so that a retry settles their templates again."""
    reason = "planning its template's wrapper failed each time; see the log"
    with store.write(piece.collection) as scope:
        if not work.finish(scope, piece):
            return []
        own = shards.widened(piece.subject.shards, scope.linked)
        # By template, since a page that is being retried was placed before the last settling.
        for template, *_ in planning.changed(scope, own):
            record = Record("failed", template, code="not_learnt", reason=reason)
            members = list(placements.joined_by(scope, [template], piece.turn))
            for batch in batched(members, lambda _page: (1, 0)):
                records.save_if_pending(scope, {page.id: record for page in batch})
        _mark_settled(scope, piece, own)
        return scheduling.release(scope)


def _plan_learning(scope: StoreScope, piece: Work, changed: Sequence[Changed]) -> list[Ticket]:
    """Small templates share a piece of work, so that a crawl of lone pages costs few transactions."""
    tickets = []
    requests = _requests(scope, (one for one in changed if not one.is_pinned), set(piece.subject.templates))
    for batch in batched(requests, lambda one: (len(one.request.sample), one.size)):
        ids = tuple(one.request.template for one in batch)
        builds_on_another = bool(wrappers.being_learnt(scope, ids))
        wrappers.request(scope, [one.request for one in batch], piece.turn)
        own = shards.union(one.shard for one in batch)
        subject = Subject(templates=ids, all_fields=piece.subject.all_fields, shards=own)
        tickets += work.add(scope, "induce", piece.job, piece.turn, [subject], held=builds_on_another)
    return tickets


def _requests(scope: StoreScope, changed: Iterable[Changed], replayed: set[str]) -> Iterator[_SizedRequest]:
    for template in changed:
        needed = 1 if template.id in replayed else sampling.pages_to_learn_again(template.sampled)
        if needed is None or template.pages < needed:
            continue
        but = None if template.id in replayed else missing_items.CODE
        distinct = placements.distinct_by_digest(scope, template.id, SAMPLE_SIZE, but_code=but)
        if len(distinct) >= needed:
            sample = sampling.bounded(distinct, lambda page: page.size)
            others = _neighbours(scope, template.id) if len(sample) >= MIN_PAGES_TO_LEARN else []
            cause: Cause = "growth" if template.sampled >= MIN_PAGES_TO_LEARN else "learning"
            cause = "replay" if template.id in replayed else cause
            wanted = Request(template.id, [page.id for page in sample], min(len(distinct), SAMPLE_SIZE), others, cause)
            yield _SizedRequest(wanted, sum(page.size for page in sample), template.shard)


def _neighbours(scope: StoreScope, template: str) -> list[int]:
    others = templates.largest_of_same_site(scope, template, NEIGHBOURS)
    firsts = (page for other in others for page in placements.distinct_by_digest(scope, other, 1))
    return [page.id for page in firsts if page.size <= LARGEST_PAGE]
