"""Jobs: submitting an upload, following it, and cancelling or retrying it; and the figures of all of them together."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple, get_args

from unstencil.api.arguments import PathLike
from unstencil.api.stored import stores
from unstencil.api.stored.stores import Dispatch
from unstencil.pipeline import scheduling
from unstencil.pipeline.jobs import control
from unstencil.pipeline.jobs.accept import Part, accept
from unstencil.store import collections, ids
from unstencil.store.db.database import Store
from unstencil.store.extraction.events import Kind, open_by_kind
from unstencil.store.queue.job_status import JobStatus, find, get, lines, listing, with_key
from unstencil.store.queue.jobs import State, can_retry
from unstencil.store.queue.work import Stage
from unstencil.store.results import browsing
from unstencil.store.totals import metrics
from unstencil.store.totals.metrics import StageLoad, Totals, pending_pages

__all__ = ["JobStatus", "Part", "State", "cancel", "figures", "get", "lines", "listing", "pending_pages", "retry"]
__all__ += ["ask_for", "ask_for_feed", "list_jobs", "retriable", "skipped_lately", "submit", "with_key"]

_LATEST_JOBS = 100


def submit(
    store: Store, collection: str, parts: Iterable[Part], *, idempotency_key: str | None, dispatch: Dispatch
) -> JobStatus:
    """Once this returns, the upload is durable. A new collection is made."""
    accepted = accept(store, collection, parts, idempotency_key=idempotency_key)
    dispatch(accepted.tickets)
    return accepted.job


def ask_for(store: Store, job: str, *, dispatch: Dispatch) -> JobStatus:
    """As `get`, for a client that wants the job's end."""
    found, collection = find(store, job)
    if found.state == "queued":
        dispatch(scheduling.hurry(store, found.collection, is_awaited=True))
    return JobStatus.of(found, collection)


def ask_for_feed(store: Store, collection: str, *, dispatch: Dispatch) -> None:
    """Say that a reader of the feed has had all that there is."""
    dispatch(scheduling.hurry(store, collections.find(store, collection), is_awaited=False))


def cancel(store: Store, job: str, *, dispatch: Dispatch) -> JobStatus:
    status, tickets = control.cancel(store, job)
    dispatch(tickets)
    return status


def retry(store: Store, job: str, *, dispatch: Dispatch) -> JobStatus:
    status, tickets = control.retry(store, job)
    dispatch(tickets)
    return status


def retriable(store: Store, collection: str, among: Iterable[str]) -> list[str]:
    """Those of these jobs that have a failed page with a body."""
    with store.read(collections.find(store, collection)) as scope:
        return [id for id in among if can_retry(scope, ids.job_number(id) or 0)]


def list_jobs(*, store: PathLike, collection: str = collections.DEFAULT) -> list[JobStatus]:
    """A collection's runs and uploads, the newest first."""
    with stores.existing(store, collection) as opened:
        found, cursor = listing(opened, collection=collection)
        while cursor:
            more, cursor = listing(opened, collection=collection, cursor=cursor)
            found += more
    return found


def skipped_lately(store: Store, collection: str) -> Counter[str]:
    """The inputs of its latest jobs that were no pages, by kind."""
    with store.read(collections.find(store, collection)) as scope:
        return browsing.skipped(scope, _LATEST_JOBS)


class Figures(NamedTuple):
    backlog: dict[Stage, StageLoad]
    pending_pages: int
    totals: Totals
    open_events: dict[str, int]
    """Has every kind of event that can be open, also if none is."""


def figures(store: Store) -> Figures:
    found = open_by_kind(store)
    open_events = {kind: found[kind] for kind in get_args(Kind) if kind != "repaired"}
    return Figures(metrics.backlog(store), pending_pages(store), metrics.totals(store), open_events)
