"""What a page costs to group among 100 templates and among very many, all in one partition.

    python -m benchmarks.performance.templates CORPUS [--templates N] [--pages N]
    python -m benchmarks.performance.templates --lone N

Figures are CPU time. With --lone, N pages that share no template go through `group` and through `extract`.
"""

import argparse
import itertools
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from threadpoolctl import threadpool_limits

import unstencil
from benchmarks.performance.many_sites import Sites, lone_page, renamed
from unstencil import Page
from unstencil.dom import parse
from unstencil.dom.addresses import site_of
from unstencil.grouping import Centroid, TemplateIndex
from unstencil.grouping.fingerprint_index import load_faiss
from unstencil.pipeline.batches import BATCH_PAGES
from unstencil.pipeline.execution import perform
from unstencil.pipeline.grouping.assignment import Arrival, place
from unstencil.pipeline.grouping.page_signatures import encode_pages
from unstencil.pipeline.jobs.ingest import ingest, seal
from unstencil.signatures import PARTS
from unstencil.store import collections
from unstencil.store.db import shards
from unstencil.store.db.database import Store
from unstencil.store.grouping import planning, templates
from unstencil.store.grouping.templates import Shape
from unstencil.store.queue import jobs, work

Sited = tuple[np.ndarray, str | None]
"""A template's direction, and the site that its pages claim."""

FEW = 100
GROUPING_STAGES = ("encode", "place", "settle")


def seconds(action: Callable[..., object], *arguments: object) -> float:
    start = time.thread_time()
    action(*arguments)
    return time.thread_time() - start


def cut(pages: Sequence[Page], size: int) -> list[Sequence[Page]]:
    return [pages[start : start + size] for start in range(0, len(pages), size)]


class Setting:
    """The same templates in memory and in a store, which three processes have open."""

    def __init__(self, location: Path, vectors: Iterator[Sited], resources: ExitStack) -> None:
        self.location = location
        self.stores = [resources.enter_context(Store(location, durable=False)) for _ in range(3)]
        self.collection = collections.ensure(self.stores[0])
        self.index: TemplateIndex[str] = TemplateIndex()
        self._numbers, self._partition = itertools.count(), encode_pages([lone_page(-1)])[0].partition
        while some := list(itertools.islice(vectors, 1000)):
            self.add(some, stored=True)
            self.add(some, stored=False)
            self.index.close()

    def add(self, vectors: Sequence[Sited], stored: bool) -> None:
        """A third of them have enough pages to take in strays."""
        sizes = [(next(self._numbers), *one, (1, 1, 5)[n % 3]) for n, one in enumerate(vectors)]
        shapes = [
            Shape(f"t-{n:x}-", self._partition, vector * pages, pages, True, site) for n, vector, site, pages in sizes
        ]
        if stored:
            with self.stores[0].write(self.collection) as scope:
                templates.save(scope, shapes, turn := collections.next_turn(scope))
                planning.mark_settled(scope, shards.ALL, turn, time.time())
                collections.mark_settled(scope, turn)
        for one in () if stored else shapes:
            self.index.put(Centroid(one.id, one.total, one.pages, True, one.site))

    def size(self, stored: bool) -> int:
        with self.stores[0].read(self.collection) as scope:
            return len(templates.largest_first(scope) if stored else self.index)

    def in_memory(self, pages: Sequence[Page]) -> float:
        return seconds(self._place, pages)

    def _place(self, pages: Sequence[Page]) -> None:
        arrivals = [Arrival(n, b"%d" % next(self._numbers), one) for n, one in enumerate(encode_pages(pages))]
        place(self.index, arrivals, self.index.__contains__)

    def job(self, pages: Sequence[Page], stores: Sequence[Store]) -> float:
        """Taking pages in, encoding, placing and settling. Learning and extracting are left out."""
        store, start = stores[next(self._numbers) % len(stores)], time.thread_time()
        with store.write(self.collection) as scope:
            job = jobs.create(scope)
        tickets = [*ingest(store, job, 0, pages), *seal(store, job)]
        while ours := [ticket for ticket in tickets if ticket.stage in GROUPING_STAGES]:
            tickets = [following for ticket in ours for following in perform(store, ticket.id)]
        spent = time.thread_time() - start
        with store.write(self.collection) as scope:
            work.drop_all(scope)
        return spent

    def first_job(self, pages: Sequence[Page]) -> float:
        with Store(self.location, durable=False) as store:
            return self.job(pages, [store])


def with_more_parts(page: Page, draw: np.random.Generator) -> Sited:
    """A template that the page is too far from to join, but which it merges with."""
    vector = encode_pages([page])[0].vector.copy()
    vector[draw.choice(np.flatnonzero(vector[PARTS] == 0), 25, replace=False)] = 0.14
    return vector / np.linalg.norm(vector), site_of(parse(page))


