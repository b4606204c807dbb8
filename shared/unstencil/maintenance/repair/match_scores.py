"""How much speaks for a column of the new pages being a certain column of the old ones."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache
from math import exp, fsum, sqrt
from typing import NamedTuple

from unstencil.dom import Document
from unstencil.dom.text import text_of
from unstencil.maintenance.repair.column_profiles import ColumnProfile, cosine, of_fields
from unstencil.maintenance.repair.element_context import Aspect, has_lasted
from unstencil.model import Value
from unstencil.values import Family, fits_family
from unstencil.wrappers.field_profile import goes_by_place, label_in, surroundings
from unstencil.wrappers.rules.base import (
    ValueRule,
)

WEIGHTS: dict[Aspect, float] = {
    "label": 3.0,
    "heading": 1.5,
    "name": 2.0,
    "section": 1.0,
    "neighbours": 1.0,
    "structure": 1.5,
}
MIN_SCORE = 0.62

_SURE_SCORE = 0.75
_SURE_LOOKS = 0.9
_MIN_LOOKS = 0.45
_FEW_VALUES = 3
_STEADY = 0.3
_LOOKS_WEIGHT = 4.0
_SAME_RULE = 0.08
_TRANSLATED = 0.12
_FRAGILITY = 0.03
_CHANGING: tuple[Family, ...] = ("money", "figure", "date")
_ASPECT_WORDS = {"label": "label or text", "name": "class or id", "neighbours": "neighbours", "structure": "place"}
"""A value's own first words are a clue to its label, since the two may share a node."""


class Evidence(NamedTuple):
    score: float
    """Up to 1 by likeness, and up to 1 more by equal values."""
    looks: float = 0.0
    aspects: tuple[Aspect, ...] = ()
    """Those in which the contexts agree."""
    equal: int = 0
    compared: int = 0
    """The values that pages crawled both times could be asked for."""
    is_same_rule: bool = False
    is_translated: bool = False
    """Whether the rule is the old one in the terms of the new layout."""

    @property
    def is_sure(self) -> bool:
        return self.score >= _SURE_SCORE or self.looks >= _SURE_LOOKS

    def __str__(self) -> str:
        reasons = ["its rule still holds"] if self.is_same_rule else []
        reasons += ["it has its old place among the page's texts"] if self.is_translated else []
        reasons += [f"{self.equal} of {self.compared} values are the same as before"] if self.compared else []
        same = [_ASPECT_WORDS[aspect] for aspect in self.aspects if aspect in _ASPECT_WORDS]
        reasons += [f"same {', '.join(same)}"] if same else []
        return "; ".join([*reasons, f"values {self.looks:.0%} alike"])


class Scorer:
    def __init__(self, lasting_words: set[str], before: Mapping[int, Document]) -> None:
        """`before` has the earlier fetches of some of the new pages, by their numbers."""
        self._words = lasting_words
        self.translations: set[tuple[ValueRule, ValueRule]] = set()
        """Old rules, each with its translation."""
        self._earlier_text = cache(lambda page: text_of(before[page].root))
        self._contexts: dict[ColumnProfile, dict[Aspect, dict[str, float]]] = {}

    def weigh(self, old: ColumnProfile, new: ColumnProfile, known: Mapping[tuple[int, int], Value]) -> Evidence:
        """`known` holds what the old column had on the earlier fetches of the new pages, by page and row."""
        if not old.cells or not new.cells:
            return Evidence(0.0)
        equal = sum(new.values.get(at) == value for at, value in known.items())
        looks, is_same_rule = _value_similarity(old, new), old.field.rule == new.field.rule
        is_translated = not is_same_rule and (old.field.rule, new.field.rule) in self.translations
        is_translated = is_translated and _has_its_siblings(old, new)
        if is_named := is_translated or (is_same_rule and not any(map(goes_by_place, old.field.rule.paths))):
            if max(old.variety, new.variety) < _STEADY and fits_family(new.cells[0].text, old.field.sort or "text"):
                looks = max(looks, _SURE_SCORE)  # The template's own words, which may have been changed.
            # A class or label still says what the value is, and a value or two cannot show otherwise.
            looks += (1 - looks) / (1 + min(len(old.cells), len(new.cells)))
        if (is_same_rule or is_translated) and _still_names_the_page(old, new):
            looks = 1.0
        if looks < _MIN_LOOKS and not equal:
            return Evidence(0.0)
        ours, theirs = self._context(old), self._context(new)
        shares = {each: _overlap(ours[each], theirs[each]) for each in WEIGHTS if ours[each] or theirs[each]}
        # An aspect counts in full only if there is a clue of it that all the pages have.
        weights = {each: WEIGHTS[each] * max((*ours[each].values(), *theirs[each].values())) for each in shares}
        total = sum(weights[each] * share for each, share in shares.items()) + _LOOKS_WEIGHT * looks
        score = total / (sum(weights.values()) + _LOOKS_WEIGHT)
        score = max(score, looks if is_named else 0.0) * _by_fill(old, new)
        score += _TRANSLATED if is_translated else -_FRAGILITY * _is_more_fragile(new.field.rule, old.field.rule)
        if 2 * equal < len(known) and self._have_changed(old, new, known):
            known, equal = {}, 0
        score += _SAME_RULE * is_same_rule + _by_values(old, known, equal, is_same_rule)
        agreed = tuple(each for each, share in shares.items() if share >= 0.6)
        is_rare = min(len(old.cells), len(new.cells)) < _FEW_VALUES
        if is_rare and not (is_same_rule or is_translated or equal or {"label", "neighbours"}.intersection(agreed)):
            return Evidence(0.0)  # A value or two will look like something on any page.
        return Evidence(score, looks, agreed, equal, len(known), is_same_rule, is_translated)

    def _have_changed(self, old: ColumnProfile, new: ColumnProfile, known: Mapping[tuple[int, int], Value]) -> bool:
        """Prices, counts and dates change between crawls, so other values need not mean another field.

        They do if the page had those values already, for they then were something else's.
        """
        if old.field.sort not in _CHANGING:
            return False
        cells = [cell for cell in new.cells if known.get((cell.page, cell.row), cell.value) != cell.value]
        return 2 * sum(_stands_in(cell.text, self._earlier_text(cell.page)) for cell in cells) < len(cells)

    def _context(self, profile: ColumnProfile) -> dict[Aspect, dict[str, float]]:
        if profile not in self._contexts:
            context = self._contexts[profile] = {aspect: {} for aspect in WEIGHTS}
            for clue, share in profile.clues.items():
                if has_lasted(clue, self._words):
                    context[clue[0]][clue[1]] = share
        return self._contexts[profile]


