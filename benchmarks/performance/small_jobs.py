"""What a page costs the services at a crawler's pace, over what it costs in a large job.

    python -m benchmarks.performance.small_jobs CORPUS [--seconds N] [--rounds N]

CORPUS is as for `benchmarks.performance.services`. The ways of sending take turns on one set of services, whose
templates are known. The wrappers are pinned, since a rare try at growing one would fall to just one way of sending.
The CPU time that the services use while they wait counts too.
"""

import argparse
import time
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.performance.endless_crawl import EndlessCrawl
from benchmarks.performance.services import SERVICES, cpu_seconds, print_header, print_row, running
from tests.services.servers import wait_until
from unstencil import Client
from unstencil.store import collections
from unstencil.store.db.database import Store
from unstencil.store.extraction import versions
from unstencil.store.grouping import templates
from unstencil.store.totals import metrics

LARGE = 1000
PAGES_A_SECOND = 20


def send(client: Client, store: Store, crawl: EndlessCrawl, pages: int, size: int) -> None:
    """Small jobs go at a steady rate, whether or not the earlier ones are done."""
    start = time.monotonic()
    for sent in range(0, pages, size):
        time.sleep(max(0.0, start + sent / PAGES_A_SECOND - time.monotonic()) if size < LARGE else 0)
        client.submit(crawl.take(size), batch_bytes=200 << 20)
    wait_until(lambda: time.sleep(0.2) or not any(one.pieces for one in metrics.backlog(store).values()), "all", 900)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--seconds", type=int, default=15, help="of small jobs in a round (default: %(default)s)")
    parser.add_argument("--rounds", type=int, default=3, help="(default: %(default)s)")
    parser.add_argument(
        "--warm-up", type=int, default=3, help="large jobs that are not measured (default: %(default)s)"
    )
    options = parser.parse_args()
    crawl, few = EndlessCrawl(options.corpus), PAGES_A_SECOND * options.seconds
    print(f"{crawl}\n")
    used = defaultdict[int, Counter[str]](Counter)
    with running(SERVICES) as (cluster, client), Store(cluster.store) as store:
        send(client, store, crawl, LARGE, LARGE)
        with store.write(collections.ensure(store)) as scope:
            for template in templates.largest_first(scope):
                versions.pin(scope, template.id, True)
        for _ in range(options.warm_up):
            send(client, store, crawl, LARGE, LARGE)
        for size, pages in [(LARGE, LARGE), (10, few), (1, few)] * options.rounds:
            before = cpu_seconds(cluster)
            send(client, store, crawl, pages, size)
            for name, seconds in (cpu_seconds(cluster) - before).items():
                used[size][name] += 1000 * seconds / pages / options.rounds
    names = (*SERVICES, "PostgreSQL", "Redis")
    print_header("pages a job", *names, "all, ms a page", "over a large job")
    for size, each in used.items():
        total = each.total()
        print_row(size, *(f"{each[name]:.2f}" for name in names), f"{total:.1f}", f"{total / used[LARGE].total():.2f}")


if __name__ == "__main__":
    main()
