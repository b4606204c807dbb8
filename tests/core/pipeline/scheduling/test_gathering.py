"""Small jobs share their work, and each keeps its own counts."""

import random
import time
from functools import partial

import pytest
from sqlalchemy import select

from tests.core.pipeline.crawls import book, books, drain, restyled, vacancy
from tests.core.pipeline.uploads import SHOP, drain_except, finish, lines, rows, standing, upload
from unstencil.model import Page
from unstencil.pipeline import scheduling
from unstencil.pipeline.batches import BATCH_PAGES
from unstencil.pipeline.execution import BATCH_ATTEMPTS, perform
from unstencil.pipeline.jobs import control
from unstencil.pipeline.maintenance import reviews, versions
from unstencil.pipeline.stages import unpack
from unstencil.store import catalog, collections
from unstencil.store.db import schema
from unstencil.store.ids import of_page
from unstencil.store.queue import leases
from unstencil.store.totals import metrics


def stages_done(store, tickets):
    tickets, done = list(tickets), []
    while tickets:
        done.append((ticket := tickets.pop(0)).stage)
        tickets += perform(store, ticket.id)
    return done


def uploads(store, jobs):
    ids, tickets = zip(*(upload(store, pages) for pages in jobs), strict=True)
    return ids, [one for some in tickets for one in some]


def test_uploads_that_wait_together_take_one_round_of_stages(store):
    empty = Page("", "https://books.example/empty")
    ids, tickets = uploads(store, [[book(0)], [book(1), empty], [book(0), book(0)], [book(2)], books(3, 6)])
    drain(store, control.cancel(store, ids[3])[1])
    assert stages_done(store, tickets) == ["unpack", "encode", "place", "settle", "induce", "extract"]
    assert [standing(store, id) for id in ids] == [
        ("done", {"extracted": 1}),
        ("done", {"extracted": 1, "failed": 1}),
        ("done", {"extracted": 2}),
        ("cancelled", {}),
        ("done", {"extracted": 3}),
    ]
    assert [line.page for line in lines(store, ids[4])] == [page.url for page in books(3, 6)]
    assert lines(store, ids[0])[0] == lines(store, ids[2])[0]
    assert (catalog.get(store, SHOP).pages["total"], metrics.totals(store).received) == (7, 8)
    assert (rows(store, "uploads"), rows(store, "work")) == (0, 0)


def delayed(store, page):
    """Its ticket. The clock is no part of the test: the job before it is made to look as if it had just come."""
    with store.transaction() as connection:
        connection.execute(schema.jobs.update().values(created_at=time.time() + 60))
    (ticket,) = upload(store, [page])[1]
    assert ticket.delay == scheduling.GATHER_SECONDS
    with store.transaction() as connection:
        connection.execute(
            schema.work.update()
            .where(schema.work.c.id == ticket.id)
            .values(due_at=time.time() + 60, created_at=time.time() + 60)
        )
    return ticket._replace(delay=0)


def test_an_upload_waits_only_if_it_follows_another(store):
    _, (first,) = upload(store, [book(0)])
    assert first.delay == upload(store, [book(1)], "other")[1][0].delay == 0
    drain(store, [first])
    second = delayed(store, book(1))
    assert second not in leases.due(store, 9)
    drain(store, [second])
    with store.transaction() as connection:
        connection.execute(schema.jobs.update().values(created_at=time.time() - scheduling.GATHER_SECONDS - 1))
    assert upload(store, [book(2)])[1][0].delay == 0


@pytest.mark.parametrize("is_awaited", [True, False])
def test_an_upload_that_is_asked_for_goes_at_once_if_it_is_alone_and_soon_if_its_job_is_awaited(store, is_awaited):
    finish(store, [book(0)])
    hurry = partial(scheduling.hurry, store, collections.find(store, SHOP), is_awaited=is_awaited)
    ticket = delayed(store, book(1))
    assert (hurry(), hurry()) == ([ticket], [])
    drain(store, [ticket])
    ticket = delayed(store, book(2))
    upload(store, [book(3)])
    assert hurry() == []
    with store.transaction() as connection:
        connection.execute(schema.work.update().values(created_at=time.time() - scheduling.AWAITED_SECONDS))
    assert hurry() == ([ticket] if is_awaited else [])


def test_no_upload_overtakes_an_earlier_one(store):
    finish(store, [book(0)])
    small = delayed(store, book(1))
    with store.transaction() as connection:
        connection.execute(schema.work.update().values(created_at=0))
    hurried, large = upload(store, [book(2, f"<!--{random.Random(0).randbytes(800_000).hex()}-->")])[1]
    (last,) = upload(store, [book(3)])[1]
    assert hurried == small
    assert small.id < large.id < last.id


