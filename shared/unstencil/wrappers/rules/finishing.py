"""From the nodes that a path reached to a value: which node counts, and the form that its text is given in.

Exported parsel modules copy from this file.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from unstencil.dom import Element
from unstencil.dom.text import finished, text_of, verbatim_text
from unstencil.dom.visibility import Look, all_text, look_of

PRICE = re.compile(r"[$€£¥₹₽₺] ?\d|\d ?(?:[$€£¥₹₽₺]|(?:[A-Z]{3}|kr|zł|Kč)\b)|\b(?:[A-Z]{3}|kr|Rs)\.? ?\d|\d[.,]\d\d\b")
_PRICE_MARK = re.compile(r"[$€£¥₹₽₺.,A-Zkz](?:(?<![.,A-Zkz])|\d\d\b|[A-Z]{2}|(?<=[kzKR])[rłčs])")
"""Every price has one, and this is several times as quick to search for."""
LONGEST_PRICE = 50
LONGEST_PRICE_BOX = 160
STRUCK_FROM = 3
"""So many ancestors can strike an element out."""
RECORD_TAGS = ("td", "dd", "li", "tr", "body")
"""A price outside one of these does not stand beside a price within it."""
EDGE_SIGNS = " ;:,|/>-"
"""What a rule may have trimmed from the ends of a listing."""


def to_pay(elements: Sequence[Element]) -> Element | None:
    """The first element, unless it is a struck-out price and one to pay stands beside it.

    Then it is the next element that is such a price, or else none.
    """
    struck = struck_part(elements[0])
    if struck is None or not is_price(all_text(elements[0])):
        return elements[0]
    for box in islice(struck.iterancestors(), 2):
        if struck.tag in RECORD_TAGS or len(all_text(box)) > LONGEST_PRICE_BOX:
            break
        if PRICE.search(all_text(box).replace(all_text(struck), " ")):
            beside = (each for each in elements[1:4] if box in each.iterancestors())
            return next((each for each in beside if struck_part(each) is None and is_price(all_text(each))), None)
        if box.tag in RECORD_TAGS:
            break
    return elements[0]


def is_price(text: str) -> bool:
    return len(text) <= LONGEST_PRICE and _PRICE_MARK.search(text) is not None and PRICE.search(text) is not None


def struck_part(element: Element) -> Element | None:
    """The element, or the near ancestor, that strikes its text out."""
    for each in (element, *islice(element.iterancestors(), STRUCK_FROM)):
        if Look.STRUCK in look_of(each):
            return each
    return None


def finished_value(text: str, nodes: Iterable[Element]) -> str:
    """The value for a text that was read from these nodes. Each whole `pre` in it gets its white space back.

    Cuts work on collapsed text, so that they mean the same in and out of a `pre`.
    """
    parts: list[str] = []
    done = 0
    for listing in _listings(nodes):
        flat = text_of(listing)
        if (core := flat.strip(EDGE_SIGNS)) and (found := text.find(core, done)) >= 0:
            start, end = text.rfind("\n", 0, found) + 1, (text + "\n").index("\n", found + len(core))
            if start >= done and text[start:end] in flat:
                parts += (text[done:start], verbatim_text(listing))
                done = end
    return "".join((*parts, text[done:])) if parts else finished(text)


def _listings(nodes: Iterable[Element]) -> Iterator[Element]:
    for node in nodes:
        if node.tag == "code" and next(node.iterancestors("pre"), None) is not None:
            yield node
        elif node.tag == "pre" or node.find(".//pre") is not None:
            yield from node.iter("pre")
