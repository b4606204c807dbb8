"""Labels that have no element of their own: `Weight: 5 kg`, also several in one line or between line breaks."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from unstencil.dom.document import Element
from unstencil.induction.candidates.candidate import Candidate, Claim, Label, LabelForm, Reading, claims_of, from_claims
from unstencil.induction.candidates.slot import Slot
from unstencil.induction.candidates.slots import Slots
from unstencil.induction.units import Member, Units
from unstencil.values import INLINE_LABEL
from unstencil.wrappers.rules.elements import label_of
from unstencil.wrappers.rules.paths import Step
from unstencil.wrappers.rules.regions import Cut, tidy
from unstencil.wrappers.rules.tree import Rule

_SEPARATORS = "|·•;，；｜—"
_LABEL = re.compile(
    rf"(?:^|(?<=[{_SEPARATORS}])|(?<=[,.\-–/] ))\W{{0,3}}?"
    rf"([^\W\d][^:：{_SEPARATORS},]{{0,40}}?) ?[:：](?!//|\d\d\b(?<=\d...))"
)
_LABEL_ENDS = ":：】"
_MOST = 0.6
"""The share of the units in which a word with no colon must open a line, to be a label."""
_LAST_WORD = re.compile(r"(?<= )([^\W\d_]{2,20}) ?:(?!//)")
_LAST_WORDS = re.compile(r"(?<= )[A-ZÄÖÜА-Я][^\W\d_]{1,20}(?: [a-zäöüéа-я]{1,20}){1,2} ?:(?!//)")
_FIRST_WORD = re.compile(r"[^\w\s]?[^\W\d_]{2,20}\.?(?= )")


class _Found(NamedTuple):
    unit: int
    element: Element
    """The one whose own text holds the label."""
    start: int
    opens: bool
    """Whether the element begins with it."""


def inline_labels(slots: Slots) -> Iterator[Candidate]:
    units = slots.units
    needed = max(2, 0.1 * len(units)) if units.can_compare else 1
    groups = {
        key: own
        for key, own in _occurrences(units).items()
        if len(own) >= (needed if key[0][-1] in _LABEL_ENDS else _MOST * len(units))
        if (key[1] == "pre" and key[0][-1] in _LABEL_ENDS) or not units.is_code(next(iter(own.values())).element)
    }
    if len(bracketed := [key for key in groups if key[0].startswith("【")]) == 1:
        del groups[bracketed[0]]  # With no others like it, it is a tag on a name.
    for key in [key for key in groups if _ends_another(key, groups)]:
        del groups[key]
    marks_in: dict[Element, list[str]] = defaultdict(list)
    for (mark, _), own in groups.items():
        for each in own.values():
            marks_in[each.element].append(mark)
    for (mark, _), own in groups.items():
        found = list(own.values())
        if slot := _slot(mark, found, slots):
            others = {other for each in found for other in marks_in[each.element] if other != mark}
            yield from _values(mark, found, slot, others, units)


def _ends_another(key: tuple[str, object], groups: dict[tuple[str, object], dict[int, _Found]]) -> bool:
    """Within a line, `Made in:` is the label and not `in:`, if the word before is always the same."""
    return key[0][0].islower() and any(
        other[0].endswith(f" {key[0]}") and len(own) >= len(groups[key]) for other, own in groups.items()
    )


@lru_cache(maxsize=16384)
def _marks_in(text: str) -> tuple[tuple[str, int], ...]:
    """Each label as it is written, with its colon or brackets, and where it starts."""
    if ":" not in text and "：" not in text and "【" not in text:
        return ()
    found = {match.end(): (match[0], match.start()) for match in _LAST_WORD.finditer(text[:5000])}
    for match in _LABEL.finditer(text[:5000]):
        if match[1].count(" ") < 5 and (match.start() < 2 or not any(map(str.isdigit, match[1]))):
            found[match.end()] = (text[match.start(1) : match.end()], match.start(1))
    if not text.isascii():
        found |= {match.end(): (match[0], match.start()) for match in INLINE_LABEL.finditer(text[:5000])}
    longer = [(match[0], match.start()) for match in _LAST_WORDS.finditer(text[:5000])]
    return tuple(dict.fromkeys([*found.values(), *longer]))


def _occurrences(units: Units) -> dict[tuple[str, object], dict[int, _Found]]:
    """By label and tag, the first in each unit."""
    found: dict[tuple[str, object], dict[int, _Found]] = defaultdict(dict)
    for unit, nodes in enumerate(units.nodes):
        for node in nodes:
            marks = _marks_in(node.text)
            is_line = node.element.tag == "br" if node.is_tail else len(node.element) and node.element[0].tag == "br"
            if not marks and is_line and (word := _FIRST_WORD.match(node.text)):
                marks = ((word[0], 0),) if units.can_compare and len(node.text) < 60 else ()
            element = node.element.getparent() if marks and node.is_tail else node.element
            if not marks or element is None or element.tag == "title" or not (span := units.text.spans.get(element)):
                continue
            for mark, at in marks:
                start = node.start + at
                if span.end > start + len(mark):
                    found[mark, element.tag].setdefault(unit, _Found(unit, element, start, start - span.start <= 2))
    return found


def _slot(mark: str, found: Sequence[_Found], slots: Slots) -> Slot | None:
    members = [Member(each.unit, each.element) for each in found]
    if any(each.element is slots.units.scopes[each.unit] for each in found):
        return slots.root if slots.root.members else None
    step = Step("child", slots.units.builds[found[0].element].tag)
    if all(each.opens for each in found) and (label := label_of(found[0].element)) and label in mark:
        return slots.path_to(members, step._replace(label=label))
    slot = slots.path_to(members, step._replace(contains=mark))
    return slot if slot.path[-1].axis == "child" else slots.all.get(slot.elements)


def _ends(lines: Sequence[str], others: set[str]) -> list[Cut]:
    """The separator that stands before each further label, or else those labels."""
    places = ((line, min((at for other in others if (at := line.find(other)) > 0), default=0)) for line in lines)
    before = {line[:at].rstrip()[-1:] for line, at in places if at}
    if len(before) == 1 and (sign := before.pop()) in "|·•｜—–/":
        return [Cut("until", f" {sign} " if sign in "—–/" else sign)]
    return [Cut("until", other) for other in sorted(others)]


def _values(mark: str, found: Sequence[_Found], slot: Slot, others: set[str], units: Units) -> Iterator[Candidate]:
    """The rest of the line up to the next label, and all the rest of an element that has no other."""
    members = [Member(each.unit, each.element) for each in found]
    whole = from_claims(Reading.ELEMENT, Rule(slot.path), slot, claims_of(members, units), units)
    text = units.text.text
    starts_lines = all(
        text[each.start - 1] == "\n" or each.start == units.text.spans[each.element].start for each in found
    )
    is_one_line = not any("\n" in each for each in whole.examples)
    first = (
        Cut("strip", mark.rstrip(" :："))
        if starts_lines and is_one_line
        else Cut("line" if starts_lines else "after", mark)
    )
    ways = [[first]]
    if not is_one_line:
        ways += [[Cut("after", mark), Cut("take", "line")]] + [[Cut("after", mark)]] * (not others)
    for cuts in ways:
        lines = [each.partition("\n")[0] for each in whole.narrowed(cuts).examples]
        if others and any(other in line for other in others for line in lines):
            cuts += _ends(lines, others)
        cuts += [
            Cut("until", sign)
            for sign in ("|", "·", "•")
            if any(f" {sign} " in line for line in lines) and Cut("until", sign) not in cuts
        ]
        rest = [Claim(each.unit, each.start + len(mark), units.text.spans[each.element].end) for each in found]
        value = replace(whole, claims=rest).region(cuts, units)
        if value.texts and all(map(tidy, value.examples)):
            claims = [Claim(each.unit, each.start, each.start + len(mark)) for each in found]
            name, is_marked = mark.strip(" :：【】"), mark[-1] in _LABEL_ENDS
            value.label = Label(name, LabelForm.INLINE, found[0].element, is_marked, claims, 1, value.length)
            value.reading = Reading.REGION
            yield value
