"""Reading only what was asked for.

Landmarks and hidden parts serve only to tell whether a page fits. So they are looked for one by one until that is
certain, and most pages need few or none of them. Any other page is read in full, and the result is the same.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, TypeAlias

from turbohtml.etree import ElementView

from unstencil.dom import Document
from unstencil.wrappers.columns import Field, ListReader, RecordList
from unstencil.wrappers.reading import Expected, Extraction, Reader, is_expected
from unstencil.wrappers.rules.matching import Matcher
from unstencil.wrappers.rules.paths import Path, Step
from unstencil.wrappers.rules.searches import strict_selector
from unstencil.wrappers.subject.field_reader import FieldReader

if TYPE_CHECKING:
    from unstencil.wrappers.wrapper import Wrapper

_Test: TypeAlias = Callable[[Document], bool]
"""True only if a full reading would find the part too."""


class BriefReader:
    """For a wrapper of one layout. Choosing among several takes the full reading of each."""

    def __init__(self, layout: Wrapper, *, all_fields: bool) -> None:
        self._layout, self._all_fields = layout, all_fields
        self._expected = Expected.of(layout)
        self._hidden = [part for part in layout.parts if part.noise and not all_fields and is_expected(part)]
        fields = tuple(each for each in layout.fields if all_fields or not each.noise)
        lists = tuple(each for each in layout.lists if all_fields or not each.noise)
        shown = replace(layout, fields=fields, lists=lists, landmarks=(), signs=())
        self._shown = Reader(shown, 0, all_fields=all_fields, is_alone=True)

    def read(self, document: Document) -> Extraction:
        found, _, is_plain = self._shown.read(document)
        # Where a value is in doubt, the other fields help to decide, and the hidden ones are among them.
        if (is_plain or not self._hidden) and self._surely_fits({*found.fields, *found.lists}, document):
            return found._replace(misfit=None) if found.misfit else found
        return self._whole.read(document).extraction

    def _surely_fits(self, present: set[str], document: Document) -> bool:
        expected = self._expected
        certain = expected.least_certain - len(expected.certain & present)
        parts = expected.least_parts - len(present.intersection(expected.names))
        if certain <= 0 and parts <= 0:
            return True
        always, others = self._tests
        untried = iter(always)
        if certain > 0 and not _pass(certain, untried, document):
            return False
        return _pass(parts - max(certain, 0), (*others, *untried), document)

    @cached_property
    def _whole(self) -> Reader:
        return Reader(self._layout, 0, all_fields=self._all_fields, is_alone=True)

    @cached_property
    def _tests(self) -> tuple[list[_Test], list[_Test]]:
        """For the hidden parts that every page of the sample had, and for the rest. The cheapest come first."""
        always: list[_Test] = []
        others = [_landmark_test(path) for path in self._layout.landmarks]
        for part in sorted(self._hidden, key=_cost):
            if test := _list_test(part) if isinstance(part, RecordList) else _field_test(part):
                (always if part.name in self._expected.certain else others).append(test)
        return always, others


def _pass(count: int, tests: Iterable[_Test], document: Document) -> bool:
    """Whether so many pass. No more are tried than it takes."""
    return count <= 0 or any(islice((True for test in tests if test(document)), count - 1, None))


def _cost(part: Field | RecordList) -> tuple[bool, int]:
    if isinstance(part, RecordList):
        return True, 0
    steps = sum(5 if step.label or step.contains else 1 for path in part.rule.paths for step in path)
    return False, steps + 5 * (part.rule.take == "all") + 5 * (part.sort == "text")


def _landmark_test(path: Path) -> _Test:
    matcher = Matcher([path])
    is_simple = len(path) == 1 and path[0] == Step("descendant", path[0].tag, path[0].marker)
    selector = strict_selector(path[0]) if is_simple else None

    def test(document: Document) -> bool:
        if selector and isinstance(document.root, ElementView):
            return document.root.node.select_one(selector) is not None
        return bool(matcher.match(document.root)[0])

    return test


def _field_test(field: Field) -> _Test | None:
    """A value that is found by its place may be withheld for what stands beside it."""
    if field.beside:
        return None
    reader = FieldReader([field])
    return lambda document: (found := reader.read(document)).is_plain and found.readings[0] is not None


def _list_test(records: RecordList) -> _Test:
    matcher, reader = Matcher([records.rule.path]), ListReader(records, all_fields=False)
    return lambda document: reader.has_rows(reader.own(matcher.match(document.root)[0], document), document)
