import random
import time

import pytest

from tests.core.pipeline.crawls import book, books, drain, lines_of, phrase, settled, submit, title, vacancy
from tests.core.pipeline.maintenance.changes import (
    edited,
    framed_error,
    history,
    noticed,
    priceless,
    reading,
    redesigned,
    relabelled,
    rows,
    run,
    template_ids,
    wall,
)
from unstencil.api.stored import templates
from unstencil.api.stored.versions import compare
from unstencil.model import Page
from unstencil.pipeline.execution import perform
from unstencil.pipeline.maintenance import versions
from unstencil.store import collections
from unstencil.store.collections import DEFAULT
from unstencil.store.crawl import pages
from unstencil.store.db.database import Store
from unstencil.store.queue import jobs, work


@pytest.fixture
def local(tmp_path):
    with Store(tmp_path / "local.db", durable=False) as opened:
        yield opened


class Shop:
    """A store that has learnt the bookshop, and knows under which names."""

    def __init__(self, store, pages=40):
        self.store = store
        first = run(store, books(0, pages))[0]
        self.template = first.template
        names = {value: name for name, value in first.fields.items()}
        self.names = [names[value] for value in self.values(0)]

    @staticmethod
    def values(n):
        return [title(n), f"£{5 + n}.50", phrase(n + 1000, 2), str(100 + 7 * n), phrase(n + 2000, 12)]

    def assert_right(self, lines):
        for line in lines:
            assert (line.status, line.template) == ("extracted", self.template), line
            assert [line.fields.get(name) for name in self.names] == self.values(int(line.page.rpartition("/")[2]))


@pytest.fixture
def shop(local):
    return Shop(local)


def test_more_of_the_same_raises_nothing_and_makes_no_version(shop):
    shop.assert_right(run(shop.store, books(40, 140)))
    assert noticed(shop.store, None) == []
    assert history(shop.store, shop.template) == [("learning", "in_use")]


@pytest.mark.parametrize(
    ("location", "start"),
    [("postgresql", 35), ("sqlite", 100)],
    ids=["shared URLs", "no shared URLs"],
    indirect=["location"],
)
def test_a_redesign_keeps_its_template_and_names(store, start):
    shop = Shop(store)
    shop.assert_right(run(store, map(redesigned, range(start, start + 20))))
    shop.assert_right(run(store, [book(200), redesigned(201)]))
    assert template_ids(store) == [shop.template]
    assert (noticed(store), noticed(store, False)) == ([], [("misfit", None), ("repaired", None)])


def test_a_repair_does_without_the_sample_once_its_bodies_have_expired(shop):
    run(shop.store, books(40, 52))
    with shop.store.write(collections.ensure(shop.store)) as scope:
        assert pages.expire_bodies(scope, time.time(), 40) == 40
    shop.assert_right(run(shop.store, map(redesigned, range(60, 80))))


def test_a_change_inside_the_template_is_repaired(shop):
    shop.assert_right(run(shop.store, map(relabelled, range(40, 60))))
    assert noticed(shop.store, False) == [("emptied", shop.names[3]), ("repaired", None)]


@pytest.mark.parametrize("change", [redesigned, relabelled])
def test_a_changed_minority_is_repaired(shop, change):
    shop.assert_right(run(shop.store, [book(n) if n % 10 else change(n) for n in range(40, 240)]))
    assert ("repaired", None) in noticed(shop.store, False)


@pytest.mark.parametrize("change", [redesigned, relabelled])
def test_changed_pages_that_come_one_a_job_are_repaired_within_twenty(shop, change):
    for n in range(40, 60):
        run(shop.store, [change(n)])
    shop.assert_right(run(shop.store, map(change, range(40, 60))))
    assert noticed(shop.store) == []


def test_a_field_that_is_gone_stays_empty_and_is_reported(shop):
    lines = run(shop.store, map(priceless, range(40, 60)))
    assert all(line.status == "extracted" and shop.names[1] not in line.fields for line in lines)
    assert {field for _, field in noticed(shop.store)} == {shop.names[1]}


