"""The parts of a wrapper: its fields and lists, and how they are read from a page."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar

from unstencil.dom import Document, Element
from unstencil.model import Row, Value
from unstencil.values import Family, ValueType
from unstencil.wrappers.rules.base import (
    ListRule,
    Reading,
    ValueRule,
)
from unstencil.wrappers.rules.matching import Matcher
from unstencil.wrappers.rules.paths import Path
from unstencil.wrappers.rules.row_reader import RowReader
from unstencil.wrappers.subject.field_reader import ColumnReader
from unstencil.wrappers.subject.homes import Home, home_of
from unstencil.wrappers.subject.look_alikes import Subject
from unstencil.wrappers.subject.quick_homes import QuickHome

Correction: TypeAlias = Literal["taught", "renamed", "shown", "hidden", "picked", "ordered"]
"""What a user has decided about a part: its rule, its name, or whether and where it is seen. Learning leaves it so."""
Tree: TypeAlias = Literal["any", "browser", "lxml"]
"""Which tree of sloppy markup a rule is for. One for `browser` gave other values on lxml's, which exports say. One for
`lxml` was learnt on that tree, and is tried there if it finds nothing in the browser's."""


Reason: TypeAlias = Literal[
    "copy", "menu", "other_pages", "control", "hidden", "markup", "script", "rare", "low_score", "site_wide", "limit"
]
"""Why learning does not show a part. `reasons` has each in words."""
Limit: TypeAlias = Literal["json_size", "json_count", "script_size", "script_count"]
"""A limit of learning that a sample went past, so that some of its values are in no part, not even a hidden one."""


class Example(NamedTuple):
    """What a rule was taught from."""

    page: str
    value: Value


@dataclass(frozen=True, slots=True)
class Field:
    """A column of a table. Its `id` stays the same whatever it comes to be called."""

    id: str
    name: str
    rule: ValueRule
    fill: float = 1.0
    """The share of the pages, or of the records, that had a value when the rule was learnt."""
    type: ValueType | None = None
    noise: bool = False
    corrected: frozenset[Correction] = frozenset()
    example: Example | None = None
    sort: Family | None = None
    """The family of types of nine in ten of the sample's values."""
    variety: float = 0.0
    """The share of them that differed from the commonest."""
    beside: str = ""
    """If its first rule goes by place: the surroundings of that place, if they were always the same."""
    gone: bool = False
    """The layout has no such field, so the rule is not run."""
    tree: Tree = "any"
    reason: Reason | None = None
    homes: tuple[Home, ...] = ()
    """Where in the page each of its rules found the sample's values."""


@dataclass(frozen=True, slots=True)
class RecordList:
    """Records that repeat within a page. The paths of its fields start from a record."""

    id: str
    name: str
    rule: ListRule
    fields: tuple[Field, ...]
    fill: float = 1.0
    noise: bool = False
    corrected: frozenset[Correction] = frozenset()
    gone: bool = False
    tree: Tree = "any"
    reason: Reason | None = None
    homes: tuple[Home, ...] = ()
    """Where in the page its rule found the sample's records."""


Part = TypeVar("Part", Field, RecordList)


def with_visibility(part: Part, how: Literal["shown", "hidden", "picked"]) -> Part:
    """The part as a user wants it seen. The latest wish replaces earlier ones."""
    return replace(part, noise=how == "hidden", corrected=part.corrected - {"shown", "hidden", "picked"} | {how})


def present(parts: Iterable[Part]) -> tuple[Part, ...]:
    return tuple(part for part in parts if not part.gone)


def as_read_by(parts: Sequence[Part], others: Sequence[Part]) -> tuple[Part, ...]:
    """The parts with the rules that another layout has for their ids. Those that it lacks are gone."""
    by_id = {other.id: other for other in others}
    return tuple(in_place_of(part, by_id[part.id]) if part.id in by_id else replace(part, gone=True) for part in parts)


def in_place_of(part: Part, other: Part) -> Part:
    """The other's rule under the part's id and name. A user's wishes hold for all layouts, a taught rule for one."""
    corrected = part.corrected - {"taught"} | other.corrected & {"taught"}
    if isinstance(other, RecordList):
        other = replace(other, fields=as_read_by(part.fields, other.fields))
    return replace(other, id=part.id, name=part.name, noise=part.noise, corrected=corrected)


def free_name(name: str, taken: Iterable[str]) -> str:
    used = set(taken)
    return next(each for number in count(1) if (each := f"{name}_{number}" if number > 1 else name) not in used)


def free_id(prefix: str, parts: Sequence[Field | RecordList]) -> str:
    ids = {part.id for part in parts}
    return next(id for number in count(len(parts) + 1) if (id := f"{prefix}{number}") not in ids)


_Part = TypeVar("_Part", Field, RecordList)


def noise_last(parts: Iterable[_Part]) -> tuple[_Part, ...]:
    """Those that are shown, then the noise, each in the order given."""
    return tuple(sorted(parts, key=lambda part: part.noise))


def reader_of(fields: Iterable[Field], further: Iterable[Path] = ()) -> RowReader:
    return RowReader(((field.name, field.rule) for field in fields), further)


def list_readings(rule: ListRule, columns: RowReader, document: Document) -> Iterator[list[Reading | None]]:
    """For each record of a page's list, what each column reads and where."""
    (elements,) = Matcher(rule.paths).match(document.root)
    return rule.readings(elements, columns, document)


def typed_row(fields: Iterable[Field], row: Row) -> dict[str, Any]:
    """The typed values of a row."""
    return {
        field.name: value
        for field in fields
        if field.type and field.name in row and (value := field.type.convert(row[field.name])) is not None
    }


class ListReader:
    """A list, compiled."""

    def __init__(self, records: RecordList, *, all_fields: bool) -> None:
        self.name = records.name
        self._rule = records.rule
        self._fields = [field for field in records.fields if (all_fields or not field.noise) and not field.gone]
        self._columns = ColumnReader.of(self._fields)
        home = home_of(records.rule.path, records.homes)
        self._home = home and QuickHome(*home)

    def typed(self, rows: Iterable[Row]) -> list[dict[str, Any]]:
        """An object for every row, so that they pair up; or none at all if no value is typed."""
        fields = [field for field in self._fields if field.type]
        typed = [typed_row(fields, row) for row in rows] if fields else []
        return typed if any(typed) else []

    def own(self, reached: Sequence[Element], document: Document) -> Sequence[Element]:
        """What the list's path reached, without look-alikes in other parts of the page."""
        if self._home is None or self._home.holds_all(reached):
            return reached
        return Subject(document, tuple).own_records(self._home, reached)

    def rows(self, elements: Sequence[Element], document: Document) -> list[Row]:
        return self._rule.rows(elements, self._columns, document)
