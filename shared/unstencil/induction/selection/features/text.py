"""Measures of the text that a candidate claims: what other readings make of it, its line, and its label."""

from __future__ import annotations

from collections.abc import Sequence
from math import log2
from statistics import fmean

from unstencil.induction.candidates.candidate import Candidate, Claim, LabelForm
from unstencil.induction.candidates.records import is_ingredients
from unstencil.induction.context import Context
from unstencil.induction.lexicon import HEADINGS, ZONE_WORDS, role_in, words_in
from unstencil.induction.selection.features.outline import Outline
from unstencil.induction.units import OWN, TEMPLATE, spread
from unstencil.values import PIECES

_CLAIMS_READ = 5
_LABEL_TAGS = dict.fromkeys(("th", "dt", "label"), "caption") | dict.fromkeys(HEADINGS, "heading")
_LABEL_TAGS |= {"td": "cell", "span": "span", "b": "bold", "strong": "bold", "h1": "h1"}


class Text:
    def __init__(self, context: Context, outline: Outline) -> None:
        self._context, self._units, self._outline = context, context.units, outline
        self._prose = [1 + outline.prose.count(1, *span) for span in context.units.spans]
        self._peers: dict[int, dict[str, float]] = {}

    def features(self, candidate: Candidate) -> dict[str, float]:
        units, outline, claims = self._units, self._outline, spread(candidate.claims, _CLAIMS_READ)
        size, extents = sum([end - start for _, start, end in claims]) or 1, candidate.extents
        lines = [len(line) for each in candidate.examples[:3] for line in each.split("\n")]
        unit = claims[0].unit

        def share(marks: bytearray, mark: int = 1) -> float:
            return sum([marks.count(mark, start, end) for _, start, end in claims]) / size

        return {
            "claims_text": 1,
            "template": share(units.recurrence, TEMPLATE),
            "own": share(units.recurrence, OWN),
            "linked": share(units.text.linked),
            "in_value": share(outline.values),
            "in_section": share(outline.sections),
            "in_label": share(outline.labels),
            "in_named_element": share(outline.named),
            "in_record": outline.in_record(claims),
            "in_typed_value": fmean([outline.typed[start] > end - start for _, start, end in claims]) > 0.5,
            "nodes": log2(1 + sum([units.count_nodes(start, end) for _, start, end in claims]) / len(claims)),
            "labels_within": outline.labels_in(extents) / len(extents),
            "labels_each": outline.labels_in(claims) / len(claims),
            "opens_with_label": outline.labelled_share(claims),
            "sections_within": fmean([outline.headings_in(start, end) for _, start, end in extents]),
            "sections_after": fmean([outline.headings_in(end, end + 2000) > 0 for _, _, end in extents]),
            "is_fact": candidate in outline.facts,
            "is_section": candidate in outline.headed,
            "is_group": candidate in outline.listness.groups,
            "is_ingredients": is_ingredients(candidate),
            "reads_as_one_value": bool(candidate.records) and _reads_as_one_value(candidate),
            "value_share": fmean([min(1, (b - a) / (outline.value_lengths[a] or 1)) for _, a, b in extents]),
            "listness": outline.listness.get(candidate, 0),
            "contiguity": candidate.contiguity(units),
            "long_lines": sum(length for length in lines if length >= 80) / sum(lines),
            "line_length": log2(sum(lines) / len(lines)),
            "share_of_unit": sum(map(len, candidate.texts.get(unit, ()))) / self._context.sizes[unit],
            "share_of_prose": fmean([outline.prose.count(1, a, b) / self._prose[n] for n, a, b in extents]),
            **self._of_parent(candidate),
            **self._of_line(claims),
        }

    def _of_parent(self, candidate: Candidate) -> dict[str, float]:
        """How much of its parent's text it has, and whether what it leaves is prose."""
        units, prose, parent = self._units, self._outline.prose, candidate.slot.first.getparent()
        if parent is None or not (around := units.text.spans.get(parent)):
            return {}
        _, start, end = candidate.extents[0]
        rest = max(0, around.end - around.start - (end - start))
        return {
            "parent.share": units.varying(start, end) / (1 + units.varying(*around)),
            "parent.prose": (prose.count(1, *around) - prose.count(1, start, end)) / (rest + 20),
        }

    def _of_line(self, claims: Sequence[Claim]) -> dict[str, float]:
        """What else stands in the line, and around it."""
        text, prose, few = self._units.text.text, self._outline.prose, claims[:2]
        rest = varying = lines = near = 0
        for _, start, end in few:
            opening, closing = text.rfind("\n", max(0, start - 500), start) + 1, text.find("\n", end, end + 500)
            opening, closing = opening or max(0, start - 500), closing if closing >= 0 else min(len(text), end + 500)
            rest += start - opening + closing - end
            varying += self._units.varying(opening, start) + self._units.varying(end, closing)
            lines += text.count("\n", max(0, start - 300), start) + text.count("\n", end, end + 300)
            near += prose.count(1, max(0, start - 300), start) + prose.count(1, end, end + 300)
        return {
            "line.rest": log2(1 + max(0, rest) / len(few)),
            "line.varying": log2(1 + varying / len(few)),
            "line.opens": fmean([text[start - 1] == "\n" for _, start, _ in claims]),
            "line.ends": fmean([text[end : end + 1] in "\n" for _, _, end in claims]),
            "lines_near": lines / len(few),
            "prose_near": near / len(few),
        }

    def of_label(self, candidate: Candidate) -> dict[str, float]:
        if not (label := candidate.label):
            return {}
        if id(label.peers) not in self._peers:
            self._peers[id(label.peers)] = self._of_peers(label.peers)
        length = candidate.length * len(candidate.values) / len(candidate.texts)
        found = self._peers[id(label.peers)] | {
            f"label.{label.form}": 1,
            f"label.tag.{_LABEL_TAGS.get(str(label.element.tag), 'other')}": 1,
            "label.marked": 1 + label.is_marked,
            "label.digits": any(map(str.isdigit, label.text)),
            "label.length": log2(1 + len(label.text)),
            "label.times": label.times,
            "label.fill": len({each.unit for each in label.claims}) / len(self._units),
            "label.role": bool(role_in(words_in(label.text))),
            "label.teaser": not ZONE_WORDS["related"].isdisjoint(label.text.casefold().split()),
            "label.share": min(2, length / (label.value_length or 1)),
            "label.own_rule": label.form is not LabelForm.AFFIX and any(step.label for step in candidate.rule.path),
        }
        for _, start, end in label.claims[:1]:
            text = self._units.text
            found["label.colon"] = text.has_colon(start, end)
            found["label.opens_line"] = text.text[start - 1] == "\n"
            found["label.linked"] = text.linked[start : start + 1] == b"\1"
        return found

    def _of_peers(self, peers: Sequence[Candidate]) -> dict[str, float]:
        if not (shapes := [each.shape for each in peers]):
            return {}
        return {
            "peers": log2(len(shapes)),
            "peers.vary": fmean([each.distinct > 1 for each in peers]),
            "peers.fill": fmean([len(each.texts) for each in peers]) / len(self._units),
            "peers.one_shape": max(map(shapes.count, set(shapes))) / len(shapes),
        }


def _reads_as_one_value(records: Candidate) -> bool:
    """Whether each record is a phrase, such as an ingredient or a step, and not a row of several values."""
    first, examples = records.slot.first, records.examples
    if first.tag in ("tr", "table") or (records.records and records.records.layout != "elements"):
        return False
    if any(PIECES["money"].search(each[:200]) for each in examples):
        return False
    if is_ingredients(records):
        return True
    named_parts = {each.get("class") for each in first.iterdescendants() if (each.text or "").strip()} - {None}
    ends_in_figure = 2 * sum(each[-1].isdigit() for each in examples) > len(examples)
    is_credited = 5 * sum(sum(len(line) > 3 for line in each.split("\n")) > 1 for each in examples) > len(examples)
    return not (is_credited or ends_in_figure or first.find(".//img") is not None) and len(named_parts) < 2
