"""Work that is still to do. A row is deleted in the transaction that writes its results.

Each batch, and each job's end, takes its collection's next sequence number, which is called its turn. Work that must
wait for earlier turns is held, until `pipeline.scheduling` releases it.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

import msgspec
from sqlalchemy import Text, bindparam, delete, exists, func, insert, select, union_all, update

from unstencil.store.db.bulk import among
from unstencil.store.db.database import StoreScope
from unstencil.store.db.engines import now
from unstencil.store.db.schema import work
from unstencil.store.db.shards import ALL, Shards
from unstencil.store.grouping.decisions import Decision

Stage: TypeAlias = Literal["unpack", "encode", "place", "settle", "induce", "extract", "review"]

STAGES: tuple[Stage, ...] = get_args(Stage)

NO_JOB = 0
"""The pages that a change of wrapper revises came with many jobs, and none waits for it."""
IN_VIEW = 64
"""So many of each stage's first pieces are read to decide what is next, however long the backlog is."""
NO_TURN = 2**62
"""An upload comes after all that is in the store. Its batches take their turns as they are unpacked."""

_AT_ONCE = 0.0
_w = work.c
_HERE = _w.collection_id == bindparam("collection")
_ADD = insert(work)
_FINISH = delete(work).where(_w.id == bindparam("work"))
_FINISH_UNCHANGED = _FINISH.where(_w.subject == bindparam("claimed"))


