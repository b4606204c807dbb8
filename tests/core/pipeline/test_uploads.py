"""Accepting an upload, and unpacking it exactly once."""

import gzip
import io
import json
import random
import tempfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

import unstencil
from tests.core.pipeline.crawls import book, books, drain, mixed, settled, vacancy
from tests.core.pipeline.uploads import SHOP, drain_except, finish, json_lines, lines, rows, standing, upload, wait_for
from unstencil.errors import InvalidError, MachineError, StoreUnavailableError
from unstencil.model import Page
from unstencil.pipeline.batches import BATCH_BYTES, BATCH_PAGES
from unstencil.pipeline.execution import ATTEMPTS_IN_TURN, perform, performing
from unstencil.pipeline.jobs import control
from unstencil.pipeline.jobs.accept import Part, accept
from unstencil.pipeline.stages import unpack
from unstencil.store import catalog
from unstencil.store.crawl.uploads import CHUNK_BYTES
from unstencil.store.db import schema
from unstencil.store.queue import job_status, leases
from unstencil.store.totals import metrics
from unstencil.wrappers import SAMPLE_SIZE

THREE_BATCHES = 2 * BATCH_PAGES + 4


def die(store):
    leases.revoke(store, leases.owners(store))


def test_an_upload_settles_as_a_local_run_does_however_often_its_worker_dies(store):
    deaths = unpack.MAX_ATTEMPTS + 1
    crawl = [book(600, f"<!--{'x' * CHUNK_BYTES}-->"), *mixed(deaths * BATCH_PAGES + 1)]
    job, (ticket,) = upload(store, crawl)
    assert standing(store, job) == ("queued", {})
    for batches in range(1, deaths + 1):
        attempt = performing(store, ticket.id)
        next(attempt)
        attempt.close()
        die(store)
        assert standing(store, job) == ("running", {"pending": BATCH_PAGES * batches})
    drain(store, leases.due(store, 100) * 2)
    with unstencil.extract(json_pages(crawl)) as local:
        assert settled(lines(store, job)) == list(local)
    assert standing(store, job) == ("done", {"extracted": len(crawl) - 2, "waiting": 1, "failed": 1})
    assert (rows(store, "uploads"), rows(store, "work"), metrics.pending_pages(store)) == (0, 0, 0)


def json_pages(pages):
    return [unstencil.Page(one["body"], one["url"]) for one in map(json.loads, json_lines(pages).splitlines())]


def test_two_workers_on_one_upload_add_each_page_once(store):
    job, (ticket,) = upload(store, books(0, THREE_BATCHES))
    slow = performing(store, ticket.id)
    tickets = [next(slow)]
    die(store)
    quick = performing(store, ticket.id)
    drain(store, [*tickets, next(quick), *slow, *quick])
    assert standing(store, job) == ("done", {"extracted": THREE_BATCHES})


def given_up(store):
    """A job whose upload killed its worker each time, after its first pages."""
    job, (ticket,) = upload(store, books(0, THREE_BATCHES))
    first = next(performing(store, ticket.id))
    for _ in range(unpack.MAX_ATTEMPTS - 1):
        die(store)
        leases.claim(store, ticket.id, "doomed")
    die(store)
    drain(store, [first, ticket])
    assert standing(store, job) == ("failed", {"extracted": BATCH_PAGES})
    assert job_status.get(store, job).code == "crashed"
    return job


def test_a_retry_goes_on_with_an_upload_that_was_given_up(store):
    job = given_up(store)
    drain(store, control.retry(store, job)[1] + control.retry(store, job)[1])
    assert standing(store, job) == ("done", {"extracted": THREE_BATCHES})
    assert (job_status.get(store, job).code, rows(store, "uploads")) == (None, 0)


def test_cancelling_drops_an_upload_that_was_given_up(store):
    job = given_up(store)
    control.cancel(store, job)
    assert (standing(store, job), rows(store, "uploads")) == (("cancelled", {"extracted": BATCH_PAGES}), 0)


def zipped(name, content):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(name, content)
    return file.getvalue()


