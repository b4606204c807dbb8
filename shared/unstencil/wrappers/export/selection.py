"""Which of a wrapper's rules go into an export, and an account of those that cannot."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

from unstencil.wrappers.columns import Field, Part, RecordList
from unstencil.wrappers.items.reading import parts_by_id
from unstencil.wrappers.rules.base import (
    UnexportableError,
)
from unstencil.wrappers.wrapper import Wrapper

T = TypeVar("T")

_OTHER_TREE = "lxml and Scrapy nest this site's markup unlike a browser, so on their tree it gives other values or none"
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Exported(NamedTuple):
    text: str
    left_out: dict[str, str]
    """The reason for each rule that is not in the text, by its name."""
    inexact: dict[str, str]
    """The pages on which a rule that is in the text gives other values than the wrapper does."""


class Selection:
    """Only the newest layout is exported: choosing among several takes the judgement of fit, which is not."""

    def __init__(self, wrapper: Wrapper, all_fields: bool) -> None:
        self._all_fields = all_fields
        self.left_out: dict[str, str] = {}
        self.inexact: dict[str, str] = {}
        if wrapper.earlier:
            self.left_out["(earlier layouts)"] = "only the rules for pages since the last redesign are exported"

    def wants(self, part: Field | RecordList) -> bool:
        return self._all_fields or not part.noise

    def each(self, parts: Iterable[Part], write: Callable[[Part], T], within: RecordList | None = None) -> dict[str, T]:
        """What `write` makes of each part that is wanted and can be written, by name."""
        written = {}
        for part in parts:
            if self.wants(part):
                try:
                    if part.gone:
                        raise UnexportableError("the newest layout does not have it")
                    if within and isinstance(part, Field) and not all(map(within.rule.accepts, part.rule.leaves)):
                        raise UnexportableError("its rule is of another kind than its list's")
                    written[part.name] = write(part)
                    if part.tree == "browser":
                        self.inexact[f"{within.name}[].{part.name}" if within else part.name] = _OTHER_TREE
                except UnexportableError as error:
                    self.left_out[f"{within.name}[].{part.name}" if within else part.name] = str(error)
        return written

    def item(self, wrapper: Wrapper, write: Callable[[Field], T]) -> dict[str, list[T]]:
        """For each property of the item, what `write` makes of its sources. They give texts, not converted values."""
        parts, written = parts_by_id(wrapper), {}
        for own in wrapper.mapping.properties if wrapper.mapping else ():
            found: list[T] = []
            for source in own.sources:
                within, field = parts.get(source.field, (None, None))
                if within and field:
                    self.left_out[f"item.{own.name}"] = f"one of its sources is the column {within.name}[].{field.name}"
                elif rule := field.rule if field else source.rule:
                    found += self.each([Field("", f"item.{own.name}", rule)], write).values()
            if found:
                written[own.name] = found
        return written


def checked(xpath: str) -> str:
    if _NOT_IN_XML.search(xpath):
        raise UnexportableError("its path holds a control character, which no XPath may")
    return xpath