class Subject(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a piece of work is about: uploads, pages, or templates to learn, to review or to replay."""

    pages: tuple[int, ...] = ()
    templates: tuple[str, ...] = ()
    all_fields: bool = False
    decisions: tuple[Decision, ...] = ()
    """For `settle`: merges and splits that a user has asked for."""
    since: int = 0
    """For `review`: the turn up to which its templates' pages have been reviewed."""
    round: int = 0
    """For `review`: how many repairs have preceded it in this turn."""
    shards: Shards = ALL
    """Those that its pages and templates may be in."""
    jobs: tuple[int, ...] = ()
    """For `unpack`: small uploads that go together. Empty for a large one, which is that of the work's own job."""
    by_site: bool = False
    """For `place` and `settle`: it came as an upload, so each shard's part may go ahead, and join other jobs' parts."""
    page_shards: tuple[Shards, ...] = ()
    """For `place` by site, while it is held: the shard of each page."""
    page_turns: tuple[int, ...] = ()
    """For `place` of several batches: the turn of each page."""
    awaits: tuple[Stage, ...] = ()
    """For `settle`: the stages whose earlier work in its shards must end first."""


class Ticket(NamedTuple):
    """Names work that can be done now. It is all that a message needs to carry."""

    id: int
    stage: Stage
    delay: float = 0.0
    """The seconds for which it had better be kept back, so that more work may join it."""


@dataclass(frozen=True, slots=True)
class Work:
    """A piece of work that has been claimed."""

    id: int
    collection: int
    job: int
    """The first, if it is for several."""
    stage: Stage
    turn: int
    attempt: int
    """Counts from 1. Every earlier attempt was begun and never finished."""
    subject: Subject
    size: int
    """How many pages it is about."""

    @classmethod
    def from_row(cls, row: Any) -> Work:
        subject = _decode(row.subject)
        return cls(row.id, row.collection_id, row.job_id, row.stage, row.turn, row.attempts, subject, row.size)


class Queued(NamedTuple):
    """A piece of work as the scheduler sees it."""

    turn: int
    id: int
    stage: Stage
    job: int
    is_held: bool
    created_at: float
    subject: Subject


class Backlog(NamedTuple):
    pieces: int
    pages: int
    attempts: int


_decode = msgspec.json.Decoder(Subject).decode


def _encoded(subject: Subject) -> dict[str, Any]:
    return {"subject": msgspec.json.encode(subject).decode(), "size": len(subject.pages)}


def add(
    scope: StoreScope,
    stage: Stage,
    job: int,
    turn: int,
    subjects: Iterable[Subject],
    *,
    held: bool = False,
    since: float | None = None,
) -> list[Ticket]:
    """Add work. If it is `held`, its ticket comes when it is released. `since` is when it began to wait."""
    shared: dict[str, Any] = {"collection_id": scope.collection, "job_id": job, "stage": stage, "turn": turn}
    shared |= {"attempts": 0, "due_at": None if held else _AT_ONCE, "created_at": since or now(scope.connection)}
    tickets = [Ticket(scope.insert(_ADD, shared | _encoded(subject)), stage) for subject in subjects]
    return [] if held else tickets


def add_unpacking(
    scope: StoreScope, jobs: Sequence[int], pages: int, since: float, *, small: bool = False, delay: float = 0.0
) -> Ticket:
    """`pages` is a guess at how many the uploads hold, and `since` is when they came. Only small ones go together."""
    row = {"collection_id": scope.collection, "job_id": jobs[0], "stage": "unpack", "turn": NO_TURN}
    row |= _encoded(Subject(jobs=tuple(jobs) if small else ()))
    row |= {"size": pages, "attempts": 0, "due_at": since + delay if delay else _AT_ONCE, "created_at": since}
    return Ticket(scope.insert(_ADD, row), "unpack", delay)


_UPLOADS = (_HERE, _w.stage == "unpack")
_LAST_UPLOAD = select(func.max(_w.id)).where(*_UPLOADS).correlate(None).scalar_subquery()
_SIZE = _w.size + bindparam("pages")
# It appends to the JSON in place: a read and then a write would keep the row from other uploads for longer.
_JOIN = (
    update(work)
    .where(_w.id == _LAST_UPLOAD, _w.attempts == 0, _w.subject != "{}", bindparam("most") >= _SIZE)
    .values(size=_SIZE, subject=func.rtrim(_w.subject, "]}", type_=Text) + bindparam("ending"))
)
_DELAYED = (*_UPLOADS, _w.attempts == 0, _w.due_at > bindparam("moment"))
_others = work.alias("others").c
_IS_ALONE = ~_w.subject.contains(",") & ~exists().where(
    _others.collection_id == _w.collection_id, _others.id != _w.id, _others.stage != "review"
)
_TO_HURRY = select(_w.id).where(*_DELAYED, (_w.created_at <= bindparam("came_by")) | _IS_ALONE).order_by(_w.id)
_HURRY = update(work).where(among(_w.id, "ids"), _w.attempts == 0).values(due_at=_AT_ONCE)


def join_unpacking(scope: StoreScope, job: int, pages: int, most: int) -> bool:
    """Add a small upload to the last ones, if those are small too, have room for it, and have not been claimed."""
    values = {"collection": scope.collection, "pages": pages, "most": most, "ending": f",{job}]}}"}
    return scope.connection.execute(_JOIN, values).rowcount == 1


def hurry_unpacking(scope: StoreScope, waited: float = 0.0) -> list[Ticket]:
    """End the delay of uploads that have waited so many seconds, or of one that has its collection to itself."""
    moment = now(scope.connection)
    if (
        ids := scope.execute(_TO_HURRY, collection=scope.collection, moment=moment, came_by=moment - waited)
        .scalars()
        .all()
    ):
        scope.execute(_HURRY, ids=ids)
    return [Ticket(id, "unpack") for id in ids]


def advance(scope: StoreScope, piece: Work, pages_left: int) -> bool:
    """Note that long work has got further, so earlier deaths were not its fault. False if it is finished."""
    progress = update(work).where(_w.id == piece.id).values(size=pages_left, attempts=1)
    return scope.connection.execute(progress).rowcount == 1


def drop_unpacking(scope: StoreScope, job: int) -> None:
    """Work that other uploads share stays, and passes over this one."""
    alone = [_encoded(Subject(jobs=jobs))["subject"] for jobs in ((), (job,))]
    scope.execute(delete(work).where(_w.stage == "unpack", _w.job_id == job, _w.subject.in_(alone)))


def drop_all(scope: StoreScope) -> None:
    scope.execute(delete(work).where(_w.collection_id == scope.collection))


def finish(scope: StoreScope, done: Work) -> bool:
    """False if somebody else has finished it, in which case the caller must write nothing."""
    if done.subject.jobs:  # If the lease was taken back, further uploads may have joined these.
        as_claimed = {"work": done.id, "claimed": _encoded(done.subject)["subject"]}
        return scope.connection.execute(_FINISH_UNCHANGED, as_claimed).rowcount == 1
    return scope.connection.execute(_FINISH, {"work": done.id}).rowcount == 1


_QUEUED = select(_w.turn, _w.id, _w.stage, _w.job_id, _w.due_at.is_(None), _w.created_at, _w.subject).where(_HERE)
_FIRSTS = union_all(
    *(
        select(_QUEUED.where(_w.stage == stage).order_by(_w.turn, _w.id).limit(IN_VIEW).subquery())
        for stage in STAGES[1:]
    )
)


def firsts(scope: StoreScope) -> dict[Stage, list[Queued]]:
    """The first pieces of each stage after unpacking, in the order of their turns."""
    found: dict[Stage, list[Queued]] = {stage: [] for stage in STAGES[1:]}
    for turn, id, stage, job, is_held, created_at, subject in scope.execute(_FIRSTS, collection=scope.collection).all():
        found[stage].append(Queued(turn, id, stage, job, is_held, created_at, _decode(subject)))
    return {stage: sorted(pieces) for stage, pieces in found.items()}


_RELEASE = update(work).where(among(_w.id, "ids")).values(due_at=_AT_ONCE)
_DROP = delete(work).where(among(_w.id, "ids"))
_REWRITE = update(work).where(_w.id == bindparam("work"))


def release(scope: StoreScope, held: Sequence[Queued]) -> list[Ticket]:
    if held:
        scope.execute(_RELEASE, ids=[one.id for one in held])
    return [Ticket(one.id, one.stage) for one in held]


def leave(scope: StoreScope, rests: dict[int, Subject | None]) -> None:
    """Of some held work, by its id, leave only a rest, or with None nothing."""
    if gone := [id for id, rest in rests.items() if rest is None]:
        scope.execute(_DROP, ids=gone)
    scope.execute_many(_REWRITE, [{"work": id} | _encoded(rest) for id, rest in rests.items() if rest is not None])


_EXTRACTION = (_HERE, _w.stage == "extract", _w.turn == bindparam("at"))
_IS_EXTRACTING = select(_w.id).where(*_EXTRACTION, _w.due_at.is_not(None)).limit(1)
_RELEASE_EXTRACTION = update(work).where(*_EXTRACTION).values(due_at=_AT_ONCE).returning(_w.id)


def release_extraction(scope: StoreScope, turn: int) -> list[Ticket]:
    """All of a turn's extraction, once only held pieces of it are left."""
    if scope.execute(_IS_EXTRACTING, collection=scope.collection, at=turn).first():
        return []
    ids = scope.execute(_RELEASE_EXTRACTION, collection=scope.collection, at=turn).scalars()
    return [Ticket(id, "extract") for id in sorted(ids)]


_REVIEWS = select(_w.subject).where(
    _HERE, _w.stage == "review", _w.turn >= bindparam("at"), _w.subject.contains(bindparam("template"))
)


def awaits_review(scope: StoreScope, template: str, joined_turn: int) -> bool:
    """Whether a review is still to come for the pages that joined a template in a turn."""
    texts = scope.execute(_REVIEWS, collection=scope.collection, at=joined_turn, template=template).scalars()
    return any(one.since < joined_turn and template in one.templates for one in map(_decode, texts.all()))


def first_grouping_turn(scope: StoreScope) -> int:
    """No page will join a template in an earlier turn than this."""
    firsts = (select(func.min(_w.turn)).where(_HERE, _w.stage == stage) for stage in ("place", "settle"))
    turns = scope.execute(select(*(one.scalar_subquery() for one in firsts)), collection=scope.collection).one()
    return int(min(turn or NO_TURN for turn in turns))


def backlog(scope: StoreScope, up_to_turn: int | None = None) -> dict[Stage, Backlog]:
    """What each stage has left, held or not."""
    query = select(_w.stage, func.count(), func.sum(_w.size), func.sum(_w.attempts)).group_by(_w.stage)
    query = query.where(_w.collection_id == scope.collection)
    if up_to_turn is not None:
        query = query.where(_w.turn <= up_to_turn)
    return {row[0]: Backlog(*map(int, row[1:])) for row in scope.execute(query)}
