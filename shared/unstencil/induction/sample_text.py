"""All the text of a sample as one string, so that any value is a span of it and two values can be seen to overlap."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from unstencil.dom.document import Document, Element
from unstencil.dom.text import BREAK, STRUCK, STRUCK_END, Pieces, collapse, without_struck_figures


class Span(NamedTuple):
    start: int
    end: int


class TextNode(NamedTuple):
    start: int
    end: int
    text: str
    element: Element
    is_tail: bool
    """Whether it follows the element, or opens it."""


class SampleText:
    """Each page's text is followed by that of its hidden parts and adverts, so they lie in no ancestor's span."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self.spans: dict[Element, Span] = {}
        self.gaps: dict[Element, int] = {}
        """For each element that is set apart, where it would have stood."""
        self.nodes: list[TextNode] = []
        self._parts: list[str] = []
        self._size = 0
        self.pages = [self._add_page(document.root) for document in documents]
        self.text = "".join(self._parts)
        self.nodes.sort(key=lambda node: node.start)
        self.starts = [node.start for node in self.nodes]
        self.linked = bytearray(len(self.text))
        """1 for each character within a link."""
        for document in documents:
            for link in document.root.iter("a"):
                if (span := self.spans.get(link)) and link.get("href", "#")[:1] != "#":
                    self.linked[span.start : span.end] = b"\1" * (span.end - span.start)

    def read(self, start: int, end: int) -> str:
        """What `text_of` gives for the element, or the siblings, with this span."""
        text = self.text[start:end]
        if STRUCK in text or STRUCK_END in text:
            return "\n".join(filter(None, map(collapse, without_struck_figures(text).split("\n"))))
        return text.strip()

    def of(self, element: Element) -> str:
        return self.read(*self.spans.get(element, (0, 0)))

    def has_colon(self, start: int, end: int) -> bool:
        """Whether a label with this span has a colon, in it or just after it."""
        return not {":", "："}.isdisjoint(self.text[start : end + 2])

    def place_of(self, element: Element) -> Span:
        """The element's share of its parent's span, which is empty if it is set apart."""
        gap = self.gaps.get(element)
        return self.spans[element] if gap is None else Span(gap, gap)

    def _add_page(self, root: Element) -> Span:
        start, waiting = self._size, [root]
        for element in waiting:
            found = Pieces()
            for each in element if element.tag == "select" else [element]:
                found.add(each, is_root=True)
            self._add(found)
            waiting += found.set_apart
            self.gaps.update((each, self.spans[each].start) for each in found.set_apart if each.tag != "select")
        return Span(start, self._size)

    def _add(self, found: Pieces) -> None:
        parts, size, pending = self._parts, self._size, "\n"
        ends: list[int] = []  # for each piece, the end of the text before it
        texts: dict[int, str] = {}
        for piece in found.pieces:
            ends.append(size)
            if not piece:
                continue
            if BREAK in piece:
                pending, piece = "\n", piece.replace(BREAK, "")
            if text := collapse(piece):
                pending = pending or " " * piece[0].isspace()
                parts += (pending, text)
                size += len(pending) + len(text)
                texts[len(ends) - 1] = text
                pending = " " * piece[-1].isspace() if text != STRUCK_END or pending != "\n" else pending
            elif piece:
                pending = pending or " " * piece.isspace()
        ends.append(size)
        self._size = size
        self._note(found, ends, texts)

    def _note(self, found: Pieces, ends: list[int], texts: dict[int, str]) -> None:
        starts = [self._size] * len(ends)  # for each piece, the start of the next text
        for n in range(len(ends) - 2, -1, -1):
            starts[n] = ends[n + 1] - len(texts[n]) if n in texts else starts[n + 1]
        for element, (first, last) in found.places.items():
            self.spans[element] = Span(min(starts[first], ends[last]), ends[last])
            if first in texts:
                self.nodes.append(TextNode(starts[first], ends[first + 1], texts[first], element, False))
            if last + 1 in texts:
                self.nodes.append(TextNode(starts[last + 1], ends[last + 2], texts[last + 1], element, True))
