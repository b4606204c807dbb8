"""Standard error as a place to draw: the console and the progress bar."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console

from unstencil.model import Progress

_WIDTH_IN_LOGS = 120
_SECONDS_BETWEEN_FRAMES = 0.1


def console() -> Console:
    """Markup, emoji codes and highlighting are off, so that text from pages is shown as it is."""
    width = None if sys.stderr.isatty() else _WIDTH_IN_LOGS
    return Console(stderr=True, width=width, markup=False, emoji=False, highlight=False)


@contextmanager
def progress_bar(*, hidden: bool = False) -> Iterator[Callable[[Progress], None] | None]:
    """An `on_progress` that draws a bar, or None off a terminal. The bar is wiped at the end."""
    if hidden or not sys.stderr.isatty():
        yield None
        return
    bar = _Bar()
    with bar.display:
        yield bar.show


class _Bar:
    def __init__(self) -> None:
        from rich import progress

        self.display = progress.Progress(
            progress.TextColumn("{task.description:<10}"),
            progress.BarColumn(),
            progress.TextColumn("{task.fields[count]} pages"),
            progress.TimeElapsedColumn(),
            console=console(),
            transient=True,
            redirect_stdout=False,
            # A drawing thread could be holding a lock at the moment when the workers are forked.
            auto_refresh=False,
        )
        self._tasks: dict[str, progress.TaskID] = {}
        self._next_frame = 0.0

    def show(self, now: Progress) -> None:
        count = f"{now.done:,}" if now.total is None else f"{now.done:,} of {now.total:,}"
        if now.step not in self._tasks:
            self._tasks[now.step] = self.display.add_task(now.step.capitalize(), total=now.total, count=count)
        due = time.monotonic() >= self._next_frame or now.done == now.total
        self.display.update(self._tasks[now.step], completed=now.done, total=now.total, count=count, refresh=due)
        if due:
            self._next_frame = time.monotonic() + _SECONDS_BETWEEN_FRAMES
