"""Placing with no store, for when only the groups are wanted."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import TypeAlias

from unstencil.grouping import TemplateIndex
from unstencil.model import Page
from unstencil.pipeline.encode import encode_page
from unstencil.pipeline.failures import Failure
from unstencil.pipeline.place import Arrival, by_partition, place
from unstencil.store.blobs import digest
from unstencil.store.fetches import body_bytes
from unstencil.store.signatures import Encoding

Encoded: TypeAlias = tuple[bytes, Encoding]


def encode_with_digest(page: Page) -> Encoded | Failure:
    outcome = encode_page(page)
    return outcome if isinstance(outcome, Failure) else (digest(body_bytes(page)), outcome)


class Grouper:
    """Given the same batches, it finds the templates and ids of a first job on a new store."""

    def __init__(self) -> None:
        self._indexes: dict[bytes, TemplateIndex[str]] = defaultdict(TemplateIndex)
        self._ids: set[str] = set()
        self._merged_into: dict[str, str] = {}

    def place(self, batch: Sequence[Encoded | Failure]) -> list[str | Failure]:
        """Each page's template so far. Failures pass through."""
        arrivals = [Arrival(n, *one) for n, one in enumerate(batch) if not isinstance(one, Failure)]
        template_of: dict[int, str] = {}
        for partition, members in by_partition(arrivals).items():
            placed = place(self._indexes[partition], members, self._ids.__contains__)
            self._ids.update(placed.template_of.values(), placed.merged_into.values())
            self._merged_into |= placed.merged_into
            template_of |= placed.template_of
        return [one if isinstance(one, Failure) else template_of[n] for n, one in enumerate(batch)]

    def resolve(self, template: str) -> str:
        """What a template has become, after all the merges so far."""
        while template in self._merged_into:
            template = self._merged_into[template]
        return template
