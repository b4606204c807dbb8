"""How an element looks to a reader, and which elements a reader does not take for part of the text around them.

No style sheet is read, so this goes by the element's own attributes and by the classes of common frameworks.
Exported parsel modules copy from this file, and `wrappers/export/xpath_text.py` restates it for XPath.
"""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import islice

from unstencil.dom.document import Element


class Look:
    """The members of what `look_of` gives. They are plain strings, since an enum's would slow the reading of text."""

    HIDDEN = "hidden"
    SPOKEN = "spoken"
    """Only for screen readers. Such an element is `HIDDEN` too."""
    INSERT = "insert"
    """An advert, a box of teasers or a row of sharing buttons."""
    TOGGLE = "toggle"
    """The link that unfolds a text."""
    BADGE = "badge"
    STRUCK = "struck"
    CENTS = "cents"
    NOTE = "note"
    """The mark of a footnote."""
    TICK = "tick"
    CROSS = "cross"
    GLYPH = "glyph"
    """Its text is the name of an icon, which a font draws."""


SPOKEN_NAME = (
    r"(?:[ua]-|is-)?(?:(?:screen-?reader|sr)(?:-text|-only)?|visually[-_]?hidden|show-for-sr|off-?screen|a11y-text)"
)
ICON_SET = r"(?:(?:fa[srl]?|bi|icon|ico|glyphicon|mdi|ti|la|is|feature|status)[-_]{1,2})?"
ICON_VARIANT = r"(?:[-_](?:circle|square|mark|icon|fill|lg|o))*"
CLASSES = {
    Look.HIDDEN: rf"{SPOKEN_NAME}|(?:u-|is-)?(?:hidden|hide|d-none|sortkey|tooltip-?text)",
    Look.SPOKEN: SPOKEN_NAME,
    Look.INSERT: r"(?:(?:inline|in-?article|article|post|c)[-_]{1,2})?(?:ads?|adsbygoogle|advert(?:isement|ising)?"
    r"|sponsored|promo|newsletter|related|recommended|read-also|share|sharing|sharedaddy|social-share)"
    r"(?:[-_]{1,2}(?:inside|inline|container|wrap(?:per)?|slot|unit|box|block|banner|buttons?|links?|posts?|articles?"
    r"|stories|signup|content))?",
    Look.TOGGLE: r"(?:\S*[-_])?(?:(?:read|show|see)[-_]?(?:more|less)|more-link)(?:[-_]\S*)?",
    Look.BADGE: r"(?:\S*[-_])?(?:badge|ribbon|flag|pill|sticker|chip)(?:[-_]\S*)?"
    r"|(?:label-|tag-)?(?:new|sale|hot)|label-(?:default|primary|success|info|warning|danger)",
    Look.STRUCK: r"(?:\S*[-_])?(?:line-through|strike(?:through|out|d)?|crossed(?:-out)?|struck)(?:[-_]\S*)?"
    r"|(?:\S*[-_])?(?:old|was|compare(?:-at)?)[-_]?price"
    r"|(?:\S*[-_])?price[-_]{0,2}(?:old|was|compare(?:-at)?)|(?:\S*--)?(?:old|was)",
    Look.CENTS: r"(?:\S*[-_])?(?:cents?|pence|fraction|decimals?)",
    Look.NOTE: r"(?:footnote|fn|note)[-_]?(?:ref(?:erence)?|mark(?:er)?|link|anchor)|fn|footnote",
    Look.TICK: rf"{ICON_SET}(?:circle-|square-)?(?:check2?|checkmark|tick|yes|ok){ICON_VARIANT}",
    Look.CROSS: rf"{ICON_SET}(?:circle-|square-)?(?:cross|times|xmark|no){ICON_VARIANT}"
    r"|(?:bi-x|(?:fa|glyphicon)-(?:remove|close))",
    Look.GLYPH: r"material-(?:icons|symbols)(?:-\w+)?",
}
"""For each look, a pattern for one name in a `class`."""
HIDING_STYLE = re.compile(r"(?i)display\s*:\s*none|visibility\s*:\s*hidden|(?:left|top)\s*:\s*-\d{4,}px")
FOLDED_NAME = re.compile(
    r"(?i)(?<![^\s_-])(?:tabs?|tabpanel|pane|panel|(?:read|show)?more\w*|full\w*|rest|extra|collaps\w+|expand\w*"
    r"|toggle\w*|accordion|spoiler|details?|desc|description|content|answer)(?![^\s\d_-])"
    r"|(?<!\S)(?:(?:sm|md|lg|xl):(?:block|inline|flex|grid|table)|d-(?:sm|md|lg|xl)-(?!none))"
)
"""In a class, an id or a role: a click or a wider screen shows the element."""
POPUP_NAME = re.compile(r"(?i)tooltip|popover|popup|modal|dialog|dropdown")
MORE = re.compile(r"(?i)^\W*(?:\w+ )?(?:more|less|mehr|weiterlesen|plus|más|mais|meer|più)\b.{0,12}$")
"""The words of a link that unfolds a text."""
TEASER = re.compile(r"(?i)\s*(?:related(?: \w+)?|read (?:more|also|next)|also read|see also|don.t miss)\s*:")
TITLE_NAME = re.compile(r"(?i)title|headline|(?<![a-z])name")
HEADINGS = ("h1", "h2", "h3", "h4")
LONGEST_NOTE = 30
"""A badge or a toggle has no more characters."""
LONGEST_MARK = 4

