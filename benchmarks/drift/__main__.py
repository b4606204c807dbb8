"""What happens to a store's columns when a site changes, end to end through `extract`.

    python -m benchmarks.drift CORPUS [--sites WORD ...] [--changes NAME ...] [--pages N] [--urls shared|none]

Each site's first pages, enough to settle a wrapper, are learnt under invented URLs. A copy of that store then gets the
site's other pages, changed, in two runs: twenty changed pages, by which drift must have been reported, and the rest.
With shared URLs, a quarter of the second crawl's pages were in the first too. Whatever else changes, amounts are 100
higher in the second crawl. Only the fields that the first wrapper got right are scored. "Alone" is the share of wrong
values that the first wrapper gives with no store to repair it.
"""

from __future__ import annotations

import argparse
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import unstencil
from benchmarks.corpus import PageSet, blind_page, shuffled, table_sets
from benchmarks.drift.gains import GAINS, gained, raised, repriced
from benchmarks.drift.redesigns import CHANGES as REDESIGNS
from benchmarks.drift.redesigns import Redesign
from benchmarks.scoring import comparable, texts
from unstencil import Page, Wrapper
from unstencil.model import Row
from unstencil.store import collections
from unstencil.store.db.database import Store
from unstencil.store.extraction import events
from unstencil.store.extraction.events import Event
from unstencil.wrappers import SAMPLE_SIZE

UNCHANGED = "unchanged"
CHANGES = (*REDESIGNS, *GAINS)
GONE = {"removed": "the removed field", "sold_out": "the sold-out field"}
MIN_PAGES = SAMPLE_SIZE + 20
REPORTED_WITHIN = 20
RIGHT_BEFORE = 0.95
"""The F1 at which a column counts as having been right."""
HARMED = 0.25
"""A change must be reported if the first wrapper would misread this share of the pages. Many do it no harm."""

Rows = Mapping[int, Row]
Key = tuple[str, bool]
"""A change, and whether the crawls share URLs."""


@dataclass(frozen=True)
class Site:
    """Pages go by their number. `columns` gives the column of each true field that was right before.

    `bodies` and `truth` are those of the second crawl, before its change.
    """

    bodies: list[bytes]
    truth: list[Row]
    first: int
    store: Path
    template: str
    wrapper: Wrapper
    columns: dict[str, str]
    expected: Rows
    """What the first wrapper gives for each page as it was."""
    notes: list[str] = field(default_factory=list)
    """What has gone wrong in its trials."""


def page(number: int, body: bytes, day: int) -> Page:
    return Page(body, f"https://site.example/item/{number}", fetched_at=f"2030-01-0{day}T00:00:00Z")


def values(row: Row, name: str) -> set[str]:
    return set(filter(None, map(comparable, texts(row.get(name)))))


def compare(found: set[str], true: set[str]) -> Counter[str]:
    return Counter(right=len(found & true), found=len(found), true=len(true))


def f1(counts: Counter[str]) -> float:
    return 2 * counts["right"] / (counts["found"] + counts["true"] or 1)


def column_score(rows: Rows, column: str, truth: Sequence[Row], name: str) -> float:
    return f1(sum((compare(values(rows[n], column), values(row, name)) for n, row in enumerate(truth)), Counter()))


def learn(pages: PageSet, folder: Path) -> Site:
    bodies, truth = [blind_page(path).body for path in pages.truth], list(pages.truth.values())
    first, store = SAMPLE_SIZE, folder / "before.db"
    with unstencil.extract([page(n, bodies[n], 1) for n in range(first)], store=store, workers=1) as result:
        template = result.templates[0]
        wrapper = template.wrapper
    bodies = list(map(repriced, bodies))
    truth = [{name: list(map(raised, texts(value))) for name, value in row.items()} for row in truth]
    expected = {n: wrapper.apply(page(n, body, 1)).fields for n, body in enumerate(bodies)}
    columns = {}
    for name in sorted({name for row in truth for name in row}):
        scores = {column.name: column_score(expected, column.name, truth, name) for column in wrapper.fields}
        if scores and max(scores.values()) >= RIGHT_BEFORE:
            columns[name] = max(scores, key=scores.__getitem__)
    return Site(bodies, truth, first, store, template.id, wrapper, columns, expected)


