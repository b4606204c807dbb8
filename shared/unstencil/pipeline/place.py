"""The placing stage: each page of a batch joins its nearest template, or starts one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from unstencil.grouping import TemplateIndex
from unstencil.pipeline.indexes import Indexes, changing_templates
from unstencil.pipeline.naming import template_id
from unstencil.store import placements, signatures, templates, work
from unstencil.store.database import Store
from unstencil.store.signatures import Encoding
from unstencil.store.work import Ticket, Work


class Arrival(NamedTuple):
    """A page to place. `id` is whatever number its caller knows it by."""

    id: int
    digest: bytes
    encoding: Encoding


def run(store: Store, piece: Work) -> list[Ticket]:
    with changing_templates(store, piece) as indexes:
        scope = indexes.scope
        if not work.finish(scope, piece):
            return []
        arrivals = [
            Arrival(id, *facts) for id, facts in signatures.unplaced(scope, piece.subject.pages).items()
        ]
        template_of: dict[int, str] = {}
        for partition, members in by_partition(arrivals).items():
            template_of |= _place_stored(indexes, partition, members)
        placements.save(scope, template_of, piece.turn)
        return work.release_next_turn(scope)


def by_partition(arrivals: Sequence[Arrival]) -> dict[bytes, list[Arrival]]:
    partitions = defaultdict(list)
    for arrival in arrivals:
        partitions[arrival.encoding.partition].append(arrival)
    return partitions


def place(
    index: TemplateIndex[str], members: Sequence[Arrival], taken: Callable[[str], bool]
) -> dict[int, str]:
    """Place pages of one partition. A new template is named after the page that starts it."""
    named: set[str] = set()

    def new_id(position: int) -> str:
        founder = members[position]
        id = template_id(founder.encoding.partition + founder.digest, lambda id: id in named or taken(id))
        named.add(id)
        return id

    placed = index.place(
        [one.encoding.vector for one in members], [one.encoding.is_html for one in members], new_id
    )
    return {one.id: template for one, template in zip(members, placed.templates, strict=True)}


def _place_stored(indexes: Indexes, partition: bytes, members: list[Arrival]) -> dict[int, str]:
    index = indexes.of(partition)
    template_of = place(index, members, lambda id: templates.resolve(indexes.scope, id) is not None)
    sites: dict[str, str | None] = {}
    for member in members:
        template = template_of[member.id]
        sites[template] = sites.get(template) or member.encoding.site
    indexes.save(partition, (index[id] for id in sites), sites)
    return template_of
