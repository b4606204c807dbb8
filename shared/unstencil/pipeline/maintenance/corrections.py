"""Corrections in a store. Each is a new version of its template's wrapper, on which later learning builds."""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from unstencil.dom import Document, parse
from unstencil.errors import ConflictError, NotFoundError
from unstencil.induction import induce
from unstencil.induction.stable_field_ids import adopt
from unstencil.maintenance.teaching import Effect, Lesson, Taught, in_chosen_order
from unstencil.maintenance.teaching.taught_fields import UNTRIED_FILL
from unstencil.model import MIN_PAGES_TO_LEARN, Page, WrapperKind
from unstencil.pipeline import sampling
from unstencil.pipeline.applying import load_wrapper
from unstencil.pipeline.maintenance import proposals, reviews, stored_pages
from unstencil.pipeline.stages import extract
from unstencil.store import collections, ids
from unstencil.store.crawl import pages
from unstencil.store.db.database import Store, StoreScope
from unstencil.store.db.shards import Shards
from unstencil.store.extraction import events, versions, wrappers
from unstencil.store.extraction.wrappers import Stored
from unstencil.store.grouping import decisions, placements, templates
from unstencil.store.queue.work import NO_JOB, Ticket
from unstencil.wrappers import SAMPLE_SIZE, Wrapper
from unstencil.wrappers.redaction import names_read


class Corrected(NamedTuple):
    template: str | None
    wrapper: Wrapper
    lessons: list[Lesson]
    is_new: bool
    """False if the wrapper was so already."""
    tickets: Sequence[Ticket] = ()
    before: Wrapper | None = None
    effects: Sequence[Effect] = ()
    pages_tried: int = 0
    """How many pages the effects were counted on."""


def next_version(before: Wrapper, after: Wrapper) -> Wrapper:
    return before if after == before else replace(after, version=before.version + 1)


def correct(
    store: Store, collection: str, template: str, change: Callable[[Wrapper], Taught], *, dry_run: bool = False
) -> Corrected:
    """The change is worked out with no lock held, and again if the wrapper has been replaced meanwhile."""
    number = collections.find(store, collection)
    while True:
        with store.read(number) as scope:
            stored = in_use(scope, template)
        before = load_wrapper(stored.content or "")
        after, lessons = change(before)
        after = next_version(before, after)
        if dry_run or after is before:
            return Corrected(stored.template, after, lessons, after is not before, before=before)
        with store.write(number) as scope:
            if in_use(scope, template) == stored:
                after = replace(after, version=versions.next_number(scope, stored.template))
                return Corrected(stored.template, after, lessons, True, _replace(scope, stored, after), before)


def in_use(scope: StoreScope, template: str) -> Stored:
    live = templates.find(scope, template).id
    stored = wrappers.in_use_by(scope, live)
    if stored and stored.content:
        return stored
    raise ConflictError(f"Template {template} has no wrapper{f': {stored.failure}' if stored else ' yet'}.")


def _replace(scope: StoreScope, old: Stored, wrapper: Wrapper) -> list[Ticket]:
    turn = collections.next_turn(scope)
    new = Stored(old.template, turn, wrapper.version, wrapper.to_json(), learnt_turn=old.trusted_turn)
    wrappers.add(scope, new, "correction")
    proposals.withdraw_learnt(scope, old.template)
    events.resolve(scope, old.template, ["gone"], but_of=_still_gone(wrapper))
    return put_in_use(scope, new, turn)


def _still_gone(wrapper: Wrapper) -> set[str]:
    """A field that has been taught again, or hidden, is no longer missed."""
    columns = {f"{one.name}.{column.name}": column for one in wrapper.lists for column in one.fields}
    parts = {part.name: part for part in wrapper.parts} | columns
    return {name for name, part in parts.items() if part.gone and not part.noise}


def put_in_use(scope: StoreScope, chosen: Stored, turn: int) -> list[Ticket]:
    """Pages that have joined since the last settling are extracted by the next."""
    wrappers.put_in_use(scope, [chosen])
    members = placements.settled(scope, [chosen.template])
    tickets = extract.plan(scope, NO_JOB, turn, members, all_fields=False)
    return tickets + reviews.follow(scope, [chosen.template], turn)


def sample(store: Store, collection: str, template: str) -> list[Document]:
    """Pages of the template on which to try a rule."""
    with store.read(collections.find(store, collection)) as scope:
        distinct = placements.distinct_by_digest(scope, templates.find(scope, template).id, SAMPLE_SIZE)
    chosen = sampling.bounded(distinct, lambda page: page.size)
    return list(stored_pages.documents(store, [page.id for page in chosen]).values())


