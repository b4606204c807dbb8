"""The index for similar pages. The indexer builds it in the store, and whoever searches holds a copy.

It only proposes: each page and template that it gives is read from the store, so none is stale.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Lock
from weakref import WeakKeyDictionary

import numpy as np

from unstencil.errors import NotFoundError
from unstencil.grouping import neighbours
from unstencil.grouping.neighbours import Ids, PageIndex, Points
from unstencil.grouping.shelf import Shelf
from unstencil.store import catalog, segments, signatures, templates
from unstencil.store.database import Scope, Store
from unstencil.store.segments import Segment

SEGMENT_PAGES = 32_768
_COLLECTIONS_KEPT = 8
_AT_ONCE = 500


def build(store: Store) -> None:
    """Add a segment to each collection that has enough new pages. Any number of processes may call it."""
    for collection in catalog.all_settings(store):
        with suppress(NotFoundError):
            add_segment(store, collection)


def add_segment(store: Store, collection: int) -> bool:
    """Whether one was due. It is built with no lock held."""
    with store.read(collection) as scope:
        after = segments.last_turn(scope)
        if (turn := segments.turn_reaching(scope, after, SEGMENT_PAGES)) is None:
            return False
        listed = segments.placed_between(scope, after, turn)
        parts = list(_located(scope, segments.in_none(scope, listed)))
    ids = np.concatenate([np.empty(0, np.int64), *(ids for ids, _ in parts)])
    data = neighbours.pack(parts) if parts else b""
    with store.write(collection) as scope:
        if segments.last_turn(scope) == after:
            segments.add(scope, Segment(turn, ids, data))
    return True


def _located(scope: Scope, ids: Ids) -> Iterator[tuple[Ids, Points]]:
    for start in range(0, len(ids), _AT_ONCE):
        if rows := signatures.of_pages(scope, ids[start : start + _AT_ONCE].tolist()):
            found, is_html, vectors = zip(*rows, strict=True)
            yield np.array(found, np.int64), neighbours.points(vectors, is_html)


class Copy:
    """A collection's index in memory."""

    def __init__(self) -> None:
        self.lock = Lock()
        self.pages = PageIndex()
        self.templates: dict[bool, Shelf[str]] = {True: Shelf(), False: Shelf()}
        self._last_segment = self._turn = 0

    def catch_up(self, scope: Scope) -> None:
        while segment := segments.first_after(scope, self._last_segment):
            if segment.data:
                self.pages.add_segment(segment.pages, segment.data)
            self._last_segment = segment.turn
        turn = segments.last_placing(scope)
        listed = segments.placed_between(scope, max(self._last_segment, self._turn), turn)
        self.pages.add(_located(scope, self.pages.unknown(listed)))
        changed, gone = templates.updates(scope, self._turn)
        for is_html, update in changed.items():
            self.templates[is_html].put(*update)
        for shelf in self.templates.values():
            for id in gone:
                shelf.discard(id)
        self._turn = turn


_copies: WeakKeyDictionary[Store, dict[int, Copy]] = WeakKeyDictionary()
_lock = Lock()


@contextmanager
def current(store: Store, collection: int) -> Iterator[Copy]:
    """With every page that has been placed, for one thread at a time."""
    with _lock:
        copies = _copies.setdefault(store, {})
        copy = copies[collection] = copies.pop(collection) if collection in copies else Copy()
        for oldest in list(copies)[:-_COLLECTIONS_KEPT]:
            del copies[oldest]
    with copy.lock:
        with store.read(collection) as scope:
            copy.catch_up(scope)
        yield copy
