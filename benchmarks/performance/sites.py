"""How one collection of many sites scales: what further workers gain, and how long a page holds what all share.

    python -m benchmarks.performance.sites [workers] [shared] [--delay MS]

The pages are generated, of 1.3 kB, so that parsing does not hide the store. They come in jobs of ten, from 48 sites.
"""

import argparse
import asyncio
import io
import itertools
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import Any

from sqlalchemy import Engine, event

from benchmarks.performance.services import print_header, print_row
from tests.core.pipeline.crawls import book, drain
from tests.core.pipeline.uploads import json_lines
from tests.services.checks import logged
from tests.services.cluster import Cluster
from tests.services.servers import free_port, wait_until
from unstencil.pipeline.execution import perform
from unstencil.pipeline.jobs.accept import Part, accept
from unstencil.store.db.database import Store
from unstencil.store.queue import leases
from unstencil.store.queue.work import Ticket
from unstencil.store.totals import metrics
from unstencil_services.runtime.broker import CeleryDispatcher

SITES, JOB_PAGES, KNOWN_PAGES = 48, 10, 36
STAGES = {
    "ingestion": ("unpack",),
    "encoder": ("encode",),
    "indexer": ("place", "settle"),
    "induction": ("induce", "extract", "review"),
}
_serials = itertools.count()


def upload(store: Store, pages: int, size: int = JOB_PAGES) -> list[Ticket]:
    tickets = []
    for _ in range(pages // size):
        job = [book(n // SITES, host=f"site-{n % SITES}.example") for n in itertools.islice(_serials, size)]
        tickets += accept(store, "default", [Part(io.BytesIO(json_lines(job)))]).tickets
    return [ticket._replace(delay=0) for ticket in tickets]


def workers(cluster: Cluster, store: Store, options: argparse.Namespace) -> None:
    """One service runs at a time, on a backlog. A delay stands for a network, and lets few cores keep many busy."""
    rates: dict[str, list[float]] = {name: [] for name in STAGES}
    with delayed(cluster.postgresql.port, options.delay / 1000) as port:
        location = cluster.store.replace(f":{cluster.postgresql.port}/", f":{port}/")
        for count in options.counts:
            upload(store, options.pages)
            for name in STAGES:
                seconds = seconds_for_backlog(
                    cluster, store, name, UNSTENCIL_STORE=location, UNSTENCIL_CONCURRENCY=count
                )
                rates[name].append(options.pages / seconds)
            drain(store, leases.due(store, options.pages))
    print_header(f"pages a second, {options.delay:g} ms from the database", *(f"{n} at work" for n in options.counts))
    for name, each in rates.items():
        print_row(name, *(f"{rate:.0f} ({rate / each[0]:.1f})" for rate in each))


def seconds_for_backlog(cluster: Cluster, store: Store, name: str, **settings: object) -> float:
    """From the start of its first piece of work to the end of its last, by its own log."""
    cluster.redis.client.flushall()
    cluster.redis.client.set("unstencil:turn:sweep", 1)  # No sweeper hands out work until all processes are there.
    process = cluster.start(name, **settings).wait_ready()
    CeleryDispatcher(cluster.redis.url).publish(leases.due(store, 100_000, stages=STAGES[name]))
    wait_until(
        lambda: time.sleep(0.3) or not any(metrics.backlog(store)[one].pieces for one in STAGES[name]), name, 900
    )
    process.terminate()
    ends = [
        (datetime.fromisoformat(one["time"]).timestamp(), one["seconds"]) for one in logged([process], "Work done.")
    ]
    return max(end for end, _ in ends) - min(end - seconds for end, seconds in ends)


@contextmanager
def delayed(port: int, seconds: float) -> Iterator[int]:
    """A port on loopback that leads to another, and hands on each of its answers late."""

    async def pipe(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, delay: float) -> None:
        with suppress(OSError):
            while data := await reader.read(1 << 20):
                loop.call_later(delay, writer.write, data) if delay else writer.write(data)
        loop.call_later(delay, writer.close)

    async def relay(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        answers, requests = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(pipe(reader, requests, 0), pipe(answers, writer, seconds))

    if not seconds:
        yield port
        return
    loop, own = asyncio.new_event_loop(), free_port()
    loop.run_until_complete(asyncio.start_server(relay, "127.0.0.1", own))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    yield own


def shared(_cluster: Cluster, store: Store, options: argparse.Namespace) -> None:
    """By the clock, from the lock on the collection's row to the commit. One process does all, so none waits."""
    since: list[float] = []
    held, whole = Counter[str](), Counter[str]()

    def note(_connection: Any, _cursor: Any, statement: str, *_rest: Any) -> None:
        if "FOR NO KEY UPDATE" in statement or statement.startswith(
            ("UPDATE collections SET turn", "UPDATE collections SET feed")
        ):
            since.append(time.perf_counter())

    tickets = upload(store, options.pages)
    event.listen(Engine, "after_cursor_execute", note)
    while tickets:
        began, ticket = time.perf_counter(), tickets.pop()
        tickets += perform(store, ticket.id)
        ended = time.perf_counter()
        whole[ticket.stage] += ended - began
        held[ticket.stage] += ended - min(since, default=ended)
        since.clear()
    event.remove(Engine, "after_cursor_execute", note)
    each = 1000 / options.pages
    print_header("ms a page", *whole, "all")
    for name, seconds in (("at work", whole), ("with the shared row locked", held)):
        print_row(name, *(f"{seconds[stage] * each:.2f}" for stage in whole), f"{seconds.total() * each:.2f}")


def main() -> None:
    parts = {"shared": shared, "workers": workers}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(parts), metavar="PART")
    parser.add_argument("--pages", type=int, default=3000, help="of each backlog (default: %(default)s)")
    parser.add_argument("--counts", type=int, nargs="+", default=[1, 2, 4], help="of workers (default: 1 2 4)")
    parser.add_argument("--delay", type=float, default=20, metavar="MS", help="for `workers` (default: %(default)s)")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"there is no part named {min(unknown)}")
    with tempfile.TemporaryDirectory() as folder, Cluster(folder) as cluster, Store(cluster.store) as store:
        for pages in (KNOWN_PAGES, KNOWN_PAGES // 2):  # The second has each wrapper try to grow.
            drain(store, upload(store, SITES * pages, SITES * pages))
        for name in options.parts:
            parts[name](cluster, store, options)
            print()


if __name__ == "__main__":
    main()
