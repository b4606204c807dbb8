"""The templates of one partition, in memory."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from typing import Generic

import numpy as np
from numpy.typing import NDArray

from unstencil.grouping import kinship
from unstencil.grouping.directions import Directions
from unstencil.grouping.values import Centroid, Id, Merge, Neighbour, Placement
from unstencil.signatures import Signature

_BLOCK = 128  # vectors compared with all templates in one product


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
        self._thresholds = {html: kinship.threshold(html, threshold) for html in (True, False)}
        self._centroids: dict[Id, Centroid[Id]] = {}
        self._directions: dict[bool, Directions[Id]] = {True: Directions(), False: Directions()}
        for centroid in centroids:
            self.put(centroid)

    def __len__(self) -> int:
        return len(self._centroids)

    def __iter__(self) -> Iterator[Centroid[Id]]:
        return iter(self._centroids.values())

    def __contains__(self, id: Id) -> bool:
        return id in self._centroids

    def __getitem__(self, id: Id) -> Centroid[Id]:
        return self._centroids[id]

    def put(self, centroid: Centroid[Id]) -> None:
        """Add a stored row, or replace the one with its id."""
        if centroid.id in self and self[centroid.id].is_html != centroid.is_html:
            self.discard(centroid.id)
        self._centroids[centroid.id] = centroid
        self._directions[centroid.is_html].put(centroid.id, centroid.total)

    def discard(self, id: Id) -> None:
        """Forget a template, if it is here."""
        if centroid := self._centroids.pop(id, None):
            self._directions[centroid.is_html].remove(id)

    def nearest(self, signature: Signature, is_html: bool, k: int = 1) -> list[Neighbour[Id]]:
        """The `k` templates most like a page, nearest first."""
        directions = self._directions[is_html]
        similarities = directions.matrix @ signature
        rows = np.argsort(-similarities, kind="stable")[:k]
        return [Neighbour(directions.ids[row], float(similarities[row])) for row in rows]

    def place(
        self, signatures: Sequence[Signature], is_html: Sequence[bool], new_id: Callable[[int], Id]
    ) -> Placement[Id]:
        """Add each page to its nearest template, or start one named `new_id(position in the batch)`.

        Call `merge` next: it is what joins the pages that differ by optional parts.
        """
        if len(signatures) != len(is_html):
            raise ValueError("Each signature needs its own `is_html`.")
        found: dict[int, Id] = {}
        created: list[Id] = []
        for html, positions in _blocks(is_html):
            block = np.array([signatures[position] for position in positions], np.float32)
            found.update(self._place_block(block, positions, html, new_id, created))
        templates = [found[position] for position in range(len(signatures))]
        return Placement(templates, created, list(dict.fromkeys(templates)))

    def merge(self, changed: Iterable[Id], apart: Container[Id] = ()) -> list[Merge[Id]]:
        """Merge the changed templates with any that they have come close to, closest first.

        The one with more pages survives, or else the one with the lower id. Each `Merge` names the final
        survivor, which is still in the index, so there are no chains to follow. Templates in `apart` always
        survive, and are never merged with each other.
        """
        absorbed: dict[Id, list[Id]] = {}
        present = [id for id in dict.fromkeys(changed) if id in self]
        queue: list[tuple[float, Id, Id, int]] = sorted(self._proposals(present, apart))
        while queue:
            _, one, other, pages = heapq.heappop(queue)
            if one not in self:
                continue
            # If either has grown or gone since this was proposed, it is only proposed afresh.
            if other in self and self[one].pages + self[other].pages == pages:
                merge: Merge[Id] = self._unite(one, other, apart)
                one = merge.survivor
                absorbed.setdefault(one, []).extend((merge.absorbed, *absorbed.pop(merge.absorbed, ())))
            for proposal in self._proposals([one], apart):
                heapq.heappush(queue, proposal)
        return [Merge(id, survivor) for survivor, ids in absorbed.items() for id in ids]

    def hosts(self, strays: Sequence[Id], candidates: Sequence[Id]) -> Iterator[tuple[Id, Id]]:
        """Each stray that may be an odd page of one of the candidates, with the nearest such candidate."""
        for is_html, directions in self._directions.items():
            hosts = [id for id in candidates if self[id].is_html == is_html]
            ours = [id for id in strays if hosts and self[id].is_html == is_html]
            matrix = directions.matrix[[directions.rows[id] for id in hosts]]
            for start in range(0, len(ours), _BLOCK):
                block = directions.matrix[[directions.rows[id] for id in ours[start : start + _BLOCK]]]
                for id, stray, similarities in zip(ours[start:], block, block @ matrix.T, strict=False):
                    if len(near := kinship.possible_hosts(stray, matrix, similarities)):
                        yield id, hosts[near[similarities[near].argmax()]]

    def _add(self, id: Id, total: Signature, pages: int) -> None:
        old = self[id]
        self.put(Centroid(id, old.total + total, old.pages + pages, old.is_html))

    def _unite(self, one: Id, other: Id, apart: Container[Id]) -> Merge[Id]:
        survivor, absorbed = sorted((self[one], self[other]), key=lambda row: (row.id not in apart, -row.pages, row.id))
        self._add(survivor.id, absorbed.total, absorbed.pages)
        self.discard(absorbed.id)
        return Merge(absorbed.id, survivor.id)

    def _place_block(
        self,
        block: NDArray[np.float32],
        positions: list[int],
        is_html: bool,
        new_id: Callable[[int], Id],
        created: list[Id],
    ) -> Iterator[tuple[int, Id]]:
        """Place pages one by one, at the cost of one product: only the template that moved is redone."""
        directions = self._directions[is_html]
        similarities = np.pad(block @ directions.matrix.T, ((0, 0), (0, len(block))))
        for position, signature, row in zip(positions, block, similarities, strict=True):
            if row.max() >= self._thresholds[is_html]:
                id = directions.ids[row.argmax()]
                self._add(id, signature, 1)
            else:
                id = new_id(position)
                if id in self:
                    raise ValueError(f"The new template id {id!r} is taken.")
                self.put(Centroid(id, signature.copy(), 1, is_html))
                created.append(id)
            similarities[:, directions.rows[id]] = block @ directions[id]
            yield position, id

    def _proposals(self, ids: list[Id], apart: Container[Id]) -> Iterator[tuple[float, Id, Id, int]]:
        """Each template's best merge, if it has one: minus their similarity, both ids, and their pages."""
        for is_html, positions in _blocks([self[id].is_html for id in ids]):
            directions = self._directions[is_html]
            rows = [directions.rows[ids[position]] for position in positions]
            for row, similarities in zip(rows, directions.matrix[rows] @ directions.matrix.T, strict=True):
                kin = kinship.kin(row, directions.matrix, similarities, self._thresholds[is_html])
                if directions.ids[row] in apart:
                    kin = kin[[directions.ids[other] not in apart for other in kin]]
                if len(kin):
                    best = kin[similarities[kin].argmax()]
                    one, other = directions.ids[row], directions.ids[best]
                    yield -float(similarities[best]), one, other, self[one].pages + self[other].pages


def _blocks(is_html: Sequence[bool]) -> Iterator[tuple[bool, list[int]]]:
    """The positions of the HTML items and then of the XML ones, which are never compared, in blocks."""
    for kind in (True, False):
        positions = [position for position, html in enumerate(is_html) if html == kind]
        for start in range(0, len(positions), _BLOCK):
            yield kind, positions[start : start + _BLOCK]
