"""Tables of data, as opposed to tables that lay a page out or that pair labels with values."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean, median

from unstencil.documents import Element
from unstencil.documents.text import one_line, text_of
from unstencil.wrappers.grids import Grid, grid_of
from unstencil.wrappers.induction.candidates import ListProposal
from unstencil.wrappers.induction.labels import Emphasis, Label
from unstencil.wrappers.induction.likeness import spread
from unstencil.wrappers.induction.slots import Slot
from unstencil.wrappers.paths import Step
from unstencil.wrappers.rules import RecordRule
from unstencil.wrappers.shapes import shape_of

MAX_LABELLED_WIDTH = 3
"""In a wider table, the first cell of a row is the name of a record, not the label of a value."""


def table_proposal(slot: Slot) -> ListProposal | None:
    """The table as a list, if its rows are records of like cells."""
    tables = spread(slot.elements, 6)
    if any(table.find(".//table") is not None for table in tables):
        return None
    grids = [grid for table in tables if (grid := grid_of(table)).rows]
    if not grids or not _is_regular(grids):
        return None
    layout: RecordRule = RecordRule(slot.path, "table")
    if not any(grid.headers for grid in grids) and _first_row_is_header(grids):
        layout = RecordRule(slot.path, "table-under-first-row")
        grids = [grid_of(table, first_row_is_header=True) for table in tables]
    width = round(median(len(row.children) for grid in grids for row in grid.rows[:20]))
    headed = any(grid.headers for grid in grids)
    if width < 2 or max(len(grid.rows) for grid in grids) < (1 if headed and len(grids) > 1 else 3):
        return None
    return ListProposal(layout, slot, list(_columns(grids, width)))


def _is_regular(grids: Sequence[Grid]) -> bool:
    def agreement(grid: Grid) -> float:
        return Counter(len(row.children) for row in grid.rows).most_common(1)[0][1] / len(grid.rows)

    return fmean(map(agreement, grids)) >= 0.8


def _first_row_is_header(grids: Sequence[Grid]) -> bool:
    """A header in plain cells has words where the rows under it have figures, or is the same on every page."""
    grids = [grid for grid in grids if len(grid.rows) > 2]
    if not grids:
        return False
    firsts = [_texts(grid.rows[0].children) for grid in grids]
    if any(shape_of(text) in ("number", "money", "date", "measure", "prose") for text in firsts[0]):
        return False
    if len(grids) > 1 and len(set(map(tuple, firsts))) > max(1, len(grids) / 2):
        return False
    below = [_texts(row.children) for row in grids[0].rows[1:6]]
    figures = [
        all(any(map(str.isdigit, row[place])) for row in below if place < len(row))
        for place in range(len(firsts[0]))
    ]
    stressed = all(
        cell.find(".//b") is not None or cell.find(".//strong") is not None
        for cell in grids[0].rows[0].children
    )
    return stressed or sum(figures) >= 2 or (len(firsts[0]) > 2 and (any(figures) or len(grids) > 2))


def _columns(grids: Sequence[Grid], width: int) -> Iterator[Slot]:
    """Columns go by their headers, which survive a column being added, and else by their place."""
    headed = [grid for grid in grids if grid.headers]
    keys = [list(_keys(grid.headers[-1])) for grid in headed]
    spreads = Counter(key for each in keys for key in each)
    repeated = {text for text, nth in spreads if nth > 1}
    named_places = set()
    for grid, header in zip(headed, keys, strict=True):
        for place, (text, nth) in enumerate(header):
            count = spreads.pop((text, nth), 0)
            if count >= min(2, len(headed)):
                named_places.add(place)
                step = Step("child", column=text, nth=nth if text in repeated else 0)
                above = grid.headers[-2][place : place + 1] if len(grid.headers) > 1 else []
                label = Label(text, Emphasis.EXPLICIT) if text else None
                yield Slot((step,), [], label=label, section=above[0] if above else None)
    for place in sorted(set(range(width)) - named_places):
        yield Slot((Step("child", nth=place + 1),), [])


def _keys(header: list[str]) -> Iterator[tuple[str, int]]:
    seen: Counter[str] = Counter()
    for text in header:
        seen[text] += 1
        yield text, seen[text]


def _texts(cells: list[Element]) -> list[str]:
    return [one_line(text_of(cell)) for cell in cells]