def had_its_own_label(old: ColumnProfile, new: ColumnProfile) -> bool:
    """Whether the earlier pages had the new column as well, under another label than the old one's."""
    was, now = ({step.label for path in each.field.rule.paths for step in path if step.label} for each in (old, new))
    if not was - now or not now - was or old.units != len(old.pages):
        return False
    return any(
        2 * len(then.values) > len(old.values) and then.elements.isdisjoint(old.elements)
        for then in of_fields([new.field], old.pages)
    )


def _has_its_siblings(old: ColumnProfile, new: ColumnProfile) -> bool:
    """A rule that counts siblings means something else once they have changed."""
    if not any(step.nth for path in old.field.rule.paths for step in path):
        return True
    if not all(each.field.rule.paths[0] for each in (old, new)):
        return False
    before, now = ({surroundings(each.field.rule.paths[0], one) for one in each.elements} for each in (old, new))
    return not {each.count(" ") for each in before}.isdisjoint(each.count(" ") for each in now)


def _still_names_the_page(old: ColumnProfile, new: ColumnProfile) -> bool:
    """The sizes of one product share a heading, and their titles repeat it. A site's name was in the old titles too."""
    if min(old.in_title, new.in_title) < 1:
        return False
    titles = [page.title.casefold() for page in old.pages]
    texts = {cell.text.casefold() for cell in new.cells}
    return all(2 * sum(text in title for title in titles) < len(titles) for text in texts)


def _stands_in(value: str, text: str) -> bool:
    return value in text and bool(re.search(rf"(?<!\w)(?<!\d[.,]){re.escape(value)}(?!\w|[.,]\d)", text))


def _is_more_fragile(new: ValueRule, old: ValueRule) -> bool:
    """A rule that counts more places or asks for fewer labels may do as well on these pages, and fail on others."""
    places = [max(sum(bool(step.nth) for step in path) for path in rule.paths) for rule in (new, old)]
    labels = [min(len({step.label for step in path if step.label}) for path in rule.paths) for rule in (new, old)]
    return places[0] > places[1] or labels[0] < labels[1]


def _by_values(old: ColumnProfile, known: Mapping[tuple[int, int], Value], equal: int, is_same_rule: bool) -> float:
    """Equal values prove little in a column that hardly varies, and a few may well differ between two crawls."""
    if not known:
        return 0.0
    share = equal / len(known)
    if share < 0.5:
        return -0.1 if is_same_rule or len(known) == 1 else -0.25
    return share**2 * max(0.1, 1 - (1 - old.variety) ** equal) * (1.0 if equal > 1 else 0.3)


def _value_similarity(old: ColumnProfile, new: ColumnProfile) -> float:
    is_other_form = isinstance(old.cells[0].value, str) != isinstance(new.cells[0].value, str)
    if is_other_form or (new.holds_label and not any(label_in(cell.text) for cell in old.cells)):
        return 0.0
    # Names and numbers hardly recur from one page to the next, so sharing none says little.
    vocabulary = max(cosine(old.words, new.words), 0.7 * min(old.variety, new.variety) ** 4)
    likeness = 0.45 * cosine(old.patterns, new.patterns) + 0.3 * exp(-2 * abs(old.length - new.length))
    likeness += 0.25 * vocabulary
    return likeness * (1 - 0.6 * (old.variety - new.variety) ** 2) * (1 - 0.5 * (old.in_title - new.in_title) ** 2)


def _by_fill(old: ColumnProfile, new: ColumnProfile) -> float:
    """A rule that finds too little is a poor one, and one that finds too much reads something else as well."""
    both = (old.fill + new.fill) / 2
    by_chance = 1.5 * sqrt(both * (1 - both) * (1 / old.units + 1 / new.units))
    lack = old.fill - new.fill
    return 1 - 0.1 * max(0.0, lack) - 0.5 * max(0.0, abs(lack) - by_chance)


def _overlap(one: Mapping[str, float], other: Mapping[str, float]) -> float:
    shared = fsum(min(one[clue], other[clue]) for clue in one.keys() & other.keys())
    return 2 * shared / (fsum(one.values()) + fsum(other.values()))
