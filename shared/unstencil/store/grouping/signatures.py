"""The fact that a page has a signature."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

from sqlalchemy import exists, select

from unstencil.model import page_name
from unstencil.signatures import SIGNATURE_VERSION, Signature, from_bytes, to_bytes
from unstencil.signatures.format import Encoding
from unstencil.store.bodies.plain import compress, decompress
from unstencil.store.db.bulk import among
from unstencil.store.db.database import Store, StoreScope
from unstencil.store.db.engines import inserting_new
from unstencil.store.db.schema import pages, placements, signatures
from unstencil.store.grouping import vectors
from unstencil.store.ids import of_page


def pack(vector: Signature) -> bytes:
    """Most of a signature is zeros."""
    return compress(to_bytes(vector))


def unpack(data: bytes) -> Signature:
    """A template's sum, or a page's signature."""
    return vectors.unpack_rounded(data) if vectors.is_rounded(data) else from_bytes(decompress(data))


def save(scope: StoreScope, encodings: Mapping[int, Encoding]) -> None:
    rows = [
        {
            "page_id": id,
            "version": SIGNATURE_VERSION,
            "partition_key": one.partition,
            "site": one.site,
            "is_html": one.is_html,
            "vector": vectors.pack_rounded(one.vector),
        }
        for id, one in encodings.items()
    ]
    scope.execute_many(inserting_new(scope.connection, signatures), rows)


_UNPLACED = (
    select(signatures, pages.c.digest)
    .join_from(signatures, pages)
    .where(among(signatures.c.page_id, "ids"), ~exists().where(placements.c.page_id == signatures.c.page_id))
)


def unplaced(scope: StoreScope, ids: Sequence[int]) -> dict[int, tuple[bytes, Encoding]]:
    """The body's digest and the encoding of those of these pages that have a signature and no template."""
    found = {
        row.page_id: (row.digest, Encoding(row.partition_key, row.site, row.is_html, unpack(row.vector)))
        for row in scope.execute(_UNPLACED, ids=list(ids))
    }
    return {id: found[id] for id in ids if id in found}


_PLACED = signatures.join(placements, placements.c.page_id == signatures.c.page_id)


def placed(scope: StoreScope, ids: Sequence[int]) -> list[tuple[str, Signature]]:
    """The template and the signature of those of these pages that have a template."""
    query = select(placements.c.template_id, signatures.c.vector).select_from(_PLACED)
    return [(template, unpack(data)) for template, data in scope.execute(query.where(signatures.c.page_id.in_(ids)))]


_AMONG = among(signatures.c.page_id, "ids")
_VECTORS = select(signatures.c.page_id, signatures.c.is_html, signatures.c.vector).where(_AMONG)


def of_pages(scope: StoreScope, ids: Sequence[int]) -> list[tuple[int, bool, Signature]]:
    """The id, `is_html` and signature of those of these pages that have one."""
    return [(id, is_html, unpack(data)) for id, is_html, data in scope.execute(_VECTORS, ids=ids)]


Described: TypeAlias = tuple[str, str, str]
"""A page's id as users know it, its name and its template."""

_DESCRIBED = select(pages.c.key, pages.c.url, pages.c.path, placements.c.template_id, signatures.c.vector).select_from(
    _PLACED.join(pages, pages.c.id == signatures.c.page_id)
)


def described(scope: StoreScope, ids: Sequence[int]) -> list[tuple[Described, Signature]]:
    """Those of these pages that are still there, each with its signature."""
    return [_described(*row) for row in scope.execute(_DESCRIBED.where(_AMONG).order_by(pages.c.key), ids=ids)]


def scan(store: Store, collection: int, is_html: bool) -> Iterator[tuple[Described, Signature]]:
    """Each placed page of one kind, with its signature."""
    query = _DESCRIBED.where(pages.c.collection_id == collection, signatures.c.is_html == is_html)
    return (_described(*row[:-1]) for row in store.scan(query, pages.c.key, b""))


def _described(
    key: bytes, url: str | None, path: str | None, template: str, data: bytes
) -> tuple[Described, Signature]:
    return (of_page(key), page_name(url, path), template), unpack(data)
