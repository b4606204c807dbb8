"""An open store, and the transactions on it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self

from sqlalchemy import ColumnElement, Connection, Result, Select, select
from sqlalchemy.exc import DBAPIError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError
from sqlalchemy.sql import Executable
from sqlalchemy.sql.dml import UpdateBase

from unstencil.errors import NotFoundError, StoreError, StoreUnavailableError
from unstencil.store.db import bulk, engines, locks, migrations, shards
from unstencil.store.db.schema import collections
from unstencil.store.db.shards import Shards

_ROWS_AT_ONCE = 256


@dataclass(slots=True)
class StoreScope:
    """A connection, and the collection that it is used for. The store's functions take one."""

    connection: Connection
    collection: int
    linked: Shards = shards.NONE
    """In a write transaction: the shards that count as one."""
    has_rivals: bool = False
    """Whether other transactions may be changing the collection's counters."""

    def lock_counters(self) -> None:
        """Keep others from what all sites share, until the commit. Do it as late as can be."""
        if self.has_rivals:
            locks.lock_row(self.connection, self.collection)
            self.has_rivals = False

    def lock_names(self, names: Iterable[str]) -> None:
        if self.has_rivals:
            locks.lock_names(self.connection, self.collection, names)

    def reserve(self, name: str) -> bool:
        """False if another transaction has reserved it. It never waits."""
        return engines.is_sqlite(self.connection) or locks.try_name(self.connection, self.collection, name)

    def execute(self, statement: Executable, **values: Any) -> Result[*tuple[Any, ...]]:
        return self.connection.execute(statement, values)

    def stream(self, query: Select[*tuple[Any, ...]], **values: Any) -> Iterator[Any]:
        """Any number of rows, with only a few of them in memory."""
        options = {"yield_per": _ROWS_AT_ONCE}
        with (
            engines.streaming(self.connection),
            self.connection.execute(query, values, execution_options=options) as rows,
        ):
            yield from rows

    def insert(self, statement: Executable, row: dict[str, Any] | None = None) -> int:
        """Insert one row, and return its id."""
        key = self.connection.execute(statement, row).inserted_primary_key
        assert key is not None
        return int(key[0])

    def execute_many(self, statement: Executable, rows: list[dict[str, Any]]) -> None:
        if rows:
            self.connection.execute(statement, rows)

    def execute_bulk(self, statement: UpdateBase, rows: list[dict[str, Any]]) -> None:
        """A quicker `execute_many`, for a statement that is built once and has no values of its own."""
        if rows:
            bulk.execute(self.connection, statement, rows)


class Store:
    """A SQLite file or a PostgreSQL database, created or upgraded as it is opened.

    Any number of processes and threads may use one store. Whatever the database raises comes out as
    `StoreError`. A store that is not `durable` may be lost in a power cut, which suits a temporary one.
    """

    def __init__(self, location: str | os.PathLike[str], *, durable: bool = True) -> None:
        url = engines.resolve(location)
        self.name = engines.describe(url)
        self.location = self.name if url.drivername == "sqlite" else url.render_as_string(hide_password=False)
        """Opens this store from any process. It may hold a password: show `name` instead."""
        self.durable = durable
        self._engine = engines.connect(url, durable=durable)
        self._closed = False
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    def _prepare(self) -> None:
        with self.connect() as connection:
            if migrations.revision(connection, self.name) == migrations.HEAD:
                return
            engines.let_readers_in(connection)
        with self.transaction() as connection:
            migrations.bring_up_to_date(connection, self.name)

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        if self._closed:
            raise StoreError("The store has been closed. Read a result before leaving its `with` block.")
        try:
            with self._engine.connect() as connection:
                yield connection
        except DBAPIError as error:
            cause = str(error.orig).strip().partition("\n")[0].rstrip(".")
            if cause == "file is not a database":
                raise StoreError(f"{self.name} is not an unstencil store: it is no SQLite file.") from error
            kind = StoreUnavailableError if engines.may_pass(error) else StoreError
            raise kind(f"The store {self.name} cannot be used: {cause}.") from error
        except PoolTimeoutError as error:
            raise StoreUnavailableError(f"The store {self.name} cannot be used: every connection is busy.") from error

    def problem(self) -> str | None:
        """Why the store cannot take pages just now, if it cannot. The words name no address, so anyone may see them."""
        try:
            with self.connect() as connection:
                if connection.scalar(select(migrations.version_table)) != migrations.HEAD:
                    return "The store's schema is that of another release."
                return None if engines.can_write(connection, collections) else "The store is read-only."
        except StoreUnavailableError:
            return "The store does not answer."
        except StoreError:
            return "The store's tables cannot be read."

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """Commits if the block ends well, and otherwise leaves no trace."""
        with self.connect() as connection, connection.begin():
            engines.begin_writing(connection)
            yield connection

    @contextmanager
    def read(self, collection: int) -> Iterator[StoreScope]:
        """Takes no lock, so each statement may see later commits than the one before it."""
        with self.connect() as connection:
            yield StoreScope(connection, collection)

    @contextmanager
    def write(self, collection: int, own: Shards | None = None) -> Iterator[StoreScope]:
        """A transaction that has the collection to itself, or only some of its shards.

        Keep it short: parse and learn outside it.
        """
        with self.connect() as connection, connection.begin():
            if (linked := locks.begin(connection, collection, own)) is None:
                raise NotFoundError("The collection has been deleted.")
            yield StoreScope(connection, collection, linked, own is not None and not engines.is_sqlite(connection))

    @contextmanager
    def clear(self, collection: int) -> Iterator[StoreScope]:
        """As `write`, for clearing away what may be left of a collection that has been deleted."""
        with self.connect() as connection, connection.begin():
            yield StoreScope(connection, collection, locks.begin(connection, collection, None) or shards.NONE)

    def scan(self, query: Select[*tuple[Any, ...]], order: ColumnElement[Any], after: object) -> Iterator[Any]:
        """A query's rows with a unique `order` as their last column, a few at a time and with nothing held open."""
        query = query.add_columns(order).order_by(order).limit(_ROWS_AT_ONCE)
        while True:
            with self.connect() as connection:
                rows = connection.execute(query.where(order > after)).all()
            yield from rows
            if len(rows) < _ROWS_AT_ONCE:
                return
            after = rows[-1][-1]

    def close(self) -> None:
        self._closed = True
        self._engine.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()