PLAIN = frozenset[str]()
_HIDDEN = frozenset({Look.HIDDEN})
_STRUCK = frozenset({Look.STRUCK})
TAG_LOOKS = {"del": _STRUCK, "s": _STRUCK, "strike": _STRUCK, "aside": frozenset({Look.INSERT})}
_CLASS_PATTERNS = [(look, re.compile(pattern, re.IGNORECASE)) for look, pattern in CLASSES.items()]


def look_of(element: Element) -> frozenset[str]:
    look = TAG_LOOKS.get(element.tag, PLAIN)
    for name, value in element.items():
        if name == "class":
            more = look_of_classes(value)
        elif name == "style":
            more = look_of_style(value)
        elif name == "hidden" and value != "until-found":
            more = _HIDDEN
        else:
            continue
        look = look | more if look else more
    return look


@lru_cache(maxsize=8192)
def look_of_classes(value: str) -> frozenset[str]:
    return PLAIN.union(*map(_look_of_class, value.split()[:20]))


@lru_cache(maxsize=8192)
def _look_of_class(name: str) -> frozenset[str]:
    """Many an attribute is new, as one that holds a post's number is, but few of its names are."""
    return frozenset(look for look, pattern in _CLASS_PATTERNS if len(name) < 80 and pattern.fullmatch(name))


def look_of_style(value: str) -> frozenset[str]:
    return _HIDDEN if HIDING_STYLE.search(value) else _STRUCK if "line-through" in value else PLAIN


def is_set_apart(element: Element, look: frozenset[str]) -> bool:
    """Whether the element's text is left out of its ancestors'. A rule that leads to the element itself reads it."""
    if Look.SPOKEN in look or Look.GLYPH in look or (Look.HIDDEN in look and not _is_folded(element)):
        return True
    if Look.BADGE in look and _is_badge(element):
        return True
    if Look.NOTE in look and len(all_text(element)) <= LONGEST_MARK:
        return True
    if Look.TOGGLE in look and element.tag in ("a", "button") and len(all_text(element)) <= LONGEST_NOTE:
        return True
    # Among words, `promo` is more likely a price than a box.
    return Look.INSERT in look and element.tag not in ("span", "b", "strong", "td") and element.find(".//h1") is None


def is_teaser(paragraph: Element) -> bool:
    """`Related:` and a link. The paragraph has a child."""
    return bool(TEASER.match(paragraph.text or paragraph[0].text or "")) and paragraph.find(".//a") is not None


def _is_folded(hidden: Element) -> bool:
    """Whether it is content behind a tab or a "read more"."""
    names = " ".join(hidden.get(name, "") for name in ("class", "id", "role"))
    if POPUP_NAME.search(names):
        return False
    if FOLDED_NAME.search(names) or len(list(islice(hidden.iter("p", "li", "tr"), 2))) == 2:
        return True
    beside = (each for each in (hidden.getprevious(), hidden.getnext()) if each is not None)
    return any(each.tag in ("a", "button") and MORE.search(all_text(each)) for each in beside)


def _is_badge(element: Element) -> bool:
    """A short note beside the words of a title."""
    title, parent = next(element.iterancestors(*HEADINGS), None), element.getparent()
    if title is None and parent is not None and TITLE_NAME.search(parent.get("class", "")):
        title = parent
    return title is not None and len(all_text(element)) < min(LONGEST_NOTE + 1, len(all_text(title)))


def all_text(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())
