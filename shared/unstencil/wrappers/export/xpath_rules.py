"""A wrapper as JSON in which every path is XPath 1.0. docs/guides/exports.md has the reader that defines it."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from unstencil.values import PIECES
from unstencil.wrappers.columns import Field, RecordList, present
from unstencil.wrappers.export.selection import Exported, Selection, checked
from unstencil.wrappers.export.xpath import XPaths, attribute
from unstencil.wrappers.export.xpath_homes import NO_PRICE, home_tests
from unstencil.wrappers.export.xpath_text import TEXT_RULES
from unstencil.wrappers.rules.base import (
    ListRule,
    UnexportableError,
)
from unstencil.wrappers.rules.paths import Step
from unstencil.wrappers.rules.regions import Cut
from unstencil.wrappers.rules.tree import ADDRESS_READS, RecordRule, Rule
from unstencil.wrappers.subject.field_reader import held_rules
from unstencil.wrappers.subject.holding import Held
from unstencil.wrappers.subject.homes import home_of
from unstencil.wrappers.wrapper import Wrapper

FORMAT_VERSION = 2

_SEPARATOR = r"(?:[\s:：,，、;；／|｜·•›]|{})+"
_TRIM = "^" + _SEPARATOR.format(r"[-–—/>»](?=\s|$)") + "|" + _SEPARATOR.format(r"(?<=\s)[-–—/>»]") + "$"
_LAZY = "@data-src | @data-lazy-src | @data-original | @data-lazy | @data-echo"
_IMAGE = f"(({_LAZY})[normalize-space()] | self::*[not(({_LAZY})[normalize-space()])]/@src)[1]"
_ROWS = "(tr | */tr)[*[2] or not(*/@colspan > 1)]"
_IS_HEADER = "parent::thead or (*[last()][self::th] and not(td[normalize-space()]))"
_TABLES = {
    "table": {
        "rows": f"{_ROWS}[not({_IS_HEADER})]",
        "header": f"({_ROWS}[not({_IS_HEADER})][1]/preceding-sibling::tr[*[2]][1] | thead/tr[*[2]])[last()]",
    },
    "table-under-first-row": {"rows": f"{_ROWS}[position() > 1]", "header": f"{_ROWS}[1]"},
    "table-under-second-row": {"rows": f"{_ROWS}[position() > 2]", "header": f"{_ROWS}[position() < 3]"},
}
_SPANS = "where a cell spans rows, the cells of the rows below it are read as their neighbours"
_SETS = "a picture that has only a srcset gives no address, or a placeholder's"


def xpath_rules(wrapper: Wrapper, *, all_fields: bool = False) -> Exported:
    selection = Selection(wrapper, all_fields)
    writer = XPathWriter(XPaths(wrapper.is_html), selection)
    rules = {
        "format": "unstencil-xpath",
        "format_version": FORMAT_VERSION,
        "markup": "html" if wrapper.is_html else "xml",
        "fields": writer.row(wrapper.fields),
        "lists": selection.each(wrapper.lists, writer.records),
        **(
            {"schema": wrapper.mapping.schema, "item": selection.item(wrapper, writer.field)} if wrapper.mapping else {}
        ),
        "not_exported": selection.left_out,
        "inexact": selection.inexact,
        **TEXT_RULES,
        "trim": _TRIM,
        "no_price": NO_PRICE,
    }
    return Exported(_printable(_indented(rules, "")) + "\n", selection.left_out, selection.inexact)


@dataclass(frozen=True)
class XPathWriter:
    """What rules write their objects with."""

    paths: XPaths
    selection: Selection
    name: str = ""
    """Of the field, list or column that is being written."""
    within: ListRule | None = None
    held: Sequence[Held] = ()
    """Those of the field's rules that have a home."""

    def row(self, fields: Sequence[Field], records: RecordList | None = None) -> dict[str, dict[str, Any]]:
        held, _ = held_rules([each for each in present(fields) if self.selection.wants(each)], in_record=bool(records))

        def write(field: Field) -> dict[str, Any]:
            return replace(self, held=[one for one in held if one.name == field.name]).field(field)

        return self.selection.each(fields, write, records)

    def field(self, field: Field) -> dict[str, Any]:
        name = field.name if self.within is None else f"{self.name}[].{field.name}"
        return field.rule.as_xpath(replace(self, name=name))

    def records(self, records: RecordList) -> dict[str, Any]:
        inner = replace(self, name=records.name, within=records.rule)
        home = home_of(records.rule.path, records.homes)
        tests = home_tests(home, self.paths, of_records=True) if home else {}
        return records.rule.as_xpath_rows(inner) | tests | {"fields": inner.row(records.fields, records)}

    def note_inexact(self, reason: str) -> None:
        self.selection.inexact[self.name] = reason

    def tree_rows(self, rule: RecordRule) -> dict[str, Any]:
        if rule.layout == "runs" and not _is_told_by_its_own_step(rule):
            raise UnexportableError("XPath cannot tell where one of its runs of siblings ends")
        written = {"xpath": checked(self.paths.from_root(rule.path))} | _TABLES.get(rule.layout, {})
        if rule.layout in _TABLES:
            self.note_inexact(_SPANS)
        return written

    def tree_value(self, rule: Rule) -> dict[str, Any]:
        if not isinstance(self.within, RecordRule):
            return self._reading(rule, self.paths.from_root(rule.path))
        first, column = rule.path[0] if rule.path else None, {}
        if first and first.column is not None and self.within.layout in _TABLES:
            # XPath would have to look for the header anew for each cell, in time that grows with the table.
            column = {"column": [first.column, first.nth or 1]}
            nodes = self.paths.follow(f"self::{self.paths.test(first._replace(nth=0))}", rule.path[1:], first)
        elif first and self.within.layout == "runs" and first.axis in ("child", "descendant"):
            nodes = self.paths.from_run(rule.path, self.within.path[-1])
        else:
            nodes = self.paths.from_record(rule.path)
        return column | self._reading(rule, nodes)

    def _reading(self, rule: Rule, nodes: str) -> dict[str, Any]:
        is_region = rule.read in ("own-text", "following-text") or (
            rule.read == "text" and bool(rule.until or rule.skip)
        )
        reading: dict[str, Any] = {
            "xpath": checked(nodes if rule.take == "all" or rule.joined else f"({nodes})[1]"),
            "read": checked(_read(rule)),
            "until": checked(self.paths.any_of(rule.until)) if is_region and rule.read != "own-text" else "",
            "skip": checked(self.paths.any_of(rule.skip)) if rule.read == "text" else "",
            "address": rule.read in ADDRESS_READS,
            "unescape": rule.read == "@content",
            "trim": is_region or bool(rule.cuts),
            "cuts": list(map(_cut, rule.cuts)),
            "many": rule.take == "all",
            "joined": rule.joined,
            "struck": rule.is_for_struck,
            "split": rule.split if rule.take == "all" else "",
        }
        if held := next((one for one in self.held if one.rule == rule), None):
            reading["price"] = "sold_out" in held.variants
            reading |= home_tests(held.home, self.paths, in_record=self.within is not None) if held.home else {}
        if rule.read == "image":
            self.note_inexact(_SETS)
        return {key: value for key, value in reading.items() if value}


