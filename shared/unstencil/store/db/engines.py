"""From a path or URL to a database engine, and the little that differs between the two databases."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, false, make_url
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError, DisconnectionError, InterfaceError, OperationalError

from unstencil.errors import StoreError

_LOCK_WAIT_SECONDS = 120
# Without these, a server that has vanished holds its callers for many minutes. A URL may give its own.
_IMPATIENT = {"connect_timeout": "5", "tcp_user_timeout": "20000", "keepalives_idle": "10", "keepalives_interval": "3"}
_PASSING_ON_SQLITE = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_READONLY,
)
_READ_ONLY_TRANSACTION = "25006"
_CLOCK = "date_part('epoch', clock_timestamp())"
BEGINNING = f"{_CLOCK}, set_config('idle_in_transaction_session_timeout', '60s', true)"
"""What a write transaction selects first. A machine that stops in the middle of one must not keep its locks."""
_EXPECTED = "A store is a file's path, a sqlite:/// URL or a postgresql:// URL."


def resolve(location: str | os.PathLike[str]) -> URL:
    """The URL of a store, in a form that means the same from any working directory."""
    if not isinstance(location, str) or "://" not in location:
        return _file_url(os.fspath(location))
    try:
        url = make_url(location)
    except (ArgumentError, ValueError):
        raise StoreError(f"The store's URL cannot be read. {_EXPECTED}") from None
    if url.get_backend_name() == "sqlite":
        return _file_url(url.database or "")
    if url.get_backend_name() in ("postgresql", "postgres"):
        return url.set(drivername="postgresql+psycopg")
    raise StoreError(f"A store cannot be kept at {url.drivername}://. {_EXPECTED}")


def _file_url(path: str) -> URL:
    if path in ("", ":memory:"):
        raise StoreError(f"The store has no file's name. {_EXPECTED}")
    file = Path(path).expanduser().absolute()
    if file.is_file() and file.stat().st_size == 1:  # SQLite would take it for empty, and write over it.
        raise StoreError(f"{path} is not an unstencil store: it is no SQLite file.")
    if file.is_dir():
        raise StoreError(f"The store {path} is a folder. Name a file, such as {Path(path, 'store.db')}.")
    return URL.create("sqlite", database=str(file))


def describe(url: URL) -> str:
    """How messages name a store: never with its password."""
    if url.drivername == "sqlite":
        return str(url.database)
    return url.set(drivername="postgresql", query={}).render_as_string(hide_password=True)


def connect(url: URL, *, durable: bool) -> Engine:
    return _connect_sqlite(url, durable) if url.drivername == "sqlite" else _connect_postgresql(url)


def _connect_postgresql(url: URL) -> Engine:
    """No setting outlasts a transaction, so that a pooler such as PgBouncer may pass sessions between clients.

    Only `begin_writing` begins a transaction. A read that began one would end in a rollback, at which psycopg forgets
    all its prepared statements.
    """
    query = {**_IMPATIENT, **url.query, "client_encoding": "utf8"}
    try:
        engine = create_engine(url.set(query=query), connect_args={"autocommit": True}, hide_parameters=True)
    except ImportError:
        raise StoreError("A PostgreSQL store needs psycopg: pip install 'psycopg[binary]'") from None

    @event.listens_for(engine, "connect", insert=True)
    def check_encoding(connection: Any, _record: object) -> None:
        if (encoding := connection.info.parameter_status("server_encoding")) != "UTF8":
            connection.close()
            raise StoreError(
                f"The database {describe(url)} has the encoding {encoding}, and pages need UTF8. "
                "Make one with CREATE DATABASE name ENCODING 'UTF8' TEMPLATE template0."
            )

    @event.listens_for(engine, "connect", insert=True)
    def prepare_only_in_a_session_of_our_own(connection: Any, _record: object) -> None:
        # Prepared statements save the server a quarter of its time, but behind a pooler their names collide.
        # A pooler greets its client with a made-up process id.
        if connection.execute("SELECT pg_backend_pid()").fetchone()[0] != connection.info.backend_pid:
            connection.prepare_threshold = None

    @event.listens_for(engine, "checkout")
    def replace_if_closed(connection: Any, *_pool: object) -> None:
        # It costs no round trip, as a ping would. The first read takes the server's farewell, and the second fails.
        try:
            connection.pgconn.consume_input()
            connection.pgconn.consume_input()
        except engine.dialect.loaded_dbapi.OperationalError as error:
            raise DisconnectionError from error

    @event.listens_for(engine, "handle_error")
    def reconnect_if_read_only(context: Any) -> None:
        # As after a failover. A session stays read-only, so only a new one can find that the database is writable.
        if getattr(context.original_exception, "sqlstate", None) == _READ_ONLY_TRANSACTION:
            context.is_disconnect = True

    return engine


def _connect_sqlite(url: URL, durable: bool) -> Engine:
    try:
        if durable:  # A worker must not make a temporary store's folder again after it has been removed.
            Path(str(url.database)).parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise StoreError(f"The store {url.database} cannot be made: {error.strerror}.") from error
    engine = create_engine(url, connect_args={"timeout": _LOCK_WAIT_SECONDS}, hide_parameters=True)
    engine.update_execution_options(unstencil_temporary=not durable)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _record: object) -> None:
        connection.isolation_level = None  # Transactions are begun by `begin_writing` alone.
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'OFF'}")
        # For a new file only. A body or a record takes a few KB, and larger pages waste up to a tenth more.
        connection.execute(f"PRAGMA page_size = {512 if durable else 4096}")
        connection.execute("PRAGMA wal_autocheckpoint = 16000")

    return engine


def is_sqlite(connection: Connection) -> bool:
    return connection.dialect.name == "sqlite"


def is_temporary(connection: Connection) -> bool:
    """Whether the store is about to be thrown away, so that time matters more than space."""
    return bool(connection.get_execution_options().get("unstencil_temporary"))


def may_pass(error: DBAPIError) -> bool:
    """Whether the database is away, busy, full or read-only, so that the same statement may succeed later."""
    if isinstance(error.orig, sqlite3.Error):
        return getattr(error.orig, "sqlite_errorcode", 0) & 0xFF in _PASSING_ON_SQLITE
    return error.connection_invalidated or isinstance(error, OperationalError | InterfaceError)


def begin_writing(connection: Connection, first: str = f"SELECT {BEGINNING}", values: tuple[int, ...] = ()) -> None:
    """PostgreSQL runs a `first` statement, which selects `BEGINNING`."""
    if is_sqlite(connection):
        # SQLite waits for its write lock at the start of a transaction, but gives up at once part-way.
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    else:
        connection.exec_driver_sql("BEGIN")
        if moment := connection.exec_driver_sql(first, values).scalar():
            # For the rest of the transaction, `now` counts on from this reading of the database's clock.
            connection.info["unstencil_clock"] = connection.get_transaction(), moment - time.monotonic()


@contextmanager
def streaming(connection: Connection) -> Iterator[None]:
    """PostgreSQL gives rows a few at a time only within a transaction."""
    driver: Any = connection.connection.driver_connection
    if is_sqlite(connection) or driver.info.transaction_status:
        yield
        return
    connection.exec_driver_sql("BEGIN")
    try:
        yield
    finally:
        if not connection.closed and not connection.invalidated:
            connection.commit()


def can_write(connection: Connection, table: Table) -> bool:
    """Whether the database would take a change to this table. It changes nothing, and waits for no other writer."""
    if is_sqlite(connection):
        connection.exec_driver_sql("PRAGMA busy_timeout = 0")
    try:
        connection.execute(table.delete().where(false()))
    except DBAPIError as error:
        return getattr(error.orig, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY
    finally:
        if is_sqlite(connection):
            connection.exec_driver_sql(f"PRAGMA busy_timeout = {1000 * _LOCK_WAIT_SECONDS}")
    return True


def let_readers_in(connection: Connection) -> None:
    """Switch SQLite to its write-ahead log. It does not wait for the lock that this needs, so we do."""
    deadline = time.monotonic() + _LOCK_WAIT_SECONDS
    while is_sqlite(connection):
        try:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL").close()
        except OperationalError as error:
            if "locked" not in str(error.orig) or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
        else:
            return


def upsert(connection: Connection, table: Table) -> Any:
    """An INSERT that offers `on_conflict_do_nothing` and `on_conflict_do_update`."""
    return _upsert(connection.dialect.name, table)


def inserting_new(connection: Connection, table: Table) -> Any:
    """An INSERT that passes over rows which are there already."""
    return _inserting_new(connection.dialect.name, table)


def replacing(connection: Connection, table: Table) -> Any:
    """An INSERT that overwrites the row with the same primary key."""
    return _replacing(connection.dialect.name, table)


# Building a statement costs several times as much as running it, so each is built once.
@cache
def _upsert(dialect: str, table: Table) -> Any:
    if dialect == "sqlite":
        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql  # Slow to import, and most runs never need it.

    return postgresql.insert(table)


@cache
def _inserting_new(dialect: str, table: Table) -> Any:
    return _upsert(dialect, table).on_conflict_do_nothing()


@cache
def _replacing(dialect: str, table: Table) -> Any:
    statement = _upsert(dialect, table)
    changes = {column.name: statement.excluded[column.name] for column in table.c if not column.primary_key}
    return statement.on_conflict_do_update(index_elements=list(table.primary_key), set_=changes)


def now(connection: Connection) -> float:
    """The database's clock, so that machines whose own clocks differ agree on when a lease ends."""
    if is_sqlite(connection):
        return time.time()
    transaction, offset = connection.info.get("unstencil_clock", (None, 0.0))
    if transaction is not None and transaction is connection.get_transaction():
        return float(offset + time.monotonic())
    return float(connection.exec_driver_sql(f"SELECT {_CLOCK}").scalar_one())
