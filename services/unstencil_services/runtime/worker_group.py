"""The processes that serve one queue, as their supervisor sees them.

Celery keeps the pool full and shuts it down gently, and the container runtime restarts the service. This does what
neither can:

- It notices a stall. A stalled Celery worker still answers pings, and Compose restarts no unhealthy container.
- It knows which work a dead process held, so that its lease can be freed at once.
- It keeps the time limit. Celery's own would also count a wait for the store, and could not start again with each
  batch of an upload.
"""

from __future__ import annotations

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from contextlib import suppress

from msgspec.structs import replace

from unstencil.pipeline import execution
from unstencil.pipeline.runners.worker import ONE_THREAD
from unstencil_services.runtime import worker_reports
from unstencil_services.runtime.metrics import Meter
from unstencil_services.runtime.settings import Settings
from unstencil_services.runtime.worker_reports import Outcome, Report

_STALL_SECONDS = 10.0
"""How long a free process may leave messages waiting."""
_START_SECONDS = 120.0
"""Until its first report."""
_SECONDS_BETWEEN_STARTS = 8.0
_LIMIT_FACTORS = {"unpack": 10, "place": 10, "settle": 10, "review": 10}
"""These stages take longer as their upload or collection grows, so their time limit is so many times the others'."""

# Collecting garbage at the usual pace takes a fifth of the time of a service's imports.
_START = "import gc; gc.set_threshold(20_000); from unstencil_services.runtime.worker import main; main()"

log = logging.getLogger(__name__)


class WorkerGroup:
    """A Celery worker with its pool, in a process group of their own."""

    def __init__(self, service: str, queue: str, processes: int, settings: Settings, meter: Meter) -> None:
        self.queue = queue
        self.losses = deque[Report]()
        """The last reports of processes that ended with a message in hand, and so may have left a lease behind."""
        self.listening = self.stalled = self._stopping = False
        self._processes = processes
        self._settings = settings
        self._meter = meter
        self._lock = threading.Lock()
        self._busy: dict[int, tuple[Report, float]] = {}
        self._worker: subprocess.Popen[bytes] | None = None
        self._next_start = self._stall_deadline = 0.0
        incoming, self._outgoing = os.pipe()
        self._command = [sys.executable, "-P", f"-c{_START}", service, queue, str(processes), str(self._outgoing)]
        threading.Thread(target=self._listen, args=[incoming], name=queue, daemon=True).start()
        meter.restarts.labels(queue)
        meter.processes.labels(queue).set(processes)
        meter.busy.labels(queue).set_function(lambda: len(self._busy))

    @property
    def running(self) -> bool:
        worker = self._worker
        return worker is not None and worker.poll() is None

    @property
    def working(self) -> bool:
        with self._lock:
            return any(report.state == "working" for report, _since in self._busy.values())

    def check_processes(self) -> None:
        """Call it several times a second. It waits for neither the store nor the broker."""
        with self._lock:
            if self._stopping:
                return
            if self._worker and not self.running:
                log.error("The worker died.", extra={"queue": self.queue, "status": self._worker.returncode})
                self._kill("died")
            if not self._worker and time.monotonic() >= self._next_start:
                self._start()
            for report, since in list(self._busy.values()):
                assert report.ticket is not None
                fields = {"job": report.job, "stage": report.ticket.stage, "work": report.ticket.id, "pid": report.pid}
                limit = self._settings.work_seconds * _LIMIT_FACTORS.get(report.ticket.stage, 1)
                if execution.is_gone(execution.owner(report.pid)):
                    log.error("A process died at its work.", extra=fields)
                    self._lose(replace(report, outcome="died"))
                elif report.state == "working" and time.monotonic() - since > limit:
                    log.error("Work passed its time limit.", extra=fields | {"seconds": limit})
                    with suppress(ProcessLookupError):
                        os.kill(report.pid, signal.SIGKILL)
                    self._lose(replace(report, outcome="died"))

    def check_progress(self, waiting: int) -> None:
        """Given the queue's length. What gives a stall away is a free process beside waiting messages."""
        with self._lock:
            if not waiting or len(self._busy) >= self._processes:
                self.stalled = False
                self._stall_deadline = max(self._stall_deadline, time.monotonic() + _STALL_SECONDS)
            elif time.monotonic() > self._stall_deadline and self.running and not self._stopping:
                log.error("The worker takes no messages, and is replaced.", extra={"queue": self.queue})
                self.stalled = True
                self._kill()

    def stop(self) -> None:
        """Take no more messages, and end once those in hand are done."""
        with self._lock:
            self._stopping = True
            if self._worker:
                self._worker.terminate()

    def close(self) -> None:
        with self._lock:
            self._stopping = True
            self._kill()
        os.close(self._outgoing)

    def _start(self) -> None:
        self._meter.restarts.labels(self.queue).inc(self._next_start > 0)
        self._next_start = time.monotonic() + _SECONDS_BETWEEN_STARTS
        self._stall_deadline = time.monotonic() + _START_SECONDS
        self._worker = subprocess.Popen(
            self._command,
            env=os.environ | ONE_THREAD | self._settings.environment(),
            stdin=subprocess.PIPE,  # The worker ends when this closes, as it does however we end.
            stdout=subprocess.DEVNULL,  # Celery announces its shutdown there, in words that are no line of the log.
            pass_fds=[self._outgoing],
            start_new_session=True,  # Ctrl-C is ours to handle.
        )

    def _kill(self, outcome: Outcome = "interrupted") -> None:
        if self._worker:
            with self._worker, suppress(ProcessLookupError, PermissionError):
                os.killpg(self._worker.pid, signal.SIGKILL)
        self._worker, self.listening = None, False
        for report, _since in list(self._busy.values()):
            self._lose(replace(report, outcome=outcome))

    def _lose(self, report: Report) -> None:
        del self._busy[report.pid]
        self._meter.ended(report)
        self.losses.append(report)

    def _listen(self, incoming: int) -> None:
        for report in worker_reports.receive(incoming):
            with self._lock:
                self._stall_deadline = time.monotonic() + _STALL_SECONDS
                if report.state == "listening":
                    self.listening = True
                    log.info("Taking work.", extra={"queue": self.queue, "processes": self._processes})
                elif report.state == "free":
                    self._busy.pop(report.pid, None)
                    self._meter.ended(report)
                elif report.state != "started":
                    self.stalled = False
                    self._busy[report.pid] = report, time.monotonic()
