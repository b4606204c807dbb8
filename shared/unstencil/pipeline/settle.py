"""The settling stage, at the end of a job: plan what to learn and what to extract.

Every choice is made here, in turn, from the pages placed so far. The stages that follow only carry the
choices out, so their timing does not change the result.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from unstencil.model import MIN_PAGES_TO_LEARN
from unstencil.pipeline import corrections, extract, regrouping, sampling, strays
from unstencil.pipeline.applier import load_wrapper
from unstencil.pipeline.batches import batched
from unstencil.store import collections, jobs, placements, templates, work, wrappers
from unstencil.store.database import Scope, Store
from unstencil.store.decisions import Decision
from unstencil.store.jobs import Job
from unstencil.store.work import Subject, Ticket, Work
from unstencil.store.wrappers import Request
from unstencil.wrappers import SAMPLE_SIZE

_ATTEMPTS_WITH_STRAYS = 2


class _Lesson(NamedTuple):
    request: Request
    size: int


def request(scope: Scope, job: Job, decisions: Iterable[Decision] = ()) -> tuple[int, list[Ticket]]:
    """Have the templates settle once the pages so far are placed. Gives the turn in which they will."""
    turn = collections.next_turn(scope)
    subject = Subject(all_fields=job.all_fields, decisions=tuple(decisions))
    work.add(scope, "settle", job.id, turn, [subject], held=True)
    return turn, work.release_next_turn(scope)


def reconsider(scope: Scope, job: Job, sampled: Mapping[str, int]) -> list[Ticket]:
    """Settle again, drawing new samples for templates as if they had last been learnt from so many pages."""
    turn, tickets = request(scope, job)
    templates.reconsider(scope, sampled, turn)
    return tickets


def run(store: Store, piece: Work) -> list[Ticket]:
    # Trying wrappers reads pages, one of which may be what killed an earlier attempt.
    adopted = strays.find_hosts(store, piece) if piece.attempt <= _ATTEMPTS_WITH_STRAYS else {}
    with store.write(piece.collection) as scope:
        if not work.finish(scope, piece):
            return []
        strays.adopt(scope, adopted, piece.turn)
        regrouping.carry_out(scope, piece.subject.decisions, piece.turn)
        since = collections.settled_turn(scope)
        corrections.pass_on(scope, since, piece.turn)
        tickets = _plan_learning(scope, piece, since)
        unready = _awaiting_wrappers(scope, piece)
        ready = (page for page in placements.joined_after(scope, since) if page.template not in unready)
        tickets += extract.plan(scope, piece.job, piece.turn, ready, all_fields=piece.subject.all_fields)
        collections.mark_settled(scope, piece.turn)
        return tickets + work.release_next_turn(scope)


def _awaiting_wrappers(scope: Scope, piece: Work) -> set[str]:
    """A template that is being learnt has all its pages extracted when that ends.

    A local run waits for that in any case. An upload's pages go ahead with the wrapper that there is, if it has fields.
    """
    learning = work.templates_being_learnt(scope)
    if not learning or not jobs.get(scope, piece.job).is_upload:
        return learning
    changed = templates.changed_since(scope, collections.settled_turn(scope))
    for some in batched((one.id for one in changed if one.id in learning), lambda _id: (1, 0)):
        for id, stored in wrappers.in_use(scope, some).items():
            if stored.content and load_wrapper(stored.content).pages >= MIN_PAGES_TO_LEARN:
                learning.remove(id)
    return learning


def _plan_learning(scope: Scope, piece: Work, since: int) -> list[Ticket]:
    """Small templates share a piece of work, so that a crawl of lone pages costs few transactions."""
    learning = work.templates_being_learnt(scope)
    tickets = []
    lessons = _lessons(scope, templates.changed_since(scope, since))
    for batch in batched(lessons, lambda lesson: (len(lesson.request.sample), lesson.size)):
        wrappers.request(scope, [lesson.request for lesson in batch], piece.turn)
        ids = tuple(lesson.request.template for lesson in batch)
        subject = Subject(templates=ids, all_fields=piece.subject.all_fields)
        tickets += work.add(scope, "induce", piece.job, piece.turn, [subject], held=not learning.isdisjoint(ids))
    return tickets


def _lessons(scope: Scope, changed: Iterable[templates.Changed]) -> Iterator[_Lesson]:
    for template in changed:
        if (needed := sampling.pages_to_learn_again(template.sampled)) is None:
            continue
        distinct = placements.distinct_by_digest(scope, template.id, max(needed, SAMPLE_SIZE))
        if len(distinct) >= needed:
            sample = sampling.bounded(distinct, lambda page: page.size)
            wanted = Request(template.id, [page.id for page in sample], min(len(distinct), SAMPLE_SIZE))
            yield _Lesson(wanted, sum(page.size for page in sample))
