"""What runs next. A stage writes its results, adds the work that they call for, and then asks `release`.

Work is ordered within a shard, and shards do not wait for one another. The rules, each among a shard's own work:

- Placing and settling go one at a time, in the order of their turns, and a batch is placed once it is encoded.
- Learning waits for earlier learning, if it builds on that.
- New pages are extracted once the lines that their turn revises have been written.
- A review waits for all the work of its turn and of earlier ones.

Work is also gathered, so that a small job does not pay for a whole round of stages. Small uploads that come close
together are unpacked as one. Batches that wait are placed together, and then settle once. A template is
reviewed by the count or age of its new pages. A local run gathers nothing: its results depend on its pages alone.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, takewhile

from msgspec.structs import replace

from unstencil.errors import StoreUnavailableError
from unstencil.pipeline.batches import BATCH_PAGES
from unstencil.store.db import shards
from unstencil.store.db.database import Store, StoreScope
from unstencil.store.db.shards import Shards
from unstencil.store.grouping.planning import Changed
from unstencil.store.queue import jobs, work
from unstencil.store.queue.jobs import Job
from unstencil.store.queue.work import IN_VIEW, NO_TURN, Queued, Stage, Subject, Ticket, Work
from unstencil.wrappers import SAMPLE_SIZE

GATHER_SECONDS = 2.0
"""A small upload that comes this soon after another waits this long for more."""
AWAITED_SECONDS = 0.25
"""It waits only this long if a client is waiting for it."""
REVIEW_PAGES = 50
"""A review looks back over more pages than this, so none goes unseen."""
REVIEW_SECONDS = 600.0

_GATHERED_PAGES = 2 * BATCH_PAGES
"""By the guess at an upload's pages, which is mostly too high."""
_GATHERED_TURNS = 16
"""A shard's placing takes in so many turns at most, which bounds how long its first page waits."""
_GROUPING: tuple[Stage, ...] = ("encode", "place", "settle")


def enqueue_upload(scope: StoreScope, job: Job, pages: int) -> list[Ticket]:
    """`pages` is a guess. No upload overtakes an earlier one, and at an idle collection none waits."""
    is_small = pages <= _GATHERED_PAGES // 2
    if is_small and work.join_unpacking(scope, job.id, pages, _GATHERED_PAGES):
        return []
    delay = GATHER_SECONDS if is_small and jobs.seconds_since_previous(scope, job) < GATHER_SECONDS else 0.0
    earlier = work.hurry_unpacking(scope)
    return [*earlier, work.add_unpacking(scope, [job.id], pages, job.created_at, small=is_small, delay=delay)]


def hurry(store: Store, collection: int, *, is_awaited: bool) -> list[Ticket]:
    """A client is asking for results, so an upload that is alone in its collection waits for no others.

    It may be the client's last until it has an answer. If it `is_awaited`, others are given a short time in any case.
    """
    with suppress(StoreUnavailableError), store.read(collection) as scope:  # A read-only store still gives answers.
        return work.hurry_unpacking(scope, AWAITED_SECONDS if is_awaited else GATHER_SECONDS)
    return []


