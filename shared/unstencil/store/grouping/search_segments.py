"""The index for similar pages, in parts that never change. Each covers the pages placed in a stretch of turns.

Sites are placed at their own pace, so a stretch ends before the first turn that has placing or settling left.
A page that moves to another template takes that turn, and so is listed again.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import func, insert, select

from unstencil.store.db.database import StoreScope
from unstencil.store.db.schema import placements, search_segments

Ids = NDArray[np.int64]

_p, _s = placements.c, search_segments.c
_ID = np.dtype("<i8")


class Segment(NamedTuple):
    turn: int
    """The last that it covers."""
    pages: Ids
    data: bytes


def add(scope: StoreScope, segment: Segment) -> None:
    row = {"turn": segment.turn, "page_ids": segment.pages.astype(_ID).tobytes(), "data": segment.data}
    scope.execute(insert(search_segments), collection_id=scope.collection, **row)


def last_turn(scope: StoreScope) -> int:
    return int(scope.execute(select(func.max(_s.turn)).where(_s.collection_id == scope.collection)).scalar() or 0)


def first_after(scope: StoreScope, turn: int) -> Segment | None:
    query = select(_s.turn, _s.page_ids, _s.data).where(_s.collection_id == scope.collection, _s.turn > turn)
    row = scope.execute(query.order_by(_s.turn).limit(1)).first()
    return Segment(row.turn, np.frombuffer(row.page_ids, _ID), row.data) if row else None


def in_none(scope: StoreScope, ids: Ids) -> Ids:
    """Those of these pages that no segment has. Segments are read one at a time, since there may be very many."""
    query = select(_s.turn, _s.page_ids).where(_s.collection_id == scope.collection).order_by(_s.turn).limit(1)
    turn = 0
    while row := scope.execute(query.where(_s.turn > turn)).first():
        ids, turn = ids[~np.isin(ids, np.frombuffer(row.page_ids, _ID))], row.turn
    return ids


def last_placing(scope: StoreScope) -> int:
    """The last turn in which a page joined a template."""
    return int(scope.execute(select(func.max(_p.turn)).where(_p.collection_id == scope.collection)).scalar() or 0)


def turn_reaching(scope: StoreScope, after: int, count: int) -> int | None:
    """The turn by which so many pages had joined their templates since another, if they have."""
    query = select(_p.turn).where(_p.collection_id == scope.collection, _p.turn > after).order_by(_p.turn)
    turn: int | None = scope.execute(query.offset(count - 1).limit(1)).scalar()
    return turn


def placed_between(scope: StoreScope, after: int, up_to: int) -> Ids:
    query = select(_p.page_id).where(_p.collection_id == scope.collection, _p.turn > after, _p.turn <= up_to)
    return np.sort(np.fromiter(scope.execute(query).scalars(), np.int64))
