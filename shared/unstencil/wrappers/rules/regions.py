"""Regions within a text: the string positions of a regional tree wrapper."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple, TypeAlias

from unstencil.values import PIECES

Operation: TypeAlias = Literal["after", "before", "line", "strip", "take", "until"]

# What is left dangling at the edges when a label or a neighbour is cut away. Signs stay with numbers.
_DANGLING = re.compile(r"(?:[\s:：,，、;；／|｜·•›]|[-–—/>»](?=\s|$))+")


class Cut(NamedTuple):
    """One narrowing of a text.

    - `after`, `before`: what follows or precedes the nth occurrence of `mark` (-1 is the last).
    - `line`: the rest of the line that begins with `mark`.
    - `strip`: the text less `mark` at its start (nth 1) or end (nth -1), or all of it if the mark is not there.
    - `until`: what precedes the first occurrence of `mark`, or all of the text if the mark is not there.
    - `take`: the nth piece of the kind that `mark` names, such as "number".
    """

    operation: Operation
    mark: str
    nth: int = 1

    def __str__(self) -> str:
        return f"{self.operation} {self.mark!r}" + (f" ({self.nth})" if self.nth != 1 else "")


def cut_out(text: str, cuts: Iterable[Cut]) -> str:
    """The region that the cuts leave, or "" if the text lacks one of their marks."""
    text = tidy(text)
    for cut in cuts:
        text = tidy(_narrow(text, cut))
    return text


def tidy(text: str) -> str:
    """The text without separators at its edges."""
    if text[:1].isalnum() and text[-1].isalnum():
        return text
    if start := _DANGLING.match(text):
        text = text[start.end() :]
    end = _DANGLING.match(text[:-20:-1])
    return text[: len(text) - end.end()] if end else text


def _narrow(text: str, cut: Cut) -> str:
    operation, mark, nth = cut
    if operation == "strip":
        return text.removeprefix(mark) if nth > 0 else text.removesuffix(mark)
    if operation == "until":
        return text.partition(mark)[0]
    if operation == "line":
        return next((line[len(mark) :] for line in text.split("\n") if line.startswith(mark)), "")
    if operation == "take":
        pieces = [match.group() for match in PIECES[mark].finditer(text)]
        return pieces[nth - 1 if nth > 0 else nth] if abs(nth) <= len(pieces) else ""
    parts = text.split(mark, nth) if nth > 0 else text.rsplit(mark, -nth)
    if len(parts) <= abs(nth):
        return ""
    middle = nth if nth > 0 else 1
    return mark.join(parts[middle:] if operation == "after" else parts[:middle])
