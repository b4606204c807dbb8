"""The text of HTML elements, as `text.py` gives it, in a third of the time.

Most elements read as they are written. Those are read from turbohtml's nodes, and the rest are handed to `Pieces`.
It notes no places, so it is for applying rules and not for learning them.
"""

from __future__ import annotations

import re

import turbohtml
from turbohtml import Text
from turbohtml.etree import ElementView

from unstencil.dom import text
from unstencil.dom.document import Element
from unstencil.dom.stand_ins import PLACEHOLDER_TEXT
from unstencil.dom.text import GAPS, OPAQUE_TAGS, WATCHED_TAGS, Pieces, collapse, lines_of
from unstencil.dom.visibility import TAG_LOOKS, TEASER, look_of_classes, look_of_style

_PLAIN_GAPS = {tag: gap for tag, gap in GAPS.items() if tag not in OPAQUE_TAGS and tag not in TAG_LOOKS}
_may_be_odd = re.compile(f"{PLACEHOLDER_TEXT.pattern}|(?i:{TEASER.pattern.removeprefix('(?i)')})").match
_DEEPEST = 40


def text_of(element: Element) -> str:
    if not isinstance(element, ElementView):
        return text.text_of(element)
    node = element.node
    if not len(element):
        words = node.text
        is_plain = words and words[0] not in "[T" and not words.islower()
        return collapse(words) if is_plain else text.text_of(element)
    if not _is_plain(node, node.tag):
        return text.text_of(element)
    found = QuickPieces()
    found.add_content(node, 0)
    return lines_of(found.pieces) or text.text_of(element)


class QuickPieces(Pieces):
    def add(self, root: Element, *, is_root: bool = False) -> Pieces:
        if is_root or not isinstance(root, ElementView) or not _is_plain(node := root.node, tag := node.tag):
            return super().add(root, is_root=is_root)
        self.pieces.append(_PLAIN_GAPS[tag])
        self.add_content(node, 0)
        self.pieces += (_PLAIN_GAPS[tag], root.tail or text.between_links(root))
        return self

    def add_content(self, node: turbohtml.Element, depth: int) -> None:
        pieces, is_after_link, has_tail = self.pieces, False, False
        for child in node.children:
            if isinstance(child, Text):
                if not has_tail:
                    pieces.append(child.data)
                is_after_link = False
            elif isinstance(child, turbohtml.Element):
                tag = child.tag
                if is_after_link and tag == "a":
                    pieces.append(" ")
                if has_tail := depth > _DEEPEST or not _is_plain(child, tag):
                    super().add(ElementView(child))
                else:
                    pieces.append(gap := _PLAIN_GAPS[tag])
                    self.add_content(child, depth + 1)
                    pieces.append(gap)
                is_after_link = tag == "a" and not has_tail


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
