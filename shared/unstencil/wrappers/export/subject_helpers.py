"""What exported modules hold their rules to the page's subject with. unstencil never imports this.

The decisions are made by the library's own code in `wrappers/subject`. These are short forms of what that asks of a
rule, and tests/core/wrappers/test_subject.py checks that they agree.
"""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

from parsel import Selector, SelectorList

from unstencil.dom.visibility import all_text
from unstencil.wrappers.export.tree_helpers import Row, every, joined
from unstencil.wrappers.field_profile import first_text, has_moved, may_be_displaced, surroundings
from unstencil.wrappers.rules.elements import bears, label_of, name_of
from unstencil.wrappers.rules.finishing import is_price, to_pay
from unstencil.wrappers.rules.paths import Step, parse_path
from unstencil.wrappers.subject.holding import Held, held_readings
from unstencil.wrappers.subject.homes import Home
from unstencil.wrappers.subject.look_alikes import Subject

MONEY: str
"""The module's writer defines it."""
PIECES = {"money": re.compile(MONEY)}  # noqa: F821
compiled = cache(re.compile)


class Place(NamedTuple):
    """Where a rule's values stood in the pages that it was learnt from, and how else they may be written."""

    path: str
    lines: tuple[str, ...] = ()
    matches: int = 1
    is_first: bool = False
    variants: tuple[Any, ...] = ()
    sort: Any = None
    beside: str = ""
    boxes: Callable[[Any], list[Any]] = lambda _: []


class Document(NamedTuple):
    root: Any


class Reading(NamedTuple):
    value: Any
    rule: Any
    nodes: Sequence[Any]


class Rule:
    """A call of `first`, `every` or `joined` that waits until `at_home` has chosen among its nodes."""

    def __init__(self, place: Place, call: Callable[..., Any], nodes: list[Selector], *steps: Any, **options: Any):
        self.place, self.path, self.nodes = place, parsed_path(place.path), [node.root for node in nodes]
        self.take, self.joined = "all" if call is every else "first", call is joined
        self.split, self.is_for_struck = options.get("split"), options.get("struck")
        self._call: Callable[[Any], Any] = lambda own: call([Selector(root=each) for each in own], *steps, **options)

    def value(self, elements: Sequence[Any], document: Document) -> Any:
        return self._call(elements)

    def reading(self, elements: Sequence[Any], document: Document) -> Reading | None:
        if not (value := self._call(elements)):
            return None
        if self.take == "all" or self.joined:
            return Reading(value, self, elements)
        due = None if self.is_for_struck else to_pay(elements)
        return Reading(value, self, [elements[0] if due is None else due])


class FirstOf(NamedTuple):
    """A field's rules, which are tried in turn. One that is not held has its value already."""

    rules: Sequence[Any]


def at_home(scope: Any, fields: dict[str, Any]) -> dict[str, Any]:
    """The values of a page or a record, each from the part that its rule was learnt in."""
    own = [each.rules if isinstance(each, FirstOf) else [each] for each in fields.values()]
    reached: list[Any] = []
    held: dict[Any, Held] = {}
    for number, name in enumerate(fields):
        for rule in (each for each in own[number] if isinstance(each, Rule)):
            place, at, boxes = rule.place, len(reached), rule.place.boxes(scope)
            reached += [rule.nodes, *([node.root for node in box] for box in boxes)]
            around = range(at + 1, len(reached))
            held[rule] = Held(name, number, place.sort, rule, home_at(place), place.variants, at, around)  # type: ignore[arg-type]

    def read(reached: Any, document: Any) -> list[Any]:
        def reading(rule: Any) -> Reading | None:
            if isinstance(rule, Rule):
                return rule.reading(reached[held[rule].leaf], document)
            return Reading(rule, None, ()) if rule else None

        return [next(filter(None, map(reading, rules)), None) for rules in own]

    anchor = scope.cells[-1].root.getparent() if isinstance(scope, Row) else scope.root
    page: Any = Document(anchor.getroottree().getroot())
    result = held_readings([*held.values()], reached, read, page, None if anchor is page.root else anchor)
    return {
        name: reading.value
        for number, (name, reading) in enumerate(zip(fields, result.readings, strict=True))
        if reading and (number in result.foreseen or not is_displaced(reading))
    }


def is_displaced(reading: Any) -> bool:
    """Whether a value that is found by its place is probably a new sibling's."""
    place = reading.rule and reading.rule.place
    now = surroundings(reading.rule.path, reading.nodes[0]) if place and place.beside else ""
    if not now or not has_moved(reading.rule.path, place.beside, now):
        return False
    is_strange = place.sort and not fits_family(first_text(reading.value), place.sort)
    return is_strange or may_be_displaced(reading.rule.path, place.beside, now)


def own_records(page: Selector, place: Place, nodes: list[Selector]) -> SelectorList[Selector]:
    """Without the look-alikes in other parts of the page."""
    subject = Subject(Document(page.root), tuple)  # type: ignore[arg-type]
    kept = set(subject.own_records(home_at(place), [node.root for node in nodes]))
    return SelectorList(node for node in nodes if node.root in kept)


parsed_path = cache(parse_path)


def home_at(place: Place) -> Any:
    lines = tuple(map(parsed_path, place.lines))
    return Home("", lines, place.matches, place.is_first, place.variants) if lines else None


def passes(step: Step, element: Any) -> bool:
    return (
        step.tag in ("*", name_of(element))
        and (step.marker is None or bears(element, step.marker))
        and not any(bears(element, marker) for marker in step.without)
        and (step.has is None or any(bears(inner, step.has) for inner in element.iter()))
        and step.label in (None, label_of(element))
        and (step.contains or "") in all_text(element)
    )


def fits_family(text: str, family: str) -> bool:
    has_digit, has_word = (bool(re.search(pattern, text)) for pattern in (r"\d", r"[^\W\d]{3}"))
    tests = {"money": is_price(text), "text": has_word or not has_digit, "address": "/" in text, "email": "@" in text}
    return tests.get(family, has_digit and len(text) < 70)
