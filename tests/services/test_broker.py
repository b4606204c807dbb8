"""Publishing, and sweeping up what was not published, on a real Redis."""

import shutil
import subprocess

import pytest

from tests.core.pipeline.crawls import books, drain, lines_of, submit
from tests.services.servers import Redis, free_port, installed
from unstencil.errors import UnstencilError
from unstencil.store import collections
from unstencil.store.db.database import Store
from unstencil.store.queue import leases
from unstencil.store.queue.work import Ticket
from unstencil_services.runtime.broker import MESSAGE_VERSION, CeleryDispatcher, _work_named, celery_app, ticket_in
from unstencil_services.runtime.metrics import Meter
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
    assert ticket_in(message) == Ticket(7, "encode")
    assert ticket_in(message | change) is None


@pytest.fixture(scope="module")
def tls(tmp_path_factory):
    """The port of a Redis with a self-signed certificate for `localhost`, and that certificate."""
    folder, port, server = tmp_path_factory.mktemp("tls"), free_port(), Redis()
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
    names = ["-addext", "subjectAltName=DNS:localhost", "-keyout", key, "-out", certificate]
    subprocess.run([installed(shutil.which("openssl"), "OpenSSL"), *request.split(), *names], check=True)
    server.start("--tls-port", port, "--tls-cert-file", certificate, "--tls-key-file", key, "--tls-auth-clients", "no")
    yield port, certificate
    server.stop()


@pytest.mark.parametrize(
    ("url", "fault"),
    [
        ("rediss://localhost:{}/0", "self.signed certificate"),
        ("rediss://127.0.0.1:{}/0?ssl_ca_certs={}", "mismatch"),
        ("rediss://localhost:{}/0?ssl_ca_certs={}", None),
        ("rediss://127.0.0.1:{}/0?ssl_ca_certs={}&ssl_check_hostname=false", None),
        ("rediss://127.0.0.1:{}/0?ssl_cert_reqs=CERT_NONE", None),
    ],
)
def test_tls_verifies_the_certificate_and_the_name_unless_told_not_to(tls, url, fault):
    url = url.format(*tls)
    assert CeleryDispatcher(url).ready() == (not fault)
    with celery_app(url).connection_for_read() as as_a_worker:
        if fault:
            with pytest.raises(Exception, match=fault):
                as_a_worker.ensure_connection(max_retries=0)
        else:
            assert as_a_worker.default_channel.client.ping()


def test_a_misspelt_demand_does_not_turn_verification_off():
    with pytest.raises(UnstencilError, match="ssl_cert_reqs must be"):
        celery_app("rediss://localhost/0?ssl_cert_reqs=require")
