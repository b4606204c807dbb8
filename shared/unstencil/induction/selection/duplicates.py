"""A page says many things twice, and many rules read the same text. Candidates with the same values are one."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from unstencil.induction.candidates.candidate import Candidate, LabelForm, Reading
from unstencil.induction.context import Context
from unstencil.induction.lexicon import HEADINGS, letters
from unstencil.induction.markers import weakness
from unstencil.induction.units import spread

_AGREEMENT = 0.7
"""The share of a column's values that another must have too, for it to be a copy."""
_PIECE = 12
_FIGURES = ("money", "number")
_ASIDE = frozenset({"navigation", "footer", "trail", "related", "hidden", "apart", "control", "head", "sharing"})


def merge_echoes(candidates: Sequence[Candidate], context: Context) -> list[Candidate]:
    """For each set of values, the rule that is surest to go on reading them, with the others as its `echoes`."""
    alike: dict[object, list[Candidate]] = defaultdict(list)
    for each in candidates:
        keys = each.keys
        # Few values are equal by chance, and a column of a table is one whatever it holds.
        is_local = each.claims and (each.distinct < 3 or each.length < 3 or _column(each))
        place = (each.claims[0].start, each.claims[-1].end) if is_local else None
        shape = (each.records and each.records.layout, len(each.values) > len(each.texts) and len(each.values))
        is_beside_signs = bool(each.whole and each.fellows and each.whole.keys == keys)  # As in `€€ · Thai`.
        alike[keys, place, shape, is_beside_signs].append(each)
    kept: list[Candidate] = []
    for group in alike.values():
        holders: dict[str | None, Candidate] = {}
        for each in (
            sorted(group, key=lambda each: _preference(each, context), reverse=True) if len(group) > 1 else group
        ):
            holder = next(iter(holders.values()), None)
            if holder is None or (_are_different_facts(holder, each) and _label(each) not in holders):
                holders[_label(each)] = each
            else:
                holders.get(_label(each), holder).echoes += each.places
        kept += holders.values()
    for each in kept:
        each.label = each.label or next(
            (one.label for one in each.echoes if one.claims == each.claims and one.label), None
        )
    return kept


class Originals:
    """The columns so far, by their values."""

    def __init__(self) -> None:
        self._holders: dict[tuple[int, str], list[Candidate]] = defaultdict(list)
        self._letters: dict[int, list[str]] = defaultdict(list)
        self._figures: dict[int, set[str]] = defaultdict(set)

    def repeats(self, candidate: Candidate) -> bool:
        """Whether its words are those of the columns so far, as a shortened text's or a page title's are."""
        if (
            candidate.records
            or (_label(candidate) and candidate.length < 100)
            or candidate.reading in (Reading.LINK, Reading.IMAGE)
        ):
            return False
        units = spread(list(candidate.texts), 5)
        if candidate.shape in _FIGURES and (candidate.shape == "money" or not candidate.claims):
            return len(units) > 2 and all(_figure(candidate.texts[unit][0]) in self._figures[unit] for unit in units)
        if candidate.claims and (
            candidate.may_be_in_prose or (candidate.length < 2 * _PIECE and candidate.relevance > 0.6)
        ):
            return False
        known = sum(self._share_known(unit, candidate.texts[unit], candidate) > _AGREEMENT for unit in units)
        return known > _AGREEMENT * len(units)

    def _share_known(self, unit: int, texts: Sequence[str], candidate: Candidate) -> float:
        """A short value must be a short column's, since any name may come up in a long text."""
        text = letters(" ".join(texts)[:600])
        is_short = len(text) < 2 * _PIECE
        if len(text) < 4 or (is_short and (candidate.claims and candidate.distinct < 0.7 * len(candidate.texts))):
            return 0
        known = [each for each in self._letters[unit] if not is_short or len(each) < 3 * len(text)]
        pieces = [text] if is_short else [text[n : n + _PIECE] for n in range(0, len(text) - _PIECE + 1, _PIECE)]
        return sum(any(piece in each for each in known) for piece in pieces) / len(pieces)

    def show(self, column: Candidate) -> None:
        for unit, texts in column.texts.items() if column.is_text and not column.records else ():
            self._letters[unit].append(letters(" ".join(texts)[:3000]))
            if column.shape in _FIGURES:
                self._figures[unit].add(_figure(texts[0]))

    def add(self, column: Candidate) -> None:
        for key in column.keys:
            self._holders[key].append(column)

    def of(self, candidate: Candidate) -> Candidate | None:
        """The column that has most of a candidate's values already."""
        keys = candidate.keys
        shared = Counter(holder for key in keys for holder in self._holders.get(key, ())[:10])
        same = (holder for holder, count in shared.most_common(3) if count >= _AGREEMENT * len(keys))
        is_chance = candidate.is_text and candidate.label and (candidate.distinct < 3 or candidate.length < 3)
        sure = (each for each in same if not is_chance or _label(each) == _label(candidate) is not None)
        return next(
            (each for each in sure if not _are_different_facts(each, candidate) and not _disagree(each, candidate)),
            None,
        )


def _figure(text: str) -> str:
    """The same for `35.0` and `$35.00`."""
    return "".join(filter(str.isdigit, text)).strip("0")


def _disagree(one: Candidate, other: Candidate) -> bool:
    """Two dates or prices that a reader sees, and that differ now and then, are two facts."""
    if not (one.claims and other.claims and one.shape == other.shape in ("date", "money", "number", "measure")):
        return False
    theirs = dict(other.keys)
    return sum(theirs.get(unit, key) != key for unit, key in one.keys) > 0.1 * len(one.keys)


def _label(candidate: Candidate) -> str | None:
    label = candidate.label
    is_fact = label and label.form is not LabelForm.AFFIX and (label.is_marked or len(label.peers) > 2)
    return label.text.casefold() if label and is_fact else None


def _column(candidate: Candidate) -> str | None:
    return candidate.rule.path[0].column if candidate.rule.path else None


def _are_different_facts(one: Candidate, other: Candidate) -> bool:
    """Rows with different labels are different, even if they are equal throughout the sample."""
    if not one.claims or not other.claims or abs(one.claims[0].end - other.claims[0].end) <= 2:
        return False
    if _column(one) and _column(other):
        return True
    return bool(_label(one) and _label(other) and _label(one) != _label(other) and one.length < 100)


def _preference(candidate: Candidate, context: Context) -> tuple[Any, ...]:
    """Prefer what a reader sees in the content, whole, by a label or a name and not by its place."""
    rule, slot, label = candidate.rule, candidate.slot, candidate.label
    unit, element = slot.members[0]
    last = rule.path[-1] if rule.path else None
    is_heading = bool(context.headings) and context.headings[unit] is element
    return (
        candidate.is_text,
        _ASIDE.isdisjoint(context.zones(element)),
        candidate.reading is not Reading.PART,
        is_heading,
        rule.take == "all",
        bool(
            _label(candidate) and any(step.label or (step.contains and rule.cuts) or step.column for step in rule.path)
        ),
        not slot.by_place,
        not any(step.contains for step in rule.path),
        bool(label and label.form is LabelForm.RUN and label.element.tag in HEADINGS),
        candidate.reading is Reading.ELEMENT,
        -sum(cut.operation != "strip" for cut in rule.cuts),
        -min(3, max(1, weakness(last.marker if last else None))),
        -candidate.length if rule.cuts else 0,
        -sum(1 for _ in element.iterancestors()) * (-1 if rule.take == "all" else 1),
        -len(rule.path),
    )