def crawl(site: Site, pages: Mapping[int, bytes], changed: set[int], store: Path) -> tuple[Rows, bool, list[Event]]:
    """The rows under the old template; whether there was an event in time; and all the events."""
    order = list(pages)
    ends = [at for at, n in enumerate(order, 1) if n in changed]
    cut = ends[REPORTED_WITHIN - 1] if len(ends) >= REPORTED_WITHIN else len(order)
    shutil.copy(site.store, store)
    seen = []
    for part in filter(None, (order[:cut], order[cut:])):
        with unstencil.extract([page(n, pages[n], 2) for n in part], store=store, workers=1) as result:
            lines = {line.page: line for line in result.all_lines()}
        with Store(store) as opened, opened.read(collections.ensure(opened)) as scope:
            seen.append(list(events.listing(scope)))
    found = {n: lines[page(n, b"", 2).name] for n in order}
    rows = {n: line.fields for n, line in found.items() if line.template == site.template}
    return rows, bool(seen[0]), seen[-1]


def trial(
    site: Site, change: str, pages: Mapping[int, bytes], removed: str | None
) -> Iterator[tuple[str, Counter[str]]]:
    changed = {n for n, body in pages.items() if body != site.bodies[n]}
    alone = {n: site.wrapper.apply(page(n, body, 2)).fields for n, body in pages.items()}
    rows, is_reported, happened = crawl(site, pages, changed, site.store.with_name("after.db"))
    is_proposed = any(one.kind == "proposed" and one.is_open for one in happened)
    if faults := list(faults_of(site, pages, rows, removed)):
        site.notes.extend([f"{change}:", *(f"  {one.kind}: {one.message}" for one in happened), *faults])
    counts, gone = Counter(sites=1, reported=int(is_reported), proposed=int(is_proposed)), Counter()
    for n in pages:
        for name, column in site.columns.items():
            found, true = values(rows.get(n, {}), column), values(site.truth[n], name)
            # What the first wrapper had wrong on the unchanged page is not the change's doing.
            allowed, unaided = true | values(site.expected[n], column), values(alone[n], column)
            wrong, wrong_alone = len(found - allowed), len(unaided - allowed)
            if name == removed and true:
                gone.update(found=1, wrong=bool(wrong), found_alone=1, wrong_alone=bool(wrong_alone))
            elif name != removed:
                counts.update(compare(found, true), wrong=wrong, found_alone=len(unaided), wrong_alone=wrong_alone)
    is_harmed = sum(is_misread(site, n, alone[n]) for n in changed) >= HARMED * len(pages)
    counts.update(harmed=is_harmed, caught=is_harmed and is_reported)
    yield change, counts
    if removed:
        yield GONE[change], gone


def faults_of(site: Site, pages: Iterable[int], rows: Rows, removed: str | None) -> Iterator[str]:
    """For each column that differs from what the unchanged pages gave, how often, and an example."""
    for name, column in site.columns.items():
        was = {n: set() if name == removed else values(site.expected[n], column) for n in pages}
        if odd := [n for n in pages if values(rows.get(n, {}), column) not in (was[n], values(site.truth[n], name))]:
            wrong = [n for n in odd if values(rows.get(n, {}), column) - was[n]]
            n = (wrong or odd)[0]
            example = f"{rows.get(n, {}).get(column)!r:.70} for {site.expected[n].get(column)!r:.70}"
            yield f"  ! {column} differs on {len(odd)} pages, {len(wrong)} with a wrong value; page {n}: {example}"


def is_misread(site: Site, number: int, found: Row) -> bool:
    """Whether the first wrapper, left alone, would get a scored column of the changed page wrong."""
    return any(values(found, column) != values(site.expected[number], column) for column in site.columns.values())


