"""The first stage: pages into the store."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from unstencil.errors import StoreError
from unstencil.model import Input, Page, Skipped, Unreadable
from unstencil.pipeline.failures import PASSING_CODES
from unstencil.store import blobs, collections, jobs, pages, records, work
from unstencil.store.database import Scope, Store
from unstencil.store.fetches import Fetch
from unstencil.store.jobs import Job
from unstencil.store.records import Record
from unstencil.store.work import Subject, Ticket


def ingest(store: Store, job: Job, number: int, inputs: Sequence[Input]) -> list[Ticket]:
    """Add a job's next batch, counting from 0. A batch that it already has changes nothing."""
    fetches = [Fetch.of(input) for input in inputs if not isinstance(input, Skipped)]
    skipped = Counter(input.kind for input in inputs if isinstance(input, Skipped))
    blobs.put(store, {fetch.digest: fetch.body for fetch in fetches if fetch.digest})
    with store.write(job.collection) as scope:
        job = jobs.get(scope, job.id)
        if number < job.batches:
            return []
        if number > job.batches or job.last_turn is not None:
            raise StoreError(f"Job {job.id} cannot take batch {number}: it is sealed, or lacks an earlier batch.")
        added = pages.add(scope, job, fetches)
        jobs.count_batch(scope, job, len(fetches), skipped)
        new = {page.id: fetch.input for page, fetch in zip(added, fetches, strict=True) if page.is_new}
        return _start(scope, job, new, [page.id for page in added if not page.is_new])


def seal(store: Store, job: Job) -> list[Ticket]:
    """Say that a job has all its pages. Its templates settle once they are placed."""
    with store.write(job.collection) as scope:
        if jobs.get(scope, job.id).last_turn is not None:
            return []
        return request_settling(scope, job)


def request_settling(scope: Scope, job: Job) -> list[Ticket]:
    turn = collections.next_turn(scope)
    jobs.seal(scope, job, turn)
    work.add(scope, "settle", job.id, turn, [Subject(all_fields=job.all_fields)], held=True)
    return work.release_next_turn(scope)


def _start(scope: Scope, job: Job, new: dict[int, Page | Unreadable], known: list[int]) -> list[Ticket]:
    unreadable = {id: input for id, input in new.items() if isinstance(input, Unreadable)}
    records.save(scope, {id: Record("failed", code=one.code, reason=one.reason) for id, one in unreadable.items()})
    retried = records.failed_with(scope, known, PASSING_CODES)
    to_encode = [id for id in new if id not in unreadable] + [id for id in known if retried.get(id, "") is None]
    to_extract = [id for id in known if retried.get(id)]
    turn = collections.next_turn(scope)
    tickets = []
    if to_encode:
        tickets += work.add(scope, "encode", job.id, turn, [Subject(tuple(to_encode))])
        work.add(scope, "place", job.id, turn, [Subject(tuple(to_encode))], held=True)
    if to_extract:
        tickets += work.add(scope, "extract", job.id, turn, [Subject(tuple(to_extract), all_fields=job.all_fields)])
    return tickets
