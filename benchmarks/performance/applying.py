"""CPU time of `apply` and `group`, as a multiple of lxml's bare parse of the same pages in the same run.

    python -m benchmarks.performance.applying CORPUS [fields] [tables] [--wrappers FOLDER] [--pages N] [--sets NAME ...]

Each set's wrapper is learnt from 30 of its pages, or from half of them. "Picked" keeps its first ten columns.
"""

import argparse
import statistics
import sys
import tempfile
from collections import deque
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import unstencil
from benchmarks.corpus import PageSet, page_sets, table_sets
from benchmarks.peers.readers import accuracy, readers
from benchmarks.performance.speed import COMMAND, command_cost, import_everything, run_afresh, varied
from benchmarks.performance.yardstick import times_parse
from unstencil import Page, Wrapper
from unstencil.wrappers import SAMPLE_SIZE

KINDS = ("fields", "tables")
PICKED = 10
PEER_PAGES = 200


def wrapper_file(pages: PageSet, folder: Path, kind: str) -> Path:
    """It is learnt in a process of its own, so that this one's caches stay cold."""
    file = folder / f"{kind}-{pages.name}.json"
    if not file.exists():
        run_afresh(COMMAND, "learn", *pages.split(SAMPLE_SIZE)[0].truth, "-o", file)
    return file


def with_first_picked(file: Path, picked: Path) -> Path:
    wrapper = Wrapper.load(file)
    names = [field.name for field in wrapper.fields if not field.noise][:PICKED]
    lists = [each.name for each in wrapper.lists if not each.noise]
    picked.unlink(missing_ok=True)
    (unstencil.edit_fields(wrapper, pick=names, hide=lists) if names else wrapper).save(picked)
    return picked


def costs_of(pages: PageSet, default: Path, count: int, scratch: Path) -> dict[str, float]:
    crawl = varied(pages.truth, count, scratch / "crawl")
    bodies = [path.read_bytes() for path in sorted(crawl.iterdir())]
    costs = {"`group`": command_cost("group", crawl, "--workers", "1")}
    for name, file in {"picked": with_first_picked(default, scratch / "picked.json"), "default": default}.items():
        costs[f"`apply`, {name}"] = command_cost("apply", crawl, "--workers", "1", wrapper=[file])
        lines = map(Wrapper.load(file).apply, map(Page, bodies))
        costs[f"`Wrapper.apply`, {name}"] = times_parse(partial(deque, lines, 0), bodies)
    return costs


def peer_costs(pages: PageSet) -> dict[str, float]:
    bodies = [path.read_bytes() for path in islice(cycle(pages.truth), PEER_PAGES)]
    costs = {}
    for name, read in readers(pages).items():
        costs |= {name: times_parse(partial(deque, map(read, bodies), 0), bodies), f"{name}, F1": accuracy(pages, read)}
    return costs


def report(kind: str, sets: list[PageSet], count: int, wrappers: Path, scratch: Path) -> None:
    results = {}
    for pages in sets:
        costs = results[pages.name] = costs_of(pages, wrapper_file(pages, wrappers, kind), count, scratch)
        costs |= peer_costs(pages) if kind == "fields" else {}
        print(pages.name, *(f"{work} {cost:.2f}" for work, cost in costs.items()), sep="; ", file=sys.stderr)
    print(f"\n| {len(sets)} sets of `{kind}`, {count:,} pages each | median set | highest |\n| --- | --- | --- |")
    for work in dict.fromkeys(work for costs in results.values() for work in costs):
        by_set = {name: costs[work] for name, costs in results.items() if work in costs}
        worst = max(by_set, key=by_set.__getitem__)
        print(f"| {work} | {statistics.median(by_set.values()):.2f} | {by_set[worst]:.2f} ({worst}) |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("kinds", nargs="*", metavar="KIND", help="by default, both")
    parser.add_argument("--wrappers", type=Path, metavar="FOLDER", help="keeps the wrappers for the next run")
    parser.add_argument("--pages", type=int, default=1000, help="for each set")
    parser.add_argument("--sets", nargs="+", metavar="NAME", help="by default, all")
    options = parser.parse_args()
    if not {*options.kinds} <= {*KINDS}:
        parser.error(f"the kinds are {', '.join(KINDS)}")
    import_everything()
    with tempfile.TemporaryDirectory() as scratch:
        wrappers = options.wrappers or Path(scratch)
        wrappers.mkdir(parents=True, exist_ok=True)
        for kind in options.kinds or KINDS:
            sets = page_sets(options.corpus, "fields") if kind == "fields" else table_sets(options.corpus)
            sets = [one for one in sets if one.name in (options.sets or [one.name])]
            report(kind, sets, options.pages, wrappers, Path(scratch))


if __name__ == "__main__":
    main()
