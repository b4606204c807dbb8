"""From a page to its tree."""

from __future__ import annotations

import re

from lxml import etree
from w3lib.encoding import html_to_unicode

from unstencil.documents.document import Document
from unstencil.errors import PageError
from unstencil.model import Page

_EARLY_END = re.compile(rb"(?i)</(?:body|html)\s*>")


def parse(page: Page) -> Document:
    """Decode and parse a page, or raise `PageError`."""
    text = page.body if isinstance(page.body, str) else html_to_unicode(page.content_type, page.body + b"\n")[1]
    source = text.encode("utf-8", "replace")
    if source.lstrip().startswith(b"<?xml") and b"<html" not in source[:1000]:
        xml = etree.XMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
        return Document(page.name, etree.fromstring(source, xml), False, source, page.url, page.url)
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    root = etree.fromstring(_EARLY_END.sub(b"", source), parser)
    if root is None:
        raise PageError(page.name, "empty", "the page is empty")
    return Document(page.name, root, True, source, page.url, page.url)
