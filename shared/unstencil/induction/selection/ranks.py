"""Which reading of a text is right, where that holds on every site and so is not left to the fitted weights."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import takewhile

from unstencil.dom.document import Element
from unstencil.dom.text import INLINE_TAGS
from unstencil.induction.candidates.candidate import Candidate, Reading
from unstencil.induction.candidates.records import is_ingredients
from unstencil.induction.lexicon import QUALIFYING_WORDS
from unstencil.induction.selection.features import Features
from unstencil.induction.selection.listness import LIST
from unstencil.induction.selection.wholes import put_wholes_first
from unstencil.values import PIECES

_AGAINST, _FOR = 4.0, 2.0
"""What a misreading loses in rank, and a plain reading gains. A misreading still gets text that nothing else takes."""
_IN_PROSE = INLINE_TAGS | {"p", "ul", "ol", "li", "h2", "h3", "h4", "blockquote"}

Known = Mapping[Candidate, Features]
"""Each candidate's features. Lengths and counts among them are logarithms to base 2."""


def constrain_ranks(known: Known) -> None:
    wrong = {each for each, has in known.items() if each.claims and _is_misreading(each, has)}
    right = {each: has for each, has in known.items() if each not in wrong}
    bodies = {element: each for each, has in right.items() if _is_body(each, has) for element in each.slot.elements}
    of_like_values = [each for each, has in right.items() if _is_series(each, has)]
    series = {element for each in of_like_values for element in each.slot.elements}
    spanned = {tuple(each.extents) for each in of_like_values if right[each]["fill"] > 0.5}
    for candidate, has in known.items():
        is_named_figure = has["label.affix"] and has["digits"] > 0.9 and has["fill"] > 0.9
        is_usual_fact = (has["is_fact"] or is_named_figure) and has["fill"] >= 0.5 and has["length"] < 7
        candidate.may_be_in_prose = bool(has["is_subject"] or is_usual_fact or (has["itemprop"] and has["length"] < 6))
        candidate.is_struck = has["struck"] > 0.9 and has["in_record"] < LIST
        is_plain = has["listness"] >= LIST or has["is_fact"] or has["is_section"] or candidate.aspect == "address"
        is_run_together = (
            bool(candidate.claims)
            and not has["many"]
            and tuple(candidate.extents) in spanned
            and candidate.slot.first not in series
        )
        if (
            candidate in wrong
            or is_run_together
            or _is_one_of(series, candidate, has)
            or _is_within(bodies, candidate, has)
        ):
            candidate.rank -= _AGAINST
        elif is_plain or is_heading(candidate, has):
            candidate.rank += _FOR * has["contiguity"] ** 2
        candidate.rank += _FOR * (candidate.aspect == "address") - has["from_end"] * has["heading.itself"]
        # What few units have must not cost the others a column.
        if not (is_plain or candidate.is_struck or is_named_text(has)):
            candidate.rank -= _AGAINST * max(0, 1 - 2 * has["fill"])
    put_wholes_first(known)
    if readings := _main_texts(right):
        main = max(readings, key=lambda each: each.rank + bool(each.rule.skip))
        main.rank, main.is_main_text = max(each.rank for each in readings) + _FOR, True


def _is_misreading(candidate: Candidate, has: Features) -> bool:
    if candidate.reading is Reading.LIST:
        are_labelled_rows = has["opens_with_label"] > 0.6 and has["listness"] < LIST
        is_a_column = has["in_record"] >= LIST and has["contiguity"] < 0.75
        return any(
            (are_labelled_rows, is_a_column, has["is_group"], has["reads_as_one_value"], has["sections_within"] > 1.5)
        )
    is_all_records = (has["many"] or has["joined"]) and has["contiguity"] > 0.85
    if has["in_record"] >= LIST and not has["of_records"] and not has["is_subject"] and not is_all_records:
        return has["length"] < 9  # It is a list's.
    if candidate.rule.read == "text" and candidate.rule.until and has["sections_after"] < 0.6:
        return has["length"] > 8.5  # An article does not end at its first heading.
    if has["by_place"] and has["shifts"] and candidate.slot.first.tag in ("b", "strong", "em", "i"):
        return any((each.tail or "").strip() for each in candidate.slot.elements)  # A stressed word of a sentence.
    if (has["many"] and has["struck"] > 0.1) or _is_a_step(candidate, has):
        return True
    return _holds_several(candidate, has) or _is_incomplete(has) or is_trail(has)


def _is_a_step(candidate: Candidate, has: Features) -> bool:
    """Whether it is one sentence of a list of them, which some sites give an id each."""
    first = candidate.slot.first
    item = next((each for each in (first, first.getparent()) if each is not None and each.tag == "li"), None)
    if item is None or has["many"] or has["joined"] or has["is_fact"] or has["of_records"]:
        return False
    return has["sentences"] > 0.6 and item.getnext() is not item.getprevious() and candidate.reading is Reading.ELEMENT


def _holds_several(candidate: Candidate, has: Features) -> bool:
    """Whether it runs labelled facts, the template's sections, or the unlike values of a line together."""
    if has["is_fact"]:
        return False
    holds_facts = has["labels_within"] >= 0.5 and has["in_value"] > 0.2 and has["length"] < 8
    holds_facts |= bool(has["shape.money"] and has["length"] < 5 and _has_words_at_times(candidate))
    holds_sections = has["sections_within"] >= 0.7 and has["in_section"] > (0.4 if has["sections_within"] < 2 else 0.15)
    is_scattered = has["many"] and has["contiguity"] < 0.8 and has["labels_within"] >= 1
    is_separated = has["parts.by.bar"] and has["parts.fill"] > 0.7 and has["parts.steady"]
    is_steady = (has["values_fixed"] > 4 and has["values"] < 1.7) or (has["one_shape"] < 0.6 and has["length"] < 5)
    is_a_tuple = has["many"] and is_steady and not has["tag.link"] and not is_ingredients(candidate)
    is_signed_date = has["parts.by.word"] and has["length"] < 6 and _is_a_name_and_a_date(candidate)
    is_headings = (has["many"] and has["tag.h1"]) or (has["heading.itself"] > 0.6 and _has_an_addition(candidate))
    return any((holds_facts, holds_sections, is_separated, is_a_tuple, is_signed_date, is_headings, is_scattered))


