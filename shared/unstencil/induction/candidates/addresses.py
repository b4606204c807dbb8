"""Values whose parts people need beside the whole: a postal address, and a range of prices."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from statistics import fmean

from unstencil.induction.candidates.candidate import Candidate
from unstencil.induction.lexicon import letters
from unstencil.induction.units import NEARLY_ALL, Units
from unstencil.wrappers.rules.regions import Cut

_POSTCODE = re.compile(
    r"(?:[A-Z]{1,2}-)?\d{4,6}(?:-\d{3,4})?|\d{3} \d\d|[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z][A-Z\d]|\d{4} ?[A-Z]{2}"
)
# A town has a capital, unlike "4210 views", and a country's letters stand only before it, unlike "Ref AB-4210".
_CODE_FIRST = re.compile(rf"(?:{_POSTCODE.pattern}) (?![a-z ]+$)\D{{2,40}}")
_CODE_LAST = re.compile(rf"(?![a-z ]+\d)\D{{2,40}} (?![A-Z]+-)(?:{_POSTCODE.pattern})")
_LIKE_A_POSTCODE = re.compile(r"[,\n].*(?:\d{3}|\d[A-Z])", re.DOTALL)
_YEAR = re.compile(r".*\b(?:19|20)\d\d\b.*")
_STREET = re.compile(r"(?!\d+ [a-z]+$)(?=.*\d)(?=.*[^\W\d]{3}).{5,80}")
_WITH_REGION = re.compile(r"(?:.* )?[A-Z]{2,3},? .*")


def is_address(whole: Candidate, units: Units) -> bool:
    is_likely = 15 < whole.length < 150 and all(_LIKE_A_POSTCODE.search(value) for value in whole.examples[:2])
    if is_likely and sum(bool(each.get("class") and each.text) for each in whole.slot.first.iterdescendants()) > 1:
        return False  # Its parts have elements of their own.
    return is_likely and whole.rule.take == "first" and not whole.rule.joined and bool(_address(whole, units))


def needed_parts(whole: Candidate, units: Units) -> Iterator[Candidate]:
    if whole.aspect == "address":
        yield from (each for each in _address(whole, units) if each.texts)
    elif whole.is_text and whole.rule.take == "first" and whole.length < 50 and not whole.label:
        ends = [whole.part([Cut("take", "range", nth)], units, f"price {end}") for nth, end in ((1, "min"), (2, "max"))]
        yield from ends if ends[1].texts else ()


def _address(whole: Candidate, units: Units) -> list[Candidate]:
    """The parts, if it has a street first and further on a postcode. They count from whichever end is steadier."""
    return max(_readings(whole, units), key=_postcodes, default=[])


def _readings(whole: Candidate, units: Units) -> Iterator[list[Candidate]]:
    for mark in ("\n", ","):
        for cuts, before, after in (*(_from_end(mark, n) for n in (2, 1)), *(_from_start(mark, n) for n in (1, 2))):
            place = whole.part(cuts, units)
            if len(place.texts) < 0.8 * len(whole.texts) or _are(_YEAR, place):
                continue
            if _are(_STREET, rest := whole.part(before, units), 0.5) and (parts := _parts(rest, place, mark, units)):
                country = whole.part(after, units, "country")
                yield parts + [country] * (bool(country.texts) and _are(re.compile(r"\D{2,40}"), country))


def _postcodes(parts: Sequence[Candidate]) -> int:
    return sum(bool(_POSTCODE.fullmatch(value)) for each in parts if each.aspect == "postcode" for value in each.values)


def _from_end(mark: str, nth: int) -> tuple[list[Cut], list[Cut], list[Cut]]:
    after = [Cut("after", mark, -nth)]
    return [*after, Cut("until", mark)], [Cut("before", mark, -nth)], [*after, Cut("after", mark)]


def _from_start(mark: str, nth: int) -> tuple[list[Cut], list[Cut], list[Cut]]:
    return [Cut("after", mark, nth), Cut("until", mark)], [Cut("before", mark, nth)], [Cut("after", mark, nth + 1)]


def _parts(before: Candidate, place: Candidate, mark: str, units: Units) -> list[Candidate]:
    def part(of: Candidate, aspect: str, *cuts: Cut) -> Candidate:
        return of.part(cuts, units, aspect)

    street_and_town = [part(before, "street", Cut("before", mark, -1)), part(before, "town", Cut("after", mark, -1))]
    if _are(_POSTCODE, place):
        return [*street_and_town, part(place, "postcode")] if street_and_town[0].texts else []
    if not (_are(_CODE_FIRST, place) or _are(_CODE_LAST, place)):
        return []
    code = part(place, "postcode", Cut("take", "number") if _are(_CODE_FIRST, place) else Cut("after", " ", -1))
    if _are(re.compile(r"\d+"), code):
        code = part(place, "postcode", Cut("take", "number", 1 if _are(_CODE_FIRST, place) else -1))
    if not _are(_POSTCODE, code):
        return []
    region = [part(place, "region", Cut("take", "capitals", -1))] * _are(_WITH_REGION, place, 0.2)
    towns = (part(place, "town", cut) for cut in (Cut("take", "words"), Cut("until", ",")))
    town = next((each for each in towns if _make_up(place, [each, *region, code])), None)
    if town is None:
        return [*street_and_town, *region, code] if _make_up(place, [*region, code]) else []
    last_line = part(before, "street", Cut("after", "\n", -1))  # Those before it are the names of people.
    is_to_someone = len(last_line.texts) == len(before.texts) and _are(_STREET, last_line)
    return [last_line if is_to_someone else part(before, "street"), town, *region, code]


def _make_up(whole: Candidate, parts: Sequence[Candidate]) -> bool:
    """Whether the parts have all of the whole's letters and digits, and none twice, in nearly all the units."""
    sizes = (
        len(letters(texts[0])) == sum(len(letters(text)) for each in parts for text in each.texts.get(unit, ()))
        for unit, texts in whole.texts.items()
    )
    return fmean(sizes) >= NEARLY_ALL


def _are(pattern: re.Pattern[str], part: Candidate, share: float = 0.8) -> bool:
    values: Sequence[str] = part.examples
    return bool(values) and fmean(bool(pattern.fullmatch(value.replace("\n", " "))) for value in values) >= share
