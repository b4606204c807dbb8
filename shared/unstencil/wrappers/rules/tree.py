"""The rules of a regional tree wrapper: a node, or a region inside or across nodes."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import takewhile
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple, Self, TypeAlias

import msgspec
from turbohtml.etree import ElementView

from unstencil.dom import Document, Element
from unstencil.dom.links import absolute, image_address
from unstencil.dom.quick_text import may_be_struck, may_hold_listing, text_of, text_of_nodes
from unstencil.dom.text import collapse, finished, own_text, text_between, with_references_resolved
from unstencil.dom.visibility import Look, look_of_classes, look_of_style
from unstencil.model import Row, Value
from unstencil.values import PIECES
from unstencil.wrappers.rules.base import (
    Entry,
    EntryStruct,
    ListRule,
    Reading,
    ReadRule,
    SimpleRule,
    Take,
    ValueRule,
)
from unstencil.wrappers.rules.elements import Run, Scope
from unstencil.wrappers.rules.finishing import STRUCK_FROM, finished_value, is_price, to_pay
from unstencil.wrappers.rules.grids import grid_of
from unstencil.wrappers.rules.matching import node_test, passes
from unstencil.wrappers.rules.paths import Path, Step, format_path, parse_path
from unstencil.wrappers.rules.regions import Cut, Operation, cut_out, tidy

if TYPE_CHECKING:
    from unstencil.wrappers.export.parsel_module import ParselWriter
    from unstencil.wrappers.export.xpath_rules import XPathWriter
    from unstencil.wrappers.export.xpointer import XPointerWriter
    from unstencil.wrappers.rules.row_reader import RowReader

Layout: TypeAlias = Literal["elements", "runs", "table", "table-under-first-row", "table-under-second-row"]

READS = ("text", "own-text", "following-text", "image")
"""What a rule can read from a node, besides an attribute, which is written `@name`."""
ADDRESS_READS = frozenset({"image", "@href", "@src", "@poster"})
_ATTRIBUTE_READ = re.compile(r"@(?:\{[^{}\s]+\})?[^\s{}\x00-\x1f]+")
HEADER_ROWS = {"table": 0, "table-under-first-row": 1, "table-under-second-row": 2}
_OPTIONAL_CUTS = ("strip", "until")
FORMER_PRICE = re.compile(r"(?i)(?<![a-z])(?:old|was|rrp|uvp|msrp|list.?price|orig|former|before|compare|retail)")
"""In the name of a price that is expected to be struck out."""
_METADATA_TAGS = ("meta", "title", "link")


class _Entry(EntryStruct):
    path: str
    read: str = "text"
    until: tuple[str, ...] = ()
    cuts: tuple[tuple[Operation, Annotated[str, msgspec.Meta(min_length=1)], int], ...] = ()
    take: Take = "first"
    split: str = ""
    skip: tuple[str, ...] = ()
    joined: bool = False
    struck: bool = False


class _ListEntry(EntryStruct):
    path: str
    layout: Layout = "elements"


class _RuleTuple(NamedTuple):
    path: Path
    read: str = "text"
    until: tuple[Step, ...] = ()
    """The children at which `text` stops, or the siblings at which `following-text` does."""
    cuts: tuple[Cut, ...] = ()
    take: Take = "first"
    split: str = ""
    """The separator between the several values of one text, for a rule that takes all."""
    skip: tuple[Step, ...] = ()
    """The children that `text` leaves out."""
    joined: bool = False
    """Whether the texts of all the nodes make one value, as paragraphs do."""
    struck: bool = False
    """Whether it is meant to read a struck-out price, although its path does not show that."""


class Rule(_RuleTuple, SimpleRule):
    """Where a value is: some nodes, what to read from them, and the region of that to keep."""

    __slots__ = ()

    def __str__(self) -> str:
        parts = [format_path(self.path)]
        parts += [self.read] if self.read != "text" else []
        parts += [f"until {', '.join(map(str, self.until))}"] if self.until else []
        parts += [f"skip {', '.join(map(str, self.skip))}"] if self.skip else []
        parts += map(str, self.cuts)
        parts += [f"split {self.split!r}"] if self.split else []
        parts += [self.take] if self.take != "first" else []
        parts += ["joined"] if self.joined else []
        parts += ["struck"] if self.struck else []
        return " | ".join(parts)

    def value(self, elements: Sequence[Element], document: Document) -> Value:
        """The value in the elements that the path reached. It is empty if there is none."""
        if self.take == "first" and not self.joined:
            return self._first(elements, document.base)[0] if elements else ""
        texts = [(text, element) for element in elements if tidy(text := self.text(element, document.base))]
        if self.joined:
            nodes = (node for _, element in texts for node in self._nodes(element))
            return finished_value("\n".join(text for text, _ in texts), nodes)
        if not self.split and not any(self._may_hold_listing(element) for _, element in texts):
            return [item for text, _ in texts if (item := finished(text.strip()))]
        return [item for text, element in texts for item in self.items(text, self._nodes(element))]

    def _first(self, elements: Sequence[Element], base: str | None) -> tuple[str, Element]:
        """The value of the first element, and that element. A struck-out price gives way to the one to pay."""
        element = elements[0]
        text = self._uncut(element, base)
        is_in_doubt = is_price(text) and may_be_struck(element, STRUCK_FROM) and not self._keeps_struck()
        if is_in_doubt and (due := to_pay(elements)) is not element:
            element, text = (element, "") if due is None else (due, self._uncut(due, base))
        text = cut_out(text, self.cuts) if self.cuts else text
        value = finished_value(text, self._nodes(element)) if self._may_hold_listing(element) else finished(text)
        return value, element

    def _may_hold_listing(self, element: Element) -> bool:
        box = element if self.read == "text" else element.getparent() if self.read == "following-text" else None
        return box is not None and may_hold_listing(box)

    @property
    def is_for_struck(self) -> bool:
        """Whether it is meant to read a struck-out price."""
        return self.struck or any(map(_names_struck, self.path))

    def _keeps_struck(self) -> bool:
        return self.read == "following-text" or self.is_for_struck

    def _nodes(self, element: Element) -> Iterable[Element]:
        """Those whose text may be in what is read from the element."""
        if self.read == "following-text":
            return takewhile(lambda sibling: not self.stops_at(sibling), element.itersiblings())
        return (element,) if self.read == "text" else ()

    def items(self, text: str, nodes: Iterable[Element] = ()) -> list[str]:
        """The values in one node's text. A node that only separates two others has none."""
        parts = [part.strip() for part in (text.split(self.split) if self.split else [text]) if tidy(part)]
        return [item for part in parts if (item := finished_value(part, () if self.split else nodes))]

    def text(self, element: Element, base: str | None) -> str:
        """What the rule reads from one element, still in lines."""
        text = self._uncut(element, base)
        return cut_out(text, self.cuts) if self.cuts else text

    def _uncut(self, element: Element, base: str | None) -> str:
        if self.read == "text" and not self.until and not self.skip:
            return text_of(element)
        if self.read == "own-text":
            return tidy(own_text(element))
        if self.read == "following-text":
            if isinstance(element, ElementView):
                return tidy(text_of_nodes(element.node.next_siblings, node_test(self.until)))
            return tidy(text_between(element.tail, element.itersiblings(), self.stops_at))
        if self.read == "text":
            if isinstance(element, ElementView):
                return tidy(text_of_nodes(element.node.children, node_test(self.until), node_test(self.skip)))
            return tidy(text_between(element.text, element, self.stops_at, self.skips))
        value = image_address(element) if self.read == "image" else element.get(self.read[1:], "")
        if self.read == "@content":  # Many sites escape their metadata twice.
            value = with_references_resolved(value)
        return absolute(value, base) if self.read in ADDRESS_READS else collapse(value)

    def stops_at(self, element: Element) -> bool:
        return any(passes(step, element) for step in self.until)

    def skips(self, element: Element) -> bool:
        return any(passes(step, element) for step in self.skip)

    def reading(self, elements: Sequence[Element], document: Document) -> Reading | None:
        if self.take == "first" and not self.joined and elements:
            value, element = self._first(elements, document.base)
            return Reading(value, self, [element]) if value else None
        return Reading(values, self, elements) if (values := self.value(elements, document)) else None

    @property
    def is_metadata(self) -> bool:
        return bool(self.path) and self.path[-1].tag in _METADATA_TAGS

    @property
    def is_link(self) -> bool:
        return self.read in ADDRESS_READS

    @property
    def stripped_label(self) -> str:
        cut = self.cuts[0] if self.cuts else None
        return cut.mark if cut and cut.operation == "strip" and cut.nth > 0 else ""

    def needed_texts(self) -> Iterable[str]:
        marks = (cut.mark for cut in self.cuts if cut.operation not in (*_OPTIONAL_CUTS, "take"))
        return [*texts_in(self.path), *marks]

    def optional_texts(self) -> Iterable[str]:
        marks = (cut.mark for cut in self.cuts if cut.operation in _OPTIONAL_CUTS)
        return [*marks, *texts_in(self.until), *texts_in(self.skip), self.split]

    def without(self, texts: Set[str]) -> Rule:
        cuts = tuple(cut for cut in self.cuts if cut.operation not in _OPTIONAL_CUTS or cut.mark not in texts)
        until, skip = (
            tuple(step for step in steps if texts.isdisjoint(texts_in((step,)))) for steps in (self.until, self.skip)
        )
        return self._replace(cuts=cuts, until=until, skip=skip, split="" if self.split in texts else self.split)

    def to_entry(self) -> Entry:
        written: dict[str, Any] = {"path": format_path(self.path), "until": tuple(map(str, self.until))}
        written["skip"] = tuple(map(str, self.skip))
        return _Entry(**self._asdict() | written).to_entry()

    @classmethod
    def from_entry(cls, entry: Entry, read_rule: ReadRule) -> Self:
        keys = msgspec.convert(entry, _Entry)
        cuts = tuple(Cut(*cut) for cut in keys.cuts)
        if keys.read not in READS and not _ATTRIBUTE_READ.fullmatch(keys.read):
            raise ValueError(f"it reads {keys.read!r}, which is unknown")
        if any(not 0 < abs(cut.nth) < 10**9 or (cut.operation == "take" and cut.mark not in PIECES) for cut in cuts):
            raise ValueError("it has a cut that means nothing")
        if keys.joined and keys.take == "all":
            raise ValueError("it is `joined` into one value, so it cannot take `all`")
        until, skip = (tuple(step for text in texts for step in parse_path(text)) for texts in (keys.until, keys.skip))
        return cls(parse_path(keys.path), keys.read, until, cuts, keys.take, keys.split, skip, keys.joined, keys.struck)

    def as_parsel(self, writer: ParselWriter) -> str:
        return writer.tree_value(self)

    def as_xpath(self, writer: XPathWriter) -> dict[str, Any]:
        return writer.tree_value(self)

    def as_xpointer(self, writer: XPointerWriter) -> str:
        return writer.tree_value(self)


