"""Templates that a later job shows to be one. The threshold is lowered between jobs to bring that about."""

import pytest

import unstencil
from tests.core.pipeline.crawls import book, books, drain, lines_of, submit, title
from unstencil.model import Progress
from unstencil.pipeline.execution import perform
from unstencil.pipeline.jobs.ingest import ingest
from unstencil.store import collections
from unstencil.store.collections import Settings
from unstencil.store.grouping import templates
from unstencil.store.queue import jobs, leases
from unstencil.store.results import feed
from unstencil.store.results.lines import LineReader

_AWARD = "".join(f'<div class="{name}"><b class="{name}-prize">Winner</b></div>' for name in "abcdefgh")


def run(store, pages, threshold):
    with store.write(collections.ensure(store)) as scope:
        collections.configure(scope, Settings(threshold=threshold))
    job, tickets = submit(store, pages)
    drain(store, tickets)
    return job


@pytest.fixture
def apart(store):
    job = run(store, [*books(0, 4), book(4, _AWARD)], threshold=0.999)
    lines = lines_of(store, job)
    assert [line.status for line in lines] == ["extracted"] * 4 + ["waiting"]
    return job, lines[0].template, lines[4].template


def test_a_merge_leaves_an_alias_and_sends_the_moved_pages_again(store, apart):
    job, large, small = apart
    _, cursor = feed.read(store, "default")
    run(store, [book(5)], threshold=0.3)
    with store.read(job.collection) as scope:
        assert templates.resolve(scope, small) == templates.resolve(scope, large) == large
        assert [(one.id, one.pages) for one in templates.largest_first(scope)] == [(large, 6)]
    revised, _ = feed.read(store, "default", cursor=cursor)
    (moved,) = (line for line in revised if line.page.endswith("/4"))
    assert (moved.template, moved.status, moved.revision) == (large, "extracted", 2)
    assert title(4) in moved.fields.values()


def test_the_template_with_a_wrapper_keeps_its_id_though_the_other_is_larger(store, apart):
    job, published, _ = apart
    run(store, [book(n, _AWARD) for n in range(10, 30)], threshold=0.3)
    assert {line.template for line in LineReader(store, job.collection).of_collection()} == {published}


def test_a_run_finishes_its_pages_though_a_stalled_job_has_moved_them(store):
    def merge_and_stall(progress):
        if progress == Progress("reading", 5, 5):
            while due := [one for one in leases.due(store, 9) if one.stage != "induce"]:
                perform(store, due[0].id)
            with store.write(collection) as scope:
                collections.configure(scope, Settings(threshold=0.3))
                stalled = jobs.create(scope)
            drain(store, ingest(store, stalled, 0, [book(5)]))

    with store.write(collection := collections.ensure(store)) as scope:
        collections.configure(scope, Settings(threshold=0.999))
    pages = [*books(0, 4), book(4, _AWARD)]
    with unstencil.extract(pages, store=store.location, on_progress=merge_and_stall) as result:
        assert [line.page for line in result] == [page.url for page in pages]
        assert [template.pages for template in result.templates] == [6]
