"""Taking an upload. Once `accept` returns, it is in the store, and every page of it will be accounted for."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from tempfile import SpooledTemporaryFile
from typing import IO, BinaryIO, NamedTuple

from unstencil.dom import faults
from unstencil.errors import InvalidError, NotFoundError
from unstencil.limits import configured_limits
from unstencil.model import Skipped
from unstencil.pipeline import scheduling
from unstencil.pipeline.stages import unpack
from unstencil.sources.contents import unpacked
from unstencil.sources.streams import Stream
from unstencil.store import collections
from unstencil.store.bodies import plain
from unstencil.store.crawl import uploads
from unstencil.store.crawl.uploads import CHUNK_BYTES, Chunk
from unstencil.store.db.database import Store
from unstencil.store.queue import job_status, jobs
from unstencil.store.queue.job_status import JobStatus
from unstencil.store.queue.work import Ticket

_READ_AT_ONCE_BYTES = 16 << 10
"""An upload this small is looked into, so that a mistaken request is refused rather than made a failed job."""
_STORED_BYTES_A_PAGE = 8 << 10
"""What a compressed page roughly takes. It sizes an upload in the backlog until its pages have been counted."""
_NO_NAME = "upload"
_BATCH = re.compile(rb'\s*\{\s*"pages"\s*:\s*\[')
_PAGE_OBJECT = re.compile(rb'(?=.*?"url"\s*:)\s*[\[{].*?"body"\s*:\s*"', re.DOTALL)


class Part(NamedTuple):
    """One file of an upload. It is read once, before the next part is asked for."""

    stream: BinaryIO
    name: str = _NO_NAME
    content_type: str | None = None


class Accepted(NamedTuple):
    job: JobStatus
    tickets: list[Ticket]
    """There are none if the upload has joined work that has its ticket."""
    is_new: bool = False


def accept(store: Store, collection: str, parts: Iterable[Part], *, idempotency_key: str | None = None) -> Accepted:
    """Store an upload as a job, in one transaction. A collection that is new is made.

    Within a collection the same key gives the same job, whatever comes with it.
    """
    with SpooledTemporaryFile(4 * CHUNK_BYTES) as file:
        upload = _Spool(file, parts)
        if upload.size <= _READ_AT_ONCE_BYTES and all(isinstance(one, Skipped) for one in unpack.read(upload)):
            if idempotency_key and (earlier := job_status.with_key(store, collection, idempotency_key)):
                return Accepted(earlier, [])
            raise InvalidError(f"The upload cannot be used: {unpack.NO_PAGES.reason}.")
        # It needs no collection's lock, so a large upload holds up no stage, and no stage holds up the answer.
        with store.transaction() as connection:
            scope = collections.ensured(connection, collection)
            if job := jobs.create_once(scope, idempotency_key) if idempotency_key else jobs.create(scope):
                job = jobs.note_files(scope, job, upload.names) if upload.names else job
                uploads.put(scope, job.id, upload)
                pages = 1 + upload.stored_size // _STORED_BYTES_A_PAGE
                return Accepted(
                    JobStatus.of(job, collection), scheduling.enqueue_upload(scope, job, pages), is_new=True
                )
    assert idempotency_key
    if winner := job_status.with_key(store, collection, idempotency_key):
        return Accepted(winner, [])
    raise NotFoundError("The job's collection has been deleted.")


class _Spool:
    """An upload's chunks, compressed into a temporary file, so that the transaction waits for nothing."""

    def __init__(self, file: IO[bytes], parts: Iterable[Part]) -> None:
        self._file = file
        self._index: list[tuple[Chunk, int]] = []
        self.size = self.stored_size = 0
        self.names: list[str] = []
        for number, part in enumerate(parts):
            self._add(number, part)

    def _add(self, number: int, part: Part) -> None:
        self.names += [part.name] if part.name != _NO_NAME else []
        pieces = _pieces(part.stream)
        head = next(pieces, b"")
        label = Chunk(number, part.name, _content_type(head, part), b"")
        for data in chain([head], pieces):
            stored = self._file.write(plain.compress(data))
            self._index.append((label, stored))
            self.size, self.stored_size = self.size + len(data), self.stored_size + stored

    def __iter__(self) -> Iterator[Chunk]:
        self._file.seek(0)
        return (label._replace(data=self._file.read(size)) for label, size in self._index)


def _pieces(stream: BinaryIO) -> Iterator[bytes]:
    """Whole chunks, however little the stream gives at a time."""
    piece = bytearray()
    while data := stream.read(CHUNK_BYTES - len(piece)):
        piece += data
        if len(piece) == CHUNK_BYTES:
            yield bytes(piece)
            piece.clear()
    if piece:
        yield bytes(piece)


def _content_type(head: bytes, part: Part) -> str | None:
    """The reader passes over JSON that shows no markup. But `{"pages": [` promises pages, however bad each is.

    So does a page object that is no named file, which might be an API's answer that a crawler saved.
    """
    with suppress(faults.Fault):
        start = unpacked(Stream([head]), configured_limits()).peek(_READ_AT_ONCE_BYTES)
        if _BATCH.match(start) or (part.name == _NO_NAME and _PAGE_OBJECT.match(start)):
            return "application/x-ndjson"
    return part.content_type
