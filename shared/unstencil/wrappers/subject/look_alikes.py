"""Telling a field's own element from the look-alikes that a page has gained, such as a banner's heading."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from unstencil.dom import Document, Element
from unstencil.dom.text import one_line, text_of
from unstencil.dom.visibility import all_text
from unstencil.values import Family, fits_family
from unstencil.wrappers.field_profile import first_text
from unstencil.wrappers.rules.elements import name_of
from unstencil.wrappers.rules.finishing import is_price, struck_part
from unstencil.wrappers.rules.paths import Path, Step
from unstencil.wrappers.rules.tree import Rule
from unstencil.wrappers.subject.homes import OPTIONAL_TAGS, Home, fits, line_to

_OVERLAY = re.compile(r"(?i)consent|cookie|gdpr|dialog|modal|pop-?up|overlay|banner|paywall|mini[-_]?(?:cart|basket)")
_ABOUT_OTHERS = re.compile(r"(?i)related|recommend|similar|(?:up|cross)-?sell|also|recently|cart\b|basket")
_ASIDES = ("aside", "nav", "footer")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_ITEMS = ("a", "img", "li", "span", "figure", "picture")
LONGEST_CARD = 500
_MAX_RIVALS = 50


class Subject:
    """The part of one page that is about its subject. It is known by the elements that are beyond doubt."""

    def __init__(
        self, document: Document, settled: Callable[[], Iterable[Element]], top: Element | None = None
    ) -> None:
        """`top` is the record, for the columns of a list."""
        self.document, self._settled, self._top = document, settled, top
        self._cards: dict[Element, bool] = {}
        self._boxes: dict[Path, set[Element]] = {}

    @cached_property
    def _trusted(self) -> set[Element]:
        return {box for element in self._settled() for box in element.iterancestors()}

    @property
    def has_asked_the_others(self) -> bool:
        return "_trusted" in vars(self)

    def own(
        self, rule: Rule, home: Home, sort: Family | None, reached: Sequence[Element]
    ) -> tuple[list[Element], bool]:
        """The elements that the rule is to read, and whether it has reached more than it used to."""
        if rule.take == "all" or rule.joined:
            kept = [each for each in reached if home.holds(self._line(each)) or not self.is_stranger(each, home)]
            is_one_cell = rule.split and home.is_first and kept and _follows_its_label(rule.path, kept)
            kept = kept[:1] if is_one_cell else kept
            return kept, len(kept) < len(reached) and not (is_one_cell and len(reached) == home.matches)
        rivals = self._in_force(rule, reached[:_MAX_RIVALS])
        is_more = 0 < home.matches < len(rivals) and len(set(self._values(rule, rivals))) > 1
        if not (kept := [each for each in rivals if home.holds(self._line(each))]):
            kept = [each for each in rivals if not self.is_stranger(each, home)]
            is_more = is_more or not kept
            kept = _least(kept, lambda each: min(_distance(self._line(each), line) for line in home.lines))
        if len(kept) > 1 and (is_more or not home.is_first):
            kept = self._decided(rule, home, sort, kept)
        return kept, is_more or not kept

    def own_without_home(self, rule: Rule, reached: Sequence[Element]) -> tuple[list[Element], bool]:
        """For a rule of wrapper format 1. Only what is plainly another's can be told, as in an overlay or a card."""
        if len(reached) < 2 or rule.take == "all" or any(step.nth or step.label for step in rule.path):
            return list(reached), False
        rivals = reached[:_MAX_RIVALS]
        kept = [each for each in rivals if not self._is_in_overlay(each) and not self._is_in_row(each, rivals)]
        if len(kept) > 1 and all(each.tag == "h1" for each in kept):
            kept = self._main_headings(kept)
        return kept, len(kept) < len(rivals)

    def _main_headings(self, headings: list[Element]) -> list[Element]:
        """The first gives way if the page's title lacks it, and starts with one that is as near to the other fields."""
        title = "".join(map(all_text, self.document.root.findall("head/title")))
        if not title or one_line(text_of(headings[0])) in title:
            return headings
        near = (each for each in headings[1:] if self._nearness(each) >= self._nearness(headings[0]))
        return [each for each in near if (text := one_line(text_of(each))) and title.startswith(text)] or headings

    def _nearness(self, element: Element) -> int:
        return sum(box in self._trusted for box in element.iterancestors())

    def own_records(self, home: Home, reached: Sequence[Element]) -> list[Element]:
        """Records may be nested more deeply than the sample's, so only what is plainly elsewhere is left out."""
        are_home = [home.holds(self._line(each)) for each in reached]
        boxes = {box for steps in home.lines for box in self._deepest_boxes(steps)} if any(are_home) else set()

        def is_elsewhere(line: list[Element]) -> bool:
            is_apart = all(any(map(_is_named_apart, self._foreign(line, steps)[1:])) for steps in home.lines)
            return is_apart or (bool(boxes) and boxes.isdisjoint(line))

        return [
            one for one, is_home in zip(reached, are_home, strict=True) if is_home or not is_elsewhere(self._line(one))
        ]

    def is_stranger(self, element: Element, home: Home) -> bool:
        """Whether an element that is not at home is another's. It may also be that only the boxes have changed."""
        line = self._line(element)
        return all(self._is_far(line, steps) for steps in home.lines)

    def is_in_card(self, element: Element, within: Element) -> bool:
        line = self._line(element)
        below = line[line.index(within) + 1 : -1] if within in line else line[:-1]
        return any(self._is_anothers(box, element) for box in below)

    def _line(self, element: Element) -> list[Element]:
        return line_to(element, self._top)

    def _is_far(self, line: list[Element], steps: Path) -> bool:
        boxes, foreign = self._deepest_boxes(steps), self._foreign(line, steps)
        is_outside = bool(boxes) and boxes.isdisjoint(line)
        if len(line) == len(steps) and sum(map(_change, line, steps)) <= 1:  # One class may be the page's own.
            return any(_is_named_apart(box) or (is_outside and self._is_card(box, line[-1])) for box in foreign)
        if is_outside:
            return True
        if not boxes and not self._trusted:  # The whole page has changed, so nothing is known of it.
            return any(map(_is_overlay, foreign[1:]))
        return any(self._is_anothers(box, line[-1]) for box in foreign)

    def _foreign(self, line: list[Element], steps: Path) -> list[Element]:
        """The boxes around an element that the home does not name."""
        named = [step for step in steps if step.marker or step.tag != "div"]
        return [box for box in line[:-1] if box not in self._trusted and not any(fits(box, step) for step in named)]

    def _deepest_boxes(self, steps: Path) -> set[Element]:
        """What this page has of the home: the last elements on its line that a name tells from others."""
        if steps not in self._boxes:
            level = [self.document.root if self._top is None else self._top]
            deepest: list[Element] = []
            for step in steps[:-1]:
                level = [child for box in level for child in _children(box) if fits(child, step)]
                deepest = level if level and (step.marker or step.tag in ("main", "article")) else deepest
            self._boxes[steps] = set(deepest)
        return self._boxes[steps]

    def _is_anothers(self, box: Element, element: Element) -> bool:
        if box in self._trusted:
            return False
        has_siblings = box.getprevious() is not None or box.getnext() is not None
        return has_siblings and (_is_named_apart(box) or self._is_card(box, element))

    def _is_card(self, box: Element, element: Element) -> bool:
        """A small box that links to another page, and holds more than the value."""
        if box not in self._cards:
            has_link = any(not each.get("href", "#").startswith("#") for each in box.iter("a"))
            self._cards[box] = has_link and len(all_text(box)) <= LONGEST_CARD
        if not self._cards[box] or all_text(box) == all_text(element):
            return False
        around = {element, *element.iterancestors()}
        others = (each for each in box.iter("a", "img", *_HEADINGS) if element not in each.iterancestors())
        return box.tag == "a" or any(each not in around for each in others)

    def _is_in_overlay(self, element: Element) -> bool:
        return any(_is_overlay(box) and box not in self._trusted for box in self._line(element)[1:-1])

    def _is_in_row(self, element: Element, rivals: Sequence[Element]) -> bool:
        """Whether it is in a card, beside which stands a like one with a rival in it."""
        theirs = {box for each in rivals if each is not element for box in each.iterancestors()}
        return any(
            other in theirs and _build(other) == _build(box) and self._is_card(box, element)
            for box in element.iterancestors()
            if box not in self._trusted and box not in theirs
            for other in (box.getprevious(), box.getnext())
            if other is not None
        )

    def _in_force(self, rule: Rule, reached: Sequence[Element]) -> list[Element]:
        """A price that is struck out is no rival of one that is not."""
        if len(reached) < 2 or rule.is_for_struck:
            return list(reached)
        return _least(reached, lambda each: struck_part(each) is not None and is_price(all_text(each)))

    def _decided(self, rule: Rule, home: Home, sort: Family | None, rivals: list[Element]) -> list[Element]:
        """Among elements that are equally at home. If nothing tells, there is none."""
        if _follows_its_label(rule.path, rivals):
            return rivals[:1]
        values = dict(zip(rivals, self._values(rule, rivals), strict=True))
        is_plain = all(steps[-1].marker is None for steps in home.lines)
        # Words in a price's place may say that it is sold out, so an amount in another box is no likelier than they.
        is_told_by_sort = sort != "money" or len({each.getparent() for each in rivals}) == 1
        usual = sort if is_told_by_sort else None
        tests: list[Callable[[Element], int]] = [
            self._is_in_overlay,
            lambda each: -self._nearness(each),
            lambda each: not values[each] or (usual is not None and not fits_family(values[each], usual)),
            lambda each: is_plain and "class" in each.attrib,
        ]
        for test in tests:
            rivals = _least(rivals, test)
        if len({values[each] for each in rivals}) == 1:
            return rivals[:1]
        is_one_of_several = home.is_first or (sort != "figure" and self._are_items(*rivals[:2]))
        return rivals[:1] if is_one_of_several and sort != "money" else []

    def _are_items(self, one: Element, other: Element) -> bool:
        """Whether they are two values of one field, as a second author or picture is."""
        pairs = zip(self._line(one), self._line(other), strict=False)
        ours, theirs = next((pair for pair in pairs if pair[0] is not pair[1]), (one, other))
        is_item = ours.tag in _ITEMS or (ours is one and "class" in one.attrib)
        return is_item and _build(ours) == _build(theirs) and (ours is one or all_text(ours) == all_text(one))

    def _values(self, rule: Rule, elements: Iterable[Element]) -> list[str]:
        return [first_text(rule.value([each], self.document)) for each in elements]


