"""Following many paths through a page at once. Shared beginnings are followed only once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import islice
from typing import Any

from turbohtml.etree import ElementView

from unstencil.dom import Element
from unstencil.dom.quick_text import NodeTest
from unstencil.wrappers.rules.elements import Run, Scope, bears, children_of, label_of, name_of
from unstencil.wrappers.rules.grids import places_under
from unstencil.wrappers.rules.paths import Path, Step
from unstencil.wrappers.rules.searches import (
    CANDIDATES,
    Memo,
    Node,
    Search,
    Starts,
    filter_for,
    loose_selector,
    nth_of,
    run_search_for,
    search_for,
    starts_for,
)

_MAX_PREVIOUS = 1000
_SEARCHED_TOGETHER = 3
"""From so many first steps on, one walk finds the candidates of all."""


class Matcher:
    """A set of paths, compiled into a list of steps, each of which goes on from an earlier one. Step 0 is the scope."""

    def __init__(self, paths: Iterable[Path]) -> None:
        numbers: dict[tuple[int, Step], int] = {}
        self._ends: list[int] = []
        for path in paths:
            at = 0
            for step in path:
                at = numbers.setdefault((at, step), len(numbers) + 1)
            self._ends.append(at)
        self._steps, self._distinct_ends = list(numbers), set(self._ends)
        self._searches = [(at, *_searches_for(step)) for at, step in numbers]
        first = {loose_selector(step) for at, step in numbers if not at and step.axis == "descendant"}
        self._candidates = ", ".join(sorted(filter(None, first))) if len(first) >= _SEARCHED_TOGETHER else ""

    def match(self, scope: Scope) -> list[list[Element]]:
        """The elements that each path reaches from `scope`."""
        if not isinstance(scope.children[0] if isinstance(scope, Run) else scope, ElementView):
            return self._match_on_lxml(scope)
        memo: Memo = {}
        reached: list[list[Node]] = [[] if isinstance(scope, Run) else [scope.node]]
        if self._candidates and reached[0]:
            memo[CANDIDATES] = (top := reached[0][0], top.select(self._candidates))
        for at, search, search_run, narrow in self._searches:
            starts = reached[at]
            if len(starts) == 1:
                reached.append(search(starts[0], memo))
            elif starts:
                starts = narrow(starts, memo) if narrow else starts
                reached.append([each for start in starts for each in search(start, memo)])
            else:
                reached.append(starts if at else search_run(scope))
        elements = {end: [*map(ElementView, reached[end])] for end in self._distinct_ends}
        return [*map(elements.__getitem__, self._ends)]

    def _match_on_lxml(self, scope: Scope) -> list[list[Element]]:
        reached: list[list[Element]] = [[] if isinstance(scope, Run) else [scope]]
        rows = _LabelledRows()
        for at, step in self._steps:
            reached.append(rows.follow(step, at, reached[at] if at else [scope]))
        return [reached[end] for end in self._ends]


@lru_cache(maxsize=8192)
def _searches_for(step: Step) -> tuple[Search, Callable[[Any], list[Node]], Starts | None]:
    """How to follow the step from a node and from a `Run`, and which of several nodes to follow it from."""

    def followed(scope: Scope) -> list[Node]:
        return [each.node for each in follow(step, scope, {})]

    search = search_for(step) or (lambda node, _: followed(ElementView(node)))
    return search, run_search_for(step) or followed, starts_for(step)


class _LabelledRows:
    """Elements by their labels, so that a table is gone through once and not once for each row."""

    def __init__(self) -> None:
        self._labels: dict[Element, str] = {}
        self._rows: dict[tuple[object, ...], dict[str, dict[int, list[Element]]]] = {}
        """For each label, the elements that bear it, by the place of their start."""

    def follow(self, step: Step, at: int, starts: Sequence[Scope]) -> list[Element]:
        """`starts` are what step number `at` reached."""
        if step.label is None or step.axis == "previous" or step.column is not None:
            return [each for start in starts for each in follow(step, start, self._labels)]
        if (rows := self._rows.get(key := (at, step.axis, step.tag, step.marker))) is None:
            rows = self._rows[key] = defaultdict(dict)
            for place, start in enumerate(starts):
                for each in _named(step, start):
                    label = self._labels[each] = label_of(each)
                    rows[label].setdefault(place, []).append(each)
        return [each for found in rows.get(step.label, {}).values() for each in _narrow(step, found, self._labels)]


def follow(step: Step, scope: Scope, labels: dict[Element, str]) -> list[Element]:
    """The elements that one step reaches. `labels` remembers the labels that have been worked out."""
    if step.axis == "previous":
        earlier = (scope.anchor if isinstance(scope, Run) else scope).itersiblings(preceding=True)
        return list(islice((each for each in islice(earlier, _MAX_PREVIOUS) if passes(step, each)), 1))
    return _narrow(step, _named(step, scope), labels)


def _named(step: Step, scope: Scope) -> list[Element]:
    """The elements along the step's axis that have its tag and its marker."""
    found = _along(step, scope)
    if (tag := step.tag) != "*":
        found = [each for each in found if (own := each.tag) == tag or (own[0] == "{" and name_of(each) == tag)]
    return [element for element in found if bears(element, step.marker)] if step.marker else found


