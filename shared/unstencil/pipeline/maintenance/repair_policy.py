"""When a review tries a repair, from which pages, and whether the result is used or only proposed.

With no drift, odd pages are tried only if their oddity is new: most only vary as the template's pages always did.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import nsmallest
from itertools import accumulate
from typing import NamedTuple

from msgspec.structs import replace

from unstencil.dom import Document
from unstencil.maintenance.drift import MIN_PAGES, Drift, Tally, shows_drift
from unstencil.maintenance.repair import Repair
from unstencil.model import MIN_PAGES_TO_LEARN
from unstencil.pipeline import sampling
from unstencil.pipeline.batches import batched
from unstencil.pipeline.failures import Failure, guarded_each
from unstencil.pipeline.maintenance import health, stored_pages
from unstencil.pipeline.maintenance.health import Window
from unstencil.store.bodies.plain import digest
from unstencil.store.crawl import refetches
from unstencil.store.db.database import Store
from unstencil.store.extraction.observations import WINDOW, Observed, ReviewMemory
from unstencil.store.extraction.versions import State, Version
from unstencil.store.extraction.wrappers import Cause, Stored
from unstencil.store.grouping import placements
from unstencil.store.results import records
from unstencil.wrappers import SAMPLE_SIZE, Wrapper

_SEARCHED = 100
"""Enough to meet, nearly always, what one page in twenty shows."""
_FRESH_PAGES = 10
"""A repair is tried again after at most this many further changed pages."""
_RECOVERED = 0.8
_MOST_DOUBLINGS = 12
"""Each try that finds only ordinary variation doubles the wait for the next, up to some 40,000 pages."""


def shared_oddities(pages: Sequence[Observed], least: int) -> set[str]:
    """The unusual states of fields, such as being empty, that at least `least` of the odd pages share."""
    odd = [one for one in health.distinct(pages) if one.finding == "odd"]
    counts = Counter(state for one in odd for state in Tally.from_json(one.tally).counts)
    return {state for state, count in counts.items() if count >= least and not state.endswith(("pages", "filled"))}


def is_any_new(store: Store, collection: int, stored: Stored, wrapper: Wrapper, oddities: set[str]) -> bool:
    """Whether one of the oddities is on none of the pages that the wrapper's sample was drawn from."""
    with store.read(collection) as scope:
        trusted = placements.joined_by(scope, [stored.template], stored.trusted_turn)
        drawn = nsmallest(_SEARCHED, trusted, key=lambda page: digest(b"%d" % page.id))
    if len(drawn) <= SAMPLE_SIZE:  # They are the sample, and can tell no more than the wrapper does.
        return True
    unmet = accumulate((tally.counts for tally in _tallies(store, wrapper, drawn)), set.difference, initial=oddities)
    return all(unmet)


def _tallies(store: Store, wrapper: Wrapper, pages: Sequence[placements.Member]) -> Iterator[Tally]:
    for batch in batched(pages, lambda page: (8, page.size)):
        found = guarded_each(wrapper.extract, list(stored_pages.documents(store, [page.id for page in batch]).values()))
        yield Tally.of(wrapper, (one for one in found if not isinstance(one, Failure)))


@dataclass(frozen=True, slots=True)
class Case:
    """All that a review knows of one template."""

    collection: int
    stored: Stored
    wrapper: Wrapper
    window: Window
    drifts: list[Drift]
    progress: ReviewMemory
    history: Sequence[Version]
    is_pinned: bool

    def has(self, state: State, cause: Cause = "repair") -> bool:
        return any((one.state, one.cause) == (state, cause) for one in self.history)


class Attempt(NamedTuple):
    progress: ReviewMemory
    repair: Repair | None = None
    sample: Sequence[int] = ()
    is_automatic: bool = False
    pages_read: Sequence[int] = ()
    """The sample, and the older pages that it was compared with."""


def attempt(store: Store, case: Case) -> Attempt:
    """Try a repair if one is due. Even with no drift, odd pages may be a changed minority: only a repair can tell."""
    progress = case.progress
    if progress.tried_wrapper != case.stored.turn:
        progress = replace(progress, tried_wrapper=case.stored.turn, tried_pages=0, refusal=None)
    suspects, needed = _suspects(case, progress)
    fresh = [one for one in suspects if one.page > progress.tried_up_to]
    # Pages that were refused would spoil the next try. After a user rejects a repair, it waits for new evidence.
    suspects = fresh if progress.refusal else suspects
    if len(suspects) < MIN_PAGES_TO_LEARN or len(fresh) < needed:
        return Attempt(progress)
    if not case.drifts and (passed_over := _pass_over(store, case, progress, fresh)):
        return passed_over
    # A proposal from a full sample is replaced only by a repair that refetched URLs make safe to use unreviewed.
    is_allowed = not case.is_pinned and not case.has("rejected")
    is_final = case.has("proposed") and progress.tried_pages >= SAMPLE_SIZE
    if is_final and not (is_allowed and len(_refetched(store, case, fresh)) >= MIN_PAGES_TO_LEARN):
        return Attempt(progress)
    if len(changed := _changed(store, case, suspects)) < MIN_PAGES_TO_LEARN:
        return Attempt(progress)
    result, read = stored_pages.try_repair(store, case.collection, case.stored, case.wrapper, changed)
    progress = replace(progress, tried_pages=len(changed), tried_up_to=max(one.page for one in suspects))
    progress = replace(progress, refusal=result.refusal if result and case.drifts else None)
    if not case.drifts and not (result and _recovers(result, list(changed.values()))):
        return _false_lead(progress)
    if result is None or result.refusal:
        return Attempt(progress)
    if result.is_strong and {one.kind for one in case.drifts} == {"crowded"}:
        # No page waits for it, and only a person can tell whether the values that were chosen are the right ones.
        result = result._replace(
            doubt="it takes the look-alikes for usual, so check that the values are the pages' own"
        )
    is_automatic = is_allowed and result.is_strong and _takes_over(result, changed)
    if is_final and not is_automatic:
        return Attempt(progress)
    return Attempt(progress, result, list(changed), is_automatic, read)


