"""Further rules for the ways in which a value may come to be written, although the sample had none of them.

- `boxed`: its element has got another around it, such as a link or an `ins`.
- `linked`: a text that stood by itself has become a link.
- `unlinked`: it was a link, and is plain text.
- `sale`: a price is struck out or gone, and the one to pay stands beside it in other markup.
- `sold_out`: words stand in place of a price, so there is none.

Each looks only within the value's own box, and gives nothing unless there is just one thing to give.
Exported parsel modules copy from this file.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from unstencil.dom import Element
from unstencil.dom.text import finished, text_of
from unstencil.dom.visibility import Look, all_text, look_of
from unstencil.values import PIECES
from unstencil.values.offers import (
    amount_in,
    announces_former_price,
    announces_sale_price,
    is_beside_the_price,
    price_to_pay,
    prices_due,
)
from unstencil.wrappers.field_profile import label_in
from unstencil.wrappers.rules.base import Reading
from unstencil.wrappers.rules.finishing import LONGEST_PRICE_BOX, RECORD_TAGS, STRUCK_FROM, is_price, struck_part
from unstencil.wrappers.rules.matching import passes
from unstencil.wrappers.rules.regions import tidy
from unstencil.wrappers.rules.row_reader import Reached
from unstencil.wrappers.rules.tree import Rule
from unstencil.wrappers.subject.homes import Variant
from unstencil.wrappers.subject.look_alikes import Subject

_TELLING_TAGS = ("h1", "a", "img", "time", "span", "bdi")
_ON_SALE = re.compile(r"(?i)(?<![a-z])(?:sale|special|deal|now|reduced|discounted|final)(?![a-z])")
_MAX_SEARCHED = 400
_MAX_LABELLED = 60
"""Each row of a long table is a field, and would have all the others' labels read."""
_NEAR = 2


def variants_for(rule: Rule, *, reads_price: bool, in_record: bool = False) -> list[Variant]:
    """Those that make sense for a rule. Learning then tries them on the sample."""
    if not rule.path or rule.joined or rule.is_metadata:
        return []
    last = rule.path[-1]
    is_in_box = len(rule.path) + in_record > 1 and last.axis == "child" and not last.nth and last.column is None
    is_telling = bool(last.marker or last.label or last.tag in _TELLING_TAGS)
    is_link = last.tag == "a" and rule.read == "text" and not rule.cuts and not rule.split
    sensible: dict[Variant, bool] = {
        "boxed": is_in_box and is_telling and rule.take == "first",
        "linked": rule.read == "own-text" and rule.take == "first",
        "unlinked": is_in_box and is_link and len(rule.path) > 1,
        "sale": reads_price,
        "sold_out": reads_price,
    }
    return [variant for variant, is_sensible in sensible.items() if is_sensible]


def read_as(
    variant: Variant, rule: Rule, reading: Reading | None, own: Sequence[Element], boxes: Reached, subject: Subject
) -> Reading | None:
    """`reading` is the field's, `own` what the rule reached, and `boxes` what it reached one and two steps before."""
    if reading:
        return undercut(rule, reading) if variant == "sale" and reading.rule == rule else None
    if variant == "sale":
        return on_sale(rule, own, next((each for each in boxes if len(each) == 1), ()), subject)
    if variant == "linked":
        return linked(rule, own)
    if own or len(boxes[0]) != 1 or variant == "sold_out":
        return None
    return boxed(rule, boxes[0], subject) if variant == "boxed" else unlinked(rule, boxes[0][0])


def boxed(rule: Rule, boxes: Sequence[Element], subject: Subject) -> Reading | None:
    last, box = rule.path[-1], boxes[0]
    inside = list(islice(box.iterdescendants(None if last.tag == "*" else last.tag), _MAX_SEARCHED))
    if last.label is not None and len(inside) > _MAX_LABELLED:
        return None
    found = [
        each
        for each in inside
        if passes(last, each) and not subject.is_in_card(each, box) and (rule.is_for_struck or not _is_former(each))
    ]
    is_own = len(found) == 1 and not _is_price_of_an_extra(found[0], box)
    return rule.reading(found, subject.document) if is_own else None


def _is_price_of_an_extra(element: Element, box: Element) -> bool:
    """Whether the new box around an amount says what else it is for, as in "Gift wrap $4"."""
    new = next((each for each in element.iterancestors() if each.getparent() is box), None)
    if new is None or not PIECES["money"].fullmatch(amount := all_text(element)):
        return False
    return price_to_pay(all_text(new).partition(amount)[0] + amount) is None


def linked(rule: Rule, elements: Sequence[Element]) -> Reading | None:
    links = [child for element in elements[:1] for child in element if child.tag == "a"]
    value = finished(text_of(links[0])) if len(links) == 1 else ""
    return Reading(value, rule, links) if value else None


def unlinked(rule: Rule, box: Element) -> Reading | None:
    """The text of the link's box, less its label."""
    if "\n" in (text := text_of(box)):
        return None
    label = next((step.label for step in rule.path[-2:] if step.label), None) or label_in(text)
    value = finished(tidy(tidy(text).removeprefix(label)) if label else text)
    return Reading([value] if rule.take == "all" else value, rule, [box]) if value else None


