"""Candidates for lists: repeated elements, runs of siblings, and the rows of a table under its header."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from unstencil.dom.document import Element
from unstencil.induction.candidates.candidate import (
    Candidate,
    Claim,
    Label,
    LabelForm,
    Reading,
    claims_of,
    from_claims,
)
from unstencil.induction.candidates.slot import Slot
from unstencil.induction.lexicon import HEADINGS
from unstencil.induction.units import SENTENCE, Member, Units, spread
from unstencil.wrappers.rules.elements import Run, Scope, children_of
from unstencil.wrappers.rules.matching import follow
from unstencil.wrappers.rules.paths import Marker, Path, Step
from unstencil.wrappers.rules.tree import Layout, RecordRule, Rule

_QUANTITY_AND_WORDS = re.compile(
    r"[^\w]{0,3}[\d½¼¾⅓⅔](?!\d{3}|\d*[.)]\s)[\d½¼¾⅓⅔.,/ -]{0,6}\s*[^\W\d][^\n]*(?:\n[^\n]*){0,2}$"
)


def lists(texts: Candidate, units: Units) -> Iterator[Candidate]:
    """The lists that a slot's elements may be the records of, begin the records of, or be the tables of."""
    slot = texts.slot
    if slot.first.tag == "table":
        yield from _tables(slot, units)
    if not slot.many:
        return
    are_siblings = len({element.getparent() for _, element in slot.members}) < len(slot.members)
    if not are_siblings and slot.parent and slot.parent.many and len(slot.members) <= len(slot.parent.members):
        return  # Each is a part of one record, not a record.
    has_parts = any(len(element) for _, element in slot.members[:20])
    if (
        has_parts
        and not is_paragraphs(texts)
        and not _is_under_header(slot.first, units)
        and not _lacks_replies(slot, units)
    ):
        yield replace(texts, reading=Reading.LIST, records=RecordRule(slot.path), scopes=slot.members)
    is_spaced = (
        sum(element.getnext() in slot.elements for _, element in slot.members[:20]) < min(20, len(slot.members)) / 4
    )
    if is_spaced and are_siblings and slot.path[-1].axis != "descendant" and slot.parent and not slot.parent.many:
        yield from _listed(RecordRule(slot.path, "runs"), slot, units)


def _lacks_replies(slot: Slot, units: Units) -> bool:
    """Whether records hold others of their kind, as comments do, and the slot has only the outer ones."""
    for _, record in spread(slot.members, 20):
        markers = set(units.builds[record].markers)
        for each in record.iterdescendants(str(record.tag)) if record.tag in ("li", "article") else ():
            is_alike = 2 * len(markers.intersection(units.builds[each].markers)) >= len(markers) and len(each)
            if is_alike and each not in slot.elements and units.builds[each[0]].kind == units.builds[record[0]].kind:
                return True
    return False


def _listed(rule: RecordRule, slot: Slot, units: Units) -> Iterator[Candidate]:
    scopes = [(unit, scope) for unit, own in slot.by_unit.items() for scope in rule.records(own)]
    claims = [Claim(unit, *units.span_of(scope)) for unit, scope in scopes]
    found = from_claims(Reading.LIST, Rule(slot.path, take="all"), slot, claims, units)
    if found.texts and (rule.layout != "runs" or _are_alike_runs(scopes, units)):
        yield replace(found, records=rule, scopes=scopes)


def _are_alike_runs(scopes: Sequence[tuple[int, Scope]], units: Units) -> bool:
    """Records that span siblings have the same few siblings each time. The sections of an article do not."""
    runs = [
        [each.tag for each in children_of(scope) if units.text.of(each) or each.tail] for _, scope in spread(scopes, 30)
    ]
    lines = units.text.of(children_of(scopes[0][1])[0]).split("\n")
    if len(lines) > 1 and min(map(len, lines)) >= SENTENCE:
        return False  # An article's paragraphs, between its pictures.
    lasts = dict(scopes)
    if 2 * sum(
        units.count_nodes(*units.span_of(scope)) > units.count_nodes(*units.text.spans[children_of(scope)[0]])
        for scope in lasts.values()
    ) <= len(lasts):
        return False  # Each run would begin in the middle of a record.
    orders = Counter(tuple(run) for run in runs if run.count("p") < 3 and run[1:2] not in (["ul"], ["ol"]))
    return sum(count for _, count in orders.most_common(3)) > 0.7 * len(runs)