def _least(elements: Sequence[Element], measure: Callable[[Element], int]) -> list[Element]:
    if len(elements) < 2:
        return list(elements)
    measures = list(map(measure, elements))
    return [each for each, own in zip(elements, measures, strict=True) if own == min(measures)]


def _distance(line: Sequence[Element], steps: Path) -> int:
    """How many boxes have been added, taken away or renamed."""
    row = list(range(len(steps) + 1))
    for number, element in enumerate(line, 1):
        above, row = row, [number]
        for at, step in enumerate(steps):
            row.append(min(above[at] + _change(element, step), above[at + 1] + 1, row[at] + 1))
    return row[-1]


def _change(element: Element, step: Step) -> int:
    return 0 if fits(element, step) else 1 if fits(element, Step("child", step.tag)) else 2


def _follows_its_label(path: Path, rivals: Sequence[Element]) -> bool:
    """In a row that has gained cells, the value is the one next to the label."""
    row = rivals[0].getparent()
    return len(path) > 1 and path[-2].label is not None and all(each.getparent() is row for each in rivals)


def _children(box: Element) -> Iterable[Element]:
    return (each for child in box for each in (child if child.tag in OPTIONAL_TAGS else (child,)))


def _names(box: Element) -> str:
    return " ".join(box.get(name, "") for name in ("class", "id", "role"))


def _is_overlay(box: Element) -> bool:
    return box.tag == "dialog" or box.get("aria-modal") == "true" or bool(_OVERLAY.search(_names(box)))


def _is_named_apart(box: Element) -> bool:
    return box.tag in _ASIDES or _is_overlay(box) or bool(_ABOUT_OTHERS.search(_names(box)))


def _build(element: Element) -> tuple[str, list[str]]:
    return name_of(element), element.get("class", "").split()[:1]
