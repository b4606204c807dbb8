"""The extraction stage: from a page and its template's wrapper to a record."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from unstencil.dom import Document, parse
from unstencil.limits import kept_ready
from unstencil.model import MIN_PAGES_TO_LEARN, Page
from unstencil.pipeline import scheduling
from unstencil.pipeline.applying import load_wrapper
from unstencil.pipeline.batches import batched
from unstencil.pipeline.failures import Failure, guarded
from unstencil.pipeline.maintenance import health, reviews
from unstencil.pipeline.speculative_extraction import confirmed_readings
from unstencil.store import collections
from unstencil.store.crawl import pages, refetches
from unstencil.store.db import shards
from unstencil.store.db.database import Store, StoreScope
from unstencil.store.extraction import events, observations, speculative_readings, wrappers
from unstencil.store.extraction.events import Event
from unstencil.store.extraction.observations import Observation
from unstencil.store.extraction.wrappers import Stored
from unstencil.store.grouping import placements
from unstencil.store.grouping.placements import Member, Standing
from unstencil.store.queue import work
from unstencil.store.queue.work import Subject, Ticket, Work
from unstencil.store.results import records
from unstencil.store.results.records import Record, Values
from unstencil.store.totals.counts import PENDING
from unstencil.wrappers import Extraction, Wrapper
from unstencil.wrappers.missing_items import CODE as NO_SUCH_ITEM
from unstencil.wrappers.reading import why_no_values


class Form(NamedTuple):
    """What a record is to have beyond the plain values of the fields that are shown."""

    all_fields: bool
    markdown: bool


class Extracted(NamedTuple):
    """A record, and which of its template's wrappers it came from."""

    record: Record
    wrapper_turn: int
    observation: Observation | None = None
    """Only for a page that came after the wrapper was learnt."""


def plan(scope: StoreScope, job: int, turn: int, members: Iterable[Member], *, all_fields: bool) -> list[Ticket]:
    """New pages wait until older pages' lines are revised, so that a job which is done has had all its effects."""
    tickets: list[Ticket] = []
    for _has_line, alike in groupby(members, lambda page: page.has_line):
        batches = batched(alike, lambda page: (1, page.size))
        subjects = (_subject(batch, all_fields) for batch in batches)
        tickets += work.add(scope, "extract", job, turn, subjects, held=bool(tickets))
    return tickets


def _subject(batch: Sequence[Member], all_fields: bool) -> Subject:
    own = shards.union(page.shard for page in batch)
    return Subject(tuple(page.id for page in batch), all_fields=all_fields, shards=own)


def run(store: Store, piece: Work) -> list[Ticket]:
    with store.read(piece.collection) as scope:
        standings = placements.standings(scope, piece.subject.pages)
        in_use = wrappers.in_use(scope, list({one.template for one in standings.values()}))
        drifts = events.listing(scope, templates=list(in_use), is_open=True)
        form = Form(piece.subject.all_fields, collections.settings(scope).markdown)
        read_ahead = {} if any(form) else speculative_readings.load(scope, piece.subject.pages)
    # With no wrapper, a page has moved to a template that is being learnt, and will come again.
    wrapper_of = {id: in_use[one.template] for id, one in standings.items() if one.template in in_use}
    sources: dict[int, Page | Extraction] = {**confirmed_readings(read_ahead, wrapper_of)}
    sources |= pages.load(store, [id for id in wrapper_of if id not in sources])
    with kept_ready():
        results = {
            id: extract_page(wrapper_of[id], sources[id], standings[id].joined_turn, form, drifts)
            for id in piece.subject.pages
            if id in sources
        }
    with store.write(piece.collection, piece.subject.shards) as scope:
        if not work.finish(scope, piece):
            return []
        save(scope, piece, results)
        return scheduling.release(scope)


def give_up(store: Store, piece: Work, failure: Failure) -> list[Ticket]:
    with store.write(piece.collection) as scope:
        if not work.finish(scope, piece):
            return []
        standings = placements.standings(scope, piece.subject.pages)
        records.save(scope, {id: Record("failed", one.template, None, *failure) for id, one in standings.items()})
        speculative_readings.drop(scope, piece.subject.pages)
        return scheduling.release(scope)