def second_crawl(site: Site, is_shared: bool) -> list[int]:
    new = list(range(site.first, len(site.bodies)))
    return shuffled([*new, *range(len(new) // 3 if is_shared else 0)])


def changed_pages(site: Site, change: str) -> tuple[dict[int, bytes], str | None]:
    """The second crawl, and the field that the change takes away."""
    price = min((name for name in site.columns if name.endswith("price") and "old" not in name), key=len, default=None)
    single = [name for name in shuffled(site.columns) if all(len(texts(row.get(name))) < 2 for row in site.truth)]
    removed = {"removed": shuffled(site.columns)[0], "sold_out": price or next(iter(single), None)}.get(change)
    bodies, truth = {n: site.bodies[n] for n in second_crawl(site, True)}, site.truth
    if change in GAINS:
        return {n: gained(change, one, truth[n], truth[:8], price, removed) for n, one in bodies.items()}, removed
    if change in REDESIGNS:
        true = [text for row in truth for value in row.values() for text in texts(value)]
        redesign = Redesign(site.bodies[: site.first], true)
        own = {
            n: (texts(truth[n].get(removed)), [text for each in truth[n].values() for text in texts(each)])
            for n in bodies
        }
        return {n: redesign.apply(change, one, *own[n]) for n, one in bodies.items()}, removed
    return bodies, None


def measure(
    changes: Sequence[str], sharing: Sequence[bool], pages: PageSet
) -> tuple[dict[Key, Counter[str]], list[str]]:
    results = {}
    with TemporaryDirectory() as folder:
        site = learn(pages, Path(folder))
        for change in changes if site.columns else ():
            bodies, removed = changed_pages(site, change)
            is_idle = change != UNCHANGED and all(body == site.bodies[n] for n, body in bodies.items())
            for is_shared in () if is_idle else sharing:
                crawled = {n: bodies[n] for n in second_crawl(site, is_shared)}
                results |= {(name, is_shared): counts for name, counts in trial(site, change, crawled, removed)}
    return results, site.notes


def describe(key: Key, counts: Counter[str]) -> str:
    change, is_shared = key
    text = f"{change:18} {'shared' if is_shared else 'none':7}"
    wrong = f"wrong {counts['wrong'] / (counts['found'] or 1):6.2%}"
    wrong += f" (alone {counts['wrong_alone'] / (counts['found_alone'] or 1):6.2%})"
    if change in GONE.values():
        return f"{text} {'':8}  {wrong}  of {counts['found']} values"
    text += f" F1 {f1(counts):.3f}  {wrong}  proposed {counts['proposed']} of {counts['sites']}"
    if change == UNCHANGED:
        return f"{text}  alarms {counts['reported']} of {counts['sites']}"
    return f"{text}  reported {counts['caught']} of {counts['harmed']} harmed"


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--sites", nargs="+", default=[""], help="only sites whose names hold one of these")
    parser.add_argument("--changes", nargs="+", default=[UNCHANGED, *CHANGES], choices=[UNCHANGED, *CHANGES])
    parser.add_argument("--pages", type=int, default=60, help=f"of each site, {SAMPLE_SIZE} of them in the first crawl")
    parser.add_argument("--urls", nargs="+", default=["shared", "none"], choices=["shared", "none"])
    parser.add_argument("--jobs", type=int, default=1, help="sites at once")
    parser.add_argument("--each", action="store_true", help="print each site's figures too")
    parser.add_argument("--verbose", "-v", action="store_true", help="print the columns that suffer, and the events")
    options = parser.parse_args(arguments)
    sets = [one[: options.pages] for one in table_sets(options.corpus) if len(one.truth) >= MIN_PAGES]
    sharing = [each == "shared" for each in options.urls]
    sets = [one for one in sets if any(word in one.name for word in options.sites)]
    totals: dict[Key, Counter[str]] = defaultdict(Counter)
    with ProcessPoolExecutor(options.jobs) as pool:
        for one, (results, notes) in zip(sets, pool.map(partial(measure, options.changes, sharing), sets), strict=True):
            for key, counts in results.items():
                totals[key].update(counts)
                if options.each:
                    print(f"{one.name:24} {describe(key, counts)}", flush=True)
            for note in notes if options.verbose else ():
                print(f"{one.name:24} {note}", flush=True)
    for key, counts in totals.items():
        print(describe(key, counts))
    for is_shared in sharing if set(options.changes) & set(CHANGES) else ():
        changed = (counts for key, counts in totals.items() if key[0] in CHANGES and key[1] == is_shared)
        print(describe(("all changes", is_shared), sum(changed, Counter())))


if __name__ == "__main__":
    main()
