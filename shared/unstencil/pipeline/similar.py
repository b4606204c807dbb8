"""Search by structure: the templates and pages that are nearest to a page."""

from __future__ import annotations

import heapq
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, TypeVar

import numpy as np

from unstencil.documents import parse
from unstencil.documents.stopwatch import timed
from unstencil.model import Page
from unstencil.signatures import Signature, scheme_signature
from unstencil.store import collections, signatures, templates
from unstencil.store.database import Store

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class NearTemplate:
    id: str
    site: str | None
    pages: int
    similarity: float


@dataclass(frozen=True, slots=True)
class NearPage:
    id: str
    page: str
    template: str
    similarity: float


@dataclass(frozen=True, slots=True)
class Similar:
    """The nearest come first. A similarity is a cosine, 1 for the same structure."""

    templates: list[NearTemplate]
    pages: list[NearPage]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def similar(store: Store, collection: str, page: Page, *, limit: int = 10) -> Similar:
    """Searches every site, and stores nothing. Raises `PageError` for a page that cannot be parsed."""
    id = collections.find(store, collection)
    document = parse(page)
    with store.read(id) as scope:
        scheme = collections.settings(scope).scheme
    vector = timed(lambda: scheme_signature(document, scheme), page.name)
    near_templates = _nearest(vector, templates.scan(store, id, document.is_html), limit)
    near_pages = _nearest(vector, signatures.scan(store, id, document.is_html), limit)
    return Similar(
        [NearTemplate(*one, similarity) for one, similarity in near_templates],
        [NearPage(*one, similarity) for one, similarity in near_pages],
    )


def _nearest(vector: Signature, candidates: Iterable[tuple[T, Signature]], limit: int) -> list[tuple[T, float]]:
    """An exact scan, which holds only the best so far."""
    scored = ((one, round(float(other @ vector / np.linalg.norm(other)), 4)) for one, other in candidates)
    return heapq.nlargest(limit, scored, key=lambda pair: pair[1])
