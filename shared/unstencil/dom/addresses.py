"""Where a page says that it is: the base of its links, and its site."""

from __future__ import annotations

from collections.abc import Iterator
from urllib.parse import urlsplit

from ada_url import join_url

from unstencil.dom.document import Document, Element

_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"


def base_of(root: Element, is_html: bool, url: str | None) -> str | None:
    """The page's first `<base href>` (in XML, the root's `xml:base`), else its URL, if that is absolute."""
    href = _base_href(root) if is_html else root.get(_XML_BASE)
    for candidate in (href and _joined(url, href), url):
        if candidate and _is_absolute(candidate):
            return candidate
    return None


def site_of(document: Document) -> str | None:
    """The host of the page's URL, else of its canonical link, its `og:url` or its base."""
    if host := host_of(document.url):
        return host
    claims = _claimed_urls(document.root) if document.is_html else ()
    hosts = (host_of(claim.strip()) or host_of(_joined(document.base, claim)) for claim in claims)
    return next(filter(None, hosts), None) or host_of(document.base)


def _base_href(root: Element) -> str | None:
    base = root.node.select_one("base[href]")
    return None if base is None else base.attr("href")


def _claimed_urls(root: Element) -> Iterator[str]:
    for link in root.node.select("link[rel~=canonical i]"):
        yield link.attr("href") or ""
    for meta in root.node.select("meta[property='og:url' i], meta[name='og:url' i]"):
        if (meta.attr("property") or "og:url").lower() == "og:url":
            yield meta.attr("content") or ""


def _joined(base: str | None, reference: str) -> str | None:
    try:
        return join_url(base if base and _is_absolute(base) else reference, reference)
    except ValueError:
        return None


def _is_absolute(url: str) -> bool:
    return url.lower().startswith("file:/") or (not url.startswith("//") and host_of(url) is not None)


def host_of(url: str | None) -> str | None:
    try:
        return (urlsplit(url or "").hostname or "").rstrip(".") or None
    except ValueError:
        return None
