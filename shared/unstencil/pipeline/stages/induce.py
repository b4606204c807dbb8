"""The induction stage: learn the wrappers that settling asked for. It holds no lock while it learns."""

from __future__ import annotations

from collections.abc import Mapping, Sequence, Sized
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import takewhile

from unstencil.dom import Document
from unstencil.maintenance import regressions
from unstencil.model import MIN_PAGES_TO_LEARN, Page, WrapperKind
from unstencil.pipeline import sampling, scheduling
from unstencil.pipeline.applying import load_wrapper
from unstencil.pipeline.failures import Failure, guarded, log
from unstencil.pipeline.maintenance import corrections, notices, proposals, samples, stored_pages
from unstencil.pipeline.stages import extract, settle
from unstencil.pipeline.stages.extract import Extracted
from unstencil.pipeline.variety import Draw
from unstencil.schemas.choosing import schemas_of
from unstencil.schemas.recognition import with_mapping
from unstencil.schemas.vocabulary import Schema
from unstencil.store import collections
from unstencil.store.crawl import pages
from unstencil.store.db.database import Store, StoreScope
from unstencil.store.extraction import versions, wrappers
from unstencil.store.extraction.wrappers import Cause, Stored
from unstencil.store.grouping import placements, planning
from unstencil.store.queue import jobs, work
from unstencil.store.queue.work import Ticket, Work
from unstencil.wrappers import SAMPLE_SIZE, Wrapper, missing_items

WHOLE_SAMPLE_ATTEMPTS = 3
MAX_ATTEMPTS = WHOLE_SAMPLE_ATTEMPTS + 2
"""After the whole sample, each half of it gets a try: a page that breaks learning is in only one."""


@dataclass(frozen=True, slots=True)
class _Task:
    """What is known of one template before any of its pages is read."""

    template: str
    kind: WrapperKind
    schemas: Sequence[Schema]
    form: extract.Form
    cause: Cause
    number: int
    in_use: Stored | None
    drawn: list[int]
    is_full: bool
    """Whether the template has a full sample of bodies, though they may be too large to be drawn together."""
    neighbours: Sequence[int]
    old_sample: list[int]
    """If the wrapper in use has settled: the pages on which its next version must give the same values."""

    @property
    def old(self) -> Wrapper | None:
        return _wrapper(self.in_use)


@dataclass
class _Learnt:
    outcomes: list[Stored] = field(default_factory=list)
    samples: dict[str, list[int]] = field(default_factory=dict)
    """The pages that each wrapper was learnt from."""
    altered: dict[str, list[str]] = field(default_factory=dict)
    """Templates whose new version is only proposed, each with the fields that it would alter."""
    records: dict[int, Extracted] = field(default_factory=dict)
    put_off: dict[str, int] = field(default_factory=dict)
    """Templates whose sample lost a page to a deletion, each with the size of its present wrapper's sample."""
    thinned: dict[str, int] = field(default_factory=dict)
    """Templates with less to learn from than their bodies promised, each with the number of pages that it has."""
    basis: corrections.Basis | None = None


def run(store: Store, piece: Work) -> list[Ticket]:
    with store.read(piece.collection) as scope:
        basis = corrections.Basis.of(scope, piece.subject.templates)
        tasks = _tasks(scope, piece, basis)
    loaded = pages.load(store, [id for task in tasks for id in (*task.drawn, *task.neighbours)])
    learnt = _Learnt(basis=basis)
    for task in tasks:
        if task.drawn and all(id in loaded for id in task.drawn):
            _learn(store, piece, task, loaded, learnt)
        else:
            learnt.put_off[task.template] = task.old.pages if task.old else 0
    tickets = _commit(store, piece, learnt)
    return run(store, piece) if tickets is None else tickets


def give_up(store: Store, piece: Work, failure: Failure) -> list[Ticket]:
    outcomes = [Stored(template, piece.turn, failure=failure.reason) for template in piece.subject.templates]
    return _commit(store, piece, _Learnt(outcomes)) or []


