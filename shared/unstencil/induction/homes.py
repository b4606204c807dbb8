"""Noting where in the page each rule found the sample's values, and which variants of it would do no harm."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, takewhile
from typing import NamedTuple

from unstencil.dom import Document, Element
from unstencil.induction.lexicon import STATE_CLASS, is_generated
from unstencil.induction.markers import weakness
from unstencil.induction.sample import Reach, Sample
from unstencil.induction.units import spread
from unstencil.model import Row
from unstencil.values.offers import is_no_price, says_sold_out
from unstencil.wrappers.columns import Field, RecordList
from unstencil.wrappers.rules.base import Reading
from unstencil.wrappers.rules.elements import Scope, name_of
from unstencil.wrappers.rules.paths import Marker, Path, Step
from unstencil.wrappers.rules.tree import Rule, tree_rules
from unstencil.wrappers.subject.field_reader import FieldReader, boxes_of, price_among
from unstencil.wrappers.subject.holding import Found
from unstencil.wrappers.subject.homes import Home, Variant, anywhere, checksum, home_of, line_to, top_of
from unstencil.wrappers.subject.look_alikes import Subject
from unstencil.wrappers.subject.variants import has_doubles, read_as, variants_for

_MAX_LINES = 4
_MAX_ITEMS = 12
_TELLING_SAMPLE = 8
"""On fewer pages, a value may stand alone by chance."""
_MAX_NAME = 60

_Line = tuple[int, list[Element]]
"""A page's number, and the elements that lead down to a value on it."""


class Places(NamedTuple):
    """The pages, or the records of a list, that homes are learnt from."""

    sample: Sample
    records: Sequence[Scope | None]

    @classmethod
    def of_pages(cls, sample: Sample) -> Places:
        return cls(sample, [None] * len(sample.documents))

    @classmethod
    def of_records(cls, records: Sequence[tuple[Scope, Document]]) -> Places:
        scopes = [scope for scope, _ in records]
        return cls(Sample([page for _, page in records], Reach(scopes)), scopes)

    @property
    def are_records(self) -> bool:
        return any(each is not None for each in self.records[:1])

    def read(self, fields: Sequence[Field]) -> tuple[list[Row], list[Found]]:
        reader = FieldReader(fields, in_record=self.are_records)
        found = list(map(reader.read, self.sample.documents, self.records))
        return [reader.rows.row_of(each.readings) for each in found], found


def with_homes(fields: Sequence[Field], found: Sequence[Found], places: Places) -> list[Field]:
    """`found` has what the fields read in each of the places."""
    price, housed = price_among(fields), []
    held = [
        [rule for rule in tree_rules(field.rule) if _needs_home(rule, places, is_price=field is price)]
        for field in fields
    ]
    paths = ((rule.path, *boxes_of(rule, in_record=places.are_records)) for rules in held for rule in rules)
    places.sample.reach.of(chain.from_iterable(paths))  # One walk.
    for number, (field, rules) in enumerate(zip(fields, held, strict=True)):
        readings = {unit: each.readings[number] for unit, each in enumerate(found) if number not in each.foreseen}
        homes = (
            _home(rule, readings, places, field if field is price else None) or home_of(rule.path, field.homes)
            for rule in rules
        )
        housed.append(replace(field, homes=tuple(filter(None, homes))))
    return housed


def list_homes(records: RecordList, sample: Sample) -> tuple[Home, ...]:
    path = records.rule.path
    known, (reached,) = home_of(path, records.homes), sample.reach.of([path])
    if known:  # The sample of a repair may have look-alikes.
        reached = [Subject(page, tuple).own_records(known, reached[n]) for n, page in enumerate(sample.documents)]
    lines = [(page, line_to(each)) for page, own in enumerate(reached) for each in spread(_one_a_box(own), _MAX_ITEMS)]
    return (Home(checksum(path), _written(lines), 0),) if path and sum(map(bool, reached)) > 1 else ()


def _needs_home(rule: Rule, places: Places, *, is_price: bool) -> bool:
    """A cell of a table can have no look-alike in its row, and a long table is read more quickly without homes."""
    if not rule.path or rule.is_metadata:
        return False
    if not places.are_records:
        return True
    is_inside = all(step.axis in ("child", "descendant") for step in rule.path)
    is_cell = bool(rule.path[0].column is not None or (rule.path[0].nth and rule.path[0].tag in ("td", "th")))
    return is_inside and (is_price or (rule.take == "first" and not rule.joined and not is_cell))


