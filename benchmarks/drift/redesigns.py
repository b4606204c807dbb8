"""Changes that a site may make to its pages, as functions of a page's bytes.

Each is the same on every page of a site, for what it does to an element depends only on the seed and on what the
element is. None changes a true value, so a page's truth still holds, except for the field that is removed.
"""

from __future__ import annotations

import codecs
import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from lxml import etree
from lxml.etree import _Element as Element
from turbohtml.etree import to_lxml_html

from benchmarks.scoring import comparable
from unstencil import Page
from unstencil.dom import parse
from unstencil.dom.text import BLOCK_TAGS, UNSEEN_TAGS, text_of

CHANGES = ("renamed", "wrapped", "reordered", "untabled", "reworded", "removed", "two_layouts")

_TABLE_TAGS = ("table", "thead", "tbody", "tfoot", "tr", "th", "td", "dl", "dt", "dd", "caption")
_BOXES = frozenset({"div", "section", "article", "main", "aside", "header", "body", "dl", "ul", "table", "form"})
_LABEL_TAGS = frozenset({"th", "td", "dt", "label", "b", "strong", "span", "div", "h2", "h3", "h4", "h5", "h6"})
_LABEL = re.compile(r"\s*([^\W\d][^:]{1,60}?)\s*(:|$)")
_SHORTEST_PART = 12
_DISGUISE = "disguised-address-"
_CONTROLS = re.compile(r"[\x00-\x1f]")
_WORD = re.compile(r"[^\W\d]+")


class Redesign:
    """The changes for one site. `pages` show what its labels are; `values` are true ones, and so no labels."""

    def __init__(self, pages: Sequence[bytes], values: Iterable[str] = (), seed: int = 0) -> None:
        self._seed = seed
        counts = Counter(label for body in pages for label in {label for _, _, label in _labels(tree_of(body))})
        true = set(map(comparable, values))
        self._labels = {each for each, n in counts.items() if n >= 0.3 * len(pages) and comparable(each) not in true}

    def apply(self, change: str, body: bytes, removed: Sequence[str] = (), kept: Iterable[str] = ()) -> bytes:
        """`removed` has the page's values of the field that "removed" takes away. No change alters the `kept`."""
        if change == "two_layouts" and self._chance(body) < 0.5:
            return body
        values = list(map(comparable, kept))
        steps: Mapping[str, list[Callable[[Element], None]]] = {
            "renamed": [self._rename],
            "wrapped": [self._wrap],
            "reordered": [lambda root: self._reorder(root, values)],
            "untabled": [_untable],
            "reworded": [lambda root: self._reword(root, values)],
            "removed": [lambda root: remove(root, removed, self._labels)],
            "two_layouts": [self._wrap, self._rename],
        }
        root = tree_of(body)
        for step in steps[change]:
            step(root)
        return written(root)

    def _digest(self, *what: object) -> str:
        return hashlib.blake2b(repr((self._seed, what)).encode(), digest_size=8).hexdigest()

    def _chance(self, *what: object) -> float:
        return int(self._digest(*what), 16) / 16**16

    def _word(self, old: str) -> str:
        """A word that can be spoken, and has nothing of the old one."""
        digits = [int(digit, 16) for digit in self._digest(old)[:6]]
        return "".join("bdfghjklmnprstvz"[n] if at % 2 == 0 else "aeiou"[n % 5] for at, n in enumerate(digits))

    def _rename(self, root: Element) -> None:
        for element in root.iter():
            for name in ("class", "id"):
                if value := element.get(name):
                    element.set(name, " ".join(map(self._word, value.split())))

    def _wrap(self, root: Element) -> None:
        """Half of the kinds of box get a further one around all that they hold."""
        for element in list(root.iter("div", "section", "article", "main", "body", "li", "dd", "td")):
            if len(element) and (element.tag == "body" or self._chance("wrap", _kind(element)) < 0.5):
                inner = etree.Element("div", {"class": self._word("inner" + element.tag)})
                inner.text, element.text = element.text, None
                inner.extend(list(element))
                element.append(inner)

    def _reorder(self, root: Element, values: Sequence[str]) -> None:
        """Blocks of different kinds, and labelled rows, change places. Records and paragraphs keep their order."""
        for parent in list(root.iter(*_BOXES, "tbody")):
            blocks = self._blocks(parent)
            if len(blocks) < 2 or any(is_part_of(text_of(child), values) for child in parent if child.tag == "p"):
                continue
            for block in sorted(blocks, key=lambda each: self._chance("order", self._role(each[0]))):
                parent.extend(block)

    def _blocks(self, parent: Element) -> list[list[Element]]:
        """Each child, with what belongs to it: what follows a heading or a term."""
        if (parent.text or "").strip() or any((child.tail or "").strip() for child in parent):
            return []
        if sum(child.tag == "p" for child in parent) > 2 and not any(child.get("class") for child in parent):
            return []
        blocks: list[list[Element]] = []
        for child in parent:
            is_opener = child.tag in ("dt", "h2", "h3", "h4")
            follows = blocks and (blocks[-1][0].tag in ("dt", "h2", "h3", "h4") or self._is_label(blocks[-1][-1]))
            if blocks and not is_opener and (follows or child.tag not in BLOCK_TAGS):
                blocks[-1].append(child)
            else:
                blocks.append([child])
        return blocks

    def _is_label(self, element: Element) -> bool:
        return element.tag != "tr" and text_of(element).rstrip(": ") in self._labels

    def _role(self, element: Element) -> object:
        match = _LABEL.match(next((text for text in element.itertext() if text.strip()), ""))
        return _kind(element), match[1] if match and match[1] in self._labels else None

    def _reword(self, root: Element, values: Sequence[str]) -> None:
        for element, side, label in list(_labels(root)):
            if label in self._labels and not _is_in_a_value(element, side, values):
                words = _WORD.sub(lambda word: self._word(word[0]), label).capitalize()
                setattr(element, side, getattr(element, side).replace(label, words, 1))


