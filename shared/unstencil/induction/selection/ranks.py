"""Which reading of a text is right, where that holds on every site and so is not left to the fitted weights."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping

from unstencil.induction.candidates.candidate import Candidate, Reading
from unstencil.induction.selection.features import Features
from unstencil.induction.selection.features.listness import LIST
from unstencil.induction.selection.wholes import put_wholes_first
from unstencil.induction.units import NEARLY_ALL, SENTENCE
from unstencil.values import PIECES
from unstencil.values.offers import price_to_pay

_AGAINST, _FOR = 4.0, 2.0
"""What a misreading loses in rank, and a plain reading gains. A misreading still gets text that nothing else takes."""
_NUDGE = 0.5
_NAME = re.compile(r"[A-ZÀ-ÞА-Я].{2,40}\w")
_DASH = re.compile(r"[-–—~] ?\D{0,4}\d(?![\d.,]* ?%)")

Known = Mapping[Candidate, Features]
"""Each candidate's features. One that it lacks is 0."""


def constrain_ranks(known: Known) -> None:
    for candidate, has in known.items():
        is_named_figure = has["label.affix"] and has["digits"] > 0.9 and has["fill"] > 0.9
        is_usual_fact = (has["is_fact"] or is_named_figure) and has["fill"] >= 0.5 and has["length"] < 7
        is_usual_fact = is_usual_fact and (has["sentences"] < 0.5 or has["length"] < 5.5)
        candidate.may_be_in_prose = bool(has["is_subject"] or is_usual_fact or (has["itemprop"] and has["length"] < 6))
        candidate.is_struck = has["struck"] > 0.9 and has["in_record"] < LIST
        candidate.rank += _FOR * (candidate.aspect == "address") + _NUDGE * has["is_fact"] + candidate.relevance
        candidate.rank += _NUDGE * (has["label.affix"] and has["label.length"] > 2 and candidate.distinct > 5)
        candidate.rank += _FOR * (has["label.before"] and has["peers"] > 1 and has["digits"] == 1)
        candidate.rank += _AGAINST * has["lone_page"] * (has["listness"] >= LIST)
        if candidate.claims and any(test(candidate, has) for test in (_is_a_piece, _holds_several, _is_no_list)):
            candidate.rank -= _AGAINST
        elif (has["zone.trail"] and has["many"]) or has["heading.within"] or has["reads_as_one_value"]:
            candidate.rank -= _NUDGE  # These are better as a category, without the title, and as several values.
    _put_whole_lists_first(known)
    _put_pairs_of_rows_first(known)
    _put_series_first(known)
    _put_bare_prose_first(known)
    put_wholes_first(known)


def _is_a_piece(candidate: Candidate, has: Features) -> bool:
    """Of an amount or a date, of a list, of some paragraphs, or of a sentence."""
    first = candidate.slot.first
    is_a_paragraph = has["own_text"] and has["sentences"] > 0.6 and first.find("p") is not None
    if has["joined"] and first.tag == "p" and (parent := first.getparent()) is not None:
        is_a_paragraph = len((parent.text or "").strip()) >= SENTENCE  # The first has no element of its own.
    is_in_text = is_a_paragraph or _is_a_step(candidate, has) or _is_stressed(candidate, has)
    return bool(has["in_typed_value"] or is_in_text or _is_in_list(has))


def _is_in_list(has: Features) -> bool:
    """A list's keys may seem labels: on a lone page, or if they recur. But then all the values are prices."""
    are_keys = has["lone_page"] or (has["peers"] > 1.5 and has["peers.one_shape"] > 0.9 and has["shape.money"])
    if has["many"] and has["in_record"] >= LIST and has["contiguity"] < 0.75 and not has["listness"]:
        return True  # One column of it.
    is_one = not (has["many"] or has["joined"] or has["is_subject"] or has["of_records"])
    is_by_chance = (has["by_word"] or has["by_place"]) and not has["label.marked"]
    is_a_cell = has["in_record"] >= (LIST if is_by_chance else 0.95) and has["length"] < 7 and not has["is_fact"]
    return is_one and (is_a_cell or (bool(are_keys) and has["in_record"] >= LIST))


def _is_stressed(candidate: Candidate, has: Features) -> bool:
    """Whether it is a bold word of a sentence, or the words after one."""
    is_by_chance = has["by_place"] or (has["by_label"] and has["fill"] < 0.5 and not has["label.colon"])
    if not is_by_chance or candidate.slot.first.tag not in ("b", "strong", "em", "i", "mark"):
        return False
    return candidate.slot.first.text is not None and any((each.tail or "").strip() for each in candidate.slot.elements)


def _is_a_step(candidate: Candidate, has: Features) -> bool:
    """Whether it is one sentence of a list of them, which some sites give an id each."""
    first = candidate.slot.first
    item = next((each for each in (first, first.getparent()) if each is not None and each.tag == "li"), None)
    if item is None or has["many"] or has["joined"] or has["is_fact"] or has["of_records"]:
        return False
    return has["sentences"] > 0.6 and item.getnext() is not item.getprevious() and candidate.reading is Reading.ELEMENT


