"""A slot: the set of elements that one path reaches across the units."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby

from unstencil.dom.document import Element
from unstencil.induction.units import Member
from unstencil.wrappers.rules.paths import Path, Step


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
        return Slot((*self.as_anchor, step), members, is_many(members), self, self.by_place, self.shifts, self.item_of)


def is_many(members: Sequence[Member]) -> bool:
    return len({member.unit for member in members}) < len(members)
