"""From the pages that settling drew to those that are learnt from: varied, and not of a design that has changed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from unstencil.dom import Document
from unstencil.maintenance.drift import Drift, Tally, drifts, shows_drift
from unstencil.model import MIN_PAGES_TO_LEARN
from unstencil.pipeline import variety
from unstencil.pipeline.batches import batched
from unstencil.pipeline.failures import Failure, guarded
from unstencil.pipeline.maintenance import stored_pages
from unstencil.pipeline.variety import Draw
from unstencil.store.crawl import refetches
from unstencil.store.db.database import Store
from unstencil.store.extraction.wrappers import Stored
from unstencil.store.grouping import placements
from unstencil.store.queue.work import Work
from unstencil.wrappers import Wrapper, missing_items

_LISTED = 50_000
_MOST_READ = 3_000


def varied(store: Store, piece: Work, template: str, even: dict[int, Document], old: Wrapper | None) -> Draw[int]:
    """`old` is the wrapper whose word is taken on which pages have no item."""

    def is_missing(page: Document) -> bool:
        return bool(old and not isinstance(found := guarded(partial(old.extract, page)), Failure) and found.is_missing)

    def further(useless: Sequence[int]) -> Iterator[tuple[int, Document]]:
        with store.read(piece.collection) as scope:
            but = missing_items.CODE if old else None
            listed = placements.distinct_by_digest(scope, template, _LISTED, up_to=piece.turn, but_code=but)
        # Pages that say the same have much the same size, so those of other sizes are read first.
        sizes = [page.size for page in listed if page.id in useless] or [0]
        least, most = min(sizes), max(sizes)
        unread = sorted((page for page in listed if page.id not in even), key=lambda page: least <= page.size <= most)
        for batch in batched(islice(unread, _MOST_READ), lambda page: (4, page.size)):
            yield from stored_pages.documents(store, [page.id for page in batch]).items()

    return variety.varied(even, further, is_missing)


def without_changed(
    store: Store, collection: int, stored: Stored, old: Wrapper, sample: dict[int, Document]
) -> dict[int, Document]:
    """Rules learnt from a mixture would suit neither design. Changed pages are left to the review."""
    with store.read(collection) as scope:
        standings = placements.standings(scope, list(sample))
    later = [id for id in sample if id in standings and standings[id].joined_turn > stored.trusted_turn]
    read = {id: guarded(partial(old.extract, sample[id])) for id in later}
    found = {id: one for id, one in read.items() if not isinstance(one, Failure)}
    drifted = drifts(old, Tally.of(old, found.values()))
    drifted = [one for one in drifted if one.kind != "crowded" or not old.is_provisional]  # It may still learn them.
    changed = {id: sample[id] for id, one in found.items() if not one.misfit and shows_drift(old, one, drifted)}
    if changed and old.is_provisional and _only_lack_fields(store, collection, stored, old, changed, drifted):
        changed = {}
    unfit = {id for id in later if id not in found or found[id].misfit}
    return {id: page for id, page in sample.items() if id not in changed and id not in unfit}


def _only_lack_fields(
    store: Store, collection: int, stored: Stored, old: Wrapper, pages: dict[int, Document], drifted: Sequence[Drift]
) -> bool:
    """A crawl goes section by section, so what all the first pages had may be optional after all.

    It is not if pages have lost it since their last fetch, or if a repair finds it in another place.
    """
    if any(one.name and one.kind != "emptied" for one in drifted):
        return False
    with store.read(collection) as scope:
        if len(refetches.earlier(scope, list(pages), stored.template)) >= MIN_PAGES_TO_LEARN:
            return False
    repair, _ = stored_pages.try_repair(store, collection, stored, old, pages)
    return bool(repair and {one.name for one in drifted}.isdisjoint(one.name for one in repair.matches))
