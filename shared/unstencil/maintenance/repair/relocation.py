"""Finding a layout's fields, lists and columns again in pages that have changed."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from statistics import fmean
from typing import NamedTuple, TypeAlias

from unstencil.dom import Document, Element
from unstencil.maintenance.repair.column_profiles import ColumnProfile, of_columns, of_fields
from unstencil.maintenance.repair.element_context import lasting_words
from unstencil.maintenance.repair.match_scores import Scorer
from unstencil.maintenance.repair.pairing import OldColumn, Pair, assign, plausible_pairs, share_elements, with_rivals
from unstencil.maintenance.repair.rule_search import RuleSearch
from unstencil.maintenance.repair.translation import Translator
from unstencil.wrappers.columns import Field, RecordList, present
from unstencil.wrappers.field_profile import goes_by_place
from unstencil.wrappers.rules.base import (
    SimpleRule,
)
from unstencil.wrappers.rules.elements import children_of
from unstencil.wrappers.rules.matching import Matcher
from unstencil.wrappers.rules.tree import RecordRule

_LIKELY = 3
_CERTAIN_SCORE = 0.85
_HEIR_LOOKS = 0.7
_MIN_COLUMNS = 0.5

_Read: TypeAlias = Callable[[Sequence[Field], Sequence[Document]], list[ColumnProfile]]


class ListPair(NamedTuple):
    old: RecordList
    new: RecordList
    columns: dict[str, Pair]
    score: float
    is_learnt: bool = False
    """Whether the new list comes from learning, and so may have further columns."""


class Relocator:
    def __init__(self, old: Sequence[Document], new: Sequence[Document], before: Mapping[int, Document]) -> None:
        self._old, self._new, self._before = old, new, before
        self._search = RuleSearch(new)
        self._lasting = lasting_words(old, new)
        self._scorer = Scorer(self._lasting, before)

    @cached_property
    def translator(self) -> Translator:
        return Translator(self._old, self._new, self._lasting)

    def fields(
        self, old: Sequence[Field], learnt: Sequence[ColumnProfile], lists: Collection[ListPair]
    ) -> dict[str, Pair]:
        """The candidates are the old rules, their translations and the learnt ones. A field in doubt gets more."""
        sought = self._sought(old, of_fields)
        kept = of_fields(old, self._new)
        translated = [new[1] for each in sought if (new := self.translator.field(each.profile))]
        kept += of_fields(self._noted(old, translated), self._new)
        offered = _outside(lists, plausible_pairs(self._scorer, sought, [*kept, *learnt]))
        pairs = assign(offered)
        for each in sought:
            field = each.profile.field
            if each.profile.cells and (field.corrected or not field.noise) and not _is_certain(pairs.get(field.id)):
                likely = sorted(
                    (one for one in offered if one.old is each.profile), key=lambda one: -one.evidence.score
                )
                made = self._search.fields_for(each, [one.new.field for one in likely[:_LIKELY]])
                offered += _outside(lists, plausible_pairs(self._scorer, [each], of_fields(made, self._new)))
            if each.leaves and (field.corrected or not field.noise):  # One rule may be lost while the others hold.
                made = [one for leaf in each.leaves if leaf.profile.cells for one in self._made_for(leaf)]
                candidates = [*of_fields(made, self._new), *learnt]
                leaves = assign(_outside(lists, plausible_pairs(self._scorer, each.leaves, candidates)))
                offered = self._with_rebuilt(offered, each, leaves, of_fields)
        found = assign(offered)
        shown = [pair.new for pair in found.values() if not pair.old.field.noise]
        free = [each for each in learnt if not any(share_elements(each, other) for other in shown)]
        for each in (one for one in sought if one.profile.field.id not in found and not one.profile.field.noise):
            offered += _outside(lists, self._heirs(each, free))
        return with_rivals(self._scorer, sought, assign(offered))

    def _heirs(self, lost: OldColumn, learnt: Sequence[ColumnProfile]) -> list[Pair]:
        """Learnt fields that stand where a lost one stood, and have values like its own."""
        holders = self.translator.holders(lost.profile)
        heirs = [
            each
            for each in learnt
            if self._scorer.weigh(lost.profile, each, lost.known).looks >= _HEIR_LOOKS
            and not holders.isdisjoint(self.translator.earlier_holders(each))
        ]
        self._scorer.translations.update((lost.profile.field.rule, each.field.rule) for each in heirs)
        return plausible_pairs(self._scorer, [lost], heirs)

    def lists(self, old: Sequence[RecordList], learnt: Sequence[RecordList]) -> dict[str, ListPair]:
        """A list is found where most of its columns are."""
        candidates = [(each, of_columns(each, present(each.fields), self._new)) for each in (*old, *learnt)]
        offered = []
        for records in old:
            sought = self._sought(present(records.fields), partial(of_columns, records))
            own = [self._list_pair(records, sought, *each) for each in candidates]
            translated = self.translator.records(records, [each.profile for each in sought])
            if translated and (self._noted(records.fields, translated.fields) or translated.rule != records.rule):
                columns = of_columns(translated, translated.fields, self._new)
                own.append(self._list_pair(records, sought, translated, columns))
            if not records.noise and not any(pair and _is_whole(pair) for pair in own):
                made = self._search.lists_for(records, [each for each in sought if not each.profile.field.noise])
                own += [
                    self._list_pair(records, sought, each, of_columns(each, each.fields, self._new)) for each in made
                ]
            offered += own
        pairs: dict[str, ListPair] = {}
        for pair in sorted(filter(None, offered), key=lambda each: -each.score):
            if pair.old.id not in pairs and not any(_overlap(pair, other) for other in pairs.values()):
                pairs[pair.old.id] = pair._replace(is_learnt=any(pair.new is each for each in learnt))
        return pairs

    def _noted(self, old: Sequence[Field], translated: Sequence[Field]) -> list[Field]:
        """The translations that differ from their originals. The scorer is told of them."""
        rules = {each.id: each.rule for each in old}
        changed = [each for each in translated if each.rule != rules[each.id]]
        self._scorer.translations.update((rules[each.id], each.rule) for each in changed)
        return changed

    def _list_pair(
        self, old: RecordList, sought: list[OldColumn], new: RecordList, columns: list[ColumnProfile]
    ) -> ListPair | None:
        offered = plausible_pairs(self._scorer, sought, columns)
        for column in (each for each in sought if each.leaves):
            lists = self._search.lists_for(old, [column])
            made = [field for each in lists if each.rule == new.rule for field in each.fields]
            kept = [leaf.profile.field for leaf in column.leaves] if new.rule == old.rule else []
            simple = [each for each in columns if len(each.field.rule.leaves) == 1]
            leaves = assign(
                plausible_pairs(self._scorer, column.leaves, [*of_columns(new, kept + made, self._new), *simple])
            )
            offered = self._with_rebuilt(offered, column, leaves, partial(of_columns, new))
        pairs = assign(offered)
        seen = [each.profile for each in sought if each.profile.cells]
        wanted = [each for each in seen if not each.field.noise] or seen
        found = [pairs[each.field.id] for each in wanted if each.field.id in pairs]
        if not found or sum(pair.old.fill for pair in found) < _MIN_COLUMNS * sum(each.fill for each in wanted):
            return None
        # Records of the same build may stand in other lists too, and a rule that takes those in finds more of them.
        rows = _rows(old, self._old), _rows(new, self._new)
        score = sum(pair.evidence.score for pair in found) / len(wanted)
        return ListPair(old, new, with_rivals(self._scorer, sought, pairs), score * (min(rows) / max(rows)) ** 0.3)

    def _made_for(self, leaf: OldColumn) -> list[Field]:
        return [leaf.profile.field, *self._search.fields_for(leaf, ())]

    def _with_rebuilt(
        self, offered: list[Pair], sought: OldColumn, found: Mapping[str, Pair], read: _Read
    ) -> list[Pair]:
        """Adds an offer for a field with several rules, made of what was `found` for each of them.

        If all were found, the field's other offers are dropped: the regular price alone would fill the column as well
        as the sale price and the regular price in turn, but with the wrong value during a sale.
        """
        field = sought.profile.field
        rules = [rule for leaf in sought.leaves for rule in _successors(leaf, found) if rule.take == field.rule.take]
        if not found or not rules:
            return offered
        rebuilt = plausible_pairs(
            self._scorer, [sought], read([replace(field, rule=field.rule.with_leaves(rules))], self._new)
        )
        is_whole = all(leaf.profile.field.id in found for leaf in sought.leaves if leaf.profile.cells)
        return rebuilt + [pair for pair in offered if not (rebuilt and is_whole and pair.old is sought.profile)]

    def _sought(self, fields: Sequence[Field], read: _Read) -> list[OldColumn]:
        numbers, earlier = list(self._before), read(fields, list(self._before.values()))
        return [
            OldColumn(
                profile,
                {(numbers[page], row): value for (page, row), value in known.values.items()},
                tuple(self._sought(leaves, read)) if (leaves := _for_each_rule(profile.field)) else (),
            )
            for profile, known in zip(read(fields, self._old), earlier, strict=True)
        ]


def _for_each_rule(field: Field) -> list[Field]:
    """A field for each of a field's rules, if it has several."""
    leaves = field.rule.leaves if len(field.rule.leaves) > 1 else ()
    return [replace(field, id=f"{field.id}/{number}", rule=leaf) for number, leaf in enumerate(leaves)]


