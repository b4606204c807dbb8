"""What the services cost, how soon they answer and how they last, as real processes on Redis and PostgreSQL.

    python -m benchmarks.performance.services CORPUS [cpu] [latency] [soak]

CORPUS is a folder of HTML files; each folder directly inside it counts as a site. With no part named, all but
the soak are run. Only `cpu` means anything on a busy machine.
It needs what `make test` installs.
"""

import argparse
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psutil

from benchmarks.performance.endless_crawl import EndlessCrawl
from tests.services.cluster import UNSTENCIL, WORKERS, Cluster
from unstencil import Client, Page
from unstencil.client.batches import batches
from unstencil.store.db.database import Store
from unstencil.store.totals import metrics
from unstencil.wrappers import SAMPLE_SIZE

SERVICES = ("gateway", *WORKERS)
WARM_UP_PAGES = 8
LATENCY_JOBS = 50
SOAK_REPORTS = 20

Rows = Iterator[tuple[str, str, str]]
"""A measure, its figure and its target."""


def cpu(crawl: EndlessCrawl, options: argparse.Namespace) -> Rows:
    """Both sides get one file as one job, so both learn and extract the same.

    Start-up is left out: the services are warm, and a tiny local run is subtracted.
    """
    warm_up = crawl.of_one_template(WARM_UP_PAGES)
    with as_file(warm_up) as tiny, as_file(crawl.take(options.pages)) as file:
        local = local_seconds(file) - local_seconds(tiny)
        with running(SERVICES) as (cluster, client), Client(cluster.url, "warm-up") as other:
            put_through(other, warm_up)
            before = cpu_seconds(cluster)
            url = f"{cluster.url}/v1/collections/default/jobs"
            job = httpx.post(url, content=file.read_bytes(), timeout=600).raise_for_status().json()["id"]
            if (lines := sum(1 for _ in client.pages(client.wait(job)))) != options.pages:
                sys.exit(f"{options.pages} pages gave {lines} lines.")
            used = cpu_seconds(cluster) - before
    ours, each = sum(used[name] for name in SERVICES), 1000 / options.pages
    yield f"CPU a page, `extract` ({options.pages:,} pages)", f"{local * each:.1f} ms", ""
    yield "CPU a page, services", f"{ours * each:.1f} ms, {ours / local:.2f} times", "at most 1.5"
    yield "of which", ", ".join(f"{name} {used[name] * each:.1f}" for name in SERVICES), ""
    yield "beside that", ", ".join(f"{name} {used[name] * each:.2f}" for name in ("PostgreSQL", "Redis")), ""


def latency(crawl: EndlessCrawl, options: argparse.Namespace) -> Rows:
    """From the 202 for a job of one page until its record has been read, on idle services."""
    pages = crawl.of_one_template(SAMPLE_SIZE + LATENCY_JOBS)
    times = []
    with running(SERVICES) as (_cluster, client):
        put_through(client, pages[:SAMPLE_SIZE])
        for page in pages[SAMPLE_SIZE:]:
            [job] = client.submit(page)
            accepted = time.perf_counter()
            [line] = client.pages(client.wait(job))
            times.append(1000 * (time.perf_counter() - accepted))
            if line.status != "extracted":
                sys.exit(f"A page of a known template is {line.status}: {line.reason}")
    figure = f"median {statistics.median(times):.0f} ms, 95th percentile {statistics.quantiles(times, n=20)[-1]:.0f} ms"
    yield f"202 to record, known template ({len(times)} jobs)", figure, ""


