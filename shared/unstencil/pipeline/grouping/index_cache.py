"""The store's templates, held in memory between one piece of work and the next."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import NamedTuple
from weakref import WeakKeyDictionary

from unstencil.grouping import Centroid, TemplateIndex, scheme_threshold
from unstencil.pipeline.grouping.page_signatures import NO_HOST
from unstencil.signatures import Signature
from unstencil.store import collections
from unstencil.store.db.database import Store, StoreScope
from unstencil.store.grouping import decisions, templates
from unstencil.store.grouping.templates import Shape
from unstencil.store.queue.work import Work

_PARTITIONS_KEPT = 224
_FORGOTTEN_AT_ONCE = 32
_LARGE_KEPT = 32


class _Key(NamedTuple):
    collection: int
    threshold: float | None
    partition: bytes


class _Copy(NamedTuple):
    templates: TemplateIndex[str]
    turn: int


_copies: WeakKeyDictionary[Store, dict[_Key, _Copy]] = WeakKeyDictionary()


class _Stored(NamedTuple):
    """The store as an index's archive."""

    scope: StoreScope

    def keep(self, id: str, total: Signature) -> None:
        """The batch that changed it has saved it."""

    def totals(self, ids: Sequence[str]) -> list[Signature]:
        return templates.totals(self.scope, ids)


class Indexes:
    """The indexes that one transaction works on, each brought up to date with what other processes did."""

    def __init__(self, scope: StoreScope, turn: int, copies: dict[_Key, _Copy]) -> None:
        self.scope = scope
        self.turn = turn
        self._copies = copies
        settings = collections.settings(scope)
        self._threshold = settings.threshold or scheme_threshold(settings.scheme)
        self.decisions = decisions.load(scope)
        self.borrowed: dict[_Key, _Copy] = {}
        self.unsaved: dict[str, Shape] = {}
        self._last_turns: dict[bytes, int] = {}

    def expect(self, partitions: Iterable[bytes]) -> None:
        """Find out in one query which copies are up to date. A crawler's batch may have a site for each page."""
        held = ((one, self._copies.get(_Key(self.scope.collection, self._threshold, one))) for one in partitions)
        if len(small := [one for one, copy in held if copy and not copy.templates.is_large]) > 1:
            self._last_turns = templates.last_turns(self.scope, small)

    def of(self, partition: bytes) -> TemplateIndex[str]:
        key = _Key(self.scope.collection, self._threshold, partition)
        # Decisions send pages elsewhere behind the index's back, so with any it reads this turn's counts again.
        turn = self.turn - bool(self.decisions.regrouped)
        copy = self.borrowed.get(key)
        if copy and (copy.turn == turn or not self.decisions.regrouped):
            index = copy.templates
        else:
            index = self._caught_up(partition, copy or self._copies.pop(key, None))
        self.borrowed[key] = _Copy(index, turn)
        _trim(self.borrowed)
        return index

    def _caught_up(self, partition: bytes, copy: _Copy | None) -> TemplateIndex[str]:
        index, seen = copy or _Copy(TemplateIndex(threshold=self._threshold), 0)
        index.use(_Stored(self.scope))
        if self._last_turns.pop(partition, seen + 1) <= seen:
            return index
        # A template that a user has merged away still draws the pages that are like it, for its survivor.
        changed, gone = templates.updates(self.scope, seen, partition, self.decisions.regrouped)
        for id in gone:
            index.discard(id)
        for is_html, update in changed.items():
            sites = update.sites if partition == NO_HOST else ()
            index.add_fingerprints(is_html, update.ids, update.fingerprints, update.pages, sites)
        return index

    def save(self, partition: bytes, centroids: Iterable[Centroid[str]], sites: dict[str, str | None]) -> None:
        """They are written by the next `flush`."""
        for one in centroids:
            self.unsaved[one.id] = Shape(one.id, partition, one.total, one.pages, one.is_html, sites.get(one.id))

    def flush(self) -> None:
        templates.save(self.scope, list(self.unsaved.values()), self.turn)
        self.unsaved.clear()


def changing_templates(store: Store, piece: Work) -> AbstractContextManager[Indexes]:
    """A write transaction. Indexes go back in the cache only if it commits, so none is ahead of the store."""
    return _borrowing(store, store.write(piece.collection, piece.subject.shards), piece.turn)


def reading_templates(store: Store, piece: Work) -> AbstractContextManager[Indexes]:
    """The same without the lock, for work whose turn it is. It must change no index."""
    # They count as of the turn before, so that what this turn goes on to change is read later.
    return _borrowing(store, store.read(piece.collection), piece.turn - 1)


@contextmanager
def _borrowing(store: Store, access: AbstractContextManager[StoreScope], turn: int) -> Iterator[Indexes]:
    copies = _copies.setdefault(store, {})
    with access as scope:
        yield (indexes := Indexes(scope, turn, copies))
    copies.update(indexes.borrowed)
    _trim(copies)


def _trim(copies: dict[_Key, _Copy]) -> None:
    """Forget those used longest ago. Large ones are slow to read again, so small ones do not push them out."""
    if len(copies) > _PARTITIONS_KEPT + _FORGOTTEN_AT_ONCE:
        held = list(copies.items())
        large = [key for key, copy in held if copy.templates.is_large][-_LARGE_KEPT:]
        for key in [key for key, _ in held if key not in large][: len(held) - _PARTITIONS_KEPT]:
            copies.pop(key, None)
