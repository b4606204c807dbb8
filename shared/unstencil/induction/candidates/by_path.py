"""Candidates by path alone: the text of each slot, and the texts that have no element of their own."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from unstencil.dom.text import BLOCK_TAGS, own_text
from unstencil.induction.candidates.candidate import Candidate, Claim, Reading, claims_of, claims_up_to, from_claims
from unstencil.induction.candidates.slot import Slot
from unstencil.induction.units import Units
from unstencil.values import shape_of
from unstencil.values.offers import price_to_pay
from unstencil.wrappers.rules.finishing import is_price, to_pay
from unstencil.wrappers.rules.paths import Step
from unstencil.wrappers.rules.regions import tidy
from unstencil.wrappers.rules.tree import Rule


def by_path(slot: Slot, units: Units) -> Iterator[Candidate]:
    if slot.many:
        rule = Rule(slot.path, take="all")
        found = from_claims(Reading.SEVERAL, rule, slot, claims_of(slot.members, units), units)
        if len(found.claims) == len(found.texts) and slot.first.tag not in (
            "li",
            "a",
        ):  # The others are icons or signs.
            found.reading, found.rule = Reading.ELEMENT, Rule(slot.path, joined=True)
        yield found
        return
    found = from_claims(Reading.ELEMENT, Rule(slot.path), slot, claims_of(slot.members, units), units)
    yield _without_sales(_to_pay(found, units)) if found.texts and is_price(found.values[0]) else _in_full(found)
    if any(len(element) for element in slot.elements):
        yield from _own_text(slot, units)
    if slot.path and any((element.tail or "").strip() for element in slot.elements):
        yield _following_text(slot, units)


def _to_pay(prices: Candidate, units: Units) -> Candidate:
    """Without the prices that are struck out, which its rule will not read unless all are."""
    due = [each for each in prices.slot.members if to_pay([each.element]) is not None]
    if not due or len(due) == len(prices.slot.members):
        return prices
    return from_claims(Reading.ELEMENT, prices.rule, prices.slot, claims_of(due, units), units)


def _without_sales(prices: Candidate) -> Candidate:
    """If only some are written as `Was $12 now $9`, they are read as the price's variant will read them."""
    due = {unit: [price_to_pay(texts[0]) or texts[0]] for unit, texts in prices.texts.items()}
    is_plain_at_times = any(
        due[unit] == texts and shape_of(texts[0]) == "money" for unit, texts in prices.texts.items()
    )
    return replace(prices, texts=due) if is_plain_at_times else prices


def _in_full(shown: Candidate) -> Candidate:
    """A text that is cut short on the page is often whole in its tooltip."""
    if shown.slot.first.get("title") is None or not any(each.endswith(("...", "…")) for each in shown.examples):
        return shown
    full = {unit: [" ".join(element.get("title", "").split())] for unit, element in shown.slot.members}
    if all(full[unit][0].startswith(texts[0].rstrip(".… ")) for unit, texts in shown.texts.items()):
        texts = {unit: full[unit] for unit in shown.texts}
        return Candidate(Reading.ELEMENT, Rule(shown.slot.path, "@title"), shown.slot, texts, shown.claims)
    return shown


def _own_text(slot: Slot, units: Units) -> Iterator[Candidate]:
    if not any(
        (each.text or "").strip() or any((child.tail or "").strip() for child in each) for each in slot.elements
    ):
        return
    claims = [
        Claim(unit, node.start, node.end)
        for unit, element in slot.members
        for node in units.nodes_in(*units.text.spans[element])
        if (node.element.getparent() if node.is_tail else node.element) is element
    ]
    if len(claims) > 1.5 * len(slot.members) and sum(end - start > 3 for _, start, end in claims) > 1.3 * len(
        slot.members
    ):
        return  # Its children stand within its sentence.
    texts = {unit: [text] for unit, element in slot.members if (text := tidy(own_text(element)))}
    yield Candidate(Reading.REGION, Rule(slot.path, "own-text"), slot, texts, claims)


def _following_text(slot: Slot, units: Units) -> Candidate:
    """Up to the end of the line, or to the next element of this tag, as from one icon to the next."""
    siblings = [each for element in slot.elements for each in element.itersiblings()]
    tags = {str(each.tag) for each in siblings if each.tag in BLOCK_TAGS} | {"br", slot.path[-1].tag} - {"*"}
    rule = Rule(slot.path, "following-text", tuple(Step("child", tag) for tag in sorted(tags)))
    claims = claims_up_to(slot.members, {each for each in siblings if each.tag in tags}, units)
    return from_claims(Reading.REGION, rule, slot, claims, units)