@pytest.mark.parametrize("nested", [False, True], ids=["too large for memory", "a zip in a zip"])
def test_an_upload_waits_for_a_temporary_folder_that_can_be_written(store, monkeypatch, tmp_path, nested):
    body = json_lines(books(0, 4)) + b" " * (20_000 if nested else BATCH_BYTES)
    job, (ticket,) = upload(store, zipped("inner.zip", zipped("pages.jsonl", body)) if nested else body)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    for _ in range(unpack.MAX_ATTEMPTS + 1):
        with pytest.raises(MachineError, match="cannot be unpacked just now"):
            perform(store, ticket.id)
        assert leases.due(store, 1) == []
        with store.transaction() as connection:  # The pause is over.
            connection.execute(schema.work.update().values(due_at=0))
    assert standing(store, job) == ("queued", {})
    (tmp_path / "scratch").mkdir()
    drain(store, [ticket])
    assert standing(store, job) == ("done", {"extracted": 4})


@pytest.mark.parametrize(
    ("stage", "broken", "code"),
    [("place", "place.place", "crashed"), ("settle", "settle._plan_learning", "not_learnt")],
)
def test_work_that_always_fails_does_not_block_its_collection(store, monkeypatch, stage, broken, code):
    def fail_for_good(tickets):
        (ticket,) = drain_except(store, tickets, stage)
        with monkeypatch.context() as patch:
            patch.setattr(f"unstencil.pipeline.stages.{broken}", lambda *_: 1 / 0)
            for _ in range(ATTEMPTS_IN_TURN):
                with pytest.raises(ZeroDivisionError):
                    perform(store, ticket.id)
                die(store)
            following = perform(store, ticket.id)
        drain(store, following)
        assert [line.code for line in lines(store, job)] == [code] * 3 + ["empty"]

    job, tickets = upload(store, [*books(0, 3), Page("", "https://books.example/empty")])
    fail_for_good(tickets)
    fail_for_good(control.retry(store, job)[1])
    assert standing(store, finish(store, [vacancy(n) for n in range(3)])) == ("done", {"extracted": 3})
    drain(store, control.retry(store, job)[1])
    assert standing(store, job) == ("done", {"extracted": 3, "failed": 1})


def test_a_long_upload_makes_way_for_a_short_one(store):
    long, (ticket,) = upload(store, books(0, THREE_BATCHES))
    begun = unpack.run(store, leases.claim(store, ticket.id, "me"), time_slice=lambda _: 0)
    short, tickets = upload(store, books(600, 601))
    wait_for(lambda: leases.due(store, 1, stages=["unpack"]))
    rest = drain_except(store, begun, "unpack")
    drain(store, tickets)
    assert (standing(store, short)[0], standing(store, long)[0]) == ("done", "running")
    drain(store, rest)
    assert standing(store, long) == ("done", {"extracted": THREE_BATCHES})


def test_the_same_key_gives_one_job_even_in_a_race(store):
    barrier = Barrier(4)

    def send(_):
        barrier.wait()
        return upload(store, books(0, 3), key="monday")

    with ThreadPoolExecutor(4) as threads:
        jobs, tickets = zip(*threads.map(send, range(4)), strict=True)
    assert (len(set(jobs)), sum(map(len, tickets))) == (1, 1)
    assert upload(store, books(0, 3), key="tuesday")[0] not in jobs


def test_a_batch_of_nothing_but_bad_pages_gives_each_a_line(store):
    job = finish(store, gzip.compress(b'{"pages": [7, {"url": "https://books.example/"}]}'))
    assert [line.code for line in lines(store, job)] == ["bad_record", "bad_record"]


@pytest.mark.parametrize("content_type", [None, "application/json"])
@pytest.mark.parametrize("body", ["", "Try again later."])
def test_a_page_with_no_markup_gets_its_line_when_it_is_sent_alone(store, body, content_type):
    sent = json.dumps({"url": "https://books.example/1", "body": body}).encode()
    job, tickets, _ = accept(store, SHOP, [Part(io.BytesIO(sent), content_type=content_type)])
    drain(store, tickets)
    assert lines(store, job.id) == lines(store, finish(store, b'{"pages": [%s]}' % sent))
    assert [line.page for line in lines(store, job.id)] == ["https://books.example/1"]
    with pytest.raises(InvalidError, match="no pages"):
        accept(store, SHOP, [Part(io.BytesIO(sent), "saved-answer.json")])


