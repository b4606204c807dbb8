"""Doing one piece of work: the same call for the local runner and for any other."""

from __future__ import annotations

import os
import socket
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from msgspec.structs import replace

from unstencil.errors import MachineError, NotFoundError, StoreError, StoreUnavailableError
from unstencil.pipeline.failures import CRASHED, Failure, log
from unstencil.pipeline.stages import encode, extract, induce, place, review, settle, unpack
from unstencil.store.db.database import Store
from unstencil.store.queue import leases, work
from unstencil.store.queue.work import Stage, Subject, Ticket, Work

BATCH_ATTEMPTS = 2
"""One death may be the machine's doing. After two, the batch is split to find the page."""
ATTEMPTS_IN_TURN = 5
"""For placing and settling, which hold up their sites until they end."""
_OUTAGE_PAUSE_SECONDS = 0.25


class _Stage(NamedTuple):
    run: Callable[[Store, Work], Iterable[Ticket]]
    give_up: Callable[[Store, Work, Failure], list[Ticket]]
    attempts: int = 3
    splits: bool = True
    """False for a stage that reads no page, and so has none to single out."""


_STAGES: dict[Stage, _Stage] = {
    "unpack": _Stage(unpack.run, unpack.give_up, unpack.MAX_ATTEMPTS),
    "encode": _Stage(encode.run, encode.give_up),
    "place": _Stage(place.run, place.give_up, ATTEMPTS_IN_TURN, splits=False),
    "settle": _Stage(settle.run, settle.give_up, ATTEMPTS_IN_TURN, splits=False),
    "induce": _Stage(induce.run, induce.give_up, induce.MAX_ATTEMPTS),
    "extract": _Stage(extract.run, extract.give_up),
    "review": _Stage(review.run, review.give_up, review.MAX_ATTEMPTS),
}


def perform(store: Store, work_id: int) -> list[Ticket]:
    """Claim a piece of work, do it, and return the work that follows.

    Safe to call for work that is done, not yet due, or being done elsewhere: nothing happens. If it
    raises, or the process dies, the work is due again when its lease runs out. After `StoreUnavailableError`
    it is due as soon as the store is back, and the attempt does not count. Nor does it after `MachineError`.
    """
    return list(performing(store, work_id))


def performing(store: Store, work_id: int, on_claim: Callable[[Work], None] | None = None) -> Iterator[Ticket]:
    """`perform`, with each ticket given as soon as it is good: an upload's first pages need not wait for its last."""
    me = owner()
    if (piece := leases.claim(store, work_id, me)) is None:
        return
    if on_claim:
        on_claim(piece)
    try:
        with _renewing(store, piece, me), suppress(NotFoundError):  # Its collection may be deleted at any moment.
            yield from _attempt(store, piece)
    except StoreUnavailableError:
        threading.Thread(target=_give_back, args=(store, piece, me), name="unstencil-outage", daemon=True).start()
        raise
    except MachineError:
        leases.postpone(store, piece, me)
        raise


def _attempt(store: Store, piece: Work) -> Iterable[Ticket]:
    stage = _STAGES[piece.stage]
    if stage.splits and piece.attempt > BATCH_ATTEMPTS and len(parts := _singly(piece.subject)) > 1:
        return _split(store, piece, parts)
    if piece.attempt > stage.attempts:
        log.warning("Work in the %s stage is given up after %d attempts.", piece.stage, stage.attempts)
        return stage.give_up(store, piece, CRASHED)
    return stage.run(store, piece)


def _give_back(store: Store, piece: Work, me: str) -> None:
    """It ends when the store answers, or has been closed."""
    with suppress(StoreError):
        while True:
            with suppress(StoreUnavailableError):
                leases.give_back(store, piece, me)
                return
            time.sleep(_OUTAGE_PAUSE_SECONDS)


def revoke_from_the_dead(store: Store) -> None:
    """Free the work of this machine's dead processes, without waiting for their leases to run out."""
    leases.revoke(store, [name for name in leases.owners(store) if is_gone(name)])


def owner(pid: int | None = None) -> str:
    """How leases name a process of this machine, by default this one."""
    return f"{socket.gethostname()}:{pid or os.getpid()}"


def is_gone(name: str) -> bool:
    """Whether an owner is known to be dead, so that there is no need to wait for its lease to run out."""
    pid = name.rpartition(":")[2]
    if os.name != "posix" or not pid.isdigit() or name != owner(int(pid)):
        return False
    try:
        os.kill(int(pid), 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False


def _singly(subject: Subject) -> list[Subject]:
    return (
        [replace(subject, pages=(page,)) for page in subject.pages]
        or [replace(subject, templates=(template,)) for template in subject.templates]
        or [replace(subject, jobs=(job,)) for job in subject.jobs]
    )


def _split(store: Store, piece: Work, parts: list[Subject]) -> list[Ticket]:
    with store.write(piece.collection) as scope:
        if not work.finish(scope, piece):
            return []
        if piece.stage == "unpack":
            return unpack.apart(scope, piece.subject.jobs)
        return work.add(scope, piece.stage, piece.job, piece.turn, parts)


@contextmanager
def _renewing(store: Store, piece: Work, me: str) -> Iterator[None]:
    """Keep the lease while the work lasts, so that slow work is not taken for dead."""
    done = threading.Event()

    def renew() -> None:
        while not done.wait(leases.LEASE_SECONDS / 4):
            with suppress(StoreError):  # The work itself will meet the same error, and report it.
                leases.renew(store, piece.id, me)

    threading.Thread(target=renew, name="unstencil-lease", daemon=True).start()
    try:
        yield
    finally:
        done.set()
