"""From a page to its tree."""

from __future__ import annotations

import re

from unstencil.dom import faults, sniffing
from unstencil.dom.addresses import base_of
from unstencil.dom.decoding import decoded
from unstencil.dom.document import Document, Element
from unstencil.dom.html_tree import html_tree
from unstencil.dom.shells import is_shell
from unstencil.dom.xml_tree import xml_tree
from unstencil.errors import PageError
from unstencil.limits import PARSER_DEPTH, Limits, configured_limits
from unstencil.model import Page

# The tags with which an HTML page or fragment may begin.
_HTML_START = re.compile(
    rb"(?i)html|head|body|title|meta|link|base|script|noscript|style|template|frameset|iframe|div|span|p|a|b|i|u"
    rb"|em|strong|small|font|center|h[1-6]|[bh]r|img|picture|figure|[uod]l|li|table|thead|tbody|t[rdh]|form"
    rb"|input|label|button|select|pre|code|blockquote|main|nav|header|footer|section|article|aside|details"
)
_DOCTYPE = re.compile(rb"(?i)<!doctype\s+([^\s>\[]+)")
_XML_NAME = re.compile(r"(?i)\.(?:xml|rss|atom)(?:\.\w{2,3})?$")


def parse(page: Page, *, limits: Limits | None = None) -> Document:
    """Decode and parse a page, or raise `PageError`."""
    limits = limits or configured_limits()
    try:
        text, source = _decoded(page, limits)
        root, is_html = _tree(text, source, page, limits)
        _check_tree(root, is_html, limits)
    except faults.Fault as fault:
        raise PageError(page.name, fault.code, fault.reason) from None
    return Document(page.name, root, is_html, source, page.url, base_of(root, is_html, page.url))


def _decoded(page: Page, limits: Limits) -> tuple[str, bytes]:
    if len(page.body) > limits.page_bytes:
        raise faults.too_large(limits.page_bytes)
    head = page.body[: sniffing.HEAD]
    kind = sniffing.kind_of(head if isinstance(head, bytes) else head.encode("utf-8", "replace"), sniffing.PAGE)
    if kind != sniffing.PAGE:
        raise faults.empty() if kind == sniffing.EMPTY else faults.not_markup(kind)
    text, source = decoded(page.body, page.content_type, page.url)
    # Counted before parsing, since it is the tree that takes the memory.
    if len(source) > limits.elements and _count_tags(source) > limits.elements:
        reason = f"the page has over {limits.elements:,} elements; split it, or raise UNSTENCIL_MAX_ELEMENTS"
        raise faults.Fault("too_many_elements", reason)
    return text, source


def _count_tags(source: bytes) -> int:
    return source.count(b"<") - source.count(b"</") - source.count(b"<!")


def _tree(text: str, source: bytes, page: Page, limits: Limits) -> tuple[Element, bool]:
    """The root, and whether it is HTML's. XHTML is HTML."""
    prolog, tag = sniffing.first_tag(source)
    doctype = match[1].lower() if (match := _DOCTYPE.search(prolog)) else None
    if doctype != b"html" and tag.lower() != b"html":
        says_xml = b"<?xml" in prolog or doctype == tag.lower() or _is_labelled_xml(page)
        may_be_html = not tag or bool(_HTML_START.fullmatch(tag))
        if says_xml or not may_be_html:
            try:
                return xml_tree(source), False
            except faults.Fault:
                # Broken XML is not read as HTML, which would drop its CDATA sections.
                if says_xml and not _is_html_after_all(source, tag):
                    raise
    return html_tree(text, source, limits, is_xhtml=_is_xhtml(page, prolog)), True


def _is_html_after_all(source: bytes, tag: bytes) -> bool:
    return bool(
        tag.lower() in (b"head", b"body", b"div", b"meta", b"title", b"script")
        or re.search(rb"(?i)<(?:!doctype\s+)?html[\s>]", source[:1024].partition(b"<![CDATA[")[0])
    )


def _is_xhtml(page: Page, prolog: bytes) -> bool:
    """A browser goes by the media type. A saved page has none, so its name or its XML declaration must tell."""
    if media_type := (page.content_type or "").partition(";")[0].lower():
        return "xml" in media_type
    return b"<?xml" in prolog or ".xhtml" in page.name.lower()


def _is_labelled_xml(page: Page) -> bool:
    if media_type := (page.content_type or "").partition(";")[0].lower():
        return "xml" in media_type and "html" not in media_type
    return bool(_XML_NAME.search(page.name))


def _check_tree(root: Element, is_html: bool, limits: Limits) -> None:
    if limits.depth < PARSER_DEPTH and root.xpath(f"boolean({'/*' * (limits.depth + 1)})"):
        raise faults.too_deep(limits.depth)
    if is_html and is_shell(root):
        reason = "the page has no content until its scripts run; crawl it with a browser that renders it"
        raise faults.Fault("javascript_shell", reason)
