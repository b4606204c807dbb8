"""Dictionaries save space, and nothing of what is deleted stays in one."""

import random
import time

import numpy as np
import pytest
from sqlalchemy import delete, select

from tests.core.pipeline.crawls import submit
from unstencil.errors import StoreError
from unstencil.model import Page
from unstencil.pipeline.jobs import removal
from unstencil.pipeline.jobs.ingest import Batch, add_batch
from unstencil.store import catalog, collections, ids
from unstencil.store.bodies import blobs, codecs, dictionaries, plain
from unstencil.store.crawl import pages
from unstencil.store.crawl.fetches import Fetch
from unstencil.store.db import schema
from unstencil.store.grouping import vectors
from unstencil.store.queue import jobs
from unstencil.store.results import feed, records
from unstencil.store.results.lines import LineReader
from unstencil.store.results.records import Record, Values

SHARED = random.Random(0).randbytes(600).hex()


def page(number, design="a"):
    """Its frame does not compress on its own."""
    chance = random.Random(design)
    frame = "".join(f'<div class="{chance.randbytes(12).hex()}">' for _ in range(100))
    return Page(f"{frame}<p>secret {number}.</p>".encode(), path=f"{design}/{number}")


def record(number):
    content = Values({"shared": SHARED, "own": f"secret {number}."}).to_json()
    return Record("extracted", "t-1", 1, content=content, full_content=content)


def with_records(store, count):
    job, _ = submit(store, [page(n) for n in range(count)], batch=64)
    with store.write(job.collection) as scope:
        records.save(scope, {n + 1: record(n) for n in range(count)})
    return job


def column(store, one):
    with store.connect() as connection:
        return connection.scalars(select(one)).all()


def originals(store):
    return b"".join(map(plain.decompress, column(store, schema.dictionaries.c.data)))


def delete_page(store, number):
    id = ids.of_page(Fetch.of(page(number)).key)
    removal.delete_page(store, collections.DEFAULT, id, pace=removal.Pace(recompressed=2))


def test_designs_that_arrive_mixed_and_without_urls_each_get_one_dictionary(store):
    crawl = [page(n, design) for n in range(6) for design in "abc"]
    submit(store, crawl, batch=4)
    assert len(column(store, schema.dictionaries.c.id)) == 3
    assert max(map(len, column(store, schema.blobs.c.data))) < 100
    assert list(pages.load(store, range(1, 19)).values()) == crawl


def test_deleting_an_original_keeps_the_others_and_leaves_nothing_of_it(store):
    job = with_records(store, 6)
    _, cursor = feed.read(store, "default")
    assert originals(store).count(b"secret 0.") == 2
    delete_page(store, 0)
    assert b"secret 0." not in originals(store)
    assert list(pages.load(store, range(1, 7)).values()) == [page(n) for n in range(1, 6)]
    assert max(map(len, column(store, schema.blobs.c.data) + column(store, schema.records.c.content))) < 100
    for all_fields in (False, True):
        reader = LineReader(store, job.collection, all_fields)
        assert [line.fields["own"] for line in reader.of_collection()] == [f"secret {n}." for n in range(1, 6)]
    assert [line.status for line in feed.read(store, "default", cursor=cursor)[0]] == ["deleted"]


def test_retention_drops_a_bodys_dictionary_and_deleting_the_collection_drops_all(store):
    job = with_records(store, 3)
    catalog.configure(store, collections.DEFAULT, {"retention_days": 1})
    removal.expire(store, at=time.time() + 2 * 86400)
    assert b"<div" not in originals(store)
    assert len(list(LineReader(store, job.collection).of_collection())) == 3
    removal.delete_collection(store, collections.DEFAULT)
    assert originals(store) == b""


def test_a_body_outlives_the_collection_whose_dictionary_it_used(store):
    with_records(store, 3)
    with store.write(collections.ensure(store, "other")) as scope:
        job = jobs.create(scope)
        add_batch(scope, [job], Batch.of(store, scope.collection, {job.id: [page(2)]}))
    removal.delete_collection(store, collections.DEFAULT)
    assert b"secret 0." not in originals(store)
    assert list(pages.load(store, [4]).values()) == [page(2)]


def test_a_dictionary_may_go_between_compressing_and_storing(store):
    job = with_records(store, 1)
    with store.write(job.collection) as scope:
        job = jobs.create(scope)
    batch = Batch.of(store, job.collection, {job.id: [page(1)]})
    delete_page(store, 0)
    with store.write(job.collection) as scope:
        add_batch(scope, [job], batch)
    assert list(pages.load(store, [2]).values()) == [page(1)]
    assert b"secret 1." in originals(store)


def test_a_dictionary_may_go_between_reading_a_body_and_expanding_it(store, monkeypatch):
    def delete_first(*arguments):
        monkeypatch.undo()
        delete_page(store, 0)
        monkeypatch.setattr(codecs, "_reading", codecs._Cache(codecs._for_reading))  # As in another process.
        return dictionaries.decompress(*arguments)

    submit(store, [page(0), page(1)])
    monkeypatch.setattr(dictionaries, "decompress", delete_first)
    assert list(pages.load(store, [2]).values()) == [page(1)]


def test_dictionaries_close_when_much_used_or_too_many(store):
    most = dictionaries.MOST_OPEN
    crawl = [page(0, str(design)) for design in range(most + 1)] + [page(1, str(most)), page(1, "0")]
    submit(store, crawl, batch=1)
    with store.transaction() as connection:
        assert sorted(connection.scalars(select(schema.dictionaries.c.state))) == ["closed"] * 2 + ["open"] * most
        dictionaries.count_uses(connection, column(store, schema.dictionaries.c.id) * dictionaries.MOST_USES)
    assert set(column(store, schema.dictionaries.c.state)) == {"closed"}
    assert list(pages.load(store, range(1, len(crawl) + 1)).values()) == crawl


def test_a_missing_dictionary_is_reported_as_damage(store):
    submit(store, [page(0), page(1)])
    with store.transaction() as connection:
        connection.execute(delete(schema.dictionaries))
    with store.connect() as connection, pytest.raises(StoreError, match="dictionary is missing"):
        blobs.get(connection, [plain.digest(page(1).body)])


@pytest.mark.parametrize("present", [1, 30, 2048])
def test_a_signature_comes_back_as_it_is_rounded_and_hardly_changed(present):
    vector = np.zeros(2048, np.float32)
    vector[:present] = np.random.default_rng(0).normal(size=present)
    vector /= -np.linalg.norm(vector)
    stored = vectors.unpack_rounded(vectors.pack_rounded(vector))
    assert stored.tobytes() == vectors.rounded(vector).tobytes()
    assert stored @ vector == pytest.approx(1, abs=2e-4)
