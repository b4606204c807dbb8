"""Many templates and many pages in a store."""

from dataclasses import replace

import numpy as np

from tests.core.pipeline.crawls import book, books, drain, lines_of, restyled, settled, submit, vacancy
from tests.core.store.databases import location, postgresql, store
from unstencil.api.stored import similar
from unstencil.dom import parse
from unstencil.grouping import centroid_cache
from unstencil.model import Page
from unstencil.pipeline.execution import perform
from unstencil.pipeline.grouping import search_index
from unstencil.pipeline.grouping.manual_grouping import merge
from unstencil.pipeline.jobs import removal
from unstencil.signatures import signature
from unstencil.store import collections
from unstencil.store.db.database import Store
from unstencil.store.grouping import search_segments, templates
from unstencil_services import indexer

__all__ = ["location", "postgresql", "store"]


def lone(n):
    """A page with a template of its own."""
    name = "".join(chr(103 + int(digit)) for digit in f"{n:03}")
    parts = "".join(f'<div class="{name}-{part}"><b>{n}</b></div>' for part in "abcdefgh")
    return Page(f"<html><body>{parts}</body></html>".encode(), f"https://books.example/lone/{n}")


def grown(n):
    """A book with a structure of its own."""
    return book(n, "<p>More</p>" * (n % 7) + "<hr>" * (n // 7))


def run(store, pages, batch=8):
    job, tickets = submit(store, pages, batch)
    drain(store, tickets)
    return lines_of(store, job)


def test_processes_that_take_turns_with_many_templates_group_as_one_does(store, tmp_path):
    many = centroid_cache.EXACT_UP_TO + 8
    jobs = [
        [*map(lone, range(many)), *books(0, 4)],
        [lone(3), *books(4, 6), *restyled(books(0, 4))],
        [book(9), lone(3)],
    ]
    with Store(tmp_path / "alone.db", durable=False) as alone:
        expected = [settled(run(alone, pages, 64)) for pages in jobs]
    assert len({line.template for lines in expected for line in lines}) == many + 1
    with Store(store.location) as other:
        for pages, lines in zip(jobs, expected, strict=True):
            job, tickets = submit(store, pages, 64)
            while tickets:
                ticket = tickets.pop(0)
                tickets += perform(other if ticket.id % 3 else store, ticket.id)
            assert settled(lines_of(store, job)) == lines


def test_a_sites_largest_templates_come_first_and_then_the_lowest_ids(store):
    lines = run(store, [*map(lone, range(6)), *books(0, 2), vacancy(0), vacancy(1)])
    lones = sorted(line.template for line in lines[:6])
    with store.read(collections.ensure(store)) as scope:
        assert templates.largest_of_same_site(scope, lones[1], 3) == [lines[6].template, lones[0], lones[2]]


SMALL = search_index.Sizes(exact_up_to=5, segment_pages=40, pages_a_list=10, lists_searched=3, proposed_pages=6)


def search(store, page, limit=3):
    """It checks that the index gives what a scan does."""
    found, document = similar.similar(store, "default", page, limit=limit, sizes=SMALL), parse(page)
    exact = similar.scanned(store, collections.ensure(store), signature(document), document.is_html, limit)
    assert found == exact
    return found


def test_search_follows_arrivals_segments_deletions_and_merges(store):
    feed = Page(b'<?xml version="1.0"?><feed><entry>One</entry></feed>', "https://books.example/feed")
    lines = run(store, [*map(grown, range(45)), lone(0), feed])
    assert search(store, grown(20)).pages[0].id == lines[20].id
    [task] = indexer.SERVICE.periodic_tasks(None, store, None)
    task.step()
    with store.read(collections.ensure(store)) as scope:
        assert search_segments.last_turn(scope) == 0  # At the usual size, no segment is due.
    search_index.build(store, SMALL)
    search_index.build(store, SMALL)
    with store.read(collections.ensure(store)) as scope:
        assert len(search_segments.in_none(scope, np.arange(1000))) == 1000 - 40
    [late] = run(store, [grown(60)])
    with Store(store.location) as fresh:
        for one in (store, fresh):
            assert [search(one, grown(n)).pages[0].id for n in (20, 60)] == [lines[20].id, late.id]
    assert [page.id for page in search(store, replace(feed, url=None)).pages] == [lines[-1].id]

    deleted = search(store, grown(20), 15).pages
    for page in deleted:
        removal.delete_page(store, "default", page.id)
    assert len(search(store, grown(20)).pages) == 3

    keeper = lines[45].template
    drain(store, merge(store, "default", [keeper, lines[0].template]).tickets)
    found = search(store, grown(60), 100)
    assert ([one.id for one in found.templates], {page.template for page in found.pages}) == ([keeper], {keeper})
    assert len(found.pages) == 47 - len(deleted)
