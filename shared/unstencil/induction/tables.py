"""From units to a table: propose, score, cover, name. A list's records are units too, and give its columns."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from statistics import median

from unstencil.induction.candidates import propose, with_cuts
from unstencil.induction.candidates.addresses import needed_parts
from unstencil.induction.candidates.candidate import Candidate
from unstencil.induction.candidates.cuts import as_terms
from unstencil.induction.candidates.records import section_of
from unstencil.induction.candidates.slots import Slots
from unstencil.induction.context import Context
from unstencil.induction.naming import Names, slug
from unstencil.induction.naming.ideas import Ideas
from unstencil.induction.selection.cover import SHOWN, Column, Cover
from unstencil.induction.selection.duplicates import merge_echoes
from unstencil.induction.selection.features import Features, measure
from unstencil.induction.selection.model import Model
from unstencil.induction.units import Units, spread
from unstencil.values import infer_type
from unstencil.wrappers.columns import Field, RecordList
from unstencil.wrappers.rules.alternatives import FirstOf
from unstencil.wrappers.rules.tree import Rule

_Order = tuple[bool, bool, bool, float]

_RECORDS, _HIDDEN_RECORDS = 100, 20
"""A list's columns are learnt from so many of its records."""


@dataclass
class Survey:
    """The candidates for one table, measured."""

    units: Units
    regions: bool = True

    @cached_property
    def slots(self) -> Slots:
        return Slots(self.context)

    @cached_property
    def context(self) -> Context:
        return Context(self.units)

    @cached_property
    def candidates(self) -> list[Candidate]:
        found = merge_echoes(propose(self.slots, regions=self.regions), self.context)
        return merge_echoes(list(with_cuts(found, self.context)), self.context) if self.regions else found

    @cached_property
    def features(self) -> list[Features]:
        return measure(self.candidates, self.context)

    def of_records(self, records: Candidate, count: int = _RECORDS) -> Survey:
        units, chosen = self.units, spread(records.scopes, count)
        scopes, pages = [scope for _, scope in chosen], [units.pages[unit] for unit, _ in chosen]
        return Survey(Units(units.text, units.builds, scopes, pages), self.regions)


def table_of(survey: Survey, model: Model, names: Names) -> tuple[list[Field], list[RecordList]]:
    """The fields and the lists, those that are shown first."""
    model.score(survey.candidates, survey.features)
    columns = Cover(survey.context).choose(survey.candidates)
    if survey.regions:
        columns = list(_with_needed_parts(columns, survey.units))
    ideas = Ideas(survey.context, [each.candidate for each in columns if not each.reason])
    order = {each.candidate: _order(each, ideas, survey.context) for each in columns}
    columns.sort(
        key=lambda each: (*order[each.candidate][:2], _is_guess(each, ideas), _turn_to_choose(each, ideas, order))
    )
    fields: dict[Candidate, Field] = {}
    lists: dict[Candidate, RecordList] = {}
    for column, variants in _with_variants(columns, ideas):
        if column.candidate.records and (not column.reason or column.candidate.relevance >= SHOWN / 3):
            if found := _list(column, survey, model, names.free(*ideas.for_list(column.candidate))):
                lists[column.candidate] = found
        else:
            fields[column.candidate] = _field(column, variants, survey, _name(column, ideas, names))
    return (
        [replace(fields[each], id=f"f{n}") for n, each in enumerate(sorted(fields, key=order.__getitem__), 1)],
        [replace(lists[each], id=f"l{n}") for n, each in enumerate(sorted(lists, key=order.__getitem__), 1)],
    )


def _with_needed_parts(columns: Sequence[Column], units: Units) -> Iterator[Column]:
    for column in columns:
        yield column
        if not column.reason:
            yield from map(Column, needed_parts(column.candidate, units))


def _is_guess(column: Column, ideas: Ideas) -> bool:
    """What the page names chooses its name first, but metadata comes after what a reader sees."""
    return not column.candidate.is_text or next(ideas.stated(column.candidate), None) is None


def _turn_to_choose(column: Column, ideas: Ideas, order: Mapping[Candidate, _Order]) -> float:
    """Of two rows with one label, or two values with no name, the first gets the plain name. Else the likelier does."""
    label = column.candidate.label
    is_fact = label and label.is_marked and len(label.peers) > 1
    is_nameless = not column.reason and _first_idea(column.candidate, ideas) in ("text", "number", "amount")
    return order[column.candidate][-1] if is_fact or is_nameless else inf


