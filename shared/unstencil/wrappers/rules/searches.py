"""The steps of a path as searches on turbohtml's nodes, which cost a tenth of an `Element` to make.

They reach what `matching.follow` does, and a test holds them to that.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache, reduce
from typing import Any, TypeAlias, TypeVar

import turbohtml
from turbohtml import Axis, Text
from turbohtml.etree import ElementView
from turbohtml.query import escape_identifier

from unstencil.dom.text import UNSEEN_TAGS, collapse
from unstencil.wrappers.rules.elements import CAPTIONS, ROW_GROUPS, Run, as_label, has_words, label_of, names_in
from unstencil.wrappers.rules.paths import Marker, Step

Node: TypeAlias = turbohtml.Element
Memo: TypeAlias = dict[Any, Any]
"""What the steps of one match share."""
Search: TypeAlias = Callable[[Node, Memo], list[Node]]
Starts: TypeAlias = Callable[[list[Node], Memo], list[Node]]
_Filter: TypeAlias = Callable[[list[Node]], list[Node]]
_T = TypeVar("_T")

CANDIDATES = "candidates"
"""In a memo: a node, and those of its descendants that match the `loose_selector` of any step that starts from it."""

_CHILDREN, _FOLLOWING = Axis.CHILDREN, Axis.NEXT_SIBLINGS
_MOST_KEPT, _LONGEST_KEPT = 8, 200
_is_plain_name = re.compile(r"[a-z][a-z0-9_-]*").fullmatch


def search_for(step: Step) -> Search | None:
    """None for the rare steps that are left to `follow`."""
    if step.axis in ("parent", "previous") or step.column is not None or not _can_select(step):
        return None
    search = _named(Step(step.axis, step.tag, step.marker))
    if step.label is not None:
        search = _labelled(search, step.label)
    for keep in _filters(step):
        search = _filtered(search, keep)
    return search


def starts_for(step: Step) -> Starts | None:
    """What keeps the starts from which a labelled step reaches anything. They are gone through once for all labels."""
    if (label := step.label) is None or search_for(step) is None:
        return None
    search = _named(Step(step.axis, step.tag, step.marker))

    def with_label(starts: list[Node], memo: Memo) -> list[Node]:
        # A match keeps each list of starts to its end, so no other list gets this id.
        by_label: dict[str, list[Node]] | None = memo.get((search, id(starts)))
        if by_label is None:
            by_label = memo[search, id(starts)] = defaultdict(list)
            for start in starts:
                for each in _by_label(search, start, memo):
                    by_label[each].append(start)
        return by_label.get(label, [])

    return with_label


def filter_for(step: Step) -> _Filter | None:
    """What keeps the nodes that pass the step's tests other than its tag."""
    if not _can_select(step):
        return None
    filters = [_bearing(step.marker)] if step.marker else []
    if step.label is not None:
        filters.append(lambda nodes: [each for each in nodes if _label_of(each) == step.label])
    filters += _filters(step)
    return filters[0] if len(filters) == 1 else lambda nodes: reduce(lambda kept, keep: keep(kept), filters, nodes)


def run_search_for(step: Step) -> Callable[[Run], list[Node]] | None:
    """For a step that picks among a record's cells or siblings."""
    if (step.axis != "child" and step.column is None) or step.axis == "previous" or not (keep := filter_for(step)):
        return None
    tag, column, has_tests = step.tag, step.column, step._replace(column=None) != Step(step.axis, step.tag)

    def search(run: Run) -> list[Node]:
        cells = run.children
        if column is not None:
            cells = [cells[place] for place in run.columns.get(column, ()) if place < len(cells)]
        found = [node for each in cells if (node := each.node).tag == tag or tag == "*"]
        return keep(found) if has_tests else found

    return search


def loose_selector(step: Step) -> str | None:
    """CSS that matches every element with the step's tag and marker, and some others."""
    return step.tag + _loose_test(step.marker) if _can_select(step) else None


def strict_selector(step: Step) -> str | None:
    """CSS that matches only elements with the step's tag and marker, and nearly all of them."""
    if not _can_select(step):
        return None
    if step.marker is None:
        return step.tag
    attribute, value = step.marker
    if value is None:
        return f"{step.tag}[{attribute}]"
    if not value.isprintable() or value not in names_in(attribute, value) or not value or "*" in value:
        return None
    return f"{step.tag}[{attribute}{'~' * (attribute == 'class')}={escape_identifier(value)} s]"


def nth_of(found: list[_T], nth: int) -> list[_T]:
    return [found[nth - 1 if nth > 0 else nth]] if abs(nth) <= len(found) else []


def _can_select(step: Step) -> bool:
    """CSS reads prefixes and capitals in its own way."""
    markers = (each for each in (step.marker, step.has, *step.without) if each)
    return all(map(_is_plain_name, [*(each.attribute for each in markers), *({step.tag} - {"*"})]))


