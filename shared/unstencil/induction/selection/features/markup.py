"""Measures of a candidate's rule, and of the elements that it reads."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import islice
from math import log2
from statistics import fmean

from unstencil.induction.candidates.candidate import Candidate, Reading
from unstencil.induction.candidates.slot import Slot
from unstencil.induction.context import Context
from unstencil.induction.lexicon import HEADINGS, MACHINE_WORDS, ROLE_GROUPS, meaningful_words, role_in, words_in
from unstencil.induction.markers import Build, weakness
from unstencil.induction.selection.features.outline import Outline
from unstencil.induction.units import spread

_TAG_GROUPS = {"h1": "h1", "p": "paragraph", "a": "link", "li": "item", "tr": "row", "time": "time", "title": "title"}
_TAG_GROUPS |= dict.fromkeys(HEADINGS[1:], "heading") | dict.fromkeys(("td", "dd"), "cell")
_TAG_GROUPS |= dict.fromkeys(("span", "b", "strong", "i", "em", "font", "small"), "inline")
_TAG_GROUPS |= dict.fromkeys(("ul", "ol", "dl", "table", "select"), "group")
_TAG_GROUPS |= dict.fromkeys(("th", "dt", "label"), "caption")
_METADATA = {"description": "summary", "image": "image", "url": "url", "canonical": "url", "title": "title"}
_METADATA |= {"keywords": "keywords", "author": "author", "time": "date", "date": "date", "amount": "price"}
_DOCUMENT = re.compile(r"(?i)\.(?:pdf|docx?|xlsx?|zip|epub|mp3)$")
_CONTROLS = frozenset({"button", "input", "select", "form"})


class Markup:
    def __init__(self, context: Context, outline: Outline) -> None:
        self._context, self._units, self._outline = context, context.units, outline
        self._slots: dict[Slot, dict[str, float]] = {}

    def features(self, candidate: Candidate) -> dict[str, float]:
        rule, slot = candidate.rule, candidate.slot
        if slot not in self._slots:
            self._slots[slot] = self._of_slot(slot)
        found = self._slots[slot] | {
            "cuts": len(rule.cuts),
            "own_text": rule.read == "own-text",
            "joined": rule.joined,
            "many": rule.take == "all",
            "aspect": bool(candidate.aspect),
        }
        if candidate.records:
            found[f"layout.{candidate.records.layout.partition('-')[0]}"] = 1
        if candidate.claims and candidate.shape == "money" and rule.read == "text":
            found["struck"] = fmean(["struck" in self._context.zones(each) for _, each in slot.members[:40]])
        return found if candidate.is_text else found | self._of_attribute(candidate)

    def _of_attribute(self, candidate: Candidate) -> dict[str, float]:
        read, element = candidate.rule.read, candidate.slot.first
        start, end = self._units.text.spans[element]
        name = element.get("property") or element.get("name") or element.get("itemprop") or element.get("rel") or ""
        words = words_in(name if element.tag in ("meta", "link", "input") else read)
        return {
            "in_record": self._outline.records[start] / 100,
            f"attribute.{'data' if read.startswith('@data-') else read.lstrip('@')}": 1,
            f"metadata.{_METADATA.get(words[-1] if words else '', 'other')}": element.tag in ("meta", "link"),
            "attribute.role": bool(role_in(words)),
            "attribute.machine": not MACHINE_WORDS.isdisjoint(words),
            "attribute.varying_text": self._units.varying(start, end) > 0,
            "attribute.text": log2(1 + end - start),
            "of_xml": not self._units.pages[0].is_html,
            "leads_elsewhere": candidate.reading is Reading.LINK and self._leads_elsewhere(candidate),
        }

    def _leads_elsewhere(self, link: Candidate) -> bool:
        """To a document, or to another site by an address that does not carry this page's, as a sharing link would."""
        own = self._context.hosts
        return all(
            _DOCUMENT.search(each) or ("://" in each[:9] and each.split("/")[2] not in own and "http" not in each[8:])
            for each in link.examples
        )

    def _of_slot(self, slot: Slot) -> dict[str, float]:
        element, builds, last = slot.first, self._units.builds, slot.path[-1] if slot.path else None
        inside = [builds[each].tag for each in islice(element.iterdescendants(), 60)]
        found: dict[str, float] = {
            f"tag.{_TAG_GROUPS.get(builds[element].tag, 'other')}": 1,
            "by_place": slot.by_place,
            "shifts": slot.shifts,
            "from_end": any(step.nth < 0 for step in slot.path),
            "by_label": any(step.label for step in slot.path),
            "by_word": any(step.contains or step.has for step in slot.path),
            "marker": 6 - weakness(last.marker if last else None),
            "landmark": slot.alone is not None,
            "itemprop": element.get("itemprop") is not None,
            "children": log2(1 + len(element)),
            "holds.headings": log2(1 + sum(map(inside.count, HEADINGS))),
            "holds.controls": not _CONTROLS.isdisjoint(inside),
            "holds.rows": "li" in inside or "tr" in inside or "dt" in inside,
        }
        if slot.item_of:
            found["item.likeness"] = self._outline.listness.likeness(slot.item_of)
            found["item.siblings"] = log2(len(slot.item_of.members) / len(slot.item_of.by_unit))
            found["item.itself"] = element in slot.item_of.elements
        if slot.many:
            some = [each for _, each in spread(slot.members, 6)]
            found["likeness"] = self._outline.listness.likeness(slot)
            found["pictures"] = fmean([each.find(".//img") is not None for each in some])
            found["headed"] = fmean([next(each.iter(*HEADINGS), None) is not None for each in some])
            found["adjacent"] = fmean([each.getnext() in slot.elements for _, each in slot.members[:20]])
        for distance, each in enumerate((element, *islice(element.iterancestors(), 3))):
            if group := _role_group(builds[each]):
                found.setdefault(f"role.{group}", 4 - distance)
        return found


@lru_cache(maxsize=4096)
def _role_group(build: Build) -> str | None:
    for marker in build.markers:
        words = words_in((marker.value or "").rpartition("__")[2])
        if role := role_in(words):
            return str(ROLE_GROUPS.get(role.split()[-1], "other"))
    is_named = any(weakness(marker) <= 2 and meaningful_words(marker.value or "") for marker in build.markers)
    return "unknown" if is_named and len(build.markers) < 4 else None
