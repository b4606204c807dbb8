"""Batches on disk, kept until the gateway has them.

Each is a JSON Lines file of pages, which `unstencil submit` can read too. Whoever writes or sends one holds its lock,
so several crawls can share a folder, and what a killed one leaves is free for the next.
"""

from __future__ import annotations

import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from unstencil.client.batches import Encoded, encoded
from unstencil.model import Page

BATCH_PAGES = 256
BATCH_BYTES = 8 << 20


class Spool:
    """One thread may add pages while another takes batches."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # Pages may come from behind a login.
        self.folder = folder
        self._draft: _Draft | None = None
        self._drafting = threading.Lock()

    def add(self, page: Page) -> None:
        """Once this returns, the page outlives the process."""
        line = encoded(page).line
        with self._drafting:
            draft = self._draft = self._draft or _Draft(self.folder)
            try:
                draft.write(line)
            except OSError:
                self._seal()  # Nothing may follow half a line.
                raise
            if draft.pages >= BATCH_PAGES or draft.size >= BATCH_BYTES:
                self._seal()

    def seal(self, *, older_than: float = 0) -> None:
        """End the batch that is being written, so that it can be taken."""
        with self._drafting:
            if self._draft and time.monotonic() - self._draft.begun >= older_than:
                self._seal()

    def batches(self) -> list[Path]:
        """The oldest first, with those that are being written or sent."""
        return sorted(self.folder.glob(f"{'[0-9]' * 20}-*.jsonl"))

    @contextmanager
    def taken(self, batch: Path) -> Iterator[list[Encoded] | None]:
        """Its pages, or None if another has it. It is deleted once the block has ended without an error."""
        lock = _lock(batch)
        try:
            lock.acquire()
        except Timeout:
            yield None
            return
        try:
            yield _pages(batch)
            batch.unlink(missing_ok=True)
        finally:
            lock.release()
        with suppress(OSError):
            Path(lock.lock_file).unlink()

    def _seal(self) -> None:
        draft, self._draft = self._draft, None
        if draft:
            draft.close()


class _Draft:
    def __init__(self, folder: Path) -> None:
        path = folder / f"{time.time_ns():020}-{uuid.uuid4().hex}.jsonl"
        self._lock = _lock(path)
        self._lock.acquire()
        self._file = path.open("xb", buffering=0)
        self.begun = time.monotonic()
        self.pages = self.size = 0

    def write(self, line: bytes) -> None:
        rest = memoryview(line)
        while rest:
            rest = rest[self._file.write(rest) :]
        self.pages += 1
        self.size += len(line)

    def close(self) -> None:
        try:
            self._file.close()
        finally:
            self._lock.release()


class _Named(msgspec.Struct):
    url: str


def _lock(batch: Path) -> FileLock:
    return FileLock(batch.with_name(f".{batch.stem}.lock"), timeout=0, thread_local=False)


def _pages(batch: Path) -> list[Encoded]:
    """Without a last line that a kill or a full disk cut short."""
    try:
        with batch.open("rb") as file:
            return [Encoded(_name(line, batch), line) for line in file if line.endswith(b"\n")]
    except FileNotFoundError:  # Another crawl has just sent it.
        return []


def _name(line: bytes, batch: Path) -> str:
    """A damaged line is sent like any other, for the gateway to report."""
    try:
        return msgspec.json.decode(line, type=_Named).url
    except ValueError:
        return batch.name
