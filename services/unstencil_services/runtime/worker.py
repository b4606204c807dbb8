"""The Celery worker for one queue. A supervisor runs it as `python -m ... SERVICE QUEUE PROCESSES REPORTS_FD`."""

from __future__ import annotations

import os
import socket
import sys
import warnings
from functools import partial

from celery import signals
from celery.exceptions import SecurityWarning

from unstencil_services.runtime import logs, reports
from unstencil_services.runtime.broker import TASK, CeleryDispatcher, celery_app
from unstencil_services.runtime.children import die_with_parent
from unstencil_services.runtime.reports import Report
from unstencil_services.runtime.settings import Settings
from unstencil_services.runtime.tasks import Performer


def main(service: str, queue: str, processes: str, reports_fd: str) -> None:
    die_with_parent()
    settings = Settings.load()
    logs.configure(settings, service)
    warnings.simplefilter("ignore", SecurityWarning)  # About running as root, in a container's usual way.
    tell = partial(reports.send, int(reports_fd))
    broker = settings.required("broker")
    performer = Performer(settings.required("store"), CeleryDispatcher(broker), tell)
    app = celery_app(broker)

    def perform(**message: object) -> None:
        performer.handle(message)

    app.task(perform, name=TASK, shared=False)
    signals.setup_logging.connect(lambda **_: None, weak=False)  # With a receiver, Celery leaves logging alone.
    signals.worker_ready.connect(lambda **_: tell(Report(os.getpid(), "listening")), weak=False)
    # The heartbeat and remote control stay on: without the heartbeat, a worker stalls after Redis restarts.
    worker = app.Worker(
        hostname=f"{queue}.{os.getpid()}@{socket.gethostname()}",
        queues=[queue],
        pool_cls="prefork",
        concurrency=int(processes),
        without_gossip=True,
        without_mingle=True,
        redirect_stdouts=False,
        quiet=True,
    )
    worker.start()
    sys.exit(worker.exitcode)


if __name__ == "__main__":
    main(*sys.argv[1:])
