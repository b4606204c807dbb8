"""A template's files: a CSV for its fields and for each list, and its wrapper."""

from __future__ import annotations

import csv
from collections.abc import Iterable
from pathlib import Path

from unstencil.model import Row
from unstencil.report.cells import cell
from unstencil.report.naming import file_stem, free_path
from unstencil.store import Table, Template


def write_wrapper(template: Template, folder: Path) -> list[Path]:
    """A wrapper that extracts nothing gets no file."""
    wrapper = template.wrapper
    if wrapper is None or not (wrapper.fields or wrapper.lists):
        return []
    path = free_path(folder, file_stem(template), ".json")
    path.write_text(wrapper.to_json(), encoding="utf-8", newline="\n")
    return [path]


def write_csv(table: Table, rows: Iterable[Row], path: Path) -> None:
    header = (table.page_column, *table.columns)
    # Without the byte order mark, Excel reads UTF-8 as a legacy encoding.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(cell, header))
        writer.writerows(map(cell, map(row.get, header)) for row in rows)
