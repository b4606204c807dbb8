"""A table as a grid: cells that span rows or columns stand in each place that they cover."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple, cast

from unstencil.dom import Element
from unstencil.dom.text import one_line, written_text
from unstencil.wrappers.rules.elements import Run, children_of

# Browsers stop at 1,000 columns too. It keeps one silly attribute from filling the memory.
_MAX_COLUMNS = 1000
ROWS_SEARCHED = 6
"""How far down a table a plain row looks for a header."""


class Grid(NamedTuple):
    headers: list[list[str]]
    """The texts of the header rows, the nearest to the data last."""
    rows: list[Run]


def grid_of(table: Element, *, header_rows: int = 0) -> Grid:
    """The header and the data rows of a table, without repeated headers and rows that are one wide cell.

    The first `header_rows` are headers even if their cells are `td`.
    """
    headers: list[list[str]] = []
    rows: list[Run] = []
    columns: dict[str, list[int]] = {}
    for row, cells in _spread(table):
        if len(cells) > 1 and cells[0] is cells[-1]:
            continue
        if not rows and (_is_header(row, cells) or len(headers) < header_rows):
            headers.append(_texts(cells))
            columns = _places(headers[-1])
        elif not (headers and _repeats(cells, headers)):
            rows.append(Run(cells, columns))
    return Grid(headers, rows)


def places_under(header: str, row: Element) -> list[int]:
    """The positions of a row's cells that stand under a header, in the first row of its table that has that text."""
    table = next(row.iterancestors("table"), None)
    rows = islice((each for each in children_of(table) if each.tag == "tr"), ROWS_SEARCHED) if table is not None else ()
    return next((places for each in rows if (places := _places(_texts(list(each))).get(header))), [])


def _spread(table: Element) -> Iterator[tuple[Element, list[Element]]]:
    hanging: dict[int, tuple[Element, int]] = {}  # by column: a cell from above, and its rows to go
    group, spanning = None, set(cast("list[Element]", table.xpath("(.//@rowspan | .//@colspan)/../..")))
    for row in children_of(table):
        if row.tag != "tr":
            continue
        if row.getparent() is not group:
            group, hanging = row.getparent(), {}
        is_plain = not hanging and row not in spanning
        cells = list(row.iterchildren("td", "th")) if is_plain else []
        for cell in () if is_plain else row.iterchildren("td", "th"):
            _take_hanging(hanging, cells)
            down, across = cell.get("rowspan"), cell.get("colspan")
            if down is None and across is None:
                cells.append(cell)
                continue
            rows_to_go = _span(down) - 1  # A span of 0 reaches the end of the group, and so does -1 here.
            for _ in range(max(1, min(_span(across), _MAX_COLUMNS - len(cells)))):
                if rows_to_go:
                    hanging[len(cells)] = (cell, rows_to_go)
                cells.append(cell)
        _take_hanging(hanging, cells)
        if cells:
            yield row, cells


def _take_hanging(hanging: dict[int, tuple[Element, int]], cells: list[Element]) -> None:
    while hanging and len(cells) in hanging:
        cell, rows_to_go = hanging.pop(len(cells))
        if rows_to_go != 1:
            hanging[len(cells)] = (cell, rows_to_go - 1)
        cells.append(cell)


def _span(value: str | None) -> int:
    digits = (value or "").strip()[:6]
    return int(digits) if digits.isdecimal() else 1


def _is_header(row: Element, cells: list[Element]) -> bool:
    group = row.getparent()
    if group is not None and group.tag == "thead":
        return True
    return cells[-1].tag == "th" and all(cell.tag == "th" or not written_text(cell) for cell in cells)


def _repeats(cells: list[Element], headers: list[list[str]]) -> bool:
    last = one_line(written_text(cells[-1]))
    return any(header[-1] == last for header in headers) and _texts(cells) in headers


def _texts(cells: list[Element]) -> list[str]:
    return [one_line(written_text(cell)) for cell in cells]


def _places(header: list[str]) -> dict[str, list[int]]:
    places: dict[str, list[int]] = {}
    for place, text in enumerate(header):
        places.setdefault(text, []).append(place)
    return places