def _loose_test(marker: Marker | None) -> str:
    if marker is None:
        return ""
    part = (marker.value or "").strip("*")
    return f"[{marker.attribute}*={escape_identifier(part)}]" if part else f"[{marker.attribute}]"


@lru_cache(maxsize=4096)
def _named(step: Step) -> Search:
    """The elements along an axis that have a tag and a marker. Steps that are alike in these share one function."""
    tag, keep = None if step.tag == "*" else step.tag, _bearing(step.marker) if step.marker else None
    if step.axis == "descendant":
        return _descendants(step.tag + _loose_test(step.marker), keep)

    def children(node: Node, _: Memo) -> list[Node]:
        found = _rows(node, tag) if node.tag == "table" else node.find_all(tag, axis=_CHILDREN)
        return keep(found) if keep else found

    def following(node: Node, _: Memo) -> list[Node]:
        near = node.find(axis=_FOLLOWING)
        return [] if near is None or (tag and near.tag != tag) else keep([near]) if keep else [near]

    return children if step.axis == "child" else following


def _descendants(selector: str, keep: _Filter | None) -> Search:
    among = turbohtml.query.compile(selector).filter

    def descendants(node: Node, memo: Memo) -> list[Node]:
        top, candidates = memo.get(CANDIDATES) or (None, ())
        found = among(candidates) if node is top else node.select(selector)
        return keep(found) if keep else found

    return descendants


def _rows(table: Node, tag: str | None) -> list[Node]:
    rows: list[Node] = []
    for child in table.find_all(axis=_CHILDREN):
        if child.tag in ROW_GROUPS:
            rows += child.find_all(tag, axis=_CHILDREN)
        elif tag is None or child.tag == tag:
            rows.append(child)
    return rows


def _bearing(marker: Marker) -> _Filter:
    attribute, wanted = marker
    if wanted is None:
        return lambda nodes: [each for each in nodes if each.attr(attribute) is not None]
    part, usual = wanted.strip("*"), set[str]()
    """Values that bear it. A template's pages have the same few, and these need not be split again."""

    def bearing(nodes: list[Node]) -> list[Node]:
        found = []
        for each in nodes:
            if (value := each.attr(attribute)) is None or part not in value:
                continue
            if value not in usual:
                if wanted not in names_in(attribute, value):
                    continue
                if len(usual) < _MOST_KEPT and len(value) <= _LONGEST_KEPT:
                    usual.add(value)
            found.append(each)
        return found

    return bearing


def _filters(step: Step) -> Sequence[_Filter]:
    filters = [_lacking(_bearing(marker)) for marker in step.without]
    if step.has:
        selector, bearing = _loose_test(step.has), _bearing(step.has)
        filters.append(lambda nodes: [each for each in nodes if bearing([each, *each.select(selector)])])
    if (words := step.contains) is not None:
        filters.append(lambda nodes: [each for each in nodes if words in " ".join(each.text.split())])
    if nth := step.nth:
        filters.append(lambda nodes: nth_of(nodes, nth))
    return filters


def _lacking(bearing: _Filter) -> _Filter:
    return lambda nodes: [each for each in nodes if not bearing([each])]


def _filtered(search: Search, keep: _Filter) -> Search:
    return lambda node, memo: keep(search(node, memo))


def _labelled(search: Search, label: str) -> Search:
    return lambda node, memo: _by_label(search, node, memo).get(label, [])


def _by_label(search: Search, node: Node, memo: Memo) -> dict[str, list[Node]]:
    """The rows of a table are gone through once, and not once for each label."""
    rows: dict[str, list[Node]] | None = memo.get((search, node))
    if rows is None:
        rows = memo[search, node] = defaultdict(list)
        for each in search(node, memo):
            rows[_label_of(each)].append(each)
    return rows


def _label_of(element: Node) -> str:
    """What `label_of` gives. Nearly always, that is in the first text that has words."""
    node = element
    while True:
        for child in node.children:
            if isinstance(child, Text):
                if not has_words(text := child.data):
                    continue
                is_whole = len(node) == 1 or not (
                    isinstance(child.next_sibling, Text)
                    or isinstance(child.previous_sibling, Text)
                    or (node.tag in CAPTIONS and node is not element)
                )
                if not is_whole:
                    return label_of(ElementView(element))
                return _usual_label(text) if len(text) <= _LONGEST_KEPT else as_label(collapse(text))
            if isinstance(child, Node) and child.tag not in UNSEEN_TAGS and has_words(child.text):
                node = child
                break
        else:
            return ""


@lru_cache(maxsize=4096)
def _usual_label(text: str) -> str:
    return as_label(collapse(text))
