"""A template's files: a CSV for its fields and for each list, and its wrapper."""

from __future__ import annotations

import csv
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from unstencil.report.cells import cell
from unstencil.report.naming import file_stem, slug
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
    stem = file_stem(template)
    wrapper_file = _free_name(folder, f"wrappers/{stem}", ".json")
    (folder / wrapper_file).write_text(wrapper.to_json(), encoding="utf-8", newline="\n")
    list_fields = {one.name: one.fields for one in wrapper.lists}
    tables = [_write_table(template.table, wrapper.fields, folder, stem, is_list=False)]
    for table in template.lists:
        list_stem = f"{stem}-{slug(table.name) or 'list'}"
        tables.append(_write_table(table, list_fields[table.name], folder, list_stem, is_list=True))
    return WrittenTemplate(template, wrapper_file, [table for table in tables if table])


def _write_table(
    table: Table, fields: Sequence[Field], folder: Path, stem: str, *, is_list: bool
) -> WrittenTable | None:
    rows = iter(table)
    if not table.columns or (first := next(rows, None)) is None:
        return None
    name = _free_name(folder, f"tables/{stem}", ".csv")
    header = (table.page_column, *table.columns)
    profile = TableProfile(table)
    # Without the byte order mark, Excel reads UTF-8 as a legacy encoding.
    with (folder / name).open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(cell, header))
        for row in itertools.chain([first], rows):
            writer.writerow([cell(row.get(column)) for column in header])
            profile.add(row)
    return WrittenTable(name, profile, {field.name: str(field.rule) for field in fields}, is_list)


def _free_name(folder: Path, stem: str, suffix: str) -> str:
    (folder / stem).parent.mkdir(exist_ok=True)
    names = (f"{stem}{suffix}" if n == 1 else f"{stem}-{n}{suffix}" for n in itertools.count(1))
    return next(name for name in names if not (folder / name).exists())
