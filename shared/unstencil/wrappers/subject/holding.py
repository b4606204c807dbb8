"""Reading a page's fields, or a record's, each from the part that it was learnt in.

Exported parsel modules copy from this file and from those that it uses.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from unstencil.dom import Document, Element
from unstencil.model import Row
from unstencil.values import Family, fits_family
from unstencil.values.offers import is_no_price, says_sold_out
from unstencil.wrappers.field_profile import first_text
from unstencil.wrappers.rules.base import Reading
from unstencil.wrappers.rules.row_reader import Reached
from unstencil.wrappers.rules.tree import Rule
from unstencil.wrappers.subject.homes import Home, Variant, line_to
from unstencil.wrappers.subject.look_alikes import Subject
from unstencil.wrappers.subject.variants import read_as


class Found(NamedTuple):
    readings: list[Reading | None]
    further: Reached
    """What each of the caller's paths reached."""
    crowded: tuple[str, ...]
    """The fields whose rules reached look-alikes that the sample lacked."""
    foreseen: frozenset[int]
    """The fields, by number, that were read as a variant."""
    withheld: Row
    """Words that stand in place of a price, and do not say that the item is sold out."""
    is_plain: bool
    """Whether each field's reading owes nothing to the other fields."""


class Held(NamedTuple):
    """A rule that is held to its subject."""

    name: str
    number: int
    """Its field's place among the readings."""
    sort: Family | None
    rule: Rule
    home: Home | None
    variants: Sequence[Variant]
    leaf: int
    """Its place in what was reached."""
    boxes: Sequence[int]
    """The places of what its path reaches one and two steps before its end."""


def held_readings(
    rules: Sequence[Held],
    reached: list[list[Element]],
    read: Callable[[Reached, Document], list[Reading | None]],
    document: Document,
    top: Element | None = None,
) -> Found:
    """`read` gives each field's reading of what was reached. Lines start below `top`, if that is given."""
    subject = Subject(document, partial(_settled, rules, reached.copy(), top), top)
    crowded = []
    for name, _, sort, rule, home, _, leaf, _ in rules:
        if (elements := reached[leaf]) and not (home and _is_as_usual(rule, home, elements, top)):
            reached[leaf], is_crowded = (
                subject.own(rule, home, sort, elements) if home else subject.own_without_home(rule, elements)
            )
            crowded += [name] * is_crowded
    readings, foreseen = read(reached, document), set()
    withheld: Row = {}
    for held in rules:
        reading = readings[held.number]
        if not held.variants or (reading and "sale" not in held.variants and "sold_out" not in held.variants):
            continue
        boxes = [*(reached[at] for at in held.boxes), [], []]
        tried = (read_as(each, held.rule, reading, reached[held.leaf], boxes, subject) for each in held.variants)
        if other := next((each for each in tried if each and _suits(each, held, readings)), None):
            readings[held.number] = other
            foreseen.add(held.number)
        elif reading and reading.rule is held.rule and is_no_price(words := first_text(reading.value)):
            if says_sold_out(words):
                readings[held.number] = None
            elif "sold_out" in held.variants:
                readings[held.number], withheld[held.name] = None, words
    is_plain = not foreseen and not subject.has_asked_the_others
    return Found(readings, (), tuple(dict.fromkeys(crowded)), frozenset(foreseen), withheld, is_plain)


def _settled(rules: Sequence[Held], reached: Reached, top: Element | None) -> Iterator[Element]:
    """The elements that have no rival in their rule's home."""
    for held in (each for each in rules if reached[each.leaf]):
        elements, home = reached[held.leaf], held.home
        own = [each for each in elements[:10] if home.holds(line_to(each, top))] if home else elements
        yield from own if len(own) == 1 else ()


def _is_as_usual(rule: Rule, home: Home, elements: Sequence[Element], top: Element | None) -> bool:
    if rule.split and home.is_first and len(elements) > 1:
        return False
    if rule.take == "all" or rule.joined:
        return home.holds_all(elements, top)
    is_usual = len(elements) == 1 or (home.is_first and not 0 < home.matches < len(elements))
    return is_usual and home.holds_all(elements[:1], top)


def _suits(reading: Reading, held: Held, readings: Sequence[Reading | None]) -> bool:
    """A variant is a guess, so its value must be of the usual sort, and no other field's."""
    others = (each for number, each in enumerate(readings) if each and number != held.number)
    if any(each.value == reading.value and each.nodes == reading.nodes for each in others):
        return "sale" in held.variants and held.name == "price"
    is_offer = "sale" in held.variants and any(map(str.isdigit, first_text(reading.value)))
    return is_offer or held.sort is None or fits_family(first_text(reading.value), held.sort)
