"""How much some repeated elements are the records of a list, and not labelled rows, a grid's rows or layout."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from statistics import fmean, median

from unstencil.induction.candidates.candidate import Candidate
from unstencil.induction.candidates.records import is_paragraphs
from unstencil.induction.candidates.slot import Slot
from unstencil.induction.lexicon import HEADINGS
from unstencil.induction.sample_text import TextNode
from unstencil.induction.units import NEARLY_ALL, Units, spread
from unstencil.values import shape_of
from unstencil.wrappers.rules.elements import Run, as_label

LIST = 0.55
"""The listness from which records are taken for a list, whatever else they might be."""

_Rows = Sequence[Sequence[TextNode]]


class Listness(dict[Candidate, float]):
    """For each candidate for a list, from 0 to 1."""

    def __init__(self, units: Units, candidates: Sequence[Candidate]) -> None:
        self._units = units
        self._likeness: dict[Slot, float] = {}
        self._openings = Counter(each for nodes in units.nodes for each in {_opening(node.text) for node in nodes})
        self._openings[""] = 0
        super().__init__((each, self._of(each)) for each in candidates if each.records)
        strong = [each for each, share in self.items() if share >= LIST]
        pairs = ((inner, outer) for outer in strong for inner in strong if self[inner] > 0.7 * self[outer])
        self.groups = {outer for inner, outer in pairs if _is_grouped_by(inner, outer)}
        self.update(dict.fromkeys(self.groups, 0))

    def likeness(self, slot: Slot) -> float:
        """From 0 to 1: how much the elements agree in what they are built of."""
        if slot not in self._likeness:
            builds, spans = self._units.builds, self._units.text.spans
            some = spread(slot.members, 16)
            filled = [each for each in some if len(set(spans[each.element])) > 1] or some  # A grid may have blanks.
            parts = [{builds[one].kind for one in islice(each.iter(), 30)} for _, each in spread(filled, 8)]
            pairs = zip(parts, parts[1:] + parts[:1], strict=True)
            self._likeness[slot] = fmean([2 * len(a & b) / (len(a) + len(b)) for a, b in pairs])
        return self._likeness[slot]

    def _of(self, records: Candidate) -> float:
        """Many records of several texts each, built alike, that are no labelled rows."""
        first, last = records.slot.first, records.slot.path[-1]
        is_any_paragraph = first.tag == "p" and last.axis == "descendant" and not last.marker
        if is_any_paragraph or (first.tag in HEADINGS and not self._units.text.of(first)):
            return 0  # They are a text's paragraphs, or its sections.
        start = records.claims[0].start
        is_run = bool(records.records and records.records.layout == "runs")
        if is_run and first.tag == "a" and self._units.text.text[start - 1] != "\n":
            return 0  # A record does not begin in the middle of a line.
        found = (self._units.nodes_in(start, min(end, start + 400)) for _, start, end in spread(records.claims, 40))
        rows = [[node for node in row if any(map(str.isalnum, node.text))] or row for row in found]
        several = [row for row in rows if len(row) > 1]
        has_pictures = records.slot.first.find(".//a//img") is not None
        if (2 * len(several) < len(rows) and not has_pictures) or is_paragraphs(records):
            return 0
        is_table = bool(records.records and records.records.layout.startswith("table"))
        is_wide = is_table and sum(map(len, rows)) > 3.5 * len(rows)
        if several and not is_wide and self._are_labelled(records, several):
            return 0
        counts = [len(each) for each in records.texts.values()]
        beyond_one = max(0, sum(counts) / max(len(counts), 0.4 * len(self._units)) - 1)
        likeness = 1 if is_table else self.likeness(records.slot) ** 2
        is_fixed = len(set(counts)) == 1 and not is_table  # As the parts of a layout are.
        enough = min(1, beyond_one / (1.5 if not is_fixed else 2.5 if likeness > 0.9 else 4))
        return likeness * enough * min(1, records.contiguity(self._units) + 0.2)

    def _are_labelled(self, records: Candidate, rows: _Rows) -> bool:
        """Labels are the template's words, before or after values of mixed sorts. A list's keys come and go."""
        if not self._units.can_compare:
            return 2 * sum(_is_marked(row[0]) for row in rows) > len(rows) < 2 * len({row[0].text for row in rows})
        are_prices = all(shape_of(row[-1].text) == "money" and not row[0].text.endswith(":") for row in rows)
        if are_prices and len(records.claims) >= 3 * len(records.texts):
            return False  # The sizes or the tariffs of a price list recur, as labels do.
        nodes = median(map(len, rows))
        for end in (0, -1) if nodes < 3 else (0,):
            keys = [row[end] for row in rows]
            times = Counter(_opening(key.text) for key in keys)
            if max(times.values()) > 0.6 * len(keys):  # A label or a button that each record has.
                continue
            once = {each for each, count in times.items() if count <= 1.3 * len(records.texts)}
            openings = (_opening(key.text) for key in keys)
            shares = [(each in once) * self._openings[each] / len(records.texts) for each in openings]
            is_named = self._units.text.linked[keys[0].start] or keys[0].element.tag in HEADINGS
            is_marked = not end and 2 * sum(map(_is_marked, keys)) > len(keys)
            if fmean([share >= NEARLY_ALL for share in shares]) > (0.4 if nodes < 4 or is_marked else 0.8):
                return True
            if not end and fmean(shares) > 0.6 and all(key.element.tag in HEADINGS for key in keys):
                return True  # The template's sections.
            if isinstance(first := records.scopes[0][1], Run) and len(first.columns) > 2:
                continue  # Under such a header, keys that only recur are values.
            are_mixed = _are_mixed(rows, end)
            are_captions = is_marked and (are_mixed or max(shares) >= NEARLY_ALL)  # Not the authors of comments.
            if fmean(shares) > 0.3 and (are_captions or (nodes < 3 and not is_named and are_mixed)):
                return True
        return False


@lru_cache(maxsize=16384)
def _opening(text: str) -> str:
    label = as_label(text)
    return label if any(map(str.isalpha, label)) else ""


def _is_marked(key: TextNode) -> bool:
    return ":" in key.text[:80] or "：" in key.text[:80] or key.element.tag in ("th", "dt")


def _are_mixed(rows: _Rows, end: int) -> bool:
    shapes = Counter(shape_of(" ".join(node.text for node in (row[:-1] if end else row[1:]))[:130]) for row in rows)
    shapes["words"] += shapes.pop("prose", 0)
    return max(shapes.values()) < 0.8 * len(rows)


def _is_grouped_by(inner: Candidate, outer: Candidate) -> bool:
    """Whether the outer records are only rows or groups of the inner ones."""
    if outer.slot.first.tag == "table" and outer.records and outer.records.layout != "elements":
        return False  # The rows under a header are records, however alike their cells are.
    if len(inner.claims) < 1.6 * len(outer.claims) or outer.slot.elements.isdisjoint(inner.slot.first.iterancestors()):
        return False
    inner_size, outer_size = (sum(end - start for _, start, end in each.claims) for each in (inner, outer))
    return inner_size > 0.8 * outer_size