def _names_struck(step: Step) -> bool:
    name = (step.marker and step.marker.value) or ""
    if step.tag in ("del", "s", "strike") or Look.STRUCK in look_of_classes(name) | look_of_style(name):
        return True
    return any(FORMER_PRICE.search(text) for text in (name, *texts_in((step,))))


def texts_in(path: Path) -> list[str]:
    """The labels, words and column headers that a path quotes."""
    return [text for step in path for text in (step.label, step.contains, step.column) if text]


def tree_rules(rule: ValueRule) -> list[Rule]:
    """The parts of a rule that follow a path. Repair and teaching can make new rules only of that kind."""
    return [leaf for leaf in rule.leaves if isinstance(leaf, Rule)]


class _RecordRuleTuple(NamedTuple):
    path: Path
    layout: Layout = "elements"


class RecordRule(_RecordRuleTuple, ListRule):
    """Where the records of a list are.

    The path leads to each record (`elements`), to the first of the siblings that make up each (`runs`),
    or to tables whose rows are the records.
    """

    __slots__ = ()

    def __str__(self) -> str:
        return format_path(self.path) + (f" | {self.layout}" if self.layout != "elements" else "")

    def records(self, elements: Sequence[Element]) -> Sequence[Scope]:
        if self.layout == "elements":
            return elements
        if self.layout == "runs":
            starts = set(elements)
            return [_run_from(element, starts) for element in elements]
        return [row for table in elements for row in grid_of(table, header_rows=HEADER_ROWS[self.layout]).rows]

    def readings(
        self, elements: Sequence[Element], columns: RowReader, document: Document
    ) -> Iterator[list[Reading | None]]:
        return (columns.readings(record, document) for record in self.records(elements))

    def rows(self, elements: Sequence[Element], columns: RowReader, document: Document) -> list[Row]:
        return [row for record in self.records(elements) if (row := columns.row(record, document))]

    @property
    def is_in_tree(self) -> bool:
        return True

    def accepts(self, column: SimpleRule) -> bool:
        return isinstance(column, Rule)

    @property
    def is_metadata(self) -> bool:
        return bool(self.path) and self.path[-1].tag in _METADATA_TAGS

    def needed_texts(self) -> Iterable[str]:
        return texts_in(self.path)

    def to_list_entry(self) -> Entry:
        return _ListEntry(format_path(self.path), self.layout).to_entry()

    @classmethod
    def from_list_entry(cls, entry: Entry) -> Self:
        keys = msgspec.convert(entry, _ListEntry)
        return cls(parse_path(keys.path), keys.layout)

    def as_parsel_rows(self, writer: ParselWriter) -> str:
        return writer.tree_rows(self)

    def as_xpath_rows(self, writer: XPathWriter) -> dict[str, Any]:
        return writer.tree_rows(self)

    def as_xpointer(self, writer: XPointerWriter) -> str:
        return writer.tree_rows(self)


def _run_from(start: Element, starts: set[Element]) -> Run:
    run = [start]
    for sibling in start.itersiblings():
        if sibling in starts:
            break
        run.append(sibling)
    return Run(run)
