"""The stages as a message queue would drive them: late, twice, out of order and all at once."""

import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Barrier

import pytest

from tests.core.pipeline.crawls import book, books, drain, lines_of, listing, mixed, settled, submit, title, vacancy
from unstencil.pipeline.execution import perform
from unstencil.store import collections
from unstencil.store.db.database import Store
from unstencil.store.grouping import templates
from unstencil.store.queue import jobs, leases, work
from unstencil.store.results.lines import LineReader

JOBS = [[book(100), listing()], mixed(14), books(20, 45) + [vacancy(n) for n in range(50, 53)]]


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    """The lines when each job is done, in order, before the next begins."""
    with Store(tmp_path_factory.mktemp("reference") / "store.db") as store:
        for pages in JOBS:
            drain(store, submit(store, pages)[1])
        lines = everything(store)
    assert len(lines) == sum(map(len, JOBS)) - 1  # The listing comes twice.
    assert lines[0].wrapper_version == 3
    assert title(100) in lines[0].fields.values()
    return lines


def everything(store):
    return settled(LineReader(store, collections.ensure(store)).of_collection())


def submit_all(store):
    return [ticket for pages in JOBS for ticket in submit(store, pages)[1]]


def backlog(store):
    with store.read(collections.ensure(store)) as scope:
        return work.backlog(scope)


@pytest.mark.parametrize(("location", "seed"), [("sqlite", 0), ("sqlite", 1), ("postgresql", 2)], indirect=["location"])
def test_any_order_of_delivery_settles_on_the_same_records(store, expected, seed):
    order = random.Random(seed)
    drain(store, submit_all(store) * 2, lambda tickets: order.randrange(len(tickets)))
    assert everything(store) == expected
    assert backlog(store) == {}


def test_learning_that_lags_behind_later_jobs_settles_on_the_same_records(store, expected):
    def induce_last(tickets):
        return min(range(len(tickets)), key=lambda n: (tickets[n].stage == "induce", -n))

    drain(store, submit_all(store), induce_last)
    assert everything(store) == expected


def test_four_doing_the_same_work_at_once_write_it_once(store, expected, monkeypatch):
    claim = leases.claim

    def claim_and_lose_the_lease(store, id, owner):
        piece = claim(store, id, owner)
        leases.revoke(store, [owner], forgive=True)
        return piece and replace(piece, attempt=1)

    monkeypatch.setattr(leases, "claim", claim_and_lose_the_lease)
    tickets, barrier = submit_all(store), Barrier(4)
    rivals = [Store(store.location) for _ in range(4)]  # Each with its own copy of the templates.

    def race(rival, ticket):
        barrier.wait()
        return perform(rival, ticket.id)

    with ThreadPoolExecutor(4) as threads:
        while tickets:
            tickets += [new for news in threads.map(race, rivals, [tickets.pop(0)] * 4) for new in news]
    for rival in rivals:
        rival.close()
    assert everything(store) == expected


def test_lost_tickets_are_found_again_in_the_store(store, expected):
    submit_all(store)
    while due := leases.due(store, 5):
        perform(store, due[-1].id)
    assert everything(store) == expected


def test_a_placing_that_fails_to_commit_is_not_counted_twice(store, monkeypatch):
    drain(store, submit(store, books(0, 4))[1])
    job, (encode,) = submit(store, books(4, 6))
    (place,) = perform(store, encode.id)
    with monkeypatch.context() as patch:
        patch.setattr("unstencil.store.grouping.placements.save", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            perform(store, place.id)
    leases.revoke(store, leases.owners(store))
    drain(store, [place])
    with store.read(job.collection) as scope:
        assert [one.pages for one in templates.largest_first(scope)] == [6]


def test_a_jobs_counts_add_up_at_every_step(store):
    job, tickets = submit(store, mixed(12))
    while tickets:
        with store.read(job.collection) as scope:
            summary = jobs.summary(scope, job.id)
        assert summary.pages == 12
        assert summary.statuses["pending"] == 12 - len(lines_of(store, job))
        tickets += perform(store, tickets.pop(0).id)


def test_collections_share_nothing(store):
    drain(store, submit(store, books(0, 4))[1])
    other = collections.ensure(store, "other")
    assert list(LineReader(store, other).of_collection()) == []
    with store.read(other) as scope:
        assert templates.largest_first(scope) == []
