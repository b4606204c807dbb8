"""What a field's values are usually like, so that unusual values can be noticed."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from turbohtml import Axis
from turbohtml.etree import ElementView

from unstencil.dom import Element
from unstencil.model import Value
from unstencil.values import Family, family_of
from unstencil.wrappers.rules.elements import name_of
from unstencil.wrappers.rules.paths import Path

_USUAL = 0.9
_MIN_VALUES = 3
_OPENING = re.compile(r"([^\W\d][^:\n]{0,40}?) ?:(?!//)")
_MAX_SIBLINGS = 12


def first_text(value: Value) -> str:
    """Several values are judged by the first."""
    return value if isinstance(value, str) else value[0]


def usual_family(values: Sequence[Value]) -> Family | None:
    if len(values) < _MIN_VALUES:
        return None
    ((family, count),) = Counter(family_of(first_text(value)) for value in values).most_common(1)
    return family if count >= _USUAL * len(values) else None


def variety_of(values: Sequence[Value]) -> float:
    """The share of the values that differ from the commonest."""
    return round(1 - max(Counter(map(str, values)).values()) / len(values), 1) if values else 0.0


def goes_by_place(path: Path) -> bool:
    """Whether the path may end at a neighbour once its own element has left: no name or label says what it is."""
    for step in reversed(path):
        if step.label is not None or (step.marker and not step.nth):
            return False
        if step.nth or step.axis == "child":
            return True
    return False


def surroundings(path: Path, element: Element) -> str:
    """The tags of the siblings among which the path picks by place, with the picked one in brackets."""
    picked = next((n for n, step in enumerate(reversed(path)) if step.nth or step.axis != "child"), 0)
    for _ in range(picked if path[-1 - picked].nth else 0):
        element = element if (parent := element.getparent()) is None else parent
    before, after = (_sibling_names(element, preceding=each) for each in (True, False))
    return " ".join([*before[::-1], f"[{name_of(element)}]", *after])


def _sibling_names(element: Element, *, preceding: bool) -> list[str]:
    if isinstance(element, ElementView):
        axis = Axis.PREVIOUS_SIBLINGS if preceding else Axis.NEXT_SIBLINGS
        return [each.tag for each in element.node.find_all(axis=axis, limit=_MAX_SIBLINGS)]
    return [*map(name_of, islice(element.itersiblings(preceding=preceding), _MAX_SIBLINGS))]


def has_moved(path: Path, usual: str, now: str) -> bool:
    """Given the `surroundings`. A path that counts no places cannot be led astray by siblings that have other tags."""
    if usual == now or not usual or path[-1].tag == "*" or any(step.nth or step.axis == "next" for step in path):
        return usual != now
    before, after = ([tag for tag in each.split() if tag.strip("[]") == path[-1].tag] for each in (usual, now))
    return before != after


def may_be_displaced(path: Path, usual: str, now: str) -> bool:
    """Whether the path counts among siblings of which there are now more, given their `surroundings`."""
    counting = next((step for step in reversed(path) if step.nth), None)
    if counting is None:
        return False
    before, after = (each.replace("[", "").replace("]", "").split().count(counting.tag) for each in (usual, now))
    return after > before


def label_in(text: str) -> str:
    """The few words before a colon with which the text opens, if it does."""
    match = _OPENING.match(text)
    return match[1] if match else ""
