"""A parsed page."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, TypeAlias, cast

from lxml import etree
from turbohtml.etree import ElementView

Element: TypeAlias = ElementView
"""An element of HTML. Those of XML are lxml's, which have all the same methods. Only these may be used."""


def from_lxml(element: etree._Element) -> Element:
    return cast(Element, element)


@dataclass(frozen=True, slots=True)
class Document:
    """The tree of a page. It holds elements and text only: no comments or processing instructions."""

    name: str
    root: Element = field(repr=False)
    is_html: bool
    source: bytes = field(repr=False)
    """The page's own text as UTF-8, otherwise untouched."""
    url: str | None = None
    base: str | None = None
    """What relative links start from: the page's `<base>` or its URL, if either is absolute."""
    memo: dict[type, Any] = field(default_factory=dict, init=False, repr=False, compare=False)
    """What has been worked out from the page and is costly to work out again, by its type."""

    @property
    def title(self) -> str:
        """The text of the `title` in the head, as it is written."""
        title = self.root.find("head/title")
        return "" if title is None else title.text or ""