def stored_page(store: Store, collection: str, template: str, name: str) -> Page:
    """One of the template's pages, by the `id` or the `page` of its line. Of a URL's fetches, the last to come."""
    with store.read(collections.find(store, collection)) as scope:
        members = placements.names(scope, templates.find(scope, template).id)
        found = [id for id, page in members if page == name]
        found = found or ([pages.find(scope, name)] if ids.page_key(name) else [])
    if not found:
        raise NotFoundError(f"Template {template} has no page {name[:200]!r}.")
    if page := pages.load(store, [max(found)]).get(max(found)):
        return page
    raise NotFoundError(f"The body of {name[:200]!r} is no longer kept. Give the page itself.")


def pass_on(scope: StoreScope, own: Shards, turn: int) -> None:
    """Have a template learnt again if one with corrections has been merged into it."""
    survivors = {survivor: 0 for survivor, stored in wrappers.of_newly_merged(scope, own) if _has_corrections(stored)}
    templates.reconsider(scope, survivors, turn)


def _has_corrections(stored: Stored) -> bool:
    return bool(stored.content and load_wrapper(stored.content).is_corrected)


def _found_on(documents: Sequence[Document], wrapper: Wrapper) -> Wrapper:
    """The wrapper with only the fields and lists that these pages have, and no demand that a page fit it."""
    layout = wrapper.layouts[wrapper.extract(documents[0]).layout] if documents else wrapper
    fields = tuple(replace(one, fill=min(one.fill, UNTRIED_FILL)) for one in layout.fields)
    lists = tuple(replace(one, fill=min(one.fill, UNTRIED_FILL)) for one in layout.lists)
    lenient = replace(layout, fields=fields, lists=lists, landmarks=(), signs=())
    found = {name for page in documents for name in names_read(lenient, page)}
    fields = tuple(one for one in lenient.fields if one.name in found)
    return replace(lenient, fields=fields, lists=tuple(one for one in lenient.lists if one.name in found))


@dataclass(frozen=True, slots=True)
class Basis:
    """What learning builds on: the wrappers in use, and the corrected ones of those merged in or split from."""

    in_use: dict[str, Stored]
    of_merged: list[tuple[str, Stored]]
    of_sources: list[tuple[str, Stored]]

    @classmethod
    def of(cls, scope: StoreScope, ids: Sequence[str]) -> Basis:
        of_merged = [(survivor, one) for survivor, one in wrappers.of_merged_into(scope, ids) if _has_corrections(one)]
        manual = decisions.load(scope)
        sources = [(id, manual.survivor(split.source)) for id in ids for split in manual.splits_to(id)]
        theirs = wrappers.in_use(scope, [source for _, source in sources]) if sources else {}
        of_sources = [(id, theirs[source]) for id, source in sources if source in theirs and source != id]
        return cls(wrappers.in_use(scope, ids), of_merged, [one for one in of_sources if _has_corrections(one[1])])

    def induce(
        self, template: str, kind: WrapperKind, neighbours: Sequence[Page], documents: Sequence[Document]
    ) -> Wrapper:
        stored = self.in_use.get(template)
        previous = load_wrapper(stored.content) if stored and stored.content else None
        wrapper = induce(documents, kind=kind, previous=previous, neighbours=list(map(parse, neighbours)))
        wrapper = in_chosen_order(previous, wrapper) if previous else wrapper
        # Until it has had enough pages to learn fields from, a template that was split off has nothing to correct.
        is_new = previous is None or previous.pages < MIN_PAGES_TO_LEARN
        for heir, source in self.of_sources if is_new else ():
            if heir == template and source.content:
                inherited = _found_on(documents, load_wrapper(source.content))
                wrapper = in_chosen_order(inherited, adopt(wrapper, inherited, documents))
        for survivor, donor in self.of_merged:
            if survivor == template and donor.content:
                wrapper = adopt(wrapper, load_wrapper(donor.content), documents)
        return wrapper

    def is_outdated(self, scope: StoreScope) -> bool:
        now = wrappers.in_use(scope, list(self.in_use))
        return any(stored != self.in_use[id] for id, stored in now.items())

    def retire(self, scope: StoreScope, learnt: Container[str]) -> None:
        wrappers.retire(scope, [donor.template for survivor, donor in self.of_merged if survivor in learnt])
