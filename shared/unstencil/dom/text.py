"""The text of an element, as a reader of the page sees it. Learning, applying and teaching all take it from here.

Text comes back as lines: white space is collapsed, and a line feed stands wherever a browser would start
a new line. `finished` turns that into a value. Exported parsel modules copy from this file.
"""

from __future__ import annotations

import html
import re
from collections.abc import Callable, Iterable, Iterator

from unstencil.dom.document import Element
from unstencil.dom.stand_ins import ICONS, PLACEHOLDER_TEXT, answer_of, stand_in
from unstencil.dom.visibility import PLAIN, Look, is_set_apart, is_teaser, look_of

BLOCK_TAGS = frozenset(
    """address article aside blockquote body br caption center dd details dialog dir div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hgroup hr legend li main menu nav ol
    optgroup option p pre section summary table tbody tfoot thead title tr ul""".split()
)
INLINE_TAGS = frozenset(
    """a abbr acronym b bdi bdo big cite code data del dfn em font i img ins kbd label mark meta nobr q rb ruby s
    samp small span strike strong sub sup time tt u var wbr""".split()
)
UNSEEN_TAGS = frozenset(["script", "style", "template", "noscript", "svg", "iframe", "datalist", "rp", "rt", "rtc"])
INVISIBLE = "\u00ad\u200b\u2060\ufeff\ufffe\uffff" + "".join(map(chr, [*range(1, 9), *range(14, 28)]))
"""They take no room, or are control characters. None of them `isprintable`."""

BREAK = "\0"
"""Among pieces, the start of a new line. No parsed text can hold it."""
STRUCK = "\ufdd0"
STRUCK_END = "\ufdd1"
"""Among pieces, the ends of a text that is struck out. Unicode keeps these two free for a program's own use."""

LONG_TEXT = 120
"""A value of more characters keeps its lines."""
SIGNS = dict.fromkeys("✓✔✅☑", "Yes") | dict.fromkeys("✗✘❌✕✖×", "No")
UNFILLED = re.compile(r"\{\{[^{}]{1,60}\}\}|Loading ?(?:\.\.\.|…)")
"""What stands in a value's place until a script has run."""

GAPS = dict.fromkeys(INLINE_TAGS, "") | dict.fromkeys(BLOCK_TAGS, BREAK) | {"td": " ", "th": " "}
OPAQUE_TAGS = UNSEEN_TAGS | {"select", "sup", "img", "input"}
"""These may not read as they are written even if they have no look."""
_STANDING_IN = frozenset({"select", "sup", "a", "small", *ICONS})
WATCHED_TAGS = OPAQUE_TAGS | _STANDING_IN | {"p"}
STRUCK_FIGURE = re.compile(f"{STRUCK}[^{STRUCK_END}\\d]{{0,20}}\\d[^{STRUCK_END}]{{0,30}}{STRUCK_END}")
_DIGIT = re.compile(r"\d")
_REFERENCE = re.compile(r"&#?\w+;")
_INVISIBLE = re.compile(f"[{INVISIBLE}]")


def collapse(text: str) -> str:
    """The text with single spaces between its words, and without characters that take no room."""
    words = text.strip()
    if "  " not in words and words.isprintable():  # The only white space that is printable is the space.
        return words
    words = " ".join(words.split())
    return words if words.isprintable() else " ".join(_INVISIBLE.sub("", words).split())


def with_references_resolved(text: str) -> str:
    """Only those that end in a semicolon: in an address, `&copy=1` is a parameter."""
    return _REFERENCE.sub(lambda match: html.unescape(match[0]), text) if "&" in text else text


def one_line(text: str) -> str:
    return text.replace("\n", " ")


def finished(text: str) -> str:
    """A text as a value. A long one keeps its lines, a lone tick is `Yes`, and a placeholder is nothing."""
    if len(text) > LONG_TEXT:
        return text
    if text[:1] in "[{LT" and (UNFILLED.fullmatch(text) or PLACEHOLDER_TEXT.fullmatch(text)):
        return ""
    return text.replace("\n", " ") if len(text) > 2 else SIGNS.get(text.rstrip("\ufe0f"), text)


def text_of(element: Element) -> str:
    """All the text within an element. If it shows none, what a screen reader says of it, or what its icon means."""
    if not len(element) and (text := element.text) and not _may_stand_in(element, text):
        return collapse(text)
    found = Pieces().add(element, is_root=True)
    return lines_of(found.pieces) or _unwritten_text(found)


def _may_stand_in(leaf: Element, text: str) -> bool:
    """A superscript or cents that are asked for read as they are written, so only these remain."""
    return (text[0] in "[T" and bool(PLACEHOLDER_TEXT.match(text))) or (text.islower() and Look.GLYPH in look_of(leaf))


def _unwritten_text(found: Pieces) -> str:
    texts = [text_of(each) for each in found.set_apart if Look.SPOKEN in look_of(each)]
    if not texts:
        icons = (each for each in found.places if each.tag in ICONS and not list(each.iterancestors("a", "button")))
        texts = [answer for each in icons if (answer := answer_of(each, look_of(each)))]
    return texts[0] if len(texts) == 1 else ""


def verbatim_text(element: Element) -> str:
    """With its white space, as in a `pre`."""
    text = "".join(Pieces().add(element, is_root=True).pieces).replace(2 * BREAK, "\n").replace(BREAK, "\n")
    return re.sub(f"[{INVISIBLE}{STRUCK}{STRUCK_END}]", "", text).replace("\u00a0", " ").rstrip().lstrip("\n")


def written_text(element: Element) -> str:
    """The text as the markup has it, hidden parts and all. Paths test labels and headers by it, as XPath does."""
    if not len(element):
        return collapse(element.text or "")
    return lines_of(Pieces(as_written=True).add(element, is_root=True).pieces)