def _first_idea(column: Candidate, ideas: Ideas) -> str:
    return next(
        name for group in (ideas.stated(column), ideas.guessed(column)) for idea in group if (name := slug(idea))
    )


def _with_variants(columns: Sequence[Column], ideas: Ideas) -> list[tuple[Column, list[Candidate]]]:
    """Columns that would have one name, and that no unit has both of, are one field written in several ways."""
    merged: dict[Column, list[Candidate]] = {}
    firsts: dict[object, Column] = {}
    for column in columns:
        each = column.candidate
        may_join = not each.records and column.reason in (None, "rare", "low_score")
        name = _first_idea(each, ideas) if may_join else None
        first = (
            firsts.setdefault((name, each.rule.take, each.is_text), column) if name not in (None, "text") else column
        )
        filled = {unit for one in (first.candidate, *merged.get(first, ())) for unit in one.texts}
        is_alike = bool(each.label) or each.shape == first.candidate.shape
        if first is not column and not first.reason and is_alike and filled.isdisjoint(each.texts):
            merged[first].append(each)
        else:
            merged[column] = []
    return list(merged.items())


def _name(column: Column, ideas: Ideas, names: Names) -> str:
    candidate = column.candidate
    stated = [name for idea in ideas.stated(candidate) if (name := slug(idea))]
    best = stated[0] if stated else _first_idea(candidate, ideas)
    if best in names:
        qualified = [f"{word} {best}" for word in ideas.qualifiers(candidate) if best not in slug(word) not in best]
        others = [*stated[1:], *(idea for idea in ideas.guessed(candidate) if idea)]
        plural = f"{best}s" if best.isascii() and best[-1] not in "sxy" else f"{best} list"
        others = qualified + others if stated else others[:-1] + qualified + others[-1:]
        name = names.free(best, *[plural] * (candidate.rule.take == "all"), *others)
    else:
        name = names.free(best)
    if not stated:
        names.guessed.add(name)
    return name


def _field(column: Column, variants: Sequence[Candidate], survey: Survey, name: str) -> Field:
    first = as_terms(column.candidate) if survey.regions and not variants and not column.reason else column.candidate
    ways = [first, *variants]
    for each in ways:
        each.rule = each.rule._replace(struck=each.is_struck)
    return Field(
        id="",
        name=name,
        rule=FirstOf(tuple(each.rule for each in ways)) if variants else first.rule,
        fill=round(sum(len(each.texts) for each in ways) / len(survey.units), 2),
        type=None if first.rule.split else infer_type([value for each in ways for value in each.values]),
        noise=bool(column.reason),
        reason=column.reason,
    )


def _list(column: Column, survey: Survey, model: Model, name: str) -> RecordList | None:
    records, names = column.candidate, Names()
    fields, _ = table_of(survey.of_records(records, _HIDDEN_RECORDS if column.reason else _RECORDS), model, names)
    if not records.records or not fields:
        return None
    if path := section_of(records.scopes, survey.units):
        shown = sum(not field.noise for field in fields)
        fields.insert(shown, Field(f"f{len(fields) + 1}", names.free("section"), Rule(path)))
    is_noise, fill = bool(column.reason) or fields[0].noise, round(len(records.texts) / len(survey.units), 2)
    return RecordList("", name, records.records, tuple(fields), fill, is_noise, reason=column.reason)


def _order(column: Column, ideas: Ideas, context: Context) -> _Order:
    """The title, the page's own text in reading order, and then the rest. The main list comes first."""
    each, units = column.candidate, context.units
    if each.records:
        weight = each.relevance * sum(end - start for _, start, end in each.claims) ** 0.5
        return bool(column.reason), True, False, -weight
    members = spread(each.slot.members, 5)
    starts = {claim.unit: claim.start for claim in reversed(each.claims)}
    place = median(
        starts.get(unit, units.text.spans[element].start) - units.spans[unit].start for unit, element in members
    )
    is_aside = not each.is_text or not {"related", "head"}.isdisjoint(context.zones(each.slot.first))
    return bool(column.reason), each is not ideas.title, is_aside, place
