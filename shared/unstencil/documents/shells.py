"""Recognising a page that is only a frame for scripts to fill."""

from __future__ import annotations

import re
from itertools import islice

from unstencil.documents.document import Element

_UNSEEN = frozenset({"script", "style", "noscript", "template", "link", "meta", "title", "svg"})
_SHOWN = frozenset({"a", "img", "iframe", "video", "audio", "input", "embed", "object"})
_PLACEHOLDER = re.compile(r"\W*(?:loading\W*)?", re.IGNORECASE)
_STATE = re.compile(r"""[{\[,]\s*\\?["'][\w@$-]+\\?["']\s*:|__\w+__\s*=|JSON\.parse\(""")


def is_shell(root: Element) -> bool:
    """Whether the page loads a script, shows nothing, and embeds no data."""
    body = next(root.iterchildren("body"), None)
    if body is not None and (_has_links(body) or _shows_something(body)):
        return False
    scripts = list(root.iter("script"))
    return any(script.get("src") for script in scripts) and not any(
        _STATE.search(script.text or "") for script in scripts
    )


def _has_links(body: Element) -> bool:
    """Settles nearly every page at once. A link or two may be a shell's advice to turn scripts on."""
    return next(islice(body.iter("a"), 2, None), None) is not None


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
    return any(_STATE.search(value) for value in element.values())
