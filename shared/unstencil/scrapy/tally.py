"""Counts in Scrapy's stats."""

from __future__ import annotations

import logging

from scrapy.crawler import Crawler

from unstencil.model import Skipped, Unreadable

log = logging.getLogger("unstencil")


class Tally:
    """Counts under `unstencil/JOB/`."""

    def __init__(self, crawler: Crawler, job: str) -> None:
        assert crawler.stats
        self._stats = crawler.stats
        self._prefix = f"unstencil/{job}"

    def add(self, *names: str) -> None:
        """One more under the first name, and under each longer path of them."""
        for depth in range(1, len(names) + 1):
            self._stats.inc_value("/".join([self._prefix, *names[:depth]]))

    def set(self, name: str, count: int) -> None:
        self._stats.set_value(f"{self._prefix}/{name}", count)

    def pass_over(self, input: Skipped | Unreadable) -> None:
        if isinstance(input, Skipped):
            self.add("skipped", input.kind.lower().replace(" ", "_"))
        else:
            self.add("failed", input.code)
            log.warning("%r failed: %s.", input.name, input.reason)
