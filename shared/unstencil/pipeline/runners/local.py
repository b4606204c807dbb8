"""The local runner: it does a store's due work on this machine's cores. The store is its only queue.

A command drives it until its own job is done. A server with no broker leaves it running in the `Background`.
"""

from __future__ import annotations

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Self, TypeVar

from threadpoolctl import threadpool_limits

from unstencil.errors import StoreError, UnstencilError
from unstencil.pipeline import execution
from unstencil.pipeline.failures import log
from unstencil.pipeline.jobs import removal
from unstencil.pipeline.maintenance import reviews
from unstencil.pipeline.runners.pool import Pool, worker_count
from unstencil.pipeline.runners.worker import WorkerDied
from unstencil.store.db.database import Store
from unstencil.store.queue import leases
from unstencil.store.queue.work import Stage, Ticket

T = TypeVar("T")

_IN_PROCESS: tuple[Stage, ...] = ("place", "settle")
"""These two are quick and run one at a time. Done by the runner itself, only one process holds the templates."""

_TICK_SECONDS = 0.2
"""How often a command reports its progress, and looks for work that another process has added."""
_BACKGROUND_TICK_SECONDS = 0.5
"""How soon a server finds work that nobody woke it for, and tries again after an error."""
_REVOKE_SECONDS = 1.0
_EXPIRE_SECONDS = 30.0
_STOP_SECONDS = 10.0
_MAX_DEATHS = 10
"""On one piece of work. A stage gives up on a page long before this, so such deaths have some other cause."""


@dataclass
class Lane:
    """A pool, and the stages whose work it is given, oldest first. With none named, it is given every stage's."""

    pool: Pool
    stages: tuple[Stage, ...] = ()
    running: dict[Ticket, Future[Any]] = field(default_factory=dict)


class Runner:
    """Hands due work to its lanes: one collection's work, or by default that of all. It can stop at any moment."""

    def __init__(self, store: Store, lanes: Sequence[Lane], collection: int | None = None) -> None:
        self._store = store
        self._lanes = lanes
        self._collection = collection
        self._deaths = Counter[Ticket]()
        self._next_revoke = 0.0
        self._woken = threading.Event()

    @contextmanager
    def started(self) -> Iterator[Self]:
        """However it ends, its processes are gone and their work is free for the next run to take at once."""
        pools = {lane.pool for lane in self._lanes}
        owners = []
        try:
            with threadpool_limits(1), ExitStack() as open_pools:
                for pool in pools:
                    open_pools.enter_context(pool)
                yield self
        except BaseException:
            owners.append(execution.owner())  # This process may have been stopped in the middle of some work too.
            raise
        finally:
            owners += [execution.owner(pid) for pool in pools for pid in pool.pids]
            with suppress(StoreError):  # The leases then run out by themselves.
                leases.revoke(self._store, owners, forgive=True)

    def step(self) -> bool:
        """Start what is due. Returns whether there was anything."""
        self._woken.clear()
        for lane in self._lanes:
            self._collect(lane)
        if time.monotonic() >= self._next_revoke:
            execution.revoke_from_the_dead(self._store)
            self._next_revoke = time.monotonic() + _REVOKE_SECONDS
        return sum(map(self._fill, self._lanes)) > 0

    def run_until(self, finished: Callable[[], bool]) -> None:
        """`finished` is asked whenever the runner is idle, and a few times a second when it is not."""
        asked = 0.0
        while True:
            started = self.step()
            idle = not started and not any(lane.running for lane in self._lanes)
            if idle or time.monotonic() > asked + _TICK_SECONDS:
                if finished():
                    return
                asked = time.monotonic()
            if not started:
                self.wait(_TICK_SECONDS)

    def wake(self) -> None:
        """Say that there may be new work. Any thread may call it."""
        self._woken.set()

    def wait(self, seconds: float) -> None:
        """It returns early if the runner has been woken, or a worker has finished, since the last step began."""
        self._woken.wait(seconds)

    def _fill(self, lane: Lane) -> int:
        pool, started = lane.pool, 0
        for ticket in leases.due(self._store, 2 * pool.capacity + 1, self._collection, stages=lane.stages):
            if ticket.stage in _IN_PROCESS or not pool.size:
                execution.perform(self._store, ticket.id)
            elif ticket not in lane.running and len(lane.running) < pool.capacity:
                lane.running[ticket] = _submit(pool, execution.perform, self._store, ticket.id)
                lane.running[ticket].add_done_callback(lambda _: self.wake())
            else:
                continue
            started += 1
        return started

    def _collect(self, lane: Lane) -> None:
        for ticket in [ticket for ticket, future in lane.running.items() if future.done()]:
            try:
                lane.running.pop(ticket).result()
            except WorkerDied as death:
                log.warning("A worker process died in the %s stage. Its work will be tried again.", ticket.stage)
                leases.revoke(self._store, [execution.owner(death.pid)])
                self._deaths[ticket] += 1
                if self._deaths[ticket] > _MAX_DEATHS:
                    raise UnstencilError("Worker processes keep dying. Is the machine short of memory?") from None
            else:
                self._deaths.pop(ticket, None)


