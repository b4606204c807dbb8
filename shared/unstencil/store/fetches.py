"""What makes two inputs the same fetch, and two fetches the same URL."""

from __future__ import annotations

import hashlib
import json
import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import lru_cache

from unstencil.model import Page, Unreadable
from unstencil.store import bodies

_HOST = re.compile(r"[^:/]*://([^/?#]{1,300})")
_POSITION = re.compile(r"\(page \d+\)|(stdin|upload)(:\d+(#\d+)?)?")
"""Names that only give a place in the input. Such a page is no newer fetch of the last run's namesake."""


@dataclass(frozen=True, slots=True)
class Fetch:
    """An input, with the keys that it is stored under."""

    input: Page | Unreadable
    key: bytes
    url_key: bytes
    digest: bytes | None = None
    body: bytes = field(default=b"", repr=False)

    @classmethod
    def of(cls, input: Page | Unreadable) -> Fetch:
        if isinstance(input, Unreadable):
            return cls(input, short_hash(input.name, input.code, input.reason), short_hash(input.name))
        body = body_bytes(input)
        digest = bodies.digest(body)
        name = input.url or input.path
        key = short_hash(name, digest.hex(), isinstance(input.body, str), input.content_type, input.fetched_at)
        is_address = name is not None and not _POSITION.fullmatch(name)
        return cls(input, key, short_hash(name) if is_address else key, digest, body)

    def family(self, collection: int) -> bytes:
        """Which bodies may share a compression dictionary with its own: the collection's from the same host."""
        host = _HOST.match(self.input.url or "") if isinstance(self.input, Page) else None
        return _family(collection, host[1] if host else None)

    def page_key(self, repeat: int) -> bytes:
        """The key of the page that this fetch is, after its job has had `repeat` others just like it."""
        return short_hash(self.key.hex(), repeat) if repeat else self.key


def time_of(fetched_at: str | None) -> float | None:
    """When a page was fetched, if it says so in ISO 8601 or as an HTTP date. No zone means UTC."""
    if not fetched_at:
        return None
    for read in (datetime.fromisoformat, parsedate_to_datetime):
        try:
            moment = read(fetched_at)
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        except (ValueError, OverflowError):
            continue
    return None


@lru_cache(256)
def _family(collection: int, host: str | None) -> bytes:
    return short_hash(collection, host)


def body_bytes(page: Page) -> bytes:
    return page.body.encode("utf-8", "surrogatepass") if isinstance(page.body, str) else page.body


def short_hash(*parts: str | int | None) -> bytes:
    return hashlib.blake2b(json.dumps(parts).encode("ascii"), digest_size=12).digest()
