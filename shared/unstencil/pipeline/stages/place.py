"""The placing stage: each page of a batch joins its nearest template or starts one, and close ones merge."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import groupby
from operator import itemgetter

from unstencil.pipeline import scheduling
from unstencil.pipeline.failures import Failure
from unstencil.pipeline.grouping import merging
from unstencil.pipeline.grouping.assignment import Arrival, by_partition, place
from unstencil.pipeline.grouping.index_cache import Indexes, changing_templates
from unstencil.store.db.database import Store
from unstencil.store.grouping import placements, signatures, templates
from unstencil.store.queue import work
from unstencil.store.queue.work import Ticket, Work
from unstencil.store.results import records
from unstencil.store.results.records import Record


def run(store: Store, piece: Work) -> list[Ticket]:
    with changing_templates(store, piece) as indexes:
        scope = indexes.scope
        if not work.finish(scope, piece):
            return []
        unplaced = signatures.unplaced(scope, piece.subject.pages)
        indexes.expect({encoding.partition for _, encoding in unplaced.values()})
        for turn, ids in _batches(piece):
            indexes.turn = turn
            template_of: dict[int, str] = {}
            for partition, members in by_partition(
                [Arrival(id, *unplaced[id]) for id in ids if id in unplaced]
            ).items():
                template_of |= _place_stored(indexes, partition, members, turn)
            indexes.flush()
            placements.save(scope, template_of, turn)
            _follow_decisions(indexes, template_of, turn)
        return scheduling.release(scope)


def _batches(piece: Work) -> Iterable[tuple[int, Sequence[int]]]:
    """Each turn's pages are placed apart, so the result is the same whichever batches were gathered."""
    if not piece.subject.page_turns:
        return [(piece.turn, piece.subject.pages)]
    pages = zip(piece.subject.page_turns, piece.subject.pages, strict=True)
    return ((turn, [id for _, id in its]) for turn, its in groupby(pages, itemgetter(0)))


def give_up(store: Store, piece: Work, failure: Failure) -> list[Ticket]:
    """The whole batch fails, so that later ones can have their turns."""
    record = Record("failed", code=failure.code, reason="placing its batch in templates failed each time; see the log")
    with store.write(piece.collection, piece.subject.shards) as scope:
        if not work.finish(scope, piece):
            return []
        records.save_if_pending(scope, dict.fromkeys(piece.subject.pages, record))
        return scheduling.release(scope)


def _place_stored(indexes: Indexes, partition: bytes, members: list[Arrival], turn: int) -> dict[int, str]:
    scope, index, regrouped = indexes.scope, indexes.of(partition), indexes.decisions.regrouped
    # Of merged templates, the one with the best wrapper keeps its id, since users rely on its names.
    rank = partial(templates.sampled, scope)
    placed = place(index, members, partial(_is_taken, indexes), rank, regrouped)
    sites: dict[str, str | None] = dict.fromkeys(placed.merged_into.values())
    for member in members:
        template = placed.template_of[member.id]
        sites[template] = sites.get(template) or member.encoding.site
    indexes.save(partition, (index[id] for id in sites if id not in regrouped), sites)
    templates.reshape(scope, {id: index[id].total for id in sites if id in regrouped}, turn)
    if placed.merged_into:
        indexes.flush()
    for absorbed, keeper in placed.merged_into.items():
        if keeper in regrouped:
            merging.hand_over(scope, absorbed, keeper, indexes.decisions, turn, "alike")
        else:
            templates.absorb(scope, absorbed, keeper, turn, "alike")
    return placed.template_of


def _is_taken(indexes: Indexes, id: str) -> bool:
    """Another shard may be giving out the same id at this moment."""
    scope = indexes.scope
    return id in indexes.unsaved or not scope.reserve(id) or templates.resolve(scope, id) is not None


def _follow_decisions(indexes: Indexes, template_of: dict[int, str], turn: int) -> None:
    """Pages that came to a template which a user has merged or split go where its earlier pages went."""
    scope, decisions = indexes.scope, indexes.decisions
    if affected := [page for page, template in template_of.items() if template in decisions.regrouped]:
        routed = {page: decisions.route(template_of[page], name) for page, name in placements.names_of(scope, affected)}
        placements.move(scope, routed, turn)
        templates.recount(scope, Counter(routed.values()), turn)
