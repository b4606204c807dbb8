"""An element's context: the label, texts, markers and tags around it, by which it may be known after a redesign."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import filterfalse, islice
from typing import Literal, TypeAlias

from unstencil.dom import Document, Element
from unstencil.dom.text import UNSEEN_TAGS, collapse
from unstencil.dom.walking import Walk
from unstencil.wrappers.rules.elements import MAX_LABEL_LENGTH, as_label, name_of

Aspect: TypeAlias = Literal["label", "heading", "neighbours", "name", "section", "structure"]
Clue: TypeAlias = tuple[Aspect, str]

_NAMING = ("id", "itemprop", "property", "name", "rel", "data-testid")
_TEXTS_AROUND = 3
_LABEL_REACH = 3
_HEIGHT = 5
_MAX_PLACE = 60


class PageContext:
    """One page's texts in reading order, and where each element stands among them."""

    def __init__(self, document: Document) -> None:
        self.texts: list[str] = []
        self.spans: dict[Element, tuple[int, int]] = {}
        self._clues: dict[Element, frozenset[Clue]] = {}
        starts: list[int] = []
        walk = Walk(document.root)
        for event, element in walk:
            if event == "end":
                self.spans[element] = starts.pop(), len(self.texts)
                self._add(element.tail)
                continue
            starts.append(len(self.texts))
            if document.is_html and element.tag in UNSEEN_TAGS:
                walk.skip_subtree()
            else:
                self._add(element.text)

    @classmethod
    def of(cls, document: Document) -> PageContext:
        context: PageContext = document.memo.get(cls) or document.memo.setdefault(cls, cls(document))
        return context

    def clues(self, element: Element) -> frozenset[Clue]:
        if element not in self._clues:
            self._clues[element] = frozenset(self._around(element) if element in self.spans else ())
        return self._clues[element]

    @cached_property
    def words(self) -> set[str]:
        """The texts and markers that the page has anywhere."""
        return {*self.texts, *(marker for element in self.spans for marker in _markers(element))}

    def _add(self, text: str | None) -> None:
        if text and any(map(str.isalnum, text)):
            words = collapse(text).lstrip(": ")
            self.texts.append((as_label(words) or words[:MAX_LABEL_LENGTH]).casefold())

    def _around(self, element: Element) -> Iterable[Clue]:
        start, end = self.spans[element]
        line = [element, *islice(filterfalse(_is_mere_box, element.iterancestors()), _HEIGHT)]
        if end > start:
            yield "label", f"={self.texts[start]}"
        if start and any(self._opens_at(each, start) for each in line[:_LABEL_REACH]):
            yield "label", f"={self.texts[start - 1]}"
        openings = (self.spans[each][0] for each in line[1:])
        yield from (("heading", f"={self.texts[at]}") for at in openings if at < start - 1)
        yield from (("neighbours", f"<{text}") for text in self.texts[max(0, start - _TEXTS_AROUND) : start])
        yield from (("neighbours", f">{text}") for text in self.texts[end : end + _TEXTS_AROUND])
        yield from (("name", f"={marker}") for marker in _markers(element))
        yield from (("section", f"={marker}") for each in line[1:] for marker in _markers(each))
        yield from (("structure", f"holds {name_of(child)}") for child in element[:_TEXTS_AROUND])
        for height, each in enumerate(line):
            yield "structure", f"{height} {name_of(each)}"
            yield "structure", f"{height} at {len(list(islice(each.itersiblings(preceding=True), _MAX_PLACE)))}"

    def _opens_at(self, element: Element, start: int) -> bool:
        """Whether the text before `start` is the first of this element, or the only one of the sibling before it."""
        previous = element.getprevious()
        return self.spans[element][0] == start - 1 or (
            previous is not None and self.spans[previous] == (start - 1, start)
        )


def _is_mere_box(element: Element) -> bool:
    """A redesign adds and removes such boxes freely. Its parent says as much."""
    return element.tag == "div" and element.getprevious() is None and element.getnext() is None


def _markers(element: Element) -> list[str]:
    named = [f"[{name}={value}]" for name in _NAMING if (value := element.get(name))]
    return named + [f".{name}" for name in element.get("class", "").split()]


def common_clues(contexts: Sequence[frozenset[Clue]]) -> dict[Clue, float]:
    """The clues that many of a field's elements have, each with its share. The rest belong to single pages."""
    least = max(min(2, len(contexts)), 0.2 * len(contexts))
    counts = Counter(clue for context in contexts for clue in context)
    return {clue: count / len(contexts) for clue, count in counts.items() if count >= least}


def lasting_words(old: Sequence[Document], new: Sequence[Document]) -> set[str]:
    """The texts and markers that the redesign kept.

    A label that no new page has says nothing against a candidate, for it may have been reworded. But a candidate
    whose label the old pages had too, somewhere else, is another field.
    """
    before, after = (set().union(*(PageContext.of(page).words for page in pages)) for pages in (old, new))
    return before & after


def has_lasted(clue: Clue, words: set[str]) -> bool:
    return clue[0] == "structure" or clue[1][1:] in words
