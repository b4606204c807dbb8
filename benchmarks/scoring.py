"""How close found values, rows and groups are to the true ones. Every tool is scored by these same functions."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cache
from itertools import product
from math import comb
from statistics import mean
from typing import TypeAlias

from unstencil.model import Row, Value

Column: TypeAlias = dict[Hashable, set[str]]
"""The comparable values of each page."""
Table: TypeAlias = Mapping[Hashable, Sequence[Row]]
"""The rows of each page."""

FIRST_TO_LAST_WORD = re.compile(r"\w(?:.*\w)?")


@cache
def comparable(text: str) -> str:
    """Scrapers differ in white space, Unicode form and the signs around a value, so those are dropped."""
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    if core := FIRST_TO_LAST_WORD.search(text):
        return core[0]
    # A price band, such as "$$", is nothing but signs.
    return text if all(unicodedata.category(sign) == "Sc" for sign in text) else ""


def texts(value: Value | None) -> list[str]:
    return [value] if isinstance(value, str) else value or []


def columns(table: Table) -> dict[str, Column]:
    found: dict[str, Column] = defaultdict(dict)
    for page, rows in table.items():
        for row in rows:
            for name, value in row.items():
                found[name].setdefault(page, set()).update(filter(None, map(comparable, texts(value))))
    return dict(found)


def field_scores(offered: Iterable[Column], truth: Mapping[Hashable, Row]) -> dict[str, float]:
    """Each true field's F1, in the column that a person would take for it."""
    offered, pages = list(offered), list(truth)
    wanted = columns({page: [fields] for page, fields in truth.items()})
    return {name: _cross_validated(offered, column, pages) for name, column in wanted.items()}


def _cross_validated(offered: list[Column], wanted: Column, pages: list[Hashable]) -> float:
    """No column is scored on the pages that chose it, or offering many would pay by luck alone."""
    middle = len(pages) // 2
    tallies = [
        (_tally(found, reading, pages[:middle]), _tally(found, reading, pages[middle:]))
        for reading, found in product((wanted, _without_affixes(wanted)), offered or [{}])
    ]
    _, on_second = max(tallies, key=lambda halves: _f1(*halves[0]))
    on_first, _ = max(tallies, key=lambda halves: _f1(*halves[1]))
    return _f1(on_first[0] + on_second[0], on_first[1] + on_second[1])


def _tally(found: Column, wanted: Column, pages: list[Hashable]) -> tuple[int, int]:
    """How many values both have, and how many they have between them."""
    shared = values = 0
    for page in pages:
        one, other = found.get(page, set()), wanted.get(page, set())
        shared += len(one & other)
        values += len(one) + len(other)
    return shared, values


def _f1(shared: int, values: int) -> float:
    return 2 * shared / values if values else 0.0


def _without_affixes(column: Column) -> Column:
    """Where every value begins or ends with the same word, it is a label or a unit, which may be cut off."""
    distinct = set().union(*column.values())
    if len(distinct) > 1 and all(" " in value for value in distinct):
        for end, rest in ((0, slice(1, None)), (-1, slice(-1))):
            if len({value.split()[end] for value in distinct}) == 1:
                cut = {value: comparable(" ".join(value.split()[rest])) for value in distinct}
                return _without_affixes({page: {cut[value] for value in values} for page, values in column.items()})
    return column


def list_score(found: Table, truth: Table) -> float:
    """Mean F1 of the true columns. A cell is right only beside its row's key, which is the fullest true column."""
    offered, wanted = _cells(found), _cells(truth)
    if not offered:
        return 0.0
    true_keys = max(wanted.values(), key=lambda cells: sum(bool(text) for _, text in cells))
    found_keys = max(offered.values(), key=lambda cells: _bag_f1(_keyed(cells, cells), _keyed(true_keys, true_keys)))
    candidates = [_keyed(found_keys, cells) for cells in offered.values()]
    targets = [_keyed(true_keys, cells) for cells in wanted.values()]
    return mean(max(_bag_f1(candidate, target) for candidate in candidates) for target in targets)


def _cells(table: Table) -> dict[str, list[tuple[Hashable, str]]]:
    """Each column from top to bottom, as pages and texts, with its blanks."""
    rows = [(page, row) for page, rows in table.items() for row in rows]
    names = dict.fromkeys(name for _, row in rows for name in row)
    return {name: [(page, comparable(" ".join(texts(row.get(name))))) for page, row in rows] for name in names}


def _keyed(keys: list[tuple[Hashable, str]], cells: list[tuple[Hashable, str]]) -> Counter:
    return Counter((key, text) for key, (_, text) in zip(keys, cells, strict=True) if text)


def _bag_f1(found: Counter, wanted: Counter) -> float:
    return _f1((found & wanted).total(), found.total() + wanted.total())


def adjusted_rand(left: Sequence[Hashable], right: Sequence[Hashable]) -> float:
    sides = (zip(left, right, strict=True), left, right)
    both, in_left, in_right = (sum(comb(n, 2) for n in Counter(side).values()) for side in sides)
    chance, most = in_left * in_right / comb(len(left), 2), (in_left + in_right) / 2
    return 1.0 if most == chance else (both - chance) / (most - chance)
