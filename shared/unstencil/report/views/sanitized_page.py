"""A crawled page made harmless: its text, in plain elements that can neither run nor fetch anything.

Nothing of the page's markup is passed on. The browser gets a list of tokens and builds the elements itself, so no
parser can read them differently: a string is text, `[tag, attributes]` opens an element, and 0 closes one. Tags and
attributes' names come only from this module.

Places in the text are counted in characters that are not white space, on which lxml, rules and browsers agree.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple, TypeAlias

from unstencil.dom import Element
from unstencil.dom.links import image_address
from unstencil.dom.text import BLOCK_TAGS, INLINE_TAGS, UNSEEN_TAGS, collapse
from unstencil.dom.walking import Walk
from unstencil.wrappers.rules.elements import name_of

Span: TypeAlias = tuple[int, int]
Token: TypeAlias = str | tuple[str, dict[str, str]] | Literal[0]

_KEPT = frozenset(
    """a b blockquote br caption code dd del dl dt em footer h1 h2 h3 h4 h5 h6 header hr i li nav ol p s small
    strong sub sup table tbody td tfoot th thead tr u ul""".split()
)
_CONTROLS = frozenset({"button", "select", "textarea"})
_MAY_BE_EMPTY = frozenset({"br", "hr", "td", "th"})
_DEEPEST = 150
_LONGEST_NOTE = 80
_LONGEST_ADDRESS = 500


class Bounds(NamedTuple):
    elements: int
    characters: int


class _Text(NamedTuple):
    start: int
    end: int
    words: str


class _Edge(NamedTuple):
    element: Element
    opens: bool


_SPACE = _Text(0, 0, " ")


def squeezed(text: str) -> str:
    return collapse(text).replace(" ", "")


class Flattened:
    """What a reader sees of a page, in order, as far as the bounds allow."""

    def __init__(self, root: Element, is_html: bool, bounds: Bounds) -> None:
        self.is_html = is_html
        self.extents: dict[Element, Span] = {}
        self.tails: dict[Element, int] = {}
        """Where the text that follows each element starts. A script has no extent, but may have such a text."""
        self.is_cut = False
        self._bounds = bounds
        self._pieces: list[_Text | _Edge] = []
        self._length = 0
        self._walk(root)
        self.text = "".join(piece.words for piece in self._pieces if isinstance(piece, _Text)).replace(" ", "")

    def _walk(self, root: Element) -> None:
        walk = Walk(root)
        for event, element in walk:
            if event == "end":
                if element in self.extents:
                    self.extents[element] = (self.extents[element][0], self._length)
                    self._pieces.append(_Edge(element, False))
                if not self.is_cut:
                    self.tails[element] = self._length
                self._add(element.tail)
            elif element.tag in UNSEEN_TAGS:
                walk.skip_subtree()
            elif self.is_cut or len(self.extents) >= self._bounds.elements:
                self.is_cut = True
                walk.skip_subtree()
            else:
                self.extents[element] = (self._length, self._length)
                self._pieces.append(_Edge(element, True))
                self._add(element.text)

    def _add(self, text: str | None) -> None:
        if not text or self.is_cut:
            return
        if text.isspace():  # Most texts are only indentation.
            self._pieces.append(_SPACE)
            return
        room = max(self._bounds.characters - self._length, 0)
        words = collapse(text)
        self.is_cut = len(words) > room
        words = f"{' ' * text[0].isspace()}{words[:room]}{' ' * text[-1].isspace()}" if words else " "
        start, self._length = self._length, self._length + len(words) - words.count(" ")
        self._pieces.append(_Text(start, self._length, words))

    def tokens(
        self, regions: Sequence[tuple[Span, int]], boxes: Mapping[Element, list[int]], *, with_addresses: bool
    ) -> list[Token]:
        """Regions of text and whole elements are marked with the numbers of the values that were read from them."""
        marks = _Marks(regions)
        tokens: list[Token] = []
        opened: list[int | None] = []
        for piece in self._pieces:
            if piece is _SPACE:
                _append(tokens, " ")
            elif isinstance(piece, _Text):
                for token in marks.over(piece):
                    _append(tokens, token)
            elif not piece.opens:
                self._close(tokens, opened.pop(), piece.element)
            elif len(opened) < _DEEPEST and (start := self._opening(piece.element, boxes, with_addresses)):
                opened.append(len(tokens))
                tokens.append(start)
            else:
                opened.append(None)
        return tokens

    def _close(self, tokens: list[Token], start: int | None, element: Element) -> None:
        """An element that shows nothing is dropped. Most of a page's are so, once their styles are gone."""
        opening = None if start is None else tokens[start]
        if isinstance(opening, tuple):
            says_something = element.tag in _MAY_BE_EMPTY or opening[1].keys() & {"data-note", "data-values"}
            if says_something or (tokens[-1] is not opening and tokens[-2:] != [opening, " "]):
                tokens.append(0)
                return
            del tokens[start:]
        if opening or element.tag not in INLINE_TAGS:
            _append(tokens, " ")

    def _opening(self, element: Element, boxes: Mapping[Element, list[int]], with_addresses: bool) -> Token | None:
        tag, attributes = _plain(element) if self.is_html else ("div", {"class": "xml", "data-name": name_of(element)})
        if element in boxes:
            attributes["data-values"] = _numbers(boxes[element])
            start, end = self.extents[element]
            if start == end and next(element.iter("img"), None) is None:
                attributes["data-note"] = _note(element)
        if with_addresses and element.tag in ("a", "img"):
            address = image_address(element) if element.tag == "img" else element.get("href", "")
            if 0 < len(address) <= _LONGEST_ADDRESS:
                attributes["data-address"] = address
        return (tag, attributes) if attributes or tag != "span" else None


