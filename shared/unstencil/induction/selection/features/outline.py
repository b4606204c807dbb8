"""What the other candidates make of a stretch of text: a label, a labelled value, a section, a record or prose.

A reading is judged against these. A list whose rows each open with another label is a table of facts, and a value
within a record is that list's.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Sequence
from statistics import fmean

from unstencil.induction.candidates.candidate import Candidate, Claim, Label, LabelForm, Reading
from unstencil.induction.lexicon import HEADINGS
from unstencil.induction.selection.features.listness import LIST, Listness
from unstencil.induction.units import Units, spread
from unstencil.values import PIECES, infer_type

_TYPED = ("money", "date", "measure", "number")
_LONG_LINE = re.compile(r"[^\n]{120,}")


class Outline:
    def __init__(self, units: Units, candidates: Sequence[Candidate]) -> None:
        self._units = units
        self._main_ends: dict[int, int] = {}
        size = len(units.text.text) + 1  # An empty element may stand at the very end.
        self.prose, self.values, self.sections, self.records = (bytearray(size) for _ in range(4))
        """For each character, 1 if it is in such a thing. `records` has from 0 to 100, for how like a list that is."""
        for span in units.spans:
            for line in _LONG_LINE.finditer(units.text.text, *span):
                self.prose[line.start() : line.end()] = b"\1" * len(line[0])
        self.listness = Listness(units, candidates)
        _mark(self.records, [(each, round(100 * share)) for each, share in self.listness.items()])
        labelled = [each for each in candidates if each.label and self._is_labelled(each)]
        labelled = [each for each in labelled if self.in_record(each.claims) < LIST]
        headed = {each for each in labelled if each.label and _is_heading(each.label, units) and each.length > 100}
        self._labels = _label_starts([each for each in labelled if each not in headed])
        self._headings = _label_starts([each for each in headed if 2 * len(each.texts) >= len(units)])
        facts = [
            each for each in labelled if each not in headed and (_is_cell(each) or not self.labels_in(each.claims[:2]))
        ]
        cells = bytearray(size)
        _mark(cells, [(each, 1) for each in facts if _is_cell(each)])
        self.facts = {each for each in facts if not (each.label and cells[each.label.claims[0].start])}
        _mark(self.values, [(each, 1) for each in self.facts])
        self.value_lengths = bytearray(size)
        """For each character of a short value whose label is marked, the length of that value."""
        for each in sorted(
            (each for each in self.facts if each.label and each.label.is_marked), key=lambda each: -each.length
        ):
            for _, start, end in each.claims if len(each.claims) == len(each.texts) else ():
                self.value_lengths[start:end] = bytes([end - start if end - start < 200 else 0]) * (end - start)
        self.headed = {each for each in headed if 2 * len(each.texts) >= len(units) and not self._spans_headings(each)}
        _mark(self.sections, [(each, 1) for each in self.headed])
        self.labels, self.named = bytearray(size), bytearray(size)
        """1 for each character of a marked label, and of a short value whose element has a name that no other has."""
        for each in (each for each in candidates if each.distinct > 1):
            for _, start, end in each.label.claims if each.label and each.label.is_marked else ():
                self.labels[start:end] = b"\1" * (end - start)
        _mark(self.named, [(each, 1) for each in candidates if _is_named_value(each)])
        self.typed = _typed_lengths(candidates, size)
        """For each character of an amount, a date or the like, the length of that whole value."""

    def main_end(self, unit: int) -> int:
        """Where the unit's longest stretch of prose ends. Its short lines, such as headings, do not break it."""
        if unit not in self._main_ends:
            best = size = end = self._main_ends[unit] = 0
            for line in _LONG_LINE.finditer(self._units.text.text, *self._units.spans[unit]):
                size, end = self._units.varying(*line.span()) + size * (line.start() - end < 200), line.end()
                if size >= best:
                    best, self._main_ends[unit] = size, end
            self._main_ends[unit] = self._main_ends[unit] or self._units.spans[unit].end
        return self._main_ends[unit]

    def labels_in(self, claims: Sequence[Claim]) -> int:
        return sum([bisect_left(self._labels, end) - bisect_left(self._labels, start) for _, start, end in claims])

    def in_record(self, claims: Sequence[Claim]) -> float:
        """The listness of the likeliest list that has these texts within its records."""
        marks = self.records
        return fmean([min(marks[a], marks[b - 1], marks[(a + b) // 2]) for _, a, b in spread(claims, 5)]) / 100

    def headings_in(self, start: int, end: int) -> int:
        """Those of the template, which begin its sections."""
        return bisect_left(self._headings, end) - bisect_left(self._headings, start)

    def labelled_share(self, claims: Sequence[Claim]) -> float:
        """Of some records, those that open with a label."""
        return fmean([bool(self.labels_in([Claim(unit, start, min(end, start + 4))])) for unit, start, end in claims])

    def _spans_headings(self, section: Candidate) -> bool:
        return 2 * sum(bool(self.headings_in(start, end)) for _, start, end in section.claims) > len(section.claims)

    def _is_labelled(self, candidate: Candidate) -> bool:
        """Whether it is the value of what the markup, or others like it, show to be a label."""
        label = candidate.label
        if not label or not label.claims or label.form is LabelForm.AFFIX or candidate.whole or candidate.records:
            return False
        if not 0.9 < candidate.length / (label.value_length or 1) < 1.1:
            return False
        usual = sum(2 * len(each.texts) >= len(self._units) for each in label.peers)
        if len(candidate.texts) < 0.35 * len(self._units) and usual < max(2, 0.15 * len(label.peers)):
            return False  # As the bold words in an article are, which a few pages happen to share.
        if label.is_marked:
            return True
        parent = label.element.getparent()
        is_pair = parent is not None and len(parent) <= 3 and label.form is not LabelForm.RUN
        is_in_prose = self.prose[label.claims[0].start]
        return len(label.peers) > 2 and (candidate.distinct > 1 or is_pair) and not is_in_prose


def _typed_lengths(candidates: Sequence[Candidate], size: int) -> bytearray:
    lengths = bytearray(size)
    short = (each for each in candidates if each.claims and each.length < 40 and each.rule.take == "first")
    for each in sorted(short, key=lambda each: each.length):
        is_typed = each.shape in _TYPED and each.shapes[1] > 0.8 and infer_type(each.examples[:4])
        if is_typed and len(PIECES["money"].findall(each.examples[0])) < 2:
            for _, start, end in each.claims:
                lengths[start:end] = bytes([min(255, end - start)]) * (end - start)
    return lengths


def _is_cell(value: Candidate) -> bool:
    """A short value with an element to itself is one fact, though it may have labels of its own, as in `Size: 5 cm`."""
    is_short = value.length < 80 and sum("\n" in each for each in value.examples) < len(value.examples) / 2
    return bool(
        value.label and value.label.form is LabelForm.NEXT and value.label.is_marked and value.distinct > 1 and is_short
    )


def _is_named_value(value: Candidate) -> bool:
    is_whole = value.reading is Reading.ELEMENT and len(value.slot.first) <= 2
    return bool(value.slot.alone) and is_whole and value.distinct > 1 and value.length < 150


def _is_heading(label: Label, units: Units) -> bool:
    start, end = units.text.spans[label.element]
    return label.element.tag in HEADINGS or start == end


def _label_starts(labelled: Sequence[Candidate]) -> list[int]:
    return sorted({claim.start for each in labelled if each.label for claim in each.label.claims})


def _mark(marks: bytearray, found: Sequence[tuple[Candidate, int]]) -> None:
    for candidate, mark in sorted(found, key=lambda each: each[1]):
        for _, start, end in candidate.claims if mark else ():
            marks[start:end] = bytes([mark]) * (end - start)