def _successors(leaf: OldColumn, found: Mapping[str, Pair]) -> tuple[SimpleRule, ...]:
    """A rule that was not found again stays, as these pages may lack its case, unless it could read a neighbour."""
    field = leaf.profile.field
    if field.id in found:
        return found[field.id].new.field.rule.leaves
    return () if any(map(goes_by_place, field.rule.paths)) else field.rule.leaves


def _outside(lists: Collection[ListPair], offered: list[Pair]) -> list[Pair]:
    """The price of a related product is not the page's price, however like it. Equal values may prove otherwise."""
    old, new = ({element for each in lists for element in _elements(each, new=side)} for side in (False, True))
    return [
        pair
        for pair in offered
        if not _mostly_in(pair.new.elements, new) or pair.old.elements & old or pair.evidence.equal > 1
    ]


def _is_whole(pair: ListPair) -> bool:
    return all(_is_certain(pair.columns.get(each.id)) for each in present(pair.old.fields) if not each.noise)


def _is_certain(pair: Pair | None) -> bool:
    if pair is None or pair.evidence.equal < pair.evidence.compared or pair.new.fill < pair.old.fill - 0.2:
        return False
    evidence = pair.evidence
    return evidence.score >= _CERTAIN_SCORE and (evidence.is_same_rule or evidence.is_translated or evidence.equal > 1)


def _overlap(pair: ListPair, other: ListPair) -> bool:
    """Whether they would read the same records, though they did not before."""
    return pair.new is other.new or (
        _mostly_in(_elements(pair, new=True), _elements(other, new=True))
        and not _mostly_in(_elements(pair, new=False), _elements(other, new=False))
    )


def _elements(pair: ListPair, *, new: bool) -> set[Element]:
    return {element for column in pair.columns.values() for element in (column.new if new else column.old).elements}


def _mostly_in(ours: set[Element], theirs: set[Element]) -> bool:
    return len(ours & theirs) > 0.5 * len(ours)


def _rows(records: RecordList, pages: Sequence[Document]) -> float:
    """One more than the usual number of elements that the list's path reaches."""
    matcher = Matcher([records.rule.path])
    is_table = isinstance(records.rule, RecordRule) and records.rule.layout.startswith("table")
    reached = [matcher.match(page.root)[0] for page in pages]
    return 1 + fmean(sum(len(children_of(each)) for each in found) if is_table else len(found) for found in reached)