def is_review_due(template: Changed, new_pages: int) -> bool:
    """After uploads. One is also due once its latest pages look changed, or a page has waited `REVIEW_SECONDS`."""
    return template.sampled < SAMPLE_SIZE or new_pages >= min(REVIEW_PAGES, template.pages // 4)


def release(scope: StoreScope) -> list[Ticket]:
    """Call it last in each transaction that ends work or adds held work."""
    scope.lock_counters()
    queue = _Queue(scope)
    whole, parts = _next_grouping(queue)
    tickets = work.release(scope, [*whole, *_next_learning(queue), *_next_reviews(queue)])
    extracting = {one.turn for one in queue.of("extract") if not one.is_held}
    for turn in sorted({one.turn for one in queue.of("extract")} - extracting):
        tickets += work.release_extraction(scope, turn)
    return tickets + _release_parts(scope, parts)


def busy_shards(scope: StoreScope, stages: Sequence[Stage], turn: int) -> Shards:
    """Those in which some stages have work left from before a turn."""
    return _Queue(scope).before(turn, stages)


def put_off(scope: StoreScope, piece: Work, waiting: Shards, stages: tuple[Stage, ...]) -> list[Ticket]:
    """Have claimed settling wait, in some shards, for the earlier work of some stages. Its other shards go on."""
    if not work.finish(scope, piece):
        return []
    own = piece.subject.shards
    waiting = shards.widened(waiting, scope.linked) & own if piece.subject.by_site else own
    parts = replace(piece.subject, shards=waiting, awaits=stages), replace(piece.subject, shards=own & ~waiting)
    work.add(scope, "settle", piece.job, piece.turn, [one for one in parts if one.shards], held=True)
    return release(scope)


class _Queue:
    """The first pieces of each stage. What lies beyond them is taken to be in every shard."""

    def __init__(self, scope: StoreScope) -> None:
        self.linked = scope.linked
        self._pieces = work.firsts(scope)

    def of(self, *stages: Stage) -> list[Queued]:
        return [one for stage in stages for one in self._pieces[stage]]

    def known_before(self, stages: Iterable[Stage]) -> int:
        """All the work of these stages is in view, up to but without this turn."""
        full = (pieces for stage in stages if len(pieces := self._pieces[stage]) == IN_VIEW)
        return min((pieces[-1].turn for pieces in full), default=NO_TURN)

    def shards(self, pieces: Iterable[Queued]) -> Shards:
        return shards.widened(shards.union(one.subject.shards for one in pieces), self.linked)

    def before(self, turn: int, stages: Sequence[Stage]) -> Shards:
        if self.known_before(stages) < turn:
            return shards.ALL
        return self.shards(one for one in self.of(*stages) if one.turn < turn)


def _next_learning(queue: _Queue) -> Iterator[Queued]:
    held = (one for one in queue.of("induce") if one.is_held)
    return (one for one in held if not one.subject.shards & queue.before(one.turn, ["induce"]))


def _next_reviews(queue: _Queue) -> Iterator[Queued]:
    running = queue.shards(one for one in queue.of("review") if not one.is_held)
    held = [one for one in queue.of("review") if one.is_held]
    busy = {
        turn: running | queue.before(turn, ["review"]) | queue.before(turn + 1, (*_GROUPING, "induce", "extract"))
        for turn in {one.turn for one in held}
    }
    return (one for one in held if not one.subject.shards & busy[one.turn])


_Parts = dict[Shards, list[Queued]]
"""For each shard, the work of which its part is to be done now: one settling, or placings and settlings between."""


def _next_grouping(queue: _Queue) -> tuple[list[Queued], _Parts]:
    """The placing and settling that can go as it stands, and that which goes in parts."""
    end = queue.known_before(_GROUPING)
    pieces = sorted((one for one in queue.of(*_GROUPING) if one.turn < end), key=lambda one: one.turn)
    running = queue.shards(one for one in queue.of("place", "settle") if not one.is_held)
    free = queue.shards(one for one in pieces if one.is_held) & ~running
    parts: _Parts = {}
    for shard in shards.each(free, queue.linked):
        if chosen := _next_in_shard(queue, shard, (one for one in pieces if one.subject.shards & shard)):
            parts[shard] = chosen
    alone = defaultdict[int, Shards](int)
    for shard, chosen in parts.items():
        alone[chosen[0].id] |= shard if len(chosen) == 1 else shards.NONE
    # A batch of the usual size is not worth cutting up.
    whole = [one for one in pieces if alone.get(one.id) == queue.shards([one])]
    taken = queue.shards(whole)
    return whole, {shard: some for shard, some in parts.items() if some[0].subject.by_site and not shard & taken}


def _next_in_shard(queue: _Queue, shard: Shards, pieces: Iterator[Queued]) -> list[Queued]:
    first = next(pieces)
    if not first.is_held or (first.subject.awaits and shard & queue.before(first.turn, first.subject.awaits)):
        return []
    if first.stage == "settle" or not first.subject.by_site:
        return [first]
    ready = [first, *islice(takewhile(lambda one: one.is_held and one.subject.by_site, pieces), _GATHERED_TURNS)]
    settlings = [n for n, one in enumerate(ready) if one.stage == "settle"]
    return ready[: settlings[-1]] if settlings else ready  # The last settling does the work of those before it.


def _release_parts(scope: StoreScope, parts: _Parts) -> list[Ticket]:
    """Cut these parts out of their held work, and put them together as new work."""
    pieces, taken = {one.id: one for some in parts.values() for one in some}, defaultdict[int, Shards](int)
    for shard, some in parts.items():
        for one in some:
            taken[one.id] |= shard
    work.leave(scope, {id: _rest(pieces[id].subject, taken[id]) for id in pieces})
    tickets = []
    for id in sorted({some[0].id for some in parts.values() if some[0].stage == "settle"}):
        own = shards.union(shard for shard, some in parts.items() if some[0].id == id)
        tickets += _add(scope, pieces[id], replace(pieces[id].subject, shards=own))
    placings = {shard: some for shard, some in parts.items() if some[0].stage == "place"}
    for own, batches in _packed(placings):
        pages = [(one.turn, page) for one, part in batches for page in _pages_in(one.subject, part)]
        turns, ids = zip(*pages, strict=True)
        tickets += _add(scope, batches[0][0], Subject(ids, shards=own, by_site=True, page_turns=turns))
    return tickets


def _packed(placings: _Parts) -> Iterator[tuple[Shards, list[tuple[Queued, Shards]]]]:
    """Shards are put together until they have a batch of pages. Each lot comes with its part of each turn."""
    own, size, batches, parts = shards.NONE, 0, dict[int, Queued](), defaultdict[int, Shards](int)
    for number, (shard, some) in enumerate(placings.items(), 1):
        own |= shard
        for one in (one for one in some if one.stage == "place"):
            batches[one.turn] = one
            parts[one.turn] |= shard
            size += len(_pages_in(one.subject, shard))
        if size >= BATCH_PAGES or number == len(placings):
            yield own, [(batches[turn], parts[turn]) for turn in sorted(batches)]
            own, size, batches, parts = shards.NONE, 0, {}, defaultdict(int)


def _add(scope: StoreScope, first: Queued, subject: Subject) -> list[Ticket]:
    return work.add(scope, first.stage, first.job, first.turn, [subject], since=first.created_at)


def _pages_in(subject: Subject, part: Shards) -> tuple[int, ...]:
    return tuple(page for page, shard in zip(subject.pages, subject.page_shards, strict=True) if shard & part)


def _rest(subject: Subject, taken: Shards) -> Subject | None:
    if not (left := subject.shards & ~taken):
        return None
    page_shards = tuple(shard for shard in subject.page_shards if shard & left)
    return replace(subject, shards=left, pages=_pages_in(subject, left), page_shards=page_shards)