def test_an_upload_with_no_pages_is_refused_or_if_large_fails(store):
    with pytest.raises(InvalidError, match="no pages"):
        upload(store, b"notes")
    assert catalog.listing(store) == ([], None)
    status = job_status.get(store, finish(store, b"notes " * 9000))
    assert (status.state, status.code) == ("failed", "no_pages")


def test_a_page_counts_in_every_job_that_brought_it(store):
    first, second = finish(store, books(0, 2)), finish(store, books(0, 1))
    assert (standing(store, first), standing(store, second)) == (("done", {"waiting": 2}), ("done", {"waiting": 1}))
    finish(store, books(2, 3))
    assert (standing(store, first)[1], standing(store, second)[1]) == ({"extracted": 2}, {"extracted": 1})
    totals = metrics.totals(store)
    assert (totals.received, +totals.standing, totals.latency[-1][1]) == (4, {"extracted": 3}, 3)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("first", "overlap"), [(2, True), (2, False), (5, False)])
def test_a_job_is_done_only_once_the_wrapper_that_it_called_for_is_applied(store, first, overlap, seed):
    later = SAMPLE_SIZE + BATCH_PAGES
    earlier, tickets = upload(store, [*books(0, first), Page(book(0).body, "https://books.example/copy")])
    tickets = drain_except(store, tickets, "induce" if overlap else None)
    job, more = upload(store, books(first, first + later))
    tickets += drain_except(store, more, "induce")
    order = random.Random(seed)
    while standing(store, job)[0] != "done":
        tickets += perform(store, tickets.pop(order.randrange(len(tickets))).id)
    found = [(line.status, line.wrapper_version) for line in lines(store, earlier) + lines(store, job)]
    assert found == [("extracted", 2)] * (first + 1 + later)


def test_extraction_that_was_planned_before_learning_began_leaves_its_pages_pending(store):
    finish(store, books(0, 2))
    job, tickets = upload(store, [Page(book(0).body, "https://books.example/copy")])
    extraction = drain_except(store, tickets, "extract")
    learning = drain_except(store, upload(store, books(4, 9))[1], "induce")
    drain(store, extraction)
    assert standing(store, job) == ("running", {"pending": 1})
    drain(store, learning)
    assert [line.wrapper_version for line in lines(store, job)] == [2]


def test_outages_use_up_no_attempts(store, monkeypatch):
    def away(*_):
        raise StoreUnavailableError("The store is away.")

    job, tickets = upload(store, books(0, 3))
    (ticket,) = drain_except(store, tickets, "encode")
    with monkeypatch.context() as patch:
        patch.setattr("unstencil.store.crawl.pages.load", away)
        for _ in range(5):
            with pytest.raises(StoreUnavailableError):
                perform(store, ticket.id)
            wait_for(lambda: leases.due(store, 9) == [ticket], 10)
    drain(store, [ticket])
    assert standing(store, job) == ("done", {"extracted": 3})


def test_four_placers_at_once_make_no_duplicate_template(store, monkeypatch):
    monkeypatch.setattr(leases, "claim", ignoring_leases(store, leases.claim))
    tickets = [ticket for n in range(0, 16, 4) for ticket in upload(store, books(n, n + 4))[1]]
    barrier = Barrier(4)

    def place(ticket):
        barrier.wait()
        return perform(store, ticket.id)

    with ThreadPoolExecutor(4) as threads:
        while tickets := drain_except(store, tickets, "place"):
            tickets = [one for following in threads.map(place, tickets * 4) for one in following]
    found = catalog.get(store, SHOP)
    assert (found.templates, found.pages["extracted"], rows(store, "placements")) == (1, 16, 16)


def ignoring_leases(store, claim):
    def steal(*arguments):
        leases.revoke(store, leases.owners(store), forgive=True)
        return claim(*arguments)

    return steal