def soak(crawl: EndlessCrawl, options: argparse.Namespace) -> None:
    """A job every second, and a reader on the feed. A row gives the largest backlog since the last row."""
    seconds = max(4, round(60 * options.minutes))
    period = max(1, seconds // SOAK_REPORTS)
    print_header("minute", "pages sent", "most pending", *(f"{name}, MB" for name in (*SERVICES, "Redis")))
    with running(SERVICES) as (cluster, client), Store(cluster.store) as store:
        start, cursor = time.monotonic(), None
        jobs, backlogs, memory = [], [], []
        for second in range(1, seconds + 1):
            jobs += client.submit(crawl.take(options.rate))
            for batch in client.feed(cursor):
                cursor = batch.cursor
            time.sleep(max(0, start + second - time.monotonic()))
            backlogs.append(metrics.pending_pages(store))
            if second % period == 0:
                minute = f"{(time.monotonic() - start) / 60:.1f}"
                memory.append(megabytes(cluster))
                print_row(minute, f"{second * options.rate:,}", max(backlogs[-period:]), *memory[-1])
        counts = sum((Counter(client.wait(job).pages) for job in jobs), Counter())
    print("\nAt the end: " + ", ".join(f"{pages:,} {status}" for status, pages in counts.items()) + ".")
    print(f"From the second quarter to the last, mean memory went {drift([sum(row) for row in memory])} MB,")
    print(f"and the mean backlog {drift(backlogs)} pages.")


def drift(samples: Sequence[float]) -> str:
    """The first quarter is left out: in it, templates are found and caches fill."""
    quarter = len(samples) // 4
    return f"from {statistics.mean(samples[quarter : 2 * quarter]):,.0f} to {statistics.mean(samples[-quarter:]):,.0f}"


@contextmanager
def running(services: Sequence[str]) -> Iterator[tuple[Cluster, Client]]:
    with tempfile.TemporaryDirectory() as folder, Cluster(folder) as cluster, Client(cluster.url) as client:
        cluster.start_all(services)
        yield cluster, client


def put_through(client: Client, pages: Sequence[Page]) -> None:
    """As `submit --wait` does."""
    jobs = [client.wait(job) for job in client.submit(pages)]
    if (lines := sum(1 for job in jobs for _ in client.pages(job))) != len(pages):
        sys.exit(f"{len(pages)} pages gave {lines} lines.")


@contextmanager
def as_file(pages: Sequence[Page]) -> Iterator[Path]:
    """The very JSON Lines that the client would send."""
    with tempfile.NamedTemporaryFile(suffix=".jsonl") as file:
        file.writelines(batch[0].line for batch in batches(pages, 1, 1))
        file.flush()
        yield Path(file.name)


def local_seconds(file: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([UNSTENCIL, "extract", file], capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def families(cluster: Cluster) -> dict[str, list[psutil.Process]]:
    roots = {name: cluster.processes[name][0].pid for name in SERVICES}
    roots |= {"Redis": cluster.redis.pid, "PostgreSQL": cluster.postgresql.pid}
    return {name: [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)] for name, pid in roots.items()}


def cpu_seconds(cluster: Cluster) -> Counter[str]:
    """A process that has ended is counted in its parent's times."""
    seconds = Counter[str]()
    for name, family in families(cluster).items():
        for process in family:
            with suppress(psutil.NoSuchProcess):
                seconds[name] += sum(process.cpu_times()[:4])
    return seconds


def megabytes(cluster: Cluster) -> list[int]:
    """Resident memory, summed over each service's processes."""
    found = families(cluster)
    return [sum(process.memory_info().rss for process in found[name]) >> 20 for name in (*SERVICES, "Redis")]


def print_header(*names: str) -> None:
    print_row(*names)
    print_row(*["---"] * len(names))


def print_row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def main() -> None:
    quick = {"cpu": cpu, "latency": latency}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("parts", nargs="*", default=list(quick), metavar="PART")
    parser.add_argument("--pages", type=int, default=2000, help="for cpu (default: %(default)s)")
    parser.add_argument("--minutes", type=float, default=20, help="for soak (default: %(default)s)")
    parser.add_argument("--rate", type=int, default=10, help="pages a second, for soak (default: %(default)s)")
    options = parser.parse_args()
    if unknown := set(options.parts) - {*quick, "soak"}:
        parser.error(f"there is no part named {min(unknown)}")
    crawl = EndlessCrawl(options.corpus)
    print(f"{crawl}\n")
    if parts := [quick[name] for name in options.parts if name in quick]:
        print_header("measure", "figure", "target")
        for row in (row for part in parts for row in part(crawl, options)):
            print_row(*row)
        print()
    if "soak" in options.parts:
        soak(crawl, options)


if __name__ == "__main__":
    main()