def _home(rule: Rule, readings: dict[int, Reading | None], places: Places, price: Field | None) -> Home | None:
    own = {unit: each.nodes for unit, each in readings.items() if each and each.rule == rule}
    if len(own) < 2:
        return None
    tops = {unit: top_of(places.records[unit]) for unit in own}
    lines = [(unit, line_to(each, tops[unit])) for unit in own for each in spread(_one_a_box(own[unit]), _MAX_ITEMS)]
    (reached,) = places.sample.reach.of([rule.path])
    counts = {len(reached[unit]) for unit in own}
    home = Home(checksum(rule.path), _written(lines), counts.pop() if len(counts) == 1 else 0)
    if rule.take == "first" and not rule.joined:
        rivals = {
            unit: [each for each in reached[unit][:_MAX_ITEMS] if home.holds(line_to(each, tops[unit]))]
            for unit in own
            if len(reached[unit]) > 1
        }
        are_first = [each[0] is own[unit][0] for unit, each in rivals.items() if len(each) > 1]
        home = home._replace(is_first=all(are_first) and bool(are_first or len(own) < _TELLING_SAMPLE))
    elif rule.split:
        home = home._replace(is_first=all(len(nodes) == 1 for nodes in own.values()))
    tried = variants_for(rule, reads_price=price is not None, in_record=places.are_records)
    is_named = price is not None and price.name == "price"
    kept = (each for each in tried if (is_named and each == "sale") or _is_harmless(each, rule, readings, places))
    home, last = home._replace(variants=tuple(kept)), home.lines[0][-1]
    is_watched = (last.tag == "h1" or bool(price and last.marker)) and not places.are_records
    if is_watched and len(own) >= _TELLING_SAMPLE:
        (alike,) = places.sample.reach.of([anywhere(home)])
        home = home._replace(is_alone=not any(has_doubles(own[unit], alike[unit]) for unit in own))
    return home


def _one_a_box(nodes: Iterable[Element]) -> list[Element]:
    return list({(each.getparent(), each.tag, each.get("class")): each for each in nodes}.values())


def _written(lines: Sequence[_Line]) -> tuple[Path, ...]:
    """A path for each chain of tags. If there are many, one path that goes as far as they agree."""
    alike: dict[tuple[str, ...], list[_Line]] = defaultdict(list)
    for page, line in lines:
        alike[tuple(map(name_of, line))].append((page, line))
    if len(alike) <= _MAX_LINES:
        return tuple(tuple(_step(group, depth) for depth in range(len(tags))) for tags, group in alike.items())
    shared = takewhile(lambda tags: len(set(tags)) == 1, zip(*(tags[:-1] for tags in alike), strict=False))
    return ((*(_step(lines, depth) for depth, _ in enumerate(shared)), Step("descendant")),)


def _step(lines: Sequence[_Line], depth: int) -> Step:
    """With the most telling class or id that all the elements have. One that a single page has may be its own."""
    first = lines[0][1][depth]
    names = {(line[depth].get("class", ""), line[depth].get("id", "")) for _, line in lines}
    shared = set.intersection(*(_markers(*each) for each in names))
    if first.tag == "body" or len({page for page, _ in lines}) < 2:
        shared.clear()
    return Step("child", name_of(first), min(shared, key=lambda each: (weakness(each), each), default=None))


def _markers(classes: str, id: str) -> set[Marker]:
    named = [("id", id), *(("class", name) for name in classes.split() if not STATE_CLASS.fullmatch(name))]
    return {Marker(kind, name) for kind, name in named if 0 < len(name) <= _MAX_NAME and not is_generated(name)}


def _is_harmless(variant: Variant, rule: Rule, readings: dict[int, Reading | None], places: Places) -> bool:
    """Whether the variant would add no value to the sample, and could stand in for the rule where that has one."""
    if variant == "sold_out":
        # One phrase is the template's way to say that there is no price, in whatever language. Several are data.
        texts = {_joined(each) for each in readings.values() if each}
        words = {each for each in texts if is_no_price(each)}
        return words != texts and sum(not says_sold_out(each) for each in words) <= 1
    reached, *above = places.sample.reach.of([rule.path, *boxes_of(rule, in_record=places.are_records)])
    for unit, reading in readings.items():
        subject = Subject(places.sample.documents[unit], tuple, top_of(places.records[unit]))
        boxes = [*(each[unit] for each in above), [], []]
        if reading is None or variant == "sale":
            other = read_as(variant, rule, reading, reached[unit], boxes, subject)
        elif reading.rule == rule:
            other = read_as(variant, rule, None, reached[unit] if variant == "linked" else [], boxes, subject)
            if other is None and variant != "linked":
                return False
        else:
            continue
        if variant == "sale" and other and reading and _joined(other) in _joined(reading):
            continue  # The rule read the former price too, which the variant puts right.
        if other and (reading is None or _joined(other) != _joined(reading)):
            return False
    return True


def _joined(reading: Reading) -> str:
    return reading.value if isinstance(reading.value, str) else ", ".join(reading.value)