def is_part_of(text: str, values: Iterable[str]) -> bool:
    """Whether the text is some of a longer value. The values are `comparable` already."""
    own = comparable(text)
    return len(own) > _SHORTEST_PART and any(own in value and own != value for value in values)


def _is_in_a_value(element: Element, side: str, values: Sequence[str]) -> bool:
    """The words may be a term within a sentence, or open a value as in `Length: 132 cm`."""
    text = getattr(element, side) + (element.tail or "") * (side == "text")
    return len(own := comparable(text)) > _SHORTEST_PART and any(own in value for value in values)


def tree_of(body: bytes) -> Element:
    """The browser's tree, held by lxml, which can rearrange it."""
    return to_lxml_html(parse(Page(body)).root)


def written(root: Element) -> bytes:
    """lxml would percent-encode the addresses, and so change them, if it knew them for such."""
    for meta in root.xpath("//meta[@charset or contains(@content, 'charset')]"):
        meta.attrib.clear()
        meta.set("charset", "utf-8")
    for element in root.iter():
        for name in (name for name in ("href", "src") if name in element.attrib):
            element.set(_DISGUISE + name, _CONTROLS.sub("", element.attrib.pop(name)))
    markup = etree.tostring(root, method="html", encoding="utf-8").replace(_DISGUISE.encode(), b"")
    return codecs.BOM_UTF8 + b"<!doctype html>" + markup


def _kind(element: Element) -> tuple[object, str]:
    return element.tag, re.sub(r"\d+", "", next(iter(element.get("class", "").split()), ""))


def _labels(root: Element) -> Iterator[tuple[Element, str, str]]:
    """Texts that may be labels: those before a colon, and short ones that stand alone in a cell or a heading."""
    for element in root.iterfind("body//*"):
        for side in ("tail",) if element.tag in UNSEEN_TAGS else ("text", "tail"):
            match = _LABEL.match(getattr(element, side) or "")
            if match and (match[2] or (side == "text" and element.tag in _LABEL_TAGS)):
                yield element, side, match[1]


def _untable(root: Element) -> None:
    for element in list(root.iter(*_TABLE_TAGS)):
        element.set("class", f"{element.get('class', '')} grid-{element.tag}".strip())
        element.tag = "div"


def remove(root: Element, values: Sequence[str], labels: set[str]) -> None:
    """Every element of the body that shows just one of the values goes, with its label and the row that held both."""
    wanted = set(filter(None, map(comparable, values)))

    def is_only_the_field(element: Element) -> bool:
        texts = [comparable(text) for text in element.itertext() if comparable(text)]
        match = _LABEL.match(text := " ".join(text_of(element).split()))
        rest = text[match.end() :] if match and match[1] in labels else text
        is_made_of_them = any(each in wanted for each in texts) and all(
            each in wanted or each in known for each in texts
        )
        return (
            comparable(text) in wanted
            or comparable(rest) in wanted
            or (is_made_of_them and len(texts) <= len(values) + 1)
        )

    known = set(map(comparable, labels))
    for element in [each for each in root.iterfind("body//*") if is_only_the_field(each)]:
        previous, parent = element.getprevious(), element.getparent()
        if parent is None:
            continue
        is_labelled = previous is not None and not (previous.tail or "").strip(" :\n\t\r")
        if is_labelled and previous.tag != "tr" and comparable(text_of(previous)) in known:
            _drop(previous)
        _drop(element)


def _drop(element: Element) -> None:
    previous, parent = element.getprevious(), element.getparent()
    if previous is None:
        parent.text = (parent.text or "") + (element.tail or "")
    else:
        previous.tail = (previous.tail or "") + (element.tail or "")
    parent.remove(element)
