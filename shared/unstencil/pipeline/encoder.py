"""From pages to what placing needs of them. It imports no store, so `group` and its workers start quickly."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from unstencil.documents import parse
from unstencil.documents.addresses import host_of, site_of
from unstencil.model import Page, SchemeName
from unstencil.pipeline.failures import Failure, guarded_each
from unstencil.signatures.by_scheme import Draft, draft, finished
from unstencil.store.fetches import short_hash
from unstencil.store.signatures import Encoding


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
    site = site_of(document)
    # A site that is known only from a canonical link does not partition: some pages lack the link.
    return _Read(_partition(host_of(page.url)), site, document.is_html, draft(document, scheme))


@lru_cache(maxsize=1024)
def _partition(host: str | None) -> bytes:
    return short_hash(host)
