"""The table as a cover of the units' text, in which each character goes to the reading that is likeliest to be right.

The columns that a person is likely to want are shown. The others stay in the wrapper with a reason, so no text that
varies is out of a user's reach.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from unstencil.dom.document import Element
from unstencil.induction.candidates.candidate import Candidate, Claim, Reading
from unstencil.induction.context import Context
from unstencil.induction.selection.duplicates import Originals
from unstencil.induction.units import OWN, RECURRING, Units
from unstencil.wrappers.columns import Reason

SHOWN = 0.36
"""The score from which a column is shown."""
_SHOWN_UNSEEN = 0.45
"""The same for what stands only in the markup, of which a reader misses less."""
_LONG = 300
_OVERLAP = 0.15
"""The share of its varying characters that a column may have in common with better ones."""
_TO_OPEN = bytes(code in (OWN, RECURRING) for code in range(256))
_REASONS: dict[str, Reason] = {"navigation": "menu", "footer": "menu", "related": "other_pages", "sharing": "control"}
_REASONS |= {"control": "control", "form": "control", "apart": "hidden", "sidebar": "other_pages"}


@dataclass(frozen=True)
class Column:
    candidate: Candidate
    reason: Reason | None = None
    """Why it is not shown, if it is not."""


class Cover:
    def __init__(self, context: Context) -> None:
        self._context, self._units = context, context.units
        self._columns: dict[Candidate, Column] = {}
        self._originals = Originals()
        self._open = context.units.recurrence.translate(_TO_OPEN)
        """1 for each character that varies and is in no column yet."""

    def choose(self, candidates: Sequence[Candidate]) -> list[Column]:
        chosen = without_overlaps(candidates, self._units)
        chosen.sort(
            key=lambda each: (not each.claims or "head" in self._context.zones(each.slot.first), -each.relevance)
        )
        for each in _without_cells(list(filter(self._is_wanted, chosen))):
            if original := self._originals.of(each):
                original.echoes += each.places
            else:
                self._add(each, "copy" if not self._units.are_records and self._originals.repeats(each) else None)
        for each in [
            fellow for shown, column in self._columns.items() if not column.reason for fellow in _fellows(shown)
        ]:  # A cut loses nothing.
            if each.distinct > 1 and self._adds_text(each, 0.3) and not self._originals.of(each):
                self._add(each, None)
        listed = {element for each in self._columns if each.records for element in each.slot.elements}
        for each in chosen:
            if self._adds_text(each, 0) and (each.claims or not _is_within(each, listed)):
                self._add(each, self._reason(each))
        rest = [each for each in candidates if each.claims and not each.records and each.reading is not Reading.PART]
        for share, order in ((0.8, _widest), (0.0, _narrowest)):
            for each in sorted(rest, key=order):
                if self._adds_text(each, share):
                    self._add(each, self._reason(each))
        return list(self._columns.values())

    def _is_wanted(self, candidate: Candidate) -> bool:
        """Of a record, all the text is wanted that is not the template's."""
        if self._units.are_records and candidate.claims and candidate.distinct > 1:
            return candidate.relevance >= SHOWN / 3
        if not candidate.claims and candidate.reading is not Reading.IMAGE:
            return candidate.relevance >= _SHOWN_UNSEEN
        return candidate.relevance >= SHOWN

    def _adds_text(self, candidate: Candidate, share: float) -> bool:
        """Whether more than this share of what varies in a candidate is in no column yet."""
        if not candidate.claims:
            return candidate.distinct > 1 and not self._originals.of(candidate)
        left = sum([self._open.count(1, start, end) for _, start, end in candidate.claims])
        return bool(left) and (
            not share or left > share * sum(self._units.varying(a, b) for _, a, b in candidate.claims)
        )

    def _add(self, candidate: Candidate, reason: Reason | None) -> None:
        self._columns[candidate] = Column(candidate, reason)
        self._originals.add(candidate)
        if not reason:
            self._originals.show(candidate)
        for each in candidate.places:
            for _, start, end in _claims_with_label(each) if each.texts.keys() <= candidate.texts.keys() else ():
                self._open[start:end] = bytes(end - start)

    def _reason(self, candidate: Candidate) -> Reason:
        zones = self._context.zones(candidate.slot.first)
        if self._originals.of(candidate) or (candidate.claims and not self._adds_text(candidate, 0.5)):
            return "copy"
        if zone := next((zone for zone in _REASONS if zone in zones), None):
            return _REASONS[zone]
        if not candidate.is_text:
            return "markup"
        return "rare" if 5 * len(candidate.texts) < len(self._context.units) else "low_score"


def without_overlaps(candidates: Sequence[Candidate], units: Units) -> list[Candidate]:
    """The best reading of each text. A labelled value or a heading may also stand within a long text."""
    taken, kept, facts = bytearray(len(units.recurrence)), [], set[object]()
    for each in sorted(candidates, key=lambda each: -each.rank):
        if each.is_struck:
            kept.append(each)
            continue
        is_long = _is_long(each)
        fact = each.label and each.claims and not is_long and (each.label.text, each.claims[0][:2])
        if fact and fact in facts:  # Another reading of a label's value, which runs on into the next line.
            continue
        if (label := each.label) and not label.is_marked and label.claims and taken[label.claims[0].start] == 1:
            if any(step.label == label.text for step in each.rule.path):
                continue  # Its label is a value that some units happen to share.
            each.label = None
        marks = (1,) if each.may_be_in_prose else (1, 2)
        size = sum([units.varying(a, b) for _, a, b in each.claims]) or sum([b - a for _, a, b in each.claims])
        limit = (2 if is_long else 1) * _OVERLAP * size
        for _, start, end in each.claims:
            if (limit := limit - sum([taken.count(mark, start, end) for mark in marks])) < 0:
                break
        else:
            kept.append(each)
            facts.add(fact or None)
            for _, start, end in _claims_with_label(each):
                taken[start:end] = (b"\2" if is_long else b"\1") * (end - start)
    return kept


def _without_cells(wanted: Sequence[Candidate]) -> list[Candidate]:
    """One record's value is no field of the page, if the list gives it too."""
    rows = {element for each in wanted if each.records for element in each.slot.elements}
    is_free = (each.records or each.may_be_in_prose or (each.claims and not each.slot.item_of) for each in wanted)
    return [each for each, free in zip(wanted, is_free, strict=True) if free or not _is_within(each, rows)]


def _is_within(candidate: Candidate, records: set[Element]) -> bool:
    return candidate.slot.first in records or not records.isdisjoint(candidate.slot.first.iterancestors())


def _fellows(part: Candidate) -> Iterator[Candidate]:
    while part.whole:
        yield from part.fellows
        part = part.whole


def _claims_with_label(candidate: Candidate) -> Sequence[Claim]:
    label = candidate.label
    own = (
        [each for each in label.claims if each.end - each.start <= len(label.text) + 3]
        if label and label.is_marked
        else ()
    )
    return (*candidate.claims, *own)


def _is_long(candidate: Candidate) -> bool:
    return candidate.length > _LONG and candidate.rule.take != "all"


def _widest(candidate: Candidate) -> tuple[bool, float]:
    """A rule that counts siblings would miss the rest of them on other pages."""
    return bool(candidate.slot.item_of), -candidate.length * len(candidate.values)


def _narrowest(candidate: Candidate) -> tuple[bool, float]:
    return bool(candidate.slot.item_of), candidate.length
