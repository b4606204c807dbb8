"""The rules of an LR wrapper: a value is what stands between a left and a right delimiter in the page's source."""

from __future__ import annotations

import html
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, islice
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, TypeAlias

import msgspec
from lxml import etree

from unstencil.dom import Document, Element
from unstencil.dom.document import from_lxml
from unstencil.dom.links import absolute
from unstencil.dom.text import collapse, finished, text_of, with_references_resolved
from unstencil.model import Value
from unstencil.wrappers.rules.base import (
    Entry,
    EntryStruct,
    ListRule,
    Reading,
    ReadRule,
    SimpleRule,
    Take,
    UnexportableError,
)
from unstencil.wrappers.rules.paths import Path

if TYPE_CHECKING:
    from unstencil.wrappers.export.parsel_module import ParselWriter
    from unstencil.wrappers.export.xpath_rules import XPathWriter
    from unstencil.wrappers.rules.row_reader import RowReader

DelimitedRead: TypeAlias = Literal["text", "address", "string"]

ANY = "*"
"""The don't-care symbol: any characters but `<` and `>`, up to the first place where what follows it stands."""

_MAX_ANY = 4000
_SYMBOL = re.compile(r"\\.|.", re.DOTALL)
_CDATA = re.compile(r"<!\[CDATA\[(.*?)\]\]>", re.DOTALL)
_SCRIPT_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))", re.DOTALL)


class _ListEntry(EntryStruct):
    left: str
    right: str


class _Entry(_ListEntry):
    read: DelimitedRead = "text"
    take: Take = "first"


@dataclass(frozen=True)
class Delimiters(SimpleRule, ListRule):
    left: str
    right: str
    read: DelimitedRead = "text"
    """What stands between them: markup and text, an attribute that holds an address, or a script's string."""
    take: Take = "first"

    path: ClassVar[Path] = ()
    """They see the page as one string, and so name no node."""

    def __str__(self) -> str:
        options = [option for option in (self.read, self.take) if option not in ("text", "first")]
        return " | ".join([f"between {self.left!r} and {self.right!r}", *options])

    def value(self, _elements: Sequence[Element], document: Document) -> Value:
        texts = self.texts(document)
        return texts if self.take == "all" else "".join(texts)

    def reading(self, _elements: Sequence[Element], document: Document) -> Reading | None:
        return self._reading(self._found(document, 1 if self.take == "first" else None))

    def texts(self, document: Document) -> list[str]:
        return [text for _, text in self._found(document, 1 if self.take == "first" else None)]

    def readings(
        self, _elements: Sequence[Element], columns: RowReader, document: Document
    ) -> Iterator[list[Reading | None]]:
        """A record starts at each match. Values go to records by where they stand, so a missing one shifts nothing."""
        starts = [opening for opening, _, _ in self.spans(document.source)]
        cells = [[_by_record(leaf, starts, document) for leaf in rule.leaves] for rule in columns.rules]
        for record in range(1, len(starts) + 1):
            pairs = zip(columns.rules, cells, strict=True)
            if any(row := [rule.combine([leaf.get(record) for leaf in leaves]) for rule, leaves in pairs]):
                yield row

    def accepts(self, column: SimpleRule) -> bool:
        return isinstance(column, Delimiters)

    def _found(self, document: Document, limit: int | None = None) -> list[tuple[int, str]]:
        spans = islice(self.spans(document.source), limit)
        return [(start, text) for _, start, end in spans if (text := self.text(document, start, end))]

    def _reading(self, found: list[tuple[int, str]]) -> Reading | None:
        if not found:
            return None
        if self.take == "first":
            return Reading(found[0][1], self, in_source=found[:1])
        return Reading([text for _, text in found], self, in_source=found)

    def spans(self, source: bytes) -> Iterator[tuple[int, int, int]]:
        """For each match in turn: where the left delimiter starts, and where the value starts and ends."""
        left, right = self._patterns
        position = 0
        while (opening := left.search(source, position)) and (closing := right.search(source, opening.end())):
            yield opening.start(), opening.end(), closing.start()
            position = max(closing.start(), opening.start() + 1)
            if position > len(source):  # Delimiters that match nothing would match at the end for ever.
                return

    def text(self, document: Document, start: int, end: int) -> str:
        raw = document.source[start:end].decode(errors="replace").replace("\0", "")
        if self.read == "address":
            return absolute(with_references_resolved(raw), document.base)
        if self.read == "string":
            return collapse(unescaped(raw))
        return collapse(raw) if self._is_in_cdata else as_read(raw)

    @cached_property
    def _is_in_cdata(self) -> bool:
        return self.left.rfind("<![CDATA[") > self.left.rfind("]]>")

    @cached_property
    def _patterns(self) -> tuple[re.Pattern[bytes], re.Pattern[bytes]]:
        return _compile(self.left), _compile(self.right)

    @property
    def is_metadata(self) -> bool:
        return self.left.lower().startswith(("<meta", "<title", "<link"))

    @property
    def is_link(self) -> bool:
        return self.read == "address"

    def needed_texts(self) -> Iterable[str]:
        return [*self.left.split(ANY), *self.right.split(ANY)]

    def to_entry(self) -> Entry:
        return _Entry(self.left, self.right, self.read, self.take).to_entry()

    def to_list_entry(self) -> Entry:
        return _ListEntry(self.left, self.right).to_entry()

    @classmethod
    def from_entry(cls, entry: Entry, read_rule: ReadRule) -> Self:
        return cls(*msgspec.structs.astuple(msgspec.convert(entry, _Entry)))

    @classmethod
    def from_list_entry(cls, entry: Entry) -> Self:
        return cls(*msgspec.structs.astuple(msgspec.convert(entry, _ListEntry)))

    def as_parsel(self, writer: ParselWriter) -> str:
        row = [] if writer.within is None else ["row"]
        texts = writer.call("between", "source", writer.literal(self.left), writer.literal(self.right), *row)
        reads = {"address": "markup_link(base)", "string": "script_string"}
        read = reads.get(self.read, "collapse" if self._is_in_cdata else "markup_text")
        if self.take == "all":
            return writer.call("all_of", texts, read)
        return writer.call("first_of", texts if row else f"{texts}[:1]", read)

    def as_parsel_rows(self, writer: ParselWriter) -> str:
        return writer.call("stretches", "source", writer.literal(self.left), writer.literal(self.right))

    def as_xpath(self, writer: XPathWriter) -> dict[str, Any]:
        raise UnexportableError("it reads between delimiters in the page's source, which the parsel format can")

    as_xpath_rows = as_xpath


