"""The unpacking stage: from a stored upload to its pages, in the batches that a local run would make.

Small uploads that came together make one batch, in one transaction. A large one takes a transaction for each batch.
The reader always gives the same inputs, so work that was interrupted reads from the start and passes over the
batches that its job has. An upload is deleted only once all of it has been read, or when its job is cancelled.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import groupby, islice
from tempfile import SpooledTemporaryFile
from typing import IO

from unstencil.errors import MachineError
from unstencil.limits import configured_limits
from unstencil.model import Input, Unreadable
from unstencil.pipeline.batches import BATCH_BYTES, BATCH_PAGES, body_size, input_batches
from unstencil.pipeline.failures import Failure, log, unexpected
from unstencil.pipeline.jobs.ingest import Batch, add_batch, add_numbered, seal_uploads
from unstencil.sources import kinds
from unstencil.sources.json_pages import PAGE_SHAPE
from unstencil.sources.reader import Reader
from unstencil.sources.streams import Stream
from unstencil.store import ids
from unstencil.store.bodies import plain
from unstencil.store.crawl import uploads
from unstencil.store.crawl.uploads import Chunk
from unstencil.store.db import shards
from unstencil.store.db.database import Store, StoreScope
from unstencil.store.db.shards import Shards
from unstencil.store.queue import jobs, leases, work
from unstencil.store.queue.jobs import Job
from unstencil.store.queue.work import Ticket, Work

MAX_ATTEMPTS = 5
"""In a row, with no batch gained."""

NO_PAGES = Failure(
    "no_pages", f'it holds no pages; send HTML, XML, a WARC, JSON Lines of {PAGE_SHAPE}, or those as {{"pages": [...]}}'
)


def _time_slice(rereading: float) -> float:
    """The seconds after which an upload makes way for those that wait. It bounds the share of time spent rereading."""
    return max(5.0, 3 * rereading)


def run(store: Store, piece: Work, time_slice: Callable[[float], float] = _time_slice) -> Iterator[Ticket]:
    taken, large, unread = _read_small(store, piece.subject.jobs)
    if not piece.subject.jobs or piece.subject.jobs == (piece.job,) == tuple(large):
        yield from _add_large(store, piece, time_slice)
    else:
        yield from _add_small(store, piece, taken, large, unread)


def _read_small(store: Store, small: Sequence[int]) -> tuple[dict[int, list[Input]], list[int], list[int]]:
    """The inputs of the uploads that fill one batch; those that have turned out to be large; and those left over."""
    taken, large, unread = dict[int, list[Input]](), list[int](), list[int]()
    pages = size = 0
    for id, chunks in uploads.of_small(store, small).items() if small else ():
        if large or pages >= BATCH_PAGES or size >= BATCH_BYTES:
            unread.append(id)
            continue
        with closing(read(chunks)) as inputs:
            first = next(input_batches(inputs), [])
            if next(inputs, None) is not None:
                large.append(id)
                continue
        taken[id], pages, size = first, pages + len(first), size + sum(map(body_size, first))
    return taken, large, unread


def _add_small(
    store: Store, piece: Work, taken: dict[int, list[Input]], large: list[int], unread: list[int]
) -> list[Ticket]:
    batch = Batch.of(store, piece.collection, taken)
    with store.write(piece.collection, shards.NONE) as scope:
        batch.lock(scope)
        if not work.finish(scope, piece):
            return []
        tickets = [work.add_unpacking(scope, [id], BATCH_PAGES, _created_at(scope, id)) for id in large]
        # The others are likely to hold as many pages as these did.
        for start in range(0, len(unread), each := len(taken) or max(1, len(unread))):
            some = unread[start : start + each]
            pages = max(1, piece.size * len(some) // len(piece.subject.jobs))
            tickets.append(work.add_unpacking(scope, some, pages, _created_at(scope, some[0]), small=True))
        # Any of them may have been cancelled meanwhile.
        if not (owners := [job for job in jobs.several(scope, taken) if job.last_turn is None]):
            return tickets
        uploads.drop(scope, *taken)
        tickets += add_batch(scope, owners, batch, by_site=True)
        ended = [_ended(job, None) for job in jobs.several(scope, [job.id for job in owners])]
        tickets += seal_uploads(scope, ended, batch.shards)
    for job in owners[1:]:
        log.info("Goes on with another job.", extra={"job": ids.of_job(job.id), "with": ids.of_job(owners[0].id)})
    return tickets


def _add_large(store: Store, piece: Work, time_slice: Callable[[float], float]) -> Iterator[Ticket]:
    with store.read(piece.collection) as scope:
        done = jobs.get(scope, piece.job).batches
    began, slice_end, left = time.monotonic(), None, piece.size
    own = shards.ALL if done else shards.NONE
    for number, inputs in islice(enumerate(input_batches(read(uploads.get(store, piece.job)))), done, None):
        if slice_end is None:
            slice_end = time.monotonic() + time_slice(time.monotonic() - began)
        elif time.monotonic() > slice_end and leases.due(store, 1, stages=["unpack"]):
            yield from _make_way(store, piece, left)
            return
        batch, left = Batch.of(store, piece.collection, {piece.job: inputs}), max(1, left - len(inputs))
        own |= batch.shards
        with store.write(piece.collection, shards.NONE) as scope:
            batch.lock(scope)
            if not work.advance(scope, piece, left):
                return
            tickets = add_numbered(scope, piece.job, number, batch, by_site=True)
        yield from tickets
    yield from _end(store, piece, None, own)


def apart(scope: StoreScope, together: Sequence[int]) -> list[Ticket]:
    """Give each of some uploads that came together work of its own, unless it has been cancelled."""
    waiting = (job for job in jobs.several(scope, together) if job.last_turn is None)
    return [work.add_unpacking(scope, [job.id], 1, job.created_at) for job in waiting]


def _created_at(scope: StoreScope, job: int) -> float:
    return jobs.get(scope, job).created_at


def give_up(store: Store, piece: Work, failure: Failure) -> list[Ticket]:
    """The pages that were unpacked go on, and the job fails once they are through. The upload stays, for `resume`."""
    reason = "unpacking it failed each time; see the log, then retry the job, or cancel it to drop the upload"
    return _end(store, piece, Failure(failure.code, reason), shards.ALL)


def resume(scope: StoreScope, job: Job) -> list[Ticket]:
    """Go on with an upload that was given up, if the job has one. The job must have been read in this transaction."""
    if job.ending != "failed" or not uploads.is_kept(scope, job.id):
        return []
    jobs.save(scope, [replace(job, last_turn=None, ending=None, code=None, reason=None)])
    return [work.add_unpacking(scope, [job.id], 1, job.created_at)]


def read(chunks: Iterable[Chunk]) -> Generator[Input]:
    """Each file is put together first, so that the reader cannot take a store's outage for damage to the file."""
    with closing(Reader(configured_limits())) as reader:
        for (_, name, content_type), its_chunks in groupby(chunks, lambda chunk: chunk[:3]):
            try:
                with SpooledTemporaryFile(BATCH_BYTES) as file:
                    for chunk in its_chunks:
                        file.write(plain.decompress(chunk.data))
                    file.seek(0)
                    yield from _read_file(reader, file, name, content_type)
            except OSError as error:
                advice = "make room, or set TMPDIR to a folder with some"
                raise _waits(name, f"it needs a temporary copy ({error.strerror}); {advice}") from error
        yield from reader.rest()


