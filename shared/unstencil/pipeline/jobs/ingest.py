"""Pages into the store, a batch at a time. A batch is of one job, or holds several small ones."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from unstencil.errors import StoreError
from unstencil.model import Input, Page, Revisit, Skipped, Unreadable
from unstencil.pipeline import scheduling
from unstencil.pipeline.failures import PASSING_CODES
from unstencil.pipeline.grouping.page_signatures import partition_of
from unstencil.pipeline.stages import settle
from unstencil.store import collections
from unstencil.store.bodies import blobs
from unstencil.store.bodies.blobs import Body, Packed
from unstencil.store.crawl import originals, pages
from unstencil.store.crawl.fetches import Fetch
from unstencil.store.db import shards
from unstencil.store.db.database import Store, StoreScope
from unstencil.store.db.shards import Shards
from unstencil.store.queue import jobs, work
from unstencil.store.queue.jobs import Job
from unstencil.store.queue.work import Subject, Ticket
from unstencil.store.results import records
from unstencil.store.results.records import Record, Retry
from unstencil.store.totals import counts


class Batch(NamedTuple):
    """Inputs that have been hashed and compressed, which is done before any lock is taken."""

    fetches: dict[int, list[Fetch]]
    """By job."""
    skipped: dict[int, Counter[str]]
    bodies: dict[bytes, Body]
    packed: Packed

    @classmethod
    def of(cls, store: Store, collection: int, by_job: Mapping[int, Sequence[Input]]) -> Batch:
        revisits = [one for inputs in by_job.values() for one in inputs if isinstance(one, Revisit)]
        revisited = originals.resolve(store, collection, revisits)
        fetches, skipped = {}, {}
        for job, given in by_job.items():
            inputs = [revisited.get(one, one) if isinstance(one, Revisit) else one for one in given]
            fetches[job] = [Fetch.of(one) for one in inputs if not isinstance(one, Skipped)]
            skipped[job] = Counter(one.kind for one in inputs if isinstance(one, Skipped))
        with_bodies = (one for some in fetches.values() for one in some)
        bodies = {one.digest: Body(one.body, one.family(collection)) for one in with_bodies if one.digest}
        return cls(fetches, skipped, bodies, blobs.pack_new(store, bodies))

    def lock(self, scope: StoreScope) -> None:
        """Call it first in the transaction. Batches with no page in common are then added side by side."""
        scope.lock_names(one.input.name for some in self.fetches.values() for one in some)

    @property
    def shards(self) -> Shards:
        return shards.union(_shard(one) for some in self.fetches.values() for one in some)


def _shard(fetch: Fetch) -> Shards:
    return shards.of(partition_of(fetch.input)) if isinstance(fetch.input, Page) else shards.NONE


def ingest(store: Store, job: Job, number: int, inputs: Sequence[Input]) -> list[Ticket]:
    """Add a local job's next batch, counting from 0. A batch that it already has changes nothing."""
    batch = Batch.of(store, job.collection, {job.id: inputs})
    with store.write(job.collection, shards.NONE) as scope:
        batch.lock(scope)
        return add_numbered(scope, job.id, number, batch)


def add_numbered(scope: StoreScope, id: int, number: int, batch: Batch, *, by_site: bool = False) -> list[Ticket]:
    job = jobs.get(scope, id)
    if number < job.batches:
        return []
    if number > job.batches or job.last_turn is not None:
        raise StoreError(f"Job {job.id} cannot take batch {number}: it is sealed, or lacks an earlier batch.")
    return add_batch(scope, [job], batch, by_site=by_site)


def add_batch(scope: StoreScope, owners: Sequence[Job], batch: Batch, *, by_site: bool = False) -> list[Ticket]:
    """Add these jobs' parts of a batch. The pages go on together, and each job counts its own."""
    added = pages.add(scope, [(job, batch.fetches[job.id]) for job in owners])
    everything = [(page, fetch) for job in owners for page, fetch in zip(added[job.id], batch.fetches[job.id])]  # noqa: B905
    originals.note(scope, [(page.id, one.input) for page, one in everything if isinstance(one.input, Page)])
    bodies = {one.digest: batch.bodies[one.digest] for _, one in everything if one.digest}
    blobs.put(scope, bodies, batch.packed)
    new = {page.id: one.input for page, one in everything if page.is_new}
    known = list(dict.fromkeys(page.id for page, _ in everything if not page.is_new))
    scope.lock_counters()
    statuses = records.statuses(scope, known)
    arrivals = {
        id: counts.Arrival(len(its), [statuses[one.id] for one in its if not one.is_new], batch.skipped[id])
        for id, its in added.items()
    }
    counts.arrive(scope, arrivals)
    unreadable = {id: input for id, input in new.items() if isinstance(input, Unreadable)}
    records.save(scope, {id: Record("failed", code=one.code, reason=one.reason) for id, one in unreadable.items()})
    shard_of = {page.id: _shard(one) for page, one in everything} if by_site else None
    retries = records.reopen(scope, known, PASSING_CODES)
    return start(scope, owners[0], [id for id in new if id not in unreadable], retries, shard_of)


def start(
    scope: StoreScope, job: Job, new: list[int], retries: Sequence[Retry], shard_of: Mapping[int, Shards] | None = None
) -> list[Ticket]:
    """Plan the work on a batch of pages, by site if their shards are given.

    A page that is tried again goes on from where it failed.
    """
    to_encode = tuple(new + [page.id for page in retries if not page.template])
    to_extract = tuple(page.id for page in retries if page.template)
    turn = collections.next_turn(scope)
    tickets = []
    if to_encode:
        each = tuple(shard_of[id] for id in to_encode) if shard_of else ()
        own = shards.union(each) or shards.ALL
        tickets += work.add(scope, "encode", job.id, turn, [Subject(to_encode, shards=own)])
        placing = Subject(to_encode, shards=own, by_site=bool(each), page_shards=each)
        work.add(scope, "place", job.id, turn, [placing], held=True)
    if to_extract:
        tickets += work.add(scope, "extract", job.id, turn, [Subject(to_extract, all_fields=job.all_fields)])
    return tickets


def seal(store: Store, job: Job) -> list[Ticket]:
    """Say that a local job has all its pages. Its templates settle once they are placed."""
    with store.write(job.collection) as scope:
        job = jobs.get(scope, job.id)
        return request_settling(scope, job) if job.last_turn is None else []


def request_settling(scope: StoreScope, job: Job) -> list[Ticket]:
    """Seal and save a job that was read in this transaction, which holds the collection alone."""
    turn, tickets = settle.request(scope, job)
    jobs.save(scope, [replace(job, last_turn=turn)])
    return tickets


def seal_uploads(scope: StoreScope, ended: Sequence[Job], own: Shards) -> list[Ticket]:
    """The same for uploads, whose pages are in some shards. The jobs were read with the counters locked."""
    turn = collections.next_turn(scope)
    work.add(scope, "settle", ended[0].id, turn, [Subject(shards=own, by_site=True)] if own else [], held=True)
    jobs.save(scope, [replace(job, last_turn=turn) for job in ended])
    return scheduling.release(scope)
