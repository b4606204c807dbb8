"""From the bytes that were served to text, as a browser decodes them."""

from __future__ import annotations

import codecs

from w3lib.encoding import html_to_unicode, read_bom


def to_utf8(body: bytes | str, content_type: str | None = None, url: str | None = None) -> bytes:
    """The text of a page as valid UTF-8, with no byte order mark."""
    return decoded(body, content_type, url)[1]


def decoded(body: bytes | str, content_type: str | None = None, url: str | None = None) -> tuple[str, bytes]:
    """The text of a page with no byte order mark, and the same as UTF-8. Most pages are that already."""
    if isinstance(body, str):
        text = well_formed(body)
    else:
        encoding, text = _decode(body, content_type, url and well_formed(url))
        if encoding == "utf-8" and not body.startswith(codecs.BOM_UTF8) and "\ufffd" not in text:
            return text, body
    text = text.removeprefix("\ufeff")
    return text, text.encode()


def guess_text(data: bytes, content_type: str | None = None, url: str | None = None) -> str:
    """By the byte order mark, else the HTTP header, else the page's own declaration, else a guess from the bytes."""
    return _decode(data, content_type, url)[1]


def _decode(data: bytes, content_type: str | None, url: str | None) -> tuple[str, str]:
    # w3lib 2.6 panics on bytes that end in `<meta`.
    return html_to_unicode(content_type, data + b"\n" if data[-5:].lower() == b"<meta" else data, url=url)


def wide_encoding(head: bytes) -> str | None:
    """UTF-16 or UTF-32, if a byte order mark says so. For a stream, which cannot be decoded in one call."""
    name = read_bom(head)[0]
    return name[:6] if name and name != "utf-8" else None


def well_formed(text: str) -> str:
    """The text with each lone surrogate, which no file or database takes, replaced by U+FFFD."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text
