"""What a site's pages may gain, as functions of a page's bytes and its true values.

Look-alikes are made of the page's own markup, with the values of other pages, so each would suit a careless rule.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import deepcopy

from lxml import etree, html
from lxml.etree import _Element as Element

from benchmarks.drift.redesigns import is_part_of, remove, tree_of, written
from benchmarks.scoring import comparable, texts
from unstencil.dom.text import UNSEEN_TAGS, text_of
from unstencil.model import Row

GAINS = ("banner", "cards_above", "cards_below", "sold_out", "sale", "second_column", "new_row")

_BANNER = (
    '<div class="notice"><h1>Before you go on</h1><p>We keep a note of your visit.</p><a href="/ok">Agree</a></div>'
)
_AMOUNT = re.compile(r"(?<=[$€£])\d{1,3}(?![\d,])|(?<![\d.,])\d{1,3}(?=[.,]\d\d(?![\d.,]))")
_CARDS = 3
_SHORT = 80
_ROWS = ("tr", "li", "p", "div")


def raised(text: str) -> str:
    """With 100 added to each amount."""
    return _AMOUNT.sub(lambda amount: str(int(amount[0]) + 100), text)


def repriced(body: bytes) -> bytes:
    root = tree_of(body)
    for element in root.iter():
        element.tail = element.tail and raised(element.tail)
        if element.tag not in ("script", "style"):
            element.text = element.text and raised(element.text)
        if content := element.get("content"):
            element.set("content", raised(content))
    return written(root)


def gained(gain: str, body: bytes, truth: Row, others: Sequence[Row], price: str | None, removed: str | None) -> bytes:
    """`others` has the values of some other pages. `price` and `removed` name fields of the truth."""
    root = tree_of(body)
    page = _Page(root, truth, others)
    steps: Mapping[str, Callable[[], None]] = {
        "banner": lambda: page.body.insert(0, html.fragment_fromstring(_BANNER)),
        "cards_above": lambda: page.box.insert(0, page.cards()),
        "cards_below": lambda: page.box.append(page.cards()),
        "sold_out": lambda: page.sell_out(removed, is_price=removed == price),
        "sale": lambda: page.put_on_sale(price),
        "second_column": page.add_column,
        "new_row": page.add_row,
    }
    before = etree.tostring(root)
    steps[gain]()
    return body if etree.tostring(root) == before else written(root)


class _Page:
    def __init__(self, root: Element, truth: Row, others: Sequence[Row]) -> None:
        self._root, self._truth, self._others = root, truth, others
        self.body = next(root.iter("body"))
        shown: dict[str, list[Element]] = {}
        for element in self.body.xpath(f".//*[count(*) < 4][string-length(normalize-space()) <= {_SHORT}]"):
            if element.tag not in UNSEEN_TAGS:
                shown.setdefault(comparable("".join(element.itertext())), []).append(element)
        wanted = {name: comparable(values[0]) for name in truth if len(values := texts(truth[name])) == 1}
        self._places = {name: _innermost(shown[text]) for name, text in wanted.items() if text and text in shown}
        """For each field with one short value, the elements that show just that."""

    @property
    def box(self) -> Element:
        """The smallest block that holds all the values."""
        lines = [list(each[-1].iterancestors("div", "main", "article", "section")) for each in self._places.values()]
        return next((box for line in lines[:1] for box in line if all(box in each for each in lines)), self.body)

    def cards(self) -> Element:
        """Each has a link, and a copy of each value's element within a copy of its parent."""
        section = etree.Element("section", {"class": "more"})
        for number in range(_CARDS):
            card = etree.SubElement(section, "div", {"class": "tile"})
            etree.SubElement(card, "a", href=f"/other/{number}").text = "See this one"
            for name, places in self._places.items():
                element, parent = places[-1], places[-1].getparent()
                if {element.tag, parent.tag}.isdisjoint(("body", "td", "th", "tr", "a", "main", "form", "option")):
                    _without_id(parent, card).append(self._look_alike(name, element, number))
        return section

    def sell_out(self, name: str | None, *, is_price: bool) -> None:
        """On a site with no price, another field goes, and no words take its place."""
        box, cards = self.box, self.cards()
        for element in self._places.get(name or "", [])[-1:]:
            row = next(element.iterancestors("tr"), None)
            if row is not None and len(text_of(row)) <= _SHORT:  # Or the next cell would move up under its label.
                row.getparent().remove(row)
            elif is_price:
                element.addprevious(html.fragment_fromstring('<mark class="sold-out">Sold out</mark>'))
        remove(self._root, texts(self._truth.get(name or "")), set())
        box.append(cards)

    def put_on_sale(self, name: str | None) -> None:
        for element in self._places.get(name or "", []):
            former, now = etree.Element("del"), etree.Element("ins")
            if element.tag in ("span", "b", "strong", "bdi"):
                former.append(copy := deepcopy(element))
                element.addprevious(former)
                now.tail, element.tail, copy.tail = element.tail, None, None
                former.addnext(now)
                now.append(element)
            else:
                former.text, now.text, element.text = text_of(element), element.text, None
                now.extend(list(element))
                element.extend([former, now])
            for each in former.iter():
                each.text, each.tail = each.text and raised(each.text), each.tail and raised(each.tail)
            former.tail = " "

    def add_column(self) -> None:
        """Each labelled cell is followed by that of another item, as in a comparison."""
        for name, element in self._each():
            cell = next((each for each in (element, *element.iterancestors()) if each.tag in ("td", "dd")), None)
            if cell is not None and cell.getprevious() is not None and text_of(cell) == text_of(element):
                cell.addnext(self._look_alike(name, cell, 0))

    def add_row(self) -> None:
        """Before the first value in each run of like rows comes another row, with a new label if they have labels."""
        done = set()
        for name, element in self._each():
            line = [element, *element.iterancestors()][:3]
            row = next((each for each in line if each.tag in _ROWS and _has_like_sibling(each)), None)
            if row is None or row.getparent() in done or len(text_of(row)) > 2 * _SHORT:
                continue
            if row.tag in ("p", "div") and text_of(row) == text_of(element):  # A paragraph, and no row.
                continue
            if self._is_in_a_value(row):
                continue
            done.add(row.getparent())
            new = deepcopy(row)
            value = list(new.iter())[list(row.iter()).index(element)]
            for each in new.iter():
                each.attrib.pop("id", None)
                each.text, each.tail = _relabelled(each.text), _relabelled(each.tail)
                if each is not new:  # What names the old value would not be on the new one.
                    each.attrib.clear()
            value[:], value.text, new.tail = [], self._other_value(name, 0), None
            row.addprevious(new)

    def _is_in_a_value(self, row: Element) -> bool:
        """Whether it is a paragraph of a true text or an item of a true list, which another would add to."""
        own = comparable(text_of(row))
        several = (values for each in self._truth.values() if len(values := texts(each)) > 1)
        single = (comparable(text) for each in self._truth.values() for text in texts(each))
        return is_part_of(own, single) or any(own in map(comparable, values) for values in several)

    def _each(self) -> Iterator[tuple[str, Element]]:
        return ((name, element) for name, places in self._places.items() for element in places)

    def _look_alike(self, name: str, element: Element, number: int) -> Element:
        copy = _without_id(element)
        copy.text = self._other_value(name, number)
        return copy

    def _other_value(self, name: str, number: int) -> str:
        values = [value for row in self._others for value in texts(row.get(name))[:1]]
        values = [value for value in values if value not in texts(self._truth[name])] or ["Something else"]
        return values[number % len(values)]


def _innermost(elements: Sequence[Element]) -> list[Element]:
    outer = {each.getparent() for each in elements}
    return [each for each in elements if each not in outer]


def _without_id(element: Element, parent: Element | None = None) -> Element:
    """An empty copy, without what a page can have only once."""
    copy = deepcopy(element)
    copy[:], copy.text, copy.tail = [], None, None
    copy.attrib.pop("id", None)
    if parent is not None:
        parent.append(copy)
    return copy


def _has_like_sibling(row: Element) -> bool:
    beside = (each for each in (row.getprevious(), row.getnext()) if each is not None)
    return any((each.tag, each.get("class")) == (row.tag, row.get("class")) for each in beside)


def _relabelled(text: str | None) -> str | None:
    return text and re.sub(r"[^\W\d][^:]*", "Finish", text, count=1)
