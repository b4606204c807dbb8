"""CPU time of each command, as a multiple of lxml's bare parse of the same pages in the same run.

    python -m benchmarks.performance.speed CORPUS [PART ...] [--pages N] [--sets NAME ...]

The parts are `learn` (a sample of each `fields` set), `mixed` (all those sets as they are, as one crawl, three
times), `known` (two crawls of each `fields` and `tables` set, the second also with `--schema`), `start` (start-up)
and `workers` (two against one). `benchmarks/corpus.py` describes the corpus, and `applying.py` measures `apply`.
"""

import argparse
import importlib
import itertools
import os
import pkgutil
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

import unstencil
from benchmarks.corpus import PageSet, page_sets, shuffled, table_sets
from benchmarks.performance.yardstick import cpu_seconds, times_parse
from unstencil import __main__ as process
from unstencil.wrappers import SAMPLE_SIZE

COMMAND = Path(sys.executable).with_name("unstencil")
PARTS = ("learn", "mixed", "known", "start", "workers")
KINDS = ("product", "book", "article", "recipe", "job", "event", "place", "movie")
LEARNINGS = 3
STARTS = 10
WORKER_ROUNDS = 3

Call = Sequence[str | Path]
_serials = itertools.count()


def varied(originals: Iterable[Path], count: int, folder: Path) -> Path:
    """A folder of so many copies. Each ends in a comment of its own, so no cache of bodies can answer."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for path in itertools.islice(itertools.cycle(originals), count):
        serial = next(_serials)
        (folder / f"{serial:07}.html").write_bytes(path.read_bytes() + b"<!-- %d -->" % serial)
    return folder


def run_quietly(call: Call) -> None:
    for stream in (sys.stdout, sys.stderr):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.argv[1:] = map(str, call)
    process.main()


def run_afresh(*call: str | Path) -> None:
    subprocess.run(call, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)


def command_cost(command: str, crawl: Path, *options: str | Path, wrapper: Sequence[Path] = ()) -> float:
    """This process has imported everything and has run nothing, so no cache is warm in its fork."""
    bodies = [path.read_bytes() for path in sorted(crawl.iterdir())]
    return times_parse(partial(run_quietly, [command, *wrapper, crawl, *options]), bodies)


def report_learn(sets: list[PageSet], scratch: Path) -> None:
    results = {}
    for pages in sets:
        sample = varied(pages.truth, min(SAMPLE_SIZE, len(pages.truth)), scratch / "sample")
        cost = statistics.median(command_cost("learn", sample, "-o", scratch / "w.json") for _ in range(LEARNINGS))
        results[pages.name] = {"learn": cost}
        print(f"{pages.name}; learn {cost:.2f}", file=sys.stderr)
    print_medians(f"{SAMPLE_SIZE} pages a set, × parse", results)


def print_medians(title: str, results: dict[str, dict[str, float]]) -> None:
    print(f"\n| {title} | median set | highest |\n| --- | --- | --- |")
    for work in dict.fromkeys(itertools.chain(*results.values())):
        by_set = {name: costs[work] for name, costs in results.items() if work in costs}
        worst = max(by_set, key=by_set.__getitem__)
        print(f"| {work} | {statistics.median(by_set.values()):.2f} | {by_set[worst]:.2f} ({worst}) |")


def report_mixed(originals: list[Path], scratch: Path) -> None:
    """Each run adds a crawl to one store."""
    store, costs = scratch / f"{next(_serials)}.db", {}
    for run in ("first", "second", "third"):
        crawl = varied(originals, len(originals), scratch / "crawl")
        costs[f"extract, {run} run"] = command_cost("extract", crawl, "--workers", "1", "--store", store)
    print(f"\n| {len(originals):,} pages of all sets | × parse |\n| --- | --- |")
    print(*(f"| {work} | {cost:.2f} |" for work, cost in costs.items()), sep="\n")


def known_costs(originals: list[Path], count: int, scratch: Path) -> dict[str, float]:
    """Two stores get the same first crawl. One is given all the built-in kinds before the second."""
    plain, mapped = (scratch / f"{next(_serials)}.db" for _ in range(2))
    crawl, alone = varied(originals, count, scratch / "crawl"), ("--workers", "1")
    kinds = [word for kind in KINDS for word in ("--schema", kind)]
    first = command_cost("extract", crawl, *alone, "--store", plain)
    with closing(sqlite3.connect(plain)) as original, closing(sqlite3.connect(mapped)) as copy:
        original.backup(copy)
    run_afresh(COMMAND, "extract", min(crawl.iterdir()), *alone, "--store", mapped, *kinds)
    crawl = varied(originals, count, scratch / "crawl")
    second = command_cost("extract", crawl, *alone, "--store", plain)
    with_schemas = command_cost("extract", crawl, *alone, "--store", mapped, *kinds)
    return {"first crawl": first, "second crawl": second, "with `--schema`, over that": with_schemas / second}


def report_known(kind: str, sets: list[PageSet], count: int, scratch: Path) -> None:
    results = {}
    for pages in sets:
        results[pages.name] = costs = known_costs(list(pages.truth), count, scratch)
        print(pages.name, *(f"{work} {cost:.2f}" for work, cost in costs.items()), sep="; ", file=sys.stderr)
    print_medians(f"`extract --store`, {len(sets)} sets of `{kind}`, {count:,} pages each", results)


def report_start(originals: list[Path], scratch: Path) -> None:
    crawl, wrapper = varied(originals, 3, scratch / "crawl"), scratch / "wrapper.json"
    calls: dict[str, Call] = {
        "the interpreter and click": [sys.executable, "-c", "import click"],
        "--help": [COMMAND, "--help"],
        "group, of 3 pages": [COMMAND, "group", crawl],
        "learn": [COMMAND, "learn", crawl, "-o", wrapper],
        "apply": [COMMAND, "apply", wrapper, crawl],
        "extract": [COMMAND, "extract", crawl],
    }
    least = {name: min(cpu_seconds(lambda: run_afresh(*call)) for _ in range(STARTS)) for name, call in calls.items()}  # noqa: B023
    floor = least["the interpreter and click"]
    print("\n| start-up | CPU, s | × the first |\n| --- | --- | --- |")
    print(*(f"| {name} | {seconds:.3f} | {seconds / floor:.1f} |" for name, seconds in least.items()), sep="\n")


def report_workers(originals: list[Path], count: int, scratch: Path) -> None:
    """Whole commands by the clock, start-up included. It needs an idle machine."""

    def pages_a_second(command: str, workers: str) -> float:
        start = time.monotonic()
        run_afresh(COMMAND, command, crawl, "--workers", workers)
        return count / (time.monotonic() - start)

    crawl = varied(originals, count, scratch / "crawl")
    print(f"\n| pages a second, on {count:,} | one worker | two | ratio (each round) |\n| --- | --- | --- | --- |")
    for command in ("group", "extract"):
        pairs = [(pages_a_second(command, "1"), pages_a_second(command, "2")) for _ in range(WORKER_ROUNDS)]
        one, two = map(statistics.harmonic_mean, zip(*pairs, strict=True))
        rounds = ", ".join(f"{b / a:.2f}" for a, b in pairs)
        print(f"| {command} | {one:.0f} | {two:.0f} | {two / one:.2f} ({rounds}) |", flush=True)


def import_everything() -> None:
    for name in ("numpy.fft", "numpy.ma", "numpy.random", "sqlalchemy.dialects.sqlite"):  # Loaded on first use.
        importlib.import_module(name)
    for module in pkgutil.walk_packages(unstencil.__path__, "unstencil."):
        if not any(
            part in module.name for part in ("migrations.", "scrapy", "pictures", "parquet", "frames", "_helpers", "__")
        ):
            importlib.import_module(module.name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help="by default, all")
    parser.add_argument("--pages", type=int, default=2000, help="for each set; `workers` takes five times as many")
    parser.add_argument("--sets", nargs="+", metavar="NAME", help="by default, all")
    options = parser.parse_args()
    sets = [one for one in page_sets(options.corpus, "fields") if one.name in (options.sets or [one.name])]
    if not sets or not {*options.parts} <= {*PARTS}:
        parser.error(f"the parts are {', '.join(PARTS)}" if sets else f"{options.corpus} has no such `fields` sets")
    mixed, parts = shuffled(path for one in sets for path in one.truth), options.parts or PARTS
    import_everything()
    with tempfile.TemporaryDirectory() as folder:
        if "learn" in parts:
            report_learn(sets, Path(folder))
        if "mixed" in parts:
            report_mixed(mixed, Path(folder))
        if "known" in parts:
            tables = [one for one in table_sets(options.corpus) if one.name in (options.sets or [one.name])]
            report_known("fields", sets, options.pages, Path(folder))
            # The others have the pages of a `fields` set.
            names = {one.name for one in page_sets(options.corpus, "fields")}
            report_known("tables", [one for one in tables if one.name not in names], options.pages, Path(folder))
        if "start" in parts:
            report_start(list(sets[0].truth), Path(folder))
        if "workers" in parts:
            report_workers(mixed, 5 * options.pages, Path(folder))


if __name__ == "__main__":
    main()
