"""The unpacking stage: from a stored upload to its pages, in the batches that a local run would make.

The reader always gives the same inputs, so work that was interrupted reads from the start and passes over the
batches that its job has.
"""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import groupby, islice
from tempfile import SpooledTemporaryFile
from typing import IO

from unstencil.documents import kinds
from unstencil.documents.json_pages import PAGE_SHAPE
from unstencil.documents.limits import configured_limits
from unstencil.documents.reader import Reader
from unstencil.documents.streams import Stream
from unstencil.model import Input, Unreadable
from unstencil.pipeline.batches import BATCH_BYTES, input_batches
from unstencil.pipeline.failures import Failure, guarded
from unstencil.pipeline.ingest import Batch, add_batch, request_settling
from unstencil.store import bodies, jobs, leases, uploads, work
from unstencil.store.database import Store
from unstencil.store.uploads import Chunk
from unstencil.store.work import Ticket, Work

MAX_ATTEMPTS = 5
"""In a row, with no batch gained."""
SHIFT_SECONDS = 5.0
"""After this long, an upload makes way for those that are waiting."""
_SHIFT_TO_REREADING = 3
"""A shift is also this many times as long as it took to find its place, which bounds the share of rereading."""

NO_PAGES = Failure(
    "no_pages", f'it holds no pages; send HTML, XML, a WARC, JSON Lines of {PAGE_SHAPE}, or those as {{"pages": [...]}}'
)


def run(store: Store, piece: Work) -> Iterator[Ticket]:
    with store.read(piece.collection) as scope:
        done = jobs.get(scope, piece.job).batches
    began, shift_end, left = time.monotonic(), None, piece.size
    for number, inputs in islice(enumerate(input_batches(read(uploads.get(store, piece.job)))), done, None):
        if shift_end is None:
            shift_end = time.monotonic() + max(SHIFT_SECONDS, _SHIFT_TO_REREADING * (time.monotonic() - began))
        elif time.monotonic() > shift_end and leases.due(store, 1, stages=["unpack"]):
            yield from _make_way(store, piece, left)
            return
        batch, left = Batch.of(store, piece.collection, inputs), max(1, left - len(inputs))
        with store.write(piece.collection) as scope:
            if not work.advance(scope, piece, left):
                return
            tickets = add_batch(scope, jobs.get(scope, piece.job), number, batch)
        yield from tickets
    yield from _end(store, piece, None)


def give_up(store: Store, piece: Work, failure: Failure) -> list[Ticket]:
    """The pages that were unpacked go on. The job fails once they are through."""
    reason = "unpacking it failed each time; see the log, or send the pages after those received in smaller uploads"
    return _end(store, piece, Failure(failure.code, reason))


def read(chunks: Iterable[Chunk]) -> Iterator[Input]:
    """Each file is put together first, so that the reader cannot take a store's outage for damage to the file."""
    with closing(Reader(configured_limits())) as reader:
        for (_, name, content_type), its_chunks in groupby(chunks, lambda chunk: chunk[:3]):
            with SpooledTemporaryFile(BATCH_BYTES) as file:
                for chunk in its_chunks:
                    file.write(bodies.decompress(chunk.data))
                file.seek(0)
                yield from _read_file(reader, file, name, content_type)


def _read_file(reader: Reader, file: IO[bytes], name: str, content_type: str | None) -> Iterator[Input]:
    expected = kinds.expected_kind(name, content_type)
    inputs = reader.read(Stream.of(file.read), name, content_type=content_type, expected=expected, file=file)
    while input := guarded(lambda: next(inputs, None), pages=None):
        yield Unreadable(name, *input) if isinstance(input, Failure) else input


def _make_way(store: Store, piece: Work, pages_left: int) -> list[Ticket]:
    with store.write(piece.collection) as scope:
        if not work.finish(scope, piece):
            return []
        return [work.add_unpacking(scope, piece.job, pages_left, jobs.get(scope, piece.job).created_at)]


def _end(store: Store, piece: Work, failure: Failure | None) -> list[Ticket]:
    with store.write(piece.collection) as scope:
        if not work.finish(scope, piece):
            return []
        uploads.drop(scope, piece.job)
        job = jobs.get(scope, piece.job)
        if failure := failure or (None if job.received else NO_PAGES):
            job = replace(job, ending="failed", code=failure.code, reason=failure.reason)
        return request_settling(scope, job)
