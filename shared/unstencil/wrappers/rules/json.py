"""Rules that read the JSON in a page's scripts: a source, and the keys that lead from it to a value."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, TypeAlias

import msgspec

from unstencil.dom import Document, Element
from unstencil.dom.links import absolute
from unstencil.dom.text import collapse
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
from unstencil.wrappers.rules.lr import as_read
from unstencil.wrappers.rules.paths import Path
from unstencil.wrappers.rules.scripts import LINKED, SOURCE_PREFIXES, scripts_of

if TYPE_CHECKING:
    from unstencil.wrappers.export.parsel_module import ParselWriter
    from unstencil.wrappers.export.xpath_rules import XPathWriter
    from unstencil.wrappers.export.xpointer import XPointerWriter
    from unstencil.wrappers.rules.row_reader import RowReader

Keys: TypeAlias = tuple[str, ...]
JsonReading: TypeAlias = Literal["text", "address"]

_TAG = re.compile(r"</[a-zA-Z]\w*>|<(?:br|p|li|img|hr)\b[^<>]*>")
_REFERENCE = re.compile(r"&#?\w+;")
_TERM = re.compile(r"^https?://schema\.org/(?=\w+$)")
_UNWRITABLE = re.compile("[\0-\x08\ud800-\udfff]")
_STAND_INS = ("@value", "name", "url", "contentUrl")


class _ListEntry(EntryStruct):
    json: str


class _Entry(_ListEntry):
    read: JsonReading = "text"
    take: Take = "first"


@dataclass(frozen=True)
class JsonRule(SimpleRule, ListRule):
    keys: Keys
    """The source comes first, except in a list's columns, which start from a record.

    An array stands for each of its items, and a key that ends in `*` for every key that begins so.
    `[name=Colour]` keeps the objects that have this value, and `[price]` those that have this key.
    """
    read: JsonReading = "text"
    take: Take = "first"

    path: ClassVar[Path] = ()

    @classmethod
    def parse(cls, pointer: str, read: JsonReading = "text", take: Take = "first") -> Self:
        return cls(tuple(key.replace("~1", "/").replace("~0", "~") for key in pointer.split("/")), read, take)

    @property
    def pointer(self) -> str:
        return "/".join(key.replace("~", "~0").replace("/", "~1") for key in self.keys)

    @property
    def is_metadata(self) -> bool:
        return self.keys[0].startswith(LINKED)

    @property
    def is_link(self) -> bool:
        return self.read == "address"

    def __str__(self) -> str:
        options = [option for option in (self.read, self.take) if option not in ("text", "first")]
        return " | ".join([f"json {self.pointer}", *options])

    def value(self, _elements: Sequence[Element], document: Document) -> Value:
        return self.value_of(self.reached(document), document)

    def reached(self, document: Document) -> list[Any]:
        return scripts_of(document).reached(self.keys)

    def readings(
        self, _elements: Sequence[Element], columns: RowReader, document: Document
    ) -> Iterator[list[Reading | None]]:
        """A record is an object that this rule reaches, and in which some column has a value."""
        for record in self.reached(document):
            row = [rule.combine(_cell(leaf, record, document) for leaf in rule.leaves) for rule in columns.rules]
            if any(row):
                yield row

    def accepts(self, column: SimpleRule) -> bool:
        return isinstance(column, JsonRule)

    def value_of(self, found: Iterable[Any], document: Document) -> Value:
        texts = filter(None, (self._text(each, document) for each in found))
        return list(texts) if self.take == "all" else next(texts, "")

    def _text(self, value: Any, document: Document) -> str:
        if isinstance(value, dict):  # One page writes an author or an image as a text, and the next as an object.
            keys = _STAND_INS[2:] if self.read == "address" else _STAND_INS[:2]
            value = next(filter(None, map(value.get, keys)), None)
        if not isinstance(value, str):
            return str(value).lower() if isinstance(value, bool) else ""
        text = value if value.isprintable() else _UNWRITABLE.sub("", value)
        for _ in range(2 * ("&" in text)):  # Templates often escape a text that was already escaped.
            text = _REFERENCE.sub(lambda match: html.unescape(match[0]), text)
        if self.read == "address":
            return absolute(text, document.base)
        if "<" in text and _TAG.search(text):
            return as_read(text)
        text = collapse(text)
        return _TERM.sub("", text) if text.startswith("http") else text

    def needed_texts(self) -> Iterable[str]:
        return [key.rpartition("=")[2] for key in self.keys[self._has_source :]]

    @property
    def _has_source(self) -> bool:
        return self.keys[0].startswith(SOURCE_PREFIXES)

    def to_entry(self) -> Entry:
        return _Entry(self.pointer, self.read, self.take).to_entry()

    def to_list_entry(self) -> Entry:
        return _ListEntry(self.pointer).to_entry()

    @classmethod
    def from_entry(cls, entry: Entry, read_rule: ReadRule) -> Self:
        keys = msgspec.convert(entry, _Entry)
        return cls.parse(keys.json, keys.read, keys.take)

    @classmethod
    def from_list_entry(cls, entry: Entry) -> Self:
        rule = cls.parse(msgspec.convert(entry, _ListEntry).json)
        rule.check_on_page()
        return rule

    def check_on_page(self) -> None:
        if not self._has_source:
            raise ValueError("its `json` must begin with ld:, script:, var:, attribute: or flight:")

    def as_parsel(self, writer: ParselWriter) -> str:
        if writer.within is None:
            values = self.as_parsel_rows(writer)
        else:
            values = writer.call("json_within", "page", "row", *map(writer.literal, self.keys))
        read = "json_link(base)" if self.read == "address" else "json_text"
        return writer.call("first_of" if self.take == "first" else "all_of", values, read)

    def as_parsel_rows(self, writer: ParselWriter) -> str:
        if not self._has_source:
            raise UnexportableError("it names no script")
        return writer.call("json_at", "page", *map(writer.literal, self.keys))

    def as_xpath(self, writer: XPathWriter) -> dict[str, Any]:
        raise UnexportableError(f"it reads JSON in a script ({self.pointer}), which the parsel format can")

    as_xpath_rows = as_xpath

    def as_xpointer(self, writer: XPointerWriter) -> str:
        return writer.own_step("." if writer.in_record else "/descendant::script", "json", self.pointer)


def _cell(rule: SimpleRule, record: Any, document: Document) -> Reading | None:
    if not isinstance(rule, JsonRule):
        return None
    value = rule.value_of(scripts_of(document).follow([record], rule.keys), document)
    return Reading(value, rule) if value else None
