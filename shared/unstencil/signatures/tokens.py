"""What each element is, as far as its own start tag tells.

A site uses the same few hundred start tags on every page, so each is described once and remembered.
"""

from __future__ import annotations

import re
import struct
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
import turbohtml
from numpy.typing import NDArray

from unstencil.dom import Element
from unstencil.signatures.hashing import code
from unstencil.signatures.stable_names import class_name, stable

Tokens: TypeAlias = NDArray[np.void]
TOKEN = np.dtype(
    [
        ("code", "<u8"),  # its tag, with its class or else the names of its attributes
        ("id", "<u8"),  # 0 unless its id may stand in for a class
        ("has_class", "?"),
        ("prose", "?"),
        ("boilerplate", "?"),
    ]
)
_pack = struct.Struct("<QQ???").pack

_BOILERPLATE_TAG = re.compile("head|nav|header|footer|aside|script|style|svg|noscript|select|template|iframe")
_BOILERPLATE_NAME = re.compile("(?<!u)nav|menu|footer|header|sidebar|cookie|modal")  # not "unavailable"
_PROSE_TAG = re.compile(
    "p|br|hr|h[2-6]|a|b|i|u|em|strong|span|font|small|sub|sup|nobr|code|pre|blockquote|[uo]l|li|img|fig.*"
)
# Other elements get their ids from what they say: `<h2 id="early-life">`.
_LAYOUT_TAG = re.compile("div|main|form|table|td|[uo]l")
# Plug-ins and caches sprinkle these over some of a template's pages and not over others.
_PASSING_ATTRIBUTE = re.compile("data-|aria-|on|_ng|(?:class|id|style)$")

_Key = TypeVar("_Key")
_StartTag: TypeAlias = tuple[Any, str | None, str | tuple[str, ...]]
"""The tag, the id, and the classes or else the names of the attributes."""


class _Memo(dict[_Key, bytes]):
    """A cache that is bounded by the size of its keys, since a page can make one as long as it likes."""

    LIMIT = 2_000_000

    def __init__(self, describe: Callable[[_Key], bytes]) -> None:
        self._describe = describe
        self._size = 0

    def __missing__(self, key: _Key) -> bytes:
        self[key] = token = self._describe(key)
        self._size += len(repr(key))
        if self._size > self.LIMIT:
            self.clear()
            self._size = 0
        return token


def _describe_html(start_tag: _StartTag) -> bytes:
    tag, id, marks = start_tag
    classes, attributes = (marks, ()) if isinstance(marks, str) else ("", marks)
    name = class_name(classes)
    id_name = id and not name and _LAYOUT_TAG.fullmatch(tag) and stable(id)
    kept = sorted(attribute for attribute in attributes if not _PASSING_ATTRIBUTE.match(attribute))
    return _pack(
        code(f"{tag}.{name} {' '.join(kept)}"),
        code(f"#{id_name}") if id_name else 0,
        name,
        not name and not id_name and _PROSE_TAG.fullmatch(tag),
        _BOILERPLATE_TAG.fullmatch(tag) or _BOILERPLATE_NAME.search(f"{classes} {id or ''}".lower()),
    )


def _describe_xml(tag: Any) -> bytes:
    # A format's namespace changes with its version, and many writers leave it out.
    return _pack(code(f"<{tag.rpartition('}')[2]}>"), 0, False, False, False)


_HTML = _Memo(_describe_html)
_XML = _Memo(_describe_xml)


def html_tokens(nodes: Sequence[turbohtml.Element]) -> Tokens:
    """A `TOKEN` for each element."""
    described = [_HTML[e.tag, e.attr("id"), e.attr("class") or tuple(e.attrs)] for e in nodes]
    return np.frombuffer(b"".join(described), TOKEN)


def xml_tokens(elements: Sequence[Element]) -> Tokens:
    return np.frombuffer(b"".join([_XML[e.tag] for e in elements]), TOKEN)
