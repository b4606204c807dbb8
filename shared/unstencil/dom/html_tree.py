"""HTML to the tree that a browser builds.

turbohtml parses the page by the HTML standard, and shows its elements through lxml's interface, so the same code reads
HTML and XML. lxml's own HTML parser nests sloppy markup in its own way, and takes four times as long.
"""

from __future__ import annotations

import re
import threading
from dataclasses import replace

import turbohtml
from lxml import etree
from turbohtml.etree import ElementView

from unstencil.dom import faults
from unstencil.dom.document import Document, Element, from_lxml
from unstencil.dom.shadow_dom import flatten_shadow_root
from unstencil.limits import PARSER_DEPTH, Limits

_SELF_CLOSED = re.compile(rb"""<(?!br\b)([A-Za-z][\w:.-]*+)((?:[^<>"'/]++|"[^"<]*+"|'[^'<]*+')*+)/>""")
_COMMENTS_AND_INSTRUCTIONS = 0x80 | 0x40
"""The DOM's `SHOW_COMMENT` and `SHOW_PROCESSING_INSTRUCTION`."""
_IS_LARGE = turbohtml.XPath("count(descendant::*) > 1024")
_IS_DEEP = turbohtml.XPath(f"boolean({'/*' * 256})")
_COUNT_ATTRIBUTES = turbohtml.XPath("count(descendant-or-self::*/@*)")
_HAS_MORE_ATTRIBUTES = turbohtml.XPath("boolean(//*[count(@*) > $limit])")


class _Parsers(threading.local):
    """A parser takes one page at a time, and keeps that page's errors."""

    def __init__(self) -> None:
        self.html = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)


_parsers = _Parsers()


def html_tree(text: str, source: bytes, limits: Limits, *, is_xhtml: bool = False) -> Element:
    """The root of a page, given its text and the same as UTF-8. In XHTML, `<script/>` and the like are empty."""
    mended = source.replace(b"\0", b"").replace(b"\f", b" ").replace(b"\v", b" ")
    mended = _SELF_CLOSED.sub(rb"<\1\2></\1>", mended) if is_xhtml else mended
    root = _browser_tree(text if mended is source else mended.decode())
    if _is_empty(root):
        raise faults.empty()
    if len(source) > 2 * limits.attributes:
        _check_attributes(root, limits.attributes)
    if _IS_LARGE(root) and _IS_DEEP(root):
        _check_depth(mended)
    return ElementView(root)


def lxml_view(document: Document) -> Document:
    """The page as lxml's own HTML parser nests it, which is the tree that Scrapy's selectors see."""
    root = etree.fromstring(document.source.replace(b"\0", b""), _parsers.html)
    return document if root is None else replace(document, root=from_lxml(root))


def _browser_tree(text: str) -> turbohtml.Element:
    # With scripting off, a tracking pixel in `<noscript>` would end the head, and what follows would go to the body.
    root = turbohtml.parse(text, scripting=True, allow_declarative_shadow_roots=False).root
    assert root is not None
    # Backwards, since the hosts within a shadow tree must be flattened before it is.
    for element in reversed([*root.iter_elements(("tbody", "noscript", "template"))]):
        if element.tag == "template":
            flatten_shadow_root(element)
            _open_template(element)
        elif element.tag == "noscript":
            _parse_fallback(element)
        elif element.position is None:
            # The page did not write this `tbody`. Without it, paths and signatures are the same as on Scrapy's tree.
            element.unwrap()
    for comment in [*turbohtml.NodeIterator(root, _COMMENTS_AND_INSTRUCTIONS)]:
        comment.extract()
    return root


def _open_template(template: turbohtml.Element) -> None:
    """A browser keeps the content in a fragment of its own, where no path would reach it."""
    if len(template) and isinstance(content := template[0], turbohtml.DocumentFragment):
        template.extend(content.children)
        content.extract()


def _parse_fallback(noscript: turbohtml.Element) -> None:
    """To a browser that runs scripts the content is text, but it often holds a lazy picture's real address."""
    if noscript.namespace is turbohtml.Namespace.HTML and (markup := noscript.text):
        noscript.clear()
        noscript.extend(turbohtml.parse_fragment(markup, positions=False).children)
        for template in [*noscript.iter_elements("template")]:
            _open_template(template)


def _is_empty(page: turbohtml.Element) -> bool:
    """Whether the page wrote no tag and no text, so that the parser supplied all there is."""
    return page.position is None and all(each.position is None for each in page.iter_elements()) and not page.text


def _check_attributes(root: turbohtml.Element, limit: int) -> None:
    """lxml, which may have to read the page too, takes time in the square of their number."""
    total = _COUNT_ATTRIBUTES(root)
    if isinstance(total, float) and total > limit and _HAS_MORE_ATTRIBUTES(root, limit=limit):
        reason = f"an element has over {limit:,} attributes; mend it, or raise UNSTENCIL_MAX_ATTRIBUTES"
        raise faults.Fault("too_many_attributes", reason)


def _check_depth(source: bytes) -> None:
    """Like a browser, turbohtml lays elements side by side from a depth of 512 on. So only lxml can tell."""
    etree.fromstring(source, _parsers.html)
    for error in _parsers.html.error_log.filter_from_fatals():
        raise faults.too_deep(PARSER_DEPTH) if "depth" in error.message else faults.damaged("page", error.message)