def _tasks(scope: StoreScope, piece: Work, basis: corrections.Basis) -> list[_Task]:
    ids, settings = piece.subject.templates, collections.settings(scope)
    drawn, causes = wrappers.samples(scope, ids, piece.turn), wrappers.growing(scope, ids, piece.turn)
    schemas = schemas_of(settings.schemas)
    # After several deaths they are left out, for one of them may be to blame.
    neighbours = wrappers.neighbours(scope, ids, piece.turn) if piece.attempt <= WHOLE_SAMPLE_ATTEMPTS else {}

    def task(id: str, sample: list[int]) -> _Task:
        stored, old = basis.in_use.get(id), _wrapper(basis.in_use.get(id))
        bodies: Sized = sample
        if MIN_PAGES_TO_LEARN <= len(sample) < SAMPLE_SIZE:
            bodies = placements.distinct_by_digest(
                scope, id, SAMPLE_SIZE, up_to=piece.turn, but_code=missing_items.CODE
            )
        return _Task(
            id,
            settings.kind,
            schemas,
            extract.Form(piece.subject.all_fields, settings.markdown),
            causes.get(id, "learning"),
            versions.next_number(scope, id) if stored else 1,
            stored,
            sample,
            len(bodies) >= SAMPLE_SIZE,
            neighbours.get(id, ()),
            _own(scope, id, wrappers.last_sample(scope, stored)) if stored and old and not old.is_provisional else [],
        )

    return [task(id, drawn.get(id, [])) for id in ids]


def _own(scope: StoreScope, template: str, ids: Sequence[int]) -> list[int]:
    """Some may have been split off."""
    return [id for id, standing in placements.standings(scope, ids).items() if standing.template == template]


def _learn(store: Store, piece: Work, task: _Task, loaded: Mapping[int, Page], learnt: _Learnt) -> None:
    template, old = task.template, task.old
    draw = _draw(store, piece, task, loaded)
    sample, new = draw.sample, Stored(template, piece.turn, task.number)
    if draw.is_thinned and old and task.cause != "replay" and _adds_nothing(draw, old):
        learnt.thinned[template] = old.pages
        return
    if draw.is_thinned:
        learnt.thinned[template] = len(sample)
    if task.in_use and old and task.cause != "learning" and old.pages >= MIN_PAGES_TO_LEARN:
        sample = samples.without_changed(store, piece.collection, task.in_use, old, sample)
        if not old.is_provisional or len(sample) < len(draw.sample):  # Otherwise it is as if all had come in one job.
            new = new._replace(learnt_turn=task.in_use.trusted_turn)
        if len(sample) < (MIN_PAGES_TO_LEARN if task.cause == "replay" else old.pages + 1):
            return
    _induce(store, piece, task, replace(draw, sample=sample), new, loaded, learnt)


def _induce(
    store: Store, piece: Work, task: _Task, draw: Draw[int], new: Stored, loaded: Mapping[int, Page], learnt: _Learnt
) -> None:
    assert learnt.basis
    template, old, sample = task.template, task.old, draw.sample
    neighbours = [loaded[id] for id in task.neighbours if id in loaded]
    failure = "the process that was learning it died each time" if sample else "none of its pages could be read"
    for ids in sampling.whole_then_halves(list(sample)) if sample or draw.notices else ():
        documents = [sample[id] for id in ids]
        method = partial(learnt.basis.induce, template, task.kind, neighbours, documents)
        if isinstance(wrapper := guarded(method, pages=len(ids)) if ids else old or Wrapper(kind=task.kind), Failure):
            failure = wrapper.reason
            log.warning("Learning template %s from %d pages failed: %s", template, len(ids), failure)
            continue
        wrapper, altered = _checked(store, task, _finished(task, wrapper, draw))
        wrapper = _mapped(task, wrapper, documents)
        if _is_needless(task, wrapper, documents):
            return
        learnt.outcomes.append(stored := new._replace(content=wrapper.to_json()))
        learnt.samples[template] = ids
        if altered:
            learnt.altered[template] = altered
        # The trees are at hand, which saves a parse. After a death, extraction is left to its own stage,
        # which can tell which page is to blame. It is also if some pages must be checked for drift.
        elif piece.attempt == 1 and not new.learnt_turn:
            for id in ids:
                learnt.records[id] = extract.extract_page(stored, sample[id], piece.turn, task.form)
        return
    learnt.outcomes.append(Stored(template, piece.turn, failure=failure))


