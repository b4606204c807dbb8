"""A collection's sites are ordered and locked apart."""

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from queue import SimpleQueue
from threading import Event

import numpy as np
import pytest

import unstencil
from tests.core.pipeline.crawls import book, drain, title
from tests.core.pipeline.uploads import SHOP, drain_except, finish, lines, rows, standing, upload, wait_for
from unstencil.model import Page
from unstencil.pipeline.batches import BATCH_PAGES
from unstencil.pipeline.execution import perform
from unstencil.pipeline.grouping import manual_grouping, search_index
from unstencil.pipeline.grouping.page_signatures import partition_of
from unstencil.pipeline.jobs import removal
from unstencil.store import catalog, collections
from unstencil.store.db import shards
from unstencil.store.db.database import Store
from unstencil.store.grouping import templates
from unstencil.store.queue import job_status
from unstencil.store.results import feed

on_postgresql = pytest.mark.parametrize("location", ["postgresql"], indirect=True)


def shard(host):
    return shards.of(partition_of(Page(b"", f"https://{host}/")))


HOSTS = list({shard(host): host for host in (f"shop{n}.example" for n in range(20))}.values())[:6]
"""Each in a shard of its own."""
A, B = HOSTS[:2]


def of(host, start, stop):
    return [book(n, host=host) for n in range(start, stop)]


@pytest.mark.parametrize("stage", ["encode", "place", "settle", "extract", "review"])
def test_a_site_whose_work_is_stuck_holds_up_no_other(store, stage):
    finish(store, of(A, 0, 31) + of(B, 0, 31))
    stuck = drain_except(store, upload(store, of(A, 31, 45))[1], stage)
    assert stuck
    mixed, tickets = upload(store, of(A, 45, 47) + of(B, 31, 45))
    drain(store, tickets)
    assert sum(B in line.page for line in lines(store, mixed)) == 14
    drain(store, stuck)
    assert (standing(store, mixed), rows(store, "work")) == (("done", {"extracted": 16}), 0)


def test_a_backlog_of_many_sites_is_shared_out_and_gives_the_templates_of_a_local_run(store):
    crawl = [book(n, host=HOSTS[n % len(HOSTS)]) for n in range(4 * BATCH_PAGES)]
    job, tickets = upload(store, crawl)
    (first,) = drain_except(store, tickets, "place")
    side_by_side = perform(store, first.id)
    assert [one.stage for one in side_by_side] == ["place"] * 3
    drain(store, reversed(side_by_side))
    with unstencil.extract([Page(page.body.decode(), page.url) for page in crawl], workers=1) as local:
        assert [(one.template, one.fields) for one in lines(store, job)] == [
            (one.template, one.fields) for one in local
        ]


def test_sites_that_a_user_has_merged_are_ordered_as_one(store):
    one, other = (lines(store, finish(store, of(host, 0, 4)))[0].template for host in (A, B))
    drain(store, manual_grouping.merge(store, SHOP, [one, other]).tickets)
    stuck = drain_except(store, upload(store, of(A, 4, 5))[1], "encode")
    job, tickets = upload(store, of(B, 5, 6))
    drain(store, tickets)
    assert standing(store, job) == ("running", {"pending": 1})
    drain(store, stuck)
    job = finish(store, of(B, 6, 7))
    assert [(line.template, line.status) for line in lines(store, job)] == [(one, "extracted")]


def test_the_search_index_misses_no_page_of_a_site_that_lags(store):
    collection, sizes = collections.ensure(store, SHOP), search_index.Sizes(segment_pages=3)
    stuck = drain_except(store, upload(store, of(A, 0, 3))[1], "encode")
    finish(store, of(B, 0, 3))
    with search_index.current(store, collection):
        assert not search_index.add_segment(store, collection, sizes)
    drain(store, stuck)
    with search_index.current(store, collection) as copy:
        assert not copy.pages.unknown(np.arange(1, 7)).size
    assert [search_index.add_segment(store, collection, sizes) for _ in range(3)] == [True, True, False]


@on_postgresql
def test_a_site_is_worked_on_while_another_is_locked_and_takes_no_id_that_the_other_is_giving_out(store):
    usual = lines(store, finish(store, of(B, 0, 3), "other"))[0].template
    with store.write(collections.ensure(store, SHOP), shard(A)) as scope:
        assert scope.reserve(usual)
        job = finish(store, of(B, 0, 3))
    assert standing(store, job) == ("done", {"extracted": 3})
    assert lines(store, job)[0].template != usual


def follow(store, finished):
    """The latest line of each page, for a reader that keeps to the very end of the feed while it is written."""
    fed, cursor, is_last = {}, None, False
    while not is_last:
        is_last = finished.wait(0.02)
        found, cursor = feed.read(store, SHOP, cursor=cursor, limit=10_000)
        fed.update((line.id, line) for line in found)
    return fed


@on_postgresql
def test_many_workers_crawlers_and_a_user_at_once_lose_and_double_nothing(store):
    tickets, serials, finished = SimpleQueue(), count(1000), Event()
    first = lines(store, finish(store, [page for host in HOSTS for page in of(host, 0, 4)]))

    def publish(some):
        for ticket in some:
            tickets.put(ticket)

    def work():
        with Store(store.location) as own:  # With its own copy of the templates.
            for ticket in iter(tickets.get, None):
                publish(perform(own, ticket.id))

    def crawl(seed):
        """Half of the pages are sent by other crawlers too."""
        draw, sent = random.Random(seed), {}
        for _ in range(25):
            numbers = {draw.choice((next(serials), draw.randrange(10, 60))) for _ in range(draw.choice((1, 1, 6)))}
            id, some = upload(store, pages := [book(n, host=HOSTS[n % len(HOSTS)]) for n in numbers])
            sent[id] = pages
            publish(some)
            if draw.random() < 0.3:
                wait_for(lambda id=id: job_status.get(store, id).state != "queued", 60)
        return sent

    with ThreadPoolExecutor(9) as threads:
        workers = [threads.submit(work) for _ in range(5)]
        try:
            crawlers = threads.map(crawl, range(3))
            publish(manual_grouping.merge(store, SHOP, [first[0].template, first[4].template]).tickets)
            removal.delete_page(store, SHOP, first[-1].id)
            reader = threads.submit(follow, store, finished)
            sent = {id: pages for some in crawlers for id, pages in some.items()}
            wait_for(lambda: not rows(store, "work") or any(worker.done() for worker in workers))
        finally:
            finished.set()
            publish([None] * len(workers))
        assert [worker.result() for worker in workers] == [None] * 5

    fed = reader.result()
    for id, pages in sent.items():
        assert standing(store, id) == ("done", {"extracted": len(pages)})
        for line, page in zip(lines(store, id), pages, strict=True):
            assert (line.page, fed[line.id]) == (page.url, line)
            assert title(int(page.url.rpartition("/")[2])) in line.fields.values()
    total = len({page.url for pages in sent.values() for page in pages}) + len(first) - 1
    assert +Counter(catalog.get(store, SHOP).pages) == {"total": total, "extracted": total}
    with store.read(collections.find(store, SHOP)) as scope:
        sizes = [one.pages for one in templates.largest_first(scope)]
    assert (len(sizes), sum(sizes)) == (len(HOSTS) - 1, total)
