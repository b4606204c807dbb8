"""Putting pages through the stages as the services do: as uploads to a named collection."""

import io
import json
import time

from sqlalchemy import func, select

from tests.core.pipeline.crawls import drain
from unstencil.pipeline.execution import perform
from unstencil.pipeline.jobs.accept import Part, accept
from unstencil.store.db import schema
from unstencil.store.queue import job_status

SHOP = "shop"


def json_lines(pages):
    texts = (page.body if isinstance(page.body, str) else page.body.decode() for page in pages)
    records = ({"url": p.url, "body": text, "fetched_at": p.fetched_at} for p, text in zip(pages, texts, strict=True))
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def upload(store, pages, collection=SHOP, key=None):
    """The job's id, and its tickets."""
    body = pages if isinstance(pages, bytes) else json_lines(pages)
    job, tickets, _ = accept(store, collection, [Part(io.BytesIO(body))], idempotency_key=key)
    return job.id, tickets


def finish(store, pages, collection=SHOP):
    job, tickets = upload(store, pages, collection)
    drain(store, tickets)
    return job


def drain_except(store, tickets, stage):
    """Do all that can be done while one stage is paused, and return that stage's tickets."""
    tickets, held = list(tickets), []
    while tickets:
        if (ticket := tickets.pop(0)).stage == stage:
            held.append(ticket)
        else:
            tickets += perform(store, ticket.id)
    return held


def lines(store, job):
    return list(job_status.lines(store, job))


def standing(store, job):
    """A job's state, and those of its counts that are not zero."""
    status = job_status.get(store, job)
    assert min(status.pages.values()) >= 0
    return status.state, {name: count for name, count in status.pages.items() if count and name != "received"}


def rows(store, table):
    with store.connect() as connection:
        return connection.scalar(select(func.count()).select_from(getattr(schema, table)))


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)
