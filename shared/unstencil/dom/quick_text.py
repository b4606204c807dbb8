"""The text of HTML elements, as `text.py` gives it, but more quickly.

Most elements read as they are written. Those are read from turbohtml's nodes, and the rest are handed to `Pieces`.
It notes no places, so it is for applying rules and not for learning them.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import TypeAlias

import turbohtml
from turbohtml import Node, Text
from turbohtml.etree import ElementView

from unstencil.dom import text
from unstencil.dom.document import Element
from unstencil.dom.stand_ins import PLACEHOLDER_TEXT
from unstencil.dom.text import BLOCK_TAGS, BREAK, GAPS, OPAQUE_TAGS, WATCHED_TAGS, Pieces, collapse, lines_of
from unstencil.dom.visibility import TAG_LOOKS, TEASER, Look, look_of_classes, look_of_style

NodeTest: TypeAlias = Callable[[turbohtml.Element], object]

_PLAIN_GAPS = {tag: gap for tag, gap in GAPS.items() if tag not in OPAQUE_TAGS and tag not in TAG_LOOKS}
_may_be_odd = re.compile(f"{PLACEHOLDER_TEXT.pattern}|(?i:{TEASER.pattern.removeprefix('(?i)')})").match
_DEEPEST = 40


def text_of(element: Element) -> str:
    if not isinstance(element, ElementView):
        return text.text_of(element)
    node = element.node
    if not len(element):
        words = node.text
        may_be_icon = not words or (words.islower() and look_of_classes(node.attr("class") or ""))
        return text.text_of(element) if may_be_icon or words[0] in "[T" else collapse(words)
    return (_is_plain(node, node.tag) and text_of_nodes(node.children)) or text.text_of(element)


def text_of_nodes(siblings: Iterable[Node], stops: NodeTest | None = None, skips: NodeTest | None = None) -> str:
    """What `text_between` gives."""
    found = Pieces()
    _add(found, siblings, 0, stops, skips)
    return lines_of(found.pieces)


def _add(
    found: Pieces, siblings: Iterable[Node], depth: int, stops: NodeTest | None = None, skips: NodeTest | None = None
) -> None:
    pieces, is_after_link, has_tail = found.pieces, False, False
    for node in siblings:
        if type(node) is Text:
            if not has_tail:
                pieces.append(node.data)
            is_after_link = False
        elif type(node) is turbohtml.Element:
            if stops and stops(node):
                return
            tag = node.tag
            if is_after_link and tag == "a":
                pieces.append(" ")
            is_after_link = has_tail = False
            if skips and skips(node):
                pieces.append(BREAK if tag in BLOCK_TAGS else " ")
            elif depth > _DEEPEST or not _is_plain(node, tag):
                found.add(ElementView(node))
                has_tail = True
            else:
                gap, children, is_after_link = _PLAIN_GAPS[tag], node.children, tag == "a"
                if len(children) == 1 and type(only := children[0]) is Text:
                    pieces += (gap, only.data, gap)
                else:
                    pieces.append(gap)
                    _add(found, children, depth + 1)
                    pieces.append(gap)


def may_hold_listing(element: Element) -> bool:
    """False if it has no `pre` or `code` in it, and is none."""
    if not isinstance(element, ElementView):
        return True
    return next(element.node.iter_elements(("pre", "code"), True), None) is not None


def may_be_struck(element: Element, ancestors: int) -> bool:
    """False if neither the element nor one of so many ancestors has that look."""
    if not isinstance(element, ElementView):
        return True
    node: Node | None = element.node
    for _ in range(ancestors + 1):
        if not isinstance(node, turbohtml.Element):
            break
        if node.tag in TAG_LOOKS or node.attr("style") or Look.STRUCK in look_of_classes(node.attr("class") or ""):
            return True
        node = node.parent
    return False


def _is_plain(node: turbohtml.Element, tag: str) -> bool:
    """Whether it has no look, and is no icon, placeholder, teaser or cents."""
    if tag not in _PLAIN_GAPS or ((classes := node.attr("class")) and look_of_classes(classes)):
        return False
    if ((style := node.attr("style")) and look_of_style(style)) or node.attr("hidden") is not None:
        return False
    if tag not in WATCHED_TAGS:
        return True
    words = node.text
    may_be_cents = words[:2].isdecimal() and (len(words) == 2 or len(node) > 1)
    return bool(words) and not may_be_cents and not _may_be_odd(words)
