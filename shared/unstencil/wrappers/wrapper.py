"""A wrapper: the rules that turn any page of one template into a record."""

from __future__ import annotations

import os
import pathlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from unstencil.documents import Document, parse, read_sources
from unstencil.documents.stopwatch import timed
from unstencil.errors import PageError, SourceError
from unstencil.model import Page, PageLine, Row, Skipped, Unreadable, WrapperKind
from unstencil.wrappers import file_format
from unstencil.wrappers.columns import Field, ListReader, RecordList, row_of, typed_row
from unstencil.wrappers.delimiters import Delimiters
from unstencil.wrappers.json_rules import JsonRule
from unstencil.wrappers.matching import Matcher
from unstencil.wrappers.paths import Path

USUAL_FILL = 0.9
"""A field that this share of the sample had is expected on every page."""
MIN_FIT = 0.55
"""A page fits if it has this share of what is expected."""


class Extraction(NamedTuple):
    fields: Row
    lists: dict[str, list[Row]]
    typed: dict[str, Any]
    misfit: str | None
    """Why the page does not look like the template. If it does not, its values are not to be trusted."""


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

    @property
    def parts(self) -> tuple[Field | RecordList, ...]:
        return (*self.fields, *self.lists)

    def apply(self, page: Page | bytes | str | os.PathLike[str], *, all_fields: bool = False) -> PageLine:
        """The line for one page, given as a `Page`, as bytes or by its path."""
        source = _one_page(page)
        if isinstance(source, Unreadable):
            return PageLine(source.name, "failed", code=source.code, reason=source.reason)
        known: dict[str, Any] = {"page": source.name, "fetched_at": source.fetched_at}
        try:
            fields, lists, typed, misfit = timed(lambda: self.extract(parse(source), all_fields=all_fields))
        except PageError as error:
            return PageLine(**known, status="failed", code=error.code, reason=error.reason)
        known["wrapper_version"] = self.version
        if misfit:
            return PageLine(**known, status="unmatched", code="does_not_fit", reason=misfit)
        return PageLine(**known, status="extracted", fields=fields, lists=lists, typed=typed)

    def extract(self, document: Document, *, all_fields: bool = False) -> Extraction:
        return (self._everything if all_fields else self._chosen).extract(document)

    def to_json(self) -> str:
        return file_format.encode(
            file_format.Contents(
                self.fields, self.lists, self.landmarks, self.version, self.pages, self.kind, self.is_html
            )
        )

    @classmethod
    def from_json(cls, text: str | bytes, name: str = "wrapper") -> Wrapper:
        return cls(*file_format.decode(text, name))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the wrapper as JSON. It replaces no file but an earlier wrapper, and that only once it is whole."""
        file_format.write(pathlib.Path(path), self.to_json())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Wrapper:
        return cls.from_json(file_format.read(pathlib.Path(path)), os.fspath(path))

    def __repr__(self) -> str:
        names = ", ".join(each.name for each in self.parts if not each.noise)
        return f"<Wrapper version {self.version}: {names}>"

    @cached_property
    def _chosen(self) -> _Compiled:
        return _Compiled(self, all_fields=False)

    @cached_property
    def _everything(self) -> _Compiled:
        return _Compiled(self, all_fields=True)


class _Compiled:
    """A wrapper made ready to run: one matcher follows the paths of its fields, lists and landmarks together."""

    def __init__(self, wrapper: Wrapper, *, all_fields: bool) -> None:
        self._fields = [field for field in wrapper.fields if all_fields or not field.noise]
        lists = [records for records in wrapper.lists if all_fields or not records.noise]
        self._readers = [ListReader(records, all_fields=all_fields) for records in lists]
        self._matcher = Matcher(
            [
                *(field.rule.path for field in self._fields),
                *(each.rule.path for each in lists),
                *wrapper.landmarks,
            ]
        )
        self._expected = [part.name for part in wrapper.parts if _is_expected(part)]

    def extract(self, document: Document) -> Extraction:
        reached = self._matcher.match(document.root)
        fields = row_of(self._fields, reached, document)
        lists = {
            reader.name: rows
            for reader, elements in zip(self._readers, reached[len(self._fields) :], strict=False)
            if (rows := reader.rows(elements, document))
        }
        typed = typed_row(self._fields, fields)
        typed |= {each.name: cells for each in self._readers if (cells := each.typed(lists.get(each.name, ())))}
        landmarks = [bool(elements) for elements in reached[len(self._fields) + len(self._readers) :]]
        missing = [name for name in self._expected if name not in fields and name not in lists]
        return Extraction(fields, lists, typed, self._misfit(missing, landmarks))

    def _misfit(self, missing: list[str], landmarks: list[bool]) -> str | None:
        expected = len(self._expected) + len(landmarks)
        found = expected - len(missing) - landmarks.count(False)
        if found >= MIN_FIT * expected:
            return None
        examples = f" (it has no {', '.join(missing[:3])})" if missing else ""
        return f"the page has only {found} of the {expected} parts that this template's pages have{examples}"


def _is_expected(part: Field | RecordList) -> bool:
    """Every site has a title and meta tags, so finding those says nothing."""
    is_metadata = bool(part.rule.path) and part.rule.path[-1].tag in ("meta", "title", "link")
    if isinstance(part.rule, Delimiters):
        is_metadata = part.rule.left.lower().startswith(("<meta", "<title", "<link"))
    if isinstance(part.rule, JsonRule):
        is_metadata = part.rule.is_linked
    return part.fill >= USUAL_FILL and not part.noise and not is_metadata


def _one_page(page: Page | bytes | str | os.PathLike[str]) -> Page | Unreadable:
    if isinstance(page, Page):
        return page
    found = (item for item in read_sources([page]) if not isinstance(item, Skipped))
    first = next(found)
    if next(found, None) is not None:
        name = "The source" if isinstance(page, bytes) else os.fspath(page)
        raise SourceError(f"{name} holds several pages: use unstencil.apply for those.")
    return first