def test_a_job_is_not_done_before_its_repair(shop):
    job, tickets = submit(shop.store, [redesigned(n) for n in range(40, 60)])
    while tickets:
        tickets += perform(shop.store, tickets.pop(0).id)
        with reading(shop.store) as scope:
            assert jobs.get(scope, job.id).waiting == 0
    shop.assert_right(lines := lines_of(shop.store, job))
    assert [line.revision for line in lines] == [1] * 20


@pytest.mark.parametrize(
    ("location", "obstacle"), [("postgresql", wall), ("sqlite", framed_error)], indirect=["location"]
)
def test_error_pages_replace_neither_the_wrapper_nor_the_rows(store, obstacle):
    shop = Shop(store)
    before = rows(store, shop.template)
    lines = run(store, map(obstacle, range(20)))
    assert not any(line.fields for line in lines if line.template == shop.template)
    assert history(store, shop.template) == [("learning", "in_use")]
    assert rows(store, shop.template) == before
    assert noticed(store) == [("blocked", None)]
    shop.assert_right(run(store, [edited(n, ("</body>", " </body>")) for n in range(20)]))
    assert (noticed(store), len(rows(store, shop.template))) == ([], 40)


def test_one_error_page_keeps_its_row_and_raises_nothing(shop):
    assert run(shop.store, [wall(3)])[0].status == "waiting"
    assert (noticed(shop.store), len(rows(shop.store, shop.template))) == ([], 40)


def test_a_redesign_after_an_outage_is_repaired(shop):
    run(shop.store, map(framed_error, range(40, 60)))
    shop.assert_right(run(shop.store, map(redesigned, range(60, 80))))


@pytest.mark.parametrize("folder", ["vacancy", "book"])
def test_a_new_kind_of_page_is_no_successor(shop, folder):
    pages = [Page(vacancy(n).body, f"https://books.example/{folder}/{n}") for n in range(100, 120)]
    assert {(line.status, line.template == shop.template) for line in run(shop.store, pages)} == {("extracted", False)}
    assert noticed(shop.store, None) == []


def test_a_pinned_template_gets_a_proposal_and_its_pages_wait(shop):
    versions.pin(shop.store, DEFAULT, shop.template, pinned=True)
    changed = [redesigned(n) for n in range(40, 60)]
    assert {(line.code, bool(line.fields)) for line in run(shop.store, changed)} == {("does_not_fit", False)}
    assert noticed(shop.store) == [("misfit", None), ("proposed", None)]
    drain(shop.store, versions.accept(shop.store, DEFAULT, shop.template, 2))
    shop.assert_right(run(shop.store, changed))
    assert noticed(shop.store) == []


def test_a_drift_of_kind_withholds_values_and_ends_with_its_cause(shop):
    versions.pin(shop.store, DEFAULT, shop.template, pinned=True)
    lines = run(shop.store, [edited(n, (f"£{5 + n}.50", phrase(n + 9000))) for n in range(40, 60)])
    assert all(line.status == "waiting" and shop.names[1] in line.reason for line in lines)
    assert ("changed_kind", shop.names[1]) in noticed(shop.store)
    shop.assert_right(run(shop.store, books(60, 120)))
    assert ("changed_kind", shop.names[1]) in noticed(shop.store, False)


def signed(n):
    return book(n, f'<p class="signed">Signed by {phrase(n + 5000, 2)}</p>' if n % 12 == 0 else "")


def test_a_full_wrapper_grows_a_rare_field(store):
    shop = Shop(store)
    lines = run(store, map(signed, range(40, 140)))
    shop.assert_right(lines)
    extra = [{name for name in line.fields if name not in shop.names} for line in lines]
    assert [bool(names) for names in extra] == [n % 12 == 0 for n in range(40, 140)]
    assert history(store, shop.template) == [("learning", "superseded"), ("growth", "in_use")]
    assert noticed(store, None) == []


def test_a_pinned_wrapper_does_not_grow(local):
    shop = Shop(local, 10)
    versions.pin(local, DEFAULT, shop.template, pinned=True)
    run(local, map(signed, range(40, 140)))
    assert history(local, shop.template) == [("learning", "in_use")]


