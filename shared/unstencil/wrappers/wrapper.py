"""A wrapper: the rules that turn any page of one template into a record."""

from __future__ import annotations

import dataclasses
import os
import pathlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from unstencil.dom import Document, parse
from unstencil.errors import PageError, SourceError
from unstencil.limits import timed
from unstencil.model import Page, PageLine, Skipped, Unreadable, WrapperKind
from unstencil.sources import read_sources
from unstencil.wrappers import file_format, missing_items
from unstencil.wrappers.brief_reading import BriefReader
from unstencil.wrappers.columns import Field, Limit, RecordList, as_read_by
from unstencil.wrappers.items.mapping import Mapping
from unstencil.wrappers.items.reading import ItemReader
from unstencil.wrappers.markdown import in_markdown
from unstencil.wrappers.reading import Extraction, Reader, is_expected, why_no_values
from unstencil.wrappers.rules.paths import Path

__all__ = ["Extraction", "Wrapper", "one_page"]


@dataclass(frozen=True)
class Wrapper:
    """The rules for one template. It needs nothing of the pages that it was learnt from."""

    fields: tuple[Field, ...] = ()
    lists: tuple[RecordList, ...] = ()
    landmarks: tuple[Path, ...] = ()
    """Elements that every page of the template has, by which pages of other templates are told apart."""
    version: int = 1
    pages: int = 0
    kind: WrapperKind = "auto"
    is_html: bool = True
    signs: tuple[Path, ...] = ()
    """Elements that the pages of this layout have and those of the wrapper's other layouts lack."""
    earlier: tuple[Wrapper, ...] = ()
    """The rules for the same ids on pages as they were before each redesign. Read them through `layouts`."""
    is_provisional: bool = False
    """It is from fewer pages than a full sample, so its next version may have other names, order and columns."""
    notices: frozenset[str] = frozenset()
    """Marks of the texts by which the template's pages say that there is no such item."""
    limits: frozenset[Limit] = frozenset()
    mapping: Mapping | None = None
    """Where the properties of a schema are read from, if one was asked for and the pages are of its kind."""
    kind_seen: str = ""
    """The built-in kind that the pages' markup declares, such as `product`."""

    @property
    def parts(self) -> tuple[Field | RecordList, ...]:
        return (*self.fields, *self.lists)

    @property
    def is_corrected(self) -> bool:
        return any(part.corrected for part in (*self.parts, *(each for one in self.lists for each in one.fields)))

    def apply(
        self, page: Page | bytes | str | os.PathLike[str], *, all_fields: bool = False, markdown: bool = False
    ) -> PageLine:
        """The line for one page, given as a `Page`, as bytes or by its path. `markdown` gives long text as that."""
        source = one_page(page)
        if isinstance(source, Unreadable):
            return PageLine(source.name, "failed", code=source.code, reason=source.reason)
        known: dict[str, Any] = {"page": source.name, "fetched_at": source.fetched_at}
        extract = partial(self.extract, all_fields=all_fields, markdown=markdown)
        try:
            found = timed(lambda: extract(parse(source)))
        except PageError as error:
            return PageLine(**known, status="failed", code=error.code, reason=error.reason)
        fields, lists, typed, misfit, layout, *_ = found
        known["wrapper_version"] = self.version
        if found.is_missing:
            return PageLine(**known, status="failed", code=missing_items.CODE, reason=misfit)
        if misfit:
            return PageLine(**known, status="unmatched", code="does_not_fit", reason=misfit)
        if self.mapping and found.item:
            known |= {"schema": self.mapping.schema, "item": found.item}
        elif not fields and not lists:
            return PageLine(**known, status="failed", code="no_values", reason=why_no_values(self.layouts[layout]))
        return PageLine(**known, status="extracted", fields=fields, lists=lists, typed=typed)

    def extract(self, document: Document, *, all_fields: bool = False, markdown: bool = False) -> Extraction:
        """What the page holds, by the layout that fits it best."""
        found = self._reader(all_fields, markdown)(document)
        if notice := self._notice(document, found):
            return Extraction({}, {}, {}, missing_items.reason(notice), found.layout, is_missing=True)
        if self.mapping and not found.misfit:
            return found._replace(item=self._item_readers[found.layout].read(document, found) or None)
        return found

    def _notice(self, document: Document, found: Extraction) -> missing_items.Text | None:
        """A page that has all that is usual is not searched."""
        usual = self._usual[found.layout]
        lacking = sum(name not in found.fields and name not in found.lists for name in usual)
        is_marked = self.notices and (lacking or found.misfit or not usual)
        if is_marked and (notice := missing_items.marked_notice(document, self.notices)):
            return notice
        is_bare = found.misfit or (lacking and lacking >= missing_items.MIN_LACK * len(usual))
        return missing_items.notice_in_headline(document) if is_bare else None

    def layout_of(self, document: Document) -> int | None:
        """The place among `layouts` of the one that the page fits, if there is one."""
        found = self.extract(document)
        return None if found.misfit else found.layout

    def to_json(self) -> str:
        return file_format.encode(_contents(self))

    @classmethod
    def from_json(cls, text: str | bytes, name: str = "wrapper") -> Wrapper:
        return _wrapper(file_format.decode(text, name))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the wrapper as JSON. It replaces no file but an earlier wrapper, and that only once it is whole."""
        file_format.write(pathlib.Path(path), self.to_json())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Wrapper:
        return cls.from_json(file_format.read(pathlib.Path(path)), os.fspath(path))

    def __repr__(self) -> str:
        names = ", ".join(each.name for each in self.parts if not each.noise)
        return f"<Wrapper version {self.version}: {names}>"

    def _repr_html_(self) -> str:
        from unstencil.wrappers.display import wrapper_html

        return wrapper_html(self)

    @cached_property
    def layouts(self) -> tuple[Wrapper, ...]:
        """A wrapper for each layout, the newest first. All have this one's parts, in its order and under its names."""
        return (replace(self, earlier=()), *map(self._under_own_names, self.earlier)) if self.earlier else (self,)

    def with_layout(self, number: int, layout: Wrapper) -> Wrapper:
        """The wrapper with one of its layouts changed. That layout's names and order then hold for all."""
        layouts = [layout._under_own_names(each) for each in self.layouts]
        layouts[number] = layout
        return replace(layouts[0], earlier=tuple(layouts[1:]), is_provisional=self.is_provisional)

    def _under_own_names(self, layout: Wrapper) -> Wrapper:
        fields, lists = as_read_by(self.fields, layout.fields), as_read_by(self.lists, layout.lists)
        layout = replace(
            layout, mapping=self.mapping and self.mapping.for_layout(layout.mapping), kind_seen=self.kind_seen
        )
        return replace(layout, fields=fields, lists=lists, version=self.version, kind=self.kind, is_html=self.is_html)

    @cached_property
    def _item_readers(self) -> list[ItemReader]:
        return [ItemReader(layout.mapping, layout) for layout in self.layouts if layout.mapping]

    @cached_property
    def _usual(self) -> list[list[str]]:
        return [[part.name for part in each.parts if is_expected(part) and not part.noise] for each in self.layouts]

    @cached_property
    def _compiled(self) -> dict[tuple[bool, bool], Callable[[Document], Extraction]]:
        return {}

    def _reader(self, all_fields: bool, markdown: bool) -> Callable[[Document], Extraction]:
        if (key := (all_fields, markdown)) not in self._compiled:
            layouts = [*map(in_markdown, self.layouts)] if markdown else self.layouts
            if self.earlier:
                readers = [Reader(one, n, all_fields=all_fields, is_alone=False) for n, one in enumerate(layouts)]
                self._compiled[key] = partial(_best_reading, readers)
            else:
                self._compiled[key] = BriefReader(layouts[0], all_fields=all_fields).read
        return self._compiled[key]

    def __getstate__(self) -> dict[str, Any]:
        """What is compiled cannot be pickled, and is made again on first use."""
        return {each.name: getattr(self, each.name) for each in dataclasses.fields(self)}


def _best_reading(readers: Sequence[Reader], document: Document) -> Extraction:
    readings = (reader.read(document) for reader in readers)
    return max(readings, key=lambda each: (not each.extraction.misfit, each.score)).extraction


def _contents(wrapper: Wrapper) -> file_format.Contents:
    own = (getattr(wrapper, name) for name in file_format.Contents._fields)
    return file_format.Contents(*own)._replace(earlier=tuple(map(_contents, wrapper.layouts[1:])))


def _wrapper(contents: file_format.Contents) -> Wrapper:
    return replace(Wrapper(**contents._asdict()), earlier=tuple(map(_wrapper, contents.earlier)))


def one_page(page: Page | bytes | str | os.PathLike[str]) -> Page | Unreadable:
    if isinstance(page, Page):
        return page
    found = (item for item in read_sources([page]) if not isinstance(item, Skipped))
    first = next(found)
    if next(found, None) is not None:
        name = "The source" if isinstance(page, bytes) else os.fspath(page)
        raise SourceError(f"{name} holds several pages: use unstencil.apply for those.")
    return first
