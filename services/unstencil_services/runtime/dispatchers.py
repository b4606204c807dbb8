"""Telling workers that there is work. The store is the truth, so a message that is lost only delays it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from threading import Timer
from typing import Protocol

from unstencil.store.queue.work import Ticket

STAGES = {
    "ingestion": ("unpack",),
    "encoder": ("encode",),
    "indexer": ("place", "settle"),
    "induction": ("induce", "review"),
    "extraction": ("extract",),
}
"""The stages whose work each queue carries. A queue's name is also the key of its list in Redis."""

QUEUES = {stage: queue for queue, stages in STAGES.items() for stage in stages}


class Dispatcher(Protocol):
    """`runtime.broker.CeleryDispatcher(url)` is the one for a broker."""

    def publish(self, tickets: Iterable[Ticket]) -> None:
        """Call it after the commit. It never raises and never hangs: the sweeper makes up for what is lost."""

    def ready(self) -> bool:
        """Whether what is published now would be heard."""


def without_delayed(tickets: Iterable[Ticket], dispatcher: Dispatcher) -> list[Ticket]:
    """The tickets to publish now. Each of the others comes back to the dispatcher when its delay is over."""
    tickets = list(tickets)
    for ticket in tickets:
        if ticket.delay:
            timer = Timer(ticket.delay, dispatcher.publish, [[ticket._replace(delay=0.0)]])
            timer.daemon = True
            timer.start()
    return [ticket for ticket in tickets if not ticket.delay]


class LocalDispatcher:
    """For the local runner, which reads its work from the store and needs only to be woken."""

    def __init__(self, wake: Callable[[], object]) -> None:
        self._wake = wake

    def publish(self, tickets: Iterable[Ticket]) -> None:
        if without_delayed(tickets, self):
            self._wake()

    def ready(self) -> bool:
        return True