def on_sale(rule: Rule, own: Sequence[Element], boxes: Sequence[Element], subject: Subject) -> Reading | None:
    """The price to pay, for a rule that has no price. `own` is what it reached, and `boxes` where it looked."""
    box = next(iter((*own, *boxes)), None)
    if box is None:
        return None
    inside = list(islice(box.iter(), _MAX_SEARCHED))
    former = [each for each in inside if _is_struck_price(each) and not subject.is_in_card(each, box)]
    if own and (struck := struck_part(own[0])) is not None:
        former = [struck]
    if former:
        return _only(rule, next(filter(None, map(_prices_around, _upwards(former[0]))), []))
    inside = list(islice(boxes[0].iterdescendants(), _MAX_SEARCHED)) if boxes else []
    offers = [each for each in inside if _is_offer(each) and not subject.is_in_card(each, (*boxes, box)[0])]
    return _only(rule, _prices_of(offers))


def undercut(rule: Rule, reading: Reading) -> Reading | None:
    """The price to pay, if more was read than that, or if a lower sale price stands next to the price that was read."""
    element, value = reading.nodes[0], str(reading.value)
    if _holds_only_a_former_price(element, value):
        around = next(filter(None, map(_prices_around, _upwards(element))), [])
        if lower := [each for each in around if amount_in(each[0]) < amount_in(value)]:
            return _only(rule, lower)
    if not PIECES["money"].fullmatch(value):
        offers = [each for each in islice(element.iterdescendants(), _MAX_SEARCHED) if _is_offer(each)]
        marked = _only(rule, _prices_of(offers)) if len(PIECES["money"].findall(value)) > 1 else None
        due = price_to_pay(value)
        return marked if due is None else Reading(due, rule, [element]) if due != value else None
    offers = [each for each in (element.getprevious(), element.getnext()) if each is not None and _is_offer(each)]
    lower = [each for each in _prices_of(offers) if amount_in(each[0]) < amount_in(value)]
    return None if not lower or _is_offer(element) else _only(rule, lower)


def is_plain_price(reading: Reading) -> bool:
    """A quick test, for lists: one amount, with no sale price next to it."""
    beside = (each for node in reading.nodes for each in (node.getprevious(), node.getnext()) if each is not None)
    if not PIECES["money"].fullmatch(str(reading.value)) or any(map(_is_offer, beside)):
        return False
    return not any(map(_is_struck_within, reading.nodes))


def _holds_only_a_former_price(element: Element, value: str) -> bool:
    amounts = list(PIECES["money"].finditer(value))
    if len(amounts) != 1:
        return False
    words = value[: amounts[0].start()]
    return announces_former_price(words) if words else _is_struck_within(element)


def _is_struck_within(element: Element) -> bool:
    """Whether all of its text is in a struck-out element."""
    inside = islice(element.iterdescendants(), STRUCK_FROM) if len(element) else ()
    return any(Look.STRUCK in look_of(each) and all_text(each) == all_text(element) for each in inside)


def has_doubles(own: Sequence[Element], alike: Sequence[Element]) -> bool:
    """Whether elements like the value's say something else in other boxes. A sale stays within the price's own."""
    box = own[0].getparent() if own else None
    near = (
        set(box.iter())
        if box is not None and len(all_text(box)) <= LONGEST_PRICE_BOX and is_price(all_text(own[0]))
        else own
    )
    others = (each for each in islice(alike, _MAX_SEARCHED) if each not in near and not _is_former(each))
    return bool(own) and any(all_text(each) not in ("", all_text(own[0])) for each in others)


def _upwards(struck: Element) -> Iterator[Element]:
    """The struck-out price, and the small boxes around it."""
    for each in islice((struck, *struck.iterancestors()), 3):
        if each.tag in RECORD_TAGS or len(all_text(each)) > LONGEST_PRICE_BOX:
            return
        yield each


def _prices_around(element: Element) -> list[tuple[str, Element]]:
    parent, previous = element.getparent(), element.getprevious()
    if parent is None:
        return []
    near = [*islice(element.itersiblings(preceding=True), _NEAR), *islice(element.itersiblings(), _NEAR)]
    found = _prices_of(each for each in near if not _is_former(each))
    bare = (parent.text if previous is None else previous.tail, element.tail)
    return found + [price for text in bare for price in _prices_in(text or "", parent)]


def _prices_of(elements: Iterable[Element]) -> list[tuple[str, Element]]:
    return [price for each in elements for price in _prices_in(text_of(each), each)]


def _prices_in(text: str, element: Element) -> list[tuple[str, Element]]:
    names = element.get("class", "")
    is_due = _ON_SALE.search(names) or not is_beside_the_price(names)
    return [(price, element) for price in prices_due(text)] if is_due else []


def _only(rule: Rule, prices: Sequence[tuple[str, Element]]) -> Reading | None:
    return Reading(prices[0][0], rule, [prices[0][1]]) if len({text for text, _ in prices}) == 1 else None


def _is_struck_price(element: Element) -> bool:
    return Look.STRUCK in look_of(element) and is_price(all_text(element))


def _is_former(element: Element) -> bool:
    return struck_part(element) is not None and is_price(all_text(element))


def _is_offer(element: Element) -> bool:
    """Whether its class, or the words before its amount, call it a sale price."""
    is_called_so = _ON_SALE.search(element.get("class", "")) or (
        announces_sale_price(element.text or "") and price_to_pay(all_text(element))
    )
    return bool(is_called_so) and is_price(all_text(element)) and not _is_former(element)
