"""Putting stored pages through their wrappers again, with no new crawl."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from msgspec import Struct

from unstencil.api.arguments import PathLike, several
from unstencil.api.stored import stores
from unstencil.api.stored.stores import Dispatch
from unstencil.model import MIN_PAGES_TO_LEARN
from unstencil.pipeline.maintenance import reviews
from unstencil.pipeline.stages import extract, settle
from unstencil.store import collections
from unstencil.store.db.database import Store, StoreScope
from unstencil.store.extraction import versions
from unstencil.store.grouping import placements, templates
from unstencil.store.queue import jobs

_AT_ONCE = 500


class Replay(Struct, frozen=True):
    templates: list[str]
    kept: list[str]
    """Not learnt again: pinned, or with too few bodies left."""


def replay(
    templates: Iterable[str] = (),
    *,
    store: PathLike,
    collection: str = collections.DEFAULT,
    learn: bool = False,
    workers: int | None = None,
) -> Replay:
    """Extract the stored pages of these templates, or of all, again. `learn` first learns their wrappers again."""
    with stores.existing(store, collection) as opened:
        dispatch = stores.LocalWork(opened, collection, workers)
        return start_replay(opened, collection, several(templates), learn=learn, dispatch=dispatch)


def start_replay(store: Store, collection: str, ids: Sequence[str], *, learn: bool, dispatch: Dispatch) -> Replay:
    """With no ids, of every template. A page whose body has expired is left as it is."""
    with store.write(collections.find(store, collection)) as scope:
        listed = [templates.find(scope, id) for id in dict.fromkeys(ids)] or templates.largest_first(scope)
        chosen = list(dict.fromkeys(one.id for one in listed))
        kept = _not_to_learn(scope, chosen) if learn else set()
        job = jobs.create(scope)
        # Learning extracts its templates' pages itself.
        relearnt = {id: 0 for id in chosen if learn and id not in kept}
        rest = [id for id in chosen if id not in relearnt]
        turn, tickets = settle.request(scope, job, replayed=relearnt)
        jobs.save(scope, [replace(job, last_turn=turn)])
        templates.recount(scope, relearnt, turn)  # No page is gained, but settling now counts them as changed.
        for start in range(0, len(rest), _AT_ONCE):
            members = placements.settled(scope, rest[start : start + _AT_ONCE])
            tickets += extract.plan(scope, job.id, turn, members, all_fields=False)
        tickets += reviews.follow(
            scope, [id for id in rest if templates.sampled(scope, id) >= MIN_PAGES_TO_LEARN], turn
        )
    dispatch(tickets)
    return Replay(chosen, [id for id in chosen if id in kept])


def _not_to_learn(scope: StoreScope, ids: Sequence[str]) -> set[str]:
    """Those that are pinned, and those with so few bodies left that learning would lose their fields."""

    def is_depleted(id: str) -> bool:
        needed = max(1, min(templates.sampled(scope, id), MIN_PAGES_TO_LEARN))
        return len(placements.distinct_by_digest(scope, id, needed)) < needed

    return versions.pinned(scope).intersection(ids).union(filter(is_depleted, ids))
