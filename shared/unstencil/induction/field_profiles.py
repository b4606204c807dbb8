"""Noting in each field what its values were like in the sample."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from unstencil.dom import Document
from unstencil.induction.homes import Places, list_homes, with_homes
from unstencil.induction.sample import Sample
from unstencil.induction.units import spread
from unstencil.model import Row
from unstencil.values import PIECES, infer_type
from unstencil.values.offers import is_no_price, price_to_pay
from unstencil.wrappers.columns import Field, ListReader, RecordList
from unstencil.wrappers.field_profile import first_text, goes_by_place, surroundings, usual_family, variety_of
from unstencil.wrappers.rules.tree import RecordRule
from unstencil.wrappers.subject.field_reader import price_among
from unstencil.wrappers.subject.holding import Found
from unstencil.wrappers.wrapper import Wrapper

_PAGES_FOR_LISTS = 6
_MAX_ROWS = 200
_RECORDS_FOR_HOMES = 40
_MIN_PLACES = 8
"""On fewer pages, surroundings may be the same by chance."""


def with_habits(wrapper: Wrapper, pages: Sample | Sequence[Document]) -> Wrapper:
    """Noise is not watched, and so gets none."""
    sample = pages if isinstance(pages, Sample) else Sample(pages)
    watched, places = _watched(wrapper.fields), Places.of_pages(sample)
    rows, found = places.read(watched)  # A repaired field may have a home already, without which it would misread.
    profiled = [replace(_noted(field, rows), beside=_beside(field, n, found)) for n, field in enumerate(watched)]
    noted = _housed(profiled, rows, found, places)
    lists = tuple(each if each.noise or each.gone else _noted_list(each, sample) for each in wrapper.lists)
    return replace(wrapper, fields=tuple(noted.get(field.id, field) for field in wrapper.fields), lists=lists)


def _watched(fields: Sequence[Field]) -> list[Field]:
    return [field for field in fields if not field.noise and not field.gone]


def _noted(field: Field, rows: Sequence[Row]) -> Field:
    values = [row[field.name] for row in rows if field.name in row]
    # A link is an address however it looks, and its looks depend on whether the page came with a URL.
    return replace(field, sort=None if field.rule.is_link else usual_family(values), variety=variety_of(values))


def _housed(fields: Sequence[Field], rows: Sequence[Row], found: Sequence[Found], places: Places) -> dict[str, Field]:
    """The fields with their homes, by id. The price is read again, since its variants may put some values right."""
    as_money = [replace(each, sort="money") if _holds_offers(each, rows) else each for each in fields]
    price = price_among(as_money)
    fields = [price if price and each.id == price.id else each for each in fields]
    housed = {field.id: field for field in with_homes(fields, found, places)}
    if price is None or all(PIECES["money"].fullmatch(str(row.get(price.name))) for row in rows):
        return housed
    now, _ = places.read(list(housed.values()))
    before, after = ([str(row[price.name]) for row in each if price.name in row] for each in (rows, now))
    if after and after != before:
        fill = round(min(1, price.fill * len(after) / (len(before) or 1)), 2)
        housed[price.id] = replace(housed[price.id], fill=fill, type=infer_type(after) or price.type)
    return housed


def _holds_offers(field: Field, rows: Sequence[Row]) -> bool:
    """Whether it would be a column of money but for its sales and its sold-out items."""
    texts = [first_text(row[field.name]) for row in rows if field.name in row] if field.sort != "money" else []
    if 3 * len(amounts := [each for each in texts if len(each) < 100 and not is_no_price(each)]) < len(texts):
        return False
    has_money = any(PIECES["money"].search(each) for each in amounts[:3])
    return has_money and usual_family([price_to_pay(each) or each for each in amounts]) == "money"


def _beside(field: Field, number: int, found: Sequence[Found]) -> str:
    readings = (each.readings[number] for each in found if number not in each.foreseen)
    elements = [each.nodes[0] for each in readings if each and each.nodes and each.rule is field.rule.leaves[0]]
    is_single = field.rule.take == "first" and not field.rule.is_metadata
    if len(elements) < _MIN_PLACES or not is_single or not goes_by_place(field.rule.paths[0]):
        return ""
    seen = {surroundings(field.rule.paths[0], element) for element in elements}
    return seen.pop() if len(seen) == 1 else ""


def _noted_list(records: RecordList, sample: Sample) -> RecordList:
    reader, [reached] = ListReader(records, all_fields=False), sample.reach.of([records.rule.path])
    pages = spread(list(zip(reached, sample.documents, strict=True)), _PAGES_FOR_LISTS)
    rows = [row for elements, page in pages for row in reader.rows(elements[:_MAX_ROWS], page)]
    fields = [_noted(field, rows) for field in records.fields]
    if not isinstance(rule := records.rule, RecordRule):
        return replace(records, fields=tuple(fields))
    scopes = [(each, page) for elements, page in pages for each in islice(rule.records(elements), _MAX_ROWS)]
    housed = {}
    if watched := [each for each in _watched(fields) if scopes]:
        places = Places.of_records(spread(scopes, _RECORDS_FOR_HOMES))
        housed = _housed(watched, *places.read(watched), places)
    fields = [housed.get(field.id, field) for field in fields]
    return replace(records, fields=tuple(fields), homes=list_homes(records, sample))
