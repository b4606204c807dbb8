"""A rule's home: where in the page its elements stood when it was learnt."""

from __future__ import annotations

import zlib
from collections.abc import Collection, Iterable, Sequence
from typing import Literal, NamedTuple, TypeAlias

from unstencil.dom import Element
from unstencil.wrappers.rules.elements import Run, Scope, bears, name_of
from unstencil.wrappers.rules.paths import Path, Step, format_path

Variant: TypeAlias = Literal["boxed", "linked", "unlinked", "sale", "sold_out"]
"""Another way to write a value. See `variants.py`."""

OPTIONAL_TAGS = frozenset({"tbody", "thead", "tfoot"})
"""Pages and parsers put these in or leave them out at will, so a line passes over them."""


class Home(NamedTuple):
    of: str
    """The `checksum` of the rule's path. A home says nothing about a path that has been changed since."""
    lines: tuple[Path, ...]
    """The elements from the top of the page or record down to the value's. Only a line's last step may skip some."""
    matches: int = 1
    """How many elements the path reached on each page that had any, or 0 if that varied."""
    is_first: bool = False
    """Whether the value may be the first of several that are at home. For a text that is split: whether it was one."""
    variants: tuple[Variant, ...] = ()
    """Those that would have misread none of the sample."""
    is_alone: bool = False
    """For the main heading and the price: whether no page had an element like the value's anywhere else."""

    def holds(self, line: Sequence[Element]) -> bool:
        return any(is_on(line, steps) for steps in self.lines)

    def holds_all(self, elements: Collection[Element], top: Element | None = None) -> bool:
        """A look-alike has another parent than the true items, so one element stands for its siblings."""
        return all(self.holds(line_to(each, top)) for each in {each.getparent(): each for each in elements}.values())


def anywhere(home: Home) -> Path:
    """A path to all the elements of a page that are like the value's."""
    last = home.lines[0][-1]
    return (Step("descendant", last.tag, None if last.tag == "h1" else last.marker),)


def checksum(path: Path) -> str:
    return f"{zlib.crc32(format_path(path).encode()):08x}"


def home_of(path: Path, homes: Iterable[Home]) -> Home | None:
    wanted = checksum(path)
    return next((home for home in homes if home.of == wanted), None)


def top_of(record: Scope | None) -> Element | None:
    """The element below which the lines of a record's values start."""
    return record.children[-1].getparent() if isinstance(record, Run) else record


def line_to(element: Element, top: Element | None = None) -> list[Element]:
    """The elements below `top`, or else below the root, down to this one."""
    line = [each for each in element.iterancestors() if each.tag not in OPTIONAL_TAGS][-2::-1]
    line.append(element)
    return line[line.index(top) + 1 :] if top is not None and top in line[:-1] else line


def is_on(line: Sequence[Element], steps: Path) -> bool:
    if len(line) != len(steps) and (len(line) < len(steps) or steps[-1].axis == "child"):
        return False
    return all(map(fits, line, steps[:-1])) and fits(line[-1], steps[-1])


def fits(element: Element, step: Step) -> bool:
    is_named = element.tag == step.tag or step.tag in ("*", name_of(element))
    return is_named and (step.marker is None or bears(element, step.marker))
