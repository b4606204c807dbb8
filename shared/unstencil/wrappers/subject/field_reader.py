"""The readers of a page's fields and of a list's columns, compiled. Both hold each rule to its subject."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from unstencil.dom import Document
from unstencil.model import Row
from unstencil.wrappers.rules.base import Reading
from unstencil.wrappers.rules.elements import Scope
from unstencil.wrappers.rules.paths import Path
from unstencil.wrappers.rules.row_reader import Reached, RowReader
from unstencil.wrappers.rules.tree import Rule
from unstencil.wrappers.subject.holding import Found, Held, held_readings
from unstencil.wrappers.subject.homes import Variant, anywhere, home_of, top_of
from unstencil.wrappers.subject.quick_homes import QuickHome
from unstencil.wrappers.subject.variants import has_doubles, is_plain_price

if TYPE_CHECKING:
    from unstencil.wrappers.columns import Field

_ALWAYS_FORESEEN: tuple[Variant, ...] = ("sale",)
"""For a price whose rule has no home."""
_USUAL_FILL = 0.9


class FieldReader:
    """`further` paths are followed in the same pass, for the caller."""

    def __init__(self, fields: Sequence[Field], further: Iterable[Path] = (), *, in_record: bool = False) -> None:
        self.held, boxes = held_rules(fields, in_record=in_record)
        self._quick = [each._replace(home=each.home and QuickHome(*each.home)) for each in self.held]
        alone = [(one, anywhere(one.home)) for one in self.held if one.home and one.home.is_alone]
        start = sum(len(field.rule.leaves) for field in fields) + len(boxes)
        self._alone = [(one, at) for at, (one, _) in enumerate(alone, start)]
        self._further = start + len(alone)
        boxes += [path for _, path in alone]
        self._optional = {field.name for field in fields if field.fill < _USUAL_FILL}
        self.rows = RowReader(((field.name, field.rule) for field in fields), [*boxes, *further])

    def read(self, document: Document, record: Scope | None = None) -> Found:
        reached = self.rows.reach(document.root if record is None else record)
        found = held_readings(self._quick, reached, self.rows.readings_in, document, top_of(record))
        for name in self._optional.intersection(found.withheld):  # The sample may have had such words.
            del found.withheld[name]
        for held, at in self._alone:
            if len(reached[at]) > 1 and held.name not in found.crowded and has_doubles(reached[held.leaf], reached[at]):
                found = found._replace(crowded=(*found.crowded, held.name))
        return found._replace(further=reached[self._further :])


class ColumnReader(RowReader):
    """A list has many records and few are unusual, so only those are looked at closely."""

    def __init__(self, fields: Sequence[Field]) -> None:
        super().__init__((field.name, field.rule) for field in fields)
        self._closely = FieldReader(fields, in_record=True)
        held = self._closely.held
        self._single = [one.leaf for one in held if one.home and one.home.matches == 1 and not one.home.is_first]
        self._usual = [one.number for one in held if one.variants and fields[one.number].fill >= _USUAL_FILL]
        self._prices = [one.number for one in held if "sale" in one.variants or "sold_out" in one.variants]

    @staticmethod
    def of(fields: Sequence[Field]) -> RowReader:
        """A plain reader will do if no column is held."""
        if held_rules(fields, in_record=True)[0]:
            return ColumnReader(fields)
        return RowReader((field.name, field.rule) for field in fields)

    def readings(self, scope: Scope, document: Document) -> list[Reading | None]:
        readings = self.readings_in(reached := self.reach(scope), document)
        return self._closely.read(document, scope).readings if self._is_odd(reached, readings) else readings

    def row(self, scope: Scope, document: Document) -> Row:
        return self.row_of(self.readings(scope, document))

    def _is_odd(self, reached: Reached, readings: Sequence[Reading | None]) -> bool:
        for at in self._single:
            if len(reached[at]) > 1:
                return True
        for at in self._usual:
            if not readings[at]:
                return True
        return not all((price := readings[at]) and is_plain_price(price) for at in self._prices)


def held_rules(fields: Sequence[Field], *, in_record: bool = False) -> tuple[list[Held], list[Path]]:
    """The rules that are held, and the paths of their boxes, which are to be followed after the fields' own."""
    leaves = [(number, field, leaf) for number, field in enumerate(fields) for leaf in field.rule.leaves]
    price, held, boxes = price_among(fields), [], list[Path]()
    for at, (number, field, rule) in enumerate(leaves):
        if not isinstance(rule, Rule) or not rule.path or rule.is_metadata:
            continue
        if (home := home_of(rule.path, field.homes)) or (
            _is_from_format_1(field) and (field is price or not in_record)
        ):
            variants = home.variants if home else _ALWAYS_FORESEEN * (field is price)
            own = boxes_of(rule, in_record=in_record) if variants else []
            start = len(leaves) + len(boxes)
            held.append(Held(field.name, number, field.sort, rule, home, variants, at, range(start, start + len(own))))
            boxes += own
    return held, boxes


def boxes_of(rule: Rule, *, in_record: bool) -> list[Path]:
    """The path without its last step, and without its last two. A record may be a value's box, but no page is."""
    return [rule.path[:-up] for up in (1, 2) if len(rule.path) + in_record > up]


def price_among(fields: Iterable[Field]) -> Field | None:
    """The field that holds the price to pay: the one called so, or else the first usual amount of money."""
    amounts = [
        field
        for field in fields
        if field.sort == "money" or (field.sort in (None, "figure") and field.name == "price")
        if field.rule.take == "first" and field.rule.is_text and not field.noise
        if not any(isinstance(leaf, Rule) and leaf.is_for_struck for leaf in field.rule.leaves)
    ]
    usual = next((field for field in amounts if field.fill >= 0.5), None)
    return next((field for field in amounts if field.name == "price"), usual)


def _is_from_format_1(field: Field) -> bool:
    return field.tree == "lxml" and not field.homes and "taught" not in field.corrected
