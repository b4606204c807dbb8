"""The induction stage: learn the wrappers that settling asked for. It holds no lock while it learns."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from unstencil.documents import Document, parse
from unstencil.model import Page
from unstencil.pipeline import extract, sampling, settle
from unstencil.pipeline.applier import load_wrapper
from unstencil.pipeline.extract import Extracted
from unstencil.pipeline.failures import Failure, guarded, log
from unstencil.store import collections, jobs, pages, placements, work, wrappers
from unstencil.store.database import Store
from unstencil.store.work import Ticket, Work
from unstencil.store.wrappers import Stored
from unstencil.wrappers import Wrapper, induce

WHOLE_SAMPLE_ATTEMPTS = 3
MAX_ATTEMPTS = WHOLE_SAMPLE_ATTEMPTS + 2
"""After the whole sample, each half of it gets a try: a page that breaks learning is in only one."""

_Method = Callable[[Sequence[Document]], Wrapper]


@dataclass
class _Learnt:
    outcomes: list[Stored] = field(default_factory=list)
    records: dict[int, Extracted] = field(default_factory=dict)
    put_off: dict[str, int] = field(default_factory=dict)
    """Templates that have lost some of their sample, each with the pages of the wrapper that it has."""


def run(store: Store, piece: Work) -> list[Ticket]:
    with store.read(piece.collection) as scope:
        samples = wrappers.samples(scope, piece.subject.templates, piece.turn)
        previous = wrappers.in_use(scope, piece.subject.templates)
        kind = collections.settings(scope).kind
    loaded = pages.load(store, [id for sample in samples.values() for id in sample])
    learnt = _Learnt()
    for template in piece.subject.templates:
        old = _wrapper(previous.get(template))
        if template in samples and all(id in loaded for id in samples[template]):
            _learn(
                learnt,
                piece,
                template,
                {id: loaded[id] for id in samples[template]},
                partial(induce, kind=kind, previous=old),
            )
        else:
            learnt.put_off[template] = old.pages if old else 0
    return _commit(store, piece, learnt)


def give_up(store: Store, piece: Work, failure: Failure) -> list[Ticket]:
    outcomes = [Stored(template, piece.turn, failure=failure.reason) for template in piece.subject.templates]
    return _commit(store, piece, _Learnt(outcomes))


def _learn(learnt: _Learnt, piece: Work, template: str, sample: dict[int, Page], method: _Method) -> None:
    failure = "the process that was learning it died each time"
    for ids in _parts(list(sample), piece.attempt):
        outcome = guarded(partial(_induce, [sample[id] for id in ids], method), pages=len(ids))
        if isinstance(outcome, Failure):
            failure = outcome.reason
            log.warning("Learning template %s from %d pages failed: %s", template, len(ids), failure)
            continue
        version, content, documents = outcome
        learnt.outcomes.append(stored := Stored(template, piece.turn, version, content))
        # The trees are at hand, which saves a parse. After a death, extraction is left to its own stage,
        # which can tell which page is to blame.
        for id, document in zip(ids, documents, strict=True) if piece.attempt == 1 else ():
            learnt.records[id] = extract.extract_page(stored, document, piece.turn, piece.subject.all_fields)
        return
    learnt.outcomes.append(Stored(template, piece.turn, failure=failure))


def _parts(sample: list[int], attempt: int) -> list[list[int]]:
    """What to learn from, best first. Later attempts skip what earlier ones died of."""
    return sampling.whole_then_halves(sample)[max(0, attempt - WHOLE_SAMPLE_ATTEMPTS) :]


def _induce(sample: Sequence[Page], method: _Method) -> tuple[int, str, list[Document]]:
    documents = [parse(page) for page in sample]
    wrapper = method(documents)
    return wrapper.version, wrapper.to_json(), documents


def _wrapper(stored: Stored | None) -> Wrapper | None:
    return load_wrapper(stored.content) if stored and stored.content else None


def _commit(store: Store, piece: Work, learnt: _Learnt) -> list[Ticket]:
    with store.write(piece.collection) as scope:
        if not work.finish(scope, piece):
            return []
        wrappers.save(scope, learnt.outcomes)
        # A failure never displaces a wrapper that works.
        old = wrappers.in_use(scope, [one.template for one in learnt.outcomes if one.failure])
        wrappers.put_in_use(scope, [one for one in learnt.outcomes if not _wrapper(old.get(one.template))])
        extract.save(scope, learnt.records)
        members = placements.joined_by(scope, piece.subject.templates, collections.settled_turn(scope))
        rest = (page for page in members if page.id not in learnt.records)
        tickets = extract.plan(scope, piece.job, piece.turn, rest, all_fields=piece.subject.all_fields)
        if learnt.put_off:
            tickets += settle.reconsider(scope, jobs.get(scope, piece.job), learnt.put_off)
        return tickets + work.release_next_inductions(scope)