def _draw(store: Store, piece: Work, task: _Task, loaded: Mapping[int, Page]) -> Draw[int]:
    """Later attempts read only a half of the pages, and so skip what earlier ones died of."""
    parts = sampling.whole_then_halves(task.drawn)[max(0, piece.attempt - WHOLE_SAMPLE_ATTEMPTS) :]
    even = stored_pages.parsed({id: loaded[id] for part in parts[:1] for id in part})
    if piece.attempt > WHOLE_SAMPLE_ATTEMPTS:
        return Draw(even)
    return samples.varied(store, piece, task.template, even, None if task.cause == "replay" else task.old)


def _adds_nothing(draw: Draw[int], old: Wrapper) -> bool:
    """Whether the pages that made learning due have turned out to hold no item."""
    needed = sampling.pages_to_learn_again(old.pages) or 0
    return len(draw.sample) < needed and draw.notices <= old.notices


def _finished(task: _Task, wrapper: Wrapper, draw: Draw[int]) -> Wrapper:
    old = task.old
    is_provisional = (old is None or old.is_provisional) and (draw.is_thinned or not task.is_full)
    known = old.notices if old and task.cause != "replay" else frozenset()
    return replace(wrapper, version=task.number, is_provisional=is_provisional, notices=known | draw.notices)


def _mapped(task: _Task, wrapper: Wrapper, documents: Sequence[Document]) -> Wrapper:
    """If that fails, the template keeps its fields, and the mapping that it had."""
    outcome = guarded(partial(with_mapping, wrapper, documents, task.schemas, task.old), pages=len(documents) or 1)
    if not isinstance(outcome, Failure):
        return outcome
    log.warning("Mapping template %s to a schema failed: %s", task.template, outcome.reason)
    return replace(wrapper, mapping=task.old.mapping if task.old else None)


def _checked(store: Store, task: _Task, new: Wrapper) -> tuple[Wrapper, list[str]]:
    """The version to keep, and what it alters on a settled wrapper's pages. If that is anything, it is only proposed.

    Learning that nobody asked for keeps the old rules where its own would alter a value. What a user asked for, by a
    replay, a merge or a split, may read the same values more exactly.
    """
    if not (old := task.old) or not task.old_sample:
        return new, []
    own = stored_pages.documents(store, task.old_sample).values()
    outcome = guarded(partial(_compared, old, new, list(own), is_asked_for=task.cause != "growth"), pages=len(own) or 1)
    return (new, [part.name for part in old.parts if not part.noise]) if isinstance(outcome, Failure) else outcome


def _compared(old: Wrapper, new: Wrapper, own: list[Document], *, is_asked_for: bool) -> tuple[Wrapper, list[str]]:
    if not is_asked_for:
        new = regressions.with_old_rules(old, new, regressions.altered(old, new, own))
    return new, regressions.altered(old, new, own, may_refine=is_asked_for)


def _is_needless(task: _Task, new: Wrapper, documents: list[Document]) -> bool:
    """A new version revises every record and replaces rules that work. A settled wrapper must gain by it."""
    old = task.old
    if not old or old.is_provisional or task.cause != "growth" or new.notices != old.notices:
        return False
    if _corrected(new) != _corrected(old):  # A template that was merged in may have brought corrections.
        return False
    return guarded(partial(regressions.gives_more, old, new, documents), pages=len(documents) or 1) is False


