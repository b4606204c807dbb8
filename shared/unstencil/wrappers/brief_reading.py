"""Reading only what was asked for.

Landmarks and hidden parts serve only to tell whether a page fits, and a few of them settle that for most pages. Any
other page is read in full, so the result is always that of a full reading.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

from turbohtml.etree import ElementView

from unstencil.dom import Document, Element
from unstencil.wrappers.columns import Field, RecordList
from unstencil.wrappers.reading import Expected, Extraction, Reader, is_expected
from unstencil.wrappers.rules.matching import Matcher
from unstencil.wrappers.rules.paths import Path, Step
from unstencil.wrappers.rules.searches import strict_selector

if TYPE_CHECKING:
    from unstencil.wrappers.wrapper import Wrapper

_SPARE = 1
"""So many more parts are read than it takes, since a page that lacks one would have to be read twice."""


class BriefReader:
    """For a wrapper of one layout. Choosing among several takes the full reading of each."""

    def __init__(self, layout: Wrapper, *, all_fields: bool) -> None:
        self._layout, self._all_fields = layout, all_fields
        self._expected = expected = Expected.of(layout)
        shown = [part for part in layout.parts if all_fields or not part.noise]
        hidden = [part for part in layout.parts if part.noise and not all_fields and is_expected(part)]
        names = _with_enough_for_fit(shown, hidden, expected)
        fields = tuple(each for each in layout.fields if each.name in names)
        lists = tuple(each for each in layout.lists if each.name in names)
        brief = replace(layout, fields=fields, lists=lists, landmarks=(), signs=())
        self._brief = Reader(brief, 0, all_fields=all_fields, is_alone=True)
        self._landmarks: list[Callable[[Element], bool]] = []
        self._reads_all = all(part.name in names for part in hidden)
        self._spare_certain = len(names & expected.certain) - expected.least_certain
        self._spare_parts = len(names.intersection(expected.names)) - expected.least_parts

    def read(self, document: Document) -> Extraction:
        found, _, missing, is_plain = self._brief.read(document)
        # Where a value is in doubt, the other fields help to decide, and the hidden ones are among them.
        if (is_plain or self._reads_all) and self._surely_fits(missing, document.root):
            return found._replace(misfit=None) if found.misfit else found
        return self._whole.read(document).extraction

    def _surely_fits(self, missing: list[str], root: Element) -> bool:
        if len(self._expected.certain.intersection(missing)) > self._spare_certain:
            return False
        needed = len(missing) - self._spare_parts
        if needed > 0 and not self._landmarks:
            # A search ends at its first match, so those that stand high up on the page are quickest.
            self._landmarks = [*map(_landmark_test, sorted(self._layout.landmarks, key=partial(_place, root)))]
        for is_in in self._landmarks if needed > 0 else ():
            if (needed := needed - is_in(root)) <= 0:
                break
        return needed <= 0

    @cached_property
    def _whole(self) -> Reader:
        return Reader(self._layout, 0, all_fields=self._all_fields, is_alone=True)


def _with_enough_for_fit(
    shown: Sequence[Field | RecordList], hidden: Sequence[Field | RecordList], expected: Expected
) -> set[str]:
    """The names of the shown parts, and of the cheapest hidden ones with which a usual page is known to fit."""
    names = {part.name for part in shown}
    followed = {path[: n + 1] for part in shown for path in part.rule.paths for n in range(len(path))}
    cheapest = [part.name for part in sorted(hidden, key=partial(_cost, followed))]
    needed = expected.least_certain + _SPARE - len(names & expected.certain)
    names.update([name for name in cheapest if name in expected.certain][: max(needed, 0)])
    unread = set(expected.names) - names
    needed = expected.least_parts + _SPARE - (expected.parts - len(unread))
    return names.union([name for name in cheapest if name in unread][: max(needed, 0)])


def _cost(followed: set[Path], part: Field | RecordList) -> tuple[bool, int]:
    """Roughly, in steps that are not followed anyway. A list costs more than any field."""
    steps = [step for path in part.rule.paths for n, step in enumerate(path) if path[: n + 1] not in followed]
    cost = sum(4 if step.label or step.contains or step.axis == "descendant" else 1 for step in steps)
    if isinstance(part, RecordList):
        return True, cost
    is_costly = (part.rule.take == "all", part.sort == "text", bool(part.beside), not all(part.rule.paths))
    return False, cost + 4 * sum(is_costly)


def _place(root: Element, path: Path) -> tuple[float, float]:
    (found,) = Matcher([path]).match(root)
    return (found[0].node.position if found and isinstance(root, ElementView) else None) or (math.inf, 0)


def _landmark_test(path: Path) -> Callable[[Element], bool]:
    """It is true only if the path reaches something."""
    matcher = Matcher([path])
    is_simple = len(path) == 1 and path[0] == Step("descendant", path[0].tag, path[0].marker)
    selector = strict_selector(path[0]) if is_simple else None

    def test(root: Element) -> bool:
        if selector and isinstance(root, ElementView):
            return root.node.select_one(selector) is not None
        return bool(matcher.match(root)[0])

    return test
