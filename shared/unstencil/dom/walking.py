"""Going through a tree in the order of its tags."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from unstencil.dom.document import Element


class Walk:
    """Each element at its start and at its end, like lxml's `iterwalk`, which takes only lxml's elements."""

    def __init__(self, root: Element) -> None:
        self._root = root
        self._skips = False

    def skip_subtree(self) -> None:
        """Go on to the end of the element that has just started."""
        self._skips = True

    def __iter__(self) -> Iterator[tuple[Literal["start", "end"], Element]]:
        unclosed: list[tuple[Element, Iterator[Element]]] = []
        siblings = iter([self._root])
        while True:
            for element in siblings:
                self._skips = False
                yield "start", element
                if len(element) and not self._skips:
                    unclosed.append((element, siblings))
                    siblings = iter(element)
                    break
                yield "end", element
            else:
                if not unclosed:
                    return
                element, siblings = unclosed.pop()
                yield "end", element
