"""Keeping the names that users rely on when a template's wrapper is learnt again."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import TypeVar

from unstencil.documents import Document
from unstencil.model import Value
from unstencil.wrappers.columns import Field, RecordList
from unstencil.wrappers.induction.echoes import essence
from unstencil.wrappers.wrapper import Extraction, Wrapper

Part = TypeVar("Part", Field, RecordList)
Contents = Mapping[str, set[Hashable]]
"""For each name, its values in the sample, each with the number of its page."""

_MIN_AGREEMENT = 0.7


def succeed(old: Wrapper, new: Wrapper, documents: Sequence[Document]) -> Wrapper:
    """The new wrapper as the old one's next version: whatever gives the same values keeps its id and name."""
    before, after = ([each.extract(page, all_fields=True) for page in documents] for each in (old, new))
    names = {each.name for each in old.parts}
    field_pairs = _pair(old.fields, new.fields, _field_values(before), _field_values(after))
    list_pairs = _pair(old.lists, new.lists, _list_values(before), _list_values(after))
    lists = []
    for records in new.lists:
        if earlier := list_pairs.get(records.name):
            cells = _cell_values(before, earlier.name), _cell_values(after, records.name)
            pairs = _pair(earlier.fields, records.fields, *cells)
            taken = {field.name for field in earlier.fields}
            records = replace(records, fields=_inherit(earlier.fields, records.fields, pairs, taken, "f"))
        lists.append(records)
    return replace(
        new,
        fields=_inherit(old.fields, new.fields, field_pairs, names, "f"),
        lists=_inherit(old.lists, lists, list_pairs, names, "l"),
        version=old.version + 1,
    )


def _pair(old: Sequence[Part], new: Sequence[Part], before: Contents, after: Contents) -> dict[str, Part]:
    """For the name of each new part, the old part that it continues."""
    agreements = [
        (agreement + (earlier.rule == later.rule) + (not earlier.noise) / 100, earlier, later)
        for earlier in old
        for later in new
        if (agreement := _agreement(before[earlier.name], after[later.name])) >= _MIN_AGREEMENT
        or earlier.rule == later.rule
    ]
    pairs: dict[str, Part] = {}
    used: set[str] = set()
    for _, earlier, later in sorted(agreements, key=lambda each: -each[0]):
        if later.name not in pairs and earlier.id not in used:
            pairs[later.name] = earlier
            used.add(earlier.id)
    return pairs


def _agreement(before: set[Hashable], after: set[Hashable]) -> float:
    """A new rule may find more than the old one did, so missing values count for less than different ones."""
    shared = len(before & after)
    return shared and 0.8 * shared / len(before) + 0.2 * shared / len(after)


def _inherit(
    old: Sequence[Part], new: Sequence[Part], pairs: Mapping[str, Part], taken: set[str], prefix: str
) -> tuple[Part, ...]:
    """Published parts stay, in their order and with their old rule if nothing continues them. New ones follow."""
    heirs = {earlier.id: each for each in new if (earlier := pairs.get(each.name))}
    kept: list[Part] = [
        replace(heirs[each.id], id=each.id, name=each.name, noise=each.noise and heirs[each.id].noise)
        if each.id in heirs
        else replace(each, fill=0.0)
        for each in old
        if each.id in heirs or not each.noise
    ]
    ids = {each.id for each in old}
    free_ids = (f"{prefix}{number}" for number in count(len(old) + 1) if f"{prefix}{number}" not in ids)
    added: list[Part] = [
        replace(each, id=next(free_ids), name=_claim(each.name, taken)) for each in new if each.name not in pairs
    ]
    return tuple(sorted(kept + added, key=lambda each: each.noise))


def _claim(name: str, taken: set[str]) -> str:
    free = next(each for number in count(1) if (each := f"{name}_{number}" if number > 1 else name) not in taken)
    taken.add(free)
    return free


def _values(rows: Iterable[tuple[int, Mapping[str, Value]]]) -> Contents:
    values: dict[str, set[Hashable]] = defaultdict(set)
    for page, row in rows:
        for name, value in row.items():
            values[name].update((page, item) for item in ([value] if isinstance(value, str) else value))
    return values


def _field_values(extractions: Sequence[Extraction]) -> Contents:
    """A field is the same whether its terms come as one text or as a list."""
    rows = ({name: essence(value) for name, value in each.fields.items()} for each in extractions)
    return _values(enumerate(rows))


def _cell_values(extractions: Sequence[Extraction], name: str) -> Contents:
    return _values((page, row) for page, each in enumerate(extractions) for row in each.lists.get(name, ()))


def _list_values(extractions: Sequence[Extraction]) -> Contents:
    names = Counter(name for each in extractions for name in each.lists)
    return defaultdict(set, {name: set().union(*_cell_values(extractions, name).values()) for name in names})
