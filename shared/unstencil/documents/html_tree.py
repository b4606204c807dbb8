"""HTML to a tree, mending the places where libxml2 loses or misplaces what a browser shows."""

from __future__ import annotations

import re
import threading

from lxml import etree

from unstencil.documents import faults
from unstencil.documents.document import Element
from unstencil.documents.limits import PARSER_DEPTH, Limits

_ATTRIBUTES = rb"""(?:[^>=]++|=\s*+(?:"[^"]*+"|'[^']*+')?)*+"""
_MISREAD = (
    rb"(?P<end>/(?:body|html)(?=[\s/>])[^>]*+>)|(?P<br>/br\s*>)"
    rb"|(?P<void>wbr|source|embed|track|keygen|bgsound)(?=[\s/>])" + _ATTRIBUTES + rb">"
)
# Two classes before the alternatives make this twice as quick as a plain search for them.
_SUSPECT = re.compile(rb"<(?=[/wWsSeEtTkKbB][bBhHoOmMrReEgG])(?i:" + _MISREAD + rb")")
_OPAQUE = (
    rb"!--(?:-?>|.*?(?:--!?>|\Z))"
    rb"|(?P<raw>script|style|textarea|title|xmp|iframe)(?=[\s/>])"
    + _ATTRIBUTES
    + rb"(?:(?<=/)>|.*?(?:</(?P=raw)|\Z))"
    rb"|[a-z]" + _ATTRIBUTES
)
_TOKEN = re.compile(rb"<(?:" + _MISREAD + rb"|" + _OPAQUE + rb")", re.IGNORECASE | re.DOTALL)
_ENDING = re.compile(rb"(?:\s|</(?:body|html)\s*>|<!--.*?-->)*+\Z", re.IGNORECASE | re.DOTALL)
_SELF_CLOSED = (b'"/>', b"'/>", b" />", b"<wbr/>")
_UNSETTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_QUOTED = re.compile(rb""""[^"]*"|'[^']*'""")
_CHEAP_ATTRIBUTES = 2**17
"""A page of fewer bytes parses within a second, however many attributes it has."""
_HEAD_CONTENT = frozenset({"base", "link", "meta", "noscript", "script", "style", "template", "title"})


class _Parsers(threading.local):
    """A parser takes one page at a time, and keeps that page's errors."""

    def __init__(self) -> None:
        self.html = etree.HTMLParser(
            encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True, collect_ids=False
        )


_parsers = _Parsers()


def html_tree(source: bytes, limits: Limits) -> Element:
    """The root of a page that is given as UTF-8."""
    _check_attributes(source, limits.attributes)
    parser = _parsers.html
    root: Element | None = etree.fromstring(_mended(source.replace(b"\0", b"")) or b" ", parser)
    for error in parser.error_log.filter_from_fatals():
        raise (
            faults.too_deep(PARSER_DEPTH)
            if "depth" in error.message
            else faults.damaged("page", error.message)
        )
    if root is None:
        raise faults.empty()
    _move_content_out_of_head(root)
    return root


def _mended(source: bytes) -> bytes:
    """The source without early `</body>` and `</html>`, and with void elements closed.

    Most pages need nothing, which one quick search shows. The others are gone through tag by tag, so
    that the same characters in a script, a comment or an attribute stay as they are.
    """
    for suspect in _SUSPECT.finditer(source):
        if suspect["end"] and _ENDING.match(source, suspect.start()):
            break
        if not (suspect["void"] and suspect[0].endswith(_SELF_CLOSED)):
            return _TOKEN.sub(_mend, source)
    return source


def _mend(token: re.Match[bytes]) -> bytes:
    if token["void"]:
        return token[0] if token[0].endswith(_SELF_CLOSED) else token[0][:-1] + b" />"
    return b"" if token["end"] else b"<br>" if token["br"] else token[0]


def _check_attributes(source: bytes, limit: int) -> None:
    if len(source) < min(_CHEAP_ATTRIBUTES, 16 * limit):
        return
    for tag in re.finditer(rb"<[a-zA-Z][^<>]{%d,}+" % (2 * limit), source):
        if len(_QUOTED.sub(b" ", tag[0]).split()) - 1 > limit:
            reason = f"an element has more than {limit:,} attributes; mend the tag, or raise the limit"
            raise faults.Fault("too_many_attributes", reason)


def _move_content_out_of_head(root: Element) -> None:
    """Where `<body>` is not written, libxml2 leaves elements that it does not know in the head."""
    head = next(root.iterchildren("head"), None)
    strays = [] if head is None else [child for child in head if child.tag not in _HEAD_CONTENT]
    if strays:
        body = next(root.iterchildren("body"), None)
        body = etree.SubElement(root, "body") if body is None else body
        _put_first(body, strays)


def _put_first(body: Element, strays: list[Element]) -> None:
    if body.text:
        # lxml reads control characters, but refuses to set them.
        strays[-1].tail = _UNSETTABLE.sub(" ", (strays[-1].tail or "") + body.text)
        body.text = None
    body[:0] = strays
