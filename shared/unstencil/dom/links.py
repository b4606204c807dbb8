"""The addresses in a page, as a browser would use them."""

from __future__ import annotations

import re
from urllib.parse import urlsplit

from ada_url import join_url

from unstencil.dom.document import Element

# Lazy loaders keep the real address in one of these, and a placeholder in `src`.
_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-echo")
_SOURCE_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_SOURCES = (*_LAZY_SOURCES, "src", *_SOURCE_SETS)
HOST = r"(?:[a-z0-9-]+\.)+[a-z][a-z0-9-]+|\d+(?:\.\d+){3}|localhost"
"""How a mirror names the folder of a host."""
_FILE_NAME = r"[^/]*\.(?:php\d?|[sx]?html?|as[ahmp]x|asp|jspx?|jsf|cfm|cgi|do|action|dll|exe|js|css)/"
"""A path may go on after the name of a script, as in `index.php/Main`, or of a library's folder. That is no host."""
_SIBLING_HOST = re.compile(rf"((?:\.\./)+)(?!{_FILE_NAME})((?:{HOST})/.*)")
_PLACEHOLDER = re.compile(
    r"(?i)data:|(?:.*/)?(?:blank|spacer|pixel|placeholder|transparent|loading|spinner|lazy|1x1)\.\w+(?:\?|$)"
)
_OTHER_SCHEME = re.compile(r"(?i)(?!(?:https?|ftp|file):)[a-z][a-z0-9+.-]*:")
_LINE_BREAKS = re.compile(r"[\t\r\n]")


def absolute(address: str, base: str | None) -> str:
    """The address that a browser would go to, by the WHATWG URL standard.

    It stays as written if it is not well formed, if it is relative and there is no base, or if it is of a scheme such
    as `mailto:` or `tel:`, which people read.
    """
    address = (address if address.isprintable() else _LINE_BREAKS.sub("", address)).strip()
    if not address or (_OTHER_SCHEME.match(address) if ":" in address else not base):
        return address
    try:
        # A mirror links to another host's files by climbing one step above the root of its own.
        mirrored = _SIBLING_HOST.match(address)
        if base and mirrored and mirrored[1].count("/") == urlsplit(base).path.count("/"):
            return join_url(base, f"//{mirrored[2]}")
        return join_url(base or address, address)
    except ValueError:
        return address


def image_address(image: Element) -> str:
    """The picture that an element shows once the page has loaded, or "" if it has no address."""
    stand_in, attributes = "", dict(image.items())
    for attribute in _SOURCES:
        if attribute not in attributes or not (address := attributes[attribute].strip()):
            continue
        if attribute in _SOURCE_SETS:
            address = address.split()[0].rstrip(",")
        if not _PLACEHOLDER.match(address):
            return address
        if not address.lower().startswith("data:"):
            stand_in = stand_in or address
    return stand_in
