"""Running services: a crew for each of their queues, the sweeper, and their own chores."""

from __future__ import annotations

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from unstencil.errors import StoreError
from unstencil.pipeline import stages
from unstencil.pipeline.pool import worker_count
from unstencil.store import leases
from unstencil.store.database import Store
from unstencil_services.runtime.broker import BrokerError, CeleryDispatcher
from unstencil_services.runtime.chores import Chore, doing
from unstencil_services.runtime.crew import Crew
from unstencil_services.runtime.meter import Meter
from unstencil_services.runtime.service import Service
from unstencil_services.runtime.settings import Settings
from unstencil_services.runtime.sweeper import EXPIRY_SECONDS, SWEEP_SECONDS, Sweeper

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
        self._chores = [
            Chore("tending", self._tend, 0.25),
            Chore("progress", self._judge, 1.0),
            Chore("recovery", self._recover, 0.25),
            Chore("sweeper", sweeper.sweep, SWEEP_SECONDS),
            Chore("expiry", sweeper.expire, EXPIRY_SECONDS),
            *(chore for service in services for chore in service.chores(settings, store, broker)),
        ]
        self._crews = [
            Crew(service.name, queue, worker_count(settings.concurrency or service.processes), settings, self.meter)
            for service in services
            for queue in service.queues
        ]

    @contextmanager
    def running(self) -> Iterator[None]:
        try:
            with doing(self._chores):
                yield
                for crew in self._crews:
                    crew.stop()
                log.info("Stopping.")
            self._let_finish()
        finally:
            for crew in self._crews:
                crew.close()
            with suppress(StoreError):  # Then the leases run out by themselves.
                self._recover()

    def illness(self) -> str | None:
        """What a restart might cure. A broker or store that is down is no such thing."""
        for crew in self._crews:
            if crew.stalled:
                return f"Messages wait in the queue {crew.queue}, and none is taken."
            if not crew.running:
                return f"The worker for the queue {crew.queue} is not running."
        return None

    def hindrance(self) -> str | None:
        """What would keep it from doing work now."""
        if illness := self.illness():
            return illness
        if not self._store.ping():
            return "The store does not answer."
        if not self._broker.ready():
            return "The broker does not answer."
        return None if all(crew.listening for crew in self._crews) else "It is starting."

    def _tend(self) -> None:
        for crew in self._crews:
            crew.tend()

    def _judge(self) -> None:
        for crew in self._crews:
            try:
                crew.judge(self._broker.length(crew.queue))
            except BrokerError:
                crew.judge(None)

    def _recover(self) -> None:
        """The work of a process that is known to be dead need not wait for its lease to run out."""
        for crew in self._crews:
            while crew.losses:
                report, blameless = crew.losses.popleft()
                leases.revoke(self._store, [stages.owner(report.pid)], forgive=blameless)
                self._broker.publish([report.ticket] if report.ticket else [])

    def _let_finish(self) -> None:
        """With no work in hand, a worker that lingers is only waiting for a broker or store that is down."""
        began = last_work = time.monotonic()
        while any(crew.running for crew in self._crews):
            now = time.monotonic()
            if any(crew.working for crew in self._crews):
                last_work = now
            if now > began + GRACE_SECONDS:
                log.warning("The work in hand is cut off, and will be done again.")
                return
            if now > last_work + _IDLE_GRACE_SECONDS:
                return
            time.sleep(0.05)
