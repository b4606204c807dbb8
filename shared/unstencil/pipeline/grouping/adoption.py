"""The second look in a store: which templates are due for it at the end of a job, and carrying out its merges."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from unstencil.grouping import Candidate, Sized, thresholds
from unstencil.model import MIN_PAGES_TO_LEARN, Page
from unstencil.pipeline import sampling
from unstencil.pipeline.grouping import merging, second_look
from unstencil.pipeline.grouping.index_cache import Indexes, reading_templates
from unstencil.signatures import DEFAULT_SCHEME
from unstencil.store import collections
from unstencil.store.crawl import pages
from unstencil.store.db.database import Store, StoreScope
from unstencil.store.grouping import decisions, placements, templates
from unstencil.store.grouping.planning import Changed
from unstencil.store.queue.work import Work
from unstencil.wrappers import SAMPLE_SIZE


def find_hosts(store: Store, piece: Work, changed: Sequence[Changed]) -> dict[str, str]:
    """The templates that are to join another. It holds no lock: a shard has nothing placed while it settles."""
    by_partition = defaultdict(list)
    for one in changed:
        if one.sampled < SAMPLE_SIZE or one.pages < MIN_PAGES_TO_LEARN:
            by_partition[one.partition].append(one)
    if not by_partition:
        return {}
    with reading_templates(store, piece) as indexes:
        settings = collections.settings(indexes.scope)
        strays = settings.scheme == DEFAULT_SCHEME and thresholds.takes_in_strays(settings.threshold)
        found = [one for key in sorted(by_partition) for one in _candidates(indexes, key, by_partition[key], strays)]
    return second_look.adoptions(found, partial(_sample, store, piece.collection))


def _candidates(
    indexes: Indexes, partition: bytes, changed: Sequence[Changed], takes_in_strays: bool
) -> Iterator[Candidate[str]]:
    """A template with no fields yet is tried when it changes. A stray is also tried when its host is learnt again."""
    regrouped = indexes.decisions.regrouped
    grown = {one.id for one in changed if one.pages >= MIN_PAGES_TO_LEARN and sampling.is_due(one.sampled, one.pages)}
    fresh = {
        one.id: one.pages
        for one in changed
        if one.pages and min(one.pages, one.sampled) < MIN_PAGES_TO_LEARN and one.id not in regrouped
    }
    if not grown and not fresh:
        return
    index = indexes.of(partition)  # It is ahead of `changed` if another process has done this work meanwhile.
    yield from second_look.candidates(index, fresh, takes_in_strays=takes_in_strays)
    if grown and takes_in_strays:
        old = index.strays_around(sorted(grown), second_look.STRAYS) - fresh.keys() - regrouped
        yield from (one for one in index.hosts(sorted(old), Sized(MIN_PAGES_TO_LEARN)) if one.host in grown)


def _sample(store: Store, collection: int, template: str) -> list[Page]:
    with store.read(collection) as scope:
        members = placements.distinct_by_digest(scope, template, second_look.TRIAL_PAGES)
    return list(pages.load(store, [page.id for page in members]).values())


def adopt(scope: StoreScope, hosts: Mapping[str, str], turn: int) -> None:
    if not hosts:
        return
    made = decisions.load(scope)
    for id, host in hosts.items():
        stray = templates.shape(scope, id)
        templates.reshape(scope, {host: templates.shape(scope, host).total + stray.total}, turn)
        merging.hand_over(scope, id, host, made, turn, "adopted")