@pytest.mark.parametrize("change", [redesigned, relabelled])
def test_a_young_wrapper_is_not_learnt_again_from_a_mixture(local, change):
    shop = Shop(local, 12)
    shop.assert_right(run(local, [change(n) if n % 3 else book(n) for n in range(12, 50)]))
    shop.assert_right(run(local, books(0, 12)))


@pytest.mark.parametrize("location", ["postgresql"], indirect=True)
def test_overlapping_jobs_give_what_jobs_in_turn_do(store, local):
    crawls = [books(0, 40), map(relabelled, range(35, 55)), map(redesigned, range(50, 70)), map(signed, range(70, 110))]
    crawls = [list(crawl) for crawl in crawls]
    for crawl in crawls:
        run(local, crawl)
    submitted, chance = [submit(store, crawl, batch=16) for crawl in crawls], random.Random(1)
    drain(store, [ticket for _, tickets in submitted for ticket in tickets], lambda all: chance.randrange(len(all)))
    with reading(store) as scope:
        assert not work.backlog(scope)
    for (job, _), crawl in zip(submitted, crawls, strict=True):
        assert settled(lines_of(store, job)) == settled(run(local, crawl))


def test_the_few_urls_that_were_crawled_before_are_in_a_repairs_sample(shop):
    run(shop.store, map(relabelled, [*range(4), *range(100, 140)]))
    evidence = {one.field: one.evidence for one in compare(shop.store, DEFAULT, shop.template).matches}
    assert "4 of 4 values are the same" in evidence[shop.names[3]]


def credited(n, *roles):
    people = "".join(f"<span>{phrase(n + 6000 + 500 * role, 2)}</span>" for role in roles)
    return book(n, f'<div class="credits">{people}</div>')


def test_crawling_old_urls_again_settles_a_toss_up(local):
    first = run(local, [credited(n, 0, 1) for n in range(30)])[0]
    left, stayed = ({value: name for name, value in first.fields.items()}[phrase(n, 2)] for n in (6000, 6500))
    lines = run(local, [credited(n, 1) for n in range(100, 130)])
    assert not any({left, stayed} & line.fields.keys() for line in lines)
    assert ("proposed", None) in noticed(local)
    line = run(local, [credited(n, 1) for n in range(10)])[0]
    assert (line.fields.get(left), line.fields[stayed]) == (None, phrase(6500, 2))
    assert noticed(local) == [("gone", left)]


def test_a_banner_changes_no_value_and_is_reported_until_a_person_has_looked(shop):
    banner = ("<body>", '<body><div class="notice"><h1>Before you go on</h1></div>')
    shop.assert_right(run(shop.store, (edited(n, banner) for n in range(40, 55))))
    assert sorted(noticed(shop.store), key=str) == [("crowded", shop.names[0]), ("proposed", None)]
    drain(shop.store, versions.accept(shop.store, DEFAULT, shop.template, 2))
    shop.assert_right(run(shop.store, (edited(n, banner) for n in range(55, 65))))
    assert noticed(shop.store) == []


def test_a_wrapper_from_few_pages_stays_provisional_when_it_is_repaired(local):
    shop = Shop(local, pages=10)
    for numbers, is_provisional in ((range(10), True), (range(10, 30), False)):
        shop.assert_right(run(local, map(redesigned, numbers)))
        assert templates.get(local, DEFAULT, shop.template).health.provisional == is_provisional


def test_an_optional_field_is_repaired_although_a_few_pages_are_odd_in_another_way(local):
    def page(n, label):
        row = f"<tr><th>{label}</th><td>{phrase(n + 8000, 2)}</td></tr>" * bool(n % 4)
        return edited(n, ("<tr><th>Pages", f"{row}<tr><th>Pages"), *[(f"£{5 + n}.50", "")] * (n == 45))

    run(local, (page(n, "Binding") for n in range(40)))
    lines = run(local, (page(n, "Cover") for n in range(40, 60)))
    assert [line.fields.get("binding") for line in lines] == [
        phrase(n + 8000, 2) if n % 4 else None for n in range(40, 60)
    ]