@pytest.mark.parametrize(
    ("days", "latest"), [((None, None), 1), (("02", "02"), 1), (("02", None), 1), (("01", "02"), 1), (("02", "01"), 0)]
)
def test_a_url_keeps_the_fetch_that_was_sent_last_though_an_earlier_one_is_unpacked_after_it(store, days, latest):
    times = [day and f"2026-03-{day}" for day in days]
    fetches = [Page(book(n).body, "https://books.example/twice", fetched_at=time) for n, time in enumerate(times)]
    (_, first), (gathered,) = uploads(store, [[Page("", f"https://a.example/{n}") for n in range(64)], fetches[:1]])
    claimed = leases.claim(store, gathered.id, "worker")
    second, tickets = upload(store, fetches[1:])
    drain(store, [*tickets, *unpack.run(store, claimed)])  # The batch had no room for the first fetch.
    with store.connect() as connection:
        standing_for_urls = select(schema.pages.c.key).join(schema.urls, schema.urls.c.page_id == schema.pages.c.id)
        kept = set(map(of_page, connection.scalars(standing_for_urls)))
    assert [lines(store, job)[0].id in kept for job in (first, second)] == [latest == 0, latest == 1]


def test_an_upload_that_only_looked_small_leaves_the_others_their_batch(store):
    ids, tickets = uploads(store, [books(0, 3), books(3, BATCH_PAGES + 4), books(100, 102)])
    assert len(tickets) == 1
    drain(store, tickets)
    assert [standing(store, id) for id in ids] == [("done", {"extracted": n}) for n in (3, BATCH_PAGES + 1, 2)]


def test_uploads_whose_worker_keeps_dying_are_tried_apart(store):
    ids, (ticket,) = uploads(store, [[book(n)] for n in range(3)])
    for _ in range(BATCH_ATTEMPTS):
        leases.claim(store, ticket.id, "doomed")
        leases.revoke(store, ["doomed"])
    apart = perform(store, ticket.id)
    assert [one.stage for one in apart] == ["unpack"] * 3
    drain(store, apart)
    assert [standing(store, id) for id in ids] == [("done", {"extracted": 1})] * 3


def test_an_upload_that_joins_work_whose_lease_was_taken_back_is_not_lost(store):
    first, (ticket,) = upload(store, books(0, 3))
    slow = leases.claim(store, ticket.id, "slow")
    leases.revoke(store, ["slow"], forgive=True)
    second, tickets = upload(store, [book(3)])
    assert (tickets, list(unpack.run(store, slow))) == ([], [])
    drain(store, leases.due(store, 9))
    assert [standing(store, id)[0] for id in (first, second)] == ["done", "done"]


def test_batches_that_wait_for_the_indexer_are_placed_together_and_settle_once(store):
    ids, waiting = [], []
    for n in range(6):
        id, tickets = upload(store, [book(n), vacancy(n)])
        ids.append(id)
        waiting += drain_except(store, tickets, "place")
    assert [stage for stage in stages_done(store, waiting) if stage in ("place", "settle")] == ["place", "settle"] * 2
    assert [standing(store, id) for id in ids] == [("done", {"extracted": 2})] * 6


@pytest.fixture
def mature(store):
    """A template that has just been reviewed, and is large enough to wait for the full count."""
    finish(store, books(0, 4 * scheduling.REVIEW_PAGES))
    return store


def test_a_template_is_reviewed_by_the_count_of_its_new_pages(mature):
    half = scheduling.REVIEW_PAGES // 2
    jobs = [books(start, start + half) for start in range(1000, 1000 + 4 * half, half)]
    assert [stages_done(mature, upload(mature, pages)[1]).count("review") for pages in jobs] == [0, 1, 0, 1]


def test_a_few_new_pages_are_reviewed_once_they_are_old(mature):
    finish(mature, books(1000, 1002))
    later = time.time() + scheduling.REVIEW_SECONDS + 1
    assert reviews.plan_overdue(mature) == []
    assert stages_done(mature, reviews.plan_overdue(mature, at=later)) == ["review"]
    assert reviews.plan_overdue(mature, at=later) == []


def test_a_few_odd_pages_are_answered_and_enough_for_a_drift_wait_for_their_review(mature):
    finish(mature, books(1000, 1020))
    changed = restyled(books(2000, 2008), {'class="price"': 'class="cost"', "£": "about "})
    assert "review" not in stages_done(mature, upload(mature, changed[:2])[1])
    job, tickets = upload(mature, changed[2:])
    review = drain_except(mature, tickets, "review")
    assert (len(review), standing(mature, job)) == (1, ("running", {"pending": 6}))
    drain(mature, review)
    assert standing(mature, job)[0] == "done"


def test_a_small_template_that_is_pinned_is_not_tried_as_a_redesign_with_every_job(store):
    template = lines(store, finish(store, [*restyled([book(50)]), *books(0, 6)]))[0].template
    versions.pin(store, SHOP, template, pinned=True)
    job = finish(store, restyled(books(51, 57)))
    assert {line.template for line in lines(store, job)} == {template}
