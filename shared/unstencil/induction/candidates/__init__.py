"""Proposing rules. Each generator works on its own, and the same texts may be offered in many readings."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from unstencil.dom.text import BLOCK_TAGS
from unstencil.induction.candidates.addresses import is_address
from unstencil.induction.candidates.attributes import attributes
from unstencil.induction.candidates.by_label import by_label, lend_labels
from unstencil.induction.candidates.by_path import by_path
from unstencil.induction.candidates.candidate import Candidate, Reading
from unstencil.induction.candidates.cuts import parts, trimmed, without_opening_words
from unstencil.induction.candidates.prose import prose
from unstencil.induction.candidates.records import is_paragraphs, lists
from unstencil.induction.candidates.slots import Slots
from unstencil.induction.context import Context
from unstencil.induction.lexicon import HEADINGS, letters, role_in, words_in
from unstencil.induction.units import NEARLY_ALL, Units, spread
from unstencil.wrappers.rules.regions import tidy
from unstencil.wrappers.rules.tree import Rule

_MIN_CONTIGUITY = 0.45
"""Several values with more other text than their own between them are a column of some list, or unrelated."""
_RARE = 0.15
"""What fewer of the units have is a field only if it is a labelled row among others. Else it is left to its parent."""
_CHANGING = ("availability", "stock", "author", "brand", "vendor", "category", "location", "venue", "company")
_MAX_NODES = 8
"""A text of more nodes than this is divided by its elements, and needs no cuts."""


def propose(slots: Slots, *, regions: bool) -> list[Candidate]:
    """The candidates that need no cuts of their own. Without `regions`, only those that read whole nodes."""
    units = slots.units
    labelled = by_label(slots)
    found = list(_by_slot(slots))
    lend_labels(labelled, found)
    found = [each for each in (*labelled, *found) if _may_be_data(each, units)]
    if not regions:
        return [each for each in found if not each.rule.cuts and not each.rule.until and _reads_nodes(each)]
    return found


def with_cuts(candidates: Sequence[Candidate], context: Context) -> Iterator[Candidate]:
    """The candidates without the template's words, and the parts of those that may hold several values."""
    units, headings = context.units, set(context.headings)
    whole = {each.claims[0] for each in candidates if each.claims and each.rule.read == "@title"}
    for each in candidates:
        if each.claims and each.claims[0] in whole and each.rule == Rule(each.rule.path):
            continue  # The same text, cut short.
        if each.claims and each.length > 20 and units.is_code(each.slot.first):
            yield each
            continue
        value = trimmed(each, units)
        value.echoes = each.echoes
        if each.slot.first not in headings:
            yield from without_opening_words(value, units)
        elif each.slot.first.tag in HEADINGS and letters(value.examples[0]) != letters(each.examples[0]):
            yield each  # The template's words may be part of a title.
        if not _may_hold_parts(each, units):
            yield value
        elif is_address(each, units):
            each.aspect = "address"
            yield each
        else:
            yield value
            yield from parts(value, units)


def _by_slot(slots: Slots) -> Iterator[Candidate]:
    units = slots.units
    if not units.pages[0].is_html and not units.are_records:
        yield from attributes(slots.root, units)
    for slot in (*slots.all.values(), *([slots.root] if units.are_records and slots.root.members else [])):
        found = list(by_path(slot, units))
        is_scattered = bool(found[0].texts) and found[0].contiguity(units) < _MIN_CONTIGUITY
        if not is_scattered or slot.first.tag == "img":
            yield from attributes(slot, units)
        for each in found if not is_scattered else ():
            if each.texts:
                yield from [each] * (not (each.reading is Reading.SEVERAL and is_paragraphs(each)))
                yield from prose(each, units)
        if not units.are_records and slot.first.tag not in ("meta", "link", "title"):
            yield from (
                each for each in lists(found[0], units) if each.texts and each.contiguity(units) >= _MIN_CONTIGUITY
            )


def _may_be_data(candidate: Candidate, units: Units) -> bool:
    """What is the same in every unit is the template's, unless it has a label. So is all else on a lone page."""
    if not candidate.texts or (candidate.slot.first.tag in ("head", "html") and candidate.is_text):
        return False
    values = spread(candidate.values, 12)
    if 5 * sum(not tidy(each) for each in values) > len(values) or _is_translated(candidate, units):
        return False
    label = candidate.label
    if not units.can_compare:
        return units.are_records or bool(candidate.records or (label and label.is_marked) or _is_title(candidate))
    if units.are_records and candidate.rule.path[:1] and candidate.rule.path[0].column:
        return True
    is_fact = (
        bool(label and label.claims and (label.is_marked or len(label.peers) > 2)) and candidate.rule.take == "first"
    )
    if len(candidate.texts) < max(2, _RARE * len(units)):
        is_told = label and is_fact and (len(label.peers) > 2 or (label.is_marked and candidate.distinct > 2))
        is_named = candidate.slot.alone and len(candidate.texts) > 2 and candidate.length < 30
        return bool(is_told or (units.are_records and (candidate.distinct > 1 or is_named)))
    if candidate.distinct > 1 or (is_fact and candidate.length <= 200):
        return True
    if candidate.reading is not Reading.ELEMENT or candidate.length >= 30:
        return False
    is_badge = candidate.slot.alone and len(candidate.texts) < NEARLY_ALL * len(units)
    return bool(is_badge) or _may_vary_elsewhere(candidate)


def _may_vary_elsewhere(constant: Candidate) -> bool:
    """The pages of one day, one author or one shelf share values that the site's other pages do not."""
    if constant.slot.parent is None or constant.slot.by_place > 1 or constant.examples[0].endswith((":", "：")):
        return False
    return constant.shape in ("date", "money") or role_in(words_in(constant.slot.first.get("class", ""))) in _CHANGING


def _is_translated(candidate: Candidate, units: Units) -> bool:
    """Whether it is the template's own words, which differ only with the page's language."""
    if not 1 < candidate.distinct < len(candidate.texts) / 2:
        return False
    said = {(units.pages[unit].root.get("lang"), *texts) for unit, texts in candidate.texts.items()}
    return len(said) == len({each[0] for each in said})


def _is_title(candidate: Candidate) -> bool:
    return candidate.slot.first.tag == "h1" and candidate.reading is Reading.ELEMENT


def _reads_nodes(candidate: Candidate) -> bool:
    return candidate.rule.read not in ("own-text", "following-text") and not candidate.rule.skip


def _may_hold_parts(candidate: Candidate, units: Units) -> bool:
    if (
        not candidate.is_text
        or not candidate.claims
        or candidate.slot.shifts > 0.5
        or 5 * len(candidate.texts) < len(units)
    ):
        return False
    if candidate.distinct < 2 or units.count_nodes(*candidate.claims[0][1:]) > _MAX_NODES:
        return False
    blocks = candidate.slot.first.iterdescendants(*BLOCK_TAGS - {"br"})
    is_divided = "\n" in candidate.examples[0] and any(each.get("class") or each.tag in HEADINGS for each in blocks)
    return not is_divided or candidate.reading is not Reading.ELEMENT or is_address(candidate, units)