def _holds_several(candidate: Candidate, has: Features) -> bool:
    """Values with a bar between them, an old price with the new one, the items of a list, or the steps of a trail."""
    is_separated = has["parts.by.bar"] and has["parts.fill"] > 0.7 and has["parts.steady"] and not has["is_fact"]
    is_a_sale = candidate.length < 60 and has["digits"] == 1 and all(map(_is_a_sale, candidate.examples))
    are_items = candidate.slot.first.tag in ("ul", "ol") and has["reading.element"] and has["lines"] > 0.3
    are_items = are_items or (has["reading.element"] and has["shape.words"] and _has_touching_names(candidate))
    return bool(is_separated or is_a_sale or are_items or (has["many"] and has["struck"] > 0.1) or is_trail(has))


def _has_touching_names(candidate: Candidate) -> bool:
    """Spans that only a style sheet keeps apart would be read as `Ann RoeBen Ude`."""
    box = candidate.slot.first
    are_names = (each.tag == "span" and not each.tail and _NAME.fullmatch(each.text or "") for each in box)
    return len(box) > 1 and not (box.text or "").strip() and all(are_names)


def _is_no_list(candidate: Candidate, has: Features) -> bool:
    """The rows of a grid, or an article in chunks of a few paragraphs."""
    if not has["many"] or has["is_group"]:
        return bool(has["is_group"])
    lines = [len(line) for each in candidate.examples for line in each.split("\n")]
    return min(lines) >= SENTENCE and len(lines) > 1.5 * len(candidate.examples) and has["linked"] < 0.3


def _is_a_sale(text: str) -> bool:
    return len(PIECES["money"].findall(text)) > 1 and not _DASH.search(text) and bool(price_to_pay(text))


def _put_whole_lists_first(known: Known) -> None:
    """A list is not one for each of its groups, nor its first record, which would pass for its heading's value."""
    lists = sorted((each for each, has in known.items() if has["listness"] >= LIST), key=lambda each: -each.rank)
    headed: dict[int, list[Candidate]] = defaultdict(list)
    for each, has in known.items():
        if each.claims and not each.records and has["in_record"] >= LIST and has["label.tag.heading"]:
            headed[each.claims[0].start].append(each)
    for whole in (each for each in lists if not each.slot.by_place):
        whole.overtake(each for each in lists if each.slot.by_place and each.slot.elements < whole.slot.elements)
        if known[whole]["values_vary"] > 0.5 and not known[whole]["reads_as_one_value"]:
            whole.overtake(each for each in headed.pop(whole.claims[0].start, []) if known[each]["length"] < 7)


def _put_pairs_of_rows_first(known: Known) -> None:
    """Where two kinds of row take turns, a record is one of each."""
    rows = [each for each, has in known.items() if each.records and has["tag.row"]]
    for pairs in (each for each in rows if known[each]["layout.runs"] and known[each]["by_word"]):
        halves = (each for each in rows if 1.8 <= len(each.claims) / len(pairs.claims) <= 2.2)
        if both := [each for each in halves if pairs.slot.elements < each.slot.elements]:
            pairs.overtake([*both, *(each for each in rows if each.slot is pairs.slot and each is not pairs)])


def _put_series_first(known: Known) -> None:
    """Links side by side, such as a film's directors, and the records under a heading are not one text."""
    series = {
        tuple(each.extents): each
        for each, has in known.items()
        if each.reading is Reading.SEVERAL and has["linked"] > 0.9 and has["values_vary"] and has["one_shape"] > 0.8
        if has["contiguity"] > 0.8 and not has["zone.trail"]
    }
    series |= {
        tuple(each.extents): each
        for each, has in known.items()
        if has["listness"] > NEARLY_ALL and has["long_lines"] < 0.5
    }
    for text in (each for each, has in known.items() if each.claims and not has["many"]):
        if (several := series.get(tuple(text.extents))) and len(several.texts) >= NEARLY_ALL * len(text.texts):
            several.overtake([text])
            several.label = several.label or text.label


def _put_bare_prose_first(known: Known) -> None:
    """A text goes without the template's boxes, and without a byline or the like that is a column itself."""
    wholes = {each.slot: each for each in known if each.reading is Reading.ELEMENT and not each.rule.cuts}
    columns = [each for each in known if each.may_be_in_prose or (each.relevance > 0.7 and each.length < 100)]
    for bare in (each for each in known if each.rule.skip and each.slot in wholes):
        skipped = {child for child in bare.slot.first if bare.rule.skips(child)}
        whole = wholes[bare.slot]
        if known[whole]["template"] > known[bare]["template"] or any(each.slot.first in skipped for each in columns):
            bare.overtake([whole])


def is_trail(has: Features) -> bool:
    """Whether it is the steps of a breadcrumb trail in one text."""
    return bool(has["zone.trail"] and has["reading.element"] and has["nodes"] > 1.9)
