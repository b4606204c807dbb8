"""Following many paths through a page at once. Shared beginnings are followed only once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import TypeAlias, TypeVar

from turbohtml.etree import ElementView

from unstencil.dom import Element
from unstencil.wrappers.rules.elements import Run, Scope, bears, children_of, label_of, name_of
from unstencil.wrappers.rules.grids import places_under
from unstencil.wrappers.rules.paths import Marker, Path, Step
from unstencil.wrappers.rules.searches import Node, Search, search_for

_MAX_PREVIOUS = 1000
_T = TypeVar("_T")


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
        self._steps = [(at, step, *_compiled(step)) for at, step in numbers]

    def match(self, scope: Scope) -> list[list[Element]]:
        """The elements that each path reaches from `scope`."""
        if isinstance(scope.children[0] if isinstance(scope, Run) else scope, ElementView):
            return self._match_nodes(scope)
        seen = _Seen()
        reached: list[list[Element]] = [[] if isinstance(scope, Run) else [scope]]
        for at, step, *_ in self._steps:
            starts = reached[at] if at else [scope]
            reached.append([each for start in starts for each in seen.follow(step, start)])
        return [reached[end] for end in self._ends]

    def _match_nodes(self, scope: Scope) -> list[list[Element]]:
        seen, is_run = _Seen(), isinstance(scope, Run)
        reached: list[list[Node]] = [[] if isinstance(scope, Run) else [scope.node]]
        for at, step, search, follow_node in self._steps:
            starts = reached[at]
            if is_run and not at:
                found = [each.node for each in seen.follow(step, scope)]
            elif len(starts) == 1:
                found = search(starts[0]) if search else follow_node(starts[0], seen)
            else:
                found = []
                for start in starts:
                    found += search(start) if search else follow_node(start, seen)
            reached.append(found)
        return [[*map(ElementView, reached[end])] for end in self._ends]


class _Seen:
    """What one match has worked out, so that a table is gone through once and not once for each row."""

    def __init__(self) -> None:
        self.labels: dict[Element, str] = {}
        self._by_label: dict[tuple[object, ...], dict[str, list[Element]]] = {}

    def follow(self, step: Step, scope: Scope, search: Search | None = None) -> list[Element]:
        if step.label is None or step.axis == "previous" or step.column is not None:
            return follow(step, scope, self.labels)
        if (rows := self._by_label.get(key := (scope, *step[:3]))) is None:
            rows = self._by_label[key] = defaultdict(list)
            is_searched = search and not isinstance(scope, Run)
            for each in map(ElementView, search(scope.node)) if is_searched else _named(step, scope):  # type: ignore[misc, union-attr]
                if (label := self.labels.get(each)) is None:
                    label = self.labels[each] = label_of(each)
                rows[label].append(each)
        return _narrow(step._replace(label=None), rows.get(step.label, []), self.labels)


_FollowNode: TypeAlias = Callable[[Node, _Seen], list[Node]]


@lru_cache(maxsize=4096)
def _compiled(step: Step) -> tuple[Search | None, _FollowNode]:
    """The search that is the whole step, if there is one, and else the way to follow the step from a node."""
    search = search_for(*step[:3]) if step.column is None else None
    if search is None or step.label is not None:
        return None, lambda node, seen: [each.node for each in seen.follow(step, ElementView(node), search)]
    if step.has and (inner := search_for("descendant", "*", step.has)):
        search, step = _having(search, step.has, inner), step._replace(has=None)

    def follow_node(node: Node, seen: _Seen) -> list[Node]:
        return [each.node for each in _narrow(step, [*map(ElementView, search(node))], seen.labels)]

    if step.without or step.has or step.contains is not None:
        return None, follow_node
    return (lambda node: _nth(search(node), step.nth)) if step.nth else search, follow_node


def _having(search: Search, marker: Marker, inner: Search) -> Search:
    return lambda node: [each for each in search(node) if inner(each) or bears(ElementView(each), marker)]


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
    if step.tag not in ("*", name_of(element)) or (step.marker and not bears(element, step.marker)):
        return False
    return bool(_narrow(step, [element], {}))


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
    return _nth(found, step.nth) if step.nth else found


def _nth(found: list[_T], nth: int) -> list[_T]:
    return [found[nth - 1 if nth > 0 else nth]] if abs(nth) <= len(found) else []
