"""Finding HTML elements by tag and marker with turbohtml's own searches.

These work on its nodes, which cost a tenth of an `Element` to make. So only the elements at a path's end get one.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TypeAlias

import turbohtml
from turbohtml.query import escape_identifier

from unstencil.wrappers.rules.elements import ROW_GROUPS, names_in
from unstencil.wrappers.rules.paths import Marker, Step

Node: TypeAlias = turbohtml.Element
Search: TypeAlias = Callable[[Node], list[Node]]

_CHILDREN = turbohtml.Axis.CHILDREN
_is_plain_name = re.compile(r"[a-z][a-z0-9_-]*").fullmatch


def search_for(axis: str, tag: str, marker: Marker | None) -> Search | None:
    """What finds the children or descendants with this tag and marker. None if CSS reads a name in its own way."""
    if axis not in ("child", "descendant") or not _can_select(tag, marker):
        return None
    search = _children(tag) if axis == "child" else _descendants(tag + (_loose_test(marker) if marker else ""))
    return _bearing(search, marker) if marker else search


def strict_selector(step: Step) -> str | None:
    """CSS that matches only elements with the step's tag and marker, and nearly all of them."""
    if not _can_select(step.tag, step.marker):
        return None
    if step.marker is None:
        return step.tag
    attribute, value = step.marker
    if not value or "*" in value or (attribute == "class" and len(value.split()) > 1):
        return f"{step.tag}[{attribute}]" if value is None else None
    return f"{step.tag}[{attribute}{'~' * (attribute == 'class')}={escape_identifier(value)} s]"


def _can_select(tag: str, marker: Marker | None) -> bool:
    return bool((tag == "*" or _is_plain_name(tag)) and (marker is None or _is_plain_name(marker.attribute)))


def _loose_test(marker: Marker) -> str:
    """Every element that bears the marker passes it, as some others do."""
    part = (marker.value or "").strip("*")
    return f"[{marker.attribute}*={escape_identifier(part)}]" if part else f"[{marker.attribute}]"


def _descendants(selector: str) -> Search:
    return lambda node: node.select(selector)


def _children(tag: str) -> Search:
    name = None if tag == "*" else tag

    def search(node: Node) -> list[Node]:
        if node.tag != "table":
            return node.find_all(name, axis=_CHILDREN)
        rows: list[Node] = []
        for child in node.find_all(axis=_CHILDREN):
            if child.tag in ROW_GROUPS:
                rows += child.find_all(name, axis=_CHILDREN)
            elif name is None or child.tag == name:
                rows.append(child)
        return rows

    return search


def _bearing(search: Search, marker: Marker) -> Search:
    attribute, wanted = marker
    if wanted is None:
        return lambda node: [each for each in search(node) if attribute in each.attrs]
    whole, part = wanted if wanted in names_in(attribute, wanted) else None, wanted.strip("*")

    def bearing(node: Node) -> list[Node]:
        found = []
        for each in search(node):
            value = each.attr(attribute)
            if value is not None and (value == whole or (part in value and wanted in names_in(attribute, value))):
                found.append(each)
        return found

    return bearing
