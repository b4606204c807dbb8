"""What paths can ask of an element: its name, its children, its markers and its label."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import TypeAlias

from unstencil.dom import Element
from unstencil.dom.text import BLOCK_TAGS, INVISIBLE, UNSEEN_TAGS, collapse, written_text
from unstencil.wrappers.rules.paths import Marker

MAX_LABEL_LENGTH = 80

ROW_GROUPS = frozenset({"thead", "tbody", "tfoot", "form"})
# A colon ends a label, except within a time of day or an address.
_LABEL_END = re.compile(r"[：:\n](?!(?<=:)//|(?<=\d:)\d)")
BRACKETED_LABEL = re.compile(r"【[^【】\n]{1,12}】")
_FOLDER = re.compile(r"(?<!/)/([A-Za-z_-]{2,20})(?=/[^/?#])")
_AROUND_LABEL = " -–—|·•*=>»›/,"
has_words = re.compile(rf"[^\s{re.escape(_AROUND_LABEL)}{INVISIBLE}]").search


@dataclass(frozen=True, slots=True, eq=False)
class Run:
    """A record that has no element of its own: a run of siblings, or the cells of a table's row."""

    children: list[Element]
    columns: dict[str, list[int]] = field(default_factory=dict)
    """For each header of the table, the positions of the cells under it."""

    @property
    def anchor(self) -> Element:
        """The element that stands for the record among its siblings: the first of the run, or the row."""
        last = self.children[-1]
        row = last.getparent() if last.tag in ("td", "th") else None
        return self.children[0] if row is None else row


Scope: TypeAlias = Element | Run


def name_of(element: Element) -> str:
    """The tag as the page writes it."""
    tag = element.tag
    if tag[0] != "{":
        return tag
    local, prefix = tag.rpartition("}")[2], getattr(element, "prefix", None)  # Only XML has namespaces.
    return f"{prefix}:{local}" if prefix else local


def children_of(scope: Scope) -> list[Element]:
    """The children of a table are its rows, so no path depends on whether the page wrote `tbody`."""
    if isinstance(scope, Run):
        return scope.children
    if scope.tag != "table":
        return list(scope)
    return [row for child in scope for row in (child if child.tag in ROW_GROUPS else (child,))]


def bears(element: Element, marker: Marker) -> bool:
    attribute, wanted = marker
    value = element.get(attribute)
    if value is None or wanted is None:
        return value is not None
    return wanted in names_in(attribute, value)


def names_in(attribute: str, value: str) -> list[str]:
    """The values of the markers that an attribute makes an element bear."""
    return (
        classes_in(value) if attribute == "class" else [value, *link_kinds(value)] if attribute == "href" else [value]
    )


def link_kinds(address: str) -> list[str]:
    """`tel:*` or `mailto:*`, or `*/genre/*` for each folder on the way to the page."""
    if address.startswith(("tel:", "mailto:")):
        return [address.partition(":")[0] + ":*"]
    return [f"*/{folder}/*" for folder in _FOLDER.findall(address[:300])]


def classes_in(value: str) -> list[str]:
    """The names in a `class` attribute, and their stems."""
    names = value.split()
    return [*names, *filter(None, map(stem_of, names))] if "__" in value else names


def stem_of(name: str) -> str | None:
    """`Card_price__*` for `Card_price__3xT9a`, whose last five characters may be the hash of a CSS module."""
    return name[:-5] + "*" if name[-7:-5] == "__" else None


def label_of(element: Element) -> str:
    """The words with which an element begins. Whether they are a label, only other pages can tell."""
    return as_label(opening_of(element)[1])


def as_label(text: str) -> str:
    if bracketed := BRACKETED_LABEL.match(text):
        return bracketed[0]
    label = text[: MAX_LABEL_LENGTH + 1]
    label = label[: end.start()] if (end := _LABEL_END.search(label)) else label
    return label.strip(_AROUND_LABEL) if len(label) <= MAX_LABEL_LENGTH else ""


def opening_of(element: Element) -> tuple[Element, str]:
    """The first stretch of text in an element, and the element that holds that stretch."""
    while True:
        if opening := _words(element.text):
            return element, opening
        for child in element:
            if _has_text(child):
                break
            if opening := _words(child.tail):
                return element, opening
        else:
            return element, ""
        if not len(child) or (_words(child.text) and not _holds_blocks(child) and child.tag in CAPTIONS):
            return child, written_text(child)
        element = child


# Inside these, markup such as a superscript is part of the label; elsewhere it starts the value.
CAPTIONS = frozenset({"td", "th", "dt", "label", "b", "strong", "h2", "h3", "h4", "h5", "h6"})


def _words(text: str | None) -> str:
    """The text, unless it is only a bullet or a separator."""
    return collapse(text) if text and has_words(text) else ""


def _has_text(element: Element) -> bool:
    """`itertext` would cost more to start than this does in all."""
    if element.tag in UNSEEN_TAGS:
        return False
    for inner in element.iter():
        if has_words(inner.text or "") or (inner is not element and has_words(inner.tail or "")):
            return True
    return False


def _holds_blocks(element: Element) -> bool:
    return any(child.tag in BLOCK_TAGS for child in element)
