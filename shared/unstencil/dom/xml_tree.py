"""XML to a tree. No outside entity or DTD is ever loaded."""

from __future__ import annotations

import re
import threading

from lxml import etree

from unstencil.dom import faults
from unstencil.dom.document import Element, from_lxml
from unstencil.limits import PARSER_DEPTH

_SLIPS = re.compile(
    rb"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)|&(?:(?P<name>[A-Za-z_:\x80-\xff][\w.:\x80-\xff-]*+);|(?!#\w+;))",
    re.DOTALL,
)
_OWN_ENTITY = re.compile(rb"<!ENTITY\s+([^\s%]+)")
_OUTSIDE_ENTITY = re.compile(rb"<!ENTITY\s++([^\s%<]++)\s++(?:SYSTEM|PUBLIC)")
_FORBIDDEN = bytes(set(range(32)) - set(b"\t\n\r"))


class _Parsers(threading.local):
    def __init__(self) -> None:
        # Leave `collect_ids` and `attribute_defaults` alone: changing either loads an outside DTD.
        self.xml = etree.XMLParser(
            encoding="utf-8",
            resolve_entities="internal",
            load_dtd=False,
            no_network=True,
            recover=False,
            huge_tree=True,
            remove_comments=True,
            remove_pis=True,
        )


_parsers = _Parsers()


def xml_tree(source: bytes) -> Element:
    """The root of a document that is given as UTF-8. libxml2's recovery drops text, so it is not used."""
    try:
        return from_lxml(etree.fromstring(source, _parsers.xml))
    except etree.XMLSyntaxError:
        pass
    try:
        return from_lxml(etree.fromstring(_mended(source), _parsers.xml))
    except etree.XMLSyntaxError as error:
        if "Excessive depth" in error.msg:
            raise faults.too_deep(PARSER_DEPTH) from error
        raise faults.Fault("bad_xml", _reason(error.msg, source)) from error


def _reason(message: str, source: bytes) -> str:
    """libxml2 calls an outside entity undefined, and for a bomb names a function of its own."""
    if "amplification" in message:
        return "the XML's entities expand to many times its size; write out what they stand for"
    undefined = re.match(r"Entity '(.+?)' not defined", message)
    if undefined and undefined[1].encode() in _OUTSIDE_ENTITY.findall(source):
        return f"the XML needs the outside entity &{undefined[1][:100]};, which is never loaded; put its text in place"
    return f"the XML cannot be parsed ({' '.join(message.split())[:200]}); mend it there"


def _mended(source: bytes) -> bytes:
    """Mend the slips that have one meaning: leading space, control characters, bare `&`, HTML's entities."""
    from html.entities import html5

    own = set(_OWN_ENTITY.findall(source))

    def mend(slip: re.Match[bytes]) -> bytes:
        if slip[0] == b"&":
            return b"&amp;"
        text = html5.get(slip["name"].decode() + ";") if slip["name"] and slip["name"] not in own else None
        return b"".join(b"&#%d;" % ord(character) for character in text) if text else slip[0]

    return _SLIPS.sub(mend, source.translate(None, _FORBIDDEN).lstrip())
