"""What a page calls a value in its classes and ids."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice, takewhile

from unstencil.dom.document import Element
from unstencil.induction.candidates.candidate import Candidate
from unstencil.induction.context import Context
from unstencil.induction.lexicon import (
    ZONE_WORDS,
    is_generated,
    meaningful_words,
    role_in,
    words_in,
)
from unstencil.wrappers.rules.elements import Run, name_of


class Classes:
    def __init__(self, context: Context) -> None:
        self._context, self._units = context, context.units
        self._records = set(self._units.scopes) if self._units.are_records else set()
        top = next((each for each in self._units.scopes[:1] if not isinstance(each, Run)), None)
        names = " ".join(each.get("class", "") for each in with_parents(top, 1)) if top is not None else ""
        self.are_comments = self._units.are_records and not ZONE_WORDS["comments"].isdisjoint(words_in(names))

    def roles(self, column: Candidate) -> Iterator[str]:
        """What the value is, by a class of its own or of what closely holds it."""
        if column.rule.read.startswith("@data-"):
            yield from filter(None, [role_in(words_in(column.rule.read))])
        elif not self._units.pages[0].is_html:
            yield name_of(column.slot.first) + f" {column.rule.read[1:]}" * (not column.is_text)
        elif "trail" in self._context.zones(column.slot.first):
            yield "breadcrumbs" if column.rule.take == "all" else "category"
        else:
            for element in self.holders(column, 2 + column.slot.many):
                yield from islice(filter(None, (role_in(words_in(each)) for each in self.names_of(element))), 1)

    def words_near(self, element: Element, reach: int) -> Iterator[str]:
        return self.words_of(self._wrappers(element, reach))

    def words_of(self, elements: Iterable[Element]) -> Iterator[str]:
        """An element with many classes is styled by them, and they do not say what it is."""
        for each in elements:
            names = self.names_of(each)
            words = (
                meaningful_words(name)
                for name in names[: 1 if len(names) > 3 and each.get("id") else 3 * (len(names) < 4)]
            )
            if found := next((each for each in words if each and each not in (("link",), ("image",))), None):
                yield " ".join(found[-3:])

    def holders(self, column: Candidate, reach: int) -> Iterator[Element]:
        """What holds other values too is named for them all, and does not say what this one is."""
        units, unit = self._units, column.slot.members[0].unit
        own = sum(end - start for n, start, end in column.claims if n == unit)
        for each in self._wrappers(column.slot.first, reach):
            size = units.varying(*units.text.spans.get(each, (0, 0)))
            if each is column.slot.first or not own or size <= 2 * own + 3:
                yield each

    def names_of(self, element: Element) -> list[str]:
        markers = (
            each
            for each in self._units.builds[element].markers
            if each.attribute not in ("type", "role", "style", "href", "rel", "alt", "title", "aria-label")
        )
        names = ((each.value or "").removesuffix("__*") for each in markers)
        return [name.rpartition("__")[2] for name in names if not is_generated(name) and ":" not in name]

    def _wrappers(self, element: Element, reach: int) -> Iterator[Element]:
        """What a record is called does not tell its columns apart."""
        inner = takewhile(lambda each: each is element or each not in self._records, with_parents(element, reach))
        return (each for each in inner if each.tag not in ("body", "html", "main"))


def with_parents(element: Element, count: int) -> Iterator[Element]:
    yield element
    yield from islice(element.iterancestors(), count)
