"""Whether odd pages are worth trying a repair on, when there is no drift. Most only vary as pages always did."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from heapq import nsmallest
from itertools import accumulate

from unstencil.pipeline import evidence, health
from unstencil.pipeline.batches import batched
from unstencil.pipeline.failures import Failure, guarded_each
from unstencil.store import placements
from unstencil.store.bodies import digest
from unstencil.store.database import Store
from unstencil.store.observations import Observed
from unstencil.store.wrappers import Stored
from unstencil.wrappers import SAMPLE_SIZE, Wrapper
from unstencil.wrappers.health import Tally

_SEARCHED = 100
"""Enough to meet, nearly always, what one page in twenty shows."""


def shared_oddities(pages: Sequence[Observed], least: int) -> set[str]:
    """The states of a field other than being filled that so many of the odd ones among the pages have."""
    odd = [one for one in health.distinct(pages) if one.finding == "odd"]
    counts = Counter(state for one in odd for state in Tally.from_json(one.tally).counts)
    return {state for state, count in counts.items() if count >= least and not state.endswith(("pages", "filled"))}


def is_any_new(store: Store, collection: int, stored: Stored, wrapper: Wrapper, oddities: set[str]) -> bool:
    """Whether one of them is on none of the pages that the wrapper's sample was drawn from."""
    with store.read(collection) as scope:
        trusted = placements.joined_by(scope, [stored.template], stored.trusted_turn)
        drawn = nsmallest(_SEARCHED, trusted, key=lambda page: digest(b"%d" % page.id))
    if len(drawn) <= SAMPLE_SIZE:  # They are the sample, and can tell no more than the wrapper does.
        return True
    unmet = accumulate((tally.counts for tally in _tallies(store, wrapper, drawn)), set.difference, initial=oddities)
    return all(unmet)


def _tallies(store: Store, wrapper: Wrapper, pages: Sequence[placements.Member]) -> Iterator[Tally]:
    for batch in batched(pages, lambda page: (8, page.size)):
        found = guarded_each(wrapper.extract, list(evidence.documents(store, [page.id for page in batch]).values()))
        yield Tally.of(wrapper, (one for one in found if not isinstance(one, Failure)))
