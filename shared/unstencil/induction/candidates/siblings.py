"""Telling like siblings apart: by their labels, something that they hold, a word of theirs, and their places.

Nothing is decided here. The same siblings are also offered together, as the records of a list would be.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

from unstencil.dom.document import Element
from unstencil.induction.candidates.slot import Slot, is_many
from unstencil.induction.markers import weakness
from unstencil.induction.units import Member, Units, spread
from unstencil.wrappers.rules.elements import as_label, label_of
from unstencil.wrappers.rules.matching import follow, passes
from unstencil.wrappers.rules.paths import Marker, Step

K = TypeVar("K", bound=Hashable)

_FEW = 8
"""Of more siblings than this, or of siblings whose count varies, only the first and last are offered by place."""
_RECORD_TAGS = ("tr", "li", "div", "table", "article", "section")
_NUMBERED = re.compile(r"(?:\w+ )?\d\d?[.)]?")
_WORD = re.compile(r"[^\W\d_]{2,}")


class Siblings:
    def __init__(self, units: Units, add: Callable[[Slot], Slot]) -> None:
        self.units, self._add = units, add
        self._recurs = min(2, len(units))

    def tell_apart(self, slot: Slot, step: Step, together: Slot) -> None:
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
        """Where a record is two rows, something that only one of them holds tells where each begins."""
        rows = max(together.by_unit.values(), key=len)[-8:]
        if step.tag != "tr" or len(rows) < 4 or not {*map(_cells, rows[::2])}.isdisjoint(map(_cells, rows[1::2])):
            return
        firsts, seconds = (list(map(self._tests_of, rows[::-1][n::2])) for n in (1, 0))
        for own, others, is_first in ((firsts, seconds, True), (seconds, firsts, False)):
            if tests := set.intersection(*own).difference(*others):
                told = min(tests, key=lambda each: (each.has is None, weakness(each.has), str(each)))
                test = step._replace(has=told.has, contains=told.contains)
                found = slot.below(test, [each for each in together.members if passes(test, each.element)])
                if (starts := found if is_first else _rows_before(found)).many:
                    self._add(starts)
                return

    def _tests_of(self, row: Element) -> set[Step]:
        markers = {marker for each in row.iterdescendants() for marker in self.units.builds[each].markers}
        markers.update(Marker("colspan") for cell in row if cell.get("colspan"))
        words = _WORD.findall(self.units.text.of(row)[:200])
        return {Step("child", has=each) for each in markers} | {Step("child", contains=each) for each in words}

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
                if is_many(own := [each for each in members if passes(test, each.element)]):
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
            if not is_many(own) and free.issuperset(elements := [each.element for each in own]):
                free.difference_update(elements)
                yield key, own

    def _openings(self, element: Element) -> list[str]:
        start, end = self.units.text.spans[element]
        for node in self.units.nodes_in(start, min(end, start + 4)):
            if label := as_label(node.text):
                return [label] if end - start > len(label) + 1 and not _NUMBERED.fullmatch(label) else []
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


def _cells(row: Element) -> tuple[tuple[bool, int], ...]:
    return tuple((bool((cell.text or "").strip()), len(cell)) for cell in row)


def _rows_before(rows: Slot) -> Slot:
    step = Step("previous", "tr")
    members = [Member(unit, each) for unit, row in rows.members for each in follow(step, row, {})]
    return Slot((*rows.path, step), members, is_many(members), rows.parent, rows.by_place, rows.shifts, rows.item_of)
