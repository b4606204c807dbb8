"""Finding the slots of some units, by markers and from each parent down. The same element may be in several."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from unstencil.dom.document import Element
from unstencil.dom.text import UNSEEN_TAGS
from unstencil.induction.candidates.siblings import Siblings
from unstencil.induction.candidates.slot import Slot, is_many
from unstencil.induction.context import Context
from unstencil.induction.markers import Build, weakness
from unstencil.induction.units import NEARLY_ALL, Member, spread
from unstencil.wrappers.rules.elements import ROW_GROUPS, Run, children_of
from unstencil.wrappers.rules.paths import Marker, Step

_PARAGRAPH = 150
_MAX_BY_PLACE = 4
_MAX_CHAIN = 4
"""A path names so many elements between its anchor and its end. With more, it looks anywhere below the anchor."""
_ANCHOR_TAGS = frozenset({"body", "head", "main", "article", "h1", "title", "time", "address", "pre", "h2", "h3"})
_NO_SLOTS = UNSEEN_TAGS - {"svg"} | {"ruby", "rb", "sup", "sub", "wbr"}
_ITEM_TAGS = ("li", "p", "img")


class Slots:
    def __init__(self, context: Context) -> None:
        self.units = units = context.units
        self._context = context
        self.all: dict[frozenset[Element], Slot] = {}
        self.slot_of: dict[Element, list[Slot]] = defaultdict(list)
        """The slots with one element a unit that hold an element, the plainer first."""
        self._waiting: deque[Slot] = deque()
        self._walked_together: set[Element] = set()
        self._recurs = min(2, len(units))
        self._siblings = Siblings(units, self._add)
        self._add_marked()
        tops = [(unit, children_of(scope)) for unit, scope in enumerate(units.scopes)]
        roots = [Member(unit, scope) for unit, scope in enumerate(units.scopes) if not isinstance(scope, Run)]
        self.root = Slot((), roots)
        self._add_columns()
        self._divide(self.root, [Member(unit, child) for unit, children in tops for child in children])
        self._walk()
        self._add_items_within_marked()

    def add(self, slot: Slot) -> Slot:
        """Add a slot that another generator found, and what lies within it."""
        slot = self._add(slot)
        self._walk()
        return slot

    def path_to(self, members: Sequence[Member], last: Step, within: Slot | None = None) -> Slot:
        """A slot for elements that `last` tells from their siblings, anchored in the nearest part that holds them all.

        The anchor is what keeps a rule from a look-alike that a page gains elsewhere, such as the `h1` of a banner.
        """
        own = [
            (member, list(self._ancestors(member))) for member in spread(members, 100 if self.units.are_records else 2)
        ]
        nearest: Slot | None = None
        for depth, ancestor in enumerate(own[0][1]):
            for anchor in self.slot_of.get(ancestor, ()):
                if anchor is not within and (within or not anchor.is_plain):
                    continue
                tags = self._tags(own[0][1][:depth])
                checked = chain(
                    (above for _, above in own), (list(islice(self._ancestors(each), depth + 1)) for each in members)
                )
                if (depth <= _MAX_CHAIN or last.marker is None) and all(
                    len(above) > depth and above[depth] in anchor.elements and self._tags(above[:depth]) == tags
                    for above in checked
                ):
                    steps = (
                        *anchor.as_anchor,
                        *(Step("child", tag) for tag in tags[::-1]),
                        last._replace(axis="child"),
                    )
                    return Slot(steps, list(members), is_many(members), anchor, anchor.by_place, anchor.shifts)
                if nearest is None and all(
                    not anchor.elements.isdisjoint(each.element.iterancestors()) for each in members
                ):
                    nearest = anchor
            if nearest and depth >= _MAX_CHAIN:
                break
        chains = {self._tags(above) for _, above in own}
        if self.units.are_records and len(chains) == 1:
            path = (*(Step("child", tag) for tag in chains.pop()[::-1]), last._replace(axis="child"))
        else:
            path = (*(nearest.as_anchor if nearest else ()), last._replace(axis="descendant"))
        return Slot(path, list(members), is_many(members), nearest)

    def _tags(self, elements: Iterable[Element]) -> tuple[str, ...]:
        return tuple([self.units.builds[each].tag for each in elements])

    def _ancestors(self, member: Member) -> Iterator[Element]:
        """Those within the member's unit, as paths count them."""
        scope = self.units.scopes[member.unit]
        tops = scope.children if isinstance(scope, Run) else ()
        element = member.element
        while element not in tops and (parent := element.getparent()) is not None and parent is not scope:
            above = parent.getparent() if parent.tag in ROW_GROUPS else None
            if above is None or above.tag != "table":
                yield parent
            element = parent

    def _add(self, slot: Slot) -> Slot:
        known = self.all.get(slot.elements)
        if known and known.by_place <= slot.by_place:
            return known
        self.all[slot.elements] = slot
        if not slot.many:
            for element in slot.elements:
                self.slot_of[element].append(slot)
        self._waiting.append(slot)
        return slot

    def _add_marked(self) -> None:
        """Elements by their own markers, wherever they stand, so that nothing around them can shift them."""
        found = [
            (step, members)
            for step, members in self._by_marker(self.units.by_build)
            if (step.marker or step.tag in _ANCHOR_TAGS or self.units.are_records) and step.tag not in ROW_GROUPS
        ]
        for step, members in sorted(found, key=lambda each: len(list(each[1][0].element.iterancestors()))):
            if self._is_constant(members) and (len(members) > len(self.units) or not self._is_icon(members[0])):
                continue
            is_in_code = next(members[0].element.iterancestors("pre"), None) is not None
            if is_in_code or (members[0].unit == members[-1].unit and self.units.can_compare):
                continue
            slot = self.path_to(members, step)
            if not slot.many:
                slot.alone = step._replace(axis="descendant")
            self._add(slot)

    def _add_columns(self) -> None:
        """The cells of a table's rows, by their headers."""
        cells: dict[tuple[str, int], list[Member]] = defaultdict(list)
        for unit, scope in enumerate(self.units.scopes):
            for header, places in scope.columns.items() if isinstance(scope, Run) else ():
                for nth, place in enumerate(places, 1):
                    if header and place < len(children := children_of(scope)):
                        cells[header, nth * (len(places) > 1)].append(Member(unit, children[place]))
        for (header, nth), members in cells.items():
            slot = Slot((Step("child", column=header, nth=nth),), members, parent=self.root)
            self.all.pop(slot.elements, None)
            self._add(slot)

    def _add_items_within_marked(self) -> None:
        """Items, paragraphs and pictures at any depth, for lists that come in groups or are nested unevenly."""
        for slot in [each for each in self.all.values() if not each.many and each.path[-1].marker]:
            if len(slot.first) and not self._is_constant(slot.members):
                for tag in _ITEM_TAGS:
                    if any(next(each.iterdescendants(tag), None) is not None for _, each in slot.members[:3]):
                        self._add_items(slot, tag)
        self._waiting.clear()

    def _add_items(self, slot: Slot, tag: str) -> None:
        members = []
        for unit, element in slot.members:
            items = list(islice(element.iterdescendants(tag), 101))
            if len(items) > 100:  # So large a part has smaller ones, or its items have markers.
                return
            members += [Member(unit, each) for each in items if each in self.units.text.spans]
        if is_many(members):
            self._add(slot.below(Step("descendant", tag), members))

    def _walk(self) -> None:
        while self._waiting:
            slot = self._waiting.popleft()
            if (
                self._is_leaf(slot)
                or self._is_constant(slot.members)
                or (slot.many and slot.elements <= self._walked_together)
            ):
                continue
            children = [Member(unit, child) for unit, element in slot.members for child in children_of(element)]
            if slot.many or self._is_aside(slot.first):
                self._walked_together |= slot.elements
                for step, members in self._by_marker(self._by_build(children)):
                    if is_many(members):
                        self._add(slot.below(step, members))
            elif children:
                self._divide(slot, children)

    def _is_aside(self, element: Element) -> bool:
        """In menus and among teasers, only lists and marked elements are looked for."""
        zones = self._context.zones(element)
        return "trail" not in zones and not zones.isdisjoint(("navigation", "related", "sharing"))

    def _is_leaf(self, slot: Slot) -> bool:
        """Nothing is to be learnt within what one unit has alone, or from the links and emphases of a paragraph."""
        if len(slot.by_unit) < max(2, 0.15 * len(self.units)) and self.units.can_compare:
            return True
        if slot.first.tag == "pre":
            return True
        spans = [self.units.text.spans[each] for _, each in slot.members[:5]]
        is_prose = all(
            end - start > _PARAGRAPH and self.units.text.text.find("\n", start, end) < 0 for start, end in spans
        )
        return is_prose and bool((slot.first.text or "").strip())

    def _is_constant(self, members: Sequence[Member]) -> bool:
        units = self.units
        if not units.can_compare or not units.with_varying_attributes.isdisjoint(each.element for each in members):
            return False
        text, spans = units.text.text, units.text.spans
        if text[slice(*spans[members[0].element])] != text[slice(*spans[members[-1].element])] and len(members) <= len(
            units
        ):
            return False
        texts: dict[int, list[str]] = defaultdict(list)
        for unit, element in members:
            texts[unit].append(text[slice(*spans[element])])
        return len(texts) >= NEARLY_ALL * len(units) and len(set(map(tuple, texts.values()))) == 1

    def _is_icon(self, member: Member) -> bool:
        start, end = self.units.text.spans[member.element]
        return start == end and member.element.tag not in ("meta", "link", "input", "br", "hr")

    def _by_build(self, members: Iterable[Member]) -> dict[Build, list[Member]]:
        found: dict[Build, list[Member]] = defaultdict(list)
        builds, spans = self.units.builds, self.units.text.spans
        for member in members:
            if member.element in spans:
                found[builds[member.element]].append(member)
        return found

    def _by_marker(self, by_build: dict[Build, list[Member]]) -> Iterator[tuple[Step, list[Member]]]:
        """Each different set that a tag, with or without a marker, picks out, under its most telling marker."""
        bearers: dict[tuple[str, Marker | None], list[Build]] = defaultdict(list)
        for build in by_build:
            if build.tag not in _NO_SLOTS:
                for marker in (*build.markers, None):
                    bearers[build.tag, marker].append(build)
        steps: dict[tuple[Build, ...], Step] = {}
        for (tag, marker), builds in sorted(bearers.items(), key=lambda each: weakness(each[0][1])):
            steps.setdefault(tuple(builds), Step("child", tag, marker))
        for alike, step in steps.items():
            members = by_build[alike[0]]
            if len(alike) > 1:
                members = self._in_order(chain.from_iterable(map(by_build.__getitem__, alike)))
            if members[0].unit != members[-1].unit or self._recurs == 1 or step.marker is None:
                yield step, members

    def _in_order(self, members: Iterable[Member]) -> list[Member]:
        order = self.units.builds.order
        return sorted(members, key=lambda member: (member.unit, order[member.element]))

    def _divide(self, slot: Slot, children: list[Member]) -> None:
        """Offer the children of a slot that has one element a unit."""
        by_build = self._by_build(children)
        groups = list(self._by_marker(by_build))
        placed: set[Element] = set()
        for step, members in sorted(groups, key=lambda each: (each[0].marker is None, -len(each[1]))):
            if not is_many(members) and not placed.issuperset(each.element for each in members):
                if len(members) < self._recurs and slot.item_of:
                    continue
                placed |= self._add(slot.below(step, members)).elements
        repeated = [(step, members) for step, members in groups if is_many(members)]
        for tag in dict.fromkeys(step.tag for step, _ in repeated):
            bare = (own for build, own in by_build.items() if build.tag == tag)
            members = self._in_order(each for own in bare for each in own if each.element.get("class") is None)
            if members and all(len(members) != len(own) or step.tag != tag for step, own in repeated):
                repeated.append((Step("child", tag, without=(Marker("class"),)), members))
        for step, members in sorted(repeated, key=lambda each: (_rarity(each[1], slot), len(each[1]))):
            together = self._add(slot.below(step, members))
            is_new = not placed.issuperset(together.elements) and together.many and not self._is_constant(members)
            if is_new and slot.by_place < _MAX_BY_PLACE and self.units.can_compare | self.units.are_records:
                self._siblings.tell_apart(slot, step, together)
            placed |= together.elements


def _rarity(members: Sequence[Member], parent: Slot) -> bool:
    """Whether few of the parent's units have any, as with a class that marks the odd record out."""
    return 2 * len({member.unit for member in members}) < len(parent.members)
