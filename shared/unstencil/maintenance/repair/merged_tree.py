"""The pages of a layout merged into one tree, in which each part of the template stands once and in its order."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from math import log

from unstencil.dom import Document, Element
from unstencil.dom.text import UNSEEN_TAGS, collapse
from unstencil.maintenance.repair.element_context import PageContext
from unstencil.wrappers.rules.elements import as_label, name_of
from unstencil.wrappers.subject.homes import OPTIONAL_TAGS

TEXT = "#text"
_RECURRING = 0.1
"""A text or a name that this share of the pages have, and two at least, is the template's."""
_MAX_CHILDREN = 150

_Key = tuple[str, str, str]
"""A tag, the first name that recurs, and the words that tell it from like siblings."""


@dataclass(eq=False)
class Node:
    tag: str
    parent: Node | None = None
    words: str = ""
    """For a text: its label, or all of it, if that is the template's."""
    children: list[Node] = field(default_factory=list)
    elements: list[Element] = field(default_factory=list)
    pages: set[int] = field(default_factory=set)
    texts: list[str] = field(default_factory=list)

    @cached_property
    def line(self) -> list[Node]:
        """From the root down to this one. A parent's is known before its children are made."""
        return [*self.parent.line, self] if self.parent else [self]

    @cached_property
    def names(self) -> set[str]:
        """The classes and ids that its first and last element share."""
        return {*names_of(self.elements[0])} & {*names_of(self.elements[-1])} if self.elements else set()

    @cached_property
    def length(self) -> float:
        return sum(log(1 + len(text)) for text in self.texts) / (len(self.texts) or 1)


class MergedTree:
    def __init__(self, pages: Sequence[Document]) -> None:
        self.pages = len(pages)
        self._contexts = [PageContext.of(page) for page in pages]
        counts = Counter(word for context in self._contexts for word in context.words)
        self._recurring = {word for word, count in counts.items() if count >= max(2, _RECURRING * len(pages))}
        self.node_of: dict[Element, Node] = {}
        self.leaves: list[Node] = []
        """The texts and the empty elements, in reading order."""
        pending = [(Node(""), [(number, page.root) for number, page in enumerate(pages)])]
        while pending:
            node, members = pending.pop()
            assert node.line
            below = self._divided(node, members) if members and node.tag not in UNSEEN_TAGS else []
            self.leaves += [] if below or node.tag in UNSEEN_TAGS else [node]
            pending += reversed(below)

    def _divided(
        self, node: Node, members: Sequence[tuple[int, Element]]
    ) -> list[tuple[Node, list[tuple[int, Element]]]]:
        """The node's children, each with its elements. The fullest page goes first, as it shows the most order."""
        order: list[_Key] = []
        found: dict[_Key, tuple[Node, list[tuple[int, Element]]]] = {}
        for page, element in sorted(members, key=lambda each: -len(each[1])):
            previous = None
            for key, content in self._contents(element, self._contexts[page]):
                if key not in found:
                    found[key] = Node(key[0], node, key[2] if key[0] == TEXT else ""), []
                    order.insert(order.index(previous) + 1 if previous else 0, key)
                (child, own), previous = found[key], key
                child.pages.add(page)
                if isinstance(content, str):
                    child.texts.append(content)
                else:
                    child.elements.append(content)
                    own.append((page, content))
                    self.node_of[content] = child
        node.children = [found[key][0] for key in order]
        return [found[key] for key in order]

    def _contents(self, element: Element, context: PageContext) -> Iterator[tuple[_Key, Element | str]]:
        children = [each for child in element for each in (child if child.tag in OPTIONAL_TAGS else (child,))]
        builds = [(name_of(child), self._first_name(child)) for child in children[:_MAX_CHILDREN]]
        yield from self._text(element.text)
        for child, build in zip(children, builds, strict=False):
            start, end = context.spans.get(child, (0, 0))
            opening = context.texts[start] if end > start and builds.count(build) > 1 else ""
            yield (*build, opening if opening in self._recurring else ""), child
            yield from self._text(child.tail)

    def _first_name(self, element: Element) -> str:
        return next((name for name in names_of(element) if name in self._recurring), "")

    def _text(self, text: str | None) -> Iterator[tuple[_Key, str]]:
        if text and not text.isspace() and any(map(str.isalnum, text)):
            words = collapse(text).lstrip(": ")
            label = as_label(words)
            yield (TEXT, "", label if label.casefold() in self._recurring else ""), words


def names_of(element: Element) -> tuple[str, ...]:
    """Its classes and its id, written as `PageContext.words` has them."""
    return _names(element.get("class", ""), element.get("id", ""))


@lru_cache(maxsize=4096)
def _names(classes: str, id: str) -> tuple[str, ...]:
    return (*(f".{name}" for name in classes.split()), *[f"[id={id}]"] * bool(id))
