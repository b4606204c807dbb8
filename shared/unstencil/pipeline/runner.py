"""The local runner: it feeds a job to the store, and drains the work on this machine's cores."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager, suppress
from functools import cache

from threadpoolctl import threadpool_limits

from unstencil.errors import StoreError, UnstencilError
from unstencil.pipeline import stages
from unstencil.pipeline.pool import Pool
from unstencil.pipeline.worker import WorkerDied
from unstencil.store import leases
from unstencil.store.database import Store
from unstencil.store.work import Ticket

_TICK_SECONDS = 0.2
# A stage gives up on a page long before this, so such deaths have some other cause.
_MAX_DEATHS = 10


class Runner:
    """Hands a collection's due work to a pool. The store is its only queue, so it can stop at any moment."""

    def __init__(self, store: Store, collection: int, pool: Pool) -> None:
        self._store = store
        self._collection = collection
        self._pool = pool
        self._running: dict[int, Future[list[Ticket]]] = {}
        self._deaths = Counter[int]()

    def step(self) -> bool:
        """Start what is due. Returns whether there was anything."""
        self._collect()
        started = False
        for ticket in leases.due(self._store, 2 * self._pool.capacity + 1, self._collection):
            # These two are quick and run one at a time. Done here, only one process holds the templates.
            if ticket.stage in ("place", "settle") or not self._pool.size:
                stages.perform(self._store, ticket.id)
            elif ticket.id not in self._running and len(self._running) < self._pool.capacity:
                where = (self._store.location, self._store.durable)
                self._running[ticket.id] = self._pool.submit(_perform, *where, ticket.id)
            else:
                continue
            started = True
        return started

    def run_until(self, finished: Callable[[], bool]) -> None:
        """`finished` is asked whenever the runner is idle, and a few times a second when it is not."""
        asked = 0.0
        while True:
            started = self.step()
            idle = not started and not self._running
            if idle or time.monotonic() > asked + _TICK_SECONDS:
                if finished():
                    return
                asked = time.monotonic()
            if idle:  # The rest is in other hands.
                self.revoke_from_the_dead()
                time.sleep(_TICK_SECONDS)
            elif not started:
                wait(self._running.values(), _TICK_SECONDS, FIRST_COMPLETED)

    def revoke_from_the_dead(self) -> None:
        leases.revoke(self._store, [owner for owner in leases.owners(self._store) if stages.is_gone(owner)])

    def _collect(self) -> None:
        for id in [id for id, future in self._running.items() if future.done()]:
            try:
                self._running.pop(id).result()
            except WorkerDied as death:
                leases.revoke(self._store, [stages.owner(death.pid)])
                self._deaths[id] += 1
                if self._deaths[id] > _MAX_DEATHS:
                    raise UnstencilError("Worker processes keep dying. Is the machine short of memory?") from None


@contextmanager
def running(store: Store, collection: int, processes: int) -> Iterator[Runner]:
    """However it ends, its processes are gone and their work is free for the next run to take at once."""
    pool = Pool(processes)
    try:
        with pool, threadpool_limits(1):
            runner = Runner(store, collection, pool)
            runner.revoke_from_the_dead()
            yield runner
    except BaseException:
        with suppress(StoreError):
            leases.revoke(store, [stages.owner(), *map(stages.owner, pool.pids)], forgive=True)
        raise
    leases.revoke(store, [*map(stages.owner, pool.pids)], forgive=True)


@cache
def _open(location: str, durable: bool) -> Store:
    return Store(location, durable=durable)


def _perform(location: str, durable: bool, work_id: int) -> list[Ticket]:
    return stages.perform(_open(location, durable), work_id)