def compare(sites: Sites, few: Callable[[], Setting], many: Setting, count: int) -> None:
    originals, serials = itertools.cycle(one.page for one in sites.originals()), itertools.count()
    kinds: dict[str, Callable[[], Page]] = {
        "real, of known templates": lambda: Page(next(originals).body + b"<!--%d-->" % next(serials), path="page"),
        "real, each a new template": lambda: renamed(next(originals), next(serials)),
        "real, each causing a merge": lambda: renamed(next(originals), next(serials)),
        "3 kB, each a new template": lambda: lone_page(next(serials)),
    }
    ways: dict[str, tuple[int, int, Callable[[Setting, Sequence[Page]], float]]] = {
        "no store": (count, BATCH_PAGES, Setting.in_memory),
        "store": (count, BATCH_PAGES, lambda one, pages: one.job(pages, one.stores[:1])),
        "store, 3 processes in turn, jobs of 1 page": (count // 8, 1, lambda one, pages: one.job(pages, one.stores)),
        "store, opened anew for each job of 64": (count, BATCH_PAGES, Setting.first_job),
    }
    gains, first = {}, few()
    print("| pages | how | few, by the end | among few, ms | among many, ms | ratio |\n" + "| --- " * 6 + "|")
    for (kind, make), (way, (total, size, run)) in itertools.product(kinds.items(), ways.items()):
        # A real page is tried as a redesign of its site's earlier templates, so both sides must have had the same.
        settings = (first if "real" in kind else few(), many)
        pages, costs = [make() for _ in range(total)], np.zeros(2)
        twins = [with_more_parts(page, sites.draw) for page in pages] if "merge" in kind else []
        for setting in settings:
            setting.add(twins, stored=way != "no store")
            for store in setting.stores if way != "no store" else ():  # Catch up with the other rows of the table.
                setting.job([lone_page(next(serials))], [store])
        before = len(many.index)
        for batch in cut(pages, size):  # By turns, so that the machine's load weighs on both alike.
            encode_pages(batch)  # Or the second would find the first's start tags in the cache.
            costs += [1000 * run(setting, batch) / total for setting in settings]
        figures = (f"{one:.2f}" for one in (*costs, costs[1] / costs[0]))
        print(f"| {kind}", way, settings[0].size(stored=way != "no store"), *figures, sep=" | ", end=" |\n", flush=True)
        if way == "no store":
            gains[kind] = len(many.index) - before
    print(f"\nTemplates gained from {count} pages:", gains)


def among_many(corpus: Path, many: int, count: int) -> None:
    sites = Sites(corpus, pages_a_label=4)
    print(f"Real pages are of {np.mean([len(one.page.body) for one in sites.originals()]) / 1000:.0f} kB on average.\n")
    labels = [pages for site in sites.real.values() for pages in site.values()]
    real = [(sum(one.vector for one in pages) / len(pages), site_of(parse(pages[0].page))) for pages in labels]
    with TemporaryDirectory() as folder, ExitStack() as resources:
        numbers = itertools.count()

        def setting(size: int = FEW) -> Setting:
            vectors = itertools.islice(itertools.chain(real, ((one, None) for one in sites.templates())), size)
            return Setting(Path(folder, f"{next(numbers)}.db"), vectors, resources)

        compare(sites, setting, setting(many), count)


def lone(count: int, has_urls: bool, function: Callable[..., object]) -> None:
    def run(pages: int) -> float:
        start = time.process_time()
        with function((lone_page(n, has_urls) for n in range(pages)), workers=1) as result:
            found = len({line.template for line in result})
        assert found == pages, f"{pages} pages made {found} templates"
        return 1000 * (time.process_time() - start) / pages

    run(10)
    few, many = run(count // 25), run(count)
    hosts = "a host each" if has_urls else "no URLs"
    print(f"| `{function.__name__}` | {hosts} | {few:.2f} | {many:.2f} | {many / few:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path, nargs="?")
    parser.add_argument("--templates", type=int, default=100_000, help="how many are many")
    parser.add_argument("--pages", type=int, default=64, help="for each figure; new templates add to the few")
    parser.add_argument("--lone", type=int, help="pages of a crawl in which no two share a template")
    arguments = parser.parse_args()
    load_faiss()
    with threadpool_limits(1):
        if arguments.corpus:
            among_many(arguments.corpus, arguments.templates, arguments.pages)
        if count := arguments.lone:
            print(f"| command | pages | ms a page of {count // 25:,} | of {count:,} | ratio |\n" + "| --- " * 5 + "|")
            for function, has_urls in itertools.product((unstencil.group, unstencil.extract), (False, True)):
                lone(count, has_urls, function)


if __name__ == "__main__":
    main()
