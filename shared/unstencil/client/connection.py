"""Requests to the gateway, tried again for as long as that can help, with failures as sentences."""

from __future__ import annotations

import logging
import math
import random
import time
from collections.abc import Callable
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import Any, TypeVar

import httpx

from unstencil.errors import UnstencilError

T = TypeVar("T")

log = logging.getLogger("unstencil")

_TIMEOUT = httpx.Timeout(120, connect=5)
_PASSING = {408, 502, 503, 504}
_FIRST_PAUSE = 0.2
_LONGEST_PAUSE = 5.0
_SECONDS_FOR_FIRST_CONTACT = 2.0
"""An address at which nothing has ever answered is more likely wrong than restarting."""


class GatewayError(UnstencilError):
    """The gateway cannot be reached, or refuses. `status` is that of its answer, if it gave one."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Connection:
    def __init__(self, url: str, api_key: str | None, retry_seconds: float) -> None:
        base = _checked(url)
        key = (api_key or "").strip()  # One that was read from a file ends in a newline.
        if not key.isprintable():
            raise GatewayError("The API key holds control characters, which cannot be sent.")
        self.name = f"The gateway at {base.copy_with(username=None, password=None)}"
        headers = {b"Authorization": f"Bearer {key}".encode()} if key else {}
        self._http = httpx.Client(base_url=base, headers=headers, timeout=_TIMEOUT)
        self._retry_seconds = retry_seconds
        self._has_answered = False

    def close(self) -> None:
        self._http.close()

    def call(self, method: str, path: str, read: Callable[[httpx.Response], T], **options: Any) -> T:
        """What `read` makes of a good answer. The request must be safe to repeat, and so must `read`."""
        outage, told = _Outage(), False
        while True:
            try:
                return self._attempt(method, path, read, options)
            except _Busy as busy:
                if not told:
                    log.warning("%s is busy; waiting until it takes more.", self.name)
                outage, told = _Outage(), True
                time.sleep(max(busy.retry_after or 1, _FIRST_PAUSE))
            except _Down as down:
                patience = min(self._retry_seconds, math.inf if self._has_answered else _SECONDS_FOR_FIRST_CONTACT)
                if not outage.pause(patience, down):
                    raise GatewayError(f"{self.name} {down}", down.status) from None

    def _attempt(self, method: str, path: str, read: Callable[[httpx.Response], T], options: dict[str, Any]) -> T:
        try:
            with self._http.stream(method, path, **options) as response:
                self._has_answered = True
                if not response.is_success:
                    raise self._refusal(response)
                return read(response)
        except httpx.TransportError as error:
            cause = str(error).rpartition("] ")[2].rstrip(".") or type(error).__name__
            raise _Down(f"cannot be reached ({cause}); check the URL, and that it is running.") from None
        except (ValueError, LookupError, TypeError, httpx.DecodingError):
            raise GatewayError(f"{self.name} gave an answer that is not unstencil's; check the URL.") from None

    def _refusal(self, response: httpx.Response) -> Exception:
        status = response.status_code
        if status == 429:
            return _Busy("", status, _retry_after(response))
        if status in _PASSING:
            return _Down(f"is not available: {_message(response)}", status, _retry_after(response))
        if status == 401:
            fault = "refused the API key" if "Authorization" in self._http.headers else "needs an API key"
            return GatewayError(f"{self.name} {fault}; give the one in its UNSTENCIL_API_KEY.", status)
        return GatewayError(f"{self.name} answered {status}: {_message(response)}", status)


class _Passing(Exception):
    def __init__(self, message: str, status: int | None = None, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.retry_after = retry_after


class _Busy(_Passing):
    """The gateway is well, and asks for a pause. That is no failure, however long it lasts."""


class _Down(_Passing):
    """The gateway, or something that it needs, does not answer."""


class _Outage:
    def __init__(self) -> None:
        self._began: float | None = None
        self._pause = _FIRST_PAUSE

    def pause(self, patience: float, down: _Down) -> bool:
        """Sleep before the next try, or say that there is to be none."""
        self._began = self._began or time.monotonic()
        if time.monotonic() + (down.retry_after or 0) >= self._began + patience:
            return False
        # Jitter keeps many crawlers from all coming back at the same moment.
        time.sleep(down.retry_after or self._pause * random.uniform(0.5, 1))
        self._pause = min(2 * self._pause, _LONGEST_PAUSE)
        return True


def _checked(url: str) -> httpx.URL:
    try:
        base = httpx.URL(url)
    except httpx.InvalidURL:
        base = httpx.URL()
    if base.scheme not in ("http", "https") or not base.host:
        raise GatewayError("The gateway's URL must be such as http://127.0.0.1:8000 or https://HOST.")
    return base


def _retry_after(response: httpx.Response) -> float | None:
    """In seconds. A proxy in front of the gateway may give a date."""
    value = response.headers.get("Retry-After", "")
    if value.isdecimal():
        return float(value)
    try:
        moment = parsedate_to_datetime(value)
    except ValueError:
        return None
    return max(0.0, moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - time.time())


def _message(response: httpx.Response) -> str:
    response.read()
    try:
        return str(response.json()["error"]["message"])
    except (ValueError, LookupError, TypeError):
        return f"{response.reason_phrase or 'no reason was given'}."