def _has_words_at_times(prices: Candidate) -> bool:
    """Whether some of the prices come after words, as in "Sale price $5", that do not qualify them as "from" does."""
    before = {each[: found.start()].strip() for each in prices.examples if (found := PIECES["money"].search(each))}
    return "" in before and any(len(each) > 3 and each.casefold() not in QUALIFYING_WORDS for each in before)


def _has_an_addition(heading: Candidate) -> bool:
    """Whether a year, a badge or the like has an element of its own after the heading's own words."""
    if heading.reading is not Reading.ELEMENT or not heading.claims:
        return False
    ends = [each[-1] for each in heading.slot.elements if len(each) and len((each.text or "").strip()) > 1]
    added = [each for each in ends if each.get("class") and not (each.tail or "").strip() and any(each.itertext())]
    return len(added) > 0.6 * len(heading.texts)


def _is_a_name_and_a_date(whole: Candidate) -> bool:
    parts = [each for each in whole.parts[:2] if each.distinct > 2 and len(each.texts) == len(whole.texts)]
    return sorted(each.shape for each in parts if each.length > 5) == ["date", "words"]


def is_trail(has: Features) -> bool:
    """Whether it is the steps of a breadcrumb trail in one text."""
    return bool(has["zone.trail"] and has["reading.element"] and has["nodes"] > 1.9)


def is_named_text(has: Features) -> bool:
    """Whether its own class calls it a description, and it stands by the heading."""
    is_near = abs(has["heading.distance"]) < 9 and has["heading.levels"] < 3 and not has["of_records"]
    return bool(has["role.description"] == 4 and has["landmark"] and has["reading.element"] and is_near)


def is_heading(candidate: Candidate, has: Features) -> bool:
    is_seen = bool(candidate.claims) and not has["tag.title"] and not has["many"]
    return is_seen and has["heading.itself"] > 0.6 and has["fill"] > 0.7 and has["length"] < 8


def _main_texts(known: Known) -> list[Candidate]:
    """The readings of the longest text that is nothing but prose."""
    sizes = {
        each: sum(map(len, each.values))
        for each, has in known.items()
        if (_is_body(each, has) or (has["joined"] and has["long_lines"] > 0.5)) and has["fill"] > 0.7
        if not (has["heading.within"] or has["labels_within"] > 0.4 or has["in_record"] >= LIST)
        if has["sections_within"] <= 1 or has["is_section"]
    }
    enough = 0.85 * max(sizes.values(), default=0)
    return [each for each, size in sizes.items() if size >= enough]


def _is_incomplete(has: Features) -> bool:
    """Whether it is a piece of an amount or of a labelled value, or another rule reads the same in more units."""
    is_a_piece = has["in_typed_value"] or (has["in_value"] > 0.9 and has["value_share"] < 0.8 and not has["is_fact"])
    return bool(is_a_piece or (has["rival.completes"] > 0.1 and not has["is_fact"]))


def _is_series(candidate: Candidate, has: Features) -> bool:
    """Whether it is any number of like values side by side, such as tags."""
    is_alike = has["likeness"] > 0.85 and has["one_shape"] > 0.8 and has["contiguity"] > 0.9 and has["values_vary"] > 0
    is_plain = not has["labels_within"] and candidate.slot.first.tag in ("a", "li", "span") and has["nodes"] < 1.3
    return candidate.reading is Reading.SEVERAL and is_alike and is_plain


def _is_one_of(series: set[Element], candidate: Candidate, has: Features) -> bool:
    is_named = has["is_subject"] or has["zone.trail"] or (has["marker"] > 4 and not has["by_place"])
    return candidate.reading is Reading.ELEMENT and not is_named and candidate.slot.elements <= series


def _is_body(candidate: Candidate, has: Features) -> bool:
    is_whole = candidate.reading in (Reading.ELEMENT, Reading.PROSE) and not candidate.slot.many
    has_sentences = has["long_lines"] > 0.3 or (has["line_length"] > 5.8 and has["sentences"] > 0.4)
    is_prose = has["length"] > 7 and has_sentences and has["template"] < 0.1 and has["linked"] < 0.3
    return is_whole and is_prose and not (has["heading.within"] and has["labels_within"])


def _is_within(bodies: Mapping[Element, Candidate], candidate: Candidate, has: Features) -> bool:
    """Whether it is some of the paragraphs or lists of a text, and nothing that the template names."""
    first, is_usual = candidate.slot.first, has["fill"] > 0.6
    is_records = is_usual and (is_ingredients(candidate) or (has["listness"] > LIST and has["builds"] > 2))
    if first.tag not in _IN_PROSE or has["marker"] > 4 or has["is_section"] or candidate.may_be_in_prose or is_records:
        return False
    parent = [first, *takewhile(lambda each: each.tag in _IN_PROSE, first.iterancestors())][-1].getparent()
    body = None if parent is None else bodies.get(parent)
    return body is not None and sum(map(len, candidate.values)) < 0.85 * sum(map(len, body.values))
