"""Running one statement for many rows, without SQLAlchemy's work for each, which costs more than SQLite's own."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import Any, NamedTuple

from sqlalchemy import ARRAY, Boolean, ColumnElement, Connection, Dialect, LargeBinary, any_, bindparam
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.dml import UpdateBase
from sqlalchemy.sql.visitors import InternalTraversal


class _Plan(NamedTuple):
    sql: str
    values: Callable[[dict[str, Any]], tuple[Any, ...]]
    conversions: Sequence[tuple[int, Callable[[Any], Any]]]


class _Among(ColumnElement[bool]):
    inherit_cache = True
    type = Boolean()
    _is_implicitly_boolean = True
    _traverse_internals = (
        ("listed", InternalTraversal.dp_clauseelement),
        ("in_array", InternalTraversal.dp_clauseelement),
    )  # type: ignore[assignment]

    def __init__(self, column: ColumnElement[Any], name: str) -> None:
        self.listed = column.in_(bindparam(name))
        self.in_array = column == any_(bindparam(name, type_=ARRAY(column.type)))


@compiles(_Among)
def _compile_among(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    return compiler.process(element.listed if compiler.dialect.name == "sqlite" else element.in_array, **options)


def among(column: ColumnElement[Any], name: str) -> ColumnElement[bool]:
    """`column IN :name`. PostgreSQL gets the list as an array, so that one prepared statement serves every length."""
    return _Among(column, name)


def execute(connection: Connection, statement: UpdateBase, rows: Sequence[dict[str, Any]]) -> None:
    """For a statement that is built once. Every row has the same keys, and they give all of its values."""
    if connection.dialect.name != "sqlite":
        connection.execute(statement, rows)
        return
    sql, values, conversions = _plan(statement, connection.dialect, tuple(rows[0]))
    columns: list[Any] = list(zip(*map(values, rows), strict=True))
    for position, convert in conversions:
        columns[position] = map(convert, columns[position])
    connection.exec_driver_sql(sql, list(zip(*columns, strict=True)))


@lru_cache(64)
def _plan(statement: UpdateBase, dialect: Dialect, keys: tuple[str, ...]) -> _Plan:
    compiled = statement.compile(dialect=dialect, column_keys=list(keys))
    assert isinstance(compiled, SQLCompiler)
    names = compiled.positiontup or []
    types = [compiled.binds[name].type for name in names]
    conversions = [
        (position, convert)
        for position, kind in enumerate(types)
        if not isinstance(kind, LargeBinary) and (convert := kind.dialect_impl(dialect).bind_processor(dialect))
    ]
    return _Plan(compiled.string, itemgetter(*names), conversions)
