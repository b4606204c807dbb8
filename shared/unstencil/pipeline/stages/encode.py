"""The encoding stage: from pages to signatures. No result depends on another page, so it runs in any order."""

from __future__ import annotations

from unstencil.pipeline import scheduling
from unstencil.pipeline.failures import Failure
from unstencil.pipeline.grouping.page_signatures import encode_pages, partition_of
from unstencil.pipeline.speculative_extraction import SpeculativeReader
from unstencil.signatures.format import Encoding
from unstencil.store import collections
from unstencil.store.crawl import pages
from unstencil.store.db import shards
from unstencil.store.db.database import Store
from unstencil.store.extraction import speculative_readings
from unstencil.store.extraction.speculative_readings import Reading
from unstencil.store.grouping import signatures
from unstencil.store.queue import work
from unstencil.store.queue.work import Ticket, Work
from unstencil.store.results import records
from unstencil.store.results.records import Record


def run(store: Store, piece: Work) -> list[Ticket]:
    loaded = pages.load(store, piece.subject.pages)
    with store.read(piece.collection) as scope:
        scheme = collections.settings(scope).scheme
        # Before the first settling there are no wrappers. After a death, a wrapper may be what is to blame.
        may_speculate = piece.attempt == 1 and collections.has_settled(scope)
        partitions = map(partition_of, loaded.values())
        speculation = SpeculativeReader(scope, store.location, list(loaded), partitions) if may_speculate else None
    outcomes = encode_pages(list(loaded.values()), scheme, speculation.read if speculation else None)
    return _commit(store, piece, dict(zip(loaded, outcomes, strict=True)), speculation.readings if speculation else {})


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
    with store.write(piece.collection, shards.NONE) as scope:
        if not work.finish(scope, piece):
            return []
        existing = sorted(pages.existing(scope, list(encoded)))
        signatures.save(scope, {id: encoded[id] for id in existing})
        speculative_readings.save(scope, {id: read[id] for id in existing if id in read})
        records.save(scope, failed)
        return scheduling.release(scope)
