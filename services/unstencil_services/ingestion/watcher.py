"""Making a job of each file that is dropped into the watched folder."""

from __future__ import annotations

import logging

from unstencil.errors import MachineError, SourceError, StoreError, UnstencilError
from unstencil.pipeline.jobs.accept import Part, accept
from unstencil.sources.file_names import printable
from unstencil.store.db.database import Store
from unstencil.store.queue import job_status
from unstencil.store.queue.job_status import JobStatus
from unstencil.store.totals import metrics
from unstencil_services.ingestion.folder import Claim, Folder
from unstencil_services.runtime.dispatchers import Dispatcher
from unstencil_services.runtime.periodic_tasks import PeriodicTask
from unstencil_services.runtime.settings import Settings

log = logging.getLogger(__name__)


def periodic_tasks(settings: Settings, store: Store, dispatcher: Dispatcher) -> list[PeriodicTask]:
    if settings.watch_folder is None:
        return []
    watcher = Watcher(Folder(settings.watch_folder, settings.watch_quiet_seconds), settings, store, dispatcher)
    return [PeriodicTask("watched folder", watcher.look, min(1.0, settings.watch_quiet_seconds))]


class Watcher:
    """A file stays claimed until its job is over, since only then is it known whether it could be read."""

    def __init__(self, folder: Folder, settings: Settings, store: Store, dispatcher: Dispatcher) -> None:
        self._folder = folder
        self._settings = settings
        self._store = store
        self._dispatcher = dispatcher
        self._jobs: dict[str, str] = {}

    def look(self) -> None:
        complete = self._folder.complete()
        with self._folder.turn() as is_ours:
            if not is_ours:
                return
            claims = list(self._folder.claims())
            self._jobs = {one.token: self._jobs[one.token] for one in claims if one.token in self._jobs}
            for claim in claims:
                self._advance(claim)
            for path in complete:
                if metrics.pending_pages(self._store) >= self._settings.max_backlog:
                    break
                if new := self._folder.claim(path):
                    self._advance(new)

    def _advance(self, claim: Claim) -> None:
        if claim.has_grown:
            log.warning("A file was still being written, and will be read again.", extra={"file": _name(claim)})
            self._folder.give_back(claim)
            return
        try:
            job = job_status.get(self._store, self._jobs.get(claim.token) or self._submit(claim))
        except (StoreError, MachineError):
            raise  # As with any `OSError`, the file is not to blame. It stays claimed, and is tried at the next look.
        except UnstencilError as error:
            self._set_aside(claim, str(error))
            return
        if not job.is_over:
            return
        if fault := self._fault(job, _name(claim)):
            self._set_aside(claim, f"Job {job.id}: {fault}")
        else:
            self._folder.finish(claim)
            log.info("A file is done.", extra={"file": _name(claim), "job": job.id})

    def _submit(self, claim: Claim) -> str:
        if earlier := job_status.with_key(self._store, self._settings.watch_collection, claim.token):
            self._jobs[claim.token] = earlier.id  # Which spares reading the file.
            return earlier.id
        try:
            file = claim.path.open("rb")
        except PermissionError as error:
            raise SourceError(f"The file cannot be opened: {error.strerror}.") from None
        with file:
            parts = [Part(file, _name(claim), None)]
            accepted = accept(self._store, self._settings.watch_collection, parts, idempotency_key=claim.token)
        self._dispatcher.publish(accepted.tickets)
        self._jobs[claim.token] = accepted.job.id
        if accepted.is_new:  # Otherwise another copy made the job.
            log.info("A file was taken.", extra={"file": _name(claim), "job": accepted.job.id})
        return accepted.job.id

    def _fault(self, status: JobStatus, name: str) -> str | None:
        """What was wrong with the file as a whole. A bad page among good ones is only that page's failure."""
        if status.reason or status.state == "cancelled":
            return status.reason or "it was cancelled"
        if not status.pages["failed"]:
            return None
        failures = (line for line in job_status.lines(self._store, status.id) if line.status == "failed")
        all_failed = status.pages["failed"] == status.pages["received"]
        return next((line.reason for line in failures if all_failed or line.page == name), None)

    def _set_aside(self, claim: Claim, reason: str) -> None:
        self._folder.set_aside(claim, reason)
        log.warning("A file was set aside.", extra={"file": _name(claim), "cause": reason})


def _name(claim: Claim) -> str:
    return printable(claim.path.name)
