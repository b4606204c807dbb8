"""A home as a CSS selector, which turbohtml tests far more quickly than Python goes up an element's line."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import cached_property

from turbohtml.etree import ElementView

from unstencil.dom import Element
from unstencil.wrappers.rules.paths import Path
from unstencil.wrappers.rules.searches import strict_selector
from unstencil.wrappers.subject.homes import OPTIONAL_TAGS, Home


class QuickHome(Home):
    """The selector can only say yes. What it does not match is looked at as in any home."""

    @cached_property
    def _selector(self) -> str:
        return ", ".join(dict.fromkeys(each for line in self.lines for each in _selectors(line)))

    def holds_all(self, elements: Collection[Element], top: Element | None = None) -> bool:
        selector = self._selector if top is None else ""
        for each in elements:
            if not (selector and isinstance(each, ElementView) and each.node.matches(selector)):
                return super().holds_all(elements, top)
        return True


def _selectors(line: Path) -> Iterator[str]:
    """One for a page that writes no `tbody`, and one for a page that always does."""
    tests = [test for step in line if step.tag not in ("*", *OPTIONAL_TAGS) and (test := strict_selector(step))]
    if line and len(tests) == len(line):
        for group in ("", " > tbody"):
            boxes = (f" > {test}{group * (step.tag == 'table')}" for test, step in zip(tests[:-1], line, strict=False))
            yield f":root{''.join(boxes)}{' > ' if line[-1].axis == 'child' else ' '}{tests[-1]}"
