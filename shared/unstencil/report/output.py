"""Everything that `extract -o` writes."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from unstencil.model import PageLine
from unstencil.report.export import FILE_FOR_EACH_TABLE, check_format, write_records
from unstencil.report.folder import OutputFolder
from unstencil.report.lines import json_line
from unstencil.report.problems import Problems
from unstencil.report.tables import write_template
from unstencil.store import Template

PAGES = "pages.jsonl"
REPORT = "report.html"


def open_output(path: Path, formats: Sequence[str] = ()) -> OutputFolder:
    """Creates nothing yet, but raises OutputError if results could not be written there."""
    for format in formats:
        check_format(format)
    folder = OutputFolder(path)
    folder.check([PAGES, REPORT, *(f"records.{one}" for one in _further(formats) if one not in FILE_FOR_EACH_TABLE)])
    return folder


def write_output(
    folder: OutputFolder,
    lines: Iterable[PageLine],
    templates: Sequence[Template],
    skipped: Mapping[str, int],
    formats: Sequence[str] = (),
) -> None:
    """`templates` come largest first. CSV and JSON Lines are always written, and `formats` beside them."""
    from unstencil.report.html import Report  # Only a command that writes a report pays for its templates.

    with folder.staging() as stage:
        report = Report(*_write_lines(lines, stage / PAGES), skipped)
        for template in templates:
            report.add(write_template(template, stage))
        for format in _further(formats):
            write_records(templates, format, stage / "tables" if format in FILE_FOR_EACH_TABLE else stage)
        (stage / REPORT).write_text(report.render(), encoding="utf-8", errors="replace", newline="\n")


def _further(formats: Sequence[str]) -> list[str]:
    return sorted(set(formats) - {"csv", "jsonl"})


def _write_lines(lines: Iterable[PageLine], path: Path) -> tuple[Counter[str], Problems]:
    statuses: Counter[str] = Counter()
    problems = Problems()
    with path.open("wb") as file:
        for line in lines:
            file.write(json_line(line))
            statuses[line.status] += 1
            problems.add(line)
    return statuses, problems
