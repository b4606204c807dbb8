"""Publishing, and sweeping up what was not published, on a real Redis."""

import pytest

from tests.pipeline.crawls import books, drain, lines_of, submit
from tests.services.servers import Redis
from unstencil.store import collections, leases
from unstencil.store.database import Store
from unstencil_services.runtime.broker import MESSAGE_VERSION, CeleryDispatcher, _work_named, ticket_in
from unstencil_services.runtime.meter import Meter
from unstencil_services.runtime.sweeper import Sweeper


@pytest.fixture
def redis():
    server = Redis()
    server.start()
    yield server
    server.stop()


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "store.db", durable=False) as opened:
        yield opened


def test_the_sweeper_puts_lost_work_first_and_publishes_nothing_twice(redis, store):
    broker = CeleryDispatcher(redis.url)
    leased, first_lost, queued, second_lost = submit(store, books(0, 4), batch=1)[1]
    leases.claim(store, leased.id, "elsewhere:1")
    broker.publish([queued])
    redis.client.lpush("encoder", "no message of ours")

    for _ in range(2):
        redis.client.delete("unstencil:turn:sweep")
        Sweeper(store, broker, Meter()).sweep()
        in_order_of_delivery = map(_work_named, reversed(redis.client.lrange("encoder", 0, -1)))
        assert list(in_order_of_delivery) == [first_lost.id, second_lost.id, queued.id, None]


def test_the_sweeper_expires_old_bodies(redis, store):
    job, tickets = submit(store, books(0, 4))
    drain(store, tickets)
    with store.write(job.collection) as scope:
        collections.configure(scope, collections.Settings(retention_days=1e-9))

    def bodies():
        with store.connect() as connection:
            return connection.exec_driver_sql("SELECT count(*) FROM blobs").scalar()

    assert bodies() == 4
    Sweeper(store, CeleryDispatcher(redis.url), Meter()).expire()
    assert bodies() == 0
    assert [line.status for line in lines_of(store, job)] == ["extracted"] * 4


def test_publishing_to_a_frozen_redis_gives_up(redis, store, caplog):
    broker = CeleryDispatcher(redis.url)
    assert broker.ready()
    redis.freeze()
    broker.publish(submit(store, books(0, 4))[1])
    assert caplog.messages == ["The broker does not answer. Work waits in the store until it does."]


@pytest.mark.parametrize("change", [{"version": MESSAGE_VERSION + 1}, {"stage": "fetch"}, {"work": "7"}])
def test_a_message_of_another_release_is_not_guessed_at(change):
    message = {"version": MESSAGE_VERSION, "stage": "encode", "work": 7}
    assert ticket_in(message) == (7, "encode")
    assert ticket_in(message | change) is None
