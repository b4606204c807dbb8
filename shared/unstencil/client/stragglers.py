"""Waiting for pages that a later job has supplied with a wrapper.

A job is over once each page has a line. A line that says `too_few_pages` may then be about to be replaced.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator

from unstencil.client import answers
from unstencil.client.connection import Connection
from unstencil.model import PageLine

_PAUSE_SECONDS = 0.5
_PATIENCE_SECONDS = 120
"""After that the lines are taken as they stand, which is still the truth."""


def wait_for(lines: Callable[[], Iterable[PageLine]], connection: Connection, templates_path: str) -> None:
    """Return once the only `lines` that wait for more pages are those whose template still has too few."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        waiting = {line.template for line in lines() if line.code == "too_few_pages"}
        if not waiting or waiting <= set(_at_rest(connection, templates_path)):
            return
        time.sleep(_PAUSE_SECONDS)


def _at_rest(connection: Connection, path: str) -> Iterator[str]:
    cursor: str | None = ""
    while cursor is not None:
        states, cursor = connection.call("GET", path, answers.template_states, params={"cursor": cursor, "limit": 1000})
        yield from (id for id, state in states.items() if state in ("waiting", "failed"))
