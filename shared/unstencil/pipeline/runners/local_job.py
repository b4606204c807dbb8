"""One job, from its first page to its last record, under the local runner."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from unstencil.errors import StoreError
from unstencil.model import Input, Progress, Skipped
from unstencil.pipeline.jobs.ingest import ingest, request_settling, seal
from unstencil.pipeline.runners.local import Runner, running
from unstencil.pipeline.runners.pool import SMALL_PAGES
from unstencil.pipeline.stages import extract
from unstencil.store import collections
from unstencil.store.db import shards
from unstencil.store.db.database import Store
from unstencil.store.grouping import placements, planning
from unstencil.store.queue import jobs, work
from unstencil.store.queue.jobs import Job


class LocalJob:
    """Work that earlier jobs left undone comes first, which is all that resuming takes."""

    def __init__(
        self,
        store: Store,
        collection: int,
        all_fields: bool,
        report: Callable[[Progress], None],
        files: Sequence[str] = (),
    ) -> None:
        self._store = store
        self._report = report
        self._placed_all = False
        with store.write(collection) as scope:
            self.job: Job = jobs.create(scope, all_fields=all_fields)
            self.job = jobs.note_files(scope, self.job, files) if files else self.job
            self._feed_start = collections.feed_position(scope)
            self._left_over = work.backlog(scope).values()

    def run(self, batches: Iterable[list[Input]], workers: int, *, small: bool) -> None:
        with running(self._store, self.job.collection, self._processes(workers, small)) as runner:
            self._feed(runner, batches)
            runner.run_until(self._finished)
            if self.job.all_fields:
                self._plan_noise_fields()
                runner.run_until(self._finished)
        self._report(Progress("extracting", self.job.received, self.job.received))

    def _processes(self, workers: int, small: bool) -> int:
        if any(stage.attempts for stage in self._left_over):
            return workers  # A page may have killed the last run, so keep it out of this process.
        small = small and sum(stage.pages for stage in self._left_over) <= SMALL_PAGES
        return 0 if small or workers == 1 else workers

    def _feed(self, runner: Runner, batches: Iterable[list[Input]]) -> None:
        read = 0
        for number, batch in enumerate(batches):
            ingest(self._store, self.job, number, batch)
            read += sum(not isinstance(input, Skipped) for input in batch)
            self._report(Progress("reading", read))
            runner.step()
        seal(self._store, self.job)
        self._report(Progress("reading", read, read))
        with self._store.read(self.job.collection) as scope:
            self.job = jobs.get(scope, self.job.id)

    def _plan_noise_fields(self) -> None:
        """Earlier jobs may have gone without them, and the tables cover their pages too."""
        assert self.job.last_turn is not None
        with self._store.write(self.job.collection) as scope:
            lacking = placements.lacking_noise_fields(scope)
            extract.plan(scope, self.job.id, self.job.last_turn, lacking, all_fields=True)

    def _finished(self) -> bool:
        with self._store.read(self.job.collection) as scope:
            ours = work.backlog(scope, self.job.last_turn)
            written = collections.feed_position(scope) - self._feed_start
        self._show(ours["place"].pages if "place" in ours else 0, written)
        return not ours and self._all_answered()

    def _all_answered(self) -> bool:
        """A merge by another run may have moved our pages. If that run has stalled, settle them here."""
        with self._store.write(self.job.collection) as scope:
            if not jobs.get(scope, self.job.id).pending:
                return True
            if not work.backlog(scope):
                if not planning.changed(scope, shards.ALL):
                    raise StoreError(f"The store {self._store.name} is damaged: the work on some pages is lost.")
                request_settling(scope, jobs.get(scope, self.job.id))
                self.job = jobs.get(scope, self.job.id)
        return False

    def _show(self, unplaced: int, written: int) -> None:
        total = self.job.received
        if not self._placed_all:
            self._report(Progress("grouping", max(0, total - unplaced), total))
            self._placed_all = not unplaced
        if self._placed_all:
            self._report(Progress("extracting", min(written, total), total))
