"""Who is doing which work. A lease only saves effort: `work.finish` is what keeps results single."""

from __future__ import annotations

from collections.abc import Collection

from sqlalchemy import bindparam, select, update

from unstencil.store.db.database import Store
from unstencil.store.db.engines import now
from unstencil.store.db.schema import work
from unstencil.store.queue.work import Stage, Ticket, Work

LEASE_SECONDS = 20.0

_w = work.c
_IS_GATHERING = (_w.stage == "unpack") & (_w.attempts == 0)
"""Such work is not due until more has had time to join it, but it is no fault to begin sooner."""
_CLAIM = (
    update(work)
    .where(_w.id == bindparam("work"), (_w.due_at <= bindparam("start")) | _IS_GATHERING)
    .values(owner=bindparam("claimant"), due_at=bindparam("end"), attempts=_w.attempts + 1)
    .returning(work)
)


def claim(store: Store, id: int, owner: str, *, seconds: float = LEASE_SECONDS) -> Work | None:
    """Take work and count an attempt, unless it is done, held, or under somebody's lease."""
    with store.transaction() as connection:
        moment = now(connection)
        lease = {"work": id, "claimant": owner, "start": moment, "end": moment + seconds}
        row = connection.execute(_CLAIM, lease).one_or_none()
        return Work.from_row(row) if row else None


def give_back(store: Store, piece: Work, owner: str) -> None:
    """Take back an attempt that the store itself cut short, and end its lease if nobody has taken over."""
    with store.transaction() as connection:
        ours = (_w.id == piece.id, _w.owner == owner, _w.attempts <= piece.attempt)
        connection.execute(update(work).where(*ours).values(owner=None, due_at=0.0))
        connection.execute(update(work).where(_w.id == piece.id, _w.attempts > 0).values(attempts=_w.attempts - 1))


def postpone(store: Store, piece: Work, owner: str) -> None:
    """Take back an attempt that a fault of the machine cut short. The work is due again after a lease's time."""
    with store.transaction() as connection:
        later = {"owner": None, "due_at": now(connection) + LEASE_SECONDS, "attempts": _w.attempts - 1}
        connection.execute(update(work).where(_w.id == piece.id, _w.owner == owner).values(later))


def renew(store: Store, id: int, owner: str) -> None:
    with store.transaction() as connection:
        until = now(connection) + LEASE_SECONDS
        connection.execute(update(work).where(_w.id == id, _w.owner == owner).values(due_at=until))


def revoke(store: Store, owners: Collection[str], *, forgive: bool = False) -> None:
    """End these owners' leases now. `forgive` takes back the attempt, if the work was not to blame."""
    if owners:
        ended = {"owner": None, "due_at": 0.0, "attempts": _w.attempts - int(forgive)}
        with store.transaction() as connection:
            connection.execute(update(work).where(_w.owner.in_(list(owners))).values(ended))


def owners(store: Store) -> set[str]:
    with store.connect() as connection:
        return set(connection.scalars(select(_w.owner).where(_w.owner.is_not(None)).distinct()))


def due(store: Store, limit: int, collection: int | None = None, *, stages: Collection[Stage] = ()) -> list[Ticket]:
    """Work that nobody has begun, or whose lease has run out, oldest first.

    A sweeper asks for the `stages` of one queue, and publishes those tickets that the queue does not hold. Lost
    work is then found at the next sweep, and however long a backlog is, none of it is queued twice.
    """
    with store.connect() as connection:
        query = select(_w.id, _w.stage).where(_w.due_at <= now(connection)).order_by(_w.id).limit(limit)
        if stages:
            query = query.where(_w.stage.in_(list(stages)))
        if collection is not None:
            # Adding 0 keeps SQLite on the order of ids, rather than sorting the whole backlog.
            query = query.where(_w.collection_id + 0 == collection)
        return [Ticket(*row) for row in connection.execute(query)]
