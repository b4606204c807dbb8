"""Measures of where a candidate stands in the page, and of what else in the page says the same."""

from __future__ import annotations

from math import copysign, log2
from statistics import fmean

from unstencil.dom.document import Element
from unstencil.induction.candidates.candidate import Candidate, Reading
from unstencil.induction.context import Context
from unstencil.induction.lexicon import essence
from unstencil.induction.selection.features.listness import LIST
from unstencil.induction.selection.features.outline import Outline
from unstencil.induction.units import TEMPLATE, spread


class Place:
    def __init__(self, context: Context, outline: Outline) -> None:
        self._context, self._units, self._outline = context, context.units, outline
        self._titles = [essence([page.title]) for page in context.units.pages]
        size, is_listed = sum(context.sizes), bytes(each >= 100 * LIST for each in range(256))
        self._of_page = {
            "lone_page": not context.units.can_compare,
            "page.lists": outline.records.translate(is_listed).count(1) / size,
            "page.prose": outline.prose.count(1) / size,
            "page.values": outline.values.count(1) / size,
        }

    def features(self, candidate: Candidate) -> dict[str, float]:
        return self._of_page | self._of_place(candidate) | self._of_echoes(candidate)

    def _of_place(self, candidate: Candidate) -> dict[str, float]:
        context, units, spans = self._context, self._units, self._units.text.spans
        members = spread(candidate.slot.members, 3)
        zones = [context.zones(each) for _, each in members]
        found = {f"zone.{zone}": sum(zone in each for each in zones) / len(zones) for zone in frozenset().union(*zones)}
        unit, element = candidate.slot.members[0]
        start, end = next((each[1:] for each in candidate.claims[:1] if each.unit == unit), spans[element])
        page, size = units.spans[unit], context.sizes[unit]
        found["place"] = units.varying(page.start, start) / size
        found["after_last_prose"] = _signed_log(start - self._outline.main_end(unit))
        found["text_after"] = units.varying(end, page.end) / size
        if (heading := context.headings[unit]) is None:
            return found
        at, (ancestor, depth) = spans[heading], context.common_ancestor(element, unit)
        template = units.recurrence.count(TEMPLATE, min(end, at.end), max(start, at.start))
        return found | {
            "heading.itself": fmean([self._is_in_heading(*each) for each in members]),
            "heading.within": start <= at.start and at.end <= end and (start, end) != at,
            "heading.distance": _signed_log(max(0, start - at.end) or min(0, end - at.start)),
            "heading.template_between": log2(1 + template),
            "heading.levels": depth,
            "heading.common_part": (spans[ancestor].end - spans[ancestor].start) / (page.end - page.start),
        }

    def _is_in_heading(self, unit: int, element: Element) -> bool:
        heading, spans = self._context.headings[unit], self._units.text.spans
        return heading is not None and (heading is element.getparent() or spans[element] == spans[heading])

    def _of_echoes(self, candidate: Candidate) -> dict[str, float]:
        context, keys, titles = self._context, candidate.keys[:3], self._titles
        others = [each for each in candidate.echoes if each.claims[:1] != candidate.claims[:1] or not each.claims]
        subjects = [(key, context.subjects[unit]) for unit, key in keys]
        return {
            "echoes": len({(each.claims[0].start if each.claims else each.slot) for each in others}),
            "echoes.metadata": any(each.reading is Reading.METADATA for each in others),
            "echoes.labelled": any(each.label and each.label.is_marked for each in candidate.echoes),
            "in_title": fmean([len(key) > 2 and key in context.titles[unit] for unit, key in keys]),
            "share_of_title": fmean([len(key) / len(titles[n]) if key in titles[n] else 0 for n, key in keys]),
            "in_summary": fmean([len(key) > 3 and key[:50] in context.summaries[unit] for unit, key in keys]),
            "is_subject": fmean([key == subject for key, subject in subjects]),
            "has_subject": fmean([key != subject > "" and subject in key for key, subject in subjects]),
        }


def _signed_log(count: int) -> float:
    return copysign(log2(1 + abs(count)), count)
