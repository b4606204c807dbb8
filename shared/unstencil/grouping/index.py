"""The templates of one partition, in memory."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Generic

import numpy as np

from unstencil.grouping.values import Centroid, Id, Merge, Neighbour, Placement
from unstencil.signatures import Signature


class TemplateIndex(Generic[Id]):
    """Places pages in templates, with no count of templates given and no page compared with another.

    The index is nothing but its `Centroid` rows: store those that `place` and `merge` report, and an
    index built from them, or refreshed with `put` and `discard`, carries on exactly as this one would.

        placement = index.place(signatures, is_html, new_id)
        merges = index.merge(placement.changed)
        rows = [index[id] for id in {*placement.changed, *(m.survivor for m in merges)} if id in index]

    Keep one index for each partition, and partition by the host of the page's own URL, with one more
    partition for all pages that have no URL. Do not partition by canonical link: it is optional, so one
    template has pages with and without it, and would be cut in two. Different sites are far apart anyway,
    so let canonical links only name a template's site.

    `threshold`, between 0 and 1, is the similarity at which two templates are one; higher gives more
    templates. By default HTML and XML each have their own.
    """

    def __init__(self, centroids: Iterable[Centroid[Id]] = (), *, threshold: float | None = None) -> None:
        self._threshold = threshold
        self._rows: dict[Id, Centroid[Id]] = {centroid.id: centroid for centroid in centroids}

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[Centroid[Id]]:
        return iter(self._rows.values())

    def __contains__(self, id: Id) -> bool:
        return id in self._rows

    def __getitem__(self, id: Id) -> Centroid[Id]:
        return self._rows[id]

    def put(self, centroid: Centroid[Id]) -> None:
        """Add a stored row, or replace the one with its id."""
        self._rows[centroid.id] = centroid

    def discard(self, id: Id) -> None:
        """Forget a template, if it is here."""
        self._rows.pop(id, None)

    def place(
        self, signatures: Sequence[Signature], is_html: Sequence[bool], new_id: Callable[[int], Id]
    ) -> Placement[Id]:
        """Add each page to its nearest template, or start one named `new_id(position in the batch)`."""
        templates: list[Id] = []
        created: list[Id] = []
        for position, (signature, html) in enumerate(zip(signatures, is_html, strict=True)):
            near = self.nearest(signature, html)
            if near and near[0].similarity >= self._limit(html):
                old = self[near[0].id]
                row = Centroid(old.id, old.total + signature, old.pages + 1, html)
            else:
                row = Centroid(new_id(position), signature, 1, html)
                created.append(row.id)
            self.put(row)
            templates.append(row.id)
        return Placement(templates, created, list(dict.fromkeys(templates)))

    def merge(self, changed: Iterable[Id]) -> list[Merge[Id]]:
        """Merge the changed templates with any that they have come close to, closest first.

        The one with more pages survives, or else the one with the lower id. Each `Merge` names the final
        survivor, which is still in the index, so there are no chains to follow.
        """
        into: dict[Id, Id] = {}
        pending = list(changed)
        while pending:
            if (row := self._rows.get(pending.pop())) is None:
                continue
            near = [n for n in self.nearest(row.total, row.is_html, 2) if n.id != row.id]
            if near and near[0].similarity >= self._limit(row.is_html):
                keep, gone = sorted([row, self[near[0].id]], key=lambda c: (-c.pages, c.id))
                self.discard(gone.id)
                self.put(Centroid(keep.id, keep.total + gone.total, keep.pages + gone.pages, keep.is_html))
                into = {a: keep.id if b == gone.id else b for a, b in into.items()} | {gone.id: keep.id}
                pending.append(keep.id)
        return [Merge(absorbed, survivor) for absorbed, survivor in into.items()]

    def nearest(self, signature: Signature, is_html: bool, k: int = 1) -> list[Neighbour[Id]]:
        """The `k` templates most like a page, nearest first."""
        norm = np.linalg.norm
        found = [
            Neighbour(row.id, float(row.total @ signature / norm(row.total) / norm(signature)))
            for row in self
            if row.is_html == is_html
        ]
        return sorted(found, key=lambda n: (-n.similarity, n.id))[:k]

    def _limit(self, is_html: bool) -> float:
        return self._threshold or (0.82 if is_html else 0.3)
