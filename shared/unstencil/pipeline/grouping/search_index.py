"""The index for similar pages. The indexer builds it in the store, and whoever searches holds a copy.

It only proposes: each page and template that it gives is read from the store, so none is stale.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Lock
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from unstencil.errors import NotFoundError
from unstencil.grouping import page_index
from unstencil.grouping.fingerprint_index import FingerprintIndex
from unstencil.grouping.page_index import Ids, PageIndex, Points
from unstencil.store import catalog
from unstencil.store.db.database import Store, StoreScope
from unstencil.store.grouping import search_segments, signatures, templates
from unstencil.store.grouping.search_segments import Segment
from unstencil.store.queue import work

_COLLECTIONS_KEPT = 8
_AT_ONCE = 500


class Sizes(NamedTuple):
    exact_up_to: int = 2000
    """A collection of so many pages is scanned, and needs no index."""
    segment_pages: int = 32_768
    pages_a_list: int = 256
    """A segment is divided into lists of pages that are near each other, and a search reads only a few of them."""
    lists_searched: int = 6
    proposed_pages: int = 100
    proposed_templates: int = 40
    """So many that the index proposes are compared in full, besides two for each that is asked for."""


SIZES = Sizes()


def build(store: Store, sizes: Sizes = SIZES) -> None:
    """Add a segment to each collection that has enough new pages. Any number of processes may call it."""
    for collection in catalog.all_settings(store):
        with suppress(NotFoundError):
            add_segment(store, collection, sizes)


def add_segment(store: Store, collection: int, sizes: Sizes = SIZES) -> bool:
    """Whether one was due. It is built with no lock held."""
    with store.read(collection) as scope:
        after = search_segments.last_turn(scope)
        turn = search_segments.turn_reaching(scope, after, sizes.segment_pages)
        if turn is None or turn > _complete_turn(scope):
            return False
        listed = search_segments.placed_between(scope, after, turn)
        parts = list(_located(scope, search_segments.in_none(scope, listed)))
    ids = np.concatenate([np.empty(0, np.int64), *(ids for ids, _ in parts)])
    data = page_index.pack(parts, sizes.pages_a_list, sizes.lists_searched) if parts else b""
    with store.write(collection) as scope:
        if search_segments.last_turn(scope) == after:
            search_segments.add(scope, Segment(turn, ids, data))
    return True


def _complete_turn(scope: StoreScope) -> int:
    """No more pages will be placed in this turn or an earlier one."""
    last = search_segments.last_placing(scope)  # First, so that the work of all turns up to it has been added.
    return min(last, work.first_grouping_turn(scope) - 1)


def _located(scope: StoreScope, ids: Ids) -> Iterator[tuple[Ids, Points]]:
    for start in range(0, len(ids), _AT_ONCE):
        if rows := signatures.of_pages(scope, ids[start : start + _AT_ONCE].tolist()):
            found, is_html, vectors = zip(*rows, strict=True)
            yield np.array(found, np.int64), page_index.points(vectors, is_html)


class Copy:
    """A collection's index in memory."""

    def __init__(self) -> None:
        self.lock = Lock()
        self.pages = PageIndex()
        self.templates: dict[bool, FingerprintIndex[str]] = {True: FingerprintIndex(), False: FingerprintIndex()}
        self._last_segment = self._turn = 0

    def catch_up(self, scope: StoreScope) -> None:
        while segment := search_segments.first_after(scope, self._last_segment):
            if segment.data:
                self.pages.add_segment(segment.pages, segment.data)
            self._last_segment = segment.turn
        turn = _complete_turn(scope)
        listed = search_segments.placed_between(scope, max(self._last_segment, self._turn), work.NO_TURN)
        self.pages.add(_located(scope, self.pages.unknown(listed)))
        changed, gone = templates.updates(scope, self._turn)
        for is_html, update in changed.items():
            self.templates[is_html].put(update.ids, update.fingerprints, update.pages)
        for index in self.templates.values():
            for id in gone:
                index.discard(id)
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