def literal(text: str) -> str:
    """The delimiter that matches just this text."""
    return text.replace("\\", "\\\\").replace(ANY, "\\" + ANY)


def _by_record(rule: SimpleRule, starts: Sequence[int], document: Document) -> dict[int, Reading | None]:
    """What a column's rule reads in each record. The first record has the number 1."""
    if not isinstance(rule, Delimiters):
        return {}
    found = groupby(rule._found(document), key=lambda each: bisect_left(starts, each[0]))
    return {record: rule._reading(list(own)) for record, own in found}


def _compile(delimiter: str) -> re.Pattern[bytes]:
    """No `*` is tried twice, so that no delimiter in a wrapper file can make matching slow."""
    stretches = [b""]
    for symbol in _SYMBOL.findall(delimiter):
        if symbol == ANY:
            stretches.append(b"")
        else:
            stretches[-1] += rb"\r?\n" if symbol[-1] == "\n" else re.escape(symbol[-1].encode(errors="replace"))
    return re.compile(stretches[0] + b"".join(rb"(?>[^<>]{0,%d}?%b)" % (_MAX_ANY, each) for each in stretches[1:]))


def as_read(markup: str) -> str:
    if "<" not in markup:
        return finished(collapse(html.unescape(markup)))
    markup = _CDATA.sub(lambda match: html.escape(match[1]), markup)
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    return finished(text_of(from_lxml(etree.fromstring(f"<body>{markup}".encode(), parser))))


def unescaped(string: str) -> str:
    def character(match: re.Match[str]) -> str:
        return chr(int(match[1] or match[2], 16)) if match[3] is None else " " if match[3] in "nrtfv" else match[3]

    # Two escapes may be the halves of one character.
    return _SCRIPT_ESCAPE.sub(character, string).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