def passes(step: Step, element: Element) -> bool:
    """Whether an element passes a step's tests, wherever it stands."""
    tag = element.tag
    if step.tag != tag and step.tag != "*" and (tag[0] != "{" or step.tag != name_of(element)):
        return False
    if step.marker and not bears(element, step.marker):
        return False
    return bool(_narrow(step, [element], {}))


@lru_cache(maxsize=1024)
def node_test(steps: Path) -> NodeTest | None:
    """Whether one of turbohtml's nodes `passes` any of these steps."""
    tags = {step.tag for step in steps if step == Step(step.axis, step.tag) and step.tag != "*"}
    others = [(step.tag, filter_for(step) or partial(_passing, step)) for step in steps if step.tag not in tags]

    def test(node: Node) -> bool:
        tag = node.tag
        return tag in tags or (bool(others) and any(keep([node]) for own, keep in others if own in (tag, "*")))

    return test if steps else None


def _passing(step: Step, nodes: list[Node]) -> list[Node]:
    return [each for each in nodes if passes(step, ElementView(each))]


def descendants_of(scope: Scope, tags: Sequence[str] = ()) -> Iterator[Element]:
    if isinstance(scope, Run):
        return (element for child in dict.fromkeys(scope.children) for element in child.iter(*tags))
    return scope.iterdescendants(*tags)


def _tag_filter(tag: str) -> list[str]:
    """A prefix is part of the name in HTML, but to lxml not in XML."""
    local = tag.rpartition(":")[2]
    return [] if tag == "*" or not local or "{" in tag else [tag, "{*}" + local]


def _along(step: Step, scope: Scope) -> list[Element]:
    if step.column is not None:
        places = scope.columns.get(step.column, ()) if isinstance(scope, Run) else places_under(step.column, scope)
        cells = children_of(scope)
        return [cells[place] for place in places if place < len(cells)]
    if step.axis == "child":
        return children_of(scope)
    if step.axis == "descendant":
        return list(descendants_of(scope, _tag_filter(step.tag)))
    if step.axis == "parent":
        near = (scope.anchor if isinstance(scope, Run) else scope).getparent()
    else:
        near = None if isinstance(scope, Run) else scope.getnext()
    return [] if near is None else [near]


def _narrow(step: Step, found: list[Element], labels: dict[Element, str]) -> list[Element]:
    """Apply the tests other than tag and marker."""
    if step.without:
        found = [element for element in found if not any(bears(element, marker) for marker in step.without)]
    if step.has:
        found = [element for element in found if any(bears(inner, step.has) for inner in element.iter())]
    if step.label is not None:
        labels.update((element, label_of(element)) for element in found if element not in labels)
        found = [element for element in found if labels[element] == step.label]
    if step.contains is not None:
        found = [element for element in found if step.contains in " ".join("".join(element.itertext()).split())]
    return nth_of(found, step.nth) if step.nth else found