def _pass_over(store: Store, case: Case, progress: ReviewMemory, fresh: list[Observed]) -> Attempt | None:
    """Any large job has odd pages, and a try costs as much as extracting hundreds. None if they deserve one."""
    if fresh[0].page - progress.tried_up_to < _FRESH_PAGES << min(progress.false_leads, _MOST_DOUBLINGS):
        return Attempt(progress)
    if sum(one.finding == "misfit" for one in fresh) >= _FRESH_PAGES:
        return None
    if not (oddities := shared_oddities(case.window.pages, _FRESH_PAGES)):
        if len(case.window.pages) == WINDOW:
            return Attempt(progress)
        if not (oddities := shared_oddities(case.window.pages, MIN_PAGES_TO_LEARN)):
            return None
    is_new = is_any_new(store, case.collection, case.stored, case.wrapper, oddities)
    return None if is_new else _false_lead(replace(progress, tried_up_to=fresh[0].page))


def _false_lead(progress: ReviewMemory) -> Attempt:
    """A drift that follows must not have to wait for fresh pages."""
    return Attempt(replace(progress, tried_pages=0, false_leads=progress.false_leads + 1))


def _takes_over(result: Repair, changed: dict[int, Document]) -> bool:
    """Whether the new layout wins most of the changed pages. If not, the drift stays and every review repairs again."""
    read = [result.wrapper.extract(one) for one in changed.values()]
    return 2 * sum(not one.layout and not one.misfit for one in read) >= len(read)


def _suspects(case: Case, progress: ReviewMemory) -> tuple[list[Observed], int]:
    """The pages that may have changed, the newest first, and how many of them it takes to try."""
    window = case.window
    if not case.drifts:
        fresh = [one for one in _newest_first(window.misfits, window.odd) if one.page > progress.tried_up_to]
        return fresh, min(_FRESH_PAGES << min(progress.false_leads, 8), WINDOW)
    suspects = window.misfits
    if any(one.name for one in case.drifts):
        suspects = _newest_first(suspects, window.odd)
        if len(suspects) < MIN_PAGES:  # An optional field has gone, and that makes no single page odd.
            suspects = _newest_first(suspects, window.pages[: health.RECENT])
    if case.has("rejected"):
        return health.distinct(suspects), SAMPLE_SIZE
    return health.distinct(suspects), min(progress.tried_pages // 2, _FRESH_PAGES)


def _newest_first(*groups: list[Observed]) -> list[Observed]:
    return health.distinct(sorted((one for group in groups for one in group), reverse=True))


def _changed(store: Store, case: Case, suspects: list[Observed]) -> dict[int, Document]:
    """URLs that were crawled before are the best evidence, so they may take half of the sample."""
    refetched = _refetched(store, case, suspects)[: SAMPLE_SIZE // 2]
    chosen = sampling.bounded(list(dict.fromkeys([*refetched, *suspects])), lambda one: one.size)
    documents = stored_pages.documents(store, [one.page for one in chosen])
    wrapper, drifts = case.wrapper, case.drifts
    read = {id: wrapper.extract(one) for id, one in documents.items()}
    changed = [id for id, found in read.items() if not drifts or shows_drift(wrapper, found, drifts)]
    # "No such item" pages would spoil a repair. If they are all that there is, its refusal reports them.
    items = [id for id in changed if not read[id].is_missing]
    return {id: documents[id] for id in (items if len(items) >= MIN_PAGES_TO_LEARN else changed)}


def _refetched(store: Store, case: Case, suspects: list[Observed]) -> list[Observed]:
    """Those whose URL gave a record at the fetch before."""
    with store.read(case.collection) as scope:
        earlier = refetches.earlier(scope, [one.page for one in suspects], case.stored.template)
        statuses = records.statuses(scope, [fetches[0] for fetches in earlier.values()])
    return [one for one in suspects if one.page in earlier and statuses.get(earlier[one.page][0]) == "extracted"]


def _recovers(result: Repair, changed: list[Document]) -> bool:
    """Whether what the pages seemed to lack was there after all."""
    if result.refusal or result.gone or not result.is_strong:
        return False
    sound = sum(health.finding(result.wrapper, result.wrapper.extract(one)) == "sound" for one in changed)
    return sound >= _RECOVERED * len(changed)
