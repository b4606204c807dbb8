"""The addresses in a page, as a browser would use them."""

from __future__ import annotations

import re
from urllib.parse import urljoin, urlsplit

from unstencil.documents.document import Element
from unstencil.documents.names import HOST

# Lazy loaders keep the real address in one of these, and a placeholder in `src`.
_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-echo")
_SOURCE_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_SIBLING_HOST = re.compile(rf"((?:\.\./)+)((?:{HOST})/.*)")
_LINE_BREAKS = re.compile(r"[\t\r\n]")


def absolute(address: str, base: str | None) -> str:
    """The address made absolute, where there is a base and the address is well formed."""
    address = _LINE_BREAKS.sub("", address).strip()
    if not address or not base or address.startswith(("https://", "http://")):
        return address
    try:
        # A mirror links to another host's files by climbing one step above the root of its own.
        if (mirrored := _SIBLING_HOST.match(address)) and mirrored[1].count("/") == urlsplit(base).path.count("/"):
            address = f"//{mirrored[2]}"
        return urljoin(base, address)
    except ValueError:
        return address


def image_address(image: Element) -> str:
    """The picture that an element shows once the page has loaded, or "" if it has only a placeholder."""
    for attribute in (*_LAZY_SOURCES, "src"):
        address = image.get(attribute, "").strip()
        if address and not address.startswith("data:"):
            return address
    for attribute in _SOURCE_SETS:
        candidates = image.get(attribute, "").split()
        if candidates and not candidates[0].startswith("data:"):
            return candidates[0].rstrip(",")
    return ""
