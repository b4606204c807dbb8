"""How the server's threads are shared out, so that no kind of slow request can take them all."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from threading import BoundedSemaphore

from unstencil_services.gateway.errors import Refusal

UPLOADS = 64
POLLS = 128
STREAMS = 32
SEARCHES = 8
THREADS = UPLOADS + POLLS + STREAMS + SEARCHES + 24
"""The rest are for health checks and other quick requests. A thread is started only when it is needed."""


class Slots:
    """Room for so many requests of one kind."""

    def __init__(self, size: int, kind: str) -> None:
        self._free = BoundedSemaphore(size)
        self._message = f"The gateway is busy with {size} other {kind}. Try again shortly."

    def take(self) -> None:
        if not self._free.acquire(blocking=False):
            raise Refusal(429, "busy", self._message, {"Retry-After": "1"})

    def release(self) -> None:
        self._free.release()

    @contextmanager
    def held(self) -> Iterator[None]:
        self.take()
        try:
            yield
        finally:
            self.release()

    @contextmanager
    def offered(self) -> Iterator[bool]:
        """For a request that can do without: tells whether it has a slot."""
        taken = self._free.acquire(blocking=False)
        try:
            yield taken
        finally:
            if taken:
                self.release()
