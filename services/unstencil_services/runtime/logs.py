"""One line for each event, on standard error: JSON for machines, or text on a terminal.

Log with the standard library. `extra={...}` adds fields to one line, and `bound(job=...)` to all within a block.
"""

from __future__ import annotations

import json
import logging
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from types import MappingProxyType

from unstencil.cli.wording import printable
from unstencil_services.runtime.settings import Settings

_fields: ContextVar[Mapping[str, object]] = ContextVar("log_fields", default=MappingProxyType({}))
_STANDARD = {*vars(logging.makeLogRecord({})), "message", "asctime", "data"}


@contextmanager
def bound(**fields: object) -> Iterator[None]:
    """Add fields, such as `job`, to every line that this thread logs within the block."""
    token = _fields.set({**_fields.get(), **fields})
    try:
        yield
    finally:
        _fields.reset(token)


def configure(settings: Settings, service: str) -> None:
    """Send all of this process's logging to standard error. Other libraries are heard from warnings up."""
    as_text = settings.log_format == "text" or (settings.log_format == "auto" and sys.stderr.isatty())
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(TextFormatter(service) if as_text else JsonFormatter(service))
    level = logging.getLevelNamesMapping()[settings.log_level.upper()]
    logging.basicConfig(handlers=[handler], level=max(level, logging.WARNING), force=True)
    logging.captureWarnings(True)
    for package in ("unstencil", "unstencil_services"):
        logging.getLogger(package).setLevel(level)


class JsonFormatter(logging.Formatter):
    """All ASCII, so that no text from a page can end a line or command a terminal."""

    def __init__(self, service: str) -> None:
        super().__init__()
        self._service = service

    def format(self, record: logging.LogRecord) -> str:
        return json.dumps(self.entry(record), default=str)

    def entry(self, record: logging.LogRecord) -> dict[str, object]:
        entry: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "service": self._service,
            "message": record.getMessage(),
            **_fields.get(),
            **{name: value for name, value in vars(record).items() if name not in _STANDARD},
        }
        if record.exc_info:
            entry["traceback"] = self.formatException(record.exc_info)
        return entry


class TextFormatter(JsonFormatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = self.entry(record)
        traceback = str(entry.pop("traceback", ""))
        head = "{} {:<7} {:<10} {}".format(*(entry.pop(name) for name in ("time", "level", "service", "message")))
        line = " ".join([head, *(f"{name}={value}" for name, value in entry.items())])
        # Indented, so that nothing in an error's message can pass for a line of the log.
        return "\n    ".join(map(printable, [line, *traceback.splitlines()]))
