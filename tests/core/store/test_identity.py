"""Which pages take one another's place in the tables, and which stand side by side."""

import json

import pytest
from sqlalchemy import select, text

import unstencil
from tests.core.sources.crawl_files import read, record, response, zip_of
from unstencil.client.batches import encoded
from unstencil.model import Page
from unstencil.store.crawl.fetches import short_hash
from unstencil.store.db import engines, migrations
from unstencil.store.db.schema import pages

URL = "https://shop.test/search"


def goods(n):
    return f'<html><body><main><h1>Chair {n}</h1><p class="price">${n}.50</p></main></body></html>'


def lines_of(records):
    return "".join(json.dumps(one) + "\n" for one in records).encode()


def rows_after(location, sources):
    with unstencil.extract(sources, store=location, workers=1) as result:
        return sum(len(list(template.lines())) for template in result.templates)


def saved(numbers, name="pages.jsonl"):
    return read(lines_of({"body": goods(n)} for n in numbers), name)


def submitted(some):
    return read(b"".join(encoded(page).line for page in some))


@pytest.mark.parametrize(
    "crawl",
    [
        saved,
        lambda numbers: submitted(saved(numbers)),
        lambda numbers: read(zip_of({f"{at}.html": goods(n) for at, n in enumerate(numbers)})),
        lambda numbers: read(b"".join(record(response(goods(n).encode()), "") for n in numbers), "a.warc"),
    ],
    ids=["lines", "submitted", "unnamed zip", "warc"],
)
def test_a_place_in_the_input_is_no_address(tmp_path, crawl):
    assert rows_after(tmp_path / "s.db", crawl(range(6))) == 6
    assert rows_after(tmp_path / "s.db", crawl(range(6, 10))) == 10
    assert rows_after(tmp_path / "s.db", crawl(range(6))) == 10


@pytest.mark.parametrize("name", [{"path": "saved/{}.html"}, {"url": "http://localhost:800{}"}])
def test_a_file_or_url_that_comes_again_replaces_its_row(tmp_path, name):
    for first in (0, 10):
        crawl = [Page(goods(first + n), **{key: one.format(n) for key, one in name.items()}) for n in range(6)]
        assert rows_after(tmp_path / "s.db", crawl) == 6


def test_answers_to_a_form_stand_side_by_side_and_each_replaces_its_own(location):
    for first in (0, 10):
        crawl = [{"url": URL, "method": "POST", "request_body": f"p={n}", "body": goods(first + n)} for n in range(6)]
        assert rows_after(location, submitted(read(lines_of([{"url": URL, "body": goods(first + 7)}, *crawl])))) == 7


def test_a_request_is_the_same_however_it_is_written():
    spellings = [
        {"method": "post", "request_body": "p=1"},
        {"request_body_base64": "cD0x"},
        {"request": {"method": "POST", "body": "p=1"}},
    ]
    warc = record(b"POST / HTTP/1.1\r\n\r\np=1", URL, "request") + record(response(b"<p>a"), URL)
    found = [*read(lines_of({"url": URL, "body": "<p>a"} | one for one in spellings), "a.jsonl"), read(warc)[1]]
    (key,) = {page.request_key for page in found}
    assert key.startswith("POST ")
    assert "p=1" not in key
    assert read(lines_of([{"body": "<p>a", "method": "browser"}]), "a.jsonl")[0].request_key is None


def exchange(n, tie):
    ids = {"request": f"<urn:q{n}>", "response": f"<urn:r{n}>"}
    blocks = {"request": f"POST / HTTP/1.1\r\n\r\np={n}".encode(), "response": response(goods(n).encode())}
    ties = {tie: {"WARC_Concurrent_To": ids["response" if tie == "request" else "request"]}}
    return [record(blocks[kind], URL, kind, WARC_Record_ID=ids[kind], **ties.get(kind, {})) for kind in ids]


@pytest.mark.parametrize(
    ("tie", "order"),
    [(tie, order) for tie in (None, "request", "response") for order in ("012345", "103254")]
    + [(tie, order) for tie in ("request", "response") for order in ("024135", "135402")],
)
def test_a_warc_response_finds_its_request_before_or_after_it(tie, order):
    records = [one for n in range(3) for one in exchange(n, tie)]
    found = [one for one in read(b"".join(records[int(at)] for at in order)) if isinstance(one, Page)]
    alone = [read(b"".join(exchange(n, None)))[1] for n in range(3)]
    assert found == alone
    assert len({page.request_key for page in found}) == 3


def as_in_the_first_schema(location):
    """Every name was an address, and no request was kept."""
    engine = engines.connect(engines.resolve(location), durable=False)
    with engine.begin() as connection:
        for id, url, path in connection.execute(select(pages.c.id, pages.c.url, pages.c.path)).all():
            connection.execute(pages.update().where(pages.c.id == id).values(url_key=short_hash(url or path)))
        connection.execute(text("DELETE FROM urls"))
        latest = "SELECT collection_id, url_key, max(id) FROM pages GROUP BY collection_id, url_key"
        connection.execute(text(f"INSERT INTO urls (collection_id, key, page_id) {latest}"))
        connection.execute(text("DROP TABLE archive_keys"))
        for index in ("templates_unsettled", "templates_unreviewed", "placements_joined"):
            connection.execute(text(f"DROP INDEX ix_{index}"))
        for column in ("shard", "settled_turn", "review_turn", "unreviewed_since"):
            connection.execute(text(f"ALTER TABLE templates DROP COLUMN {column}"))
        connection.execute(text("ALTER TABLE collections DROP COLUMN linked_shards"))
        connection.execute(text("DROP INDEX ix_pages_address"))
        for column in ("request_key", "address_key", "arrived_at"):
            connection.execute(text(f"ALTER TABLE pages DROP COLUMN {column}"))
        connection.execute(text("ALTER TABLE jobs DROP COLUMN files"))
        connection.execute(migrations.version_table.update().values(version_num="0001"))
    engine.dispose()


@pytest.mark.parametrize("way", [list, submitted])
def test_the_migration_brings_hidden_rows_back(location, way):
    for sources in (way(saved(range(6))), way(saved(range(6, 10))), [Page(goods(n), URL) for n in (20, 21)]):
        rows_after(location, sources)
    as_in_the_first_schema(location)
    assert rows_after(location, [Page(goods(21), URL)]) == 11
    assert rows_after(location, way(saved(range(6)))) == 11


def test_answers_to_a_form_in_an_old_store_get_their_rows_when_the_crawl_is_read_again(location):
    rows_after(location, [Page(goods(n), URL) for n in range(6)])
    as_in_the_first_schema(location)
    assert rows_after(location, [Page(goods(n), URL, request_key=f"p={n}") for n in range(6)]) == 6
