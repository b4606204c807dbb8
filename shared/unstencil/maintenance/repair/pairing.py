"""Giving each old column at most one new one, and no value to two columns; and noticing where that is a toss-up."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from unstencil.dom import Element
from unstencil.maintenance.repair.column_profiles import ColumnProfile
from unstencil.maintenance.repair.match_scores import MIN_SCORE, Evidence, Scorer, had_its_own_label
from unstencil.model import Value
from unstencil.wrappers.field_profile import goes_by_place, has_moved, surroundings

_CLOSE_LOOKS = 0.05
_CLOSE_FILL = 0.3
_MIN_FILL = 0.5
"""A doubt about a rarer field is not worth holding back every page."""


class OldColumn(NamedTuple):
    """An old column."""

    profile: ColumnProfile
    known: Mapping[tuple[int, int], Value]
    """Its values on the earlier fetches of the new pages."""
    leaves: tuple[OldColumn, ...] = ()
    """If its rule is made of several: a column for each of those."""


class Pair(NamedTuple):
    old: ColumnProfile
    new: ColumnProfile
    evidence: Evidence
    rival: str | None = None
    """Another old column that the new one would suit as well."""


def plausible_pairs(scorer: Scorer, sought: Iterable[OldColumn], candidates: Sequence[ColumnProfile]) -> list[Pair]:
    pairs = (Pair(old, new, scorer.weigh(old, new, known)) for old, known, _ in sought for new in candidates)
    likely = [pair for pair in pairs if pair.evidence.score >= MIN_SCORE]
    unproven = (each for each in likely if 2 * each.evidence.equal <= each.evidence.compared)
    # Such elements are no heir of the old column, even to a rule that finds them by their place.
    barred = [each for each in unproven if had_its_own_label(each.old, each.new)]
    return [
        pair
        for pair in likely
        if not any(pair.old is each.old and share_elements(pair.new, each.new) for each in barred)
    ]


def assign(offered: Iterable[Pair]) -> dict[str, Pair]:
    """By the old column's id. Noise is assigned too, or a field that is gone could take a noisy neighbour's values."""
    pairs: dict[str, Pair] = {}
    for pair in sorted(offered, key=lambda each: -each.evidence.score - 0.03 * (not each.old.field.noise)):
        if pair.old.field.id not in pairs and not any(_collide(pair, other) for other in pairs.values()):
            pairs[pair.old.field.id] = pair
    return pairs


def have_same_values(one: ColumnProfile, other: ColumnProfile) -> bool:
    """Whether `other` has nearly all the values of `one`."""
    return sum(other.values.get(at) == value for at, value in one.values.items()) >= 0.8 * len(one.values) > 0


def _collide(pair: Pair, other: Pair) -> bool:
    """Two columns may come from one element, or have the same values, only if they did before."""
    if any(_is_named_still(one) and two.old.field.noise for one, two in ((pair, other), (other, pair))):
        return False
    if share_elements(pair.new, other.new) and not share_elements(pair.old, other.old):
        return not have_same_values(pair.old, other.old) and not _are_proven(pair, other)
    return pair.new.variety > 0.3 and have_same_values(pair.new, other.new) and not _were_alike(pair.old, other.old)


def _is_named_still(pair: Pair) -> bool:
    """A shown field whose class or label still leads to it yields to no noise."""
    field = pair.old.field
    is_kept = pair.evidence.is_same_rule or pair.evidence.is_translated
    return is_kept and not field.noise and not any(map(goes_by_place, field.rule.paths))


def _are_proven(pair: Pair, other: Pair) -> bool:
    return min(pair.evidence.score, other.evidence.score) > 1.3


def _were_alike(one: ColumnProfile, other: ColumnProfile) -> bool:
    return sum(other.values.get(at) == value for at, value in one.values.items()) >= 0.5 * len(one.values)


def share_elements(one: ColumnProfile, other: ColumnProfile) -> bool:
    return len(one.elements & other.elements) > 0.5 * min(len(one.elements), len(other.elements))


def with_rivals(scorer: Scorer, sought: Sequence[OldColumn], pairs: Mapping[str, Pair]) -> dict[str, Pair]:
    """The pairs, each with the name of another old column that would fit its new one as well, if there is one."""
    shown = [each for each in sought if not each.profile.field.noise and each.profile.cells]
    marked = dict(pairs)
    for id, pair in pairs.items():
        if not pair.old.field.noise and pair.old.fill >= _MIN_FILL and not _has_stayed(pair):
            rivals = (each for each in shown if _is_rival(scorer, each, pairs.get(each.profile.field.id), pair))
            marked[id] = pair._replace(rival=next((each.profile.field.name for each in rivals), None))
    return marked


def _has_stayed(pair: Pair) -> bool:
    field = pair.old.field
    if not pair.evidence.is_same_rule:
        return False
    main, *others = field.rule.paths
    if any(map(goes_by_place, others)):
        return False  # Only the first rule's surroundings are on record.
    return not goes_by_place(main) or not any(
        has_moved(main, field.beside, surroundings(main, each)) for each in pair.new.elements
    )


def _is_rival(scorer: Scorer, other: OldColumn, its_own: Pair | None, pair: Pair) -> bool:
    """One that was found elsewhere is a rival only if both were matched by nothing but the looks of their values."""
    profile, ours = other.profile, pair.evidence
    if its_own and any(each.aspects or each.equal or each.is_translated for each in (its_own.evidence, ours)):
        return False
    if share_elements(profile, pair.old) or have_same_values(profile, pair.old):
        return False
    if ours.is_translated and not _are_siblings(profile, pair.old):
        return False
    theirs = scorer.weigh(profile, pair.new, other.known)
    is_alike = theirs.looks >= ours.looks - _CLOSE_LOOKS and abs(profile.fill - pair.old.fill) <= _CLOSE_FILL
    # A sibling that moves up takes over the place and the neighbours, so those say nothing of which one it is.
    telling = set(ours.aspects) - ({"neighbours", "structure"} if _are_siblings(profile, pair.old) else set())
    return is_alike and theirs.equal >= ours.equal and telling <= set(theirs.aspects)


def _are_siblings(one: ColumnProfile, other: ColumnProfile) -> bool:
    """Also if each stands in a box of its own."""
    return not _holders(one).isdisjoint(_holders(other))


def _holders(profile: ColumnProfile) -> set[Element]:
    return {above for each in profile.elements for above in islice(each.iterancestors(), 2)}