def save(scope: StoreScope, piece: Work, results: Mapping[int, Extracted]) -> None:
    """A page whose template or wrapper has changed meanwhile, or is about to, is left to the work that follows."""
    standings = placements.standings(scope, list(results))
    current = {
        id: one
        for id, one in results.items()
        if (now := standings.get(id))
        and not now.is_learning
        and (now.template, now.wrapper_turn) == (one.record.template_id, one.wrapper_turn)
    }
    observed = {id: (standings[id].template, one.observation) for id, one in current.items() if one.observation}
    for id in _never_found(scope, {id: observed[id][0] for id in observed if current[id].record.code == NO_SUCH_ITEM}):
        del observed[id]
    observations.save(scope, observed)
    held = _held(scope, piece, {id: standings[id] for id, (_, one) in observed.items() if one.finding != "sound"})
    speculative_readings.drop(scope, [id for id in results if id not in held])  # A held page comes again.
    records.save(scope, {id: one.record for id, one in current.items() if id not in held})


def _never_found(scope: StoreScope, missing: Mapping[int, str]) -> Iterator[int]:
    """A "no such item" page is a sign of drift only at an address that has had an item."""
    for template in set(missing.values()):
        own = [id for id in missing if missing[id] == template]
        earlier = refetches.earlier(scope, own, template)
        statuses = records.statuses(scope, [id for fetches in earlier.values() for id in fetches])
        yield from (id for id in own if all(statuses[each] != "extracted" for each in earlier.get(id, ())))


def _held(scope: StoreScope, piece: Work, suspects: Mapping[int, Standing]) -> set[int]:
    """Odd and misfitting new pages get no line until their review, which may repair the wrapper or withhold values."""
    for template in sorted({one.template for one in suspects.values() if one.is_unreviewed}):
        reviews.plan_if_changed(scope, piece, template)
    arrivals = {(one.template, one.joined_turn) for one in suspects.values()}
    awaiting = {arrival for arrival in arrivals if work.awaits_review(scope, *arrival)}
    ids = [id for id, one in suspects.items() if (one.template, one.joined_turn) in awaiting]
    return {id for id, status in records.statuses(scope, ids).items() if status == PENDING}


def extract_page(
    stored: Stored, page: Page | Document | Extraction, joined_turn: int, form: Form, drifts: Sequence[Event] = ()
) -> Extracted:
    """The page may be parsed already, or for the plain form have been read by this very wrapper."""
    if stored.content is None:
        reason = f"no wrapper could be learnt for its template: {stored.failure}"
        return Extracted(Record("failed", stored.template, None, "not_learnt", reason), stored.turn)
    wrapper = load_wrapper(stored.content)
    # A page that was there when the wrapper was learnt is part of what the template is, however odd.
    its_drifts = None if joined_turn <= stored.trusted_turn else [e for e in drifts if e.template == stored.template]
    outcome = guarded(lambda: _read(wrapper, page, its_drifts, form))
    if isinstance(outcome, Failure):
        return Extracted(Record("failed", stored.template, None, *outcome), stored.turn)
    record, observation = outcome
    version = None if record.code == NO_SUCH_ITEM else wrapper.version  # No later version need revise its line.
    return Extracted(record._replace(template_id=stored.template, wrapper_version=version), stored.turn, observation)


def _read(
    wrapper: Wrapper, page: Page | Document | Extraction, drifts: Sequence[Event] | None, form: Form
) -> tuple[Record, Observation | None]:
    """`drifts` is None for a page that was there when the wrapper was learnt, which is not checked."""
    if isinstance(page, Extraction):
        found, full = page, None
    else:
        document = parse(page) if isinstance(page, Page) else page
        found = wrapper.extract(document, markdown=form.markdown)
        full = wrapper.extract(document, all_fields=True, markdown=form.markdown) if form.all_fields else None
    observation = None if drifts is None else health.observe(wrapper, found)
    if found.is_missing:
        return Record("failed", code=NO_SUCH_ITEM, reason=found.misfit), observation
    if drifts is not None and (doubt := health.doubt(wrapper, found, drifts)):
        return Record("waiting", code="does_not_fit", reason=doubt, full_content="{}"), observation
    return _record(wrapper, found, full), observation


def _record(wrapper: Wrapper, found: Extraction, full: Extraction | None) -> Record:
    item = (wrapper.mapping.schema if wrapper.mapping and found.item else None, found.item)
    record = Record(
        "extracted",
        content=Values(found.fields, found.lists, found.typed, *item).to_json(),
        full_content=Values(full.fields, full.lists, full.typed, *item).to_json() if full else None,
    )
    if wrapper.pages < MIN_PAGES_TO_LEARN:
        reason = f"fields are learnt from {MIN_PAGES_TO_LEARN} distinct pages; its template has {wrapper.pages}"
        return record._replace(status="waiting", code="too_few_pages", reason=reason)
    if not found.fields and not found.lists and not found.item:
        return record._replace(status="failed", code="no_values", reason=why_no_values(wrapper.layouts[found.layout]))
    return record
