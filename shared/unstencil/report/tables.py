"""A template's files: a CSV for its fields and for each list, and its wrapper."""

from __future__ import annotations

import csv
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from unstencil.model import Row
from unstencil.report.cells import cell
from unstencil.report.naming import file_stem, free_path, table_stem
from unstencil.report.profiles import TableProfile
from unstencil.store import Table, Template

if TYPE_CHECKING:
    from unstencil.wrappers import Field


@dataclass(frozen=True, slots=True)
class WrittenTable:
    file: str
    profile: TableProfile
    rules: Mapping[str, str]
    is_list: bool


@dataclass(frozen=True, slots=True)
class WrittenTemplate:
    template: Template
    wrapper_file: str | None
    tables: list[WrittenTable]


def write_template(template: Template, folder: Path) -> WrittenTemplate:
    """Empty tables get no file, and nor does a wrapper that extracts nothing."""
    wrapper = template.wrapper
    if wrapper is None or not (wrapper.fields or wrapper.lists):
        return WrittenTemplate(template, None, [])
    wrapper_file = free_path(folder / "wrappers", file_stem(template), ".json")
    wrapper_file.write_text(wrapper.to_json(), encoding="utf-8", newline="\n")
    list_fields = {one.name: one.fields for one in wrapper.lists}
    tables = [_write_table(template.table, wrapper.fields, folder, file_stem(template), is_list=False)]
    for table in template.lists:
        stem = table_stem(template, table.name)
        tables.append(_write_table(table, list_fields[table.name], folder, stem, is_list=True))
    return WrittenTemplate(template, f"wrappers/{wrapper_file.name}", [table for table in tables if table])


def write_csv(table: Table, rows: Iterable[Row], path: Path) -> None:
    header = (table.page_column, *table.columns)
    # Without the byte order mark, Excel reads UTF-8 as a legacy encoding.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(cell, header))
        writer.writerows(map(cell, map(row.get, header)) for row in rows)


def _write_table(
    table: Table, fields: Sequence[Field], folder: Path, stem: str, *, is_list: bool
) -> WrittenTable | None:
    rows = iter(table)
    if not table.columns or (first := next(rows, None)) is None:
        return None
    path = free_path(folder / "tables", stem, ".csv")
    profile = TableProfile(table)
    write_csv(table, _profiled(itertools.chain([first], rows), profile), path)
    return WrittenTable(f"tables/{path.name}", profile, {field.name: str(field.rule) for field in fields}, is_list)


def _profiled(rows: Iterable[Row], profile: TableProfile) -> Iterator[Row]:
    for row in rows:
        profile.add(row)
        yield row
