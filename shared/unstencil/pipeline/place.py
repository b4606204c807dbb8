"""The placing stage: each page of a batch joins its nearest template or starts one, and close ones merge."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from unstencil.grouping import Centroid, Merge, TemplateIndex
from unstencil.pipeline import regrouping
from unstencil.pipeline.failures import Failure
from unstencil.pipeline.indexes import Indexes, changing_templates
from unstencil.pipeline.naming import template_id
from unstencil.store import placements, records, signatures, templates, work
from unstencil.store.database import Store
from unstencil.store.records import Record
from unstencil.store.signatures import Encoding
from unstencil.store.work import Ticket, Work


class Arrival(NamedTuple):
    """A page to place. `id` is whatever number its caller knows it by."""

    id: int
    digest: bytes
    encoding: Encoding


class Placed(NamedTuple):
    template_of: dict[int, str]
    merged_into: dict[str, str]
    """Templates from earlier batches that are now part of another."""


def run(store: Store, piece: Work) -> list[Ticket]:
    with changing_templates(store, piece) as indexes:
        scope = indexes.scope
        if not work.finish(scope, piece):
            return []
        arrivals = [Arrival(id, *facts) for id, facts in signatures.unplaced(scope, piece.subject.pages).items()]
        template_of: dict[int, str] = {}
        for partition, members in by_partition(arrivals).items():
            template_of |= _place_stored(indexes, partition, members, piece.turn)
        placements.save(scope, template_of, piece.turn)
        _follow_decisions(indexes, template_of, piece.turn)
        return work.release_next_turn(scope)


def give_up(store: Store, piece: Work, failure: Failure) -> list[Ticket]:
    """The whole batch fails, so that later ones can have their turns."""
    record = Record("failed", code=failure.code, reason="placing its batch in templates failed each time; see the log")
    with store.write(piece.collection) as scope:
        if not work.finish(scope, piece):
            return []
        records.save_if_pending(scope, dict.fromkeys(piece.subject.pages, record))
        return work.release_next_turn(scope)


def by_partition(arrivals: Sequence[Arrival]) -> dict[bytes, list[Arrival]]:
    partitions = defaultdict(list)
    for arrival in arrivals:
        partitions[arrival.encoding.partition].append(arrival)
    return partitions


def place(
    index: TemplateIndex[str],
    members: Sequence[Arrival],
    taken: Callable[[str], bool],
    seniority: Callable[[str], int] = lambda _id: 0,
    pinned: Container[str] = (),
) -> Placed:
    """Place pages of one partition. A new template is named after the page that starts it."""
    new: set[str] = set()

    def new_id(position: int) -> str:
        founder = members[position]
        id = template_id(founder.encoding.partition + founder.digest, lambda id: id in new or taken(id))
        new.add(id)
        return id

    placed = index.place([one.encoding.vector for one in members], [one.encoding.is_html for one in members], new_id)
    into = dict(_keep_senior_ids(index, index.merge(placed.changed, pinned), lambda id: (id in pinned, seniority(id))))
    template_of = {one.id: into.get(id, id) for one, id in zip(members, placed.templates, strict=True)}
    # Nobody has seen a template that came and went within the batch, so it needs no alias.
    return Placed(template_of, {id: keeper for id, keeper in into.items() if id not in new})


def _keep_senior_ids(
    index: TemplateIndex[str], merges: Iterable[Merge[str]], seniority: Callable[[str], tuple[bool, int]]
) -> Iterator[tuple[str, str]]:
    """Each template that is gone, with the id that it now goes by."""
    united: dict[str, list[str]] = {}
    for merge in merges:
        united.setdefault(merge.survivor, [merge.survivor]).append(merge.absorbed)
    for survivor, ids in united.items():
        if (keeper := max(ids, key=seniority)) != survivor:
            whole = index[survivor]
            index.discard(survivor)
            index.put(Centroid(keeper, whole.total, whole.pages, whole.is_html))
        yield from ((id, keeper) for id in ids if id != keeper)


def _place_stored(indexes: Indexes, partition: bytes, members: list[Arrival], turn: int) -> dict[int, str]:
    scope, index, pinned = indexes.scope, indexes.of(partition), indexes.decisions.pinned
    # Of merged templates, the one with the best wrapper keeps its id, since users rely on its names.
    seniority = partial(templates.sampled, scope)
    placed = place(index, members, lambda id: templates.resolve(scope, id) is not None, seniority, pinned)
    sites: dict[str, str | None] = dict.fromkeys(placed.merged_into.values())
    for member in members:
        template = placed.template_of[member.id]
        sites[template] = sites.get(template) or member.encoding.site
    indexes.save(partition, (index[id] for id in sites if id not in pinned), sites)
    templates.reshape(scope, {id: index[id].total for id in sites if id in pinned}, turn)
    for absorbed, keeper in placed.merged_into.items():
        if keeper in pinned:
            regrouping.hand_over(scope, absorbed, keeper, indexes.decisions, turn)
        else:
            templates.absorb(scope, absorbed, keeper, turn)
    return placed.template_of


def _follow_decisions(indexes: Indexes, template_of: dict[int, str], turn: int) -> None:
    """Pages that came to a template which a user has merged or split go where its earlier pages went."""
    scope, decisions = indexes.scope, indexes.decisions
    if ruled := [page for page, template in template_of.items() if template in decisions.pinned]:
        routed = {page: decisions.route(template_of[page], name) for page, name in placements.names_of(scope, ruled)}
        placements.move(scope, routed, turn)
        templates.recount(scope, Counter(routed.values()), turn)
