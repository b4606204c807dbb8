"""What the owner of a collection can look up."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec import to_builtins

from tests.core.pipeline.crawls import book, books, mixed, title
from tests.core.pipeline.uploads import SHOP, finish, lines, upload
from unstencil.api.stored import templates
from unstencil.api.stored.similar import similar
from unstencil.errors import InvalidError, NotFoundError
from unstencil.pipeline.jobs import removal
from unstencil.store import catalog
from unstencil.store.queue import job_status
from unstencil.store.results import feed
from unstencil.wrappers import Wrapper


def paged(read):
    items, cursor = read(limit=2)
    while cursor:
        more, cursor = read(limit=2, cursor=cursor)
        items += more
    return items


def test_templates_show_their_fields_and_health_and_are_found_by_structure(store):
    template = lines(store, finish(store, mixed(12)))[1].template
    found = [to_builtins(one) for one in paged(lambda **at: templates.listing(store, SHOP, **at))]
    health = sorted((one["pages"], one["health"]["state"], one["health"]["codes"]) for one in found)
    assert health == [(1, "waiting", {"too_few_pages": 1}), (4, "ready", {}), (6, "ready", {})]
    line = Wrapper.from_json(templates.wrapper_file(store, SHOP, template)).apply(book(50))
    assert (list(line.fields), line.fields["title"]) == (
        templates.get(store, SHOP, template).fields,
        title(50),
    )
    near = similar(store, SHOP, book(50, host="mirror.example"), limit=7)
    assert (near.templates[0].id, len(near.templates)) == (template, 3)
    assert [(page.template == template, page.similarity > 0.9) for page in near.pages] == [(True, True)] * 6 + [
        (False, False)
    ]


def test_jobs_and_collections_are_paged_and_filtered(store):
    done = finish(store, books(0, 1), "a")
    queued = [upload(store, books(0, 1), name)[0] for name in "cab"]
    assert [job.id for job in paged(lambda **at: job_status.listing(store, **at))] == [*reversed(queued), done]
    assert [job.id for job in job_status.listing(store, collection="a", state="queued")[0]] == [queued[1]]
    assert [one.name for one in paged(lambda **at: catalog.listing(store, **at))] == ["a", "b", "c"]


def test_settings_are_kept_restored_and_checked(store):
    for bad in ({"threshold": 2}, {"retention_days": "30"}, {"colour": None}):
        with pytest.raises(InvalidError, match=next(iter(bad))):
            catalog.configure(store, SHOP, bad)
    assert catalog.listing(store) == ([], None)
    catalog.configure(store, SHOP, {"threshold": 0.5, "retention_days": 7})
    catalog.configure(store, SHOP, {"threshold": None})
    assert to_builtins(catalog.get(store, SHOP))["settings"] == {
        "kind": "auto",
        "scheme": "signature",
        "threshold": None,
        "retention_days": 7,
        "markdown": False,
        "schemas": (),
    }


def test_what_is_no_id_is_not_found(store):
    catalog.configure(store, SHOP, {})
    for id in ("", "\0", "\ud800", "j-" + "9" * 30, "p-00", "t-1"):
        for look_up in (job_status.get, catalog.get):
            with pytest.raises(NotFoundError):
                look_up(store, id)
        for look_up in (feed.line, templates.get):
            with pytest.raises(NotFoundError):
                look_up(store, SHOP, id)


def test_a_reader_of_the_feed_ends_with_the_truth_while_several_write_and_delete(store):
    def write(start):
        job = finish(store, books(start, start + 6))
        for line in lines(store, job)[:1]:
            removal.delete_page(store, SHOP, line.id)
        return job

    finish(store, books(100, 103))
    seen, cursor = {}, None
    with ThreadPoolExecutor(4) as threads:
        writes = [threads.submit(write, start) for start in range(0, 48, 6)]
        while True:
            over = all(one.done() for one in writes)
            news, cursor = feed.read(store, SHOP, cursor=cursor, limit=5)
            seen |= {line.id: line for line in news}
            if over and not news:
                break
    truth = {line.id: line for job in ("j-1", *(one.result() for one in writes)) for line in lines(store, job)}
    assert len(seen) == 51
    assert {id: line for id, line in seen.items() if line.status != "deleted"} == truth
