"""Who is doing which work. A lease only saves effort: `work.finish` is what keeps results single."""

from __future__ import annotations

from collections.abc import Collection

from sqlalchemy import select, update

from unstencil.store.database import Store
from unstencil.store.engines import now
from unstencil.store.schema import work
from unstencil.store.work import Ticket, Work

LEASE_SECONDS = 20.0

_w = work.c


def claim(store: Store, id: int, owner: str) -> Work | None:
    """Take work and count an attempt, unless it is done, held, or under somebody's lease."""
    with store.transaction() as connection:
        moment = now(connection)
        lease = {"owner": owner, "due_at": moment + LEASE_SECONDS, "attempts": _w.attempts + 1}
        if not connection.execute(update(work).where(_w.id == id, _w.due_at <= moment).values(lease)).rowcount:
            return None
        return Work.from_row(connection.execute(select(work).where(_w.id == id)).one())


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


def due(store: Store, limit: int, collection: int | None = None) -> list[Ticket]:
    """Work that nobody has begun, or whose lease has run out, oldest first."""
    with store.connect() as connection:
        query = select(_w.id, _w.stage).where(_w.due_at <= now(connection)).order_by(_w.id).limit(limit)
        if collection is not None:
            # Adding 0 keeps SQLite on the order of ids, rather than sorting the whole backlog.
            query = query.where(_w.collection_id + 0 == collection)
        return [Ticket(*row) for row in connection.execute(query)]
