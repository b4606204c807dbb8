"""Counting pages by status, for their jobs and their collection, in the transaction that changes the status."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from sqlalchemy import select

from unstencil.store.db.bulk import among
from unstencil.store.db.database import StoreScope
from unstencil.store.db.engines import now
from unstencil.store.db.schema import job_pages
from unstencil.store.queue import jobs
from unstencil.store.queue.jobs import Job
from unstencil.store.totals import tallies

PENDING = "pending"
LATENCY_BOUNDS = (0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0, 300.0, 1800.0, math.inf)

_MEMBERS = select(job_pages.c.job_id, job_pages.c.page_id).where(among(job_pages.c.page_id, "pages"))


class Move(NamedTuple):
    old: str
    new: str
    code: str | None = None


class Arrival(NamedTuple):
    """A job's next batch."""

    pages: int
    known: Sequence[str]
    """The statuses of those that the store had already."""
    skipped: Counter[str]


def arrive(scope: StoreScope, arrivals: Mapping[int, Arrival]) -> None:
    """By job. The counters must have been locked before the statuses were read."""

    def grown(job: Job) -> Job:
        pages, known, skipped = arrivals[job.id]
        job = replace(job, batches=job.batches + 1, received=job.received + pages, skipped=job.skipped + skipped)
        return _shifted(job, Counter(known))

    jobs.save(scope, map(grown, jobs.several(scope, arrivals)))
    received, known = sum(one.pages for one in arrivals.values()), sum(len(one.known) for one in arrivals.values())
    tallies.add(scope, {("received", ""): received, ("standing", PENDING): received - known})


def move(scope: StoreScope, moves: Mapping[int, Move]) -> None:
    """Count changes of status, by page, in every job that brought the page."""
    if not (moves := {id: one for id, one in moves.items() if one.old != one.new}):
        return
    scope.lock_counters()
    amounts = Counter[tallies.Key]()
    for old, new, code in moves.values():
        amounts["standing", old] -= 1
        amounts["standing", new] += 1
        amounts["reached", new] += new != PENDING
        amounts["failure", code or ""] += new == "failed"
    moment = now(scope.connection)
    for job, answered in _move_in_jobs(scope, moves):
        seconds = max(0.0, moment - job.created_at)
        amounts["latency", str(next(bound for bound in LATENCY_BOUNDS if seconds <= bound))] += answered
        amounts["milliseconds", ""] += round(1000 * seconds * answered)
    tallies.add(scope, amounts)


def leave(scope: StoreScope, statuses: Mapping[int, str]) -> None:
    """Count pages out. Their jobs keep them under the status that they had, or as cancelled if they had none."""
    _move_in_jobs(scope, {id: Move(PENDING, "cancelled") for id, status in statuses.items() if status == PENDING})
    tallies.add(scope, {("standing", status): -pages for status, pages in Counter(statuses.values()).items()})


def _move_in_jobs(scope: StoreScope, moves: Mapping[int, Move]) -> list[tuple[Job, int]]:
    """Returns the jobs, each with the number of its pages that have stopped being pending."""
    shifts: dict[int, Counter[str]] = defaultdict(Counter)
    for job, page in scope.execute(_MEMBERS, pages=list(moves)).all():
        shifts[job][moves[page].old] -= 1
        shifts[job][moves[page].new] += 1
    changed = [_shifted(job, shifts[job.id]) for job in jobs.several(scope, shifts)]
    jobs.save(scope, changed)
    return [(job, max(0, -shifts[job.id][PENDING])) for job in changed]


def _shifted(job: Job, shift: Counter[str]) -> Job:
    counts: dict[str, Any] = {status: getattr(job, status) + by for status, by in shift.items() if status != PENDING}
    return replace(job, **counts)