def _read_file(reader: Reader, file: IO[bytes], name: str, content_type: str | None) -> Iterator[Input]:
    expected = kinds.expected_kind(name, content_type)
    try:
        for input in reader.read(Stream.of(file.read), name, content_type=content_type, expected=expected, file=file):
            # This code stands for an error of the system, and the only files here are our own temporary ones.
            if isinstance(input, Unreadable) and input.code == "unreadable":
                raise _waits(input.name, input.reason)
            yield input
    except (MachineError, MemoryError):
        raise
    except Exception as error:  # noqa: BLE001 - the upload's other files are still read
        yield Unreadable(name, *unexpected(error))


def _waits(name: str, reason: str) -> MachineError:
    return MachineError(f"{name} cannot be unpacked just now: {reason}.")


def _make_way(store: Store, piece: Work, pages_left: int) -> list[Ticket]:
    with store.write(piece.collection, shards.NONE) as scope:
        if not work.finish(scope, piece):
            return []
        return [work.add_unpacking(scope, [piece.job], pages_left, _created_at(scope, piece.job))]


def _end(store: Store, piece: Work, failure: Failure | None, own: Shards) -> list[Ticket]:
    with store.write(piece.collection, shards.NONE) as scope:
        if not work.finish(scope, piece):
            return []
        if failure is None:
            uploads.drop(scope, piece.job)
        scope.lock_counters()
        job = jobs.get(scope, piece.job)
        return seal_uploads(scope, [_ended(job, failure)], own) if job.last_turn is None else []


def _ended(job: Job, failure: Failure | None) -> Job:
    failure = failure or (None if job.received else NO_PAGES)
    return replace(job, ending="failed", code=failure.code, reason=failure.reason) if failure else job
