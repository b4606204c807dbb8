"""The encoding stage: from pages to signatures. It shares no state, so it runs in any order."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple
from urllib.parse import urlsplit

from unstencil.documents import parse
from unstencil.model import Page, SchemeName
from unstencil.pipeline.failures import Failure, guarded_each
from unstencil.signatures.by_scheme import Draft, draft, finished
from unstencil.store import collections, pages, records, signatures, work
from unstencil.store.database import Store
from unstencil.store.fetches import short_hash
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


class _Read(NamedTuple):
    partition: bytes
    site: str | None
    is_html: bool
    draft: Draft


def encode_pages(batch: Sequence[Page], scheme: SchemeName = "signature") -> list[Encoding | Failure]:
    outcomes = guarded_each(partial(_read, scheme), batch)
    vectors = iter(finished([one.draft for one in outcomes if isinstance(one, _Read)]))
    return [one if isinstance(one, Failure) else Encoding(*one[:-1], next(vectors)) for one in outcomes]


def _read(scheme: SchemeName, page: Page) -> _Read:
    document = parse(page)
    # A site that is known only from a canonical link does not partition: some pages lack the link.
    partition = short_hash(document.site if _has_host(page.url) else None)
    return _Read(partition, document.site, document.is_html, draft(document, scheme))


def _has_host(url: str | None) -> bool:
    try:
        return bool(url and urlsplit(url).hostname)
    except ValueError:
        return False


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
