"""Slots: the sets of elements that one path reaches across the units. The same element may be in several.

Nothing is decided here. Siblings are offered both together, as the records of a list would be, and one by one: by
their markers, their labels, something that they hold, a word of theirs, and their places.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, groupby, islice
from typing import TypeVar

from unstencil.dom.document import Element
from unstencil.dom.text import UNSEEN_TAGS
from unstencil.induction.context import Context
from unstencil.induction.markers import Build, weakness
from unstencil.induction.units import NEARLY_ALL, Member, spread
from unstencil.wrappers.rules.elements import ROW_GROUPS, Run, as_label, children_of, label_of
from unstencil.wrappers.rules.matching import passes
from unstencil.wrappers.rules.paths import Marker, Path, Step

K = TypeVar("K", bound=Hashable)

_FEW = 8
"""Of more siblings than this, or of siblings whose count varies, only the first and last are offered by place."""
_PARAGRAPH = 150
_MAX_BY_PLACE = 4
_MAX_CHAIN = 4
"""A path names so many elements between its anchor and its end. With more, it looks anywhere below the anchor."""
_ANCHOR_TAGS = frozenset({"body", "head", "main", "article", "h1", "title", "time", "address", "pre", "h2", "h3"})
_NO_SLOTS = UNSEEN_TAGS - {"svg"} | {"ruby", "rb", "sup", "sub", "wbr"}
_RECORD_TAGS = ("tr", "li", "div", "table", "article", "section")
_ITEM_TAGS = ("li", "p", "img")
_WORD = re.compile(r"[^\W\d_]{2,}")


@dataclass(eq=False)
class Slot:
    path: Path
    members: list[Member]
    """In reading order."""
    many: bool = False
    """Whether some unit has several."""
    parent: Slot | None = None
    by_place: int = 0
    """How many steps of the path count siblings."""
    shifts: float = 0.0
    """The share of the units that have another count of those siblings than is usual."""
    item_of: Slot | None = None
    """The nearest siblings, taken together, of which this slot is one or lies within one."""
    alone: Step | None = None
    """A step that finds these elements, and no others, from the top of the unit."""
    elements: frozenset[Element] = field(init=False)

    def __post_init__(self) -> None:
        self.elements = frozenset(member.element for member in self.members)

    @property
    def first(self) -> Element:
        return self.members[0].element

    @cached_property
    def by_unit(self) -> dict[int, list[Element]]:
        return {unit: [each.element for each in own] for unit, own in groupby(self.members, key=lambda each: each.unit)}

    @cached_property
    def is_plain(self) -> bool:
        """Whether the path goes by markers alone."""
        return not any(step.nth or step.label or step.contains for step in self.path)

    @cached_property
    def as_anchor(self) -> Path:
        """The path with only its nearest anchor, since each further one is another thing that a redesign can break."""
        if not self.alone or not self.parent or not self.parent.alone:
            return self.path
        is_sure = self.alone.tag == "main" or (self.alone.marker and self.alone.marker.attribute == "id")
        own = self.path[len(self.parent.as_anchor) :]
        return (self.alone,) if is_sure else (self.parent.alone, *own)

    def below(self, step: Step, members: list[Member]) -> Slot:
        return Slot((*self.as_anchor, step), members, _is_many(members), self, self.by_place, self.shifts, self.item_of)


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
                    return Slot(steps, list(members), _is_many(members), anchor, anchor.by_place, anchor.shifts)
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
        return Slot(path, list(members), _is_many(members), nearest)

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
        if _is_many(members):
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
                    if _is_many(members):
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
            if not _is_many(members) and not placed.issuperset(each.element for each in members):
                if len(members) < self._recurs and slot.item_of:
                    continue
                placed |= self._add(slot.below(step, members)).elements
        repeated = [(step, members) for step, members in groups if _is_many(members)]
        for tag in dict.fromkeys(step.tag for step, _ in repeated):
            bare = (own for build, own in by_build.items() if build.tag == tag)
            members = self._in_order(each for own in bare for each in own if each.element.get("class") is None)
            if members and all(len(members) != len(own) or step.tag != tag for step, own in repeated):
                repeated.append((Step("child", tag, without=(Marker("class"),)), members))
        for step, members in sorted(repeated, key=lambda each: (_rarity(each[1], slot), len(each[1]))):
            together = self._add(slot.below(step, members))
            is_new = not placed.issuperset(together.elements) and together.many and not self._is_constant(members)
            if is_new and slot.by_place < _MAX_BY_PLACE and self.units.can_compare | self.units.are_records:
                self._tell_apart(slot, step, together)
            placed |= together.elements

    def _tell_apart(self, slot: Slot, step: Step, together: Slot) -> None:
        def offer(test: Step, members: list[Member]) -> Slot:
            one = slot.below(test, members)
            one.item_of = together
            return one

        left = together.members
        self._add_alternate(slot, step, together)
        self._add_holders(slot, step, together)
        is_long = len(left) > 2 * _FEW * len(together.by_unit)
        if step.tag == "tr" and len(left[len(left) // 2].element) > 4:
            return  # The rows of a table of data.
        for keys_of, test_for in (
            (self._openings, lambda _, first: step._replace(label=label_of(first) or None, without=())),
            (self._held_markers, lambda marker, _: step._replace(has=marker)),
            (self._words, lambda word, _: step._replace(contains=word)),
        ):
            groups = list(self._one_a_unit(together.members, left, keys_of))
            if (
                is_long
                and left is together.members
                and 4 * sum(len(members) for _, members in groups) < len(together.members)
            ):
                return  # The records of a list, of which a few happen to recur.
            for key, members in groups:
                if (test := test_for(key, members[0].element)).label or test.has or test.contains:
                    found = self._add(offer(test, members)).elements
                    left = [member for member in left if member.element not in found]
        counts = Counter(map(len, together.by_unit.values()))
        usual, times = counts.most_common(1)[0]
        shifts = 1 - times / len(together.by_unit)
        is_fixed = shifts < 0.5 and (usual <= _FEW or step.tag == "td") and not slot.shifts
        places = (*range(1, max(counts) + 1),) if is_fixed else (1, 2, 3)[: 1 if slot.item_of or usual > _FEW else 3]
        ends = (-1, -2)[: 1 if slot.item_of else 2] if shifts else ()
        for nth in (*places, *ends) if 2 * len(left) > len(together.members) or (left and not shifts) else ():
            at = nth - 1 if nth > 0 else nth
            members = [Member(unit, own[at]) for unit, own in together.by_unit.items() if len(own) >= abs(nth)]
            if len(members) >= max(self._recurs, 0.2 * len(self.units)):
                one = offer(step._replace(nth=nth), members)
                one.by_place, one.shifts = one.by_place + 1, max(one.shifts, shifts)
                self._add(one)

    def _add_alternate(self, slot: Slot, step: Step, together: Slot) -> None:
        """Where a record is two rows, something that only the first holds tells where each begins."""
        rows = max(together.by_unit.values(), key=len)
        if step.tag == "tr" and len(rows) > 3 and len(rows[-1]) != len(rows[-2]):
            first, second = (
                {marker for each in row.iter() for marker in self.units.builds[each].markers} for row in rows[-2:]
            )
            for marker in sorted(first - second, key=lambda each: (weakness(each), each))[:1]:
                test = step._replace(has=marker)
                self._add(slot.below(test, [each for each in together.members if passes(test, each.element)]))

    def _add_holders(self, slot: Slot, step: Step, together: Slot) -> None:
        """Records among headers, adverts and spacers of their own tag are told by something that each holds once."""
        members, builds = together.members, self.units.builds
        if step.tag not in _RECORD_TAGS or len(members) < 3 * len(together.by_unit):
            return
        tried = spread(members, 24)
        held = (
            Counter(m for one in islice(each.iterdescendants(), 40) for m in builds[one].markers) for _, each in tried
        )
        counts = Counter(marker for own in held for marker, n in own.items() if n == 1 and weakness(marker) < 3)
        for marker, count in counts.most_common(1):
            if 0.25 * len(tried) <= count < len(tried):
                test = step._replace(has=marker)
                if _is_many(own := [each for each in members if passes(test, each.element)]):
                    self._add(slot.below(test, own))

    def _one_a_unit(
        self, members: list[Member], left: list[Member], keys_of: Callable[[Element], Iterable[K]]
    ) -> Iterator[tuple[K, list[Member]]]:
        """The keys that recur, and that no unit has on two of the members. Each member goes to its commonest."""
        if not left or len(members) > 200 * len(self.units) or not self.units.can_compare:
            return
        groups: dict[K, list[Member]] = defaultdict(list)
        for member in members:
            for key in keys_of(member.element):
                groups[key].append(member)
        free, needed = {member.element for member in left}, max(2, 0.15 * len(self.units))
        for key, own in sorted(groups.items(), key=lambda each: -len(each[1])):
            if len(own) < needed:
                return
            if not _is_many(own) and free.issuperset(elements := [each.element for each in own]):
                free.difference_update(elements)
                yield key, own

    def _openings(self, element: Element) -> list[str]:
        start, end = self.units.text.spans[element]
        for node in self.units.nodes_in(start, min(end, start + 4)):
            if label := as_label(node.text):
                return [label] if end - start > len(label) + 1 else []
        return []

    def _held_markers(self, element: Element) -> Iterable[Marker]:
        inside = (self.units.builds[each].markers for each in islice(element.iterdescendants(), 4))
        return dict.fromkeys(marker for markers in inside for marker in markers if weakness(marker) < 4)

    def _words(self, element: Element) -> Iterable[str]:
        """Those of a short text that is not all words, such as `3 beds`, or of a heading."""
        start, end = self.units.text.spans[element]
        text = self.units.text.text[start:end] if end - start < 80 else ""
        is_heading = str(element.tag)[0] == "h" and len(str(element.tag)) == 2
        if not is_heading and (len(text) > 30 or not any(map(str.isdigit, text))):
            return ()
        return sorted(dict.fromkeys(_WORD.findall(text)), key=len, reverse=True)


def _is_many(members: Sequence[Member]) -> bool:
    return len({member.unit for member in members}) < len(members)


def _rarity(members: Sequence[Member], parent: Slot) -> bool:
    """Whether few of the parent's units have any, as with a class that marks the odd record out."""
    return 2 * len({member.unit for member in members}) < len(parent.members)
