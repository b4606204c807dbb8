"""The services give what `unstencil extract` gives, however many of them there are."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

import unstencil
from tests.core.pipeline.crawls import book, books, mixed, vacancy
from tests.services import sabotage
from tests.services.checks import extracted_locally, ids_aside, logged, metric
from tests.services.cluster import WORKERS
from tests.services.servers import wait_until
from unstencil.model import Page
from unstencil.sources import read_sources


@pytest.fixture(scope="module")
def jobs(example_crawl):
    """A template that waits and is finished later, a job of several batches, and wrappers that are used again."""
    example = [page for page in read_sources([example_crawl]) if isinstance(page, Page)]
    return [books(500, 502), [*example, *mixed(150)], [*books(600, 640), vacancy(700)]]


@pytest.fixture(scope="module")
def expected(jobs, tmp_path_factory):
    lines = extracted_locally(tmp_path_factory.mktemp("local"), jobs)
    assert {line["status"] for line in lines} == {"extracted", "waiting", "failed"}
    return ids_aside(lines)


def settled(cluster, jobs):
    ids = [cluster.wait(cluster.submit(pages))["id"] for pages in jobs]
    wait_until(lambda: not metric(cluster, "unstencil_backlog_pieces"), "the backlog to empty")
    return ids, ids_aside(line for id in ids for line in cluster.lines(id))


def test_services_that_start_together_settle_on_the_records_of_extract(new_cluster, jobs, expected):
    cluster = new_cluster("sqlite")  # The next test shows the same on PostgreSQL.
    _gateway, *workers = cluster.start_all()
    ids, lines = settled(cluster, jobs)
    assert lines == expected

    encoder = cluster.processes["encoder"][0]
    wait_until(lambda: metric(encoder, "unstencil_work_pages_total", stage="encode") == len(expected), "the count")
    assert metric(encoder, "unstencil_work_seconds_count") == metric(encoder, "unstencil_work_total", outcome="done")
    for worker in workers:
        worker.popen.terminate()
    assert [worker.popen.wait(60) for worker in workers] == [0] * 4
    done = logged(workers, "Work done.")
    assert {event["job"] for event in done} == set(ids)
    assert {(event["service"], event["stage"]) for event in done} == {
        *[("ingestion", "unpack"), ("encoder", "encode"), ("indexer", "place"), ("indexer", "settle")],
        *[("induction", "induce"), ("induction", "extract"), ("induction", "review")],
    }
    for worker in workers:
        assert len(worker.events()) == len(worker.log.read_text().splitlines())
        assert "error" not in {event["level"] for event in worker.events()}


def test_every_message_delivered_twice_changes_nothing(new_cluster, tmp_path, jobs, expected):
    cluster = new_cluster(environment={"UNSTENCIL_CONCURRENCY": 2, **sabotage.environment(tmp_path, "twice")})
    _gateway, *workers = cluster.start_all()
    assert settled(cluster, jobs)[1] == expected
    assert metric(cluster, "unstencil_pages_received_total") == len(expected)

    def handled(outcome):
        return sum(metric(worker, "unstencil_work_total", outcome=outcome) for worker in workers)

    wait_until(lambda: handled("stale") >= handled("done") > 0, "each second message to find its work taken")
    assert set(Counter(event["work"] for event in logged(workers, "Work done.")).values()) == {1}


def test_four_indexers_make_the_templates_that_one_makes(new_cluster, jobs):
    pages = [*jobs[1], *(book(n, host=f"shop{n % 5}.example") for n in range(60))]
    pages = [page for page in pages if page.body]
    cluster = new_cluster()
    cluster.start_all(["gateway", *WORKERS, "indexer", "indexer", "indexer"])
    with ThreadPoolExecutor(8) as crawlers:  # Each job has pages of most templates, so all would found the same ones.
        ids = list(crawlers.map(cluster.submit, [pages[start::16] for start in range(16)]))
    assert {cluster.wait(id)["state"] for id in ids} == {"done"}

    ours = groups((line["page"], line["template"]) for id in ids for line in cluster.lines(id))
    alone = groups((line.page, line.template) for line in unstencil.group(pages, workers=1))
    assert ours == alone  # An adjusted Rand index of 1.
    assert len(cluster.http.get("/v1/collections/default/templates").json()["items"]) == len(alone) > 8
    assert all(logged([indexer], "Work done.") for indexer in cluster.processes["indexer"])


def groups(placed):
    members = {}
    for page, template in placed:
        members.setdefault(template, set()).add(page)
    return set(map(frozenset, members.values()))
