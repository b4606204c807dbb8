"""Jobs: an upload, and what has become of its pages."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from apiflask import APIBlueprint
from flask import Response, g, url_for

from unstencil.api.stored import jobs
from unstencil.api.stored.jobs import JobStatus
from unstencil.model import PageLine
from unstencil.report import json_line
from unstencil_services.gateway import shapes
from unstencil_services.gateway.answers import answer, listed
from unstencil_services.gateway.context import gateway
from unstencil_services.gateway.errors import Refusal
from unstencil_services.gateway.openapi import described
from unstencil_services.gateway.polling import RETRY_AFTER, poll
from unstencil_services.gateway.requests import arguments, bodies

routes = APIBlueprint("jobs", __name__, url_prefix="/v1")

_LINES_AT_ONCE = 64
_UPLOAD = {
    "application/json": shapes.Pages,
    shapes.JSON_LINES: shapes.File,
    "application/warc": shapes.File,
    "multipart/form-data": shapes.Files,
}


@routes.post("/collections/<collection>/jobs")
@described(202, gives=JobStatus, takes=_UPLOAD, errors=(429,), headers=("Location",))
@routes.input(arguments.UploadHeaders, location="headers", arg_name="headers")
def submit_job(collection: str, headers: dict[str, str]) -> Response:
    """Submit pages.

    The answer comes once they are durable. The content decides how the body is read, and it may be compressed.
    JSON Lines have a page object on each line. A new collection is made.
    """
    key = headers.get("idempotency_key")
    _check_backlog(collection, key)
    with gateway().uploads.held(), bodies.uploaded(gateway().settings.max_body_bytes) as parts:
        job = jobs.submit(gateway().store, collection, parts, idempotency_key=key, dispatch=gateway().dispatch)
    g.job = job.id
    return answer(job, 202, {"Location": url_for(".get_job", job=job.id)})


def _check_backlog(collection: str, key: str | None) -> None:
    """An upload that was already accepted adds nothing, and its sender must not be told that it was not stored."""
    store, bound = gateway().store, gateway().settings.max_backlog
    if (pending := jobs.pending_pages(store)) >= bound and not (key and jobs.with_key(store, collection, key)):
        message = f"{pending:,} pages are pending, and the bound is {bound:,}. Nothing was stored; try again later."
        raise Refusal(429, "backlog_full", message, {"Retry-After": "5"})


@routes.get("/jobs")
@described(gives=shapes.listing("Jobs", JobStatus), errors=(404,))
@routes.input(arguments.JobFilter, location="query", arg_name="query")
def list_jobs(query: dict[str, Any]) -> Response:
    """List jobs, the newest first."""
    return listed(*jobs.listing(gateway().store, **query))


@routes.get("/jobs/<job>")
@described(gives=JobStatus, headers=("Retry-After",))
@routes.input(arguments.Waiting, location="query", arg_name="query")
def get_job(job: str, query: dict[str, float]) -> Response:
    """Get a job, or wait for its end."""
    status = poll(lambda: _asked_for(job), lambda found: found.is_over, query["wait"])
    return answer(status, headers={} if status.is_over else RETRY_AFTER)


@routes.get("/jobs/<job>/pages")
@described(gives={shapes.JSON_LINES: PageLine}, errors=(429,), headers=("Retry-After",))
def get_job_pages(job: str) -> Response:
    """Stream a job's page lines, as they now stand.

    A pending page has no line yet.
    """
    is_over = _asked_for(job).is_over
    chunks = _encoded(jobs.lines(gateway().store, job))
    first = next(chunks, b"")  # Read now, while a failure can still be given its status.
    response = Response(chain([first], chunks), headers={} if is_over else RETRY_AFTER, mimetype=shapes.JSON_LINES)
    gateway().streams.take()
    response.call_on_close(gateway().streams.release)
    return response


def _asked_for(job: str) -> JobStatus:
    return jobs.ask_for(gateway().store, job, dispatch=gateway().dispatch)


def _encoded(lines: Iterator[PageLine]) -> Iterator[bytes]:
    while chunk := b"".join(map(json_line, islice(lines, _LINES_AT_ONCE))):
        yield chunk


@routes.post("/jobs/<job>/cancel")
@described(errors=(409,))
def cancel_job(job: str) -> JobStatus:
    """Cancel a job's pending pages."""
    return jobs.cancel(gateway().store, job, dispatch=gateway().dispatch)


@routes.post("/jobs/<job>/retry")
@described(errors=(409,))
def retry_job(job: str) -> JobStatus:
    """Try a job's failed pages again."""
    return jobs.retry(gateway().store, job, dispatch=gateway().dispatch)
