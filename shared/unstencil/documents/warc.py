"""From the records of a web archive to pages."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from unstencil.documents import bodies, faults, kinds
from unstencil.documents.limits import Limits
from unstencil.documents.originals import Originals
from unstencil.documents.responses import read_response_head, response_body
from unstencil.documents.warc_records import Record
from unstencil.model import Input, Page, Skipped, Unreadable

_FETCHES = ("response", "resource", "revisit")
_OTHER_RECORDS = {"request": "WARC request", "conversion": "WARC conversion"}
_CRAWLER_SCHEMES = ("dns:", "metadata:", "whois:", "urn:")
_PAGE_START = re.compile(rb"(?i)<html[\s>]")
_PAGE_END = re.compile(rb"(?i)</(?:html|body)")


class WarcReader:
    """Reads the archives of one run, so that a revisit in one finds its original in an earlier one."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._originals = Originals()

    def read(self, records: Iterable[Record | faults.Fault], name: str) -> Iterator[Input]:
        for record in records:
            if isinstance(record, faults.Fault):
                yield record.of(name)
                continue
            item = self._read_record(record, name)
            try:
                record.block.drain()
            except faults.Fault as fault:
                yield _casualty(item, fault, name)
                if fault.code == "truncated":
                    return
            else:
                yield item

    def close(self) -> None:
        self._originals.close()

    def _read_record(self, record: Record, path: str) -> Input:
        record_type = record.headers.get("warc-type", "").lower()
        url = _url(record.headers.get("warc-target-uri"))
        if record_type not in _FETCHES or (url or "").startswith(_CRAWLER_SCHEMES):
            return Skipped(url or path, _OTHER_RECORDS.get(record_type, "WARC metadata"))
        try:
            return self._read_fetch(record, url, path)
        except faults.Fault as fault:
            return fault.of(url or path)

    def _read_fetch(self, record: Record, url: str | None, path: str) -> Input:
        name = url or path
        status, headers = read_response_head(record.block)
        content_type = headers.get("content-type") if headers else record.headers.get("content-type")
        expected = kinds.expected_kind(name.partition("://")[2].partition("/")[2], content_type)
        is_revisit = record.headers["warc-type"].lower() == "revisit"
        if not (is_revisit and status == 304) and (refusal := bodies.refused(name, status, expected)):
            return refusal
        if is_revisit:
            return self._revisit(record, url, path, expected)
        body = self._body(record, status, headers, name, expected)
        if not isinstance(body, bytes):
            return body
        self._originals.add(_own_keys(record.headers, url), body, content_type)
        return Page(body, url, content_type, record.headers.get("warc-date"), path)

    def _body(
        self, record: Record, status: int, headers: dict[str, str], name: str, expected: str | None
    ) -> bytes | Unreadable | Skipped:
        stream = bodies.unpacked(response_body(record.block, headers), self._limits)
        try:
            kind = kinds.kind_of(stream.peek(kinds.HEAD), expected)
            if kind == kinds.EMPTY:
                stream.drain()
            if kind != kinds.PAGE:
                return bodies.no_page(name, kind, expected)
            body = stream.rest(self._limits.page_bytes)
            if _is_partial(record.headers, status, headers) or _ends_early(body, headers):
                raise faults.Fault("truncated", "the crawler kept only a part of the page; fetch it again, whole")
            return body
        except faults.Fault as fault:
            return bodies.failure(name, fault, None if kind == kinds.PAGE else expected)

    def _revisit(self, record: Record, url: str | None, path: str, expected: str | None) -> Input:
        if original := self._originals.find(_referred_keys(record.headers, url)):
            return Page(original[0], url, original[1], record.headers.get("warc-date"), path)
        if expected != kinds.PAGE:
            return Skipped(url or path, expected or "WARC revisit")
        reason = "the page repeats an earlier fetch, whose body was not read; give the archive with it first"
        return Unreadable(url or path, "missing_original", reason)


def _casualty(item: Input, fault: faults.Fault, archive: str) -> Unreadable:
    """Damage inside a record is reported under its page's name, or else under the archive's."""
    if isinstance(item, Skipped):
        return fault.of(archive)
    return Unreadable(item.name, fault.code, f"in {archive}, {fault.reason}")


def _is_partial(record: dict[str, str], status: int, headers: dict[str, str]) -> bool:
    if status == 206:
        span, _, total = headers.get("content-range", "").rpartition("/")
        return not (total.isdecimal() and len(total) < 19 and span.endswith(f" 0-{int(total) - 1}"))
    return "warc-truncated" in record or "warc-segment-number" in record


def _ends_early(body: bytes, headers: dict[str, str]) -> bool:
    """Shorter than the server said, and with no end. The length alone may be that of a body since rewritten."""
    length = headers.get("content-length", "")
    is_short = length.isdecimal() and len(length) < 19 and len(body) < int(length)
    return is_short and bool(_PAGE_START.search(body)) and not _PAGE_END.search(body)


def _url(value: str | None) -> str | None:
    # Some versions of wget write the address in angle brackets.
    return (value or "").removeprefix("<").removesuffix(">").replace("\0", "%00") or None


def _own_keys(headers: dict[str, str], url: str | None) -> list[str]:
    dated = f"{url} {headers.get('warc-date')}"
    return [key for key in (headers.get("warc-payload-digest"), headers.get("warc-record-id"), dated, url) if key]


def _referred_keys(headers: dict[str, str], url: str | None) -> list[str]:
    target = _url(headers.get("warc-refers-to-target-uri")) or url
    date = headers.get("warc-refers-to-date")
    keys = [headers.get("warc-payload-digest"), headers.get("warc-refers-to"), date and f"{target} {date}"]
    # The address alone may stand for another version of the page, so it serves only if nothing else is given.
    return [key for key in keys if key] or [target or ""]
