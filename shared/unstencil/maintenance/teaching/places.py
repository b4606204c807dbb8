"""Which of the places where a value stands on a page was meant.

Places are numbered from 1: first each time that the value is in the page's text, white space aside, and then each
link or picture that has it as its address. A browser can count them in the same way.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from unstencil.dom import Document, Element
from unstencil.dom.links import absolute, image_address
from unstencil.dom.text import UNSEEN_TAGS, collapse
from unstencil.dom.walking import Walk

_CONTEXT = 30


class _Run(NamedTuple):
    """An element's text, or the text that follows it."""

    element: Element
    side: str

    @property
    def text(self) -> str:
        return getattr(self.element, self.side) or ""


class Place(NamedTuple):
    element: Element
    """The one that holds the value's text, or has its address."""
    run: _Run | None = None
    """The text that holds the value's telling character. None for an address."""
    offset: int = 0
    """Of that character in that text."""
    substitute: str = ""
    """A character in whose place it makes the value one that stands nowhere else."""

    @contextmanager
    def singled_out(self, value: str) -> Iterator[str]:
        """Alters the value here for a while, and gives it as altered. A rule that reads that, reads this place."""
        if self.run is None:
            address, kept = _address(self.element), dict(self.element.attrib)
            self.element.attrib.update({k: v.replace(address, f"{address}x") for k, v in kept.items() if address in v})
            try:
                yield f"{value}x"
            finally:
                self.element.attrib.update(kept)
            return
        text, at = self.run.text, _telling(value)
        # lxml refuses to set a text with control characters, though it parses them.
        altered = _CONTROLS.sub(" ", text[: self.offset] + self.substitute + text[self.offset + 1 :])
        setattr(*self.run, altered)
        try:
            yield value[:at] + self.substitute + value[at + 1 :]
        finally:
            setattr(*self.run, _CONTROLS.sub(" ", text))

    def context(self) -> str:
        """The words that lead up to it."""
        if self.run is None:
            return "a picture" if self.element.tag == "img" else "a link"
        words = ""
        for run in _runs(self.element.getroottree().getroot()):
            if run == self.run:
                break
            words = f"{words} {run.text}"[-10 * _CONTEXT :]
        rest = self.run.text[self.offset :].split()[0]
        return collapse(f"{words} {self.run.text[: self.offset]}{rest}")[-2 * _CONTEXT :].partition(" ")[2] or rest


_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def places_of(value: str, document: Document) -> Iterator[Place]:
    runs = list(_runs(document.root))
    texts, starts = [_squeezed(run.text) for run in runs], [0]
    for each in texts:
        starts.append(starts[-1] + len(each))
    text, wanted = "".join(texts), _squeezed(value)
    at = _telling(wanted)
    substitutes = (each for each in _like(wanted[at]) if wanted[:at] + each + wanted[at + 1 :] not in text)
    substitute = next(substitutes, "Ж")
    for match in re.finditer(f"(?={re.escape(wanted)})", text):
        number = bisect_right(starts, match.start() + at) - 1
        run = runs[number]
        offsets = [offset for offset, character in enumerate(run.text) if _squeezed(character)]
        holder = run.element if run.side == "text" else run.element.getparent()
        assert holder is not None
        yield Place(holder, run, offsets[match.start() + at - starts[number]], substitute)
    for element in _seen(document.root, "start"):
        address = _address(element)
        if address and value in (address, absolute(address, document.base)) and _shows_something(element):
            yield Place(element)


def _seen(root: Element, *events: str) -> Iterator[Element]:
    return (element for event, element in _walk(root) if event in events and element.tag not in UNSEEN_TAGS)


def _walk(root: Element) -> Iterator[tuple[str, Element]]:
    walk = Walk(root)
    for event, element in walk:
        if event == "start" and element.tag in UNSEEN_TAGS:
            walk.skip_subtree()
        else:
            yield event, element


def _runs(root: Element) -> Iterator[_Run]:
    runs = (_Run(element, "text" if event == "start" else "tail") for event, element in _walk(root))
    return (run for run in runs if run.text.strip())


def _address(element: Element) -> str:
    return image_address(element) if element.tag == "img" else element.get("href", "") if element.tag == "a" else ""


def _shows_something(element: Element) -> bool:
    return any(each.tag == "img" for each in element.iter()) or any(run != (element, "tail") for run in _runs(element))


def _squeezed(text: str) -> str:
    return collapse(text).replace(" ", "")


def _telling(value: str) -> int:
    """Where the value is altered: at its last digit, or else its last letter, so that it keeps its form."""
    for test in (str.isdigit, str.isalpha):
        if found := [at for at, character in enumerate(value) if test(character)]:
            return found[-1]
    return len(value) - 1


def _like(character: str) -> Sequence[str]:
    return "123456789" if character.isdigit() else "QXZJKW" if character.isupper() else "qxzjkw"
