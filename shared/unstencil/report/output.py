"""Everything that `extract -o` writes."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from unstencil.model import PageLine
from unstencil.report.folder import OutputFolder
from unstencil.report.html import Report
from unstencil.report.lines import json_line
from unstencil.report.problems import Problems
from unstencil.report.tables import write_template
from unstencil.store import Template

PAGES = "pages.jsonl"
REPORT = "report.html"


def open_output(path: Path) -> OutputFolder:
    """Creates nothing yet, but raises OutputError if results could not be written there."""
    folder = OutputFolder(path)
    folder.check([PAGES, REPORT])
    return folder


def write_output(
    folder: OutputFolder, lines: Iterable[PageLine], templates: Sequence[Template], skipped: Mapping[str, int]
) -> None:
    """`templates` come largest first."""
    with folder.staging() as stage:
        report = Report(*_write_lines(lines, stage / PAGES), skipped)
        for template in templates:
            report.add(write_template(template, stage))
        (stage / REPORT).write_text(report.render(), encoding="utf-8", errors="replace", newline="\n")


def _write_lines(lines: Iterable[PageLine], path: Path) -> tuple[Counter[str], Problems]:
    statuses: Counter[str] = Counter()
    problems = Problems()
    with path.open("wb") as file:
        for line in lines:
            file.write(json_line(line))
            statuses[line.status] += 1
            problems.add(line)
    return statuses, problems