@contextmanager
def running(store: Store, collection: int, processes: int) -> Iterator[Runner]:
    """A runner for one collection's work. With no processes, it does all of that in this one."""
    with Runner(store, [Lane(Pool(processes))], collection).started() as runner:
        yield runner


class Background:
    """A context manager: a thread that runs every collection's work, and drops what has expired.

    `workers` processes encode and extract. Unpacking and learning have others, so that neither holds those up.
    """

    def __init__(self, store: Store, workers: int | None = None) -> None:
        self._store = store
        self._unpacking, for_pages, for_learning = Pool(1), Pool(worker_count(workers)), Pool(worker_count(workers))
        lanes = [
            Lane(self._unpacking, ("unpack",)),
            Lane(for_pages, ("encode",)),
            Lane(for_pages, ("extract",)),
            Lane(for_learning, ("induce",)),
            Lane(for_learning, ("review",)),
            Lane(Pool(0), _IN_PROCESS),
        ]
        self._runner = Runner(store, lanes)
        self.wake = self._runner.wake
        self._expiring: Future[bool] | None = None
        self._next_expiry = 0.0
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="unstencil-background", daemon=True)
        self._resources = ExitStack()

    def __enter__(self) -> Self:
        self._resources.enter_context(self._runner.started())
        self._thread.start()
        return self

    def __exit__(self, *_exception: object) -> None:
        self._stopping.set()
        self.wake()
        self._thread.join(_STOP_SECONDS)
        self._resources.close()

    def _run(self) -> None:
        trouble = None
        while not self._stopping.is_set():
            try:
                started = self._runner.step()
                self._expire()
            except Exception as error:  # noqa: BLE001 - the work stays in the store, and is due again
                if str(error) != trouble:
                    log.warning("Work is held up: %s", error, exc_info=not isinstance(error, UnstencilError))
                trouble = str(error)
                self._stopping.wait(_BACKGROUND_TICK_SECONDS)
            else:
                trouble = None
                if not started:
                    self._runner.wait(_BACKGROUND_TICK_SECONDS)

    def _expire(self) -> None:
        if self._expiring and self._expiring.done():
            finished, self._expiring = self._expiring, None
            if finished.result():
                self._next_expiry = 0.0
        if not self._expiring and time.monotonic() >= self._next_expiry:
            self._next_expiry = time.monotonic() + _EXPIRE_SECONDS
            self._expiring = _submit(self._unpacking, _tidy, self._store)


def _tidy(store: Store) -> bool:
    reviews.plan_overdue(store)
    return removal.expire(store)


def _submit(pool: Pool, function: Callable[..., T], store: Store, *arguments: Any) -> Future[T]:
    """Call `function(store, *arguments)` in a worker process, which opens the store for itself."""
    return pool.submit(_call, function, store.location, store.durable, *arguments)


@cache
def _open(location: str, durable: bool) -> Store:
    return Store(location, durable=durable)


def _call(function: Callable[..., T], location: str, durable: bool, *arguments: Any) -> T:
    return function(_open(location, durable), *arguments)
