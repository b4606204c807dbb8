"""What is worth reading from the elements of a slot: their text, a part of it, or their attributes."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean

from lxml import etree

from unstencil.documents import Element
from unstencil.documents.text import INLINE_TAGS, UNSEEN_TAGS, text_of
from unstencil.wrappers.elements import as_label, children_of, opening_of
from unstencil.wrappers.induction.candidates import Proposal, Trait
from unstencil.wrappers.induction.census import Census
from unstencil.wrappers.induction.labels import Emphasis
from unstencil.wrappers.induction.likeness import kind_of, spread, text_count
from unstencil.wrappers.induction.slots import Slot
from unstencil.wrappers.regions import Cut, tidy
from unstencil.wrappers.rules import Rule
from unstencil.wrappers.shapes import usual_shape

_VALUE_ATTRIBUTES = frozenset(
    {"href", "content", "datetime", "title", "alt", "value", "aria-label", "poster"}
)
_MACHINERY = re.compile(
    r"data-.*(?:src|srcset|sizes|hash|nonce|token|track|width|height|index|toggle|target)"
)
_GAUGE = re.compile(r"(?i)rating|rate|stars?\b|score|grade|level|status|stock|flag")
_PROSE_TAGS = frozenset({"p", "blockquote", "pre"})
_PROSE_PARTS = _PROSE_TAGS | INLINE_TAGS | {"br", "ul", "ol", "h2", "h3", "h4", "h5", "h6"}
_NEVER_PROSE = frozenset({"html", "head", "body", "ul", "ol", "table", "tr", "dl", "select"})
_MIN_PROSE_LENGTH = 100
_MAX_LINE_LENGTH = 300
_ONE_VALUE = ("money", "date", "time", "number", "measure", "phone")


def is_prose(slot: Slot, census: Census) -> bool:
    """Whether the slot holds running text that an author wrote, as opposed to parts that the template lays out."""
    elements = spread(slot.elements, 12)
    if slot.tag in _NEVER_PROSE or not any(map(len, elements)):
        return False
    free = [_free_text(element, census) for element in elements]
    if fmean(free) < _MIN_PROSE_LENGTH or all(element.find(".//h1") is not None for element in elements):
        return False
    share = fmean(length / (_length(element) or 1) for length, element in zip(free, elements, strict=True))
    builds = {tuple(child.tag for child in element) for element in elements}
    only_text = all(tag in _PROSE_TAGS | INLINE_TAGS | {"br"} for build in builds for tag in build)
    return share >= 0.5 and (len(builds) > min(2, len(elements) / 3) or (only_text and share > 0.9))


def text_proposals(slot: Slot, *, prose: bool, cell: bool) -> Iterator[Proposal]:
    rule = Rule(slot.path, cuts=_label_cut(slot, prose=prose), take="all" if slot.many else "first")
    elements = spread(slot.elements, 30)
    traits = Trait.CELL if cell else Trait.NONE
    if prose:
        yield Proposal(rule, slot, traits | Trait.PROSE)
        return
    runs = [_own_runs(element) for element in elements]
    parts = [sum(1 for child in element if _says_something(child)) for element in elements]
    labelled = 1 if rule.cuts else 0
    mixed = sum(own == 1 and count > 0 for own, count in zip(runs, parts, strict=True))
    own = mixed >= 0.3 * len(elements) and not labelled and max(runs) <= 1 + 2 * (mixed > 0.8 * len(elements))
    own = own and not _is_sentence(elements) and usual_shape(map(text_of, elements))[0] not in _ONE_VALUE
    if own:
        yield Proposal(rule._replace(read="own-text"), slot)
    if cell or any(runs) or (max(parts) > 1 and _is_line(elements)) or _is_labelled_value(slot, elements):
        several = own or (fmean(runs) < 0.5 and fmean(parts) > 1.5 + labelled)
        if several and usual_shape(map(text_of, elements))[0] not in _ONE_VALUE:
            traits |= Trait.COMPOSITE
        if any(runs) and slot.tag == "body":
            rule = rule._replace(read="own-text")
        yield Proposal(rule, slot, traits)


def attribute_proposals(slot: Slot, census: Census, *, is_html: bool) -> Iterator[Proposal]:
    rule = Rule(slot.path, take="all" if slot.many else "first")
    elements = slot.elements
    if slot.tag == "img":
        yield Proposal(rule._replace(read="image"), slot)
    counts = Counter(name for element in elements for name in element.keys())  # noqa: SIM118 - no dict
    for name, count in counts.items():
        if count >= census.min_support and (not is_html or _holds_value(name, elements[0])):
            varies = len({element.get(name) for element in elements} - {None}) > 1
            if varies or not is_html or name == "content":
                yield Proposal(rule._replace(read=f"@{name}"), slot)
    if is_html and (cut := _class_cut(elements)):
        yield Proposal(rule._replace(read="@class", cuts=(cut,)), slot)


def _holds_value(name: str, element: Element) -> bool:
    if name == "value":
        return element.get("type") != "hidden" or not re.search(
            "token|nonce|csrf|state", element.get("name", "").lower()
        )
    if name == "src":
        return element.tag in ("iframe", "video", "audio", "embed")
    return name in _VALUE_ATTRIBUTES or (name.startswith("data-") and not _MACHINERY.fullmatch(name))


def _class_cut(elements: Sequence[Element]) -> Cut | None:
    """An element with no text may show its value by its last class, as star ratings do."""
    classes = [element.get("class", "").split() for element in spread(elements, 60)]
    if not all(len(names) == len(classes[0]) > 1 and names[:-1] == classes[0][:-1] for names in classes):
        return None
    if not _GAUGE.search(" ".join(classes[0])):
        return None
    variety = len({names[-1] for names in classes})
    if not 1 < variety <= max(3, len(classes) / 2) or any(
        text_count(each, 1) for each in spread(elements, 5)
    ):
        return None
    return Cut("after", " ", -1)


def _label_cut(slot: Slot, *, prose: bool) -> tuple[Cut, ...]:
    """A slot that holds its own label is read without it. A text keeps a heading that its author typed."""
    if not slot.label:
        return ()
    elements = spread(slot.elements, 30 if prose else 4)
    opened = [opening_of(element) for element in elements]
    labelled = [holder for holder, text in opened if as_label(text) == slot.label.text]
    if prose and (
        len(labelled) < len(elements) or len({tuple(map(kind_of, (h, h.getparent()))) for h in labelled}) > 1
    ):
        return ()
    return (Cut("strip", slot.label.text),) if len(labelled) >= 0.5 * len(elements) else ()


def _is_labelled_value(slot: Slot, elements: Sequence[Element]) -> bool:
    """What stands under a label is one value, whatever markup it holds, if it is short."""
    if (
        not slot.label
        or slot.label.emphasis < Emphasis.PLAIN
        or slot.tag in ("tr", "ul", "ol", "table", "dl")
    ):
        return False
    return fmean(map(text_count, elements)) <= 2.5


def _is_line(elements: Sequence[Element]) -> bool:
    inline = all(
        child.tag in INLINE_TAGS or not _says_something(child) for each in elements for child in each
    )
    return inline and fmean(map(_length, elements)) <= _MAX_LINE_LENGTH


def _is_sentence(elements: Sequence[Element]) -> bool:
    """Plain links and emphasis that come and go are part of the text around them."""
    children = [child for element in elements for child in element if _says_something(child)]
    plain = all(
        child.tag in ("a", "b", "i", "em", "strong", "sup", "sub") and not child.get("class")
        for child in children
    )
    return plain and len(children) < 0.8 * len(elements)


def _own_runs(element: Element) -> int:
    return sum(
        1 for text in (element.text, *(child.tail for child in element)) if text and tidy(text.strip())
    )


def _says_something(element: Element) -> bool:
    return element.tag not in UNSEEN_TAGS and any(not text.isspace() for text in element.itertext())


def _free_text(element: Element, census: Census) -> int:
    """The length of the text that is in no part with a name of its own."""
    children = children_of(element)
    names = Counter(marker for child in children for marker in census.markers(child))
    own = sum(len(text.strip()) for text in (element.text, *(child.tail for child in element)) if text)
    if not own and not any(child.tag in _PROSE_TAGS for child in children):
        return 0
    return own + sum(
        _length(child)
        for child in children
        if child.tag in _PROSE_PARTS and not _is_named(child, names, census) and (own or child.tag != "a")
    )


def _is_named(child: Element, names: Counter[object], census: Census) -> bool:
    return child.tag not in INLINE_TAGS and any(
        names[marker] == 1 and (child.tag, marker) in census.landmarks for marker in census.markers(child)
    )


def _length(element: Element) -> int:
    if any(True for _ in element.iter("script", "style")):
        return len(text_of(element))
    return len(" ".join(etree.tostring(element, method="text", encoding="unicode", with_tail=False).split()))
