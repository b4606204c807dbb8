"""The units that a table is learnt from, which are pages or the records of a list, and what recurs among them."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar

from unstencil.dom.document import Document, Element
from unstencil.induction.markers import Build, Builds
from unstencil.induction.sample_text import SampleText, Span, TextNode
from unstencil.model import MIN_PAGES_TO_LEARN
from unstencil.wrappers.rules.elements import Run, Scope

T = TypeVar("T")

BLANK, OWN, RECURRING, TEMPLATE = range(4)
"""A character is between texts, or in a text that one unit has, that several have, or that nearly all have."""
NEARLY_ALL = 0.9
SENTENCE = 60
"""A line of so many characters is running text."""


class Member(NamedTuple):
    unit: int
    element: Element


def spread(items: Sequence[T], count: int) -> Sequence[T]:
    """At most `count` of the items, from all over. The stride is uneven, so as not to keep step with a period."""
    if len(items) <= count:
        return items
    return [items[(n * len(items) + n * n * 7919 % len(items)) // count] for n in range(count)]


class Units:
    def __init__(self, text: SampleText, builds: Builds, scopes: Sequence[Scope], pages: Sequence[Document]) -> None:
        """`pages` has the page of each scope."""
        self.text, self.builds, self.scopes, self.pages = text, builds, scopes, pages
        self.are_records = scopes[0] is not pages[0].root
        self.can_compare = len(scopes) >= MIN_PAGES_TO_LEARN
        """With fewer units, what the template says cannot be told from what a unit says."""
        self.spans = list(map(self.span_of, scopes)) if self.are_records else text.pages
        self.nodes = [self.nodes_in(*span) for span in self.spans]
        self.recurrence = self._recurrence()

    @classmethod
    def of_pages(cls, documents: Sequence[Document]) -> Units:
        roots = [document.root for document in documents]
        return cls(SampleText(documents), Builds(roots), roots, documents)

    def __len__(self) -> int:
        return len(self.scopes)

    def nodes_in(self, start: int, end: int) -> list[TextNode]:
        return self.text.nodes[bisect_left(self.text.starts, start) : bisect_left(self.text.starts, end)]

    def count_nodes(self, start: int, end: int) -> int:
        return bisect_left(self.text.starts, end) - bisect_left(self.text.starts, start)

    def varying(self, start: int, end: int) -> int:
        """How many characters of a span are not the template's."""
        return self.recurrence.count(OWN, start, end) + self.recurrence.count(RECURRING, start, end)

    def is_code(self, element: Element) -> bool:
        """Whether its text is a `pre`'s, in which nothing is a label or a separator."""
        within = next(element.iterdescendants("pre"), None)
        if within is not None:
            return self.text.spans.get(within) == self.text.spans.get(element)
        return element.tag == "pre" or next(element.iterancestors("pre"), None) is not None

    @cached_property
    def by_build(self) -> dict[Build, list[Member]]:
        """Each element belongs to the nearest unit, so a comment does not own what its replies hold."""
        owners: dict[Element, int] = {}
        for unit, scope in enumerate(self.scopes):
            owners.update(dict.fromkeys(_elements_in(scope), unit))
        found: dict[Build, list[Member]] = defaultdict(list)
        for element, unit in owners.items():
            if element in self.text.spans and element is not self.scopes[unit]:
                found[self.builds[element]].append(Member(unit, element))
        return found

    @cached_property
    def with_varying_attributes(self) -> set[Element]:
        """The elements with an attribute that is not on all units, and their ancestors."""
        if not self.can_compare:
            return set()
        bearers: dict[tuple[str, str], list[Member]] = defaultdict(list)
        tops = [Member(unit, each) for unit, each in enumerate(self.scopes) if not isinstance(each, Run)]
        for members in (*self.by_build.values(), tops):
            for member in members:
                for name, value in member.element.items():
                    if name != "style" and name != "id":
                        bearers[name, value.lstrip("./")].append(member)
        found: set[Element] = set()
        for members in bearers.values():
            if len(members) < NEARLY_ALL * len(self):
                for _, start in members:
                    element: Element | None = start
                    while element is not None and element not in found:
                        found.add(element)
                        element = element.getparent()
        return found

    def span_of(self, scope: Scope) -> Span:
        if not isinstance(scope, Run):
            return self.text.spans[scope]
        own = [
            self.text.place_of(each) for each in scope.children if each.getparent() is scope.children[-1].getparent()
        ]
        return Span(own[0].start, own[-1].end + len((scope.children[-1].tail or "").strip()))

    def _recurrence(self) -> bytearray:
        """A text counts apart for each build, so that a category is not taken for the menu's item of that name."""
        keys = [[(node.text, self.builds[node.element].tag, node.is_tail) for node in nodes] for nodes in self.nodes]
        counts = Counter(key for each in keys for key in set(each))
        template = NEARLY_ALL * len(self) if self.can_compare else len(self) + 1
        marks = bytearray(len(self.text.text))
        for nodes, own_keys in zip(self.nodes, keys, strict=True):
            for node, key in zip(nodes, own_keys, strict=True):
                mark = TEMPLATE if (count := counts[key]) >= template else RECURRING if count > 1 else OWN
                marks[node.start : node.end] = bytes([mark]) * (node.end - node.start)
        return marks


def _elements_in(scope: Scope) -> Iterator[Element]:
    for top in scope.children if isinstance(scope, Run) else [scope]:
        yield from top.iter()
