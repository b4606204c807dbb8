"""Celery on Redis. A message names a piece of work and nothing more, so losing Redis loses nothing."""

from __future__ import annotations

import logging
import os
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

import msgspec
from celery import Celery
from kombu.exceptions import KombuError
from redis import RedisError

from unstencil.errors import UnstencilError
from unstencil.store.queue.work import Stage, Ticket
from unstencil_services.runtime.dispatchers import QUEUES, without_delayed

TASK = "unstencil.perform"
MESSAGE_VERSION = 1

_TIMEOUT_SECONDS = 2.0
_REST_SECONDS = 1.0
_CHUNK = 2000
# Without these, publishing to a frozen Redis hangs for over a minute.
_IMPATIENT = {"socket_timeout": _TIMEOUT_SECONDS, "socket_connect_timeout": _TIMEOUT_SECONDS, "max_retries": 0}

log = logging.getLogger(__name__)


class BrokerError(UnstencilError):
    """The broker does not answer."""


def celery_app(url: str) -> Celery:
    check_url(url)
    url = _verified(url)
    app = Celery("unstencil", fixups=[], set_as_current=False)
    app.conf.update(
        # Celery prefers its own environment variables to `broker_url`, but not to these two.
        broker_read_url=url,
        broker_write_url=url,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_transport_options={"socket_connect_timeout": _TIMEOUT_SECONDS, "socket_keepalive": True},
        accept_content=["json"],
        task_ignore_result=True,
        # Together: a process takes a message only when it is free, so that a queue's length is its true backlog.
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        worker_enable_prefetch_count_reduction=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_lost_wait=0.1,
        worker_proc_alive_timeout=60,
    )
    return app


def check_url(url: str) -> None:
    with suppress(ValueError):
        parts = urlsplit(url)
        database = parts.path.strip("/") or "0"
        if parts.scheme in ("redis", "rediss") and parts.hostname and parts.port != 0 and database.isdecimal():
            return
    raise UnstencilError("The broker must be a Redis URL, such as redis://localhost:6379/0.")


def _verified(url: str) -> str:
    """Unless the URL says otherwise, TLS checks the certificate and the host's name. By itself kombu checks neither."""
    parts = urlsplit(url)
    if parts.scheme != "rediss":
        return url
    options = dict(parse_qsl(parts.query))
    # kombu would take a misspelt value for "none".
    demand = options.get("ssl_cert_reqs", "required").lower().removeprefix("cert_")
    if demand not in ("required", "optional", "none"):
        raise UnstencilError(f"The broker's ssl_cert_reqs must be required or none, not {demand!r}.")
    options = {"ssl_check_hostname": str(demand != "none")} | options | {"ssl_cert_reqs": demand}
    return parts._replace(query=urlencode(options)).geturl()


class CeleryDispatcher:
    """A connection to the broker that gives up quickly. Threads may share it, and it may cross a fork."""

    def __init__(self, url: str) -> None:
        self._app = celery_app(url)
        self._lock = threading.Lock()
        self._connections: dict[int, Any] = {}
        self._rest_until = 0.0
        self._fault: str | None = None

    def publish(self, tickets: Iterable[Ticket]) -> None:
        if tickets := without_delayed(tickets, self):
            with suppress(BrokerError), self._channel() as channel:
                for ticket in tickets:
                    self._send(channel, ticket, QUEUES[ticket.stage])

    def publish_first(self, queue: str, tickets: Iterable[Ticket]) -> None:
        """Ahead of what the queue holds. Celery can only add at the back, so they go by way of a siding."""
        siding = f"{queue}:siding"
        with self._channel() as channel:
            for ticket in tickets:
                self._send(channel, ticket, siding)
            while (envelope := channel.client.lpop(siding)) is not None:
                channel.client.rpush(queue, envelope)

    def _send(self, channel: Any, ticket: Ticket, queue: str) -> None:
        message = {"version": MESSAGE_VERSION, "stage": ticket.stage, "work": ticket.id}
        producer = self._app.amqp.Producer(channel, auto_declare=False)
        self._app.send_task(TASK, kwargs=message, queue=queue, producer=producer, retry=False, ignore_result=True)

    def take_turn(self, name: str, seconds: float) -> bool:
        """True for only one of all who ask within so many seconds."""
        with self._channel() as channel:
            return bool(channel.client.set(f"unstencil:turn:{name}", 1, nx=True, px=round(1000 * seconds)))

    def ready(self) -> bool:
        with suppress(BrokerError), self._channel() as channel:
            return bool(channel.client.ping())
        return False

    def length(self, queue: str) -> int:
        with self._channel() as channel:
            return int(channel.client.llen(queue))

    def queued(self, queue: str) -> set[int | None]:
        """The work that a queue's messages name."""
        found: set[int | None] = set()
        # Messages join at the start and leave at the end, so reading from the start passes over none.
        for start in range(0, self.length(queue) + _CHUNK, _CHUNK):
            with self._channel() as channel:
                found.update(map(_work_named, channel.client.lrange(queue, start, start + _CHUNK - 1)))
        return found

    @contextmanager
    def _channel(self) -> Iterator[Any]:
        with self._lock:
            # After a failure, those who were waiting for the lock fail at once, rather than each in turn.
            if time.monotonic() < self._rest_until:
                raise BrokerError(self._fault)
            try:
                yield self._connection().default_channel
            except (KombuError, RedisError, OSError) as error:
                self._failed(error)
                raise BrokerError(self._fault) from error
            if self._fault:
                log.info("The broker answers again.")
                self._fault = None

    def _connection(self) -> Any:
        if (pid := os.getpid()) not in self._connections:
            self._connections[pid] = self._app.connection_for_write(transport_options=_IMPATIENT)
        return self._connections[pid]

    def _failed(self, error: Exception) -> None:
        if not self._fault:
            log.warning("The broker does not answer. Work waits in the store until it does.", extra={"cause": error})
        self._fault = f"The broker does not answer: {error}"
        self._rest_until = time.monotonic() + _REST_SECONDS
        if connection := self._connections.pop(os.getpid(), None):
            connection.collect()


def ticket_in(message: object) -> Ticket | None:
    """None for a message that this release does not understand."""
    with suppress(msgspec.ValidationError):
        parsed = msgspec.convert(message, _Message)
        if parsed.version == MESSAGE_VERSION:
            return Ticket(parsed.work, parsed.stage)
    return None


class _Message(msgspec.Struct):
    version: int
    stage: Stage
    work: int


class _Envelope(msgspec.Struct):
    body: bytes


def _work_named(envelope: bytes) -> int | None:
    try:
        _arguments, message, _embedded = msgspec.json.decode(msgspec.json.decode(envelope, type=_Envelope).body)
    except (msgspec.DecodeError, ValueError, TypeError):
        return None
    return ticket.id if (ticket := ticket_in(message)) else None
