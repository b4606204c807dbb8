"""Deleting pages and collections, and letting old bodies go. Work under way passes over whatever has gone."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from unstencil.errors import NotFoundError
from unstencil.pipeline.jobs.redaction import Redaction
from unstencil.store import catalog, collections
from unstencil.store.bodies import blobs, dictionaries
from unstencil.store.bodies.dictionaries import Retired
from unstencil.store.crawl import pages, urls
from unstencil.store.db.database import Store, StoreScope
from unstencil.store.db.engines import now
from unstencil.store.extraction import wrappers
from unstencil.store.grouping import signatures, templates
from unstencil.store.queue import jobs, work
from unstencil.store.results import deletions, record_values, records
from unstencil.store.totals import counts, tallies

DELETIONS_KEPT_DAYS = 30
"""A reader of the feed may stay away this long."""
JOBS_KEPT_DAYS = 30
"""However short a collection's retention is, a job may be polled or sent again for this long."""
AT_ONCE = 500
"""Pages in one transaction, which keeps the lock short."""
_DAY = 86400


class Pace(NamedTuple):
    """How much is cleared away in one transaction, and in one call."""

    pages: int = AT_ONCE
    recompressed: int = 128
    seconds: float = 2.0


_USUAL_PACE = Pace()


def delete_page(store: Store, collection: str, page: str, *, pace: Pace = _USUAL_PACE) -> None:
    """Delete a page with its record, and its body and text unless another page has the same. The feed tells of it."""
    number = collections.find(store, collection)
    while True:
        with store.read(number) as scope:
            id = pages.find(scope, page)
        redaction = Redaction.of(store, number, [id])
        with store.write(number) as scope:
            if pages.find(scope, page) == id and redaction.carry_out(scope, [id]):
                deletions.note(scope, id)
                remove(scope, [id])
                break
    _for_a_while(_drop_dictionaries(store, pace), pace)


def delete_pages(
    store: Store, collection: int, by_template: Mapping[str | None, Sequence[int]], *, whole: Container[str]
) -> None:
    """As `delete_page`, a batch at a time. The templates in `whole` lose all their pages."""
    for template, ids in by_template.items():
        for start in range(0, len(ids), AT_ONCE):
            while not _delete_batch(store, collection, ids[start : start + AT_ONCE], is_whole=template in whole):
                pass
    _for_a_while(_drop_dictionaries(store, _USUAL_PACE), _USUAL_PACE)


def _delete_batch(store: Store, collection: int, ids: Sequence[int], *, is_whole: bool) -> bool:
    redaction = Redaction.of(store, collection, ids, is_whole=is_whole)
    with store.write(collection) as scope:
        if not (left := sorted(pages.existing(scope, ids))):
            return True
        if not redaction.carry_out(scope, left):
            return False
        for id in left:
            deletions.note(scope, id)
        remove(scope, left)
    return True


def clear_away(store: Store) -> bool:
    """Go on removing what deletions have left behind. Returns whether there may be more."""
    left = (step for collection in catalog.unnamed(store) for step in _clear_away(store, collection, _USUAL_PACE))
    return _for_a_while(chain(left, _drop_dictionaries(store, _USUAL_PACE)), _USUAL_PACE)


def remove(scope: StoreScope, ids: Sequence[int]) -> None:
    """Take pages out of their jobs, their templates and the store. A template that has none left loses its wrappers."""
    counts.leave(scope, records.statuses(scope, ids))
    by_template = defaultdict(list)
    for template, vector in signatures.placed(scope, ids):
        by_template[template].append(vector)
    turn = collections.next_turn(scope)
    for template, vectors in by_template.items():
        if not templates.subtract(scope, template, vectors, turn):
            wrappers.erase(scope, template)
    urls.pass_over(scope, ids)
    pages.erase(scope, ids)


def delete_collection(store: Store, collection: str, *, pace: Pace = _USUAL_PACE) -> None:
    """It is gone at once, and its name is free. What a large one leaves behind is cleared away by `expire`."""
    with store.write(collections.find(store, collection)) as scope:
        collections.unname(scope)
        work.drop_all(scope)
        tallies.retire(scope)
    _for_a_while(chain(_clear_away(store, scope.collection, pace), _drop_dictionaries(store, pace)), pace)


def expire(store: Store, *, at: float | None = None, pace: Pace = _USUAL_PACE) -> bool:
    """Drop what has outlived its time, by default by the store's clock. Any number of processes may call it.

    It stops after a few seconds, and returns whether there may be more to do.
    """
    return _for_a_while(_expiring(store, at, pace), pace)


def _for_a_while(steps: Iterator[None], pace: Pace) -> bool:
    deadline = time.monotonic() + pace.seconds
    return any(time.monotonic() > deadline for _ in steps)


def _expiring(store: Store, at: float | None, pace: Pace) -> Iterator[None]:
    with store.connect() as connection:
        moment = now(connection) if at is None else at
    for collection, position in deletions.last_before(store, moment - DELETIONS_KEPT_DAYS * _DAY).items():
        with suppress(NotFoundError), store.write(collection) as scope:
            deletions.forget(scope, position)
    for collection, settings in catalog.all_settings(store).items():
        if settings.retention_days:
            for drop, days in ((pages.expire_bodies, 0), (_forget_job, JOBS_KEPT_DAYS)):
                before = moment - max(settings.retention_days, days) * _DAY
                yield from _drop_all(store, collection, drop, before, pace)
    for collection in catalog.unnamed(store):
        yield from _clear_away(store, collection, pace)
    yield from _drop_dictionaries(store, pace)


def _drop_dictionaries(store: Store, pace: Pace) -> Iterator[None]:
    """Those that are copies of something deleted, each once nothing is compressed against it any more."""
    while True:
        with store.connect() as connection:
            if not (retired := dictionaries.retired(connection, pace.pages)):
                return
        for old in retired:
            while _move_off(store, old, pace.recompressed):
                yield
            yield


def _move_off(store: Store, old: Retired, limit: int) -> bool:
    with store.clear(old.collection) as scope:
        move_off = blobs.move_off if old.is_of_body else record_values.move_off
        if not (moved := move_off(scope, old, limit)):
            dictionaries.drop(scope.connection, old.id)
        return moved


def _drop_all(
    store: Store, collection: int, drop: Callable[[StoreScope, float, int], int], before: float, pace: Pace
) -> Iterator[None]:
    """Call `drop` in one transaction after another, until it finds nothing older than `before`."""
    with suppress(NotFoundError):
        while True:
            with store.write(collection) as scope:
                if not drop(scope, before, pace.pages):
                    return
            yield


def _forget_job(scope: StoreScope, before: float, limit: int) -> bool:
    if (job := jobs.over_before(scope, before)) is not None:
        jobs.forget(scope, job, limit)
    return job is not None


def _clear_away(store: Store, collection: int, pace: Pace) -> Iterator[None]:
    while True:
        with store.clear(collection) as scope:
            if not (some := pages.some(scope, pace.pages)):
                catalog.erase(scope)
                return
            pages.erase(scope, some)
        yield
