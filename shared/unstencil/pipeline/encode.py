"""The encoding stage: from pages to signatures. It shares no state, so it runs in any order."""

from __future__ import annotations

from urllib.parse import urlsplit

from unstencil.documents import parse
from unstencil.model import Page, SchemeName
from unstencil.pipeline.failures import Failure, guarded
from unstencil.signatures import scheme_signature
from unstencil.store import collections, pages, records, signatures, work
from unstencil.store.database import Store
from unstencil.store.fetches import short_hash
from unstencil.store.records import Record
from unstencil.store.signatures import Encoding
from unstencil.store.work import Ticket, Work


def run(store: Store, piece: Work) -> list[Ticket]:
    with store.read(piece.collection) as scope:
        scheme = collections.settings(scope).scheme
    outcomes = {id: encode_page(page, scheme) for id, page in pages.load(store, piece.subject.pages).items()}
    return _commit(store, piece, outcomes)


def give_up(store: Store, piece: Work, failure: Failure) -> list[Ticket]:
    return _commit(store, piece, dict.fromkeys(piece.subject.pages, failure))


def encode_page(page: Page, scheme: SchemeName = "signature") -> Encoding | Failure:
    def encode() -> Encoding:
        document = parse(page)
        # A site that is known only from a canonical link does not partition: some pages lack the link.
        partition = short_hash(document.site if _has_host(page.url) else None)
        return Encoding(partition, document.site, document.is_html, scheme_signature(document, scheme))

    return guarded(encode)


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
