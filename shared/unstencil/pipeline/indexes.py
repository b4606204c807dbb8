"""The store's templates, held in memory between one piece of work and the next."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple
from weakref import WeakKeyDictionary

from unstencil.grouping import Centroid, TemplateIndex, scheme_threshold
from unstencil.store import collections, decisions, templates
from unstencil.store.database import Scope, Store
from unstencil.store.templates import Shape
from unstencil.store.work import Work

_PARTITIONS_KEPT = 256


class _Key(NamedTuple):
    collection: int
    threshold: float | None
    partition: bytes


class _Copy(NamedTuple):
    templates: TemplateIndex[str]
    turn: int


_copies: WeakKeyDictionary[Store, dict[_Key, _Copy]] = WeakKeyDictionary()


class Indexes:
    """The indexes that one transaction works on, each brought up to date with what other processes did."""

    def __init__(self, scope: Scope, turn: int, copies: dict[_Key, _Copy]) -> None:
        self.scope = scope
        self._turn = turn
        self._copies = copies
        settings = collections.settings(scope)
        self._threshold = settings.threshold or scheme_threshold(settings.scheme)
        self.decisions = decisions.load(scope)
        self.borrowed: dict[_Key, _Copy] = {}

    def of(self, partition: bytes) -> TemplateIndex[str]:
        key = _Key(self.scope.collection, self._threshold, partition)
        if key not in self.borrowed:
            copy = self._copies.pop(key, None)
            index, seen = copy or _Copy(TemplateIndex(threshold=self._threshold), 0)
            # A template that a user has merged away still draws the pages that are like it, for its survivor.
            for id, shape in templates.shapes_since(self.scope, partition, seen, self.decisions.pinned):
                if shape:
                    index.put(Centroid(id, shape.total, shape.pages, shape.is_html))
                else:
                    index.discard(id)
            self.borrowed[key] = _Copy(index, self._turn)
            _trim(self.borrowed)
        return self.borrowed[key].templates

    def save(self, partition: bytes, centroids: Iterable[Centroid[str]], sites: dict[str, str | None]) -> None:
        shapes = (Shape(one.id, partition, one.total, one.pages, one.is_html, sites.get(one.id)) for one in centroids)
        templates.save(self.scope, shapes, self._turn)


@contextmanager
def changing_templates(store: Store, piece: Work) -> Iterator[Indexes]:
    """A write transaction. Indexes go back in the cache only if it commits, so none is ahead of the store."""
    copies = _copies.setdefault(store, {})
    with store.write(piece.collection) as scope:
        indexes = Indexes(scope, piece.turn, copies)
        yield indexes
    copies.update(indexes.borrowed)
    _trim(copies)


@contextmanager
def reading_templates(store: Store, piece: Work) -> Iterator[Indexes]:
    """The same without the lock, for work whose turn it is. It must change no index."""
    copies = _copies.setdefault(store, {})
    with store.read(piece.collection) as scope:
        indexes = Indexes(scope, piece.turn - 1, copies)  # What this turn goes on to change is still to be seen.
        yield indexes
    copies.update(indexes.borrowed)
    _trim(copies)


def _trim(copies: dict[_Key, _Copy]) -> None:
    for key in list(copies)[:-_PARTITIONS_KEPT]:
        copies.pop(key, None)
