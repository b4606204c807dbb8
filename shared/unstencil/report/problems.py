"""The pages that gave no record, counted by cause, with a few examples of each."""

from dataclasses import dataclass, field

from unstencil.model import PageLine, Unreadable
from unstencil.report.lines import Line

_EXAMPLES = 20


@dataclass(slots=True)
class Problem:
    status: str
    code: str
    pages: int = 0
    pages_with_lists: int = 0
    """A page that waits for its fields may already have given its lists."""
    examples: list[tuple[str, str]] = field(default_factory=list)
    """The first few pages, each with its reason."""


class Problems:
    def __init__(self) -> None:
        self._by_cause: dict[tuple[str, str], Problem] = {}

    def add(self, line: Line) -> None:
        status = line.status if isinstance(line, PageLine) else "extracted" if line.template else "failed"
        if status == "extracted":
            return
        cause = (status, line.code or "")
        problem = self._by_cause.setdefault(cause, Problem(*cause))
        problem.pages += 1
        if status == "waiting" and isinstance(line, PageLine) and any(line.lists.values()):
            problem.pages_with_lists += 1
        if len(problem.examples) < _EXAMPLES:
            problem.examples.append((line.page, line.reason or ""))

    def add_unreadable(self, page: Unreadable) -> None:
        self.add(PageLine(page.name, "failed", code=page.code, reason=page.reason))

    def ranked(self) -> list[Problem]:
        """The commonest cause first."""
        return sorted(self._by_cause.values(), key=lambda problem: -problem.pages)
