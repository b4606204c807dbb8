"""Candidates in attributes: links, pictures, metadata, and ratings that are drawn and not written."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from unstencil.dom.links import image_address
from unstencil.induction.candidates.candidate import Candidate, Reading
from unstencil.induction.candidates.slot import Slot
from unstencil.induction.units import Units
from unstencil.wrappers.rules.regions import Cut
from unstencil.wrappers.rules.tree import Rule

_TEXTS = frozenset({"title", "alt", "aria-label", "datetime", "value", "content"})
_PICTURES = frozenset({"src", "srcset", "data-src", "data-srcset", "data-lazy-src", "data-original"})
_NO_ADDRESS = ("#", "javascript:", "data:")
_RATING_CLASS = re.compile(r"(?i)stars?(?![a-z])|rating|score|sterne|etoiles|estrellas")
_RATING = re.compile(r"(?i)\d (?:out of \d|stars?\b)")
_GAUGE = re.compile(r"(?i)(rating|stars?|score|grade|flags?)[-_/][\w-]{1,8}\.(?:gif|png|svg|jpe?g|webp)$")
_PARAMETER = re.compile(r"[?&]([^\W\d][\w-]*)=[^&#]")
_ID = re.compile(r"\d{3,}")
_TERM = re.compile(r"[^\W\d][\w-]{2,30}")
_FOLDERS = 3
_CONTACTS = {"tel": "phone", "mailto": "email"}


def attributes(slot: Slot, units: Units) -> Iterator[Candidate]:
    if units.can_compare and units.with_varying_attributes.isdisjoint(slot.elements):
        return
    if slot.shifts > 0.5 or (slot.many and slot.item_of):
        return
    names = dict.fromkeys(name for _, element in slot.members[:8] for name in element.keys())  # noqa: SIM118
    for read in dict.fromkeys(_read_for(name, slot, units.pages[0].is_html) for name in names):
        if read and (found := _candidate(slot, read, units)):
            scheme = found.examples[0].partition(":")[0]
            is_contact = read == "@href" and scheme in ("tel", "mailto")
            yield (
                _within(found, [Cut("after", f"{scheme}:"), Cut("until", "?")], _CONTACTS[scheme])
                if is_contact
                else found
            )
            if found.distinct > 1 and not slot.many:
                yield from _in_picture(found) if read == "image" else _in_own_address(found)


def _read_for(name: str, slot: Slot, is_html: bool) -> str | None:
    if slot.first.tag == "img" and name in _PICTURES:
        return "image"
    if name == "class":
        return "@class" if not slot.many and _RATING_CLASS.search(slot.first.get("class", "")) else None
    if slot.many and name not in ("href", "content", "alt"):
        return None
    is_data = name in _TEXTS or name in ("href", "src", "poster") or name.startswith("data-")
    return f"@{name}" if is_data or not is_html else None


def _candidate(slot: Slot, read: str, units: Units) -> Candidate | None:
    texts: dict[int, list[str]] = {}
    is_address = read in ("image", "@href", "@src", "@poster")
    for unit, element in slot.members:
        text = " ".join((image_address(element) if read == "image" else element.get(read[1:], "")).split())
        if text and not text.startswith(_NO_ADDRESS if is_address else ("{", "[")):
            texts.setdefault(unit, []).append(text.lstrip("./") or text if is_address else text)
    if not texts or (units.can_compare and len(texts) == len(units) and len(set(map(tuple, texts.values()))) == 1):
        return None
    reading = {"image": Reading.IMAGE, "@href": Reading.LINK, "@src": Reading.LINK}.get(read, Reading.ATTRIBUTE)
    reading = Reading.METADATA if slot.first.tag == "meta" else reading
    rule = Rule(slot.path, read, take="all" if slot.many else "first")
    is_rating = read in ("@class", "@data-rating", "@data-stars")
    is_rating |= read != "@href" and all(_RATING.search(each[0][:60]) for each in texts.values())
    return Candidate(reading, rule, slot, texts, (), aspect="rating" if is_rating else None)


def _within(address: Candidate, cuts: Sequence[Cut], aspect: str) -> Candidate:
    return replace(address.narrowed(cuts), reading=Reading.ATTRIBUTE, aspect=aspect)


def _in_picture(picture: Candidate) -> Iterator[Candidate]:
    found = [match for value in picture.values if (match := _GAUGE.search(value))]
    if len(found) == len(picture.values):
        word, separator = found[0][1], found[0][0][len(found[0][1])]
        cuts = [Cut("after", word + separator, -1), Cut("before", ".", -1)]
        yield _within(picture, cuts, "flag" if word.lower().startswith("flag") else "rating")


def _in_own_address(address: Candidate) -> Iterator[Candidate]:
    """The page's number and section. Folders count from the end, since the address may be relative or absolute."""
    if address.slot.first.get("rel") != "canonical" and address.slot.first.get("property") != "og:url":
        return
    # Only the last parameter is sure to have no other after it.
    keys = Counter(found[-1] for value in address.values if (found := _PARAMETER.findall(value)))
    for key, count in keys.most_common(1):
        value = _within(address, [Cut("after", f"{key}=", -1)], key)
        if count == len(address.values) and all(map(_ID.fullmatch, value.values)):
            yield value
    for nth in range(1, _FOLDERS + 1) if not keys else ():
        step = _within(address, [Cut("after", "/", -nth), *([Cut("before", "/")] if nth > 1 else [])], "id")
        if len(step.values) == len(address.values) and step.distinct > 1:
            if all(map(_ID.fullmatch, step.values)) and step.distinct > 0.9 * address.distinct:
                yield step
            elif nth > 1 and all(map(_TERM.fullmatch, step.values)) and step.distinct <= 0.5 * address.distinct:
                yield replace(step, aspect="url section")
