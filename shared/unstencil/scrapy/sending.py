"""The spider middleware that sends pages to the gateway. The reactor only appends them to a file."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, NotConfigured
from scrapy.http import Response
from scrapy.settings import Settings
from scrapy.utils.asyncio import run_in_thread
from scrapy.utils.project import data_path

from unstencil.client.connection import Connection, GatewayError
from unstencil.client.courier import Courier
from unstencil.client.spool import Spool
from unstencil.errors import InvalidError
from unstencil.model import COLLECTION_NAME, Page
from unstencil.scrapy.responses import input_of
from unstencil.scrapy.tally import Tally, log


class SendPages:
    def __init__(self, crawler: Crawler) -> None:
        collection = _collection(crawler.settings)
        connection = _connection(crawler.settings)
        self._spool = _spool(crawler.settings, collection)
        self._courier = Courier(self._spool, connection, collection)
        self._tally = Tally(crawler, "send")
        log.info("%s gets this crawl's pages, in the collection %s.", connection.name, collection)
        crawler.signals.connect(self._open, signals.spider_opened)
        crawler.signals.connect(self._close, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_spider_input(self, response: Response) -> None:
        page = input_of(response)
        if not isinstance(page, Page):
            self._tally.pass_over(page)
            return
        try:
            self._spool.add(page)
        except OSError as error:
            self._tally.add("failed", "not_spooled")
            log.error(
                "%r cannot be kept in %s (%s), so the crawl stops.", page.name, self._spool.folder, error.strerror
            )
            raise CloseSpider("unstencil_spool_failed") from None
        self._tally.add("spooled")
        self._copy_counts()

    def _open(self) -> None:
        self._courier.start()

    async def _close(self) -> None:
        self._courier.close()
        # In short waits, so that a second Ctrl-C is not held up by a thread.
        while not await run_in_thread(self._courier.is_done, 1):
            pass
        self._copy_counts()
        left = len(self._spool.batches())
        self._tally.set("batches_left", left)
        if left:
            log.warning("Batches not yet sent: %d. They wait in %s for the next crawl.", left, self._spool.folder)

    def _copy_counts(self) -> None:
        """Stats belong to the reactor's thread."""
        for name, count in self._courier.counts.items():
            self._tally.set(name, count)


def _setting(settings: Settings, name: str, default: str = "") -> str:
    """Or else the environment's, as for `unstencil submit`."""
    return str(settings.get(name) or os.environ.get(name) or default)


def _collection(settings: Settings) -> str:
    name = _setting(settings, "UNSTENCIL_COLLECTION", "default")
    if not COLLECTION_NAME.fullmatch(name):
        rule = "up to 100 of A-Z, a-z, 0-9, '_', and after the first '.' or '-'"
        raise InvalidError(f"UNSTENCIL_COLLECTION cannot be {name!r}: a name is {rule}.")
    return name


def _connection(settings: Settings) -> Connection:
    url = _setting(settings, "UNSTENCIL_URL", "http://127.0.0.1:8000")
    try:
        return Connection(url, _setting(settings, "UNSTENCIL_API_KEY"))
    except GatewayError as error:
        raise InvalidError(f"UNSTENCIL_URL or UNSTENCIL_API_KEY cannot be used. {error}") from None


def _usual_spool() -> str:
    try:
        return data_path("unstencil")
    except NotConfigured:  # There is no scrapy.cfg. Left to Scrapy, this would quietly turn the middleware off.
        return ".scrapy/unstencil"


def _spool(settings: Settings, collection: str) -> Spool:
    folder = Path(_setting(settings, "UNSTENCIL_SPOOL") or _usual_spool()).expanduser().absolute()
    try:
        return Spool(folder / collection)
    except OSError as error:
        raise InvalidError(f"UNSTENCIL_SPOOL cannot be {folder}: {error.strerror}.") from None
