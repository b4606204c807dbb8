"""report.html: one file that needs no network and no script, and is of bounded size for any crawl."""

from collections import Counter
from collections.abc import Mapping

from jinja2 import Environment, PackageLoader, StrictUndefined

from unstencil.report.naming import counted, shown
from unstencil.report.problems import Problems
from unstencil.report.tables import WrittenTemplate

# The CSV files hold whatever these leave out, and the report says so where it stops.
_LIMITS = {"listed": 200, "previewed": 30, "tables": 5, "columns": 12, "fields": 60}


class Report:
    def __init__(self, statuses: Counter[str], problems: Problems, skipped: Mapping[str, int]) -> None:
        self.statuses = statuses
        self.problems = problems.ranked()
        self.skipped = Counter(skipped)
        self.listed: list[WrittenTemplate] = []
        self.previewed: list[WrittenTemplate] = []
        self.templates = 0
        self.tables = 0

    def add(self, written: WrittenTemplate) -> None:
        """Templates are added largest first."""
        self.templates += 1
        self.tables += len(written.tables)
        if len(self.listed) < _LIMITS["listed"]:
            self.listed.append(written)
            if written.tables and len(self.previewed) < _LIMITS["previewed"]:
                self.previewed.append(written)

    def render(self) -> str:
        environment = Environment(
            loader=PackageLoader("unstencil.report"),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        environment.filters.update(counted=counted, shown=shown, number="{:,}".format)
        return environment.get_template("report.html").render(report=self, limits=_LIMITS)
