"""Records' values as they are kept: JSON, compressed against an earlier record from the same wrapper."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, select, update

from unstencil.store.bodies import dictionaries
from unstencil.store.bodies.codecs import Item
from unstencil.store.bodies.dictionaries import New, Retired
from unstencil.store.crawl.fetches import short_hash
from unstencil.store.db.database import StoreScope
from unstencil.store.db.engines import is_temporary
from unstencil.store.db.schema import records

_SMALL = 128
"""Fewer bytes are kept as they are."""
_r = records.c


class Plain(NamedTuple):
    content: bytes
    full_content: bytes | None
    wrapper: tuple[str | None, int | None] | None
    """Its template and version. None for a record that is not expected to have others like it."""


def pack(scope: StoreScope, plain: Mapping[int, Plain]) -> dict[int, dict[str, Any]]:
    """By page, the columns that hold its values. The caller holds their shards, and writes them all."""
    columns: dict[int, dict[str, Any]] = {
        page: {"dictionary_id": None, "content": one.content, "full_content": one.full_content}
        for page, one in plain.items()
    }
    if is_temporary(scope.connection):
        return columns
    for page, id in _choose(scope, plain).items():
        columns[page]["dictionary_id"] = id
    large = [
        (row, name)
        for row in columns.values()
        for name in ("content", "full_content")
        if len(row[name] or "") >= _SMALL
    ]
    items = [(row["dictionary_id"], row[name]) for row, name in large]
    for (row, name), data in zip(large, dictionaries.compress(scope.connection, items, ()), strict=True):
        row[name] = data
    return columns


def _choose(scope: StoreScope, plain: Mapping[int, Plain]) -> dict[int, int]:
    """A wrapper that has no open dictionary gets the longest of its records, which is likely to have every field."""
    by_wrapper = defaultdict(list)
    for page, one in plain.items():
        if one.wrapper and len(one.content) >= _SMALL:
            by_wrapper[one.wrapper].append(page)
    families = {short_hash(scope.collection, *wrapper): members for wrapper, members in by_wrapper.items()}
    ids = {family: found[0].id for family, found in dictionaries.open_in(scope.connection, families).items()}
    longest = {key: max(families[key], key=lambda page: len(plain[page].content)) for key in families.keys() - ids}
    made = [New.of(family, plain[page].content, page=page) for family, page in longest.items()]
    dictionaries.add(scope.connection, scope.collection, made)
    ids |= {one.family: one.id for one in made}
    chosen = {page: ids[family] for family, members in families.items() for page in members}
    dictionaries.count_uses(scope.connection, chosen.values())
    return chosen


def unpack(connection: Connection, stored: Sequence[Item]) -> list[bytes]:
    """The JSON in some `content` or `full_content`, each given after its row's `dictionary_id`."""
    expanded = iter(dictionaries.decompress(connection, [item for item in stored if not item[1].startswith(b"{")]))
    return [data if data.startswith(b"{") else next(expanded) for _, data in stored]


def move_off(scope: StoreScope, old: Retired, limit: int) -> bool:
    """Compress anew some of the records that use a retired dictionary. False if none was left."""
    query = select(records).where(_r.dictionary_id == old.id).order_by(_r.page_id.desc()).limit(limit)
    rows = scope.execute(query).all()
    contents = unpack(scope.connection, [(old.id, row.content) for row in rows])
    fulls = iter(unpack(scope.connection, [(old.id, row.full_content) for row in rows if row.full_content]))
    plain = {
        row.page_id: Plain(content, next(fulls) if row.full_content else None, (row.template_id, row.wrapper_version))
        for row, content in zip(rows, contents, strict=True)
    }
    replace(scope, plain)
    return bool(rows)


def replace(scope: StoreScope, plain: Mapping[int, Plain]) -> None:
    """Write the values of records that exist, with no new revision."""
    if not plain:
        return
    changes = [{"page": page, **columns} for page, columns in pack(scope, plain).items()]
    scope.execute_many(update(records).where(_r.page_id == bindparam("page")), changes)
