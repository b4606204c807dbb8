"""The rules of a regional tree wrapper: a node, or a region inside or across nodes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from unstencil.documents import Element
from unstencil.documents.links import absolute, image_address
from unstencil.documents.text import collapse, one_line, own_text, text_after, text_of
from unstencil.model import Value
from unstencil.wrappers.elements import Run, Scope
from unstencil.wrappers.grids import grid_of
from unstencil.wrappers.paths import Path, format_path
from unstencil.wrappers.regions import Cut, cut_out, tidy

Take: TypeAlias = Literal["first", "all", "joined"]
Layout: TypeAlias = Literal["elements", "runs", "table", "table-under-first-row"]

READS = ("text", "own-text", "following-text", "image")
"""What a rule can read from a node, besides an attribute, which is written `@name`."""
ADDRESS_READS = frozenset({"image", "@href", "@src", "@poster"})


class Rule(NamedTuple):
    """Where a value is: some nodes, what to read from them, and the region of that to keep."""

    path: Path
    read: str = "text"
    until: tuple[str, ...] = ()
    """The tags of the siblings at which `following-text` stops."""
    cuts: tuple[Cut, ...] = ()
    take: Take = "first"

    def __str__(self) -> str:
        parts = [format_path(self.path)]
        parts += [self.read] if self.read != "text" else []
        parts += [f"until {', '.join(self.until)}"] if self.until else []
        parts += map(str, self.cuts)
        parts += [self.take] if self.take != "first" else []
        return " | ".join(parts)

    def value(self, elements: Sequence[Element], base: str | None) -> Value:
        """The value in the elements that the path reached. It is empty if there is none."""
        if self.take == "first":
            return one_line(self.text(elements[0], base)) if elements else ""
        texts = [one_line(text) for element in elements if (text := self.text(element, base))]
        return texts if self.take == "all" else " ".join(texts)

    def text(self, element: Element, base: str | None) -> str:
        """What the rule reads from one element, still in lines."""
        text = text_of(element) if self.read == "text" else self._read(element, base)
        return cut_out(text, self.cuts) if self.cuts else text

    def _read(self, element: Element, base: str | None) -> str:
        if self.read == "own-text":
            return tidy(own_text(element))
        if self.read == "following-text":
            return tidy(text_after(element, self.until))
        value = image_address(element) if self.read == "image" else element.get(self.read[1:], "")
        return absolute(value, base) if self.read in ADDRESS_READS else collapse(value)


class RecordRule(NamedTuple):
    """Where the records of a list are.

    The path leads to each record (`elements`), to the first of the siblings that make up each (`runs`),
    or to tables whose rows are the records.
    """

    path: Path
    layout: Layout = "elements"

    def __str__(self) -> str:
        return format_path(self.path) + (f" | {self.layout}" if self.layout != "elements" else "")

    def records(self, elements: Sequence[Element]) -> Sequence[Scope]:
        if self.layout == "elements":
            return elements
        if self.layout == "runs":
            starts = set(elements)
            return [_run_from(element, starts) for element in elements]
        headed = self.layout == "table-under-first-row"
        return [row for table in elements for row in grid_of(table, first_row_is_header=headed).rows]


def _run_from(start: Element, starts: set[Element]) -> Run:
    run = [start]
    for sibling in start.itersiblings():
        if sibling in starts:
            break
        run.append(sibling)
    return Run(run)
