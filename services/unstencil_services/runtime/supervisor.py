"""Running services: a group of workers for each of their queues, the sweeper, and their periodic tasks."""

from __future__ import annotations

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from unstencil.errors import StoreError
from unstencil.pipeline import execution
from unstencil.pipeline.runners.pool import worker_count
from unstencil.store.db.database import Store
from unstencil.store.queue import leases
from unstencil_services.runtime.broker import BrokerError, CeleryDispatcher
from unstencil_services.runtime.metrics import Meter
from unstencil_services.runtime.periodic_tasks import PeriodicTask, repeating
from unstencil_services.runtime.service import Service
from unstencil_services.runtime.settings import Settings
from unstencil_services.runtime.sweeper import EXPIRY_SECONDS, SWEEP_SECONDS, Sweeper
from unstencil_services.runtime.worker_group import WorkerGroup

GRACE_SECONDS = 15.0
"""For the work in hand, once told to stop."""
_IDLE_GRACE_SECONDS = 3.0

log = logging.getLogger(__name__)


class Supervisor:
    """It reads no page itself, so no page can kill it."""

    def __init__(self, services: Sequence[Service], settings: Settings, store: Store, broker: CeleryDispatcher) -> None:
        self.meter = Meter()
        self._store = store
        self._broker = broker
        sweeper = Sweeper(store, broker, self.meter)
        self._periodic_tasks = [
            PeriodicTask("processes", self._check_processes, 0.25),
            PeriodicTask("progress", self._check_progress, 1.0),
            PeriodicTask("recovery", self._recover, 0.25),
            PeriodicTask("sweeper", sweeper.sweep, SWEEP_SECONDS),
            PeriodicTask("expiry", sweeper.expire, EXPIRY_SECONDS),
            *(task for service in services for task in service.periodic_tasks(settings, store, broker)),
        ]
        self._groups = [
            WorkerGroup(
                service.name, queue, worker_count(settings.concurrency or service.processes), settings, self.meter
            )
            for service in services
            for queue in service.queues
        ]

    @contextmanager
    def running(self) -> Iterator[None]:
        try:
            with repeating(self._periodic_tasks):
                yield
                for group in self._groups:
                    group.stop()
                log.info("Stopping.")
            self._let_finish()
        finally:
            for group in self._groups:
                group.close()
            with suppress(StoreError):  # Then the leases run out by themselves.
                self._recover()

    def liveness_problem(self) -> str | None:
        """What a restart might cure. A broker or store that is down is no such thing."""
        for group in self._groups:
            if group.stalled:
                return f"Messages wait in the queue {group.queue}, and none is taken."
            if not group.running:
                return f"The worker for the queue {group.queue} is not running."
        return None

    def readiness_problem(self) -> str | None:
        """What would keep it from doing work now."""
        if problem := self.liveness_problem() or self._store.problem():
            return problem
        if not self._broker.ready():
            return "The broker does not answer."
        return None if all(group.listening for group in self._groups) else "It is starting."

    def _check_processes(self) -> None:
        for group in self._groups:
            group.check_processes()

    def _check_progress(self) -> None:
        for group in self._groups:
            try:
                group.check_progress(self._broker.length(group.queue))
            except BrokerError:
                group.check_progress(0)  # No worker can take a message now.

    def _recover(self) -> None:
        """The work of a process that is known to be dead need not wait for its lease to run out."""
        for group in self._groups:
            while group.losses:
                report = group.losses.popleft()
                leases.revoke(self._store, [execution.owner(report.pid)], forgive=report.outcome == "interrupted")
                self._broker.publish([report.ticket] if report.ticket else [])

    def _let_finish(self) -> None:
        """With no work in hand, a worker that lingers is only waiting for a broker or store that is down."""
        began = last_work = time.monotonic()
        while any(group.running for group in self._groups):
            now = time.monotonic()
            if any(group.working for group in self._groups):
                last_work = now
            if now > began + GRACE_SECONDS:
                log.warning("The work in hand is cut off, and will be done again.")
                return
            if now > last_work + _IDLE_GRACE_SECONDS:
                return
            time.sleep(0.05)
