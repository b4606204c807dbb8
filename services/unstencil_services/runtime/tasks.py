"""The one Celery task: do the work that a message names, then publish the work that follows."""

from __future__ import annotations

import logging
import os
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cached_property

from msgspec.structs import replace

from unstencil.errors import MachineError, StoreUnavailableError
from unstencil.pipeline import execution
from unstencil.store import ids
from unstencil.store.db.database import Store
from unstencil.store.queue.work import Ticket, Work
from unstencil_services.runtime import logs
from unstencil_services.runtime.broker import ticket_in
from unstencil_services.runtime.dispatchers import Dispatcher
from unstencil_services.runtime.worker_reports import Outcome, Report

_RETRY_SECONDS = 0.5

log = logging.getLogger(__name__)


class Performer:
    """Made before the pool forks. Each process opens the store for itself, at its first message."""

    def __init__(self, location: str, dispatcher: Dispatcher, tell: Callable[[Report], None]) -> None:
        self._location = location
        self._dispatcher = dispatcher
        self._tell = tell

    @cached_property
    def _store(self) -> Store:
        return Store(self._location)

    def handle(self, message: dict[str, object]) -> None:
        """It never raises, and Celery never retries: what is left undone stays in the store, for the sweeper."""
        if (ticket := ticket_in(message)) is None:
            log.warning("A message of another version was dropped.", extra={"version": message.get("version")})
            self._tell(Report(os.getpid(), "free", outcome="stale"))
            return
        began = time.monotonic()
        self._report = Report(os.getpid(), "busy", ticket)
        self._tell(self._report)
        with logs.bound(stage=ticket.stage, work=ticket.id), ExitStack() as self._log_fields:
            outcome = self._attempt(ticket)
            seconds = round(time.monotonic() - began, 3)
            if outcome == "done":
                pages = self._report.pages
                log.info("Work done.", extra={"seconds": seconds} | ({"pages": pages} if pages else {}))
        self._tell(replace(self._report, state="free", outcome=outcome, seconds=seconds))

    def _attempt(self, ticket: Ticket) -> Outcome:
        try:
            for following in execution.performing(self._store, ticket.id, self._claimed):
                self._dispatcher.publish([following])
                if ticket.stage == "unpack":  # Its time limit starts again with each batch that it gains.
                    self._tell(self._report)
        except StoreUnavailableError as error:
            log.warning("The store does not answer. Work waits until it does.", extra={"cause": error})
            self._sit_out_outage()
            return "interrupted"
        except MachineError as error:
            log.warning("This machine cannot do the work just now. It is tried again.", extra={"cause": error})
            return "interrupted"
        except Exception:
            log.exception("Work failed. It is tried again when its lease runs out.")
            return "error"
        return "done" if self._report.state == "working" else "stale"

    def _claimed(self, piece: Work) -> None:
        job = ids.of_job(piece.job)
        self._log_fields.enter_context(logs.bound(job=job, attempt=piece.attempt))
        self._report = replace(self._report, state="working", job=job, pages=len(piece.subject.pages))
        self._tell(self._report)

    def _sit_out_outage(self) -> None:
        """Another message would only be wasted."""
        self._tell(replace(self._report, state="busy"))
        while True:
            time.sleep(_RETRY_SECONDS)
            with suppress(StoreUnavailableError):
                if not self._store.problem():
                    break
        log.info("The store answers again.")