def own_text(element: Element) -> str:
    """The text that lies directly in an element, without that of its children."""
    pieces = [element.text or ""]
    for child in element:
        pieces += (BREAK if child.tag in BLOCK_TAGS else " ", child.tail or "")
    return lines_of(pieces)


def text_between(
    first: str | None,
    siblings: Iterable[Element],
    stops: Callable[[Element], bool] | None = None,
    skips: Callable[[Element], bool] | None = None,
) -> str:
    """A region across nodes: some text, and the siblings that follow it up to one that `stops` it."""
    found = Pieces()
    found.pieces.append(first or "")
    for sibling in siblings:
        if stops and stops(sibling):
            break
        if skips and skips(sibling):
            found.pieces += (BREAK if sibling.tag in BLOCK_TAGS else " ", sibling.tail or "")
        else:
            found.add(sibling)
    return lines_of(found.pieces)


def without_struck_figures(text: str) -> str:
    """`$9` for a struck-out `$12` before `$9`. A struck-out figure that nothing replaces stays."""
    if STRUCK not in text and STRUCK_END not in text:
        return text
    rest = STRUCK_FIGURE.sub(" ", text)
    return (rest if _DIGIT.search(rest) else text).replace(STRUCK, "").replace(STRUCK_END, "")


class Pieces:
    """Texts and the gaps between them, in reading order, with their white space still as it is written."""

    def __init__(self, *, as_written: bool = False) -> None:
        self.pieces: list[str] = []
        self.places: dict[Element, tuple[int, int]] = {}
        """Each element's first piece, which is its own text, and the gap after its last. Its tail follows that gap."""
        self.set_apart: list[Element] = []
        """The elements whose content was left out."""
        self._as_written = as_written

    def add(self, root: Element, *, is_root: bool = False) -> Pieces:
        """Add an element and its tail. One that `is_root` is read even if it is hidden, and has no tail."""
        pieces, places, as_written = self.pieces, self.places, self._as_written
        asked_for = root if is_root else None
        unclosed: list[tuple[Element, int, str, Iterator[Element]]] = []
        siblings = iter([root])
        # This runs for every element that is learnt from or read, so the plain ones are spared every call.
        while True:
            for element in siblings:
                tag, text, is_open = element.tag, element.text, len(element)
                gap = closing = GAPS[tag] if tag in GAPS else _gap(element)
                look = PLAIN if as_written else look_of(element)
                if look or (tag in WATCHED_TAGS and (tag in OPAQUE_TAGS or _may_be_odd(element, tag, text))):
                    shown = self._in_place_of(element, look, is_asked_for=element is asked_for)
                    if shown is not None:
                        text, is_open = shown, False
                        gap = closing = "" if tag in UNSEEN_TAGS else gap
                    elif Look.STRUCK in look and element is not asked_for:
                        gap, closing = gap + STRUCK, STRUCK_END + gap
                start = len(pieces) + 1
                pieces += (gap, text or "")
                if is_open:
                    unclosed.append((element, start, closing, siblings))
                    siblings = iter(element)
                    break
                places[element] = (start, start + 1)
                pieces += (closing, "" if element is asked_for else element.tail or _between_links(element))
            else:
                if not unclosed:
                    return self
                element, start, closing, siblings = unclosed.pop()
                places[element] = (start, len(pieces))
                pieces += (closing, "" if element is asked_for else element.tail or _between_links(element))

    def _in_place_of(self, element: Element, look: frozenset[str], *, is_asked_for: bool) -> str | None:
        """What is read where the element stands, unless that is its own text."""
        tag = element.tag
        if tag in UNSEEN_TAGS and (tag != "svg" or self._as_written):
            return None if is_asked_for else ""
        if self._as_written:
            return None
        is_apart = (look and is_set_apart(element, look)) or (tag == "p" and len(element) and is_teaser(element))
        is_apart = is_apart and not is_asked_for
        is_figure = tag == "sup" or Look.CENTS in look or (element.text or "").isdecimal()
        may_stand_in = tag in _STANDING_IN and (not is_apart or Look.GLYPH in look) and not (is_asked_for and is_figure)
        shown = stand_in(element, look) if may_stand_in else None
        if (is_apart and shown is None) or (shown and tag == "select"):
            self.set_apart.append(element)
        if shown is None and is_asked_for and Look.GLYPH in look:
            return ""
        return "" if shown is None and (is_apart or (tag == "svg" and not is_asked_for)) else shown


def _may_be_odd(element: Element, tag: object, text: str | None) -> bool:
    """A quick test for a teaser, a placeholder, cents, or an icon that has a name but no class."""
    if tag == "p":
        return len(element) > 0
    return (
        text[0] in "[T" or (len(text) == 2 and text.isdecimal()) if text else tag in ("i", "span") and not len(element)
    )


def _between_links(element: Element) -> str:
    """Links that touch are kept apart by style sheets, as in tags and breadcrumbs."""
    following = element.getnext() if element.tag == "a" else None
    return " " if following is not None and following.tag == "a" else ""


def _gap(element: Element) -> str:
    """Controls and elements of XML stand apart, unless they are part of running text."""
    previous, parent = element.getprevious(), element.getparent()
    before = previous.tail if previous is not None else parent.text if parent is not None else None
    return "" if (before and before.strip()) or (element.tail and element.tail.strip()) else " "


def lines_of(pieces: list[str]) -> str:
    text = "".join(pieces)
    if STRUCK in text or STRUCK_END in text:
        text = without_struck_figures(_INVISIBLE.sub("", text))
    return "\n".join(filter(None, map(collapse, filter(None, map(str.strip, text.split(BREAK))))))
