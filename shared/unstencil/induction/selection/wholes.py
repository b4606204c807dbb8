"""Texts whose pieces mean little by themselves, and so must not be preferred to the whole."""

from __future__ import annotations

import re
from collections.abc import Iterable

from unstencil.induction.candidates.candidate import Candidate, Reading
from unstencil.induction.lexicon import QUALIFYING_WORDS
from unstencil.values import Duration, Money, type_of

_PHRASE = re.compile(r"[^\W\d][^\s:]* [^\s:]+(?: [^\s:]+)+")
_QUALIFIED = re.compile(rf"(?i)(?:[<>~≈≤≥±]|(?:{'|'.join(sorted(QUALIFYING_WORDS))})\b)\D{{0,5}}\d[\d.,' ]*\D{{0,12}}")
_MAX_LINES = 5


def put_wholes_first(candidates: Iterable[Candidate]) -> None:
    """A whole takes the rank of its best piece."""
    placed = [each for each in candidates if each.claims and each.length < 300 and not each.records]
    for whole in (each for each in placed if each.reading is Reading.ELEMENT and len(each.slot.first)):
        is_qualified = _is_qualified(whole)
        if (is_amount := not is_qualified and _is_an_amount(whole)) or is_qualified or _is_a_few_phrases(whole):
            pieces = [each for each in placed if _is_within(each, whole)]
            pieces = [each for each in pieces if not is_amount or _says_less(each, whole)]
            whole.overtake(pieces)


def _is_an_amount(whole: Candidate) -> bool:
    if whole.length > 30 or whole.shape not in ("money", "measure"):
        return False
    return all(type_of(each) in (Money, Duration) for each in whole.examples[:6])


def _is_qualified(whole: Candidate) -> bool:
    """One figure after a sign or a word that is part of its meaning, as in `< 5 km` or `up to 60k`."""
    return whole.length < 30 and 2 * sum(bool(_QUALIFIED.fullmatch(each)) for each in whole.examples) > len(
        whole.examples
    )


def _says_less(piece: Candidate, whole: Candidate) -> bool:
    """A price may do without its currency, but not without its cents. Nor may a time do without its unit."""
    unit = piece.claims[0].unit
    ours, theirs = (re.sub(r"\D", "", each.texts[unit][0]) for each in (piece, whole))
    return piece.shape in ("number", "code") and (ours != theirs or whole.shape == "measure")


def _is_a_few_phrases(whole: Candidate) -> bool:
    """A named element whose own lines have no labels, and nothing in the markup to tell them apart."""
    element = whole.slot.first
    if not (element.get("class") and (element.text or "").strip()) or whole.rule.cuts:
        return False
    lines = [each.split("\n") for each in whole.examples]
    are_phrases = all(1 < len(own) <= _MAX_LINES and all(map(_PHRASE.fullmatch, own)) for own in lines)
    is_unmarked = all(
        each.tag in ("br", "p", "div", "ul", "li") and not each.keys() for each in element.iterdescendants()
    )
    return are_phrases and is_unmarked


def _is_within(piece: Candidate, whole: Candidate) -> bool:
    unit, start, end = piece.claims[0]
    spans = (claim for claim in whole.claims if claim.unit == unit)
    return piece is not whole and any(one.start <= start and end <= one.end for one in spans)
