"""Publishing again whatever is due in the store and missing from the broker, and seeing to what is old."""

from __future__ import annotations

import logging
import time
from collections import defaultdict

from unstencil.pipeline.jobs import removal
from unstencil.pipeline.maintenance import reviews
from unstencil.store.db.database import Store
from unstencil.store.queue import leases
from unstencil.store.queue.work import Ticket
from unstencil_services.runtime.broker import CeleryDispatcher
from unstencil_services.runtime.dispatchers import QUEUES
from unstencil_services.runtime.metrics import Meter

SWEEP_SECONDS = 2.0
EXPIRY_SECONDS = 30.0
_IN_TRANSIT_SECONDS = 0.5
_MOST = 100_000

log = logging.getLogger(__name__)


class Sweeper:
    """Every worker has one, and it sweeps every queue. A message too many is harmless, so they need not agree."""

    def __init__(self, store: Store, broker: CeleryDispatcher, meter: Meter) -> None:
        self._store = store
        self._broker = broker
        self._meter = meter

    def sweep(self) -> None:
        if not self._broker.take_turn("sweep", SWEEP_SECONDS):
            return
        for queue, tickets in self._lost().items():
            # Later batches are placed only after these, so they must not wait behind the whole backlog.
            self._broker.publish_first(queue, tickets)
            self._meter.swept(queue, len(tickets))
            log.info("Lost work was published again.", extra={"queue": queue, "pieces": len(tickets)})

    def expire(self) -> None:
        more = self._broker.take_turn("expire", EXPIRY_SECONDS)
        if more:
            self._broker.publish(reviews.plan_overdue(self._store))
        while more:
            more = removal.expire(self._store)

    def _lost(self) -> dict[str, list[Ticket]]:
        """Looks twice, since work is also missing while on its way to its queue, or from there to a worker."""
        lost = defaultdict(list)
        if missing := self._unqueued():
            time.sleep(_IN_TRANSIT_SECONDS)
            for ticket in sorted(missing & self._unqueued()):
                lost[QUEUES[ticket.stage]].append(ticket)
        return lost

    def _unqueued(self) -> set[Ticket]:
        due = leases.due(self._store, _MOST)
        queued = {id for queue in {QUEUES[ticket.stage] for ticket in due} for id in self._broker.queued(queue)}
        return {ticket for ticket in due if ticket.id not in queued}