def _plain(element: Element) -> tuple[str, dict[str, str]]:
    tag = str(element.tag)
    if tag in ("td", "th"):
        spans = {name: element.get(name, "") for name in ("colspan", "rowspan")}
        return tag, {name: value for name, value in spans.items() if value.isdecimal() and len(value) < 3}
    if tag == "img":
        return "span", {"class": "image", "data-note": collapse(element.get("alt", ""))[:_LONGEST_NOTE] or "image"}
    if tag == "title":
        return "div", {"class": "title"}
    if tag in _CONTROLS:
        return "span", {"class": "control"}
    if tag in _KEPT:
        return tag, {}
    # A form may stand between a table and its rows, where a block would break the table.
    return "div" if tag in BLOCK_TAGS and tag not in ("form", "option", "optgroup") else "span", {}


def _note(element: Element) -> str:
    """What stands for an element that has no text, such as `meta og:title`."""
    name = next(filter(None, map(element.get, ("property", "name", "itemprop", "rel"))), "")
    return collapse(f"{name_of(element)} {name}")[:_LONGEST_NOTE]


def _numbers(values: Sequence[int]) -> str:
    return " ".join(map(str, dict.fromkeys(values)))


def _append(tokens: list[Token], token: Token) -> None:
    if isinstance(token, str) and tokens and isinstance(last := tokens[-1], str):
        tokens[-1] = last + (token.lstrip(" ") if last.endswith(" ") else token)
    else:
        tokens.append(token)


class _Marks:
    """Regions may overlap and cross elements, so the text is cut wherever one starts or ends."""

    def __init__(self, regions: Sequence[tuple[Span, int]]) -> None:
        self._cuts = sorted({place for span, _ in regions for place in span})
        self._values: defaultdict[int, list[int]] = defaultdict(list)
        """For each cut by its number, the values that cover the stretch after it, the shortest first."""
        for (start, end), value in sorted(regions, key=lambda region: region[0][1] - region[0][0]):
            for number in range(bisect_left(self._cuts, start), bisect_left(self._cuts, end)):
                self._values[number].append(value)

    def over(self, text: _Text) -> Iterator[Token]:
        first = bisect_right(self._cuts, text.start)
        inner = self._cuts[first : bisect_left(self._cuts, text.end)]
        if text.start == text.end or not (inner or self._values.get(first - 1)):
            yield text.words
            return
        indexes = [index for index, character in enumerate(text.words) if character != " "]
        done = 0
        for number, (start, end) in enumerate(pairwise([text.start, *inner, text.end]), first - 1):
            if values := self._values.get(number):
                left, right = indexes[start - text.start], indexes[end - text.start - 1] + 1
                yield from filter(None, [text.words[done:left]])
                yield from (("mark", {"data-values": _numbers(values)}), text.words[left:right], 0)
                done = right
        yield from filter(None, [text.words[done:]])