def _layout_of(table: Element, units: Units) -> Layout | None:
    """How a table's header is written, if it has one. A header in plain cells is bold, or the template's own words."""
    rows = [row for row in children_of(table)[:6] if row.tag == "tr" and len(row) > 1]
    if not rows:
        return None
    if ((parent := rows[0].getparent()) is not None and parent.tag == "thead") or rows[0][-1].tag == "th":
        return "table"

    def is_header(row: Element) -> bool:
        start, end = units.text.spans.get(row, (0, 0))
        texts = [units.text.of(cell) for cell in row]
        is_bold = all(
            len(cell) and cell[0].tag in ("b", "strong") for cell, text in zip(row, texts, strict=True) if text
        )
        is_words = all(any(map(str.isalpha, text)) and len(text) < 40 for text in texts[1:]) and not texts[0].endswith(
            ":"
        )
        return is_words and (is_bold or (units.can_compare and 3 * units.varying(start, end) < end - start))

    if len(rows) > 2 and len(rows[1]) > len(rows[0]) and is_header(rows[1]):
        return "table-under-second-row"
    if len(rows) < 2 or not is_header(rows[0]):
        return None
    return None if is_header(rows[1]) or len(rows[1]) != len(rows[0]) else "table-under-first-row"


def _is_under_header(row: Element, units: Units) -> bool:
    table = next(row.iterancestors("table"), None) if row.tag == "tr" else None
    return table is not None and _layout_of(table, units) == "table"


def _tables(slot: Slot, units: Units) -> Iterator[Candidate]:
    layouts = Counter(_layout_of(table, units) for _, table in spread(slot.members, 5))
    if not (layout := layouts.most_common(1)[0][0]):
        return
    for found in _listed(RecordRule(slot.path, layout), slot, units):
        yield found
        if not slot.many and len(found.scopes) < 1.5 * len(found.texts):
            yield from _cells_of_lone_row(found, units)


def _cells_of_lone_row(table: Candidate, units: Units) -> Iterator[Candidate]:
    """Under a header, one row is no list: each header labels one value."""
    rows = {unit: row for unit, row in reversed(table.scopes) if isinstance(row, Run)}
    unit, first = min(rows.items())
    siblings = [each for each in children_of(table.slot.by_unit[unit][0]) if each.tag == "tr"]
    row_step, peers = Step("child", "tr", nth=siblings.index(first.anchor) + 1), list[Candidate]()
    for header in filter(None, first.columns):
        step = Step("child", column=header, nth=1)
        members = [Member(n, cell) for n, row in sorted(rows.items()) for cell in follow(step, row.anchor, {})]
        if members:
            slot = Slot((*table.slot.path, row_step, step), members, parent=table.slot)
            cell = from_claims(Reading.ELEMENT, Rule(slot.path), slot, claims_of(members, units), units)
            if cell.texts:
                cell.label = Label(header, LabelForm.BELOW, slot.first, True, value_length=cell.length, peers=peers)
                peers.append(cell)
                yield cell


def is_paragraphs(column: Candidate) -> bool:
    """A paragraph that opens with a link on a line of its own is an entry of a list, as on a page of results."""
    first = column.slot.first
    is_entry = len(first) > 1 and not (first.text or "").strip() and (first[0].tag, first[1].tag) == ("a", "br")
    return first.tag == "p" and bool(column.texts) and column.length >= SENTENCE and not is_entry


def is_ingredients(column: Candidate) -> bool:
    """Whether most of its many values are a quantity and then words."""
    if column.rule.take != "all" or len(column.values) < 3 * len(column.texts) or column.length > 80:
        return False
    return sum(bool(_QUANTITY_AND_WORDS.match(each)) for each in column.examples) > 0.55 * len(column.examples)


def section_of(scopes: Sequence[tuple[int, Scope]], units: Units) -> Path | None:
    """The path from a record to the heading of its group, if the records of a page come under several headings."""
    anchors = [(unit, scope.anchor if isinstance(scope, Run) else scope) for unit, scope in spread(scopes, 60)]
    own = {element for _, scope in scopes for element in (scope.children if isinstance(scope, Run) else [scope])}
    for depth in range(3):
        tops = [(unit, [element, *element.iterancestors()][depth : depth + 1]) for unit, element in anchors]
        earlier = (each for _, top in tops[:10] for one in top for each in one.itersiblings(preceding=True))
        heading = next((each for each in earlier if each not in own and _is_heading(each)), None)
        if heading is None:
            continue
        step = (
            Step("previous", "tr", has=Marker("colspan")) if heading.tag == "tr" else Step("previous", str(heading.tag))
        )
        found = [(unit, each) for unit, top in tops for one in top for each in follow(step, one, {}) if each not in own]
        if len(found) > len(anchors) / 2 and len(set(found)) > 1.5 * len({unit for unit, _ in found}):
            return (*[Step("parent")] * depth, step)
    return None


def _is_heading(element: Element) -> bool:
    return element.tag in HEADINGS[1:] or (element.tag == "tr" and len(element) == 1 and "colspan" in element[0].attrib)
