"""Collections: sets of pages that share templates, settings and one feed."""

from __future__ import annotations

from typing import Any

import msgspec
from sqlalchemy import ColumnElement, select, update

from unstencil.store.database import Scope, Store
from unstencil.store.engines import upsert
from unstencil.store.schema import collections

DEFAULT = "default"


class Settings(msgspec.Struct, frozen=True, omit_defaults=True):
    """Only what differs from the defaults is stored."""

    threshold: float | None = None
    """The similarity at which two templates are one."""


def ensure(store: Store, name: str = DEFAULT) -> int:
    """The id of the collection with this name, which is made if it is new."""
    new = {"name": name, "settings": "{}", "turn": 0, "settled_turn": 0, "feed_position": 0}
    with store.transaction() as connection:
        connection.execute(upsert(connection, collections).on_conflict_do_nothing(), new)
        return int(connection.execute(select(collections.c.id).where(collections.c.name == name)).scalar_one())


def settings(scope: Scope) -> Settings:
    return msgspec.json.decode(_get(scope, collections.c.settings), type=Settings)


def configure(scope: Scope, settings: Settings) -> None:
    _set(scope, collections.c.settings, msgspec.json.encode(settings).decode())


def next_turn(scope: Scope) -> int:
    return int(_set(scope, collections.c.turn, collections.c.turn + 1))


def settled_turn(scope: Scope) -> int:
    """Nothing has yet been planned for the pages that joined their template after this turn."""
    return int(_get(scope, collections.c.settled_turn))


def mark_settled(scope: Scope, turn: int) -> None:
    _set(scope, collections.c.settled_turn, turn)


def feed_position(scope: Scope) -> int:
    return int(_get(scope, collections.c.feed_position))


def next_feed_positions(scope: Scope, count: int) -> range:
    """The row stays locked until commit, so positions become visible in order and a reader skips none."""
    last = _set(scope, collections.c.feed_position, collections.c.feed_position + count)
    return range(last - count + 1, last + 1)


def _get(scope: Scope, column: ColumnElement[Any]) -> Any:
    return scope.execute(select(column).where(collections.c.id == scope.collection)).scalar_one()


def _set(scope: Scope, column: ColumnElement[Any], value: object) -> Any:
    scope.execute(update(collections).where(collections.c.id == scope.collection).values({column: value}))
    return _get(scope, column)
