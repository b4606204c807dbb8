"""Deleting, cancelling, retrying and expiring, also under work that is going on."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from tests.core.pipeline.crawls import book, books, drain
from tests.core.pipeline.uploads import SHOP, drain_except, finish, lines, rows, standing, upload
from unstencil.api.stored import templates as overviews
from unstencil.errors import ConflictError, CursorExpiredError, NotFoundError
from unstencil.pipeline.jobs import control, removal
from unstencil.store import catalog, collections, ids
from unstencil.store.crawl import pages
from unstencil.store.crawl.fetches import Fetch
from unstencil.store.queue import job_status, leases
from unstencil.store.results import feed
from unstencil.store.results.lines import LineReader
from unstencil.store.totals import metrics

DAY = 86400
STEPS = ["encode", "place", "settle", "induce", "extract"]


def id_of(page):
    return ids.of_page(Fetch.of(replace(page, body=page.body.decode())).key)


def test_the_feed_tells_of_a_deletion_and_of_the_pages_return(store):
    job = finish(store, books(0, 4))
    _, cursor = feed.read(store, SHOP)
    removal.delete_page(store, SHOP, id_of(book(1)))
    assert (len(lines(store, job)), rows(store, "blobs"), overviews.listing(store, SHOP)[0][0].pages) == (3, 3, 3)
    with pytest.raises(NotFoundError):
        feed.line(store, SHOP, id_of(book(1)))
    finish(store, [book(1)])
    news = [(line.page, line.status, line.revision) for line in feed.read(store, SHOP, cursor=cursor)[0]]
    assert news == [(book(1).url, "deleted", 2), (book(1).url, "extracted", 3)]


def test_an_earlier_fetch_becomes_its_urls_latest(store):
    fetches = [replace(book(0), fetched_at=f"2024-01-0{day}") for day in (2, 3, 1)]
    template = lines(store, finish(store, fetches))[0].template
    removal.delete_page(store, SHOP, id_of(fetches[1]))
    latest = LineReader(store, collections.find(store, SHOP)).of_template(template)
    assert ([line.fetched_at for line in latest], rows(store, "blobs")) == (["2024-01-02"], 1)


@pytest.mark.parametrize("stage", STEPS)
def test_a_page_may_vanish_before_any_stage(store, stage):
    if stage == "extract":
        finish(store, books(10, 34))
    job, tickets = upload(store, books(0, 5))
    held = drain_except(store, tickets, stage)
    removal.delete_page(store, SHOP, id_of(book(2)))
    drain(store, held)
    assert standing(store, job) == ("done", {"extracted": 4, "cancelled": 1})
    assert metrics.pending_pages(store) == 0


@pytest.mark.parametrize("stage", ["encode", "induce", "extract"])
@pytest.mark.parametrize("whole", [False, True], ids=["page", "collection"])
def test_what_a_stage_has_loaded_may_vanish(store, monkeypatch, stage, whole):
    def load_then_delete(*arguments):
        monkeypatch.undo()
        loaded = pages.load(*arguments)
        removal.delete_collection(store, SHOP) if whole else removal.delete_page(store, SHOP, id_of(book(2)))
        return loaded

    if stage == "extract":
        finish(store, books(10, 34))
    job, tickets = upload(store, books(0, 5))
    held = drain_except(store, tickets, stage)
    monkeypatch.setattr(pages, "load", load_then_delete)
    drain(store, held)
    assert (rows(store, "work"), metrics.pending_pages(store)) == (0, 0)
    if whole:
        assert [rows(store, table) for table in ("jobs", "pages", "blobs", "templates")] == [0] * 4
    else:
        assert standing(store, job) == ("done", {"extracted": 4, "cancelled": 1})


def test_a_large_collection_is_gone_at_once_and_cleared_away_later(store):
    slowly = removal.Pace(pages=2, seconds=0)
    job, _ = finish(store, books(0, 7)), finish(store, books(0, 1), "other")
    _, cursor = feed.read(store, SHOP)
    removal.delete_collection(store, SHOP, pace=slowly)
    with pytest.raises(NotFoundError):
        job_status.get(store, job)
    assert catalog.configure(store, SHOP, {}).pages["total"] == 0
    with pytest.raises(CursorExpiredError):
        feed.read(store, SHOP, cursor=cursor)
    assert sum(iter(lambda: removal.expire(store, pace=slowly), False)) >= 3
    assert (rows(store, "pages"), rows(store, "blobs"), metrics.totals(store).received) == (1, 1, 8)


def test_bodies_survive_another_collection_that_keeps_deleting_the_same_ones(store):
    def churn(name):
        for _ in range(4):
            assert standing(store, finish(store, books(0, 2), name)) == ("done", {"waiting": 2})
            removal.delete_collection(store, name)

    with ThreadPoolExecutor(3) as threads:
        list(threads.map(churn, "abc"))
    assert rows(store, "blobs") == 0


def test_old_bodies_go_while_records_and_pending_pages_stay(store):
    old = finish(store, books(0, 3))
    before = lines(store, old)
    new, tickets = upload(store, books(3, 9))
    held = drain_except(store, tickets, "encode")
    catalog.configure(store, SHOP, {"retention_days": 2})
    for days, bodies in ((1, 9), (3, 6)):
        removal.expire(store, at=time.time() + days * DAY)
        assert rows(store, "blobs") == bodies
    drain(store, held)
    assert lines(store, old) == before
    assert {(line.status, line.wrapper_version) for line in lines(store, new)} == {("extracted", 2)}


def test_retention_forgets_finished_jobs_after_a_month_and_keeps_their_pages(store):
    unfinished, (ticket,) = upload(store, books(5, 6))
    leases.claim(store, ticket.id, "slow")
    old = finish(store, books(0, 3))
    kept = finish(store, books(0, 1), "other")
    catalog.configure(store, SHOP, {"retention_days": 2})
    for days, left in ((29, 3), (31, 2)):
        while removal.expire(store, at=time.time() + days * DAY, pace=removal.Pace(pages=2)):
            pass
        assert rows(store, "jobs") == left
    with pytest.raises(NotFoundError):
        job_status.get(store, old)
    assert [job_status.get(store, job).state for job in (unfinished, kept)] == ["queued", "done"]
    assert (len(feed.read(store, SHOP)[0]), rows(store, "job_pages")) == (3, 1)


def test_a_cursor_expires_only_if_it_missed_a_forgotten_deletion(store):
    finish(store, books(0, 4))
    _, behind = feed.read(store, SHOP)
    removal.delete_page(store, SHOP, id_of(book(0)))
    _, current = feed.read(store, SHOP, cursor=behind)
    removal.expire(store, at=time.time() + 31 * DAY)
    with pytest.raises(CursorExpiredError):
        feed.read(store, SHOP, cursor=behind)
    assert feed.read(store, SHOP, cursor=current) == ([], current)
    first, cursor = feed.read(store, SHOP, limit=1)
    assert len(first + feed.read(store, SHOP, cursor=cursor)[0]) == 3


@pytest.mark.parametrize("stage", ["unpack", *STEPS[:-1]])
def test_a_cancelled_job_leaves_nothing_and_may_be_sent_again(store, stage):
    job, tickets = upload(store, books(0, 4))
    held = drain_except(store, tickets, stage)
    drain(store, held + control.cancel(store, job)[1])
    assert standing(store, job) == ("cancelled", {} if stage == "unpack" else {"cancelled": 4})
    assert [rows(store, table) for table in ("uploads", "pages", "blobs", "work")] == [0] * 4
    assert overviews.listing(store, SHOP) == ([], None)
    again = finish(store, books(0, 4))
    assert standing(store, again) == ("done", {"extracted": 4})
    with pytest.raises(ConflictError):
        control.cancel(store, again)


def test_cancelling_spares_the_pages_of_another_job(store):
    (first, tickets), (second, more) = upload(store, books(0, 5)), upload(store, books(2, 6))
    held = drain_except(store, tickets + more, "encode")
    drain(store, held + control.cancel(store, first)[1])
    assert (standing(store, first)[1], standing(store, second)[1]) == ({"cancelled": 5}, {"extracted": 4})


@pytest.mark.parametrize(
    "target", ["signatures.by_scheme.sketch", "pipeline.maintenance.corrections.induce", "wrappers.Wrapper.extract"]
)
def test_failed_pages_are_pending_again_until_they_have_been_tried(store, monkeypatch, target):
    with monkeypatch.context() as patch:
        patch.setattr(f"unstencil.{target}", lambda *_, **__: 1 / 0)
        job = finish(store, books(0, 3))
        drain(store, control.retry(store, job)[1])
    assert standing(store, job) == ("done", {"failed": 3})
    assert {line.revision for line in lines(store, job)} == {1}
    _, tickets = control.retry(store, job)
    assert (standing(store, job), lines(store, job)) == (("running", {"pending": 3}), [])
    drain(store, tickets)
    assert standing(store, job) == ("done", {"extracted": 3})
