"""What a likely wrapper read from a page while it was parsed for its signature. It is kept until the record is.

A reading only saves a parse, so a migration may empty the table, and must if `Extraction` changes.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import delete, select

from unstencil.store.db.bulk import among
from unstencil.store.db.database import StoreScope
from unstencil.store.db.engines import replacing
from unstencil.store.db.schema import readings

_THEIRS = among(readings.c.page_id, "ids")
_LOAD, _DROP = select(readings).where(_THEIRS), delete(readings).where(_THEIRS)


class Reading(NamedTuple):
    template_id: str
    wrapper_turn: int
    content: bytes


def save(scope: StoreScope, found: Mapping[int, Reading]) -> None:
    rows = [{"page_id": id, **one._asdict()} for id, one in found.items()]
    scope.execute_many(replacing(scope.connection, readings), rows)


def load(scope: StoreScope, ids: Sequence[int]) -> dict[int, Reading]:
    return {row[0]: Reading(*row[1:]) for row in scope.connection.execute(_LOAD, {"ids": list(ids)})}


def drop(scope: StoreScope, ids: Sequence[int]) -> None:
    scope.connection.execute(_DROP, {"ids": list(ids)})
