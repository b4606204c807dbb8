"""Collections: sets of pages that share templates, settings and one feed."""

from __future__ import annotations

from functools import cache
from typing import Annotated, Any

import msgspec
from msgspec.structs import asdict
from sqlalchemy import ColumnElement, Connection, bindparam, select, update

from unstencil.errors import InvalidError, NotFoundError
from unstencil.model import COLLECTION_NAME, SchemeName, WrapperKind
from unstencil.store.db.database import Store, StoreScope
from unstencil.store.db.engines import upsert
from unstencil.store.db.schema import collections
from unstencil.store.db.shards import Shards

DEFAULT = "default"

_THIS = collections.c.id == bindparam("collection")
_NAMED = select(collections.c.id).where(collections.c.name == bindparam("name"))
_NAMED_AND_KEPT = _NAMED.with_for_update(read=True, key_share=True)
_FIRST_SETTLING = update(collections).where(_THIS, collections.c.settled_turn == 0).values(settled_turn=bindparam("at"))


class Settings(msgspec.Struct, frozen=True):
    """A collection's settings."""

    # A field here is all that a setting needs to be checked, stored and shown.
    kind: WrapperKind = "auto"
    """The kind of the wrappers that are learnt from now on."""
    scheme: SchemeName = "signature"
    """How pages are encoded for grouping."""
    threshold: Annotated[float, msgspec.Meta(gt=0, lt=1)] | None = None
    """The similarity at which two templates are one."""
    retention_days: Annotated[float, msgspec.Meta(gt=0, le=36500)] | None = None
    """How long a page's body is kept, if not for ever."""
    markdown: bool = False
    """Whether long text is given as Markdown, in the pages that are extracted from now on."""
    schemas: tuple[str | dict[str, Any], ...] = ()
    """The built-in kinds, by name, and the JSON Schemas, whose pages get an `item`."""


def ensure(store: Store, name: str = DEFAULT) -> int:
    """The id of the collection with this name, which is made if it is new."""
    with store.transaction() as connection:
        return ensured(connection, name).collection


def ensured(connection: Connection, name: str) -> StoreScope:
    """The same, in a transaction. It holds up no stage, but keeps the collection from being deleted."""
    if not COLLECTION_NAME.fullmatch(name):
        raise InvalidError("A collection's name is up to 100 of A-Z, a-z, 0-9, '_', and after the first '.' or '-'.")
    new = {"name": name, "settings": "{}", "turn": 0, "settled_turn": 0, "feed_position": 0, "feed_horizon": 0}
    while (id := connection.scalar(_NAMED_AND_KEPT, {"name": name})) is None:
        connection.execute(upsert(connection, collections).on_conflict_do_nothing(), new)
    return StoreScope(connection, id)


def find(store: Store, name: str) -> int:
    with store.connect() as connection:
        id: int | None = connection.scalar(_NAMED, {"name": name})
    if id is None:
        raise NotFoundError(f"There is no collection {name[:100]!r}.")
    return id


def unname(scope: StoreScope) -> None:
    """From now on nobody finds the collection or writes to it, and its name is free."""
    _set(scope, collections.c.name, None)


def settings(scope: StoreScope) -> Settings:
    return msgspec.json.decode(_get(scope, collections.c.settings), type=Settings)


def configure(scope: StoreScope, settings: Settings) -> None:
    """Defaults are not stored."""
    chosen = {name: value for name, value in asdict(settings).items() if value != getattr(Settings(), name)}
    _set(scope, collections.c.settings, msgspec.json.encode(chosen).decode())


def next_turn(scope: StoreScope) -> int:
    return _advance(scope, collections.c.turn, 1)


def has_settled(scope: StoreScope) -> bool:
    """Whether any of its templates has settled yet."""
    return bool(_get(scope, collections.c.settled_turn))


def mark_settled(scope: StoreScope, turn: int) -> None:
    scope.execute(_FIRST_SETTLING, collection=scope.collection, at=turn)


def linked(scope: StoreScope) -> Shards:
    return int(_get(scope, collections.c.linked_shards))


def link(scope: StoreScope, some: Shards) -> None:
    """From now on pages may move between these shards. The transaction must have the collection to itself."""
    if some.bit_count() > 1:
        scope.linked |= some
        _set(scope, collections.c.linked_shards, scope.linked)


def feed_position(scope: StoreScope) -> int:
    return int(_get(scope, collections.c.feed_position))


def next_feed_positions(scope: StoreScope, count: int) -> range:
    """The row stays locked until commit, so positions become visible in order and a reader skips none."""
    last = _advance(scope, collections.c.feed_position, count)
    return range(last - count + 1, last + 1)


def feed_horizon(scope: StoreScope) -> int:
    """A reader that has not come this far may have missed a deletion."""
    return int(_get(scope, collections.c.feed_horizon))


def move_feed_horizon(scope: StoreScope, position: int) -> None:
    _set(scope, collections.c.feed_horizon, max(position, feed_horizon(scope)))


def _get(scope: StoreScope, column: ColumnElement[Any]) -> Any:
    if (value := scope.execute(_reading(column), collection=scope.collection).scalar()) is None:
        raise NotFoundError("The collection has been deleted.")
    return value


def _set(scope: StoreScope, column: ColumnElement[Any], value: object) -> None:
    scope.execute(update(collections).where(collections.c.id == scope.collection).values({column: value}))


def _advance(scope: StoreScope, column: ColumnElement[Any], by: int) -> int:
    scope.has_rivals = False  # The update locks the counters.
    return int(scope.execute(_advancing(column), collection=scope.collection, by=by).scalar_one())


@cache
def _reading(column: ColumnElement[Any]) -> Any:
    return select(column).where(_THIS)


@cache
def _advancing(column: ColumnElement[Any]) -> Any:
    return update(collections).where(_THIS).values({column: column + bindparam("by")}).returning(column)
