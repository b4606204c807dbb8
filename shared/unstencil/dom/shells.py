"""Recognising a page that is only a frame for scripts to fill."""

from __future__ import annotations

import re
from itertools import islice

from turbohtml import Axis

from unstencil.dom.document import Element

_UNSEEN = frozenset({"script", "style", "noscript", "template", "link", "meta", "title", "svg"})
_SHOWN = frozenset({"a", "img", "iframe", "video", "audio", "input", "embed", "object"})
_PLACEHOLDER = re.compile(r"\W*(?:loading\W*|\w{1,12}(?: \w{1,12})? ?(?:\.\.\.|…+))?", re.IGNORECASE)
_KEY = re.compile(r"""[{\[,]\s*\\?["'][\w@$-]+\\?["']\s*:""")
_STATE = re.compile(
    r"""=\s*+(?:\[\s*+)?\{\s*+(?:["']|[A-Za-z_]\w*+\s*+:\s*+["'{\[\d])|__\w+__\s*=|JSON\.parse\(|__next_f\.push\("""
)
_KEYS_OF_SETTINGS = 4
"""A call with no more than so many keys sets up a tracker or a widget."""


def is_shell(root: Element) -> bool:
    """Whether the page loads a script, shows nothing, and embeds no data."""
    if _has_links(root):
        return False
    body = root.find("body")
    if body is not None and _shows_something(body):
        return False
    scripts = list(root.iter("script"))
    return any(script.get("src") for script in scripts) and not any(map(_embeds_data, scripts))


def _embeds_data(script: Element) -> bool:
    text = script.text or ""
    allowed = 0 if "json" in script.get("type", "").lower() else _KEYS_OF_SETTINGS
    return bool(_STATE.search(text) or next(islice(_KEY.finditer(text), allowed, None), None))


def _has_links(root: Element) -> bool:
    """Settles nearly every page at once. A link or two may be a shell's advice to turn scripts on."""
    body = root.node.find("body", axis=Axis.CHILDREN)
    return body is not None and len(body.find_all("a", limit=3)) == 3


def _shows_something(body: Element) -> bool:
    pending = [body]
    while pending:
        element = pending.pop()
        if _has_words(element.tail):
            return True
        if element.tag not in _UNSEEN:
            if element.tag in _SHOWN or _has_words(element.text) or _holds_state(element):
                return True
            pending.extend(element)
    return False


def _has_words(text: str | None) -> bool:
    return bool(text and not _PLACEHOLDER.fullmatch(text.strip()[:200]))


def _holds_state(element: Element) -> bool:
    return any(_KEY.search(value) for value in element.values())