def _corrected(wrapper: Wrapper) -> set[tuple[str, str]]:
    return {(part.name, correction) for part in wrapper.parts for correction in part.corrected}


def _wrapper(stored: Stored | None) -> Wrapper | None:
    return load_wrapper(stored.content) if stored and stored.content else None


def _commit(store: Store, piece: Work, learnt: _Learnt) -> list[Ticket] | None:
    """None if a user has corrected one of the wrappers or deleted a page meanwhile, so that learning must restart."""
    with store.write(piece.collection, piece.subject.shards) as scope:
        sources = [id for sample in learnt.samples.values() for id in sample]
        if (
            (learnt.basis and learnt.basis.is_outdated(scope))
            or pages.any_gone(scope, sources)
            or _is_overtaken(scope, learnt)
        ):
            return None
        if not work.finish(scope, piece):
            return []
        _save(scope, piece, learnt)
        wrappers.close_requests(scope, piece.subject.templates, piece.turn)
        tickets = _extract_members(scope, piece, learnt)
        # A later job may have settled meanwhile, and have taken a thinned sample for a full one.
        again = learnt.put_off | {id: n for id, n in learnt.thinned.items() if _has_later_pages(scope, id, piece.turn)}
        if again:
            tickets += settle.reconsider(scope, jobs.get(scope, piece.job), again, piece.subject.shards)
        return tickets + scheduling.release(scope)


def _is_overtaken(scope: StoreScope, learnt: _Learnt) -> bool:
    """Whether a review has meanwhile proposed a version, which has taken the number of one of ours."""
    later = (one for one in learnt.outcomes if one.version and one.version > 1)
    return any(one.version != versions.next_number(scope, one.template) for one in later)


def _save(scope: StoreScope, piece: Work, learnt: _Learnt) -> None:
    wrappers.save(scope, learnt.outcomes)
    wrappers.save_samples(scope, learnt.samples, piece.turn)
    wrappers.set_sampled(scope, learnt.thinned)
    old = learnt.basis.in_use if learnt.basis else wrappers.in_use(scope, piece.subject.templates)
    chosen = []
    for one in learnt.outcomes:
        if one.version and (names := learnt.altered.get(one.template)):
            proposals.propose(scope, one.template, one.version, notices.would_alter(one.version, names))
        elif not _wrapper(old.get(one.template)):
            chosen.append(one)
        elif one.content:  # A failure never displaces a wrapper that works.
            proposals.withdraw_learnt(scope, one.template)
            chosen.append(one)
    wrappers.put_in_use(scope, chosen)
    if learnt.basis:
        learnt.basis.retire(scope, {one.template for one in chosen if one.content})


def _has_later_pages(scope: StoreScope, template: str, turn: int) -> bool:
    return bool(placements.count_between(scope, template, turn, planning.facts(scope, template).settled_turn))


def _extract_members(scope: StoreScope, piece: Work, learnt: _Learnt) -> list[Ticket]:
    """The sample's records are written now, unless that would put them ahead of the revision of another page."""
    # "No such item" pages may be nearly all that a template has, and say the same to every wrapper with their notice.
    is_replay = "replay" in wrappers.growing(scope, piece.subject.templates, piece.turn).values()
    but = None if is_replay else missing_items.CODE
    members = partial(placements.settled, scope, piece.subject.templates, but)
    ready = dict(sorted(learnt.records.items()))
    if any(page.id not in ready for page in takewhile(lambda page: page.has_line, members())):
        ready = {}
    extract.save(scope, piece, ready)
    rest = (page for page in members() if page.id not in ready)
    return extract.plan(scope, piece.job, piece.turn, rest, all_fields=piece.subject.all_fields)