def _is_told_by_its_own_step(rule: RecordRule) -> bool:
    last = rule.path[-1] if rule.path else Step("parent")
    return last.axis in ("child", "descendant") and not last.nth


def _read(rule: Rule) -> str:
    if rule.read.startswith("@"):
        return attribute(rule.read[1:])
    reads = {"own-text": "text()", "following-text": "following-sibling::node()", "image": _IMAGE}
    return reads.get(rule.read, "node()" if rule.until or rule.skip else "")


def _cut(cut: Cut) -> list[str | int]:
    if cut.operation == "until":
        return ["match", rf"(?s)^.*?(?={re.escape(cut.mark)}|\Z)", 1]
    return ["match", PIECES[cut.mark].pattern, cut.nth] if cut.operation == "take" else list(cut)


def _indented(value: Any, margin: str) -> str:
    """A line for each rule, so that the file reads as a table and changes line by line."""
    if not isinstance(value, dict) or not value or (isinstance(value.get("xpath"), str) and "fields" not in value):
        return json.dumps(value, ensure_ascii=False)
    inner = margin + "  "
    lines = (f"{inner}{_indented(key, inner)}: {_indented(item, inner)}" for key, item in value.items())
    return "{\n" + ",\n".join(lines) + f"\n{margin}}}"


def _printable(text: str) -> str:
    return re.sub(r"[^\n -~]", lambda found: found[0] if found[0].isprintable() else json.dumps(found[0])[1:-1], text)
