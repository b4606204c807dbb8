"""The encoding stage: from pages to signatures. It shares no state, so it runs in any order."""

from __future__ import annotations

from unstencil.pipeline.encoder import encode_pages
from unstencil.pipeline.failures import Failure
from unstencil.store import collections, pages, records, signatures, work
from unstencil.store.database import Store
from unstencil.store.records import Record
from unstencil.store.signatures import Encoding
from unstencil.store.work import Ticket, Work


def run(store: Store, piece: Work) -> list[Ticket]:
    with store.read(piece.collection) as scope:
        scheme = collections.settings(scope).scheme
    loaded = pages.load(store, piece.subject.pages)
    return _commit(store, piece, dict(zip(loaded, encode_pages(list(loaded.values()), scheme), strict=True)))


def give_up(store: Store, piece: Work, failure: Failure) -> list[Ticket]:
    return _commit(store, piece, dict.fromkeys(piece.subject.pages, failure))


def _commit(store: Store, piece: Work, outcomes: dict[int, Encoding | Failure]) -> list[Ticket]:
    encoded = {id: one for id, one in outcomes.items() if isinstance(one, Encoding)}
    failed = {
        id: Record("failed", code=one.code, reason=one.reason)
        for id, one in outcomes.items()
        if isinstance(one, Failure)
    }
    with store.write(piece.collection) as scope:
        if not work.finish(scope, piece):
            return []
        signatures.save(scope, {id: encoded[id] for id in sorted(pages.existing(scope, list(encoded)))})
        records.save(scope, failed)
        return work.release_next_turn(scope)
