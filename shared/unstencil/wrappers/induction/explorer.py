"""Walking down all the units of a sample together, slot by slot, proposing a rule wherever a value may be."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from lxml import etree

from unstencil.documents import Element
from unstencil.wrappers.elements import Run, children_of, name_of
from unstencil.wrappers.induction.alignment import Aligner
from unstencil.wrappers.induction.candidates import ListProposal, Proposal, Trait
from unstencil.wrappers.induction.census import Census, Key, Member
from unstencil.wrappers.induction.labels import Emphasis, Label, Openings
from unstencil.wrappers.induction.likeness import spread, text_count
from unstencil.wrappers.induction.reads import attribute_proposals, text_proposals
from unstencil.wrappers.induction.prose import is_prose, prose_proposal
from unstencil.wrappers.induction.slots import Branch, Child, Siblings, Slot, Zone
from unstencil.wrappers.induction.labelled import labelled_rows
from unstencil.wrappers.induction.tables import MAX_LABELLED_WIDTH, table_proposal
from unstencil.wrappers.induction.zones import Zones
from unstencil.wrappers.matching import follow
from unstencil.wrappers.paths import Path, Step
from unstencil.wrappers.rules import RecordRule, Rule

_MAX_STEPS = 40
_MAX_SLOTS = 3000
_MIN_TEXTS_IN_RECORD = 1.6
_MAX_TEXTS_UNDER_PLAIN_LABEL = 4
_LONG_LIST = 8
"""So many links are a list of their own, each with its address; fewer are one field with several values."""


class Explorer:
    """Explores the pages of one template, or the records of one list."""

    def __init__(self, census: Census, *, is_html: bool) -> None:
        self.proposals: list[Proposal] = []
        self.lists: list[ListProposal] = []
        self.slots: list[Slot] = []
        self._census = census
        self._is_html = is_html
        self._within_records = census.within_records
        self._openings = Openings()
        self._zones = Zones()
        self._pending: list[Slot] = []
        self._visited: set[Key] = set()
        self._closed: set[Element] = set()
        """Elements whose insides are accounted for."""

    def explore(self, columns: Sequence[Slot] = ()) -> None:
        """Start from the units themselves, or from the given columns of a table's rows."""
        units = list(enumerate(self._census.units))
        if columns:
            for column in reversed(columns):
                members = [Member(n, cell) for n, row in units for cell in follow(column.path[0], row, {})]
                self._pending += [replace(column, members=members)] if members else []
        elif isinstance(units[0][1], Run):
            self._branch_out(Slot((), []), Aligner(units, self._census, self._openings))
        else:
            self._pending.append(
                Slot((), [Member(n, unit) for n, unit in units if not isinstance(unit, Run)])
            )
        self._drain()
        if not columns:
            self._visit_remaining_landmarks()

    def _drain(self) -> None:
        while self._pending and len(self.slots) < _MAX_SLOTS:
            self._visit(self._pending.pop())

    def _visit_remaining_landmarks(self) -> None:
        """A landmark is a slot even if what lies between it and the root differs on every page."""
        for key, members in self._census.landmarks.items():
            if key not in self._visited and self._closed.isdisjoint(
                (members[0].element, *members[0].element.iterancestors())
            ):
                self._push(Slot((), members), key)
                self._drain()

    def _visit(self, slot: Slot) -> None:
        if self._is_html and not self._within_records:
            slot = replace(
                slot, zone=Counter(self._zones[e] for e in spread(slot.elements, 5)).most_common(1)[0][0]
            )
        if self._is_fixed(slot):
            self._closed.update(slot.elements)
            return
        slot = self._with_own_label(slot)
        self.slots.append(slot)
        self.proposals += attribute_proposals(slot, self._census, is_html=self._is_html)
        if slot.tag == "table" and not self._within_records and (table := table_proposal(slot)):
            is_wide = len(table.columns) > MAX_LABELLED_WIDTH
            if is_wide or not self._has_labelled_rows(slot):
                self.lists.append(table)
                self._closed.update(slot.elements)
                return
        prose = not slot.in_prose and is_prose(slot, self._census)
        is_cell = self._within_records and len(slot.path) == 1 and slot.path[0].tag == "*"
        self.proposals += (
            [prose_proposal(slot, self._census, cell=is_cell)]
            if prose
            else text_proposals(slot, cell=is_cell)
        )
        if any(map(len, slot.elements)) and len(slot.path) < _MAX_STEPS:
            slot = replace(slot, in_prose=slot.in_prose or prose)
            self._branch_out(
                slot, Aligner(slot.members, self._census, self._openings, prose=prose, in_prose=slot.in_prose)
            )
        if prose:
            self._closed.update(slot.elements)

    def _has_labelled_rows(self, table: Slot) -> bool:
        rows = Siblings(
            Child(number, unit, row)
            for number, (unit, each) in enumerate(table.members)
            for row in children_of(each)
        )
        if any(cell.get("rowspan") for cell in table.members[0].element.iter("td", "th")):
            return False
        return len(labelled_rows(rows, self._openings, len(table.members))) > 0.5 * len(rows)

    def _is_fixed(self, slot: Slot) -> bool:
        """Menus, footers and long texts that are the same on every page need no closer look."""
        if (
            slot.zone is Zone.METADATA
            or not slot.path
            or self._census.size == 1
            or slot.tag in ("head", "body")
        ):
            return False
        texts = (
            etree.tostring(each, method="text", encoding="utf-8", with_tail=False) for each in slot.elements
        )
        first = next(texts).split()
        is_bulk = slot.zone is Zone.FURNITURE or (len(first) > 60 and not slot.many)
        return is_bulk and all(text.split() == first for text in texts)

    def _with_own_label(self, slot: Slot) -> Slot:
        openings = [self._openings[element] for element in spread(slot.elements, 30)]
        (text, emphasis, _), count = Counter(each._replace(alone=False) for each in openings).most_common(1)[
            0
        ]
        if not emphasis or count < max(2, 0.9 * len(openings)) or not slot.path:
            return slot
        if all(opening.alone for opening in openings):
            return replace(slot, label=None) if slot.label and slot.label.text == text else slot
        if emphasis == Emphasis.PLAIN and (
            slot.label or text_count(slot.elements[0]) > _MAX_TEXTS_UNDER_PLAIN_LABEL
        ):
            return slot
        return replace(slot, label=Label(text, emphasis), section=_section_under(slot, text))

    def _branch_out(self, slot: Slot, aligner: Aligner) -> None:
        branches = list(aligner.branches())
        heirs = self._heirs(slot, branches)
        for branch in reversed(branches):
            label = branch.label or (slot.label if any(branch is heir for heir in heirs) else None)
            child = Slot(
                slot.path + branch.steps,
                [Member(each.unit, each.element) for each in branch.children],
                slot.zone,
                label,
                _section_under(slot, label.text if label else None),
                slot.many or branch.repeated,
                slot.is_item or branch.is_item,
                slot.in_prose,
            )
            if branch.until is not None:
                rule = Rule(
                    child.path,
                    "following-text",
                    tuple(Step("descendant", tag) for tag in branch.until),
                    take="all" if slot.many else "first",
                )
                self.proposals.append(Proposal(rule, child, Trait.NONE))
            elif branch.repeated and self._add_list(child, branch):
                self._closed.update(child.elements)
            else:
                self._push(child, None if child.many else self._landmark_of(child))

    def _heirs(self, slot: Slot, branches: list[Branch]) -> list[Branch]:
        """The branches that a slot's label names: all if there is one value, else at most the first."""
        if not slot.label:
            return []
        values = [branch for branch in branches if self._holds_value(branch, slot.label)]
        if len(values) < 2:
            return branches
        first = min(values, key=lambda branch: self._census.position.get(branch.children.elements[0], 0))
        return (
            [first]
            if slot.label.emphasis == Emphasis.EXPLICIT or slot.tag in ("tr", "td") or first.repeated
            else []
        )

    def _holds_value(self, branch: Branch, label: Label) -> bool:
        openings = [self._openings[element] for element in spread(branch.children.elements, 5)]
        if branch.is_item or all(each.alone and each.text == label.text for each in openings):
            return False
        return any(text_count(element, 1) for element in spread(branch.children.elements, 5))

    def _add_list(self, slot: Slot, branch: Branch) -> bool:
        """Propose repeated siblings as a list, unless they are the several values of one field."""
        if self._within_records or (slot.in_prose and fmean(map(text_count, spread(slot.elements, 20))) < 2):
            return False
        if not branch.starts_runs and not self._are_records(slot):
            return False
        if self._is_html:
            slot = replace(slot, zone=self._zones[slot.members[0].element])
        if not self._is_fixed(slot) and not self._closed.issuperset(slot.elements):
            slot = replace(slot, path=self._short_path(slot))
            self.lists.append(
                ListProposal(RecordRule(slot.path, "runs" if branch.starts_runs else "elements"), slot)
            )
        return True

    def _short_path(self, slot: Slot) -> Path:
        """Records that have a marker all to themselves are found wherever they stand."""
        first = slot.members[0].element
        for marker in self._census.markers(first):
            if self._census.is_name_of(marker, slot.elements):
                return (Step("descendant", name_of(first), marker),)
        return slot.path

    def _are_records(self, slot: Slot) -> bool:
        elements = spread(slot.elements, 30)
        if slot.tag == "option" or self._hold_records(slot):
            return False
        has_link = all(each.tag == "a" or each.find(".//a") is not None for each in elements)
        per_unit = len(slot.members) / len({member.unit for member in slot.members})
        if has_link and per_unit >= (_LONG_LIST if self._census.size > 2 else 3) and slot.tag != "p":
            return True
        if not self._is_html:
            return fmean(
                len(each) + len(each.attrib) for each in elements
            ) >= _MIN_TEXTS_IN_RECORD and not any(
                (each.text or "").strip() and len(each) for each in elements
            )
        parts = [text_count(each) + (each.find(".//img") is not None) for each in elements]
        running = sum(bool((each.text or "").strip()) for each in elements) > 0.5 * len(elements) and all(
            not child.get("class") for each in elements for child in each
        )
        return fmean(parts) >= _MIN_TEXTS_IN_RECORD and not (running or slot.tag == "p")

    def _hold_records(self, slot: Slot) -> bool:
        """Whether the siblings are only shelves, such as the rows of a grid, and the records lie inside them."""
        shelf = replace(slot, members=list(spread(slot.members, 20)))
        total = sum(text_count(each, 500) for each in shelf.elements)
        for _ in range(4):
            if (
                shelf.tag in ("ul", "ol")
                and sum(text_count(each, 500) for each in shelf.elements) >= 0.95 * total
            ):
                return True
            if total < 4 * len(shelf.members):
                return False
            if shelf.tag == "table":
                return table_proposal(shelf) is not None
            branches = [
                b for b in Aligner(shelf.members, self._census, self._openings).branches() if b.until is None
            ]
            heavy = [
                b for b in branches if sum(text_count(e, 500) for e in b.children.elements) >= 0.75 * total
            ]
            if not heavy:
                return False
            shelf = replace(shelf, members=[Member(each.unit, each.element) for each in heavy[0].children])
            if heavy[0].repeated:
                return fmean(map(text_count, shelf.elements)) >= 2
        return False

    def _landmark_of(self, slot: Slot) -> Key | None:
        tag = name_of(slot.members[0].element)
        elements = set(slot.elements)
        is_labelled = any(step.label is not None or step.column is not None for step in slot.path)
        for marker in (*self._census.markers(slot.members[0].element), None):
            places = self._census.landmarks.get((tag, marker), ())
            shared = sum(member.element in elements for member in places)
            if shared >= 0.95 * len(elements) and (not is_labelled or shared >= 0.9 * len(places)):
                return tag, marker
        return None

    def _push(self, slot: Slot, landmark: Key | None) -> None:
        if landmark is None:
            self._pending.append(slot)
        elif landmark not in self._visited:
            tag, marker = landmark
            members = list(
                {member.unit: member for member in reversed(self._census.landmarks[landmark])}.values()
            )[::-1]
            self._visited.add(landmark)
            for other in self._census.markers(members[0].element):
                if self._census.landmarks.get((tag, other)) == self._census.landmarks[landmark]:
                    self._visited.add((tag, other))
            self._pending.append(replace(slot, path=(Step("descendant", tag, marker),), members=members))


def _section_under(slot: Slot, label: str | None) -> str | None:
    is_heading = slot.label and slot.label.text != label and slot.label.emphasis > Emphasis.PLAIN
    return slot.label.text if slot.label and is_heading else slot.section
