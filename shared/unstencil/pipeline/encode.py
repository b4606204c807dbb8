"""The encoding stage: from pages to signatures. No result depends on another page, so it runs in any order."""

from __future__ import annotations

from unstencil.pipeline.encoder import encode_pages, partition_of
from unstencil.pipeline.failures import Failure
from unstencil.pipeline.foresight import Foresight
from unstencil.signatures.encoding import Encoding
from unstencil.store import collections, pages, readings, records, signatures, work
from unstencil.store.database import Store
from unstencil.store.readings import Reading
from unstencil.store.records import Record
from unstencil.store.work import Ticket, Work


def run(store: Store, piece: Work) -> list[Ticket]:
    loaded = pages.load(store, piece.subject.pages)
    with store.read(piece.collection) as scope:
        scheme = collections.settings(scope).scheme
        # Before the first settling there are no wrappers. After a death, a wrapper may be what is to blame.
        may_foresee = piece.attempt == 1 and collections.settled_turn(scope)
        partitions = map(partition_of, loaded.values())
        foresight = Foresight(scope, store.location, list(loaded), partitions) if may_foresee else None
    outcomes = encode_pages(list(loaded.values()), scheme, foresight.read if foresight else None)
    return _commit(store, piece, dict(zip(loaded, outcomes, strict=True)), foresight.readings if foresight else {})


def give_up(store: Store, piece: Work, failure: Failure) -> list[Ticket]:
    return _commit(store, piece, dict.fromkeys(piece.subject.pages, failure), {})


def _commit(
    store: Store, piece: Work, outcomes: dict[int, Encoding | Failure], read: dict[int, Reading]
) -> list[Ticket]:
    encoded = {id: one for id, one in outcomes.items() if isinstance(one, Encoding)}
    failed = {
        id: Record("failed", code=one.code, reason=one.reason)
        for id, one in outcomes.items()
        if isinstance(one, Failure)
    }
    with store.write(piece.collection) as scope:
        if not work.finish(scope, piece):
            return []
        existing = sorted(pages.existing(scope, list(encoded)))
        signatures.save(scope, {id: encoded[id] for id in existing})
        readings.save(scope, {id: read[id] for id in existing if id in read})
        records.save(scope, failed)
        return work.release_next_turn(scope)
